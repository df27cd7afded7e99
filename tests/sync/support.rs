//! A behaviour, an animator, a worker and a gateway, each set up to be watched.

use posewire::scene::Parameter;
use posewire::sync::*;

/// Asserts that a result is this [`SyncError`], which only the library can build.
macro_rules! assert_error {
    ($result:expr, $variant:ident { $($field:ident: $value:expr),+ }) => {{
        let expected = ($($value,)+);
        match Result::err($result) {
            Some(SyncError::$variant { $($field,)+ .. }) => assert_eq!(($($field,)+), expected),
            other => panic!("{other:?} is not {}", stringify!($variant)),
        }
    }};
}
pub(crate) use assert_error;

pub(crate) const ENTITY: u64 = 7;
pub(crate) const WORKER: u64 = 1;

/// A chunk's index, flags and body.
pub(crate) type Raw = (u8, u8, Vec<u8>);

pub(crate) fn raw(behaviour: u8, flags: u8, body: &[u8]) -> Raw {
    (behaviour, flags, body.to_vec())
}

pub(crate) fn chunks(envelope: Envelope) -> Vec<Raw> {
    envelope.chunks().map(|chunk| raw(chunk.behaviour, chunk.flags.0, chunk.body)).collect()
}

pub(crate) fn encode(value: impl Encode) -> Vec<u8> {
    let mut buffer = vec![0; 140_000];
    let mut writer = ByteWriter::new(&mut buffer);
    writer.write(value).unwrap();
    writer.finish().to_vec()
}

pub(crate) fn envelope(chunks: &[Raw]) -> Envelope<'static> {
    let buffer = vec![0; 1 + chunks.iter().map(|chunk| 4 + chunk.2.len()).sum::<usize>()].leak();
    let fill = |out: &mut EnvelopeWriter| {
        chunks.iter().try_for_each(|(behaviour, flags, body)| {
            out.push(Chunk { behaviour: *behaviour, flags: Flags(*flags), body })
        })
    };
    Envelope::build(buffer, fill).unwrap()
}

pub(crate) fn sets(sets: &[(u8, &[u64])]) -> MemberSets<'static> {
    MemberSets::build(vec![0; 4096].leak(), sets.iter().copied()).unwrap().0
}

pub(crate) fn reliable(tick: u32, chunks: &[Raw]) -> StateMessage<'static> {
    StateMessage { net_id: ENTITY, tick, envelope: envelope(chunks), ..StateMessage::default() }
}

pub(crate) fn sequenced(tick: u32, chunks: &[Raw]) -> StateMessage<'static> {
    StateMessage { delivery: Delivery::Sequenced, ..reliable(tick, chunks) }
}

pub(crate) fn audience(generation: u32, members: &[(u8, &[u64])]) -> AudienceMessage<'static> {
    AudienceMessage { net_id: ENTITY, epoch: 0, generation, sets: sets(members) }
}

pub(crate) fn spawn(snapshot: &[Raw]) -> Spawn<'static> {
    Spawn { net_id: ENTITY, snapshot: envelope(snapshot), ..Spawn::default() }
}

/// A behaviour whose state is one number.
#[derive(Debug, Default)]
pub(crate) struct Number {
    pub(crate) policy: Policy,
    pub(crate) value: Option<i32>,
    pub(crate) dirty: bool,
    pub(crate) members: Vec<u64>,
    pub(crate) last_read: Option<Content>,
}

impl Number {
    pub(crate) fn new(policy: Policy) -> Self {
        Self { policy, ..Self::default() }
    }
}

impl Behaviour for Number {
    fn policy(&self) -> Option<Policy> {
        Some(self.policy)
    }

    fn poll_dirty(&mut self) -> bool {
        std::mem::take(&mut self.dirty)
    }

    fn write(&self, _: Content, body: &mut ByteWriter) -> Result<(), SyncError> {
        body.write(self.value.unwrap_or(0))
    }

    fn read(&mut self, content: Content, body: &mut ByteReader) -> Result<(), SyncError> {
        (self.value, self.last_read) = (Some(body.read()?), Some(content));
        Ok(())
    }

    fn members(&self) -> &[u64] {
        &self.members
    }

