//! Which packets a receiver takes, and what it says of them.

use super::ack::{Ack, RECENT_PACKETS, Standing};
use super::check::Sealed;
use super::header::{
    Form, Header, Link, SHORT_EPOCH_BITS, SHORT_TICK_BITS, SHORT_TICKS_BEHIND, Terms,
};
use crate::bits::BitReader;
use crate::replicate::bit_set::lowest;
use crate::replicate::error::{ReadError, ReadErrorKind};
use crate::storage::parts;
use crate::tick::{is_after, ticks_after};

/// A packet is used if its tick is at most this many before the newest.
pub(in crate::replicate) const LATE_TICKS: u32 = 8;
/// Patience shrinks by a tick after this many in which no packet needed all of it.
const CALM_TICKS: u32 = 256;
/// A one-way sender has rebooted if only old packets have come for this many of their ticks.
pub(in crate::replicate) const REBOOT_TICKS: u32 = 2 * LATE_TICKS;
/// The acknowledgements of a log this short fit the smallest frames of a radio.
const SMALL_LOG: usize = 256;
const SMALL_ACK_BYTES: usize = 20;

/// In a packet's entry, above the check that it adds to the digest.
const SEEN: u32 = 1 << 16;
const KEPT: u32 = 1 << 17;

/// The lengths of a [`Log`]'s rings, which are powers of two.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct LogSize {
    packets: usize,
    ticks: usize,
}

impl LogSize {
    /// For that many packets in flight, and baselines of that age.
    pub(in crate::replicate) const fn new(window: usize, reach: usize) -> Self {
        Self {
            packets: window.next_power_of_two(),
            ticks: (reach + LATE_TICKS as usize + 2).next_power_of_two(),
        }
    }
}

parts! {
    /// What an [`Inbox`] remembers of recent packets.
    pub(in crate::replicate) struct Log / LogMut(size: LogSize) {
        /// By number.
        pub packets: [u32; size.packets],
        /// By tick: a number before which no packet is of a later tick.
        pub ends: [u32; size.ticks],
    }
}

fn entry(ring: &[u32], index: u32) -> u32 {
    ring.get(index as usize & ring.len().wrapping_sub(1)).copied().unwrap_or(0)
}

fn set_entry(ring: &mut [u32], index: u32, value: u32) {
    if let Some(entry) = ring.get_mut(index as usize & ring.len().wrapping_sub(1)) {
        *entry = value;
    }
}

/// How a packet is to be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::replicate) enum Admission {
    /// It begins a connection, and all that is held is dropped.
    Fresh,
    Kept,
    /// The sender has been told that it was lost. The game gets its values, but they are no baselines.
    GivenUp,
}

/// A packet that is intact, and may be taken.
pub(in crate::replicate) struct Opened<'a> {
    pub header: Header,
    pub admission: Admission,
    /// Its tick less the newest before it; 0 if it is fresh.
    pub ahead: i32,
    /// Stands after the header, and ends before the check.
    pub body: BitReader<'a>,
    check: u16,
}

/// A receiver's end of a link.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct Inbox {
    /// The lowest epoch that a two-way connection may have.
    least_epoch: u32,
    connection: Option<Connection>,
    /// The epoch and tick of the first of a series of one-way packets that were all too old.
    straggler: Option<(u32, u32)>,
}

#[derive(Clone, Copy, Debug)]
struct Connection {
    link: Link,
    /// It is one-way, and all its headers have been brief.
    is_brief: bool,
    standing: Standing,
    /// The newest tick, and the number after the newest packet.
    tick: u32,
    end: u32,
    /// The sender is known to know the fate of all updates before this packet.
    resolved: u32,
    /// How many ticks a missing packet is waited for: as many as have lately been needed. It holds
    /// up baselines and repairs, so on an orderly link it is 0.
    patience: u32,
    patient_since: u32,
    /// The newest tick for which the sender has said that it has sent all, and the packets that
    /// this rests on, while some of them are missing.
    claim: Option<(u32, [u32; 2])>,
    /// The packet that made the last claim to hold.
    proven: Option<u32>,
    complete_at: Option<u32>,
}

