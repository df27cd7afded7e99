//! A link that loses nothing, and what happens if it does after all.

use std::collections::BTreeMap;

use posewire::record::{Manifest, Pose, PoseLayout};
use posewire::replicate::{Capacity, ReadErrorKind};
use posewire::{Quat, Transform, Vec3, manifest};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::rig::{Rig, TRANSFORMS, all_at, at, new_receiver};
use crate::schema::TRANSFORM;

const POSE: PoseLayout = PoseLayout::DEFAULT;
const MANIFEST: Manifest = manifest![TRANSFORM, POSE];

/// Body `id` circles and turns, and rests for a third of the time.
fn circling(id: u32, tick: u32) -> Transform {
    let time = (tick / 60 * 40 + (tick % 60).min(40)) as f32 / 30.0;
    let (sin, cos) = (time + id as f32).sin_cos();
    Transform::new(Vec3::new(20.0 * sin, id as f32, 20.0 * cos), Quat::new(0.0, sin, 0.0, cos))
}

fn bodies(count: u32, tick: u32) -> Vec<(u32, Transform)> {
    (1..=count).map(|id| (id, circling(id, tick + 7 * id))).collect()
}

#[test]
fn a_changing_world_arrives_with_no_acknowledgement() {
    for seed in 0..6 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let depth = *[1, 2, 80, 80].choose(random).unwrap();
        let mut rig = Rig::lossless(&Capacity::new(&MANIFEST, 40).with_depth(depth));
        rig.buffer = *[20, 200, 1200].choose(random).unwrap();
        let (mut world, mut tick) = (BTreeMap::new(), u32::MAX - 50);
        for step in 0..150 {
            tick = tick.wrapping_add(*[1, 1, 1, 1, 1, 2, 90, 70_000].choose(random).unwrap());
            let is_rationed = step % 50 < 20;
            rig.sender.set_budget(is_rationed.then_some(400));
            rig.edit(tick, |history| {
                let gone = random.random_range(1..=40);
                if world.remove(&gone).is_some() {
                    history.despawn(gone).unwrap();
                }
                for (id, body) in bodies(40, step).into_iter().filter(|(id, _)| *id != gone) {
                    history.capture(&TRANSFORM, &[id], &[body]).unwrap();
                    if id % 8 == 0 {
                        history.capture(&POSE, &[id], &[Pose::new(&[body.rotation; 24])]).unwrap();
                    }
                    world.insert(id, body);
                }
            });
            if is_rationed && random.random() {
                // The game stops taking frames, perhaps in the middle of an entity.
                let mut buffer = vec![0; rig.buffer];
                let frame = rig.sender.write(&rig.history, &mut buffer).unwrap();
                frame.into_iter().for_each(|frame| _ = rig.receiver.read(frame).unwrap());
                continue;
            }
            rig.write().iter().for_each(|packet| _ = rig.receiver.read(packet).unwrap());
            // A slot is free a tick after its removal has gone, so the newest may still wait.
            if step % 50 > 22 {
                let held = world.iter().filter(|(id, _)| rig.receiver.entity(**id).is_some());
                assert!(held.clone().count() + 2 >= world.len(), "seed {seed}, step {step}");
                held.for_each(|(&id, &body)| rig.assert_holds(id, body));
                assert!(rig.receiver.entities().all(|entity| world.contains_key(&entity.id)));
            }
        }
    }
}

#[test]
fn it_takes_fewer_bytes_than_the_shortest_round_trip_and_falls_silent_at_rest() {
    let (mut lossless, mut acknowledged) = (Rig::lossless(&TRANSFORMS), Rig::new(&TRANSFORMS));
    let bytes =
        |rig: &mut Rig| (0..200).map(|tick| rig.step(tick, &bodies(8, tick))).sum::<usize>();
    assert!(bytes(&mut lossless) < bytes(&mut acknowledged));
    assert_eq!([200, 201, 202].map(|tick| lossless.send(tick, &[]).len()), [1, 0, 0]);
    assert!(lossless.sender.is_settled());
}

#[test]
fn any_packet_but_the_next_is_refused_by_name() {
    let mut rig = Rig::lossless(&TRANSFORMS);
    let packets: Vec<_> = (0..300).map(|tick| rig.packet(tick, &all_at(1..=3, tick))).collect();
    for next in [1, 2, 17, 100] {
        rig.receiver = new_receiver(&TRANSFORMS);
        packets[..next].iter().for_each(|packet| _ = rig.receiver.read(packet).unwrap());
        for (_, packet) in packets.iter().enumerate().filter(|(number, _)| *number != next) {
            assert_eq!(rig.refusal(packet), ReadErrorKind::OutOfSequence);
        }
        assert_eq!(rig.receiver.read(&packets[next]), Ok(next as u32));
        rig.assert_holds(2, at(next as f32));
    }
}

#[test]
fn a_broken_stream_begins_anew_from_either_end() {
    let mut rig = Rig::lossless(&TRANSFORMS);
    rig.step(0, &all_at([1], 0));
    for (tick, at_the_sender) in [(10, true), (20, false)] {
        rig.packet(tick, &all_at([1], tick));
        let after_the_gap = rig.packet(tick + 1, &all_at([1], tick + 1));
        assert_eq!(rig.refusal(&after_the_gap), ReadErrorKind::OutOfSequence);
        if at_the_sender {
            rig.sender.restart(0);
        } else {
            rig.receiver.restart(0);
            rig.deliver(&[]);
        }
        rig.step(tick + 2, &all_at([1], 77));
        rig.assert_holds(1, at(77.0));
    }
}

#[test]
fn a_file_can_be_played_again_and_a_new_sender_can_take_over() {
    let mut rig = Rig::lossless(&TRANSFORMS);
    let file: Vec<_> = (0..5).map(|tick| rig.packet(tick, &all_at([1], tick))).collect();
    for _ in 0..2 {
        rig.receiver.restart(0);
        file.iter().for_each(|packet| _ = rig.receiver.read(packet).unwrap());
        rig.assert_holds(1, at(4.0));
    }
    rig.sender = Rig::lossless(&TRANSFORMS).sender;
    rig.step(5, &all_at([1], 9));
    rig.assert_holds(1, at(9.0));
}

#[test]
fn a_new_sender_whose_ticks_start_over_is_never_taken_for_the_old() {
    // The second has the same first packet as the old one had.
    for first in [-7.0, 0.0] {
        let mut rig = Rig::lossless(&TRANSFORMS);
        (0..20).for_each(|tick| _ = rig.step(tick, &all_at([1], tick)));
        let mut rig = Rig { receiver: rig.receiver, ..Rig::lossless(&TRANSFORMS) };
        for tick in 0..40 {
            let place = at(if tick == 0 { first } else { tick as f32 - 500.0 });
            let packet = rig.packet(tick, &[(1, place)]);
            if first == 0.0 {
                assert_eq!(rig.refusal(&packet), ReadErrorKind::OutOfSequence);
            } else {
                rig.receiver.read(&packet).unwrap();
                rig.assert_holds(1, place);
            }
        }
    }
}
