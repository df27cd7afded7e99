//! The same through a server and a client, with prediction and lag compensation.

use std::time::Duration;

use posewire::netcode::{Client, Game, Notice, Server, Sight};
use posewire::record::{Rotations, Strided, Transforms};
use posewire::{DTransform, DVec3, Quat, manifest, member, record};

use crate::engine::{Actor, ERROR, FAR, WORLD, about_y, distance, scene};
use crate::link::Link;

record! {
    struct Stick as "stick" { is_pushed: bool }
    #[derive(Clone, Copy)]
    struct Walker as private "walker" { position: DVec3 }
}

const GAME: Game = Game::new(60, manifest![WORLD, Walker::LAYOUT])
    .with_input(Stick::LAYOUT.layout())
    .with_predicted(Walker::LAYOUT.layout())
    .with_clients(1)
    .with_entities(4)
    .with_sight(Sight::Within(5000.0), 4)
    .with_lag_compensation(Duration::from_millis(400));
const PLAYER: u32 = 1;
const SHIP: u32 = 2;
/// In a tick.
const VELOCITY: DVec3 = DVec3::new(3.31, 0.0, -1.73);

fn step(walker: &mut Walker, stick: &Stick, _tick: u32) {
    walker.position.x += if stick.is_pushed { 2.37 } else { 0.0 };
}

#[test]
fn the_drawn_error_is_the_layouts() {
    let mut server = Server::<Vec<_>>::new(&GAME, 1, |words| vec![!0; words]).unwrap();
    let mut client = Client::new(&GAME, 2, |words| vec![!0; words]).unwrap();
    let millis = Duration::from_millis;
    let [mut up, mut down] = [3, 4].map(|seed| Link::new(millis(40), millis(5), 0.01, seed));
    let (mut walker, mut player) = (Walker { position: FAR }, None);
    let (mut drawn, mut frames, mut predicted) = (vec![Actor::new(0, DVec3::ZERO); 4], 0, 0);
    client.connect(0);

    for now in (0..600).map(|frame| millis(5 * frame)) {
        for datagram in up.deliver(now) {
            server.receive(now, 0, &datagram).inspect(|reply| down.send(now, reply));
        }
        while now >= server.next_tick_at() {
            let tick = server.begin_tick(now);
            while let Some(Notice::Connected { client, .. }) = server.next_notice() {
                server.set_player(client, PLAYER).unwrap();
                player = Some(client);
            }
            if let Some(client) = player {
                step(&mut walker, &server.input(client).unwrap().value, tick);
            }
            let ship = Actor::new(SHIP, FAR + VELOCITY * tick.into()).turned(0.9);
            let actors = [Actor::new(PLAYER, walker.position), ship];
            let positions = Strided::<DVec3>::member(&actors, member!(Actor, position));
            let rotations = Rotations::WxyzF64(Strided::member(&actors, member!(Actor, rotation)));
            server
                .capture(
                    &WORLD,
                    &[PLAYER, SHIP],
                    &Transforms::new::<DVec3>(positions, rotations).unwrap(),
                )
                .unwrap();
            server.capture(&Walker::LAYOUT, &[PLAYER], &[walker]).unwrap();
            server.end_tick();
        }
        while let Some((_, datagram)) = server.transmit(now) {
            down.send(now, datagram);
        }

        down.deliver(now).for_each(|datagram| _ = client.receive(&datagram));
        client.advance(now);
        while client.begin_tick().is_some() {
            client.set_input(&Stick { is_pushed: true }).unwrap();
        }
        while let Some(datagram) = client.transmit() {
            up.send(now, datagram);
        }
        let place = |walker: &Walker| DTransform::new(walker.position, Quat::IDENTITY);
        let state = client.predict(step, place).unwrap();
        client.draw(&mut scene(&mut drawn));

        if let Some((state, node)) = state.zip(client.presenter().node(PLAYER)) {
            let at = client.transform_f64(PLAYER).unwrap().position;
            assert!((at.z - FAR.z).abs() < 1e-5 && (at.x - state.position.x).abs() < 30.0);
            assert!(distance(drawn[node as usize].position, at) < 1e-5);
            predicted += 1;
        }
        let Some(ship) = client.transform_f64(SHIP).filter(|_| now > millis(1000)) else {
            continue;
        };
        let node = client.presenter().node(SHIP).unwrap();
        let time = client.presenter().drawn_at(node).unwrap();
        let truth = FAR + VELOCITY * (f64::from(time.tick()) + f64::from(time.fraction()));
        let (actor, rewound) = (&drawn[node as usize], server.rewind_f64(SHIP, time).unwrap());
        for position in [ship.position, actor.position.into(), rewound.position] {
            assert!(distance(position, truth) <= ERROR, "{} cm off", distance(position, truth));
        }
        assert!(actor.rotation.iter().zip(about_y(0.9)).all(|(a, b)| (a - b).abs() < 1e-4));
        frames += 1;
    }
    assert!(frames > 390 && predicted > 390, "{frames} and {predicted}");
}
