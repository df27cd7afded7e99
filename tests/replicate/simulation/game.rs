//! A server's world, which changes at random and tells its History.

use posewire::record::RecordSet;
use posewire::replicate::{CaptureError, History, Receiver};
use rand::Rng;

use super::ids::{id_at, seat_of};
use super::mover::{Batch, Mover};
use super::random::Random;
use super::scenario::Scenario;
use super::totals::Totals;
use super::truth::{Right, Sight, State, indices};
use crate::schema::{MANIFEST, POSE_INDEX, SECRET_INDEX, TYPES};

/// The one client that sees secrets. It owns nothing, or its link would let them shape the world.
pub(super) const INSIDER: u32 = 1;

pub(super) struct Game {
    pub(super) history: History<Vec<u32>>,
    /// The tick, without its wrap. It also goes on rising across a reboot.
    pub(super) clock: u64,
    pub(super) totals: Totals,
    /// By seat.
    actors: Vec<Option<Actor>>,
    /// By record type, what has yet to be captured.
    batches: Vec<Batch>,
    scenario: Scenario,
    random: Random,
    secret_random: Random,
    serial: u32,
    serial_at_reboot: u32,
}

#[derive(Default)]
struct Actor {
    state: State,
    owner: u32,
    adopted: u32,
    movers: [Option<Mover>; TYPES],
    resting: bool,
    /// The life of its parent, once that has had one, and when the parent was last named.
    parent_life: u32,
    parent_named_at: u64,
}

pub(super) fn new_history(scenario: &Scenario, end: usize) -> History<Vec<u32>> {
    let capacity = scenario.capacity();
    let mut history = History::new(&capacity, vec![!0; History::storage_words(&capacity)]).unwrap();
    history.set_backend(scenario.backends[end]);
    history
}

impl Game {
    pub(super) fn new(scenario: &Scenario) -> Self {
        Self {
            history: new_history(scenario, 0),
            clock: u64::from(scenario.first_tick) + u64::from(u32::MAX),
            totals: Totals::default(),
            actors: (0..scenario.ids).map(|_| None).collect(),
            batches: MANIFEST.layouts().map(Batch::new).collect(),
            scenario: scenario.clone(),
            random: Random::new(!scenario.seed),
            secret_random: Random::new(scenario.secret_seed),
            serial: 0,
            serial_at_reboot: 0,
        }
    }

    /// Loses everything. The next tick is 0.
    pub(super) fn reboot(&mut self) {
        self.history = new_history(&self.scenario, 0);
        self.clock |= u64::from(u32::MAX);
        self.actors.fill_with(|| None);
        self.totals.reboots += 1;
        self.serial_at_reboot = self.serial;
    }

    pub(super) fn begin_tick(&mut self, lively: bool) {
        self.clock += 1;
        if lively && self.history.tick().is_some() && self.random.chance(self.scenario.skips) {
            self.clock += u64::from(self.random.random_range(1..=self.scenario.longest_skip));
        }
        self.history.begin_tick(self.clock as u32).unwrap();
    }

    pub(super) fn play(&mut self) {
        let Scenario { churn, handovers, uniform, in_bulk, .. } = self.scenario;
        let births = if self.actors.iter().all(Option::is_none) {
            self.scenario.usually(0.8)
        } else {
            4.0 * churn
        };
        for seat in 0..self.actors.len() {
            let id = id_at(seat);
            if self.random.chance(churn / 2.0) && self.actors[seat].take().is_some() {
                self.history.despawn(id).unwrap();
                self.totals.despawns += 1;
            }
            if self.actors[seat].is_none() && self.random.chance(births) {
                self.serial += 1;
                self.totals.spawns += 1;
                let state = State { life: self.serial, ..State::default() };
                self.actors[seat] = Some(Actor { state, ..Actor::default() });
                self.history.set_parents(&[id], &[0]).unwrap();
                self.act(seat, self.scenario.usually(if uniform.is_some() { 0.9 } else { 0.7 }));
                self.capture();
            }
            let Some(actor) = &mut self.actors[seat] else { continue };
            if self.random.chance(churn / 2.0) {
                let parent = id_at(self.random.random_range(0..self.scenario.ids) as usize);
                let parent = self.random.pick(&[0, parent]);
                if std::mem::replace(&mut actor.state.parent, parent) != parent {
                    actor.parent_life = 0;
                }
                actor.parent_named_at = self.clock;
                self.history.set_parents(&[id], &[actor.state.parent]).unwrap();
            }
            if self.random.chance(handovers) {
                self.hand_over(seat);
            }
            self.act(seat, churn / 2.0);
            if !in_bulk {
                self.capture();
            }
        }
        self.capture();
    }

