//! The game of `shooter` between two processes, encrypted, over QUIC datagrams on loopback.
//!
//! QUIC's datagrams are unreliable and unordered, as the netcode expects. The server makes itself a
//! certificate, and the clients trust only that one.

#[path = "../../shooter/bot.rs"]
mod bot;
#[path = "../../shooter/game.rs"]
mod game;
#[path = "../../shooter/host.rs"]
mod host;
#[path = "../../udp/session.rs"]
mod session;

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, mpsc};

use game::Result;
use quinn::rustls::RootCertStore;
use quinn::rustls::pki_types::PrivatePkcs8KeyDer;
use quinn::{ClientConfig, Connection, Endpoint, ServerConfig};
use session::{BOTS, GAME, Transport};
use tokio::runtime::Runtime;

const LOOPBACK: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
const NAME: &str = "localhost";
/// The datagrams that may wait for the game's next frame.
const QUEUE: usize = 1024;

/// Connections, each under a number that serves as its address.
struct Quic {
    port: Port,
    arrivals: mpsc::Receiver<(u64, Vec<u8>)>,
}

#[derive(Clone)]
struct Port {
    connections: Arc<Mutex<HashMap<u64, Connection>>>,
    arrivals: mpsc::SyncSender<(u64, Vec<u8>)>,
}

impl Quic {
    fn new() -> Self {
        let (sender, arrivals) = mpsc::sync_channel(QUEUE);
        Self { port: Port { connections: Arc::default(), arrivals: sender }, arrivals }
    }
}

impl Port {
    /// Hands a connection's datagrams to the game, for as long as it lasts.
    async fn attend(self, address: u64, connection: Connection) {
        self.connections.lock().unwrap().insert(address, connection.clone());
        while let Ok(datagram) = connection.read_datagram().await {
            let _ = self.arrivals.try_send((address, datagram.into()));
        }
        self.connections.lock().unwrap().remove(&address);
    }
}

impl Transport for Quic {
    type Address = u64;

    fn receive(&mut self) -> Option<(u64, Vec<u8>)> {
        self.arrivals.try_recv().ok()
    }

    fn send(&mut self, to: u64, datagram: &[u8]) {
        if let Some(connection) = self.port.connections.lock().unwrap().get(&to) {
            let _ = connection.send_datagram(datagram.to_vec().into());
        }
    }
}

fn main() -> Result {
    let runtime = Runtime::new()?;
    let _context = runtime.enter();
    match std::env::args().nth(1).as_deref() {
        Some("server") => serve(&runtime),
        None => session::with_server(|greeting| join(&runtime, greeting)),
        Some(_) => Err("this takes no arguments".into()),
    }
}

fn serve(runtime: &Runtime) -> Result {
    let identity = rcgen::generate_simple_self_signed([NAME.to_owned()])?;
    let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
    let config = ServerConfig::with_single_cert(vec![identity.cert.der().clone()], key.into())?;
    let endpoint = Endpoint::server(config, LOOPBACK)?;
    println!("{} {}", endpoint.local_addr()?, hex::encode(identity.cert.der()));

    let mut quic = Quic::new();
    let port = quic.port.clone();
    runtime.spawn(async move {
        for address in 0.. {
            let (Some(incoming), port) = (endpoint.accept().await, port.clone()) else { break };
            tokio::spawn(async move {
                if let Ok(connection) = incoming.await {
                    port.attend(address, connection).await;
                }
            });
        }
    });
    session::serve(&mut quic)
}

fn join(runtime: &Runtime, greeting: &str) -> Result {
    let (server, certificate) = greeting.split_once(' ').ok_or("the server did not start")?;
    let mut trusted = RootCertStore::empty();
    trusted.add(hex::decode(certificate)?.into())?;
    let mut endpoint = Endpoint::client(LOOPBACK)?;
    endpoint.set_default_client_config(ClientConfig::with_root_certificates(trusted.into())?);

    let connect = |_| {
        let connection = runtime.block_on(endpoint.connect(server.parse()?, NAME)?)?;
        println!(
            "client: connected, with datagrams of up to {:?} bytes",
            connection.max_datagram_size()
        );
        let quic = Quic::new();
        runtime.spawn(quic.port.clone().attend(0, connection));
        Ok((quic, 0))
    };
    let transports = (0..BOTS).map(connect).collect::<Result<_>>()?;
    session::judge(&session::play(&GAME, transports, |_, _| Ok(()))?)
}
