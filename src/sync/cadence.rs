//! When one behaviour sends, and what.

use bytemuck::{Pod, Zeroable};

use super::{Content, Delivery, Flags, Policy, Rating, TickRate};

/// What a behaviour still has to send.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cadence {
    last_change: u32,
    state: u16,
    /// Keyframe ticks that have passed since its last keyframe.
    idle_intervals: u16,
}

const DIRTY: u16 = 1;
/// The next chunk must be a keyframe.
const DUE: u16 = 2;
/// A rated change has gone out, and its settle keyframe has not.
const OWES_SETTLE: u16 = 4;
/// A delta has gone out, so gateways' caches are behind.
const OWES_KEYFRAME: u16 = 8;
/// A keyframe tick has passed since then.
const OVERDUE: u16 = 16;

/// The chunk that a behaviour sends this tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlannedChunk {
    pub(super) delivery: Delivery,
    pub(super) flags: Flags,
}

impl PlannedChunk {
    pub(super) const fn content(self) -> Content {
        if self.flags.contains(Flags::FULL) { Content::Keyframe } else { Content::Delta }
    }
}

impl Cadence {
    pub(super) const fn mark_dirty(&mut self) {
        self.state |= DIRTY;
    }

    pub(super) const fn demand_keyframe(&mut self) {
        self.state |= DIRTY | DUE;
    }

    pub(super) fn plan(self, policy: Policy, tick: u32, rate: TickRate) -> Option<PlannedChunk> {
        let rated = policy.rating != Rating::Off;
        let mut flags = policy.audience.flags();
        if rated {
            flags = flags | Flags::DISTANCE_RATED;
        }

        let rested = tick.wrapping_sub(self.last_change) >= rate.keyframe_interval();
        if self.has(OWES_SETTLE) && !self.has(DIRTY) && rested {
            let flags = flags | Flags::FULL | Flags::SETTLED;
            return Some(PlannedChunk { delivery: Delivery::Reliable, flags });
        }

        let keyframe_tick = rate.is_keyframe(tick);
        // A rated behaviour's settle keyframe brings caches up to date, unless it never rests.
        let wants_keyframe = policy.delivery == Delivery::Sequenced
            || (self.has(OWES_KEYFRAME) && (!rated || self.has(OVERDUE)))
            || (policy.refresh != 0 && self.idle_intervals >= u16::from(policy.refresh - 1));
        let always_full = policy.keyframes_only || policy.rating == Rating::WholeState;
        if keyframe_tick || always_full || self.has(DUE) {
            flags = flags | Flags::FULL;
        }
        let sends = self.has(DIRTY) || (keyframe_tick && wants_keyframe);
        sends.then_some(PlannedChunk { delivery: policy.delivery, flags })
    }

    /// Ends a tick on which `plan` was carried out.
    pub(super) fn advance(&mut self, plan: Option<PlannedChunk>, tick: u32, rate: TickRate) {
        let Some(PlannedChunk { flags, .. }) = plan else {
            if rate.is_keyframe(tick) {
                self.idle_intervals = self.idle_intervals.saturating_add(1);
                self.state |= if self.has(OWES_KEYFRAME) { OVERDUE } else { 0 };
            }
            return;
        };
        if flags.contains(Flags::SETTLED) {
            self.state &= !OWES_SETTLE;
        } else if flags.contains(Flags::DISTANCE_RATED) && self.has(DIRTY) {
            self.state |= OWES_SETTLE;
            self.last_change = tick;
        }
        if flags.contains(Flags::FULL) {
            self.state &= !(OWES_KEYFRAME | OVERDUE);
            self.idle_intervals = 0;
        } else {
            self.state |= OWES_KEYFRAME;
        }
        self.state &= !(DIRTY | DUE);
    }

    const fn has(self, bit: u16) -> bool {
        self.state & bit != 0
    }
}
