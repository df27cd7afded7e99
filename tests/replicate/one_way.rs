//! A link with no way back.

use posewire::replicate::{AckError, Capacity, EventKind, Part, Sender};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::rig::{Rig, TRANSFORMS, all_at, at};
use crate::schema::TRANSFORM;

const ONE: Capacity = Capacity::new(TRANSFORMS.manifest(), 1);
const FOUR: Capacity = Capacity::new(TRANSFORMS.manifest(), 4);

/// A link whose four entities have arrived, at tick 0.
fn tuned_in(period: u32) -> Rig {
    let mut rig = Rig::one_way(&FOUR, period);
    let packets = rig.send(0, &all_at(1..=4, 0));
    rig.read_updates(&packets);
    assert_eq!(rig.events().len(), 4, "no spawn waits, whatever the period");
    rig
}

#[test]
fn each_entity_at_rest_is_repeated_once_a_period_and_nothing_else_is_sent() {
    for period in [0, 1, 2, 4, 7, 24] {
        let mut rig = tuned_in(period);
        let length = period.max(1);
        // All goes again soon after the start, for receivers that knew the sender before.
        let start = 28u32.next_multiple_of(length);
        (1..=start).for_each(|tick| _ = rig.send(tick, &[]));
        for round in 0..3 {
            let mut repeated = Vec::new();
            for tick in start + 1 + round * length..=start + (round + 1) * length {
                let packets = rig.send(tick, &[]);
                let updates = rig.read_updates(&packets);
                assert_eq!(packets.is_empty(), updates.is_empty());
                assert!(updates.len() as u32 <= 4u32.div_ceil(length));
                repeated.extend(updates);
            }
            repeated.sort_by_key(|&(_, id)| id);
            assert_eq!(repeated, [1, 2, 3, 4].map(|id| (Part::Whole, id)), "{period}");
        }
        assert_eq!(rig.events(), []);
    }
}

#[test]
fn a_lost_removal_is_made_good_when_its_slot_is_repeated() {
    let mut rig = tuned_in(8);
    rig.edit(1, |history| history.despawn(3).unwrap());
    rig.write();
    for tick in 2..18 {
        let packets = rig.send(tick, &[]);
        rig.read_updates(&packets);
    }
    assert_eq!(rig.events(), [(EventKind::Despawned, 3)]);
}

#[test]
fn an_id_whose_removal_was_lost_comes_back_as_another_entity() {
    let mut rig = tuned_in(1000);
    rig.edit(1, |history| history.despawn(3).unwrap());
    rig.write();
    for tick in 2..4 {
        let packets = rig.send(tick, &all_at([3], 0));
        rig.read_updates(&packets);
    }
    assert_eq!(rig.events(), [(EventKind::Dropped, 3), (EventKind::Spawned, 3)]);
}

#[test]
fn a_one_way_sender_never_stalls_and_heeds_no_acknowledgement() {
    let mut rig = tuned_in(1000);
    let heard = rig.receiver.ack();
    let packets: Vec<_> = (1..100).map(|tick| rig.packet(tick, &all_at([1], tick))).collect();
    rig.read_updates(&packets);
    rig.assert_holds(1, at(99.0));
    let resting = rig.receiver.entity(2).unwrap();
    assert_eq!(resting.current_at, 28, "nothing tells that it still rests");

    let newest = rig.receiver.ack();
    rig.receiver.restart(1);
    for ack in [heard, newest, rig.receiver.ack()] {
        assert_eq!(rig.sender.acknowledge(ack.as_bytes()), Err(AckError::OtherConnection));
    }
}

#[test]
fn a_beacon_that_reboots_is_heard_again_within_30_ticks() {
    for (uptime, epoch, period) in [(40, 0, 10), (100_000, 0, 1000), (50, 7, 60)] {
        let mut old = Rig::one_way(&FOUR, period);
        old.sender.restart(epoch);
        let packets = old.send(uptime, &all_at(1..=4, 0));
        old.read_updates(&packets);

        let mut rig = Rig { receiver: old.receiver, ..Rig::one_way(&FOUR, period) };
        for tick in 0..30 {
            rig.send(tick, &all_at([2], 9)).iter().for_each(|packet| _ = rig.receiver.read(packet));
        }
        rig.assert_holds(2, at(9.0));
        assert_eq!(rig.receiver.entities().count(), 1);
    }
}

