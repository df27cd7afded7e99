//! The end of a link that reads packets.

mod commit;
mod decode;
mod entity;
mod event;
mod gather;
mod mirror;
mod values;

use core::fmt;

use posewire_simd::invariant;

use self::commit::{Bookkeeping, Commit};
use self::decode::Decoder;
pub use self::entity::Entity;
use self::event::Cursor;
pub use self::event::{Event, EventKind};
use self::gather::Gather;
use self::mirror::{Mirror, MirrorMut, ReceiverMarks, ReceiverSize};
use super::bit_set::{WORD, ones};
use super::capacity::Capacity;
use super::coding::{Listener, Part, Span, Tracer, Update};
use super::error::{ReadError, ReadErrorKind};
use super::link::{
    Ack, Admission, Assemblies, AssembliesMut, Inbox, Log, LogMut, ManifestTerms, Piece,
};
use super::rows::{Rows, RowsMut, TickRing};
use crate::record::{Blank, Codec, Dequantize, Layout};
use crate::storage::{Storage, StorageError, claim, parts};
use crate::{Backend, id_table};

/// Holds what a [`Sender`](super::Sender) has sent, as levels.
///
/// Each frame:
/// 1. [`read`](Self::read) the packets that have come;
/// 2. send an [`ack`](Self::ack) back;
/// 3. take the [events](Self::next_event), and [`dequantize`](Self::dequantize) what is needed.
#[derive(Clone)]
pub struct Receiver<S> {
    storage: S,
    size: ReceiverSize,
    terms: ManifestTerms,
    backend: Backend,
    inbox: Inbox,
    bookkeeping: Bookkeeping,
    events: Cursor,
    counters: ReceiverCounters,
}

/// What a [`Receiver`] has seen since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ReceiverCounters {
    /// Packets accepted. Each piece of an entity counts as one.
    pub packets: u64,
    /// Their bytes.
    pub bytes: u64,
    /// Packets that had not come when a later one did.
    pub packets_missed: u64,
    /// Packets accepted although one of a later tick had come.
    pub packets_late: u64,
    /// Packets refused for coming twice, or more than 8 ticks late.
    pub packets_stale: u64,
    /// Packets refused for any other reason.
    pub packets_refused: u64,
    /// Connections begun, the first included.
    pub connections: u64,
}

parts! {
    /// All of a Receiver's storage. Looking at values takes only the first parts.
    struct ReceiverParts / ReceiverPartsMut(size: ReceiverSize) {
        mirror: (Mirror / MirrorMut; size),
        rows: (Rows / RowsMut; &size.rows),
        log: (Log / LogMut; &size.log),
        assemblies: (Assemblies / AssembliesMut; &size.pieces),
    }
}

impl Receiver<()> {
    /// The words of storage that a Receiver of this capacity needs.
    pub const fn storage_words(capacity: &Capacity<'_>) -> usize {
        ReceiverParts::words(&ReceiverSize::of(capacity))
    }
}

impl<S: Storage> Receiver<S> {
    /// A Receiver that holds nothing, in [`storage_words`](Receiver::storage_words) of storage.
    pub fn new(capacity: &Capacity<'_>, mut storage: S) -> Result<Self, StorageError> {
        let size = ReceiverSize::of(capacity);
        claim(storage.as_mut(), ReceiverParts::words(&size))?;
        let ReceiverPartsMut { mirror, mut rows, .. } =
            ReceiverPartsMut::take(&mut storage.as_mut(), &size);
        rows.lay_out(&capacity.manifest, &capacity.records);
        mirror.planes.iter_mut().zip(0..).for_each(|(plane, place)| *plane = place);
        Ok(Self {
            storage,
            size,
            terms: ManifestTerms::of(&capacity.manifest),
            backend: Backend::detect(),
            inbox: Inbox::new(0),
            bookkeeping: Bookkeeping {
                ring: TickRing::new(size.ticks),
                words: 0,
                touched: 0..0,
                packet_tick: 0,
            },
            events: Cursor::default(),
            counters: ReceiverCounters::default(),
        })
    }

