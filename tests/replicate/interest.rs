//! Which entities go, how often, and in what order.

use posewire::Transform;
use posewire::replicate::{Capacity, EventKind, Interest};

use crate::rig::{CAPACITY, Rig, TRANSFORMS, all_at, at};
use crate::schema::{MOTION, SECRET, Secret, TRANSFORM};

/// Room for a header and one whole transform, but never for two.
const ONE_ENTITY: usize = 27;

fn weighted(weights: &[u16]) -> Rig {
    let mut rig = Rig::new(&TRANSFORMS);
    let interests = (1..).zip(weights).map(|(id, &weight)| Interest::new(id).with_weight(weight));
    rig.sender.set_interest(interests).unwrap();
    rig
}

#[test]
fn an_interest_tells_what_it_was_given() {
    let told = |interest: Interest| (interest.id(), interest.weight(), interest.interval());
    let plain = Interest::new(7);
    assert_eq!(told(plain), (7, Interest::NORMAL, 1));
    assert_eq!(told(plain.with_weight(30).with_interval(4)), (7, 30, 4));
    assert_eq!(told(plain.with_weight(0).with_interval(0)), (7, 1, 1));
    assert_eq!([Interest::from(7), (&7).into(), (&plain).into()], [plain; 3]);
}

#[test]
fn distance_sets_weight_and_interval() {
    let plain = Interest::new(1);
    let at = |distance| plain.at_distance(distance, 10.0, 8);
    assert_eq!([at(-1.0), at(10.0)], [plain; 2]);
    assert_eq!(at(30.0), plain.with_weight(33).with_interval(3));
    assert_eq!([at(1e9), at(f32::NAN)], [plain.with_weight(1).with_interval(8); 2]);
}

#[test]
fn under_a_budget_removals_go_first_and_then_entities_by_falling_weight() {
    // Each weight is a quarter or so above another, which is as finely as they are told apart.
    let weights = [64, 80, 96, 112, 128, Interest::ALWAYS - 1, Interest::ALWAYS, 1];
    let mut taken = Vec::new();
    for budget in (ONE_ENTITY..130).step_by(2) {
        let mut rig = weighted(&weights);
        rig.sender.set_budget(Some(budget));
        let ids = rig.step_ids(0, &all_at(1..=8, 0));
        taken.extend(ids.into_iter().filter(|id| !taken.contains(id)).collect::<Vec<_>>());
    }
    assert_eq!(taken, [7, 6, 5, 4, 3, 2, 1, 8]);
}

#[test]
fn an_entity_goes_before_a_heavier_one_once_it_has_waited_in_proportion() {
    for (weights, turn) in [([64, 100], 1), ([64, 330], 4), ([100, 1], 0)] {
        let mut rig = weighted(&weights);
        rig.sender.set_budget(Some(ONE_ENTITY));
        // A new parent makes the second go whole, so that it takes all the room.
        let first_goes = |&tick: &u32| {
            rig.edit(tick, |history| {
                history.capture(&TRANSFORM, &[1, 2], &[at(0.0); 2]).unwrap();
                history.set_parents(&[2], &[tick + 3]).unwrap();
            });
            rig.flush();
            rig.receiver.entity(1).is_some()
        };
        assert_eq!((0..20).find(first_goes), Some(turn), "{weights:?}");
    }
}

#[test]
fn equals_take_turns_under_a_budget() {
    for weight in [1, Interest::NORMAL, Interest::ALWAYS] {
        let mut rig = weighted(&[weight; 4]);
        rig.sender.set_budget(Some(ONE_ENTITY));
        let turns = (0..12).flat_map(|tick| {
            rig.edit(2 * tick, |history| {
                history.set_parents(&[1, 2, 3, 4], &[9 + tick; 4]).unwrap()
            });
            rig.step_ids(2 * tick + 1, &all_at(1..=4, 0))
        });
        assert_eq!(turns.collect::<Vec<_>>(), [1, 2, 3, 4].repeat(3), "{weight}");
    }
}

#[test]
fn a_removal_goes_before_an_entity_that_goes_always_however_long_that_has_waited() {
    let mut rig = weighted(&[Interest::ALWAYS, 1]);
    rig.step(0, &all_at([1, 2], 0));
    rig.sender.set_budget(Some(0));
    for tick in 1..40 {
        rig.edit(tick, |history| _ = history.capture(&TRANSFORM, &[1], &[at(1.0)]).unwrap());
        assert!(rig.try_write().0.is_empty());
    }
    rig.sender.set_budget(Some(9));
    rig.edit(40, |history| history.despawn(2).unwrap());
    assert_eq!(rig.step_ids(41, &[]), [2]);
}