#[test]
fn in_a_radios_frames_a_packet_is_as_long_at_any_tick_and_epoch() {
    for (first, epoch) in [(0, 0), (16_000, 0), (5 << 20, 1_800_000_000), (u32::MAX - 20_000, 7)] {
        let mut rig = Rig { buffer: 20, ..Rig::one_way(&ONE, 30) };
        rig.sender.restart(epoch);
        let mut held_back = None;
        for step in (0..40_000).step_by(4) {
            let packet = rig.packet(first.wrapping_add(step), &[(1, at((step % 900) as f32))]);
            assert_eq!(packet.len(), 20);
            // Every other one is overtaken, also where the tick's bits wrap.
            let heard = first % (1 << 14) + step;
            if step % 8 == 4 {
                held_back = Some(packet);
                continue;
            }
            assert_eq!(rig.receiver.read(&packet), Ok(heard));
            held_back.take().inspect(|late| assert_eq!(rig.receiver.read(late), Ok(heard - 4)));
            rig.assert_holds(1, at((step % 900) as f32));
        }
        assert_eq!(rig.receiver.counters().connections, 1);
    }
}

#[test]
fn a_radio_beacon_that_reboots_after_any_time_is_heard_within_30_ticks() {
    for uptime in [40, 9000, 15_000, 16_390, 40_000] {
        let beacon = || Rig { buffer: 32, ..Rig::one_way(&ONE, 30) };
        let mut before = beacon();
        for tick in (0..uptime).step_by(10) {
            let packet = before.packet(tick, &[(1, at((tick % 900) as f32))]);
            before.receiver.read(&packet).unwrap();
        }
        let mut after = Rig { receiver: before.receiver, ..beacon() };
        for tick in 0..30 {
            let packet = after.packet(tick, &[(1, at(-(tick as f32)))]);
            _ = after.receiver.read(&packet);
        }
        after.assert_holds(1, at(-29.0));
    }
}

#[test]
fn a_beacon_that_rests_after_a_reboot_is_heard_and_leaves_no_ghost() {
    for (uptime, did_move) in (1..40)
        .chain([55, 500, 15_000])
        .chain(16_400..16_420)
        .flat_map(|it| [(it, false), (it, true)])
    {
        let beacon = || Rig { buffer: 32, ..Rig::one_way(&FOUR, 600) };
        let mut before = beacon();
        for tick in (0..uptime).filter(|tick| tick % 100 == 0 || tick + 50 > uptime) {
            let packets = before.send(tick, &all_at([1, 2], if did_move { tick % 900 } else { 5 }));
            packets.iter().for_each(|packet| _ = before.receiver.read(packet).unwrap());
        }
        let storage = vec![0; Sender::storage_words(&FOUR)];
        let sender = Sender::one_way(&FOUR, 600, storage).unwrap();
        let mut after = Rig { sender, receiver: before.receiver, ..beacon() };
        after.sender.set_interest([1]).unwrap();
        for tick in 0..30 {
            let packets = after.send(tick, &[(1, at(-9.0))]);
            packets.iter().for_each(|packet| _ = after.receiver.read(packet));
        }
        assert_eq!(after.receiver.entity(2), None, "after {uptime} ticks");
        after.assert_holds(1, at(-9.0));
    }
}

#[test]
fn a_resting_beacon_that_reboots_is_heard_within_30_ticks_though_a_tenth_is_lost() {
    let (random, mut unheard) = (&mut SmallRng::seed_from_u64(1), 0);
    for uptime in 1..200 {
        let beacon = || Rig { buffer: 32, ..Rig::one_way(&ONE, 600) };
        let mut before = beacon();
        for tick in 0..uptime {
            let packet = before.packet(tick, &all_at([1], tick));
            before.receiver.read(&packet).unwrap();
        }
        let mut after = Rig { receiver: before.receiver, ..beacon() };
        for tick in 0..30 {
            let packets = after.send(tick, &[(1, at(-9.0))]);
            for packet in packets.iter().filter(|_| random.random_bool(0.9)) {
                _ = after.receiver.read(packet);
            }
        }
        let is_heard = after.receiver.levels(&TRANSFORM, 1) == after.history.levels(&TRANSFORM, 1);
        unheard += u32::from(!is_heard);
    }
    assert!(unheard <= 2, "{unheard}");
}
