//! Holding a Receiver to the truth, after each packet.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use posewire::record::Layout;
use posewire::replicate::{Entity, Receiver};

use super::ids::seat_of;
use super::scenario::Scenario;
use super::truth::{Digest, Past, Sight, State, indices};
use crate::schema::MANIFEST;

/// Unless a scenario is thorough, the levels of the entities that a packet has left alone are read
/// again only after every so many packets.
const SWEEP_PERIOD: u64 = 16;

static LAYOUTS: LazyLock<Vec<Layout<'static>>> = LazyLock::new(|| MANIFEST.layouts().collect());

pub(super) struct Audit {
    /// By seat.
    tracks: Vec<Track>,
    /// The ticks that were written, by the game's clock.
    written: Vec<u64>,
    /// The most of them for which a packet may be on its way.
    flight: usize,
    /// The library's number for each grant that has been seen.
    grant_numbers: BTreeMap<u32, u32>,
    thorough: bool,
    checks: u64,
    /// How many entities the receiver held at the last check.
    held: usize,
    /// The spawns and changes that have been checked.
    pub(super) updates: u64,
    /// How often a change was found to end a rest, at a later tick than the last update's.
    pub(super) rests_ended: u64,
}

#[derive(Clone, Default)]
struct Track {
    past: Past,
    /// What the receiver holds, which has been checked.
    held: Option<(Entity, State)>,
    /// The number of the last check that found it.
    found_by: u64,
}

/// The game's clock at the newest packet, which gives the ticks before it their place.
#[derive(Clone, Copy)]
struct Now(u64);

impl Audit {
    pub(super) fn new(scenario: &Scenario) -> Self {
        Self {
            tracks: vec![Track::default(); scenario.ids as usize],
            written: Vec::new(),
            flight: scenario.flight() as usize,
            grant_numbers: BTreeMap::new(),
            thorough: scenario.thorough,
            checks: 0,
            held: 0,
            updates: 0,
            rests_ended: 0,
        }
    }

    /// Notes what the receiver is to see at a tick that is being written.
    pub(super) fn expect(&mut self, clock: u64, sights: &[Sight]) {
        self.written.push(clock);
        for (track, sight) in self.tracks.iter_mut().zip(sights) {
            track
                .past
                .note(clock, if let Sight::Shown(state) = sight { Some(state) } else { None });
        }
    }

    pub(super) fn held(&self, seat: usize) -> Option<&(Entity, State)> {
        self.tracks[seat].held.as_ref()
    }

    /// The seats where the receiver holds other than what it is to end up with.
    pub(super) fn out_of_date(&self) -> impl Iterator<Item = usize> {
        (0..self.tracks.len()).filter(|&seat| {
            let Track { past, held, .. } = &self.tracks[seat];
            past.latest().map(State::lasting) != held.map(|(_, state)| state)
        })
    }

    /// For when the receiver is to have dropped everything.
    pub(super) fn forget_held(&mut self) {
        self.tracks.iter_mut().for_each(|track| track.held = None);
        self.held = 0;
    }

    /// Checks what a packet of the tick `clock` has left in the receiver.
    pub(super) fn check(&mut self, receiver: &Receiver<Vec<u32>>, clock: u64) {
        let sweep = self.thorough || self.checks.is_multiple_of(SWEEP_PERIOD);
        self.check_entities(receiver, Now(clock), sweep);
    }

    /// As [`check`](Self::check), with nothing left out.
    pub(super) fn sweep(&mut self, receiver: &Receiver<Vec<u32>>, clock: u64) {
        self.check_entities(receiver, Now(clock), true);
    }

