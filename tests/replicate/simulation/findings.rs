//! Faults that the long run has found, each cut down to the few packets that show it.

use posewire::record::RecordSet;
use posewire::replicate::Capacity;

use crate::rig::{Rig, at};
use crate::schema::{MANIFEST, TRANSFORM};

/// Where the round trip is longer than the ticks that are kept, no reminder is ever a baseline.
#[test]
fn a_reminder_ends_though_no_baseline_of_it_arrives() {
    let capacity = Capacity::new(&MANIFEST.with_baselines(2), 1);
    let (mut down, mut up) = (Rig::new(&capacity), Rig::new(&capacity));
    down.sender.set_client(7);
    down.edit(0, |history| {
        history.capture(&TRANSFORM, &[1], &[at(0.0)]).unwrap();
        history.grant(1, 7, RecordSet::ALL).unwrap();
    });
    down.flush();
    let grant = down.receiver.entity(1).unwrap().grant.unwrap();
    up.edit(0, |history| history.claim(1, grant).unwrap());

    down.sender.restart(1);
    let mut last = Vec::new();
    for tick in 1..=3 {
        up.step(tick, &[(1, at(tick as f32))]);
        down.edit(tick, |history| history.adopt(1, 7, &up.receiver).unwrap());
        last = down.write();
    }
    down.deliver(&last);
    down.assert_holds(1, at(3.0));

    (4..8).for_each(|tick| _ = down.step(tick, &[]));
    assert!(down.sender.is_settled());
    assert_eq!(down.receiver.levels(&TRANSFORM, 1), None);
}
