//! The record types of a game, which both ends of a link must agree on.

use core::cmp::Ordering;
use core::fmt;

use super::fingerprint::Fnv;
use super::{Layout, RecordSet};
use crate::constant::{compare, nth, nth_mut};

/// The version of the formats that the manifest stands for.
pub(super) const FORMAT: u8 = 2;

/// 625 ms at 128 Hz: a round trip of 400 ms, its jitter, and room for three baselines beyond.
const DEFAULT_BASELINES: u8 = 80;
/// A receiver's planes are numbered in a byte, and it needs a few more than this.
const MOST_BASELINES: u8 = 240;

/// The record types that a game uses, and all else that its two ends must have in common.
///
/// The order in which the types are given does not matter: a type's *index* is its place in the
/// order of their names.
///
/// ```
/// use posewire::manifest;
/// use posewire::record::{Manifest, PoseLayout, TransformLayout};
///
/// const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
/// const SERVER: Manifest = manifest![TRANSFORM, PoseLayout::DEFAULT];
/// const OLD_CLIENT: Manifest = manifest![TRANSFORM];
///
/// let mut buffer = [0; OLD_CLIENT.handshake_bytes()];
/// let handshake = OLD_CLIENT.write_handshake(&mut buffer)?;
/// let refusal = SERVER.check_handshake(handshake).unwrap_err();
/// assert_eq!(refusal.to_string(), "the peer lacks the record type `pose`");
/// # Ok::<(), posewire::bits::BitError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Manifest<'a> {
    types: &'a [Layout<'a>],
    /// For each index, the place in `types`.
    order: [u8; Manifest::MAX_TYPES],
    content: u64,
    baselines: u8,
}

/// A constant [`Manifest`] of constant record types. Two of the same name do not compile.
///
/// ```compile_fail,E0080
/// use posewire::record::{Manifest, TransformLayout};
///
/// const TWICE: Manifest = posewire::manifest![TransformLayout::DEFAULT, TransformLayout::DEFAULT];
/// ```
#[macro_export]
macro_rules! manifest {
    ($($layout:expr),* $(,)?) => {{
        const LAYOUTS: &[$crate::record::Layout<'static>] = &[$($layout.layout()),*];
        $crate::checked!($crate::record::Manifest::new(LAYOUTS))
    }};
}

/// Some record types do not make a [`Manifest`], or are not part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are told with their variants")]
pub enum ManifestError {
    /// There are more than [`Manifest::MAX_TYPES`].
    TooManyTypes,
    /// The type at `position` in the list has the name of an earlier one.
    DuplicateName { position: usize },
    /// The type at `position` in the list is not in the manifest.
    UnknownType { position: usize },
}

impl<'a> Manifest<'a> {
    /// The most record types.
    pub const MAX_TYPES: usize = 32;

    /// Registers `types`, whose names must differ. For constants, see [`manifest!`](crate::manifest).
    pub const fn new(types: &'a [Layout<'a>]) -> Result<Self, ManifestError> {
        if types.len() > Self::MAX_TYPES {
            return Err(ManifestError::TooManyTypes);
        }
        let mut order = [0; Self::MAX_TYPES];
        let mut position = 0;
        while let Some(this) = nth(types, position) {
            let (mut index, mut other) = (0, 0);
            while let Some(that) = nth(types, other) {
                match compare(that.name(), this.name()) {
                    Ordering::Equal if other < position => {
                        return Err(ManifestError::DuplicateName { position });
                    }
                    Ordering::Less => index += 1,
                    _ => {}
                }
                other += 1;
            }
            if let Some(place) = nth_mut(&mut order, index) {
                *place = position as u8;
            }
            position += 1;
        }
        Ok(Self { types, order, content: 0, baselines: DEFAULT_BASELINES })
    }

    /// Adds a hash of whatever else the game needs to be the same, such as its rigs and maps.
    #[must_use]
    pub const fn with_content(self, content: u64) -> Self {
        Self { content, ..self }
    }

    /// For how many ticks both ends keep past values to take differences from: 80 by default, and
    /// from 2 to 240. They are most of a History's and a Receiver's memory.
    ///
    /// It should be at least 3 more than the round trip in ticks, and for long ones 1.5 times it.
    /// Where the round trip is longer than this, entities go whole.
    #[must_use]
    pub const fn with_baselines(self, ticks: u8) -> Self {
        let baselines = if ticks < 2 {
            2
        } else if ticks < MOST_BASELINES {
            ticks
        } else {
            MOST_BASELINES
        };
        Self { baselines, ..self }
    }

    /// The game's own hash; 0 by default.
    pub const fn content(&self) -> u64 {
        self.content
    }

    /// For how many ticks both ends keep past values.
    pub const fn baselines(&self) -> u8 {
        self.baselines
    }

    /// The number of record types.
    pub const fn type_count(&self) -> usize {
        self.types.len()
    }

    /// The record type with that index.
    pub const fn layout(&self, index: usize) -> Option<Layout<'a>> {
        match nth(&self.order, index) {
            Some(&at) if index < self.types.len() => nth(self.types, at as usize).copied(),
            _ => None,
        }
    }

    /// The record types, by index.
    pub fn layouts(&self) -> impl Iterator<Item = Layout<'a>> + Clone + use<'a> {
        let manifest = *self;
        (0..self.types.len()).filter_map(move |index| manifest.layout(index))
    }

    /// The index of a record type, if it is registered.
    pub const fn index_of(&self, layout: Layout<'_>) -> Option<usize> {
        let mut index = 0;
        while let Some(other) = self.layout(index) {
            if other.fingerprint() == layout.fingerprint() {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    /// The set of `layouts`, which must all be registered: one that was passed over could leave a
    /// private record on show. For a constant, see [`checked!`](crate::checked).
    pub const fn records(&self, layouts: &[Layout<'_>]) -> Result<RecordSet, ManifestError> {
        let (mut bits, mut position) = (0, 0);
        while let Some(&layout) = nth(layouts, position) {
            let Some(index) = self.index_of(layout) else {
                return Err(ManifestError::UnknownType { position });
            };
            (bits, position) = (bits | 1u32.unbounded_shl(index as u32), position + 1);
        }
        Ok(RecordSet::from_bits(bits))
    }

    /// A hash of all of it and of the format's version, the same on every platform.
    pub const fn hash(&self) -> u64 {
        let head = [FORMAT, self.baselines];
        let mut hash = Fnv::START.bytes(&head).bytes(&self.content.to_le_bytes());
        let mut index = 0;
        while let Some(layout) = self.layout(index) {
            hash = hash.bytes(&layout.fingerprint().to_le_bytes());
            index += 1;
        }
        hash.0
    }
}

impl ManifestError {
    /// The cause in words, without the place. [`checked!`](crate::checked) shows it.
    pub const fn message(&self) -> &'static str {
        match self {
            Self::TooManyTypes => "a manifest holds at most 32 record types",
            Self::DuplicateName { .. } => "two record types have the same name",
            Self::UnknownType { .. } => "a record type is not in the manifest",
        }
    }
}

impl fmt::Display for ManifestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DuplicateName { position } | Self::UnknownType { position } => {
                write!(f, "{} (type {position})", self.message())
            }
            Self::TooManyTypes => f.write_str(self.message()),
        }
    }
}

impl core::error::Error for ManifestError {}
