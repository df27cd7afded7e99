//! Arm's MPS2 with the AN386 image: a Cortex-M4F and a CMSDK UART.

use super::Register;

/// The core's clock, which SysTick counts.
pub const CORE_HZ: u32 = 25_000_000;
pub const UART_INTERRUPT: u16 = 0;

const DATA: Register = Register(0x4000_4000);
const STATE: Register = Register(0x4000_4004);
const CTRL: Register = Register(0x4000_4008);
const INTCLEAR: Register = Register(0x4000_400c);
const BAUDDIV: Register = Register(0x4000_4010);

const TX: u32 = 1 << 0;
const RX: u32 = 1 << 1;
const RX_INTERRUPT_ENABLE: u32 = 1 << 3;

pub fn start_uart() {
    BAUDDIV.write(CORE_HZ / 115_200);
    CTRL.write(TX | RX | RX_INTERRUPT_ENABLE);
}

pub fn write_byte(byte: u8) {
    while STATE.read() & TX != 0 {}
    DATA.write(byte.into());
}

pub fn read_byte() -> Option<u8> {
    INTCLEAR.write(RX);
    (STATE.read() & RX != 0).then(|| DATA.read() as u8)
}
