//! A body that clients own in turn, as they and a bystander see it.

use std::ops::Range;

use posewire::motion::{MotionSettings, Playout};
use posewire::record::RecordSet;
use posewire::replicate::{Capacity, CaptureError, Grant, Interest};
use posewire::{Quat, Transform, Vec3};

use crate::session::{
    Client, FIRST_TICK, Gun, STEP, Stream, TRANSFORM, TRANSFORMS, World, capacity, history,
    is_uneven, put,
};
use crate::support::at;

const CAPACITY: Capacity = capacity(2);
const BODY: u32 = 1;
const FRAME: f64 = 1.0 / 60.0;

struct Player {
    client: Client,
    /// What it owns, and the way of that to the server.
    owned: World,
    writes: Stream,
    /// Its grant, and its body at the last tick.
    body: Option<(Grant, Transform)>,
    /// What it last drove the body to, and for how many frames it goes on when the grant has gone.
    driven: Option<Transform>,
    drives_on_for: u32,
    /// Where it drew the body on each frame.
    path: Vec<Vec3>,
}

/// Players 1 and 2 may own the body, and player 3 watches. The server's tick is every second frame.
struct Match {
    frames: u32,
    /// The body's move in a tick, whoever has it.
    step: Vec3,
    world: World,
    playout: Playout<Vec<u32>>,
    players: [Player; 3],
    /// The body in the server's own simulation.
    body: Transform,
    records: RecordSet,
    owner: u32,
    is_believed: bool,
}

impl Match {
    fn new(speed: f32, one_way: f64, lateness: Range<f64>, loss: f64) -> Self {
        let players = [1, 2, 3].map(|number| {
            let (mut client, mut writes) =
                (Client::new(&CAPACITY, 30, number), Stream::new(&CAPACITY, 10 + number));
            client.stream.sender.set_client(number as u32);
            client.stream.set_link(one_way..one_way, 0.0);
            writes.set_link(one_way + lateness.start..one_way + lateness.end, loss);
            Player {
                client,
                owned: history(&CAPACITY),
                writes,
                body: None,
                driven: None,
                drives_on_for: 0,
                path: Vec::new(),
            }
        });
        let settings = MotionSettings::new(30);
        let storage = vec![!0; Playout::storage_words(&capacity(1), &settings)];
        Self {
            frames: 0,
            step: Vec3::new(0.8, 0.0, 0.6) * (speed / 30.0),
            world: history(&CAPACITY),
            playout: Playout::new(&capacity(1), settings, storage).unwrap(),
            players,
            body: at(-50.0, 0.0, 0.0),
            records: CAPACITY
                .manifest()
                .records(&[TRANSFORM.layout(), Gun::LAYOUT.layout()])
                .unwrap(),
            owner: 0,
            is_believed: true,
        }
    }

    fn serve(&mut self, now: f64) {
        for (client, player) in (1..).zip(&mut self.players) {
            player.writes.read(now, |receiver| {
                self.playout
                    .receive(&self.world, client, receiver, &TRANSFORMS, |_| self.is_believed)
                    .unwrap();
            });
        }
        self.world.begin_tick(FIRST_TICK.wrapping_add(self.frames / 2)).unwrap();
        self.body.position += self.step;
        put(&mut self.world, BODY, self.body);
        self.playout.grant(&mut self.world, BODY, self.owner, self.records).unwrap();
        self.playout.play(&mut self.world, &TRANSFORMS);
        self.world.end_tick();
        self.players
            .iter_mut()
            .for_each(|player| player.client.stream.write(now, &self.world, Interest::new));
    }

    /// Plays for `seconds`, and returns each player's move on each frame.
    fn play(&mut self, seconds: f64) -> [Vec<Vec3>; 3] {
        self.players
            .iter_mut()
            .for_each(|player| _ = player.path.drain(..player.path.len().saturating_sub(1)));
        for _ in 0..(seconds / FRAME) as u32 {
            let now = f64::from(self.frames) * FRAME;
            if self.frames.is_multiple_of(2) {
                self.serve(now + 0.004);
            }
            self.players
                .iter_mut()
                .for_each(|player| player.frame(now + 0.009, self.frames, self.step));
            self.frames += 1;
        }
        self.players
            .each_ref()
            .map(|player| player.path.windows(2).map(|pair| pair[1] - pair[0]).collect())
    }
}

impl Player {
    fn frame(&mut self, now: f64, frames: u32, step: Vec3) {
        self.client.frame(now, FRAME as f32);
        let receiver = &self.client.stream.receiver;
        let Some(entity) = receiver.entity(BODY) else { return };
        let is_tick = frames % 2 == 1;
        if is_tick {
            self.owned.begin_tick(7000 + frames / 2).unwrap();
            if self.body.take_if(|(grant, _)| Some(*grant) != entity.grant).is_some() {
                self.owned.despawn(BODY).unwrap();
            }
            if let (Some(grant), None) = (entity.grant, self.body) {
                self.body = Some((grant, receiver.get(&TRANSFORM, BODY).unwrap()));
                self.owned.claim(BODY, grant).unwrap();
            }
            if let Some((_, body)) = &mut self.body {
                body.position += step;
                put(&mut self.owned, BODY, *body);
                self.owned.capture(&Gun::LAYOUT, &[BODY], &[gun((frames / 2) as u8)]).unwrap();
            }
            self.owned.end_tick();
            self.writes.write(now, &self.owned, Interest::new);
        }
        if let Some((_, mut body)) = self.body.filter(|(grant, _)| Some(*grant) == entity.grant) {
            body.position += step * if is_tick { 0.0 } else { 0.5 };
            self.client.presenter.drive(entity.slot as u32, body, &mut self.client.nodes);
            self.driven = Some(body);
        } else if let Some(body) = self.driven.as_mut().filter(|_| self.drives_on_for > 0) {
            (body.position, self.drives_on_for) =
                (body.position + step * 0.5, self.drives_on_for - 1);
            self.client.presenter.drive(entity.slot as u32, *body, &mut self.client.nodes);
        }
        self.path.extend(self.client.drawn(BODY).map(|body| body.position));
    }
}