#[test]
fn entities_of_one_interval_go_once_in_it_and_not_all_at_once() {
    let mut rig = Rig::new(&Capacity::new(TRANSFORMS.manifest(), 40));
    rig.sender.set_interest((1..=40).map(|id| Interest::new(id).with_interval(4))).unwrap();
    rig.step(0, &all_at(1..=40, 0));
    let ticks: Vec<_> = (1..=8).map(|tick| rig.step_ids(tick, &all_at(1..=40, tick))).collect();
    assert!(ticks.iter().all(|ids| (5..=15).contains(&ids.len())), "{ticks:?}");
    assert_eq!((ticks[..4].concat().len(), &ticks[..4]), (40, &ticks[4..]));
}

#[test]
fn a_new_interest_takes_effect_on_an_entity_at_rest() {
    let mut rig = Rig::new(&CAPACITY);
    rig.edit(0, |history| {
        _ = history.capture(&Secret::LAYOUT, &[1], &[Secret::default()]).unwrap()
    });
    let mut tick = 0;
    let mut under = |interest: Interest| {
        let sent = [0; 3].map(|_| {
            tick += 1;
            rig.sender.set_interest([interest]).unwrap();
            rig.step_ids(tick, &all_at([1], 0)).len()
        });
        (sent, rig.receiver.levels(&Secret::LAYOUT, 1).is_some())
    };
    let plain = Interest::new(1);
    assert_eq!(under(plain), ([1, 0, 0], true));
    assert_eq!(under(plain.confirmed()), ([1, 1, 1], true));
    assert_eq!(under(plain), ([0, 0, 0], true));
    assert_eq!(under(plain.with_records(MOTION)), ([1, 0, 0], false));
    assert_eq!(under(plain), ([1, 0, 0], true));
}

#[test]
fn an_entity_that_left_and_came_back_is_later_told_to_have_despawned() {
    use EventKind::{Despawned, Left, Spawned};
    let mut rig = Rig::new(&CAPACITY);
    let mut events = Vec::new();
    for (tick, ids) in (0..).zip([&[1][..], &[], &[1], &[1]]) {
        rig.sender.set_interest(ids).unwrap();
        rig.step(tick, &all_at([1], 0));
        events.extend(rig.events());
    }
    rig.edit(4, |history| history.despawn(1).unwrap());
    rig.flush();
    events.extend(rig.events());
    assert_eq!(events, [(Spawned, 1), (Left, 1), (Spawned, 1), (Despawned, 1)]);
}

#[test]
fn a_teleport_does_not_wait_for_its_interval() {
    let mut rig = Rig::new(&TRANSFORMS);
    rig.sender.set_interest([1, 2].map(|id| Interest::new(id).with_interval(200))).unwrap();
    rig.step(0, &all_at([1, 2], 0));
    assert_eq!(rig.step_ids(1, &[(1, at(1.0)), (2, Transform { teleports: 1, ..at(500.0) })]), [2]);
}

/// Case 41.
#[test]
fn an_id_that_is_listed_twice_hides_what_either_entry_hides() {
    let public = Interest::new(7).with_records(MOTION);
    for (list, shown) in [
        ([public, 7.into()], MOTION),
        ([7.into(), public], MOTION),
        ([7.into(); 2], MOTION | SECRET),
    ] {
        let mut rig = Rig::new(&CAPACITY);
        rig.sender.set_interest(list).unwrap();
        rig.edit(0, |history| {
            _ = history.capture(&Secret::LAYOUT, &[7], &[Secret::default()]).unwrap()
        });
        rig.step(1, &all_at([7], 0));
        assert_eq!(rig.receiver.entity(7).unwrap().records, shown);
    }
}

#[test]
fn a_game_that_takes_few_packets_a_tick_starves_nobody() {
    let mut rig = Rig::new(&Capacity::new(TRANSFORMS.manifest(), 100));
    for tick in 0..40 {
        let (ids, transforms): (Vec<_>, Vec<_>) =
            all_at(1..=100, tick * tick % 900).into_iter().unzip();
        rig.edit(tick, |history| _ = history.capture(&TRANSFORM, &ids, &transforms).unwrap());
        let packet = rig.sender.write(&rig.history, &mut [0; 100]).unwrap().unwrap().to_vec();
        rig.deliver(&[packet]);
    }
    assert_eq!(rig.receiver.entities().filter(|entity| entity.tick >= 15).count(), 100);
}
