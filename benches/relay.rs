//! What a gateway spends on relaying, and how that grows with ten times the chunks or clients.

mod common;

use std::hint::black_box;

use common::Harness;
use posewire::Vec3;
use posewire::sync::*;

const WORKER: u64 = 1;
const BODY: [u8; 24] = [0xA5; 24];
/// Where a message has its tick, which must rise or every distance window would be open.
const TICK_OFFSET: usize = 13;

/// Entities, each held by every client, and one message of four chunks for each.
struct Load {
    gateway: Gateway<Vec<u32>>,
    messages: Vec<Vec<u8>>,
    tick: u32,
}

impl Load {
    fn new(flags: [Flags; 4], entities: u64, clients: u64) -> Result<Self, SyncError> {
        let capacity = GatewayCapacity::new(entities as usize, clients as usize)
            .with_behaviours(4)
            .with_cache_bytes(4 * BODY.len())
            .with_members(clients as usize / 2);
        let storage = vec![0; Gateway::storage_words(capacity)];
        let mut gateway = Gateway::new(capacity, TickRate::DEFAULT, storage)?;

        let (mut set_bytes, mut envelope_bytes) = ([0; 4096], [0; 128]);
        let every_other: Vec<u64> = (2..=clients).step_by(2).collect();
        let (sets, _) = MemberSets::build(&mut set_bytes, [(2, &every_other[..])])?;
        let envelope = Envelope::build(&mut envelope_bytes, |out| {
            let mut chunks = (0..).zip(flags);
            chunks.try_for_each(|(behaviour, flags)| {
                out.push(Chunk { behaviour, flags, body: &BODY })
            })
        })?;
        // A third of the clients in each band.
        let foci = [10.0, 50.0, 100.0].map(|metres| [Vec3::new(metres, 0.0, 0.0)]);
        let viewer = |client| Viewer::new(&foci[client as usize % 3]);

        let mut messages = Vec::new();
        for net_id in (1..=entities).map(|index| index << 20 | index) {
            gateway.spawn(
                WORKER,
                &Spawn { net_id, owner: 1, sets, ..Spawn::default() },
                |_, _| {},
            )?;
            (1..=clients).try_for_each(|client| gateway.observe(net_id, client).map(drop))?;
            gateway.place(net_id, Vec3::ZERO, Tiers::NORMAL, viewer)?;

            let mut buffer = [0; 256];
            let mut writer = ByteWriter::new(&mut buffer);
            writer.write(StateMessage { net_id, envelope, ..StateMessage::default() })?;
            messages.push(writer.finish().to_vec());
        }
        // Messages do not come in the order that their entities were spawned.
        messages.sort_by_key(|message| {
            u32::from_le_bytes([message[1], message[2], 0, 0]).reverse_bits()
        });
        Ok(Self { gateway, messages, tick: 0 })
    }

    /// Relays one tick's messages.
    fn relay(&mut self, mut send: impl FnMut(&[u8])) {
        self.tick += 1;
        for message in &mut self.messages {
            message[TICK_OFFSET..][..4].copy_from_slice(&self.tick.to_le_bytes());
            let send = |_, what: ToClient| match what {
                ToClient::Message { bytes, .. } => send(bytes),
                ToClient::Spawn { .. } => unreachable!("only a spawn brings one"),
            };
            self.gateway.receive(WORKER, message, send).expect("the message fits");
        }
    }

    /// The chunks that clients get over the next tick.
    fn delivered(&mut self) -> u64 {
        let mut chunks = 0;
        self.relay(|bytes| {
            chunks += StateMessage::parse(bytes).expect("whole").envelope.len() as u64
        });
        chunks
    }
}

fn main() -> Result<(), SyncError> {
    let harness = Harness::from_args();
    let public = [Flags::FULL, Flags::NONE, Flags::NONE, Flags::NONE];
    let rated = Flags::FULL | Flags::DISTANCE_RATED;
    let mixed = [Flags::NONE, Audience::Owner.flags(), Audience::Custom.flags(), rated];
    let jobs = [("relay/public", public), ("relay/mixed", mixed)];
    let sizes = [(250, 10), (2500, 10), (250, 100), (2500, 100)];

    println!(
        "{:<13} {:>7} {:>7} {:>20} {:>7} {:>12}",
        "job", "chunks", "clients", "µs per 1,000 chunks", "time", "chunks × clients"
    );
    for (job, flags) in jobs.into_iter().filter(|job| harness.wants(job.0)) {
        let mut passes = Vec::new();
        for (entities, clients) in sizes {
            let mut load = Load::new(flags, entities, clients)?;
            // On the first tick every distance window is open.
            let reach = |flags: Flags| match flags.audience() {
                Audience::Owner => 1,
                Audience::Custom => clients / 2,
                _ => clients,
            };
            assert_eq!(load.delivered(), entities * flags.map(reach).iter().sum::<u64>(), "{job}");
            passes.push(move || load.relay(|bytes| _ = black_box(bytes)));
        }
        let mut contenders: Vec<_> = passes.iter_mut().map(|pass| pass as _).collect();
        let times = harness.race(&mut contenders);
        for ((entities, clients), time) in sizes.into_iter().zip(&times) {
            let chunks = 4 * entities;
            let (per_thousand, growth) = (time * 1000.0 / chunks as f64, time / times[0]);
            let work = entities * clients / (sizes[0].0 * sizes[0].1);
            println!(
                "{job:<13} {chunks:>7} {clients:>7} {per_thousand:>20.1} {growth:>6.1}× {work:>15}×"
            );
        }
    }
    Ok(())
}
