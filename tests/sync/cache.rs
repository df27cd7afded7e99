//! The keyframes that a gateway keeps for late joiners.

use std::collections::BTreeMap;

use posewire::sync::*;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::*;

fn small(snapshot: &[Raw]) -> Relay {
    let capacity = GatewayCapacity::new(1, 2).with_behaviours(4).with_cache_bytes(32);
    Relay::with(
        capacity.with_envelope_bytes(100).with_members(1),
        TickRate::DEFAULT,
        spawn(snapshot),
        &[10],
    )
}

#[test]
fn only_keyframes_are_kept_and_they_come_back_as_full_plus_audience() {
    let mut relay = Relay::new(Spawn { owner: 20, ..spawn(&[raw(0, 1, &[0])]) }, &[]);
    relay.send(reliable(1, &[raw(0, 0xF1, &[1]), raw(2, 0x13, &[2])]));
    relay.send(reliable(2, &[raw(0, 0, &[3]), raw(1, 0, &[4]), raw(2, 0x0B, &[])]));
    assert_eq!(relay.observe(10), [raw(0, 1, &[1])]);
    assert_eq!(relay.observe(20), [raw(0, 1, &[1]), raw(2, 3, &[2])]);

    relay.spawn(WORKER, spawn(&[raw(5, 1, &[5])])).unwrap();
    assert_eq!(relay.observe(20), [raw(5, 1, &[5])]);
}

#[test]
fn a_delayed_keyframe_does_not_replace_a_newer_one() {
    for (older, newer) in [(30, 34), (u32::MAX - 1, 2)] {
        let mut relay = small(&[raw(0, 1, &[0])]);
        relay.send(sequenced(older - 1, &[raw(0, 1, &[1])]));
        assert_eq!(relay.observe(20), [raw(0, 1, &[1])]);
        relay.send(reliable(newer, &[raw(0, 1, &[3])]));
        relay.send(sequenced(older, &[raw(0, 1, &[2, 2]), raw(1, 1, &[2])]));
        assert_eq!(relay.observe(20), [raw(0, 1, &[3]), raw(1, 1, &[2])]);

        relay.spawn(WORKER, spawn(&[raw(0, 1, &[4])])).unwrap();
        relay.send(sequenced(older, &[raw(0, 1, &[2])]));
        assert_eq!(relay.observe(20), [raw(0, 1, &[4])]);
        assert_eq!(relay.0.counters().delayed_keyframes, 2);
    }
}

#[test]
fn a_keyframe_after_a_very_long_rest_or_from_a_new_epoch_is_not_delayed() {
    let mut relay = small(&[]);
    relay.send(reliable(5, &[raw(0, 1, &[1])]));
    relay.send(reliable(0xC000_0000, &[raw(0, 1, &[2])]));
    assert_eq!(relay.observe(20), [raw(0, 1, &[2])]);
    relay.send(StateMessage { epoch: 1, ..reliable(0xBFFF_FFFF, &[raw(0, 1, &[3])]) });
    assert_eq!(relay.observe(20), [raw(0, 1, &[3])]);
}

#[test]
fn a_new_worker_whose_clock_is_behind_has_its_keyframes_cached() {
    let mut relay = small(&[]);
    relay.send(reliable(500, &[raw(0, 1, &[1])]));
    relay.spawn(2, Spawn { epoch: 1, ..spawn(&[raw(0, 1, &[2])]) }).unwrap();
    let keyframe = StateMessage { epoch: 1, ..sequenced(30, &[raw(0, 1, &[3])]) };
    relay.receive(2, &encode(keyframe)).unwrap();
    assert_eq!(relay.observe(20), [raw(0, 1, &[3])]);
}

#[test]
fn a_message_that_overtook_a_spawn_does_not_outdate_the_reliable_ones_behind_it() {
    let mut relay = small(&[]);
    relay.send(sequenced(35, &[raw(1, 0, &[])]));
    relay.spawn(WORKER, spawn(&[raw(0, 1, &[1])])).unwrap();
    relay.send(reliable(30, &[raw(0, 1, &[2])]));
    assert_eq!(relay.observe(20), [raw(0, 1, &[2])]);
}

#[test]
fn a_truncated_envelope_is_neither_relayed_nor_cached() {
    let mut relay = small(&[raw(0, 1, &[0])]);
    let whole = encode(reliable(1, &[raw(0, 1, &[1]), raw(1, 1, &[2, 3])]));
    for len in 23..whole.len() {
        let mut cut = whole[..len].to_vec();
        // The blob's own length is right, so only the envelope inside it is short.
        cut[20] = (len - 22) as u8;
        assert!(matches!(relay.receive(WORKER, &cut), Err(SyncError::Truncated { .. })));
        assert_eq!(relay.observe(20), [raw(0, 1, &[0])]);
    }
}

