//! The `.pwr` format.

use std::collections::VecDeque;

use posewire::dump::{self, DumpError, Entry, Header, Moment};
use posewire::quantize::{Grid, Range, Rotation};
use posewire::record::{Field, FieldKind, Layout, Manifest, PoseLayout, TransformLayout};
use posewire::replicate::{Capacity, History, Receiver, Sender};
use posewire::{Quat, Transform, Vec3, checked};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const RANGE: Range = checked!(Range::on_grid(-1.0, 3.0, 9, Grid::Vixen));
const FIELDS: [Field; 7] = [
    Field::new("a", FieldKind::Bool),
    Field::new("b", FieldKind::Integer { min: -5, max: 90 }),
    Field::new("c", FieldKind::Bits(32)),
    Field::new("d", FieldKind::Float),
    Field::new("e", FieldKind::Range(RANGE)),
    Field::new("f", FieldKind::Vector([None, Some(RANGE), Some(Range::POSITION)])),
    Field::new("g", FieldKind::Rotation(checked!(Rotation::new(16)))),
];
const EVERY_KIND: Layout = checked!(Layout::new("säkki", &FIELDS));
const POSE: PoseLayout = checked!(PoseLayout::new(2, &[4]));
const TYPES: [Layout; 3] = [TransformLayout::DEFAULT.layout(), EVERY_KIND, POSE.layout()];
const MANIFEST: Manifest = checked!(Manifest::new(&TYPES)).with_content(7).with_baselines(5);
const CAPACITY: Capacity = Capacity::new(&MANIFEST, 300).with_records(POSE.layout(), 4);
const AT: Moment = Moment { tick: u32::MAX, micros: 1 << 40 };
const HEADER: Header = Header::new(&CAPACITY, 62.5, AT).with_budget(Some(900));

const ENTRIES: [Entry; 9] = [
    Entry::EntityName { id: 9, name: "船" },
    Entry::FieldName { record: "pose", field: 1, name: "Hips" },
    Entry::Note { key: "map", value: &[0, 255] },
    Entry::Sent { number: 0, at: AT, packet: &[1, 2, 3] },
    Entry::Arrived { number: 0, at: AT },
    Entry::Restarted { epoch: 3, at: AT },
    Entry::Sent { number: 1, at: AT, packet: &[] },
    Entry::Lost { number: 1 },
    Entry::End { at: AT },
];

/// The header and each entry.
fn pieces() -> Vec<Vec<u8>> {
    let mut buffer = [0xAA; 1000];
    let header = HEADER.write(&mut buffer).unwrap().to_vec();
    let entries = ENTRIES.iter().map(|entry| entry.write(&mut buffer).unwrap().to_vec());
    [header].into_iter().chain(entries).collect()
}

/// How many entries were read, which must be as written, and the error that came then.
fn read(bytes: &[u8]) -> (usize, Option<DumpError>) {
    let (mut fields, mut layouts) = ([Field::new("", FieldKind::Bool); 13], [EVERY_KIND; 3]);
    let (header, entries) = match dump::read(bytes, &mut fields, &mut layouts) {
        Ok(opened) => opened,
        Err(error) => return (0, Some(error)),
    };
    assert_eq!((header.tick_rate, header.budget, header.start), (62.5, Some(900), AT));
    assert!(header.capacity.manifest().layouts().eq(MANIFEST.layouts()));
    assert_eq!(header.capacity.manifest().hash(), MANIFEST.hash());
    assert_eq!(Receiver::storage_words(&header.capacity), Receiver::storage_words(&CAPACITY));
    let whole: Vec<Entry> = entries.clone().flatten().collect();
    assert!(ENTRIES.starts_with(&whole));
    (whole.len(), entries.filter_map(Result::err).next())
}

#[test]
fn all_that_is_written_is_read() {
    assert_eq!(read(&pieces().concat()), (ENTRIES.len(), None));
}

