//! The worker's side: one entity's behaviours become messages.

use super::behaviour::MAX_BEHAVIOURS;
use super::cadence::{Cadence, PlannedChunk};
use super::sets::stored;
use super::{Audience, AudienceMessage, Behaviour, ByteWriter, ContainerRef, Content, Delivery};
use super::{Chunk, StateMessage, SyncError, TickRate};
use super::{Destination, Envelope, EnvelopeWriter, Flags, Limit, MemberSets, Policy, Spawn};
use crate::storage::{self, parts};
use crate::{Storage, StorageError};

/// Decides what an entity sends each tick, on the worker that has authority over it.
///
/// Give gateways a [`spawn`](Self::spawn), and then call [`tick`](Self::tick) on every tick with
/// the same behaviours in the same order. To hand the entity over, give a last spawn to the new
/// worker's [`take_over`](Self::take_over), and drop this. Do so straight after a tick: a spawn
/// carries no events, so any that wait would be lost.
#[derive(Debug)]
pub struct Authority<S> {
    storage: S,
    size: AuthoritySize,
    net_id: u64,
    epoch: u32,
    owner: u64,
    /// Whether a gateway may still take a former owner for the present one.
    owner_in_doubt: bool,
    container: ContainerRef,
    rate: TickRate,
    generation: u32,
    member_interval: u32,
    /// Ticks since members were asked for; `None` if they are to be asked now.
    members_age: Option<u32>,
    owes_sets: bool,
    members_cut: usize,
}

#[derive(Clone, Copy, Debug)]
struct AuthoritySize {
    behaviours: usize,
    members: usize,
}

parts! {
    struct AuthorityParts / AuthorityPartsMut(size: AuthoritySize) {
        cadences: [Cadence; size.behaviours],
        sets: [u32; stored::words(size.behaviours, size.members)],
    }
}

impl Authority<()> {
    /// The words for so many behaviours, with `members` clients in all custom audiences together.
    pub const fn storage_words(behaviours: usize, members: usize) -> usize {
        AuthorityParts::words(&AuthoritySize { behaviours, members })
    }

    /// A buffer that is enough for any [`tick`](Self::tick) or [`spawn`](Self::spawn), where
    /// `body_bytes` is the sum of each behaviour's longest body.
    pub const fn buffer_bytes(behaviours: usize, members: usize, body_bytes: usize) -> usize {
        let sets = MemberSets::bytes_for(behaviours, members);
        let chunks = behaviours.saturating_mul(Chunk::HEADER_BYTES).saturating_add(body_bytes);
        // Each destination has two messages, and a behaviour with events can have two chunks.
        let headers = AudienceMessage::OVERHEAD + 4 * (StateMessage::MAX_OVERHEAD + 1);
        chunks.saturating_mul(4).saturating_add(sets).saturating_add(headers)
    }

    /// Says whether these capacities have room to [`take_over`](Self::take_over) a spawn's member
    /// sets, before any storage is set aside.
    pub fn check_take_over(
        from: &Spawn<'_>,
        behaviours: usize,
        members: usize,
    ) -> Result<(), SyncError> {
        stored::check(stored::words(behaviours, members), from.sets)
    }
}

impl<S: Storage> Authority<S> {
    /// Takes authority over a new entity, at epoch 0, with no owner or container.
    /// [`tick`](Self::tick) is to be called at `rate`.
    pub fn new(
        net_id: u64,
        behaviours: usize,
        members: usize,
        rate: TickRate,
        mut storage: S,
    ) -> Result<Self, StorageError> {
        storage::claim(storage.as_mut(), Authority::storage_words(behaviours, members))?;
        let mut authority = Self {
            storage,
            size: AuthoritySize { behaviours, members },
            net_id,
            epoch: 0,
            owner: 0,
            owner_in_doubt: false,
            container: ContainerRef::None,
            rate,
            generation: 0,
            member_interval: 30,
            members_age: None,
            owes_sets: false,
            members_cut: 0,
        };
        authority.parts().0.iter_mut().for_each(Cadence::demand_keyframe);
        Ok(authority)
    }

