//! The edges of which packets a receiver admits, with packets that are written bit by bit. The
//! second decoder reads each of them too.

use posewire::replicate::Capacity;
use posewire::replicate::ReadErrorKind::{
    self, Damaged, EntitiesFull, Malformed, OtherConnection, OtherManifest, RecordsFull, Stale,
    UnknownBaseline,
};

use crate::rig::{Rig, TRANSFORMS};
use crate::schema::TRANSFORM;
use crate::second_decoder::check::{LONG_KEY, PIECE_KEY, mix, seal, tag};
use crate::second_decoder::{Shadow, Writer};

const CAPACITY: Capacity =
    Capacity::new(TRANSFORMS.manifest(), 40).with_records(TRANSFORM.layout(), 2);
const K: u32 = TRANSFORMS.manifest().baselines() as u32;
const NOW: u32 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Short,
    Wide,
    Long,
    OneWay,
}

/// What a packet says of a slot.
#[derive(Clone, Copy, Debug)]
enum Says {
    /// An id, with a transform of all zeros.
    Whole(u32),
    /// An id, with no records.
    Bare(u32),
    Removal,
    /// A delta of a transform, with these bits for its one chunk.
    Delta(&'static str),
}

const STILL: Says = Says::Delta("0");

#[derive(Clone, Copy, Debug)]
struct Packet {
    form: Form,
    tag: Option<u32>,
    epoch: u32,
    number: u32,
    tick: u32,
    is_first: bool,
    age: u32,
    reach: Option<u32>,
    /// Each is a group of its own.
    slots: &'static [(u32, Says)],
}

/// The bare long header `number` of epoch 5.
const fn long(number: u32, tick: u32) -> Packet {
    Packet {
        form: Form::Long,
        tag: None,
        epoch: 5,
        number,
        tick,
        is_first: false,
        age: 0,
        reach: None,
        slots: &[],
    }
}

const fn short(number: u32, tick: u32) -> Packet {
    Packet { form: Form::Short, ..long(number, tick) }
}

const fn beacon(epoch: u32, tick: u32) -> Packet {
    Packet { form: Form::OneWay, epoch, ..long(0, tick) }
}

const FIRST: Packet = long(0, NOW);

impl Packet {
    const fn with(self, slots: &'static [(u32, Says)]) -> Self {
        Self { slots, ..self }
    }

    fn header(self) -> (Writer, u32) {
        let Self { epoch, number, tick, .. } = self;
        let (bits, tag) = (Writer::default(), self.tag.unwrap_or(tag(CAPACITY.manifest().hash())));
        let key = mix(&[epoch, number, tick]);
        let (bits, key) = match self.form {
            Form::Short => (bits.bits("0 0").u(2, epoch).u(8, tick).u(6, number), key),
            Form::Wide => (bits.bits("0 1").u(2, epoch).u(8, tick).u(16, number), key),
            Form::Long => {
                (bits.bits("1 0 0").u(16, tag).varint(epoch).varint(number).u(32, tick), LONG_KEY)
            }
            Form::OneWay => {
                let bits = bits.bits("1 1").u(6, number).u(14, tick).bits("1");
                return (bits.g(0, tick >> 14).g(0, epoch), mix(&[tag]));
            }
        };
        let bits = bits.u(1, self.is_first.into()).g(2, self.age).u(1, self.reach.is_some().into());
        (self.reach.into_iter().fold(bits, |bits, reach| bits.u(8, reach)), key)
    }

    fn bytes(self) -> Vec<u8> {
        let ((mut bits, key), mut next) = (self.header(), 0);
        let (count_bits, complete_bits) = if self.form == Form::OneWay { (8, 0) } else { (0, 1) };
        for &(slot, says) in self.slots {
            let group = bits.bits("1").g(0, slot - next).g(0, 0).bits("0");
            let whole = |group: Writer, id, types| {
                group.bits("1 0").u(2, 2).varint(id).bits("0 0").u(1, types).u(count_bits, 0)
            };
            bits = match says {
                Says::Whole(id) => whole(group, id, 1).u(32, 0).u(32, 0).u(24, 0),
                Says::Bare(id) => whole(group, id, 0),
                Says::Removal => group.bits("1 0").u(2, 3).bits("0"),
                Says::Delta(chunk) => group.bits("0").bits(chunk),
            };
            next = slot + 1;
        }
        seal(&bits.bits("0").u(complete_bits, 0).bytes(), key)
    }
}

struct Ends(Rig, Shadow);

impl Ends {
    /// Both have accepted `packets`.
    #[track_caller]
    fn after(packets: &[Packet]) -> Self {
        let mut ends = Self(Rig::new(&CAPACITY), Shadow::new(&CAPACITY));
        for packet in packets {
            assert_eq!(ends.read(&packet.bytes()), Ok(packet.tick), "{packet:?}");
        }
        ends
    }

