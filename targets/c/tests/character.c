// A rig of 70 joints, from the choice of its precision to the joints that a client draws.

#include "support.h"

enum { JOINTS = 70, PARTS = 3, FRAMES = 20 };

// An engine's joint.
typedef struct joint {
    posewire_vec3 offset;
    posewire_quat rotation;
} joint;

static uint32_t parents[JOINTS], added, head, hands[2], feet[2], first_target;
static joint motion[FRAMES][JOINTS];
static const posewire_column offsets = POSEWIRE_COLUMN(motion[0], offset);
static const posewire_column frames = POSEWIRE_COLUMN(motion[0], rotation);

// Adds joints, each under the one before, and gives the last.
static uint32_t chain(uint32_t under, int count, float length) {
    for (; count > 0; count--) {
        parents[added] = under;
        motion[0][added].offset = (posewire_vec3){0, length, 0};
        under = added++;
    }
    return under;
}

static void build_rig(void) {
    const uint32_t root = chain(POSEWIRE_NO_PARENT, 1, 0), pelvis = chain(root, 1, 0.9f);
    const uint32_t chest = chain(pelvis, 4, 0.12f);
    head = chain(chest, 3, 0.08f);
    for (int side = 0; side < 2; side++) {
        const uint32_t elbow = chain(chest, 3, 0.2f), knee = chain(pelvis, 2, -0.3f);
        chain(elbow, 1, 0.1f);
        hands[side] = chain(elbow, 1, 0.25f);
        for (int finger = 0; finger < 5; finger++) {
            chain(hands[side], 3, 0.04f);
        }
        chain(knee, 1, -0.2f);
        feet[side] = chain(knee, 1, -0.4f);
        chain(feet[side], 1, -0.1f);
    }
    first_target = added;
    while (added < JOINTS) {
        chain(root, 1, 1);
    }
    for (int frame = 0; frame < FRAMES; frame++) {
        for (uint32_t at = 0; at < JOINTS; at++) {
            const float swing = at < first_target ? 0.013f * (float)frame : 0;
            motion[frame][at].rotation = (posewire_quat){swing, 0.004f * (float)at, -swing / 3, 1};
        }
    }
}

static posewire_character *new_character(posewire_character_spec spec,
                                         posewire_character_info *info) {
    posewire_character *character;
    spec.parents = parents;
    spec.joint_count = JOINTS;
    MAKE(posewire_character, character, &spec);
    OK(posewire_character_describe(character, info, &error));
    return character;
}

static bool has(const posewire_character_info *info, uint32_t wanted) {
    bool is_there = false;
    for (uint32_t slot = 0; slot < info->slot_count; slot++) {
        is_there |= info->joints[slot] == wanted;
    }
    return is_there;
}

static void the_default_selection_keeps_the_body(void) {
    posewire_character_info info;
    new_character((posewire_character_spec){.slot_count = 24}, &info);
    CHECK(info.slot_count == 24 && info.part_count == 1 && !has(&info, first_target));
    CHECK(has(&info, head) && has(&info, hands[0]) && has(&info, hands[1]));
    CHECK(has(&info, feet[0]) && has(&info, feet[1]));

    posewire_selection trunk;
    uint64_t fingerprint;
    new_character((posewire_character_spec){.slot_count = 24, .bones = POSEWIRE_BONES_TRUNK},
                  &info);
    OK(posewire_rigs_select_trunk(new_rigs(), parents, JOINTS, 24, &trunk, &error));
    OK(posewire_selection_fingerprint(&trunk, parents, NULL, JOINTS, &fingerprint, &error));
    CHECK(info.fingerprint == fingerprint && !has(&info, head));
    FAILS(posewire_rigs_select_trunk(new_rigs(), parents, JOINTS, 25, &trunk, &error), SLOT_COUNT);
}

static void joints_can_be_named_or_listed(void) {
    const char *names[JOINTS], *wanted[] = {"head", "tail"};
    for (uint32_t at = 0; at < JOINTS; at++) {
        names[at] = at == head ? "head" : "other";
    }
    posewire_character_info info;
    posewire_character_spec spec = {
        .names = names, .slot_count = 2, .wanted = wanted, .joints = feet};
    spec.bones = POSEWIRE_BONES_NAMED;
    new_character(spec, &info);
    CHECK(info.joints[0] == head && info.joints[1] == POSEWIRE_MISSING_JOINT);
    spec.bones = POSEWIRE_BONES_LISTED;
    new_character(spec, &info);
    CHECK(info.joints[0] == feet[0] && info.joints[1] == feet[1]);

    posewire_memory memory;
    FAILS(posewire_character_memory(&spec, &memory, &error), NOT_READY);
    spec.slot_count = POSEWIRE_CHARACTER_SLOTS + 1;
    FAILS(posewire_character_memory(&spec, &memory, &error), SLOT_COUNT);
}

