// Frames, world matrices, rigs, smoothing and rewinding, on an engine's own structs.

#include "support.h"

static const posewire_quat identity = {0, 0, 0, 1};
// About y: it takes x to -z.
static const posewire_quat quarter_turn = {0, 0.70710678F, 0, 0.70710678F};

static void a_crowd_shares_one_hierarchy(void) {
    enum { CHARACTERS = 19, JOINTS = 2 };
    const uint32_t parents[JOINTS] = {POSEWIRE_NO_PARENT, 0};
    node nodes[CHARACTERS * JOINTS];
    empty_scene(nodes, COUNT(nodes));
    for (uint32_t i = 0; i < CHARACTERS; ++i) {
        nodes[JOINTS * i].rotation = quarter_turn;
        nodes[JOINTS * i + 1].position.x = (float)i;
    }

    posewire_hierarchy *hierarchy;
    const posewire_locals locals = {.count = COUNT(nodes),
                                    .positions = POSEWIRE_COLUMN(nodes, position),
                                    .rotations = POSEWIRE_COLUMN(nodes, rotation)};
    MAKE(posewire_hierarchy, hierarchy, JOINTS);
    OK(posewire_hierarchy_set_parents(hierarchy, parents, 0, JOINTS, &error));
    OK(posewire_hierarchy_resolve_crowd(hierarchy, CHARACTERS, &locals, POSEWIRE_MATRIX_AFFINE,
                                        &nodes->world, sizeof(node), &error));
    for (uint32_t i = 0; i < CHARACTERS; ++i) {
        NEAR(nodes[JOINTS * i + 1].world.translation.z, -(float)i, 1e-4F);
    }
    FAILS(posewire_hierarchy_resolve_crowd(hierarchy, CHARACTERS + 1, &locals,
                                           POSEWIRE_MATRIX_AFFINE, &nodes->world, sizeof(node),
                                           &error),
          BUFFER_TOO_SMALL);
}

static void matrices_go_into_the_same_structs(void) {
    node nodes[21];
    const posewire_scene scene = empty_scene(nodes, COUNT(nodes));
    // The root comes last.
    nodes[20].rotation = quarter_turn;
    nodes[20].scale.x = 2;
    for (uint32_t i = 0; i < 20; ++i) {
        nodes[i].parent = 20;
        nodes[i].position.x = (float)i;
    }

    posewire_hierarchy *hierarchy;
    posewire_mat4 unscaled[COUNT(nodes)];
    posewire_locals locals = {.count = COUNT(nodes),
                              .positions = POSEWIRE_COLUMN(nodes, position),
                              .rotations = POSEWIRE_COLUMN(nodes, rotation)};
    MAKE(posewire_hierarchy, hierarchy, COUNT(nodes));
    OK(posewire_hierarchy_set_parents(hierarchy, &nodes->parent, sizeof(node), 21, &error));
    OK(posewire_hierarchy_resolve(hierarchy, &locals, POSEWIRE_MATRIX_4X4, unscaled, 0, &error));
    locals.scales = (posewire_column)POSEWIRE_COLUMN(nodes, scale);
    OK(posewire_hierarchy_resolve(hierarchy, &locals, POSEWIRE_MATRIX_AFFINE, &nodes->world,
                                  sizeof(node), &error));
    for (uint32_t i = 0; i < 20; ++i) {
        NEAR(unscaled[i].columns[3][2], -(float)i, 1e-4F);
        NEAR(nodes[i].world.translation.z, -2 * (float)i, 1e-4F);
        CHECK(unscaled[i].columns[3][3] == 1 && nodes[i + 1].canary == 'c');
    }

    // From a scene in one call, which sees that a node has become a root.
    posewire_mat4 updated[COUNT(nodes)];
    nodes[5].parent = POSEWIRE_NO_PARENT;
    OK(posewire_hierarchy_update(hierarchy, &scene, POSEWIRE_MATRIX_4X4, updated, 0, &error));
    CHECK(updated[5].columns[3][0] == 5 &&
          updated[6].columns[3][2] == nodes[6].world.translation.z);
    locals.count = 20;
    FAILS(posewire_hierarchy_resolve(hierarchy, &locals, POSEWIRE_MATRIX_4X4, unscaled, 0, &error),
          BUFFER_TOO_SMALL);

    posewire_transform transform = at(1, 0, 0);
    OK(posewire_frame_to_world(&scene, 3, &transform, &error));
    NEAR(transform.position.z, -8, 1e-4F);
    OK(posewire_frame_to_local(&scene, 20, &transform, &error));
    NEAR(transform.position.x, 4, 1e-4F);
}

