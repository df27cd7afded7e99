//! One client's inputs, waiting for their ticks.
//!
//! A tick takes the input that was sent for it or else repeats the last, so sending more inputs, or
//! sending them sooner, gains a client nothing.

use crate::netcode::game::Game;
use crate::netcode::memory::{Array, Ring, Supply, copy, ring_words};
use crate::netcode::wire::inputs::row_width;
use crate::tick::{is_after, ticks_after};
use crate::{Storage, StorageError};

pub(super) struct InputQueue<S> {
    waiting: Ring<S>,
    current: Array<u32, S>,
    /// The tick that `current` was sent for; `None` until the client's first input is due.
    sent_for: Option<u32>,
    repeats: u32,
    /// The lane that says whether the client's game set a row.
    is_set_lane: usize,
}

/// Where a tick's input came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum InputSource {
    InTime,
    /// The client carried its last input over, and said so in time.
    CarriedOver,
    Repeated,
    NoneYet,
}

const fn rows(game: &Game) -> usize {
    if game.input.is_some() { game.ring_of(1) } else { 0 }
}

pub(super) const fn queue_words(game: &Game) -> usize {
    ring_words(rows(game), row_width(game)) + row_width(game)
}

impl<S: Storage> InputQueue<S> {
    pub(super) fn new(game: &Game, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let waiting = Ring::new(rows(game), row_width(game), supply)?;
        Ok(Self {
            waiting,
            current: Array::new(row_width(game), supply)?,
            sent_for: None,
            repeats: 0,
            is_set_lane: game.input.map_or(0, |input| input.level_count()),
        })
    }

    pub(super) fn reset(&mut self, neutral: &[u32]) {
        self.waiting.clear();
        copy(&mut self.current, neutral);
        (self.sent_for, self.repeats) = (None, 1);
    }

    /// Takes the input for `tick`, when `now` is the last tick begun. A late one is still the best
    /// to repeat.
    #[inline]
    pub(super) fn offer(&mut self, tick: u32, row: &[u32], now: u32) {
        let ahead = ticks_after(tick, now);
        if ahead > 0 {
            if ahead.unsigned_abs() <= self.waiting.rows() {
                copy(self.waiting.insert(tick), row);
            }
        } else if self.sent_for.is_none_or(|last| is_after(tick, last)) {
            copy(&mut self.current, row);
            self.sent_for = Some(tick);
        }
    }

    #[inline]
    pub(super) fn advance(&mut self, tick: u32) -> InputSource {
        self.repeats = self.repeats.saturating_add(1);
        if let Some(row) = self.waiting.get(tick) {
            copy(&mut self.current, row);
            self.sent_for = Some(tick);
            if row.get(self.is_set_lane) == Some(&0) {
                return InputSource::CarriedOver;
            }
            self.repeats = 0;
            return InputSource::InTime;
        }
        if self.sent_for.is_some() { InputSource::Repeated } else { InputSource::NoneYet }
    }

    /// The present tick's row, and for how many ticks in a row it has been a stand-in.
    #[inline]
    pub(super) fn current(&self) -> (&[u32], u32) {
        (&self.current, self.repeats)
    }
}
