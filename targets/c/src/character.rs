//! Characters of up to 256 joints, and their precision.

use core::ffi::{c_char, c_void};

use bytemuck::{must_cast, must_cast_slice, must_cast_slice_mut};
use posewire::record::{PrecisionTable, Rotations, RotationsMut, Vectors};
use posewire::scene::{Compensation, PrecisionError, Selection, Skeleton, root_layout};

use crate::argument::{Optional, zeroed};
use crate::column::posewire_column;
use crate::error::{Failure, Fault, Result};
use crate::layout::{
    POSEWIRE_RECORD_POSE, posewire_layout_defaults, posewire_layout_spec, spec_of_transform,
};
use crate::object::{Object, bytes_of_words, memory_for_words};
use crate::quantize::{check_grid, posewire_grid};
use crate::rigs::{POSEWIRE_MISSING_JOINT, joint_names, posewire_rigs};
use crate::status::posewire_status::POSEWIRE_ERROR_SLOT_COUNT;
use crate::values::{POSEWIRE_POSE_SLOTS, posewire_memory, posewire_pose, posewire_vec3};

/// The most slots that a character has.
pub const POSEWIRE_CHARACTER_SLOTS: usize = 256;
/// The most parts that a character has. Part k is a `posewire_pose` of the slots from 24 k on.
pub const POSEWIRE_CHARACTER_PARTS: usize = 11;

const _: () = assert!(POSEWIRE_CHARACTER_SLOTS == PrecisionTable::MAX_SLOTS);
const _: () = assert!(POSEWIRE_CHARACTER_PARTS == PrecisionTable::MAX_PARTS);

/// The rule by which a character's joints are selected: a `POSEWIRE_BONES_*`.
pub type posewire_bones = u32;
/// The spine, head and limbs before fingers, twist bones and IK targets, by the tree's shape alone.
pub const POSEWIRE_BONES_BODY: posewire_bones = 0;
/// Breadth first from the roots, as in the Vixen engine.
pub const POSEWIRE_BONES_TRUNK: posewire_bones = 1;
/// The joints called `wanted`. One that the rig lacks keeps its slot.
pub const POSEWIRE_BONES_NAMED: posewire_bones = 2;
/// The indices in `joints`.
pub const POSEWIRE_BONES_LISTED: posewire_bones = 3;

/// A rig, and which of its joints are sent.
#[repr(C)]
pub struct posewire_character_spec {
    /// Each joint's parent index, or `POSEWIRE_NO_PARENT`.
    pub parents: *const u32,
    /// Each joint's name. It may be null, and the fingerprint then goes by indices.
    pub names: *const *const c_char,
    /// How many joints the rig has.
    pub joint_count: usize,
    /// The most slots to fill, or the length of `wanted` or `joints`: 1 to 256.
    pub slot_count: usize,
    /// For `POSEWIRE_BONES_NAMED`.
    pub wanted: *const *const c_char,
    /// For `POSEWIRE_BONES_LISTED`.
    pub joints: *const u32,
    /// The rule.
    pub bones: posewire_bones,
    /// Zero.
    pub reserved: [u32; 7],
}

/// What is known of a character.
#[repr(C)]
pub struct posewire_character_info {
    /// A hash of what each slot means. Peers whose hashes differ have selected different joints.
    pub fingerprint: u64,
    /// How many slots are in use.
    pub slot_count: u32,
    /// How many poses they fill.
    pub part_count: u32,
    /// The joint in each slot, or `POSEWIRE_MISSING_JOINT`.
    pub joints: [u32; POSEWIRE_CHARACTER_SLOTS],
    /// Zero.
    pub reserved: [u32; 4],
}

/// How finely each of a character's slots is sent. Both ends need the same.
#[repr(C)]
pub struct posewire_precision {
    /// 1 to 256.
    pub slot_count: u32,
    /// How each component's range is cut.
    pub grid: posewire_grid,
    /// Each slot's bits a component, from 4 to 10.
    pub bits: [u8; POSEWIRE_CHARACTER_SLOTS],
    /// Not zero for a slot whose joint seldom moves. It is sent as it is, and so costs no bytes.
    pub is_still: [u8; POSEWIRE_CHARACTER_SLOTS],
    /// Zero.
    pub reserved: [u32; 4],
}

