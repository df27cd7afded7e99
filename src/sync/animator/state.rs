//! What an animator remembers between chunks, and how it writes and applies them.

use posewire_simd::invariant;

use super::body::{self, Item, LAYERS, MAX_ENTRIES, PARAMETERS, TRIGGERS, Wire, write_section};
use super::controller::{ParameterKind, StoredParameter};
use super::layer::{self, Baseline, has_moved};
use super::{AnimatorOptions, Controller, LayerState, LayeredAnimator};
use crate::scene::Parameter;
use crate::storage::{self, parts};
use crate::sync::index_set::IndexSet;
use crate::sync::{ByteReader, ByteWriter, Content, SyncError};
use crate::{Storage, StorageError};

/// What to do with a body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Handling {
    /// Only check it: it is the producer's own, come back.
    Check,
    Apply,
    /// Apply it and pass it on: it is from the owning client.
    Relay,
}

#[derive(Debug)]
pub(super) struct Tracker<S> {
    storage: S,
    size: AnimatorSize,
    queued: usize,
    dirty_parameters: IndexSet,
    dirty_layers: IndexSet,
    pub(super) options: AnimatorOptions,
}

#[derive(Clone, Copy, Debug)]
struct AnimatorSize {
    parameters: usize,
    layers: u8,
}

impl AnimatorSize {
    const fn of(controller: &Controller<'_>) -> Self {
        Self { parameters: controller.parameters.len(), layers: controller.layers }
    }
}

parts! {
    struct AnimatorParts / AnimatorPartsMut(size: AnimatorSize) {
        slots: [StoredParameter; size.parameters],
        /// Room for every trigger that may wait.
        queue: [i32; MAX_ENTRIES],
        /// For each parameter, the bits of the value that changes are measured from.
        values: [u32; size.parameters],
        layers: [Baseline; size.layers as usize],
    }
}

pub(super) const fn storage_words(controller: &Controller<'_>) -> usize {
    AnimatorParts::words(&AnimatorSize::of(controller))
}

impl<S: Storage> Tracker<S> {
    pub(super) fn new(
        controller: &Controller<'_>,
        options: AnimatorOptions,
        mut storage: S,
    ) -> Result<Self, StorageError> {
        storage::claim(storage.as_mut(), storage_words(controller))?;
        let mut state = Self {
            storage,
            size: AnimatorSize::of(controller),
            queued: 0,
            dirty_parameters: IndexSet::default(),
            dirty_layers: IndexSet::default(),
            options,
        };
        let slots = state.parts().slots.iter_mut().zip(controller.parameters);
        slots.for_each(|(slot, parameter)| *slot = parameter.slot());
        Ok(state)
    }

    /// Takes every baseline from `animator`, or none.
    pub(super) fn capture(&mut self, animator: &impl LayeredAnimator) -> Result<(), SyncError> {
        let AnimatorPartsMut { slots, values, layers, .. } = self.parts();
        body::sent(slots).try_for_each(|(index, slot)| value(animator, index, slot).map(drop))?;
        for (index, baseline) in tracked(slots, values) {
            *baseline = body::bits(animator.parameter(index));
        }
        for (index, baseline) in (0..u8::MAX).zip(layers) {
            *baseline = Baseline::of(&animator.layer(index));
        }
        Ok(())
    }

    /// Marks what has left its baseline.
    pub(super) fn detect(&mut self, animator: &impl LayeredAnimator) {
        let Self { options, mut dirty_parameters, mut dirty_layers, .. } = *self;
        let AnimatorPartsMut { slots, values, layers, .. } = self.parts();
        for (index, baseline) in tracked(slots, values).filter(|_| options.parameters) {
            let value = animator.parameter(index);
            let changed = match value {
                Parameter::Float(value) => {
                    has_moved(value, f32::from_bits(*baseline), options.float_threshold)
                }
                _ => body::bits(value) != *baseline,
            };
            if changed {
                *baseline = body::bits(value);
                dirty_parameters.insert(index);
            }
        }
        for (index, baseline) in (0..u8::MAX).zip(layers) {
            if baseline.update(&animator.layer(index), &options) {
                dirty_layers.insert(index);
            }
        }
        (self.dirty_parameters, self.dirty_layers) = (dirty_parameters, dirty_layers);
    }

