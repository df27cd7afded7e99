//! What an end should hold, kept without the library's help.

use std::collections::VecDeque;
use std::num::NonZeroU64;

use crate::schema::TYPES;

/// Stands for the levels of a record, so that a [`State`] is small and flat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Digest(NonZeroU64);

/// One entity at one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct State {
    /// Differs between all entities that a run ever has.
    pub(super) life: u32,
    pub(super) parent: u32,
    pub(super) grant: Option<Right>,
    pub(super) records: [Option<Digest>; TYPES],
    /// The record types that the viewer wrote itself. It is shown those only to remind it.
    pub(super) echoes: u32,
}

/// A grant, under a serial of the simulation's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Right {
    pub(super) serial: u32,
    pub(super) records: u32,
}

/// What a sender has under one id at one tick.
#[derive(Clone, Copy)]
pub(super) enum Sight {
    Nothing,
    Hidden { life: u32 },
    Shown(State),
}

/// What a receiver was to see under one id: each change, with its time by the game's clock.
#[derive(Clone, Debug, Default)]
pub(super) struct Past {
    /// Apart from the rest, since it is all that most look-ups need.
    latest: (u64, Option<State>),
    earlier: VecDeque<(u64, Option<State>)>,
}

impl Digest {
    /// Each step can be undone, so one wrong level always shows. Several cancel once in 2⁶⁴.
    pub(super) fn of(levels: &[u32]) -> Self {
        let mix = |digest: u64, &level: &u32| {
            (digest.rotate_left(29) ^ u64::from(level)).wrapping_mul(0xD6E8_FEB8_6659_FD93)
        };
        Self(NonZeroU64::new(levels.iter().fold(1, mix)).unwrap_or(NonZeroU64::MAX))
    }
}

impl State {
    pub(super) fn record_bits(&self) -> u32 {
        (0..TYPES).map(|index| u32::from(self.records[index].is_some()) << index).sum()
    }

    /// What a receiver is to end up holding of it.
    pub(super) fn lasting(&self) -> Self {
        Self { echoes: 0, ..*self }.showing(!self.echoes)
    }

    /// What a receiver may hold of it while it is being reminded.
    pub(super) fn reminder(&self) -> Self {
        Self { echoes: 0, ..*self }
    }

    pub(super) fn may_be_held_as(&self, held: &Self) -> bool {
        self.reminder() == *held || self.lasting() == *held
    }

    /// With only the record types in `bits`.
    pub(super) fn showing(self, bits: u32) -> Self {
        let shown = |index: usize| self.records[index].filter(|_| bits >> index & 1 != 0);
        Self { records: std::array::from_fn(shown), ..self }
    }
}

impl Sight {
    pub(super) const fn life(&self) -> Option<u32> {
        match *self {
            Self::Nothing => None,
            Self::Hidden { life } | Self::Shown(State { life, .. }) => Some(life),
        }
    }
}

impl Past {
    pub(super) fn note(&mut self, clock: u64, state: Option<&State>) {
        if self.latest() != state {
            self.earlier.push_back(self.latest);
            self.latest = (clock, state.copied());
        }
    }

    pub(super) fn latest(&self) -> Option<&State> {
        self.latest.1.as_ref()
    }

    /// What is forgotten reads as nothing, so to forget too much can only fail a check.
    pub(super) fn at(&self, clock: u64) -> Option<&State> {
        if self.latest.0 <= clock {
            return self.latest();
        }
        self.earlier.iter().take_while(|(since, _)| *since <= clock).last()?.1.as_ref()
    }

    pub(super) fn forget_before(&mut self, clock: u64) {
        if self.latest.0 <= clock {
            self.earlier.clear();
        }
        while self.earlier.get(1).is_some_and(|(since, _)| *since <= clock) {
            self.earlier.pop_front();
        }
    }
}

/// The record types in `bits`.
pub(super) fn indices(bits: u32) -> impl Iterator<Item = usize> {
    (0..TYPES).filter(move |index| bits >> index & 1 != 0)
}
