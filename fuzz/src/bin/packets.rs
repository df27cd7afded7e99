//! A few changed frames, against a Receiver at some moment of a recorded stream. Nothing is played
//! for an input, so each is cheap.
//!
//! A witness on another backend is shown only what is accepted. Both then read the stream's next
//! true frame and must be alike, so a refused frame leaves no trace, not even in a hidden baseline.
#![no_main]

use std::sync::LazyLock;

use posewire::Backend;
use posewire::record::Manifest;
use posewire::replicate::{Capacity, ReadError, ReadErrorKind};
use posewire_fuzz::client::{self, Receiver, Told, receiver};
use posewire_fuzz::server::{ENTITIES, Server};
use posewire_fuzz::wire::{Context, body, cut};
use posewire_fuzz::{Script, Share, plant};

static PAST_THE_CHECK: Share = Share::of("inputs, by the check of a changed frame");
static ACCEPTED: Share = Share::of("inputs, by the decoder");

static MOMENTS: LazyLock<Vec<Moment>> = LazyLock::new(|| (0..STREAMS).flat_map(record).collect());
static BACKENDS: LazyLock<Vec<Backend>> = LazyLock::new(|| Backend::available().collect());

const STREAMS: u8 = 24;
const TICKS: u32 = 24;
const MOST_STEPS: usize = 3;
/// The frames to come that an input may choose from.
const AHEAD: usize = 4;

const DAMAGE: u8 = 0;
const DAMAGE_TWICE: u8 = 1;
const DAMAGE_AND_CUT: u8 = 2;
const MAKE_UP: u8 = 3;
const DELIVER: u8 = 4;

/// Between two frames of a stream.
struct Moment {
    manifest: Manifest<'static>,
    receiver: Receiver,
    context: Context,
    told: Told,
    ahead: Vec<Vec<u8>>,
    /// Once it has read the first of those.
    then: Receiver,
}

libfuzzer_sys::fuzz_target!(init: plant("packets", seeds()), |input: &[u8]| {
    play(&mut Script(input));
});

fn play(script: &mut Script<'_>) {
    let moment = &MOMENTS[usize::from(script.short()) % MOMENTS.len()];
    let (choices, manifest) = (script.byte(), &moment.manifest);
    let mut subject = moment.receiver.clone();
    subject.set_backend(BACKENDS[usize::from(choices) % BACKENDS.len()]);

    let (mut counted, mut is_past, mut is_accepted) = (Vec::new(), false, false);
    for _ in 0..MOST_STEPS {
        for frame in frames(moment, script) {
            let outcome = match choices / 4 % 4 {
                0 => client::explain_and_read(manifest, &mut subject, &frame),
                _ => client::read(&mut subject, &frame),
            };
            if !moment.ahead.contains(&frame) {
                is_past |= is_past_the_check(outcome);
                is_accepted |= outcome.is_ok();
            }
            counted.extend(client::counts(&frame, outcome).then_some((frame, outcome)));
        }
        if script.0.is_empty() {
            break;
        }
    }
    PAST_THE_CHECK.note(is_past);
    ACCEPTED.note(is_accepted);

    let next = subject.read(&moment.ahead[0]);
    if counted.is_empty() {
        return client::check_alike(manifest, &subject, &moment.then);
    }
    let (mut witness, mut told) = (moment.receiver.clone(), moment.told);
    counted.iter().for_each(|(frame, outcome)| assert_eq!(witness.read(frame), *outcome));
    assert_eq!(witness.read(&moment.ahead[0]).is_ok(), next.is_ok());
    client::check_alike(manifest, &subject, &witness);
    let both = &mut [subject, witness];
    client::check_events(both, &mut told);
    if choices / 16 % 4 == 0 {
        client::check_usable(manifest, &both[0], &told);
    }
}