    /// Reads packets on `backend`, and not on the fastest.
    pub const fn set_backend(&mut self, backend: Backend) {
        self.backend = backend;
    }

    /// Takes in a packet, all of it or none, and returns its tick.
    ///
    /// A packet may come up to 8 ticks late. Its entities take its values, unless a later packet has
    /// given them newer ones. A piece of an entity has no effect until the last is here, and until
    /// then gives the newest tick so far, or 0.
    pub fn read(&mut self, packet: &[u8]) -> Result<u32, ReadError> {
        let outcome = self.take(packet);
        let ReceiverCounters { packets, bytes, packets_stale, packets_refused, .. } =
            &mut self.counters;
        match outcome {
            Ok(_) => (*packets, *bytes) = (*packets + 1, *bytes + packet.len() as u64),
            Err(ReadError { kind: ReadErrorKind::Stale, .. }) => *packets_stale += 1,
            Err(_) => *packets_refused += 1,
        }
        outcome
    }

    /// Tells `spans` what every bit of a packet holds, in order, and `updates` each record that
    /// it decodes to. It does not take the packet in.
    ///
    /// It can explain any packet that [`read`](Self::read) would accept. So to account for lost
    /// packets too, explain all in the order of sending, and read those that arrived. A piece is
    /// one span, and the last to come has its packet's updates.
    pub fn explain(
        &mut self,
        packet: &[u8],
        mut spans: impl FnMut(Span),
        mut updates: impl FnMut(Update<'_>),
    ) -> Result<(), ReadError> {
        let ReceiverPartsMut { mirror, rows, log, assemblies, .. } =
            ReceiverPartsMut::take(&mut self.storage.as_mut(), &self.size);
        let piece = Piece::read(&self.size.pieces, packet).transpose().map_err(at_start)?;
        let whole = piece
            .as_ref()
            .map_or(Ok(Some(packet)), |piece| assemblies.completed_by(piece))
            .map_err(at_start)?;
        if piece.is_some() {
            spans(Span {
                start: 0,
                bits: packet.len().saturating_mul(8),
                id: 0,
                part: Part::Piece,
            });
        }
        let Some(whole) = whole else { return Ok(()) };
        let opened = self.inbox.open(&log.shared(), &self.terms, whole)?;
        let mut spans = |span| {
            if piece.is_none() {
                spans(span)
            }
        };
        let mut tracer = Tracer::new(whole, &mut spans, &mut updates);
        Decoder::new(
            self.backend,
            (mirror, rows),
            self.bookkeeping.ring,
            &opened,
            Some(&mut tracer),
        )
        .packet(opened.body.clone())?;
        tracer.span(None, Part::End, whole.len().saturating_mul(8));
        Ok(())
    }

    /// What to send back: after any packet, accepted or not, or simply once a tick.
    pub fn ack(&self) -> Ack {
        self.inbox.ack(&ReceiverParts::take(&mut self.storage.as_ref(), &self.size).log)
    }

    /// Drops all entities, and refuses what is still in flight. The next [`ack`](Self::ack) that gets
    /// through has the sender begin anew.
    ///
    /// Any `epoch` will do. After a reboot, one that is higher than at any earlier start, such as a
    /// boot count, saves the round trip in which a sender finds out that a Receiver is new.
    pub fn restart(&mut self, epoch: u32) {
        let ReceiverPartsMut { mirror, rows, mut assemblies, .. } =
            ReceiverPartsMut::take(&mut self.storage.as_mut(), &self.size);
        assemblies.clear();
        invariant!(Commit { mirror, rows, bookkeeping: &mut self.bookkeeping }.clear());
        self.events.rewind(0);
        self.inbox.restart(epoch);
    }

    /// The same for another sender, which may have any epoch.
    pub(crate) fn reset(&mut self) {
        self.restart(0);
        self.inbox = Inbox::new(0);
    }

    /// The next difference from what the events so far have told. Removals come first.
    ///
    /// Changes to an entity add up to one event, and one that came and went between two looks is
    /// not told of at all.
    #[inline]
    pub fn next_event(&mut self) -> Option<Event> {
        self.events
            .next(MirrorMut::take(&mut self.storage.as_mut(), &self.size), self.bookkeeping.words)
    }

    /// The tick of the newest packet.
    pub fn tick(&self) -> Option<u32> {
        self.inbox.tick()
    }

    /// The entity `id`, if it is here.
    pub fn entity(&self, id: u32) -> Option<Entity> {
        self.entity_at(self.slot_of(id)?)
    }

    /// All entities, in the order of their slots.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        let (mirror, now, complete_at) =
            (self.mirror(), self.tick().unwrap_or(0), self.complete_at());
        self.slots_in(0..self.bookkeeping.words, |marks| marks.occupied)
            .filter_map(move |slot| mirror.entity(slot, now, complete_at))
    }

