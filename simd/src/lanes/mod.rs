//! The operations that kernels are written over, and their implementation for each backend.
//!
//! Only operations that round the same way on every processor are here: there is no fused
//! multiply-add, no reciprocal estimate and no float-to-integer conversion.
//!
//! Whatever a kernel calls with lanes, closures included, must be `#[inline(always)]`: code left
//! outside the backend's entry point is compiled without that backend's instructions.

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Sub};

use bytemuck::{Pod, cast};

mod array;
#[cfg(avx2_backend)]
pub(crate) mod avx2;
#[cfg(avx2_backend)]
pub(crate) mod avx512;
#[cfg(wide_backend)]
mod portable;
mod scalar;
#[cfg(avx2_backend)]
mod short_rows;

pub(crate) use array::Array;
#[cfg(wide_backend)]
pub(crate) use portable::Wide;
pub(crate) use scalar::Scalar;

/// No backend has more lanes than this, and every backend's width divides it.
pub(crate) const WIDEST_VECTOR: usize = if cfg!(avx2_backend) {
    16
} else if cfg!(wide_backend) {
    4
} else {
    1
};

/// What [`Lanes::store_long_rows`] writes for each lane.
pub(crate) type LongRow = [u32; 12];

/// An algorithm that runs on any backend. See `run_kernel`.
#[doc(hidden)]
pub trait Kernel {
    type Output;

    /// Whether it runs on AVX-512 where there is that, and not on AVX2.
    const TAKES_SIXTEEN: bool = false;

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

    /// The widest lanes that this processor has, up to eight and up to these.
    type AtMostEight: Lanes;

    type F32: Pod
        + Add<Output = Self::F32>
        + Sub<Output = Self::F32>
        + Mul<Output = Self::F32>
        + Div<Output = Self::F32>;
    /// Its arithmetic wraps.
    type U32: Pod
        + Add<Output = Self::U32>
        + Sub<Output = Self::U32>
        + BitAnd<Output = Self::U32>
        + BitOr<Output = Self::U32>
        + BitXor<Output = Self::U32>;
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// The vectors that each stage of a long kernel goes through: at most 32 lanes in all.
    type Batch: Array<Item = Self::U32>;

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

    /// A shift by 32 or more leaves a zero as it is. What it makes of others differs by backend.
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
    fn to_array(value: Self::U32) -> [u32; WIDEST_VECTOR];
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

    /// The index of each lane's top bit, for lanes of 1 to 2²⁴ and powers of two under 2³¹: a
    /// float's exponent.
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

    /// [`Self::look_up`], if the indices follow each other. They mostly do, and a gather is many times
    /// slower than a load.
    #[inline(always)]
    fn following(table: &[u32], indices: Self::U32) -> Option<Self::U32> {
        let first = Self::to_array(indices)[0];
        let follows = Self::eq_u32(indices, Self::splat_u32(first) + Self::indices());
        let words = table.get(first as usize..)?.get(..Self::WIDTH)?;
        if Self::any(!follows) { None } else { Some(Self::load(words)) }
    }

    /// The bits that are set in any lane.
    #[inline(always)]
    fn any_bits(value: Self::U32) -> u32 {
        let mut lanes = [0; WIDEST_VECTOR];
        Self::store(value, &mut lanes);
        lanes.iter().fold(0, |any, lane| any | lane)
    }

    /// Each lane's own index.
    #[inline(always)]
    fn indices() -> Self::U32 {
        Self::load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }

    /// The lanes whose bit is set: the inverse of [`Self::bitmask`].
    #[inline(always)]
    fn from_bitmask(bits: u32) -> Self::Mask {
        let own_bit = Self::load(&[1, 2, 4, 8, 16, 32, 64, 128]);
        Self::eq_u32(Self::splat_u32(bits) & own_bit, own_bit)
    }

    /// The square root rounded down, for lanes up to 46,340², the last square under 2³¹.
    #[inline(always)]
    fn isqrt(value: Self::U32) -> Self::U32 {
        // Adding 2²³ rounds to the nearest integer, which is the root or one more.
        let shifter = Self::splat((1 << 23) as f32);
        let root =
            Self::to_bits(Self::sqrt(Self::from_signed(value)) + shifter) - Self::to_bits(shifter);
        root + Self::mask_to_u32(Self::lt_i32(value, Self::mul_u32(root, root)))
    }

