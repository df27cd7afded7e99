//! Primitives, envelopes, member sets and the messages that carry them.

use posewire::record::TransformLayout;
use posewire::sync::*;
use posewire::{Quat, Transform, Vec3};

use crate::common::hex;
use crate::support::*;

#[track_caller]
fn assert_wire<T>(value: T, wire: &str)
where
    T: Encode + Decode<'static> + PartialEq + std::fmt::Debug,
{
    let wire: &[u8] = hex(wire).leak();
    assert_eq!(encode(&value), wire);
    assert_eq!(ByteReader::new(wire).read(), Ok(value));
}

/// Every shorter input and every shorter buffer is refused, and leaves the cursor at the start.
#[track_caller]
fn assert_exact<T: Encode + Decode<'static>>(value: T) {
    let wire: &[u8] = encode(&value).leak();
    for len in 0..wire.len() {
        let mut reader = ByteReader::new(&wire[..len]);
        assert!(
            matches!(reader.read::<T>(), Err(SyncError::Truncated { offset, .. }) if offset <= len)
        );
        let mut buffer = vec![0; len];
        let mut writer = ByteWriter::new(&mut buffer);
        assert!(matches!(writer.write(&value), Err(SyncError::BufferFull { .. })));
        assert_eq!((reader.position(), writer.position()), (0, 0));
    }
}

#[test]
fn primitives_are_little_endian_and_unpadded() {
    assert_wire((1_u8, -2_i16, 3_u32, -4_i64), "01 feff 03000000 fcffffffffffffff");
    assert_wire((true, false, 1.5_f32, -2.0_f64), "01 00 0000c03f 00000000000000c0");
    assert_wire(Vec3::new(1.0, 2.0, 3.0), "0000803f 00000040 00004040");
    assert_wire(Quat::new(0.0, 0.0, 0.0, 2.0), "00000000 00000000 00000000 00000040");
    assert_wire(&[1_u8, 2][..], "0200 0102");
    assert_eq!(encode(f32::from_bits(0xFFC1_2345)), hex("4523c1ff"));
    assert_eq!(ByteReader::new(&[0x80]).read(), Ok(true));
}

#[test]
fn container_references() {
    assert_wire(ContainerRef::None, "ffff");
    assert_wire(ContainerRef::Static(0xFFFC), "fcff");
    assert_wire(ContainerRef::Dynamic(5), "feff 0500000000000000");
    assert_wire(ContainerRef::Runtime(6), "fdff 0600000000000000");
    let reserved = ByteWriter::new(&mut [0; 16]).write(ContainerRef::Static(0xFFFD));
    assert_error!(reserved, ReservedContainer { index: 0xFFFD });
}

#[test]
fn strings_tell_null_from_empty() {
    assert_wire(None::<Text>, "0000");
    assert_wire(Some(Text::new("")), "0100");
    assert_wire(Text::new("né"), "0400 6ec3a9");
    assert_eq!(ByteReader::new(&[0, 0]).read(), Ok(Text::new("")));
}

#[test]
fn invalid_utf8_reads_as_replacement_characters() {
    let wire = hex("0600 61 ff e282 62");
    let text: Text = ByteReader::new(&wire).read().unwrap();
    assert_eq!(text.as_str(), None);
    assert_eq!(text, Text::from_bytes(&wire[2..]));
    assert_eq!(text, "a\u{FFFD}\u{FFFD}b");
    assert_eq!(text.to_string(), String::from_utf8_lossy(text.as_bytes()));
    assert_eq!(encode(text), encode("a\u{FFFD}\u{FFFD}b"));
}

#[test]
fn oversized_strings_and_blobs_are_errors() {
    let mut buffer = vec![0; 200_000];
    let mut writer = ByteWriter::new(&mut buffer);
    let long = "x".repeat(65_536);
    assert_error!(writer.write(&long[1..]), TooLong { offset: 0, len: 65_535 });
    assert_error!(writer.write(long.as_bytes()), TooLong { offset: 0, len: 65_536 });
    writer.write((&long[2..], &long.as_bytes()[1..])).unwrap();
    let read = ByteReader::new(writer.finish()).read();
    assert_eq!(read, Ok((Text::new(&long[2..]), &long.as_bytes()[1..])));
}

