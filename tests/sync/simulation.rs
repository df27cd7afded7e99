//! Workers, a gateway and clients on a network that delays, loses and reorders, while owners,
//! members, distances and authority keep changing.

use std::collections::BTreeMap;

use posewire::Vec3;
use posewire::sync::*;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support::*;

const CLIENTS: u64 = 5;
const STORMY_TICKS: u32 = 300;
/// Long enough for the last messages, a settle keyframe and a periodic one.
const CALM_TICKS: u32 = 90;

const POLICIES: [(Policy, Audience); 8] = [
    (Policy::RELIABLE, Audience::Everyone),
    (Policy::RELIABLE.with_rating(Rating::Keyframes), Audience::Everyone),
    (Policy::SEQUENCED.with_rating(Rating::WholeState), Audience::Everyone),
    (Policy::RELIABLE, Audience::Owner),
    (Policy::SEQUENCED, Audience::Owner),
    (Policy::RELIABLE, Audience::Custom),
    (Policy::SEQUENCED.with_rating(Rating::Keyframes), Audience::Custom),
    (Policy::SEQUENCED, Audience::WorkersOnly),
];

/// Every body starts with this, its behaviour and the step that wrote it, so that it can be found
/// in a client's bytes without trusting the envelope around it.
const WATERMARK: u64 = 0x5EC2_E7C0_FFEE_D00D;

/// Four numbers, of which a delta has only those that changed.
#[derive(Default)]
struct Cells {
    index: u8,
    step: u32,
    values: [Option<u16>; 4],
    changed: u8,
    members: Vec<u64>,
}

impl Behaviour for Cells {
    fn policy(&self) -> Option<Policy> {
        let (policy, audience) = POLICIES[usize::from(self.index)];
        Some(policy.with_audience(audience))
    }

    fn poll_dirty(&mut self) -> bool {
        self.changed != 0
    }

    fn write(&self, content: Content, body: &mut ByteWriter) -> Result<(), SyncError> {
        let mask = if content == Content::Delta { self.changed } else { 0xF };
        body.write((WATERMARK, self.index, self.step, mask))?;
        (0..4).filter(|i| mask >> i & 1 == 1).try_for_each(|i| body.write(self.values[i].unwrap()))
    }

    fn read(&mut self, _: Content, body: &mut ByteReader) -> Result<(), SyncError> {
        let (_, _, _, mask): (u64, u8, u32, u8) = body.read()?;
        for i in (0..4).filter(|i| mask >> i & 1 == 1) {
            self.values[i] = Some(body.read()?);
        }
        Ok(())
    }

    fn sent(&mut self) {
        self.changed = 0;
    }

    fn members(&self) -> &[u64] {
        &self.members
    }

    fn cleared(&mut self) {
        self.values = [None; 4];
    }
}

fn cells(value: Option<u16>) -> [Cells; 8] {
    std::array::from_fn(|index| Cells {
        index: index as u8,
        values: [value; 4],
        ..Cells::default()
    })
}

fn behaviours(cells: &mut [Cells; 8]) -> [&mut dyn Behaviour; 8] {
    cells.each_mut().map(|cells| cells as _)
}

enum Packet {
    Message(Vec<u8>),
    Spawn { epoch: u32, owner: u64, generation: u32, sets: Vec<u8>, snapshot: Vec<u8> },
    Snapshot(Vec<u8>),
}

/// Packets on their way to or from each peer. Reliable ones keep their order.
#[derive(Default)]
struct Network {
    in_flight: BTreeMap<u32, Vec<(u64, Packet)>>,
    last_reliable: BTreeMap<u64, u32>,
}

impl Network {
    fn send(
        &mut self,
        rng: &mut SmallRng,
        step: u32,
        peer: u64,
        delivery: Delivery,
        packet: Packet,
    ) {
        let mut arrival = step + rng.random_range(0..8);
        if delivery == Delivery::Reliable {
            let last = self.last_reliable.entry(peer).or_default();
            arrival = arrival.max(*last);
            *last = arrival;
        } else if step < STORMY_TICKS && rng.random_bool(0.3) {
            return;
        }
        self.in_flight.entry(arrival).or_default().push((peer, packet));
    }

    fn arrivals(&mut self, step: u32) -> Vec<(u64, Packet)> {
        self.in_flight.remove(&step).unwrap_or_default()
    }
}

struct World {
    rng: SmallRng,
    step: u32,
    truth: [Cells; 8],
    owner: u64,
    /// By client and behaviour, the last step at which the worker admitted it.
    admitted_until: BTreeMap<(u64, u8), u32>,
    authority: Authority<Vec<u32>>,
    uplink: Network,
    gateway: Gateway<Vec<u32>>,
    /// Spawns on their way to the gateway.
    unacknowledged: u32,
    downlink: Network,
    clients: BTreeMap<u64, (Replica<[u32; 16]>, [Cells; 8])>,
    restricted_bodies: u32,
    stale_chunks: u32,
}

