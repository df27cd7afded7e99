//! World matrices beside `glam`'s loops.

use std::hint::black_box;

use posewire::Affine;
use posewire::scene::Locals;

use crate::common::forest::{Forest, check};
use crate::{Bench, ENTITIES};

pub(crate) fn run(bench: &mut Bench) {
    let forest = Forest::of_depth_4(&bench.motion, ENTITIES, false);
    let locals = Locals::of_nodes(&forest.nodes);
    let mut ours = vec![Affine::IDENTITY; ENTITIES];
    let mut affine = vec![glam::Affine3A::IDENTITY; ENTITIES];
    let mut square = vec![glam::Mat4::IDENTITY; ENTITIES];
    bench.race(
        "world_matrices",
        &mut || forest.hierarchy.resolve(black_box(locals), black_box(&mut ours)).expect("room"),
        &mut [
            ("glam Affine3A", &mut || black_box(&forest).glam_affine(black_box(&mut affine))),
            ("glam Mat4", &mut || black_box(&forest).glam_mat4(black_box(&mut square))),
        ],
    );
    check(&ours, &affine, &square);
}
