//! Two workers hand a hero over while a gateway relays it to its owner, a stranger and a late
//! joiner. Only the owner sees the inventory, and each attack plays once on whoever was there.
//!
//! Function calls stand in for the game's transport.

mod character;
mod hero;

use std::collections::BTreeMap;

use character::ATTACK;
use hero::{BEHAVIOURS, Hero, HeroReplica, Items, LOOP_TICKS, RUN};
use posewire::sync::{
    AnimatorRole, Authority, Destination, Envelope, Gateway, GatewayCapacity, LayeredAnimator,
    Received, Replica, StateMessage, SyncError, TickRate, ToClient,
};

const HERO: u64 = 7;
const OWNER: u64 = 101;
const STRANGER: u64 = 102;
const LATE_JOINER: u64 = 103;
const TICKS: u32 = 300;

const CAPACITY: GatewayCapacity = GatewayCapacity::new(1, 3).with_behaviours(BEHAVIOURS);
const AUTHORITY_WORDS: usize = Authority::storage_words(BEHAVIOURS, 0);
const BUFFER_BYTES: usize = Authority::buffer_bytes(BEHAVIOURS, 0, 64);
const IN_CHARGE: AnimatorRole = AnimatorRole::Authority { has_owner: true };

struct Worker {
    id: u64,
    hero: Hero,
    authority: Authority<[u32; AUTHORITY_WORDS]>,
}

impl Worker {
    fn create_hero(id: u64) -> Result<Self, SyncError> {
        let mut hero = Hero::new()?;
        hero.inventory.items = Some(Items { gold: 10, potions: 1 });
        hero.character.set_role(IN_CHARGE)?;
        let mut authority = Authority::new(HERO, BEHAVIOURS, 0, TickRate::DEFAULT, [0; _])?;
        authority.set_owner(OWNER);
        Ok(Self { id, hero, authority })
    }

    /// Gives the hero to the worker `id`, which learns all that it knows from one spawn.
    fn hand_over(mut self, id: u64) -> Result<Self, SyncError> {
        let mut buffer = [0; BUFFER_BYTES];
        let spawn =
            self.authority.spawn(Destination::Worker, &self.hero.behaviours(), &mut buffer)?;

        let mut hero = Hero::new()?;
        HeroReplica::new(BEHAVIOURS, [0; _])?.spawn(spawn.snapshot, &mut hero.behaviours())?;
        hero.character.set_role(IN_CHARGE)?;
        Ok(Self {
            id,
            hero,
            authority: Authority::take_over(&spawn, BEHAVIOURS, 0, TickRate::DEFAULT, [0; _])?,
        })
    }

    fn announce(&mut self, edge: &mut Edge) -> Result<(), SyncError> {
        let mut buffer = [0; BUFFER_BYTES];
        let spawn =
            self.authority.spawn(Destination::Gateway, &self.hero.behaviours(), &mut buffer)?;
        edge.gateway.spawn(self.id, &spawn, |client, what| edge.clients.deliver(client, what))
    }

    fn tick(&mut self, tick: u32, edge: &mut Edge) -> Result<(), SyncError> {
        let mut buffer = [0; BUFFER_BYTES];
        let outgoing = self.authority.tick(tick, &mut self.hero.behaviours(), &mut buffer)?;
        for (_delivery, message) in outgoing.to(Destination::Gateway) {
            edge.gateway
                .receive(self.id, message, |client, what| edge.clients.deliver(client, what))?;
        }
        Ok(())
    }
}

/// The gateway, and the clients behind it.
struct Edge {
    gateway: Gateway<Vec<u32>>,
    clients: Clients,
}

impl Edge {
    fn join(&mut self, id: u64) -> Result<(), SyncError> {
        let mut client =
            Client { hero: Hero::new()?, replica: Replica::new(BEHAVIOURS, [0; _])?, bytes: 0 };
        client.spawn(self.gateway.observe(HERO, id)?)?;
        self.clients.0.insert(id, client);
        Ok(())
    }
}

#[derive(Default)]
struct Clients(BTreeMap<u64, Client>);

