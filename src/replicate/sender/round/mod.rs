//! One tick of a Sender: handing out its packets.

mod begin;

use posewire_simd::{Backend, invariant};

use super::compose::{Composer, Order, Packet};
use super::fit::fit;
use super::state::{Round, SenderState};
use super::view::{SenderViewMut, ticks_of};
use crate::replicate::bit_set::{WORD, ones, runs, words_in};
use crate::replicate::error::SendError;
use crate::replicate::history::World;
use crate::replicate::link::{Form, Link, PacketHeader, PieceForm};

/// One call of `Sender::write`.
pub(super) struct Write<'a, 'v> {
    pub state: &'a mut SenderState,
    pub view: &'a mut SenderViewMut<'v>,
    pub backend: Backend,
    pub world: &'a World<'a>,
    pub tick: u32,
}

impl Round {
    pub(super) fn is_finished(&self) -> bool {
        self.due == 0 && !self.must_speak && self.pieces.is_empty()
    }
}

impl Write<'_, '_> {
    /// The length of the next frame, if there is one.
    pub(super) fn frame(&mut self, buffer: &mut [u8]) -> Option<usize> {
        // A lossless link cannot leave a packet half sent.
        let (tick, is_lossless) = (self.tick, self.state.link == Link::Lossless);
        let goes_on =
            |round: &mut Round| round.tick == tick || is_lossless && !round.pieces.is_empty();
        let mut round = match self.state.round.take_if(goes_on) {
            Some(round) => round,
            None => self.begin(buffer),
        };
        let mut length = None;
        while length.is_none() && !round.is_finished() {
            if !round.pieces.is_empty() {
                length = self.piece(&mut round, buffer);
                break;
            }
            length = self.packet(&mut round, buffer);
        }
        if let Some(length) = length {
            self.state.counters.packets += 1;
            self.state.counters.bytes += length as u64;
            round.budget_left = round.budget_left.saturating_sub(length);
        }
        self.state.round = Some(round);
        length
    }

    /// Writes the next packet, or moves on if there is none here.
    fn packet(&mut self, round: &mut Round, buffer: &mut [u8]) -> Option<usize> {
        if round.due != 0 && self.state.outbox.is_full(self.view.window) {
            self.state.counters.stalls += 1;
            self.give_up(round);
            return None;
        }
        if round.slots.is_empty() && round.due != 0 {
            invariant!(round.then_up_to != 0);
            (round.slots, round.due) =
                (0..round.then_up_to, if round.then_up_to == 0 { 0 } else { round.due });
            round.then_up_to = 0;
        }
        let composer = composer(self.state, (self.backend, self.world), round, buffer.len());
        let is_probe = self.state.outbox.must_probe;
        let order = Order {
            slots: round.slots.clone(),
            most: if is_probe { 0 } else { round.due },
            to_complete: (!round.holds_back).then_some(round.due),
        };
        let mut composed = fit(&composer, self.view, &order, buffer);
        if composed.as_ref().is_ok_and(|&(_, bytes)| bytes > round.budget_left) {
            // The budget was spent otherwise than was tried out, or does not hold a bare header.
            let needed = composed.as_ref().map_or(0, |&(_, bytes)| bytes);
            let packet = buffer
                .get_mut(..round.budget_left)
                .and_then(|buffer| composer.packet(self.view, &order, buffer));
            let Some(packet) =
                packet.filter(|packet| packet.updates != 0 || round.must_speak && order.most == 0)
            else {
                if order.most == 0 && needed > self.state.budget {
                    round.deferred_error =
                        round.deferred_error.or(Some(SendError::BudgetTooSmall { id: 0, needed }));
                }
                round.must_speak &= order.most != 0;
                self.give_up(round);
                return None;
            };
            composed = Ok((packet, 0));
        }
        let packet = match composed {
            Ok((packet, _)) => packet,
            Err(error) => {
                (round.deferred_error, round.must_speak) =
                    (round.deferred_error.or(Some(error)), false);
                self.give_up(round);
                return None;
            }
        };
        round.slots.start = packet.slots.end;
        if packet.updates == 0 && order.most != 0 {
            return None;
        }
        invariant!(self.note(round, &packet));
        if packet.length > buffer.len() {
            let form = PieceForm::of(round.planned, packet.length);
            (round.pieces, round.piece_number) =
                (0..packet.length, self.state.outbox.in_pieces.take(form));
            return None;
        } else if packet.updates != 0 {
            self.state.outbox.sent_frame(self.view.window);
        }
        Some(packet.length)
    }

