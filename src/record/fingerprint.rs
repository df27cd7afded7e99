//! The hash that tells layouts, manifests and selections apart.

use super::FieldKind;
use crate::quantize::{Grid, Range};

/// 64-bit FNV-1a. The wire page specifies what it takes of a layout.
#[derive(Clone, Copy)]
pub(crate) struct Fnv(pub(crate) u64);

impl Fnv {
    pub(crate) const START: Self = Self(0xCBF2_9CE4_8422_2325);
    const PRIME: u64 = 0x100_0000_01B3;

    pub(crate) const fn bytes(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0 = (self.0 ^ *byte as u64).wrapping_mul(Self::PRIME);
            bytes = rest;
        }
        self
    }

    pub(crate) const fn word(self, word: u32) -> Self {
        self.bytes(&word.to_le_bytes())
    }

    const fn grid(self, grid: Grid) -> Self {
        self.word(matches!(grid, Grid::Vixen) as u32)
    }

    const fn range(self, range: Option<Range>) -> Self {
        let Some(range) = range else { return self.word(0) };
        let (min, max) = (range.min().to_bits(), range.max().to_bits());
        self.word(range.bits()).grid(range.grid()).word(min).word(max)
    }

    pub(super) const fn kind(self, kind: &FieldKind) -> Self {
        match *kind {
            FieldKind::Bool => self.word(0),
            FieldKind::Integer { min, max } => self.word(1).word(min as u32).word(max as u32),
            FieldKind::Bits(width) => self.word(2).word(width),
            FieldKind::Float => self.word(3),
            FieldKind::Range(range) => self.word(4).range(Some(range)),
            FieldKind::Vector([x, y, z]) => self.word(5).range(x).range(y).range(z),
            FieldKind::Rotation(rotation) => {
                self.word(6).word(rotation.component_bits()).grid(rotation.grid())
            }
        }
    }
}