    fn cleared(&mut self) {
        self.value = None;
    }
}

pub(crate) fn authority() -> Authority<Vec<u32>> {
    Authority::new(ENTITY, 8, 300, TickRate::DEFAULT, vec![!0; Authority::storage_words(8, 300)])
        .unwrap()
}

pub(crate) fn replica() -> Replica<[u32; 16]> {
    Replica::new(8, [!0; Replica::storage_words(8)]).unwrap()
}

/// One tick's messages for a destination.
pub(crate) fn publish(
    authority: &mut Authority<Vec<u32>>,
    tick: u32,
    behaviours: &mut [&mut dyn Behaviour],
    destination: Destination,
) -> Vec<Vec<u8>> {
    let mut buffer = [0; 4096];
    let outgoing = authority.tick(tick, behaviours, &mut buffer).unwrap();
    outgoing.to(destination).map(|(_, bytes)| bytes.to_vec()).collect()
}

/// What a gateway gave a client.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Got {
    Message(Delivery, u32, Vec<Raw>),
    Spawn(Vec<Raw>),
}

impl From<ToClient<'_>> for Got {
    fn from(what: ToClient) -> Self {
        match what {
            ToClient::Spawn { snapshot, .. } => Self::Spawn(chunks(snapshot)),
            ToClient::Message { delivery, bytes, .. } => {
                let message = StateMessage::parse(bytes).unwrap();
                assert_eq!((message.delivery, message.generation), (delivery, 0));
                Self::Message(delivery, message.tick, chunks(message.envelope))
            }
        }
    }
}

/// A gateway that holds [`ENTITY`].
pub(crate) struct Relay(pub(crate) Gateway<Vec<u32>>);

impl Relay {
    pub(crate) fn new(spawn: Spawn, clients: &[u64]) -> Self {
        Self::with(GatewayCapacity::new(2, 8), TickRate::DEFAULT, spawn, clients)
    }

    pub(crate) fn with(
        capacity: GatewayCapacity,
        rate: TickRate,
        spawn: Spawn,
        clients: &[u64],
    ) -> Self {
        let storage = vec![!0; Gateway::storage_words(capacity)];
        let mut relay = Self(Gateway::new(capacity, rate, storage).unwrap());
        relay.spawn(WORKER, spawn).unwrap();
        clients.iter().for_each(|&client| drop(relay.observe(client)));
        relay
    }

    pub(crate) fn spawn(
        &mut self,
        worker: u64,
        spawn: Spawn,
    ) -> Result<Vec<(u64, Got)>, SyncError> {
        let mut sent = Vec::new();
        let result = self.0.spawn(worker, &spawn, |client, what| sent.push((client, what.into())));
        all_or_nothing(result, sent)
    }

    pub(crate) fn observe(&mut self, client: u64) -> Vec<Raw> {
        chunks(self.0.observe(ENTITY, client).unwrap())
    }

    pub(crate) fn receive(
        &mut self,
        worker: u64,
        bytes: &[u8],
    ) -> Result<Vec<(u64, Got)>, SyncError> {
        let mut sent = Vec::new();
        let result = self.0.receive(worker, bytes, |client, what| sent.push((client, what.into())));
        all_or_nothing(result, sent)
    }

    pub(crate) fn send(&mut self, message: impl Encode) -> Vec<(u64, Got)> {
        self.receive(WORKER, &encode(message)).unwrap()
    }

    /// The clients that get anything of `message`.
    pub(crate) fn reach(&mut self, message: impl Encode) -> Vec<u64> {
        self.send(message).into_iter().map(|(client, _)| client).collect()
    }
}

fn all_or_nothing<T>(result: Result<(), SyncError>, sent: Vec<T>) -> Result<Vec<T>, SyncError> {
    assert!(result.is_ok() || sent.is_empty(), "a call that failed sent something");
    result.map(|()| sent)
}

pub(crate) const IDLE: i32 = name_hash("Base Layer.Idle");
pub(crate) const RUN: i32 = name_hash("Base Layer.Run");
pub(crate) const ATTACK: i32 = name_hash("Attack");
pub(crate) const PARAMETERS: [ControllerParameter; 4] = [
    ControllerParameter::float(10),
    ControllerParameter::bool(11),
    ControllerParameter::trigger(ATTACK),
    ControllerParameter::int(13),
];

