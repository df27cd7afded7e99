//! All of a Sender but its storage, and what an acknowledgement does to it.

use core::ops::Range;

use posewire_simd::invariant;

use super::budget::Cost;
use super::recall::Recall;
use super::repeat::Repeat;
use super::slots::SlotsInUse;
use super::view::{SenderSize, SenderViewMut};
use crate::replicate::bit_set::words_in;
use crate::replicate::capacity::Capacity;
use crate::replicate::error::{AckError, SendError};
use crate::replicate::link::{FrameFate, Heard, Link, ManifestTerms, Outbox, Reply};

/// What a [`Sender`](super::Sender) has done since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct SenderCounters {
    /// Packets written. Each piece of an entity counts as one.
    pub packets: u64,
    /// Their bytes. [`Sender::record_bits`](super::Sender::record_bits) tells the part of each record type.
    pub bytes: u64,
    /// The spawns, changes and removals in them.
    pub updates: u64,
    /// Packets known to have been accepted.
    pub packets_arrived: u64,
    /// Packets that were lost, refused, unreported, or later than the receiver had come to expect.
    pub packets_lost: u64,
    /// Those of them that no acknowledgement had room to tell of: too few come, for so many losses.
    pub packets_unreported: u64,
    /// Each tick that an entity was due and found no room.
    pub held_back: u64,
    /// Each tick that an entity waited for its interval.
    pub deferred: u64,
    /// Updates that went whole because the round trip was longer than the ticks that are kept.
    pub beyond_baselines: u64,
    /// Ticks cut short because too many packets awaited their acknowledgement.
    pub stalls: u64,
    /// Acknowledgements refused.
    pub acks_refused: u64,
    /// Times that the stream began again because the receiver did not hold what it had been sent:
    /// one end had restarted.
    pub receiver_restarts: u64,
}

/// One tick's packets.
#[derive(Debug)]
pub(super) struct Round {
    pub tick: u32,
    /// As in the header. They hold for the whole tick, whatever is acknowledged meanwhile.
    pub age: u32,
    pub reach: u32,
    /// The number that short headers count from, if they may be used.
    pub counted_from: Option<u32>,
    /// The slots that are yet to be gone through, and after them those before this one.
    pub slots: Range<usize>,
    pub then_up_to: usize,
    /// How many were due as the tick began, which decides the form of its pieces.
    pub planned: usize,
    /// How many are still to go.
    pub due: usize,
    pub budget_left: usize,
    /// No packet has gone yet.
    pub is_silent: bool,
    /// A packet is to go even if no entity does.
    pub must_speak: bool,
    /// Something that has changed is not going.
    pub holds_back: bool,
    /// Due slots were left because the window was full, or the game took no more packets.
    pub was_cut_short: bool,
    /// A packet has told the client that it has been sent everything.
    pub is_confirmed: bool,
    /// The client is known to hold all that it should.
    pub is_settled: bool,
    /// What is yet to go of a packet that goes in pieces.
    pub pieces: Range<usize>,
    pub piece_number: u16,
    /// Told once the tick's packets are out, so that one entity cannot keep the others from going.
    pub deferred_error: Option<SendError>,
}

#[derive(Debug)]
pub(super) struct SenderState {
    pub terms: ManifestTerms,
    /// A bit for each private record type.
    pub private: u32,
    pub budget: usize,
    pub heartbeat: u32,
    pub client: u32,
    pub link: Link,
    /// Set if the link is one-way.
    pub repeat: Option<Repeat>,
    pub in_use: SlotsInUse,
    pub counters: SenderCounters,
    /// What updates have lately cost under the budget.
    pub rate: Cost,

    pub outbox: Outbox,
    pub recall: Recall,
    /// The tick of the last packet, and whether it held updates.
    pub last_packet: Option<(u32, bool)>,
    /// The tick of the last packet that was lost.
    pub last_loss: Option<u32>,
    pub round: Option<Round>,
    /// The tick that a restart cut short, and what was left of its budget.
    pub interrupted: Option<(u32, usize)>,
}

impl SenderState {
    pub(super) fn new(capacity: &Capacity<'_>, size: &SenderSize) -> Self {
        let layouts = capacity.manifest.layouts().zip(0..);
        Self {
            terms: ManifestTerms::of(&capacity.manifest),
            private: layouts.fold(0, |set, (layout, index)| {
                set | u32::from(layout.is_private()).wrapping_shl(index)
            }),
            budget: usize::MAX,
            heartbeat: 0,
            client: 0,
            link: Link::TwoWay,
            repeat: None,
            in_use: SlotsInUse::default(),
            counters: SenderCounters::default(),
            rate: Cost { updates: 0, bytes: 0 },
            outbox: Outbox::new(0, 0),
            recall: Recall::new(size.ticks),
            last_packet: None,
            last_loss: None,
            round: None,
            interrupted: None,
        }
    }

    pub(super) fn hear(
        &mut self,
        view: &mut SenderViewMut<'_>,
        ack: &[u8],
        fate: &mut dyn FnMut(u32, bool),
    ) -> Result<(), AckError> {
        let reply = Reply::read(ack)?;
        if self.link == Link::OneWay {
            return Err(AckError::OtherConnection);
        }
        let window = core::mem::take(&mut view.window);
        let heard = self.outbox.hear(
            window,
            &reply,
            |FrameFate { frame, arrived, is_reported, packet }| {
                let SenderCounters { packets_arrived, packets_lost, packets_unreported, .. } =
                    &mut self.counters;
                *if arrived { packets_arrived } else { packets_lost } += 1;
                *packets_unreported += u64::from(!is_reported);
                if !arrived {
                    self.last_loss = self.last_packet.map(|(tick, _)| tick);
                    invariant!(packet.map_or(Some(()), |sent| self.recall.lose(
                        view,
                        sent.tick,
                        sent.span(),
                        is_reported
                    )));
                }
                fate(frame, arrived);
            },
        );
        view.window = window;
        if let Heard::Restart(epoch) = heard? {
            self.counters.receiver_restarts += 1;
            self.start(view, epoch);
        }
        Ok(())
    }

    /// Forgets what the client holds, and keeps what it is to see.
    pub(super) fn start(&mut self, view: &mut SenderViewMut<'_>, epoch: u32) {
        for (marks, (_, used)) in view.marks.iter_mut().zip(words_in(0..self.in_use.end)) {
            *marks = super::view::SenderMarks { review: used, ..bytemuck::Zeroable::zeroed() };
        }
        (self.outbox, self.recall) =
            (Outbox::new(epoch, self.counters.packets as u32), Recall::new(view.size.ticks));
        self.interrupted =
            self.round.take().map(|round| (round.tick, round.budget_left)).or(self.interrupted);
        (self.last_packet, self.last_loss) = (None, None);
    }
}
