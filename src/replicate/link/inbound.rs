//! One connection at the receiver's end: deciding each packet's fate, and reporting it.

use super::ack::{Ack, RECENT_PACKETS, Standing};
use super::header::{
    Form, Link, PacketHeader, SHORT_EPOCH_BITS, SHORT_TICK_BITS, SHORT_TICKS_BEHIND,
};
use super::log::{KEPT, LATE_TICKS, Log, LogMut, SEEN, entry, set_entry};
use crate::replicate::bit_set::lowest;
use crate::replicate::error::ReadErrorKind;
use crate::tick::{is_after, ticks_after};

/// Patience shrinks by a tick after this many in which no packet needed all of it.
const CALM_TICKS: u32 = 256;
/// The acknowledgements of a log this short fit the smallest frames of a radio.
const SMALL_LOG: usize = 256;
const SMALL_ACK_BYTES: usize = 20;

/// How a packet is to be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::replicate) enum Admission {
    /// It begins a connection, and all that is held is dropped.
    Fresh,
    Kept,
    /// The sender has been told that it was lost. The game gets its values, but they are no baselines.
    GivenUp,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Inbound {
    pub link: Link,
    /// It is one-way, and all its headers have been brief.
    pub is_brief: bool,
    pub standing: Standing,
    /// The tick and the check of its first packet.
    pub beginning: (u32, u16),
    /// The newest tick.
    pub tick: u32,
    /// The number after the newest packet.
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
    pub complete_at: Option<u32>,
}

impl Inbound {
    pub(super) fn new(log: &mut LogMut<'_>, header: &PacketHeader, check: u16) -> Self {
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
            beginning: (header.tick, check),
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
    pub(super) fn complete(
        &self,
        log: &Log<'_>,
        header: &mut PacketHeader,
    ) -> Result<(), ReadErrorKind> {
        let at_least = |least: u32, low_bits: u32, width: u32| {
            least.wrapping_add(low_bits.wrapping_sub(least) & lowest(width as usize))
        };
        if let Form::Following { step, .. } = header.form {
            header.form = Form::Following { step, last_check: self.standing.digest };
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

    pub(super) fn admit(
        &self,
        log: &Log<'_>,
        number: u32,
        ahead: i32,
    ) -> Result<Admission, ReadErrorKind> {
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

    /// Notes a packet that has been taken, and returns by how many the missing ones have grown.
    /// `check` is what it adds to the digest.
    #[inline]
    pub(super) fn accept(
        &mut self,
        log: &mut LogMut<'_>,
        header: &PacketHeader,
        (admission, ahead): (Admission, i32),
        check: u16,
        is_complete: bool,
    ) -> u32 {
        match self.link {
            Link::OneWay => return self.accept_one_way(header, ahead),
            Link::Lossless => {
                (self.tick, self.end) = (header.tick, header.number.wrapping_add(1));
                self.complete_at = is_complete.then_some(header.tick).or(self.complete_at);
                return 0;
            }
            Link::TwoWay => {}
        }
        let missed = self.make_room(log, header.number);
        let kept = if admission == Admission::GivenUp { 0 } else { KEPT };
        set_entry(log.packets, header.number, SEEN | kept | u32::from(check));
        self.note_tick(log, header, ahead);
        self.settle(&log.shared(), entry(log.ends, self.tick.wrapping_sub(self.patience + 1)));
        self.weigh_claim(&log.shared(), header, is_complete);
        missed
    }

    fn accept_one_way(&mut self, header: &PacketHeader, ahead: i32) -> u32 {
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

    fn note_tick(&mut self, log: &mut LogMut<'_>, header: &PacketHeader, ahead: i32) {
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
    fn weigh_claim(&mut self, log: &Log<'_>, header: &PacketHeader, is_complete: bool) {
        let from = self
            .first_of(log, header.tick.wrapping_sub(header.age))
            .filter(|_| header.age < PacketHeader::OLDEST);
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

    pub(super) fn report(&self, log: &Log<'_>) -> Ack {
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
        Ack::report((self.standing, self.tick), runs, awaited.max(RECENT_PACKETS) <= logged, room)
    }
}
