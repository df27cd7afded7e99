//! What a presenter keeps, and how its storage is cut up.

use super::link::ReceiverWatch;
use super::slot::{Facts, Presence, PresenterSlot};
use crate::id_table::{Bucket, buckets_for};
use crate::motion::blend::is_moving;
use crate::motion::fields::Way;
use crate::motion::key::Key;
use crate::motion::path::{PathParts, PathPartsMut, Paths};
use crate::motion::rows::{
    POSE_POOL, PoolPlan, RecordRings, RecordRingsMut, RecordRingsSize, bit, is_pose, is_transform,
};
use crate::motion::tracks::{RingSize, Rings, SpanPhase, Track};
use crate::motion::{MotionSettings, SmootherCounters, Time};
use crate::record::Manifest;
use crate::replicate::Capacity;
use crate::scene::{Placer, Spot, Worklist, WorklistView};
use crate::storage::parts;

/// The rows for each record that the receiver can hold: what has gone there is still being drawn
/// when what takes its room arrives.
const ROWS_PER_RECORD: usize = 2;

/// The room to make.
pub(super) struct Room {
    nodes: usize,
    poses: usize,
    pub(super) plan: PoolPlan,
}

impl Room {
    pub(super) const fn new(nodes: usize, poses: usize, plan: PoolPlan) -> Self {
        Self {
            nodes,
            poses,
            plan: plan.with_rows(POSE_POOL, poses.saturating_mul(ROWS_PER_RECORD)),
        }
    }

    /// For all that a receiver of this capacity can hold.
    pub(super) const fn of(capacity: &Capacity<'_>) -> Self {
        let (nodes, manifest) = (capacity.entities(), capacity.manifest());
        let (mut transforms, mut index) = (0, 0);
        while let Some(layout) = manifest.layout(index) {
            (transforms, index) = (transforms + is_transform(layout) as usize, index + 1);
        }
        let (mut plan, mut poses, mut index) = (PoolPlan::of(capacity), 0usize, 0);
        while let Some(layout) = manifest.layout(index) {
            let mut rows = capacity.records(index).saturating_mul(ROWS_PER_RECORD);
            if is_pose(layout) {
                (poses, rows) = (poses.saturating_add(capacity.records(index)), 0);
            } else if is_transform(layout) && transforms == 1 {
                rows = 0;
            }
            (plan, index) =
                (plan.with_rows(index, if rows < nodes { rows } else { nodes }), index + 1);
        }
        Self::new(nodes, poses, plan)
    }

