//! What a client or a ghost does with chunks.

use posewire::sync::*;

use crate::support::*;

/// Whether the behaviour has a value after each message, and which.
fn values(messages: &[(Delivery, u32, u8)]) -> Vec<Option<i32>> {
    let (mut replica, mut number) = (replica(), Number::default());
    let step = |&(delivery, tick, flags): &(Delivery, u32, u8)| {
        let message =
            StateMessage { delivery, ..reliable(tick, &[raw(0, flags, &tick.to_le_bytes())]) };
        replica.receive(&message, &mut [&mut number]).unwrap();
        number.value
    };
    messages.iter().map(step).collect()
}

#[test]
fn rejoining_does_not_lift_the_guard() {
    use Delivery::{Reliable, Sequenced};
    for base in [0, u32::MAX - 11, 1 << 31] {
        let at = |tick: u32| base.wrapping_add(tick);
        let messages = [
            (Sequenced, 10, 1),
            (Reliable, 12, 9),
            (Sequenced, 11, 1),
            (Sequenced, 12, 0),
            (Reliable, 12, 1),
            (Sequenced, 11, 0),
            (Sequenced, 13, 0),
            (Sequenced, 12, 1),
        ];
        let expected = [Some(10), None, None, None, Some(12), Some(12), Some(13), Some(13)];
        assert_eq!(
            values(&messages.map(|(delivery, tick, flags)| (delivery, at(tick), flags))),
            expected.map(|tick| tick.map(|tick| at(tick) as i32)),
        );
    }
}

#[test]
fn the_guard_does_not_bite_again_a_wrap_later() {
    use Delivery::{Reliable, Sequenced};
    let after = values(&[(Reliable, 12, 8), (Sequenced, 1 << 30, 1), (Sequenced, 11, 1)]);
    assert_eq!(after[2], Some(11));
}

#[test]
fn a_behaviour_sees_only_its_own_body() {
    let [mut short, mut long, mut last] = [Policy::RELIABLE; 3].map(Number::new);
    let sent = [
        raw(0, 0, &[1, 0]),
        raw(1, 0xF0, &[2, 0, 0, 0, 9, 9]),
        raw(200, 1, &[]),
        raw(2, 0, &[3, 0, 0, 0]),
        raw(2, 1, &[4, 0, 0, 0]),
    ];
    let got =
        replica().receive(&reliable(1, &sent), &mut [&mut short, &mut long, &mut last]).unwrap();
    assert_eq!([short.value, long.value, last.value], [None, Some(2), Some(4)]);
    assert_eq!([long.last_read, last.last_read], [Content::Delta, Content::Keyframe].map(Some));
    assert_eq!((got.applied, got.unknown, got.failed), (3, 1, 1));
    assert!(matches!(got.first_failure, Some((0, SyncError::Truncated { offset: 0, .. }))));

    replica().spawn(envelope(&[raw(0, 1, &[5, 0, 0, 0])]), &mut [&mut short]).unwrap();
    assert_eq!((short.value, short.last_read), (Some(5), Some(Content::Snapshot)));
}
