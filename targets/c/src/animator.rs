//! Between an engine's animator and its two records.

use core::ffi::c_void;

use bytemuck::{must_cast, must_cast_ref};
use posewire::scene::{Animator, Animators, Parameter, Playback};

use crate::error::Result;
use crate::object::{Object, memory_for};
use crate::values::{posewire_animator_parameters, posewire_animator_state, posewire_memory};

/// The type of an animator's parameter: a `POSEWIRE_PARAMETER_*`.
pub type posewire_parameter_kind = u32;
/// It is sent exactly.
pub const POSEWIRE_PARAMETER_FLOAT: posewire_parameter_kind = 1;
/// It is sent as a float, which is exact up to 16,777,216.
pub const POSEWIRE_PARAMETER_INT: posewire_parameter_kind = 2;
/// It is sent as 0 or 1.
pub const POSEWIRE_PARAMETER_BOOL: posewire_parameter_kind = 3;

/// One of an animator's parameters.
#[repr(C)]
pub struct posewire_parameter {
    /// Which member holds its value.
    pub kind: posewire_parameter_kind,
    /// For a float.
    pub real: f32,
    /// For an integer or a bool.
    pub integer: i32,
}

/// An engine's animator. The engine fills it in before a call, and reads it back after an apply.
#[repr(C)]
pub struct posewire_animator {
    /// The state that the first layer is in, or is fading into.
    pub state: u32,
    /// How many times that has played through: 2.5 is halfway through the third.
    pub time: f32,
    /// 1 is the normal speed.
    pub speed: f32,
    /// Not 0 if the state starts again when it ends.
    pub is_looping: u32,
    /// The first 16 are sent.
    pub parameters: *mut posewire_parameter,
    /// How many there are.
    pub parameter_count: usize,
    /// Set by an apply. If it is above 0, fade over that many seconds into the new `state`, from
    /// the new `time` on. The state comes from the network: ignore one that the animator lacks.
    pub fade_seconds: f32,
    /// Zero.
    pub reserved: [u32; 3],
}

/// A copy of an animator's playback, and its checked parameters.
struct Engine {
    playback: Playback,
    fade_seconds: f32,
    parameters: Parameters,
}

/// A capture only borrows them for reading, since other threads may be reading them too.
enum Parameters {
    Read(&'static [posewire_parameter]),
    Write(&'static mut [posewire_parameter]),
}

impl posewire_animator {
    fn check(&self) -> Result<Engine> {
        let animator = self;
        check_reserved!(animator);
        let parameters = slice!(animator.parameters, animator.parameter_count);
        if let Some(parameter) = parameters.iter().find(|parameter| value_of(parameter).is_none()) {
            return Err(bad_enum!(parameter.kind));
        }
        let Self { state, time, speed, is_looping, .. } = *self;
        let playback = Playback { state, time, speed, is_looping: is_looping != 0 };
        Ok(Engine { playback, fade_seconds: 0.0, parameters: Parameters::Read(parameters) })
    }
}

fn value_of(parameter: &posewire_parameter) -> Option<Parameter> {
    match parameter.kind {
        POSEWIRE_PARAMETER_FLOAT => Some(Parameter::Float(parameter.real)),
        POSEWIRE_PARAMETER_INT => Some(Parameter::Int(parameter.integer)),
        POSEWIRE_PARAMETER_BOOL => Some(Parameter::Bool(parameter.integer != 0)),
        _ => None,
    }
}

impl Animator for Engine {
    fn playback(&self) -> Playback {
        self.playback
    }

    fn parameter(&self, index: usize) -> Option<Parameter> {
        value_of(match &self.parameters {
            Parameters::Read(parameters) => parameters.get(index)?,
            Parameters::Write(parameters) => parameters.get(index)?,
        })
    }

    fn set_parameter(&mut self, index: usize, value: Parameter) {
        let Parameters::Write(parameters) = &mut self.parameters else { return };
        let Some(parameter) = parameters.get_mut(index) else { return };
        match value {
            Parameter::Float(value) => parameter.real = value,
            Parameter::Int(value) => parameter.integer = value,
            Parameter::Bool(value) => parameter.integer = value.into(),
        }
    }

    fn set_speed(&mut self, speed: f32) {
        self.playback.speed = speed;
    }

    fn cross_fade(&mut self, state: u32, time: f32, seconds: f32) {
        (self.playback.state, self.playback.time, self.fade_seconds) = (state, time, seconds);
    }
}

/// Captures and applies any number of animators, and counts what it meets.
pub struct posewire_animators(pub(crate) Animators);

impl Object for posewire_animators {
    const TAG: [u8; 4] = *b"anim";
}

exports!(
    /// Gives the block that a `posewire_animators` needs.
    fn posewire_animators_memory(memory: *mut posewire_memory) {
        output!(memory).write(memory_for::<posewire_animators>(0)?);
    }

    /// Makes a `posewire_animators`.
    fn posewire_animators_init(
        block: *mut c_void,
        size: usize,
        animators: *mut *mut posewire_animators,
    ) {
        let made = posewire_animators(Animators::default());
        output!(animators).write(block!(block, size, 0).finish(made));
    }

    /// Gives an animator's two records. Either may be null.
    fn posewire_animators_capture(
        animators: *mut posewire_animators,
        animator: *const posewire_animator,
        state: *mut posewire_animator_state,
        parameters: *mut posewire_animator_parameters,
    ) {
        let (animators, engine) = (&mut object_mut!(animators).0, input!(animator).check()?);
        optional_output!(state).write(must_cast(animators.capture_state(&engine)));
        if !parameters.is_null() {
            output!(parameters).write(must_cast(animators.capture_parameters(&engine)));
        }
    }

    /// Sets an animator's speed and parameters and lets it run, but asks for a fade if it is in
    /// another state. Either record may be null.
    fn posewire_animators_apply(
        animators: *mut posewire_animators,
        state: *const posewire_animator_state,
        parameters: *const posewire_animator_parameters,
        animator: *mut posewire_animator,
    ) {
        let (animators, animator) = (&mut object_mut!(animators).0, in_out!(animator));
        let (state, parameters) = (optional_input!(state), optional_input!(parameters));
        let mut engine = animator.check()?;
        engine.parameters =
            Parameters::Write(in_outs!(animator.parameters, animator.parameter_count));
        if let Some(parameters) = parameters {
            animators.apply_parameters(must_cast_ref(parameters), &mut engine);
        }
        if let Some(state) = state {
            animators.apply_state(must_cast_ref(state), &mut engine);
        }
        Playback { state: animator.state, time: animator.time, speed: animator.speed, .. } =
            engine.playback;
        animator.fade_seconds = engine.fade_seconds;
    }
);
