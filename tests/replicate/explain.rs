//! Accounting for each bit of a packet.

use posewire::Quat;
use posewire::record::Pose;
use posewire::replicate::Part;

use crate::damage::traffic;
use crate::rig::{CAPACITY, Rig, snapshot};
use crate::schema::{MANIFEST, POSE};

#[test]
fn every_bit_is_explained_once_and_nothing_is_taken_in() {
    let mut kinds = Vec::new();
    for (mut rig, packets) in [traffic(1, None), traffic(2, None)] {
        for packet in packets {
            let (mut spans, mut updates, before) =
                (Vec::new(), Vec::new(), snapshot(&rig.receiver));
            rig.receiver
                .explain(
                    &packet,
                    |span| spans.push(span),
                    |update| updates.push((update.id, update.record, update.levels.to_vec())),
                )
                .unwrap();
            assert_eq!(snapshot(&rig.receiver), before);
            let tick = rig.receiver.read(&packet).unwrap();

            let mut position = 0;
            for span in &spans {
                assert!(
                    span.start == position && (span.bits > 0 || span.part == Part::Delta),
                    "{span:?}"
                );
                position += span.bits;
                if let Part::Lane { record, lane } = span.part {
                    let is_its = |(id, of, levels): &(u32, u8, Vec<u32>)| {
                        (*id, *of) == (span.id, record) && lane < levels.len()
                    };
                    assert!(updates.iter().any(is_its), "{span:?}");
                }
                let kind = std::mem::discriminant(&span.part);
                if !kinds.contains(&kind) {
                    kinds.push(kind);
                }
            }
            assert_eq!(position, 8 * packet.len());
            assert_eq!(
                (spans[0].part, spans[spans.len() - 1].part),
                (Part::Header { tick }, Part::End)
            );
            for (id, record, levels) in updates {
                let layout = MANIFEST.layout(record.into()).unwrap();
                assert_eq!(rig.receiver.levels(&layout, id), Some(&levels[..]));
            }
        }
    }
    assert_eq!(kinds.len(), 8, "the traffic has every kind of part");
}

#[test]
fn the_bits_of_a_delta_are_put_down_to_the_lanes_that_moved() {
    let mut rig = Rig::new(&CAPACITY);
    let lanes_sent = |rig: &mut Rig, tick, last| {
        let mut pose = Pose::new(&[Quat::IDENTITY; 24]);
        pose.rotations[23] = last;
        rig.edit(tick, |history| _ = history.capture(&POSE, &[1], &[pose]).unwrap());
        let packet = rig.write().remove(0);
        let lanes = rig.read_spans(&packet).into_iter().filter_map(|span| match span.part {
            Part::Lane { lane, .. } => Some(lane),
            _ => None,
        });
        let lanes: Vec<_> = lanes.collect();
        rig.deliver(&[]);
        lanes
    };
    let count = POSE.layout().level_count();
    assert_eq!(lanes_sent(&mut rig, 0, Quat::IDENTITY), (0..count).collect::<Vec<_>>());

    // The last rotation comes to drop another component. The block of the last two wakes.
    let mut lanes = lanes_sent(&mut rig, 1, Quat::new(0.8, 0.1, 0.2, 0.5));
    lanes.sort_unstable();
    lanes.dedup();
    assert_eq!(lanes, [7, 6, 5, 3, 2, 1].map(|back| count - back));
}

#[test]
fn no_span_lies_beyond_a_packet_that_ends_too_soon() {
    const CRC: crc::Crc<u16> = crc::Crc::<u16>::new(&crc::CRC_16_IBM_SDLC);
    let ((mut rig, packets), mut filled) = (traffic(1, None), 0);
    for packet in packets {
        let (body, check) = packet.split_last_chunk().unwrap();
        let mask = u16::from_le_bytes(*check) ^ CRC.checksum(body);
        for length in 0..body.len() {
            let body = &body[..length];
            let (cut, mut end) = ([body, &(CRC.checksum(body) ^ mask).to_le_bytes()].concat(), 0);
            let outcome = rig.receiver.explain(&cut, |span| end = span.start + span.bits, |_| {});
            assert!(outcome.is_err() && end <= 8 * cut.len());
            filled += usize::from(end == 8 * cut.len());
        }
        rig.receiver.read(&packet).unwrap();
    }
    assert!(filled > 0, "no codes led past the end");
}
