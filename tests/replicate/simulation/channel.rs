//! A Sender, a Receiver and the network between them.

use std::collections::BTreeMap;

use posewire::replicate::{
    Ack, AckError, EventKind, History, ReadErrorKind, Receiver, Sender, SenderCounters,
};
use rand::Rng;

use super::audit::Audit;
use super::fates::Fates;
use super::link::Link;
use super::listener::Listener;
use super::random::Random;
use super::scenario::{SECOND, Scenario};
use super::totals::Totals;
use super::truth::Sight;
use crate::second_decoder::Decoder;

pub(crate) struct Channel {
    pub(crate) sender: Sender<Vec<u32>>,
    pub(crate) receiver: Receiver<Vec<u32>>,
    /// Every packet that was written.
    pub(crate) sent: Vec<Vec<u8>>,
    /// The most steps for which an entity was out of date and got no update, if the scenario is
    /// thorough.
    pub(crate) longest_wait: u32,
    pub(super) audit: Audit,
    /// By seat, what the sender has now.
    pub(super) sights: Vec<Sight>,
    listener: Listener,
    fates: Fates,
    decoder: Option<Decoder>,
    scenario: Scenario,
    random: Random,
    packets: Link<Origin>,
    acks: Link<(Ack, Epochs)>,
    epochs: Epochs,
    /// Of the last packet accepted.
    newest: Option<Origin>,
    /// The clock of the last packet that said anything about an entity.
    last_update: u64,
    /// For each seat that is out of date, the tick that is held there and since which step.
    waiting: BTreeMap<usize, (Option<u32>, u32)>,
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
        let mut random = Random::new(seed);
        let start = random.random_range(0..2 * SECOND);
        let dark = |dark| start..start + if dark && scenario.blackout { 10 * SECOND } else { 0 };
        let (out, back) = random.pick(&[(true, true), (true, false), (false, true)]);
        let capacity = scenario.capacity();
        let mut receiver =
            Receiver::new(&capacity, vec![!0; Receiver::storage_words(&capacity)]).unwrap();
        receiver.set_backend(scenario.backends[end]);
        Self {
            sender: new_sender(scenario),
            receiver,
            sent: Vec::new(),
            longest_wait: 0,
            audit: Audit::new(scenario),
            sights: vec![Sight::Nothing; scenario.ids as usize],
            listener: Listener::new(scenario.ids as usize),
            fates: Fates::default(),
            decoder: scenario.thorough.then(|| Decoder::new(&capacity)),
            scenario: scenario.clone(),
            packets: Link::new(scenario, random.random(), dark(out)),
            acks: Link::new(scenario, random.random(), dark(back)),
            random,
            epochs: Epochs::default(),
            newest: None,
            last_update: 0,
            waiting: BTreeMap::new(),
        }
    }

    /// With `reboot`, the sender remembers nothing, not even its interest.
    pub(super) fn restart_sender(&mut self, reboot: bool) {
        if reboot {
            self.sender = new_sender(&self.scenario);
            self.fates.sender_replaced();
        }
        self.epochs.sender += 1;
        self.sender.restart(self.epochs.sender);
    }

    pub(super) fn restart_receiver(&mut self) {
        self.epochs.receiver += 1;
        self.receiver.restart(self.epochs.receiver);
        self.decoder.iter_mut().for_each(|decoder| decoder.restart(self.epochs.receiver));
        self.newest = None;
        self.audit.forget_held();
        assert_eq!(self.receiver.entities().next(), None);
    }

    /// The clock of the newest packet that the receiver has.
    pub(super) fn clock(&self) -> Option<u64> {
        self.newest.map(|newest| newest.clock)
    }

    pub(super) fn is_equal(&self) -> bool {
        self.audit.out_of_date().next().is_none()
    }

    /// Has the sender write the History's tick, at which the receiver is to see the `sights`, and
    /// lets the network run. A `hasty` game now and then leaves out a tick, or its later packets.
    pub(super) fn run(
        &mut self,
        (step, clock): (u32, u64),
        history: &History<Vec<u32>>,
        hasty: bool,
    ) {
        let hurried = hasty && self.random.chance(self.scenario.skips);
        let most_packets = if hurried { self.random.random_range(0..2) } else { usize::MAX };
        if most_packets > 0 {
            self.audit.expect(clock, &self.sights);
            self.listener.expect(&self.sights);
        }
        self.hear_acks(step);

        let (mut buffer, mut bytes) = (vec![0xA5; self.scenario.buffer], 0);
        for _ in 0..most_packets {
            let SenderCounters { receiver_restarts: hellos, updates, .. } = self.sender.counters();
            let origin = Origin { serial: self.sent.len(), clock, epochs: self.epochs, hellos };
            let Some(packet) = self.sender.write(history, &mut buffer).unwrap() else {
                let is_heard = self.scenario.one_way.is_none()
                    && self.newest.is_some_and(|newest| newest.is_with(&origin));
                if is_heard && self.sender.is_settled() {
                    assert_eq!(self.audit.out_of_date().next(), None, "settled too soon");
                }
                break;
            };
            let is_bare = self.sender.counters().updates == updates;
            self.fates.written(is_bare);
            if !is_bare {
                self.last_update = clock;
            }
            bytes += packet.len();
            assert!(bytes <= self.scenario.budget.unwrap_or(usize::MAX));
            self.sent.push(packet.to_vec());
            self.packets.send(step, origin);
            // Acknowledgements may come in between the packets of a tick.
            if self.random.chance(0.2) {
                self.read_packets(step);
                self.hear_acks(step);
            }
        }
        self.read_packets(step);
        if self.scenario.thorough {
            self.note_waits(step);
        }
    }

    /// Takes up to `most` events, and has the id of each `noted`.
    pub(super) fn take_events(&mut self, most: usize, mut noted: impl FnMut(u32)) {
        let two_way = self.scenario.one_way.is_none();
        let may_drop = !two_way || self.epochs != Epochs::default();
        for _ in 0..most {
            let Some(event) = self.receiver.next_event() else {
                return self.listener.check_told(&self.audit);
            };
            assert!(may_drop || event.kind != EventKind::Dropped);
            self.listener.follow(event, &self.audit, two_way.then_some(&self.sights));
            noted(event.id);
        }
    }

    /// Checks all that the receiver holds once more.
    pub(super) fn sweep(&mut self) {
        if let Some(clock) = self.clock() {
            self.audit.sweep(&self.receiver, clock);
        }
    }

    /// Checks that the receiver knows all that it holds to have been current at `clock` or later.
    pub(super) fn check_current_at(&self, clock: u64) {
        let now = self.clock().expect("a packet has come");
        for entity in self.receiver.entities() {
            let age = (now as u32).wrapping_sub(entity.current_at);
            assert!(now - u64::from(age) >= clock, "{entity:?} at {}", clock as u32);
        }
    }

    /// The clock up to which a settled receiver must know its entities to be current.
    ///
    /// That is past the last update, but not always up to the newest packet: a bare header that
    /// was written while an update was unresolved cannot say that those missed before it were bare.
    pub(super) fn assured(&self) -> u64 {
        let has_missed = self.receiver.counters().packets_missed != 0;
        if has_missed { self.last_update + 1 } else { self.clock().expect("a packet has come") }
    }

    pub(super) fn totals(&self) -> Totals {
        let counters = self.receiver.counters();
        Totals {
            updates_checked: self.audit.updates,
            packets: self.sent.len() as u64,
            packets_lost: self.packets.lost,
            packets_doubled: self.packets.doubled,
            packets_accepted: counters.packets,
            packets_refused: counters.packets_stale + counters.packets_refused,
            acks_lost: self.acks.lost,
            restarts: (self.epochs.sender + self.epochs.receiver).into(),
            ..Totals::default()
        }
    }

    fn read_packets(&mut self, step: u32) {
        for origin in self.packets.receive(step) {
            let before = self.newest;
            let is_newer = before.is_none_or(|before| origin.serial > before.serial);
            let continues = before.is_some_and(|before| before.is_with(&origin));
            let connections = self.receiver.counters().connections;
            let outcome = self.receiver.read(&self.sent[origin.serial]);
            if let Some(decoder) = &mut self.decoder {
                decoder.shadow(&self.sent[origin.serial], &self.receiver, outcome.is_ok());
                assert!(!decoder.is_unspecified());
            }
            match outcome {
                Ok(tick) => {
                    assert!(is_newer && tick == origin.clock as u32, "{origin:?} after {before:?}");
                    let is_for_us = origin.epochs.receiver == self.epochs.receiver;
                    assert!(is_for_us || self.scenario.one_way.is_some(), "accepted {origin:?}");
                    self.newest = Some(origin);
                    self.fates.accepted(origin.serial);
                    if self.receiver.counters().connections != connections {
                        self.audit.forget_held();
                    }
                    self.audit.check(&self.receiver, origin.clock);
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
            let tell = |number, arrived| self.fates.told(number, arrived);
            let outcome = self.sender.acknowledge_with(ack.as_bytes(), tell);
            let is_fair = match outcome {
                Ok(()) => true,
                // Two hellos that were overtaken look the same if the ticks leap between them.
                Err(AckError::Forgotten) => self.scenario.may_leap(),
                Err(error) => {
                    error == AckError::OtherConnection && self.epochs != Epochs::default()
                }
            };
            assert!(is_fair, "{outcome:?}");
            if epochs.sender != self.epochs.sender {
                assert_eq!(self.sender.counters().packets_arrived, before.packets_arrived);
            }
        }
    }

    fn note_waits(&mut self, step: u32) {
        let mut waiting = BTreeMap::new();
        for seat in
            self.audit.out_of_date().filter(|&seat| matches!(self.sights[seat], Sight::Shown(_)))
        {
            let tick = self.audit.held(seat).map(|(entity, _)| entity.tick);
            let wait = self.waiting.get(&seat).copied().filter(|&(held, _)| held == tick);
            let (_, since) = *waiting.entry(seat).or_insert(wait.unwrap_or((tick, step)));
            self.longest_wait = self.longest_wait.max(step - since);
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
    let storage = vec![!0; Sender::storage_words(&capacity)];
    let mut sender = match scenario.one_way {
        Some(period) => Sender::one_way(&capacity, period, storage).unwrap(),
        None => Sender::new(&capacity, storage).unwrap(),
    };
    sender.set_budget(scenario.budget);
    sender.set_heartbeat(scenario.heartbeat);
    sender
}
