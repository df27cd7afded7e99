//! Tick rates, and which of two ticks is the older.

/// The rate at which counts of ticks are given.
const BASE_HERTZ: u32 = 60;

/// Ticks a second: 10 to 240.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct TickRate(u8);

impl TickRate {
    /// 60 ticks a second.
    pub const DEFAULT: Self = Self(BASE_HERTZ as u8);

    /// The rate, if it lies in 10 to 240.
    pub const fn new(hertz: u32) -> Option<Self> {
        if matches!(hertz, 10..=240) { Some(Self(hertz as u8)) } else { None }
    }

    /// The ticks between keyframes, and from a last change to its settle keyframe: half a second.
    pub const fn keyframe_interval(self) -> u32 {
        self.scale(BASE_HERTZ as u16 / 2)
    }

    /// Whether `count` is a multiple of the keyframe interval.
    pub(super) const fn is_keyframe(self, count: u32) -> bool {
        count.is_multiple_of(self.keyframe_interval())
    }

    /// Converts a count of ticks at 60 Hz, rounding ties to even.
    pub(super) const fn scale(self, ticks: u16) -> u32 {
        let sixtieths = ticks as u32 * self.0 as u32;
        let is_odd = sixtieths / BASE_HERTZ % 2;
        (sixtieths + (BASE_HERTZ / 2 - 1) + is_odd) / BASE_HERTZ
    }
}

impl Default for TickRate {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// No message is delayed by this many ticks, which are 19 hours at the highest rate.
pub(super) const HORIZON: u32 = 1 << 24;

/// Whether `tick` is `newest`, or before it by less than the horizon.
///
/// A behaviour can rest for any length of time, so a tick that seems further back is taken to
/// have wrapped.
#[inline]
pub(super) const fn is_at_or_before(tick: u32, newest: u32) -> bool {
    newest.wrapping_sub(tick) < HORIZON
}

/// As [`is_at_or_before`], but not `newest` itself.
#[inline]
pub(super) const fn is_before(tick: u32, newest: u32) -> bool {
    tick != newest && is_at_or_before(tick, newest)
}
