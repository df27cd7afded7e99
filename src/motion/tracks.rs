//! A ring of timed samples for each node.
//!
//! ```text
//!  back:      2              1     0
//!         from─until        from  from───until
//!  ··········●━━━━━●··········●·····●━━━━━━●··········
//!  Early      Held   Between          Held     Late (or Held, after a rest)
//! ```
//!
//! The rings are interleaved: first comes every node's sample at position 0, then every node's at 1.
//! Nodes that move on each tick are at the same position, so a tick's samples lie side by side.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::gap::GapDelay;
use super::{MotionSettings, Time};
use crate::scene::NodeCapacityError;
use crate::storage::parts;
use crate::tick::{is_after, ticks_after};

/// No stamp is kept further than this from the newest, so that all stay in order across the wrap.
const LONGEST_REST: u32 = 1 << 30;

/// The ticks over which a value is known to have held, both included.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Stamp {
    pub(super) from: u32,
    pub(super) until: u32,
}

impl Stamp {
    /// For how many ticks the value is known to have rested.
    #[inline]
    pub(super) fn rest(self) -> u32 {
        self.until.wrapping_sub(self.from)
    }

    /// The ticks in which the value changed to that of `next`.
    #[inline]
    pub(super) fn ticks_to(self, next: Self) -> f32 {
        next.from.wrapping_sub(self.until) as f32
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    newest: u32,
    len: u32,
    /// It changes whenever the samples do.
    revision: u32,
    gap: GapDelay,
}

impl Head {
    /// Where in a ring of `depth` the sample lies that came `back` before the newest.
    #[inline]
    fn position(&self, back: u32, depth: usize) -> Option<usize> {
        let wrapped = if back > self.newest { depth as u32 } else { 0 };
        (back < self.len).then_some(self.newest.wrapping_sub(back).wrapping_add(wrapped) as usize)
    }
}

/// Where an instant falls among a node's samples.
pub(super) struct SampleSpan<'a, T> {
    /// The newest sample that had begun by then, or else the oldest.
    pub(super) value: &'a T,
    pub(super) stamp: Stamp,
    /// How many samples are newer.
    pub(super) back: u32,
    pub(super) phase: SpanPhase<'a, T>,
}

pub(super) enum SpanPhase<'a, T> {
    /// Before the first sample there ever was.
    Early,
    /// Before the oldest that the ring has kept.
    Forgotten,
    /// While the value is known to have held, or after that if it has come to rest.
    Held,
    /// `elapsed` of the `ticks` that it takes to reach the next.
    Between { to: &'a T, elapsed: f32, ticks: f32 },
    /// This many ticks after the newest.
    Late(f32),
}

/// How many rings there are, and how long each is.
#[derive(Clone, Copy, Debug)]
pub(super) struct RingSize {
    pub(super) nodes: usize,
    /// At least 1.
    pub(super) depth: usize,
}

impl RingSize {
    pub(super) const fn new(nodes: usize, depth: usize) -> Self {
        Self { nodes, depth: if depth == 0 { 1 } else { depth } }
    }

    pub(super) const fn samples(self) -> usize {
        self.nodes.saturating_mul(self.depth)
    }

    pub(super) fn indices(self) -> Range<u32> {
        0..self.nodes.try_into().unwrap_or(u32::MAX)
    }
}

/// Where one node's ring lies among all samples.
#[derive(Clone, Copy)]
struct RingPlace {
    node: usize,
    size: RingSize,
}

impl RingPlace {
    #[inline(always)]
    const fn new(node: u32, size: &RingSize) -> Self {
        Self { node: node as usize, size: *size }
    }

    /// It cannot wrap for a node that has a head.
    #[inline(always)]
    const fn index(&self, position: usize) -> usize {
        position.wrapping_mul(self.size.nodes).wrapping_add(self.node)
    }
}

parts! {
    /// The rings of all nodes.
    pub(super) struct Rings / RingsMut<T>(size: RingSize) {
        heads: [Head; size.nodes],
        stamps: [Stamp; size.samples()],
        values: [T; size.samples()],
    }
}

