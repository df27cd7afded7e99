//! A behaviour that keeps every copy's animator in step with one of them.

mod body;
mod controller;
mod engine;
mod layer;
mod options;
mod state;

pub use controller::{Controller, ControllerParameter, name_hash};
pub use engine::{LayerState, LayeredAnimator, Transition, TransitionDuration};
pub use options::{AnimatorAuthority, AnimatorOptions, AnimatorRole};
use state::{Handling, Tracker};

use super::{Behaviour, ByteReader, ByteWriter, ContainerRef, Content, Delivery, Policy};
use super::{SyncError, TickRate};
use crate::Storage;

/// Sends an animator's parameters, triggers and layer states, and applies them on other copies,
/// each of which runs its own animator.
///
/// One copy is the *producer*: the worker with authority, or under [`AnimatorAuthority::Owner`]
/// the owning client. That client calls [`owner_update`](Self::owner_update) each tick, and its
/// worker passes the result to [`relay`](Self::relay). Everything else goes through
/// [`Behaviour`].
#[derive(Debug)]
pub struct NetworkAnimator<A, S> {
    animator: A,
    state: Tracker<S>,
    role: AnimatorRole,
    /// The engine's setting, before any was forced on it.
    root_motion: bool,
    /// A producing owner's count of updates, and the last one's tick and container.
    updates: u32,
    last_update: Option<u32>,
    container: ContainerRef,
    counters: NetworkAnimatorCounters,
}

/// What came of [`NetworkAnimator::set_trigger`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Triggered {
    /// It fired here, and will on every other copy.
    Fired,
    /// Nothing fired yet. Send the hash to the worker's [`NetworkAnimator::request_trigger`].
    AskWorker,
    /// This copy may not fire triggers.
    Ignored,
}

/// What a producing owner sends to its worker, reliably and in a message of the game's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct OwnerUpdate<'a> {
    /// What the entity is in, as its owner sees it.
    pub container: ContainerRef,
    /// Whether the body is a keyframe.
    pub full: bool,
    /// An animator chunk's body.
    pub body: &'a [u8],
}

/// What a [`NetworkAnimator`] has passed over without an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct NetworkAnimatorCounters {
    /// Triggers that were set or requested where they may not be.
    pub ignored_triggers: u64,
    /// Owner updates for an unknown container, or on a copy that does not relay.
    pub discarded_updates: u64,
    /// Unknown layers, and unless `strict`, entries that the parameter list does not explain.
    pub skipped_entries: u64,
}

impl NetworkAnimator<(), ()> {
    /// The words for an animator of this controller.
    pub const fn storage_words(controller: &Controller<'_>) -> usize {
        state::storage_words(controller)
    }
}

impl<A: LayeredAnimator, S: Storage> NetworkAnimator<A, S> {
    /// Wraps an engine's animator, as an [`AnimatorRole::Remote`].
    pub fn new(
        controller: &Controller<'_>,
        options: AnimatorOptions,
        animator: A,
        storage: S,
    ) -> Result<Self, SyncError> {
        present(&animator)?;
        let mut new = Self {
            state: Tracker::new(controller, options, storage)?,
            role: AnimatorRole::Remote,
            root_motion: animator.root_motion(),
            updates: 0,
            last_update: None,
            container: ContainerRef::None,
            counters: NetworkAnimatorCounters::default(),
            animator,
        };
        new.state.capture(&new.animator)?;
        new.set_role(AnimatorRole::Remote)?;
        Ok(new)
    }

    /// The engine's animator.
    pub const fn animator(&self) -> &A {
        &self.animator
    }

    /// The engine's animator, to run it and set its parameters. A trigger that is set on it
    /// directly is not sent.
    pub const fn animator_mut(&mut self) -> &mut A {
        &mut self.animator
    }

    /// What it has passed over so far.
    pub const fn counters(&self) -> NetworkAnimatorCounters {
        self.counters
    }

    /// Says what this copy is, whenever authority or ownership changes. A producer applies
    /// nothing, so apply a spawn's snapshot first.
    pub fn set_role(&mut self, role: AnimatorRole) -> Result<(), SyncError> {
        present(&self.animator)?;
        let duty = duty(self.state.options.authority, role);
        if duty != Duty::Follow && self.duty() == Duty::Follow {
            self.state.capture(&self.animator)?;
            (self.updates, self.last_update) = (0, None);
        } else if duty == Duty::Follow {
            self.state.clean();
        }
        self.role = role;
        if self.state.options.disable_remote_root_motion {
            self.animator.set_root_motion(self.root_motion && duty != Duty::Follow);
        }
        Ok(())
    }

    /// Fires a trigger on every copy, once, if this is the producer.
    pub fn set_trigger(&mut self, hash: i32) -> Result<Triggered, SyncError> {
        present(&self.animator)?;
        self.state.check_trigger(hash)?;
        if self.duty() == Duty::Produce {
            self.state.queue_trigger(hash)?;
            self.animator.set_trigger(hash);
            Ok(Triggered::Fired)
        } else if self.role == AnimatorRole::Owner {
            Ok(Triggered::AskWorker)
        } else {
            Ok(self.ignore_trigger())
        }
    }

