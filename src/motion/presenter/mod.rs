//! From what a receiver holds to what a client draws.

mod hand;
mod intake;
mod link;
mod notice;
mod occupancy;
mod parts;
mod picture;
mod records;
mod ring;
mod slot;

use self::intake::{BATCH, Intake};
use self::link::News;
use self::parts::{
    Lists, PresenterParts, PresenterState, PresenterStorage, PresenterView, Room, Sizes,
};
use self::slot::{Presence, PresenterSlot};
use super::canvas::Canvas;
use super::path::FrameTime;
use super::rows::{PoolPlan, ones};
use super::{MotionSettings, RenderClock, SmootherCounters, Time};
use crate::record::{Pose, PoseLayout, TransformLayout};
use crate::replicate::{Capacity, Entity, Event, Receiver};
use crate::scene::{
    NodeCapacityError, NodesMut, Place, Placer, PlacerCounters, Spot, put, standing,
};
use crate::storage::claim;
use crate::{DTransform, Storage, StorageError, id_table};

/// What a [`Presenter`] and its parts have met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct PresenterCounters {
    /// Of the smoothing of transforms.
    pub placements: SmootherCounters,
    /// Of the smoothing of poses.
    pub poses: SmootherCounters,
    /// Of the placing of nodes.
    pub placer: PlacerCounters,
    /// Poses not drawn because there were more than there is room for. Each waits for room.
    pub poses_without_room: u64,
    /// The same for the game's own records, when more come and go within the delay than the
    /// capacity holds at once.
    pub records_without_room: u64,
}

/// Shows a [`Receiver`]'s entities on one timeline, a little behind the newest packet.
///
/// An entity appears, moves, changes its records and its parent, and goes, each when the picture
/// reaches the tick at which it did so on the server. Call [`receive`](Self::receive) after each
/// packet, and [`advance`](Self::advance) once a frame; then take the [events](Self::next_event).
/// It only reads the receiver.
///
/// An entity's node is the one at the index of its [slot](crate::replicate::Entity::slot). The
/// presenter writes that node's transform and parent, and its scale if the entity has a
/// [`Scale`](crate::scene::Scale). The nodes need no ids.
#[derive(Clone, Debug)]
pub struct Presenter<S> {
    storage: S,
    sizes: Sizes,
    settings: MotionSettings,
    clock: RenderClock,
    /// After a restart, the new connection's first tick, until the clock has reached it.
    resumes_at: Option<u32>,
    /// Each call lends it its words.
    placer: Placer<()>,
    state: PresenterState,
}

impl Presenter<()> {
    /// The storage for [`for_capacity`](Presenter::for_capacity).
    pub const fn storage_words_for(capacity: &Capacity<'_>, settings: &MotionSettings) -> usize {
        PresenterStorage::words(&Room::of(capacity).sizes(settings))
    }

    /// The storage for [`new`](Presenter::new).
    pub const fn storage_words(nodes: usize, poses: usize, settings: &MotionSettings) -> usize {
        PresenterStorage::words(&Room::new(nodes, poses, PoolPlan::EMPTY).sizes(settings))
    }
}

impl<S: Storage> Presenter<S> {
    /// A presenter for all that a receiver of this capacity can hold, the game's own records too.
    ///
    /// # Errors
    /// If the storage is shorter than [`storage_words_for`](Presenter::storage_words_for).
    pub fn for_capacity(
        capacity: &Capacity<'_>,
        settings: MotionSettings,
        storage: S,
    ) -> Result<Self, StorageError> {
        Self::with_room(&Room::of(capacity), settings, storage)
    }

    /// A smaller presenter, which keeps none of the game's own records: for `nodes` entities that
    /// have `poses` pose records among them.
    ///
    /// # Errors
    /// If the storage is shorter than [`storage_words`](Presenter::storage_words).
    pub fn new(
        nodes: usize,
        poses: usize,
        settings: MotionSettings,
        storage: S,
    ) -> Result<Self, StorageError> {
        Self::with_room(&Room::new(nodes, poses, PoolPlan::EMPTY), settings, storage)
    }

    fn with_room(
        room: &Room,
        settings: MotionSettings,
        mut storage: S,
    ) -> Result<Self, StorageError> {
        let sizes = room.sizes(&settings);
        claim(storage.as_mut(), PresenterStorage::words(&sizes))?;
        let placer = Placer::new(sizes.shape.nodes, storage.as_mut())?.over(());
        let (clock, state) = (RenderClock::new(settings), PresenterState::default());
        let mut presenter =
            Self { storage, sizes, settings, clock, resumes_at: None, placer, state };
        presenter.work(|parts, _, _| parts.rows.lay_out(&room.plan, sizes.shape.depth));
        Ok(presenter)
    }

