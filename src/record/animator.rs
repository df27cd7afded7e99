//! An animator's state and its parameters, from which a peer plays the animation itself.

use bytemuck::{Pod, Zeroable};

use super::batch::dequantize_with;
use super::cursor::{WordReader, WordWriter};
use super::custom::{AsWords, quantize, unquantized};
use super::layout::Summary;
use super::typed::typed_layout;
use super::{AsStrided, AsStridedMut, Dequantize, Field, FieldKind, Layout, Quantize};
use crate::checked;
use crate::quantize::{Grid, Range, Tally};

/// What an animator is playing: 34 bits, where a pose takes 776.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct AnimatorState {
    /// The state of the first layer, from 0 to 65,535.
    pub state: u32,
    /// How far through that state it is, from 0 to 1. A looping state's must be wrapped first.
    pub time: f32,
    /// The playback speed, from −8 to 8.
    pub speed: f32,
}

/// An animator's parameters, which change seldom and so are a record of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct AnimatorParameters {
    /// How many values are in use, from the first.
    pub count: u32,
    /// An integer goes as its value and a bool as 0 or 1. Those not in use are sent as zero.
    pub values: [f32; AnimatorParameters::CAPACITY],
}

impl AnimatorParameters {
    /// The most parameters that are sent.
    pub const CAPACITY: usize = 16;

    /// The first 16 of `values`.
    pub fn new(values: &[f32]) -> Self {
        let mut parameters = Self::default();
        for (slot, value) in parameters.values.iter_mut().zip(values) {
            *slot = *value;
            parameters.count += 1;
        }
        parameters
    }

    /// The values that are in use.
    pub fn used(&self) -> &[f32] {
        self.values.get(..self.count as usize).unwrap_or(&self.values)
    }
}

/// How an [`AnimatorState`] crosses the wire: 16 bits of state, 8 of time and 10 of speed.
#[derive(Clone, Copy, Debug)]
pub struct AnimatorStateLayout<'a> {
    summary: Summary<'a>,
    fields: [Field<'static>; 3],
}

impl<'a> AnimatorStateLayout<'a> {
    /// On the centered grid, under the name `animator_state`.
    pub const DEFAULT: Self = Self::on_grid(Grid::Centered);

    /// On either grid, under the name `animator_state`.
    pub const fn on_grid(grid: Grid) -> Self {
        let (time, speed) = match grid {
            Grid::Vixen => (
                checked!(Range::on_grid(0.0, 1.0, 8, Grid::Vixen)),
                checked!(Range::on_grid(-8.0, 8.0, 10, Grid::Vixen)),
            ),
            _ => (checked!(Range::new(0.0, 1.0, 8)), checked!(Range::new(-8.0, 8.0, 10))),
        };
        let fields = [
            Field::new("state", FieldKind::Integer { min: 0, max: u16::MAX as i32 }),
            Field::new("time", FieldKind::Range(time)),
            Field::new("speed", FieldKind::Range(speed)),
        ];
        Self { summary: Summary::of("animator_state", &fields), fields }
    }

    /// The layout that has these fields, if they are an animator state's.
    pub(crate) fn from_layout(layout: Layout<'a>) -> Option<Self> {
        let FieldKind::Range(speed) = layout.fields().last()?.kind else { return None };
        Self::on_grid(speed.grid()).standing_for(layout)
    }

    const fn fields(&self) -> &[Field<'static>] {
        &self.fields
    }
}

/// How [`AnimatorParameters`] cross the wire: an 8-bit count and 16 raw floats.
#[derive(Clone, Copy, Debug)]
pub struct AnimatorParametersLayout<'a> {
    summary: Summary<'a>,
}

macro_rules! parameter_fields {
    ($($index:literal)*) => {
        [
            Field::new("count", FieldKind::Bits(8)),
            $(Field::new(concat!("value", $index), FieldKind::Float),)*
        ]
    };
}

static PARAMETER_FIELDS: [Field<'static>; 1 + AnimatorParameters::CAPACITY] =
    parameter_fields!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

impl<'a> AnimatorParametersLayout<'a> {
    /// Under the name `animator_parameters`.
    pub const DEFAULT: Self =
        Self { summary: Summary::of("animator_parameters", &PARAMETER_FIELDS) };

    const fn fields(&self) -> &[Field<'static>] {
        &PARAMETER_FIELDS
    }
}

typed_layout!(AnimatorStateLayout);
typed_layout!(AnimatorParametersLayout);

/// Implements both traits for runs of a record whose `read` sets all of it.
macro_rules! strided_codec {
    ($($layout:ident: $record:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: AsStrided<$record> + ?Sized> Quantize<S> for $layout<'_> {
            fn count(&self, values: &S) -> usize {
                values.as_strided().len()
            }

            fn quantize(&self, values: &S, first: usize, levels: &mut [u32]) -> Tally {
                let values = values.as_strided().window(first, usize::MAX);
                quantize::<$record, _>(self.layout(), values.len(), |index| values.get(index), levels)
                    .starting_at(first)
            }

            fn unquantized(&self, values: &S, record: usize, lane: usize) -> Option<f64> {
                unquantized(self.layout(), &values.as_strided().get(record)?, lane)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<S: AsStridedMut<$record> + ?Sized> Dequantize<S> for $layout<'_> {
            fn capacity(&self, target: &S) -> usize {
                target.as_strided().len()
            }

            fn dequantize(&self, levels: &[u32], first: usize, target: &mut S) {
                let target = target.as_strided_mut().window(first, usize::MAX);
                dequantize_with(self.layout(), target.len(), levels, |index, words| {
                    let mut value = <$record>::zeroed();
                    value.read(&mut WordReader(words));
                    target.set(index, value);
                });
            }
        }
    )*};
}

strided_codec!(AnimatorStateLayout: AnimatorState, AnimatorParametersLayout: AnimatorParameters);

super::blank::blank_by_default!(AnimatorState, AnimatorParameters);

impl AsWords for AnimatorState {
    fn write(&self, words: &mut WordWriter<'_>) {
        words.put(self.state.min(i32::MAX as u32));
        words.put(self.time.to_bits());
        words.put(self.speed.to_bits());
    }

    fn read(&mut self, words: &mut WordReader<'_>) {
        *self = bytemuck::cast([words.take(), words.take(), words.take()]);
    }
}

impl AsWords for AnimatorParameters {
    fn write(&self, words: &mut WordWriter<'_>) {
        let used = self.used();
        if self.count as usize > Self::CAPACITY {
            words.put_clamped(Self::CAPACITY as u32);
        } else {
            words.put(self.count);
        }
        (0..Self::CAPACITY).for_each(|index| words.put(used.get(index).map_or(0, |v| v.to_bits())));
    }

    fn read(&mut self, words: &mut WordReader<'_>) {
        self.count = words.take().min(Self::CAPACITY as u32);
        self.values.fill_with(|| f32::from_bits(words.take()));
    }
}
