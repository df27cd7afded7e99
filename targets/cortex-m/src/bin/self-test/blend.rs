//! Blended rotations against the exact result, with or without `micromath`'s estimate.

use defmt::{info, unwrap};
use posewire::motion::{MotionSettings, Smoother, Time};
use posewire::scene::{Node, Placement};
use posewire::{Quat, Transform, Vec3};

/// The 0.002° that the manual gives, as a chord between unit quaternions, and the 5 parts in a
/// million by which the estimate may change a length.
const MOST_CHORD: f32 = 0.002f32.to_radians() / 2.0 + 5e-6;

/// About one axis, the exact blend of two turns is the turn by the blend of their angles.
#[inline(never)]
pub fn is_near_exact() -> bool {
    let (axis, mut worst) = (Vec3::new(0.36, -0.48, 0.8), 0f32);
    for degrees in (1..=90).step_by(4) {
        let (start, turn) = (degrees as f32 * 0.13, (degrees as f32).to_radians());
        let at = |weight: f32| Quat::from_axis_angle(axis, start + weight * turn);
        let storage = [0; Smoother::<Placement, _>::storage_words(1, 4)];
        let mut smoother =
            unwrap!(Smoother::<Placement, _>::new(1, 4, MotionSettings::new(30), storage));
        for (tick, weight) in [(10, 0.0), (11, 1.0)] {
            let transform = Transform::new(Vec3::ZERO, at(weight));
            unwrap!(smoother.add(tick, &Placement { node: 0, parent_id: 0, transform }));
        }
        for weight in [0.05, 0.21, 0.5, 0.79, 0.99] {
            let mut drawn = [Placement::default()];
            unwrap!(smoother.sample(Time::new(10, weight), &[Node::EMPTY], &mut drawn));
            worst = worst.max(squared_chord(drawn[0].transform.rotation, at(weight)));
        }
    }
    info!("the worst blend has a squared chord of {=f32}", worst);
    worst <= MOST_CHORD * MOST_CHORD
}

fn squared_chord(a: Quat, b: Quat) -> f32 {
    let sign = a.dot(b).signum();
    let chord = Quat::new(a.x - sign * b.x, a.y - sign * b.y, a.z - sign * b.z, a.w - sign * b.w);
    chord.dot(chord)
}
