//! A world replicated across the wrap of the tick, over a link that loses, repeats and reorders.
//! At times its frames are so short that entities go in pieces.

use core::array;

use posewire::record::{Manifest, Pose, PoseLayout, TransformLayout};
use posewire::replicate::{Capacity, History, Interest, Receiver, ReceiverCounters, Sender};
use posewire::{Transform, checked, manifest};

use crate::{Outcome, Run, ensure};

pub const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
const POSE: PoseLayout = checked!(PoseLayout::new(6, &[10, 8, 6]));
pub const MANIFEST: Manifest = manifest![TRANSFORM, POSE].with_baselines(4);
pub static CAPACITY: Capacity =
    Capacity::new(&MANIFEST, 8).with_records(POSE.layout(), 2).with_depth(4);

const IDS: [u32; 6] = [1, 2, 3, 700, 0x8000_0000, u32::MAX];
const FIRST_TICK: u32 = u32::MAX - 99;
const LOSSY_TICKS: u32 = 400;
const CLEAN_TICKS: u32 = 20;
const PACKET_BYTES: usize = 64;
const SHORT_FRAME_BYTES: usize = 20;
/// It holds the longest entity in short frames, and little more.
const BUDGET: usize = 88;
/// The first bits of a piece.
const PIECE_MARK: u8 = 0b101;

type Words<'a> = &'a mut [u32];

pub fn run(run: &mut Run) -> Outcome {
    let mut buffer = [0; PACKET_BYTES];
    run.digest.bytes(MANIFEST.write_handshake(&mut [0; MANIFEST.handshake_bytes()])?);

    let storage = (
        &mut [0; History::storage_words(&CAPACITY)][..],
        &mut [0; Sender::storage_words(&CAPACITY)][..],
        &mut [0; Receiver::storage_words(&CAPACITY)][..],
    );
    let mut history = History::new(&CAPACITY, storage.0)?;
    let mut sender = Sender::new(&CAPACITY, storage.1)?;
    let mut receiver = Receiver::new(&CAPACITY, storage.2)?;
    history.set_backend(run.backend);
    receiver.set_backend(run.backend);

    let mut world: [Transform; IDS.len()] = array::from_fn(|_| run.inputs.transform(900.0));
    let mut late = ([0; PACKET_BYTES], 0);
    let (mut frame_bytes, mut pieces) = (PACKET_BYTES, 0);
    for step in 0..LOSSY_TICKS + CLEAN_TICKS {
        let lossy = step < LOSSY_TICKS;
        history.begin_tick(FIRST_TICK.wrapping_add(step))?;
        if lossy {
            simulate(run, &mut world, &mut history)?;
        }
        history.end_tick();

        if step % 20 == 0 {
            let seen =
                IDS.map(|id| Interest::new(id).at_distance(run.inputs.within(90.0), 30.0, 4));
            let hidden = usize::from(lossy && run.inputs.one_in(2));
            sender.set_interest(&seen[hidden..])?;
            sender.set_budget((lossy && run.inputs.one_in(3)).then_some(BUDGET));
            frame_bytes = if run.inputs.one_in(3) { SHORT_FRAME_BYTES } else { PACKET_BYTES };
        }
        while let Some(packet) = sender.write(&history, &mut buffer[..frame_bytes])? {
            pieces += u32::from(packet[0] & 0b111 == PIECE_MARK);
            run.digest.bytes(packet);
            match if lossy { run.inputs.below(10) } else { u32::MAX } {
                0 | 1 => {}
                2 => {
                    deliver(run, &mut receiver, &late.0[..late.1]);
                    late.0[..packet.len()].copy_from_slice(packet);
                    late.1 = packet.len();
                }
                3 => (0..2).for_each(|_| deliver(run, &mut receiver, packet)),
                _ => deliver(run, &mut receiver, packet),
            }
        }
        let ack = receiver.ack();
        run.digest.bytes(ack.as_bytes());
        if !(lossy && run.inputs.one_in(3)) {
            sender.acknowledge(ack.as_bytes())?;
        }
    }

    for id in IDS {
        ensure(receiver.levels(&TRANSFORM, id) == history.levels(&TRANSFORM, id))?;
        ensure(receiver.levels(&POSE, id) == history.levels(&POSE, id))?;
    }
    let counters = sender.counters();
    run.digest.longs(&[counters.updates, counters.packets_lost, counters.held_back]);
    let ReceiverCounters { packets_late, packets_stale, .. } = receiver.counters();
    run.digest.longs(&[packets_late, packets_stale]);
    ensure(counters.packets_lost > 0 && packets_late > 0 && pieces > 0 && sender.is_settled())
}

#[inline(never)]
fn simulate(run: &mut Run, world: &mut [Transform; 6], history: &mut History<Words>) -> Outcome {
    let Run { backend, inputs, digest } = run;
    // The last entity rests.
    world[..5].iter_mut().for_each(|transform| inputs.nudge(transform));
    let chosen = inputs.below(5) as usize;
    match inputs.below(30) {
        0 => world[chosen].position = inputs.vector(1100.0),
        1 => world[chosen].teleports += 1,
        2 if history.ids().any(|id| id == IDS[chosen]) => history.despawn(IDS[chosen])?,
        _ => {}
    }
    digest.tally(history.capture(&TRANSFORM.with_backend(*backend), &IDS, &world[..])?);
    let pose = Pose::new(&world.map(|transform| transform.rotation));
    digest.tally(history.capture(&POSE.with_backend(*backend), &IDS[1..2], &[pose][..])?);
    if inputs.one_in(25) {
        history.set_parents(&IDS[2..3], &[inputs.below(3)])?;
    }
    Ok(())
}

#[inline(never)]
fn deliver(run: &mut Run, receiver: &mut Receiver<Words>, packet: &[u8]) {
    let digest = &mut run.digest;
    digest.word(receiver.read(packet).unwrap_or_else(|error| error.position as u32));
    while let Some(event) = receiver.next_event() {
        digest.words(&[event.id, event.kind.is_removal().into(), event.records.bits()]);
        digest.words(receiver.levels(&POSE, event.id).unwrap_or_default());
    }
    let mut seen = [Transform::IDENTITY; IDS.len()];
    receiver.dequantize(&TRANSFORM.with_backend(run.backend), &IDS, &mut seen[..]);
    seen.iter().for_each(|transform| digest.transform(transform));
}
