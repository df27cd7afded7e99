//! The loop over a batch of records, a record to a lane.

use super::tally::{Counter, Tally};
use super::wire::Word;
use crate::Backend;
use crate::lanes::{Kernel, Lanes};

/// Records of `N` levels, to be quantized. A level that is not sent has a width of zero.
pub(super) trait Records<const N: usize> {
    fn len(&self) -> usize;
    fn widths(&self) -> [u32; N];
    /// The levels of the records from `first` on; `None` if there are too few to fill the lanes.
    fn quantize<L: Lanes>(&self, first: usize, counter: &mut Counter<'_>) -> Option<[L::U32; N]>;
}

/// The mirror of [`Records`].
pub(super) trait RecordsMut<const N: usize> {
    fn len(&self) -> usize;
    fn widths(&self) -> [u32; N];
    fn dequantize<L: Lanes>(&self, first: usize, levels: [L::U32; N]) -> Option<()>;
}

#[inline]
pub(super) fn encode<R: Records<N>, W: Word, const N: usize>(
    backend: Backend,
    records: R,
    out: &mut [W],
) -> Tally {
    backend.fitting(records.len()).run(Encode { records, out })
}

#[inline]
pub(super) fn decode<R: RecordsMut<N>, W: Word, const N: usize>(
    backend: Backend,
    input: &[W],
    records: R,
) {
    backend.fitting(records.len()).run(Decode { input, records });
}

struct Encode<'a, R, W, const N: usize> {
    records: R,
    out: &'a mut [W],
}

impl<R: Records<N>, W: Word, const N: usize> Kernel for Encode<'_, R, W, N> {
    type Output = Tally;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Tally {
        let Self { records, out } = self;
        let (widths, mut tally) = (records.widths(), Tally::CLEAN);
        // Stores run past their record, and must not reach what follows the last one.
        let end = W::per_record(widths).saturating_mul(records.len());
        let out = out.get_mut(..end).unwrap_or_default();
        for (first, repeated) in blocks::<L>(records.len()) {
            let mut counter = Counter { tally: &mut tally, lanes: u32::MAX << repeated };
            let Some(levels) = records.quantize::<L>(first, &mut counter) else { break };
            W::store::<L, N>(levels, widths, out, first);
        }
        tally
    }
}

struct Decode<'a, R, W, const N: usize> {
    input: &'a [W],
    records: R,
}

impl<R: RecordsMut<N>, W: Word, const N: usize> Kernel for Decode<'_, R, W, N> {
    type Output = Option<()>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<()> {
        let Self { input, records } = self;
        let widths = records.widths();
        for (first, _) in blocks::<L>(records.len()) {
            records.dequantize::<L>(first, W::load::<L, N>(input, widths, first)?)?;
        }
        Some(())
    }
}

/// The first record of each block, and how many of its records the block before has covered.
///
/// The last block steps back to end on the last record, so that there is no second loop for a
/// remainder. `len` is zero or at least `L::WIDTH`.
#[inline(always)]
fn blocks<L: Lanes>(len: usize) -> impl Iterator<Item = (usize, usize)> {
    let last = len.saturating_sub(L::WIDTH);
    (0..len.div_ceil(L::WIDTH)).map(move |block| {
        let next = block * L::WIDTH;
        let first = next.min(last);
        (first, next - first)
    })
}
