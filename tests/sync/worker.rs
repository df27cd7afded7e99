//! When a worker sends, and what.

use posewire::sync::Delivery::{Reliable, Sequenced};
use posewire::sync::*;

use crate::support::*;

const CUSTOM: Policy = Policy::RELIABLE.with_audience(Audience::Custom);

/// Each chunk's tick, class and flags, for a lone behaviour that changes at `changes`.
fn schedule(
    policy: Policy,
    ticks: impl Iterator<Item = u32>,
    changes: &[u32],
) -> Vec<(u32, Delivery, u8)> {
    let (mut authority, mut number) = (authority(), Number::new(policy));
    let mut sent = Vec::new();
    for tick in ticks {
        number.dirty = changes.contains(&tick);
        for bytes in publish(&mut authority, tick, &mut [&mut number], Destination::Gateway) {
            let message = StateMessage::parse(&bytes).unwrap();
            sent.extend(message.envelope.chunks().map(|c| (tick, message.delivery, c.flags.0)));
        }
    }
    sent
}

#[test]
fn the_keyframe_interval_rounds_ties_to_even() {
    let interval = |hertz| TickRate::new(hertz).map(TickRate::keyframe_interval);
    assert_eq!([10, 25, 27, 60, 240].map(interval), [5, 12, 14, 30, 120].map(Some));
    assert_eq!([9, 241].map(interval), [None, None]);

    let rate = TickRate::new(20).unwrap();
    let new = Authority::new(ENTITY, 1, 0, rate, vec![0; 8]);
    let taken_over = Authority::take_over(&spawn(&[]), 1, 0, rate, vec![0; 8]);
    for mut authority in [new.unwrap(), taken_over.unwrap()] {
        let mut number = Number::new(Policy::SEQUENCED);
        let sends = |&t: &u32| {
            !publish(&mut authority, t, &mut [&mut number], Destination::Worker).is_empty()
        };
        assert!((1..25).filter(sends).eq([1, 10, 20]));
    }
}

#[test]
fn a_reliable_behaviour_is_silent_while_clean() {
    assert_eq!(schedule(Policy::RELIABLE, 1..100, &[60]), [(1, Reliable, 1), (60, Reliable, 1)]);
}

#[test]
fn a_reliable_delta_is_followed_by_one_keyframe_for_late_joiners() {
    let expected = [(1, Reliable, 1), (5, Reliable, 0), (6, Reliable, 0), (30, Reliable, 1)];
    assert_eq!(schedule(Policy::RELIABLE, 1..200, &[5, 6]), expected);
}

#[test]
fn a_sequenced_behaviour_sends_when_dirty_or_due() {
    let expected = [(1, Sequenced, 1), (5, Sequenced, 0), (30, Sequenced, 1), (60, Sequenced, 1)];
    assert_eq!(schedule(Policy::SEQUENCED, 1..70, &[5]), expected);
}

#[test]
fn some_policies_only_write_keyframes() {
    let child = Policy::RELIABLE.with_keyframes_only();
    assert_eq!(schedule(child, 1..70, &[5]), [(1, Reliable, 1), (5, Reliable, 1)]);
    let whole = Policy::RELIABLE.with_rating(Rating::WholeState);
    let expected = [(1, Reliable, 0x11), (5, Reliable, 0x11), (35, Reliable, 0x31)];
    assert_eq!(schedule(whole, 1..100, &[5]), expected);
}

#[test]
fn rated_changes_settle_once() {
    let rated = Policy::RELIABLE.with_rating(Rating::Keyframes);
    let expected = [(1, 0x11), (3, 0x10), (4, 0x10), (34, 0x31)].map(|(t, f)| (t, Reliable, f));
    assert_eq!(schedule(rated, 1..200, &[3, 4]), expected);
}

#[test]
fn a_rated_behaviour_that_never_rests_and_misses_every_keyframe_tick_still_sends_keyframes() {
    let changes: Vec<_> = (5..200).step_by(10).collect();
    let sent = schedule(Policy::RELIABLE.with_rating(Rating::Keyframes), 1..300, &changes);
    let keyframes = sent.into_iter().filter(|chunk| chunk.2 != 0x10).map(|c| (c.0, c.2));
    assert!(keyframes.eq([(1, 0x11), (60, 0x11), (120, 0x11), (180, 0x11), (225, 0x31)]));
}

#[test]
fn an_owners_chunks_stay_behind_the_spawn_that_names_it() {
    let owned = Policy::SEQUENCED.with_audience(Audience::Owner);
    let (mut authority, mut secret, mut public) =
        (authority(), Number::new(owned), Number::new(Policy::SEQUENCED));
    let mut classes = |change: fn(&mut Authority<Vec<u32>>)| {
        change(&mut authority);
        let sent =
            publish(&mut authority, 0, &mut [&mut secret, &mut public], Destination::Gateway);
        let messages = sent.iter().map(|bytes| StateMessage::parse(bytes).unwrap());
        messages.flat_map(|m| m.envelope.chunks().map(move |_| m.delivery)).collect::<Vec<_>>()
    };
    assert_eq!(classes(|authority| authority.set_owner(10)), [Sequenced; 2]);
    assert_eq!(classes(|authority| authority.set_owner(10)), [Sequenced; 2]);
    assert_eq!(classes(|authority| authority.set_owner(0)), [Reliable, Sequenced]);
    assert_eq!(classes(|authority| authority.set_owner(20)), [Reliable, Sequenced]);
    assert_eq!(classes(Authority::confirm_owner), [Sequenced; 2]);
}