    /// Takes authority from another worker, at the epoch after `from`'s. Its owner, container,
    /// generation and sets carry over; the first tick sends every keyframe.
    ///
    /// Apply the snapshot with [`Replica::spawn`](super::Replica::spawn), and then give gateways
    /// a spawn, which makes this worker the one that they listen to. Chunks for
    /// [`Audience::Owner`] travel reliably until [`confirm_owner`](Self::confirm_owner).
    pub fn take_over(
        from: &Spawn<'_>,
        behaviours: usize,
        members: usize,
        rate: TickRate,
        storage: S,
    ) -> Result<Self, SyncError> {
        Authority::check_take_over(from, behaviours, members)?;
        let mut authority = Self {
            epoch: from.epoch.wrapping_add(1),
            owner: from.owner,
            // A gateway may still hold an earlier turn of this worker, and that turn's owner.
            owner_in_doubt: true,
            container: from.container,
            generation: from.generation,
            ..Self::new(from.net_id, behaviours, members, rate, storage)?
        };
        stored::save(authority.parts().1, from.sets);
        Ok(authority)
    }

    /// Sets the owning client, or 0 for none. Give gateways a spawn before the next tick.
    ///
    /// A sequenced chunk could overtake that spawn and reach the former owner. So once a client has
    /// lost the entity, chunks for [`Audience::Owner`] travel reliably until
    /// [`confirm_owner`](Self::confirm_owner).
    pub const fn set_owner(&mut self, client: u64) {
        self.owner_in_doubt |= self.owner != 0 && self.owner != client;
        self.owner = client;
    }

    /// Says that every gateway has acknowledged a spawn made since the last
    /// [`set_owner`](Self::set_owner) or [`take_over`](Self::take_over), so that the owner's
    /// sequenced behaviours can travel as such again.
    pub const fn confirm_owner(&mut self) {
        self.owner_in_doubt = false;
    }

    /// Sets the container that messages name.
    pub const fn set_container(&mut self, container: ContainerRef) {
        self.container = container;
    }

    /// Sets how often behaviours are asked for their members: every 30 ticks unless set, and
    /// only on request if 0.
    pub const fn set_member_interval(&mut self, ticks: u32) {
        self.member_interval = ticks;
    }

    /// Has the next tick or spawn ask behaviours for their members.
    pub const fn refresh_members(&mut self) {
        self.members_age = None;
    }

    /// Has every custom audience that `client` is in send a keyframe.
    pub fn reconnected(&mut self, client: u64) {
        let (cadences, sets) = self.parts();
        let sets = stored::load(sets);
        let admitted = (0..=u8::MAX).zip(cadences).filter(|(index, _)| sets.admits(*index, client));
        admitted.for_each(|(_, cadence)| cadence.demand_keyframe());
    }

    /// The epoch that its messages carry.
    pub const fn epoch(&self) -> u32 {
        self.epoch
    }

    /// How many clients were left out of sets of over 256, when members were last asked for.
    pub const fn members_cut(&self) -> usize {
        self.members_cut
    }

