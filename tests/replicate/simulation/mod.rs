//! A server and its clients on a virtual clock, over links that do their worst.
//!
//! A [`game::Game`] keeps the truth beside its History. After each packet, an [`audit::Audit`]
//! finds all that the receiver holds in the truth of the ticks that it names. When the world has
//! stopped, both ends must become equal and fall silent. A failure prints its scenario.
//!
//! The long run does about a million entity-ticks a second when it is optimised:
//!
//! ```text
//! CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS=true POSEWIRE_SEED=1000 POSEWIRE_ENTITY_TICKS=25000000 \
//!     cargo test --release --test replicate -- --ignored --nocapture many_random
//! ```
//!
//! Few of its scenarios are [thorough](Scenario::thorough). Those of all other tests are.

mod audit;
mod channel;
mod client;
mod fates;
mod findings;
mod game;
mod ids;
mod link;
mod listener;
mod mover;
mod random;
mod runs;
mod scenario;
mod totals;
mod truth;

use self::channel::Channel;
use self::client::Client;
use self::game::Game;
use self::random::Random;
pub(crate) use self::scenario::Scenario;
use self::scenario::{RATES, SECOND};
use self::totals::Totals;

/// The longest that a world at rest may take to reach its clients.
const PATIENCE: u32 = 60 * SECOND;

pub(crate) struct Simulation {
    pub(crate) clients: Vec<Client>,
    game: Game,
    scenario: Scenario,
    random: Random,
    step: u32,
}

impl Simulation {
    /// Runs a scenario to its end.
    pub(crate) fn run(scenario: Scenario) -> Self {
        let mut simulation = Self {
            clients: (1..=scenario.clients).map(|number| Client::new(&scenario, number)).collect(),
            game: Game::new(&scenario),
            random: Random::new(scenario.seed.rotate_left(32)),
            scenario,
            step: 0,
        };
        while simulation.step < simulation.scenario.steps {
            simulation.advance();
        }
        simulation.settle();
        if simulation.scenario.one_way.is_none() {
            simulation.confirm();
        }
        simulation.channels_mut().for_each(Channel::sweep);
        simulation
    }

    fn totals(&self) -> Totals {
        let entity_ticks = self.clients.iter().map(|client| client.entity_ticks).sum();
        let Scenario { ids, thorough, blackout, one_way, .. } = self.scenario;
        let mut totals = Totals {
            scenarios: 1,
            one_way_scenarios: one_way.is_some().into(),
            blackout_scenarios: blackout.into(),
            entity_ticks,
            crowd_entity_ticks: if ids > 40 { entity_ticks } else { 0 },
            thorough_entity_ticks: if thorough { entity_ticks } else { 0 },
            writes_adopted: self.clients.iter().map(|client| client.adopted).sum(),
            ..self.game.totals
        };
        self.channels().for_each(|channel| totals += channel.totals());
        totals
    }

    fn channels(&self) -> impl Iterator<Item = &Channel> {
        self.clients.iter().flat_map(Client::channels)
    }

    fn channels_mut(&mut self) -> impl Iterator<Item = &mut Channel> {
        self.clients.iter_mut().flat_map(Client::channels_mut)
    }

    fn advance(&mut self) {
        let lively = self.step < self.scenario.steps;
        if lively && self.random.chance(self.scenario.restarts / 4.0) {
            self.game.reboot();
            self.clients.iter_mut().for_each(|client| client.server_rebooted(self.game.clock));
        }
        self.game.begin_tick(lively);
        if lively {
            self.game.play();
        }
        self.clients.iter_mut().for_each(|client| client.offer_writes(&mut self.game));
        self.game.end_tick();
        self.clients.iter_mut().for_each(|client| client.run(self.step, &self.game, lively));
        self.step += 1;
    }

    /// Runs on, over the same links, until all ends have been equal and silent for so long that
    /// nothing can be left in flight.
    fn settle(&mut self) {
        let Scenario { steps, one_way, .. } = self.scenario;
        let (mut calm, mut packets) = (0, 0);
        while calm < 2 * self.scenario.flight() + 12 {
            assert!(self.step < steps + PATIENCE, "the ends do not become equal and silent");
            self.advance();
            self.channels_mut().for_each(Channel::unmix);
            let sent = self.channels().map(|channel| channel.sent.len()).sum();
            let silent = std::mem::replace(&mut packets, sent) == sent
                && self.channels().all(|channel| channel.sender.is_settled());
            let is_calm = (silent || one_way.is_some()) && self.channels().all(Channel::is_equal);
            calm = if is_calm { calm + 1 } else { 0 };
        }
        for client in &self.clients {
            client.check_ownership(&self.game);
        }
    }

    /// A settled receiver must have learnt that the world has stopped, and any one heartbeat must
    /// then bring all that it holds up to that packet's tick.
    fn confirm(&mut self) {
        self.channels().for_each(|channel| channel.check_current_at(channel.assured()));
        let start = self.channels().map(Channel::written).collect::<Vec<_>>();
        self.channels_mut().for_each(|channel| channel.sender.set_heartbeat(1));
        let deadline = self.step + PATIENCE;
        while self.channels().zip(&start).any(|(channel, &start)| channel.clock() <= Some(start)) {
            assert!(self.step < deadline, "no heartbeat comes");
            self.advance();
            for (channel, &start) in self.channels().zip(&start) {
                if let Some(clock) = channel.clock().filter(|&clock| clock > start) {
                    channel.check_current_at(clock);
                }
            }
        }
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "at step {}, tick {}: {:?}",
                self.step, self.game.clock as u32, self.scenario
            );
        }
    }
}
