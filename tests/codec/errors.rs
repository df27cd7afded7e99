//! Bad layouts and short buffers: each error names its cause and place, and nothing is changed.

use std::fmt::Debug;

use posewire::bits::{BitErrorKind, BitReader, BitWriter};
use posewire::quantize::{DeadBand, Grid, LayoutError, Range, Rotation};
use posewire::record::{
    AnimatorState, AnimatorStateLayout, Axes, CodecError, Dequantize, Field, FieldKind, Layout,
    Pose, PoseLayout, Quantize, TransformLayout, Transforms,
};
use posewire::{Quat, Vec3};

use crate::at;

#[test]
fn impossible_ranges_and_rotations_are_refused() {
    for (min, max) in [(1.0, 1.0), (2.0, 1.0), (0.0, f32::INFINITY), (0.0, 1e-40), (-2e30, 0.0)] {
        assert_eq!(Range::new(min, max, 8), Err(LayoutError::RangeBounds { min, max }));
    }
    assert!(Range::new(f32::NAN, 1.0, 8).is_err());
    for bits in [0, 1, 33, 264] {
        assert_eq!(Range::new(0.0, 1.0, bits), Err(LayoutError::RangeBits { bits }));
    }
    for (bits, grid) in [(3, Grid::Centered), (17, Grid::Centered), (11, Grid::Vixen)] {
        assert_eq!(Rotation::on_grid(bits, grid), Err(LayoutError::RotationBits { bits }));
    }
    assert!([-0.1, 2000.0, f32::NAN].iter().all(|&margin| DeadBand::new(margin).is_err()));
}

#[test]
fn impossible_transforms_and_poses_are_refused() {
    let flat = TransformLayout::DEFAULT.with_axes(Axes::X | Axes::Z).unwrap();
    assert_eq!(flat.with_axes(Axes::NONE), Err(LayoutError::NoAxes));
    assert_eq!(flat.with_axes(Axes::Y), Err(LayoutError::NoAxes));
    assert_eq!(PoseLayout::new(0, &[]), Err(LayoutError::SlotCount { slots: 0 }));
    assert_eq!(PoseLayout::new(25, &[]), Err(LayoutError::SlotCount { slots: 25 }));
    assert_eq!(
        PoseLayout::new(1, &[8, 8]),
        Err(LayoutError::TableTooLong { entries: 2, slots: 1 })
    );
    assert_eq!(PoseLayout::new(3, &[3]), Err(LayoutError::SlotBits { slot: 0, bits: 3 }));
    assert_eq!(
        PoseLayout::new(3, &[8, 11]).unwrap_err().to_string(),
        "a pose slot takes 4 to 10 bits a component (got 11 for slot 1)"
    );
}

#[test]
fn impossible_fields_are_refused_by_their_index() {
    let first = Field::new("a", FieldKind::Bool);
    let empty = [FieldKind::Integer { min: 4, max: 4 }, FieldKind::Vector([None; 3])];
    for kind in empty.into_iter().chain([0, 33, u32::MAX].map(FieldKind::Bits)) {
        let fields = [first, Field::new("b", kind)];
        assert_eq!(Layout::new("x", &fields), Err(LayoutError::FieldWidth { field: 1 }));
    }
    assert_eq!(Layout::new("x", &[]), Err(LayoutError::NoFields));
    let twice = [first, Field::new("ab", FieldKind::Bool), first];
    assert_eq!(Layout::new("x", &twice), Err(LayoutError::DuplicateField { field: 2 }));

    let names: Vec<_> = (0..33).map(|index| index.to_string()).collect();
    let turn = FieldKind::Rotation(Rotation::DEFAULT);
    let fields: Vec<_> = names.iter().map(|name| Field::new(name, turn)).collect();
    assert_eq!(Layout::new("x", &fields[..32]).unwrap().level_count(), Layout::MAX_LEVELS);
    assert_eq!(Layout::new("x", &fields), Err(LayoutError::TooManyLevels { field: 32 }));
}

fn cut_at_every_length<T: Copy + Debug + PartialEq>(
    codec: impl Quantize<[T]> + Dequantize<[T]>,
    value: T,
) {
    let (size, mut values) = (codec.layout().bytes(), [value; 9]);
    let needed = 9 * size;
    for given in 0..needed {
        let (mut bytes, record) = (vec![0x5A; given], given / size);
        let short = CodecError::BufferFull { record, needed, given };
        assert_eq!(codec.encode(&values[..], &mut bytes), Err(short));
        let cut = CodecError::Truncated { record, needed, given };
        assert_eq!(codec.decode(&bytes, &mut values[..]), Err(cut));
        assert!(bytes.iter().all(|&byte| byte == 0x5A) && values == [value; 9]);
    }
}

