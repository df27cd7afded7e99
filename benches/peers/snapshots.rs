//! Keeping one client up to date while everything moves, with acknowledgements four ticks late.
//!
//! The peer is what a game would put together from crates: scalar quantizing, differences from the
//! last acknowledged tick, `bitcode`, then `lz4_flex`. It is spared all that ours also does: it has
//! no ids, no spawns, no loss, and one message a tick of any length.

use std::hint::black_box;

use posewire::record::{Manifest, TransformLayout};
use posewire::replicate::{Ack, Capacity, History, Receiver, Sender};
use posewire::{Transform, Vec3, manifest};

use crate::common::Motion;
use crate::common::scalar::{self, Slot, dequantize_rotation, quantize_rotation};
use crate::{Bench, ENTITIES};

const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
const MANIFEST: Manifest = manifest![TRANSFORM];
const CAPACITY: Capacity = Capacity::new(&MANIFEST, ENTITIES);
const LAG: usize = 4;
/// One call plays this many ticks, from a new connection on.
const TICKS: usize = 240;

pub(crate) fn run(bench: &mut Bench) {
    let frames = moving(&bench.motion);
    let ids: Vec<u32> = (1..=ENTITIES as u32).collect();
    let (mut server, mut peer) = (Server::new(&ids), Peer::new());
    let mut receiver =
        Receiver::new(&CAPACITY, vec![0; Receiver::storage_words(&CAPACITY)]).expect("room");

    // An untimed pass records both streams, and checks that each delivers all of every tick.
    let (mut packets, mut acks, mut messages) = (vec![], vec![], vec![]);
    let [mut ours, mut theirs] = [0; 2].map(|_| vec![Transform::IDENTITY; ENTITIES]);
    let mut peer_client = Peer::new();
    for (tick, frame) in frames.iter().enumerate() {
        let mut sent = vec![];
        server.write(frame, tick.checked_sub(LAG).map(|at| &acks[at]), |p| sent.push(p.to_vec()));
        sent.iter().for_each(|packet| _ = receiver.read(packet).expect("a good packet"));
        acks.push(receiver.ack());
        packets.push(sent);
        messages.push(peer.write(tick, frame).to_vec());

        receiver.dequantize(&TRANSFORM, &ids, &mut ours);
        peer_client.read(tick, &messages[tick], &mut theirs);
        let due: Vec<_> = frame.iter().map(|sent| transform(levels(sent))).collect();
        assert!(ours == due && theirs == due, "tick {tick}");
    }
    let ours_bytes: usize = packets.iter().flatten().map(Vec::len).sum();
    let peer_bytes: usize = messages.iter().map(Vec::len).sum();

    let (mut written, mut peer_written) = (0, 0);
    bench.race_rounds(
        "snapshot_write",
        TICKS,
        &mut || {
            server.sender.restart(0);
            written = 0;
            for (tick, frame) in black_box(&frames).iter().enumerate() {
                let ack = tick.checked_sub(LAG).map(|at| &acks[at]);
                server.write(frame, ack, |packet| written += black_box(packet).len());
            }
        },
        &mut [("bitcode + lz4_flex", &mut || {
            let ticks = black_box(&frames).iter().enumerate();
            peer_written =
                ticks.map(|(tick, frame)| black_box(peer.write(tick, frame)).len()).sum();
        })],
    );
    assert_eq!((written, peer_written), (ours_bytes, peer_bytes));

    let last = ours.clone();
    ours.fill(Transform::IDENTITY);
    theirs.fill(Transform::IDENTITY);
    bench.race_rounds(
        "snapshot_read",
        TICKS,
        &mut || {
            receiver.restart(0);
            for sent in black_box(&packets) {
                sent.iter().for_each(|packet| _ = receiver.read(packet).expect("a good packet"));
                receiver.dequantize(&TRANSFORM, &ids, black_box(&mut ours));
            }
        },
        &mut [("bitcode + lz4_flex", &mut || {
            for (tick, message) in black_box(&messages).iter().enumerate() {
                peer.read(tick, message, black_box(&mut theirs));
            }
        })],
    );
    assert!(ours == last && theirs == last);

    if bench.harness.wants("snapshot_write") {
        let [ours, theirs] = [ours_bytes, peer_bytes].map(|bytes| bytes as f64 / TICKS as f64);
        let (job, peer, ratio) = ("  bytes a tick", "bitcode + lz4_flex", theirs / ours);
        println!("{job:<18}{ours:>9.0}  {peer:<24}{theirs:>9.0}{ratio:>9.2}×");
    }
}

/// For each tick, entities that move on at least nine ticks in ten.
fn moving(motion: &Motion) -> Vec<Vec<Transform>> {
    let all: Vec<_> = (0..TICKS).map(|tick| motion.transforms(2 * ENTITIES, tick)).collect();
    let moves = |&entity: &usize| {
        let steps = all.windows(2).filter(|two| levels(&two[0][entity]) != levels(&two[1][entity]));
        10 * steps.count() >= 9 * TICKS
    };
    let movers: Vec<usize> = (0..2 * ENTITIES).filter(moves).collect();
    assert!(!movers.is_empty(), "nothing in the traces keeps moving");
    all.iter()
        .map(|frame| movers.iter().cycle().take(ENTITIES).map(|&at| frame[at]).collect())
        .collect()
}

