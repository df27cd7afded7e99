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

// SECTIONS

#ifdef __cplusplus
}
#endif

#endif
