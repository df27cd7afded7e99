//! The description of a record type, from which all else about it follows.

use posewire_simd::invariant;

use super::fingerprint::Fnv;
use super::typed::layout_methods;
use super::{Field, FieldKind, Lane, Role};
use crate::Backend;
use crate::bits::{BitError, BitErrorKind, BitReader, BitWriter};
use crate::constant::compare;
use crate::quantize::LayoutError;

/// A record type's name and fields, known to be valid.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Layout<'a> {
    fields: &'a [Field<'a>],
    pub(super) summary: Summary<'a>,
}

impl<'a> Layout<'a> {
    /// The most levels that a record has.
    pub const MAX_LEVELS: usize = 128;

    /// Checks `fields`, which are in wire order.
    pub const fn new(name: &'a str, fields: &'a [Field<'a>]) -> Result<Self, LayoutError> {
        if fields.is_empty() {
            return Err(LayoutError::NoFields);
        }
        let (mut field, mut levels) = (0, 0);
        while let Some((earlier, [this, ..])) = fields.split_at_checked(field) {
            if !this.kind.is_valid() {
                return Err(LayoutError::FieldWidth { field });
            }
            if has_name(earlier, this.name) {
                return Err(LayoutError::DuplicateField { field });
            }
            levels += this.level_count();
            if levels > Self::MAX_LEVELS {
                return Err(LayoutError::TooManyLevels { field });
            }
            field += 1;
        }
        Ok(Summary::of(name, fields).layout(fields))
    }

    layout_methods!(summary);

    /// Whether the type is [private](Self::private).
    pub const fn is_private(&self) -> bool {
        self.summary.is_private
    }

    /// Itself, so that it goes into [`manifest!`](crate::manifest) as a typed layout does.
    #[must_use]
    pub const fn layout(&self) -> Self {
        *self
    }

    /// The type's name.
    pub const fn name(&self) -> &'a str {
        self.summary.name
    }

    /// The fields, in wire order.
    pub const fn fields(&self) -> &'a [Field<'a>] {
        self.fields
    }

    /// Every field's lanes, in wire order.
    #[inline]
    pub fn lanes(&self) -> impl Iterator<Item = Lane> + Clone + use<'a> {
        self.fields.iter().flat_map(Field::lanes)
    }

    /// A hash of the name and of each field's kind, range, width and grid, in order. It leaves
    /// out the fields' names, and is the same on every platform and in every version.
    pub const fn fingerprint(&self) -> u64 {
        self.summary.fingerprint
    }

    /// Whether no field is rounded, so that a value within its bounds comes back bit for bit.
    pub const fn is_exact(&self) -> bool {
        use FieldKind::{Bits, Bool, Float, Integer};

        let mut rest = self.fields;
        while let [Field { kind: Bool | Integer { .. } | Bits(_) | Float, .. }, later @ ..] = rest {
            rest = later;
        }
        rest.is_empty()
    }

    /// Packs the records in `levels` with no padding between them, all or none.
    ///
    /// # Errors
    /// `BufferFull`; `OutOfRange` for a level that is too wide; `Truncated` if `levels` ends
    /// inside a record.
    pub fn write_levels(&self, levels: &[u32], writer: &mut BitWriter<'_>) -> Result<(), BitError> {
        let start = writer.position();
        let mut levels = levels.iter();
        let mut write = || {
            while levels.len() != 0 {
                for lane in self.lanes() {
                    let fault = |kind| BitError { kind, position: writer.position() };
                    match levels.next() {
                        None => return Err(fault(BitErrorKind::Truncated)),
                        Some(&level) if level > lane.top() => {
                            return Err(fault(BitErrorKind::OutOfRange));
                        }
                        Some(&level) => writer.write_bits(level, lane.width)?,
                    }
                }
            }
            Ok(())
        };
        write().inspect_err(|_| writer.rewind(start))
    }

    /// Fills `levels` with the records that [`write_levels`](Self::write_levels) packed, all or
    /// none.
    ///
    /// # Errors
    /// `Truncated`, with the place of the first lane that is cut; `BufferFull` if `levels` ends
    /// inside a record.
    pub fn read_levels(
        &self,
        reader: &mut BitReader<'_>,
        levels: &mut [u32],
    ) -> Result<(), BitError> {
        let records = self.summary.records_in(levels.len());
        if records * self.level_count() != levels.len() {
            return Err(BitError { kind: BitErrorKind::BufferFull, position: reader.position() });
        }
        if records.saturating_mul(self.bits() as usize) > reader.remaining() {
            let mut trial = reader.clone();
            let mut lanes = self.lanes().cycle().take(levels.len());
            lanes.try_for_each(|lane| trial.skip(lane.width as usize))?;
        }
        for (level, lane) in levels.iter_mut().zip(self.lanes().cycle()) {
            *level = reader.read_bits(lane.width)?;
        }
        Ok(())
    }

    /// Each lane with its index, but a rotation only once: as a component, at the index of its
    /// first lane.
    pub(super) fn columns(&self) -> impl Iterator<Item = (usize, Lane)> + use<'a> {
        let mut lanes = self.lanes().enumerate();
        core::iter::from_fn(move || {
            let (at, first) = lanes.next()?;
            Some((at, if first.role == Role::Dropped { lanes.nth(2)?.1 } else { first }))
        })
    }

    pub(super) const fn summary(&self) -> &Summary<'a> {
        &self.summary
    }
}

