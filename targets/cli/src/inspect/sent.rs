//! The world as the packets tell it, lost ones included.

use std::collections::BTreeMap;

use posewire::Transform;
use posewire::record::{Dequantize, Pose, PoseLayout, TransformLayout};
use posewire::replicate::Part;

use crate::connection::Connection;
use crate::decoder::{Span, Update, is_late};
use crate::snapshot::Snapshot;

pub(super) struct Sent<'a> {
    connection: &'a Connection<'a>,
    /// By the record type's index.
    layouts: Vec<(Option<TransformLayout<'a>>, Option<PoseLayout<'a>>)>,
    places: BTreeMap<u32, (u32, Transform)>,
    /// By the entity, and then by the record type.
    poses: BTreeMap<u32, BTreeMap<u8, Pose>>,
    /// The tick of each entity's newest news, which a late packet does not replace.
    ticks: BTreeMap<u32, u32>,
}

impl<'a> Sent<'a> {
    pub(super) fn new(connection: &'a Connection<'a>) -> Self {
        let typed =
            |layout| (TransformLayout::from_layout(layout), PoseLayout::from_layout(layout));
        let layouts = connection.layouts().map(typed).collect();
        let (places, poses, ticks) = Default::default();
        Self { connection, layouts, places, poses, ticks }
    }

    pub(super) fn update(&mut self, tick: u32, Update { id, parent, record, levels }: Update<'_>) {
        if !self.takes(tick, id) {
            return;
        }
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
        let Some(&Span { part: Part::Header { tick }, .. }) = spans.first() else { return };
        for removal in spans.iter().filter(|span| span.part == Part::Removal) {
            if self.takes(tick, removal.id) {
                self.places.remove(&removal.id);
                self.poses.remove(&removal.id);
            }
        }
    }

    fn takes(&mut self, tick: u32, id: u32) -> bool {
        let newest = self.ticks.entry(id).or_insert(tick);
        if !is_late(tick, *newest) {
            *newest = tick;
        }
        *newest == tick
    }

    pub(super) fn clear(&mut self) {
        self.places.clear();
        self.poses.clear();
        self.ticks.clear();
    }

    pub(super) fn fill(&self, world: &mut Snapshot) {
        world.clear();
        self.places.iter().for_each(|(&id, &(parent, place))| world.push(id, parent, place));
        for (&id, parts) in &self.poses {
            world.push_pose(id, parts.values().flat_map(Pose::used).copied().collect());
        }
    }
}
