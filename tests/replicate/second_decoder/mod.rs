//! A decoder that follows `docs/packet.md` step by step, and shares no code with the library's.
//!
//! It shadows the Receivers of the simulation, so a change to the format that the page does not
//! tell fails there. Of the library it uses only the descriptions of the record types.

mod bits;
mod delta;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use posewire::record::Manifest;
use posewire::replicate::{Capacity, Receiver};

use self::bits::Bits;

#[derive(Clone)]
pub(crate) struct Decoder {
    manifest: Manifest<'static>,
    slot_count: usize,
    epoch: u32,
    newest: Option<Header>,
    missed: u64,
    slots: BTreeMap<u32, Entity>,
    /// Two packets of one tick have updated one entity, after which the page promises nothing.
    is_unspecified: bool,
}

#[derive(Clone, Copy)]
struct Header {
    one_way: bool,
    /// The sender's epoch, and the receiver's.
    connection: (u32, u32),
    number: u32,
    tick: u32,
    age: u32,
    sparse: bool,
}

#[derive(Clone)]
struct Entity {
    id: u32,
    occupant: u32,
    shape: Shape,
    newest: Rc<Update>,
    /// Oldest first.
    kept: Vec<Rc<Update>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Shape {
    parent: u32,
    /// Its number, and the types that it covers.
    grant: Option<(u32, u32)>,
    types: u32,
}

struct Update {
    tick: u32,
    /// By the type's index.
    records: BTreeMap<usize, Vec<u32>>,
}

impl Decoder {
    pub(crate) fn new(capacity: &Capacity<'static>) -> Self {
        let (manifest, slot_count) = (*capacity.manifest(), capacity.entities());
        let slots = BTreeMap::new();
        Self {
            manifest,
            slot_count,
            epoch: 0,
            newest: None,
            missed: 0,
            slots,
            is_unspecified: false,
        }
    }

    pub(crate) fn is_unspecified(&self) -> bool {
        self.is_unspecified
    }

    pub(crate) fn restart(&mut self, epoch: u32) {
        (self.epoch, self.newest) = (epoch, None);
        self.slots.clear();
    }

    /// Reads a packet that `receiver` has just read, and checks that both made the same of it.
    pub(crate) fn shadow(&mut self, packet: &[u8], receiver: &Receiver<Vec<u32>>, accepted: bool) {
        let next = self.clone().read(&mut Bits::new(packet));
        assert_eq!(next.is_some(), accepted, "{packet:02x?}");
        let Some(next) = next else { return };
        *self = next;
        assert_eq!(self.ack(), receiver.ack().as_bytes());
        assert_eq!(self.slots.len(), receiver.entities().count());
        for ((&slot, ours), theirs) in self.slots.iter().zip(receiver.entities()) {
            let grant = theirs.grant.map(|grant| (grant.number(), grant.records().bits()));
            let shape = Shape { parent: theirs.parent, grant, types: theirs.records.bits() };
            assert_eq!(
                (slot as usize, ours.id, ours.shape, ours.newest.tick),
                (theirs.slot, theirs.id, shape, theirs.tick)
            );
            for (&index, levels) in ours.newest.records.iter() {
                let layout = self.manifest.layout(index).unwrap();
                assert_eq!(receiver.levels(&layout, ours.id), Some(&levels[..]));
            }
        }
    }

    fn ack(&self) -> Vec<u8> {
        let Some(newest) = self.newest else {
            return [&[255], &self.epoch.to_le_bytes()[..]].concat();
        };
        let mask = &self.missed.to_le_bytes()[..8 - self.missed.leading_zeros() as usize / 8];
        let stamp = newest.number.wrapping_add(key(newest.connection));
        [&[mask.len() as u8], &stamp.to_le_bytes()[..], mask].concat()
    }

    fn read(mut self, bits: &mut Bits<'_>) -> Option<Self> {
        let header = self.header(bits)?;
        let may_name_entities = self.admit(header)?;
        let (mut cursor, mut baselines) = (0u32, 3);
        let (mut named, mut introduced) = (BTreeSet::new(), Vec::new());
        loop {
            let (code, gap) = if bits.flag()? {
                (None, 0)
            } else if bits.flag()? {
                (None, bits.g(1)?.checked_add(1)?)
            } else if bits.flag()? {
                bits.flag()?;
                bits.end()?;
                break;
            } else {
                match bits.u(3)? {
                    code @ 0..=2 => (Some(code), bits.g(0)?),
                    code => {
                        match code {
                            3 => cursor = 0,
                            4 => _ = (bits.g(1)?, bits.g(5)?),
                            _ => baselines = code as usize - 4,
                        }
                        continue;
                    }
                }
            };
            let slot = cursor.checked_add(gap).filter(|&slot| (slot as usize) < self.slot_count)?;
            require(may_name_entities && named.insert(slot))?;
            cursor = slot + 1;
            let old = self.slots.remove(&slot);
            if code > Some(0) {
                continue;
            }
            self.is_unspecified |= old.as_ref().is_some_and(|old| old.newest.tick == header.tick);
            let keep = !header.sparse || bits.flag()?;
            let mut entity = match code {
                None => self.delta(bits, header, old?, baselines)?,
                _ => {
                    introduced.push(slot);
                    self.whole(bits, header, old)?
                }
            };
            if keep {
                entity.kept.push(entity.newest.clone());
            }
            // The page allows one more, and this is when the library has it.
            let most = usize::from(self.manifest.baselines()) + usize::from(keep);
            entity.kept.drain(..entity.kept.len().saturating_sub(most));
            self.slots.insert(slot, entity);
        }
        for slot in introduced.into_iter().rev() {
            let id = self.slots.get(&slot).map(|entity| entity.id);
            self.slots.retain(|&other, entity| other == slot || Some(entity.id) != id);
        }
        Some(self)
    }

