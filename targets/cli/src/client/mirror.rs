//! Turns what a receiver holds into floats.

use std::time::{Duration, Instant};

use posewire::Backend;
use posewire::record::{Pose, PoseLayout, RecordSet, TransformLayout};

use crate::connection::Connection;
use crate::decoder::{Decoder, Held};
use crate::snapshot::Snapshot;

pub(super) struct Mirror<'a> {
    connection: &'a Connection<'a>,
    transforms: Vec<TransformLayout<'a>>,
    poses: Vec<PoseLayout<'a>>,
    /// The record types of each of those two lists.
    types: [RecordSet; 2],
    entities: Vec<Held>,
    pub(super) snapshot: Snapshot,
}

impl<'a> Mirror<'a> {
    pub(super) fn new(connection: &'a Connection<'a>, backend: Backend) -> Self {
        let transforms: Vec<_> =
            connection.transform_layouts().map(|it| it.with_backend(backend)).collect();
        let poses: Vec<_> = connection.pose_layouts().map(|it| it.with_backend(backend)).collect();
        let layouts: [Vec<_>; 2] = [
            transforms.iter().map(TransformLayout::layout).collect(),
            poses.iter().map(PoseLayout::layout).collect(),
        ];
        let manifest = connection.capacity.manifest();
        let types = layouts.map(|layouts| manifest.records(&layouts).expect("they are its own"));
        Self {
            connection,
            transforms,
            poses,
            types,
            entities: Vec::new(),
            snapshot: Snapshot::default(),
        }
    }

    /// Gives the time that dequantizing took.
    pub(super) fn update(&mut self, receiver: &impl Decoder) -> Duration {
        let Self { snapshot, entities, .. } = self;
        entities.clear();
        entities.extend(receiver.held());
        entities.sort_by_key(|entity| entity.id);
        snapshot.clear();
        for &Held { id, parent, records } in &*entities {
            let [is_placed, is_posed] = self.types.map(|types| types & records != RecordSet::EMPTY);
            if is_placed {
                snapshot.push(id, parent, self.connection.notes.first_place(id, parent));
            }
            if is_posed {
                snapshot.push_pose(id, Vec::new());
            }
        }
        let started = Instant::now();
        for layout in &self.transforms {
            receiver.dequantize(layout, &snapshot.ids, &mut snapshot.transforms[..]);
        }
        let mut busy = started.elapsed();
        for layout in &self.poses {
            let mut parts = vec![Pose::EMPTY; snapshot.posed.len()];
            let started = Instant::now();
            receiver.dequantize(layout, &snapshot.posed, &mut parts[..]);
            busy += started.elapsed();
            snapshot.poses.iter_mut().zip(&parts).for_each(|(pose, part)| pose.extend(part.used()));
        }
        busy
    }

    /// In the order of their ids.
    pub(super) fn entities(&self) -> &[Held] {
        &self.entities
    }
}
