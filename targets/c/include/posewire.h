// posewire: quantizes, packs and replicates a game's transforms and poses. See docs/c.md.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// These rules hold for every function:
// - One that can fail returns a posewire_status. Its last argument, `error`, may be null, and is
//   written only on failure.
// - No other pointer may be null unless that is said, or it points at no elements.
// - No pointer is kept after the call unless that is said, and what is written to must not overlap
//   another argument.
// - A stride is in bytes, and 0 means no gaps. What is reached by a stride needs no alignment.
// - Members called `reserved` must be zero, so start each struct as {0} in C or {} in C++. In what
//   the library writes, ignore them: later versions will give them meanings.
// - An object lives in a block of the caller's. posewire_X_memory gives the size and alignment, and
//   posewire_X_init makes it. It must not move, and needs no clean-up.
// - Threads may share an object for as long as all of them pass it as const.
//
// include/posewire.h is generated: in targets/c, `cargo run -p posewire-header` prints it.

#ifndef POSEWIRE_H
#define POSEWIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Flags for the stride of positions, scales or rotations, wherever one is asked for. They say how
// the engine stores them: `sizeof(Joint) | POSEWIRE_DOUBLES | POSEWIRE_W_FIRST`.
#define POSEWIRE_DOUBLES (~(SIZE_MAX >> 1) >> 1)
#define POSEWIRE_W_FIRST (POSEWIRE_DOUBLES >> 1)
// POSEWIRE_COLUMN adds this one for a member that has the size of one, three or four doubles. It is
// ignored unless the member would be read as the floats of a position, scale or rotation.
#define POSEWIRE_SIZED_AS_DOUBLES (POSEWIRE_DOUBLES >> 2)
// The bits of a stride that are not flags.
#define POSEWIRE_STRIDE_BYTES (POSEWIRE_SIZED_AS_DOUBLES - 1)

// 1 if `size` is that of one, three or four of `type`.
#define POSEWIRE_IS_SIZED_AS(type, size) \
    (size_t)((size) == sizeof(type) || (size) == 3 * sizeof(type) || (size) == 4 * sizeof(type))

// Initialises a posewire_column or posewire_column_mut with one member of an array of structs.
#define POSEWIRE_COLUMN(array, member) \
    {&(array)[0].member, \
     sizeof((array)[0]) | \
         POSEWIRE_IS_SIZED_AS(double, sizeof((array)[0].member)) * POSEWIRE_SIZED_AS_DOUBLES}

// The same for a position, scale or rotation, with constant flags. An array of negative size is
// reported if they have POSEWIRE_DOUBLES and the member has the size of floats, or the reverse.
#define POSEWIRE_COLUMN_AS(array, member, flags) \
    {&(array)[0].member, \
     (flags) | sizeof((array)[0]) * \
                   sizeof(char[POSEWIRE_SIZE_SUITS(flags, sizeof((array)[0].member))])}
#define POSEWIRE_SIZE_SUITS(flags, size) \
    (1 - 2 * (int)((flags) & POSEWIRE_DOUBLES ? POSEWIRE_IS_SIZED_AS(float, size) \
                                              : POSEWIRE_IS_SIZED_AS(double, size)))

