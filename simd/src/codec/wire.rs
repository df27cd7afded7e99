//! Levels in lanes, to and from records in memory.

use bytemuck::Pod;

use super::range::top_level;
use crate::lanes::{Lanes, WIDEST_VECTOR};
use crate::strided::{Rows, RowsMut};

/// Where a record's levels go. One that is not sent has a width of zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Packing<const N: usize> {
    widths: [u32; N],
    /// How many levels are sent.
    levels: usize,
    bits: u32,
}

impl<const N: usize> Packing<N> {
    pub(super) const fn new(widths: [u32; N]) -> Self {
        let (mut rest, mut levels, mut bits) = (widths.as_slice(), 0, 0u32);
        while let [width, tail @ ..] = rest {
            (rest, levels, bits) =
                (tail, levels + (*width != 0) as usize, bits.wrapping_add(*width));
        }
        Self { widths, levels, bits }
    }

    /// The index among all `N` of the level that is sent in `lane`.
    #[inline]
    pub(super) fn index_of(&self, lane: usize) -> Option<usize> {
        if self.levels == N {
            return (lane < N).then_some(lane);
        }
        (0..N).zip(self.widths).filter(|&(_, width)| width != 0).nth(lane).map(|(index, _)| index)
    }
}

/// What a batch is made of: `u8` for packed records, each padded to whole bytes, or `u32` for one
/// level a word.
#[expect(private_bounds, reason = "sealed")]
pub trait Word: Sealed {}

impl Word for u8 {}
impl Word for u32 {}

pub(super) trait Sealed: Pod + Into<u32> {
    const PACKED: bool;

    /// How many of these a record takes.
    fn per_record<const N: usize>(packing: &Packing<N>) -> usize;

    /// Writes the records from `first` on. It may spoil later ones.
    fn store<L: Lanes, const N: usize>(
        levels: [L::U32; N],
        packing: &Packing<N>,
        out: &mut [Self],
        first: usize,
    ) -> Option<()>;

    /// Reads the records from `first` on. Each level fits its width.
    fn load<L: Lanes, const N: usize>(
        input: &[Self],
        packing: &Packing<N>,
        first: usize,
    ) -> Option<[L::U32; N]>;
}

impl Sealed for u32 {
    const PACKED: bool = false;

    #[inline(always)]
    fn per_record<const N: usize>(packing: &Packing<N>) -> usize {
        packing.levels
    }

    #[inline(always)]
    fn store<L: Lanes, const N: usize>(
        levels: [L::U32; N],
        packing: &Packing<N>,
        out: &mut [u32],
        first: usize,
    ) -> Option<()> {
        let count = Self::per_record(packing);
        let mut at = first.wrapping_mul(count);
        if count == N {
            if let Ok(&eight) = levels.as_slice().try_into() {
                RowsMut::<L, [u32; 8]>::within(out, at, N)?.store_eight_words(eight);
                return Some(());
            }
            for &four in levels.as_chunks().0 {
                RowsMut::<L, [u32; 4]>::within(out, at, N)?.store_words::<0>(four);
                at += 4;
            }
            return Some(());
        }
        for (&level, &width) in levels.iter().zip(&packing.widths) {
            if width != 0 {
                RowsMut::<L, u32>::within(out, at, count)?.store_word::<0>(level);
                at += 1;
            }
        }
        Some(())
    }

    #[inline(always)]
    fn load<L: Lanes, const N: usize>(
        input: &[u32],
        packing: &Packing<N>,
        first: usize,
    ) -> Option<[L::U32; N]> {
        Some(limit::<L, N>(load_levels::<L, N>(input, packing, first)?, packing.widths))
    }
}

