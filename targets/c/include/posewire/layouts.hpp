// What crosses the wire: layouts that know their C++ types, characters, and the game.
// SPDX-License-Identifier: MIT OR Apache-2.0
#pragma once

#include <utility>

#include "objects.hpp"
#include "views.hpp"

namespace posewire {

// The record type of a `T`, which the functions below make.
template <class T> class Layout {
public:
    // It must be a layout of `T`s.
    explicit Layout(const posewire_layout &layout) noexcept : layout_(&layout) {}
    const posewire_layout *get() const noexcept { return layout_; }

private:
    const posewire_layout *layout_;
};

// Stands for three floats or doubles that are a node's scale.
struct Scale;

namespace detail {

template <class T, class Allocator>
Result<Layout<T>> layout(Allocator &arena, const posewire_layout_spec &spec) {
    return wrap<Layout<T>>(
        make<posewire_layout>(arena, posewire_layout_memory, posewire_layout_init, &spec));
}

} // namespace detail

// Transforms as `spec` describes them. Start it from `posewire_layout_defaults`.
template <class Allocator>
Result<Layout<posewire_transform>> transform_layout(Allocator &arena,
                                                    const posewire_layout_spec &spec) {
    if (spec.kind != POSEWIRE_RECORD_TRANSFORM) {
        return detail::failure(POSEWIRE_ERROR_BAD_ARGUMENT, "the spec is not of transforms");
    }
    return detail::layout<posewire_transform>(arena, spec);
}

// Transforms within `radius` of the origin on each axis, to about `precision`, in any unit.
template <class Allocator>
Result<Layout<posewire_transform>> transform_layout(Allocator &arena, float radius,
                                                    float precision) {
    posewire_layout_spec spec{};
    const Result<> fitted = call(posewire_extent_layout, radius, precision, &spec);
    return fitted ? transform_layout(arena, spec) : fitted.error();
}

template <class Allocator> Result<Layout<Scale>> scale_layout(Allocator &arena) {
    return detail::layout<Scale>(arena, posewire_layout_defaults(POSEWIRE_RECORD_SCALE));
}

// How a member of type `M` of the game's record `T` is sent.
template <class T, class M> struct Field {
    M T::*member;
    posewire_field field;
};

namespace detail {

template <class T, class M>
Field<T, M> field(const char *name, M T::*member, posewire_field_kind kind) noexcept {
    Field<T, M> made{member, {}};
    made.field.name = name;
    made.field.kind = kind;
    return made;
}

} // namespace detail

// Zero or not, in one bit.
template <class T>
Field<T, std::uint32_t> flag(const char *name, std::uint32_t T::*member) noexcept {
    return detail::field(name, member, POSEWIRE_FIELD_BOOL);
}

// The low `count` bits.
template <class T>
Field<T, std::uint32_t> bits(const char *name, std::uint32_t T::*member,
                             std::uint32_t count) noexcept {
    auto made = detail::field(name, member, POSEWIRE_FIELD_BITS);
    made.field.bits = count;
    return made;
}

template <class T>
Field<T, std::int32_t> integer(const char *name, std::int32_t T::*member, std::int32_t least,
                               std::int32_t most) noexcept {
    auto made = detail::field(name, member, POSEWIRE_FIELD_INTEGER);
    made.field.min = least;
    made.field.max = most;
    return made;
}

// Bit for bit.
template <class T> Field<T, float> exact(const char *name, float T::*member) noexcept {
    return detail::field(name, member, POSEWIRE_FIELD_FLOAT);
}

// A float, or three of them, rounded to `count` bits each.
template <class T, class M>
Field<T, M> range(const char *name, M T::*member, float least, float most,
                  std::uint32_t count) noexcept {
    constexpr bool is_number = std::is_same_v<M, float>;
    static_assert(is_number || (std::is_same_v<typename Components<M>::Scalar, float> &&
                                sizeof(M) == 3 * sizeof(float)),
                  "a range is for one float or three");
    auto made =
        detail::field(name, member, is_number ? POSEWIRE_FIELD_RANGE : POSEWIRE_FIELD_VECTOR);
    for (posewire_range &axis : made.field.ranges) {
        axis = {least, most, count, POSEWIRE_GRID_CENTERED};
    }
    return made;
}

// Four floats with w last, rounded to `count` bits a component.
template <class T, class M>
Field<T, M> rotation(const char *name, M T::*member, std::uint32_t count) noexcept {
    static_assert(Components<M>::order == Order::w_last && sizeof(M) == sizeof(posewire_quat),
                  "a record's rotation is the floats x, y, z and w");
    auto made = detail::field(name, member, POSEWIRE_FIELD_ROTATION);
    made.field.rotation = {count, POSEWIRE_GRID_CENTERED};
    return made;
}

// Who is sent a record.
enum class Audience { everyone, owner };

// A struct of the game's own, with a field for each of its members, in their order.
template <class Allocator, class T, class... M>
Result<Layout<T>> record_layout(Allocator &arena, const char *name, Audience audience,
                                Field<T, M>... fields) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) == (sizeof(M) + ...),
                  "a record has a field for each member, and no padding");
    const T probe{};
    const char *next = reinterpret_cast<const char *>(&probe);
    const auto is_next = [&](const auto &member) {
        return reinterpret_cast<const char *>(&member) == std::exchange(next, next + sizeof member);
    };
    if (!(is_next(probe.*fields.member) && ...)) {
        return detail::failure(POSEWIRE_ERROR_BAD_ARGUMENT,
                               "the fields are not in the order of the members");
    }
    const posewire_field list[] = {fields.field...};
    posewire_layout_spec spec = posewire_layout_defaults(POSEWIRE_RECORD_CUSTOM);
    spec.name = name;
    spec.fields = list;
    spec.field_count = sizeof...(M);
    spec.is_private = audience == Audience::owner;
    return detail::layout<T>(arena, spec);
}

