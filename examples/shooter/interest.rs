//! What each client sees, how urgently, and which records of it.

use posewire::Vec3;
use posewire::replicate::Interest;

use crate::prediction::PREDICTED;
use crate::records::{GRENADE, PLAYERS, PUBLIC};
use crate::world::World;

/// In metres.
const SIGHT: f32 = 250.0;
/// Within this distance, every change goes at once.
const NEAR: f32 = 50.0;
/// The most ticks between updates.
const SLOWEST: u8 = 4;

/// All that `viewer` is to see. A rider has its vehicle's position, so never comes without it.
pub(crate) fn of(viewer: u32, world: &World) -> impl Iterator<Item = Interest> {
    let (eye, watched) = (world.position(viewer), world.watched_by(viewer));
    let by_distance = move |(id, position): (u32, Vec3)| {
        let distance = (position - eye).length();
        let interest = Interest::new(id).at_distance(distance, NEAR, SLOWEST);
        // Ammunition shows only for the player through whose eyes the client looks.
        let interest = if id == watched { interest } else { interest.with_records(PUBLIC) };
        (distance <= SIGHT).then_some(interest)
    };

    let own = Interest::new(viewer).with_weight(Interest::ALWAYS);
    let own = if viewer == PREDICTED { own.confirmed() } else { own };
    // It may be named before it exists. Its owners learn of their grants through it.
    let grenade = Interest::new(GRENADE).with_weight(4 * Interest::NORMAL);
    let grenade = ((world.position(PREDICTED) - eye).length() <= SIGHT).then_some(grenade);

    let players = PLAYERS.filter(move |&id| id != viewer).map(|id| (id, world.position(id)));
    let things = world.vehicles.iter().chain(world.crates.iter());
    let others = players.chain(things.map(|(id, transform)| (id, transform.position)));
    [own].into_iter().chain(grenade).chain(others.filter_map(by_distance))
}
