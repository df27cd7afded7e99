//! The end of a link that writes packets.

mod fill;
mod plan;
mod priority;
mod round;
mod streak;
mod view;
mod window;

use core::fmt;
use core::num::NonZeroU32;

use posewire_simd::run_kernel;

use self::round::{Round, Write};
pub(super) use self::view::Size;
use self::view::{Extent, View, ViewMut, Watch};
use self::window::Window;
use super::capacity::Capacity;
use super::error::{AckError, SendError};
use super::history::History;
use super::interest::Interest;
use super::wire::ack::Reply;
use super::wire::header::Connection;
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
    size: Size,
    link: Link,
}

/// All of a Sender but its storage.
#[derive(Debug)]
struct Link {
    manifest: u64,
    /// How many baselines of an entity the receiver keeps.
    ring: u32,
    budget: usize,
    heartbeat: u32,
    client: u32,
    repeat: Option<Repeat>,

    connection: Connection,
    window: Window,
    last_packet: Option<u32>,
    round: Option<Round>,
    /// The tick that a restart cut short, and what was left of its budget.
    interrupted: Option<(u32, usize)>,
    extent: Extent,
    counters: SenderCounters,
}

/// How far a one-way Sender has come in repeating its slots.
#[derive(Debug)]
struct Repeat {
    period: NonZeroU32,
    /// Each tick adds the number of slots, and each repeat takes the period.
    credit: u64,
    cursor: usize,
}

/// What a [`Sender`] has done since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct SenderCounters {
    /// Packets written.
    pub packets: u64,
    /// Their bytes. [`Sender::record_bits`] tells the part of each record type.
    pub bytes: u64,
    /// The spawns, changes and removals in them.
    pub updates: u64,
    /// Packets known to have been accepted.
    pub packets_arrived: u64,
    /// Packets known to have been lost or refused.
    pub packets_lost: u64,
    /// Each tick that an entity was due and found no room.
    pub held_back: u64,
    /// Each tick that an entity waited for its interval.
    pub deferred: u64,
    /// Ticks cut short because 63 packets awaited their acknowledgement.
    pub stalls: u64,
    /// Acknowledgements refused.
    pub acks_refused: u64,
    /// Times that the stream began again because the receiver had restarted.
    pub receiver_restarts: u64,
}

impl Sender<()> {
    /// The words of storage that a Sender of this capacity needs.
    pub const fn storage_words(capacity: &Capacity<'_>) -> usize {
        View::words(&capacity.sender_size())
    }
}

impl<S: Storage> Sender<S> {
    /// A Sender whose client sees nothing yet, in [`storage_words`](Sender::storage_words) of storage.
    pub fn new(capacity: &Capacity<'_>, mut storage: S) -> Result<Self, StorageError> {
        let size = capacity.sender_size();
        claim(storage.as_mut(), Sender::storage_words(capacity))?;
        ViewMut::take(&mut storage.as_mut(), &size).watches.fill(Watch::NOTHING);
        let link = Link {
            manifest: capacity.manifest.hash(),
            ring: capacity.manifest.baselines().into(),
            budget: usize::MAX,
            heartbeat: 0,
            client: 0,
            repeat: None,
            connection: Connection::default(),
            window: Window::default(),
            last_packet: None,
            round: None,
            interrupted: None,
            extent: Extent::default(),
            counters: SenderCounters::default(),
        };
        Ok(Self { storage, size, link })
    }

    /// A Sender for a link with no way back, such as a radio beacon or a broadcast.
    ///
    /// Every packet stands alone. An entity goes whole when it changes, and again in its turn once
    /// in `period` ticks (0 counts as 1), so a receiver may tune in at any time.
    pub fn one_way(capacity: &Capacity<'_>, period: u32, storage: S) -> Result<Self, StorageError> {
        let mut sender = Self::new(capacity, storage)?;
        let period = NonZeroU32::new(period).unwrap_or(NonZeroU32::MIN);
        sender.link.repeat = Some(Repeat { period, credit: 0, cursor: 0 });
        Ok(sender)
    }

    /// Limits the bytes of all packets of a tick together, from the next tick on.
    pub const fn set_budget(&mut self, bytes: Option<usize>) {
        self.link.budget = if let Some(bytes) = bytes { bytes } else { usize::MAX };
    }

    /// Sends a header of 5 bytes after that many ticks without a packet; never if 0, the default.
    /// It lets a client see that a world at rest is still at rest.
    pub const fn set_heartbeat(&mut self, ticks: u32) {
        self.link.heartbeat = ticks;
    }

    /// Says which client this is, for [`History::grant`]. Until then it is 0, which owns nothing.
    pub fn set_client(&mut self, client: u32) {
        let (link, view) = self.parts();
        link.client = client;
        view.watches.iter_mut().take(link.extent.end).for_each(Watch::alert);
    }

    /// Replaces what the client is to see, from the next tick on: ids, or [`Interest`]s.
    ///
    /// It holds until it is replaced, also for an id that despawns and is used again. It is
    /// quickest if the order stays much the same. For everything, pass [`History::ids`].
    pub fn set_interest(
        &mut self,
        interests: impl IntoIterator<Item: Into<Interest>>,
    ) -> Result<(), SendError> {
        let (link, mut view) = self.parts();
        view.set_interest(&mut link.extent, interests.into_iter().map(Into::into))
    }

