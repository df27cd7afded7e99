//! A sample of a node's place, with what was learnt about the way there.

use core::borrow::Borrow;

use bytemuck::{Pod, Zeroable};

use super::creep::Trail;
use crate::quantize::Range;
use crate::record::{Axes, TransformLayout};
use crate::scene::{Place, Placement, Spot};
use crate::{Quat, Vec3};

/// The fixed-point unit of a key's spin, for one radian a tick.
const SPIN_ONE: f32 = 8192.0;

/// How finely a transform was sent: the distance between two levels of x, y, z and a rotation's
/// components. It is 0 for what was not sent.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Steps {
    pub(super) position: Vec3,
    pub(super) rotation: f32,
    /// The length that jumps are judged by. It follows the world's unit, but not its precision.
    pub(super) yardstick: f32,
}

/// The yardstick of the default layout, whose unit is the metre.
pub(super) const IN_METRES: f32 = Range::POSITION.step();

/// The step that an axis would have in the default's bits, or its own if that is longer. A huge
/// extent may be a planet, so it counts only for units down to the centimetre.
const fn yardstick(axis: Option<Range>) -> f32 {
    const IN_CENTIMETRES: f32 = 100.0 * IN_METRES;
    let Some(range) = axis else { return 0.0 };
    let by_extent = range.step() * (range.steps() as f32 / Range::POSITION.steps() as f32);
    by_extent.min(IN_CENTIMETRES).max(range.step())
}

impl Steps {
    /// What is assumed of samples whose layout is not known.
    pub(super) const DEFAULT: Self = Self::of(&TransformLayout::DEFAULT);

    pub(super) const fn of(layout: &TransformLayout<'_>) -> Self {
        macro_rules! step {
            ($part:expr) => {
                if let Some(part) = $part { part.step() } else { 0.0 }
            };
        }
        let [x, y, z] = layout.position();
        let longest = yardstick(x).max(yardstick(y)).max(yardstick(z));
        Self {
            position: Vec3::new(step!(x), step!(y), step!(z)),
            rotation: step!(layout.rotation()),
            yardstick: if longest > 0.0 { longest } else { IN_METRES },
        }
    }

    /// Of a transform that is sent whole, with the longest of these steps on each axis.
    pub(super) fn whole(self) -> Self {
        let step = self.longest();
        if step > 0.0 {
            Self { position: Vec3::ONE * step, yardstick: self.yardstick, ..Self::DEFAULT }
        } else {
            Self::DEFAULT
        }
    }

    /// The longest step of a position.
    #[inline]
    pub(super) fn longest(&self) -> f32 {
        let longer = |a: f32, b: f32| if a > b { a } else { b };
        longer(longer(self.position.x, self.position.y), self.position.z)
    }

    /// False for all zeros, which no layout has.
    pub(super) fn are_known(&self) -> bool {
        self.each() != [0.0; 4]
    }

    fn each(&self) -> [f32; 4] {
        [self.position.x, self.position.y, self.position.z, self.rotation]
    }

    pub(super) fn axes(&self) -> Axes {
        let sent = [Axes::X, Axes::Y, Axes::Z, Axes::ROTATION].into_iter().zip(self.each());
        sent.filter(|&(_, step)| step != 0.0).fold(Axes::NONE, |all, (axis, _)| all | axis)
    }

