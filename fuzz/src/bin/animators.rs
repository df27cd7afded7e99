//! Animator bodies, read by a follower or relayed by a worker for its owning client.
//!
//! A refused body makes no call to the engine and leaves nothing to send. The engine is given only
//! what its controller has. What a worker relays, a strict follower accepts and arrives at.
#![no_main]

use posewire::scene::Parameter;
use posewire::sync::{
    AnimatorAuthority, AnimatorOptions, AnimatorRole, Behaviour, ByteReader, ByteWriter,
    ContainerRef, Content, Controller, ControllerParameter, LayerState, LayeredAnimator,
    NetworkAnimator, OwnerUpdate, Transition, TransitionDuration,
};
use posewire_fuzz::bounds::without_heap;
use posewire_fuzz::{Script, Share, plant};

static BODIES: Share = Share::of("bodies");

const TRIGGERS: [i32; 2] = [7, -1];
const LAYERS: usize = 3;
const CONTROLLER: Controller = Controller::new(PARAMETERS, LAYERS as u8);
const PARAMETERS: &[ControllerParameter] = &[
    ControllerParameter::float(1),
    ControllerParameter::int(2),
    ControllerParameter::bool(3),
    ControllerParameter::trigger(TRIGGERS[0]),
    ControllerParameter::float(5).curve_driven(),
    ControllerParameter::trigger(TRIGGERS[1]),
];

type Animator = NetworkAnimator<Engine, Vec<u32>>;

libfuzzer_sys::fuzz_target!(init: plant("animators", seeds()), |input: &[u8]| {
    let script = &mut Script(input);
    let options = options(script.byte());
    let mut relay = animator(options, AnimatorRole::Authority { has_owner: true });
    let mut reader = animator(options, script.pick(&[AnimatorRole::Remote, AnimatorRole::Owner]));
    let mut follower = animator(self::options(0), AnimatorRole::Remote);
    while let Some(step) = script.step() {
        let content = [Content::Delta, Content::Keyframe, Content::Snapshot][usize::from(step % 3)];
        let length = script.short() % 2048;
        let body = script.take(length.into());
        check_read(&mut reader, |reader| reader.read(content, &mut ByteReader::new(body)).is_ok());
        let update = OwnerUpdate { container: ContainerRef::None, full: step % 3 != 0, body };
        check_read(&mut relay, |relay| relay.relay(&update, |_| true).is_ok());
        if step < 128 {
            pass_on(&mut relay, &mut follower, content, options);
        }
    }
});

fn check_read(animator: &mut Animator, read: impl FnOnce(&mut Animator) -> bool) {
    let seen = |it: &Animator| (it.animator().calls, it.counters(), write(it, Content::Delta));
    let before = seen(animator);
    let is_accepted = without_heap(|| read(animator));
    BODIES.note(is_accepted);
    assert!(is_accepted || seen(animator) == before);
}

fn pass_on(relay: &mut Animator, follower: &mut Animator, content: Content, sent: AnimatorOptions) {
    follower.read(content, &mut ByteReader::new(&write(relay, content))).unwrap();
    if content == Content::Snapshot {
        return;
    }
    relay.sent();
    assert!(!relay.poll_dirty() && follower.counters().skipped_entries == 0);
    let (ours, theirs) = (relay.animator(), follower.animator());
    assert_eq!(ours.fired, theirs.fired);
    assert!(!sent.parameters || ours.parameters == theirs.parameters);
    for (ours, theirs) in ours.layers.iter().zip(&theirs.layers) {
        assert_eq!(ours.weight.to_bits(), theirs.weight.to_bits());
        // One that is on the way does not jump, and from there it may be sent on to the next state.
        let is_on_the_way = |to: Option<i32>| to.is_some() && heading(theirs) == to;
        assert!(
            ours.state == theirs.state
                || is_on_the_way(Some(ours.state))
                || is_on_the_way(heading(ours))
        );
    }
}

fn heading(layer: &LayerState) -> Option<i32> {
    layer.transition.map(|transition| transition.next)
}

fn write(animator: &Animator, content: Content) -> Vec<u8> {
    let mut buffer = [0; 1200];
    let mut body = ByteWriter::new(&mut buffer);
    animator.write(content, &mut body).unwrap();
    body.finish().to_vec()
}

