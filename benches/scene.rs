//! World matrices beside `glam`'s best loop, for each shape of forest, input, output and backend.

mod common;

use std::hint::black_box;

use common::forest::{Forest, check};
use common::{Harness, Motion};
use posewire::scene::Locals;
use posewire::{Affine, Backend, Mat4};

fn main() {
    let (harness, motion) = (Harness::from_args(), Motion::load());
    println!("µs per 1,000 nodes, and the speed-up over the faster of glam's two loops\n");
    println!(
        "{:<18}{:<8}{:>7}{:>18}{:>18}{:>18}",
        "forest", "backend", "glam", "nodes to Affine", "slices to Affine", "nodes to Mat4"
    );
    let forests: [(_, &dyn Fn() -> Forest); _] = [
        ("depth4_1000", &|| Forest::of_depth_4(&motion, 1000, false)),
        ("shuffled_1000", &|| Forest::of_depth_4(&motion, 1000, true)),
        ("skeleton", &|| Forest::skeleton(&motion)),
        ("scale_10", &|| Forest::of_depth_4(&motion, 10, false)),
        ("scale_100", &|| Forest::of_depth_4(&motion, 100, false)),
        ("scale_10000", &|| Forest::of_depth_4(&motion, 10_000, false)),
        ("scale_million", &|| Forest::of_depth_4(&motion, 1_000_000, false)),
    ];
    for (name, make) in forests {
        if harness.wants(name) && !(harness.check && name == "scale_million") {
            let forest = make();
            Backend::available().for_each(|backend| race(&harness, name, &forest, backend));
        }
    }
}

fn race(harness: &Harness, name: &str, forest: &Forest, backend: Backend) {
    let (nodes, count) = (&forest.nodes, forest.nodes.len());
    let mut hierarchy = forest.hierarchy.clone();
    hierarchy.set_backend(backend);
    let positions: Vec<_> = nodes.iter().map(|node| node.transform.position).collect();
    let rotations: Vec<_> = nodes.iter().map(|node| node.transform.rotation).collect();
    let scales: Vec<_> = nodes.iter().map(|node| node.scale).collect();
    let (nodes, slices) = (Locals::of_nodes(nodes), Locals::new(&positions, &rotations, &scales));

    let [mut of_nodes, mut of_slices] = [(); 2].map(|()| vec![Affine::IDENTITY; count]);
    let mut padded = vec![Mat4::IDENTITY; count];
    let mut affine = vec![glam::Affine3A::IDENTITY; count];
    let mut square = vec![glam::Mat4::IDENTITY; count];
    let times = harness.race(&mut [
        &mut || black_box(forest).glam_affine(black_box(&mut affine)),
        &mut || black_box(forest).glam_mat4(black_box(&mut square)),
        &mut || hierarchy.resolve(black_box(nodes), black_box(&mut of_nodes)).expect("room"),
        &mut || hierarchy.resolve(black_box(slices), black_box(&mut of_slices)).expect("room"),
        &mut || hierarchy.resolve(black_box(nodes), black_box(&mut padded)).expect("room"),
    ]);
    check(&of_nodes, &affine, &square);
    assert!(of_slices == of_nodes && of_nodes.into_iter().map(Mat4::from).eq(padded));

    let (glam, per_1000) = (times[0].min(times[1]), 1000.0 / count as f64);
    print!("{name:<18}{backend:<8}{:>7.2}", glam * per_1000);
    times[2..].iter().for_each(|ours| print!("{:>11.2}{:>6.2}×", ours * per_1000, glam / ours));
    println!();
}