impl Inbox {
    pub(in crate::replicate) const fn new(least_epoch: u32) -> Self {
        Self { least_epoch, connection: None, straggler: None }
    }

    /// Drops the connection, and takes none but a later one.
    pub(in crate::replicate) fn restart(&mut self, epoch: u32) {
        let later =
            self.connection.map_or(0, |connection| connection.standing.epoch.saturating_add(1));
        *self = Self::new(epoch.max(later).max(self.least_epoch));
    }

    /// The tick of the newest packet.
    #[inline]
    pub(in crate::replicate) fn tick(&self) -> Option<u32> {
        self.connection.as_ref().map(|connection| connection.tick)
    }

    /// The newest tick up to which all that the sender had to say is known to have come.
    #[inline]
    pub(in crate::replicate) fn complete_at(&self) -> Option<u32> {
        self.connection.as_ref()?.complete_at
    }

    /// Reads a packet's header, checks its bytes, and decides whether it may be taken.
    pub(in crate::replicate) fn open<'a>(
        &self,
        log: &Log<'_>,
        terms: &Terms,
        packet: &'a [u8],
    ) -> Result<Opened<'a>, ReadError> {
        let refusal = |kind| ReadError { kind, position: 0 };
        let sealed = Sealed::new(packet).ok_or(refusal(ReadErrorKind::Truncated))?;
        let mut body = BitReader::new(sealed.body);
        let link = self.connection.as_ref().map(|connection| connection.link);
        let (mut header, is_ours) = Header::read(terms, link, &mut body)?;
        if let Form::Narrow | Form::Wide | Form::Following { .. } = header.form {
            self.connection
                .ok_or(ReadErrorKind::OtherConnection)
                .and_then(|connection| connection.complete(log, &mut header))
                .map_err(refusal)?;
        }
        if !sealed.is_intact(header.key(terms)) {
            // On a lossless link nothing is damaged, and only its check tells of a long gap.
            let is_following = matches!(header.form, Form::Following { .. });
            return Err(refusal(if is_following {
                ReadErrorKind::OutOfSequence
            } else {
                ReadErrorKind::Damaged
            }));
        } else if !is_ours {
            return Err(refusal(ReadErrorKind::OtherManifest));
        }
        let as_sent = header.tick;
        if let Some(Connection { is_brief: true, tick: newest, .. }) =
            self.connection.filter(|_| header.is_brief)
        {
            header.tick = header.tick_near(newest);
        }
        let admission = self.admit(log, &header, as_sent).map_err(refusal)?;
        if admission == Admission::Fresh {
            header.tick = as_sent;
        }
        let newest = self.tick().filter(|_| admission != Admission::Fresh);
        let ahead = newest.map_or(0, |newest| ticks_after(header.tick, newest));
        Ok(Opened { header, admission, ahead, body, check: sealed.check })
    }

    /// Notes a packet that was refused for being old, in case its sender has rebooted and cannot be told.
    pub(in crate::replicate) fn note_old(&mut self, terms: &Terms, packet: &[u8]) {
        if let Ok((Header { form: Form::OneWay, epoch, tick, .. }, _)) =
            Header::read(terms, None, &mut BitReader::new(packet))
            && self.straggler.is_none_or(|(other, first)| other != epoch || is_after(first, tick))
        {
            self.straggler = Some((epoch, tick));
        }
    }

    /// `as_sent` is the tick before a brief header's was made whole.
    fn admit(
        &self,
        log: &Log<'_>,
        header: &Header,
        as_sent: u32,
    ) -> Result<Admission, ReadErrorKind> {
        let link = header.form.link();
        let Some(connection) =
            self.connection.filter(|connection| header.epoch <= connection.standing.epoch)
        else {
            let is_for_us = link != Link::TwoWay || header.epoch >= self.least_epoch;
            return if is_for_us {
                Ok(Admission::Fresh)
            } else {
                Err(ReadErrorKind::OtherConnection)
            };
        };
        let ahead = ticks_after(header.tick, connection.tick);
        let refusal = if header.form == Form::Opening && ahead > 0 {
            // Nothing comes late on such a link, so another sender has taken over.
            return Ok(Admission::Fresh);
        } else if (header.epoch, link) != (connection.standing.epoch, connection.link) {
            ReadErrorKind::OtherConnection
        } else if link == Link::Lossless {
            return if header.form == Form::Opening {
                Err(ReadErrorKind::OutOfSequence)
            } else {
                Ok(Admission::Kept)
            };
        } else if ahead < -(LATE_TICKS as i32) {
            ReadErrorKind::Stale
        } else if link == Link::OneWay {
            return Ok(Admission::Kept);
        } else {
            return connection.admit(log, header.number, ahead);
        };
        let has_rebooted = self.straggler.is_some_and(|(epoch, first)| {
            link == Link::OneWay
                && epoch == header.epoch
                && ticks_after(as_sent, first) >= REBOOT_TICKS as i32
        });
        if has_rebooted { Ok(Admission::Fresh) } else { Err(refusal) }
    }

    /// Notes a packet that has been taken, and returns by how many the missing ones have grown.
    /// `is_complete` says that the sender has no more for its tick, and held nothing back.
    pub(in crate::replicate) fn accept(
        &mut self,
        log: &mut LogMut<'_>,
        opened: &Opened<'_>,
        has_updates: bool,
        is_complete: bool,
    ) -> u32 {
        let header = &opened.header;
        self.straggler = None;
        if opened.admission == Admission::Fresh {
            self.connection = Some(Connection::new(log, header));
        }
        let Some(connection) = &mut self.connection else { return 0 };
        match connection.link {
            Link::OneWay => return connection.accept_one_way(header, opened.ahead),
            Link::Lossless => {
                (connection.tick, connection.end) = (header.tick, header.number.wrapping_add(1));
                connection.complete_at =
                    is_complete.then_some(header.tick).or(connection.complete_at);
                return 0;
            }
            Link::TwoWay => {}
        }
        let missed = connection.make_room(log, header.number);
        let kept = if opened.admission == Admission::GivenUp { 0 } else { KEPT };
        set_entry(
            log.packets,
            header.number,
            SEEN | kept | if has_updates { opened.check.into() } else { 0 },
        );
        connection.note_tick(log, header, opened.ahead);
        connection.settle(
            &log.shared(),
            entry(log.ends, connection.tick.wrapping_sub(connection.patience + 1)),
        );
        connection.weigh_claim(&log.shared(), header, is_complete);
        missed
    }

    /// What to send back.
    pub(in crate::replicate) fn ack(&self, log: &Log<'_>) -> Ack {
        match &self.connection {
            None => Ack::hello(self.least_epoch),
            Some(Connection { link: Link::OneWay, standing, .. }) => {
                Ack::hello(standing.epoch.saturating_add(1).max(self.least_epoch))
            }
            Some(Connection { link: Link::Lossless, standing, .. }) => Ack::hello(standing.epoch),
            Some(connection) => connection.report(log),
        }
    }
}

