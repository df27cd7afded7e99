//! The end of a link that writes packets.

mod budget;
mod compose;
mod fit;
mod plan;
mod recall;
mod repeat;
mod review;
mod round;
mod slots;
mod state;
mod view;

use core::fmt;

use self::repeat::Repeat;
use self::round::Write;
pub use self::state::SenderCounters;
use self::state::SenderState;
use self::view::{SenderSize, SenderView, SenderViewMut};
use super::capacity::Capacity;
use super::error::{AckError, SendError};
use super::history::History;
use super::interest::Interest;
use super::link::Link;
use crate::storage::{Storage, StorageError, claim};
use crate::tick::is_after;

/// Keeps one client up to date with a [`History`].
///
/// It holds no values, only what its client is known to have, and reads the History through `&`.
/// So the Senders of a server can all write at once, on any threads.
///
/// Each tick, after [`History::end_tick`]:
/// 1. [`acknowledge`](Self::acknowledge) what the client has sent back;
/// 2. [`set_interest`](Self::set_interest), if it has changed;
/// 3. [`write`](Self::write) until there are no more packets.
pub struct Sender<S> {
    storage: S,
    size: SenderSize,
    state: SenderState,
}

impl Sender<()> {
    /// The words of storage that a Sender of this capacity needs.
    pub const fn storage_words(capacity: &Capacity<'_>) -> usize {
        SenderView::words(&SenderSize::of(capacity))
    }
}

impl<S: Storage> Sender<S> {
    /// A Sender whose client sees nothing yet, in [`storage_words`](Sender::storage_words) of storage.
    pub fn new(capacity: &Capacity<'_>, mut storage: S) -> Result<Self, StorageError> {
        let size = SenderSize::of(capacity);
        claim(storage.as_mut(), Sender::storage_words(capacity))?;
        Ok(Self { storage, size, state: SenderState::new(capacity, &size) })
    }

    /// A Sender for a link with no way back, such as a radio beacon or a broadcast.
    ///
    /// Every packet stands alone. An entity goes whole when it changes, and again in its turn once
    /// in `period` ticks (0 counts as 1), so a receiver may tune in at any time.
    pub fn one_way(capacity: &Capacity<'_>, period: u32, storage: S) -> Result<Self, StorageError> {
        let mut sender = Self::new(capacity, storage)?;
        (sender.state.link, sender.state.repeat) = (Link::OneWay, Some(Repeat::new(period)));
        Ok(sender)
    }

    /// A Sender for a link that delivers every packet, once and in order: a WebSocket, a QUIC
    /// stream or a file.
    ///
    /// It needs no acknowledgements, and predicts from the tick just sent, which takes about two
    /// thirds of the bytes. Any Receiver reads it, and refuses a packet that is not the next.
    pub fn lossless(capacity: &Capacity<'_>, storage: S) -> Result<Self, StorageError> {
        let mut sender = Self::new(capacity, storage)?;
        sender.state.link = Link::Lossless;
        Ok(sender)
    }

    /// Limits the bytes of all packets of a tick together, from the next tick on.
    pub const fn set_budget(&mut self, bytes: Option<usize>) {
        self.state.budget = if let Some(bytes) = bytes { bytes } else { usize::MAX };
    }

    /// Sends a header of 6 bytes after that many ticks without a packet; never if 0, the default.
    /// It lets a client see that a world at rest is still at rest.
    pub const fn set_heartbeat(&mut self, ticks: u32) {
        self.state.heartbeat = ticks;
    }

    /// Says which client this is, for [`History::grant`]. Until then it is 0, which owns nothing.
    pub fn set_client(&mut self, client: u32) {
        let (state, mut view) = self.parts();
        state.client = client;
        (0..state.in_use.end).for_each(|slot| view.review(slot));
    }

    /// Replaces what the client is to see, from the next tick on: ids, or [`Interest`]s.
    ///
    /// It holds until it is replaced, also for an id that despawns and is used again. It is
    /// quickest if the order stays much the same. For everything, pass [`History::ids`].
    pub fn set_interest(
        &mut self,
        interests: impl IntoIterator<Item: Into<Interest>>,
    ) -> Result<(), SendError> {
        let (state, mut view) = self.parts();
        state.in_use.set_interest(&mut view, interests.into_iter().map(Into::into))
    }

    /// Adds one entry to the interest, as if the last list had ended with it.
    pub(crate) fn add_interest(&mut self, interest: Interest) -> Result<(), SendError> {
        let (state, mut view) = self.parts();
        state.in_use.add_interest(&mut view, &interest)
    }

