//! From what a receiver holds to what a client draws.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use bytemuck::must_cast;
use posewire::Transform;
use posewire::motion::{MotionSettings, Presenter};
use posewire::record::{Codec, Layout, Manifest, ManifestError, Pose, PoseLayout, TransformLayout};
use posewire::replicate::Capacity;
use posewire::scene::NO_PARENT;

use crate::argument::fill;
use crate::capacity::posewire_capacity;
use crate::column::{Column, posewire_column_mut};
use crate::error::{Fault, NO_PACKET, NOT_DRAWN, Result};
use crate::held::Held;
use crate::layout::{Typed, posewire_layout};
use crate::motion::{posewire_motion_settings, posewire_time};
use crate::object::{Block, Object, Storage, bytes_of_words, memory_for};
use crate::receiver::{posewire_event, posewire_receiver};
use crate::scene::posewire_scene;
use crate::values::{posewire_dtransform, posewire_memory, posewire_pose, posewire_transform};

/// The description of a presenter.
#[repr(C)]
pub struct posewire_presenter_spec {
    /// The `entities` of the receiver's capacity.
    pub nodes: usize,
    /// How many pose records they have at once.
    pub poses: usize,
    /// Layouts of transforms and poses, which must outlive the presenter. An entity is placed by the
    /// first transform that it has, and each pose that it has is a part of its character.
    pub layouts: *const *const posewire_layout,
    /// How many there are.
    pub layout_count: usize,
    /// How they are blended.
    pub motion: posewire_motion_settings,
    /// The receiver's capacity, or null. With it the presenter keeps the game's own records too,
    /// and `nodes` and `poses` are not read. No pointer to it is kept.
    pub capacity: *const posewire_capacity,
    /// Zero.
    pub reserved: [usize; 3],
}

/// Shows a receiver's entities on one timeline, a little behind the newest packet. An entity comes,
/// moves, changes and goes, each when the picture reaches the tick at which it did.
///
/// An entity's node is the one at the index of its `slot`. After each packet: receive. Once a
/// frame: advance, then take the events. It only reads the receiver.
pub struct posewire_presenter {
    pub(crate) presenter: Held<Presenter<Storage>>,
    transforms: &'static [TransformLayout<'static>],
    poses: &'static [PoseLayout<'static>],
}

impl Object for posewire_presenter {
    const TAG: [u8; 4] = *b"pres";

    fn is_writable(&self) -> bool {
        self.presenter.is_writable()
    }
}

impl posewire_presenter {
    /// A handle to a client's own, which the client feeds.
    pub(crate) const fn of(presenter: Held<Presenter<Storage>>) -> Self {
        Self { presenter, transforms: &[], poses: &[] }
    }
}

