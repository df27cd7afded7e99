//! The sync channel: a behaviour that keeps every copy's animator in step with one of them.

use core::ffi::{c_char, c_void};

use posewire::heapless::Vec;
use posewire::sync::{
    AnimatorAuthority, AnimatorOptions, AnimatorRole, Controller, ControllerParameter,
    LayeredAnimator, NetworkAnimator, OwnerUpdate, SyncError, TickRate, Triggered, name_hash,
};

use super::engine::{Engine, posewire_layered_animator};
use super::message::{blank, bytes, posewire_bytes, posewire_container_ref};
use super::policy::{check_byte, check_rate, posewire_policy};
use crate::animator::{
    POSEWIRE_PARAMETER_BOOL, POSEWIRE_PARAMETER_FLOAT, POSEWIRE_PARAMETER_INT,
    posewire_parameter_kind,
};
use crate::error::{Fault, Result};
use crate::object::{Object, Storage, bytes_of_words, memory_for_words};
use crate::values::posewire_memory;

/// The kind of a controller's parameter that is a trigger, and has no value.
pub const POSEWIRE_PARAMETER_TRIGGER: posewire_parameter_kind = 4;
/// The most parameters that a controller has. Values are sent for the first 255.
pub const POSEWIRE_CONTROLLER_PARAMETERS: usize = 1024;

/// One entry of an animator's parameter list.
#[repr(C)]
pub struct posewire_controller_parameter {
    /// The `posewire_name_hash` of its name.
    pub hash: i32,
    /// What it holds.
    pub kind: posewire_parameter_kind,
    /// If it is not 0, an animation's curve sets it. It keeps its index, and is never sent.
    pub is_curve_driven: u32,
}

impl posewire_controller_parameter {
    fn check(&self) -> Result<ControllerParameter> {
        let parameter = self;
        let made = match parameter.kind {
            POSEWIRE_PARAMETER_FLOAT => ControllerParameter::float(parameter.hash),
            POSEWIRE_PARAMETER_INT => ControllerParameter::int(parameter.hash),
            POSEWIRE_PARAMETER_BOOL => ControllerParameter::bool(parameter.hash),
            POSEWIRE_PARAMETER_TRIGGER => ControllerParameter::trigger(parameter.hash),
            _ => return Err(bad_enum!(parameter.kind)),
        };
        Ok(if parameter.is_curve_driven == 0 { made } else { made.curve_driven() })
    }
}

/// A network animator's departures from the usual: `POSEWIRE_ANIMATOR_*`, or-ed together.
pub type posewire_animator_options = u32;
/// The others follow the owning client's animator, and not the worker's, while there is an owner.
pub const POSEWIRE_ANIMATOR_OWNER_PRODUCES: posewire_animator_options = 1;
/// Parameters are not sent.
pub const POSEWIRE_ANIMATOR_NO_PARAMETERS: posewire_animator_options = 2;
/// Layers' states are not followed.
pub const POSEWIRE_ANIMATOR_NO_LAYER_STATES: posewire_animator_options = 4;
/// Layers' weights are not followed.
pub const POSEWIRE_ANIMATOR_NO_LAYER_WEIGHTS: posewire_animator_options = 8;
/// Transitions are neither sent nor followed.
pub const POSEWIRE_ANIMATOR_NO_TRANSITIONS: posewire_animator_options = 16;
/// Root motion stays on for copies that only follow.
pub const POSEWIRE_ANIMATOR_KEEP_ROOT_MOTION: posewire_animator_options = 32;
/// What does not fit the parameter list is skipped and counted, and is not an error.
pub const POSEWIRE_ANIMATOR_LENIENT: posewire_animator_options = 64;

