//! The receiving side of frames: from what crossed the wire to a scene.

use bytemuck::{Pod, Zeroable};

use super::frame::walk_up;
use super::place::{Place, Spot, change_frame, put, standing};
use super::{
    Frame, FrameError, NO_PARENT, Node, NodeCapacityError, NodesMut, Placement, Worklist,
    WorklistView,
};
use crate::record::Axes;
use crate::storage::{claim, parts};
use crate::{Storage, StorageError, Transform};

/// What a [`Placer`] has met, summed over its calls. A held node counts again at every apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct PlacerCounters {
    /// Nodes held because their parent is missing, or is itself waiting for its first place. A few
    /// per boarding are normal; a steady climb means that a parent is never sent.
    pub unresolved_frames: u64,
    /// Nodes held because the parent would close a cycle or lead to no root.
    pub broken_chains: u64,
    /// Nodes held because they had to be converted into a space with a zero scale.
    pub singular_frames: u64,
    /// Nodes left standing in the world when their parent was removed.
    pub orphans: u64,
    /// Placements dropped because the scene or the placer has no such node.
    pub unknown_nodes: u64,
}

/// What is known of one node.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cell {
    /// The sent axes of the newest placement, and the unsent ones as last supplied.
    wanted: Place,
    parent_id: u32,
    /// The parent id for which the unsent axes were supplied.
    supplied_for: u32,
    /// During an apply, the index of the parent-to-be.
    target: u32,
    unsent: Unsent,
    flags: u32,
}

impl Cell {
    /// `wanted` has not been applied yet.
    const PENDING: u32 = 1;
    /// The apply under way has still to decide on it.
    const UNDECIDED: u32 = 2;
    /// Some placement has been applied.
    const PLACED: u32 = 4;
    const SUPPLIED: u32 = 8;
    /// The removal under way takes it.
    const REMOVED: u32 = 16;

    fn is(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// Whether it has been sent a place and has never stood in one.
    fn is_adrift(&self) -> bool {
        self.is(Self::PENDING) && !self.is(Self::PLACED)
    }

    fn supply(&mut self, parent_id: u32, values: Place) {
        self.wanted = self.unsent.fill(self.wanted, values);
        self.supplied_for = parent_id;
        self.flags |= Self::SUPPLIED;
    }

    fn want(&mut self, parent_id: u32, transform: Place) {
        self.wanted = self.unsent.fill(transform, self.wanted);
        self.parent_id = parent_id;
        self.flags |= Self::PENDING;
    }
}

/// For x, y, z and the rotation, 1 if it is not sent.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
struct Unsent([u8; 4]);

impl Unsent {
    const NONE: Self = Self([0; 4]);

    /// `sent`, with its unsent axes taken from `rest`.
    fn fill(self, sent: Place, rest: Place) -> Place {
        sent.fill(self.0.map(|unsent| unsent == 0), &rest)
    }

    /// Those that stay unsent in any other space: a turn mixes x, y and z.
    fn in_any_frame(self) -> Self {
        let [x, y, z, rotation] = self.0;
        Self([x & y & z, x & y & z, x & y & z, rotation])
    }
}

/// Why a node cannot be placed now.
enum Hold {
    /// An ancestor-to-be may yet move in this apply.
    Undecided,
    Unresolved,
    BrokenChain,
    Singular,
}

impl From<FrameError> for Hold {
    fn from(error: FrameError) -> Self {
        if error == FrameError::Singular { Self::Singular } else { Self::BrokenChain }
    }
}

/// Puts received transforms into a scene, under the right parents.
///
/// A node whose parent is missing stays where it is, and is tried again at every
/// [`apply`](Self::apply) though nothing new arrives. Its transform and its parent change together
/// or not at all, and no cycle is ever made.
#[derive(Clone, Debug)]
pub struct Placer<S> {
    storage: S,
    capacity: usize,
    counters: PlacerCounters,
}

parts! {
    struct PlacerParts / PlacerPartsMut(capacity: usize) {
        cells: [Cell; *capacity],
        /// It has every pending cell.
        pending: (WorklistView / Worklist; capacity),
    }
}

impl Placer<()> {
    /// The storage for a scene of `capacity` nodes.
    pub const fn storage_words(capacity: usize) -> usize {
        PlacerParts::words(&capacity)
    }
}

impl<S: Storage> Placer<S> {
    /// A placer for node indices below `capacity`.
    ///
    /// # Errors
    /// If the storage is shorter than [`storage_words`](Placer::storage_words).
    pub fn new(capacity: usize, mut storage: S) -> Result<Self, StorageError> {
        claim(storage.as_mut(), Placer::storage_words(capacity))?;
        Ok(Self { storage, capacity, counters: PlacerCounters::default() })
    }

