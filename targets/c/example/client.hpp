// Reads packets, and each frame smooths, places and resolves its own copy of the scene.
#pragma once

#include "protocol.hpp"

class Client {
public:
    // Each entity's node is at the index of its slot.
    engine::Scene nodes;

    explicit Client(engine::Arena &arena)
        : protocol_(arena), receiver_(MAKE(arena, posewire_receiver, &protocol_.capacity)),
          hierarchy_(MAKE(arena, posewire_hierarchy, nodes.size())) {
        posewire_presenter_spec spec{};
        spec.nodes = nodes.size();
        spec.layouts = &protocol_.transform;
        spec.layout_count = 1;
        spec.motion = protocol_.motion;
        presenter_ = MAKE(arena, posewire_presenter, &spec);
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
        const posewire_status status =
            posewire_receiver_read(receiver_, packet.bytes.data(), packet.length, nullptr, nullptr);
        if (status == POSEWIRE_OK) {
            const posewire_scene scene = viewOf(nodes);
            call(posewire_presenter_receive, presenter_, receiver_, &scene);
            takeEvents();
        }
        Packet ack;
        call(posewire_receiver_write_ack, receiver_, ack.bytes.data(), ack.bytes.size(),
             &ack.length);
        return ack;
    }

    void draw(float seconds) {
        const posewire_scene scene = viewOf(nodes);
        if (posewire_presenter_advance(presenter_, seconds, &scene, nullptr, nullptr) ==
            POSEWIRE_ERROR_NOT_READY) {
            return;
        }
        call(posewire_hierarchy_update, hierarchy_, &scene, POSEWIRE_MATRIX_4X4, &nodes[0].world,
             sizeof(engine::Transform));
        for (std::uint32_t node = 0; node < nodes.size(); ++node) {
            call(posewire_presenter_is_placed, presenter_, node, &nodes[node].visible);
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
        call(posewire_presenter_drawn_at, presenter_, entity.slot, &time);
        return time;
    }

private:
    // The presenter sees to transforms and parents. The game's own record is left.
    void takeEvents() {
        // A slot has at most a removal and a spawn to tell.
        std::array<posewire_event, 2 * engine::kNodes> events{};
        std::size_t count = 0;
        call(posewire_receiver_take_events, receiver_, events.data(), events.size(), &count);
        for (std::size_t i = 0; i < count; ++i) {
            engine::Transform &node = nodes[events[i].slot];
            if (events[i].is_removal != 0) {
                node.netId = 0;
                node.status = {};
                continue;
            }
            node.netId = events[i].id;
            posewire_target target{};
            target.count = 1;
            target.records.first = &node.status;
            call(posewire_receiver_dequantize, receiver_, protocol_.status, &node.netId, &target,
                 nullptr);
        }
    }

    Protocol protocol_;
    posewire_receiver *receiver_;
    posewire_hierarchy *hierarchy_;
    posewire_presenter *presenter_ = nullptr;
};
