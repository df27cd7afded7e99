//! Which joints of a rig fill a pose's slots.

use core::fmt;

use super::NO_PARENT;
use crate::record::{Fnv, Pose};

const MAX_SLOTS: usize = Pose::SLOTS;

/// Why no selection could be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RigError {
    /// More slots were asked for than a pose has.
    #[non_exhaustive]
    TooManySlots {
        /// How many were asked for.
        asked: usize,
    },
    /// No root leads to a joint: its ancestors form a cycle, or one of them is out of range.
    #[non_exhaustive]
    Unreachable {
        /// The first such joint.
        joint: u32,
    },
}

impl fmt::Display for RigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManySlots { asked } => {
                write!(f, "{asked} slots were asked for, and a pose has {MAX_SLOTS}")
            }
            Self::Unreachable { joint } => write!(f, "no root leads to joint {joint}"),
        }
    }
}

impl core::error::Error for RigError {}

/// The joint of a rig that fills each slot of a pose.
///
/// It is never sent, so both ends must derive the same one from their rigs; compare
/// [`fingerprint`](Self::fingerprint)s to be sure.
///
/// ```
/// use posewire::scene::{NO_PARENT, Selection};
///
/// let names = ["hips", "spine", "head", "thigh"];
/// let trunk = Selection::trunk(&[NO_PARENT, 0, 1, 0], 24)?;
/// assert_eq!(trunk.joints(), [0, 1, 3, 2]);
///
/// let named = Selection::named(&names, &["head", "tail", "hips"])?;
/// assert_eq!(named.joints(), [2, Selection::MISSING, 0]);
/// assert!(named.missing().eq([1]));
/// # Ok::<(), posewire::scene::RigError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Selection {
    joints: [u32; MAX_SLOTS],
    len: u8,
}

impl Selection {
    /// Stands in a slot whose joint the rig lacks. The slot is captured as the identity and is not
    /// applied.
    pub const MISSING: u32 = u32::MAX;

    const EMPTY: Self = Self { joints: [Self::MISSING; MAX_SLOTS], len: 0 };

    /// Up to `slots` joints, breadth first from the roots with children in index order. The pelvis
    /// and spine land in the low slots on any rig, and the cut takes fingers before an arm.
    ///
    /// `parents` holds each joint's parent index, or [`NO_PARENT`], in any order.
    ///
    /// # Errors
    /// If `slots` is over 24, or a slot stays empty because no root leads to some joint.
    pub fn trunk(parents: &[u32], slots: usize) -> Result<Self, RigError> {
        check_slots(slots)?;
        let mut trunk = Self::EMPTY;
        // The selection is its own queue.
        let (mut parent, mut visited) = (Some(NO_PARENT), 0);
        while let Some(current) = parent {
            let children = (0..NO_PARENT).zip(parents).filter(|&(_, &p)| p == current);
            let room = slots.saturating_sub(trunk.joints().len());
            children.take(room).for_each(|(joint, _)| trunk.push(joint));
            parent = trunk.joints().get(visited).copied();
            visited += 1;
        }
        if trunk.joints().len() < slots {
            let mut all = (0..NO_PARENT).take(parents.len());
            if let Some(joint) = all.find(|joint| !trunk.joints().contains(joint)) {
                return Err(RigError::Unreachable { joint });
            }
        }
        Ok(trunk)
    }

    /// The joints called `wanted`, in that order, out of a rig whose joints are called `names`.
    ///
    /// A name that the rig lacks keeps its slot, so that later joints keep their precision, and is
    /// reported by [`missing`](Self::missing). Of two joints with one name, the first is taken.
    ///
    /// # Errors
    /// If more than 24 are wanted.
    pub fn named(
        names: &[impl AsRef<[u8]>],
        wanted: &[impl AsRef<[u8]>],
    ) -> Result<Self, RigError> {
        check_slots(wanted.len())?;
        let mut named = Self::EMPTY;
        for name in wanted {
            let found = (0..Self::MISSING).zip(names).find(|(_, n)| n.as_ref() == name.as_ref());
            named.push(found.map_or(Self::MISSING, |(joint, _)| joint));
        }
        Ok(named)
    }

    /// The game's own choice of joint indices.
    ///
    /// # Errors
    /// If there are more than 24.
    pub fn from_joints(joints: &[u32]) -> Result<Self, RigError> {
        check_slots(joints.len())?;
        let mut selection = Self::EMPTY;
        joints.iter().for_each(|&joint| selection.push(joint));
        Ok(selection)
    }

    /// The joint index in each slot, or [`MISSING`](Self::MISSING).
    pub fn joints(&self) -> &[u32] {
        self.joints.get(..usize::from(self.len)).unwrap_or_default()
    }

    /// The slots whose names the rig lacks. They are also indices into the wanted names.
    pub fn missing(&self) -> impl Iterator<Item = usize> {
        let slots = self.joints().iter().enumerate();
        slots.filter_map(|(slot, &joint)| (joint == Self::MISSING).then_some(slot))
    }

    /// A hash of what each slot means: the name of its joint, and of the parent that its rotation
    /// is relative to. Peers whose fingerprints differ have selected different joints.
    ///
    /// Rigs that list their joints in another order, or differ only outside the selection, agree.
    /// A joint past the end of `names` goes by its index. The hash is the same on every target
    /// and in every release.
    pub fn fingerprint(&self, parents: &[u32], names: &[impl AsRef<[u8]>]) -> u64 {
        let mut hash = Fnv::START;
        for &joint in self.joints() {
            let parent = parents.get(joint as usize).copied().unwrap_or(NO_PARENT);
            for index in [joint, parent] {
                hash = match names.get(index as usize).map(AsRef::as_ref) {
                    Some(name) => hash.bytes(&[1]).word(name.len() as u32).bytes(name),
                    None => hash.bytes(&[0]).word(index),
                };
            }
        }
        hash.0
    }

    fn push(&mut self, joint: u32) {
        if let Some(slot) = self.joints.get_mut(usize::from(self.len)) {
            *slot = joint;
            self.len += 1;
        }
    }
}

fn check_slots(asked: usize) -> Result<(), RigError> {
    if asked > MAX_SLOTS { Err(RigError::TooManySlots { asked }) } else { Ok(()) }
}
