//! Reading a packet's groups without letting it take effect.
//!
//! Deltas are decoded into rows that nothing refers to yet, and exceptions are only checked and
//! noted. So a packet that turns out bad has changed nothing.

use core::ops::Range;

use posewire_simd::delta::Scratch;
use posewire_simd::{Backend, Kernel, Lanes, invariant, run_kernel};

use super::mirror::{MirrorMut, Staged};
use crate::bits::BitReader;
use crate::record::Manifest;
use crate::replicate::bit_set::{WORD, ones};
use crate::replicate::coding::{
    Arrivals, Deltas, Exception, Group, Introduction, Kind, Observer, Part, Reading, Share,
    Workspace, read_subset,
};
use crate::replicate::error::{ReadError, ReadErrorKind};
use crate::replicate::link::{Admission, Form, Header, Link, Opened};
use crate::replicate::rows::{Ring, RowsMut, predictor_for};

/// A packet that has been read, and is good.
pub(super) struct Decoded {
    /// The words of slots that it names.
    pub words: Range<usize>,
    /// How many exceptions are staged.
    pub staged: usize,
    /// Where its values are.
    pub plane: usize,
    pub is_complete: bool,
}

pub(super) struct Decoder<'a, 'o> {
    mirror: MirrorMut<'a>,
    reading: Reading<'a, 'o>,
    backend: Backend,
    header: Header,
    is_fresh: bool,
    /// As it is before this packet, and how far the packet's tick is past its head.
    ring: Ring,
    ahead: i32,
    /// With the packet's tick at its head.
    own_ring: Ring,
    decoded: Decoded,
    /// By type, the rows that the packet takes less those that it frees.
    balance: [i32; Manifest::MAX_TYPES],
}

/// What is said of each member of a group, a bit for each.
#[derive(Default)]
struct Kinds {
    whole: u32,
    removed: u32,
    lone: u32,
}

impl<'a, 'o> Decoder<'a, 'o> {
    pub(super) fn new(
        backend: Backend,
        (mirror, rows): (MirrorMut<'a>, RowsMut<'a>),
        ring: Ring,
        opened: &Opened<'_>,
        observer: Option<&'o mut dyn Observer>,
    ) -> Self {
        let has_plane = opened.admission == Admission::Kept && opened.ahead <= 0;
        let place =
            if has_plane { ring.place(opened.ahead.unsigned_abs()) } else { mirror.size.ticks };
        let plane = invariant!(mirror.planes.get(place)).map_or(0, |&plane| plane as usize);
        // Codes are explained one entity at a time.
        let backend = if observer.is_some() { Backend::SCALAR } else { backend };
        Self {
            mirror,
            reading: Reading::new(
                rows,
                plane,
                predictor_for(opened.header.form.link() == Link::Lossless),
                observer,
            ),
            backend,
            header: opened.header,
            is_fresh: opened.admission == Admission::Fresh,
            ring,
            ahead: opened.ahead,
            own_ring: ring
                .advanced(opened.ahead.max(0) as u32)
                .rewound(opened.ahead.min(0).unsigned_abs()),
            decoded: Decoded { words: 0..0, staged: 0, plane, is_complete: false },
            balance: [0; _],
        }
    }

    pub(super) fn packet(mut self, mut reader: BitReader<'_>) -> Result<Decoded, ReadError> {
        self.tell(None, Part::Header { tick: self.header.tick }, &reader);
        if reader.read_bool()? {
            run_kernel(self.backend, Groups { decoder: &mut self, reader: &mut reader })?;
        }
        self.decoded.is_complete = self.header.form != Form::OneWay && reader.read_bool()?;
        if reader.remaining() >= 8 || reader.peek() != 0 {
            return Err(refusal(ReadErrorKind::Malformed, &reader));
        }
        for ((kind, balance), record) in self.reading.rows.types.iter().zip(self.balance).zip(0..) {
            let taken = if self.is_fresh { 0 } else { kind.rows_taken };
            if taken.saturating_add_signed(balance) > kind.rows {
                return Err(refusal(ReadErrorKind::RecordsFull { record }, &reader));
            }
        }
        Ok(self.decoded)
    }

    #[inline(always)]
    fn groups<L: Lanes>(
        &mut self,
        scratch: &mut Scratch<'_, L>,
        reader: &mut BitReader<'_>,
    ) -> Result<(), ReadError> {
        let mut workspace = Workspace::EMPTY;
        let (mut group, mut deltas, mut cursor) = (Group::EMPTY, Deltas::EMPTY, 0);
        loop {
            let start = reader.clone();
            if !group.read::<L>(cursor, self.mirror.slots.len(), reader)? {
                return Err(refusal(ReadErrorKind::EntitiesFull, &start));
            }
            cursor = group.end();
            let broken = refusal(ReadErrorKind::Malformed, &start);
            if !invariant!(self.name(&group)).ok_or(broken)? {
                return Err(refusal(ReadErrorKind::Stale, &start));
            }
            let exceptions = read_subset(group.count, reader)?;
            let is_plain = exceptions == 0 && self.reading.observer.is_none();
            let kinds = if is_plain {
                Kinds::default()
            } else {
                self.exceptions(&group, exceptions, reader)?
            };
            let wanted = invariant!(self.prepare::<L>(&group, &kinds, &mut deltas))
                .ok_or(broken)?
                .map_err(|kind| refusal(kind, &start))?;
            self.reading.deltas(&deltas, wanted, (&mut workspace, scratch), reader)?;
            if self.reading.observer.is_some() {
                invariant!(self.tell_deltas(&deltas, wanted));
            }
            if !reader.read_bool()? {
                return Ok(());
            }
        }
    }