static void a_parent_is_named_if_it_can_be(void) {
    node nodes[4];
    const posewire_scene scene = empty_scene(nodes, COUNT(nodes));
    // A boat with a rider, and a bare seat with another.
    nodes[0].id = 9;
    nodes[0].position.x = 100;
    nodes[1].id = 7;
    nodes[1].parent = nodes[2].parent = 0;
    nodes[3].id = 5;
    nodes[3].parent = 2;

    posewire_publisher *publisher;
    posewire_published found;
    MAKE(posewire_publisher, publisher, 3);
    OK(posewire_publisher_capture(publisher, &scene, &found, &error));
    CHECK(found.count == 3 && found.nodes[2] == 3 && found.ids[2] == 5);
    CHECK(found.parent_ids[1] == 9 && found.transforms[1].position.x == 0);
    CHECK(found.parent_ids[2] == 0 && found.transforms[2].position.x == 100);
    CHECK(counted(publisher, POSEWIRE_COUNTER_PUBLISHER_UNNAMEABLE_FRAMES) == 1);

    posewire_interest_set *set;
    const uint32_t picked[] = {1, 3}, *ids;
    size_t count;
    MAKE(posewire_interest_set, set, COUNT(nodes));
    OK(posewire_interest_set_gather(set, &scene, &picked[0], 1, &ids, &count, &error));
    CHECK(count == 2 && ids[0] == 7 && ids[1] == 9);
    OK(posewire_interest_set_gather(set, &scene, &picked[1], 1, &ids, &count, &error));
    CHECK(count == 1 && ids[0] == 5);
}

static uint32_t find_boat(void *context, uint32_t id) {
    CHECK(id == 9);
    return *(const uint32_t *)context;
}

static void a_rider_waits_for_its_boat(void) {
    node nodes[2];
    posewire_scene scene = empty_scene(nodes, COUNT(nodes));
    uint32_t boat = POSEWIRE_NO_PARENT;
    scene.find = find_boat;
    scene.context = &boat;
    nodes[0].id = 7;

    posewire_placer *placer;
    const posewire_placement boards = {0, 9, at(1, 0, 0)}, seat = {0, 9, at(0, 1.5F, 0)};
    bool held, placed;
    MAKE(posewire_placer, placer, COUNT(nodes));
    OK(posewire_placer_set_axes(placer, 0, POSEWIRE_AXIS_X | POSEWIRE_AXIS_Z, &error));
    OK(posewire_placer_supply(placer, &seat, &error));
    OK(posewire_placer_apply(placer, &boards, 1, &scene, &error));
    // An answer that is wrong counts as none.
    boat = 1;
    OK(posewire_placer_apply(placer, NULL, 0, &scene, &error));
    OK(posewire_placer_is_held(placer, 0, &held, &error));
    CHECK(held && counted(placer, POSEWIRE_COUNTER_PLACER_UNRESOLVED_FRAMES) == 2);

    nodes[1].id = 9;
    nodes[1].position.x = 100;
    OK(posewire_placer_apply(placer, NULL, 0, &scene, &error));
    OK(posewire_placer_is_placed(placer, 0, &placed, &error));
    CHECK(placed && nodes[0].parent == 1 && nodes[0].position.x == 1);
    CHECK(nodes[0].position.y == 1.5F);

    OK(posewire_placer_remove(placer, &boat, 1, &scene, &error));
    CHECK(nodes[0].parent == POSEWIRE_NO_PARENT && nodes[0].position.x == 101);
}

