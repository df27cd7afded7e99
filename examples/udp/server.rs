//! The server: it admits one client, flies the drones, and stays until all is acknowledged.

use std::array;
use std::net::SocketAddr;

use posewire::replicate::{History, Sender};
use posewire::{Quat, Transform, Vec3};

use crate::Result;
use crate::protocol::{
    CAPACITY, DRONES, Drone, MANIFEST, MAX_DATAGRAM, STEERED, Socket, TICK, TRANSFORM, ToClient,
    ToServer, digest,
};

const FLYING_TICKS: u32 = 120;
/// What `ToClient::State` takes beside the packet, at most.
const STATE_OVERHEAD: usize = 8;

pub(crate) fn run() -> Result {
    let socket = Socket::open()?;
    println!("server: listening on {}", socket.address()?);

    let mut history = History::new(&CAPACITY, vec![0; History::storage_words(&CAPACITY)])?;
    let mut sender = Sender::new(&CAPACITY, vec![0; Sender::storage_words(&CAPACITY)])?;
    let mut swarm = Swarm::new();
    sender.set_interest(swarm.ids)?;

    let (mut client, mut tick) = (None, 0);
    let mut buffer = [0; MAX_DATAGRAM - STATE_OVERHEAD];
    let client = loop {
        socket.listen(TICK, |from, datagram| {
            match postcard::from_bytes(datagram) {
                Ok(ToServer::Hello { handshake }) => admit(&socket, from, handshake, &mut client)?,
                Ok(ToServer::Input { climb, ack }) if client == Some(from) => {
                    swarm.climb = climb.clamp(-4.0, 4.0);
                    // A bad one changes nothing, and is counted.
                    let _ = sender.acknowledge(ack);
                }
                _ => {}
            }
            Ok(())
        })?;
        let Some(client) = client else { continue };

        if tick < FLYING_TICKS {
            swarm.fly(tick);
        }
        history.begin_tick(tick)?;
        history.capture(&TRANSFORM, &swarm.ids, &swarm.transforms)?;
        history.capture(&Drone::LAYOUT, &swarm.ids, &swarm.drones)?;
        history.end_tick();
        while let Some(packet) = sender.write(&history, &mut buffer)? {
            socket.send(client, &ToClient::State { tick, packet })?;
        }
        if tick >= FLYING_TICKS && sender.is_settled() {
            break client;
        }
        tick += 1;
    };

    // Nothing acknowledges this, so it goes a few times.
    let digest = digest(|id| [history.levels(&TRANSFORM, id), history.levels(&Drone::LAYOUT, id)]);
    (0..3).try_for_each(|_| socket.send(client, &ToClient::Goodbye { digest }))?;

    let sent = sender.counters();
    println!(
        "server: sent {} bytes in {} packets, and learnt that {} were lost",
        sent.bytes, sent.packets, sent.packets_lost
    );
    for (index, layout) in MANIFEST.layouts().enumerate() {
        println!("server: {} bits of `{}`", sender.record_bits(index), layout.name());
    }
    Ok(())
}

/// Answers a hello. It may come again, since the answer can be lost.
fn admit(
    socket: &Socket,
    from: SocketAddr,
    handshake: &[u8],
    client: &mut Option<SocketAddr>,
) -> Result {
    let reason = match MANIFEST.check_handshake(handshake) {
        Ok(()) if *client.get_or_insert(from) == from => {
            return socket.send(from, &ToClient::Welcome);
        }
        Ok(()) => "the server is full".to_owned(),
        // The message may quote a name of any length from the peer.
        Err(refusal) => refusal.to_string().chars().take(100).collect(),
    };
    socket.send(from, &ToClient::Refused { reason: &reason })
}

struct Swarm {
    ids: [u32; DRONES],
    transforms: [Transform; DRONES],
    drones: [Drone; DRONES],
    /// The client's input, in metres a second.
    climb: f32,
}

impl Swarm {
    fn new() -> Self {
        let on_its_pad = |at| Transform::new(Vec3::new(at as f32 * 5.0, 0.0, 0.0), Quat::IDENTITY);
        Self {
            ids: array::from_fn(|at| at as u32 + 1),
            transforms: array::from_fn(on_its_pad),
            drones: [Drone::default(); DRONES],
            climb: 0.0,
        }
    }

    fn fly(&mut self, tick: u32) {
        let seconds = TICK.as_secs_f32();
        for ((&id, transform), drone) in
            self.ids.iter().zip(&mut self.transforms).zip(&mut self.drones)
        {
            let heading = id as f32 + tick as f32 * seconds;
            transform.rotation = Quat::from_axis_angle(Vec3::new(0.0, 1.0, 0.0), heading);
            let climb = if id == STEERED { self.climb } else { 0.0 };
            drone.velocity = transform.rotation * Vec3::new(0.0, climb, 8.0);
            drone.battery = (100 - (tick + id) / 8) as u8;
            drone.lamp = (tick + id) % 60 < 30;
            transform.position += drone.velocity * seconds;
        }
    }
}
