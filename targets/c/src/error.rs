//! Why a call failed.

use core::ffi::{CStr, c_char};
use core::fmt::{self, Write};

use posewire::StorageError;
use posewire::bits::{BitError, BitErrorKind};
use posewire::dump::DumpError;
use posewire::netcode::{NetError, SetupError};
use posewire::quantize::LayoutError;
use posewire::record::{CodecError, HandshakeError, ManifestError};
use posewire::replicate::{AckError, CaptureError, ReadError, ReadErrorKind, SendError};
use posewire::scene::{FrameError, HierarchyError, NodeCapacityError, PrecisionError, RigError};
use posewire::sync::SyncError;

use crate::status::posewire_status::{self, *};

/// An argument's name, as the header spells it.
pub(crate) type Name = &'static CStr;

/// The bytes of a `posewire_error`'s message, with its terminator.
pub const POSEWIRE_MESSAGE_BYTES: usize = 192;

/// The cause and the place of a failure.
#[repr(C)]
pub struct posewire_error {
    /// What the call returned.
    pub status: posewire_status,
    /// Zero.
    pub reserved: [u32; 3],
    /// Where it showed, as told with each status; else 0.
    pub place: u64,
    /// The size that would do, where that is known; else 0.
    pub needed: u64,
    /// The name of the argument that was refused, or "". It stays valid.
    pub argument: *const c_char,
    /// A sentence in UTF-8 for a log. Its wording may change.
    pub message: [c_char; POSEWIRE_MESSAGE_BYTES],
}

pub(crate) type Result<T = (), E = Failure> = core::result::Result<T, E>;

pub(crate) const NO_PACKET: Failure = Failure::not_ready("no packet has come");
pub(crate) const NOT_DRAWN: Failure = Failure::not_ready("the node has not been drawn");

/// Runs the body of an exported function. `error` must be null or writable.
#[inline(always)]
pub(crate) unsafe fn run(
    error: *mut posewire_error,
    body: impl FnOnce() -> Result,
) -> posewire_status {
    match body() {
        Ok(()) => POSEWIRE_OK,
        // SAFETY: the same promise.
        Err(failure) => unsafe { report(&failure, error) },
    }
}

#[cold]
#[inline(never)]
unsafe fn report(failure: &Failure, error: *mut posewire_error) -> posewire_status {
    let Code { status, place, needed } = failure.code();
    if !error.is_null() {
        let argument = if let Failure::Argument(name, _) = failure { name } else { c"" }.as_ptr();
        let message = c_text(failure);
        let value = posewire_error { status, reserved: [0; 3], place, needed, argument, message };
        // SAFETY: it is not null, so it is writable.
        unsafe { error.write_unaligned(value) };
    }
    status
}

/// As much of `text` as fits before a terminator.
pub(crate) fn c_text<const BYTES: usize>(text: &dyn fmt::Display) -> [c_char; BYTES] {
    let mut bytes = [0; BYTES];
    if let Some((_terminator, room)) = bytes.split_last_mut() {
        // The only error is that it is full.
        _ = write!(Message(room), "{text}");
    }
    bytes.map(|byte| byte as c_char)
}

/// Text that is cut after the last whole character that fits.
struct Message<'a>(&'a mut [u8]);

impl Write for Message<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            let mut bytes = [0; 4];
            let bytes = character.encode_utf8(&mut bytes).bytes();
            let room = self.0.split_off_mut(..bytes.len()).ok_or(fmt::Error)?;
            room.iter_mut().zip(bytes).for_each(|(to, from)| *to = from);
        }
        Ok(())
    }
}

