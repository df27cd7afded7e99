//! Transforms on their way between the wire and a scene of either precision.
//!
//! A position is a *base* and an *offset*, both `f32`, and means their exact sum. That holds 48 bits,
//! more than any range has. All that motion does with positions is to subtract two that are near each
//! other and to add a short way to one, and both lose nothing in `f32` when the large part is kept
//! aside. So one path serves scenes of both precisions, in word-aligned storage and with no `f64`
//! arithmetic for those that have no use for it.

use core::ops::{Add, Sub};

use bytemuck::{Pod, Zeroable};

use super::{DFrame, Frame, FrameError, NO_PARENT, Node, Nodes, NodesMut, Placement};
use crate::record::{Dequantize, Quantize, TransformLayout, Transforms};
use crate::{DTransform, DVec3, Quat, Transform, Vec3, member};

/// The bits of a [`DVec3`], in storage that is aligned only to words.
pub(crate) type UnalignedDVec3 = [u32; 6];

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Point {
    pub(crate) base: Vec3,
    pub(crate) offset: Vec3,
}

impl Point {
    #[inline]
    pub(crate) fn to_f32(self) -> Vec3 {
        self.base + self.offset
    }

    #[inline]
    pub(crate) fn to_f64(self) -> DVec3 {
        DVec3::from(self.base) + self.offset.into()
    }
}

impl From<Vec3> for Point {
    #[inline]
    fn from(base: Vec3) -> Self {
        // Unlike 0, adding −0 changes no number, so the compiler leaves it out.
        Self { base, offset: -Vec3::ZERO }
    }
}

impl From<DVec3> for Point {
    #[inline]
    fn from(position: DVec3) -> Self {
        let base = position.to_f32();
        let offset = (position - base.into()).to_f32();
        if offset.is_finite() { Self { base, offset } } else { base.into() }
    }
}

impl Add<Vec3> for Point {
    type Output = Self;

    #[inline]
    fn add(self, way: Vec3) -> Self {
        Self { offset: self.offset + way, ..self }
    }
}

/// The way from one point to another.
impl Sub for Point {
    type Output = Vec3;

    #[inline]
    fn sub(self, from: Self) -> Vec3 {
        (self.base - from.base) + (self.offset - from.offset)
    }
}

/// A [`Transform`] at a [`Point`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Place {
    pub(crate) position: Point,
    pub(crate) teleports: u32,
    pub(crate) rotation: Quat,
}

impl Place {
    pub(crate) const IDENTITY: Self = Self {
        position: Point { base: Vec3::ZERO, offset: Vec3::ZERO },
        teleports: 0,
        rotation: Quat::IDENTITY,
    };

    /// What one record's `levels` stand for. Axes that are not sent are the identity's.
    #[inline]
    pub(crate) fn from_levels(layout: &TransformLayout<'_>, levels: &[u32]) -> Self {
        let mut sent = [Transform::IDENTITY];
        layout.dequantize(levels, 0, &mut sent);
        let [sent] = sent;
        if layout.is_fine() { Self::refined(sent, layout, levels) } else { sent.into() }
    }

    /// Writes its levels to the front of `levels`.
    pub(crate) fn to_levels(self, layout: &TransformLayout<'_>, levels: &mut [u32]) {
        if !layout.is_fine() {
            layout.quantize(&[self.to_f32()], 0, levels);
            return;
        }
        let (position, rotation) = (member!(DTransform, position), member!(DTransform, rotation));
        let (one, teleports) = ([self.to_f64()], Some(member!(DTransform, teleports)));
        layout.quantize(
            &Transforms::members::<_, DVec3>(&one, position, rotation, teleports),
            0,
            levels,
        );
    }

    /// `sent`, which was dequantized from `levels`, with all that they say of its position.
    #[inline(never)]
    pub(crate) fn refined(sent: Transform, layout: &TransformLayout<'_>, levels: &[u32]) -> Self {
        Self { position: layout.position_f64(levels).into(), ..sent.into() }
    }

