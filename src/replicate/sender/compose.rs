//! Filling one packet with due slots. It changes nothing, so a budget can try it out.

use core::ops::Range;

use posewire_simd::delta::CHUNK;
use posewire_simd::{Backend, invariant};

use super::view::{View, flag, ticks_of};
use crate::bits::{BitError, BitWriter};
use crate::record::Manifest;
use crate::replicate::bit_set::{WORD, ones};
use crate::replicate::coding::{
    Ages, Arrivals, Deltas, Exception, Group, Introduction, Kind, Shape, Workspace, Writing,
    write_record, write_subset,
};
use crate::replicate::history::World;
use crate::replicate::link::{CHECK_BYTES, Form, Header, Terms, seal};
use crate::replicate::rows::Ring;

#[derive(Clone, Copy)]
pub(super) struct Composer<'a> {
    pub backend: Backend,
    pub world: &'a World<'a>,
    pub terms: Terms,
    pub header: Header,
    /// Of the remembered ticks, and the age of the oldest.
    pub ring: Ring,
    pub oldest: u32,
}

/// What is to go in a packet.
#[derive(Clone)]
pub(super) struct Order {
    /// The due slots among these, as far as they fit.
    pub slots: Range<usize>,
    pub most: usize,
    /// The tick is complete once this many have gone.
    pub to_complete: Option<usize>,
}

/// A packet that has been written.
pub(super) struct Packet {
    pub length: usize,
    pub check: u16,
    pub updates: usize,
    /// It holds all due slots among these.
    pub slots: Range<usize>,
    /// A due slot follows them that did not fit.
    pub unfit: Option<usize>,
    pub is_complete: bool,
    pub bits_by_type: [u32; Manifest::MAX_TYPES],
}

/// How each member of a group goes, a bit for each. The others are plain deltas.
#[derive(Clone, Copy, Default)]
struct Kinds {
    removed: u32,
    whole: u32,
    lone: u32,
    rested: u32,
}

