//! A real Sender's packets, over a bad link.

use posewire::replicate::{Capacity, History, Sender};
use rand::prelude::*;

use super::pair::{Met, Pair};
use super::world::{CLIENT, World};

/// One direction of a link that loses, repeats and reorders.
struct Link {
    loss: f64,
    delay: u32,
    in_flight: Vec<(u32, Vec<u8>)>,
}

impl Link {
    fn send(&mut self, now: u32, bytes: &[u8], rng: &mut SmallRng) {
        for _ in 0..1 + u32::from(rng.random_bool(self.loss / 2.0)) {
            let late = if rng.random_bool(self.loss / 2.0) { rng.random_range(1..6) } else { 0 };
            if !rng.random_bool(self.loss) {
                self.in_flight.push((now + self.delay + late, bytes.to_vec()));
            }
        }
    }

    fn arrivals(&mut self, now: u32) -> impl Iterator<Item = Vec<u8>> {
        self.in_flight.extract_if(.., move |(due, _)| *due <= now).map(|(_, bytes)| bytes)
    }
}

/// Runs one seeded stream. If `damaged`, spoilt copies go before some of its packets.
pub(super) fn run(seed: u64, steps: u32, damaged: bool, met: &mut Met) {
    let rng = &mut SmallRng::seed_from_u64(seed);
    let bodies = rng.random_range(1..10);
    let slots = 2 * bodies as usize;
    let mut pair = Pair::new(slots, seed % 8 == 7, rng, met);
    let mut world = World::new(bodies, rng);

    let capacity = Capacity::new(&pair.manifest, slots).with_depth(rng.random_range(4..40));
    let mut history = History::new(&capacity, vec![0; History::storage_words(&capacity)]).unwrap();
    let words = vec![0; Sender::storage_words(&capacity)];
    let mut sender = match seed % 5 {
        4 => Sender::one_way(&capacity, rng.random_range(1..20), words).unwrap(),
        _ => Sender::new(&capacity, words).unwrap(),
    };
    sender.set_client(CLIENT);
    sender.set_heartbeat(rng.random_range(0..9));
    sender.set_budget(rng.random_ratio(1, 3).then(|| rng.random_range(40..400)));
    let mut buffer = vec![0; *[60, 250, 1200, 1200].choose(rng).unwrap()];

    let loss = *[0.0, 0.05, 0.2, 0.5].choose(rng).unwrap();
    let delay = *[0, 0, 1, 2, 5, 12, 35].choose(rng).unwrap();
    let [mut down, mut up] = [(); 2].map(|()| Link { loss, delay, in_flight: Vec::new() });
    let starts = [0_u32, 1 << 22, 1 << 31, rng.random()];
    let mut tick = starts.choose(rng).unwrap().wrapping_sub(steps / 2);
    let (mut epoch, mut outage_ends) = (0, 0);

    for now in 0..steps {
        match rng.random_range(0..600) {
            0 => {
                epoch += 1 << rng.random_range(0..28);
                sender.restart(epoch);
            }
            1 => pair.restart(),
            2 => outage_ends = now + rng.random_range(0..90),
            3..7 => tick = tick.wrapping_add(rng.random_range(50..300)),
            7 => tick = tick.wrapping_add(1 << rng.random_range(20..31)),
            _ => {}
        }
        tick = tick.wrapping_add(1);
        history.begin_tick(tick).unwrap();
        world.step(&mut history, &pair.manifest, rng);
        history.end_tick();

        // What does not fit the Sender, the buffer or the budget is left out, and the rest goes.
        let _ = sender.set_interest(world.interest());
        while let Ok(Some(packet)) = sender.write(&history, &mut buffer) {
            down.send(now, packet, rng);
        }
        for packet in down.arrivals(now).filter(|_| now >= outage_ends) {
            // A spoilt packet that is accepted may shut the true ones out until a restart.
            if damaged && (0..3).any(|_| pair.read(&spoil(&packet, rng))) && rng.random_ratio(1, 12)
            {
                pair.restart();
            }
            pair.read(&packet);
        }
        up.send(now, &pair.decoder().ack(), rng);
        up.arrivals(now).for_each(|ack| _ = sender.acknowledge(&ack));
    }
}

fn spoil(packet: &[u8], rng: &mut SmallRng) -> Vec<u8> {
    let mut bytes = packet.to_vec();
    let at = rng.random_range(0..bytes.len());
    match rng.random_range(0..8) {
        0 => bytes.truncate(at),
        1 => bytes.push(rng.random_range(0..2)),
        2 => bytes[at] = rng.random(),
        3 => bytes[at..].iter_mut().take(5).for_each(|byte| *byte = 0),
        4 => bytes[at..].iter_mut().take(5).for_each(|byte| *byte = 0xFF),
        _ => bytes[at] ^= 1 << rng.random_range(0..8),
    }
    bytes
}
