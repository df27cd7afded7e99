//! The page's "Operations" and "Whole".

use std::collections::HashSet;
use std::rc::Rc;

use posewire::replicate::Part;

use super::bits::Bits;
use super::delta::Baselines;
use super::header::Header;
use super::state::{Arrival, Change, Schema, Shape, Slots, Value};
use crate::decoder::{Refusal, Span};

/// A packet that has passed every check.
pub(super) struct Packet {
    pub(super) changes: Vec<Change>,
    pub(super) spans: Vec<Span>,
}

enum Operation {
    /// About the slot that lies `gap` after the cursor.
    Slot {
        action: Action,
        gap: u64,
    },
    Rewind,
    /// It tells how long an entity rested, which changes no level.
    Rest,
    Baselines(usize),
    End,
}

enum Action {
    Delta,
    Whole,
    Remove,
}

pub(super) struct Operations<'a> {
    pub(super) schema: &'a Schema,
    pub(super) slots: &'a Slots,
    pub(super) header: Header,
    /// They stand behind the header.
    pub(super) bits: Bits<'a>,
}

impl Operations<'_> {
    pub(super) fn read(mut self) -> Result<Packet, Refusal> {
        let (mut cursor, mut baselines) = (0, Baselines::MOST);
        let (mut changes, mut named) = (Vec::new(), HashSet::new());
        loop {
            match self.operation()? {
                Operation::Slot { action, gap } => {
                    let slot = usize::try_from(cursor as u64 + gap).unwrap_or(usize::MAX);
                    if slot >= self.schema.slots {
                        return Err(self.bits.refuse("the receiver has no room for an entity"));
                    } else if !named.insert(slot) {
                        return Err(self.bits.refuse("a slot is named twice"));
                    }
                    changes.push(self.change(action, slot, baselines)?);
                    cursor = slot + 1;
                }
                Operation::Rewind => cursor = 0,
                Operation::Rest => {}
                Operation::Baselines(count) => baselines = count,
                Operation::End => break,
            }
            self.bits.mark(0, Part::Control);
        }
        self.check_room(&changes)?;
        Ok(Packet { changes, spans: self.bits.finish()? })
    }

    fn operation(&mut self) -> Result<Operation, Refusal> {
        let bits = &mut self.bits;
        let on_slot = |action, gap: u32| Operation::Slot { action, gap: gap.into() };
        Ok(if bits.bit()? {
            on_slot(Action::Delta, 0)
        } else if bits.bit()? {
            Operation::Slot { action: Action::Delta, gap: u64::from(bits.golomb(1)?) + 1 }
        } else if bits.bit()? {
            let _is_complete = bits.bit()?;
            Operation::End
        } else {
            match bits.field(3)? {
                0 => on_slot(Action::Whole, bits.golomb(0)?),
                1 | 2 => on_slot(Action::Remove, bits.golomb(0)?),
                3 => Operation::Rewind,
                4 => {
                    let (_age, _length) = (bits.golomb(1)?, bits.golomb(5)?);
                    Operation::Rest
                }
                code => Operation::Baselines(code as usize - 4),
            }
        })
    }

    fn change(&mut self, action: Action, slot: usize, baselines: usize) -> Result<Change, Refusal> {
        let arrival = match action {
            Action::Delta => Some(self.delta(slot, baselines)?),
            Action::Whole => Some(self.whole()?),
            Action::Remove => {
                let id = self.slots.get(slot).map_or(0, |entity| entity.shape.id);
                self.bits.mark(id, Part::Removal);
                None
            }
        };
        Ok(Change { slot, arrival })
    }

    fn keep(&mut self) -> Result<bool, Refusal> {
        Ok(!self.header.is_sparse || self.bits.bit()?)
    }

    fn delta(&mut self, slot: usize, count: usize) -> Result<Arrival, Refusal> {
        let keep = self.keep()?;
        let found = self.slots.get(slot).and_then(|entity| {
            Some((entity.shape, Baselines::choose(&entity.kept, count, &self.header)?))
        });
        let (shape, baselines) =
            found.ok_or_else(|| self.bits.refuse("a delta has no baseline"))?;
        self.bits.mark(shape.id, Part::Delta);
        let value = Value {
            tick: self.header.tick,
            records: baselines.read_records(shape, self.schema, &mut self.bits)?,
        };
        Ok(Arrival { shape, value, keep, is_whole: false })
    }

    fn whole(&mut self) -> Result<Arrival, Refusal> {
        let (keep, shape) = (self.keep()?, self.shape()?);
        self.bits.mark(shape.id, Part::Whole);
        let mut records = Vec::new();
        for record in shape.indices() {
            let mut levels = Vec::new();
            for (index, lane) in self.schema.types[usize::from(record)].lanes.iter().enumerate() {
                levels.push(self.bits.field(lane.width)?);
                self.bits.mark(shape.id, Part::Lane { record, lane: index });
            }
            records.push(Rc::from(levels));
        }
        Ok(Arrival {
            shape,
            value: Value { tick: self.header.tick, records },
            keep,
            is_whole: true,
        })
    }

    fn shape(&mut self) -> Result<Shape, Refusal> {
        let (bits, type_count) = (&mut self.bits, self.schema.types.len() as u32);
        let id = bits.varint()?;
        if id == 0 {
            return Err(bits.refuse("an entity has the id 0"));
        }
        let parent = if bits.bit()? { bits.varint()? } else { 0 };
        let grant = if bits.bit()? { bits.varint()? } else { 0 };
        let granted_types = if grant != 0 { bits.field(type_count)? } else { 0 };
        let types = bits.field(type_count)?;
        let occupant = if self.header.is_one_way { bits.field(u8::BITS)? as u8 } else { 0 };
        Ok(Shape { id, parent, grant, granted_types, types, occupant })
    }

    fn check_room(&self, changes: &[Change]) -> Result<(), Refusal> {
        let mut records = self.slots.records;
        for Change { slot, arrival } in changes {
            let old = self.slots.get(*slot).into_iter().flat_map(|old| old.shape.indices());
            old.for_each(|index| records[usize::from(index)] -= 1);
            let new = arrival.iter().flat_map(|new| new.shape.indices());
            new.for_each(|index| records[usize::from(index)] += 1);
        }
        if self.schema.types.iter().zip(records).any(|(of_type, count)| count > of_type.room) {
            return Err(self.bits.refuse("the receiver has no room for the packet's records"));
        }
        Ok(())
    }
}
