// Writes a client's packets to a file for `posewire inspect`, through the functions of posewire.h.
#pragma once

#include <fstream>

#include "protocol.hpp"

class Dump {
public:
    // With a null path, nothing is written.
    Dump(const char *path, const posewire_game_spec &game, const posewire::Client &client) {
        if (path != nullptr) {
            file_.open(path, std::ios::binary);
        }
        posewire_capacity capacity{};
        capacity.manifest = game.records;
        capacity.entities = client.describe().nodes;
        append(posewire_dump_header, &capacity, float{kTickRate}, POSEWIRE_NO_BUDGET, &last_);
    }

    void name(std::uint32_t id, const char *name) { append(posewire_dump_entity_name, id, name); }

    // The client has only its own clock, so a packet counts as sent when it came.
    void packet(std::uint64_t now, std::uint32_t tick, const posewire_datagram &packet) {
        last_ = {now, tick, {}};
        append(posewire_dump_sent, packets_, &last_, packet.bytes, packet.length);
        append(posewire_dump_arrived, packets_++, &last_);
    }

    // Whether all of it was written.
    [[nodiscard]] bool end() {
        append(posewire_dump_end, &last_);
        file_.close();
        return file_.good();
    }

private:
    template <class Function, class... Arguments>
    void append(Function function, Arguments... arguments) {
        std::array<std::uint8_t, 4096> piece{};
        std::size_t length = 0;
        posewire::call(function, arguments..., piece.data(), piece.size(), &length).or_abort();
        file_.write(reinterpret_cast<const char *>(piece.data()),
                    static_cast<std::streamsize>(length));
    }

    std::ofstream file_;
    posewire_moment last_{};
    std::uint32_t packets_ = 0;
};
