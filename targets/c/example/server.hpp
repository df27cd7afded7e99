// Captures the level each tick, and judges shots as their shooter saw them.
#pragma once

#include "protocol.hpp"

class Host {
public:
    engine::Level level;
    posewire::Server server;
    // Where the target of the last shot was when the shooter drew it.
    engine::Vector rewound;

    Host(Arena &arena, const posewire_secret &secret) : Host(arena, Protocol(arena), secret) {}

    // Between `server.begin_tick` and this, the game moves its actors as it would with no network.
    void endTick() {
        while (server.next_notice()) {
        }
        while (const auto event = server.next_event()) {
            if (const auto shot = posewire::value_of(*event, protocol_.shot)) {
                judge(shot->target, event->seen);
            }
        }
        capture();
        server.end_tick();
    }

    void destroy(engine::Actor &actor) {
        server.despawn(actor.netId).or_abort();
        actor = {};
    }

private:
    Host(Arena &arena, const Protocol &protocol, const posewire_secret &secret)
        : server(posewire::Server::make(arena, protocol.game, secret).or_abort()),
          protocol_(protocol),
          publisher_(posewire::Publisher::make(arena, level.size()).or_abort()) {}

    void capture() {
        using engine::Actor;
        const auto ids = posewire::view(level, &Actor::netId);
        server.capture(protocol_.transform, publisher_.capture(sceneOf(level)).or_abort())
            .or_abort();
        server.capture(protocol_.scale, ids, posewire::view(level, &Actor::scale)).or_abort();
        server.capture(protocol_.status, ids, posewire::view(level, &Actor::status)).or_abort();
        for (Actor &actor : level) {
            if (actor.isRigged) {
                server.capture(protocol_.rig, actor.netId, jointsOf(actor)).or_abort();
            }
        }
    }

    // A client may name any target, so one that is not there is no bug.
    void judge(std::uint32_t target, posewire_time seen) {
        const auto found = server.rewind(target, seen);
        for (engine::Actor &actor : level) {
            if (found && actor.netId == target) {
                const posewire_dvec3 at = found.or_abort().position;
                rewound = {at.x, at.y, at.z};
                actor.status = {60, 1};
            }
        }
    }

    Protocol protocol_;
    posewire::Publisher publisher_;
};
