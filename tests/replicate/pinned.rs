//! The bytes of format 2. If one of these fails, released peers can no longer be understood.

use crate::common::hex;
use crate::rig::{Rig, TRANSFORMS, at};

/// The example in `docs/packet.md`.
#[test]
fn the_pages_example_has_its_bytes() {
    let mut rig = Rig::new(&TRANSFORMS);
    assert_eq!(rig.receiver.ack().as_bytes(), hex("000047a3"));
    for (tick, x, packet, ack) in [
        (100, 0.0, "d1a0060020030000189701fcfffbfffbfffbbffffe03107099", "e13201000204c176"),
        (101, 1.0, "50168c13f01f042231", "259501000404d6ef"),
        (102, 2.0, "60268c230134da", "8d4901000604fbf5"),
        (103, 3.0, "70368c63019b96", "c376000008040ef6"),
        (104, 3.0, "80460c013cc4", "c37600000a04bec5"),
    ] {
        let packets = rig.send(tick, &[(1, at(x))]);
        rig.deliver(&packets);
        assert_eq!((packets, rig.receiver.ack().as_bytes()), (vec![hex(packet)], &hex(ack)[..]));
    }
    assert_eq!(rig.step(105, &[]), 0);
}