    /// The levels of one record, exactly as they were captured.
    pub fn levels(&self, layout: &impl Codec, id: u32) -> Option<&[u32]> {
        self.levels_at(self.slot_of(id)?, self.index_of(layout.layout())?)
    }

    /// One entity's record, if it is here and has one. Axes that are not sent are zero.
    pub fn get<T: Blank>(&self, layout: &impl Dequantize<[T; 1]>, id: u32) -> Option<T> {
        let (levels, mut target) = (self.levels(layout, id)?, [T::blank()]);
        layout.dequantize(levels, 0, &mut target);
        let [value] = target;
        Some(value)
    }

    /// Writes the record of `ids[i]` to record `i` of `target`, and returns how many it wrote.
    ///
    /// Where the entity is not here or has no such record, and for axes that are not sent, the
    /// target keeps what it has. No entity has a type that is not in the manifest. It is quickest
    /// with the ids in the order of their slots.
    pub fn dequantize<T: ?Sized>(
        &self,
        layout: &impl Dequantize<T>,
        ids: &[u32],
        target: &mut T,
    ) -> usize {
        let ids = ids.get(..layout.capacity(target)).unwrap_or(ids);
        let (mirror, rows) = self.parts();
        let Some(gather) = Gather::new(&mirror, &rows, layout.layout()) else { return 0 };
        gather.runs(ids, &mut |levels, first| layout.dequantize(levels, first, target))
    }

    /// What it has seen so far.
    pub const fn counters(&self) -> ReceiverCounters {
        self.counters
    }

    /// The entity in `slot`, if there is one.
    #[inline]
    pub(crate) fn entity_at(&self, slot: usize) -> Option<Entity> {
        self.mirror().entity(slot, self.tick()?, self.complete_at())
    }

    /// The levels of the record with that index, if the entity in `slot` has one.
    #[inline]
    pub(crate) fn levels_at(&self, slot: usize, record: usize) -> Option<&[u32]> {
        self.levels_by_slot()(slot, record)
    }

    /// The index of a record type.
    #[inline]
    pub(crate) fn index_of(&self, layout: Layout<'_>) -> Option<usize> {
        self.parts().1.find(layout)
    }

    /// The slots that the last accepted packet has filled, changed or emptied, in order, each with
    /// its entity.
    #[inline]
    pub(crate) fn touched(&self) -> impl Iterator<Item = (usize, Option<Entity>)> {
        let (mirror, now, complete_at) =
            (self.mirror(), self.tick().unwrap_or(0), self.complete_at());
        self.slots_in(self.bookkeeping.touched.clone(), |marks| marks.touched)
            .map(move |slot| (slot, mirror.entity(slot, now, complete_at)))
    }

