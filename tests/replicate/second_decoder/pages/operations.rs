//! The packet page's "Operations" and "Whole".

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::bits::Bits;
use super::delta::Baselines;
use super::header::{Admission, Header};
use super::manifest::Manifest;
use super::{Entity, Form, Grant, Refusal, Room, Slots, Trace, Value};

/// Applies a packet's operations to a copy of the receiver's slots.
pub(crate) struct Operations<'a> {
    pub(crate) manifest: &'a Manifest,
    pub(crate) room: &'a Room,
    pub(crate) header: Header,
    pub(crate) bits: Bits<'a>,
    pub(crate) trace: &'a mut Trace,
    pub(crate) slots: Slots,
}

impl Operations<'_> {
    pub(crate) fn run(mut self, admission: Admission) -> Result<Slots, Refusal> {
        let (mut cursor, mut n, mut named) = (0, 3, BTreeSet::new());
        let mut homes = BTreeMap::new();
        loop {
            self.trace.starts.push(self.bits.position());
            let (form, gap) = self.code()?;
            self.trace.met(form);
            match form {
                Form::End { .. } => break,
                Form::Rewind => cursor = 0,
                Form::Baselines(count) => n = count,
                Form::Rest => _ = (self.bits.g(1)?, self.bits.g(5)?),
                _ => {
                    let slot = cursor + gap;
                    cursor = slot + 1;
                    if admission == Admission::SameNumber {
                        return Err(Refusal::NotBare);
                    } else if slot >= self.room.slots as u64 {
                        return Err(Refusal::NoSuchSlot);
                    } else if !named.insert(slot as usize) {
                        return Err(Refusal::SlotTwice);
                    }
                    match form {
                        Form::Despawn | Form::Leave => _ = self.slots.remove(&(slot as usize)),
                        Form::Whole => self.whole(slot as usize, &mut homes)?,
                        _ => self.delta(slot as usize, n)?,
                    }
                }
            }
        }
        self.check_room()?;
        self.drop_moved(&homes);
        self.bits.finish()?;
        Ok(self.slots)
    }

    /// An operation's code, and its gap if it has one.
    fn code(&mut self) -> Result<(Form, u64), Refusal> {
        let bits = &mut self.bits;
        Ok(if bits.bit()? {
            (Form::Delta { gap: false }, 0)
        } else if bits.bit()? {
            (Form::Delta { gap: true }, u64::from(bits.g(1)?) + 1)
        } else if bits.bit()? {
            (Form::End { complete: bits.bit()? }, 0)
        } else {
            match bits.u(3)? {
                0 => (Form::Whole, bits.g(0)?.into()),
                1 => (Form::Despawn, bits.g(0)?.into()),
                2 => (Form::Leave, bits.g(0)?.into()),
                3 => (Form::Rewind, 0),
                4 => (Form::Rest, 0),
                code => (Form::Baselines(code as usize - 4), 0),
            }
        })
    }

    fn keep(&mut self) -> Result<bool, Refusal> {
        if !self.header.sparse {
            return Ok(true);
        }
        let keep = self.bits.bit()?;
        self.trace.met(Form::Sparse { keep });
        Ok(keep)
    }

    fn optional(&mut self, form: Form) -> Result<u32, Refusal> {
        if !self.bits.bit()? {
            return Ok(0);
        }
        self.trace.met(form);
        self.bits.varint()
    }

    fn whole(&mut self, slot: usize, homes: &mut BTreeMap<u32, usize>) -> Result<(), Refusal> {
        let type_count = self.manifest.types.len() as u32;
        let keep = self.keep()?;
        let id = self.bits.varint()?;
        if id == 0 {
            return Err(Refusal::ZeroId);
        }
        let parent = self.optional(Form::Parent)?;
        let grant = match self.optional(Form::Grant)? {
            0 => None,
            number => Some(Grant { number, types: self.bits.u(type_count)? }),
        };
        let types = self.bits.u(type_count)?;
        let occupant = if self.header.one_way { self.bits.u(8)? } else { 0 };
        let records = (self.manifest.lanes_of(types))
            .map(|lanes| lanes.iter().map(|lane| self.bits.u(lane.width)).collect())
            .collect::<Result<_, _>>()?;

        let newest = Value { tick: self.header.tick, records };
        let mut entity = Entity { id, parent, grant, types, occupant, newest, kept: Vec::new() };
        let frame = |e: &Entity| (e.id, e.occupant, e.parent, e.grant, e.types);
        if homes.insert(id, slot).is_none()
            && let Some(old) = self.slots.get(&slot).filter(|old| frame(old) == frame(&entity))
        {
            entity.kept.clone_from(&old.kept);
        }
        self.store(slot, entity, keep);
        Ok(())
    }

    fn delta(&mut self, slot: usize, n: usize) -> Result<(), Refusal> {
        let keep = self.keep()?;
        let old = self.slots.get(&slot).ok_or(Refusal::TooFewBaselines)?;
        let baselines =
            Baselines::choose(&old.kept, n, self.manifest.baselines, &self.header, self.trace)?;
        let records = (self.manifest.lanes_of(old.types).enumerate())
            .map(|(place, lanes)| baselines.read_record(place, lanes, &mut self.bits, self.trace))
            .collect::<Result<_, _>>()?;
        let newest = Value { tick: self.header.tick, records };
        self.store(slot, Entity { newest, ..Entity::clone(old) }, keep);
        Ok(())
    }

    fn store(&mut self, slot: usize, mut entity: Entity, keep: bool) {
        if keep {
            entity.kept.insert(0, entity.newest.clone());
            entity.kept.truncate(self.manifest.baselines + 1);
        }
        self.slots.insert(slot, Rc::new(entity));
    }

    /// Leaves each id only in the slot of its last `Whole`.
    fn drop_moved(&mut self, homes: &BTreeMap<u32, usize>) {
        let before = self.slots.len();
        self.slots.retain(|slot, entity| homes.get(&entity.id).is_none_or(|home| home == slot));
        if self.slots.len() < before {
            self.trace.met(Form::MovedId);
        }
    }

    fn check_room(&self) -> Result<(), Refusal> {
        for (index, &room) in self.room.records.iter().enumerate() {
            if self.slots.values().filter(|entity| entity.types >> index & 1 == 1).count() > room {
                return Err(Refusal::NoRoomForRecord);
            }
        }
        Ok(())
    }
}
