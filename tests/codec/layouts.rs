//! What layouts say about themselves, and the bytes that the wire page shows.

use posewire::bits::{BitReader, BitWriter};
use posewire::quantize::{Grid, Range, Rotation};
use posewire::record::{
    AnimatorParameters, AnimatorParametersLayout, AnimatorState, AnimatorStateLayout, Axes,
    Dequantize, Field, FieldKind, Layout, Pose, PoseLayout, Quantize, RotationLayout,
    TransformLayout,
};
use posewire::{Backend, Quat, Transform, Vec3, checked};
use proptest::prelude::*;

use crate::common::hex;
use crate::inputs::{self, config};
use crate::{all_rotations, at, bytes_of, cube, levels_of};

const DOOR: TransformLayout =
    checked!(TransformLayout::DEFAULT.with_axes(Axes::ROTATION)).named("door");
const SAMPLE: Transform = Transform {
    position: Vec3::new(1.0, 0.0, -1000.0),
    teleports: 258,
    rotation: Quat::new(0.0, 0.6, 0.0, -0.8),
};

#[test]
fn sizes_are_constants() {
    const MIXED: [u8; 24] =
        [10, 10, 10, 10, 8, 8, 8, 8, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6];
    const BITS: [u32; 8] = [
        TransformLayout::DEFAULT.bits(),
        DOOR.bits(),
        PoseLayout::DEFAULT.bits(),
        checked!(PoseLayout::new(24, &MIXED)).bits(),
        checked!(PoseLayout::new(24, &[6; 24])).bits(),
        checked!(PoseLayout::new(24, &[4; 24])).bits(),
        AnimatorStateLayout::DEFAULT.bits(),
        AnimatorParametersLayout::DEFAULT.bits(),
    ];
    assert_eq!(BITS, [88, 40, 776, 560, 488, 344, 34, 520]);
}

#[test]
fn records_have_the_bytes_on_the_wire_page() {
    assert_eq!(
        levels_of(&TransformLayout::DEFAULT, &[SAMPLE]),
        [32800, 32767, 0, 3, 511, 77, 511, 2]
    );
    assert_eq!(bytes_of(&TransformLayout::DEFAULT, &[SAMPLE]), hex("2080 FF7F 0000 FFD7C47F 02"));
    assert_eq!(bytes_of(&DOOR, &[SAMPLE]), hex("FFD7C47F 02"));
    let pose = [Pose::new(&[SAMPLE.rotation])];
    assert_eq!(bytes_of(&PoseLayout::new(2, &[10, 4]).unwrap(), &pose), hex("01 FFD7C47F 0000"));
    let state = [AnimatorState { state: 3, time: 0.5, speed: 1.0 }];
    assert_eq!(bytes_of(&AnimatorStateLayout::DEFAULT, &state), hex("0300 7F 3F02"));
}

#[test]
fn the_fingerprint_is_the_hash_on_the_wire_page() {
    let axis = [16, 0, (-1000f32).to_bits(), 1000f32.to_bits()];
    let fields = [&[5][..], &axis, &axis, &axis, &[6, 10, 0], &[2, 8]].concat();
    let mut bytes = [&9u32.to_le_bytes()[..], b"transform"].concat();
    bytes.extend(fields.iter().flat_map(|word| word.to_le_bytes()));
    let fnv = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    let expected = bytes.iter().fold(0xCBF2_9CE4_8422_2325, fnv);
    assert_eq!(TransformLayout::DEFAULT.layout().fingerprint(), expected);
}

#[test]
fn whatever_changes_the_wire_changes_the_fingerprint() {
    let default = TransformLayout::DEFAULT;
    let layouts = [
        default,
        default.named("player"),
        default.with_axes(Axes::X).unwrap(),
        default.with_axes(Axes::Y).unwrap(),
        cube(1001.0, 16, Grid::Centered),
        cube(1000.0, 17, Grid::Centered),
        cube(1000.0, 16, Grid::Vixen),
        TransformLayout::new([Range::POSITION; 3], Rotation::new(9).unwrap()),
    ];
    let prints: std::collections::HashSet<_> =
        layouts.iter().map(|l| l.layout().fingerprint()).collect();
    assert_eq!(prints.len(), layouts.len());
    let pinned = default.with_backend(Backend::SCALAR);
    assert!(pinned == default && prints.contains(&pinned.layout().fingerprint()));
}

