//! What players see at default settings: faults that they have met in other engines.

use posewire::record::TransformLayout;
use posewire::{Quat, Transform, Vec3};

use crate::session::{
    CENTIMETRES, DOOR, KILOMETRES, STEP, Seen, Session, TRANSFORM, World, capacity, history, moves,
    put, uneven,
};
use crate::support::{at, degrees_between, to_f64, turned};

const RUNNER: Vec3 = Vec3::new(5.0, 0.0, 0.0);
/// Layouts, with a metre in the unit of each.
const UNITS: [(TransformLayout, f32); 3] =
    [(TRANSFORM, 1.0), (CENTIMETRES, 100.0), (KILOMETRES, 0.001)];

/// Entity 1 goes at `velocity` a second.
fn mover(velocity: Vec3, tick_rate: u32) -> impl FnMut(&mut World, u32) {
    move |world, tick| {
        put(world, 1, Transform::new(place(velocity, tick as f32, tick_rate), Quat::IDENTITY))
    }
}

fn place(velocity: Vec3, tick: f32, tick_rate: u32) -> Vec3 {
    Vec3::new(-300.004, 2.01, 7.0) + velocity * (tick / tick_rate as f32)
}

fn mean_delay(frames: &[Seen]) -> f32 {
    frames.iter().map(|frame| frame.delay).sum::<f32>() / frames.len() as f32
}

#[derive(Clone, Copy, Debug)]
enum Disturbance {
    ServerPauses,
    /// It stalls, and then runs the ticks that it missed.
    ServerHitches,
    ClientHitches,
    /// It hitches, and its engine caps the frame's time.
    ClientLosesTime,
    LinkFails,
}

#[test]
fn motion_is_even_and_at_its_usual_delay_a_second_after_any_disturbance() {
    use Disturbance::*;
    for (tick_rate, frame_rate, interval) in [(30, 60, 1), (30, 144, 3), (128, 60, 1)] {
        for disturbance in [ServerPauses, ServerHitches, ClientHitches, ClientLosesTime, LinkFails]
        {
            let lengths = [0.15, 0.7, 1.5, 0.05, 0.3, 10.0];
            for &seconds in &lengths[..if frame_rate == 2 * tick_rate { 6 } else { 3 }] {
                let mut session =
                    Session::with(tick_rate, frame_rate, &capacity(1), 1, mover(RUNNER, tick_rate));
                session.interval = if interval == 1 { |_| 1 } else { |_| 3 };
                session.play(0.8, 1);
                let usual = mean_delay(&session.play(0.5, 1));
                match disturbance {
                    ServerPauses | ServerHitches => {
                        let due = std::mem::replace(&mut session.next_tick_at, f64::MAX);
                        session.play(seconds, 1);
                        session.next_tick_at = due + seconds;
                        if matches!(disturbance, ServerHitches) {
                            session.ticks += (seconds * f64::from(tick_rate)).round() as u32;
                        }
                    }
                    ClientHitches | ClientLosesTime => {
                        session.serve(seconds);
                        let told =
                            if matches!(disturbance, ClientHitches) { seconds } else { 0.02 };
                        session.client.frame(session.now, told as f32);
                    }
                    LinkFails => {
                        session.client.stream.set_link(0.05..0.05, 1.0);
                        session.play(seconds, 1);
                        session.client.stream.set_link(0.05..0.05, 0.0);
                    }
                }
                session.play(1.0, 1);
                let frames = session.play(0.5, 1);
                let case = format!(
                    "{disturbance:?} for {seconds} s at {tick_rate} Hz, interval {interval}"
                );
                assert_eq!(uneven(&frames, RUNNER), 0.0, "{case}");
                let off = (mean_delay(&frames[..10]) - usual) / tick_rate as f32;
                assert!(off.abs() < 0.025, "{case}: {off} s more delay");
                let truth = |frame: &Seen| place(RUNNER, frame.tick, tick_rate);
                let error = (frames[0].transform.position - truth(&frames[0])).length();
                assert!(error < 1.5 * STEP, "{case}: {error} m off");
            }
        }
    }
}

