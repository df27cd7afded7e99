//! Envelopes, member sets and the messages that carry them: alone, and through a Gateway to its
//! clients' Replicas.
//!
//! What parses is written back the same. No client is sent a chunk outside its audiences. A twin
//! Gateway is shown only what the first takes, and must send the same bytes ever after.
#![no_main]

use std::collections::{BTreeMap, BTreeSet};

use posewire::Vec3;
use posewire::sync::{
    Audience, AudienceMessage, Behaviour, ByteReader, ByteWriter, Chunk, Content, Delivery,
    Envelope, Flags, Gateway, GatewayCapacity, GatewayCounters, MemberSets, Policy, Received,
    Replica, Spawn, StateMessage, SyncError, TickRate, Tiers, ToClient, Viewer,
};
use posewire_fuzz::{Script, Share, encode, plant};

static MESSAGES: Share = Share::of("messages as well formed");
static RELAYED: Share = Share::of("messages and spawns, in the gateway");

const MESSAGE: u8 = 0;
const SPAWN: u8 = 1;
const OBSERVE: u8 = 2;
const PLACE: u8 = 3;
const UNOBSERVE: u8 = 4;
const DESPAWN: u8 = 5;

const CLIENTS: usize = 4;
const SMALL: GatewayCapacity = GatewayCapacity::new(2, CLIENTS - 1)
    .with_behaviours(4)
    .with_cache_bytes(16)
    .with_members(3)
    .with_envelope_bytes(40);
const LARGE: GatewayCapacity =
    GatewayCapacity::new(2, CLIENTS).with_behaviours(255).with_members(300);

libfuzzer_sys::fuzz_target!(init: plant("envelopes", seeds()), |input: &[u8]| {
    let script = &mut Script(input);
    let mut relay = Relay::new(script.pick(&[SMALL, GatewayCapacity::new(2, CLIENTS), LARGE]));
    while let Some(step) = script.step() {
        // A worker or a client, and an entity.
        let (peer, net_id) = (u64::from(step >> 3 & 3), u64::from(step >> 5 & 3));
        match step % 8 {
            SPAWN => relay.spawn(peer, net_id, blob(script)),
            OBSERVE => relay.observe(net_id, peer),
            PLACE => relay.place(net_id, script),
            UNOBSERVE => relay.unobserve(net_id, peer),
            DESPAWN => relay.despawn(net_id),
            _ => relay.receive(peer, blob(script)),
        }
    }
    for (net_id, client) in (0..4).flat_map(|id| (0..CLIENTS as u64).map(move |it| (id, it))) {
        relay.observe(net_id, client);
    }
});

fn blob<'a>(script: &mut Script<'a>) -> &'a [u8] {
    let length = script.short();
    script.take(length.into())
}

/// Whether the bytes are a message. One that is comes back from what it is written as.
fn check_message(bytes: &[u8]) -> bool {
    let room = bytes.len() + 1;
    if let Ok(message) = StateMessage::parse(bytes) {
        assert_eq!(StateMessage::parse(&encode(message, room).unwrap()), Ok(message));
        check_envelope(message.envelope);
    } else if let Ok(message) = AudienceMessage::parse(bytes) {
        assert_eq!(AudienceMessage::parse(&encode(message, room).unwrap()), Ok(message));
    } else {
        return false;
    }
    true
}

fn check_envelope(envelope: Envelope<'_>) {
    let mut buffer = vec![0; envelope.as_bytes().len()];
    let again = Envelope::build(&mut buffer, |out| envelope.chunks().try_for_each(|c| out.push(c)));
    assert_eq!((again, envelope.chunks().count()), (Ok(envelope), envelope.len()));
    assert_eq!(Envelope::parse(envelope.as_bytes()), Ok(envelope));
}

/// What a client is sent: a message, or without a delivery class a snapshot.
type Letter = (u64, Option<Delivery>, Vec<u8>);

/// What the gateway has taken of an entity.
#[derive(Default)]
struct Known<'a> {
    owner: u64,
    sets: MemberSets<'a>,
    observers: BTreeSet<u64>,
}

struct Relay<'a> {
    /// The one under test, and its twin.
    gateways: [Gateway<Vec<u32>>; 2],
    known: BTreeMap<u64, Known<'a>>,
    replicas: [Replica<[u32; Replica::storage_words(4)]>; CLIENTS],
}

impl<'a> Relay<'a> {
    fn new(capacity: GatewayCapacity) -> Self {
        let storage = vec![0; Gateway::storage_words(capacity)];
        let gateways = [storage.clone(), storage]
            .map(|storage| Gateway::new(capacity, TickRate::DEFAULT, storage).unwrap());
        let replicas = std::array::from_fn(|_| Replica::new(4, [0; _]).unwrap());
        Self { gateways, known: BTreeMap::new(), replicas }
    }