    /// Writes every behaviour's whole state into `buffer`, for a gateway, a ghost or the next
    /// authority. What is dirty stays dirty.
    pub fn spawn<'a>(
        &'a mut self,
        destination: Destination,
        behaviours: &[&mut dyn Behaviour],
        buffer: &'a mut [u8],
    ) -> Result<Spawn<'a>, SyncError> {
        self.prepare(behaviours, buffer)?;
        let snapshot = Envelope::build(buffer, |envelope| {
            for (index, behaviour, policy) in synced(behaviours) {
                if reaches(policy.audience, destination) {
                    let flags = Flags::FULL | policy.audience.flags();
                    push(envelope, index, behaviour, flags, Content::Snapshot)?;
                }
            }
            Ok(())
        })?;
        let Self { net_id, epoch, owner, container, generation, .. } = *self;
        Ok(Spawn { net_id, epoch, owner, container, generation, sets: self.view().1, snapshot })
    }

    /// Writes this tick's messages into `buffer`, of [`buffer_bytes`](Authority::buffer_bytes).
    ///
    /// If it fails, no behaviour counts as sent, and the next call sends it all.
    pub fn tick<'a>(
        &mut self,
        tick: u32,
        behaviours: &mut [&mut dyn Behaviour],
        buffer: &'a mut [u8],
    ) -> Result<Outgoing<'a>, SyncError> {
        self.prepare(behaviours, buffer)?;
        for (behaviour, cadence) in behaviours.iter_mut().zip(self.parts().0) {
            if behaviour.poll_dirty() {
                cadence.mark_dirty();
            }
        }

        let mut writer = ByteWriter::new(buffer);
        if self.owes_sets {
            let Self { net_id, epoch, generation, .. } = *self;
            writer.write(AudienceMessage { net_id, epoch, generation, sets: self.view().1 })?;
        }
        let (sets, buffer) = writer.split();
        let (reliable, buffer) = self.write_class(Delivery::Reliable, tick, behaviours, buffer)?;
        let (sequenced, _) = self.write_class(Delivery::Sequenced, tick, behaviours, buffer)?;

        let rate = self.rate;
        for (behaviour, cadence) in behaviours.iter_mut().zip(self.parts().0) {
            let plan = behaviour.policy().and_then(|policy| cadence.plan(policy, tick, rate));
            cadence.advance(plan, tick, rate);
            if plan.is_some() {
                behaviour.sent();
            }
        }
        self.owes_sets = false;
        let age = self.members_age.map(|age| age.saturating_add(1));
        self.members_age =
            age.filter(|&age| self.member_interval == 0 || age < self.member_interval);
        Ok(Outgoing { sets, reliable, sequenced })
    }

    /// Checks that the behaviours fit, and asks for their members if it is time.
    fn prepare(
        &mut self,
        behaviours: &[&mut dyn Behaviour],
        scratch: &mut [u8],
    ) -> Result<(), SyncError> {
        Limit::Behaviours.check(behaviours.len(), self.size.behaviours.min(MAX_BEHAVIOURS))?;
        if self.members_age.is_some() {
            return Ok(());
        }
        let custom = synced(behaviours).filter(|(.., policy)| policy.audience == Audience::Custom);
        let members = custom.map(|(index, behaviour, _)| (index, behaviour.members()));
        let (new, cut) = MemberSets::build(scratch, members)?;
        let (cadences, sets) = self.parts();
        stored::check(sets.len(), new)?;

        let old = stored::load(sets);
        let mut changed = false;
        for index in old.behaviours().chain(new.behaviours()) {
            if old.members(index).ne(new.members(index)) {
                changed = true;
                cadences.get_mut(usize::from(index)).map(Cadence::demand_keyframe);
            }
        }
        if changed {
            stored::save(sets, new);
            self.generation = self.generation.wrapping_add(1);
            self.owes_sets = true;
        }
        (self.members_age, self.members_cut) = (Some(0), cut);
        Ok(())
    }

    /// Writes one class's message for workers, and copies from it the one for gateways.
    fn write_class<'a>(
        &self,
        delivery: Delivery,
        tick: u32,
        behaviours: &[&mut dyn Behaviour],
        buffer: &'a mut [u8],
    ) -> Result<(Class<'a>, &'a mut [u8]), SyncError> {
        let Self { net_id, epoch, container, generation, .. } = *self;
        let entity = StateMessage { net_id, epoch, container, generation, ..Default::default() };
        let header = StateMessage { destination: Destination::Worker, tick, delivery, ..entity };
        let cadences = self.view().0;
        let (workers, buffer) = header.build(buffer, |envelope| {
            for (index, behaviour, policy) in synced(behaviours) {
                let cadence = cadences.get(usize::from(index));
                let plan = cadence.and_then(|cadence| cadence.plan(policy, tick, self.rate));
                let follows_spawn = self.owner_in_doubt && policy.audience == Audience::Owner;
                let class = |plan: &PlannedChunk| {
                    if follows_spawn { Delivery::Reliable } else { plan.delivery }
                };
                if let Some(plan) = plan.filter(|plan| class(plan) == delivery) {
                    push_planned(envelope, index, behaviour, plan)?;
                }
            }
            Ok(())
        })?;
        if workers.is_empty() {
            return Ok((Class::default(), buffer));
        }

        let chunks = StateMessage::parse(workers)?.envelope.chunks();
        let destination = Destination::Gateway;
        let mut chunks = chunks.filter(|chunk| reaches(chunk.flags.audience(), destination));
        let (gateways, buffer) = StateMessage { destination, ..header }
            .build(buffer, |envelope| chunks.try_for_each(|chunk| envelope.push(chunk)))?;
        Ok((Class { workers, gateways }, buffer))
    }

    fn view(&self) -> (&[Cadence], MemberSets<'_>) {
        let parts = AuthorityParts::take(&mut self.storage.as_ref(), &self.size);
        (parts.cadences, stored::load(parts.sets))
    }

    fn parts(&mut self) -> (&mut [Cadence], &mut [u32]) {
        let parts = AuthorityPartsMut::take(&mut self.storage.as_mut(), &self.size);
        (parts.cadences, parts.sets)
    }
}

