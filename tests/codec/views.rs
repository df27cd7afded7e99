//! Separate arrays and an engine's own structs give what a slice of transforms does.

use posewire::quantize::Grid;
use posewire::record::{
    Dequantize, Pose, PoseLayout, Quantize, Strided, StridedMut, TransformLayout, Transforms,
    TransformsMut,
};
use posewire::{Backend, DVec3, Quat, Transform, Vec3, member};
use proptest::prelude::*;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::inputs::{self, config};
use crate::{at, bytes_of, cube, levels_of, words};

/// Not `Pod`, not `repr(C)`, and with the engine's own maths types.
#[derive(Clone)]
struct Node {
    name: String,
    rotation: [f32; 4],
    physics: (u8, [f32; 3]),
    jumps: u32,
    whole: Transform,
}

impl Node {
    fn new(whole: &Transform) -> Self {
        let (rotation, position) = (bytemuck::cast(whole.rotation), bytemuck::cast(whole.position));
        Self {
            name: "node".into(),
            rotation,
            physics: (7, position),
            jumps: whole.teleports,
            whole: *whole,
        }
    }
}

fn widen(Vec3 { x, y, z }: Vec3) -> DVec3 {
    DVec3::new(x.into(), y.into(), z.into())
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn every_view_gives_the_same(layout in inputs::transform_layouts(), len in 0..=70usize, seed: u64) {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let sent: Vec<_> = (0..len).map(|_| inputs::transform(&layout, rng)).collect();
        let (bytes, levels, mut rounded) = (bytes_of(&layout, &sent), levels_of(&layout, &sent), sent.clone());
        let tally = layout.round(&mut rounded);

        for layout in Backend::available().map(|backend| layout.with_backend(backend)) {
            let mut positions: Vec<_> = sent.iter().map(|t| t.position).collect();
            let mut rotations: Vec<_> = sent.iter().map(|t| t.rotation).collect();
            let mut teleports: Vec<_> = sent.iter().map(|t| t.teleports).collect();
            let far: Vec<_> = positions.iter().copied().map(widen).collect();
            let mut nodes: Vec<_> = sent.iter().map(Node::new).collect();
            let (position, rotation) = (member!(Node, physics.1), member!(Node, rotation));
            let (jumps, whole) = (Some(member!(Node, jumps)), member!(Node, whole));

            for view in [
                Transforms::new(&positions, &rotations)?.with_teleports(&teleports)?,
                Transforms::new(&far, &rotations)?.with_teleports(&teleports)?,
                Transforms::members::<_, Vec3>(&nodes, position, rotation, jumps),
            ] {
                prop_assert_eq!(&bytes_of(&layout, &view), &bytes);
                prop_assert_eq!(layout.quantize(&view, 0, &mut levels.clone()), tally);
                prop_assert_eq!(&levels_of(&layout, &view), &levels);
            }
            prop_assert_eq!(&bytes_of(&layout, &Strided::member(&nodes, whole)), &bytes);

            let arrays = TransformsMut::new(&mut positions, &mut rotations)?;
            layout.decode(&bytes, &mut arrays.with_teleports(&mut teleports)?)?;
            layout.round(&mut TransformsMut::members(&mut nodes, position, rotation, jumps));
            layout.decode(&bytes, &mut StridedMut::member(&mut nodes, whole))?;
            for (i, node) in nodes.iter().enumerate() {
                let (position, rotation) = (bytemuck::cast(node.physics.1), bytemuck::cast(node.rotation));
                let found = [
                    Transform { position: positions[i], teleports: teleports[i], rotation: rotations[i] },
                    Transform { position, teleports: node.jumps, rotation },
                    node.whole,
                ];
                let expected = [rounded[i]; 3];
                prop_assert_eq!(words(&found), words(&expected));
                prop_assert!(node.name == "node" && node.physics.0 == 7);
            }
        }
    }

    #[test]
    fn f64_positions_agree_with_one_at_a_time(
        layout in inputs::transform_layouts(),
        len in 0..=70usize,
        seed: u64,
    ) {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let near: Vec<_> = (0..len).map(|_| widen(inputs::transform(&layout, rng).position)).collect();
        let refine = |&value: &f64| value * (1.0 + rng.random::<f64>() * 1e-7);
        let sent: Vec<_> = bytemuck::cast_slice(&near).iter().map(refine).collect();
        for backend in Backend::available() {
            let mut received = sent.clone();
            let positions = bytemuck::cast_slice_mut::<f64, DVec3>(&mut received);
            layout.with_backend(backend).round(&mut TransformsMut::from_positions(positions));
            for ((&sent, received), range) in sent.iter().zip(received).zip(layout.position().iter().cycle()) {
                let expected = range.map_or(sent, |r| r.dequantize_f64(r.quantize_f64(sent)));
                prop_assert_eq!(received.to_bits(), expected.to_bits());
            }
        }
    }
}

#[test]
fn parts_that_are_not_given_read_as_the_identity() {
    let layout = cube(100.0, 12, Grid::Centered);
    let moved = Transforms::from_positions(&[Vec3::ONE; 9]);
    assert_eq!(bytes_of(&layout, &moved), bytes_of(&layout, &[at(1.0, 1.0, 1.0); 9]));
    let turn = Quat::new(0.6, 0.0, 0.8, 0.0);
    let turned = bytes_of(&layout, &Transforms::from_rotations(&[turn; 9]));
    assert_eq!(turned, bytes_of(&layout, &[Transform::new(Vec3::ZERO, turn); 9]));
}

#[test]
fn raw_parts_need_no_alignment() {
    const STRIDE: usize = 35;
    let layout = TransformLayout::DEFAULT;
    let mut expected: Vec<_> = (0..11).map(|i| at(i as f32, 0.5, -3.0)).collect();
    let bytes = bytes_of(&layout, &expected);
    layout.round(&mut expected);

    let mut memory = vec![0xEEu8; 1 + 10 * STRIDE + size_of::<Transform>()];
    // SAFETY: eleven transforms fit from the second byte on, and nothing else uses the memory.
    let mut view: StridedMut<'_, Transform> =
        unsafe { StridedMut::from_raw_parts(memory[1..].as_mut_ptr().cast(), STRIDE, 11) };
    layout.decode(&bytes, &mut view).unwrap();
    assert_eq!(bytes_of(&layout, &view), bytes);
    for (memory, expected) in memory[1..].chunks(STRIDE).zip(&expected) {
        assert_eq!(memory[..32], *bytemuck::bytes_of(expected));
        assert!(memory[32..].iter().all(|&byte| byte == 0xEE));
    }
}

#[test]
fn poses_are_found_inside_characters() {
    type Character = (u8, Pose, Box<str>);
    let (layout, rng) = (PoseLayout::DEFAULT, &mut SmallRng::seed_from_u64(4));
    let mut poses: Vec<_> = (0..3).map(|_| inputs::pose(&layout, rng)).collect();
    let mut characters: Vec<Character> =
        poses.iter().map(|&pose| (1, pose, "elf".into())).collect();
    layout.round(&mut StridedMut::<Pose>::member(&mut characters, member!(Character, 1)));
    layout.round(&mut poses);
    assert!(characters.iter().map(|character| character.1).eq(poses));
}