// A rig, which of its joints are sent, and the layouts of its parts. A game has one.
class Character {
public:
    // With each slot as fine as `precision` says. Joints make up for each other's rounding.
    template <class Allocator>
    static Result<Character> make(Allocator &arena, const posewire_character_spec &spec,
                                  const posewire_precision &precision) {
        const auto character = posewire::make<posewire_character>(arena, posewire_character_memory,
                                                                  posewire_character_init, &spec);
        if (!character) {
            return character.error();
        }
        const auto rigs = detail::build<posewire_rigs>(
            arena, detail::ask<posewire_memory>(posewire_rigs_memory), posewire_rigs_init);
        if (!rigs) {
            return rigs.error();
        }
        Character made(*character.or_abort(), *rigs.or_abort(), spec.joint_count);
        const Result<> parted = made.make_parts(arena, precision);
        return parted ? Result<Character>(made) : parted.error();
    }

    // With all joints, each at `bits` bits a component. `parents` has each joint's parent index.
    template <class Allocator, class Range>
    static Result<Character> make(Allocator &arena, const Range &parents, std::uint8_t bits = 10) {
        posewire_character_spec spec{};
        spec.parents = std::data(parents);
        spec.joint_count = spec.slot_count = std::size(parents);
        posewire_precision precision{};
        precision.slot_count = static_cast<std::uint32_t>(spec.slot_count);
        std::memset(precision.bits, bits, sizeof precision.bits);
        return make(arena, spec, precision);
    }

    View<const posewire_layout *const> parts() const noexcept { return {parts_, part_count_}; }
    posewire_character *get() const noexcept { return character_; }
    posewire_rigs *rigs() const noexcept { return rigs_; }

    // Fills a pose for each part from a view of the joints' local rotations.
    template <class T, Order W>
    Result<> capture(View<T, W> joints,
                     posewire_pose (&poses)[POSEWIRE_CHARACTER_PARTS]) const noexcept {
        const auto column = rotations(joints);
        return joints.size() < joint_count_ ? too_few_joints()
                                            : call(posewire_rigs_capture_parts, rigs_, character_,
                                                   column.first, column.stride, poses, part_count_);
    }

    // The reverse.
    template <class T, Order W>
    Result<> apply(const posewire_pose (&poses)[POSEWIRE_CHARACTER_PARTS],
                   View<T, W> joints) const noexcept {
        const posewire_column_mut column = rotations(joints);
        return joints.size() < joint_count_ ? too_few_joints()
                                            : call(posewire_rigs_apply_parts, rigs_, character_,
                                                   poses, part_count_, column.first, column.stride);
    }

private:
    Character(posewire_character &character, posewire_rigs &rigs, std::size_t joints) noexcept
        : character_(&character), rigs_(&rigs), joint_count_(joints) {}

    static Result<> too_few_joints() noexcept {
        return detail::failure(POSEWIRE_ERROR_BUFFER_TOO_SMALL,
                               "the rig has more joints than the view");
    }

