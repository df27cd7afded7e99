//! Acknowledgements, against a live Sender.
//!
//! Whatever story they tell, the Sender's packets must be sound for a client of which that story is
//! true. So the client here is given exactly the packets that an accepted acknowledgement claims,
//! must accept each, and must then hold what the server captured. A twin Sender, on the scalar
//! backend, hears only what the first accepts and must write the same bytes.
#![no_main]

use std::collections::VecDeque;

use posewire::Backend;
use posewire::record::{Layout, Manifest};
use posewire::replicate::{Receiver, Sender, SenderCounters};
use posewire_fuzz::bounds::{within, without_heap};
use posewire_fuzz::server::{Server, receiver};
use posewire_fuzz::{Script, Share, plant};

static FORGED: Share = Share::of("acknowledgements forged with the connection's key");
static MADE_UP: Share = Share::of("acknowledgements made of the input alone");

const TICK: u8 = 0;
const SILENCE: u8 = 1;
const CLEAN_TICK: u8 = 2;
const FORGE: u8 = 3;
const FORGE_AND_DAMAGE: u8 = 4;
const MAKE_UP: u8 = 5;
const RESTART: u8 = 6;
const BUDGET: u8 = 7;

/// The most packets that await an acknowledgement. Any more repeat the last one's number.
const WINDOW: usize = 64;

libfuzzer_sys::fuzz_target!(init: plant("acknowledgements", seeds()), |input: &[u8]| {
    within(8 << 20, || play(&mut Script(input)));
});

fn play(script: &mut Script<'_>) {
    let mut link = Link::new(Server::new(script));
    while let Some(step) = script.step().filter(|_| link.truth.len() < 200) {
        let variant = step / 8 % 4;
        match step % 8 {
            TICK => link.tick(script, variant),
            SILENCE => (0..4 << variant).for_each(|_| link.tick(script, 0)),
            CLEAN_TICK => link.clean_tick(script, variant),
            FORGE => FORGED.note(link.hear(&link.forge(script))),
            FORGE_AND_DAMAGE => {
                let ack = link.forge(script);
                FORGED.note(link.hear(&script.damage(&ack)));
            }
            MAKE_UP => MADE_UP.note(link.hear(script.bytes())),
            RESTART => {
                let epoch = script.word();
                link.senders.iter_mut().for_each(|sender| sender.restart(epoch));
                link.begin(0);
            }
            BUDGET => link.set_budget([None, Some(12), Some(40), Some(150)][usize::from(variant)]),
            _ => unreachable!(),
        }
    }
    link.settle();
}

struct Link {
    server: Server,
    /// The one under test, and its twin.
    senders: [Sender<Vec<u32>>; 2],
    client: Receiver<Vec<u32>>,
    epoch: u32,
    /// The packets of each number that no acknowledgement has settled.
    unsettled: VecDeque<Vec<Vec<u8>>>,
    /// What an acknowledgement calls the first of those.
    stamp: Option<u32>,
    /// Each tick, with a digest of each thing's records.
    truth: Vec<(u32, Vec<u64>)>,
}

impl Link {
    fn new(server: Server) -> Self {
        let (senders, client) =
            ([(); 2].map(|()| server.sender(false)), receiver(&server.capacity));
        Self { server, senders, client, epoch: 0, unsettled: [].into(), stamp: None, truth: vec![] }
    }

    fn begin(&mut self, epoch: u32) {
        self.client.restart(epoch);
        (self.epoch, self.unsettled, self.stamp) = (epoch, VecDeque::new(), None);
    }

    fn set_budget(&mut self, bytes: Option<usize>) {
        self.senders.iter_mut().for_each(|sender| sender.set_budget(bytes));
    }

    fn tick(&mut self, script: &mut Script<'_>, edits: u8) {
        let Self { server, senders: [sender, twin], .. } = self;
        server.tick(script, edits);
        let digests = server.things.iter().map(|thing| {
            digest(server.manifest(), |layout| server.history.levels(layout, thing.id))
        });
        self.truth.push((server.history.tick().unwrap(), digests.collect()));

        let packets = server.write(sender);
        server.history.set_backend(Backend::available().next().unwrap());
        assert_eq!(server.write(twin), packets);
        server.history.set_backend(Backend::detect());

        for packet in packets {
            if self.stamp.is_none() {
                self.stamp = Some(self.stamp_of(&packet));
            }
            match self.unsettled.get_mut(WINDOW - 1) {
                Some(last) => last.push(packet),
                None => self.unsettled.push_back(vec![packet]),
            }
        }
    }

    /// Learns the connection's key as a client does, from its first packet.
    fn stamp_of(&self, first: &[u8]) -> u32 {
        let mut probe = receiver(&self.server.capacity);
        probe.restart(self.epoch);
        probe.read(first).unwrap();
        Script(&probe.ack().as_bytes()[1..]).word()
    }

