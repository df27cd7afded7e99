//! Both ends of the tracker's link on one chip.

use defmt::unwrap;
use posewire::replicate::{History, Receiver, Sender};
use tracker_link::{CAPACITY, IDS};

type Words<'a> = &'a mut [u32];

/// Runs `work` on new ends, which live on the stack. The Sender's interest is every entity.
#[inline(never)]
pub fn with_loopback<T>(
    work: impl FnOnce(&mut History<Words>, &mut Sender<Words>, &mut Receiver<Words>) -> T,
) -> T {
    let storage = (
        &mut [0; History::storage_words(&CAPACITY)][..],
        &mut [0; Sender::storage_words(&CAPACITY)][..],
        &mut [0; Receiver::storage_words(&CAPACITY)][..],
    );
    let mut history = unwrap!(History::new(&CAPACITY, storage.0));
    let mut sender = unwrap!(Sender::new(&CAPACITY, storage.1));
    let mut receiver = unwrap!(Receiver::new(&CAPACITY, storage.2));
    unwrap!(sender.set_interest(IDS));
    work(&mut history, &mut sender, &mut receiver)
}
