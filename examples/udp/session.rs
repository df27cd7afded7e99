//! The game of `shooter` in real time, over any transport of datagrams, between two processes.

use std::hash::{BuildHasher, Hash, RandomState};
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use posewire::netcode::{Game, Status};

use crate::bot::{Bot, line};
use crate::game::{News, Result, game};
use crate::host::Host;

pub(crate) const TICK_RATE: u32 = 60;
pub(crate) const GAME: Game = game(TICK_RATE);
/// Bots in the first and the third seat fight each other.
pub(crate) const BOTS: usize = 3;
const FRAME: Duration = Duration::from_millis(5);
const PATIENCE: Duration = Duration::from_secs(60);
const LINES: u32 = 6;

/// Neither call waits. A datagram that cannot be sent is as good as lost.
pub(crate) trait Transport {
    type Address: Copy + Eq + Hash;

    fn receive(&mut self) -> Option<(Self::Address, Vec<u8>)>;
    fn send(&mut self, to: Self::Address, datagram: &[u8]);
}

fn secret() -> u64 {
    RandomState::new().hash_one(0)
}

/// Serves until all who have come have gone.
pub(crate) fn serve<T: Transport>(transport: &mut T) -> Result {
    let (mut host, start) =
        (Host::new(&GAME, u128::from(secret()) << 64 | u128::from(secret()))?, Instant::now());
    while host.news.is_empty() || !host.players.is_empty() {
        let now = start.elapsed();
        while let Some((from, datagram)) = transport.receive() {
            if let Some(answer) = host.server.receive(now, from, &datagram) {
                transport.send(from, answer);
            }
        }
        host.run(now)?;
        while let Some((to, datagram)) = host.server.transmit(now) {
            transport.send(to, datagram);
        }
        if now > PATIENCE {
            return Err("the match did not end".into());
        }
        std::thread::sleep(FRAME);
    }
    println!("server: {:?}", host.server.counters());
    Ok(())
}

/// Plays with one bot for each transport, until all have left or been turned away. `record` is
/// given the first bot's packets, with the newest tick.
pub(crate) fn play<T: Transport>(
    game: &Game,
    mut transports: Vec<(T, T::Address)>,
    mut record: impl FnMut(u32, &[u8]) -> Result,
) -> Result<Vec<Bot>> {
    let mut bots =
        transports.iter().map(|_| Bot::new(game, secret())).collect::<Result<Vec<_>>>()?;
    let start = Instant::now();
    while !bots.iter().all(|bot| matches!(bot.client.status(), Status::Disconnected(_))) {
        let all_are_in = bots.iter().all(|bot| bot.first_tick.is_some());
        let all_are_heard = bots.iter().all(|bot| lines(bot).count() == BOTS * LINES as usize);
        for (at, (bot, (transport, server))) in bots.iter_mut().zip(&mut transports).enumerate() {
            while let Some((_, datagram)) = transport.receive() {
                let packet = bot.client.receive(&datagram).filter(|_| at == 0);
                packet
                    .zip(bot.client.receiver().tick())
                    .map_or(Ok(()), |(it, tick)| record(tick, it))?;
            }
            bot.is_fighting = all_are_in && bot.lines_said < LINES;
            bot.run(start.elapsed())?;
            if all_are_heard {
                bot.client.disconnect();
            }
            while let Some(datagram) = bot.client.transmit() {
                transport.send(*server, datagram);
            }
        }
        std::thread::sleep(FRAME);
    }
    Ok(bots)
}

/// Fails unless every bot heard every line in order, and has the news of a hit.
pub(crate) fn judge(bots: &[Bot]) -> Result {
    for bot in bots {
        let speakers: Vec<u32> =
            lines(bot).filter(|(_, text)| *text == line(0)).map(|it| it.0).collect();
        let is_whole = |&speaker: &u32| {
            lines(bot).filter(|(from, _)| *from == speaker).map(|it| it.1).eq((0..LINES).map(line))
        };
        let hits = bot.news.iter().filter(|news| matches!(news, News::Hit { .. })).count();
        let (fired, counted) = (bot.shots.len(), bot.client.counters());
        println!("client: fired {fired} shots, heard of {hits} hits; {counted:?}");
        if speakers.len() != BOTS || !speakers.iter().all(is_whole) || hits == 0 {
            return Err(format!("a bot missed news, and is {:?}", bot.client.status()).into());
        }
    }
    Ok(())
}

fn lines(bot: &Bot) -> impl Iterator<Item = (u32, &str)> {
    bot.news.iter().filter_map(|news| match news {
        News::Chat { from, text } => Some((*from, text.as_str())),
        News::Hit { .. } => None,
    })
}

/// Starts this program again as `server`, and gives `clients` the first line that it prints.
pub(crate) fn with_server(clients: impl FnOnce(&str) -> Result) -> Result {
    /// A process that does not outlive this one's failure.
    struct Running(Child);

    impl Drop for Running {
        fn drop(&mut self) {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }

    let program = std::env::current_exe()?;
    let mut server = Running(Command::new(program).arg("server").stdout(Stdio::piped()).spawn()?);
    let mut output = BufReader::new(server.0.stdout.take().ok_or("the server has no output")?);
    let mut greeting = String::new();
    output.read_line(&mut greeting)?;
    clients(greeting.trim_end())?;
    io::copy(&mut output, &mut io::stdout())?;
    if server.0.wait()?.success() { Ok(()) } else { Err("the server failed".into()) }
}