impl Composer<'_> {
    /// `None` if not even a header fits.
    pub(super) fn packet(
        &self,
        view: &View<'_>,
        order: &Order,
        buffer: &mut [u8],
    ) -> Option<Packet> {
        let room = buffer.len().checked_sub(CHECK_BYTES)?;
        let mut writer = BitWriter::new(buffer.get_mut(..room)?);
        self.header.write(&self.terms, &mut writer).ok()?;
        let start = order.slots.start;
        let mut packet = Packet {
            length: 0,
            check: 0,
            updates: 0,
            slots: start..start,
            unfit: None,
            is_complete: false,
            bits_by_type: [0; _],
        };
        if order.most != 0 {
            self.fill(view, order, &mut packet, &mut writer);
        }
        packet.is_complete =
            order.to_complete == Some(packet.updates) && self.header.form != Form::OneWay;
        writer.write_bits(u32::from(packet.is_complete) << 1, self.end_bits()).ok()?;
        let length = writer.finish().len();
        (packet.length, packet.check) =
            (length + CHECK_BYTES, seal(buffer, length, self.header.key(&self.terms))?);
        Some(packet)
    }

    /// One ends the groups, and on a two-way link another says whether the tick is complete.
    fn end_bits(&self) -> u32 {
        if self.header.form == Form::OneWay { 1 } else { 2 }
    }

    /// Writes groups until one has to be cut short.
    #[inline(never)]
    fn fill(
        &self,
        view: &View<'_>,
        order: &Order,
        packet: &mut Packet,
        writer: &mut BitWriter<'_>,
    ) {
        let (mut group, mut deltas, mut workspace) =
            (Group::EMPTY, Deltas::EMPTY, Workspace::EMPTY);
        let (start, mut cursor, mut most) = (writer.position(), 0, CHUNK);
        loop {
            // A group that does not fit is coded in vain, so go by what the others took, less an eighth.
            let (used, room) = (writer.position() - start, writer.remaining());
            let likely = if used < room * packet.updates / (2 * CHUNK) {
                CHUNK
            } else {
                (7 * room * packet.updates).checked_div(8 * used).unwrap_or(CHUNK)
            };
            most = most.min(likely.max(1)).min(order.most - packet.updates);
            if most == 0 {
                return;
            }
            group.gather(view.due, packet.slots.end..order.slots.end, most);
            if group.count == 0 {
                packet.slots.end = order.slots.end;
                return;
            }
            let (mark, bits) = (writer.position(), packet.bits_by_type);
            let written = writer.write_bool(true).and_then(|()| group.write(cursor, writer));
            let written = written.and_then(|()| {
                self.members(
                    view,
                    &group,
                    (&mut deltas, &mut workspace),
                    &mut packet.bits_by_type,
                    writer,
                )
            });
            if written.is_err() || writer.remaining() < self.end_bits() as usize {
                writer.rewind(mark);
                (packet.bits_by_type, packet.unfit, most) =
                    (bits, Some(group.slot(0)), group.count / 2);
                continue;
            }
            cursor = group.end();
            (packet.slots.end, packet.updates, packet.unfit) =
                (cursor, packet.updates + group.count, None);
            if most < CHUNK && writer.remaining() < used / 8 {
                return;
            }
        }
    }

    fn members(
        &self,
        view: &View<'_>,
        group: &Group,
        (deltas, workspace): (&mut Deltas, &mut Workspace),
        bits: &mut [u32],
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        let kinds = invariant!(self.classify(view, group, deltas)).unwrap_or_default();
        let exceptions = kinds.removed | kinds.whole | kinds.lone | kinds.rested;
        write_subset(exceptions, group.count, writer)?;
        for member in ones(exceptions) {
            invariant!(self.exception(view, group.slot(member), (kinds, member), bits, writer))
                .unwrap_or(Ok(()))?;
        }
        let writing = Writing {
            backend: self.backend,
            rows: &self.world.rows,
            plane: self.world.ring.place(0),
        };
        writing.deltas(deltas, workspace, bits, writer)
    }

    /// Finds the baselines of a group's members, and which cannot go as plain deltas.
    fn classify(&self, view: &View<'_>, group: &Group, deltas: &mut Deltas) -> Option<Kinds> {
        let (Header { tick, age, reach, .. }, mut kinds) = (self.header, Kinds::default());
        for share in group.shares() {
            let (marks, ticks) = (view.marks.get(share.word)?, ticks_of(view.size, share.word));
            // The slots that have had their shape for fewer than that many ticks.
            let younger = |slots: u32, ticks: u32| {
                let is_younger = |&bit: &usize| {
                    view.slots
                        .get(share.word * WORD + bit)
                        .is_none_or(|slot| tick.wrapping_sub(slot.since) < ticks)
                };
                ones(if tick.wrapping_sub(marks.newest_since) < ticks { slots } else { 0 })
                    .filter(is_younger)
                    .fold(0, |slots, bit| slots | 1 << bit)
            };
            let (mut whole, mut lone) = (share.slots & marks.live, 0);
            if age < reach {
                let arrivals = Arrivals { sets: view.arrived.get(ticks.clone())?, ring: self.ring };
                let without = arrivals.baselines(whole, age + 1..=reach, |slots, ages: Ages| {
                    deltas.baselines.set(
                        share.members(slots),
                        ages,
                        ages.map(|age| self.world.ring.place(age)),
                    );
                    let young = younger(slots, ages[2]);
                    let too_young = younger(young, ages[0]);
                    (whole, lone) = (whole & !slots | too_young, lone | young & !too_young);
                });
                // After a long rest the client still has the value that the oldest tick had.
                let resting = without
                    & marks.synced
                    & !view.changed.get(ticks)?.get(self.ring.place(self.oldest))?;
                if resting != 0 {
                    whole &= !resting | younger(resting, self.oldest + 1);
                    deltas
                        .baselines
                        .set_alone(share.members(resting), self.world.ring.place(self.oldest));
                }
            }
            if (whole | lone | marks.removing | marks.rested) & share.slots != 0 {
                kinds.removed |= share.members(marks.removing);
                kinds.whole |= share.members(whole);
                kinds.lone |= share.members(lone);
                kinds.rested |= share.members(marks.rested);
            }
        }
        deltas.baselines.keep_newest(kinds.lone);
        deltas.count = group.count;
        group.copy_from(view.records, &mut deltas.records);
        group.copy_from(view.entities.as_flattened(), &mut deltas.entities);
        for member in ones(kinds.removed | kinds.whole) {
            *deltas.records.get_mut(member)? = 0;
        }
        Some(kinds)
    }

    #[inline(never)]
    fn exception(
        &self,
        view: &View<'_>,
        index: usize,
        (kinds, member): (Kinds, usize),
        bits: &mut [u32],
        writer: &mut BitWriter<'_>,
    ) -> Option<Result<(), BitError>> {
        let (slot, rows, is) =
            (view.slots.get(index)?, &self.world.rows, |kind: u32| kind >> member & 1 != 0);
        let kind = match () {
            () if is(kinds.removed) && slot.has(flag::LEFT) => Kind::Left,
            () if is(kinds.removed) => Kind::Despawned,
            () if is(kinds.whole) => Kind::Whole,
            () if is(kinds.lone) => Kind::Lone,
            () => Kind::Delta,
        };
        let mut written = Exception { kind, rest: is(kinds.rested).then_some(slot.rest) }
            .write(self.header.tick, writer);
        if kind != Kind::Whole {
            return Some(written);
        }
        let shape = Shape {
            parent: slot.parent,
            records: *view.records.get(index)?,
            grant: slot.grant,
            granted: slot.granted,
        };
        let introduction = Introduction { id: slot.id, shape, generation: slot.generation };
        written = written.and_then(|()| {
            introduction.write(rows.types.len() as u32, self.header.form == Form::OneWay, writer)
        });
        let entity = *view.entities.as_flattened().get(index)? as usize;
        for record in ones(shape.records) {
            let (kind, bits) = (rows.types.get(record)?, bits.get_mut(record)?);
            let row =
                rows.planes.get(rows.packed_range(entity, record, self.world.ring.place(0))?)?;
            written =
                written.and_then(|()| write_record(kind.segments(rows.segments), row, writer));
            *bits = bits.wrapping_add(kind.bits);
        }
        Some(written)
    }
}
