//! What a client is to see of an entity, and how urgently.

use crate::record::RecordSet;

/// One entry of [`Sender::set_interest`](super::Sender::set_interest). A bare id converts to one
/// that shows all records but the private ones, at normal weight, on every tick that changes them.
///
/// An id that is listed twice hides what either entry hides, shows the private records that either
/// is [`showing`](Self::showing), and is as urgent as the more urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Interest {
    pub(super) id: u32,
    pub(super) records: RecordSet,
    pub(super) private: RecordSet,
    /// The incarnation whose private records are shown; 0 leaves that to the next write.
    pub(super) shown_of: u32,
    pub(super) weight: u16,
    pub(super) interval: u8,
    pub(super) confirmed: bool,
}

impl Interest {
    /// The weight that an entity has unless another is given.
    pub const NORMAL: u16 = 100;
    /// The weight of an entity that goes before all others, however long they have waited.
    pub const ALWAYS: u16 = u16::MAX;

    /// Interest in the entity `id`, which need not exist yet.
    pub const fn new(id: u32) -> Self {
        Self {
            id,
            records: RecordSet::ALL,
            private: RecordSet::EMPTY,
            shown_of: 0,
            weight: Self::NORMAL,
            interval: 1,
            confirmed: false,
        }
    }

    /// Shows only these records. The others have no effect on any byte that the client gets, and
    /// one that it holds is removed there.
    #[must_use]
    pub const fn with_records(self, records: RecordSet) -> Self {
        Self { records, ..self }
    }

    /// Shows these [private](crate::record::Layout::private) records too, which grants no writes.
    ///
    /// It is about the entity that has the id when the Sender next writes, or had it at the last write,
    /// or else the next to have it. One that takes the id later is not shown.
    #[must_use]
    pub const fn showing(self, private: RecordSet) -> Self {
        Self { private, ..self }
    }

    /// Ties what it is showing to the `incarnation` that has the id now, if any does.
    pub(crate) fn tied_to(self, incarnation: impl FnOnce(u32) -> Option<u32>) -> Self {
        let shown_of = if self.private.bits() == 0 { None } else { incarnation(self.id) };
        Self { shown_of: shown_of.unwrap_or(0), ..self }
    }

    /// Under a budget, entities go in the order of their weight times the ticks that they have
    /// waited, so none waits for ever. 0 counts as 1.
    #[must_use]
    pub const fn with_weight(self, weight: u16) -> Self {
        Self { weight: if weight == 0 { 1 } else { weight }, ..self }
    }

    /// Sends changes at most once in `ticks`, at a phase that depends on the id. Spawns, removals,
    /// new parents, teleports and what was lost do not wait. 0 counts as 1.
    #[must_use]
    pub const fn with_interval(self, ticks: u8) -> Self {
        Self { interval: if ticks == 0 { 1 } else { ticks }, ..self }
    }

    /// Sends the entity even while it rests, for a few bits a tick. Then
    /// [`Entity::current_at`](super::Entity::current_at) keeps up whatever is lost or held back,
    /// which a client needs for the player that it predicts.
    #[must_use]
    pub const fn confirmed(self) -> Self {
        Self { confirmed: true, ..self }
    }

    /// Sets weight and interval by distance. Within `near` they are normal. Beyond, both follow the
    /// size that a motion appears to have: at three times `near`, a third of the weight and every
    /// third tick. The interval stops at `slowest`, which a distance that is not a number gets too.
    #[must_use]
    pub fn at_distance(self, distance: f32, near: f32, slowest: u8) -> Self {
        let farness = if distance <= near { 1.0 } else { (distance / near).abs() };
        let farness = if farness >= 1.0 { farness } else { f32::INFINITY };
        self.with_weight((f32::from(Self::NORMAL) / farness) as u16)
            .with_interval((farness as u8).min(slowest))
    }

    /// The entity's id.
    pub const fn id(&self) -> u32 {
        self.id
    }

    /// Its [weight](Self::with_weight).
    pub const fn weight(&self) -> u16 {
        self.weight
    }

    /// Its [interval](Self::with_interval), in ticks.
    pub const fn interval(&self) -> u8 {
        self.interval
    }
}

impl From<u32> for Interest {
    fn from(id: u32) -> Self {
        Self::new(id)
    }
}

impl From<&u32> for Interest {
    fn from(id: &u32) -> Self {
        Self::new(*id)
    }
}

impl From<&Self> for Interest {
    fn from(interest: &Self) -> Self {
        *interest
    }
}
