//! Children make up for their parents' rounding.
//!
//! A joint that is rounded alone swings all that hangs from it, so errors grow down a limb. Here
//! each joint is instead given the rotation that, under its parent *as that will arrive*, points
//! it where it truly points. Its own rounding then turns only its own bone.
//!
//! A joint's *drift* is the turn from its received frame to its true one, both in model space:
//!
//! ```text
//! wanted = parent's drift × local        drift = rounded(wanted)⁻¹ × wanted
//! ```
//!
//! The receiver does nothing new, and the format is the same.

use super::{RigError, Selection};
use crate::Quat;
use crate::quantize::Rotation;
use crate::record::{Pose, PrecisionTable};

const MAX_SLOTS: usize = Selection::MAX_SLOTS;

/// Adjusts a character's poses, before they are captured, so that each joint makes up for the
/// rounding of those above it. One serves all the characters of a rig.
///
/// A joint whose parent is not selected starts afresh, as the sender cannot know what the receiver
/// has there. The table's [still](PrecisionTable::with_still) slots are left as they are.
///
/// ```
/// use posewire::record::{Pose, PrecisionTable};
/// use posewire::scene::{Compensation, NO_PARENT, Selection};
/// use posewire::{Quat, Vec3};
///
/// let parents = [NO_PARENT, 0];
/// let table = PrecisionTable::new(&[4, 10])?;
/// let compensation = Compensation::new(&Selection::body(&parents, 2)?, &parents, &table)?;
///
/// // Four bits round the shoulder's turn away, so the elbow takes it over.
/// let turn = Quat::from_axis_angle(Vec3::new(0.0, 0.0, 1.0), 0.05);
/// let mut poses = [Pose::new(&[turn, Quat::IDENTITY])];
/// compensation.apply(&mut poses);
/// assert!((poses[0].rotations[1].z - turn.z).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Compensation {
    /// Parents first.
    steps: [Step; MAX_SLOTS],
    len: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Step {
    slot: u8,
    parent: Option<u8>,
    precision: Rotation,
    is_still: bool,
    has_children: bool,
}

impl Compensation {
    /// For the selected joints of a rig, which will be sent with the layouts of `table`.
    ///
    /// # Errors
    /// If no root leads to a selected joint, or the table has fewer slots than the selection.
    pub fn new(
        selection: &Selection,
        parents: &[u32],
        table: &PrecisionTable,
    ) -> Result<Self, RigError> {
        let short =
            RigError::ShortTable { entries: table.bits().len(), slots: selection.joints().len() };
        let mut made = Self { steps: [Step::default(); MAX_SLOTS], len: 0 };
        for (step, (slot, joint)) in made.steps.iter_mut().zip(selection.parents_first(parents)?) {
            let mut above = selection.joints().iter().filter_map(|&it| parents.get(it as usize));
            *step = Step {
                slot,
                parent: parents.get(joint as usize).and_then(|&it| selection.slot_of(it)),
                precision: table.slot(slot.into()).ok_or(short)?,
                is_still: table.is_still(slot.into()),
                has_children: above.any(|&parent| parent == joint),
            };
            made.len += 1;
        }
        Ok(made)
    }

    /// Adjusts the parts of one character, as [`Rigs::capture_parts`](super::Rigs::capture_parts)
    /// gave them. A rotation that is zero or not finite stays so, for the History to count.
    pub fn apply(&self, poses: &mut [Pose]) {
        let mut drifts = [Quat::IDENTITY; MAX_SLOTS];
        for step in self.steps.iter().take(self.len) {
            let slot = usize::from(step.slot);
            let part = poses.get_mut(slot / Pose::SLOTS);
            let Some(local) = part.and_then(|it| it.rotations.get_mut(slot % Pose::SLOTS)) else {
                continue;
            };
            let inherited = step.parent.and_then(|parent| drifts.get(usize::from(parent)));
            let joint = Compensated::new(inherited.copied(), *local, step.is_still);
            *local = joint.sent;
            if step.has_children
                && let Some(drift) = drifts.get_mut(slot)
            {
                *drift = joint.round(step.precision).1;
            }
        }
    }
}

/// One joint's step. The search for a precision takes the same one, and so sees the same levels.
pub(super) struct Compensated {
    wanted: Quat,
    sent: Quat,
}

impl Compensated {
    pub(super) fn new(parents_drift: Option<Quat>, local: Quat, is_still: bool) -> Self {
        let wanted = parents_drift.map_or(local, |drift| drift * local);
        Self { wanted, sent: if is_still { local } else { wanted } }
    }

    /// The rotation that arrives, and the drift that it leaves.
    pub(super) fn round(&self, precision: Rotation) -> (Quat, Quat) {
        let received = precision.dequantize(precision.quantize(self.sent));
        (received, received.conjugate() * self.wanted.normalize())
    }
}