#[test]
fn a_restarted_server_is_followed_within_a_second_with_no_frame_empty() {
    let mut session = Session::new(mover(RUNNER, 30));
    session.play(8.0, 1);
    let usual = mean_delay(&session.play(1.0, 1));
    (session.world, session.ticks) = (history(&capacity(8)), 0);
    session.client.stream.sender.restart(1);
    assert_eq!(session.play(1.0, 1).len(), 60);
    let frames = session.play(1.0, 1);
    assert!(uneven(&frames, RUNNER) == 0.0 && (mean_delay(&frames) - usual).abs() < 0.5);
}

#[test]
fn a_server_that_runs_slow_or_fast_and_tells_nobody_is_followed() {
    for (speed, jitter) in [0.1, 0.25, 0.5, 0.8, 0.95, 1.03, 1.25, 2.0, 4.0]
        .into_iter()
        .flat_map(|s| [(s, 0.0), (s, 0.01)])
    {
        for from_the_start in [false, true] {
            let mut session = Session::new(mover(RUNNER, 30));
            session.client.stream.set_link(0.05..0.05 + jitter, 0.0);
            session.play(if from_the_start { 0.0 } else { 3.0 }, 1);
            session.tick_seconds /= speed;
            session.play(3.0, 1);
            let frames = session.play(3.0, 1);
            let (share, case) =
                (uneven(&frames, RUNNER * speed as f32), (speed, jitter, from_the_start));
            // The way takes more ticks when they are shorter, and so does the wait for a frame.
            let delay = mean_delay(&frames)
                - (0.05 + 0.5 * jitter + 0.5 / 60.0) as f32 * 30.0 * speed as f32;
            assert!(
                share < 0.05 && (2.5..4.0).contains(&delay),
                "{case:?}: {share}, {delay} ticks"
            );
        }
    }
}

#[test]
fn a_time_scale_that_is_told_is_followed_at_once() {
    let mut session = Session::new(mover(RUNNER, 30));
    session.play(2.0, 1);
    session.tick_seconds *= 4.0;
    session.play(0.05, 1);
    session.client.presenter.set_time_scale(0.25);
    assert_eq!(uneven(&session.play(3.0, 1), RUNNER * 0.25), 0.0);

    session.next_tick_at = f64::MAX;
    session.client.presenter.set_time_scale(0.0);
    session.play(1.0, 1);
    assert!(moves(&session.play(3.0, 1)).all(|moved| moved == Vec3::ZERO));
}

#[test]
fn frame_times_that_are_absurd_move_nothing_off_its_path() {
    for seconds in [-1.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e3, 1e9, f32::MAX] {
        let mut session = Session::new(mover(RUNNER, 30));
        let before = session.play(2.0, 1).last().unwrap().transform.position;
        (0..3).for_each(|_| session.client.frame(session.now, seconds));
        let moved = session.client.drawn(1).unwrap().position - before;
        assert!(
            (0.0..0.7).contains(&moved.x) && moved.y.hypot(moved.z) < 1e-3,
            "{seconds}: {moved:?}"
        );
        assert!(
            moves(&session.play(0.7, 1)).all(|moved| (-0.01..0.2).contains(&moved.x)),
            "{seconds}"
        );
        assert_eq!(uneven(&session.play(1.0, 1), RUNNER), 0.0, "{seconds}");
    }
}

#[test]
fn fast_things_are_drawn_evenly_at_any_interval_and_in_any_unit() {
    let intervals: [fn(u32) -> u8; 4] = [|_| 1, |_| 3, |_| 5, |_| 12];
    for (speed, interval) in
        [1.4, 60.0, 250.0].into_iter().flat_map(|speed| intervals.map(|i| (speed, i)))
    {
        for (layout, unit) in UNITS {
            let velocity = Vec3::new(0.8, 0.0, 0.6) * speed * unit;
            let mut session = Session::new(|world: &mut World, tick| {
                let transform =
                    Transform::new(velocity * (tick as f32 / 30.0 - 2.5), Quat::IDENTITY);
                world.capture(&layout, &[1], &[transform]).unwrap();
            });
            session.interval = interval;
            session.play(2.0, 1);
            assert_eq!(
                uneven(&session.play(3.0, 1), velocity),
                0.0,
                "{speed} m/s, {}, {unit}",
                interval(1)
            );
        }
    }
}

