//! The bytes of format 1. If one of these fails, released peers can no longer be understood.

use posewire::record::{Pose, RecordSet};
use posewire::replicate::Capacity;
use posewire::{Quat, Transform, Vec3, manifest, record};

use crate::common::hex;
use crate::rig::{CAPACITY, Rig, TRANSFORMS, at};
use crate::schema::{Gear, POSE, TRANSFORM};
use crate::second_decoder::Decoder;

/// Checks that packets have these bytes, and that both decoders read them alike.
struct Pins(Decoder);

impl Pins {
    #[track_caller]
    fn check(&mut self, rig: &mut Rig, packets: &[Vec<u8>], expected: &str) {
        assert_eq!(packets, [hex(expected)], "{packets:02x?}");
        rig.receiver.read(&packets[0]).unwrap();
        self.0.shadow(&packets[0], &rig.receiver, true);
    }
}

/// The example in `docs/packet.md`.
#[test]
fn the_pages_example_has_its_bytes() {
    let (mut rig, mut pins) = (Rig::new(&TRANSFORMS), Pins(Decoder::new(&TRANSFORMS)));
    assert_eq!(rig.receiver.ack().as_bytes(), hex("ff 00 00 00 00"));
    for (tick, x, packet, ack) in [
        (100, 0.0, "a52a01000090010000043080ff7fff7fff7ffff7df7f000c", "00 00 00 00 00"),
        (101, 1.0, "ca 00 80 40 a0 03 0e 3f 03", "00 01 00 00 00"),
        (102, 2.0, "cc 00 00 41 c0 c5", "00 02 00 00 00"),
        (103, 3.0, "ce 00 80 41 34 03", "00 03 00 00 00"),
        (104, 3.0, "d0 00 00 42 30", "00 04 00 00 00"),
    ] {
        let packets = rig.send(tick, &[(1, at(x))]);
        pins.check(&mut rig, &packets, packet);
        assert_eq!(rig.receiver.ack().as_bytes(), hex(ack));
        rig.deliver(&[]);
    }
    assert_eq!(rig.step(105, &[]), 0);
}

#[test]
fn epochs_grants_removals_and_losses_have_their_bytes() {
    let (mut rig, mut pins) = (Rig::new(&TRANSFORMS), Pins(Decoder::new(&TRANSFORMS)));
    rig.sender.set_client(9);
    rig.sender.restart(300);
    rig.receiver.restart(2);
    pins.0.restart(2);
    assert_eq!(rig.receiver.ack().as_bytes(), hex("ff 02 00 00 00"));
    rig.deliver(&[]);
    rig.edit(u32::MAX, |history| {
        history.capture(&TRANSFORM, &[1, 2, 3, 4], &[at(-1.0); 4]).unwrap();
        history.set_parents(&[2], &[70_000]).unwrap();
        history.grant(2, 9, RecordSet::ALL).unwrap();
    });
    let packets = rig.write();
    pins.check(
        &mut rig,
        &packets,
        "a52ab10a0800fcffffff073080de7fff7fff7ffff7df7f004081f0a2040bf6fefbfffbfffbbffffe\
         03000ed0fbefffefffeffffefb0f004840efbfffbfffbffffbef3f0006",
    );
    rig.deliver(&[]);

    // Ten packets are lost, which makes the next one sparse. Two entities are removed in it.
    (0..10).for_each(|tick| _ = rig.packet(tick, &[(2, at(tick as f32))]));
    rig.sender.set_interest([1, 2, 3]).unwrap();
    rig.edit(10, |history| {
        history.capture(&TRANSFORM, &[1, 2], &[at(0.0), at(10.0)]).unwrap();
        history.despawn(3).unwrap();
    });
    let packets = rig.write();
    pins.check(&mut rig, &packets, "4c8b9e928e188aa1071c7e2081f0a2040b3e0afcfffbfffbbffffe0360");
    assert_eq!(rig.receiver.ack().as_bytes(), hex("02 a5 71 16 3d ff 03"));
}

#[test]
fn a_one_way_packet_has_its_bytes() {
    let mut rig = Rig::one_way(&TRANSFORMS, 9);
    rig.sender.set_interest([1]).unwrap();
    let packets = rig.send(7, &[(1, Transform { teleports: 3, ..at(1.0) })]);
    Pins(Decoder::new(&TRANSFORMS)).check(
        &mut rig,
        &packets,
        "a72a0100001c000000043080012080ff7fff7ffff7df7f0304",
    );
}

/// Its rotations come to drop another component, and its 32-bit lanes take long codes.
#[test]
fn a_delta_of_every_kind_of_lane_has_its_bytes() {
    let (mut rig, mut pins) = (Rig::new(&CAPACITY), Pins(Decoder::new(&CAPACITY)));
    for tick in 0..4u32 {
        let (t, cube) = (tick as f32, tick.pow(3));
        let rotation = Quat::new(0.1, 0.4 + t * t / 32.0, -0.2, 0.6);
        let gear = Gear {
            serial: cube << 27,
            heat: t,
            score: -(cube as i32),
            velocity: at(t * t).position,
            aim: rotation,
            armed: tick == 3,
        };
        rig.edit(tick, |history| {
            history.capture(&TRANSFORM, &[1], &[Transform { rotation, ..at(t * t) }]).unwrap();
            history.capture(&POSE, &[1], &[Pose::new(&[rotation; 3])]).unwrap();
            history.capture(&Gear::LAYOUT, &[1], &[gear]).unwrap();
        });
        let packets = rig.write();
        if tick < 3 {
            rig.deliver(&packets);
            pins.0.shadow(&packets[0], &rig.receiver, true);
        } else {
            pins.check(
                &mut rig,
                &packets,
                "06008041fc00000000010000a002000031e9f4393d9b3dfd5934de3d957e007c241bba1b03",
            );
        }
    }
}

record! {
    /// Has the most rotations that are not taken for a skeleton. One has only its dropped index in
    /// the first block, and the other begins the third.
    #[derive(Clone, Copy, Debug, Default)]
    struct Turret as "turret" {
        position: Vec3 = vector(-20.0, 20.0, 6),
        velocity: Vec3 = vector(-20.0, 20.0, 7),
        armed: bool,
        base: Quat = rotation(12),
        target: Vec3 = vector(-20.0, 20.0, 8),
        heat: f32,
        jammed: bool,
        barrel: Quat = rotation(9),
    }
}

#[test]
fn two_rotations_at_the_edges_of_blocks_are_predicted_as_specified() {
    const TURRETS: Capacity = Capacity::new(&manifest![Turret::LAYOUT], 1);
    let (mut rig, mut decoder) = (Rig::new(&TURRETS), Decoder::new(&TURRETS));
    for tick in 0..8 {
        let turn = Quat::new(0.1, 0.3 + (tick * tick) as f32 / 64.0, -0.2, 0.6);
        let turret = Turret { base: turn, barrel: turn, ..Turret::default() };
        rig.edit(tick, |history| _ = history.capture(&Turret::LAYOUT, &[1], &[turret]).unwrap());
        let packets = rig.write();
        rig.deliver(&packets);
        decoder.shadow(&packets[0], &rig.receiver, true);
    }
}