    pub(super) const fn sizes(&self, settings: &MotionSettings) -> Sizes {
        let shape = RingSize::new(self.nodes, settings.smoother_depth());
        Sizes { shape, poses: self.poses, rows: self.plan.size(shape) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sizes {
    pub(super) shape: RingSize,
    /// The most pose records that the receiver's entities may have at once.
    pub(super) poses: usize,
    rows: RecordRingsSize,
}

parts! {
    /// What the picture is read from.
    struct PictureParts / PicturePartsMut(sizes: Sizes) {
        placer: [u32; Placer::storage_words(sizes.shape.nodes)],
        paths: (PathParts / PathPartsMut; &sizes.shape),
        rows: (RecordRings / RecordRingsMut; &sizes.rows),
        facts: [Facts; sizes.shape.samples()],
        slots: [PresenterSlot; sizes.shape.nodes],
        slot_of: [Bucket; buckets_for(sizes.shape.nodes)],
    }
}

parts! {
    /// That, and then what only changing it needs.
    pub(super) struct PresenterStorage / PresenterStorageMut(sizes: Sizes) {
        picture: (PictureParts / PicturePartsMut; sizes),
        scratch: [Spot; sizes.shape.nodes],
        awake: (WorklistView / Worklist; &sizes.shape.nodes),
        waiting: (WorklistView / Worklist; &sizes.shape.nodes),
        uncounted: (WorklistView / Worklist; &sizes.shape.nodes),
        leaving: (WorklistView / Worklist; &sizes.shape.nodes),
        removals: (WorklistView / Worklist; &sizes.shape.nodes),
        others: (WorklistView / Worklist; &sizes.shape.nodes),
    }
}

/// What a presenter keeps outside its storage.
#[derive(Clone, Debug, Default)]
pub(super) struct PresenterState {
    pub(super) link: ReceiverWatch,
    /// The instant of the last frame.
    pub(super) drawn: Option<Time>,
    /// No slot from here on has been used.
    pub(super) end: u32,
    /// Sets of record types: the poses that are drawn, and the scale.
    pub(super) pose_types: u32,
    pub(super) scale_type: u32,
    /// The set of one type for each pose layout that was given, or an empty one.
    pub(super) pose_parts: [u32; Manifest::MAX_TYPES],
    /// How many pose records the newest samples have.
    pub(super) poses_held: usize,
    /// Whether room has come free since the waiting records were last tried.
    pub(super) has_new_room: bool,
    pub(super) placements: SmootherCounters,
    pub(super) poses: SmootherCounters,
    pub(super) poses_without_room: u64,
    pub(super) records_without_room: u64,
}

/// The slots that need something done.
pub(super) struct Lists<'a> {
    /// Those that are drawn each frame. A root at rest is not, until its next sample.
    pub(super) awake: Worklist<'a>,
    /// Those with a record for which there was no row, and those of them that came in this packet.
    pub(super) waiting: Worklist<'a>,
    pub(super) uncounted: Worklist<'a>,
    /// Those whose entity goes on this frame.
    pub(super) leaving: Worklist<'a>,
}

/// The slots that the game has yet to hear of.
pub(super) struct Untold<'a> {
    pub(super) removals: Worklist<'a>,
    pub(super) others: Worklist<'a>,
}

/// A presenter's storage, carved up for writing.
pub(super) struct PresenterParts<'a> {
    pub(super) state: &'a mut PresenterState,
    pub(super) sizes: &'a Sizes,
    pub(super) settings: &'a MotionSettings,
    pub(super) placer: Placer<&'a mut [u32]>,
    pub(super) paths: Paths<'a>,
    pub(super) rows: RecordRingsMut<'a>,
    /// Beside the paths' rings.
    pub(super) facts: &'a mut [Facts],
    pub(super) slots: &'a mut [PresenterSlot],
    /// The node of each occupant's id.
    pub(super) slot_of: &'a mut [Bucket],
    pub(super) untold: Untold<'a>,
}

impl<'a> PresenterParts<'a> {
    /// Also gives the lists, and scratch for a placement of each node.
    #[inline]
    pub(super) fn lend(
        mut words: &'a mut [u32],
        (sizes, settings): (&'a Sizes, &'a MotionSettings),
        state: &'a mut PresenterState,
        placer: &Placer<()>,
    ) -> (Self, Lists<'a>, &'a mut [Spot]) {
        let PresenterStorageMut {
            picture,
            scratch,
            awake,
            waiting,
            uncounted,
            leaving,
            removals,
            others,
            ..
        } = PresenterStorageMut::take(&mut words, sizes);
        let PicturePartsMut { placer: cells, paths, rows, facts, slots, slot_of, .. } = picture;
        let (placer, paths) = (placer.over(cells), Paths::new(paths, settings));
        let untold = Untold { removals, others };
        let parts =
            Self { state, sizes, settings, placer, paths, rows, facts, slots, slot_of, untold };
        (parts, Lists { awake, waiting, uncounted, leaving }, scratch)
    }

    /// The samples of a slot that has any.
    #[inline]
    pub(super) fn samples(&self, node: u32) -> Option<Samples<'_>> {
        Some(Samples { track: self.paths.rings.shared().get(node)?, facts: self.facts })
    }
}

/// A presenter's storage, carved up for reading.
pub(super) struct PresenterView<'a> {
    pub(super) placer: Placer<&'a [u32]>,
    rings: Rings<'a, Key>,
    pub(super) rows: RecordRings<'a>,
    facts: &'a [Facts],
    pub(super) slots: &'a [PresenterSlot],
    pub(super) slot_of: &'a [Bucket],
}

