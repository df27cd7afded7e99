//! Events between two ends: a reliable channel and an unreliable one, in each direction.
//!
//! Each channel numbers its events. The sending end keeps a reliable one until it is acknowledged,
//! and the receiving end acknowledges only what it has room to keep until the game takes it. So a
//! game that is slow to take events fills the sender's queue, and none is lost.
//!
//! ```text
//! outbox:   oldest ▼  sent, some acknowledged   ▼ end
//! inbox:    next ▼  whole  ▼ whole_to  with gaps  ▼ end
//! ```

use bytemuck::{Pod, Zeroable};
use posewire_simd::invariant;

use super::error::NetError;
use super::event::{AGE_BITS, Event, check_levels};
use super::game::Game;
use super::memory::{Ring, Supply, copy, ring_words};
use super::time::{LOW_BITS, MILLISECOND, Micros, widen};
use super::wire::header::{read_option, write_option};
use crate::bits::{BitError, BitErrorKind, BitReader, BitWriter};
use crate::record::{Layout, Manifest};
use crate::tick::{is_after, ticks_after};
use crate::{Storage, StorageError};

const TYPE_BITS: u32 = Manifest::MAX_TYPES.ilog2();

/// What goes before an event's levels in a queue.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct EventStamp {
    tick: u32,
    /// When it was last sent, or when it came, in milliseconds that wrap.
    at: u32,
    age: u16,
    type_index: u8,
    /// How often it has been sent, or taken.
    uses: u8,
}

const STAMP_WORDS: usize = size_of::<EventStamp>() / 4;

fn split(row: &mut [u32]) -> Option<(&mut EventStamp, &mut [u32])> {
    let (stamp, levels) = row.split_first_chunk_mut::<STAMP_WORDS>()?;
    Some((bytemuck::try_cast_mut(stamp).ok()?, levels))
}

const fn milliseconds(time: Micros) -> u32 {
    (time / MILLISECOND) as u32
}

/// When to send an event again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    pub now: Micros,
    /// A reliable event goes at this many instants in a row, before any answer is waited for.
    pub copies: u32,
    pub patience: Micros,
}

/// An event that has been checked against the game.
#[derive(Clone, Copy, Debug)]
pub(super) struct CheckedEvent<'a> {
    is_reliable: bool,
    type_index: usize,
    levels: &'a [u32],
}

impl<'a> CheckedEvent<'a> {
    pub(super) fn new(
        game: &Game,
        layout: Layout<'_>,
        levels: &'a [u32],
    ) -> Result<Self, NetError> {
        let reliable = game.reliable.index_of(layout);
        let type_index = reliable.or_else(|| game.unreliable.index_of(layout));
        let type_index = type_index.ok_or(NetError::UnknownType)?;
        check_levels(layout, levels)?;
        Ok(Self { is_reliable: reliable.is_some(), type_index, levels })
    }
}

/// One end of both channels.
pub(super) struct Channels<S> {
    reliable: Channel<S>,
    unreliable: Channel<S>,
    owes_ack: bool,
}

pub(super) const fn channels_words(game: &Game) -> usize {
    let (reliable, unreliable) = (shape(game, &game.reliable), shape(game, &game.unreliable));
    2 * (ring_words(reliable.0, reliable.1) + ring_words(unreliable.0, unreliable.1))
}

/// The rows of a queue for events of these types, and their width.
const fn shape(game: &Game, types: &Manifest<'_>) -> (usize, usize) {
    let (mut index, mut widest) = (0, 0);
    while let Some(layout) = types.layout(index) {
        widest = if layout.level_count() > widest { layout.level_count() } else { widest };
        index += 1;
    }
    (if index == 0 { 0 } else { game.event_queue() }, STAMP_WORDS + widest)
}

impl<S: Storage> Channels<S> {
    pub(super) fn new(game: &Game, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let mut channel = |types, is_reliable| {
            let (rows, width) = shape(game, types);
            let (outbox, inbox) =
                (Ring::new(rows, width, supply)?, Ring::new(rows, width, supply)?);
            Ok(Channel { is_reliable, outbox, inbox, marks: Marks::default() })
        };
        let (reliable, unreliable) =
            (channel(&game.reliable, true)?, channel(&game.unreliable, false)?);
        Ok(Self { reliable, unreliable, owes_ack: false })
    }

