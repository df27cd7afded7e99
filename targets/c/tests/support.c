#include "support.h"

posewire_error error;

static void *blocks[256];
static size_t block_count;

void check(bool holds, const char *text, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
        exit(EXIT_FAILURE);
    }
}

void check_status(posewire_status status, posewire_status expected, const char *text,
                  const char *file, int line) {
    if (status != expected) {
        fprintf(stderr, "got %s, not %s: %s\n", posewire_status_name(status),
                posewire_status_name(expected), status == POSEWIRE_OK ? "" : error.message);
    }
    check(status == expected, text, file, line);
    if (status != POSEWIRE_OK) {
        check(error.status == status && error.message[0] != '\0', "the error is told", file, line);
    }
}

static void free_blocks(void) {
    while (block_count > 0) {
        free(blocks[--block_count]);
    }
}

void *allocate(posewire_memory memory) {
    void *block = malloc(memory.size);
    CHECK(block != NULL && (uintptr_t)block % memory.alignment == 0);
    CHECK(block_count < COUNT(blocks) && (block_count > 0 || atexit(free_blocks) == 0));
    blocks[block_count++] = block;
    return memset(block, 0xA5, memory.size);
}

posewire_layout *usual_layout(posewire_record_kind kind) {
    const posewire_layout_spec spec = posewire_layout_defaults(kind);
    posewire_layout *layout;
    MAKE(posewire_layout, layout, &spec);
    return layout;
}

posewire_layout *word_layout(const char *name, uint32_t bits) {
    const posewire_field field = {.name = "word", .kind = POSEWIRE_FIELD_BITS, .bits = bits};
    const posewire_layout_spec spec = {
        .kind = POSEWIRE_RECORD_CUSTOM, .name = name, .fields = &field, .field_count = 1};
    posewire_layout *layout;
    MAKE(posewire_layout, layout, &spec);
    return layout;
}

posewire_capacity capacity_for(const posewire_layout *first, const posewire_layout *second,
                               size_t entities) {
    const posewire_layout *layouts[] = {first, second};
    const posewire_manifest_spec spec = {.layouts = layouts, .layout_count = second ? 2 : 1};
    posewire_manifest *manifest;
    MAKE(posewire_manifest, manifest, &spec);
    return (posewire_capacity){.manifest = manifest, .entities = entities};
}

posewire_rigs *new_rigs(void) {
    posewire_memory memory;
    posewire_rigs *rigs;
    OK(posewire_rigs_memory(&memory, &error));
    OK(posewire_rigs_init(allocate(memory), memory.size, &rigs, &error));
    return rigs;
}

posewire_animators *new_animators(void) {
    posewire_memory memory;
    posewire_animators *animators;
    OK(posewire_animators_memory(&memory, &error));
    OK(posewire_animators_init(allocate(memory), memory.size, &animators, &error));
    return animators;
}

uint64_t counted(const void *object, posewire_counter counter) {
    uint64_t value;
    OK(posewire_counter_value(object, counter, &value, &error));
    return value;
}

posewire_transform at(float x, float y, float z) {
    return (posewire_transform){.position = {x, y, z}, .rotation = {0, 0, 0, 1}};
}

posewire_scene empty_scene(node *nodes, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        nodes[i] = (node){.rotation = {0, 0, 0, 1},
                          .scale = {1, 1, 1},
                          .canary = 'c',
                          .parent = POSEWIRE_NO_PARENT};
    }
    return (posewire_scene){.count = count,
                            .positions = POSEWIRE_COLUMN(nodes, position),
                            .rotations = POSEWIRE_COLUMN(nodes, rotation),
                            .teleports = POSEWIRE_COLUMN(nodes, teleports),
                            .scales = POSEWIRE_COLUMN(nodes, scale),
                            .parents = POSEWIRE_COLUMN(nodes, parent),
                            .ids = POSEWIRE_COLUMN(nodes, id)};
}
