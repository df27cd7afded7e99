//! A translation, rotation or scale over time, as appendix C of the glTF 2.0 specification has it.

use glam::{DQuat, DVec3, DVec4, Vec4};
use gltf::animation::Interpolation;

/// A cubic key is a tangent in, a value and a tangent out.
const CUBIC_ITEMS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Track {
    interpolation: Interpolation,
    /// At least one. They never fall.
    times: Vec<f32>,
    values: Vec<[f32; 4]>,
}

/// Where an instant lies among the keys.
enum Place {
    At(usize),
    /// After this key, by a share of the way to the next.
    After(usize, f64),
}

impl Track {
    pub(super) fn new(
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<[f32; 4]>,
    ) -> Result<Self, String> {
        let items = if interpolation == Interpolation::CubicSpline { CUBIC_ITEMS } else { 1 };
        if times.is_empty() || values.len() != items * times.len() {
            return Err(format!("has {} values for {} times", values.len(), times.len()));
        }
        if !times.iter().chain(values.as_flattened()).all(|number| number.is_finite()) {
            return Err("has a number that is not finite".into());
        }
        if !times.is_sorted() {
            return Err("has times that are out of order".into());
        }
        Ok(Self { interpolation, times, values })
    }

    /// The time of the last key.
    pub(super) fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// Whether it ever strays from its first value by more than an exporter's rounding does.
    pub(super) fn varies(&self) -> bool {
        const ROUNDING: f64 = 1e-4;
        (1..self.times.len()).any(|key| !self.value(key).abs_diff_eq(self.value(0), ROUNDING))
    }

    pub(super) fn vector(&self, seconds: f32) -> DVec3 {
        self.blend(seconds, DVec4::lerp).truncate()
    }

    pub(super) fn rotation(&self, seconds: f32) -> DQuat {
        unit(self.blend(seconds, |from, to, share| unit(from).slerp(unit(to), share).into()))
    }

    fn blend(&self, seconds: f32, linear: fn(DVec4, DVec4, f64) -> DVec4) -> DVec4 {
        match (self.place(seconds), self.interpolation) {
            (Place::At(key), _) | (Place::After(key, _), Interpolation::Step) => self.value(key),
            (Place::After(key, share), Interpolation::Linear) => {
                linear(self.value(key), self.value(key + 1), share)
            }
            (Place::After(key, share), Interpolation::CubicSpline) => self.hermite(key, share),
        }
    }

    fn place(&self, seconds: f32) -> Place {
        match self.times.partition_point(|&time| time <= seconds) {
            0 => Place::At(0),
            next if next == self.times.len() => Place::At(next - 1),
            next => {
                let since = f64::from(seconds) - f64::from(self.times[next - 1]);
                Place::After(next - 1, since / self.span(next - 1))
            }
        }
    }

    /// The seconds from a key to the next.
    fn span(&self, key: usize) -> f64 {
        f64::from(self.times[key + 1]) - f64::from(self.times[key])
    }

    fn hermite(&self, key: usize, share: f64) -> DVec4 {
        let [from, leaving, arriving, to] =
            [1, 2, 3, 4].map(|at| self.item(CUBIC_ITEMS * key + at));
        let rest = 1.0 - share;
        let tangents = self.span(key) * share * rest * (rest * leaving - share * arriving);
        from.lerp(to, share * share * (3.0 - 2.0 * share)) + tangents
    }

    fn value(&self, key: usize) -> DVec4 {
        let is_cubic = self.interpolation == Interpolation::CubicSpline;
        self.item(if is_cubic { CUBIC_ITEMS * key + 1 } else { key })
    }

    fn item(&self, index: usize) -> DVec4 {
        Vec4::from(self.values[index]).as_dvec4()
    }
}

/// What has no length is the identity.
pub(super) fn unit(rotation: DVec4) -> DQuat {
    DQuat::from_vec4(rotation.normalize_or(DVec4::W))
}
