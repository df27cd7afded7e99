use posewire::motion::{MotionSettings, Smoother, Time};
use posewire::scene::{Node, Placement, Placer};
use posewire::{Backend, Quat, Transform, Vec3};
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::support::{assert_near, at, degrees_between, placement, placer, to_f64, turned, world};

const DEPTH: usize = 32;
/// Every scenario's ticks count from here, so that those around 10 cross the wrap.
const START: u32 = u32::MAX - 10;

/// A client whose node `i` has id `i + 1`.
struct Client {
    smoother: Smoother<Placement, Vec<u32>>,
    placer: Placer<Vec<u32>>,
    nodes: Vec<Node>,
}

impl Client {
    fn new(count: usize) -> Self {
        let storage = vec![!0; Smoother::<Placement, _>::storage_words(count, DEPTH)];
        Self {
            smoother: Smoother::new(count, DEPTH, MotionSettings::new(30), storage).unwrap(),
            placer: placer(count),
            nodes: (1..=count as u32).map(|id| Node::new(id, Transform::IDENTITY)).collect(),
        }
    }

    /// One node, with these ticks and x coordinates.
    fn along_x(samples: &[(u32, f32)]) -> Self {
        let mut client = Self::new(1);
        samples.iter().for_each(|&(tick, x)| client.push(tick, 0, 0, at(x, 0.0, 0.0)));
        client
    }

    fn push(&mut self, tick: u32, node: u32, parent_id: u32, transform: Transform) {
        let placement = placement(node, parent_id, transform);
        self.smoother.add(START.wrapping_add(tick), &placement).unwrap();
    }

    fn hold(&mut self, tick: u32) {
        self.smoother.rest_until(0, START.wrapping_add(tick));
    }

    /// Draws a frame, and returns where node 0 is in the world.
    fn draw(&mut self, time: f32) -> Transform {
        let mut out = vec![Placement::default(); self.nodes.len()];
        let drawn = self.smoother.sample(Time::new(START, time), &self.nodes, &mut out).unwrap();
        self.placer.apply(drawn, &mut self.nodes);
        world(&self.nodes, 0)
    }

    fn xs<const N: usize>(&mut self, times: [f32; N]) -> [f32; N] {
        times.map(|time| self.draw(time).position.x)
    }
}

#[test]
fn it_interpolates_extrapolates_holds_and_returns() {
    let mut client = Client::along_x(&[(10, 0.0), (12, 2.0), (12, 9.0), (11, 9.0)]);
    assert_eq!(client.xs([9.0, 10.5, 12.0, 13.5, 16.0]), [0.0, 0.5, 2.0, 3.5, 6.0]);
    assert_eq!(client.xs([17.0, 46.0, 50.0, 54.0, 9000.0]), [6.0, 6.0, 4.0, 2.0, 2.0]);
    let counters = client.smoother.counters();
    assert_eq!((counters.stale, counters.interpolated), (2, 1));
    assert_eq!((counters.extrapolated, counters.starved, counters.snapped), (2, 5, 0));
}

#[test]
fn a_long_way_snaps_and_gives_no_velocity() {
    let mut client = Client::along_x(&[(10, 0.0), (11, 5.0), (12, 50.0)]);
    assert_eq!(client.xs([10.5, 11.9, 12.0, 14.0]), [2.5, 5.0, 50.0, 50.0]);
    assert_eq!(client.smoother.counters().snapped, 1);
}

#[test]
fn a_snap_distance_caps_what_is_blended() {
    let mut settings = MotionSettings::new(30);
    settings.snap_distance = 1.5;
    let mut client = Client::new(1);
    client.smoother = Smoother::new(1, DEPTH, settings, vec![0; 1 << 10]).unwrap();
    [(10, 0.0), (11, 1.0), (12, 3.0)]
        .into_iter()
        .for_each(|(tick, x)| client.push(tick, 0, 0, at(x, 0.0, 0.0)));
    assert_eq!(client.xs([10.5, 11.5]), [0.5, 1.0]);
}

