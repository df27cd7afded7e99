//! Blending records: numbers, vectors and rotations are blended, and all else steps.
//!
//! It works on words, one for each lane, a field at a time across a batch of records. A layout says
//! which of them are numbers. The shape of a struct from `record!` says more: which are angles, and
//! which belong to an option, a list or a variant that only one of two records has.

use posewire_simd::slerp;

use super::rows::{copy_words, ones};
use crate::record::__private::{Declared, Shape};
use crate::record::{AnimatorStateLayout, Dequantize, FieldKind, Layout, Words};
use crate::{Backend, Quat};

/// A record's levels, and those that it is heading for, with the share of the way.
pub(super) type Way<'a> = (&'a [u32], Option<(&'a [u32], f32)>);

/// Up to `PAIRS` records that wait to be blended, each beside its target, in `WORDS` words.
pub(super) struct Pairs<'a, const PAIRS: usize, const WORDS: usize> {
    layout: Layout<'a>,
    shape: Option<&'a Shape>,
    levels: [u32; WORDS],
    words: [u32; WORDS],
    weights: [f32; PAIRS],
    len: usize,
    /// A bit for each that has a target.
    moving: u32,
}

impl<'a, const PAIRS: usize, const WORDS: usize> Pairs<'a, PAIRS, WORDS> {
    #[inline(always)]
    pub(super) fn new(layout: Layout<'a>, shape: Option<&'a Shape>) -> Self {
        const { assert!(PAIRS <= u32::BITS as usize && WORDS >= 2 * Layout::MAX_LEVELS) };
        let (levels, words, weights) = ([0; WORDS], [0; WORDS], [0.0; PAIRS]);
        Self { layout, shape, levels, words, weights, len: 0, moving: 0 }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.len == PAIRS || 2 * (self.len + 1) * self.layout.level_count() > WORDS
    }

    #[inline(always)]
    pub(super) fn push(&mut self, (from, next): Way<'_>) -> Option<()> {
        let lanes = self.layout.level_count();
        let (own, target) =
            self.levels.get_mut(2 * lanes * self.len..)?.split_at_mut_checked(lanes)?;
        let (to, weight) = next.unwrap_or((from, 0.0));
        copy_words(from, own)?;
        copy_words(to, target)?;
        *self.weights.get_mut(self.len)? = weight;
        self.moving |= u32::from(next.is_some()) << self.len;
        self.len += 1;
        Some(())
    }

    /// Gives the words of each record as it is drawn, and starts a new batch.
    #[inline(always)]
    pub(super) fn blend(&mut self) -> impl Iterator<Item = &[u32]> {
        let (layout, lanes) = (self.layout, self.layout.level_count());
        let (len, moving) = (core::mem::take(&mut self.len), core::mem::take(&mut self.moving));
        let words = self.words.get_mut(..2 * lanes * len).unwrap_or(&mut []);
        layout.dequantize(&self.levels, 0, &mut Words::new(&mut *words, 0));
        if moving != 0 {
            let mut fields = Fields { words, lanes, at: 0, weights: &self.weights };
            fields.blend(layout, self.shape, moving);
        }
        let words = &*words;
        (0..len).map_while(move |pair| words.get(2 * lanes * pair..)?.get(..lanes))
    }
}

/// It steps to or from what is not finite.
#[inline]
pub(super) fn blend_number(from: f32, to: f32, weight: f32) -> f32 {
    let blended = from + (to - from) * weight;
    if blended.is_finite() && from != to { blended } else { from }
}

/// A walk through the fields of a batch. A call passes over its lanes, and blends them in `both`:
/// the pairs, a bit for each, whose records both have that field.
struct Fields<'a, const PAIRS: usize> {
    words: &'a mut [u32],
    /// Of a record.
    lanes: usize,
    /// The next of them.
    at: usize,
    weights: &'a [f32; PAIRS],
}

