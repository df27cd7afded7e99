//! From what a receiver holds to what a client draws.

use core::ffi::c_void;

use bytemuck::must_cast;
use posewire::motion::{MotionSettings, Presenter};
use posewire::record::{Manifest, ManifestError, Pose, PoseLayout, TransformLayout};

use crate::error::{Fault, NO_PACKET, NOT_DRAWN, Result};
use crate::layout::{Typed, posewire_layout};
use crate::motion::{posewire_motion_settings, posewire_time};
use crate::object::{Block, Object, Storage, bytes_of_words, memory_for};
use crate::receiver::posewire_receiver;
use crate::scene::posewire_scene;
use crate::values::{posewire_memory, posewire_pose};

/// The description of a presenter.
#[repr(C)]
pub struct posewire_presenter_spec {
    /// The `entities` of the receiver's capacity.
    pub nodes: usize,
    /// How many of them have a pose at once.
    pub poses: usize,
    /// Layouts of transforms and poses, which must outlive the presenter. An entity is drawn by the
    /// first of each kind that it has.
    pub layouts: *const *const posewire_layout,
    /// How many there are.
    pub layout_count: usize,
    /// How they are blended.
    pub motion: posewire_motion_settings,
    /// Zero.
    pub reserved: [usize; 4],
}

/// Moves a client's nodes smoothly to where a receiver's entities are. It does the work of a render
/// clock, two smoothers and a placer.
///
/// An entity's node is the one at the index of its `slot`. After each packet: receive. Once a
/// frame: advance. It only reads the receiver, whose events are still the game's to take.
pub struct posewire_presenter {
    pub(crate) presenter: Presenter<Storage>,
    transforms: &'static [TransformLayout<'static>],
    poses: &'static [PoseLayout<'static>],
}

impl Object for posewire_presenter {
    const TAG: [u8; 4] = *b"pres";
}

// The block's tail holds the two lists and then the storage, with no gaps.
const _: () = assert!(align_of::<posewire_presenter>() >= align_of::<TransformLayout<'_>>());
const _: () = assert!(align_of::<TransformLayout<'_>>() >= align_of::<PoseLayout<'_>>());

/// A spec that is known to be valid.
struct Draft {
    nodes: usize,
    poses: usize,
    settings: MotionSettings,
    layouts: [Option<&'static Typed<'static>>; Manifest::MAX_TYPES],
}

impl Draft {
    fn new(spec: &posewire_presenter_spec) -> Result<Self> {
        check_reserved!(spec);
        let mut layouts = [None; _];
        let used = layouts.get_mut(..spec.layout_count).ok_or(ManifestError::TooManyTypes)?;
        for (to, &layout) in used.iter_mut().zip(slice!(spec.layouts, spec.layout_count)) {
            *to = match &object!(layout).0 {
                typed @ (Typed::Transform(_) | Typed::Pose(_)) => Some(typed),
                _ => return Err(Fault::Other("is not of transforms or poses").of(name!(layout))),
            };
        }
        Ok(Self { nodes: spec.nodes, poses: spec.poses, settings: spec.motion.check()?, layouts })
    }

    fn transforms(&self) -> impl Iterator<Item = TransformLayout<'static>> {
        self.layouts.iter().filter_map(|layout| match layout {
            Some(Typed::Transform(layout)) => Some(*layout),
            _ => None,
        })
    }

    fn poses(&self) -> impl Iterator<Item = PoseLayout<'static>> {
        self.layouts.iter().filter_map(|layout| match layout {
            Some(Typed::Pose(layout)) => Some(*layout),
            _ => None,
        })
    }

    fn tail(&self) -> usize {
        let lists = self.transforms().count() * size_of::<TransformLayout<'_>>()
            + self.poses().count() * size_of::<PoseLayout<'_>>();
        bytes_of_words(Presenter::storage_words(self.nodes, self.poses, &self.settings))
            .saturating_add(lists)
    }

    fn store(&self, block: &mut Block<posewire_presenter>) -> Result<posewire_presenter> {
        let transforms = block.store(self.transforms().count(), self.transforms());
        let poses = block.store(self.poses().count(), self.poses());
        block.furnish(|storage| {
            let presenter = Presenter::new(self.nodes, self.poses, self.settings, storage)?;
            Ok(posewire_presenter { presenter, transforms, poses })
        })
    }
}

exports!(
    /// Gives the block that a presenter needs.
    fn posewire_presenter_memory(
        spec: *const posewire_presenter_spec,
        memory: *mut posewire_memory,
    ) {
        output!(memory).write(memory_for::<posewire_presenter>(Draft::new(input!(spec))?.tail())?);
    }

    /// Makes a presenter that has seen nothing.
    fn posewire_presenter_init(
        block: *mut c_void,
        size: usize,
        spec: *const posewire_presenter_spec,
        presenter: *mut *mut posewire_presenter,
    ) {
        let (draft, presenter) = (Draft::new(input!(spec))?, output!(presenter));
        let mut block = block!(block, size, draft.tail());
        let made = draft.store(&mut block)?;
        presenter.write(block.finish(made));
    }

    /// Takes in what has come, changed and gone. Call it after each packet that `receiver` accepts,
    /// and before setting up nodes for its events.
    ///
    /// The node of an entity that has gone becomes a root at the origin. An entity with no
    /// transform here is the game's to move. If a slot is beyond the nodes, the others are still
    /// taken in.
    fn posewire_presenter_receive(
        presenter: *mut posewire_presenter,
        receiver: *const posewire_receiver,
        scene: *const posewire_scene,
    ) {
        let posewire_presenter { presenter, transforms, poses } = object_mut!(presenter);
        let mut scene = input!(scene).check_unnamed()?;
        presenter.receive(&object!(receiver).0, transforms, poses, &mut scene)?;
    }

    /// Lets `seconds` pass, and moves the nodes and the poses to the instant that it gives in
    /// `time`, which may be null. Until a packet has been received it is
    /// `POSEWIRE_ERROR_NOT_READY`.
    fn posewire_presenter_advance(
        presenter: *mut posewire_presenter,
        seconds: f32,
        scene: *const posewire_scene,
        time: *mut posewire_time,
    ) {
        let (presenter, time) = (&mut object_mut!(presenter).presenter, optional_output!(time));
        let now = presenter.advance(seconds, &mut input!(scene).check_unnamed()?);
        time.write(now.ok_or(NO_PACKET)?.to_bits());
    }

    /// Tells whether a node has been given a place. Do not draw it until then. It stays false for
    /// an entity with no transform here.
    fn posewire_presenter_is_placed(
        presenter: *const posewire_presenter,
        node: u32,
        placed: *mut bool,
    ) {
        output!(placed).write(object!(presenter).presenter.is_placed(node));
    }

    /// Gives the pose to draw on a node. Its `count` is 0 if the entity has none.
    fn posewire_presenter_pose(
        presenter: *const posewire_presenter,
        node: u32,
        pose: *mut posewire_pose,
    ) {
        let drawn = object!(presenter).presenter.pose(node);
        output!(pose).write(must_cast(*drawn.unwrap_or(&Pose::EMPTY)));
    }

    /// Gives the instant that a node was last drawn at, which is what the server must rewind it to.
    fn posewire_presenter_drawn_at(
        presenter: *const posewire_presenter,
        node: u32,
        time: *mut posewire_time,
    ) {
        let drawn = object!(presenter).presenter.drawn_at(node);
        output!(time).write(drawn.ok_or(NOT_DRAWN)?.to_bits());
    }
);