    fn read(&mut self, frame: &[u8]) -> Result<u32, ReadErrorKind> {
        let outcome = self.0.receiver.read(frame);
        self.1.follow(frame, &self.0.receiver, outcome);
        assert!(!self.1.is_lost);
        outcome.map_err(|error| error.kind)
    }

    /// Each entity's slot, id and tick.
    fn held(&self) -> Vec<(usize, u32, u32)> {
        self.0.receiver.entities().map(|entity| (entity.slot, entity.id, entity.tick)).collect()
    }
}

/// Gives each case to a receiver that has read only `before`.
#[track_caller]
fn assert_admits(before: &[Packet], cases: &[(Packet, Result<(), ReadErrorKind>)]) {
    for &(packet, expected) in cases {
        let outcome = Ends::after(before).read(&packet.bytes());
        assert_eq!(outcome, expected.map(|()| packet.tick), "{packet:?}");
    }
}

#[test]
fn a_connection_begins_at_any_number_with_a_long_or_one_way_header_of_this_manifest() {
    assert_admits(
        &[],
        &[
            (long(1 << 30, 0), Ok(())),
            (long(1 << 31, 0), Ok(())),
            (long(u32::MAX, 0), Ok(())),
            (beacon(0, u32::MAX), Ok(())),
            (Packet { epoch: 0, ..short(0, 0) }, Err(OtherConnection)),
            (Packet { tag: Some(1), ..FIRST }, Err(OtherManifest)),
            (Packet { tag: Some(1), ..beacon(0, 0) }, Err(Damaged)),
        ],
    );
}

#[test]
fn a_restart_raises_the_least_epoch_for_two_way_packets_alone() {
    for (given, least) in [(0, 6), (9, 9)] {
        let at = |epoch| Packet { epoch, ..FIRST };
        for (packet, expected) in
            [(at(least - 1), Err(OtherConnection)), (at(least), Ok(NOW)), (beacon(0, 7), Ok(7))]
        {
            let mut ends = Ends::after(&[FIRST]);
            ends.0.receiver.restart(given);
            ends.1.restart(given);
            assert_eq!(ends.read(&packet.bytes()), expected, "{packet:?}");
        }
    }
}

#[test]
fn only_a_higher_epoch_replaces_a_connection_or_changes_its_kind() {
    assert_admits(
        &[FIRST],
        &[
            (Packet { epoch: 4, ..long(1, NOW) }, Err(OtherConnection)),
            (Packet { epoch: 6, ..long(0, 0) }, Ok(())),
            (Packet { epoch: u32::MAX, ..long(0, 0) }, Ok(())),
            (Packet { epoch: 6, ..short(1, NOW) }, Err(OtherConnection)),
            (Packet { epoch: 9, ..short(1, NOW) }, Err(Damaged)),
            (beacon(5, NOW), Err(OtherConnection)),
            (beacon(6, 0), Ok(())),
        ],
    );
    assert_admits(
        &[beacon(5, NOW)],
        &[
            (long(1, NOW), Err(OtherConnection)),
            (short(1, NOW), Err(OtherConnection)),
            (Packet { epoch: 6, ..FIRST }, Ok(())),
            (beacon(5, NOW - 8), Ok(())),
            (beacon(5, NOW - 9), Err(Stale)),
        ],
    );
}

#[test]
fn a_number_comes_once_in_the_order_of_the_ticks_and_at_most_8_ticks_late() {
    for now in [NOW, 3, u32::MAX] {
        for form in [Form::Long, Form::Short, Form::Wide] {
            let at =
                |number, ticks| Packet { form, ..long(number, now.wrapping_add_signed(ticks)) };
            assert_admits(
                &[long(20, now)],
                &[
                    (at(20, 0), Err(Stale)),
                    (at(21, 0), Ok(())),
                    (at(21, -1), Err(OtherConnection)),
                    (at(19, 0), Ok(())),
                    (at(19, -8), Ok(())),
                    (at(19, -9), Err(Stale)),
                    // A short header's number counts from 21, so it fails the check.
                    (at(19, 1), Err(if form == Form::Long { OtherConnection } else { Damaged })),
                ],
            );
        }
    }
}

#[test]
fn a_short_header_reaches_191_ticks_ahead_and_63_numbers_from_the_ticks_start() {
    let wide = |number| Packet { form: Form::Wide, ..long(number, NOW + 1) };
    assert_admits(
        &[FIRST],
        &[
            (short(1, NOW + 191), Ok(())),
            (short(1, NOW + 192), Err(Stale)),
            (long(1, NOW + (1 << 31) - 1), Ok(())),
            (long(1, NOW + (1 << 31)), Err(Stale)),
            (short(63, NOW), Ok(())),
            (short(64, NOW), Err(Damaged)),
            (short(64, NOW + 1), Ok(())),
            (short(65, NOW + 1), Err(Damaged)),
            (wide(65_536), Ok(())),
            (wide(65_537), Err(Damaged)),
        ],
    );
    assert_admits(
        &[Packet { is_first: true, ..long(100, NOW) }],
        &[(short(163, NOW), Ok(())), (short(164, NOW), Err(Damaged))],
    );
}

#[test]
fn an_age_is_at_most_255_and_a_reach_at_most_k() {
    assert_admits(
        &[],
        &[
            (Packet { age: 255, ..FIRST }, Ok(())),
            (Packet { age: 257, ..FIRST }, Err(Malformed)),
            (Packet { reach: Some(K), ..FIRST }, Ok(())),
            (Packet { reach: Some(K + 1), ..FIRST }, Err(Malformed)),
        ],
    );
}

#[test]
fn a_beacon_that_has_rebooted_is_heard_16_ticks_after_its_first_refusal() {
    for epoch in [5, 0] {
        let mut ends = Ends::after(&[beacon(5, NOW)]);
        let mut is_heard = |epoch, tick| ends.read(&beacon(epoch, tick).bytes()).is_ok();
        assert!(!is_heard(epoch, 10) && !is_heard(epoch, 25));
        assert!(is_heard(5, NOW + 1), "the old sender is still there, so the count begins anew");
        assert!(!is_heard(epoch, 26) && !is_heard(epoch, 41) && is_heard(epoch, 42));
    }
}

#[test]
fn a_slot_is_named_once_a_tick_and_within_the_receivers_room() {
    use Says::{Bare, Removal, Whole};

    assert_admits(
        &[FIRST.with(&[(0, Whole(1)), (1, Whole(2))])],
        &[
            (long(1, NOW).with(&[(1, Removal)]), Err(Stale)),
            (long(1, NOW).with(&[(39, Removal)]), Ok(())),
            (long(1, NOW).with(&[(40, Removal)]), Err(EntitiesFull)),
            (long(1, NOW).with(&[(2, Bare(0))]), Err(Malformed)),
            (long(1, NOW).with(&[(2, Bare(3))]), Ok(())),
            (long(1, NOW).with(&[(2, Whole(3))]), Err(RecordsFull { record: 0 })),
            (long(1, NOW + 1).with(&[(1, Removal), (2, Whole(3))]), Ok(())),
            (long(1, NOW + 1).with(&[(1, Whole(3))]), Ok(())),
        ],
    );
}

#[test]
fn a_group_has_at_most_32_members() {
    for (members, expected) in [(32, Ok(NOW)), (33, Err(Malformed))] {
        let (header, key) = FIRST.header();
        let all = header.bits("1").g(0, 0).g(0, members - 1).bits("0  1 1 1 0");
        let removals = (0..members).fold(all, |bits, _| bits.bits("0 1 1 0"));
        assert_eq!(Ends::after(&[]).read(&seal(&removals.bits("0 0").bytes(), key)), expected);
    }
}

#[test]
fn an_id_is_in_one_slot_and_the_later_tick_says_which() {
    let before = long(1, NOW).with(&[(1, Says::Bare(7))]);
    for (packet, held) in [
        (long(2, NOW + 1).with(&[(0, Says::Bare(7))]), (0, 7, NOW + 1)),
        (long(2, NOW + 1).with(&[(0, Says::Bare(7)), (2, Says::Bare(7))]), (2, 7, NOW + 1)),
        (long(0, NOW - 1).with(&[(0, Says::Bare(7))]), (1, 7, NOW)),
        (long(0, NOW - 1).with(&[(1, Says::Removal)]), (1, 7, NOW)),
    ] {
        assert_eq!(Ends::after(&[before, packet]).held(), [held], "{packet:?}");
    }
}

#[test]
fn a_delta_needs_an_entity_and_a_kept_baseline_that_is_older_than_its_age() {
    let spawn = FIRST.with(&[(0, Says::Whole(1))]);
    let delta =
        |ticks, age, reach| Packet { age, reach, ..long(5, NOW + ticks).with(&[(0, STILL)]) };
    assert_admits(
        &[spawn],
        &[
            (delta(3, 2, None), Ok(())),
            (delta(3, 3, None), Err(UnknownBaseline)),
            (delta(3, 1, Some(2)), Ok(())),
            (delta(3, 2, Some(2)), Err(UnknownBaseline)),
            (delta(1000, 0, None), Ok(())),
            (long(5, NOW + 1).with(&[(1, STILL)]), Err(UnknownBaseline)),
        ],
    );
    let removal = long(6, NOW + 4).with(&[(0, Says::Removal)]);
    let after = Packet { number: 7, ..delta(5, 0, None) };
    assert_admits(&[spawn, removal], &[(delta(3, 0, None), Ok(())), (after, Err(UnknownBaseline))]);
    // Packet 1 says that nothing more of the earlier ticks is to be waited for.
    let opening = Packet { is_first: true, ..long(1, NOW + 1) };
    assert_admits(&[opening, spawn], &[(delta(3, 0, None), Err(UnknownBaseline))]);
}

#[test]
fn an_items_prefixes_take_at_most_31_bits_and_end_inside_the_packet() {
    // The transform is woken, and of its seven codes only the first is not 0.
    const LONGEST: Says =
        Says::Delta("1 0  000000000000000000000000 1111111  000000000000000000000000");
    const TOO_LONG: Says =
        Says::Delta("1 0  0000000000000000000000000 1111111  0000000000000000000000000");
    assert_admits(
        &[FIRST.with(&[(0, Says::Whole(1))])],
        &[
            (long(1, NOW + 1).with(&[(0, LONGEST)]), Ok(())),
            (long(1, NOW + 1).with(&[(0, TOO_LONG)]), Err(Malformed)),
            (
                long(1, NOW + 1).with(&[(0, Says::Delta("1 0  000000000000000000000000 1111111"))]),
                Err(Malformed),
            ),
        ],
    );
}

#[test]
fn a_piece_that_disagrees_starts_anew_and_one_that_is_refused_changes_nothing() {
    let packet = FIRST.with(&[(0, Says::Whole(1))]).bytes();
    let piece = |number, is_last, unit, bytes: &[u8]| {
        let mark = Writer::default().bits("1 0 1").u(1, is_last).bits("0").u(6, unit).u(5, number);
        seal(&[&mark.bytes(), bytes].concat(), PIECE_KEY)
    };
    let (head, tail) = (piece(0, 0, 0, &packet[..8]), piece(0, 1, 2, &packet[8..]));
    for (between, outcome, last) in [
        (head.clone(), Err(Stale), Ok(NOW)),
        (piece(0, 1, 2, &[1; 4]), Err(Damaged), Ok(NOW)),
        (piece(0, 0, 2, &[]), Err(Malformed), Ok(NOW)),
        (piece(0, 0, 21, &[1; 4]), Err(Malformed), Ok(NOW)),
        (piece(0, 0, 20, &[1; 4]), Ok(0), Ok(NOW)),
        (piece(1, 0, 0, &[1; 4]), Ok(0), Ok(NOW)),
        (piece(4, 0, 0, &[1; 4]), Ok(0), Ok(NOW)),
        (piece(8, 0, 0, &packet[..8]), Ok(0), Ok(0)),
        (piece(0, 0, 1, &[1; 4]), Ok(0), Ok(0)),
    ] {
        let mut ends = Ends::after(&[]);
        assert_eq!(
            [&head, &between, &tail].map(|frame| ends.read(frame)),
            [Ok(0), outcome, last],
            "{between:02x?}"
        );
    }
}
