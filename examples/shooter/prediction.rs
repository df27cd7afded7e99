//! One player who moves at once on the client, and is put right by the server.
//!
//! For a second the server has the player stunned. Nothing changes then, so no change can tell the
//! client that its moves did not happen: it learns that from `Entity::current_at`.

use std::collections::BTreeMap;
use std::ops::Range;

use posewire::record::Dequantize;
use posewire::replicate::Receiver;
use posewire::{Storage, Transform};

use crate::link::LONGEST_TRIP;
use crate::records::TRANSFORM;
use crate::world::{LAST_MOVE, advance};

pub(crate) const PREDICTED: u32 = 1;
pub(crate) const STUNNED: Range<u32> = 120..150;
/// Each input goes in this many datagrams.
const COPIES: u32 = 6;
/// How far the client runs ahead of what it hears, so that an input's last copy is still in time.
const LEAD: u32 = 2 * LONGEST_TRIP + COPIES;

#[derive(Clone, Copy)]
pub(crate) struct Input {
    heading: f32,
}

/// One tick of movement, on either end. Rounding makes both go on from the numbers that the wire
/// carries, so that a prediction can be compared exactly.
fn walk(transform: &mut Transform, input: Input) {
    advance(transform, input.heading, 6.0);
    TRANSFORM.round(std::slice::from_mut(transform));
}

/// The server's side.
#[derive(Default)]
pub(crate) struct Authority {
    inputs: BTreeMap<u32, Input>,
}

impl Authority {
    pub(crate) fn queue(&mut self, inputs: &[(u32, Input)]) {
        self.inputs.extend(inputs.iter().copied());
    }

    pub(crate) fn step(&mut self, tick: u32, player: &mut Transform) {
        match self.inputs.get(&tick) {
            Some(&input) if !STUNNED.contains(&tick) => walk(player, input),
            // Also before the first input, so that the client starts from the same numbers.
            _ => drop(TRANSFORM.round(std::slice::from_mut(player))),
        }
        self.inputs.retain(|&due, _| due > tick);
    }
}

/// The client's side.
#[derive(Default)]
pub(crate) struct Predictor {
    /// By the server's tick: each input that it has not answered, and where that led.
    moves: BTreeMap<u32, (Input, Transform)>,
    /// The tick last predicted, and the player then.
    pub ahead: Option<(u32, Transform)>,
    /// How many predictions the server has borne out.
    pub exact: u32,
    /// The ticks at which it did not.
    pub corrections: Vec<u32>,
}

impl Predictor {
    /// Predicts one more tick, and returns the inputs to send.
    pub(crate) fn tick(&mut self, receiver: &Receiver<impl Storage>) -> Vec<(u32, Input)> {
        let Some(entity) = receiver.entity(PREDICTED) else { return Vec::new() };
        let mut truth = [Transform::IDENTITY];
        receiver.dequantize(&TRANSFORM, &[PREDICTED], &mut truth);
        self.reconcile(entity.current_at, truth[0]);

        let (tick, player) = self.ahead.get_or_insert((entity.current_at + LEAD, truth[0]));
        *tick += 1;
        if *tick <= LAST_MOVE {
            let input = Input { heading: *tick as f32 * 0.04 };
            walk(player, input);
            self.moves.insert(*tick, (input, *player));
        }
        let recent = self.moves.range(*tick + 1 - COPIES..);
        recent.map(|(&tick, &(input, _))| (tick, input)).collect()
    }

    /// If the player was not at `truth` at `tick`, plays the later inputs again from there.
    fn reconcile(&mut self, tick: u32, truth: Transform) {
        let Some(&(_, predicted)) = self.moves.get(&tick) else { return };
        self.moves.retain(|&later, _| later > tick);
        // The rotation follows from the input alone, so only the position can be wrong.
        if predicted.position == truth.position {
            self.exact += 1;
            return;
        }
        self.corrections.push(tick);
        let mut player = truth;
        for (input, outcome) in self.moves.values_mut() {
            walk(&mut player, *input);
            *outcome = player;
        }
        self.ahead = self.ahead.map(|(tick, _)| (tick, player));
    }
}
