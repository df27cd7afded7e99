//! A Sender, a Receiver and the network between them.

use std::collections::BTreeMap;

use posewire::replicate::{Ack, Event, EventKind, History, ReadErrorKind, Receiver, Sender};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::audit::Audit;
use super::link::Link;
use super::scenario::{SECOND, Scenario, pick};
use super::truth::View;
use crate::second_decoder::Decoder;

pub(crate) struct Channel {
    pub(crate) sender: Sender<Vec<u32>>,
    pub(crate) receiver: Receiver<Vec<u32>>,
    /// Every packet that was written.
    pub(crate) sent: Vec<Vec<u8>>,
    /// The most steps for which an entity was out of date and got no update.
    pub(crate) longest_wait: u32,
    pub(super) audit: Audit,
    decoder: Decoder,
    scenario: Scenario,
    random: SmallRng,
    packets: Link<Origin>,
    acks: Link<(Ack, Epochs)>,
    epochs: Epochs,
    /// Of the last packet accepted.
    newest: Option<Origin>,
    /// The life of each id at the sender.
    lives: BTreeMap<u32, u32>,
    /// For each entity that is out of date, the tick that is held of it and since which step.
    waiting: BTreeMap<u32, (Option<u32>, u32)>,
}

/// How often each end has restarted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Epochs {
    sender: u32,
    receiver: u32,
}

/// Stands for a packet on its way.
#[derive(Clone, Copy, Debug)]
struct Origin {
    /// Its place in `Channel::sent`.
    serial: usize,
    clock: u64,
    epochs: Epochs,
    /// How often the sender had begun anew for the receiver's sake.
    hellos: u64,
}

impl Channel {
    /// `end` is that of the receiver: 0 for the server, 1 for a client.
    pub(super) fn new(scenario: &Scenario, seed: u64, end: usize) -> Self {
        let mut random = SmallRng::seed_from_u64(seed);
        let start = random.random_range(0..2 * SECOND);
        let dark = |dark| start..start + if dark && scenario.blackout { 10 * SECOND } else { 0 };
        let (out, back) = pick(&mut random, &[(true, true), (true, false), (false, true)]);
        let capacity = scenario.capacity();
        let mut receiver = Receiver::new(&capacity, vec![!0; capacity.receiver_words()]).unwrap();
        receiver.set_backend(scenario.backends[end]);
        Self {
            sender: new_sender(scenario),
            receiver,
            sent: Vec::new(),
            longest_wait: 0,
            audit: Audit::default(),
            decoder: Decoder::new(&capacity),
            scenario: scenario.clone(),
            packets: Link::new(scenario, random.random(), dark(out)),
            acks: Link::new(scenario, random.random(), dark(back)),
            random,
            epochs: Epochs::default(),
            newest: None,
            lives: BTreeMap::new(),
            waiting: BTreeMap::new(),
        }
    }

    /// With `reboot`, the sender remembers nothing, not even its interest.
    pub(super) fn restart_sender(&mut self, reboot: bool) {
        if reboot {
            self.sender = new_sender(&self.scenario);
        }
        self.epochs.sender += 1;
        self.sender.restart(self.epochs.sender);
    }

    pub(super) fn restart_receiver(&mut self) {
        self.epochs.receiver += 1;
        self.receiver.restart(self.epochs.receiver);
        self.decoder.restart(self.epochs.receiver);
        self.newest = None;
        self.audit.check(&self.receiver, 0, true);
        assert!(self.audit.held.is_empty());
    }

    /// The clock of the newest packet that the receiver has.
    pub(super) fn clock(&self) -> Option<u64> {
        self.newest.map(|newest| newest.clock)
    }

    pub(super) fn is_equal(&self) -> bool {
        self.audit.latest == self.audit.held
    }

    /// Has the sender write the History's tick, at which the receiver is to see `view`, and lets
    /// the network run. A `hasty` game now and then leaves out a tick, or its later packets.
    pub(super) fn run(
        &mut self,
        (step, clock): (u32, u64),
        history: &History<Vec<u32>>,
        (view, lives): (View, BTreeMap<u32, u32>),
        hasty: bool,
    ) {
        let hurried = hasty && self.random.random_bool(self.scenario.skips);
        let most_packets = if hurried { self.random.random_range(0..2) } else { usize::MAX };
        self.lives = lives;
        if most_packets > 0 {
            self.audit.expect(clock, view, &self.lives);
        }
        self.hear_acks(step);

        let (mut buffer, mut bytes) = (vec![0xA5; self.scenario.buffer], 0);
        for _ in 0..most_packets {
            let hellos = self.sender.counters().receiver_restarts;
            let origin = Origin { serial: self.sent.len(), clock, epochs: self.epochs, hellos };
            let Some(packet) = self.sender.write(history, &mut buffer).unwrap() else {
                let is_heard = self.scenario.one_way.is_none()
                    && self.newest.is_some_and(|newest| newest.is_with(&origin));
                if is_heard && self.sender.is_settled() {
                    assert_eq!(self.audit.held, self.audit.latest, "settled too soon");
                }
                break;
            };
            bytes += packet.len();
            assert!(bytes <= self.scenario.budget.unwrap_or(usize::MAX));
            self.sent.push(packet.to_vec());
            self.packets.send(step, origin);
            // Acknowledgements may come in between the packets of a tick.
            if self.random.random_bool(0.2) {
                self.read_packets(step);
                self.hear_acks(step);
            }
        }
        self.read_packets(step);
        self.note_waits(step);
    }

