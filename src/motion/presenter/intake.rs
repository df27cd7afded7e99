//! Adding what a packet changed to the slots' rings.

use bytemuck::Zeroable;

use super::hand::{Hand, fill_run_up};
use super::notice::Departure;
use super::parts::{Lists, Parts};
use super::slot::Facts;
use crate::motion::key::{Key, Source};
use crate::motion::path::Levels;
use crate::motion::rows::{POSE_POOL, bit, records_in};
use crate::motion::tracks::ring;
use crate::record::{Dequantize, Manifest, Pose, PoseLayout, TransformLayout};
use crate::replicate::{Entity, Receiver};
use crate::scene::{Nodes, Scale};
use crate::tick::ticks_after;
use crate::{Storage, Vec3};

/// A packet that was overtaken is never this many ticks late.
const MOST_OVERTAKEN: i32 = 256;

/// One look at a receiver.
pub(super) struct Intake<'a, S> {
    receiver: &'a Receiver<S>,
    /// In the order of preference.
    transforms: heapless::Vec<Source<'a>, { Manifest::MAX_TYPES }>,
    /// By the record type's index.
    poses: [Option<&'a PoseLayout<'a>>; Manifest::MAX_TYPES],
    /// The record types that there are rows for.
    kept_types: u32,
    /// When all was last known to be current, before this look.
    was_complete_at: Option<u32>,
    saw_every_packet: bool,
}