    /// Fires a trigger that the owner asked for, if this worker is the producer. The game must
    /// make sure that it was the owner who asked.
    pub fn request_trigger(&mut self, hash: i32) -> Result<Triggered, SyncError> {
        match self.role {
            AnimatorRole::Authority { .. } => self.set_trigger(hash),
            _ => Ok(self.ignore_trigger()),
        }
    }

    /// Resets a trigger here, and takes back its first firing that has not been sent.
    pub fn reset_trigger(&mut self, hash: i32) -> Result<(), SyncError> {
        present(&self.animator)?;
        self.animator.reset_trigger(hash);
        self.state.unqueue_trigger(hash);
        Ok(())
    }

    /// On a producing owner, writes into `buffer` what its worker must hear of this tick, if
    /// anything changed.
    pub fn owner_update<'a>(
        &mut self,
        tick: u32,
        rate: TickRate,
        container: ContainerRef,
        buffer: &'a mut [u8],
    ) -> Result<Option<OwnerUpdate<'a>>, SyncError> {
        present(&self.animator)?;
        let produces = self.role == AnimatorRole::Owner && self.duty() == Duty::Produce;
        let moved = container != self.container;
        if !produces || self.last_update == Some(tick) || !(self.poll_dirty() || moved) {
            return Ok(None);
        }
        let full = moved || rate.is_keyframe(self.updates);
        let mut body = ByteWriter::new(buffer);
        self.write(content(full), &mut body)?;
        self.sent();
        self.updates = self.updates.wrapping_add(1);
        (self.last_update, self.container) = (Some(tick), container);
        Ok(Some(OwnerUpdate { container, full, body: body.finish() }))
    }

    /// On the worker of a producing owner, applies its update and has the next tick pass it on.
    /// Returns whether it did: `is_known` says which containers this worker has.
    pub fn relay(
        &mut self,
        update: &OwnerUpdate<'_>,
        is_known: impl FnOnce(ContainerRef) -> bool,
    ) -> Result<bool, SyncError> {
        let relays = self.duty() == Duty::Relay
            && (update.container == ContainerRef::None || is_known(update.container));
        if relays {
            self.take(content(update.full), &ByteReader::new(update.body), Handling::Relay)?;
        } else {
            self.counters.discarded_updates += 1;
        }
        Ok(relays)
    }

    fn take(
        &mut self,
        content: Content,
        body: &ByteReader<'_>,
        handling: Handling,
    ) -> Result<(), SyncError> {
        present(&self.animator)?;
        let skipped = self.state.read(&mut self.animator, content, body, handling)?;
        self.counters.skipped_entries += skipped;
        Ok(())
    }

    fn ignore_trigger(&mut self) -> Triggered {
        self.counters.ignored_triggers += 1;
        Triggered::Ignored
    }

    fn duty(&self) -> Duty {
        duty(self.state.options.authority, self.role)
    }
}

impl<A: LayeredAnimator, S: Storage> Behaviour for NetworkAnimator<A, S> {
    fn policy(&self) -> Option<Policy> {
        let policy = self.state.options.policy;
        Some(Policy { delivery: Delivery::Reliable, refresh: policy.refresh.max(1), ..policy })
    }

    fn poll_dirty(&mut self) -> bool {
        if self.duty() == Duty::Produce && self.animator.is_present() {
            self.state.detect(&self.animator);
        }
        self.state.is_dirty()
    }

    fn write(&self, content: Content, body: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        present(&self.animator)?;
        body.attempt(|body| self.state.write(&self.animator, content, body))
    }

    fn read(&mut self, content: Content, body: &mut ByteReader<'_>) -> Result<(), SyncError> {
        let produces = self.duty() == Duty::Produce;
        self.take(content, body, if produces { Handling::Check } else { Handling::Apply })
    }

    fn sent(&mut self) {
        self.state.clean();
    }

    fn has_events(&self) -> bool {
        self.state.has_triggers()
    }

    fn members(&self) -> &[u64] {
        if self.animator.is_present() { self.animator.members() } else { &[] }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Duty {
    Produce,
    Relay,
    Follow,
}

const fn duty(authority: AnimatorAuthority, role: AnimatorRole) -> Duty {
    match (authority, role) {
        (AnimatorAuthority::Owner, AnimatorRole::Authority { has_owner: true }) => Duty::Relay,
        (AnimatorAuthority::Owner, AnimatorRole::Owner) | (_, AnimatorRole::Authority { .. }) => {
            Duty::Produce
        }
        _ => Duty::Follow,
    }
}

const fn content(full: bool) -> Content {
    if full { Content::Keyframe } else { Content::Delta }
}

fn present(animator: &impl LayeredAnimator) -> Result<(), SyncError> {
    if animator.is_present() { Ok(()) } else { Err(SyncError::MissingAnimator) }
}
