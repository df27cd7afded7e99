//! The edges of which packets a receiver admits, with packets that are written bit by bit.

use posewire::Backend;
use posewire::bits::BitWriter;
use posewire::replicate::Interest;
use posewire::replicate::ReadErrorKind::{
    self, Malformed, OtherConnection, Stale, UnknownBaseline,
};

use crate::rig::{Rig, TRANSFORMS, all_at};

#[derive(Clone, Copy, Debug)]
struct Packet {
    is_long: bool,
    one_way: bool,
    /// The sender's and the receiver's. A short header can only have zeros.
    epochs: [u32; 2],
    number: u32,
    tick: u32,
    age: u32,
    /// The bits of its operations, in the order in which they are read.
    body: &'static str,
}

const FIRST: Packet = Packet {
    is_long: true,
    one_way: false,
    epochs: [0; 2],
    number: 0,
    tick: 100_000,
    age: 0,
    body: "",
};
/// Despawns the entity in slot 0, if any.
const REMOVAL: &str = "000 100 1";
const BEACON: Packet = Packet { one_way: true, ..FIRST };

impl Packet {
    fn bytes(self) -> Vec<u8> {
        let mut buffer = [0; 32];
        let mut writer = BitWriter::new(&mut buffer);
        writer.write_bool(self.is_long).unwrap();
        if self.is_long {
            let hash = TRANSFORMS.manifest().hash();
            writer.write_bool(self.one_way).unwrap();
            writer.write_bits((hash ^ hash >> 16 ^ hash >> 32 ^ hash >> 48) as u32, 16).unwrap();
            for number in [self.epochs[0], self.epochs[1], self.number] {
                writer.write_varint(number).unwrap();
            }
            writer.write_bits(self.tick, 32).unwrap();
        } else {
            writer.write_bits(self.tick, 22).unwrap();
            writer.write_bits(self.number, 7).unwrap();
        }
        let digits = (self.age + 4).ilog2();
        writer.write_bits(1 << (digits - 2), digits - 1).unwrap();
        writer.write_bits(self.age + 4, digits).unwrap();
        let (not_sparse, end) = ("0", "001 0");
        for digit in [not_sparse, self.body, end].concat().chars().filter(|&digit| digit != ' ') {
            writer.write_bool(digit == '1').unwrap();
        }
        writer.finish().to_vec()
    }
}

/// Gives each packet to a receiver that has read only `before`. It is either taken, and shows that
/// many to have been missed, or refused.
#[track_caller]
fn assert_admits(before: Option<Packet>, cases: &[(Packet, Result<u64, ReadErrorKind>)]) {
    for &(packet, expected) in cases {
        let mut rig = Rig::new(&TRANSFORMS);
        before.inspect(|before| _ = rig.receiver.read(&before.bytes()).unwrap());
        let missed = rig.receiver.counters().packets_missed;
        match expected {
            Ok(more) => {
                assert_eq!(rig.receiver.read(&packet.bytes()), Ok(packet.tick), "{packet:?}");
                assert_eq!(rig.receiver.counters().packets_missed - missed, more, "{packet:?}");
            }
            Err(kind) => assert_eq!(rig.refusal(&packet.bytes()), kind, "{packet:?}"),
        }
    }
}

#[test]
fn a_connection_begins_within_64_packets_or_anywhere_on_a_one_way_link() {
    assert_admits(
        None,
        &[
            (Packet { number: 63, ..FIRST }, Ok(63)),
            (Packet { number: 64, ..FIRST }, Err(OtherConnection)),
            (Packet { epochs: [7, 0], ..FIRST }, Ok(0)),
            (Packet { epochs: [0, 7], ..FIRST }, Err(OtherConnection)),
            (Packet { is_long: false, ..FIRST }, Err(OtherConnection)),
            (Packet { number: 1000, epochs: [7, 7], ..BEACON }, Ok(0)),
        ],
    );
}

