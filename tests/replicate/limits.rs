//! Capacities that run out, and calls that are out of turn.

use posewire::manifest;
use posewire::record::{Manifest, Pose, RotationLayout};
use posewire::replicate::{
    Capacity, CaptureError, History, Interest, Part, ReadErrorKind, Receiver, SendError, Sender,
};

use crate::rig::{CAPACITY, Rig, TRANSFORMS, all_at, at, new_receiver};
use crate::schema::{MANIFEST, POSE, POSE_INDEX, TRANSFORM, TRANSFORM_INDEX};

const ONE_POSE: Capacity = CAPACITY.with_records(POSE.layout(), 1);

#[test]
fn a_capacity_tells_its_limits_and_has_no_more_records_than_entities() {
    assert_eq!((ONE_POSE.entities(), ONE_POSE.manifest().hash()), (8, MANIFEST.hash()));
    let records = [POSE_INDEX, TRANSFORM_INDEX, Manifest::MAX_TYPES].map(|at| ONE_POSE.records(at));
    assert_eq!(records, [1, 8, 0]);
    let raised = [7, 8, 9].map(|count| ONE_POSE.with_records(POSE.layout(), count));
    assert_eq!(raised.map(|capacity| capacity.records(POSE_INDEX)), [7, 8, 8]);
    assert!(History::storage_words(&ONE_POSE) < History::storage_words(&CAPACITY));
    assert!(Receiver::storage_words(&ONE_POSE) < Receiver::storage_words(&CAPACITY));
}

#[test]
fn an_entity_goes_as_a_delta_for_as_long_as_the_history_is_deep() {
    for (depth, deltas) in [(0, 1), (1, 1), (2, 2), (5, 5)] {
        let mut rig = Rig::new(&TRANSFORMS.with_depth(depth));
        (0..5).for_each(|tick| _ = rig.step(tick, &all_at([1], tick)));
        let packets: Vec<_> = (5..11).map(|tick| rig.packet(tick, &all_at([1], tick))).collect();
        let expected = (0..6).map(|at| (if at < deltas { Part::Delta } else { Part::Whole }, 1));
        assert_eq!(rig.read_updates(&packets), expected.collect::<Vec<_>>(), "{depth}");
        rig.assert_holds(1, at(10.0));
        assert_eq!(rig.sender.counters().beyond_baselines, 6 - deltas);
    }
}

#[test]
fn storage_that_is_a_word_short_is_refused() {
    let needs = [
        History::storage_words(&CAPACITY),
        Sender::storage_words(&CAPACITY),
        Receiver::storage_words(&CAPACITY),
    ];
    let errors = [
        History::new(&CAPACITY, vec![0; needs[0] - 1]).unwrap_err(),
        Sender::new(&CAPACITY, vec![0; needs[1] - 1]).unwrap_err(),
        Receiver::new(&CAPACITY, vec![0; needs[2] - 1]).unwrap_err(),
    ];
    assert_eq!(errors.map(|error| error.needed), needs);

    let absurd = Capacity::new(&MANIFEST, usize::MAX);
    assert!(History::new(&absurd, [0; 64]).is_err());
    assert!(Sender::new(&absurd, [0; 64]).is_err());
    assert!(Receiver::new(&absurd, [0; 64]).is_err());
}

#[test]
fn a_capacity_of_nothing_holds_nothing() {
    let mut rig = Rig::new(&Capacity::new(&MANIFEST, 0));
    assert_eq!(rig.sender.set_interest([1]), Err(SendError::InterestFull { id: 1 }));
    rig.edit(0, |history| {
        assert_eq!(history.set_parents(&[1], &[0]), Err(CaptureError::EntitiesFull { id: 1 }));
    });
    rig.flush();
    assert_eq!(rig.receiver.tick(), Some(0));
}

#[test]
fn a_full_history_names_the_capacity_and_takes_the_rest() {
    let mut rig = Rig::new(&ONE_POSE);
    rig.edit(0, |history| {
        let ids = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 1];
        let error = history.capture(&TRANSFORM, &ids, &ids.map(|id| at(id as f32))).unwrap_err();
        assert_eq!(error, CaptureError::EntitiesFull { id: 9 });
        assert!(error.to_string().contains("raise the entities of the history's capacity"));

        let error = history.capture(&POSE, &[1, 2], &[Pose::EMPTY; 2]).unwrap_err();
        assert_eq!(error, CaptureError::RecordsFull { id: 2, record: POSE_INDEX as u8 });
        history.despawn(1).unwrap();
        history.capture(&POSE, &[2], &[Pose::EMPTY]).unwrap();
    });
    rig.flush();
    assert!(rig.history.ids().eq(2..=8));
    (2..=8).for_each(|id| rig.assert_holds(id, at(id as f32)));
    assert!(rig.receiver.levels(&POSE, 2).is_some());
}

