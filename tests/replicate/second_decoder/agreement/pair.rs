//! A Receiver and the second decoder, given the same packets.

use std::collections::BTreeMap;

use posewire::record::Manifest;
use posewire::replicate::{Capacity, Receiver};
use rand::prelude::*;

use super::catalogue;
use crate::second_decoder::pages::Decoder;
use crate::second_decoder::pages::trace::{Form, Refusal, Trace};
use crate::second_decoder::shadow::Shadow;

/// How many accepted packets had each form, and how many each rule refused.
#[derive(Debug, Default)]
pub(super) struct Met {
    pub(super) forms: BTreeMap<Form, u32>,
    pub(super) refusals: BTreeMap<Refusal, u32>,
}

pub(super) struct Pair<'a> {
    pub(super) manifest: Manifest<'static>,
    shadow: Shadow,
    receiver: Receiver<Vec<u32>>,
    met: &'a mut Met,
}

impl<'a> Pair<'a> {
    /// A pair with a manifest of its own. If `cramped`, some types have fewer records than slots.
    pub(super) fn new(slots: usize, cramped: bool, rng: &mut SmallRng, met: &'a mut Met) -> Self {
        let manifest = catalogue::any_manifest(rng);
        let mut capacity = Capacity::new(&manifest, slots);
        for layout in manifest.layouts().filter(|_| cramped) {
            capacity = capacity.with_records(layout, rng.random_range(slots / 4..=slots));
        }
        let receiver =
            Receiver::new(&capacity, vec![0; Receiver::storage_words(&capacity)]).unwrap();
        Self { manifest, shadow: Shadow::new(&capacity), receiver, met }
    }

    pub(super) fn decoder(&self) -> &Decoder {
        &self.shadow.decoder
    }

    pub(super) fn restart(&mut self) {
        let epoch = self.decoder().epoch + 1;
        self.receiver.restart(epoch);
        self.shadow.restart(epoch);
        self.shadow.compare(&self.receiver);
    }

    /// Has both read a packet, checks that they agree, and returns whether they accepted it.
    pub(super) fn read(&mut self, packet: &[u8]) -> bool {
        let mut trace = Trace::default();
        let ours = self.shadow.decoder.read(packet, &mut trace);
        match ours {
            Ok(_) => trace.forms.iter().for_each(|&f| *self.met.forms.entry(f).or_default() += 1),
            Err(refusal) => *self.met.refusals.entry(refusal).or_default() += 1,
        }
        // The Receiver does not get what it may read as it likes, so that the run can go on.
        if ours != Err(Refusal::Unspecified) {
            let theirs = self.receiver.read(packet);
            assert_eq!(ours.ok(), theirs.ok(), "{ours:?} and {theirs:?} for {packet:02x?}");
            self.shadow.compare(&self.receiver);
        }
        ours.is_ok()
    }
}
