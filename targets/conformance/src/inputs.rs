//! Seeded inputs, most of them where platforms are likeliest to disagree.

use core::array;

use oorandom::Rand32;
use posewire::quantize::{Range, Rotation};
use posewire::{Quat, Transform, Vec3};

/// Zeros, denormals, the ends of the normals, infinities, and quiet and signalling NaNs.
const AWKWARD: [u32; 8] =
    [0, 1, 0x007f_ffff, 0x0080_0000, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000, 0x7f80_0001];

pub struct Inputs(Rand32);

impl Inputs {
    pub fn new() -> Self {
        Self(Rand32::new(0x706f_7365))
    }

    pub fn word(&mut self) -> u32 {
        self.0.rand_u32()
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.0.rand_range(0..limit)
    }

    pub fn one_in(&mut self, times: u32) -> bool {
        self.below(times) == 0
    }

    /// From `-reach` to `reach`.
    pub fn within(&mut self, reach: f32) -> f32 {
        (self.0.rand_float() * 2.0 - 1.0) * reach
    }

    pub fn vector(&mut self, reach: f32) -> Vec3 {
        Vec3::new(self.within(reach), self.within(reach), self.within(reach))
    }

    /// Not normalised.
    pub fn quaternion(&mut self) -> Quat {
        Quat::new(self.within(1.0), self.within(1.0), self.within(1.0), self.within(1.0))
    }

    pub fn transform(&mut self, reach: f32) -> Transform {
        Transform::new(self.vector(reach), self.quaternion().normalize())
    }

    /// Moves a transform a little, as a tick of a game would.
    pub fn nudge(&mut self, transform: &mut Transform) {
        let axis = self.vector(0.05);
        transform.position += self.vector(0.4);
        transform.rotation =
            (transform.rotation * Quat::new(axis.x, axis.y, axis.z, 1.0)).normalize();
    }

    pub fn awkward(&mut self) -> f32 {
        f32::from_bits(AWKWARD[self.below(AWKWARD.len() as u32) as usize] | self.word() << 31)
    }

    /// A number that is hard for `range`.
    pub fn hard_number(&mut self, range: Range) -> f32 {
        match self.below(8) {
            0 => self.awkward(),
            1 => f32::from_bits(self.word()),
            _ => {
                let level = self.below(range.steps());
                let ends = [level, level + 1].map(|level| [range.dequantize(level)]);
                self.on_boundary(ends, |[value]| range.quantize(value))[0]
            }
        }
    }

    /// A quaternion that is hard for `rotation`.
    pub fn hard_rotation(&mut self, rotation: Rotation) -> Quat {
        let mut parts: [f32; 4] = bytemuck::cast(self.quaternion());
        let [one, other] = [self.below(4) as usize, self.below(4) as usize];
        match self.below(10) {
            0 => parts[one] = self.awkward(),
            1 => parts = array::from_fn(|_| self.awkward()),
            2 => parts = array::from_fn(|_| f32::from_bits(self.word())),
            // Two components tie for largest.
            3 => (parts[one], parts[other]) = (1.25, -1.25),
            _ => {
                let mut turned = parts;
                turned[one] += 4.0 * rotation.step();
                let levels = |parts| rotation.quantize(bytemuck::cast(parts));
                parts = self.on_boundary([parts, turned], levels);
            }
        }
        bytemuck::cast(parts)
    }

    /// Bisects down to a value whose last bit decides its level. There a fused multiply-add or an
    /// estimated square root shows, which round test values would hide.
    fn on_boundary<const N: usize, L: PartialEq>(
        &mut self,
        [mut low, mut high]: [[f32; N]; 2],
        level: impl Fn([f32; N]) -> L,
    ) -> [f32; N] {
        let low_level = level(low);
        for _ in 0..f32::MANTISSA_DIGITS {
            let middle = array::from_fn(|part| (low[part] + high[part]) * 0.5);
            *(if level(middle) == low_level { &mut low } else { &mut high }) = middle;
        }
        if self.one_in(2) { low } else { high }
    }
}
