use std::iter::successors;

use glam::{DAffine3, DVec3};
use posewire::record::{Strided, StridedMut};
use posewire::scene::{Frame, Hierarchy, HierarchyError, Locals, NO_PARENT, Node};
use posewire::{Affine, Backend, Mat4, Quat, Transform, Vec3, member};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::support::{at, child, to_f64, turned};

fn hierarchy(capacity: usize) -> Hierarchy<Vec<u32>> {
    Hierarchy::new(capacity, vec![!0; Hierarchy::storage_words(capacity)]).unwrap()
}

fn resolve(nodes: &[Node]) -> Result<Vec<Affine>, HierarchyError> {
    let mut out = vec![Affine::IDENTITY; nodes.len()];
    hierarchy(nodes.len()).update(nodes, &mut out).map(|()| out)
}

/// A shuffled forest. Each parent is one of the last `reach` nodes made, so a small one is deep.
fn forest(random: &mut SmallRng, count: usize, reach: usize) -> Vec<Node> {
    let mut order: Vec<u32> = (0..count as u32).collect();
    order.shuffle(random);
    let root_share = [0.02, 0.3][random.random_range(0..2)];
    let mut nodes = vec![Node::EMPTY; count];
    for (made, &index) in order.iter().enumerate() {
        let is_root = made == 0 || random.random_bool(root_share);
        let back = random.random_range(1..=reach).min(made);
        let mut value = |low, high| random.random_range(low..high);
        let position = Vec3::from([(); 3].map(|()| value(-5.0, 5.0)));
        let rotation = Quat::from([(); 4].map(|()| value(-2.0, 2.0)));
        nodes[index as usize] = Node {
            scale: Vec3::from([(); 3].map(|()| value(0.8, 1.2))),
            parent: if is_root { NO_PARENT } else { order[made - back] },
            ..Node::new(0, Transform::new(position, rotation))
        };
    }
    nodes
}

fn forests() -> impl Iterator<Item = Vec<Node>> {
    let mut random = SmallRng::seed_from_u64(4);
    let shapes = (0..=70).chain([300, 1000]).flat_map(|count| [(count, 3), (count, 500)]);
    shapes.map(move |(count, reach)| forest(&mut random, count, reach))
}

fn bits<M: bytemuck::Pod>(matrices: &[M]) -> &[u32] {
    bytemuck::cast_slice(matrices)
}

fn in_f64(nodes: &[Node], index: u32) -> DAffine3 {
    let Some(node) = nodes.get(index as usize) else { return DAffine3::IDENTITY };
    let widen = |v: Vec3| DVec3::from_array(<[f32; 3]>::from(v).map(f64::from));
    let (position, rotation) = (widen(node.transform.position), to_f64(node.transform.rotation));
    in_f64(nodes, node.parent)
        * DAffine3::from_scale_rotation_translation(widen(node.scale), rotation, position)
}

#[test]
fn random_forests_match_glam_in_f64() {
    for nodes in forests() {
        for (index, matrix) in resolve(&nodes).unwrap().into_iter().enumerate() {
            let expected = in_f64(&nodes, index as u32).to_cols_array();
            // Each level rounds once more, at the size of an offset or of the result.
            let size = expected.iter().fold(5.0, |size, value| value.abs().max(size));
            let depth = successors(nodes.get(index), |n| nodes.get(n.parent as usize)).count();
            let slack = 1e-6 * size * depth as f64;
            for (ours, theirs) in <[f32; 12]>::from(matrix).into_iter().zip(expected) {
                assert!((f64::from(ours) - theirs).abs() < slack, "{ours} is not {theirs}");
            }
        }
    }
}

#[test]
fn every_backend_input_and_output_gives_the_same_bits() {
    for nodes in forests() {
        let count = nodes.len();
        let mut expected = vec![Affine::IDENTITY; count];
        let mut oracle = hierarchy(count);
        oracle.set_backend(Backend::SCALAR);
        oracle.update(&nodes, &mut expected).unwrap();
        let padded: Vec<Mat4> = expected.iter().map(|&matrix| matrix.into()).collect();

        let positions: Vec<_> = nodes.iter().map(|node| node.transform.position).collect();
        let rotations = Strided::member(&nodes, member!(Node, transform.rotation));
        let scales: Vec<_> = nodes.iter().map(|node| node.scale).collect();
        for backend in Backend::available() {
            let mut hierarchy = hierarchy(count + 3);
            hierarchy.set_backend(backend);
            hierarchy.set_parents(&Strided::member(&nodes, member!(Node, parent))).unwrap();
            for locals in [Locals::of_nodes(&nodes), Locals::new(&positions, &rotations, &scales)] {
                let mut affine = vec![Affine::IDENTITY; count];
                hierarchy.resolve(locals, &mut affine).unwrap();
                assert_eq!(bits(&affine), bits(&expected), "{backend}");
                let mut square = vec![Mat4::from([f32::NAN; 16]); count];
                hierarchy.resolve(locals, &mut square).unwrap();
                assert_eq!(bits(&square), bits(&padded), "{backend}");
            }
        }
    }
}

