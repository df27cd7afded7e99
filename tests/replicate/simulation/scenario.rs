//! The conditions of one run.

use posewire::Backend;
use posewire::replicate::Capacity;
use rand::Rng;

use super::random::Random;
use crate::schema::{GEAR_INDEX, MANIFEST, POSE_INDEX, SECRET_INDEX, TRANSFORM_INDEX};

/// Steps of the virtual clock in a second of a scenario's length.
pub(crate) const SECOND: u32 = 60;

/// The tick rates that are drawn.
pub(crate) const RATES: [u32; 4] = [20, 30, 60, 128];
const DEFAULT: u8 = MANIFEST.baselines();

/// Rates are chances for each step, and for each entity where they concern one.
#[derive(Clone, Debug)]
pub(crate) struct Scenario {
    pub(crate) seed: u64,
    /// Decides all about the secret records, and nothing else.
    pub(crate) secret_seed: u64,
    /// The second decoder reads every packet too, and all levels that a receiver holds are read
    /// again after each. Either costs more than the rest of a run, and neither changes its course.
    pub(crate) thorough: bool,
    /// How long the world moves, before it is left to settle.
    pub(crate) steps: u32,
    pub(crate) ids: u32,
    pub(crate) clients: u32,
    pub(crate) poses: bool,
    /// Nearly all entities have a record of this type and no other.
    pub(crate) uniform: Option<usize>,
    /// In a uniform world, the ids that are multiples of this may have any records.
    pub(crate) misfits: u32,
    /// The server captures many entities in a call, and may list its interests in order.
    pub(crate) in_bulk: bool,
    /// All ids are in use from the start, and all that a client sees of them is sent on every step.
    /// Without that, slots that are updated alike hardly ever fill a batch.
    pub(crate) lockstep: bool,
    /// Of the server, and of the clients.
    pub(crate) backends: [Backend; 2],

    pub(crate) first_tick: u32,
    /// The game leaves out ticks, and senders leave out some of the game's.
    pub(crate) skips: f64,
    /// The most ticks that the game leaves out at once.
    pub(crate) longest_skip: u32,
    /// Spawns, despawns, parents, records that come and go, and changes of interest.
    pub(crate) churn: f64,
    pub(crate) rests: f64,
    pub(crate) handovers: f64,
    pub(crate) restarts: f64,
    /// On the way down, an end that restarts is made anew, and is told no epoch.
    pub(crate) unannounced: bool,

    pub(crate) loss: f64,
    pub(crate) duplication: f64,
    /// The chance that a datagram has a bit flipped.
    pub(crate) damage: f64,
    /// Steps in a second of the link's time.
    pub(crate) hz: u32,
    pub(crate) round_trip_ms: u32,
    /// The most that is added to each datagram's delay.
    pub(crate) jitter_ms: u32,
    /// Ten seconds in which nothing gets through, in one direction or both.
    pub(crate) blackout: bool,
    /// The period of a link with no way back.
    pub(crate) one_way: Option<u32>,

    pub(crate) depth: u8,
    pub(crate) baselines: u8,
    pub(crate) buffer: usize,
    pub(crate) budget: Option<usize>,
    pub(crate) heartbeat: u32,
    pub(crate) weights: &'static [u16],
    pub(crate) intervals: &'static [u8],
}

impl Scenario {
    /// A small world in any conditions. Everything is drawn from the seed.
    pub(crate) fn random(seed: u64) -> Self {
        let random = &mut Random::new(seed);
        let (poses, blackout) = (random.chance(0.3), random.chance(0.2));
        let steps = if blackout { 13 * SECOND } else { 4 * SECOND };
        let largest_entity = if poses { 180 } else { 80 };
        let other_type = if poses { POSE_INDEX } else { random.pick(&[GEAR_INDEX, SECRET_INDEX]) };
        let backends: Vec<_> = Backend::available().collect();
        Self {
            seed,
            secret_seed: seed,
            thorough: true,
            steps,
            ids: random.pick(&[3, 8, 16, 40]),
            clients: 2,
            poses,
            uniform: random
                .chance(0.4)
                .then(|| random.pick(&[TRANSFORM_INDEX, TRANSFORM_INDEX, other_type])),
            misfits: 7,
            in_bulk: random.chance(0.5),
            lockstep: false,
            backends: [random.pick(&backends), random.pick(&backends)],
            first_tick: random
                .pick(&[0, 1 << 16, 1 << 22, 1 << 29, 1 << 31, 0u32])
                .wrapping_sub(random.random_range(0..steps)),
            skips: random.pick(&[0.0, 0.0, 0.02, 0.3]),
            longest_skip: random.pick(&[1, 3, 70, 300, 70_000, 1 << 22]),
            churn: random.pick(&[0.0, 0.002, 0.01, 0.1]),
            rests: random.pick(&[0.0, 0.02, 0.1, 0.5]),
            handovers: random.pick(&[0.0, 0.0, 0.005, 0.05]),
            restarts: random.pick(&[0.0, 0.0, 0.01, 0.05]),
            unannounced: random.chance(0.5),
            loss: random.pick(&[0.0, 0.02, 0.02, 0.2, 0.5]),
            damage: random.pick(&[0.0, 0.02]),
            duplication: random.pick(&[0.0, 0.2]),
            hz: random.pick(&RATES),
            round_trip_ms: random.pick(&[0, 30, 30, 100, 100, 250, 400, 1000]),
            jitter_ms: random.pick(&[0, 10, 10, 10, 60, 300]),
            blackout,
            one_way: random.chance(0.1).then(|| random.random_range(1..40)),
            depth: random.pick(&[1, 2, 4, 16, DEFAULT, DEFAULT, DEFAULT]),
            baselines: random.pick(&[2, 3, 8, 240, DEFAULT, DEFAULT, DEFAULT]),
            buffer: random.pick(&[largest_entity, 250, 1200, 1200]),
            budget: random.pick(&[None, None, Some(largest_entity), Some(400)]),
            heartbeat: random.pick(&[0, 0, 1, 20]),
            weights: random.pick(&[&[100][..], &[1, 30, 100, 1000, u16::MAX]]),
            intervals: random.pick(&[&[1][..], &[1, 1, 2, 7, 30]]),
        }
    }