/// What is wrong with an argument. A size is the one that would do.
#[derive(Clone, Copy)]
pub(crate) enum Fault {
    Null,
    Misaligned(usize),
    ShortBlock(usize),
    ShortBuffer(usize),
    Enum(u64),
    Object,
    Stride(usize),
    RecordSize(usize),
    UndeclaredDoubles,
    Text,
    Reserved,
    TooLarge,
    /// With the rest of a sentence that starts with the argument's name.
    Other(&'static str),
}

impl Fault {
    pub(crate) const fn of(self, argument: Name) -> Failure {
        Failure::Argument(argument, self)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Null => f.write_str("is null"),
            Self::Misaligned(needed) => write!(f, "is not aligned to {needed} bytes"),
            Self::ShortBlock(needed) => write!(f, "must have {needed} bytes"),
            Self::ShortBuffer(needed) => write!(f, "must have room for {needed}"),
            Self::Enum(value) => write!(f, "has the unknown value {value}"),
            Self::Object => f.write_str("is of another type, was never made, or has been moved"),
            Self::Stride(needed) => write!(f, "has a stride below its elements' {needed} bytes"),
            Self::RecordSize(needed) => write!(f, "must be a struct of {needed} bytes"),
            Self::UndeclaredDoubles => {
                f.write_str("has the size of doubles: use POSEWIRE_COLUMN_AS")
            }
            Self::Text => f.write_str("is not UTF-8"),
            Self::Reserved => f.write_str("has a reserved member that is not zero"),
            Self::TooLarge => f.write_str("is larger than memory can hold"),
            Self::Other(text) => f.write_str(text),
        }
    }
}

macro_rules! failure {
    ($($variant:ident($error:ty),)*) => {
        /// Any error. It is put into words only if the caller asks.
        #[derive(Clone, Copy)]
        pub(crate) enum Failure {
            Argument(Name, Fault),
            /// A status, its place and its message.
            Plain(posewire_status, u32, &'static str),
            /// An impossible range or rotation in one axis or field of a layout.
            Part(usize, LayoutError),
            /// A chunk that the behaviour with this index refused.
            Chunk(u8, SyncError),
            $($variant($error),)*
        }

        $(impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::$variant(error)
            }
        })*

        impl fmt::Display for Failure {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    Self::Argument(name, fault) => {
                        write!(f, "`{}` {fault}", name.to_str().unwrap_or_default())
                    }
                    Self::Plain(_, _, message) => f.write_str(message),
                    Self::Part(index, error) => write!(f, "{error} in axis or field {index}"),
                    Self::Chunk(index, error) => write!(f, "behaviour {index}: {error}"),
                    $(Self::$variant(error) => error.fmt(f),)*
                }
            }
        }
    };
}

