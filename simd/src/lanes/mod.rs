//! The operations that kernels are written over, and their implementation for each backend.
//!
//! Only operations that round the same way on every processor are here: there is no fused
//! multiply-add, no reciprocal estimate and no float-to-integer conversion.
//!
//! Whatever a kernel calls with lanes, closures included, must be `#[inline(always)]`: code left
//! outside the backend's entry point is compiled without that backend's instructions.

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Sub};

use bytemuck::cast;

#[cfg(avx2_backend)]
pub(crate) mod avx2;
#[cfg(wide_backend)]
mod portable;
mod scalar;

#[cfg(wide_backend)]
pub(crate) use portable::Wide;
pub(crate) use scalar::Scalar;

/// No backend has more lanes than this, and every backend's width divides it.
pub(crate) const MAX_WIDTH: usize = 8;

/// An algorithm that runs on any backend. See `run_kernel`.
#[doc(hidden)]
pub trait Kernel {
    type Output;

    /// Implementations must be `#[inline(always)]`.
    fn run<L: Lanes>(self) -> Self::Output;
}

mod sealed {
    /// Keeps [`Lanes`](super::Lanes) to this crate's backends, on which unsafe code relies.
    pub trait Sealed {
        /// Whether this is the backend that only ever runs on a processor with AVX2.
        const IS_AVX2: bool = false;
    }
}
use sealed::Sealed;

/// Vectors of `WIDTH` 32-bit lanes.
#[doc(hidden)]
pub trait Lanes: Copy + Sealed {
    const WIDTH: usize;

    type F32: Copy
        + Add<Output = Self::F32>
        + Sub<Output = Self::F32>
        + Mul<Output = Self::F32>
        + Div<Output = Self::F32>;
    /// Its arithmetic wraps.
    type U32: Copy
        + Add<Output = Self::U32>
        + Sub<Output = Self::U32>
        + BitAnd<Output = Self::U32>
        + BitOr<Output = Self::U32>
        + BitXor<Output = Self::U32>;
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    fn splat(value: f32) -> Self::F32;
    fn splat_u32(value: u32) -> Self::U32;
    fn to_bits(value: Self::F32) -> Self::U32;
    fn from_bits(bits: Self::U32) -> Self::F32;
    /// Converts each lane, read as an `i32`.
    fn from_signed(value: Self::U32) -> Self::F32;

    fn sqrt(value: Self::F32) -> Self::F32;
    /// Backends differ if either is NaN, or if they are zeros of opposite sign.
    fn min(a: Self::F32, b: Self::F32) -> Self::F32;
    /// Backends differ if either is NaN, or if they are zeros of opposite sign.
    fn max(a: Self::F32, b: Self::F32) -> Self::F32;
    fn min_u32(a: Self::U32, b: Self::U32) -> Self::U32;

    /// The low half of each product.
    fn mul_u32(a: Self::U32, b: Self::U32) -> Self::U32;
    fn abs_i32(value: Self::U32) -> Self::U32;

    /// Every shift is by less than 32.
    fn shl(value: Self::U32, by: u32) -> Self::U32;
    fn shr(value: Self::U32, by: u32) -> Self::U32;
    /// Shifts the lanes as `i32`s.
    fn sar(value: Self::U32, by: u32) -> Self::U32;
    fn shl_each(value: Self::U32, by: Self::U32) -> Self::U32;
    fn shr_each(value: Self::U32, by: Self::U32) -> Self::U32;

    /// False if either is NaN.
    fn lt(a: Self::F32, b: Self::F32) -> Self::Mask;
    /// False if either is NaN.
    fn le(a: Self::F32, b: Self::F32) -> Self::Mask;
    fn eq_u32(a: Self::U32, b: Self::U32) -> Self::Mask;
    /// Compares the lanes as `i32`s, which x86 does in one instruction.
    fn lt_i32(a: Self::U32, b: Self::U32) -> Self::Mask;

    fn select(mask: Self::Mask, yes: Self::F32, no: Self::F32) -> Self::F32;
    /// All ones in the lanes that are set, and zero in the others.
    fn mask_to_u32(mask: Self::Mask) -> Self::U32;
    /// Bit `i` is lane `i`.
    fn bitmask(mask: Self::Mask) -> u32;