#[test]
fn a_layout_gives_the_unit_and_the_axes() {
    let mut client = Client::new(1);
    client.smoother.set_layout(0, &crate::session::CENTIMETRES).unwrap();
    [(10, 0.0), (11, 200.0)]
        .into_iter()
        .for_each(|(tick, x)| client.push(tick, 0, 0, at(x, 0.0, 0.0)));
    assert_eq!(client.xs([10.5]), [100.0]);

    client.smoother.remove(0);
    client.smoother.set_layout(0, &crate::session::DOOR).unwrap();
    client.push(12, 0, 0, at(0.0, 0.0, 0.0));
    client.push(13, 0, 0, turned(at(100.0, 0.0, 0.0), 90.0));
    assert_near(client.draw(12.5), turned(Transform::IDENTITY, 45.0));
    assert!(client.smoother.set_layout(1, &crate::session::DOOR).is_err());
}

#[test]
fn a_small_extent_serves_a_room_in_metres_and_a_map_in_kilometres() {
    for (radius, precision, way, is_jump) in [
        (2.0, 1e-3, 3.0, false),
        (2.0, 1e-4, 0.9, false),
        (20.0, 1e-4, 2.0, false),
        (20.0, 1e-7, 2.0, false),
        (200.0, 1e-3, 4.0, false),
        (200.0, 1e-3, 4.5, true),
        (2.0, 5e-6, 0.03, false),
        (2.0, 5e-6, 0.3, true),
        (3.0, 1e-6, 0.5, true),
    ] {
        let mut client = Client::new(1);
        let layout = posewire::netcode::extent(radius, precision).unwrap();
        client.smoother.set_layout(0, &layout).unwrap();
        for (tick, x) in [(9, 0.0), (10, 0.0), (11, way), (12, way)] {
            client.push(tick, 0, 0, at(x - 1.5, 0.0, 0.0));
        }
        let share = (client.xs([10.5])[0] + 1.5) / way;
        let expected = if is_jump { 0.0 } else { 0.5 };
        assert!((share - expected).abs() < 0.01, "{way} in {radius} to {precision}: {share}");
    }
}

#[test]
fn a_teleport_is_not_smeared_even_if_its_packet_is_lost() {
    for arrived in [&[(11, 3.0), (12, 3.1)][..], &[(12, 3.1)]] {
        let mut client = Client::along_x(&[(10, 0.0)]);
        for &(tick, x) in arrived {
            client.push(tick, 0, 0, Transform { teleports: 1, ..at(x, 0.0, 0.0) });
        }
        for time in (90..160).map(|tenths| tenths as f32 / 10.0) {
            let x = client.draw(time).position.x;
            assert!(if time < arrived[0].0 as f32 { x == 0.0 } else { (3.0..3.6).contains(&x) });
        }
    }
}

#[test]
fn boarding_does_not_sweep_across_the_map() {
    let mut client = Client::new(2);
    client.push(10, 0, 0, at(101.0, 0.0, 0.0));
    client.push(11, 0, 2, at(1.0, 0.0, 0.0));
    client.push(11, 1, 0, at(100.0, 0.0, 0.0));
    assert_eq!(client.xs([10.0, 10.5, 11.0]), [101.0; 3]);
    assert_eq!(client.smoother.counters().interpolated, 1);
}

#[test]
fn hopping_between_moving_scaled_boats_is_continuous() {
    let mut client = Client::new(3);
    client.nodes[1].scale = Vec3::new(2.0, 1.0, 1.0);
    for tick in 8..=14 {
        let t = tick as f32;
        client.push(tick, 1, 0, turned(at(500.0 + t, 0.0, 0.0), 4.0 * t));
        client.push(tick, 2, 0, turned(at(522.0 - t, 3.0, 0.0), -6.0 * t));
    }
    client.push(9, 0, 2, at(1.0, 0.0, 0.0));
    client.push(11, 0, 3, at(0.0, 1.0, 0.0));
    client.push(13, 0, 0, at(510.0, 5.0, 0.0));

    let path: Vec<_> = (800..1300).map(|step| client.draw(step as f32 / 100.0)).collect();
    for pair in path.windows(2) {
        assert!((pair[1].position - pair[0].position).length() < 0.03, "{pair:?}");
        assert!(degrees_between(to_f64(pair[0].rotation), to_f64(pair[1].rotation)) < 1.0);
    }
    assert_near(client.draw(13.0), at(510.0, 5.0, 0.0));
    assert_eq!(client.smoother.counters().snapped, 0);
}

