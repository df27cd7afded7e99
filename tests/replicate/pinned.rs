//! The bytes of format 2. If one of these fails, released peers can no longer be understood.

use posewire::record::{Manifest, Pose, PoseLayout};
use posewire::replicate::Capacity;
use posewire::{Quat, Transform, Vec3, checked, manifest};

use crate::common::hex;
use crate::rig::{Editor, Rig, TRANSFORMS, all_at, at};
use crate::schema::{Gear, Secret, TRANSFORM};
use crate::second_decoder::Shadow;

/// A link that notes each frame that arrives (`>`) or is lost (`x`), and each acknowledgement (`<`).
/// The second decoder reads along, so the bytes are also what the page says.
struct Tap {
    rig: Rig,
    shadow: Shadow,
    lines: Vec<String>,
}

impl Tap {
    fn new(capacity: &Capacity<'static>, rig: Rig) -> Self {
        Self { rig, shadow: Shadow::new(capacity), lines: Vec::new() }
    }

    fn note(&mut self, mark: char, bytes: &[u8]) {
        self.lines
            .push(bytes.iter().fold(format!("{mark} "), |line, byte| format!("{line}{byte:02x}")));
    }

    fn lose(&mut self, tick: u32, edit: impl FnOnce(&mut Editor)) {
        self.rig.edit(tick, edit);
        self.rig.write().iter().for_each(|frame| self.note('x', frame));
    }

    fn carry(&mut self, tick: u32, edit: impl FnOnce(&mut Editor)) {
        self.rig.edit(tick, edit);
        for frame in self.rig.write() {
            let outcome = self.rig.receiver.read(&frame);
            assert_eq!(self.shadow.follow(&frame, &self.rig.receiver, outcome), None);
            self.note('>', &frame);
        }
    }

    fn step(&mut self, tick: u32, edit: impl FnOnce(&mut Editor)) {
        self.carry(tick, edit);
        self.acknowledge();
    }

    fn acknowledge(&mut self) {
        let ack = self.rig.receiver.ack();
        self.rig.sender.acknowledge(ack.as_bytes()).unwrap();
        self.note('<', ack.as_bytes());
    }

    #[track_caller]
    fn assert_noted(&self, lines: &str) {
        let pinned = Vec::from_iter(lines.trim().lines().map(str::trim));
        assert!(self.lines == pinned, "the link carried:\n{}", self.lines.join("\n"));
    }
}

fn moving(moves: Vec<(u32, Transform)>) -> impl FnOnce(&mut Editor) {
    let (ids, transforms): (Vec<_>, Vec<_>) = moves.into_iter().unzip();
    move |history| _ = history.capture(&TRANSFORM, &ids, &transforms).unwrap()
}

/// The example in `docs/packet.md`.
#[test]
fn the_pages_example_has_its_bytes() {
    let mut rig = Rig::new(&TRANSFORMS);
    assert_eq!(rig.receiver.ack().as_bytes(), hex("000047a3"));
    for (tick, x, packet, ack) in [
        (100, 0.0, "d1a0060020030000189701fcfffbfffbfffbbffffe03107099", "c165020004086e0d"),
        (101, 1.0, "50168c13f01f042231", "492a030008085137"),
        (102, 2.0, "60268c230134da", "199302000c080b03"),
        (103, 3.0, "70368c63019b96", "85ed00001008e104"),
        (104, 3.0, "80460c013cc4", "85ed000014088163"),
    ] {
        let packets = rig.send(tick, &[(1, at(x))]);
        rig.deliver(&packets);
        assert_eq!((packets, rig.receiver.ack().as_bytes()), (vec![hex(packet)], &hex(ack)[..]));
    }
    assert_eq!(rig.step(105, &[]), 0);
}

#[test]
fn epochs_grants_removals_and_losses_have_their_bytes() {
    let mut tap = Tap::new(&TRANSFORMS, Rig::new(&TRANSFORMS));
    tap.rig.sender.set_client(9);
    tap.rig.receiver.restart(300);
    tap.shadow.restart(300);
    tap.acknowledge();
    tap.step(70_000, moving(all_at(1..=3, 0)));
    tap.step(70_001, |history| {
        history.set_parents(&[2], &[1]).unwrap();
        history
            .grant(3, 9, checked!(TRANSFORMS.manifest().records(&[TRANSFORM.layout()])))
            .unwrap();
    });
    tap.lose(70_002, moving(all_at([1], 1)));
    tap.lose(70_003, moving(all_at([1], 2)));
    tap.step(70_004, moving(all_at([1, 2], 3)));
    tap.rig.sender.set_interest([1, 2]).unwrap();
    tap.step(70_005, |history| history.despawn(2).unwrap());
    tap.rig.sender.restart(0);
    tap.step(70_006, |_| ());
    tap.assert_noted(
        "
        < 5805005551
        > d1a0661500808b080018db3180ff7fff7fff7ffff7df7f0014e0ffdfffdfffdffffdf71f0007f8fff7fff7ff\
          f77ffffd0720689c
        < a171b20a0004089be4
        > 10178c92a6c000fffffefffefffeefbfff003820c1ff7fff7fff7ffff7df7f0002a2ea
        < 291cb20a000808a4a7
        x 20278c13f01f043fc2
        x 30379c13e05f10de1d
        > 4047ac25d500fe45c0bf288f6b
        < 65cab30a00141c09fc06
        > 50578c923617ba21
        < 4d51b00a00182c099ac7
        > d1a06e1500b08b08001897010c03fcfffbfffbbffffe0310bfbe
        < fdfab60a0004085922",
    );
}

