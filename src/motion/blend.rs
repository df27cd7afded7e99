//! Where samples put a node at an instant. The client's smoothing and the server's rewinding share
//! it, and it keeps no state.

use core::borrow::Borrow;
use core::iter::successors;

use posewire_simd::slerp;

use super::change::{Change, turned};
use super::jump::Move;
use super::key::{AsKey, Key, Steps, has_teleported};
use super::settings::RETURN_SLOWNESS;
use super::tracks::{Rings, SampleSpan, SpanPhase, Stamp, Track};
use super::{MotionSettings, Time};
use crate::record::Pose;
use crate::scene::{Frame, NO_PARENT, Node, Nodes, Place, change_frame, standing, to_world};
use crate::tick::is_after;
use crate::{Backend, DVec3, Quat, Vec3};

/// A lone move of no more than this many steps, one on each axis, says nothing of a speed.
const LONE_STEP: f32 = 1.8;
/// A gap delay keeps a node's samples this many ticks ahead of its own time.
const GAP_MARGIN: f32 = 1.0;

/// How a drawn value came about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Still,
    Interpolated,
    Extrapolated,
    /// It runs on towards a parent whose samples do not yet say where that will be.
    Boarding,
    Snapped,
    Starved,
}

/// A place that is finished but for its rotation, which is blended in batches.
#[derive(Clone, Copy)]
pub(super) struct Blend {
    pub(super) parent_id: u32,
    pub(super) transform: Place,
    pub(super) outcome: Outcome,
    /// Whether samples bear it out, so that no later one will change it.
    pub(super) is_known: bool,
    /// The rotation to turn towards, and the share of the way.
    pub(super) turn: Option<(Quat, f32)>,
}

impl Blend {
    #[inline]
    pub(super) fn fixed(parent_id: u32, transform: Place, outcome: Outcome) -> Self {
        Self { parent_id, transform, outcome, is_known: false, turn: None }
    }

    #[inline(always)]
    fn between(parent_id: u32, start: Place, end: Place, weight: f32) -> Self {
        let position = start.position + (end.position - start.position) * weight;
        let (transform, turn) = (Place { position, ..start }, Some((end.rotation, weight)));
        Self { parent_id, transform, outcome: Outcome::Interpolated, is_known: true, turn }
    }

    pub(super) fn finish(mut self) -> Self {
        if let Some((target, weight)) = self.turn.take() {
            let rotation = core::slice::from_mut(&mut self.transform.rotation);
            slerp(Backend::SCALAR, rotation, &[target], &[weight]);
        }
        self
    }
}

/// When to take nodes at.
#[derive(Clone, Copy)]
enum Instant {
    /// All at this time of the server's.
    True(Time),
    /// Each as it is drawn while the clock shows this, so earlier by its gap delay.
    Drawn(Time),
}

/// How far past a sample a node runs on.
#[derive(Clone, Copy)]
enum Reach {
    /// For the settings' ticks.
    Usual,
    /// Until its next update was due, if that is longer.
    NextUpdate,
}

/// A node on its way from one parent to another, `elapsed` ticks after it left the sample `back`.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub(super) node: u32,
    pub(super) back: u32,
    pub(super) elapsed: f32,
}

/// Samples, and the scene that gives their nodes' ids, scales and unsent axes.
pub(super) struct Timeline<'a, T, N: ?Sized> {
    pub(super) rings: Rings<'a, T>,
    pub(super) nodes: &'a N,
    pub(super) settings: &'a MotionSettings,
    /// For samples that have none of their own.
    pub(super) steps: Steps,
}

