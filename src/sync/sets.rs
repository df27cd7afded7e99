//! Who is in each custom audience.

use core::iter;

use posewire_simd::invariant;

use super::{ByteReader, ByteWriter, Decode, Encode, SyncError};

/// The members of an entity's [`Custom`](super::Audience::Custom) audiences, borrowed from a
/// packet. Where a behaviour has two sets, the later one counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct MemberSets<'a> {
    bytes: &'a [u8],
    /// Whether every set ascends, as writers make them, so that it can be searched by halves.
    sorted: bool,
}

type Ids<'a> = &'a [[u8; 8]];

impl<'a> MemberSets<'a> {
    /// No sets.
    pub const EMPTY: Self = Self { bytes: &[0], sorted: true };
    /// The most clients in one set.
    pub const MAX_MEMBERS: usize = 256;

    /// Checks every set. Trailing bytes are left out, and no bytes are no sets.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, SyncError> {
        if bytes.is_empty() { Ok(Self::EMPTY) } else { ByteReader::new(bytes).read() }
    }

    /// Writes each behaviour's clients into `buffer`, ascending and without repeats.
    ///
    /// A set keeps its 256 lowest ids. The number returned is how many ids were cut.
    pub fn build<'m>(
        buffer: &'a mut [u8],
        sets: impl IntoIterator<Item = (u8, &'m [u64])>,
    ) -> Result<(Self, usize), SyncError> {
        let mut writer = ByteWriter::new(buffer);
        let (mut count, mut cut) = (0_u8, 0_usize);
        writer.write(count)?;
        for (behaviour, members) in sets {
            count = count.checked_add(1).ok_or(SyncError::TooManyEntries { offset: 0 })?;
            writer.write((behaviour, 0_u16))?;
            let start = writer.position();
            let (mut kept, mut highest) = (0_u16, u64::MAX);
            for id in ascending(members.iter().copied()).take(Self::MAX_MEMBERS) {
                writer.write(id)?;
                (kept, highest) = (kept + 1, id);
            }
            writer.patch(start - 2, kept.to_le_bytes());
            cut = cut.saturating_add(members.iter().filter(|&&id| id > highest).count());
        }
        writer.patch(0, [count]);
        Ok((Self { bytes: writer.finish(), sorted: true }, cut))
    }

    /// The clients of a behaviour's set, ascending; none if it has no set.
    pub fn members(self, behaviour: u8) -> impl Iterator<Item = u64> + 'a {
        ascending(self.ids(behaviour).iter().map(|&id| u64::from_le_bytes(id)))
    }

    /// Whether a behaviour's set admits `client`. Client 0 is never admitted.
    #[inline]
    pub fn admits(self, behaviour: u8, client: u64) -> bool {
        let ids = self.ids(behaviour);
        let listed = if self.sorted {
            ids.binary_search_by_key(&client, |&id| u64::from_le_bytes(id)).is_ok()
        } else {
            ids.contains(&client.to_le_bytes())
        };
        listed && client != 0
    }

    /// The behaviours that have a set, in wire order.
    pub fn behaviours(self) -> impl Iterator<Item = u8> + 'a {
        self.sets().map(|(behaviour, _)| behaviour)
    }

    /// The wire form.
    pub const fn as_bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// The bytes of `sets` sets with `members` clients between them.
    pub(super) const fn bytes_for(sets: usize, members: usize) -> usize {
        sets.saturating_mul(3).saturating_add(members.saturating_mul(8)).saturating_add(1)
    }

    #[inline]
    fn ids(self, behaviour: u8) -> Ids<'a> {
        self.sets().filter(|set| set.0 == behaviour).last().map_or(&[], |set| set.1)
    }

    #[inline]
    fn sets(self) -> impl Iterator<Item = (u8, Ids<'a>)> {
        let mut reader = ByteReader::new(invariant!(self.bytes.get(1..)).unwrap_or_default());
        iter::from_fn(move || read_set(&mut reader).ok())
    }
}

impl Default for MemberSets<'_> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Encode for MemberSets<'_> {
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        writer.write_raw(self.bytes)
    }
}

impl<'a> Decode<'a> for MemberSets<'a> {
    fn decode(reader: &mut ByteReader<'a>) -> Result<Self, SyncError> {
        let mut sorted = true;
        let bytes = reader.span(|reader| {
            for _ in 0..reader.read::<u8>()? {
                sorted &= read_set(reader)?.1.is_sorted_by_key(|&id| u64::from_le_bytes(id));
            }
            Ok(())
        })?;
        Ok(Self { bytes, sorted })
    }
}

#[inline]
fn read_set<'a>(reader: &mut ByteReader<'a>) -> Result<(u8, Ids<'a>), SyncError> {
    let (behaviour, count): (u8, u16) = Decode::decode(reader)?;
    if usize::from(count) > MemberSets::MAX_MEMBERS {
        return Err(SyncError::TooManyMembers { behaviour, count });
    }
    Ok((behaviour, reader.read_raw(usize::from(count) * 8)?.as_chunks().0))
}

/// The distinct ids in order, without a buffer to sort in: one pass if they come sorted, and
/// otherwise a pass for each.
fn ascending(mut ids: impl Iterator<Item = u64> + Clone) -> impl Iterator<Item = u64> {
    let sorted = ids.clone().is_sorted();
    let mut last = None;
    iter::from_fn(move || {
        let later = |id: &u64| Some(*id) > last;
        last = Some(if sorted { ids.find(later) } else { ids.clone().filter(later).min() }?);
        last
    })
}

/// A copy of [`MemberSets`] in an owner's storage: its length, whether it is sorted, its bytes.
/// Zeroed words hold no sets.
pub(super) mod stored {
    use posewire_simd::invariant;

    use super::MemberSets;
    use crate::sync::bytes::copy;
    use crate::sync::{Limit, SyncError};

    /// The words for up to `sets` sets with `members` clients between them.
    pub(in crate::sync) const fn words(sets: usize, members: usize) -> usize {
        MemberSets::bytes_for(sets, members).div_ceil(4) + 2
    }

    #[inline]
    pub(in crate::sync) fn load(words: &[u32]) -> MemberSets<'_> {
        let [len @ 1..=u32::MAX, sorted, rest @ ..] = words else { return MemberSets::EMPTY };
        let bytes =
            invariant!(bytemuck::try_cast_slice(rest)).unwrap_or_default().get(..*len as usize);
        invariant!(bytes)
            .map_or(MemberSets::EMPTY, |bytes| MemberSets { bytes, sorted: *sorted != 0 })
    }

    /// Fails unless `sets` fit both so many `words` and a message's blob.
    pub(in crate::sync) fn check(words: usize, sets: MemberSets<'_>) -> Result<(), SyncError> {
        let capacity = words.saturating_sub(2).saturating_mul(4);
        Limit::SetBytes.check(sets.bytes.len(), capacity.min(u16::MAX.into()))
    }

    /// Stores sets that passed [`check`].
    pub(in crate::sync) fn save(words: &mut [u32], sets: MemberSets<'_>) {
        if let [len, sorted, rest @ ..] = words {
            (*len, *sorted) = (sets.bytes.len() as u32, sets.sorted.into());
            copy(invariant!(bytemuck::try_cast_slice_mut(rest)).unwrap_or_default(), sets.bytes);
        }
    }
}
