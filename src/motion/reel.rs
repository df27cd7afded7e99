//! Drawing plain motion eight nodes at a time.
//!
//! On most frames, most nodes are roots on a straight way from one tick's sample to the next tick's.
//! That is known when the later sample arrives, so both ends of the way are then put on the *reel*,
//! which goes by tick and has a lane for each node. A frame streams through two of its ticks, and
//! looks at no ring.
//!
//! ```text
//!  tick 41   x x x x x x x x   y y y y y y y y   …   marks ┐ from
//!  tick 42   x x x x x x x x   y y y y y y y y   …   marks ┘ to
//! ```
//!
//! The reel only repeats what the rings say, and gives the same bits. A node is *on* it from a frame
//! on which the rings drew it with no parent, delay, guess or glide, until it has one of those or
//! the reel lacks its way.

use bytemuck::{Pod, Zeroable};
use posewire_simd::{Kernel, Lanes, run_kernel, slerp_lanes};

use super::Time;
use super::rows::ones;
use super::tracks::RingSize;
use crate::scene::{Place, Point};
use crate::storage::parts;
use crate::{Backend, Transform, Vec3};

/// The nodes that lie side by side. A scene of fewer has no reel.
const BLOCK: usize = 8;
const BLOCKS_IN_WORD: usize = WORD / BLOCK;
const WORD: usize = u32::BITS as usize;
/// What is drawn further behind its newest sample than this is left to the rings.
const MOST_TICKS: usize = 16;

type Column = [u32; BLOCK];

/// Where the nodes of a block are drawn at one tick.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Stills {
    marks: Column,
    base: [Column; 3],
    offset: [Column; 3],
    teleports: Column,
    rotation: [Column; 4],
}

/// Set in the mark of a still that ends a plain way. The other bits are those of its tick.
const REACHED: u32 = 1;

fn mark(tick: u32) -> u32 {
    tick << 1
}

const fn blocks(size: &RingSize) -> usize {
    if size.nodes < BLOCK { 0 } else { size.nodes.div_ceil(BLOCK) }
}

/// A reel keeps no tick that a ring may have forgotten.
const fn ticks(size: &RingSize) -> usize {
    if size.depth < MOST_TICKS { 1 << (size.depth | 1).ilog2() } else { MOST_TICKS }
}

parts! {
    pub(super) struct ReelParts / ReelPartsMut(size: RingSize) {
        on: [u32; blocks(size).div_ceil(BLOCKS_IN_WORD)],
        stills: [Stills; blocks(size).saturating_mul(ticks(size))],
    }
}

pub(super) struct Reel<'a> {
    /// A bit for each node that is on it.
    on: &'a mut [u32],
    /// For each tick, all blocks.
    stills: &'a mut [Stills],
    blocks: usize,
    /// A power of two.
    ticks: usize,
}

impl<'a> Reel<'a> {
    #[inline]
    pub(super) fn new(ReelPartsMut { size, on, stills }: ReelPartsMut<'a>) -> Self {
        Self { on, stills, blocks: blocks(size), ticks: ticks(size) }
    }

    #[inline]
    pub(super) fn has(&self, node: u32) -> bool {
        self.on
            .get(node as usize / WORD)
            .is_some_and(|word| word >> (node as usize % WORD) & 1 != 0)
    }

    /// The first node from `node` on that is not on it.
    #[inline]
    pub(super) fn next_off(&self, mut node: u32) -> u32 {
        while let Some(word) = self.on.get(node as usize / WORD) {
            let run = (word >> (node as usize % WORD)).trailing_ones();
            if run == 0 {
                break;
            }
            node += run;
        }
        node
    }

    #[inline]
    pub(super) fn put_on(&mut self, node: u32) {
        let has_lane = node as usize / BLOCK < self.blocks;
        if let Some(word) = self.on.get_mut(node as usize / WORD).filter(|_| has_lane) {
            *word |= 1 << (node as usize % WORD);
        }
    }

    #[inline]
    pub(super) fn take_off(&mut self, node: u32) {
        if let Some(word) = self.on.get_mut(node as usize / WORD) {
            *word &= !(1 << (node as usize % WORD));
        }
    }

    /// Forgets a node's ways, whose ticks may come again.
    pub(super) fn wipe(&mut self, node: u32) {
        self.take_off(node);
        (0..self.ticks as u32).for_each(|tick| _ = self.store(node, tick, 0, &Place::IDENTITY));
    }

    /// Notes that a node sets off from `place` at `tick`.
    pub(super) fn set_off(&mut self, node: u32, tick: u32, place: &Place) -> Option<()> {
        self.store(node, tick, mark(tick), place)
    }