    fn receive(&mut self, worker: u64, bytes: &'a [u8]) {
        let is_message = check_message(bytes);
        MESSAGES.note(is_message);
        // A ghost's Replica takes messages that no gateway has filtered.
        if let Ok(message) = StateMessage::parse(bytes) {
            deliver(message.envelope, |behaviours| self.replicas[0].receive(&message, behaviours));
        }
        let taken = self.offer(|gateway, send| gateway.receive(worker, bytes, send));
        let Some((letters, has_new_sets)) = taken else { return };
        assert!(is_message);
        let net_id = u64::from_le_bytes(Script(&bytes[1..]).array());
        if let Ok(message) = AudienceMessage::parse(bytes)
            && has_new_sets
        {
            self.known.get_mut(&net_id).unwrap().sets = message.sets;
        }
        letters.iter().for_each(|letter| self.check_letter(net_id, letter));
    }

    fn spawn(&mut self, worker: u64, net_id: u64, bytes: &'a [u8]) {
        let Ok(((epoch, owner, container, generation), sets, snapshot)) =
            ByteReader::new(bytes).read()
        else {
            return;
        };
        check_envelope(snapshot);
        let spawn = Spawn { net_id, epoch, owner, container, generation, sets, snapshot };
        let taken = self.offer(|gateway, send| gateway.spawn(worker, &spawn, send));
        let Some((letters, has_new_sets)) = taken else { return };
        let known = self.known.entry(net_id).or_default();
        (known.owner, known.sets) = (owner, if has_new_sets { sets } else { known.sets });
        letters.iter().for_each(|letter| self.check_letter(net_id, letter));
    }

    /// Unless the gateway refuses or drops it: what it sends, and whether any sets were taken.
    fn offer(
        &mut self,
        offer: impl Fn(
            &mut Gateway<Vec<u32>>,
            &mut dyn FnMut(u64, ToClient<'_>),
        ) -> Result<(), SyncError>,
    ) -> Option<(Vec<Letter>, bool)> {
        let run = |gateway: &mut _| {
            let mut letters = Vec::new();
            let outcome = offer(gateway, &mut |client, what| {
                letters.push(match what {
                    ToClient::Message { delivery, bytes, .. } => {
                        (client, Some(delivery), bytes.into())
                    }
                    ToClient::Spawn { snapshot, .. } => (client, None, snapshot.as_bytes().into()),
                });
            });
            (outcome, letters)
        };
        let [gateway, twin] = &mut self.gateways;
        let (before, (outcome, letters), after) =
            (gateway.counters(), run(gateway), gateway.counters());
        let dropped = |it: GatewayCounters| it.unknown_entity + it.old_epoch + it.wrong_worker;
        let is_taken = outcome.is_ok() && dropped(before) == dropped(after);
        RELAYED.note(is_taken);
        if !is_taken {
            assert!(letters.is_empty() && (outcome.is_ok() || before == after), "{outcome:?}");
            assert!(!matches!(outcome, Err(SyncError::BufferFull { .. })));
            return None;
        }
        assert_eq!(run(twin), (Ok(()), letters.clone()));
        Some((letters, before.old_sets == after.old_sets))
    }

    fn check_letter(&mut self, net_id: u64, &(client, delivery, ref bytes): &Letter) {
        let replica = &mut self.replicas[client as usize];
        let envelope = if let Some(delivery) = delivery {
            let message = StateMessage::parse(bytes).unwrap();
            assert_eq!(
                (message.net_id, message.delivery, message.generation),
                (net_id, delivery, 0)
            );
            assert!(!message.envelope.is_empty());
            deliver(message.envelope, |behaviours| replica.receive(&message, behaviours));
            message.envelope
        } else {
            let snapshot = Envelope::parse(bytes).unwrap();
            assert!(snapshot.chunks().all(|chunk| chunk.flags.contains(Flags::FULL)));
            deliver(snapshot, |behaviours| replica.spawn(snapshot, behaviours));
            snapshot
        };
        let known = &self.known[&net_id];
        assert!(known.observers.contains(&client));
        for chunk in envelope.chunks() {
            let may_see = match chunk.flags.audience() {
                Audience::Everyone => true,
                Audience::Owner => client == known.owner && client != 0,
                Audience::WorkersOnly => false,
                Audience::Custom => known.sets.admits(chunk.behaviour, client),
            };
            let is_farewell = chunk.flags.contains(Flags::CLEARED) && chunk.body.is_empty();
            assert!(may_see || is_farewell, "client {client} was sent {chunk:?}");
        }
    }

    fn observe(&mut self, net_id: u64, client: u64) {
        let [snapshot, twins] = self.gateways.each_mut().map(|it| it.observe(net_id, client));
        assert_eq!(snapshot, twins);
        if let Ok(snapshot) = snapshot.map(|snapshot| snapshot.as_bytes().to_vec()) {
            self.known.get_mut(&net_id).unwrap().observers.insert(client);
            self.check_letter(net_id, &(client, None, snapshot));
        }
    }

    fn place(&mut self, net_id: u64, script: &mut Script<'_>) {
        let tiers = script.pick(&[Tiers::NORMAL, Tiers::LOW, Tiers::BACKGROUND]);
        let foci = [0.0, 10.0, 50.0, 500.0].map(|x| [Vec3::new(x, 0.0, 0.0)]);
        for gateway in &mut self.gateways {
            let viewer = |client| Viewer::new(&foci[client as usize]);
            let outcome = gateway.place(net_id, Vec3::ZERO, tiers, viewer);
            assert_eq!(outcome.is_ok(), self.known.contains_key(&net_id));
        }
    }

    fn unobserve(&mut self, net_id: u64, client: u64) {
        let held = self.known.get_mut(&net_id).is_some_and(|it| it.observers.remove(&client));
        assert_eq!(self.gateways.each_mut().map(|it| it.unobserve(net_id, client)), [held; 2]);
    }

    fn despawn(&mut self, net_id: u64) {
        let held = self.known.remove(&net_id).is_some();
        assert_eq!(self.gateways.each_mut().map(|it| it.despawn(net_id)), [held; 2]);
    }
}

/// Every chunk is accounted for, and reaches its behaviour exactly if the count says so.
fn deliver(
    envelope: Envelope<'_>,
    receive: impl FnOnce(&mut [&mut dyn Behaviour]) -> Result<Received, SyncError>,
) {
    let mut counters = [Counter(0), Counter(0), Counter(0), Counter(0)];
    let it = receive(&mut counters.each_mut().map(|it| it as &mut dyn Behaviour)).unwrap();
    let calls = it.applied + it.cleared + it.failed;
    assert_eq!(counters.iter().map(|counter| counter.0).sum::<u8>(), calls);
    assert_eq!(usize::from(calls + it.stale + it.unknown), envelope.len());
    assert_eq!(it.first_failure.is_some(), it.failed != 0);
}

/// Counts the chunks that it is given, and refuses an empty one.
struct Counter(u8);

impl Behaviour for Counter {
    fn policy(&self) -> Option<Policy> {
        None
    }

