//! Descriptions and storage.

use posewire::manifest;
use posewire::netcode::{Client, Game, Seat, Server, Sight, extent};

use crate::arena::*;

#[test]
fn an_extent_takes_the_fewest_bits_that_give_its_precision() {
    for (radius, precision, bits) in [(1000.0, 0.016, 16), (1000.0, 0.015, 17), (4000.0, 0.004, 20)]
    {
        let [Some(x), ..] = extent(radius, precision).unwrap().position() else { panic!() };
        assert_eq!((x.min(), x.max(), x.bits()), (-radius, radius, bits));
    }
    for (radius, precision) in
        [(0.0, 1.0), (f32::NAN, 1.0), (1.0, 0.0), (1.0, f32::NAN), (1e9, 1e-9)]
    {
        assert!(extent(radius, precision).is_err());
    }
    assert_eq!(
        extent(1.1e9, 0.05).unwrap_err().to_string(),
        "32 bits cannot hold that precision over that radius (got 0.05 over 1100000000)"
    );
}

#[test]
fn a_description_that_cannot_work_is_refused_in_words() {
    posewire::record! { struct Essay as "essay" { words: [u32; 100] } }
    let faults = [
        (game(0), "a tick rate of 1 to 250"),
        (game(60).with_clients(0), "1 to 65,535 clients"),
        (game(60).with_sight(Sight::Within(f32::NAN), 4), "a sight above 0"),
        (game(60).with_sight(Sight::Everything, 4), "room in sight for everything"),
        (game(60).with_datagram_bytes(20), "datagrams of 256"),
        (game_of(60, manifest![Walker::LAYOUT]), "the world has no extent"),
        (game_of(60, manifest![WORLD]), "`walker` is predicted, so add it"),
        (
            game(60).with_predicted(WORLD.layout()),
            "`transform` is predicted, so its fields must be exact",
        ),
        (game(60).with_unreliable_events(manifest![Letter::LAYOUT]), "`letter` is both"),
        (
            game(60).with_datagram_bytes(500).with_input(Essay::LAYOUT.layout()),
            "`essay` takes over 202 bytes",
        ),
    ];
    for (game, words) in faults {
        let server = Server::<Vec<Seat<u8, _>>>::new(&game, 0, |words| vec![0; words]).unwrap_err();
        assert!(server.to_string().contains(words), "{server}");
        assert_eq!(Client::new(&game, 0, |words| vec![0; words]).unwrap_err(), server);
    }
}

#[test]
fn both_ends_fit_their_stated_words_exactly() {
    const FULL: Game =
        game(60).with_sight(Sight::Within(9.0), 8).with_owned(2).with_lag_compensation(MS);
    for game in [FULL, Game::new(30, manifest![WORLD]).with_clients(3)] {
        for short_by in [0, 1] {
            let mut words = vec![0; game.server_words() - short_by];
            let (mut rest, mut seats) = (&mut words[..], [Seat::<u8, _>::EMPTY; 3]);
            let cut = |count| rest.split_off_mut(..count).unwrap_or_default();
            assert_eq!(Server::with_seats(&game, 0, &mut seats[..], cut).is_ok(), short_by == 0);

            let mut words = vec![0; game.client_words() - short_by];
            let mut rest = &mut words[..];
            let cut = |count| rest.split_off_mut(..count).unwrap_or_default();
            assert_eq!(Client::new(&game, 0, cut).is_ok(), short_by == 0);
        }
    }
}

#[test]
fn the_manual_opens_with_the_minimal_example() {
    let example = include_str!("../../examples/minimal.rs");
    assert!(example.lines().count() <= 80);
    assert!(include_str!("../../README.md").contains(example));
    assert!(include_str!("../../docs/guide.md").contains(example));
}