    pub(super) fn is_dirty(&self) -> bool {
        self.sections(Content::Delta) != 0
    }

    pub(super) const fn has_triggers(&self) -> bool {
        self.queued != 0
    }

    /// Forgets what was waiting to be sent.
    pub(super) fn clean(&mut self) {
        (self.dirty_parameters, self.dirty_layers, self.queued) = Default::default();
    }

    pub(super) fn check_trigger(&self, hash: i32) -> Result<(), SyncError> {
        if is_trigger(self.view().0, hash) {
            Ok(())
        } else {
            Err(SyncError::UnknownTrigger { hash })
        }
    }

    pub(super) fn queue_trigger(&mut self, hash: i32) -> Result<(), SyncError> {
        let queued = self.queued;
        *self.parts().queue.get_mut(queued).ok_or(SyncError::TooManyTriggers { hash })? = hash;
        self.queued += 1;
        Ok(())
    }

    /// Takes the first `hash` out of the queue.
    pub(super) fn unqueue_trigger(&mut self, hash: i32) {
        let Some(at) = self.view().1.iter().position(|&queued| queued == hash) else { return };
        let queued = self.queued;
        let later = invariant!(self.parts().queue.get_mut(at..queued)).unwrap_or_default();
        later.iter_mut().rfold(0, |carried, slot| core::mem::replace(slot, carried));
        self.queued -= 1;
    }

    pub(super) fn write(
        &self,
        animator: &impl LayeredAnimator,
        content: Content,
        body: &mut ByteWriter<'_>,
    ) -> Result<(), SyncError> {
        let (slots, triggers) = self.view();
        let (mask, whole) = (self.sections(content), content != Content::Delta);
        body.write(mask)?;
        if mask & PARAMETERS != 0 {
            let slots =
                body::sent(slots).filter(|(i, _)| whole || self.dirty_parameters.contains(*i));
            write_section(body, slots.map(|(i, slot)| Ok((i, Wire(value(animator, i, slot)?)))))?;
        }
        if mask & TRIGGERS != 0 {
            write_section(body, triggers.iter().map(Ok))?;
        }
        if mask & LAYERS != 0 {
            let layers =
                (0..self.size.layers).filter(|&index| whole || self.dirty_layers.contains(index));
            let entry = |index| {
                let layer = animator.layer(index);
                let transition = layer.transition.filter(|_| self.options.transitions);
                Ok((index, Wire(LayerState { transition, ..layer })))
            };
            write_section(body, layers.map(entry))?;
        }
        Ok(())
    }

    /// Checks a whole body, and only then applies it. Returns how many entries were skipped.
    pub(super) fn read(
        &mut self,
        animator: &mut impl LayeredAnimator,
        content: Content,
        body: &ByteReader<'_>,
        handling: Handling,
    ) -> Result<u64, SyncError> {
        let skipped = self.check(content, body, handling)?;
        if handling == Handling::Check {
            return Ok(skipped);
        }

        let Self { options, mut dirty_parameters, mut dirty_layers, queued, .. } = *self;
        let AnimatorPartsMut { slots, queue, values, layers, .. } = self.parts();
        let mut free = queue.iter_mut().skip(queued);
        let mut fired = 0;
        body::parse(body.clone(), content, slots, &mut |item| {
            match item {
                Item::Parameter(index, value) => {
                    animator.set_parameter(index, value);
                    if let Some(baseline) = values.get_mut(usize::from(index)) {
                        *baseline = body::bits(value);
                    }
                    dirty_parameters.insert(index);
                }
                Item::Trigger(hash) if content != Content::Snapshot && is_trigger(slots, hash) => {
                    animator.set_trigger(hash);
                    if let Some(slot) = free.next().filter(|_| handling == Handling::Relay) {
                        (*slot, fired) = (hash, fired + 1);
                    }
                }
                Item::Layer(index, remote) => {
                    if let Some(baseline) = layers.get_mut(usize::from(index)) {
                        let is_keyframe = content != Content::Delta;
                        if layer::follow(animator, index, &remote, is_keyframe, &options) {
                            *baseline = Baseline::of(&remote);
                        }
                        dirty_layers.insert(index);
                    }
                }
                Item::Trigger(_) | Item::Mismatch(_) => {}
            }
            Ok(())
        })?;
        if handling == Handling::Relay {
            (self.dirty_parameters, self.dirty_layers) = (dirty_parameters, dirty_layers);
            self.queued += fired;
        }
        Ok(skipped)
    }

