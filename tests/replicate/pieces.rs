//! Entities that are longer than a frame.

use posewire::record::{Manifest, Pose, PoseLayout};
use posewire::replicate::{Capacity, ReadErrorKind, SendError};
use posewire::{Quat, manifest};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use crate::rig::{Rig, at};
use crate::schema::TRANSFORM;

const POSE: PoseLayout = PoseLayout::DEFAULT;
const MANIFEST: Manifest = manifest![TRANSFORM, POSE];
const CAPACITY: Capacity = Capacity::new(&MANIFEST, 1);

fn link(buffer: usize, is_one_way: bool) -> Rig {
    Rig { buffer, ..if is_one_way { Rig::one_way(&CAPACITY, 30) } else { Rig::new(&CAPACITY) } }
}

/// The frames of a tick on which nothing can be predicted.
fn thrash(rig: &mut Rig, tick: u32, random: &mut SmallRng) -> Vec<Vec<u8>> {
    let mut rotation =
        |_| Quat::new(random.random(), random.random(), random.random(), random.random());
    let pose = Pose::new(&[0; Pose::SLOTS].map(&mut rotation));
    rig.edit(tick, |history| {
        history.capture(&TRANSFORM, &[1], &[at(random.random_range(-900.0..900.0))]).unwrap();
        history.capture(&POSE, &[1], &[pose]).unwrap();
    });
    rig.write()
}

#[test]
fn a_transform_and_a_pose_take_5_frames_of_32_bytes_or_8_of_20_in_any_order() {
    let random = &mut SmallRng::seed_from_u64(1);
    for (buffer, most, is_one_way) in [(32, 5, false), (32, 5, true), (20, 8, false), (20, 8, true)]
    {
        let mut rig = link(buffer, is_one_way);
        for tick in u32::MAX - 20..u32::MAX {
            let heard = if is_one_way { tick % (1 << 14) } else { tick };
            let mut frames = thrash(&mut rig, tick, random);
            assert!(
                frames.len() <= most && frames.iter().all(|frame| frame.len() <= buffer),
                "{}",
                frames.len()
            );
            frames.shuffle(random);
            for frame in &frames[1..] {
                rig.receiver.read(frame).unwrap();
                assert_eq!(rig.refusal(frame), ReadErrorKind::Stale);
                assert_ne!(rig.receiver.tick(), Some(heard), "half an entity is never seen");
            }
            assert_eq!(rig.receiver.read(&frames[0]), Ok(heard));
            assert_eq!(rig.receiver.levels(&POSE, 1), rig.history.levels(&POSE, 1));
            let ack = rig.receiver.ack();
            assert!(
                ack.as_bytes().len() <= 20
                    && rig.sender.acknowledge(ack.as_bytes()).is_ok() != is_one_way
            );
        }
    }
}

#[test]
fn with_a_tenth_of_the_frames_lost_a_value_is_seldom_over_three_ticks_old() {
    const TICKS: u32 = 1000;
    for is_one_way in [false, true] {
        let (mut rig, random, mut fresh) =
            (link(32, is_one_way), &mut SmallRng::seed_from_u64(2), 0);
        for tick in 0..TICKS {
            for frame in thrash(&mut rig, tick, random).iter().filter(|_| random.random_bool(0.9)) {
                rig.receiver.read(frame).unwrap();
            }
            if random.random_bool(0.9) {
                _ = rig.sender.acknowledge(rig.receiver.ack().as_bytes());
            }
            let age = rig.receiver.entity(1).map_or(u32::MAX, |entity| tick - entity.tick);
            assert!(age != 0 || rig.receiver.levels(&POSE, 1) == rig.history.levels(&POSE, 1));
            fresh += u32::from(age <= 3);
        }
        assert!(100 * fresh >= 95 * TICKS, "{fresh}");
    }
}

