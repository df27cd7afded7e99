//! The client: it shakes hands, mirrors the drones and steers one upwards.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use posewire::record::Manifest;
use posewire::replicate::Receiver;
use posewire::{Transform, manifest};

use crate::Result;
use crate::protocol::{
    CAPACITY, DRONES, Drone, MANIFEST, MAX_DATAGRAM, STEERED, Socket, TICK, TRANSFORM, ToClient,
    ToServer, digest,
};
use crate::recorder::Recorder;

/// Loopback loses nothing, so the client throws away one packet in this many.
const LOSE_ONE_IN: u32 = 10;

pub(crate) fn run(port: u16, dump: Option<&Path>) -> Result {
    let (socket, server) = (Socket::open()?, SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let mut recorder = dump.map(Recorder::create).transpose()?;
    let mut receiver = Receiver::new(&CAPACITY, vec![0; Receiver::storage_words(&CAPACITY)])?;
    let (mut transforms, mut drones) = ([Transform::IDENTITY; DRONES], [Drone::default(); DRONES]);
    let ids: Vec<u32> = (1..=DRONES as u32).collect();

    let (mut welcomed, mut goodbye, mut packets, mut events) = (false, None, 0, 0);
    while goodbye.is_none() {
        if welcomed {
            socket.send(server, &ToServer::Input { climb: 2.0, ack: receiver.ack().as_bytes() })?;
        } else {
            say_hello(&socket, server, &MANIFEST)?;
        }
        socket.listen(TICK, |from, datagram| {
            match postcard::from_bytes(datagram).ok().filter(|_| from == server) {
                Some(ToClient::Welcome) => welcomed = true,
                Some(ToClient::Refused { reason }) => Err(format!("client: refused: {reason}"))?,
                Some(ToClient::State { tick, packet }) => {
                    packets += 1;
                    let lost = packets % LOSE_ONE_IN == 0;
                    if !lost {
                        // A refused packet changes nothing, and is counted.
                        let _ = receiver.read(packet);
                    }
                    if let Some(recorder) = &mut recorder {
                        recorder.packet(packets, tick, packet, lost)?;
                    }
                }
                Some(ToClient::Goodbye { digest }) => goodbye = Some(digest),
                None => {}
            }
            Ok(())
        })?;

        // A game would create and destroy its objects here.
        while receiver.next_event().is_some() {
            events += 1;
        }
        receiver.dequantize(&TRANSFORM, &ids, &mut transforms);
        receiver.dequantize(&Drone::LAYOUT, &ids, &mut drones);
    }
    recorder.map(Recorder::finish).transpose()?;

    let steered = STEERED as usize - 1;
    let (height, battery) = (transforms[steered].position.y, drones[steered].battery);
    let read = receiver.counters();
    println!("client: read {} of {packets} packets, with {events} events", read.packets);
    println!("client: drone {STEERED} climbed to {height:.2} m, with {battery}% of its battery");

    let held = digest(|id| [receiver.levels(&TRANSFORM, id), receiver.levels(&Drone::LAYOUT, id)]);
    if goodbye != Some(held) {
        return Err("client: the drones differ from the server's".into());
    } else if height <= 0.0 || read.packets_refused != 0 {
        return Err(format!("client: input was ignored or packets were refused: {read:?}").into());
    }
    println!("client: all {DRONES} drones have exactly the server's levels");
    Ok(())
}

/// A client from before drones had lamps. It succeeds if the server turns it away and says why.
pub(crate) fn run_old(port: u16) -> Result {
    posewire::record! {
        struct OldDrone as "drone" { battery: u8 = integer(0, 100) }
    }

    let (socket, server) = (Socket::open()?, SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let mut refused = false;
    while !refused {
        say_hello(&socket, server, &manifest![TRANSFORM, OldDrone::LAYOUT])?;
        socket.listen(TICK * 6, |from, datagram| match postcard::from_bytes(datagram) {
            _ if from != server || refused => Ok(()),
            Ok(ToClient::Refused { reason }) if reason.contains("`drone`") => {
                println!("old client: refused, as it should be: {reason}");
                refused = true;
                Ok(())
            }
            _ => Err("old client: the server did not name the record type that differs".into()),
        })?;
    }
    Ok(())
}

fn say_hello(socket: &Socket, server: SocketAddr, manifest: &Manifest<'_>) -> Result {
    let mut buffer = [0; MAX_DATAGRAM];
    socket.send(server, &ToServer::Hello { handshake: manifest.write_handshake(&mut buffer)? })
}
