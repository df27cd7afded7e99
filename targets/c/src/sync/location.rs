//! The sync channel: where an entity is, in terms that outlive a worker.

use core::ffi::c_char;
use core::fmt::{self, Write};
use core::mem::MaybeUninit;

use bytemuck::must_cast;
use posewire::scene::Frame;
use posewire::sync::{ByteReader, Container, Location, Text};

use super::message::{bytes, encode, posewire_bytes, posewire_container_kind};
use crate::error::{Failure, Fault, Result};
use crate::scene::posewire_scene;
use crate::status::posewire_status::POSEWIRE_ERROR_NO_CONTAINER;
use crate::values::{posewire_quat, posewire_transform, posewire_vec3};

/// A pose inside a named container. Its written form can be stored: every later release reads it.
///
/// Its strings have no terminator. Each sequence in them that is not UTF-8 stands for U+FFFD.
#[repr(C)]
pub struct posewire_location {
    /// Empty for the public world; otherwise opaque.
    pub scope: posewire_bytes,
    /// The container's id; empty for none.
    pub container: posewire_bytes,
    /// In the container's space, or the world's if there is none.
    pub position: posewire_vec3,
    /// In the same space.
    pub rotation: posewire_quat,
    /// Zero.
    pub reserved: [u32; 1],
}

impl posewire_location {
    fn check(&self) -> Result<Location<'static>> {
        let location = self;
        check_reserved!(location);
        Ok(Location {
            scope: Text::from_bytes(bytes!(location.scope)),
            container: Text::from_bytes(bytes!(location.container)),
            position: must_cast(location.position),
            rotation: must_cast(location.rotation),
        })
    }
}

impl From<Location<'_>> for posewire_location {
    fn from(Location { scope, container, position, rotation }: Location<'_>) -> Self {
        let (scope, container) = (scope.as_bytes().into(), container.as_bytes().into());
        let (position, rotation) = (must_cast(position), must_cast(rotation));
        Self { scope, container, position, rotation, reserved: [0] }
    }
}

/// Something that entities can be inside: a room, a ship, a zone.
#[repr(C)]
pub struct posewire_container {
    /// The scope that it belongs to; "" for the public world.
    pub scope: *const c_char,
    /// Its id, which every peer agrees on.
    pub id: *const c_char,
    /// The nodes that it is among.
    pub scene: *const posewire_scene,
    /// Its own, whose space it has.
    pub node: u32,
    /// Zero.
    pub reserved: [u32; 3],
}

/// A container that is known to be valid.
struct Checked {
    scope: &'static str,
    id: &'static str,
    frame: Frame,
}

impl Checked {
    fn new(container: &posewire_container) -> Result<Self> {
        check_reserved!(container);
        let frame = Frame::of(&input!(container.scene).check_unnamed()?, container.node)?;
        Ok(Self { scope: text!(container.scope), id: text!(container.id), frame })
    }
}

impl Container for Checked {
    fn scope(&self) -> &str {
        self.scope
    }

    fn id(&self) -> &str {
        self.id
    }

    fn frame(&self) -> Frame {
        self.frame
    }
}

/// Copies as much text as fits, and counts all of it.
struct Transcript {
    room: &'static mut [MaybeUninit<c_char>],
    length: usize,
}

impl Write for Transcript {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let free = self.room.iter_mut().skip(self.length);
        free.zip(text.bytes()).for_each(|(to, byte)| _ = to.write(byte as c_char));
        self.length = self.length.saturating_add(text.len());
        Ok(())
    }
}

exports!(
    /// Writes a location, in 32 bytes and those of its two strings.
    fn posewire_location_write(
        location: *const posewire_location,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        output!(length).write(encode(input!(location).check()?, outputs!(buffer, size))?);
    }

    /// Reads a location from the front of `bytes`, and gives in `used`, which may be null, how many
    /// that took.
    fn posewire_location_read(
        bytes: *const u8,
        length: usize,
        location: *mut posewire_location,
        used: *mut usize,
    ) {
        let (mut reader, used) = (ByteReader::new(slice!(bytes, length)), optional_output!(used));
        output!(location).write(reader.read::<Location<'_>>()?.into());
        used.write(reader.position());
    }

    /// Gives the kind of container that it names. `runtime_id`, which may be null, is the number in
    /// the id of a `POSEWIRE_CONTAINER_RUNTIME`, and otherwise 0.
    fn posewire_location_kind(
        location: *const posewire_location,
        kind: *mut posewire_container_kind,
        runtime_id: *mut u64,
    ) {
        let (location, runtime_id) = (input!(location).check()?, optional_output!(runtime_id));
        output!(kind).write(location.kind() as posewire_container_kind);
        runtime_id.write(location.runtime_id().unwrap_or(0));
    }

    /// Writes it for people, as `scope:container@(x, y, z)/(x, y, z, w)` and a terminator. That
    /// cannot be read back.
    fn posewire_location_to_text(
        location: *const posewire_location,
        text: *mut c_char,
        size: usize,
    ) {
        let location = input!(location).check()?;
        let mut transcript = Transcript { room: outputs!(text, size), length: 0 };
        // A transcript does not fail.
        _ = write!(transcript, "{location}\0");
        if transcript.length > size {
            transcript.room.first_mut().map(|first| first.write(0));
            return Err(Fault::ShortBuffer(transcript.length).of(name!(text)));
        }
    }

    /// Gives its pose in the world. `container` is the game's one with the location's id, or null if
    /// there is none. Unless the location names none, a container that is null or has another id or
    /// scope is `POSEWIRE_ERROR_NO_CONTAINER`.
    fn posewire_location_to_world(
        location: *const posewire_location,
        container: *const posewire_container,
        world: *mut posewire_transform,
    ) {
        let (location, world) = (input!(location).check()?, output!(world));
        let container = optional_input!(container).map(Checked::new).transpose()?;
        let found = location.to_world(|id| container.as_ref().filter(|it| it.id == id));
        let none = Failure::Plain(POSEWIRE_ERROR_NO_CONTAINER, 0, "its container is not here");
        world.write(must_cast(found.ok_or(none)?));
    }

    /// Takes a pose in the world into the space of `container`, which may be null for none. The
    /// location points at that container's strings.
    fn posewire_location_from_world(
        container: *const posewire_container,
        world: *const posewire_transform,
        location: *mut posewire_location,
    ) {
        let (world, location) = (must_cast(*input!(world)), output!(location));
        let container = optional_input!(container).map(Checked::new).transpose()?;
        let inside = container.as_ref().map(|container| container as &dyn Container);
        location.write(Location::from_world(inside, world)?.into());
    }
);
