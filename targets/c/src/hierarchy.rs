//! World matrices.

use core::ffi::c_void;

use bytemuck::must_cast;
use posewire::record::{Rotations, Strided, StridedMut, Vectors};
use posewire::scene::{Hierarchy, Locals};
use posewire::{Affine, DVec3, Mat4};

use crate::column::{posewire_column, strided_mut};
use crate::error::{Name, Result};
use crate::object::{Object, Storage, memory_for_words};
use crate::scene::posewire_scene;
use crate::values::{posewire_dvec3, posewire_memory};

/// How matrices come out: a `POSEWIRE_MATRIX_*`.
pub type posewire_matrix_form = u32;
/// As `posewire_affine`s.
pub const POSEWIRE_MATRIX_AFFINE: posewire_matrix_form = 1;
/// As `posewire_mat4`s.
pub const POSEWIRE_MATRIX_4X4: posewire_matrix_form = 2;

/// Each node's transform in its parent's space.
#[repr(C)]
pub struct posewire_locals {
    /// How many values each column has.
    pub count: usize,
    /// `posewire_vec3`s.
    pub positions: posewire_column,
    /// `posewire_quat`s.
    pub rotations: posewire_column,
    /// `posewire_vec3`s; may be null.
    pub scales: posewire_column,
    /// Zero.
    pub reserved: [usize; 2],
}

/// A forest or a skeleton in an order that puts parents first.
pub struct posewire_hierarchy(Hierarchy<Storage>);

impl Object for posewire_hierarchy {
    const TAG: [u8; 4] = *b"hier";
}

/// A checked [`posewire_locals`].
struct LocalColumns {
    positions: Vectors<'static>,
    rotations: Rotations<'static>,
    scales: Option<Vectors<'static>>,
}

impl LocalColumns {
    /// Each column that is not null must hold `count` values, while this is in use.
    unsafe fn new(locals: &posewire_locals) -> Result<Self> {
        check_reserved!(locals);
        Ok(Self {
            positions: column!(locals.positions, locals.count),
            rotations: column!(locals.rotations, locals.count),
            scales: optional_column!(locals.scales, locals.count),
        })
    }

    fn locals(&self) -> Locals<'_> {
        match &self.scales {
            Some(scales) => Locals::new(&self.positions, &self.rotations, scales),
            None => Locals::unscaled(&self.positions, &self.rotations),
        }
    }
}