/// The description of a network animator. No pointer to `parameters` is kept.
#[repr(C)]
pub struct posewire_network_animator_spec {
    /// The engine's animator, whose context must outlive the network animator.
    pub engine: posewire_layered_animator,
    /// In the engine's order.
    pub parameters: *const posewire_controller_parameter,
    /// How many there are.
    pub parameter_count: usize,
    /// Its audience, rating and refresh. Delivery is always reliable, and the refresh at least 1.
    pub policy: posewire_policy,
    /// How many layers it has: up to 255.
    pub layers: u32,
    /// 0 for the usual.
    pub options: posewire_animator_options,
    /// How far a float must move to be sent, or 0 for 0.001.
    pub float_threshold: f32,
    /// How far a playhead may drift, in lengths of its state, before a keyframe sets it, or 0 for
    /// 0.25.
    pub resync_threshold: f32,
    /// The ticks in a second: 10 to 240, or 0 for 60.
    pub tick_rate: u32,
    /// Zero.
    pub reserved: [u32; 7],
}

/// A spec that is known to be valid.
struct Draft {
    parameters: Vec<ControllerParameter, POSEWIRE_CONTROLLER_PARAMETERS>,
    layers: u8,
    options: AnimatorOptions,
    rate: TickRate,
    engine: Engine,
}

impl Draft {
    fn new(spec: &posewire_network_animator_spec) -> Result<Self> {
        check_reserved!(spec);
        let (given, mut parameters) = (slice!(spec.parameters, spec.parameter_count), Vec::new());
        for parameter in given {
            let too_many = Fault::Other("is over 1,024").of(name!(spec.parameter_count));
            parameters.push(parameter.check()?).map_err(|_| too_many)?;
        }
        Ok(Self {
            parameters,
            layers: check_byte(spec.layers, name!(spec.layers))?,
            options: options(spec)?,
            rate: check_rate(spec.tick_rate)?,
            engine: Engine::new(&spec.engine, given.iter().map(|parameter| parameter.kind))?,
        })
    }

    fn controller(&self) -> Controller<'_> {
        Controller::new(&self.parameters, self.layers)
    }

    fn words(&self) -> usize {
        NetworkAnimator::storage_words(&self.controller())
    }
}

fn options(spec: &posewire_network_animator_spec) -> Result<AnimatorOptions> {
    if spec.options >= 2 * POSEWIRE_ANIMATOR_LENIENT {
        return Err(bad_enum!(spec.options));
    }
    let threshold = |given: f32, usual, name| match given {
        0.0 => Ok(usual),
        0.0.. => Ok(given),
        _ => Err(Fault::Other("is negative or not a number").of(name)),
    };
    let (lacks, mut made) = (|option| spec.options & option == 0, AnimatorOptions::DEFAULT);
    if !lacks(POSEWIRE_ANIMATOR_OWNER_PRODUCES) {
        made.authority = AnimatorAuthority::Owner;
    }
    made.policy = spec.policy.check()?;
    made.parameters = lacks(POSEWIRE_ANIMATOR_NO_PARAMETERS);
    made.layer_states = lacks(POSEWIRE_ANIMATOR_NO_LAYER_STATES);
    made.layer_weights = lacks(POSEWIRE_ANIMATOR_NO_LAYER_WEIGHTS);
    made.transitions = lacks(POSEWIRE_ANIMATOR_NO_TRANSITIONS);
    made.disable_remote_root_motion = lacks(POSEWIRE_ANIMATOR_KEEP_ROOT_MOTION);
    made.strict = lacks(POSEWIRE_ANIMATOR_LENIENT);
    made.float_threshold =
        threshold(spec.float_threshold, made.float_threshold, name!(spec.float_threshold))?;
    made.resync_threshold =
        threshold(spec.resync_threshold, made.resync_threshold, name!(spec.resync_threshold))?;
    Ok(made)
}