#[test]
fn matrices_go_into_an_engines_structs_and_spare_their_neighbours() {
    #[derive(Clone, Copy)]
    struct Instance {
        matrix: [f32; 12],
        colour: u32,
    }
    let nodes = forest(&mut SmallRng::seed_from_u64(1), 50, 50);
    let mut instances = [Instance { matrix: [0.0; 12], colour: 7 }; 50];
    let mut out = StridedMut::<Affine>::member(&mut instances, member!(Instance, matrix));
    hierarchy(50).update::<Affine>(&nodes, &mut out).unwrap();
    for (instance, expected) in instances.iter().zip(resolve(&nodes).unwrap()) {
        assert_eq!((Affine::from(instance.matrix), instance.colour), (expected, 7));
    }
}

#[test]
fn non_uniform_scale_applies_before_the_turn() {
    let scale = Vec3::new(2.0, 1.0, 1.0);
    let parent = Node { scale, ..Node::new(1, turned(at(10.0, 0.0, 0.0), 90.0)) };
    let nodes = [child(2, 1, at(1.0, 1.0, 0.0)), parent];
    let walked = Frame::of(&nodes, 0).unwrap().matrix();
    for matrix in [resolve(&nodes).unwrap()[0], walked] {
        assert!((matrix.translation - Vec3::new(9.0, 2.0, 0.0)).length() < 1e-5);
    }
}

#[test]
fn shear_is_kept() {
    let parent = Node { scale: Vec3::new(2.0, 1.0, 1.0), ..Node::EMPTY };
    let sheared = resolve(&[parent, child(0, 0, turned(Transform::IDENTITY, 45.0))]).unwrap()[1];
    assert!((sheared.x_axis.dot(sheared.y_axis) + 1.5).abs() < 1e-5);
}

#[test]
fn a_chain_100_000_deep_resolves_in_either_order() {
    const COUNT: u32 = 100_000;
    let link =
        |parent| child(0, if parent < COUNT { parent } else { NO_PARENT }, at(1.0, 0.0, 0.0));
    let forwards: Vec<_> = (0..COUNT).map(|index| link(index.wrapping_sub(1))).collect();
    assert_eq!(resolve(&forwards).unwrap().last().unwrap().translation.x, 100_000.0);
    let backwards: Vec<_> = (0..COUNT).map(|index| link(index + 1)).collect();
    assert_eq!(resolve(&backwards).unwrap()[0].translation.x, 100_000.0);
}

#[test]
fn a_bad_forest_is_named_and_the_last_good_order_stays() {
    let mut hierarchy = hierarchy(4);
    let good = [2, NO_PARENT, 1];
    hierarchy.set_parents(&good).unwrap();
    let mut refusal = |parents: &[u32]| hierarchy.set_parents(parents).unwrap_err().to_string();
    for cyclic in [&[1, 2, 1][..], &[1, 2, 1], &[NO_PARENT, 1]] {
        assert_eq!(refusal(cyclic), "node 1 is its own ancestor");
    }
    assert_eq!(refusal(&[1, 3, NO_PARENT]), "node 1 has parent 3, which is out of range");
    assert_eq!(refusal(&[NO_PARENT; 5]), "there are 5 nodes: raise the capacity of 4");

    let (steps, rotations) = ([Vec3::ONE; 3], [Quat::IDENTITY; 3]);
    let mut out = [Affine::IDENTITY; 3];
    hierarchy.resolve(Locals::unscaled(&steps, &rotations), &mut out).unwrap();
    assert_eq!(out.map(|matrix| matrix.translation.x), [3.0, 1.0, 2.0]);

    hierarchy.set_parents(&[NO_PARENT, 0, 0]).unwrap();
    hierarchy.resolve(Locals::unscaled(&steps, &rotations), &mut out).unwrap();
    assert_eq!(out.map(|matrix| matrix.translation.x), [1.0, 2.0, 2.0]);
}

#[test]
fn short_slices_are_refused_and_nothing_is_written() {
    let nodes = [Node::new(0, at(1.0, 0.0, 0.0)); 9];
    let mut hierarchy = hierarchy(9);
    let mut out = [Affine::IDENTITY; 9];
    let lengths = |outcome| match outcome {
        Err(HierarchyError::TooShort { nodes: 9, locals, matrices, .. }) => (locals, matrices),
        other => panic!("{other:?}"),
    };
    assert_eq!(lengths(hierarchy.update(&nodes, &mut out[..8])), (9, 8));
    assert_eq!(lengths(hierarchy.resolve(Locals::of_nodes(&nodes[..8]), &mut out)), (8, 9));
    let locals = Locals::new(&[Vec3::ONE; 9], &[Quat::IDENTITY; 9], &[Vec3::ONE; 0]);
    assert_eq!(lengths(hierarchy.resolve(locals, &mut out)), (0, 9));
    assert_eq!(out, [Affine::IDENTITY; 9]);
}