impl<T: AsKey, N: Nodes + ?Sized> Timeline<'_, T, N> {
    /// What is drawn for `node` while the clock shows `time`; `None` if it has no transform then.
    #[inline(always)]
    pub(super) fn blend(&self, node: u32, time: Time) -> Option<Blend> {
        self.blend_with(node, Instant::Drawn(time), |crossing| self.cross(crossing))
    }

    /// Where `node` is drawn in the world at `time`.
    pub(super) fn world(&self, node: u32, time: Time) -> Option<Place> {
        let Blend { parent_id, transform, .. } = self.blend(node, time)?.finish();
        let past = Past::<_, _, true> { timeline: self, instant: Instant::Drawn(time) };
        let world = to_world(&past, self.index_of(parent_id)?, transform).ok()?;
        Some(Place { teleports: transform.teleports, ..world })
    }

    /// Takes `transform` from the space of one parent to another's, as they are drawn at `time`.
    pub(super) fn reparent(&self, transform: Place, ids: [u32; 2], time: Time) -> Option<Place> {
        self.reparent_at(transform, ids, Instant::Drawn(time))
    }

    fn reparent_at(&self, transform: Place, ids: [u32; 2], at: Instant) -> Option<Place> {
        let past = Past::<_, _, false> { timeline: self, instant: at };
        change_frame(&past, transform, self.index_of(ids[0])?, self.index_of(ids[1])?).ok()
    }

    /// `cross` does as [`Self::cross`].
    #[inline(always)]
    fn blend_with(
        &self,
        node: u32,
        instant: Instant,
        cross: impl FnOnce(Crossing) -> Option<Blend>,
    ) -> Option<Blend> {
        let track = self.rings.get(node)?;
        let (own_time, reach) = match instant {
            Instant::True(time) => (time, Reach::NextUpdate),
            Instant::Drawn(time) => (track.own_time(time), Reach::Usual),
        };
        let SampleSpan { value, stamp, back, phase } = track.span(own_time)?;
        let from = value.as_key(&self.steps);
        let from: &Key = from.borrow();
        if from.is(Key::BLANK) {
            return None;
        }
        let held = |outcome| {
            let ticks = own_time.since(Time::at(stamp.from)).max(0.0);
            Blend::fixed(from.parent_id, from.after(ticks), outcome)
        };
        let (to, elapsed, ticks) = match phase {
            SpanPhase::Between { to, elapsed, ticks } => (to.as_key(&self.steps), elapsed, ticks),
            SpanPhase::Early | SpanPhase::Held => {
                return Some(Blend {
                    is_known: !own_time.is_past(stamp.until),
                    ..held(Outcome::Still)
                });
            }
            SpanPhase::Forgotten => return Some(held(Outcome::Starved)),
            SpanPhase::Late(_) if from.is(Key::STOPPED) => return Some(held(Outcome::Still)),
            SpanPhase::Late(late) => return Some(self.run_on(&track, back, from, late, reach)),
        };
        let (to, start): (&Key, _) = (to.borrow(), from.after(stamp.rest() as f32));
        if to.continues(from) {
            if self.is_jump(&track, back, from, to, ticks) {
                return Some(held(Outcome::Snapped));
            }
            let (mut start, mut end) = (start, to.after(0.0));
            if to.is(Key::WOUND) {
                let spin = to.spin()?;
                start.rotation = turned(start.rotation, spin * elapsed);
                end.rotation = turned(end.rotation, spin * (elapsed - ticks));
            }
            return Some(Blend::between(to.parent_id, start, end, elapsed / ticks));
        }
        Some(if to.is(Key::BLANK | Key::FIRST) {
            // It is about to go, and was last captured a tick before that.
            match ticks > 1.0 && is_moving(stamp, from) {
                true => {
                    self.run_on(&track, back, from, elapsed.min(ticks - 1.0), Reach::NextUpdate)
                }
                false => held(Outcome::Still),
            }
        } else {
            cross(Crossing { node, back, elapsed }).unwrap_or_else(|| held(Outcome::Snapped))
        })
    }

    /// Blends in the space of the new parent, and gives the result in that of the old, which is the
    /// node's until the later sample's tick. `None` if it is a teleport or a jump.
    ///
    /// Both parents are taken at the node's own time, whatever instants they are drawn at.
    #[cold]
    pub(super) fn cross(&self, Crossing { node, back, elapsed }: Crossing) -> Option<Blend> {
        let track = self.rings.get(node)?;
        let ((left, from), (reached, to)) =
            (track.sample(back)?, track.sample(back.checked_sub(1)?)?);
        let (from, to) = (from.as_key(&self.steps), to.as_key(&self.steps));
        let (from, to, ticks): (&Key, &Key, _) =
            (from.borrow(), to.borrow(), left.ticks_to(reached));
        let (old, new, start) = (from.parent_id, to.parent_id, from.after(left.rest() as f32));
        if has_teleported(&start, &to.transform) || self.index_of(new)? == node {
            return None;
        }
        let present = self.nodes.node(node).map_or(start, |it| standing(self.nodes, node, &it));
        let (start, set_off) = (from.steps.fill(start, &present), Time::at(left.until));
        let aboard = self.reparent_at(start, [old, new], Instant::True(set_off))?;
        let end = to.steps.fill(to.transform, &aboard);
        let way = Move::new(end.position - aboard.position, ticks, to, self.settings);
        if way.is_jump(self.settings, || [None; 2]) {
            return None;
        }

        let is_unknown = |carrier: Track<'_, T>| {
            carrier.gap().delay_ticks() > track.gap().delay_ticks() + GAP_MARGIN
                && carrier.sample(0).is_some_and(|(newest, key)| {
                    is_after(reached.from, newest.until)
                        && is_moving(newest, key.as_key(&self.steps).borrow())
                })
        };
        if self.carriers([old, new]).any(is_unknown) {
            let guess = match is_moving(left, from) {
                true => self.run_on(&track, back, from, elapsed, Reach::NextUpdate).transform,
                false => start,
            };
            return Some(Blend::fixed(old, from.steps.fill(guess, &start), Outcome::Boarding));
        }
        let blend = Blend::between(old, aboard, end, elapsed / ticks).finish();
        let now = Instant::True(set_off.plus(elapsed));
        Some(Blend { transform: self.reparent_at(blend.transform, [new, old], now)?, ..blend })
    }

    /// The samples of the parents `ids`, and of all that those ride on.
    pub(super) fn carriers(&self, ids: [u32; 2]) -> impl Iterator<Item = Track<'_, T>> {
        let line = |id| {
            successors(self.index_of(id), |&index| Some(self.nodes.node(index)?.parent))
                .take(self.nodes.count() as usize)
        };
        ids.into_iter().flat_map(line).filter_map(|index| self.rings.get(index))
    }

    /// Of the way from the sample `back` to the next, which continues it.
    #[inline(always)]
    fn is_jump(&self, track: &Track<'_, T>, back: u32, from: &Key, to: &Key, ticks: f32) -> bool {
        let way = to.transform.position - from.transform.position;
        Move::new(way, ticks, to, self.settings)
            .is_jump(self.settings, || neighbours(track, back, &self.steps))
    }

    /// The velocity with which the sample `back` was reached, if it was by plain motion.
    pub(super) fn velocity(&self, track: &Track<'_, T>, back: u32) -> Option<Change> {
        let earlier = back.checked_add(1)?;
        let ((left, from), (reached, to)) = (track.sample(earlier)?, track.sample(back)?);
        let (from, to) = (from.as_key(&self.steps), to.as_key(&self.steps));
        let (from, to, ticks): (&Key, &Key, _) =
            (from.borrow(), to.borrow(), left.ticks_to(reached));
        if !to.continues(from) || ticks < 1.0 || self.is_jump(track, earlier, from, to, ticks) {
            return None;
        }
        let change = Change::between(&from.after(left.rest() as f32), &to.after(0.0));
        let mut velocity = change.times(1.0 / ticks);
        velocity.turn = to.spin().unwrap_or(velocity.turn);
        let is_lone_step = change.shift.length() <= LONE_STEP * to.steps.longest();
        if is_lone_step && left.rest() > 0 && !to.is(Key::TRAILS) {
            velocity.shift = Vec3::ZERO;
        }
        Some(velocity)
    }

    /// Guesses where a node is `late` ticks after the sample `back`, which is `key`.
    #[cold]
    fn run_on(&self, track: &Track<'_, T>, back: u32, key: &Key, late: f32, reach: Reach) -> Blend {
        let mut blend = Blend::fixed(key.parent_id, key.after(late), Outcome::Starved);
        let Some(velocity) = self.velocity(track, back) else { return blend };
        let usual = self.settings.extrapolation_ticks.max(0.0);
        let limit = match (reach, track.sample(back.saturating_add(1)).zip(track.sample(back))) {
            (Reach::NextUpdate, Some(((left, _), (reached, _)))) if usual > 0.0 => {
                usual.max(left.ticks_to(reached))
            }
            _ => usual,
        };
        // Out, then held, then back to the last place that it is known to have been.
        let returning = (late - limit - self.settings.hold_ticks.max(0.0)).max(0.0);
        let ticks = (late.min(limit) - returning / RETURN_SLOWNESS).max(0.0);
        let start = key.after(0.0);
        let (guessed, crept) = (velocity.times(ticks), Change::between(&start, &blend.transform));
        let ([distance, angle], [crept_distance, crept_angle]) = (guessed.sizes(), crept.sizes());
        if distance > crept_distance {
            blend.transform.position = start.position + guessed.shift;
        }
        if angle > crept_angle {
            blend.transform.rotation = turned(start.rotation, guessed.turn);
        }
        if late <= limit {
            blend.outcome = Outcome::Extrapolated;
        }
        blend
    }

    fn index_of(&self, id: u32) -> Option<u32> {
        if id == 0 { Some(NO_PARENT) } else { self.nodes.find(id) }
    }
}

