//! The codes that functions return.

use core::ffi::c_char;

/// How a call ended. `place` and `needed` are the members of `posewire_error`.
///
/// A code keeps its name and number for good. Later versions may add codes.
#[derive(Clone, Copy)]
#[repr(i32)]
pub enum posewire_status {
    /// It worked.
    POSEWIRE_OK = 0,

    /// A pointer is null.
    POSEWIRE_ERROR_NULL_POINTER = 1,
    /// A block or a pointer is not aligned to `needed` bytes.
    POSEWIRE_ERROR_MISALIGNED = 2,
    /// A block is shorter than `needed` bytes.
    POSEWIRE_ERROR_BLOCK_TOO_SMALL = 3,
    /// An enumeration or a set of flags has the unknown value `place`.
    POSEWIRE_ERROR_BAD_ENUM = 4,
    /// An object is of another type, was never made, or has been moved.
    POSEWIRE_ERROR_BAD_OBJECT = 5,
    /// A stride is less than an element's `needed` bytes.
    POSEWIRE_ERROR_BAD_STRIDE = 6,
    /// A name is not UTF-8.
    POSEWIRE_ERROR_BAD_TEXT = 7,
    /// An argument is impossible in another way, which the message tells.
    POSEWIRE_ERROR_BAD_ARGUMENT = 8,
    /// A reserved member is not zero.
    POSEWIRE_ERROR_RESERVED = 9,
    /// A count or a capacity is more than memory can hold.
    POSEWIRE_ERROR_TOO_LARGE = 10,
    /// An output has less room than `needed`. Where there is a `place`, it is the bit, record or
    /// entity that did not fit.
    POSEWIRE_ERROR_BUFFER_TOO_SMALL = 11,
    /// The input ends inside the field at bit `place`, or in a batch inside the record `place`.
    POSEWIRE_ERROR_TRUNCATED = 12,
    /// A packet, handshake or acknowledgement is not one, as shows at bit `place`.
    POSEWIRE_ERROR_MALFORMED = 13,
    /// There is no answer yet: no tick has come, a rig has not loaded or a node was never drawn.
    POSEWIRE_ERROR_NOT_READY = 14,
    /// A cause that has no code of its own yet. The message tells it.
    POSEWIRE_ERROR_OTHER = 15,
    /// A struct does not have the `needed` bytes of its layout's records.
    POSEWIRE_ERROR_RECORD_SIZE = 16,
    /// A position, scale or rotation would be read as floats, but its member has the size of
    /// doubles. Say what it is with `POSEWIRE_COLUMN_AS`, or name the floats inside it.
    POSEWIRE_ERROR_UNDECLARED_DOUBLES = 17,

    /// The field at bit `place` is given a width of over 32.
    POSEWIRE_ERROR_BIT_WIDTH = 100,
    /// The value at bit `place` lies outside its width or range.
    POSEWIRE_ERROR_OUT_OF_RANGE = 101,

    /// A range's bounds are not in order, or are too small or large. In a layout, `place` is the
    /// slot, the field, or the axis, with 3 for a transform's rotation. So it is for the next code.
    POSEWIRE_ERROR_RANGE_BOUNDS = 200,
    /// A range, rotation, slot or field has an impossible width.
    POSEWIRE_ERROR_PRECISION = 201,
    /// A layout sends nothing.
    POSEWIRE_ERROR_EMPTY_LAYOUT = 202,
    /// A pose or a selection has an impossible number of slots.
    POSEWIRE_ERROR_SLOT_COUNT = 203,
    /// The field or record type `place` has the name of an earlier one.
    POSEWIRE_ERROR_DUPLICATE_NAME = 204,
    /// The field `place` takes a record beyond 128 words.
    POSEWIRE_ERROR_TOO_MANY_LEVELS = 205,
    /// A manifest has over 32 record types.
    POSEWIRE_ERROR_TOO_MANY_TYPES = 206,
    /// A dead band's margin is not 0 to 1,024 steps.
    POSEWIRE_ERROR_DEAD_BAND = 207,
    /// The layout is not in the manifest, or the game has no type for this use.
    POSEWIRE_ERROR_UNKNOWN_TYPE = 208,
    /// The peer, or another object, has another manifest. For a handshake, the message says how.
    POSEWIRE_ERROR_OTHER_MANIFEST = 209,
    /// No precision meets the error bound. The message says what can be met.
    POSEWIRE_ERROR_TOO_TIGHT = 210,

