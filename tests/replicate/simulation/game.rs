//! A server's world, which changes at random and tells its History.

use std::collections::BTreeMap;

use posewire::record::RecordSet;
use posewire::replicate::{CaptureError, History, Receiver};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::mover::Mover;
use super::scenario::{Scenario, pick};
use super::truth::{Right, State, View, indices};
use crate::schema::{MANIFEST, POSE_INDEX, SECRET_INDEX, TYPES};

/// The one client that sees secrets. It owns nothing, or its link would let them shape the world.
pub(super) const INSIDER: u32 = 1;

pub(super) struct Game {
    pub(super) history: History<Vec<u32>>,
    /// The tick, without its wrap. It also goes on rising across a reboot.
    pub(super) clock: u64,
    pub(super) actors: BTreeMap<u32, Actor>,
    scenario: Scenario,
    random: SmallRng,
    secret_random: SmallRng,
    serial: u32,
}

#[derive(Default)]
pub(super) struct Actor {
    pub(super) state: State,
    pub(super) owner: u32,
    adopted: u32,
    movers: [Option<Mover>; TYPES],
    resting: bool,
}

pub(super) fn new_history(scenario: &Scenario, end: usize) -> History<Vec<u32>> {
    let capacity = scenario.capacity();
    let mut history = History::new(&capacity, vec![!0; capacity.history_words()]).unwrap();
    history.set_backend(scenario.backends[end]);
    history
}

impl Game {
    pub(super) fn new(scenario: &Scenario) -> Self {
        Self {
            history: new_history(scenario, 0),
            clock: u64::from(scenario.first_tick) + u64::from(u32::MAX),
            actors: BTreeMap::new(),
            scenario: scenario.clone(),
            random: SmallRng::seed_from_u64(!scenario.seed),
            secret_random: SmallRng::seed_from_u64(scenario.secret_seed),
            serial: 0,
        }
    }

    /// Loses everything. The next tick is 0.
    pub(super) fn reboot(&mut self) {
        self.history = new_history(&self.scenario, 0);
        self.clock |= u64::from(u32::MAX);
        self.actors.clear();
    }

    pub(super) fn begin_tick(&mut self, lively: bool) {
        self.clock += 1;
        if lively && self.history.tick().is_some() && self.random.random_bool(self.scenario.skips) {
            self.clock += u64::from(self.random.random_range(1..=self.scenario.longest_skip));
        }
        self.history.begin_tick(self.clock as u32).unwrap();
    }

    pub(super) fn play(&mut self) {
        let (pool, churn) = (self.scenario.id_pool(), self.scenario.churn);
        let births = if self.actors.is_empty() { 0.8 } else { 4.0 * churn };
        for &id in &pool {
            if self.random.random_bool(churn / 2.0) && self.actors.remove(&id).is_some() {
                self.history.despawn(id).unwrap();
            }
            if !self.actors.contains_key(&id) && self.random.random_bool(births) {
                self.serial += 1;
                let state = State { life: self.serial, ..State::default() };
                self.actors.insert(id, Actor { state, ..Actor::default() });
                self.history.set_parents(&[id], &[0]).unwrap();
                self.act(id, 0.7);
            }
            let Some(actor) = self.actors.get_mut(&id) else { continue };
            if self.random.random_bool(churn / 2.0) {
                let parent = pick(&mut self.random, &pool);
                actor.state.parent = pick(&mut self.random, &[0, parent]);
                self.history.set_parents(&[id], &[actor.state.parent]).unwrap();
            }
            if self.random.random_bool(self.scenario.handovers) {
                self.hand_over(id);
            }
            self.act(id, churn / 2.0);
        }
    }

    /// Moves an entity's records. Each comes or goes with the chance `toggle`.
    fn act(&mut self, id: u32, toggle: f64) {
        let actor = self.actors.get_mut(&id).unwrap();
        let chance = if actor.resting { 0.03 } else { self.scenario.rests };
        actor.resting ^= self.random.random_bool(chance);
        let granted = actor.state.grant.map_or(0, |right| right.records);
        for (index, layout) in MANIFEST.layouts().enumerate() {
            let secret = index == SECRET_INDEX;
            let random = if secret { &mut self.secret_random } else { &mut self.random };
            let mover = &mut actor.movers[index];
            let allowed = match self.scenario.uniform {
                Some(only) if !id.is_multiple_of(7) => index == only,
                _ => index != POSE_INDEX || self.scenario.poses && id % 4 == 1,
            };
            if random.random_bool(toggle) && allowed && granted >> index & 1 == 0 {
                if mover.take().is_some() {
                    self.history.remove_record(&layout, id).unwrap();
                    actor.state.records[index] = None;
                } else {
                    *mover = Some(Mover::new(layout, random));
                }
            }
            let Some(mover) = mover else { continue };
            let at_rest = if secret { 0.03 } else { 0.0 };
            let moves = random.random_bool(if actor.resting { at_rest } else { 0.9 });
            if moves {
                mover.advance(random);
            }
            // What has not moved is captured only now and then.
            if moves || actor.state.records[index].is_none() || random.random_bool(0.2) {
                mover.capture(&mut self.history, id);
                if actor.adopted >> index & 1 == 0 {
                    actor.state.records[index] = Some(mover.levels.clone());
                }
            }
        }
    }

    fn hand_over(&mut self, id: u32) {
        let owner = self.random.random_range(INSIDER..=self.scenario.clients);
        let owner = if owner == INSIDER { 0 } else { owner };
        let records =
            self.random.random_range(1..1 << TYPES) & !(1 << SECRET_INDEX | 1 << POSE_INDEX);
        self.history.grant(id, owner, RecordSet::from_bits(records)).unwrap();
        let actor = self.actors.get_mut(&id).unwrap();
        let before = (actor.owner, actor.state.grant.map(|right| right.records));
        if before != (owner, (owner != 0).then_some(records)) {
            self.serial += 1;
            actor.state.grant = (owner != 0).then_some(Right { serial: self.serial, records });
            (actor.owner, actor.adopted) = (owner, 0);
        }
    }

    /// Offers the History what `client` has `written`, which only a present grant may get through.
    pub(super) fn adopt(
        &mut self,
        receiver: &Receiver<Vec<u32>>,
        (client, id): (u32, u32),
        written: &State,
    ) -> Result<(), CaptureError> {
        let expected = match self.actors.get_mut(&id) {
            Some(actor) if actor.owner == client && actor.state.grant == written.grant => {
                if actor.state.parent == written.parent {
                    actor.adopted |= written.record_bits();
                    for index in indices(written.record_bits()) {
                        actor.state.records[index] = written.records[index].clone();
                    }
                    Ok(())
                } else {
                    Err(CaptureError::OtherParent { id })
                }
            }
            _ => Err(CaptureError::NotGranted { id }),
        };
        assert_eq!(self.history.adopt(receiver, client, id), expected);
        expected
    }

    /// The world as `client` is to see it, given the record types that it may see of each id.
    pub(super) fn view(&self, client: u32, allowed: impl Iterator<Item = (u32, u32)>) -> View {
        let seen = |(id, bits): (u32, u32)| {
            let Actor { state, owner, adopted, .. } = self.actors.get(&id)?;
            let (grant, echoes) =
                if *owner == client { (state.grant, *adopted) } else { (None, 0) };
            Some((id, State { grant, echoes, ..state.clone() }.showing(bits)))
        };
        allowed.filter_map(seen).collect()
    }
}