    /// Takes up to `most` events.
    pub(super) fn events(&mut self, most: usize) -> Vec<Event> {
        let events: Vec<_> = std::iter::from_fn(|| self.receiver.next_event()).take(most).collect();
        let two_way = self.scenario.one_way.is_none();
        for &event in &events {
            let may_drop = !two_way || self.epochs != Epochs::default();
            assert!(may_drop || event.kind != EventKind::Dropped);
            self.audit.follow(event, two_way.then_some(&self.lives));
        }
        if events.len() < most {
            self.audit.check_told();
        }
        events
    }

    fn read_packets(&mut self, step: u32) {
        for origin in self.packets.receive(step) {
            let before = self.newest;
            let is_newer = before.is_none_or(|before| origin.serial > before.serial);
            let continues = before.is_some_and(|before| before.is_with(&origin));
            let connections = self.receiver.counters().connections;
            let outcome = self.receiver.read(&self.sent[origin.serial]);
            self.decoder.shadow(&self.sent[origin.serial], &self.receiver, outcome.is_ok());
            assert!(!self.decoder.is_unspecified());
            match outcome {
                Ok(tick) => {
                    assert!(is_newer && tick == origin.clock as u32, "{origin:?} after {before:?}");
                    let is_for_us = origin.epochs.receiver == self.epochs.receiver;
                    assert!(is_for_us || self.scenario.one_way.is_some(), "accepted {origin:?}");
                    self.newest = Some(origin);
                    let fresh = self.receiver.counters().connections != connections;
                    self.audit.check(&self.receiver, origin.clock, fresh);
                }
                Err(error) => {
                    use ReadErrorKind::{OtherConnection, Stale};
                    let is_due =
                        is_newer && continues || !matches!(error.kind, Stale | OtherConnection);
                    assert!(!is_due, "{error}: {origin:?} after {before:?}");
                }
            }
        }
        if self.scenario.one_way.is_none() {
            let sender = self.newest.map_or(self.epochs, |newest| newest.epochs).sender;
            self.acks.send(step, (self.receiver.ack(), Epochs { sender, ..self.epochs }));
        }
    }

    fn hear_acks(&mut self, step: u32) {
        for (ack, epochs) in self.acks.receive(step) {
            let before = self.sender.counters();
            let outcome = self.sender.acknowledge(ack.as_bytes());
            assert!(outcome.is_ok() || self.epochs != Epochs::default(), "{outcome:?}");
            if epochs.sender != self.epochs.sender {
                assert_eq!(self.sender.counters().packets_arrived, before.packets_arrived);
            }
        }
    }

    fn note_waits(&mut self, step: u32) {
        let mut waiting = BTreeMap::new();
        for (&id, state) in &self.audit.latest {
            if self.audit.held.get(&id) != Some(state) {
                let tick = self.audit.tick_of(id);
                let wait = self.waiting.get(&id).copied().filter(|&(held, _)| held == tick);
                let (_, since) = *waiting.entry(id).or_insert(wait.unwrap_or((tick, step)));
                self.longest_wait = self.longest_wait.max(step - since);
            }
        }
        self.waiting = waiting;
    }
}

impl Origin {
    /// Whether both are of one connection.
    fn is_with(&self, other: &Self) -> bool {
        (self.epochs, self.hellos) == (other.epochs, other.hellos)
    }
}

fn new_sender(scenario: &Scenario) -> Sender<Vec<u32>> {
    let capacity = scenario.capacity();
    let storage = vec![!0; capacity.sender_words()];
    let mut sender = match scenario.one_way {
        Some(period) => Sender::one_way(&capacity, storage, period).unwrap(),
        None => Sender::new(&capacity, storage).unwrap(),
    };
    sender.set_budget(scenario.budget);
    sender.set_heartbeat(scenario.heartbeat);
    sender
}
