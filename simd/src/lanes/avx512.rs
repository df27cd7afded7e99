//! Sixteen lanes of AVX-512, chosen at run time for the kernels that ask for them.
//!
//! The types here are private, and [`run`] alone hands them to a kernel. So their functions are
//! only ever reached on a processor that has AVX-512.

use core::arch::x86_64::*;
use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Sub};

use bytemuck::{Pod, Zeroable, cast};

use super::{Kernel, Lanes, LongRow, Sealed, WIDEST_VECTOR, inline_fns, operators, short_rows};

// VBMI2 is not used. It leaves out the first processors with AVX-512, which slow down to run it.
cpufeatures::new!(
    cpuid,
    "avx512f",
    "avx512bw",
    "avx512dq",
    "avx512vl",
    "avx512vbmi",
    "avx512vbmi2"
);

/// Whether [`run`] may be called. The processor is asked once.
#[inline]
pub(crate) fn is_available() -> bool {
    super::avx2::is_available() && cpuid::get()
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,bmi1,bmi2,lzcnt,popcnt")]
pub(crate) fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Avx512>()
}

#[derive(Clone, Copy)]
struct Avx512;
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct F32(__m512);
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct U32(__m512i);
#[derive(Clone, Copy)]
struct Mask(__mmask16);

/// Evaluates intrinsics that work on registers alone.
macro_rules! avx512 {
    ($intrinsics:expr) => {
        // SAFETY: the processor has AVX-512 and BMI2, as the module's documentation explains.
        unsafe { $intrinsics }
    };
}

operators! {
    avx512:
    F32: Add, add = _mm512_add_ps;
    F32: Sub, sub = _mm512_sub_ps;
    F32: Mul, mul = _mm512_mul_ps;
    F32: Div, div = _mm512_div_ps;
    U32: Add, add = _mm512_add_epi32;
    U32: Sub, sub = _mm512_sub_epi32;
    U32: BitAnd, bitand = _mm512_and_si512;
    U32: BitOr, bitor = _mm512_or_si512;
    U32: BitXor, bitxor = _mm512_xor_si512;
    Mask: BitAnd, bitand = _kand_mask16;
    Mask: BitOr, bitor = _kor_mask16;
}

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl Sealed for Avx512 {}

impl Lanes for Avx512 {
    const WIDTH: usize = 16;

    type AtMostEight = super::avx2::Avx2;
    type F32 = F32;
    type U32 = U32;
    type Mask = Mask;
    type Batch = [Self::U32; 2];

