//! A run of inputs for consecutive ticks: the first whole, and each other by how it differs from
//! the one before.
//!
//! A *row* is an input's levels, and then a lane that is 1 if the game set them for that tick and 0
//! if they are carried over. In a game with lag compensation one more follows, with the
//! [age](crate::netcode::event::age) of the picture that the player saw.

use crate::bits::{BitError, BitReader, BitWriter};
use crate::netcode::event::AGE_BITS;
use crate::netcode::game::Game;
use crate::netcode::time::{LOW_BITS, widen};
use crate::record::{Layout, Quantize, Words};

const MOST_LANES: usize = Layout::MAX_LEVELS + 2;
pub(in crate::netcode) type InputRow = [u32; MOST_LANES];

const COUNT_BITS: u32 = 6;
/// The most rows in a run.
pub(in crate::netcode) const LONGEST_RUN: u32 = 1 << COUNT_BITS;

/// The lanes of a game's rows.
pub(in crate::netcode) const fn row_width(game: &Game) -> usize {
    match game.input {
        Some(layout) => layout.level_count() + 1 + (game.rewind != 0) as usize,
        None => 0,
    }
}

#[derive(Debug)]
pub(in crate::netcode) struct InputFormat {
    widths: heapless::Vec<u8, MOST_LANES>,
    /// What both ends go by until a client's first input: every field as near to zero as it gets.
    neutral: InputRow,
}

impl InputFormat {
    pub(in crate::netcode) fn new(game: &Game) -> Self {
        let mut format = Self { widths: heapless::Vec::new(), neutral: [0; _] };
        if let Some(layout) = game.input {
            let widths = layout.lanes().map(|lane| lane.width).chain([1, AGE_BITS]);
            widths.take(row_width(game)).for_each(|width| _ = format.widths.push(width as u8));
            let zeros = Words::new([0; Layout::MAX_LEVELS], Layout::MAX_LEVELS);
            layout.quantize(&zeros, 0, &mut format.neutral);
        }
        format
    }

    pub(in crate::netcode) fn neutral(&self) -> &[u32] {
        crate::constant::first(&self.neutral, self.widths.len())
    }

    /// Writes the `count` rows that end with that of `newest`: 1 to [`LONGEST_RUN`].
    pub(in crate::netcode) fn write<'r>(
        &self,
        newest: u32,
        count: u32,
        row_of: impl Fn(u32) -> &'r [u32],
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        let older = count.saturating_sub(1);
        writer.write_bits(newest, LOW_BITS)?;
        writer.write_bits(older, COUNT_BITS)?;
        let mut before = row_of(newest.wrapping_sub(older));
        for (&level, &width) in before.iter().zip(&self.widths) {
            writer.write_bits(level, width.into())?;
        }
        for row in (0..older).rev().map(|back| row_of(newest.wrapping_sub(back))) {
            writer.write_bool(row != before)?;
            if row != before {
                for ((&level, &old), &width) in row.iter().zip(before).zip(&self.widths) {
                    write_change(level, old, width.into(), writer)?;
                }
            }
            before = row;
        }
        Ok(())
    }

    /// Hands `take` each row of a run with its tick, which is taken to be near `now`.
    #[inline]
    pub(in crate::netcode) fn read(
        &self,
        now: u32,
        row: &mut InputRow,
        reader: &mut BitReader<'_>,
        mut take: impl FnMut(u32, &[u32]),
    ) -> Result<(), BitError> {
        let newest = widen(reader.read_bits(LOW_BITS)?, now);
        let older = reader.read_bits(COUNT_BITS)?;
        for (level, &width) in row.iter_mut().zip(&self.widths) {
            *level = reader.read_bits(width.into())?;
        }
        take(newest.wrapping_sub(older), row);
        for back in (0..older).rev() {
            if reader.read_bool()? {
                for (level, &width) in row.iter_mut().zip(&self.widths) {
                    *level = read_change(*level, width.into(), reader)?;
                }
            }
            take(newest.wrapping_sub(back), row);
        }
        Ok(())
    }
}

/// A lane this narrow or narrower goes whole, since saying how it changed would take as much.
const NARROW: u32 = 3;

fn write_change(
    level: u32,
    old: u32,
    width: u32,
    writer: &mut BitWriter<'_>,
) -> Result<(), BitError> {
    if width > NARROW {
        writer.write_bool(level != old)?;
        if level == old {
            return Ok(());
        }
        let (step, half) = (level.wrapping_sub(old) as i32, width / 2);
        let is_small = matches!(step.unbounded_shr(half - 1), -1 | 0);
        writer.write_bool(is_small)?;
        if is_small {
            return writer.write_signed(step, half);
        }
    }
    writer.write_bits(level, width)
}

#[inline]
fn read_change(old: u32, width: u32, reader: &mut BitReader<'_>) -> Result<u32, BitError> {
    if width > NARROW {
        if !reader.read_bool()? {
            return Ok(old);
        }
        if reader.read_bool()? {
            let level = old.wrapping_add_signed(reader.read_signed(width / 2)?);
            return Ok(level & !u32::MAX.unbounded_shl(width));
        }
    }
    reader.read_bits(width)
}
