//! Moving the picture along the slots' rings: entities come, change and go.

use bytemuck::Zeroable;

use super::hand::Hand;
use super::notice::Departure;
use super::parts::{Lists, PresenterParts};
use super::ring::SlotRing;
use super::slot::{Facts, Named, Presence};
use crate::motion::Time;
use crate::motion::key::{Key, Steps};
use crate::motion::path::FrameTime;
use crate::scene::{NO_PARENT, NodesMut, Place, put, standing};
use crate::{Vec3, id_table};

/// For how many seconds after its end an entity may still be given a frame at its last place.
const MOST_LINGER: f32 = 0.5;

impl PresenterParts<'_> {
    /// Brings every slot that is awake to its own time.
    pub(super) fn catch_up(
        &mut self,
        lists: &mut Lists<'_>,
        moment: FrameTime,
        nodes: &mut (impl NodesMut + ?Sized),
    ) {
        let settings = self.settings;
        for &node in lists.awake.items() {
            if self.keep_step(node, moment.time).is_some() {
                continue;
            }
            let present = nodes.node(node);
            let last_delay = self.paths.rings.gap(node).map_or(0.0, |gap| gap.delay_ticks());
            self.paths.keep_time(node, present.map_or(NO_PARENT, |node| node.parent), moment);
            let Some(mut ring) = SlotRing::of(self, node) else { continue };
            ring.note_rest(moment.time, settings);
            if let Some(present) = present.filter(|_| ring.slot.hand.is_owned()) {
                ring.slot.hand.watch(standing(nodes, node, &present), moment.elapsed.max(0.0));
            }
            let track = ring.path.track.shared();
            let ahead = track.count_after(track.own_time(moment.time).tick());
            if self.pass_quietly(node, ahead).is_some() {
                continue;
            }
            self.paths.reel.take_off(node);
            self.pass_samples(node, moment, last_delay);
            if self.slots.get(node as usize).is_some_and(|slot| slot.is_outdated != 0) {
                match self.is_outlived(node) {
                    true => lists.leaving.insert(node),
                    false => self.settle(node, nodes),
                };
            }
        }
        self.see_off(lists, nodes);
    }

    /// Does so for a slot that needs nothing but to pass quiet samples: it is on the reel, so it has
    /// no delay and no owner, and it was in the newest tick's packets, so it has not stopped.
    #[inline(always)]
    fn keep_step(&mut self, node: u32, time: Time) -> Option<()> {
        let slot = self.slots.get(node as usize).filter(|_| self.paths.reel.has(node))?;
        let is_fresh = self.state.link.tick == Some(slot.changed_at);
        self.pass_quietly(node, slot.count_after(time.tick()).filter(|_| is_fresh)?)
    }

    /// Moves the picture on until `ahead` samples are left, unless the occupant changes on the way.
    #[inline(always)]
    fn pass_quietly(&mut self, node: u32, ahead: u32) -> Option<()> {
        let was_ahead =
            self.slots.get(node as usize).filter(|slot| slot.is_quiet_until(ahead))?.ahead;
        if was_ahead == ahead {
            return Some(());
        }
        let samples = self.samples(node)?;
        let changed = (ahead..was_ahead)
            .try_fold(0, |changed, back| Some(changed | samples.facts(back)?.changed))?;
        let slot = self.slots.get_mut(node as usize)?;
        (slot.ahead, slot.notice.changed) = (ahead, slot.notice.changed | changed);
        if changed != 0 {
            self.untold.others.insert(node);
        }
        Some(())
    }

    /// Ends every entity at once, and forgets all samples.
    pub(super) fn drop_all(&mut self, lists: &mut Lists<'_>, nodes: &mut (impl NodesMut + ?Sized)) {
        for (node, slot) in (0..self.state.end).zip(&mut *self.slots) {
            (slot.newest, slot.ahead, slot.hand) = (Facts::zeroed(), 0, Hand::zeroed());
            self.paths.rings.clear(node);
            self.paths.reel.take_off(node);
            lists.leaving.insert(node);
        }
        self.see_off(lists, nodes);
        (self.state.drawn, self.state.poses_held, self.state.end) = (None, 0, 0);
    }

    /// Moves a slot's current sample on to the newest that its own time has reached. On the last
    /// frame its gap delay was `last_delay`.
    fn pass_samples(&mut self, node: u32, moment: FrameTime, last_delay: f32) -> Option<()> {
        let was_ahead = self.slots.get(node as usize)?.ahead;
        let mut ahead = was_ahead;
        while let Some(back) = ahead.checked_sub(1) {
            let samples = self.samples(node)?;
            let ((stamp, key), facts) = (samples.track.sample(back)?, *samples.facts(back)?);
            if !samples.track.own_time(moment.time).has_reached(stamp.from)
                || key.is(Key::FIRST) && self.is_shown_elsewhere(facts.id, node)
            {
                break;
            }
            if facts.id == 0 {
                // A fast thing, or a short-lived one, is to be seen where it was last captured.
                let since = moment.time.since(Time::at(stamp.from));
                let last_frame = moment.time.plus(-moment.elapsed - last_delay);
                let unseen = samples.last_tick(ahead, stamp.from).filter(|&last| {
                    let is_due = ahead != was_ahead || !last_frame.has_reached(last);
                    is_due && since < MOST_LINGER * self.settings.second()
                });
                if let Some(last) = unseen {
                    return self.turn_to(node, last, moment.time);
                }
                // The next entity is drawn no later than it must be, to be seen from its start.
                let delay = samples.track.gap().delay_ticks();
                let next = back.checked_sub(1).and_then(|next| samples.track.sample(next));
                let since = next.map_or(0.0, |(next, _)| moment.time.since(Time::at(next.from)));
                self.paths.rings.gap(node)?.cut_to(delay.min(since));
            }
            let slot = self.slots.get_mut(node as usize)?;
            (slot.ahead, slot.is_outdated, ahead) = (back, 1, back);
            slot.notice.changed |= facts.changed;
        }
        if ahead == was_ahead
            && (moment.elapsed < 0.0 || self.slots.get(node as usize)?.is_outdated != 0)
        {
            // What has happened stays so when the clock takes time back.
            let track = self.samples(node)?.track;
            let current = track.sample(ahead)?.0.from;
            if !track.own_time(moment.time).has_reached(current) {
                self.turn_to(node, current, moment.time);
            }
        }
        Some(())
    }

    /// Sets a slot's own time to `tick`, while the clock shows `time`.
    fn turn_to(&mut self, node: u32, tick: u32, time: Time) -> Option<()> {
        self.paths.rings.gap(node).map(|gap| gap.cut_to(time.since(Time::at(tick))))
    }

    /// An id that has moved to another slot goes before it comes.
    fn is_shown_elsewhere(&self, id: u32, node: u32) -> bool {
        let other = id_table::find(self.slot_of, id).filter(|&other| other != node);
        other
            .and_then(|other| self.slots.get(other as usize))
            .is_some_and(|slot| slot.presence == Presence::SHOWN)
    }

    /// Whether the picture has passed the end of the entity that has a slot's node.
    #[inline]
    fn is_outlived(&self, node: u32) -> bool {
        self.slots.get(node as usize).is_some_and(|slot| {
            let current = self.samples(node).and_then(|samples| samples.facts(slot.ahead));
            let is_other = |current: &Facts| match slot.presence {
                Presence::VACANT => false,
                // The sample before its first is the blank one of the entity before.
                Presence::COMING if current.life != slot.occupant.life => {
                    current.life != slot.occupant.life.wrapping_sub(1)
                }
                _ => !current.is_of(&slot.occupant),
            };
            current.is_some_and(is_other)
        })
    }

    /// Takes the nodes from the entities that are leaving, and gives them to the next.
    fn see_off(&mut self, lists: &mut Lists<'_>, nodes: &mut (impl NodesMut + ?Sized)) {
        let scene = &mut Named { slots: self.slots, slot_of: self.slot_of, nodes };
        // Whatever has a parent is awake.
        self.placer.remove_among(lists.leaving.items(), lists.awake.items().iter().copied(), scene);
        for &node in lists.leaving.items() {
            self.vacate(node, nodes);
        }
        while let Some(node) = lists.leaving.pop() {
            self.settle(node, nodes);
        }
    }

    fn vacate(&mut self, node: u32, nodes: &mut (impl NodesMut + ?Sized)) -> Option<()> {
        let ahead =
            self.slots.get(node as usize).filter(|slot| slot.presence != Presence::VACANT)?.ahead;
        let current = self.samples(node).and_then(|samples| samples.facts(ahead));
        let departure = current.map_or(Departure::DROPPED, |facts| facts.departure);
        let slot = self.slots.get_mut(node as usize)?;
        put(nodes, node, NO_PARENT, Place::IDENTITY);
        if slot.occupant.records & self.state.scale_type != 0 {
            nodes.set_scale(node, Vec3::ONE);
        }
        if id_table::find(self.slot_of, slot.occupant.id) == Some(node) {
            id_table::remove(self.slot_of, slot.occupant.id);
        }
        if slot.notice.remove(departure) {
            self.untold.removals.insert(node);
        }
        (slot.presence, slot.occupant, slot.steps) =
            (Presence::VACANT, Facts::zeroed(), Steps::zeroed());
        self.paths.cut(node);
        Some(())
    }

    /// Makes a slot's occupant what its current sample says, or else the entity that is to come.
    #[inline]
    pub(super) fn settle(&mut self, node: u32, nodes: &mut (impl NodesMut + ?Sized)) -> Option<()> {
        let slot = self.slots.get_mut(node as usize)?;
        slot.is_outdated = 0;
        let ahead = slot.ahead;
        if slot.rows & !slot.newest.kept != 0 {
            self.give_back_rows(node, ahead);
        }
        let samples = self.samples(node)?;
        let (back, presence) = match samples.facts(ahead) {
            Some(current) if current.id != 0 => (ahead, Presence::SHOWN),
            _ if ahead > 0 => (ahead - 1, Presence::COMING),
            _ => {
                self.paths.rings.clear(node);
                return None;
            }
        };
        let (&facts, (_, &Key { parent_id, steps, .. })) =
            (samples.facts(back)?, samples.track.sample(back)?);

        let slot = self.slots.get_mut(node as usize)?;
        let (earlier, was_shown) = (slot.occupant, slot.presence == Presence::SHOWN);
        let is_reshaped = (parent_id, facts.grant) != (slot.parent_id, earlier.grant);
        (slot.occupant, slot.presence, slot.parent_id) = (facts, presence, parent_id);
        if presence == Presence::SHOWN && (!was_shown || is_reshaped || slot.notice.changed != 0) {
            self.untold.others.insert(node);
        }
        if !was_shown
            && (presence == Presence::SHOWN || id_table::find(self.slot_of, facts.id).is_none())
        {
            id_table::insert(self.slot_of, facts.id, node);
        }
        if (earlier.records | facts.records) & self.state.scale_type != 0 {
            nodes.set_scale(node, facts.scale);
        }
        if steps != slot.steps && steps.are_known() {
            slot.steps = steps;
            self.placer.set_axes(node, steps.axes()).ok()?;
        }
        Some(())
    }

    /// Frees the rows that only samples before the current one used.
    #[cold]
    fn give_back_rows(&mut self, node: u32, ahead: u32) -> Option<()> {
        let kept = self.samples(node).map_or(0, |samples| {
            (0..=ahead)
                .filter_map(|back| samples.facts(back))
                .fold(0, |kept, facts| kept | facts.kept)
        });
        let rows = &mut self.slots.get_mut(node as usize)?.rows;
        self.state.has_new_room |= *rows & !kept != 0;
        *rows &= kept;
        self.rows.give_back(node, kept)
    }
}