    /// A world large and regular enough to fill vectors, on a link that can carry most of it.
    pub(crate) fn crowd(seed: u64) -> Self {
        let small = Self::random(seed);
        let random = &mut Random::new(seed.rotate_left(16) ^ 1);
        let ids = random.pick(if small.poses {
            &[70, 130]
        } else {
            &[70, 70, 130, 130, 130, 300, 300, 700]
        });
        let blackout = random.chance(0.03);
        let uniform = small.uniform.unwrap_or(TRANSFORM_INDEX);
        let crowd = Self {
            steps: if blackout { 13 * SECOND } else { 8 * SECOND },
            ids,
            clients: 4,
            uniform: random.chance(0.9).then_some(uniform),
            misfits: random.pick(&[7, 41, 997]),
            in_bulk: true,
            churn: random.pick(&[0.0, 0.0005, 0.002, 0.01]),
            rests: random.pick(&[0.0, 0.0, 0.005, 0.1]),
            handovers: random.pick(&[0.0, 0.0, 0.0, 0.0005]),
            restarts: random.pick(&[0.0, 0.0, 0.0, 0.01]),
            round_trip_ms: random.pick(&[30, 100, 250, 400]),
            jitter_ms: random.pick(&[0, 10, 10, 10, 60]),
            blackout,
            depth: random.pick(&[4, DEFAULT, DEFAULT, DEFAULT]),
            baselines: random.pick(&[8, DEFAULT, DEFAULT, DEFAULT]),
            buffer: random.pick(&[1200, 1200, 9000]),
            budget: random.pick(&[None, None, None, Some(4 * ids as usize)]),
            ..small
        };
        if random.chance(0.25) { crowd.in_lockstep() } else { crowd }
    }

    pub(crate) fn in_lockstep(self) -> Self {
        Self {
            lockstep: true,
            uniform: Some(TRANSFORM_INDEX),
            misfits: 997,
            churn: self.churn / 10.0,
            rests: 0.0,
            weights: &[100],
            intervals: &[1],
            ..self
        }
    }

    /// A short round trip with no faults and no limits, for tests that add one thing.
    pub(crate) fn mild(seed: u64) -> Self {
        Self {
            seed,
            secret_seed: seed,
            thorough: true,
            steps: 4 * SECOND,
            ids: 12,
            clients: 1,
            poses: false,
            uniform: None,
            misfits: 7,
            in_bulk: false,
            lockstep: false,
            backends: [Backend::detect(); 2],
            first_tick: u32::MAX - 100,
            skips: 0.0,
            longest_skip: 1,
            churn: 0.01,
            rests: 0.05,
            handovers: 0.0,
            restarts: 0.0,
            unannounced: false,
            loss: 0.0,
            duplication: 0.0,
            damage: 0.0,
            hz: 60,
            round_trip_ms: 60,
            jitter_ms: 0,
            blackout: false,
            one_way: None,
            depth: DEFAULT,
            baselines: DEFAULT,
            buffer: 1200,
            budget: None,
            heartbeat: 0,
            weights: &[100],
            intervals: &[1],
        }
    }

    pub(crate) fn capacity(&self) -> Capacity<'static> {
        let manifest = MANIFEST.with_baselines(self.baselines);
        Capacity::new(&manifest, self.ids as usize).with_depth(self.depth)
    }

    /// The same in the frames of a radio, on a link that loses few enough for whole entities to get through.
    pub(crate) fn in_pieces(self) -> Self {
        let loss = self.loss.min(0.05);
        Self {
            buffer: [20, 32][self.seed as usize % 2],
            budget: None,
            loss,
            jitter_ms: self.jitter_ms.min(10),
            ids: self.ids.min(8),
            ..self.with_ticks_that_a_beacon_tells()
        }
    }

    /// A radio's one-way header has no epoch and 14 bits of the tick, and the checks need both whole.
    fn with_ticks_that_a_beacon_tells(self) -> Self {
        let longest_skip = self.longest_skip.min(70);
        match self.one_way {
            Some(_) => {
                Self { first_tick: self.first_tick % 1000, longest_skip, restarts: 0.0, ..self }
            }
            None => self,
        }
    }

    /// The most steps that a datagram is on its way.
    pub(super) const fn flight(&self) -> u32 {
        ((self.round_trip_ms + 2 * self.jitter_ms) * self.hz).div_ceil(2000)
    }

    /// The chance of what is usual, which in lockstep is certain.
    pub(super) const fn usually(&self, rate: f64) -> f64 {
        if self.lockstep { 1.0 } else { rate }
    }

    /// Whether the entity `id` may have a record of the type `index`.
    pub(super) const fn allows(&self, id: u32, index: usize) -> bool {
        match self.uniform {
            Some(only) if !id.is_multiple_of(self.misfits) => index == only,
            _ => index != POSE_INDEX || self.poses && id % 4 == 1,
        }
    }
}
