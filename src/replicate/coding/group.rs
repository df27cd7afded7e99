//! Which slots a group holds. On the wire they are runs.

use core::ops::Range;

use posewire_simd::delta::{CHUNK, Column};

use crate::bits::{BitError, BitErrorKind, BitReader, BitWriter};
use crate::replicate::bit_set::{WORD, deposit, extract, lowest, runs, words_in};

/// Up to [`CHUNK`] slots in ascending order. A *member* is an index among them.
pub(in crate::replicate) struct Group {
    pub count: usize,
    /// Each member's slot.
    pub slots: Column,
    /// The words of slots that it reaches into, and its bits in each.
    words: [(u32, u32); CHUNK],
    word_count: usize,
}

/// The part of a group that lies in one word of slots.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct Share {
    pub word: usize,
    pub slots: u32,
    first_member: u32,
}

impl Share {
    /// The members that `some` of its slots are.
    #[inline]
    pub(in crate::replicate) fn members(&self, some: u32) -> u32 {
        extract(some, self.slots).wrapping_shl(self.first_member)
    }

    /// The slots that some `members` have here.
    #[inline]
    pub(in crate::replicate) fn slots_of(&self, members: u32) -> u32 {
        deposit(members.wrapping_shr(self.first_member), self.slots)
    }
}

impl Group {
    pub(in crate::replicate) const EMPTY: Self =
        Self { count: 0, slots: [0; CHUNK], words: [(0, 0); CHUNK], word_count: 0 };

    /// A bit for each member.
    pub(in crate::replicate) const fn members(&self) -> u32 {
        lowest(self.count)
    }

    #[inline(always)]
    pub(in crate::replicate) fn slot(&self, member: usize) -> usize {
        self.slots.get(member % CHUNK).map_or(0, |&slot| slot as usize)
    }

    /// The slot after its last.
    pub(in crate::replicate) fn end(&self) -> usize {
        self.slot(self.count.wrapping_sub(1)) + 1
    }

    #[inline]
    pub(in crate::replicate) fn shares(&self) -> impl Iterator<Item = Share> {
        self.words.iter().take(self.word_count).scan(0, |next, &(word, slots)| {
            let first_member = core::mem::replace(next, *next + slots.count_ones());
            Some(Share { word: word as usize, slots, first_member })
        })
    }

    /// Gives each member its slot's entry of `by_slot`.
    #[inline]
    pub(in crate::replicate) fn copy_from(&self, by_slot: &[u32], by_member: &mut Column) {
        let is_one_run = self.end() - self.slot(0) == self.count;
        match by_slot.get(self.slot(0)..).and_then(<[u32]>::first_chunk) {
            Some(run) if is_one_run && self.count > CHUNK / 4 => *by_member = *run,
            _ => {
                for (entry, &slot) in by_member.iter_mut().zip(&self.slots).take(self.count) {
                    *entry = by_slot.get(slot as usize).copied().unwrap_or(0);
                }
            }
        }
    }

    /// Makes it the first `most` slots of `set` within `range`.
    pub(in crate::replicate) fn gather(&mut self, set: &[u32], range: Range<usize>, most: usize) {
        (self.count, self.word_count) = (0, 0);
        for (word, within) in words_in(range) {
            for run in runs(set.get(word).map_or(0, |bits| bits & within)) {
                let room = most.min(CHUNK) - self.count;
                self.push(word, run.start..run.end.min(run.start + room));
                if run.len() >= room {
                    return;
                }
            }
        }
    }

    /// Writes a group that is not empty. `cursor` is the slot after the last group's.
    pub(in crate::replicate) fn write(
        &self,
        mut cursor: usize,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        let mut write = |run: Range<usize>, more: bool| {
            writer.write_golomb((run.start - cursor) as u32, 0)?;
            writer.write_golomb(run.len() as u32 - 1, 0)?;
            // A run that is not a group's first cannot start right after another.
            cursor = run.end + 1;
            writer.write_bool(more)
        };
        let mut open = self.slot(0)..self.slot(0);
        for &(word, slots) in self.words.iter().take(self.word_count) {
            for run in runs(slots) {
                let run = word as usize * WORD + run.start..word as usize * WORD + run.end;
                if run.start != open.end {
                    write(core::mem::replace(&mut open, run.clone()), true)?;
                }
                open.end = run.end;
            }
        }
        write(open, false)
    }

    /// The inverse of [`write`](Self::write). `Ok(false)` if it names a slot from `capacity` on.
    pub(in crate::replicate) fn read(
        &mut self,
        mut cursor: usize,
        capacity: usize,
        reader: &mut BitReader<'_>,
    ) -> Result<bool, BitError> {
        (self.count, self.word_count) = (0, 0);
        loop {
            let start = cursor.saturating_add(reader.read_golomb(0)? as usize);
            let length = (reader.read_golomb(0)? as usize).saturating_add(1);
            if length > CHUNK - self.count {
                return Err(reader.error(BitErrorKind::OutOfRange));
            } else if start.saturating_add(length) > capacity {
                return Ok(false);
            }
            let (word, bit) = (start / WORD, start % WORD);
            self.push(word, bit..(bit + length).min(WORD));
            if bit + length > WORD {
                self.push(word + 1, 0..bit + length - WORD);
            }
            cursor = start + length + 1;
            if !reader.read_bool()? {
                return Ok(true);
            }
        }
    }

    /// Adds some `bits` of a word, for which there is room.
    #[inline]
    fn push(&mut self, word: usize, bits: Range<usize>) {
        let slots = lowest(bits.end) & !lowest(bits.start);
        match self.words.get_mut(self.word_count.wrapping_sub(1)) {
            Some((last, held)) if *last == word as u32 => *held |= slots,
            _ => {
                if let Some(entry) = self.words.get_mut(self.word_count) {
                    (*entry, self.word_count) = ((word as u32, slots), self.word_count + 1);
                }
            }
        }
        let members = self.count..self.count + bits.len();
        for (entry, slot) in self
            .slots
            .get_mut(members.clone())
            .unwrap_or(&mut [])
            .iter_mut()
            .zip((word * WORD + bits.start) as u32..)
        {
            *entry = slot;
        }
        self.count = members.end;
    }
}
