//! Frames of points, thinned as they come so that memory stays bounded.

use std::collections::BTreeMap;

use posewire::{Quat, Transform};

use crate::rig::Rig;
use crate::snapshot::Snapshot;

const MOST_POINTS: usize = 160_000;
const MOST_FRAMES: usize = 4000;
pub(super) const MOST_POINTS_A_FRAME: usize = 4000;

/// One value each for what was sent, what was received, and what a player sees.
pub(super) type Layers<T> = [T; 3];

/// An entity or a joint.
#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub(super) id: u32,
    pub(super) parent: Option<u32>,
    pub(super) places: Layers<Option<Transform>>,
}

#[derive(Clone)]
pub(super) struct Frame {
    pub(super) tick: u32,
    /// The ticks by which the player's picture is older, if there is one.
    pub(super) behind: Option<f32>,
    /// In the order of their ids.
    pub(super) points: Vec<Point>,
}

/// The frames that thinning spares, because the page leads to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Highlight {
    WorstPosition,
    WorstRotation,
}

/// Frames at a fixed stride, which doubles whenever there are too many.
#[derive(Clone)]
pub(super) struct Reel {
    frames: Vec<Frame>,
    highlights: BTreeMap<Highlight, Frame>,
    pub(super) stride: u32,
    points: usize,
}

impl Reel {
    pub(super) fn new() -> Self {
        Self { frames: Vec::new(), highlights: BTreeMap::new(), stride: 1, points: 0 }
    }

    pub(super) fn wants(&self, tick: u32) -> bool {
        self.frames.last().is_none_or(|last| tick - last.tick >= self.stride)
    }

    pub(super) fn add(&mut self, frame: Frame, highlights: impl Iterator<Item = Highlight>) {
        self.highlights.extend(highlights.map(|highlight| (highlight, frame.clone())));
        if self.wants(frame.tick) {
            self.points += frame.points.len();
            self.frames.push(frame);
        }
        if self.points > MOST_POINTS || self.frames.len() > MOST_FRAMES {
            self.thin();
        }
    }

    /// Drops every second frame.
    pub(super) fn thin(&mut self) {
        self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
        self.points = self.frames.iter().map(|frame| frame.points.len()).sum();
        self.stride = self.stride.saturating_mul(2);
    }

    /// In the order of time.
    pub(super) fn frames(&self) -> Vec<&Frame> {
        let all = self.frames.iter().chain(self.highlights.values());
        all.map(|frame| (frame.tick, frame)).collect::<BTreeMap<_, _>>().into_values().collect()
    }
}

/// The entities with the lowest ids, and those in `also`. The snapshots are in world space, and
/// still name their parents.
pub(super) fn scene(layers: Layers<&Snapshot>, also: &[u32]) -> Vec<Point> {
    let lowest = layers.iter().flat_map(|layer| layer.ids.iter().take(MOST_POINTS_A_FRAME));
    let mut ids: Vec<u32> = lowest.chain(also).copied().collect();
    ids.sort_unstable();
    ids.dedup();
    let point = |id| {
        let found = layers.map(|layer| layer.place_of(id));
        let parent = found.iter().flatten().map(|(parent, _)| *parent).next();
        Point { id, parent, places: found.map(|it| finite(it?.1)) }
    };
    ids.into_iter().map(point).collect()
}

pub(super) fn skeleton(rig: &Rig, poses: Layers<Option<&[Quat]>>) -> Vec<Point> {
    let layers = poses.map(|pose| pose.map(|pose| rig.model_space(pose)));
    let point = |joint: usize| Point {
        id: joint as u32,
        parent: rig.joints[joint].parent.map(|parent| parent as u32),
        places: layers.each_ref().map(|layer| finite(layer.as_ref()?[joint])),
    };
    (0..rig.joints.len()).map(point).collect()
}

fn finite(place: Transform) -> Option<Transform> {
    place.position.is_finite().then_some(place)
}
