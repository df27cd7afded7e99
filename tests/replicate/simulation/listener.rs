//! A game that knows only what a Receiver's events have told it.

use posewire::replicate::{Event, EventKind};

use super::audit::Audit;
use super::ids::seat_of;
use super::truth::{Sight, State, indices};

pub(super) struct Listener {
    /// By seat, with each entity's slot.
    told: Vec<Option<(usize, State)>>,
    slots_in_use: Vec<bool>,
    /// By life, whether it has been out of sight while it lasted.
    was_hidden: Vec<bool>,
}

impl Listener {
    pub(super) fn new(seats: usize) -> Self {
        Self { told: vec![None; seats], slots_in_use: vec![false; seats], was_hidden: Vec::new() }
    }

    /// For a game that has lost all that it was told.
    pub(super) fn anew(&self) -> Self {
        Self { was_hidden: self.was_hidden.clone(), ..Self::new(self.told.len()) }
    }

    /// Notes what is hidden at a tick that is being written.
    pub(super) fn expect(&mut self, sights: &[Sight]) {
        for sight in sights {
            if let Sight::Hidden { life } = *sight {
                self.was_hidden.resize(self.was_hidden.len().max(life as usize + 1), false);
                self.was_hidden[life as usize] = true;
            }
        }
    }

    /// Follows an event, reading only what it names. Given the `sights` that the sender has now, it
    /// also checks the cause of a removal.
    pub(super) fn follow(&mut self, event: Event, audit: &Audit, sights: Option<&[Sight]>) {
        let Event { kind, id, slot, records, .. } = event;
        let seat = seat_of(id);
        let told = &mut self.told[seat];
        if kind.is_removal() {
            let (told_slot, State { life, .. }) = told.take().expect("a removal follows a spawn");
            assert_eq!(told_slot, slot);
            self.slots_in_use[slot] = false;
            match (kind, sights) {
                (EventKind::Despawned, Some(sights)) => assert_ne!(sights[seat].life(), Some(life)),
                (EventKind::Left, Some(_)) => {
                    assert_eq!(self.was_hidden.get(life as usize), Some(&true), "{event:?}");
                }
                _ => {}
            }
            return;
        }
        let (_, now) = audit.held(seat).expect("an event is of what is held");
        if kind == EventKind::Spawned {
            assert!(!self.slots_in_use[slot], "slot in use: {event:?}");
            self.slots_in_use[slot] = true;
            let state = State { life: now.life, ..State::default() };
            assert!(told.replace((slot, state)).is_none(), "spawned twice: {event:?}");
        }
        let (_, state) = told.as_mut().expect("a change follows a spawn");
        (state.parent, state.grant) = (now.parent, now.grant);
        indices(records.bits()).for_each(|index| state.records[index] = now.records[index]);
    }

    /// For when the receiver has no more events.
    pub(super) fn check_told(&self, audit: &Audit) {
        for (seat, told) in self.told.iter().enumerate() {
            assert_eq!(*told, audit.held(seat).map(|(entity, state)| (entity.slot, *state)));
        }
    }
}