/// The entity goes to another worker, changes its owner there and comes back, while both spawns
/// are on their way. The gateway still listens to the first worker, and knows the first owner.
#[test]
fn an_entity_that_comes_back_keeps_its_secrets_from_a_former_owner() {
    let take_over = |from: &mut Authority<Vec<u32>>| {
        let mut buffer = [0; 64];
        let spawn = from.spawn(Destination::Worker, &[], &mut buffer).unwrap();
        Authority::take_over(
            &spawn,
            1,
            0,
            TickRate::DEFAULT,
            vec![0; Authority::storage_words(1, 0)],
        )
        .unwrap()
    };
    let mut relay = Relay::new(Spawn { owner: 10, ..spawn(&[]) }, &[10]);
    let mut first = authority();
    first.set_owner(10);
    let mut second = take_over(&mut first);
    second.set_owner(20);
    let mut back = take_over(&mut second);

    let mut secret = Number::new(Policy::SEQUENCED.with_audience(Audience::Owner));
    let mut overtaking = |authority: &mut Authority<Vec<u32>>, tick| {
        let mut sent = publish(authority, tick, &mut [&mut secret], Destination::Gateway);
        assert_eq!(sent.len(), 1);
        sent.retain(|bytes| StateMessage::parse(bytes).unwrap().delivery == Sequenced);
        sent
    };
    for bytes in overtaking(&mut back, 1) {
        assert_eq!(relay.receive(WORKER, &bytes), Ok(vec![]));
    }
    back.confirm_owner();
    assert_eq!(overtaking(&mut back, 30).len(), 1);
}

#[test]
fn a_settle_keyframe_is_reliable_and_takes_the_place_of_a_due_one() {
    let rated = Policy::SEQUENCED.with_rating(Rating::Keyframes);
    let expected = [(0, Sequenced, 0x11), (30, Reliable, 0x31), (60, Sequenced, 0x11)];
    assert_eq!(schedule(rated, 0..70, &[]), expected);
}

#[test]
fn a_change_settles_across_the_wrap() {
    let rated = Policy::RELIABLE.with_rating(Rating::Keyframes);
    let ticks = (u32::MAX - 9..=u32::MAX).chain(0..100);
    assert_eq!(schedule(rated, ticks, &[]), [(u32::MAX - 9, Reliable, 0x11), (20, Reliable, 0x31)]);
}

#[test]
fn a_refresh_bounds_the_time_between_keyframes() {
    let ticks = schedule(Policy::RELIABLE.with_refresh(2), 1..200, &[]).into_iter().map(|c| c.0);
    assert!(ticks.eq([1, 60, 120, 180]));
}

#[test]
fn each_class_is_one_message_and_gateways_get_no_workers_only_chunk() {
    let secret = Policy::SEQUENCED.with_audience(Audience::WorkersOnly);
    let [mut a, mut b, mut c] = [Policy::RELIABLE, secret, Policy::RELIABLE].map(Number::new);
    let behaviours: &mut [&mut dyn Behaviour] = &mut [&mut a, &mut (), &mut b, &mut c];
    let public = [raw(0, 1, &[0; 4]), raw(3, 1, &[0; 4])];
    let hidden = raw(2, 5, &[0; 4]);

    let ghost = |message| encode(StateMessage { destination: Destination::Worker, ..message });
    let to_workers =
        [ghost(reliable(1, &public)), ghost(sequenced(1, std::slice::from_ref(&hidden)))];
    assert_eq!(publish(&mut authority(), 1, behaviours, Destination::Worker), to_workers);
    let to_gateways = [encode(reliable(1, &public))];
    assert_eq!(publish(&mut authority(), 1, behaviours, Destination::Gateway), to_gateways);

    let snapshot = |to| chunks(authority().spawn(to, behaviours, &mut [0; 64]).unwrap().snapshot);
    assert_eq!(snapshot(Destination::Gateway), public);
    assert_eq!(snapshot(Destination::Worker)[1], hidden);
}

#[test]
fn a_spawn_is_flagged_full_plus_audience_only() {
    let policy = Policy::SEQUENCED.with_rating(Rating::WholeState).with_audience(Audience::Owner);
    let (mut authority, mut buffer) = (authority(), [0; 64]);
    let spawn = authority.spawn(Destination::Gateway, &[&mut Number::new(policy)], &mut buffer);
    assert_eq!(chunks(spawn.unwrap().snapshot), [raw(0, 3, &[0; 4])]);
    let empty = authority.spawn(Destination::Gateway, &[], &mut buffer).unwrap();
    assert_eq!(empty.snapshot.as_bytes(), [0]);
}