/// What this copy of an entity is: a `POSEWIRE_ROLE_*`.
pub type posewire_role = u32;
/// A ghost, or a client that does not own it.
pub const POSEWIRE_ROLE_REMOTE: posewire_role = 0;
/// The client that owns it.
pub const POSEWIRE_ROLE_OWNER: posewire_role = 1;
/// The worker with authority over it, while no client owns it.
pub const POSEWIRE_ROLE_AUTHORITY: posewire_role = 2;
/// That worker, while a client does.
pub const POSEWIRE_ROLE_AUTHORITY_WITH_OWNER: posewire_role = 3;

/// What came of setting a trigger: a `POSEWIRE_TRIGGER_*`.
pub type posewire_triggered = u32;
/// It fired here, and will on every other copy.
pub const POSEWIRE_TRIGGER_FIRED: posewire_triggered = 1;
/// Nothing fired yet. Send the hash to the worker's `posewire_network_animator_request_trigger`.
pub const POSEWIRE_TRIGGER_ASK_WORKER: posewire_triggered = 2;
/// This copy may not fire triggers.
pub const POSEWIRE_TRIGGER_IGNORED: posewire_triggered = 3;

const fn triggered_of(triggered: Triggered) -> posewire_triggered {
    match triggered {
        Triggered::Fired => POSEWIRE_TRIGGER_FIRED,
        Triggered::AskWorker => POSEWIRE_TRIGGER_ASK_WORKER,
        _ => POSEWIRE_TRIGGER_IGNORED,
    }
}

/// What a producing owner sends to its worker, reliably and in a message of the game's own.
#[repr(C)]
pub struct posewire_owner_update {
    /// What the entity is in, as its owner sees it.
    pub container: posewire_container_ref,
    /// An animator chunk's body. Its length is 0 if there is nothing to send.
    pub body: posewire_bytes,
    /// Not 0 if that is a keyframe.
    pub is_full: u32,
    /// Zero.
    pub reserved: [u32; 3],
}

/// Sends an animator's parameters, triggers and layer states, and applies them on other copies, each
/// of which runs its own animator. Put it into a `posewire_behaviour`.
///
/// One copy is the producer: the worker with authority, or with `POSEWIRE_ANIMATOR_OWNER_PRODUCES`
/// the owning client, whose owner_update its worker passes to relay.
pub struct posewire_network_animator {
    pub(crate) animator: NetworkAnimator<Engine, Storage>,
    rate: TickRate,
}

impl Object for posewire_network_animator {
    const TAG: [u8; 4] = *b"nani";
}