/// Whether nothing says that a node stood still after it reached `key`.
pub(super) fn is_moving(stamp: Stamp, key: &Key) -> bool {
    stamp.rest() == 0 && !key.is(Key::STOPPED)
}

/// The velocities with which the sample `back` was reached and the one after it was left.
#[inline(never)]
pub(super) fn neighbours<T: AsKey>(
    track: &Track<'_, T>,
    back: u32,
    steps: &Steps,
) -> [Option<Vec3>; 2] {
    let velocity = |pivot: u32, earlier: Option<u32>| {
        if track.sample(pivot)?.0.rest() > 0 {
            return Some(Vec3::ZERO);
        }
        let (left, from) = track.sample(earlier?)?;
        let (reached, to) = track.sample(earlier?.checked_sub(1)?)?;
        let (from, to) = (from.as_key(steps), to.as_key(steps));
        let (from, to): (&Key, &Key) = (from.borrow(), to.borrow());
        let way = to.transform.position - from.transform.position;
        to.continues(from).then(|| way * (1.0 / left.ticks_to(reached).max(1.0)))
    };
    let next = back.checked_sub(1);
    [velocity(back, back.checked_add(1)), next.and_then(|next| velocity(next, Some(next)))]
}

/// The scene at an instant. A node with no samples stands where it is now.
///
/// Without `CROSS`, a node that is changing parent stays put under the old one. That is what keeps
/// one change of parent from recursing into another.
struct Past<'a, T, N: ?Sized, const CROSS: bool> {
    timeline: &'a Timeline<'a, T, N>,
    instant: Instant,
}