impl World {
    fn new(seed: u64) -> Self {
        let capacity = GatewayCapacity::new(1, CLIENTS as usize).with_members(2 * CLIENTS as usize);
        let storage = vec![0; Gateway::storage_words(capacity)];
        Self {
            rng: SmallRng::seed_from_u64(seed),
            step: 0,
            truth: cells(Some(0)),
            owner: 0,
            admitted_until: BTreeMap::new(),
            authority: authority(),
            uplink: Network::default(),
            gateway: Gateway::new(capacity, TickRate::DEFAULT, storage).unwrap(),
            unacknowledged: 0,
            downlink: Network::default(),
            clients: BTreeMap::new(),
            restricted_bodies: 0,
            stale_chunks: 0,
        }
    }

    fn admits(&self, client: u64, index: u8) -> bool {
        match POLICIES[usize::from(index)].1 {
            Audience::Everyone => true,
            Audience::Owner => client == self.owner,
            Audience::WorkersOnly => false,
            Audience::Custom => self.truth[usize::from(index)].members.contains(&client),
        }
    }

    /// Changes values, members, the owner and the worker. Returns whether a spawn must follow.
    fn stir(&mut self) -> bool {
        let rng = &mut self.rng;
        for cells in &mut self.truth {
            if rng.random_bool(0.2) {
                let cell = rng.random_range(0..4);
                cells.values[cell] = Some(rng.random());
                cells.changed |= 1 << cell;
            }
            if rng.random_bool(0.05) {
                cells.members = (1..=CLIENTS).filter(|_| rng.random()).collect();
                self.authority.refresh_members();
            }
        }
        let (sold, handed_over) = (rng.random_bool(0.015), rng.random_bool(0.01));
        if sold {
            self.owner = rng.random_range(0..=CLIENTS);
            self.authority.set_owner(self.owner);
        }
        if handed_over {
            let (all, mut buffer) = (behaviours(&mut self.truth), [0; 512]);
            let spawn = self.authority.spawn(Destination::Worker, &all, &mut buffer).unwrap();
            self.authority = Authority::take_over(
                &spawn,
                8,
                2 * CLIENTS as usize,
                TickRate::DEFAULT,
                vec![0; 64],
            )
            .unwrap();
        }
        sold || handed_over
    }

    fn run_worker(&mut self, tick: u32) {
        let step = self.step;
        self.truth.iter_mut().for_each(|cells| cells.step = step);
        let respawns = step == 0 || (step < STORMY_TICKS && self.stir());
        for (client, index) in (1..=CLIENTS).flat_map(|client| (0..8).map(move |i| (client, i))) {
            if self.admits(client, index) {
                self.admitted_until.insert((client, index), step);
            }
        }

        // Two workers take turns, and each has a link of its own.
        let worker = u64::from(self.authority.epoch() % 2);
        let (mut all, mut buffer) = (behaviours(&mut self.truth), [0; 1024]);
        if respawns {
            let Spawn { epoch, owner, generation, sets, snapshot, .. } =
                self.authority.spawn(Destination::Gateway, &all, &mut buffer).unwrap();
            let (sets, snapshot) = (sets.as_bytes().to_vec(), snapshot.as_bytes().to_vec());
            let packet = Packet::Spawn { epoch, owner, generation, sets, snapshot };
            self.uplink.send(&mut self.rng, step, worker, Delivery::Reliable, packet);
            self.unacknowledged += 1;
        } else if self.unacknowledged == 0 {
            self.authority.confirm_owner();
        }
        let outgoing = self.authority.tick(tick, &mut all, &mut buffer).unwrap();
        for (delivery, bytes) in outgoing.to(Destination::Gateway) {
            self.uplink.send(
                &mut self.rng,
                step,
                worker,
                delivery,
                Packet::Message(bytes.to_vec()),
            );
        }
    }

