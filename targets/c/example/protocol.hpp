// What the server and the client have in common.
#pragma once

#include <stdexcept>
#include <string>

#include <posewire.h>

#include "engine.hpp"

static_assert(engine::kRoot == POSEWIRE_NO_PARENT);

constexpr std::uint32_t kTickRate = 30;

struct Packet {
    std::array<std::uint8_t, 1200> bytes{};
    std::size_t length = 0;
};

// What became of the packet with that number.
struct Fate {
    std::uint32_t number;
    bool arrived;
};

// Calls a posewire function, and throws if it fails.
template <class Function, class... Arguments> void call(Function function, Arguments... arguments) {
    posewire_error error;
    if (function(arguments..., &error) != POSEWIRE_OK) {
        throw std::runtime_error(posewire_status_name(error.status) + std::string(": ") +
                                 error.message);
    }
}

// Asks how much memory an object needs, and makes it in the arena.
template <class Object, class Memory, class Init, class Spec>
Object *make(engine::Arena &arena, Memory memory, Init init, Spec spec) {
    posewire_memory needed{};
    call(memory, spec, &needed);
    Object *object = nullptr;
    call(init, arena.allocate(needed.size, needed.alignment), needed.size, spec, &object);
    return object;
}

#define MAKE(arena, type, spec) make<type>(arena, type##_memory, type##_init, spec)

// The engine's nodes, as posewire sees them where they lie.
inline posewire_scene viewOf(engine::Scene &nodes) {
    posewire_scene scene{};
    scene.count = nodes.size();
    scene.positions = POSEWIRE_COLUMN(nodes, position);
    scene.rotations = POSEWIRE_COLUMN(nodes, rotation);
    scene.scales = POSEWIRE_COLUMN(nodes, scale);
    scene.parents = POSEWIRE_COLUMN(nodes, parent);
    scene.ids = POSEWIRE_COLUMN(nodes, netId);
    return scene;
}

struct Protocol {
    const posewire_layout *transform;
    const posewire_layout *status;
    posewire_capacity capacity{};
    // The client's presenter and the server's rewinder must blend alike.
    posewire_motion_settings motion = posewire_motion_defaults(kTickRate);

    explicit Protocol(engine::Arena &arena)
        : transform(makeTransform(arena)), status(makeStatus(arena)) {
        const std::array layouts{transform, status};
        posewire_manifest_spec spec{};
        spec.layouts = layouts.data();
        spec.layout_count = layouts.size();
        capacity.manifest = MAKE(arena, posewire_manifest, &spec);
        capacity.entities = engine::kNodes;
    }

private:
    static const posewire_layout *makeTransform(engine::Arena &arena) {
        posewire_layout_spec spec = posewire_layout_defaults(POSEWIRE_RECORD_TRANSFORM);
        spec.position[1] = {-16, 48, 12, POSEWIRE_GRID_CENTERED};
        return MAKE(arena, posewire_layout, &spec);
    }

    // The members of engine::Status, in order.
    static const posewire_layout *makeStatus(engine::Arena &arena) {
        std::array<posewire_field, 2> fields{};
        fields[0].name = "health";
        fields[0].kind = POSEWIRE_FIELD_INTEGER;
        fields[0].max = 100;
        fields[1].name = "burning";
        fields[1].kind = POSEWIRE_FIELD_BOOL;

        posewire_layout_spec spec = posewire_layout_defaults(POSEWIRE_RECORD_CUSTOM);
        spec.name = "status";
        spec.fields = fields.data();
        spec.field_count = fields.size();
        return MAKE(arena, posewire_layout, &spec);
    }
};
