//! Filling one packet with due slots. It changes nothing, so a budget can try it out.

use core::ops::Range;

use posewire_simd::delta::{CHUNK, Scratch};
use posewire_simd::{Backend, Kernel, Lanes, invariant, run_kernel};

use super::view::{SenderViewMut, flag, ticks_of};
use crate::bits::{BitError, BitWriter};
use crate::replicate::bit_set::{WORD, ones};
use crate::replicate::coding::{
    ArrivalSets, Deltas, EntityShape, Exception, Group, Introduction, MemberKind, Workspace,
    Writing, write_record, write_subset,
};
use crate::replicate::history::World;
use crate::replicate::link::{CHECK_BYTES, Form, Link, ManifestTerms, PacketHeader, seal};
use crate::replicate::rows::{TickRing, predictor_for};

#[derive(Clone, Copy)]
pub(super) struct Composer<'a> {
    pub backend: Backend,
    pub world: &'a World<'a>,
    pub terms: ManifestTerms,
    pub header: PacketHeader,
    /// Of the remembered ticks, and the age of the oldest.
    pub ring: TickRing,
    pub oldest: u32,
    /// How many slots were due as the tick began.
    pub planned: usize,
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
    pub is_cut_short: bool,
    pub is_complete: bool,
}

/// How each member of a group goes, a bit for each. The others are plain deltas.
#[derive(Clone, Copy, Default)]
struct KindsToSend {
    removed: u32,
    whole: u32,
    lone: u32,
    rested: u32,
}

/// Filling a packet is a kernel, so that a group's columns are worked on in the backend's vectors.
struct Fill<'a, 'v, 'w> {
    composer: &'a Composer<'a>,
    view: &'a SenderViewMut<'v>,
    bits: &'a mut [u32],
    order: &'a Order,
    packet: &'a mut Packet,
    writer: &'a mut BitWriter<'w>,
}

impl Kernel for Fill<'_, '_, '_> {
    type Output = ();
    const TAKES_SIXTEEN: bool = true;

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { composer, view, bits, order, packet, writer } = self;
        Scratch::<L>::with(
            #[inline(always)]
            |scratch| composer.fill((view, order), (packet, bits), scratch, writer),
        );
    }
}