    /// Writes the next packet for the History's tick into `buffer`, which is as long as a packet
    /// may be. `None` means that this tick has no more.
    ///
    /// An entity too large for any packet does not stop the others: its error comes after the
    /// tick's last packet, in place of the `None`.
    pub fn write<'b>(
        &mut self,
        history: &History<impl Storage>,
        buffer: &'b mut [u8],
    ) -> Result<Option<&'b [u8]>, SendError> {
        let Some(tick) = history.tick_to_send(self.link.manifest)? else { return Ok(None) };
        let previous = self.link.round.as_ref().map(|round| (round.tick, round.finished));
        if let Some((previous, _)) = previous
            && previous != tick
            && !is_after(tick, previous)
        {
            return Err(SendError::TickOrder { tick, previous });
        }
        if previous != Some((tick, true)) {
            let (link, view) = self.parts();
            let write = Write {
                link,
                view,
                backend: history.backend(),
                world: history.world(),
                tick,
                buffer,
            };
            if let Some(length) = run_kernel(history.backend(), write) {
                return Ok(buffer.get(..length));
            }
        }
        self.link.round.as_mut().and_then(|round| round.complaint.take()).map_or(Ok(None), Err)
    }

    /// Takes in the bytes of an [`Ack`](super::Ack). One that comes late or twice does no harm.
    pub fn acknowledge(&mut self, ack: &[u8]) -> Result<(), AckError> {
        self.acknowledge_with(ack, |_, _| {})
    }

    /// As [`acknowledge`](Self::acknowledge), and tells `fate` the number of each packet that this
    /// settles, oldest first, and whether it arrived. A server needs that for a
    /// [dump](crate::dump), or to time the round trip.
    ///
    /// A packet's number is how many this Sender wrote before it, and wraps. No fate is told
    /// twice. None is told for what a restart cuts off, or for a stalled Sender's repeated headers.
    pub fn acknowledge_with(
        &mut self,
        ack: &[u8],
        fate: impl FnMut(u32, bool),
    ) -> Result<(), AckError> {
        let (link, mut view) = self.parts();
        let outcome = Reply::read(ack).and_then(|reply| link.hear(reply, &mut view, fate));
        link.counters.acks_refused += u64::from(outcome.is_err());
        outcome
    }

    /// Begins the stream anew, at whatever tick the History is at. The settings and the interest
    /// stay.
    ///
    /// `epoch` must be higher than at any earlier start that the receiver may remember: a boot
    /// count or the time will do, and a new Sender has 0. The receiver then drops what it holds,
    /// and both ends refuse what is still in flight from before.
    pub fn restart(&mut self, epoch: u32) {
        let (link, mut view) = self.parts();
        link.start(Connection { sender: epoch, receiver: 0 }, &mut view);
    }

    /// Whether the tick last written had nothing to send, with all before it acknowledged. On a
    /// one-way link that says nothing of what any receiver holds.
    pub fn is_settled(&self) -> bool {
        self.link.round.is_some_and(|round| round.settled)
    }

    /// What it has done so far.
    pub const fn counters(&self) -> SenderCounters {
        self.link.counters
    }

    /// The bits sent so far for records of the type with that
    /// [index](crate::record::Manifest::index_of).
    pub fn record_bits(&self, record: usize) -> u64 {
        let view = View::take(&mut self.storage.as_ref(), &self.size);
        view.bits_by_type.get(record).map_or(0, |bits| bits.get())
    }

    #[inline]
    fn parts(&mut self) -> (&mut Link, ViewMut<'_>) {
        (&mut self.link, ViewMut::take(&mut self.storage.as_mut(), &self.size))
    }
}

impl Link {
    fn hear(
        &mut self,
        reply: Reply,
        view: &mut ViewMut<'_>,
        mut fate: impl FnMut(u32, bool),
    ) -> Result<(), AckError> {
        match reply {
            _ if self.repeat.is_some() => Err(AckError::OtherConnection),
            Reply::Hello { epoch } if epoch < self.connection.receiver => {
                Err(AckError::OtherConnection)
            }
            Reply::Hello { epoch } if epoch > self.connection.receiver => {
                self.counters.receiver_restarts += 1;
                self.start(Connection { receiver: epoch, ..self.connection }, view);
                Ok(())
            }
            Reply::Hello { .. } => match self.round {
                Some(round) if self.window.seems_forgotten(round.tick) => Err(AckError::Forgotten),
                _ => Ok(()),
            },
            Reply::Report { stamp, missed } => {
                let newest = stamp.wrapping_sub(self.connection.key());
                for (sequence, arrived) in self.window.resolve(view.ticks, newest, missed)? {
                    if arrived {
                        self.counters.packets_arrived += 1;
                    } else {
                        self.counters.packets_lost += 1;
                        view.lose(sequence);
                    }
                    if let Some(&number) = view.numbers.get(Window::index(sequence)) {
                        fate(number, arrived);
                    }
                }
                Ok(())
            }
        }
    }

    fn start(&mut self, connection: Connection, view: &mut ViewMut<'_>) {
        view.start_over(&self.extent);
        self.connection = connection;
        self.interrupted =
            self.round.map(|round| (round.tick, round.budget_left)).or(self.interrupted);
        (self.window, self.last_packet, self.round) = (Window::default(), None, None);
    }
}

impl<S> fmt::Debug for Sender<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").field("counters", &self.link.counters).finish_non_exhaustive()
    }
}