#[test]
fn a_jump_with_no_teleport_flag_is_not_smeared() {
    let intervals: [fn(u32) -> u8; 3] = [|_| 1, |_| 3, |_| 8];
    for (speed, interval) in
        [0.0, 1.4, 60.0].into_iter().flat_map(|speed| intervals.map(|i| (speed, i)))
    {
        for (jumps_at, loss) in [(1, 0.0), (60, 0.0), (60, 0.3)] {
            let mut session = Session::new(|world: &mut World, tick| {
                put(
                    world,
                    1,
                    at(speed * tick as f32 / 30.0, 0.0, if tick < jumps_at { 0.0 } else { 500.0 }),
                );
            });
            session.interval = interval;
            session.client.stream.packets.loss = loss;
            let frames = session.play(4.0, 1);
            let between =
                frames.iter().find(|frame| (1.0..499.0).contains(&frame.transform.position.z));
            assert!(between.is_none(), "{speed} m/s, {}, {loss}: {between:?}", interval(1));
            assert!(frames.last().unwrap().transform.position.z > 499.0);
        }
    }
}

#[test]
fn nor_is_it_in_another_unit() {
    let intervals: [fn(u32) -> u8; 3] = [|_| 1, |_| 3, |_| 8];
    for (layout, metre) in UNITS {
        for (speed, interval) in [0.0, 60.0].into_iter().flat_map(|s| intervals.map(|i| (s, i))) {
            let mut session = Session::new(|world: &mut World, tick| {
                let (x, z) = (speed * tick as f32 / 30.0, if tick < 45 { 0.0 } else { 500.0 });
                world.capture(&layout, &[1], &[at(x * metre, 0.0, z * metre)]).unwrap();
            });
            session.interval = interval;
            let frames = session.play(2.5, 1);
            let zs = Vec::from_iter(frames.iter().map(|it| it.transform.position.z / metre));
            let between = zs.iter().find(|z| (1.0..499.0).contains(*z));
            assert!(between.is_none(), "{metre}, {speed} m/s, {}: {between:?}", interval(1));
            assert!(zs[zs.len() - 1] > 499.0);
        }
    }
}

#[test]
fn a_bullet_from_rest_is_no_jump() {
    let mut session = Session::new(|world: &mut World, tick| {
        put(world, 1, at(20.0 * tick.saturating_sub(30).min(40) as f32, 0.0, 0.0));
    });
    session.play(3.0, 1);
    assert_eq!(session.client.presenter.counters().placements.snapped, 0);
}

#[test]
fn a_rocket_is_drawn_from_where_it_was_first_captured_to_where_it_was_last() {
    for (tick_rate, frame_rate) in [(30, 60), (30, 30), (128, 60), (60, 144)] {
        for life in [1, 2, 3, 20] {
            let step = 40.0 / tick_rate as f32;
            let mut session =
                Session::with(tick_rate, frame_rate, &capacity(2), 1, |world: &mut World, tick| {
                    put(world, 2, at(0.1 * tick as f32, 0.0, 0.0));
                    match tick.checked_sub(40) {
                        Some(age) if age < life => put(world, 1, at(step * age as f32, 0.0, 0.0)),
                        Some(age) if age == life => world.despawn(1).unwrap(),
                        _ => {}
                    }
                });
            let (frames, case) = (session.play(3.0, 1), (tick_rate, frame_rate, life));
            let last = frames.last().expect("it was never drawn");
            assert!(
                (last.transform.position.x - step * (life - 1) as f32).abs() < STEP,
                "{case:?}"
            );
            for frame in &frames {
                assert!((40.0..(40 + life) as f32).contains(&frame.tick), "{case:?}: {frame:?}");
                let flown = step * (frame.tick - 40.0).min((life - 1) as f32);
                assert!((frame.transform.position.x - flown).abs() < STEP, "{case:?}: {frame:?}");
            }
            assert!(frames.len() as u32 >= life * frame_rate / tick_rate, "{case:?}");
        }
    }
}

