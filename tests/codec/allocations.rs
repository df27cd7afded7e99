//! The codec never reaches the allocator.

use posewire::quantize::{DeadBand, Grid};
use posewire::record::{
    AnimatorState, AnimatorStateLayout, Dequantize, Pose, PoseLayout, Quantize, RotationLayout,
};
use posewire::{Backend, Quat};

use crate::allocator::assert_no_allocation;
use crate::{GRIDS, at, cube};

fn exercise<T: Copy>(codec: impl Quantize<[T]> + Dequantize<[T]>, value: T) {
    let (values, mut bytes, mut levels) = (&mut [value; 21][..], [0; 21 * 97], [0; 21 * 97]);
    codec.encode(values, &mut bytes).unwrap();
    codec.decode(&bytes, values).unwrap();
    codec.quantize_steady(values, 0, &[1; 97], DeadBand::DEFAULT, &mut levels);
    codec.dequantize(&levels, 0, values);
    codec.round(values);
}

#[test]
fn the_codec_does_not_allocate() {
    assert_no_allocation(exercise_every_backend);
}

fn exercise_every_backend() {
    for backend in Backend::available() {
        for grid in GRIDS {
            exercise(cube(1000.0, 16, grid).with_backend(backend), at(f32::NAN, 2.0, 1e9));
            exercise(
                PoseLayout::on_grid(24, &[6], grid).unwrap().with_backend(backend),
                Pose::EMPTY,
            );
        }
        exercise(cube(1000.0, 28, Grid::Centered).with_backend(backend), at(1.0, 2.0, 3.0));
        exercise(RotationLayout::DEFAULT.with_backend(backend), Quat::IDENTITY);
        exercise(AnimatorStateLayout::DEFAULT.with_backend(backend), AnimatorState::default());
    }
}
