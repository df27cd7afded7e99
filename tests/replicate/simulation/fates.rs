//! Holding what a Sender says became of its packets to what did.

#[derive(Default)]
pub(super) struct Fates {
    /// Of all packets, in the order of writing.
    packets: Vec<Fate>,
    /// The place there of the present Sender's first.
    first: usize,
    /// The place after the last packet whose fate was told.
    untold: usize,
}

struct Fate {
    is_bare: bool,
    accepted: bool,
    told_lost: bool,
}

impl Fates {
    pub(super) fn sender_replaced(&mut self) {
        self.first = self.packets.len();
    }

    pub(super) fn written(&mut self, is_bare: bool) {
        self.packets.push(Fate { is_bare, accepted: false, told_lost: false });
    }

    pub(super) fn accepted(&mut self, serial: usize) {
        assert!(!self.packets[serial].told_lost, "packet {serial} was told to be lost");
        self.packets[serial].accepted = true;
    }

    pub(super) fn told(&mut self, number: u32, arrived: bool) {
        let serial = self.first + number as usize;
        assert!(serial >= self.untold, "packet {serial} is told of twice, or out of order");
        self.untold = serial + 1;
        let fate = &mut self.packets[serial];
        // A stalled sender repeats a bare header, and any repeat may arrive in its place.
        assert!(arrived == fate.accepted || arrived && fate.is_bare, "packet {serial}: {arrived}");
        fate.told_lost = !arrived;
    }
}