#[test]
fn motion_slower_than_a_step_a_tick_is_drawn_as_motion() {
    let directions =
        [Vec3::new(0.0, 1.0, 0.0), Vec3::new(0.94, 0.0, -0.34), Vec3::new(-0.6, 0.53, 0.6)];
    for (tick_rate, frame_rate) in [(30, 60), (128, 144)] {
        for (speed, direction) in [0.03, 0.1, 0.25, 0.5, 0.8, 1.0, 1.4, 2.0, 3.0, 5.0]
            .into_iter()
            .flat_map(|s| directions.map(|d| (s, d)))
        {
            let (velocity, case) = (direction * speed, (tick_rate, speed, direction));
            let mut session =
                Session::with(tick_rate, frame_rate, &capacity(1), 1, mover(velocity, tick_rate));
            // Each axis must step twice before its speed can be known.
            let mut frames = session.play((0.2 / f64::from(speed)).max(0.5), 1);
            let steady = session.play(4.0, 1);
            let share = uneven(&steady, velocity);
            assert!(share < 0.05, "{case:?}: {share}");
            assert!(speed < 1.0 || moves(&steady).all(|moved| moved != Vec3::ZERO), "{case:?}");
            frames.extend(steady);
            for frame in frames {
                let error =
                    (frame.transform.position - place(velocity, frame.tick, tick_rate)).length();
                assert!(
                    error < 1.5 * STEP,
                    "{case:?}: {} steps off at {}",
                    error / STEP,
                    frame.tick
                );
            }
        }
    }
}

#[test]
fn a_lift_is_even_from_its_start_and_stops_exactly_at_its_level() {
    // With a second entity that is always held back, no packet says that all is current.
    for has_neighbour in [false, true] {
        let height = |tick: u32| at(0.0, 0.1 * tick.min(300) as f32 / 30.0, 0.0);
        let mut session = Session::new(|world: &mut World, tick| {
            put(world, 1, height(tick));
            if has_neighbour {
                put(world, 2, at(tick as f32, 0.0, 0.0));
                put(world, 3, at(tick as f32, 0.0, 0.0));
            }
        });
        session.interval = |id| if id == 2 { 200 } else { 1 };
        let share = uneven(&session.play(10.0, 1), Vec3::new(0.0, 0.1, 0.0));
        assert!(share < 0.1, "{share}");
        assert!(moves(&session.play(1.0, 1)).all(|moved| moved.y >= 0.0), "it went back");
        let level = session.client.stream.receiver.get::<Transform>(&TRANSFORM, 1);
        assert!(session.play(1.0, 1).iter().all(|frame| Some(frame.transform) == level));
    }
}

/// The turn about z from each frame to the next, in degrees.
fn turns(frames: &[Seen]) -> impl Iterator<Item = f64> {
    frames.windows(2).map(|pair| {
        let turn =
            to_f64(pair[1].transform.rotation) * to_f64(pair[0].transform.rotation).conjugate();
        (2.0 * (turn.z / turn.w).atan()).to_degrees()
    })
}

#[test]
fn a_crane_that_turns_less_than_a_step_a_tick_turns_evenly() {
    let mut session = Session::new(|world: &mut World, tick| {
        put(world, 1, turned(at(0.0, 0.0, 0.0), tick as f32 / 30.0))
    });
    session.play(1.0, 1);
    let frames = session.play(10.0, 1);
    assert!(
        turns(&frames).filter(|turn| (turn * 60.0 - 1.0).abs() > 0.5).count() < frames.len() / 20
    );
}

#[test]
fn a_walker_that_stops_unheard_returns_no_faster_than_it_walked() {
    for (speed, walks_on, silence) in
        [(1.4, 0, 0.3), (4.0, 0, 0.5), (4.0, 2, 1.0), (4.0, 8, 1.2), (4.0, 1, 3.0), (30.0, 1, 0.5)]
    {
        let place = |tick: u32| at(speed * tick.min(59 + walks_on) as f32 / 30.0, 0.0, 0.0);
        let mut session = Session::new(|world: &mut World, tick| put(world, 1, place(tick)));
        let mut frames = session.play(2.0, 1).split_off(60);
        session.client.stream.packets.loss = 1.0;
        frames.extend(session.play(silence, 1));
        session.client.stream.packets.loss = 0.0;
        frames.extend(session.play(1.5, 1));

        let case = (speed, walks_on, silence);
        let (back, forth) =
            moves(&frames).fold((0f32, 0f32), |(b, f), moved| (b.max(-moved.x), f.max(moved.x)));
        assert!(back <= speed / 60.0 && forth < 1.35 * speed / 60.0, "{case:?}: {back}, {forth}");
        assert!(
            (frames.last().unwrap().transform.position.x - place(99).position.x).abs() < 0.6 * STEP
        );
    }
}