#[test]
fn boarding_a_missing_boat_holds_the_rider() {
    let mut client = Client::along_x(&[(10, 99.0)]);
    client.push(11, 0, 9, at(1.0, 0.0, 0.0));
    assert_eq!(client.xs([10.5, 11.0, 12.0]), [99.0; 3]);
}

#[test]
fn a_node_known_to_rest_is_not_extrapolated() {
    let mut client = Client::along_x(&[(9, 0.0), (10, 1.0)]);
    client.hold(11);
    assert_eq!(client.xs([10.5, 13.0, 500.0]), [1.0; 3]);
    assert_eq!(client.smoother.counters(), Default::default());
}

#[test]
fn it_moves_off_from_the_end_of_a_rest() {
    let mut client = Client::along_x(&[(9, 0.0), (10, 1.0)]);
    client.hold(70_009);
    client.push(70_010, 0, 0, at(2.0, 0.0, 0.0));
    assert_eq!(client.xs([70_007.0, 70_009.0, 70_009.5, 70_011.0]), [1.0, 1.0, 1.5, 3.0]);
}

#[test]
fn it_moves_off_smoothly_when_the_length_of_the_rest_is_unknown() {
    let mut client = Client::along_x(&[(10, 1.0)]);
    assert_eq!(client.xs([997.0]), [1.0]);
    client.push(1000, 0, 0, at(4.0, 0.0, 0.0));
    assert_eq!(client.xs([997.0, 997.75, 998.5]), [1.0, 1.75, 2.5]);
}

#[test]
fn a_rest_longer_than_half_the_ticks_there_are_ends() {
    let mut client = Client::along_x(&[(10, 1.0)]);
    (1..=3).for_each(|quarters| client.hold(quarters << 30));
    client.push((3 << 30) + 1, 0, 0, at(2.0, 0.0, 0.0));
    let mut out = [Placement::default()];
    for (offset, x) in [(-2.0, 1.0), (0.5, 1.5)] {
        let time = Time::new(START.wrapping_add(3 << 30), offset);
        client.smoother.sample(time, &client.nodes, &mut out).unwrap();
        assert_eq!(out[0].transform.position.x, x);
    }
}

#[test]
fn a_seldom_updated_node_is_delayed_until_it_glides() {
    let mut client = Client::new(1);
    let mut starved_at_first = 0;
    for tick in 0..300 {
        if tick % 12 == 0 {
            client.push(tick, 0, 0, at(tick as f32 / 4.0, 0.0, 0.0));
        }
        let x = client.draw(tick as f32 - 3.0).position.x;
        if tick < 60 {
            starved_at_first = client.smoother.counters().starved;
        } else {
            assert!((x - (tick - 13) as f32 / 4.0).abs() < 1e-4, "{x} at {tick}");
        }
    }
    assert!(starved_at_first > 0 && client.smoother.counters().starved == starved_at_first);
    assert_eq!(client.smoother.drawn_at(0), Some(Time::new(START, 286.0)));
}

#[test]
fn a_rider_is_drawn_at_its_seldom_updated_vehicles_instant() {
    let mut client = Client::new(2);
    client.push(0, 0, 2, at(0.0, 1.0, 0.0));
    for tick in 0..60 {
        if tick % 8 == 0 {
            client.push(tick, 1, 0, at(tick as f32 / 2.0, 0.0, 0.0));
        }
        client.hold(tick);
        client.draw(tick as f32 - 3.0);
    }
    // A server that rewinds the rider to this instant finds it where it was drawn.
    assert_eq!(client.smoother.drawn_at(0), Some(Time::new(START, 50.0)));
    assert_eq!(world(&client.nodes, 0).position.x, 25.0);
}

#[test]
fn boarding_stays_smooth_while_the_riders_gap_delay_grows() {
    let mut client = Client::new(2);
    let car = |tick| at(tick as f32, 0.0, 0.0);
    (0..=40).for_each(|tick| client.push(tick, 1, 0, car(tick)));
    client.push(10, 0, 0, car(10));
    client.push(24, 0, 2, at(0.0, 1.0, 0.0));
    let path: Vec<_> = (20..80).map(|halves| client.draw(halves as f32 / 2.0).position).collect();
    assert!(path.windows(2).all(|pair| (pair[1] - pair[0]).length() < 1.0), "{path:?}");
    assert_eq!(client.smoother.counters().snapped, 0);
}