static void a_pose_goes_from_one_rig_to_another(void) {
    const uint32_t parents[] = {POSEWIRE_NO_PARENT, 0, 1, 0};
    const char *const names[] = {"hips", "spine", "head", "thigh"};
    const char *const wanted[] = {"head", "tail", "hips"};
    posewire_rigs *rigs = new_rigs();
    posewire_selection trunk, named;
    FAILS(posewire_rigs_select_trunk(rigs, NULL, 0, 24, &trunk, &error), NOT_READY);
    OK(posewire_rigs_select_trunk(rigs, parents, 4, 24, &trunk, &error));
    OK(posewire_rigs_select_named(rigs, names, 4, wanted, 3, &named, &error));
    CHECK(trunk.count == 4 && trunk.joints[2] == 3 && trunk.joints[3] == 2);
    CHECK(named.count == 3 && named.joints[0] == 2 && named.joints[1] == POSEWIRE_MISSING_JOINT);
    CHECK(counted(rigs, POSEWIRE_COUNTER_RIGS_WAITING) == 1);
    CHECK(counted(rigs, POSEWIRE_COUNTER_RIGS_MISSING_NAMES) == 1);

    uint64_t of_trunk, of_named;
    OK(posewire_selection_fingerprint(&trunk, parents, names, 4, &of_trunk, &error));
    OK(posewire_selection_fingerprint(&named, parents, names, 4, &of_named, &error));
    CHECK(of_trunk != of_named);

    node joints[4];
    posewire_quat others[4] = {identity, identity, identity, identity};
    posewire_pose pose;
    empty_scene(joints, 4);
    joints[2].rotation = joints[3].rotation = quarter_turn;
    OK(posewire_rigs_capture(rigs, &named, &joints->rotation, sizeof(node), 4, &pose, &error));
    OK(posewire_rigs_apply(rigs, &named, &pose, others, 0, 4, &error));
    CHECK(pose.count == 3 && others[2].y == quarter_turn.y && others[3].y == 0);
}

static void an_animator_fades_only_into_another_state(void) {
    posewire_parameter ours[] = {{POSEWIRE_PARAMETER_FLOAT, 0.5F, 0},
                                 {POSEWIRE_PARAMETER_INT, 0, -3},
                                 {POSEWIRE_PARAMETER_BOOL, 0, 8}};
    posewire_parameter theirs[] = {{.kind = POSEWIRE_PARAMETER_FLOAT},
                                   {.kind = POSEWIRE_PARAMETER_INT},
                                   {.kind = POSEWIRE_PARAMETER_BOOL}};
    const posewire_animator playing = {.state = 4,
                                       .time = 2.25F,
                                       .speed = 2,
                                       .is_looping = 1,
                                       .parameters = ours,
                                       .parameter_count = 3};
    posewire_animator following = {.parameters = theirs, .parameter_count = 3};
    posewire_animators *animators = new_animators();
    posewire_animator_state state;
    posewire_animator_parameters parameters;
    OK(posewire_animators_capture(animators, &playing, &state, &parameters, &error));
    OK(posewire_animators_apply(animators, &state, &parameters, &following, &error));
    CHECK(following.state == 4 && following.time == 0.25F && following.speed == 2);
    CHECK(following.fade_seconds > 0);
    CHECK(theirs[0].real == 0.5F && theirs[1].integer == -3 && theirs[2].integer == 1);

    following.time = 0.75F;
    OK(posewire_animators_apply(animators, &state, NULL, &following, &error));
    CHECK(following.fade_seconds == 0 && following.time == 0.75F);
    CHECK(counted(animators, POSEWIRE_COUNTER_ANIMATORS_CROSS_FADES) == 1);
}

static posewire_track_spec tracks_of(posewire_track_kind kind) {
    return (posewire_track_spec){
        .nodes = 1, .depth = 8, .kind = kind, .motion = posewire_motion_defaults(30)};
}

static void the_clock_runs_behind_the_packets(void) {
    posewire_motion_settings motion = posewire_motion_defaults(30);
    motion.delay_ticks = 2.5F;
    posewire_render_clock *clock;
    posewire_time time;
    MAKE(posewire_render_clock, clock, &motion);
    FAILS(posewire_render_clock_advance(clock, 0.1F, &time, &error), NOT_READY);
    OK(posewire_render_clock_observe(clock, 100, &error));
    OK(posewire_render_clock_advance(clock, 0, &time, &error));
    CHECK(time == posewire_time_at(97, 0.5F) && time >> 32 == 97);
}

