//! The sync channel: one replicated part of an entity.

use core::ffi::c_void;

use posewire::heapless::Vec;
use posewire::sync::{Behaviour, ByteReader, ByteWriter, Content, Policy, SyncError};

use super::animator::posewire_network_animator;
use super::engine::call;
use super::policy::posewire_policy;
use crate::error::{Fault, Result};
use crate::object::open_mut;

/// The most behaviours that an entity has.
pub const POSEWIRE_BEHAVIOURS: usize = 256;

/// What a chunk's body holds: a `POSEWIRE_CONTENT_*`.
pub type posewire_content = u32;
/// What changed since the last chunk, and the events since then.
pub const POSEWIRE_CONTENT_DELTA: posewire_content = 1;
/// The whole state, and the events since the last chunk.
pub const POSEWIRE_CONTENT_KEYFRAME: posewire_content = 2;
/// The whole state for a newcomer: no events are written, and any that are read are old.
pub const POSEWIRE_CONTENT_SNAPSHOT: posewire_content = 3;

/// A replicated part of an entity. An authority has it write, and a replica has it read. Its index
/// on the wire is its place in the array that those are given, and with all zero it only takes up
/// that place.
///
/// Any of its calls may be null. None may throw, change the array, or use the object being called.
#[repr(C)]
pub struct posewire_behaviour {
    /// The first argument of each call.
    pub context: *mut c_void,
    /// Whether it has changed. It is asked once a tick, and need say so only once.
    pub poll_dirty: Option<unsafe extern "C" fn(context: *mut c_void) -> bool>,
    /// Writes a chunk's body, and returns its length: more than `room` if it does not fit. This may
    /// happen more than once before `sent`. If it is null, the behaviour sends nothing.
    pub write: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            content: posewire_content,
            body: *mut u8,
            room: usize,
        ) -> usize,
    >,
    /// Reads a chunk's body, or returns false to refuse it. To leave nothing half applied, read all
    /// of it and then change state.
    pub read: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            content: posewire_content,
            body: *const u8,
            length: usize,
        ) -> bool,
    >,
    /// This tick's chunk is written for every destination: forget its changes and events.
    pub sent: Option<unsafe extern "C" fn(context: *mut c_void)>,
    /// Whether the next chunk holds events, which a late joiner must not get.
    pub has_events: Option<unsafe extern "C" fn(context: *mut c_void) -> bool>,
    /// This client has left the audience: forget the state.
    pub cleared: Option<unsafe extern "C" fn(context: *mut c_void)>,
    /// If it is not null, it takes the place of the calls and of `policy`.
    pub animator: *mut posewire_network_animator,
    /// The clients in its `POSEWIRE_AUDIENCE_CUSTOM`. Any order will do; ascending is quickest.
    pub members: *const u64,
    /// How many there are.
    pub member_count: usize,
    /// How its chunks travel, which must not change.
    pub policy: posewire_policy,
    /// Zero.
    pub reserved: [usize; 2],
}

/// A behaviour that is known to be valid.
struct Checked {
    calls: &'static posewire_behaviour,
    policy: Policy,
    members: &'static [u64],
}

impl Checked {
    fn new(behaviour: &'static posewire_behaviour) -> Result<Self> {
        check_reserved!(behaviour);
        let _ = optional_object!(behaviour.animator);
        let members = slice!(behaviour.members, behaviour.member_count);
        Ok(Self { calls: behaviour, policy: behaviour.policy.check()?, members })
    }

    /// It is opened for each use, since nothing keeps it from being in the array twice.
    fn animator(&self) -> Option<&'static mut (impl Behaviour + use<>)> {
        // SAFETY: the caller in C has vouched for it, and no two uses overlap.
        Some(&mut unsafe { open_mut(self.calls.animator, c"") }.ok()?.animator)
    }
}

const fn content_of(content: Content) -> posewire_content {
    match content {
        Content::Delta => POSEWIRE_CONTENT_DELTA,
        Content::Keyframe => POSEWIRE_CONTENT_KEYFRAME,
        Content::Snapshot => POSEWIRE_CONTENT_SNAPSHOT,
    }
}

impl Behaviour for Checked {
    fn policy(&self) -> Option<Policy> {
        match self.animator() {
            Some(animator) => animator.policy(),
            None => self.calls.write.and(Some(self.policy)),
        }
    }

    fn poll_dirty(&mut self) -> bool {
        match self.animator() {
            Some(animator) => animator.poll_dirty(),
            None => call!(self.calls, poll_dirty).unwrap_or(false),
        }
    }

    fn write(&self, content: Content, body: &mut ByteWriter) -> Result<(), SyncError> {
        match self.animator() {
            Some(animator) => animator.write(content, body),
            None => body.write_in_place(|room| {
                call!(self.calls, write, content_of(content), room.as_mut_ptr(), room.len())
                    .unwrap_or(0)
            }),
        }
    }

    fn read(&mut self, content: Content, body: &mut ByteReader) -> Result<(), SyncError> {
        if let Some(animator) = self.animator() {
            return animator.read(content, body);
        }
        let body = body.read_raw(body.remaining())?;
        match call!(self.calls, read, content_of(content), body.as_ptr(), body.len()) {
            Some(false) => Err(SyncError::InvalidValue { offset: 0 }),
            _ => Ok(()),
        }
    }

    fn sent(&mut self) {
        match self.animator() {
            Some(animator) => animator.sent(),
            None => _ = call!(self.calls, sent),
        }
    }

    fn has_events(&self) -> bool {
        match self.animator() {
            Some(animator) => animator.has_events(),
            None => call!(self.calls, has_events).unwrap_or(false),
        }
    }

    fn members(&self) -> &[u64] {
        self.members
    }

    fn cleared(&mut self) {
        match self.animator() {
            Some(animator) => animator.cleared(),
            None => _ = call!(self.calls, cleared),
        }
    }
}

/// Refuses more behaviours than an index can tell apart.
pub(crate) fn check_count(behaviours: usize) -> Result<usize> {
    let too_many = Fault::Other("are more than 256").of(name!(behaviours));
    if behaviours <= POSEWIRE_BEHAVIOURS { Ok(behaviours) } else { Err(too_many) }
}

/// Checks every behaviour, and then has `work` use them.
pub(crate) fn with_behaviours<T>(
    behaviours: &'static [posewire_behaviour],
    work: impl FnOnce(&mut [&mut dyn Behaviour]) -> Result<T, SyncError>,
) -> Result<T> {
    check_count(behaviours.len())?;
    // Both lists have room, by that check.
    let mut checked = Vec::<Checked, POSEWIRE_BEHAVIOURS>::new();
    for behaviour in behaviours {
        _ = checked.push(Checked::new(behaviour)?);
    }
    let mut list = Vec::<&mut dyn Behaviour, POSEWIRE_BEHAVIOURS>::new();
    checked.iter_mut().for_each(|behaviour| _ = list.push(behaviour));
    Ok(work(&mut list)?)
}