    /// Notes that a node comes to `place` at `tick`, straight from where it was the tick before.
    #[inline(always)]
    pub(super) fn reach(&mut self, node: u32, tick: u32, place: &Place) -> Option<()> {
        self.store(node, tick, mark(tick) | REACHED, place)
    }

    #[inline(always)]
    fn store(&mut self, node: u32, tick: u32, mark: u32, place: &Place) -> Option<()> {
        let (block, lane) = (node as usize / BLOCK, node as usize % BLOCK);
        let at = self.start(tick).wrapping_add(block);
        let stills = self.stills.get_mut(at).filter(|_| block < self.blocks)?;
        let put = |columns: &mut [Column], values: &[f32]| {
            let lanes = columns.iter_mut().filter_map(|column| column.get_mut(lane));
            lanes.zip(values).for_each(|(word, value)| *word = value.to_bits());
        };
        put(&mut stills.base, &<[f32; 3]>::from(place.position.base));
        put(&mut stills.offset, &<[f32; 3]>::from(place.position.offset));
        put(&mut stills.rotation, &<[f32; 4]>::from(place.rotation));
        (*stills.marks.get_mut(lane)?, *stills.teleports.get_mut(lane)?) = (mark, place.teleports);
        Some(())
    }

    #[inline(always)]
    fn start(&self, tick: u32) -> usize {
        (tick as usize & self.ticks.wrapping_sub(1)).wrapping_mul(self.blocks)
    }

    /// Takes off the nodes whose way at `time` it lacks, and hands `draw` each of the others with
    /// its place, both rounded and whole. Returns how many of those are between two samples.
    #[inline]
    pub(super) fn play(&mut self, time: Time, draw: impl FnMut(u32, Transform, Place)) -> u64 {
        let [from, to] = [time.tick(), time.tick().wrapping_add(1)].map(|tick| self.start(tick));
        let [from, to] = [from, to].map(|start| {
            let rest = self.stills.get(start..);
            rest.and_then(|rest| rest.get(..self.blocks)).unwrap_or(&[])
        });
        run_kernel(Backend::detect(), Play { on: self.on, from, to, time, draw })
    }
}

struct Play<'a, F> {
    on: &'a mut [u32],
    from: &'a [Stills],
    to: &'a [Stills],
    time: Time,
    draw: F,
}

impl<F: FnMut(u32, Transform, Place)> Kernel for Play<'_, F> {
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self { on, from, to, time, mut draw } = self;
        let weight = time.is_past(time.tick()).then_some(L::splat(time.fraction()));
        let (mut rotations, mut drawn) = ([[[0; BLOCK]; 4]; BLOCKS_IN_WORD], 0);
        let ends = from.chunks(BLOCKS_IN_WORD).zip(to.chunks(BLOCKS_IN_WORD));
        for (index, (word, (from, to))) in on.iter_mut().zip(ends).enumerate() {
            if *word == 0 {
                continue;
            }
            // A rotation takes long to come out, so several are under way before any is used.
            let mut plain = 0;
            for (block, ((from, to), out)) in from.iter().zip(to).zip(&mut rotations).enumerate() {
                for lane in (0..BLOCK).step_by(L::WIDTH) {
                    let bit = block * BLOCK + lane;
                    let lanes = *word >> bit & plain_lanes::<L>([from, to], lane, time.tick());
                    if lanes != 0 {
                        turn::<L>([from, to], lane, weight, out);
                        plain |= lanes << bit;
                    }
                }
            }
            (*word, drawn) = (plain, drawn + u64::from(plain.count_ones()));

            let all = u32::MAX >> (WORD - L::WIDTH);
            for (block, ((from, to), turned)) in from.iter().zip(to).zip(&rotations).enumerate() {
                for lane in (0..BLOCK).step_by(L::WIDTH) {
                    let bit = block * BLOCK + lane;
                    let (first, lanes) = (index * WORD + bit, plain >> bit & all);
                    if lanes == all {
                        let rows = Rows::of::<L>([from, to], turned, lane, weight);
                        for lane in 0..L::WIDTH {
                            rows.deliver(first, lane, &mut draw);
                        }
                    } else if lanes != 0 {
                        let rows = Rows::of::<L>([from, to], turned, lane, weight);
                        for lane in ones(lanes) {
                            rows.deliver(first, lane, &mut draw);
                        }
                    }
                }
            }
        }
        if weight.is_some() { drawn } else { 0 }
    }
}

