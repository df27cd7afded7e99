//! How each kind of lane is predicted. This is part of the packet format.

use posewire_simd::delta::{Predictor, Weights};

use crate::record::Role;

/// How a lane is expected to move: its row of a [`Predictor`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MotionKind {
    /// Mass keeps a position on its line, and the longer slope has less rounding noise.
    Coasting = 1,
    /// A turn, or a quantity such as a velocity, changes its rate sooner.
    Turning,
    /// A limb swings back within a few ticks.
    Swinging,
    /// A count is likely to stay, and if not, to step by about as much as before.
    Stepping,
    /// Flags have no slope.
    Switching,
    /// A rotation's dropped index is not predicted.
    Dropped,
}

impl MotionKind {
    pub(super) const fn of(role: Role, is_position: bool, is_joint: bool) -> Self {
        match role {
            Role::Range(_) if is_position => Self::Coasting,
            Role::Component(_) if is_joint => Self::Swinging,
            Role::Range(_) | Role::Component(_) => Self::Turning,
            Role::Integer { .. } | Role::Float => Self::Stepping,
            Role::Flag | Role::Raw => Self::Switching,
            Role::Dropped => Self::Dropped,
        }
    }
}

/// For baselines that are a round trip old.
static OVER_A_ROUND_TRIP: Predictor =
    predictor([0, 16, 1, 15, 384], [10, 3, 9, 30, 384], [5, 2, 16, 14, 384]);

/// For a lossless link, whose baselines are of the last ticks. They show acceleration too.
static OVER_A_TICK: Predictor =
    predictor([0, 16, 1, 30, 256], [26, -11, 1, 36, 480], [21, -8, 8, 34, 256]);

/// That of a link.
pub(in crate::replicate) const fn predictor_for(is_lossless: bool) -> &'static Predictor {
    if is_lossless { &OVER_A_TICK } else { &OVER_A_ROUND_TRIP }
}

const fn predictor(coasting: [i32; 5], turning: [i32; 5], swinging: [i32; 5]) -> Predictor {
    const fn weights([near, far, speed, swerve, bias]: [i32; 5]) -> Weights {
        Weights { near, far, speed, swerve, bias }
    }
    let (stepping, still) = (weights([0, 0, 8, 8, 384]), weights([0, 0, 0, 0, 384]));
    [still, weights(coasting), weights(turning), weights(swinging), stepping, still, still, still]
}
