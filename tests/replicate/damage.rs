//! Packets and acknowledgements that are cut short, repeated, corrupt or made up.

use posewire::replicate::{AckError, ReadErrorKind};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::rig::{CAPACITY, Rig, at};
use crate::schema::TRANSFORM_INDEX;
use crate::simulation::{Scenario, Simulation};

/// All that a busy server sent to one client, in order, and a rig with a receiver for it.
pub(crate) fn traffic(seed: u64, one_way: Option<u32>) -> (Rig, Vec<Vec<u8>>) {
    let busy = Scenario { ids: 8, clients: 2, steps: 40, churn: 0.05, ..Scenario::mild(seed) };
    let uniform = seed.is_multiple_of(4).then_some(TRANSFORM_INDEX);
    let busy = Scenario { uniform, ..busy };
    let (poses, round_trip_ms) = (seed % 2 == 1, seed as u32 % 3 * 60);
    let scenario =
        Scenario { poses, round_trip_ms, one_way, handovers: 0.01, weights: &[9, 100], ..busy };
    let mut run = Simulation::run(scenario);
    (Rig::new(&CAPACITY), std::mem::take(&mut run.clients[1].down.sent))
}

fn flips(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..8 * bytes.len()).map(|bit| {
        let mut flipped = bytes.to_vec();
        flipped[bit / 8] ^= 1 << (bit % 8);
        flipped
    })
}

#[test]
fn every_truncation_extension_and_replay_is_refused() {
    for (seed, one_way) in [(2, None), (4, None), (6, Some(9))] {
        let (mut rig, packets) = traffic(seed, one_way);
        for (serial, packet) in packets.iter().enumerate().take(20) {
            (0..packet.len()).for_each(|length| _ = rig.refusal(&packet[..length]));
            assert_eq!(rig.refusal(&[packet, &[0][..]].concat()), ReadErrorKind::Damaged);
            rig.receiver.read(packet).unwrap();
            for index in 0..=serial {
                // In order from its start, a one-way stream is that of a beacon that has rebooted.
                let old = &packets[if one_way.is_some() { serial - index } else { index }];
                assert_eq!(rig.refusal(old), ReadErrorKind::Stale);
            }
        }
    }
}

/// Case 40.
#[test]
fn each_flipped_bit_of_a_packet_a_piece_or_an_acknowledgement_is_refused() {
    for (buffer, period) in [(1200, None), (20, None), (1200, Some(3)), (20, Some(3))] {
        let mut rig = Rig {
            buffer,
            ..period.map_or(Rig::new(&CAPACITY), |period| Rig::one_way(&CAPACITY, period))
        };
        for tick in 0..8 {
            for packet in rig.send(tick, &[(1, at(tick as f32)), (2, at(9.0))]) {
                flips(&packet).for_each(|flipped| _ = rig.refusal(&flipped));
                if tick != 3 {
                    rig.receiver.read(&packet).unwrap();
                }
            }
            let ack = rig.receiver.ack();
            for flipped in flips(ack.as_bytes()) {
                assert_eq!(rig.sender.acknowledge(&flipped), Err(AckError::Malformed));
            }
            assert_eq!(rig.sender.acknowledge(ack.as_bytes()).is_ok(), period.is_none());
        }
        rig.assert_holds(1, at(7.0));
    }
}

#[test]
fn all_but_about_one_in_65_000_of_other_damage_is_refused() {
    const TRIALS: usize = 200_000;
    let (mut rig, mut random) = (Rig::new(&CAPACITY), SmallRng::seed_from_u64(1));
    let packet = rig.packet(0, &[(1, at(1.0))]);
    // Only the levels are changed, so nothing but the check can tell.
    let (mut damaged, levels) = (packet.clone(), packet.len() - 12..packet.len() - 4);
    let passed = (0..TRIALS).filter(|_| {
        random.fill(&mut damaged[levels.clone()]);
        rig.receiver.explain(&damaged, |_| (), |_| ()).is_ok()
    });
    assert!((1..=9).contains(&passed.count()), "three are expected");
}

#[test]
fn an_acknowledgement_counts_once_and_not_at_all_after_a_restart() {
    let mut rig = Rig::new(&CAPACITY);
    rig.packet(0, &[(1, at(0.0))]);
    let second = rig.packet(1, &[(1, at(1.0))]);
    rig.receiver.read(&second).unwrap();
    let ack = rig.receiver.ack().as_bytes().to_vec();
    for length in 0..ack.len() {
        assert_eq!(rig.sender.acknowledge(&ack[..length]), Err(AckError::Malformed));
    }
    assert_eq!(rig.sender.acknowledge(&[&ack[..], &[0]].concat()), Err(AckError::Malformed));
    assert_eq!(rig.sender.acknowledge(&second), Err(AckError::Malformed));

    (0..2).for_each(|_| rig.sender.acknowledge(&ack).unwrap());
    assert_eq!((rig.sender.counters().packets_arrived, rig.sender.counters().packets_lost), (1, 1));
    rig.sender.restart(0);
    (2..4).for_each(|tick| _ = rig.packet(tick, &[(1, at(tick as f32))]));
    assert_eq!(rig.sender.acknowledge(&ack), Err(AckError::OtherConnection));
}

#[test]
fn the_acknowledgements_of_another_link_do_no_lasting_harm() {
    let (mut rig, mut other) = (Rig::new(&CAPACITY), Rig::new(&CAPACITY));
    for tick in 0..40 {
        other.step(tick, &[(2, at(tick as f32))]);
        let packets = rig.send(tick, &[(1, at(tick as f32))]);
        packets.iter().filter(|_| tick % 3 == 0).for_each(|packet| _ = rig.receiver.read(packet));
        _ = rig.sender.acknowledge(other.receiver.ack().as_bytes());
    }
    (40..43).for_each(|tick| _ = rig.step(tick, &[]));
    rig.assert_holds(1, at(39.0));
}
