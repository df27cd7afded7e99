//! What a replay and a dump both say of a connection, beside its packets.

use std::collections::HashMap;

use posewire::record::{FieldKind, Layout, PoseLayout, TransformLayout};
use posewire::replicate::Capacity;
use posewire::{Quat, Transform, Vec3};
use serde::{Deserialize, Serialize};

use crate::input::Teleports;
use crate::rig::Rig;

pub(crate) struct Connection<'a> {
    /// The receiver's.
    pub(crate) capacity: Capacity<'a>,
    pub(crate) packet_format: u8,
    pub(crate) tick_rate: f32,
    pub(crate) budget: Option<u32>,
    pub(crate) entity_names: HashMap<u32, String>,
    /// By the record type's name and the field's index.
    pub(crate) field_names: HashMap<(String, u32), String>,
    pub(crate) rig: Option<Rig>,
    pub(crate) notes: Notes,
}

/// What a replay adds to its dump, so that `inspect` can give the same `--out`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notes {
    /// What the file calls the connection's first tick.
    pub(crate) first_tick: i64,
    /// The file's, without those that it took to settle.
    pub(crate) ticks: Option<u32>,
    pub(crate) world: bool,
    pub(crate) teleports: Option<Teleports>,
    /// Where the layout leaves out axes: what a level file would tell the client, in order.
    pub(crate) first_places: Vec<FirstPlace>,
}

/// An entity's first transform under a parent.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct FirstPlace {
    id: u32,
    parent: u32,
    /// The bits of x, y, z and the quaternion, as JSON has no NaN.
    bits: [u32; 7],
}

impl FirstPlace {
    pub(crate) fn new(
        id: u32,
        parent: u32,
        Transform { position: p, rotation: q, .. }: Transform,
    ) -> Self {
        Self { id, parent, bits: [p.x, p.y, p.z, q.x, q.y, q.z, q.w].map(f32::to_bits) }
    }
}

impl Notes {
    pub(crate) const KEY: &str = "posewire.replay";

    pub(crate) fn is_replay(&self) -> bool {
        self.ticks.is_some()
    }

    pub(crate) fn first_place(&self, id: u32, parent: u32) -> Transform {
        let places = &self.first_places;
        let found = places.binary_search_by_key(&(id, parent), |place| (place.id, place.parent));
        found.map_or(Transform::IDENTITY, |at| {
            let [x, y, z, qx, qy, qz, qw] = places[at].bits.map(f32::from_bits);
            Transform::new(Vec3::new(x, y, z), Quat::new(qx, qy, qz, qw))
        })
    }

    pub(crate) fn tick_name(&self, tick: u32) -> i64 {
        self.first_tick.wrapping_add(tick.into())
    }
}

impl<'a> Connection<'a> {
    pub(crate) fn layouts(&self) -> impl Iterator<Item = Layout<'a>> + use<'a> {
        self.capacity.manifest().layouts()
    }

    pub(crate) fn transform_layouts(&self) -> impl Iterator<Item = TransformLayout<'a>> + use<'a> {
        self.layouts().filter_map(TransformLayout::from_layout)
    }

    pub(crate) fn pose_layouts(&self) -> impl Iterator<Item = PoseLayout<'a>> + use<'a> {
        self.layouts().filter_map(PoseLayout::from_layout)
    }

    /// Each record type with its size, for people.
    pub(crate) fn describe_records(&self) -> String {
        let describe = |layout: Layout<'_>| format!("{} of {} bits", layout.name(), layout.bits());
        self.layouts().map(describe).collect::<Vec<_>>().join(", ")
    }

    /// What to call each lane of a record. The four of a rotation share a name.
    pub(crate) fn lane_names(&self, layout: Layout<'_>) -> Vec<String> {
        let mut names = Vec::new();
        for (index, field) in (0..).zip(layout.fields()) {
            let given = self.field_names.get(&(layout.name().into(), index));
            let name = given.map_or(field.name, String::as_str);
            if let FieldKind::Vector(axes) = field.kind {
                let sent = "xyz".chars().zip(axes).filter(|(_, range)| range.is_some());
                names.extend(sent.map(|(axis, _)| format!("{name}.{axis}")));
            } else {
                names.extend(field.lanes().map(|_| name.to_owned()));
            }
        }
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Dumps hold this note, so its keys are part of their format.
    #[test]
    fn a_replays_note_keeps_its_form() {
        for teleports in ["null", r#""flag""#, r#""counter""#] {
            let json = format!(
                r#"{{"first_tick":-3,"ticks":9,"world":true,"teleports":{teleports},{}}}"#,
                r#""first_places":[{"id":1,"parent":2,"bits":[1,2,3,4,5,6,7]}]"#
            );
            let notes: Notes = serde_json::from_str(&json).unwrap();
            assert_eq!(serde_json::to_string(&notes).unwrap(), json);
        }
    }
}
