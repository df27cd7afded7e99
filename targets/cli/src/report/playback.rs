//! The frames that the page plays back, thinned to keep it small enough to mail.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use posewire::{Quat, Vec3};
use serde::Serialize;

use crate::rig::Rig;
use crate::snapshot::Snapshot;
use crate::terminal::grouped;

const MOST_POINTS: usize = 160_000;
const MOST_FRAMES: usize = 4000;
const MOST_POINTS_A_FRAME: usize = 4000;

/// An entity or a joint.
#[derive(Clone, Copy, Default)]
struct Point {
    id: u32,
    parent: Option<u32>,
    /// As sent and as received.
    places: [Option<[f32; 3]>; 2],
}

/// Frames at a fixed stride, which doubles whenever there are too many.
pub(crate) struct Reel {
    frames: Vec<(u32, Vec<Point>)>,
    stride: u32,
    points: usize,
    is_cropped: bool,
}

/// What the page's `Playback` type describes.
#[derive(Serialize)]
pub(super) struct Playback {
    name: String,
    is_skeleton: bool,
    note: String,
    up: usize,
    origin: [f64; 3],
    step: [f64; 3],
    names: Vec<String>,
    frames: Vec<(u32, usize)>,
    /// For each point, little-endian: the id (4 bytes), the parent's index in the frame (2), a bit
    /// each for being sent and received (1), and both places as three codes of 2 bytes.
    points: String,
}

impl Reel {
    pub(crate) fn new() -> Self {
        Self { frames: Vec::new(), stride: 1, points: 0, is_cropped: false }
    }

    pub(crate) fn wants(&self, tick: u32) -> bool {
        self.frames.last().is_none_or(|(last, _)| tick - last >= self.stride)
    }

    /// Both snapshots are in world space, and still name their parents.
    pub(crate) fn add_scene(&mut self, tick: u32, sides: [&Snapshot; 2]) {
        let mut points: BTreeMap<u32, Point> = BTreeMap::new();
        for (side, snapshot) in sides.into_iter().enumerate() {
            self.is_cropped |= snapshot.ids.len() > MOST_POINTS_A_FRAME;
            for (id, parent, transform) in snapshot.placed().take(MOST_POINTS_A_FRAME) {
                let point = Point { id, parent: Some(parent), ..Point::default() };
                points.entry(id).or_insert(point).places[side] = finite(transform.position);
            }
        }
        self.add(tick, points.into_values().collect());
    }

    pub(crate) fn add_skeleton(&mut self, tick: u32, rig: &Rig, sides: [Option<&[Quat]>; 2]) {
        let sides = sides.map(|pose| pose.map(|pose| rig.model_space(pose)));
        let point = |joint: usize| Point {
            id: joint as u32,
            parent: rig.joints[joint].parent.map(|parent| parent as u32),
            places: sides.each_ref().map(|side| finite(side.as_ref()?[joint].position)),
        };
        self.add(tick, (0..rig.joints.len()).map(point).collect());
    }

    fn add(&mut self, tick: u32, points: Vec<Point>) {
        self.points += points.len();
        self.frames.push((tick, points));
        if self.points > MOST_POINTS || self.frames.len() > MOST_FRAMES {
            self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
            self.points = self.frames.iter().map(|(_, points)| points.len()).sum();
            self.stride = self.stride.saturating_mul(2);
        }
    }

    /// `None` if nothing was ever to be seen. A skeleton comes with its rig.
    pub(super) fn finish(&self, name: String, rig: Option<&Rig>) -> Option<Playback> {
        let points = || self.frames.iter().flat_map(|(_, points)| points);
        let places = || points().flat_map(|point| point.places).flatten();
        places().next()?;
        let along = |axis: usize| places().map(move |place| f64::from(place[axis]));
        let origin = [0, 1, 2].map(|axis| along(axis).fold(f64::MAX, f64::min));
        let extent = [0, 1, 2].map(|axis| along(axis).fold(f64::MIN, f64::max) - origin[axis]);
        let step = extent.map(|extent| extent / f64::from(u16::MAX));

        let mut bytes = Vec::new();
        for (_, frame) in &self.frames {
            for Point { id, parent, places } in frame {
                let parent = parent.and_then(|id| frame.binary_search_by_key(&id, |p| p.id).ok());
                bytes.extend(id.to_le_bytes());
                bytes.extend(parent.map_or(u16::MAX, |index| index as u16).to_le_bytes());
                bytes.push(u8::from(places[0].is_some()) | u8::from(places[1].is_some()) << 1);
                for (place, axis) in places.iter().flat_map(|place| [0, 1, 2].map(|a| (place, a))) {
                    let offset = place.map_or(0.0, |place| f64::from(place[axis]) - origin[axis]);
                    bytes.extend(((offset / step[axis]).round() as u16).to_le_bytes());
                }
            }
        }
        // Nothing says whether y or z is up. Worlds are flat, and figures tall.
        let is_y_up = if rig.is_some() { self.leans_to_y() } else { extent[1] < extent[2] / 2.0 };
        Some(Playback {
            name,
            is_skeleton: rig.is_some(),
            note: self.note(rig),
            up: if is_y_up { 1 } else { 2 },
            origin,
            step,
            names: rig.iter().flat_map(|rig| &rig.joints).map(|joint| joint.name.clone()).collect(),
            frames: self.frames.iter().map(|(tick, points)| (*tick, points.len())).collect(),
            points: BASE64_STANDARD.encode(bytes),
        })
    }

    fn leans_to_y(&self) -> bool {
        let frames = self.frames.iter().map(|(_, points)| points);
        let from_root = frames.flat_map(|points| {
            let place = |point: &Point| point.places[0].or(point.places[1]);
            points.iter().filter_map(move |point| Some((place(point)?, place(&points[0])?)))
        });
        from_root.map(|(a, b)| (a[1] - b[1]).abs() - (a[2] - b[2]).abs()).sum::<f32>() > 0.0
    }

    fn note(&self, rig: Option<&Rig>) -> String {
        let mut note = String::from(match rig {
            None => "From above; lines join children to their parents. Drag to move.",
            Some(rig) if rig.slots.len() < rig.joints.len() => {
                "Joints without a slot stay at rest. Drag to turn."
            }
            Some(_) => "Drag to turn.",
        });
        if self.stride > 1 {
            note += &format!(" One tick in {} is shown.", grouped(self.stride));
        }
        if self.is_cropped {
            note += &format!(" Only the {} lowest ids are drawn.", grouped(MOST_POINTS_A_FRAME));
        }
        note
    }
}

fn finite(position: Vec3) -> Option<[f32; 3]> {
    position.is_finite().then_some([position.x, position.y, position.z])
}
