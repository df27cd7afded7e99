// What is wrong inside a struct or an object gives a named code, and says where.

#include "support.h"

static posewire_memory memory;

static bool names(const char *argument) { return strcmp(error.argument, argument) == 0; }

static void a_refused_block_is_not_touched(void) {
    posewire_placer *placer, *second = NULL;
    OK(posewire_placer_memory(4, &memory, &error));
    char *block = allocate(memory);
    OK(posewire_placer_init(block, memory.size, 4, &placer, &error));

    FAILS(posewire_placer_init(block, memory.size - 1, 4, &second, &error), BLOCK_TOO_SMALL);
    CHECK(error.needed == memory.size && names("block"));
    FAILS(posewire_placer_init(block + 1, memory.size, 2, &second, &error), MISALIGNED);
    CHECK(error.needed == memory.alignment && second == NULL);
    OK(posewire_placer_set_axes(placer, 3, POSEWIRE_AXIS_Y, &error));
    FAILS(posewire_placer_set_axes(placer, 4, POSEWIRE_AXIS_Y, &error), NODES_FULL);
    CHECK(error.place == 4);

    posewire_placer *moved = memcpy(allocate(memory), block, memory.size);
    FAILS(posewire_placer_set_axes(moved, 0, POSEWIRE_AXIS_Y, &error), BAD_OBJECT);
    FAILS(posewire_history_end_tick((void *)placer, &error), BAD_OBJECT);
    uint64_t value;
    FAILS(posewire_counter_value(placer, POSEWIRE_COUNTER_SENDER_BYTES, &value, &error),
          BAD_OBJECT);
}