    /// Notes a group's slots, and which of them a later packet has named. `false` if a packet of the
    /// same tick has named one.
    #[inline(always)]
    fn name(&mut self, group: &Group) -> Option<bool> {
        let (tick, late) = (self.header.tick, self.ahead.min(0).unsigned_abs());
        for share in group.shares() {
            let words = &mut self.decoded.words;
            if Range::is_empty(words) {
                *words = share.word()..share.word();
            }
            for marks in
                self.mirror.marks.get_mut(words.end.min(share.word() + 1)..=share.word())?
            {
                (marks.named, marks.updated, marks.superseded) = (0, 0, 0);
            }
            words.end = share.word() + 1;
            let marks = self.mirror.marks.get_mut(share.word())?;
            if self.ahead <= 0 && !self.is_fresh && marks.at(tick).named & share.slots != 0 {
                return Some(false);
            }
            marks.named |= share.slots;
            marks.superseded =
                (1..=late).fold(0, |named, later| named | marks.at(tick.wrapping_add(later)).named);
        }
        Some(true)
    }

    #[inline(never)]
    fn exceptions(
        &mut self,
        group: &Group,
        exceptions: u32,
        reader: &mut BitReader<'_>,
    ) -> Result<Kinds, ReadError> {
        let mut kinds = Kinds::default();
        self.tell(None, Part::Control, reader);
        let told = if self.reading.observer.is_some() { group.members() } else { exceptions };
        for member in ones(told) {
            let (index, start) = (group.slot(member), reader.clone());
            if let (Some(observer), Some(slot), Some(&id)) = (
                &mut self.reading.observer,
                self.mirror.slots.get(index),
                self.mirror.ids.get(index),
            ) {
                observer.name(member, if self.is_fresh { 0 } else { id }, slot.parent);
            }
            let mut kind = Kind::Delta;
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
                Kind::Delta | Kind::Lone => {
                    kinds.lone |= u32::from(kind == Kind::Lone) << member;
                    self.tell(Some(member), Part::Delta, reader);
                }
                Kind::Despawned | Kind::Left => {
                    kinds.removed |= 1 << member;
                    self.rebalance(index, 0);
                    self.tell(Some(member), Part::Removal, reader);
                }
                Kind::Whole => {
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
        let (Reading { rows, observer, .. }, start) = (&mut self.reading, reader.clone());
        let Introduction { id, shape, .. } =
            Introduction::read(rows.types.len() as u32, self.header.form == Form::OneWay, reader)?;
        if id == 0 {
            return Err(refusal(ReadErrorKind::Malformed, &start));
        }
        if let Some(observer) = observer {
            observer.name(member, id, shape.parent);
            observer.span(Some(member), Part::Whole, reader.position());
        }
        for (record, kind) in
            ones(shape.records).filter_map(|record| Some((record, rows.types.get(record)?)))
        {
            reader.skip(kind.bits as usize)?;
            if let Some(observer) = observer {
                observer.whole(member, record, kind.segments(rows.segments));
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

    /// Finds the record types and baselines of a group's deltas, and returns those whose values
    /// have a row to go in.
    #[inline(always)]
    fn prepare<L: Lanes>(
        &mut self,
        group: &Group,
        kinds: &Kinds,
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
        let (Header { age, reach, .. }, mirror) = (self.header, &self.mirror);
        let (sets, (ahead, late)) = (
            mirror.kept.get(mirror.size.ticks_of(share.word()))?,
            (self.ahead.max(0) as u32, self.ahead.min(0).unsigned_abs()),
        );
        let plane = |ring: Ring, age: u32| {
            mirror.planes.get(ring.place(age)).map_or(0, |&plane| plane as usize)
        };
        let ring = self.own_ring;
        let mut classes = Arrivals { sets, ring }.classes(slots, (age + 1).max(ahead)..=reach);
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
            Arrivals { sets, ring: self.ring },
            (classes.without(), (reach + 1 + late).saturating_sub(ahead)),
        );
        while let Some((slots, age)) = arrivals.next(&mut search, self.ring.len() - 1) {
            deltas.baselines.set_alone(share.members::<L>(slots), Some(plane(self.ring, age)));
        }
        Some(search.0)
    }

    fn tell(&mut self, member: Option<usize>, part: Part, reader: &BitReader<'_>) {
        if let Some(observer) = &mut self.reading.observer {
            observer.span(member, part, reader.position());
        }
    }

    #[inline(never)]
    fn tell_deltas(&mut self, deltas: &Deltas, wanted: u32) -> Option<()> {
        let Reading { rows, planes, plane, observer: Some(observer), .. } = &mut self.reading
        else {
            return Some(());
        };
        for member in ones(wanted).take_while(|&member| member < deltas.count) {
            for record in ones(*deltas.records.get(member)?) {
                let row =
                    rows.packed_range(*deltas.entities.get(member)? as usize, record, *plane)?;
                observer.decoded(
                    member,
                    record,
                    rows.types.get(record)?.segments(rows.segments),
                    planes.get(row)?,
                );
            }
        }
        Some(())
    }
}

/// Reading groups is a kernel, so that their columns are worked on in the backend's vectors.
struct Groups<'d, 'a, 'o, 'p> {
    decoder: &'d mut Decoder<'a, 'o>,
    reader: &'d mut BitReader<'p>,
}

impl Kernel for Groups<'_, '_, '_, '_> {
    type Output = Result<(), ReadError>;
    const TAKES_SIXTEEN: bool = true;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        Scratch::<L>::with(
            #[inline(always)]
            |scratch| self.decoder.groups(scratch, self.reader),
        )
    }
}

fn refusal(kind: ReadErrorKind, reader: &BitReader<'_>) -> ReadError {
    ReadError { kind, position: reader.position() }
}
