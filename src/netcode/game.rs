//! The one description from which both ends are built.

use core::time::Duration;

use super::error::SetupError;
use super::link::longest_reach;
use super::time::{Micros, SECOND, micros, seconds};
use crate::constant::{nth, nth_mut};
use crate::motion::MotionSettings;
use crate::quantize::{LayoutError, Range, Rotation};
use crate::record::{Layout, Manifest, PoseLayout, TransformLayout};
use crate::replicate::Capacity;

/// The transform of a world that reaches `radius` from the origin along each axis, in which no
/// coordinate is sent further than about `precision` from the truth.
///
/// # Errors
/// If `radius` is not a positive number, or if that takes more than 32 bits.
pub const fn extent(radius: f32, precision: f32) -> Result<TransformLayout<'static>, LayoutError> {
    let mut bits = 2;
    loop {
        match Range::new(-radius, radius, bits) {
            Ok(range) if range.step() <= 2.0 * precision => {
                return Ok(TransformLayout::new([range; 3], Rotation::DEFAULT));
            }
            Ok(_) if bits < u32::BITS => bits += 1,
            Ok(_) => return Err(LayoutError::Unreachable { radius, precision }),
            Err(error) => return Err(error),
        }
    }
}

/// Which entities a client is sent, until the game [lists](super::Server::set_interest) them itself.
/// Its own player is always among them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Sight {
    /// All of them.
    Everything,
    /// Those within this distance of its viewpoint, their parents, and those that have no position.
    /// One that it sees stays until it is a tenth further away than that.
    Within(f32),
    /// None.
    Listed,
}

/// A game's tick rate, types and capacities. Make it a constant, and build both ends from it.
#[derive(Clone, Copy, Debug)]
pub struct Game {
    pub(super) tick_rate: u32,
    pub(super) records: Manifest<'static>,
    pub(super) input: Option<Layout<'static>>,
    pub(super) predicted: Option<Layout<'static>>,
    pub(super) reliable: Manifest<'static>,
    pub(super) unreliable: Manifest<'static>,
    pub(super) clients: usize,
    pub(super) entities: usize,
    view: usize,
    pub(super) owned: usize,
    /// By the record type's index.
    record_limits: [usize; Manifest::MAX_TYPES],
    event_queue: usize,
    pub(super) sight: Sight,
    /// The longest round trip whose lag is compensated; 0 for none.
    pub(super) rewind: Micros,
    pub(super) timeout: Micros,
    pub(super) datagram_bytes: usize,
    pub(super) bytes_per_second: u32,
    pub(super) is_lossless: bool,
    pub(super) motion: MotionSettings,
}

impl Game {
    pub(super) const MAX_TICK_RATE: u32 = 250;
    pub(super) const MAX_CLIENTS: usize = u16::MAX as usize;
    pub(super) const MAX_EVENT_QUEUE: usize = 8192;
    pub(super) const MIN_DATAGRAM_BYTES: usize = 256;
    pub(super) const MAX_DATAGRAM_BYTES: usize = 4096;

    /// A game of 1 to 250 ticks a second whose entities have these `records`. Among them must be a
    /// transform, which states the world's [`extent`].
    pub const fn new(tick_rate: u32, records: Manifest<'static>) -> Self {
        const NO_EVENTS: Manifest = crate::manifest![];
        Self {
            tick_rate,
            records,
            input: None,
            predicted: None,
            reliable: NO_EVENTS,
            unreliable: NO_EVENTS,
            clients: 16,
            entities: 1024,
            view: usize::MAX,
            owned: 0,
            record_limits: [usize::MAX; _],
            event_queue: 256,
            sight: Sight::Everything,
            rewind: 0,
            timeout: 5 * SECOND,
            datagram_bytes: 1150,
            bytes_per_second: 4_000_000,
            is_lossless: false,
            motion: MotionSettings::new(tick_rate),
        }
    }

    /// What a client sends for each tick.
    #[must_use]
    pub const fn with_input(self, layout: Layout<'static>) -> Self {
        Self { input: Some(layout), ..self }
    }

    /// The record of its player that a client [predicts](super::Client::predict). It must be among
    /// the game's records, and none of its fields may be rounded.
    #[must_use]
    pub const fn with_predicted(self, layout: Layout<'static>) -> Self {
        Self { predicted: Some(layout), ..self }
    }

    /// The types of event that arrive once and in order, in either direction.
    #[must_use]
    pub const fn with_reliable_events(self, types: Manifest<'static>) -> Self {
        Self { reliable: types, ..self }
    }

    /// The types of event that arrive once or not at all, in either direction.
    #[must_use]
    pub const fn with_unreliable_events(self, types: Manifest<'static>) -> Self {
        Self { unreliable: types, ..self }
    }