impl<'a, T> Rings<'a, T> {
    /// `None` if the node has no samples.
    #[inline]
    pub(super) fn get(&self, node: u32) -> Option<Track<'a, T>> {
        Some(Track {
            head: self.heads.get(node as usize).filter(|head| head.len > 0)?,
            place: RingPlace::new(node, self.size),
            stamps: self.stamps,
            values: self.values,
        })
    }
}

impl<T: Pod> RingsMut<'_, T> {
    #[inline]
    pub(super) fn get_mut(&mut self, node: u32) -> Result<TrackMut<'_, T>, NodeCapacityError> {
        let error = NodeCapacityError { node, capacity: self.heads.len() };
        Ok(TrackMut {
            head: self.heads.get_mut(node as usize).ok_or(error)?,
            place: RingPlace::new(node, self.size),
            stamps: self.stamps,
            values: self.values,
        })
    }

    /// `None` if the node has no samples.
    #[inline]
    pub(super) fn gap(&mut self, node: u32) -> Option<&mut GapDelay> {
        self.heads.get_mut(node as usize).filter(|head| head.len > 0).map(|head| &mut head.gap)
    }

    pub(super) fn clear(&mut self, node: u32) {
        if let Some(head) = self.heads.get_mut(node as usize) {
            *head = Head::zeroed();
        }
    }
}

/// One node's samples.
pub(super) struct Track<'a, T> {
    head: &'a Head,
    place: RingPlace,
    stamps: &'a [Stamp],
    values: &'a [T],
}

impl<'a, T> Track<'a, T> {
    /// Where in the ring the sample lies that came `back` before the newest. Other rings of the
    /// same depth may keep more about it there.
    #[inline]
    pub(super) fn position(&self, back: u32) -> Option<usize> {
        self.head.position(back, self.place.size.depth)
    }

    /// Where that sample lies among those of all nodes.
    #[inline]
    pub(super) fn index(&self, back: u32) -> Option<usize> {
        self.position(back).map(|position| self.place.index(position))
    }

    /// The sample that came `back` before the newest.
    #[inline]
    pub(super) fn sample(&self, back: u32) -> Option<(Stamp, &'a T)> {
        let at = self.index(back)?;
        Some((*self.stamps.get(at)?, self.values.get(at)?))
    }

    pub(super) fn revision(&self) -> u32 {
        self.head.revision
    }

    pub(super) fn gap(&self) -> &'a GapDelay {
        &self.head.gap
    }

    /// How many samples began after `tick`, which is how far back the one that covers it is.
    #[inline]
    pub(super) fn count_after(&self, tick: u32) -> u32 {
        let Some((Stamp { until, .. }, _)) = self.sample(0) else { return 0 };
        if !is_after(until, tick) {
            return 0;
        }
        // Ages stay in order across a wrap.
        let age = until.wrapping_sub(tick);
        let is_newer =
            |back| self.sample(back).is_some_and(|(stamp, _)| until.wrapping_sub(stamp.from) < age);
        // What moves has a sample for every tick.
        if is_newer(age - 1) && !is_newer(age) {
            return age;
        }
        let (mut low, mut high) = (0, self.head.len);
        while low < high {
            let middle = low + (high - low) / 2;
            if is_newer(middle) { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// The instant that this node is drawn at while the clock shows `time`.
    #[inline]
    pub(super) fn own_time(&self, time: Time) -> Time {
        let delay = self.head.gap.delay_ticks();
        if delay == 0.0 { time } else { time.plus(-delay) }
    }

    /// Where the node is among its samples at `time`, which is its [own](Self::own_time).
    #[inline(always)]
    pub(super) fn span(&self, time: Time) -> Option<SampleSpan<'a, T>> {
        let back = self.count_after(time.tick());
        let next = back.checked_sub(1).and_then(|back| self.sample(back));
        let Some((stamp, value)) = self.sample(back) else {
            let is_full = self.head.len as usize == self.place.size.depth;
            let ((stamp, value), back) = (next?, back - 1);
            let phase = if is_full { SpanPhase::Forgotten } else { SpanPhase::Early };
            return Some(SampleSpan { value, stamp, back, phase });
        };
        let elapsed = time.tick().wrapping_sub(stamp.until) as f32 + time.fraction();
        let phase = match next {
            _ if !time.is_past(stamp.until) => SpanPhase::Held,
            Some((next, to)) => SpanPhase::Between { to, elapsed, ticks: stamp.ticks_to(next) },
            None if stamp.rest() > 0 => SpanPhase::Held,
            None => SpanPhase::Late(elapsed),
        };
        Some(SampleSpan { value, stamp, back, phase })
    }
}

/// One node's samples, for writing.
pub(super) struct TrackMut<'a, T> {
    head: &'a mut Head,
    place: RingPlace,
    stamps: &'a mut [Stamp],
    values: &'a mut [T],
}

