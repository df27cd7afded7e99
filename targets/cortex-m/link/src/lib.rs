//! What the tracker and its host program agree on: the records, the frames, and the motion.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

pub mod frame;
pub mod sensors;

use posewire::manifest;
use posewire::record::{Manifest, PoseLayout, TransformLayout};
use posewire::replicate::Capacity;

/// Ticks a second. Even with everything sent whole, that fits in 115,200 baud.
pub const TICK_RATE: u32 = 60;

/// The entity that has the pose.
pub const BODY: u32 = 1;
/// The body, the head and both hands, which each have a transform.
pub const IDS: [u32; 4] = [BODY, 2, 3, 4];

/// How the transforms cross the wire.
pub const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
/// How the pose's 24 slots cross the wire.
pub const POSE: PoseLayout = PoseLayout::DEFAULT;

/// A serial line's round trip is two ticks or so, which four past ticks cover.
const MANIFEST: Manifest = manifest![TRANSFORM, POSE].with_baselines(4);
/// The limits of both ends.
pub static CAPACITY: Capacity = Capacity::new(&MANIFEST, IDS.len()).with_records(POSE.layout(), 1);
/// No tick takes more frames.
pub const MOST_FRAMES: usize = CAPACITY.most_frames(frame::MAX_BYTES).unwrap();
