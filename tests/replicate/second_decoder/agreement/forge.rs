//! Packets that no Sender writes, made to stand on either side of each of the page's rules.

use rand::prelude::*;

use super::pair::{Met, Pair};
use crate::second_decoder::pages::Decoder;
use crate::second_decoder::pages::header::{Connection, Header};
use crate::second_decoder::pages::trace::Trace;

/// A step of −1.
const BACK: u32 = u32::MAX;
/// Steps and ages on both sides of each limit.
const TICKS: [u32; 17] =
    [0, 0, 0, 2, 9, 30, 61, 62, 63, 64, 255, 256, (1 << 29) - 1, 1 << 29, BACK >> 1, 1 << 31, BACK];

pub(super) fn run(seed: u64, packets: u32, met: &mut Met) {
    let rng = &mut SmallRng::seed_from_u64(seed);
    let mut pair = Pair::new(rng.random_range(2..7), seed % 2 == 1, rng, met);
    for _ in 0..packets {
        if rng.random_ratio(1, 150) {
            pair.restart();
        }
        let packet = Forge { decoder: pair.decoder(), rng, bits: Vec::new() }.packet();
        pair.read(&packet);
    }
}

struct Forge<'a> {
    decoder: &'a Decoder,
    rng: &'a mut SmallRng,
    bits: Vec<bool>,
}

