//! What is timed.

use std::collections::VecDeque;
use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use posewire::motion::{MotionSettings, Smoother, Time};
use posewire::quantize::{Range, Rotation};
use posewire::record::{
    Dequantize, Manifest, Pose, PoseLayout, Quantize, RotationLayout, TransformLayout,
};
use posewire::replicate::{Ack, Capacity, History, Receiver, Sender};
use posewire::scene::{Hierarchy, Locals, Node, Placement};
use posewire::{Affine, Backend, Quat, checked};

use super::motion::Motion;

/// Does the job once, and gives the time of the part that counts.
pub(super) type Round<'a> = Box<dyn FnMut() -> Result<Duration> + 'a>;

pub(super) struct Job {
    pub(super) name: &'static str,
    pub(super) description: &'static str,
    /// The entities of one round.
    pub(super) batch: fn(&Motion) -> usize,
    /// Whether it can be told which backend to run on.
    pub(super) has_backends: bool,
    pub(super) prepare: fn(&Motion, Backend) -> Result<Round<'_>>,
}

const WIDE: TransformLayout =
    TransformLayout::new([checked!(Range::new(-4096.0, 4096.0, 20)); 3], Rotation::DEFAULT);
const MIXED: PoseLayout = checked!(PoseLayout::new(
    24,
    &[10, 10, 10, 10, 8, 8, 8, 8, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6]
));

const fn job(
    name: &'static str,
    description: &'static str,
    prepare: fn(&Motion, Backend) -> Result<Round<'_>>,
) -> Job {
    Job { name, description, batch: |motion| motion.entities, has_backends: true, prepare }
}

impl Job {
    const fn of_poses(self) -> Self {
        Self { batch: Motion::characters, ..self }
    }

    const fn on_the_fastest(self) -> Self {
        Self { has_backends: false, ..self }
    }
}

pub(super) const JOBS: [Job; 13] = [
    job("encode", "transforms to 11-byte records", |motion, on| {
        encode(TransformLayout::DEFAULT.with_backend(on), motion.transforms(0))
    }),
    job("decode", "and back", |motion, on| {
        decode(TransformLayout::DEFAULT.with_backend(on), motion.transforms(0))
    }),
    job("encode_wide", "±4,096 m at 20 bits", |motion, on| {
        encode(WIDE.with_backend(on), motion.transforms(0))
    }),
    job("decode_wide", "and back", |motion, on| {
        decode(WIDE.with_backend(on), motion.transforms(0))
    }),
    job("rotations_encode", "quaternions to 4 bytes", |motion, on| {
        encode(RotationLayout::DEFAULT.with_backend(on), rotations(motion))
    }),
    job("rotations_decode", "and back", |motion, on| {
        decode(RotationLayout::DEFAULT.with_backend(on), rotations(motion))
    }),
    job("poses_encode", "24 slots at 10, 8 and 6 bits", |motion, on| {
        encode(MIXED.with_backend(on), motion.poses(0))
    })
    .of_poses(),
    job("poses_decode", "and back", |motion, on| decode(MIXED.with_backend(on), motion.poses(0)))
        .of_poses(),
    job("world_matrices", "a forest of depth 4, already ordered", world_matrices),
    job("snapshot_write", "capture and packets, all entities moving", |motion, on| {
        snapshots(motion, on, 0)
    }),
    job("snapshot_read", "reading those, and dequantizing", |motion, on| snapshots(motion, on, 1)),
    job("smooth", "transforms between two ticks", |motion, _| smooth(motion)).on_the_fastest(),
    job("poses_smooth", "poses between two ticks", |motion, _| smooth_poses(motion))
        .of_poses()
        .on_the_fastest(),
];

fn rotations(motion: &Motion) -> Vec<Quat> {
    motion.transforms(0).iter().map(|transform| transform.rotation).collect()
}

/// Repeats `work` within a round, so that reading the clock does not count beside a small batch.
fn repeated<'a>(batch: usize, mut work: impl FnMut() -> Result<()> + 'a) -> Result<Round<'a>> {
    let repeats = (10_000 / batch).max(1) as u32;
    Ok(Box::new(move || {
        let started = Instant::now();
        (0..repeats).try_for_each(|_| work())?;
        Ok(started.elapsed() / repeats)
    }))
}

