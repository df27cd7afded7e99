//! Where a rocket is last seen.

use crate::session::{STEP, Seen, Session, World, capacity, put};
use crate::support::at;

const SPEED: f32 = 40.0;

/// Entity 1 flies from tick 0 to `last`. Entity 2 keeps packets coming.
fn rocket(tick_rate: u32, last: u32) -> impl FnMut(&mut World, u32) {
    move |world, tick| {
        put(world, 2, at(0.1 * tick as f32, 0.0, 0.0));
        if tick <= last {
            put(world, 1, at(SPEED * tick as f32 / tick_rate as f32, 0.0, 0.0));
        } else if tick == last + 1 {
            world.despawn(1).unwrap();
        }
    }
}

/// How far from `end` the last frame is, or the furthest if that is worse.
fn miss(frames: &[Seen], end: f32) -> f32 {
    let beyond = frames.iter().map(|frame| frame.transform.position.x - end);
    beyond.fold((frames.last().unwrap().transform.position.x - end).abs(), f32::max)
}

#[test]
fn a_rocket_at_an_interval_flies_on_to_the_tick_of_its_last_capture() {
    let intervals: [fn(u32) -> u8; 2] =
        [|id| if id == 1 { 3 } else { 1 }, |id| if id == 1 { 8 } else { 1 }];
    for (tick_rate, frame_rate) in [(20, 60), (60, 75), (128, 30)] {
        for (last, interval) in (48..56).flat_map(|last| intervals.map(|i| (last, i))) {
            let mut session =
                Session::with(tick_rate, frame_rate, &capacity(2), 1, rocket(tick_rate, last));
            session.interval = interval;
            let frames = session.play(80.0 / f64::from(tick_rate) + 0.2, 1);
            let miss = miss(&frames, SPEED * last as f32 / tick_rate as f32);
            assert!(miss < 2.0 * STEP, "{tick_rate} Hz, {last}, {}: {miss}", interval(1));
            assert_eq!(session.client.presenter.node(1), None);
        }
    }
}

#[test]
fn packets_that_overtake_each_other_do_not_move_its_end() {
    for seed in 0..40 {
        let frame_rate = [30, 60, 144][seed as usize % 3];
        let mut session = Session::with(64, frame_rate, &capacity(2), seed, rocket(64, 40));
        session.client.stream.set_link(0.1..0.135, 0.0);
        let miss = miss(&session.play(1.0, 1), SPEED * 40.0 / 64.0);
        assert!(miss < 2.0 * STEP, "seed {seed}: {miss}");
    }
}