static void a_placement_is_rewound_to_what_was_drawn(void) {
    node nodes[1];
    const posewire_scene scene = empty_scene(nodes, 1);
    posewire_track_spec spec = tracks_of(POSEWIRE_TRACK_PLACEMENTS);
    posewire_smoother *smoother;
    posewire_rewinder *rewinder;
    MAKE(posewire_rewinder, rewinder, &spec);
    spec.depth = 0;
    MAKE(posewire_smoother, smoother, &spec);
    for (uint32_t tick = 10; tick < 12; ++tick) {
        const posewire_placement now = {0, 0, at((float)tick, 0, 0)};
        const posewire_published published = {.count = 1,
                                              .nodes = &now.node,
                                              .parent_ids = &now.parent_id,
                                              .transforms = &now.transform};
        OK(posewire_smoother_add(smoother, tick, &now, &error));
        OK(posewire_rewinder_add(rewinder, tick, &published, &error));
    }

    posewire_placement drawn;
    posewire_transform rewound;
    posewire_time time = posewire_time_at(10, 0.25F);
    size_t count;
    uint32_t oldest, newest;
    FAILS(posewire_smoother_sample(smoother, time, &scene, NULL, 0, &count, &error), NODES_FULL);
    OK(posewire_smoother_sample(smoother, time, &scene, &drawn, 1, &count, &error));
    OK(posewire_smoother_drawn_at(smoother, 0, &time, &error));
    OK(posewire_rewinder_rewind(rewinder, 0, time, &scene, &rewound, &error));
    OK(posewire_rewinder_ticks(rewinder, 0, &oldest, &newest, &error));
    CHECK(count == 1 && drawn.transform.position.x == 10.25F && rewound.position.x == 10.25F);
    CHECK(oldest == 10 && newest == 11);
    CHECK(counted(smoother, POSEWIRE_COUNTER_SMOOTHER_INTERPOLATED) == 1);
    FAILS(posewire_rewinder_rewind(rewinder, 0, posewire_time_at(9, 0), &scene, &rewound, &error),
          NOT_RECORDED);
}

static void a_pose_is_rewound_to_what_was_drawn(void) {
    const posewire_track_spec spec = tracks_of(POSEWIRE_TRACK_POSES);
    const posewire_pose poses[] = {{1, {identity}}, {1, {quarter_turn}}};
    posewire_smoother *smoother;
    posewire_rewinder *rewinder;
    MAKE(posewire_smoother, smoother, &spec);
    MAKE(posewire_rewinder, rewinder, &spec);
    for (uint32_t tick = 0; tick < 2; ++tick) {
        OK(posewire_smoother_add_pose(smoother, 0, tick, &poses[tick], &error));
        OK(posewire_rewinder_add_pose(rewinder, 0, tick, &poses[tick], &error));
    }
    OK(posewire_rewinder_add_pose(rewinder, 0, 0, &poses[1], &error));
    CHECK(counted(rewinder, POSEWIRE_COUNTER_REWINDER_STALE) == 1);

    posewire_pose drawn, rewound;
    OK(posewire_smoother_sample_poses(smoother, posewire_time_at(0, 0.5F), &drawn, 1, &error));
    OK(posewire_rewinder_rewind_pose(rewinder, 0, posewire_time_at(0, 0.5F), &rewound, &error));
    NEAR(drawn.rotations[0].y, 0.3826834F, 1e-4F);
    CHECK(drawn.count == 1 && rewound.rotations[0].y == drawn.rotations[0].y);
}

static void a_character_is_rewound_whole(void) {
    posewire_track_spec spec = tracks_of(POSEWIRE_TRACK_POSES);
    spec.parts = 2;
    const posewire_pose straight = {1, {identity}}, bent = {1, {quarter_turn}};
    const posewire_pose before[] = {straight, straight, straight}, after[] = {straight, bent};
    posewire_rewinder *rewinder;
    MAKE(posewire_rewinder, rewinder, &spec);
    FAILS(posewire_rewinder_add_poses(rewinder, 0, 0, before, 3, &error), BAD_ARGUMENT);
    OK(posewire_rewinder_add_poses(rewinder, 0, 0, before, 2, &error));
    OK(posewire_rewinder_add_poses(rewinder, 0, 1, after, 2, &error));
    OK(posewire_rewinder_add_pose(rewinder, 0, 2, &bent, &error));

    posewire_pose parts[2];
    OK(posewire_rewinder_rewind_poses(rewinder, 0, posewire_time_at(0, 0.5F), parts, 2, &error));
    NEAR(parts[0].rotations[0].y, 0, 1e-4F);
    NEAR(parts[1].rotations[0].y, 0.3826834F, 1e-4F);
    OK(posewire_rewinder_rewind_poses(rewinder, 0, posewire_time_at(2, 0), parts, 2, &error));
    CHECK(parts[0].count == 1 && parts[1].count == 0);
}

int main(void) {
    matrices_go_into_the_same_structs();
    a_crowd_shares_one_hierarchy();
    a_parent_is_named_if_it_can_be();
    a_rider_waits_for_its_boat();
    a_pose_goes_from_one_rig_to_another();
    an_animator_fades_only_into_another_state();
    the_clock_runs_behind_the_packets();
    a_placement_is_rewound_to_what_was_drawn();
    a_pose_is_rewound_to_what_was_drawn();
    a_character_is_rewound_whole();
    return EXIT_SUCCESS;
}
