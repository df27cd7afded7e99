//! A client: what it is shown, and what it writes back of the entities that it owns.

use std::collections::{BTreeMap, BTreeSet};

use posewire::record::RecordSet;
use posewire::replicate::{CaptureError, History, Interest};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use super::channel::Channel;
use super::game::{Game, INSIDER, new_history};
use super::mover::Mover;
use super::scenario::{Scenario, pick};
use super::truth::{State, View, indices};
use crate::schema::{MANIFEST, SECRET_INDEX, TYPES};

pub(crate) struct Client {
    pub(crate) down: Channel,
    /// Only where there is something to own.
    pub(crate) up: Option<Channel>,
    /// Its writes that the server took.
    pub(crate) adopted: u64,
    number: u32,
    scenario: Scenario,
    random: SmallRng,
    /// With the record types that each shows.
    interest: BTreeMap<u32, (Interest, u32)>,
    history: History<Vec<u32>>,
    owned: BTreeMap<u32, (State, Vec<(usize, Mover)>)>,
    lives: u32,
    /// The ids whose writes the server has yet to take.
    written: BTreeSet<u32>,
    /// The server's clock at its last reboot, which ended all grants.
    rebooted_at: u64,
}

impl Client {
    pub(super) fn new(scenario: &Scenario, number: u32) -> Self {
        let mut random = SmallRng::seed_from_u64(scenario.seed ^ u64::from(number) << 56);
        let owns = scenario.handovers > 0.0 && number != INSIDER && scenario.one_way.is_none();
        let mut down = Channel::new(scenario, random.random(), 1);
        down.sender.set_client(number);
        Self {
            down,
            up: owns.then(|| Channel::new(scenario, random.random(), 0)),
            adopted: 0,
            number,
            scenario: scenario.clone(),
            random,
            interest: BTreeMap::new(),
            history: new_history(scenario, 1),
            owned: BTreeMap::new(),
            lives: 0,
            written: BTreeSet::new(),
            rebooted_at: 0,
        }
    }

    pub(crate) fn channels(&self) -> impl Iterator<Item = &Channel> {
        [&self.down].into_iter().chain(&self.up)
    }

    pub(super) fn server_rebooted(&mut self, clock: u64) {
        self.down.restart_sender(true);
        self.down.sender.set_client(self.number);
        self.up.iter_mut().for_each(Channel::restart_receiver);
        self.interest.clear();
        self.rebooted_at = clock;
    }

    /// The server's part, while its tick is open.
    pub(super) fn offer_writes(&mut self, game: &mut Game) {
        let Some(up) = &mut self.up else { return };
        self.written.extend(up.events(usize::MAX).iter().map(|event| event.id));
        // A write under another parent is offered again, in case the parent changes back.
        self.written.retain(|&id| {
            let Some(state) = up.audit.held.get(&id) else { return false };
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
            let plain = |(&id, &(_, bits))| interest(id, bits);
            self.down.sender.set_interest(self.interest.iter().map(plain)).unwrap();
            self.down.sender.set_heartbeat(0);
            self.up.iter_mut().for_each(|up| up.sender.set_heartbeat(0));
        }
        let view = game.view(self.number, self.interest.iter().map(|(&id, &(_, bits))| (id, bits)));
        let lives = game.actors.iter().map(|(&id, actor)| (id, actor.state.life)).collect();
        self.down.run((step, game.clock), &game.history, (view, lives), lively);
        // The game does not look on every step, nor always to the end.
        let most = if lively { pick(&mut self.random, &[0, 0, 2, usize::MAX]) } else { usize::MAX };
        self.down.events(most);
        if self.up.is_some() {
            self.write_back(step, lively);
        }
    }

    /// Once all has settled: the server holds what this client last wrote, and only this client
    /// takes itself for the owner.
    pub(super) fn check_ownership(&self, game: &Game) {
        for (&id, (state, _)) in &self.owned {
            assert_eq!(game.history.owner(id), self.number);
            for index in indices(state.record_bits()) {
                let levels = game.history.levels(&MANIFEST.layout(index).unwrap(), id);
                assert_eq!(levels, state.records[index].as_deref());
            }
        }
    }

    fn restart_some(&mut self) {
        for channel in [&mut self.down].into_iter().chain(&mut self.up) {
            if self.random.random_bool(self.scenario.restarts / 2.0) {
                channel.restart_sender(false);
            }
            if self.random.random_bool(self.scenario.restarts / 2.0) {
                channel.restart_receiver();
            }
        }
    }

    fn change_interest(&mut self) {
        let random = &mut self.random;
        let chance = if self.interest.is_empty() { 1.0 } else { self.scenario.churn };
        let mut changed = false;
        for id in self.scenario.id_pool() {
            if !random.random_bool(chance) {
                continue;
            }
            changed = true;
            let bits =
                if random.random_bool(0.7) { !0 } else { random.random_range(0..1 << TYPES) };
            let bits = if self.number == INSIDER { bits } else { bits & !(1 << SECRET_INDEX) };
            let wish = interest(id, bits)
                .with_weight(pick(random, self.scenario.weights))
                .with_interval(pick(random, self.scenario.intervals));
            match random.random_range(0..20) {
                0..4 => self.interest.remove(&id),
                4 => self.interest.insert(id, (wish.confirmed(), bits)),
                _ => self.interest.insert(id, (wish, bits)),
            };
        }
        if changed {
            let mut wishes: Vec<_> = self.interest.values().map(|&(wish, _)| wish).collect();
            wishes.shuffle(random);
            self.down.sender.set_interest(wishes).unwrap();
        }
    }

    fn write_back(&mut self, step: u32, lively: bool) {
        self.history.begin_tick(step).unwrap();
        let is_of_this_boot = self.down.clock().is_some_and(|clock| clock > self.rebooted_at);
        let held = self.down.audit.held.iter();
        let granted: BTreeMap<_, _> =
            held.filter(|(_, state)| state.grant.is_some() && is_of_this_boot).collect();
        self.owned.retain(|id, (state, _)| {
            let lasts = granted.get(id).is_some_and(|seen| seen.grant == state.grant);
            lasts || self.history.despawn(*id).map(|()| false).unwrap()
        });
        for (&id, seen) in granted {
            let grant = self.down.receiver.entity(id).unwrap().grant.unwrap();
            let (state, movers) = self.owned.entry(id).or_insert_with(|| {
                self.history.claim(id, grant).unwrap();
                self.lives += 1;
                let new = |at| (at, Mover::new(MANIFEST.layout(at).unwrap(), &mut self.random));
                let state = State { life: self.lives, grant: seen.grant, ..State::default() };
                (state, indices(grant.records().bits()).map(new).collect())
            });
            state.parent = seen.parent;
            self.history.set_parents(&[id], &[seen.parent]).unwrap();
            for (index, mover) in movers {
                if lively {
                    mover.advance(&mut self.random);
                }
                mover.capture(&mut self.history, id);
                state.records[*index] = Some(mover.levels.clone());
            }
        }
        self.history.end_tick();

        let up = self.up.as_mut().unwrap();
        up.sender.set_interest(self.history.ids()).unwrap();
        let view: View = self.owned.iter().map(|(&id, (state, _))| (id, state.clone())).collect();
        let lives = view.iter().map(|(&id, state)| (id, state.life)).collect();
        up.run((step, step.into()), &self.history, (view, lives), lively);
    }
}

fn interest(id: u32, records: u32) -> Interest {
    Interest::new(id).with_records(RecordSet::from_bits(records))
}
