// A game's own variables, as they were at a tick.

#include "support.h"

typedef struct soldier {
    char stance;
    double health;
} soldier;

static posewire_states *new_states(uint32_t depth) {
    const posewire_states_spec spec = {.nodes = 2, .state_bytes = sizeof(soldier), .depth = depth};
    posewire_states *states;
    MAKE(posewire_states, states, &spec);
    return states;
}

static void add(posewire_states *states, uint32_t index, uint32_t tick) {
    const soldier state = {(char)('a' + index), tick};
    OK(posewire_states_add(states, index, tick, &state, sizeof state, &error));
}

// The tick of the state that is given for `tick`.
static uint32_t found_for(const posewire_states *states, uint32_t index, uint32_t tick) {
    soldier state;
    uint32_t recorded;
    OK(posewire_states_at(states, index, tick, &state, sizeof state, &recorded, &error));
    CHECK(state.stance == (char)('a' + index) && state.health == recorded);
    return recorded;
}

static void every_tick_in_the_window_is_as_it_was_added(uint32_t depth, uint32_t first) {
    posewire_states *states = new_states(depth);
    soldier state;
    uint32_t oldest, newest;
    for (uint32_t count = 1; count < 20; ++count) {
        const uint32_t tick = first + count - 1;
        add(states, 0, tick);
        add(states, 1, tick);
        OK(posewire_states_ticks(states, 1, &oldest, &newest, &error));
        CHECK(newest == tick && newest - oldest + 1 == (count < depth ? count : depth));
        for (uint32_t past = oldest; past != tick + 1; ++past) {
            CHECK(found_for(states, 0, past) == past && found_for(states, 1, past) == past);
        }
        FAILS(posewire_states_at(states, 1, oldest - 1, &state, sizeof state, NULL, &error),
              NOT_RECORDED);
    }
}

// The ticks are those of Nebula's test of its StateAt.
static void a_missing_tick_gives_the_nearest(void) {
    posewire_states *states = new_states(16);
    add(states, 0, 1);
    add(states, 0, 6);
    add(states, 0, 7);
    CHECK(found_for(states, 0, 4) == 6 && found_for(states, 0, 2) == 1);
}

static void what_is_refused_or_stale_changes_nothing(void) {
    posewire_states *states = new_states(2);
    soldier other = {'z', -1};
    add(states, 0, 1);
    add(states, 0, 2);
    OK(posewire_states_add(states, 0, 2, &other, sizeof other, &error));
    FAILS(posewire_states_add(states, 0, 3, &other, 1, &error), RECORD_SIZE);
    FAILS(posewire_states_add(states, 2, 3, &other, sizeof other, &error), NODES_FULL);
    CHECK(counted(states, POSEWIRE_COUNTER_STATES_STALE) == 1);
    CHECK(found_for(states, 0, 1) == 1 && found_for(states, 0, 2) == 2);

    OK(posewire_states_remove(states, 0, &error));
    FAILS(posewire_states_at(states, 0, 2, &other, sizeof other, NULL, &error), NOT_RECORDED);
    add(states, 0, 1);
    CHECK(found_for(states, 0, 1) == 1);
}

int main(void) {
    every_tick_in_the_window_is_as_it_was_added(1, 1);
    every_tick_in_the_window_is_as_it_was_added(4, 1);
    every_tick_in_the_window_is_as_it_was_added(5, UINT32_MAX - 7);
    a_missing_tick_gives_the_nearest();
    what_is_refused_or_stale_changes_nothing();
    return EXIT_SUCCESS;
}