    /// `sent`, with the axes that were not sent taken from `rest`.
    pub(super) fn fill(&self, sent: Place, rest: &Place) -> Place {
        sent.fill(self.each().map(|step| step != 0.0), rest)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Key {
    /// As it was sent. The axes that were not are the identity's.
    pub(super) transform: Place,
    pub(super) parent_id: u32,
    flags: u16,
    /// With [`Self::WOUND`], the rate at which it turned on the way here.
    spin: [i16; 3],
    pub(super) steps: Steps,
    /// Of the position and of the rotation.
    pub(super) trails: [Trail; 2],
}

impl Key {
    /// It has no transform, and only marks a tick.
    pub(super) const BLANK: u16 = 1;
    /// It is the first of its entity.
    pub(super) const FIRST: u16 = 2;
    /// An update after it is overdue though nothing was lost, so the entity has probably stopped.
    pub(super) const STOPPED: u16 = 4;
    /// It is not reached by the short arc.
    pub(super) const WOUND: u16 = 8;
    /// It has a trail.
    pub(super) const TRAILS: u16 = 16;
    /// The reel has it, at the tick that it came.
    pub(super) const REELED: u16 = 32;

    #[inline]
    pub(super) fn new(parent_id: u32, transform: Place, steps: Steps) -> Self {
        Self { transform, parent_id, steps, ..Self::zeroed() }
    }

    pub(super) fn blank(parent_id: u32) -> Self {
        Self { parent_id, flags: Self::BLANK, ..Self::zeroed() }
    }

    /// Whether it has any of `flags`.
    #[inline]
    pub(super) fn is(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    #[inline]
    pub(super) fn mark(&mut self, flag: u16) {
        self.flags |= flag;
    }

    /// Whether it lies in the same space as `earlier`, with no teleport or break between them.
    #[inline]
    pub(super) fn continues(&self, earlier: &Self) -> bool {
        !self.is(Self::BLANK | Self::FIRST)
            && !earlier.is(Self::BLANK)
            && self.parent_id == earlier.parent_id
            && !has_teleported(&earlier.transform, &self.transform)
    }

    pub(super) fn wind(&mut self, rate: Vec3) {
        self.spin = [rate.x, rate.y, rate.z].map(|part| (part * SPIN_ONE) as i16);
        self.mark(Self::WOUND);
    }

    pub(super) fn spin(&self) -> Option<Vec3> {
        let [x, y, z] = self.spin.map(|part| f32::from(part) / SPIN_ONE);
        self.is(Self::WOUND).then_some(Vec3::new(x, y, z))
    }

    /// What is drawn for it when it has held for `ticks`.
    #[inline(always)]
    pub(super) fn after(&self, ticks: f32) -> Place {
        if self.is(Self::TRAILS) { self.trailing(ticks) } else { self.transform }
    }

    fn trailing(&self, ticks: f32) -> Place {
        let ([position, rotation], mut drawn) = (&self.trails, self.transform);
        let ([x, y, z], steps) = (position.after(ticks), self.steps.position);
        drawn.position = drawn.position + -Vec3::new(x * steps.x, y * steps.y, z * steps.z);
        if !rotation.is_empty() {
            let (order, [largest, a, b, c]) = Smallest::split(drawn.rotation);
            let [p, q, r] = rotation.after(ticks).map(|lag| lag * self.steps.rotation);
            // The largest component takes up what keeps the length at 1.
            let largest = largest + (a * p + b * q + c * r) / largest;
            drawn.rotation = order.join([largest, a - p, b - q, c - r]);
        }
        drawn
    }
}

/// A transform layout of a manifest, with what each of its samples needs to know.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) layout: &'a TransformLayout<'a>,
    /// Its index in the manifest.
    pub(super) record: usize,
    /// Whether its positions are finer than `f32`.
    pub(super) is_fine: bool,
    pub(super) steps: Steps,
}

impl<'a> Source<'a> {
    pub(super) fn new(layout: &'a TransformLayout<'a>, record: usize) -> Self {
        Self { layout, record, is_fine: layout.is_fine(), steps: Steps::of(layout) }
    }

    #[inline]
    pub(super) fn transform(&self, levels: &[u32]) -> Place {
        Place::from_levels(self.layout, levels)
    }

    #[inline]
    pub(super) fn key(&self, parent_id: u32, levels: &[u32]) -> Key {
        Key::new(parent_id, self.transform(levels), self.steps)
    }
}

/// Only the low 8 bits of the counter are sent.
#[inline]
pub(super) fn has_teleported(from: &Place, to: &Place) -> bool {
    from.teleports as u8 != to.teleports as u8
}

/// Which of a rotation's components is the largest. The others are the ones that have levels.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Smallest {
    ButX,
    ButY,
    ButZ,
    ButW,
}

impl Smallest {
    /// The components with the largest first.
    #[inline]
    pub(super) fn split(rotation: Quat) -> (Self, [f32; 4]) {
        let Quat { x, y, z, w } = rotation;
        let larger = |a: (Self, f32), b: (Self, f32)| if b.1 > a.1 { b } else { a };
        let (order, _) = larger(
            larger((Self::ButX, x.abs()), (Self::ButY, y.abs())),
            larger((Self::ButZ, z.abs()), (Self::ButW, w.abs())),
        );
        (order, order.swap([x, y, z, w]))
    }

    fn join(self, parts: [f32; 4]) -> Quat {
        self.swap(parts).into()
    }

    #[inline]
    fn swap(self, [x, y, z, w]: [f32; 4]) -> [f32; 4] {
        match self {
            Self::ButX => [x, y, z, w],
            Self::ButY => [y, x, z, w],
            Self::ButZ => [z, y, x, w],
            Self::ButW => [w, y, z, x],
        }
    }
}

/// What a ring of placements holds: a smoother's keys, or a rewinder's plain states.
pub(super) trait AsKey {
    /// `steps` are for a sample that has none of its own.
    fn as_key(&self, steps: &Steps) -> impl Borrow<Key>;
}

impl AsKey for Key {
    #[inline(always)]
    fn as_key(&self, _: &Steps) -> impl Borrow<Key> {
        self
    }
}

impl<T: AsRef<Placement>> AsKey for T {
    fn as_key(&self, steps: &Steps) -> impl Borrow<Key> {
        let placement = self.as_ref();
        Key::new(placement.parent_id, placement.transform.into(), *steps)
    }
}

impl AsKey for Spot {
    fn as_key(&self, steps: &Steps) -> impl Borrow<Key> {
        Key::new(self.parent_id, self.place, *steps)
    }
}
