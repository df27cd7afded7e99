//! Batches through each copy of the kernels, at lengths that leave every kind of remainder.

use core::array;

use posewire::quantize::{DeadBand, Grid, Range, Rotation};
use posewire::record::{
    AnimatorState, AnimatorStateLayout, Axes, Dequantize, Pose, PoseLayout, Quantize,
    RotationLayout, TransformLayout, Transforms, TransformsMut,
};
use posewire::{DVec3, Quat, Transform, Vec3, checked};

use crate::{Outcome, Run};

/// More than the widest backend takes through its pipeline at once.
const LONGEST: usize = 137;
const LENGTHS: [usize; 6] = [1, 3, 4, 7, 18, LONGEST];

const MAP: Range = checked!(Range::new(-4096.0, 4096.0, 20));
const HEIGHT: Range = checked!(Range::new(-64.0, 448.0, 13));
const VIXEN: Range = checked!(Range::on_grid(-1000.0, 1000.0, 16, Grid::Vixen));
const PLANET: Range = checked!(Range::new(-50_000.0, 50_000.0, 29));

static TRANSFORMS: [TransformLayout; 5] = [
    TransformLayout::DEFAULT,
    TransformLayout::new([MAP, HEIGHT, MAP], checked!(Rotation::new(13))),
    TransformLayout::new([VIXEN; 3], checked!(Rotation::on_grid(10, Grid::Vixen))),
    checked!(TransformLayout::DEFAULT.with_axes(Axes::X.with(Axes::Z))),
    TransformLayout::new([PLANET; 3], Rotation::DEFAULT),
];

static POSES: [PoseLayout; 3] = [
    PoseLayout::DEFAULT,
    checked!(PoseLayout::new(19, &[10, 9, 8, 7, 6, 5, 4, 8, 8, 6, 6])),
    checked!(PoseLayout::on_grid(24, &[10, 8, 6], Grid::Vixen)),
];

posewire::record! {
    #[derive(Clone, Copy, Default)]
    struct Soldier as "soldier" {
        alive: bool,
        health: i16 = integer(-20, 100),
        stamina: f32 = range(-64.0, 448.0, 13),
        raw: f32,
        aim: Quat = rotation(10),
    }
}

pub fn run(run: &mut Run) -> Outcome {
    for layout in &TRANSFORMS {
        for length in LENGTHS {
            transforms(run, layout, length)?;
        }
        double_precision(run, layout)?;
    }
    for layout in &POSES {
        poses(run, layout)?;
    }
    for bits in [4, 10, 16] {
        rotations(run, Rotation::new(bits)?)?;
    }
    soldiers(run)?;
    animator_states(run)
}

/// Digests the bytes and the levels of `values`, and replaces them with what is decoded.
#[inline(never)]
fn round_trip<V: ?Sized>(
    Run { digest, .. }: &mut Run,
    layout: &(impl Quantize<V> + Dequantize<V>),
    values: &mut V,
) -> Outcome {
    let mut wire = [0; LONGEST * 16];
    let encoded = layout.encode(values, &mut wire)?;
    digest.bytes(&wire[..encoded.bytes]);
    digest.tally(encoded.tally);

    let (mut levels, mut held) = ([0; 128], [0; 128]);
    digest.tally(layout.quantize(values, 0, &mut levels));
    digest.words(&levels);
    // Each record is held against its neighbour levels, some of which lie within the dead band.
    levels.iter_mut().step_by(3).for_each(|level| *level ^= 1);
    layout.quantize_steady(values, 0, &levels, DeadBand::DEFAULT, &mut held);
    digest.words(&held);

    layout.decode(&wire, values)?;
    Ok(())
}

#[inline(never)]
fn transforms(run: &mut Run, layout: &TransformLayout, length: usize) -> Outcome {
    let mut batch = [Transform::IDENTITY; LONGEST];
    let (batch, inputs) = (&mut batch[..length], &mut run.inputs);
    for transform in batch.iter_mut() {
        let [x, y, z] = layout.position().map(|axis| axis.map_or(1.0, |on| inputs.hard_number(on)));
        let rotation = inputs.hard_rotation(layout.rotation().unwrap_or_default());
        *transform = Transform { position: Vec3::new(x, y, z), teleports: inputs.word(), rotation };
    }
    round_trip(run, &layout.with_backend(run.backend), batch)?;
    batch.iter().for_each(|transform| run.digest.transform(transform));
    Ok(())
}

#[inline(never)]
fn double_precision(run: &mut Run, layout: &TransformLayout) -> Outcome {
    let layout = layout.with_backend(run.backend);
    let mut fine = || f64::from(run.inputs.word() as i32) / 2_000_003.0;
    let mut positions: [DVec3; 11] = array::from_fn(|_| DVec3::new(fine(), fine(), fine()));
    let mut wire = [0; 11 * 16];
    run.digest.tally(layout.encode(&Transforms::from_positions(&positions), &mut wire)?.tally);
    run.digest.bytes(&wire);
    layout.decode(&wire, &mut TransformsMut::from_positions(&mut positions))?;
    run.digest.longs(bytemuck::cast_slice(&positions));
    Ok(())
}

#[inline(never)]
fn poses(run: &mut Run, layout: &PoseLayout) -> Outcome {
    let mut batch = [Pose::EMPTY; 6];
    for (pose, count) in batch.iter_mut().zip([24, 24, 0, 7, 19, 200]) {
        pose.count = count;
        for (slot, rotation) in pose.rotations.iter_mut().enumerate() {
            *rotation = run.inputs.hard_rotation(layout.slot(slot).unwrap_or_default());
        }
    }
    round_trip(run, &layout.with_backend(run.backend), &mut batch[..])?;
    batch.iter().for_each(|pose| run.digest.floats(pose.used()));
    Ok(())
}

#[inline(never)]
fn rotations(run: &mut Run, rotation: Rotation) -> Outcome {
    let mut batch: [Quat; 43] = array::from_fn(|_| run.inputs.hard_rotation(rotation));
    round_trip(run, &RotationLayout::new(rotation).with_backend(run.backend), &mut batch)?;
    run.digest.floats(&batch);
    Ok(())
}

#[inline(never)]
fn soldiers(run: &mut Run) -> Outcome {
    let mut batch: [Soldier; 21] = array::from_fn(|_| Soldier {
        alive: run.inputs.one_in(2),
        health: run.inputs.below(160) as i16 - 40,
        stamina: run.inputs.hard_number(HEIGHT),
        raw: run.inputs.awkward(),
        aim: run.inputs.hard_rotation(Rotation::DEFAULT),
    });
    round_trip(run, &Soldier::LAYOUT.with_backend(run.backend), &mut batch)?;
    for Soldier { alive, health, stamina, raw, aim } in batch {
        run.digest.words(&[alive.into(), health as u32, raw.to_bits()]);
        run.digest.floats(&[stamina, aim.x, aim.y, aim.z, aim.w]);
    }
    Ok(())
}

#[inline(never)]
fn animator_states(run: &mut Run) -> Outcome {
    let mut batch: [AnimatorState; 21] = array::from_fn(|_| AnimatorState {
        state: run.inputs.below(70_000),
        time: if run.inputs.one_in(4) { run.inputs.awkward() } else { run.inputs.within(1.0) },
        speed: run.inputs.within(10.0),
    });
    round_trip(run, &AnimatorStateLayout::DEFAULT.with_backend(run.backend), &mut batch)?;
    for AnimatorState { state, time, speed } in batch {
        run.digest.word(state);
        run.digest.floats(&[time, speed]);
    }
    Ok(())
}
