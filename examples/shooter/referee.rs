//! Watches the match from outside, and says whether each feature did its job.

use std::collections::BTreeSet;

use posewire::Transform;
use posewire::record::{Dequantize, Layout};
use posewire::replicate::{EventKind, Receiver, SenderCounters};

use crate::broadcast::{Broadcast, TUNES_IN_AT};
use crate::client::Client;
use crate::link::LOSS;
use crate::ownership::{CATCHER, FORGER, REACH, THROWER};
use crate::prediction::{PREDICTED, STUNNED};
use crate::records::{Ammo, CRATES, GRENADE, MANIFEST, MAP, PLAYERS, RAGDOLL, TRANSFORM, VEHICLES};
use crate::server::{BUDGET, Server};
use crate::world::{TICK_RATE, index};
use crate::{CRASH, Result, TICKS, interest};

#[derive(Default)]
pub(crate) struct Referee {
    /// Each pair of a client and a player whose ammunition the server has ever let it see.
    entitled: BTreeSet<(u32, u32)>,
    /// And each for which the client ever held it.
    ammo_held: BTreeSet<(u32, u32)>,
    ragdolls_seen: BTreeSet<u32>,
    vehicles_left: BTreeSet<u32>,
    /// The levels of the crates' heights with no dead band, and how often one changed.
    crate_levels: Vec<u32>,
    crate_flips: usize,
    crate_updates: usize,
    /// The furthest that any client saw the grenade from its thrower.
    longest_throw: f32,
    /// Each client's bytes so far, and the most that any was sent in a tick.
    bytes: Vec<u64>,
    fullest_tick: u64,
}

/// Whether a check held, and what it found.
type Finding = (bool, String);

impl Referee {
    pub(crate) fn watch(&mut self, server: &Server, clients: &[Client]) {
        let heights = server.world.crates.iter().map(|(_, at)| MAP.quantize(at.position.y));
        let before = std::mem::replace(&mut self.crate_levels, heights.collect());
        self.crate_flips += before.iter().zip(&self.crate_levels).filter(|(a, b)| a != b).count();

        self.bytes.resize(clients.len(), 0);
        for (before, connection) in self.bytes.iter_mut().zip(&server.connections) {
            let bytes = connection.sender.counters().bytes;
            self.fullest_tick = self.fullest_tick.max(bytes - std::mem::replace(before, bytes));
        }

        for Client { player, connection, events, .. } in clients {
            self.entitled.insert((*player, server.world.watched_by(*player)));
            for event in events {
                let (id, receiver) = (event.id, &connection.receiver);
                if receiver.levels(&Ammo::LAYOUT, id).is_some() {
                    self.ammo_held.insert((*player, id));
                }
                if receiver.levels(&RAGDOLL, id).is_some() {
                    self.ragdolls_seen.insert(id);
                }
                match event.kind {
                    EventKind::Left if VEHICLES.contains(&id) => _ = self.vehicles_left.insert(id),
                    EventKind::Changed if CRATES.contains(&id) => self.crate_updates += 1,
                    _ => {}
                }
                if let (GRENADE, Some(grenade)) = (id, transform(receiver, GRENADE)) {
                    let throw = (grenade.position - server.world.position(THROWER)).length();
                    self.longest_throw = self.longest_throw.max(throw);
                }
            }
        }
    }

