use posewire::record::Axes;
use posewire::scene::{Frame, InterestSet, NO_PARENT, Node, Nodes, NodesMut, Publisher};
use posewire::{Transform, Vec3};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::support::{assert_near, at, child, placement, placer, turned, world};

const RIDER: u32 = 7;
const BOAT: u32 = 9;

fn publisher(capacity: usize) -> Publisher<Vec<u32>> {
    Publisher::new(capacity, vec![!0; Publisher::storage_words(capacity)]).unwrap()
}

#[test]
fn a_networked_parent_is_named_and_an_unnamed_one_is_multiplied_out() {
    let boat = Transform { teleports: 2, ..turned(at(10.0, 0.0, 0.0), 90.0) };
    let seat = Node { scale: Vec3::new(2.0, 1.0, 1.0), ..child(0, 0, at(0.0, 0.0, 1.0)) };
    let offset = at(1.0, 1.0, 0.0);
    let nodes = [Node::new(BOAT, boat), seat, child(3, 0, offset), child(4, 1, offset)];
    let mut publisher = publisher(3);
    let published = publisher.capture(&nodes).unwrap();
    assert_eq!((published.nodes, published.ids), (&[0, 2, 3][..], &[BOAT, 3, 4][..]));
    assert_eq!(published.parent_ids, [0, BOAT, 0]);
    assert_eq!(published.transforms[..2], [boat, offset]);
    assert_near(published.transforms[2], turned(at(9.0, 2.0, 1.0), 90.0));
    assert_eq!(published.transforms[2].teleports, 2, "it jumps when the boat does");
    assert_eq!(publisher.counters().unnameable_frames, 1);
}

#[test]
fn broken_chains_are_left_out_of_a_capture() {
    let parents = [0, 2, 1, 99, 5, 5, NO_PARENT];
    let mut nodes: Vec<_> =
        (1..).zip(parents).map(|(id, p)| child(id, p, at(1.0, 0.0, 0.0))).collect();
    nodes[5].id = 0;
    let mut publisher = publisher(1);
    assert_eq!(publisher.capture(&nodes).unwrap().ids, [7]);
    assert_eq!(publisher.counters().broken_chains, 5);

    nodes[0].parent = NO_PARENT;
    let error = publisher.capture(&nodes).unwrap_err();
    assert_eq!((error.node, error.capacity), (6, 1));
}

#[test]
fn a_rider_is_held_until_its_parent_comes() {
    let mut nodes = [Node::new(RIDER, at(99.0, 0.0, 0.0)), Node::EMPTY];
    let mut placer = placer(2);
    placer.apply(&[placement(0, BOAT, at(0.0, 1.5, 0.0))], &mut nodes);
    placer.apply(&[], &mut nodes);
    placer.apply(&[], &mut nodes);
    assert_eq!((world(&nodes, 0), placer.is_held(0)), (at(99.0, 0.0, 0.0), true));
    assert_eq!(placer.counters().unresolved_frames, 3);

    nodes[1].id = BOAT;
    placer.apply(&[placement(1, 0, at(100.0, 0.0, 0.0))], &mut nodes);
    assert_eq!((world(&nodes, 0), placer.is_held(0)), (at(100.0, 1.5, 0.0), false));
    assert_eq!(placer.counters().unresolved_frames, 3);
}

#[test]
fn a_parent_that_has_no_place_yet_is_not_boarded() {
    let mut nodes = [1, 2, 0].map(|id| Node::new(id, Transform::IDENTITY));
    let mut placer = placer(3);
    let step = at(0.0, 1.0, 0.0);
    placer.apply(&[placement(0, 2, step), placement(1, 3, step)], &mut nodes);
    assert!(!placer.is_placed(0) && !placer.is_placed(1));
    assert_eq!(placer.counters().unresolved_frames, 2);

    nodes[2].id = 3;
    placer.apply(&[placement(2, 0, at(50.0, 0.0, 0.0))], &mut nodes);
    assert_eq!(world(&nodes, 0), at(50.0, 2.0, 0.0));
}

#[test]
fn a_door_keeps_its_place_from_the_level() {
    let building =
        Node { scale: Vec3::new(3.0, 3.0, 1.0), ..Node::new(0, turned(at(70.1, 3.3, 0.0), 33.0)) };
    let hinge = at(1.1, 2.2, 3.3);
    let mut nodes = [Node::new(1, hinge), building, child(2, 1, hinge)];
    let mut placer = placer(3);
    let sent = turned(Transform::IDENTITY, 90.0);
    for door in [0, 2] {
        placer.set_axes(door, Axes::ROTATION).unwrap();
        (0..100).for_each(|_| placer.apply(&[placement(door, 0, sent)], &mut nodes));
        assert_eq!(nodes[door as usize].transform.position, hinge.position);
    }
    assert_eq!((nodes[0].transform.rotation, nodes[2].parent), (sent.rotation, 1));
    assert_near(nodes[2].transform, turned(hinge, 57.0));
}