    template <class Allocator>
    Result<> make_parts(Allocator &arena, const posewire_precision &precision) {
        const auto info =
            detail::ask<posewire_character_info>(posewire_character_describe, character_);
        for (; part_count_ < info.part_count; ++part_count_) {
            posewire_layout_spec spec{};
            const Result<> known = call(posewire_precision_layout, &precision, part_count_, &spec);
            const auto part = known ? detail::layout<posewire_pose>(arena, spec) : known.error();
            if (!part) {
                return part.error();
            }
            parts_[part_count_] = part.or_abort().get();
        }
        return call(posewire_character_set_precision, character_, &precision);
    }

    posewire_character *character_;
    posewire_rigs *rigs_;
    std::size_t joint_count_, part_count_ = 0;
    const posewire_layout *parts_[POSEWIRE_CHARACTER_PARTS]{};
};

// A layout or a character that no more than `count` entities have at once.
template <class Type> struct Limited {
    std::size_t count;
    Type type;
};

// For `game`, which otherwise makes room for every entity to have it.
template <class Type> Limited<Type> at_most(std::size_t count, const Type &type) noexcept {
    return {count, type};
}

namespace detail {

template <class T> std::size_t list(const Layout<T> &layout, const posewire_layout **out) noexcept {
    *out = layout.get();
    return 1;
}

inline std::size_t list(const Character &character, const posewire_layout **out) noexcept {
    for (std::size_t part = 0; part < character.parts().size(); ++part) {
        out[part] = character.parts()[part];
    }
    return character.parts().size();
}

template <class Type>
std::size_t list(const Limited<Type> &limited, const posewire_layout **out) noexcept {
    return list(limited.type, out);
}

template <class Type> std::size_t limit(const Type &, posewire_limit *) noexcept { return 0; }

template <class Type>
std::size_t limit(const Limited<Type> &limited, posewire_limit *out) noexcept {
    const posewire_layout *layouts[POSEWIRE_CHARACTER_PARTS];
    const std::size_t count = list(limited, layouts);
    for (std::size_t i = 0; i < count; ++i) {
        out[i] = {layouts[i], limited.count};
    }
    return count;
}

} // namespace detail

// A manifest of layouts and a character.
template <class Allocator, class... Types>
Result<posewire_manifest *> manifest(Allocator &arena, const Types &...types) {
    const posewire_layout *layouts[sizeof...(Types) * POSEWIRE_CHARACTER_PARTS]{};
    posewire_manifest_spec spec{};
    spec.layouts = layouts;
    ((spec.layout_count += detail::list(types, layouts + spec.layout_count)), ...);
    return make<posewire_manifest>(arena, posewire_manifest_memory, posewire_manifest_init, &spec);
}

// A game whose entities have records of these `types`. Its other members have their defaults.
template <class Allocator, class... Types>
Result<posewire_game_spec> game(Allocator &arena, std::uint32_t tick_rate, const Types &...types) {
    static_assert((!std::is_same_v<Types, Character> && ...),
                  "poses take much memory: give at_most(count, character)");
    const auto records = manifest(arena, types...);
    if (!records) {
        return records.error();
    }
    constexpr std::size_t room =
        sizeof(posewire_limit) * sizeof...(Types) * POSEWIRE_CHARACTER_PARTS;
    auto *limits = static_cast<posewire_limit *>(arena.allocate(room, alignof(posewire_limit)));
    if (limits == nullptr) {
        return detail::failure(POSEWIRE_ERROR_BLOCK_TOO_SMALL, "the arena is full");
    }
    posewire_game_spec spec{};
    ((spec.limit_count += detail::limit(types, limits + spec.limit_count)), ...);
    spec.limits = limits;
    spec.records = records.or_abort();
    spec.tick_rate = tick_rate;
    return spec;
}

// An event's value, if it is of this type.
template <class T>
std::optional<T> value_of(const posewire_game_event &event, Layout<T> layout) noexcept {
    static_assert(sizeof(T) <= sizeof event.value);
    T value{};
    std::memcpy(static_cast<void *>(&value), event.value, sizeof value);
    return event.layout == layout.get() ? std::optional<T>(value) : std::nullopt;
}

namespace detail {

// The next item of one of an object's queues.
template <class Item, class Take, class Object>
std::optional<Item> next(Take take, Object *object) noexcept {
    Item item;
    return ask<std::size_t>(take, object, &item, std::size_t{1}) == 1 ? std::optional<Item>(item)
                                                                      : std::nullopt;
}

// A datagram, unless it has no length.
inline std::optional<posewire_datagram> given(const posewire_datagram &datagram) noexcept {
    return datagram.length != 0 ? std::optional<posewire_datagram>(datagram) : std::nullopt;
}

} // namespace detail
} // namespace posewire
