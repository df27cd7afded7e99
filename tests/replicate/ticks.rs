//! Wraps, long rests, and packets that arrive in another order.

use posewire::replicate::{EventKind, Interest, Part, ReadErrorKind};
use posewire::{Quat, Transform};

use crate::rig::{CAPACITY, Rig, all_at, at};
use crate::schema::Secret;

#[test]
fn an_entity_moves_after_a_rest_longer_than_any_field_can_count() {
    // More packets than the short number counts, then steps that add up to each width of tick.
    for (stride, count) in
        [(1, 300), (255, 258), (1 << 12, 1 << 10), ((1 << 26) + 1, 70), ((1 << 30) + 1, 9)]
    {
        for start in [0, u32::MAX - 100] {
            let (mut rig, mut tick) = (Rig::new(&CAPACITY), start);
            rig.step(tick, &[(1, at(5.0)), (2, at(0.0))]);
            for step in 1..count {
                tick = tick.wrapping_add(stride);
                rig.step(tick, &[(2, at((step % 100) as f32))]);
                rig.assert_holds(1, at(5.0));
                assert_eq!(rig.receiver.entity(1).unwrap().current_at, tick);
            }
            rig.events();
            let (before, tick) = (tick, tick.wrapping_add(stride));
            rig.step(tick, &[(1, at(6.0))]);
            rig.assert_holds(1, at(6.0));
            assert_eq!(rig.events(), [(EventKind::Changed, 1)]);
            let entity = rig.receiver.entity(1).unwrap();
            assert_eq!((entity.changed_at, entity.held_until), (tick, before), "{stride}");
        }
    }
}

#[test]
fn a_record_that_never_changes_keeps_its_entity_in_deltas_and_its_neighbour_silent() {
    let mut rig = Rig::new(&CAPACITY);
    rig.edit(0, |history| {
        history.capture(&Secret::LAYOUT, &[1, 2], &[Secret::default(); 2]).unwrap();
    });
    rig.step(1, &all_at([1], 0));
    for step in 1..=70 {
        let packets = rig.send(7 * step, &all_at([1], step));
        assert_eq!(rig.read_updates(&packets), [(Part::Delta, 1)], "{step}");
        rig.deliver(&[]);
    }
}

#[test]
fn a_move_after_a_rest_of_any_length_is_a_delta_for_all_of_a_round_trip() {
    for (rest, others_move) in
        [70, 79, 80, 81, 88, 89, 90, 400].into_iter().flat_map(|rest| [(rest, false), (rest, true)])
    {
        let mut rig = Rig::new(&CAPACITY);
        let moves =
            |tick: u32, x| [(1, at(x)), (2, at(if others_move { tick as f32 } else { 0.0 }))];
        (0..3 + rest).for_each(|tick| _ = rig.step(tick, &moves(tick, tick.min(2) as f32)));
        for tick in 3 + rest..23 + rest {
            let packets = rig.send(tick, &moves(tick, tick as f32));
            assert_eq!(rig.read_updates(&packets)[0], (Part::Delta, 1), "{rest}");
            rig.assert_holds(1, at(tick as f32));
        }
    }
}

#[test]
fn a_lost_packet_is_no_baseline_however_late_its_loss_is_heard_of() {
    for silence in [10, 62, 63, 64, 65, 200] {
        let mut rig = Rig::new(&CAPACITY);
        rig.step(0, &all_at([1], 0));
        rig.packet(1, &all_at([1], 1));
        // The receiver gets this one, but too late to keep the next from being sent unawares.
        let bare = rig.packet(2, &[]);
        rig.packet(1 + silence, &all_at([1], 2));
        rig.deliver(&[bare]);
        rig.step(2 + silence, &all_at([1], 3));
        rig.assert_holds(1, at(3.0));
    }
}

#[test]
fn an_update_applies_across_the_wrap() {
    let mut rig = Rig::new(&CAPACITY);
    let mut sizes = Vec::new();
    for step in 0..12 {
        sizes.push(rig.step((u32::MAX - 7).wrapping_add(step), &[(1, at(step as f32))]));
        rig.assert_holds(1, at(step as f32));
    }
    assert!(sizes[4..].iter().all(|&bytes| bytes <= 7), "all deltas: {sizes:?}");
}

#[test]
fn a_spawn_is_a_baseline_however_much_is_in_flight_and_whatever_its_tick() {
    for tick in [0u32, 1000] {
        let mut rig = Rig::new(&CAPACITY);
        rig.packet(tick.wrapping_sub(20), &all_at([1], 0));
        rig.step(tick, &all_at([2], 0));
        let packets = rig.send(tick + 1, &all_at([2], 1));
        assert!(rig.read_updates(&packets).contains(&(Part::Delta, 2)), "{tick}");
    }
}

