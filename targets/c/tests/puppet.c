#include "puppet.h"

static puppet *self(void *context) { return context; }

static bool is_present(void *context) { return !self(context)->is_missing; }

static void parameter(void *context, uint8_t index, posewire_parameter *value) {
    value->real = self(context)->values[index].real;
    value->integer = self(context)->values[index].integer;
}

static void set_parameter(void *context, uint8_t index, const posewire_parameter *value) {
    self(context)->values[index] = *value;
}

static void set_trigger(void *context, int32_t hash) { self(context)->attacks += hash == ATTACK; }

static void reset_trigger(void *context, int32_t hash) { self(context)->attacks -= hash == ATTACK; }

static void layer(void *context, uint8_t index, posewire_layer_state *state) {
    CHECK(index == 0);
    *state = self(context)->layer;
}

static void set_layer_weight(void *context, uint8_t index, float weight) {
    CHECK(index != 0);
    self(context)->layer.weight = weight;
}

static void play_state(void *context, uint8_t index, int32_t state, float time) {
    CHECK(index == 0);
    self(context)->layer = (posewire_layer_state){.state = state, .time = time, .weight = 1};
}

static void cross_fade(void *context, uint8_t index, int32_t state, float seconds, float progress) {
    CHECK(index == 0);
    posewire_layer_state *playing = &self(context)->layer;
    playing->is_fading = 1;
    playing->next = state;
    playing->fade_seconds = seconds;
    playing->fade_progress = progress;
}

static bool root_motion(void *context) { return self(context)->has_root_motion; }

static void set_root_motion(void *context, bool on) { self(context)->has_root_motion = on; }

posewire_network_animator_spec describe_puppet(puppet *engine) {
    static const posewire_controller_parameter parameters[] = {
        {10, POSEWIRE_PARAMETER_FLOAT, 0},
        {11, POSEWIRE_PARAMETER_BOOL, 0},
        {ATTACK, POSEWIRE_PARAMETER_TRIGGER, 0},
        {13, POSEWIRE_PARAMETER_INT, 0},
    };
    *engine =
        (puppet){.layer = {.state = IDLE, .is_looping = 1, .weight = 1}, .has_root_motion = true};
    return (posewire_network_animator_spec){.engine = {.context = engine,
                                                       .is_present = is_present,
                                                       .parameter = parameter,
                                                       .set_parameter = set_parameter,
                                                       .set_trigger = set_trigger,
                                                       .reset_trigger = reset_trigger,
                                                       .layer = layer,
                                                       .set_layer_weight = set_layer_weight,
                                                       .play = play_state,
                                                       .cross_fade = cross_fade,
                                                       .root_motion = root_motion,
                                                       .set_root_motion = set_root_motion},
                                            .parameters = parameters,
                                            .parameter_count = COUNT(parameters),
                                            .layers = 1};
}

posewire_behaviour new_puppet(puppet *engine, posewire_role role,
                              posewire_animator_options options) {
    posewire_network_animator_spec spec = describe_puppet(engine);
    spec.options = options;
    MAKE(posewire_network_animator, engine->network, &spec);
    OK(posewire_network_animator_set_role(engine->network, role, &error));
    return (posewire_behaviour){.animator = engine->network};
}

static bool poll_dirty(void *context) { return ((counter *)context)->is_dirty; }

static void sent(void *context) { ((counter *)context)->is_dirty = false; }

static void cleared(void *context) { ++((counter *)context)->clears; }

static size_t write_counter(void *context, posewire_content content, uint8_t *body, size_t room) {
    (void)content;
    const uint32_t value = (uint32_t)((counter *)context)->value;
    for (size_t i = 0; i < 4 && i < room; ++i) {
        body[i] = (uint8_t)(value >> 8 * i);
    }
    return 4;
}

static bool read_counter(void *context, posewire_content content, const uint8_t *body,
                         size_t length) {
    (void)content;
    counter *state = context;
    posewire_bit_reader reader;
    int32_t value;
    if (posewire_bit_reader_init(&reader, body, length, NULL) != POSEWIRE_OK ||
        posewire_read_signed(&reader, 32, &value, NULL) != POSEWIRE_OK || value < 0) {
        return false;
    }
    state->value = value;
    ++state->reads;
    return true;
}

posewire_behaviour counter_behaviour(counter *state, posewire_policy policy) {
    return (posewire_behaviour){.context = state,
                                .poll_dirty = poll_dirty,
                                .write = write_counter,
                                .read = read_counter,
                                .sent = sent,
                                .cleared = cleared,
                                .policy = policy};
}