impl<'a, S: Storage> Intake<'a, S> {
    /// It also tells `parts` which record types the layouts are.
    pub(super) fn new(
        receiver: &'a Receiver<S>,
        (transforms, poses): (&'a [TransformLayout<'a>], &'a [PoseLayout<'a>]),
        (was_complete_at, saw_every_packet): (Option<u32>, bool),
        parts: &mut Parts<'_>,
    ) -> Self {
        let mut intake = Self {
            receiver,
            transforms: heapless::Vec::new(),
            poses: [None; _],
            kept_types: parts.rows.shared().kept_types(),
            was_complete_at,
            saw_every_packet,
        };
        for layout in transforms {
            if let Some(record) = receiver.index_of(layout.layout()) {
                // Beyond a manifest's worth they can only be repeats.
                let _ = intake.transforms.push(Source::new(layout, record));
            }
        }
        let state = &mut *parts.state;
        state.scale_type = receiver.index_of(Scale::LAYOUT.layout()).map_or(0, bit);
        state.pose_parts = [0; _];
        for (part, layout) in state.pose_parts.iter_mut().zip(poses) {
            let record = receiver.index_of(layout.layout());
            if let Some((record, entry)) =
                record.and_then(|at| Some((at, intake.poses.get_mut(at)?)))
            {
                (*part, *entry) = (bit(record), Some(layout));
                state.pose_types |= *part;
                intake.kept_types |= *part;
            }
        }
        intake
    }

    /// Brings a slot's ring up to the receiver, and says whether it added to it.
    #[inline]
    pub(super) fn take(
        &self,
        parts: &mut Parts<'_>,
        node: u32,
        nodes: &(impl Nodes + ?Sized),
    ) -> Option<Added> {
        let entity = self.receiver.entity_at(node as usize);
        let slot = parts.slots.get(node as usize)?;
        let (known, changed_at) = (slot.newest, slot.changed_at);
        let is_known = entity.is_some_and(|entity| {
            let has_only_spawned = entity.held_until == entity.changed_at;
            entity.id == known.id && (entity.changed_at == changed_at || !has_only_spawned)
        });

        let mut added = None;
        if known.id != 0 && !is_known {
            rest_until(parts, node, self.was_complete_at);
            let departure = Departure::of(self.receiver.departure_at(node as usize));
            let gone = Facts { life: known.life, departure, ..Facts::zeroed() };
            let tick = entity.map_or(self.receiver.tick(), |next| Some(next.changed_at))?;
            push(parts, node, tick, Key::blank(0))?;
            parts.slots.get_mut(node as usize)?.hand = Hand::zeroed();
            release_poses(parts, known.kept);
            added = set_facts(parts, node, gone).map(|()| Added::Whole);
        }
        let Some(entity) = entity else { return added };
        if !is_known || entity.changed_at != changed_at {
            if is_known {
                // After two changes, `held_until` would speak of a value that was never seen.
                let held_until = Some(entity.held_until).filter(|_| self.saw_every_packet);
                rest_until(parts, node, held_until.or(self.was_complete_at));
            }
            added = self.add(parts, &entity, is_known, nodes);
        }
        if entity.current_at != entity.changed_at {
            rest_until(parts, node, Some(entity.current_at));
        }
        added
    }

    #[inline]
    fn add(
        &self,
        parts: &mut Parts<'_>,
        entity: &Entity,
        is_known: bool,
        nodes: &(impl Nodes + ?Sized),
    ) -> Option<Added> {
        let (node, records) = (entity.slot as u32, entity.records.bits());
        let source = self.source(records);
        let mut key = match source {
            Some(source) => {
                source.key(entity.parent_id, self.receiver.levels_at(entity.slot, source.record)?)
            }
            None => Key::blank(entity.parent_id),
        };
        let slot = parts.slots.get_mut(entity.slot)?;
        let (earlier, was_owned) = (slot.newest, slot.hand.is_owned());
        slot.changed_at = entity.changed_at;
        slot.is_disowned = (entity.parent_id == entity.id).into();
        if !is_known {
            key.mark(Key::FIRST);
        }
        push(parts, node, entity.changed_at, key)?;

        let mut facts = Facts {
            id: entity.id,
            life: earlier.life.wrapping_add((!is_known).into()),
            records,
            kept: 0,
            changed: records ^ earlier.records,
            grant: entity.grant.map_or(0, |grant| grant.number()),
            scale: self.scale(entity, parts.state.scale_type).unwrap_or(Vec3::ONE),
            ..earlier
        };
        let wanted = self.wanted(records);
        release_poses(parts, earlier.kept);
        // Those that it had go first, and so keep their room.
        for record in records_in(wanted & earlier.kept).chain(records_in(wanted & !earlier.kept)) {
            self.keep(parts, node, record, &mut facts, earlier.kept);
        }
        set_facts(parts, node, facts)?;
        if was_owned || entity.grant.is_some() {
            self.pass_hands(parts, entity, source.is_some(), nodes);
        }
        Some(if facts.kept == wanted { Added::Whole } else { Added::Wanting })
    }

    /// The transform that an entity with `records` is drawn by.
    #[inline]
    fn source(&self, records: u32) -> Option<&Source<'a>> {
        self.transforms.iter().find(|source| records & bit(source.record) != 0)
    }

    /// Which of `records` are to be kept in rows.
    #[inline]
    fn wanted(&self, records: u32) -> u32 {
        records & self.kept_types & !self.source(records).map_or(0, |source| bit(source.record))
    }

    fn scale(&self, entity: &Entity, scale_type: u32) -> Option<Vec3> {
        let record = records_in(entity.records.bits() & scale_type).next()?;
        let mut scale = [Scale::default()];
        Scale::LAYOUT.dequantize(self.receiver.levels_at(entity.slot, record)?, 0, &mut scale);
        let [scale] = scale.map(Vec3::from);
        scale.is_finite().then_some(scale)
    }

    /// Copies a record to the newest sample, whose `facts` these are; `None` if there is no room.
    /// The sample before has the records `earlier`.
    fn keep(
        &self,
        parts: &mut Parts<'_>,
        node: u32,
        record: usize,
        facts: &mut Facts,
        earlier: u32,
    ) -> Option<()> {
        let track = parts.paths.rings.shared().get(node)?;
        let (position, before) = (track.position(0)?, track.position(1));
        let levels = self.receiver.levels_at(node as usize, record)?;
        if let Some(layout) = self.poses.get(record)? {
            if parts.state.poses_held >= parts.sizes.poses {
                return None;
            }
            let (row, mut pose) = (parts.rows.borrow(node, record, POSE_POOL)?, [Pose::EMPTY]);
            layout.dequantize(levels, 0, &mut pose);
            parts.rows.store_pose(row, position, &pose[0]);
            parts.state.poses_held += 1;
        } else {
            let row = parts.rows.borrow(node, record, record)?;
            let before = before.filter(|_| earlier & bit(record) != 0);
            if before.and_then(|before| parts.rows.shared().cell(row, before)) != Some(levels) {
                facts.changed |= bit(record);
            }
            parts.rows.store(row, position, levels);
        }
        facts.kept |= bit(record);
        parts.slots.get_mut(node as usize)?.rows |= bit(record);
        Some(())
    }

    /// Gives waiting records the room that has come free, and counts the new ones that find none.
    pub(super) fn share_room(&self, parts: &mut Parts<'_>, lists: &mut Lists<'_>) {
        if core::mem::take(&mut parts.state.has_new_room) {
            lists.waiting.retain(|node| {
                lists.awake.insert(node);
                self.make_up(parts, node) == Some(Added::Wanting)
            });
        }
        while let Some(slot) = lists.uncounted.pop().and_then(|node| parts.slots.get(node as usize))
        {
            let (state, lacking) =
                (&mut *parts.state, self.wanted(slot.newest.records) & !slot.newest.kept);
            state.poses_without_room += u64::from((lacking & state.pose_types).count_ones());
            state.records_without_room += u64::from((lacking & !state.pose_types).count_ones());
        }
    }

    /// Tries again to keep the records that a slot's newest sample had no room for.
    fn make_up(&self, parts: &mut Parts<'_>, node: u32) -> Option<Added> {
        let slot = parts.slots.get_mut(node as usize)?;
        let mut facts = slot.newest;
        slot.is_outdated = 1;
        let wanted = self.wanted(facts.records);
        for record in records_in(wanted & !facts.kept) {
            self.keep(parts, node, record, &mut facts, 0);
        }
        set_facts(parts, node, facts)?;
        Some(if facts.kept == wanted { Added::Whole } else { Added::Wanting })
    }

    /// Follows a grant of the transform to the game and back.
    #[cold]
    fn pass_hands(
        &self,
        parts: &mut Parts<'_>,
        entity: &Entity,
        is_sent: bool,
        nodes: &(impl Nodes + ?Sized),
    ) -> Option<()> {
        let (node, granted) =
            (entity.slot as u32, entity.grant.map_or(0, |grant| grant.records().bits()));
        let (slot, standing) = (parts.slots.get_mut(entity.slot)?, nodes.node(node)?);
        // While an earlier entity has the node, it is not the game's to move.
        let has_node = slot.occupant.id == 0 || slot.occupant.is_of(&slot.newest);
        if self.source(granted).is_some() {
            return has_node.then(|| slot.hand.own(is_sent, standing.transform));
        }
        let (hand, ahead) = (core::mem::replace(&mut slot.hand, Hand::zeroed()), slot.ahead);
        let drawn = parts.state.drawn.filter(|_| hand.is_owned())?;
        slot.is_outdated = 1;
        fill_run_up(&mut parts.paths.rings.get_mut(node).ok()?, ahead, drawn, hand.velocity);
        let parent_id =
            parts.slots.get(standing.parent as usize).map_or(0, |parent| parent.occupant.id);
        parts.paths.hand_over(node, parent_id, standing.transform, hand.velocity);
        Some(())
    }
}