/// Each set bit turns one of the defaults off.
fn options(bits: u8) -> AnimatorOptions {
    let mut it = AnimatorOptions::DEFAULT;
    it.authority = AnimatorAuthority::Owner;
    [it.strict, it.parameters, it.layer_states, it.layer_weights, it.transitions] =
        std::array::from_fn(|bit| bits >> bit & 1 == 0);
    it
}

fn animator(options: AnimatorOptions, role: AnimatorRole) -> Animator {
    let mut engine = Engine::default();
    engine.layers[1].is_looping = true;
    let storage = vec![0; NetworkAnimator::storage_words(&CONTROLLER)];
    let mut animator = NetworkAnimator::new(&CONTROLLER, options, engine, storage).unwrap();
    animator.set_role(role).unwrap();
    animator
}

/// Does as it is told, and panics at what its controller lacks.
#[derive(Debug, Default)]
struct Engine {
    /// The float's bits, the integer and the bool.
    parameters: (u32, i32, bool),
    layers: [LayerState; LAYERS],
    /// A digest of all triggers, in order.
    fired: u64,
    calls: u32,
}

impl Engine {
    fn layer_mut(&mut self, layer: u8) -> &mut LayerState {
        self.calls += 1;
        &mut self.layers[usize::from(layer)]
    }
}

impl LayeredAnimator for Engine {
    fn parameter(&self, index: u8) -> Parameter {
        let (float, int, bool) = self.parameters;
        [Parameter::Float(f32::from_bits(float)), Parameter::Int(int), Parameter::Bool(bool)]
            [usize::from(index)]
    }

    fn set_parameter(&mut self, index: u8, value: Parameter) {
        self.calls += 1;
        match (index, value) {
            (0, Parameter::Float(value)) => self.parameters.0 = value.to_bits(),
            (1, Parameter::Int(value)) => self.parameters.1 = value,
            (2, Parameter::Bool(value)) => self.parameters.2 = value,
            _ => panic!("parameter {index} was set to {value:?}"),
        }
    }

    fn set_trigger(&mut self, hash: i32) {
        self.calls += 1;
        let index = TRIGGERS.iter().position(|&known| known == hash).unwrap();
        self.fired = self.fired.wrapping_mul(3).wrapping_add(index as u64 + 1);
    }

    fn reset_trigger(&mut self, hash: i32) {
        panic!("a body reset trigger {hash}");
    }

    fn layer(&self, layer: u8) -> LayerState {
        self.layers[usize::from(layer)]
    }

    fn set_layer_weight(&mut self, layer: u8, weight: f32) {
        assert_ne!(layer, 0);
        self.layer_mut(layer).weight = weight;
    }

    fn play(&mut self, layer: u8, state: i32, time: f32) {
        let layer = self.layer_mut(layer);
        (layer.state, layer.time, layer.transition) = (state, time, None);
    }

    fn cross_fade(&mut self, layer: u8, next: i32, seconds: f32, progress: f32) {
        assert!(seconds >= 0.0 && (0.0..=1.0).contains(&progress));
        let duration = TransitionDuration::Seconds(seconds);
        self.layer_mut(layer).transition = Some(Transition { next, duration, progress });
    }
}

/// What a producing owner writes: a keyframe in a fade, and then few or many triggers.
fn seeds() -> Vec<Vec<u8>> {
    let seed = |(bits, triggers): (u8, usize)| {
        let (mut owner, mut seed) = (animator(options(bits), AnimatorRole::Owner), vec![bits, 0]);
        owner.animator_mut().play(1, 40, 0.5);
        owner.animator_mut().cross_fade(1, 41, 0.25, 0.5);
        for (step, content) in [(1, Content::Keyframe), (129, Content::Delta), (0, Content::Delta)]
        {
            owner.animator_mut().parameters.1 += 1;
            (0..triggers).for_each(|at| _ = owner.set_trigger(TRIGGERS[at % 2]).unwrap());
            owner.poll_dirty();
            let body = write(&owner, content);
            owner.sent();
            seed.extend([&[step][..], &(body.len() as u16).to_le_bytes(), &body].concat());
        }
        seed
    };
    [(0, 0), (0, 2), (1, 1), (0b10010, 1), (0, 128)].map(seed).into()
}
