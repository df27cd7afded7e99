//! Between a rig's joints and its poses' slots.

use posewire_simd::invariant;

use super::{RigError, Selection};
use crate::record::{AsRotations, AsRotationsMut, Pose};

/// The rule by which a character's joints are selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Bones<'a> {
    /// [`Selection::body`], with at most this many slots. The default, with 24.
    Body(usize),
    /// [`Selection::trunk`], with at most this many slots.
    Trunk(usize),
    /// [`Selection::named`], with these names.
    Named(&'a [&'a str]),
}

impl Default for Bones<'_> {
    fn default() -> Self {
        Self::Body(Pose::SLOTS)
    }
}

/// What a [`Rigs`] has met, summed over its calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct RigCounters {
    /// Times that a character was passed over because its rig had not loaded.
    pub waiting: u64,
    /// Wanted names that a rig lacked. [`Selection::missing`] says which.
    pub missing_names: u64,
    /// Selected joints that lay beyond the end of the joints given.
    pub missing_joints: u64,
    /// Poses whose count differed from the selection's. The slots that both have were applied.
    pub count_mismatches: u64,
}

/// Captures and applies the poses of any number of characters.
///
/// A character's own state is an `Option<Selection>`, which starts as `None`.
///
/// ```
/// use posewire::Quat;
/// use posewire::scene::{Bones, NO_PARENT, Rigs};
///
/// let (parents, names) = ([NO_PARENT, 0, 1], ["hips", "spine", "head"]);
/// let mut rigs = Rigs::default();
/// let mut selection = None;
///
/// // Every frame, for every character:
/// let bones = Bones::Named(&["head", "hips"]);
/// if let Some(selection) = rigs.select(&mut selection, bones, &parents, &names)? {
///     let pose = rigs.capture(selection, &[Quat::IDENTITY; 3]);
///     assert_eq!(pose.count, 2);
/// }
/// # Ok::<(), posewire::scene::RigError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Rigs {
    counters: RigCounters,
}

impl Rigs {
    /// A character's selection, which is made by `bones` the first time that its rig has joints.
    /// Until then this is `None`, and counts. One that is already there, such as the game's own, is
    /// never overwritten.
    ///
    /// # Errors
    /// If the selection cannot be made. It stays `None`.
    pub fn select<'a>(
        &mut self,
        selection: &'a mut Option<Selection>,
        bones: Bones<'_>,
        parents: &[u32],
        names: &[impl AsRef<[u8]>],
    ) -> Result<Option<&'a Selection>, RigError> {
        if selection.is_none() {
            *selection = match bones {
                Bones::Body(slots) if !parents.is_empty() => Some(Selection::body(parents, slots)?),
                Bones::Trunk(slots) if !parents.is_empty() => {
                    Some(Selection::trunk(parents, slots)?)
                }
                Bones::Named(wanted) if !names.is_empty() => Some(Selection::named(names, wanted)?),
                _ => None,
            };
            match selection {
                Some(made) => self.counters.missing_names += made.missing().count() as u64,
                None => self.counters.waiting += 1,
            }
        }
        Ok(selection.as_ref())
    }

    /// The pose of the first 24 selected joints, out of a rig's local rotations.
    pub fn capture(&mut self, selection: &Selection, joints: &(impl AsRotations + ?Sized)) -> Pose {
        let mut pose = Pose::EMPTY;
        self.capture_parts(selection, joints, core::slice::from_mut(&mut pose));
        pose
    }

    /// Fills `poses` with a character's parts, out of its rig's local rotations. The whole of it
    /// takes [`Selection::parts`] poses, and any after those are left empty.
    pub fn capture_parts(
        &mut self,
        selection: &Selection,
        joints: &(impl AsRotations + ?Sized),
        poses: &mut [Pose],
    ) {
        let joints = joints.as_rotations();
        for (pose, part) in poses.iter_mut().zip(parts(selection)) {
            *pose = Pose { count: part.len() as u32, ..Pose::EMPTY };
            for (slot, &joint) in pose.rotations.iter_mut().zip(part) {
                if self.has(joint, joints.len()) {
                    *slot = invariant!(joints.get(joint as usize)).unwrap_or_default();
                }
            }
        }
    }

    /// Writes a character's first part into its rig's local rotations. Other joints are left alone.
    pub fn apply(
        &mut self,
        selection: &Selection,
        pose: &Pose,
        joints: &mut (impl AsRotationsMut + ?Sized),
    ) {
        self.apply_parts(selection, core::slice::from_ref(pose), joints);
    }

    /// Writes a character's parts into its rig's local rotations. Other joints are left alone, as
    /// are those of later parts that are absent or empty, as a distant character's are.
    pub fn apply_parts(
        &mut self,
        selection: &Selection,
        poses: &[Pose],
        joints: &mut (impl AsRotationsMut + ?Sized),
    ) {
        let joints = joints.as_rotations_mut();
        for (index, (pose, part)) in poses.iter().zip(parts(selection)).enumerate() {
            let is_absent = index > 0 && pose.count == 0;
            let is_mismatched = pose.count as usize != part.len() && !is_absent;
            self.counters.count_mismatches += u64::from(is_mismatched);
            for (&rotation, &joint) in pose.used().iter().zip(part) {
                if self.has(joint, joints.as_read().len()) {
                    joints.set(joint as usize, rotation);
                }
            }
        }
    }

    /// What has been met so far.
    pub fn counters(&self) -> RigCounters {
        self.counters
    }

    /// Whether a slot's joint is among `joints`. A missing name has been counted already.
    fn has(&mut self, joint: u32, joints: usize) -> bool {
        let is_there = joint != Selection::MISSING && (joint as usize) < joints;
        self.counters.missing_joints += u64::from(!is_there && joint != Selection::MISSING);
        is_there
    }
}

/// The joints of each part, and then none for ever.
fn parts(selection: &Selection) -> impl Iterator<Item = &[u32]> {
    selection.joints().chunks(Pose::SLOTS).chain(core::iter::repeat(&[][..]))
}