    /// Lane `i` is `word(i)`.
    fn gather(word: impl Fn(usize) -> u32) -> Self::U32;
    /// The lanes, then zeros.
    fn to_array(value: Self::U32) -> [u32; MAX_WIDTH];
    /// Transposes: lane `i` of the four vectors is `row(i)`.
    fn load_word_rows(row: impl Fn(usize) -> [u32; 4]) -> [Self::U32; 4];
    /// Transposes back, and hands over each lane's row, from lane 0 upwards.
    fn store_word_rows(columns: [Self::U32; 4], row: impl FnMut(usize, [u32; 4]));

    #[inline(always)]
    fn abs(value: Self::F32) -> Self::F32 {
        Self::from_bits(Self::to_bits(value) & Self::splat_u32(!SIGN))
    }

    #[inline(always)]
    fn lt_u32(a: Self::U32, b: Self::U32) -> Self::Mask {
        Self::lt_i32(a + Self::splat_u32(SIGN), b + Self::splat_u32(SIGN))
    }

    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        Self::bitmask(mask) != 0
    }

    #[inline(always)]
    fn select_u32(mask: Self::Mask, yes: Self::U32, no: Self::U32) -> Self::U32 {
        Self::to_bits(Self::select(mask, Self::from_bits(yes), Self::from_bits(no)))
    }

    /// The index of each lane's top bit, for lanes of 1 to 2²⁴: a float's exponent.
    #[inline(always)]
    fn ilog2(value: Self::U32) -> Self::U32 {
        Self::shr(Self::to_bits(Self::from_signed(value)), 23) - Self::splat_u32(127)
    }

    /// Each lane's entry of `table`, or zero past its end.
    #[inline(always)]
    fn look_up(table: &[u32], indices: Self::U32) -> Self::U32 {
        let indices = Self::to_array(indices);
        Self::gather(
            #[inline(always)]
            |lane| indices.get(lane).and_then(|&at| table.get(at as usize)).copied().unwrap_or(0),
        )
    }

    /// Eight codes of under 32 bits one after another, and their length. Where that is over 64,
    /// the bits mean nothing.
    #[inline(always)]
    fn concatenate(codes: &[u32; 8], lengths: &[u32; 8]) -> (u64, u32) {
        codes.iter().zip(lengths).fold((0, 0), |(bits, length), (&code, more)| {
            (bits | u64::from(code).wrapping_shl(length), length + more)
        })
    }

    /// The first `WIDTH` of `words`, or zeros if there are fewer.
    #[inline(always)]
    fn load(words: &[u32]) -> Self::U32 {
        let Some(words) = words.get(..Self::WIDTH) else { return Self::splat_u32(0) };
        Self::gather(
            #[inline(always)]
            |lane| words.get(lane).copied().unwrap_or(0),
        )
    }

    /// Overwrites the first `WIDTH` of `words`, or nothing if there are fewer.
    #[inline(always)]
    fn store(value: Self::U32, words: &mut [u32]) {
        let lanes = Self::to_array(value);
        if let (Some(to), Some(from)) = (words.get_mut(..Self::WIDTH), lanes.get(..Self::WIDTH)) {
            to.copy_from_slice(from);
        }
    }

    /// Hands over each lane, from lane 0 upwards.
    #[inline(always)]
    fn scatter(value: Self::U32, mut word: impl FnMut(usize, u32)) {
        let lanes = Self::to_array(value);
        for lane in 0..Self::WIDTH {
            word(lane, lanes.get(lane).copied().unwrap_or(0));
        }
    }

    /// [`Self::load_word_rows`] for floats.
    #[inline(always)]
    fn load_rows(row: impl Fn(usize) -> [f32; 4]) -> [Self::F32; 4] {
        let [a, b, c, d] = Self::load_word_rows(
            #[inline(always)]
            |lane| cast(row(lane)),
        );
        [Self::from_bits(a), Self::from_bits(b), Self::from_bits(c), Self::from_bits(d)]
    }

    /// [`Self::store_word_rows`] for floats.
    #[inline(always)]
    fn store_rows([a, b, c, d]: [Self::F32; 4], mut row: impl FnMut(usize, [f32; 4])) {
        Self::store_word_rows(
            [Self::to_bits(a), Self::to_bits(b), Self::to_bits(c), Self::to_bits(d)],
            #[inline(always)]
            |lane, words| row(lane, cast(words)),
        );
    }
}

/// The sign bit of an `f32` or `i32`.
pub(crate) const SIGN: u32 = 1 << 31;

/// Implements trait functions, each from one expression and always inlined.
macro_rules! inline_fns {
    ($(fn $name:ident($($arg:ident: $type:ty),*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($arg: $type),*) -> $output {
            $body
        }
    )*};
}
use inline_fns;
