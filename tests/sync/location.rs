//! Entity locations.

use std::hash::{BuildHasher, RandomState};

use posewire::scene::{Frame, FrameError, Node};
use posewire::sync::*;
use posewire::{Quat, Transform, Vec3};

use crate::common::hex;
use crate::support::{assert_error, encode};

const CABIN: Location =
    Location::new("interior/alice", "rt_11", Vec3::new(1.0, 2.0, 3.0), Quat::IDENTITY);

#[derive(Debug, PartialEq)]
struct Room(&'static str, &'static str, Vec3);

impl Container for Room {
    fn scope(&self) -> &str {
        self.0
    }

    fn id(&self) -> &str {
        self.1
    }

    /// At (10, 0, 0), turned a quarter about z, and with the room's scale.
    fn frame(&self) -> Frame {
        let turn = Quat::from_axis_angle(Vec3::new(0.0, 0.0, 1.0), std::f32::consts::FRAC_PI_2);
        let node = Node::new(1, Transform::new(Vec3::new(10.0, 0.0, 0.0), turn));
        Frame::of(&[Node { scale: self.2, ..node }], 0).unwrap()
    }
}

#[test]
fn nebulas_vectors() {
    let wire = hex("0f00696e746572696f722f616c696365 060072745f3131
        0000803f0000004000004040 0000000000000000000000000000803f");
    assert_eq!(encode(CABIN), wire);
    assert_eq!(ByteReader::new(&wire).read(), Ok(CABIN));
    assert_eq!(CABIN.to_string(), "interior/alice:rt_11@(1, 2, 3)/(0, 0, 0, 1)");

    assert_eq!(encode(Location::NONE), [hex("01000100"), vec![0; 24], hex("0000803f")].concat());
    assert_eq!(Location::NONE.to_string(), "public:none@(0, 0, 0)/(0, 0, 0, 1)");
}

/// Users store these bytes. No release may change one of them.
#[test]
fn format_1_is_pinned_for_every_kind() {
    let at = |scope, id| {
        Location::new(scope, id, Vec3::new(1.5, -2.0, 0.1), Quat::new(0.5, -0.5, 0.25, 2.0))
    };
    let pose = "0000c03f 000000c0 cdcccc3d  0000003f 000000bf 0000803e 00000040";
    let pins = [
        (at("", ""), ContainerKind::None, "0100 0100", "public:none"),
        (at("w2", ""), ContainerKind::None, "0300 7732 0100", "w2:none"),
        (at("", "café"), ContainerKind::Static, "0100 0600 636166c3a9", "public:café"),
        (at("w2", "rt_007"), ContainerKind::Runtime, "0300 7732 0700 72745f303037", "w2:rt_007"),
        (
            at("w2", "ship#42"),
            ContainerKind::Dynamic,
            "0300 7732 0800 73686970233432",
            "w2:ship#42",
        ),
    ];
    for (location, kind, strings, text) in pins {
        let stored = [hex(strings), hex(pose)].concat();
        assert_eq!(encode(location), stored, "{text}");
        let read: Location = ByteReader::new(&stored).read().unwrap();
        assert_eq!((read, read.kind()), (location, kind));
        assert_eq!(read.to_string(), format!("{text}@(1.5, -2, 0.1)/(0.5, -0.5, 0.25, 2)"));
    }
}

#[test]
fn format_1_keeps_every_bit_of_a_float() {
    let stored = hex("0100 0100 00000080 0000807f 000080ff  0100c07f f9021550 95bfd633 00000000");
    let read: Location = ByteReader::new(&stored).read().unwrap();
    assert_eq!(encode(read), stored);
    assert_eq!(read.to_string(), "public:none@(-0, inf, -inf)/(NaN, 10000000000, 0.0000001, 0)");
}

#[test]
fn format_1_takes_the_longest_strings() {
    let longest = "x".repeat(65_534);
    for (scope, start) in [("", "0100 ffff"), (&longest[..], "ffff 7878")] {
        let location = Location::new(scope, &longest, Vec3::ZERO, Quat::IDENTITY);
        let stored = encode(location);
        assert_eq!((&stored[..4], stored.len()), (&hex(start)[..], 32 + scope.len() + 65_534));
        assert_eq!(ByteReader::new(&stored).read(), Ok(location));
    }
}

#[test]
fn a_later_format_is_told_apart_whatever_follows_it() {
    for len in [5, 100, 70_000] {
        let mut stored = hex("0000 ffff 02");
        stored.resize(len, 0);
        let mut reader = ByteReader::new(&stored);
        assert_error!(reader.read::<Location>(), NewerFormat { offset: 0, version: 2 });
        assert_eq!(reader.position(), 0);
    }
    assert_error!(ByteReader::new(&hex("0000 ffff")).read::<Location>(), Truncated { offset: 4 });
}

#[test]
fn null_strings_become_empty() {
    let zeroed: Location = ByteReader::new(&[0; 32]).read().unwrap();
    assert_eq!(encode(zeroed)[..4], [1, 0, 1, 0]);
    assert_ne!(zeroed, Location::NONE);
    assert_eq!(Location { rotation: Quat::IDENTITY, ..zeroed }, Location::NONE);
}

#[test]
fn the_id_gives_the_kind() {
    let kinds: [(ContainerKind, &[&str]); 4] = [
        (ContainerKind::None, &[""]),
        (ContainerKind::Dynamic, &["ship#42", "rt_1#2"]),
        (ContainerKind::Runtime, &["rt_11", "rt_18446744073709551615", "rt_007"]),
        (
            ContainerKind::Static,
            &["plaza", "rt_", "rt_x", "rt_+1", "rt_ 1", "RT_1", "rt_18446744073709551616"],
        ),
    ];
    for (kind, ids) in kinds {
        for &id in ids {
            assert_eq!(Location { container: id.into(), ..CABIN }.kind(), kind, "{id}");
        }
    }
    assert_eq!(CABIN.runtime_id(), Some(11));
}

#[test]
fn a_location_resolves_only_within_its_scope() {
    let rooms = [Room("interior/alice", "rt_11", Vec3::ONE), Room("", "", Vec3::ONE)];
    let resolve =
        |location: Location| location.resolve(|id| rooms.iter().find(|room| room.1 == id));
    assert_eq!(Location::of(Some(&rooms[0]), CABIN.position, CABIN.rotation), CABIN);
    assert_eq!(Location::of(None, Vec3::ZERO, Quat::IDENTITY), Location::NONE);
    assert_eq!(resolve(CABIN), Some(&rooms[0]));
    assert_eq!(resolve(Location { scope: "Interior/alice".into(), ..CABIN }), None);
    assert_eq!(resolve(Location { container: "rt_12".into(), ..CABIN }), None);
    assert_eq!(resolve(Location::NONE), None);
}

#[test]
fn a_pose_converts_to_and_from_the_world() {
    let ship = Room("", "ship#42", Vec3::new(2.0, 1.0, 1.0));
    let registry = |id: &str| (id == ship.1).then_some(&ship);
    let aboard = Location::of(Some(&ship), Vec3::new(1.0, 1.0, 0.0), Quat::IDENTITY);
    let world = aboard.to_world(registry).unwrap();
    assert!((world.position - Vec3::new(9.0, 2.0, 0.0)).length() < 1e-5);
    assert!((world.rotation * Vec3::new(1.0, 0.0, 0.0)).y > 0.99999);

    let back = Location::from_world(Some(&ship), world).unwrap();
    assert_eq!(back.container, "ship#42");
    assert!((back.position - aboard.position).length() < 1e-5 && back.rotation.w > 0.99999);

    assert_eq!(Location::from_world(None, world).unwrap().to_world(registry), Some(world));
    assert_eq!(CABIN.to_world(registry), None);
    let flat = Room("", "flat", Vec3::ZERO);
    assert_eq!(Location::from_world(Some(&flat), world), Err(FrameError::Singular));
}

#[test]
fn equality_is_the_floats_own_and_equal_values_hash_alike() {
    let at = |x| Location { position: Vec3::new(x, 0.0, 0.0), ..CABIN };
    assert_eq!(at(0.0), at(-0.0));
    assert_ne!(at(f32::NAN), at(f32::NAN));
    assert_ne!(CABIN, Location { rotation: Quat::new(0.0, 0.0, 0.0, -1.0), ..CABIN });

    let hasher = RandomState::new();
    assert_eq!(hasher.hash_one(at(0.0)), hasher.hash_one(at(-0.0)));
    assert_ne!(hasher.hash_one(at(0.0)), hasher.hash_one(at(0.5)));

    let damaged = Location { scope: ByteReader::new(&[2, 0, 0xFF]).read().unwrap(), ..CABIN };
    let repaired = Location { scope: "\u{FFFD}".into(), ..CABIN };
    assert_eq!((damaged, hasher.hash_one(damaged)), (repaired, hasher.hash_one(repaired)));
}
