//! The byte that tells a gateway what to do with a chunk.

use core::ops::BitOr;

/// The clients that may see a behaviour. Workers see every behaviour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Audience {
    /// All that hold the entity.
    #[default]
    Everyone = 0,
    /// The entity's owner, if it has one.
    Owner = 1,
    /// None.
    WorkersOnly = 2,
    /// The members of the behaviour's set.
    Custom = 3,
}

impl Audience {
    /// The flags of a delta for this audience.
    #[inline]
    pub const fn flags(self) -> Flags {
        Flags((self as u8) << 1)
    }
}

/// A chunk's flags. Combine them with `|`, starting from [`Audience::flags`].
///
/// The top two bits are unassigned: they are ignored, and relayed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Flags(pub u8);

impl Flags {
    /// A delta, for everyone.
    pub const NONE: Self = Self(0);
    /// A keyframe: the behaviour's whole state.
    pub const FULL: Self = Self(0x01);
    /// The recipient has left the audience. The body is empty.
    pub const CLEARED: Self = Self(0x08);
    /// A gateway may withhold the chunk from distant clients.
    pub const DISTANCE_RATED: Self = Self(0x10);
    /// The keyframe that closes a run of rated changes, which every client gets.
    pub const SETTLED: Self = Self(0x20);

    /// Whether all of `flags` are set.
    #[inline]
    pub const fn contains(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }

    /// Who may see the chunk.
    #[inline]
    pub const fn audience(self) -> Audience {
        match self.0 >> 1 & 3 {
            0 => Audience::Everyone,
            1 => Audience::Owner,
            2 => Audience::WorkersOnly,
            _ => Audience::Custom,
        }
    }

    /// Whether the audience is less than everyone.
    #[inline]
    pub(super) const fn is_restricted(self) -> bool {
        !matches!(self.audience(), Audience::Everyone)
    }

    /// Whether the body is a whole state. `CLEARED` takes priority over `FULL`.
    #[inline]
    pub(super) const fn is_keyframe(self) -> bool {
        self.contains(Self::FULL) && !self.contains(Self::CLEARED)
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