// Replaces a pose with what its layout decodes it to.
static void cross_the_wire(const posewire_layout *layout, posewire_pose *pose) {
    uint8_t wire[128];
    size_t length;
    const posewire_source source = {.count = 1, .records = {pose, 0}};
    const posewire_target target = {.count = 1, .records = {pose, 0}};
    OK(posewire_layout_encode(layout, &source, wire, sizeof wire, &length, NULL, &error));
    OK(posewire_layout_decode(layout, wire, length, &target, NULL, &error));
}

static void a_chosen_precision_meets_its_bound(void) {
    posewire_character_info info;
    posewire_character *character =
        new_character((posewire_character_spec){.slot_count = 256}, &info);
    CHECK(info.slot_count == JOINTS && info.part_count == PARTS);

    posewire_precision precision;
    float least = 0;
    FAILS(posewire_character_choose_precision(character, offsets, frames, FRAMES, 1e-5f,
                                              POSEWIRE_GRID_CENTERED, &precision, &least, &error),
          TOO_TIGHT);
    const float bound = 2 * least;
    OK(posewire_character_choose_precision(character, offsets, frames, FRAMES, bound,
                                           POSEWIRE_GRID_CENTERED, &precision, NULL, &error));
    CHECK(precision.slot_count == JOINTS && !precision.is_still[1] &&
          precision.is_still[JOINTS - 1]);
    OK(posewire_character_set_precision(character, &precision, &error));

    posewire_layout_spec spec;
    posewire_layout *layouts[PARTS];
    for (size_t part = 0; part < PARTS; part++) {
        OK(posewire_precision_layout(&precision, part, &spec, &error));
        MAKE(posewire_layout, layouts[part], &spec);
    }
    CHECK(strcmp(spec.name, "pose02") == 0 && spec.slot_count == 22);
    FAILS(posewire_precision_layout(&precision, PARTS, &spec, &error), BAD_ARGUMENT);

    posewire_rigs *rigs = new_rigs();
    posewire_pose poses[PARTS];
    float worst = 0, largest, by_slot[JOINTS];
    for (int frame = 0; frame < FRAMES; frame++) {
        const posewire_column truth = POSEWIRE_COLUMN(motion[frame], rotation);
        OK(posewire_rigs_capture_parts(rigs, character, truth.first, truth.stride, poses, PARTS,
                                       &error));
        for (size_t part = 0; part < PARTS; part++) {
            cross_the_wire(layouts[part], &poses[part]);
        }
        OK(posewire_character_tip_error(character, offsets, truth, poses, PARTS, &largest, by_slot,
                                        &error));
        CHECK(by_slot[1] <= largest);
        worst = largest > worst ? largest : worst;
    }
    CHECK(least < worst && worst <= bound && by_slot[1] > 0);

    // From afar, and then from close by.
    const uint32_t finger = hands[0] + 3;
    posewire_quat drawn[JOINTS] = {0};
    OK(posewire_rigs_apply_parts(rigs, character, poses, 1, drawn, 0, &error));
    CHECK(drawn[head].w > 0.9f && drawn[finger].w == 0);
    OK(posewire_rigs_apply_parts(rigs, character, poses, PARTS, drawn, 0, &error));
    NEAR(drawn[finger].x / drawn[finger].w, motion[FRAMES - 1][finger].rotation.x, 0.02f);

    precision.slot_count = 24;
    FAILS(posewire_character_set_precision(character, &precision, &error), SLOT_COUNT);
}

static void a_root_gets_the_layout_that_its_bound_needs(void) {
    posewire_character_info info;
    const posewire_character *character =
        new_character((posewire_character_spec){.slot_count = JOINTS}, &info);
    float reach, least = 0, distance;
    OK(posewire_character_reach(character, offsets, &reach, &error));
    NEAR(reach, 0.9f + 0.48f + 0.85f + 0.12f, 1e-4f);

    const posewire_vec3 min = {-500, 0, -500}, max = {500, 50, 500};
    posewire_layout_spec spec;
    OK(posewire_root_layout(min, max, reach, 0.001f, &spec, NULL, &error));
    OK(posewire_range_max_error(&spec.position[0], &distance, &error));
    CHECK(distance < 0.0005f && spec.position[1].max == 50 && spec.rotation.bits == 15);
    FAILS(posewire_root_layout(min, max, reach, 0, &spec, &least, &error), TOO_TIGHT);
    OK(posewire_root_layout(min, max, reach, least, &spec, NULL, &error));
    FAILS(posewire_root_layout(min, max, reach, -1, &spec, NULL, &error), BAD_ARGUMENT);
    FAILS(posewire_root_layout(max, min, reach, 1, &spec, NULL, &error), RANGE_BOUNDS);
}

int main(void) {
    build_rig();
    the_default_selection_keeps_the_body();
    joints_can_be_named_or_listed();
    a_chosen_precision_meets_its_bound();
    a_root_gets_the_layout_that_its_bound_needs();
    return EXIT_SUCCESS;
}
