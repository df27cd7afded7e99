//! The game on the server. A player's id is the number of its client.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::time::Duration;

use posewire::Vec3;
use posewire::netcode::{Game, Input, Notice, Seat, Server, To};

use crate::game::{
    Ammo, Bang, Body, Bulletin, Controls, News, RADIUS, Result, Score, WORLD, facing,
};

pub(crate) struct Host<A: Copy + Eq + Hash> {
    pub server: Server<Vec<Seat<A, Vec<u32>>>>,
    pub players: BTreeMap<u32, Player>,
    /// All that has been sent to everyone.
    pub news: Vec<News>,
    seconds: f32,
}

#[derive(Default)]
pub(crate) struct Player {
    pub body: Body,
    /// The tick of each shot, and whether it hit.
    pub shots: BTreeMap<u32, bool>,
    /// The ticks for which its input was not there.
    pub missed: Vec<u32>,
}

impl<A: Copy + Eq + Hash> Host<A> {
    pub(crate) fn new(game: &Game, secret: u128) -> Result<Self> {
        let server = Server::new(game, secret, |words| vec![0; words])?;
        Ok(Self {
            server,
            players: BTreeMap::new(),
            news: Vec::new(),
            seconds: game.tick_seconds(),
        })
    }

    /// Runs the ticks that are due.
    pub(crate) fn run(&mut self, now: Duration) -> Result {
        while now >= self.server.next_tick_at() {
            let tick = self.server.begin_tick(now);
            self.take_notices()?;
            let mut news = Vec::new();
            while let Some(event) = self.server.next_event() {
                if let Some(Bulletin { news: News::Chat { text, .. } }) = event.get() {
                    news.push(News::Chat { from: event.from, text });
                }
            }
            for (&id, player) in &mut self.players {
                let hit = player.play(id, tick, self.seconds, &mut self.server)?;
                news.extend(hit.map(|target| News::Hit { shooter: id, target }));
            }
            for news in news {
                if self.server.send(To::All, &Bulletin { news: news.clone() }).is_err() {
                    let behind: Vec<u32> = self.server.left_out().collect();
                    behind
                        .into_iter()
                        .for_each(|client| self.server.disconnect(client, "too far behind"));
                }
                self.news.push(news);
            }
            self.server.end_tick();
        }
        Ok(())
    }

    fn take_notices(&mut self) -> Result {
        while let Some(notice) = self.server.next_notice() {
            match notice {
                Notice::Connected { client, .. } => {
                    // Two fights, far out of each other's sight.
                    let side = if client % 2 == 0 { -3500.0 } else { 3500.0 };
                    let position = Vec3::new(side, 0.0, 12.0 * (client % 256) as f32);
                    self.players.entry(client).or_default().body.position = position;
                    self.server.set_player(client, client)?;
                }
                Notice::Disconnected { client, .. } => {
                    self.players.remove(&client);
                    self.server.world_mut().despawn(client)?;
                }
                other => eprintln!("server: {other:?}"),
            }
        }
        Ok(())
    }
}

impl Player {
    /// Shoots and moves, and returns whom it hit.
    fn play<A: Copy + Eq + Hash>(
        &mut self,
        id: u32,
        tick: u32,
        seconds: f32,
        server: &mut Server<Vec<Seat<A, Vec<u32>>>>,
    ) -> Result<Option<u32>> {
        let Input::<Controls> { value: controls, repeats, seen, .. } = server.input(id)?;
        self.missed.extend((repeats > 0).then_some(tick));
        let rounds = 500 - self.shots.len().min(500) as u16;
        // A repeated input keeps a player running, but does not shoot again.
        let target = controls.target.filter(|_| repeats == 0 && rounds > 0);
        let hit = target.filter(|&target| {
            server.rewind(target, seen).is_some_and(|then| {
                let to = facing(-controls.aim) * (then.position - self.body.position);
                to.z > 0.0 && to.x.abs() <= RADIUS
            })
        });
        if target.is_some() {
            self.shots.insert(tick, hit.is_some());
            // It is only a sound, so it does not matter if someone has no room for it.
            let _ = server.send(To::Seeing(id), &Bang { aim: controls.aim });
        }
        self.body.step(&controls, seconds);

        let hits = self.shots.values().filter(|&&hit| hit).count() as u16;
        server.capture(&WORLD, &[id], &[self.body.transform()])?;
        server.capture(&Body::LAYOUT, &[id], &[self.body])?;
        server.capture(&Ammo::LAYOUT, &[id], &[Ammo { rounds }])?;
        server.capture(&Score::LAYOUT, &[id], &[Score { hits }])?;
        Ok(hit)
    }
}
