//! The game of `shooter` between two processes, over UDP on loopback.
//!
//! It starts a server, is turned away as a client with another tick rate, and then plays with three
//! bots. `--dump FILE.pwr` records what the first of them is sent, for `posewire inspect`.

#[path = "../shooter/bot.rs"]
mod bot;
#[path = "../shooter/game.rs"]
mod game;
#[path = "../shooter/host.rs"]
mod host;
mod recorder;
mod session;

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

use game::Result;
use posewire::netcode::{Cause, Status};
use recorder::Recorder;
use session::{BOTS, GAME, Transport};

impl Transport for UdpSocket {
    type Address = SocketAddr;

    fn receive(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        let mut buffer = [0; 1500];
        let (length, from) = self.recv_from(&mut buffer).ok()?;
        Some((from, buffer[..length].to_vec()))
    }

    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        let _ = self.send_to(datagram, to);
    }
}

fn open() -> Result<UdpSocket> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["server"] => {
            let mut socket = open()?;
            println!("{}", socket.local_addr()?);
            session::serve(&mut socket)
        }
        [] => session::with_server(|address| join(address.parse()?, None)),
        ["--dump", path] => {
            let recorder = Recorder::create(path.as_ref())?;
            session::with_server(|address| join(address.parse()?, Some(recorder)))
        }
        _ => Err("usage: udp [--dump FILE.pwr]".into()),
    }
}

fn join(server: SocketAddr, mut recorder: Option<Recorder>) -> Result {
    let strangers = session::play(&game::game(30), vec![(open()?, server)], |_, _| Ok(()))?;
    match strangers[0].client.status() {
        Status::Disconnected(ending) if ending.cause == Cause::Mismatch => {
            println!("stranger: {ending}")
        }
        other => return Err(format!("a client of another game is {other:?}").into()),
    }

    let sockets = (0..BOTS).map(|_| Ok((open()?, server))).collect::<Result<_>>()?;
    let record =
        |tick, packet: &[u8]| recorder.as_mut().map_or(Ok(()), |it| it.packet(tick, packet));
    session::judge(&session::play(&GAME, sockets, record)?)?;
    recorder.map_or(Ok(()), Recorder::finish)
}