    pub(super) fn clear(&mut self) {
        for channel in [&mut self.reliable, &mut self.unreliable] {
            channel.outbox.clear();
            channel.inbox.clear();
            channel.marks = Marks::default();
        }
        self.owes_ack = false;
    }

    /// Returns whether there was room.
    #[must_use]
    pub(super) fn push(&mut self, event: CheckedEvent<'_>, tick: u32, age: u32) -> bool {
        let Channel { outbox, marks, .. } =
            if event.is_reliable { &mut self.reliable } else { &mut self.unreliable };
        let has_room = marks.sent_end.wrapping_sub(marks.oldest) < outbox.rows();
        if has_room && let Some((stamp, levels)) = invariant!(split(outbox.insert(marks.sent_end)))
        {
            let (age, type_index) = (age as u16, event.type_index as u8);
            *stamp = EventStamp { tick, at: 0, age, type_index, uses: 0 };
            copy(levels, event.levels);
            marks.sent_end = marks.sent_end.wrapping_add(1);
        }
        has_room
    }

    /// Whether every reliable event has been acknowledged, and every other sent.
    #[inline]
    pub(super) fn is_flushed(&self) -> bool {
        self.reliable.marks.outgoing().is_empty() && self.unreliable.marks.outgoing().is_empty()
    }

    /// Whether any event waits for the game.
    #[inline]
    pub(super) fn has_arrivals(&self) -> bool {
        let (reliable, unreliable) = (&self.reliable.marks, &self.unreliable.marks);
        reliable.next != reliable.whole_to || unreliable.next != unreliable.received_end
    }

    /// Whether [`write`](Self::write) has anything to say.
    #[inline]
    pub(super) fn is_due(&mut self, schedule: impl FnOnce() -> Schedule) -> bool {
        self.owes_ack
            || !self.is_flushed() && {
                let schedule = schedule();
                self.reliable.has_due(&schedule) || self.unreliable.has_due(&schedule)
            }
    }

    /// Writes the acknowledgement if one is owed, and as many of the events that are due as fit.
    pub(super) fn write(
        &mut self,
        game: &Game,
        schedule: &Schedule,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        let ack = core::mem::take(&mut self.owes_ack).then(|| self.reliable.ack());
        write_option(writer, ack, |(whole_to, later), writer| {
            writer.write_bits(whole_to, LOW_BITS)?;
            write_option(writer, Some(later).filter(|&it| it != 0), |it, writer| {
                writer.write_bits(it, 32)
            })
        })?;
        self.reliable.write(&game.reliable, schedule, writer)?;
        self.unreliable.write(&game.unreliable, schedule, writer)
    }

    #[inline]
    pub(super) fn read(
        &mut self,
        game: &Game,
        now: Micros,
        reader: &mut BitReader<'_>,
    ) -> Result<(), BitError> {
        if reader.read_bool()? {
            let whole_to = reader.read_bits(LOW_BITS)?;
            let later = read_option(reader, |reader| reader.read_bits(32))?;
            self.reliable.acknowledge(whole_to, later.unwrap_or(0));
        }
        if reader.read_bool()? {
            self.owes_ack = true;
            self.reliable.read(&game.reliable, now, reader)?;
        }
        if reader.read_bool()? {
            self.unreliable.read(&game.unreliable, now, reader)?;
        }
        Ok(())
    }

    /// The next event that `is_ready`, given its tick and how long it has waited. Of the two channels,
    /// the earlier tick goes first.
    pub(super) fn take(
        &mut self,
        game: &Game,
        now: Micros,
        is_ready: impl Fn(u32, Micros) -> bool,
    ) -> Option<Event> {
        let is_ready = |stamp: &EventStamp| {
            let waited = milliseconds(now).wrapping_sub(stamp.at);
            is_ready(stamp.tick, Micros::from(waited) * MILLISECOND)
        };
        match (self.reliable.peek().filter(is_ready), self.unreliable.peek().filter(is_ready)) {
            (Some(one), Some(other)) if is_after(one.tick, other.tick) => {
                self.unreliable.take(&game.unreliable)
            }
            (Some(_), _) => self.reliable.take(&game.reliable),
            (None, Some(_)) => self.unreliable.take(&game.unreliable),
            (None, None) => None,
        }
    }
}