#[test]
fn a_ring_forgets_its_oldest_and_a_removed_node_everything() {
    let mut client = Client::along_x(&(0..40).map(|tick| (tick, tick as f32)).collect::<Vec<_>>());
    assert_eq!(client.xs([2.0, 8.5, 31.5, 38.5]), [8.0, 8.5, 31.5, 38.5]);
    assert_eq!(client.smoother.counters().starved, 1);
    client.smoother.remove(0);
    client.push(5, 0, 0, at(1.0, 0.0, 0.0));
    assert_eq!(client.xs([39.0]), [1.0]);
}

#[test]
fn what_does_not_fit_is_refused() {
    let mut client = Client::along_x(&[(1, 1.0)]);
    assert_eq!(client.smoother.add(1, &placement(1, 0, Transform::IDENTITY)).unwrap_err().node, 1);
    assert!(client.smoother.sample(Time::at(1), &client.nodes, &mut []).is_err());
    assert_eq!(client.smoother.drawn_at(0), None);
}

#[test]
fn samples_that_name_each_other_or_hold_nan_end_in_a_counted_hold() {
    let mut client = Client::new(3);
    for (tick, parents) in [(1, [2, 1, 0]), (2, [1, 2, 0])] {
        for (node, parent_id) in (0..).zip(parents) {
            client.push(
                tick,
                node,
                parent_id,
                at(if tick == 2 { f32::NAN } else { 1.0 }, 0.0, 0.0),
            );
        }
    }
    assert_eq!(client.xs([1.5]), [0.0]);
    assert_eq!(
        (client.smoother.counters().snapped, client.placer.counters().broken_chains),
        (3, 2)
    );
}

#[test]
fn a_batch_gives_each_node_its_own_turn() {
    let mut client = Client::new(70);
    for node in (0..70).filter(|node| node % 5 != 3) {
        client.push(10, node, 0, turned(Transform::IDENTITY, 350.0));
        if node % 3 != 0 {
            client.push(12, node, 0, turned(Transform::IDENTITY, node as f32 - 10.0));
        }
    }
    client.draw(10.5);
    for node in (0..70).filter(|node| node % 5 != 3) {
        let degrees = if node % 3 != 0 { node as f32 / 4.0 } else { 0.0 } - 10.0;
        assert_near(client.nodes[node].transform, turned(Transform::IDENTITY, degrees));
    }
}

#[test]
fn every_backend_blends_rotations_alike_and_within_the_stated_error() {
    let mut random = SmallRng::seed_from_u64(8);
    for count in (0..=70).chain([3000]) {
        let mut rotation = |_| Quat::from([(); 4].map(|()| random.random_range(-2.0..2.0)));
        let [from, to]: [Vec<_>; 2] = [(); 2].map(|()| (0..count).map(&mut rotation).collect());
        let weights: Vec<f32> = (0..count).map(|_| random.random()).collect();
        let blend = |backend| {
            let mut blended = from.clone();
            posewire_simd::slerp(backend, &mut blended, &to, &weights);
            blended
        };
        let blended = blend(Backend::SCALAR);
        assert!(Backend::available().all(|backend| blend(backend) == blended));
        for i in 0..count {
            let (a, b) = (to_f64(from[i]), to_f64(to[i]));
            let error = degrees_between(to_f64(blended[i]), a.slerp(b, weights[i].into()));
            let limit = if degrees_between(a, b) <= 90.0 { 0.002 } else { 0.7 };
            assert!(error < limit, "{error}° off over {}°", degrees_between(a, b));
            assert!((blended[i].dot(blended[i]) - 1.0).abs() < 1e-5);
        }
    }
}

#[test]
fn rotations_with_no_direction_blend_to_the_identity() {
    for backend in Backend::available() {
        for bad in [0.0, f32::NAN, f32::INFINITY] {
            let mut rotations = [Quat::new(bad, 0.0, 0.0, 0.0); 8];
            posewire_simd::slerp(backend, &mut rotations, &[Quat::IDENTITY; 8], &[0.5; 8]);
            assert_eq!(rotations, [Quat::IDENTITY; 8]);
        }
    }
}
