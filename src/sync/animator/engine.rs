//! The engine's animator, as the sync channel sees it.

use crate::scene::Parameter;

/// An engine's animator, with its layers, transitions and triggers. Indices are those of its
/// [`Controller`](super::Controller), and states and triggers are named by
/// [`name_hash`](super::name_hash).
///
/// States, times, weights and floats come from the network as they were sent: ignore a state that
/// the animator lacks, and a number that is not finite.
pub trait LayeredAnimator {
    /// Whether it exists. While it does not, no other method is called.
    fn is_present(&self) -> bool {
        true
    }

    /// A parameter's value. Triggers are not asked for.
    fn parameter(&self, index: u8) -> Parameter;

    /// Sets a parameter.
    fn set_parameter(&mut self, index: u8, value: Parameter);

    /// Fires a trigger.
    fn set_trigger(&mut self, hash: i32);

    /// Takes back a trigger that no transition has consumed.
    fn reset_trigger(&mut self, hash: i32);

    /// What a layer is playing.
    fn layer(&self, layer: u8) -> LayerState;

    /// Sets a layer's weight. It is never called for layer 0.
    fn set_layer_weight(&mut self, layer: u8, weight: f32);

    /// Jumps to a state, at a normalised time.
    fn play(&mut self, layer: u8, state: i32, time: f32);

    /// Fades to the start of a state over `seconds`, of which the share `progress` has passed.
    fn cross_fade(&mut self, layer: u8, state: i32, seconds: f32, progress: f32);

    /// Whether animations move the entity.
    fn root_motion(&self) -> bool {
        false
    }

    /// Sets whether they do.
    fn set_root_motion(&mut self, _on: bool) {}

    /// The clients that may see it, if its policy has a custom audience.
    fn members(&self) -> &[u64] {
        &[]
    }
}

/// What one layer of an [`LayeredAnimator`] is playing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct LayerState {
    /// The current state.
    pub state: i32,
    /// Its playhead, in lengths of the state: 2.5 is half way through the third loop.
    pub time: f32,
    /// Whether the state loops.
    pub is_looping: bool,
    /// The layer's weight.
    pub weight: f32,
    /// Where it is fading to.
    pub transition: Option<Transition>,
}

/// A fade from a layer's state to another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Transition {
    /// The state that it leads to.
    pub next: i32,
    /// How long all of it takes.
    pub duration: TransitionDuration,
    /// The share of it that has passed.
    pub progress: f32,
}

/// A transition's length, in the unit that the engine reports. The wire always has seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum TransitionDuration {
    /// In seconds.
    Seconds(f32),
    /// In lengths of the state that it leaves.
    Normalized {
        /// How many lengths.
        lengths: f32,
        /// That state's length in seconds.
        state_seconds: f32,
    },
}

impl TransitionDuration {
    pub(super) fn seconds(self) -> f32 {
        match self {
            Self::Seconds(seconds) => seconds,
            Self::Normalized { lengths, state_seconds } => lengths * state_seconds,
        }
    }
}