// Spoils the usual spec of a kind, and expects a code at a place.
#define BAD_LAYOUT(of, change, code, where)                                                        \
    do {                                                                                           \
        posewire_field fields[2] = {{.name = "a", .kind = POSEWIRE_FIELD_BOOL},                    \
                                    {.name = "b", .kind = POSEWIRE_FIELD_BOOL}};                   \
        posewire_layout_spec spec = posewire_layout_defaults(POSEWIRE_RECORD_##of);                \
        spec.name = "record";                                                                      \
        spec.fields = fields;                                                                      \
        spec.field_count = 2;                                                                      \
        OK(posewire_layout_memory(&spec, &memory, &error));                                        \
        change;                                                                                    \
        FAILS(posewire_layout_memory(&spec, &memory, &error), code);                               \
        CHECK(error.place == (where));                                                             \
    } while (0)

static void impossible_layouts(void) {
    BAD_LAYOUT(TRANSFORM, spec.kind = 0, BAD_ENUM, 0);
    CHECK(names("spec.kind"));
    BAD_LAYOUT(TRANSFORM, spec.position[2].grid = 5, BAD_ENUM, 5);
    BAD_LAYOUT(TRANSFORM, spec.position[1].min = 2000, RANGE_BOUNDS, 1);
    BAD_LAYOUT(TRANSFORM, spec.position[2].bits = 33, PRECISION, 2);
    BAD_LAYOUT(TRANSFORM, spec.rotation.bits = 3, PRECISION, 3);
    BAD_LAYOUT(TRANSFORM, spec.reserved[2] = 1, RESERVED, 0);
    BAD_LAYOUT(TRANSFORM, spec = (posewire_layout_spec){.kind = spec.kind}, EMPTY_LAYOUT, 0);
    BAD_LAYOUT(ROTATION, spec.name = "\xff", BAD_TEXT, 0);
    BAD_LAYOUT(POSE, spec.grid = 2, BAD_ENUM, 2);
    BAD_LAYOUT(POSE, spec.slot_count = 25, SLOT_COUNT, 0);
    BAD_LAYOUT(POSE, spec.slot_bits[9] = 11, PRECISION, 9);
    BAD_LAYOUT(CUSTOM, spec.name = NULL, NULL_POINTER, 0);
    BAD_LAYOUT(CUSTOM, spec.fields = NULL, NULL_POINTER, 0);
    BAD_LAYOUT(CUSTOM, spec.field_count = 0, EMPTY_LAYOUT, 0);
    BAD_LAYOUT(CUSTOM, fields[1].name = NULL, NULL_POINTER, 0);
    BAD_LAYOUT(CUSTOM, fields[1].name = "a", DUPLICATE_NAME, 1);
    BAD_LAYOUT(CUSTOM, fields[1].kind = 8, BAD_ENUM, 8);
    BAD_LAYOUT(CUSTOM, fields[1].kind = POSEWIRE_FIELD_BITS, PRECISION, 1);
    BAD_LAYOUT(CUSTOM, fields[1].kind = POSEWIRE_FIELD_RANGE, RANGE_BOUNDS, 1);

    static posewire_field fields[200];
    static char texts[COUNT(fields)][4];
    for (unsigned i = 0; i < COUNT(fields); ++i) {
        snprintf(texts[i], sizeof texts[i], "%u", i);
        fields[i] = (posewire_field){.name = texts[i], .kind = POSEWIRE_FIELD_FLOAT};
    }
    const posewire_layout_spec spec = {
        .kind = POSEWIRE_RECORD_CUSTOM, .name = "", .fields = fields, .field_count = COUNT(fields)};
    FAILS(posewire_layout_memory(&spec, &memory, &error), TOO_MANY_LEVELS);
    CHECK(error.place == 128);
}

static void impossible_batches(void) {
    const posewire_layout *layout = usual_layout(POSEWIRE_RECORD_TRANSFORM);
    posewire_transform values[3] = {at(0, 0, 0), at(0, 0, 0), at(0, 0, 0)};
    uint8_t wire[33] = {0};
    size_t length;
#define ENCODE(layout, size, ...)                                                                  \
    posewire_layout_encode(layout, &(posewire_source){__VA_ARGS__}, wire, size, &length, NULL,     \
                           &error)

    OK(ENCODE(layout, 0, .count = 0));
    FAILS(ENCODE(layout, 33, .count = 3), NULL_POINTER);
    CHECK(names("source.records"));
    FAILS(ENCODE(layout, 33, .count = 3, .records = {values, 31}), BAD_STRIDE);
    CHECK(error.needed == 32);
    FAILS(ENCODE(layout, 33, .count = SIZE_MAX, .records = {values, 0}), TOO_LARGE);
    FAILS(ENCODE(layout, 33, .count = 3, .records = {values, 0}, .rotations = {values, 0}),
          BAD_ARGUMENT);
    FAILS(ENCODE(layout, 33, .count = 1, .positions = {values, 0}, .double_positions = {values, 0}),
          BAD_ARGUMENT);
    FAILS(ENCODE(word_layout("word", 8), 33, .count = 3, .positions = {values, 0}), BAD_ARGUMENT);
    FAILS(ENCODE(word_layout("word", 8), 33, .count = 3, .records = {values, 3}), BAD_STRIDE);
    FAILS(ENCODE(layout, 32, .count = 3, .records = {values, 0}), BUFFER_TOO_SMALL);
    CHECK(error.place == 2 && error.needed == 33);

    const posewire_target target = {.count = 3, .records = {values, 0}};
    FAILS(posewire_layout_decode(layout, wire, 21, &target, NULL, &error), TRUNCATED);
    CHECK(error.place == 1 && error.needed == 33 && values[0].position.x == 0);
}

static void impossible_manifests(void) {
    const posewire_layout *layouts[33] = {word_layout("a", 1), word_layout("a", 2)};
    posewire_manifest_spec spec = {.layouts = layouts, .layout_count = 2};
    FAILS(posewire_manifest_memory(&spec, &memory, &error), DUPLICATE_NAME);
    CHECK(error.place == 1);
    spec.layout_count = 3;
    FAILS(posewire_manifest_memory(&spec, &memory, &error), NULL_POINTER);
    spec.layout_count = 33;
    FAILS(posewire_manifest_memory(&spec, &memory, &error), TOO_MANY_TYPES);
    spec = (posewire_manifest_spec){.baselines = 1};
    FAILS(posewire_manifest_memory(&spec, &memory, &error), BAD_ARGUMENT);

    posewire_capacity capacity = capacity_for(layouts[0], NULL, SIZE_MAX);
    FAILS(posewire_history_memory(&capacity, &memory, &error), TOO_LARGE);
    FAILS(posewire_sender_memory(&capacity, &memory, &error), TOO_LARGE);
    FAILS(posewire_receiver_memory(&capacity, &memory, &error), TOO_LARGE);
    const posewire_limit limit = {layouts[1], 1};
    capacity = (posewire_capacity){
        .manifest = capacity.manifest, .entities = 1, .limits = &limit, .limit_count = 1};
    FAILS(posewire_history_memory(&capacity, &memory, &error), UNKNOWN_TYPE);
    capacity.manifest = NULL;
    FAILS(posewire_history_memory(&capacity, &memory, &error), NULL_POINTER);
    CHECK(names("capacity.manifest"));
}

static void a_handshake_names_what_differs(void) {
    // Two bytes for each character, so that the message is cut inside one.
    char name[401] = {0};
    for (size_t i = 0; i < 400; i += 2) {
        memcpy(name + i, "\xc3\xa9", 2);
    }
    const posewire_layout *shared = word_layout("a", 1);
    const posewire_manifest *ours = capacity_for(shared, word_layout(name, 1), 1).manifest;
    const posewire_manifest *theirs = capacity_for(shared, NULL, 1).manifest;

    uint8_t handshake[64];
    size_t length;
    FAILS(posewire_manifest_write_handshake(theirs, NULL, 0, &length, &error), BUFFER_TOO_SMALL);
    OK(posewire_manifest_write_handshake(theirs, handshake, (size_t)error.needed, &length, &error));
    FAILS(posewire_manifest_check_handshake(theirs, handshake, length - 1, &error), MALFORMED);
    FAILS(posewire_manifest_check_handshake(ours, handshake, length, &error), OTHER_MANIFEST);
    const size_t end = strlen(error.message);
    CHECK(end >= POSEWIRE_MESSAGE_BYTES - 2 && end < POSEWIRE_MESSAGE_BYTES);
    CHECK(strcmp(error.message + end - 2, "\xc3\xa9") == 0);
}

static void impossible_scenes(void) {
    node nodes[3];
    posewire_scene scene = empty_scene(nodes, COUNT(nodes));
    posewire_transform transform = at(1, 1, 1);
    posewire_hierarchy *hierarchy;
    MAKE(posewire_hierarchy, hierarchy, 3);

    FAILS(posewire_frame_to_world(&scene, 3, &transform, &error), NO_SUCH_NODE);
    nodes[0].scale.y = 0;
    FAILS(posewire_frame_to_local(&scene, 0, &transform, &error), SINGULAR);
    nodes[1].parent = 1;
    FAILS(posewire_frame_to_world(&scene, 1, &transform, &error), BROKEN_CHAIN);
    FAILS(posewire_hierarchy_set_parents(hierarchy, &nodes->parent, sizeof(node), 3, &error),
          BROKEN_CHAIN);
    CHECK(error.place == 1 && transform.position.x == 1);
    scene.ids.first = NULL;
    FAILS(posewire_frame_to_world(&scene, 0, &transform, &error), NULL_POINTER);
    CHECK(names("scene.ids"));

    posewire_rigs *rigs = new_rigs();
    const char *no_name = NULL;
    posewire_selection selection = {.count = 25};
    posewire_pose pose = {0};
    FAILS(posewire_rigs_capture(rigs, &selection, NULL, 0, 0, &pose, &error), SLOT_COUNT);
    FAILS(posewire_rigs_select_named(rigs, &no_name, 1, NULL, 0, &selection, &error), NULL_POINTER);
    posewire_parameter parameter = {.kind = 4};
    const posewire_animator animator = {.parameters = &parameter, .parameter_count = 1};
    FAILS(posewire_animators_capture(new_animators(), &animator, NULL, NULL, &error), BAD_ENUM);

    posewire_track_spec spec = {.nodes = 1, .depth = 1, .kind = 3};
    FAILS(posewire_smoother_memory(&spec, &memory, &error), BAD_ENUM);
    FAILS(posewire_rewinder_memory(&spec, &memory, &error), BAD_ENUM);
    spec.kind = POSEWIRE_TRACK_PLACEMENTS;
    posewire_smoother *smoother;
    MAKE(posewire_smoother, smoother, &spec);
    FAILS(posewire_smoother_add_pose(smoother, 0, 0, &pose, &error), BAD_ARGUMENT);
    spec.depth = 0;
    FAILS(posewire_rewinder_memory(&spec, &memory, &error), BAD_ARGUMENT);
    spec.depth = SIZE_MAX;
    FAILS(posewire_rewinder_memory(&spec, &memory, &error), TOO_LARGE);
}

int main(void) {
    a_refused_block_is_not_touched();
    impossible_layouts();
    impossible_batches();
    impossible_manifests();
    a_handshake_names_what_differs();
    impossible_scenes();
    return EXIT_SUCCESS;
}
