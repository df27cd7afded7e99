// posewire.hpp: what its views make of each type, its failures, and a predicted player.

#include <posewire.hpp>

extern "C" {
#include "support.h"
}

using namespace posewire;

namespace {

struct Padded {
    float x, y, z, w;
};
struct Capitals {
    double X, Y, Z, W;
};
struct alignas(16) Aligned {
    float x, y, z;
};
struct Local {
    Aligned position;
    float turn[4];
};
struct Base {
    std::int32_t parent;
};
struct Actor : Base {
    Local local;
    Capitals rotation;
    std::array<double, 3> at;
    Padded scale;
    float matrix[4][3];
    std::uint32_t id;
};

struct Keys {
    float forward;
};
struct Walker {
    std::int32_t millimetres;
    std::uint32_t steps;
};

Arena<4 << 20> arena;

} // namespace

template <> struct posewire::Components<Padded> : MadeOf<float, 3> {};

static void a_members_type_gives_its_flags() {
    Actor actors[2]{};
    const auto all = view(actors);
    CHECK(vectors(all.of(path(&Actor::local, &Local::position))).first ==
          &actors[0].local.position);
    CHECK(vectors(all.of(&Actor::scale)).stride == sizeof(Actor));
    CHECK(vectors(all.of(&Actor::at)).stride == (sizeof(Actor) | POSEWIRE_DOUBLES));
    CHECK(rotations(all.of(&Actor::rotation)).stride == (sizeof(Actor) | POSEWIRE_DOUBLES));
    CHECK(rotations(all.of(w_first(path(&Actor::local, &Local::turn)))).stride ==
          (sizeof(Actor) | POSEWIRE_W_FIRST));
    CHECK(rotations(all.of(&Actor::local).of(w_last(&Local::turn))).stride == sizeof(Actor));
    CHECK(vectors(View<Actor>(nullptr, 0).of(&Actor::at)).first == nullptr);

    actors[0].parent = -1;
    actors[0].at = {1e8 + 0.25, 0, 0};
    const Scene scene(actors, &Actor::at, &Actor::rotation, &Actor::parent);
    auto hierarchy = Hierarchy::make(arena, 2).or_abort();
    CHECK(bool(hierarchy.update(scene, &Actor::matrix, std::array{1e8, 0.0, 0.0})));
    CHECK(actors[1].matrix[3][0] == 0.25F);
    actors[0].parent = 1;
    CHECK(hierarchy.update(scene, &Actor::matrix).status() == POSEWIRE_ERROR_BROKEN_CHAIN);
}

static void failures_are_results() {
    Arena<16> tiny;
    const auto unmade = Hierarchy::make(tiny, 100);
    CHECK(!unmade && unmade.status() == POSEWIRE_ERROR_BLOCK_TOO_SMALL &&
          unmade.error().needed > 16);
    CHECK(transform_layout(arena, -1, 1).status() == POSEWIRE_ERROR_RANGE_BOUNDS);
    const auto too_fine = transform_layout(arena, 1.1e9F, 0.05F);
    CHECK(too_fine.status() == POSEWIRE_ERROR_PRECISION);
    CHECK(std::strstr(too_fine.error().message, "32 bits cannot hold that precision"));
    const auto swapped =
        record_layout(arena, "walker", Audience::owner, bits("steps", &Walker::steps, 8),
                      integer("x", &Walker::millimetres, 0, 9));
    CHECK(swapped.status() == POSEWIRE_ERROR_BAD_ARGUMENT);

    const std::array<std::uint32_t, 3> parents{POSEWIRE_NO_PARENT, 0, 1};
    posewire_quat joints[2]{};
    posewire_pose poses[POSEWIRE_CHARACTER_PARTS];
    CHECK(Character::make(arena, parents).or_abort().capture(view(joints), poses).status() ==
          POSEWIRE_ERROR_BUFFER_TOO_SMALL);
}

static void step(Walker &walker, const Keys &keys, std::uint32_t) {
    walker = {walker.millimetres + (keys.forward > 0 ? 13 : 0), walker.steps + 1};
}

static posewire_dtransform place(const Walker &walker) {
    return {{walker.millimetres / 10.0, 0, 0}, 0, {0, 0, 0, 1}, 0};
}

// More actors than ids are gathered at once, with gaps among them.
static void a_far_player_is_predicted_among_a_crowd() {
    const auto world = transform_layout(arena, 1.1e8F, 0.05F).or_abort();
    const auto keys =
        record_layout(arena, "keys", Audience::everyone, range("forward", &Keys::forward, -1, 1, 8))
            .or_abort();
    const auto walkers = record_layout(arena, "walker", Audience::owner,
                                       integer("x", &Walker::millimetres, 0, INT32_MAX),
                                       bits("steps", &Walker::steps, 32))
                             .or_abort();
    posewire_game_spec rules = game(arena, 60, world, walkers).or_abort();
    rules.input = keys.get();
    rules.predicted = walkers.get();
    rules.clients = 1;
    rules.entities = 300;
    static Arena<16 << 20> large;
    auto server = Server::make(large, rules, {{1}}).or_abort();
    auto client = Client::make(large, rules, {{2}}).or_abort();
    static Actor actors[302];
    for (std::uint32_t index = 0; index < 300; ++index) {
        actors[index].id = index == 5 || index == 6 ? 0 : index + 1;
        actors[index].at = {1e8, index * 0.3, 0};
        actors[index].rotation.W = 1;
    }
    const Transforms transforms(actors, &Actor::at, &Actor::rotation);
    Walker walker[]{{1'000'000'001, 0}};
    std::optional<Walker> predicted;
    std::uint32_t player = 0;

    client.connect();
    for (std::uint64_t now = 0; now < 1'500'000; now = server.next_tick_at()) {
        const std::uint32_t tick = server.begin_tick(now);
        if (const auto notice = server.next_notice()) {
            player = notice->client;
            server.set_player(player, 1).or_abort();
        }
        if (player != 0) {
            step(walker[0], server.input(keys, player).or_abort().value, tick);
        }
        actors[0].at[0] = place(walker[0]).position.x;
        server.capture(world, view(actors, &Actor::id), transforms).or_abort();
        server.capture(walkers, View(&actors[0].id, 1), view(walker)).or_abort();
        CHECK(!server.capture(walkers, view(actors, &Actor::id), view(walker)));
        server.end_tick();
        while (const auto datagram = server.transmit(now)) {
            client.receive(*datagram);
        }
        client.advance(now);
        while (client.begin_tick()) {
            client.set_input(keys, {1}).or_abort();
        }
        while (const auto datagram = client.transmit()) {
            if (const auto answer = server.receive(now, *datagram)) {
                client.receive(*answer);
            }
        }
        predicted = client.predict(walkers, keys, step, place).or_abort();
    }
    CHECK(predicted && predicted->millimetres >= walker[0].millimetres &&
          walker[0].millimetres > 1'000'000'500);
    NEAR(client.transform(1)->position.x, place(*predicted).position.x, 1.4);
    for (std::uint32_t id = 2; id <= 300; ++id) {
        const auto drawn = client.transform(id);
        CHECK(drawn.has_value() == (id != 6 && id != 7));
        if (drawn) {
            NEAR(drawn->position.y, (id - 1) * 0.3, 0.052);
        }
    }
}

int main() {
    a_members_type_gives_its_flags();
    failures_are_results();
    a_far_player_is_predicted_among_a_crowd();
}
