//! A sender's packets in flight, and what it learns of them.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use posewire_simd::invariant;

use super::ack::{AckReport, Fate, Reply};
use super::header::{Form, SHORT_TICKS_AHEAD};
use super::pieces::PieceNumbers;
use crate::replicate::error::AckError;

/// A packet with updates whose fate is not known yet. Bare headers need no entry.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct Sent {
    number: u32,
    pub tick: u32,
    /// The sender's own note of what it held.
    span: [u32; 2],
    check: u16,
    /// The frames that it has gone in.
    frames: u16,
}

impl Sent {
    pub(in crate::replicate) const fn span(&self) -> Range<usize> {
        self.span[0] as usize..self.span[1] as usize
    }
}

/// What an acknowledgement asks of the sender.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::replicate) enum Heard {
    Nothing,
    /// The receiver does not hold what this sender has sent. Begin again, with that epoch.
    Restart(u32),
}

/// The fate of one frame.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct FrameFate<'a> {
    /// How many frames were written before it.
    pub frame: u32,
    pub arrived: bool,
    pub is_reported: bool,
    /// With the first frame of a packet that held updates.
    pub packet: Option<&'a Sent>,
}

/// How far the receiver is known to have seen that the updates have stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Closure {
    /// No bare header has followed the last update.
    Open,
    /// Those from `from` on have. One that arrives will do, unless a packet is lost.
    Asked {
        from: u32,
    },
    /// A packet was lost, or the round trip is very long, so it takes a bare header that was sent with nothing in flight.
    Doubtful {
        from: Option<u32>,
    },
    Closed,
}

/// One connection, from the sender's end.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct Outbox {
    pub epoch: u32,
    /// The number of the next packet.
    pub next: u32,
    pub in_pieces: PieceNumbers,
    /// The fate of each packet before this one is known.
    settled: u32,
    /// The frames before that packet.
    settled_frames: u32,
    /// As in a report. On a lossless link, the last packet's check.
    pub digest: u16,
    /// The receiver's, once it has reported.
    origin: Option<u32>,
    /// Of the first packet and of the last.
    ticks: [u32; 2],
    /// The entries in use, as a queue.
    oldest: usize,
    in_flight: usize,
    /// A tick that the receiver's newest is known not to be before.
    heard: Option<u32>,
    /// The number and tick of the packet that will next tell that.
    awaited: Option<(u32, u32)>,
    /// The receiver has said that it has no connection. That may be an old message, so a bare long
    /// header goes, which it can answer either way.
    pub must_probe: bool,
    closure: Closure,
}

impl Outbox {
    /// `frames` have been written before.
    pub(in crate::replicate) const fn new(epoch: u32, frames: u32) -> Self {
        Self {
            epoch,
            next: 0,
            in_pieces: PieceNumbers::FIRST,
            settled: 0,
            settled_frames: frames,
            digest: 0,
            origin: None,
            ticks: [0; 2],
            oldest: 0,
            in_flight: 0,
            heard: None,
            awaited: None,
            must_probe: false,
            closure: Closure::Open,
        }
    }

    /// Whether no more packets with updates can go.
    pub(in crate::replicate) const fn is_full(&self, window: &[Sent]) -> bool {
        self.in_flight >= window.len()
    }

    /// The tick of the oldest update whose fate is not known.
    pub(in crate::replicate) fn horizon(&self, window: &[Sent]) -> Option<u32> {
        window.get(self.oldest).filter(|_| self.in_flight != 0).map(|sent| sent.tick)
    }

    /// Whether the receiver is known to have all updates, and to know that.
    pub(in crate::replicate) fn is_closed(&self) -> bool {
        self.closure == Closure::Closed
    }

    /// Begins a tick. Returns the number that its short headers count from, if it may have any.
    pub(in crate::replicate) fn begin(&mut self, tick: u32) -> Option<u32> {
        let is_near = |earlier: u32| tick.wrapping_sub(earlier) <= SHORT_TICKS_AHEAD;
        self.heard = self.heard.filter(|&heard| is_near(heard));
        self.awaited = self.awaited.filter(|&(_, awaited)| is_near(awaited));
        self.heard.map(|_| self.settled)
    }

    /// The shortest form for the next packet.
    pub(in crate::replicate) fn form(&self, counted_from: Option<u32>) -> Form {
        let ahead = counted_from
            .filter(|_| !self.must_probe)
            .map_or(u32::MAX, |from| self.next.wrapping_sub(from));
        let fits = |form: &Form| ahead >> form.number_bits() == 0;
        [Form::Narrow, Form::Wide].into_iter().find(fits).unwrap_or(Form::Long)
    }

    /// Notes a bare header. A receiver remembers which packets came for `reach` ticks.
    pub(in crate::replicate) fn sent_bare(&mut self, tick: u32, age: u32, reach: u32) {
        self.closure = match self.closure {
            Closure::Open if age > reach => Closure::Doubtful { from: None },
            Closure::Open => Closure::Asked { from: self.next },
            Closure::Doubtful { from: None } if age == 0 => {
                Closure::Doubtful { from: Some(self.next) }
            }
            closure => closure,
        };
        self.must_probe = false;
        self.count(tick);
    }

