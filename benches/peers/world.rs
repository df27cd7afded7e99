//! World matrices beside `glam`'s loops.

use std::hint::black_box;

use posewire::scene::{HierarchyError, Locals};
use posewire::{Affine, Backend};

use crate::common::backend;
use crate::common::forest::{Forest, check};
use crate::{Bench, ENTITIES};

/// A crowd's times are for all of these, of 31 joints each.
const CHARACTERS: usize = 64;

pub(crate) fn run(bench: &mut Bench) {
    let forest = Forest::of_depth_4(&bench.motion, ENTITIES, false);
    race(bench, "world_matrices", &forest, |locals, out| forest.hierarchy.resolve(locals, out));

    let mut crowd = Forest::crowd(&bench.motion, CHARACTERS);
    for (job, on) in
        [("skeletons", Some(backend())), ("skeletons_wide", Backend::from_name("wide"))]
    {
        let Some(on) = on else { continue };
        crowd.hierarchy.set_backend(on);
        race(bench, job, &crowd, |locals, out| {
            crowd.hierarchy.resolve_crowd(CHARACTERS, locals, out)
        });
    }
}

fn race(
    bench: &mut Bench,
    job: &str,
    forest: &Forest,
    resolve: impl Fn(Locals<'_>, &mut [Affine]) -> Result<(), HierarchyError>,
) {
    let (locals, count) = (Locals::of_nodes(&forest.nodes), forest.nodes.len());
    let mut ours = vec![Affine::IDENTITY; count];
    let mut affine = vec![glam::Affine3A::IDENTITY; count];
    let mut square = vec![glam::Mat4::IDENTITY; count];
    bench.race(
        job,
        &mut || resolve(black_box(locals), black_box(&mut ours)).expect("room"),
        &mut [
            ("glam Affine3A", &mut || black_box(forest).glam_affine(black_box(&mut affine))),
            ("glam Mat4", &mut || black_box(forest).glam_mat4(black_box(&mut square))),
        ],
    );
    check(&ours, &affine, &square);
}
