//! Keeping one client up to date while everything moves, with acknowledgements four ticks late.
//!
//! The peer is what a game would put together from crates: scalar quantizing, differences from the
//! last acknowledged tick, `bitcode`, then `lz4_flex`. It is spared all that ours also does: it has
//! no ids, no spawns, no loss, no check, and one message a tick of any length.

pub(crate) mod frames;
pub(crate) mod peer;

use std::hint::black_box;

use posewire::replicate::{Ack, History, Receiver, Sender};

use self::frames::{Bodies, Frame, Soldiers, WideBodies};
use self::peer::{LAG, Peer};
use crate::common::backend;
use crate::{Bench, ENTITIES};

/// One call plays this many ticks, from a new connection on.
pub(crate) const TICKS: usize = 240;
const PEER: &str = "bitcode + lz4_flex";

pub(crate) fn run(bench: &mut Bench) {
    let moving = frames::moving(&bench.motion, TICKS);
    race(bench, "snapshot", &moving.iter().cloned().map(Bodies).collect::<Vec<_>>());
    race(bench, "snapshot_wide", &moving.iter().cloned().map(WideBodies).collect::<Vec<_>>());
    race(bench, "snapshot_mixed", &Soldiers::following(&moving));
}

fn race<F: Frame>(bench: &mut Bench, job: &str, frames: &[F]) {
    let (write_job, read_job) = (format!("{job}_write"), format!("{job}_read"));
    let ids: Vec<u32> = (1..=ENTITIES as u32).collect();
    let mut server_words =
        [History::storage_words(&F::CAPACITY), Sender::storage_words(&F::CAPACITY)]
            .map(|words| vec![0; words]);
    let mut client_words = vec![0; Receiver::storage_words(&F::CAPACITY)];

    // An untimed pass records both streams, and checks that each delivers all of every tick.
    let (mut packets, mut acks, mut messages) = (vec![], vec![], vec![]);
    let (mut ours, mut theirs) = (frames[0].clone(), frames[0].clone());
    let (mut peer, mut peer_client) = (Peer::new(&frames[0]), Peer::new(&frames[0]));
    let mut server = Server::new::<F>(&ids, &mut server_words);
    let mut receiver = Receiver::new(&F::CAPACITY, &mut client_words[..]).expect("room");
    for (tick, frame) in frames.iter().enumerate() {
        let mut sent = vec![];
        server.write(tick, frame, &acks, |packet| sent.push(packet.to_vec()));
        sent.iter().for_each(|packet| _ = receiver.read(packet).expect("a good packet"));
        acks.push(receiver.ack());
        packets.push(sent);
        messages.push(peer.write(tick, frame).to_vec());

        ours.dequantize(&receiver, &ids);
        peer_client.read(tick, &messages[tick], &mut theirs);
        assert!(ours == frame.rounded() && theirs == ours, "{job}, tick {tick}");
    }
    let ours_bytes: usize = packets.iter().flatten().map(Vec::len).sum();
    let peer_bytes: usize = messages.iter().map(Vec::len).sum();

    let (mut written, mut peer_written) = (0, 0);
    bench.race_rounds(
        &write_job,
        TICKS,
        &mut || written = write_all(&ids, black_box(frames), &acks, &mut server_words),
        &mut [(PEER, &mut || {
            let ticks = black_box(frames).iter().enumerate();
            peer_written =
                ticks.map(|(tick, frame)| black_box(peer.write(tick, frame)).len()).sum();
        })],
    );
    assert_eq!((written, peer_written), (ours_bytes, peer_bytes));

    let last = std::mem::replace(&mut ours, frames[0].clone());
    theirs = frames[0].clone();
    bench.race_rounds(
        &read_job,
        TICKS,
        &mut || read_all(&ids, black_box(&packets), &mut ours, &mut client_words),
        &mut [(PEER, &mut || {
            for (tick, message) in black_box(&messages).iter().enumerate() {
                peer.read(tick, message, black_box(&mut theirs));
            }
        })],
    );
    assert!(ours == last && theirs == last);

    if bench.harness.wants(&write_job) {
        let [ours, theirs] = [ours_bytes, peer_bytes].map(|bytes| bytes as f64 / TICKS as f64);
        let (job, ratio) = ("  bytes a tick", theirs / ours);
        println!("{job:<22}{ours:>9.0}  {PEER:<24}{theirs:>9.0}{ratio:>9.2}×");
    }
}

/// Returns the bytes of all packets.
#[inline(never)]
fn write_all<F: Frame>(
    ids: &[u32],
    frames: &[F],
    acks: &[Ack],
    words: &mut [Vec<u32>; 2],
) -> usize {
    let (mut server, mut written) = (Server::new::<F>(ids, words), 0);
    for (tick, frame) in frames.iter().enumerate() {
        server.write(tick, frame, acks, |packet| written += black_box(packet).len());
    }
    written
}

#[inline(never)]
fn read_all<F: Frame>(ids: &[u32], packets: &[Vec<Vec<u8>>], frame: &mut F, words: &mut [u32]) {
    let mut receiver = Receiver::new(&F::CAPACITY, words).expect("room");
    receiver.set_backend(backend());
    for sent in packets {
        sent.iter().for_each(|packet| _ = receiver.read(packet).expect("a good packet"));
        black_box(&mut *frame).dequantize(&receiver, ids);
    }
}

struct Server<'a> {
    ids: &'a [u32],
    history: History<&'a mut [u32]>,
    sender: Sender<&'a mut [u32]>,
    buffer: [u8; 1200],
}

impl<'a> Server<'a> {
    fn new<F: Frame>(ids: &'a [u32], [history, sender]: &'a mut [Vec<u32>; 2]) -> Self {
        let mut history = History::new(&F::CAPACITY, &mut history[..]).expect("room");
        history.set_backend(backend());
        let mut sender = Sender::new(&F::CAPACITY, &mut sender[..]).expect("room");
        sender.set_interest(ids).expect("room");
        Self { ids, history, sender, buffer: [0; 1200] }
    }

    fn write(
        &mut self,
        tick: usize,
        frame: &impl Frame,
        acks: &[Ack],
        mut send: impl FnMut(&[u8]),
    ) {
        self.history.begin_tick(tick as u32).expect("a later tick");
        frame.capture(&mut self.history, self.ids);
        self.history.end_tick();
        if let Some(ack) = tick.checked_sub(LAG).map(|at| &acks[at]) {
            self.sender.acknowledge(ack.as_bytes()).expect("a good acknowledgement");
        }
        while let Some(packet) = self.sender.write(&self.history, &mut self.buffer).expect("room") {
            send(packet);
        }
    }
}
