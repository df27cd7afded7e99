//! The fields of a record, and the lanes that each takes on the wire.

use crate::bits::ranged_bits;
use crate::quantize::{Range, Rotation};

/// One named part of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Field<'a> {
    /// For people and inspectors. It is not on the wire.
    pub name: &'a str,
    /// What it holds.
    pub kind: FieldKind,
}

/// What a field holds. [`Layout::new`](super::Layout::new) checks the bounds and widths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FieldKind {
    /// One bit.
    Bool,
    /// An integer, sent as its distance from `min`. One outside is clamped and counted.
    Integer {
        /// The least value.
        min: i32,
        /// The greatest value, which is more than `min`.
        max: i32,
    },
    /// The low 1 to 32 bits of a word, for flags, ids and counters that wrap.
    Bits(u32),
    /// An `f32`, bit for bit.
    Float,
    /// A quantized number.
    Range(Range),
    /// The x, y and z of a vector. An axis without a range is not sent, and has no lane.
    Vector([Option<Range>; 3]),
    /// A quaternion.
    Rotation(Rotation),
}

/// One level of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Lane {
    /// Its bits on the wire: 1 to 32.
    pub width: u32,
    /// What its level means.
    pub role: Role,
}

/// What a lane's level means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Role {
    /// A bool.
    Flag,
    /// Bits with no order among their values.
    Raw,
    /// The bits of an `f32`.
    Float,
    /// An integer's distance from `min`.
    Integer {
        /// The value of level 0.
        min: i32,
        /// The greatest value.
        max: i32,
    },
    /// A number, or one axis of a vector.
    Range(Range),
    /// Which component a rotation dropped. The next three lanes are the others.
    Dropped,
    /// One of a rotation's three smallest components.
    Component(Rotation),
}

impl<'a> Field<'a> {
    /// A field from its parts.
    pub const fn new(name: &'a str, kind: FieldKind) -> Self {
        Self { name, kind }
    }

    /// Its lanes, in wire order.
    #[inline]
    pub fn lanes(&self) -> impl Iterator<Item = Lane> + Clone + use<> {
        self.kind.lanes().into_iter().flatten()
    }

    /// How many lanes it has.
    pub const fn level_count(&self) -> usize {
        self.kind.size().0
    }

    /// Its bits on the wire.
    pub const fn bits(&self) -> u32 {
        self.kind.size().1
    }
}

impl FieldKind {
    #[inline]
    pub(crate) const fn lanes(&self) -> [Option<Lane>; 4] {
        const fn lane(width: u32, role: Role) -> Option<Lane> {
            Some(Lane { width, role })
        }
        const fn axis(range: Option<Range>) -> Option<Lane> {
            if let Some(range) = range { lane(range.bits(), Role::Range(range)) } else { None }
        }

        let only = match *self {
            Self::Bool => lane(1, Role::Flag),
            Self::Integer { min, max } => lane(ranged_bits(min..=max), Role::Integer { min, max }),
            Self::Bits(width) => lane(width, Role::Raw),
            Self::Float => lane(32, Role::Float),
            Self::Range(range) => axis(Some(range)),
            Self::Vector([x, y, z]) => return [axis(x), axis(y), axis(z), None],
            Self::Rotation(rotation) => {
                let component = lane(rotation.component_bits(), Role::Component(rotation));
                return [lane(2, Role::Dropped), component, component, component];
            }
        };
        [only, None, None, None]
    }

    pub(super) const fn is_valid(&self) -> bool {
        match *self {
            Self::Integer { min, max } => min < max,
            Self::Bits(width) => matches!(width, 1..=32),
            Self::Vector([None, None, None]) => false,
            _ => true,
        }
    }

    /// The number of lanes, and their bits.
    #[inline]
    const fn size(&self) -> (usize, u32) {
        let (lanes, mut count, mut bits) = (self.lanes(), 0, 0u32);
        let mut rest = lanes.as_slice();
        while let [lane, tail @ ..] = rest {
            if let Some(lane) = lane {
                (count, bits) = (count + 1, bits.saturating_add(lane.width));
            }
            rest = tail;
        }
        (count, bits)
    }
}

impl Lane {
    /// The number that `level` stands for, to show in an inspector. For a whole rotation, see
    /// [`Rotation::dequantize`].
    pub fn value(&self, level: u32) -> f64 {
        match self.role {
            Role::Flag | Role::Raw | Role::Dropped => level.into(),
            Role::Float => f32::from_bits(level).into(),
            Role::Integer { min, max } => min.saturating_add_unsigned(level).min(max).into(),
            Role::Range(range) => range.dequantize_f64(level),
            Role::Component(rotation) => rotation.component(level).into(),
        }
    }

    /// The largest level that fits.
    #[inline]
    pub(crate) const fn top(&self) -> u32 {
        !u32::MAX.unbounded_shl(self.width)
    }
}
