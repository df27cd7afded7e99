//! A Sender, a Receiver and the network between them.

use std::collections::BTreeMap;

use posewire::replicate::{
    Ack, AckError, EventKind, History, ReadError, ReadErrorKind, Receiver, Sender, SenderCounters,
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
use crate::second_decoder::Shadow;

/// More than a sender raises its epoch by itself between two restarts that are announced.
const EPOCH_STEP: u32 = 101;
const LATE_TICKS: u64 = 8;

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
    /// The second decoder, if the scenario is thorough.
    shadow: Option<Shadow>,
    listener: Listener,
    fates: Fates,
    scenario: Scenario,
    random: Random,
    packets: Link<Origin>,
    acks: Link<Ack>,
    epochs: Epochs,
    /// Of the last packet accepted.
    newest: Option<Origin>,
    /// The clock of the last packet that said anything about an entity.
    last_update: u64,
    /// The clock of the last tick that was written.
    written: u64,
    /// The receiver has taken packets of two senders for one connection. That is mended a round trip
    /// later, and until then what it holds is of no one world.
    is_mixed: bool,
    /// The last to be written of the packets that were accepted.
    latest: Option<Origin>,
    /// The step until which a receiver that was made anew is still starting up.
    down_until: u32,
    /// It was made anew, and has had no connection that began after that.
    has_joined_late: bool,
    step: u32,
    /// What it counts itself.
    totals: Totals,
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
        Self {
            sender: new_sender(scenario),
            receiver: new_receiver(scenario, end),
            sent: Vec::new(),
            longest_wait: 0,
            audit: Audit::new(scenario),
            sights: vec![Sight::Nothing; scenario.ids as usize],
            shadow: new_shadow(scenario),
            listener: Listener::new(scenario.ids as usize),
            fates: Fates::default(),
            scenario: scenario.clone(),
            packets: Link::new(scenario, random.random(), dark(out)),
            acks: Link::new(scenario, random.random(), dark(back)),
            random,
            epochs: Epochs::default(),
            newest: None,
            last_update: 0,
            written: 0,
            is_mixed: false,
            latest: None,
            down_until: 0,
            has_joined_late: false,
            step: 0,
            totals: Totals::default(),
            waiting: BTreeMap::new(),
        }
    }

    /// With `reboot`, the sender remembers nothing, not even its interest.
    pub(super) fn restart_sender(&mut self, reboot: bool, is_unannounced: bool) {
        if reboot {
            self.sender = new_sender(&self.scenario);
            self.fates.sender_replaced();
        }
        self.epochs.sender += 1;
        if is_unannounced && self.scenario.one_way.is_none() {
            self.totals.unannounced_restarts += 1;
        } else {
            self.sender.restart(EPOCH_STEP * self.epochs.sender);
        }
    }

    pub(super) fn restart_receiver(&mut self, is_unannounced: bool) {
        self.epochs.receiver += 1;
        if is_unannounced {
            self.receiver = new_receiver(&self.scenario, 1);
            self.shadow = new_shadow(&self.scenario);
            (self.listener, self.has_joined_late) = (self.listener.anew(), true);
            self.down_until = self.step + self.scenario.flight() + 1;
            self.totals.unannounced_restarts += 1;
        } else {
            self.receiver.restart(0);
            self.shadow.iter_mut().for_each(|shadow| shadow.restart(0));
        }
        (self.newest, self.is_mixed) = (None, false);
        self.audit.forget_held();
        assert_eq!(self.receiver.entities().next(), None);
    }

    pub(super) const fn is_audited(&self) -> bool {
        !self.is_mixed
    }

    pub(super) const fn written(&self) -> u64 {
        self.written
    }

    /// The clock of the newest packet that the receiver has.
    pub(super) fn clock(&self) -> Option<u64> {
        self.newest.map(|newest| newest.clock)
    }

    pub(super) fn is_equal(&self) -> bool {
        !self.is_mixed && self.audit.out_of_date().next().is_none()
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
        self.step = step;
        if most_packets > 0 {
            self.written = clock;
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
                    && !self.is_mixed
                    && !self.has_joined_late
                    && self.newest.is_some_and(|newest| newest.is_with(&origin));
                if is_heard && self.sender.is_settled() {
                    assert_eq!(self.audit.out_of_date().next(), None, "settled too soon");
                }
                break;
            };
            self.fates.written();
            if self.sender.counters().updates != updates {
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
        for _ in 0..if self.is_mixed { 0 } else { most } {
            let Some(event) = self.receiver.next_event() else {
                return self.listener.check_told(&self.audit);
            };
            assert!(may_drop || event.kind != EventKind::Dropped);
            self.listener.follow(
                event,
                &self.audit,
                (two_way && !self.scenario.unannounced).then_some(&self.sights),
            );
            noted(event.id);
        }
    }

    /// A sender that has settled has found no harm in the packets of its former life, so all that
    /// the receiver holds must be its own.
    pub(super) fn unmix(&mut self) {
        if self.is_mixed && self.sender.is_settled() {
            (self.newest, self.is_mixed) = (self.latest, false);
            self.audit.forget_held();
            self.sweep();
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
            damaged: self.packets.damaged + self.acks.damaged,
            packets_accepted: counters.packets,
            packets_late: counters.packets_late,
            packets_refused: counters.packets_stale + counters.packets_refused,
            acks_lost: self.acks.lost,
            restarts: (self.epochs.sender + self.epochs.receiver).into(),
            ..self.totals
        }
    }

    fn read_packets(&mut self, step: u32) {
        for origin in self
            .packets
            .receive(step)
            .into_iter()
            .filter(|_| step >= self.down_until)
            .collect::<Vec<_>>()
        {
            match self.packets.damage(&self.sent[origin.serial]) {
                Some(bytes) => {
                    assert!(self.read(&bytes).is_err(), "{origin:?} is damaged")
                }
                None => self.read_packet(origin),
            }
        }
        if self.scenario.one_way.is_none() && step >= self.down_until {
            self.acks.send(step, self.receiver.ack());
        }
    }

    fn read_packet(&mut self, origin: Origin) {
        let (packet, before) = (&self.sent[origin.serial].clone(), self.newest);
        let continues = before.is_some_and(|before| before.is_with(&origin)) && !self.is_mixed;
        let late = before.map_or(0, |before| before.clock.saturating_sub(origin.clock));
        let (is_piece, is_short) = (packet[0] & 7 == 5, packet[0] & 1 == 0);
        // A short header cannot tell of another age. Its check can, but for one in 32,768.
        if is_short
            && (!continues || late > 64)
            && !self.is_mixed
            && self.receiver.explain(packet, |_| (), |_| ()).is_ok()
        {
            self.totals.collisions += 1;
            return;
        }
        let (connections, tick) = (self.receiver.counters().connections, self.receiver.tick());
        let (is_again, outcome) = (self.fates.was_accepted(origin.serial), self.read(packet));
        let is_fresh = self.receiver.counters().connections != connections;
        if let Err(error) = outcome {
            use ReadErrorKind::{Damaged, OtherConnection, Stale, UnknownBaseline};
            // What a late packet was coded against may have changed twice since.
            let is_changing = self.scenario.churn != 0.0
                || self.scenario.handovers != 0.0
                || self.scenario.buffer < 1200;
            // A receiver that has rebooted may join a connection for a round trip, with none of its past.
            let continues = continues && !self.has_joined_late;
            let is_due = continues
                && !is_again
                && !is_piece
                && (late == 0 || late <= LATE_TICKS && !is_changing);
            let is_foreign = matches!(error.kind, Damaged | OtherConnection | UnknownBaseline)
                && (!continues || late > 64 || is_piece);
            assert!(
                !is_due && (error.kind == Stale || is_foreign),
                "{error}: {origin:?} after {before:?}"
            );
            return;
        }
        self.fates.accepted(
            origin.serial,
            is_piece || before.is_some_and(|before| before.serial > origin.serial),
        );
        self.latest = self.latest.filter(|latest| latest.serial > origin.serial).or(Some(origin));
        if is_fresh {
            self.has_joined_late &= before.is_none() || origin.epochs != self.epochs;
            (self.newest, self.is_mixed) = (Some(origin), false);
            self.audit.forget_held();
        } else if !continues {
            self.is_mixed |=
                !is_piece || self.receiver.tick().is_some() && self.scenario.unannounced;
            assert!(!self.is_mixed || self.scenario.unannounced, "{origin:?} after {before:?}");
        } else if self.receiver.tick() != tick
            || late == 0 && !is_piece && before.is_some_and(|before| before.serial < origin.serial)
        {
            self.newest = Some(origin);
        }
        if let Some(newest) = self.newest.filter(|_| !self.is_mixed) {
            assert!(
                is_piece || outcome == Ok(origin.clock as u32) && (is_fresh || late <= LATE_TICKS)
            );
            assert_eq!(self.receiver.tick(), Some(newest.clock as u32));
            self.audit.check(&self.receiver, newest.clock);
        }
    }

    fn read(&mut self, frame: &[u8]) -> Result<u32, ReadError> {
        let outcome = self.receiver.read(frame);
        if let Some(shadow) = &mut self.shadow {
            shadow.follow(frame, &self.receiver, outcome);
            assert!(!shadow.is_lost || self.scenario.unannounced, "the page leaves it unspecified");
        }
        outcome
    }

    fn hear_acks(&mut self, step: u32) {
        for ack in self.acks.receive(step) {
            if let Some(bytes) = self.acks.damage(ack.as_bytes()) {
                assert_eq!(self.sender.acknowledge(&bytes), Err(AckError::Malformed));
                continue;
            }
            let (before, mut slandered) = (self.sender.counters(), 0);
            let is_trusted = !self.scenario.unannounced;
            let tell = |number, arrived| {
                slandered += u64::from(is_trusted && self.fates.told(number, arrived, &self.sent))
            };
            let outcome = self.sender.acknowledge_with(ack.as_bytes(), tell);
            let after = self.sender.counters();
            assert!(slandered <= after.packets_unreported - before.packets_unreported);
            let has_restarted = self.epochs != Epochs::default();
            assert!(
                outcome.is_ok() || outcome == Err(AckError::OtherConnection) && has_restarted,
                "{outcome:?}"
            );
            assert!(after.receiver_restarts == 0 || has_restarted);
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
        (self.epochs.sender, self.hellos) == (other.epochs.sender, other.hellos)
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

fn new_receiver(scenario: &Scenario, end: usize) -> Receiver<Vec<u32>> {
    let capacity = scenario.capacity();
    let mut receiver =
        Receiver::new(&capacity, vec![!0; Receiver::storage_words(&capacity)]).unwrap();
    receiver.set_backend(scenario.backends[end]);
    receiver
}

fn new_shadow(scenario: &Scenario) -> Option<Shadow> {
    scenario.thorough.then(|| Shadow::new(&scenario.capacity()))
}