    /// How many of the lowest `bits` it takes to hold `ones` ones; over 32 if they have fewer.
    #[inline(always)]
    fn length_with_ones(mut bits: u32, ones: u32) -> u32 {
        for _ in 1..ones {
            bits &= bits.wrapping_sub(1);
        }
        if ones == 0 { 0 } else { bits.trailing_zeros() + 1 }
    }

    /// The bits of `bits` that lie under `mask`, moved down to lie side by side.
    #[inline(always)]
    fn extract_bits(bits: u32, mask: u32) -> u32 {
        bit_runs(mask).fold(0, |packed, (run, gaps)| packed | (bits & run).wrapping_shr(gaps))
    }

    /// The inverse of [`Self::extract_bits`].
    #[inline(always)]
    fn deposit_bits(bits: u32, mask: u32) -> u32 {
        bit_runs(mask).fold(0, |spread, (run, gaps)| spread | bits.wrapping_shl(gaps) & run)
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

    /// Transposes twelve columns, and writes each lane's row to `row(lane)`. Rows may start as
    /// little as eight words apart, and then a later lane's is written over an earlier one's.
    ///
    /// # Safety
    /// Each lane's row must be writable. It need not be aligned.
    #[inline(always)]
    unsafe fn store_long_rows(
        [a, b, c, d, e, f, g, h, i, j, k, l]: [Self::U32; 12],
        row: impl Fn(usize) -> *mut LongRow,
    ) {
        for (part, columns) in [(2, [i, j, k, l]), (1, [e, f, g, h]), (0, [a, b, c, d])] {
            Self::store_word_rows(
                columns,
                #[inline(always)]
                // SAFETY: the caller has checked the row, of which this is a third.
                |lane, words| unsafe {
                    row(lane).cast::<[u32; 4]>().add(part).write_unaligned(words)
                },
            );
        }
    }

    /// [`Self::load_word_rows`] for rows of `size` bytes that follow each other. A row's words past
    /// its size are junk. `None` if there are too few rows, or it would be no faster this way.
    #[inline(always)]
    fn load_short_rows(_rows: &[u8], _size: usize) -> Option<[Self::U32; 4]> {
        None
    }

    /// The reverse of [`Self::load_short_rows`]. It touches nothing past the last lane's row.
    #[inline(always)]
    fn store_short_rows(_columns: [Self::U32; 4], _rows: &mut [u8], _size: usize) -> Option<()> {
        None
    }

    /// The lanes' rows of eight words, one after another. `None` if two
    /// [`Self::store_word_rows`] are as fast as storing those.
    #[inline(always)]
    fn interleave(_columns: [Self::U32; 8]) -> Option<[Self::U32; 8]> {
        None
    }

    /// Four columns, from `first` on, of what [`Self::interleave`] makes.
    #[inline(always)]
    fn deinterleave(_rows: [Self::U32; 8], _first: u32) -> Option<[Self::U32; 4]> {
        None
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

/// `lanes`, then zeros.
#[inline(always)]
fn padded<const N: usize>(lanes: &[u32; N]) -> [u32; WIDEST_VECTOR] {
    let mut all = [0; WIDEST_VECTOR];
    if let Some(first) = all.first_chunk_mut() {
        *first = *lanes;
    }
    all
}

/// Each run of ones in `mask`, with the number of zeros below it.
#[inline(always)]
fn bit_runs(mut mask: u32) -> impl Iterator<Item = (u32, u32)> {
    let mut ones = 0;
    core::iter::from_fn(move || {
        let start = (mask != 0).then(|| mask.trailing_zeros())?;
        let run = mask & !mask.wrapping_add(1u32.wrapping_shl(start));
        let gaps = start - ones;
        (mask, ones) = (mask ^ run, ones + run.count_ones());
        Some((run, gaps))
    })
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

/// Implements operators of a backend's types, each by an intrinsic that `$unsafely` evaluates.
#[cfg(avx2_backend)]
macro_rules! operators {
    ($unsafely:ident: $($type:ident: $trait:ident, $method:ident = $intrinsic:ident;)*) => {$(
        impl $trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self($unsafely!($intrinsic(self.0, other.0)))
            }
        }
    )*};
}
#[cfg(avx2_backend)]
use operators;
