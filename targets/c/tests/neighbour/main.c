// posewire works in one program with another Rust static library, whose panics stay its own.

#include "../support.h"

int32_t neighbour_square(size_t index);
void neighbour_panicked(int32_t code);

void neighbour_panicked(int32_t code) {
    CHECK(code == 42);
    exit(EXIT_SUCCESS);
}

int main(void) {
    // A refusal is put into words by posewire's own copy of Rust's formatting.
    FAILS(posewire_history_end_tick(NULL, &error), NULL_POINTER);
    CHECK(strcmp(error.message, "`history` is null") == 0);
    CHECK(usual_layout(POSEWIRE_RECORD_POSE) != NULL);
    CHECK(neighbour_square(3) == 9);
    CHECK(neighbour_square(4) == 42);
    return EXIT_SUCCESS;
}