#[test]
fn what_does_not_fit_changes_nothing() {
    let held = [raw(0, 1, &[0; 30])];
    let mut relay = small(&held);
    let too_much = [raw(0, 1, &[1; 30]), raw(1, 1, &[1; 3])];
    let too_many = [0, 1, 2, 3, 4].map(|index| raw(index, 1, &[]));
    let crowd = sets(&[(3, &[1, 2, 3, 4])]);

    let mut receive = |bytes: Vec<u8>| relay.receive(WORKER, &bytes);
    assert_error!(
        receive(encode(reliable(1, &too_much))),
        Full { limit: Limit::CacheBytes, needed: 33 }
    );
    assert_error!(
        receive(encode(reliable(1, &too_many))),
        Full { limit: Limit::Behaviours, needed: 5 }
    );
    assert_error!(
        receive(encode(reliable(1, &[raw(0, 0, &[0; 96])]))),
        Full { limit: Limit::EnvelopeBytes, needed: 101 }
    );
    assert_error!(
        receive(encode(AudienceMessage { sets: crowd, ..audience(1, &[]) })),
        Full { limit: Limit::SetBytes, needed: 36 }
    );
    assert_error!(
        relay.spawn(WORKER, spawn(&too_much)),
        Full { limit: Limit::CacheBytes, needed: 33 }
    );
    assert_error!(
        relay.spawn(WORKER, Spawn { sets: crowd, ..spawn(&[]) }),
        Full { limit: Limit::SetBytes, needed: 36 }
    );
    assert_eq!(relay.observe(20), held);
}

#[test]
fn by_default_no_message_to_a_client_passes_1200_bytes() {
    let mut gateway =
        Gateway::new(GatewayCapacity::new(1, 1), TickRate::DEFAULT, [0; 1024]).unwrap();
    let entity = spawn(&[]);
    gateway.spawn(WORKER, &entity, |_, _| {}).unwrap();
    gateway.observe(entity.net_id, 10).unwrap();
    let mut longest = 0;
    for body in 1100..1300 {
        let message = reliable(1, &[raw(0, 0, &vec![0; body])]);
        let bytes = encode(StateMessage { container: ContainerRef::Dynamic(7), ..message });
        let relayed = gateway.receive(WORKER, &bytes, |_, sent| {
            if let ToClient::Message { bytes, .. } = sent {
                longest = longest.max(bytes.len());
            }
        });
        assert_eq!(relayed.is_ok(), bytes.len() <= 1200, "{} bytes", bytes.len());
    }
    assert_eq!(longest, 1200);
}

#[test]
fn the_cache_agrees_with_a_map_up_to_its_last_byte() {
    let mut rng = SmallRng::seed_from_u64(7);
    let (mut relay, mut oracle, mut refused) = (small(&[]), BTreeMap::new(), 0);
    for tick in 0..1500 {
        let keyframe =
            |_| raw(rng.random_range(0..4) * 60, 1, &vec![rng.random(); rng.random_range(0..18)]);
        let keyframes: Vec<Raw> = (0..1 + tick % 4).map(keyframe).collect();
        let mut next = oracle.clone();
        next.extend(keyframes.iter().map(|chunk| (chunk.0, chunk.clone())));
        let fits = next.values().map(|chunk: &Raw| chunk.2.len()).sum::<usize>() <= 32;
        assert_eq!(relay.receive(WORKER, &encode(reliable(tick, &keyframes))).is_ok(), fits);
        if fits {
            oracle = next
        } else {
            refused += 1
        }
        assert!(relay.observe(20).iter().eq(oracle.values()));
    }
    assert!((300..1200).contains(&refused));
}

#[test]
fn damaged_messages_never_panic_or_half_apply() {
    let mut rng = SmallRng::seed_from_u64(3);
    let samples = [
        encode(reliable(1, &[raw(0, 0x11, &[1; 9]), raw(1, 7, &[2; 4]), raw(70, 0x13, &[])])),
        encode(audience(1, &[(1, &[10]), (2, &[])])),
    ];
    for _ in 0..200 {
        let mut relay = small(&[raw(1, 7, &[0])]);
        for sample in samples.iter().cycle().take(20) {
            let mut bytes = sample.clone();
            bytes[rng.random_range(9..sample.len())] = rng.random();
            let before = relay.observe(10);
            if relay.receive(WORKER, &bytes).is_err() {
                assert_eq!(relay.observe(10), before);
            }
        }
    }
}
