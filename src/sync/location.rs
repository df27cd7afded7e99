//! Where an entity is, in terms that outlive a worker.

use core::fmt;
use core::hash::{Hash, Hasher};

use super::{ByteReader, ByteWriter, Decode, Encode, SyncError, Text};
use crate::scene::{Frame, FrameError};
use crate::{Quat, Transform, Vec3};

/// Starts a location of any format after 1, and its version follows. In format 1 these bytes would
/// be a null scope, which is never written, and an id of the greatest length.
const LATER_FORMAT: [u8; 4] = [0x00, 0x00, 0xFF, 0xFF];

/// Something that entities can be inside: a room, a ship, a zone.
pub trait Container {
    /// The scope that it belongs to; empty for the public world.
    fn scope(&self) -> &str;

    /// Its id, which every peer agrees on.
    fn id(&self) -> &str;

    /// Its space as it is now: for a node of the scene, [`Frame::of`] that node.
    fn frame(&self) -> Frame;
}

/// What a [`Location`]'s container id says of its container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ContainerKind {
    /// The id is empty.
    None = 0,
    /// Any id that is none of the others.
    Static = 1,
    /// `rt_` and then only ASCII digits, which fit a `u64`.
    Runtime = 2,
    /// The id has a `#`.
    Dynamic = 3,
}

/// A pose inside a named container: Nebula's `EntityLocation`. On the wire it takes 32 bytes and
/// its two strings. Those bytes can be stored: every later release reads them. Its `Display` text
/// is for people, and is not read back.
///
/// Equality is the floats' own: a NaN equals nothing, -0 equals 0, and a rotation differs from
/// its negation. Equal locations hash alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location<'a> {
    /// Empty for the public world; otherwise opaque.
    pub scope: Text<'a>,
    /// The container's id; empty for none.
    pub container: Text<'a>,
    /// In the container's space, or the world's if there is none.
    pub position: Vec3,
    /// In the same space.
    pub rotation: Quat,
}

impl<'a> Location<'a> {
    /// The public world's origin, not turned.
    pub const NONE: Self = Self::new("", "", Vec3::ZERO, Quat::IDENTITY);

    /// A location from its parts.
    pub const fn new(scope: &'a str, container: &'a str, position: Vec3, rotation: Quat) -> Self {
        Self { scope: Text::new(scope), container: Text::new(container), position, rotation }
    }

    /// A pose that is already local to `container`, or to the world if there is none.
    pub fn of(container: Option<&'a dyn Container>, position: Vec3, rotation: Quat) -> Self {
        let (scope, id) = container.map_or(("", ""), |inside| (inside.scope(), inside.id()));
        Self::new(scope, id, position, rotation)
    }

    /// A pose in the world, taken into `container`'s space. It fails if that has a zero scale.
    pub fn from_world(
        container: Option<&'a dyn Container>,
        world: Transform,
    ) -> Result<Self, FrameError> {
        let local = container.map_or(Ok(world), |inside| inside.frame().to_local(world))?;
        Ok(Self::of(container, local.position, local.rotation))
    }

    /// Its pose in the world; none while it names a container that does not
    /// [`resolve`](Self::resolve), because its numbers are then an offset from nowhere.
    pub fn to_world<'r, C: Container + ?Sized + 'r>(
        &self,
        registry: impl FnOnce(&str) -> Option<&'r C>,
    ) -> Option<Transform> {
        let local = Transform::new(self.position, self.rotation);
        if !self.has_container() {
            return Some(local);
        }
        Some(self.resolve(registry)?.frame().to_world(local))
    }

    /// Whether it is in the public world.
    const fn is_public(&self) -> bool {
        self.scope.is_empty()
    }

    /// Whether it names a container.
    const fn has_container(&self) -> bool {
        !self.container.is_empty()
    }

    /// The kind of container that it names.
    pub fn kind(&self) -> ContainerKind {
        match self.container.as_bytes() {
            [] => ContainerKind::None,
            id if id.contains(&b'#') => ContainerKind::Dynamic,
            _ if self.runtime_id().is_some() => ContainerKind::Runtime,
            _ => ContainerKind::Static,
        }
    }

    /// The number in a [`ContainerKind::Runtime`] id.
    pub fn runtime_id(&self) -> Option<u64> {
        let [b'r', b't', b'_', digits @ ..] = self.container.as_bytes() else { return None };
        digits.first()?;
        digits.iter().try_fold(0_u64, |id, &digit| {
            let digit = digit.checked_sub(b'0').filter(|&digit| digit < 10)?;
            id.checked_mul(10)?.checked_add(digit.into())
        })
    }

    /// The container, which `registry` looks up by id.
    ///
    /// There is none if the id is empty, not valid UTF-8 or not registered, or if the container
    /// is in another scope.
    pub fn resolve<'r, C: Container + ?Sized>(
        &self,
        registry: impl FnOnce(&str) -> Option<&'r C>,
    ) -> Option<&'r C> {
        let id = self.container.as_str().filter(|id| !id.is_empty())?;
        registry(id).filter(|container| self.scope == container.scope())
    }
}

impl Hash for Location<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (Vec3 { x, y, z }, q) = (self.position, self.rotation);
        // Adding zero turns -0 into 0.
        let floats = [x, y, z, q.x, q.y, q.z, q.w].map(|float| (float + 0.0).to_bits());
        (self.scope, self.container, floats).hash(state);
    }
}

/// `scope:container@(x, y, z)/(x, y, z, w)`, with `public` and `none` for empty strings.
impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = if self.is_public() { Text::new("public") } else { self.scope };
        let container = if self.has_container() { self.container } else { Text::new("none") };
        let (Vec3 { x, y, z }, q) = (self.position, self.rotation);
        write!(f, "{scope}:{container}@({x}, {y}, {z})/({}, {}, {}, {})", q.x, q.y, q.z, q.w)
    }
}

impl Encode for Location<'_> {
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        writer.write((self.scope, self.container, self.position, self.rotation))
    }
}

impl<'a> Decode<'a> for Location<'a> {
    fn decode(reader: &mut ByteReader<'a>) -> Result<Self, SyncError> {
        let (offset, mut ahead) = (reader.position(), reader.clone());
        if ahead.read_array() == Ok(LATER_FORMAT) {
            return Err(SyncError::NewerFormat { offset, version: ahead.read()? });
        }
        let (scope, container, position, rotation) = reader.read()?;
        Ok(Self { scope, container, position, rotation })
    }
}
