//! Working through a batch of any length with a little room on the stack.

use posewire_simd::invariant;

use super::Layout;

/// The levels that are worked on at a time on the stack, of which a microcontroller has little.
pub(crate) const CHUNK_LEVELS: usize =
    Layout::MAX_LEVELS * if cfg!(target_os = "none") { 1 } else { 4 };

/// How many records of that many levels make a chunk: whole vectors, where there is room for one.
#[inline]
pub(crate) fn records_per_chunk(levels: usize) -> usize {
    let fit = CHUNK_LEVELS / levels.max(1);
    (if fit >= 8 { fit & !7 } else { fit }).max(1)
}

/// Calls `work` with the first record of each chunk of `count` records, and room for its levels.
pub(super) fn for_each_chunk(
    layout: Layout<'_>,
    count: usize,
    mut work: impl FnMut(usize, &mut [u32]),
) {
    let mut levels = [0; CHUNK_LEVELS];
    let step = records_per_chunk(layout.level_count());
    let mut first = 0;
    while first < count {
        let records = step.min(count - first);
        work(
            first,
            invariant!(levels.get_mut(..records * layout.level_count())).unwrap_or_default(),
        );
        first += records;
    }
}
