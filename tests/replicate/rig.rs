//! Both ends of a link, between which a test carries the packets itself.

use posewire::record::Quantize;
use posewire::replicate::{
    Ack, Capacity, Entity, EventKind, History, Part, ReadErrorKind, Receiver, SendError, Sender,
    Span,
};
use posewire::{Quat, Transform, Vec3, manifest};

use crate::schema::{MANIFEST, TRANSFORM};

pub(crate) const CAPACITY: Capacity = Capacity::new(&MANIFEST, 8);
pub(crate) const TRANSFORMS: Capacity = Capacity::new(&manifest![TRANSFORM], 8);

pub(crate) type Editor = History<Vec<u32>>;

pub(crate) struct Rig {
    pub(crate) history: Editor,
    pub(crate) sender: Sender<Vec<u32>>,
    pub(crate) receiver: Receiver<Vec<u32>>,
    pub(crate) buffer: usize,
}

/// All that a game can see of a Receiver, but its events and counters.
pub(crate) type Snapshot = (Ack, Option<u32>, Vec<(Entity, Vec<Option<Vec<u32>>>)>);

impl Rig {
    /// The client is interested in the ids from 1 to the capacity.
    pub(crate) fn new(capacity: &Capacity<'_>) -> Self {
        let history = History::new(capacity, vec![0; History::storage_words(capacity)]).unwrap();
        let mut sender = Sender::new(capacity, vec![0; Sender::storage_words(capacity)]).unwrap();
        sender.set_interest(1..=capacity.entities() as u32).unwrap();
        Self { history, sender, receiver: new_receiver(capacity), buffer: 1200 }
    }

    /// The same over a link with no way back.
    pub(crate) fn one_way(capacity: &Capacity<'_>, period: u32) -> Self {
        let storage = vec![0; Sender::storage_words(capacity)];
        let mut sender = Sender::one_way(capacity, period, storage).unwrap();
        sender.set_interest(1..=capacity.entities() as u32).unwrap();
        Self { sender, ..Self::new(capacity) }
    }

    /// The same over a link that loses nothing.
    pub(crate) fn lossless(capacity: &Capacity<'_>) -> Self {
        let storage = vec![0; Sender::storage_words(capacity)];
        let mut sender = Sender::lossless(capacity, storage).unwrap();
        sender.set_interest(1..=capacity.entities() as u32).unwrap();
        Self { sender, ..Self::new(capacity) }
    }

    pub(crate) fn edit(&mut self, tick: u32, edit: impl FnOnce(&mut Editor)) {
        self.history.begin_tick(tick).unwrap();
        edit(&mut self.history);
        self.history.end_tick();
    }

    /// The packets of the History's tick, and the error that came after them.
    pub(crate) fn try_write(&mut self) -> (Vec<Vec<u8>>, Option<SendError>) {
        let (mut packets, mut buffer) = (Vec::new(), vec![0; self.buffer]);
        loop {
            match self.sender.write(&self.history, &mut buffer) {
                Ok(Some(packet)) => packets.push(packet.to_vec()),
                end => return (packets, end.err()),
            }
        }
    }

    pub(crate) fn write(&mut self) -> Vec<Vec<u8>> {
        let (packets, error) = self.try_write();
        assert_eq!(error, None);
        packets
    }

    /// Captures a tick in which these ids have these transforms, and returns its packets.
    pub(crate) fn send(&mut self, tick: u32, moves: &[(u32, Transform)]) -> Vec<Vec<u8>> {
        let (ids, transforms): (Vec<_>, Vec<_>) = moves.iter().copied().unzip();
        self.edit(tick, |history| _ = history.capture(&TRANSFORM, &ids, &transforms).unwrap());
        self.write()
    }

    /// As [`send`](Self::send), for a tick of exactly one packet.
    pub(crate) fn packet(&mut self, tick: u32, moves: &[(u32, Transform)]) -> Vec<u8> {
        let [packet] = self.send(tick, moves).try_into().expect("one packet");
        packet
    }

