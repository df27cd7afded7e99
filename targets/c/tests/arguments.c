// Calls every function that can fail with each of its pointers spoilt in each way, and then with
// none spoilt. That last call must work, as must all that follow, so no refusal did any harm.

#include "arena.h"
#include "puppet.h"

// The fault that is being tried, how many the call has offered so far, and the status it is due.
static int chosen, offered;
static posewire_status due;
static int refusals;

static bool is_chosen(posewire_status status) {
    if (offered++ != chosen) {
        return false;
    }
    due = status;
    return true;
}

// A pointer that needs no alignment.
static void *bytes(const void *pointer) {
    return is_chosen(POSEWIRE_ERROR_NULL_POINTER) ? NULL : (void *)pointer;
}

// A pointer that may be null.
static void *maybe(const void *pointer) {
    return (char *)pointer + is_chosen(POSEWIRE_ERROR_MISALIGNED);
}

static void *typed(const void *pointer) { return bytes(maybe(pointer)); }

static void *object(const void *pointer) {
    static long double never_made[8]; // for its alignment
    return typed(is_chosen(POSEWIRE_ERROR_BAD_OBJECT) ? never_made : pointer);
}

static size_t room(size_t size) { return size - is_chosen(POSEWIRE_ERROR_BLOCK_TOO_SMALL); }

static uint32_t choice(uint32_t value) { return is_chosen(POSEWIRE_ERROR_BAD_ENUM) ? 9999 : value; }

static size_t stride(size_t size) { return is_chosen(POSEWIRE_ERROR_BAD_STRIDE) ? 1 : size; }

static size_t many(size_t count) { return is_chosen(POSEWIRE_ERROR_TOO_LARGE) ? SIZE_MAX : count; }

static size_t record(size_t size) { return size + is_chosen(POSEWIRE_ERROR_RECORD_SIZE); }

// Checks one call, and says whether there is another to make.
static bool judge(posewire_status status, const char *text, int line) {
    const bool was_spoilt = due != POSEWIRE_OK;
    check_status(status, due, text, __FILE__, line);
    check(!was_spoilt || error.argument[0] != '\0', "the argument is named", __FILE__, line);
    chosen = was_spoilt ? chosen + 1 : 0;
    offered = 0;
    due = POSEWIRE_OK;
    refusals += was_spoilt;
    return was_spoilt;
}

