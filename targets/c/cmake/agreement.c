// Fails to compile if C and Rust are building for machines of different widths. It also gives the
// library a source file, without which Xcode links nothing.

#include <limits.h>

typedef char posewire_rust_target_suits_this_compiler
    [sizeof(void *) * CHAR_BIT == POSEWIRE_RUST_POINTER_BITS ? 1 : -1];
