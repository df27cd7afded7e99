// Captures the scene each tick, writes one client's packets, and judges its shots.
#pragma once

#include <vector>

#include "protocol.hpp"

class Server {
public:
    engine::Scene nodes;

    explicit Server(engine::Arena &arena)
        : protocol_(arena), publisher_(MAKE(arena, posewire_publisher, nodes.size())),
          interest_(MAKE(arena, posewire_interest_set, nodes.size())),
          history_(MAKE(arena, posewire_history, &protocol_.capacity)),
          sender_(MAKE(arena, posewire_sender, &protocol_.capacity)) {
        posewire_track_spec tracks{};
        tracks.nodes = nodes.size();
        tracks.depth = kTickRate; // a second
        tracks.kind = POSEWIRE_TRACK_PLACEMENTS;
        tracks.motion = protocol_.motion;
        rewinder_ = MAKE(arena, posewire_rewinder, &tracks);
    }

    void accept(const Packet &handshake) const {
        call(posewire_manifest_check_handshake, protocol_.capacity.manifest, handshake.bytes.data(),
             handshake.length);
    }

    void capture(std::uint32_t tick) {
        const posewire_scene scene = viewOf(nodes);
        posewire_published published{};
        call(posewire_publisher_capture, publisher_, &scene, &published);
        call(posewire_rewinder_add, rewinder_, tick, &published);

        posewire_source transforms{};
        transforms.count = published.count;
        transforms.records.first = published.transforms;
        std::array<engine::Status, engine::kNodes> gathered;
        for (std::size_t i = 0; i < published.count; ++i) {
            gathered[i] = nodes[published.nodes[i]].status;
        }
        posewire_source statuses{};
        statuses.count = published.count;
        statuses.records.first = gathered.data();

        const std::uint32_t *ids = published.ids;
        call(posewire_history_begin_tick, history_, tick);
        for (; goneCount_ > 0; --goneCount_) {
            call(posewire_history_despawn, history_, gone_[goneCount_ - 1]);
        }
        call(posewire_history_capture, history_, protocol_.transform, ids, &transforms, nullptr);
        call(posewire_history_capture, history_, protocol_.status, ids, &statuses, nullptr);
        call(posewire_history_set_parents, history_, ids, published.parent_ids, published.count);
        call(posewire_history_end_tick, history_);
    }

    void destroy(std::uint32_t node) {
        call(posewire_rewinder_remove, rewinder_, node);
        gone_.at(goneCount_++) = nodes[node].netId;
        nodes[node] = {};
    }

    // Has the client see these nodes, and whatever they ride on.
    void show(const std::uint32_t *picked, std::size_t count) {
        const posewire_scene scene = viewOf(nodes);
        const std::uint32_t *ids = nullptr;
        std::size_t idCount = 0;
        call(posewire_interest_set_gather, interest_, &scene, picked, count, &ids, &idCount);
        call(posewire_sender_set_interest_ids, sender_, ids, idCount);
    }

    // False once the tick has no more packets.
    bool write(Packet &packet) {
        call(posewire_sender_write, sender_, history_, packet.bytes.data(), packet.bytes.size(),
             &packet.length);
        return packet.length != 0;
    }

    // What comes from the network may be anything. A refusal is counted, and changes nothing.
    std::vector<Fate> acknowledge(const Packet &ack) {
        std::vector<Fate> fates;
        const auto note = [](void *list, std::uint32_t number, bool arrived) noexcept {
            static_cast<std::vector<Fate> *>(list)->push_back({number, arrived});
        };
        posewire_sender_acknowledge_with(sender_, ack.bytes.data(), ack.length, note, &fates,
                                         nullptr);
        return fates;
    }

    // Where a node was when the client drew it.
    posewire_vec3 rewind(std::uint32_t node, posewire_time time) {
        const posewire_scene scene = viewOf(nodes);
        posewire_transform world{};
        call(posewire_rewinder_rewind, rewinder_, node, time, &scene, &world);
        return world.position;
    }

    std::uint64_t count(posewire_counter counter) const {
        std::uint64_t value = 0;
        call(posewire_counter_value, sender_, counter, &value);
        return value;
    }

private:
    Protocol protocol_;
    posewire_publisher *publisher_;
    posewire_interest_set *interest_;
    posewire_history *history_;
    posewire_sender *sender_;
    posewire_rewinder *rewinder_ = nullptr;
    std::array<std::uint32_t, engine::kNodes> gone_{};
    std::size_t goneCount_ = 0;
};
