//! Silences, stalls and restarts: the packets that go when no entity does.

use posewire::replicate::{Ack, AckError, EventKind, Interest};

use crate::rig::{Rig, TRANSFORMS, all_at, at, new_receiver};

/// A link that has fallen silent by tick 2, with entity 1 at the origin.
fn settled() -> Rig {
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
    assert_eq!(rig.step(19, &[]), 5);
    assert_eq!(unheard(&mut rig, 20..40), []);
    assert!(rig.sender.is_settled());
}

#[test]
fn a_sender_with_nothing_to_send_calls_until_it_is_heard() {
    let mut rig = Rig::new(&TRANSFORMS);
    assert_eq!(unheard(&mut rig, 0..15), [0, 5, 10]);
    rig.step(15, &[]);
    assert_eq!(unheard(&mut rig, 16..30), []);
}

#[test]
fn a_heartbeat_breaks_each_silence_of_its_length() {
    let mut rig = settled();
    rig.sender.set_heartbeat(3);
    let beats = (3..9).map(|tick| rig.step(tick, &[]));
    assert_eq!(beats.collect::<Vec<_>>(), [0, 5, 0, 0, 5, 0]);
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
fn a_sender_stalls_at_63_packets_and_repeats_a_bare_header() {
    let mut rig = settled();
    let before = rig.sender.counters();
    (3..66).for_each(|tick| _ = rig.packet(tick, &all_at([1], tick)));
    assert_eq!(
        (rig.sender.counters().updates - before.updates, rig.sender.counters().stalls),
        (63, 0)
    );

    // Only a tick that has something to send is cut short.
    let mut headers = rig.send(66, &[]);
    assert_eq!((headers.len(), rig.sender.counters().stalls), (1, 0));
    headers.extend((67..77).flat_map(|tick| rig.send(tick, &all_at([1], tick))));
    let stalled = rig.sender.counters();
    assert_eq!((headers.len(), stalled.stalls, stalled.held_back), (3, 10, 10));

    assert_eq!(rig.read_updates(&headers[..1]), []);
    let ack = rig.receiver.ack();
    assert_eq!(rig.read_updates(&headers[1..]), []);
    assert_eq!((rig.receiver.ack(), ack.as_ref().len()), (ack, Ack::MAX_BYTES));
    assert_eq!((rig.receiver.tick(), rig.receiver.counters().packets_missed), (Some(76), 63));
    rig.deliver(&[]);
    assert_eq!(rig.sender.counters().packets_lost, 63);
    rig.step(77, &[]);
    rig.assert_holds(1, at(76.0));
}

#[test]
fn heartbeats_that_fill_the_window_leave_a_sender_unsettled() {
    let mut rig = settled();
    rig.sender.set_heartbeat(1);
    unheard(&mut rig, 3..66);
    assert!(rig.sender.is_settled());
    rig.sender.set_heartbeat(0);
    assert_eq!(unheard(&mut rig, 66..80), [70, 75]);
    assert!(!rig.sender.is_settled());
}

#[test]
fn a_header_is_short_for_255_ticks_after_an_acknowledged_packet() {
    for (silence, is_long) in [(255, false), (256, true)] {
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

#[test]
fn a_receivers_restart_counts_once_and_an_earlier_one_is_refused() {
    let mut rig = settled();
    rig.events();
    let hellos = [1, 2].map(|epoch| {
        rig.receiver.restart(epoch);
        rig.receiver.ack()
    });
    assert_eq!((rig.events(), rig.receiver.tick()), (vec![(EventKind::Dropped, 1)], None));
    let heard = [1, 1, 0].map(|at| rig.sender.acknowledge(hellos[at].as_bytes()));
    assert_eq!(heard, [Ok(()), Ok(()), Err(AckError::OtherConnection)]);
    rig.step(3, &[]);
    assert_eq!(rig.events(), [(EventKind::Spawned, 1)]);
    assert_eq!(
        (rig.sender.counters().receiver_restarts, rig.receiver.counters().connections),
        (1, 2)
    );
}

#[test]
fn a_receiver_that_forgot_without_a_new_epoch_is_reported_and_a_restart_mends_it() {
    let mut rig = settled();
    rig.receiver = new_receiver(&TRANSFORMS);
    let hello = rig.receiver.ack();
    let heard = [3, 258, 259].map(|tick| {
        rig.send(tick, &all_at([1], tick));
        rig.sender.acknowledge(hello.as_bytes())
    });
    assert_eq!(heard, [Ok(()), Ok(()), Err(AckError::Forgotten)]);
    rig.sender.restart(1);
    rig.step(260, &[]);
    rig.assert_holds(1, at(259.0));
}

#[test]
fn a_receiver_that_forgot_while_all_rested_is_reported_from_then_on() {
    let mut rig = settled();
    rig.sender.set_heartbeat(10);
    (3..20).for_each(|tick| _ = rig.step(tick, &[]));
    rig.receiver = new_receiver(&TRANSFORMS);
    let heard = (20..1000).map(|tick| {
        rig.send(tick, &[]).iter().for_each(|packet| _ = rig.receiver.read(packet));
        rig.sender.acknowledge(rig.receiver.ack().as_bytes())
    });
    let refusals: Vec<_> = heard.skip_while(Result::is_ok).collect();
    assert!(refusals.len() > 700 && refusals.iter().all(|&it| it == Err(AckError::Forgotten)));
}

#[test]
fn a_late_hello_is_not_taken_for_a_receiver_that_forgot() {
    let (mut rig, hello) = (settled(), new_receiver(&TRANSFORMS).ack());
    for tick in [1000, 2000] {
        rig.send(tick, &[]);
        assert_eq!(rig.sender.acknowledge(hello.as_bytes()), Ok(()));
        rig.step(tick + 1, &all_at([1], tick / 10));
    }
    assert_eq!(rig.receiver.counters().connections, 1);

    // Nor has a receiver forgotten anything if no packet has reached it yet.
    let mut rig = Rig::new(&TRANSFORMS);
    for tick in [0, 1000] {
        rig.send(tick, &[]);
        assert_eq!(rig.sender.acknowledge(hello.as_bytes()), Ok(()));
    }
}