#[test]
fn a_frame_too_small_for_any_progress_says_what_would_do() {
    for is_one_way in [false, true] {
        let attempt = |buffer| {
            let mut rig = link(buffer, is_one_way);
            rig.edit(0, |history| _ = history.capture(&POSE, &[1], &[Pose::EMPTY]).unwrap());
            let (frames, error) = rig.try_write();
            frames.iter().for_each(|frame| _ = rig.receiver.read(frame).unwrap());
            (rig.receiver.entities().count(), error)
        };
        let needed = (0..20).find(|&buffer| attempt(buffer) == (1, None)).unwrap();
        for buffer in 0..needed {
            let (0, Some(SendError::BufferTooSmall { needed: told, .. })) = attempt(buffer) else {
                panic!("{buffer}")
            };
            assert_eq!(told, needed);
        }
    }
}

#[test]
fn no_tick_takes_more_frames_than_its_capacity_tells() {
    const CROWD: Capacity = Capacity::new(&MANIFEST, 40).with_records(POSE.layout(), 20);
    assert_eq!([7, 8].map(|buffer| CROWD.most_frames(buffer).is_some()), [false, true]);
    let ids: Vec<u32> = (1..=40).collect();
    for buffer in [20, 32, 150, 200, 500, 1200] {
        let mut rig = Rig { buffer, ..Rig::new(&CROWD) };
        rig.sender.set_interest(&ids).unwrap();
        rig.edit(u32::MAX, |history| {
            history.capture(&TRANSFORM, &ids, &[at(1.0); 40]).unwrap();
            history.capture(&POSE, &ids[..20], &[Pose::EMPTY; 20]).unwrap();
            history.set_parents(&ids[1..], &[ids[0]; 39]).unwrap();
        });
        let (frames, most) = (rig.write().len(), CROWD.most_frames(buffer).unwrap());
        assert!(frames <= most && most <= 4 * frames, "{frames} and {most} of {buffer} bytes");
    }
}

#[test]
fn what_is_left_of_a_lost_packet_spoils_no_later_one() {
    // With 16 packets a tick, the pose's packets all have the same low bits in their numbers.
    let capacity = Capacity::new(&MANIFEST, 16).with_records(POSE.layout(), 1);
    let mut rig = Rig { buffer: 20, ..Rig::one_way(&capacity, 1000) };
    for tick in 0..10 {
        rig.edit(tick, |history| {
            let turned = Quat::new(0.05 * tick as f32, 0.0, 0.0, 1.0);
            history.capture(&POSE, &[1], &[Pose::new(&[turned; Pose::SLOTS])]).unwrap();
            let ids = Vec::from_iter(2..=16);
            history.capture(&TRANSFORM, &ids, &[at(tick as f32); 15]).unwrap();
        });
        for frame in &rig.write()[usize::from(tick == 0)..] {
            rig.receiver.read(frame).unwrap();
        }
        assert_eq!(rig.receiver.entity(1).map(|entity| entity.tick), (tick != 0).then_some(tick));
    }
}

#[test]
fn the_pieces_of_many_entities_and_ticks_may_come_in_any_order() {
    let random = &mut SmallRng::seed_from_u64(3);
    for (count, buffer, is_one_way) in
        [(2, 20, false), (20, 32, false), (60, 20, true), (6, 32, true)]
    {
        let (capacity, ids) = (Capacity::new(&MANIFEST, count), Vec::from_iter(1..=count as u32));
        let rig = if is_one_way { Rig::one_way(&capacity, 30) } else { Rig::new(&capacity) };
        let (mut rig, mut frames) = (Rig { buffer, ..rig }, Vec::new());
        for tick in 0..40 {
            let mut turned = |_| Quat::new(random.random(), random.random(), random.random(), 1.0);
            let poses =
                Vec::from_iter(ids.iter().map(|_| Pose::new(&[0; Pose::SLOTS].map(&mut turned))));
            rig.edit(tick, |history| _ = history.capture(&POSE, &ids, &poses).unwrap());
            frames.extend(rig.write());
            if tick % 4 == 3 {
                frames.shuffle(random);
                frames.drain(..).for_each(|frame| _ = rig.receiver.read(&frame).unwrap());
                for &id in &ids {
                    assert_eq!(rig.receiver.levels(&POSE, id), rig.history.levels(&POSE, id));
                }
                _ = rig.sender.acknowledge(rig.receiver.ack().as_bytes());
            }
        }
    }
}
