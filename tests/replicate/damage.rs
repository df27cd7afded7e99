//! Packets and acknowledgements that are cut short, repeated, corrupt or made up.

use posewire::replicate::{AckError, ReadErrorKind};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::rig::{CAPACITY, Rig, at, new_receiver, snapshot};
use crate::schema::TRANSFORM_INDEX;
use crate::second_decoder::Decoder;
use crate::simulation::{Scenario, Simulation};

/// All that a busy server sent to one client, in order, and a rig with a receiver for it.
pub(crate) fn traffic(seed: u64, one_way: Option<u32>) -> (Rig, Vec<Vec<u8>>) {
    let busy = Scenario { ids: 8, clients: 2, steps: 40, churn: 0.05, ..Scenario::mild(seed) };
    let uniform = seed.is_multiple_of(4).then_some(TRANSFORM_INDEX);
    let busy = Scenario { uniform, ..busy };
    let (poses, delay) = (seed % 2 == 1, seed as u32 % 3 * 2);
    let scenario = Scenario { poses, delay, one_way, handovers: 0.01, weights: &[9, 100], ..busy };
    let mut run = Simulation::run(scenario);
    (Rig::new(&CAPACITY), std::mem::take(&mut run.clients[1].down.sent))
}

#[test]
fn every_truncation_extension_and_replay_is_refused() {
    for (mut rig, packets) in [traffic(2, None), traffic(4, None), traffic(6, Some(9))] {
        for (serial, packet) in packets.iter().enumerate().take(30) {
            for length in 0..packet.len() {
                assert_eq!(rig.refusal(&packet[..length]), ReadErrorKind::Truncated);
            }
            assert_eq!(rig.refusal(&[packet, &[0][..]].concat()), ReadErrorKind::Malformed);
            rig.receiver.read(packet).unwrap();
            for old in &packets[..=serial] {
                assert_eq!(rig.refusal(old), ReadErrorKind::Stale);
            }
        }
    }
}

fn corrupt(packet: &[u8], random: &mut SmallRng) -> Vec<u8> {
    let (mut bytes, at) = (packet.to_vec(), random.random_range(0..packet.len()));
    match random.random_range(0..6) {
        0 => random.fill(&mut bytes[at..]),
        1 => bytes[at..].iter_mut().take(5).for_each(|byte| *byte = 0),
        2 => _ = bytes.remove(at),
        _ => bytes[at] ^= 1 << random.random_range(0..8),
    }
    bytes
}

/// A packet has no checksum, so some damage passes for other values. The second decoder must then
/// take it in the same way.
#[test]
fn a_corrupt_packet_is_refused_without_a_trace_or_read_as_specified() {
    let (mut accepted, mut refused) = (0, 0);
    for (seed, one_way) in [(1, None), (2, None), (4, None), (12, None), (6, Some(9))] {
        let (_, packets) = traffic(seed, one_way);
        let mut random = SmallRng::seed_from_u64(seed);
        for _ in 0..6 {
            let (mut receiver, mut decoder) = (new_receiver(&CAPACITY), Decoder::new(&CAPACITY));
            let clean = random.random_range(0..packets.len().min(30));
            for (serial, packet) in packets.iter().enumerate().take(clean + 8) {
                let count = if serial < clean { 0 } else { 8 };
                let damaged = (0..count).map(|_| corrupt(packet, &mut random));
                for bytes in damaged.chain([packet.clone()]) {
                    let before = (serial >= clean).then(|| snapshot(&receiver));
                    let explained =
                        before.is_some().then(|| receiver.explain(&bytes, |_| (), |_| ()).is_ok());
                    let outcome = receiver.read(&bytes);
                    assert!(explained.is_none_or(|explained| explained == outcome.is_ok()));
                    if !decoder.is_unspecified() {
                        decoder.shadow(&bytes, &receiver, outcome.is_ok());
                    }
                    if outcome.is_ok() {
                        accepted += usize::from(bytes != *packet);
                        while receiver.next_event().is_some() {}
                    } else {
                        refused += 1;
                        assert_eq!(
                            (Some(snapshot(&receiver)), receiver.next_event()),
                            (before, None)
                        );
                    }
                }
            }
        }
    }
    assert!(accepted > 30 && refused > 500, "{accepted}, {refused}");
}

#[test]
fn an_acknowledgement_that_is_damaged_or_of_no_packet_is_refused() {
    let mut rig = Rig::new(&CAPACITY);
    rig.packet(0, &[(1, at(0.0))]);
    let second = rig.packet(1, &[(1, at(1.0))]);
    rig.receiver.read(&second).unwrap();
    let ack = rig.receiver.ack().as_bytes().to_vec();
    for length in 0..ack.len() {
        assert_eq!(rig.sender.acknowledge(&ack[..length]), Err(AckError::Malformed));
    }
    assert_eq!(rig.sender.acknowledge(&[&ack[..], &[0]].concat()), Err(AckError::Malformed));
    for malformed in [&[0xFF, 1, 0, 0, 0, 0][..], &[9; 14]] {
        assert_eq!(rig.sender.acknowledge(malformed), Err(AckError::Malformed));
    }
    assert_eq!(rig.sender.acknowledge(&[0, 2, 0, 0, 0]), Err(AckError::OtherConnection));
    assert_eq!(rig.sender.counters().packets_arrived, 0);

    // The true one counts once, and not at all after a restart.
    (0..2).for_each(|_| rig.sender.acknowledge(&ack).unwrap());
    assert_eq!((rig.sender.counters().packets_arrived, rig.sender.counters().packets_lost), (1, 1));
    assert_eq!(rig.sender.acknowledge(&[0, 2, 0, 0, 0]), Err(AckError::OtherConnection));
    rig.sender.restart(1);
    (2..4).for_each(|tick| _ = rig.packet(tick, &[(1, at(tick as f32))]));
    assert_eq!(rig.sender.acknowledge(&ack), Err(AckError::OtherConnection));
}

#[test]
fn false_acknowledgements_harm_only_their_client_and_only_until_a_restart() {
    let (mut rig, mut twin) = (Rig::new(&CAPACITY), Rig::new(&CAPACITY));
    let Rig { sender: mut deceived, mut receiver, .. } = Rig::new(&CAPACITY);
    let (mut random, mut buffer) = (SmallRng::seed_from_u64(1), [0; 60]);
    for tick in 0..300 {
        let moves = [1, 2, 3].map(|id| (id, at((tick / id) as f32)));
        let packets = rig.send(tick, &moves);
        assert_eq!(packets, twin.send(tick, &moves));
        rig.deliver(&packets);
        twin.deliver(&packets);

        while let Some(packet) = deceived.write(&rig.history, &mut buffer).unwrap() {
            _ = random.random_bool(0.5).then(|| receiver.read(packet));
        }
        let number = (deceived.counters().packets as u32).wrapping_sub(random.random_range(0..70));
        let mask: [u8; 8] = random.random();
        _ = deceived.acknowledge(&[&[8], &number.to_le_bytes()[..], &mask].concat());
    }
    assert!(deceived.counters().packets_arrived > 50 && receiver.counters().packets_refused > 0);

    deceived.restart(1);
    let mut healed = Rig { sender: deceived, receiver, ..rig };
    healed.step(300, &[]);
    (1..=3).for_each(|id| healed.assert_holds(id, at((299 / id) as f32)));
}
