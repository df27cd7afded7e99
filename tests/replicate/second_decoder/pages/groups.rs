//! "Groups", "Whole", and what they do to a receiver's slots.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::bits::Reader;
use super::delta::{self, Delta};
use super::header::Header;
use super::slot::{Entity, Occupant, Slot};
use super::terms::{Form, Refusal, Terms};

/// What a packet says of each slot that it names.
pub(super) type Updates = BTreeMap<usize, Occupant>;

/// All that a packet's groups are read by.
pub(super) struct Groups<'a> {
    pub(super) terms: &'a Terms,
    pub(super) slots: &'a [Slot],
    pub(super) header: Header,
    pub(super) tick: i64,
    pub(super) newest: i64,
    /// Whether to refuse what the page says may be refused.
    pub(super) is_strict: bool,
}

impl Groups<'_> {
    pub(super) fn read(&self, bits: &mut Reader<'_>) -> Result<Updates, Refusal> {
        let mut updates = Updates::new();
        while bits.bit()? {
            let members =
                self.runs(bits, updates.last_key_value().map_or(0, |(last, _)| last + 1))?;
            let (mut slots, mut deltas) = (Vec::new(), Vec::new());
            for (&slot, is_exception) in members.iter().zip(bits.subset(members.len())?) {
                if is_exception && bits.bit()? {
                    bits.met.push(Form::Rest);
                    let _rest = (bits.g(1)?, bits.g(5)?);
                }
                match if is_exception { bits.u(2)? } else { 0 } {
                    kind @ (0 | 1) => {
                        bits.met.extend((kind == 1).then_some(Form::NewestAlone));
                        slots.push(slot);
                        deltas.push(self.delta(&self.slots[slot], kind == 1, &mut bits.met)?);
                    }
                    2 => _ = updates.insert(slot, Some(Rc::new(self.whole(bits)?))),
                    _ => {
                        bits.met.push(Form::Removal);
                        let _has_left = bits.bit()?;
                        updates.insert(slot, None);
                    }
                }
            }
            delta::read(bits, &self.terms.types, &mut deltas)?;
            updates.extend(
                slots.into_iter().zip(deltas.into_iter().map(|delta| Some(Rc::new(delta.entity)))),
            );
        }
        let _is_complete = !self.header.is_one_way && bits.bit()?;
        bits.finish()?;
        Ok(updates)
    }

    fn runs(&self, bits: &mut Reader<'_>, mut from: usize) -> Result<Vec<usize>, Refusal> {
        let mut members = Vec::new();
        loop {
            let first = from.saturating_add(bits.g(0)? as usize);
            let last = first.saturating_add(bits.g(0)? as usize);
            for slot in first..=last {
                if self.slots.get(slot).ok_or(Refusal::NoSuchSlot)?.named.contains_key(&self.tick) {
                    return Err(Refusal::SlotTwice);
                }
                members.push(slot);
            }
            if members.len() > 32 {
                return Err(Refusal::Members);
            }
            if !bits.bit()? {
                return Ok(members);
            }
            from = last + 2;
        }
    }

    fn whole(&self, bits: &mut Reader<'_>) -> Result<Entity, Refusal> {
        let type_count = self.terms.types.len() as u32;
        let id = Some(bits.varint()?).filter(|&id| id != 0).ok_or(Refusal::ZeroId)?;
        let parent = if bits.bit()? { bits.varint()? } else { 0 };
        let number = if bits.bit()? { bits.varint()? } else { 0 };
        let grant = if number != 0 { Some((number, bits.u(type_count)?)) } else { None };
        bits.met.extend(grant.map(|_| Form::Grant));
        let types = bits.u(type_count)?;
        let count = if self.header.is_one_way { bits.u(8)? } else { 0 };
        let records = self.terms.types.iter().enumerate().map(|(index, blocks)| {
            let lanes = blocks.iter().filter(|_| types >> index & 1 == 1).flatten();
            lanes.map(|lane| bits.u(lane.width)).collect()
        });
        let records = records.collect::<Result<_, _>>()?;
        Ok(Entity { id, parent, grant, types, count, tick: self.tick, records })
    }

    fn delta(
        &self,
        slot: &Slot,
        newest_alone: bool,
        met: &mut Vec<Form>,
    ) -> Result<Delta, Refusal> {
        let held = slot.held_at(self.tick).as_deref().ok_or(Refusal::EmptySlot)?;
        let baselines =
            slot.baselines((self.tick, self.header.age, self.header.reach), newest_alone, met)?;
        let is_old = self.newest - baselines.b[0].tick > self.terms.baselines + 8;
        let later_changes = slot.changes.range(self.tick + 1..).count();
        if self.is_strict && (later_changes >= 2 || later_changes == 1 && is_old) {
            return Err(Refusal::Optional);
        }
        let records = vec![Vec::new(); self.terms.types.len()];
        Ok(Delta { entity: Entity { tick: self.tick, records, ..*held }, baselines })
    }

    /// What each slot holds after the `updates`.
    pub(super) fn outcome(
        &self,
        updates: &Updates,
        met: &mut Vec<Form>,
    ) -> Result<Vec<Occupant>, Refusal> {
        let mut held = Vec::from_iter(self.slots.iter().map(|slot| slot.held.clone()));
        let (superseded, fresh): (Vec<_>, Vec<_>) =
            updates.iter().partition(|&(&slot, _)| self.slots[slot].is_superseded(self.tick));
        met.extend(superseded.first().map(|_| Form::Superseded));
        let mut counted = held.clone();
        fresh.iter().for_each(|&(&slot, update)| counted[slot] = update.clone());
        for (index, &room) in self.terms.records.iter().enumerate() {
            if counted.iter().flatten().filter(|entity| entity.types >> index & 1 == 1).count()
                > room
            {
                return Err(Refusal::NoRoom);
            }
        }
        for &(&slot, update) in &fresh {
            let key =
                |occupant: &Occupant| occupant.as_ref().map(|entity| (entity.id, entity.count));
            held[slot] = update.clone().filter(|_| key(update) == key(&held[slot]));
        }
        for (&slot, update) in fresh {
            let Some(new) = update.as_ref().filter(|_| held[slot].is_none()) else { continue };
            if let Some(other) =
                held.iter_mut().find(|other| other.as_ref().is_some_and(|other| other.id == new.id))
            {
                if other.as_ref().is_some_and(|other| other.tick > self.tick) {
                    continue;
                }
                *other = None;
            }
            held[slot] = update.clone();
        }
        Ok(held)
    }
}