/// What was added to a ring.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Added {
    Whole,
    /// It lacks a record for which there was no room.
    Wanting,
}

/// Stops counting the poses among `records` as held.
#[inline]
fn release_poses(parts: &mut Parts<'_>, records: u32) {
    let poses = records_in(records & parts.state.pose_types).count();
    parts.state.poses_held = parts.state.poses_held.saturating_sub(poses);
}

#[inline]
fn rest_until(parts: &mut Parts<'_>, node: u32, tick: Option<u32>) -> Option<()> {
    parts.paths.rings.get_mut(node).ok()?.rest_until(tick?)
}

/// Adds a key, whatever its tick: an entity's coming and going must not be lost.
#[inline]
fn push(parts: &mut Parts<'_>, node: u32, mut tick: u32, key: Key) -> Option<()> {
    let (depth, slot) = (parts.sizes.shape.depth as u32, parts.slots.get_mut(node as usize)?);
    let newest = parts.paths.rings.shared().get(node).and_then(|track| track.sample(0));
    match newest.map(|(stamp, _)| (ticks_after(stamp.until, tick), stamp.until)) {
        Some((0..=MOST_OVERTAKEN, until)) => tick = until,
        Some((0.., _)) => {
            // It has rested for longer than ticks can be told apart.
            parts.paths.rings.clear(node);
            slot.ahead = 0;
        }
        _ => {}
    }
    slot.ahead += 1;
    if slot.ahead >= depth {
        // The current sample is overwritten, so the picture is moved on to the next.
        (slot.ahead, slot.is_outdated) = (depth.saturating_sub(1), 1);
        let passed = parts
            .paths
            .rings
            .shared()
            .get(node)
            .and_then(|track| track.position(depth.checked_sub(2)?));
        let facts = parts.facts.get(ring(node, depth as usize))?;
        slot.notice.changed |= passed.and_then(|at| facts.get(at)).map_or(0, |facts| facts.changed);
    }
    parts.paths.add(node, tick, (key, Levels::Known), parts.state.drawn).ok()
}

/// Gives the newest sample its facts.
#[inline]
fn set_facts(parts: &mut Parts<'_>, node: u32, facts: Facts) -> Option<()> {
    let position = parts.paths.rings.shared().get(node)?.position(0)?;
    *parts.facts.get_mut(ring(node, parts.sizes.shape.depth))?.get_mut(position)? = facts;
    let earlier = core::mem::replace(&mut parts.slots.get_mut(node as usize)?.newest, facts);
    parts.state.has_new_room |= earlier.kept & !facts.kept != 0;
    Some(())
}
