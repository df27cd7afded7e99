//! What a receiver of format 1 knows: the record types, and the entity in each slot.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;

use posewire::dump;
use posewire::record::{FieldKind, Layout, Manifest, Role};

/// What a dump's header says that packets depend on.
pub(super) struct Schema {
    pub(super) manifest_hash: u64,
    /// The page's `K`.
    pub(super) baselines: usize,
    pub(super) slots: usize,
    /// By index.
    pub(super) types: Vec<RecordType>,
}

pub(super) struct RecordType {
    pub(super) lanes: Vec<Lane>,
    /// The most records of it that the receiver holds.
    pub(super) room: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub(super) width: u32,
    pub(super) motion: Motion,
}

/// The rows of the page's table of weights, with the dropped index apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Motion {
    LeadingAxis,
    Joint,
    Quantized,
    Number,
    Raw,
    DroppedIndex,
}

impl Schema {
    pub(super) fn new(dump: &dump::Header<'_>) -> Self {
        let capacity = &dump.capacity;
        let of =
            |(index, layout)| RecordType { lanes: lanes(layout), room: capacity.records(index) };
        Self {
            manifest_hash: dump.manifest_hash(),
            baselines: dump.baselines().into(),
            slots: capacity.entities(),
            types: capacity.manifest().layouts().enumerate().map(of).collect(),
        }
    }
}

fn lanes(layout: Layout<'_>) -> Vec<Lane> {
    let rotations = layout.lanes().filter(|lane| lane.role == Role::Dropped).count();
    let mut lanes = Vec::new();
    for (place, field) in layout.fields().iter().enumerate() {
        for lane in field.lanes() {
            let motion = match (field.kind, lane.role) {
                (FieldKind::Vector(_), _) if place == 0 => Motion::LeadingAxis,
                (_, Role::Component(_)) if rotations >= 3 => Motion::Joint,
                (_, Role::Component(_) | Role::Range(_)) => Motion::Quantized,
                (_, Role::Integer { .. } | Role::Float) => Motion::Number,
                (_, Role::Dropped) => Motion::DroppedIndex,
                _ => Motion::Raw,
            };
            lanes.push(Lane { width: lane.width, motion });
        }
    }
    lanes
}

/// All that a `Whole` says before its records. Earlier values count only while it stays the same.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    pub(super) id: u32,
    pub(super) parent: u32,
    pub(super) grant: u32,
    pub(super) granted_types: u32,
    pub(super) types: u32,
    pub(super) occupant: u8,
}

impl Shape {
    /// The indices of its record types.
    pub(super) fn indices(self) -> impl Iterator<Item = u8> {
        (0..Manifest::MAX_TYPES as u8).filter(move |index| self.types >> index & 1 == 1)
    }
}

/// The levels of all of an entity's records, as one update left them.
pub(super) struct Value {
    pub(super) tick: u32,
    pub(super) records: Vec<Rc<[u32]>>,
}

pub(super) struct Entity {
    pub(super) shape: Shape,
    pub(super) newest: Rc<Value>,
    /// The baselines, newest first.
    pub(super) kept: VecDeque<Rc<Value>>,
}

/// What one operation does to its slot.
pub(super) struct Change {
    pub(super) slot: usize,
    /// `None` empties the slot.
    pub(super) arrival: Option<Arrival>,
}

pub(super) struct Arrival {
    pub(super) shape: Shape,
    pub(super) value: Value,
    /// Whether it is kept as a baseline.
    pub(super) keep: bool,
    pub(super) is_whole: bool,
}

#[derive(Default)]
pub(super) struct Slots {
    entities: BTreeMap<usize, Entity>,
    slot_of: HashMap<u32, usize>,
    /// How many records of each type are held.
    pub(super) records: [usize; Manifest::MAX_TYPES],
}

impl Slots {
    pub(super) fn get(&self, slot: usize) -> Option<&Entity> {
        self.entities.get(&slot)
    }

    pub(super) fn find(&self, id: u32) -> Option<&Entity> {
        self.get(*self.slot_of.get(&id)?)
    }

    pub(super) fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.entities.values()
    }

    pub(super) fn apply(&mut self, changes: Vec<Change>, baselines: usize) {
        for Change { slot, arrival } in changes {
            let old = self.remove(slot);
            let Some(Arrival { shape, value, keep, is_whole }) = arrival else { continue };
            if old.is_none() && !is_whole {
                // An earlier `Whole` of this packet has moved its id to another slot.
                continue;
            }
            let same = old.filter(|old| old.shape == shape);
            let (mut kept, newest) = (same.map_or(VecDeque::new(), |old| old.kept), Rc::new(value));
            kept.truncate(baselines);
            if keep {
                kept.push_front(Rc::clone(&newest));
            }
            self.insert(slot, Entity { shape, newest, kept });
        }
    }

    /// An id is in one slot only.
    fn insert(&mut self, slot: usize, entity: Entity) {
        if let Some(&elsewhere) = self.slot_of.get(&entity.shape.id) {
            self.remove(elsewhere);
        }
        self.slot_of.insert(entity.shape.id, slot);
        entity.shape.indices().for_each(|index| self.records[usize::from(index)] += 1);
        self.entities.insert(slot, entity);
    }

    fn remove(&mut self, slot: usize) -> Option<Entity> {
        let entity = self.entities.remove(&slot)?;
        self.slot_of.remove(&entity.shape.id);
        entity.shape.indices().for_each(|index| self.records[usize::from(index)] -= 1);
        Some(entity)
    }
}
