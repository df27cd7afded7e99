//! Order among ticks, which wrap.

/// How many ticks `tick` lies after `other`; negative if before. Right across the wrap while
/// the two are less than 2³¹ apart.
#[inline]
pub(crate) const fn ticks_after(tick: u32, other: u32) -> i32 {
    tick.wrapping_sub(other) as i32
}

/// Whether `tick` is later than `other`.
#[inline]
pub(crate) const fn is_after(tick: u32, other: u32) -> bool {
    ticks_after(tick, other) > 0
}
