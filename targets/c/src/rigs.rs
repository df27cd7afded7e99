//! Between a rig's joints and a pose's slots.

use core::ffi::{CStr, c_char, c_void};

use bytemuck::{must_cast, must_cast_ref};
use posewire::record::{Rotations, RotationsMut};
use posewire::scene::{Bones, Rigs, Selection};

use crate::argument::check_address;
use crate::error::{Failure, Name, Result};
use crate::object::{Object, memory_for};
use crate::status::posewire_status::POSEWIRE_ERROR_SLOT_COUNT;
use crate::values::{POSEWIRE_POSE_SLOTS, posewire_memory, posewire_pose};

/// Stands in a slot whose joint the rig lacks. It is captured as the identity and is not applied.
pub const POSEWIRE_MISSING_JOINT: u32 = u32::MAX;

const _: () = assert!(POSEWIRE_MISSING_JOINT == Selection::MISSING);

const TOO_MANY_SLOTS: Failure = Failure::Plain(
    POSEWIRE_ERROR_SLOT_COUNT,
    0,
    "a selection has more joints than a pose has slots",
);

/// The joint of a rig that fills each slot of a pose. It is never sent, so both ends must derive
/// the same one. A game may also fill it in itself.
#[repr(C)]
pub struct posewire_selection {
    /// How many slots are in use.
    pub count: u32,
    /// Joint indices, or `POSEWIRE_MISSING_JOINT`.
    pub joints: [u32; POSEWIRE_POSE_SLOTS],
}

impl posewire_selection {
    fn check(&self) -> Result<Selection> {
        Ok(Selection::from_joints(self.joints.get(..self.count as usize).ok_or(TOO_MANY_SLOTS)?)?)
    }
}

/// Captures and applies the poses of any number of characters, and counts what it meets.
pub struct posewire_rigs(pub(crate) Rigs);

impl Object for posewire_rigs {
    const TAG: [u8; 4] = *b"rigs";
}

impl posewire_rigs {
    fn select(
        &mut self,
        bones: Bones<'_>,
        parents: &[u32],
        names: &[JointName],
    ) -> Result<posewire_selection> {
        let mut made = None;
        let made = self.0.select(&mut made, bones, parents, names)?;
        let selected = made.ok_or(Failure::not_ready("the rig has no joints yet"))?.joints();
        let mut joints = [POSEWIRE_MISSING_JOINT; POSEWIRE_POSE_SLOTS];
        joints.iter_mut().zip(selected).for_each(|(to, from)| *to = *from);
        Ok(posewire_selection { count: selected.len() as u32, joints })
    }
}

/// A C string.
#[repr(transparent)]
pub(crate) struct JointName(*const c_char);

impl AsRef<[u8]> for JointName {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: only `joint_names` makes one, from a C string that is not null.
        unsafe { CStr::from_ptr(self.0) }.to_bytes()
    }
}

/// `first` must be null or the first of `count` pointers, each null or a C string.
pub(crate) unsafe fn joint_names(
    first: *const *const c_char,
    count: usize,
    name: Name,
) -> Result<&'static [JointName]> {
    // SAFETY: the same promise, and a `JointName` is such a pointer.
    let names: &[JointName] = unsafe { crate::argument::slice(first.cast(), count, name) }?;
    names.iter().try_for_each(|joint| check_address(joint.0, name)).map(|()| names)
}

exports!(
    /// Gives the block that a `posewire_rigs` needs.
    fn posewire_rigs_memory(memory: *mut posewire_memory) {
        output!(memory).write(memory_for::<posewire_rigs>(0)?);
    }

    /// Makes a `posewire_rigs`.
    fn posewire_rigs_init(block: *mut c_void, size: usize, rigs: *mut *mut posewire_rigs) {
        output!(rigs).write(block!(block, size, 0).finish(posewire_rigs(Rigs::default())));
    }

    /// Selects up to `slot_count` joints, breadth first from the roots, as Vixen does. A
    /// `posewire_character` has a better rule. A rig with no joints is `POSEWIRE_ERROR_NOT_READY`.
    fn posewire_rigs_select_trunk(
        rigs: *mut posewire_rigs,
        parents: *const u32,
        joint_count: usize,
        slot_count: usize,
        selection: *mut posewire_selection,
    ) {
        let (rigs, parents) = (object_mut!(rigs), slice!(parents, joint_count));
        if slot_count > POSEWIRE_POSE_SLOTS {
            return Err(TOO_MANY_SLOTS);
        }
        output!(selection).write(rigs.select(Bones::Trunk(slot_count), parents, &[])?);
    }

    /// Selects the joints called `wanted`, in that order, from a rig whose joints are called
    /// `names`. One that the rig lacks keeps its slot. A rig with no joints is
    /// `POSEWIRE_ERROR_NOT_READY`.
    fn posewire_rigs_select_named(
        rigs: *mut posewire_rigs,
        names: *const *const c_char,
        joint_count: usize,
        wanted: *const *const c_char,
        wanted_count: usize,
        selection: *mut posewire_selection,
    ) {
        let (rigs, names) = (object_mut!(rigs), checked!(joint_names, names, joint_count));
        let mut texts = [""; POSEWIRE_POSE_SLOTS];
        let texts = texts.get_mut(..wanted_count).ok_or(TOO_MANY_SLOTS)?;
        for (to, &wanted) in texts.iter_mut().zip(slice!(wanted, wanted_count)) {
            *to = text!(wanted);
        }
        output!(selection).write(rigs.select(Bones::Named(texts), &[], names)?);
    }

    /// Gives a hash of what each slot means. Peers whose hashes differ have selected different
    /// joints. If `names` is null, joints go by their indices.
    fn posewire_selection_fingerprint(
        selection: *const posewire_selection,
        parents: *const u32,
        names: *const *const c_char,
        joint_count: usize,
        fingerprint: *mut u64,
    ) {
        let (selection, parents) = (input!(selection).check()?, slice!(parents, joint_count));
        let name_count = if names.is_null() { 0 } else { joint_count };
        let names = checked!(joint_names, names, name_count);
        output!(fingerprint).write(selection.fingerprint(parents, names));
    }

    /// Gives the pose of the selected ones among a rig's local `posewire_quat`s.
    fn posewire_rigs_capture(
        rigs: *mut posewire_rigs,
        selection: *const posewire_selection,
        rotations: *const c_void,
        stride: usize,
        joint_count: usize,
        pose: *mut posewire_pose,
    ) {
        let (rigs, selection) = (&mut object_mut!(rigs).0, input!(selection).check()?);
        let rotations: Rotations<'_> = strided!(rotations, stride, joint_count);
        output!(pose).write(must_cast(rigs.capture(&selection, &rotations)));
    }

    /// Writes a pose into a rig's local `posewire_quat`s. Joints outside the selection are left
    /// alone.
    fn posewire_rigs_apply(
        rigs: *mut posewire_rigs,
        selection: *const posewire_selection,
        pose: *const posewire_pose,
        rotations: *mut c_void,
        stride: usize,
        joint_count: usize,
    ) {
        let (rigs, selection) = (&mut object_mut!(rigs).0, input!(selection).check()?);
        let mut rotations: RotationsMut<'_> = strided_mut!(rotations, stride, joint_count);
        rigs.apply(&selection, must_cast_ref(input!(pose)), &mut rotations);
    }
);
