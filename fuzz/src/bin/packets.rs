//! Packets, in sequences, against Receivers that hold a live stream. The input plays a server, and
//! has each of its packets delivered, lost, repeated, damaged or replaced.
//!
//! There is a Receiver for each backend, and a witness that is shown only what they accept. All must
//! stay alike, so a refused or explained packet leaves no trace, not even in a hidden baseline.
#![no_main]

use std::collections::VecDeque;

use posewire::Backend;
use posewire::record::{Manifest, Words};
use posewire::replicate::{Capacity, EventKind, Part, Receiver, Sender};
use posewire_fuzz::bounds::{within, without_heap};
use posewire_fuzz::server::{ENTITIES, Server, receiver};
use posewire_fuzz::{Script, Share, plant};

static DAMAGED: Share = Share::of("damaged packets");
static MADE_UP: Share = Share::of("packets made of the input alone");

const TICK: u8 = 0;
const DELIVER: u8 = 1;
const ACKNOWLEDGE: u8 = 2;
/// The three above at once.
const CLEAN_TICK: u8 = 3;
const DAMAGE: u8 = 4;
const MAKE_UP: u8 = 5;
const SHUFFLE: u8 = 6;
const RARE: u8 = 7;

libfuzzer_sys::fuzz_target!(init: plant("packets", seeds()), |input: &[u8]| {
    within((1 << 20) + 2000 * input.len(), || play(&mut Script(input)));
});

fn play(script: &mut Script<'_>) {
    let server = Server::new(script);
    let sender = server.sender(script.byte() % 4 == 1);
    // A client with less room than the server counts on has more to refuse.
    let (full, first) = (server.capacity, server.manifest().layout(0).unwrap());
    let capacity =
        script.pick(&[full, full.with_records(first, 1), Capacity::new(full.manifest(), 4)]);
    let mut link =
        Link { server, sender, in_flight: VecDeque::new(), client: Client::new(&capacity) };
    for _ in 0..200 {
        let Some(step) = script.step() else { break };
        link.step(step % 8, step / 8 % 4, script);
    }
    link.client.check_events();
}

struct Link {
    server: Server,
    sender: Sender<Vec<u32>>,
    in_flight: VecDeque<Vec<u8>>,
    client: Client,
}

impl Link {
    fn step(&mut self, step: u8, variant: u8, script: &mut Script<'_>) {
        let Self { server, sender, in_flight, client } = self;
        match (step, variant) {
            (TICK, edits) => {
                server.tick(script, edits);
                in_flight.extend(server.write(sender));
            }
            (DELIVER, 0) => in_flight.drain(..).for_each(|packet| _ = client.read(&packet)),
            (DELIVER, _) => _ = in_flight.pop_front().map(|packet| client.read(&packet)),
            (ACKNOWLEDGE, _) => _ = sender.acknowledge(client.witness.ack().as_bytes()),
            (CLEAN_TICK, edits) => {
                self.step(TICK, edits, script);
                self.step(DELIVER, 0, script);
                self.step(ACKNOWLEDGE, 0, script);
            }
            (DAMAGE, more) => {
                let Some(valid) = in_flight.front() else { return };
                let packet = (0..=more).fold(valid.clone(), |packet, _| script.damage(&packet));
                if packet != *valid {
                    DAMAGED.note(client.read(&packet));
                }
            }
            (MAKE_UP, _) => MADE_UP.note(client.read(script.bytes())),
            (SHUFFLE, 0) => _ = in_flight.pop_front(),
            (SHUFFLE, 1) => in_flight.clear(),
            (SHUFFLE, 2) => _ = in_flight.front().map(|packet| client.read(packet)),
            (SHUFFLE, _) => _ = in_flight.pop_back().map(|packet| client.read(&packet)),
            (RARE, 0) => client.check_events(),
            (RARE, 1) => sender.restart(script.byte().into()),
            (RARE, 2) => client.restart(script.byte().into()),
            _ => sender.set_heartbeat(1),
        }
    }
}

struct Client {
    manifest: Manifest<'static>,
    receivers: Vec<Receiver<Vec<u32>>>,
    witness: Receiver<Vec<u32>>,
    /// The id in each slot, as the events have told it.
    told: [u32; ENTITIES],
}

impl Client {
    fn new(capacity: &Capacity<'static>) -> Self {
        let on = |backend| {
            let mut receiver = receiver(capacity);
            receiver.set_backend(backend);
            receiver
        };
        let (manifest, receivers) = (*capacity.manifest(), Backend::available().map(on).collect());
        Self { manifest, receivers, witness: receiver(capacity), told: [0; ENTITIES] }
    }

