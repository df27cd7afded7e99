//! Whom a gateway listens to, and whom it tells.

use posewire::sync::Delivery::{Reliable, Sequenced};
use posewire::sync::*;

use crate::support::*;

fn custom(generation: u32, tick: u32, flags: u8, body: u8) -> StateMessage<'static> {
    StateMessage { generation, ..sequenced(tick, &[raw(3, flags | 6, &[body])]) }
}

#[test]
fn each_client_gets_its_own_chunks_in_order_with_their_flags() {
    let all = [raw(3, 6, &[3]), raw(0, 0xC0, &[0]), raw(1, 3, &[1]), raw(2, 5, &[2])];
    let entity = Spawn { owner: 10, generation: 1, sets: sets(&[(3, &[0, 20])]), ..spawn(&[]) };
    let mut relay = Relay::new(entity, &[30, 0, 10, 20]);
    let share = |places: &[usize]| {
        Got::Message(Sequenced, 5, places.iter().map(|&place| all[place].clone()).collect())
    };
    let expected =
        [(0, share(&[1])), (10, share(&[1, 2])), (20, share(&[0, 1])), (30, share(&[1]))];
    assert_eq!(relay.send(StateMessage { generation: 1, ..sequenced(5, &all) }), expected);
    assert_eq!(relay.reach(sequenced(6, &all[2..])), [10]);
    assert_eq!(relay.reach(sequenced(7, &[])), []);
}

#[test]
fn no_owner_and_no_set_admit_nobody() {
    let restricted = [raw(1, 3, &[1]), raw(3, 7, &[3])];
    let mut relay = Relay::new(spawn(&restricted), &[0, 10]);
    assert_eq!(relay.reach(reliable(1, &restricted)), []);
    assert_eq!(relay.observe(0), []);
}

#[test]
fn unreadable_sets_admit_nobody() {
    let mut relay =
        Relay::new(Spawn { generation: 1, sets: sets(&[(3, &[10])]), ..spawn(&[]) }, &[10]);
    let mut bytes = encode(audience(2, &[(3, &[10])]));
    bytes[19] = 2;
    assert_error!(relay.receive(WORKER, &bytes), Truncated { offset: 31 });
    assert_eq!(relay.reach(custom(2, 1, 1, 0)), []);
}

#[test]
fn bytes_after_an_envelope_reach_no_client() {
    let mut relay = Relay::new(spawn(&[]), &[10]);
    let plain = encode(reliable(1, &[raw(0, 0, &[1])]));
    let mut padded = [&plain[..], b"secret"].concat();
    padded[20] += 6;
    let mut sent = 0;
    let check = |_, what: ToClient| {
        assert!(
            matches!(what, ToClient::Message { delivery: Reliable, bytes, .. } if bytes == plain)
        );
        sent += 1;
    };
    relay.0.receive(WORKER, &padded, check).unwrap();
    assert_eq!(sent, 1);
}

#[test]
fn messages_that_are_out_of_date_are_dropped_and_counted() {
    let message = |epoch| StateMessage { epoch, ..reliable(1, &[raw(0, 0, &[])]) };
    let mut relay = Relay::new(Spawn { epoch: u32::MAX, generation: 5, ..spawn(&[]) }, &[10]);
    assert_eq!(relay.reach(StateMessage { net_id: 99, ..message(u32::MAX) }), []);
    assert_eq!(relay.reach(message(u32::MAX - 1)), []);
    assert_eq!(relay.receive(2, &encode(message(0))), Ok(vec![]));
    assert_eq!(relay.spawn(2, Spawn { epoch: u32::MAX, ..spawn(&[]) }), Ok(vec![]));
    relay.send(AudienceMessage { epoch: u32::MAX, ..audience(4, &[(3, &[10])]) });
    assert_eq!(relay.reach(StateMessage { epoch: u32::MAX, ..custom(4, 1, 0, 0) }), []);

    assert_eq!(relay.spawn(2, spawn(&[])), Ok(vec![(10, Got::Spawn(vec![]))]));
    assert_eq!(relay.receive(2, &encode(message(0))).unwrap().len(), 1);
    assert_eq!(relay.reach(message(0)), []);

    let counted = relay.0.counters();
    let counts =
        [counted.unknown_entity, counted.old_epoch, counted.wrong_worker, counted.old_sets];
    assert_eq!(counts, [1, 1, 3, 1]);
    let ghost = encode(StateMessage { destination: Destination::Worker, ..message(0) });
    assert_error!(relay.receive(2, &ghost), WrongMessage { id: 47 });
}