impl<T: AsKey, N: Nodes + ?Sized, const CROSS: bool> Nodes for Past<'_, T, N, CROSS> {
    fn count(&self) -> u32 {
        self.timeline.nodes.count()
    }

    fn node(&self, index: u32) -> Option<Node> {
        self.then(index).map(|(node, place)| Node { transform: place.to_f32(), ..node })
    }

    #[inline]
    fn position_f64(&self, index: u32) -> Option<DVec3> {
        self.timeline.nodes.position_f64(index)?;
        self.then(index).map(|(_, place)| place.position.to_f64())
    }
}

impl<T: AsKey, N: Nodes + ?Sized, const CROSS: bool> Past<'_, T, N, CROSS> {
    /// A node but for its transform, and where it stood.
    #[inline(never)]
    fn then(&self, index: u32) -> Option<(Node, Place)> {
        let Self { timeline, instant } = *self;
        let (nodes, mut node) = (timeline.nodes, timeline.nodes.node(index)?);
        let present = standing(nodes, index, &node);
        let blend = match CROSS {
            true => timeline.blend_with(index, instant, |crossing| timeline.cross(crossing)),
            false => timeline.blend_with(index, instant, |_| None),
        };
        let Some(Blend { parent_id, transform, .. }) = blend.map(Blend::finish) else {
            return Some((node, present));
        };
        if parent_id == 0 && nodes.node(node.parent).is_some_and(|parent| parent.id == 0) {
            // It travels in world space, but still takes on its unnamed ancestors' scale.
            let world = Frame::of(nodes, index).ok()?.matrix();
            let [x, y, z] = [world.x_axis, world.y_axis, world.z_axis].map(Vec3::length);
            let Vec3 { x: sx, y: sy, z: sz } = node.scale;
            node.scale = Vec3::new(x.copysign(sx), y.copysign(sy), z.copysign(sz));
        }
        let newest = timeline.rings.get(index)?.sample(0)?.1.as_key(&timeline.steps);
        let transform = match newest.borrow() {
            key if key.is(Key::BLANK) => transform,
            key => key.steps.fill(transform, &present),
        };
        Some((Node { parent: timeline.index_of(parent_id)?, ..node }, transform))
    }
}

/// The pose that is drawn for a span, of which `pose` picks one. Poses are never extrapolated.
pub(super) fn blend_pose<T>(
    span: &SampleSpan<'_, T>,
    pose: impl Fn(&T) -> Option<&Pose>,
    out: &mut Pose,
) -> Outcome {
    *out = *pose(span.value).unwrap_or(&Pose::EMPTY);
    match span.phase {
        SpanPhase::Early | SpanPhase::Held => Outcome::Still,
        SpanPhase::Forgotten | SpanPhase::Late(_) => Outcome::Starved,
        SpanPhase::Between { to, elapsed, ticks } => turn_pose(out, pose(to), elapsed / ticks),
    }
}

/// Turns `pose` a share `weight` of the way to the `next`, if that has the same joints.
pub(super) fn turn_pose(pose: &mut Pose, next: Option<&Pose>, weight: f32) -> Outcome {
    let Some(next) = next.filter(|next| next.count == pose.count) else { return Outcome::Snapped };
    let weights = [weight; Pose::SLOTS];
    let used = weights.get(..pose.count as usize).unwrap_or(&weights);
    slerp(Backend::detect(), &mut pose.rotations, &next.rotations, used);
    Outcome::Interpolated
}
