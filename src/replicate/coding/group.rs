//! Which slots a group holds. On the wire they are runs.

use core::ops::Range;

use posewire_simd::Lanes;
use posewire_simd::delta::{CHUNK, Column, put_vector, vector, vectors};

use crate::bits::{BitError, BitErrorKind, BitReader, BitWriter};
use crate::replicate::bit_set::{WORD, lowest, ones};

/// Up to [`CHUNK`] slots in ascending order. A *member* is an index among them.
pub(in crate::replicate) struct Group {
    pub count: usize,
    /// Each member's slot.
    pub slots: Column,
    shares: [Share; CHUNK],
    share_count: usize,
}

/// The part of a group that lies in one word of slots.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct Share {
    /// The word's first slot plus the first member in it.
    place: u32,
    pub slots: u32,
}

impl Share {
    #[inline(always)]
    pub(in crate::replicate) const fn word(&self) -> usize {
        self.place as usize / CHUNK
    }

    /// The members that `some` of its slots are.
    #[inline(always)]
    pub(in crate::replicate) fn members<L: Lanes>(&self, some: u32) -> u32 {
        L::extract_bits(some, self.slots).wrapping_shl(self.place)
    }

    /// The slots that some `members` have here.
    #[inline(always)]
    pub(in crate::replicate) fn slots_of<L: Lanes>(&self, members: u32) -> u32 {
        L::deposit_bits(members.wrapping_shr(self.place), self.slots)
    }
}

impl Group {
    pub(in crate::replicate) const EMPTY: Self = Self {
        count: 0,
        slots: [0; CHUNK],
        shares: [Share { place: 0, slots: 0 }; CHUNK],
        share_count: 0,
    };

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

    #[inline(always)]
    pub(in crate::replicate) fn shares(&self) -> &[Share] {
        self.shares.get(..self.share_count).unwrap_or(&[])
    }

