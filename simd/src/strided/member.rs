//! Proof that a struct has a field of some type at some offset.

use core::fmt;
use core::marker::PhantomData;

use bytemuck::Pod;

/// A field of the struct `S` that can be read and written as a `T`. [`member!`](crate::member)
/// makes one.
pub struct Member<S, T> {
    offset: usize,
    types: PhantomData<fn(&mut S) -> &mut T>,
}

/// Names a field of an engine's own struct, as a [`Member`]: `member!(Node, local.position)`.
///
/// The field may be of any `bytemuck::Pod` type of the right size, such as `[f32; 3]` for a
/// position. It may also be padded to its alignment, as `glam::Vec3A` is; the padding is never
/// touched. The struct itself need not be `Pod` or `#[repr(C)]`.
///
/// ```
/// # use posewire_simd::{Member, Vec3, member};
/// struct Node { visible: bool, position: [f32; 3] }
/// let position: Member<Node, Vec3> = member!(Node, position);
/// ```
///
/// What could not be read and written safely does not compile. That is a field of the wrong size,
///
/// ```compile_fail,E0080
/// # use posewire_simd::{Member, Vec3, member};
/// struct Node { position: [f32; 2] }
/// let position: Member<Node, Vec3> = member!(Node, position);
/// ```
///
/// one for which not all bits are valid,
///
/// ```compile_fail,E0277
/// # use posewire_simd::{Member, member};
/// struct Node { letter: char }
/// let letter: Member<Node, u32> = member!(Node, letter);
/// ```
///
/// one behind a pointer,
///
/// ```compile_fail,E0609
/// # use posewire_simd::{Member, member};
/// struct Body { id: u32 }
/// struct Node { body: Box<Body> }
/// let id: Member<Node, u32> = member!(Node, body.id);
/// ```
///
/// one of a union, whose bytes may never have been written,
///
/// ```compile_fail,E0133
/// # use posewire_simd::{Member, member};
/// union Node { id: u32, nothing: () }
/// let id: Member<Node, u32> = member!(Node, id);
/// ```
///
/// or one that is private to another module:
///
/// ```compile_fail,E0616
/// # use posewire_simd::{Member, member};
/// mod engine { pub struct Node { length: u32 } }
/// let length: Member<engine::Node, u32> = member!(engine::Node, length);
/// ```
#[macro_export]
macro_rules! member {
    ($struct:ty, $($field:tt).+) => {{
        let offset = ::core::mem::offset_of!($struct, $($field).+);
        // Outside the `unsafe` block, so that a union's field does not compile.
        let field: fn(&$struct) -> &_ = |value| &value.$($field).+;
        // SAFETY: both were made from the same path of fields.
        unsafe { $crate::Member::<$struct, _>::new(offset, field) }
    }};
}

impl<S, T: Pod> Member<S, T> {
    /// # Safety
    /// Every `S` must have a field of type `F` at `offset`, which the caller may read and write.
    #[doc(hidden)]
    pub const unsafe fn new<F: Pod>(offset: usize, _field: fn(&S) -> &F) -> Self {
        const {
            let padded = size_of::<T>().next_multiple_of(align_of::<F>());
            assert!(size_of::<F>() == padded, "the type has the wrong size");
        };
        Self { offset, types: PhantomData }
    }

    pub(super) const fn offset(self) -> usize {
        self.offset
    }
}

impl<T: Pod> Member<T, T> {
    pub(super) const WHOLE: Self = Self { offset: 0, types: PhantomData };
}

impl<S: Pod, T: Pod> Member<S, T> {
    /// All of an `S` but its padding.
    // SAFETY: an `S` lies at its own start.
    pub(super) const CAST: Self = unsafe { Self::new(0, |whole| whole) };
}

impl<S, T> Clone for Member<S, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, T> Copy for Member<S, T> {}

impl<S, T> fmt::Debug for Member<S, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Member").field("offset", &self.offset).finish()
    }
}