    /// The tick `place` does not come after the one before.
    POSEWIRE_ERROR_TICK_ORDER = 300,
    /// A history changes only between its begin_tick and end_tick, and a client's input only
    /// between its begin_tick and transmit.
    POSEWIRE_ERROR_NO_OPEN_TICK = 301,
    /// Packets are written only after the history's end_tick.
    POSEWIRE_ERROR_OPEN_TICK = 302,
    /// An entity id is 0.
    POSEWIRE_ERROR_ZERO_ID = 303,
    /// There is no entity `place`.
    POSEWIRE_ERROR_UNKNOWN_ENTITY = 304,
    /// There is no room for the entity `place`, or in a packet for the one at bit `place`.
    POSEWIRE_ERROR_ENTITIES_FULL = 305,
    /// The same for one of its records.
    POSEWIRE_ERROR_RECORDS_FULL = 306,
    /// A client wrote to the entity `place` outside its grant.
    POSEWIRE_ERROR_NOT_GRANTED = 307,
    /// The owner of the entity `place` has it under another parent.
    POSEWIRE_ERROR_OTHER_PARENT = 308,
    /// The entity `place` alone takes a budget of `needed` bytes.
    POSEWIRE_ERROR_BUDGET_TOO_SMALL = 309,
    /// The packet came twice or more than 8 ticks late, as happens every day.
    POSEWIRE_ERROR_STALE = 310,
    /// The packet or acknowledgement is from before a restart.
    POSEWIRE_ERROR_OTHER_CONNECTION = 311,
    /// The delta at bit `place` is from a value that the receiver does not have.
    POSEWIRE_ERROR_UNKNOWN_BASELINE = 312,
    /// One end has lost its state and no higher epoch is left. Make both ends anew.
    POSEWIRE_ERROR_FORGOTTEN = 313,
    /// The packet's check does not match: it was changed or cut on the way, or is another sender's.
    POSEWIRE_ERROR_DAMAGED = 314,
    /// The link was to be lossless, but a packet is missing, repeated, out of order or changed.
    POSEWIRE_ERROR_OUT_OF_SEQUENCE = 315,

    /// The node `place` is beyond a capacity, or beyond the end of an output.
    POSEWIRE_ERROR_NODES_FULL = 400,
    /// `place` is the index of no node or, for a hierarchy, a node whose parent index is.
    POSEWIRE_ERROR_NO_SUCH_NODE = 401,
    /// The parents of the node or joint `place` form a cycle, or lead to no root.
    POSEWIRE_ERROR_BROKEN_CHAIN = 402,
    /// A frame has a zero scale or is not finite.
    POSEWIRE_ERROR_SINGULAR = 403,
    /// The node or entity `place` cannot be rewound to that instant.
    POSEWIRE_ERROR_NOT_RECORDED = 404,

    /// A game's tick rate or one of its capacities is impossible. The message says which.
    POSEWIRE_ERROR_GAME_LIMIT = 500,
    /// A game's records have no transform, and so its world has no extent.
    POSEWIRE_ERROR_NO_EXTENT = 501,
    /// A game's predicted record has a field that is rounded.
    POSEWIRE_ERROR_ROUNDED = 502,
    /// An input or an event takes more than the `place` bytes that the game's datagrams allow.
    POSEWIRE_ERROR_OVER_DATAGRAM = 503,
    /// The server has no such client, or this client is not connected.
    POSEWIRE_ERROR_NOT_CONNECTED = 504,
    /// The queue of events to or from the client `place` is full.
    POSEWIRE_ERROR_QUEUE_FULL = 505,

    /// The string, body or envelope at bit `place` is too long for its 16-bit length.
    POSEWIRE_ERROR_TOO_LONG = 600,
    /// There are over 255 chunks, member sets or unsent triggers, or over 256 clients in a set.
    POSEWIRE_ERROR_TOO_MANY_ENTRIES = 601,
    /// A message starts with the byte `place`, and so is not one that this call takes.
    POSEWIRE_ERROR_WRONG_MESSAGE = 602,
    /// A later release wrote the location, in the format `place`.
    POSEWIRE_ERROR_NEWER_FORMAT = 603,
    /// A limit of an authority, a gateway or a replica is below `needed`. The message says which.
    POSEWIRE_ERROR_OVER_CAPACITY = 604,
    /// The behaviour `place` refused its chunk.
    POSEWIRE_ERROR_CHUNK_REFUSED = 605,
    /// An animator's body does not fit the parameter list here, from bit `place` on.
    POSEWIRE_ERROR_OTHER_CONTROLLER = 606,
    /// The animator has no trigger whose hash has the bits of `place`.
    POSEWIRE_ERROR_UNKNOWN_TRIGGER = 607,
    /// A location's container is not here, so it has no place in the world.
    POSEWIRE_ERROR_NO_CONTAINER = 608,
}

