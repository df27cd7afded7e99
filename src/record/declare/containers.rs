//! Options, arrays, lists and strings as the fields of a [`record!`](crate::record!).
//!
//! What is absent still has its lanes. They hold a constant, so a delta spends next to nothing on
//! them, and nothing that was once there is sent.

use heapless::{LenType, String, Vec};
use posewire_simd::invariant;

use super::shape::{Declared, Shape};
use super::value::FieldValue;
use crate::record::cursor::{WordReader, WordWriter};

#[diagnostic::do_not_recommend]
impl<T: FieldValue> FieldValue for Option<T> {
    const SHAPE: Shape = Shape::Optional { of: &T::SHAPE };

    #[inline]
    fn placeholder(_: &Declared) -> Self {
        None
    }

    #[inline]
    fn write_words(&self, declared: &Declared, words: &mut WordWriter<'_>) {
        words.put(self.is_some().into());
        write_element(self.as_ref(), declared, words);
    }

    #[inline]
    fn read_words(&mut self, declared: &Declared, words: &mut WordReader<'_>) {
        let is_some = words.take() != 0;
        self.get_or_insert_with(|| T::placeholder(declared)).read_words(declared, words);
        self.take_if(|_| !is_some);
    }
}

#[diagnostic::do_not_recommend]
impl<T: FieldValue, const N: usize> FieldValue for [T; N] {
    const SHAPE: Shape = Shape::Array { of: &T::SHAPE, len: N };

    #[inline]
    fn placeholder(declared: &Declared) -> Self {
        core::array::from_fn(|_| T::placeholder(declared))
    }

    #[inline]
    fn write_words(&self, declared: &Declared, words: &mut WordWriter<'_>) {
        self.iter().for_each(|element| element.write_words(declared, words));
    }

    #[inline]
    fn read_words(&mut self, declared: &Declared, words: &mut WordReader<'_>) {
        self.iter_mut().for_each(|element| element.read_words(declared, words));
    }
}

#[diagnostic::do_not_recommend]
impl<T: FieldValue, const N: usize, L: LenType> FieldValue for Vec<T, N, L> {
    const SHAPE: Shape = Shape::List { of: &T::SHAPE, capacity: N };

    #[inline]
    fn placeholder(_: &Declared) -> Self {
        Self::new()
    }

    #[inline]
    fn write_words(&self, declared: &Declared, words: &mut WordWriter<'_>) {
        words.put(self.len() as u32);
        (0..N).for_each(|index| write_element(self.get(index), declared, words));
    }

    #[inline]
    fn read_words(&mut self, declared: &Declared, words: &mut WordReader<'_>) {
        let len = words.take() as usize;
        *self = Self::new();
        for index in 0..N {
            let element = T::from_words(declared, words);
            if index < len {
                invariant!(self.push(element).is_ok());
            }
        }
    }
}

#[diagnostic::do_not_recommend]
impl<const N: usize, L: LenType> FieldValue for String<N, L> {
    const SHAPE: Shape = Shape::Text { capacity: N };

    #[inline]
    fn placeholder(_: &Declared) -> Self {
        Self::new()
    }

    #[inline]
    fn write_words(&self, _: &Declared, words: &mut WordWriter<'_>) {
        words.put(self.len() as u32);
        let mut bytes = self.bytes();
        for _ in 0..N.div_ceil(size_of::<u32>()) {
            words.put(u32::from_le_bytes(core::array::from_fn(|_| bytes.next().unwrap_or(0))));
        }
    }

    /// What a faulty peer sends is read as far as it is UTF-8.
    #[inline]
    fn read_words(&mut self, _: &Declared, words: &mut WordReader<'_>) {
        let (len, mut bytes) = (words.take() as usize, [0; N]);
        for lane in bytes.chunks_mut(size_of::<u32>()) {
            lane.iter_mut().zip(words.take().to_le_bytes()).for_each(|(to, from)| *to = from);
        }
        let text = bytes.get(..len).and_then(|used| used.utf8_chunks().next());
        *self = Self::new();
        invariant!(self.push_str(text.map_or("", |text| text.valid())).is_ok());
    }
}

#[inline]
fn write_element<T: FieldValue>(
    element: Option<&T>,
    declared: &Declared,
    words: &mut WordWriter<'_>,
) {
    match element {
        Some(element) => element.write_words(declared, words),
        None => T::write_absent(declared, words),
    }
}

/// The place of an enum's variant, from whether it is each of them.
#[inline]
pub fn variant_index(is_each: &[bool]) -> u32 {
    invariant!(is_each.iter().position(|&is| is)).unwrap_or(0) as u32
}
