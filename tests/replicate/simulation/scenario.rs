//! The conditions of one run.

use posewire::Backend;
use posewire::replicate::Capacity;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::schema::{GEAR_INDEX, MANIFEST, POSE_INDEX, SECRET_INDEX, TRANSFORM_INDEX};

/// Steps of the virtual clock in a second.
pub(crate) const SECOND: u32 = 60;

/// Rates are chances for each step, and for each entity where they concern one.
#[derive(Clone, Debug)]
pub(crate) struct Scenario {
    pub(crate) seed: u64,
    /// Decides all about the secret records, and nothing else.
    pub(crate) secret_seed: u64,
    /// How long the world moves, before it is left to settle.
    pub(crate) steps: u32,
    pub(crate) ids: u32,
    pub(crate) clients: u32,
    pub(crate) poses: bool,
    /// Nearly all entities have a record of this type and no other, as the fast paths like it.
    pub(crate) uniform: Option<usize>,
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

    pub(crate) loss: f64,
    pub(crate) duplication: f64,
    /// Steps in each direction.
    pub(crate) delay: u32,
    /// The most steps that are added to the delay.
    pub(crate) jitter: u32,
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
    /// Everything is drawn from the seed.
    pub(crate) fn random(seed: u64) -> Self {
        let random = &mut SmallRng::seed_from_u64(seed);
        let (poses, blackout) = (random.random_bool(0.3), random.random_bool(0.2));
        let steps = if blackout { 13 * SECOND } else { 4 * SECOND };
        let largest_entity = if poses { 180 } else { 80 };
        let other_type = if poses { POSE_INDEX } else { pick(random, &[GEAR_INDEX, SECRET_INDEX]) };
        let backends: Vec<_> = Backend::available().collect();
        Self {
            seed,
            secret_seed: seed,
            steps,
            ids: pick(random, &[3, 8, 16, 40]),
            clients: 2,
            poses,
            uniform: random
                .random_bool(0.4)
                .then(|| pick(random, &[TRANSFORM_INDEX, TRANSFORM_INDEX, other_type])),
            backends: [pick(random, &backends), pick(random, &backends)],
            first_tick: pick(random, &[0, 1 << 16, 1 << 22, 1 << 29, 1 << 31, 0u32])
                .wrapping_sub(random.random_range(0..steps)),
            skips: pick(random, &[0.0, 0.0, 0.02, 0.3]),
            longest_skip: pick(random, &[1, 3, 70, 300, 70_000, 1 << 22]),
            churn: pick(random, &[0.0, 0.002, 0.01, 0.1]),
            rests: pick(random, &[0.0, 0.02, 0.1, 0.5]),
            handovers: pick(random, &[0.0, 0.0, 0.005, 0.05]),
            restarts: pick(random, &[0.0, 0.0, 0.01, 0.05]),
            loss: pick(random, &[0.0, 0.02, 0.2, 0.5]),
            duplication: pick(random, &[0.0, 0.2]),
            delay: pick(random, &[0, 0, 1, 2, 3, 5, 12, SECOND / 2]),
            jitter: pick(random, &[0, 0, 1, 4, 20]),
            blackout,
            one_way: random.random_bool(0.1).then(|| random.random_range(1..40)),
            depth: pick(random, &[1, 2, 4, 16, 16, 100]),
            baselines: pick(random, &[2, 3, 4, 8, 8, 70]),
            buffer: pick(random, &[largest_entity, 250, 1200]),
            budget: pick(random, &[None, None, Some(largest_entity), Some(400)]),
            heartbeat: pick(random, &[0, 0, 1, 20]),
            weights: pick(random, &[&[100][..], &[1, 30, 100, 1000, u16::MAX]]),
            intervals: pick(random, &[&[1][..], &[1, 1, 2, 7, 30]]),
        }
    }

    /// A short round trip with no faults and no limits, for tests that add one thing.
    pub(crate) fn mild(seed: u64) -> Self {
        Self {
            seed,
            secret_seed: seed,
            steps: 4 * SECOND,
            ids: 12,
            clients: 1,
            poses: false,
            uniform: None,
            backends: [Backend::detect(); 2],
            first_tick: u32::MAX - 100,
            skips: 0.0,
            longest_skip: 1,
            churn: 0.01,
            rests: 0.05,
            handovers: 0.0,
            restarts: 0.0,
            loss: 0.0,
            duplication: 0.0,
            delay: 2,
            jitter: 0,
            blackout: false,
            one_way: None,
            depth: 16,
            baselines: 8,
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

    /// The ids that the game uses again and again. They have varints of every length.
    pub(super) fn id_pool(&self) -> Vec<u32> {
        (0..self.ids)
            .map(|n| if n % 4 == 3 { u32::MAX >> (n / 4 * 5 % 26) ^ n } else { n + 1 })
            .collect()
    }
}

pub(super) fn pick<T: Copy>(random: &mut SmallRng, options: &[T]) -> T {
    *options.choose(random).unwrap()
}