/// A status's name as this header spells it, or "POSEWIRE_UNKNOWN_STATUS". It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn posewire_status_name(status: i32) -> *const c_char {
    macro_rules! name_among {
        ($($code:ident)*) => {{
            // A code that is missing from the list does not compile.
            let ($(posewire_status::$code)|*) = posewire_status::POSEWIRE_OK;
            match status {
                $(_ if status == posewire_status::$code as i32 => name!($code),)*
                _ => c"POSEWIRE_UNKNOWN_STATUS",
            }
        }};
    }

    let name = name_among! {
        POSEWIRE_OK POSEWIRE_ERROR_NULL_POINTER POSEWIRE_ERROR_MISALIGNED
        POSEWIRE_ERROR_BLOCK_TOO_SMALL POSEWIRE_ERROR_BAD_ENUM POSEWIRE_ERROR_BAD_OBJECT
        POSEWIRE_ERROR_BAD_STRIDE POSEWIRE_ERROR_BAD_TEXT POSEWIRE_ERROR_BAD_ARGUMENT
        POSEWIRE_ERROR_RESERVED POSEWIRE_ERROR_TOO_LARGE POSEWIRE_ERROR_BUFFER_TOO_SMALL
        POSEWIRE_ERROR_TRUNCATED POSEWIRE_ERROR_MALFORMED POSEWIRE_ERROR_NOT_READY
        POSEWIRE_ERROR_OTHER POSEWIRE_ERROR_BIT_WIDTH POSEWIRE_ERROR_OUT_OF_RANGE
        POSEWIRE_ERROR_RANGE_BOUNDS POSEWIRE_ERROR_PRECISION POSEWIRE_ERROR_EMPTY_LAYOUT
        POSEWIRE_ERROR_SLOT_COUNT POSEWIRE_ERROR_DUPLICATE_NAME POSEWIRE_ERROR_TOO_MANY_LEVELS
        POSEWIRE_ERROR_TOO_MANY_TYPES POSEWIRE_ERROR_DEAD_BAND POSEWIRE_ERROR_UNKNOWN_TYPE
        POSEWIRE_ERROR_OTHER_MANIFEST POSEWIRE_ERROR_TICK_ORDER POSEWIRE_ERROR_NO_OPEN_TICK
        POSEWIRE_ERROR_OPEN_TICK POSEWIRE_ERROR_ZERO_ID POSEWIRE_ERROR_UNKNOWN_ENTITY
        POSEWIRE_ERROR_ENTITIES_FULL POSEWIRE_ERROR_RECORDS_FULL POSEWIRE_ERROR_NOT_GRANTED
        POSEWIRE_ERROR_OTHER_PARENT POSEWIRE_ERROR_BUDGET_TOO_SMALL POSEWIRE_ERROR_STALE
        POSEWIRE_ERROR_OTHER_CONNECTION POSEWIRE_ERROR_UNKNOWN_BASELINE POSEWIRE_ERROR_NODES_FULL
        POSEWIRE_ERROR_NO_SUCH_NODE POSEWIRE_ERROR_BROKEN_CHAIN POSEWIRE_ERROR_SINGULAR
        POSEWIRE_ERROR_NOT_RECORDED POSEWIRE_ERROR_FORGOTTEN POSEWIRE_ERROR_TOO_TIGHT
        POSEWIRE_ERROR_DAMAGED POSEWIRE_ERROR_RECORD_SIZE POSEWIRE_ERROR_GAME_LIMIT
        POSEWIRE_ERROR_NO_EXTENT POSEWIRE_ERROR_ROUNDED POSEWIRE_ERROR_OVER_DATAGRAM
        POSEWIRE_ERROR_NOT_CONNECTED POSEWIRE_ERROR_QUEUE_FULL POSEWIRE_ERROR_OUT_OF_SEQUENCE
        POSEWIRE_ERROR_TOO_LONG POSEWIRE_ERROR_TOO_MANY_ENTRIES POSEWIRE_ERROR_WRONG_MESSAGE
        POSEWIRE_ERROR_NEWER_FORMAT POSEWIRE_ERROR_OVER_CAPACITY POSEWIRE_ERROR_CHUNK_REFUSED
        POSEWIRE_ERROR_OTHER_CONTROLLER POSEWIRE_ERROR_UNKNOWN_TRIGGER POSEWIRE_ERROR_NO_CONTAINER
        POSEWIRE_ERROR_UNDECLARED_DOUBLES
    };
    name.as_ptr()
}
