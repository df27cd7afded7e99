//! An engine's nodes, read and written where they lie.

use core::ffi::c_void;

use bytemuck::must_cast;
use posewire::record::StridedMut;
use posewire::scene::{DFrame, Frame, NO_PARENT, Node, NodeColumns, Nodes, NodesMut};
use posewire::{DVec3, Transform, Vec3};

use crate::column::posewire_column_mut;
use crate::error::{Fault, Result};
use crate::values::{posewire_dtransform, posewire_transform};

/// The parent index of a root, and the index of no node.
pub const POSEWIRE_NO_PARENT: u32 = u32::MAX;

const _: () = assert!(POSEWIRE_NO_PARENT == NO_PARENT);

/// An engine's nodes, which go by their index. Only a placer, a presenter or a client writes to
/// them, and only a client to `ids`. An unused entry is a root with an id of 0.
#[repr(C)]
pub struct posewire_scene {
    /// How many values each column has.
    pub count: usize,
    /// `posewire_vec3`s, in the parent's space. With `POSEWIRE_DOUBLES`, nodes are published and
    /// placed in that precision.
    pub positions: posewire_column_mut,
    /// `posewire_quat`s.
    pub rotations: posewire_column_mut,
    /// `uint32_t` teleport counters; may be null.
    pub teleports: posewire_column_mut,
    /// `posewire_vec3`s; may be null. A presenter writes those of entities with a scale record.
    pub scales: posewire_column_mut,
    /// `uint32_t` indices, or `POSEWIRE_NO_PARENT`.
    pub parents: posewire_column_mut,
    /// `uint32_t` network ids, or 0 for a node that is not networked. It may be null for a
    /// presenter or a hierarchy.
    pub ids: posewire_column_mut,
    /// Gives the index of the node with a network id, or `POSEWIRE_NO_PARENT`. It must not throw,
    /// or use the object being called. If it is null, every node is searched.
    pub find: Option<unsafe extern "C" fn(context: *mut c_void, id: u32) -> u32>,
    /// For `find`.
    pub context: *mut c_void,
    /// Zero.
    pub reserved: [usize; 4],
}

/// A scene whose columns have been checked.
pub(crate) struct Scene {
    given: &'static posewire_scene,
    pub(crate) columns: NodeColumns<'static>,
}

impl posewire_scene {
    pub(crate) fn check(&'static self) -> Result<Scene> {
        let (scene, columns) = (self, self.check_unnamed()?.columns);
        let ids: StridedMut<'_, u32> = column!(scene.ids, scene.count);
        Ok(Scene { given: scene, columns: columns.with_ids(ids.as_read()) })
    }

    /// Its ids, if it has them, to be written.
    pub(crate) fn check_ids(&'static self) -> Result<Option<StridedMut<'static, u32>>> {
        let scene = self;
        Ok(optional_column!(scene.ids, scene.count))
    }

    /// For what reads no ids.
    pub(crate) fn check_unnamed(&'static self) -> Result<Scene> {
        let (scene, count) = (self, self.count);
        check_reserved!(scene);
        u32::try_from(count).map_err(|_| Fault::TooLarge.of(name!(scene.count)))?;
        let (positions, rotations) =
            (column!(scene.positions, count), column!(scene.rotations, count));
        let mut columns = NodeColumns::new(positions, rotations, column!(scene.parents, count));
        if let Some(teleports) = optional_column!(scene.teleports, count) {
            columns = columns.with_teleports(teleports);
        }
        if let Some(scales) = optional_column!(scene.scales, count) {
            columns = columns.with_scales(scales);
        }
        Ok(Scene { given: scene, columns })
    }
}

impl Nodes for Scene {
    fn count(&self) -> u32 {
        self.columns.count()
    }

    #[inline(always)]
    fn node(&self, index: u32) -> Option<Node> {
        self.columns.node(index)
    }

    #[inline]
    fn position_f64(&self, index: u32) -> Option<DVec3> {
        self.columns.position_f64(index)
    }

    fn find(&self, id: u32) -> Option<u32> {
        let has_id = |&index: &u32| self.node(index).is_some_and(|node| node.id == id);
        match self.given.find {
            // SAFETY: the caller in C gave this function for this context.
            Some(find) => Some(unsafe { find(self.given.context, id) }).filter(has_id),
            None => self.columns.find(id),
        }
    }
}

impl NodesMut for Scene {
    #[inline(always)]
    fn place(&mut self, index: u32, parent: u32, transform: Transform) {
        self.columns.place(index, parent, transform);
    }

    #[inline(always)]
    fn set_position_f64(&mut self, index: u32, position: DVec3) {
        self.columns.set_position_f64(index, position);
    }

    fn set_scale(&mut self, index: u32, scale: Vec3) {
        self.columns.set_scale(index, scale);
    }
}

exports!(
    /// Takes a transform from the space of a node to the world's.
    fn posewire_frame_to_world(
        scene: *const posewire_scene,
        node: u32,
        transform: *mut posewire_transform,
    ) {
        let (scene, transform) = (input!(scene).check()?, in_out!(transform));
        *transform = must_cast(Frame::of(&scene, node)?.to_world(must_cast(*transform)));
    }

    /// Takes a transform from the world's space to that of a node.
    fn posewire_frame_to_local(
        scene: *const posewire_scene,
        node: u32,
        transform: *mut posewire_transform,
    ) {
        let (scene, transform) = (input!(scene).check()?, in_out!(transform));
        *transform = must_cast(Frame::of(&scene, node)?.to_local(must_cast(*transform))?);
    }

    /// As `posewire_frame_to_world`, in doubles.
    fn posewire_frame_to_world_f64(
        scene: *const posewire_scene,
        node: u32,
        transform: *mut posewire_dtransform,
    ) {
        let (scene, transform) = (input!(scene).check_unnamed()?, in_out!(transform));
        *transform = DFrame::of(&scene, node)?.to_world((*transform).into()).into();
    }

    /// As `posewire_frame_to_local`, in doubles.
    fn posewire_frame_to_local_f64(
        scene: *const posewire_scene,
        node: u32,
        transform: *mut posewire_dtransform,
    ) {
        let (scene, transform) = (input!(scene).check_unnamed()?, in_out!(transform));
        *transform = DFrame::of(&scene, node)?.to_local((*transform).into())?.into();
    }
);