#define TRY(function, ...)                                                                         \
    while (judge(function(__VA_ARGS__, &error), #function, __LINE__)) {                            \
    }

#define TRY_MAKE(memory_of, init, made, spec)                                                      \
    do {                                                                                           \
        TRY(memory_of, spec, typed(&memory));                                                      \
        block = allocate(memory);                                                                  \
        TRY(init, typed(block), room(memory.size), spec, typed(&(made)));                          \
    } while (0)

// Somewhere for results to go.
static posewire_memory memory;
static void *block;
static uint8_t buffer[512];
static size_t length;
static uint32_t word, other_word;
static uint64_t wide;
static float real;
static bool flag;
static posewire_tally tally;
static posewire_transform transform = {.rotation = {0, 0, 0, 1}};
static posewire_dtransform far_transform = {.rotation = {0, 0, 0, 1}};
static posewire_pose pose;

static const posewire_range range = {-1, 1, 8, POSEWIRE_GRID_CENTERED};
static const posewire_rotation rotation = {10, POSEWIRE_GRID_CENTERED};
static const posewire_source source = {.count = 1, .records = {&transform, 0}};
static const posewire_target target = {.count = 1, .records = {&transform, 0}};
static const uint32_t id = 7, zero = 0;

static void place_far(void *context, const void *state, posewire_dtransform *at) {
    (void)context, (void)state;
    at->position.x = 1e8;
}

static void bits(void) {
    posewire_bit_writer writer;
    TRY(posewire_range_max_error, typed(&range), typed(&real));
    TRY(posewire_rotation_max_error, typed(&rotation), typed(&real));
    TRY(posewire_bit_writer_init, typed(&writer), bytes(buffer), many(sizeof buffer));
    TRY(posewire_write_bits, object(&writer), 1, 1);
    TRY(posewire_write_bool, object(&writer), true);
    TRY(posewire_write_signed, object(&writer), -1, 4);
    TRY(posewire_write_ranged, object(&writer), 1, 0, 3);
    TRY(posewire_write_varint, object(&writer), 1);
    TRY(posewire_write_u64, object(&writer), 1);
    TRY(posewire_write_f32, object(&writer), 1);
    TRY(posewire_write_f64, object(&writer), 1);
    TRY(posewire_write_bytes, object(&writer), bytes("x"), many(1));
    TRY(posewire_write_quantized, object(&writer), 1, typed(&range));
    TRY(posewire_write_rotation, object(&writer), typed(&transform.rotation), typed(&rotation));
    TRY(posewire_bit_writer_align, object(&writer));
    TRY(posewire_bit_writer_position, object(&writer), typed(&length));
    TRY(posewire_bit_writer_rewind, object(&writer), length);
    TRY(posewire_bit_writer_finish, object(&writer), typed(&length));
    CHECK(length == 28);

    posewire_bit_reader reader;
    int32_t integer;
    double precise;
    TRY(posewire_bit_reader_init, typed(&reader), bytes(buffer), many(length));
    TRY(posewire_read_bits, object(&reader), 1, typed(&word));
    TRY(posewire_read_bool, object(&reader), bytes(&flag));
    TRY(posewire_read_signed, object(&reader), 4, typed(&integer));
    TRY(posewire_read_ranged, object(&reader), 0, 3, typed(&integer));
    TRY(posewire_read_varint, object(&reader), typed(&word));
    TRY(posewire_read_u64, object(&reader), typed(&wide));
    TRY(posewire_read_f32, object(&reader), typed(&real));
    TRY(posewire_read_f64, object(&reader), typed(&precise));
    TRY(posewire_read_bytes, object(&reader), bytes(&word), many(1));
    TRY(posewire_read_quantized, object(&reader), typed(&range), typed(&real));
    TRY(posewire_read_rotation, object(&reader), typed(&rotation), typed(&transform.rotation));
    TRY(posewire_bit_reader_align, object(&reader));
    TRY(posewire_bit_reader_skip, object(&reader), 0);
    TRY(posewire_bit_reader_position, object(&reader), typed(&length));
    TRY(posewire_bit_reader_rewind, object(&reader), 0);
    CHECK(length == 28 * 8);
}

static posewire_layout *layouts(void) {
    const posewire_layout_spec spec = posewire_layout_defaults(POSEWIRE_RECORD_TRANSFORM);
    posewire_layout *layout;
    posewire_layout_info info;
    TRY_MAKE(posewire_layout_memory, posewire_layout_init, layout, typed(&spec));
    TRY(posewire_layout_describe, object(layout), typed(&info));
    TRY(posewire_layout_encode, object(layout), typed(&source), bytes(buffer), many(sizeof buffer),
        typed(&length), maybe(&tally));
    TRY(posewire_layout_decode, object(layout), bytes(buffer), many(11), typed(&target),
        maybe(&length));
    TRY(posewire_layout_round, object(layout), typed(&target), maybe(&tally));

    posewire_bit_writer writer;
    posewire_bit_reader reader;
    OK(posewire_bit_writer_init(&writer, buffer, sizeof buffer, &error));
    TRY(posewire_layout_write, object(layout), typed(&source), object(&writer), maybe(&tally));
    OK(posewire_bit_writer_finish(&writer, &length, &error));
    OK(posewire_bit_reader_init(&reader, buffer, length, &error));
    TRY(posewire_layout_read, object(layout), object(&reader), typed(&target));
    return layout;
}

static posewire_capacity manifests(const posewire_layout *layout) {
    const posewire_manifest_spec spec = {.layouts = &layout, .layout_count = 1};
    posewire_manifest *manifest;
    TRY_MAKE(posewire_manifest_memory, posewire_manifest_init, manifest, typed(&spec));
    TRY(posewire_manifest_index, object(manifest), object(layout), typed(&word));
    TRY(posewire_manifest_hash, object(manifest), typed(&wide));
    TRY(posewire_manifest_write_handshake, object(manifest), bytes(buffer), many(sizeof buffer),
        typed(&length));
    TRY(posewire_manifest_check_handshake, object(manifest), bytes(buffer), many(length));
    return (posewire_capacity){.manifest = manifest, .entities = 4};
}

static void ignore_fate(void *context, uint32_t number, bool arrived) {
    (void)context, (void)number, (void)arrived;
}

static void presenters(const posewire_layout *layout, const posewire_receiver *receiver) {
    node nodes[1];
    const posewire_scene scene = empty_scene(nodes, COUNT(nodes));
    const posewire_presenter_spec spec = {
        .nodes = 1, .layouts = &layout, .layout_count = 1, .motion = posewire_motion_defaults(30)};
    posewire_presenter *presenter;
    TRY_MAKE(posewire_presenter_memory, posewire_presenter_init, presenter, typed(&spec));
    TRY(posewire_presenter_receive, object(presenter), object(receiver), typed(&scene));
    TRY(posewire_presenter_advance, object(presenter), 0, typed(&scene), maybe(&wide));
    TRY(posewire_presenter_is_placed, object(presenter), 0, bytes(&flag));
    TRY(posewire_presenter_pose, object(presenter), 0, typed(&pose));
    TRY(posewire_presenter_pose_part, object(presenter), 0, 0, typed(&pose));
    TRY(posewire_presenter_drawn_at, object(presenter), 0, typed(&wide));
    TRY(posewire_presenter_id, object(presenter), 0, typed(&word));
    TRY(posewire_presenter_node, object(presenter), 1, typed(&word));
    TRY(posewire_presenter_set_time_scale, object(presenter), 1);
    const posewire_transform spot = at(1, 2, 3);
    TRY(posewire_presenter_drive, object(presenter), 0, typed(&spot), typed(&scene));
    TRY(posewire_presenter_drive_f64, object(presenter), 0, typed(&far_transform), typed(&scene));
    TRY(posewire_presenter_record, object(presenter), object(layout), 0, bytes(&wide), many(8),
        bytes(&flag));
    FAILS(posewire_presenter_records(presenter, layout, &wide, 0, 1, NULL, &error), BAD_ARGUMENT);
    const posewire_layout *scale = usual_layout(POSEWIRE_RECORD_SCALE);
    TRY(posewire_presenter_records, object(presenter), object(scale), bytes(&nodes[0].scale),
        stride(sizeof *nodes), many(1), maybe(&length));
    posewire_event event;
    TRY(posewire_presenter_take_events, object(presenter), typed(&event), many(1), typed(&length));
}

static void playouts(const posewire_layout *layout, const posewire_capacity *capacity,
                     posewire_history *history, const posewire_receiver *receiver) {
    const posewire_playout_spec spec = {.capacity = capacity,
                                        .layouts = &layout,
                                        .layout_count = 1,
                                        .motion = posewire_motion_defaults(30)};
    posewire_playout *playout;
    TRY_MAKE(posewire_playout_memory, posewire_playout_init, playout, typed(&spec));
    TRY(posewire_playout_grant, object(playout), object(history), id, 0, 0);
    TRY(posewire_playout_receive, object(playout), object(history), 1, object(receiver), typed(&id),
        many(1));
    TRY(posewire_playout_play, object(playout), object(history));
}

static void replication(const posewire_layout *layout, const posewire_capacity *capacity) {
    posewire_history *history;
    TRY_MAKE(posewire_history_memory, posewire_history_init, history, typed(capacity));
    TRY(posewire_history_begin_tick, object(history), 1);
    TRY(posewire_history_capture, object(history), object(layout), typed(&id), typed(&source),
        maybe(&tally));
    TRY(posewire_history_capture_steady, object(history), object(layout), typed(&id),
        typed(&source), POSEWIRE_DEFAULT_DEAD_BAND, maybe(&tally));
    TRY(posewire_history_set_parents, object(history), typed(&id), typed(&zero), many(1));
    TRY(posewire_history_grant, object(history), id, 1, POSEWIRE_ALL_RECORDS);
    TRY(posewire_history_owner, object(history), id, typed(&word));
    TRY(posewire_history_ids, object(history), typed(&word), many(1), typed(&length));
    TRY(posewire_history_end_tick, object(history));

    posewire_sender *sender;
    posewire_interest interest = {.id = id};
    TRY_MAKE(posewire_sender_memory, posewire_sender_init, sender, typed(capacity));
    block = allocate(memory);
    posewire_sender *beacon;
    TRY(posewire_sender_init_one_way, typed(block), room(memory.size), typed(capacity), 4,
        typed(&beacon));
    block = allocate(memory);
    TRY(posewire_sender_init_lossless, typed(block), room(memory.size), typed(capacity),
        typed(&beacon));
    TRY(posewire_sender_restart, object(sender), 1);
    TRY(posewire_sender_set_budget, object(sender), 100);
    TRY(posewire_sender_set_heartbeat, object(sender), 10);
    TRY(posewire_sender_set_client, object(sender), 1);
    TRY(posewire_interest_at_distance, typed(&interest), 1, 1, 1);
    TRY(posewire_sender_set_interest, object(sender), typed(&interest), many(1));
    TRY(posewire_sender_set_interest_ids, object(sender), typed(&id), many(1));
    TRY(posewire_sender_is_settled, object(sender), bytes(&flag));
    TRY(posewire_sender_record_bits, object(sender), 0, typed(&wide));
    TRY(posewire_sender_write, object(sender), object(history), bytes(buffer), many(sizeof buffer),
        typed(&length));

    posewire_receiver *receiver;
    posewire_event event;
    posewire_entity entity;
    TRY_MAKE(posewire_receiver_memory, posewire_receiver_init, receiver, typed(capacity));
    TRY(posewire_receiver_read, object(receiver), bytes(buffer), many(length), maybe(&word));
    TRY(posewire_receiver_write_ack, object(receiver), bytes(buffer), many(POSEWIRE_MAX_ACK_BYTES),
        typed(&length));
    TRY(posewire_sender_acknowledge, object(sender), bytes(buffer), many(length));
    FAILS(posewire_sender_acknowledge_with(sender, buffer, length, NULL, NULL, &error),
          NULL_POINTER);
    TRY(posewire_sender_acknowledge_with, object(sender), bytes(buffer), many(length), ignore_fate,
        NULL);
    TRY(posewire_receiver_take_events, object(receiver), typed(&event), many(1), typed(&length));
    CHECK(length == 1 && event.kind == POSEWIRE_EVENT_SPAWNED);
    TRY(posewire_receiver_tick, object(receiver), typed(&word));
    TRY(posewire_receiver_entities, object(receiver), typed(&entity), many(1), typed(&length));
    TRY(posewire_receiver_entity, object(receiver), id, typed(&entity));
    TRY(posewire_receiver_dequantize, object(receiver), object(layout), typed(&id), typed(&target),
        maybe(&length));
    TRY(posewire_counter_value, object(receiver), choice(POSEWIRE_COUNTER_RECEIVER_PACKETS),
        typed(&wide));
    presenters(layout, receiver);

    OK(posewire_history_begin_tick(history, 2, &error));
    TRY(posewire_history_adopt, object(history), id, 1, object(receiver));
    playouts(layout, capacity, history, receiver);
    TRY(posewire_history_claim, object(history), id, typed(&entity.grant));
    TRY(posewire_history_remove_record, object(history), object(layout), id);
    TRY(posewire_history_despawn, object(history), id);
    TRY(posewire_receiver_restart, object(receiver), 1);
}

static void scenes(const posewire_scene *scene, node *nodes) {
    TRY(posewire_frame_to_world, typed(scene), 0, typed(&transform));
    TRY(posewire_frame_to_local, typed(scene), 0, typed(&transform));
    TRY(posewire_frame_to_world_f64, typed(scene), 0, typed(&far_transform));
    TRY(posewire_frame_to_local_f64, typed(scene), 0, typed(&far_transform));

    posewire_interest_set *set;
    const uint32_t *ids;
    TRY_MAKE(posewire_interest_set_memory, posewire_interest_set_init, set, many(1));
    TRY(posewire_interest_set_gather, object(set), typed(scene), typed(&zero), many(1), typed(&ids),
        typed(&length));

    posewire_placer *placer;
    const posewire_placement placement = {0, 0, transform};
    TRY_MAKE(posewire_placer_memory, posewire_placer_init, placer, many(1));
    TRY(posewire_placer_set_axes, object(placer), 0, choice(POSEWIRE_AXIS_X));
    TRY(posewire_placer_supply, object(placer), typed(&placement));
    TRY(posewire_placer_apply, object(placer), typed(&placement), many(1), typed(scene));
    TRY(posewire_placer_is_placed, object(placer), 0, bytes(&flag));
    TRY(posewire_placer_is_held, object(placer), 0, bytes(&flag));
    TRY(posewire_placer_remove, object(placer), typed(&zero), many(1), typed(scene));

    posewire_hierarchy *hierarchy;
    const posewire_locals locals = {.count = 1,
                                    .positions = POSEWIRE_COLUMN(nodes, position),
                                    .rotations = POSEWIRE_COLUMN(nodes, rotation)};
    TRY_MAKE(posewire_hierarchy_memory, posewire_hierarchy_init, hierarchy, many(1));
    TRY(posewire_hierarchy_set_parents, object(hierarchy), bytes(&nodes->parent), stride(0),
        many(1));
    TRY(posewire_hierarchy_resolve, object(hierarchy), typed(&locals),
        choice(POSEWIRE_MATRIX_AFFINE), bytes(&nodes->world), stride(0));
    TRY(posewire_hierarchy_resolve_crowd, object(hierarchy), 1, typed(&locals),
        choice(POSEWIRE_MATRIX_AFFINE), bytes(&nodes->world), stride(0));
    TRY(posewire_hierarchy_update_relative, object(hierarchy), typed(scene), far_transform.position,
        choice(POSEWIRE_MATRIX_AFFINE), bytes(&nodes->world), stride(0));
    TRY(posewire_hierarchy_update, object(hierarchy), typed(scene), choice(POSEWIRE_MATRIX_AFFINE),
        bytes(&nodes->world), stride(0));
}

static void rigs(void) {
    const uint32_t root = POSEWIRE_NO_PARENT;
    const char *name = "hips";
    posewire_rigs *made;
    posewire_selection selection;
    TRY(posewire_rigs_memory, typed(&memory));
    block = allocate(memory);
    TRY(posewire_rigs_init, typed(block), room(memory.size), typed(&made));
    TRY(posewire_rigs_select_trunk, object(made), typed(&root), many(1), 24, typed(&selection));
    TRY(posewire_rigs_select_named, object(made), typed(&name), many(1), typed(&name), 1,
        typed(&selection));
    TRY(posewire_selection_fingerprint, typed(&selection), typed(&root), maybe(&name), many(1),
        typed(&wide));
    TRY(posewire_rigs_capture, object(made), typed(&selection), bytes(&transform.rotation),
        stride(0), many(1), typed(&pose));
    TRY(posewire_rigs_apply, object(made), typed(&selection), typed(&pose),
        bytes(&transform.rotation), stride(0), many(1));

    posewire_character *character;
    posewire_character_info info;
    posewire_precision precision;
    posewire_layout_spec layout;
    const posewire_character_spec spec = {.parents = &root, .joint_count = 1, .slot_count = 1};
    const posewire_vec3 offset = {0, 0, 0}, corner = {1, 1, 1};
    const posewire_column offsets = {&offset, 0}, turns = {&transform.rotation, 0};
    TRY_MAKE(posewire_character_memory, posewire_character_init, character, typed(&spec));
    TRY(posewire_character_describe, object(character), typed(&info));
    TRY(posewire_character_choose_precision, object(character),
        (posewire_column){bytes(&offset), stride(0)}, turns, many(1), 1,
        choice(POSEWIRE_GRID_CENTERED), typed(&precision), maybe(&real));
    TRY(posewire_character_set_precision, object(character), typed(&precision));
    TRY(posewire_character_reach, object(character), offsets, typed(&real));
    TRY(posewire_precision_layout, typed(&precision), 0, typed(&layout));
    TRY(posewire_root_layout, offset, corner, 1, 1, typed(&layout), maybe(&real));
    TRY(posewire_rigs_capture_parts, object(made), object(character), bytes(&transform.rotation),
        stride(0), typed(&pose), many(1));
    float slot_error;
    TRY(posewire_character_tip_error, object(character), offsets, turns, typed(&pose), many(1),
        typed(&real), maybe(&slot_error));
    TRY(posewire_rigs_apply_parts, object(made), object(character), typed(&pose), many(1),
        bytes(&transform.rotation), stride(0));

    posewire_animators *animators;
    TRY(posewire_animators_memory, typed(&memory));
    block = allocate(memory);
    TRY(posewire_animators_init, typed(block), room(memory.size), typed(&animators));
    posewire_animator animator = {0};
    posewire_animator_state state;
    posewire_animator_parameters parameters;
    TRY(posewire_animators_capture, object(animators), typed(&animator), maybe(&state),
        maybe(&parameters));
    TRY(posewire_animators_apply, object(animators), maybe(&state), maybe(&parameters),
        typed(&animator));
}

static void motion(const posewire_scene *scene) {
    posewire_track_spec spec = {.nodes = 1,
                                .depth = 4,
                                .kind = POSEWIRE_TRACK_PLACEMENTS,
                                .motion = posewire_motion_defaults(30)};
    const posewire_time time = posewire_time_at(1, 0);

    posewire_render_clock *clock;
    TRY_MAKE(posewire_render_clock_memory, posewire_render_clock_init, clock, typed(&spec.motion));
    TRY(posewire_render_clock_observe, object(clock), 1);
    TRY(posewire_render_clock_advance, object(clock), 0, typed(&wide));
    TRY(posewire_render_clock_set_time_scale, object(clock), 1);
    TRY(posewire_render_clock_delay_ticks, object(clock), typed(&real));

    posewire_smoother *smoother;
    posewire_placement placement = {0, 0, transform};
    TRY_MAKE(posewire_smoother_memory, posewire_smoother_init, smoother, typed(&spec));
    const posewire_layout *layout = usual_layout(POSEWIRE_RECORD_TRANSFORM);
    TRY(posewire_smoother_set_layout, object(smoother), 0, object(layout));
    TRY(posewire_smoother_add, object(smoother), 1, typed(&placement));
    TRY(posewire_smoother_rest_until, object(smoother), 0, 2);
    TRY(posewire_smoother_sample, object(smoother), time, typed(scene), typed(&placement), many(1),
        typed(&length));
    TRY(posewire_smoother_drawn_at, object(smoother), 0, typed(&wide));
    TRY(posewire_smoother_remove, object(smoother), 0);

    posewire_publisher *publisher;
    posewire_published published;
    TRY_MAKE(posewire_publisher_memory, posewire_publisher_init, publisher, many(1));
    TRY(posewire_publisher_capture, object(publisher), typed(scene), typed(&published));

    posewire_rewinder *rewinder;
    TRY_MAKE(posewire_rewinder_memory, posewire_rewinder_init, rewinder, typed(&spec));
    TRY(posewire_rewinder_set_layout, object(rewinder), object(layout));
    TRY(posewire_rewinder_add, object(rewinder), 1, typed(&published));
    TRY(posewire_rewinder_rewind, object(rewinder), 0, time, typed(scene), typed(&transform));
    TRY(posewire_rewinder_ticks, object(rewinder), 0, typed(&word), typed(&other_word));
    TRY(posewire_rewinder_remove, object(rewinder), 0);

    spec.kind = POSEWIRE_TRACK_POSES;
    MAKE(posewire_smoother, smoother, &spec);
    MAKE(posewire_rewinder, rewinder, &spec);
    TRY(posewire_smoother_add_pose, object(smoother), 0, 1, typed(&pose));
    TRY(posewire_smoother_sample_poses, object(smoother), time, typed(&pose), many(1));
    TRY(posewire_rewinder_add_pose, object(rewinder), 0, 1, typed(&pose));
    TRY(posewire_rewinder_rewind_pose, object(rewinder), 0, time, typed(&pose));
    TRY(posewire_rewinder_add_poses, object(rewinder), 0, 2, typed(&pose), many(1));
    TRY(posewire_rewinder_rewind_poses, object(rewinder), 0, time, typed(&pose), many(1));
}

static void dumps(const posewire_capacity *capacity) {
    const posewire_moment now = {0};
#define INTO bytes(buffer), many(sizeof buffer), typed(&length)
    TRY(posewire_dump_header, typed(capacity), 30, POSEWIRE_NO_BUDGET, typed(&now), INTO);
    TRY(posewire_dump_sent, 0, typed(&now), bytes("x"), many(1), INTO);
    TRY(posewire_dump_arrived, 0, typed(&now), INTO);
    TRY(posewire_dump_lost, 0, INTO);
    TRY(posewire_dump_restarted, 1, typed(&now), INTO);
    TRY(posewire_dump_entity_name, id, bytes("crate"), INTO);
    TRY(posewire_dump_field_name, bytes("pose"), 1, bytes("hips"), INTO);
    TRY(posewire_dump_note, bytes("map"), bytes("x"), many(1), INTO);
    TRY(posewire_dump_end, typed(&now), INTO);
}

static bool believe(void *context, uint32_t client, uint32_t entity,
                    const posewire_receiver *writes) {
    (void)context, (void)client, (void)entity, (void)writes;
    return true;
}

static void servers(arena *game, uint32_t client) {
    posewire_server *server = game->server;
    posewire_datagram datagram = {.bytes = buffer, .length = 1};
    posewire_history *world;
    posewire_notice notice;
    posewire_game_event event;
    posewire_input_info input_info;
    posewire_guest_info guest;
    const posewire_interest interest = {.id = id};
    stick input;
    TRY(posewire_server_receive, object(server), game->now, typed(&datagram), typed(&datagram));
    TRY(posewire_server_next_tick_at, object(server), typed(&wide));
    TRY(posewire_server_begin_tick, object(server), game->now, maybe(&word));
    TRY(posewire_server_take_notices, object(server), typed(&notice), many(1), typed(&length));
    TRY(posewire_server_take_events, object(server), typed(&event), many(1), typed(&length));
    TRY(posewire_server_input, object(server), client, bytes(&input), record(sizeof input),
        maybe(&input_info));
    TRY(posewire_server_capture, object(server), object(game->types.world), typed(&id),
        typed(&source));
    TRY(posewire_server_world, object(server), typed(&world));
    TRY(posewire_history_owner, object(world), id, typed(&word));
    TRY(posewire_server_grant, object(server), id, client, POSEWIRE_ALL_RECORDS);
    TRY(posewire_server_adopt, object(server), believe, NULL);
    TRY(posewire_server_send, object(server), choice(POSEWIRE_TO_ALL), 0, object(game->types.shot),
        bytes(&id), record(sizeof id));
    TRY(posewire_server_left_out, object(server), typed(&word), many(1), typed(&length));
    TRY(posewire_server_clients, object(server), typed(&word), many(1), typed(&length));
    TRY(posewire_server_describe_client, object(server), client, typed(&guest));
    TRY(posewire_server_set_player, object(server), client, client);
    TRY(posewire_server_set_viewpoint, object(server), client, maybe(&transform.position));
    TRY(posewire_server_set_interest, object(server), client, typed(&interest), many(1));
    TRY(posewire_server_end_tick, object(server));
    TRY(posewire_server_rewind_f64, object(server), id, 0, typed(&far_transform));
    TRY(posewire_server_rewind, object(server), id, 0, typed(&transform));
    TRY(posewire_server_transmit, object(server), game->now, typed(&datagram));
    TRY(posewire_server_disconnect, object(server), client, bytes("goodbye"));
}

static void clients(arena *game, posewire_client *client) {
    posewire_datagram datagram = {.bytes = buffer, .length = 1};
    posewire_client_info info;
    const posewire_presenter *presenter;
    const posewire_receiver *receiver;
    posewire_history *owned;
    posewire_game_event event;
    posewire_event change;
    const stick input = {0};
    runner state;
    node nodes[2 * ARENA_ENTITIES];
    const posewire_scene scene = empty_scene(nodes, COUNT(nodes));
    TRY(posewire_client_describe, object(client), typed(&info));
    TRY(posewire_client_receive, object(client), typed(&datagram), maybe(&datagram));
    TRY(posewire_client_advance, object(client), game->now + 50000);
    TRY(posewire_client_begin_tick, object(client), maybe(&word), bytes(&flag));
    TRY(posewire_client_aim_at, object(client), id);
    TRY(posewire_client_set_input, object(client), bytes(&input), record(sizeof input));
    TRY(posewire_client_send, object(client), object(game->types.shot), bytes(&id),
        record(sizeof id));
    TRY(posewire_client_transmit, object(client), typed(&datagram));
    FAILS(posewire_client_predict(client, NULL, place, NULL, NULL, 0, NULL, &error), NULL_POINTER);
    FAILS(posewire_client_predict(client, step, NULL, NULL, NULL, 0, NULL, &error), NULL_POINTER);
    TRY(posewire_client_predict, object(client), step, place, NULL, &state, record(sizeof state),
        &flag);
    TRY(posewire_client_take_events, object(client), typed(&event), many(1), typed(&length));
    TRY(posewire_client_take_events_early, object(client), typed(&event), many(1), typed(&length));
    TRY(posewire_client_take_changes, object(client), typed(&change), many(1), typed(&length));
    FAILS(posewire_client_predict_f64(client, step, NULL, NULL, NULL, 0, NULL, &error),
          NULL_POINTER);
    TRY(posewire_client_predict_f64, object(client), step, place_far, NULL, &state,
        record(sizeof state), &flag);
    TRY(posewire_client_drive_f64, object(client), id, typed(&far_transform));
    TRY(posewire_client_transform_f64, object(client), id, typed(&far_transform), bytes(&flag));
    TRY(posewire_client_drive, object(client), id, typed(&transform));
    TRY(posewire_client_transform, object(client), id, typed(&transform), bytes(&flag));
    TRY(posewire_client_draw, object(client), typed(&scene));
    TRY(posewire_client_presenter, object(client), typed(&presenter));
    TRY(posewire_client_receiver, object(client), typed(&receiver));
    TRY(posewire_client_owned, object(client), typed(&owned));
    TRY(posewire_client_disconnect, object(client));
    TRY(posewire_client_connect, object(client), 1);
}

static void netcode(void) {
    static arena game;
    posewire_layout_spec extent;
    TRY(posewire_extent_layout, 100, 0.01f, typed(&extent));
    posewire_game_spec spec = describe_arena(&game);
    spec.owned_entities = 1;

    const posewire_secret secret = {{1}};
    posewire_server *server;
    posewire_client *client;
    TRY(posewire_server_memory, typed(&spec), typed(&memory));
    block = allocate(memory);
    TRY(posewire_server_init, typed(block), room(memory.size), typed(&spec), bytes(&secret),
        typed(&server));
    TRY(posewire_client_memory, typed(&spec), typed(&memory));
    block = allocate(memory);
    TRY(posewire_client_init, typed(block), room(memory.size), typed(&spec), bytes(&secret),
        typed(&client));

    open_arena(&game, &spec, 1);
    play(&game, 1);
    clients(&game, game.players[0].client);
    servers(&game, game.players[0].number);
}

static void states(void) {
    const posewire_states_spec spec = {.nodes = 1, .state_bytes = sizeof wide, .depth = 2};
    posewire_states *made;
    TRY_MAKE(posewire_states_memory, posewire_states_init, made, typed(&spec));
    TRY(posewire_states_add, object(made), 0, 1, bytes(&wide), record(sizeof wide));
    TRY(posewire_states_at, object(made), 0, 1, bytes(&wide), record(sizeof wide), maybe(&word));
    TRY(posewire_states_ticks, object(made), 0, typed(&word), typed(&other_word));
    TRY(posewire_states_remove, object(made), 0);
}

static void sync_messages(void) {
    posewire_chunk chunk = {0};
    const posewire_member_set set = {.members = &wide, .member_count = 1};
    posewire_state_message state = {0};
    posewire_audience_message audience = {0};
    size_t count;
#define FROM bytes(buffer), many(length)
    TRY(posewire_envelope_write, typed(&chunk), many(1), INTO);
    TRY(posewire_envelope_read, FROM, typed(&chunk), many(1), typed(&count));
    TRY(posewire_member_sets_write, typed(&set), many(1), INTO, maybe(&count));
    TRY(posewire_member_sets_read, FROM, 0, typed(&wide), many(1), typed(&count));
    TRY(posewire_state_message_write, typed(&state), INTO);
    TRY(posewire_state_message_read, FROM, typed(&state));
    TRY(posewire_audience_message_write, typed(&audience), INTO);
    TRY(posewire_audience_message_read, FROM, typed(&audience));
}

static void locations(const posewire_scene *scene) {
    const posewire_container room_one = {.scope = "", .id = "rt_1", .scene = scene};
    posewire_location location;
    size_t used;
    char text[64];
    transform = at(1, 2, 3);
    TRY(posewire_location_from_world, maybe(&room_one), typed(&transform), typed(&location));
    TRY(posewire_location_write, typed(&location), INTO);
    TRY(posewire_location_read, FROM, typed(&location), maybe(&used));
    TRY(posewire_location_kind, typed(&location), typed(&word), maybe(&wide));
    CHECK(word == POSEWIRE_CONTAINER_RUNTIME && wide == 1);
    TRY(posewire_location_to_text, typed(&location), bytes(text), many(sizeof text));
    TRY(posewire_location_to_world, typed(&location), maybe(&room_one), typed(&transform));
}

static void send_nowhere(void *context, const posewire_to_client *what) {
    (void)context, (void)what;
}

static void locate_nowhere(void *context, uint64_t client, posewire_viewer *viewer) {
    (void)context, (void)client, (void)viewer;
}

static void sync_channel(void) {
    counter number = {0};
    const posewire_behaviour behaviour = counter_behaviour(&number, (posewire_policy){0});
    const posewire_authority_spec spec = {.net_id = id, .behaviours = 1};
    const posewire_container_ref container = {0};
    posewire_authority *authority;
    posewire_spawn spawn;
    posewire_outgoing outgoing, for_ghosts;
    TRY_MAKE(posewire_authority_memory, posewire_authority_init, authority, typed(&spec));
    TRY(posewire_authority_buffer_size, typed(&spec), many(4), typed(&length));
    TRY(posewire_authority_set_owner, object(authority), 1);
    TRY(posewire_authority_confirm_owner, object(authority));
    TRY(posewire_authority_set_container, object(authority), typed(&container));
    TRY(posewire_authority_refresh_members, object(authority));
    TRY(posewire_authority_reconnected, object(authority), 1);
    TRY(posewire_authority_spawn, object(authority), choice(POSEWIRE_DESTINATION_GATEWAY),
        typed(&behaviour), many(1), bytes(buffer), many(length), typed(&spawn));

    const posewire_gateway_spec limits = {.entities = 1, .observers = 1};
    const posewire_tiers tiers = {0};
    posewire_gateway *gateway;
    posewire_bytes snapshot;
    TRY_MAKE(posewire_gateway_memory, posewire_gateway_init, gateway, typed(&limits));
    FAILS(posewire_gateway_spawn(gateway, 1, &spawn, NULL, NULL, &error), NULL_POINTER);
    TRY(posewire_gateway_spawn, object(gateway), 1, typed(&spawn), send_nowhere, NULL);
    TRY(posewire_gateway_observe, object(gateway), id, 1, typed(&snapshot));

    posewire_replica *replica;
    posewire_received received;
    TRY_MAKE(posewire_replica_memory, posewire_replica_init, replica, 1);
    TRY(posewire_replica_spawn, object(replica), bytes(snapshot.first), many(snapshot.length),
        typed(&behaviour), many(1), maybe(&received));

    TRY(posewire_authority_tick, object(authority), 1, typed(&behaviour), many(1), bytes(buffer),
        many(length), typed(&outgoing), maybe(&for_ghosts));
    CHECK(outgoing.count == 1 && for_ghosts.count == 1);
    const posewire_bytes sent = outgoing.messages[0].bytes;
    FAILS(posewire_gateway_place(gateway, id, &transform.position, NULL, NULL, NULL, &error),
          NULL_POINTER);
    TRY(posewire_gateway_place, object(gateway), id, typed(&transform.position), maybe(&tiers),
        locate_nowhere, NULL);
    TRY(posewire_gateway_receive, object(gateway), 1, bytes(sent.first), many(sent.length),
        send_nowhere, NULL);
    TRY(posewire_gateway_unobserve, object(gateway), id, 1, &flag);
    CHECK(flag);
    TRY(posewire_gateway_disconnect, object(gateway), 1);
    TRY(posewire_gateway_despawn, object(gateway), id, &flag);
    CHECK(flag);

    posewire_state_message message;
    OK(posewire_state_message_read(sent.first, sent.length, &message, &error));
    TRY(posewire_replica_receive, object(replica), typed(&message), typed(&behaviour), many(1),
        maybe(&received));
    CHECK(number.reads == 2);
}

static void network_animators(void) {
    puppet engine;
    const posewire_network_animator_spec spec = describe_puppet(&engine);
    const posewire_container_ref container = {0};
    posewire_network_animator *animator;
    posewire_owner_update update;
    int32_t hash;
    TRY(posewire_name_hash, bytes("Attack"), typed(&hash));
    TRY(posewire_network_animator_fingerprint, typed(&spec), typed(&word));
    TRY_MAKE(posewire_network_animator_memory, posewire_network_animator_init, animator,
             typed(&spec));
    TRY(posewire_network_animator_set_role, object(animator), choice(POSEWIRE_ROLE_AUTHORITY));
    TRY(posewire_network_animator_set_trigger, object(animator), hash, typed(&word));
    TRY(posewire_network_animator_request_trigger, object(animator), hash, maybe(&word));
    TRY(posewire_network_animator_reset_trigger, object(animator), hash);
    CHECK(engine.attacks == 1);
    TRY(posewire_network_animator_owner_update, object(animator), 1, typed(&container),
        bytes(buffer), many(sizeof buffer), typed(&update));
    TRY(posewire_network_animator_relay, object(animator), typed(&update), true, &flag);
}

int main(void) {
    node nodes[1];
    const posewire_scene scene = empty_scene(nodes, COUNT(nodes));
    nodes[0].id = id;

    bits();
    const posewire_layout *layout = layouts();
    const posewire_capacity capacity = manifests(layout);
    replication(layout, &capacity);
    scenes(&scene, nodes);
    rigs();
    motion(&scene);
    dumps(&capacity);
    netcode();
    states();
    sync_messages();
    locations(&scene);
    sync_channel();
    network_animators();
    printf("%d spoilt calls were refused\n", refusals);
    return EXIT_SUCCESS;
}
