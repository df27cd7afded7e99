//! "Header".

use super::bits::Reader;
use super::check::{LONG_KEY, mix};
use super::log::Log;
use super::terms::{Refusal, Terms};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Header {
    pub(super) is_one_way: bool,
    pub(super) is_brief: bool,
    pub(super) epoch: u32,
    pub(super) number: u32,
    pub(super) tick: u32,
    pub(super) is_first: bool,
    pub(super) age: i64,
    pub(super) reach: i64,
    pub(super) key: u32,
}

impl Header {
    /// `two_way` is the epoch and log of the receiver's connection, if that is two-way.
    pub(super) fn read(
        bits: &mut Reader<'_>,
        terms: &Terms,
        two_way: Option<(u32, &Log)>,
    ) -> Result<Self, Refusal> {
        let (epoch, number, tick, key) = match (bits.bit()?, bits.bit()?) {
            (false, is_wide) => {
                let low_epoch = bits.u(2)?;
                let fitting = two_way.filter(|(epoch, _)| epoch % 4 == low_epoch);
                let (epoch, log) = fitting.ok_or(Refusal::OtherConnection)?;
                let tick = first_to_fit(bits, 8, log.newest - 64)?;
                let number = first_to_fit(bits, if is_wide { 16 } else { 6 }, log.start(tick))?;
                (epoch, number as u32, tick as u32, mix(&[epoch, number as u32, tick as u32]))
            }
            (true, false) if bits.bit()? || bits.u(16)? != terms.tag => {
                return Err(Refusal::Header);
            }
            (true, false) => (bits.varint()?, bits.varint()?, bits.u(32)?, LONG_KEY),
            (true, true) => {
                let (number, low) = (bits.u(6)?, bits.u(14)?);
                let is_brief = !bits.bit()?;
                let (high, epoch) = if is_brief { (0, 0) } else { (bits.g(0)?, bits.g(0)?) };
                let tick = high.checked_mul(1 << 14).ok_or(Refusal::Header)? | low;
                let key = mix(&[terms.tag]);
                return Ok(Self {
                    is_one_way: true,
                    is_brief,
                    epoch,
                    number,
                    tick,
                    key,
                    ..Self::default()
                });
            }
        };
        let (is_first, age) = (bits.bit()?, bits.g(2)?.into());
        let reach = if bits.bit()? { bits.u(8)?.into() } else { terms.baselines };
        if age == 256 && key == LONG_KEY {
            // It begins a lossless link, which this decoder does not follow.
            return Err(Refusal::Unspecified);
        }
        if age > 255 || reach > terms.baselines {
            return Err(Refusal::Header);
        }
        Ok(Self {
            is_one_way: false,
            is_brief: false,
            epoch,
            number,
            tick,
            is_first,
            age,
            reach,
            key,
        })
    }
}

fn first_to_fit(bits: &mut Reader<'_>, width: u32, from: i64) -> Result<i64, Refusal> {
    Ok(from + (i64::from(bits.u(width)?) - from).rem_euclid(1 << width))
}