failure! {
    Storage(StorageError),
    Bits(BitError),
    Layout(LayoutError),
    Codec(CodecError),
    Manifest(ManifestError),
    Handshake(HandshakeError<'static>),
    Capture(CaptureError),
    Send(SendError),
    Ack(AckError),
    Read(ReadError),
    Capacity(NodeCapacityError),
    Frame(FrameError),
    Hierarchy(HierarchyError),
    Rig(RigError),
    Precision(PrecisionError),
    Dump(DumpError),
    Setup(SetupError),
    Net(NetError),
    Sync(SyncError),
}

struct Code {
    status: posewire_status,
    place: u64,
    needed: u64,
}

impl posewire_status {
    fn alone(self) -> Code {
        self.at(0)
    }

    fn at(self, place: impl TryInto<u64>) -> Code {
        Code { status: self, place: place.try_into().unwrap_or(u64::MAX), needed: 0 }
    }
}

impl Code {
    fn needing(self, needed: usize) -> Self {
        Self { needed: needed as u64, ..self }
    }
}

impl Failure {
    pub(crate) const fn not_ready(message: &'static str) -> Self {
        Self::Plain(POSEWIRE_ERROR_NOT_READY, 0, message)
    }

    /// The same failure, placed at one part of a layout.
    pub(crate) fn in_part(self, index: usize) -> Self {
        if let Self::Layout(error) = self { Self::Part(index, error) } else { self }
    }

    pub(crate) fn status_and_place(&self) -> (posewire_status, u32) {
        let Code { status, place, .. } = self.code();
        (status, place as u32)
    }

    fn code(&self) -> Code {
        match *self {
            Self::Argument(_, fault) => of_argument(fault),
            Self::Plain(status, place, _) => status.at(place),
            Self::Part(index, error) => of_layout(error).status.at(index),
            Self::Bits(error) => of_bits(error.kind).at(error.position),
            Self::Layout(error) => of_layout(error),
            Self::Codec(CodecError::BufferFull { record, needed, .. }) => {
                POSEWIRE_ERROR_BUFFER_TOO_SMALL.at(record).needing(needed)
            }
            Self::Codec(CodecError::Truncated { record, needed, .. }) => {
                POSEWIRE_ERROR_TRUNCATED.at(record).needing(needed)
            }
            Self::Manifest(ManifestError::TooManyTypes) => POSEWIRE_ERROR_TOO_MANY_TYPES.alone(),
            Self::Manifest(ManifestError::DuplicateName { position }) => {
                POSEWIRE_ERROR_DUPLICATE_NAME.at(position)
            }
            Self::Handshake(HandshakeError::Malformed { position }) => {
                POSEWIRE_ERROR_MALFORMED.at(position.saturating_mul(8))
            }
            Self::Handshake(_) => POSEWIRE_ERROR_OTHER_MANIFEST.alone(),
            Self::Capture(error) => of_capture(error),
            Self::Send(error) => of_send(error),
            Self::Ack(AckError::Malformed) => POSEWIRE_ERROR_MALFORMED.alone(),
            Self::Ack(AckError::OtherConnection) => POSEWIRE_ERROR_OTHER_CONNECTION.alone(),
            Self::Ack(AckError::Forgotten) => POSEWIRE_ERROR_FORGOTTEN.alone(),
            Self::Read(error) => of_read(error.kind).at(error.position),
            Self::Capacity(error) => POSEWIRE_ERROR_NODES_FULL.at(error.node),
            Self::Frame(FrameError::NoSuchNode { index: node, .. })
            | Self::Hierarchy(HierarchyError::ParentOutOfRange { node, .. }) => {
                POSEWIRE_ERROR_NO_SUCH_NODE.at(node)
            }
            Self::Frame(FrameError::TooDeep { node, .. })
            | Self::Hierarchy(HierarchyError::Cycle { node, .. })
            | Self::Rig(RigError::Unreachable { joint: node, .. }) => {
                POSEWIRE_ERROR_BROKEN_CHAIN.at(node)
            }
            Self::Frame(FrameError::Singular) => POSEWIRE_ERROR_SINGULAR.alone(),
            Self::Hierarchy(HierarchyError::TooManyNodes { nodes, capacity, .. }) => {
                POSEWIRE_ERROR_NODES_FULL.at(capacity).needing(nodes)
            }
            Self::Hierarchy(HierarchyError::TooShort { nodes: needed, .. })
            | Self::Dump(DumpError::BufferFull { needed }) => {
                POSEWIRE_ERROR_BUFFER_TOO_SMALL.alone().needing(needed)
            }
            Self::Rig(RigError::TooManySlots { .. }) => POSEWIRE_ERROR_SLOT_COUNT.alone(),
            Self::Rig(RigError::ShortTable { slots, .. }) => {
                POSEWIRE_ERROR_SLOT_COUNT.alone().needing(slots)
            }
            Self::Rig(RigError::Offset { joint, .. }) => POSEWIRE_ERROR_BAD_ARGUMENT.at(joint),
            Self::Precision(PrecisionError::TooTight { .. }) => POSEWIRE_ERROR_TOO_TIGHT.alone(),
            Self::Precision(PrecisionError::Layout(error)) => of_layout(error),
            Self::Precision(_) => POSEWIRE_ERROR_BAD_ARGUMENT.alone(),
            Self::Setup(error) => of_setup(error),
            Self::Net(error) => of_net(error),
            Self::Sync(error) => of_sync(error),
            Self::Chunk(index, _) => POSEWIRE_ERROR_CHUNK_REFUSED.at(index),
            _ => POSEWIRE_ERROR_OTHER.alone(),
        }
    }
}

fn of_argument(fault: Fault) -> Code {
    match fault {
        Fault::Null => POSEWIRE_ERROR_NULL_POINTER.alone(),
        Fault::Misaligned(needed) => POSEWIRE_ERROR_MISALIGNED.alone().needing(needed),
        Fault::ShortBlock(needed) => POSEWIRE_ERROR_BLOCK_TOO_SMALL.alone().needing(needed),
        Fault::ShortBuffer(needed) => POSEWIRE_ERROR_BUFFER_TOO_SMALL.alone().needing(needed),
        Fault::Enum(value) => POSEWIRE_ERROR_BAD_ENUM.at(value),
        Fault::Object => POSEWIRE_ERROR_BAD_OBJECT.alone(),
        Fault::Stride(needed) => POSEWIRE_ERROR_BAD_STRIDE.alone().needing(needed),
        Fault::RecordSize(needed) => POSEWIRE_ERROR_RECORD_SIZE.alone().needing(needed),
        Fault::UndeclaredDoubles => POSEWIRE_ERROR_UNDECLARED_DOUBLES.alone(),
        Fault::Text => POSEWIRE_ERROR_BAD_TEXT.alone(),
        Fault::Reserved => POSEWIRE_ERROR_RESERVED.alone(),
        Fault::TooLarge => POSEWIRE_ERROR_TOO_LARGE.alone(),
        Fault::Other(_) => POSEWIRE_ERROR_BAD_ARGUMENT.alone(),
    }
}

fn of_bits(kind: BitErrorKind) -> posewire_status {
    match kind {
        BitErrorKind::BufferFull => POSEWIRE_ERROR_BUFFER_TOO_SMALL,
        BitErrorKind::Truncated => POSEWIRE_ERROR_TRUNCATED,
        BitErrorKind::TooWide => POSEWIRE_ERROR_BIT_WIDTH,
        BitErrorKind::OutOfRange => POSEWIRE_ERROR_OUT_OF_RANGE,
        _ => POSEWIRE_ERROR_OTHER,
    }
}

fn of_layout(error: LayoutError) -> Code {
    use LayoutError::*;
    match error {
        RangeBounds { .. } => POSEWIRE_ERROR_RANGE_BOUNDS.alone(),
        RangeBits { .. } | RotationBits { .. } | Unreachable { .. } => {
            POSEWIRE_ERROR_PRECISION.alone()
        }
        SlotBits { slot: part, .. } | FieldWidth { field: part } => {
            POSEWIRE_ERROR_PRECISION.at(part)
        }
        Margin { .. } => POSEWIRE_ERROR_DEAD_BAND.alone(),
        NoAxes | NoFields => POSEWIRE_ERROR_EMPTY_LAYOUT.alone(),
        SlotCount { .. } => POSEWIRE_ERROR_SLOT_COUNT.alone(),
        DuplicateField { field } => POSEWIRE_ERROR_DUPLICATE_NAME.at(field),
        TooManyLevels { field } => POSEWIRE_ERROR_TOO_MANY_LEVELS.at(field),
        _ => POSEWIRE_ERROR_OTHER.alone(),
    }
}

fn of_capture(error: CaptureError) -> Code {
    use CaptureError::*;
    match error {
        TickOrder { tick, .. } => POSEWIRE_ERROR_TICK_ORDER.at(tick),
        NoOpenTick => POSEWIRE_ERROR_NO_OPEN_TICK.alone(),
        UnknownType => POSEWIRE_ERROR_UNKNOWN_TYPE.alone(),
        ZeroId => POSEWIRE_ERROR_ZERO_ID.alone(),
        UnknownEntity { id } => POSEWIRE_ERROR_UNKNOWN_ENTITY.at(id),
        EntitiesFull { id } => POSEWIRE_ERROR_ENTITIES_FULL.at(id),
        RecordsFull { id, .. } => POSEWIRE_ERROR_RECORDS_FULL.at(id),
        NotGranted { id } => POSEWIRE_ERROR_NOT_GRANTED.at(id),
        OtherParent { id } => POSEWIRE_ERROR_OTHER_PARENT.at(id),
        OtherManifest => POSEWIRE_ERROR_OTHER_MANIFEST.alone(),
        _ => POSEWIRE_ERROR_OTHER.alone(),
    }
}

fn of_send(error: SendError) -> Code {
    use SendError::*;
    match error {
        OpenTick => POSEWIRE_ERROR_OPEN_TICK.alone(),
        TickOrder { tick, .. } => POSEWIRE_ERROR_TICK_ORDER.at(tick),
        OtherManifest => POSEWIRE_ERROR_OTHER_MANIFEST.alone(),
        ZeroId => POSEWIRE_ERROR_ZERO_ID.alone(),
        InterestFull { id } => POSEWIRE_ERROR_ENTITIES_FULL.at(id),
        BudgetTooSmall { id, needed } => POSEWIRE_ERROR_BUDGET_TOO_SMALL.at(id).needing(needed),
        BufferTooSmall { id, needed } => POSEWIRE_ERROR_BUFFER_TOO_SMALL.at(id).needing(needed),
        _ => POSEWIRE_ERROR_OTHER.alone(),
    }
}

fn of_setup(error: SetupError) -> Code {
    use SetupError::*;
    match error {
        Limit { .. } => POSEWIRE_ERROR_GAME_LIMIT.alone(),
        NoExtent => POSEWIRE_ERROR_NO_EXTENT.alone(),
        NotARecord { .. } => POSEWIRE_ERROR_UNKNOWN_TYPE.alone(),
        Rounded { .. } => POSEWIRE_ERROR_ROUNDED.alone(),
        BothKinds { .. } => POSEWIRE_ERROR_DUPLICATE_NAME.alone(),
        TooLarge { most, .. } => POSEWIRE_ERROR_OVER_DATAGRAM.at(most),
        _ => POSEWIRE_ERROR_OTHER.alone(),
    }
}

fn of_net(error: NetError) -> Code {
    use NetError::*;
    match error {
        UnknownType => POSEWIRE_ERROR_UNKNOWN_TYPE.alone(),
        NotConnected => POSEWIRE_ERROR_NOT_CONNECTED.alone(),
        NoOpenTick => POSEWIRE_ERROR_NO_OPEN_TICK.alone(),
        QueueFull { client } => POSEWIRE_ERROR_QUEUE_FULL.at(client),
        _ => POSEWIRE_ERROR_OTHER.alone(),
    }
}

fn of_sync(error: SyncError) -> Code {
    use SyncError::*;
    let bit = |byte: usize| byte.saturating_mul(8);
    match error {
        Truncated { offset, .. } => POSEWIRE_ERROR_TRUNCATED.at(bit(offset)),
        BufferFull { offset, .. } => POSEWIRE_ERROR_BUFFER_TOO_SMALL.at(bit(offset)),
        TooLong { offset, .. } => POSEWIRE_ERROR_TOO_LONG.at(bit(offset)),
        TooManyEntries { .. } | TooManyMembers { .. } | TooManyTriggers { .. } => {
            POSEWIRE_ERROR_TOO_MANY_ENTRIES.alone()
        }
        WrongMessage { id, .. } => POSEWIRE_ERROR_WRONG_MESSAGE.at(id),
        NewerFormat { version, .. } => POSEWIRE_ERROR_NEWER_FORMAT.at(version),
        Full { needed, .. } => POSEWIRE_ERROR_OVER_CAPACITY.alone().needing(needed),
        UnknownEntity { net_id, .. } => POSEWIRE_ERROR_UNKNOWN_ENTITY.at(net_id),
        MissingAnimator => POSEWIRE_ERROR_NOT_READY.alone(),
        ParameterMismatch { offset, .. } => POSEWIRE_ERROR_OTHER_CONTROLLER.at(bit(offset)),
        UnknownTrigger { hash, .. } => POSEWIRE_ERROR_UNKNOWN_TRIGGER.at(hash.cast_unsigned()),
        _ => POSEWIRE_ERROR_OTHER.alone(),
    }
}

fn of_read(kind: ReadErrorKind) -> posewire_status {
    match kind {
        ReadErrorKind::Stale => POSEWIRE_ERROR_STALE,
        ReadErrorKind::OtherConnection => POSEWIRE_ERROR_OTHER_CONNECTION,
        ReadErrorKind::OtherManifest => POSEWIRE_ERROR_OTHER_MANIFEST,
        ReadErrorKind::Damaged => POSEWIRE_ERROR_DAMAGED,
        ReadErrorKind::OutOfSequence => POSEWIRE_ERROR_OUT_OF_SEQUENCE,
        ReadErrorKind::Truncated => POSEWIRE_ERROR_TRUNCATED,
        ReadErrorKind::Malformed => POSEWIRE_ERROR_MALFORMED,
        ReadErrorKind::UnknownBaseline => POSEWIRE_ERROR_UNKNOWN_BASELINE,
        ReadErrorKind::EntitiesFull => POSEWIRE_ERROR_ENTITIES_FULL,
        ReadErrorKind::RecordsFull { .. } => POSEWIRE_ERROR_RECORDS_FULL,
        _ => POSEWIRE_ERROR_OTHER,
    }
}
