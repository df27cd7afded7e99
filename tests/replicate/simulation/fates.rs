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

#[derive(Default)]
struct Fate {
    accepted: bool,
    /// It came after a later one, or is a piece, so the receiver may take it and yet give it up.
    is_excused: bool,
}

impl Fates {
    pub(super) fn sender_replaced(&mut self) {
        self.first = self.packets.len();
    }

    pub(super) fn written(&mut self) {
        self.packets.push(Fate::default());
    }

    pub(super) fn was_accepted(&self, serial: usize) -> bool {
        self.packets[serial].accepted
    }

    pub(super) fn accepted(&mut self, serial: usize, is_excused: bool) {
        let fate = &mut self.packets[serial];
        (fate.accepted, fate.is_excused) = (true, is_excused);
    }

    /// Returns whether it is told to be lost although it came in its turn.
    pub(super) fn told(&mut self, number: u32, arrived: bool, sent: &[Vec<u8>]) -> bool {
        let serial = self.first + number as usize;
        assert!(serial >= self.untold, "packet {serial} is told of twice, or out of order");
        self.untold = serial + 1;
        let fate = &self.packets[serial];
        // An earlier piece with the very same bytes does as well.
        let has_twin =
            || (0..serial).any(|other| self.packets[other].accepted && sent[other] == sent[serial]);
        assert!(!arrived || fate.accepted || has_twin(), "packet {serial} never arrived");
        !arrived && fate.accepted && !fate.is_excused
    }
}
