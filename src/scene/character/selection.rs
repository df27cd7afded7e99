//! Which joints of a rig fill a character's slots.

use posewire_simd::{NO_PARENT, invariant};

use super::RigError;
use super::anatomy::Anatomy;
use crate::record::{Fnv, Pose, PrecisionTable};

const MAX_SLOTS: usize = Selection::MAX_SLOTS;

/// The joint of a rig that fills each of a character's slots, which go 24 to a [`Pose`].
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
    len: u16,
}

impl Selection {
    /// Stands in a slot whose joint the rig lacks. The slot is captured as the identity and is not
    /// applied.
    pub const MISSING: u32 = u32::MAX;

    /// The most slots that a character has.
    pub const MAX_SLOTS: usize = PrecisionTable::MAX_SLOTS;

    const EMPTY: Self = Self { joints: [Self::MISSING; MAX_SLOTS], len: 0 };

    /// Up to `slots` joints, the most needed first: the spine, then the head and limbs from the
    /// inside out, then other branches such as a tail, then fingers and twist bones, and last what
    /// hangs beside the body, such as IK targets.
    ///
    /// It goes by the shape of the tree alone. Where two branches have the same shape, it prefers
    /// the one that is listed first. A joint's parent is always in an earlier slot, and a shorter
    /// selection is the start of a longer one. It takes some 24 KB of stack.
    ///
    /// # Errors
    /// As for [`trunk`](Self::trunk).
    pub fn body(parents: &[u32], slots: usize) -> Result<Self, RigError> {
        check_slots(slots)?;
        let mut body = Self::EMPTY;
        Anatomy::of(parents).ranked().take(slots).for_each(|joint| body.push(joint));
        body.check_filled(parents, slots)
    }

    /// Up to `slots` joints, breadth first from the roots with children in index order, as Vixen
    /// selects them. IK targets and twist bones can crowd out the head and the arms.
    ///
    /// `parents` holds each joint's parent index, or [`NO_PARENT`], in any order.
    ///
    /// # Errors
    /// If `slots` is over 256, or a slot stays empty because no root leads to some joint.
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
        trunk.check_filled(parents, slots)
    }

    /// The joints called `wanted`, in that order, out of a rig whose joints are called `names`.
    ///
    /// A name that the rig lacks keeps its slot, so that later joints keep their precision, and is
    /// reported by [`missing`](Self::missing). Of two joints with one name, the first is taken.
    ///
    /// # Errors
    /// If more than 256 are wanted.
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
    /// If there are more than 256.
    pub fn from_joints(joints: &[u32]) -> Result<Self, RigError> {
        check_slots(joints.len())?;
        let mut selection = Self::EMPTY;
        joints.iter().for_each(|&joint| selection.push(joint));
        Ok(selection)
    }

    /// The joint index in each slot, or [`MISSING`](Self::MISSING).
    pub fn joints(&self) -> &[u32] {
        invariant!(self.joints.get(..usize::from(self.len))).unwrap_or_default()
    }

    /// How many [`Pose`]s the slots fill.
    pub fn parts(&self) -> usize {
        self.joints().len().div_ceil(Pose::SLOTS)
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

    /// The slot that is applied to `joint` last.
    pub(super) fn slot_of(&self, joint: u32) -> Option<u8> {
        let slot = self.joints().iter().rposition(|&it| it == joint && it != Self::MISSING);
        slot.map(|slot| slot as u8)
    }

    /// The slots whose joints the rig has, with those joints, each after its ancestors.
    pub(super) fn parents_first(
        &self,
        parents: &[u32],
    ) -> Result<impl Iterator<Item = (u8, u32)> + use<>, RigError> {
        let mut keys = [None; MAX_SLOTS];
        for ((key, &joint), slot) in keys.iter_mut().zip(self.joints()).zip(0..=u8::MAX) {
            if (joint as usize) < parents.len() {
                let top = ancestors(parents, joint).last().unwrap_or(joint);
                if parents.get(top as usize) != Some(&NO_PARENT) {
                    return Err(RigError::Unreachable { joint });
                }
                *key = Some((ancestors(parents, joint).count() as u32, slot, joint));
            }
        }
        let shallowest = move || keys.iter_mut().filter(|key| key.is_some()).min()?.take();
        Ok(core::iter::from_fn(shallowest).map(|(_, slot, joint)| (slot, joint)))
    }

    /// A slot may stay empty only if the rig has no more joints.
    fn check_filled(self, parents: &[u32], slots: usize) -> Result<Self, RigError> {
        let mut all = (0..NO_PARENT).take(parents.len());
        match all.find(|joint| !self.joints().contains(joint)) {
            Some(joint) if self.joints().len() < slots => Err(RigError::Unreachable { joint }),
            _ => Ok(self),
        }
    }

    fn push(&mut self, joint: u32) {
        if let Some(slot) = self.joints.get_mut(usize::from(self.len)) {
            *slot = joint;
            self.len += 1;
        }
    }
}

/// From a joint's parent upwards. It ends even in a cycle.
pub(super) fn ancestors(parents: &[u32], joint: u32) -> impl Iterator<Item = u32> {
    let parent_of =
        |&joint: &u32| parents.get(joint as usize).copied().filter(|&it| it != NO_PARENT);
    core::iter::successors(parent_of(&joint), parent_of).take(parents.len())
}

fn check_slots(asked: usize) -> Result<(), RigError> {
    if asked > MAX_SLOTS { Err(RigError::TooManySlots { asked }) } else { Ok(()) }
}
