//! Deciding, once a tick, which slots are due.

use posewire_simd::Lanes;
use posewire_simd::residual::BLOCK;

use super::priority;
use super::view::{ALERT, Extent, Slot, ViewMut, Watch, flag, vacate};
use crate::id_table;
use crate::replicate::history::{Entity, Roster, World};
use crate::replicate::pool::set_bits;
use crate::replicate::timeline::Timeline;
use crate::replicate::wire::whole::Shape;
use crate::tick::is_after;

/// A pause of more ticks than this is a rest, whose end the client is told, so that it does not
/// draw the first move as a slow glide. Shorter ones are not worth the bits.
const SHORTEST_REST: u32 = 8;

/// What a tick's decisions depend on.
#[derive(Clone, Copy)]
pub(super) struct Planner<'a> {
    pub world: World<'a>,
    pub tick: u32,
    /// The tick that was planned before this one.
    pub previous: u32,
    /// All that was sent before this tick is known to have arrived, or to be lost.
    pub horizon: u32,
    pub client: u32,
    /// The last tick's packets told the client that all it holds is current. It then sees for
    /// itself where a rest ends.
    pub just_confirmed: bool,
}

/// The outcome of planning.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Plan {
    /// The length of the queue.
    pub due: usize,
    /// The entities that have changed and wait for their interval.
    pub deferred: u32,
}

enum Verdict {
    Idle,
    Due,
    Deferred,
    Vacant,
}

