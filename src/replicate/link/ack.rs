//! What a receiver sends back. Its size follows the losses, and not the packets in flight.

use posewire_simd::invariant;

use super::check::{CHECK_BYTES, WithCheck, seal};
use crate::bits::{BitError, BitErrorKind, BitReader, BitWriter};
use crate::replicate::error::AckError;

/// Keeps an acknowledgement from passing for a packet.
const KEY: u32 = 0xAC00_0000;
/// The order of the code for a run of kept packets. Runs of lost ones have order 0.
const KEPT_ORDER: u32 = 3;
/// The most bits of an end mark: no run is longer than a window.
const END_BITS: usize = 2 + 26;
/// However many runs it has room for, a report is about at least the newest this many packets.
pub(super) const RECENT_PACKETS: u32 = 16;

/// What a [`Receiver`](crate::replicate::Receiver) tells its [`Sender`](crate::replicate::Sender).
///
/// Each says again all that the Sender may not have heard, so they may be lost, repeated or reordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Ack {
    bytes: [u8; Self::MAX_BYTES],
    length: u8,
}

impl Ack {
    /// The most bytes of one.
    pub const MAX_BYTES: usize = 32;

    /// The bytes to send.
    pub fn as_bytes(&self) -> &[u8] {
        self.bytes.get(..self.length.into()).unwrap_or(&self.bytes)
    }

    /// From a receiver with no connection, which will take one of that `epoch` or higher.
    pub(super) fn hello(epoch: u32) -> Self {
        Self::write(Self::MAX_BYTES, |writer| {
            writer.write_bool(false).and(writer.write_varint(epoch))
        })
    }

    /// From a receiver with a connection. `runs` are the lengths of the runs of kept and of lost
    /// packets in turn, going back from `settled`; the last has no lost ones. `is_complete` says that
    /// they reach all that the sender may be waiting for.
    pub(super) fn report(
        (standing, newest): (Standing, u32),
        runs: impl Iterator<Item = (u32, u32)>,
        mut is_complete: bool,
        room: usize,
    ) -> Self {
        Self::write(room, |writer| {
            let is_blank = standing.digest == 0;
            let witness = if is_blank { newest as u16 } else { standing.digest };
            writer.write_bits(
                1 | u32::from(is_blank) << 1 | u32::from(witness) << 2,
                2 + u16::BITS,
            )?;
            for number in [standing.epoch, standing.origin, standing.settled] {
                writer.write_varint(number)?;
            }
            let mut last_kept = 0;
            for (kept, lost) in runs {
                let start = writer.position();
                let fits = lost != 0
                    && writer
                        .write_bool(true)
                        .and(writer.write_golomb(kept, KEPT_ORDER))
                        .and(writer.write_golomb(lost - 1, 0))
                        .is_ok()
                    && writer.remaining() >= END_BITS;
                if !fits {
                    writer.rewind(start);
                    (last_kept, is_complete) = (kept, is_complete && lost == 0);
                    break;
                }
            }
            writer.write_bits(u32::from(is_complete) << 1, 2)?;
            if !is_complete && writer.write_golomb(last_kept, KEPT_ORDER).is_err() {
                writer.write_golomb(0, KEPT_ORDER)?;
            }
            Ok(())
        })
    }

