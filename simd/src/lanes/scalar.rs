//! One lane: the oracle for the other backends, and what microcontrollers run.

use core::num::Wrapping;

use super::{Lanes, Sealed, WIDEST_VECTOR, inline_fns, padded};

#[derive(Clone, Copy)]
pub(crate) struct Scalar;

type U32 = Wrapping<u32>;

impl Sealed for Scalar {}

impl Lanes for Scalar {
    const WIDTH: usize = 1;

    type AtMostEight = Self;
    type F32 = f32;
    type U32 = U32;
    type Mask = bool;
    /// A microcontroller has no stack to spare.
    type Batch = [U32; if cfg!(target_os = "none") { 1 } else { 32 }];

    inline_fns! {
        fn splat(value: f32) -> f32 = value;
        fn splat_u32(value: u32) -> U32 = Wrapping(value);
        fn to_bits(value: f32) -> U32 = Wrapping(value.to_bits());
        fn from_bits(bits: U32) -> f32 = f32::from_bits(bits.0);
        fn from_signed(value: U32) -> f32 = value.0 as i32 as f32;

        fn sqrt(value: f32) -> f32 = sqrt(value);
        fn abs(value: f32) -> f32 = value.abs();
        fn min(a: f32, b: f32) -> f32 = if a < b { a } else { b };
        fn max(a: f32, b: f32) -> f32 = if a > b { a } else { b };
        fn min_u32(a: U32, b: U32) -> U32 = a.min(b);

        fn mul_u32(a: U32, b: U32) -> U32 = a * b;
        fn abs_i32(value: U32) -> U32 = Wrapping((value.0 as i32).unsigned_abs());
        fn isqrt(value: U32) -> U32 = Wrapping(value.0.isqrt());
        fn ilog2(value: U32) -> U32 = Wrapping(ilog2(value.0));
        fn any_bits(value: U32) -> u32 = value.0;

        fn sar(value: U32, by: u32) -> U32 = Wrapping((value.0 as i32).wrapping_shr(by) as u32);
        fn shl(value: U32, by: u32) -> U32 = value << by as usize;
        fn shr(value: U32, by: u32) -> U32 = value >> by as usize;
        fn shl_each(value: U32, by: U32) -> U32 = value << by.0 as usize;
        fn shr_each(value: U32, by: U32) -> U32 = value >> by.0 as usize;

        fn lt(a: f32, b: f32) -> bool = a < b;
        fn le(a: f32, b: f32) -> bool = a <= b;
        fn eq_u32(a: U32, b: U32) -> bool = a == b;
        fn lt_i32(a: U32, b: U32) -> bool = (a.0 as i32) < b.0 as i32;
        fn lt_u32(a: U32, b: U32) -> bool = a < b;

        fn select(mask: bool, yes: f32, no: f32) -> f32 = if mask { yes } else { no };
        fn select_u32(mask: bool, yes: U32, no: U32) -> U32 = if mask { yes } else { no };
        fn mask_to_u32(mask: bool) -> U32 = -Wrapping(u32::from(mask));
        fn bitmask(mask: bool) -> u32 = u32::from(mask);

        fn gather(word: impl Fn(usize) -> u32) -> U32 = Wrapping(word(0));
        fn to_array(value: U32) -> [u32; WIDEST_VECTOR] = padded(&[value.0]);
    }

    #[inline(always)]
    fn load_word_rows(row: impl Fn(usize) -> [u32; 4]) -> [U32; 4] {
        let [a, b, c, d] = row(0);
        [Wrapping(a), Wrapping(b), Wrapping(c), Wrapping(d)]
    }

    #[inline(always)]
    fn store_word_rows([a, b, c, d]: [U32; 4], mut row: impl FnMut(usize, [u32; 4])) {
        row(0, [a.0, b.0, c.0, d.0]);
    }
}

/// 0 for 0.
#[inline(always)]
fn ilog2(value: u32) -> u32 {
    /// Two bits for each value under 16.
    const SMALL: u32 = 0xFFFF_AA50;
    // Chips with no atomics have no instruction for this either, and most values here are small.
    if cfg!(not(target_has_atomic = "32")) && value < 256 {
        let shift = if value < 16 { 0 } else { 4 };
        return shift + (SMALL >> (2 * (value >> shift)) & 3);
    }
    (value | 1).ilog2()
}

/// The correctly rounded square root. On 32-bit ARM `libm` works it out in software, even where
/// the chip has the instruction.
#[cfg(all(target_arch = "arm", target_abi = "eabihf"))]
#[inline(always)]
fn sqrt(mut value: f32) -> f32 {
    // SAFETY: the hard-float ABI implies a floating-point unit, and the instructions touch only
    // the registers named and the cumulative exception flags. The value goes through an integer
    // register because `sreg` operands are refused on chips without double precision.
    unsafe {
        core::arch::asm!(
            "vmov s15, {value}",
            "vsqrt.f32 s15, s15",
            "vmov {value}, s15",
            value = inout(reg) value,
            out("s15") _,
            options(pure, nomem, nostack),
        );
    }
    value
}

#[cfg(not(all(target_arch = "arm", target_abi = "eabihf")))]
use libm::sqrtf as sqrt;