    /// The most clients at once: 16 by default, and at most 65,535.
    #[must_use]
    pub const fn with_clients(self, clients: usize) -> Self {
        Self { clients, ..self }
    }

    /// The most entities at once: 1,024 by default.
    #[must_use]
    pub const fn with_entities(self, entities: usize) -> Self {
        Self { entities, ..self }
    }

    /// The most entities that have a record of this type: all by default. It saves memory, above
    /// all for poses.
    #[must_use]
    pub const fn with_records(mut self, layout: Layout<'_>, count: usize) -> Self {
        if let Some(index) = self.records.index_of(layout)
            && let Some(limit) = nth_mut(&mut self.record_limits, index)
        {
            *limit = count;
        }
        self
    }

    /// Which entities a client is sent, and the `most` that it sees at once. By default it sees
    /// everything.
    #[must_use]
    pub const fn with_sight(self, sight: Sight, most: usize) -> Self {
        Self { sight, view: most, ..self }
    }

    /// The most entities that one client may be granted and write to: none by default.
    #[must_use]
    pub const fn with_owned(self, entities: usize) -> Self {
        Self { owned: entities, ..self }
    }

    /// How many events of each kind may be under way to or from one client: 256 by default, and at
    /// most 8,192. It is rounded up to a power of two.
    #[must_use]
    pub const fn with_event_queue(self, events: usize) -> Self {
        Self { event_queue: events, ..self }
    }

    /// Has the server keep enough of the past to [rewind](super::Server::rewind) for a client with
    /// this round trip, whatever its frames and its picture add. By default, and with zero, it
    /// keeps none.
    #[must_use]
    pub const fn with_lag_compensation(self, longest_round_trip: Duration) -> Self {
        Self { rewind: micros(longest_round_trip), ..self }
    }

    /// How long a silence ends a connection: 5 seconds by default, and at least 1.
    #[must_use]
    pub const fn with_timeout(self, silence: Duration) -> Self {
        let silence = micros(silence);
        Self { timeout: if silence < SECOND { SECOND } else { silence }, ..self }
    }

    /// The longest datagram, from 256 to 4,096 bytes. The default of 1,150 fits into a QUIC
    /// datagram on any path.
    #[must_use]
    pub const fn with_datagram_bytes(self, bytes: usize) -> Self {
        Self { datagram_bytes: bytes, ..self }
    }

    /// The most bytes of state that one client is sent in a second, however good its link: 4
    /// million by default.
    #[must_use]
    pub const fn with_bandwidth(self, bytes_per_second: u32) -> Self {
        Self { bytes_per_second, ..self }
    }

    /// Says that the transport delivers every datagram once and in order, as a WebSocket does. State
    /// then takes fewer bytes and no acknowledgements, and a gap ends the connection.
    #[must_use]
    pub const fn with_lossless_transport(self) -> Self {
        Self { is_lossless: true, ..self }
    }

    /// How clients draw motion, where the defaults do not suit.
    #[must_use]
    pub const fn with_motion(self, mut motion: MotionSettings) -> Self {
        motion.tick_rate = self.tick_rate;
        Self { motion, ..self }
    }

    /// The most clients at once, and so the number of [seats](super::Server::with_seats).
    pub const fn clients(&self) -> usize {
        self.clients
    }

    /// The seconds that a tick simulates.
    pub const fn tick_seconds(&self) -> f32 {
        1.0 / self.tick_rate as f32
    }

    /// The ticks of the past that the server keeps for [lag compensation](Self::with_lag_compensation),
    /// and so the window for a [`Rewinder`](crate::motion::Rewinder) of the game's own.
    pub const fn rewinder_window(&self) -> usize {
        let MotionSettings { delay_ticks, max_gap_delay_ticks, .. } = self.motion;
        // The window ends a tick before the open one, and the sample before an instant counts too.
        let ticks = delay_ticks.max(0.0) + max_gap_delay_ticks.max(0.0) + 1.0;
        let past = self.longest_reach() + ticks * self.tick_seconds();
        if self.rewind == 0 { 0 } else { self.motion.rewinder_window(past) }
    }

    /// In seconds.
    pub(super) const fn longest_reach(&self) -> f32 {
        longest_reach(seconds(self.rewind), self.tick_seconds())
    }

