//! What a game relies on beyond values: events, rests and prediction.

use posewire::quantize::{DeadBand, Range};
use posewire::record::{Dequantize, RecordSet};
use posewire::replicate::{Capacity, EventKind, Interest};
use posewire::{Quat, Transform, Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::rig::{CAPACITY, Editor, Rig, all_at, at};
use crate::schema::{MANIFEST, MOTION, POSE, SECRET, Secret, TRANSFORM};

#[test]
fn leaving_is_told_from_a_despawn_and_a_reused_id_from_a_change() {
    use EventKind::{Despawned, Left, Spawned};
    let mut rig = Rig::new(&CAPACITY);
    rig.step(0, &[(1, at(1.0)), (2, at(2.0)), (3, at(3.0))]);
    assert_eq!(rig.events(), [(Spawned, 1), (Spawned, 2), (Spawned, 3)]);

    rig.sender.set_interest([2, 3]).unwrap();
    rig.edit(1, |history| {
        history.despawn(2).unwrap();
        history.despawn(3).unwrap();
        history.capture(&TRANSFORM, &[3], &[at(3.0)]).unwrap();
    });
    rig.flush();
    rig.step(2, &[]);
    assert_eq!(rig.events(), [(Left, 1), (Despawned, 2), (Despawned, 3), (Spawned, 3)]);
}

#[test]
fn a_batch_is_dequantized_around_the_entities_that_are_missing() {
    let mut rig = Rig::new(&Capacity::new(&MANIFEST, 200).with_records(POSE.layout(), 0));
    let present = |id: &u32| id % 90 != 7;
    let moves: Vec<_> = (1..=200).filter(present).map(|id| (id, at(id as f32))).collect();
    rig.step(0, &moves);

    let ids: Vec<u32> = (0..=150).chain((151..=200).rev()).collect();
    let held = |id: &u32| *id != 0 && present(id);
    let mut expected: Vec<_> = ids.iter().map(|&id| at(id as f32)).collect();
    TRANSFORM.round(&mut expected);
    let mut seen = vec![at(-1.0); ids.len()];
    assert_eq!(rig.receiver.dequantize(&TRANSFORM, &ids, &mut seen), moves.len());
    for ((id, seen), expected) in ids.iter().zip(seen).zip(expected) {
        assert_eq!(seen, if held(id) { expected } else { at(-1.0) }, "{id}");
    }
}

#[test]
fn a_thousand_trembling_entities_cost_no_bytes_under_the_dead_band() {
    let ids: Vec<u32> = (1..=1000).collect();
    let step = Range::POSITION.step();
    let bytes_at_rest = |dead_band: Option<DeadBand>, ticks| {
        let mut rig = Rig::new(&Capacity::new(&MANIFEST, 1000).with_records(POSE.layout(), 0));
        let mut random = SmallRng::seed_from_u64(1);
        let mut bytes = 0;
        for tick in 0..ticks {
            // Each rests on the boundary of two levels, with noise a quarter of a step wide.
            let mut near = |id: u32| (id as f32 + 0.5 + random.random_range(-0.125..0.125)) * step;
            let tremble = |&id| Transform::new(Vec3::new(near(id), near(id), 0.0), Quat::IDENTITY);
            let transforms: Vec<_> = ids.iter().map(tremble).collect();
            rig.edit(tick, |history| {
                match dead_band {
                    Some(band) => history.capture_steady(&TRANSFORM, &ids, &transforms, band),
                    None => history.capture(&TRANSFORM, &ids, &transforms),
                }
                .unwrap();
            });
            let sent = rig.flush();
            bytes += if tick >= 2 { sent } else { 0 };
        }
        assert_eq!(rig.receiver.entities().count(), 1000);
        bytes
    };
    assert_eq!(bytes_at_rest(Some(DeadBand::DEFAULT), 12), 0);
    assert!(bytes_at_rest(None, 3) > 500);
}

#[test]
fn a_client_learns_that_a_predicted_move_did_not_happen() {
    // It predicts x = 1 for tick 20, but the server has its player stand against a wall.
    let heartbeat: fn(&mut Rig) = |rig| rig.sender.set_heartbeat(1);
    let confirmed: fn(&mut Rig) =
        |rig| rig.sender.set_interest([Interest::new(1).confirmed()]).unwrap();
    for (ask, current_at) in [(heartbeat, 20), (confirmed, 20), (|_| (), 1)] {
        let mut rig = Rig::new(&CAPACITY);
        ask(&mut rig);
        (0..=20).for_each(|tick| _ = rig.step(tick, &[(1, at(0.0))]));
        let player = rig.receiver.entity(1).unwrap();
        assert_eq!((player.current_at, player.changed_at), (current_at, 0));
        rig.assert_holds(1, at(0.0));
    }
}

#[test]
fn a_confirmation_that_waits_for_its_interval_leaves_the_others_current() {
    let mut rig = Rig::new(&CAPACITY);
    rig.sender.set_interest([Interest::new(1).confirmed().with_interval(255), 2.into()]).unwrap();
    (0..2).for_each(|tick| _ = rig.step(tick, &[(1, at(0.0)), (2, at(0.0))]));
    assert_eq!(rig.receiver.entity(2).unwrap().current_at, 1);
}

#[test]
fn a_change_that_waits_for_its_interval_is_not_confirmed_away() {
    let mut rig = Rig::new(&CAPACITY);
    rig.sender.set_interest([Interest::new(1).confirmed().with_interval(255), 2.into()]).unwrap();
    (0..2).for_each(|tick| _ = rig.step(tick, &all_at([1, 2], tick)));
    assert_eq!(rig.receiver.entity(1).unwrap().current_at, 0);
}

#[test]
fn nothing_counts_as_current_across_a_lost_packet() {
    let mut rig = Rig::new(&CAPACITY);
    rig.step(0, &[(1, at(0.0)), (2, at(0.0))]);
    rig.packet(1, &[(1, at(1.0))]);
    rig.step(2, &[(2, at(2.0))]);
    assert_eq!(rig.receiver.entity(1).unwrap().current_at, 0);
    rig.step(3, &[]);
    assert_eq!(rig.receiver.entity(2).unwrap().current_at, 3);
}

#[test]
fn the_end_of_a_rest_is_told_while_every_other_packet_is_lost() {
    let mut rig = Rig::new(&CAPACITY);
    rig.step(0, &[(1, at(0.0)), (2, at(0.0))]);
    for tick in 1..=40 {
        let packet = rig.packet(tick, &[(1, at((tick / 40) as f32)), (2, at(tick as f32))]);
        if tick % 2 == 0 {
            rig.deliver(&[packet]);
        }
    }
    let entity = rig.receiver.entity(1).unwrap();
    assert_eq!((entity.held_until, entity.changed_at), (39, 40));
}

#[test]
fn a_rest_ends_at_a_deferred_change_even_if_that_record_then_goes() {
    let mut rig = Rig::new(&CAPACITY);
    rig.sender.set_interest([Interest::new(1).with_interval(255)]).unwrap();
    (0..30).for_each(|tick| _ = rig.step(tick, &[(1, at((tick / 20) as f32))]));
    rig.assert_holds(1, at(0.0));
    rig.edit(30, |history| history.remove_record(&TRANSFORM, 1).unwrap());
    rig.flush();
    assert_eq!(rig.receiver.entity(1).unwrap().held_until, 19);
}

#[test]
fn an_event_names_its_slot_and_the_records_that_changed() {
    use EventKind::{Changed, Despawned, Spawned};
    let mut rig = Rig::new(&CAPACITY);
    let mut told = |tick, edit: fn(&mut Editor)| {
        rig.edit(tick, edit);
        rig.flush();
        let event = rig.receiver.next_event().unwrap();
        assert_eq!((event.id, event.slot, rig.receiver.next_event()), (3, 2, None));
        assert_eq!(rig.history.tick(), Some(tick));
        (event.kind, event.records)
    };
    let spawn = |history: &mut Editor| {
        history.capture(&TRANSFORM, &[3], &[at(0.0)]).unwrap();
        history.capture(&Secret::LAYOUT, &[3], &[Secret::default()]).unwrap();
    };
    let shift = |history: &mut Editor| _ = history.capture(&TRANSFORM, &[3], &[at(1.0)]).unwrap();
    assert_eq!(told(5, spawn), (Spawned, MOTION.with(SECRET)));
    assert_eq!(told(6, shift), (Changed, MOTION));
    assert_eq!(told(7, |it| it.set_parents(&[3], &[9]).unwrap()), (Changed, RecordSet::EMPTY));
    assert_eq!(told(8, |it| it.remove_record(&Secret::LAYOUT, 3).unwrap()), (Changed, SECRET));
    assert_eq!(told(9, |it| it.despawn(3).unwrap()), (Despawned, RecordSet::EMPTY));
}

#[test]
fn one_record_is_got_if_the_entity_is_here_and_has_it() {
    let mut rig = Rig::new(&CAPACITY);
    rig.edit(0, |history| {
        history.capture(&TRANSFORM, &[1, 2], &[at(1.0), at(2.0)]).unwrap();
        history.capture(&Secret::LAYOUT, &[2], &[Secret { rounds: 9 }]).unwrap();
    });
    rig.flush();
    let mut rounded = [at(2.0)];
    TRANSFORM.round(&mut rounded);
    assert_eq!(rig.receiver.get(&TRANSFORM, 2), Some(rounded[0]));
    let secrets = [0, 1, 2, 3].map(|id| rig.receiver.get(&Secret::LAYOUT, id));
    assert_eq!(secrets, [None, None, Some(Secret { rounds: 9 }), None]);
}

#[test]
fn a_pause_counts_as_a_rest_from_eight_ticks_on() {
    for (pause, held_until) in [(7, 1), (8, 9)] {
        // A change that waits for its interval keeps the packets from saying that all is current.
        let mut rig = Rig::new(&CAPACITY);
        rig.sender.set_interest([1.into(), Interest::new(2).with_interval(255)]).unwrap();
        rig.step(0, &all_at([1, 2], 0));
        (1..=1 + pause).for_each(|tick| _ = rig.step(tick, &all_at([1, 2], 1)));
        rig.step(2 + pause, &all_at([1], 2));
        assert_eq!(rig.receiver.entity(1).unwrap().held_until, held_until);
    }
}
