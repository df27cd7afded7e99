//! Record types that are declared private, and ids that are used again.

use posewire::record::{Manifest, RecordSet};
use posewire::replicate::{Capacity, CaptureError, Grant, Interest};
use posewire::{checked, manifest, record};

use crate::rig::{Editor, Rig, all_at, at};
use crate::schema::TRANSFORM;

record! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Ammo as private "ammo" { rounds: u8 }
}

const MANIFEST: Manifest = manifest![TRANSFORM, Ammo::LAYOUT];
const CAPACITY: Capacity = Capacity::new(&MANIFEST, 8);
const AMMO: RecordSet = checked!(MANIFEST.records(&[Ammo::LAYOUT.layout()]));
const CLIENT: u32 = 3;

fn arm(history: &mut Editor, rounds: u8) {
    history.capture(&TRANSFORM, &[7], &[at(1.0)]).unwrap();
    history.capture(&Ammo::LAYOUT, &[7], &[Ammo { rounds }]).unwrap();
}

/// A link on which entity 7 has 30 rounds.
fn armed(interest: &[Interest]) -> Rig {
    let mut rig = Rig::new(&CAPACITY);
    rig.sender.set_client(CLIENT);
    rig.sender.set_interest(interest).unwrap();
    rig.edit(0, |history| arm(history, 30));
    rig.flush();
    rig
}

fn rounds(rig: &Rig) -> Option<u8> {
    rig.receiver.get(&Ammo::LAYOUT, 7).map(|ammo: Ammo| ammo.rounds)
}

#[test]
fn a_private_record_reaches_only_a_client_that_is_expressly_shown_it() {
    let (bare, shown) = (Interest::new(7), Interest::new(7).showing(AMMO));
    for (list, expected) in [
        (&[bare][..], None),
        (&[bare.with_records(RecordSet::ALL), bare], None),
        (&[shown], Some(30)),
        (&[bare, shown, bare], Some(30)),
        (&[shown, bare.with_records(RecordSet::ALL.without(AMMO))], None),
    ] {
        assert_eq!(rounds(&armed(list)), expected, "{list:?}");
    }

    let mut rig = armed(&[shown]);
    rig.sender.set_interest([7]).unwrap();
    rig.step(1, &[]);
    assert_eq!(rounds(&rig), None);
    rig.step(2, &[]);
    rig.edit(3, |history| arm(history, 29));
    assert_eq!(rig.flush(), 0, "a change to it sends nothing");
}

#[test]
fn it_reaches_the_holder_of_a_grant_that_covers_it() {
    let motion = RecordSet::ALL.without(AMMO);
    for (owner, records, expected) in
        [(CLIENT, AMMO, Some(30)), (CLIENT, motion, None), (4, AMMO, None)]
    {
        let mut rig = armed(&[7.into()]);
        rig.edit(1, |history| history.grant(7, owner, records).unwrap());
        rig.flush();
        assert_eq!(rounds(&rig), expected);
        rig.edit(2, |history| history.grant(7, 0, records).unwrap());
        rig.flush();
        assert_eq!(rounds(&rig), None);
    }
}

#[test]
fn showing_it_grants_no_writes() {
    let (mut down, mut up) = (armed(&[Interest::new(7).showing(AMMO)]), Rig::new(&CAPACITY));
    assert_eq!(down.receiver.entity(7).unwrap().grant, None);
    up.edit(0, |history| {
        history.claim(7, Grant::from_parts(1, AMMO).unwrap()).unwrap();
        arm(history, 255);
    });
    up.flush();
    down.edit(1, |history| {
        assert_eq!(history.adopt(7, CLIENT, &up.receiver), Err(CaptureError::NotGranted { id: 7 }));
    });
}

/// Case 42.
#[test]
fn an_entity_that_takes_an_id_inherits_neither_its_viewers_nor_its_children() {
    for gap in [0, 20] {
        let mut rig = armed(&[Interest::new(7).showing(AMMO), 1.into(), 2.into()]);
        rig.edit(1, |history| history.set_parents(&[1, 2], &[7, 7]).unwrap());
        rig.step(2, &all_at([1, 2], 0));
        for tick in 3..=3 + gap {
            rig.edit(tick, |history| {
                _ = history.despawn(7);
                if tick == 3 + gap {
                    arm(history, 5);
                    history.set_parents(&[2], &[7]).unwrap();
                }
            });
            rig.flush();
        }
        rig.step(30, &[]);
        rig.assert_holds(7, at(1.0));
        assert_eq!(rounds(&rig), None);
        // No client can place an entity under itself, so each leaves it where it is.
        assert_eq!([1, 2].map(|id| rig.receiver.entity(id).unwrap().parent_id), [1, 7]);

        rig.sender.set_interest([Interest::new(7).showing(AMMO)]).unwrap();
        rig.step(31, &[]);
        assert_eq!(rounds(&rig), Some(5));
    }
}

#[test]
fn a_list_that_is_set_just_before_a_despawn_shows_nothing_of_the_ids_next_entity() {
    let list = [Interest::new(7).showing(AMMO)];
    let mut rig = armed(&list);
    rig.sender.set_interest(list).unwrap();
    rig.edit(1, |history| history.despawn(7).unwrap());
    rig.flush();
    (2..20).for_each(|tick| _ = rig.step(tick, &[]));
    rig.edit(20, |history| arm(history, 5));
    rig.flush();
    rig.assert_holds(7, at(1.0));
    assert_eq!(rounds(&rig), None);
}