    fn run_gateway(&mut self) {
        for (worker, packet) in self.uplink.arrivals(self.step) {
            let mut sent = Vec::new();
            let send = |client, what: ToClient| match what {
                ToClient::Message { delivery, bytes, .. } => {
                    sent.push((client, delivery, Packet::Message(bytes.to_vec())))
                }
                ToClient::Spawn { snapshot, .. } => sent.push((
                    client,
                    Delivery::Reliable,
                    Packet::Snapshot(snapshot.as_bytes().to_vec()),
                )),
            };
            if let Packet::Spawn { epoch, owner, generation, sets, snapshot } = &packet {
                let (epoch, owner, generation) = (*epoch, *owner, *generation);
                let (sets, snapshot) =
                    (MemberSets::parse(sets).unwrap(), Envelope::parse(snapshot).unwrap());
                let spawn = Spawn { epoch, owner, generation, sets, snapshot, ..spawn(&[]) };
                self.gateway.spawn(worker, &spawn, send).unwrap();
                self.unacknowledged -= 1;
            } else if let Packet::Message(bytes) = &packet {
                self.gateway.receive(worker, bytes, send).unwrap();
            }
            sent.into_iter()
                .for_each(|(client, delivery, packet)| self.send_down(client, delivery, packet));
        }
        if self.gateway.entities() == 0 {
            return;
        }

        // Clients come at any time, and the last as the storm ends.
        for client in 1..=CLIENTS {
            let comes = if client == CLIENTS {
                self.step == STORMY_TICKS
            } else {
                self.rng.random_bool(0.03)
            };
            if (comes || self.step == STORMY_TICKS) && !self.clients.contains_key(&client) {
                self.clients.insert(client, (replica(), cells(None)));
                let snapshot = self.gateway.observe(ENTITY, client).unwrap().as_bytes().to_vec();
                self.send_down(client, Delivery::Reliable, Packet::Snapshot(snapshot));
            }
        }
        if self.step < STORMY_TICKS && self.rng.random_bool(0.1) {
            let tiers = [Tiers::NORMAL, Tiers::HIGH, Tiers::LOW, Tiers::BACKGROUND];
            let tiers = *tiers.choose(&mut self.rng).unwrap();
            let foci: Vec<_> =
                (0..=CLIENTS).map(|_| [Vec3::ONE * self.rng.random_range(0.0..70.0)]).collect();
            let viewer = |client| Viewer::new(&foci[client as usize]);
            self.gateway.place(ENTITY, Vec3::ZERO, tiers, viewer).unwrap();
        }
    }

    /// Sends a packet to a client, after looking through its bytes for any it should not have.
    fn send_down(&mut self, client: u64, delivery: Delivery, packet: Packet) {
        let (Packet::Message(bytes) | Packet::Snapshot(bytes)) = &packet else { unreachable!() };
        for window in bytes.windows(13).filter(|window| window[..8] == WATERMARK.to_le_bytes()) {
            let (index, written): (u8, u32) = ByteReader::new(&window[8..]).read().unwrap();
            let admitted =
                self.admitted_until.get(&(client, index)).is_some_and(|&until| until >= written);
            assert!(admitted, "client {client} got behaviour {index} of step {written}");
            self.restricted_bodies +=
                u32::from(POLICIES[usize::from(index)].1 != Audience::Everyone);
        }
        self.downlink.send(&mut self.rng, self.step, client, delivery, packet);
    }

    fn run_clients(&mut self) {
        for (client, packet) in self.downlink.arrivals(self.step) {
            let (replica, cells) = self.clients.get_mut(&client).unwrap();
            let all = &mut behaviours(cells);
            let received = match packet {
                Packet::Message(bytes) => {
                    replica.receive(&StateMessage::parse(&bytes).unwrap(), all)
                }
                Packet::Snapshot(bytes) => replica.spawn(Envelope::parse(&bytes).unwrap(), all),
                Packet::Spawn { .. } => unreachable!(),
            };
            assert_eq!(received.unwrap().first_failure, None);
            self.stale_chunks += u32::from(received.unwrap().stale);
        }
    }
}

#[test]
fn no_client_sees_outside_its_audience_and_every_admitted_one_ends_current() {
    let mut met = [0; 7];
    for seed in 0..160 {
        let mut world = World::new(seed);
        let first_tick = if seed % 2 == 0 { 1 } else { u32::MAX - 7 * seed as u32 };
        for step in 0..STORMY_TICKS + CALM_TICKS {
            world.step = step;
            world.run_worker(first_tick.wrapping_add(step));
            world.run_gateway();
            world.run_clients();
        }

        assert_eq!(world.clients.len(), CLIENTS as usize);
        for (&client, (_, held)) in &world.clients {
            for (held, truth) in held.iter().zip(&world.truth) {
                let expected =
                    if world.admits(client, truth.index) { truth.values } else { [None; 4] };
                assert_eq!(
                    held.values, expected,
                    "seed {seed}, client {client}, behaviour {}",
                    truth.index
                );
            }
        }

        let counted = world.gateway.counters();
        let (restricted, stale) = (world.restricted_bodies.into(), world.stale_chunks.into());
        let races = [counted.old_epoch, counted.wrong_worker, counted.ahead_of_sets];
        let others = [counted.delayed_keyframes, counted.withheld, restricted, stale];
        met.iter_mut().zip(races.iter().chain(&others)).for_each(|(total, count)| *total += count);
    }
    assert!(met.iter().all(|&count| count >= 20), "the runs must meet every hazard: {met:?}");
}