    fn poll_dirty(&mut self) -> bool {
        false
    }

    fn write(&self, _: Content, _: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        Ok(())
    }

    fn read(&mut self, _: Content, body: &mut ByteReader<'_>) -> Result<(), SyncError> {
        self.0 += 1;
        body.read::<u8>().map(drop)
    }

    fn cleared(&mut self) {
        self.0 += 1;
    }
}

/// For each capacity: an entity with each audience, watched, changed, and given to a new owner.
fn seeds() -> Vec<Vec<u8>> {
    fn step(step: u8, value: impl posewire::sync::Encode) -> Vec<u8> {
        let bytes = encode(value, 2000).unwrap();
        [&[step][..], &(bytes.len() as u16).to_le_bytes(), &bytes].concat()
    }

    let seed = |(capacity, behaviours): (u8, u8)| {
        let mut buffer = [0; 1200];
        let flags = [0x11, 0x03, 0x07, 0x05].map(Flags).into_iter().cycle();
        let mut chunks = (0..behaviours).zip(flags);
        let envelope = Envelope::build(&mut buffer, |out| {
            chunks.try_for_each(|(behaviour, flags)| {
                out.push(Chunk { behaviour, flags, body: &b"ab"[..2 * usize::from(behaviour < 4)] })
            })
        });
        let envelope = envelope.unwrap();
        let members = [2_u64, 3].map(|client| encode(((1_u8, 2_u8, 1_u16), client), 12).unwrap());
        let [sets, later] = members.each_ref().map(|it| ByteReader::new(it).read().unwrap());
        let spawn = |owner: u64, sets: MemberSets<'_>| {
            step(SPAWN, ((0_u32, owner, 0xFFFF_u16, 1_u32), sets, envelope))
        };
        let state = StateMessage { tick: 5, envelope, ..StateMessage::default() };
        let steps = [
            vec![capacity],
            spawn(1, sets),
            vec![OBSERVE + 8, OBSERVE + 16, OBSERVE + 24, PLACE, 0],
            step(MESSAGE, state),
            step(MESSAGE, StateMessage { delivery: Delivery::Sequenced, generation: 2, ..state }),
            step(MESSAGE, AudienceMessage { net_id: 0, epoch: 0, generation: 2, sets: later }),
            spawn(2, sets),
        ];
        steps.concat()
    };
    [(0, 4), (1, 4), (1, 1), (2, 4), (2, 150)].map(seed).into()
}