    inline_fns! {
        fn splat(value: f32) -> F32 = F32(avx512!(_mm512_set1_ps(value)));
        fn splat_u32(value: u32) -> U32 = U32(avx512!(_mm512_set1_epi32(value as i32)));
        fn to_bits(value: F32) -> U32 = U32(avx512!(_mm512_castps_si512(value.0)));
        fn from_bits(bits: U32) -> F32 = F32(avx512!(_mm512_castsi512_ps(bits.0)));
        fn from_signed(value: U32) -> F32 = F32(avx512!(_mm512_cvtepi32_ps(value.0)));

        fn sqrt(value: F32) -> F32 = F32(avx512!(_mm512_sqrt_ps(value.0)));
        fn min(a: F32, b: F32) -> F32 = F32(avx512!(_mm512_min_ps(a.0, b.0)));
        fn max(a: F32, b: F32) -> F32 = F32(avx512!(_mm512_max_ps(a.0, b.0)));
        fn min_u32(a: U32, b: U32) -> U32 = U32(avx512!(_mm512_min_epu32(a.0, b.0)));

        fn mul_u32(a: U32, b: U32) -> U32 = U32(avx512!(_mm512_mullo_epi32(a.0, b.0)));
        fn abs_i32(value: U32) -> U32 = U32(avx512!(_mm512_abs_epi32(value.0)));

        fn sar(value: U32, by: u32) -> U32 =
            U32(avx512!(_mm512_srav_epi32(value.0, Self::splat_u32(by).0)));
        fn shl(value: U32, by: u32) -> U32 = Self::shl_each(value, Self::splat_u32(by % 32));
        fn shr(value: U32, by: u32) -> U32 = Self::shr_each(value, Self::splat_u32(by % 32));
        fn shl_each(value: U32, by: U32) -> U32 = U32(avx512!(_mm512_sllv_epi32(value.0, by.0)));
        fn shr_each(value: U32, by: U32) -> U32 = U32(avx512!(_mm512_srlv_epi32(value.0, by.0)));

        fn lt(a: F32, b: F32) -> Mask = Mask(avx512!(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(a.0, b.0)));
        fn le(a: F32, b: F32) -> Mask = Mask(avx512!(_mm512_cmp_ps_mask::<_CMP_LE_OQ>(a.0, b.0)));
        fn eq_u32(a: U32, b: U32) -> Mask = Mask(avx512!(_mm512_cmpeq_epi32_mask(a.0, b.0)));
        fn lt_i32(a: U32, b: U32) -> Mask = Mask(avx512!(_mm512_cmplt_epi32_mask(a.0, b.0)));
        fn lt_u32(a: U32, b: U32) -> Mask = Mask(avx512!(_mm512_cmplt_epu32_mask(a.0, b.0)));

        fn select(mask: Mask, yes: F32, no: F32) -> F32 =
            F32(avx512!(_mm512_mask_blend_ps(mask.0, no.0, yes.0)));
        fn mask_to_u32(mask: Mask) -> U32 = U32(avx512!(_mm512_movm_epi32(mask.0)));
        fn bitmask(mask: Mask) -> u32 = mask.0.into();
        fn from_bitmask(bits: u32) -> Mask = Mask(bits as u16);

        fn gather(word: impl Fn(usize) -> u32) -> U32 = U32(cast([
            word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7),
            word(8), word(9), word(10), word(11), word(12), word(13), word(14), word(15),
        ]));
        fn to_array(value: U32) -> [u32; WIDEST_VECTOR] = cast(value);
        fn load(words: &[u32]) -> U32 = U32(cast(*words.first_chunk().unwrap_or(&[0; 16])));
        fn store(value: U32, words: &mut [u32]) -> () =
            *words.first_chunk_mut().unwrap_or(&mut [0; 16]) = cast(value.0);