impl Composer<'_> {
    /// `None` if not even a header fits.
    pub(super) fn packet(
        &self,
        view: &mut SenderViewMut<'_>,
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
            is_cut_short: false,
            is_complete: false,
        };
        if order.most != 0 {
            let bits = core::mem::take(&mut view.packet_bits);
            bits.iter_mut().take(view.bits_by_type.len()).for_each(|bits| *bits = 0);
            run_kernel(
                self.backend,
                Fill {
                    composer: self,
                    view,
                    bits,
                    order,
                    packet: &mut packet,
                    writer: &mut writer,
                },
            );
            view.packet_bits = bits;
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
    #[inline(always)]
    fn fill<L: Lanes>(
        &self,
        (view, order): (&SenderViewMut<'_>, &Order),
        (packet, bits): (&mut Packet, &mut [u32]),
        scratch: &mut Scratch<'_, L>,
        writer: &mut BitWriter<'_>,
    ) {
        let mut workspace = Workspace::EMPTY;
        let (mut group, mut deltas) = (Group::EMPTY, Deltas::EMPTY);
        let (start, mut cursor, mut most) = (writer.position(), 0, CHUNK);
        let (packet_bits, group_bits) = bits.split_at_mut(bits.len() / 2);
        loop {
            // A group that does not fit is coded in vain, so go by what the others took, less an eighth.
            let (used, room) = (writer.position() - start, writer.remaining());
            let likely = if 2 * CHUNK * used <= room * packet.updates {
                CHUNK
            } else {
                (7 * room * packet.updates).checked_div(8 * used).unwrap_or(CHUNK)
            };
            most = most.min(likely.max(1)).min(order.most - packet.updates);
            if most == 0 {
                return;
            }
            group.gather::<L>(view.due, packet.slots.end..order.slots.end, most);
            if group.count == 0 {
                packet.slots.end = order.slots.end;
                return;
            }
            let mark = writer.position();
            let written = self.group::<L>(
                view,
                (&group, cursor),
                (&mut deltas, &mut workspace, scratch),
                group_bits,
                writer,
            );
            let fits = written.is_ok() && writer.remaining() >= self.end_bits() as usize;
            for (packet, group) in packet_bits.iter_mut().zip(&mut *group_bits) {
                *packet = packet.wrapping_add(core::mem::take(group) * u32::from(fits));
            }
            packet.is_cut_short = !fits;
            if !fits {
                writer.rewind(mark);
                most = group.count / 2;
                continue;
            }
            cursor = group.end();
            (packet.slots.end, packet.updates) = (cursor, packet.updates + group.count);
            if most < CHUNK && writer.remaining() < used / 8 {
                return;
            }
        }
    }

    /// Writes a group that starts after `cursor`.
    #[inline(always)]
    fn group<L: Lanes>(
        &self,
        view: &SenderViewMut<'_>,
        (group, cursor): (&Group, usize),
        (deltas, workspace, scratch): (&mut Deltas, &mut Workspace, &mut Scratch<'_, L>),
        bits: &mut [u32],
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        group.write(cursor, writer)?;
        let kinds = invariant!(self.classify::<L>(view, group, deltas)).unwrap_or_default();
        let exceptions = kinds.removed | kinds.whole | kinds.lone | kinds.rested;
        write_subset(exceptions, group.count, writer)?;
        for member in ones(exceptions) {
            invariant!(self.exception(view, group.slot(member), (kinds, member), bits, writer))
                .unwrap_or(Ok(()))?;
        }
        let writing = Writing {
            rows: &self.world.rows,
            plane: self.world.ring.place(0),
            predictor: predictor_for(self.header.form.link() == Link::Lossless),
        };
        writing.deltas(deltas, (workspace, scratch), bits, writer)
    }

    /// Finds the baselines of a group's members, and which cannot go as plain deltas.
    #[inline(always)]
    fn classify<L: Lanes>(
        &self,
        view: &SenderViewMut<'_>,
        group: &Group,
        deltas: &mut Deltas,
    ) -> Option<KindsToSend> {
        let (PacketHeader { tick, age, reach, .. }, planes, mut kinds) =
            (self.header, self.world.ring, KindsToSend::default());
        for share in group.shares() {
            let (word, ticks) = (share.word(), ticks_of(view.size, share.word()));
            let marks = view.marks.get(word)?;
            let (mut whole, mut lone) = (share.slots & marks.live, 0);
            if age < reach {
                let arrivals =
                    ArrivalSets { sets: view.arrived.get(ticks.clone())?, ring: self.ring };
                let mut classes = arrivals.classes(whole, age + 1..=reach);
                for (slots, ages) in &mut classes {
                    deltas.baselines.set::<L>(
                        share.members::<L>(slots),
                        ages,
                        #[inline(always)]
                        |age| planes.place(age),
                    );
                    whole &= !slots;
                    if tick.wrapping_sub(marks.newest_since) < ages[2] {
                        let too_young = self.younger(view, word, slots, ages[0]);
                        (whole, lone) = (
                            whole | too_young,
                            lone | self.younger(view, word, slots ^ too_young, ages[2]),
                        );
                    }
                }
                // After a long rest the client still has the value that the oldest tick had.
                let resting = classes.without() & marks.synced;
                if resting != 0 {
                    let resting =
                        resting & !view.changed.get(ticks)?.get(self.ring.place(self.oldest))?;
                    whole &= !resting | self.younger(view, word, resting, self.oldest + 1);
                    deltas
                        .baselines
                        .set_alone(share.members::<L>(resting), Some(planes.place(self.oldest)));
                }
            }
            if (whole | lone | marks.removing | marks.rested) & share.slots != 0 {
                kinds.removed |= share.members::<L>(marks.removing);
                kinds.whole |= share.members::<L>(whole);
                kinds.lone |= share.members::<L>(lone);
                kinds.rested |= share.members::<L>(marks.rested);
            }
        }
        if kinds.lone != 0 {
            deltas.baselines.set_alone(kinds.lone, None);
        }
        deltas.count = group.count;
        group.copy_from::<L>(view.records, &mut deltas.records);
        group.copy_from::<L>(view.entities.as_flattened(), &mut deltas.entities);
        for member in ones(kinds.removed | kinds.whole) {
            *deltas.records.get_mut(member)? = 0;
        }
        Some(kinds)
    }

    /// Those of a word's `slots` that have had their shape for fewer than that many ticks.
    #[inline(never)]
    fn younger(&self, view: &SenderViewMut<'_>, word: usize, slots: u32, ticks: u32) -> u32 {
        let since = |bit: usize| {
            view.slots
                .get(word * WORD + bit)
                .map_or(0, |slot| self.header.tick.wrapping_sub(slot.since))
        };
        ones(slots).fold(0, |younger, bit| younger | u32::from(since(bit) < ticks) << bit)
    }

    #[inline(never)]
    fn exception(
        &self,
        view: &SenderViewMut<'_>,
        index: usize,
        (kinds, member): (KindsToSend, usize),
        bits: &mut [u32],
        writer: &mut BitWriter<'_>,
    ) -> Option<Result<(), BitError>> {
        let (slot, rows, is) =
            (view.slots.get(index)?, &self.world.rows, |kind: u32| kind >> member & 1 != 0);
        let kind = match () {
            () if is(kinds.removed) && slot.has(flag::LEFT) => MemberKind::Left,
            () if is(kinds.removed) => MemberKind::Despawned,
            () if is(kinds.whole) => MemberKind::Whole,
            () if is(kinds.lone) => MemberKind::Lone,
            () => MemberKind::Delta,
        };
        let mut written = Exception { kind, rest: is(kinds.rested).then_some(slot.rest) }
            .write(self.header.tick, writer);
        if kind != MemberKind::Whole {
            return Some(written);
        }
        let shape = EntityShape {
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
