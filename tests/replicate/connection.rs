//! Silences and stalls: the packets that go when no entity does.

use posewire::replicate::{Capacity, Interest};

use crate::rig::{Rig, TRANSFORMS, all_at, at};

/// A link that has fallen silent by tick 2, with entity 1 at the origin.
pub(crate) fn settled() -> Rig {
    let mut rig = Rig::new(&TRANSFORMS);
    for tick in 0..=2 {
        assert!(!rig.sender.is_settled());
        assert_eq!(rig.step(tick, &all_at([1], 0)) == 0, tick == 2);
    }
    assert!(rig.sender.is_settled());
    rig
}

/// Those of `ticks` that have a packet, none of which arrives.
fn unheard(rig: &mut Rig, ticks: impl Iterator<Item = u32>) -> Vec<u32> {
    ticks.filter(|&tick| !rig.send(tick, &[]).is_empty()).collect()
}

#[test]
fn a_bare_header_follows_the_last_update_and_every_five_ticks_until_it_is_heard() {
    let mut rig = settled();
    rig.step(3, &all_at([1], 1));
    assert_eq!(unheard(&mut rig, 4..19), [4, 9, 14]);
    assert!(!rig.sender.is_settled());
    assert_eq!(rig.step(19, &[]), 6);
    // Those that were lost leave the receiver in doubt, which one more clears.
    rig.step(24, &[]);
    assert_eq!(unheard(&mut rig, 25..40), []);
    assert!(rig.sender.is_settled());
}

#[test]
fn a_sender_with_nothing_to_send_calls_until_it_is_heard() {
    let mut rig = Rig::new(&TRANSFORMS);
    assert_eq!(unheard(&mut rig, 0..15), [0, 5, 10]);
    (15..=20).for_each(|tick| _ = rig.step(tick, &[]));
    assert_eq!(unheard(&mut rig, 21..40), []);
}

#[test]
fn a_heartbeat_breaks_each_silence_of_its_length() {
    let mut rig = settled();
    rig.sender.set_heartbeat(3);
    let beats = (3..9).map(|tick| rig.step(tick, &[]));
    assert_eq!(beats.collect::<Vec<_>>(), [0, 6, 0, 0, 6, 0]);
}

#[test]
fn a_change_that_waits_for_its_interval_is_not_settled() {
    let mut rig = settled();
    rig.sender.set_interest([Interest::new(1).with_interval(255)]).unwrap();
    assert_eq!(rig.step(3, &all_at([1], 1)), 0);
    assert!(!rig.sender.is_settled());
}

#[test]
fn after_a_loss_one_more_header_tells_the_client_that_all_is_current() {
    // The first packet is lost and made good at once. The header behind the last update is written
    // before that update is acknowledged, so it leaves the receiver in doubt about the gap.
    for (is_lost, more) in [(false, vec![]), (true, vec![10])] {
        let mut rig = settled();
        let mut packets = vec![rig.packet(3, &all_at([1], 1)), rig.packet(4, &all_at([1], 2))];
        packets.push(rig.packet(5, &[]));
        rig.deliver(&packets[usize::from(is_lost)..]);
        let spoken: Vec<_> = (6..20).filter(|&tick| rig.step(tick, &[]) != 0).collect();
        assert_eq!(spoken, more);
        assert_eq!(rig.receiver.entity(1).unwrap().current_at, if is_lost { 10 } else { 5 });
    }
}

#[test]
fn a_loss_from_before_the_last_update_costs_no_more_headers() {
    let mut rig = settled();
    rig.packet(3, &all_at([1], 1));
    (4..20).for_each(|tick| _ = rig.step(tick, &all_at([1], tick.min(5))));
    let packets = [rig.packet(20, &all_at([1], 9)), rig.packet(21, &[])];
    rig.deliver(&packets);
    assert_eq!(unheard(&mut rig, 22..40), []);
}

#[test]
fn a_sender_whose_window_is_full_sends_only_bare_headers() {
    let mut rig = Rig::new(&Capacity::new(&TRANSFORMS.manifest().with_baselines(4), 1));
    (0..3).for_each(|tick| _ = rig.step(tick, &all_at([1], 0)));
    (3..35).for_each(|tick| _ = rig.packet(tick, &all_at([1], tick)));
    assert_eq!(rig.sender.counters().stalls, 0);

    let headers: Vec<_> = (35..46).flat_map(|tick| rig.send(tick, &all_at([1], tick))).collect();
    let stalled = rig.sender.counters();
    assert_eq!((headers.len(), stalled.stalls, stalled.held_back), (3, 11, 11));
    assert_eq!(rig.read_updates(&headers), []);
    assert_eq!((rig.receiver.tick(), rig.receiver.counters().packets_missed), (Some(45), 32));
    rig.deliver(&[]);
    assert_eq!(rig.sender.counters().packets_lost, 32);
    rig.step(46, &[]);
    rig.assert_holds(1, at(45.0));
}

#[test]
fn losses_that_no_acknowledgement_has_room_for_are_counted_and_made_good() {
    let mut rig = Rig { buffer: 30, ..Rig::new(&Capacity::new(TRANSFORMS.manifest(), 400)) };
    for tick in 0..4 {
        let packets = rig.send(tick, &all_at(1..=400, tick * 97));
        packets.iter().step_by(2).for_each(|packet| _ = rig.receiver.read(packet).unwrap());
        rig.deliver(&[]);
    }
    assert!(rig.sender.counters().packets_unreported > 100);
    (4..8).for_each(|tick| _ = rig.step(tick, &all_at(1..=400, tick)));
    (1..=400).for_each(|id| rig.assert_holds(id, at(7.0)));
    assert_eq!(rig.receiver.counters().connections, 1);
}

#[test]
fn a_header_is_short_for_191_ticks_after_an_acknowledged_packet() {
    for (silence, is_long) in [(191, false), (192, true)] {
        let mut rig = settled();
        let packet = rig.packet(1 + silence, &all_at([1], 1));
        assert_eq!((packet[0] & 1 == 1, rig.receiver.read(&packet)), (is_long, Ok(1 + silence)));
    }
}

#[test]
fn an_acknowledgement_that_is_hundreds_of_packets_late_does_no_harm() {
    let mut rig = settled();
    let late = rig.receiver.ack();
    (3..300).for_each(|tick| _ = rig.step(tick, &all_at([1], tick)));
    let before = rig.sender.counters();
    assert_eq!((rig.sender.acknowledge(late.as_bytes()), rig.sender.counters()), (Ok(()), before));
}

#[test]
fn each_packets_fate_is_told_once_by_a_number_that_outlasts_a_restart() {
    let mut rig = settled();
    rig.sender.restart(1);
    let packets = [3, 4, 5, 6].map(|tick| rig.packet(tick, &all_at([1], tick)));
    rig.read_updates(&packets[1..3]);
    let (ack, mut fates) = (rig.receiver.ack(), Vec::new());
    for _ in 0..2 {
        let note = |number, arrived| fates.push((number, arrived));
        rig.sender.acknowledge_with(ack.as_bytes(), note).unwrap();
    }
    assert_eq!(fates, [(2, false), (3, true), (4, true)]);
}
