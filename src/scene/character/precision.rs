//! From the largest error that a game allows to the bits of each joint, and of the root.
//!
//! With [`Compensation`](super::Compensation), a joint's rounding turns only its own bone, so its
//! share of the error is its step times that bone's length. The search starts at 10 bits and keeps
//! taking a bit from the joint with the smallest share, which evens the shares out. A joint whose
//! next bit would break the bound is settled. The table meets the bound after every step.

use super::compensation::Compensated;
use super::skeleton::{Bone, MAX_SLOTS, Placed, local, of_slot};
use super::{PrecisionError, Skeleton};
use crate::quantize::{Grid, Range, Rotation};
use crate::record::{AsRotations, PrecisionTable, Rotations, TransformLayout};
use crate::{Quat, Vec3};

/// Room for the rounding of `f32` in a measured error, so that a finer measure also finds the
/// bound met.
const MARGIN: f32 = 1.002;
/// Every joint is taken to carry skin this far out, as a share of the rig's longest limb. A joint
/// with next to no bone of its own would otherwise get 4 bits, and wobble by 10°.
const SKIN: f32 = 0.05;
/// A joint beyond which the rig has no point is taken to reach this far, as a head or a hand does,
/// or as far as the bone that leads to it if that is longer.
const EXTREMITY: f32 = 0.2;
/// A joint is still if it moves in no more than one frame of so many.
const STILL_FRAMES: usize = 10;

impl Skeleton<'_> {
    /// A precision that keeps [`tip_error`](Self::tip_error) within `bound`, in few bits, for poses
    /// that go through a [`Compensation`](super::Compensation).
    ///
    /// `motion` holds frames one after another, each with a local rotation for every joint of the
    /// rig. The bound is met in each of those frames, so they should cover what the character does.
    /// With no frames it is met in every possible pose, at one or two bits more for each joint.
    ///
    /// A joint with no children is taken to reach as far as the bone that leads to it, or a fifth of
    /// the rig's longest limb, and keeps the bits that turn such a point by no more than `bound`.
    ///
    /// This is work for a tool or a loading screen: it plays the motion back many times.
    ///
    /// # Errors
    /// If 10 bits miss the bound, with the least that they meet; if the bound is no distance; if
    /// the motion ends inside a frame; or if nothing is selected.
    pub fn precision(
        &self,
        bound: f32,
        motion: &(impl AsRotations + ?Sized),
        grid: Grid,
    ) -> Result<PrecisionTable, PrecisionError> {
        let (motion, joints) = (motion.as_rotations(), self.parents.len());
        if !is_distance(bound) {
            return Err(PrecisionError::NotADistance);
        }
        if !motion.len().is_multiple_of(joints) {
            return Err(PrecisionError::PartialFrame { joints });
        }
        let table = PrecisionTable::finest(self.slots, grid).map_err(PrecisionError::Layout)?;
        Search { skeleton: self, motion, table }.run(bound)
    }
}

struct Search<'a> {
    skeleton: &'a Skeleton<'a>,
    motion: Rotations<'a>,
    table: PrecisionTable,
}

