//! A world at one tick, as the server has it or as the client does.

use posewire::{Quat, Transform};

/// Both lists of ids ascend.
#[derive(Clone, Debug, Default)]
pub(crate) struct Snapshot {
    /// The entities that have a transform.
    pub(crate) ids: Vec<u32>,
    pub(crate) parents: Vec<u32>,
    pub(crate) transforms: Vec<Transform>,
    /// The entities that have a pose.
    pub(crate) posed: Vec<u32>,
    /// Each has the rotations of its slots, through all of its parts. A source's goes on with those
    /// of the joints that have no slot.
    pub(crate) poses: Vec<Vec<Quat>>,
}

impl Snapshot {
    pub(crate) fn clear(&mut self) {
        self.ids.clear();
        self.parents.clear();
        self.transforms.clear();
        self.posed.clear();
        self.poses.clear();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.ids.is_empty() && self.posed.is_empty()
    }

    /// The ids of a source's world, in which either every entity has a transform or none has.
    pub(crate) fn entities(&self) -> &[u32] {
        if self.ids.is_empty() { &self.posed } else { &self.ids }
    }

    pub(crate) fn push(&mut self, id: u32, parent: u32, transform: Transform) {
        self.ids.push(id);
        self.parents.push(parent);
        self.transforms.push(transform);
    }

    pub(crate) fn push_pose(&mut self, id: u32, pose: Vec<Quat>) {
        self.posed.push(id);
        self.poses.push(pose);
    }

    /// Each entity's id, parent and transform.
    pub(crate) fn placed(&self) -> impl Iterator<Item = (u32, u32, Transform)> {
        (0..self.ids.len()).map(|at| (self.ids[at], self.parents[at], self.transforms[at]))
    }

    /// An entity's parent and transform.
    pub(crate) fn place_of(&self, id: u32) -> Option<(u32, Transform)> {
        self.ids.binary_search(&id).ok().map(|at| (self.parents[at], self.transforms[at]))
    }

    pub(crate) fn pose_of(&self, id: u32) -> Option<&[Quat]> {
        self.posed.binary_search(&id).ok().map(|at| &self.poses[at][..])
    }
}
