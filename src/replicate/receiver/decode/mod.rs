//! Reading a packet's groups without letting it take effect.
//!
//! Deltas are decoded into rows that nothing refers to yet, and exceptions are only checked and
//! noted. So a packet that turns out bad has changed nothing.

mod baselines;
mod exceptions;

use core::ops::Range;

use posewire_simd::delta::Scratch;
use posewire_simd::{Backend, Kernel, Lanes, invariant, run_kernel};

use super::mirror::MirrorMut;
use crate::bits::BitReader;
use crate::record::Manifest;
use crate::replicate::bit_set::ones;
use crate::replicate::coding::{Deltas, Group, Listener, Part, Reading, Workspace, read_subset};
use crate::replicate::error::{ReadError, ReadErrorKind};
use crate::replicate::link::{Admission, Form, Link, Opened, PacketHeader};
use crate::replicate::rows::{RowsMut, TickRing, predictor_for};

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
    header: PacketHeader,
    is_fresh: bool,
    /// As it is before this packet, and how far the packet's tick is past its head.
    ring: TickRing,
    ahead: i32,
    /// With the packet's tick at its head.
    own_ring: TickRing,
    decoded: Decoded,
    /// By type, the rows that the packet takes less those that it frees.
    balance: [i32; Manifest::MAX_TYPES],
}

/// What is said of each member of a group, a bit for each.
#[derive(Default)]
struct KindsRead {
    whole: u32,
    removed: u32,
    lone: u32,
}

impl<'a, 'o> Decoder<'a, 'o> {
    pub(super) fn new(
        backend: Backend,
        (mirror, rows): (MirrorMut<'a>, RowsMut<'a>),
        ring: TickRing,
        opened: &Opened<'_>,
        listener: Option<&'o mut dyn Listener>,
    ) -> Self {
        let has_plane = opened.admission == Admission::Kept && opened.ahead <= 0;
        let place =
            if has_plane { ring.place(opened.ahead.unsigned_abs()) } else { mirror.size.ticks };
        let plane = invariant!(mirror.planes.get(place)).map_or(0, |&plane| plane as usize);
        // Codes are explained one entity at a time.
        let backend = if listener.is_some() { Backend::SCALAR } else { backend };
        Self {
            mirror,
            reading: Reading::new(
                rows,
                plane,
                predictor_for(opened.header.form.link() == Link::Lossless),
                listener,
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
            let is_plain = exceptions == 0 && self.reading.listener.is_none();
            let kinds = if is_plain {
                KindsRead::default()
            } else {
                self.exceptions(&group, exceptions, reader)?
            };
            let wanted = invariant!(self.prepare::<L>(&group, &kinds, &mut deltas))
                .ok_or(broken)?
                .map_err(|kind| refusal(kind, &start))?;
            self.reading.deltas(&deltas, wanted, (&mut workspace, scratch), reader)?;
            if self.reading.listener.is_some() {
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

    fn tell(&mut self, member: Option<usize>, part: Part, reader: &BitReader<'_>) {
        if let Some(listener) = &mut self.reading.listener {
            listener.span(member, part, reader.position());
        }
    }

    #[inline(never)]
    fn tell_deltas(&mut self, deltas: &Deltas, wanted: u32) -> Option<()> {
        let Reading { rows, planes, plane, listener: Some(listener), .. } = &mut self.reading
        else {
            return Some(());
        };
        for member in ones(wanted).take_while(|&member| member < deltas.count) {
            for record in ones(*deltas.records.get(member)?) {
                let row =
                    rows.packed_range(*deltas.entities.get(member)? as usize, record, *plane)?;
                listener.decoded(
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