    fn check(
        &self,
        content: Content,
        body: &ByteReader<'_>,
        handling: Handling,
    ) -> Result<u64, SyncError> {
        let (slots, strict) = (self.view().0, self.options.strict);
        let relays = handling == Handling::Relay;
        let (mut skipped, mut room) = (0, MAX_ENTRIES - self.queued);
        body::parse(body.clone(), content, slots, &mut |item| {
            match item {
                Item::Mismatch(offset) if strict => Err(SyncError::ParameterMismatch { offset })?,
                Item::Mismatch(_) => skipped += 1,
                Item::Layer(index, _) => skipped += u64::from(index >= self.size.layers),
                // A client's hashes are checked whatever the options.
                Item::Trigger(hash) if strict || relays => {
                    self.check_trigger(hash)?;
                    if relays {
                        room = room.checked_sub(1).ok_or(SyncError::TooManyTriggers { hash })?;
                    }
                }
                Item::Trigger(hash) => skipped += u64::from(!is_trigger(slots, hash)),
                Item::Parameter(..) => {}
            }
            Ok(())
        })?;
        Ok(skipped)
    }

    /// The mask of a body.
    fn sections(&self, content: Content) -> u8 {
        let whole = content != Content::Delta;
        let parameters = self.options.parameters && (whole || !self.dirty_parameters.is_empty());
        let triggers = content != Content::Snapshot && self.has_triggers();
        let layers = self.options.sends_layers() && (whole || !self.dirty_layers.is_empty());
        let bit = |bit: u8, is_present: bool| if is_present { bit } else { 0 };
        bit(PARAMETERS, parameters) | bit(TRIGGERS, triggers) | bit(LAYERS, layers)
    }

    /// The parameters, and the triggers that wait.
    fn view(&self) -> (&[StoredParameter], &[i32]) {
        let AnimatorParts { slots, queue, .. } =
            AnimatorParts::take(&mut self.storage.as_ref(), &self.size);
        (slots, invariant!(queue.get(..self.queued)).unwrap_or_default())
    }

    fn parts(&mut self) -> AnimatorPartsMut<'_> {
        AnimatorPartsMut::take(&mut self.storage.as_mut(), &self.size)
    }
}

/// The baselines of the parameters that are sent, with their indices.
fn tracked<'a>(
    slots: &'a [StoredParameter],
    values: &'a mut [u32],
) -> impl Iterator<Item = (u8, &'a mut u32)> {
    let indexed = (0..u8::MAX).zip(values).zip(slots);
    indexed.filter_map(|(baseline, slot)| slot.is_sent().then_some(baseline))
}

fn is_trigger(slots: &[StoredParameter], hash: i32) -> bool {
    slots.iter().any(|slot| slot.hash == hash && slot.kind() == ParameterKind::Trigger)
}

/// The engine's value, which must be of the listed kind or readers would lose their place.
fn value(
    animator: &impl LayeredAnimator,
    index: u8,
    slot: &StoredParameter,
) -> Result<Parameter, SyncError> {
    let value = animator.parameter(index);
    if ParameterKind::of(value) == slot.kind() {
        Ok(value)
    } else {
        Err(SyncError::WrongParameterKind { index })
    }
}
