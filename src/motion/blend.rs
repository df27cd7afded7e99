//! What is drawn at an instant. The client's smoothers and the server's rewinding share it.

use posewire_simd::slerp;

use super::tracks::{Rings, Span};
use super::{MotionSettings, Time};
use crate::record::Pose;
use crate::scene::{Frame, NO_PARENT, Node, Nodes, Placement, change_frame};
use crate::{Backend, Quat, Transform, Vec3};

/// How a drawn value came about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Still,
    Interpolated,
    Extrapolated,
    Snapped,
    Starved,
}

/// A placement that is finished but for its rotation, which is blended in batches.
pub(super) struct Blend {
    pub(super) placement: Placement,
    pub(super) outcome: Outcome,
    /// The rotation to turn towards, and the share of the way.
    pub(super) turn: Option<(Quat, f32)>,
}

impl Blend {
    fn fixed(placement: &Placement, outcome: Outcome) -> Self {
        Self { placement: *placement, outcome, turn: None }
    }

    #[inline]
    fn between(start: Transform, to: &Placement, weight: f32) -> Self {
        let position = start.position + (to.transform.position - start.position) * weight;
        Self {
            placement: Placement { transform: Transform { position, ..start }, ..*to },
            outcome: Outcome::Interpolated,
            turn: Some((to.transform.rotation, weight)),
        }
    }

    pub(super) fn finish(mut self) -> Placement {
        if let Some((target, weight)) = self.turn {
            let rotation = core::slice::from_mut(&mut self.placement.transform.rotation);
            slerp(Backend::SCALAR, rotation, &[target], &[weight]);
        }
        self.placement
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

/// Samples, and the scene that gives their nodes' ids and scales.
pub(super) struct Timeline<'a, T, N: ?Sized> {
    pub(super) rings: Rings<'a, T>,
    pub(super) nodes: &'a N,
    pub(super) settings: &'a MotionSettings,
}

impl<T: AsRef<Placement>, N: Nodes + ?Sized> Timeline<'_, T, N> {
    /// What is drawn for `node` at `time`; `None` if it has no samples.
    #[inline]
    pub(super) fn blend(&self, node: u32, time: Time) -> Option<Blend> {
        self.blend_with(node, Instant::Drawn(time), |from, to, left_at| {
            self.cross(from, to, left_at)
        })
    }

    /// Takes a sample into the space of the next, which has another parent; `None` if it is a jump.
    #[cold]
    fn cross(&self, from: &Placement, to: &Placement, left_at: [Instant; 2]) -> Option<Transform> {
        let (old, new) = (self.index_of(from.parent_id)?, self.index_of(to.parent_id)?);
        let [truly, as_drawn] = left_at.map(|instant| {
            let past = Past::<_, _, false> { timeline: self, instant };
            change_frame(&past, from.transform, old, new).ok()
        });
        // Gap delays shift the parents from frame to frame, so they have no say in what is a jump.
        // But the node sets off from the very spot where it was last drawn.
        self.step(&truly?, &to.transform).and(as_drawn)
    }

    /// Where `node` is drawn in the world at `time`.
    pub(super) fn world(&self, node: u32, time: Time) -> Option<Transform> {
        let Placement { parent_id, transform, .. } = self.blend(node, time)?.finish();
        let past = Past::<_, _, true> { timeline: self, instant: Instant::Drawn(time) };
        let world = Frame::of(&past, self.index_of(parent_id)?).ok()?.to_world(transform);
        Some(Transform { teleports: transform.teleports, ..world })
    }

    /// `cross` does as [`Self::cross`], given when the node left by the server and by the clock.
    #[inline]
    fn blend_with(
        &self,
        node: u32,
        instant: Instant,
        cross: impl FnOnce(&Placement, &Placement, [Instant; 2]) -> Option<Transform>,
    ) -> Option<Blend> {
        let track = self.rings.get(node)?;
        let (time, own_time) = match instant {
            Instant::True(time) => (time, time),
            Instant::Drawn(time) => (time, track.own_time(time)),
        };
        Some(match track.span(own_time)? {
            Span::Still(value) => Blend::fixed(value.as_ref(), Outcome::Still),
            Span::Forgotten(value) => Blend::fixed(value.as_ref(), Outcome::Starved),
            Span::Between { from, to, weight, elapsed } => {
                let (from, to) = (from.as_ref(), to.as_ref());
                let start = match from.parent_id == to.parent_id {
                    true => self.step(&from.transform, &to.transform).map(|_| from.transform),
                    false => {
                        let truly = Instant::True(own_time.plus(-elapsed));
                        cross(from, to, [truly, Instant::Drawn(time.plus(-elapsed))])
                    }
                };
                match start {
                    Some(start) => Blend::between(start, to, weight),
                    None => Blend::fixed(from, Outcome::Snapped),
                }
            }
            Span::Late { newest, previous, late } => {
                let newest = newest.as_ref();
                let previous = previous.filter(|(p, _)| p.as_ref().parent_id == newest.parent_id);
                let velocity = previous.and_then(|(previous, ticks)| {
                    let step = self.step(&previous.as_ref().transform, &newest.transform)?;
                    Some(step * (1.0 / ticks))
                });
                self.extrapolate(newest, velocity, late)
            }
        })
    }

