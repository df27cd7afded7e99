//! Streams a pose and a few transforms over the UART in frames of 32 bytes, and ends once they rest
//! and the host has acknowledged all of it.

#![no_std]
#![no_main]

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use posewire::StorageError;
use posewire::replicate::{CaptureError, History, SendError, Sender};
use posewire_firmware::{CORE_HZ, finish, serial};
use tracker_link::frame::{self, Deframer};
use tracker_link::sensors::{MOVING_TICKS, Reading};
use tracker_link::{CAPACITY, IDS, TICK_RATE};

const HISTORY_WORDS: usize = History::storage_words(&CAPACITY);
const SENDER_WORDS: usize = Sender::storage_words(&CAPACITY);

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut HISTORY: [u32; HISTORY_WORDS] = [0; HISTORY_WORDS];
    static mut SENDER: [u32; SENDER_WORDS] = [0; SENDER_WORDS];

    let Some(core) = cortex_m::Peripherals::take() else { finish(false) };
    serial::start();
    let outcome = track(Ticker::start(core.SYST), HISTORY, SENDER);
    finish(outcome.inspect_err(|fault| defmt::error!("{}", fault)).is_ok())
}

#[derive(defmt::Format)]
enum Fault {
    Storage(StorageError),
    Capture(CaptureError),
    Send(SendError),
}

fn track(mut ticker: Ticker, history: &mut [u32], sender: &mut [u32]) -> Result<(), Fault> {
    let mut history = History::new(&CAPACITY, history).map_err(Fault::Storage)?;
    let mut sender = Sender::new(&CAPACITY, sender).map_err(Fault::Storage)?;
    sender.set_interest(IDS).map_err(Fault::Send)?;
    let mut acks = Deframer::default();

    let mut tick = 0;
    while tick <= MOVING_TICKS || !sender.is_settled() {
        ticker.wait();
        while let Some(byte) = serial::read() {
            if let Some(Ok(ack)) = acks.push(byte) {
                // The Sender counts an acknowledgement that it refuses.
                _ = sender.acknowledge(ack);
            }
        }
        capture(&mut history, tick).map_err(Fault::Capture)?;
        send(&mut sender, &history).map_err(Fault::Send)?;
        tick += 1;
    }
    defmt::info!("{=u32} ticks, {}", tick, sender.counters());
    Ok(())
}

/// Kept apart from `send`, so that their buffers are not on the stack together.
#[inline(never)]
fn capture(history: &mut History<&mut [u32]>, tick: u32) -> Result<(), CaptureError> {
    Reading::at(tick).capture(history)
}

#[inline(never)]
fn send(sender: &mut Sender<&mut [u32]>, history: &History<&mut [u32]>) -> Result<(), SendError> {
    let (mut buffer, mut encoded) = ([0; frame::MAX_BYTES], [0; frame::MAX_ENCODED_BYTES]);
    while let Some(packet) = sender.write(history, &mut buffer)? {
        serial::write(frame::encode(packet, &mut encoded).unwrap_or_default());
    }
    Ok(())
}

/// Sleeps from one tick to the next.
struct Ticker(SYST);

impl Ticker {
    fn start(mut timer: SYST) -> Self {
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(CORE_HZ / TICK_RATE - 1);
        timer.clear_current();
        timer.enable_interrupt();
        timer.enable_counter();
        Self(timer)
    }

    fn wait(&mut self) {
        // With interrupts masked, one that comes between the check and the sleep still wakes it.
        let mut is_due = false;
        while !is_due {
            cortex_m::interrupt::free(|_| {
                is_due = self.0.has_wrapped();
                if !is_due {
                    cortex_m::asm::wfi();
                }
            });
        }
    }
}

/// It only has to wake the core.
#[cortex_m_rt::exception]
fn SysTick() {}
