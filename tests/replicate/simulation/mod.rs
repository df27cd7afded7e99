//! A server and its clients on a virtual clock, over links that do their worst.
//!
//! A [`game::Game`] keeps the truth beside its History. After each packet, an [`audit::Audit`]
//! finds all that the receiver holds in the truth of the ticks that it names. When the world has
//! stopped, both ends must become equal and fall silent. A failure prints its scenario.

mod audit;
mod channel;
mod client;
mod game;
mod link;
mod mover;
mod runs;
mod scenario;
mod truth;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use self::client::Client;
use self::game::Game;
use self::scenario::SECOND;
pub(crate) use self::scenario::Scenario;

/// The longest that a world at rest may take to reach its clients.
const PATIENCE: u32 = 60 * SECOND;

pub(crate) struct Simulation {
    pub(crate) clients: Vec<Client>,
    /// The entities that there were, summed over the steps in which the world moved.
    pub(crate) entity_ticks: u64,
    game: Game,
    scenario: Scenario,
    random: SmallRng,
    step: u32,
}

impl Simulation {
    /// Runs a scenario to its end, with every check.
    pub(crate) fn run(scenario: Scenario) -> Self {
        let mut simulation = Self {
            clients: (1..=scenario.clients).map(|number| Client::new(&scenario, number)).collect(),
            entity_ticks: 0,
            game: Game::new(&scenario),
            random: SmallRng::seed_from_u64(scenario.seed.rotate_left(32)),
            scenario,
            step: 0,
        };
        while simulation.step < simulation.scenario.steps {
            simulation.advance();
        }
        simulation.settle();
        simulation
    }

    fn advance(&mut self) {
        let lively = self.step < self.scenario.steps;
        if lively && self.random.random_bool(self.scenario.restarts / 4.0) {
            self.game.reboot();
            self.clients.iter_mut().for_each(|client| client.server_rebooted(self.game.clock));
        }
        self.game.begin_tick(lively);
        if lively {
            self.game.play();
            self.entity_ticks += self.game.actors.len() as u64;
        }
        self.clients.iter_mut().for_each(|client| client.offer_writes(&mut self.game));
        self.game.history.end_tick();
        self.clients.iter_mut().for_each(|client| client.run(self.step, &self.game, lively));
        self.step += 1;
    }

    /// Runs on, over the same links, until all ends have been equal and silent for so long that
    /// nothing can be left in flight.
    fn settle(&mut self) {
        let Scenario { steps, delay, jitter, one_way, .. } = self.scenario;
        let (mut calm, mut packets) = (0, 0);
        while calm < 2 * (delay + jitter) + 12 {
            assert!(self.step < steps + PATIENCE, "the ends do not become equal and silent");
            self.advance();
            let channels = || self.clients.iter().flat_map(Client::channels);
            let before = std::mem::replace(&mut packets, channels().map(|at| at.sent.len()).sum());
            let silent = before == packets && channels().all(|channel| channel.sender.is_settled());
            let equal = channels().all(|channel| channel.is_equal());
            calm = if equal && (silent || one_way.is_some()) { calm + 1 } else { 0 };
        }
        for client in &self.clients {
            client.check_ownership(&self.game);
        }
        // A receiver must also have learnt that the world has stopped.
        for channel in self.clients.iter().flat_map(Client::channels).filter(|_| one_way.is_none())
        {
            for entity in channel.receiver.entities() {
                assert_ne!(entity.current_at, entity.tick, "{entity:?}");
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
