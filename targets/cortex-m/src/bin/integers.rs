//! Transforms and poses from and to integers, and nothing else. It is built to show that they link
//! no routine for floats.

#![no_std]
#![no_main]

use core::hint::black_box;

use posewire::checked;
use posewire::record::{Dequantize, FixedLayout, FixedPose, FixedTransform, Quantize};
use tracker_link::{POSE, TRANSFORM};

static TRANSFORM_Q30: FixedLayout<FixedTransform<i32>> = checked!(TRANSFORM.fixed(1 << 16));
static POSE_Q14: FixedLayout<FixedPose<i16>> = POSE.fixed();

#[cortex_m_rt::entry]
fn main() -> ! {
    let transform = FixedTransform { position: [0, 1000 << 16, 0], ..Default::default() };
    let pose = FixedPose { count: 24, ..Default::default() };
    posewire_firmware::finish(comes_back(&TRANSFORM_Q30, transform) && comes_back(&POSE_Q14, pose))
}

/// Both as bytes and as the levels that a History captures.
fn comes_back<V: Copy + Default + PartialEq>(
    layout: &(impl Quantize<[V; 1]> + Dequantize<[V; 1]>),
    value: V,
) -> bool {
    let (sent, mut wire) = (black_box([value]), [0; POSE.bytes()]);
    let (mut decoded, mut rounded) = ([V::default()], sent);
    layout.encode(&sent, &mut wire).is_ok()
        && layout.decode(&wire, &mut decoded).is_ok()
        && layout.round(&mut rounded).is_clean()
        && (decoded, rounded) == (sent, sent)
}
