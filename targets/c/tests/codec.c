// Bits, layouts and batches.

#include "support.h"

// More than a chunk of any record, and no multiple of a vector's lanes.
#define BATCH 301

static const posewire_quat turned = {0.5F, -0.5F, 0.1F, 0.7F};

static size_t encode(const posewire_layout *layout, posewire_source source, uint8_t *wire,
                     size_t size) {
    size_t length;
    OK(posewire_layout_encode(layout, &source, wire, size, &length, NULL, &error));
    return length;
}

static void decode(const posewire_layout *layout, const uint8_t *wire, size_t length,
                   posewire_target target) {
    size_t used;
    OK(posewire_layout_decode(layout, wire, length, &target, &used, &error));
    CHECK(used == length);
}

static void bits_come_back_and_a_failure_changes_nothing(void) {
    const posewire_range range = {-8, 8, 10, POSEWIRE_GRID_CENTERED};
    const posewire_rotation rotation = {10, POSEWIRE_GRID_CENTERED};
    uint8_t wire[9];
    size_t length;
    posewire_bit_writer writer;
    OK(posewire_bit_writer_init(&writer, wire, sizeof wire, &error));
    OK(posewire_write_bool(&writer, true, &error));
    OK(posewire_write_ranged(&writer, 73, 0, 100, &error));
    OK(posewire_write_varint(&writer, 9999, &error));
    OK(posewire_bit_writer_rewind(&writer, 8, &error));
    OK(posewire_write_signed(&writer, -3, 4, &error));
    FAILS(posewire_write_signed(&writer, 8, 4, &error), OUT_OF_RANGE);
    FAILS(posewire_write_bits(&writer, 0, 33, &error), BIT_WIDTH);
    OK(posewire_write_quantized(&writer, 3.3F, &range, &error));
    OK(posewire_write_rotation(&writer, &turned, &rotation, &error));
    FAILS(posewire_write_rotation(&writer, &turned, &rotation, &error), BUFFER_TOO_SMALL);
    CHECK(error.place == 54);
    OK(posewire_bit_writer_finish(&writer, &length, &error));
    CHECK(length == 7 && wire[0] == (73 << 1 | 1));
    FAILS(posewire_write_bool(&writer, true, &error), BAD_OBJECT);

    posewire_bit_reader reader;
    bool flag;
    int32_t ranged, negative;
    float speed, most;
    posewire_quat quat;
    OK(posewire_bit_reader_init(&reader, wire, length, &error));
    OK(posewire_read_bool(&reader, &flag, &error));
    OK(posewire_read_ranged(&reader, 0, 100, &ranged, &error));
    OK(posewire_read_signed(&reader, 4, &negative, &error));
    OK(posewire_read_quantized(&reader, &range, &speed, &error));
    OK(posewire_read_rotation(&reader, &rotation, &quat, &error));
    FAILS(posewire_read_rotation(&reader, &rotation, &quat, &error), TRUNCATED);
    OK(posewire_bit_reader_position(&reader, &length, &error));
    OK(posewire_range_max_error(&range, &most, &error));
    CHECK(flag && ranged == 73 && negative == -3 && length == 54 && most < 0.008F);
    NEAR(speed, 3.3F, most);
    NEAR(quat.y, turned.y, 0.002F);
}

static void every_form_of_transform_gives_the_same_bytes(void) {
    const posewire_layout *layout = usual_layout(POSEWIRE_RECORD_TRANSFORM);
    static posewire_transform whole[BATCH];
    static posewire_dvec3 wide[BATCH];
    static node nodes[BATCH];
    // Whole transforms at an odd address and stride.
    static uint8_t packed[1 + BATCH * 33];
    static uint8_t wire[BATCH * 11], again[BATCH * 11];
    empty_scene(nodes, BATCH);
    for (uint32_t i = 0; i < BATCH; ++i) {
        whole[i] = (posewire_transform){{(float)i, -2, 0.25F * (float)i}, i % 256, turned};
        wide[i] = (posewire_dvec3){i, -2, 0.25 * i};
        nodes[i].position = whole[i].position;
        nodes[i].rotation = turned;
        nodes[i].teleports = whole[i].teleports;
        memcpy(packed + 1 + 33 * i, &whole[i], sizeof whole[i]);
    }

    const posewire_column rotations = POSEWIRE_COLUMN(nodes, rotation);
    const posewire_column teleports = POSEWIRE_COLUMN(nodes, teleports);
    const posewire_source forms[] = {
        {.count = BATCH, .records = {whole, 0}},
        {.count = BATCH, .records = {packed + 1, 33}},
        {.count = BATCH,
         .positions = POSEWIRE_COLUMN(nodes, position),
         .rotations = rotations,
         .teleports = teleports},
        {.count = BATCH,
         .double_positions = {wide, 0},
         .rotations = rotations,
         .teleports = teleports},
    };
    CHECK(encode(layout, forms[0], wire, sizeof wire) == sizeof wire);
    for (size_t i = 1; i < COUNT(forms); ++i) {
        encode(layout, forms[i], memset(again, 0, sizeof again), sizeof again);
        CHECK(memcmp(wire, again, sizeof wire) == 0);
    }

    empty_scene(nodes, BATCH);
    decode(layout, wire, sizeof wire,
           (posewire_target){.count = BATCH,
                             .positions = POSEWIRE_COLUMN(nodes, position),
                             .teleports = POSEWIRE_COLUMN(nodes, teleports)});
    const posewire_target rounded = {.count = BATCH, .records = {whole, 0}};
    OK(posewire_layout_round(layout, &rounded, NULL, &error));
    for (uint32_t i = 0; i < BATCH; ++i) {
        NEAR(nodes[i].position.x, (float)i, 0.016F);
        CHECK(nodes[i].position.x == whole[i].position.x && nodes[i].teleports == i % 256);
        CHECK(nodes[i].rotation.w == 1 && nodes[i].parent == POSEWIRE_NO_PARENT);
    }
}

