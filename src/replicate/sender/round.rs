//! One tick of a Sender: planning it, and handing out its packets.

use posewire_simd::{Backend, Kernel, Lanes, run_kernel};

use super::fill::{Filler, bytes_alone};
use super::plan::{Plan, Planner};
use super::streak::Streak;
use super::view::{Slot, ViewMut, carried_by, flag, note_carried};
use super::window::Window;
use super::{Link, SenderCounters};
use crate::bits::BitWriter;
use crate::replicate::error::SendError;
use crate::replicate::history::World;
use crate::replicate::timeline::{era_floor, raised};
use crate::replicate::wire::header::Header;
use crate::replicate::wire::op::{END_BITS, MAX_BASELINES, Op};

/// While something is unacknowledged, a silence of this many ticks is broken by a bare header.
/// Its acknowledgement shows whether the last packet before it was lost.
const PROBE_TICKS: u32 = 5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Round {
    pub tick: u32,
    /// As in the header. It holds for the whole tick, whatever is acknowledged meanwhile.
    age: u32,
    plan: Plan,
    /// How much of the queue has been dealt with.
    done: usize,
    pub budget_left: usize,
    /// A packet is to go even if no entity does.
    speak: bool,
    /// Something that was due has not been sent.
    held_back: bool,
    /// A packet has told the client that it has been sent everything.
    confirmed: bool,
    pub finished: bool,
    /// The client is known to hold all that it should.
    pub settled: bool,
    /// Told once the tick's packets are out, so that one entity cannot keep the others from going.
    pub complaint: Option<SendError>,
}

/// One call of `Sender::write`, as a kernel: all of it runs with the backend's instructions.
pub(super) struct Write<'a> {
    pub link: &'a mut Link,
    pub view: ViewMut<'a>,
    pub backend: Backend,
    pub world: World<'a>,
    pub tick: u32,
    pub buffer: &'a mut [u8],
}

impl Kernel for Write<'_> {
    /// The length of the packet, if there is one.
    type Output = Option<usize>;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Option<usize> {
        let mut round = match self.link.round {
            Some(round) if round.tick == self.tick => round,
            _ => self.begin::<L>(),
        };
        let length = self.packet::<L>(&mut round);
        if length.is_none() || round.done == round.plan.due {
            self.finish(&mut round);
        }
        self.link.round = Some(round);
        length
    }
}

