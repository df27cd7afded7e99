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
        spec.capacity = &protocol_.capacity;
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
        takeEvents();
        call(posewire_hierarchy_update, hierarchy_, &scene, POSEWIRE_MATRIX_4X4, &nodes[0].world,
             sizeof(engine::Transform));
        for (std::uint32_t node = 0; node < nodes.size(); ++node) {
            call(posewire_presenter_is_placed, presenter_, node, &nodes[node].visible);
        }
    }

    // Null unless the entity is drawn.
    const engine::Transform *find(std::uint32_t id) const {
        const std::uint32_t node = nodeOf(id);
        return node != POSEWIRE_NO_PARENT && nodes[node].visible ? &nodes[node] : nullptr;
    }

    // What a shot at an entity tells the server.
    posewire_time drawnAt(std::uint32_t id) const {
        posewire_time time = 0;
        call(posewire_presenter_drawn_at, presenter_, nodeOf(id), &time);
        return time;
    }

private:
    // Objects come and go when the picture reaches their tick, as does the game's own record.
    void takeEvents() {
        // A slot has at most a removal and a spawn to tell.
        std::array<posewire_event, 2 * engine::kNodes> events{};
        std::size_t count = 0;
        call(posewire_presenter_take_events, presenter_, events.data(), events.size(), &count);
        for (std::size_t i = 0; i < count; ++i) {
            engine::Transform &node = nodes[events[i].slot];
            node.netId = events[i].is_removal != 0 ? 0 : events[i].id;
            node.status = {};
            bool found = false;
            call(posewire_presenter_record, presenter_, protocol_.status, events[i].slot,
                 &node.status, sizeof node.status, &found);
        }
    }

    std::uint32_t nodeOf(std::uint32_t id) const {
        std::uint32_t node = POSEWIRE_NO_PARENT;
        call(posewire_presenter_node, presenter_, id, &node);
        return node;
    }

    Protocol protocol_;
    posewire_receiver *receiver_;
    posewire_hierarchy *hierarchy_;
    posewire_presenter *presenter_ = nullptr;
};
