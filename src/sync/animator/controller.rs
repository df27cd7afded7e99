//! What both ends must know of an animator, because the wire does not say it.

use bytemuck::{Pod, Zeroable};
use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

use crate::scene::Parameter;
use crate::sync::SyncError;

/// These hashes are mostly constants, and not worth a table in flash.
const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

/// The hash of a parameter's name or a state's full path, as Unity's `Animator.StringToHash`
/// gives it: the CRC-32 of its UTF-8.
///
/// ```
/// const IDLE: i32 = posewire::sync::name_hash("Base Layer.Idle");
/// assert_eq!(IDLE, 1_432_961_145);
/// ```
pub const fn name_hash(name: &str) -> i32 {
    CRC.checksum(name.as_bytes()) as i32
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) enum ParameterKind {
    Float,
    Int,
    Bool,
    Trigger,
}

impl ParameterKind {
    pub(super) const fn of(value: Parameter) -> Self {
        match value {
            Parameter::Float(_) => Self::Float,
            Parameter::Int(_) => Self::Int,
            Parameter::Bool(_) => Self::Bool,
        }
    }
}

/// One entry of a [`Controller`]'s parameter list: a name and a kind. Its value is a [`Parameter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ControllerParameter {
    hash: i32,
    kind: ParameterKind,
    curve_driven: bool,
}

impl ControllerParameter {
    /// A float, by its [`name_hash`].
    pub const fn float(hash: i32) -> Self {
        Self { hash, kind: ParameterKind::Float, curve_driven: false }
    }

    /// An integer.
    pub const fn int(hash: i32) -> Self {
        Self { kind: ParameterKind::Int, ..Self::float(hash) }
    }

    /// A bool.
    pub const fn bool(hash: i32) -> Self {
        Self { kind: ParameterKind::Bool, ..Self::float(hash) }
    }

    /// A trigger.
    pub const fn trigger(hash: i32) -> Self {
        Self { kind: ParameterKind::Trigger, ..Self::float(hash) }
    }

    /// Marks it as one that an animation's curve sets. It keeps its index, and is never sent.
    pub const fn curve_driven(self) -> Self {
        Self { curve_driven: true, ..self }
    }

    pub(super) const fn slot(self) -> StoredParameter {
        let Self { hash, kind, curve_driven } = self;
        StoredParameter { hash, kind: kind as u16, curve_driven: curve_driven as u16 }
    }
}

/// A [`ControllerParameter`] in storage.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredParameter {
    pub(super) hash: i32,
    kind: u16,
    curve_driven: u16,
}

impl StoredParameter {
    pub(super) const fn kind(&self) -> ParameterKind {
        match self.kind {
            0 => ParameterKind::Float,
            1 => ParameterKind::Int,
            2 => ParameterKind::Bool,
            _ => ParameterKind::Trigger,
        }
    }

    /// Whether its value goes in the parameters section.
    pub(super) fn is_sent(&self) -> bool {
        self.kind() != ParameterKind::Trigger && self.curve_driven == 0
    }
}

/// An animator's parameters, in the engine's order, and how many layers it has.
///
/// Values are sent for the first 255 parameters; triggers go by hash, and may lie anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Controller<'a> {
    pub(super) parameters: &'a [ControllerParameter],
    pub(super) layers: u8,
}

impl<'a> Controller<'a> {
    /// A controller from its parts.
    pub const fn new(parameters: &'a [ControllerParameter], layers: u8) -> Self {
        Self { parameters, layers }
    }

    /// A hash of every parameter's name, kind and place, for the game's handshake.
    ///
    /// A body that does not fit the local list is refused when it is read, but a float and an
    /// integer that have changed places look alike there. Only this tells them apart.
    pub const fn fingerprint(&self) -> u32 {
        let (mut crc, mut parameters) = (CRC.digest(), self.parameters);
        while let [ControllerParameter { hash, kind, curve_driven }, rest @ ..] = parameters {
            crc.update(&hash.to_le_bytes());
            crc.update(&[*kind as u8, *curve_driven as u8]);
            parameters = rest;
        }
        crc.finalize()
    }

    /// Fails unless a peer's [`fingerprint`](Self::fingerprint) is this one's.
    pub const fn check(&self, theirs: u32) -> Result<(), SyncError> {
        let ours = self.fingerprint();
        if ours == theirs { Ok(()) } else { Err(SyncError::ControllerMismatch { ours, theirs }) }
    }
}