#[test]
fn unsent_axes_are_converted_or_supplied_when_the_parent_changes() {
    let start = [Node::new(RIDER, at(99.0, 0.0, 5.0)), Node::new(BOAT, Transform::IDENTITY)];
    let boat = placement(1, 0, turned(at(100.0, 0.0, 2.0), 90.0));
    let board = |supplied: Option<u32>| {
        let (mut nodes, mut placer) = (start, placer(2));
        placer.set_axes(0, Axes::X.with(Axes::Y)).unwrap();
        supplied.inspect(|&parent| placer.supply(0, parent, at(0.0, 0.0, 0.5)).unwrap());
        placer.apply(&[placement(0, BOAT, at(1.0, 0.0, 0.0)), boat], &mut nodes);
        let aboard = world(&nodes, 0);
        placer.apply(&[placement(0, 0, at(7.0, 8.0, 0.0))], &mut nodes);
        (aboard, nodes[0])
    };

    for supplied in [None, Some(BOAT + 1)] {
        let (aboard, ashore) = board(supplied);
        assert_near(aboard, at(100.0, 1.0, 5.0));
        assert_near(ashore.transform, at(7.0, 8.0, 5.0));
        assert_eq!(ashore.parent, NO_PARENT);
    }
    assert_near(board(Some(BOAT)).0, turned(at(100.0, 1.0, 2.5), 90.0));
}

#[test]
fn children_outlive_a_parent_and_return_to_it() {
    let boat = Node::new(BOAT, turned(at(100.0, 0.0, 0.0), 90.0));
    let step = at(1.0, 0.0, 0.0);
    let mut nodes =
        [child(RIDER, 1, step), boat, child(0, 1, step), child(8, 2, step), child(6, 1, step)];
    let mut placer = placer(5);
    placer.set_axes(0, Axes::ROTATION).unwrap();
    placer.remove(&[1, 4], &mut nodes);
    nodes[1] = Node::new(55, at(-40.0, 0.0, 0.0));
    placer.apply(&[], &mut nodes);
    assert_near(world(&nodes, 0), turned(at(100.0, 1.0, 0.0), 90.0));
    assert_near(world(&nodes, 3), turned(at(100.0, 2.0, 0.0), 90.0));
    assert_eq!((placer.counters().orphans, placer.counters().unresolved_frames), (2, 1));

    nodes[4] = Node::new(BOAT, at(200.0, 0.0, 0.0));
    placer.apply(&[], &mut nodes);
    assert_eq!(world(&nodes, 0), at(201.0, 0.0, 0.0));
}

#[test]
fn cycles_are_held_and_a_swap_is_not_one() {
    let start = [1, 2, 3].map(|id| Node::new(id, at(id as f32, 0.0, 0.0)));
    let (mut nodes, mut placer) = (start, placer(3));
    let step = at(0.0, 1.0, 0.0);
    placer
        .apply(&[placement(0, 2, step), placement(1, 1, step), placement(2, 3, step)], &mut nodes);
    assert_eq!((nodes, placer.counters().broken_chains), (start, 3));

    placer.apply(&[placement(1, 0, step), placement(2, 0, step)], &mut nodes);
    assert_eq!(nodes.map(|node| node.parent), [1, NO_PARENT, NO_PARENT]);
    placer.apply(&[placement(1, 1, step)], &mut nodes);
    assert_eq!((nodes[1].parent, placer.counters().broken_chains), (NO_PARENT, 4));
    placer.apply(&[placement(0, 3, step)], &mut nodes);
    assert_eq!(nodes.map(|node| node.parent), [2, 0, NO_PARENT]);
}

#[test]
fn a_zero_scale_holds_only_what_must_be_converted() {
    let flat = |id| Node { scale: Vec3::ZERO, ..Node::new(id, at(5.0, 0.0, 0.0)) };
    let mut nodes =
        [flat(0), child(1, 0, Transform::IDENTITY), flat(BOAT), Node::new(2, at(1.0, 0.0, 0.0))];
    let mut placer = placer(4);
    let step = at(0.0, 1.0, 0.0);
    placer.apply(
        &[placement(1, 0, step), placement(3, BOAT, step), placement(4, 0, step)],
        &mut nodes,
    );
    assert_eq!((nodes[1].transform, nodes[3].transform), (Transform::IDENTITY, step));
    assert_eq!((placer.counters().singular_frames, placer.counters().unknown_nodes), (1, 1));
}

