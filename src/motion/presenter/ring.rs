//! Writing to one slot's ring.

use super::link::ReceiverWatch;
use super::parts::{PresenterParts, PresenterState};
use super::slot::{Facts, PresenterSlot};
use crate::motion::key::Key;
use crate::motion::path::{KeyLevels, Path, Step};
use crate::motion::rows::{RecordRingsMut, ones};
use crate::motion::{MotionSettings, Time};
use crate::tick::{is_after, ticks_after};

/// A packet that was overtaken is never this many ticks late.
const MOST_OVERTAKEN: i32 = 256;

/// A presenter's parts, narrowed to one slot.
pub(super) struct SlotRing<'a, 'p> {
    pub(super) node: u32,
    pub(super) path: Path<'a, 'p>,
    facts: &'a mut [Facts],
    pub(super) slot: &'a mut PresenterSlot,
    pub(super) rows: &'a mut RecordRingsMut<'p>,
    pub(super) state: &'a mut PresenterState,
}

impl<'a, 'p> SlotRing<'a, 'p> {
    #[inline(always)]
    pub(super) fn of(parts: &'a mut PresenterParts<'p>, node: u32) -> Option<Self> {
        Some(Self {
            node,
            path: parts.paths.get(node).ok()?,
            facts: parts.facts,
            slot: parts.slots.get_mut(node as usize)?,
            rows: &mut parts.rows,
            state: parts.state,
        })
    }

    #[inline(always)]
    pub(super) fn rest_until(&mut self, tick: Option<u32>) {
        if let Some(tick) = tick {
            self.path.track.rest_until(tick);
        }
    }

    /// Adds a key, whatever its tick: an entity's coming and going must not be lost.
    #[inline(always)]
    pub(super) fn push(&mut self, mut tick: u32, key: Key) {
        let (depth, slot, track) = (self.path.track.depth(), &mut *self.slot, &mut self.path.track);
        match track
            .shared()
            .sample(0)
            .map(|(stamp, _)| (ticks_after(stamp.until, tick), stamp.until))
        {
            Some((0..=MOST_OVERTAKEN, until)) => tick = until,
            Some((0.., _)) => {
                // It has rested for longer than ticks can be told apart.
                track.clear();
                (slot.ahead, slot.quiet) = (0, 0);
            }
            _ => {}
        }
        slot.ahead += 1;
        if slot.ahead >= depth {
            // The current sample is overwritten, so the picture is moved on to the next.
            (slot.ahead, slot.is_outdated) = (depth.saturating_sub(1), 1);
            let passed = track.shared().index(depth.wrapping_sub(2));
            slot.notice.changed |=
                passed.and_then(|at| self.facts.get(at)).map_or(0, |facts| facts.changed);
        }
        slot.streak = match self.path.add(tick, (key, KeyLevels::Known), self.state.drawn) {
            Step::Next => slot.streak.saturating_add(1),
            Step::Other => 0,
        };
    }

    /// Brings the end of the entity that has gone forward to `tick`, if that is earlier.
    #[cold]
    pub(super) fn end_by(&mut self, tick: u32) -> Option<()> {
        let (last, _) = self.path.track.shared().sample(1)?;
        let (end, _) = self.path.track.revise(0)?;
        (is_after(tick, last.until) && is_after(end.from, tick)).then(|| end.from = tick)
    }

    /// Gives the newest sample its facts and its parent.
    #[inline(always)]
    pub(super) fn set_facts(&mut self, facts: Facts, parent_id: u32) -> Option<()> {
        *self.facts.get_mut(self.path.track.shared().index(0)?)? = facts;
        let slot = &mut *self.slot;
        let is_quiet = facts == Facts { changed: facts.changed, ..slot.newest }
            && parent_id == slot.newest_parent_id;
        slot.quiet = if is_quiet { slot.quiet.saturating_add(1) } else { 0 };
        self.state.has_new_room |= slot.newest.kept & !facts.kept != 0;
        (slot.newest, slot.newest_parent_id) = (facts, parent_id);
        Some(())
    }

    /// Stops counting the newest sample's poses as held.
    #[inline(always)]
    pub(super) fn release_poses(&mut self) {
        let poses = ones(self.slot.newest.kept & self.state.pose_types).count();
        self.state.poses_held = self.state.poses_held.saturating_sub(poses);
    }

    /// Passes on what the link says of a slot that its packets no longer mention.
    #[inline(always)]
    pub(super) fn note_rest(&mut self, time: Time, settings: &MotionSettings) -> Option<()> {
        let (link, track): (&ReceiverWatch, _) = (&self.state.link, &mut self.path.track);
        let (newest, key) = track.shared().sample(0)?;
        if link.tick == Some(newest.until) && !time.has_reached(newest.until) {
            return None;
        }
        let has_stopped = newest.rest() == 0 && !key.is(Key::STOPPED) && {
            let late = track.shared().own_time(time).since(Time::at(newest.until));
            link.is_overdue(newest.until, track.shared().gap().gap())
                || late > settings.longest_guess()
        };
        if has_stopped {
            track.revise(0)?.1.mark(Key::STOPPED);
        }
        track.rest_until(link.complete_at?)
    }
}