static void privacy_is_told_and_is_not_in_the_fingerprint(void) {
    posewire_layout_spec spec = posewire_layout_defaults(POSEWIRE_RECORD_POSE);
    spec.is_private = 1;
    posewire_layout *layout;
    posewire_layout_info hidden, open;
    MAKE(posewire_layout, layout, &spec);
    OK(posewire_layout_describe(layout, &hidden, &error));
    OK(posewire_layout_describe(usual_layout(POSEWIRE_RECORD_POSE), &open, &error));
    CHECK(hidden.is_private && !open.is_private && hidden.fingerprint == open.fingerprint);
}

static void an_axis_that_is_not_sent_is_left_alone(void) {
    posewire_layout_spec spec = posewire_layout_defaults(POSEWIRE_RECORD_TRANSFORM);
    spec.position[1].bits = spec.rotation.bits = 0;
    posewire_layout *layout;
    posewire_layout_info info;
    MAKE(posewire_layout, layout, &spec);
    OK(posewire_layout_describe(layout, &info, &error));
    CHECK(info.bits == 40 && info.encoded_bytes == 5);
    CHECK(info.struct_bytes == sizeof(posewire_transform));

    posewire_transform value = at(5000, 0.123F, 0);
    const posewire_target target = {.count = 1, .records = {&value, 0}};
    posewire_tally tally;
    OK(posewire_layout_round(layout, &target, &tally, &error));
    CHECK(value.position.x == 1000 && value.position.y == 0.123F && tally.clamped == 1);
}

typedef struct soldier {
    uint32_t alive;
    int32_t health;
    uint32_t flags;
    float exact, stamina, velocity_x, velocity_z;
    posewire_quat aim;
} soldier;

static posewire_layout *soldier_layout(void) {
    const posewire_range unit = {0, 1, 6, POSEWIRE_GRID_CENTERED};
    const posewire_range speed = {-20, 20, 10, POSEWIRE_GRID_VIXEN};
    char name[] = "soldier";
    posewire_field fields[] = {
        {.name = "alive", .kind = POSEWIRE_FIELD_BOOL},
        {.name = "health", .kind = POSEWIRE_FIELD_INTEGER, .min = -10, .max = 100},
        {.name = "flags", .kind = POSEWIRE_FIELD_BITS, .bits = 9},
        {.name = "exact", .kind = POSEWIRE_FIELD_FLOAT},
        {.name = "stamina", .kind = POSEWIRE_FIELD_RANGE, .ranges = {unit}},
        {.name = "velocity", .kind = POSEWIRE_FIELD_VECTOR, .ranges = {[0] = speed, [2] = speed}},
        {.name = "aim", .kind = POSEWIRE_FIELD_ROTATION, .rotation = {8, POSEWIRE_GRID_CENTERED}},
    };
    const posewire_layout_spec spec = {
        .kind = POSEWIRE_RECORD_CUSTOM, .name = name, .fields = fields, .field_count = 7};
    posewire_layout *layout;
    MAKE(posewire_layout, layout, &spec);
    // The layout has its own copy of these.
    memset(name, 0, sizeof name);
    memset(fields, 0, sizeof fields);
    return layout;
}

static void a_custom_record_goes_from_inside_a_larger_struct(void) {
    const posewire_layout *layout = soldier_layout();
    posewire_layout_info info;
    OK(posewire_layout_describe(layout, &info, &error));
    CHECK(info.bits == 101 && info.struct_bytes == sizeof(soldier));

    static struct {
        double own;
        soldier net;
    } sent[BATCH], got[BATCH];
    static uint8_t wire[BATCH * 13];
    for (uint32_t i = 0; i < BATCH; ++i) {
        sent[i].net = (soldier){i % 2 * 5, (int32_t)(i % 100) - 10, i, 0.1F, 0.5F, 3, -4, turned};
        got[i].own = i;
    }
    encode(layout, (posewire_source){.count = BATCH, .records = POSEWIRE_COLUMN(sent, net)}, wire,
           sizeof wire);
    decode(layout, wire, sizeof wire,
           (posewire_target){.count = BATCH, .records = POSEWIRE_COLUMN(got, net)});
    for (uint32_t i = 0; i < BATCH; ++i) {
        const soldier *net = &got[i].net;
        CHECK(got[i].own == i && net->alive == i % 2 && net->health == sent[i].net.health);
        CHECK(net->flags == i && net->exact == 0.1F && net->stamina == 0.5F);
        NEAR(net->velocity_z, -4, 0.02F);
        NEAR(net->aim.x, turned.x, 0.01F);
    }

    uint8_t handshake[64];
    size_t length;
    const posewire_source all = {.count = BATCH, .records = POSEWIRE_COLUMN(sent, net)};
    posewire_tally tally;
    sent[BATCH - 3].net.stamina = sent[BATCH - 1].net.stamina = 2;
    OK(posewire_layout_encode(layout, &all, wire, sizeof wire, &length, &tally, &error));
    CHECK(tally.clamped == 2 && tally.first_record == BATCH - 3);

    const posewire_manifest *manifest = capacity_for(layout, NULL, 1).manifest;
    OK(posewire_manifest_write_handshake(manifest, handshake, sizeof handshake, &length, &error));
    CHECK(memcmp(handshake + length - 15, "soldier", 7) == 0);
}