    fn piece(&mut self, round: &mut Round, buffer: &mut [u8]) -> Option<usize> {
        let (form, number) = (PieceForm::of(round.planned, round.pieces.end), round.piece_number);
        let packet = self.view.long_packet.as_flattened().get(..round.pieces.end);
        let Some((length, next)) =
            packet.and_then(|packet| form.write(packet, number, round.pieces.start, buffer))
        else {
            round.deferred_error =
                Some(SendError::BufferTooSmall { id: 0, needed: PieceForm::LEAST_FRAME });
            return None;
        };
        round.pieces.start = next;
        self.state.outbox.sent_frame(self.view.window);
        Some(length)
    }

    /// Takes a packet as sent.
    fn note(&mut self, round: &mut Round, packet: &Packet) -> Option<()> {
        let (state, view, tick) = (&mut *self.state, &mut *self.view, self.tick);
        (round.is_silent, round.must_speak, round.is_confirmed) =
            (false, false, packet.is_complete);
        round.due -= packet.updates;
        state.last_packet = Some((tick, packet.updates != 0));
        if state.link == Link::Lossless {
            state.outbox.sent_surely(packet.updates != 0, packet.check);
        } else if packet.updates == 0 || state.link == Link::OneWay {
            state.outbox.sent_bare(tick, round.age, state.terms.reach);
        } else {
            state.outbox.sent(view.window, tick, packet.slots.clone(), packet.check);
            state.counters.beyond_baselines +=
                if round.age < round.reach { 0 } else { packet.updates as u64 };
        }
        if packet.updates == 0 {
            return Some(());
        }
        state.counters.updates += packet.updates as u64;
        view.bits_by_type
            .iter_mut()
            .zip(&*view.packet_bits)
            .for_each(|(total, &bits)| total.0 = total.0.wrapping_add(bits.into()));
        for (word, within) in words_in(packet.slots.clone()) {
            let (marks, sent) = (view.marks.get_mut(word)?, view.due.get(word)? & within);
            *view
                .arrived
                .get_mut(ticks_of(view.size, word).start + state.recall.ring.place(0))? |=
                sent & marks.live;
            for run in runs(sent) {
                view.last_sent.get_mut(word * WORD..)?.get_mut(run)?.fill(tick);
            }
            for bit in ones(sent & marks.waiting) {
                view.slots.get_mut(word * WORD + bit)?.waited = 0;
            }
            marks.pending &= !sent;
            marks.urgent &= !sent;
            marks.waiting &= !sent;
        }
        Some(())
    }

    /// Leaves what is still due for the next tick.
    fn give_up(&mut self, round: &mut Round) {
        self.state.counters.held_back += round.due as u64;
        round.holds_back |= round.due != 0;
        round.was_cut_short |= round.due != 0;
        round.due = 0;
    }
}

/// For the round's next packet.
fn composer<'a>(
    state: &SenderState,
    (backend, world): (Backend, &'a World<'a>),
    round: &Round,
    frame: usize,
) -> Composer<'a> {
    let outbox = &state.outbox;
    let form = match (state.link, state.last_packet) {
        (Link::TwoWay, _) => outbox.form(round.counted_from),
        (Link::OneWay, _) => Form::OneWay,
        (Link::Lossless, None) => Form::Opening,
        (Link::Lossless, Some((last, _))) => {
            Form::Following { step: round.tick.wrapping_sub(last), last_check: outbox.digest }
        }
    };
    let Round { tick, age, reach, is_silent, .. } = *round;
    let header = PacketHeader {
        form,
        epoch: outbox.epoch,
        number: outbox.next,
        tick,
        is_first: is_silent,
        is_brief: PacketHeader::may_be_brief(tick, outbox.epoch, frame),
        age,
        reach,
    };
    Composer {
        backend,
        world,
        terms: state.terms,
        header,
        ring: state.recall.ring,
        oldest: state.recall.oldest(),
        planned: round.planned,
    }
}
