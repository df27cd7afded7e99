//! What a receiver says back.

use crate::replicate::error::AckError;

/// Stands where a report has the length of its mask.
const HELLO: u8 = 0xFF;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::replicate) enum Reply {
    /// The receiver of this epoch has accepted no packet.
    Hello { epoch: u32 },
    /// `stamp` is the newest packet's sequence number plus the connection's key. Bit `i` of
    /// `missed` is set if the packet `i + 1` before it was not accepted.
    Report { stamp: u32, missed: u64 },
}

/// An acknowledgement: 5 bytes on a clean link, and at most [`Ack::MAX_BYTES`].
///
/// Each says all that the earlier ones said, so they may be lost, repeated or reordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Ack {
    bytes: [u8; Self::MAX_BYTES],
    len: u8,
}

impl Ack {
    /// The longest that one can be in this format.
    pub const MAX_BYTES: usize = 13;

    /// What to hand to [`Sender::acknowledge`](crate::replicate::Sender::acknowledge).
    pub fn as_bytes(&self) -> &[u8] {
        self.bytes.get(..self.len.into()).unwrap_or_default()
    }
}

impl AsRef<[u8]> for Ack {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl Reply {
    pub(in crate::replicate) fn write(self) -> Ack {
        let (number, missed) = match self {
            Self::Hello { epoch } => (epoch, 0),
            Self::Report { stamp, missed } => (stamp, missed),
        };
        let mask_bytes = (u64::BITS - missed.leading_zeros()).div_ceil(8) as u8;
        let first = if matches!(self, Self::Hello { .. }) { HELLO } else { mask_bytes };
        let all = u128::from(first) | u128::from(number) << 8 | u128::from(missed) << 40;
        let [bytes @ .., _, _, _] = all.to_le_bytes();
        Ack { bytes, len: 5 + mask_bytes }
    }

    pub(in crate::replicate) fn read(bytes: &[u8]) -> Result<Self, AckError> {
        let (&[first, a, b, c, d], mask) = bytes.split_first_chunk().ok_or(AckError::Malformed)?;
        let number = u32::from_le_bytes([a, b, c, d]);
        match first {
            HELLO if mask.is_empty() => Ok(Self::Hello { epoch: number }),
            0..=8 if mask.len() == usize::from(first) => {
                let missed = mask.iter().rfold(0, |missed, &byte| missed << 8 | u64::from(byte));
                Ok(Self::Report { stamp: number, missed })
            }
            _ => Err(AckError::Malformed),
        }
    }
}
