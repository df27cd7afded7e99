//! A whole small engine loop with no allocator: nodes, capture, packets, apply, smoothing and
//! world matrices.
//!
//! A rider boards a moving boat and leaves it again. The link loses a packet in five, and the
//! client draws two frames for each tick.

use core::error::Error;

use posewire::motion::{MotionSettings, Presenter};
use posewire::record::{Manifest, TransformLayout};
use posewire::replicate::{Capacity, History, Receiver, Sender};
use posewire::scene::{Hierarchy, NO_PARENT, Node, Publisher};
use posewire::{Affine, Quat, Transform, Vec3, manifest};

const NODES: usize = 8;
const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
const MANIFEST: Manifest = manifest![TRANSFORM];
const CAPACITY: Capacity = Capacity::new(&MANIFEST, NODES);
const MOTION: MotionSettings = MotionSettings::new(30);

const BOAT: u32 = 1;
const RIDER: u32 = 2;

/// The game. It parents its nodes as it would with no network.
fn simulate(tick: u32) -> [Node; 2] {
    let at = |x, z| Transform::new(Vec3::new(x, 0.0, z), Quat::IDENTITY);
    let (parent, transform) = match tick {
        ..30 => (NO_PARENT, at(106.0, 1.0)),
        30..60 => (0, at(0.0, 0.5)),
        _ => (NO_PARENT, at(112.0, 1.0)),
    };
    let boat = Node::new(BOAT, at(100.0 + 0.2 * tick.min(90) as f32, 0.0));
    [boat, Node { parent, ..Node::new(RIDER, transform) }]
}

fn main() -> Result<(), Box<dyn Error>> {
    // The server has one publisher and one history, and a sender for each client.
    let mut publisher = Publisher::new(NODES, [0; Publisher::storage_words(NODES)])?;
    let mut history = History::new(&CAPACITY, [0; History::storage_words(&CAPACITY)])?;
    let mut sender = Sender::new(&CAPACITY, [0; Sender::storage_words(&CAPACITY)])?;
    sender.set_interest([BOAT, RIDER])?;

    // The client keeps each entity's node and matrix at the index of its slot.
    let mut receiver = Receiver::new(&CAPACITY, [0; Receiver::storage_words(&CAPACITY)])?;
    let storage = [0; Presenter::storage_words(NODES, 0, &MOTION)];
    let mut presenter = Presenter::new(NODES, 0, MOTION, storage)?;
    let mut hierarchy = Hierarchy::new(NODES, [0; Hierarchy::storage_words(NODES)])?;
    let (mut nodes, mut world) = ([Node::EMPTY; NODES], [Affine::IDENTITY; NODES]);

    let mut rider = Vec3::new(106.0, 0.0, 1.0);
    for tick in 0..120 {
        // Server: simulate and capture.
        let published = publisher.capture(&simulate(tick))?;
        history.begin_tick(tick)?;
        history.capture(&TRANSFORM, published.ids, published.transforms)?;
        history.set_parents(published.ids, published.parent_ids)?;
        history.end_tick();

        // The game's transport, and the client at its far end.
        while let Some(packet) = sender.write(&history, &mut [0; 1200])? {
            if tick % 5 != 4 {
                receiver.read(packet)?;
                presenter.receive(&receiver, &[TRANSFORM], &[], &mut nodes)?;
            }
        }
        sender.acknowledge(receiver.ack().as_bytes())?;

        // Client: each frame, move the nodes and resolve their matrices.
        for _ in 0..2 {
            presenter.advance(1.0 / 60.0, &mut nodes);
            hierarchy.update(&nodes, &mut world)?;

            // A game would now draw each node that `presenter.is_placed`.
            let Some(node) = presenter.node(RIDER) else { continue };
            let now = world[node as usize].translation;
            assert!((now - rider).length() < 0.35, "the rider jumped at tick {tick}");
            rider = now;
        }
    }

    assert!((rider - Vec3::new(112.0, 0.0, 1.0)).length() < 0.03);
    println!("The rider glided aboard and ashore, and stands at x = {:.2}.", rider.x);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