#[test]
fn a_keyframe_ahead_of_its_sets_goes_to_nobody_until_they_come() {
    let entity = Spawn { generation: u32::MAX, sets: sets(&[(3, &[10])]), ..spawn(&[]) };
    let mut relay = Relay::new(entity, &[10, 20]);
    assert_eq!(relay.reach(custom(1, 8, 1, 42)), []);
    assert_eq!(relay.observe(10), []);
    assert_eq!(relay.0.counters().ahead_of_sets, 1);

    let cleared = Got::Message(Reliable, 8, vec![raw(3, 0x0E, &[])]);
    assert_eq!(relay.send(audience(0, &[(3, &[20])])), [(10, cleared)]);
    let keyframe = Got::Message(Reliable, 8, vec![raw(3, 7, &[42])]);
    assert_eq!(relay.send(audience(1, &[(3, &[20])])), [(20, keyframe)]);
}

#[test]
fn joining_sends_the_cached_keyframe_at_its_own_tick() {
    let mut relay = Relay::new(spawn(&[]), &[10, 20]);
    relay.send(audience(1, &[(3, &[10])]));
    relay.send(custom(1, 4, 0x11, 1));
    relay.send(StateMessage { container: ContainerRef::Runtime(5), ..custom(1, 9, 0, 2) });

    let mut sent = Vec::new();
    let record = |client, what: ToClient| match what {
        ToClient::Message { bytes, .. } => sent.push((client, bytes.to_vec())),
        ToClient::Spawn { .. } => unreachable!(),
    };
    relay.0.receive(WORKER, &encode(audience(2, &[(3, &[10, 20, 30])])), record).unwrap();
    let keyframe = reliable(4, &[raw(3, 7, &[1])]);
    assert_eq!(
        sent,
        [(20, encode(StateMessage { container: ContainerRef::Runtime(5), ..keyframe }))]
    );
}

#[test]
fn leaving_clears_every_lost_behaviour_in_one_message_at_the_highest_tick() {
    let mut relay = Relay::new(spawn(&[]), &[10]);
    relay.send(audience(1, &[(1, &[10]), (2, &[10]), (3, &[10])]));
    relay.send(reliable(12, &[raw(0, 0, &[])]));
    relay.send(custom(1, 11, 1, 0));
    let cleared = Got::Message(Reliable, 12, vec![raw(1, 0x0E, &[]), raw(3, 0x0E, &[])]);
    assert_eq!(relay.send(audience(2, &[(1, &[]), (2, &[10])])), [(10, cleared)]);
}

#[test]
fn a_new_owner_gets_its_keyframes_in_the_spawn_and_the_old_one_is_cleared() {
    let (public, private) = (raw(0, 1, &[0]), raw(1, 3, &[1]));
    let entity = spawn(&[public.clone(), private.clone()]);
    let mut relay = Relay::new(Spawn { owner: 10, ..entity }, &[10, 20]);
    relay.send(reliable(6, &[raw(0, 0, &[])]));
    let expected = vec![
        (10, Got::Message(Reliable, 6, vec![raw(1, 0x0A, &[])])),
        (10, Got::Spawn(vec![public.clone()])),
        (20, Got::Spawn(vec![public, private])),
    ];
    assert_eq!(relay.spawn(WORKER, Spawn { owner: 20, ..entity }), Ok(expected));
}

#[test]
fn clients_and_entities_come_and_go_within_the_capacity() {
    let message = reliable(1, &[raw(0, 1, &[1])]);
    let mut relay =
        Relay::with(GatewayCapacity::new(2, 3), TickRate::DEFAULT, spawn(&[]), &[1, 2, 3]);
    assert_error!(relay.0.observe(ENTITY, 4), Full { limit: Limit::Observers, needed: 4 });
    assert!(relay.0.unobserve(ENTITY, 2) && !relay.0.unobserve(ENTITY, 2));
    relay.0.disconnect(1);
    assert_eq!(relay.reach(message), [3]);

    let other = |net_id| Spawn { net_id, ..spawn(&[]) };
    relay.spawn(WORKER, other(8)).unwrap();
    assert_error!(relay.spawn(WORKER, other(9)), Full { limit: Limit::Entities, needed: 3 });
    assert!(relay.0.despawn(ENTITY) && !relay.0.despawn(ENTITY));
    assert_error!(relay.0.observe(ENTITY, 3), UnknownEntity { net_id: ENTITY });

    // The block's next tenant inherits neither its observers nor its cache.
    relay.spawn(WORKER, other(9)).unwrap();
    assert_eq!(relay.0.observe(9, 5), Ok(Envelope::EMPTY));
    assert_eq!(relay.reach(StateMessage { net_id: 9, ..message }), [5]);
    assert_eq!(relay.0.entities(), 2);
}

#[test]
fn short_storage_is_refused() {
    let capacity = GatewayCapacity::new(usize::MAX, usize::MAX);
    assert!(Gateway::new(capacity, TickRate::DEFAULT, [0; 64]).is_err());
    assert!(Authority::new(1, 4, 0, TickRate::DEFAULT, [0; 4]).is_err());
    assert!(
        Authority::new(1, 4, 1, TickRate::DEFAULT, [0; Authority::storage_words(4, 0)]).is_err()
    );
    assert!(Replica::new(4, [0; 7]).is_err());
}