impl Connection {
    fn new(log: &mut LogMut<'_>, header: &Header) -> Self {
        let link = header.form.link();
        let start = if link == Link::OneWay {
            header.number
        } else {
            header.number.saturating_sub(log.packets.len() as u32)
        };
        log.packets.fill(SEEN | KEPT);
        log.ends.fill(start);
        Self {
            link,
            is_brief: header.is_brief,
            standing: Standing {
                epoch: header.epoch,
                origin: header.number,
                settled: start,
                digest: 0,
            },
            tick: header.tick,
            end: start,
            resolved: 0,
            patience: 0,
            patient_since: header.tick,
            claim: None,
            proven: None,
            complete_at: None,
        }
    }

    /// Works out the whole fields of a short header.
    fn complete(&self, log: &Log<'_>, header: &mut Header) -> Result<(), ReadErrorKind> {
        let at_least = |least: u32, low_bits: u32, width: u32| {
            least.wrapping_add(low_bits.wrapping_sub(least) & lowest(width as usize))
        };
        if let Form::Following { step } = header.form {
            if header.number != self.end & lowest(header.form.number_bits() as usize) {
                return Err(ReadErrorKind::OutOfSequence);
            }
            (header.epoch, header.number) = (self.standing.epoch, self.end);
            header.tick = self.tick.wrapping_add(step);
            return if step as i32 >= 0 { Ok(()) } else { Err(ReadErrorKind::Malformed) };
        }
        if self.link == Link::OneWay
            || header.epoch != self.standing.epoch & lowest(SHORT_EPOCH_BITS as usize)
        {
            return Err(ReadErrorKind::OtherConnection);
        }
        header.epoch = self.standing.epoch;
        header.tick =
            at_least(self.tick.wrapping_sub(SHORT_TICKS_BEHIND), header.tick, SHORT_TICK_BITS);
        let first = self
            .first_of(log, header.tick)
            .filter(|_| ticks_after(self.tick, header.tick) <= LATE_TICKS as i32);
        header.number =
            at_least(first.ok_or(ReadErrorKind::Stale)?, header.number, header.form.number_bits());
        Ok(())
    }

