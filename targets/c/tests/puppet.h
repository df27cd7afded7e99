// An engine's animator that only holds what it is told, and a behaviour of one number.
#ifndef PUPPET_H
#define PUPPET_H

#include "support.h"

enum { ATTACK = 1080829965, IDLE = 1432961145, RUN = -827840423 };

// Its parameters are a float, a bool, the trigger ATTACK and an integer. It has one layer.
typedef struct puppet {
    posewire_parameter values[4];
    posewire_layer_state layer;
    int attacks;
    bool is_missing, has_root_motion;
    posewire_network_animator *network;
} puppet;

// Starts `engine` afresh, idle.
posewire_network_animator_spec describe_puppet(puppet *engine);
posewire_behaviour new_puppet(puppet *engine, posewire_role role,
                              posewire_animator_options options);

// It refuses a negative number.
typedef struct counter {
    int32_t value;
    bool is_dirty;
    int reads, clears;
} counter;

posewire_behaviour counter_behaviour(counter *state, posewire_policy policy);

#endif
