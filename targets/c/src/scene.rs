//! An engine's nodes, read and written where they lie.

use core::ffi::c_void;

use bytemuck::must_cast;
use posewire::record::StridedMut;
use posewire::scene::{Frame, NO_PARENT, Node, Nodes, NodesMut};
use posewire::{Quat, Transform, Vec3};

use crate::column::posewire_column_mut;
use crate::error::{Fault, Result};
use crate::values::posewire_transform;

/// The parent index of a root, and the index of no node.
pub const POSEWIRE_NO_PARENT: u32 = u32::MAX;

const _: () = assert!(POSEWIRE_NO_PARENT == NO_PARENT);

/// An engine's nodes, which go by their index. Only a placer, a presenter or a client writes to
/// them, and only a client to `ids`. An unused entry is a root with an id of 0.
#[repr(C)]
pub struct posewire_scene {
    /// How many values each column has.
    pub count: usize,
    /// `posewire_vec3`s, in the parent's space.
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
    pub(crate) positions: StridedMut<'static, Vec3>,
    pub(crate) rotations: StridedMut<'static, Quat>,
    teleports: Option<StridedMut<'static, u32>>,
    pub(crate) scales: Option<StridedMut<'static, Vec3>>,
    pub(crate) parents: StridedMut<'static, u32>,
    ids: Option<StridedMut<'static, u32>>,
}

impl posewire_scene {
    pub(crate) fn check(&'static self) -> Result<Scene> {
        let (scene, unnamed) = (self, self.check_unnamed()?);
        Ok(Scene { ids: Some(column!(scene.ids, scene.count)), ..unnamed })
    }

    /// With its ids, if it has them.
    pub(crate) fn check_any(&'static self) -> Result<Scene> {
        if self.ids.first.is_null() { self.check_unnamed() } else { self.check() }
    }

    /// For what reads no ids.
    pub(crate) fn check_unnamed(&'static self) -> Result<Scene> {
        let (scene, count) = (self, self.count);
        check_reserved!(scene);
        u32::try_from(count).map_err(|_| Fault::TooLarge.of(name!(scene.count)))?;
        Ok(Scene {
            given: scene,
            positions: column!(scene.positions, count),
            rotations: column!(scene.rotations, count),
            teleports: optional_column!(scene.teleports, count),
            scales: optional_column!(scene.scales, count),
            parents: column!(scene.parents, count),
            ids: None,
        })
    }
}

impl Scene {
    pub(crate) fn set_id(&mut self, index: u32, id: Option<u32>) {
        if let Some(ids) = self.ids {
            ids.set(index as usize, id.unwrap_or(0));
        }
    }

    fn id(&self, index: usize) -> Option<u32> {
        self.ids.map_or(Some(0), |column| column.as_read().get(index))
    }
}

impl Nodes for Scene {
    fn count(&self) -> u32 {
        self.parents.len() as u32
    }

    #[inline]
    fn node(&self, index: u32) -> Option<Node> {
        let index = index as usize;
        let transform = Transform {
            position: self.positions.as_read().get(index)?,
            teleports: self.teleports.map_or(Some(0), |column| column.as_read().get(index))?,
            rotation: self.rotations.as_read().get(index)?,
        };
        Some(Node {
            transform,
            scale: self.scales.map_or(Some(Vec3::ONE), |column| column.as_read().get(index))?,
            parent: self.parents.as_read().get(index)?,
            id: self.id(index)?,
        })
    }

    fn find(&self, id: u32) -> Option<u32> {
        let has_id = |&index: &u32| self.id(index as usize) == Some(id);
        match self.given.find {
            // SAFETY: the caller in C gave this function for this context.
            Some(find) => Some(unsafe { find(self.given.context, id) }).filter(has_id),
            None => (0..self.count()).find(has_id),
        }
    }
}

impl NodesMut for Scene {
    #[inline]
    fn place(&mut self, index: u32, parent: u32, transform: Transform) {
        let index = index as usize;
        self.parents.set(index, parent);
        self.positions.set(index, transform.position);
        self.rotations.set(index, transform.rotation);
        if let Some(teleports) = self.teleports {
            teleports.set(index, transform.teleports);
        }
    }

    fn set_scale(&mut self, index: u32, scale: Vec3) {
        if let Some(scales) = self.scales {
            scales.set(index as usize, scale);
        }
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
);