/// A checked output, in either form.
enum Matrices {
    Affine(StridedMut<'static, Affine>),
    Mat4(StridedMut<'static, Mat4>),
}

impl Matrices {
    /// As [`strided_mut`].
    unsafe fn new(
        first: *mut c_void,
        stride: usize,
        count: usize,
        form: posewire_matrix_form,
        name: Name,
    ) -> Result<Self> {
        // SAFETY: the same promise.
        unsafe {
            match form {
                POSEWIRE_MATRIX_AFFINE => strided_mut(first, stride, count, name).map(Self::Affine),
                POSEWIRE_MATRIX_4X4 => strided_mut(first, stride, count, name).map(Self::Mat4),
                _ => Err(bad_enum!(form)),
            }
        }
    }

    fn resolve(self, hierarchy: &Hierarchy<Storage>, locals: Locals<'_>) -> Result {
        Ok(match self {
            Self::Affine(mut out) => hierarchy.resolve(locals, &mut out),
            Self::Mat4(mut out) => hierarchy.resolve(locals, &mut out),
        }?)
    }

    fn resolve_crowd(
        self,
        hierarchy: &Hierarchy<Storage>,
        characters: usize,
        locals: Locals<'_>,
    ) -> Result {
        Ok(match self {
            Self::Affine(mut out) => hierarchy.resolve_crowd(characters, locals, &mut out),
            Self::Mat4(mut out) => hierarchy.resolve_crowd(characters, locals, &mut out),
        }?)
    }

    fn resolve_relative(
        self,
        hierarchy: &mut Hierarchy<Storage>,
        locals: Locals<'_>,
        origin: DVec3,
    ) -> Result {
        Ok(match self {
            Self::Affine(mut out) => hierarchy.resolve_relative(locals, origin, &mut out),
            Self::Mat4(mut out) => hierarchy.resolve_relative(locals, origin, &mut out),
        }?)
    }
}

exports!(
    /// Gives the block that a hierarchy of up to `nodes` nodes needs.
    fn posewire_hierarchy_memory(nodes: usize, memory: *mut posewire_memory) {
        output!(memory)
            .write(memory_for_words::<posewire_hierarchy>(Hierarchy::storage_words(nodes))?);
    }

    /// Makes an empty hierarchy.
    fn posewire_hierarchy_init(
        block: *mut c_void,
        size: usize,
        nodes: usize,
        hierarchy: *mut *mut posewire_hierarchy,
    ) {
        make!(block, size, Hierarchy::storage_words(nodes), hierarchy, |storage| {
            Hierarchy::new(nodes, storage).map(posewire_hierarchy)
        });
    }

    /// Orders the forest, given each node's `uint32_t` parent index or `POSEWIRE_NO_PARENT`. It
    /// only compares them if they are as before. On failure the last good order stays in force.
    fn posewire_hierarchy_set_parents(
        hierarchy: *mut posewire_hierarchy,
        parents: *const c_void,
        stride: usize,
        count: usize,
    ) {
        let parents: Strided<'_, u32> = strided!(parents, stride, count);
        object_mut!(hierarchy).0.set_parents(&parents)?;
    }

    /// Writes each node's world matrix. `matrices` has as many as `locals`, and may be a member of
    /// the same structs.
    fn posewire_hierarchy_resolve(
        hierarchy: *const posewire_hierarchy,
        locals: *const posewire_locals,
        form: posewire_matrix_form,
        matrices: *mut c_void,
        stride: usize,
    ) {
        let (hierarchy, locals) = (&object!(hierarchy).0, input!(locals));
        // SAFETY: the caller's columns hold `count` values, as the header asks.
        let columns = unsafe { LocalColumns::new(locals) }?;
        let matrices = checked!(Matrices::new, matrices, stride, locals.count, form);
        matrices.resolve(hierarchy, columns.locals())?;
    }

    /// As `posewire_hierarchy_resolve`, for `characters` skeletons that all have this shape, with one
    /// character's joints after another's. It gives the same bits, and is faster from four on.
    fn posewire_hierarchy_resolve_crowd(
        hierarchy: *const posewire_hierarchy,
        characters: usize,
        locals: *const posewire_locals,
        form: posewire_matrix_form,
        matrices: *mut c_void,
        stride: usize,
    ) {
        let (hierarchy, locals) = (&object!(hierarchy).0, input!(locals));
        // SAFETY: the caller's columns hold `count` values, as the header asks.
        let columns = unsafe { LocalColumns::new(locals) }?;
        let matrices = checked!(Matrices::new, matrices, stride, locals.count, form);
        matrices.resolve_crowd(hierarchy, characters, columns.locals())?;
    }

    /// Sets the parents and then resolves, both from a scene. `matrices` has one for each node.
    fn posewire_hierarchy_update(
        hierarchy: *mut posewire_hierarchy,
        scene: *const posewire_scene,
        form: posewire_matrix_form,
        matrices: *mut c_void,
        stride: usize,
    ) {
        let (hierarchy, scene) = (&mut object_mut!(hierarchy).0, input!(scene).check_unnamed()?);
        let parents = scene.columns.parents();
        let matrices = checked!(Matrices::new, matrices, stride, parents.len(), form);
        hierarchy.set_parents(&parents)?;
        matrices.resolve(hierarchy, scene.columns.locals())?;
    }

    /// As `posewire_hierarchy_update`, for a space whose origin is at `origin` in the world. With
    /// the camera's position there, what is near it is precise however far out both are.
    fn posewire_hierarchy_update_relative(
        hierarchy: *mut posewire_hierarchy,
        scene: *const posewire_scene,
        origin: posewire_dvec3,
        form: posewire_matrix_form,
        matrices: *mut c_void,
        stride: usize,
    ) {
        let (hierarchy, scene) = (&mut object_mut!(hierarchy).0, input!(scene).check_unnamed()?);
        let parents = scene.columns.parents();
        let matrices = checked!(Matrices::new, matrices, stride, parents.len(), form);
        hierarchy.set_parents(&parents)?;
        matrices.resolve_relative(hierarchy, scene.columns.locals(), must_cast(origin))?;
    }
);
