use posewire::motion::{MotionSettings, RenderClock, Time};
use rand::{Rng, SeedableRng, rngs::SmallRng};

const FIRST_TICK: u32 = u32::MAX - 300;
const FRAME: f64 = 1.0 / 120.0;

/// What a client saw on one frame.
struct Frame {
    seconds: f64,
    /// How fast the clock ran, where 1 is the nominal rate.
    speed: f32,
    /// The ticks by which it trailed the newest packet.
    margin: f32,
}

/// Plays a 30 Hz server for `seconds`. `arrival` gives the second at which a tick arrives.
fn play(seconds: f64, arrival: impl FnMut(u32) -> Option<f64>) -> Vec<Frame> {
    let ticks = 0..(seconds * 33.0) as u32;
    let arrivals = ticks.clone().map(arrival).zip(ticks).filter_map(|(at, tick)| Some((at?, tick)));
    let mut packets: Vec<_> = arrivals.collect();
    packets.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut clock = RenderClock::new(MotionSettings::new(30));
    let (mut frames, mut newest, mut last) = (Vec::new(), 0, None);
    let mut reached = Time::at(FIRST_TICK - 100);
    for seconds in (0..(seconds / FRAME) as u32).map(|frame| f64::from(frame) * FRAME) {
        while let Some((_, tick)) = packets.pop_if(|(at, _)| *at <= seconds) {
            clock.observe(FIRST_TICK.wrapping_add(tick));
            newest = newest.max(tick);
        }
        let Some(now) = clock.advance(FRAME as f32) else { continue };
        let speed = last.replace(now).map_or(1.0, |last| now.since(last) * 4.0);
        assert!(now.since(reached) > -1e-3, "it took back a tick that had come, at {seconds} s");
        let margin = Time::at(FIRST_TICK.wrapping_add(newest)).since(now);
        reached = now.plus(margin.min(0.0));
        frames.push(Frame { seconds, speed, margin });
    }
    frames
}

#[track_caller]
fn assert_steady_after(seconds: f64, frames: &[Frame], wobble: f32, most_margin: f32) {
    let settled: Vec<_> = frames.iter().filter(|frame| frame.seconds > seconds).collect();
    let late = settled.iter().filter(|frame| frame.margin < 0.0).count();
    assert!(late * 1000 < settled.len(), "{late} frames were past the newest packet");
    for Frame { seconds, speed, margin } in settled {
        assert!((speed - 1.0).abs() < wobble, "speed {speed} at {seconds} s");
        assert!(*margin < most_margin, "margin {margin} at {seconds} s");
    }
}

#[test]
fn it_follows_a_drifting_server() {
    for rate in [29.7, 30.0, 30.3] {
        assert_steady_after(1.0, &play(120.0, |tick| Some(f64::from(tick) / rate)), 0.015, 4.5);
    }
}

#[test]
fn it_stays_behind_jittery_lossy_packets() {
    let mut random = SmallRng::seed_from_u64(3);
    let frames = play(120.0, |tick| {
        random.random_bool(0.95).then(|| f64::from(tick) / 30.0 + random.random_range(0.05..0.25))
    });
    assert_steady_after(5.0, &frames, 0.05, 9.0);
}

#[test]
fn it_runs_on_through_silence() {
    let frames = play(70.0, |tick| (!(90..1800).contains(&tick)).then(|| f64::from(tick) / 30.0));
    assert!(frames.iter().all(|frame| (frame.speed - 1.0).abs() < 0.015));
    assert_steady_after(60.1, &frames, 0.015, 4.0);
}

#[test]
fn it_goes_back_for_a_server_that_paused_and_jumps_after_one_that_leapt() {
    let paused =
        play(30.0, |tick| Some(f64::from(tick) / 30.0 + if tick < 90 { 0.0 } else { 5.0 }));
    assert!(paused.iter().any(|frame| frame.speed < 0.0));
    assert_steady_after(9.0, &paused, 0.015, 4.0);

    let leapt =
        play(30.0, |tick| Some(f64::from(tick) / 30.0 - if tick < 240 { 0.0 } else { 2.0 }));
    assert_steady_after(6.1, &leapt, 0.015, 4.0);
}

#[test]
fn absurd_frame_times_do_no_harm() {
    let mut clock = RenderClock::new(MotionSettings::new(30));
    assert_eq!(clock.advance(1.0), None);
    clock.observe(100);
    for seconds in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(clock.advance(seconds), Some(Time::at(97)));
    }
    assert!(clock.advance(f32::MAX).unwrap().since(Time::at(97)) > 0.0);
    assert!(clock.delay_ticks().is_finite());
}

#[test]
fn time_wraps_and_its_fraction_stays_below_one() {
    let time = Time::new(u32::MAX, 0.75).plus(0.5);
    assert_eq!((time.tick(), time.fraction(), time.since(Time::at(u32::MAX))), (0, 0.25, 1.25));
    assert!(Time::from_bits(u64::MAX).fraction() < 1.0);
}
