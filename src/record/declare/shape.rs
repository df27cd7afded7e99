//! A field's type, and the kind that is declared for it, as constant data.

use core::f32::consts::PI;

use crate::quantize::{LayoutError, Range, Rotation};
use crate::record::FieldKind;

/// What a type is made of.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Shape {
    Bool,
    Unsigned { bits: u32 },
    Signed { bits: u32 },
    Float,
    Double,
    Vector,
    Rotation,
    Text { capacity: usize },
    Optional { of: &'static Shape },
    Array { of: &'static Shape, len: usize },
    List { of: &'static Shape, capacity: usize },
    Struct { fields: &'static [Part] },
    Enum { variants: &'static [Part] },
}

/// A field of a struct, or a variant of an enum.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Part {
    pub name: &'static str,
    pub shape: Shape,
    pub declared: Declared,
}

/// What follows a field's `=`. It passes through options, arrays and lists to their elements.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Declared {
    Nothing,
    Exact,
    Kind(FieldKind),
    Wrapping(Range),
    /// It is reported when the record is flattened, which knows the field's name.
    Impossible(LayoutError),
}

/// [`record!`](crate::record!) calls these by the name that it is given, and documents them.
#[expect(missing_docs, reason = "the macro has them")]
impl Declared {
    pub const fn integer(min: i32, max: i32) -> Self {
        Self::Kind(FieldKind::Integer { min, max })
    }

    pub const fn bits(width: u32) -> Self {
        Self::Kind(FieldKind::Bits(width))
    }

    pub const fn range(min: f32, max: f32, bits: u32) -> Self {
        match Range::new(min, max, bits) {
            Ok(range) => Self::Kind(FieldKind::Range(range)),
            Err(error) => Self::Impossible(error),
        }
    }

    pub const fn wrapping(min: f32, max: f32, bits: u32) -> Self {
        match Range::new(min, max, bits) {
            Ok(range) => Self::Wrapping(range),
            Err(error) => Self::Impossible(error),
        }
    }

    pub const fn angle(bits: u32) -> Self {
        Self::wrapping(-PI, PI, bits)
    }

    pub const fn vector(min: f32, max: f32, bits: u32) -> Self {
        match Range::new(min, max, bits) {
            Ok(range) => Self::Kind(FieldKind::Vector([Some(range); 3])),
            Err(error) => Self::Impossible(error),
        }
    }

    pub const fn rotation(component_bits: u32) -> Self {
        match Rotation::new(component_bits) {
            Ok(rotation) => Self::Kind(FieldKind::Rotation(rotation)),
            Err(error) => Self::Impossible(error),
        }
    }

    pub const fn exact() -> Self {
        Self::Exact
    }

    pub const fn of(kind: FieldKind) -> Self {
        Self::Kind(kind)
    }
}

impl Declared {
    /// The bits that an integer of `bits` bits sends in a second lane, beyond its low 32.
    #[inline]
    pub(crate) const fn high_bits(&self, bits: u32) -> u32 {
        match *self {
            Self::Nothing | Self::Exact => bits.saturating_sub(u32::BITS),
            Self::Kind(FieldKind::Bits(width)) => width.saturating_sub(u32::BITS),
            _ => 0,
        }
    }
}
