//! Blending a record: numbers, vectors and rotations are blended, and all else steps.
//!
//! It works on words, one for each lane. A layout says which of them are numbers. The shape of a
//! struct from `record!` says more: which are angles, and which belong to an option, a list or a
//! variant that only one of the two records has.

use posewire_simd::slerp;

use crate::record::__private::{Declared, Shape};
use crate::record::{AnimatorStateLayout, Dequantize, FieldKind, Layout, Words};
use crate::{Backend, Quat};

/// Writes to `words` the record that is a share of the way from the levels `from` to the next, if
/// there is a next.
pub(super) fn blend_record(
    (layout, shape): (Layout<'_>, Option<&Shape>),
    from: &[u32],
    next: Option<(&[u32], f32)>,
    words: &mut [u32],
) -> Option<()> {
    layout.dequantize(from, 0, &mut Words::new(&mut *words, 0));
    // A playhead wraps and belongs to a state, and the game's animator runs it on by itself.
    let is_animator = || AnimatorStateLayout::from_layout(layout).is_some();
    let (to, weight) = next.filter(|&(to, _)| to != from && !is_animator())?;
    let mut targets = [0; Layout::MAX_LEVELS];
    layout.dequantize(to, 0, &mut Words::new(&mut targets, 0));

    let mut lanes = Lanes { words, targets: &targets, weight };
    match shape {
        Some(shape) => lanes.blend_shape(shape, &Declared::Nothing, true),
        None => layout.fields().iter().try_for_each(|field| match field.kind {
            FieldKind::Float | FieldKind::Range(_) | FieldKind::Vector(_) => {
                lanes.blend_numbers(field.level_count(), &Declared::Nothing, true)
            }
            FieldKind::Rotation(_) => lanes.blend_rotation(true),
            FieldKind::Bool | FieldKind::Integer { .. } | FieldKind::Bits(_) => {
                lanes.step(1).map(drop)
            }
        }),
    }
}

/// It steps to or from what is not finite.
pub(super) fn blend_number(from: f32, to: f32, weight: f32) -> f32 {
    let blended = from + (to - from) * weight;
    if blended.is_finite() { blended } else { from }
}

/// The words that are still to be blended. With `both` false, a call only passes over its lanes.
struct Lanes<'a> {
    words: &'a mut [u32],
    targets: &'a [u32],
    weight: f32,
}

impl<'a> Lanes<'a> {
    fn take(&mut self, count: usize) -> Option<(&'a mut [u32], &'a [u32])> {
        self.words.split_off_mut(..count).zip(self.targets.split_off(..count))
    }

    /// Passes over `count` lanes, and gives the first of each record.
    fn step(&mut self, count: usize) -> Option<[usize; 2]> {
        let (words, targets) = self.take(count)?;
        Some([*words.first()? as usize, *targets.first()? as usize])
    }

    fn blend_numbers(&mut self, count: usize, declared: &Declared, both: bool) -> Option<()> {
        let (words, targets) = self.take(count)?;
        for (word, &target) in words.iter_mut().zip(targets).filter(|_| both) {
            let (from, to) = (f32::from_bits(*word), f32::from_bits(target));
            *word = f32::to_bits(match declared {
                Declared::Wrapping(range) => {
                    let turn = range.max() - range.min();
                    let wrap = |value: f32, min: f32| match value - min {
                        past if past < 0.0 => value + turn,
                        past if past > turn => value - turn,
                        _ => value,
                    };
                    wrap(blend_number(from, wrap(to, from - 0.5 * turn), self.weight), range.min())
                }
                _ => blend_number(from, to, self.weight),
            });
        }
        Some(())
    }

    fn blend_rotation(&mut self, both: bool) -> Option<()> {
        let (words, targets) = self.take(size_of::<Quat>() / size_of::<u32>())?;
        if both && words != targets {
            let rotation = bytemuck::try_cast_slice_mut(words).ok()?;
            slerp(
                Backend::SCALAR,
                rotation,
                bytemuck::try_cast_slice(targets).ok()?,
                &[self.weight],
            );
        }
        Some(())
    }

    /// It recurses as deep as the game's types are nested.
    fn blend_shape(&mut self, shape: &Shape, declared: &Declared, both: bool) -> Option<()> {
        match *shape {
            Shape::Bool => self.step(1).map(drop),
            Shape::Unsigned { bits } | Shape::Signed { bits } => {
                self.step(1 + usize::from(declared.high_bits(bits) > 0)).map(drop)
            }
            Shape::Text { capacity } => {
                self.step(1 + capacity.div_ceil(size_of::<u32>())).map(drop)
            }
            Shape::Double => self.step(2).map(drop),
            Shape::Float => self.blend_numbers(1, declared, both),
            Shape::Vector => match declared {
                Declared::Kind(FieldKind::Vector(axes)) => {
                    self.blend_numbers(axes.iter().flatten().count(), declared, both)
                }
                _ => self.blend_numbers(3, declared, both),
            },
            Shape::Rotation => self.blend_rotation(both),
            Shape::Optional { of } => {
                let both = self.step(1)? == [1, 1] && both;
                self.blend_shape(of, declared, both)
            }
            Shape::Array { of, len } => {
                (0..len).try_for_each(|_| self.blend_shape(of, declared, both))
            }
            Shape::List { of, capacity } => {
                // When a list grows or shrinks, its elements may have moved.
                let [from, to] = self.step(1)?;
                (0..capacity).try_for_each(|_| self.blend_shape(of, declared, both && from == to))
            }
            Shape::Struct { fields } => fields
                .iter()
                .try_for_each(|field| self.blend_shape(&field.shape, &field.declared, both)),
            Shape::Enum { variants } => {
                let [from, to] = self.step(1)?;
                variants.iter().try_for_each(|variant| {
                    self.blend_shape(&variant.shape, declared, both && from == to)
                })
            }
        }
    }
}