    /// Notes a packet with updates, for which the window has room. Its frames are yet to go.
    pub(in crate::replicate) fn sent(
        &mut self,
        window: &mut [Sent],
        tick: u32,
        span: Range<usize>,
        check: u16,
    ) {
        if let Some(entry) = invariant!(window.get_mut(self.place(window, self.in_flight))) {
            *entry = Sent {
                number: self.next,
                tick,
                span: [span.start as u32, span.end as u32],
                check,
                frames: 0,
            };
        }
        self.in_flight += 1;
        self.closure = match self.closure {
            Closure::Doubtful { .. } => Closure::Doubtful { from: None },
            _ => Closure::Open,
        };
        self.count(tick);
    }

    /// Notes a packet on a lossless link, where it is as good as kept.
    pub(in crate::replicate) const fn sent_surely(&mut self, has_updates: bool, check: u16) {
        self.digest = check;
        self.closure = if has_updates { Closure::Open } else { Closure::Closed };
        self.next = self.next.wrapping_add(1);
    }

    /// Notes a frame of the last packet with updates.
    pub(in crate::replicate) fn sent_frame(&mut self, window: &mut [Sent]) {
        if let Some(sent) =
            self.in_flight.checked_sub(1).and_then(|last| window.get_mut(self.place(window, last)))
        {
            sent.frames = sent.frames.saturating_add(1);
        }
    }

    /// Takes in an acknowledgement, and tells `verdict` of each frame that it settles.
    pub(in crate::replicate) fn hear(
        &mut self,
        window: &[Sent],
        reply: &Reply<'_>,
        verdict: impl FnMut(FrameFate<'_>),
    ) -> Result<Heard, AckError> {
        let report = match reply {
            Reply::Hello { epoch } if *epoch > self.epoch => return Ok(Heard::Restart(*epoch)),
            Reply::Hello { .. } => {
                self.must_probe = self.origin.is_some();
                return Ok(Heard::Nothing);
            }
            Reply::Report(report) => report,
        };
        let standing = report.standing;
        if standing.epoch < self.epoch {
            return Err(AckError::OtherConnection);
        }
        let news = standing.settled.wrapping_sub(self.settled);
        let is_same_receiver = standing.epoch == self.epoch
            && self.origin.is_none_or(|origin| origin == standing.origin);
        if is_same_receiver && self.origin.is_some() && (news as i32) < 0 {
            return Ok(Heard::Nothing);
        }
        if !is_same_receiver
            || news > self.next.wrapping_sub(self.settled)
            || !self.agrees(window, report)
        {
            return standing.epoch.checked_add(1).map(Heard::Restart).ok_or(AckError::Forgotten);
        }
        self.settle(window, report, verdict);
        Ok(Heard::Nothing)
    }

    /// Whether the packets that the receiver has kept are this sender's, as far as can be told.
    fn agrees(&self, window: &[Sent], report: &AckReport<'_>) -> bool {
        let (news, mut digest) = (report.standing.settled.wrapping_sub(self.settled), self.digest);
        let [first, last] = self.ticks;
        let is_foreign =
            |newest: u16| u32::from((last as u16).wrapping_sub(newest)) > last.wrapping_sub(first);
        if report.newest.is_some_and(is_foreign) {
            return false;
        }
        let entries = (0..self.in_flight).filter_map(|nth| window.get(self.place(window, nth)));
        for sent in entries.take_while(|sent| sent.number.wrapping_sub(self.settled) < news) {
            match report.fate(sent.number, true) {
                Fate::Kept => digest = digest.wrapping_add(sent.check),
                Fate::Lost => {}
                Fate::Unreported => return true,
            }
        }
        digest == report.standing.digest
    }

    fn settle(
        &mut self,
        window: &[Sent],
        report: &AckReport<'_>,
        mut verdict: impl FnMut(FrameFate<'_>),
    ) {
        while self.settled != report.standing.settled {
            let number = self.settled;
            let mut packet =
                window.get(self.oldest).filter(|sent| self.in_flight != 0 && sent.number == number);
            let fate = report.fate(number, packet.is_some());
            if packet.is_some() {
                (self.oldest, self.in_flight) = (self.place(window, 1), self.in_flight - 1);
            }
            let is_from = |from: u32| number.wrapping_sub(from) as i32 >= 0;
            self.closure = match self.closure {
                Closure::Asked { from } | Closure::Doubtful { from: Some(from) }
                    if fate == Fate::Kept && is_from(from) =>
                {
                    Closure::Closed
                }
                Closure::Open | Closure::Asked { .. } if fate != Fate::Kept => {
                    Closure::Doubtful { from: None }
                }
                closure => closure,
            };
            if let Some((_, tick)) = self.awaited.take_if(|(awaited, _)| *awaited == number) {
                // A packet is only given up for a later one.
                self.heard = Some(tick);
            }
            for _ in 0..packet.map_or(1, |sent| sent.frames) {
                let (arrived, is_reported) = (fate == Fate::Kept, fate != Fate::Unreported);
                verdict(FrameFate {
                    frame: self.settled_frames,
                    arrived,
                    is_reported,
                    packet: packet.take(),
                });
                self.settled_frames = self.settled_frames.wrapping_add(1);
            }
            self.settled = number.wrapping_add(1);
        }
        (self.digest, self.origin) = (report.standing.digest, Some(report.standing.origin));
    }

    fn count(&mut self, tick: u32) {
        self.ticks = [if self.next == 0 { tick } else { self.ticks[0] }, tick];
        self.awaited = self.awaited.or(Some((self.next, tick)));
        self.next = self.next.wrapping_add(1);
    }

    /// Where the `nth` oldest entry is.
    const fn place(&self, window: &[Sent], nth: usize) -> usize {
        let place = self.oldest + nth;
        if place < window.len() { place } else { place - window.len() }
    }
}
