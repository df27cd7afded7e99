// The smallest server and client, on doubles with w first. A real game puts a socket between them.
// clang-format off
#include <posewire.hpp>
#include <random>
using namespace posewire;

struct Actor { double at[3], turn[4]; std::uint32_t id, parent; };
static Actor ships[]{{{1e8, 0, 0}, {1, 0, 0, 0}, 7, 0}}, drawn[2048];
static Arena<32 << 20> arena;

int main() {
    const auto world = transform_layout(arena, 1.1e8F, 0.05F).or_abort(); // in cm: to 1,100 km
    const auto rules = game(arena, 60, world).or_abort();
    auto server = Server::make(arena, rules, secret(std::random_device())).or_abort();
    auto client = Client::make(arena, rules, secret(std::random_device())).or_abort();
    const Transforms transforms(ships, &Actor::at, w_first(&Actor::turn));
    client.connect();
    for (std::uint64_t now = 0; now < 1'000'000; now = server.next_tick_at()) {
        ships[0].at[2] = 2.5 * server.begin_tick(now);
        while (server.next_notice()) {} // who has come and gone
        server.capture(world, view(ships, &Actor::id), transforms).or_abort();
        server.end_tick();
        while (const auto datagram = server.transmit(now)) client.receive(*datagram);
        client.advance(now);
        while (const auto datagram = client.transmit())
            if (const auto answer = server.receive(now, *datagram)) client.receive(*answer);
        client.draw(Scene(drawn, &Actor::at, w_first(&Actor::turn), &Actor::parent)).or_abort();
    }
    return drawn[0].at[0] > 1e8 - 0.05 && drawn[0].at[2] > 100 ? 0 : 1;
}