#[test]
fn short_buffers_are_refused_whole() {
    cut_at_every_length(TransformLayout::DEFAULT, at(1.0, 2.0, 3.0));
    cut_at_every_length(PoseLayout::DEFAULT, Pose::EMPTY);
    cut_at_every_length(AnimatorStateLayout::DEFAULT, AnimatorState::default());
    let error = TransformLayout::DEFAULT.decode(&[0; 30], &mut [at(0.0, 0.0, 0.0); 3]).unwrap_err();
    assert_eq!(error.to_string(), "record 2 is cut short: the input has 30 of 33 bytes");
}

#[test]
fn levels_are_written_and_read_all_or_none() {
    let layout = TransformLayout::DEFAULT.layout();
    let mut bytes = [0; 12];
    let mut writer = BitWriter::new(&mut bytes);
    for (levels, kind, position) in [
        (&[1; 16][..], BitErrorKind::BufferFull, 88),
        (&[1, 1, 1, 4, 1, 1, 1, 1], BitErrorKind::OutOfRange, 48),
        (&[1; 2], BitErrorKind::Truncated, 32),
    ] {
        let error = layout.write_levels(levels, &mut writer).unwrap_err();
        assert_eq!((error.kind, error.position, writer.position()), (kind, position, 0));
    }

    let (mut reader, mut levels) = (BitReader::new(&[0; 8]), [9; 8]);
    let error = layout.read_levels(&mut reader, &mut levels).unwrap_err();
    assert_eq!((error.kind, error.position), (BitErrorKind::Truncated, 60));
    assert!(layout.read_levels(&mut reader, &mut levels[..3]).is_err());
    assert_eq!((reader.position(), levels), (0, [9; 8]));
}

#[test]
fn records_among_other_fields_are_written_and_read_all_or_none() {
    // Behind 2 bits, three records of 34 end exactly with the 13th byte.
    let layout = AnimatorStateLayout::DEFAULT;
    let before = [AnimatorState { state: 7, ..AnimatorState::default() }; 3];
    for length in 1..=13 {
        let (mut bytes, mut values) = (vec![0; length], before);
        let mut writer = BitWriter::new(&mut bytes);
        writer.write_bits(3, 2).unwrap();
        let written = layout.write(&values, &mut writer).err().map(|it| (it.kind, it.position));
        let end = writer.position();
        let mut reader = BitReader::new(&bytes);
        reader.skip(2).unwrap();
        let read = layout.read(&mut reader, &mut values).err().map(|it| (it.kind, it.position));
        if length == 13 {
            assert_eq!((written, read, end, reader.position()), (None, None, 104, 104));
        } else {
            assert_eq!(written, Some((BitErrorKind::BufferFull, 2)));
            assert_eq!(read, Some((BitErrorKind::Truncated, 2)));
            assert_eq!((end, reader.position(), values), (2, 2, before));
            assert!(bytes[0] == 3 && bytes[1..].iter().all(|&byte| byte == 0));
        }
    }
}

#[test]
fn a_layout_error_says_the_rule_and_what_was_given() {
    use LayoutError::*;
    for (error, rule, given) in [
        (RangeBounds { min: 2.0, max: 1.5 }, "min < max", "(got 2 to 1.5)"),
        (RangeBits { bits: 33 }, "2 to 32 bits", "(got 33)"),
        (RotationBits { bits: 3 }, "4 to 16 bits", "(got 3)"),
        (Margin { steps: -0.5 }, "0 to 1024 steps", "(got -0.5)"),
        (NoAxes, "an axis or its rotation", ""),
        (SlotCount { slots: 25 }, "1 to 24 slots", "(got 25)"),
        (TableTooLong { entries: 3, slots: 2 }, "longer than the pose", "(3 entries for 2 slots)"),
        (NoFields, "needs a field", ""),
        (FieldWidth { field: 4 }, "raw bits are 1 to 32", "(field 4)"),
        (DuplicateField { field: 4 }, "the same name", "(field 4)"),
        (TooManyLevels { field: 4 }, "at most 128 levels", "(field 4)"),
    ] {
        assert!(error.message().contains(rule), "{error}");
        assert_eq!(error.to_string(), format!("{} {given}", error.message()).trim_end());
    }
}

#[test]
fn arrays_of_unequal_length_are_refused() {
    let mismatch = CodecError::LengthMismatch { expected: 2, given: 3 };
    assert_eq!(Transforms::new(&[Vec3::ZERO; 2], &[Quat::IDENTITY; 3]).unwrap_err(), mismatch);
    let turns = Transforms::from_rotations(&[Quat::IDENTITY; 2]);
    assert_eq!(turns.with_teleports(&[0; 3]).unwrap_err(), mismatch);
}
