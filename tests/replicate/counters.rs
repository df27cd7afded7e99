//! What each end says that it has done.

use posewire::record::Pose;
use posewire::replicate::{Capacity, Interest, SendError};
use posewire::{Quat, Transform};

use crate::rig::{CAPACITY, Rig, TRANSFORMS, all_at, at};
use crate::schema::{POSE, SECRET_INDEX, Secret, TRANSFORM, TRANSFORM_INDEX, TYPES};

#[test]
fn counters_tell_bytes_loss_and_what_waited() {
    let mut rig = Rig::new(&CAPACITY);
    rig.sender.set_interest([Interest::new(1), Interest::new(2).with_interval(255)]).unwrap();
    rig.edit(0, |history| {
        history.capture(&TRANSFORM, &[1, 2], &[at(0.0); 2]).unwrap();
        history.capture(&Secret::LAYOUT, &[1], &[Secret::default()]).unwrap();
    });
    let first = rig.flush();
    assert_eq!(rig.sender.record_bits(SECRET_INDEX), Secret::LAYOUT.bits().into());
    assert_eq!(rig.sender.record_bits(TRANSFORM_INDEX), 2 * u64::from(TRANSFORM.bits()));
    assert_eq!(rig.sender.record_bits(TYPES), 0);

    let late = rig.packet(1, &[(1, at(1.0)), (2, at(1.0))]);
    let third = rig.step(2, &[(1, at(2.0))]);
    rig.receiver.read(&late).unwrap();
    rig.refusal(&late);
    rig.refusal(&[]);
    rig.sender.acknowledge(&[]).unwrap_err();

    let sent = rig.sender.counters();
    assert_eq!((sent.packets, sent.bytes), (3, (first + late.len() + third) as u64));
    assert_eq!((sent.packets_arrived, sent.packets_lost, sent.acks_refused), (2, 1, 1));
    assert_eq!((sent.updates, sent.deferred, sent.held_back), (4, 2, 0));
    let seen = rig.receiver.counters();
    assert_eq!((seen.packets, seen.bytes, seen.connections), (3, sent.bytes, 1));
    assert_eq!(seen.packets_late, 1);
    assert_eq!((seen.packets_missed, seen.packets_stale, seen.packets_refused), (1, 1, 1));
}

#[test]
fn a_history_adds_up_what_each_capture_replaced() {
    let mut rig = Rig::new(&CAPACITY);
    let unturned = Transform { rotation: Quat::new(0.0, 0.0, 0.0, 0.0), ..at(0.0) };
    let values = [at(1e6), at(f32::NAN), at(f32::INFINITY), unturned, unturned, unturned];
    for tick in 0..2 {
        rig.edit(tick, |history| {
            let tally = history.capture(&TRANSFORM, &[1, 2, 3, 4, 5, 6], &values).unwrap();
            assert_eq!((tally.clamped, tally.non_finite, tally.zero_rotations), (1, 2, 3));
        });
    }
    let counters = rig.history.counters();
    assert_eq!((counters.clamped, counters.non_finite, counters.zero_rotations), (2, 4, 6));
}

#[test]
fn a_history_names_the_first_entity_whose_value_it_replaced() {
    let mut rig = Rig::new(&Capacity::new(TRANSFORMS.manifest(), 300));
    let mut moves = all_at((1..=300).rev(), 0);
    rig.step(0, &moves);
    assert_eq!(rig.history.counters().first_replaced, 0);
    (moves[200].1, moves[250].1) = (at(1e6), at(f32::NAN));
    rig.step(1, &moves);
    assert_eq!(rig.history.counters().first_replaced, 100);
}

#[test]
fn each_entity_that_finds_no_room_is_counted_as_held_back() {
    let mut rig = Rig::new(&CAPACITY);
    rig.sender.set_budget(Some(45));
    let mut held_back = 0;
    for tick in 0..3 {
        rig.step(tick, &all_at(1..=8, 0));
        held_back += 8 - rig.receiver.entities().count() as u64;
        assert_eq!(rig.sender.counters().held_back, held_back);
        assert!(!rig.sender.is_settled());
    }
    assert!(held_back > 8 && rig.sender.counters().stalls == 0);
}

#[test]
fn an_entity_too_large_is_held_back_and_leaves_nothing_current() {
    let mut rig = Rig::new(&CAPACITY);
    rig.sender.set_budget(Some(50));
    rig.step(0, &all_at([3, 4], 0));
    rig.edit(1, |history| {
        history.capture(&POSE, &[1, 2], &[Pose::EMPTY; 2]).unwrap();
        history.capture(&TRANSFORM, &[3], &[at(1.0)]).unwrap();
    });
    let (packets, error) = rig.try_write();
    assert!(matches!(error, Some(SendError::BudgetTooSmall { id: 1, .. })), "{error:?}");
    rig.deliver(&packets);
    rig.assert_holds(3, at(1.0));
    assert_eq!(rig.sender.counters().held_back, 2);
    assert_eq!(rig.receiver.entity(4).unwrap().current_at, 0);
}
