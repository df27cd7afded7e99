//! "What a receiver remembers", and the report that it makes of it.

use std::collections::BTreeMap;

use super::bits::Writer;
use super::terms::Choices;

/// An accepted packet.
#[derive(Clone, Copy, Debug)]
struct Entry {
    tick: i64,
    is_first: bool,
    is_kept: bool,
    /// What it adds to the digest, if it is kept.
    check: u16,
}

/// A connection's packets. Ticks and numbers are counted on past 2³², so they compare plainly.
#[derive(Clone, Debug)]
pub(super) struct Log {
    accepted: BTreeMap<i64, Entry>,
    choices: Choices,
    first_number: i64,
    pub(super) newest: i64,
    pub(super) end: i64,
    settled: i64,
    patience: i64,
    noted: i64,
    digest: u16,
    /// The highest `start(tick − age)` so far.
    awaited: i64,
}

impl Log {
    /// For a connection that begins with the packet `number` of `tick`.
    pub(super) fn new(choices: Choices, number: i64, tick: i64) -> Self {
        Self {
            accepted: BTreeMap::new(),
            choices,
            first_number: number,
            newest: tick,
            end: 0,
            settled: 0,
            patience: 0,
            noted: tick,
            digest: 0,
            awaited: 0,
        }
    }

    fn oldest(&self) -> i64 {
        self.end - self.choices.packets
    }

    pub(super) fn start(&self, tick: i64) -> i64 {
        let highest = self.accepted.iter().rev().find_map(|(&number, entry)| {
            let opens = entry.is_first && entry.tick == tick;
            if entry.tick < tick { Some(number + 1) } else { opens.then_some(number) }
        });
        highest.unwrap_or(0)
    }

    pub(super) fn admits(&self, number: i64, tick: i64) -> bool {
        let is_in_order =
            if number >= self.end { tick >= self.newest } else { tick <= self.newest };
        is_in_order && number >= self.oldest() && !self.accepted.contains_key(&number)
    }

    /// Returns whether the packet is kept. One with no group has a `check` of 0.
    pub(super) fn accept(
        &mut self,
        number: i64,
        tick: i64,
        is_first: bool,
        age: i64,
        check: u16,
    ) -> bool {
        let is_kept = number >= self.settled;
        self.accepted.insert(number, Entry { tick, is_first, is_kept, check });
        (self.newest, self.end) = (self.newest.max(tick), self.end.max(number + 1));
        if self.newest - tick >= self.patience {
            (self.patience, self.noted) = (self.newest - tick, self.newest);
        } else if self.newest - self.noted >= 256 {
            (self.patience, self.noted) = (self.patience - 1, self.newest);
        }
        let mut settled =
            self.settled.max(self.oldest()).max(self.start(self.newest - self.patience));
        while self.is_kept(settled) {
            settled += 1;
        }
        for (_, entry) in self.accepted.range(self.settled..settled) {
            self.digest = self.digest.wrapping_add(entry.check);
        }
        self.settled = settled;
        if tick - age >= self.newest - self.choices.ticks {
            self.awaited = self.awaited.max(self.start(tick - age));
        }
        is_kept
    }

    fn is_kept(&self, number: i64) -> bool {
        number < 0 || self.accepted.get(&number).is_some_and(|entry| entry.is_kept)
    }

    pub(super) fn report(&self, epoch: u32) -> Writer {
        let mut report = match self.digest {
            0 => Writer::default().bits("1 1").u(16, (self.newest as u16).into()),
            digest => Writer::default().bits("1 0").u(16, digest.into()),
        };
        report = report.varint(epoch).varint(self.first_number as u32).varint(self.settled as u32);
        let wanted = self.awaited.min(self.settled - 16);
        let floor = wanted.max(self.oldest());
        let run = |from: i64, is_kept| {
            (floor..from).rev().take_while(|&number| self.is_kept(number) == is_kept).count() as u32
        };
        let mut next = self.settled;
        loop {
            let kept = run(next, true);
            let lost = run(next - i64::from(kept), false);
            if lost == 0 && floor == wanted {
                return report.bits("0 1");
            }
            let longer = report.clone().bits("1").g(3, kept).g(0, lost.saturating_sub(1));
            if lost == 0 || longer.0.len() > self.choices.report_bits {
                return report.bits("0 0").g(3, kept);
            }
            (report, next) = (longer, next - i64::from(kept + lost));
        }
    }
}