    pub(crate) fn judge(
        &self,
        server: &Server,
        clients: &[Client],
        broadcast: &Broadcast,
    ) -> Result {
        let findings = [
            ("mirrors", mirrors(server, clients)),
            ("precision", precision(server, clients)),
            ("budget", self.budget(server)),
            ("vehicles", self.vehicles(clients)),
            ("ragdolls", self.ragdolls()),
            ("ammunition", self.ammunition()),
            ("handover", handover(server, clients)),
            ("cheats", self.cheats(server)),
            ("prediction", prediction(server, clients)),
            ("dead band", self.dead_band()),
            ("restart", restart(server, clients)),
            ("broadcast", spectator(server, broadcast)),
        ];
        for (topic, (held, found)) in &findings {
            println!("{:6} {topic:10} {found}", if *held { "ok" } else { "FAILED" });
        }

        let (players, seconds) = (clients.len(), f64::from(TICKS) / f64::from(TICK_RATE));
        let kilobits = total(server, |sent| sent.bytes) as f64 * 8.0 / 1000.0;
        let failed = findings.iter().filter(|(_, (held, _))| !held).count();
        println!(
            "{players} players for {seconds} s at {:.0}% loss: {:.1} kbit/s a client, {} of {} \
             checks passed",
            LOSS * 100.0,
            kilobits / seconds / players as f64,
            findings.len() - failed,
            findings.len(),
        );
        if failed == 0 { Ok(()) } else { Err("a check failed".into()) }
    }

    fn budget(&self, server: &Server) -> Finding {
        let (held, deferred) = (total(server, |c| c.held_back), total(server, |c| c.deferred));
        let most = self.fullest_tick;
        let found = format!(
            "at most {most} of {BUDGET} bytes a tick; {held} waits for room, {deferred} for an \
             interval"
        );
        (most <= BUDGET as u64 && held > 0 && deferred > 0, found)
    }

    fn vehicles(&self, clients: &[Client]) -> Finding {
        let is_riding = |Client { player, connection: link, .. }: &&Client| {
            link.receiver
                .entity(*player)
                .and_then(|own| link.receiver.entity(own.parent_id))
                .is_some()
        };
        let (riders, left) = (clients.iter().filter(is_riding).count(), self.vehicles_left.len());
        let found = format!("{riders} players ride one, and {left} were seen to leave");
        (riders == VEHICLES.count() && left == riders, found)
    }

    fn ragdolls(&self) -> Finding {
        let seen = self.ragdolls_seen.len();
        (seen == 8, format!("{seen} players were seen to gain a pose"))
    }

    fn ammunition(&self) -> Finding {
        let leaks = self.ammo_held.difference(&self.entitled).count();
        let shared = self.ammo_held.iter().filter(|(viewer, player)| viewer != player).count();
        let found = format!("{leaks} leaks; {shared} dead players saw a squadmate's");
        (self.ammo_held == self.entitled, found)
    }

    fn cheats(&self, server: &Server) -> Finding {
        let (lies, refused) = (server.steward.implausible, &server.steward.refused);
        let by = |player| refused.iter().filter(|&&client| client == player).count();
        let (forged, late) = (by(FORGER), by(THROWER));
        let held = lies > 0
            && self.longest_throw < REACH
            && forged > 0
            && late > 0
            && server.history.counters().writes_refused == (forged + late) as u64;
        (
            held,
            format!(
                "writes refused: {lies} implausible, {forged} forged, {late} from a former owner"
            ),
        )
    }

    fn dead_band(&self) -> Finding {
        let (flips, updates) = (self.crate_flips, self.crate_updates);
        let found = format!("noise crossed a level {flips} times, and caused {updates} updates");
        (flips > 0 && updates == 0, found)
    }
}

/// Every client ends with exactly the entities, parents and levels that it should have.
fn mirrors(server: &Server, clients: &[Client]) -> Finding {
    let (mut entities, mut wrong) = (0, 0);
    for Client { player, connection, .. } in clients {
        let receiver = &connection.receiver;
        let seen: BTreeSet<u32> = interest::of(*player, &server.world).map(|it| it.id()).collect();
        let held: BTreeSet<u32> = receiver.entities().map(|entity| entity.id).collect();
        wrong += seen.symmetric_difference(&held).count();
        for entity in receiver.entities() {
            let id = entity.id;
            let is_right = |layout: Layout<'_>| {
                let private = layout.name() == "ammo" && id != *player;
                let hidden = private || server.history.owner(id) == *player;
                receiver.levels(&layout, id)
                    == server.history.levels(&layout, id).filter(|_| !hidden)
            };
            let parent = if PLAYERS.contains(&id) { server.world.seats[index(id)] } else { 0 };
            entities += 1;
            wrong += usize::from(entity.parent_id != parent || !MANIFEST.layouts().all(is_right));
        }
    }
    (entities > 0 && wrong == 0, format!("clients hold {entities} entities, {wrong} of them wrong"))
}

