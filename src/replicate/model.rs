//! How each kind of lane is expected to move.

use posewire_simd::residual::{BLOCK, Model};

use crate::record::{FieldKind, Layout, Role};

/// In sixteenths: the near and the far slope in the prediction, then speed and swerve in the
/// expected miss. They are part of the packet format.
type Weights = [u8; 4];

/// Mass keeps a position on its line, and the longer slope has less rounding noise.
const COASTING: Weights = [0, 16, 1, 15];
/// A turn, or a quantity such as a velocity, changes its rate sooner.
const TURNING: Weights = [10, 3, 9, 30];
/// A limb swings back within a few ticks.
const SWINGING: Weights = [5, 2, 16, 14];
/// A count is likely to stay, and if not, to step by about as much as before.
const STEPPING: Weights = [0, 0, 8, 8];
/// Flags and indices have no slope.
const SWITCHING: Weights = [0; 4];

/// A record with more rotations than this is taken for a skeleton.
const MOST_RIGID_ROTATIONS: usize = 2;

/// Fills in the models of a layout's blocks, which are all zeros.
pub(super) fn describe(layout: Layout<'_>, models: &mut [Model]) {
    let fields = layout.fields();
    let rotations = fields.iter().filter(|field| matches!(field.kind, FieldKind::Rotation(_)));
    let is_skeleton = rotations.count() > MOST_RIGID_ROTATIONS;
    let mut index = 0;
    for (position, field) in fields.iter().enumerate() {
        let is_position = position == 0 && matches!(field.kind, FieldKind::Vector(_));
        for lane in field.lanes() {
            let [near, far, speed, swerve] = match lane.role {
                Role::Range(_) if is_position => COASTING,
                Role::Component(_) if is_skeleton => SWINGING,
                Role::Range(_) | Role::Component(_) => TURNING,
                Role::Integer { .. } | Role::Float => STEPPING,
                Role::Flag | Role::Raw | Role::Dropped => SWITCHING,
            };
            let (Some(model), at) = (models.get_mut(index / BLOCK), index % BLOCK) else { return };
            let unused_bits = (u32::BITS - lane.width) as u8;
            for (row, value) in [
                (&mut model.unused_bits, unused_bits),
                (&mut model.near, near),
                (&mut model.far, far),
                (&mut model.speed, speed),
                (&mut model.swerve, swerve),
            ] {
                if let Some(entry) = row.get_mut(at) {
                    *entry = value;
                }
            }
            model.present |= 1 << at;
            model.dropped |= u8::from(matches!(lane.role, Role::Dropped)) << at;
            index += 1;
        }
    }
}