#[test]
fn a_history_refuses_what_makes_no_sense() {
    use CaptureError::*;
    let Rig { mut history, .. } = Rig::new(&CAPACITY);
    assert_eq!(history.capture(&TRANSFORM, &[1], &[at(0.0)]), Err(NoOpenTick));
    history.begin_tick(5).unwrap();
    for tick in [5, 4, 5 + (1 << 31)] {
        assert_eq!(history.begin_tick(tick), Err(TickOrder { tick, previous: 5 }));
    }
    let mismatch = LengthMismatch { ids: 2, values: 1 };
    assert_eq!(history.capture(&TRANSFORM, &[1, 2], &[at(0.0)]), Err(mismatch));
    assert_eq!(history.set_parents(&[1, 2], &[0]), Err(mismatch));
    assert_eq!(history.capture(&TRANSFORM, &[0], &[at(0.0)]), Err(ZeroId));
    assert_eq!(history.set_parents(&[0], &[1]), Err(ZeroId));
    assert_eq!(history.remove_record(&RotationLayout::DEFAULT, 1), Err(UnknownType));
    for id in [0, 1] {
        assert_eq!(history.remove_record(&TRANSFORM, id), Err(UnknownEntity { id }));
        assert_eq!(history.despawn(id), Err(UnknownEntity { id }));
    }
    assert_eq!(history.ids().count(), 0);
    history.end_tick();
    assert_eq!(history.despawn(1), Err(NoOpenTick));
}

#[test]
fn a_sender_refuses_a_history_that_is_open_earlier_or_of_another_manifest() {
    let mut rig = Rig::new(&CAPACITY);
    assert_eq!(rig.try_write(), (vec![], None));
    rig.history.begin_tick(9).unwrap();
    assert_eq!(rig.try_write().1, Some(SendError::OpenTick));
    rig.history.end_tick();
    let first = rig.write();

    let mut other = Rig::new(&Capacity::new(&manifest![TRANSFORM], 8));
    assert_eq!(other.refusal(&first[0]), ReadErrorKind::OtherManifest);
    rig.history = other.history;
    assert_eq!(rig.try_write().1, Some(SendError::OtherManifest));

    rig.history = Rig::new(&CAPACITY).history;
    rig.edit(0, |_| ());
    assert_eq!(rig.try_write().1, Some(SendError::TickOrder { tick: 0, previous: 9 }));
    rig.sender.restart(1);
    assert!(rig.flush() > 0);
}

#[test]
fn a_full_interest_keeps_what_fits_and_has_room_once_removals_are_heard() {
    let mut rig = Rig::new(&CAPACITY);
    assert_eq!(rig.sender.set_interest([1, 0, 2]), Err(SendError::ZeroId));
    assert_eq!(rig.sender.set_interest(1..=10), Err(SendError::InterestFull { id: 9 }));
    rig.step(0, &[(8, at(8.0)), (9, at(9.0))]);
    assert_eq!(rig.receiver.entities().map(|entity| entity.id).collect::<Vec<_>>(), [8]);
    rig.sender.set_interest(1..=7).unwrap();
    (1..=2).for_each(|tick| _ = rig.step(tick, &[]));
    rig.sender.set_interest((1..=7).chain([9])).unwrap();
    rig.step(3, &[]);
    rig.assert_holds(9, at(9.0));
}

#[test]
fn a_full_receiver_names_the_capacity_and_keeps_what_it_has() {
    let record = POSE_INDEX as u8;
    for (capacity, kind) in [
        (Capacity::new(&MANIFEST, 1), ReadErrorKind::EntitiesFull),
        (ONE_POSE, ReadErrorKind::RecordsFull { record }),
    ] {
        let mut rig = Rig { receiver: new_receiver(&capacity), ..Rig::new(&CAPACITY) };
        rig.step(0, &[(1, at(1.0))]);
        rig.edit(1, |history| _ = history.capture(&POSE, &[1, 2], &[Pose::EMPTY; 2]).unwrap());
        let packet = rig.write().remove(0);
        assert_eq!(rig.refusal(&packet), kind);
        assert!(rig.receiver.read(&packet).unwrap_err().to_string().contains("raise the"));
    }
}

#[test]
fn a_record_may_pass_between_entities_at_a_receiver_that_is_full() {
    let mut rig = Rig::new(&ONE_POSE);
    for (tick, from, to) in [(0, 1, 2), (1, 2, 1), (2, 1, 2)] {
        rig.edit(tick, |history| {
            history.set_parents(&[1, 2], &[0, 0]).unwrap();
            history.remove_record(&POSE, from).unwrap();
            history.capture(&POSE, &[to], &[Pose::EMPTY]).unwrap();
        });
        rig.flush();
        assert_eq!([from, to].map(|id| rig.receiver.levels(&POSE, id).is_some()), [false, true]);
    }
}

#[test]
fn records_that_are_removed_and_added_again_in_a_tick_keep_their_own_values() {
    let mut rig = Rig::new(&CAPACITY);
    for tick in 0..20 {
        let bodies = [at(tick as f32), at(500.0 - 3.0 * tick as f32)];
        rig.edit(tick, |history| {
            if tick == 10 {
                // Each takes the row that the other had.
                [1, 2].into_iter().for_each(|id| history.remove_record(&TRANSFORM, id).unwrap());
            }
            history.capture(&TRANSFORM, &[1, 2], &bodies).unwrap();
        });
        rig.flush();
        (1..).zip(bodies).for_each(|(id, body)| rig.assert_holds(id, body));
    }
}