fn precision(server: &Server, clients: &[Client]) -> Finding {
    let errors = clients.iter().zip(server.world.players.iter()).map(|(client, (id, truth))| {
        let miss = transform(&client.connection.receiver, id)?.position - truth.position;
        Some(miss.x.abs().max(miss.y.abs()).max(miss.z.abs()))
    });
    let worst = errors.map(|error| error.unwrap_or(f32::INFINITY)).fold(0.0, f32::max);
    (worst <= MAP.max_error(), format!("players are within {:.1} mm on each axis", worst * 1000.0))
}

/// One client simulates the grenade, and the server has exactly what it simulated.
fn handover(server: &Server, clients: &[Client]) -> Finding {
    let flights = clients.iter().filter_map(|it| Some((it.player, it.hand.flight.as_ref()?)));
    let (owners, mut grenades): (Vec<_>, Vec<_>) =
        flights.map(|(player, flight)| (player, flight.transform)).unzip();
    TRANSFORM.round(&mut grenades);
    let mirrored = transform(&clients[index(THROWER)].connection.receiver, GRENADE);
    let held = owners == [CATCHER]
        && server.history.owner(GRENADE) == CATCHER
        && mirrored == Some(grenades[0]);
    (held, format!("player {THROWER} threw the grenade, and its owners now are {owners:?}"))
}

/// Predictions fail only by the stun, and that is noticed while the player still stands.
fn prediction(server: &Server, clients: &[Client]) -> Finding {
    let Some(predictor) = &clients[index(PREDICTED)].predictor else {
        return (false, "nobody predicts".to_owned());
    };
    let (exact, corrections) = (predictor.exact, &predictor.corrections);
    let (during, after): (Vec<u32>, Vec<u32>) =
        corrections.iter().partition(|&tick| STUNNED.contains(tick));
    // If the stun's last packet is lost, its last correction comes later.
    let held = exact > 0
        && !during.is_empty()
        && after.len() <= 1
        && after.iter().all(|&tick| tick >= STUNNED.end)
        && predictor.ahead.map(|(_, at)| at.position) == Some(server.world.position(PREDICTED));
    (held, format!("{exact} exact to the bit, and {} corrected for a stun", corrections.len()))
}

fn restart(server: &Server, clients: &[Client]) -> Finding {
    let (player, _) = CRASH;
    let restarts = total(server, |sent| sent.receiver_restarts);
    let read = clients[index(player)].connection.receiver.counters();
    let refused = read.packets_refused;
    let found = format!("player {player} came back, and refused {refused} packets of its last run");
    (restarts == 1 && refused > 0 && read.packets > 0, found)
}

fn spectator(server: &Server, Broadcast { spectator, .. }: &Broadcast) -> Finding {
    let is_right = |&id: &u32| {
        spectator
            .levels(&TRANSFORM, id)
            .is_some_and(|levels| Some(levels) == server.history.levels(&TRANSFORM, id))
    };
    let (right, all) = (Broadcast::ids().filter(is_right).count(), Broadcast::ids().count());
    (right == all, format!("a spectator from tick {TUNES_IN_AT} on has {right} of {all} entities"))
}

fn transform(receiver: &Receiver<Vec<u32>>, id: u32) -> Option<Transform> {
    let mut found = [Transform::IDENTITY];
    (receiver.dequantize(&TRANSFORM, &[id], &mut found) == 1).then_some(found[0])
}

fn total(server: &Server, counter: impl Fn(SenderCounters) -> u64) -> u64 {
    server.connections.iter().map(|connection| counter(connection.sender.counters())).sum()
}
