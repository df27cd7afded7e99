//! What the firmware's programs share: the board, the log, and how a run ends.

#![no_std]

mod board;
mod loopback;
pub mod sections;
pub mod serial;

use cortex_m_semihosting::debug;
use defmt_semihosting as _;

pub use board::CORE_HZ;
pub use loopback::with_loopback;

/// Logs the most stack that was used and ends the run, which fails if the stack ran out.
pub fn finish(passed: bool) -> ! {
    let (peak, size) = stack_use();
    defmt::info!("peak stack: {=usize} of {=usize} bytes", peak, size);
    exit(passed && peak < size)
}

/// The most bytes of stack used so far, and all that there are.
fn stack_use() -> (usize, usize) {
    unsafe extern "C" {
        static _stack_start: u32;
        static _stack_end: u32;
    }
    let (bottom, top) = (&raw const _stack_end, &raw const _stack_start);
    let size = top.addr() - bottom.addr();
    let untouched = (0..size / 4).take_while(|&word| {
        // SAFETY: the linker script puts RAM between the two symbols, and start-up has painted it.
        unsafe { bottom.wrapping_add(word).read_volatile() == cortex_m_rt::STACK_PAINT_VALUE }
    });
    (size - 4 * untouched.count(), size)
}

fn exit(passed: bool) -> ! {
    loop {
        debug::exit(if passed { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    // The message would bring in `core::fmt`.
    if let Some(place) = info.location() {
        defmt::error!("panic at {=str}:{=u32}", place.file(), place.line());
    }
    exit(false)
}

#[cortex_m_rt::exception]
unsafe fn HardFault(frame: &cortex_m_rt::ExceptionFrame) -> ! {
    defmt::error!("hard fault at {=u32:#x}", frame.pc());
    exit(false)
}