#[test]
fn a_budget_too_small_says_exactly_what_is_needed() {
    let attempt = |bytes| {
        let mut rig = Rig::new(&CAPACITY);
        rig.sender.set_budget(Some(bytes));
        rig.edit(0, |history| {
            history.capture(&POSE, &[1], &[Pose::EMPTY]).unwrap();
            history.capture(&TRANSFORM, &[2], &[at(2.0)]).unwrap();
        });
        let (packets, error) = rig.try_write();
        rig.deliver(&packets);
        (rig.receiver.entities().map(|entity| entity.id).collect::<Vec<_>>(), error)
    };
    let needed = (40..200).find(|&bytes| attempt(bytes).0.contains(&1)).unwrap();
    let error = SendError::BudgetTooSmall { id: 1, needed };
    assert_eq!(attempt(needed).1, None);
    assert_eq!(attempt(needed - 1), (vec![2], Some(error)), "the other entity goes");
    for bytes in [0, 3, 12] {
        assert_eq!(attempt(bytes), (vec![], Some(error)));
    }
}

#[test]
fn an_entity_over_the_budget_is_named_wherever_it_ranks_and_holds_up_no_other() {
    let mut rig = Rig::new(&CAPACITY);
    rig.sender.set_budget(Some(70));
    let player = Interest::new(1).with_weight(Interest::ALWAYS);
    rig.sender.set_interest([player, Interest::new(2), Interest::new(3)]).unwrap();
    for tick in 0..20 {
        rig.edit(tick, |history| {
            history.capture(&TRANSFORM, &[1, 3], &[at(tick as f32); 2]).unwrap();
            history.capture(&POSE, &[2], &[Pose::EMPTY]).unwrap();
        });
        let (packets, error) = rig.try_write();
        rig.deliver(&packets);
        assert!(matches!(error, Some(SendError::BudgetTooSmall { id: 2, .. })), "{error:?}");
        rig.assert_holds(3, at(tick as f32));
    }
}

#[test]
fn a_buffer_too_small_for_a_header_says_so() {
    let mut rig = Rig { buffer: 4, ..Rig::new(&CAPACITY) };
    rig.edit(0, |_| ());
    let Some(SendError::BufferTooSmall { id: 0, needed }) = rig.try_write().1 else { panic!() };
    rig.sender.set_budget(Some(needed));
    rig.edit(1, |_| ());
    assert_eq!(rig.try_write().1, Some(SendError::BufferTooSmall { id: 0, needed }));
    rig.buffer = needed;
    assert_eq!(rig.step(2, &[]), needed);
}

#[test]
fn an_entity_that_goes_always_is_never_held_back_for_others() {
    let mut rig = Rig::new(&CAPACITY);
    let weight = |id| if id == 8 { Interest::ALWAYS } else { Interest::ALWAYS - 1 };
    rig.sender.set_interest((1..=8).map(|id| Interest::new(id).with_weight(weight(id)))).unwrap();
    rig.sender.set_budget(Some(40));
    for tick in 0..40 {
        let x = (tick * tick * 37 % 900) as f32;
        assert!(rig.step(tick, &[1, 2, 3, 4, 5, 6, 7, 8].map(|id| (id, at(x)))) <= 40);
        rig.assert_holds(8, at(x));
    }
    assert!(rig.sender.counters().held_back > 10 && rig.receiver.entities().count() == 8);
}

#[test]
fn a_restart_within_a_tick_does_not_renew_its_budget() {
    let mut rig = Rig::new(&CAPACITY);
    rig.sender.set_budget(Some(40));
    let before = rig.step(0, &[(1, at(1.0)), (2, at(2.0))]);
    rig.receiver.restart(1);
    rig.deliver(&[]);
    assert!(before + rig.flush() <= 40);
    assert!(rig.step(1, &[]) > 20);
}

#[test]
fn a_restart_between_ticks_takes_nothing_from_the_next_budget() {
    let mut rig = Rig::new(&CAPACITY);
    rig.sender.set_budget(Some(40));
    let before = rig.step(0, &all_at([1, 2], 0));
    rig.sender.restart(1);
    assert_eq!(rig.step(1, &[]), before);
}

#[test]
fn a_header_fits_or_says_what_it_needs_whatever_its_length() {
    // The age in the header grows by two bits at a time, and so leaves each number of bits over.
    for age in [1, 4, 12, 28] {
        let attempt = |buffer| {
            let mut rig = Rig::new(&CAPACITY);
            rig.step(0, &[]);
            rig.packet(1, &all_at([1], 0));
            rig.buffer = buffer;
            rig.edit(1 + age, |_| ());
            rig.try_write()
        };
        let needed = attempt(100).0[0].len();
        assert_eq!(attempt(needed), attempt(100));
        let error = SendError::BufferTooSmall { id: 0, needed };
        assert_eq!(attempt(needed - 1), (vec![], Some(error)));
    }
}