/// The behaviours that send, with their indices.
fn synced<'a>(
    behaviours: &'a [&mut dyn Behaviour],
) -> impl Iterator<Item = (u8, &'a dyn Behaviour, Policy)> {
    let indexed = (0..=u8::MAX).zip(behaviours);
    indexed.filter_map(|(index, behaviour)| Some((index, &**behaviour as _, behaviour.policy()?)))
}

fn reaches(audience: Audience, destination: Destination) -> bool {
    audience != Audience::WorkersOnly || destination == Destination::Worker
}

fn push_planned(
    envelope: &mut EnvelopeWriter<'_, '_>,
    index: u8,
    behaviour: &dyn Behaviour,
    plan: PlannedChunk,
) -> Result<(), SyncError> {
    push(envelope, index, behaviour, plan.flags, plan.content())?;
    // Gateways cache the last keyframe, and cannot take its events out.
    if plan.content() == Content::Keyframe && behaviour.has_events() {
        push(envelope, index, behaviour, plan.flags, Content::Snapshot)?;
    }
    Ok(())
}

fn push(
    envelope: &mut EnvelopeWriter<'_, '_>,
    index: u8,
    behaviour: &dyn Behaviour,
    flags: Flags,
    content: Content,
) -> Result<(), SyncError> {
    envelope.push_with(index, flags, |body| behaviour.write(content, body))
}

/// One delivery class's messages; empty where there is none.
#[derive(Clone, Copy, Debug, Default)]
struct Class<'a> {
    workers: &'a [u8],
    gateways: &'a [u8],
}

/// The messages of one [`Authority::tick`].
#[derive(Clone, Copy, Debug)]
#[must_use = "the behaviours count these messages as sent"]
pub struct Outgoing<'a> {
    sets: &'a [u8],
    reliable: Class<'a>,
    sequenced: Class<'a>,
}

impl<'a> Outgoing<'a> {
    /// The messages for each gateway or each worker with a ghost, in the order to send them.
    pub fn to(self, destination: Destination) -> impl Iterator<Item = (Delivery, &'a [u8])> {
        let Self { sets, reliable, sequenced } = self;
        let messages = match destination {
            Destination::Gateway => [sets, reliable.gateways, sequenced.gateways],
            Destination::Worker => [&[], reliable.workers, sequenced.workers],
        };
        let classes = [Delivery::Reliable, Delivery::Reliable, Delivery::Sequenced];
        classes.into_iter().zip(messages).filter(|(_, bytes)| !bytes.is_empty())
    }
}