impl Search<'_> {
    fn run(mut self, bound: f32) -> Result<PrecisionTable, PrecisionError> {
        let bones = self.skeleton.bones();
        for bone in bones {
            if self.is_still(bone) {
                self.table.set_still(bone.slot.into());
            }
        }
        let least = self.error(&[true; MAX_SLOTS], f32::INFINITY);
        if least > bound {
            return Err(PrecisionError::TooTight { least });
        }

        let (mut levers, mut skins) = self.levers();
        let mut is_settled = [false; MAX_SLOTS];
        loop {
            let mut next: Option<(f32, u8)> = None;
            for &Bone { slot, .. } in bones {
                let lever = of_slot(&mut levers, slot).max(*of_slot(&mut skins, slot));
                let share = self.precision(slot).step() * lever;
                if !*of_slot(&mut is_settled, slot) && next.is_none_or(|(least, _)| share < least) {
                    next = Some((share, slot));
                }
            }
            let Some((_, slot)) = next else { return Ok(self.table) };
            let before = self.table;
            let is_met = self.table.take_bit(slot.into())
                && self.worst_angle(slot) * *of_slot(&mut skins, slot) <= bound
                && self.error(&self.line_through(slot), bound) <= bound;
            if !is_met {
                self.table = before;
                *of_slot(&mut is_settled, slot) = true;
            }
        }
    }

    /// A still joint costs next to nothing as it is, and would tremble if it made up for others.
    fn is_still(&self, bone: &Bone) -> bool {
        let precision = self.precision(bone.slot);
        let levels = self.frames().map(|frame| precision.quantize(local(frame, bone.joint)));
        let moves = levels.clone().zip(levels.skip(1)).filter(|(from, to)| from != to).count();
        self.frames().len() > 1 && moves <= self.frames().len() / STILL_FRAMES
    }

    /// How far each slot's rounding carries before a joint makes up for it, and how far out its
    /// skin lies.
    fn levers(&self) -> ([f32; MAX_SLOTS], [f32; MAX_SLOTS]) {
        let (mut levers, mut limbs) = ([0.0f32; MAX_SLOTS], [0.0f32; MAX_SLOTS]);
        let extend = |all: &mut [f32; MAX_SLOTS], slot, length: f32| {
            let held = of_slot(all, slot);
            *held = held.max(length);
            *held
        };
        for bone in self.skeleton.bones().iter().rev() {
            let length = self.skeleton.length(bone);
            let lever = extend(&mut levers, bone.slot, length);
            let limb = extend(&mut limbs, bone.slot, length);
            if let Some(above) = bone.above {
                let distance = self.skeleton.distance_from_above(bone);
                extend(&mut limbs, above, distance + limb);
                if bone.skipped > 0 || self.table.is_still(bone.slot.into()) {
                    extend(&mut levers, above, distance + lever);
                }
            }
        }

        let longest = limbs.into_iter().fold(0.0, f32::max);
        let mut skins = [longest * SKIN; MAX_SLOTS];
        for bone in self.skeleton.bones() {
            if *of_slot(&mut limbs, bone.slot) == 0.0 {
                let reach = self.skeleton.offset(bone.joint).length().max(longest * EXTREMITY);
                extend(&mut skins, bone.slot, reach);
            }
        }
        (levers, skins)
    }

    /// The slots that `slot` bears on, and those above it, which place them.
    fn line_through(&self, slot: u8) -> [bool; MAX_SLOTS] {
        let mut line = [false; MAX_SLOTS];
        for bone in self.skeleton.bones() {
            let is_below = bone.above.is_some_and(|above| *of_slot(&mut line, above));
            *of_slot(&mut line, bone.slot) = bone.slot == slot || is_below;
        }
        for bone in self.skeleton.bones().iter().rev() {
            if let Some(above) = bone.above {
                *of_slot(&mut line, above) |= *of_slot(&mut line, bone.slot);
            }
        }
        line
    }

    /// The largest error of `slots`, or the first that is over `limit`.
    fn error(&self, slots: &[bool; MAX_SLOTS], limit: f32) -> f32 {
        let is_wanted = |bone: &&Bone| slots.get(usize::from(bone.slot)) == Some(&true);
        let bones = self.skeleton.bones().iter().filter(is_wanted);
        if self.motion.is_empty() {
            return self.error_in_any_pose(bones) * MARGIN;
        }
        let mut placed = [Placed::default(); MAX_SLOTS];
        let (mut drifts, mut largest) = ([Quat::IDENTITY; MAX_SLOTS], 0.0f32);
        for frame in self.frames() {
            for bone in bones.clone() {
                let parent = bone.above.filter(|_| bone.skipped == 0);
                let inherited = parent.map(|slot| *of_slot(&mut drifts, slot));
                let is_still = self.table.is_still(bone.slot.into());
                let joint = Compensated::new(inherited, local(frame, bone.joint), is_still);
                let (received, drift) = joint.round(self.precision(bone.slot));
                *of_slot(&mut drifts, bone.slot) = drift;
                let error = self.skeleton.place(bone, frame, received, &mut placed);
                largest = largest.max(error * MARGIN);
            }
            if largest > limit {
                break;
            }
        }
        largest
    }

    /// As if every bone were off by its worst angle, all in one direction.
    fn error_in_any_pose<'b>(&self, bones: impl Iterator<Item = &'b Bone>) -> f32 {
        #[derive(Clone, Copy, Default)]
        struct Worst {
            /// The part of `angle` from above a skipped joint, which nothing makes up for.
            lasting: f32,
            angle: f32,
            miss: f32,
        }

        let (mut all, mut largest) = ([Worst::default(); MAX_SLOTS], 0.0f32);
        for bone in bones {
            let above = bone.above.map_or_else(Worst::default, |slot| *of_slot(&mut all, slot));
            let lasting = if bone.skipped > 0 { above.angle } else { above.lasting };
            let angle = lasting + self.worst_angle(bone.slot);
            let miss = above.miss + above.angle * self.skeleton.distance_from_above(bone);
            *of_slot(&mut all, bone.slot) = Worst { lasting, angle, miss };
            largest = largest.max(miss + angle * self.skeleton.length(bone));
        }
        largest
    }

    fn frames(&self) -> impl ExactSizeIterator<Item = Rotations<'_>> + Clone {
        let joints = self.skeleton.parents.len();
        let frames = self.motion.len().checked_div(joints).unwrap_or(0);
        (0..frames).map(move |frame| self.motion.window(frame * joints, joints))
    }

    fn precision(&self, slot: u8) -> Rotation {
        posewire_simd::invariant!(self.table.slot(slot.into())).unwrap_or_default()
    }

    fn worst_angle(&self, slot: u8) -> f32 {
        self.precision(slot).max_error_degrees().to_radians()
    }
}

