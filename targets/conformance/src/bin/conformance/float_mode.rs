//! Runs code under another floating-point mode, as an engine on a console does to its libraries.

use std::arch::asm;
use std::hint::black_box;

/// Runs `work` with denormal inputs and results flushed to zero.
pub fn flushing<T>(work: impl FnOnce() -> T) -> T {
    with_bits(control::FLUSH, || {
        let half = black_box(f32::MIN_POSITIVE) / 2.0;
        assert_eq!(black_box(half).to_bits(), 0, "denormals are not flushed");
        work()
    })
}

/// Runs `work` with results rounded toward zero.
pub fn truncating<T>(work: impl FnOnce() -> T) -> T {
    with_bits(control::TOWARD_ZERO, work)
}

fn with_bits<T>(bits: u32, work: impl FnOnce() -> T) -> T {
    let before = control::get();
    // SAFETY: Rust assumes the default mode, which is the very assumption under test. These bits
    // unmask no exception, and `work` has no `unsafe` whose soundness rests on a float's value.
    unsafe { control::set(before | bits) };
    // The barriers keep the arithmetic between the two changes of mode.
    let result = black_box(black_box(work)());
    // SAFETY: this is the mode that the program began with.
    unsafe { control::set(before) };
    result
}

#[cfg(target_arch = "x86_64")]
mod control {
    use super::asm;

    /// MXCSR's flush-to-zero and denormals-are-zero.
    pub const FLUSH: u32 = 1 << 15 | 1 << 6;
    pub const TOWARD_ZERO: u32 = 3 << 13;

    pub fn get() -> u32 {
        let mut mode = 0;
        // SAFETY: it writes the four bytes of `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack)) };
        mode
    }

    pub unsafe fn set(mode: u32) {
        // SAFETY: it reads the four bytes of `mode`, which the caller answers for.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod control {
    use super::asm;

    /// FPCR's flush-to-zero, which covers inputs too.
    pub const FLUSH: u32 = 1 << 24;
    pub const TOWARD_ZERO: u32 = 3 << 22;

    pub fn get() -> u32 {
        let mode: u64;
        // SAFETY: it only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack)) };
        mode as u32
    }

    pub unsafe fn set(mode: u32) {
        // SAFETY: the caller answers for the mode.
        unsafe { asm!("msr fpcr, {}", in(reg) u64::from(mode), options(nostack)) };
    }
}
