//! The other end of the tracker's serial line, which checks every value that arrives.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;

use anyhow::{Context, Result, ensure};
use posewire::quantize::{Range, Rotation};
use posewire::record::{Pose, Quantize};
use posewire::replicate::{ReadErrorKind, Receiver};
use posewire::{Quat, Transform};
use tracker_link::frame::{self, Deframer};
use tracker_link::sensors::{self, SENSED_POSE, SENSED_TRANSFORM, floats};
use tracker_link::{BODY, CAPACITY, IDS, POSE, TRANSFORM};

use crate::line::BadLine;

/// Receives until the tracker hangs up, and sums up the run.
pub fn check(mut port: UnixStream) -> Result<String> {
    let mut receiver = Receiver::new(&CAPACITY, vec![0; Receiver::storage_words(&CAPACITY)])?;
    let mut deframer = Deframer::default();
    let (mut down, mut up) = (BadLine::new(1), BadLine::new(2));
    let (mut damaged, mut checked) = (0, 0);

    for sent in BufReader::new(port.try_clone()?).split(0) {
        let sent = match sent {
            Err(error) if error.kind() == ErrorKind::ConnectionReset => break,
            sent => [sent?, vec![0]].concat(),
        };
        for byte in down.carry(sent) {
            let Some(Ok(frame)) = deframer.push(byte) else { continue };
            let said = receiver.ack();
            // Damage to a header may show as any refusal.
            let refusal = receiver.read(frame).err().map(|error| error.kind);
            damaged += u32::from(refusal == Some(ReadErrorKind::Damaged));
            if receiver.ack() == said {
                continue;
            }
            for entity in receiver.entities() {
                checked += check_entity(&receiver, entity.id, entity.tick)?;
            }
            let mut buffer = [0; frame::MAX_ENCODED_BYTES];
            let ack = frame::encode(receiver.ack().as_bytes(), &mut buffer).context("no room")?;
            // A tracker that has ended reads no more, which the loop's next turn finds out.
            let _ = port.write_all(&up.carry(ack.to_vec()));
        }
    }

    for id in IDS {
        check_entity(&receiver, id, sensors::MOVING_TICKS)
            .context("the stream has not ended at rest")?;
    }
    let counters = receiver.counters();
    ensure!(down.dropped > 0 && damaged > 0 && up.spoiled > 0, "the line was never bad");
    ensure!(
        counters.packets_refused <= 2 * u64::from(down.spoiled),
        "sound frames were refused: {counters:?}"
    );
    ensure!(
        counters.packets > u64::from(sensors::MOVING_TICKS) / 4,
        "too little arrived: {counters:?}"
    );
    Ok(format!(
        "host: {checked} records are right, from {} frames of {} bytes on average; \
         {} frames were lost and {damaged} failed their check, and {} acknowledgements lost or damaged",
        counters.packets,
        counters.bytes / counters.packets,
        down.dropped,
        up.dropped + up.spoiled,
    ))
}

/// Compares an entity with what the sensors gave at `tick`, and returns how many records it has.
fn check_entity(receiver: &Receiver<Vec<u32>>, id: u32, tick: u32) -> Result<usize> {
    let (sent, mut seen) = ([floats::transform(id, tick)], [Transform::IDENTITY]);
    receiver.dequantize(&TRANSFORM, &[id], &mut seen);
    let off = seen[0].position - sent[0].position;
    ensure!(
        receiver.levels(&TRANSFORM, id)
            == Some(&levels(&SENSED_TRANSFORM, &[sensors::transform(id, tick)]))
            && [off.x, off.y, off.z].iter().all(|off| off.abs() <= Range::POSITION.max_error())
            && is_near(seen[0].rotation, sent[0].rotation),
        "entity {id} at tick {tick} is {seen:?} and not {sent:?}"
    );
    if id != BODY {
        return Ok(1);
    }

    let (sent, mut seen) = ([floats::pose(tick)], [Pose::EMPTY]);
    receiver.dequantize(&POSE, &[id], &mut seen);
    ensure!(
        receiver.levels(&POSE, id) == Some(&levels(&SENSED_POSE, &[sensors::pose(tick)]))
            && seen[0].rotations.iter().zip(&sent[0].rotations).all(|(&a, &b)| is_near(a, b)),
        "the pose at tick {tick} is {seen:?} and not {sent:?}"
    );
    Ok(2)
}

/// The levels that this machine gives, which the chip's must equal.
fn levels<V>(layout: &impl Quantize<V>, value: &V) -> Vec<u32> {
    let mut levels = vec![0; layout.layout().level_count()];
    layout.quantize(value, 0, &mut levels);
    levels
}

fn is_near(seen: Quat, sent: Quat) -> bool {
    let Quat { x, y, z, w } = seen.conjugate() * sent;
    let angle = 2.0 * x.hypot(y).hypot(z).atan2(w.abs());
    angle.to_degrees() <= Rotation::DEFAULT.max_error_degrees()
}
