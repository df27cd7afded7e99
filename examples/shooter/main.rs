//! A match of 64 players on an 8 km map, over links that lose a tenth of their datagrams.
//!
//! | File | Shows |
//! |---|---|
//! | `records` | Record types, the manifest and capacities |
//! | `world` | The game itself, and its capture, with a dead band for noisy crates |
//! | `server`, `client` | The tick loop on either end, and a client's restart |
//! | `interest` | Sight, priority and private ammunition |
//! | `ownership` | A grenade that clients own in turn, and two cheats |
//! | `prediction` | A player who moves before the server has heard of it |
//! | `broadcast` | A one-way link to a spectator who tunes in late |
//! | `link` | The network, on a virtual clock |
//! | `referee` | The checks, and the summary |

mod broadcast;
mod client;
mod interest;
mod link;
mod ownership;
mod prediction;
mod records;
mod referee;
mod server;
mod world;

use broadcast::Broadcast;
use client::Client;
use link::Link;
use records::PLAYERS;
use referee::Referee;
use server::Server;

type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Eight seconds of play, and two in which everything stands still.
const TICKS: u32 = world::LAST_MOVE + 2 * world::TICK_RATE;
/// This player's game crashes at that tick, and comes back with nothing but a higher boot count.
const CRASH: (u32, u32) = (20, 150);

fn main() -> Result {
    let mut server = Server::new()?;
    let mut clients = PLAYERS.map(|player| Client::new(player, 0)).collect::<Result<Vec<_>>>()?;
    let mut links: Vec<_> = PLAYERS.map(|id| (Link::new(id), Link::new(1000 + id))).collect();
    let mut broadcast = Broadcast::new()?;
    let mut referee = Referee::default();

    for now in 0..TICKS {
        for (player, (_, up)) in PLAYERS.zip(&mut links) {
            up.deliver(now).for_each(|datagram| server.receive(player, &datagram));
        }
        server.tick(now)?;
        broadcast.tick(now, &server.history)?;

        for (client, (down, up)) in clients.iter_mut().zip(&mut links) {
            if (client.player, now) == CRASH {
                *client = Client::new(client.player, 1)?;
            }
            down.send(now, server.send(client.player)?);
            down.deliver(now).for_each(|datagram| client.receive(&datagram));
            up.send(now, client.tick()?);
        }
        referee.watch(&server, &clients);
    }
    referee.judge(&server, &clients, &broadcast)
}
