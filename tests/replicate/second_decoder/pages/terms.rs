//! What the decoder is given, and the words in which it answers.

use posewire::replicate::Capacity;

use super::check::tag;
use super::layout::{Blocks, Row, blocks, hash};

/// A manifest, and a receiver's room.
pub(crate) struct Terms {
    pub(super) tag: u32,
    /// `K`.
    pub(super) baselines: i64,
    pub(super) types: Vec<Blocks>,
    pub(super) slots: usize,
    /// By index.
    pub(super) records: Vec<usize>,
    pub(super) choices: Choices,
}

/// What the page leaves to a receiver.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choices {
    /// How many packets it logs.
    pub(crate) packets: i64,
    /// For how many ticks before its newest it knows `start`.
    pub(crate) ticks: i64,
    /// The bit of a report beyond which no run goes.
    pub(crate) report_bits: usize,
}

impl Terms {
    pub(crate) fn new(capacity: &Capacity<'_>, choices: Choices) -> Self {
        let manifest = capacity.manifest();
        Self {
            tag: tag(hash(manifest)),
            baselines: manifest.baselines().into(),
            types: manifest.layouts().map(blocks).collect(),
            slots: capacity.entities(),
            records: (0..manifest.type_count()).map(|index| capacity.records(index)).collect(),
            choices,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Refusal {
    CutShort,
    /// There is more than padding after the bit `end`.
    GoesOn {
        end: usize,
    },
    Check,
    Code,
    List,
    Header,
    OtherConnection,
    TooOld,
    Number,
    Members,
    NoSuchSlot,
    SlotTwice,
    ZeroId,
    EmptySlot,
    NoBaseline,
    LongItem,
    NoRoom,
    Piece,
    /// The page allows a refusal, and the caller asked for it.
    Optional,
    /// Not a refusal: the page promises nothing of this packet, nor of what follows it.
    Unspecified,
}

/// The parts of the page that tests must show to have reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    Mask,
    List,
    AllBut,
    Rest,
    NewestAlone,
    Removal,
    Grant,
    Superseded,
    BeyondReach,
    Baselines(usize),
    Series,
    Woken,
    Turned,
    Raw,
    Rebased,
    Residual(Row),
    GivenUp,
    Assembled,
}