    /// Takes the entry for `id` out of the interest, and returns it without its private records.
    pub(crate) fn take_interest(&mut self, id: u32) -> Option<Interest> {
        slots::take_interest(&mut self.parts().1, id)
    }

    /// Writes the next packet for the History's tick into `buffer`, which is as long as a packet
    /// may be. `None` means that this tick has no more.
    ///
    /// An entity that is longer than the buffer goes in pieces. One that is over the budget does
    /// not stop the others: its error comes after the tick's last packet, in place of the `None`.
    pub fn write<'b>(
        &mut self,
        history: &History<impl Storage>,
        buffer: &'b mut [u8],
    ) -> Result<Option<&'b [u8]>, SendError> {
        let Some(tick) = history.tick_to_send(self.state.terms.manifest)? else { return Ok(None) };
        let previous = self.state.round.as_ref().map(|round| (round.tick, round.is_finished()));
        if let Some((previous, _)) = previous
            && previous != tick
            && !is_after(tick, previous)
        {
            return Err(SendError::TickOrder { tick, previous });
        }
        if previous != Some((tick, true)) {
            let (state, mut view) = self.parts();
            let (backend, world) = (history.backend(), &history.world());
            if let Some(length) =
                (Write { state, view: &mut view, backend, world, tick }).frame(buffer)
            {
                return Ok(buffer.get(..length));
            }
        }
        self.state
            .round
            .as_mut()
            .and_then(|round| round.deferred_error.take())
            .map_or(Ok(None), Err)
    }

    /// Takes in the bytes of an [`Ack`](super::Ack). One that comes late or twice does no harm.
    /// If it shows that either end has restarted, the stream begins anew.
    pub fn acknowledge(&mut self, ack: &[u8]) -> Result<(), AckError> {
        self.acknowledge_with(ack, |_, _| {})
    }

    /// As [`acknowledge`](Self::acknowledge), and tells `fate` the number of each packet that this
    /// settles, oldest first, and whether it arrived. A server needs that for a
    /// [dump](crate::dump), or to time the round trip.
    ///
    /// A packet's number is how many this Sender wrote before it, and wraps. No fate is told
    /// twice. None is told for what a restart cuts off. A packet that the Receiver took
    /// after giving it up counts as lost, and so do all pieces of one that lacks any.
    pub fn acknowledge_with(
        &mut self,
        ack: &[u8],
        mut fate: impl FnMut(u32, bool),
    ) -> Result<(), AckError> {
        let (state, mut view) = self.parts();
        let outcome = state.hear(&mut view, ack, &mut fate);
        state.counters.acks_refused += u64::from(outcome.is_err());
        outcome
    }

    /// Begins the stream anew, at whatever tick the History is at. The settings and the interest
    /// stay. The receiver drops what it holds, and both ends refuse what is still in flight.
    ///
    /// Any `epoch` will do. After a reboot, one that is higher than at any earlier start, such as a
    /// boot count, saves the round trip in which a new Sender finds that out for itself.
    pub fn restart(&mut self, epoch: u32) {
        let (state, mut view) = self.parts();
        let is_used = state.last_packet.is_some();
        state.start(&mut view, epoch.max(state.outbox.epoch.saturating_add(is_used.into())));
    }

    /// Makes it as it was when new, for another client. The counters go on.
    pub(crate) fn reset(&mut self) {
        self.storage
            .as_mut()
            .iter_mut()
            .take(SenderView::words(&self.size))
            .for_each(|word| *word = 0);
        let (state, mut view) = self.parts();
        (state.in_use, state.round, state.interrupted) = Default::default();
        state.start(&mut view, 0);
    }

    /// Whether the tick last written had nothing to send, with all before it acknowledged. On a
    /// one-way link that says nothing of what any receiver holds.
    pub fn is_settled(&self) -> bool {
        self.state.round.as_ref().is_some_and(|round| round.is_settled)
    }

    /// What it has done so far.
    pub const fn counters(&self) -> SenderCounters {
        self.state.counters
    }

    /// The bits sent so far for records of the type with that
    /// [index](crate::record::Manifest::index_of).
    pub fn record_bits(&self, record: usize) -> u64 {
        let view = SenderView::take(&mut self.storage.as_ref(), &self.size);
        view.bits_by_type.get(record).map_or(0, |bits| bits.0)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn parts(&mut self) -> (&mut SenderState, SenderViewMut<'_>) {
        (&mut self.state, SenderViewMut::take(&mut self.storage.as_mut(), &self.size))
    }
}

impl<S> fmt::Debug for Sender<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").field("counters", &self.state.counters).finish_non_exhaustive()
    }
}