#[test]
fn only_a_higher_connection_replaces_the_present_one() {
    assert_admits(
        Some(Packet { epochs: [5, 0], ..FIRST }),
        &[
            (Packet { epochs: [4, 9], number: 1, ..FIRST }, Err(OtherConnection)),
            (Packet { epochs: [6, 0], number: 63, tick: 0, ..FIRST }, Ok(63)),
            (Packet { epochs: [6, 0], number: 64, ..FIRST }, Err(OtherConnection)),
            (Packet { epochs: [6, 0], number: 64, ..BEACON }, Ok(0)),
        ],
    );
}

#[test]
fn a_packet_follows_by_at_most_64_numbers_and_at_no_earlier_tick() {
    for is_long in [true, false] {
        let (first, tick) = (Packet { is_long, ..FIRST }, FIRST.tick);
        assert_admits(
            Some(FIRST),
            &[
                (first, Err(Stale)),
                (Packet { number: 1, ..first }, Ok(0)),
                (Packet { number: 1, tick: tick - 1, ..first }, Err(Stale)),
                (Packet { number: 64, ..first }, Ok(63)),
                // A short header's 65 is 63 before.
                (Packet { number: 65, ..first }, Err(if is_long { Malformed } else { Stale })),
                (Packet { tick: tick + 1, ..first }, Ok(0)),
                (Packet { tick: tick + 1, body: REMOVAL, ..first }, Err(Malformed)),
                (Packet { number: 1, body: REMOVAL, ..first }, Ok(0)),
            ],
        );
    }
}

#[test]
fn a_short_header_is_late_a_little_behind_and_foreign_far_from_the_newest_tick() {
    let at = |tick| Packet { is_long: false, number: 1, tick, ..FIRST };
    assert_admits(
        Some(FIRST),
        &[
            (at(FIRST.tick + 255), Ok(0)),
            (at(FIRST.tick + 256), Err(OtherConnection)),
            (at(FIRST.tick - 65_535), Err(Stale)),
            (at(FIRST.tick - 65_536), Err(OtherConnection)),
        ],
    );
}

#[test]
fn a_connection_stays_one_way_or_two_way() {
    assert_admits(Some(FIRST), &[(Packet { number: 1, ..BEACON }, Err(Malformed))]);
    assert_admits(
        Some(BEACON),
        &[
            (Packet { number: 1, ..FIRST }, Err(Malformed)),
            (Packet { number: 1, is_long: false, ..FIRST }, Err(OtherConnection)),
            (Packet { number: 1000, ..BEACON }, Ok(999)),
        ],
    );
}

/// What each backend says to a packet for tick 20, when the first entity has been sent at ticks 0 to
/// 2 and the second at every tick. A delta of `10` says that an entity has not moved.
fn outcomes(age: u32, body: &'static str) -> impl Iterator<Item = Result<u32, ReadErrorKind>> {
    Backend::available().map(move |backend| {
        let mut rig = Rig::new(&TRANSFORMS);
        rig.receiver.set_backend(backend);
        for tick in 0..20 {
            let first = if tick < 3 { Interest::new(1).confirmed() } else { Interest::new(1) };
            rig.sender.set_interest([first, Interest::new(2).confirmed()]).unwrap();
            rig.step(tick, &all_at([1, 2], 0));
        }
        let packet = Packet { number: 20, tick: 20, age, body, ..FIRST };
        rig.receiver.read(&packet.bytes()).map_err(|error| error.kind)
    })
}

#[test]
fn a_delta_whose_baselines_have_left_the_ring_is_refused() {
    // The ring holds one more than the manifest's eight.
    assert!(outcomes(6, "10 10").all(|outcome| outcome == Ok(20)));
    for age in 7..=9 {
        assert!(outcomes(age, "10 10").all(|outcome| outcome == Err(UnknownBaseline)));
    }
}

#[test]
fn a_slot_that_is_named_twice_is_refused() {
    // Slot 1 by its gap, back to slot 0, and both; then both, back, and slot 1.
    for body in ["01 10 0  000 110  10 10", "10 10  000 110  01 10 0"] {
        assert!(outcomes(0, body).all(|outcome| outcome == Err(Malformed)));
    }
    assert!(outcomes(0, "01 10 0  000 110  10").all(|outcome| outcome == Ok(20)));
}
