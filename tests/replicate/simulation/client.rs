//! A client: what it is shown, and what it writes back of the entities that it owns.

use std::collections::BTreeSet;

use posewire::record::RecordSet;
use posewire::replicate::{CaptureError, Entity, History, Interest};
use rand::Rng;
use rand::seq::SliceRandom;

use super::channel::Channel;
use super::game::{Game, INSIDER, new_history};
use super::ids::{id_at, seat_of};
use super::mover::{Batch, Mover};
use super::random::Random;
use super::scenario::Scenario;
use super::truth::{Digest, Sight, State, indices};
use crate::schema::{MANIFEST, SECRET_INDEX, TYPES};

pub(crate) struct Client {
    pub(crate) down: Channel,
    /// Only where there is something to own.
    pub(crate) up: Option<Channel>,
    /// Its writes that the server took.
    pub(crate) adopted: u64,
    /// The live entities in its interest, summed over the steps in which the world moved.
    pub(super) entity_ticks: u64,
    number: u32,
    scenario: Scenario,
    random: Random,
    /// By seat, with the record types that each shows.
    interest: Vec<Option<(Interest, u32)>>,
    history: History<Vec<u32>>,
    /// By seat.
    owned: Vec<Option<Owned>>,
    /// By record type.
    batches: Vec<Batch>,
    lives: u32,
    /// The ids whose writes the server has yet to take.
    written: BTreeSet<u32>,
    /// The server's clock at its last reboot, which ended all grants.
    rebooted_at: u64,
}

struct Owned {
    state: State,
    /// With the type of each.
    movers: Vec<(usize, Mover)>,
}

impl Client {
    pub(super) fn new(scenario: &Scenario, number: u32) -> Self {
        let mut random = Random::new(scenario.seed ^ u64::from(number) << 56);
        let owns = scenario.handovers > 0.0 && number != INSIDER && scenario.one_way.is_none();
        let mut down = Channel::new(scenario, random.random(), 1);
        down.sender.set_client(number);
        Self {
            down,
            up: owns.then(|| Channel::new(scenario, random.random(), 0)),
            adopted: 0,
            entity_ticks: 0,
            number,
            scenario: scenario.clone(),
            random,
            interest: vec![None; scenario.ids as usize],
            history: new_history(scenario, 1),
            owned: (0..scenario.ids).map(|_| None).collect(),
            batches: MANIFEST.layouts().map(Batch::new).collect(),
            lives: 0,
            written: BTreeSet::new(),
            rebooted_at: 0,
        }
    }

    pub(crate) fn channels(&self) -> impl Iterator<Item = &Channel> {
        [&self.down].into_iter().chain(&self.up)
    }

    pub(super) fn channels_mut(&mut self) -> impl Iterator<Item = &mut Channel> {
        [&mut self.down].into_iter().chain(&mut self.up)
    }

    pub(super) fn server_rebooted(&mut self, clock: u64) {
        self.down.restart_sender(true, self.scenario.unannounced);
        self.down.sender.set_client(self.number);
        self.up.iter_mut().for_each(|up| up.restart_receiver(false));
        self.interest.fill(None);
        self.rebooted_at = clock;
    }

    /// The server's part, while its tick is open.
    pub(super) fn offer_writes(&mut self, game: &mut Game) {
        let Some(up) = &mut self.up else { return };
        up.take_events(usize::MAX, |id| _ = self.written.insert(id));
        // A write under another parent is offered again, in case the parent changes back.
        self.written.retain(|&id| {
            let Some((_, state)) = up.audit.held(seat_of(id)) else { return false };
            let outcome = game.adopt(&up.receiver, (self.number, id), state);
            self.adopted += u64::from(outcome.is_ok());
            matches!(outcome, Err(CaptureError::OtherParent { .. }))
        });
    }

    pub(super) fn run(&mut self, step: u32, game: &Game, lively: bool) {
        if lively {
            self.restart_some();
            self.change_interest();
        } else if step == self.scenario.steps {
            // What is confirmed or has a heartbeat would never fall silent.
            let plain = |&(wish, bits): &(Interest, u32)| interest(wish.id(), bits);
            self.down.sender.set_interest(self.interest.iter().flatten().map(plain)).unwrap();
            self.channels_mut().for_each(|channel| channel.sender.set_heartbeat(0));
        }
        for (seat, (sight, wish)) in self.down.sights.iter_mut().zip(&self.interest).enumerate() {
            *sight = game.sight(self.number, seat, wish.map(|(_, bits)| bits));
            self.entity_ticks += u64::from(lively && matches!(sight, Sight::Shown(_)));
        }
        self.down.run((step, game.clock), &game.history, lively);
        // The game does not look on every step, nor always to the end.
        let most = if lively { self.random.pick(&[0, 0, 2, usize::MAX]) } else { usize::MAX };
        self.down.take_events(most, |_| ());
        if self.up.is_some() {
            self.write_back(step, lively);
        }
    }