struct Server<'a> {
    ids: &'a [u32],
    history: History<Vec<u32>>,
    sender: Sender<Vec<u32>>,
    tick: u32,
    buffer: [u8; 1200],
}

impl<'a> Server<'a> {
    fn new(ids: &'a [u32]) -> Self {
        let history =
            History::new(&CAPACITY, vec![0; History::storage_words(&CAPACITY)]).expect("room");
        let mut sender =
            Sender::new(&CAPACITY, vec![0; Sender::storage_words(&CAPACITY)]).expect("room");
        sender.set_interest(ids).expect("room");
        Self { ids, history, sender, tick: 0, buffer: [0; 1200] }
    }

    fn write(&mut self, frame: &[Transform], ack: Option<&Ack>, mut send: impl FnMut(&[u8])) {
        self.tick += 1;
        self.history.begin_tick(self.tick).expect("a later tick");
        self.history.capture(&TRANSFORM, self.ids, frame).expect("room");
        self.history.end_tick();
        if let Some(ack) = ack {
            self.sender.acknowledge(ack.as_bytes()).expect("a good acknowledgement");
        }
        while let Some(packet) = self.sender.write(&self.history, &mut self.buffer).expect("room") {
            send(packet);
        }
    }
}

/// A transform's levels, or the difference of two. `bitcode` packs small signed numbers best.
#[derive(Clone, Copy, Default, PartialEq, bitcode::Encode, bitcode::Decode)]
struct Levels {
    x: i16,
    y: i16,
    z: i16,
    a: i16,
    b: i16,
    c: i16,
    dropped: i8,
    teleports: i8,
}

/// Applies a wrapping operation to each field of two [`Levels`].
macro_rules! combine {
    ($left:expr, $operation:ident, $right:expr) => {
        combine!($left, $operation, $right, x y z a b c dropped teleports)
    };
    ($left:expr, $operation:ident, $right:expr, $($field:ident)*) => {
        Levels { $($field: $left.$field.$operation($right.$field)),* }
    };
}

#[inline(always)]
fn levels(transform: &Transform) -> Levels {
    let Vec3 { x, y, z } = transform.position;
    let [x, y, z] = [x, y, z].map(|value| scalar::Default::quantize_axis(value) as i16);
    let rotation = quantize_rotation(transform.rotation, &Slot::FULL);
    let [a, b, c] = [2, 12, 22].map(|shift| (rotation >> shift & 0x3FF) as i16);
    Levels { x, y, z, a, b, c, dropped: (rotation & 3) as i8, teleports: transform.teleports as i8 }
}

#[inline(always)]
fn transform(Levels { x, y, z, a, b, c, dropped, teleports }: Levels) -> Transform {
    let [x, y, z] = [x, y, z].map(|level| scalar::Default::dequantize_axis((level as u16).into()));
    let packed = dropped as u32 | (a as u32) << 2 | (b as u32) << 12 | (c as u32) << 22;
    let rotation = dequantize_rotation(packed, &Slot::FULL);
    Transform { position: Vec3 { x, y, z }, rotation, teleports: (teleports as u8).into() }
}

struct Peer {
    /// The levels of the last ticks. Each is the baseline of the tick that replaces it.
    ring: [Vec<Levels>; LAG],
    differences: Vec<Levels>,
    bitcode: bitcode::Buffer,
    table: lz4_flex::block::CompressTable,
    bytes: Vec<u8>,
}

impl Peer {
    fn new() -> Self {
        Self {
            ring: std::array::from_fn(|_| vec![Levels::default(); ENTITIES]),
            differences: vec![Levels::default(); ENTITIES],
            bitcode: bitcode::Buffer::new(),
            table: Default::default(),
            bytes: vec![0; 32 * ENTITIES],
        }
    }

    fn baseline(ring: &mut [Vec<Levels>; LAG], tick: usize) -> &mut [Levels] {
        if tick < LAG {
            ring[tick].fill(Levels::default());
        }
        &mut ring[tick % LAG]
    }

    fn write(&mut self, tick: usize, frame: &[Transform]) -> &[u8] {
        let baseline = Self::baseline(&mut self.ring, tick);
        for ((transform, old), difference) in frame.iter().zip(baseline).zip(&mut self.differences)
        {
            let new = levels(transform);
            (*difference, *old) = (combine!(new, wrapping_sub, old), new);
        }
        let packed = self.bitcode.encode(&self.differences);
        let length =
            lz4_flex::block::compress_into_with_table(packed, &mut self.bytes, &mut self.table);
        &self.bytes[..length.expect("room")]
    }

    fn read(&mut self, tick: usize, message: &[u8], frame: &mut [Transform]) {
        let length = lz4_flex::decompress_into(message, &mut self.bytes).expect("a good message");
        let differences: Vec<Levels> = self.bitcode.decode(&self.bytes[..length]).expect("levels");
        let baseline = Self::baseline(&mut self.ring, tick);
        for ((out, old), difference) in frame.iter_mut().zip(baseline).zip(differences) {
            *old = combine!(old, wrapping_add, difference);
            *out = transform(*old);
        }
    }
}
