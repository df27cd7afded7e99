//! The built-in scene: a round harbour with 1,000 entities. Metres, z up.
//!
//! Ferries loop from their berths with riders who board and leave, people stroll on the promenade,
//! cars circle the ring road, gulls wheel, and crates stand still unless a crane moves them.

use std::f32::consts::{FRAC_PI_2, TAU};

use posewire::{Quat, Transform, Vec3};

use super::{Source, walker};
use crate::rig::{Rig, RigJoint};
use crate::snapshot::Snapshot;

const SECONDS: f64 = 10.0;
const BOATS: u32 = 16;
const RIDERS: u32 = 4 * BOATS;
const STROLLERS: u32 = 240;
/// The first strollers have a pose.
const CHARACTERS: u32 = 20;
const CARS: u32 = 40;
const GULLS: u32 = 40;
const CRATES: u32 = 1000 - BOATS - RIDERS - STROLLERS - CARS - GULLS;
/// Boats have the ids from 1.
const FIRST_BOAT: u32 = 1;

const SHORE_RADIUS: f32 = 50.0;
const SECONDS_AT_BERTH: f32 = 3.0;
const SECONDS_AT_SEA: f32 = 7.0;

pub(crate) struct Harbour {
    tick_rate: f64,
    order: Vec<usize>,
}

impl Harbour {
    pub(crate) fn joints() -> Vec<RigJoint> {
        walker::joints()
    }

    pub(crate) fn new(rig: &Rig, tick_rate: f64) -> Self {
        Self { tick_rate, order: rig.pose_order() }
    }
}

impl Source for Harbour {
    fn ticks(&self) -> u32 {
        (SECONDS * self.tick_rate).ceil() as u32
    }

    fn fill(&self, tick: u32, world: &mut Snapshot) {
        let time = (f64::from(tick) / self.tick_rate) as f32;
        let mut add =
            |(parent, transform)| world.push(world.ids.len() as u32 + 1, parent, transform);
        (0..BOATS).for_each(|index| add((0, boat(index, time))));
        (0..RIDERS).for_each(|index| add(rider(index, time)));
        (0..STROLLERS).for_each(|index| add((0, stroller(index, time))));
        (0..CARS).for_each(|index| add((0, car(index, time))));
        (0..GULLS).for_each(|index| add((0, gull(index, time))));
        (0..CRATES).for_each(|index| add((0, cargo(index, time))));

        for index in 0..CHARACTERS {
            let pose = walker::pose(time * between(0.85, 1.15, index, 1) + index as f32);
            let pose = self.order.iter().map(|&joint| pose[joint]).collect();
            world.push_pose(FIRST_BOAT + BOATS + RIDERS + index, pose);
        }
    }
}

/// A fixed, scattered value for one `trait_` of the entity at `index`.
fn between(low: f32, high: f32, index: u32, trait_: u32) -> f32 {
    let mut hash = (index * 16 + trait_ + 1).wrapping_mul(0x9E37_79B9);
    hash = (hash ^ hash >> 15).wrapping_mul(0x85EB_CA6B);
    low + (high - low) * ((hash ^ hash >> 13) >> 8) as f32 / (1 << 24) as f32
}

fn heading(angle: f32) -> Quat {
    Quat::from_axis_angle(Vec3::new(0.0, 0.0, 1.0), angle)
}

fn roll(angle: f32) -> Quat {
    Quat::from_axis_angle(Vec3::new(1.0, 0.0, 0.0), angle)
}

/// On a circle about the origin and facing along it, anticlockwise.
fn on_circle(radius: f32, angle: f32, height: f32) -> Transform {
    let position = Vec3::new(radius * angle.cos(), radius * angle.sin(), height);
    Transform::new(position, heading(angle + FRAC_PI_2))
}

/// Going round at `speed`, clockwise if that is negative.
fn circling(radius: f32, start: f32, speed: f32, time: f32, height: f32) -> Transform {
    let about = heading(if speed < 0.0 { TAU / 2.0 } else { 0.0 });
    on_circle(radius, start + speed * time / radius, height) * Transform::new(Vec3::ZERO, about)
}

