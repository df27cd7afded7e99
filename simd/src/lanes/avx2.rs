//! Eight lanes of AVX2, chosen at run time.
//!
//! The types here are private to the backends, and only [`run`] and AVX-512's hand them to a kernel.
//! So their functions are only ever reached on a processor that has AVX2.

use core::arch::x86_64::*;
use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Sub};

use bytemuck::{Pod, Zeroable, cast};

use super::{Kernel, Lanes, LongRow, Sealed, WIDEST_VECTOR, inline_fns, operators};

cpufeatures::new!(cpuid, "avx2", "bmi1", "bmi2", "lzcnt", "popcnt");

/// Whether [`run`] may be called. The processor is asked once.
#[inline]
pub(crate) fn is_available() -> bool {
    cpuid::get()
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub(crate) fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Avx2>()
}

#[derive(Clone, Copy)]
pub(super) struct Avx2;
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct F32(__m256);
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct U32(__m256i);
#[derive(Clone, Copy)]
pub(super) struct Mask(__m256);

/// Evaluates intrinsics that work on registers alone.
macro_rules! avx2 {
    ($intrinsics:expr) => {
        // SAFETY: the processor has AVX2 and BMI2, as the module's documentation explains.
        unsafe { $intrinsics }
    };
}

operators! {
    avx2:
    F32: Add, add = _mm256_add_ps;
    F32: Sub, sub = _mm256_sub_ps;
    F32: Mul, mul = _mm256_mul_ps;
    F32: Div, div = _mm256_div_ps;
    U32: Add, add = _mm256_add_epi32;
    U32: Sub, sub = _mm256_sub_epi32;
    U32: BitAnd, bitand = _mm256_and_si256;
    U32: BitOr, bitor = _mm256_or_si256;
    U32: BitXor, bitxor = _mm256_xor_si256;
    Mask: BitAnd, bitand = _mm256_and_ps;
    Mask: BitOr, bitor = _mm256_or_ps;
}

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(avx2!(_mm256_xor_ps(self.0, cast([u32::MAX; 8]))))
    }
}

impl Sealed for Avx2 {
    const IS_AVX2: bool = true;
}

impl Lanes for Avx2 {
    const WIDTH: usize = 8;

    type AtMostEight = Self;
    type F32 = F32;
    type U32 = U32;
    type Mask = Mask;
    type Batch = [Self::U32; 4];

