//! A Sender's frames over a rough link, with forgeries among them.

use std::collections::BTreeSet;

use posewire::Backend;
use posewire::record::Manifest;
use posewire::replicate::{Capacity, Receiver};
use rand::prelude::*;

use super::world::play;
use crate::rig::{Rig, new_receiver};
use crate::second_decoder::pages::check::seal;
use crate::second_decoder::pages::terms::Refusal;
use crate::second_decoder::{Shadow, Writer};

const STEPS: u32 = 60;

/// A Receiver on each backend, and the second decoder.
pub(super) struct Ends {
    receivers: Vec<Receiver<Vec<u32>>>,
    pub(super) shadow: Shadow,
    pub(super) refusals: BTreeSet<Refusal>,
}

impl Ends {
    fn new(capacity: &Capacity<'static>) -> Self {
        let mut receivers = Vec::from_iter(Backend::available().map(|_| new_receiver(capacity)));
        receivers
            .iter_mut()
            .zip(Backend::available())
            .for_each(|(one, backend)| one.set_backend(backend));
        Self { receivers, shadow: Shadow::new(capacity), refusals: BTreeSet::new() }
    }

    fn read(&mut self, frame: &[u8]) {
        let seen = |receiver: &Receiver<_>| (receiver.ack(), Vec::from_iter(receiver.entities()));
        let mut outcomes = Vec::new();
        for receiver in &mut self.receivers {
            while receiver.next_event().is_some() {}
            let before = seen(receiver);
            let outcome = receiver.read(frame);
            assert!(
                outcome.is_ok() || receiver.next_event().is_none() && seen(receiver) == before,
                "{outcome:?} left a trace"
            );
            outcomes.push(outcome);
        }
        self.refusals.extend(self.shadow.follow(frame, &self.receivers[0], outcomes[0]));
        for (receiver, outcome) in
            self.receivers.iter().zip(&outcomes).skip(1).filter(|_| !self.shadow.is_lost)
        {
            assert_eq!(outcome.ok(), outcomes[0].ok(), "{frame:02x?}");
            self.shadow.compare(receiver);
        }
    }

    /// Changes a few bits of `frame`, and gives it a right check.
    fn forge(&self, frame: &[u8], rng: &mut SmallRng) -> Vec<u8> {
        let body = &frame[..frame.len() - 2];
        let mut bits = body.iter().fold(Writer::default(), |bits, &byte| bits.u(8, byte.into()));
        for _ in 0..rng.random_range(1..3) {
            let within = bits.0.len().min(*[30, 80, 200, usize::MAX].choose(rng).unwrap());
            let place = rng.random_range(0..within);
            match rng.random_range(0..6) {
                0 => _ = bits.0.remove(place),
                1 => bits.0.insert(place, rng.random()),
                2 => bits.0[place..]
                    .iter_mut()
                    .take(rng.random_range(2..40))
                    .for_each(|bit| *bit = false),
                _ => bits.0[place] ^= true,
            }
        }
        // Most changes move the packet's end, and few would get far if it were not moved to suit.
        let longer = (0..8).fold(bits.clone(), |bits, _| bits.u(32, rng.random()));
        let (key, end) = self.shadow.decoder.survey(&longer.bytes());
        if let Some(end) = end.filter(|_| rng.random_ratio(9, 10)) {
            bits = Writer(longer.0[..end].to_vec());
        }
        seal(&bits.bytes(), key)
    }
}

/// Each frame that arrives may come after up to so many `forgeries` of it.
pub(super) fn run(manifest: Manifest<'static>, seed: u64, forgeries: usize) -> Ends {
    let rng = &mut SmallRng::seed_from_u64(seed);
    // These take turns, so that a few seeds are sure to meet them all.
    let turn = |period| (seed % period) as usize;
    let bits: u32 = manifest.layouts().map(|layout| layout.bits()).sum();
    let ids = *[2, 5, 9, if bits < 400 { 40 } else { 3 }].choose(rng).unwrap();
    let scarce = manifest.layouts().choose(rng).unwrap();
    let capacity = Capacity::new(&manifest, ids as usize + 1);
    let room = capacity.with_records(
        scarce,
        if forgeries > 0 && rng.random_ratio(1, 4) { ids - 1 } else { ids + 1 } as usize,
    );
    let mut rig = if turn(7) == 5 { Rig::one_way(&capacity, 7) } else { Rig::new(&capacity) };
    rig.buffer = [20 + bits as usize / 32, 40 + bits as usize / 4, 1200, 1200][turn(4)];
    rig.sender.set_client(1);
    rig.history.set_backend(Backend::available().choose(rng).unwrap());
    let (churn, loss) = ([0.0, 0.2, 0.02][turn(3)], *[0.0, 0.05, 0.3].choose(rng).unwrap());
    let (delay, jitter) = (*[0, 0, 1, 4].choose(rng).unwrap(), [0, 3, 1, 11, 2][turn(5)]);
    let mut tick = *[0, u32::MAX - 30, rng.random()].choose(rng).unwrap();

    let (mut ends, mut frames, mut acks) = (Ends::new(&room), Vec::new(), Vec::new());
    let mut refusals = BTreeSet::new();
    for step in 0..STEPS {
        tick =
            tick.wrapping_add(if rng.random_ratio(1, 30) { rng.random_range(2..300) } else { 1 });
        rig.edit(tick, |history| play(history, &manifest, ids, churn, rng));
        for frame in rig.write() {
            let copies =
                if rng.random_bool(loss) { 0 } else { 1 + usize::from(rng.random_ratio(1, 20)) };
            frames.extend(
                (0..copies).map(|_| (step + delay + rng.random_range(0..=jitter), frame.clone())),
            );
        }
        for (_, frame) in Vec::from_iter(frames.extract_if(.., |(due, _)| *due == step)) {
            // A forgery that is accepted ends the connection, which needs time to build up baselines.
            for _ in 0..if step % 20 >= 12 { rng.random_range(0..=forgeries) } else { 0 } {
                ends.read(&ends.forge(&frame, rng));
            }
            ends.read(&frame);
        }
        acks.extend((!rng.random_bool(loss)).then(|| (step + delay, ends.receivers[0].ack())));
        acks.extract_if(.., |(due, _)| *due == step)
            .for_each(|(_, ack)| _ = rig.sender.acknowledge(ack.as_bytes()));
        if step % 20 == 19 && ends.shadow.is_lost {
            refusals.append(&mut ends.refusals);
            ends = Ends::new(&room);
        } else if rng.random_ratio(1, 100) {
            let epoch = rng.random_range(0..4);
            ends.receivers.iter_mut().for_each(|receiver| receiver.restart(epoch));
            ends.shadow.restart(epoch);
        }
    }
    ends.refusals.append(&mut refusals);
    ends
}
