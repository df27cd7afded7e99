//! The few registers that differ between the two boards.

#[cfg_attr(board = "microbit", path = "microbit.rs")]
#[cfg_attr(board = "mps2", path = "mps2.rs")]
mod chip;

pub use chip::*;

/// The address of a peripheral's register, which only the boards' modules make.
#[derive(Clone, Copy)]
struct Register(usize);

impl Register {
    fn read(self) -> u32 {
        // SAFETY: it is an aligned register of this board, outside any memory that Rust manages.
        unsafe { (self.0 as *const u32).read_volatile() }
    }

    fn write(self, value: u32) {
        // SAFETY: as for `read`, and none of these registers starts a transfer to memory.
        unsafe { (self.0 as *mut u32).write_volatile(value) }
    }
}
