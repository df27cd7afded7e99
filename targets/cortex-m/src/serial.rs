//! The UART. Writes block, and an interrupt queues what arrives meanwhile.

use core::cell::RefCell;

use cortex_m::interrupt::{self, InterruptNumber, Mutex};
use cortex_m::peripheral::NVIC;
use heapless::Deque;

use crate::board;

static RECEIVED: Mutex<RefCell<Deque<u8, 128>>> = Mutex::new(RefCell::new(Deque::new()));

#[derive(Clone, Copy)]
struct UartInterrupt;

// SAFETY: there is one value, and its number is that of an interrupt of this board.
unsafe impl InterruptNumber for UartInterrupt {
    fn number(self) -> u16 {
        board::UART_INTERRUPT
    }
}

/// Turns the UART on, at 115,200 baud.
pub fn start() {
    board::start_uart();
    // SAFETY: no critical section here relies on this interrupt being masked.
    unsafe { NVIC::unmask(UartInterrupt) };
}

/// Sends `bytes`.
pub fn write(bytes: &[u8]) {
    bytes.iter().copied().for_each(board::write_byte);
}

/// The oldest byte that has arrived and not been read.
pub fn read() -> Option<u8> {
    interrupt::free(|masked| RECEIVED.borrow(masked).try_borrow_mut().ok()?.pop_front())
}

/// The vector table as far as the UART's interrupt, which is the only one that is unmasked.
#[unsafe(link_section = ".vector_table.interrupts")]
#[unsafe(no_mangle)]
static __INTERRUPTS: [extern "C" fn(); board::UART_INTERRUPT as usize + 1] = [receive; _];

extern "C" fn receive() {
    while let Some(byte) = board::read_byte() {
        // An overrun damages a frame, which its check then shows.
        interrupt::free(|masked| {
            RECEIVED.borrow(masked).try_borrow_mut().ok()?.push_back(byte).ok()
        });
    }
}
