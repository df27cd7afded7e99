//! Plain differences through `bitcode` and `lz4_flex`.

use bitcode::{DecodeOwned, Encode};

use crate::ENTITIES;

/// The ticks that an acknowledgement takes.
pub(crate) const LAG: usize = 4;

/// A tick's values, as the peer codes them.
pub(crate) trait Differences {
    /// The levels of all values, or their differences. `bitcode` packs small signed numbers best.
    type Levels: Clone + Encode + DecodeOwned;

    fn zeros(&self) -> Self::Levels;
    /// Makes `baseline` the levels of these values, and `differences` what that has added.
    fn subtract(&self, baseline: &mut Self::Levels, differences: &mut Self::Levels);
    /// The inverse.
    fn add(&mut self, baseline: &mut Self::Levels, differences: Self::Levels);
}

/// The levels of one value.
pub(crate) trait Row: Copy + Default {
    type Value;

    fn of(value: &Self::Value) -> Self;
    fn value(self) -> Self::Value;
    fn minus(self, other: Self) -> Self;
    fn plus(self, other: Self) -> Self;
}

#[inline(always)]
pub(crate) fn subtract<'a, R: Row<Value: 'a>>(
    values: impl IntoIterator<Item = &'a R::Value>,
    baseline: &mut [R],
    differences: &mut [R],
) {
    for ((value, old), difference) in values.into_iter().zip(baseline).zip(differences) {
        let new = R::of(value);
        (*difference, *old) = (new.minus(*old), new);
    }
}

#[inline(always)]
pub(crate) fn add<R: Row>(values: &mut [R::Value], baseline: &mut [R], differences: &[R]) {
    for ((value, old), &difference) in values.iter_mut().zip(baseline).zip(differences) {
        *old = old.plus(difference);
        *value = old.value();
    }
}

pub(crate) struct Peer<F: Differences> {
    /// The levels of the last ticks. Each is the baseline of the tick that replaces it.
    ring: [F::Levels; LAG],
    differences: F::Levels,
    zeros: F::Levels,
    bitcode: bitcode::Buffer,
    table: lz4_flex::block::CompressTable,
    bytes: Vec<u8>,
}

impl<F: Differences> Peer<F> {
    pub(crate) fn new(like: &F) -> Self {
        Self {
            ring: std::array::from_fn(|_| like.zeros()),
            differences: like.zeros(),
            zeros: like.zeros(),
            bitcode: bitcode::Buffer::new(),
            table: Default::default(),
            bytes: vec![0; 128 * ENTITIES],
        }
    }

    fn begin(&mut self, tick: usize) {
        if tick < LAG {
            self.ring[tick].clone_from(&self.zeros);
        }
    }

    pub(crate) fn write(&mut self, tick: usize, frame: &F) -> &[u8] {
        self.write_with(tick, |baseline, differences| frame.subtract(baseline, differences))
    }

    /// `subtract` does as [`Differences::subtract`].
    pub(crate) fn write_with(
        &mut self,
        tick: usize,
        subtract: impl FnOnce(&mut F::Levels, &mut F::Levels),
    ) -> &[u8] {
        self.begin(tick);
        subtract(&mut self.ring[tick % LAG], &mut self.differences);
        let packed = self.bitcode.encode(&self.differences);
        let length =
            lz4_flex::block::compress_into_with_table(packed, &mut self.bytes, &mut self.table);
        &self.bytes[..length.expect("room")]
    }

    pub(crate) fn read(&mut self, tick: usize, message: &[u8], frame: &mut F) {
        self.begin(tick);
        let length = lz4_flex::decompress_into(message, &mut self.bytes).expect("a good message");
        let differences = self.bitcode.decode(&self.bytes[..length]).expect("levels");
        frame.add(&mut self.ring[tick % LAG], differences);
    }
}
