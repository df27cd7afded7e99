use posewire::Transform;
use posewire::motion::{MotionSettings, Rewinder, Smoother, Time};
use posewire::record::Pose;
use posewire::scene::{Node, Placement};

use crate::support::{assert_near, at, placement, placer, turned, world};

const SETTINGS: MotionSettings = MotionSettings::new(30);

fn history<T: bytemuck::Pod>(nodes: usize, window: usize) -> Rewinder<T, Vec<u32>> {
    let storage = vec![!0; Rewinder::<T, _>::storage_words(nodes, window)];
    Rewinder::new(nodes, window, SETTINGS, storage).unwrap()
}

/// A history whose state at each of `ticks` is that tick.
fn of_ticks(window: usize, ticks: &[u32]) -> Rewinder<u32, Vec<u32>> {
    let mut history = history(1, window);
    ticks.iter().for_each(|tick| history.add(0, *tick, tick).unwrap());
    history
}

#[test]
fn it_matches_nebulas_vectors() {
    assert_eq!(of_ticks(4, &[1, 2, 3, 4, 5]).ticks(0), Some((2, 5)));
    let sparse = of_ticks(16, &[1, 6, 7]);
    assert_eq!([4, 2].map(|tick| sparse.state_at(0, tick)), [Some((6, &6)), Some((1, &1))]);
}

#[test]
fn only_a_near_tick_inside_the_window_answers() {
    let history = of_ticks(32, &[1, 20, 22, 32, 40]);
    assert_eq!(history.ticks(0), Some((20, 40)));
    let found = [1, 19, 21, 26, 27, 28, 41].map(|tick| history.state_at(0, tick).map(|s| s.0));
    assert_eq!(found, [None, None, Some(22), Some(22), None, Some(32), None]);
}

#[test]
fn ticks_wrap_and_stale_ones_are_counted() {
    let mut history = of_ticks(3, &[u32::MAX - 1, u32::MAX, 0, 0, u32::MAX, 1]);
    assert_eq!((history.ticks(0), history.counters().stale), (Some((u32::MAX, 1)), 2));
    assert_eq!(history.state_at(0, 0), Some((0, &0)));
    assert_eq!(history.add(1, 2, &2).unwrap_err().capacity, 1);
    history.remove(0);
    assert_eq!(history.state_at(0, 0), None);
}

#[test]
fn windows_are_measured_as_nebula_does() {
    let windows = [32.0 / 60.0, 0.51, 1e-6, 100.0, 0.0, f32::NAN]
        .map(|s| MotionSettings::new(60).rewinder_window(s));
    assert_eq!(windows, [32, 31, 1, 1024, 0, 0]);
    assert_eq!(of_ticks(0, &[1]).ticks(0), None);
}

/// A boat that turns as it goes, and a rider who boards at tick 3 and teleports at tick 6.
fn voyage(tick: u32) -> [Placement; 2] {
    let t = tick as f32;
    let rider = match tick {
        ..3 => placement(0, 0, at(100.0 + t, 2.0, 0.0)),
        3..6 => placement(0, 9, turned(at(1.0, 0.1 * t, 0.0), -9.0 * t)),
        _ => placement(0, 9, Transform { teleports: 257, ..at(-1.0, 0.0, 0.0) }),
    };
    [rider, placement(1, 0, turned(at(100.0 + t, 0.0, 0.0), 25.0 * t))]
}

/// A state of a game's own.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Traveller {
    placement: Placement,
    health: u32,
}

impl AsRef<Placement> for Traveller {
    fn as_ref(&self) -> &Placement {
        &self.placement
    }
}

#[test]
fn rewinding_finds_what_the_client_drew() {
    let server = [7, 9].map(|id| Node::new(id, Transform::IDENTITY));
    let mut history = history::<Traveller>(2, 16);
    let storage = vec![0; Smoother::<Placement, _>::storage_words(2, 16)];
    let mut smoother = Smoother::<Placement, _>::new(2, 16, SETTINGS, storage).unwrap();
    for tick in 0..=8 {
        for placement in voyage(tick) {
            let state = Traveller { placement, health: 100 };
            history.add(placement.node, tick, &state).unwrap();
            smoother.add(tick, &placement).unwrap();
        }
    }

    let (mut client, mut placer, mut drawn) = (server, placer(2), [Placement::default(); 2]);
    for time in (0..=64).map(|eighths| Time::new(0, eighths as f32 / 8.0)) {
        placer.apply(smoother.sample(time, &client, &mut drawn).unwrap(), &mut client);
        assert_near(history.rewind(0, time, &server).unwrap(), world(&client, 0));
        assert_eq!(history.rewind(1, time, &server), Some(client[1].transform));
    }
    assert_eq!([-0.01, 8.01].map(|t| history.rewind(0, Time::new(0, t), &server)), [None; 2]);
    assert_eq!(history.rewind(0, Time::at(5), &server[..1]), None, "the boat is gone");
}

#[test]
fn poses_rewind_to_the_bits_that_the_client_drew() {
    let turn = |degrees| turned(Transform::IDENTITY, degrees).rotation;
    let mut history = history::<Pose>(1, 4);
    let storage = vec![0; Smoother::<Pose, _>::storage_words(2, 4)];
    let mut smoother = Smoother::<Pose, _>::new(2, 4, SETTINGS, storage).unwrap();
    for (tick, count) in [(1, 19), (2, 19), (3, 20)] {
        let pose = Pose::new(&vec![turn(40.0 * tick as f32); count]);
        history.add(0, tick, &pose).unwrap();
        smoother.add(0, tick, &pose).unwrap();
    }

    let mut drawn = [Pose::EMPTY; 2];
    for (time, degrees) in [(Time::new(1, 0.25), 50.0), (Time::new(2, 0.5), 80.0)] {
        smoother.sample(time, &mut drawn).unwrap();
        assert_eq!((history.rewind_pose(0, time), drawn[1]), (Some(drawn[0]), Pose::EMPTY));
        assert_eq!(drawn[0].count, 19);
        assert!(drawn[0].used().iter().all(|slot| slot.dot(turn(degrees)) > 0.999_999));
    }
    assert_eq!((smoother.counters().interpolated, smoother.counters().snapped), (1, 1));
    assert_eq!(history.rewind_pose(0, Time::new(3, 0.5)), None);
}