#[test]
fn a_change_that_has_not_arrived_survives_a_leap_of_the_tick() {
    const LEAP: u32 = i32::MAX as u32;
    let lost: fn(&mut Rig) = |rig| _ = rig.packet(2, &[(1, at(2.0))]);
    let deferred: fn(&mut Rig) = |rig| {
        rig.sender.set_interest([Interest::new(1).with_interval(200)]).unwrap();
        rig.step(2, &[(1, at(2.0))]);
    };
    let known_lost: fn(&mut Rig) = |rig| {
        rig.packet(2, &[(1, at(2.0))]);
        rig.step(3, &[]);
    };
    for hinder in [lost, known_lost, deferred] {
        let mut rig = Rig::new(&CAPACITY);
        rig.step(1, &[(1, at(1.0))]);
        hinder(&mut rig);
        rig.assert_holds(1, at(1.0));
        for tick in LEAP - 5..LEAP + 5 {
            rig.step(tick, &[]);
        }
        rig.assert_holds(1, at(2.0));
    }
}

/// Case 10.
#[test]
fn two_deltas_against_one_baseline_arrive_in_either_order() {
    for swapped in [false, true] {
        let mut rig = Rig::new(&CAPACITY);
        let whole = rig.step(1, &[(1, at(10.0))]);
        let (third, fifth) = (rig.packet(3, &[(1, at(12.0))]), rig.packet(5, &[(1, at(15.0))]));
        assert!(third.len().max(fifth.len()) < whole - 11);
        if swapped {
            rig.deliver(&[fifth, third]);
        } else {
            rig.deliver(&[third, fifth]);
        }
        rig.assert_holds(1, at(15.0));
    }
}

/// Case 11. The first overtaken packet is a surprise, and the receiver then waits for the next.
#[test]
fn a_packet_that_was_overtaken_is_used_and_is_acknowledged_only_if_it_is_kept() {
    let mut rig = Rig::new(&CAPACITY);
    rig.step(1, &[(1, at(1.0)), (2, at(1.0))]);
    for start in [7, 17] {
        let x = start as f32;
        let (early, late) =
            (rig.packet(start, &[(1, at(x))]), rig.packet(start + 3, &[(2, at(x))]));
        rig.deliver(&[late]);
        assert_eq!(rig.receiver.read(&early), Ok(start));
        rig.assert_holds(1, at(x));
        rig.deliver(&[]);
        assert_eq!(rig.sender.counters().packets_lost, 1);
        rig.step(start + 4, &[(1, at(x + 1.0))]);
        rig.assert_holds(1, at(x + 1.0));
    }
}

#[test]
fn a_packet_is_used_up_to_8_ticks_late() {
    for late in 1..=10 {
        let mut rig = Rig::new(&CAPACITY);
        (0..4).for_each(|tick| _ = rig.step(tick, &all_at([1, 2, 3], tick)));
        let overtaken = rig.packet(4, &all_at([1, 2, 3], 4));
        // One entity has moved on since, and another has gone.
        rig.edit(5, |history| history.despawn(3).unwrap());
        let mut later = rig.write();
        later.extend((6..=4 + late).map(|tick| rig.packet(tick, &all_at([2], tick))));
        rig.read_updates(&later);
        if late > 8 {
            assert_eq!(rig.refusal(&overtaken), ReadErrorKind::Stale);
            continue;
        }
        assert_eq!((rig.receiver.read(&overtaken), rig.receiver.tick()), (Ok(4), Some(4 + late)));
        rig.assert_holds(1, at(4.0));
        rig.assert_holds(2, at(if late == 1 { 4.0 } else { (4 + late) as f32 }));
        assert_eq!(rig.receiver.entity(3), None);
    }
}

#[test]
fn a_delta_against_an_unknown_baseline_changes_nothing() {
    // A second receiver misses the spawn, whose acknowledgement the sender has from the first.
    let (mut rig, mut other) = (Rig::new(&CAPACITY), Rig::new(&CAPACITY));
    let first = rig.send(1, &[(1, at(1.0))]);
    rig.deliver(&first);
    other.receiver.read(&first[0]).unwrap();
    rig.step(2, &[(2, at(2.0))]);
    let delta = rig.packet(3, &[(1, at(3.0)), (2, at(3.0))]);
    assert_eq!(other.refusal(&delta), ReadErrorKind::UnknownBaseline);
    other.assert_holds(1, at(1.0));
}

#[test]
fn a_turn_and_a_move_read_in_one_frame_are_both_seen() {
    let mut rig = Rig::new(&CAPACITY);
    rig.step(3, &[(1, at(0.0))]);
    rig.events();
    let turned = |x| Transform { rotation: Quat::new(0.0, 0.6, 0.0, 0.8), ..at(x) };
    let packets = [rig.packet(4, &[(1, turned(0.0))]), rig.packet(5, &[(1, turned(1.0))])];
    rig.deliver(&packets);
    assert_eq!(rig.events(), [(EventKind::Changed, 1)]);
    rig.assert_holds(1, turned(1.0));
}