    /// Says which axes are sent for a node; all are by default. The others keep the values that
    /// the node has, converted into the new space when its parent changes.
    ///
    /// # Errors
    /// If `node` is beyond the capacity.
    pub fn set_axes(&mut self, node: u32, sent: Axes) -> Result<(), NodeCapacityError> {
        let all = [Axes::X, Axes::Y, Axes::Z, Axes::ROTATION];
        self.cell(node)?.unsent = Unsent(all.map(|axis| u8::from(!sent.contains(axis))));
        Ok(())
    }

    /// Gives the values that a node's unsent axes are to take, in place of converted ones, when it
    /// is next placed under `parent_id`: the height of a seat, say.
    ///
    /// # Errors
    /// If `node` is beyond the capacity.
    pub fn supply(
        &mut self,
        node: u32,
        parent_id: u32,
        values: Transform,
    ) -> Result<(), NodeCapacityError> {
        self.cell(node).map(|cell| cell.supply(parent_id, values.into()))
    }

    /// Applies `placements`, in any order, and tries the held ones again. Call it every tick or
    /// frame, also with none.
    ///
    /// A placement in world space makes its node a root, unless the node's parent has no network
    /// id: then the node stays under it and the placement is converted into its space.
    pub fn apply(&mut self, placements: &[Placement], nodes: &mut (impl NodesMut + ?Sized)) {
        self.apply_spots(placements.iter().map(Spot::from), nodes);
    }

    /// As [`apply`](Self::apply), at any precision.
    pub(crate) fn apply_spots(
        &mut self,
        placements: impl Iterator<Item = Spot>,
        nodes: &mut (impl NodesMut + ?Sized),
    ) {
        let mut offers = self.offers();
        placements.for_each(|placement| offers.offer(&placement, nodes));
        let Offers { cells, mut pending, counters } = offers;

        let mut undecided = 0;
        pending.retain(|index| {
            let cell = cells.get_mut(index as usize).filter(|cell| cell.is(Cell::PENDING));
            cell.is_some_and(|cell| {
                place_or_find_parent(index, cell, nodes, counters);
                undecided += u64::from(cell.is(Cell::UNDECIDED));
                cell.is(Cell::PENDING)
            })
        });
        // Each round settles at least one more level. What no round settles is in a cycle.
        for _ in 0..=Frame::MAX_DEPTH {
            let decided =
                if undecided > 0 { decide(pending.items(), cells, nodes, counters) } else { 0 };
            if decided == 0 {
                break;
            }
            undecided = undecided.saturating_sub(decided);
        }
        counters.broken_chains += undecided;
        for &index in pending.items() {
            if let Some(cell) = cells.get_mut(index as usize) {
                cell.flags &= !Cell::UNDECIDED;
            }
        }
    }

    /// Takes placements one at a time, as a part of the next [`apply`](Self::apply).
    #[inline]
    pub(crate) fn offers(&mut self) -> Offers<'_> {
        let PlacerPartsMut { cells, pending, .. } =
            PlacerPartsMut::take(&mut self.storage.as_mut(), &self.capacity);
        Offers { cells, pending, counters: &mut self.counters }
    }

    /// Forgets nodes that have despawned or left interest. Call it before they are destroyed. It
    /// makes one pass over the scene, however many there are.
    ///
    /// Their networked children become roots where they stand, and are held until they are sent
    /// another parent, or a node with the old one's id returns and takes them back.
    pub fn remove(&mut self, removed: &[u32], nodes: &mut (impl NodesMut + ?Sized)) {
        let scene = (0..nodes.count()).take(self.capacity);
        self.remove_among(removed, scene, nodes);
    }

    /// As [`remove`](Self::remove), where only `children` can have a parent.
    pub(crate) fn remove_among(
        &mut self,
        removed: &[u32],
        children: impl Iterator<Item = u32>,
        nodes: &mut (impl NodesMut + ?Sized),
    ) {
        if removed.is_empty() {
            return;
        }
        let PlacerPartsMut { cells, mut pending, .. } =
            PlacerPartsMut::take(&mut self.storage.as_mut(), &self.capacity);
        let reset = |cells: &mut [Cell], flags| {
            for &node in removed {
                if let Some(cell) = cells.get_mut(node as usize) {
                    *cell = Cell { flags, ..Cell::zeroed() };
                }
            }
        };
        reset(cells, Cell::REMOVED);
        for index in children {
            let Some(child) = nodes.node(index).filter(|child| child.id != 0) else { continue };
            if !hangs_from_removed(&child, cells, nodes) {
                continue;
            }
            if let Some(cell) = cells.get_mut(index as usize).filter(|c| !c.is(Cell::REMOVED)) {
                orphan(index, &child, cell, nodes);
                pending.insert(index);
                self.counters.orphans += 1;
            }
        }
        reset(cells, 0);
    }