        fn extract_bits(bits: u32, mask: u32) -> u32 = avx512!(_pext_u32(bits, mask));
        fn deposit_bits(bits: u32, mask: u32) -> u32 = avx512!(_pdep_u32(bits, mask));
        fn length_with_ones(bits: u32, ones: u32) -> u32 =
            avx512!(_pdep_u64(1u64.wrapping_shl(ones), u64::from(bits) * 2 + 1)).trailing_zeros();
    }

    #[inline(always)]
    fn look_up(table: &[u32], indices: U32) -> U32 {
        if let Some(words) = Self::following(table, indices) {
            return words;
        }
        // The instruction reads its indices as signed.
        let inside =
            Self::lt_u32(indices, Self::splat_u32(table.len().min(i32::MAX as usize) as u32));
        let (zeros, base) = (Self::splat_u32(0), table.as_ptr().cast());
        // SAFETY: the processor has AVX-512, and only lanes whose index lies inside `table` are read.
        U32(unsafe { _mm512_mask_i32gather_epi32::<4>(zeros.0, inside.0, indices.0, base) })
    }

    #[inline(always)]
    fn load_word_rows(row: impl Fn(usize) -> [u32; 4]) -> [U32; 4] {
        transpose_quarters([
            join([row(0), row(4), row(8), row(12)]),
            join([row(1), row(5), row(9), row(13)]),
            join([row(2), row(6), row(10), row(14)]),
            join([row(3), row(7), row(11), row(15)]),
        ])
    }

    #[inline(always)]
    fn store_word_rows(columns: [U32; 4], mut row: impl FnMut(usize, [u32; 4])) {
        let [a, b, c, d] = transpose_quarters(columns);
        macro_rules! quarters {
            ($($quarter:literal)*) => {$(
                row(4 * $quarter, cast(avx512!(_mm512_extracti32x4_epi32::<$quarter>(a.0))));
                row(4 * $quarter + 1, cast(avx512!(_mm512_extracti32x4_epi32::<$quarter>(b.0))));
                row(4 * $quarter + 2, cast(avx512!(_mm512_extracti32x4_epi32::<$quarter>(c.0))));
                row(4 * $quarter + 3, cast(avx512!(_mm512_extracti32x4_epi32::<$quarter>(d.0))));
            )*};
        }
        quarters!(0 1 2 3);
    }

    #[inline(always)]
    unsafe fn store_long_rows(columns: [U32; 12], row: impl Fn(usize) -> *mut LongRow) {
        const TWELVE_WORDS: __mmask16 = (1 << 12) - 1;
        let [front, middle, back] = cast(columns);
        let (front, middle, back) =
            (transpose_quarters(front), transpose_quarters(middle), transpose_quarters(back));
        macro_rules! quarters {
            ($($half:ident: $($lane:literal)*;)*) => {$($(
                // The lane's quarter of `front` and of `middle` out of `both`, then that of `back`.
                let both = halves::<$half>(front[$lane % 4], middle[$lane % 4]);
                let words = avx512!(_mm512_shuffle_i32x4::<{
                    let (quarter, in_half) = ($lane / 4, $lane / 4 % 2);
                    in_half | (2 + in_half) << 2 | quarter << 4
                }>(both.0, back[$lane % 4].0));
                let to = row($lane);
                // SAFETY: the processor has AVX-512, and the mask covers only the row, which the
                // caller has checked.
                unsafe { _mm512_mask_storeu_epi32(to.cast(), TWELVE_WORDS, words) };
            )*)*};
        }
        quarters!(LOW: 0 1 2 3 4 5 6 7; HIGH: 8 9 10 11 12 13 14 15;);
    }

    #[inline(always)]
    fn load_short_rows(rows: &[u8], size: usize) -> Option<[U32; 4]> {
        let &[front, back] = short_rows::GATHER.get(size)?;
        let mask = short_rows::mask(rows.len(), size)?;
        macro_rules! load {
            ($($quarter:literal)*) => {[$({
                let at = 4 * size * $quarter;
                // SAFETY: the processor has AVX-512, and the mask covers only bytes of `rows`.
                unsafe { _mm512_maskz_loadu_epi8(mask, rows.as_ptr().wrapping_add(at).cast()) }
            }),*]};
        }
        let ([a, b, c, d], front, back) = (load!(0 1 2 3), cast(front), cast(back));
        let [x, y] = unzip(pick_bytes(a, b, front), pick_bytes(c, d, front));
        let [z, w] = unzip(pick_bytes(a, b, back), pick_bytes(c, d, back));
        Some([x, y, z, w])
    }

    #[inline(always)]
    fn store_short_rows([x, y, z, w]: [U32; 4], rows: &mut [u8], size: usize) -> Option<()> {
        let &[first, second] = short_rows::SCATTER.get(size)?;
        let mask = short_rows::mask(rows.len(), size)?;
        let (front, back) = (zip(x, y), zip(z, w));
        macro_rules! store {
            ($($quarter:literal: $half:literal, $picks:ident;)*) => {$(
                let bytes = pick_bytes(front[$half].0, back[$half].0, cast($picks));
                let at = 4 * size * $quarter;
                // SAFETY: the processor has AVX-512, and the mask covers only bytes of `rows`.
                unsafe { _mm512_mask_storeu_epi8(rows.as_mut_ptr().wrapping_add(at).cast(), mask, bytes.0) };
            )*};
        }
        store!(0: 0, first; 1: 0, second; 2: 1, first; 3: 1, second;);
        Some(())
    }

    #[inline(always)]
    fn deinterleave([a, b, c, d, e, f, g, h]: [U32; 8], first: u32) -> Option<[U32; 4]> {
        const WORDS: [u32; 16] = [0, 1, 8, 9, 16, 17, 24, 25, 2, 3, 10, 11, 18, 19, 26, 27];
        let words = cast::<_, U32>(WORDS) + Self::splat_u32(first);
        let [ab, cd] = [pick_words(a, b, words), pick_words(c, d, words)];
        let [ef, gh] = [pick_words(e, f, words), pick_words(g, h, words)];
        let [x, y] = unzip(halves::<LOW>(ab, cd), halves::<LOW>(ef, gh));
        let [z, w] = unzip(halves::<HIGH>(ab, cd), halves::<HIGH>(ef, gh));
        Some([x, y, z, w])
    }

    #[inline(always)]
    fn interleave(columns: [U32; 8]) -> Option<[U32; 8]> {
        #[inline(always)]
        fn riffle([a, b, c, d, e, f, g, h]: [U32; 8]) -> [U32; 8] {
            cast([zip(a, e), zip(b, f), zip(c, g), zip(d, h)])
        }
        Some(riffle(riffle(riffle(columns))))
    }
}

