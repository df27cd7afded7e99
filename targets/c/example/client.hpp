// Reads packets, and each frame smooths, places and resolves its own copy of the scene.
#pragma once

#include "protocol.hpp"

class Client {
public:
    // Each entity's node is at the index of its slot.
    engine::Scene nodes;

    explicit Client(engine::Arena &arena)
        : protocol_(arena), receiver_(MAKE(arena, posewire_receiver, &protocol_.capacity)),
          clock_(MAKE(arena, posewire_render_clock, &protocol_.motion)),
          placer_(MAKE(arena, posewire_placer, nodes.size())),
          hierarchy_(MAKE(arena, posewire_hierarchy, nodes.size())) {
        const posewire_track_spec tracks = protocol_.tracks();
        smoother_ = MAKE(arena, posewire_smoother, &tracks);
    }

    const posewire_capacity &capacity() const { return protocol_.capacity; }

    Packet handshake() const {
        Packet packet;
        call(posewire_manifest_write_handshake, capacity().manifest, packet.bytes.data(),
             packet.bytes.size(), &packet.length);
        return packet;
    }

    // Takes in a packet, and gives what to send back.
    Packet read(const Packet &packet) {
        std::uint32_t tick = 0;
        const posewire_status status =
            posewire_receiver_read(receiver_, packet.bytes.data(), packet.length, &tick, nullptr);
        if (status == POSEWIRE_OK) {
            call(posewire_render_clock_observe, clock_, tick);
            takeEvents();
            holdResting();
        }
        Packet ack;
        call(posewire_receiver_write_ack, receiver_, ack.bytes.data(), ack.bytes.size(),
             &ack.length);
        return ack;
    }

    void draw(float seconds) {
        posewire_time time = 0;
        if (posewire_render_clock_advance(clock_, seconds, &time, nullptr) ==
            POSEWIRE_ERROR_NOT_READY) {
            return;
        }
        const posewire_scene scene = viewOf(nodes);
        std::array<posewire_placement, engine::kNodes> drawn{};
        std::size_t count = 0;
        call(posewire_smoother_sample, smoother_, time, &scene, drawn.data(), drawn.size(), &count);
        call(posewire_placer_apply, placer_, drawn.data(), count, &scene);

        call(posewire_hierarchy_update, hierarchy_, &scene, POSEWIRE_MATRIX_4X4, &nodes[0].world,
             sizeof(engine::Transform));
        for (std::uint32_t node = 0; node < nodes.size(); ++node) {
            call(posewire_placer_is_placed, placer_, node, &nodes[node].visible);
        }
    }

    // Null unless the entity is drawn.
    const engine::Transform *find(std::uint32_t id) const {
        posewire_entity entity{};
        const bool isHere =
            posewire_receiver_entity(receiver_, id, &entity, nullptr) == POSEWIRE_OK;
        return isHere && nodes[entity.slot].visible ? &nodes[entity.slot] : nullptr;
    }

    // What a shot at an entity tells the server.
    posewire_time drawnAt(std::uint32_t id) const {
        posewire_entity entity{};
        posewire_time time = 0;
        call(posewire_receiver_entity, receiver_, id, &entity);
        call(posewire_smoother_drawn_at, smoother_, entity.slot, &time);
        return time;
    }

private:
    void takeEvents() {
        // A slot has at most a removal and a spawn to tell.
        std::array<posewire_event, 2 * engine::kNodes> events{};
        std::size_t count = 0;
        call(posewire_receiver_take_events, receiver_, events.data(), events.size(), &count);
        for (std::size_t i = 0; i < count; ++i) {
            if (events[i].is_removal != 0) {
                remove(events[i].slot);
            } else {
                update(events[i].id);
            }
        }
    }

    void update(std::uint32_t id) {
        posewire_entity entity{};
        call(posewire_receiver_entity, receiver_, id, &entity);
        nodes[entity.slot].netId = id;

        posewire_target target{};
        target.count = 1;
        target.records.first = &nodes[entity.slot].status;
        call(posewire_receiver_dequantize, receiver_, protocol_.status, &id, &target, nullptr);

        posewire_placement placement{entity.slot, entity.parent_id, {}};
        target.records.first = &placement.transform;
        call(posewire_receiver_dequantize, receiver_, protocol_.transform, &id, &target, nullptr);
        call(posewire_smoother_rest_until, smoother_, entity.slot, entity.held_until);
        call(posewire_smoother_add, smoother_, entity.changed_at, &placement);
    }

    void remove(std::uint32_t node) {
        const posewire_scene scene = viewOf(nodes);
        call(posewire_smoother_remove, smoother_, node);
        call(posewire_placer_remove, placer_, &node, std::size_t{1}, &scene);
        nodes[node] = {};
    }

    void holdResting() {
        std::array<posewire_entity, engine::kNodes> entities{};
        std::size_t count = 0;
        call(posewire_receiver_entities, receiver_, entities.data(), entities.size(), &count);
        for (std::size_t i = 0; i < count; ++i) {
            call(posewire_smoother_rest_until, smoother_, entities[i].slot, entities[i].current_at);
        }
    }

    Protocol protocol_;
    posewire_receiver *receiver_;
    posewire_render_clock *clock_;
    posewire_placer *placer_;
    posewire_hierarchy *hierarchy_;
    posewire_smoother *smoother_ = nullptr;
};
