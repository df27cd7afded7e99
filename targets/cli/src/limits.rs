//! How much input the command takes. Anything beyond is refused before work starts.

/// The size of an input file.
pub(crate) const FILE_BYTES: u64 = 1 << 30;
/// Entities that exist at one tick.
pub(crate) const ENTITIES: usize = 1_000_000;
/// Joints of a clip.
pub(crate) const JOINTS: usize = 10_000;
/// Depth of a clip's hierarchy.
pub(crate) const NESTING: usize = 1_000;
/// Times and values that the tracks of a glTF animation hold in all.
pub(crate) const KEY_ITEMS: u64 = 50_000_000;
/// The rotations, over all joints and ticks, to which a precision is fitted.
pub(crate) const FITTED_ROTATIONS: usize = 20_000_000;
/// Ticks from the first to the last: 92 hours at 30 Hz.
pub(crate) const TICK_SPAN: u32 = 10_000_000;
/// The length of a joint's name.
pub(crate) const NAME_BYTES: usize = 1_000;
/// Ticks a second.
pub(crate) const TICK_RATES: std::ops::RangeInclusive<f32> = 0.01..=10_000.0;
/// The storage of the receiver that a dump asks for.
pub(crate) const RECEIVER_BYTES: usize = 2 << 30;