/// A scene with a map: each id is its node's index plus one.
struct Mapped(Vec<Node>);

impl Nodes for Mapped {
    fn count(&self) -> u32 {
        self.0.count()
    }

    fn node(&self, index: u32) -> Option<Node> {
        self.0.node(index)
    }

    fn find(&self, id: u32) -> Option<u32> {
        (id <= self.count()).then(|| id - 1)
    }
}

impl NodesMut for Mapped {
    fn place(&mut self, index: u32, parent: u32, transform: Transform) {
        self.0.place(index, parent, transform);
    }
}

#[test]
fn a_chain_100_000_deep_is_cut_and_counted() {
    const COUNT: u32 = 100_000;
    let step = at(1.0, 0.0, 0.0);
    let chain: Vec<_> = (0..COUNT).map(|i| child(i + 1, i.wrapping_sub(1), step)).collect();
    let mut publisher = publisher(COUNT as usize);
    assert_eq!(publisher.capture(&chain).unwrap().ids.len(), Frame::MAX_DEPTH + 1);
    assert_eq!(publisher.counters().broken_chains, u64::from(COUNT) - Frame::MAX_DEPTH as u64 - 1);

    let mut nodes = Mapped((1..=COUNT).map(|id| Node::new(id, Transform::IDENTITY)).collect());
    let placements: Vec<_> = (0..COUNT).map(|i| placement(i, i, step)).collect();
    let mut placer = placer(COUNT as usize);
    placer.apply(&placements, &mut nodes);
    assert_eq!((0..COUNT).filter(|&node| placer.is_placed(node)).count(), Frame::MAX_DEPTH + 1);
    let counters = placer.counters();
    assert_eq!(
        counters.broken_chains + counters.unresolved_frames,
        publisher.counters().broken_chains
    );
}

/// Networked nodes hop among networked parents, and some stay under unnamed ones, in any order.
#[test]
fn one_apply_reproduces_the_senders_world() {
    let mut random = SmallRng::seed_from_u64(2);
    for _ in 0..20 {
        let mut order: Vec<u32> = (0..24).collect();
        order.shuffle(&mut random);
        let mut server = [Node::EMPTY; 24];
        for (made, &index) in order.iter().enumerate() {
            let id = if made % 3 == 1 { 0 } else { index + 100 };
            let parent = if made == 0 { NO_PARENT } else { order[random.random_range(0..made)] };
            let scale = Vec3::new(1.0, random.random_range(0.8..1.2), 1.0);
            server[index as usize] =
                Node { scale, ..child(id, parent, turned(at(1.0, 2.0, 0.0), 20.0)) };
        }
        let (mut client, mut publisher, mut placer) = (server, publisher(24), placer(24));
        for _ in 0..10 {
            for (made, &index) in order.iter().enumerate().filter(|(made, _)| made % 3 != 1) {
                let is_named = |node| server.node(node).is_none_or(|node| node.id != 0);
                let hop = *order[..made].get(random.random_range(0..=made)).unwrap_or(&NO_PARENT);
                let old = server[index as usize].parent;
                let parent = if is_named(old) && is_named(hop) { hop } else { old };
                let moved = at(random.random_range(-3.0..3.0), 1.0, 0.0);
                server.place(index, parent, turned(moved, random.random_range(0.0..360.0)));
            }
            let placements: Vec<_> = publisher.capture(&server).unwrap().placements().collect();
            placer.apply(&placements, &mut client);
            (0..24).for_each(|index| assert_near(world(&client, index), world(&server, index)));
        }
    }
}

#[test]
fn interest_gains_the_parents_that_it_needs() {
    let parents = [NO_PARENT, 0, 1, 1, 0, 4, 7, 6];
    let mut nodes: Vec<_> =
        (10..).zip(parents).map(|(id, p)| child(id, p, Transform::IDENTITY)).collect();
    nodes[4].id = 0;
    let mut set = InterestSet::new(8, [!0; InterestSet::storage_words(8)]).unwrap();
    [2, 3, 2, 99].into_iter().for_each(|node| set.add(&nodes, node).unwrap());
    assert_eq!(set.ids(), [12, 11, 10, 13]);

    set.clear();
    [5, 6].into_iter().for_each(|node| set.add(&nodes, node).unwrap());
    assert_eq!(set.ids(), [15, 16, 17], "an unnamed parent ends the walk, and so does a cycle");

    nodes.push(Node::new(18, Transform::IDENTITY));
    assert_eq!(set.add(&nodes, 8).unwrap_err().capacity, 8);
}
