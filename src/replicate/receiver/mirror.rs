//! A Receiver's storage: the entities that it holds, by the slots that the sender gave them.

use bytemuck::{Pod, Zeroable};

use super::event::Notice;
use crate::id_table::buckets_for;
use crate::replicate::parts::parts;
use crate::replicate::pool::{PoolSize, place_before};
use crate::replicate::timeline::{Timeline, padded};
use crate::replicate::wire::header::Header;
use crate::replicate::wire::whole::Shape;

/// All records of an entity share one ring position, since they always arrive together.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct Slot {
    /// 0 while vacant.
    pub id: u32,
    pub shape: Shape,
    /// The place of the newest values. The one after it is spare: a packet is decoded into it.
    pub newest: u16,
    /// How many places hold values.
    pub held: u16,
    /// 1 if the newest values are no baseline, and the next replace them.
    pub passing: u16,
    pub generation: u16,
    /// The ticks of the values that are kept as baselines.
    pub kept: Timeline,
    /// The tick of the newest values.
    pub tick: u32,
    pub changed_at: u32,
    pub held_until: u32,
    /// The number of the last check that named it.
    pub check: u32,
    pub notice: Notice,
}

impl Slot {
    /// The places and ages of the newest `count` baselines that are older than the header's age,
    /// padded to three.
    #[inline(always)]
    pub(super) fn baselines(
        &self,
        header: &Header,
        count: u32,
        places: u32,
    ) -> Option<([u32; 3], [u32; 3])> {
        let (in_flight, ages) = self.kept.seen_from(header.tick).split(header.age);
        let (ages, newer) = (padded(ages, count), in_flight + u32::from(self.passing));
        let place = |at: u32| place_before(self.newest.into(), newer + at, places);
        (ages[2] != 0 && newer + count <= self.held.into())
            .then(|| (padded([0, 1, 2], count).map(place), ages))
    }
}

/// One operation of a packet that has been checked and is yet to take effect.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct Staged {
    pub slot: u32,
    /// One of the constants below.
    pub kind: u16,
    /// 1 if the values are to be kept as a baseline.
    pub keep: u16,
    /// For a delta, the record types that changed. For a whole entity, the bit where it starts.
    pub detail: u32,
    /// The first and last tick of a rest; the packet's own tick twice if there was none.
    pub rest: [u32; 2],
}

impl Staged {
    pub(super) const DELTA: u16 = 0;
    pub(super) const WHOLE: u16 = 1;
    pub(super) const DESPAWN: u16 = 2;
    pub(super) const LEAVE: u16 = 3;
}

parts! {
    /// A Receiver's slices beside its pool.
    struct Mirror / MirrorMut(size: PoolSize) {
        slots: [Slot; size.entities],
        slot_of: [[u32; 2]; buckets_for(size.entities)],
        staged: [Staged; size.entities],
    }
}