    fn cell(&mut self, node: u32) -> Result<&mut Cell, NodeCapacityError> {
        let capacity = self.capacity;
        let cells = PlacerPartsMut::take(&mut self.storage.as_mut(), &self.capacity).cells;
        cells.get_mut(node as usize).ok_or(NodeCapacityError { node, capacity })
    }
}

impl<S: AsRef<[u32]>> Placer<S> {
    /// Whether a node's newest placement is still waiting.
    pub fn is_held(&self, node: u32) -> bool {
        self.flag(node, Cell::PENDING)
    }

    /// Whether any placement has reached a node. One that spawned ahead of its parent has nowhere
    /// to stand until then: do not draw it.
    pub fn is_placed(&self, node: u32) -> bool {
        self.flag(node, Cell::PLACED)
    }

    /// What has been met so far.
    pub fn counters(&self) -> PlacerCounters {
        self.counters
    }

    fn flag(&self, node: u32, flag: u32) -> bool {
        let cells = PlacerParts::take(&mut self.storage.as_ref(), &self.capacity).cells;
        cells.get(node as usize).is_some_and(|cell| cell.is(flag))
    }
}

impl<S> Placer<S> {
    /// This placer on other storage, which must hold the same words.
    pub(crate) fn over<R>(&self, storage: R) -> Placer<R> {
        Placer { storage, capacity: self.capacity, counters: self.counters }
    }
}

pub(crate) struct Offers<'a> {
    cells: &'a mut [Cell],
    pending: Worklist<'a>,
    counters: &'a mut PlacerCounters,
}

impl Offers<'_> {
    /// Places a node if nothing has to be decided for that, and else has it wait.
    #[inline(always)]
    pub(crate) fn offer(&mut self, placement: &Spot, nodes: &mut (impl NodesMut + ?Sized)) {
        let cell = self.cells.get_mut(placement.node as usize);
        if !cell.is_some_and(|cell| place_plainly(placement, cell, nodes)) {
            self.defer(*placement);
        }
    }

    #[inline(never)]
    fn defer(&mut self, placement: Spot) {
        let Some(cell) = self.cells.get_mut(placement.node as usize) else {
            return self.counters.unknown_nodes += 1;
        };
        cell.want(placement.parent_id, placement.place);
        self.pending.insert(placement.node);
    }
}

/// Places a node that is sent whole and stays under the parent that it has, as nearly all do, and
/// says whether it was one.
#[inline(always)]
fn place_plainly(placement: &Spot, cell: &mut Cell, nodes: &mut (impl NodesMut + ?Sized)) -> bool {
    let Some(Node { parent, .. }) = nodes.node(placement.node) else { return false };
    let stays = match placement.parent_id {
        0 => parent == NO_PARENT,
        id => nodes.node(parent).is_some_and(|parent| parent.id == id),
    };
    let is_plain = stays && cell.flags == Cell::PLACED && cell.unsent == Unsent::NONE;
    if is_plain {
        put(nodes, placement.node, parent, placement.place);
    }
    is_plain
}

/// Places a node that is already in the space that it was sent in. For any other it finds the
/// parent-to-be.
fn place_or_find_parent(
    index: u32,
    cell: &mut Cell,
    nodes: &mut (impl NodesMut + ?Sized),
    counters: &mut PlacerCounters,
) {
    let Some(node) = nodes.node(index) else {
        counters.unknown_nodes += 1;
        cell.flags &= !Cell::PENDING;
        return;
    };
    let present_id = nodes.node(node.parent).map(|parent| parent.id);
    let target = match (cell.parent_id, present_id) {
        (0, Some(0)) => Some(node.parent),
        (0, _) if node.parent != NO_PARENT => Some(NO_PARENT),
        (id, present) if id == present.unwrap_or(0) => {
            let rest = supplied(cell).unwrap_or_else(|| standing(nodes, index, &node));
            return commit(index, cell, node.parent, cell.unsent.fill(cell.wanted, rest), nodes);
        }
        (id, _) => nodes.find(id),
    };
    match target {
        Some(target) => (cell.target, cell.flags) = (target, cell.flags | Cell::UNDECIDED),
        None => counters.unresolved_frames += 1,
    }
}

