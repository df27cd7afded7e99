//! One node's space in a world too large for `f32`.

use super::frame::walk_up;
use super::{FrameError, Node, Nodes};
use crate::{DTransform, DVec3, Quat, Vec3};

/// A [`Frame`](super::Frame) in `f64`, for a scene that keeps [such positions](Nodes::position_f64).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct DFrame {
    axes: [DVec3; 3],
    origin: DVec3,
    rotation: Quat,
    teleports: u32,
}

impl DFrame {
    /// The space of the roots.
    pub const WORLD: Self = Self {
        axes: [DVec3::new(1.0, 0.0, 0.0), DVec3::new(0.0, 1.0, 0.0), DVec3::new(0.0, 0.0, 1.0)],
        origin: DVec3::ZERO,
        rotation: Quat::IDENTITY,
        teleports: 0,
    };

    /// As [`Frame::of`](super::Frame::of).
    ///
    /// # Errors
    /// If the chain of parents does not reach a root.
    pub fn of(nodes: &(impl Nodes + ?Sized), index: u32) -> Result<Self, FrameError> {
        let mut frame = Self::WORLD;
        walk_up(nodes, index, |index, Node { transform, scale, .. }| {
            let position = nodes.position_f64(index).unwrap_or(transform.position.into());
            let outward = |vector| scale_and_turn(vector, scale, transform.rotation);
            frame = Self {
                axes: frame.axes.map(outward),
                origin: outward(frame.origin) + position,
                rotation: transform.rotation.normalize() * frame.rotation,
                teleports: transform.teleports.wrapping_add(frame.teleports),
            };
        })?;
        Ok(frame)
    }

    /// As [`Frame::to_world`](super::Frame::to_world).
    pub fn to_world(&self, local: DTransform) -> DTransform {
        let ([x, y, z], at) = (self.axes, local.position);
        DTransform {
            position: x * at.x + y * at.y + z * at.z + self.origin,
            teleports: local.teleports.wrapping_add(self.teleports),
            rotation: self.rotation * local.rotation,
        }
    }

    /// Undoes [`to_world`](Self::to_world).
    ///
    /// # Errors
    /// [`FrameError::Singular`], if no finite position in this space lands there.
    pub fn to_local(&self, world: DTransform) -> Result<DTransform, FrameError> {
        let ([x, y, z], offset) = (self.axes, world.position - self.origin);
        // Cramer's rule.
        let volumes = [y.cross(z), z.cross(x), x.cross(y)].map(|normal| normal.dot(offset));
        let position = DVec3::from(volumes) * (1.0 / x.dot(y.cross(z)));
        if !position.to_f32().is_finite() {
            return Err(FrameError::Singular);
        }
        Ok(DTransform {
            position,
            teleports: world.teleports.wrapping_sub(self.teleports),
            rotation: self.rotation.conjugate() * world.rotation,
        })
    }
}

/// As in a world matrix, the rotation need not be normalised, and a zero one is the identity.
fn scale_and_turn(vector: DVec3, scale: Vec3, rotation: Quat) -> DVec3 {
    let scale = DVec3::from(scale);
    let scaled = DVec3::new(vector.x * scale.x, vector.y * scale.y, vector.z * scale.z);
    let (axis, w) =
        (DVec3::from(Vec3::new(rotation.x, rotation.y, rotation.z)), f64::from(rotation.w));
    let twice =
        axis.cross(scaled) * (2.0 / (axis.dot(axis) + w * w + f64::from(f32::MIN_POSITIVE)));
    scaled + twice * w + axis.cross(twice)
}