#[test]
fn the_bytes_are_as_specified() {
    let pieces = pieces();
    assert!(pieces[0].starts_with(b"\x89PWR\r\n\x1A\n\x01\x00H"));
    // The checksums are zlib's.
    assert_eq!(pieces[8], *b"L\x04\x00\x00\x00\x02\xD5\x43\x01\x00\x00\x00\xD5\x96\xE6\x8C");
}

/// It has every kind of entry and of field. Every later release must open it as it is.
#[test]
fn a_stored_dump_of_format_1_opens_whole() {
    assert_eq!(read(include_bytes!("format-1-every-kind.pwr")), (ENTRIES.len(), None));
}

#[test]
fn a_stored_header_keeps_its_format_and_is_written_back_as_it_was() {
    let stored = include_bytes!("format-1-every-kind.pwr");
    let (mut fields, mut layouts) = ([Field::new("", FieldKind::Bool); 13], [EVERY_KIND; 3]);
    let (header, _) = dump::read(stored, &mut fields, &mut layouts).unwrap();
    assert_eq!((header.packet_format(), header.baselines()), (1, 5));
    assert!(stored.starts_with(header.write(&mut [0; 1000]).unwrap()));
}

#[test]
fn an_unknown_format_of_packets_is_refused_by_name() {
    let start = b"\x89PWR\r\n\x1A\n\x01\x00H\x2B\x00\x00\x00\xAA\xCC\x92";
    let error = read(&[&start[..], &[0; 40], &[9, 2, 0], b"\x5C\x40\xF4\x13"].concat()).1.unwrap();
    assert!(error.to_string().contains("packets are in format 9"), "{error}");
}

#[test]
fn a_cut_dump_gives_its_whole_entries_and_says_so() {
    let (pieces, bytes) = (pieces(), pieces().concat());
    let ends: Vec<usize> = (1..=pieces.len()).map(|count| pieces[..count].concat().len()).collect();
    for length in 1..bytes.len() {
        let (count, error) = read(&bytes[..length]);
        assert_eq!(count, ends[1..].iter().filter(|&&end| end <= length).count());
        assert!(matches!(error, Some(DumpError::CutShort { offset }) if offset <= length));
    }
}

#[test]
fn zeros_or_erased_flash_after_a_cut_are_no_damage() {
    let bytes = pieces().concat();
    for (length, blank) in (pieces()[0].len()..bytes.len()).flat_map(|at| [(at, 0), (at, 0xFF)]) {
        let (count, error) = read(&[&bytes[..length], &[blank; 64]].concat());
        assert!(count >= read(&bytes[..length]).0);
        let is_whole = bytes[length..].iter().all(|&byte| byte == blank);
        assert!(is_whole || matches!(error, Some(DumpError::CutShort { .. })), "{length}");
    }
}