#[test]
fn a_walker_that_stops_in_a_crowd_that_is_held_back_does_not_overshoot() {
    let mut session = Session::new(|world: &mut World, tick| {
        put(world, 1, at(0.15 * tick.min(60) as f32, 0.0, 0.0));
        (2..8).for_each(|id| put(world, id, at(tick as f32, 0.0, 0.0)));
    });
    session.interval = |id| id as u8;
    assert!(session.play(4.0, 1).iter().all(|frame| frame.transform.position.x < 9.0 + STEP));
}

#[test]
fn a_wheel_never_turns_backwards() {
    for (degrees, loss) in
        [(100.0, 0.1), (100.0, 0.25), (-60.0, 0.25), (90.0, 0.2), (120.0, 0.2), (170.0, 0.1)]
    {
        let mut session = Session::new(|world: &mut World, tick| {
            put(
                world,
                1,
                turned(at(0.55 * tick as f32 - 500.0, 0.0, 0.0), (degrees * tick as f32) % 360.0),
            );
        });
        session.client.stream.set_link(0.05..0.05, loss);
        let frames = session.play(15.0, 1);
        let shares: Vec<_> = turns(&frames).map(|turn| turn / f64::from(degrees) * 2.0).collect();
        assert!(shares.iter().all(|&share| share > -0.01), "{degrees}° at {loss}");
        let uneven = shares.iter().filter(|&share| (share - 1.0).abs() > 0.5).count();
        assert!(uneven < shares.len() / 50, "{degrees}° at {loss}: {uneven}");
    }
}

#[test]
fn a_snap_turn_before_a_lost_packet_does_not_become_a_spin() {
    let mut session = Session::new(|world: &mut World, tick| {
        put(
            world,
            1,
            turned(
                at(0.2 * tick as f32, 0.0, 0.0),
                if tick < 29 { 0.0 } else { 141.0 + tick as f32 },
            ),
        );
    });
    session.play(1.0, 1);
    session.client.stream.packets.loss = 1.0;
    let mut frames = session.play(1.0 / 30.0, 1);
    session.client.stream.packets.loss = 0.0;
    frames.extend(session.play(0.5, 1));
    assert!(turns(&frames).map(f64::abs).sum::<f64>() < 190.0);
}

#[test]
fn no_frame_shows_both_sides_of_an_origin_shift() {
    for shifts_at in 50..58 {
        let mut session = Session::new(|world: &mut World, tick| {
            let (teleports, origin) = if tick < shifts_at { (0, 0.0) } else { (1, 500.0) };
            for id in 1..=8 {
                let speed = if id % 4 == 0 { 0.0 } else { 0.1 };
                put(
                    world,
                    id,
                    Transform { teleports, ..at(origin + speed * tick as f32, id as f32, 0.0) },
                );
            }
        });
        session.interval = |id| if id > 3 { 8 } else { 1 };
        let frames = session.watch(3.0, |session| {
            let places = (1..=8).filter_map(|id| session.client.drawn(id));
            Some(places.map(|place| place.position.x).collect::<Vec<_>>())
        });
        for places in &frames {
            let shifted = places.iter().filter(|&&x| x > 499.0).count();
            assert!(shifted == 0 || shifted == 8, "at {shifts_at}: {places:?}");
            assert!(
                places.iter().all(|x| !(20.0..499.0).contains(x)),
                "at {shifts_at}: {places:?}"
            );
        }
        assert!(frames.last().unwrap()[0] > 499.0);
    }
}

#[test]
fn the_first_move_of_a_door_that_sends_its_rotation_alone_is_blended() {
    let mut session = Session::new(|world: &mut World, tick| {
        world
            .capture(
                &DOOR,
                &[1],
                &[turned(at(100.0, 0.0, 0.0), if tick < 30 { 0.0 } else { 90.0 })],
            )
            .unwrap();
    });
    session.play(0.1, 1);
    session.client.nodes[0].transform.position.x = 100.0;
    let frames = session.play(2.0, 1);
    let angle =
        |frame: &Seen| degrees_between(to_f64(frame.transform.rotation), glam::DQuat::IDENTITY);
    assert!(frames.iter().any(|frame| (5.0..85.0).contains(&angle(frame))));
    assert!(frames.iter().all(|frame| frame.transform.position.x == 100.0 && angle(frame) < 90.3));
    assert!(angle(frames.last().unwrap()) > 89.7);
}
