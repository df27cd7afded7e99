//! World matrices, and transforms taken between frames, in forests of every shape.

use core::array;

use posewire::scene::{Frame, Hierarchy, NO_PARENT, Node, Publisher};
use posewire::{Affine, Mat4, Vec3};

use crate::{Outcome, Run};

const NODES: usize = 37;

pub fn run(run: &mut Run) -> Outcome {
    // From a single chain to a broad, shallow forest.
    for (roots, reach) in [(1, 1), (1, 4), (12, 12), (20, 37)] {
        let nodes = array::from_fn(|index| node(run, index as u32, roots, reach));
        matrices(run, &nodes)?;
        frames(run, &nodes)?;
    }
    Ok(())
}

/// A node whose parent is one of the `reach` before it. One in four is not networked.
fn node(Run { inputs, .. }: &mut Run, index: u32, roots: u32, reach: u32) -> Node {
    Node {
        transform: inputs.transform(5.0),
        scale: Vec3::ONE + inputs.vector(0.2),
        parent: if index < roots { NO_PARENT } else { index - 1 - inputs.below(reach.min(index)) },
        id: if inputs.one_in(4) { 0 } else { index + 1 },
    }
}

#[inline(never)]
fn matrices(run: &mut Run, nodes: &[Node; NODES]) -> Outcome {
    let storage = [0; Hierarchy::storage_words(NODES)];
    let mut hierarchy = Hierarchy::new(NODES, storage)?;
    hierarchy.set_backend(run.backend);
    let (mut affine, mut padded) = ([Affine::IDENTITY; NODES], [Mat4::IDENTITY; NODES]);
    hierarchy.update(nodes, &mut affine)?;
    hierarchy.update(nodes, &mut padded)?;
    run.digest.floats(&affine);
    run.digest.floats(&padded);
    Ok(())
}

#[inline(never)]
fn frames(run: &mut Run, nodes: &[Node; NODES]) -> Outcome {
    let storage = &mut [0; Publisher::storage_words(NODES)];
    for placement in Publisher::new(NODES, storage)?.capture(nodes)?.placements() {
        run.digest.word(placement.parent_id);
        run.digest.transform(&placement.transform);
        let frame = Frame::of(nodes, placement.node)?;
        run.digest.transform(&frame.to_local(run.inputs.transform(50.0))?);
    }
    Ok(())
}
