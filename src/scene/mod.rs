//! Joins the wire to a game's nodes and rigs.
//!
//! A [`Publisher`] works out what to send for each node, a [`Placer`] puts what arrives under the
//! right parent, and a [`Hierarchy`] resolves world matrices. [`Rigs`] and [`Animators`] do the same
//! for a character's joints and its animator.
//!
//! ```
//! use posewire::scene::{Hierarchy, Node, Placement, Placer};
//! use posewire::{Affine, Quat, Transform, Vec3};
//!
//! let at = |x, y| Transform::new(Vec3::new(x, y, 0.0), Quat::IDENTITY);
//! let mut nodes = [Node::new(7, at(99.0, 0.0)), Node::EMPTY];
//! let mut placer = Placer::new(2, [0; Placer::storage_words(2)])?;
//!
//! // The rider boards boat 9, which has not arrived yet.
//! placer.apply(&[Placement { node: 0, parent_id: 9, transform: at(0.0, 1.5) }], &mut nodes);
//! assert!(placer.is_held(0));
//!
//! nodes[1] = Node::new(9, at(100.0, 0.0));
//! placer.apply(&[], &mut nodes);
//!
//! let mut world = [Affine::IDENTITY; 2];
//! Hierarchy::new(2, [0; Hierarchy::storage_words(2)])?.update(&nodes, &mut world)?;
//! assert_eq!(world[0].translation, Vec3::new(100.0, 1.5, 0.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod animator;
mod character;
mod columns;
mod double_frame;
mod frame;
mod hierarchy;
mod interest;
mod nodes;
mod place;
mod placer;
mod publisher;
mod scale;
mod worklist;

pub use animator::{Animator, AnimatorCounters, Animators, Parameter, Playback, with_animation};
pub use character::{
    Bones, Compensation, PrecisionError, RigCounters, RigError, Rigs, Selection, Skeleton,
    root_layout,
};
pub use columns::NodeColumns;
pub use double_frame::DFrame;
pub use frame::{Frame, FrameError};
pub use hierarchy::{Hierarchy, HierarchyError};
pub use interest::InterestSet;
pub use nodes::{NodeCapacityError, Nodes, NodesMut, Placement};
pub(crate) use place::{Place, Point, Spot, UnalignedDVec3, change_frame, put, standing, to_world};
pub use placer::{Placer, PlacerCounters};
pub use posewire_simd::{Locals, NO_PARENT, Node, WorldMatrix};
pub use publisher::{Published, Publisher, PublisherCounters};
pub use scale::Scale;
pub(crate) use worklist::{Worklist, WorklistView};

#[cfg(doctest)]
#[doc = include_str!("../../docs/scene.md")]
struct Manual;