impl<'a> PresenterView<'a> {
    #[inline(always)]
    pub(super) fn of(mut words: &'a [u32], sizes: &'a Sizes, placer: &Placer<()>) -> Self {
        let PictureParts { placer: cells, paths, rows, facts, slots, slot_of, .. } =
            PictureParts::take(&mut words, sizes);
        Self { placer: placer.over(cells), rings: paths.rings, rows, facts, slots, slot_of }
    }

    /// The levels of a slot's record as of the picture, which is at `time`.
    #[inline(always)]
    pub(super) fn way(&self, node: u32, record: usize, time: Time) -> Option<Way<'a>> {
        let has_record = |facts: &Facts| facts.kept & bit(record) != 0;
        let slot = self.shown(node).filter(|slot| has_record(&slot.occupant))?;
        let (samples, row) = (self.samples(node)?, self.rows.row(node, record)?);
        let from = self.rows.cell(row, samples.track.position(slot.ahead)?)?;
        if slot.is_outdated != 0 && !has_record(samples.facts(slot.ahead)?) {
            return None;
        }
        let is_quiet = slot.is_quiet_until(0);
        let next = samples.next(slot, time).filter(|next| is_quiet || has_record(next.facts));
        Some((from, next.and_then(|next| Some((self.rows.cell(row, next.position)?, next.weight)))))
    }

    #[inline(always)]
    pub(super) fn shown(&self, node: u32) -> Option<&'a PresenterSlot> {
        self.slots.get(node as usize).filter(|slot| slot.presence == Presence::SHOWN)
    }

    #[inline(always)]
    pub(super) fn samples(&self, node: u32) -> Option<Samples<'a>> {
        Some(Samples { track: self.rings.get(node)?, facts: self.facts })
    }
}

/// One slot's ring.
pub(super) struct Samples<'a> {
    pub(super) track: Track<'a, Key>,
    facts: &'a [Facts],
}

/// A sample that the picture is heading for.
#[derive(Clone, Copy)]
pub(super) struct Next<'a> {
    pub(super) position: usize,
    pub(super) facts: &'a Facts,
    /// The share of the way to it.
    pub(super) weight: f32,
}

impl<'a> Samples<'a> {
    #[inline]
    pub(super) fn facts(&self, back: u32) -> Option<&'a Facts> {
        self.facts.get(self.track.index(back)?)
    }

    /// When an entity comes to its last place, if it goes at `end` after the sample `back`.
    pub(super) fn last_tick(&self, back: u32, end: u32) -> Option<u32> {
        let (stamp, key) = self.track.sample(back)?;
        let runs_on = is_moving(stamp, key) && end != stamp.from;
        Some(if runs_on { end.wrapping_sub(1) } else { stamp.from })
    }

    /// What the occupant's records are being blended towards while the clock shows `time`.
    #[inline(always)]
    pub(super) fn next(&self, slot: &PresenterSlot, time: Time) -> Option<Next<'a>> {
        let back = slot.ahead.checked_sub(1)?;
        let (position, facts) = (self.track.position(back)?, self.facts(back)?);
        let is_in_step = slot.count_after(time.tick()) == Some(slot.ahead)
            && slot.is_quiet_until(0)
            && self.track.gap().delay_ticks() == 0.0;
        let weight = match is_in_step {
            true => time.is_past(time.tick()).then(|| time.fraction()),
            false => self.weight(slot.ahead, time).filter(|_| facts.is_of(&slot.occupant)),
        };
        Some(Next { position, facts, weight: weight? })
    }

    /// The share of the way from the sample `back` to the next, if it is on that way.
    #[inline(never)]
    fn weight(&self, back: u32, time: Time) -> Option<f32> {
        let span = self.track.span(self.track.own_time(time))?;
        match span.phase {
            SpanPhase::Between { elapsed, ticks, .. } if span.back == back => Some(elapsed / ticks),
            _ => None,
        }
    }
}