#[test]
fn changed_sets_go_ahead_of_a_keyframe_of_their_generation() {
    let (mut authority, mut same, mut party) =
        (authority(), Number::new(CUSTOM), Number::new(CUSTOM));
    same.members = vec![1];
    let mut changes = Vec::new();
    for tick in 1..100 {
        party.members = if tick < 5 { vec![2] } else { vec![3, 2, 3] };
        let sent =
            publish(&mut authority, tick, &mut [&mut same, &mut party], Destination::Gateway);
        changes.extend((tick > 1 && !sent.is_empty()).then_some(sent));
    }
    let keyframe = StateMessage { generation: 2, ..reliable(31, &[raw(1, 7, &[0; 4])]) };
    assert_eq!(changes, [[encode(audience(2, &[(0, &[1]), (1, &[2, 3])])), encode(keyframe)]]);
}

#[test]
fn members_can_be_asked_for_on_request_alone() {
    let (mut authority, mut party) = (authority(), Number::new(CUSTOM));
    authority.set_member_interval(0);
    publish(&mut authority, 1, &mut [&mut party], Destination::Gateway);
    party.members = (701..=1000).collect();
    for tick in 2..100 {
        assert!(publish(&mut authority, tick, &mut [&mut party], Destination::Gateway).is_empty());
    }
    authority.refresh_members();
    let sent = publish(&mut authority, 100, &mut [&mut party], Destination::Gateway);
    assert!(AudienceMessage::parse(&sent[0]).unwrap().sets.members(0).eq(701..=956));
    assert_eq!(authority.members_cut(), 44);
}

#[test]
fn a_member_that_reconnects_gets_a_keyframe() {
    let (mut authority, mut party) = (authority(), Number::new(CUSTOM));
    party.members = vec![5];
    publish(&mut authority, 1, &mut [&mut party], Destination::Gateway);
    authority.reconnected(6);
    assert!(publish(&mut authority, 2, &mut [&mut party], Destination::Gateway).is_empty());
    authority.reconnected(5);
    let keyframe = StateMessage { generation: 1, ..reliable(3, &[raw(0, 7, &[0; 4])]) };
    assert_eq!(
        publish(&mut authority, 3, &mut [&mut party], Destination::Gateway),
        [encode(keyframe)]
    );
}

#[test]
fn a_new_authority_keeps_the_generation_and_sends_every_keyframe() {
    let (mut old, mut party) = (authority(), Number::new(CUSTOM));
    party.members = vec![5];
    old.set_container(ContainerRef::Static(4));
    publish(&mut old, 1, &mut [&mut party], Destination::Gateway);
    let mut buffer = [0; 64];
    let handover = old.spawn(Destination::Worker, &[&mut party], &mut buffer).unwrap();

    let take_over =
        |members| Authority::take_over(&handover, 1, members, TickRate::DEFAULT, vec![0; 64]);
    assert_error!(take_over(0), Full { limit: Limit::SetBytes, needed: 12 });
    let sent = publish(&mut take_over(1).unwrap(), 2, &mut [&mut party], Destination::Gateway);
    let keyframe = reliable(2, &[raw(0, 7, &[0; 4])]);
    let container = ContainerRef::Static(4);
    assert_eq!(sent, [encode(StateMessage { epoch: 1, generation: 1, container, ..keyframe })]);
}

#[test]
fn a_tick_that_does_not_fit_loses_nothing() {
    let fresh = || {
        [CUSTOM, Policy::SEQUENCED].map(|policy| Number { members: vec![5], ..Number::new(policy) })
    };
    let [mut a, mut b] = fresh();
    let expected = publish(&mut authority(), 1, &mut [&mut a, &mut b], Destination::Gateway);
    let mut failures = 0;
    for len in 0..200 {
        let ([mut a, mut b], mut authority) = (fresh(), authority());
        if authority.tick(1, &mut [&mut a, &mut b], &mut vec![0; len]).is_err() {
            failures += 1;
            assert_eq!(
                publish(&mut authority, 1, &mut [&mut a, &mut b], Destination::Gateway),
                expected
            );
        }
    }
    assert!((100..200).contains(&failures));
}

#[test]
fn an_index_does_not_wrap() {
    let mut authority =
        Authority::new(1, 300, 0, TickRate::DEFAULT, vec![0; Authority::storage_words(300, 0)])
            .unwrap();
    let mut numbers: Vec<_> = (0..257).map(|_| Number::default()).collect();
    let mut behaviours: Vec<_> = numbers.iter_mut().map(|n| n as &mut dyn Behaviour).collect();
    let mut tick = |count| authority.tick(0, &mut behaviours[..count], &mut [0; 8192]).map(drop);
    assert_error!(tick(257), Full { limit: Limit::Behaviours, needed: 257 });
    assert_error!(tick(256), TooManyEntries { offset: 22 });
    assert_eq!(tick(255), Ok(()));
}
