//! Playing ahead of the server, and being put right by it.
//!
//! The state after each tick is kept, as levels. Every field of it is exact, so a state that is read
//! back is the very one that the game's step left, and equal levels mean an equal simulation. When
//! the server's state for a tick differs, the inputs since are replayed from that.

use super::picture::Identity;
use crate::netcode::game::Game;
use crate::netcode::memory::{Ring, Supply, copy, ring_words};
use crate::record::Layout;
use crate::scene::Place;
use crate::tick::{is_after, ticks_after};
use crate::{Quat, Storage, StorageError, Vec3};

/// The seconds in which a correction's offset shrinks to a third.
const GLIDE: f32 = 0.1;

/// The game's part.
pub(super) struct Rules<'a> {
    /// Takes a state through the tick with that number.
    pub step: &'a mut dyn FnMut(&mut [u32], u32),
    pub place: &'a dyn Fn(&[u32]) -> Place,
}

/// A state of the player that the server has sent.
#[derive(Clone, Copy)]
pub(super) struct Truth<'a> {
    pub player: Identity,
    pub tick: u32,
    pub levels: &'a [u32],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Confirmed,
    Corrected,
}

#[derive(Clone, Copy)]
struct Run {
    player: Identity,
    /// The newest tick that has a state, and the newest that has been compared.
    tick: u32,
    compared: u32,
    /// Where the player is before that newest tick, and after it.
    places: [Place; 2],
    /// From where it is to where it is drawn.
    offset: (Vec3, Quat),
}

pub(super) struct Prediction<S> {
    states: Ring<S>,
    run: Option<Run>,
}

const fn shape(game: &Game) -> (usize, usize) {
    if let Some(layout) = game.predicted { (game.ring_of(2), layout.level_count()) } else { (0, 0) }
}

pub(super) const fn prediction_words(game: &Game) -> usize {
    ring_words(shape(game).0, shape(game).1)
}

impl<S: Storage> Prediction<S> {
    pub(super) fn new(game: &Game, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let (rows, width) = shape(game);
        Ok(Self { states: Ring::new(rows, width, supply)?, run: None })
    }

    pub(super) const fn stop(&mut self) {
        self.run = None;
    }

    /// Checks the prediction against `truth`, and takes it on to the tick `now`.
    pub(super) fn update(
        &mut self,
        truth: Truth<'_>,
        now: u32,
        rules: &mut Rules<'_>,
    ) -> Option<Verdict> {
        let is_kept = |tick| ticks_after(now, tick).unsigned_abs() < self.states.rows();
        let mut verdict = None;
        let mut run = match self.run.filter(|run| run.player == truth.player && is_kept(run.tick)) {
            Some(run) if !is_after(truth.tick, run.compared) || !is_kept(truth.tick) => run,
            Some(run) => {
                let run = self.step_to(run, earlier(truth.tick, now), rules);
                let is_right = self.states.get(truth.tick) == Some(truth.levels);
                verdict = Some(if is_right { Verdict::Confirmed } else { Verdict::Corrected });
                if is_right {
                    Run { compared: truth.tick, ..run }
                } else {
                    self.correct(run, truth, rules)
                }
            }
            None if is_kept(truth.tick) => {
                self.states.clear();
                self.start(truth, rules)
            }
            None => return self.run.take().and(None),
        };
        run = self.step_to(run, now, rules);
        self.run = Some(run);
        verdict
    }

    fn start(&mut self, Truth { player, tick, levels }: Truth<'_>, rules: &Rules<'_>) -> Run {
        copy(self.states.insert(tick), levels);
        let (places, offset) = ([(rules.place)(levels); 2], (Vec3::ZERO, Quat::IDENTITY));
        Run { player, tick, compared: tick, places, offset }
    }

    /// Replays from `truth`, and leaves the player drawn where it was, unless it has teleported.
    fn correct(&mut self, wrong: Run, truth: Truth<'_>, rules: &mut Rules<'_>) -> Run {
        let start = self.start(truth, rules);
        let mut right = self.step_to(start, wrong.tick, rules);
        let ([_, from], [_, to], (shift, turn)) = (wrong.places, right.places, wrong.offset);
        let shift = shift + (from.position - to.position);
        if from.teleports == to.teleports && shift.is_finite() {
            right.offset = (shift, (turn * from.rotation * to.rotation.conjugate()).normalize());
        }
        right
    }

    fn step_to(&mut self, mut run: Run, tick: u32, rules: &mut Rules<'_>) -> Run {
        let mut state = [0; Layout::MAX_LEVELS];
        while is_after(tick, run.tick)
            && let Some(before) = self.states.get(run.tick)
            && let Some(state) = state.get_mut(..before.len())
        {
            copy(state, before);
            run.tick = run.tick.wrapping_add(1);
            (rules.step)(state, run.tick);
            copy(self.states.insert(run.tick), state);
            let [_, last] = run.places;
            run.places = [last, (rules.place)(state)];
        }
        run
    }

    /// The newest state.
    pub(super) fn state(&self) -> Option<&[u32]> {
        self.states.get(self.run?.tick)
    }

    pub(super) fn glide(&mut self, elapsed: f32) {
        if let Some(Run { offset: (shift, turn), .. }) = &mut self.run {
            let kept = GLIDE / (GLIDE + elapsed);
            // It ends at exactly nothing, and not among the denormals.
            *shift = if shift.length() > 1e-6 { *shift * kept } else { Vec3::ZERO };
            *turn = if turn.w.abs() < 1.0 {
                blend(Quat::IDENTITY, *turn, kept)
            } else {
                Quat::IDENTITY
            };
        }
    }

    /// The player, and where to draw it when the play clock is `past` a tick by so much.
    pub(super) fn drawn(&self, past: impl FnOnce(u32) -> f32) -> Option<(Identity, Place)> {
        let Run { player, tick, places: [from, to], offset: (shift, turn), .. } = self.run?;
        let share = if from.teleports == to.teleports { past(tick).clamp(0.0, 1.0) } else { 1.0 };
        let position = from.position + (to.position - from.position) * share + shift;
        Some((
            player,
            Place { position, rotation: turn * blend(from.rotation, to.rotation, share), ..to },
        ))
    }
}

const fn earlier(one: u32, other: u32) -> u32 {
    if is_after(one, other) { other } else { one }
}

/// Along the short arc. The pace is even enough for what one tick turns.
fn blend(from: Quat, to: Quat, share: f32) -> Quat {
    let towards = share.copysign(from.dot(to));
    let mix = |from: f32, to: f32| from * (1.0 - share) + to * towards;
    Quat::new(mix(from.x, to.x), mix(from.y, to.y), mix(from.z, to.z), mix(from.w, to.w))
        .normalize()
}