impl Write<'_> {
    #[inline(always)]
    fn begin<L: Lanes>(&mut self) -> Round {
        let (tick, mut previous) = (self.tick, self.link.round);
        if let Some(previous) = &mut previous {
            self.finish(previous);
            if let Some(floor) = era_floor(previous.tick, tick) {
                self.enter_era(floor);
            }
        }
        if self.link.repeat.is_some() {
            self.repeat_some();
        }

        let link = &mut *self.link;
        let oldest = link.window.oldest_laden();
        let horizon = oldest.and_then(|at| self.view.ticks.get(Window::index(at))).unwrap_or(&tick);
        let planner = Planner {
            world: self.world,
            tick,
            previous: previous.map_or(tick, |previous| previous.tick),
            horizon: *horizon,
            client: link.client,
            // A client that misses packets can take no confirmation at its word.
            just_confirmed: previous.is_some_and(|previous| previous.confirmed)
                && !link.window.lost_lately,
        };
        let plan = planner.plan::<L>(&mut self.view, &mut link.extent);
        link.counters.deferred += u64::from(plan.deferred);

        let silence = link.last_packet.map_or(u32::MAX, |last| tick.wrapping_sub(last));
        let unsure = link.repeat.is_none() && link.window.is_unsure();
        Round {
            tick,
            age: tick.wrapping_sub(planner.horizon),
            plan,
            done: 0,
            budget_left: match link.interrupted.take() {
                Some((at, left)) if at == tick => left,
                _ => link.budget,
            },
            speak: unsure
                && (silence >= PROBE_TICKS || link.window.fell_silent_after(planner.previous))
                || link.heartbeat != 0 && silence >= link.heartbeat
                || link.last_packet.is_none(),
            held_back: plan.deferred != 0,
            confirmed: false,
            finished: false,
            settled: !unsure && plan.due == 0 && plan.deferred == 0,
            complaint: None,
        }
    }

    #[inline(always)]
    fn packet<L: Lanes>(&mut self, round: &mut Round) -> Option<usize> {
        let link = &mut *self.link;
        if link.repeat.is_some() {
            link.window.abandon();
        }
        let stalled = link.window.is_stalled();
        let due = if stalled { round.done } else { round.plan.due };
        if round.done == due && !round.speak {
            return None;
        }

        // Baselines are spaced so that those in flight leave room in the receiver's ring for three
        // that have arrived.
        let spacing = round.age.div_ceil(link.ring.saturating_sub(MAX_BASELINES).max(1));
        let header = Header {
            connection: link.connection,
            sequence: link.window.sequence(),
            tick: round.tick,
            age: round.age,
            sparse: spacing > 1,
            one_way: link.repeat.is_some(),
        };
        let manifest = (!link.window.reaches(round.tick)).then_some(link.manifest);
        let (buffer_bytes, budget) = (self.buffer.len(), link.budget);
        // Only a packet that has all the room there will ever be can show an entity too large.
        let all_the_room = round.budget_left >= buffer_bytes.min(budget);
        let world = self.world;
        let too_small = move |slot: Option<(u32, &Slot)>| {
            let needed = bytes_alone(&world, &header, manifest, slot);
            let id = slot.map_or(0, |(_, slot)| slot.id);
            match budget < needed {
                true => SendError::BudgetTooSmall { id, needed },
                false => SendError::BufferTooSmall { id, needed },
            }
        };

        let mut writer =
            BitWriter::new(self.buffer.get_mut(..buffer_bytes.min(round.budget_left))?);
        if header.write(manifest, &mut writer).is_err() || writer.remaining() < END_BITS {
            if all_the_room {
                let first = self.view.queue.get(round.done..due).and_then(<[u32]>::first);
                let slot = first.and_then(|&at| Some((at, self.view.slots.get(at as usize)?)));
                round.complaint = Some(too_small(slot));
            }
            return None;
        }

        let ViewMut { slots, watches, queue, carried, bits_by_type, .. } = &mut self.view;
        let (slots, watches) = (&mut **slots, &mut **watches);
        let carried = carried_by(carried, header.sequence);
        carried.fill(0);
        let mut filler = Filler::new(world, header, link.ring, spacing, bits_by_type);
        let (mut written, mut skipped) = (0, 0);
        while let Some(queue @ [first, ..]) = queue.get(round.done + written + skipped..due) {
            let records = slots.get(*first as usize)?.shape.records;
            let mut streak = 0;
            // With one lane there is little to gain, and a microcontroller is spared the code.
            if L::WIDTH > 1
                && records.is_power_of_two()
                && !slots.get(*first as usize)?.kept.is_empty()
            {
                let (filler, writer, record) = (&mut filler, &mut writer, records.ilog2() as usize);
                streak = run_kernel(
                    self.backend,
                    Streak {
                        backend: self.backend,
                        filler,
                        writer,
                        queue,
                        slots,
                        watches,
                        carried,
                        record,
                    },
                );
                written += streak;
            }
            let Some(&index) = queue.get(streak) else { break };
            let (slot, watch) = (slots.get_mut(index as usize)?, watches.get_mut(index as usize)?);
            if filler.write::<L>(&mut writer, (index, slot, watch), written == 0) {
                note_carried(carried, index);
                written += 1;
            } else if written == 0 && all_the_room {
                round.complaint =
                    round.complaint.or_else(|| Some(too_small(Some((index, &*slot)))));
                slot.hold_back(watch);
                skipped += 1;
            } else {
                break;
            }
        }
        round.done += written + skipped;
        round.held_back |= skipped != 0;
        link.counters.held_back += skipped as u64;
        if written == 0 && !round.speak {
            return None;
        }

        round.confirmed = round.done == round.plan.due && !round.held_back && !header.one_way;
        Op::End { complete: round.confirmed }.write(&mut writer).ok()?;
        let length = writer.finish().len();
        (round.speak, round.budget_left) = (false, round.budget_left - length);
        link.window.push(&mut self.view, link.counters.packets as u32, round.tick, written != 0);
        link.last_packet = Some(round.tick);
        let SenderCounters { packets, bytes, updates, .. } = &mut link.counters;
        (*packets, *bytes, *updates) =
            (*packets + 1, *bytes + length as u64, *updates + written as u64);
        Some(length)
    }

    /// Holds what is left of the queue for the next tick.
    #[inline]
    fn finish(&mut self, round: &mut Round) {
        let left = self.view.queue.get(round.done..round.plan.due).unwrap_or_default();
        for &index in left {
            let slot = self.view.slots.get_mut(index as usize);
            if let Some((slot, watch)) = slot.zip(self.view.watches.get_mut(index as usize)) {
                slot.hold_back(watch);
            }
        }
        self.link.counters.held_back += left.len() as u64;
        self.link.counters.stalls += u64::from(!left.is_empty() && self.link.window.is_stalled());
        (round.done, round.finished) = (round.plan.due, true);
    }

    /// On a one-way link, makes this tick's share of the slots due. A vacant one repeats its removal.
    #[inline(never)]
    fn repeat_some(&mut self) {
        let (Some(repeat), end) = (&mut self.link.repeat, self.link.extent.end) else { return };
        repeat.credit += end as u64;
        while let Some(credit) = repeat.credit.checked_sub(repeat.period.get().into()) {
            repeat.credit = credit;
            repeat.cursor = if repeat.cursor + 1 < end { repeat.cursor + 1 } else { 0 };
            let slot = self.view.slots.get_mut(repeat.cursor);
            // A removal that has just gone is left to finish, or a short period would never free it.
            let slot = slot.filter(|slot| !slot.has(flag::REMOVING));
            if let Some((slot, watch)) = slot.zip(self.view.watches.get_mut(repeat.cursor)) {
                if !slot.has(flag::BOUND) {
                    if slot.has(flag::WANTED) && self.world.find(slot.id).is_some() {
                        // It is about to spawn, which a removal would put off.
                        continue;
                    }
                    slot.flags |= flag::BOUND | flag::REMOVING;
                }
                slot.flags |= flag::OWED;
                watch.alert();
            }
        }
    }

    #[cold]
    fn enter_era(&mut self, floor: u32) {
        let tick = self.tick;
        let slots = self.view.slots.iter_mut().zip(&mut *self.view.watches);
        for (slot, watch) in slots.take(self.link.extent.end) {
            // Whether it has changed or was lost since so old a tick can no longer be told.
            if raised(slot.last_sent, floor, tick) != slot.last_sent && slot.has(flag::BOUND) {
                (slot.last_sent, slot.flags) = (floor, slot.flags | flag::OWED);
                watch.alert();
            }
            slot.kept = slot.kept.seen_from(tick);
            slot.flags &= !flag::RESTED;
        }
        for sent in self.link.window.arrived.iter_mut().chain(&mut self.link.last_packet) {
            *sent = raised(*sent, floor, tick);
        }
    }
}