fn ease(progress: f32) -> f32 {
    let t = progress.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Which trip a boat is on, and the seconds since it docked for it.
fn timetable(boat: u32, time: f32) -> (u32, f32) {
    let period = SECONDS_AT_BERTH + SECONDS_AT_SEA;
    let time = time + between(0.0, period, boat, 2);
    ((time / period) as u32, time % period)
}

fn berth(boat: u32) -> Transform {
    on_circle(SHORE_RADIUS - 2.0, TAU * boat as f32 / BOATS as f32, 0.0)
}

fn boat(index: u32, time: f32) -> Transform {
    let angle = TAU * ease((timetable(index, time).1 - SECONDS_AT_BERTH) / SECONDS_AT_SEA);
    let (radius, swell) = (between(6.0, 16.0, index, 3), (angle / 2.0).sin());
    let heave = 0.2 * swell * (2.1 * time).sin();
    let course = Vec3::new(radius * angle.sin(), radius * (1.0 - angle.cos()), heave);
    berth(index) * Transform::new(course, heading(angle) * roll(0.12 * swell * (1.7 * time).sin()))
}

/// Takes every other trip, and waits on the quay between.
fn rider(index: u32, time: f32) -> (u32, Transform) {
    let (boat, seat) = (index / 4, index % 4);
    let (trip, since_docking) = timetable(boat, time);
    let walked = ease(since_docking / SECONDS_AT_BERTH);
    let aboard = if (trip + seat).is_multiple_of(2) { walked } else { 1.0 - walked };
    let place = Vec3::new(1.6 * seat as f32 - 2.4, 4.0 * (aboard - 1.0), 1.0);
    let local = Transform::new(place, heading(FRAC_PI_2 * (1.0 - aboard)));
    if aboard > 0.5 { (FIRST_BOAT + boat, local) } else { (0, berth(boat) * local) }
}

fn stroller(index: u32, time: f32) -> Transform {
    let speed = between(0.9, 1.7, index, 4) * if index.is_multiple_of(2) { 1.0 } else { -1.0 };
    let weave = Vec3::new(0.0, 0.4 * (0.6 * time + index as f32).sin(), 0.0);
    let (radius, start) =
        (SHORE_RADIUS + between(5.0, 14.0, index, 5), between(0.0, TAU, index, 6));
    circling(radius, start, speed, time, 1.0) * Transform::new(weave, Quat::IDENTITY)
}

fn car(index: u32, time: f32) -> Transform {
    let (lane, speed) = if index.is_multiple_of(2) { (22.0, 11.0) } else { (19.0, -9.0) };
    circling(SHORE_RADIUS + lane, TAU * index as f32 / CARS as f32, speed, time, 1.0)
}

fn gull(index: u32, time: f32) -> Transform {
    let centre = on_circle(between(0.0, 25.0, index, 7), between(0.0, TAU, index, 8), 0.0);
    let height = between(8.0, 20.0, index, 9) + 2.0 * (0.8 * time + index as f32).sin();
    let flight = circling(between(5.0, 12.0, index, 10), 0.0, 7.0, time, height);
    centre * flight * Transform::new(Vec3::ZERO, roll(0.2 * (3.0 * time).sin() - 0.4))
}

/// In two yards of 15 by 20. One in a hundred is put on top of the others at some time.
fn cargo(index: u32, time: f32) -> Transform {
    let (side, column, row) = (index % 2, index / 2 % 15, index / 30);
    let x = (SHORE_RADIUS + 30.0 + 3.5 * column as f32) * if side == 0 { 1.0 } else { -1.0 };
    let is_lifted = index.is_multiple_of(100) && time > between(1.0, 9.0, index, 11);
    let position = Vec3::new(x, 6.5 * row as f32 - 62.0, if is_lifted { 7.0 } else { 1.0 });
    let rotation = heading(between(-0.05, 0.05, index, 12));
    Transform { position, rotation, teleports: is_lifted.into() }
}
