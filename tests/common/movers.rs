//! Bodies that run round circles, sent at default settings over a link that gives each datagram
//! its own delay and fate.

use std::collections::BTreeMap;

use posewire::record::{Manifest, TransformLayout};
use posewire::replicate::{Capacity, History, Receiver, ReceiverCounters, Sender, SenderCounters};
use posewire::{Quat, Transform, Vec3, manifest};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
const MANIFEST: Manifest = manifest![TRANSFORM];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub(crate) movers: usize,
    pub(crate) hz: u32,
    pub(crate) round_trip_ms: u32,
    /// Each datagram is up to this much later.
    pub(crate) jitter_ms: u32,
    pub(crate) loss: f64,
    /// Of what is measured, which begins after two round trips and half a second.
    pub(crate) seconds: f64,
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) bytes_per_update: f64,
    /// Of the changes, those that were sent.
    pub(crate) sent: f64,
    /// Of all movers at all ticks, those whose value at the client was no older than the link's delay
    /// and jitter make it.
    pub(crate) on_time: f64,
    pub(crate) sender: SenderCounters,
    pub(crate) receiver: ReceiverCounters,
}

/// Datagrams on their way, by their time of arrival in µs.
struct Wire(BTreeMap<(u64, u64), Vec<u8>>);

impl Wire {
    fn send(&mut self, run: &Run, random: &mut SmallRng, now: u64, bytes: &[u8]) {
        let delay = 500 * run.round_trip_ms + random.random_range(0..=1000 * run.jitter_ms);
        if !random.random_bool(run.loss) {
            let order = self.0.last_key_value().map_or(0, |((_, order), _)| order + 1);
            let order = if run.jitter_ms == 0 { order } else { random.random() };
            self.0.insert((now + u64::from(delay), order), bytes.to_vec());
        }
    }

    fn receive(&mut self, now: u64) -> impl Iterator<Item = Vec<u8>> + use<> {
        let later = self.0.split_off(&(now + 1, 0));
        std::mem::replace(&mut self.0, later).into_values()
    }
}

/// On a circle of 15 to 45 m, at 3 to 9 m/s, facing its way.
fn mover(random: &mut SmallRng) -> impl Fn(f64) -> Transform + use<> {
    let [x, z] = [0; 2].map(|_| random.random_range(-400.0..400.0));
    let (radius, speed) = (random.random_range(15.0..45.0), random.random_range(3.0..9.0));
    let start = random.random_range(0.0..std::f64::consts::TAU);
    move |seconds| {
        let angle = start + seconds * speed / radius;
        let ((sin, cos), (half_sin, half_cos)) = (angle.sin_cos(), (angle / 2.0).sin_cos());
        let position = Vec3::new((x + radius * cos) as f32, 0.0, (z + radius * sin) as f32);
        Transform::new(position, Quat::new(0.0, -half_sin as f32, 0.0, half_cos as f32))
    }
}

impl Run {
    pub(crate) fn play(&self) -> Outcome {
        let capacity = Capacity::new(&MANIFEST, self.movers);
        let mut history =
            History::new(&capacity, vec![0; History::storage_words(&capacity)]).unwrap();
        let mut sender = Sender::new(&capacity, vec![0; Sender::storage_words(&capacity)]).unwrap();
        let mut receiver =
            Receiver::new(&capacity, vec![0; Receiver::storage_words(&capacity)]).unwrap();
        let ids: Vec<u32> = (1..=self.movers as u32).collect();
        sender.set_interest(&ids).unwrap();
        let random = &mut SmallRng::seed_from_u64(1);
        let movers: Vec<_> = ids.iter().map(|_| mover(random)).collect();

        let ticks_in = |ms: u32| (ms * self.hz).div_ceil(1000);
        let (start, allowed) = (
            ticks_in(2 * self.round_trip_ms + 500),
            ticks_in(self.round_trip_ms / 2 + self.jitter_ms),
        );
        let end = start + (self.seconds * f64::from(self.hz)) as u32;
        let (mut down, mut up, mut buffer) =
            (Wire(BTreeMap::new()), Wire(BTreeMap::new()), [0; 1200]);
        let (mut before, mut on_time) = (sender.counters(), 0);
        let mut sent_at = BTreeMap::new();
        for tick in 0..end {
            let now = u64::from(tick) * 1_000_000 / u64::from(self.hz);
            let transforms: Vec<_> = movers.iter().map(|at| at(now as f64 / 1e6)).collect();
            history.begin_tick(tick).unwrap();
            history.capture(&TRANSFORM, &ids, &transforms).unwrap();
            history.end_tick();
            up.receive(now).for_each(|ack| sender.acknowledge(&ack).unwrap());
            while let Some(packet) = sender.write(&history, &mut buffer).unwrap() {
                down.send(self, random, now, packet);
            }
            down.receive(now).for_each(|packet| _ = receiver.read(&packet));
            up.send(self, random, now, receiver.ack().as_bytes());

            sent_at.insert(
                tick,
                ids.iter()
                    .map(|&id| history.levels(&TRANSFORM, id).unwrap().to_vec())
                    .collect::<Vec<_>>(),
            );
            sent_at.remove(&tick.wrapping_sub(allowed + 1));
            if tick < start {
                before = sender.counters();
                continue;
            }
            for (index, &id) in ids.iter().enumerate() {
                let held = receiver.levels(&TRANSFORM, id);
                on_time +=
                    usize::from(sent_at.values().any(|levels| Some(&levels[index][..]) == held));
            }
        }
        let after = sender.counters();
        let updates = (after.updates - before.updates) as f64;
        Outcome {
            bytes_per_update: (after.bytes - before.bytes) as f64 / updates,
            sent: updates / (updates + (after.held_back - before.held_back) as f64),
            on_time: on_time as f64 / (self.movers as f64 * f64::from(end - start)),
            sender: after,
            receiver: receiver.counters(),
        }
    }
}
