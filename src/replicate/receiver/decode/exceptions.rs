//! Checking and noting the members of a group that are not plain deltas.

use posewire_simd::invariant;

use super::{Decoder, KindsRead, refusal};
use crate::bits::BitReader;
use crate::replicate::bit_set::{WORD, ones};
use crate::replicate::coding::{Exception, Group, Introduction, MemberKind, Part, Reading};
use crate::replicate::error::{ReadError, ReadErrorKind};
use crate::replicate::link::Form;
use crate::replicate::receiver::mirror::Staged;

impl Decoder<'_, '_> {
    #[inline(never)]
    pub(super) fn exceptions(
        &mut self,
        group: &Group,
        exceptions: u32,
        reader: &mut BitReader<'_>,
    ) -> Result<KindsRead, ReadError> {
        let mut kinds = KindsRead::default();
        self.tell(None, Part::Control, reader);
        let told = if self.reading.listener.is_some() { group.members() } else { exceptions };
        for member in ones(told) {
            let (index, start) = (group.slot(member), reader.clone());
            if let (Some(listener), Some(slot), Some(&id)) = (
                &mut self.reading.listener,
                self.mirror.slots.get(index),
                self.mirror.ids.get(index),
            ) {
                listener.name(member, if self.is_fresh { 0 } else { id }, slot.parent);
            }
            let mut kind = MemberKind::Delta;
            if exceptions >> member & 1 != 0 {
                let exception = Exception::read(self.header.tick, reader)?;
                kind = exception.kind;
                if let Some(staged) = invariant!(self.mirror.staged.get_mut(self.decoded.staged)) {
                    *staged = Staged {
                        slot: index as u32,
                        position: start.position() as u32,
                        has_rest: exception.rest.is_some().into(),
                    };
                    self.decoded.staged += 1;
                }
            }
            match kind {
                MemberKind::Delta | MemberKind::Lone => {
                    kinds.lone |= u32::from(kind == MemberKind::Lone) << member;
                    self.tell(Some(member), Part::Delta, reader);
                }
                MemberKind::Despawned | MemberKind::Left => {
                    kinds.removed |= 1 << member;
                    self.rebalance(index, 0);
                    self.tell(Some(member), Part::Removal, reader);
                }
                MemberKind::Whole => {
                    kinds.whole |= 1 << member;
                    self.whole(member, index, reader)?;
                }
            }
        }
        Ok(kinds)
    }

    fn whole(
        &mut self,
        member: usize,
        index: usize,
        reader: &mut BitReader<'_>,
    ) -> Result<(), ReadError> {
        let (Reading { rows, listener, .. }, start) = (&mut self.reading, reader.clone());
        let Introduction { id, shape, .. } =
            Introduction::read(rows.types.len() as u32, self.header.form == Form::OneWay, reader)?;
        if id == 0 {
            return Err(refusal(ReadErrorKind::Malformed, &start));
        }
        if let Some(listener) = listener {
            listener.name(member, id, shape.parent);
            listener.span(Some(member), Part::Whole, reader.position());
        }
        for (record, kind) in
            ones(shape.records).filter_map(|record| Some((record, rows.types.get(record)?)))
        {
            reader.skip(kind.bits as usize)?;
            if let Some(listener) = listener {
                listener.whole(member, record, kind.segments(rows.segments));
            }
        }
        self.rebalance(index, shape.records);
        Ok(())
    }

    /// Counts the rows of a slot that is to have `records`.
    fn rebalance(&mut self, index: usize, records: u32) {
        if self
            .mirror
            .marks
            .get(index / WORD)
            .is_some_and(|marks| marks.superseded >> (index % WORD) & 1 != 0)
        {
            return;
        }
        let held = self.mirror.records.get(index).filter(|_| !self.is_fresh).copied().unwrap_or(0);
        for record in ones(held ^ records) {
            if let Some(balance) = self.balance.get_mut(record) {
                *balance = balance.saturating_add(if held >> record & 1 == 0 { 1 } else { -1 });
            }
        }
    }
}