#ifdef __cplusplus
extern "C" {
#endif

// =================================================================================================
// Which library is linked.
// =================================================================================================

// The version of this interface. It rises when something is added; nothing is changed or removed.
#define POSEWIRE_ABI_VERSION 2

// The library's `POSEWIRE_ABI_VERSION`, which must be at least that of the header.
uint32_t posewire_abi_version(void);

// The library's release, such as "0.1.0", for a log.
const char *posewire_version(void);

// What batches run on here: "avx512", "avx2", "wide" (SSE2, NEON or wasm SIMD) or "scalar". Later
// versions may add names.
const char *posewire_backend_name(void);

// =================================================================================================
// The codes that functions return.
// =================================================================================================

// How a call ended. `place` and `needed` are the members of `posewire_error`.
//
// A code keeps its name and number for good. Later versions may add codes.
enum posewire_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It worked.
    POSEWIRE_OK = 0,
    // A pointer is null.
    POSEWIRE_ERROR_NULL_POINTER = 1,
    // A block or a pointer is not aligned to `needed` bytes.
    POSEWIRE_ERROR_MISALIGNED = 2,
    // A block is shorter than `needed` bytes.
    POSEWIRE_ERROR_BLOCK_TOO_SMALL = 3,
    // An enumeration or a set of flags has the unknown value `place`.
    POSEWIRE_ERROR_BAD_ENUM = 4,
    // An object is of another type, was never made, or has been moved.
    POSEWIRE_ERROR_BAD_OBJECT = 5,
    // A stride is less than an element's `needed` bytes.
    POSEWIRE_ERROR_BAD_STRIDE = 6,
    // A name is not UTF-8.
    POSEWIRE_ERROR_BAD_TEXT = 7,
    // An argument is impossible in another way, which the message tells.
    POSEWIRE_ERROR_BAD_ARGUMENT = 8,
    // A reserved member is not zero.
    POSEWIRE_ERROR_RESERVED = 9,
    // A count or a capacity is more than memory can hold.
    POSEWIRE_ERROR_TOO_LARGE = 10,
    // An output has less room than `needed`. Where there is a `place`, it is the bit, record or
    // entity that did not fit.
    POSEWIRE_ERROR_BUFFER_TOO_SMALL = 11,
    // The input ends inside the field at bit `place`, or in a batch inside the record `place`.
    POSEWIRE_ERROR_TRUNCATED = 12,
    // A packet, handshake or acknowledgement is not one, as shows at bit `place`.
    POSEWIRE_ERROR_MALFORMED = 13,
    // There is no answer yet: no tick has come, a rig has not loaded or a node was never drawn.
    POSEWIRE_ERROR_NOT_READY = 14,
    // A cause that has no code of its own yet. The message tells it.
    POSEWIRE_ERROR_OTHER = 15,
    // A struct does not have the `needed` bytes of its layout's records.
    POSEWIRE_ERROR_RECORD_SIZE = 16,
    // A position, scale or rotation would be read as floats, but its member has the size of
    // doubles. Say what it is with `POSEWIRE_COLUMN_AS`, or name the floats inside it.
    POSEWIRE_ERROR_UNDECLARED_DOUBLES = 17,
    // The field at bit `place` is given a width of over 32.
    POSEWIRE_ERROR_BIT_WIDTH = 100,
    // The value at bit `place` lies outside its width or range.
    POSEWIRE_ERROR_OUT_OF_RANGE = 101,
    // A range's bounds are not in order, or are too small or large. In a layout, `place` is the
    // slot, the field, or the axis, with 3 for a transform's rotation. So it is for the next code.
    POSEWIRE_ERROR_RANGE_BOUNDS = 200,
    // A range, rotation, slot or field has an impossible width.
    POSEWIRE_ERROR_PRECISION = 201,
    // A layout sends nothing.
    POSEWIRE_ERROR_EMPTY_LAYOUT = 202,
    // A pose or a selection has an impossible number of slots.
    POSEWIRE_ERROR_SLOT_COUNT = 203,
    // The field or record type `place` has the name of an earlier one.
    POSEWIRE_ERROR_DUPLICATE_NAME = 204,
    // The field `place` takes a record beyond 128 words.
    POSEWIRE_ERROR_TOO_MANY_LEVELS = 205,
    // A manifest has over 32 record types.
    POSEWIRE_ERROR_TOO_MANY_TYPES = 206,
    // A dead band's margin is not 0 to 1,024 steps.
    POSEWIRE_ERROR_DEAD_BAND = 207,
    // The layout is not in the manifest, or the game has no type for this use.
    POSEWIRE_ERROR_UNKNOWN_TYPE = 208,
    // The peer, or another object, has another manifest. For a handshake, the message says how.
    POSEWIRE_ERROR_OTHER_MANIFEST = 209,
    // No precision meets the error bound. The message says what can be met.
    POSEWIRE_ERROR_TOO_TIGHT = 210,
    // The tick `place` does not come after the one before.
    POSEWIRE_ERROR_TICK_ORDER = 300,
    // A history changes only between its begin_tick and end_tick, and a client's input only
    // between its begin_tick and transmit.
    POSEWIRE_ERROR_NO_OPEN_TICK = 301,
    // Packets are written only after the history's end_tick.
    POSEWIRE_ERROR_OPEN_TICK = 302,
    // An entity id is 0.
    POSEWIRE_ERROR_ZERO_ID = 303,
    // There is no entity `place`.
    POSEWIRE_ERROR_UNKNOWN_ENTITY = 304,
    // There is no room for the entity `place`, or in a packet for the one at bit `place`.
    POSEWIRE_ERROR_ENTITIES_FULL = 305,
    // The same for one of its records.
    POSEWIRE_ERROR_RECORDS_FULL = 306,
    // A client wrote to the entity `place` outside its grant.
    POSEWIRE_ERROR_NOT_GRANTED = 307,
    // The owner of the entity `place` has it under another parent.
    POSEWIRE_ERROR_OTHER_PARENT = 308,
    // The entity `place` alone takes a budget of `needed` bytes.
    POSEWIRE_ERROR_BUDGET_TOO_SMALL = 309,
    // The packet came twice or more than 8 ticks late, as happens every day.
    POSEWIRE_ERROR_STALE = 310,
    // The packet or acknowledgement is from before a restart.
    POSEWIRE_ERROR_OTHER_CONNECTION = 311,
    // The delta at bit `place` is from a value that the receiver does not have.
    POSEWIRE_ERROR_UNKNOWN_BASELINE = 312,
    // One end has lost its state and no higher epoch is left. Make both ends anew.
    POSEWIRE_ERROR_FORGOTTEN = 313,
    // The packet's check does not match: it was changed or cut on the way, or is another sender's.
    POSEWIRE_ERROR_DAMAGED = 314,
    // The link was to be lossless, but a packet is missing, repeated, out of order or changed.
    POSEWIRE_ERROR_OUT_OF_SEQUENCE = 315,
    // The node `place` is beyond a capacity, or beyond the end of an output.
    POSEWIRE_ERROR_NODES_FULL = 400,
    // `place` is the index of no node or, for a hierarchy, a node whose parent index is.
    POSEWIRE_ERROR_NO_SUCH_NODE = 401,
    // The parents of the node or joint `place` form a cycle, or lead to no root.
    POSEWIRE_ERROR_BROKEN_CHAIN = 402,
    // A frame has a zero scale or is not finite.
    POSEWIRE_ERROR_SINGULAR = 403,
    // The node or entity `place` cannot be rewound to that instant.
    POSEWIRE_ERROR_NOT_RECORDED = 404,
    // A game's tick rate or one of its capacities is impossible. The message says which.
    POSEWIRE_ERROR_GAME_LIMIT = 500,
    // A game's records have no transform, and so its world has no extent.
    POSEWIRE_ERROR_NO_EXTENT = 501,
    // A game's predicted record has a field that is rounded.
    POSEWIRE_ERROR_ROUNDED = 502,
    // An input or an event takes more than the `place` bytes that the game's datagrams allow.
    POSEWIRE_ERROR_OVER_DATAGRAM = 503,
    // The server has no such client, or this client is not connected.
    POSEWIRE_ERROR_NOT_CONNECTED = 504,
    // The queue of events to or from the client `place` is full.
    POSEWIRE_ERROR_QUEUE_FULL = 505,
    // The string, body or envelope at bit `place` is too long for its 16-bit length.
    POSEWIRE_ERROR_TOO_LONG = 600,
    // There are over 255 chunks, member sets or unsent triggers, or over 256 clients in a set.
    POSEWIRE_ERROR_TOO_MANY_ENTRIES = 601,
    // A message starts with the byte `place`, and so is not one that this call takes.
    POSEWIRE_ERROR_WRONG_MESSAGE = 602,
    // A later release wrote the location, in the format `place`.
    POSEWIRE_ERROR_NEWER_FORMAT = 603,
    // A limit of an authority, a gateway or a replica is below `needed`. The message says which.
    POSEWIRE_ERROR_OVER_CAPACITY = 604,
    // The behaviour `place` refused its chunk.
    POSEWIRE_ERROR_CHUNK_REFUSED = 605,
    // An animator's body does not fit the parameter list here, from bit `place` on.
    POSEWIRE_ERROR_OTHER_CONTROLLER = 606,
    // The animator has no trigger whose hash has the bits of `place`.
    POSEWIRE_ERROR_UNKNOWN_TRIGGER = 607,
    // A location's container is not here, so it has no place in the world.
    POSEWIRE_ERROR_NO_CONTAINER = 608,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum posewire_status posewire_status;
#else
typedef int32_t posewire_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A status's name as this header spells it, or "POSEWIRE_UNKNOWN_STATUS". It is never null.
const char *posewire_status_name(int32_t status);

// =================================================================================================
// Why a call failed.
// =================================================================================================

// The bytes of a `posewire_error`'s message, with its terminator.
#define POSEWIRE_MESSAGE_BYTES 192

// The cause and the place of a failure.
typedef struct posewire_error {
    // What the call returned.
    posewire_status status;
    // Zero.
    uint32_t reserved[3];
    // Where it showed, as told with each status; else 0.
    uint64_t place;
    // The size that would do, where that is known; else 0.
    uint64_t needed;
    // The name of the argument that was refused, or "". It stays valid.
    const char *argument;
    // A sentence in UTF-8 for a log. Its wording may change.
    char message[POSEWIRE_MESSAGE_BYTES];
} posewire_error;

// =================================================================================================
// Plain values.
// =================================================================================================

// The most slots that a pose has.
#define POSEWIRE_POSE_SLOTS 24

// The most parameters of an animator that are sent.
#define POSEWIRE_ANIMATOR_PARAMETERS 16

// The block that an object needs. It may differ between versions and targets, so always ask.
typedef struct posewire_memory {
    // In bytes: a multiple of the alignment.
    size_t size;
    // A power of two.
    size_t alignment;
} posewire_memory;

// A position, offset or scale.
typedef struct posewire_vec3 {
    float x;
    float y;
    float z;
} posewire_vec3;

// A position in a world too large for floats.
typedef struct posewire_dvec3 {
    double x;
    double y;
    double z;
} posewire_dvec3;

// A rotation, with w last. It need not be normalised.
typedef struct posewire_quat {
    float x;
    float y;
    float z;
    float w;
} posewire_quat;

// Where an entity is and which way it faces.
typedef struct posewire_transform {
    // In the parent's space, or the world's for a root.
    posewire_vec3 position;
    // Raise it to make receivers jump and not glide. Its low 8 bits are sent.
    uint32_t teleports;
    // In the same space.
    posewire_quat rotation;
} posewire_transform;

// A `posewire_transform` in a world too large for floats.
typedef struct posewire_dtransform {
    posewire_dvec3 position;
    uint32_t teleports;
    posewire_quat rotation;
    // It is not read.
    uint32_t padding;
} posewire_dtransform;

// A node's transform as it crosses the wire.
typedef struct posewire_placement {
    // The node's index in this peer's scene.
    uint32_t node;
    // The network id of its parent, or 0 for the world.
    uint32_t parent_id;
    // In that parent's space.
    posewire_transform transform;
} posewire_placement;

// The local rotations of the joints that a selection picked from a rig.
typedef struct posewire_pose {
    // How many slots are in use, from the first.
    uint32_t count;
    // Those not in use are ignored, and arrive as the identity.
    posewire_quat rotations[POSEWIRE_POSE_SLOTS];
} posewire_pose;

// What an animator is playing, as it is sent.
typedef struct posewire_animator_state {
    // The state of the first layer, from 0 to 65,535.
    uint32_t state;
    // How far through that state it is, from 0 to 1.
    float time;
    // From -8 to 8.
    float speed;
} posewire_animator_state;

// An animator's parameters, as they are sent.
typedef struct posewire_animator_parameters {
    // How many values are in use, from the first.
    uint32_t count;
    // An integer goes as its value, and a bool as 0 or 1.
    float values[POSEWIRE_ANIMATOR_PARAMETERS];
} posewire_animator_parameters;

// A column-major matrix of three rows.
typedef struct posewire_affine {
    // What the x axis becomes.
    posewire_vec3 x_axis;
    // What the y axis becomes.
    posewire_vec3 y_axis;
    // What the z axis becomes.
    posewire_vec3 z_axis;
    // What the origin becomes.
    posewire_vec3 translation;
} posewire_affine;

// A column-major matrix of four rows.
typedef struct posewire_mat4 {
    // The x, y and z axes, then the translation.
    float columns[4][4];
} posewire_mat4;

// The values of a batch that could not be sent as they were.
typedef struct posewire_tally {
    // Numbers outside their range, which went as its nearer end.
    uint32_t clamped;
    // Numbers and rotations that were NaN or infinite.
    uint32_t non_finite;
    // Rotations too short to have a direction, which went as the identity.
    uint32_t zero_rotations;
    // The index in the batch of the first record that is counted here, or 0 if none is.
    uint32_t first_record;
    // Zero.
    uint32_t reserved[4];
} posewire_tally;

// =================================================================================================
// Values at a stride, as one member is in an array of an engine's structs.
// =================================================================================================

// Values to be read. `POSEWIRE_COLUMN` makes one from a member of an array of structs.
typedef struct posewire_column {
    // The first value; null if the column is not given.
    const void *first;
    // The bytes from each value to the next, with any of `POSEWIRE_DOUBLES` and `POSEWIRE_W_FIRST`.
    size_t stride;
} posewire_column;

// Values that may be written. What lies between them is not touched.
typedef struct posewire_column_mut {
    // The first value; null if the column is not given.
    void *first;
    // The bytes from each value to the next, with any of `POSEWIRE_DOUBLES` and `POSEWIRE_W_FIRST`.
    size_t stride;
} posewire_column_mut;

// =================================================================================================
// Ranges and rotation widths.
// =================================================================================================

// How a range is cut into levels: a `POSEWIRE_GRID_*`.
typedef uint32_t posewire_grid;

// Both ends and the middle are levels, so zero and the identity come back exactly.
#define POSEWIRE_GRID_CENTERED 0

// Bit for bit as in the Vixen engine.
#define POSEWIRE_GRID_VIXEN 1

// The numbers from `min` to `max`, cut into levels.
typedef struct posewire_range {
    // The value of the lowest level.
    float min;
    // The value of the highest.
    float max;
    // 2 to 32, or 1 to 32 on Vixen's grid. For an axis, 0 means that it is not sent.
    uint32_t bits;
    // How it is cut.
    posewire_grid grid;
} posewire_range;

// How finely a rotation is sent: as 2 bits and its three smallest components.
typedef struct posewire_rotation {
    // For each component: 4 to 16, or 4 to 10 on Vixen's grid. In a transform, 0 means that the
    // rotation is not sent.
    uint32_t bits;
    // How each component's range is cut.
    posewire_grid grid;
} posewire_rotation;

// Gives how far a float inside `range` can be from what it decodes to.
posewire_status posewire_range_max_error(const posewire_range *range,
                                         float *distance,
                                         posewire_error *error);

// Gives the largest angle between a rotation and what it decodes to.
posewire_status posewire_rotation_max_error(const posewire_rotation *rotation,
                                            float *degrees,
                                            posewire_error *error);

// =================================================================================================
// Packing fields into bytes.
// =================================================================================================

// Packs fields into a buffer, least significant bit first. A write that fails changes nothing.
//
// It is small enough for the stack, so it needs no block. It must not be copied or moved.
typedef struct posewire_bit_writer {
    // Private.
    uint64_t opaque[8];
} posewire_bit_writer;

// Starts at the front of `buffer`, which it zeroes and keeps.
posewire_status posewire_bit_writer_init(posewire_bit_writer *writer,
                                         uint8_t *buffer,
                                         size_t size,
                                         posewire_error *error);

// Writes the low `width` bits of `value`, 0 to 32 of them.
posewire_status posewire_write_bits(posewire_bit_writer *writer,
                                    uint32_t value,
                                    uint32_t width,
                                    posewire_error *error);

// Writes one bit.
posewire_status posewire_write_bool(posewire_bit_writer *writer, bool value, posewire_error *error);

// Writes two's complement in `width` bits, which must hold the value.
posewire_status posewire_write_signed(posewire_bit_writer *writer,
                                      int32_t value,
                                      uint32_t width,
                                      posewire_error *error);

// Writes an integer from `min` to `max` in as few bits as they allow.
posewire_status posewire_write_ranged(posewire_bit_writer *writer,
                                      int32_t value,
                                      int32_t min,
                                      int32_t max,
                                      posewire_error *error);

// Writes 8 bits for each 7 that the value needs.
posewire_status posewire_write_varint(posewire_bit_writer *writer,
                                      uint32_t value,
                                      posewire_error *error);

// Writes 64 bits.
posewire_status posewire_write_u64(posewire_bit_writer *writer,
                                   uint64_t value,
                                   posewire_error *error);

// Writes a float bit for bit.
posewire_status posewire_write_f32(posewire_bit_writer *writer, float value, posewire_error *error);

// Writes a double bit for bit.
posewire_status posewire_write_f64(posewire_bit_writer *writer,
                                   double value,
                                   posewire_error *error);

// Writes whole bytes where the writer stands.
posewire_status posewire_write_bytes(posewire_bit_writer *writer,
                                     const uint8_t *bytes,
                                     size_t length,
                                     posewire_error *error);

// Writes the level of `range` that is nearest to `value`.
posewire_status posewire_write_quantized(posewire_bit_writer *writer,
                                         float value,
                                         const posewire_range *range,
                                         posewire_error *error);

// Writes a quantized rotation.
posewire_status posewire_write_rotation(posewire_bit_writer *writer,
                                        const posewire_quat *value,
                                        const posewire_rotation *rotation,
                                        posewire_error *error);

// Pads with zeros to the next whole byte.
posewire_status posewire_bit_writer_align(posewire_bit_writer *writer, posewire_error *error);

// Gives the bits written so far.
posewire_status posewire_bit_writer_position(const posewire_bit_writer *writer,
                                             size_t *bits,
                                             posewire_error *error);

// Drops all that was written after the position `bits`. One that lies ahead does nothing.
posewire_status posewire_bit_writer_rewind(posewire_bit_writer *writer,
                                           size_t bits,
                                           posewire_error *error);

// Ends the writer, and gives the bytes that it wrote. The last is padded with zeros.
posewire_status posewire_bit_writer_finish(posewire_bit_writer *writer,
                                           size_t *length,
                                           posewire_error *error);

// =================================================================================================
// Reading back the fields of a bit writer.
// =================================================================================================

// Reads what a `posewire_bit_writer` wrote. A read that fails changes nothing.
//
// It is small enough for the stack, so it needs no block. It must not be copied or moved.
typedef struct posewire_bit_reader {
    // Private.
    uint64_t opaque[8];
} posewire_bit_reader;

// Starts at the front of `bytes`, which it keeps. They need no padding after them.
posewire_status posewire_bit_reader_init(posewire_bit_reader *reader,
                                         const uint8_t *bytes,
                                         size_t length,
                                         posewire_error *error);

// Reads `width` bits, 0 to 32 of them.
posewire_status posewire_read_bits(posewire_bit_reader *reader,
                                   uint32_t width,
                                   uint32_t *value,
                                   posewire_error *error);

// Reads one bit.
posewire_status posewire_read_bool(posewire_bit_reader *reader, bool *value, posewire_error *error);

// Reads two's complement of `width` bits.
posewire_status posewire_read_signed(posewire_bit_reader *reader,
                                     uint32_t width,
                                     int32_t *value,
                                     posewire_error *error);

// Reads an integer from `min` to `max`.
posewire_status posewire_read_ranged(posewire_bit_reader *reader,
                                     int32_t min,
                                     int32_t max,
                                     int32_t *value,
                                     posewire_error *error);

// Reads a varint.
posewire_status posewire_read_varint(posewire_bit_reader *reader,
                                     uint32_t *value,
                                     posewire_error *error);

// Reads 64 bits.
posewire_status posewire_read_u64(posewire_bit_reader *reader,
                                  uint64_t *value,
                                  posewire_error *error);

// Reads a float, which may be a NaN.
posewire_status posewire_read_f32(posewire_bit_reader *reader, float *value, posewire_error *error);

// Reads a double, which may be a NaN.
posewire_status posewire_read_f64(posewire_bit_reader *reader,
                                  double *value,
                                  posewire_error *error);

// Reads `length` whole bytes from where the reader stands.
posewire_status posewire_read_bytes(posewire_bit_reader *reader,
                                    uint8_t *bytes,
                                    size_t length,
                                    posewire_error *error);

// Reads a level of `range`, and gives its value.
posewire_status posewire_read_quantized(posewire_bit_reader *reader,
                                        const posewire_range *range,
                                        float *value,
                                        posewire_error *error);

// Reads a quantized rotation.
posewire_status posewire_read_rotation(posewire_bit_reader *reader,
                                       const posewire_rotation *rotation,
                                       posewire_quat *value,
                                       posewire_error *error);

// Passes over `bits` bits.
posewire_status posewire_bit_reader_skip(posewire_bit_reader *reader,
                                         size_t bits,
                                         posewire_error *error);

// Skips to the next whole byte.
posewire_status posewire_bit_reader_align(posewire_bit_reader *reader, posewire_error *error);

// Gives the bits read so far.
posewire_status posewire_bit_reader_position(const posewire_bit_reader *reader,
                                             size_t *bits,
                                             posewire_error *error);

// Goes back to the position `bits`. One that lies ahead does nothing.
posewire_status posewire_bit_reader_rewind(posewire_bit_reader *reader,
                                           size_t bits,
                                           posewire_error *error);

// =================================================================================================
// Record types, built at run time.
// =================================================================================================

// What a layout's records are: a `POSEWIRE_RECORD_*`.
typedef uint32_t posewire_record_kind;

// `posewire_transform`s, or their parts.
#define POSEWIRE_RECORD_TRANSFORM 1

// `posewire_quat`s.
#define POSEWIRE_RECORD_ROTATION 2

// `posewire_pose`s.
#define POSEWIRE_RECORD_POSE 3

// `posewire_animator_state`s.
#define POSEWIRE_RECORD_ANIMATOR_STATE 4

// `posewire_animator_parameters`.
#define POSEWIRE_RECORD_ANIMATOR_PARAMETERS 5

// A struct of the game's own, with the 32-bit members that its fields call for, in their order.
#define POSEWIRE_RECORD_CUSTOM 6

// `posewire_vec3`s, sent exactly. Under its usual name, a presenter gives it to the node as its
// scale.
#define POSEWIRE_RECORD_SCALE 7

// What a field of a custom record holds: a `POSEWIRE_FIELD_*`.
typedef uint32_t posewire_field_kind;

// A `uint32_t` that is zero or not, in one bit.
#define POSEWIRE_FIELD_BOOL 1

// An `int32_t` from `min` to `max`.
#define POSEWIRE_FIELD_INTEGER 2

// The low `bits` bits of a `uint32_t`.
#define POSEWIRE_FIELD_BITS 3

// A `float`, bit for bit.
#define POSEWIRE_FIELD_FLOAT 4

// A `float` in `ranges[0]`.
#define POSEWIRE_FIELD_RANGE 5

// A `float` for each of `ranges` that is sent.
#define POSEWIRE_FIELD_VECTOR 6

// A `posewire_quat`, as finely as `rotation` says.
#define POSEWIRE_FIELD_ROTATION 7

// One field of a custom record. Members that its kind does not name are ignored.
typedef struct posewire_field {
    // For people and inspectors. It is not on the wire.
    const char *name;
    // What it holds.
    posewire_field_kind kind;
    // 1 to 32.
    uint32_t bits;
    // The least value of an integer.
    int32_t min;
    // The greatest.
    int32_t max;
    // For a number, or for x, y and z.
    posewire_range ranges[3];
    // For a rotation.
    posewire_rotation rotation;
    // Zero.
    uint32_t reserved[4];
} posewire_field;

// The description of a layout. Members that are not for its kind are ignored.
typedef struct posewire_layout_spec {
    // What its records are.
    posewire_record_kind kind;
    // For a pose or an animator's state.
    posewire_grid grid;
    // The type's name in a manifest. But for a custom record, null gives the kind's usual name.
    const char *name;
    // For a transform: x, y and z.
    posewire_range position[3];
    // For a transform or a rotation.
    posewire_rotation rotation;
    // For a pose: 1 to 24.
    size_t slot_count;
    // For a pose: each slot's bits a component, from 4 to 10.
    uint8_t slot_bits[POSEWIRE_POSE_SLOTS];
    // For a custom record, in wire order.
    const posewire_field *fields;
    // How many there are.
    size_t field_count;
    // If it is not zero, an entity's record of this type reaches only that entity's owner, and
    // clients that are expressly shown it. It is no part of the fingerprint.
    size_t is_private;
    // Zero.
    size_t reserved[3];
} posewire_layout_spec;

// What is known of a layout.
typedef struct posewire_layout_info {
    // A hash of the name and the fields, the same on every platform and from Rust.
    uint64_t fingerprint;
    // The bits of a whole record.
    uint32_t bits;
    // The bytes of a record in an encoded batch.
    uint32_t encoded_bytes;
    // The size of a record in memory, to check a custom struct against.
    uint32_t struct_bytes;
    // 1 for a private type, or 0.
    uint32_t is_private;
    // Zero.
    uint32_t reserved[4];
} posewire_layout_info;

// A record type. It never changes once it is made.
typedef struct posewire_layout posewire_layout;

// The usual spec of a kind: positions within 1,000 m in 16 bits, rotations of 10 bits a
// component, and 24 slots. A custom record still needs its name and fields.
posewire_layout_spec posewire_layout_defaults(posewire_record_kind kind);

// Gives the block that a layout needs.
posewire_status posewire_layout_memory(const posewire_layout_spec *spec,
                                       posewire_memory *memory,
                                       posewire_error *error);

// Makes a layout. It takes its own copy of the fields and the names.
posewire_status posewire_layout_init(void *block,
                                     size_t size,
                                     const posewire_layout_spec *spec,
                                     posewire_layout **layout,
                                     posewire_error *error);

// Gives a layout's sizes and fingerprint.
posewire_status posewire_layout_describe(const posewire_layout *layout,
                                         posewire_layout_info *info,
                                         posewire_error *error);

// =================================================================================================
// Batches of records, where the engine keeps them.
// =================================================================================================

// A batch to be read: either `records`, or for a transform any of its parts. A part that is not
// given reads as zero, or as no rotation.
typedef struct posewire_source {
    // How many values each column has.
    size_t count;
    // Of the type that the layout's kind names.
    posewire_column records;
    // `posewire_vec3`s.
    posewire_column positions;
    // `posewire_dvec3`s, in place of `positions`.
    posewire_column double_positions;
    // `posewire_quat`s.
    posewire_column rotations;
    // `uint32_t`s.
    posewire_column teleports;
    // Zero.
    size_t reserved[4];
} posewire_source;

// As `posewire_source`, to be written. What is not given, or not sent, is left alone.
typedef struct posewire_target {
    size_t count;
    posewire_column_mut records;
    posewire_column_mut positions;
    posewire_column_mut double_positions;
    posewire_column_mut rotations;
    posewire_column_mut teleports;
    size_t reserved[4];
} posewire_target;

// =================================================================================================
// Encoding and decoding batches of records.
// =================================================================================================

// Quantizes and packs a batch into the front of `buffer`, each record in the layout's
// `encoded_bytes`. `tally` may be null.
posewire_status posewire_layout_encode(const posewire_layout *layout,
                                       const posewire_source *source,
                                       uint8_t *buffer,
                                       size_t size,
                                       size_t *length,
                                       posewire_tally *tally,
                                       posewire_error *error);

// Fills all of `target` from the front of `bytes`, and gives in `used`, which may be null, how
// many that took.
posewire_status posewire_layout_decode(const posewire_layout *layout,
                                       const uint8_t *bytes,
                                       size_t length,
                                       const posewire_target *target,
                                       size_t *used,
                                       posewire_error *error);

// Packs a batch where `writer` stands, with no padding, all or none. It suits a few records
// among a message's other fields; `posewire_layout_encode` is faster. `tally` may be null.
posewire_status posewire_layout_write(const posewire_layout *layout,
                                      const posewire_source *source,
                                      posewire_bit_writer *writer,
                                      posewire_tally *tally,
                                      posewire_error *error);

// Fills all of `target`, or none of it, with what `posewire_layout_write` packed.
posewire_status posewire_layout_read(const posewire_layout *layout,
                                     posewire_bit_reader *reader,
                                     const posewire_target *target,
                                     posewire_error *error);

// Replaces each value with exactly what the other end will decode from it, so that a
// predicting client and its server go on from the same numbers. `tally` may be null.
//
// Capture or encode first, and round afterwards: a rounded rotation can quantize to other
// levels.
posewire_status posewire_layout_round(const posewire_layout *layout,
                                      const posewire_target *target,
                                      posewire_tally *tally,
                                      posewire_error *error);

// =================================================================================================
// The record types that both ends of a link agree on.
// =================================================================================================

// A set of a manifest's record types: bit i stands for the type with index i.
typedef uint32_t posewire_record_set;

// Every type.
#define POSEWIRE_ALL_RECORDS UINT32_MAX

// The description of a manifest.
typedef struct posewire_manifest_spec {
    // A hash of whatever else must be the same on both ends, such as rigs and maps.
    uint64_t content;
    // Up to 32, in any order, with different names. They must outlive the manifest.
    const posewire_layout *const *layouts;
    // How many there are.
    size_t layout_count;
    // For how many ticks both ends keep past values: 2 to 255, of which at most 240 are used, or 0
    // for the usual 80. They are most of the memory. Over a longer round trip, entities go whole.
    uint32_t baselines;
    // Zero.
    uint32_t reserved[7];
} posewire_manifest_spec;

// A game's record types. It never changes once it is made.
typedef struct posewire_manifest posewire_manifest;

// Gives the block that a manifest needs.
posewire_status posewire_manifest_memory(const posewire_manifest_spec *spec,
                                         posewire_memory *memory,
                                         posewire_error *error);

// Makes a manifest.
posewire_status posewire_manifest_init(void *block,
                                       size_t size,
                                       const posewire_manifest_spec *spec,
                                       posewire_manifest **manifest,
                                       posewire_error *error);

// Gives a record type's index, which is its place in the order of the types' names.
posewire_status posewire_manifest_index(const posewire_manifest *manifest,
                                        const posewire_layout *layout,
                                        uint32_t *index,
                                        posewire_error *error);

// Gives a hash of all of it, the same on every platform and from Rust.
posewire_status posewire_manifest_hash(const posewire_manifest *manifest,
                                       uint64_t *hash,
                                       posewire_error *error);

// Writes what the peer is to check before any packet. With a `size` of 0, the error's `needed`
// is its length.
posewire_status posewire_manifest_write_handshake(const posewire_manifest *manifest,
                                                  uint8_t *buffer,
                                                  size_t size,
                                                  size_t *length,
                                                  posewire_error *error);

// Compares a peer's handshake with this manifest. The error's message names what differs.
posewire_status posewire_manifest_check_handshake(const posewire_manifest *manifest,
                                                  const uint8_t *handshake,
                                                  size_t length,
                                                  posewire_error *error);

// =================================================================================================
// How much an end of a link can hold.
// =================================================================================================

// Room for fewer records of one type than there are entities.
typedef struct posewire_limit {
    // The type.
    const posewire_layout *layout;
    // How many entities may have one.
    size_t records;
} posewire_limit;

// The limits of a history, sender or receiver, none of which keeps a pointer from it.
//
// A history's is that of the world. A sender's is the most that its client sees at once, plus what
// leaves its sight within a round trip. The receiver's must be as large.
typedef struct posewire_capacity {
    // The record types.
    const posewire_manifest *manifest;
    // The most entities.
    size_t entities;
    // For types that not every entity has.
    const posewire_limit *limits;
    // How many of those there are.
    size_t limit_count;
    // The past ticks that a history keeps, if fewer than the manifest's `baselines`: 1 to 255, or 0
    // for as many.
    uint32_t depth;
    // Zero.
    uint32_t reserved[7];
} posewire_capacity;

// =================================================================================================
// The world as it has been captured.
// =================================================================================================

// A dead band's margin, in steps, that is enough for noise of a quarter of a step either way.
#define POSEWIRE_DEFAULT_DEAD_BAND 0.625

// The recent values of every entity, from which any number of senders write.
//
// Each tick: begin_tick; capture, set_parents and despawn in any order; end_tick. An entity is
// spawned when it is first captured, and keeps whatever is not captured again.
typedef struct posewire_history posewire_history;

// Gives the block that a history needs.
posewire_status posewire_history_memory(const posewire_capacity *capacity,
                                        posewire_memory *memory,
                                        posewire_error *error);

// Makes an empty history.
posewire_status posewire_history_init(void *block,
                                      size_t size,
                                      const posewire_capacity *capacity,
                                      posewire_history **history,
                                      posewire_error *error);

// Opens `tick` for changes. The first may be any number; each later one is after the one
// before.
posewire_status posewire_history_begin_tick(posewire_history *history,
                                            uint32_t tick,
                                            posewire_error *error);

// Quantizes record i of `source` as that of the entity `ids[i]`. `tally` may be null.
//
// If one entity is refused, the others are still captured and the error names the first.
posewire_status posewire_history_capture(posewire_history *history,
                                         const posewire_layout *layout,
                                         const uint32_t *ids,
                                         const posewire_source *source,
                                         posewire_tally *tally,
                                         posewire_error *error);

// As `posewire_history_capture`, but a value keeps its last level until it has strayed
// `margin` steps further than rounding allows, so that noise on a thing at rest costs no
// bytes.
posewire_status posewire_history_capture_steady(posewire_history *history,
                                                const posewire_layout *layout,
                                                const uint32_t *ids,
                                                const posewire_source *source,
                                                float margin,
                                                posewire_tally *tally,
                                                posewire_error *error);

// Makes the transform of `ids[i]` relative to the entity `parent_ids[i]`, or the world for 0.
posewire_status posewire_history_set_parents(posewire_history *history,
                                             const uint32_t *ids,
                                             const uint32_t *parent_ids,
                                             size_t count,
                                             posewire_error *error);

// Takes one record from an entity, if it has it.
posewire_status posewire_history_remove_record(posewire_history *history,
                                               const posewire_layout *layout,
                                               uint32_t id,
                                               posewire_error *error);

// Ends an entity. Its id may be captured again at once, and is then another entity.
posewire_status posewire_history_despawn(posewire_history *history,
                                         uint32_t id,
                                         posewire_error *error);

// Closes the tick, so that the senders can write it.
posewire_status posewire_history_end_tick(posewire_history *history, posewire_error *error);

// Lists the ids of all entities. `count` is set even if `room` is less.
posewire_status posewire_history_ids(const posewire_history *history,
                                     uint32_t *ids,
                                     size_t room,
                                     size_t *count,
                                     posewire_error *error);

// =================================================================================================
// The end of a link that writes packets.
// =================================================================================================

// The weight that an entity has unless another is given.
#define POSEWIRE_WEIGHT_NORMAL 100

// The weight of an entity that goes before all others.
#define POSEWIRE_WEIGHT_ALWAYS UINT16_MAX

// Sends an entity even while it rests, for a few bits a tick, so that its `current_at` keeps up
// whatever is lost. A client needs that for the player that it predicts.
#define POSEWIRE_INTEREST_CONFIRMED 1

// A budget that limits nothing.
#define POSEWIRE_NO_BUDGET UINT32_MAX

// What a client is to see of an entity, and how urgently. With all but `id` zero, it is all but the
// private records, at normal weight on every tick.
typedef struct posewire_interest {
    // The entity, which need not exist yet.
    uint32_t id;
    // Records that have no effect on any byte that the client gets. One that it holds is removed.
    posewire_record_set hidden;
    // Under a budget, entities go in the order of this times the ticks that they have waited.
    uint16_t weight;
    // Changes go at most once in this many ticks.
    uint8_t interval;
    // `POSEWIRE_INTEREST_*`, or-ed together.
    uint8_t flags;
    // Private records that the client gets too, which grants no writes. It is about the entity
    // that has the id now, or else the next to have it: one that takes the id later is not shown.
    posewire_record_set shown;
} posewire_interest;

// Is told whether the packet with that number arrived.
typedef void (*posewire_fate)(void *context, uint32_t number, bool arrived);

// Keeps one client up to date with a history.
//
// Each tick, after the history's end_tick: acknowledge what came back, set the interest if it has
// changed, and write until there are no more packets.
typedef struct posewire_sender posewire_sender;

// Sets an interest's weight and interval. Within `full_distance` they are normal; at three
// times that, a third of the weight and every third tick. The interval stops at `slowest`.
posewire_status posewire_interest_at_distance(posewire_interest *interest,
                                              float distance,
                                              float full_distance,
                                              uint8_t slowest,
                                              posewire_error *error);

// Gives the block that a sender of any kind needs.
posewire_status posewire_sender_memory(const posewire_capacity *capacity,
                                       posewire_memory *memory,
                                       posewire_error *error);

// Makes a sender whose client sees nothing yet.
posewire_status posewire_sender_init(void *block,
                                     size_t size,
                                     const posewire_capacity *capacity,
                                     posewire_sender **sender,
                                     posewire_error *error);

// Makes a sender for a link with no way back. Every packet stands alone, and each entity is
// repeated once in `period` ticks, so a receiver may tune in at any time.
posewire_status posewire_sender_init_one_way(void *block,
                                             size_t size,
                                             const posewire_capacity *capacity,
                                             uint32_t period,
                                             posewire_sender **sender,
                                             posewire_error *error);

// Makes a sender for a link that delivers every packet, once and in order: a WebSocket, a QUIC
// stream or a file. It needs no acknowledgements, and takes about two thirds of the bytes.
posewire_status posewire_sender_init_lossless(void *block,
                                              size_t size,
                                              const posewire_capacity *capacity,
                                              posewire_sender **sender,
                                              posewire_error *error);

// Limits the bytes of all packets of a tick together. It starts as `POSEWIRE_NO_BUDGET`.
posewire_status posewire_sender_set_budget(posewire_sender *sender,
                                           uint32_t bytes,
                                           posewire_error *error);

// Sends a bare header after that many ticks without a packet; never if 0, as it starts.
posewire_status posewire_sender_set_heartbeat(posewire_sender *sender,
                                              uint32_t ticks,
                                              posewire_error *error);

// Says which client this is, for `posewire_history_grant`. It starts as 0, which owns nothing.
posewire_status posewire_sender_set_client(posewire_sender *sender,
                                           uint32_t client,
                                           posewire_error *error);

// Replaces what the client is to see. If an id is 0 or does not fit, the others are still
// taken.
posewire_status posewire_sender_set_interest(posewire_sender *sender,
                                             const posewire_interest *interests,
                                             size_t count,
                                             posewire_error *error);

// As `posewire_sender_set_interest`, from bare ids.
posewire_status posewire_sender_set_interest_ids(posewire_sender *sender,
                                                 const uint32_t *ids,
                                                 size_t count,
                                                 posewire_error *error);

// Writes the next packet of the history's tick. `size` is the most that a packet may have, and
// a `length` of 0, which a failure gives too, means that this tick has no more. Each call may
// overwrite all of `buffer`.
//
// An entity that is longer than `size` goes in pieces. One that is over the budget does not
// stop the others: its error comes after the last.
posewire_status posewire_sender_write(posewire_sender *sender,
                                      const posewire_history *history,
                                      uint8_t *buffer,
                                      size_t size,
                                      size_t *length,
                                      posewire_error *error);

// Takes in an acknowledgement. One that comes late or twice does no harm.
posewire_status posewire_sender_acknowledge(posewire_sender *sender,
                                            const uint8_t *ack,
                                            size_t length,
                                            posewire_error *error);

// As `posewire_sender_acknowledge`, and tells `fate` of each packet that this settles, oldest
// first: for a dump, or to time the round trip. It must not throw, or use the sender.
//
// A packet's number is how many the sender wrote before it, and wraps. No fate is told twice,
// and none for what a restart cuts off. A packet that came after the receiver had given it up
// counts as lost, and so do all pieces of one that lacks any.
posewire_status posewire_sender_acknowledge_with(posewire_sender *sender,
                                                 const uint8_t *ack,
                                                 size_t length,
                                                 posewire_fate fate,
                                                 void *context,
                                                 posewire_error *error);

// Begins the stream anew. Any `epoch` will do. After a reboot, one that is higher than at any
// earlier start, such as a boot count, saves a round trip.
posewire_status posewire_sender_restart(posewire_sender *sender,
                                        uint32_t epoch,
                                        posewire_error *error);

// Tells whether the tick last written had nothing to send, with all before it acknowledged.
posewire_status posewire_sender_is_settled(const posewire_sender *sender,
                                           bool *settled,
                                           posewire_error *error);

// Gives the bits sent so far for records of the type with that `posewire_manifest_index`.
posewire_status posewire_sender_record_bits(const posewire_sender *sender,
                                            uint32_t index,
                                            uint64_t *bits,
                                            posewire_error *error);

// =================================================================================================
// The end of a link that reads packets.
// =================================================================================================

// Room for any acknowledgement, in later versions too. Send only the length that is written.
#define POSEWIRE_MAX_ACK_BYTES 32

// What happened to an entity: a `POSEWIRE_EVENT_*`. Later versions may add kinds, so go by an
// event's `is_removal` to tell whether the entity is gone.
typedef uint32_t posewire_event_kind;

// It is new here: it was made, or came into this client's interest.
#define POSEWIRE_EVENT_SPAWNED 1

// Its records, its parent or its grant changed.
#define POSEWIRE_EVENT_CHANGED 2

// It no longer exists.
#define POSEWIRE_EVENT_DESPAWNED 3

// It still exists, outside this client's interest.
#define POSEWIRE_EVENT_LEFT 4

// Nothing says why: an end restarted, or a one-way link lost its removal.
#define POSEWIRE_EVENT_DROPPED 5

// One difference between what a receiver holds and what it last told.
typedef struct posewire_event {
    // What happened.
    posewire_event_kind kind;
    // To which entity.
    uint32_t id;
    // As in `posewire_entity`.
    uint32_t slot;
    // The records that it came with, or that changed, came or went.
    posewire_record_set records;
    // Not 0 if the entity is gone from the receiver. A later event may give its id to another.
    uint32_t is_removal;
    // Zero.
    uint32_t reserved[3];
} posewire_event;

// A client's right to write to some records of an entity.
typedef struct posewire_grant {
    // What tells it from the server's other grants; 0 if there is none.
    uint32_t number;
    // What the client may write.
    posewire_record_set records;
} posewire_grant;

// An entity that a receiver holds. Its records, parent and grant were all captured at one tick.
typedef struct posewire_entity {
    // The game's id for it.
    uint32_t id;
    // An index below the capacity that is its own while it stays, for the game's arrays.
    uint32_t slot;
    // The entity that its transform is relative to; 0 for the world.
    uint32_t parent_id;
    // The records that it has here.
    posewire_record_set records;
    // The tick at which what is held of it was captured.
    uint32_t tick;
    // The newest tick at which that is known to be still so. It goes on rising during a rest.
    uint32_t current_at;
    // The tick of the last update that changed anything.
    uint32_t changed_at;
    // The last tick at which what it had before that change is known to have been so.
    uint32_t held_until;
    // Its number is not 0 if this client owns it.
    posewire_grant grant;
    // Zero.
    uint32_t reserved[6];
} posewire_entity;

// Holds what a sender has sent.
//
// Each frame: read the packets that have come, send an acknowledgement back, take the events, and
// dequantize what is needed.
typedef struct posewire_receiver posewire_receiver;

// Gives the block that a receiver needs.
posewire_status posewire_receiver_memory(const posewire_capacity *capacity,
                                         posewire_memory *memory,
                                         posewire_error *error);

// Makes a receiver that holds nothing.
posewire_status posewire_receiver_init(void *block,
                                       size_t size,
                                       const posewire_capacity *capacity,
                                       posewire_receiver **receiver,
                                       posewire_error *error);

// Takes in a packet, all of it or none, and gives its `tick`, which may be null.
//
// It may be up to 8 ticks late, and then changes only entities that have nothing newer. A piece
// of an entity has no effect until the last is here, and gives the newest tick so far, or 0.
posewire_status posewire_receiver_read(posewire_receiver *receiver,
                                       const uint8_t *packet,
                                       size_t length,
                                       uint32_t *tick,
                                       posewire_error *error);

// Writes what to send back: after any packet, accepted or not, or simply once a tick.
posewire_status posewire_receiver_write_ack(const posewire_receiver *receiver,
                                            uint8_t *buffer,
                                            size_t size,
                                            size_t *length,
                                            posewire_error *error);

// Takes up to `room` events, removals first. The rest wait, and none is ever lost: changes to
// an entity add up to one event.
posewire_status posewire_receiver_take_events(posewire_receiver *receiver,
                                              posewire_event *events,
                                              size_t room,
                                              size_t *count,
                                              posewire_error *error);

// Gives the tick of the newest packet.
posewire_status posewire_receiver_tick(const posewire_receiver *receiver,
                                       uint32_t *tick,
                                       posewire_error *error);

// Gives one entity.
posewire_status posewire_receiver_entity(const posewire_receiver *receiver,
                                         uint32_t id,
                                         posewire_entity *entity,
                                         posewire_error *error);

// Lists all entities in the order of their slots. `count` is set even if `room` is less.
posewire_status posewire_receiver_entities(const posewire_receiver *receiver,
                                           posewire_entity *entities,
                                           size_t room,
                                           size_t *count,
                                           posewire_error *error);

// Writes the record of `ids[i]` to record i of `target`, and gives in `written`, which may be
// null, how many there were. Where there is no such entity or record, the target is left
// alone.
posewire_status posewire_receiver_dequantize(const posewire_receiver *receiver,
                                             const posewire_layout *layout,
                                             const uint32_t *ids,
                                             const posewire_target *target,
                                             size_t *written,
                                             posewire_error *error);

// Drops all entities, and has the sender begin anew once an acknowledgement gets through.
// Any `epoch` will do. After a reboot, one that is higher than at any earlier start, such as a
// boot count, saves a round trip.
posewire_status posewire_receiver_restart(posewire_receiver *receiver,
                                          uint32_t epoch,
                                          posewire_error *error);

// =================================================================================================
// Entities that a client owns.
// =================================================================================================

// On a server: makes `client` the one owner of those `records` of an entity, in place of any
// earlier owner. With a `client` of 0, the server owns it again.
posewire_status posewire_history_grant(posewire_history *history,
                                       uint32_t id,
                                       uint32_t client,
                                       posewire_record_set records,
                                       posewire_error *error);

// Gives the client that owns an entity; 0 if none does.
posewire_status posewire_history_owner(const posewire_history *history,
                                       uint32_t id,
                                       uint32_t *client,
                                       posewire_error *error);

// On a client: has what is captured of an entity go to the server, under the grant that its
// `posewire_entity` has. When the grant ends, despawn the entity here.
posewire_status posewire_history_claim(posewire_history *history,
                                       uint32_t id,
                                       const posewire_grant *grant,
                                       posewire_error *error);

// On a server: takes an entity's values from `receiver`, which reads what `client` sends.
//
// Call it for each entity that has spawned or changed there, after looking at the values if
// they are not to be trusted. A write outside the client's present grant is refused whole.
posewire_status posewire_history_adopt(posewire_history *history,
                                       uint32_t id,
                                       uint32_t client,
                                       const posewire_receiver *receiver,
                                       posewire_error *error);

// =================================================================================================
// An engine's nodes, read and written where they lie.
// =================================================================================================

// The parent index of a root, and the index of no node.
#define POSEWIRE_NO_PARENT UINT32_MAX

// An engine's nodes, which go by their index. Only a placer, a presenter or a client writes to
// them, and only a client to `ids`. An unused entry is a root with an id of 0.
typedef struct posewire_scene {
    // How many values each column has.
    size_t count;
    // `posewire_vec3`s, in the parent's space. With `POSEWIRE_DOUBLES`, nodes are published and
    // placed in that precision.
    posewire_column_mut positions;
    // `posewire_quat`s.
    posewire_column_mut rotations;
    // `uint32_t` teleport counters; may be null.
    posewire_column_mut teleports;
    // `posewire_vec3`s; may be null. A presenter writes those of entities with a scale record.
    posewire_column_mut scales;
    // `uint32_t` indices, or `POSEWIRE_NO_PARENT`.
    posewire_column_mut parents;
    // `uint32_t` network ids, or 0 for a node that is not networked. It may be null for a
    // presenter or a hierarchy.
    posewire_column_mut ids;
    // Gives the index of the node with a network id, or `POSEWIRE_NO_PARENT`. It must not throw,
    // or use the object being called. If it is null, every node is searched.
    uint32_t (*find)(void *context, uint32_t id);
    // For `find`.
    void *context;
    // Zero.
    size_t reserved[4];
} posewire_scene;

// Takes a transform from the space of a node to the world's.
posewire_status posewire_frame_to_world(const posewire_scene *scene,
                                        uint32_t node,
                                        posewire_transform *transform,
                                        posewire_error *error);

// Takes a transform from the world's space to that of a node.
posewire_status posewire_frame_to_local(const posewire_scene *scene,
                                        uint32_t node,
                                        posewire_transform *transform,
                                        posewire_error *error);

// As `posewire_frame_to_world`, in doubles.
posewire_status posewire_frame_to_world_f64(const posewire_scene *scene,
                                            uint32_t node,
                                            posewire_dtransform *transform,
                                            posewire_error *error);

// As `posewire_frame_to_local`, in doubles.
posewire_status posewire_frame_to_local_f64(const posewire_scene *scene,
                                            uint32_t node,
                                            posewire_dtransform *transform,
                                            posewire_error *error);

// =================================================================================================
// The sending side of a scene: what is published, and who is to see it.
// =================================================================================================

// An entry for each networked node, in arrays that are the publisher's until its next capture.
typedef struct posewire_published {
    // How many there are.
    size_t count;
    // The nodes' indices.
    const uint32_t *nodes;
    // Their network ids.
    const uint32_t *ids;
    // Their parents' network ids, with 0 for the world.
    const uint32_t *parent_ids;
    // Their transforms, in those parents' spaces.
    const posewire_transform *transforms;
    // Their own scales, for a game that sends them.
    const posewire_vec3 *scales;
    // The positions of the `transforms`, in the scene's own precision. From a scene of doubles,
    // capture these with the transforms' rotations and teleports.
    posewire_column positions;
} posewire_published;

// Works out what to send for each networked node. A child of a networked parent goes as an offset
// from it, and a child of any other in world space.
typedef struct posewire_publisher posewire_publisher;

// The ids that a client is to see, with the parents without which they cannot be placed. One set
// serves every client in turn.
typedef struct posewire_interest_set posewire_interest_set;

// Gives the block that a publisher of up to `nodes` networked nodes needs.
posewire_status posewire_publisher_memory(size_t nodes,
                                          posewire_memory *memory,
                                          posewire_error *error);

// Makes a publisher.
posewire_status posewire_publisher_init(void *block,
                                        size_t size,
                                        size_t nodes,
                                        posewire_publisher **publisher,
                                        posewire_error *error);

// Reads the scene as it stands. Call it once a tick, after simulating.
posewire_status posewire_publisher_capture(posewire_publisher *publisher,
                                           const posewire_scene *scene,
                                           posewire_published *published,
                                           posewire_error *error);

// Gives the block that a set for node indices below `nodes` needs.
posewire_status posewire_interest_set_memory(size_t nodes,
                                             posewire_memory *memory,
                                             posewire_error *error);

// Makes an interest set.
posewire_status posewire_interest_set_init(void *block,
                                           size_t size,
                                           size_t nodes,
                                           posewire_interest_set **set,
                                           posewire_error *error);

// Gives the network ids of the nodes at the indices `picked` and of their networked ancestors,
// each once, in an array that is the set's until this is called again.
posewire_status posewire_interest_set_gather(posewire_interest_set *set,
                                             const posewire_scene *scene,
                                             const uint32_t *picked,
                                             size_t picked_count,
                                             const uint32_t **ids,
                                             size_t *id_count,
                                             posewire_error *error);

// =================================================================================================
// The receiving side of a scene.
// =================================================================================================

// Parts of a transform: `POSEWIRE_AXIS_*`, or-ed together.
typedef uint32_t posewire_axes;

// The position's x.
#define POSEWIRE_AXIS_X 1

// The position's y.
#define POSEWIRE_AXIS_Y 2

// The position's z.
#define POSEWIRE_AXIS_Z 4

// The whole rotation.
#define POSEWIRE_AXIS_ROTATION 8

// Puts received transforms into a scene, under the right parents. A node whose parent is missing
// is held where it is, and tried again at every apply.
typedef struct posewire_placer posewire_placer;

// Gives the block that a placer for node indices below `nodes` needs.
posewire_status posewire_placer_memory(size_t nodes,
                                       posewire_memory *memory,
                                       posewire_error *error);

// Makes a placer.
posewire_status posewire_placer_init(void *block,
                                     size_t size,
                                     size_t nodes,
                                     posewire_placer **placer,
                                     posewire_error *error);

// Says which axes are sent for a node; at first all are. The others keep the node's values,
// converted into the new space when its parent changes.
posewire_status posewire_placer_set_axes(posewire_placer *placer,
                                         uint32_t node,
                                         posewire_axes axes,
                                         posewire_error *error);

// Gives the values that a node's unsent axes take when it is next placed under that parent.
posewire_status posewire_placer_supply(posewire_placer *placer,
                                       const posewire_placement *placement,
                                       posewire_error *error);

// Applies placements in any order, and tries the held ones again. Call it every tick or frame,
// also with none.
posewire_status posewire_placer_apply(posewire_placer *placer,
                                      const posewire_placement *placements,
                                      size_t count,
                                      const posewire_scene *scene,
                                      posewire_error *error);

// Forgets nodes that have despawned or left. Call it before they are destroyed. Their
// networked children become roots where they stand.
posewire_status posewire_placer_remove(posewire_placer *placer,
                                       const uint32_t *nodes,
                                       size_t count,
                                       const posewire_scene *scene,
                                       posewire_error *error);

// Tells whether any placement has reached a node. Do not draw it until one has.
posewire_status posewire_placer_is_placed(const posewire_placer *placer,
                                          uint32_t node,
                                          bool *placed,
                                          posewire_error *error);

// Tells whether a node's newest placement is still waiting.
posewire_status posewire_placer_is_held(const posewire_placer *placer,
                                        uint32_t node,
                                        bool *held,
                                        posewire_error *error);

// =================================================================================================
// World matrices.
// =================================================================================================

// How matrices come out: a `POSEWIRE_MATRIX_*`.
typedef uint32_t posewire_matrix_form;

// As `posewire_affine`s.
#define POSEWIRE_MATRIX_AFFINE 1

// As `posewire_mat4`s.
#define POSEWIRE_MATRIX_4X4 2

// Each node's transform in its parent's space.
typedef struct posewire_locals {
    // How many values each column has.
    size_t count;
    // `posewire_vec3`s.
    posewire_column positions;
    // `posewire_quat`s.
    posewire_column rotations;
    // `posewire_vec3`s; may be null.
    posewire_column scales;
    // Zero.
    size_t reserved[2];
} posewire_locals;

// A forest or a skeleton in an order that puts parents first.
typedef struct posewire_hierarchy posewire_hierarchy;

// Gives the block that a hierarchy of up to `nodes` nodes needs.
posewire_status posewire_hierarchy_memory(size_t nodes,
                                          posewire_memory *memory,
                                          posewire_error *error);

// Makes an empty hierarchy.
posewire_status posewire_hierarchy_init(void *block,
                                        size_t size,
                                        size_t nodes,
                                        posewire_hierarchy **hierarchy,
                                        posewire_error *error);

// Orders the forest, given each node's `uint32_t` parent index or `POSEWIRE_NO_PARENT`. It
// only compares them if they are as before. On failure the last good order stays in force.
posewire_status posewire_hierarchy_set_parents(posewire_hierarchy *hierarchy,
                                               const void *parents,
                                               size_t stride,
                                               size_t count,
                                               posewire_error *error);

// Writes each node's world matrix. `matrices` has as many as `locals`, and may be a member of
// the same structs.
posewire_status posewire_hierarchy_resolve(const posewire_hierarchy *hierarchy,
                                           const posewire_locals *locals,
                                           posewire_matrix_form form,
                                           void *matrices,
                                           size_t stride,
                                           posewire_error *error);

// As `posewire_hierarchy_resolve`, for `characters` skeletons that all have this shape, with one
// character's joints after another's. It gives the same bits, and is faster from four on.
posewire_status posewire_hierarchy_resolve_crowd(const posewire_hierarchy *hierarchy,
                                                 size_t characters,
                                                 const posewire_locals *locals,
                                                 posewire_matrix_form form,
                                                 void *matrices,
                                                 size_t stride,
                                                 posewire_error *error);

// Sets the parents and then resolves, both from a scene. `matrices` has one for each node.
posewire_status posewire_hierarchy_update(posewire_hierarchy *hierarchy,
                                          const posewire_scene *scene,
                                          posewire_matrix_form form,
                                          void *matrices,
                                          size_t stride,
                                          posewire_error *error);

// As `posewire_hierarchy_update`, for a space whose origin is at `origin` in the world. With
// the camera's position there, what is near it is precise however far out both are.
posewire_status posewire_hierarchy_update_relative(posewire_hierarchy *hierarchy,
                                                   const posewire_scene *scene,
                                                   posewire_dvec3 origin,
                                                   posewire_matrix_form form,
                                                   void *matrices,
                                                   size_t stride,
                                                   posewire_error *error);

// =================================================================================================
// Between a rig's joints and a pose's slots.
// =================================================================================================

// Stands in a slot whose joint the rig lacks. It is captured as the identity and is not applied.
#define POSEWIRE_MISSING_JOINT UINT32_MAX

// The joint of a rig that fills each slot of a pose. It is never sent, so both ends must derive
// the same one. A game may also fill it in itself.
typedef struct posewire_selection {
    // How many slots are in use.
    uint32_t count;
    // Joint indices, or `POSEWIRE_MISSING_JOINT`.
    uint32_t joints[POSEWIRE_POSE_SLOTS];
} posewire_selection;

// Captures and applies the poses of any number of characters, and counts what it meets.
typedef struct posewire_rigs posewire_rigs;

// Gives the block that a `posewire_rigs` needs.
posewire_status posewire_rigs_memory(posewire_memory *memory, posewire_error *error);

// Makes a `posewire_rigs`.
posewire_status posewire_rigs_init(void *block,
                                   size_t size,
                                   posewire_rigs **rigs,
                                   posewire_error *error);

// Selects up to `slot_count` joints, breadth first from the roots, as Vixen does. A
// `posewire_character` has a better rule. A rig with no joints is `POSEWIRE_ERROR_NOT_READY`.
posewire_status posewire_rigs_select_trunk(posewire_rigs *rigs,
                                           const uint32_t *parents,
                                           size_t joint_count,
                                           size_t slot_count,
                                           posewire_selection *selection,
                                           posewire_error *error);

// Selects the joints called `wanted`, in that order, from a rig whose joints are called
// `names`. One that the rig lacks keeps its slot. A rig with no joints is
// `POSEWIRE_ERROR_NOT_READY`.
posewire_status posewire_rigs_select_named(posewire_rigs *rigs,
                                           const char *const *names,
                                           size_t joint_count,
                                           const char *const *wanted,
                                           size_t wanted_count,
                                           posewire_selection *selection,
                                           posewire_error *error);

// Gives a hash of what each slot means. Peers whose hashes differ have selected different
// joints. If `names` is null, joints go by their indices.
posewire_status posewire_selection_fingerprint(const posewire_selection *selection,
                                               const uint32_t *parents,
                                               const char *const *names,
                                               size_t joint_count,
                                               uint64_t *fingerprint,
                                               posewire_error *error);

// Gives the pose of the selected ones among a rig's local `posewire_quat`s.
posewire_status posewire_rigs_capture(posewire_rigs *rigs,
                                      const posewire_selection *selection,
                                      const void *rotations,
                                      size_t stride,
                                      size_t joint_count,
                                      posewire_pose *pose,
                                      posewire_error *error);

// Writes a pose into a rig's local `posewire_quat`s. Joints outside the selection are left
// alone.
posewire_status posewire_rigs_apply(posewire_rigs *rigs,
                                    const posewire_selection *selection,
                                    const posewire_pose *pose,
                                    void *rotations,
                                    size_t stride,
                                    size_t joint_count,
                                    posewire_error *error);

// =================================================================================================
// Characters of up to 256 joints, and their precision.
// =================================================================================================

// The most slots that a character has.
#define POSEWIRE_CHARACTER_SLOTS 256

// The most parts that a character has. Part k is a `posewire_pose` of the slots from 24 k on.
#define POSEWIRE_CHARACTER_PARTS 11

// The rule by which a character's joints are selected: a `POSEWIRE_BONES_*`.
typedef uint32_t posewire_bones;

// The spine, head and limbs before fingers, twist bones and IK targets, by the tree's shape alone.
#define POSEWIRE_BONES_BODY 0

// Breadth first from the roots, as in the Vixen engine.
#define POSEWIRE_BONES_TRUNK 1

// The joints called `wanted`. One that the rig lacks keeps its slot.
#define POSEWIRE_BONES_NAMED 2

// The indices in `joints`.
#define POSEWIRE_BONES_LISTED 3

// A rig, and which of its joints are sent.
typedef struct posewire_character_spec {
    // Each joint's parent index, or `POSEWIRE_NO_PARENT`.
    const uint32_t *parents;
    // Each joint's name. It may be null, and the fingerprint then goes by indices.
    const char *const *names;
    // How many joints the rig has.
    size_t joint_count;
    // The most slots to fill, or the length of `wanted` or `joints`: 1 to 256.
    size_t slot_count;
    // For `POSEWIRE_BONES_NAMED`.
    const char *const *wanted;
    // For `POSEWIRE_BONES_LISTED`.
    const uint32_t *joints;
    // The rule.
    posewire_bones bones;
    // Zero.
    uint32_t reserved[7];
} posewire_character_spec;

// What is known of a character.
typedef struct posewire_character_info {
    // A hash of what each slot means. Peers whose hashes differ have selected different joints.
    uint64_t fingerprint;
    // How many slots are in use.
    uint32_t slot_count;
    // How many poses they fill.
    uint32_t part_count;
    // The joint in each slot, or `POSEWIRE_MISSING_JOINT`.
    uint32_t joints[POSEWIRE_CHARACTER_SLOTS];
    // Zero.
    uint32_t reserved[4];
} posewire_character_info;

// How finely each of a character's slots is sent. Both ends need the same.
typedef struct posewire_precision {
    // 1 to 256.
    uint32_t slot_count;
    // How each component's range is cut.
    posewire_grid grid;
    // Each slot's bits a component, from 4 to 10.
    uint8_t bits[POSEWIRE_CHARACTER_SLOTS];
    // Not zero for a slot whose joint seldom moves. It is sent as it is, and so costs no bytes.
    uint8_t is_still[POSEWIRE_CHARACTER_SLOTS];
    // Zero.
    uint32_t reserved[4];
} posewire_precision;

// A rig's selection. One serves all the characters that have that rig.
typedef struct posewire_character posewire_character;

// Gives the block that a character needs.
posewire_status posewire_character_memory(const posewire_character_spec *spec,
                                          posewire_memory *memory,
                                          posewire_error *error);

// Selects a rig's joints. A rig that has none is `POSEWIRE_ERROR_NOT_READY`.
posewire_status posewire_character_init(void *block,
                                        size_t size,
                                        const posewire_character_spec *spec,
                                        posewire_character **character,
                                        posewire_error *error);

// Gives a character's slots and fingerprint.
posewire_status posewire_character_describe(const posewire_character *character,
                                            posewire_character_info *info,
                                            posewire_error *error);

// Chooses a precision that keeps each selected joint, and each child of one, within `bound` of
// its place. `offsets` has a `posewire_vec3` for each joint, and `motion` a local
// `posewire_quat` for each joint in each of `frame_count` frames. The bound is met in those
// frames or, with none, in any pose. It plays the motion back many times.
//
// With `POSEWIRE_ERROR_TOO_TIGHT`, `least`, which may be null, is set to what can be met.
posewire_status posewire_character_choose_precision(const posewire_character *character,
                                                    posewire_column offsets,
                                                    posewire_column motion,
                                                    size_t frame_count,
                                                    float bound,
                                                    posewire_grid grid,
                                                    posewire_precision *precision,
                                                    float *least,
                                                    posewire_error *error);

// Has each joint make up for the rounding of those above it, in all later captures. The bound
// of a chosen precision needs this on the sending end.
posewire_status posewire_character_set_precision(posewire_character *character,
                                                 const posewire_precision *precision,
                                                 posewire_error *error);

// Gives how far `poses` put the joints from where the rig's local `rotations` do: the largest
// distance, and in `slot_errors`, which may be null, one for each slot.
posewire_status posewire_character_tip_error(const posewire_character *character,
                                             posewire_column offsets,
                                             posewire_column rotations,
                                             const posewire_pose *poses,
                                             size_t part_count,
                                             float *largest,
                                             float *slot_errors,
                                             posewire_error *error);

// Gives the longest way along the bones from the entity's origin, for `posewire_root_layout`.
posewire_status posewire_character_reach(const posewire_character *character,
                                         posewire_column offsets,
                                         float *reach,
                                         posewire_error *error);

// Gives the spec of one part's layout. They are named "pose", and "pose01" to "pose10".
posewire_status posewire_precision_layout(const posewire_precision *precision,
                                          size_t part,
                                          posewire_layout_spec *spec,
                                          posewire_error *error);

// Gives the spec of a transform for a character that stays between `min` and `max`, whose
// rounding moves no point within `reach` of its origin by more than `bound`. A planted foot
// slides by up to twice the sum of this bound and the pose's.
//
// With `POSEWIRE_ERROR_TOO_TIGHT`, `least`, which may be null, is set to what can be met.
posewire_status posewire_root_layout(posewire_vec3 min,
                                     posewire_vec3 max,
                                     float reach,
                                     float bound,
                                     posewire_layout_spec *spec,
                                     float *least,
                                     posewire_error *error);

// Gives the first `part_count` parts of a character, from a local `posewire_quat` for each of
// its rig's joints.
posewire_status posewire_rigs_capture_parts(posewire_rigs *rigs,
                                            const posewire_character *character,
                                            const void *rotations,
                                            size_t stride,
                                            posewire_pose *poses,
                                            size_t part_count,
                                            posewire_error *error);

// Writes a character's parts into its rig's local `posewire_quat`s. Other joints are left
// alone, as are those of later parts that are absent or empty, as a distant character's are.
posewire_status posewire_rigs_apply_parts(posewire_rigs *rigs,
                                          const posewire_character *character,
                                          const posewire_pose *poses,
                                          size_t part_count,
                                          void *rotations,
                                          size_t stride,
                                          posewire_error *error);

// =================================================================================================
// Between an engine's animator and its two records.
// =================================================================================================

// The type of an animator's parameter: a `POSEWIRE_PARAMETER_*`.
typedef uint32_t posewire_parameter_kind;

// It is sent exactly.
#define POSEWIRE_PARAMETER_FLOAT 1

// It is sent as a float, which is exact up to 16,777,216.
#define POSEWIRE_PARAMETER_INT 2

// It is sent as 0 or 1.
#define POSEWIRE_PARAMETER_BOOL 3

// One of an animator's parameters.
typedef struct posewire_parameter {
    // Which member holds its value.
    posewire_parameter_kind kind;
    // For a float.
    float real;
    // For an integer or a bool.
    int32_t integer;
} posewire_parameter;

// An engine's animator. The engine fills it in before a call, and reads it back after an apply.
typedef struct posewire_animator {
    // The state that the first layer is in, or is fading into.
    uint32_t state;
    // How many times that has played through: 2.5 is halfway through the third.
    float time;
    // 1 is the normal speed.
    float speed;
    // Not 0 if the state starts again when it ends.
    uint32_t is_looping;
    // The first 16 are sent.
    posewire_parameter *parameters;
    // How many there are.
    size_t parameter_count;
    // Set by an apply. If it is above 0, fade over that many seconds into the new `state`, from
    // the new `time` on. The state comes from the network: ignore one that the animator lacks.
    float fade_seconds;
    // Zero.
    uint32_t reserved[3];
} posewire_animator;

// Captures and applies any number of animators, and counts what it meets.
typedef struct posewire_animators posewire_animators;

// Gives the block that a `posewire_animators` needs.
posewire_status posewire_animators_memory(posewire_memory *memory, posewire_error *error);

// Makes a `posewire_animators`.
posewire_status posewire_animators_init(void *block,
                                        size_t size,
                                        posewire_animators **animators,
                                        posewire_error *error);

// Gives an animator's two records. Either may be null.
posewire_status posewire_animators_capture(posewire_animators *animators,
                                           const posewire_animator *animator,
                                           posewire_animator_state *state,
                                           posewire_animator_parameters *parameters,
                                           posewire_error *error);

// Sets an animator's speed and parameters and lets it run, but asks for a fade if it is in
// another state. Either record may be null.
posewire_status posewire_animators_apply(posewire_animators *animators,
                                         const posewire_animator_state *state,
                                         const posewire_animator_parameters *parameters,
                                         posewire_animator *animator,
                                         posewire_error *error);

// =================================================================================================
// Instants, the settings of motion, and the render clock.
// =================================================================================================

// An instant on the server's clock: the tick in the high 32 bits, and a fraction of the next in
// the low. A client sends one with a shot.
typedef uint64_t posewire_time;

// What a smoother or a rewinder keeps: a `POSEWIRE_TRACK_*`.
typedef uint32_t posewire_track_kind;

// `posewire_placement`s.
#define POSEWIRE_TRACK_PLACEMENTS 1

// `posewire_pose`s.
#define POSEWIRE_TRACK_POSES 2

// How motion is drawn. Give the same to the clock, the smoothers and the server's rewinders.
typedef struct posewire_motion_settings {
    // The server's ticks in a second.
    uint32_t tick_rate;
    // How far behind the newest packet the world is drawn on a steady link.
    float delay_ticks;
    // The most that jitter adds to that.
    float max_jitter_ticks;
    // The most that is added for an entity that is seldom updated.
    float max_gap_delay_ticks;
    // For how long an entity runs on past its newest sample.
    float extrapolation_ticks;
    // For how long it then stays there before it glides back to that sample.
    float hold_ticks;
    // Two samples further apart than this are never blended. It is usually infinite, which leaves
    // it to each entity's own motion to say what is a jump.
    float snap_distance;
    // Zero.
    uint32_t reserved[9];
} posewire_motion_settings;

// The description of a smoother or a rewinder.
typedef struct posewire_track_spec {
    // Node indices are below this.
    size_t nodes;
    // For a smoother, the samples of each node, or 0 for enough to span the longest delay that
    // `motion` allows. For a rewinder, the ticks that it goes back: at least 1.
    size_t depth;
    // What is kept of each node.
    posewire_track_kind kind;
    // How it is blended.
    posewire_motion_settings motion;
    // For a rewinder of poses, the most parts that a character has; 0 means 1.
    uint32_t parts;
    // Zero.
    uint32_t reserved[2];
} posewire_track_spec;

// Follows the server's ticks a little behind, through jitter, pauses and changes of speed. After a
// pause it takes back the time that it ran on for, but never a tick that had arrived.
// After the server restarts, make it anew.
typedef struct posewire_render_clock posewire_render_clock;

// The usual settings for a server that ticks `tick_rate` times a second.
posewire_motion_settings posewire_motion_defaults(uint32_t tick_rate);

// The instant `fraction` of a tick after `tick`.
posewire_time posewire_time_at(uint32_t tick, float fraction);

// Gives the block that a clock needs.
posewire_status posewire_render_clock_memory(const posewire_motion_settings *motion,
                                             posewire_memory *memory,
                                             posewire_error *error);

// Makes a clock, which starts with the first tick that it observes.
posewire_status posewire_render_clock_init(void *block,
                                           size_t size,
                                           const posewire_motion_settings *motion,
                                           posewire_render_clock **clock,
                                           posewire_error *error);

// Notes that a packet of `tick` has just arrived.
posewire_status posewire_render_clock_observe(posewire_render_clock *clock,
                                              uint32_t tick,
                                              posewire_error *error);

// Lets `seconds` pass, and gives the instant to draw. Call it once a frame, after reading that
// frame's packets. Until a tick has been observed it is `POSEWIRE_ERROR_NOT_READY`.
posewire_status posewire_render_clock_advance(posewire_render_clock *clock,
                                              float seconds,
                                              posewire_time *time,
                                              posewire_error *error);

// Says that the server now runs at `scale` times its tick rate, or with 0 that it is paused.
// The clock would find that out by itself, but only after some uneven frames.
posewire_status posewire_render_clock_set_time_scale(posewire_render_clock *clock,
                                                     float scale,
                                                     posewire_error *error);

// Gives how many ticks behind the arriving ones the clock aims to run, jitter included.
posewire_status posewire_render_clock_delay_ticks(const posewire_render_clock *clock,
                                                  float *ticks,
                                                  posewire_error *error);

// =================================================================================================
// From what a receiver holds to what a client draws.
// =================================================================================================

// The description of a presenter.
typedef struct posewire_presenter_spec {
    // The `entities` of the receiver's capacity.
    size_t nodes;
    // How many pose records they have at once.
    size_t poses;
    // Layouts of transforms and poses, which must outlive the presenter. An entity is placed by the
    // first transform that it has, and each pose that it has is a part of its character.
    const posewire_layout *const *layouts;
    // How many there are.
    size_t layout_count;
    // How they are blended.
    posewire_motion_settings motion;
    // The receiver's capacity, or null. With it the presenter keeps the game's own records too,
    // and `nodes` and `poses` are not read. No pointer to it is kept.
    const posewire_capacity *capacity;
    // Zero.
    size_t reserved[3];
} posewire_presenter_spec;

// Shows a receiver's entities on one timeline, a little behind the newest packet. An entity comes,
// moves, changes and goes, each when the picture reaches the tick at which it did.
//
// An entity's node is the one at the index of its `slot`. After each packet: receive. Once a
// frame: advance, then take the events. It only reads the receiver.
typedef struct posewire_presenter posewire_presenter;

// Gives the block that a presenter needs.
posewire_status posewire_presenter_memory(const posewire_presenter_spec *spec,
                                          posewire_memory *memory,
                                          posewire_error *error);

// Makes a presenter that has seen nothing.
posewire_status posewire_presenter_init(void *block,
                                        size_t size,
                                        const posewire_presenter_spec *spec,
                                        posewire_presenter **presenter,
                                        posewire_error *error);

// Takes in what has come, changed and gone. Call it after each packet that `receiver` accepts.
//
// A new entity's node gets its first transform now, unless the slot's last entity is still
// being drawn. An entity with no transform here is the game's to move. If a slot is beyond the
// nodes, the others are still taken in.
posewire_status posewire_presenter_receive(posewire_presenter *presenter,
                                           const posewire_receiver *receiver,
                                           const posewire_scene *scene,
                                           posewire_error *error);

// Lets `seconds` pass, and moves the nodes and the poses to the instant that it gives in
// `time`, which may be null. Until a packet has been received it is
// `POSEWIRE_ERROR_NOT_READY`. The node of an entity that goes becomes a root at the origin.
posewire_status posewire_presenter_advance(posewire_presenter *presenter,
                                           float seconds,
                                           const posewire_scene *scene,
                                           posewire_time *time,
                                           posewire_error *error);

// Takes up to `room` events, removals first: the receiver's, each when the picture reaches its
// tick. What merely moves is not told of. `slot` is the node.
posewire_status posewire_presenter_take_events(posewire_presenter *presenter,
                                               posewire_event *events,
                                               size_t room,
                                               size_t *count,
                                               posewire_error *error);

// Gives the id of the entity that a node shows; 0 if there is none.
posewire_status posewire_presenter_id(const posewire_presenter *presenter,
                                      uint32_t node,
                                      uint32_t *id,
                                      posewire_error *error);

// Gives the node that shows an entity; `POSEWIRE_NO_PARENT` if there is none.
posewire_status posewire_presenter_node(const posewire_presenter *presenter,
                                        uint32_t id,
                                        uint32_t *node,
                                        posewire_error *error);

// Writes to `record`, of `size` bytes, one of the game's records of the entity that a node
// shows, as of the picture. Floats and rotations are blended; integers and flags step. If it
// has none, or the spec had no `capacity`, `found` is false and `record` is left alone.
posewire_status posewire_presenter_record(const posewire_presenter *presenter,
                                          const posewire_layout *layout,
                                          uint32_t node,
                                          void *record,
                                          size_t size,
                                          bool *found,
                                          posewire_error *error);

// As `posewire_presenter_record` for the first `count` nodes, and faster. `records` is a column
// of the layout's struct, by node; where a node has none it is left alone. `written`, which may
// be null, is how many there were.
posewire_status posewire_presenter_records(const posewire_presenter *presenter,
                                           const posewire_layout *layout,
                                           void *records,
                                           size_t stride,
                                           size_t count,
                                           size_t *written,
                                           posewire_error *error);

// Puts the node of an entity that this client owns at `transform`, after a glide from where
// the picture had it. Call it each frame after advancing, for as long as the grant lasts.
posewire_status posewire_presenter_drive(posewire_presenter *presenter,
                                         uint32_t node,
                                         const posewire_transform *transform,
                                         const posewire_scene *scene,
                                         posewire_error *error);

// As `posewire_presenter_drive`, in doubles.
posewire_status posewire_presenter_drive_f64(posewire_presenter *presenter,
                                             uint32_t node,
                                             const posewire_dtransform *transform,
                                             const posewire_scene *scene,
                                             posewire_error *error);

// As `posewire_render_clock_set_time_scale`.
posewire_status posewire_presenter_set_time_scale(posewire_presenter *presenter,
                                                  float scale,
                                                  posewire_error *error);

// Tells whether a node is to be drawn: the picture has reached its entity's first tick and not
// its end, and it has somewhere to stand. It stays false for an entity that has had no
// transform here, unless it is driven.
posewire_status posewire_presenter_is_placed(const posewire_presenter *presenter,
                                             uint32_t node,
                                             bool *placed,
                                             posewire_error *error);

// Gives the pose to draw on a node. Its `count` is 0 if the entity has none.
posewire_status posewire_presenter_pose(const posewire_presenter *presenter,
                                        uint32_t node,
                                        posewire_pose *pose,
                                        posewire_error *error);

// Gives one part of a character, by its layout's place among the spec's layouts of poses. All
// parts are of one instant. Its `count` is 0 if it is not sent.
posewire_status posewire_presenter_pose_part(const posewire_presenter *presenter,
                                             uint32_t node,
                                             size_t part,
                                             posewire_pose *pose,
                                             posewire_error *error);

// Gives the instant that a node was last drawn at, which is what the server must rewind it to.
posewire_status posewire_presenter_drawn_at(const posewire_presenter *presenter,
                                            uint32_t node,
                                            posewire_time *time,
                                            posewire_error *error);

// =================================================================================================
// Smoothing, for nodes that do not go by a receiver's slots.
// =================================================================================================

// Keeps each node's newest placements or poses, and blends them.
//
// After each packet, for an entity that changed: rest_until its `held_until`, then add at its
// `changed_at`. For every entity: rest_until its `current_at`. For one that is gone: remove. Once
// a frame: sample.
typedef struct posewire_smoother posewire_smoother;

// Gives the block that a smoother needs.
posewire_status posewire_smoother_memory(const posewire_track_spec *spec,
                                         posewire_memory *memory,
                                         posewire_error *error);

// Makes a smoother with no samples.
posewire_status posewire_smoother_init(void *block,
                                       size_t size,
                                       const posewire_track_spec *spec,
                                       posewire_smoother **smoother,
                                       posewire_error *error);

// Says what layout a node's placements come from. Motion of less than a step a tick is then
// drawn as motion, and jumps are judged in the layout's unit.
posewire_status posewire_smoother_set_layout(posewire_smoother *smoother,
                                             uint32_t node,
                                             const posewire_layout *layout,
                                             posewire_error *error);

// Notes that a node's newest sample was still true at `tick`, so that it is known to rest.
posewire_status posewire_smoother_rest_until(posewire_smoother *smoother,
                                             uint32_t node,
                                             uint32_t tick,
                                             posewire_error *error);

// Adds a placement at `tick`. One that is no newer than the node's newest is dropped and
// counted.
posewire_status posewire_smoother_add(posewire_smoother *smoother,
                                      uint32_t tick,
                                      const posewire_placement *placement,
                                      posewire_error *error);

// The same for a node's pose.
posewire_status posewire_smoother_add_pose(posewire_smoother *smoother,
                                           uint32_t node,
                                           uint32_t tick,
                                           const posewire_pose *pose,
                                           posewire_error *error);

// Lists the placement at `time` of each node that has samples, ready for a placer. `room` must
// be above every such node's index.
posewire_status posewire_smoother_sample(posewire_smoother *smoother,
                                         posewire_time time,
                                         const posewire_scene *scene,
                                         posewire_placement *placements,
                                         size_t room,
                                         size_t *count,
                                         posewire_error *error);

// Writes the pose at `time` of each node that has samples to `poses[node]`.
posewire_status posewire_smoother_sample_poses(posewire_smoother *smoother,
                                               posewire_time time,
                                               posewire_pose *poses,
                                               size_t room,
                                               posewire_error *error);

// Gives the instant that a node was last drawn at, which is what the server must rewind it to.
// It lies behind the clock's for a node that is seldom updated.
posewire_status posewire_smoother_drawn_at(const posewire_smoother *smoother,
                                           uint32_t node,
                                           posewire_time *time,
                                           posewire_error *error);

// Forgets a node, so that its index can be used again.
posewire_status posewire_smoother_remove(posewire_smoother *smoother,
                                         uint32_t node,
                                         posewire_error *error);

// =================================================================================================
// What a server remembers, to judge a shot as the shooter saw it.
// =================================================================================================

// Each node's placements or poses over the last ticks, blended as a client draws them.
typedef struct posewire_rewinder posewire_rewinder;

// Gives the block that a rewinder needs.
posewire_status posewire_rewinder_memory(const posewire_track_spec *spec,
                                         posewire_memory *memory,
                                         posewire_error *error);

// Makes a rewinder that has recorded nothing.
posewire_status posewire_rewinder_init(void *block,
                                       size_t size,
                                       const posewire_track_spec *spec,
                                       posewire_rewinder **rewinder,
                                       posewire_error *error);

// Adds where nodes are at `tick`: what a publisher found, or arrays of the game's own,
// whose `ids` are not read. If one node is beyond the capacity, the others are still added.
posewire_status posewire_rewinder_add(posewire_rewinder *rewinder,
                                      uint32_t tick,
                                      const posewire_published *published,
                                      posewire_error *error);

// Adds a node's pose at `tick`.
posewire_status posewire_rewinder_add_pose(posewire_rewinder *rewinder,
                                           uint32_t node,
                                           uint32_t tick,
                                           const posewire_pose *pose,
                                           posewire_error *error);

// Adds the first `count` parts of a node's character at `tick`. Any others are empty.
posewire_status posewire_rewinder_add_poses(posewire_rewinder *rewinder,
                                            uint32_t node,
                                            uint32_t tick,
                                            const posewire_pose *poses,
                                            size_t count,
                                            posewire_error *error);

// Says how finely positions are sent, if not as in the usual layout. Clients judge by that
// whether a sudden move is a jump, and so does rewinding.
posewire_status posewire_rewinder_set_layout(posewire_rewinder *rewinder,
                                             const posewire_layout *layout,
                                             posewire_error *error);

// Gives where a node was in the world at `time`, with its parents rewound too. The scene gives
// ids, scales and the ancestors that have no record.
posewire_status posewire_rewinder_rewind(const posewire_rewinder *rewinder,
                                         uint32_t node,
                                         posewire_time time,
                                         const posewire_scene *scene,
                                         posewire_transform *world,
                                         posewire_error *error);

// Gives a node's pose at `time`.
posewire_status posewire_rewinder_rewind_pose(const posewire_rewinder *rewinder,
                                              uint32_t node,
                                              posewire_time time,
                                              posewire_pose *pose,
                                              posewire_error *error);

// Gives the first `count` parts of a node's character at `time`, all from the same two ticks.
posewire_status posewire_rewinder_rewind_poses(const posewire_rewinder *rewinder,
                                               uint32_t node,
                                               posewire_time time,
                                               posewire_pose *poses,
                                               size_t count,
                                               posewire_error *error);

// Gives the oldest and the newest tick that a node can be rewound to.
posewire_status posewire_rewinder_ticks(const posewire_rewinder *rewinder,
                                        uint32_t node,
                                        uint32_t *oldest,
                                        uint32_t *newest,
                                        posewire_error *error);

// Forgets a node, so that its index can be used again.
posewire_status posewire_rewinder_remove(posewire_rewinder *rewinder,
                                         uint32_t node,
                                         posewire_error *error);

// =================================================================================================
// A game's own variables over the last ticks, for lag compensation.
// =================================================================================================

// The description of a record of states.
typedef struct posewire_states_spec {
    // Node indices are below this.
    size_t nodes;
    // The size of the game's struct, which may hold anything: at least 1.
    size_t state_bytes;
    // The ticks that it goes back: at least 1.
    uint32_t depth;
    // Zero.
    uint32_t reserved[7];
} posewire_states_spec;

// Each node's struct of the game's own, such as its health and stance, over the last ticks. Unlike
// a rewinder, it never blends.
typedef struct posewire_states posewire_states;

// Gives the block that a record of states needs.
posewire_status posewire_states_memory(const posewire_states_spec *spec,
                                       posewire_memory *memory,
                                       posewire_error *error);

// Makes a record that has no states.
posewire_status posewire_states_init(void *block,
                                     size_t size,
                                     const posewire_states_spec *spec,
                                     posewire_states **states,
                                     posewire_error *error);

// Adds a copy of a node's struct of `size` bytes. A tick that is no newer than the node's newest
// is dropped and counted.
posewire_status posewire_states_add(posewire_states *states,
                                    uint32_t node,
                                    uint32_t tick,
                                    const void *state,
                                    size_t size,
                                    posewire_error *error);

// Writes a node's struct as it was added: that of `tick`, or else the nearest within four, the
// later of two. `recorded`, which may be null, is the tick that it is of. Outside
// `posewire_states_ticks` it is `POSEWIRE_ERROR_NOT_RECORDED`.
posewire_status posewire_states_at(const posewire_states *states,
                                   uint32_t node,
                                   uint32_t tick,
                                   void *state,
                                   size_t size,
                                   uint32_t *recorded,
                                   posewire_error *error);

// Gives the oldest and the newest tick that a node has.
posewire_status posewire_states_ticks(const posewire_states *states,
                                      uint32_t node,
                                      uint32_t *oldest,
                                      uint32_t *newest,
                                      posewire_error *error);

// Forgets a node, so that its index can be used again.
posewire_status posewire_states_remove(posewire_states *states,
                                       uint32_t node,
                                       posewire_error *error);

// =================================================================================================
// Playing what owners send into a server's world, at an even pace.
// =================================================================================================

// The description of a playout.
typedef struct posewire_playout_spec {
    // How many entities are owned at once, among all clients. No pointer to it is kept.
    const posewire_capacity *capacity;
    // Layouts of transforms, which must outlive the playout.
    const posewire_layout *const *layouts;
    // How many there are.
    size_t layout_count;
    // The clients'.
    posewire_motion_settings motion;
    // Zero.
    size_t reserved[5];
} posewire_playout_spec;

// Puts what clients write to the entities that they own into a server's history, evenly. It takes
// the place of `posewire_history_adopt`: an owner's jitter and loss then reach nobody else, and an
// entity keeps moving while it changes hands.
typedef struct posewire_playout posewire_playout;

// Gives the block that a playout needs.
posewire_status posewire_playout_memory(const posewire_playout_spec *spec,
                                        posewire_memory *memory,
                                        posewire_error *error);

// Makes a playout that knows of no owner.
posewire_status posewire_playout_init(void *block,
                                      size_t size,
                                      const posewire_playout_spec *spec,
                                      posewire_playout **playout,
                                      posewire_error *error);

// As `posewire_history_grant`. If the server has been moving the entity, its captures count
// until the owner's writes take over.
posewire_status posewire_playout_grant(posewire_playout *playout,
                                       posewire_history *history,
                                       uint32_t id,
                                       uint32_t client,
                                       posewire_record_set records,
                                       posewire_error *error);

// Takes in what `client` has written, after each packet that its `receiver` accepts. The
// entities in `disbelieved` are passed over: look at the values first, if they are not to be
// trusted. A write outside the client's present grant is refused whole, and counted.
posewire_status posewire_playout_receive(posewire_playout *playout,
                                         const posewire_history *history,
                                         uint32_t client,
                                         const posewire_receiver *receiver,
                                         const uint32_t *disbelieved,
                                         size_t disbelieved_count,
                                         posewire_error *error);

// Gives each owned entity its values for this tick. Call it once a tick, after the captures
// and grants and before `posewire_history_end_tick`.
posewire_status posewire_playout_play(posewire_playout *playout,
                                      posewire_history *history,
                                      posewire_error *error);

// =================================================================================================
// The description of a multiplayer game, from which its server and its clients are made.
// =================================================================================================

// Which entities a client is sent, besides its player: a `POSEWIRE_SIGHT_*`.
typedef uint32_t posewire_sight;

// All of them.
#define POSEWIRE_SIGHT_EVERYTHING 0

// Those within `sight_radius` of its viewpoint, their parents, and those that have no position.
// One that it sees stays until it is a tenth further away than that.
#define POSEWIRE_SIGHT_WITHIN 1

// None, until `posewire_server_set_interest` lists them.
#define POSEWIRE_SIGHT_LISTED 2

// A game's tick rate, types and capacities. Both ends must have the same.
//
// Only `records` and `tick_rate` are needed: null or 0 gives each other member its default. The
// manifests and the layouts must outlive what is made from it.
typedef struct posewire_game_spec {
    // In microseconds, the longest round trip for which `posewire_server_rewind` keeps enough of
    // the past. None by default.
    uint64_t lag_compensation;
    // In microseconds, the silence that ends a connection: 5 seconds by default, and at least 1.
    uint64_t timeout;
    // What entities have. Among them must be a transform, which states the world's extent.
    const posewire_manifest *records;
    // What a client sends for each tick.
    const posewire_layout *input;
    // The record of its player that a client predicts. It is among `records`, and has only bools,
    // integers, bits and `POSEWIRE_FIELD_FLOAT`s, so that it is never rounded.
    const posewire_layout *predicted;
    // The types of event that arrive once and in order, in either direction.
    const posewire_manifest *reliable_events;
    // Those that arrive once or not at all.
    const posewire_manifest *unreliable_events;
    // For types that not every entity has. They save memory, above all for poses.
    const posewire_limit *limits;
    // How many of those there are.
    size_t limit_count;
    // How clients draw motion. Its `tick_rate` is not read.
    const posewire_motion_settings *motion;
    // The ticks in a second: 1 to 250.
    uint32_t tick_rate;
    // The most clients at once: 16 by default, and at most 65,535.
    uint32_t clients;
    // The most entities at once: 1,024 by default.
    uint32_t entities;
    // What a client is sent.
    posewire_sight sight;
    // For `POSEWIRE_SIGHT_WITHIN`.
    float sight_radius;
    // The most entities that a client sees at once: all by default.
    uint32_t sight_entities;
    // The most entities that one client may be granted and write to: none by default.
    uint32_t owned_entities;
    // How many events of each kind may be under way to or from one client: 256 by default, and at
    // most 8,192.
    uint32_t event_queue;
    // The longest datagram: 1,150 bytes by default, or 256 to 4,096.
    uint32_t datagram_bytes;
    // The most bytes of state that one client is sent in a second: 4 million by default.
    uint32_t bandwidth;
    // Not 0 if the transport delivers every datagram once and in order, as a WebSocket does. State
    // then takes fewer bytes and no acknowledgements, and a gap ends the connection.
    uint32_t is_lossless;
    // Zero.
    uint32_t reserved[9];
} posewire_game_spec;

// Gives the spec of a transform for a world that reaches `radius` from the origin along each
// axis, in which no coordinate is sent further than about `precision` from the truth.
posewire_status posewire_extent_layout(float radius,
                                       float precision,
                                       posewire_layout_spec *spec,
                                       posewire_error *error);

// =================================================================================================
// What a server and a client have in common: datagrams, events and the state of a link.
// =================================================================================================

// The 32-bit words of the largest record.
#define POSEWIRE_RECORD_WORDS 128

// Random bytes, new at each start. They are all that keeps a forged address from connecting, and
// a stranger from passing for the server.
typedef struct posewire_secret {
    // Not all zero.
    uint8_t bytes[16];
} posewire_secret;

// Whatever the transport tells peers apart by, such as a connection's number. A `sockaddr_in6`
// fits.
typedef struct posewire_address {
    // All of it is compared, so zero what is not used.
    uint64_t words[4];
} posewire_address;

// A datagram. One that the library gives lies in the object that gave it, until that object is
// next passed as other than const.
typedef struct posewire_datagram {
    // For a server, where it came from or is to go. A client ignores it, and gives zeros.
    posewire_address address;
    // Its content.
    const uint8_t *bytes;
    // 0 if the library has none to give.
    size_t length;
} posewire_datagram;

// Why a connection ended, or never began: a `POSEWIRE_CAUSE_*`. Later versions may add causes.
typedef uint32_t posewire_cause;

// It has not ended.
#define POSEWIRE_CAUSE_NONE 0

// The client chose to go, or has not yet been asked to connect.
#define POSEWIRE_CAUSE_LEFT 1

// The server's game sent it away.
#define POSEWIRE_CAUSE_DISMISSED 2

// Nothing was heard from the other end for the game's timeout.
#define POSEWIRE_CAUSE_TIMED_OUT 3

// Its address connected again.
#define POSEWIRE_CAUSE_REPLACED 4

// The server has no room.
#define POSEWIRE_CAUSE_FULL 5

// The two ends were made from different games, or by different versions of this library.
#define POSEWIRE_CAUSE_MISMATCH 6

// The transport was to be lossless, and was not. The server sees the client leave.
#define POSEWIRE_CAUSE_GAP 7

// A cause that has no number of its own yet. A client's `reason` tells it.
#define POSEWIRE_CAUSE_OTHER 8

// A connection's link, as the server measures it.
typedef struct posewire_link {
    // In microseconds, less the time for which the client held its answer.
    uint64_t round_trip;
    // The mean distance of round trips from their mean, in microseconds.
    uint64_t jitter;
    // The share of the server's packets that are lost, from 0 to 1.
    float loss_to_client;
    // The share of the client's datagrams that are lost.
    float loss_to_server;
} posewire_link;

// One of the game's events that has arrived.
typedef struct posewire_game_event {
    // On the server, the instant that the client was drawing then, as far back as its round trip
    // allows: what to rewind to. On a client, the instant of `tick`.
    posewire_time seen;
    // Its type: the very pointer that the game's manifest of events was made with.
    const posewire_layout *layout;
    // Zero.
    size_t reserved[3];
    // The client that sent it, or 0 for the server.
    uint32_t from;
    // The sender's tick when it was sent.
    uint32_t tick;
    // It starts with the type's struct. Copy that out with `memcpy`.
    uint32_t value[POSEWIRE_RECORD_WORDS];
} posewire_game_event;

// =================================================================================================
// A game's server: its datagrams, its ticks and its world.
// =================================================================================================

// Says whether to believe what `client` has written to the entity `id`, which can be read from
// `writes` until it returns. It must not throw, or use the server or its world.
typedef bool (*posewire_inspector)(void *context,
                                   uint32_t client,
                                   uint32_t id,
                                   const posewire_receiver *writes);

// The authority of a game, and its connections to clients. Its loop is:
// 1. receive each datagram that has come;
// 2. while next_tick_at has passed: begin_tick, take the notices, events and inputs, simulate,
//    capture, and end_tick;
// 3. transmit until there is no more.
//
// Each `now` is the microseconds since any one instant, on a clock that does not run backwards.
typedef struct posewire_server posewire_server;

// Gives the block that a server needs.
posewire_status posewire_server_memory(const posewire_game_spec *game,
                                       posewire_memory *memory,
                                       posewire_error *error);

// Makes a server with no clients and an empty world.
posewire_status posewire_server_init(void *block,
                                     size_t size,
                                     const posewire_game_spec *game,
                                     const posewire_secret *secret,
                                     posewire_server **server,
                                     posewire_error *error);

// Takes in a datagram. One that is not right is dropped and counted. During a handshake, and
// for a client that has missed the end of its connection, there is an `answer`, which must be
// sent. The two may be the same struct.
posewire_status posewire_server_receive(posewire_server *server,
                                        uint64_t now,
                                        const posewire_datagram *datagram,
                                        posewire_datagram *answer,
                                        posewire_error *error);

// Gives the next datagram to send. Call it until the length is 0, after each tick. While the
// game is paused, go on calling it a few times a second, to keep the connections alive.
posewire_status posewire_server_transmit(posewire_server *server,
                                         uint64_t now,
                                         posewire_datagram *datagram,
                                         posewire_error *error);

// Gives the `now` at which the next tick is due. An engine with a fixed step of its own may
// ignore this.
posewire_status posewire_server_next_tick_at(const posewire_server *server,
                                             uint64_t *due,
                                             posewire_error *error);

// Begins the next tick, and gives its number in `tick`, which may be null. The first is 1.
posewire_status posewire_server_begin_tick(posewire_server *server,
                                           uint64_t now,
                                           uint32_t *tick,
                                           posewire_error *error);

// As `posewire_history_capture`, with a `POSEWIRE_NOTICE_OUT_OF_RANGE` for each entity that
// is.
posewire_status posewire_server_capture(posewire_server *server,
                                        const posewire_layout *layout,
                                        const uint32_t *ids,
                                        const posewire_source *source,
                                        posewire_error *error);

// Gives the server's history, to despawn, set parents and remove records within a tick. Its
// ticks are the server's to begin and end. It lasts as long as the server, and using it
// counts as using the server.
posewire_status posewire_server_world(posewire_server *server,
                                      posewire_history **world,
                                      posewire_error *error);

// Lets `client` write those `records` of an entity, in place of any earlier owner, or with 0
// takes them back. The server's captures count until the client's first write is played.
posewire_status posewire_server_grant(posewire_server *server,
                                      uint32_t id,
                                      uint32_t client,
                                      posewire_record_set records,
                                      posewire_error *error);

// Puts what clients write to the entities that they are granted into the world, evenly. Call
// it each tick, after the captures. With a null `is_plausible`, all within a grant is believed.
//
// If more is granted than the game has room for, the rest is still played.
posewire_status posewire_server_adopt(posewire_server *server,
                                      posewire_inspector is_plausible,
                                      void *context,
                                      posewire_error *error);

// Ends the tick, and works out what each client sees of it.
posewire_status posewire_server_end_tick(posewire_server *server, posewire_error *error);

// Gives where an entity was in the world at the `seen` of an input or an event, as that client
// drew it. An instant that is not kept counts as the nearest that is.
//
// It is `POSEWIRE_ERROR_NOT_RECORDED` if the entity had no transform at the last tick, or the
// game has no lag compensation.
posewire_status posewire_server_rewind(const posewire_server *server,
                                       uint32_t id,
                                       posewire_time seen,
                                       posewire_transform *transform,
                                       posewire_error *error);

// As `posewire_server_rewind`, in doubles.
posewire_status posewire_server_rewind_f64(const posewire_server *server,
                                           uint32_t id,
                                           posewire_time seen,
                                           posewire_dtransform *transform,
                                           posewire_error *error);

// =================================================================================================
// What a server's game hears from its clients, and tells them.
// =================================================================================================

// What a notice tells: a `POSEWIRE_NOTICE_*`. Ignore those that later versions add.
typedef uint32_t posewire_notice_kind;

// `client` has come, with a `ticket`. Its number is not 0, and is not soon used again. It is sent
// no state until this notice has been taken.
#define POSEWIRE_NOTICE_CONNECTED 1

// `client` has gone, for a `cause`. What it was granted is the server's again, and its seat is
// free.
#define POSEWIRE_NOTICE_DISCONNECTED 2

// The entity `id` has left the world's extent, or has another value that is outside its range or
// not finite. It is told again only after a tick within range.
#define POSEWIRE_NOTICE_OUT_OF_RANGE 3

// More is in sight of `client` than the game has room for, so the furthest are left out.
#define POSEWIRE_NOTICE_CROWDED 4

// Something could not be sent to `client`. `status` says why, and `id` is its `place`.
#define POSEWIRE_NOTICE_UNSENT 5

// Something that a server's game should know. Members that its kind does not name are zero.
typedef struct posewire_notice {
    // What the client gave to `posewire_client_connect`.
    uint64_t ticket;
    // What it tells.
    posewire_notice_kind kind;
    // A client's number.
    uint32_t client;
    // An entity.
    uint32_t id;
    // Why the client has gone.
    posewire_cause cause;
    // What went wrong.
    posewire_status status;
    // Zero.
    uint32_t reserved[5];
} posewire_notice;

// What goes with a client's input.
typedef struct posewire_input_info {
    // The instant that the client was drawing, as far back as its round trip allows: what to
    // rewind to. Without lag compensation, that of the present tick.
    posewire_time seen;
    // 0 if the input was sent for this tick. Otherwise the last one is being repeated, and has been
    // for this many ticks: keep a player running on it, but do not fire again.
    uint32_t repeats;
    // Zero.
    uint32_t reserved[5];
} posewire_input_info;

// What a server knows of a client.
typedef struct posewire_guest_info {
    // Where it is.
    posewire_address address;
    // How its link is.
    posewire_link link;
    // The bytes of state that have been sent from its seat, to it and to those before it.
    uint64_t state_bytes;
    // Likewise, each tick that an entity was due and found no room.
    uint64_t held_back;
    // Zero.
    uint64_t reserved[7];
} posewire_guest_info;

// Whom an event is for: a `POSEWIRE_TO_*`.
typedef uint32_t posewire_recipients;

// Every client.
#define POSEWIRE_TO_ALL 1

// The client whose number is `id`.
#define POSEWIRE_TO_CLIENT 2

// The clients that see the entity `id`. Capture a new entity first.
#define POSEWIRE_TO_SEEING 3

// Takes up to `room` notices. The rest wait.
posewire_status posewire_server_take_notices(posewire_server *server,
                                             posewire_notice *notices,
                                             size_t room,
                                             size_t *count,
                                             posewire_error *error);

// Takes up to `room` events from clients. Each is held until the tick at which it was sent.
posewire_status posewire_server_take_events(posewire_server *server,
                                            posewire_game_event *events,
                                            size_t room,
                                            size_t *count,
                                            posewire_error *error);

// Writes a client's input for the present tick to `input`, a struct of `size` bytes. Until its
// first, every field is as near to zero as its range allows. `info` may be null.
posewire_status posewire_server_input(const posewire_server *server,
                                      uint32_t client,
                                      void *input,
                                      size_t size,
                                      posewire_input_info *info,
                                      posewire_error *error);

// Sends `event`, a struct of `size` bytes, with the present tick. The game's description says
// whether it is reliable.
//
// With `POSEWIRE_ERROR_QUEUE_FULL`, the clients that have room still get it.
posewire_status posewire_server_send(posewire_server *server,
                                     posewire_recipients to,
                                     uint32_t id,
                                     const posewire_layout *layout,
                                     const void *event,
                                     size_t size,
                                     posewire_error *error);

// Lists the clients whose queues had no room for the last event. Send it to them again later,
// or disconnect them. `count` is set even if `room` is less.
posewire_status posewire_server_left_out(const posewire_server *server,
                                         uint32_t *clients,
                                         size_t room,
                                         size_t *count,
                                         posewire_error *error);

// Lists the clients whose arrival the game has been told, and whose departure it has not.
// `count` is set even if `room` is less.
posewire_status posewire_server_clients(const posewire_server *server,
                                        uint32_t *clients,
                                        size_t room,
                                        size_t *count,
                                        posewire_error *error);

// Gives a client's address, and how its link is.
posewire_status posewire_server_describe_client(const posewire_server *server,
                                                uint32_t client,
                                                posewire_guest_info *info,
                                                posewire_error *error);

// Says which entity is a client's player, or with 0 that none is. The client predicts it, sees
// its private records, and looks from it. It need not have been captured yet, and is the player
// until it despawns. One that then takes the id is the player only if it is named again.
posewire_status posewire_server_set_player(posewire_server *server,
                                           uint32_t client,
                                           uint32_t id,
                                           posewire_error *error);

// Has a client look from a camera's position or, if that is null, from its player again.
posewire_status posewire_server_set_viewpoint(posewire_server *server,
                                              uint32_t client,
                                              const posewire_vec3 *viewpoint,
                                              posewire_error *error);

// Replaces the game's sight, for one client, by a list that holds until the next. The client's
// player is added, but parents are not. If an id is 0 or does not fit, the others are still
// taken.
posewire_status posewire_server_set_interest(posewire_server *server,
                                             uint32_t client,
                                             const posewire_interest *interests,
                                             size_t count,
                                             posewire_error *error);

// Sends a client away, with `words` for its player, of which 200 bytes are sent. It has a
// second to receive its last events, and then comes its `POSEWIRE_NOTICE_DISCONNECTED`.
posewire_status posewire_server_disconnect(posewire_server *server,
                                           uint32_t client,
                                           const char *words,
                                           posewire_error *error);

// =================================================================================================
// A game's client: its connection and its datagrams.
// =================================================================================================

// Where a client stands with the server: a `POSEWIRE_CLIENT_*`.
typedef uint32_t posewire_client_state;

// It is not connected.
#define POSEWIRE_CLIENT_DISCONNECTED 0

// The handshake is under way.
#define POSEWIRE_CLIENT_CONNECTING 1

// It is connected.
#define POSEWIRE_CLIENT_CONNECTED 2

// It is sending its last events, and saying that it leaves.
#define POSEWIRE_CLIENT_LEAVING 3

// The bytes of the reason why a client is not connected, with its terminator.
#define POSEWIRE_REASON_BYTES 256

// What is known of a client. What it does not have at present is zero.
typedef struct posewire_client_info {
    // How its link is.
    posewire_link link;
    // The instant that is drawn this frame.
    posewire_time drawn_at;
    // Where it stands.
    posewire_client_state state;
    // Why it is not connected.
    posewire_cause cause;
    // The number by which the server knows it.
    uint32_t number;
    // Its player's id, once the server has named one.
    uint32_t player;
    // How many nodes a scene must have for `posewire_client_draw`. It never changes.
    uint32_t nodes;
    // Zero.
    uint32_t reserved[11];
    // The cause as words for the player, in UTF-8: what differs between the ends, or what the
    // server's game said.
    char reason[POSEWIRE_REASON_BYTES];
} posewire_client_info;

// One player's end of a game. After connect, each frame is:
// 1. receive each datagram that has come;
// 2. advance the clock;
// 3. while begin_tick begins one: set_input, and send events;
// 4. transmit until there is no more;
// 5. predict, take the events and the changes, and draw.
typedef struct posewire_client posewire_client;

// Gives the block that a client needs.
posewire_status posewire_client_memory(const posewire_game_spec *game,
                                       posewire_memory *memory,
                                       posewire_error *error);

// Makes a client that is not yet connected.
posewire_status posewire_client_init(void *block,
                                     size_t size,
                                     const posewire_game_spec *game,
                                     const posewire_secret *secret,
                                     posewire_client **client,
                                     posewire_error *error);

// Begins to connect, or to connect again. The world and the events of any earlier connection
// are dropped. The server's game is told the `ticket`, by which it can know a player who comes
// back.
posewire_status posewire_client_connect(posewire_client *client,
                                        uint64_t ticket,
                                        posewire_error *error);

// Begins to leave. Go on with the frames until it is `POSEWIRE_CLIENT_DISCONNECTED`, which
// takes up to a second if events are still under way.
posewire_status posewire_client_disconnect(posewire_client *client, posewire_error *error);

// Gives where it stands with the server.
posewire_status posewire_client_describe(const posewire_client *client,
                                         posewire_client_info *info,
                                         posewire_error *error);

// Takes in a datagram from the server. One that is not right is dropped and counted.
//
// `packet`, which may be null, is the part of it that a dump records, if one was accepted.
posewire_status posewire_client_receive(posewire_client *client,
                                        const posewire_datagram *datagram,
                                        posewire_datagram *packet,
                                        posewire_error *error);

// Begins a frame: moves the picture and the clocks on, and notices a silent server. `now` is
// the microseconds since any one instant, on a clock that does not run backwards.
posewire_status posewire_client_advance(posewire_client *client,
                                        uint64_t now,
                                        posewire_error *error);

// Gives the next datagram to send to the server. Call it until the length is 0, each frame.
posewire_status posewire_client_transmit(posewire_client *client,
                                         posewire_datagram *datagram,
                                         posewire_error *error);

// Gives the world as it is drawn, for each entity's node, records and poses. A part of a
// character goes by its place among the manifest's poses, in the order of their names.
//
// It lasts as long as the client, and reading it counts as reading the client.
posewire_status posewire_client_presenter(const posewire_client *client,
                                          const posewire_presenter **presenter,
                                          posewire_error *error);

// Likewise gives the world as it was last sent, ahead of the picture.
posewire_status posewire_client_receiver(const posewire_client *client,
                                         const posewire_receiver **receiver,
                                         posewire_error *error);

// Likewise gives the history in which to capture the entities that this client is granted,
// between begin_tick and transmit. They are its `posewire_history_ids`.
posewire_status posewire_client_owned(posewire_client *client,
                                      posewire_history **owned,
                                      posewire_error *error);

// =================================================================================================
// A client's ticks: its inputs, its events, its prediction and what it draws.
// =================================================================================================

// Takes `state`, a predicted record, through the tick with that number. It must do just what the
// server does. It is called again for past ticks, so keep sounds and other effects out of it.
typedef void (*posewire_step)(void *context, void *state, const void *input, uint32_t tick);

// Says where in the world a predicted record is drawn. `transform` starts as the identity. A
// correction glides there, unless `teleports` differs.
typedef void (*posewire_place)(void *context, const void *state, posewire_transform *transform);

// As `posewire_place`, in doubles.
typedef void (*posewire_place_f64)(void *context, const void *state, posewire_dtransform *transform);

// Begins the next tick if it is due, and gives its number in `tick`, which may be null. A frame
// may have any number, so call it until `begun` is false.
//
// These ticks are just far enough ahead of the server's for their inputs to arrive in time.
// After a hitch some are skipped, and after the server has paused some may come again.
posewire_status posewire_client_begin_tick(posewire_client *client,
                                           uint32_t *tick,
                                           bool *begun,
                                           posewire_error *error);

// Sets the input of the tick that was last begun, from a struct of `size` bytes. A tick that is
// given none has the last.
posewire_status posewire_client_set_input(posewire_client *client,
                                          const void *input,
                                          size_t size,
                                          posewire_error *error);

// Sends `event`, a struct of `size` bytes, with the present tick, at which the server's game
// gets it. The game's description says whether it is reliable.
posewire_status posewire_client_send(posewire_client *client,
                                     const posewire_layout *layout,
                                     const void *event,
                                     size_t size,
                                     posewire_error *error);

// Says which entity the player is aiming at, or with 0 that none is. An entity that is seldom
// updated is drawn later than the rest, and the inputs and events that follow then tell the
// server that instant.
posewire_status posewire_client_aim_at(posewire_client *client, uint32_t id, posewire_error *error);

// Brings the player's predicted record up to the tick that was last begun, and replays the
// inputs if the server's has turned out to differ. Call it each frame. `step` and `place` must
// not throw, or use the client.
//
// The result goes to `state`, a struct of `size` bytes. Until the server has sent one, `found`
// is false and `state` is left alone. Either may be null.
posewire_status posewire_client_predict(posewire_client *client,
                                        posewire_step step,
                                        posewire_place place,
                                        void *context,
                                        void *state,
                                        size_t size,
                                        bool *found,
                                        posewire_error *error);

// As `posewire_client_predict`, with a `place` in doubles.
posewire_status posewire_client_predict_f64(posewire_client *client,
                                            posewire_step step,
                                            posewire_place_f64 place,
                                            void *context,
                                            void *state,
                                            size_t size,
                                            bool *found,
                                            posewire_error *error);

// Takes up to `room` events from the server whose ticks the picture has reached, so that a hit
// is shown when its shot lands. Reliable events that are never taken fill the server's queue.
posewire_status posewire_client_take_events(posewire_client *client,
                                            posewire_game_event *events,
                                            size_t room,
                                            size_t *count,
                                            posewire_error *error);

// As `posewire_client_take_events`, without waiting for the picture.
posewire_status posewire_client_take_events_early(posewire_client *client,
                                                  posewire_game_event *events,
                                                  size_t room,
                                                  size_t *count,
                                                  posewire_error *error);

// Takes up to `room` of the entities that have come, changed or gone in the picture, removals
// first. What merely moves is not told of. `slot` is the node.
posewire_status posewire_client_take_changes(posewire_client *client,
                                             posewire_event *changes,
                                             size_t room,
                                             size_t *count,
                                             posewire_error *error);

// Draws an entity that this client owns at `transform`, in its parent's space. Call it each
// frame, after advancing. At a handover the entity glides there.
posewire_status posewire_client_drive(posewire_client *client,
                                      uint32_t id,
                                      const posewire_transform *transform,
                                      posewire_error *error);

// As `posewire_client_drive`, in doubles.
posewire_status posewire_client_drive_f64(posewire_client *client,
                                          uint32_t id,
                                          const posewire_dtransform *transform,
                                          posewire_error *error);

// Gives where to draw an entity in the world this frame. The player is where it is predicted.
// If it is not to be drawn, `found` is false and `transform` is left alone.
posewire_status posewire_client_transform(const posewire_client *client,
                                          uint32_t id,
                                          posewire_transform *transform,
                                          bool *found,
                                          posewire_error *error);

// As `posewire_client_transform`, in doubles.
posewire_status posewire_client_transform_f64(const posewire_client *client,
                                              uint32_t id,
                                              posewire_dtransform *transform,
                                              bool *found,
                                              posewire_error *error);

// Writes this frame's picture to the first nodes of an engine's scene, for
// `posewire_hierarchy_update` to make matrices of. If the scene has `ids`, each is set to the
// entity to draw at that node, or 0 if there is none.
posewire_status posewire_client_draw(const posewire_client *client,
                                     const posewire_scene *scene,
                                     posewire_error *error);

// =================================================================================================
// The sync channel: how a behaviour's state travels.
// =================================================================================================

// How the game's transport must carry a message: a `POSEWIRE_DELIVERY_*`.
typedef uint32_t posewire_delivery;

// Every message arrives, in order.
#define POSEWIRE_DELIVERY_RELIABLE 0

// A message may be lost, and one that a later one overtook is dropped.
#define POSEWIRE_DELIVERY_SEQUENCED 1

// Whom a worker writes for: a `POSEWIRE_DESTINATION_*`.
typedef uint32_t posewire_destination;

// Gateways, and through them clients.
#define POSEWIRE_DESTINATION_GATEWAY 0

// Other workers, which see every behaviour.
#define POSEWIRE_DESTINATION_WORKER 1

// The clients that may see a behaviour: a `POSEWIRE_AUDIENCE_*`. It is also the bits of a chunk's
// flags under `POSEWIRE_CHUNK_AUDIENCE`.
typedef uint32_t posewire_audience;

// All that hold the entity.
#define POSEWIRE_AUDIENCE_EVERYONE 0

// The entity's owner, if it has one.
#define POSEWIRE_AUDIENCE_OWNER 2

// None.
#define POSEWIRE_AUDIENCE_WORKERS_ONLY 4

// The behaviour's `members`.
#define POSEWIRE_AUDIENCE_CUSTOM 6

// Whether a gateway may thin a behaviour's chunks for distant clients: a `POSEWIRE_RATING_*`.
typedef uint32_t posewire_rating;

// Every client in the audience gets every chunk.
#define POSEWIRE_RATING_OFF 0

// Near clients get deltas; others get some of the keyframes.
#define POSEWIRE_RATING_KEYFRAMES 1

// Every chunk is a keyframe, so distant clients can be given any of them.
#define POSEWIRE_RATING_WHOLE_STATE 2

// How a behaviour's chunks travel. With all zero, reliably to everyone when it changes.
typedef struct posewire_policy {
    // A sequenced behaviour also sends a keyframe twice a second.
    posewire_delivery delivery;
    // Who sees it.
    posewire_audience audience;
    // Whether it is thinned.
    posewire_rating rating;
    // If it is not 0, there is never a delta.
    uint32_t keyframes_only;
    // For a reliable state that runs on by itself: the most half seconds, up to 255, that pass
    // without a keyframe. 0 turns that off.
    uint32_t refresh;
    // Zero.
    uint32_t reserved[3];
} posewire_policy;

// =================================================================================================
// The sync channel: envelopes, member sets and the messages that carry them.
// =================================================================================================

// A run of bytes. In what a `_read` gives, it points into what was read.
typedef struct posewire_bytes {
    // It may be null if there are none.
    const uint8_t *first;
    // How many there are.
    size_t length;
} posewire_bytes;

// What kind of thing an entity is inside: a `POSEWIRE_CONTAINER_*`.
typedef uint32_t posewire_container_kind;

// Nothing.
#define POSEWIRE_CONTAINER_NONE 0

// One that the level defines. In a location, any id that is of no other kind.
#define POSEWIRE_CONTAINER_STATIC 1

// One that was made at run time. In a location, `rt_` and then only digits.
#define POSEWIRE_CONTAINER_RUNTIME 2

// One that an entity carries. In a location, an id with a `#`.
#define POSEWIRE_CONTAINER_DYNAMIC 3

// The container that an entity is in, as messages name it.
typedef struct posewire_container_ref {
    // For a static container, an index of at most 65,532.
    uint64_t id;
    // What the id is of.
    posewire_container_kind kind;
    // Zero.
    uint32_t reserved[1];
} posewire_container_ref;

// In a chunk's flags: a keyframe, and not a delta.
#define POSEWIRE_CHUNK_FULL 1

// The bits that hold its `posewire_audience`.
#define POSEWIRE_CHUNK_AUDIENCE 6

// The recipient has left the audience. The body is empty.
#define POSEWIRE_CHUNK_CLEARED 8

// A gateway may withhold it from distant clients.
#define POSEWIRE_CHUNK_RATED 16

// The keyframe that closes a run of rated changes, which every client gets.
#define POSEWIRE_CHUNK_SETTLED 32

// One behaviour's state, or a change to it.
typedef struct posewire_chunk {
    // The behaviour's place among its entity's: 0 to 255.
    uint32_t behaviour;
    // A byte of `POSEWIRE_CHUNK_*` and an audience, or-ed together.
    uint32_t flags;
    // What only the behaviour understands: at most 65,535 bytes.
    posewire_bytes body;
} posewire_chunk;

// The clients in one behaviour's custom audience.
typedef struct posewire_member_set {
    // In any order. Only the 256 lowest are kept.
    const uint64_t *members;
    // How many there are.
    size_t member_count;
    // The behaviour's place among its entity's: 0 to 255.
    uint32_t behaviour;
    // Zero.
    uint32_t reserved[1];
} posewire_member_set;

// One tick's chunks of one entity and delivery class.
typedef struct posewire_state_message {
    // The entity.
    uint64_t net_id;
    // What it is in.
    posewire_container_ref container;
    // The chunks.
    posewire_bytes envelope;
    // It rises each time that authority over the entity moves.
    uint32_t epoch;
    // When the chunks were written.
    uint32_t tick;
    // The member sets that they were written for. Clients always see 0.
    uint32_t generation;
    // Whom it is for.
    posewire_destination destination;
    // How it travels.
    posewire_delivery delivery;
    // Zero.
    uint32_t reserved[5];
} posewire_state_message;

// All of an entity's member sets, from its worker to a gateway.
typedef struct posewire_audience_message {
    // The entity.
    uint64_t net_id;
    // As `posewire_member_sets_write` gives them.
    posewire_bytes sets;
    // As in a state message.
    uint32_t epoch;
    // It rises by one with each change to the sets.
    uint32_t generation;
    // Zero.
    uint32_t reserved[4];
} posewire_audience_message;

// The sync channel's part of a spawn or a handover. The game carries these members in a message of
// its own, beside the entity's prefab and transform.
typedef struct posewire_spawn {
    // The entity.
    uint64_t net_id;
    // The client that owns it, or 0.
    uint64_t owner;
    // What it is in.
    posewire_container_ref container;
    // The members of its custom audiences.
    posewire_bytes sets;
    // An envelope of one keyframe for each behaviour.
    posewire_bytes snapshot;
    // As in a state message.
    uint32_t epoch;
    // As in an audience message.
    uint32_t generation;
    // Zero.
    uint32_t reserved[6];
} posewire_spawn;

// Writes an envelope of up to 255 chunks.
posewire_status posewire_envelope_write(const posewire_chunk *chunks,
                                        size_t count,
                                        uint8_t *buffer,
                                        size_t size,
                                        size_t *length,
                                        posewire_error *error);

// Checks all of an envelope, and lists its chunks. `count` is set even if `room` is less.
posewire_status posewire_envelope_read(const uint8_t *bytes,
                                       size_t length,
                                       posewire_chunk *chunks,
                                       size_t room,
                                       size_t *count,
                                       posewire_error *error);

// Writes up to 255 member sets. `cut`, which may be null, is how many clients were left out of
// sets of over 256.
posewire_status posewire_member_sets_write(const posewire_member_set *sets,
                                           size_t count,
                                           uint8_t *buffer,
                                           size_t size,
                                           size_t *length,
                                           size_t *cut,
                                           posewire_error *error);

// Checks all of the member sets, and lists one behaviour's clients in ascending order. `count`
// is set even if `room` is less.
posewire_status posewire_member_sets_read(const uint8_t *bytes,
                                          size_t length,
                                          uint8_t behaviour,
                                          uint64_t *members,
                                          size_t room,
                                          size_t *count,
                                          posewire_error *error);

// Writes a state message.
posewire_status posewire_state_message_write(const posewire_state_message *message,
                                             uint8_t *buffer,
                                             size_t size,
                                             size_t *length,
                                             posewire_error *error);

// Checks all of a state message, and gives its parts. `length` must be where it ends.
posewire_status posewire_state_message_read(const uint8_t *bytes,
                                            size_t length,
                                            posewire_state_message *message,
                                            posewire_error *error);

// Writes an audience message.
posewire_status posewire_audience_message_write(const posewire_audience_message *message,
                                                uint8_t *buffer,
                                                size_t size,
                                                size_t *length,
                                                posewire_error *error);

// Checks all of an audience message, and gives its parts.
posewire_status posewire_audience_message_read(const uint8_t *bytes,
                                               size_t length,
                                               posewire_audience_message *message,
                                               posewire_error *error);

// =================================================================================================
// The sync channel: an engine's animator, with its layers, transitions and triggers.
// =================================================================================================

// What one layer of an animator is playing. States go by `posewire_name_hash` of their full path.
typedef struct posewire_layer_state {
    // The current state.
    int32_t state;
    // Its playhead, in lengths of the state: 2.5 is half way through the third loop.
    float time;
    // Not 0 if the state loops.
    uint32_t is_looping;
    // The layer's weight.
    float weight;
    // Not 0 during a fade, which the next three describe.
    uint32_t is_fading;
    // The state that it leads to.
    int32_t next;
    // How long all of it takes.
    float fade_seconds;
    // The share of it that has passed.
    float fade_progress;
    // Zero.
    uint32_t reserved[4];
} posewire_layer_state;

// The calls by which the sync channel reads and drives an engine's animator. None may throw, or use
// the object being called.
//
// States, times, weights and floats come from the network as they were sent: ignore a state that
// the animator lacks, and a number that is not finite.
typedef struct posewire_layered_animator {
    // The first argument of each.
    void *context;
    // Whether it exists. While it does not, no other is called. If null, it always does.
    bool (*is_present)(void *context);
    // Gives a parameter's value, whose `kind` is already set. Triggers are not asked for.
    void (*parameter)(void *context, uint8_t index, posewire_parameter *value);
    // Sets a parameter.
    void (*set_parameter)(void *context, uint8_t index, const posewire_parameter *value);
    // Fires a trigger.
    void (*set_trigger)(void *context, int32_t hash);
    // Takes back a trigger that no transition has consumed.
    void (*reset_trigger)(void *context, int32_t hash);
    // Gives what a layer is playing. `state` starts as zeros.
    void (*layer)(void *context, uint8_t layer, posewire_layer_state *state);
    // Sets a layer's weight. It is never called for layer 0.
    void (*set_layer_weight)(void *context, uint8_t layer, float weight);
    // Jumps to a state, at a time in lengths of it.
    void (*play)(void *context, uint8_t layer, int32_t state, float time);
    // Fades to the start of a state over `seconds`, of which the share `progress` has passed.
    void (*cross_fade)(void *context, uint8_t layer, int32_t state, float seconds, float progress);
    // Whether animations move the entity. It may be null.
    bool (*root_motion)(void *context);
    // Sets whether they do. It may be null.
    void (*set_root_motion)(void *context, bool on);
    // Zero.
    size_t reserved[4];
} posewire_layered_animator;

// =================================================================================================
// The sync channel: a behaviour that keeps every copy's animator in step with one of them.
// =================================================================================================

// The kind of a controller's parameter that is a trigger, and has no value.
#define POSEWIRE_PARAMETER_TRIGGER 4

// The most parameters that a controller has. Values are sent for the first 255.
#define POSEWIRE_CONTROLLER_PARAMETERS 1024

// One entry of an animator's parameter list.
typedef struct posewire_controller_parameter {
    // The `posewire_name_hash` of its name.
    int32_t hash;
    // What it holds.
    posewire_parameter_kind kind;
    // If it is not 0, an animation's curve sets it. It keeps its index, and is never sent.
    uint32_t is_curve_driven;
} posewire_controller_parameter;

// A network animator's departures from the usual: `POSEWIRE_ANIMATOR_*`, or-ed together.
typedef uint32_t posewire_animator_options;

// The others follow the owning client's animator, and not the worker's, while there is an owner.
#define POSEWIRE_ANIMATOR_OWNER_PRODUCES 1

// Parameters are not sent.
#define POSEWIRE_ANIMATOR_NO_PARAMETERS 2

// Layers' states are not followed.
#define POSEWIRE_ANIMATOR_NO_LAYER_STATES 4

// Layers' weights are not followed.
#define POSEWIRE_ANIMATOR_NO_LAYER_WEIGHTS 8

// Transitions are neither sent nor followed.
#define POSEWIRE_ANIMATOR_NO_TRANSITIONS 16

// Root motion stays on for copies that only follow.
#define POSEWIRE_ANIMATOR_KEEP_ROOT_MOTION 32

// What does not fit the parameter list is skipped and counted, and is not an error.
#define POSEWIRE_ANIMATOR_LENIENT 64

// The description of a network animator. No pointer to `parameters` is kept.
typedef struct posewire_network_animator_spec {
    // The engine's animator, whose context must outlive the network animator.
    posewire_layered_animator engine;
    // In the engine's order.
    const posewire_controller_parameter *parameters;
    // How many there are.
    size_t parameter_count;
    // Its audience, rating and refresh. Delivery is always reliable, and the refresh at least 1.
    posewire_policy policy;
    // How many layers it has: up to 255.
    uint32_t layers;
    // 0 for the usual.
    posewire_animator_options options;
    // How far a float must move to be sent, or 0 for 0.001.
    float float_threshold;
    // How far a playhead may drift, in lengths of its state, before a keyframe sets it, or 0 for
    // 0.25.
    float resync_threshold;
    // The ticks in a second: 10 to 240, or 0 for 60.
    uint32_t tick_rate;
    // Zero.
    uint32_t reserved[7];
} posewire_network_animator_spec;

// What this copy of an entity is: a `POSEWIRE_ROLE_*`.
typedef uint32_t posewire_role;

// A ghost, or a client that does not own it.
#define POSEWIRE_ROLE_REMOTE 0

// The client that owns it.
#define POSEWIRE_ROLE_OWNER 1

// The worker with authority over it, while no client owns it.
#define POSEWIRE_ROLE_AUTHORITY 2

// That worker, while a client does.
#define POSEWIRE_ROLE_AUTHORITY_WITH_OWNER 3

// What came of setting a trigger: a `POSEWIRE_TRIGGER_*`.
typedef uint32_t posewire_triggered;

// It fired here, and will on every other copy.
#define POSEWIRE_TRIGGER_FIRED 1

// Nothing fired yet. Send the hash to the worker's `posewire_network_animator_request_trigger`.
#define POSEWIRE_TRIGGER_ASK_WORKER 2

// This copy may not fire triggers.
#define POSEWIRE_TRIGGER_IGNORED 3

// What a producing owner sends to its worker, reliably and in a message of the game's own.
typedef struct posewire_owner_update {
    // What the entity is in, as its owner sees it.
    posewire_container_ref container;
    // An animator chunk's body. Its length is 0 if there is nothing to send.
    posewire_bytes body;
    // Not 0 if that is a keyframe.
    uint32_t is_full;
    // Zero.
    uint32_t reserved[3];
} posewire_owner_update;

// Sends an animator's parameters, triggers and layer states, and applies them on other copies, each
// of which runs its own animator. Put it into a `posewire_behaviour`.
//
// One copy is the producer: the worker with authority, or with `POSEWIRE_ANIMATOR_OWNER_PRODUCES`
// the owning client, whose owner_update its worker passes to relay.
typedef struct posewire_network_animator posewire_network_animator;

// Gives the hash of a parameter's name or a state's full path, as Unity's
// `Animator.StringToHash` does: the CRC-32 of its UTF-8.
posewire_status posewire_name_hash(const char *name, int32_t *hash, posewire_error *error);

// Gives a hash of every parameter's name, kind and place, to compare in the game's handshake.
// Nothing else tells apart a float and an integer that have changed places.
posewire_status posewire_network_animator_fingerprint(const posewire_network_animator_spec *spec,
                                                      uint32_t *fingerprint,
                                                      posewire_error *error);

// Gives the block that a network animator needs.
posewire_status posewire_network_animator_memory(const posewire_network_animator_spec *spec,
                                                 posewire_memory *memory,
                                                 posewire_error *error);

// Makes a network animator, as a `POSEWIRE_ROLE_REMOTE`. Here and below, it is
// `POSEWIRE_ERROR_NOT_READY` while the engine's animator is not present.
posewire_status posewire_network_animator_init(void *block,
                                               size_t size,
                                               const posewire_network_animator_spec *spec,
                                               posewire_network_animator **animator,
                                               posewire_error *error);

// Says what this copy is, whenever authority or ownership changes. A producer applies nothing,
// so apply a spawn's snapshot first.
posewire_status posewire_network_animator_set_role(posewire_network_animator *animator,
                                                   posewire_role role,
                                                   posewire_error *error);

// Fires a trigger on every copy, once, if this is the producer. One that is set on the engine's
// animator directly is not sent.
posewire_status posewire_network_animator_set_trigger(posewire_network_animator *animator,
                                                      int32_t hash,
                                                      posewire_triggered *outcome,
                                                      posewire_error *error);

// Fires a trigger that the owner asked for, if this worker is the producer. The game must make
// sure that it was the owner who asked. `outcome` may be null.
posewire_status posewire_network_animator_request_trigger(posewire_network_animator *animator,
                                                          int32_t hash,
                                                          posewire_triggered *outcome,
                                                          posewire_error *error);

// Resets a trigger here, and takes back its first firing that has not been sent.
posewire_status posewire_network_animator_reset_trigger(posewire_network_animator *animator,
                                                        int32_t hash,
                                                        posewire_error *error);

// On a producing owner, gives what its worker must hear of this tick. The body is in `buffer`.
posewire_status posewire_network_animator_owner_update(posewire_network_animator *animator,
                                                       uint32_t tick,
                                                       const posewire_container_ref *container,
                                                       uint8_t *buffer,
                                                       size_t size,
                                                       posewire_owner_update *update,
                                                       posewire_error *error);

// On the worker of a producing owner, applies its update and has the next tick pass it on.
// `is_known` says whether this worker has the update's container. If it has not, or this copy
// does not relay, the update is counted and `relayed`, which may be null, is false.
posewire_status posewire_network_animator_relay(posewire_network_animator *animator,
                                                const posewire_owner_update *update,
                                                bool is_known,
                                                bool *relayed,
                                                posewire_error *error);

// =================================================================================================
// The sync channel: one replicated part of an entity.
// =================================================================================================

// The most behaviours that an entity has.
#define POSEWIRE_BEHAVIOURS 256

// What a chunk's body holds: a `POSEWIRE_CONTENT_*`.
typedef uint32_t posewire_content;

// What changed since the last chunk, and the events since then.
#define POSEWIRE_CONTENT_DELTA 1

// The whole state, and the events since the last chunk.
#define POSEWIRE_CONTENT_KEYFRAME 2

// The whole state for a newcomer: no events are written, and any that are read are old.
#define POSEWIRE_CONTENT_SNAPSHOT 3

// A replicated part of an entity. An authority has it write, and a replica has it read. Its index
// on the wire is its place in the array that those are given, and with all zero it only takes up
// that place.
//
// Any of its calls may be null. None may throw, change the array, or use the object being called.
typedef struct posewire_behaviour {
    // The first argument of each call.
    void *context;
    // Whether it has changed. It is asked once a tick, and need say so only once.
    bool (*poll_dirty)(void *context);
    // Writes a chunk's body, and returns its length: more than `room` if it does not fit. This may
    // happen more than once before `sent`. If it is null, the behaviour sends nothing.
    size_t (*write)(void *context, posewire_content content, uint8_t *body, size_t room);
    // Reads a chunk's body, or returns false to refuse it. To leave nothing half applied, read all
    // of it and then change state.
    bool (*read)(void *context, posewire_content content, const uint8_t *body, size_t length);
    // This tick's chunk is written for every destination: forget its changes and events.
    void (*sent)(void *context);
    // Whether the next chunk holds events, which a late joiner must not get.
    bool (*has_events)(void *context);
    // This client has left the audience: forget the state.
    void (*cleared)(void *context);
    // If it is not null, it takes the place of the calls and of `policy`.
    posewire_network_animator *animator;
    // The clients in its `POSEWIRE_AUDIENCE_CUSTOM`. Any order will do; ascending is quickest.
    const uint64_t *members;
    // How many there are.
    size_t member_count;
    // How its chunks travel, which must not change.
    posewire_policy policy;
    // Zero.
    size_t reserved[2];
} posewire_behaviour;

// =================================================================================================
// The sync channel: the worker's side.
// =================================================================================================

// A `member_interval` with which members are read only on request.
#define POSEWIRE_ON_REQUEST UINT32_MAX

// The description of an authority. No pointer in it is kept.
typedef struct posewire_authority_spec {
    // A new entity, which starts at epoch 0 with no owner or container.
    uint64_t net_id;
    // Or, in a handover, the last spawn of the worker before. The entity is then that one, at the
    // next epoch and with the same owner, container and sets. Apply the snapshot with a replica,
    // and give gateways a new spawn.
    const posewire_spawn *from;
    // The most behaviours: up to 256.
    size_t behaviours;
    // The most clients in all custom audiences together.
    uint32_t members;
    // The ticks in a second: 10 to 240, or 0 for 60.
    uint32_t tick_rate;
    // Once in how many ticks the behaviours' members are read, or 0 for 30.
    uint32_t member_interval;
    // Zero.
    uint32_t reserved[7];
} posewire_authority_spec;

// A message for the game to send.
typedef struct posewire_sync_message {
    // Its wire form.
    posewire_bytes bytes;
    // How it must travel.
    posewire_delivery delivery;
    // Zero.
    uint32_t reserved[1];
} posewire_sync_message;

// One tick's messages for one kind of destination.
typedef struct posewire_outgoing {
    // How many there are.
    size_t count;
    // In the order to send them.
    posewire_sync_message messages[3];
} posewire_outgoing;

// Decides what an entity sends each tick, on the worker that has authority over it.
//
// Give gateways a spawn, and then call tick on every tick with the same behaviours in the same
// order. To hand the entity over, give the new worker a last spawn straight after a tick.
typedef struct posewire_authority posewire_authority;

// Gives the block that an authority needs.
posewire_status posewire_authority_memory(const posewire_authority_spec *spec,
                                          posewire_memory *memory,
                                          posewire_error *error);

// Makes an authority. Its first tick sends every keyframe.
posewire_status posewire_authority_init(void *block,
                                        size_t size,
                                        const posewire_authority_spec *spec,
                                        posewire_authority **authority,
                                        posewire_error *error);

// Gives a size of buffer that is enough for any tick or spawn, where `body_bytes` is the sum of
// each behaviour's longest body. One buffer can serve every entity in turn.
posewire_status posewire_authority_buffer_size(const posewire_authority_spec *spec,
                                               size_t body_bytes,
                                               size_t *size,
                                               posewire_error *error);

// Sets the owning client, or 0 for none. Give gateways a spawn before the next tick.
//
// A sequenced chunk could overtake that spawn and reach the former owner. So once a client has
// lost the entity, and after a handover, the owner's chunks travel reliably until
// `posewire_authority_confirm_owner`.
posewire_status posewire_authority_set_owner(posewire_authority *authority,
                                             uint64_t client,
                                             posewire_error *error);

// Says that every gateway has acknowledged a spawn that names the present owner.
posewire_status posewire_authority_confirm_owner(posewire_authority *authority,
                                                 posewire_error *error);

// Sets the container that messages name.
posewire_status posewire_authority_set_container(posewire_authority *authority,
                                                 const posewire_container_ref *container,
                                                 posewire_error *error);

// Has the next tick or spawn read the behaviours' members.
posewire_status posewire_authority_refresh_members(posewire_authority *authority,
                                                   posewire_error *error);

// Has every custom audience that `client` is in send a keyframe.
posewire_status posewire_authority_reconnected(posewire_authority *authority,
                                               uint64_t client,
                                               posewire_error *error);

// Gives every behaviour's whole state, for a gateway, a ghost or the next authority. What is
// dirty stays dirty. The spawn points into `buffer`, and into the authority until its next
// tick or spawn.
posewire_status posewire_authority_spawn(posewire_authority *authority,
                                         posewire_destination destination,
                                         const posewire_behaviour *behaviours,
                                         size_t count,
                                         uint8_t *buffer,
                                         size_t size,
                                         posewire_spawn *spawn,
                                         posewire_error *error);

// Gives this tick's messages for each gateway, and for each worker with a ghost. They point into
// `buffer`, and `to_workers` may be null.
//
// If it fails, no behaviour counts as sent, and the next call sends it all.
posewire_status posewire_authority_tick(posewire_authority *authority,
                                        uint32_t tick,
                                        const posewire_behaviour *behaviours,
                                        size_t count,
                                        uint8_t *buffer,
                                        size_t size,
                                        posewire_outgoing *to_gateways,
                                        posewire_outgoing *to_workers,
                                        posewire_error *error);

// =================================================================================================
// The sync channel: the gateway's side.
// =================================================================================================

// The limits of a gateway. But for the first two, 0 gives the default.
typedef struct posewire_gateway_spec {
    // The most entities.
    uint32_t entities;
    // The most clients that hold one of them.
    uint32_t observers;
    // How many of an entity's behaviours can be cached: 8 by default, and at most 255.
    uint32_t behaviours;
    // The clients in all of an entity's custom audiences together: 8 by default.
    uint32_t members;
    // The bytes of all of an entity's keyframe bodies together: 256 by default.
    uint32_t cache_bytes;
    // The largest envelope that can be relayed: 1,200 bytes by default.
    uint32_t envelope_bytes;
    // The workers' ticks in a second: 60 by default, or 10 to 240.
    uint32_t tick_rate;
    // Zero.
    uint32_t reserved[9];
} posewire_gateway_spec;

// A set of divisors for the near, the middle and the distant band: a `POSEWIRE_PRIORITY_*`.
typedef uint32_t posewire_priority;

// 1, 4 and 12.
#define POSEWIRE_PRIORITY_NORMAL 0

// 1, 1 and 4.
#define POSEWIRE_PRIORITY_HIGH 1

// 4, 12 and 12.
#define POSEWIRE_PRIORITY_LOW 2

// 4, 0 and 0.
#define POSEWIRE_PRIORITY_BACKGROUND 3

// The tiers' own `divisors`.
#define POSEWIRE_PRIORITY_CUSTOM 4

// An entity's three bands of distance. A client in each gets at most one keyframe of a rated
// behaviour in so many ticks at 60 Hz. At 1 it gets deltas too, and at 0 only settle keyframes.
typedef struct posewire_tiers {
    // Which divisors.
    posewire_priority priority;
    // Where the near and the middle band end, or both 0 for 30 and 80 m.
    float radii[2];
    // If it is above 0, the divisors are lowered so that the entity moves at most 4 m between
    // keyframes.
    float metres_per_tick;
    // For `POSEWIRE_PRIORITY_CUSTOM`.
    uint16_t divisors[3];
    // Zero.
    uint16_t reserved[5];
} posewire_tiers;

// Where a client looks from.
typedef struct posewire_viewer {
    // The entity that it plays, which is never thinned, or 0.
    uint64_t pawn;
    // The nearest counts. With none, all is distant.
    const posewire_vec3 *foci;
    // How many there are.
    size_t focus_count;
} posewire_viewer;

// Says where `client` looks from. `viewer` starts as zeros, and its foci must last until the next
// call. It must not throw, or use the gateway.
typedef void (*posewire_locate)(void *context, uint64_t client, posewire_viewer *viewer);

// Something for the game to send to a client.
typedef struct posewire_to_client {
    // Whom it is for.
    uint64_t client;
    // For a snapshot, its entity.
    uint64_t net_id;
    // A state message, or a snapshot's envelope.
    posewire_bytes bytes;
    // How it must travel.
    posewire_delivery delivery;
    // If it is not 0, the bytes are a snapshot, for the game's own spawn message.
    uint32_t is_snapshot;
    // Zero.
    uint32_t reserved[2];
} posewire_to_client;

// Sends something that lasts until it returns. It must not throw, or use the gateway.
typedef void (*posewire_send)(void *context, const posewire_to_client *what);

// Relays workers' chunks to clients by audience and distance, and keeps each behaviour's last
// keyframe for those who come late. Workers and clients go by the game's own ids.
//
// An entity lives from a worker's spawn to its despawn. The game decides which clients observe it,
// says where they are with place, and passes each of the worker's messages to receive.
typedef struct posewire_gateway posewire_gateway;

// Gives the block that a gateway needs.
posewire_status posewire_gateway_memory(const posewire_gateway_spec *spec,
                                        posewire_memory *memory,
                                        posewire_error *error);

// Makes a gateway with no entities.
posewire_status posewire_gateway_init(void *block,
                                      size_t size,
                                      const posewire_gateway_spec *spec,
                                      posewire_gateway **gateway,
                                      posewire_error *error);

// Adds an entity, or replaces its cache, owner and sets. A newer epoch makes `worker` its
// authority. Clients that hold it are sent what they lose, and then a new snapshot.
posewire_status posewire_gateway_spawn(posewire_gateway *gateway,
                                       uint64_t worker,
                                       const posewire_spawn *spawn,
                                       posewire_send send,
                                       void *context,
                                       posewire_error *error);

// Forgets an entity. `was_held` may be null.
posewire_status posewire_gateway_despawn(posewire_gateway *gateway,
                                         uint64_t net_id,
                                         bool *was_held,
                                         posewire_error *error);

// Has `client` hold an entity, and gives the snapshot for its spawn message, which lies in the
// gateway until its next call. The client counts as distant until the entity is next placed.
posewire_status posewire_gateway_observe(posewire_gateway *gateway,
                                         uint64_t net_id,
                                         uint64_t client,
                                         posewire_bytes *snapshot,
                                         posewire_error *error);

// Stops sending an entity to `client`. `was_held` may be null.
posewire_status posewire_gateway_unobserve(posewire_gateway *gateway,
                                           uint64_t net_id,
                                           uint64_t client,
                                           bool *was_held,
                                           posewire_error *error);

// Stops sending anything to `client`. This looks at every entity.
posewire_status posewire_gateway_disconnect(posewire_gateway *gateway,
                                            uint64_t client,
                                            posewire_error *error);

// Gives an entity a position and `tiers`, which may be null for the usual, and so puts each
// client that holds it into a band. If one viewer's foci are refused, that client counts as
// distant and the others are still placed.
posewire_status posewire_gateway_place(posewire_gateway *gateway,
                                       uint64_t net_id,
                                       const posewire_vec3 *position,
                                       const posewire_tiers *tiers,
                                       posewire_locate locate,
                                       void *context,
                                       posewire_error *error);

// Takes a state message or an audience message from `worker`, and has `send` send each client
// what it gets. One that is malformed or does not fit is an error, and nothing of it is cached
// or sent. One that is merely out of date is counted.
posewire_status posewire_gateway_receive(posewire_gateway *gateway,
                                         uint64_t worker,
                                         const uint8_t *message,
                                         size_t length,
                                         posewire_send send,
                                         void *context,
                                         posewire_error *error);

// =================================================================================================
// The sync channel: the receiving side.
// =================================================================================================

// What became of an envelope's chunks.
typedef struct posewire_received {
    // Chunks that a behaviour read.
    uint32_t applied;
    // Chunks that cleared a behaviour.
    uint32_t cleared;
    // Sequenced chunks from before their behaviour was cleared.
    uint32_t stale;
    // Chunks for an index that no behaviour has.
    uint32_t unknown;
    // Chunks that their behaviour refused.
    uint32_t failed;
    // Zero.
    uint32_t reserved[3];
} posewire_received;

// Hands chunks to one entity's behaviours, on a client or a worker that holds a ghost. Keep it for
// as long as the entity is held.
typedef struct posewire_replica posewire_replica;

// Gives the block that a replica of up to that many behaviours needs.
posewire_status posewire_replica_memory(size_t behaviours,
                                        posewire_memory *memory,
                                        posewire_error *error);

// Makes a replica.
posewire_status posewire_replica_init(void *block,
                                      size_t size,
                                      size_t behaviours,
                                      posewire_replica **replica,
                                      posewire_error *error);

// Applies a spawn's snapshot. `received` may be null.
//
// With `POSEWIRE_ERROR_CHUNK_REFUSED`, the other chunks are still applied and `received` is set.
posewire_status posewire_replica_spawn(posewire_replica *replica,
                                       const uint8_t *snapshot,
                                       size_t length,
                                       const posewire_behaviour *behaviours,
                                       size_t count,
                                       posewire_received *received,
                                       posewire_error *error);

// Likewise applies a message, which the game has read and matched to this entity by its
// `net_id`.
posewire_status posewire_replica_receive(posewire_replica *replica,
                                         const posewire_state_message *message,
                                         const posewire_behaviour *behaviours,
                                         size_t count,
                                         posewire_received *received,
                                         posewire_error *error);

// =================================================================================================
// The sync channel: where an entity is, in terms that outlive a worker.
// =================================================================================================

// A pose inside a named container. Its written form can be stored: every later release reads it.
//
// Its strings have no terminator. Each sequence in them that is not UTF-8 stands for U+FFFD.
typedef struct posewire_location {
    // Empty for the public world; otherwise opaque.
    posewire_bytes scope;
    // The container's id; empty for none.
    posewire_bytes container;
    // In the container's space, or the world's if there is none.
    posewire_vec3 position;
    // In the same space.
    posewire_quat rotation;
    // Zero.
    uint32_t reserved[1];
} posewire_location;

// Something that entities can be inside: a room, a ship, a zone.
typedef struct posewire_container {
    // The scope that it belongs to; "" for the public world.
    const char *scope;
    // Its id, which every peer agrees on.
    const char *id;
    // The nodes that it is among.
    const posewire_scene *scene;
    // Its own, whose space it has.
    uint32_t node;
    // Zero.
    uint32_t reserved[3];
} posewire_container;

// Writes a location, in 32 bytes and those of its two strings.
posewire_status posewire_location_write(const posewire_location *location,
                                        uint8_t *buffer,
                                        size_t size,
                                        size_t *length,
                                        posewire_error *error);

// Reads a location from the front of `bytes`, and gives in `used`, which may be null, how many
// that took.
posewire_status posewire_location_read(const uint8_t *bytes,
                                       size_t length,
                                       posewire_location *location,
                                       size_t *used,
                                       posewire_error *error);

// Gives the kind of container that it names. `runtime_id`, which may be null, is the number in
// the id of a `POSEWIRE_CONTAINER_RUNTIME`, and otherwise 0.
posewire_status posewire_location_kind(const posewire_location *location,
                                       posewire_container_kind *kind,
                                       uint64_t *runtime_id,
                                       posewire_error *error);

// Writes it for people, as `scope:container@(x, y, z)/(x, y, z, w)` and a terminator. That
// cannot be read back.
posewire_status posewire_location_to_text(const posewire_location *location,
                                          char *text,
                                          size_t size,
                                          posewire_error *error);

// Gives its pose in the world. `container` is the game's one with the location's id, or null if
// there is none. Unless the location names none, a container that is null or has another id or
// scope is `POSEWIRE_ERROR_NO_CONTAINER`.
posewire_status posewire_location_to_world(const posewire_location *location,
                                           const posewire_container *container,
                                           posewire_transform *world,
                                           posewire_error *error);

// Takes a pose in the world into the space of `container`, which may be null for none. The
// location points at that container's strings.
posewire_status posewire_location_from_world(const posewire_container *container,
                                             const posewire_transform *world,
                                             posewire_location *location,
                                             posewire_error *error);

// =================================================================================================
// What each object has counted.
// =================================================================================================

// Something that an object counts: a `POSEWIRE_COUNTER_*`, whose next word is the object's type.
typedef uint32_t posewire_counter;

// Captured values that lay outside their range.
#define POSEWIRE_COUNTER_HISTORY_CLAMPED 100

// Captured values that were not finite.
#define POSEWIRE_COUNTER_HISTORY_NON_FINITE 101

// Captured rotations too short to have a direction.
#define POSEWIRE_COUNTER_HISTORY_ZERO_ROTATIONS 102

// Clients' writes that were not adopted.
#define POSEWIRE_COUNTER_HISTORY_WRITES_REFUSED 103

// Not a count: in the last capture that had a value that was clamped, not finite or too short, the
// id of the first entity with one; 0 if there has been none.
#define POSEWIRE_COUNTER_HISTORY_FIRST_REPLACED 104

// Packets written. Each piece of an entity counts as one.
#define POSEWIRE_COUNTER_SENDER_PACKETS 200

// Their bytes.
#define POSEWIRE_COUNTER_SENDER_BYTES 201

// The spawns, changes and removals in them.
#define POSEWIRE_COUNTER_SENDER_UPDATES 202

// Packets known to have been accepted.
#define POSEWIRE_COUNTER_SENDER_PACKETS_ARRIVED 203

// Packets that were lost, refused, unreported, or later than the receiver had come to expect.
#define POSEWIRE_COUNTER_SENDER_PACKETS_LOST 204

// Each tick that an entity was due and found no room.
#define POSEWIRE_COUNTER_SENDER_HELD_BACK 205

// Each tick that an entity waited for its interval.
#define POSEWIRE_COUNTER_SENDER_DEFERRED 206

// Ticks cut short because too many packets awaited their acknowledgement.
#define POSEWIRE_COUNTER_SENDER_STALLS 207

// Acknowledgements refused.
#define POSEWIRE_COUNTER_SENDER_ACKS_REFUSED 208

// Times that the stream began again because one end had restarted.
#define POSEWIRE_COUNTER_SENDER_RECEIVER_RESTARTS 209

// Those of the lost packets that no acknowledgement had room to tell of.
#define POSEWIRE_COUNTER_SENDER_PACKETS_UNREPORTED 210

// Updates that went whole because the round trip was longer than the ticks that are kept.
#define POSEWIRE_COUNTER_SENDER_BEYOND_BASELINES 211

// Packets accepted. Each piece of an entity counts as one.
#define POSEWIRE_COUNTER_RECEIVER_PACKETS 300

// Their bytes.
#define POSEWIRE_COUNTER_RECEIVER_BYTES 301

// Packets that had not come when a later one did.
#define POSEWIRE_COUNTER_RECEIVER_PACKETS_MISSED 302

// Packets refused for coming twice, or more than 8 ticks late.
#define POSEWIRE_COUNTER_RECEIVER_PACKETS_STALE 303

// Packets refused for any other reason.
#define POSEWIRE_COUNTER_RECEIVER_PACKETS_REFUSED 304

// Connections begun, the first included.
#define POSEWIRE_COUNTER_RECEIVER_CONNECTIONS 305

// Packets accepted although one of a later tick had come.
#define POSEWIRE_COUNTER_RECEIVER_PACKETS_LATE 306

// Children published in world space because their parent has no network id.
#define POSEWIRE_COUNTER_PUBLISHER_UNNAMEABLE_FRAMES 400

// Nodes left out because their parents lead to no root.
#define POSEWIRE_COUNTER_PUBLISHER_BROKEN_CHAINS 401

// Each apply that held a node because its parent was missing.
#define POSEWIRE_COUNTER_PLACER_UNRESOLVED_FRAMES 500

// The same because the parent would close a cycle or lead to no root.
#define POSEWIRE_COUNTER_PLACER_BROKEN_CHAINS 501

// The same because of a zero scale.
#define POSEWIRE_COUNTER_PLACER_SINGULAR_FRAMES 502

// Nodes left standing when their parent was removed.
#define POSEWIRE_COUNTER_PLACER_ORPHANS 503

// Placements dropped because there is no such node.
#define POSEWIRE_COUNTER_PLACER_UNKNOWN_NODES 504

// Selections put off because the rig had not loaded.
#define POSEWIRE_COUNTER_RIGS_WAITING 600

// Wanted names that a rig lacked.
#define POSEWIRE_COUNTER_RIGS_MISSING_NAMES 601

// Selected joints beyond the end of those given.
#define POSEWIRE_COUNTER_RIGS_MISSING_JOINTS 602

// Poses whose count differed from the selection's.
#define POSEWIRE_COUNTER_RIGS_COUNT_MISMATCHES 603

// Times that an animator was in another state than the one received.
#define POSEWIRE_COUNTER_ANIMATORS_CROSS_FADES 700

// Captures that left out parameters after the sixteenth.
#define POSEWIRE_COUNTER_ANIMATORS_TRUNCATED_PARAMETERS 701

// Received parameter lists of another length than the animator's.
#define POSEWIRE_COUNTER_ANIMATORS_COUNT_MISMATCHES 702

// Samples dropped because they were no newer than the newest.
#define POSEWIRE_COUNTER_SMOOTHER_STALE 800

// Values drawn between two samples.
#define POSEWIRE_COUNTER_SMOOTHER_INTERPOLATED 801

// Values drawn past the newest sample.
#define POSEWIRE_COUNTER_SMOOTHER_EXTRAPOLATED 802

// Values held because the next sample is a jump away.
#define POSEWIRE_COUNTER_SMOOTHER_SNAPPED 803

// Values held for want of a sample. Many mean that the delay or the depth is too small.
#define POSEWIRE_COUNTER_SMOOTHER_STARVED 804

// States dropped because they were no newer than the newest.
#define POSEWIRE_COUNTER_REWINDER_STALE 900

// Poses dropped because more entities had one than there is room for.
#define POSEWIRE_COUNTER_PRESENTER_POSES_WITHOUT_ROOM 1000

// The game's own records that had to wait for room.
#define POSEWIRE_COUNTER_PRESENTER_RECORDS_WITHOUT_ROOM 1001

// `POSEWIRE_COUNTER_SMOOTHER_STALE` of its transforms.
#define POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_STALE 1020

// `POSEWIRE_COUNTER_SMOOTHER_INTERPOLATED` of its transforms.
#define POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_INTERPOLATED 1021

// `POSEWIRE_COUNTER_SMOOTHER_EXTRAPOLATED` of its transforms.
#define POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_EXTRAPOLATED 1022

// `POSEWIRE_COUNTER_SMOOTHER_SNAPPED` of its transforms.
#define POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_SNAPPED 1023

// `POSEWIRE_COUNTER_SMOOTHER_STARVED` of its transforms.
#define POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_STARVED 1024

// `POSEWIRE_COUNTER_SMOOTHER_INTERPOLATED` of its poses.
#define POSEWIRE_COUNTER_PRESENTER_POSES_INTERPOLATED 1041

// `POSEWIRE_COUNTER_SMOOTHER_STARVED` of its poses.
#define POSEWIRE_COUNTER_PRESENTER_POSES_STARVED 1044

// As `POSEWIRE_COUNTER_PLACER_UNRESOLVED_FRAMES`.
#define POSEWIRE_COUNTER_PRESENTER_UNRESOLVED_FRAMES 1060

// As `POSEWIRE_COUNTER_PLACER_BROKEN_CHAINS`.
#define POSEWIRE_COUNTER_PRESENTER_BROKEN_CHAINS 1061

// As `POSEWIRE_COUNTER_PLACER_SINGULAR_FRAMES`.
#define POSEWIRE_COUNTER_PRESENTER_SINGULAR_FRAMES 1062

// As `POSEWIRE_COUNTER_PLACER_ORPHANS`.
#define POSEWIRE_COUNTER_PRESENTER_ORPHANS 1063

// Clients' writes that were outside their grant, or under another parent.
#define POSEWIRE_COUNTER_PLAYOUT_WRITES_REFUSED 1500

// Datagrams written, those of handshakes included.
#define POSEWIRE_COUNTER_SERVER_DATAGRAMS_SENT 1600

// Their bytes.
#define POSEWIRE_COUNTER_SERVER_BYTES_SENT 1601

// Datagrams that were damaged, malformed, or of no present connection.
#define POSEWIRE_COUNTER_SERVER_DATAGRAMS_REFUSED 1602

// Inputs that were there when their tick began.
#define POSEWIRE_COUNTER_SERVER_INPUTS_IN_TIME 1603

// Ticks for which a client's last input was repeated.
#define POSEWIRE_COUNTER_SERVER_INPUTS_REPEATED 1604

// Clients' writes to what they are not granted. A few follow each handover.
#define POSEWIRE_COUNTER_SERVER_WRITES_REFUSED 1605

// Datagrams written, those of handshakes included.
#define POSEWIRE_COUNTER_CLIENT_DATAGRAMS_SENT 1700

// Their bytes.
#define POSEWIRE_COUNTER_CLIENT_BYTES_SENT 1701

// Datagrams that were damaged, malformed, or of no present connection.
#define POSEWIRE_COUNTER_CLIENT_DATAGRAMS_REFUSED 1702

// Predicted states that the server's then matched bit for bit.
#define POSEWIRE_COUNTER_CLIENT_CONFIRMATIONS 1703

// Those that it did not, after which the inputs were replayed.
#define POSEWIRE_COUNTER_CLIENT_CORRECTIONS 1704

// Messages for an entity that it does not hold.
#define POSEWIRE_COUNTER_GATEWAY_UNKNOWN_ENTITY 1800

// Messages and spawns of an epoch that has passed.
#define POSEWIRE_COUNTER_GATEWAY_OLD_EPOCH 1801

// Those from a worker that does not have authority.
#define POSEWIRE_COUNTER_GATEWAY_WRONG_WORKER 1802

// Member sets older than those held.
#define POSEWIRE_COUNTER_GATEWAY_OLD_SETS 1803

// Keyframes that were relayed but not cached, as a newer one was.
#define POSEWIRE_COUNTER_GATEWAY_DELAYED_KEYFRAMES 1804

// Chunks kept from a member because they came ahead of their member sets.
#define POSEWIRE_COUNTER_GATEWAY_AHEAD_OF_SETS 1805

// Chunks kept from a client by its distance.
#define POSEWIRE_COUNTER_GATEWAY_WITHHELD 1806

// Triggers that were set or requested where they may not be.
#define POSEWIRE_COUNTER_NETWORK_ANIMATOR_IGNORED_TRIGGERS 1850

// Owner updates for an unknown container, or on a copy that does not relay.
#define POSEWIRE_COUNTER_NETWORK_ANIMATOR_DISCARDED_UPDATES 1851

// Unknown layers, and if it is lenient, entries that the parameter list does not explain.
#define POSEWIRE_COUNTER_NETWORK_ANIMATOR_SKIPPED_ENTRIES 1852

// Not a count since it was made: the clients left out of sets of over 256, when members were last
// read.
#define POSEWIRE_COUNTER_AUTHORITY_MEMBERS_CUT 1900

// States dropped because they were no newer than the newest.
#define POSEWIRE_COUNTER_STATES_STALE 1950

// Gives one of an object's counts since it was made. The object must be of the counter's type.
posewire_status posewire_counter_value(const void *object,
                                       posewire_counter counter,
                                       uint64_t *value,
                                       posewire_error *error);

// =================================================================================================
// Packet dumps (`.pwr`), for `posewire inspect`.
// =================================================================================================

// The most that a piece of a dump takes beyond its packet, names or value. The header is not such
// a piece: with a `size` of 0, the error's `needed` is its length.
#define POSEWIRE_DUMP_OVERHEAD 32

// When something happened, for whoever writes the dump.
typedef struct posewire_moment {
    // Microseconds on any clock that does not run backwards.
    uint64_t micros;
    // The server's tick, as far as the writer knows it.
    uint32_t tick;
    // Zero.
    uint32_t reserved[1];
} posewire_moment;

// Writes the start of a dump into `buffer`. Append its `length` bytes to a file, and likewise
// those of each function below. Start with the connection, and give the receiver's capacity.
posewire_status posewire_dump_header(const posewire_capacity *capacity,
                                     float tick_rate,
                                     uint32_t budget,
                                     const posewire_moment *start,
                                     uint8_t *buffer,
                                     size_t size,
                                     size_t *length,
                                     posewire_error *error);

// A packet left the sender. `number` is any that no other packet of the dump has.
posewire_status posewire_dump_sent(uint32_t number,
                                   const posewire_moment *at,
                                   const uint8_t *packet,
                                   size_t packet_length,
                                   uint8_t *buffer,
                                   size_t size,
                                   size_t *length,
                                   posewire_error *error);

// A packet reached the receiver, or its acknowledgement came back.
posewire_status posewire_dump_arrived(uint32_t number,
                                      const posewire_moment *at,
                                      uint8_t *buffer,
                                      size_t size,
                                      size_t *length,
                                      posewire_error *error);

// A packet never reached the receiver.
posewire_status posewire_dump_lost(uint32_t number,
                                   uint8_t *buffer,
                                   size_t size,
                                   size_t *length,
                                   posewire_error *error);

// The receiver was restarted.
posewire_status posewire_dump_restarted(uint32_t epoch,
                                        const posewire_moment *at,
                                        uint8_t *buffer,
                                        size_t size,
                                        size_t *length,
                                        posewire_error *error);

// What to call an entity in reports.
posewire_status posewire_dump_entity_name(uint32_t id,
                                          const char *name,
                                          uint8_t *buffer,
                                          size_t size,
                                          size_t *length,
                                          posewire_error *error);

// What to call the field at index `field` of the record type `record`: a pose slot's joint,
// say.
posewire_status posewire_dump_field_name(const char *record,
                                         uint32_t field,
                                         const char *name,
                                         uint8_t *buffer,
                                         size_t size,
                                         size_t *length,
                                         posewire_error *error);

// Anything else that is worth keeping. Keys that start with "posewire." are reserved.
posewire_status posewire_dump_note(const char *key,
                                   const uint8_t *value,
                                   size_t value_length,
                                   uint8_t *buffer,
                                   size_t size,
                                   size_t *length,
                                   posewire_error *error);

// The last piece. A dump without one counts as cut short.
posewire_status posewire_dump_end(const posewire_moment *at,
                                  uint8_t *buffer,
                                  size_t size,
                                  size_t *length,
                                  posewire_error *error);

#ifdef __cplusplus
}
#endif

#endif
