//! A whole frame at each end of one connection: from a server's nodes to datagrams, and from those
//! to a client's smoothed records and matrices.
//!
//! All entities move and have a record of the game's, and one in twenty has a pose. The client draws
//! one frame a tick, so every frame has a tick's datagrams to read.

mod check;
mod ours;
mod peer;
mod stages;

use std::hint::black_box;

use posewire::scene::{NO_PARENT, Node};
use posewire::{Pose, Vec3};

use self::stages::{Laps, Play, Untimed};
use crate::Bench;
use crate::snapshots::TICKS;
use crate::snapshots::frames::{self, Soldiers};

const PEER: &str = "glam, bitcode, lz4_flex";
const DATAGRAM: usize = 1200;

/// A rig with a joint for each slot of a pose: hips, two legs, a spine with a head, and two arms.
const JOINT_PARENTS: [u32; Pose::SLOTS] =
    [NO_PARENT, 0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 12, 11, 14, 15, 16, 17, 11, 19, 20, 21, 22];
const BONES: [Vec3; Pose::SLOTS] = [Vec3::new(0.02, 0.2, 0.01); Pose::SLOTS];

/// The server's game at one tick. Its transforms are taken from the nodes.
struct Scene {
    nodes: Vec<Node>,
    records: Soldiers,
}

/// What each tick has put on the wire.
type Datagrams = Vec<Vec<Vec<u8>>>;

pub(crate) fn run(bench: &mut Bench) {
    let scene = |records: Soldiers| {
        let nodes = (1..).zip(&records.bodies.0).map(|(id, &at)| Node::new(id, at)).collect();
        Scene { nodes, records }
    };
    let moving = frames::moving(&bench.motion, TICKS);
    let scenes: Vec<_> = Soldiers::following(&moving).into_iter().map(scene).collect();
    let (mut server_words, mut client_words) = (ours::Server::words(), ours::Client::words());
    let (mut server, mut client) =
        (ours::Server::new(&mut server_words), ours::Client::new(&mut client_words));
    let like = &scenes[0].records;
    let (mut peer_server, mut peer_client) = (peer::Server::new(like), peer::Client::new(like));

    // An untimed pass records both streams and our clock, and checks both pictures of every tick.
    let (mut datagrams, mut peer_datagrams) = (vec![vec![]; TICKS], vec![vec![]; TICKS]);
    let (mut acks, mut times) = (vec![], vec![]);
    for (tick, scene) in scenes.iter().enumerate() {
        let (sent, peer_sent) = (&mut datagrams[tick], &mut peer_datagrams[tick]);
        server.frame(tick, scene, &acks, &mut Untimed, |bytes| sent.push(bytes.to_vec()));
        peer_server.frame(tick, scene, &mut Untimed, |bytes| peer_sent.push(bytes.to_vec()));
        times.push(client.frame(sent, &mut Untimed));
        peer_client.frame(tick, peer_sent, times[tick], &mut Untimed);
        acks.push(client.ack());
        check::pictures(&scenes, times[tick], &client, &peer_client);
    }
    let (last, peer_last) =
        ((client.world, client.soldiers, client.joints), peer_client.world.clone());
    let bytes = |datagrams: &Datagrams| datagrams.iter().flatten().map(Vec::len).sum::<usize>();

    let (mut written, mut peer_written) = (0, 0);
    let mut serve = |laps: &mut dyn Laps| {
        let mut server = ours::Server::new(&mut server_words);
        written = 0;
        laps.start();
        for (tick, scene) in black_box(&scenes).iter().enumerate() {
            server.frame(tick, scene, &acks, laps, |bytes| written += black_box(bytes).len());
        }
    };
    let mut peer_serve = |laps: &mut dyn Laps| {
        peer_written = 0;
        laps.start();
        for (tick, scene) in black_box(&scenes).iter().enumerate() {
            peer_server.frame(tick, scene, laps, |bytes| peer_written += black_box(bytes).len());
        }
    };
    race(bench, "server_frame", &mut serve, &mut peer_serve);
    assert_eq!((written, peer_written), (bytes(&datagrams), bytes(&peer_datagrams)));
    if bench.harness.wants("server_frame") {
        let [ours, theirs] = [written, peer_written].map(|bytes| bytes as f64 / TICKS as f64);
        let (job, ratio) = ("  bytes a tick", theirs / ours);
        println!("{job:<22}{ours:>9.0}  {PEER:<24}{theirs:>9.0}{ratio:>9.2}×");
    }

    let mut play = |laps: &mut dyn Laps| {
        let mut client = ours::Client::new(&mut client_words);
        laps.start();
        for sent in black_box(&datagrams) {
            black_box(&mut client).frame(sent, laps);
        }
        assert!((client.world, client.soldiers, client.joints) == last);
    };
    let mut peer_play = |laps: &mut dyn Laps| {
        laps.start();
        for (tick, (sent, &time)) in black_box(&peer_datagrams).iter().zip(&times).enumerate() {
            black_box(&mut peer_client).frame(tick, sent, time, laps);
        }
    };
    race(bench, "client_frame", &mut play, &mut peer_play);
    assert!(peer_client.world == peer_last);
}

fn race(bench: &mut Bench, job: &str, ours: Play<'_>, peer: Play<'_>) {
    bench.race_rounds(
        job,
        TICKS,
        &mut || ours(&mut Untimed),
        &mut [(PEER, &mut || peer(&mut Untimed))],
    );
    if bench.harness.wants(job) && !bench.harness.check {
        stages::print(ours, peer);
    }
}
