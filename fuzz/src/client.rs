//! What must hold of a Receiver, whatever it has been given.

use posewire::record::{Manifest, Words};
use posewire::replicate::{Capacity, EventKind, Part, ReadError, ReadErrorKind};

use crate::bounds::without_heap;
use crate::server::ENTITIES;
use crate::wire::is_piece;

pub type Receiver = posewire::replicate::Receiver<Vec<u32>>;

/// The id in each slot, as the events have told it.
pub type Told = [u32; ENTITIES];

/// A Receiver that holds nothing.
pub fn receiver(capacity: &Capacity<'_>) -> Receiver {
    Receiver::new(capacity, vec![0; posewire::replicate::Receiver::storage_words(capacity)])
        .unwrap()
}

pub fn read(receiver: &mut Receiver, frame: &[u8]) -> Result<u32, ReadError> {
    let outcome = without_heap(|| receiver.read(frame));
    assert!(outcome.err().is_none_or(|error| error.position <= 8 * frame.len() || is_piece(frame)));
    outcome
}

/// Reads a frame, after an explanation that must cover every bit and agree with the outcome.
pub fn explain_and_read(
    manifest: &Manifest<'_>,
    receiver: &mut Receiver,
    frame: &[u8],
) -> Result<u32, ReadError> {
    let (mut end, mut named, mut updates) = (0, Vec::new(), Vec::new());
    let explained = receiver.explain(
        frame,
        |span| {
            assert!(span.start == end, "{span:?} after bit {end}");
            assert!(span.bits > 0 || span.part == Part::Delta, "{span:?}");
            end += span.bits;
            named.extend(matches!(span.part, Part::Delta | Part::Whole).then_some(span.id));
        },
        |it| updates.push((it.id, it.parent_id, it.record, it.levels.to_vec())),
    );
    let outcome = read(receiver, frame);
    assert_eq!(explained.err().map(|it| it.kind), outcome.err().map(|it| it.kind));
    assert!(end == 8 * frame.len() || outcome.is_err() && end < 8 * frame.len());

    // A late packet's values may have been overtaken, and an id that a packet puts into two slots
    // stays in one of them.
    if outcome.is_ok() && outcome.ok() == receiver.tick() {
        updates.retain(|(id, ..)| named.iter().filter(|other| *other == id).count() == 1);
        for (id, parent, record, levels) in updates {
            let layout = manifest.layout(record.into()).unwrap();
            assert_eq!(receiver.levels(&layout, id), Some(&levels[..]));
            assert_eq!(receiver.entity(id).unwrap().parent_id, parent);
        }
    }
    outcome
}

/// Whether a frame may leave a trace. The only refused one that does is an old one-way packet,
/// which counts towards finding that a beacon has rebooted.
pub fn counts(frame: &[u8], outcome: Result<u32, ReadError>) -> bool {
    outcome.err().is_none_or(|error| {
        matches!(error.kind, ReadErrorKind::Stale | ReadErrorKind::OtherConnection)
            && error.position == 0
            && (is_piece(frame) || frame[0] & 0b11 == 0b11)
    })
}

pub fn check_alike(manifest: &Manifest<'_>, receiver: &Receiver, witness: &Receiver) {
    assert_eq!((receiver.ack(), receiver.tick()), (witness.ack(), witness.tick()));
    assert!(receiver.entities().eq(witness.entities()));
    for entity in witness.entities() {
        assert_eq!(entity.records.bits() >> manifest.type_count(), 0);
        let layouts = manifest.layouts().zip(0..);
        for (layout, _) in layouts.filter(|(_, at)| entity.records.bits() >> at & 1 != 0) {
            let levels = witness.levels(&layout, entity.id).unwrap();
            assert_eq!(receiver.levels(&layout, entity.id), Some(levels));
        }
    }
}

/// All `receivers` give the same events, and those add up to what is held.
pub fn check_events(receivers: &mut [Receiver], told: &mut Told) {
    let (first, others) = receivers.split_first_mut().unwrap();
    loop {
        let event = first.next_event();
        others.iter_mut().for_each(|other| assert_eq!(other.next_event(), event));
        let Some(event) = event else { break };
        let (before, after) = match event.kind {
            EventKind::Spawned => (0, event.id),
            EventKind::Changed => (event.id, event.id),
            _ => (event.id, 0),
        };
        assert_eq!(std::mem::replace(&mut told[event.slot], after), before, "{event:?}");
    }
    let told = told.iter().copied().enumerate().filter(|&(_, id)| id != 0);
    assert!(told.eq(first.entities().map(|entity| (entity.slot, entity.id))));
}

/// What is held can be found by its id, and used.
pub fn check_usable(manifest: &Manifest<'_>, receiver: &Receiver, told: &Told) {
    assert!(receiver.entities().all(|entity| receiver.entity(entity.id) == Some(entity)));
    for layout in manifest.layouts() {
        let mut held = 0;
        for levels in told.iter().filter_map(|&id| receiver.levels(&layout, id)) {
            let mut lanes = layout.lanes().zip(levels);
            assert!(lanes.all(|(lane, level)| level.unbounded_shr(lane.width) == 0));
            held += 1;
        }
        let mut words = Words::new(vec![0; ENTITIES * layout.level_count()], 0);
        assert_eq!(receiver.dequantize(&layout, told, &mut words), held);
    }
}