impl Forge<'_> {
    fn u(&mut self, width: u32, value: impl Into<u64>) {
        let value = value.into();
        self.bits.extend((0..width).map(|place| value >> place & 1 == 1));
    }

    fn g(&mut self, k: u32, value: impl Into<u64>) {
        let shifted = value.into() + (1 << k);
        self.u(shifted.ilog2() - k, false);
        self.u(1, true);
        self.u(shifted.ilog2(), shifted);
    }

    /// Now and then with groups of zeros to spare, or with a 33rd bit.
    fn varint(&mut self, value: u32) {
        let value = u64::from(value) | u64::from(self.odd(0, &[0, 0, 0, 0, 0, 0, 0, 1])) << 32;
        let groups = (value | 1).ilog2() / 7 + 1 + self.odd(0, &[0, 0, 0, 0, 1, 1, 4, 5]);
        for group in 0..groups {
            self.u(7, value.unbounded_shr(7 * group));
            self.u(1, group + 1 < groups);
        }
    }

    fn noise(&mut self, count: u32, ones: f64) {
        self.bits.extend((0..count).map(|_| self.rng.random_bool(ones)));
    }

    /// Mostly `usual`, and otherwise one of `others`.
    fn odd(&mut self, usual: u32, others: &[u32]) -> u32 {
        if self.rng.random_ratio(1, 20) { *others.choose(self.rng).unwrap() } else { usual }
    }

    /// The code of an operation that begins `0 0 0`.
    fn code(&mut self, code: u32) {
        self.u(6, code << 3);
    }

    fn bytes(&self) -> Vec<u8> {
        let byte = |bits: &[bool]| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
        self.bits.chunks(8).map(byte).collect()
    }

    fn packet(mut self) -> Vec<u8> {
        let header = self.header();
        let mut cursor = 0;
        for _ in 0..self.rng.random_range(0..5) {
            self.operation(&header, &mut cursor);
        }
        self.u(3, 0b100_u8);
        self.noise(1, 0.5);
        self.bytes()
    }

    fn header(&mut self) -> Header {
        let Decoder { newest, epoch, manifest, .. } = self.decoder;
        let last = newest.unwrap_or_else(|| Header {
            one_way: self.rng.random_ratio(1, 4),
            connection: Connection { s: 1, r: *epoch },
            tick: self.rng.random(),
            ..Header::default()
        });
        let numbers = [0, 0, 2, 9, 63, 64, 65, BACK >> 1, 1 << 31, BACK];
        let mut header = Header {
            long: newest.is_none() || last.one_way || self.rng.random(),
            one_way: last.one_way ^ (self.odd(0, &[0, 1]) == 1),
            connection: Connection {
                s: last.connection.s.wrapping_add(self.odd(0, &[0, 0, 1, BACK])),
                r: last.connection.r.wrapping_add(self.odd(0, &[0, 0, 1, BACK])),
            },
            number: last.number.wrapping_add(self.odd(1, &numbers)),
            tick: last.tick.wrapping_add(self.odd(1, &TICKS)),
            age: self.rng.random_range(0..3),
            sparse: self.rng.random_ratio(1, 4),
        };
        header.age = self.odd(header.age, &TICKS);
        header.long ^= self.odd(0, &[1]) == 1;
        if header.connection != last.connection {
            header.number = *[0, 1, 63, 64].choose(self.rng).unwrap();
        }

        self.u(1, header.long);
        if header.long {
            self.u(1, header.one_way);
            self.u(16, manifest.check_bits());
            for value in [header.connection.s, header.connection.r, header.number] {
                self.varint(value);
            }
            self.u(32, header.tick);
        } else {
            let key = header.connection.key();
            self.u(22, header.tick.wrapping_add(key >> 10));
            self.u(7, header.number.wrapping_add(key));
        }
        self.g(2, header.age);
        self.u(1, header.sparse);
        header
    }

    fn operation(&mut self, header: &Header, cursor: &mut u32) {
        let gap = self.rng.random_range(0..3) / 2;
        let gap = self.odd(gap, &[2, 3, 4, u32::MAX - 1, u32::MAX]);
        let slot = cursor.wrapping_add(gap);
        let held = self.decoder.slots.contains_key(&(slot as usize));
        match self.rng.random_range(0..if held { 30 } else { 12 }) {
            0 => {
                self.code(3);
                *cursor = 0;
                return;
            }
            1 => {
                self.code(4);
                for k in [1, 5] {
                    let ticks = self.rng.random_range(0..4);
                    let ticks = self.odd(ticks, &[70, 1 << 29, 1 << 31, u32::MAX]);
                    self.g(k, ticks);
                }
                return;
            }
            2 => {
                let code = self.rng.random_range(1..3);
                self.code(code);
                self.g(0, gap);
            }
            3..11 => self.whole(header, gap, slot),
            _ => self.delta(gap),
        }
        *cursor = slot.wrapping_add(1);
    }

    fn whole(&mut self, header: &Header, gap: u32, slot: u32) {
        let Decoder { manifest, slots, .. } = self.decoder;
        let old = slots.get(&(slot as usize)).filter(|_| self.rng.random_ratio(7, 8));
        let type_count = manifest.types.len() as u32;
        self.code(0);
        self.g(0, gap);
        self.noise(header.sparse.into(), 0.5);

        let id = old.map_or(self.rng.random_range(0..9), |old| old.id);
        self.varint(id);
        let grant = old.and_then(|old| old.grant);
        let parent = self.odd(old.map_or(0, |old| old.parent), &[0, 1, id, u32::MAX]);
        let number = self.odd(grant.map_or(0, |grant| grant.number), &[0, 1, 2]);
        for value in [parent, number] {
            let present = self.odd(value, &[1]) != 0;
            self.u(1, present);
            if present {
                self.varint(value);
            }
        }
        let covered = self.odd(grant.map_or(1, |grant| grant.types), &[0, 2, u32::MAX]);
        self.u(if number == 0 { 0 } else { type_count }, covered);
        let types = old.map_or(self.rng.random(), |old| old.types);
        self.u(type_count, types);
        let occupant = self.odd(old.map_or(0, |old| old.occupant), &[0, 1, 255]);
        self.u(if header.one_way { 8 } else { 0 }, occupant);
        let ones = *[0.0, 0.5, 0.5, 1.0].choose(self.rng).unwrap();
        self.noise(manifest.lanes_of(types).flatten().map(|lane| lane.width).sum(), ones);
    }

    /// Writes noise for a delta's records, and cuts it where the decoder finds that they end.
    fn delta(&mut self, gap: u32) {
        if self.rng.random_ratio(2, 3) {
            let code = *[5, 5, 6, 7].choose(self.rng).unwrap();
            self.code(code);
        }
        let start = self.bits.len();
        if gap == 0 {
            self.u(1, true);
        } else {
            self.u(2, 0b10_u8);
            self.g(1, gap - 1);
        }
        let (body, ones) = (self.bits.len(), *[0.15, 0.5, 0.8].choose(self.rng).unwrap());
        self.noise(1500, ones);
        let mut trace = Trace::default();
        let _ = self.decoder.clone().read(&self.bytes(), &mut trace);
        self.bits.truncate(trace.starts.into_iter().find(|&at| at > start).unwrap_or(body));
    }
}
