//! Reading a dump from memory.

use super::{DumpError, Entry, Header, chunk};
use crate::record::{Field, Layout, Manifest};

/// The entries of a dump, in the order in which they were written.
///
/// It ends after [`Entry::End`] or after one error. What came before an error is sound, so a dump
/// that was [cut short](DumpError::CutShort) is still of use.
#[derive(Clone, Debug)]
pub struct Entries<'a> {
    dump: &'a [u8],
    offset: Option<usize>,
}

/// The most fields that a manifest has.
pub const MAX_FIELDS: usize = Manifest::MAX_TYPES * Layout::MAX_LEVELS;

/// Opens a dump. Its manifest is rebuilt in `fields` and `layouts`, whatever they hold; room for
/// [`MAX_FIELDS`] and [`Manifest::MAX_TYPES`] serves any dump.
///
/// # Errors
/// If the bytes are no dump, or a newer one; if the header is not whole; or if there is too little
/// room.
pub fn read<'a>(
    dump: &'a [u8],
    fields: &'a mut [Field<'a>],
    layouts: &'a mut [Layout<'a>],
) -> Result<(Header<'a>, Entries<'a>), DumpError> {
    let (header, offset) = Header::read(dump, fields, layouts)?;
    Ok((header, Entries { dump, offset: Some(offset) }))
}

impl<'a> Iterator for Entries<'a> {
    type Item = Result<Entry<'a>, DumpError>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut offset = self.offset.take()?;
        loop {
            let (kind, payload, next) = match chunk::read(self.dump, offset) {
                Ok(chunk) => chunk,
                Err(error) => return Some(Err(error)),
            };
            match Entry::take(kind, payload) {
                None => return Some(Err(DumpError::Malformed { offset })),
                Some(None) => offset = next,
                Some(Some(entry)) => {
                    self.offset = (!matches!(entry, Entry::End { .. })).then_some(next);
                    return Some(Ok(entry));
                }
            }
        }
    }
}

impl core::iter::FusedIterator for Entries<'_> {}
