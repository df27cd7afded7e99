//! Poses with a mixed precision table. A character counts as one entity.

use std::hint::black_box;

use posewire::checked;
use posewire::record::{Dequantize, Pose, PoseLayout, Quantize};

use crate::common::scalar::{Slot, decode_poses, encode_poses};
use crate::{Bench, ENTITIES};

const TABLE: [u8; Pose::SLOTS] =
    [10, 10, 10, 10, 8, 8, 8, 8, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6];
const LAYOUT: PoseLayout = checked!(PoseLayout::new(Pose::SLOTS, &TABLE));

pub(crate) fn run(bench: &mut Bench) {
    let (sent, bytes) = (bench.motion.poses(ENTITIES), LAYOUT.bytes());
    let slots = TABLE.map(|bits| Slot::new(bits.into()));

    let [mut wire, mut theirs] = [0; 2].map(|_| vec![0; ENTITIES * bytes]);
    bench.race(
        "poses_encode",
        &mut || _ = LAYOUT.encode(black_box(&sent), black_box(&mut wire)).expect("room"),
        &mut [("scalar", &mut || {
            encode_poses(black_box(&sent), &slots, bytes, black_box(&mut theirs))
        })],
    );
    assert!(wire == theirs);

    let [mut ours, mut theirs] = [0; 2].map(|_| vec![Pose::EMPTY; ENTITIES]);
    bench.race(
        "poses_decode",
        &mut || _ = LAYOUT.decode(black_box(&wire), black_box(&mut ours)).expect("whole records"),
        &mut [("scalar", &mut || {
            decode_poses(black_box(&wire), &slots, bytes, black_box(&mut theirs))
        })],
    );
    assert!(ours == theirs);
}
