//! Entities whose values come from a client.

use posewire::record::{Pose, RecordSet};
use posewire::replicate::{Capacity, CaptureError, Grant};

use crate::rig::{CAPACITY, Rig, TRANSFORMS, at};
use crate::schema::{MANIFEST, MOTION, POSE, POSE_INDEX, SECRET, Secret, TRANSFORM};

const OWNER: u32 = 5;

/// The links down and up, once the owner has been granted entity 1 and has moved it to x = 9.
fn granted(capacity: &Capacity<'_>, records: RecordSet) -> (Rig, Rig) {
    let (mut down, mut up) = (Rig::new(capacity), Rig::new(&CAPACITY));
    down.sender.set_client(OWNER);
    down.edit(0, |history| {
        history.capture(&TRANSFORM, &[1], &[at(0.0)]).unwrap();
        history.grant(1, OWNER, records).unwrap();
    });
    down.flush();
    up.edit(0, |history| {
        history.claim(1, grant_in(&down).unwrap()).unwrap();
        history.capture(&TRANSFORM, &[1], &[at(9.0)]).unwrap();
    });
    up.flush();
    (down, up)
}

fn grant_in(rig: &Rig) -> Option<Grant> {
    rig.receiver.entity(1).unwrap().grant
}

#[test]
fn a_client_writes_only_what_it_is_granted() {
    let (mut down, mut up) = (Rig::new(&CAPACITY), Rig::new(&CAPACITY));
    down.sender.set_client(5);
    down.edit(0, |history| {
        history.capture(&TRANSFORM, &[1, 2, 3], &[at(0.0); 3]).unwrap();
        history.grant(1, 5, MOTION).unwrap();
        history.grant(2, 5, MOTION).unwrap();
    });
    down.flush();
    let grant = |id| down.receiver.entity(id).unwrap().grant.unwrap();
    up.edit(0, |history| {
        history.claim(1, grant(1)).unwrap();
        // It widens one grant, and borrows another for an entity that is not its own.
        history.claim(2, Grant::from_parts(grant(2).number(), RecordSet::ALL).unwrap()).unwrap();
        history.claim(3, grant(1)).unwrap();
        history.capture(&TRANSFORM, &[1, 2, 3], &[at(9.0); 3]).unwrap();
        history.capture(&Secret::LAYOUT, &[1, 2], &[Secret { rounds: 200 }; 2]).unwrap();
    });
    up.flush();

    down.events();
    down.edit(1, |history| {
        for (client, id) in [(5, 2), (5, 3), (6, 1), (0, 1)] {
            let refusal = Err(CaptureError::NotGranted { id });
            assert_eq!(history.adopt(id, client, &up.receiver), refusal);
        }
        history.adopt(1, 5, &up.receiver).unwrap();
    });
    let history = &down.history;
    assert_eq!(history.counters().writes_refused, 4);
    assert_eq!(history.levels(&TRANSFORM, 1), up.history.levels(&TRANSFORM, 1));
    assert_eq!(history.levels(&Secret::LAYOUT, 1), None);
    assert_eq!(history.levels(&TRANSFORM, 2), down.receiver.levels(&TRANSFORM, 2));

    down.flush();
    assert_eq!(down.receiver.levels(&TRANSFORM, 1), None, "it is not echoed");

    // An owner that has lost the entity is shown its values once, to go on from.
    down.receiver.restart(1);
    down.deliver(&[]);
    down.step(2, &[]);
    down.assert_holds(1, at(9.0));
    down.step(3, &[]);
    assert_eq!(down.receiver.levels(&TRANSFORM, 1), None);
}

#[test]
fn a_grant_is_new_only_if_its_owner_or_records_are() {
    let (mut down, up) = granted(&CAPACITY, MOTION);
    let first = grant_in(&down).unwrap();
    assert_eq!([1, 2].map(|id| down.history.owner(id)), [OWNER, 0]);
    let mut regrant = |tick, client, records| {
        down.edit(tick, |history| history.grant(1, client, records).unwrap());
        down.flush();
        assert_eq!(down.history.owner(1), client);
        grant_in(&down)
    };
    assert_eq!(regrant(1, OWNER, MOTION), Some(first));
    assert_eq!(regrant(2, OWNER, MOTION | SECRET).unwrap().records(), MOTION | SECRET);
    assert_eq!([regrant(3, OWNER + 1, MOTION), regrant(4, 0, MOTION)], [None; 2]);
    assert_ne!(regrant(5, OWNER, MOTION).unwrap().number(), first.number());

    down.edit(6, |history| {
        let outdated = history.adopt(1, OWNER, &up.receiver);
        assert_eq!(outdated, Err(CaptureError::NotGranted { id: 1 }));
    });
}