#[test]
fn no_flipped_bit_passes_or_looks_like_a_cut() {
    let bytes = pieces().concat();
    for bit in 0..8 * bytes.len() {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        match (bit / 8, read(&damaged).1) {
            (..10, Some(DumpError::NotADump)) | (8..10, Some(DumpError::NewerFormat { .. })) => {}
            (at, Some(DumpError::Damaged { offset })) if offset <= at => {}
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let error = read(b"\x89PWR\r\n\x1A\n\x02\x00").1.unwrap();
    assert!(error.to_string().contains("format 2"));
}

#[test]
fn a_kind_of_entry_from_a_later_release_is_skipped() {
    let mut pieces = pieces();
    pieces.insert(2, b"?\x02\x00\x00\x00\xC1\x10\x5A\x68\x69\x84\x9C\x89\x28".into());
    assert_eq!(read(&pieces.concat()), (ENTRIES.len(), None));
}

#[test]
fn a_short_buffer_is_told_the_size_that_would_do() {
    let pieces = pieces();
    for (index, piece) in pieces.iter().enumerate() {
        let write = |length| {
            let buffer = &mut vec![0; length];
            let entry = index.checked_sub(1).map(|index| ENTRIES[index]);
            if let Some(entry) = entry { entry.write(buffer) } else { HEADER.write(buffer) }
                .map(Vec::from)
        };
        let needed = piece.len();
        assert!((0..needed).all(|length| write(length) == Err(DumpError::BufferFull { needed })));
        assert_eq!(write(needed).as_ref(), Ok(piece));
    }
    assert_eq!(pieces[7].len(), Entry::OVERHEAD);
}

#[test]
fn too_little_room_for_the_manifest_is_an_error() {
    let (mut fields, mut layouts) = ([Field::new("", FieldKind::Bool); 12], [EVERY_KIND; 3]);
    assert_eq!(dump::read(&pieces()[0], &mut fields, &mut layouts).err(), Some(DumpError::NoRoom));
}

/// The blackout stalls the Sender, and a packet that comes after it was given up is told as lost.
#[test]
fn the_fates_that_a_server_hears_make_a_dump_that_decodes() {
    const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
    const VIEW: Capacity = Capacity::new(&MANIFEST, 1);
    let new_receiver = || Receiver::new(&VIEW, vec![0; Receiver::storage_words(&VIEW)]).unwrap();
    let mut history = History::new(&VIEW, vec![0; History::storage_words(&VIEW)]).unwrap();
    let mut sender = Sender::new(&VIEW, vec![0; Sender::storage_words(&VIEW)]).unwrap();
    sender.set_interest([1]).unwrap();
    let (mut client, mut random) = (new_receiver(), SmallRng::seed_from_u64(3));
    let (mut sent, mut acks, mut fates) = (Vec::new(), VecDeque::new(), Vec::new());

    let mut late = None;
    for tick in 0..400 {
        let ball = Transform::new(Vec3::new(random.random(), tick as f32, 0.0), Quat::IDENTITY);
        history.begin_tick(tick).unwrap();
        history.capture(&TRANSFORM, &[1], &[ball]).unwrap();
        history.end_tick();
        let captured = history.levels(&TRANSFORM, 1).unwrap().to_vec();
        while let Some(packet) = sender.write(&history, &mut [0; 100]).unwrap() {
            let arrives = !(100..220).contains(&tick) && random.random_bool(0.7);
            if arrives && tick > 300 && late.is_none() {
                late = Some((sent.len(), tick + 6));
            } else if arrives {
                client.read(packet).unwrap();
            }
            sent.push((packet.to_vec(), arrives, (tick, captured.clone())));
        }
        if let Some((number, _)) = late.filter(|&(_, due)| due == tick) {
            client.read(&sent[number].0).unwrap();
        }
        acks.push_back(client.ack());
        if let Some(ack) = acks.pop_front_if(|_| tick >= 3).filter(|_| random.random_bool(0.7)) {
            let fate = |number, arrived| fates.push((number as usize, arrived));
            sender.acknowledge_with(ack.as_bytes(), fate).unwrap();
        }
    }

    assert!(sender.counters().stalls > 0 && client.counters().packets_late == 1);
    assert!(fates.len() > 300 && fates.iter().map(|fate| fate.0).eq(0..fates.len()));
    let (mut reader, mut disagreements) = (new_receiver(), Vec::new());
    for (number, arrived) in fates {
        let (packet, was_read, (tick, captured)) = &sent[number];
        disagreements.extend((arrived != *was_read).then_some(number));
        if arrived {
            assert_eq!(reader.read(packet), Ok(*tick));
            let is_current = reader.entity(1).is_some_and(|ball| ball.tick == *tick);
            assert!(!is_current || reader.levels(&TRANSFORM, 1) == Some(captured));
        }
    }
    assert_eq!(disagreements, [late.unwrap().0]);
    assert!(reader.entity(1).unwrap().tick > 380);
}
