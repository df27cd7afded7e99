//! Acknowledgements, against a live Sender.
//!
//! The input decides which packets a client gets and when, and which of its acknowledgements are
//! heard. While those are true, the client must hold nothing but what the server captured. It may
//! also forge them, and then the Sender must keep its invariants, and be sound again after a restart.
//! A twin Sender, on the scalar backend, hears only what the first accepts and must write the same
//! bytes.
#![no_main]

use std::collections::VecDeque;

use posewire::Backend;
use posewire::record::{Layout, Manifest};
use posewire::replicate::{Ack, Sender};
use posewire_fuzz::bounds::{within, without_heap};
use posewire_fuzz::client::{Receiver, receiver};
use posewire_fuzz::server::Server;
use posewire_fuzz::wire::{body, seal_ack};
use posewire_fuzz::{Script, Share, plant};

static FORGED: Share = Share::of("acknowledgements that were changed and given their check");
static MADE_UP: Share = Share::of("acknowledgements made of the input and a check");

const TICK: u8 = 0;
const SILENCE: u8 = 1;
const CLEAN_TICK: u8 = 2;
const DELIVER: u8 = 3;
const ACKNOWLEDGE: u8 = 4;
const FORGE: u8 = 5;
const RESTART: u8 = 6;
const BUDGET: u8 = 7;

libfuzzer_sys::fuzz_target!(init: plant("acknowledgements", seeds()), |input: &[u8]| {
    within(16 << 20, || play(&mut Script(input)));
});

fn play(script: &mut Script<'_>) {
    let mut link = Link::new(Server::new(script));
    for _ in 0..200 {
        let Some(step) = script.step().filter(|_| link.truth.len() < 100) else { break };
        link.step(step % 8, step / 8 % 4, script);
    }
    link.settle();
}

struct Link {
    server: Server,
    /// The one under test, and its twin.
    senders: [Sender<Vec<u32>>; 2],
    client: Receiver,
    in_flight: VecDeque<Vec<u8>>,
    /// All that the client has said, to be heard in any order.
    acks: Vec<Ack>,
    /// The Sender has believed something that the client never said.
    is_deceived: bool,
    /// The packet whose fate was told last.
    last_fate: Option<u32>,
    /// Each tick, with a digest of each thing's records.
    truth: Vec<(u32, Vec<u64>)>,
}

impl Link {
    fn new(server: Server) -> Self {
        let client = receiver(&server.capacity);
        Self {
            senders: [(); 2].map(|()| server.sender(0)),
            server,
            acks: vec![client.ack()],
            client,
            in_flight: VecDeque::new(),
            is_deceived: false,
            last_fate: None,
            truth: Vec::new(),
        }
    }

    fn step(&mut self, step: u8, variant: u8, script: &mut Script<'_>) {
        match (step, variant) {
            (TICK, edits) => self.tick(script, edits),
            (SILENCE, _) => (0..4 << variant).for_each(|_| self.tick(script, 0)),
            (CLEAN_TICK, edits) => self.clean_tick(script, edits),
            (DELIVER, 0) => self.deliver(script.word()),
            (DELIVER, 1) => self.in_flight.rotate_right(self.in_flight.len() / 2),
            (DELIVER, 2) => self.in_flight.make_contiguous().reverse(),
            (DELIVER, _) => self.in_flight.clear(),
            (ACKNOWLEDGE, back) => {
                let back = if back == 3 { script.byte() } else { back };
                let ack = self.acks[self.acks.len().saturating_sub(1 + usize::from(back))];
                self.hear(ack.as_bytes());
            }
            (FORGE, 0) => MADE_UP.note(self.lie(&seal_ack(script.bytes()))),
            (FORGE, 1) => _ = self.lie(script.bytes()),
            (FORGE, damages) => {
                // Its digest is right, as a client that has packets can always make it.
                let (mut liar, lost) = (self.client.clone(), script.word());
                chosen(&self.in_flight, lost).for_each(|packet| _ = liar.read(packet));
                let ack = body(liar.ack().as_bytes()).to_vec();
                let ack = (1..damages).fold(ack, |ack, _| script.damage(&ack));
                FORGED.note(self.lie(&seal_ack(&ack)));
            }
            (RESTART, 0) => self.restart_senders(script.byte().into()),
            (RESTART, _) => {
                self.client.restart(script.byte().into());
                self.acks.push(self.client.ack());
            }
            _ => self.set_budget([None, Some(12), Some(40), Some(150)][usize::from(variant)]),
        }
    }

    fn restart_senders(&mut self, epoch: u32) {
        self.senders.iter_mut().for_each(|sender| sender.restart(epoch));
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

        self.in_flight.extend(packets);
    }

    /// Delivers what is in flight, less the packets that have a bit in `lost`.
    fn deliver(&mut self, lost: u32) {
        chosen(&self.in_flight, lost).for_each(|packet| _ = self.client.read(packet));
        self.in_flight.clear();
        self.acks.push(self.client.ack());
        if !self.is_deceived {
            self.check_client();
        }
    }

    fn clean_tick(&mut self, script: &mut Script<'_>, edits: u8) {
        self.tick(script, edits);
        self.deliver(0);
        self.hear(self.client.ack().as_bytes());
    }

    fn lie(&mut self, ack: &[u8]) -> bool {
        let is_accepted = self.hear(ack);
        self.is_deceived |= is_accepted && !self.acks.iter().any(|said| said.as_bytes() == ack);
        is_accepted
    }

    /// Whether the acknowledgement is accepted.
    fn hear(&mut self, ack: &[u8]) -> bool {
        let [sender, twin] = &mut self.senders;
        let mut before = sender.counters();
        let fate = |number, _| {
            assert!(self.last_fate.replace(number) < Some(number), "a fate is told once");
            assert!(u64::from(number) < before.packets);
        };
        if without_heap(|| sender.acknowledge_with(ack, fate)).is_err() {
            before.acks_refused += 1;
            assert_eq!(sender.counters(), before);
            return false;
        }
        twin.acknowledge(ack).unwrap();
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
        self.server.buffer = 1200;
        if self.is_deceived {
            self.restart_senders(0);
            self.in_flight.clear();
            self.client = receiver(&self.server.capacity);
            self.is_deceived = false;
        }
        // The first tick tells the Sender where the client stands.
        self.clean_tick(&mut Script(&[]), 0);
        let mut ticks = (0..24).map(|_| {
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

fn chosen(packets: &VecDeque<Vec<u8>>, lost: u32) -> impl Iterator<Item = &Vec<u8>> {
    packets.iter().zip(0..).filter(move |(_, nth)| lost.rotate_right(*nth) & 1 == 0).map(|it| it.0)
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
        seed.extend([SILENCE, DELIVER, 0b101, 0, 0, 0, TICK, ACKNOWLEDGE, TICK, DELIVER + 16]);
        seed.extend(match number % 5 {
            0 => &[SILENCE + 24, SILENCE + 24, DELIVER, 85, 85, 85, 85, ACKNOWLEDGE][..],
            1 => &[RESTART + 8, 1, ACKNOWLEDGE, TICK],
            2 => &[BUDGET + 16, SILENCE, RESTART, 1, TICK],
            3 => &[SILENCE, FORGE + 16, 2, 0, 0, 0, 0, 41, 0, TICK],
            _ => &[FORGE, 2, 2, 0, TICK],
        });
        seed
    };
    (0..16).map(seed).collect()
}
