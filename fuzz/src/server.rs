//! A world that an input plays, and the Senders that watch it.

use posewire::record::{Layout, Manifest, RecordSet, Role, Words};
use posewire::replicate::{Capacity, History, Interest, SendError, Sender};

use crate::Script;
use crate::bounds::without_heap;
use crate::schema::{MANIFESTS, TRANSFORM};

/// More than a group, and than a word of slots.
pub const ENTITIES: usize = 36;

pub struct Server {
    pub capacity: Capacity<'static>,
    pub history: History<Vec<u32>>,
    pub things: [Thing; ENTITIES],
    /// The longest packet.
    pub buffer: usize,
}

#[derive(Clone, Copy)]
pub struct Thing {
    pub id: u32,
    /// A bit for each record type that it has. It exists if there is any.
    records: u32,
    phase: u16,
    speed: u16,
    pub interest: Option<Interest>,
}

impl Server {
    /// Takes four bytes of `script`. The world starts as a row of like things that move.
    pub fn new(script: &mut Script<'_>) -> Self {
        let manifest = script.pick(&MANIFESTS);
        let capacity = Capacity::new(&manifest, ENTITIES).with_depth(6);
        let mut history =
            History::new(&capacity, vec![0; History::storage_words(&capacity)]).unwrap();
        history.begin_tick(script.pick(&[0, u32::MAX - 9, (1 << 31) - 9, (1 << 22) - 9])).unwrap();
        history.end_tick();
        let (count, buffer) =
            (script.pick(&[3, 1, 9, ENTITIES]), script.pick(&[1200, 100, 32, 20]));
        let first = 1 << manifest.index_of(TRANSFORM).unwrap_or(0);
        let things = std::array::from_fn(|index| {
            let id = if index == 2 { u32::MAX } else { index as u32 + 1 };
            let (records, speed) = (if index < count { first } else { 0 }, index as u16 + 1);
            Thing { id, records, phase: 0, speed, interest: Some(Interest::new(id)) }
        });
        Self { capacity, history, things, buffer }
    }

    pub fn manifest(&self) -> &Manifest<'static> {
        self.capacity.manifest()
    }

    /// One-way for a `kind` of 1, lossless for 2, and else two-way.
    pub fn sender(&self, kind: u8) -> Sender<Vec<u32>> {
        let storage = vec![0; Sender::storage_words(&self.capacity)];
        let mut sender = match kind {
            1 => Sender::one_way(&self.capacity, 3, storage).unwrap(),
            2 => Sender::lossless(&self.capacity, storage).unwrap(),
            _ => Sender::new(&self.capacity, storage).unwrap(),
        };
        sender.set_client(1);
        sender
    }

    /// Plays a tick with that many edits from `script`.
    pub fn tick(&mut self, script: &mut Script<'_>, edits: u8) {
        let step = if edits == 3 { script.pick(&[2, 60, 250, 70_000]) } else { 1 };
        self.history.begin_tick(self.history.tick().unwrap().wrapping_add(step)).unwrap();
        (0..edits).for_each(|_| self.edit(script));
        self.things
            .iter_mut()
            .for_each(|thing| thing.phase = thing.phase.wrapping_add(thing.speed));
        for (index, layout) in self.capacity.manifest().layouts().enumerate() {
            let things = self.things.iter().filter(|thing| thing.records >> index & 1 != 0);
            let (mut ids, mut words) = (Vec::new(), Vec::new());
            for thing in things {
                ids.push(thing.id);
                push_words(layout, thing.phase, &mut words);
            }
            if !ids.is_empty() {
                self.history.capture(&layout, &ids, &Words::new(words, 0)).unwrap();
            }
        }
        self.history.end_tick();
    }

    /// Brings everything to rest.
    pub fn halt(&mut self) {
        self.things.iter_mut().for_each(|thing| thing.speed = 0);
    }

    /// The packets that `sender` writes for this tick.
    pub fn write(&self, sender: &mut Sender<Vec<u32>>) -> Vec<Vec<u8>> {
        sender.set_interest(self.things.iter().filter_map(|thing| thing.interest)).unwrap();
        let (mut packets, buffer) = (Vec::new(), &mut [0; 1200][..self.buffer]);
        loop {
            match without_heap(|| sender.write(&self.history, buffer)) {
                Ok(Some(packet)) => packets.push(packet.to_vec()),
                Ok(None) | Err(SendError::BudgetTooSmall { .. }) => return packets,
                // A long header with high numbers does not fit the shortest frames.
                Err(SendError::BufferTooSmall { needed, .. }) if needed > self.buffer => {
                    return packets;
                }
                Err(error) => panic!("{error}"),
            }
            assert!(Some(packets.len()) <= self.capacity.most_frames(self.buffer));
        }
    }

    fn edit(&mut self, script: &mut Script<'_>) {
        let manifest = *self.manifest();
        let thing = &mut self.things[usize::from(script.byte()) % ENTITIES];
        let (id, how, value) = (thing.id, script.byte(), script.byte());
        let exists = self.history.ids().any(|known| known == id);
        match how % 8 {
            0 | 1 => {
                let records = u32::from(value) % (1 << manifest.type_count());
                if exists && (records == 0 || how % 8 == 1) {
                    self.history.despawn(id).unwrap();
                } else if exists {
                    let gone = manifest.layouts().zip(0..).filter(|(_, at)| records >> at & 1 == 0);
                    gone.for_each(|(layout, _)| _ = self.history.remove_record(&layout, id));
                }
                thing.records = records;
            }
            2 => thing.speed = value.into(),
            3 => thing.phase ^= u16::from(value) << 8,
            4 if exists => self.history.set_parents(&[id], &[value.into()]).unwrap(),
            5 if exists => self.history.grant(id, u32::from(value) % 3, RecordSet::ALL).unwrap(),
            6 => thing.interest = None,
            _ => {
                let interest = Interest::new(id).with_interval(value % 4).with_weight(value.into());
                thing.interest = Some(if value > 127 { interest.confirmed() } else { interest });
            }
        }
    }
}

/// Each lane goes to and fro at its own pace, and some rest.
fn push_words(layout: Layout<'_>, phase: u16, words: &mut Vec<u32>) {
    for (lane, index) in layout.lanes().zip(0..) {
        let turn = phase.wrapping_mul(index % 5 * 9).wrapping_add(index * 500);
        let wave = f32::from(turn as i16).abs() / 16384.0 - 1.0;
        words.push(match lane.role {
            Role::Range(range) => (wave * range.max()).to_bits(),
            Role::Float | Role::Dropped | Role::Component(_) => wave.to_bits(),
            _ => u32::from(phase >> 6),
        });
    }
}
