//! Where everything is and was, for the grid and for lag compensation.
//!
//! It is read back from the History. So it holds the very positions that clients are sent, and
//! covers entities that clients move too.

use bytemuck::{Pod, Zeroable};
use posewire_simd::invariant;

use crate::id_table::{self, Bucket, buckets_for};
use crate::motion::{Rewinder, Time};
use crate::netcode::game::{Game, MAX_TRANSFORMS, Sight};
use crate::netcode::memory::{Supply, piece, total};
use crate::record::{Record, TransformLayout};
use crate::replicate::History;
use crate::scene::{Frame, NO_PARENT, Node, Nodes, Place, Point, Scale, Spot};
use crate::storage::parts;
use crate::{Affine, DVec3, Storage, StorageError, Transform, Vec3};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SceneEntry {
    /// Its id is 0 while the entry is free.
    node: Node,
    /// Of which the node has the nearest `f32`s.
    position: Point,
    incarnation: u32,
    /// The first and the last tick at which it was in the History.
    first_tick: u32,
    tick: u32,
    /// 1 if its own transform has a position.
    has_position: u32,
}

parts! {
    struct SceneView / SceneParts (size: usize) {
        entries: [SceneEntry; *size],
        /// By id.
        index_of: [Bucket; buckets_for(*size)],
    }
}

pub(super) struct Scene<S> {
    storage: S,
    size: usize,
    pub layouts: heapless::Vec<TransformLayout<'static>, MAX_TRANSFORMS>,
    has_scales: bool,
    is_fine: bool,
    /// No entry from here on has been used.
    end: usize,
    past: Rewinder<Spot, S>,
}

/// A game that has no use for a scene pays nothing for it.
const fn nodes(game: &Game) -> usize {
    if game.rewind != 0 || matches!(game.sight, Sight::Within(_)) { game.entities } else { 0 }
}

pub(super) const fn scene_words(game: &Game) -> usize {
    let nodes = nodes(game);
    let past = Rewinder::<Spot, ()>::storage_words(nodes, game.rewinder_window());
    total(&[SceneView::words(&nodes), past])
}

impl<S: Storage> Scene<S> {
    pub(super) fn new(game: &Game, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let (nodes, window, mut layouts) =
            (nodes(game), game.rewinder_window(), heapless::Vec::new());
        game.transforms().for_each(|layout| _ = layouts.push(layout));
        let words = Rewinder::<Spot, ()>::storage_words(nodes, window);
        Ok(Self {
            is_fine: layouts.iter().any(TransformLayout::is_fine),
            layouts,
            has_scales: game.records.index_of(Scale::LAYOUT.layout()).is_some(),
            storage: piece(SceneView::words(&nodes), supply)?,
            size: nodes,
            end: 0,
            past: Rewinder::new(nodes, window, game.motion, supply(words))?,
        })
    }

