//! The page's "Header", and which packets are admitted.

use posewire::replicate::Part;

use super::bits::Bits;
use crate::decoder::Refusal;

/// The most packets that await an acknowledgement.
const WINDOW: u32 = 64;
const TICK_BITS: u32 = 22;
const NUMBER_BITS: u32 = 7;
/// How far after the newest packet's tick a short header's may lie.
const TICKS_AHEAD: i32 = 255;
/// A short header that is further behind than this is not late, but of another connection.
const TICKS_BEHIND: i32 = 65_535;

/// The two ends' epochs, in the order in which they are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Connection {
    sender: u32,
    receiver: u32,
}

impl Connection {
    fn key(self) -> u32 {
        self.sender.wrapping_mul(0x9E37_79B9).wrapping_add(self.receiver.wrapping_mul(0x6A09_E667))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Header {
    connection: Connection,
    number: u32,
    pub(super) tick: u32,
    /// Baselines are more than this many ticks old.
    pub(super) age: u32,
    pub(super) is_one_way: bool,
    /// Each update says whether it is kept as a baseline.
    pub(super) is_sparse: bool,
}

/// How an admitted packet stands to the newest before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Admission {
    NewConnection,
    Later,
    /// The repeated header of a sender that has stalled.
    SameNumber,
}

impl Header {
    pub(super) fn read(
        bits: &mut Bits<'_>,
        manifest_hash: u64,
        newest: Option<Self>,
    ) -> Result<Self, Refusal> {
        let is_long = bits.bit()?;
        let form =
            if is_long { Self::long(bits, manifest_hash) } else { Self::short(bits, newest) }?;
        let header = Self { age: bits.golomb(2)?, is_sparse: bits.bit()?, ..form };
        bits.mark(0, Part::Header { tick: header.tick });
        Ok(header)
    }

    fn long(bits: &mut Bits<'_>, hash: u64) -> Result<Self, Refusal> {
        let is_one_way = bits.bit()?;
        let quarters = (hash ^ hash >> 16 ^ hash >> 32 ^ hash >> 48) as u16;
        if bits.field(u16::BITS)? != u32::from(quarters) {
            return Err(Refusal::Unreadable("the packet is of another manifest".into()));
        }
        let connection = Connection { sender: bits.varint()?, receiver: bits.varint()? };
        let (number, tick) = (bits.varint()?, bits.field(u32::BITS)?);
        Ok(Self { connection, number, tick, is_one_way, ..Self::default() })
    }

    fn short(bits: &mut Bits<'_>, newest: Option<Self>) -> Result<Self, Refusal> {
        let (tick, number) = (bits.field(TICK_BITS)?, bits.field(NUMBER_BITS)?);
        let newest = newest.filter(|newest| !newest.is_one_way).ok_or_else(other_connection)?;
        let key = newest.connection.key();
        let tick =
            nearest(tick.wrapping_sub(key >> (u32::BITS - TICK_BITS)), TICK_BITS, newest.tick);
        let number = nearest(number.wrapping_sub(key), NUMBER_BITS, newest.number);
        match tick.wrapping_sub(newest.tick).cast_signed() {
            0..=TICKS_AHEAD => Ok(Self { tick, number, ..newest }),
            ahead if (-TICKS_BEHIND..0).contains(&ahead) => Err(Refusal::Stale),
            _ => Err(other_connection()),
        }
    }

    /// `epoch` is the receiver's own.
    pub(super) fn admit(&self, newest: Option<Self>, epoch: u32) -> Result<Admission, Refusal> {
        let is_early = self.number < WINDOW;
        let opens = match newest {
            Some(newest) if newest.connection == self.connection => return self.follow(newest),
            Some(newest) => newest.connection < self.connection && (self.is_one_way || is_early),
            None => self.is_one_way || is_early && self.connection.receiver == epoch,
        };
        opens.then_some(Admission::NewConnection).ok_or_else(other_connection)
    }

    fn follow(&self, newest: Self) -> Result<Admission, Refusal> {
        let numbers = self.number.wrapping_sub(newest.number).cast_signed();
        let ticks = self.tick.wrapping_sub(newest.tick).cast_signed();
        let is_in_reach = self.is_one_way || numbers <= WINDOW.cast_signed();
        match (numbers, ticks) {
            (..0, _) | (_, ..0) | (0, 0) => Err(Refusal::Stale),
            _ if self.is_one_way != newest.is_one_way || !is_in_reach => Err(other_connection()),
            (0, _) => Ok(Admission::SameNumber),
            _ => Ok(Admission::Later),
        }
    }
}

/// The number nearest `anchor` whose low `bits` are those of `low`; the later of two as near.
fn nearest(low: u32, bits: u32, anchor: u32) -> u32 {
    let period = 1 << bits;
    let earliest = anchor.wrapping_sub(period / 2 - 1);
    earliest.wrapping_add(low.wrapping_sub(earliest) % period)
}

fn other_connection() -> Refusal {
    Refusal::Unreadable("the packet is of another connection".into())
}
