//! The end of a link that reads packets.

mod check;
mod commit;
mod entity;
mod event;
mod gather;
mod mirror;
mod span;
mod streak;
mod stream;

use core::fmt;

use posewire_simd::run_kernel;

use self::check::{Check, Checked};
use self::commit::{Arrival, Commit};
pub use self::entity::Entity;
use self::event::Cursor;
pub use self::event::{Event, EventKind};
use self::gather::{gather, newest_levels};
use self::mirror::{Mirror, MirrorMut};
use self::span::{Observer, Spans};
pub use self::span::{Part, Span, Update};
use self::stream::{Admission, Stream};
use super::capacity::Capacity;
use super::error::{ReadError, ReadErrorKind};
use super::pool::{Pool, PoolMut, PoolSize};
use super::wire::ack::Ack;
use super::wire::header::Header;
use crate::bits::BitReader;
use crate::record::{CHUNK_LEVELS, Codec, Dequantize};
use crate::storage::{Storage, StorageError, claim};
use crate::{Backend, id_table};

/// Holds what a [`Sender`](super::Sender) has sent, as levels.
///
/// Each frame:
/// 1. [`read`](Self::read) the packets that have come;
/// 2. send an [`ack`](Self::ack) back;
/// 3. take the [events](Self::next_event), and [`dequantize`](Self::dequantize) what is needed.
pub struct Receiver<S> {
    storage: S,
    size: PoolSize,
    manifest: u64,
    backend: Backend,
    stream: Stream,
    /// No slot from here on has been used.
    end: usize,
    checks: u32,
    events: Cursor,
    counters: ReceiverCounters,
}

/// What a [`Receiver`] has seen since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ReceiverCounters {
    /// Packets accepted.
    pub packets: u64,
    /// Their bytes.
    pub bytes: u64,
    /// Packets that had not come when a later one did.
    pub packets_missed: u64,
    /// Packets refused for coming twice or late.
    pub packets_stale: u64,
    /// Packets refused for any other reason.
    pub packets_refused: u64,
    /// Connections begun, the first included.
    pub connections: u64,
}

impl Receiver<()> {
    /// The words of storage that a Receiver of this capacity needs.
    pub const fn storage_words(capacity: &Capacity<'_>) -> usize {
        let size = capacity.receiver_size();
        Mirror::words(&size).saturating_add(Pool::words(&size))
    }
}

impl<S: Storage> Receiver<S> {
    /// A Receiver that holds nothing, in [`storage_words`](Receiver::storage_words) of storage.
    pub fn new(capacity: &Capacity<'_>, mut storage: S) -> Result<Self, StorageError> {
        let size = capacity.receiver_size();
        claim(storage.as_mut(), Receiver::storage_words(capacity))?;
        parts_mut(storage.as_mut(), &size).1.furnish(capacity, size.places);
        Ok(Self {
            storage,
            size,
            manifest: capacity.manifest.hash(),
            backend: Backend::detect(),
            stream: Stream::new(0),
            end: 0,
            checks: 0,
            events: Cursor::default(),
            counters: ReceiverCounters::default(),
        })
    }

    /// Reads packets on `backend`, and not on the fastest.
    pub const fn set_backend(&mut self, backend: Backend) {
        self.backend = backend;
    }

    /// Takes in a packet, all of it or none, and returns its tick.
    pub fn read(&mut self, packet: &[u8]) -> Result<u32, ReadError> {
        let (header, admission, checked) = self.check(packet, ()).inspect_err(|error| {
            let ReceiverCounters { packets_stale, packets_refused, .. } = &mut self.counters;
            *if error.kind == ReadErrorKind::Stale { packets_stale } else { packets_refused } += 1;
        })?;
        let fresh = admission == Admission::Fresh;
        let confirmed = self.stream.confirmed.filter(|_| !fresh);
        if fresh {
            self.commit().remove_all();
        }
        self.commit().apply(&Arrival { packet, header, confirmed }, checked);

        let removals = if fresh || checked.reshapes { 0 } else { self.events.removals };
        self.events = Cursor { removals, others: 0 };
        let missed = self.stream.accept(header, admission, checked);
        self.counters.packets += 1;
        self.counters.bytes += packet.len() as u64;
        self.counters.packets_missed += u64::from(missed);
        self.counters.connections += u64::from(fresh);
        Ok(header.tick)
    }

