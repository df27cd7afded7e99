//! What an animator sends, and who speaks for it.

use crate::sync::Policy;

/// Whose animator the others follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum AnimatorAuthority {
    /// The authoritative worker's.
    #[default]
    Server = 0,
    /// The owning client's, which that worker relays; the worker's while there is no owner.
    Owner = 1,
}

/// What this copy of an entity is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum AnimatorRole {
    /// A ghost, or a client that does not own it.
    #[default]
    Remote,
    /// The client that owns it.
    Owner,
    /// The worker with authority over it.
    Authority {
        /// Whether a client owns it.
        has_owner: bool,
    },
}

/// The settings of a [`NetworkAnimator`](super::NetworkAnimator). Change fields of the default.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct AnimatorOptions {
    /// The server by default.
    pub authority: AnimatorAuthority,
    /// Its audience, rating and refresh. Delivery is always reliable, and the refresh at least 1,
    /// the default: a late joiner's playhead is then at most half a second stale.
    pub policy: Policy,
    /// Whether parameters are sent; on by default.
    pub parameters: bool,
    /// Whether layers' states are followed; on by default.
    pub layer_states: bool,
    /// Whether layers' weights are followed; on by default.
    pub layer_weights: bool,
    /// Whether transitions are sent and followed; on by default.
    pub transitions: bool,
    /// How far a float must move to be sent; 0.001 by default.
    pub float_threshold: f32,
    /// How far a playhead may drift, in lengths of its state, before a keyframe sets it; 0.25 by
    /// default.
    pub resync_threshold: f32,
    /// Whether root motion is turned off on copies that only follow; on by default.
    pub disable_remote_root_motion: bool,
    /// Whether a body that disagrees with the local parameter list is an error; on by default.
    /// When off, what does not fit is skipped and counted, and the rest is applied.
    pub strict: bool,
}

impl AnimatorOptions {
    /// The defaults, for a constant.
    pub const DEFAULT: Self = Self {
        authority: AnimatorAuthority::Server,
        policy: Policy::RELIABLE.with_refresh(1),
        parameters: true,
        layer_states: true,
        layer_weights: true,
        transitions: true,
        float_threshold: 0.001,
        resync_threshold: 0.25,
        disable_remote_root_motion: true,
        strict: true,
    };

    pub(super) const fn sends_layers(&self) -> bool {
        self.layer_states || self.layer_weights || self.transitions
    }
}

impl Default for AnimatorOptions {
    fn default() -> Self {
        Self::DEFAULT
    }
}