const LOW: i32 = 0b01_00_01_00;
const HIGH: i32 = 0b11_10_11_10;

/// The [`LOW`] or [`HIGH`] half of `a`, and then that of `b`.
#[inline(always)]
fn halves<const WHICH: i32>(a: U32, b: U32) -> U32 {
    U32(avx512!(_mm512_shuffle_i64x2::<WHICH>(a.0, b.0)))
}

/// The lanes of `a` and `b` in turn.
#[inline(always)]
fn zip(a: U32, b: U32) -> [U32; 2] {
    const FIRST: [u32; 16] = [0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23];
    [pick_words(a, b, cast(FIRST)), pick_words(a, b, cast::<_, U32>(FIRST) + Avx512::splat_u32(8))]
}

/// The reverse of [`zip`].
#[inline(always)]
fn unzip(low: U32, high: U32) -> [U32; 2] {
    let even = Avx512::indices() + Avx512::indices();
    [pick_words(low, high, even), pick_words(low, high, even + Avx512::splat_u32(1))]
}

#[inline(always)]
fn pick_words(low: U32, high: U32, indices: U32) -> U32 {
    U32(avx512!(_mm512_permutex2var_epi32(low.0, indices.0, high.0)))
}

#[inline(always)]
fn pick_bytes(low: __m512i, high: __m512i, indices: __m512i) -> U32 {
    U32(avx512!(_mm512_permutex2var_epi8(low, indices, high)))
}

#[inline(always)]
fn join([a, b, c, d]: [[u32; 4]; 4]) -> U32 {
    U32(avx512!({
        let (low, high) = (_mm256_set_m128i(cast(b), cast(a)), _mm256_set_m128i(cast(d), cast(c)));
        _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)
    }))
}

/// Transposes the 4×4 matrix in each 128-bit quarter.
#[inline(always)]
fn transpose_quarters([U32(a), U32(b), U32(c), U32(d)]: [U32; 4]) -> [U32; 4] {
    avx512!({
        let (ab_low, ab_high) = (_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
        let (cd_low, cd_high) = (_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
        [
            U32(_mm512_unpacklo_epi64(ab_low, cd_low)),
            U32(_mm512_unpackhi_epi64(ab_low, cd_low)),
            U32(_mm512_unpacklo_epi64(ab_high, cd_high)),
            U32(_mm512_unpackhi_epi64(ab_high, cd_high)),
        ]
    })
}