    fn check_entities(&mut self, receiver: &Receiver<Vec<u32>>, now: Now, sweep: bool) {
        self.checks += 1;
        let (mut kept, mut new) = (0, 0);
        for entity in receiver.entities() {
            let seat = seat_of(entity.id);
            let track = &mut self.tracks[seat];
            assert_ne!(track.found_by, self.checks, "held twice: {entity:?}");
            track.found_by = self.checks;
            *if track.held.is_some() { &mut kept } else { &mut new } += 1;
            if sweep || !track.check_untouched(entity, now) {
                self.check_in_full(receiver, (seat, entity), now);
            }
        }
        if kept != self.held {
            let gone = self.tracks.iter_mut().filter(|track| track.found_by != self.checks);
            gone.for_each(|track| track.held = None);
        }
        self.held = kept + new;
    }

    fn check_in_full(
        &mut self,
        receiver: &Receiver<Vec<u32>>,
        (seat, entity): (usize, Entity),
        now: Now,
    ) {
        let Entity { id, tick, current_at, changed_at, held_until, .. } = entity;
        let times = [held_until, changed_at, tick, current_at].map(|tick| now.clock_of(tick));
        assert!(times.is_sorted(), "{entity:?}");
        let [held_until, changed_at, tick, current_at] = times;
        assert_eq!(receiver.entity(id), Some(entity));

        let track = &mut self.tracks[seat];
        let was_written = tick == now.0 || self.written.binary_search(&tick).is_ok();
        let truth = track.past.at(tick).filter(|_| was_written);
        let truth = truth.unwrap_or_else(|| panic!("never sent: {entity:?}"));
        let mut state = State { parent: entity.parent_id, ..truth.reminder().showing(0) };
        for index in indices(entity.records.bits()) {
            let levels = receiver.levels(&LAYOUTS[index], id).expect("a record has levels");
            state.records[index] = Some(Digest::of(levels));
        }
        assert_eq!(state.record_bits(), entity.records.bits());
        assert!(truth.may_be_held_as(&state), "{entity:?} is {state:?}, not {truth:?}");
        let granted = entity.grant.map(|grant| grant.records().bits());
        assert_eq!(granted, state.grant.map(|right| right.records), "{entity:?}");
        if let Some((grant, right)) = entity.grant.zip(state.grant) {
            let number = *self.grant_numbers.entry(right.serial).or_insert(grant.number());
            assert_eq!(number, grant.number());
        }
        assert!(current_at == tick || track.was(&state, current_at), "not current: {entity:?}");
        assert!(changed_at == tick || track.was(&state, changed_at), "changed since: {entity:?}");

        if let Some((old, previous)) = track.held.as_ref().filter(|(_, old)| old.life == state.life)
        {
            let known_until = now.clock_of(old.current_at);
            assert!(current_at >= known_until, "{old:?} then {entity:?}");
            if *previous != state && held_until != changed_at {
                let held = held_until >= known_until && track.was(previous, held_until);
                assert!(held, "{old:?} then {entity:?}");
                self.rests_ended += u64::from(entity.held_until != old.tick);
            }
        }
        self.updates += u64::from(track.held.is_none_or(|(old, _)| old.tick != entity.tick));
        track.held = Some((entity, state));
        let oldest_in_flight = self.written[self.written.len().saturating_sub(self.flight + 1)];
        track.past.forget_before(changed_at.min(oldest_in_flight));
    }
}

impl Track {
    fn was(&self, state: &State, clock: u64) -> bool {
        self.past.at(clock).is_some_and(|then| then.may_be_held_as(state))
    }

    /// If `entity` is as before but for its `current_at`, checks that and returns true.
    fn check_untouched(&mut self, entity: Entity, now: Now) -> bool {
        let Some((old, state)) = &self.held else { return false };
        let mut expected = *old;
        expected.current_at = entity.current_at;
        if expected != entity {
            return false;
        }
        if entity.current_at != old.current_at {
            let current_at = now.clock_of(entity.current_at);
            assert!(current_at > now.clock_of(old.current_at), "{old:?} then {entity:?}");
            assert!(self.was(state, current_at), "not current: {entity:?}");
            self.held = Some((entity, *state));
        }
        true
    }
}

impl Now {
    fn clock_of(self, tick: u32) -> u64 {
        self.0 - u64::from((self.0 as u32).wrapping_sub(tick))
    }
}
