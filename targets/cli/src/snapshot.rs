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
    /// Their slots, one character after another.
    pub(crate) joints: Vec<Quat>,
}

impl Snapshot {
    pub(crate) fn clear(&mut self) {
        self.ids.clear();
        self.parents.clear();
        self.transforms.clear();
        self.posed.clear();
        self.joints.clear();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.ids.is_empty() && self.posed.is_empty()
    }

    pub(crate) fn push(&mut self, id: u32, parent: u32, transform: Transform) {
        self.ids.push(id);
        self.parents.push(parent);
        self.transforms.push(transform);
    }

    /// Each entity's id, parent and transform.
    pub(crate) fn placed(&self) -> impl Iterator<Item = (u32, u32, Transform)> {
        (0..self.ids.len()).map(|at| (self.ids[at], self.parents[at], self.transforms[at]))
    }

    /// An entity's parent and transform.
    pub(crate) fn place_of(&self, id: u32) -> Option<(u32, Transform)> {
        self.ids.binary_search(&id).ok().map(|at| (self.parents[at], self.transforms[at]))
    }

    pub(crate) fn poses(&self) -> impl Iterator<Item = (u32, &[Quat])> {
        self.posed.iter().copied().zip(self.joints.chunks(self.slots().max(1)))
    }

    pub(crate) fn pose_of(&self, id: u32) -> Option<&[Quat]> {
        let at = self.posed.binary_search(&id).ok()?;
        self.joints.get(at * self.slots()..(at + 1) * self.slots())
    }

    fn slots(&self) -> usize {
        self.joints.len().checked_div(self.posed.len()).unwrap_or(0)
    }
}
