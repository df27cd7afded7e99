//! What both ends share: the record types, the game's own messages and the socket.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use posewire::record::{Manifest, TransformLayout};
use posewire::replicate::Capacity;
use posewire::{Vec3, manifest};
use serde::{Deserialize, Serialize};

use crate::Result;

posewire::record! {
    #[derive(Clone, Copy, Debug, Default)]
    pub(crate) struct Drone as "drone" {
        pub battery: u8 = integer(0, 100),
        pub lamp: bool,
        pub velocity: Vec3 = vector(-16.0, 16.0, 8),
    }
}

pub(crate) const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
pub(crate) const MANIFEST: Manifest = manifest![TRANSFORM, Drone::LAYOUT];
pub(crate) const DRONES: usize = 40;
pub(crate) const CAPACITY: Capacity = Capacity::new(&MANIFEST, DRONES);
/// The id of the drone that the client steers.
pub(crate) const STEERED: u32 = 1;

pub(crate) const TICK_RATE: u32 = 60;
pub(crate) const TICK: Duration = Duration::from_micros(1_000_000 / TICK_RATE as u64);
pub(crate) const MAX_DATAGRAM: usize = 1200;
/// Either end gives up after this long.
const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
pub(crate) enum ToServer<'a> {
    Hello {
        handshake: &'a [u8],
    },
    /// The acknowledgement rides with what the game sends each tick anyway.
    Input {
        climb: f32,
        ack: &'a [u8],
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ToClient<'a> {
    Welcome,
    Refused { reason: &'a str },
    State { tick: u32, packet: &'a [u8] },
    Goodbye { digest: u64 },
}

/// A hash of both records of every drone, given the way to look each up.
pub(crate) fn digest<'a>(levels: impl Fn(u32) -> [Option<&'a [u32]>; 2]) -> u64 {
    let mut hasher = DefaultHasher::new();
    (1..=DRONES as u32).for_each(|id| levels(id).hash(&mut hasher));
    hasher.finish()
}

pub(crate) struct Socket {
    socket: UdpSocket,
    opened: Instant,
}

impl Socket {
    /// Opens a port of the system's choice on loopback.
    pub(crate) fn open() -> Result<Self> {
        Ok(Self { socket: UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?, opened: Instant::now() })
    }

    pub(crate) fn address(&self) -> Result<SocketAddr> {
        Ok(self.socket.local_addr()?)
    }

    pub(crate) fn send(&self, to: SocketAddr, message: &impl Serialize) -> Result {
        self.socket.send_to(postcard::to_slice(message, &mut [0; MAX_DATAGRAM])?, to)?;
        Ok(())
    }

    /// Hands each datagram that comes within `period` to `handle`.
    pub(crate) fn listen(
        &self,
        period: Duration,
        mut handle: impl FnMut(SocketAddr, &[u8]) -> Result,
    ) -> Result {
        use ErrorKind::{ConnectionReset, Interrupted, TimedOut, WouldBlock};

        if self.opened.elapsed() > TIME_LIMIT {
            return Err(format!("gave up after {TIME_LIMIT:?}").into());
        }
        let (start, mut buffer) = (Instant::now(), [0; MAX_DATAGRAM]);
        while let Some(left) = period.checked_sub(start.elapsed()).filter(|left| !left.is_zero()) {
            self.socket.set_read_timeout(Some(left))?;
            match self.socket.recv_from(&mut buffer) {
                Ok((length, from)) => handle(from, &buffer[..length])?,
                Err(error) => match error.kind() {
                    // Windows reports here that an earlier datagram met a closed port.
                    WouldBlock | TimedOut | Interrupted | ConnectionReset => {}
                    _ => return Err(error.into()),
                },
            }
        }
        Ok(())
    }
}
