//! A reel as the page's `Playback` type describes it.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Vec3, Vec4};
use posewire::Transform;
use serde::Serialize;

use super::reel::{Frame, Point, Reel};
use crate::terminal::grouped;

/// In base64 that is 6 MB, which can still be mailed.
const MOST_BYTES: usize = 4_500_000;

/// What a reel shows.
#[derive(Default, Serialize)]
pub(super) struct Subject {
    pub(super) name: String,
    pub(super) note: String,
    /// For a skeleton, the entity whose it is.
    pub(super) character: Option<u32>,
    /// By the points' ids.
    pub(super) names: BTreeMap<u32, String>,
    /// The joints that have no slot.
    pub(super) left_out: Vec<usize>,
}

#[derive(Serialize)]
pub(crate) struct Playback {
    #[serde(flatten)]
    subject: Subject,
    is_skeleton: bool,
    up: usize,
    least: [f32; 3],
    most: [f32; 3],
    frames: Vec<Heading>,
    /// Base64 of what [`encode`] gives.
    points: String,
}

#[derive(Serialize)]
struct Heading {
    tick: u32,
    behind: Option<f32>,
    points: usize,
}

/// What a point has in one layer.
#[derive(Clone, Copy)]
enum Entry {
    Absent = 0,
    AsBefore = 1,
    Place = 2,
}

impl Playback {
    /// `None` if nothing was ever to be seen.
    pub(super) fn new(mut reel: Reel, mut subject: Subject) -> Option<Self> {
        let mut bytes = encode(&reel.frames());
        while bytes.len() > MOST_BYTES {
            reel.thin();
            bytes = encode(&reel.frames());
        }
        if reel.stride > 1 {
            subject.note += &format!(" One tick in {} is shown.", grouped(reel.stride));
        }
        let frames = reel.frames();
        let points = || frames.iter().flat_map(|frame| &frame.points);
        let places = || points().flat_map(|point| point.places).flatten().map(position);
        let (least, most) = (places().reduce(Vec3::min)?, places().reduce(Vec3::max)?);
        let named = points().filter_map(|point| subject.names.remove_entry(&point.id));
        subject.names = named.collect();

        // Nothing says whether y or z is up. Worlds are flat, and figures tall.
        let (extent, is_skeleton) = (most - least, subject.character.is_some());
        let is_y_up = if is_skeleton { leans_to_y(&frames) } else { extent.y < extent.z / 2.0 };
        let heading =
            |it: &&Frame| Heading { tick: it.tick, behind: it.behind, points: it.points.len() };
        Some(Self {
            subject,
            is_skeleton,
            up: if is_y_up { 1 } else { 2 },
            least: least.into(),
            most: most.into(),
            frames: frames.iter().map(heading).collect(),
            points: BASE64_STANDARD.encode(bytes),
        })
    }
}

/// For each point, little-endian: its id (4 bytes), its parent's index in the frame (2), and an
/// [`Entry`] in two bits for each layer (1). Each place is then three `f32`s and four `i8`s.
fn encode(frames: &[&Frame]) -> Vec<u8> {
    let index_of = |points: &[Point], id| points.binary_search_by_key(&id, |point| point.id).ok();
    let (mut bytes, mut before): (Vec<u8>, &[Point]) = (Vec::new(), &[]);
    for Frame { points, .. } in frames {
        for point in points {
            let parent = point.parent.and_then(|id| index_of(points, id));
            bytes.extend(point.id.to_le_bytes());
            bytes.extend(parent.map_or(u16::MAX, |index| index as u16).to_le_bytes());
            let entries = bytes.len();
            bytes.push(0);
            let earlier = index_of(before, point.id).map(|index| before[index].places);
            for (layer, place) in point.places.into_iter().enumerate() {
                let entry = match place {
                    None => Entry::Absent,
                    Some(_) if earlier.is_some_and(|it| it[layer] == place) => Entry::AsBefore,
                    Some(place) => {
                        encode_place(place, &mut bytes);
                        Entry::Place
                    }
                };
                bytes[entries] |= (entry as u8) << (2 * layer);
            }
        }
        before = points;
    }
    bytes
}

fn encode_place(place: Transform, bytes: &mut Vec<u8>) {
    bytes.extend(position(place).to_array().map(f32::to_le_bytes).as_flattened());
    let posewire::Quat { x, y, z, w } = place.rotation;
    let turn = Vec4::new(x, y, z, w).normalize_or(Vec4::W) * f32::from(i8::MAX);
    bytes.extend(turn.round().to_array().map(|component| (component as i8).cast_unsigned()));
}

fn position(Transform { position, .. }: Transform) -> Vec3 {
    Vec3::new(position.x, position.y, position.z)
}

fn leans_to_y(frames: &[&Frame]) -> bool {
    let place = |point: &Point| point.places.into_iter().flatten().next().map(position);
    let from_root = frames.iter().flat_map(|Frame { points, .. }| {
        points.iter().filter_map(move |point| Some((place(point)? - place(&points[0])?).abs()))
    });
    from_root.map(|offset| offset.y - offset.z).sum::<f32>() > 0.0
}