    fn write(room: usize, body: impl FnOnce(&mut BitWriter<'_>) -> Result<(), BitError>) -> Self {
        let mut bytes = [0; Self::MAX_BYTES];
        let mut writer =
            BitWriter::new(bytes.get_mut(..room.wrapping_sub(CHECK_BYTES)).unwrap_or(&mut []));
        let _ = invariant!(body(&mut writer));
        let length = writer.finish().len();
        invariant!(seal(&mut bytes, length, KEY));
        // A writer may leave a word of scratch after its last byte.
        bytes.iter_mut().skip(length + CHECK_BYTES).for_each(|byte| *byte = 0);
        Self { bytes, length: (length + CHECK_BYTES) as u8 }
    }
}

impl AsRef<[u8]> for Ack {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

/// Where a receiver stands in its connection.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct Standing {
    pub epoch: u32,
    /// The number of the first packet that it accepted. A receiver that reboots has another.
    pub origin: u32,
    /// The fate of each packet before this one is final.
    pub settled: u32,
    /// The sum of the checks of those of them that were kept and held updates. A sender that has
    /// rebooted comes to another.
    pub digest: u16,
}

/// An acknowledgement that has been read.
#[derive(Clone, Debug)]
pub(in crate::replicate) enum Reply<'a> {
    Hello { epoch: u32 },
    Report(AckReport<'a>),
}

#[derive(Clone, Debug)]
pub(in crate::replicate) struct AckReport<'a> {
    pub standing: Standing,
    /// The low bits of the receiver's newest tick, if its digest is 0 and so tells of no sender.
    pub newest: Option<u16>,
    /// How many packets before `settled` it tells of; `None` if all that matter.
    covered: Option<u32>,
    /// How far back from `settled` its oldest loss lies.
    lossy: u32,
    runs: BitReader<'a>,
}

/// What a [`AckReport`] says of one packet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Kept,
    Lost,
    Unreported,
}

impl<'a> Reply<'a> {
    pub(in crate::replicate) fn read(bytes: &'a [u8]) -> Result<Self, AckError> {
        let sealed = WithCheck::new(bytes)
            .filter(|sealed| bytes.len() <= Ack::MAX_BYTES && sealed.is_intact(KEY));
        Self::parse(&mut BitReader::new(sealed.ok_or(AckError::Malformed)?.body))
            .map_err(|_| AckError::Malformed)
    }

    fn parse(reader: &mut BitReader<'a>) -> Result<Self, BitError> {
        let reply = if reader.read_bool()? {
            let (is_blank, witness) = (reader.read_bool()?, reader.read_bits(u16::BITS)? as u16);
            let (digest, newest) = if is_blank { (0, Some(witness)) } else { (witness, None) };
            let (epoch, origin, settled) =
                (reader.read_varint()?, reader.read_varint()?, reader.read_varint()?);
            let (runs, mut lossy) = (reader.clone(), 0u32);
            while let Some((kept, lost)) = next_run(reader)? {
                lossy = lossy.saturating_add(kept).saturating_add(lost);
            }
            let covered = if reader.read_bool()? {
                None
            } else {
                Some(lossy.saturating_add(reader.read_golomb(KEPT_ORDER)?))
            };
            Self::Report(AckReport {
                standing: Standing { epoch, origin, settled, digest },
                newest,
                covered,
                lossy,
                runs,
            })
        } else {
            Self::Hello { epoch: reader.read_varint()? }
        };
        if reader.remaining() < 8 && reader.peek() == 0 {
            Ok(reply)
        } else {
            Err(reader.error(BitErrorKind::OutOfRange))
        }
    }
}

fn next_run(reader: &mut BitReader<'_>) -> Result<Option<(u32, u32)>, BitError> {
    if !reader.read_bool()? {
        return Ok(None);
    }
    Ok(Some((reader.read_golomb(KEPT_ORDER)?, reader.read_golomb(0)?.saturating_add(1))))
}

impl AckReport<'_> {
    /// The fate of a packet before `settled`. A receiver cannot tell how far back a sender still
    /// waits for bare headers, which hold up no baseline.
    #[inline]
    pub(super) fn fate(&self, number: u32, has_updates: bool) -> Fate {
        let back = self.standing.settled.wrapping_sub(number);
        if back <= self.lossy {
            self.fate_among_runs(back)
        } else if self
            .covered
            .map_or(has_updates || back <= RECENT_PACKETS, |covered| back <= covered)
        {
            Fate::Kept
        } else {
            Fate::Unreported
        }
    }

    fn fate_among_runs(&self, mut back: u32) -> Fate {
        let mut runs = self.runs.clone();
        while let Ok(Some((kept, lost))) = next_run(&mut runs) {
            if back <= kept.saturating_add(lost) {
                return if back <= kept { Fate::Kept } else { Fate::Lost };
            }
            back -= kept + lost;
        }
        Fate::Unreported
    }
}
