//! The packets that await their acknowledgement.
//!
//! ```text
//!       resolved                    next
//! ─ known ─┼─── unresolved, ≤ 64 ────┼─ not yet sent ─
//! ```
//!
//! A receiver refuses a packet older than its newest, so an acknowledgement is final: it settles
//! every packet up to the one that it names as arrived or as lost.

use super::view::ViewMut;
use crate::replicate::error::AckError;
use crate::replicate::wire::header::{SHORT_REACH, WINDOW};
use crate::tick::is_after;

/// How far back a late acknowledgement is still taken for one of ours.
const LATE_REACH: u32 = 1 << 12;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Window {
    pub resolved: u32,
    pub next: u32,
    /// Bit `i` is set if packet `resolved + i` says anything about an entity.
    laden: u64,
    /// The tick of the newest packet that is known to have arrived.
    pub arrived: Option<u32>,
    /// One of the 16 packets before that one was lost.
    pub lost_lately: bool,
    /// Set until the client is known to have seen the world at rest after the last update.
    unconfirmed: Option<Unconfirmed>,
    /// The tick of the first hello since the last report, if there has been one of each.
    hellos_since: Option<u32>,
}

/// A client cannot tell a thing that has stopped from one whose packets are lost, until it gets a
/// later packet that leaves no gap in doubt.
#[derive(Clone, Copy, Debug)]
struct Unconfirmed {
    /// The tick of the last update. With no loss, any later packet will do.
    laden: u32,
    /// The tick of the last packet written while an update was unresolved. After a loss, only a
    /// packet later than this will do.
    doubtful: u32,
    lossy: bool,
}

impl Window {
    /// Where what is known of an unresolved packet is kept.
    pub(super) const fn index(sequence: u32) -> usize {
        (sequence % WINDOW) as usize
    }

    const fn unresolved(&self) -> u32 {
        self.next.wrapping_sub(self.resolved)
    }

    /// The last number is kept for a bare header, which can be repeated until one gets through.
    pub(super) const fn is_stalled(&self) -> bool {
        self.unresolved() >= WINDOW - 1
    }

    /// The number for the next packet.
    pub(super) const fn sequence(&self) -> u32 {
        if self.unresolved() < WINDOW { self.next } else { self.next.wrapping_sub(1) }
    }

    /// The oldest unresolved packet that says anything about an entity.
    pub(super) const fn oldest_laden(&self) -> Option<u32> {
        if self.laden == 0 {
            return None;
        }
        Some(self.resolved.wrapping_add(self.laden.trailing_zeros()))
    }

    /// Whether only an acknowledgement can show that the client knows all that it should.
    pub(super) const fn is_unsure(&self) -> bool {
        self.unconfirmed.is_some() || self.arrived.is_none() || self.is_stalled()
    }

    /// Whether the packet of `tick` was the last with an update.
    pub(super) const fn fell_silent_after(&self, tick: u32) -> bool {
        matches!(self.unconfirmed, Some(Unconfirmed { laden, .. }) if laden == tick)
    }

    /// Whether the receiver is sure to hold a packet that a short header at `tick` can lean on.
    pub(super) const fn reaches(&self, tick: u32) -> bool {
        matches!(self.arrived, Some(arrived) if tick.wrapping_sub(arrived) <= SHORT_REACH)
    }

    /// Notes a hello of the present epoch. One that follows a report may merely have been overtaken,
    /// so only a long run of them shows that the receiver has lost its state.
    pub(super) fn seems_forgotten(&mut self, tick: u32) -> bool {
        self.arrived.is_some()
            && tick.wrapping_sub(*self.hellos_since.get_or_insert(tick)) > SHORT_REACH
    }

    /// Notes a packet that was written. A stalled sender's repeats count as their first.
    pub(super) fn push(&mut self, view: &mut ViewMut<'_>, number: u32, tick: u32, laden: bool) {
        if laden {
            let lossy = self.unconfirmed.is_some_and(|unconfirmed| unconfirmed.lossy);
            self.unconfirmed = Some(Unconfirmed { laden: tick, doubtful: tick, lossy });
        } else if let Some(unconfirmed) = self.unconfirmed.as_mut().filter(|_| self.laden != 0) {
            unconfirmed.doubtful = tick;
        }
        if self.unresolved() < WINDOW
            && let Some(sent_at) = view.ticks.get_mut(Self::index(self.next))
            && let Some(sent_as) = view.numbers.get_mut(Self::index(self.next))
        {
            (*sent_at, *sent_as) = (tick, number);
            self.laden |= u64::from(laden) << self.unresolved();
            self.next = self.next.wrapping_add(1);
        }
    }

    /// Forgets the unresolved packets, as on a link where nothing comes back.
    pub(super) const fn abandon(&mut self) {
        (self.resolved, self.laden) = (self.next, 0);
    }

    fn confirm(&mut self, any_lost: bool) {
        if let (Some(unconfirmed), Some(arrived)) = (&mut self.unconfirmed, self.arrived) {
            unconfirmed.lossy |= any_lost;
            let Unconfirmed { laden, doubtful, lossy } = *unconfirmed;
            if is_after(arrived, if lossy { doubtful } else { laden }) {
                self.unconfirmed = None;
            }
        }
    }

    /// Settles the packets up to `newest`, and gives each one's sequence number and whether it
    /// arrived, oldest first.
    #[inline]
    pub(super) fn resolve(
        &mut self,
        ticks: &[u32],
        newest: u32,
        missed: u64,
    ) -> Result<impl Iterator<Item = (u32, bool)> + use<>, AckError> {
        let last = newest.wrapping_sub(self.resolved);
        let count = if last < self.unresolved() {
            // The last packet that was settled had arrived, and now it is said to be missing.
            if self.arrived.is_some() && missed.unbounded_shr(last) & 1 != 0 {
                return Err(AckError::Forgotten);
            }
            self.arrived = ticks.get(Self::index(newest)).copied();
            self.lost_lately = missed as u16 != 0;
            self.resolved = newest.wrapping_add(1);
            self.laden = self.laden.unbounded_shr(last + 1);
            self.confirm(missed & !u64::MAX.unbounded_shl(last) != 0);
            last + 1
        } else if self.arrived.is_some() && !last < LATE_REACH {
            0
        } else {
            return Err(AckError::OtherConnection);
        };
        self.hellos_since = None;
        let arrived = move |back| (missed << 1).unbounded_shr(back) & 1 == 0;
        Ok((0..count).rev().map(move |back| (newest.wrapping_sub(back), arrived(back))))
    }
}