/// The levels of the records from `first` on as they are, which may be too wide.
#[inline(always)]
pub(super) fn load_levels<L: Lanes, const N: usize>(
    input: &[u32],
    packing: &Packing<N>,
    first: usize,
) -> Option<[L::U32; N]> {
    let count = packing.levels;
    let mut at = first.wrapping_mul(count);
    let mut levels = [L::splat_u32(0); N];
    if let ([front, back], 8) = (levels.as_chunks_mut().0, count) {
        let rows = Rows::<L, [u32; 8]>::within(input, at, 8)?;
        (*front, *back) = (rows.load_words::<0>(), rows.load_words::<4>());
    } else if count == N {
        for four in levels.as_chunks_mut().0 {
            *four = Rows::<L, [u32; 4]>::within(input, at, N)?.load_words::<0>();
            at += 4;
        }
    } else {
        for (level, &width) in levels.iter_mut().zip(&packing.widths) {
            if width != 0 {
                *level = Rows::<L, u32>::within(input, at, count)?.load_word::<0>();
                at += 1;
            }
        }
    }
    Some(levels)
}

/// Lowers each level that is too wide to the largest that fits.
#[inline(always)]
pub(super) fn limit<L: Lanes, const N: usize>(
    mut levels: [L::U32; N],
    widths: [u32; N],
) -> [L::U32; N] {
    for (level, &width) in levels.iter_mut().zip(&widths) {
        *level = L::min_u32(*level, L::splat_u32(top_level(width)));
    }
    levels
}

/// The words of the longest record: a transform of 32-bit axes and 16-bit components.
const WORDS: usize = 5;

/// Room for a block of records, each moved as whole words.
type Spare = [u8; 4 * WORDS * WIDEST_VECTOR];

/// A record is moved as one word, or as four or five, whatever its own length. Near the end of a
/// slice that would overrun it, and the block goes through a spare buffer.
impl Sealed for u8 {
    const PACKED: bool = true;

    #[inline(always)]
    fn per_record<const N: usize>(packing: &Packing<N>) -> usize {
        packing.bits.div_ceil(8) as usize
    }

    #[inline(always)]
    fn store<L: Lanes, const N: usize>(
        levels: [L::U32; N],
        packing: &Packing<N>,
        out: &mut [u8],
        first: usize,
    ) -> Option<()> {
        let (words, size) = (pack::<L, N>(levels, packing)?, Self::per_record(packing));
        let at = first.wrapping_mul(size);
        if store_packed::<L>(words, out, at, size).is_none() {
            let mut spare: Spare = [0; _];
            store_packed::<L>(words, &mut spare, 0, size)?;
            let block = spare.get(..size * L::WIDTH)?;
            copy_to_front(out.get_mut(at..)?, block)?;
        }
        Some(())
    }

    #[inline(always)]
    fn load<L: Lanes, const N: usize>(
        input: &[u8],
        packing: &Packing<N>,
        first: usize,
    ) -> Option<[L::U32; N]> {
        let size = Self::per_record(packing);
        let at = first.wrapping_mul(size);
        let words = match load_packed::<L>(input, at, size) {
            Some(words) => words,
            None => {
                let mut spare: Spare = [0; _];
                let block = input.get(at..)?.get(..size * L::WIDTH)?;
                copy_to_front(&mut spare, block)?;
                load_packed::<L>(&spare, 0, size)?
            }
        };
        unpack::<L, N>(words, packing.widths)
    }
}

/// Runs a block for each of the indices that is below `$count`. It is unrolled by hand because the
/// compiler will not do it for widths that are not constant, and the levels then go through memory.
macro_rules! for_each_level {
    ($index:ident in [$($each:literal),*] below $count:ident $body:block) => {{
        const { assert!($count <= [$($each),*].len()) };
        $(if $each < $count {
            let $index: usize = $each;
            $body
        })*
    }};
}

/// Joins levels into words, least significant bit first.
///
/// It goes from the last level to the first, and always works on the front word, behind which the
/// finished ones move back. An index into the words would take them out of the registers.
#[inline(always)]
fn pack<L: Lanes, const N: usize>(
    levels: [L::U32; N],
    packing: &Packing<N>,
) -> Option<[L::U32; WORDS]> {
    let zero = L::splat_u32(0);
    let (mut words, mut at) = ([zero; WORDS], packing.bits);
    for_each_level!(index in [7, 6, 5, 4, 3, 2, 1, 0] below N {
        let (&level, &width) = (levels.get(index)?, packing.widths.get(index)?);
        at -= width;
        let shift = at % 32;
        if shift + width >= 32 {
            let [a, b, c, d, _] = words;
            let a = if shift + width > 32 { a | L::shr(level, 32 - shift) } else { a };
            words = [zero, a, b, c, d];
        }
        words[0] = words[0] | L::shl(level, shift);
    });
    Some(words)
}

