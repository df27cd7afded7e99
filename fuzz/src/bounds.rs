//! What a parser may spend on an input.

use std::time::Duration;

use cpu_time::ThreadTime;

/// Runs `work`, which may hold `bytes` of heap at once. With 0, it may not allocate.
///
/// Its time is the thread's own, so a busy machine does not trip the limit.
pub fn within<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    const LONGEST: Duration = Duration::from_secs(1);

    let start = ThreadTime::now();
    let (outcome, peak) = peak_heap(work);
    let time = start.elapsed();
    assert!(peak <= bytes as u64, "took {peak} bytes of heap, and may take {bytes}");
    assert!(time <= LONGEST, "took {time:?}");
    outcome
}

/// Runs a call into the library, which never allocates.
pub fn without_heap<T>(work: impl FnOnce() -> T) -> T {
    let (outcome, peak) = peak_heap(work);
    assert_eq!(peak, 0, "the library allocated");
    outcome
}

fn peak_heap<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let mut outcome = None;
    let heap = allocation_counter::measure(|| outcome = Some(work()));
    (outcome.expect("it has run"), heap.bytes_max)
}