    /// A number before which no packet is of `tick` or later, if that is still known.
    fn first_of(&self, log: &Log<'_>, tick: u32) -> Option<u32> {
        match usize::try_from(ticks_after(self.tick, tick)) {
            Ok(age) => (age + 1 < log.ends.len()).then(|| entry(log.ends, tick.wrapping_sub(1))),
            Err(_) => Some(self.end),
        }
    }

    fn admit(&self, log: &Log<'_>, number: u32, ahead: i32) -> Result<Admission, ReadErrorKind> {
        let is_newest = !is_after(self.end, number);
        if if is_newest { ahead < 0 } else { ahead > 0 } {
            // Numbers and ticks rise together, unless a sender has rebooted.
            Err(ReadErrorKind::OtherConnection)
        } else if is_newest {
            Ok(Admission::Kept)
        } else if self.end.wrapping_sub(number) > log.packets.len() as u32
            || entry(log.packets, number) & SEEN != 0
        {
            Err(ReadErrorKind::Stale)
        } else {
            Ok(if is_after(self.standing.settled, number) {
                Admission::GivenUp
            } else {
                Admission::Kept
            })
        }
    }

    fn accept_one_way(&mut self, header: &Header, ahead: i32) -> u32 {
        self.is_brief &= header.is_brief;
        let numbers = 1u32 << Form::OneWay.number_bits();
        let missed = header.number.wrapping_sub(self.end) % numbers;
        if ahead < 0 || ahead == 0 && missed >= numbers / 2 {
            return 0;
        }
        (self.tick, self.end) = (header.tick, header.number + 1);
        missed
    }

    /// Moves the end past `number`, and returns how many packets that skips.
    fn make_room(&mut self, log: &mut LogMut<'_>, number: u32) -> u32 {
        if is_after(self.end, number) {
            return 0;
        }
        let (skipped, end, length) =
            (number.wrapping_sub(self.end), number.wrapping_add(1), log.packets.len() as u32);
        // What no longer fits the log is given up.
        let oldest = end.wrapping_sub(length);
        if is_after(oldest, self.standing.settled) {
            self.settle(&log.shared(), oldest);
            if is_after(oldest, self.standing.settled) {
                self.standing.settled = oldest;
            }
        }
        (1..=(skipped + 1).min(length))
            .for_each(|back| set_entry(log.packets, end.wrapping_sub(back), 0));
        self.end = end;
        skipped
    }