impl posewire_precision {
    fn check(&self) -> Result<PrecisionTable> {
        let precision = self;
        check_reserved!(precision);
        let bits = precision.bits.get(..precision.slot_count as usize).ok_or(SLOT_COUNT)?;
        let table = PrecisionTable::on_grid(bits, check_grid(precision.grid)?)?;
        let mut still =
            (0..bits.len()).zip(precision.is_still).filter(|&(_, is_still)| is_still != 0);
        Ok(still.try_fold(table, |table, (slot, _)| table.with_still(&[slot]))?)
    }

    fn of(table: &PrecisionTable, grid: posewire_grid) -> Self {
        let mut is_still = [0; POSEWIRE_CHARACTER_SLOTS];
        for slot in table.still() {
            is_still.get_mut(slot).into_iter().for_each(|flag| *flag = 1);
        }
        let slot_count = table.bits().len() as u32;
        Self { slot_count, grid, bits: padded(table.bits(), 0), is_still, reserved: [0; 4] }
    }
}

/// A rig's selection. One serves all the characters that have that rig.
pub struct posewire_character {
    parents: &'static [u32],
    selection: Selection,
    fingerprint: u64,
    compensation: Option<Compensation>,
}

impl Object for posewire_character {
    const TAG: [u8; 4] = *b"char";
}

impl posewire_character {
    /// It still refers to the caller's parents.
    fn draft(spec: &posewire_character_spec) -> Result<Self> {
        check_reserved!(spec);
        let (parents, slots) = (slice!(spec.parents, spec.joint_count), spec.slot_count);
        let has_names = !spec.names.is_null() || spec.bones == POSEWIRE_BONES_NAMED;
        let names = checked!(joint_names, spec.names, if has_names { parents.len() } else { 0 });
        if !(1..=POSEWIRE_CHARACTER_SLOTS).contains(&slots) {
            return Err(SLOT_COUNT);
        }
        if parents.is_empty() {
            return Err(Failure::not_ready("the rig has no joints yet"));
        }
        let selection = match spec.bones {
            POSEWIRE_BONES_BODY => Selection::body(parents, slots),
            POSEWIRE_BONES_TRUNK => Selection::trunk(parents, slots),
            POSEWIRE_BONES_NAMED => {
                Selection::named(names, checked!(joint_names, spec.wanted, slots))
            }
            POSEWIRE_BONES_LISTED => Selection::from_joints(slice!(spec.joints, slots)),
            _ => return Err(bad_enum!(spec.bones)),
        }?;
        let fingerprint = selection.fingerprint(parents, names);
        Ok(Self { parents, selection, fingerprint, compensation: None })
    }

    fn skeleton<'a>(&self, offsets: &'a Vectors<'a>) -> Result<Skeleton<'a>> {
        Ok(Skeleton::new(self.parents, offsets, &self.selection)?)
    }
}

const SLOT_COUNT: Failure =
    Failure::Plain(POSEWIRE_ERROR_SLOT_COUNT, 0, "a character has 1 to 256 slots");

/// The library's names for the parts, with terminators.
#[expect(clippy::indexing_slicing, reason = "it runs while compiling")]
static PART_NAMES: [[u8; 8]; POSEWIRE_CHARACTER_PARTS] = {
    let table = posewire::checked!(PrecisionTable::new(&[10; POSEWIRE_CHARACTER_SLOTS]));
    let (mut names, mut part) = ([[0; _]; _], 0);
    while let Some(layout) = table.part(part) {
        let name = layout.layout().name().as_bytes();
        names[part].split_at_mut(name.len()).0.copy_from_slice(name);
        part += 1;
    }
    names
};