impl Planner<'_> {
    #[inline(always)]
    pub(super) fn plan<L: Lanes>(&self, view: &mut ViewMut<'_>, extent: &mut Extent) -> Plan {
        let Roster { revisions, entities, .. } = self.world.roster;
        let (slots, queue) = (&mut *view.slots, &mut *view.queue);
        let (mut due, mut deferred, mut any, mut all) = (0, 0, 0, u32::MAX);
        let blocks = view.watches.as_chunks_mut::<BLOCK>().0.iter_mut();
        for (block, watches) in blocks.take(extent.end.div_ceil(BLOCK)).enumerate() {
            for lane in set_bits(touched::<L>(watches, revisions)) {
                let index = block * BLOCK + lane;
                let (Some(slot), Some(watch)) =
                    (slots.get_mut(index), watches.get_mut(lane % BLOCK))
                else {
                    continue;
                };
                let entity = watch.entity as usize;
                match (entities.get(entity), revisions.get(entity)) {
                    (Some(entity), Some(&revision))
                        if entity.edition == slot.plain_edition
                            && watch.revision != ALERT
                            && !self.may_have_rested(slot) =>
                    {
                        watch.revision = revision;
                    }
                    _ => match self.review(slot, watch) {
                        Verdict::Due => {}
                        Verdict::Idle => continue,
                        Verdict::Deferred => {
                            deferred += 1;
                            continue;
                        }
                        Verdict::Vacant => {
                            vacate(slot, index, view.slot_of, extent);
                            continue;
                        }
                    },
                }
                let standing = priority::standing(slot);
                (any, all) = (any | standing, all & standing);
                if let Some(entry) = queue.get_mut(due) {
                    *entry = index as u32;
                    due += 1;
                }
            }
        }
        if due != 0 && any != all {
            priority::sort(queue.get_mut(..due).unwrap_or_default(), view.spare, slots);
        }
        Plan { due, deferred }
    }

    #[inline(always)]
    const fn may_have_rested(&self, slot: &Slot) -> bool {
        self.tick.wrapping_sub(slot.last_sent) > SHORTEST_REST && !self.just_confirmed
    }

    #[inline(never)]
    fn review(&self, slot: &mut Slot, watch: &mut Watch) -> Verdict {
        let index = watch.entity as usize;
        let present = flag::WANTED | flag::BOUND;
        let entity = self.world.roster.entities.get(index);
        let entity = entity.filter(|entity| entity.incarnation == slot.incarnation);
        let (Some(entity), Some(&revision), true) = (
            entity,
            self.world.roster.revisions.get(index),
            slot.flags & (present | flag::REMOVING) == present,
        ) else {
            return self.review_presence(slot, watch, entity.is_some());
        };

        // Whatever is owed or deferred is alerted, so any other slot was current when last planned.
        let was_current = core::mem::replace(&mut watch.revision, revision) != ALERT;
        if slot.reminding != 0 {
            let age = self.tick.wrapping_sub(self.horizon);
            let (_, [arrived, ..]) = slot.kept.seen_from(self.tick).split(age);
            // The last update may have arrived without being kept as a baseline.
            let last_arrived = !slot.has(flag::OWED) && is_after(self.horizon, slot.last_sent);
            slot.reminding = u8::from(arrived == 0 && !last_arrived);
            watch.alert();
        }
        let shape = self.shape_of(entity, slot);
        let is_plain = shape.records == entity.records && slot.interval <= 1;
        slot.plain_edition = if is_plain { entity.edition } else { ALERT };
        if shape != slot.shape {
            (slot.shape, slot.kept) = (shape, Timeline::EMPTY);
            slot.flags |= flag::OWED;
        }
        if !slot.has(flag::OWED | flag::CONFIRMED) && !self.has_changed(index, slot) {
            return Verdict::Idle;
        }
        if was_current && self.may_have_rested(slot) {
            self.note_rest(slot);
        }
        if !slot.has(flag::OWED) && slot.interval > 1 && !self.interval_is_over(slot) {
            watch.alert();
            // A mere confirmation that waits holds nothing back.
            let has_news = !slot.has(flag::CONFIRMED) || self.has_changed(index, slot);
            return if has_news { Verdict::Deferred } else { Verdict::Idle };
        }
        if slot.has(flag::CONFIRMED) {
            watch.alert();
        }
        Verdict::Due
    }

    /// Deals with a slot whose entity is coming or going.
    #[inline(never)]
    fn review_presence(&self, slot: &mut Slot, watch: &mut Watch, exists: bool) -> Verdict {
        watch.alert();
        if slot.has(flag::REMOVING) {
            if slot.has(flag::OWED) {
                return Verdict::Due;
            } else if !is_after(self.horizon, slot.last_sent) {
                return Verdict::Idle;
            }
            slot.flags &= !(flag::REMOVING | flag::BOUND);
        } else if slot.has(flag::BOUND) {
            let left = if exists { flag::LEFT } else { 0 };
            slot.flags = slot.flags & !flag::LEFT | flag::REMOVING | flag::OWED | left;
            return Verdict::Due;
        }

        if !slot.has(flag::WANTED) {
            *watch = Watch::NOTHING;
            return Verdict::Vacant;
        }
        let Some((index, entity)) = self.world.find(slot.id) else { return Verdict::Idle };
        watch.entity = index as u32;
        *slot = Slot {
            flags: slot.flags & !flag::RESTED | flag::BOUND | flag::OWED,
            incarnation: entity.incarnation,
            reminding: u8::from(entity.owner == self.client && entity.adopted != 0),
            last_sent: self.tick,
            kept: Timeline::EMPTY,
            generation: slot.generation.wrapping_add(1),
            ..*slot
        };
        slot.shape = self.shape_of(entity, slot);
        Verdict::Due
    }

    /// The entity as this client is to know it.
    #[inline(always)]
    fn shape_of(&self, entity: &Entity, slot: &Slot) -> Shape {
        let (parent, records) = (entity.parent, entity.records & slot.allowed);
        let Entity { grant, granted, .. } = *entity;
        if grant == 0 {
            Shape { parent, records, grant: 0, granted: 0 }
        } else if entity.owner == 0 {
            Shape { parent, records: records & granted, grant, granted }
        } else if entity.owner == self.client {
            let echoes = if slot.reminding != 0 { 0 } else { entity.adopted };
            Shape { parent, records: records & !echoes, grant, granted }
        } else {
            Shape { parent, records, grant: 0, granted: 0 }
        }
    }

    /// Whether a record that the client sees has changed since the slot was last sent.
    #[inline(always)]
    fn has_changed(&self, entity: usize, slot: &Slot) -> bool {
        for record in set_bits(slot.shape.records) {
            if let Some((_, _, cell)) = self.world.record(entity, record)
                && is_after(cell.changes.latest(), slot.last_sent)
            {
                return true;
            }
        }
        false
    }

    /// Time is cut into intervals at an offset that differs between ids, so that entities with the
    /// same interval do not all go on the same tick.
    #[inline]
    fn interval_is_over(&self, slot: &Slot) -> bool {
        let offset = slot.id.wrapping_mul(id_table::GOLDEN) >> 24;
        let interval_of = |tick: u32| tick.wrapping_add(offset).checked_div(slot.interval.into());
        interval_of(self.tick) != interval_of(slot.last_sent)
    }

    const fn note_rest(&self, slot: &mut Slot) {
        if self.previous.wrapping_sub(slot.last_sent) >= SHORTEST_REST {
            slot.rest = [slot.last_sent, self.previous];
            slot.flags |= flag::RESTED;
        }
    }
}

/// A bit for each watch whose entity has another revision than it saw.
#[inline(always)]
fn touched<L: Lanes>(watches: &[Watch; BLOCK], revisions: &[u32]) -> u32 {
    let mut same = 0;
    for vector in 0..const { BLOCK / L::WIDTH } {
        let watch = |lane| watches.get(vector * L::WIDTH + lane).unwrap_or(&Watch::NOTHING);
        let entities = L::gather(
            #[inline(always)]
            |lane| watch(lane).entity,
        );
        let seen = L::gather(
            #[inline(always)]
            |lane| watch(lane).revision,
        );
        same |= L::bitmask(L::eq_u32(L::look_up(revisions, entities), seen)) << (vector * L::WIDTH);
    }
    same ^ ((1 << BLOCK) - 1)
}