impl<const PAIRS: usize> Fields<'_, PAIRS> {
    fn blend(&mut self, layout: Layout<'_>, shape: Option<&Shape>, both: u32) -> Option<()> {
        if let Some(shape) = shape {
            return self.blend_shape(shape, &Declared::Nothing, both);
        }
        // A playhead wraps and belongs to a state, and the game's animator runs it on by itself.
        if AnimatorStateLayout::from_layout(layout).is_some() {
            return None;
        }
        layout.fields().iter().try_for_each(|field| match field.kind {
            FieldKind::Float | FieldKind::Range(_) | FieldKind::Vector(_) => {
                self.blend_numbers(field.level_count(), &Declared::Nothing, both)
            }
            FieldKind::Rotation(_) => self.blend_rotation(both),
            FieldKind::Bool | FieldKind::Integer { .. } | FieldKind::Bits(_) => self.step(1),
        })
    }

    fn step(&mut self, count: usize) -> Option<()> {
        self.at = self.at.checked_add(count)?;
        Some(())
    }

    /// The next `N` words of a pair's record, and those of its target.
    #[inline(always)]
    fn next<const N: usize>(&mut self, pair: usize) -> Option<(&mut [u32; N], [u32; N])> {
        let at = pair.wrapping_mul(2 * self.lanes).wrapping_add(self.at);
        let target = *self.words.get(at.wrapping_add(self.lanes)..)?.first_chunk()?;
        Some((self.words.get_mut(at..)?.first_chunk_mut()?, target))
    }

    /// Passes over a lane, and gives those of `both` whose two words there `agree`.
    fn step_where(&mut self, both: u32, agree: fn(u32, u32) -> bool) -> Option<u32> {
        let mut agreeing = 0;
        for pair in ones(both) {
            let (&mut [from], [to]) = self.next(pair)?;
            agreeing |= u32::from(agree(from, to)) << pair;
        }
        self.step(1).map(|()| agreeing)
    }

    fn blend_numbers(&mut self, count: usize, declared: &Declared, both: u32) -> Option<()> {
        let Declared::Wrapping(range) = declared else {
            return match count {
                3 => self.blend_with::<3>(both, blend_number),
                _ => (0..count).try_for_each(|_| self.blend_with::<1>(both, blend_number)),
            };
        };
        let turn = range.max() - range.min();
        let wrap = |value: f32, min: f32| match value - min {
            past if past < 0.0 => value + turn,
            past if past > turn => value - turn,
            _ => value,
        };
        let blend = |from: f32, to, weight| {
            wrap(blend_number(from, wrap(to, from - 0.5 * turn), weight), range.min())
        };
        (0..count).try_for_each(|_| self.blend_with::<1>(both, blend))
    }

    #[inline(always)]
    fn blend_with<const N: usize>(
        &mut self,
        both: u32,
        blend: impl Fn(f32, f32, f32) -> f32,
    ) -> Option<()> {
        for pair in ones(both) {
            let weight = *self.weights.get(pair)?;
            let (words, targets) = self.next::<N>(pair)?;
            for (word, target) in words.iter_mut().zip(targets) {
                *word = blend(f32::from_bits(*word), f32::from_bits(target), weight).to_bits();
            }
        }
        self.step(N)
    }

    /// Its low word comes first.
    fn blend_double(&mut self, both: u32) -> Option<()> {
        let double =
            |[low, high]: [u32; 2]| f64::from_bits(u64::from(high) << u32::BITS | u64::from(low));
        for pair in ones(both) {
            let weight = f64::from(*self.weights.get(pair)?);
            let (words, targets) = self.next(pair)?;
            let (from, to) = (double(*words), double(targets));
            let blended = from + (to - from) * weight;
            if blended.is_finite() && from != to {
                *words = [blended.to_bits() as u32, (blended.to_bits() >> u32::BITS) as u32];
            }
        }
        self.step(2)
    }

    fn blend_rotation(&mut self, both: u32) -> Option<()> {
        const LANES: usize = size_of::<Quat>() / size_of::<u32>();
        let [mut rotations, mut targets] = [[Quat::IDENTITY; PAIRS]; 2];
        let mut turning = 0;
        for pair in ones(both) {
            let (&mut from, to) = self.next::<LANES>(pair)?;
            (*rotations.get_mut(pair)?, *targets.get_mut(pair)?) =
                (bytemuck::cast(from), bytemuck::cast(to));
            turning |= u32::from(from != to) << pair;
        }
        let weights = self.weights.get(..(u32::BITS - turning.leading_zeros()) as usize)?;
        slerp(Backend::detect(), &mut rotations, &targets, weights);
        for pair in ones(turning) {
            *self.next::<LANES>(pair)?.0 = bytemuck::cast(*rotations.get(pair)?);
        }
        self.step(LANES)
    }

    /// It recurses as deep as the game's types are nested.
    fn blend_shape(&mut self, shape: &Shape, declared: &Declared, both: u32) -> Option<()> {
        match *shape {
            Shape::Bool => self.step(1),
            Shape::Unsigned { bits } | Shape::Signed { bits } => {
                self.step(1 + usize::from(declared.high_bits(bits) > 0))
            }
            Shape::Text { capacity } => self.step(1 + capacity.div_ceil(size_of::<u32>())),
            Shape::Double => self.blend_double(both),
            Shape::Float => self.blend_numbers(1, declared, both),
            Shape::Vector => match declared {
                Declared::Kind(FieldKind::Vector(axes)) => {
                    self.blend_numbers(axes.iter().flatten().count(), declared, both)
                }
                _ => self.blend_numbers(3, declared, both),
            },
            Shape::Rotation => self.blend_rotation(both),
            Shape::Optional { of } => {
                let both = self.step_where(both, |from, to| [from, to] == [1, 1])?;
                self.blend_shape(of, declared, both)
            }
            Shape::Array { of, len } => {
                (0..len).try_for_each(|_| self.blend_shape(of, declared, both))
            }
            Shape::List { of, capacity } => {
                // When a list grows or shrinks, its elements may have moved.
                let both = self.step_where(both, |from, to| from == to)?;
                (0..capacity).try_for_each(|_| self.blend_shape(of, declared, both))
            }
            Shape::Struct { fields } => fields
                .iter()
                .try_for_each(|field| self.blend_shape(&field.shape, &field.declared, both)),
            Shape::Enum { variants } => {
                let both = self.step_where(both, |from, to| from == to)?;
                variants
                    .iter()
                    .try_for_each(|variant| self.blend_shape(&variant.shape, declared, both))
            }
        }
    }
}