// The block's tail holds the two lists and then the storage, with no gaps.
const _: () = assert!(align_of::<posewire_presenter>() >= align_of::<TransformLayout<'_>>());
const _: () = assert!(align_of::<TransformLayout<'_>>() >= align_of::<PoseLayout<'_>>());

/// A spec that is known to be valid.
struct Draft {
    nodes: usize,
    poses: usize,
    capacity: Option<Capacity<'static>>,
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
        let capacity = optional_input!(spec.capacity).map(posewire_capacity::check).transpose()?;
        Ok(Self {
            nodes: spec.nodes,
            poses: spec.poses,
            capacity,
            settings: spec.motion.check()?,
            layouts,
        })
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
        let words = match &self.capacity {
            Some(capacity) => Presenter::storage_words_for(capacity, &self.settings),
            None => Presenter::storage_words(self.nodes, self.poses, &self.settings),
        };
        bytes_of_words(words).saturating_add(lists)
    }

    fn store(&self, block: &mut Block<posewire_presenter>) -> Result<posewire_presenter> {
        let transforms = block.store(self.transforms().count(), self.transforms());
        let poses = block.store(self.poses().count(), self.poses());
        block.furnish(|storage| {
            let presenter = match &self.capacity {
                Some(capacity) => Presenter::for_capacity(capacity, self.settings, storage)?,
                None => Presenter::new(self.nodes, self.poses, self.settings, storage)?,
            };
            Ok(posewire_presenter { presenter: Held::Own(presenter), transforms, poses })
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

    /// Takes in what has come, changed and gone. Call it after each packet that `receiver` accepts.
    ///
    /// A new entity's node gets its first transform now, unless the slot's last entity is still
    /// being drawn. An entity with no transform here is the game's to move. If a slot is beyond the
    /// nodes, the others are still taken in.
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
    /// `POSEWIRE_ERROR_NOT_READY`. The node of an entity that goes becomes a root at the origin.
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

    /// Takes up to `room` events, removals first: the receiver's, each when the picture reaches its
    /// tick. What merely moves is not told of. `slot` is the node.
    fn posewire_presenter_take_events(
        presenter: *mut posewire_presenter,
        events: *mut posewire_event,
        room: usize,
        count: *mut usize,
    ) {
        let presenter = &mut object_mut!(presenter).presenter;
        let (events, count) = (outputs!(events, room), output!(count));
        fill(
            events,
            count,
            core::iter::from_fn(|| presenter.next_event()).take(room).map(Into::into),
            c"events",
        )?;
    }

    /// Gives the id of the entity that a node shows; 0 if there is none.
    fn posewire_presenter_id(presenter: *const posewire_presenter, node: u32, id: *mut u32) {
        output!(id).write(object!(presenter).presenter.id(node).unwrap_or(0));
    }

    /// Gives the node that shows an entity; `POSEWIRE_NO_PARENT` if there is none.
    fn posewire_presenter_node(presenter: *const posewire_presenter, id: u32, node: *mut u32) {
        output!(node).write(object!(presenter).presenter.node(id).unwrap_or(NO_PARENT));
    }

    /// Writes to `record`, of `size` bytes, one of the game's records of the entity that a node
    /// shows, as of the picture. Floats and rotations are blended; integers and flags step. If it
    /// has none, or the spec had no `capacity`, `found` is false and `record` is left alone.
    fn posewire_presenter_record(
        presenter: *const posewire_presenter,
        layout: *const posewire_layout,
        node: u32,
        record: *mut c_void,
        size: usize,
        found: *mut bool,
    ) {
        let (presenter, layout, found) =
            (&object!(presenter).presenter, object!(layout), output!(found));
        let (record, mut words) = (record.cast::<u8>(), [0; Layout::MAX_LEVELS]);
        let (record, words) = (outputs!(record, size), presenter.words(layout, node, &mut words));
        let bytes = words.unwrap_or(&[]).iter().flat_map(|word| word.to_ne_bytes());
        fill(record, &mut MaybeUninit::uninit(), bytes, c"record")?;
        found.write(words.is_some());
    }

    /// As `posewire_presenter_record` for the first `count` nodes, and faster. `records` is a column
    /// of the layout's struct, by node; where a node has none it is left alone. `written`, which may
    /// be null, is how many there were.
    fn posewire_presenter_records(
        presenter: *const posewire_presenter,
        layout: *const posewire_layout,
        records: *mut c_void,
        stride: usize,
        count: usize,
        written: *mut usize,
    ) {
        let (presenter, layout) = (&object!(presenter).presenter, object!(layout));
        if let Typed::Transform(_) | Typed::Pose(_) = layout.0 {
            return Err(Fault::Other("is of transforms or poses").of(name!(layout)));
        }
        let records = posewire_column_mut { first: records, stride };
        let starts = checked!(Column::starts, records, layout.layout().level_count(), count);
        let (written, mut found) = (optional_output!(written), 0);
        presenter.for_each_words(layout, count, |node, words| {
            let start = starts.window(node as usize, 1).as_read().as_ptr().cast_mut();
            // SAFETY: the node is below `count`, and the caller in C has vouched for a writable
            // record there, which has a word for each lane.
            unsafe { start.cast::<u8>().copy_from(words.as_ptr().cast(), size_of_val(words)) };
            found += 1;
        });
        written.write(found);
    }

    /// Puts the node of an entity that this client owns at `transform`, after a glide from where
    /// the picture had it. Call it each frame after advancing, for as long as the grant lasts.
    fn posewire_presenter_drive(
        presenter: *mut posewire_presenter,
        node: u32,
        transform: *const posewire_transform,
        scene: *const posewire_scene,
    ) {
        let transform: Transform = must_cast(*input!(transform));
        let presenter = &mut object_mut!(presenter).presenter;
        presenter.drive(node, transform, &mut input!(scene).check_unnamed()?);
    }

    /// As `posewire_presenter_drive`, in doubles.
    fn posewire_presenter_drive_f64(
        presenter: *mut posewire_presenter,
        node: u32,
        transform: *const posewire_dtransform,
        scene: *const posewire_scene,
    ) {
        let (presenter, transform) = (&mut object_mut!(presenter).presenter, *input!(transform));
        presenter.drive(node, transform, &mut input!(scene).check_unnamed()?);
    }

    /// As `posewire_render_clock_set_time_scale`.
    fn posewire_presenter_set_time_scale(presenter: *mut posewire_presenter, scale: f32) {
        object_mut!(presenter).presenter.set_time_scale(scale);
    }

    /// Tells whether a node is to be drawn: the picture has reached its entity's first tick and not
    /// its end, and it has somewhere to stand. It stays false for an entity that has had no
    /// transform here, unless it is driven.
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

    /// Gives one part of a character, by its layout's place among the spec's layouts of poses. All
    /// parts are of one instant. Its `count` is 0 if it is not sent.
    fn posewire_presenter_pose_part(
        presenter: *const posewire_presenter,
        node: u32,
        part: usize,
        pose: *mut posewire_pose,
    ) {
        let drawn = object!(presenter).presenter.pose_part(node, part);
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
