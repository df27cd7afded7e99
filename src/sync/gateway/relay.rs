//! Passing a worker's chunks on.

use super::cache::MaybeTick;
use super::entity::{EntityBlock, Observer, Visibility, behind_bit};
use super::tiers::window_opens;
use super::{Dispatch, ToClient};
use crate::sync::{Chunk, Flags, StateMessage, SyncError};

/// What one distance band gets of a message's rated chunks.
#[derive(Clone, Copy)]
struct Turn {
    /// The behaviours whose window is open, by their behind bits.
    keyframes: u64,
    deltas: bool,
}

impl Turn {
    /// Whether `observer` gets a chunk that its audience admits.
    #[inline]
    fn serves(self, observer: &mut Observer, chunk: Chunk<'_>) -> bool {
        let bit = behind_bit(chunk.behaviour);
        let full = chunk.flags.contains(Flags::FULL);
        let sends = !is_rated(chunk)
            || chunk.flags.contains(Flags::SETTLED)
            || if full {
                self.keyframes & bit != 0
            } else {
                self.deltas && observer.behind.0 & bit == 0
            };
        if !sends {
            observer.behind.0 |= bit;
        } else if full {
            observer.behind.0 &= !bit;
        }
        sends
    }
}

#[inline]
fn is_rated(chunk: Chunk<'_>) -> bool {
    chunk.flags.contains(Flags::DISTANCE_RATED) && behind_bit(chunk.behaviour) != 0
}

impl EntityBlock<'_> {
    /// Caches a message's keyframes and gives each observer its share. A message that the cache
    /// cannot take changes nothing.
    pub(super) fn relay(
        &mut self,
        message: &StateMessage<'_>,
        dispatch: &mut Dispatch<'_>,
    ) -> Result<(), SyncError> {
        let StateMessage { tick, generation, envelope, delivery, epoch, .. } = *message;
        let any = envelope.chunks().fold(Flags::NONE, |any, chunk| any | chunk.flags);
        if any.contains(Flags::FULL) {
            dispatch.counters.delayed_keyframes += u64::from(self.cache.update(message)?);
        }
        self.header.epoch = epoch;
        if self.header.see(tick) {
            self.header.set_container(message.container)?;
        }

        let rated = any.contains(Flags::DISTANCE_RATED);
        let mut turns = self.header.bands.divisors.map(|d| Turn { keyframes: 0, deltas: d == 1 });
        if rated {
            self.open_windows(message, &mut turns);
        }

        let header = StateMessage { generation: 0, ..*message };
        if !rated && !any.is_restricted() {
            // Every observer gets the same bytes, so they are written once.
            let keyframes = envelope.chunks().filter(|chunk| chunk.flags.contains(Flags::FULL));
            let caught_up = keyframes.fold(0, |bits, chunk| bits | behind_bit(chunk.behaviour));
            let (bytes, _) = header
                .build(dispatch.scratch, |out| envelope.chunks().try_for_each(|c| out.push(c)))?;
            for observer in self.observers.iter_mut().filter(|_| !bytes.is_empty()) {
                observer.behind.0 &= !caught_up;
                (dispatch.send)(observer.client.0, ToClient::Message { delivery, bytes });
            }
            return Ok(());
        }

        let visibility = Visibility::held(self.header, self.sets);
        let (mut withheld, mut ahead_of_sets) = (0, 0);
        for observer in self.observers.iter_mut() {
            let client = observer.client.0;
            let Some(&turn) = turns.get(observer.band as usize) else { continue };
            dispatch.post(client, &header, |out| {
                for chunk in envelope.chunks() {
                    let audience = chunk.flags.audience();
                    if !visibility.includes(client, chunk.behaviour, audience) {
                        continue;
                    }
                    if visibility.awaits_sets(audience, generation) {
                        ahead_of_sets += 1;
                    } else if turn.serves(observer, chunk) {
                        out.push(chunk)?;
                    } else {
                        withheld += 1;
                    }
                }
                Ok(())
            })?;
        }
        dispatch.counters.withheld += withheld;
        dispatch.counters.ahead_of_sets += ahead_of_sets;
        Ok(())
    }

    /// Finds out which bands get each rated keyframe, and moves the behaviours' windows on.
    fn open_windows(&mut self, message: &StateMessage<'_>, turns: &mut [Turn; 4]) {
        let mut seen = 0;
        for chunk in message.envelope.chunks() {
            let bit = behind_bit(chunk.behaviour);
            let takes_turn = is_rated(chunk)
                && chunk.flags.is_keyframe()
                && !chunk.flags.contains(Flags::SETTLED)
                && seen & bit == 0;
            if takes_turn && let Some(entry) = self.cache.get_mut(chunk.behaviour) {
                let window = entry.window(message.delivery);
                for (turn, divisor) in turns.iter_mut().zip(self.header.bands.divisors) {
                    if window_opens(divisor, message.net_id, window.get(), message.tick) {
                        turn.keyframes |= bit;
                    }
                }
                *window = MaybeTick::new(message.tick);
                seen |= bit;
            }
        }
    }
}