    /// Takes in what has come, changed and gone. Call it after each packet that `receiver` reads,
    /// and it costs what that packet changed. A value that is replaced between two calls is never
    /// drawn.
    ///
    /// An entity is placed by the first of `transforms` that it has, and each of `poses` that it has
    /// is drawn. Axes that are not sent keep the node's values. One with no transform here is the
    /// game's to move, and can still be ridden on.
    ///
    /// A new entity's node gets its first transform now, unless the slot's last entity is still
    /// being drawn. When either end restarts, all entities go at once and the clock starts afresh.
    ///
    /// # Errors
    /// If a slot is beyond the capacity or the nodes. The other entities are taken in.
    pub fn receive(
        &mut self,
        receiver: &Receiver<impl Storage>,
        transforms: &[TransformLayout<'_>],
        poses: &[PoseLayout<'_>],
        nodes: &mut (impl NodesMut + ?Sized),
    ) -> Result<(), NodeCapacityError> {
        let was_complete_at = self.state.link.complete_at;
        let news = self.state.link.look(receiver);
        if news == News::NewConnection {
            self.clock.restart();
            self.resumes_at = receiver.tick().filter(|_| self.state.drawn.is_some());
            self.work(|parts, lists, _| parts.drop_all(lists, nodes));
        }
        if let Some(tick) = receiver.tick() {
            self.clock.observe(tick);
        }

        self.work(|parts, lists, scratch| {
            let past = (was_complete_at, news == News::OnePacket);
            let intake = Intake::new(
                (receiver, receiver.levels_by_slot()),
                (transforms, poses),
                past,
                parts,
            );
            let (capacity, end) =
                (parts.slots.len().min(nodes.count() as usize), parts.state.end as usize);
            let (mut arrivals, mut outcome) = (Canvas::new(scratch), Ok(()));
            let mut batch = heapless::Vec::<_, BATCH>::new();
            let mut take = |(slot, entity): (usize, Option<Entity>)| {
                if slot >= capacity {
                    let error = entity.map(|_| NodeCapacityError { node: slot as u32, capacity });
                    outcome = outcome.and(error.map_or(Ok(()), Err));
                } else if batch.push((slot, entity)).is_ok() && batch.is_full() {
                    intake.take_all((parts, lists), &batch, &mut arrivals, nodes);
                    batch.clear();
                }
            };
            match news {
                News::Nothing => {}
                News::OnePacket => receiver.touched().for_each(take),
                News::ManyPackets | News::NewConnection => {
                    let mut next = 0;
                    for entity in receiver.entities() {
                        (next..entity.slot.min(end)).for_each(|empty| take((empty, None)));
                        take((entity.slot, Some(entity)));
                        next = entity.slot.saturating_add(1);
                    }
                    (next..end).for_each(|empty| take((empty, None)));
                }
            }
            intake.take_all((parts, lists), &batch, &mut arrivals, nodes);
            intake.share_room(parts, lists);
            if let arrivals @ [_, ..] = arrivals.finish() {
                parts.place(arrivals, nodes);
            }
            outcome
        })
    }

    /// Lets `seconds` pass, and moves the picture to the instant that it returns. That is `None`
    /// until a packet has been received. A negative or non-finite `seconds` counts as 0.
    ///
    /// The node of an entity that goes becomes a root at the origin. A root at rest costs nothing,
    /// and its node is not written again until it moves.
    pub fn advance(&mut self, seconds: f32, nodes: &mut (impl NodesMut + ?Sized)) -> Option<Time> {
        let mut time = self.clock.advance(seconds)?;
        // The old connection's entities are gone, so the new ones do not wait out the delay unseen.
        self.resumes_at = self.resumes_at.filter(|&tick| !time.has_reached(tick));
        time = self.resumes_at.map_or(time, Time::at);

        let moment = FrameTime::next(&mut self.state.drawn, time);
        self.work(|parts, lists, scratch| {
            parts.catch_up(lists, moment, nodes);
            parts.play_reel(time, nodes);
            let mut canvas = Canvas::new(scratch);
            lists.awake.retain(|node| parts.draw(node, moment, &mut canvas, nodes));
            parts.place(canvas.finish(), nodes);
        });
        Some(time)
    }

    /// The next difference between the picture and what the events so far have told of it.
    /// Removals come first, and `slot` is the node.
    ///
    /// These are the receiver's events, each when the picture reaches its tick. `Changed` tells of a
    /// parent, a grant, records that came or went, and new values of the records that
    /// [`get`](Self::get) gives; what merely moves is not told of.
    pub fn next_event(&mut self) -> Option<Event> {
        self.work(|parts, _, _| {
            if let Some(node) = parts.untold.removals.pop() {
                return Some(
                    parts.slots.get_mut(node as usize)?.notice.tell_removal(node as usize),
                );
            }
            loop {
                let node = parts.untold.others.pop()? as usize;
                let PresenterSlot { presence, occupant, notice, .. } = parts.slots.get_mut(node)?;
                if *presence == Presence::SHOWN {
                    return Some(notice.tell(node, occupant.id, occupant.records));
                }
            }
        })
    }

    /// Puts the node of an entity that this client owns at `transform`, which is a
    /// [`Transform`](crate::Transform) or a [`DTransform`]. Call it each frame, after
    /// [`advance`](Self::advance), from when the grant comes. Once that has gone it does nothing,
    /// since the node is then gliding back into the picture.
    ///
    /// The game's simulation starts ahead of the picture, so the node glides up to it at first.
    pub fn drive(
        &mut self,
        node: u32,
        transform: impl Into<DTransform>,
        nodes: &mut (impl NodesMut + ?Sized),
    ) {
        let Some(present) = nodes.node(node) else { return };
        let transform = Place::from(transform.into());
        let drawn = Some(standing(nodes, node, &present)).filter(|_| self.is_placed(node));
        self.work(|parts, _, _| {
            let Some(slot) = parts.slots.get_mut(node as usize) else { return };
            // An earlier entity of the slot may still be being drawn.
            if slot.newest.grant != 0 && slot.occupant.is_of(&slot.newest) {
                let at =
                    slot.hand.drive(transform, drawn, || parts.paths.speeds(node), parts.settings);
                put(nodes, node, present.parent, at);
            }
        });
    }

    /// As [`RenderClock::set_time_scale`].
    pub fn set_time_scale(&mut self, scale: f32) {
        self.clock.set_time_scale(scale);
    }

    /// Whether a node is to be drawn: the picture has reached its entity's first tick and not its
    /// end, and it has somewhere to stand, which one that has come ahead of its parent has not. It
    /// stays false for an entity that has had no transform here, unless it is [driven](Self::drive).
    pub fn is_placed(&self, node: u32) -> bool {
        let view = self.view();
        view.shown(node).is_some_and(|slot| view.placer.is_placed(node) || slot.hand.is_driven())
    }

    /// The id of the entity that a node shows. The receiver may already have another in that slot.
    pub fn id(&self, node: u32) -> Option<u32> {
        Some(self.view().shown(node)?.occupant.id)
    }

    /// The node that shows the entity `id`. The receiver may no longer have it.
    pub fn node(&self, id: u32) -> Option<u32> {
        let view = self.view();
        id_table::find(view.slot_of, id).filter(|&node| view.shown(node).is_some())
    }

    /// The pose to draw on a node: the first that its entity has of those given to
    /// [`receive`](Self::receive).
    pub fn pose(&self, node: u32) -> Option<&Pose> {
        let kept = self.view().shown(node)?.occupant.kept;
        self.pose_part(node, self.state.pose_parts.iter().position(|part| part & kept != 0)?)
    }

    /// One part of a character, by the index of its layout among those given to
    /// [`receive`](Self::receive). All parts are of one instant. `None` if it is not sent.
    pub fn pose_part(&self, node: u32, part: usize) -> Option<&Pose> {
        let view = self.view();
        let kept = view.shown(node)?.occupant.kept & self.state.pose_parts.get(part)?;
        view.rows.pose(view.rows.row(node, ones(kept).next()?)?, self.sizes.shape.depth)
    }

    /// The instant that a node was last drawn at, which a server rewinds it to.
    pub fn drawn_at(&self, node: u32) -> Option<Time> {
        Some(self.view().samples(node)?.track.own_time(self.state.drawn?))
    }

    /// What has been met so far.
    pub fn counters(&self) -> PresenterCounters {
        let PresenterState { placements, poses, poses_without_room, records_without_room, .. } =
            self.state;
        let placer = self.view().placer.counters();
        PresenterCounters { placements, poses, placer, poses_without_room, records_without_room }
    }

    #[inline(always)]
    fn view(&self) -> PresenterView<'_> {
        PresenterView::of(self.storage.as_ref(), &self.sizes, &self.placer)
    }

    #[inline(always)]
    fn work<R>(
        &mut self,
        job: impl FnOnce(&mut PresenterParts<'_>, &mut Lists<'_>, &mut [Spot]) -> R,
    ) -> R {
        let constants = (&self.sizes, &self.settings);
        let (mut parts, mut lists, scratch) =
            PresenterParts::lend(self.storage.as_mut(), constants, &mut self.state, &self.placer);
        let result = job(&mut parts, &mut lists, scratch);
        self.placer = parts.placer.over(());
        result
    }
}