/// The frames of one step.
fn frames(moment: &Moment, script: &mut Script<'_>) -> Vec<Vec<u8>> {
    let (step, mut context) = (script.byte(), moment.context);
    let valid = &moment.ahead[usize::from(step / 8) % moment.ahead.len()];
    let mut changed = match step % 8 {
        MAKE_UP => script.bytes().to_vec(),
        DELIVER => return vec![valid.clone()],
        _ => script.damage(body(valid)),
    };
    if step % 8 == DAMAGE_TWICE {
        changed = script.damage(&changed);
    }
    let packet = context.seal(&changed);
    if step % 8 != DAMAGE_AND_CUT {
        return vec![packet];
    }
    let [number, units, turns] = script.array();
    let mut pieces = cut(&packet, number, 4 + units % 16);
    let turns = usize::from(turns) % pieces.len();
    pieces.rotate_left(turns);
    pieces
}

/// It errs low: some refusals of the header and of the groups have the same kind and place, and
/// none of those counts.
fn is_past_the_check(outcome: Result<u32, ReadError>) -> bool {
    /// No header is longer.
    const HEADER_BITS: usize = 160;
    outcome.err().is_none_or(|error| match error.kind {
        ReadErrorKind::Truncated | ReadErrorKind::Malformed => error.position > HEADER_BITS,
        _ => error.position > 0,
    })
}

/// A world with an edit on most ticks, over a link that loses some frames and delays others.
fn record(stream: u8) -> Vec<Moment> {
    let random = &mut oorandom::Rand32::new(stream.into());
    let crowd = if stream % 11 == 2 { 3 } else { stream % 3 };
    let mut server = Server::new(&mut Script(&[stream, stream / 2, crowd, stream / 6]));
    let (mut sender, manifest) = (server.sender((stream % 5 == 4).into()), *server.manifest());
    // A client with less room than the server counts on has more to refuse.
    let capacity = match stream % 7 {
        5 => server.capacity.with_records(manifest.layout(0).unwrap(), 3),
        _ if crowd == 3 => server.capacity,
        _ => Capacity::new(&manifest, 10),
    };
    let (mut client, mut told) = ([receiver(&capacity)], [0; ENTITIES]);
    let (mut in_flight, mut frames, mut states) = (Vec::new(), Vec::new(), Vec::new());
    for tick in 0..TICKS {
        let edit = [9, 8, 256].map(|choices| random.rand_range(0..choices) as u8);
        server.tick(&mut Script(&edit), (tick % 3 != 0).into());
        for frame in server.write(&mut sender) {
            match random.rand_range(0..12) {
                0 => {}
                1 | 2 => in_flight.push((tick + random.rand_range(1..5), frame)),
                _ => in_flight.push((tick, frame)),
            }
        }
        for (_, frame) in in_flight.extract_if(.., |(due, _)| *due == tick) {
            states.push((client[0].clone(), told));
            _ = client[0].read(&frame);
            client::check_events(&mut client, &mut told);
            frames.push(frame);
        }
        _ = sender.acknowledge(client[0].ack().as_bytes());
    }

    // Small frames make long streams, which would crowd out the others.
    let stride = states.len().div_ceil(2 * TICKS as usize).max(1);
    let moment = |(nth, (receiver, told)): (usize, (Receiver, Told))| {
        let (context, mut then) = (Context::of(manifest.hash(), &receiver), receiver.clone());
        let ahead: Vec<_> = frames[nth..].iter().take(AHEAD).cloned().collect();
        _ = then.read(&ahead[0]);
        Moment { manifest, receiver, context, told, ahead, then }
    };
    states.into_iter().enumerate().step_by(stride).map(moment).collect()
}

fn seeds() -> Vec<Vec<u8>> {
    let late = MOMENTS.iter().filter(|it| it.then.counters().packets_late > 0).count();
    let pieces = MOMENTS.iter().filter(|it| posewire_fuzz::wire::is_piece(&it.ahead[0])).count();
    assert!(late > 0 && pieces > 0);
    let seed = |moment: u16| {
        let [low, high] = moment.to_le_bytes();
        vec![low, high, low, [DAMAGE, DAMAGE_AND_CUT][usize::from(low % 8 == 0)], 0, 50, 0]
    };
    (0..MOMENTS.len() as u16).step_by(3).map(seed).collect()
}