    /// Tells `spans` what every bit of a packet holds, in order, and `updates` each record that
    /// it decodes to. It does not take the packet in.
    ///
    /// It can explain any packet that [`read`](Self::read) would accept. So to account for lost
    /// packets too, explain all in the order of sending, and read those that arrived.
    pub fn explain(
        &mut self,
        packet: &[u8],
        mut spans: impl FnMut(Span),
        mut updates: impl FnMut(Update<'_>),
    ) -> Result<(), ReadError> {
        self.check(packet, Spans::new(&mut spans, &mut updates)).map(|_| ())
    }

    /// What to send back: after any packet, accepted or not, or simply once a tick.
    pub fn ack(&self) -> Ack {
        self.stream.reply().write()
    }

    /// Drops all entities, and waits for a stream that is meant for this start.
    ///
    /// `epoch` must be higher than at any earlier start that the sender may remember: a boot count
    /// or the time will do, and a new Receiver has 0. The next [`ack`](Self::ack) that gets through
    /// has the sender begin anew.
    pub fn restart(&mut self, epoch: u32) {
        self.commit().remove_all();
        (self.stream, self.events) = (Stream::new(epoch), Cursor::default());
    }

    /// The next difference from what the events so far have told. Removals come first.
    ///
    /// Changes to an entity add up to one event, and one that came and went between two looks is
    /// not told of at all.
    #[inline]
    pub fn next_event(&mut self) -> Option<Event> {
        let slots = MirrorMut::take(&mut self.storage.as_mut(), &self.size).slots;
        self.events.next(slots.get_mut(..self.end)?)
    }

    /// The tick of the newest packet.
    pub fn tick(&self) -> Option<u32> {
        self.stream.newest.map(|newest| newest.tick)
    }

    /// The entity `id`, if it is here.
    pub fn entity(&self, id: u32) -> Option<Entity> {
        let mirror = self.parts().0;
        self.entity_in(&mirror, id_table::find(mirror.slot_of, id)? as usize)
    }

    /// All entities, in the order of their slots.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.touched_slots().filter_map(|slot| self.entity_at(slot))
    }

    /// The entity in `slot`, if there is one.
    pub(crate) fn entity_at(&self, slot: usize) -> Option<Entity> {
        self.entity_in(&self.parts().0, slot)
    }

    /// The slots that the last accepted packet may have filled, changed or emptied, in order.
    pub(crate) fn touched_slots(&self) -> impl Iterator<Item = usize> {
        0..self.end
    }

    /// The levels of one record, exactly as they were captured.
    pub fn levels(&self, layout: &impl Codec, id: u32) -> Option<&[u32]> {
        self.levels_by_index(self.parts().1.find(layout.layout())?, id)
    }

    /// One entity's record, if it is here and has one. Axes that are not sent are the default's.
    pub fn get<T: Default>(&self, layout: &impl Dequantize<[T; 1]>, id: u32) -> Option<T> {
        let (levels, mut target) = (self.levels(layout, id)?, [T::default()]);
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
        let (mirror, pool) = self.parts();
        let Some(record) = pool.find(layout.layout()) else { return 0 };
        let mut levels = [0; CHUNK_LEVELS];
        let (mut next, mut guess, mut written) = (0, 0, 0);
        while let Some(rest @ [_, ..]) = ids.get(next..) {
            let (count, run) = gather(&mirror, &pool, record, rest, &mut guess, &mut levels);
            if count != 0 {
                layout.dequantize(run, next, target);
            }
            (next, written) = (next + count.max(1), written + count);
        }
        written
    }

    /// What it has seen so far.
    pub const fn counters(&self) -> ReceiverCounters {
        self.counters
    }

    pub(super) const fn manifest(&self) -> u64 {
        self.manifest
    }

    pub(super) fn levels_by_index(&self, record: usize, id: u32) -> Option<&[u32]> {
        let (mirror, pool) = self.parts();
        newest_levels(&mirror, &pool, id_table::find(mirror.slot_of, id)? as usize, record)
    }

    #[inline]
    fn entity_in(&self, mirror: &Mirror<'_>, index: usize) -> Option<Entity> {
        let slot = mirror.slots.get(index).filter(|slot| slot.id != 0)?;
        Some(Entity::new(index, slot, self.tick()?, self.stream.confirmed))
    }

    fn check(
        &mut self,
        packet: &[u8],
        observer: impl Observer,
    ) -> Result<(Header, Admission, Checked), ReadError> {
        let mut reader = BitReader::new(packet);
        let header = Header::read(self.stream.newest.as_ref(), self.manifest, &mut reader)?;
        let admission =
            self.stream.admit(&header).map_err(|kind| ReadError { kind, position: 0 })?;
        let position = reader.position();

        let (mirror, pool) = parts_mut(self.storage.as_mut(), &self.size);
        self.checks = self.checks.wrapping_add(1);
        if self.checks == 0 {
            mirror.slots.iter_mut().for_each(|slot| slot.check = 0);
            self.checks = 1;
        }
        let (places, number, fresh) =
            (self.size.places, self.checks, admission == Admission::Fresh);
        let check = Check {
            backend: self.backend,
            mirror,
            pool,
            places,
            header,
            fresh,
            number,
            reader,
            observer,
        };
        let checked = run_kernel(self.backend, check)?;
        if admission == Admission::Again && checked.staged != 0 {
            return Err(ReadError { kind: ReadErrorKind::Malformed, position });
        }
        Ok((header, admission, checked))
    }

    fn commit(&mut self) -> Commit<'_> {
        let (mirror, pool) = parts_mut(self.storage.as_mut(), &self.size);
        Commit { mirror, pool, places: self.size.places, end: &mut self.end }
    }

    #[inline]
    fn parts(&self) -> (Mirror<'_>, Pool<'_>) {
        let words = &mut self.storage.as_ref();
        (Mirror::take(words, &self.size), Pool::take(words, &self.size))
    }
}

fn parts_mut<'a>(mut words: &'a mut [u32], size: &PoolSize) -> (MirrorMut<'a>, PoolMut<'a>) {
    (MirrorMut::take(&mut words, size), PoolMut::take(&mut words, size))
}

impl<S> fmt::Debug for Receiver<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver").field("counters", &self.counters).finish_non_exhaustive()
    }
}