    /// [`levels_at`](Self::levels_at), for many calls.
    #[inline]
    pub(crate) fn levels_by_slot<'a>(&'a self) -> impl Fn(usize, usize) -> Option<&'a [u32]> {
        let (mirror, rows) = self.parts();
        move |slot, record| {
            mirror
                .records
                .get(slot)
                .filter(|records| records.unbounded_shr(record as u32) & 1 != 0)?;
            rows.levels(slot, record)
        }
    }

    /// The tick of the packet that [`touched`](Self::touched) speaks of.
    pub(crate) const fn packet_tick(&self) -> u32 {
        self.bookkeeping.packet_tick
    }

    /// Why the last entity to go from `slot` went.
    pub(crate) fn departure_at(&self, slot: usize) -> EventKind {
        EventKind::of_removal(self.mirror().slots.get(slot).map_or(0, |slot| slot.last_fate))
    }

    /// The newest tick at which all that is held is known to have been current.
    #[inline]
    pub(crate) fn complete_at(&self) -> Option<u32> {
        self.inbox.complete_at()
    }

    pub(crate) const fn manifest(&self) -> u64 {
        self.terms.manifest
    }

    fn take(&mut self, frame: &[u8]) -> Result<u32, ReadError> {
        let ReceiverPartsMut { mut mirror, mut rows, mut log, mut assemblies, .. } =
            ReceiverPartsMut::take(&mut self.storage.as_mut(), &self.size);
        let piece = Piece::read(&self.size.pieces, frame).transpose().map_err(at_start)?;
        let packet = piece
            .as_ref()
            .map_or(Ok(Some(frame)), |piece| assemblies.reborrow().completed_by(piece))
            .map_err(at_start)?;
        let Some(packet) = packet else {
            invariant!(piece.and_then(|piece| assemblies.add(&piece)));
            invariant!(Commit { mirror, rows, bookkeeping: &mut self.bookkeeping }.touch_none());
            return Ok(self.inbox.tick().unwrap_or(0));
        };
        let opened = self.inbox.open(&log.shared(), &self.terms, packet).inspect_err(|error| {
            if let ReadErrorKind::Stale | ReadErrorKind::OtherConnection = error.kind {
                self.inbox.note_old(&self.terms, packet);
            }
        })?;
        let decoder = Decoder::new(
            self.backend,
            (mirror.reborrow(), rows.reborrow()),
            self.bookkeeping.ring,
            &opened,
            None,
        );
        let decoded = decoder.packet(opened.body.clone())?;

        let (tick, is_fresh) = (opened.header.tick, opened.admission == Admission::Fresh);
        let complete_at = self.inbox.complete_at().filter(|_| !is_fresh);
        invariant!(Commit { mirror, rows, bookkeeping: &mut self.bookkeeping }.apply(
            self.backend,
            &opened,
            &decoded,
            complete_at
        ));
        let missed =
            self.inbox.accept(&mut log, &opened, !decoded.words.is_empty(), decoded.is_complete);
        if !self.bookkeeping.touched.is_empty() {
            self.events.rewind(self.bookkeeping.touched.start);
        }
        self.counters.packets_missed += if is_fresh { 0 } else { u64::from(missed) };
        self.counters.packets_late += u64::from(opened.ahead < 0);
        self.counters.connections += u64::from(is_fresh);
        if let Some(piece) = piece {
            invariant!(assemblies.forget(&piece));
        }
        Ok(tick)
    }

    fn slots_in(
        &self,
        words: core::ops::Range<usize>,
        set: impl Fn(&ReceiverMarks) -> u32,
    ) -> impl Iterator<Item = usize> {
        let marks = invariant!(self.mirror().marks.get(words.clone())).unwrap_or(&[]);
        marks
            .iter()
            .zip(words)
            .flat_map(move |(marks, word)| ones(set(marks)).map(move |bit| word * WORD + bit))
    }

    #[inline]
    fn slot_of(&self, id: u32) -> Option<usize> {
        id_table::find(self.mirror().slot_of, id).map(|slot| slot as usize)
    }

    #[inline]
    fn mirror(&self) -> Mirror<'_> {
        Mirror::take(&mut self.storage.as_ref(), &self.size)
    }

    #[inline]
    fn parts(&self) -> (Mirror<'_>, Rows<'_>) {
        let words = &mut self.storage.as_ref();
        (Mirror::take(words, &self.size), Rows::take(words, &self.size.rows))
    }
}

const fn at_start(kind: ReadErrorKind) -> ReadError {
    ReadError { kind, position: 0 }
}

impl<S> fmt::Debug for Receiver<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver").field("counters", &self.counters).finish_non_exhaustive()
    }
}