    /// Once all has settled: the server holds what this client last wrote, and only this client
    /// takes itself for the owner.
    pub(super) fn check_ownership(&self, game: &Game) {
        for (seat, owned) in self.owned.iter().enumerate() {
            let (id, Some(Owned { state, .. })) = (id_at(seat), owned) else { continue };
            assert_eq!(game.history.owner(id), self.number);
            for index in indices(state.record_bits()) {
                let levels = game.history.levels(&MANIFEST.layout(index).unwrap(), id);
                assert_eq!(levels.map(Digest::of), state.records[index]);
            }
        }
    }

    fn restart_some(&mut self) {
        for (channel, is_down) in
            [&mut self.down].into_iter().chain(&mut self.up).zip([true, false])
        {
            if self.random.chance(self.scenario.restarts / 2.0) {
                channel.restart_sender(false, false);
            }
            if self.random.chance(self.scenario.restarts / 2.0) {
                channel.restart_receiver(is_down && self.scenario.unannounced);
            }
        }
    }

    fn change_interest(&mut self) {
        let random = &mut self.random;
        let chance =
            if self.interest.iter().all(Option::is_none) { 1.0 } else { self.scenario.churn };
        let mut changed = false;
        for (seat, entry) in self.interest.iter_mut().enumerate() {
            if !random.chance(chance) {
                continue;
            }
            changed = true;
            let bits = if random.chance(self.scenario.usually(0.7)) {
                !0
            } else {
                random.random_range(0..1 << TYPES)
            };
            let bits = if self.number == INSIDER { bits } else { bits & !(1 << SECRET_INDEX) };
            let wish = interest(id_at(seat), bits)
                .with_weight(random.pick(self.scenario.weights))
                .with_interval(random.pick(self.scenario.intervals));
            *entry = match random.random_range(0..20) {
                0..4 => None,
                draw if draw == 4 || self.scenario.lockstep => Some((wish.confirmed(), bits)),
                _ => Some((wish, bits)),
            };
        }
        if changed {
            let mut wishes: Vec<_> =
                self.interest.iter().flatten().map(|&(wish, _)| wish).collect();
            if !self.scenario.in_bulk || random.chance(0.2) {
                wishes.shuffle(random);
            }
            self.down.sender.set_interest(wishes).unwrap();
        }
    }

    fn write_back(&mut self, step: u32, lively: bool) {
        self.history.begin_tick(step).unwrap();
        (0..self.owned.len()).for_each(|seat| self.steer(seat, lively));
        for (index, batch) in self.batches.iter_mut().enumerate() {
            batch.capture(&mut self.history, |id, digest| {
                self.owned[seat_of(id)].as_mut().unwrap().state.records[index] = Some(digest);
            });
        }
        self.history.end_tick();

        let up = self.up.as_mut().unwrap();
        up.sender.set_interest(self.history.ids()).unwrap();
        for (sight, owned) in up.sights.iter_mut().zip(&self.owned) {
            *sight = owned.as_ref().map_or(Sight::Nothing, |owned| Sight::Shown(owned.state));
        }
        up.run((step, step.into()), &self.history, lively);
    }

    /// Claims, moves or gives up an entity, as its grant says.
    fn steer(&mut self, seat: usize, lively: bool) {
        let (id, owned) = (id_at(seat), &mut self.owned[seat]);
        let is_of_this_boot = self.down.is_audited()
            && self.down.clock().is_some_and(|clock| clock > self.rebooted_at);
        let held = self.down.audit.held(seat).filter(|_| is_of_this_boot);
        let right = held.and_then(|(_, seen)| seen.grant);
        if owned.take_if(|owned| owned.state.grant != right).is_some() {
            self.history.despawn(id).unwrap();
        }
        let Some(&(Entity { grant: Some(grant), parent_id: parent, .. }, _)) = held else { return };
        let Owned { state, movers } = owned.get_or_insert_with(|| {
            self.history.claim(id, grant).unwrap();
            self.lives += 1;
            let new = |at| (at, Mover::new(MANIFEST.layout(at).unwrap(), &mut self.random));
            let state = State { life: self.lives, grant: right, ..State::default() };
            Owned { state, movers: indices(grant.records().bits()).map(new).collect() }
        });
        state.parent = parent;
        self.history.set_parents(&[id], &[parent]).unwrap();
        for (index, mover) in movers {
            if lively {
                mover.advance(&mut self.random);
            }
            self.batches[*index].push(id, mover);
        }
    }
}

fn interest(id: u32, records: u32) -> Interest {
    Interest::new(id).with_records(RecordSet::from_bits(records))
}