    /// The capacity of a client's [`Receiver`](crate::replicate::Receiver). Its entities are the
    /// number of [nodes](super::Client::nodes), and it is what the header of a
    /// [dump](crate::dump) takes.
    pub const fn client_capacity(&self) -> Capacity<'static> {
        self.capacity_with_leavers(self.view())
    }

    pub(super) const fn world_capacity(&self) -> Capacity<'static> {
        self.capacity(self.entities, 1)
    }

    pub(super) const fn owned_capacity(&self) -> Capacity<'static> {
        self.capacity_with_leavers(self.owned)
    }

    /// For what all clients own together.
    pub(super) const fn playout_capacity(&self) -> Capacity<'static> {
        let owned = self.owned.saturating_mul(self.clients);
        self.capacity(if owned < self.entities { owned } else { self.entities }, 1)
    }

    /// An entity that leaves a client keeps its place for a round trip, while the one that replaces
    /// it already needs another.
    const fn capacity_with_leavers(&self, entities: usize) -> Capacity<'static> {
        self.capacity(entities, 2)
    }

    const fn capacity(&self, entities: usize, times: usize) -> Capacity<'static> {
        let mut capacity = Capacity::new(&self.records, entities.saturating_mul(times));
        let mut index = 0;
        while let (Some(layout), Some(&limit)) =
            (self.records.layout(index), nth(&self.record_limits, index))
        {
            capacity = capacity.with_records(layout, limit.saturating_mul(times));
            index += 1;
        }
        capacity
    }

    pub(super) const fn view(&self) -> usize {
        if self.view < self.entities { self.view } else { self.entities }
    }

    pub(super) const fn event_queue(&self) -> usize {
        match self.event_queue {
            0 | 1 => 2,
            events @ ..=Self::MAX_EVENT_QUEUE => events.next_power_of_two(),
            _ => Self::MAX_EVENT_QUEUE,
        }
    }

    /// A power of two that is at least `seconds` of ticks.
    pub(super) const fn ring_of(&self, seconds: u32) -> usize {
        let rate =
            if self.tick_rate < Self::MAX_TICK_RATE { self.tick_rate } else { Self::MAX_TICK_RATE };
        ((rate * seconds) as usize + 8).next_power_of_two()
    }

    pub(super) const fn tick_micros(&self) -> Micros {
        if let Some(period) = SECOND.checked_div(self.tick_rate as u64) { period } else { SECOND }
    }

    pub(super) fn transforms(&self) -> impl Iterator<Item = TransformLayout<'static>> + use<> {
        self.records.layouts().filter_map(TransformLayout::from_layout)
    }

    pub(super) fn poses(&self) -> impl Iterator<Item = PoseLayout<'static>> + use<> {
        self.records.layouts().filter_map(PoseLayout::from_layout)
    }

    /// Says whether a [`Server`](super::Server) and a [`Client`](super::Client) can be built from it,
    /// before any storage is set aside.
    pub fn check(&self) -> Result<(), SetupError> {
        let limit =
            |holds, setting| if holds { Ok(()) } else { Err(SetupError::Limit { setting }) };
        let datagrams = Self::MIN_DATAGRAM_BYTES..=Self::MAX_DATAGRAM_BYTES;
        limit((1..=Self::MAX_TICK_RATE).contains(&self.tick_rate), "a tick rate of 1 to 250")?;
        limit((1..=Self::MAX_CLIENTS).contains(&self.clients), "1 to 65,535 clients")?;
        limit(self.view() > 0, "room for an entity, in the world and in sight")?;
        limit(self.event_queue <= Self::MAX_EVENT_QUEUE, "an event queue of at most 8,192")?;
        limit(datagrams.contains(&self.datagram_bytes), "datagrams of 256 to 4,096 bytes")?;
        limit(self.transforms().count() <= MAX_TRANSFORMS, "at most 8 transform types")?;
        limit(self.poses().count() <= MAX_POSES, "at most 16 pose types")?;
        match self.sight {
            Sight::Within(radius) => limit(radius > 0.0 && radius.is_finite(), "a sight above 0")?,
            Sight::Everything => {
                limit(self.view() == self.entities, "room in sight for everything")?
            }
            Sight::Listed => {}
        }
        self.transforms().next().ok_or(SetupError::NoExtent)?;

        if let Some(layout) = self.predicted {
            let name = layout.name();
            self.records.index_of(layout).ok_or(SetupError::NotARecord { name })?;
            if !layout.is_exact() {
                return Err(SetupError::Rounded { name });
            }
        }
        let mut twice =
            self.reliable.layouts().filter(|&it| self.unreliable.index_of(it).is_some());
        if let Some(layout) = twice.next() {
            return Err(SetupError::BothKinds { name: layout.name() });
        }
        // Then an input and an event fit into one datagram, with all that goes beside them.
        let most = (self.datagram_bytes - DATAGRAM_OVERHEAD) / 2;
        let mut sent = self.reliable.layouts().chain(self.unreliable.layouts()).chain(self.input);
        match sent.find(|layout| layout.bytes() > most) {
            Some(layout) => Err(SetupError::TooLarge { name: layout.name(), most }),
            None => Ok(()),
        }
    }
}

/// The most types of transform, and of pose, that a game has.
pub(super) const MAX_TRANSFORMS: usize = 8;
pub(super) const MAX_POSES: usize = 16;
/// More than all the headers and acknowledgements of a datagram take.
const DATAGRAM_OVERHEAD: usize = 96;
