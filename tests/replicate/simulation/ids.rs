//! The ids that a game uses again and again. Each has a seat: its index in the arrays here.

const SEAT_MASK: u32 = 0xFFF;

/// Ids have varints of every length.
pub(super) const fn id_at(seat: usize) -> u32 {
    let seat = seat as u32;
    assert!(seat < SEAT_MASK);
    if seat % 4 == 3 { u32::MAX >> (seat / 4 * 7 % 20) ^ seat } else { seat + 1 }
}

pub(super) fn seat_of(id: u32) -> usize {
    let seat = if id > SEAT_MASK { !id & SEAT_MASK } else { id - 1 } as usize;
    assert_eq!(id_at(seat), id, "no game uses this id");
    seat
}
