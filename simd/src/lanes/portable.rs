//! Four lanes through `wide`: SSE2, NEON or wasm SIMD, whichever the build targets.

use bytemuck::cast;
use wide::{f32x4, i32x4, u32x4};

use super::{Lanes, Sealed, WIDEST_VECTOR, inline_fns, padded};

#[derive(Clone, Copy)]
pub(crate) struct Wide;

impl Sealed for Wide {}

impl Lanes for Wide {
    const WIDTH: usize = 4;

    type AtMostEight = Self;
    type F32 = f32x4;
    type U32 = u32x4;
    type Mask = f32x4;
    type Batch = [Self::U32; 8];

    inline_fns! {
        fn splat(value: f32) -> f32x4 = f32x4::splat(value);
        fn splat_u32(value: u32) -> u32x4 = u32x4::splat(value);
        fn to_bits(value: f32x4) -> u32x4 = cast(value);
        fn from_bits(bits: u32x4) -> f32x4 = cast(bits);
        fn from_signed(value: u32x4) -> f32x4 = f32x4::from_i32x4(cast(value));

        fn sqrt(value: f32x4) -> f32x4 = value.sqrt();
        fn abs(value: f32x4) -> f32x4 = value.abs();
        fn min(a: f32x4, b: f32x4) -> f32x4 = a.fast_min(b);
        fn max(a: f32x4, b: f32x4) -> f32x4 = a.fast_max(b);
        fn min_u32(a: u32x4, b: u32x4) -> u32x4 = a.min(b);

        fn mul_u32(a: u32x4, b: u32x4) -> u32x4 = a * b;
        fn abs_i32(value: u32x4) -> u32x4 = cast(signed(value).abs());

        fn sar(value: u32x4, by: u32) -> u32x4 = cast(signed(value) >> by);
        fn shl(value: u32x4, by: u32) -> u32x4 = value << by;
        fn shr(value: u32x4, by: u32) -> u32x4 = value >> by;
        fn shl_each(value: u32x4, by: u32x4) -> u32x4 = value << by;
        fn shr_each(value: u32x4, by: u32x4) -> u32x4 = value >> by;

        fn lt(a: f32x4, b: f32x4) -> f32x4 = a.simd_lt(b);
        fn le(a: f32x4, b: f32x4) -> f32x4 = a.simd_le(b);
        fn eq_u32(a: u32x4, b: u32x4) -> f32x4 = cast(a.simd_eq(b));
        fn lt_i32(a: u32x4, b: u32x4) -> f32x4 = cast(signed(a).simd_lt(signed(b)));
        fn lt_u32(a: u32x4, b: u32x4) -> f32x4 = cast(a.simd_lt(b));

        fn select(mask: f32x4, yes: f32x4, no: f32x4) -> f32x4 = mask.select(yes, no);
        fn mask_to_u32(mask: f32x4) -> u32x4 = cast(mask);
        fn bitmask(mask: f32x4) -> u32 = mask.to_bitmask();
        fn any(mask: f32x4) -> bool = mask.any();

        fn gather(word: impl Fn(usize) -> u32) -> u32x4 =
            u32x4::from_array([word(0), word(1), word(2), word(3)]);
        fn to_array(value: u32x4) -> [u32; WIDEST_VECTOR] = padded(&value.to_array());
        fn load_word_rows(row: impl Fn(usize) -> [u32; 4]) -> [u32x4; 4] =
            transpose([cast(row(0)), cast(row(1)), cast(row(2)), cast(row(3))]);
    }

    #[inline(always)]
    fn store_word_rows(columns: [u32x4; 4], mut row: impl FnMut(usize, [u32; 4])) {
        let [a, b, c, d] = transpose(columns);
        row(0, cast(a));
        row(1, cast(b));
        row(2, cast(c));
        row(3, cast(d));
    }
}

#[inline(always)]
fn signed(value: u32x4) -> i32x4 {
    cast(value)
}

/// Two rounds of interleaving, which is one instruction each on all three instruction sets.
#[inline(always)]
fn transpose([a, b, c, d]: [u32x4; 4]) -> [u32x4; 4] {
    let (ac_low, ac_high) = (a.interleave_low(c), a.interleave_high(c));
    let (bd_low, bd_high) = (b.interleave_low(d), b.interleave_high(d));
    [
        ac_low.interleave_low(bd_low),
        ac_low.interleave_high(bd_low),
        ac_high.interleave_low(bd_high),
        ac_high.interleave_high(bd_high),
    ]
}