impl<T: Pod> TrackMut<'_, T> {
    #[inline]
    pub(super) fn shared(&self) -> Track<'_, T> {
        Track { head: self.head, place: self.place, stamps: self.stamps, values: self.values }
    }

    /// The sample that came `back` before the newest, to be changed.
    #[inline]
    pub(super) fn revise(&mut self, back: u32) -> Option<(&mut Stamp, &mut T)> {
        let at = self.shared().index(back)?;
        self.head.revision = self.head.revision.wrapping_add(1);
        self.stamps.get_mut(at).zip(self.values.get_mut(at))
    }

    pub(super) fn depth(&self) -> u32 {
        self.place.size.depth as u32
    }

    pub(super) fn gap(&mut self) -> &mut GapDelay {
        &mut self.head.gap
    }

    /// Notes that the newest sample was still true at `tick`. An older tick is ignored.
    #[inline(always)]
    pub(super) fn rest_until(&mut self, tick: u32) -> Option<()> {
        self.shared()
            .sample(0)
            .filter(|(stamp, _)| stamp.until.wrapping_sub(tick) > LONGEST_REST)?;
        let (stamp, _) = self.revise(0)?;
        stamp.until = tick;
        if stamp.rest() > LONGEST_REST {
            stamp.from = tick.wrapping_sub(LONGEST_REST / 2);
            self.head.len = 1;
        }
        self.head.gap.rest_until(tick);
        Some(())
    }

    /// Makes ready for a sample of `tick` that comes after the node has stood still until `drawn`,
    /// its own time. The news of how long it rested may have been lost, so it moves off from then.
    pub(super) fn move_off(&mut self, tick: u32, drawn: Time, settings: &MotionSettings) {
        let Some((stamp, _)) = self.shared().sample(0) else { return };
        let silence = ticks_after(tick, stamp.until);
        let drawn_for = ticks_after(drawn.tick(), stamp.until);
        let has_rested = stamp.rest() > 0 || silence > settings.longest_gap() as i32;
        if has_rested && drawn_for > 0 && silence > 0 {
            self.rest_until(stamp.until.wrapping_add_signed(drawn_for.min(silence - 1)));
        }
    }

    pub(super) fn clear(&mut self) {
        *self.head = Head::zeroed();
    }

    /// Whether a sample of `tick` would be the newest.
    #[inline]
    pub(super) fn is_news(&self, tick: u32) -> bool {
        self.shared().sample(0).is_none_or(|(newest, _)| is_after(tick, newest.until))
    }

    /// Adds a sample that is no older than the newest, in place of the oldest if need be.
    #[inline(always)]
    pub(super) fn push(&mut self, tick: u32, value: &T) {
        let depth = self.depth();
        self.head.newest = match self.head.len {
            0 => tick.checked_rem(depth).unwrap_or(0),
            _ => Some(self.head.newest.wrapping_add(1)).filter(|&at| at < depth).unwrap_or(0),
        };
        self.head.len = self.head.len.saturating_add(1).min(depth);
        if let Some((stamp, slot)) = self.revise(0) {
            (*stamp, *slot) = (Stamp { from: tick, until: tick }, *value);
        }
    }
}
