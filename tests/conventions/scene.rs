//! Frames, publishing and matrices, far from the origin.

use posewire::record::{Dequantize, Quantize, TransformsMut};
use posewire::scene::{DFrame, FrameError, Hierarchy, Locals, NO_PARENT, Nodes, Placer, Publisher};
use posewire::{Affine, Backend, DTransform, DVec3, Mat4, Quat, Vec3};

use crate::engine::{Actor, ERROR, FAR, WORLD, distance, scene, world};

/// A level's root at the origin, a ship far under it, a far root, and a chain under each.
fn harbour() -> Vec<Actor> {
    let mut actors = vec![
        Actor::new(0, DVec3::ZERO),
        Actor { scale: [2.0, 1.0, 0.5], ..Actor::new(1, FAR).under(0).turned(0.7) },
        Actor::new(2, FAR + DVec3::new(311.11, 0.0, 7.77)).turned(-2.0),
    ];
    let part =
        |index| Actor::new(index, DVec3::new(30.3, 11.1, -20.2)).under(index - 2).turned(0.3);
    actors.extend((3..21).map(part));
    actors
}

fn hierarchy(actors: &mut [Actor]) -> Hierarchy<Vec<u32>> {
    let mut hierarchy = Hierarchy::new(32, vec![!0; Hierarchy::storage_words(32)]).unwrap();
    hierarchy.set_parents(&scene(actors).parents()).unwrap();
    hierarchy
}

#[test]
fn matrices_are_precise_near_the_camera() {
    let (mut actors, camera) = (harbour(), FAR + DVec3::new(-500.05, 170.0, 0.3));
    let (mut hierarchy, mut all) = (hierarchy(&mut actors), Vec::new());
    for backend in Backend::available() {
        let (mut affines, mut squares) = ([Affine::IDENTITY; 21], [Mat4::IDENTITY; 21]);
        hierarchy.set_backend(backend);
        hierarchy.resolve_relative(scene(&mut actors).locals(), camera, &mut affines).unwrap();
        hierarchy.resolve_relative(scene(&mut actors).locals(), camera, &mut squares).unwrap();
        assert_eq!(affines.map(Mat4::from), squares);
        for (index, matrix) in (0..).zip(affines).skip(1) {
            let error = distance(matrix.translation, world(&actors, index) - camera);
            assert!(error < 0.001, "node {index} is {error} cm off");
        }
        all.push(affines);
    }
    assert!(all.iter().all(|matrices| *matrices == all[0]));
}

#[test]
fn matrices_have_the_same_bits_in_every_convention() {
    let mut actors = harbour();
    let (mut hierarchy, scene) = (hierarchy(&mut actors), scene(&mut actors));
    let nodes: Vec<_> = (0..scene.count()).map_while(|index| scene.node(index)).collect();
    for backend in Backend::available() {
        let [mut own, mut foreign] = [[Affine::IDENTITY; 21]; 2];
        hierarchy.set_backend(backend);
        hierarchy.resolve(Locals::of_nodes(&nodes), &mut own).unwrap();
        hierarchy.resolve(scene.locals(), &mut foreign).unwrap();
        assert_eq!(own, foreign);
    }
    assert!(hierarchy.resolve_relative(scene.locals(), FAR, &mut [Affine::IDENTITY; 20]).is_err());
}

#[test]
fn a_frame_converts_both_ways() {
    let mut actors = harbour();
    let local = DTransform::new(actors[19].position.into(), Quat::IDENTITY);
    let frame = DFrame::of(&scene(&mut actors), 17).unwrap();
    assert!(distance(frame.to_world(local).position, world(&actors, 19)) < 1e-4);
    assert!(
        distance(frame.to_local(frame.to_world(local)).unwrap().position, local.position) < 1e-6
    );

    actors[1].scale[1] = 0.0;
    assert_eq!(
        DFrame::of(&scene(&mut actors), 17).unwrap().to_local(local),
        Err(FrameError::Singular)
    );
}

#[test]
fn what_is_published_has_the_layouts_error() {
    let mut actors = harbour();
    actors[3].id = 0;
    let mut publisher = Publisher::new(32, vec![!0; Publisher::storage_words(32)]).unwrap();
    let published = publisher.capture(&scene(&mut actors)).unwrap();
    let (mut wire, mut received) = (vec![0; 19 * WORLD.bytes()], [DVec3::ZERO; 19]);
    WORLD.encode(&published.parts(), &mut wire).unwrap();
    WORLD.decode(&wire, &mut TransformsMut::from_positions(&mut received)).unwrap();
    for ((&node, &parent_id), position) in
        published.nodes.iter().zip(published.parent_ids).zip(received)
    {
        let local = actors[node as usize].position.into();
        let expected = if parent_id == 0 { world(&actors, node) } else { local };
        assert!(distance(position, expected) <= ERROR, "{}", actors[node as usize].name);
    }
}

#[test]
fn an_orphan_stays_where_it_stood() {
    let mut actors = harbour();
    let before = world(&actors, 4);
    let mut placer = Placer::new(21, vec![!0; Placer::storage_words(21)]).unwrap();
    placer.remove(&[2], &mut scene(&mut actors));
    assert_eq!(actors[4].parent, NO_PARENT);
    assert!(distance(actors[4].position, before) < 1e-4);
    assert_eq!(scene(&mut actors).node(4).unwrap().scale, Vec3::ONE);
}
