use posewire::heapless::{String, Vec};
use posewire::quantize::FixedQuat;
use posewire::record::{self, *};
use posewire::{DVec3, Quat, Transform, Vec3, member};

type Strided<'a> = record::Strided<'a, Vec3>;
type StridedMut<'a> = record::StridedMut<'a, Vec3>;
type Words<'a> = record::Words<&'a mut [u32]>;
type RecordLayout = record::RecordLayout<Soldier>;

posewire::record! {
    pub struct Soldier as "soldier" {
        alive: bool,
        ammunition: u8 = integer(0, 100),
        flags: u16 = bits(11),
        score: u32,
        lean: i8,
        balance: i16 = integer(-500, 500),
        credit: i32,
        raw: f32,
        stamina: f32 = range(0.0, 1.0, 6),
        velocity: Vec3 = vector(-20.0, 20.0, 10),
        aim: Quat = rotation(8),
        account: u64,
        debt: i64 = integer(-5, 5),
        name: String<9>,
        waypoints: Vec<Option<Vec3>, 2> = vector(-9.0, 9.0, 8),
        orders: [Order; 2],
        body: RigidBody,
    }

    enum Order { Hold, March { heading: f32 = angle(8) } }
}

/// An engine's own struct.
struct Body {
    position: Vec3,
    rotation: Quat,
}

pub fn reach() {
    layouts();
    manifests();
    views();
    batches::<TransformLayout, [Transform]>();
    batches::<TransformLayout, TransformsMut>();
    encoding::<TransformLayout, Transforms>();
    batches::<RotationLayout, RotationsMut>();
    batches::<Layout, StridedWordsMut>();
    encoding::<Layout, StridedWords>();
    batches::<Layout, VectorsMut>();
    encoding::<Layout, Vectors>();
    batches::<PoseLayout, record::StridedMut<Pose>>();
    batches::<AnimatorStateLayout, [AnimatorState]>();
    batches::<AnimatorParametersLayout, [AnimatorParameters]>();
    batches::<RecordLayout, [Soldier]>();
    batches::<RigidBodyLayout, [RigidBody]>();
    batches::<FixedLayout<FixedTransform<i32>>, [FixedTransform<i32>]>();
    batches::<FixedLayout<FixedPose<i16>>, [FixedPose<i16>]>();
    batches::<FixedLayout<FixedQuat<i16>>, [FixedQuat<i16>]>();
    reach![TransformLayout::fixed::<i16>, PoseLayout::fixed::<i16>, RotationLayout::fixed::<i32>];
    reach![FixedLayout::<()>::layout, FixedQuat::<i16>::new];
    batches::<Layout, Words>();
    reach![<Soldier as Record>::to_levels, <Soldier as Record>::from_levels];
    reach![<Soldier as Blank>::blank, <Pose as Blank>::blank, RigidBody::transform];
}

fn encoding<L: Quantize<V>, V: ?Sized>() {
    reach![<L as Codec>::layout, <L as Codec>::backend];
    reach![
        <L as Quantize<V>>::count,
        <L as Quantize<V>>::quantize,
        <L as Quantize<V>>::unquantized,
        <L as Quantize<V>>::quantize_steady,
        <L as Quantize<V>>::encode,
        <L as Quantize<V>>::write,
    ];
}

fn batches<L: Quantize<V> + Dequantize<V>, V: ?Sized>() {
    encoding::<L, V>();
    reach![
        <L as Dequantize<V>>::capacity,
        <L as Dequantize<V>>::dequantize,
        <L as Dequantize<V>>::decode,
        <L as Dequantize<V>>::read,
        <L as Dequantize<V>>::round,
    ];
}

fn layouts() {
    reach![Field::new, Field::level_count, Field::bits, Lane::value];
    reach![
        Layout::new,
        Layout::with_backend,
        Layout::private,
        Layout::is_private,
        Layout::layout,
        Layout::name,
        Layout::fields,
        Layout::level_count,
        Layout::bits,
        Layout::bytes,
        Layout::fingerprint,
        Layout::is_exact,
        Layout::write_levels,
        Layout::read_levels,
        Layout::eq,
    ];
    reach_and_drain![Field::lanes, Layout::lanes];
    reach![Axes::with, Axes::contains, |a: Axes, b: Axes| a | b];
    reach![
        TransformLayout::new,
        TransformLayout::with_axes,
        TransformLayout::position,
        TransformLayout::rotation,
        TransformLayout::axes,
        TransformLayout::named,
        TransformLayout::with_backend,
        TransformLayout::private,
        TransformLayout::layout,
        TransformLayout::level_count,
        TransformLayout::bits,
        TransformLayout::bytes,
        TransformLayout::from_layout,
        TransformLayout::default,
        TransformLayout::eq,
    ];
    reach![
        RotationLayout::new,
        RotationLayout::from_layout,
        RotationLayout::named,
        RotationLayout::with_backend,
        RotationLayout::private,
        RotationLayout::layout,
        RotationLayout::level_count,
        RotationLayout::bits,
        RotationLayout::bytes,
        RotationLayout::default,
        RotationLayout::eq,
    ];
    reach![
        PoseLayout::new,
        PoseLayout::on_grid,
        PoseLayout::slots,
        PoseLayout::slot,
        PoseLayout::named,
        PoseLayout::with_backend,
        PoseLayout::private,
        PoseLayout::layout,
        PoseLayout::level_count,
        PoseLayout::bits,
        PoseLayout::bytes,
        PoseLayout::from_layout,
        PoseLayout::default,
        PoseLayout::eq,
    ];
    reach![
        AnimatorStateLayout::on_grid,
        AnimatorStateLayout::named,
        AnimatorStateLayout::with_backend,
        AnimatorStateLayout::private,
        AnimatorStateLayout::layout,
        AnimatorStateLayout::level_count,
        AnimatorStateLayout::bits,
        AnimatorStateLayout::bytes,
        AnimatorStateLayout::default,
        AnimatorStateLayout::eq,
    ];
    reach![
        AnimatorParametersLayout::named,
        AnimatorParametersLayout::with_backend,
        AnimatorParametersLayout::private,
        AnimatorParametersLayout::layout,
        AnimatorParametersLayout::level_count,
        AnimatorParametersLayout::bits,
        AnimatorParametersLayout::bytes,
        AnimatorParametersLayout::default,
        AnimatorParametersLayout::eq,
    ];
    reach![
        RigidBodyLayout::new,
        RigidBodyLayout::velocities_only,
        RigidBodyLayout::named,
        RigidBodyLayout::with_backend,
        RigidBodyLayout::private,
        RigidBodyLayout::layout,
        RigidBodyLayout::level_count,
        RigidBodyLayout::bits,
        RigidBodyLayout::bytes,
        RigidBodyLayout::default,
        RigidBodyLayout::eq,
    ];
    reach![
        RecordLayout::with_backend,
        RecordLayout::private,
        RecordLayout::layout,
        RecordLayout::level_count,
        RecordLayout::bits,
        RecordLayout::bytes,
    ];
}

