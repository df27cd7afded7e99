//! Noticing a layer's changes, and following another copy's.

use bytemuck::{Pod, Zeroable};

use super::{AnimatorOptions, LayerState, LayeredAnimator};

const WEIGHT_THRESHOLD: f32 = 0.001;

/// What a layer's changes are measured from.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Baseline {
    state: i32,
    weight: f32,
    /// The transition's target, or 0.
    next: i32,
}

impl Baseline {
    pub(super) fn of(layer: &LayerState) -> Self {
        Self { state: layer.state, weight: layer.weight, next: heading(layer).unwrap_or(0) }
    }

    /// Moves each part whose own test fires. Returns whether the layer must be sent.
    pub(super) fn update(&mut self, layer: &LayerState, options: &AnimatorOptions) -> bool {
        let now = Self::of(layer);
        let mut changed = false;
        if options.layer_states && now.state != self.state {
            (self.state, changed) = (now.state, true);
        }
        if options.layer_weights && has_moved(now.weight, self.weight, WEIGHT_THRESHOLD) {
            (self.weight, changed) = (now.weight, true);
        }
        if options.transitions && now.next != self.next {
            self.next = now.next;
            changed |= now.next != 0;
        }
        changed
    }
}

/// Whether a float has left its baseline. No distance is defined from a NaN, so entering and
/// leaving one both count.
pub(super) fn has_moved(value: f32, baseline: f32, threshold: f32) -> bool {
    (value - baseline).abs() >= threshold || value.is_nan() != baseline.is_nan()
}

/// Makes a layer of `animator` follow `remote`. Returns whether its state was looked at.
pub(super) fn follow(
    animator: &mut impl LayeredAnimator,
    layer: u8,
    remote: &LayerState,
    is_keyframe: bool,
    options: &AnimatorOptions,
) -> bool {
    if options.layer_weights && layer != 0 {
        animator.set_layer_weight(layer, remote.weight);
    }
    if !options.layer_states {
        return false;
    }

    let mut local = animator.layer(layer);
    let jumps = if local.state == remote.state {
        is_keyframe
            && local.transition.is_none()
            && drift(&local, remote.time) > options.resync_threshold
    } else {
        heading(&local) != Some(remote.state)
    };
    if jumps {
        animator.play(layer, remote.state, remote.time);
        // An engine may report the jump only after its next update.
        (local.state, local.transition) = (remote.state, None);
    }

    if let Some(to) = remote.transition
        && options.transitions
        && to.next != 0
        && local.state != to.next
        && heading(&local) != Some(to.next)
    {
        // A NaN becomes 0 in both.
        let progress = if to.progress > 0.0 { to.progress.min(1.0) } else { 0.0 };
        animator.cross_fade(layer, to.next, to.duration.seconds().max(0.0), progress);
    }
    true
}

fn heading(layer: &LayerState) -> Option<i32> {
    layer.transition.map(|transition| transition.next)
}

/// How far the local playhead is from `remote`; in a loop, the shorter way round.
fn drift(local: &LayerState, remote: f32) -> f32 {
    if !local.is_looping {
        return (local.time - remote).abs();
    }
    let phase = |time: f32| time - libm::floorf(time);
    let apart = (phase(local.time) - phase(remote)).abs();
    apart.min(1.0 - apart)
}