fn encode<'a, T: 'a>(layout: impl Quantize<[T]> + 'a, values: Vec<T>) -> Result<Round<'a>> {
    let mut wire = vec![0; values.len() * layout.layout().bytes()];
    repeated(values.len(), move || {
        layout.encode(black_box(&values), black_box(&mut wire))?;
        Ok(())
    })
}

fn decode<'a, T: 'a>(
    layout: impl Quantize<[T]> + Dequantize<[T]> + 'a,
    mut values: Vec<T>,
) -> Result<Round<'a>> {
    let mut wire = vec![0; values.len() * layout.layout().bytes()];
    layout.encode(&values, &mut wire)?;
    repeated(values.len(), move || {
        layout.decode(black_box(&wire), black_box(&mut values))?;
        Ok(())
    })
}

fn world_matrices(motion: &Motion, backend: Backend) -> Result<Round<'_>> {
    let (count, nodes) = (motion.entities, motion.forest());
    let mut world = vec![Affine::IDENTITY; count];
    let mut hierarchy = Hierarchy::new(count, vec![0; Hierarchy::storage_words(count)])?;
    hierarchy.set_backend(backend);
    hierarchy.update(&nodes, &mut world[..])?;
    repeated(count, move || {
        Ok(hierarchy.resolve(Locals::of_nodes(&nodes), black_box(&mut world[..]))?)
    })
}

/// A round is a tick, of which `end` picks the sender's time (0) or the receiver's (1).
fn snapshots(motion: &Motion, backend: Backend, end: usize) -> Result<Round<'_>> {
    const LAG: usize = 4;
    let layout = TransformLayout::DEFAULT.with_backend(backend);
    let types = [layout.layout()];
    let capacity = &Capacity::new(&Manifest::new(&types)?, motion.entities);
    let mut history = History::new(capacity, vec![0; History::storage_words(capacity)])?;
    let mut sender = Sender::new(capacity, vec![0; Sender::storage_words(capacity)])?;
    let mut receiver = Receiver::new(capacity, vec![0; Receiver::storage_words(capacity)])?;
    history.set_backend(backend);
    receiver.set_backend(backend);
    let ids: Vec<u32> = (1..).take(motion.entities).collect();
    sender.set_interest(&ids)?;

    // Packets grow with the world, so that a round trip's worth never fills the sender's window.
    let mut buffer = vec![0; (3 * motion.entities).max(1200)];
    let (mut acks, mut tick) = (VecDeque::<Ack>::new(), 0);
    let mut round = move || {
        let (mut values, mut times) = (motion.transforms(tick), [Duration::ZERO; 2]);
        let mut lap = Instant::now();
        let mut charge =
            |end: usize| times[end] += std::mem::replace(&mut lap, Instant::now()).elapsed();
        if acks.len() == LAG
            && let Some(ack) = acks.pop_front()
        {
            sender.acknowledge(ack.as_bytes())?;
        }
        history.begin_tick(tick)?;
        history.capture(&layout, &ids, &values[..])?;
        history.end_tick();
        while let Some(packet) = sender.write(&history, &mut buffer)? {
            charge(0);
            receiver.read(packet)?;
            charge(1);
        }
        charge(0);
        receiver.dequantize(&layout, &ids, black_box(&mut values[..]));
        acks.push_back(receiver.ack());
        charge(1);
        tick += 1;
        Ok(times[end])
    };
    // Until it has three baselines, a stream is not as it will stay.
    (0..LAG + 4).try_for_each(|_| round().map(drop))?;
    Ok(Box::new(round))
}

fn smooth(motion: &Motion) -> Result<Round<'_>> {
    let count = motion.entities;
    let storage = vec![0; Smoother::<Placement, _>::storage_words(count, 2)];
    let mut smoother = Smoother::<Placement, _>::new(count, 2, MotionSettings::new(30), storage)?;
    for tick in 0..2 {
        for (node, transform) in (0..).zip(motion.transforms(tick)) {
            smoother.add(tick, &Placement { node, parent_id: 0, transform })?;
        }
    }
    let (nodes, mut drawn) = (vec![Node::EMPTY; count], vec![Placement::default(); count]);
    repeated(count, move || {
        Ok(smoother.sample(Time::new(0, 0.5), &nodes, black_box(&mut drawn)).map(drop)?)
    })
}

fn smooth_poses(motion: &Motion) -> Result<Round<'_>> {
    let count = motion.characters();
    let storage = vec![0; Smoother::<Pose, _>::storage_words(count, 2)];
    let mut smoother = Smoother::<Pose, _>::new(count, 2, MotionSettings::new(30), storage)?;
    for tick in 0..2 {
        (0..)
            .zip(&motion.poses(tick))
            .try_for_each(|(node, pose)| smoother.add(node, tick, pose))?;
    }
    let mut drawn = vec![Pose::EMPTY; count];
    repeated(count, move || Ok(smoother.sample(Time::new(0, 0.5), black_box(&mut drawn))?))
}