#[test]
fn one_way_packets_have_their_bytes() {
    let mut tap = Tap::new(&TRANSFORMS, Rig::one_way(&TRANSFORMS, 1000));
    tap.carry(16_383, moving(all_at([1], 0)));
    tap.carry(16_384, |history| history.despawn(1).unwrap());
    tap.carry(16_385, moving(all_at([1], 1)));
    tap.rig.sender.restart(6);
    tap.carry(16_386, |_| ());
    tap.assert_noted(
        "
        > 03ffbfcb0006fcfffdfffdfffddf7fff01000a44
        > 070040bd069314
        > 0b0140bd0ca00008e0ffdfffdffffdf71f003b2c
        > 030240f1cb000e8000fefffdfffddf7fff0100ade9",
    );
}

#[test]
fn pieces_have_their_bytes() {
    let mut tap = Tap::new(&TRANSFORMS, Rig { buffer: 20, ..Rig::new(&TRANSFORMS) });
    tap.step(100, moving(all_at([1], 0)));
    tap.step(101, moving(all_at([1], 1)));
    tap.assert_noted(
        "
        > 0500d1a0060020030000189701fcfffbfffbdd34
        > 8d00fffbbffffe03107099c8f0
        < c165020004086e0d
        > 50168c13f01f042231
        < 492a030008085137",
    );
}

/// The rotations come to drop another component, the pose has a series, and the last tick jumps.
#[test]
fn deltas_of_every_kind_of_lane_have_their_bytes() {
    const POSE: PoseLayout = checked!(PoseLayout::new(9, &[6]));
    const MANIFEST: Manifest = manifest![TRANSFORM, POSE, Gear::LAYOUT, Secret::LAYOUT];
    const CAPACITY: Capacity = Capacity::new(&MANIFEST, 1);
    let mut tap = Tap::new(&CAPACITY, Rig::new(&CAPACITY));
    for (tick, step) in (0..).zip([0u8, 1, 2, 3, 4, 5, 200]) {
        let x = f32::from(step);
        let (vector, turn) =
            (Vec3::new(x, x * x / 8.0, -x) / 16.0, Quat::new(0.1, 0.93 + x / 50.0, 0.0, 1.0));
        let gear = Gear {
            serial: 7 + u32::from(step),
            heat: 1000.0 + x / 1024.0,
            score: -3 * i32::from(step),
            velocity: vector,
            aim: turn,
            armed: step % 2 == 1,
        };
        tap.step(tick, |history| {
            history.capture(&TRANSFORM, &[1], &[Transform::new(vector, turn)]).unwrap();
            history.capture(&POSE, &[1], &[Pose::new(&[turn; 9])]).unwrap();
            history.capture(&Gear::LAYOUT, &[1], &[gear]).unwrap();
            history.capture(&Secret::LAYOUT, &[1], &[Secret { rounds: 200 - step }]).unwrap();
        });
    }
    tap.assert_noted(
        "
        > 29fb050000000000189701fc0100000000801e11000000e07ffffdf7a6f1aeffff93b0d87fd3a8fe7fd3a8fe\
          7fd3a8fe7fd3a8fe7fd3a8fe7fd3a8fe7fd3a8fe7fd3a8fe7fc8ff7fff7fff7fd3a8fe7f000250b5
        < 41d5020004084856
        > 10108c932099831108b0228d2eb6c462b3c462b3c462b3c496628a870955eb
        < 95820200080839ef
        > 20208c93b4468f1d8ea216518ba8455474ad07028e50
        < cdc403000c08610f
        > 30308c43ead1686f53f7d0466823b4111af6455d7b
        < 41b2010010081b10
        > 40408c43bad131ed76a62c32d58a4cb52253adc854f1d44e02a4ea
        < d15c01001408377a
        > 50508c43aaa3a1ed8d3dda19ed8c7646c7be09140a
        < 21850100180867bd
        > 60608cf36700000040063d22d4feff3f9ffd07e62d07ff7ffc516208066425cb80802060b22c590604040193\
          65c932202008982c4b9601019365077866e0ff69995f0dfef728801ac6
        < 899d00001c084689",
    );
}