fn padded<T: Copy, const N: usize>(front: &[T], rest: T) -> [T; N] {
    core::array::from_fn(|index| front.get(index).copied().unwrap_or(rest))
}

/// If the bound was too tight, tells the caller what can be met.
fn or_least<T>(chosen: core::result::Result<T, PrecisionError>, out: Optional<f32>) -> Result<T> {
    if let Err(PrecisionError::TooTight { least, .. }) = chosen {
        out.write(least);
    }
    Ok(chosen?)
}

exports!(
    /// Gives the block that a character needs.
    fn posewire_character_memory(
        spec: *const posewire_character_spec,
        memory: *mut posewire_memory,
    ) {
        let joints = posewire_character::draft(input!(spec))?.parents.len();
        output!(memory).write(memory_for_words::<posewire_character>(joints)?);
    }

    /// Selects a rig's joints. A rig that has none is `POSEWIRE_ERROR_NOT_READY`.
    fn posewire_character_init(
        block: *mut c_void,
        size: usize,
        spec: *const posewire_character_spec,
        character: *mut *mut posewire_character,
    ) {
        let (draft, character) = (posewire_character::draft(input!(spec))?, output!(character));
        let mut block = block!(block, size, bytes_of_words(draft.parents.len()));
        let parents = block.store(draft.parents.len(), draft.parents.iter().copied());
        character.write(block.finish(posewire_character { parents, ..draft }));
    }

    /// Gives a character's slots and fingerprint.
    fn posewire_character_describe(
        character: *const posewire_character,
        info: *mut posewire_character_info,
    ) {
        let &posewire_character { ref selection, fingerprint, .. } = object!(character);
        output!(info).write(posewire_character_info {
            fingerprint,
            slot_count: selection.joints().len() as u32,
            part_count: selection.parts() as u32,
            joints: padded(selection.joints(), POSEWIRE_MISSING_JOINT),
            reserved: [0; 4],
        });
    }

    /// Chooses a precision that keeps each selected joint, and each child of one, within `bound` of
    /// its place. `offsets` has a `posewire_vec3` for each joint, and `motion` a local
    /// `posewire_quat` for each joint in each of `frame_count` frames. The bound is met in those
    /// frames or, with none, in any pose. It plays the motion back many times.
    ///
    /// With `POSEWIRE_ERROR_TOO_TIGHT`, `least`, which may be null, is set to what can be met.
    fn posewire_character_choose_precision(
        character: *const posewire_character,
        offsets: posewire_column,
        motion: posewire_column,
        frame_count: usize,
        bound: f32,
        grid: posewire_grid,
        precision: *mut posewire_precision,
        least: *mut f32,
    ) {
        let (character, precision, least) =
            (object!(character), output!(precision), optional_output!(least));
        let joints = character.parents.len();
        let offsets = column!(offsets, joints);
        let motion: Rotations<'_> = column!(motion, frame_count.saturating_mul(joints));
        let chosen = character.skeleton(&offsets)?.precision(bound, &motion, check_grid(grid)?);
        precision.write(posewire_precision::of(&or_least(chosen, least)?, grid));
    }

    /// Has each joint make up for the rounding of those above it, in all later captures. The bound
    /// of a chosen precision needs this on the sending end.
    fn posewire_character_set_precision(
        character: *mut posewire_character,
        precision: *const posewire_precision,
    ) {
        let (character, table) = (object_mut!(character), input!(precision).check()?);
        character.compensation =
            Some(Compensation::new(&character.selection, character.parents, &table)?);
    }

    /// Gives how far `poses` put the joints from where the rig's local `rotations` do: the largest
    /// distance, and in `slot_errors`, which may be null, one for each slot.
    fn posewire_character_tip_error(
        character: *const posewire_character,
        offsets: posewire_column,
        rotations: posewire_column,
        poses: *const posewire_pose,
        part_count: usize,
        largest: *mut f32,
        slot_errors: *mut f32,
    ) {
        let (character, largest) = (object!(character), output!(largest));
        let offsets = column!(offsets, character.parents.len());
        let rotations: Rotations<'_> = column!(rotations, character.parents.len());
        let (skeleton, poses) =
            (character.skeleton(&offsets)?, must_cast_slice(slice!(poses, part_count)));
        if !slot_errors.is_null() {
            let errors = outputs!(slot_errors, character.selection.joints().len());
            skeleton.slot_errors(&rotations, poses, zeroed(errors, usize::MAX));
        }
        largest.write(skeleton.tip_error(&rotations, poses));
    }

    /// Gives the longest way along the bones from the entity's origin, for `posewire_root_layout`.
    fn posewire_character_reach(
        character: *const posewire_character,
        offsets: posewire_column,
        reach: *mut f32,
    ) {
        let character = object!(character);
        let offsets = column!(offsets, character.parents.len());
        output!(reach).write(character.skeleton(&offsets)?.reach());
    }

    /// Gives the spec of one part's layout. They are named "pose", and "pose01" to "pose10".
    fn posewire_precision_layout(
        precision: *const posewire_precision,
        part: usize,
        spec: *mut posewire_layout_spec,
    ) {
        let (precision, spec) = (input!(precision), output!(spec));
        let table = precision.check()?;
        let mut parts = table.bits().chunks(POSEWIRE_POSE_SLOTS).zip(&PART_NAMES);
        let (bits, name) =
            parts.nth(part).ok_or(Fault::Other("is past the last").of(name!(part)))?;
        spec.write(posewire_layout_spec {
            grid: precision.grid,
            name: name.as_ptr().cast(),
            slot_count: bits.len(),
            slot_bits: padded(bits, 0),
            ..posewire_layout_defaults(POSEWIRE_RECORD_POSE)
        });
    }

    /// Gives the spec of a transform for a character that stays between `min` and `max`, whose
    /// rounding moves no point within `reach` of its origin by more than `bound`. A planted foot
    /// slides by up to twice the sum of this bound and the pose's.
    ///
    /// With `POSEWIRE_ERROR_TOO_TIGHT`, `least`, which may be null, is set to what can be met.
    fn posewire_root_layout(
        min: posewire_vec3,
        max: posewire_vec3,
        reach: f32,
        bound: f32,
        spec: *mut posewire_layout_spec,
        least: *mut f32,
    ) {
        let (spec, least) = (output!(spec), optional_output!(least));
        let chosen = root_layout(must_cast(min), must_cast(max), reach, bound);
        spec.write(spec_of_transform(&or_least(chosen, least)?));
    }

    /// Gives the first `part_count` parts of a character, from a local `posewire_quat` for each of
    /// its rig's joints.
    fn posewire_rigs_capture_parts(
        rigs: *mut posewire_rigs,
        character: *const posewire_character,
        rotations: *const c_void,
        stride: usize,
        poses: *mut posewire_pose,
        part_count: usize,
    ) {
        let (rigs, character) = (&mut object_mut!(rigs).0, object!(character));
        let rotations: Rotations<'_> = strided!(rotations, stride, character.parents.len());
        let poses = must_cast_slice_mut(zeroed(outputs!(poses, part_count), part_count));
        rigs.capture_parts(&character.selection, &rotations, poses);
        if let Some(compensation) = &character.compensation {
            compensation.apply(poses);
        }
    }

    /// Writes a character's parts into its rig's local `posewire_quat`s. Other joints are left
    /// alone, as are those of later parts that are absent or empty, as a distant character's are.
    fn posewire_rigs_apply_parts(
        rigs: *mut posewire_rigs,
        character: *const posewire_character,
        poses: *const posewire_pose,
        part_count: usize,
        rotations: *mut c_void,
        stride: usize,
    ) {
        let (rigs, character) = (&mut object_mut!(rigs).0, object!(character));
        let mut rotations: RotationsMut<'_> =
            strided_mut!(rotations, stride, character.parents.len());
        rigs.apply_parts(
            &character.selection,
            must_cast_slice(slice!(poses, part_count)),
            &mut rotations,
        );
    }
);
