//! Holding a Receiver to the truth, after each packet.

use std::collections::{BTreeMap, BTreeSet};

use posewire::replicate::{Entity, Event, EventKind, Receiver};

use super::truth::{State, View, indices, levels};

#[derive(Default)]
pub(super) struct Audit {
    /// What the receiver was to see at each tick that was written, by the game's clock.
    views: BTreeMap<u64, View>,
    /// The last of them, as the receiver is to end up holding it.
    pub(super) latest: View,
    /// What it holds, which has been checked.
    pub(super) held: View,
    entities: BTreeMap<u32, Entity>,
    /// The library's number for each grant that has been seen.
    grant_numbers: BTreeMap<u32, u32>,
    /// What a game knows that only ever follows the events, with each entity's slot.
    told: BTreeMap<u32, (usize, State)>,
    /// The lives that have been out of sight while they lasted.
    out_of_sight: BTreeSet<u32>,
    /// How often a change was found to end a rest, at a later tick than the last update's.
    pub(super) rests_ended: u64,
}

impl Audit {
    pub(super) fn expect(&mut self, clock: u64, view: View, lives: &BTreeMap<u32, u32>) {
        let hidden = lives.iter().filter(|(id, _)| !view.contains_key(id));
        self.out_of_sight.extend(hidden.map(|(_, life)| life));
        self.latest = view.iter().map(|(&id, state)| (id, state.forms()[0].clone())).collect();
        self.views.insert(clock, view);
    }

    pub(super) fn tick_of(&self, id: u32) -> Option<u32> {
        self.entities.get(&id).map(|entity| entity.tick)
    }

    /// `clock` is that of the newest packet. With `fresh`, it began a connection.
    pub(super) fn check(&mut self, receiver: &Receiver<Vec<u32>>, clock: u64, fresh: bool) {
        let unwrap = |tick: u32| clock - u64::from((clock as u32).wrapping_sub(tick));
        let was = |state: &State, tick: u32, id: u32| {
            let view = self.views.range(..=unwrap(tick)).next_back();
            view.and_then(|(_, view)| view.get(&id))
                .is_some_and(|then| then.forms().contains(state))
        };
        let (mut held, mut entities) = (View::new(), BTreeMap::new());
        for entity in receiver.entities() {
            let Entity { id, tick, current_at, changed_at, held_until, .. } = entity;
            assert_eq!(receiver.entity(id), Some(entity));
            assert!(
                [held_until, changed_at, tick, current_at].map(unwrap).is_sorted(),
                "{entity:?}"
            );

            let state = self.views.get(&unwrap(tick)).and_then(|view| view.get(&id));
            let state = state.unwrap_or_else(|| panic!("never sent: {entity:?}"));
            let form =
                state.forms().into_iter().find(|it| it.record_bits() == entity.records.bits());
            let state = &form.unwrap_or_else(|| panic!("{entity:?} is not {state:?}"));
            assert_eq!(entity.parent, state.parent);
            for index in indices(state.record_bits()) {
                assert_eq!(
                    levels(receiver, id, index),
                    state.records[index].as_deref(),
                    "{entity:?}"
                );
            }
            let granted = entity.grant.map(|grant| grant.records().bits());
            assert_eq!(granted, state.grant.map(|right| right.records), "{entity:?}");
            if let Some((grant, right)) = entity.grant.zip(state.grant) {
                let number = *self.grant_numbers.entry(right.serial).or_insert(grant.number());
                assert_eq!(number, grant.number());
            }
            assert!(was(state, current_at, id), "no longer current: {entity:?}");
            assert!(was(state, changed_at, id), "changed since: {entity:?}");

            let before = self.held.get(&id).zip(self.entities.get(&id));
            if let Some((previous, old)) =
                before.filter(|(old, _)| old.life == state.life && !fresh)
            {
                assert!(unwrap(current_at) >= unwrap(old.current_at), "{old:?} then {entity:?}");
                if previous != state && held_until != changed_at {
                    assert!(was(previous, held_until, id), "{old:?} then {entity:?}");
                    assert!(
                        unwrap(held_until) >= unwrap(old.current_at),
                        "{old:?} then {entity:?}"
                    );
                    self.rests_ended += u64::from(held_until != old.tick);
                }
            }
            assert!(held.insert(id, state.clone()).is_none(), "held twice: {entity:?}");
            entities.insert(id, entity);
        }
        (self.held, self.entities) = (held, entities);
    }

    /// Follows an event as a game would, reading only what it names. Given the `lives` that the
    /// sender has now, it also checks the cause of a removal.
    pub(super) fn follow(&mut self, event: Event, lives: Option<&BTreeMap<u32, u32>>) {
        let Event { kind, id, slot, records, .. } = event;
        if kind.is_removal() {
            let (told_slot, state) = self.told.remove(&id).expect("a removal follows a spawn");
            assert_eq!(told_slot, slot);
            match (kind, lives) {
                (EventKind::Despawned, Some(lives)) => {
                    assert_ne!(lives.get(&id), Some(&state.life))
                }
                (EventKind::Left, Some(_)) => assert!(self.out_of_sight.contains(&state.life)),
                _ => {}
            }
            return;
        }
        let now = &self.held[&id];
        if kind == EventKind::Spawned {
            assert!(self.told.values().all(|(other, _)| *other != slot), "slot in use: {event:?}");
            let state = State { life: now.life, ..State::default() };
            assert!(self.told.insert(id, (slot, state)).is_none(), "spawned twice: {event:?}");
        }
        let (_, state) = self.told.get_mut(&id).expect("a change follows a spawn");
        (state.parent, state.grant) = (now.parent, now.grant);
        indices(records.bits()).for_each(|index| state.records[index] = now.records[index].clone());
    }

    /// For when the receiver has no more events.
    pub(super) fn check_told(&self) {
        let told = self.told.iter().map(|(id, (slot, state))| (id, *slot, state));
        let held = self.held.iter().map(|(id, state)| (id, self.entities[id].slot, state));
        assert_eq!(told.collect::<Vec<_>>(), held.collect::<Vec<_>>());
    }
}