/// The reverse of [`pack`].
#[inline(always)]
#[allow(unused_assignments, reason = "the last turn of an unrolled loop")]
fn unpack<L: Lanes, const N: usize>(
    mut words: [L::U32; WORDS],
    widths: [u32; N],
) -> Option<[L::U32; N]> {
    let (mut levels, mut at) = ([L::splat_u32(0); N], 0u32);
    for_each_level!(index in [0, 1, 2, 3, 4, 5, 6, 7] below N {
        let (shift, &width) = (at % 32, widths.get(index)?);
        let mut level = L::shr(words[0], shift);
        at += width;
        if shift + width >= 32 {
            let [_, b, c, d, e] = words;
            words = [b, c, d, e, e];
            if shift + width > 32 {
                level = level | L::shl(b, 32 - shift);
            }
        }
        *levels.get_mut(index)? = level & L::splat_u32(top_level(width));
    });
    Some(levels)
}

/// Records are stored first to last, so each overwrites what the one before ran over.
#[inline(always)]
fn store_packed<L: Lanes>(
    words: [L::U32; WORDS],
    out: &mut [u8],
    at: usize,
    size: usize,
) -> Option<()> {
    let [a, b, c, d, e] = all_little_endian::<L, WORDS>(words);
    if size > 4 && L::store_short_rows([a, b, c, d], out.get_mut(at..)?, size).is_some() {
        return Some(());
    }
    match size {
        ..=4 => RowsMut::<L, u32>::within(out, at, size)?.store_word::<0>(a),
        5..=16 => RowsMut::<L, [u32; 4]>::within(out, at, size)?.store_words::<0>([a, b, c, d]),
        _ => {
            let records = RowsMut::<L, [u32; 5]>::within(out, at, size)?;
            records.store_word::<4>(e);
            records.store_words::<0>([a, b, c, d]);
        }
    }
    Some(())
}

#[inline(always)]
fn load_packed<L: Lanes>(input: &[u8], at: usize, size: usize) -> Option<[L::U32; WORDS]> {
    let zero = L::splat_u32(0);
    let ([a, b, c, d], e) = match size {
        ..=4 => {
            ([Rows::<L, u32>::within(input, at, size)?.load_word::<0>(), zero, zero, zero], zero)
        }
        5..=16 => match L::load_short_rows(input.get(at..)?, size) {
            Some(words) => (words, zero),
            None => (Rows::<L, [u32; 4]>::within(input, at, size)?.load_words::<0>(), zero),
        },
        _ => {
            let records = Rows::<L, [u32; 5]>::within(input, at, size)?;
            (records.load_words::<0>(), records.load_word::<4>())
        }
    };
    Some(all_little_endian::<L, WORDS>([a, b, c, d, e]))
}

/// Swaps each lane's bytes on a big-endian processor.
#[inline(always)]
pub(super) fn little_endian<L: Lanes>(word: L::U32) -> L::U32 {
    if cfg!(target_endian = "big") {
        L::load(&L::to_array(word).map(u32::swap_bytes))
    } else {
        word
    }
}

#[inline(always)]
pub(super) fn all_little_endian<L: Lanes, const N: usize>(mut words: [L::U32; N]) -> [L::U32; N] {
    for word in &mut words {
        *word = little_endian::<L>(*word);
    }
    words
}

/// Copies `from` over the front of `to`, unless it is longer.
#[inline(always)]
pub(super) fn copy_to_front(to: &mut [u8], from: &[u8]) -> Option<()> {
    let to = to.get_mut(..from.len())?;
    if cfg!(target_os = "none") {
        // `memcpy`, and the panic that a build for size keeps beside it, would take a fifth of the
        // codec's flash. The barrier keeps the loop from being turned into that call.
        to.iter_mut().zip(from).for_each(|(to, &from)| *to = core::hint::black_box(from));
    } else {
        to.copy_from_slice(from);
    }
    Some(())
}