exports!(
    /// Gives the hash of a parameter's name or a state's full path, as Unity's
    /// `Animator.StringToHash` does: the CRC-32 of its UTF-8.
    fn posewire_name_hash(name: *const c_char, hash: *mut i32) {
        output!(hash).write(name_hash(text!(name)));
    }

    /// Gives a hash of every parameter's name, kind and place, to compare in the game's handshake.
    /// Nothing else tells apart a float and an integer that have changed places.
    fn posewire_network_animator_fingerprint(
        spec: *const posewire_network_animator_spec,
        fingerprint: *mut u32,
    ) {
        output!(fingerprint).write(Draft::new(input!(spec))?.controller().fingerprint());
    }

    /// Gives the block that a network animator needs.
    fn posewire_network_animator_memory(
        spec: *const posewire_network_animator_spec,
        memory: *mut posewire_memory,
    ) {
        let words = Draft::new(input!(spec))?.words();
        output!(memory).write(memory_for_words::<posewire_network_animator>(words)?);
    }

    /// Makes a network animator, as a `POSEWIRE_ROLE_REMOTE`. Here and below, it is
    /// `POSEWIRE_ERROR_NOT_READY` while the engine's animator is not present.
    fn posewire_network_animator_init(
        block: *mut c_void,
        size: usize,
        spec: *const posewire_network_animator_spec,
        animator: *mut *mut posewire_network_animator,
    ) {
        let (draft, out) = (Draft::new(input!(spec))?, output!(animator));
        let (words, mut block) =
            (draft.words(), block!(block, size, bytes_of_words(draft.words())));
        let Draft { parameters, layers, options, rate, engine } = draft;
        if !engine.is_present() {
            return Err(SyncError::MissingAnimator.into());
        }
        let controller = Controller::new(&parameters, layers);
        let animator = NetworkAnimator::new(&controller, options, engine, block.storage(words))?;
        out.write(block.finish(posewire_network_animator { animator, rate }));
    }

    /// Says what this copy is, whenever authority or ownership changes. A producer applies nothing,
    /// so apply a spawn's snapshot first.
    fn posewire_network_animator_set_role(
        animator: *mut posewire_network_animator,
        role: posewire_role,
    ) {
        object_mut!(animator).animator.set_role(match role {
            POSEWIRE_ROLE_REMOTE => AnimatorRole::Remote,
            POSEWIRE_ROLE_OWNER => AnimatorRole::Owner,
            POSEWIRE_ROLE_AUTHORITY => AnimatorRole::Authority { has_owner: false },
            POSEWIRE_ROLE_AUTHORITY_WITH_OWNER => AnimatorRole::Authority { has_owner: true },
            _ => return Err(bad_enum!(role)),
        })?;
    }

    /// Fires a trigger on every copy, once, if this is the producer. One that is set on the engine's
    /// animator directly is not sent.
    fn posewire_network_animator_set_trigger(
        animator: *mut posewire_network_animator,
        hash: i32,
        outcome: *mut posewire_triggered,
    ) {
        output!(outcome).write(triggered_of(object_mut!(animator).animator.set_trigger(hash)?));
    }

    /// Fires a trigger that the owner asked for, if this worker is the producer. The game must make
    /// sure that it was the owner who asked. `outcome` may be null.
    fn posewire_network_animator_request_trigger(
        animator: *mut posewire_network_animator,
        hash: i32,
        outcome: *mut posewire_triggered,
    ) {
        let (animator, outcome) = (&mut object_mut!(animator).animator, optional_output!(outcome));
        outcome.write(triggered_of(animator.request_trigger(hash)?));
    }

    /// Resets a trigger here, and takes back its first firing that has not been sent.
    fn posewire_network_animator_reset_trigger(
        animator: *mut posewire_network_animator,
        hash: i32,
    ) {
        object_mut!(animator).animator.reset_trigger(hash)?;
    }

    /// On a producing owner, gives what its worker must hear of this tick. The body is in `buffer`.
    fn posewire_network_animator_owner_update(
        animator: *mut posewire_network_animator,
        tick: u32,
        container: *const posewire_container_ref,
        buffer: *mut u8,
        size: usize,
        update: *mut posewire_owner_update,
    ) {
        let posewire_network_animator { animator, rate } = object_mut!(animator);
        let (container, update) = (*input!(container), output!(update));
        let made = animator.owner_update(
            tick,
            *rate,
            container.check()?,
            blank(outputs!(buffer, size)),
        )?;
        let (body, is_full) = made.map_or((&[][..], 0), |made| (made.body, made.full.into()));
        let body = body.into();
        update.write(posewire_owner_update { container, body, is_full, reserved: [0; 3] });
    }

    /// On the worker of a producing owner, applies its update and has the next tick pass it on.
    /// `is_known` says whether this worker has the update's container. If it has not, or this copy
    /// does not relay, the update is counted and `relayed`, which may be null, is false.
    fn posewire_network_animator_relay(
        animator: *mut posewire_network_animator,
        update: *const posewire_owner_update,
        is_known: bool,
        relayed: *mut bool,
    ) {
        let (animator, update) = (&mut object_mut!(animator).animator, input!(update));
        check_reserved!(update);
        let (container, body) = (update.container.check()?, bytes!(update.body));
        let update = OwnerUpdate { container, full: update.is_full != 0, body };
        optional_output!(relayed).write(animator.relay(&update, |_| is_known)?);
    }
);
