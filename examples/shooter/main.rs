//! Matches of eight players on an 8 km map, at two tick rates and over three lengths of link, with
//! 2% loss and 10 ms of jitter each way. Pass a number to play with another seed.
//!
//! | File | Has |
//! |---|---|
//! | `game` | The types, the description and the movement that both ends share |
//! | `host`, `bot` | The game on the server, and on a client. `udp` and `quic` run them too. |
//! | `link` | The network |
//! | `referee` | The checks |

mod bot;
mod game;
mod host;
mod link;
mod referee;

use std::time::Duration;

use bot::Bot;
use game::Result;
use host::Host;
use link::Link;
use posewire::Vec3;
use referee::{END, FIGHT, SHOVED};

const MS: Duration = Duration::from_millis(1);
/// How many milliseconds each player's frames take.
const FRAMES: [u32; 8] = [7, 17, 7, 17, 4, 11, 33, 17];

fn main() -> Result {
    let seed = std::env::args().nth(1).map_or(Ok(0), |seed| seed.parse())?;
    println!("{}", referee::HEADING);
    for tick_rate in [60, 128] {
        for round_trip in [30, 100, 250] {
            let (host, bots) = play(tick_rate, round_trip * MS, seed)?;
            print!("{tick_rate:>3} Hz {round_trip:>4} ms");
            referee::judge(&host, &bots, tick_rate)?;
        }
    }
    Ok(())
}

fn play(tick_rate: u32, round_trip: Duration, seed: u64) -> Result<(Host<usize>, Vec<Bot>)> {
    let game = game::game(tick_rate);
    let mut host = Host::new(&game, seed.into())?;
    let mut bots = (0..8).map(|at| Bot::new(&game, at)).collect::<Result<Vec<_>>>()?;
    let link = |at: u64| Link::new(round_trip / 2, 10 * MS, 0.02, 16 * seed + at);
    let mut links: Vec<_> = (0..8).map(|at| (link(at), link(8 + at))).collect();

    for millisecond in 0..END {
        let now = millisecond * MS;
        for (address, (up, down)) in links.iter_mut().enumerate() {
            for datagram in up.deliver(now) {
                host.server
                    .receive(now, address, &datagram)
                    .inspect(|answer| down.send(now, answer));
            }
        }
        if let Some(player) = host.players.get_mut(&SHOVED.0).filter(|_| millisecond == SHOVED.1) {
            player.body.velocity += Vec3::X * 3.0;
        }
        host.run(now)?;
        while let Some((address, datagram)) = host.server.transmit(now) {
            links[address].1.send(now, datagram);
        }

        for ((bot, (up, down)), frame) in bots.iter_mut().zip(&mut links).zip(FRAMES) {
            if millisecond.is_multiple_of(frame) {
                down.deliver(now).for_each(|datagram| _ = bot.client.receive(&datagram));
                bot.is_fighting = FIGHT.contains(&millisecond);
                bot.run(now)?;
                while let Some(datagram) = bot.client.transmit() {
                    up.send(now, datagram);
                }
            }
        }
    }
    Ok((host, bots))
}