fn manifests() {
    reach![
        Manifest::new,
        Manifest::with_content,
        Manifest::with_baselines,
        Manifest::content,
        Manifest::baselines,
        Manifest::type_count,
        Manifest::layout,
        Manifest::index_of,
        Manifest::records,
        Manifest::hash,
        Manifest::handshake_bytes,
        Manifest::write_handshake,
        Manifest::check_handshake,
        ManifestError::message
    ];
    reach_and_drain![Manifest::layouts];
    reach![
        RecordSet::from_bits,
        RecordSet::bits,
        RecordSet::contains,
        RecordSet::with,
        RecordSet::without
    ];
    reach![|a: RecordSet, b: RecordSet| (a | b, a & b)];
}

fn views() {
    reach![
        Pose::new,
        Pose::used,
        AnimatorParameters::new,
        AnimatorParameters::used,
        Words::new,
        Words::into_inner,
    ];
    reach![Strided::cast::<Vec3>, StridedMut::cast::<Vec3>];
    reach![Strided::member::<Body>, Strided::len, Strided::is_empty, Strided::get, Strided::window,];
    reach![
        StridedMut::member::<Body>,
        StridedMut::member_of_cells::<Body>,
        StridedMut::len,
        StridedMut::is_empty,
        StridedMut::as_read,
        StridedMut::set,
        StridedMut::window,
    ];
    // SAFETY: nothing here is ever run.
    reach![
        |start, stride, len| unsafe { Strided::from_raw_parts(start, stride, len) },
        |start, stride, len| unsafe { StridedMut::from_raw_parts(start, stride, len) },
    ];
    // SAFETY: nor is this.
    reach![
        |starts, words| unsafe { StridedWords::from_starts(starts, words) },
        |starts, words| unsafe { StridedWordsMut::from_starts(starts, words) },
    ];
    reach![StridedWords::len, StridedWords::is_empty, StridedWords::record];
    reach![StridedWordsMut::as_read, StridedWordsMut::record, Strided::as_ptr, Strided::stride];
    reach![Vectors::len, Vectors::is_empty, Vectors::get, Vectors::window];
    reach![VectorsMut::as_read, VectorsMut::set, VectorsMut::window];
    reach![Rotations::len, Rotations::is_empty, Rotations::get, Rotations::window];
    reach![RotationsMut::as_read, RotationsMut::set, RotationsMut::window];
    reach![
        <[Vec3] as AsVectors>::as_vectors,
        <[Quat] as AsRotations>::as_rotations,
        <[Quat] as AsRotationsMut>::as_rotations_mut,
    ];
    reach![<[Vec3] as AsStrided<Vec3>>::as_strided, <[Vec3] as AsStridedMut<Vec3>>::as_strided_mut];
    reach![|| -> (Member<_, Vec3>, Member<_, Quat>) {
        (member!(Body, position), member!(Body, rotation))
    }];
    reach![
        |positions: &'static [Vec3], rotations: &'static [Quat]| Transforms::new(
            positions, rotations
        ),
        |positions: &'static [DVec3]| Transforms::from_positions(positions),
        |rotations: &'static [Quat]| Transforms::from_rotations(rotations),
        |view, teleports: &'static [u32]| Transforms::with_teleports(view, teleports),
        Transforms::members::<Body, Vec3>,
        Transforms::len,
        Transforms::is_empty,
    ];
    reach![
        |positions: StridedMut<'static>, rotations: &'static mut [Quat]| TransformsMut::new(
            positions, rotations
        ),
        |positions: &'static mut [DVec3]| TransformsMut::from_positions(positions),
        |rotations: &'static mut [Quat]| TransformsMut::from_rotations(rotations),
        |view, teleports: &'static mut [u32]| TransformsMut::with_teleports(view, teleports),
        TransformsMut::members::<Body, Vec3>,
        TransformsMut::len,
        TransformsMut::is_empty,
    ];
}