    inline_fns! {
        fn splat(value: f32) -> F32 = F32(avx2!(_mm256_set1_ps(value)));
        fn splat_u32(value: u32) -> U32 = U32(avx2!(_mm256_set1_epi32(value as i32)));
        fn to_bits(value: F32) -> U32 = U32(avx2!(_mm256_castps_si256(value.0)));
        fn from_bits(bits: U32) -> F32 = F32(avx2!(_mm256_castsi256_ps(bits.0)));
        fn from_signed(value: U32) -> F32 = F32(avx2!(_mm256_cvtepi32_ps(value.0)));

        fn sqrt(value: F32) -> F32 = F32(avx2!(_mm256_sqrt_ps(value.0)));
        fn min(a: F32, b: F32) -> F32 = F32(avx2!(_mm256_min_ps(a.0, b.0)));
        fn max(a: F32, b: F32) -> F32 = F32(avx2!(_mm256_max_ps(a.0, b.0)));
        fn min_u32(a: U32, b: U32) -> U32 = U32(avx2!(_mm256_min_epu32(a.0, b.0)));

        fn mul_u32(a: U32, b: U32) -> U32 = U32(avx2!(_mm256_mullo_epi32(a.0, b.0)));
        fn abs_i32(value: U32) -> U32 = U32(avx2!(_mm256_abs_epi32(value.0)));

        fn sar(value: U32, by: u32) -> U32 =
            U32(avx2!(_mm256_srav_epi32(value.0, Self::splat_u32(by).0)));
        fn shl(value: U32, by: u32) -> U32 = Self::shl_each(value, Self::splat_u32(by % 32));
        fn shr(value: U32, by: u32) -> U32 = Self::shr_each(value, Self::splat_u32(by % 32));
        fn shl_each(value: U32, by: U32) -> U32 = U32(avx2!(_mm256_sllv_epi32(value.0, by.0)));
        fn shr_each(value: U32, by: U32) -> U32 = U32(avx2!(_mm256_srlv_epi32(value.0, by.0)));

        fn lt(a: F32, b: F32) -> Mask = Mask(avx2!(_mm256_cmp_ps::<_CMP_LT_OQ>(a.0, b.0)));
        fn le(a: F32, b: F32) -> Mask = Mask(avx2!(_mm256_cmp_ps::<_CMP_LE_OQ>(a.0, b.0)));
        fn eq_u32(a: U32, b: U32) -> Mask =
            Mask(avx2!(_mm256_castsi256_ps(_mm256_cmpeq_epi32(a.0, b.0))));
        fn lt_i32(a: U32, b: U32) -> Mask =
            Mask(avx2!(_mm256_castsi256_ps(_mm256_cmpgt_epi32(b.0, a.0))));

        fn select(mask: Mask, yes: F32, no: F32) -> F32 =
            F32(avx2!(_mm256_blendv_ps(no.0, yes.0, mask.0)));
        fn mask_to_u32(mask: Mask) -> U32 = U32(avx2!(_mm256_castps_si256(mask.0)));
        fn bitmask(mask: Mask) -> u32 = avx2!(_mm256_movemask_ps(mask.0)) as u32;

        fn gather(word: impl Fn(usize) -> u32) -> U32 =
            U32(cast([word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7)]));
        fn to_array(value: U32) -> [u32; WIDEST_VECTOR] = cast([value, U32::zeroed()]);
        fn load(words: &[u32]) -> U32 = U32(cast(*words.first_chunk().unwrap_or(&[0; 8])));
        fn store(value: U32, words: &mut [u32]) -> () =
            *words.first_chunk_mut().unwrap_or(&mut [0; 8]) = cast(value.0);
    }

    #[inline(always)]
    fn look_up(table: &[u32], indices: U32) -> U32 {
        if let Some(words) = Self::following(table, indices) {
            return words;
        }
        // The instruction reads its indices as signed.
        let len = Self::splat_u32(table.len().min(i32::MAX as usize) as u32);
        let inside = Self::mask_to_u32(Self::lt_i32(Self::min_u32(indices, len), len));
        let (zeros, base) = (Self::splat_u32(0), table.as_ptr().cast());
        // SAFETY: the processor has AVX2, and only lanes whose index lies inside `table` are read.
        U32(unsafe { _mm256_mask_i32gather_epi32::<4>(zeros.0, base, indices.0, inside.0) })
    }

    #[inline(always)]
    fn extract_bits(bits: u32, mask: u32) -> u32 {
        avx2!(_pext_u32(bits, mask))
    }

    #[inline(always)]
    fn deposit_bits(bits: u32, mask: u32) -> u32 {
        avx2!(_pdep_u32(bits, mask))
    }

    #[inline(always)]
    fn length_with_ones(bits: u32, ones: u32) -> u32 {
        // A one below the lowest bit stands for the length 0.
        avx2!(_pdep_u64(1u64.wrapping_shl(ones), u64::from(bits) * 2 + 1)).trailing_zeros()
    }

    #[inline(always)]
    fn load_word_rows(row: impl Fn(usize) -> [u32; 4]) -> [U32; 4] {
        transpose_halves([
            join(row(0), row(4)),
            join(row(1), row(5)),
            join(row(2), row(6)),
            join(row(3), row(7)),
        ])
    }

    #[inline(always)]
    fn store_word_rows(columns: [U32; 4], mut row: impl FnMut(usize, [u32; 4])) {
        let [a, b, c, d] = transpose_halves(columns);
        row(0, low(a));
        row(1, low(b));
        row(2, low(c));
        row(3, low(d));
        row(4, high(a));
        row(5, high(b));
        row(6, high(c));
        row(7, high(d));
    }

    #[inline(always)]
    unsafe fn store_long_rows(columns: [U32; 12], row: impl Fn(usize) -> *mut LongRow) {
        let [front, middle, back] = cast(columns);
        let (front, middle, back) =
            (transpose_halves(front), transpose_halves(middle), transpose_halves(back));
        macro_rules! halves {
            ($($half:ident, $of_both:literal: $($lane:literal)*;)*) => {$($(
                let (U32(a), U32(b), to) = (front[$lane % 4], middle[$lane % 4], row($lane));
                // SAFETY: the processor has AVX2, and the caller has checked the row.
                unsafe {
                    _mm256_storeu_si256(to.cast(), _mm256_permute2x128_si256::<$of_both>(a, b));
                    to.cast::<[u32; 4]>().add(2).write_unaligned($half(back[$lane % 4]));
                }
            )*)*};
        }
        halves!(low, 0x20: 0 1 2 3; high, 0x31: 4 5 6 7;);
    }
}

#[inline(always)]
fn join(low: [u32; 4], high: [u32; 4]) -> U32 {
    U32(avx2!(_mm256_set_m128i(cast(high), cast(low))))
}

#[inline(always)]
fn low(value: U32) -> [u32; 4] {
    cast(avx2!(_mm256_castsi256_si128(value.0)))
}

#[inline(always)]
fn high(value: U32) -> [u32; 4] {
    cast(avx2!(_mm256_extracti128_si256::<1>(value.0)))
}

/// Transposes the 4×4 matrix in each 128-bit half. No shuffle crosses the halves, as those that
/// do are several times slower.
#[inline(always)]
fn transpose_halves([U32(a), U32(b), U32(c), U32(d)]: [U32; 4]) -> [U32; 4] {
    avx2!({
        let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
        [
            U32(_mm256_unpacklo_epi64(ab_low, cd_low)),
            U32(_mm256_unpackhi_epi64(ab_low, cd_low)),
            U32(_mm256_unpacklo_epi64(ab_high, cd_high)),
            U32(_mm256_unpackhi_epi64(ab_high, cd_high)),
        ]
    })
}