/// A bit for each lane, from `lane` on, whose way from `tick` to the next is plain.
#[inline(always)]
fn plain_lanes<L: Lanes>([from, to]: [&Stills; 2], lane: usize, tick: u32) -> u32 {
    let [left, reached] = [mark(tick) | REACHED, mark(tick.wrapping_add(1)) | REACHED];
    let has_left =
        L::eq_u32(load::<L>(&from.marks, lane) | L::splat_u32(REACHED), L::splat_u32(left));
    L::bitmask(has_left & L::eq_u32(load::<L>(&to.marks, lane), L::splat_u32(reached)))
}

/// Blends a vector of rotations into `out`. With no `weight`, they stand at `from`.
#[inline(always)]
fn turn<L: Lanes>(
    [from, to]: [&Stills; 2],
    lane: usize,
    weight: Option<L::F32>,
    out: &mut [Column; 4],
) {
    let mut rotation = quat::<L>(&from.rotation, lane);
    if let Some(weight) = weight {
        rotation = slerp_lanes::<L>(rotation, quat::<L>(&to.rotation, lane), weight);
    }
    for (column, &part) in out.iter_mut().zip(&rotation) {
        L::store(L::to_bits(part), column.get_mut(lane..).unwrap_or(&mut []));
    }
}

/// A vector's worth of places, a node to a row. The fourth of a position is the teleport counter.
struct Rows {
    rounded: [[u32; 4]; BLOCK],
    base: [[u32; 4]; BLOCK],
    offset: [[u32; 4]; BLOCK],
    rotation: [[u32; 4]; BLOCK],
}

impl Rows {
    /// The arithmetic is that of `Blend::between`.
    #[inline(always)]
    fn of<L: Lanes>(
        [from, to]: [&Stills; 2],
        turned: &[Column; 4],
        lane: usize,
        weight: Option<L::F32>,
    ) -> Self {
        let ([x, y, z], [mut p, mut q, mut r]) =
            (vector::<L>(&from.base, lane), vector::<L>(&from.offset, lane));
        if let Some(weight) = weight {
            let (base, offset) = (vector::<L>(&to.base, lane), vector::<L>(&to.offset, lane));
            p = p + ((base[0] - x) + (offset[0] - p)) * weight;
            q = q + ((base[1] - y) + (offset[1] - q)) * weight;
            r = r + ((base[2] - z) + (offset[2] - r)) * weight;
        }
        let teleports = number::<L>(&from.teleports, lane);
        Self {
            rounded: rows::<L>([x + p, y + q, z + r, teleports]),
            base: rows::<L>([x, y, z, teleports]),
            offset: rows::<L>([p, q, r, teleports]),
            rotation: rows::<L>(quat::<L>(turned, lane)),
        }
    }

    #[inline(always)]
    fn deliver(&self, first: usize, lane: usize, draw: &mut impl FnMut(u32, Transform, Place)) {
        let row = |rows: &[[u32; 4]; BLOCK]| rows.get(lane % BLOCK).copied().unwrap_or([0; 4]);
        let vector = |[x, y, z, _]: [u32; 4]| bytemuck::cast::<_, Vec3>([x, y, z]);
        let rounded: Transform = bytemuck::cast([row(&self.rounded), row(&self.rotation)]);
        let position = Point { base: vector(row(&self.base)), offset: vector(row(&self.offset)) };
        let Transform { teleports, rotation, .. } = rounded;
        draw((first + lane) as u32, rounded, Place { position, teleports, rotation });
    }
}

#[inline(always)]
fn load<L: Lanes>(column: &Column, lane: usize) -> L::U32 {
    L::load(column.get(lane..).unwrap_or(&[]))
}

#[inline(always)]
fn number<L: Lanes>(column: &Column, lane: usize) -> L::F32 {
    L::from_bits(load::<L>(column, lane))
}

#[inline(always)]
fn vector<L: Lanes>([x, y, z]: &[Column; 3], lane: usize) -> [L::F32; 3] {
    [number::<L>(x, lane), number::<L>(y, lane), number::<L>(z, lane)]
}

#[inline(always)]
fn quat<L: Lanes>([x, y, z, w]: &[Column; 4], lane: usize) -> [L::F32; 4] {
    [number::<L>(x, lane), number::<L>(y, lane), number::<L>(z, lane), number::<L>(w, lane)]
}

#[inline(always)]
fn rows<L: Lanes>([a, b, c, d]: [L::F32; 4]) -> [[u32; 4]; BLOCK] {
    let mut rows = [[0; 4]; BLOCK];
    L::store_word_rows(
        [L::to_bits(a), L::to_bits(b), L::to_bits(c), L::to_bits(d)],
        #[inline(always)]
        |lane, words| {
            if let Some(row) = rows.get_mut(lane) {
                *row = words;
            }
        },
    );
    rows
}