/// The transform layout for a character that stays between `min` and `max`, whose rounding moves
/// no point within `reach` of the entity's origin by more than `bound`.
///
/// A planted foot slides by up to twice the sum of this bound and its pose's. The rotation takes
/// at most half of the bound, if it can, and the position the rest. Positions that are held as
/// `f32` add their own rounding, which is 0.03 mm at 1 km.
///
/// ```
/// use posewire::record::TransformLayout;
/// use posewire::scene::root_layout;
/// use posewire::{Vec3, checked};
///
/// const CORNER: Vec3 = Vec3::new(500.0, 50.0, 500.0);
/// const ROOT: TransformLayout = checked!(root_layout(Vec3::ZERO, CORNER, 2.0, 0.001));
/// assert_eq!(ROOT.position().map(|axis| axis.unwrap().bits()), [20, 17, 20]);
/// ```
///
/// # Errors
/// If the finest layout misses the bound, with the least that it meets; if `bound` or `reach` is no
/// distance; or if `min` and `max` make no range on some axis.
pub const fn root_layout(
    min: Vec3,
    max: Vec3,
    reach: f32,
    bound: f32,
) -> Result<TransformLayout<'static>, PrecisionError> {
    /// Three axes that are each off by one are off by this together.
    const DIAGONAL: f64 = 1.732_050_807_568_878;

    const fn swing(rotation: Rotation, reach: f32) -> f64 {
        rotation.max_error_degrees().to_radians() as f64 * reach as f64
    }

    /// The coarsest range within `error`, or else the finest.
    const fn axis(min: f32, max: f32, error: f64) -> Result<Range, PrecisionError> {
        let mut bits = 2;
        loop {
            match Range::new(min, max, bits) {
                Ok(range) if range.max_error_f64() > error && bits < u32::BITS => bits += 1,
                Ok(range) => return Ok(range),
                Err(error) => return Err(PrecisionError::Layout(error)),
            }
        }
    }

    if !is_distance(bound) || !is_distance(reach) {
        return Err(PrecisionError::NotADistance);
    }
    let mut rotation = Rotation::DEFAULT;
    while swing(rotation, reach) > bound as f64 / 2.0
        && let Ok(finer) = Rotation::new(rotation.component_bits() + 1)
    {
        rotation = finer;
    }
    let each = (bound as f64 - swing(rotation, reach)) / DIAGONAL;
    match [axis(min.x, max.x, each), axis(min.y, max.y, each), axis(min.z, max.z, each)] {
        [Ok(x), Ok(y), Ok(z)] => {
            let worst = x.max_error_f64().max(y.max_error_f64()).max(z.max_error_f64());
            if worst <= each {
                return Ok(TransformLayout::new([x, y, z], rotation));
            }
            let least = (swing(rotation, reach) + worst * DIAGONAL) as f32 * MARGIN;
            Err(PrecisionError::TooTight { least })
        }
        [Err(error), ..] | [_, Err(error), _] | [.., Err(error)] => Err(error),
    }
}

const fn is_distance(value: f32) -> bool {
    value >= 0.0 && value.is_finite()
}