static void rotations_poses_and_animators_come_back(void) {
    uint8_t wire[128];
    size_t length;
#define THERE_AND_BACK(kind, from, to)                                                             \
    do {                                                                                           \
        const posewire_layout *layout = usual_layout(POSEWIRE_RECORD_##kind);                      \
        length = encode(layout, (posewire_source){.count = 1, .records = {&(from), 0}}, wire,      \
                        sizeof wire);                                                              \
        decode(layout, wire, length, (posewire_target){.count = 1, .records = {&(to), 0}});        \
    } while (0)

    posewire_quat quat = {0};
    THERE_AND_BACK(ROTATION, turned, quat);
    CHECK(length == 4);
    NEAR(quat.z, turned.z, 0.002F);

    const posewire_pose sent_pose = {2, {turned, turned, turned}};
    posewire_pose pose = {0};
    THERE_AND_BACK(POSE, sent_pose, pose);
    CHECK(length == 97 && pose.count == 2 && pose.rotations[2].w == 1);
    NEAR(pose.rotations[1].x, turned.x, 0.002F);

    const posewire_animator_state sent_state = {UINT32_MAX, 0.5F, -8};
    posewire_animator_state state = {0};
    THERE_AND_BACK(ANIMATOR_STATE, sent_state, state);
    CHECK(state.state == 65535 && state.time == 0.5F && state.speed == -8);

    const posewire_animator_parameters sent_parameters = {1, {0.3F, 9}};
    posewire_animator_parameters parameters = {0};
    THERE_AND_BACK(ANIMATOR_PARAMETERS, sent_parameters, parameters);
    CHECK(parameters.count == 1 && parameters.values[0] == 0.3F && parameters.values[1] == 0);

    // Whatever a peer sends, a count stays within its array.
    memset(wire, 0xFF, sizeof wire);
    decode(usual_layout(POSEWIRE_RECORD_ANIMATOR_PARAMETERS), wire, length,
           (posewire_target){.count = 1, .records = {&parameters, 0}});
    decode(usual_layout(POSEWIRE_RECORD_POSE), wire, 97,
           (posewire_target){.count = 1, .records = {&pose, 0}});
    CHECK(parameters.count == POSEWIRE_ANIMATOR_PARAMETERS && pose.count == POSEWIRE_POSE_SLOTS);
}

static void records_go_among_other_fields(void) {
    const posewire_layout *layout = usual_layout(POSEWIRE_RECORD_TRANSFORM);
    posewire_transform sent = at(12.5F, 0, 0), received = at(0, 0, 0);
    const posewire_source source = {.count = 1, .records = {&sent, 0}};
    const posewire_target target = {.count = 1, .records = {&received, 0}};
    uint8_t wire[12];
    size_t length;

    posewire_bit_writer writer;
    OK(posewire_bit_writer_init(&writer, wire, sizeof wire, &error));
    OK(posewire_write_bits(&writer, 5, 3, &error));
    OK(posewire_layout_write(layout, &source, &writer, NULL, &error));
    FAILS(posewire_layout_write(layout, &source, &writer, NULL, &error), BUFFER_TOO_SMALL);
    CHECK(error.place == 3 + 88);
    OK(posewire_bit_writer_finish(&writer, &length, &error));

    posewire_bit_reader reader;
    OK(posewire_bit_reader_init(&reader, wire, length, &error));
    OK(posewire_bit_reader_skip(&reader, 3, &error));
    OK(posewire_layout_read(layout, &reader, &target, &error));
    FAILS(posewire_layout_read(layout, &reader, &target, &error), TRUNCATED);
    NEAR(received.position.x, 12.5F, 0.016F);
}

int main(void) {
    records_go_among_other_fields();
    bits_come_back_and_a_failure_changes_nothing();
    every_form_of_transform_gives_the_same_bytes();
    privacy_is_told_and_is_not_in_the_fingerprint();
    an_axis_that_is_not_sent_is_left_alone();
    a_custom_record_goes_from_inside_a_larger_struct();
    rotations_poses_and_animators_come_back();
    return EXIT_SUCCESS;
}
