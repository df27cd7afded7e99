//! Between an engine's animator and its two records.

use crate::record::{
    AnimatorParameters, AnimatorParametersLayout, AnimatorState, AnimatorStateLayout, Layout,
    PoseLayout,
};

/// A game's own layouts followed by the three for animation, ready for a manifest: `pose`, the
/// animator's state and its parameters. It does not compile unless `ALL` is `OWN + 3`.
///
/// ```
/// use posewire::record::{Layout, Manifest, PoseLayout, TransformLayout};
/// use posewire::scene::with_animation;
///
/// const LAYOUTS: [Layout; 4] =
///     with_animation([TransformLayout::DEFAULT.layout()], &PoseLayout::DEFAULT);
/// const MANIFEST: Manifest = posewire::checked!(Manifest::new(&LAYOUTS));
/// assert_eq!(MANIFEST.type_count(), 4);
/// assert_eq!(LAYOUTS.map(|layout| layout.bits()), [88, 776, 34, 520]);
/// ```
pub const fn with_animation<'a, const OWN: usize, const ALL: usize>(
    own: [Layout<'a>; OWN],
    pose: &'a PoseLayout<'_>,
) -> [Layout<'a>; ALL] {
    const { assert!(ALL == OWN + 3, "animation adds three layouts") };
    let mut all = [pose.layout(); ALL];
    if let [front @ .., _, state, parameters] = all.as_mut_slice() {
        front.copy_from_slice(&own);
        *state = const { AnimatorStateLayout::DEFAULT.layout() };
        *parameters = const { AnimatorParametersLayout::DEFAULT.layout() };
    }
    all
}

/// For how long an animator that is in the wrong state is faded into the right one.
const CROSS_FADE_SECONDS: f32 = 0.1;

/// What an animator's first layer is playing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Playback {
    /// The index of the state that it is in, or is fading into.
    pub state: u32,
    /// How many times the state has played through: 2.5 is halfway through the third.
    pub time: f32,
    /// 1 is the normal speed.
    pub speed: f32,
    /// Whether the state starts again when it ends.
    pub is_looping: bool,
}

/// The value of one of an animator's parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Parameter {
    /// A real number.
    Float(f32),
    /// A whole number.
    Int(i32),
    /// A switch.
    Bool(bool),
}

/// An engine's animator.
pub trait Animator {
    /// What the first layer is playing.
    fn playback(&self) -> Playback;
    /// The parameter at `index`; `None` from the last one on.
    fn parameter(&self, index: usize) -> Option<Parameter>;
    /// Sets a parameter to a value of its own type.
    fn set_parameter(&mut self, index: usize, value: Parameter);
    /// Sets the speed.
    fn set_speed(&mut self, speed: f32);
    /// Fades the first layer over `seconds` into `state`, which starts at the normalised `time`.
    /// The state comes from the network: ignore one that the animator lacks.
    fn cross_fade(&mut self, state: u32, time: f32, seconds: f32);
}

/// What an [`Animators`] has met, summed over its calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct AnimatorCounters {
    /// Times that an animator was in another state than the one received.
    pub cross_fades: u64,
    /// Captures that left out the parameters after the sixteenth.
    pub truncated_parameters: u64,
    /// Received parameter lists of another length than the animator's. Those that both have were
    /// applied.
    pub count_mismatches: u64,
}

/// Captures and applies the state and the parameters of any number of animators.
#[derive(Clone, Debug, Default)]
pub struct Animators {
    counters: AnimatorCounters,
}

impl Animators {
    /// An animator's state record. A looping state's time wraps, and another's stops at its ends.
    pub fn capture_state(&self, animator: &(impl Animator + ?Sized)) -> AnimatorState {
        let Playback { state, time, speed, is_looping } = animator.playback();
        let time = if is_looping { time - libm::floorf(time) } else { time.clamp(0.0, 1.0) };
        AnimatorState { state, time, speed }
    }

    /// The record of an animator's first 16 parameters. Each is a float there, so a whole number
    /// is exact within ±2²⁴.
    pub fn capture_parameters(
        &mut self,
        animator: &(impl Animator + ?Sized),
    ) -> AnimatorParameters {
        let mut record = AnimatorParameters::default();
        for (value, parameter) in record.values.iter_mut().zip(parameters(animator)) {
            *value = match parameter {
                Parameter::Float(value) => value,
                Parameter::Int(value) => value as f32,
                Parameter::Bool(value) => u8::from(value).into(),
            };
            record.count += 1;
        }
        let has_more = animator.parameter(record.count as usize).is_some();
        self.counters.truncated_parameters += u64::from(has_more);
        record
    }

    /// Sets the speed and lets the animator run. Only if it is in another state is it faded into
    /// the received one, over 0.1 s.
    pub fn apply_state(&mut self, record: &AnimatorState, animator: &mut (impl Animator + ?Sized)) {
        animator.set_speed(record.speed);
        if animator.playback().state != record.state {
            animator.cross_fade(record.state, record.time, CROSS_FADE_SECONDS);
            self.counters.cross_fades += 1;
        }
    }

    /// Sets each parameter, as the type that this animator has for it.
    pub fn apply_parameters(
        &mut self,
        record: &AnimatorParameters,
        animator: &mut (impl Animator + ?Sized),
    ) {
        let own = parameters(animator).take(record.values.len()).count();
        self.counters.count_mismatches += u64::from(own != record.count as usize);
        for (index, &value) in record.used().iter().enumerate() {
            let typed = match animator.parameter(index) {
                Some(Parameter::Float(_)) => Parameter::Float(value),
                Some(Parameter::Int(_)) => Parameter::Int(value as i32),
                Some(Parameter::Bool(_)) => Parameter::Bool(value != 0.0),
                None => break,
            };
            animator.set_parameter(index, typed);
        }
    }

    /// What has been met so far.
    pub fn counters(&self) -> AnimatorCounters {
        self.counters
    }
}

fn parameters(animator: &(impl Animator + ?Sized)) -> impl Iterator<Item = Parameter> {
    (0..usize::MAX).map_while(|index| animator.parameter(index))
}
