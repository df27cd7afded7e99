//! The caller's clock, as a number.

use core::time::Duration;

/// An instant or a length of time, in microseconds.
pub(super) type Micros = u64;

pub(super) const MILLISECOND: Micros = 1000;
pub(super) const SECOND: Micros = 1000 * MILLISECOND;

/// It stops after 140,000 years, so that no sum of two overflows.
#[inline]
pub(super) const fn micros(time: Duration) -> Micros {
    const LAST_SECOND: u64 = 1 << 42;
    let seconds = if time.as_secs() < LAST_SECOND { time.as_secs() } else { LAST_SECOND };
    seconds * SECOND + time.subsec_micros() as u64
}

/// Lengths of over half an hour count as that.
#[inline]
pub(super) const fn seconds(time: Micros) -> f32 {
    (if time < i32::MAX as u64 { time as i32 } else { i32::MAX }) as f32 * 1e-6
}

#[inline]
pub(super) fn from_seconds(seconds: f32) -> Micros {
    ((seconds * 1e6) as u32).into()
}

/// Only so many low bits of a tick or an event's number are sent.
pub(super) const LOW_BITS: u32 = i16::BITS;

/// The number nearest to `near` whose [`LOW_BITS`] are `low`.
#[inline]
pub(super) const fn widen(low: u32, near: u32) -> u32 {
    near.wrapping_add_signed(low.wrapping_sub(near) as i16 as i32)
}

/// An end that is further behind its clock than this gives the time up, and does not race to make
/// it good.
pub(super) const LONGEST_CATCH_UP: Micros = 250 * MILLISECOND;
