//! Fitting a packet to the caller's frame: whole if it can be, and else in pieces.

use posewire_simd::delta::CHUNK;
use posewire_simd::invariant;

use super::compose::{Composer, Order, Packet};
use super::view::SenderViewMut;
use crate::replicate::bit_set::{WORD, ones, words_in};
use crate::replicate::error::SendError;
use crate::replicate::link::{PacketHeader, PieceForm};

/// Every header fits a frame of this many bytes, in all but freak cases.
const ROOMY_FRAME: usize = 20;

/// Composes a packet in `frame`, or in the view's own buffer if its first entity is too long for
/// that. Returns it with the bytes of all its frames.
pub(super) fn fit(
    composer: &Composer<'_>,
    view: &mut SenderViewMut<'_>,
    order: &Order,
    frame: &mut [u8],
) -> Result<(Packet, usize), SendError> {
    let (pieces, mut order) = (view.size.pieces, order.clone());
    let before_bulky = if (ROOMY_FRAME..pieces.longest_packet() / 2).contains(&frame.len()) {
        due_before_bulky(composer, view, &order, frame.len())
    } else {
        None
    };
    if order.most == 0 || before_bulky != Some(0) {
        order.most = order.most.min(before_bulky.unwrap_or(usize::MAX));
        match composer.packet(view, &order, frame) {
            Some(Packet { updates: 0, is_cut_short: true, .. }) => {}
            Some(packet @ Packet { length, .. }) => return Ok((packet, length)),
            None => {
                let least = if order.most == 0 { 0 } else { PieceForm::LEAST_FRAME };
                order.most = 0;
                let bare =
                    invariant!(composer.packet(view, &order, &mut [0; PacketHeader::MAX_BYTES]));
                let needed = bare.map_or(PacketHeader::MAX_BYTES, |bare| bare.length).max(least);
                return Err(SendError::BufferTooSmall { id: 0, needed });
            }
        }
    }
    order.most = 1;
    let own = core::mem::take(&mut view.long_packet);
    let packet = composer.packet(view, &order, own.as_flattened_mut());
    view.long_packet = own;
    let too_small = |id| SendError::BufferTooSmall { id, needed: PieceForm::LEAST_FRAME };
    let packet = invariant!(packet.filter(|packet| packet.updates != 0)).ok_or(too_small(0))?;
    let bytes = if let Some(frame) = frame.get_mut(..packet.length) {
        frame.iter_mut().zip(view.long_packet.as_flattened()).for_each(|(to, from)| *to = *from);
        packet.length
    } else {
        let id = view.slots.get(packet.slots.end.wrapping_sub(1)).map_or(0, |slot| slot.id);
        PieceForm::of(composer.planned, packet.length)
            .cost(packet.length, frame.len())
            .ok_or(too_small(id))?
    };
    Ok((packet, bytes))
}

/// How many of the next due slots come before one whose entity is over two frames long when whole.
/// That one gets a packet to itself, or it would be coded in vain in one group after another.
#[inline(never)]
fn due_before_bulky(
    composer: &Composer<'_>,
    view: &SenderViewMut<'_>,
    order: &Order,
    frame: usize,
) -> Option<usize> {
    let mut before = 0;
    for (word, within) in words_in(order.slots.clone()) {
        for bit in ones(view.due.get(word)? & within) {
            let is_live = view.marks.get(word)?.live >> bit & 1;
            let mut bits = 0;
            for record in ones(view.records.get(word * WORD + bit)? * is_live) {
                bits += composer.world.rows.types.get(record)?.bits as usize;
            }
            if bits / 8 > 2 * frame {
                return Some(before);
            }
            before += 1;
        }
        if before >= CHUNK {
            break;
        }
    }
    None
}
