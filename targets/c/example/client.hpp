// Each frame, draws what the server has sent into the engine's own actors.
#pragma once

#include "protocol.hpp"

class Player {
public:
    // Each entity's actor is at the index of its node.
    engine::Level level;
    Protocol protocol;
    posewire::Client client;

    Player(Arena &arena, const posewire_secret &secret)
        : protocol(arena), client(posewire::Client::make(arena, protocol.game, secret).or_abort()),
          hierarchy_(posewire::Hierarchy::make(arena, level.size()).or_abort()) {
        client.connect();
    }

    void draw(std::uint64_t now, engine::Vector camera) {
        client.advance(now);
        while (client.begin_tick()) {
        }
        // Records change when the picture reaches their tick.
        while (const auto change = client.next_change()) {
            level[change->slot].status =
                client.record(protocol.status, change->id).value_or(engine::Status{});
        }
        client.draw(sceneOf(level)).or_abort();
        for (std::uint32_t node = 0; node < level.size(); ++node) {
            if (level[node].netId != 0) {
                client.draw(protocol.rig, node, jointsOf(level[node])).or_abort();
            }
        }
        hierarchy_.update(sceneOf(level), &engine::Actor::matrix, camera).or_abort();
    }

    // Null unless the entity is drawn.
    const engine::Actor *find(std::uint32_t id) const {
        const auto node = client.node(id);
        return node && level[*node].netId == id ? &level[*node] : nullptr;
    }

private:
    posewire::Hierarchy hierarchy_;
};
