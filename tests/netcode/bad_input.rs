//! Datagrams that are damaged, repeated, or from the wrong place.

use std::time::Duration;

use posewire::netcode::{Status, To};

use crate::arena::*;

/// Each way of cutting a datagram short or flipping one of its bits.
fn damaged(datagram: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let flipped = (0..8 * datagram.len()).map(|bit| {
        let mut copy = datagram.to_vec();
        copy[bit / 8] ^= 1 << (bit % 8);
        copy
    });
    flipped.chain((0..datagram.len()).map(|length| datagram[..length].to_vec()))
}

/// A client's `Hello` and `Join`, as address 0.
fn handshake(server: &mut TestServer, now: Duration) -> [Vec<u8>; 2] {
    let mut client = client(&game(60), 9);
    client.connect(0);
    let hello = client.transmit().unwrap().to_vec();
    client.receive(server.receive(now, 0, &hello).unwrap());
    [hello, client.transmit().unwrap().to_vec()]
}

#[test]
fn an_address_that_has_not_answered_is_sent_less_than_it_sent_and_takes_no_seat() {
    let (mut server, now) = (server(&game(60), 1), Duration::from_secs(1));
    let [hello, join] = handshake(&mut server, now);
    for stranger in 1..100 {
        assert!(server.receive(now, stranger, &hello).unwrap().len() < hello.len());
        assert_eq!(server.receive(now, stranger, &join), None);
    }
    for datagram in damaged(&hello).chain(damaged(&join)) {
        assert_eq!(server.receive(now, 0, &datagram), None);
    }
    assert_eq!(crate::arena::server(&game(60), 2).receive(now, 0, &join), None);
    assert_eq!(server.receive(now + Duration::from_secs(11), 0, &join), None);
    server.begin_tick(now);
    server.end_tick();
    assert_eq!((server.next_notice(), server.transmit(now)), (None, None));
}

#[test]
fn an_old_join_does_not_disturb_a_newer_connection_or_bring_back_an_ended_one() {
    let mut arena = Arena::new(game(60));
    let [_, join] = handshake(&mut arena.server, arena.now);
    arena.add(&game(60), 20, 0, 0.0);
    arena.run(500);
    assert_eq!(arena.server.receive(arena.now, 0, &join), None);
    arena.peers[0].client.disconnect();
    arena.run(200);
    assert_eq!(arena.server.receive(arena.now, 0, &join), None);
    arena.run(200);
    assert_eq!(arena.notices.len(), 2);
}

#[test]
fn a_clients_datagram_is_refused_if_damaged_or_from_another_address() {
    let mut arena = Arena::with(game(60), 2, 20, 0, 0.0);
    arena.peers[0].set_loss(1.0);
    arena.peers[0].client.send(&letter(1)).unwrap();
    arena.run(24);
    let playing = arena.peers[0].last_sent.clone();
    arena.peers[0].client.disconnect();
    arena.run(1100);
    let close = arena.peers[0].last_sent.clone();

    let (now, mut refused) = (arena.now, arena.server.counters().datagrams_refused);
    for datagram in [&playing, &close] {
        let elsewhere = [1, 7].map(|address| (address, datagram.clone()));
        for (address, datagram) in damaged(datagram).map(|it| (0, it)).chain(elsewhere) {
            assert_eq!(arena.server.receive(now, address, &datagram), None);
            refused += 1;
        }
    }
    assert_eq!(arena.server.counters().datagrams_refused, refused);
    arena.run(200);
    assert_eq!((arena.notices.len(), arena.events.len()), (2, 0));
    for datagram in [playing, close] {
        assert_eq!(arena.server.receive(arena.now, 0, &datagram), None);
    }
    arena.run(200);
    assert_eq!((arena.notices.len(), arena.events.len()), (3, 1));
}

#[test]
fn a_client_refuses_what_is_damaged_or_meant_for_another() {
    let mut arena = Arena::with(game(60), 2, 20, 0, 0.0);
    arena.is_paused = true;
    arena.server.send(To::Client(arena.peers[0].number()), &letter(1)).unwrap();
    let (_, datagram) = arena.server.transmit(arena.now + 100 * MS).unwrap();
    let datagram = datagram.to_vec();
    for peer in &mut arena.peers {
        damaged(&datagram).for_each(|damaged| assert_eq!(peer.client.receive(&damaged), None));
        assert!(peer.client.next_event_early().is_none());
        assert!(matches!(peer.client.status(), Status::Connected(_)));
        peer.client.receive(&datagram);
    }
    assert_eq!(arena.peers[0].client.next_event_early().unwrap().get(), Some(letter(1)));
    assert!(arena.peers[1].client.next_event_early().is_none());
}

#[test]
fn a_clock_that_is_wild_does_no_harm_that_lasts() {
    let mut arena = Arena::with(game(60), 1, 20, 0, 0.0);
    arena.peers[0].client.advance(Duration::ZERO);
    assert_eq!(arena.server.transmit(Duration::ZERO), None);
    arena.take_missed();
    arena.run(500);
    assert_eq!(arena.take_missed(), 0.0);

    for _ in 0..2 {
        arena.server.begin_tick(Duration::MAX);
        arena.server.end_tick();
        while arena.server.transmit(Duration::MAX).is_some() {}
        arena.peers[0].client.advance(Duration::MAX);
        while arena.peers[0].client.begin_tick().is_some() {}
        while arena.peers[0].client.transmit().is_some() {}
    }
}
