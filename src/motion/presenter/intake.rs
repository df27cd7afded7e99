//! Adding what a packet changed to the slots' rings.

use bytemuck::Zeroable;

use super::hand::{Hand, fill_run_up};
use super::notice::Departure;
use super::parts::{Lists, PresenterParts};
use super::ring::SlotRing;
use super::slot::{Facts, Presence};
use crate::motion::canvas::Canvas;
use crate::motion::key::{Key, Source};
use crate::motion::rows::{POSE_POOL, bit, ones};
use crate::record::{Dequantize, Manifest, Pose, PoseLayout, TransformLayout};
use crate::replicate::{Entity, Receiver};
use crate::scene::{Nodes, NodesMut, Place, Scale, standing};
use crate::{Storage, Transform, Vec3};

/// The most slots that are taken in at once.
pub(super) const BATCH: usize = 32;
/// Of a transform.
const MOST_LANES: usize = TransformLayout::DEFAULT.level_count();

/// One look at a receiver.
pub(super) struct Intake<'a, S, L> {
    receiver: &'a Receiver<S>,
    /// Gives the receiver's levels, by the slot and the record type's index.
    levels: L,
    most_poses: usize,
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

impl<'a, S: Storage, L: Fn(usize, usize) -> Option<&'a [u32]>> Intake<'a, S, L> {
    /// It also tells `parts` which record types the layouts are.
    pub(super) fn new(
        (receiver, levels): (&'a Receiver<S>, L),
        (transforms, poses): (&'a [TransformLayout<'a>], &'a [PoseLayout<'a>]),
        (was_complete_at, saw_every_packet): (Option<u32>, bool),
        parts: &mut PresenterParts<'_>,
    ) -> Self {
        let mut intake = Self {
            receiver,
            levels,
            most_poses: parts.sizes.poses,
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

    /// Takes in `slots`, each with the entity that the receiver has there. New entities that have
    /// their nodes at once are added to `arrivals`.
    pub(super) fn take_all(
        &self,
        (parts, lists): (&mut PresenterParts<'_>, &mut Lists<'_>),
        slots: &[(usize, Option<Entity>)],
        arrivals: &mut Canvas<'_>,
        nodes: &mut (impl NodesMut + ?Sized),
    ) {
        for (&(slot, ref entity), transform) in slots.iter().zip(self.transforms_of(slots)) {
            let node = slot as u32;
            let Some(mut ring) = SlotRing::of(parts, node) else { continue };
            let was_owned = ring.slot.hand.is_owned();
            let Some(added) = self.take(&mut ring, entity.as_ref(), transform) else { continue };
            let (presence, is_disowned) =
                (ring.slot.presence, ring.slot.newest_parent_id == ring.slot.newest.id);
            if let Some(entity) =
                entity.as_ref().filter(|entity| was_owned || entity.grant.is_some())
            {
                self.pass_hands(parts, entity, nodes);
            }
            if added == Added::Wanting {
                lists.waiting.insert(node);
                lists.uncounted.insert(node);
            }
            lists.awake.insert(node);
            if presence == Presence::VACANT {
                parts.state.end = parts.state.end.max(node.saturating_add(1));
                parts.settle(node, nodes);
                parts.draw_first_place(node, arrivals);
            } else if is_disowned {
                parts.disown(node, arrivals);
            }
        }
    }

    /// Dequantizes the transforms of a batch, a layout at a time.
    fn transforms_of(&self, slots: &[(usize, Option<Entity>)]) -> [Transform; BATCH] {
        let (mut transforms, mut earlier) = ([Transform::IDENTITY; BATCH], 0);
        for source in &self.transforms {
            let (own, lanes) = (bit(source.record), source.layout.level_count().max(1));
            let is_its = |entity: &Option<Entity>| {
                entity.is_some_and(|it| it.records.bits() & (earlier | own) == own)
            };
            let (mut levels, mut count) = ([0; BATCH * MOST_LANES], 0);
            let its = slots.iter().filter(|(_, entity)| is_its(entity));
            for (&(slot, _), to) in its.zip(levels.chunks_exact_mut(lanes)) {
                let from = (self.levels)(slot, source.record).unwrap_or(&[]);
                match (<&mut [u32; MOST_LANES]>::try_from(&mut *to), from.first_chunk()) {
                    (Ok(to), Some(from)) => *to = *from,
                    _ => to.iter_mut().zip(from).for_each(|(to, from)| *to = *from),
                }
                count += 1;
            }
            let levels = levels.get(..lanes.wrapping_mul(count)).unwrap_or(&[]);
            if count == slots.len() {
                source.layout.dequantize(levels, 0, &mut transforms);
                break;
            }
            let mut found = [Transform::IDENTITY; BATCH];
            source.layout.dequantize(levels, 0, &mut found);
            let places = transforms.iter_mut().zip(slots).filter(|(_, (_, entity))| is_its(entity));
            places.zip(found).for_each(|((place, _), transform)| *place = transform);
            earlier |= own;
        }
        transforms
    }

    /// Brings a slot's ring up to the receiver, and says whether it added to it.
    #[inline(always)]
    fn take(
        &self,
        ring: &mut SlotRing<'_, '_>,
        entity: Option<&Entity>,
        transform: Transform,
    ) -> Option<Added> {
        let (id, changed_at) = (ring.slot.newest.id, ring.slot.changed_at);
        let is_known = entity.is_some_and(|entity| {
            let has_only_spawned = entity.held_until == entity.changed_at;
            entity.id == id && (entity.changed_at == changed_at || !has_only_spawned)
        });
        let mut added = if id != 0 && !is_known { self.add_end(ring, entity) } else { None };
        let Some(entity) = entity else {
            if self.saw_every_packet {
                // A removal is repeated, and a repeat may have overtaken this packet.
                ring.end_by(self.receiver.packet_tick());
            }
            return added;
        };
        if !is_known || entity.changed_at != changed_at {
            if is_known {
                // After two changes, `held_until` would speak of a value that was never seen.
                let held_until = Some(entity.held_until).filter(|_| self.saw_every_packet);
                ring.rest_until(held_until.or(self.was_complete_at));
            }
            added = self.add(ring, entity, transform, is_known);
        }
        ring.rest_until(Some(entity.current_at).filter(|&tick| tick != entity.changed_at));
        added
    }

    /// Marks where the slot's entity went, to be followed by the `next` if there is one.
    #[cold]
    fn add_end(&self, ring: &mut SlotRing<'_, '_>, next: Option<&Entity>) -> Option<Added> {
        let departure = Departure::of(self.receiver.departure_at(ring.node as usize));
        let gone = Facts { life: ring.slot.newest.life, departure, ..Facts::zeroed() };
        ring.rest_until(self.was_complete_at);
        ring.push(next.map_or(self.receiver.tick(), |next| Some(next.changed_at))?, Key::blank(0));
        ring.slot.hand = Hand::zeroed();
        ring.release_poses();
        ring.set_facts(gone, 0).map(|()| Added::Whole)
    }

    #[inline(always)]
    fn add(
        &self,
        ring: &mut SlotRing<'_, '_>,
        entity: &Entity,
        transform: Transform,
        is_known: bool,
    ) -> Option<Added> {
        let (records, earlier) = (entity.records.bits(), ring.slot.newest);
        let mut key = match self.source(records) {
            Some(source) if source.is_fine => {
                let levels = (self.levels)(entity.slot, source.record).unwrap_or(&[]);
                Key::new(
                    entity.parent_id,
                    Place::refined(transform, source.layout, levels),
                    source.steps,
                )
            }
            Some(source) => Key::new(entity.parent_id, transform.into(), source.steps),
            None => Key::blank(entity.parent_id),
        };
        if !is_known {
            key.mark(Key::FIRST);
        }
        ring.slot.changed_at = entity.changed_at;
        ring.push(entity.changed_at, key);

        let mut facts = Facts {
            id: entity.id,
            life: earlier.life.wrapping_add((!is_known).into()),
            records,
            kept: 0,
            changed: records ^ earlier.records,
            grant: entity.grant.map_or(0, |grant| grant.number()),
            scale: self.scale(entity, ring.state.scale_type).unwrap_or(Vec3::ONE),
            ..earlier
        };
        let wanted = self.wanted(records);
        ring.release_poses();
        // Those that it had go first, and so keep their room.
        for records in [wanted & earlier.kept, wanted & !earlier.kept] {
            for record in ones(records) {
                self.keep(ring, record, &mut facts, earlier.kept);
            }
        }
        ring.set_facts(facts, entity.parent_id)?;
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

    #[inline(always)]
    fn scale(&self, entity: &Entity, scale_type: u32) -> Option<Vec3> {
        let record = ones(entity.records.bits() & scale_type).next()?;
        let mut scale = [Scale::default()];
        Scale::LAYOUT.dequantize((self.levels)(entity.slot, record)?, 0, &mut scale);
        let [scale] = scale.map(Vec3::from);
        scale.is_finite().then_some(scale)
    }

    /// Copies a record to the newest sample, whose `facts` these are; `None` if there is no room.
    /// The sample before has the records `earlier`.
    #[inline]
    fn keep(
        &self,
        ring: &mut SlotRing<'_, '_>,
        record: usize,
        facts: &mut Facts,
        earlier: u32,
    ) -> Option<()> {
        let (node, track) = (ring.node, ring.path.track.shared());
        let (position, before) = (track.position(0)?, track.position(1));
        let levels = (self.levels)(node as usize, record)?;
        if let Some(layout) = self.poses.get(record)? {
            if ring.state.poses_held >= self.most_poses {
                return None;
            }
            let (row, mut pose) = (ring.rows.borrow(node, record, POSE_POOL)?, [Pose::EMPTY]);
            layout.dequantize(levels, 0, &mut pose);
            ring.rows.store_pose(row, position, &pose[0]);
            ring.state.poses_held += 1;
        } else {
            let row = ring.rows.borrow(node, record, record)?;
            let before = before.filter(|_| earlier & bit(record) != 0);
            let before = before.and_then(|before| ring.rows.shared().cell(row, before));
            if before.is_none_or(|before| {
                before.iter().zip(levels).fold(0, |any, (a, b)| any | a ^ b) != 0
            }) {
                facts.changed |= bit(record);
            }
            ring.rows.store(row, position, levels);
        }
        facts.kept |= bit(record);
        ring.slot.rows |= bit(record);
        Some(())
    }

    /// Gives waiting records the room that has come free, and counts the new ones that find none.
    pub(super) fn share_room(&self, parts: &mut PresenterParts<'_>, lists: &mut Lists<'_>) {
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
    fn make_up(&self, parts: &mut PresenterParts<'_>, node: u32) -> Option<Added> {
        let mut ring = SlotRing::of(parts, node)?;
        let (mut facts, parent_id) = (ring.slot.newest, ring.slot.newest_parent_id);
        let wanted = self.wanted(facts.records);
        for record in ones(wanted & !facts.kept) {
            self.keep(&mut ring, record, &mut facts, 0);
        }
        ring.set_facts(facts, parent_id)?;
        (ring.slot.quiet, ring.slot.is_outdated) = (0, 1);
        Some(if facts.kept == wanted { Added::Whole } else { Added::Wanting })
    }

    /// Follows a grant of the transform to the game and back.
    #[cold]
    fn pass_hands(
        &self,
        parts: &mut PresenterParts<'_>,
        entity: &Entity,
        nodes: &(impl Nodes + ?Sized),
    ) -> Option<()> {
        let (node, granted) =
            (entity.slot as u32, entity.grant.map_or(0, |grant| grant.records().bits()));
        parts.paths.reel.take_off(node);
        let (slot, present) = (parts.slots.get_mut(entity.slot)?, nodes.node(node)?);
        let at = standing(nodes, node, &present);
        // While an earlier entity has the node, it is not the game's to move.
        let has_node = slot.occupant.id == 0 || slot.occupant.is_of(&slot.newest);
        if self.source(granted).is_some() {
            let is_sent = self.source(entity.records.bits()).is_some();
            return has_node.then(|| slot.hand.own(is_sent, at));
        }
        let (hand, ahead) = (core::mem::replace(&mut slot.hand, Hand::zeroed()), slot.ahead);
        let drawn = parts.state.drawn.filter(|_| hand.is_owned())?;
        (slot.quiet, slot.is_outdated) = (0, 1);
        fill_run_up(&mut parts.paths.rings.get_mut(node).ok()?, ahead, drawn, hand.velocity);
        let parent_id =
            parts.slots.get(present.parent as usize).map_or(0, |parent| parent.occupant.id);
        parts.paths.hand_over(node, parent_id, at, hand.velocity);
        Some(())
    }
}

/// What was added to a ring.
#[derive(Clone, Copy, PartialEq)]
enum Added {
    Whole,
    /// It lacks a record for which there was no room.
    Wanting,
}