    /// A child whose parent's id has gone to another entity becomes its own parent.
    pub(super) fn end_tick(&mut self) {
        self.history.end_tick();
        for seat in 0..self.actors.len() {
            let parent = self.actors[seat].as_ref().map_or(0, |actor| actor.state.parent);
            let found = (parent != 0).then(|| self.actors[seat_of(parent)].as_ref()).flatten();
            let Some(life) = found.map(|parent| parent.state.life) else { continue };
            let child = self.actors[seat].as_mut().unwrap();
            if child.parent_life == 0 || child.parent_named_at == self.clock {
                child.parent_life = life;
            } else if child.parent_life != life {
                (child.state.parent, child.parent_life) = (id_at(seat), child.state.life);
            }
        }
    }

    /// Moves an entity's records. Each comes or goes with the chance `toggle`.
    fn act(&mut self, seat: usize, toggle: f64) {
        let (id, actor) = (id_at(seat), self.actors[seat].as_mut().unwrap());
        let chance = if actor.resting { 0.03 } else { self.scenario.rests };
        actor.resting ^= self.random.chance(chance);
        let granted = actor.state.grant.map_or(0, |right| right.records);
        for (index, mover) in actor.movers.iter_mut().enumerate() {
            let secret = index == SECRET_INDEX;
            let random = if secret { &mut self.secret_random } else { &mut self.random };
            if random.chance(toggle) && self.scenario.allows(id, index) && granted >> index & 1 == 0
            {
                let layout = MANIFEST.layout(index).unwrap();
                if mover.take().is_some() {
                    self.history.remove_record(&layout, id).unwrap();
                    actor.state.records[index] = None;
                } else {
                    *mover = Some(Mover::new(layout, random));
                }
            }
            let Some(mover) = mover else { continue };
            let at_rest = if secret { 0.03 } else { 0.0 };
            let moves =
                random.chance(if actor.resting { at_rest } else { self.scenario.usually(0.9) });
            if moves {
                mover.advance(random);
            }
            // What has not moved is captured only now and then.
            if moves || actor.state.records[index].is_none() || random.chance(0.2) {
                self.batches[index].push(id, mover);
            }
        }
    }

    fn capture(&mut self) {
        for (index, batch) in self.batches.iter_mut().enumerate() {
            batch.capture(&mut self.history, |id, digest| {
                let actor = self.actors[seat_of(id)].as_mut().unwrap();
                if actor.adopted >> index & 1 == 0 {
                    actor.state.records[index] = Some(digest);
                }
            });
        }
    }

    fn hand_over(&mut self, seat: usize) {
        let owner = self.random.random_range(INSIDER..=self.scenario.clients);
        let owner = if owner == INSIDER { 0 } else { owner };
        let records =
            self.random.random_range(1..1 << TYPES) & !(1 << SECRET_INDEX | 1 << POSE_INDEX);
        self.history.grant(id_at(seat), owner, RecordSet::from_bits(records)).unwrap();
        let actor = self.actors[seat].as_mut().unwrap();
        let before = (actor.owner, actor.state.grant.map(|right| right.records));
        if before != (owner, (owner != 0).then_some(records)) {
            self.serial += 1;
            actor.state.grant = (owner != 0).then_some(Right { serial: self.serial, records });
            (actor.owner, actor.adopted) = (owner, 0);
            self.totals.handovers += 1;
        }
    }

    /// Offers the History what `client` has `written`, which only a present grant may get through.
    pub(super) fn adopt(
        &mut self,
        receiver: &Receiver<Vec<u32>>,
        (client, id): (u32, u32),
        written: &State,
    ) -> Result<(), CaptureError> {
        let expected = match &mut self.actors[seat_of(id)] {
            Some(actor) if actor.owner == client && actor.state.grant == written.grant => {
                if actor.state.parent == written.parent {
                    actor.adopted |= written.record_bits();
                    for index in indices(written.record_bits()) {
                        actor.state.records[index] = written.records[index];
                    }
                    Ok(())
                } else {
                    Err(CaptureError::OtherParent { id })
                }
            }
            // A new History counts its grants anew, so its owner's old one may pass for the present one.
            Some(actor)
                if actor.owner == client
                    && written.grant.is_some_and(|right| right.serial <= self.serial_at_reboot) =>
            {
                return Err(CaptureError::NotGranted { id });
            }
            _ => Err(CaptureError::NotGranted { id }),
        };
        assert_eq!(self.history.adopt(id, client, receiver), expected);
        expected
    }

    /// What `client` is to see at a seat, given the record types that its interest shows.
    pub(super) fn sight(&self, client: u32, seat: usize, shown: Option<u32>) -> Sight {
        let Some(Actor { state, owner, adopted, .. }) = &self.actors[seat] else {
            return Sight::Nothing;
        };
        let Some(bits) = shown else { return Sight::Hidden { life: state.life } };
        let (grant, echoes) = if *owner == client { (state.grant, *adopted) } else { (None, 0) };
        Sight::Shown(State { grant, echoes, ..*state }.showing(bits))
    }
}
