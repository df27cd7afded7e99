//! A map from ids to indices, in the caller's storage.

use bytemuck::Pod;
use posewire_simd::invariant;

/// An id of `N` words followed by its index plus one; all zero while vacant.
///
/// A table is a slice of these: open addressing with linear probing, at most half full.
pub(crate) trait AnyBucket: Pod {
    type Id: Copy + PartialEq;

    fn new(id: Self::Id, index: u32) -> Self;
    fn id(self) -> Self::Id;
    fn index(self) -> Option<u32>;
    fn hash(id: Self::Id) -> u32;
}

/// 2³² over the golden ratio: its multiples spread runs of ids evenly.
pub(crate) const GOLDEN: u32 = 0x9E37_79B9;

/// A bucket for `u32` ids.
pub(crate) type Bucket = [u32; 2];
/// A bucket for `u64` ids.
pub(crate) type WideBucket = [u32; 3];

impl AnyBucket for Bucket {
    type Id = u32;

    fn new(id: u32, index: u32) -> Self {
        [id, index.wrapping_add(1)]
    }

    fn id(self) -> u32 {
        self[0]
    }

    fn index(self) -> Option<u32> {
        self[1].checked_sub(1)
    }

    fn hash(id: u32) -> u32 {
        // Folding first keeps ids that differ only in their top bits (a generation) apart.
        (id ^ (id >> 16)).wrapping_mul(GOLDEN)
    }
}

impl AnyBucket for WideBucket {
    type Id = u64;

    fn new(id: u64, index: u32) -> Self {
        [id as u32, (id >> 32) as u32, index.wrapping_add(1)]
    }

    fn id(self) -> u64 {
        u64::from(self[0]) | u64::from(self[1]) << 32
    }

    fn index(self) -> Option<u32> {
        self[2].checked_sub(1)
    }

    fn hash(id: u64) -> u32 {
        let hash = Bucket::hash;
        hash(id as u32 ^ hash((id >> 32) as u32))
    }
}

/// The buckets that a table for `capacity` ids has.
pub(crate) const fn buckets_for(capacity: usize) -> usize {
    capacity.saturating_mul(2)
}

/// The index stored for `id`.
#[inline]
pub(crate) fn find<B: AnyBucket>(table: &[B], id: B::Id) -> Option<u32> {
    table.get(probe(table, id)?)?.index()
}

/// Stores or replaces the index of `id`. The caller keeps within the table's capacity.
pub(crate) fn insert<B: AnyBucket>(table: &mut [B], id: B::Id, index: u32) {
    if let Some(bucket) = invariant!(probe(table, id).and_then(|at| table.get_mut(at))) {
        *bucket = B::new(id, index);
    }
}

/// Forgets `id` and returns its index.
pub(crate) fn remove<B: AnyBucket>(table: &mut [B], id: B::Id) -> Option<u32> {
    let mut hole = probe(table, id)?;
    let index = table.get(hole)?.index()?;
    // Later members of the cluster move back over the hole, so no tombstones pile up.
    let len = table.len();
    let mut at = hole;
    for _ in 1..len {
        at = next(at, len);
        let bucket = *table.get(at)?;
        if bucket.index().is_none() {
            break;
        }
        let distance = |from: usize| if from <= at { at - from } else { len - from + at };
        if distance(home::<B>(bucket.id(), len)) >= distance(hole) {
            *table.get_mut(hole)? = bucket;
            hole = at;
        }
    }
    *table.get_mut(hole)? = B::zeroed();
    Some(index)
}

/// The bucket that holds `id`, or the vacant one where it belongs.
#[inline]
fn probe<B: AnyBucket>(table: &[B], id: B::Id) -> Option<usize> {
    let mut at = home::<B>(id, table.len());
    for _ in 0..table.len() {
        let bucket = *table.get(at)?;
        if bucket.id() == id || bucket.index().is_none() {
            return Some(at);
        }
        at = next(at, table.len());
    }
    None
}

#[inline]
fn home<B: AnyBucket>(id: B::Id, len: usize) -> usize {
    ((u64::from(B::hash(id)) * u64::from(len as u32)) >> 32) as usize
}

#[inline]
fn next(at: usize, len: usize) -> usize {
    if at + 1 < len { at + 1 } else { 0 }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::collections::HashMap;

    use rand::{Rng, SeedableRng, rngs::SmallRng};

    use super::*;

    #[test]
    fn agrees_with_a_hash_map_while_ids_come_and_go() {
        const CAPACITY: usize = 13;
        let mut random = SmallRng::seed_from_u64(1);
        let mut table = [[0u32; 3]; buckets_for(CAPACITY)];
        let mut oracle = HashMap::new();
        for index in 0..20_000 {
            let id = random.random_range(0..12u64) << (20 * random.random_range(0..3));
            if oracle.len() < CAPACITY && random.random_bool(0.7) {
                insert(&mut table, id, index);
                oracle.insert(id, index);
            } else {
                assert_eq!(remove(&mut table, id), oracle.remove(&id));
            }
            assert!(oracle.iter().all(|(&id, &index)| find(&table, id) == Some(index)));
        }
    }
}