fn gun(shots: u8) -> Gun {
    Gun {
        shots,
        is_loaded: true,
        heat: 0.0,
        aim: Quat::IDENTITY,
        heading: 0.0,
        target: None,
        altitude: 0.0,
    }
}

#[test]
fn nobody_sees_a_body_jump_or_stand_still_when_it_changes_hands() {
    for (speed, one_way) in [(5.0, 0.05), (1.4, 0.05), (30.0, 0.05), (5.0, 0.015), (5.0, 0.125)] {
        let mut game = Match::new(speed, one_way, 0.0..0.0, 0.0);
        let truth = game.step * 0.5;
        game.play(1.0);
        for owner in [1, 2, 1] {
            game.owner = owner;
            for (player, moves) in (1..).zip(game.play(3.0)) {
                let shares: Vec<_> =
                    moves.iter().map(|moved| moved.dot(truth) / truth.dot(truth)).collect();
                let case = format!("{speed} m/s, {one_way} s, to {owner}, as {player} sees it");
                assert!(
                    shares.iter().all(|share| (0.25..1.75).contains(share)),
                    "{case}: {shares:.2?}"
                );
                assert!(
                    moves[160..].iter().all(|&moved| !is_uneven(moved, truth)),
                    "{case}: {shares:.2?}"
                );
            }
        }
    }
}

#[test]
fn an_old_owner_that_drives_on_until_it_notices_does_not_step_back() {
    let mut game = Match::new(30.0, 0.05, 0.0..0.0, 0.0);
    game.players[0].drives_on_for = 6;
    game.play(1.0);
    game.owner = 1;
    game.play(4.0);
    game.owner = 2;
    let [moves, ..] = game.play(1.0);
    assert!(moves.iter().all(|&moved| !is_uneven(moved, game.step * 0.5)), "{moves:?}");
}

#[test]
fn an_owners_jitter_and_loss_stop_at_the_server() {
    for (speed, lateness, loss) in [
        (1.4, 0.033, 0.0),
        (5.0, 0.033, 0.0),
        (5.0, 0.1, 0.0),
        (5.0, 0.033, 0.1),
        (0.3, 0.033, 0.0),
    ] {
        let mut game = Match::new(speed, 0.05, 0.0..lateness, loss);
        game.owner = 1;
        game.play(3.0);
        let [.., seen] = game.play(8.0);
        let uneven = seen.iter().filter(|&&moved| is_uneven(moved, game.step * 0.5)).count();
        assert!(
            uneven < seen.len() / 20,
            "{speed} m/s, {lateness} s, {loss}: {uneven} of {}",
            seen.len()
        );
    }
}

#[test]
fn what_an_owner_leaves_at_rest_has_its_levels_exactly() {
    let mut game = Match::new(1.4, 0.05, 0.0..0.033, 0.1);
    game.owner = 1;
    game.play(3.0);
    game.step = Vec3::ZERO;
    game.play(3.0);
    assert_eq!(game.world.levels(&TRANSFORM, BODY), game.players[0].owned.levels(&TRANSFORM, BODY));
    // Its other records come by the same way, a few ticks late.
    let [played, written] = [&game.world, &game.players[0].owned]
        .map(|world| world.levels(&Gun::LAYOUT, BODY).unwrap()[0]);
    assert!((1..8).contains(&(written - played)), "{played} and {written}");
}

#[test]
fn writes_that_are_not_believed_or_no_longer_granted_reach_nobody() {
    let mut game = Match::new(5.0, 0.05, 0.0..0.0, 0.0);
    game.owner = 1;
    game.play(2.0);
    game.is_believed = false;
    game.players[0].body.as_mut().unwrap().1.position.y = 900.0;
    assert!(game.play(2.0)[2].iter().all(|moved| moved.y == 0.0));
    assert_eq!(game.playout.counters().writes_refused, 0);

    (game.owner, game.is_believed) = (0, true);
    assert!(game.play(2.0)[2].iter().all(|moved| moved.y.abs() < STEP));
    assert!((1..8).contains(&game.playout.counters().writes_refused));
}

#[test]
fn a_grant_that_there_is_no_room_to_play_is_not_made() {
    let mut game = Match::new(5.0, 0.05, 0.0..0.0, 0.0);
    game.owner = 1;
    game.play(0.1);
    game.world.begin_tick(5).unwrap();
    put(&mut game.world, 2, Transform::IDENTITY);
    let refusal = game.playout.grant(&mut game.world, 2, 1, game.records);
    assert_eq!((refusal, game.world.owner(2)), (Err(CaptureError::EntitiesFull { id: 2 }), 0));
}
