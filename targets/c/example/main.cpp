// A whole server and client, on an engine's own transforms and in its arena.
//
// A rider boards a moving boat, is shot there, and steps ashore; the boat then sinks. The link
// loses a packet in five, and the client draws two frames for each tick.
//
// Usage: harbour [DUMP.pwr]

#include <algorithm>
#include <cmath>
#include <iostream>

#include "client.hpp"
#include "dump.hpp"
#include "server.hpp"

namespace {

// The server's node indices, and the network ids.
constexpr std::uint32_t kRiderNode = 2, kBoatNode = 5;
constexpr std::uint32_t kRider = 7, kBoat = 9;
constexpr std::uint32_t kBoards = 30, kShot = 50, kLeaves = 60, kSinks = 100, kTicks = 130;

// The game. It parents its nodes as it would with no network.
void simulate(Server &server, std::uint32_t tick) {
    engine::Transform &boat = server.nodes[kBoatNode], &rider = server.nodes[kRiderNode];
    if (tick < kSinks) {
        boat.position = {100 + static_cast<float>(tick) / 4, 0, 0};
    } else if (tick == kSinks) {
        server.destroy(kBoatNode);
    }
    if (tick == kBoards) {
        rider.parent = kBoatNode;
        rider.position = {0, 0.25F, 0.75F};
    } else if (tick == kLeaves) {
        rider.parent = engine::kRoot;
        rider.position = {115, 0, 1};
    }
}

posewire_vec3 drawnPlace(const engine::Transform &node) {
    return {node.world[12], node.world[13], node.world[14]};
}

float distance(posewire_vec3 a, posewire_vec3 b) {
    return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

void expect(bool holds, const char *claim) {
    if (!holds) {
        throw std::runtime_error(std::string("it is not so that ") + claim);
    }
}

void run(const char *dumpPath) {
    static std::array<std::byte, 128 * 1024> memory;
    engine::Arena arena(memory.data(), memory.size());
    Server server(arena);
    Client client(arena);
    server.accept(client.handshake());

    engine::Transform &boat = server.nodes[kBoatNode], &rider = server.nodes[kRiderNode];
    boat.name = "boat";
    boat.netId = kBoat;
    rider.name = "rider";
    rider.netId = kRider;
    rider.position = {107.5F, 0, 1};

    Dump dump(dumpPath, client.capacity());
    dump.name(kBoat, boat.name);
    dump.name(kRider, rider.name);

    posewire_vec3 seen{107.5F, 0, 1};
    float longestStep = 0, shotMiss = INFINITY;
    for (std::uint32_t tick = 0; tick < kTicks; ++tick) {
        simulate(server, tick);
        server.capture(tick);
        // The client is shown the rider. The boat comes with it while they are joined.
        const std::array picked{kRiderNode, kBoatNode};
        server.show(picked.data(), tick < kBoards - 10 || rider.parent == kBoatNode ? 1 : 2);

        // The game's transport.
        for (Packet packet; server.write(packet);) {
            dump.sent(tick, packet);
            const bool isLost = tick % 5 == 4;
            if (!isLost) {
                for (const Fate fate : server.acknowledge(client.read(packet))) {
                    dump.settled(tick, fate);
                }
            }
        }

        for (int frame = 0; frame < 2; ++frame) {
            client.draw(0.5F / kTickRate);
            if (const engine::Transform *drawn = client.find(kRider)) {
                longestStep = std::max(longestStep, distance(seen, drawnPlace(*drawn)));
                seen = drawnPlace(*drawn);
            }
        }

        if (tick == kShot) {
            expect(client.find(kBoat) != nullptr, "the boat is drawn under its rider");
            shotMiss = distance(seen, server.rewind(kRiderNode, client.drawnAt(kRider)));
            rider.status = {60, 1};
        }
    }
    dump.end(kTicks - 1);

    const engine::Transform *drawn = client.find(kRider);
    expect(drawn != nullptr && distance(seen, {115, 0, 1}) < 0.03F, "the rider ends ashore");
    expect(drawn->status.health == 60 && drawn->status.burning == 1, "the client sees the wound");
    expect(longestStep < 0.35F, "the rider glides");
    expect(shotMiss < 0.05F, "the server rewinds to what the client drew");
    expect(client.find(kBoat) == nullptr, "the boat is gone");

    std::cout << "backend " << posewire_backend_name() << ", " << memory.size() - arena.left()
              << " bytes of arena\n"
              << server.count(POSEWIRE_COUNTER_SENDER_BYTES) << " bytes in "
              << server.count(POSEWIRE_COUNTER_SENDER_PACKETS) << " packets, of which "
              << server.count(POSEWIRE_COUNTER_SENDER_PACKETS_LOST) << " were lost\n"
              << "the rewound rider was " << shotMiss << " m from where it was drawn\n";
}

} // namespace

int main(int argc, char **argv) {
    try {
        run(argc > 1 ? argv[1] : nullptr);
    } catch (const std::exception &error) {
        std::cerr << "harbour: " << error.what() << '\n';
        return 1;
    }
}