    fn note_tick(&mut self, log: &mut LogMut<'_>, header: &Header, ahead: i32) {
        let before = entry(log.ends, self.tick);
        for back in 0..(ahead.max(0) as u32).min(log.ends.len() as u32) {
            set_entry(log.ends, header.tick.wrapping_sub(back), before);
        }
        let late = ahead.min(0).unsigned_abs();
        self.tick = header.tick.wrapping_add(late);
        let mut raise = |tick: u32, end: u32| {
            if is_after(end, entry(log.ends, tick)) {
                set_entry(log.ends, tick, end);
            }
        };
        (0..=late)
            .for_each(|back| raise(self.tick.wrapping_sub(back), header.number.wrapping_add(1)));
        if header.is_first {
            raise(header.tick.wrapping_sub(1), header.number);
        }

        if late >= self.patience {
            (self.patience, self.patient_since) = (late, self.tick);
        } else if self.tick.wrapping_sub(self.patient_since) >= CALM_TICKS {
            (self.patience, self.patient_since) = (self.patience - 1, self.tick);
        }
    }

    /// Settles packets for as long as they are kept, or are before `given_up`.
    fn settle(&mut self, log: &Log<'_>, given_up: u32) {
        let Standing { settled, digest, .. } = &mut self.standing;
        while *settled != self.end {
            let entry = entry(log.packets, *settled);
            if entry & KEPT != 0 {
                *digest = digest.wrapping_add(entry as u16);
            } else if !is_after(given_up, *settled) {
                break;
            }
            *settled = settled.wrapping_add(1);
        }
    }

    /// The sender knows the fate of all updates older than the header's age, and has sent again what
    /// was lost. So if it has no more, all is here once every packet since then is.
    fn weigh_claim(&mut self, log: &Log<'_>, header: &Header, is_complete: bool) {
        let from = self
            .first_of(log, header.tick.wrapping_sub(header.age))
            .filter(|_| header.age < Header::OLDEST);
        if let Some(from) = from.filter(|&from| is_after(from, self.resolved)) {
            self.resolved = from;
        }
        // Where the age goes back further than the log, every packet since the last claim will do.
        if let Some(from) = from.or(self.proven.filter(|&proven| is_after(header.number, proven)))
            && is_complete
            && self.claim.is_none_or(|(tick, _)| is_after(header.tick, tick))
        {
            self.claim = Some((header.tick, [from, header.number]));
        }
        let Some((tick, [from, last])) = self.claim else { return };
        if self.end.wrapping_sub(from) > log.packets.len() as u32 {
            self.claim = None;
        } else if !is_after(header.number, last)
            && (0..=last.wrapping_sub(from))
                .all(|back| entry(log.packets, last.wrapping_sub(back)) & SEEN != 0)
        {
            (self.claim, self.proven) = (None, Some(last));
            let is_newer =
                |known: u32| self.tick.wrapping_sub(tick) < self.tick.wrapping_sub(known);
            self.complete_at =
                Some(self.complete_at.filter(|&known| !is_newer(known)).unwrap_or(tick));
        }
    }

    fn report(&self, log: &Log<'_>) -> Ack {
        let settled = self.standing.settled;
        let logged = log.packets.len() as u32 - self.end.wrapping_sub(settled);
        let awaited = if is_after(self.resolved, settled) && self.resolved != 0 {
            0
        } else {
            settled.wrapping_sub(self.resolved)
        };
        let (told, mut back) = (awaited.max(RECENT_PACKETS).min(logged), 0);
        let mut run = move |flag: u32| {
            let start = back;
            while back < told && entry(log.packets, settled.wrapping_sub(back + 1)) & KEPT == flag {
                back += 1;
            }
            back - start
        };
        let runs = core::iter::repeat_with(move || (run(KEPT), run(0)));
        let room = if log.packets.len() <= SMALL_LOG { SMALL_ACK_BYTES } else { Ack::MAX_BYTES };
        Ack::report(self.standing, runs, awaited.max(RECENT_PACKETS) <= logged, room)
    }
}
