//! Boarding and leaving a vehicle that is sent more or less often than its rider.

use posewire::{Transform, Vec3};

use crate::session::{Seen, Session, World, capacity, is_uneven, moves, put};
use crate::support::{at, turned};

const RIDER: u32 = 1;
const BOAT: u32 = 2;

/// The rider walks along a `boat` at 2 m/s, and is its child for `aboard` seconds from `boards`.
fn ride(
    (tick_rate, frame_rate): (u32, u32),
    interval: fn(u32) -> u8,
    (boards, aboard): (f32, f32),
    boat: fn(f32) -> Transform,
) -> Vec<Seen> {
    let game = |world: &mut World, tick| {
        let seconds = tick as f32 / tick_rate as f32;
        let is_aboard = (boards..boards + aboard).contains(&seconds);
        let on_deck = at(2.0 * (seconds - boards), 1.0, 0.0);
        put(world, BOAT, boat(seconds));
        put(world, RIDER, if is_aboard { on_deck } else { boat(seconds) * on_deck });
        world.set_parents(&[RIDER], &[if is_aboard { BOAT } else { 0 }]).unwrap();
    };
    let mut session = Session::with(tick_rate, frame_rate, &capacity(2), 1, game);
    session.interval = interval;
    session.play(f64::from(boards) - 0.1, RIDER);
    session.play(f64::from(aboard) + 1.5, RIDER)
}

fn straight(seconds: f32) -> Transform {
    at(100.0 + 10.0 * seconds, 0.0, 0.0)
}

const SELDOM_SENT_BOATS: [fn(u32) -> u8; 3] = [
    |id| if id == BOAT { 4 } else { 1 },
    |id| if id == BOAT { 8 } else { 1 },
    |id| if id == BOAT { 11 } else { 1 },
];

#[test]
fn a_rider_of_a_seldom_sent_boat_is_where_it_was_at_its_own_time() {
    for rates @ (tick_rate, frame_rate) in [(20, 144), (60, 60), (128, 30)] {
        for (interval, boards) in SELDOM_SENT_BOATS.into_iter().zip([2.5, 2.57, 2.61]) {
            for aboard in [0.1, 1.5] {
                let frames = ride(rates, interval, (boards, aboard), straight);
                let case = (rates, interval(BOAT), aboard);
                let truth = Vec3::X * (12.0 / frame_rate as f32);
                assert_eq!(moves(&frames).find(|&it| is_uneven(it, truth)), None, "{case:?}");
                for frame in frames {
                    let x = 100.0 - 2.0 * boards + 12.0 * frame.tick / tick_rate as f32;
                    assert!((frame.transform.position.x - x).abs() < 0.15, "{case:?}: {frame:?}");
                }
            }
        }
    }
}

#[test]
fn a_rider_keeps_its_pace_whatever_the_intervals_and_on_a_bend() {
    let riders: [fn(u32) -> u8; 3] =
        [|id| if id == RIDER { 8 } else { 1 }, |id| if id == RIDER { 2 } else { 8 }, |_| 6];
    let bend = |seconds: f32| turned(at(0.0, 0.0, 0.0), 10.0 * seconds) * at(0.0, -57.3, 0.0);
    for (interval, boat) in riders
        .into_iter()
        .chain(SELDOM_SENT_BOATS)
        .flat_map(|i| [(i, straight as fn(_) -> _), (i, bend)])
    {
        for boards in [2.5, 2.6] {
            let frames = ride((30, 60), interval, (boards, 1.5), boat);
            for (moved, frame) in moves(&frames).zip(&frames) {
                let [from, to] = [0.0, 1.0 / 60.0].map(|on| boat(frame.tick / 30.0 + on).position);
                let case = (interval(RIDER), interval(BOAT), boards, frame.tick);
                assert!(!is_uneven(moved, (to - from) * 1.2), "{case:?}: {moved:?}");
            }
        }
    }
}

#[test]
fn a_rider_that_steps_off_as_its_boat_sinks_stays_on_its_path() {
    for (leaves, interval) in
        (90..98).flat_map(|tick| [(tick, (|_| 1) as fn(_) -> _), (tick, SELDOM_SENT_BOATS[0])])
    {
        let mut session = Session::with(60, 30, &capacity(2), 1, |world: &mut World, tick| {
            let boat = straight(tick as f32 / 60.0);
            if tick <= leaves {
                put(world, BOAT, boat);
            } else if tick == leaves + 1 {
                world.despawn(BOAT).unwrap();
            }
            put(world, RIDER, if tick < leaves { at(0.0, 0.0, 0.0) } else { boat });
            world.set_parents(&[RIDER], &[if tick < leaves { BOAT } else { 0 }]).unwrap();
        });
        session.interval = interval;
        session.play(1.0, RIDER);
        for frame in session.play(1.5, RIDER) {
            let off = frame.transform.position.x - straight(frame.tick / 60.0).position.x;
            assert!(off.abs() < 0.05, "{leaves}, {}: {frame:?}", interval(BOAT));
        }
    }
}