    /// The way from one sample to the next; `None` if it is a jump.
    #[inline]
    fn step(&self, from: &Transform, to: &Transform) -> Option<Vec3> {
        let (step, limit) = (to.position - from.position, self.settings.snap_distance);
        let teleported = from.teleports as u8 != to.teleports as u8;
        (!teleported && step.dot(step) <= limit * limit && step.is_finite()).then_some(step)
    }

    fn extrapolate(&self, newest: &Placement, velocity: Option<Vec3>, late: f32) -> Blend {
        let limit = self.settings.extrapolation_ticks.max(0.0);
        let mut blend = Blend::fixed(newest, Outcome::Starved);
        if let Some(velocity) = velocity {
            // Out, then held, then back.
            let back = 2.0 * limit + self.settings.hold_ticks.max(0.0) - late;
            let ticks = late.min(limit).min(back.max(0.0));
            blend.placement.transform.position = newest.transform.position + velocity * ticks;
            if late <= limit {
                blend.outcome = Outcome::Extrapolated;
            }
        }
        blend
    }

    fn index_of(&self, id: u32) -> Option<u32> {
        if id == 0 { Some(NO_PARENT) } else { self.nodes.find(id) }
    }
}

/// The scene at an instant. A node with no samples stands where it is now.
///
/// Without `CROSS`, a node that is changing parent stays with the old one. That is what keeps
/// one change of parent from recursing into another.
struct Past<'a, T, N: ?Sized, const CROSS: bool> {
    timeline: &'a Timeline<'a, T, N>,
    instant: Instant,
}

impl<T, N: ?Sized, const CROSS: bool> Past<'_, T, N, CROSS>
where
    T: AsRef<Placement>,
    N: Nodes,
{
    fn placed(&self, index: u32, blend: Option<Blend>) -> Option<Node> {
        let nodes = self.timeline.nodes;
        let mut node = nodes.node(index)?;
        let Some(Placement { parent_id, transform, .. }) = blend.map(Blend::finish) else {
            return Some(node);
        };
        if parent_id == 0 && nodes.node(node.parent).is_some_and(|parent| parent.id == 0) {
            // It travels in world space, but still takes on its unnamed ancestors' scale.
            let world = Frame::of(nodes, index).ok()?.matrix();
            let [x, y, z] = [world.x_axis, world.y_axis, world.z_axis].map(Vec3::length);
            let Vec3 { x: sx, y: sy, z: sz } = node.scale;
            node.scale = Vec3::new(x.copysign(sx), y.copysign(sy), z.copysign(sz));
        }
        Some(Node { transform, parent: self.timeline.index_of(parent_id)?, ..node })
    }
}

impl<T, N: ?Sized, const CROSS: bool> Nodes for Past<'_, T, N, CROSS>
where
    T: AsRef<Placement>,
    N: Nodes,
{
    fn count(&self) -> u32 {
        self.timeline.nodes.count()
    }

    fn node(&self, index: u32) -> Option<Node> {
        let Self { timeline, instant } = *self;
        let blend = match CROSS {
            true => {
                timeline.blend_with(index, instant, |from, to, at| timeline.cross(from, to, at))
            }
            false => timeline.blend_with(index, instant, |_, _, _| None),
        };
        self.placed(index, blend)
    }
}

/// The pose that is drawn for a span. Poses are never extrapolated.
pub(super) fn blend_pose<T: AsRef<Pose>>(span: Span<'_, T>, out: &mut Pose) -> Outcome {
    let (pose, outcome) = match span {
        Span::Still(pose) => (pose, Outcome::Still),
        Span::Forgotten(pose) | Span::Late { newest: pose, .. } => (pose, Outcome::Starved),
        Span::Between { from, to, .. } if from.as_ref().count != to.as_ref().count => {
            (from, Outcome::Snapped)
        }
        Span::Between { from, to, weight, .. } => {
            *out = *from.as_ref();
            let weights = out.rotations.map(|_| weight);
            let used = weights.get(..out.count as usize).unwrap_or(&weights);
            slerp(Backend::detect(), &mut out.rotations, &to.as_ref().rotations, used);
            return Outcome::Interpolated;
        }
    };
    *out = *pose.as_ref();
    outcome
}
