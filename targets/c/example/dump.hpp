// Writes the connection's packets to a file for `posewire inspect`.
#pragma once

#include <fstream>

#include "protocol.hpp"

class Dump {
public:
    // With a null path, nothing is written.
    Dump(const char *path, const posewire_capacity &capacity) {
        if (path != nullptr) {
            file_.exceptions(std::ios::failbit | std::ios::badbit);
            file_.open(path, std::ios::binary);
        }
        const posewire_moment start = momentOf(0);
        append(posewire_dump_header, &capacity, float{kTickRate}, POSEWIRE_NO_BUDGET, &start);
    }

    void name(std::uint32_t id, const char *name) { append(posewire_dump_entity_name, id, name); }

    void sent(std::uint32_t tick, const Packet &packet) {
        const posewire_moment at = momentOf(tick);
        append(posewire_dump_sent, packets_++, &at, packet.bytes.data(), packet.length);
    }

    void settled(std::uint32_t tick, Fate fate) {
        const posewire_moment at = momentOf(tick);
        if (fate.arrived) {
            append(posewire_dump_arrived, fate.number, &at);
        } else {
            append(posewire_dump_lost, fate.number);
        }
    }

    void end(std::uint32_t tick) {
        const posewire_moment at = momentOf(tick);
        append(posewire_dump_end, &at);
        file_.close();
    }

private:
    static posewire_moment momentOf(std::uint32_t tick) {
        return {std::uint64_t{tick} * 1'000'000 / kTickRate, tick, {}};
    }

    template <class Function, class... Arguments>
    void append(Function function, Arguments... arguments) {
        std::array<std::uint8_t, sizeof(Packet::bytes) + POSEWIRE_DUMP_OVERHEAD> piece{};
        std::size_t length = 0;
        call(function, arguments..., piece.data(), piece.size(), &length);
        file_.write(reinterpret_cast<const char *>(piece.data()),
                    static_cast<std::streamsize>(length));
    }

    std::ofstream file_;
    std::uint32_t packets_ = 0;
};
