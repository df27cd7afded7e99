//! Translations as seen from an origin, such as a camera.
//!
//! Far from the world's origin an `f32` cannot hold a translation, but it can hold the short way
//! there from a camera. That is a small difference of large numbers at any depth, since a level's
//! root may stand at the origin and its children far away. So they are summed in `f64` down the
//! forest, and each is rounded once.

use super::locals::Locals;
use super::matrix::WorldMatrix;
use crate::{DVec3, StridedMut, Vec3};

/// Replaces the translation of each matrix in `out` with one from `origin`. `links` are those of
/// [`Levels`](super::Levels), and `exact` has room for each node. `None` if an index is out of range.
pub fn translate_from<M: WorldMatrix>(
    origin: DVec3,
    links: &[[u32; 2]],
    locals: Locals<'_>,
    exact: StridedMut<'_, DVec3>,
    out: StridedMut<'_, M>,
) -> Option<()> {
    let column = |index: usize| out.part::<Vec3>(index * size_of::<M>() / 4);
    let (positions, [x, y, z]) = (locals.positions(), [0, 1, 2].map(|axis| column(axis).as_read()));
    for &[node, parent] in links {
        let (node, parent) = (node as usize, parent as usize);
        let local = positions.get_f64(node)?;
        let translation = if node == parent {
            local - origin
        } else {
            let turned = DVec3::from(x.get(parent)?) * local.x
                + DVec3::from(y.get(parent)?) * local.y
                + DVec3::from(z.get(parent)?) * local.z;
            turned + exact.as_read().get(parent)?
        };
        exact.set(node, translation);
        column(3).set(node, translation.to_f32());
    }
    Some(())
}
