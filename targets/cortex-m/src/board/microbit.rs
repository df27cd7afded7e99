//! The BBC micro:bit: an nRF51, which is a Cortex-M0.

use super::Register;

/// The core's clock, which SysTick counts.
pub const CORE_HZ: u32 = 16_000_000;
pub const UART_INTERRUPT: u16 = 2;

const STARTRX: Register = Register(0x4000_2000);
const STARTTX: Register = Register(0x4000_2008);
const RXDRDY: Register = Register(0x4000_2108);
const TXDRDY: Register = Register(0x4000_211c);
const INTENSET: Register = Register(0x4000_2304);
const ENABLE: Register = Register(0x4000_2500);
const PSELTXD: Register = Register(0x4000_250c);
const PSELRXD: Register = Register(0x4000_2514);
const RXD: Register = Register(0x4000_2518);
const TXD: Register = Register(0x4000_251c);
const BAUDRATE: Register = Register(0x4000_2524);

const ENABLED: u32 = 4;
const BAUD_115_200: u32 = 0x01d7_e000;
const RXDRDY_INTERRUPT: u32 = 1 << 2;

pub fn start_uart() {
    PSELTXD.write(24);
    PSELRXD.write(25);
    BAUDRATE.write(BAUD_115_200);
    ENABLE.write(ENABLED);
    INTENSET.write(RXDRDY_INTERRUPT);
    STARTTX.write(1);
    STARTRX.write(1);
}

pub fn write_byte(byte: u8) {
    TXD.write(byte.into());
    while TXDRDY.read() == 0 {}
    TXDRDY.write(0);
}

pub fn read_byte() -> Option<u8> {
    (RXDRDY.read() != 0).then(|| {
        // Reading `RXD` raises the event again if another byte waits, so it is cleared first.
        RXDRDY.write(0);
        RXD.read() as u8
    })
}
