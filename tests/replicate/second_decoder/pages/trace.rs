//! What the decoder met in a packet, and why it refused one.

use std::collections::BTreeSet;

use super::header::Admission;
use super::layout::Role;

/// A code, a flag or a case that the packet page describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    Header { long: bool, one_way: bool },
    Admitted(Admission),
    Delta { gap: bool },
    End { complete: bool },
    Whole,
    Despawn,
    Leave,
    Rewind,
    Rest,
    Baselines(usize),
    Sparse { keep: bool },
    Parent,
    Grant,
    MovedId,
    MoveAfterRest,
    EqualRecord,
    Block { turned: bool, woken: bool },
    Rebased { across_blocks: bool },
    Moving(Role),
}

/// A rule by which the pages refuse a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Refusal {
    CutShort,
    Varint,
    Golomb,
    Padding,
    OtherManifest,
    NothingToLeanOn,
    NoTickFits,
    NotAdmitted,
    NotBare,
    NoSuchSlot,
    SlotTwice,
    ZeroId,
    NoRoomForRecord,
    TooFewBaselines,
    BaselineTooOld,
    /// No sender writes it, and the page leaves it to the receiver what becomes of it.
    Unspecified,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    pub(crate) forms: BTreeSet<Form>,
    /// The bit at which each operation began.
    pub(crate) starts: Vec<usize>,
}

impl Trace {
    pub(crate) fn met(&mut self, form: Form) {
        self.forms.insert(form);
    }
}
