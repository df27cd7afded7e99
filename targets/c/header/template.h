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

// Initialises a posewire_column or posewire_column_mut with one member of an array of structs.
#define POSEWIRE_COLUMN(array, member) {&(array)[0].member, sizeof((array)[0])}

#ifdef __cplusplus
extern "C" {
#endif

// SECTIONS

#ifdef __cplusplus
}
#endif

#endif