    /// Has the packets read and acknowledged, and returns their bytes.
    pub(crate) fn deliver(&mut self, packets: &[Vec<u8>]) -> usize {
        for packet in packets {
            self.receiver.read(packet).unwrap();
        }
        self.sender.acknowledge(self.receiver.ack().as_bytes()).unwrap();
        packets.iter().map(Vec::len).sum()
    }

    /// Delivers the History's tick, and returns its bytes.
    pub(crate) fn flush(&mut self) -> usize {
        let packets = self.write();
        self.deliver(&packets)
    }

    /// A whole tick over a perfect link. Returns its bytes.
    pub(crate) fn step(&mut self, tick: u32, moves: &[(u32, Transform)]) -> usize {
        let packets = self.send(tick, moves);
        self.deliver(&packets)
    }

    /// Has a packet read but not acknowledged, and returns what its bits held.
    pub(crate) fn read_spans(&mut self, packet: &[u8]) -> Vec<Span> {
        let mut spans = Vec::new();
        self.receiver.explain(packet, |span| spans.push(span), |_| ()).unwrap();
        self.receiver.read(packet).unwrap();
        spans
    }

    /// Has packets read but not acknowledged, and returns their updates in order.
    pub(crate) fn read_updates(&mut self, packets: &[Vec<u8>]) -> Vec<(Part, u32)> {
        let spans = packets.iter().flat_map(|packet| self.read_spans(packet));
        spans.filter(is_update).map(|span| (span.part, span.id)).collect()
    }

    /// As [`step`](Self::step), but returns the ids that went, in order.
    pub(crate) fn step_ids(&mut self, tick: u32, moves: &[(u32, Transform)]) -> Vec<u32> {
        let packets = self.send(tick, moves);
        let updates = self.read_updates(&packets);
        self.deliver(&[]);
        updates.into_iter().map(|(_, id)| id).collect()
    }

    #[track_caller]
    pub(crate) fn assert_holds(&self, id: u32, transform: Transform) {
        let mut levels = [0; TRANSFORM.level_count()];
        TRANSFORM.quantize(&[transform], 0, &mut levels);
        assert_eq!(self.receiver.levels(&TRANSFORM, id), Some(&levels[..]));
    }

    pub(crate) fn events(&mut self) -> Vec<(EventKind, u32)> {
        let events = std::iter::from_fn(|| self.receiver.next_event());
        events.map(|event| (event.kind, event.id)).collect()
    }

    /// Why the receiver refuses a packet, which must leave no trace.
    #[track_caller]
    pub(crate) fn refusal(&mut self, packet: &[u8]) -> ReadErrorKind {
        self.events();
        let before = snapshot(&self.receiver);
        let error = self.receiver.read(packet).expect_err("a refusal");
        assert_eq!((snapshot(&self.receiver), self.receiver.next_event()), (before, None));
        error.kind
    }
}

pub(crate) fn new_receiver(capacity: &Capacity<'_>) -> Receiver<Vec<u32>> {
    Receiver::new(capacity, vec![0; Receiver::storage_words(capacity)]).unwrap()
}

pub(crate) fn snapshot(receiver: &Receiver<Vec<u32>>) -> Snapshot {
    let with_levels = |entity: Entity| {
        let levels = |layout| receiver.levels(&layout, entity.id).map(<[u32]>::to_vec);
        (entity, MANIFEST.layouts().map(levels).collect())
    };
    (receiver.ack(), receiver.tick(), receiver.entities().map(with_levels).collect())
}

pub(crate) fn is_update(span: &Span) -> bool {
    matches!(span.part, Part::Delta | Part::Whole | Part::Removal)
}

/// Moves all of `ids` to `x`.
pub(crate) fn all_at(ids: impl IntoIterator<Item = u32>, x: u32) -> Vec<(u32, Transform)> {
    ids.into_iter().map(|id| (id, at(x as f32))).collect()
}

pub(crate) const fn at(x: f32) -> Transform {
    Transform::new(Vec3::new(x, 0.0, 0.0), Quat::IDENTITY)
}
