//! Both ends' dumps of a game whose packets go in pieces, and come late, twice or never.

use std::collections::VecDeque;

use posewire::dump::{Entry, Header, Moment};
use posewire::record::{Manifest, Pose, PoseLayout, TransformLayout};
use posewire::replicate::{Capacity, History, Receiver, Sender};
use posewire::{Quat, Transform, Vec3, checked, manifest};
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_parts_add_up, table};

const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
const POSE: PoseLayout = checked!(PoseLayout::new(12, &[10; 12]));
const MANIFEST: Manifest = manifest![TRANSFORM, POSE];
const CAPACITY: Capacity = Capacity::new(&MANIFEST, 2);
const FRAME_BYTES: usize = 32;
const TICKS: u32 = 60;
/// The ticks that an acknowledgement takes.
const LAG: usize = 4;
const BALL: u32 = 1;
const DANCER: u32 = 2;

struct Dumps {
    server: Vec<u8>,
    client: Vec<u8>,
    /// What the server's Sender wrote for transforms and for poses.
    record_bits: [u64; 2],
}

/// It swerves, so a delta from another baseline than the sender's gives another value.
fn ball_x(tick: u32) -> f32 {
    (tick * tick % 17 + 10 * tick) as f32
}

fn capture(history: &mut History<Vec<u32>>, tick: u32) {
    let ball = Transform::new(Vec3::new(ball_x(tick), 0.0, 0.0), Quat::IDENTITY);
    let joint = |slot| Quat::new((tick * (slot as u32 + 3) % 23) as f32 / 40.0, 0.3, 0.0, 1.0);
    history.begin_tick(tick).unwrap();
    history.capture(&TRANSFORM, &[BALL], &[ball]).unwrap();
    history
        .capture(&POSE, &[DANCER], &[Pose::new(&std::array::from_fn::<_, 12, _>(joint))])
        .unwrap();
    history.end_tick();
}

/// After how many ticks each copy of a frame arrives.
fn delays(number: u32) -> &'static [u32] {
    match number % 29 {
        7 | 20 => &[],
        11 => &[0, 1],
        _ if number % 13 == 2 => &[3],
        _ => &[0],
    }
}

fn play() -> Dumps {
    let mut history = History::new(&CAPACITY, vec![0; History::storage_words(&CAPACITY)]).unwrap();
    let mut sender = Sender::new(&CAPACITY, vec![0; Sender::storage_words(&CAPACITY)]).unwrap();
    let mut receiver =
        Receiver::new(&CAPACITY, vec![0; Receiver::storage_words(&CAPACITY)]).unwrap();
    sender.set_interest([BALL, DANCER]).unwrap();
    let header = Header::new(&CAPACITY, 50.0, Moment::default());
    let mut server = header.write(&mut [0; 1000]).unwrap().to_vec();
    let mut client = server.clone();
    let add =
        |file: &mut Vec<u8>, entry: Entry<'_>| file.extend(entry.write(&mut [0; 99]).unwrap());

    let (mut in_flight, mut acks) = (Vec::new(), VecDeque::new());
    for tick in 0..TICKS {
        let at = Moment { tick, micros: 20_000 * u64::from(tick) };
        acks.push_back(receiver.ack());
        if acks.len() > LAG {
            let fate = |number, arrived| match arrived {
                true => add(&mut server, Entry::Arrived { number, at }),
                false => add(&mut server, Entry::Lost { number }),
            };
            sender.acknowledge_with(acks.pop_front().unwrap().as_bytes(), fate).unwrap();
        }
        capture(&mut history, tick);
        while let Some(packet) = sender.write(&history, &mut [0; FRAME_BYTES]).unwrap() {
            let number = sender.counters().packets as u32 - 1;
            add(&mut server, Entry::Sent { number, at, packet });
            in_flight.extend(delays(number).iter().map(|delay| (tick + delay, packet.to_vec())));
        }
        for (_, packet) in in_flight.extract_if(.., |(due, _)| *due == tick) {
            let counters = receiver.counters();
            let number = (counters.packets + counters.packets_stale) as u32;
            add(&mut client, Entry::Sent { number, at, packet: &packet });
            add(&mut client, Entry::Arrived { number, at });
            let _ = receiver.read(&packet);
        }
    }
    let counters = receiver.counters();
    assert!(counters.packets_late > 0 && counters.packets_refused == 0, "{counters:?}");
    let end = Entry::End { at: Moment { tick: TICKS - 1, micros: 20_000 * u64::from(TICKS) } };
    [&mut server, &mut client].into_iter().for_each(|file| add(file, end));
    let bits = |layout| sender.record_bits(MANIFEST.index_of(layout).unwrap());
    Dumps { server, client, record_bits: [TRANSFORM.layout(), POSE.layout()].map(bits) }
}

/// The summary, of a dump in which the ball is only ever where it has lately been.
fn inspect(dump: &[u8]) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("rough.pwr", dump);
    let summary = sandbox.json("inspect rough.pwr --out out.csv --report out.html");
    assert_parts_add_up(&summary);
    assert_eq!(summary["warnings"], serde_json::json!([]));
    let rows = table(&sandbox.text("out.csv"));
    assert!(rows.len() > 50);
    for ((tick, _), ball) in rows {
        let is_at = |earlier| (ball.position.x as f32 - ball_x(earlier)).abs() < 0.016;
        assert!((0..=tick as u32).rev().take(3 * LAG).any(is_at), "tick {tick}: {ball:?}");
    }
    summary
}

fn part<'a>(parts: &'a Value, name: &str) -> &'a Value {
    parts.as_array().unwrap().iter().find(|part| part["name"] == name).unwrap_or(&Value::Null)
}

#[test]
fn a_servers_dump_accounts_for_what_went_in_pieces() {
    let dumps = play();
    let types = &inspect(&dumps.server)["by_record_type"];
    assert_eq!(
        ["transform", "pose"].map(|name| part(types, name)["bits"].as_u64().unwrap()),
        dumps.record_bits
    );
    let overhead = &part(types, "overhead")["fields"];
    assert!(part(overhead, "framing of pieces").is_object());
    assert!(part(overhead, "pieces of unfinished packets").is_null());
}

#[test]
fn a_clients_dump_tells_unfinished_packets_and_repeats_apart() {
    let summary = inspect(&play().client);
    let overhead = &part(&summary["by_record_type"], "overhead")["fields"];
    for name in ["framing of pieces", "pieces of unfinished packets", "came too late or twice"] {
        assert!(part(overhead, name).is_object(), "{name}: {overhead}");
    }
}

#[test]
fn a_piece_is_listed_as_one() {
    let sandbox = Sandbox::new();
    sandbox.write("rough.pwr", play().server);
    assert!(sandbox.run("inspect rough.pwr --packet 1").contains("piece of a longer packet"));
}

/// `format-2-rough.pwr` came from here.
#[test]
#[ignore = "writes a file"]
fn write_a_clients_dump() {
    std::fs::write(concat!(env!("CARGO_TARGET_TMPDIR"), "/rough.pwr"), play().client).unwrap();
}
