//! Someone else's Rust static library. It is built twice without link-time optimisation: with
//! `std`, and with `--cfg bare` and a panic handler of its own.

#![cfg_attr(bare, no_std)]

/// What the program exits with, or the function returns, if the library's own handler ran.
const HANDLED: i32 = 42;

#[cfg(bare)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn neighbour_panicked(code: i32) -> !;
    }
    neighbour_panicked(HANDLED)
}

/// The prebuilt `core` refers to it, though nothing unwinds.
#[cfg(bare)]
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}

/// The square of `index`, which panics from 4 on.
#[unsafe(no_mangle)]
pub extern "C" fn neighbour_square(index: usize) -> i32 {
    let look_up = || [0, 1, 4, 9][index];
    #[cfg(bare)]
    return look_up();
    #[cfg(not(bare))]
    return std::panic::catch_unwind(look_up).unwrap_or(HANDLED);
}
