//! Drawing the slots: their transforms, poses and scales.

use super::parts::{Next, PresenterParts};
use super::slot::{Named, Presence, PresenterSlot};
use crate::Vec3;
use crate::motion::Time;
use crate::motion::blend::{Blend, Outcome, turn_pose};
use crate::motion::canvas::Canvas;
use crate::motion::fields::blend_number;
use crate::motion::key::Key;
use crate::motion::path::FrameTime;
use crate::motion::rows::{bit, ones};
use crate::scene::{NO_PARENT, Nodes, NodesMut, Place, Spot};

impl PresenterParts<'_> {
    /// Places the nodes that the reel has at `time`.
    pub(super) fn play_reel(&mut self, time: Time, nodes: &mut (impl NodesMut + ?Sized)) {
        let mut scene = Named { slots: self.slots, slot_of: self.slot_of, nodes };
        let mut offers = self.placer.offers();
        self.state.placements.interpolated += self.paths.reel.play(
            time,
            #[inline(always)]
            move |node, _, place| offers.offer(&Spot { node, parent_id: 0, place }, &mut scene),
        );
    }

    /// Draws a slot, and says whether it must be drawn on the next frame too.
    #[inline(always)]
    pub(super) fn draw(
        &mut self,
        node: u32,
        moment: FrameTime,
        canvas: &mut Canvas<'_>,
        nodes: &mut (impl NodesMut + ?Sized),
    ) -> bool {
        if !self.paths.reel.has(node) {
            return self.draw_by_ring(node, moment, canvas, nodes);
        }
        self.draw_more(node, moment.time, nodes);
        true
    }

    #[inline(never)]
    fn draw_by_ring(
        &mut self,
        node: u32,
        moment: FrameTime,
        canvas: &mut Canvas<'_>,
        nodes: &mut (impl NodesMut + ?Sized),
    ) -> bool {
        let Some(slot) = self.slots.get(node as usize) else { return false };
        if slot.presence != Presence::SHOWN {
            let has_samples_ahead = slot.ahead > 0;
            self.draw_first_place(node, canvas);
            return has_samples_ahead;
        }
        let scene = &Named { slots: self.slots, slot_of: self.slot_of, nodes };
        let blend = if slot.hand.is_games() { None } else { self.paths.draw(node, moment, scene) };
        if let Some(mut blend) = blend {
            blend.parent_id = self.no_ones_child(node, slot).unwrap_or(blend.parent_id);
            self.state.placements.count(blend.outcome);
            canvas.push(node, &blend);
        }
        let is_moving = slot.ahead > 0 || slot.hand.is_owned();
        if slot.hand.is_owned() {
            self.paths.reel.take_off(node);
        }
        self.draw_more(node, moment.time, nodes);
        let stays_awake = is_moving || !self.has_come_to_rest(node, moment.time, nodes);
        if let Some(blend) = blend.filter(|_| !stays_awake) {
            self.paths.doze(node, &blend);
        }
        stays_awake
    }

    /// Draws a slot's poses and its scale, if it has any.
    #[inline(always)]
    fn draw_more(&mut self, node: u32, time: Time, nodes: &mut (impl NodesMut + ?Sized)) {
        let Some(PresenterSlot { occupant, .. }) = self.slots.get(node as usize) else { return };
        if (occupant.kept & self.state.pose_types) | (occupant.records & self.state.scale_type) != 0
        {
            self.draw_poses(node, time);
            self.draw_scale(node, time, nodes);
        }
    }

    /// A parent id that holds an orphan where it stands, if its parent's id is now another's.
    #[inline]
    fn no_ones_child(&self, node: u32, slot: &PresenterSlot) -> Option<u32> {
        let is_disowned =
            slot.newest_parent_id == slot.occupant.id && slot.occupant.is_of(&slot.newest);
        (is_disowned && self.placer.is_held(node)).then_some(slot.occupant.id)
    }

    /// Keeps such an orphan from being taken by an entity that arrives before the next frame.
    pub(super) fn disown(&self, node: u32, canvas: &mut Canvas<'_>) -> Option<()> {
        let parent_id = self.no_ones_child(node, self.slots.get(node as usize)?)?;
        canvas.push(node, &Blend::fixed(parent_id, Place::IDENTITY, Outcome::Still))
    }

    /// Stands an entity that is coming at its first place.
    pub(super) fn draw_first_place(&self, node: u32, canvas: &mut Canvas<'_>) -> Option<()> {
        let slot =
            self.slots.get(node as usize).filter(|slot| slot.presence == Presence::COMING)?;
        let (_, key) = self.samples(node)?.track.sample(slot.ahead.checked_sub(1)?)?;
        let is_drawn = !key.is(Key::BLANK) && !slot.hand.is_games();
        is_drawn.then(|| {
            canvas.push(node, &Blend::fixed(key.parent_id, key.transform, Outcome::Still))
        })?
    }

    pub(super) fn place(&mut self, placements: &[Spot], nodes: &mut (impl NodesMut + ?Sized)) {
        self.placer.apply_spots(
            placements.iter().copied(),
            &mut Named { slots: self.slots, slot_of: self.slot_of, nodes },
        );
    }

    /// Blends all the parts of a character between the same two samples.
    #[inline(never)]
    fn draw_poses(&mut self, node: u32, time: Time) -> Option<()> {
        let (slot, samples) = (self.slots.get(node as usize)?, self.samples(node)?);
        let (position, parts) =
            (samples.track.position(slot.ahead)?, slot.occupant.kept & self.state.pose_types);
        let next =
            samples.next(slot, time).map(|next| (next.position, next.facts.kept, next.weight));
        let (stamp, key) = samples.track.sample(slot.ahead)?;
        let is_starved = slot.ahead == 0 && stamp.rest() == 0 && !key.is(Key::STOPPED);
        for record in ones(parts) {
            let rows = self.rows.shared();
            let row = rows.row(node, record)?;
            let mut pose = *rows.pose(row, position)?;
            self.state.poses.count(match next.filter(|&(_, kept, _)| kept & bit(record) != 0) {
                Some((next, _, weight)) => turn_pose(&mut pose, rows.pose(row, next), weight),
                None if is_starved => Outcome::Starved,
                None => Outcome::Still,
            });
            self.rows.store_pose(row, self.sizes.shape.depth, &pose);
        }
        Some(())
    }

    #[inline(never)]
    fn draw_scale(
        &self,
        node: u32,
        time: Time,
        nodes: &mut (impl NodesMut + ?Sized),
    ) -> Option<()> {
        let has_scale = |records: u32| records & self.state.scale_type != 0;
        let slot = self.slots.get(node as usize).filter(|slot| has_scale(slot.occupant.records))?;
        let mut scale = slot.occupant.scale;
        let next =
            self.samples(node)?.next(slot, time).filter(|next| has_scale(next.facts.records));
        if let Some(Next { facts, weight, .. }) = next {
            // A mirror image is not reached by way of nothing.
            let blend = |from: f32, to: f32| {
                if from * to < 0.0 { from } else { blend_number(from, to, weight) }
            };
            let to = facts.scale;
            scale = Vec3::new(blend(scale.x, to.x), blend(scale.y, to.y), blend(scale.z, to.z));
        }
        nodes.set_scale(node, scale);
        Some(())
    }

    /// Whether a slot that is at its newest sample would be drawn the same on every frame from now.
    fn has_come_to_rest(&self, node: u32, time: Time, nodes: &(impl Nodes + ?Sized)) -> bool {
        let Some(track) = self.samples(node).map(|samples| samples.track) else { return true };
        track.sample(0).is_none_or(|(stamp, key)| {
            let held_for = track.own_time(time).since(Time::at(stamp.from));
            (stamp.rest() > 0 || key.is(Key::STOPPED))
                && (key.parent_id == 0 || key.is(Key::BLANK))
                && nodes.node(node).is_none_or(|node| node.parent == NO_PARENT)
                && key.trails.iter().all(|trail| trail.after(held_for) == [0.0; 3])
                && track.gap().is_settled(self.settings)
                && (key.is(Key::BLANK) || !self.paths.is_gliding(node))
        })
    }
}
