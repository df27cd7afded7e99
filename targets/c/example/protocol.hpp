// What the server and the client have in common.
#pragma once

#include <posewire.hpp>

#include "engine.hpp"

static_assert(engine::kRoot == POSEWIRE_NO_PARENT);

constexpr std::uint32_t kTickRate = 30;
using Arena = posewire::Arena<8 << 20>;

// The engine's actors, as posewire sees them where they lie.
inline auto sceneOf(engine::Level &level) {
    using engine::Actor;
    return posewire::Scene(level, &Actor::position, &Actor::rotation, &Actor::parent)
        .with_scales(&Actor::scale)
        .with_ids(&Actor::netId);
}

inline auto jointsOf(engine::Actor &actor) {
    return posewire::view(actor.joints, &engine::Joint::rotation);
}

struct Shot {
    std::uint32_t target;
};

struct Protocol {
    posewire::Layout<posewire_transform> transform;
    posewire::Layout<posewire::Scale> scale;
    posewire::Layout<engine::Status> status;
    posewire::Layout<Shot> shot;
    posewire::Character rig;
    posewire_game_spec game;

    explicit Protocol(Arena &arena)
        // 1,100 km each way, to half a millimetre.
        : transform(posewire::transform_layout(arena, 1.1e8F, 0.05F).or_abort()),
          scale(posewire::scale_layout(arena).or_abort()),
          status(
              posewire::record_layout(arena, "status", posewire::Audience::everyone,
                                      posewire::integer("health", &engine::Status::health, 0, 100),
                                      posewire::flag("burning", &engine::Status::burning))
                  .or_abort()),
          shot(posewire::record_layout(arena, "shot", posewire::Audience::everyone,
                                       posewire::bits("target", &Shot::target, 16))
                   .or_abort()),
          rig(posewire::Character::make(arena, engine::kRig).or_abort()),
          game(posewire::game(arena, kTickRate, transform, scale, status, posewire::at_most(1, rig))
                   .or_abort()) {
        game.reliable_events = posewire::manifest(arena, shot).or_abort();
        game.clients = 1;
        game.entities = 4;
        game.lag_compensation = 300'000;
    }
};
