// A whole server and client, on an engine's own actors, 1,000 km from its origin.
//
// A dancing rider boards a moving boat, is shot there, and steps ashore; the boat then shrinks and
// sinks. The link loses a datagram in ten, and the client draws two frames for each tick.
//
// Usage: harbour [DUMP.pwr]

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "client.hpp"
#include "dump.hpp"
#include "server.hpp"

namespace {

using engine::Vector;

// The server's node indices, and the network ids.
constexpr std::uint32_t kRiderNode = 2, kBoatNode = 5;
constexpr std::uint32_t kRider = 7, kBoat = 9;
constexpr std::uint32_t kBoards = 30, kShot = 50, kLeaves = 60, kShrinks = 80, kSinks = 100,
                        kTicks = 130;
constexpr std::uint64_t kFrameMicros = 1'000'000 / kTickRate / 2;

// Out here, floats are 8 cm apart.
constexpr Vector kHarbour{1e8 + 0.3, 0, -1e8 + 0.7};
constexpr Vector kQuay{750, 0, 100}, kShore{1500, 0, 100};

Vector boatAt(double tick) { return kHarbour + Vector{25 * tick, 0, 0}; }

engine::Quaternion dance(std::uint32_t joint, double tick) {
    return engine::aboutX(0.5 * std::sin(0.1 * tick + joint));
}

void simulate(Host &host, std::uint32_t tick) {
    engine::Actor &boat = host.level[kBoatNode], &rider = host.level[kRiderNode];
    if (tick < kSinks) {
        boat.position = boatAt(tick);
        boat.scale.y = tick < kShrinks ? 1 : 0.5;
    } else if (tick == kSinks) {
        host.destroy(boat);
    }
    if (tick == kBoards) {
        rider.parent = kBoatNode;
        rider.position = {0, 25, 75};
    } else if (tick == kLeaves) {
        rider.parent = engine::kRoot;
        rider.position = kHarbour + kShore;
    }
    for (std::uint32_t joint = 0; joint < engine::kJoints; ++joint) {
        rider.joints[joint].rotation = dance(joint, tick);
    }
}

// What the player saw, against what the server's game did.
struct Witness {
    Vector rider = kHarbour + kQuay;
    double longestStride = 0, boatError = 0, jointError = 0, leastScale = 1;

    static Vector placeOf(const engine::Actor &actor) {
        return kHarbour + Vector{actor.matrix[12], actor.matrix[13], actor.matrix[14]};
    }

    static double tickOf(const Player &player, std::uint32_t id) {
        posewire_time time = 0;
        posewire::call(posewire_presenter_drawn_at, player.client.presenter(),
                       *player.client.node(id), &time)
            .or_abort();
        return std::ldexp(static_cast<double>(time), -32);
    }

    void watch(const Player &player) {
        if (const engine::Actor *drawn = player.find(kRider)) {
            longestStride = std::max(longestStride, distance(rider, placeOf(*drawn)));
            rider = placeOf(*drawn);
            const double tick = tickOf(player, kRider);
            for (std::uint32_t joint = 0; joint < engine::kJoints; ++joint) {
                jointError = std::max(
                    jointError, degreesBetween(drawn->joints[joint].rotation, dance(joint, tick)));
            }
        }
        const engine::Actor *boat = player.find(kBoat);
        if (boat != nullptr && tickOf(player, kBoat) < kSinks - 5) {
            boatError =
                std::max(boatError, distance(placeOf(*boat), boatAt(tickOf(player, kBoat))));
            leastScale = std::min(leastScale, boat->scale.y);
        }
    }
};

void expect(bool holds, const char *claim) {
    if (!holds) {
        std::fprintf(stderr, "harbour: it is not so that %s\n", claim);
        std::exit(EXIT_FAILURE);
    }
}

} // namespace

int main(int argc, char **argv) {
    // A game's secrets must be random. These are not, so that every run gives the same dump.
    static Arena arena;
    static Host host(arena, posewire_secret{{1}});
    static Player player(arena, posewire_secret{{2}});
    host.level[kBoatNode].netId = kBoat;
    host.level[kRiderNode].netId = kRider;
    host.level[kRiderNode].position = kHarbour + kQuay;
    host.level[kRiderNode].isRigged = true;

    Dump dump(argc > 1 ? argv[1] : nullptr, player.protocol.game, player.client);
    dump.name(kBoat, "boat");
    dump.name(kRider, "rider");

    Witness seen;
    Vector aimedAt;
    for (std::uint32_t tick = 0, datagrams = 0; tick < kTicks;) {
        const std::uint64_t now = host.server.next_tick_at();
        tick = host.server.begin_tick(now);
        simulate(host, tick);
        host.endTick();

        // The game's transport.
        while (const auto datagram = host.server.transmit(now)) {
            const bool isLost = ++datagrams % 10 == 0;
            if (const auto packet = isLost ? std::nullopt : player.client.receive(*datagram)) {
                dump.packet(now, tick, *packet);
            }
        }
        for (const std::uint64_t frame : {now, now + kFrameMicros}) {
            player.draw(frame, kHarbour);
            seen.watch(player);
            if (tick == kShot && frame == now) {
                aimedAt = seen.rider;
                player.client.send(player.protocol.shot, Shot{kRider}).or_abort();
            }
            while (const auto datagram = player.client.transmit()) {
                if (const auto answer = host.server.receive(frame, *datagram)) {
                    player.client.receive(*answer);
                }
            }
        }
    }
    expect(dump.end() || argc < 2, "the dump is written");

    const double miss = distance(aimedAt, host.rewound);
    std::printf("backend %s, %zu bytes of arena\n", posewire_backend_name(), arena.used());
    std::printf("the boat was drawn within %.3f cm, and the rider's joints within %.2f degrees\n",
                seen.boatError, seen.jointError);
    std::printf("the rewound rider was %.3f cm from where it was drawn\n", miss);

    const engine::Actor *rider = player.find(kRider);
    expect(rider != nullptr && distance(seen.rider, kHarbour + kShore) < 0.09,
           "the rider ends ashore");
    expect(rider->status.health == 60 && rider->status.burning == 1, "the player sees the wound");
    expect(seen.longestStride < 35, "the rider glides");
    expect(seen.boatError < 0.09, "the boat's error is the layout's");
    expect(seen.jointError < 1, "the rider dances as on the server");
    expect(seen.leastScale < 0.51, "the boat shrinks");
    expect(miss < 1, "the server rewinds to what the player drew");
    expect(player.find(kBoat) == nullptr, "the boat is gone");
}
