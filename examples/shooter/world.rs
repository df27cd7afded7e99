//! The game on the server: eight squads of eight, each with a vehicle and some crates.
//!
//! In every squad one player rides off on the vehicle, and one dies and respawns.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use posewire::quantize::DeadBand;
use posewire::record::Pose;
use posewire::replicate::{CaptureError, History};
use posewire::{Quat, Storage, Transform, Vec3};

use crate::prediction::PREDICTED;
use crate::records::{Ammo, CRATES, Health, MAP, PLAYERS, RAGDOLL, TRANSFORM, VEHICLES};

pub(crate) const TICK_RATE: u32 = 30;
pub(crate) const TICK_SECONDS: f32 = 1.0 / TICK_RATE as f32;
pub(crate) const LAST_MOVE: u32 = 8 * TICK_RATE;
pub(crate) const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);

const SQUAD: usize = 8;
/// Places in a squad.
const VICTIM: usize = 5;
const RIDER: usize = 7;
/// The ticks for which the victims are dead.
const DEAD: Range<u32> = 90..150;

/// Entities of one kind, as the parallel slices that `History::capture` takes.
pub(crate) struct Bodies {
    pub ids: Vec<u32>,
    pub transforms: Vec<Transform>,
}

impl Bodies {
    fn new(ids: RangeInclusive<u32>, place: impl Fn(usize) -> Vec3) -> Self {
        let ids: Vec<u32> = ids.collect();
        let transforms = (0..ids.len()).map(|at| Transform::new(place(at), Quat::IDENTITY));
        Self { transforms: transforms.collect(), ids }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &Transform)> {
        self.ids.iter().copied().zip(&self.transforms)
    }
}

pub(crate) struct World {
    pub players: Bodies,
    /// For each player, the vehicle that its transform is relative to; 0 on foot.
    pub seats: Vec<u32>,
    health: Vec<Health>,
    ammo: Vec<Ammo>,
    /// By player. Only the dead have a pose.
    ragdolls: BTreeMap<u32, Pose>,
    /// The players who came back to life on this tick.
    respawned: Vec<u32>,
    pub vehicles: Bodies,
    pub crates: Bodies,
}

/// A player's place in the arrays.
pub(crate) const fn index(player: u32) -> usize {
    player as usize - 1
}

/// Squads fight in pairs, 150 m apart, near the four corners of the map.
fn camp(squad: usize) -> Vec3 {
    let side = |bit| if squad & bit == 0 { -3500.0 } else { 3500.0 };
    Vec3::new(side(2) + (squad % 2) as f32 * 150.0, 0.0, side(4))
}

fn spawn_point(player: usize) -> Vec3 {
    camp(player / SQUAD) + Vec3::new((player % SQUAD) as f32 * 6.0, 0.0, 0.0)
}

/// A crate lies on the boundary between two levels, where physics noise does the most harm.
fn crate_at(at: usize, tick: u32) -> Vec3 {
    let noise = 0.25 * (at as f32 + tick as f32 * 2.4).sin();
    camp(at % 8) + Vec3::new((at / 8) as f32 * 4.0, (50.5 + noise) * MAP.step(), -10.0)
}

impl World {
    pub(crate) fn new() -> Self {
        let players = Bodies::new(PLAYERS, spawn_point);
        let count = players.ids.len();
        Self {
            players,
            seats: vec![0; count],
            health: vec![Health { points: 100 }; count],
            ammo: vec![Ammo { magazine: 30, reserve: 270 }; count],
            ragdolls: BTreeMap::new(),
            respawned: Vec::new(),
            vehicles: Bodies::new(VEHICLES, |squad| spawn_point(squad * SQUAD + RIDER)),
            crates: Bodies::new(CRATES, |at| crate_at(at, 0)),
        }
    }

    /// Where a player is on the map. A rider counts as being where its vehicle is.
    pub(crate) fn position(&self, player: u32) -> Vec3 {
        match self.seats[index(player)] {
            0 => self.players.transforms[index(player)].position,
            vehicle => self.vehicles.transforms[(vehicle - VEHICLES.start()) as usize].position,
        }
    }

