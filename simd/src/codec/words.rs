//! Records of any layout, given as one word for each level.

use super::chunk::Chunk;
use super::column::{Column, Position};
use super::tally::Tally;
use super::tiles::Tiles;
use super::wire::Word;
use crate::lanes::{Kernel, Lanes};
use crate::{Backend, invariant};

/// A field of a layout.
pub trait Columnar {
    /// One of up to three, as a vector has. It must be `#[inline(always)]`.
    fn column(&self, axis: usize) -> Option<Column>;
}

const AXES: usize = 3;

/// A layout, as the kernels need it.
#[derive(Clone, Copy, Debug)]
pub struct WordsPlan<'a, F> {
    /// Its fields in wire order.
    pub fields: &'a [F],
    /// The levels of a record, which are at most 128.
    pub levels: usize,
    /// The bits of a record.
    pub bits: u32,
}

impl<F: Columnar> WordsPlan<'_, F> {
    /// Quantizes the first `count` records of `chunk` into the front of `out`. It spoils the chunk,
    /// and what follows them in `out`.
    #[inline]
    pub fn encode<W: Word>(
        self,
        on: Backend,
        count: usize,
        chunk: Chunk<'_>,
        out: &mut [W],
    ) -> Tally {
        on.fitting(count).run(Encode { plan: self, count, chunk, out })
    }

    /// Dequantizes `count` records from the front of `input` into `chunk`.
    #[inline]
    pub fn decode<W: Word>(self, on: Backend, count: usize, input: &[W], chunk: Chunk<'_>) {
        invariant!(on.fitting(count).run(Decode { plan: self, count, input, chunk }));
    }

    #[inline(always)]
    fn column(&self, index: usize) -> Option<Column> {
        self.fields.get(index / AXES)?.column(index % AXES)
    }

    #[inline(always)]
    fn per_record<W: Word>(&self) -> usize {
        if W::PACKED { self.bits.div_ceil(8) as usize } else { self.levels }
    }
}

struct Encode<'a, F, W> {
    plan: WordsPlan<'a, F>,
    count: usize,
    chunk: Chunk<'a>,
    out: &'a mut [W],
}

impl<F: Columnar, W: Word> Kernel for Encode<'_, F, W> {
    type Output = Tally;

    const TAKES_SIXTEEN: bool = true;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Tally {
        let (Self { plan, count, chunk, out }, mut tally) = (self, Tally::CLEAN);
        for tiles in Tiles::<L>::runs(chunk, count) {
            let mut at = Position { level: 0, bit: 0 };
            for index in 0..AXES * plan.fields.len() {
                let Some(column) = plan.column(index) else { continue };
                invariant!(column.quantize::<L, W>(tiles, at, count, &mut tally));
                at = Position { level: at.level + column.levels(), bit: at.bit + column.bits() };
            }
            invariant!(tiles.store(out, plan.per_record::<W>()));
        }
        tally
    }
}

struct Decode<'a, F, W> {
    plan: WordsPlan<'a, F>,
    count: usize,
    input: &'a [W],
    chunk: Chunk<'a>,
}

impl<F: Columnar, W: Word> Kernel for Decode<'_, F, W> {
    type Output = Option<()>;

    const TAKES_SIXTEEN: bool = true;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<()> {
        let Self { plan, count, input, chunk } = self;
        for tiles in Tiles::<L>::runs(chunk, count) {
            tiles.load(input, plan.per_record::<W>())?;
            let mut at = Position { level: plan.levels, bit: plan.bits };
            for index in (0..AXES * plan.fields.len()).rev() {
                let Some(column) = plan.column(index) else { continue };
                at = Position { level: at.level - column.levels(), bit: at.bit - column.bits() };
                column.dequantize::<L, W>(tiles, at)?;
            }
        }
        Some(())
    }
}
