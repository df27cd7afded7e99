//! A server and a predicted client, with one event. A real game puts a socket between them.

use std::hash::{BuildHasher, RandomState};
use std::{collections::HashMap, error::Error, time::Duration};

use posewire::netcode::{Client, Game, Notice, Server, To, extent};
use posewire::record::TransformLayout;
use posewire::{Quat, Transform, Vec3, checked, manifest, record};

record! { struct Stick as "stick" { forward: f32 = range(-1.0, 1.0, 8) } }
record! { #[derive(Clone, Copy)] struct Runner as private "runner" { x: f32 } }
record! { struct Finished as "finished" { runner: u32 } }

const WORLD: TransformLayout = checked!(extent(500.0, 0.01)); // ±500 m, to a centimetre
const GAME: Game = Game::new(60, manifest![WORLD, Runner::LAYOUT])
    .with_input(Stick::LAYOUT.layout())
    .with_predicted(Runner::LAYOUT.layout())
    .with_reliable_events(manifest![Finished::LAYOUT]);

/// Both ends run this.
fn step(runner: &mut Runner, stick: &Stick, _tick: u32) {
    runner.x += stick.forward * 5.0 * GAME.tick_seconds();
}

fn place(runner: &Runner) -> Transform {
    Transform::new(Vec3::new(runner.x, 0.0, 0.0), Quat::IDENTITY)
}

fn main() -> Result<(), Box<dyn Error>> {
    let secret = || RandomState::new().hash_one(0); // or any other randomness
    let mut server = Server::<Vec<_>>::new(&GAME, secret().into(), |words| vec![0; words])?;
    let mut client = Client::new(&GAME, secret(), |words| vec![0; words])?;
    let mut runners = HashMap::new();
    client.connect(0);

    for now in (0..300).map(|frame| Duration::from_millis(10 * frame)) {
        while now >= server.next_tick_at() {
            let tick = server.begin_tick(now);
            while let Some(notice) = server.next_notice() {
                if let Notice::Connected { client, .. } = notice {
                    runners.insert(client, Runner { x: 0.0 });
                    server.set_player(client, client)?; // its number is its entity's id too
                } else if let Notice::Disconnected { client, .. } = notice {
                    runners.remove(&client);
                    let _ = server.world_mut().despawn(client);
                }
            }
            for (&id, runner) in &mut runners {
                let before = runner.x;
                step(runner, &server.input(id)?.value, tick);
                server.capture(&Runner::LAYOUT, &[id], &[*runner])?;
                server.capture(&WORLD, &[id], &[place(runner)])?;
                if before < 10.0 && runner.x >= 10.0 {
                    server.send(To::All, &Finished { runner: id })?;
                }
            }
            server.end_tick();
        }
        while let Some((_address, datagram)) = server.transmit(now) {
            client.receive(datagram);
        }

        client.advance(now);
        while client.begin_tick().is_some() {
            client.set_input(&Stick { forward: 1.0 })?;
        }
        while let Some(datagram) = client.transmit() {
            if let Some(answer) = server.receive(now, "the client's address", datagram) {
                client.receive(answer);
            }
        }
        client.predict(step, place)?;
        while let Some(event) = client.next_event() {
            if let Some(Finished { runner }) = event.get() {
                println!("runner {runner} has finished, and is at {:?}", client.transform(runner));
            }
        }
    }
    Ok(())
}
