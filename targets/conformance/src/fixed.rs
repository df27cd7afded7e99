//! Integers in and out, on both grids and at every width.

use core::array;

use posewire::checked;
use posewire::quantize::{FixedQuat, Grid, Range, Rotation};
use posewire::record::{
    Dequantize, FixedPose, FixedTransform, PoseLayout, Quantize, TransformLayout,
};

use crate::{Outcome, Run};

const VIXEN: Range = checked!(Range::on_grid(-64.0, 448.0, 13, Grid::Vixen));
const FINE: Range = checked!(Range::new(-32_768.0, 32_768.0, 32));

static POSES: [PoseLayout; 2] = [
    checked!(PoseLayout::new(19, &[10, 9, 8, 7, 6, 5, 4])),
    checked!(PoseLayout::on_grid(24, &[10, 9, 8, 7, 6, 5, 4], Grid::Vixen)),
];

pub fn run(run: &mut Run) -> Outcome {
    for bits in 4..=16 {
        let units = [1000, 1 << 16][bits as usize % 2];
        transforms(run, Rotation::new(bits)?, units)?;
    }
    POSES.iter().try_for_each(|layout| poses(run, layout))
}

/// Of any size and either sign, and now and then zero.
fn integer(run: &mut Run) -> i32 {
    let value = run.inputs.word() as i32 >> run.inputs.below(12);
    if run.inputs.one_in(6) { 0 } else { value }
}

#[inline(never)]
fn transforms(run: &mut Run, rotation: Rotation, units: u32) -> Outcome {
    let layout = TransformLayout::new([Range::POSITION, VIXEN, FINE], rotation);
    let layout = layout.fixed::<i32>(units)?;
    let mut batch: [_; 12] = array::from_fn(|_| {
        let [position @ .., x, y, z, w]: [i32; 7] = array::from_fn(|_| integer(run));
        let rotation = FixedQuat::new(x, y, z, w);
        FixedTransform { position, teleports: run.inputs.word(), rotation }
    });
    round_trip(run, &layout, &mut batch)?;
    for FixedTransform { position, teleports, rotation: FixedQuat { x, y, z, w } } in batch {
        run.digest.words(&position.map(i32::cast_unsigned));
        run.digest.words(&[x, y, z, w].map(i32::cast_unsigned));
        run.digest.word(teleports);
    }
    Ok(())
}

#[inline(never)]
fn poses(run: &mut Run, layout: &PoseLayout) -> Outcome {
    let mut batch = [24, 7, 200].map(|count| {
        let mut part = || (integer(run) >> 16) as i16;
        let rotations = array::from_fn(|_| FixedQuat::new(part(), part(), part(), part()));
        FixedPose { count, rotations }
    });
    round_trip(run, &layout.fixed(), &mut batch)?;
    for &FixedQuat { x, y, z, w } in batch.iter().flat_map(|pose| &pose.rotations) {
        run.digest.words(&[x, y, z, w].map(|part| part as u32));
    }
    Ok(())
}

fn round_trip<V>(
    run: &mut Run,
    layout: &(impl Quantize<V> + Dequantize<V>),
    values: &mut V,
) -> Outcome {
    let mut wire = [0; 300];
    run.digest.tally(layout.encode(values, &mut wire)?.tally);
    run.digest.bytes(&wire);
    layout.decode(&wire, values)?;
    Ok(())
}
