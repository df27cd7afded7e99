//! The world as the packets tell it, lost ones included.

use std::collections::BTreeMap;

use posewire::Transform;
use posewire::record::{Dequantize, Pose, PoseLayout, TransformLayout};
use posewire::replicate::Part;

use crate::connection::Connection;
use crate::decoder::{Span, Update};
use crate::snapshot::Snapshot;

pub(super) struct Sent<'a> {
    connection: &'a Connection<'a>,
    /// By the record type's index.
    layouts: Vec<(Option<TransformLayout<'a>>, Option<PoseLayout<'a>>)>,
    places: BTreeMap<u32, (u32, Transform)>,
    /// By the entity, and then by the record type.
    poses: BTreeMap<u32, BTreeMap<u8, Pose>>,
}

impl<'a> Sent<'a> {
    pub(super) fn new(connection: &'a Connection<'a>) -> Self {
        let typed =
            |layout| (TransformLayout::from_layout(layout), PoseLayout::from_layout(layout));
        let layouts = connection.layouts().map(typed).collect();
        Self { connection, layouts, places: BTreeMap::new(), poses: BTreeMap::new() }
    }

    pub(super) fn update(&mut self, Update { id, parent, record, levels }: Update<'_>) {
        let (transform, pose) = &self.layouts[usize::from(record)];
        if let Some(layout) = transform {
            let mut value = [self.connection.notes.first_place(id, parent)];
            layout.dequantize(levels, 0, &mut value);
            self.places.insert(id, (parent, value[0]));
        }
        if let Some(layout) = pose {
            let part = self.poses.entry(id).or_default().entry(record).or_default();
            layout.dequantize(levels, 0, std::slice::from_mut(part));
        }
    }

    pub(super) fn remove(&mut self, spans: &[Span]) {
        for removal in spans.iter().filter(|span| span.part == Part::Removal) {
            self.places.remove(&removal.id);
            self.poses.remove(&removal.id);
        }
    }

    pub(super) fn clear(&mut self) {
        self.places.clear();
        self.poses.clear();
    }

    pub(super) fn fill(&self, world: &mut Snapshot) {
        world.clear();
        self.places.iter().for_each(|(&id, &(parent, place))| world.push(id, parent, place));
        for (&id, parts) in &self.poses {
            world.push_pose(id, parts.values().flat_map(Pose::used).copied().collect());
        }
    }
}
