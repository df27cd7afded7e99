//! What a receiver remembers of a slot: "Late packets" and "Baselines".

use std::collections::BTreeMap;
use std::rc::Rc;

use super::terms::{Form, Refusal};

#[derive(Clone, Debug, Default)]
pub(crate) struct Entity {
    pub(crate) id: u32,
    pub(crate) parent: u32,
    /// Its number and its types.
    pub(crate) grant: Option<(u32, u32)>,
    pub(crate) types: u32,
    pub(super) count: u32,
    pub(crate) tick: i64,
    /// The levels by index, with none for a type that it lacks.
    pub(crate) records: Vec<Vec<u32>>,
}

/// What a slot holds, or what a packet says that it holds.
pub(crate) type Occupant = Option<Rc<Entity>>;

/// What a slot's types change with.
pub(super) fn identity(occupant: &Occupant) -> Option<(u32, u32, u32)> {
    occupant.as_ref().map(|entity| (entity.id, entity.count, entity.types))
}

/// Forgets nothing, since a packet that is admitted cannot tell.
#[derive(Clone, Debug, Default)]
pub(super) struct Slot {
    pub(super) held: Occupant,
    /// By tick, what each accepted packet said of it, and whether that packet is kept.
    pub(super) named: BTreeMap<i64, (Occupant, bool)>,
    /// What it held before each tick on which its types changed.
    pub(super) changes: BTreeMap<i64, Occupant>,
}

pub(super) struct Baselines {
    pub(super) b: [Rc<Entity>; 3],
    /// `s1` and `s2`.
    pub(super) slopes: [u32; 2],
}

impl Slot {
    pub(super) fn is_superseded(&self, tick: i64) -> bool {
        self.named.range(tick + 1..).next().is_some()
    }

    pub(super) fn held_at(&self, tick: i64) -> &Occupant {
        self.changes.range(tick + 1..).next().map_or(&self.held, |(_, before)| before)
    }

    pub(super) fn baselines(
        &self,
        (tick, age, reach): (i64, i64, i64),
        newest_alone: bool,
        met: &mut Vec<Form>,
    ) -> Result<Baselines, Refusal> {
        let newest_from = |least_age: i64| {
            let mut named = self.named.range(..=tick - least_age).rev();
            named.find_map(|(_, (update, is_kept))| update.clone().filter(|_| *is_kept))
        };
        let within_reach = |least_age| newest_from(least_age).filter(|b| tick - b.tick <= reach);
        let b0 = newest_from(age + 1).filter(|_| age < reach).ok_or(Refusal::NoBaseline)?;
        let t0 = tick - b0.tick;
        let gap = (t0 / 2).min((reach - t0) / 3).max(1);
        let b1 = within_reach(t0 + gap).filter(|_| !newest_alone);
        let b2 = b1.as_ref().and_then(|b1| within_reach(tick - b1.tick + gap));
        met.push(if t0 > reach {
            Form::BeyondReach
        } else {
            Form::Baselines(1 + b1.iter().chain(&b2).count())
        });
        let b1 = b1.unwrap_or(b0.clone());
        let b2 = b2.unwrap_or(b1.clone());

        let mut since = self.named.range(b2.tick..tick);
        if since.any(|(_, (update, _))| identity(update) != identity(self.held_at(tick))) {
            return Err(Refusal::Unspecified);
        }
        let slopes =
            [&b1, &b2].map(|b| (16 * t0).checked_div(b0.tick - b.tick).unwrap_or(0) as u32);
        Ok(Baselines { b: [b0, b1, b2], slopes })
    }
}
