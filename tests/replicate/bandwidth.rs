//! What a crowd costs.
//!
//! A sender has many choices that give a valid packet: when to use one baseline alone, where to cut
//! a group, when to tell of a rest. A poor one shows in nothing but the bytes.

use std::collections::VecDeque;

use posewire::replicate::{Capacity, Entity, Part};
use posewire::{Backend, Quat, Transform, Vec3};

use crate::rig::{Rig, is_update};
use crate::schema::{Gear, MANIFEST, POSE, TRANSFORM, TYPES};

const ENTITIES: u32 = 40;
const TICKS: u32 = 50;

#[derive(Clone, Copy, Debug)]
struct Link {
    /// The ticks that an acknowledgement takes.
    lag: usize,
    /// One packet in this many is lost.
    loses_one_in: u64,
    baselines: u8,
    depth: u8,
    buffer: usize,
}

const CLEAN: Link = Link { lag: 0, loses_one_in: u64::MAX, baselines: 80, depth: 80, buffer: 1200 };

/// Each with the bytes that it may take. Lower a figure when the sender gets better.
const LINKS: [(Link, u64); 5] = [
    (CLEAN, 4_419),
    (Link { lag: 3, loses_one_in: 23, buffer: 90, ..CLEAN }, 8_750),
    (Link { lag: 9, ..CLEAN }, 11_427),
    (Link { lag: 4, loses_one_in: 11, baselines: 7, ..CLEAN }, 8_704),
    (Link { lag: 2, depth: 4, ..CLEAN }, 6_896),
];

/// Most move all the time. The last twelve pause, for 2 to 24 ticks.
fn transform(id: u32, tick: u32) -> Transform {
    let pause = 2 * id.saturating_sub(ENTITIES - 12);
    let moved = tick / (6 + pause) * 6 + (tick % (6 + pause)).min(6);
    let (time, pace) = (moved as f32, (id % 7 + 1) as f32);
    let jump = if (moved + id).is_multiple_of(37) { 300.0 } else { 0.0 };
    let position = Vec3::new(time * pace * 0.11, jump, time * time * 0.004);
    Transform::new(position, Quat::new(0.1, time * pace * 0.003, -0.2, 0.6))
}

/// Returns every packet, and checks the sender's counters against what they held.
fn session(link: Link, backend: Backend) -> Vec<Vec<u8>> {
    let manifest = MANIFEST.with_baselines(link.baselines);
    let capacity = Capacity::new(&manifest, ENTITIES as usize);
    let capacity = capacity.with_depth(link.depth).with_records(POSE.layout(), 0);
    let mut rig = Rig { buffer: link.buffer, ..Rig::new(&capacity) };
    rig.history.set_backend(backend);
    rig.receiver.set_backend(backend);

    let ids: Vec<u32> = (1..=ENTITIES).collect();
    let (mut sent, mut acks) = (Vec::new(), VecDeque::new());
    let (mut updates, mut bits) = (0, [0; TYPES]);
    for tick in 0..TICKS {
        let transforms: Vec<_> = ids.iter().map(|&id| transform(id, tick)).collect();
        let gear = Gear { score: tick as i32 / 3, aim: Quat::IDENTITY, ..Gear::default() };
        rig.edit(tick, |history| {
            history.capture(&TRANSFORM, &ids, &transforms).unwrap();
            history.capture(&Gear::LAYOUT, &[ENTITIES - 6], &[gear]).unwrap();
        });
        for packet in rig.write() {
            let count = |span| {
                updates += u64::from(is_update(&span));
                if let Part::Flags { record } | Part::Lane { record, .. } = span.part {
                    bits[usize::from(record)] += span.bits as u64;
                }
            };
            rig.receiver.explain(&packet, count, |_| ()).unwrap();
            if !(sent.len() as u64 + 1).is_multiple_of(link.loses_one_in) {
                rig.receiver.read(&packet).unwrap();
            }
            sent.push(packet);
        }
        for Entity { id, .. } in rig.receiver.entities().filter(|it| it.current_at == tick) {
            assert_eq!(rig.receiver.levels(&TRANSFORM, id), rig.history.levels(&TRANSFORM, id));
        }
        acks.push_back(rig.receiver.ack());
        if acks.len() > link.lag {
            rig.sender.acknowledge(acks.pop_front().unwrap().as_bytes()).unwrap();
        }
    }
    assert_eq!(rig.sender.counters().updates, updates);
    assert_eq!(std::array::from_fn(|record| rig.sender.record_bits(record)), bits);
    sent
}

#[test]
fn a_crowd_takes_no_more_bytes_than_it_did_on_any_backend() {
    let costs = LINKS.map(|(link, _)| {
        let packets = session(link, Backend::detect());
        assert!(packets == session(link, Backend::SCALAR), "{link:?}");
        packets.concat().len() as u64
    });
    assert!(LINKS.iter().zip(costs).all(|(&(_, most), cost)| cost <= most), "{costs:?}");
}