/// Neither the backend nor privacy is part of a layout's identity.
impl PartialEq for Layout<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name() && self.fields == other.fields
    }
}

impl Eq for Layout<'_> {}

const fn has_name(mut fields: &[Field<'_>], name: &str) -> bool {
    while let [field, rest @ ..] = fields {
        if compare(field.name, name).is_eq() {
            return true;
        }
        fields = rest;
    }
    false
}

/// All of a layout but its fields, which the typed layouts hold inline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct Summary<'a> {
    pub(super) name: &'a str,
    fingerprint: u64,
    pub(super) bits: u16,
    levels: u8,
    pub(super) backend: Option<Backend>,
    pub(super) is_private: bool,
}

impl<'a> Summary<'a> {
    /// `fields` must be valid.
    pub(super) const fn of(name: &'a str, mut fields: &[Field<'_>]) -> Self {
        let mut hash = Fnv::START.word(name.len() as u32).bytes(name.as_bytes());
        let (mut bits, mut levels) = (0u16, 0u8);
        while let [field, rest @ ..] = fields {
            hash = hash.kind(&field.kind);
            bits = bits.wrapping_add(field.bits() as u16);
            levels = levels.wrapping_add(field.level_count() as u8);
            fields = rest;
        }
        Self { name, fingerprint: hash.0, bits, levels, backend: None, is_private: false }
    }

    /// For other fields or another name, on the same backend and as private as before.
    pub(super) const fn revise<'b>(&self, name: &'b str, fields: &[Field<'_>]) -> Summary<'b> {
        Summary { backend: self.backend, is_private: self.is_private, ..Summary::of(name, fields) }
    }

    /// `fields` must be those that were summed up.
    #[inline]
    pub(super) const fn layout(&self, fields: &'a [Field<'a>]) -> Layout<'a> {
        Layout { fields, summary: *self }
    }

    #[inline]
    pub(super) const fn level_count(&self) -> usize {
        self.levels as usize
    }

    #[inline]
    pub(super) const fn bytes(&self) -> usize {
        (self.bits as usize).div_ceil(8)
    }

    /// How many whole records `levels` levels make.
    #[inline]
    pub(super) fn records_in(&self, levels: usize) -> usize {
        invariant!(levels.checked_div(self.level_count())).unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn backend(&self) -> Backend {
        self.backend.unwrap_or_else(Backend::detect)
    }
}
