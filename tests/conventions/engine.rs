//! The engine's own types, and the views of them.

use std::cell::Cell;

use posewire::quantize::{Range, Rotation};
use posewire::record::{RotationsMut, StridedMut, TransformLayout, VectorsMut};
use posewire::scene::{NO_PARENT, NodeColumns};
use posewire::{DVec3, checked, member};

/// 1,000 km out on two axes, where `f32`s are 8 cm apart.
pub(crate) const FAR: DVec3 = DVec3::new(1e8 + 0.37, 250.0, -1e8 - 3.21);
const AXIS: Range = checked!(Range::new(-1.1e8, 1.1e8, 32));
pub(crate) const WORLD: TransformLayout =
    TransformLayout::new([AXIS; 3], checked!(Rotation::new(16)));
/// What the layout allows on three axes at once: 0.044 cm.
pub(crate) const ERROR: f64 = AXIS.max_error_f64() * 1.7321;

#[derive(Clone, Debug)]
pub(crate) struct Actor {
    pub name: String,
    /// With `w` first.
    pub rotation: [f64; 4],
    pub position: [f64; 3],
    pub scale: [f64; 3],
    pub parent: u32,
    pub jumps: u32,
    pub id: u32,
}

impl Actor {
    pub(crate) fn new(id: u32, position: DVec3) -> Self {
        let (name, position, rotation) = (format!("actor {id}"), position.into(), about_y(0.0));
        Self { name, rotation, position, scale: [1.0; 3], parent: NO_PARENT, jumps: 0, id }
    }

    pub(crate) fn under(self, parent: u32) -> Self {
        Self { parent, ..self }
    }

    pub(crate) fn turned(self, radians: f64) -> Self {
        Self { rotation: about_y(radians), ..self }
    }
}

pub(crate) fn about_y(radians: f64) -> [f64; 4] {
    [(radians / 2.0).cos(), 0.0, (radians / 2.0).sin(), 0.0]
}

pub(crate) fn scene(actors: &mut [Actor]) -> NodeColumns<'_> {
    let actors = Cell::from_mut(actors).as_slice_of_cells();
    macro_rules! column {
        ($field:ident) => {
            StridedMut::member_of_cells(actors, member!(Actor, $field))
        };
    }
    let rotations = RotationsMut::WxyzF64(column!(rotation));
    NodeColumns::new(VectorsMut::F64(column!(position)), rotations, column!(parent))
        .with_scales(VectorsMut::F64(column!(scale)))
        .with_teleports(column!(jumps))
        .with_ids(column!(id).as_read())
}

/// Where an actor is in the world, by another crate's arithmetic.
pub(crate) fn world(actors: &[Actor], index: u32) -> DVec3 {
    let line =
        std::iter::successors(actors.get(index as usize), |it| actors.get(it.parent as usize));
    let point = line.fold(glam::DVec3::ZERO, |point, actor| {
        let [w, x, y, z] = actor.rotation;
        let rotation = glam::DQuat::from_xyzw(x, y, z, w).normalize();
        rotation * (point * glam::DVec3::from(actor.scale)) + glam::DVec3::from(actor.position)
    });
    point.to_array().into()
}

pub(crate) fn distance(a: impl Into<DVec3>, b: impl Into<DVec3>) -> f64 {
    let way = a.into() - b.into();
    way.dot(way).sqrt()
}
