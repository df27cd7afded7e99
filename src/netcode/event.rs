//! A game's events, and the instants that they are stamped with.

use core::fmt;

use super::error::NetError;
use super::memory::copy;
use crate::motion::Time;
use crate::record::{Layout, Record};

/// One event that has arrived.
#[derive(Clone)]
#[non_exhaustive]
pub struct Event {
    /// The client that sent it, or 0 for the server.
    pub from: u32,
    /// The sender's tick when it was sent. On the server it is never after the present one.
    pub tick: u32,
    /// On the server, the instant that the client was drawing then, as far back as its round trip
    /// allows: what to [rewind](super::Server::rewind) to. On a client, the instant of `tick`.
    pub seen: Time,
    layout: Layout<'static>,
    levels: [u32; Layout::MAX_LEVELS],
}

impl Event {
    pub(super) fn new(layout: Layout<'static>, from: &[u32], tick: u32, age: u32) -> Self {
        let mut levels = [0; _];
        copy(&mut levels, from);
        Self { from: 0, tick, seen: seen_at(tick, age), layout, levels }
    }

    /// Its value, if it is a `T`.
    pub fn get<T: Record>(&self) -> Option<T> {
        is_of::<T>(self.layout).then(|| T::from_levels(self.levels()))
    }

    /// Its type.
    pub const fn layout(&self) -> Layout<'static> {
        self.layout
    }

    /// Its value as levels, for a type that is made at run time.
    pub const fn levels(&self) -> &[u32] {
        crate::constant::first(&self.levels, self.layout.level_count())
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Event");
        debug
            .field("type", &self.layout.name())
            .field("from", &self.from)
            .field("tick", &self.tick);
        debug.finish_non_exhaustive()
    }
}

pub(super) const AGE_BITS: u32 = 16;
const AGE_STEPS: f32 = 128.0;

/// How long before `tick` the instant `seen` lies, in 128ths of a tick.
pub(super) fn age(tick: u32, seen: Time) -> u32 {
    ((Time::at(tick).since(seen) * AGE_STEPS + 0.5) as u16).into()
}

pub(super) fn seen_at(tick: u32, age: u32) -> Time {
    Time::at(tick).plus(-(age as f32) / AGE_STEPS)
}

pub(super) const fn is_of<T: Record>(layout: Layout<'_>) -> bool {
    layout.fingerprint() == T::LAYOUT.layout().fingerprint()
}

pub(super) fn with_levels<T: Record, R>(value: &T, take: impl FnOnce(&[u32]) -> R) -> R {
    let mut levels = [0; Layout::MAX_LEVELS];
    value.to_levels(&mut levels);
    take(crate::constant::first(&levels, T::LAYOUT.level_count()))
}

pub(super) fn check_levels(layout: Layout<'_>, levels: &[u32]) -> Result<(), NetError> {
    let fit = levels.len() == layout.level_count()
        && layout.lanes().zip(levels).all(|(lane, &level)| level <= lane.top());
    if fit { Ok(()) } else { Err(NetError::BadLevels) }
}
