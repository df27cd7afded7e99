//! Packets, in sequences, against Receivers that hold a live stream. The input plays a server, and
//! has each of its packets delivered, lost, delayed, repeated, damaged or replaced.
//!
//! There is a Receiver for each backend, and a witness that is shown only what they accept. All must
//! stay alike, so a refused or explained packet leaves no trace, not even in a hidden baseline.
#![no_main]

use std::collections::VecDeque;

use posewire::Backend;
use posewire::record::Manifest;
use posewire::replicate::{Capacity, ReadError, Sender};
use posewire_fuzz::bounds::within;
use posewire_fuzz::client::{self, Receiver, Told, receiver};
use posewire_fuzz::server::{ENTITIES, Server};
use posewire_fuzz::wire::{Context, body};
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

libfuzzer_sys::fuzz_target!(init: plant("streams", seeds()), |input: &[u8]| {
    within((4 << 20) + 20_000 * input.len(), || play(&mut Script(input)));
});

fn play(script: &mut Script<'_>) {
    let server = Server::new(script);
    let sender = server.sender(script.byte() % 5);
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
            (ACKNOWLEDGE, _) => _ = sender.acknowledge(client.witness().ack().as_bytes()),
            (CLEAN_TICK, edits) => {
                self.step(TICK, edits, script);
                self.step(DELIVER, 0, script);
                self.step(ACKNOWLEDGE, 0, script);
            }
            (DAMAGE, more) => {
                let Some(valid) = in_flight.front() else { return };
                let damaged = (0..=more).fold(body(valid).to_vec(), |it, _| script.damage(&it));
                let packet = client.seal(&damaged);
                if packet != *valid {
                    DAMAGED.note(client.read(&packet));
                }
            }
            (MAKE_UP, _) => MADE_UP.note(client.read(&client.seal(script.bytes()))),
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
    /// The witness, and then one for each backend.
    receivers: Vec<Receiver>,
    told: Told,
}

impl Client {
    fn new(capacity: &Capacity<'static>) -> Self {
        let on = |backend| {
            let mut receiver = receiver(capacity);
            receiver.set_backend(backend);
            receiver
        };
        let receivers = [Backend::detect()].into_iter().chain(Backend::available()).map(on);
        Self { manifest: *capacity.manifest(), receivers: receivers.collect(), told: [0; ENTITIES] }
    }

    fn witness(&self) -> &Receiver {
        &self.receivers[0]
    }

    fn seal(&self, body: &[u8]) -> Vec<u8> {
        Context::of(self.manifest.hash(), self.witness()).seal(body)
    }

    /// Whether the packet is accepted.
    fn read(&mut self, packet: &[u8]) -> bool {
        let (witness, others) = self.receivers.split_first_mut().unwrap();
        let explainer = packet.len() % others.len();
        let outcome = client::explain_and_read(&self.manifest, &mut others[explainer], packet);
        if client::counts(packet, outcome) {
            assert_eq!(witness.read(packet), outcome);
        }
        for (index, other) in others.iter_mut().enumerate() {
            if index != explainer {
                let kind = |outcome: Result<_, ReadError>| outcome.map_err(|error| error.kind);
                assert_eq!(kind(client::read(other, packet)), kind(outcome));
            }
            client::check_alike(&self.manifest, other, witness);
        }
        outcome.is_ok()
    }

    fn restart(&mut self, epoch: u32) {
        self.receivers.iter_mut().for_each(|receiver| receiver.restart(epoch));
    }

    fn check_events(&mut self) {
        client::check_events(&mut self.receivers, &mut self.told);
        client::check_usable(&self.manifest, self.witness(), &self.told);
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