    /// Gives each member its slot's entry of `by_slot`.
    #[inline(always)]
    pub(in crate::replicate) fn copy_from<L: Lanes>(
        &self,
        by_slot: &[u32],
        by_member: &mut Column,
    ) {
        let run = by_slot.get(self.slot(0)..).and_then(<[u32]>::first_chunk);
        match run.filter(|_| L::WIDTH > 1 && self.is_one_run()) {
            Some(run) => *by_member = *run,
            None => {
                for first in vectors::<L>(self.count) {
                    put_vector::<L>(
                        by_member,
                        first,
                        L::look_up(by_slot, vector::<L>(&self.slots, first)),
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn is_one_run(&self) -> bool {
        self.end().wrapping_sub(self.slot(0)) == self.count
    }

    /// Makes it the first `most` slots of `set` within `range`.
    #[inline(always)]
    pub(in crate::replicate) fn gather<L: Lanes>(
        &mut self,
        set: &[u32],
        range: Range<usize>,
        most: usize,
    ) {
        (self.count, self.share_count) = (0, 0);
        let (mut word, mut unseen) = (range.start / WORD, u32::MAX << (range.start % WORD));
        while self.count < most.min(CHUNK)
            && let (Some(&slots), Some(left @ 1..)) =
                (set.get(word), range.end.checked_sub(word * WORD))
        {
            let slots = slots & unseen & lowest(left.min(WORD));
            if slots != 0 {
                self.push::<L>(word, L::deposit_bits(lowest(most.min(CHUNK) - self.count), slots));
            }
            (word, unseen) = (word + 1, u32::MAX);
        }
    }

    /// Writes a group that is not empty, after the one that announces it. `cursor` is the slot after the last group's.
    #[inline(always)]
    pub(in crate::replicate) fn write(
        &self,
        mut cursor: usize,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        // A bit for each member that ends a run.
        let mut ends = 1u32.wrapping_shl(self.count as u32 - 1);
        if !self.is_one_run() {
            for (pair, member) in self.slots.windows(2).zip(0..self.count - 1) {
                ends |= u32::from(matches!(pair, &[slot, next] if next != slot + 1)) << member;
            }
        }
        let mut first = 0;
        for last in ones(ends) {
            // Each run follows a one: the first that of its group, and the others "another run".
            let (gap, (length, width)) =
                ((self.slot(first) - cursor) as u32, short_golomb((last - first) as u32));
            if gap < SHORT {
                let (gap, gap_width) = short_golomb(gap);
                writer.write_wide(
                    1 | u64::from(gap) << 1 | u64::from(length) << (1 + gap_width),
                    1 + gap_width + width + u32::from(last + 1 == self.count),
                )?;
            } else {
                writer.write_bool(true)?;
                writer.write_golomb(gap, 0)?;
                writer.write_bits(length, width + u32::from(last + 1 == self.count))?;
            }
            // A run that is not a group's first cannot start right after another.
            (cursor, first) = (self.slot(last) + 2, last + 1);
        }
        Ok(())
    }

    /// The inverse of [`write`](Self::write). `Ok(false)` if it names a slot from `capacity` on.
    #[inline(always)]
    pub(in crate::replicate) fn read<L: Lanes>(
        &mut self,
        mut cursor: usize,
        capacity: usize,
        reader: &mut BitReader<'_>,
    ) -> Result<bool, BitError> {
        (self.count, self.share_count) = (0, 0);
        loop {
            let start = cursor.saturating_add(reader.read_golomb(0)? as usize);
            let length = (reader.read_golomb(0)? as usize).saturating_add(1);
            if length > CHUNK - self.count {
                return Err(reader.error(BitErrorKind::OutOfRange));
            } else if start.saturating_add(length) > capacity {
                return Ok(false);
            }
            let slots = u64::from(lowest(length)) << (start % WORD);
            for (word, slots) in
                [(start / WORD, slots as u32), (start / WORD + 1, (slots >> WORD) as u32)]
            {
                if slots != 0 {
                    self.push::<L>(word, slots);
                }
            }
            cursor = start + length + 1;
            if !reader.read_bool()? {
                return Ok(true);
            }
        }
    }

    /// Adds some `slots` of a word, for which there is room.
    #[inline(always)]
    fn push<L: Lanes>(&mut self, word: usize, slots: u32) {
        let (first_slot, first_member) = ((word * WORD) as u32, self.count as u32);
        if let Some(last) =
            self.shares.get_mut(self.share_count.wrapping_sub(1)).filter(|last| last.word() == word)
        {
            last.slots |= slots;
        } else if let Some(share) = self.shares.get_mut(self.share_count) {
            (*share, self.share_count) =
                (Share { place: first_slot + first_member, slots }, self.share_count + 1);
        }
        let (start, count) = (slots.trailing_zeros(), slots.count_ones());
        self.count += count as usize;
        if L::WIDTH > 1
            && count >= L::WIDTH as u32
            && slots.wrapping_shr(start) == lowest(count as usize)
        {
            // A long run, whose slots rise with their members.
            for first in vectors::<L>(CHUNK) {
                let members = L::splat_u32(first as u32) + L::indices();
                let run = members + L::splat_u32((first_slot + start).wrapping_sub(first_member));
                let slots = L::select_u32(
                    L::lt_i32(members, L::splat_u32(first_member)),
                    vector::<L>(&self.slots, first),
                    run,
                );
                put_vector::<L>(&mut self.slots, first, slots);
            }
            return;
        }
        for (entry, bit) in self.slots.iter_mut().skip(first_member as usize).zip(ones(slots)) {
            *entry = first_slot + bit as u32;
        }
    }
}

/// The codes of values under this fit a word.
const SHORT: u32 = 1 << 15;

/// The exponential Golomb code of order 0 for a value under [`SHORT`], and its width.
#[inline(always)]
const fn short_golomb(value: u32) -> (u32, u32) {
    let digits = (value.wrapping_add(1) & 0xFFFF | 1).ilog2();
    (((value.wrapping_add(1) ^ 1 << digits) * 2 + 1) << digits, 2 * digits + 1)
}
