// An engine with w first and doubles in centimetres, 1,000 km from its origin.

#include "support.h"

typedef struct actor {
    float single[4];
    double rotation[4];
    double position[3];
    double scale[3];
    uint32_t parent, id;
    posewire_mat4 matrix;
} actor;

#define FAR 100000000.37
#define WIDE (POSEWIRE_DOUBLES | POSEWIRE_W_FIRST)

static actor actor_at(uint32_t id, uint32_t parent, double x) {
    const actor made = {
        {0.8F, 0, 0.6F, 0}, {0.8, 0, 0.6, 0}, {x, 1, -x}, {1, 2, 3}, parent, id, {{{0}}}};
    return made;
}

static posewire_layout *far_layout(void) {
    posewire_layout_spec spec;
    posewire_layout *layout;
    OK(posewire_extent_layout(1.1e8F, 0.03F, &spec, &error));
    MAKE(posewire_layout, layout, &spec);
    return layout;
}

static posewire_status encode(const posewire_layout *layout, posewire_source source,
                              uint8_t *bytes) {
    size_t length;
    memset(bytes, 0, 64);
    return posewire_layout_encode(layout, &source, bytes, 64, &length, NULL, &error);
}

static void every_convention_gives_the_same_bytes(void) {
    const posewire_layout *layout = usual_layout(POSEWIRE_RECORD_TRANSFORM);
    actor actors[2] = {actor_at(1, 0, 12.5), actor_at(2, 0, -700)}, back[2] = {0};
    const posewire_transform own[2] = {{{12.5F, 1, -12.5F}, 0, {0, 0.6F, 0, 0.8F}},
                                       {{-700, 1, 700}, 0, {0, 0.6F, 0, 0.8F}}};
    uint8_t expected[64], bytes[64];
    OK(encode(layout, (posewire_source){.count = 2, .records = {own, 0}}, expected));

    posewire_source source = {.count = 2,
                              .positions = POSEWIRE_COLUMN_AS(actors, position, POSEWIRE_DOUBLES),
                              .rotations = POSEWIRE_COLUMN_AS(actors, rotation, WIDE)};
    OK(encode(layout, source, bytes));
    CHECK(memcmp(bytes, expected, sizeof bytes) == 0);
    source = (posewire_source){.count = 2,
                               .double_positions = POSEWIRE_COLUMN(actors, position),
                               .rotations = POSEWIRE_COLUMN_AS(actors, single, POSEWIRE_W_FIRST)};
    OK(encode(layout, source, bytes));
    CHECK(memcmp(bytes, expected, sizeof bytes) == 0);

    const posewire_target target = {.count = 2,
                                    .positions =
                                        POSEWIRE_COLUMN_AS(back, position, POSEWIRE_DOUBLES),
                                    .rotations = POSEWIRE_COLUMN_AS(back, rotation, WIDE)};
    OK(posewire_layout_decode(layout, bytes, sizeof bytes, &target, NULL, &error));
    NEAR(back[1].position[2], 700, 0.016);
    NEAR(back[1].rotation[0], 0.8, 0.002);
    NEAR(back[1].rotation[2], 0.6, 0.002);

    const posewire_vec3 scales[2] = {{1, 2, 3}, {1, 2, 3}};
    layout = usual_layout(POSEWIRE_RECORD_SCALE);
    OK(encode(layout, (posewire_source){.count = 2, .records = {scales, 0}}, expected));
    OK(encode(layout,
              (posewire_source){.count = 2,
                                .records = POSEWIRE_COLUMN_AS(actors, scale, POSEWIRE_DOUBLES)},
              bytes));
    CHECK(memcmp(bytes, expected, sizeof bytes) == 0);
}

static void doubles_are_never_read_as_floats(void) {
    const posewire_layout *layout = usual_layout(POSEWIRE_RECORD_TRANSFORM);
    actor actors[1] = {actor_at(1, POSEWIRE_NO_PARENT, 5)};
    uint8_t bytes[64];
#define ENCODE(layout, ...) encode(layout, (posewire_source){.count = 1, __VA_ARGS__}, bytes)
    FAILS(ENCODE(layout, .positions = POSEWIRE_COLUMN(actors, position)), UNDECLARED_DOUBLES);
    CHECK(strcmp(error.argument, "source.positions") == 0);
    FAILS(ENCODE(layout, .positions = POSEWIRE_COLUMN(actors, position[0])), UNDECLARED_DOUBLES);
    FAILS(ENCODE(layout, .rotations = POSEWIRE_COLUMN(actors, rotation)), UNDECLARED_DOUBLES);
    FAILS(ENCODE(usual_layout(POSEWIRE_RECORD_ROTATION),
                 .records = POSEWIRE_COLUMN(actors, rotation)),
          UNDECLARED_DOUBLES);
    FAILS(ENCODE(usual_layout(POSEWIRE_RECORD_SCALE), .records = POSEWIRE_COLUMN(actors, scale)),
          UNDECLARED_DOUBLES);
    FAILS(ENCODE(layout, .positions = POSEWIRE_COLUMN_AS(actors, position, WIDE)), BAD_ENUM);
    FAILS(ENCODE(layout, .records = POSEWIRE_COLUMN_AS(actors, rotation, WIDE)), BAD_ENUM);
    FAILS(ENCODE(layout, .positions = {actors->position, 12 | POSEWIRE_DOUBLES}), BAD_STRIDE);
    FAILS(ENCODE(layout, .positions = {actors->position, (size_t)-24}), TOO_LARGE);

    // A whole transform has the size of four doubles, and is none.
    const struct {
        char name[4];
        posewire_transform transform;
    } nodes[1] = {{"", at(1, 2, 3)}};
    OK(ENCODE(layout, .records = POSEWIRE_COLUMN(nodes, transform)));

    const posewire_scene scene = {.count = 1,
                                  .positions = POSEWIRE_COLUMN(actors, position),
                                  .rotations = POSEWIRE_COLUMN(actors, single),
                                  .parents = POSEWIRE_COLUMN(actors, parent)};
    posewire_hierarchy *hierarchy;
    MAKE(posewire_hierarchy, hierarchy, 1);
    FAILS(posewire_hierarchy_update(hierarchy, &scene, POSEWIRE_MATRIX_4X4, &actors->matrix, 0,
                                    &error),
          UNDECLARED_DOUBLES);
}

