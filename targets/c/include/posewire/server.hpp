// A game's server. Each `now` is in microseconds, on a clock that does not run backwards.
// SPDX-License-Identifier: MIT OR Apache-2.0
#pragma once

#include "layouts.hpp"

namespace posewire {

// A client's input for a tick, and what goes with it.
template <class T> struct Input : posewire_input_info { T value; };

class Server {
public:
    explicit Server(posewire_server &server) noexcept : server_(&server) {}

    template <class Allocator>
    static Result<Server> make(Allocator &arena, const posewire_game_spec &game,
                               const posewire_secret &secret) {
        return detail::wrap<Server>(posewire::make<posewire_server>(
            arena, posewire_server_memory, posewire_server_init, &game, &secret));
    }

    // Takes in a datagram, and gives the answer that must be sent, if there is one.
    [[nodiscard]] std::optional<posewire_datagram>
    receive(std::uint64_t now, const posewire_datagram &datagram) noexcept {
        return detail::given(
            detail::ask<posewire_datagram>(posewire_server_receive, server_, now, &datagram));
    }

    // The next datagram to send. Call it until there is none.
    [[nodiscard]] std::optional<posewire_datagram> transmit(std::uint64_t now) noexcept {
        return detail::given(
            detail::ask<posewire_datagram>(posewire_server_transmit, server_, now));
    }

    [[nodiscard]] std::uint64_t next_tick_at() const noexcept {
        return detail::ask<std::uint64_t>(posewire_server_next_tick_at, server_);
    }

    // Gives the tick's number.
    std::uint32_t begin_tick(std::uint64_t now) noexcept {
        return detail::ask<std::uint32_t>(posewire_server_begin_tick, server_, now);
    }

    void end_tick() noexcept { call(posewire_server_end_tick, server_).or_abort(); }

    // A client is sent no state until the notice of its coming has been taken.
    [[nodiscard]] std::optional<posewire_notice> next_notice() noexcept {
        return detail::next<posewire_notice>(posewire_server_take_notices, server_);
    }

    [[nodiscard]] std::optional<posewire_game_event> next_event() noexcept {
        return detail::next<posewire_game_event>(posewire_server_take_events, server_);
    }

    // `layout` is the game's `input`.
    template <class T> Result<Input<T>> input(Layout<T>, std::uint32_t client) const noexcept {
        Input<T> given{};
        posewire_input_info *info = &given;
        const Result<> found =
            call(posewire_server_input, server_, client, &given.value, sizeof(T), info);
        return found ? Result<Input<T>>(given) : found.error();
    }

    // `id` is a client's or an entity's, as `to` says.
    template <class T>
    Result<> send(posewire_recipients to, std::uint32_t id, Layout<T> layout,
                  const T &event) noexcept {
        return call(posewire_server_send, server_, to, id, layout.get(), &event, sizeof event);
    }

    Result<> set_player(std::uint32_t client, std::uint32_t id) noexcept {
        return call(posewire_server_set_player, server_, client, id);
    }

    // Captures the transforms of the entities `ids`, which is a view of as many. Here and below,
    // those whose id is 0 are passed over.
    template <class Id, class T>
    Result<> capture(Layout<posewire_transform> layout, View<Id> ids,
                     const Transforms<T> &transforms) noexcept {
        return capture_runs(layout.get(), ids, *transforms.get());
    }

    template <class Id, class T>
    Result<> capture(Layout<Scale> layout, View<Id> ids, View<T> scales) noexcept {
        return capture_runs(layout.get(), ids, records(vectors(scales), scales.size()));
    }

    template <class R, class Id, class T>
    Result<> capture(Layout<R> layout, View<Id> ids, View<T> values) noexcept {
        static_assert(std::is_same_v<R, detail::Plain<T>>,
                      "the records are not of the layout's type");
        return capture_runs(layout.get(), ids, records(detail::column(values, 0), values.size()));
    }

    // Captures a whole scene's transforms and parents.
    Result<> capture(Layout<posewire_transform> layout,
                     const posewire_published &published) noexcept {
        const View transforms(published.transforms, published.count);
        using Sent = posewire_transform;
        posewire_source source = *Transforms(transforms, &Sent::position, &Sent::rotation)
                                      .with_teleports(&Sent::teleports)
                                      .get();
        source.positions = published.positions;
        const Result<> captured =
            call(posewire_server_capture, server_, layout.get(), published.ids, &source);
        return captured ? call(posewire_history_set_parents, world(), published.ids,
                               published.parent_ids, published.count)
                        : captured;
    }

    // Captures one entity's pose, from a view of its joints' local rotations.
    template <class T, Order W>
    Result<> capture(const Character &character, std::uint32_t id, View<T, W> joints) noexcept {
        posewire_pose poses[POSEWIRE_CHARACTER_PARTS];
        Result<> result = character.capture(joints, poses);
        for (std::size_t part = 0; result && part < character.parts().size(); ++part) {
            const posewire_source source = records(posewire_column{&poses[part], 0}, 1);
            result = call(posewire_server_capture, server_, character.parts()[part], &id, &source);
        }
        return result;
    }

    Result<> despawn(std::uint32_t id) noexcept {
        return call(posewire_history_despawn, world(), id);
    }

    // Where an entity was in the world at the `seen` of an input or an event.
    Result<posewire_dtransform> rewind(std::uint32_t id, posewire_time seen) const noexcept {
        posewire_dtransform transform{};
        const Result<> found = call(posewire_server_rewind_f64, server_, id, seen, &transform);
        return found ? Result<posewire_dtransform>(transform) : found.error();
    }

    posewire_history *world() noexcept {
        return detail::ask<posewire_history *>(posewire_server_world, server_);
    }
    posewire_server *get() const noexcept { return server_; }

private:
    template <class Column>
    static posewire_source records(Column column, std::size_t count) noexcept {
        posewire_source source{};
        source.count = count;
        source.records = detail::readable(column);
        return source;
    }

    // The `count` records of `source` from `first` on.
    static posewire_source window(posewire_source source, std::size_t first,
                                  std::size_t count) noexcept {
        for (posewire_column *column :
             {&source.records, &source.positions, &source.rotations, &source.teleports}) {
            if (column->first != nullptr) {
                column->first = static_cast<const char *>(column->first) +
                                first * (column->stride & POSEWIRE_STRIDE_BYTES);
            }
        }
        source.count = count;
        return source;
    }

    // The library takes ids as a plain array, so they are gathered a run at a time.
    template <class Id>
    Result<> capture_runs(const posewire_layout *layout, View<Id> ids,
                          const posewire_source &source) noexcept {
        static_cast<void>(integers(ids));
        if (ids.size() != source.count) {
            return detail::failure(POSEWIRE_ERROR_BAD_ARGUMENT,
                                   "there are not as many ids as records");
        }
        Result<> result;
        std::uint32_t run[256];
        for (std::size_t first = 0, count = 0; result && first < ids.size();
             first += count == 0 ? 1 : count) {
            for (count = 0;
                 count < std::size(run) && first + count < ids.size() && ids[first + count] != Id{};
                 ++count) {
                run[count] = static_cast<std::uint32_t>(ids[first + count]);
            }
            if (count != 0) {
                const posewire_source part = window(source, first, count);
                result = call(posewire_server_capture, server_, layout, run, &part);
            }
        }
        return result;
    }

    posewire_server *server_;
};

} // namespace posewire
