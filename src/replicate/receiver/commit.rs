//! Making a packet that has been read take effect. Nothing here can fail: a `None` is a broken invariant.

use core::ops::Range;

use posewire_simd::{Backend, invariant, run_kernel};

use super::decode::Decoded;
use super::event::EventKind;
use super::mirror::{MirrorMut, Staged};
use super::values::{ChangeTime, Show};
use crate::bits::BitReader;
use crate::id_table;
use crate::replicate::bit_set::{WORD, locate, ones};
use crate::replicate::coding::{EntityShape, Exception, Introduction, MemberKind, read_record};
use crate::replicate::link::{Admission, Form, Opened};
use crate::replicate::rows::{RowsMut, TickRing};
use crate::tick::is_after;

/// What a Receiver knows of its slots beside its storage.
#[derive(Clone, Debug)]
pub(super) struct Bookkeeping {
    /// Of the ticks that have a plane.
    pub ring: TickRing,
    /// No word of slots from here on has been used.
    pub words: usize,
    /// The words that the last packet touched.
    pub touched: Range<usize>,
    /// The tick of that packet, which may have come late.
    pub packet_tick: u32,
}

/// A Receiver's storage while entities come and go.
pub(super) struct Commit<'a> {
    pub mirror: MirrorMut<'a>,
    pub rows: RowsMut<'a>,
    pub bookkeeping: &'a mut Bookkeeping,
}