    fn header(&self, bits: &mut Bits<'_>) -> Option<Header> {
        let (one_way, connection, number, tick);
        if bits.flag()? {
            one_way = bits.flag()?;
            let hash = manifest_hash(&self.manifest);
            let quarters = (0..4).fold(0, |all, quarter| all ^ (hash >> (16 * quarter)) as u16);
            require(bits.u(16)? == quarters.into())?;
            connection = (bits.varint()?, bits.varint()?);
            (number, tick) = (bits.varint()?, bits.u(32)?);
        } else {
            let newest = self.newest.filter(|newest| !newest.one_way)?;
            let find = |first: u32, count: u32, key: u32, field: u32, width: u32| {
                let mut candidates = (0..count).map(|step| first.wrapping_add(step));
                candidates.find(|value| value.wrapping_add(key) % (1 << width) == field)
            };
            (one_way, connection) = (false, newest.connection);
            tick = find(newest.tick, 256, key(connection) >> 10, bits.u(22)?, 22)?;
            number = find(newest.number.wrapping_sub(63), 128, key(connection), bits.u(7)?, 7)?;
        }
        Some(Header { one_way, connection, number, tick, age: bits.g(2)?, sparse: bits.flag()? })
    }

    /// Returns whether the packet may hold entities.
    fn admit(&mut self, header: Header) -> Option<bool> {
        let Header { one_way, connection, number, tick, .. } = header;
        let skipped = match self.newest.replace(header) {
            Some(newest) if newest.connection == connection => {
                let numbers = number.wrapping_sub(newest.number) as i32;
                let ticks = tick.wrapping_sub(newest.tick) as i32;
                require(one_way == newest.one_way)?;
                if numbers == 0 {
                    return (ticks > 0).then_some(false);
                }
                require(numbers > 0 && (one_way || numbers <= 64) && ticks >= 0)?;
                self.missed <<= 1;
                numbers as u32 - 1
            }
            newest => {
                let is_ours = one_way || connection.1 == self.epoch;
                let is_next = newest.map_or(is_ours, |newest| newest.connection < connection);
                require(is_next && (one_way || number < 64))?;
                self.slots.clear();
                self.missed = 0;
                if one_way { 0 } else { number }
            }
        };
        (0..skipped.min(64)).for_each(|_| self.missed = self.missed << 1 | 1);
        Some(true)
    }

    fn whole(&self, bits: &mut Bits<'_>, header: Header, old: Option<Entity>) -> Option<Entity> {
        let type_count = self.manifest.type_count() as u32;
        let id = bits.varint().filter(|&id| id != 0)?;
        let parent = if bits.flag()? { bits.varint()? } else { 0 };
        let grant = if bits.flag()? { bits.varint()? } else { 0 };
        let grant = if grant != 0 { Some((grant, bits.u(type_count)?)) } else { None };
        let shape = Shape { parent, grant, types: bits.u(type_count)? };
        let occupant = if header.one_way { bits.u(8)? } else { 0 };
        let mut records = BTreeMap::new();
        for (index, layout) in self.manifest.layouts().enumerate() {
            if shape.types >> index & 1 != 0 {
                let levels =
                    layout.lanes().map(|lane| bits.u(lane.width)).collect::<Option<_>>()?;
                records.insert(index, levels);
            }
        }
        let same = old.filter(|old| (old.id, old.occupant, old.shape) == (id, occupant, shape));
        let kept = same.map(|old| old.kept).unwrap_or_default();
        Some(Entity {
            id,
            occupant,
            shape,
            newest: Rc::new(Update { tick: header.tick, records }),
            kept,
        })
    }

    fn delta(&self, bits: &mut Bits<'_>, header: Header, old: Entity, n: usize) -> Option<Entity> {
        let since = |update: &Update| header.tick.wrapping_sub(update.tick);
        let older = old.kept.iter().rev().skip_while(|update| since(update) <= header.age);
        let mut baselines: Vec<_> = older.take(n).collect();
        baselines.resize(3, *baselines.get(n - 1)?);
        let [t0, t1, t2] = [0, 1, 2].map(|at| since(baselines[at]));
        let mut distant = old.kept.iter().rev().map(|update| since(update)).filter(|&t| t >= 64);
        require(t2 < 64 || n == 1 && t0 < 1 << 29 && distant.next() == Some(t0))?;
        let stretch =
            [t1, t2].map(|t| t0.wrapping_mul(16).checked_div(t.wrapping_sub(t0)).unwrap_or(0));

        let mut records = baselines[0].records.clone();
        let is_alone = records.len() == 1;
        for (index, levels) in &mut records {
            if is_alone || bits.flag()? {
                let from = [0, 1, 2].map(|at| baselines[at].records[index].clone());
                *levels = delta::read(bits, self.manifest.layout(*index)?, from, stretch)?;
            }
        }
        Some(Entity { newest: Rc::new(Update { tick: header.tick, records }), ..old })
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

fn key((sender, receiver): (u32, u32)) -> u32 {
    sender.wrapping_mul(0x9E37_79B9).wrapping_add(receiver.wrapping_mul(0x6A09_E667))
}

fn manifest_hash(manifest: &Manifest<'_>) -> u64 {
    let fingerprints = manifest.layouts().map(|layout| layout.fingerprint());
    let numbers = [manifest.content()].into_iter().chain(fingerprints).flat_map(u64::to_le_bytes);
    let bytes = [1, 1, manifest.baselines()].into_iter().chain(numbers);
    bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
    })
}
