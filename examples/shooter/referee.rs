//! Compares what the server and the bots have noted, and says whether the match was fair.

use posewire::replicate::Entity;

use crate::bot::{Bot, line};
use crate::game::{Ammo, Body, News, Result};
use crate::host::Host;

/// In milliseconds. All have joined before the fight, and all its news is out by the end.
pub(crate) const FIGHT: std::ops::Range<u32> = 2000..7000;
pub(crate) const END: u32 = 8500;
/// The server shoves this player once, which its client cannot foresee.
pub(crate) const SHOVED: (u32, u32) = (1, 5000);

pub(crate) const HEADING: &str = "         link  events  inputs in time  corrections  inside, hit  outside, hit  kbit/s down, up";

pub(crate) fn judge(host: &Host<usize>, bots: &[Bot], tick_rate: u32) -> Result {
    let (mut faults, mut corrections) = (Vec::new(), 0);
    // Shots and hits, of those aimed outside and inside.
    let mut shots = [(0, 0); 2];
    for bot in bots {
        let id = bot.client.player().ok_or("a bot has no player")?;
        let (player, receiver) = (&host.players[&id], bot.client.receiver());
        let mut check =
            |holds: bool, fault| faults.extend((!holds).then(|| format!("player {id} {fault}")));

        let said = host.news.iter().filter_map(|news| match news {
            News::Chat { from, text } if *from == id => Some(text.to_string()),
            _ => None,
        });
        check(said.eq((0..bot.lines_said).map(line)), "was not heard once and in order");
        check(bot.news == host.news, "did not hear the news once and in order");
        check(bot.bangs > 0, "heard no shots");

        let missed = || player.missed.iter().filter(|&&tick| Some(tick) >= bot.first_tick);
        let shove = (id == SHOVED.0).then_some(SHOVED.1 * tick_rate / 1000);
        let is_explained = |&at: &u32| {
            missed().chain(&shove).any(|&cause| (cause..cause + tick_rate).contains(&at))
        };
        check(bot.corrections.iter().all(is_explained), "was corrected for no reason");
        check(shove.is_none() || !bot.corrections.is_empty(), "did not notice the shove");
        corrections += bot.corrections.len();

        for (tick, &is_inside) in &bot.shots {
            let Some(&hit) = player.shots.get(tick) else {
                check(missed().any(|missed| missed == tick), "lost a shot");
                continue;
            };
            // Until it learns of the shove, a player is wrong about where it shoots from.
            if shove.is_some_and(|shove| (shove..shove + tick_rate).contains(tick)) {
                continue;
            }
            check(hit == is_inside, "had a shot misjudged");
            let (count, hits) = &mut shots[usize::from(is_inside)];
            (*count, *hits) = (*count + 1, *hits + u32::from(hit));
        }

        let is_right = |Entity { id: other, .. }| {
            let private =
                [receiver.levels(&Ammo::LAYOUT, other), receiver.levels(&Body::LAYOUT, other)];
            other % 2 == id % 2 && private.iter().all(|record| record.is_some() == (other == id))
        };
        check(receiver.entities().count() == 4, "does not see its own fight");
        check(receiver.entities().all(is_right), "is sent what it should not be");
    }

    let counted = host.server.counters();
    let in_time =
        counted.inputs_in_time as f64 / (counted.inputs_in_time + counted.inputs_repeated) as f64;
    let kbit = |bytes: u64| 8.0 * bytes as f64 / f64::from(END) / bots.len() as f64;
    let (down, up) = (
        kbit(counted.bytes_sent),
        kbit(bots.iter().map(|it| it.client.counters().bytes_sent).sum()),
    );
    let [(outside, grazes), (inside, hits)] = shots;
    println!(
        "{:>8}{:>15.2}%{corrections:>13}{inside:>8},{hits:>4}{outside:>9},{grazes:>4}{down:>12.0},{up:>4.0}",
        host.news.len(),
        100.0 * in_time,
    );
    faults
        .extend((in_time <= 0.99 || inside == 0).then(|| "too few inputs were in time".to_owned()));
    faults.dedup();
    if faults.is_empty() { Ok(()) } else { Err(faults.join("; ").into()) }
}
