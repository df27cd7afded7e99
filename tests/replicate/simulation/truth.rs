//! What an end should hold, kept without the library's help.

use std::collections::BTreeMap;
use std::rc::Rc;

use posewire::replicate::Receiver;

use crate::schema::{MANIFEST, TYPES};

pub(super) type Records = [Option<Rc<[u32]>>; TYPES];

/// One entity at one tick.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct State {
    /// Differs between all entities that a run ever has.
    pub(super) life: u32,
    pub(super) parent: u32,
    pub(super) grant: Option<Right>,
    pub(super) records: Records,
    /// The record types that the viewer wrote itself. It is shown those only to remind it.
    pub(super) echoes: u32,
}

/// A grant, under a serial of the simulation's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Right {
    pub(super) serial: u32,
    pub(super) records: u32,
}

/// Entities by their ids.
pub(super) type View = BTreeMap<u32, State>;

impl State {
    pub(super) fn record_bits(&self) -> u32 {
        (0..TYPES).map(|index| u32::from(self.records[index].is_some()) << index).sum()
    }

    /// What a receiver may hold of it: for good, and while it is being reminded.
    pub(super) fn forms(&self) -> [Self; 2] {
        [!self.echoes, !0].map(|bits| Self { echoes: 0, ..self.clone() }.showing(bits))
    }

    /// With only the record types in `bits`.
    pub(super) fn showing(mut self, bits: u32) -> Self {
        indices(!bits).for_each(|index| self.records[index] = None);
        self
    }
}

/// The record types in `bits`.
pub(super) fn indices(bits: u32) -> impl Iterator<Item = usize> {
    (0..TYPES).filter(move |index| bits >> index & 1 != 0)
}

pub(super) fn levels(receiver: &Receiver<Vec<u32>>, id: u32, index: usize) -> Option<&[u32]> {
    receiver.levels(&MANIFEST.layout(index).unwrap(), id)
}