#[test]
fn flags_hold_the_audience() {
    use Audience::*;
    for (audience, bits) in [(Everyone, 0), (Owner, 2), (WorkersOnly, 4), (Custom, 6)] {
        assert_eq!(audience.flags(), Flags(bits));
        assert_eq!(Flags(bits | 0xF9).audience(), audience);
    }
}

#[test]
fn nebulas_vectors() {
    let settle = Flags::FULL | Flags::DISTANCE_RATED | Flags::SETTLED;
    let mut buffer = [0; 9];
    let built = Envelope::build(&mut buffer, |out| out.push_with(1, settle, |b| b.write(42_i32)));
    assert_eq!(built.unwrap().as_bytes(), hex("01 01 31 0400 2a000000"));

    let cleared = Flags::CLEARED | Audience::Owner.flags();
    assert_wire(envelope(&[raw(0, cleared.0, &[])]), "01 00 0a 0000");
    assert_wire(sets(&[(3, &[42, 11])]), "01 03 0200 0b00000000000000 2a00000000000000");

    let message = StateMessage { net_id: 9, epoch: 2, generation: 6, ..reliable(5, &[]) };
    assert_wire(message, "11 0900000000000000 02000000 05000000 ffff 01 0100 00 06000000");
}

#[test]
fn the_other_messages() {
    let ghost = StateMessage { destination: Destination::Worker, ..sequenced(5, &[]) };
    assert_wire(ghost, "2f 0700000000000000 00000000 05000000 ffff 00 0100 00");
    assert_wire(audience(4, &[(3, &[])]), "25 0700000000000000 00000000 04000000 0400 01030000");
    assert_error!(StateMessage::parse(&[37]), WrongMessage { id: 37 });
    assert_error!(AudienceMessage::parse(&[17]), WrongMessage { id: 17 });
}

#[test]
fn a_body_can_hold_records_and_bit_fields() {
    const LAYOUT: TransformLayout = TransformLayout::DEFAULT;
    let sent = [Transform::new(Vec3::new(1000.0, 0.0, -1000.0), Quat::IDENTITY); 2];
    let write = |body: &mut ByteWriter| {
        body.write_packed(|bits| bits.write_ranged(5, 0..=7))?;
        assert!(body.write_records(&LAYOUT, &sent)?.is_clean());
        body.write(9_u8)
    };
    let mut buffer = [0; 64];
    let built = Envelope::build(&mut buffer, |out| out.push_with(0, Flags::FULL, write)).unwrap();
    let body = built.chunks().next().unwrap().body;
    assert_eq!(body.len(), 1 + 2 * 11 + 1);

    let (mut reader, mut received) = (ByteReader::new(body), [Transform::IDENTITY; 2]);
    assert_eq!(reader.read_packed(|bits| bits.read_ranged(0..=7)), Ok(5));
    let too_many = reader.read_records(&LAYOUT, &mut [Transform::IDENTITY; 3]);
    assert!(matches!(too_many, Err(SyncError::Records(_))));
    reader.read_records(&LAYOUT, &mut received).unwrap();
    assert_eq!((received, reader.read()), (sent, Ok(9_u8)));
}

#[test]
fn a_write_in_place_takes_what_it_asks_for_or_nothing() {
    let mut buffer = [0; 3];
    let mut writer = ByteWriter::new(&mut buffer);
    let two = |free: &mut [u8]| {
        free.fill(free.len() as u8);
        2
    };
    writer.write_in_place(two).unwrap();
    assert_error!(writer.write_in_place(two), BufferFull { offset: 2 });
    assert_eq!(writer.finish(), [3, 3]);
}

#[test]
fn empty_blobs_and_trailing_bytes_are_harmless() {
    let no_blob = hex("11 0700000000000000 00000000 05000000 ffff 01 0000 aabbcc");
    assert_eq!(StateMessage::parse(&no_blob), Ok(reliable(5, &[])));
    let no_sets = hex("25 0700000000000000 00000000 04000000 0000");
    assert_eq!(AudienceMessage::parse(&no_sets), Ok(audience(4, &[])));

    let wire = hex("02 05 c0 0100 aa 05 00 0000 06 00 0000");
    let read = chunks(Envelope::parse(&wire).unwrap());
    assert_eq!(read, [raw(5, 0xC0, &[0xAA]), raw(5, 0, &[])]);
}

