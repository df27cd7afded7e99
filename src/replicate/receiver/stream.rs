//! Which packets a Receiver admits, and what it can say of those that it has.

use super::check::Checked;
use crate::replicate::error::ReadErrorKind;
use crate::replicate::wire::ack::Reply;
use crate::replicate::wire::header::{Header, WINDOW};
use crate::tick::{is_after, ticks_after};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stream {
    pub epoch: u32,
    /// Of the last packet accepted.
    pub newest: Option<Header>,
    /// Bit `i` is set if the packet `i + 1` before it was not.
    missed: u64,
    /// No missed packet was written after this tick, and the sender may not know of them all.
    gap: Option<u32>,
    /// The newest tick at which all that is held is known to be current.
    pub confirmed: Option<u32>,
}

/// Where a packet stands to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Admission {
    /// It is the first of a connection.
    Fresh,
    /// It comes after this many that were missed.
    After(u32),
    /// It has the newest one's number and a later tick: the bare header of a stalled sender.
    Again,
}

impl Stream {
    pub(super) const fn new(epoch: u32) -> Self {
        Self { epoch, newest: None, missed: 0, gap: None, confirmed: None }
    }

    pub(super) fn admit(&self, header: &Header) -> Result<Admission, ReadErrorKind> {
        // A sender that has heard nothing stays within its window.
        let can_begin = header.one_way || header.sequence < WINDOW;
        let newest = match self.newest {
            None if header.one_way => return Ok(Admission::Fresh),
            None if can_begin && header.connection.receiver == self.epoch => {
                return Ok(Admission::Fresh);
            }
            Some(newest) if can_begin && header.connection > newest.connection => {
                return Ok(Admission::Fresh);
            }
            Some(newest) if header.connection == newest.connection => newest,
            _ => return Err(ReadErrorKind::OtherConnection),
        };
        match header.sequence.wrapping_sub(newest.sequence) as i32 {
            ..0 => Err(ReadErrorKind::Stale),
            0 if !is_after(header.tick, newest.tick) => Err(ReadErrorKind::Stale),
            _ if ticks_after(header.tick, newest.tick) < 0 => Err(ReadErrorKind::Stale),
            _ if header.one_way != newest.one_way => Err(ReadErrorKind::Malformed),
            0 => Ok(Admission::Again),
            ahead if ahead as u32 > WINDOW && !header.one_way => Err(ReadErrorKind::Malformed),
            ahead => Ok(Admission::After(ahead as u32 - 1)),
        }
    }

    /// Takes in an admitted packet, and returns how many it shows to have been missed.
    pub(super) fn accept(&mut self, header: Header, admission: Admission, checked: Checked) -> u32 {
        let skipped = match admission {
            Admission::Fresh => {
                *self = Self::new(self.epoch);
                if header.one_way { 0 } else { header.sequence }
            }
            Admission::After(skipped) => skipped,
            Admission::Again => 0,
        };
        if admission != Admission::Again {
            self.missed = self.missed.unbounded_shl(skipped + 1) | !u64::MAX.unbounded_shl(skipped);
        }
        if skipped != 0 {
            // A packet with no entity in it is the first of its tick.
            self.gap = Some(header.tick.wrapping_sub(u32::from(checked.staged == 0)));
        }
        // The sender has made good all that it lost before its horizon.
        self.gap = self.gap.filter(|&gap| header.tick.wrapping_sub(gap) <= header.age);
        if checked.complete && self.gap.is_none() {
            self.confirmed = Some(header.tick);
        }
        self.newest = Some(header);
        skipped
    }

    pub(super) const fn reply(&self) -> Reply {
        match self.newest {
            None => Reply::Hello { epoch: self.epoch },
            Some(Header { sequence, connection, .. }) => Reply::Report {
                stamp: sequence.wrapping_add(connection.key()),
                missed: self.missed,
            },
        }
    }
}
