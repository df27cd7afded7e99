//! The game on a client, played by a bot that weaves, chats, and shoots at the edge of what it sees.

use std::collections::BTreeMap;
use std::time::Duration;

use posewire::netcode::{Client, Game};

use crate::game::{Bang, Body, Bulletin, Controls, News, RADIUS, Result};

pub(crate) struct Bot {
    pub client: Client<Vec<u32>>,
    pub is_fighting: bool,
    /// The tick of each shot, and whether it was aimed 10 cm inside the target, and not 10 outside.
    pub shots: BTreeMap<u32, bool>,
    pub lines_said: u32,
    pub news: Vec<News>,
    pub bangs: u32,
    /// The first tick that it played, and those at which it learnt of a wrong prediction.
    pub first_tick: Option<u32>,
    pub corrections: Vec<u32>,
    tick: u32,
    seconds: f32,
}

impl Bot {
    pub(crate) fn new(game: &Game, secret: u64) -> Result<Self> {
        let mut client = Client::new(game, secret, |words| vec![0; words])?;
        client.connect(0);
        Ok(Self {
            client,
            is_fighting: false,
            shots: BTreeMap::new(),
            lines_said: 0,
            news: Vec::new(),
            bangs: 0,
            first_tick: None,
            corrections: Vec::new(),
            tick: 0,
            seconds: game.tick_seconds(),
        })
    }

    /// One frame, between receiving and transmitting.
    pub(crate) fn run(&mut self, now: Duration) -> Result {
        self.client.advance(now);
        let mut body = self.predict()?;
        while let Some(tick) = self.client.begin_tick() {
            (self.tick, self.first_tick) = (tick, self.first_tick.or(Some(tick)));
            self.play(body)?;
            body = self.predict()?;
        }
        while let Some(event) = self.client.next_event() {
            self.news.extend(event.get().map(|Bulletin { news }| news));
            self.bangs += u32::from(event.get::<Bang>().is_some());
        }
        Ok(())
    }

    fn predict(&mut self) -> Result<Option<Body>> {
        let step = |body: &mut Body, controls: &Controls, _| body.step(controls, self.seconds);
        let body = self.client.predict(step, Body::transform)?;
        self.corrections.resize(self.client.counters().corrections as usize, self.tick);
        Ok(body)
    }

    fn play(&mut self, body: Option<Body>) -> Result {
        let (me, time) = (self.client.player().unwrap_or(0), self.tick as f32 * self.seconds);
        let heading = 2.0 * time + 1.5 * (3.0 * time + me as f32).sin();
        let mut controls = Controls { heading, aim: 0.0, target: None };

        let others =
            self.client.receiver().entities().map(|entity| entity.id).filter(|&id| id != me);
        let target = others.filter_map(|id| Some((id, self.client.transform(id)?))).next();
        let is_time = self.is_fighting && (self.tick + me).is_multiple_of(12);
        if let Some(((id, drawn), body)) = target.zip(body).filter(|_| is_time) {
            let (to, count) = (drawn.position - body.position, self.shots.len());
            let (is_inside, side) = (count % 4 != 0, if count % 3 == 0 { 1.0 } else { -1.0 });
            let beside = side * if is_inside { RADIUS - 0.1 } else { RADIUS + 0.1 };
            if to.length() > 2.0 * RADIUS {
                (controls.aim, controls.target) =
                    (to.x.atan2(to.z) + (beside / to.length()).asin(), Some(id));
                self.shots.insert(self.tick, is_inside);
                self.client.aim_at(id);
            }
        }
        if self.is_fighting && (self.tick + me).is_multiple_of(20) {
            let text = line(self.lines_said).as_str().try_into()?;
            self.client.send(&Bulletin { news: News::Chat { from: me, text } })?;
            self.lines_said += 1;
        }
        Ok(self.client.set_input(&controls)?)
    }
}

pub(crate) fn line(number: u32) -> String {
    format!("line {number}")
}