#[test]
fn everything_is_refused_at_every_shorter_length() {
    let chunks = [raw(0, 1, &[1, 2, 3]), raw(4, 0, &[]), raw(9, 7, &[4])];
    assert_exact(envelope(&chunks));
    assert_exact(StateMessage { container: ContainerRef::Dynamic(3), ..reliable(1, &chunks) });
    assert_exact(audience(1, &[(0, &[1, 2]), (1, &[3])]));
    assert_exact(Location::new("scope", "id", Vec3::ONE, Quat::IDENTITY));
}

#[test]
fn a_games_own_type_can_refuse_a_value() {
    struct Percent;
    impl Decode<'_> for Percent {
        fn decode(reader: &mut ByteReader) -> Result<Self, SyncError> {
            let invalid = SyncError::InvalidValue { offset: reader.position() };
            if reader.read::<u8>()? <= 100 { Ok(Self) } else { Err(invalid) }
        }
    }
    let mut reader = ByteReader::new(&[100, 101]);
    assert_error!(reader.read::<(Percent, Percent)>(), InvalidValue { offset: 1 });
    assert_eq!(reader.remaining(), 2);
}

#[test]
fn a_length_does_not_wrap() {
    for len in [32_768, 65_535] {
        let sent = [raw(0, 0, &vec![0xAB; len]), raw(1, 0, &[9])];
        assert_eq!(chunks(Envelope::parse(envelope(&sent).as_bytes()).unwrap()), sent);
    }

    let (body, mut buffer) = (vec![0; 65_536], vec![0; 70_000]);
    let built = Envelope::build(&mut buffer, |out| {
        assert_error!(
            out.push(Chunk { behaviour: 0, flags: Flags::NONE, body: &body }),
            TooLong { offset: 3, len: 65_536 }
        );
        assert_error!(
            out.push_with(0, Flags::NONE, |writer| writer.write_raw(&body)),
            TooLong { offset: 3, len: 65_536 }
        );
        out.push_with(1, Flags::NONE, |writer| writer.write(9_u8))
    });
    assert_eq!(chunks(built.unwrap()), [raw(1, 0, &[9])]);

    let oversized = reliable(0, &[raw(0, 0, &body[..65_531])]);
    let result = ByteWriter::new(&mut buffer).write(oversized);
    assert_error!(result, TooLong { offset: 20, len: 65_536 });
}

#[test]
fn a_count_does_not_wrap() {
    let mut buffer = [0; 2048];
    let built = Envelope::build(&mut buffer, |out| {
        let mut push = |index| out.push_with(index, Flags::NONE, |_| Ok(()));
        (0..255).try_for_each(&mut push)?;
        assert_error!(push(255), TooManyEntries { offset: 0 });
        Ok(())
    });
    assert_eq!(built.unwrap().chunks().count(), 255);

    let too_many = MemberSets::build(&mut buffer, (0..=255).map(|index| (index, &[][..])));
    assert_error!(too_many, TooManyEntries { offset: 0 });
}

#[test]
fn a_set_keeps_its_lowest_256_and_reports_the_cut() {
    let mut buffer = [0; 4096];
    for members in [(701..=1000).collect::<Vec<u64>>(), (701..=1000).rev().collect()] {
        let (sets, cut) = MemberSets::build(&mut buffer, [(2, &members[..])]).unwrap();
        assert!(sets.members(2).eq(701..=956));
        assert_eq!(cut, 44);
    }
    let refused = MemberSets::parse(&[1, 2, 1, 1]);
    assert_error!(refused, TooManyMembers { behaviour: 2, count: 257 });
}

#[test]
fn readers_sort_ids_and_take_the_last_set_of_an_index() {
    let first = encode((2_u8, (3_u8, 1_u16, 5_u64), (3_u8, 4_u16)));
    let wire = [first, encode((42_u64, 0_u64, 99_u64, 11_u64))].concat();
    let sets = MemberSets::parse(&wire).unwrap();
    assert!(sets.members(3).eq([0, 11, 42, 99]));
    assert_eq!([0, 5, 11, 42, 99].map(|id| sets.admits(3, id)), [false, false, true, true, true]);
    assert!(!sets.admits(4, 11));
}