    fn clean_tick(&mut self, script: &mut Script<'_>, edits: u8) {
        self.tick(script, edits);
        if !self.unsettled.is_empty() {
            assert!(self.hear(&self.report(0, &[])), "a true acknowledgement was refused");
        }
    }

    fn forge(&self, script: &mut Script<'_>) -> Vec<u8> {
        let (back, length) = (script.byte() as i8, script.byte() % 9);
        self.report(back, script.take(length.into()))
    }

    /// Names the packet that is `back` before the newest.
    fn report(&self, back: i8, missed: &[u8]) -> Vec<u8> {
        let offset = self.unsettled.len() as i32 - 1 - i32::from(back);
        let stamp = self.stamp.unwrap_or(0).wrapping_add_signed(offset);
        [&[missed.len() as u8], &stamp.to_le_bytes()[..], missed].concat()
    }

    /// Whether the acknowledgement is accepted. If so, it is made true.
    fn hear(&mut self, ack: &[u8]) -> bool {
        let [sender, twin] = &mut self.senders;
        let mut before = sender.counters();
        if without_heap(|| sender.acknowledge(ack)).is_err() {
            before.acks_refused += 1;
            assert_eq!(sender.counters(), before);
            return false;
        }
        twin.acknowledge(ack).unwrap();
        let (after, fields) = (sender.counters(), &mut Script(&ack[1..]));
        let (number, missed) = (fields.word(), u64::from_le_bytes(fields.array()));
        let settled = |it: SenderCounters| it.packets_arrived + it.packets_lost;
        let count = (settled(after) - settled(before)) as u32;
        if after.receiver_restarts != before.receiver_restarts {
            assert!(number > self.epoch);
            self.begin(number);
        } else if count != 0 {
            assert_eq!(self.stamp.unwrap().wrapping_add(count - 1), number);
            self.stamp = Some(number.wrapping_add(1));
            for back in (0..count).rev() {
                let packets = self.unsettled.pop_front().unwrap();
                if back == 0 || missed >> (back - 1) & 1 == 0 {
                    packets.iter().for_each(|packet| _ = self.client.read(packet).unwrap());
                }
            }
            self.check_client();
        }
        true
    }

    fn check_client(&self) {
        for entity in self.client.entities() {
            let index = self.server.things.iter().position(|thing| thing.id == entity.id).unwrap();
            let (_, truth) = self.truth.iter().rfind(|(tick, _)| *tick == entity.tick).unwrap();
            assert_eq!(self.held(entity.id), truth[index], "{entity:?}");
        }
    }

    fn held(&self, id: u32) -> u64 {
        digest(self.server.manifest(), |layout| self.client.levels(layout, id))
    }

    /// Once the link is clean and the world rests, the client comes to hold all that it may see.
    fn settle(&mut self) {
        self.server.halt();
        self.set_budget(None);
        let mut ticks = (0..16).map(|_| {
            self.clean_tick(&mut Script(&[]), 0);
            self.senders[0].is_settled()
        });
        let is_settled = ticks.any(|is_settled| is_settled);
        let things = self.server.things.iter().filter_map(|thing| thing.interest);
        // A confirmed entity is sent even at rest.
        assert!(is_settled || things.into_iter().any(|interest| interest == interest.confirmed()));
        for (thing, &truth) in self.server.things.iter().zip(&self.truth.last().unwrap().1) {
            assert_eq!(self.held(thing.id), thing.interest.map_or(0, |_| truth), "{}", thing.id);
        }
    }
}

/// 0 for an entity without records.
fn digest<'a>(manifest: &Manifest<'_>, levels: impl Fn(&Layout<'_>) -> Option<&'a [u32]>) -> u64 {
    let mix = |sum: u64, word: u64| (sum ^ word).wrapping_mul(0x100_0000_01B3);
    manifest.layouts().fold(0, |sum, layout| match levels(&layout) {
        Some(levels) => {
            levels.iter().map(|&it| it.into()).fold(mix(sum, layout.fingerprint()), mix)
        }
        None => sum,
    })
}

/// For each manifest and crowd: a clean start, edits, losses, a stall and a restarted client.
fn seeds() -> Vec<Vec<u8>> {
    let seed = |number: u8| {
        let mut seed = vec![number % 4, number / 3, number / 4, number];
        seed.extend([CLEAN_TICK, CLEAN_TICK + 16, 0, 0, 255, 1, number, 3, CLEAN_TICK]);
        seed.extend([SILENCE, FORGE, 1, 1, 0b101, TICK, FORGE_AND_DAMAGE, 0, 1, 1, 0, 41, 0]);
        seed.extend(match number % 8 {
            0 => &[SILENCE + 24, SILENCE + 24, SILENCE, FORGE, 0, 2, 255, 7][..],
            1 => &[MAKE_UP, 5, 255, 1, 0, 0, 0, TICK],
            2 => &[BUDGET + 16, SILENCE, RESTART, 1, 0, 0, 0, TICK],
            _ => &[],
        });
        seed
    };
    (0..16).map(seed).collect()
}
