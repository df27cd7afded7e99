use posewire::record::{PrecisionTable, Rotations, RotationsMut, Strided, StridedMut, Vectors};
use posewire::scene::{self, *};
use posewire::{Affine, Mat4, Quat, Vec3};

use crate::opaque::Storage;

type Hierarchy<S = Storage> = scene::Hierarchy<S>;
type InterestSet<S = Storage> = scene::InterestSet<S>;
type Placer<S = Storage> = scene::Placer<S>;
type Publisher<S = Storage> = scene::Publisher<S>;
type Names<'a> = &'a [&'a [u8]];

pub fn reach() {
    matrices();
    frames();
    characters();
    precision();
}

fn matrices() {
    reach![
        Node::new,
        Locals::of_nodes,
        Locals::count,
        |at: &'static Vectors, turns: &'static [Quat], scales: &'static [Vec3]| Locals::new(
            at, turns, scales
        ),
        |at: &'static [Vec3], turns: &'static [Quat]| Locals::unscaled(at, turns),
    ];
    reach![
        Hierarchy::storage_words,
        Hierarchy::<Storage>::new,
        Hierarchy::<Storage>::set_backend,
        |forest: &mut Hierarchy, parents: &Strided<u32>| Hierarchy::set_parents(forest, parents),
        |forest: &Hierarchy, locals, out: &mut StridedMut<Mat4>| Hierarchy::resolve(
            forest, locals, out
        ),
        |forest: &mut Hierarchy, locals, origin, out: &mut StridedMut<Mat4>| {
            Hierarchy::resolve_relative(forest, locals, origin, out)
        },
        |rig: &Hierarchy, characters, locals, out: &mut [Affine]| {
            Hierarchy::resolve_crowd(rig, characters, locals, out)
        },
        |forest: &mut Hierarchy, nodes, out: &mut [Affine]| Hierarchy::update(forest, nodes, out),
    ];
}

fn frames() {
    reach![
        <[Node] as Nodes>::count,
        <[Node] as Nodes>::node,
        <[Node] as Nodes>::find,
        <[Node] as Nodes>::position_f64,
        <[Node] as NodesMut>::set_position_f64,
        <[Node] as NodesMut>::place,
        <[Node] as NodesMut>::set_scale
    ];
    reach![
        NodeColumns::new,
        NodeColumns::with_teleports,
        NodeColumns::with_scales,
        NodeColumns::with_ids,
        NodeColumns::parents,
        NodeColumns::locals,
        |nodes: &'static mut NodeColumns<'static>| -> &'static mut dyn NodesMut { nodes },
    ];
    reach![|nodes: &dyn Nodes, index| DFrame::of(nodes, index), DFrame::to_world, DFrame::to_local];
    reach![
        |nodes: &dyn Nodes, index| Frame::of(nodes, index),
        Frame::matrix,
        Frame::to_world,
        Frame::to_local,
    ];
    reach![
        InterestSet::storage_words,
        InterestSet::<Storage>::new,
        InterestSet::<Storage>::ids,
        InterestSet::<Storage>::clear,
        |set: &mut InterestSet, nodes: &dyn Nodes, index| InterestSet::add(set, nodes, index),
    ];
    reach![
        Placer::storage_words,
        Placer::<Storage>::new,
        Placer::<Storage>::set_axes,
        Placer::<Storage>::supply,
        Placer::<Storage>::is_held,
        Placer::<Storage>::is_placed,
        Placer::<Storage>::counters,
        |placer: &mut Placer, placements, nodes: &mut dyn NodesMut| Placer::apply(
            placer, placements, nodes
        ),
        |placer: &mut Placer, removed, nodes: &mut dyn NodesMut| Placer::remove(
            placer, removed, nodes
        ),
    ];
    reach![
        Publisher::storage_words,
        Publisher::<Storage>::new,
        Publisher::<Storage>::counters,
        |publisher: &'static mut Publisher, nodes: &dyn Nodes| Publisher::capture(publisher, nodes),
    ];
    reach![Published::parts];
    reach_and_drain![Published::placements];
}

fn characters() {
    reach![
        Selection::body,
        Selection::parts,
        Selection::trunk,
        Selection::from_joints,
        Selection::joints,
        |names: Names, wanted: Names| Selection::named(names, wanted),
        |selection, parents, names: Names| Selection::fingerprint(selection, parents, names),
    ];
    reach_and_drain![Selection::missing];
    reach![
        Rigs::counters,
        |rigs, selection, bones, parents, names: Names| Rigs::select(
            rigs, selection, bones, parents, names
        ),
        |rigs, selection, joints: &Rotations| Rigs::capture(rigs, selection, joints),
        |rigs, selection, pose, joints: &mut RotationsMut| Rigs::apply(
            rigs, selection, pose, joints
        ),
        |rigs, selection, joints: &Rotations, poses| Rigs::capture_parts(
            rigs, selection, joints, poses
        ),
        |rigs, selection, poses, joints: &mut RotationsMut| Rigs::apply_parts(
            rigs, selection, poses, joints
        ),
    ];
    reach![
        with_animation::<2, 5>,
        Animators::counters,
        |all, one: &dyn Animator| Animators::capture_state(all, one),
        |all, one: &dyn Animator| Animators::capture_parameters(all, one),
        |all, record, one: &mut dyn Animator| Animators::apply_state(all, record, one),
        |all, record, one: &mut dyn Animator| Animators::apply_parameters(all, record, one),
    ];
}

fn precision() {
    reach![
        PrecisionTable::new,
        PrecisionTable::on_grid,
        PrecisionTable::with_still,
        PrecisionTable::bits,
        PrecisionTable::parts,
        PrecisionTable::part,
        PrecisionTable::layouts::<3>,
        PrecisionError::message,
        Compensation::new,
        Compensation::apply,
        root_layout,
    ];
    reach_and_drain![PrecisionTable::still];
    reach![
        Skeleton::reach,
        |parents, offsets: &'static Vectors, slots| Skeleton::new(parents, offsets, slots),
        |rig, joints: &Rotations, poses| Skeleton::tip_error(rig, joints, poses),
        |rig, joints: &Rotations, poses, out| Skeleton::slot_errors(rig, joints, poses, out),
        |rig, bound, motion: &Rotations, grid| Skeleton::precision(rig, bound, motion, grid),
    ];
}