#[test]
fn degenerate_values_reach_only_descendants() {
    let zero_rotation = Transform::new(Vec3::ZERO, Quat::new(0.0, 0.0, 0.0, 0.0));
    let mut nodes = vec![Node::new(0, zero_rotation); 8];
    nodes[1] = Node { scale: Vec3::ZERO, ..Node::new(0, at(5.0, 0.0, 0.0)) };
    nodes[2].transform.position.x = f32::NAN;
    nodes.extend((0..8).map(|parent| child(0, parent, at(1.0, 0.0, 0.0))));
    let xs: Vec<_> = resolve(&nodes).unwrap()[8..].iter().map(|m| m.translation.x).collect();
    assert_eq!((xs[0], xs[1], xs[2].is_nan(), &xs[3..]), (1.0, 5.0, true, &[1.0; 5][..]));
}

/// `nodes` renumbered so that parents come first, as in most rigs.
fn parents_first(nodes: &[Node]) -> Vec<Node> {
    let depth =
        |&index: &usize| successors(nodes.get(index), |n| nodes.get(n.parent as usize)).count();
    let mut order = Vec::from_iter(0..nodes.len());
    order.sort_by_key(depth);
    let place = |old: u32| order.iter().position(|&index| index == old as usize);
    let renumbered = |node: Node| Node {
        parent: place(node.parent).map_or(NO_PARENT, |new| new as u32),
        ..node
    };
    order.iter().map(|&index| renumbered(nodes[index])).collect()
}

#[test]
fn a_crowd_gives_the_same_bits_as_each_character_alone() {
    let random = &mut SmallRng::seed_from_u64(6);
    // Around each backend's width, rigs of one run and of several, and one too large to be reordered.
    let counts = [0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 20, 35];
    let large = [(32, 9), (33, 9), (70, 8), (260, 4)];
    for (joints, characters) in counts.map(|n| (n * 7 % 20, n)).into_iter().chain(large) {
        let shuffled = forest(random, joints, 3);
        for rig in [parents_first(&shuffled), shuffled] {
            let mut nodes = forest(random, joints * characters, 1);
            nodes
                .iter_mut()
                .zip(rig.iter().cycle())
                .for_each(|(node, joint)| node.parent = joint.parent);
            nodes.shrink_to_fit();
            let alone = nodes.chunks(joints.max(1)).flat_map(|one| resolve(one).unwrap());
            let expected: Vec<Affine> = alone.collect();
            let padded: Vec<Mat4> = expected.iter().map(|&matrix| matrix.into()).collect();

            let positions: Vec<_> = nodes.iter().map(|node| node.transform.position).collect();
            let rotations = Strided::member(&nodes, member!(Node, transform.rotation));
            let scales: Vec<_> = nodes.iter().map(|node| node.scale).collect();
            let mut hierarchy = hierarchy(joints);
            hierarchy.set_parents(&Strided::member(&rig, member!(Node, parent))).unwrap();
            for backend in Backend::available() {
                hierarchy.set_backend(backend);
                let mut affine = vec![Affine::IDENTITY; nodes.len()];
                hierarchy.resolve_crowd(characters, Locals::of_nodes(&nodes), &mut affine).unwrap();
                assert_eq!(bits(&affine), bits(&expected), "{backend}");
                let mut square = vec![Mat4::from([f32::NAN; 16]); nodes.len()];
                let locals = Locals::new(&positions, &rotations, &scales);
                hierarchy.resolve_crowd(characters, locals, &mut square).unwrap();
                assert_eq!(bits(&square), bits(&padded), "{backend}");
            }
        }
    }
}

#[test]
fn a_crowd_is_refused_whole_if_it_is_short_and_spares_what_follows_it() {
    let (nodes, mut out) = ([Node::new(0, at(1.0, 0.0, 0.0)); 41], [Affine::IDENTITY; 41]);
    let mut rig = hierarchy(2);
    rig.set_parents(&[NO_PARENT, 0]).unwrap();
    let mut refusal = |characters, locals, matrices| {
        let outcome =
            rig.resolve_crowd(characters, Locals::of_nodes(&nodes[..locals]), &mut out[..matrices]);
        outcome.unwrap_err().to_string()
    };
    assert_eq!(refusal(20, 39, 41), "40 nodes have 39 local transforms and 41 matrices");
    assert_eq!(refusal(20, 41, 39), "40 nodes have 41 local transforms and 39 matrices");
    assert!(refusal(usize::MAX, 41, 41).starts_with(&usize::MAX.to_string()));
    assert_eq!(out, [Affine::IDENTITY; 41]);

    rig.resolve_crowd(20, Locals::of_nodes(&nodes), &mut out).unwrap();
    assert_eq!([38, 39, 40].map(|index| out[index].translation.x), [1.0, 2.0, 0.0]);
}