impl Clients {
    fn deliver(&mut self, id: u64, what: ToClient) {
        let client = self.0.get_mut(&id).expect("the gateway sends only to its observers");
        client.receive(what).expect("the gateway's messages are whole");
    }
}

struct Client {
    hero: Hero,
    replica: HeroReplica,
    bytes: usize,
}

impl Client {
    fn spawn(&mut self, snapshot: Envelope) -> Result<(), SyncError> {
        self.bytes += snapshot.as_bytes().len();
        all_read(self.replica.spawn(snapshot, &mut self.hero.behaviours())?)
    }

    fn receive(&mut self, what: ToClient) -> Result<(), SyncError> {
        match what {
            ToClient::Spawn { snapshot, .. } => self.spawn(snapshot),
            ToClient::Message { bytes, .. } => {
                self.bytes += bytes.len();
                let message = StateMessage::parse(bytes)?;
                all_read(self.replica.receive(&message, &mut self.hero.behaviours())?)
            }
        }
    }
}

fn all_read(received: Received) -> Result<(), SyncError> {
    received.first_failure.map_or(Ok(()), |(_, error)| Err(error))
}

/// What happens to the hero, on whichever worker has it.
fn play(hero: &mut Hero, tick: u32) -> Result<(), SyncError> {
    match tick {
        10 => {
            let character = hero.character.animator_mut();
            character.speed = 4.5;
            character.play(0, RUN, 0.0);
        }
        40 | 180 | 250 => _ = hero.character.set_trigger(ATTACK)?,
        70 | 220 => hero.inventory.items.iter_mut().for_each(|items| items.gold += 120),
        _ => {}
    }
    Ok(())
}

fn main() -> Result<(), SyncError> {
    let storage = vec![0; Gateway::storage_words(CAPACITY)];
    let gateway = Gateway::new(CAPACITY, TickRate::DEFAULT, storage)?;
    let mut edge = Edge { gateway, clients: Clients::default() };
    let mut worker = Worker::create_hero(1)?;
    worker.announce(&mut edge)?;
    edge.join(OWNER)?;
    edge.join(STRANGER)?;

    for tick in 1..=TICKS {
        let clients = edge.clients.0.values_mut().map(|client| &mut client.hero);
        for hero in clients.chain([&mut worker.hero]) {
            hero.animate();
        }
        play(&mut worker.hero, tick)?;
        worker.tick(tick, &mut edge)?;

        if tick == 100 {
            worker = worker.hand_over(2)?;
            worker.announce(&mut edge)?;
        } else if tick == 200 {
            edge.join(LATE_JOINER)?;
        }
    }
    check_and_report(&worker, &edge.clients);
    Ok(())
}

fn check_and_report(worker: &Worker, clients: &Clients) {
    let truth = worker.hero.character.animator();
    let treasure = Some(Items { gold: 250, potions: 1 });
    let expected = [
        (OWNER, "owner", treasure, 3),
        (STRANGER, "stranger", None, 3),
        (LATE_JOINER, "late joiner", None, 1),
    ];
    println!(
        "{:<12} {:>5} {:>7} {:>12} {:>6}",
        "client", "gold", "attacks", "ticks behind", "bytes"
    );
    for (id, name, items, attacks) in expected {
        let Client { hero, bytes, .. } = &clients.0[&id];
        let seen = hero.character.animator();
        let behind = ((truth.layer.time - seen.layer.time) * LOOP_TICKS).round();
        assert_eq!((hero.inventory.items, seen.attacks), (items, attacks), "the {name}");
        assert_eq!((seen.layer.state, seen.speed), (RUN, truth.speed), "the {name}");
        assert!(behind.abs() < 30.0, "the {name}'s playhead is {behind} ticks behind");

        let gold = hero.inventory.items.map_or("-".to_owned(), |items| items.gold.to_string());
        println!("{name:<12} {gold:>5} {:>7} {behind:>12} {bytes:>6}", seen.attacks);
    }
    println!(
        "gateway: {TICKS} ticks, ended on worker {} at epoch {}; 3 clients current, inventory seen by its owner alone",
        worker.id,
        worker.authority.epoch(),
    );
}
