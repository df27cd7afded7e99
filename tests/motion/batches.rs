//! A scene of eight nodes or more is drawn in vectors, and must get the bits of a smaller one.

use posewire::motion::{MotionSettings, Presenter, Smoother, Time};
use posewire::replicate::Interest;
use posewire::scene::{Node, Placement};
use posewire::{Quat, Transform, Vec3};
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::session::{
    FIRST_TICK, Gun, POSES, STEP, Stream, TRANSFORM, TRANSFORMS, capacity, history,
};

const FEW: usize = 7;
const SETTINGS: MotionSettings = MotionSettings::new(30);

/// A body that now and then changes how it moves.
#[derive(Clone, Copy, Default)]
struct Body {
    transform: Transform,
    velocity: Vec3,
    spin: f32,
    parent_id: u32,
    is_gone: bool,
    is_seldom_sent: bool,
}

impl Body {
    fn step(&mut self, id: u32, random: &mut SmallRng) {
        match random.random_range(0..200) {
            0..12 => {
                let steps = [0.0, 0.3, 1.4, 2.5, 20.0, 200.0][random.random_range(0..6)];
                self.velocity = Vec3::new(1.0, random.random(), -0.5) * (steps * STEP);
                self.spin = [0.0, 0.002, 0.1, 2.5][random.random_range(0..4)];
            }
            12 => self.transform.teleports += 1,
            13 => self.transform.position.x += 80.0,
            14 if id > 1 => self.parent_id ^= 1,
            15 if id > 1 => self.is_gone = true,
            16 => self.is_seldom_sent = true,
            17..25 => (self.is_gone, self.is_seldom_sent) = (false, false),
            _ => {}
        }
        let Transform { position, rotation, .. } = &mut self.transform;
        *position = if position.length() < 800.0 { *position + self.velocity } else { Vec3::ZERO };
        *rotation =
            (Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), self.spin) * *rotation).normalize();
    }

    fn gun(&self) -> Gun {
        let Transform { position, rotation: aim, .. } = self.transform;
        let (shots, target) = (position.x as u8, Some(position).filter(|at| at.y % 2.0 < 1.5));
        Gun {
            shots,
            is_loaded: true,
            heat: 0.5,
            aim,
            heading: position.z,
            target,
            altitude: position.y.into(),
        }
    }
}

#[test]
fn a_presenter_draws_the_same_in_vectors() {
    for seed in [0, 1, 5] {
        let (mut random, mut bodies) = (SmallRng::seed_from_u64(seed), [Body::default(); FEW - 2]);
        let (mut world, mut stream) = (history(&capacity(FEW)), Stream::new(&capacity(FEW), seed));
        stream.set_link(0.03..0.03 + 0.02 * (seed % 3) as f64, 0.1 * (seed % 2) as f64);
        let mut twins = [FEW, 2 * FEW].map(capacity).map(|capacity| {
            let storage = vec![!0; Presenter::storage_words_for(&capacity, &SETTINGS)];
            (Presenter::for_capacity(&capacity, SETTINGS, storage).unwrap(), [Node::EMPTY; FEW])
        });
        for tick in 0..300 {
            world.begin_tick(FIRST_TICK.wrapping_add(tick)).unwrap();
            for (id, body) in (1..).zip(&mut bodies) {
                body.step(id, &mut random);
                if body.is_gone {
                    let _ = world.despawn(id);
                } else if !body.is_seldom_sent || tick % 5 == 0 {
                    world.capture(&TRANSFORM, &[id], &[body.transform]).unwrap();
                    world.capture(&Gun::LAYOUT, &[id], &[body.gun()]).unwrap();
                    world.set_parents(&[id], &[body.parent_id]).unwrap();
                }
            }
            world.end_tick();
            stream.write(f64::from(tick) / 30.0, &world, Interest::from);

            for frame in 2 * tick..2 * tick + 2 {
                stream.read(f64::from(frame) / 60.0, |receiver| {
                    for (presenter, nodes) in &mut twins {
                        presenter.receive(receiver, &TRANSFORMS, &POSES, nodes).unwrap();
                    }
                });
                let [few, many] = twins.each_mut().map(|(presenter, nodes)| {
                    presenter.advance(1.0 / 60.0, nodes);
                    let events: Vec<_> = std::iter::from_fn(|| presenter.next_event()).collect();
                    let guns: Vec<Option<Gun>> =
                        (0..FEW as u32).map(|node| presenter.get(&Gun::LAYOUT, node)).collect();
                    let spare = Gun { is_loaded: false, ..Body::default().gun() };
                    let mut all = [spare; FEW];
                    let written = presenter.get_all(&Gun::LAYOUT, &mut all);
                    assert_eq!(written, guns.iter().flatten().count());
                    assert!(guns.iter().map(|gun| gun.unwrap_or(spare)).eq(all));
                    (*nodes, events, guns, presenter.counters())
                });
                assert_eq!(few, many, "seed {seed}, frame {frame}");
            }
        }
        assert!(twins[1].0.counters().placements.interpolated > 750);
    }
}

#[test]
fn a_smoother_draws_the_same_in_vectors() {
    for (seed, depth) in [(0, 28), (1, 28), (2, 8), (3, 5), (4, 1)] {
        let (mut random, mut bodies) = (SmallRng::seed_from_u64(seed), [Body::default(); FEW]);
        let mut twins = [FEW, 6 * FEW].map(|nodes| {
            let storage = vec![!0; Smoother::<Placement, _>::storage_words(nodes, depth)];
            let mut smoother =
                Smoother::<Placement, _>::new(nodes, depth, SETTINGS, storage).unwrap();
            (0..4).for_each(|node| smoother.set_layout(node, &TRANSFORM).unwrap());
            smoother
        });
        let scene: Vec<_> = (1..=FEW as u32).map(|id| Node::new(id, Transform::IDENTITY)).collect();
        for tick in (0..400).map(|count| FIRST_TICK.wrapping_add(count)) {
            for (node, body) in (0..).zip(&mut bodies) {
                body.step(node + 1, &mut random);
                let (&Body { parent_id, transform, .. }, is_lost) =
                    (&*body, random.random_bool(0.05));
                for smoother in &mut twins {
                    if body.is_gone {
                        smoother.remove(node);
                    } else if !is_lost && (!body.is_seldom_sent || tick % 5 == 0) {
                        smoother.add(tick, &Placement { node, parent_id, transform }).unwrap();
                    }
                }
            }
            for time in [0.0, 0.3, 0.8].map(|fraction| Time::new(tick.wrapping_sub(3), fraction)) {
                let [few, many] = twins.each_mut().map(|smoother| {
                    let drawn = smoother
                        .sample(time, &scene, &mut [Placement::default(); FEW])
                        .unwrap()
                        .to_vec();
                    (drawn, smoother.counters())
                });
                assert_eq!(few, many, "seed {seed}, {time:?}");
            }
        }
    }
}
