// One player's end of a game. Each `now` is in microseconds, on a clock that does not run
// backwards. SPDX-License-Identifier: MIT OR Apache-2.0
#pragma once

#include "layouts.hpp"
#include "scene.hpp"

namespace posewire {

class Client {
public:
    explicit Client(posewire_client &client) noexcept : client_(&client) {}

    template <class Allocator>
    static Result<Client> make(Allocator &arena, const posewire_game_spec &game,
                               const posewire_secret &secret) {
        return detail::wrap<Client>(posewire::make<posewire_client>(
            arena, posewire_client_memory, posewire_client_init, &game, &secret));
    }

    void connect(std::uint64_t ticket = 0) noexcept {
        call(posewire_client_connect, client_, ticket).or_abort();
    }
    void disconnect() noexcept { call(posewire_client_disconnect, client_).or_abort(); }

    [[nodiscard]] posewire_client_info describe() const noexcept {
        return detail::ask<posewire_client_info>(posewire_client_describe, client_);
    }

    // Takes in a datagram, and gives the part of it that a dump records, if one was accepted.
    std::optional<posewire_datagram> receive(const posewire_datagram &datagram) noexcept {
        return detail::given(
            detail::ask<posewire_datagram>(posewire_client_receive, client_, &datagram));
    }

    // Begins a frame.
    void advance(std::uint64_t now) noexcept {
        call(posewire_client_advance, client_, now).or_abort();
    }

    // Begins the next tick if it is due, and gives its number. Call it until there is none.
    [[nodiscard]] std::optional<std::uint32_t> begin_tick() noexcept {
        std::uint32_t tick = 0;
        return detail::ask<bool>(posewire_client_begin_tick, client_, &tick) ? std::optional(tick)
                                                                             : std::nullopt;
    }

    // `layout` is the game's `input`.
    template <class T> Result<> set_input(Layout<T>, const T &input) noexcept {
        return call(posewire_client_set_input, client_, &input, sizeof input);
    }

    template <class T> Result<> send(Layout<T> layout, const T &event) noexcept {
        return call(posewire_client_send, client_, layout.get(), &event, sizeof event);
    }

    // The next datagram to send. Call it until there is none.
    [[nodiscard]] std::optional<posewire_datagram> transmit() noexcept {
        return detail::given(detail::ask<posewire_datagram>(posewire_client_transmit, client_));
    }

    // Gives the player's predicted record, once the server has sent one. The layouts are the game's
    // `predicted` and `input`. It calls `step(State &, const Keys &, tick)` for each tick to play,
    // and `place(const State &)` for a `posewire_dtransform`.
    template <class State, class Keys, class Step, class Place>
    Result<std::optional<State>> predict(Layout<State>, Layout<Keys>, Step step,
                                         Place place) noexcept {
        using Rules = std::pair<Step &, Place &>;
        const posewire_step stepping = [](void *rules, void *state, const void *keys,
                                          std::uint32_t tick) noexcept {
            State stepped = load<State>(state);
            static_cast<Rules *>(rules)->first(stepped, load<Keys>(keys), tick);
            std::memcpy(state, &stepped, sizeof stepped);
        };
        const posewire_place_f64 placing = [](void *rules, const void *state,
                                              posewire_dtransform *out) noexcept {
            *out = static_cast<Rules *>(rules)->second(load<State>(state));
        };
        Rules rules(step, place);
        State state{};
        bool found = false;
        const Result<> done = call(posewire_client_predict_f64, client_, stepping, placing, &rules,
                                   &state, sizeof state, &found);
        return done ? Result<std::optional<State>>(found ? std::optional(state) : std::nullopt)
                    : done.error();
    }

    // The next event from the server whose tick the picture has reached.
    [[nodiscard]] std::optional<posewire_game_event> next_event() noexcept {
        return detail::next<posewire_game_event>(posewire_client_take_events, client_);
    }

    // The next entity that has come, changed or gone in the picture. Its `slot` is its node.
    [[nodiscard]] std::optional<posewire_event> next_change() noexcept {
        return detail::next<posewire_event>(posewire_client_take_changes, client_);
    }

    // Writes this frame's picture to the first `describe().nodes` nodes of a scene. If that has
    // ids, each is set to the entity to draw there, or 0.
    template <class T> Result<> draw(const Scene<T> &scene) const noexcept {
        return call(posewire_client_draw, client_, scene.get());
    }

    // Writes the pose of the entity at `node` to a view of its joints' local rotations. They are
    // left alone if it has none.
    template <class T, Order W>
    Result<> draw(const Character &character, std::uint32_t node,
                  View<T, W> joints) const noexcept {
        posewire_pose poses[POSEWIRE_CHARACTER_PARTS];
        for (std::size_t part = 0; part < character.parts().size(); ++part) {
            call(posewire_presenter_pose_part, presenter(), node, part, &poses[part]).or_abort();
        }
        return character.apply(poses, joints);
    }

    // Where to draw an entity in the world this frame, if it is to be drawn.
    [[nodiscard]] std::optional<posewire_dtransform> transform(std::uint32_t id) const noexcept {
        posewire_dtransform drawn{};
        return detail::ask<bool>(posewire_client_transform_f64, client_, id, &drawn)
                   ? std::optional(drawn)
                   : std::nullopt;
    }

    // The node that shows an entity, if one does.
    [[nodiscard]] std::optional<std::uint32_t> node(std::uint32_t id) const noexcept {
        const auto index = detail::ask<std::uint32_t>(posewire_presenter_node, presenter(), id);
        return index != POSEWIRE_NO_PARENT ? std::optional(index) : std::nullopt;
    }

    // One of the game's records of an entity, as of the picture.
    template <class T>
    [[nodiscard]] std::optional<T> record(Layout<T> layout, std::uint32_t id) const noexcept {
        T value{};
        const std::uint32_t index = node(id).value_or(POSEWIRE_NO_PARENT);
        return detail::ask<bool>(posewire_presenter_record, presenter(), layout.get(), index,
                                 &value, sizeof value)
                   ? std::optional(value)
                   : std::nullopt;
    }

    const posewire_presenter *presenter() const noexcept {
        return detail::ask<const posewire_presenter *>(posewire_client_presenter, client_);
    }

    posewire_client *get() const noexcept { return client_; }

private:
    template <class T> static T load(const void *bytes) noexcept {
        T value{};
        std::memcpy(static_cast<void *>(&value), bytes, sizeof value);
        return value;
    }

    posewire_client *client_;
};

} // namespace posewire