#[test]
fn the_server_captures_a_record_until_its_owner_has_written_and_once_it_is_taken_back() {
    let (mut down, up) = granted(&CAPACITY, MOTION);
    down.step(1, &[(1, at(1.0))]);
    down.assert_holds(1, at(1.0));
    down.edit(2, |history| history.adopt(1, OWNER, &up.receiver).unwrap());
    down.step(3, &[(1, at(3.0))]);
    assert_eq!(down.history.levels(&TRANSFORM, 1), up.history.levels(&TRANSFORM, 1));

    down.edit(4, |history| history.grant(1, 0, RecordSet::EMPTY).unwrap());
    down.step(5, &[(1, at(5.0))]);
    down.assert_holds(1, at(5.0));
}

#[test]
fn a_claim_replaces_a_grant_that_the_same_history_gave() {
    let (mut relay, up) = granted(&CAPACITY, MOTION);
    let from_above = Grant::from_parts(77, MOTION).unwrap();
    relay.edit(1, |history| {
        history.adopt(1, OWNER, &up.receiver).unwrap();
        history.claim(1, from_above).unwrap();
    });
    relay.step(2, &[(1, at(2.0))]);
    relay.assert_holds(1, at(2.0));
    assert_eq!((relay.history.owner(1), grant_in(&relay)), (0, Some(from_above)));
}

#[test]
fn only_the_owner_that_lost_an_entity_is_shown_its_values_again() {
    let (mut down, up) = granted(&CAPACITY, MOTION);
    down.edit(1, |history| history.adopt(1, OWNER, &up.receiver).unwrap());
    down.flush();

    // The entity comes into this client's sight while it is another's, and is then handed to it.
    let Rig { sender, receiver, .. } = Rig::new(&CAPACITY);
    let mut next = Rig { sender, receiver, ..down };
    next.sender.set_client(OWNER + 1);
    next.flush();
    next.assert_holds(1, at(9.0));
    assert_eq!(grant_in(&next), None);
    next.sender.set_client(OWNER);
    next.step(2, &[]);
    assert_eq!((grant_in(&next), next.receiver.levels(&TRANSFORM, 1)), (grant_in(&up), None));
}

#[test]
fn an_owners_first_write_is_not_echoed_though_its_grant_is_yet_to_be_acknowledged() {
    let (down, up) = granted(&CAPACITY, MOTION);
    let mut down = Rig { history: down.history, ..Rig::new(&CAPACITY) };
    down.sender.set_client(OWNER);
    let spawn = down.write();
    down.read_updates(&spawn);
    down.edit(1, |history| history.adopt(1, OWNER, &up.receiver).unwrap());
    down.flush();
    assert_eq!(down.receiver.levels(&TRANSFORM, 1), None);
}

#[test]
fn a_write_that_cannot_be_taken_says_why_and_changes_nothing() {
    use CaptureError::*;
    let one_pose = CAPACITY.with_records(POSE.layout(), 1);
    let (mut down, mut up) =
        granted(&one_pose, MOTION | MANIFEST.records(&[POSE.layout()]).unwrap());
    up.edit(1, |history| _ = history.capture(&POSE, &[1], &[Pose::EMPTY]).unwrap());
    up.flush();
    down.edit(1, |history| {
        assert_eq!(history.grant(2, OWNER, MOTION), Err(UnknownEntity { id: 2 }));
        assert_eq!(history.adopt(2, OWNER, &up.receiver), Err(UnknownEntity { id: 2 }));
        assert_eq!(history.adopt(1, OWNER, &Rig::new(&TRANSFORMS).receiver), Err(OtherManifest));
        history.set_parents(&[1], &[2]).unwrap();
        assert_eq!(history.adopt(1, OWNER, &up.receiver), Err(OtherParent { id: 1 }));
        history.set_parents(&[1], &[0]).unwrap();
        history.capture(&POSE, &[2], &[Pose::EMPTY]).unwrap();
        let full = RecordsFull { id: 1, record: POSE_INDEX as u8 };
        assert_eq!(history.adopt(1, OWNER, &up.receiver), Err(full));
    });
    assert_eq!(down.history.counters().writes_refused, 1, "only the parent was the client's doing");
    assert_eq!(down.history.levels(&TRANSFORM, 1), down.receiver.levels(&TRANSFORM, 1));

    // Once the entity has the last row itself, it needs no other.
    down.edit(2, |history| {
        history.despawn(2).unwrap();
        (0..2).for_each(|_| history.adopt(1, OWNER, &up.receiver).unwrap());
    });
    assert_eq!(down.history.levels(&POSE, 1), up.history.levels(&POSE, 1));
}
