//! Finding the entities near a viewpoint.
//!
//! Space is cut into cubes as wide as a client sees, which are hashed into as many lists as there
//! are entities. So a search looks through 27 lists, and memory does not grow with the world's extent.

use bytemuck::{Pod, Zeroable};
use posewire_simd::invariant;

use super::scene::Scene;
use crate::id_table::GOLDEN;
use crate::netcode::game::{Game, Sight};
use crate::netcode::memory::{Supply, piece, total};
use crate::replicate::Interest;
use crate::scene::{InterestSet, Nodes};
use crate::storage::parts;
use crate::{Storage, StorageError, Vec3};

/// An entity that is seen stays so up to this many times the radius.
const HYSTERESIS: f32 = 1.1;
/// Where too many are in sight, the radius is drawn in by these steps.
const RINGS: usize = 32;
/// The share of the radius within which an entity has its full weight under a tight budget.
const NEAR: f32 = 0.25;
const END: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GridNode {
    /// NaN if it has none.
    position: Vec3,
    id: u32,
    cube: [i32; 3],
    /// The next node of its list.
    next: u32,
}

parts! {
    struct GridView / GridParts (nodes: usize) {
        /// By node.
        members: [GridNode; *nodes],
        /// The first node of each list.
        lists: [u32; *nodes],
    }
}

pub(super) struct SightGrid<S> {
    storage: S,
    nodes: usize,
    radius: f32,
    /// The first of the nodes that have no position.
    everywhere: u32,
    found: InterestSet<S>,
}

const fn nodes(game: &Game) -> usize {
    if matches!(game.sight, Sight::Within(_)) { game.entities } else { 0 }
}

pub(super) const fn grid_words(game: &Game) -> usize {
    let nodes = nodes(game);
    total(&[GridView::words(&nodes), InterestSet::storage_words(nodes)])
}

impl<S: Storage> SightGrid<S> {
    pub(super) fn new(game: &Game, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let nodes = nodes(game);
        Ok(Self {
            storage: piece(GridView::words(&nodes), supply)?,
            nodes,
            radius: if let Sight::Within(radius) = game.sight { radius } else { 0.0 },
            everywhere: END,
            found: InterestSet::new(nodes, supply(InterestSet::storage_words(nodes)))?,
        })
    }

    pub(super) fn update(&mut self, scene: &Scene<S>) {
        let GridParts { members, lists, .. } =
            GridParts::take(&mut self.storage.as_mut(), &self.nodes);
        lists.fill(END);
        self.everywhere = END;
        let width = self.radius * HYSTERESIS;
        for (member, node) in members.iter_mut().zip(0..scene.count()) {
            let Some(id) = scene.node(node).map(|node| node.id) else { continue };
            let position = scene.position(node).unwrap_or(Vec3::ONE * f32::NAN);
            let cube = cube_of(position, width);
            let list = lists.get_mut(list_of(cube, lists.len())).filter(|_| position.is_finite());
            let next = core::mem::replace(list.unwrap_or(&mut self.everywhere), node);
            *member = GridNode { position, id, cube, next };
        }
    }

    pub(super) fn reaches(&self, viewpoint: Vec3, position: Vec3) -> bool {
        (position - viewpoint).length() <= self.radius
    }

    /// Finds what a client sees, with its `player` and all parents. If that is over `most`, it
    /// leaves out the furthest and returns false.
    pub(super) fn search(
        &mut self,
        scene: &Scene<S>,
        viewpoint: Option<Vec3>,
        player: u32,
        most: usize,
        is_seen: impl Fn(u32) -> bool,
    ) -> bool {
        let GridView { members, lists, .. } =
            GridView::take(&mut self.storage.as_ref(), &self.nodes);
        let (radius, found) = (self.radius, &mut self.found);
        let list = |first: u32| {
            let member = move |node: u32| Some((node, members.get(node as usize)?));
            core::iter::successors(member(first), move |(_, it)| member(it.next))
        };
        // Visits each node in sight, with the ring that it lies in.
        let in_sight = |visit: &mut dyn FnMut(u32, usize)| {
            list(self.everywhere).for_each(|(node, _)| visit(node, 0));
            let Some(viewpoint) = viewpoint else { return };
            for cube in around(cube_of(viewpoint, radius * HYSTERESIS)) {
                let first = lists.get(list_of(cube, lists.len())).copied().unwrap_or(END);
                for (node, member) in list(first).filter(|(_, member)| member.cube == cube) {
                    let share = (member.position - viewpoint).length() / radius;
                    if share <= 1.0 || share <= HYSTERESIS && is_seen(member.id) {
                        visit(node, (share / HYSTERESIS * (RINGS - 1) as f32) as usize);
                    }
                }
            }
        };
        let add = |found: &mut InterestSet<S>, node| _ = invariant!(found.add(scene, node));
        let start = |found: &mut InterestSet<S>| {
            found.clear();
            scene.find(player).into_iter().for_each(|node| add(found, node));
        };

        start(found);
        in_sight(&mut |node, _| add(found, node));
        if found.ids().len() <= most {
            return true;
        }
        start(found);
        let mut counts = [0usize; RINGS];
        in_sight(&mut |_, ring| counts.get_mut(ring).into_iter().for_each(|count| *count += 1));
        let sums = counts.iter().scan(0, |sum, count| Some(*sum + count).inspect(|&it| *sum = it));
        let whole = sums.take_while(|&sum| sum < most).count();
        // The rings that fit whole, and then as much as fits of the next.
        for rings in [0..whole, whole..whole + 1] {
            in_sight(&mut |node, ring| {
                if rings.contains(&ring) && found.ids().len() < most {
                    add(found, node);
                }
            });
        }
        false
    }

    /// What the last search found, with less weight on what is further.
    pub(super) fn found<'a>(
        &'a self,
        scene: &'a Scene<S>,
        viewpoint: Option<Vec3>,
    ) -> impl Iterator<Item = Interest> + Clone + 'a {
        let members = GridView::take(&mut self.storage.as_ref(), &self.nodes).members;
        self.found.ids().iter().map(move |&id| {
            let member = scene.find(id).and_then(|node| members.get(node as usize));
            let distance =
                member.zip(viewpoint).map_or(0.0, |(it, from)| (it.position - from).length());
            // In whole steps, so that the list seldom changes.
            let farness = u16::from((distance / (NEAR * self.radius)) as u8) + 1;
            Interest::new(id).with_weight(Interest::NORMAL / farness)
        })
    }
}

fn cube_of(position: Vec3, width: f32) -> [i32; 3] {
    [position.x, position.y, position.z].map(|along| libm::floorf(along / width) as i32)
}

fn around([x, y, z]: [i32; 3]) -> impl Iterator<Item = [i32; 3]> {
    let step = |along: i32, digit: i32| along.wrapping_add(digit % 3 - 1);
    (0..27).map(move |at| [step(x, at), step(y, at / 3), step(z, at / 9)])
}

fn list_of(cube: [i32; 3], lists: usize) -> usize {
    let hash = cube
        .iter()
        .fold(0u32, |hash, &along| (hash.rotate_left(11) ^ along as u32).wrapping_mul(GOLDEN));
    ((u64::from(hash) * u64::from(lists as u32)) >> 32) as usize
}