    #[inline]
    pub(crate) fn to_f32(self) -> Transform {
        let Self { position, teleports, rotation } = self;
        Transform { position: position.to_f32(), teleports, rotation }
    }

    #[inline]
    pub(crate) fn to_f64(self) -> DTransform {
        let Self { position, teleports, rotation } = self;
        DTransform { position: position.to_f64(), teleports, rotation }
    }

    /// Those of x, y, z and the rotation that are `kept`, and the others from `rest`.
    pub(crate) fn fill(self, kept: [bool; 4], rest: &Self) -> Self {
        let [x, y, z, rotation] = kept;
        let mix = |a: Vec3, b: Vec3| {
            Vec3::new(
                if x { a.x } else { b.x },
                if y { a.y } else { b.y },
                if z { a.z } else { b.z },
            )
        };
        let (own, other) = (self.position, rest.position);
        Self {
            position: Point {
                base: mix(own.base, other.base),
                offset: mix(own.offset, other.offset),
            },
            rotation: if rotation { self.rotation } else { rest.rotation },
            ..self
        }
    }
}

impl From<Transform> for Place {
    #[inline]
    fn from(Transform { position, teleports, rotation }: Transform) -> Self {
        Self { position: position.into(), teleports, rotation }
    }
}

impl From<DTransform> for Place {
    #[inline]
    fn from(DTransform { position, teleports, rotation }: DTransform) -> Self {
        Self { position: position.into(), teleports, rotation }
    }
}

/// A [`Placement`] at a [`Point`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Spot {
    pub(crate) node: u32,
    pub(crate) parent_id: u32,
    pub(crate) place: Place,
}

impl From<&Placement> for Spot {
    #[inline]
    fn from(&Placement { node, parent_id, transform }: &Placement) -> Self {
        Self { node, parent_id, place: transform.into() }
    }
}

impl From<Spot> for Placement {
    #[inline]
    fn from(Spot { node, parent_id, place }: Spot) -> Self {
        Self { node, parent_id, transform: place.to_f32() }
    }
}

/// Where `node`, which is the one at `index`, stands in its parent's space.
#[inline]
pub(crate) fn standing(nodes: &(impl Nodes + ?Sized), index: u32, node: &Node) -> Place {
    match nodes.position_f64(index) {
        Some(position) => Place { position: position.into(), ..node.transform.into() },
        None => node.transform.into(),
    }
}

/// Stands the node at `index` at `place` under `parent`.
#[inline(always)]
pub(crate) fn put(nodes: &mut (impl NodesMut + ?Sized), index: u32, parent: u32, place: Place) {
    nodes.place(index, parent, place.to_f32());
    nodes.set_position_f64(index, place.position.to_f64());
}

/// Takes `place` from the space of the node at `from` to that of the node at `to`, in the scene's
/// precision, and keeps its teleport counter.
pub(crate) fn change_frame(
    nodes: &(impl Nodes + ?Sized),
    place: Place,
    from: u32,
    to: u32,
) -> Result<Place, FrameError> {
    if from == to {
        return Ok(place);
    }
    let node = if from == NO_PARENT { to } else { from };
    let changed: Place = if nodes.position_f64(node).is_some() {
        DFrame::of(nodes, to)?.to_local(DFrame::of(nodes, from)?.to_world(place.to_f64()))?.into()
    } else {
        Frame::of(nodes, to)?.to_local(Frame::of(nodes, from)?.to_world(place.to_f32()))?.into()
    };
    Ok(Place { teleports: place.teleports, ..changed })
}

/// As [`Frame::to_world`] for the node at `parent`, in the scene's precision.
pub(crate) fn to_world(
    nodes: &(impl Nodes + ?Sized),
    parent: u32,
    place: Place,
) -> Result<Place, FrameError> {
    Ok(match parent {
        NO_PARENT => place,
        _ if nodes.position_f64(parent).is_some() => {
            DFrame::of(nodes, parent)?.to_world(place.to_f64()).into()
        }
        _ => Frame::of(nodes, parent)?.to_world(place.to_f32()).into(),
    })
}
