//! Rotations beside meshoptimizer's quaternion filter, both at 10 bits a component.
//!
//! The filter has less to do: it does not normalise, leaves each rotation in 8 bytes, and decodes
//! to 16-bit integers, which are turned into floats here only after the clock has stopped.

use std::hint::black_box;

use meshopt::ffi::{meshopt_decodeFilterQuat, meshopt_encodeFilterQuat};
use posewire::Quat;
use posewire::quantize::Rotation;
use posewire::record::{Dequantize, Quantize, RotationLayout};

use crate::{Bench, ENTITIES};

const LAYOUT: RotationLayout = RotationLayout::DEFAULT;
type Filtered = [i16; 4];

pub(crate) fn run(bench: &mut Bench) {
    let sent = bench.motion.rotations(ENTITIES);
    let (mut wire, mut filtered) = (vec![0; ENTITIES * LAYOUT.bytes()], vec![[0; 4]; ENTITIES]);
    bench.race(
        "rotations_encode",
        &mut || _ = LAYOUT.encode(black_box(&sent), black_box(&mut wire)).expect("room"),
        &mut [("meshopt", &mut || encode(black_box(&sent), black_box(&mut filtered)))],
    );

    let (mut ours, mut theirs) = (vec![Quat::IDENTITY; ENTITIES], filtered.clone());
    bench.race(
        "rotations_decode",
        &mut || _ = LAYOUT.decode(black_box(&wire), black_box(&mut ours)).expect("whole records"),
        &mut [("meshopt", &mut || decode(black_box(&filtered), black_box(&mut theirs)))],
    );

    let unit = |parts: [f32; 4]| glam::DQuat::from_array(parts.map(f64::from)).normalize();
    let limit = f64::from(Rotation::DEFAULT.max_error_degrees()).to_radians();
    for ((sent, ours), theirs) in sent.iter().zip(ours).zip(theirs) {
        let sent = unit(bytemuck::cast(*sent));
        assert!(sent.angle_between(unit(bytemuck::cast(ours))) <= limit);
        assert!(sent.angle_between(unit(theirs.map(f32::from))) <= 1.05 * limit);
    }
}

fn encode(rotations: &[Quat], out: &mut [Filtered]) {
    assert_eq!(rotations.len(), out.len());
    let (from, to) = (rotations.as_ptr().cast(), out.as_mut_ptr().cast());
    // SAFETY: it reads four floats and writes eight bytes for each of the rotations.
    unsafe { meshopt_encodeFilterQuat(to, out.len(), size_of::<Filtered>(), 10, from) }
}

/// The filter works in place, so its input is copied first.
fn decode(input: &[Filtered], out: &mut [Filtered]) {
    out.copy_from_slice(input);
    // SAFETY: it rewrites eight bytes for each of the rotations.
    unsafe { meshopt_decodeFilterQuat(out.as_mut_ptr().cast(), out.len(), size_of::<Filtered>()) }
}
