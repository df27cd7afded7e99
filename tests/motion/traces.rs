//! Recorded motion through real links. Its table is that of `docs/motion.md`.

use std::collections::BTreeMap;

use posewire::{Quat, Transform, Vec3};
use rayon::prelude::*;

use crate::common::data_rows;
use crate::session::{STEP, Session, TRANSFORM, World, capacity, is_uneven};

const TRACES: [&str; 4] =
    ["crowd_crosswalk", "rocket_league_3v3", "rocket_league_rumble_goal", "simulated_cubes"];
/// An unoptimised build plays only the first seconds, and only some of the links.
const IS_BRIEF: bool = cfg!(debug_assertions);
const RECORDED_RATE: f32 = 30.0;
/// Cars swap places in one trace, with no flag. Nothing else goes this far in a recorded tick.
const SWAP: f32 = 10.0;
/// A frame's evenness is judged if the entity truly goes at least this many metres a second.
const MOVING: f32 = 0.1;

/// One entity's first recorded tick, and its transform from then on.
struct Track(usize, Vec<Transform>);

impl Track {
    /// Along straight lines between the recorded ticks; `None` outside its life.
    fn at(&self, seconds: f32) -> Option<Transform> {
        let ticks =
            Some(seconds * RECORDED_RATE - self.0 as f32 + 1e-3).filter(|&ticks| ticks >= 0.0)?;
        let (from, share) = (*self.1.get(ticks as usize)?, ticks.fract());
        let to =
            self.1.get(ticks as usize + 1).filter(|to| to.position.distance(from.position) < SWAP);
        let to = to.unwrap_or(&from);
        let [a, b] =
            [from.rotation, to.rotation].map(|rotation| glam::Quat::from_array(rotation.into()));
        Some(Transform::new(
            from.position.lerp(to.position, share),
            a.lerp(b, share).to_array().into(),
        ))
    }
}

fn read(trace: &str) -> BTreeMap<u32, Track> {
    let mut tracks = BTreeMap::new();
    for row in data_rows(&format!("traces/{trace}.csv")) {
        let number = |column: usize| row[column].parse::<f32>().unwrap();
        let position = Vec3::new(number(3), number(4), number(5));
        let transform =
            Transform::new(position, Quat::new(number(6), number(7), number(8), number(9)));
        tracks
            .entry(number(1) as u32)
            .or_insert(Track(number(0) as usize, Vec::new()))
            .1
            .push(transform);
    }
    tracks
}

/// What was drawn of the entities that were moving.
#[derive(Default)]
struct Score {
    /// On each frame, the distance from where one truly was at the instant drawn.
    errors: Vec<f32>,
    uneven: usize,
}

fn play(
    tracks: &BTreeMap<u32, Track>,
    tick_rate: u32,
    round_trip: f64,
    frame_rate: u32,
    seed: u64,
) -> Score {
    let mut session =
        Session::with(tick_rate, frame_rate, &capacity(256), seed, |world: &mut World, tick| {
            for (&id, track) in tracks {
                match track.at(tick as f32 / tick_rate as f32) {
                    Some(transform) => _ = world.capture(&TRANSFORM, &[id], &[transform]).unwrap(),
                    None => _ = world.despawn(id),
                }
            }
        });
    session.client.stream.set_link(round_trip / 2.0..round_trip / 2.0 + 0.01, 0.02);
    let ticks = tracks.values().map(|track| track.0 + track.1.len()).max().unwrap();
    let ticks = if IS_BRIEF { 75 } else { ticks };
    let (mut score, mut last) = (Score::default(), BTreeMap::new());
    session.watch(ticks as f64 / f64::from(RECORDED_RATE), |session| {
        for (&id, track) in tracks {
            let Some(drawn) = session.client.drawn(id).map(|drawn| drawn.position) else {
                continue;
            };
            let seconds = session.client.drawn_at(id)? / tick_rate as f32;
            let truth = |ago: f32| track.at(seconds - ago).map(|truth| truth.position);
            let frame = 1.0 / frame_rate as f32;
            if let (Some(before), Some(now), Some(then)) =
                (last.insert(id, drawn), truth(0.0), truth(frame))
                && (MOVING * frame..SWAP).contains(&now.distance(then))
            {
                score.errors.push(drawn.distance(now));
                score.uneven += usize::from(is_uneven(drawn - before, now - then));
            }
        }
        Some(())
    });
    score
}

/// The 99th percentile of the error, and the share of uneven frames.
fn figures(scores: &[Score]) -> (f32, f64) {
    let mut errors: Vec<f32> = scores.iter().flat_map(|score| &score.errors).copied().collect();
    let uneven =
        scores.iter().map(|score| score.uneven).sum::<usize>() as f64 / errors.len() as f64;
    let rank = errors.len() * 99 / 100;
    (*errors.select_nth_unstable_by(rank, f32::total_cmp).1, uneven)
}

#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn recorded_motion_is_drawn_closely_and_evenly_on_every_link() {
    let traces = TRACES.map(read);
    let links =
        [30, 60, 128].into_iter().flat_map(|rate| [30u32, 100, 250, 400].map(|ms| (rate, ms)));
    for (tick_rate, millis) in links.step_by(if IS_BRIEF { 5 } else { 1 }) {
        for frame_rate in [60, 144] {
            let (round_trip, seed) = (f64::from(millis) / 1000.0, u64::from(millis));
            let play = |(index, tracks)| {
                play(tracks, tick_rate, round_trip, frame_rate, seed + index as u64)
            };
            let scores: Vec<_> = traces.par_iter().enumerate().map(play).collect();
            let (error, uneven) = figures(&scores);
            let each = scores.chunks(1).map(|score| figures(score).1 * 100.0);
            println!(
                "{tick_rate} Hz, {millis} ms, {frame_rate} frames: {:.1} cm, {:.1}% uneven; by trace {:.1?}",
                100.0 * error,
                100.0 * uneven,
                each.collect::<Vec<_>>()
            );
            assert!(error < 1.5 * STEP && uneven < if IS_BRIEF { 0.1 } else { 0.05 });
        }
    }
}