    /// The dead watch a squadmate, and the living themselves.
    pub(crate) fn watched_by(&self, player: u32) -> u32 {
        if self.ragdolls.contains_key(&player) { player - 1 } else { player }
    }

    pub(crate) fn step(&mut self, tick: u32) {
        self.respawned.clear();
        for (at, transform) in self.crates.transforms.iter_mut().enumerate() {
            transform.position = crate_at(at, tick);
        }
        if tick > LAST_MOVE {
            return;
        }
        for player in PLAYERS.filter(|&player| player != PREDICTED) {
            match index(player) % SQUAD {
                VICTIM if (DEAD.start..=DEAD.end).contains(&tick) => self.lie_dead(player, tick),
                RIDER if tick >= TICK_RATE => self.ride(player),
                _ => self.fight(player, tick),
            }
        }
    }

    fn fight(&mut self, player: u32, tick: u32) {
        let heading = player as f32 + tick as f32 * TICK_SECONDS;
        advance(&mut self.players.transforms[index(player)], heading, 5.0);
        if (tick + player).is_multiple_of(6) {
            let ammo = &mut self.ammo[index(player)];
            *ammo = match ammo.magazine {
                0 => Ammo { magazine: 30, reserve: ammo.reserve - 30 },
                rounds => Ammo { magazine: rounds - 1, ..*ammo },
            };
        }
    }

    /// The vehicle heads inland and out of sight. The rider sits still, and so costs nothing.
    fn ride(&mut self, player: u32) {
        let (at, squad) = (index(player), index(player) / SQUAD);
        self.seats[at] = self.vehicles.ids[squad];
        self.players.transforms[at] = Transform::new(UP, Quat::IDENTITY);
        let inland = -camp(squad);
        advance(&mut self.vehicles.transforms[squad], inland.x.atan2(inland.z), 45.0);
    }

    fn lie_dead(&mut self, player: u32, tick: u32) {
        let at = index(player);
        if tick == DEAD.end {
            self.ragdolls.remove(&player);
            self.respawned.push(player);
            self.health[at].points = 100;
            self.players.transforms[at].position = spawn_point(at);
            self.players.transforms[at].teleports += 1;
        } else {
            let slump = 1.0 - 0.85_f32.powi((tick - DEAD.start) as i32);
            let bend = |joint| Quat::from_axis_angle(UP, slump * (joint as f32).sin());
            let joints: [Quat; RAGDOLL.slots()] = std::array::from_fn(bend);
            self.ragdolls.insert(player, Pose::new(&joints));
            self.health[at].points = 0;
        }
    }

    /// Captures everything, moved or not: the History finds out what changed.
    pub(crate) fn capture(&self, history: &mut History<impl Storage>) -> Result<(), CaptureError> {
        let Self { players, vehicles, crates, .. } = self;
        history.capture(&TRANSFORM, &players.ids, &players.transforms)?;
        history.set_parents(&players.ids, &self.seats)?;
        history.capture(&Health::LAYOUT, &players.ids, &self.health)?;
        history.capture(&Ammo::LAYOUT, &players.ids, &self.ammo)?;
        history.capture(&TRANSFORM, &vehicles.ids, &vehicles.transforms)?;
        history.capture_steady(&TRANSFORM, &crates.ids, &crates.transforms, DeadBand::DEFAULT)?;

        let (dead, poses): (Vec<u32>, Vec<Pose>) = self.ragdolls.clone().into_iter().unzip();
        history.capture(&RAGDOLL, &dead, &poses)?;
        self.respawned.iter().try_for_each(|&player| history.remove_record(&RAGDOLL, player))
    }
}

/// Faces `heading` and goes that way for a tick, at `speed` in metres a second.
pub(crate) fn advance(transform: &mut Transform, heading: f32, speed: f32) {
    transform.rotation = Quat::from_axis_angle(UP, heading);
    let stride = transform.rotation * Vec3::new(0.0, 0.0, speed * TICK_SECONDS);
    transform.position += stride;
}
