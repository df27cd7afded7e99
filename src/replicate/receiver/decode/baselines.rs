//! Finding what a group's deltas are against.

use posewire_simd::Lanes;

use super::{Decoder, KindsRead};
use crate::replicate::bit_set::{WORD, ones};
use crate::replicate::coding::{ArrivalSets, Deltas, Group, Share};
use crate::replicate::error::ReadErrorKind;
use crate::replicate::link::PacketHeader;
use crate::replicate::rows::TickRing;

impl Decoder<'_, '_> {
    /// Finds the record types and baselines of a group's deltas, and returns those whose values
    /// have a row to go in.
    #[inline(always)]
    pub(super) fn prepare<L: Lanes>(
        &mut self,
        group: &Group,
        kinds: &KindsRead,
        deltas: &mut Deltas,
    ) -> Option<Result<u32, ReadErrorKind>> {
        (deltas.count, deltas.entities) = (group.count, group.slots);
        group.copy_from::<L>(self.mirror.records, &mut deltas.records);
        for member in ones(kinds.whole | kinds.removed) {
            *deltas.records.get_mut(member)? = 0;
        }
        let mut wanted = u32::MAX;
        for share in group.shares() {
            let marks = self.mirror.marks.get_mut(share.word())?;
            marks.updated |= share.slots & !share.slots_of::<L>(kinds.removed);
            let slots = share.slots & !share.slots_of::<L>(kinds.whole | kinds.removed);
            if slots == 0 {
                continue;
            }
            // A late packet is read by the record types that its entities had then. One change
            // of them can be undone.
            let (mut reshaped, mut twice) = (0, 0);
            for later in 1..=self.ahead.min(0).unsigned_abs() {
                let more = marks.at(self.header.tick.wrapping_add(later)).reshaped & slots;
                (reshaped, twice) = (reshaped | more, twice | reshaped & more);
            }
            if self.is_fresh
                || slots & !(marks.occupied | reshaped) != 0
                || self.header.age >= self.header.reach
            {
                return Some(Err(ReadErrorKind::UnknownBaseline));
            }
            let anchored = marks.anchored;
            for bit in ones(reshaped) {
                let member = share.members::<L>(1 << bit).trailing_zeros() as usize;
                *deltas.records.get_mut(member)? =
                    self.mirror.slots.get(share.word() * WORD + bit)?.former_records;
                wanted &= !1u32.wrapping_shl(member as u32);
            }
            let from_anchors = self.find_baselines::<L>(share, slots, deltas)?;
            if twice | from_anchors & reshaped != 0 {
                return Some(Err(ReadErrorKind::Stale));
            } else if from_anchors & !anchored != 0 {
                return Some(Err(ReadErrorKind::UnknownBaseline));
            } else if from_anchors != 0 {
                deltas
                    .baselines
                    .set_alone(share.members::<L>(from_anchors), Some(self.mirror.size.anchors()));
            }
        }
        if kinds.lone != 0 {
            deltas.baselines.set_alone(kinds.lone, None);
        }
        Some(Ok(wanted))
    }

    /// Returns the slots that have no kept update in any tick's plane.
    #[inline(always)]
    fn find_baselines<L: Lanes>(
        &self,
        share: &Share,
        slots: u32,
        deltas: &mut Deltas,
    ) -> Option<u32> {
        let (PacketHeader { age, reach, .. }, mirror) = (self.header, &self.mirror);
        let (sets, (ahead, late)) = (
            mirror.kept.get(mirror.size.ticks_of(share.word()))?,
            (self.ahead.max(0) as u32, self.ahead.min(0).unsigned_abs()),
        );
        let plane = |ring: TickRing, age: u32| {
            mirror.planes.get(ring.place(age)).map_or(0, |&plane| plane as usize)
        };
        let ring = self.own_ring;
        let mut classes = ArrivalSets { sets, ring }.classes(slots, (age + 1).max(ahead)..=reach);
        for (slots, ages) in &mut classes {
            deltas.baselines.set::<L>(
                share.members::<L>(slots),
                ages,
                #[inline(always)]
                |age| plane(ring, age),
            );
        }
        // After a long rest, the newest update of any age is the one baseline.
        let (arrivals, mut search) = (
            ArrivalSets { sets, ring: self.ring },
            (classes.without(), (reach + 1 + late).saturating_sub(ahead)),
        );
        while let Some((slots, age)) = arrivals.next(&mut search, self.ring.len() - 1) {
            deltas.baselines.set_alone(share.members::<L>(slots), Some(plane(self.ring, age)));
        }
        Some(search.0)
    }
}
