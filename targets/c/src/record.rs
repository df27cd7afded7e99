//! One record of any layout, as C's struct and as levels.

use core::ffi::c_void;

use posewire::Transform;
use posewire::record::{Codec, Dequantize, Layout, Pose, Quantize};

use crate::batch::{Source, Target, posewire_source, posewire_target};
use crate::error::{Fault, Name, Result};
use crate::layout::{Typed, posewire_layout};

/// Room for any record, in either form.
pub(crate) type Room = [u32; Layout::MAX_LEVELS];

impl posewire_layout {
    /// Refuses a struct that cannot be one of its records.
    pub(crate) fn check_record(&self, record: *const c_void, size: usize, name: Name) -> Result {
        if record.is_null() {
            Err(Fault::Null.of(name))
        } else if size != self.struct_bytes() {
            Err(Fault::RecordSize(self.struct_bytes()).of(name))
        } else {
            Ok(())
        }
    }

    /// The part of `room` that its levels take.
    pub(crate) fn levels<'a>(&self, room: &'a Room) -> &'a [u32] {
        room.get(..self.layout().level_count()).unwrap_or(room)
    }
}

/// The levels of a record. `record` must be null or `size` readable bytes.
pub(crate) unsafe fn quantize(
    record: *const c_void,
    size: usize,
    layout: &'static posewire_layout,
    name: Name,
) -> Result<Room> {
    layout.check_record(record, size, name)?;
    // SAFETY: zeros are a source with no columns, and the one that is given has a whole record.
    let source = unsafe {
        let mut source: posewire_source = core::mem::zeroed();
        (source.count, source.records.first) = (1, record);
        Source::new(&raw const source, layout, name)?
    };
    let mut levels = [0; _];
    layout.quantize(&source, 0, &mut levels);
    Ok(levels)
}

/// Writes the record that has `levels`. `record` must be null or `size` writable bytes.
///
/// What the layout does not send is zero or no rotation, so that all of the struct has a value.
pub(crate) unsafe fn dequantize(
    record: *mut c_void,
    size: usize,
    layout: &'static posewire_layout,
    levels: &[u32],
    name: Name,
) -> Result {
    layout.check_record(record, size, name)?;
    // SAFETY: as in `quantize`.
    let mut target = unsafe {
        match layout.0 {
            Typed::Transform(_) => record.cast::<Transform>().write_unaligned(Transform::IDENTITY),
            Typed::Pose(_) => record.cast::<Pose>().write_unaligned(Pose::EMPTY),
            _ => record.cast::<u8>().write_bytes(0, size),
        }
        let mut target: posewire_target = core::mem::zeroed();
        (target.count, target.records.first) = (1, record);
        Target::new(&raw const target, layout, name)?
    };
    layout.dequantize(levels, 0, &mut target);
    Ok(())
}

/// The record that has `levels`, at the front of the words.
pub(crate) fn to_struct(layout: &'static posewire_layout, levels: &[u32]) -> Room {
    let mut record: Room = [0; _];
    let size = layout.struct_bytes().min(size_of::<Room>());
    // SAFETY: there is room for that many bytes. It cannot fail, as every record fits.
    _ = unsafe { dequantize(record.as_mut_ptr().cast(), size, layout, levels, c"") };
    record
}

/// The inverse of [`to_struct`].
pub(crate) fn from_struct(layout: &'static posewire_layout, record: &Room) -> Room {
    let size = layout.struct_bytes().min(size_of::<Room>());
    // SAFETY: likewise.
    unsafe { quantize(record.as_ptr().cast(), size, layout, c"") }.unwrap_or([0; _])
}
