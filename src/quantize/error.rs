//! Why a range, a rotation or a layout cannot exist.

use core::fmt;

/// A range, rotation or layout is impossible. [`checked!`](crate::checked) makes that a compile
/// error for a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are what was given, or where")]
pub enum LayoutError {
    /// A range's bounds are not in order, or one is neither zero nor of a size from 10⁻¹² to 10³⁰.
    RangeBounds { min: f32, max: f32 },
    /// A range is not 2 to 32 bits wide, or 1 to 32 on Vixen's grid.
    RangeBits { bits: u32 },
    /// No range of up to 32 bits has this precision over this radius.
    Unreachable { radius: f32, precision: f32 },
    /// A rotation's components are not 4 to 16 bits wide, or 4 to 10 on Vixen's grid.
    RotationBits { bits: u32 },
    /// A dead band's margin is not 0 to 1,024 steps.
    Margin { steps: f32 },
    /// A transform sends no axis and no rotation.
    NoAxes,
    /// A pose does not have 1 to 24 slots, or a character 1 to 256.
    SlotCount { slots: usize },
    /// Another number of layouts was asked for than a character has parts.
    PartCount { asked: usize, parts: usize },
    /// A precision table has more entries than the pose has slots.
    TableTooLong { entries: usize, slots: usize },
    /// A slot's components are not 4 to 10 bits wide.
    SlotBits { slot: usize, bits: u32 },
    /// A layout has no fields.
    NoFields,
    /// A field takes no bits or, as raw bits, more than 32; or its integer bounds are not in order.
    FieldWidth { field: usize },
    /// A field has the name of an earlier one.
    DuplicateField { field: usize },
    /// A field takes the record beyond [`Layout::MAX_LEVELS`](crate::record::Layout::MAX_LEVELS).
    TooManyLevels { field: usize },
    /// In these units, a position's range does not fit an `i32`, or is under 16 of them long.
    FixedUnits { units: u32 },
}

impl LayoutError {
    /// The cause without the place, for a compile error.
    pub const fn message(&self) -> &'static str {
        match self {
            Self::RangeBounds { .. } => {
                "a range needs min < max, each zero or of a size from 1e-12 to 1e30"
            }
            Self::RangeBits { .. } => "a range takes 2 to 32 bits, or 1 to 32 on Vixen's grid",
            Self::Unreachable { .. } => "32 bits cannot hold that precision over that radius",
            Self::RotationBits { .. } => {
                "a rotation takes 4 to 16 bits a component, or 4 to 10 on Vixen's grid"
            }
            Self::Margin { .. } => "a dead band's margin is 0 to 1024 steps",
            Self::NoAxes => "a transform must send an axis or its rotation",
            Self::SlotCount { .. } => "a pose has 1 to 24 slots, and a character 1 to 256",
            Self::PartCount { .. } => "a character takes one layout for every 24 slots",
            Self::TableTooLong { .. } => "the precision table is longer than the pose",
            Self::SlotBits { .. } => "a pose slot takes 4 to 10 bits a component",
            Self::NoFields => "a layout needs a field",
            Self::FieldWidth { .. } => {
                "raw bits are 1 to 32, an integer needs min < max, and a vector needs an axis"
            }
            Self::DuplicateField { .. } => "two fields have the same name",
            Self::TooManyLevels { .. } => "a record has at most 128 levels",
            Self::FixedUnits { .. } => {
                "in fixed point, a range must fit an i32 and span 16 units or more"
            }
        }
    }
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())?;
        match *self {
            Self::RangeBounds { min, max } => write!(f, " (got {min} to {max})"),
            Self::RangeBits { bits } | Self::RotationBits { bits } => write!(f, " (got {bits})"),
            Self::Unreachable { radius, precision } => {
                write!(f, " (got {precision} over {radius})")
            }
            Self::Margin { steps } => write!(f, " (got {steps})"),
            Self::SlotCount { slots } => write!(f, " (got {slots})"),
            Self::PartCount { asked, parts } => write!(f, " (got {asked} for {parts} parts)"),
            Self::TableTooLong { entries, slots } => {
                write!(f, " ({entries} entries for {slots} slots)")
            }
            Self::SlotBits { slot, bits } => write!(f, " (got {bits} for slot {slot})"),
            Self::FieldWidth { field }
            | Self::DuplicateField { field }
            | Self::TooManyLevels { field } => write!(f, " (field {field})"),
            Self::FixedUnits { units } => write!(f, " (got {units} units to one)"),
            Self::NoAxes | Self::NoFields => Ok(()),
        }
    }
}

impl core::error::Error for LayoutError {}

/// Unwraps a constant `Result` of a layout or a manifest while compiling, so that a bad one does
/// not build.
///
/// ```
/// # use posewire::{checked, quantize::Range};
/// let depth = checked!(Range::new(0.0, 100.0, 12));
/// ```
///
/// ```compile_fail,E0080
/// # use posewire::{checked, quantize::Range};
/// let depth = checked!(Range::new(100.0, 0.0, 12));
/// ```
#[macro_export]
macro_rules! checked {
    ($result:expr) => {
        const {
            match $result {
                ::core::result::Result::Ok(value) => value,
                ::core::result::Result::Err(error) => {
                    ::core::panic!("{}", error.message())
                }
            }
        }
    };
}