static posewire_scene scene_of(actor *actors, size_t count) {
    const posewire_scene scene = {
        .count = count,
        .positions = POSEWIRE_COLUMN_AS(actors, position, POSEWIRE_DOUBLES),
        .rotations = POSEWIRE_COLUMN_AS(actors, rotation, WIDE),
        .parents = POSEWIRE_COLUMN(actors, parent),
        .ids = POSEWIRE_COLUMN(actors, id),
    };
    return scene;
}

static void the_drawn_error_is_the_layouts(void) {
    const posewire_layout *layout = far_layout();
    const posewire_capacity capacity = capacity_for(layout, NULL, 1);
    const posewire_presenter_spec spec = {
        .nodes = 1, .layouts = &layout, .layout_count = 1, .motion = posewire_motion_defaults(30)};
    posewire_publisher *publisher;
    posewire_history *history;
    posewire_sender *sender;
    posewire_receiver *receiver;
    posewire_presenter *presenter;
    posewire_hierarchy *hierarchy;
    MAKE(posewire_publisher, publisher, 1);
    MAKE(posewire_history, history, &capacity);
    MAKE(posewire_sender, sender, &capacity);
    MAKE(posewire_receiver, receiver, &capacity);
    MAKE(posewire_presenter, presenter, &spec);
    MAKE(posewire_hierarchy, hierarchy, 1);
    actor sent[1], drawn[1] = {actor_at(0, POSEWIRE_NO_PARENT, 0)};
    const posewire_scene from = scene_of(sent, 1), to = scene_of(drawn, 1);
    const posewire_dvec3 camera = {FAR, 0, -FAR};

    for (uint32_t tick = 0; tick < 30; ++tick) {
        posewire_published published;
        sent[0] = actor_at(7, POSEWIRE_NO_PARENT, FAR + 3.3 * tick);
        OK(posewire_publisher_capture(publisher, &from, &published, &error));
        const posewire_source source = {.count = published.count,
                                        .positions = published.positions,
                                        .rotations =
                                            POSEWIRE_COLUMN(published.transforms, rotation)};
        OK(posewire_history_begin_tick(history, tick, &error));
        OK(posewire_history_capture(history, layout, published.ids, &source, NULL, &error));
        OK(posewire_history_end_tick(history, &error));

        uint8_t packet[256];
        size_t length;
        posewire_time time;
        OK(posewire_sender_set_interest_ids(sender, published.ids, 1, &error));
        OK(posewire_sender_write(sender, history, packet, sizeof packet, &length, &error));
        OK(posewire_receiver_read(receiver, packet, length, NULL, &error));
        OK(posewire_presenter_receive(presenter, receiver, &to, &error));
        OK(posewire_presenter_advance(presenter, 1.0F / 30, &to, &time, &error));
        OK(posewire_hierarchy_update_relative(hierarchy, &to, camera, POSEWIRE_MATRIX_4X4,
                                              &drawn->matrix, 0, &error));
        if (tick >= 10) {
            const double way = 3.3 * (double)time / 4294967296.0;
            NEAR(drawn->position[0], FAR + way, 0.026);
            NEAR(drawn->matrix.columns[3][2], -way, 0.026);
            NEAR(drawn->rotation[0], 0.8, 0.002);
        }
    }

    posewire_dtransform point = {.position = {0, 0.001, 0}, .rotation = {0, 0, 0, 1}};
    OK(posewire_frame_to_world_f64(&from, 0, &point, &error));
    NEAR(point.position.x, sent->position[0], 1e-6);
    OK(posewire_frame_to_local_f64(&from, 0, &point, &error));
    NEAR(point.position.y, 0.001, 1e-6);
}

int main(void) {
    every_convention_gives_the_same_bytes();
    doubles_are_never_read_as_floats();
    the_drawn_error_is_the_layouts();
    return 0;
}