impl Commit<'_> {
    /// `complete_at` is the newest earlier tick at which all that is held is known to have been current.
    pub(super) fn apply(
        &mut self,
        backend: Backend,
        opened: &Opened<'_>,
        decoded: &Decoded,
        complete_at: Option<u32>,
    ) -> Option<()> {
        let (tick, is_fresh) = (opened.header.tick, opened.admission == Admission::Fresh);
        self.touch_none()?;
        (self.bookkeeping.touched, self.bookkeeping.packet_tick) = (decoded.words.clone(), tick);
        if is_fresh {
            self.clear()?;
        }
        self.bookkeeping.words = self.bookkeeping.words.max(decoded.words.end);
        if is_fresh || opened.ahead > 0 {
            self.advance(tick, opened.ahead.max(1) as u32)?;
        }

        let staged = core::mem::take(&mut self.mirror.staged).get(..decoded.staged)?;
        // Rows are all given back before any is taken, since only their balance was checked.
        for staged in staged {
            self.make_way(opened, staged)?;
        }
        for staged in staged {
            self.take_whole(opened, staged, decoded.plane, complete_at)?;
        }
        let place = self.bookkeeping.ring.place(opened.ahead.min(0).unsigned_abs());
        for word in decoded.words.clone() {
            let marks = self.mirror.marks.get_mut(word)?;
            let named = marks.named;
            marks.at_mut(tick)?.named |= named;
            // A late removal changes nothing, but says that the entity had gone by then.
            marks.touched |= named & !(marks.superseded & (marks.updated | marks.occupied));
            *self.mirror.applied.get_mut(word)? =
                marks.updated & !marks.superseded & marks.occupied;
            if opened.admission != Admission::GivenUp && opened.header.form != Form::OneWay {
                *self.mirror.kept.get_mut(self.mirror.size.ticks_of(word).start + place)? |=
                    marks.updated;
            }
        }
        let slots = decoded.words.start * WORD..decoded.words.end * WORD;
        let change = ChangeTime { tick, complete_at };
        run_kernel(
            backend,
            Show {
                plane: decoded.plane,
                change,
                mirror: &mut self.mirror,
                rows: &mut self.rows,
                slots,
            },
        )?;
        staged
            .iter()
            .filter(|staged| staged.has_rest != 0)
            .try_for_each(|staged| self.note_rest(opened, staged))
    }

    /// Forgets which slots the last packet touched.
    pub(super) fn touch_none(&mut self) -> Option<()> {
        let touched = core::mem::take(&mut self.bookkeeping.touched);
        self.mirror.marks.get_mut(touched)?.iter_mut().for_each(|marks| marks.touched = 0);
        Some(())
    }

    /// Drops all entities and all baselines.
    pub(super) fn clear(&mut self) -> Option<()> {
        for word in 0..self.bookkeeping.words {
            for bit in ones(self.mirror.marks.get(word)?.occupied) {
                self.remove(word * WORD + bit, EventKind::Dropped)?;
            }
            let marks = self.mirror.marks.get_mut(word)?;
            marks.anchored = 0;
            marks.begin(0, u32::MAX);
            self.mirror.kept.get_mut(self.mirror.size.ticks_of(word))?.fill(0);
        }
        Some(())
    }

    /// Moves on by `step` ticks to `tick`, whose values are in the spare plane. An update whose
    /// plane is taken back becomes its entity's anchor, unless the next tick has one too.
    fn advance(&mut self, tick: u32, step: u32) -> Option<()> {
        let (ring, size) = (self.bookkeeping.ring, self.mirror.size);
        for word in 0..self.bookkeeping.words {
            self.mirror.marks.get_mut(word)?.begin(tick, step);
            for age in (ring.len().saturating_sub(step)..ring.len()).rev() {
                let sets = self.mirror.kept.get_mut(size.ticks_of(word))?;
                let next = age
                    .checked_sub(1)
                    .and_then(|age| sets.get(ring.place(age)).copied())
                    .unwrap_or(0);
                let expiring = core::mem::take(sets.get_mut(ring.place(age))?) & !next;
                if expiring != 0 {
                    self.anchor(
                        word,
                        expiring,
                        *self.mirror.planes.get(ring.place(age))? as usize,
                    )?;
                }
            }
        }
        self.bookkeeping.ring = ring.advanced(step);
        let (spare, planes) = self.mirror.planes.split_last_mut()?;
        core::mem::swap(spare, planes.get_mut(self.bookkeeping.ring.place(0))?);
        Some(())
    }

    #[inline(never)]
    fn anchor(&mut self, word: usize, slots: u32, plane: usize) -> Option<()> {
        self.mirror.marks.get_mut(word)?.anchored |= slots;
        let distance = (self.mirror.size.anchors() - plane) * self.rows.size.stride;
        for index in ones(slots).map(|bit| word * WORD + bit) {
            for record in ones(*self.mirror.records.get(index)?) {
                let row = self.rows.shared().packed_range(index, record, plane)?;
                self.rows.copy(row.start, row.start + distance, row.len())?;
            }
        }
        Some(())
    }

    fn remove(&mut self, index: usize, why: EventKind) -> Option<()> {
        let ((word, bit), slot) = (locate(index), self.mirror.slots.get_mut(index)?);
        let marks = self.mirror.marks.get_mut(word)?;
        if marks.occupied & bit == 0 {
            return Some(());
        }
        id_table::remove(self.mirror.slot_of, core::mem::take(self.mirror.ids.get_mut(index)?));
        slot.former_records = core::mem::take(self.mirror.records.get_mut(index)?);
        self.rows.free_rows(index, slot.former_records);
        slot.last_fate = why as u8;
        if slot.told != 0 && marks.gone & bit == 0 {
            (slot.told_fate, marks.gone) = (why as u8, marks.gone | bit);
        }
        (marks.occupied, marks.news, marks.touched) =
            (marks.occupied & !bit, marks.news & !bit, marks.touched | bit);
        let touched = &mut self.bookkeeping.touched;
        *touched = if Range::is_empty(touched) {
            word..word + 1
        } else {
            touched.start.min(word)..touched.end.max(word + 1)
        };
        Some(())
    }

    /// Reads an exception again, and leaves the reader at its records, if it has any.
    fn reread<'p>(
        &self,
        opened: &Opened<'p>,
        staged: &Staged,
    ) -> Option<(Exception, Option<Introduction>, BitReader<'p>)> {
        let mut reader = opened.body.clone();
        reader.skip((staged.position as usize).checked_sub(reader.position())?).ok()?;
        let exception = Exception::read(opened.header.tick, &mut reader).ok()?;
        let introduction = match exception.kind {
            MemberKind::Whole => Some(
                Introduction::read(
                    self.rows.types.len() as u32,
                    opened.header.form == Form::OneWay,
                    &mut reader,
                )
                .ok()?,
            ),
            _ => None,
        };
        Some((exception, introduction, reader))
    }

    fn is_superseded(&self, index: usize) -> bool {
        self.mirror
            .marks
            .get(index / WORD)
            .is_none_or(|marks| marks.superseded & locate(index).1 != 0)
    }

    /// Notes that a slot's record types are no longer those of earlier ticks.
    fn reshape(&mut self, index: usize, tick: u32) -> Option<()> {
        let (word, bit) = locate(index);
        self.mirror.marks.get_mut(word)?.at_mut(tick)?.reshaped |= bit;
        Some(())
    }

    /// Gives up what a removal or a whole entity replaces.
    fn make_way(&mut self, opened: &Opened<'_>, staged: &Staged) -> Option<()> {
        let (index, id) = (staged.slot as usize, *self.mirror.ids.get(staged.slot as usize)?);
        if id == 0 || self.is_superseded(index) {
            return Some(());
        }
        let (exception, new, _) = self.reread(opened, staged)?;
        let (slot, records) = (*self.mirror.slots.get(index)?, *self.mirror.records.get(index)?);
        match (exception.kind, new) {
            (MemberKind::Despawned, _) => self.remove(index, EventKind::Despawned)?,
            (MemberKind::Left, _) => self.remove(index, EventKind::Left)?,
            (_, Some(new)) if (id, slot.generation) != (new.id, new.generation.into()) => {
                self.remove(index, EventKind::Dropped)?
            }
            (_, Some(new)) if new.shape.records != records => {
                self.rows.free_rows(index, records & !new.shape.records);
                self.mirror.slots.get_mut(index)?.former_records = records;
                *self.mirror.records.get_mut(index)? &= new.shape.records;
                *self.mirror.times.get_mut(index / WORD)?.untold.get_mut(index % WORD)? |=
                    records ^ new.shape.records;
            }
            _ => return Some(()),
        }
        self.reshape(index, opened.header.tick)
    }

    #[inline(never)]
    fn take_whole(
        &mut self,
        opened: &Opened<'_>,
        staged: &Staged,
        plane: usize,
        complete_at: Option<u32>,
    ) -> Option<()> {
        let (index, (_, Some(new), mut reader)) =
            (staged.slot as usize, self.reread(opened, staged)?)
        else {
            return Some(());
        };
        if self.is_superseded(index) {
            // It is not shown, but may still be a baseline.
            if (*self.mirror.ids.get(index)?, *self.mirror.records.get(index)?)
                != (new.id, new.shape.records)
            {
                return Some(());
            }
        } else if !self.install(index, &new, opened, complete_at)? {
            return Some(());
        }
        for record in ones(new.shape.records) {
            let (row, kind) = (
                self.rows.shared().packed_range(index, record, plane)?,
                self.rows.types.get(record)?,
            );
            read_record(
                kind.segments(self.rows.segments),
                self.rows.planes.get_mut(row)?,
                &mut reader,
            )
            .ok()?;
        }
        Some(())
    }

    /// Gives a slot a whole entity's id, shape and rows, unless a later tick has put that id elsewhere.
    fn install(
        &mut self,
        index: usize,
        new: &Introduction,
        opened: &Opened<'_>,
        complete_at: Option<u32>,
    ) -> Option<bool> {
        let (tick, is_one_way) = (opened.header.tick, opened.header.form == Form::OneWay);
        let ((word, bit), EntityShape { parent, records, grant, granted }) =
            (locate(index), new.shape);
        if *self.mirror.ids.get(index)? == 0 {
            if let Some(other) =
                id_table::find(self.mirror.slot_of, new.id).map(|other| other as usize)
            {
                if is_after(*self.mirror.times.get(other / WORD)?.tick.get(other % WORD)?, tick)
                    && self
                        .mirror
                        .marks
                        .get(other / WORD)?
                        .recent
                        .iter()
                        .any(|at| at.named & locate(other).1 != 0)
                {
                    return Some(false);
                }
                // A two-way sender moves an id only when its entity has despawned.
                self.remove(
                    other,
                    if is_one_way { EventKind::Dropped } else { EventKind::Despawned },
                )?;
                self.reshape(other, tick)?;
            }
            id_table::insert(self.mirror.slot_of, new.id, index as u32);
            self.reshape(index, tick)?;
            *self.mirror.times.get_mut(word)?.tick.get_mut(index % WORD)? = tick;
            *self.mirror.ids.get_mut(index)? = new.id;
        }
        let held = core::mem::replace(self.mirror.records.get_mut(index)?, records);
        for record in ones(records & !held) {
            invariant!(self.rows.take_row(index, record))?;
        }
        let (slot, marks) = (self.mirror.slots.get_mut(index)?, self.mirror.marks.get_mut(word)?);
        if marks.at(tick).reshaped & bit != 0
            || (slot.parent, slot.grant, slot.granted) != (parent, grant, granted)
        {
            ChangeTime { tick, complete_at }
                .note_one(self.mirror.times.get_mut(word)?, index % WORD)?;
            marks.news |= bit;
        }
        (slot.parent, slot.grant, slot.granted, slot.generation) =
            (parent, grant, granted, new.generation.into());
        marks.occupied |= bit;
        Some(true)
    }

    /// If what a change has replaced held at some tick of a rest, it held to the rest's end.
    fn note_rest(&mut self, opened: &Opened<'_>, staged: &Staged) -> Option<()> {
        let (tick, rest) = (opened.header.tick, self.reread(opened, staged)?.0.rest);
        let (index, age) = (staged.slot as usize, |then: u32| tick.wrapping_sub(then));
        let times = self.mirror.times.get_mut(index / WORD)?;
        let (changed_at, held_until) =
            (*times.changed_at.get(index % WORD)?, times.held_until.get_mut(index % WORD)?);
        let [first, last] = rest?;
        if changed_at == tick && (age(last)..=age(first)).contains(&age(*held_until)) {
            *held_until = last;
        }
        Some(())
    }
}