struct Channel<S> {
    is_reliable: bool,
    outbox: Ring<S>,
    /// An event stays after it is taken, so that a copy of it is known for one.
    inbox: Ring<S>,
    marks: Marks,
}

/// The numbers of events, as in the picture above.
#[derive(Clone, Copy, Default)]
struct Marks {
    oldest: u32,
    sent_end: u32,
    next: u32,
    whole_to: u32,
    received_end: u32,
}

impl Marks {
    /// How far past `oldest` each event in the outbox is.
    #[inline]
    const fn outgoing(&self) -> core::ops::Range<u32> {
        0..self.sent_end.wrapping_sub(self.oldest)
    }
}

impl EventStamp {
    fn is_due(&self, schedule: &Schedule) -> bool {
        let waited = milliseconds(schedule.now).wrapping_sub(self.at);
        match u32::from(self.uses) {
            0 => true,
            uses if uses < schedule.copies => waited > 0,
            _ => waited > milliseconds(schedule.patience),
        }
    }
}

/// Sending.
impl<S: Storage> Channel<S> {
    fn has_due(&mut self, schedule: &Schedule) -> bool {
        self.marks.outgoing().any(|offset| {
            let row = self.outbox.get_mut(self.marks.oldest.wrapping_add(offset));
            row.and_then(split).is_some_and(|(stamp, _)| stamp.is_due(schedule))
        })
    }

    fn write(
        &mut self,
        types: &Manifest<'_>,
        schedule: &Schedule,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        /// The bits that end both channels' lists.
        const ENDINGS: usize = 2;
        let (oldest, mut before) = (self.marks.oldest, None);
        for number in self.marks.outgoing().map(|offset| oldest.wrapping_add(offset)) {
            let row = self.outbox.get_mut(number).and_then(split);
            let Some((stamp, levels)) = row.filter(|(stamp, _)| stamp.is_due(schedule)) else {
                continue;
            };
            let start = writer.position();
            let written = write_event(types, before, number, stamp, levels, writer);
            if written.is_err() || writer.remaining() < ENDINGS {
                writer.rewind(start);
                break;
            }
            before = Some((number, stamp.tick));
            (stamp.at, stamp.uses) = (milliseconds(schedule.now), stamp.uses.saturating_add(1));
            if !self.is_reliable {
                self.marks.oldest = number.wrapping_add(1);
            }
        }
        writer.write_bool(false)
    }

    /// Bit `i` of `later` stands for the event `i + 1` after `whole_to`.
    fn acknowledge(&mut self, whole_to: u32, later: u32) {
        let (oldest, outgoing) = (self.marks.oldest, self.marks.outgoing());
        let whole_to = widen(whole_to, oldest);
        if whole_to.wrapping_sub(oldest) > outgoing.end {
            return;
        }
        self.marks.oldest = whole_to;
        for bit in (0..u32::BITS).filter(|bit| later >> bit & 1 != 0) {
            let number = whole_to.wrapping_add(bit + 1);
            if is_after(self.marks.sent_end, number) {
                self.outbox.remove(number);
            }
        }
    }
}

/// `before` is the number and the tick of the event before this one in the datagram.
fn write_event(
    types: &Manifest<'_>,
    before: Option<(u32, u32)>,
    number: u32,
    stamp: &EventStamp,
    levels: &[u32],
    writer: &mut BitWriter<'_>,
) -> Result<(), BitError> {
    writer.write_bool(true)?;
    if let Some((previous, tick)) = before {
        writer.write_golomb(number.wrapping_sub(previous).wrapping_sub(1), 0)?;
        writer.write_golomb(stamp.tick.wrapping_sub(tick), 0)?;
    } else {
        writer.write_bits(number, LOW_BITS)?;
        writer.write_bits(stamp.tick, 32)?;
    }
    let age = Some(u32::from(stamp.age)).filter(|&age| age != 0);
    write_option(writer, age, |age, writer| writer.write_bits(age, AGE_BITS))?;
    writer.write_bits(stamp.type_index.into(), TYPE_BITS)?;
    invariant!(types.layout(stamp.type_index.into())).map_or(Ok(()), |layout| {
        layout.write_levels(crate::constant::first(levels, layout.level_count()), writer)
    })
}