/// As an inspector has it: from a name and fields alone.
fn rebuilt(layout: Layout<'_>) -> Layout<'_> {
    let rebuilt = Layout::new(layout.name(), layout.fields()).unwrap();
    assert_eq!((rebuilt.fingerprint(), rebuilt.bits()), (layout.fingerprint(), layout.bits()));
    rebuilt
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn typed_layouts_are_found_again_from_their_fields(
        transform in inputs::transform_layouts(),
        pose in inputs::pose_layouts(),
    ) {
        let (transform, pose) = (transform.named("cart"), pose.named("horse"));
        let (cart, horse) = (rebuilt(transform.layout()), rebuilt(pose.layout()));
        prop_assert_eq!(TransformLayout::from_layout(cart), Some(transform));
        prop_assert_eq!(PoseLayout::from_layout(horse), Some(pose));
    }
}

#[test]
fn other_layouts_are_not_taken_for_transforms_or_poses() {
    let (counter, rotation) =
        ([Field::new("teleports", FieldKind::Bits(8))], RotationLayout::DEFAULT);
    for layout in [Layout::new("transform", &counter).unwrap(), rotation.layout()] {
        assert!(TransformLayout::from_layout(layout).is_none());
        assert!(PoseLayout::from_layout(layout).is_none());
    }
}

#[test]
fn an_axis_that_is_not_sent_keeps_its_value() {
    let mut door = [at(5.0, 6.0, 7.0)];
    DOOR.decode(&bytes_of(&DOOR, &[SAMPLE]), &mut door).unwrap();
    assert_eq!((door[0].position, door[0].teleports), (Vec3::new(5.0, 6.0, 7.0), 2));
    assert_eq!(DOOR.axes(), Axes::ROTATION);
}

#[test]
fn lanes_read_out_as_numbers() {
    for layout in [TransformLayout::DEFAULT, cube(1000.0, 16, Grid::Vixen)] {
        let lanes = layout.layout().lanes().zip(levels_of(&layout, &[SAMPLE]));
        let errors = [0.016, 0.016, 0.0, 0.0, 0.0007, 0.0007, 0.0007, 0.0];
        let values = [1.0, 0.0, -1000.0, 3.0, 0.0, -0.6, 0.0, 2.0].into_iter().zip(errors);
        for ((lane, level), (value, error)) in lanes.zip(values) {
            assert!((lane.value(level) - value).abs() <= error, "{lane:?}");
        }
    }
}

#[test]
fn a_rotations_lanes_read_out_as_its_components_at_every_width() {
    for rotation in all_rotations() {
        let layout = RotationLayout::new(rotation);
        assert_eq!(rotation.bits(), layout.layout().bits());
        let levels = rotation.quantize(Quat::new(0.1, -0.3, 0.4, 0.86));
        let Quat { x, y, z, .. } = rotation.dequantize(levels);
        for ((lane, level), part) in layout.layout().lanes().zip(levels).skip(1).zip([x, y, z]) {
            assert!((lane.value(level) - f64::from(part)).abs() < 1e-6, "{rotation:?}");
            assert_eq!(lane.value(u32::MAX), lane.value((1 << lane.width) - 1));
        }
    }
}

#[test]
fn a_bound_of_minus_zero_is_that_of_zero() {
    let bounds =
        [Range::new(-0.0, 1.0, 8).unwrap().min(), Range::new(-1.0, -0.0, 8).unwrap().max()];
    assert_eq!(bounds.map(f32::to_bits), [0; 2]);
}

#[test]
fn records_among_other_fields_have_the_bits_of_their_levels() {
    // More records than one chunk holds, each of which ends inside a byte.
    let layout = cube(1000.0, 15, Grid::Centered);
    let mut values: Vec<_> =
        (0..150).map(|x| Transform { teleports: x, ..at(x as f32, 0.0, 2e3) }).collect();
    let (mut bytes, mut expected) = ([0xFF; 1600], [0; 1600]);
    let (mut writer, mut oracle) = (BitWriter::new(&mut bytes), BitWriter::new(&mut expected));
    writer.write_bits(5, 3).unwrap();
    oracle.write_bits(5, 3).unwrap();
    assert_eq!(layout.write(&values, &mut writer).unwrap().clamped, 150);
    layout.layout().write_levels(&levels_of(&layout, &values), &mut oracle).unwrap();
    let end = writer.position();
    assert_eq!((end, &*writer.finish()), (oracle.position(), &*oracle.finish()));

    let (mut reader, mut read) = (BitReader::new(&bytes), vec![Transform::IDENTITY; 150]);
    reader.skip(3).unwrap();
    layout.read(&mut reader, &mut read).unwrap();
    layout.round(&mut values);
    assert_eq!((reader.position(), read), (end, values));
}

#[test]
fn levels_cross_a_bit_stream_without_padding() {
    let layout = AnimatorStateLayout::DEFAULT;
    let levels = [3, 127, 575, 65535, 254, 0];
    let mut bytes = [0; 9];
    let mut writer = BitWriter::new(&mut bytes);
    writer.write_bool(true).unwrap();
    layout.layout().write_levels(&levels, &mut writer).unwrap();
    assert_eq!(writer.position(), 1 + 2 * 34);

    let (mut reader, mut read) = (BitReader::new(writer.finish()), [0; 6]);
    reader.skip(1).unwrap();
    layout.layout().read_levels(&mut reader, &mut read).unwrap();
    assert_eq!(read, levels);
}

#[test]
fn animator_values_cross() {
    let mut states = [AnimatorState { state: 70_000, time: 1.0, speed: 0.0 }];
    assert_eq!(AnimatorStateLayout::DEFAULT.round(&mut states).clamped, 1);
    assert_eq!(states, [AnimatorState { state: 65_535, time: 1.0, speed: 0.0 }]);

    let sent = AnimatorParameters::new(&[0.1, -7.0, 1.0]);
    let mut stale = [sent];
    stale[0].values[9] = f32::NAN;
    assert!(AnimatorParametersLayout::DEFAULT.round(&mut stale).is_clean());
    assert_eq!(stale, [sent]);

    let mut too_many = [AnimatorParameters { count: 17, ..sent }];
    assert_eq!(AnimatorParametersLayout::DEFAULT.round(&mut too_many).clamped, 1);
    assert_eq!(too_many[0].count, 16);
}

#[test]
fn privacy_outlives_every_change_to_a_layout_and_is_not_in_its_fingerprint() {
    let open = TransformLayout::DEFAULT.with_axes(Axes::POSITION).unwrap().named("ghost");
    let private = TransformLayout::DEFAULT.private().with_axes(Axes::POSITION).unwrap();
    let private = private.named("ghost").with_backend(Backend::detect());
    assert!(private.layout().is_private() && !open.layout().is_private());
    assert_eq!(private.layout().fingerprint(), open.layout().fingerprint());
    assert!(TransformLayout::from_layout(private.layout()).unwrap().layout().is_private());
    assert!(Layout::new("ghost", open.layout().fields()).unwrap().private().is_private());
}