    #[inline]
    fn view(&self) -> SceneView<'_> {
        SceneView::take(&mut self.storage.as_ref(), &self.size)
    }

    /// Takes in a tick that has ended.
    pub(super) fn update(&mut self, world: &History<S>, tick: u32) {
        if self.size == 0 {
            return;
        }
        let SceneParts { entries, index_of, .. } =
            SceneParts::take(&mut self.storage.as_mut(), &self.size);
        let mut has_newcomers = false;
        for (id, incarnation) in world.incarnations() {
            match id_table::find(index_of, id).and_then(|index| entries.get_mut(index as usize)) {
                Some(entry) if entry.incarnation == incarnation => entry.tick = tick,
                _ => has_newcomers = true,
            }
        }
        for (entry, index) in entries.iter_mut().take(self.end).zip(0..) {
            if entry.node.id != 0 && entry.tick != tick {
                id_table::remove(index_of, core::mem::take(&mut entry.node.id));
                self.past.remove(index);
            }
        }
        if has_newcomers {
            self.end = self.end.max(admit(entries, index_of, world, tick));
        }

        for (entry, node) in entries.iter_mut().take(self.end).zip(0..) {
            let id @ 1.. = entry.node.id else { continue };
            let (parent_id, own) = (world.parent(id), local(&self.layouts, world, id));
            let (place, has_position) = own.unwrap_or((Place::IDENTITY, false));
            let scale = if self.has_scales { scale_of(world, id) } else { Vec3::ONE };
            let parent =
                Some(parent_id).filter(|&id| id != 0).and_then(|id| id_table::find(index_of, id));
            entry.node =
                Node { transform: place.to_f32(), scale, parent: parent.unwrap_or(NO_PARENT), id };
            (entry.position, entry.has_position) = (place.position, has_position.into());
            if own.is_some() {
                let _ = invariant!(self.past.add(node, tick, &Spot { node, parent_id, place }));
            }
        }
    }

    fn entry(&self, id: u32) -> Option<&SceneEntry> {
        self.view().entries.get(self.find(id)? as usize)
    }

    /// Whether the entity came with the last tick that ended.
    pub(super) fn is_new(&self, id: u32) -> bool {
        self.entry(id).is_some_and(|entry| entry.first_tick == entry.tick)
    }

    /// Whether another entity has taken `id` in the open tick.
    pub(super) fn is_replaced(&self, world: &History<S>, id: u32) -> bool {
        self.entry(id).zip(world.incarnation(id)).is_some_and(|(was, is)| was.incarnation != is)
    }

    /// Where a node is in the world; `None` if neither it nor an ancestor has a position.
    pub(super) fn position(&self, index: u32) -> Option<Vec3> {
        let entries = self.view().entries;
        let entry = |index: u32| entries.get(index as usize).filter(|it| it.node.id != 0);
        let own = entry(index)?;
        let line = core::iter::successors(Some(own), |child| entry(child.node.parent));
        line.take(Frame::MAX_DEPTH).find(|it| it.has_position != 0)?;
        match own.node.parent {
            NO_PARENT => Some(own.node.transform.position),
            parent => Some(Frame::of(self, parent).ok()?.to_world(own.node.transform).position),
        }
    }

    /// The same for an entity of the open tick, which the scene may not have yet.
    pub(super) fn position_in(&self, world: &History<S>, id: u32) -> Option<Vec3> {
        let parent = |&id: &u32| Some(world.parent(id)).filter(|&parent| parent != 0);
        let line = core::iter::successors(Some(id), parent).take(Frame::MAX_DEPTH);
        let (mut point, mut is_placed) = (Vec3::ZERO, false);
        for id in line {
            let (own, has_position) =
                local(&self.layouts, world, id).unwrap_or((Place::IDENTITY, false));
            point = Affine::new(own.position.to_f32(), own.rotation, scale_of(world, id))
                .transform_point(point);
            is_placed |= has_position;
        }
        is_placed.then_some(point)
    }

    pub(super) fn rewind(&self, world: &History<S>, id: u32, time: Time) -> Option<Place> {
        let node = self.find(id).filter(|_| !self.is_replaced(world, id))?;
        let (oldest, newest) = self.past.ticks(node)?;
        self.past.rewind_place(node, between(time, Time::at(oldest), Time::at(newest)), self)
    }
}

/// Gives each entity that has none a free entry, and returns the index after the last of those.
fn admit(
    entries: &mut [SceneEntry],
    index_of: &mut [Bucket],
    world: &History<impl Storage>,
    tick: u32,
) -> usize {
    let mut end = 0;
    let mut free = entries.iter_mut().enumerate().filter(|(_, entry)| entry.node.id == 0);
    for (id, incarnation) in world.incarnations() {
        if id_table::find(index_of, id).is_none()
            && let Some((index, entry)) = invariant!(free.next())
        {
            *entry = SceneEntry {
                node: Node::new(id, Transform::IDENTITY),
                incarnation,
                first_tick: tick,
                tick,
                ..SceneEntry::zeroed()
            };
            id_table::insert(index_of, id, index as u32);
            end = index + 1;
        }
    }
    end
}

/// The nearest instant to `time` from `earliest` to `latest`.
pub(super) fn between(time: Time, earliest: Time, latest: Time) -> Time {
    match time {
        _ if time.since(earliest) < 0.0 => earliest,
        _ if time.since(latest) > 0.0 => latest,
        _ => time,
    }
}

fn scale_of(world: &History<impl Storage>, id: u32) -> Vec3 {
    world.levels(&Scale::LAYOUT, id).map_or(Vec3::ONE, |levels| Scale::from_levels(levels).into())
}

/// An entity's own transform, and whether a position is part of that.
fn local(
    layouts: &[TransformLayout<'_>],
    world: &History<impl Storage>,
    id: u32,
) -> Option<(Place, bool)> {
    layouts.iter().find_map(|layout| {
        let place = Place::from_levels(layout, world.levels(layout, id)?);
        Some((place, layout.position().iter().any(Option::is_some)))
    })
}

impl<S: Storage> Nodes for Scene<S> {
    fn count(&self) -> u32 {
        self.end as u32
    }

    #[inline]
    fn node(&self, index: u32) -> Option<Node> {
        self.view().entries.get(index as usize).map(|entry| entry.node).filter(|node| node.id != 0)
    }

    fn find(&self, id: u32) -> Option<u32> {
        id_table::find(self.view().index_of, id)
    }

    #[inline]
    fn position_f64(&self, index: u32) -> Option<DVec3> {
        Some(self.view().entries.get(index as usize).filter(|_| self.is_fine)?.position.to_f64())
    }
}
