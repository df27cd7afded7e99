//! An entity's behaviours, from a worker through a gateway to clients that come, go and move.

#[path = "../../../examples/gateway/character.rs"]
mod character;

use character::{ATTACK, CONTROLLER, Character};
use posewire::record::TransformLayout;
use posewire::sync::{
    AnimatorOptions, AnimatorRole, Audience, Authority, Behaviour, ByteReader, ByteWriter,
    ContainerRef, Content, Delivery, Destination, Gateway, GatewayCapacity, Location,
    NetworkAnimator, Policy, Rating, Replica, StateMessage, SyncError, TickRate, Tiers, ToClient,
    Viewer,
};
use posewire::{Transform, Vec3};

use crate::{Failed, Outcome, Run, ensure};

const WORKER: u64 = 1;
const HERO: u64 = 0x0123_4567_89ab_cdef;
const CLIENTS: [u64; 3] = [7, 0x1_0000_0007, u64::MAX];
const OWNER: u64 = CLIENTS[0];
const BEHAVIOURS: usize = 4;
const CAPACITY: GatewayCapacity = GatewayCapacity::new(1, CLIENTS.len()).with_envelope_bytes(320);

pub fn run(Run { inputs, digest, .. }: &mut Run) -> Outcome {
    let (mut hero, mut owners_copy) = (Hero::new()?, Hero::new()?);
    hero.animator.set_role(AnimatorRole::Authority { has_owner: true })?;
    let mut authority = Authority::new(
        HERO,
        BEHAVIOURS,
        3,
        TickRate::DEFAULT,
        [0; Authority::storage_words(BEHAVIOURS, 3)],
    )?;
    authority.set_owner(OWNER);
    authority.set_container(ContainerRef::Dynamic(0xfeed_0000_0001));
    let storage = &mut [0; Gateway::storage_words(CAPACITY)];
    let mut gateway = Gateway::new(CAPACITY, TickRate::DEFAULT, storage)?;
    let mut replica = Replica::new(BEHAVIOURS, [0; Replica::storage_words(BEHAVIOURS)])?;

    let mut buffer = [0; 800];
    let spawn = authority.spawn(Destination::Gateway, &hero.behaviours(), &mut buffer)?;
    gateway.spawn(WORKER, &spawn, |_, _| {})?;
    replica.spawn(gateway.observe(HERO, OWNER)?, &mut owners_copy.behaviours())?;

    let mut attacks = 0;
    for tick in 1..300 {
        let marker = &mut hero.markers[inputs.below(3) as usize];
        inputs.nudge(&mut marker.transform);
        (marker.dirty, marker.members) = (true, inputs.below(4) as usize);
        let character = hero.animator.animator_mut();
        character.layer.time += 0.01;
        match inputs.below(16) {
            0 => character.speed = inputs.within(8.0),
            1 => character.layer.state = inputs.word() as i32,
            2 => {
                hero.animator.set_trigger(ATTACK)?;
                attacks += 1;
            }
            3 => {
                let client = CLIENTS[1 + inputs.below(2) as usize];
                if !gateway.unobserve(HERO, client) {
                    digest.bytes(gateway.observe(HERO, client)?.as_bytes());
                }
            }
            4 => {
                let viewer = |_| Viewer::new(&[Vec3::ZERO]);
                gateway.place(HERO, inputs.vector(70.0), Tiers::NORMAL, viewer)?;
            }
            _ => {}
        }

        let outgoing = authority.tick(tick, &mut hero.behaviours(), &mut buffer)?;
        for (delivery, message) in outgoing.to(Destination::Gateway) {
            digest.bytes(message);
            if delivery == Delivery::Sequenced && inputs.one_in(5) {
                continue;
            }
            let mut outcome = Ok(());
            gateway.receive(WORKER, message, |client, what| {
                digest.longs(&[client]);
                let ToClient::Message { bytes, .. } = what else { return };
                digest.bytes(bytes);
                if client == OWNER && outcome.is_ok() {
                    outcome = StateMessage::parse(bytes)
                        .and_then(|message| {
                            replica.receive(&message, &mut owners_copy.behaviours())
                        })
                        .and_then(|got| got.first_failure.map_or(Ok(()), |(_, error)| Err(error)));
                }
            })?;
            outcome?;
        }
        owners_copy.markers.iter().for_each(|marker| digest.transform(&marker.transform));
    }
    ensure(attacks > 0 && owners_copy.animator.animator().attacks == attacks)
}

struct Hero {
    markers: [Marker; 3],
    animator: NetworkAnimator<Character, [u32; NetworkAnimator::storage_words(&CONTROLLER)]>,
}

impl Hero {
    fn new() -> Result<Self, Failed> {
        let policies = [
            Policy::SEQUENCED.with_rating(Rating::WholeState),
            Policy::RELIABLE.with_audience(Audience::Owner),
            Policy::SEQUENCED.with_audience(Audience::Custom),
        ];
        let marker =
            |policy| Marker { policy, transform: Transform::IDENTITY, members: 0, dirty: false };
        let animator = NetworkAnimator::new(
            &CONTROLLER,
            AnimatorOptions::DEFAULT,
            Character::default(),
            [0; _],
        )?;
        Ok(Self { markers: policies.map(marker), animator })
    }

    fn behaviours(&mut self) -> [&mut dyn Behaviour; BEHAVIOURS] {
        let [public, private, shared] = &mut self.markers;
        [public, private, shared, &mut self.animator]
    }
}

/// Sends its transform as a packed record, and in keyframes as a location too.
struct Marker {
    policy: Policy,
    transform: Transform,
    /// How many of the clients are in its custom audience.
    members: usize,
    dirty: bool,
}

impl Behaviour for Marker {
    fn policy(&self) -> Option<Policy> {
        Some(self.policy)
    }

    fn poll_dirty(&mut self) -> bool {
        core::mem::take(&mut self.dirty)
    }

    fn write(&self, content: Content, body: &mut ByteWriter) -> Result<(), SyncError> {
        let Transform { position, rotation, .. } = self.transform;
        body.write_records(&TransformLayout::DEFAULT, &[self.transform][..])?;
        if content != Content::Delta {
            body.write(Location::new("", "café", position, rotation))?;
        }
        Ok(())
    }

    fn read(&mut self, content: Content, body: &mut ByteReader) -> Result<(), SyncError> {
        body.read_records(&TransformLayout::DEFAULT, core::slice::from_mut(&mut self.transform))?;
        if content != Content::Delta {
            self.transform.position = body.read::<Location>()?.position;
        }
        Ok(())
    }

    fn members(&self) -> &[u64] {
        &CLIENTS[..self.members]
    }
}
