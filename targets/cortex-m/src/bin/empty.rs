//! Start-up and the log alone, to subtract from the flash of `packer`.

#![no_std]
#![no_main]

#[cortex_m_rt::entry]
fn main() -> ! {
    posewire_firmware::finish(true)
}