/// What an [`Engine`] was told to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Call {
    Set(u8, Parameter),
    Fire(i32),
    Reset(i32),
    Weight(u8, f32),
    Play(u8, i32, f32),
    Fade(u8, i32, f32, f32),
}

#[derive(Debug)]
pub(crate) struct Engine {
    pub(crate) present: bool,
    pub(crate) values: Vec<Parameter>,
    pub(crate) layers: Vec<LayerState>,
    pub(crate) root_motion: bool,
    pub(crate) calls: Vec<Call>,
}

impl Engine {
    /// One that fits [`PARAMETERS`], with every layer at the start of a looping idle.
    pub(crate) fn new(layers: u8) -> Self {
        use Parameter::{Bool, Float, Int};
        let layer =
            LayerState { state: IDLE, is_looping: true, weight: 1.0, ..LayerState::default() };
        let values = vec![Float(0.0), Bool(false), Bool(false), Int(0)];
        let layers = vec![layer; layers.into()];
        Self { present: true, values, layers, root_motion: true, calls: Vec::new() }
    }

    pub(crate) fn firings(&self) -> usize {
        self.calls.iter().filter(|call| matches!(call, Call::Fire(_))).count()
    }
}

impl LayeredAnimator for Engine {
    fn is_present(&self) -> bool {
        self.present
    }

    fn parameter(&self, index: u8) -> Parameter {
        self.values[usize::from(index)]
    }

    fn set_parameter(&mut self, index: u8, value: Parameter) {
        self.values[usize::from(index)] = value;
        self.calls.push(Call::Set(index, value));
    }

    fn set_trigger(&mut self, hash: i32) {
        self.calls.push(Call::Fire(hash));
    }

    fn reset_trigger(&mut self, hash: i32) {
        self.calls.push(Call::Reset(hash));
    }

    fn layer(&self, layer: u8) -> LayerState {
        self.layers[usize::from(layer)]
    }

    fn set_layer_weight(&mut self, layer: u8, weight: f32) {
        self.layers[usize::from(layer)].weight = weight;
        self.calls.push(Call::Weight(layer, weight));
    }

    fn play(&mut self, layer: u8, state: i32, time: f32) {
        let playing = &mut self.layers[usize::from(layer)];
        *playing = LayerState { state, time, transition: None, ..*playing };
        self.calls.push(Call::Play(layer, state, time));
    }

    fn cross_fade(&mut self, layer: u8, state: i32, seconds: f32, progress: f32) {
        self.layers[usize::from(layer)].transition = fade(state, seconds, progress);
        self.calls.push(Call::Fade(layer, state, seconds, progress));
    }

    fn root_motion(&self) -> bool {
        self.root_motion
    }

    fn set_root_motion(&mut self, on: bool) {
        self.root_motion = on;
    }
}

pub(crate) fn fade(next: i32, seconds: f32, progress: f32) -> Option<Transition> {
    Some(Transition { next, duration: TransitionDuration::Seconds(seconds), progress })
}

pub(crate) type Puppet = NetworkAnimator<Engine, Vec<u32>>;

pub(crate) const SERVER: AnimatorRole = AnimatorRole::Authority { has_owner: true };

pub(crate) fn puppet(role: AnimatorRole, change: impl FnOnce(&mut AnimatorOptions)) -> Puppet {
    let mut options = AnimatorOptions::default();
    change(&mut options);
    puppet_of(&PARAMETERS, Engine::new(1), role, options)
}

pub(crate) fn puppet_of(
    parameters: &[ControllerParameter],
    engine: Engine,
    role: AnimatorRole,
    options: AnimatorOptions,
) -> Puppet {
    let controller = Controller::new(parameters, engine.layers.len() as u8);
    let storage = vec![!0; NetworkAnimator::storage_words(&controller)];
    let mut puppet = NetworkAnimator::new(&controller, options, engine, storage).unwrap();
    puppet.set_role(role).unwrap();
    puppet
}
