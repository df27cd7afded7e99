//! A server that writes its clients' packets in parallel, with `rayon`.
//!
//! A `Sender` reads the `History` through `&` and shares nothing else, so there is no lock and no
//! copy. A second set of Senders writes on one thread, to check that the bytes are the same.

use std::error::Error;
use std::ops::Range;

use posewire::record::{Manifest, TransformLayout};
use posewire::replicate::{Capacity, History, Receiver, SendError, Sender};
use posewire::{Quat, Transform, Vec3, manifest};
use rayon::prelude::*;

const ENTITIES: u32 = 1000;
const CLIENTS: u32 = 32;
const SEEN: u32 = 120;
const TICKS: u32 = 60;

const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
const MANIFEST: Manifest = manifest![TRANSFORM];
const WORLD: Capacity = Capacity::new(&MANIFEST, ENTITIES as usize);
/// With room for those that are still leaving a client's sight.
const VIEW: Capacity = Capacity::new(&MANIFEST, SEEN as usize + 16);

/// The server's end of one client's link.
struct Connection {
    client: u32,
    sender: Sender<Vec<u32>>,
    /// This tick's packets.
    outbox: Vec<Vec<u8>>,
}

impl Connection {
    fn new(client: u32) -> Result<Self, Box<dyn Error>> {
        let sender = Sender::new(&VIEW, vec![0; Sender::storage_words(&VIEW)])?;
        Ok(Self { client, sender, outbox: Vec::new() })
    }

    /// The client walks along the row of entities.
    fn sight(&self, tick: u32) -> Range<u32> {
        let first = 1 + self.client * 25 + tick;
        first..first + SEEN
    }

    /// All of a tick's work for one client, its interest included.
    fn write(&mut self, history: &History<Vec<u32>>, tick: u32) -> Result<(), SendError> {
        self.sender.set_interest(self.sight(tick))?;
        self.outbox.clear();
        let mut buffer = [0; 1200];
        while let Some(packet) = self.sender.write(history, &mut buffer)? {
            self.outbox.push(packet.to_vec());
        }
        Ok(())
    }
}

/// One entity in four drives in a circle.
fn transform(id: u32, tick: u32) -> Transform {
    let turned = if id.is_multiple_of(4) { tick as f32 * 0.05 } else { 0.0 };
    let rotation = Quat::from_axis_angle(Vec3::new(0.0, 1.0, 0.0), id as f32 + turned);
    let centre = Vec3::new(id as f32 - 500.0, 0.0, 0.0);
    Transform::new(centre + rotation * Vec3::new(6.0, 0.0, 0.0), rotation)
}

fn main() -> Result<(), Box<dyn Error>> {
    let connect = || (0..CLIENTS).map(Connection::new).collect::<Result<Vec<_>, _>>();
    let (mut connections, mut twins) = (connect()?, connect()?);
    let mut history = History::new(&WORLD, vec![0; History::storage_words(&WORLD)])?;
    let mut receivers = (0..CLIENTS)
        .map(|_| Receiver::new(&VIEW, vec![0; Receiver::storage_words(&VIEW)]))
        .collect::<Result<Vec<_>, _>>()?;

    let ids: Vec<u32> = (1..=ENTITIES).collect();
    for tick in 0..TICKS {
        let transforms: Vec<_> = ids.iter().map(|&id| transform(id, tick)).collect();
        history.begin_tick(tick)?;
        history.capture(&TRANSFORM, &ids, &transforms)?;
        history.end_tick();

        connections.par_iter_mut().try_for_each(|connection| connection.write(&history, tick))?;

        for ((connection, twin), receiver) in
            connections.iter_mut().zip(&mut twins).zip(&mut receivers)
        {
            twin.write(&history, tick)?;
            assert_eq!(connection.outbox, twin.outbox, "threads change no byte");
            for packet in &connection.outbox {
                receiver.read(packet)?;
            }
            connection.sender.acknowledge(receiver.ack().as_bytes())?;
            twin.sender.acknowledge(receiver.ack().as_bytes())?;
        }
    }

    for (connection, receiver) in connections.iter().zip(&receivers) {
        assert_eq!(receiver.entities().count(), SEEN as usize);
        for id in connection.sight(TICKS - 1) {
            assert_eq!(receiver.levels(&TRANSFORM, id), history.levels(&TRANSFORM, id));
        }
    }
    let bytes: u64 = connections.iter().map(|connection| connection.sender.counters().bytes).sum();
    println!(
        "{CLIENTS} clients on {} threads, each seeing {SEEN} of {ENTITIES} entities: {} bytes a \
         tick each, the same bytes as on one thread",
        rayon::current_num_threads(),
        bytes / u64::from(CLIENTS * TICKS),
    );
    Ok(())
}
