//! The sync channel: an engine's animator, with its layers, transitions and triggers.

use core::ffi::c_void;

use posewire::scene::Parameter;
use posewire::sync::{LayerState, LayeredAnimator, Transition, TransitionDuration};

use crate::animator::{
    POSEWIRE_PARAMETER_BOOL, POSEWIRE_PARAMETER_FLOAT, POSEWIRE_PARAMETER_INT, posewire_parameter,
    posewire_parameter_kind,
};
use crate::error::{Fault, Result};

/// What one layer of an animator is playing. States go by `posewire_name_hash` of their full path.
#[derive(Default)]
#[repr(C)]
pub struct posewire_layer_state {
    /// The current state.
    pub state: i32,
    /// Its playhead, in lengths of the state: 2.5 is half way through the third loop.
    pub time: f32,
    /// Not 0 if the state loops.
    pub is_looping: u32,
    /// The layer's weight.
    pub weight: f32,
    /// Not 0 during a fade, which the next three describe.
    pub is_fading: u32,
    /// The state that it leads to.
    pub next: i32,
    /// How long all of it takes.
    pub fade_seconds: f32,
    /// The share of it that has passed.
    pub fade_progress: f32,
    /// Zero.
    pub reserved: [u32; 4],
}

/// The calls by which the sync channel reads and drives an engine's animator. None may throw, or use
/// the object being called.
///
/// States, times, weights and floats come from the network as they were sent: ignore a state that
/// the animator lacks, and a number that is not finite.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_layered_animator {
    /// The first argument of each.
    pub context: *mut c_void,
    /// Whether it exists. While it does not, no other is called. If null, it always does.
    pub is_present: Option<unsafe extern "C" fn(context: *mut c_void) -> bool>,
    /// Gives a parameter's value, whose `kind` is already set. Triggers are not asked for.
    pub parameter: Option<
        unsafe extern "C" fn(context: *mut c_void, index: u8, value: *mut posewire_parameter),
    >,
    /// Sets a parameter.
    pub set_parameter: Option<
        unsafe extern "C" fn(context: *mut c_void, index: u8, value: *const posewire_parameter),
    >,
    /// Fires a trigger.
    pub set_trigger: Option<unsafe extern "C" fn(context: *mut c_void, hash: i32)>,
    /// Takes back a trigger that no transition has consumed.
    pub reset_trigger: Option<unsafe extern "C" fn(context: *mut c_void, hash: i32)>,
    /// Gives what a layer is playing. `state` starts as zeros.
    pub layer: Option<
        unsafe extern "C" fn(context: *mut c_void, layer: u8, state: *mut posewire_layer_state),
    >,
    /// Sets a layer's weight. It is never called for layer 0.
    pub set_layer_weight:
        Option<unsafe extern "C" fn(context: *mut c_void, layer: u8, weight: f32)>,
    /// Jumps to a state, at a time in lengths of it.
    pub play: Option<unsafe extern "C" fn(context: *mut c_void, layer: u8, state: i32, time: f32)>,
    /// Fades to the start of a state over `seconds`, of which the share `progress` has passed.
    pub cross_fade: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            layer: u8,
            state: i32,
            seconds: f32,
            progress: f32,
        ),
    >,
    /// Whether animations move the entity. It may be null.
    pub root_motion: Option<unsafe extern "C" fn(context: *mut c_void) -> bool>,
    /// Sets whether they do. It may be null.
    pub set_root_motion: Option<unsafe extern "C" fn(context: *mut c_void, on: bool)>,
    /// Zero.
    pub reserved: [usize; 4],
}

/// Calls one of the game's functions with its context, unless it is null.
macro_rules! call {
    ($table:expr, $function:ident $(, $argument:expr)*) => {
        // SAFETY: the caller in C gave this function for this context.
        $table.$function.map(|function| unsafe { function($table.context $(, $argument)*) })
    };
}
pub(crate) use call;

/// An animator that has every call that it needs.
pub(crate) struct Engine {
    calls: posewire_layered_animator,
    /// Of each parameter that can be sent.
    kinds: [u8; 256],
}

impl Engine {
    pub(crate) fn new(
        engine: &posewire_layered_animator,
        kinds: impl Iterator<Item = posewire_parameter_kind>,
    ) -> Result<Self> {
        check_reserved!(engine);
        macro_rules! require {
            ($($call:expr),*) => {$(
                $call.ok_or(Fault::Null.of(name!($call)))?;
            )*};
        }
        require!(engine.parameter, engine.set_parameter, engine.set_trigger, engine.reset_trigger);
        require!(engine.layer, engine.set_layer_weight, engine.play, engine.cross_fade);
        let mut made = Self { calls: *engine, kinds: [0; _] };
        made.kinds.iter_mut().zip(kinds).for_each(|(to, kind)| *to = kind as u8);
        Ok(made)
    }
}

impl LayeredAnimator for Engine {
    fn is_present(&self) -> bool {
        call!(self.calls, is_present).unwrap_or(true)
    }

    fn parameter(&self, index: u8) -> Parameter {
        let kind = self.kinds.get(usize::from(index)).map_or(0, |&kind| kind.into());
        let mut value = posewire_parameter { kind, real: 0.0, integer: 0 };
        call!(self.calls, parameter, index, &raw mut value);
        match kind {
            POSEWIRE_PARAMETER_INT => Parameter::Int(value.integer),
            POSEWIRE_PARAMETER_BOOL => Parameter::Bool(value.integer != 0),
            _ => Parameter::Float(value.real),
        }
    }

    fn set_parameter(&mut self, index: u8, value: Parameter) {
        let (kind, real, integer) = match value {
            Parameter::Float(real) => (POSEWIRE_PARAMETER_FLOAT, real, 0),
            Parameter::Int(integer) => (POSEWIRE_PARAMETER_INT, 0.0, integer),
            Parameter::Bool(flag) => (POSEWIRE_PARAMETER_BOOL, 0.0, flag.into()),
        };
        call!(self.calls, set_parameter, index, &posewire_parameter { kind, real, integer });
    }

    fn set_trigger(&mut self, hash: i32) {
        call!(self.calls, set_trigger, hash);
    }

    fn reset_trigger(&mut self, hash: i32) {
        call!(self.calls, reset_trigger, hash);
    }

    fn layer(&self, layer: u8) -> LayerState {
        let mut given = posewire_layer_state::default();
        call!(self.calls, layer, layer, &raw mut given);
        let posewire_layer_state { state, time, weight, next, fade_progress: progress, .. } = given;
        let duration = TransitionDuration::Seconds(given.fade_seconds);
        let transition = (given.is_fading != 0).then_some(Transition { next, duration, progress });
        LayerState { state, time, is_looping: given.is_looping != 0, weight, transition }
    }

    fn set_layer_weight(&mut self, layer: u8, weight: f32) {
        call!(self.calls, set_layer_weight, layer, weight);
    }

    fn play(&mut self, layer: u8, state: i32, time: f32) {
        call!(self.calls, play, layer, state, time);
    }

    fn cross_fade(&mut self, layer: u8, state: i32, seconds: f32, progress: f32) {
        call!(self.calls, cross_fade, layer, state, seconds, progress);
    }

    fn root_motion(&self) -> bool {
        call!(self.calls, root_motion).unwrap_or(false)
    }

    fn set_root_motion(&mut self, on: bool) {
        call!(self.calls, set_root_motion, on);
    }
}