/// Receiving.
impl<S: Storage> Channel<S> {
    /// Reads a list that has at least one event.
    fn read(
        &mut self,
        types: &Manifest<'_>,
        now: Micros,
        reader: &mut BitReader<'_>,
    ) -> Result<(), BitError> {
        let mut number = widen(reader.read_bits(LOW_BITS)?, self.marks.received_end);
        let (mut tick, mut levels) = (reader.read_bits(32)?, [0; Layout::MAX_LEVELS]);
        loop {
            let age = read_option(reader, |reader| reader.read_bits(AGE_BITS))?.unwrap_or(0) as u16;
            let unknown = BitError { kind: BitErrorKind::OutOfRange, position: reader.position() };
            let type_index = reader.read_bits(TYPE_BITS)? as u8;
            let layout = types.layout(type_index.into()).ok_or(unknown)?;
            let levels = levels.get_mut(..layout.level_count()).ok_or(unknown)?;
            layout.read_levels(reader, levels)?;
            self.accept(
                number,
                EventStamp { tick, at: milliseconds(now), age, type_index, uses: 0 },
                levels,
            );
            if !reader.read_bool()? {
                return Ok(());
            }
            number = number.wrapping_add(reader.read_golomb(0)?).wrapping_add(1);
            tick = tick.wrapping_add(reader.read_golomb(0)?);
        }
    }

    fn accept(&mut self, number: u32, stamp: EventStamp, levels: &[u32]) {
        let (rows, marks) = (self.inbox.rows(), &mut self.marks);
        let is_in_window = match self.is_reliable {
            true => number.wrapping_sub(marks.next) < rows,
            false => ticks_after(number, marks.received_end) >= -(rows as i32),
        };
        if !is_in_window || self.inbox.get(number).is_some() {
            return;
        }
        if let Some((kept, row)) = invariant!(split(self.inbox.insert(number))) {
            *kept = stamp;
            copy(row, levels);
        }
        if ticks_after(number, marks.received_end) >= 0 {
            marks.received_end = number.wrapping_add(1);
        }
        if self.is_reliable {
            while self.inbox.get(marks.whole_to).is_some() {
                marks.whole_to = marks.whole_to.wrapping_add(1);
            }
        } else {
            // One that was overtaken is still taken, and the newest push the oldest out.
            let behind = |number: u32| marks.received_end.wrapping_sub(number);
            marks.next =
                marks.received_end.wrapping_sub(behind(marks.next).max(behind(number)).min(rows));
        }
    }

    fn ack(&self) -> (u32, u32) {
        let whole_to = self.marks.whole_to;
        let has = |bit: &u32| self.inbox.get(whole_to.wrapping_add(bit + 1)).is_some();
        (whole_to, (0..u32::BITS).filter(has).fold(0, |later, bit| later | 1 << bit))
    }

    /// Moves `next` to an event that the game has not had, if there is one.
    fn peek(&mut self) -> Option<EventStamp> {
        let end = if self.is_reliable { self.marks.whole_to } else { self.marks.received_end };
        while self.marks.next != end {
            match self.inbox.get_mut(self.marks.next).and_then(split) {
                Some((stamp, _)) if stamp.uses == 0 => return Some(*stamp),
                _ => self.marks.next = self.marks.next.wrapping_add(1),
            }
        }
        None
    }

    fn take(&mut self, types: &Manifest<'static>) -> Option<Event> {
        let (stamp, levels) = split(self.inbox.get_mut(self.marks.next)?)?;
        (stamp.uses, self.marks.next) = (1, self.marks.next.wrapping_add(1));
        Some(Event::new(
            types.layout(stamp.type_index.into())?,
            levels,
            stamp.tick,
            stamp.age.into(),
        ))
    }
}