    /// Whether the packet is accepted.
    fn read(&mut self, packet: &[u8]) -> bool {
        let (mut end, mut named, mut updates) = (0, Vec::new(), Vec::new());
        let explainer = packet.len() % self.receivers.len();
        let explained = self.receivers[explainer].explain(
            packet,
            |span| {
                assert!(span.start == end && span.bits > 0, "{span:?} after bit {end}");
                end += span.bits;
                named.extend(matches!(span.part, Part::Delta | Part::Whole).then_some(span.id));
            },
            |it| updates.push((it.id, it.parent_id, it.record, it.levels.to_vec())),
        );
        assert!(end <= 8 * packet.len());

        let mut outcomes = self.receivers.iter_mut().map(|it| without_heap(|| it.read(packet)));
        let outcome = outcomes.next().unwrap();
        outcomes.for_each(|other| assert_eq!(other, outcome));
        // Reading takes several codes at once, so it may place a cut a few lanes earlier.
        assert_eq!(explained.err().map(|it| it.kind), outcome.err().map(|it| it.kind));
        match outcome {
            Ok(tick) => {
                assert_eq!((self.witness.read(packet), end), (Ok(tick), 8 * packet.len()));
                // An id that a packet puts into two slots stays in one of them.
                updates.retain(|(id, ..)| named.iter().filter(|other| *other == id).count() == 1);
                for (id, parent, record, levels) in updates {
                    let layout = self.manifest.layout(record.into()).unwrap();
                    assert_eq!(self.witness.levels(&layout, id), Some(&levels[..]));
                    assert_eq!(self.witness.entity(id).unwrap().parent_id, parent);
                }
            }
            Err(error) => assert!(error.position <= 8 * packet.len(), "{error}"),
        }
        self.check_alike();
        outcome.is_ok()
    }

    fn restart(&mut self, epoch: u32) {
        self.receivers.iter_mut().chain([&mut self.witness]).for_each(|it| it.restart(epoch));
    }

    fn check_alike(&self) {
        let witness = &self.witness;
        for receiver in &self.receivers {
            assert_eq!((receiver.ack(), receiver.tick()), (witness.ack(), witness.tick()));
            assert!(receiver.entities().eq(witness.entities()));
        }
        for entity in witness.entities() {
            assert_eq!(witness.entity(entity.id), Some(entity));
            assert_eq!(entity.records.bits() >> self.manifest.type_count(), 0);
            let layouts = self.manifest.layouts().zip(0..);
            for (layout, _) in layouts.filter(|(_, at)| entity.records.bits() >> at & 1 != 0) {
                let levels = witness.levels(&layout, entity.id).unwrap();
                assert!(
                    self.receivers.iter().all(|it| it.levels(&layout, entity.id) == Some(levels))
                );
            }
        }
    }

    /// The events add up to what is held, and what is held can be used.
    fn check_events(&mut self) {
        loop {
            let event = self.witness.next_event();
            self.receivers.iter_mut().for_each(|it| assert_eq!(it.next_event(), event));
            let Some(event) = event else { break };
            let (before, after) = match event.kind {
                EventKind::Spawned => (0, event.id),
                EventKind::Changed => (event.id, event.id),
                _ => (event.id, 0),
            };
            assert_eq!(std::mem::replace(&mut self.told[event.slot], after), before, "{event:?}");
        }
        let told = self.told.into_iter().enumerate().filter(|&(_, id)| id != 0);
        assert!(told.eq(self.witness.entities().map(|entity| (entity.slot, entity.id))));

        for layout in self.manifest.layouts() {
            let mut held = 0;
            for levels in self.told.iter().filter_map(|&id| self.witness.levels(&layout, id)) {
                let mut lanes = layout.lanes().zip(levels);
                assert!(lanes.all(|(lane, level)| level.unbounded_shr(lane.width) == 0));
                held += 1;
            }
            let mut words = Words::new(vec![0; ENTITIES * layout.level_count()], 0);
            assert_eq!(self.witness.dequantize(&layout, &self.told, &mut words), held);
        }
    }
}

/// For each manifest, link and crowd: a stream under way, edits of each kind, and then damage.
fn seeds() -> Vec<Vec<u8>> {
    let seed = |number: u8| {
        let mut seed =
            vec![number % 4, number / 3, number / 4, number, u8::from(number % 5 == 4), 0];
        seed.extend([CLEAN_TICK; 4]);
        seed.extend([CLEAN_TICK + 16, 0, 0, 255, 1, number, 3, CLEAN_TICK, CLEAN_TICK]);
        seed.extend([TICK, DAMAGE, 0, 60, 0, DAMAGE, 1, 40, 0, 2, 16, 1, DELIVER, TICK, SHUFFLE]);
        seed.extend([CLEAN_TICK, RARE, TICK, DAMAGE, 2, 40, 0, 3, 1, 2, 3, MAKE_UP, 1, 1, DELIVER]);
        seed
    };
    (0..16).map(seed).collect()
}