/// Places or holds each undecided node whose ancestors-to-be are decided, and says how many.
fn decide(
    pending: &[u32],
    cells: &mut [Cell],
    nodes: &mut (impl NodesMut + ?Sized),
    counters: &mut PlacerCounters,
) -> u64 {
    let mut decided = 0;
    for &index in pending {
        let Some(cell) = cells.get(index as usize).filter(|c| c.is(Cell::UNDECIDED)) else {
            continue;
        };
        let outcome = check_ancestors(index, cell.target, cells, nodes)
            .and_then(|()| nodes.node(index).ok_or(Hold::BrokenChain))
            .and_then(|node| Ok(local_transform(index, &node, cell, nodes)?));
        let Some(cell) = cells.get_mut(index as usize) else { continue };
        match outcome {
            Ok(transform) => commit(index, cell, cell.target, transform, nodes),
            Err(Hold::Undecided) => continue,
            Err(Hold::Unresolved) => counters.unresolved_frames += 1,
            Err(Hold::BrokenChain) => counters.broken_chains += 1,
            Err(Hold::Singular) => counters.singular_frames += 1,
        }
        cell.flags &= !Cell::UNDECIDED;
        decided += 1;
    }
    decided
}

/// Whether the node at `index` can hang from `target` now. The nearest obstacle is the answer.
fn check_ancestors(
    index: u32,
    target: u32,
    cells: &[Cell],
    nodes: &(impl NodesMut + ?Sized),
) -> Result<(), Hold> {
    let mut obstacle = None;
    let walked = walk_up(nodes, target, |ancestor, _| {
        obstacle = obstacle.take().or(match cells.get(ancestor as usize) {
            _ if ancestor == index => Some(Hold::BrokenChain),
            Some(cell) if cell.is(Cell::UNDECIDED) => Some(Hold::Undecided),
            Some(cell) if cell.is_adrift() => Some(Hold::Unresolved),
            _ => None,
        });
    });
    obstacle.map_or(walked.map_err(Hold::from), Err)
}

/// The transform that `node` is to have under `cell.target`.
fn local_transform(
    index: u32,
    node: &Node,
    cell: &Cell,
    nodes: &(impl NodesMut + ?Sized),
) -> Result<Place, FrameError> {
    let present = standing(nodes, index, node);
    let sent_in = if cell.parent_id == 0 { NO_PARENT } else { cell.target };
    let rest = match supplied(cell) {
        Some(values) => values,
        None if cell.unsent == Unsent::NONE => cell.wanted,
        None => change_frame(nodes, present, node.parent, sent_in)?,
    };
    let local = change_frame(nodes, cell.unsent.fill(cell.wanted, rest), sent_in, cell.target)?;
    if node.parent == cell.target && supplied(cell).is_none() {
        // Rounding on the way to the world and back must not make a door creep.
        return Ok(cell.unsent.in_any_frame().fill(local, present));
    }
    Ok(local)
}

fn supplied(cell: &Cell) -> Option<Place> {
    (cell.is(Cell::SUPPLIED) && cell.supplied_for == cell.parent_id).then_some(cell.wanted)
}

fn commit(
    index: u32,
    cell: &mut Cell,
    parent: u32,
    transform: Place,
    nodes: &mut (impl NodesMut + ?Sized),
) {
    put(nodes, index, parent, transform);
    let used = if supplied(cell).is_some() { Cell::SUPPLIED } else { 0 };
    cell.flags = cell.flags & !(Cell::PENDING | used) | Cell::PLACED;
}

/// Whether `child`'s parent is being removed, or leads to one that is through unnamed nodes.
fn hangs_from_removed(child: &Node, cells: &[Cell], nodes: &(impl NodesMut + ?Sized)) -> bool {
    let above = |&index: &u32| nodes.node(index).filter(|node| node.id == 0).map(|n| n.parent);
    let mut chain = core::iter::successors(Some(child.parent), above).take(Frame::MAX_DEPTH);
    chain.any(|index| cells.get(index as usize).is_some_and(|cell| cell.is(Cell::REMOVED)))
}

/// Makes `child` a root where it stands, and has it wait for its parent's id.
fn orphan(index: u32, child: &Node, cell: &mut Cell, nodes: &mut (impl NodesMut + ?Sized)) {
    let local = standing(nodes, index, child);
    if let Some(parent) = nodes.node(child.parent).filter(|parent| parent.id != 0) {
        if !cell.is(Cell::PENDING) {
            cell.want(parent.id, local);
        }
        if cell.parent_id == parent.id {
            cell.supply(parent.id, local);
        }
    }
    let world = change_frame(nodes, local, child.parent, NO_PARENT);
    put(nodes, index, NO_PARENT, world.unwrap_or(local));
    cell.flags |= Cell::PLACED;
}
