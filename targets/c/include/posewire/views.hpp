// Typed views of an engine's own structs.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// A member's type says how it is stored, so the flags of a column are never written by hand, and a
// member of the wrong type does not compile. Where a view takes a `member`, that is a pointer to
// one, or what `path`, `w_first` or `w_last` makes of such pointers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <type_traits>

#include "../posewire.h"

namespace posewire {

// Where a value has its w.
enum class Order { none, w_last, w_first };

// Says that a type starts with `Count` of `Number`, with no gaps.
template <class Number, std::size_t Count, Order W = Order::none> struct MadeOf {
    using Scalar = Number;
    static constexpr std::size_t count = Count;
    static constexpr Order order = W;
};

// What a vector, rotation or matrix is made of. It is known for arrays, and for structs with
// members x, y, z and perhaps w, in either case. For another type, or a position that is padded
// with a w, say it once: `template <> struct posewire::Components<Vec4> : MadeOf<float, 3> {};`
template <class T, class = void> struct Components;

namespace detail {

template <class T> using Plain = std::remove_cv_t<T>;
using Unknown = MadeOf<void, 0>;

// Whether components at these offsets follow each other.
template <class Scalar, std::size_t X, std::size_t Y, std::size_t Z>
constexpr bool are_in_turn = Y == X + sizeof(Scalar) && Z == Y + sizeof(Scalar);

template <class Scalar, std::size_t X, std::size_t Y, std::size_t Z>
using Three =
    std::conditional_t<X == 0 && are_in_turn<Scalar, X, Y, Z>, MadeOf<Scalar, 3>, Unknown>;

template <class Scalar, std::size_t X, std::size_t Y, std::size_t Z, std::size_t W>
using Four =
    std::conditional_t<are_in_turn<Scalar, X, Y, Z> &&
                           (W == 0 ? X == sizeof(Scalar) : X == 0 && W == 3 * sizeof(Scalar)),
                       MadeOf<Scalar, 4, W == 0 ? Order::w_first : Order::w_last>, Unknown>;

// The type that all of them have, or `char`, which nothing is made of.
template <class First, class... Rest>
using Common = std::conditional_t<(std::is_same_v<First, Rest> && ...), First, char>;

// An overload that takes a higher rank is preferred.
template <int N> struct Rank : Rank<N - 1> {};
template <> struct Rank<0> {};

// Looks for components of these names, and takes their order from their offsets.
#define POSEWIRE_NAMED(x, y, z, w)                                                                 \
    template <class T,                                                                             \
              class S = Common<decltype(T::x), decltype(T::y), decltype(T::z), decltype(T::w)>>    \
    auto x##y##z(Rank<2>) {                                                                        \
        return Four<S, offsetof(T, x), offsetof(T, y), offsetof(T, z), offsetof(T, w)>{};          \
    }                                                                                              \
    template <class T, class S = Common<decltype(T::x), decltype(T::y), decltype(T::z)>>           \
    auto x##y##z(Rank<1>) {                                                                        \
        return Three<S, offsetof(T, x), offsetof(T, y), offsetof(T, z)>{};                         \
    }                                                                                              \
    template <class T> Unknown x##y##z(Rank<0>);
POSEWIRE_NAMED(x, y, z, w)
POSEWIRE_NAMED(X, Y, Z, W)
#undef POSEWIRE_NAMED

template <class T, class Lower = decltype(xyz<T>(Rank<2>{}))>
using Named = std::conditional_t<Lower::count != 0, Lower, decltype(XYZ<T>(Rank<2>{}))>;

template <class Element, std::size_t N, class = void> struct ArrayOf : MadeOf<Element, N> {};
// An array of arrays is a matrix, and has four columns. One of three has rows, and is not taken.
template <class Element, std::size_t N>
struct ArrayOf<Element, N, std::enable_if_t<!std::is_arithmetic_v<Element>>>
    : std::conditional_t<
          N == 4 && sizeof(Element) == Components<Element>::count * sizeof(float),
          MadeOf<typename Components<Element>::Scalar, N * Components<Element>::count>, Unknown> {};

} // namespace detail

template <class T, class> struct Components : detail::Named<T> {};
template <class T, std::size_t N> struct Components<T[N]> : detail::ArrayOf<T, N> {};
template <class T, std::size_t N> struct Components<std::array<T, N>> : detail::ArrayOf<T, N> {};
template <> struct Components<posewire_affine> : MadeOf<float, 12> {};
template <> struct Components<posewire_mat4> : MadeOf<float, 16> {};

// `size()` values of `T` at a fixed stride. `W` is for arrays that are rotations.
template <class T, Order W = Order::none> class View {
public:
    View(T *first, std::size_t count, std::size_t stride = sizeof(T)) noexcept
        : first_(first), count_(count), stride_(stride) {}

    T *first() const noexcept { return first_; }
    std::size_t size() const noexcept { return count_; }
    std::size_t stride() const noexcept { return stride_; }

    // `index` must be below the size.
    T &operator[](std::size_t index) const noexcept {
        using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
        return *reinterpret_cast<T *>(reinterpret_cast<Byte *>(first_) + index * stride_);
    }

    // One member of each value.
    template <class Member> auto of(Member member) const noexcept {
        if constexpr (std::is_member_object_pointer_v<Member>) {
            using Part = std::remove_reference_t<decltype(first_->*member)>;
            return View<Part>(count_ == 0 ? nullptr : &(first_->*member), count_, stride_);
        } else {
            return member(*this);
        }
    }

private:
    T *first_;
    std::size_t count_, stride_;
};

// All of an array, a `std::vector` or any other range that has `data()` and `size()`.
template <class Range>
auto view(Range &range) noexcept -> View<std::remove_pointer_t<decltype(std::data(range))>> {
    return {std::data(range), std::size(range)};
}

template <class T, Order W> View<T, W> view(View<T, W> whole) noexcept { return whole; }

// One member of each.
template <class Range, class Member> auto view(Range &&range, Member member) noexcept {
    return view(static_cast<Range &&>(range)).of(member);
}

// A member of a member: `path(&Actor::transform, &Transform::position)`.
template <class Outer, class Inner> auto path(Outer outer, Inner inner) noexcept {
    return [=](auto structs) { return structs.of(outer).of(inner); };
}

namespace detail {

template <Order W, class Member> auto ordered(Member member) noexcept {
    return [=](auto structs) {
        const auto values = structs.of(member);
        using Value = std::remove_pointer_t<decltype(values.first())>;
        return View<Value, W>(values.first(), values.size(), values.stride());
    };
}

template <class Range> using ViewOf = decltype(view(std::declval<Range>()));
template <class Range>
using ValueOf = std::remove_pointer_t<decltype(std::declval<ViewOf<Range>>().first())>;

template <class Parts>
constexpr bool is_real =
    std::is_same_v<typename Parts::Scalar, float> || std::is_same_v<typename Parts::Scalar, double>;

template <class Parts>
constexpr std::size_t precision =
    std::is_same_v<typename Parts::Scalar, double> ? POSEWIRE_DOUBLES : 0;

template <class T> constexpr std::size_t vector_flags() {
    using Parts = Components<Plain<T>>;
    static_assert(is_real<Parts> && Parts::count == 3,
                  "a position or scale is three floats or doubles");
    return precision<Parts>;
}

// A `posewire_column` if the values are const, and else a `posewire_column_mut`.
template <class T, Order W> auto column(View<T, W> values, std::size_t flags) noexcept {
    using Column = std::conditional_t<std::is_const_v<T>, posewire_column, posewire_column_mut>;
    return Column{values.first(), values.stride() | flags};
}

template <class Column> posewire_column readable(Column column) noexcept {
    return {column.first, column.stride};
}

// A position of any type.
template <class T> posewire_dvec3 point(const T &position) noexcept {
    std::conditional_t<vector_flags<T>() != 0, double, float> axes[3];
    std::memcpy(axes, &position, sizeof axes);
    return {axes[0], axes[1], axes[2]};
}

} // namespace detail

// A rotation that is an array of four, which has no names to tell its order by.
template <class Member> auto w_first(Member member) noexcept {
    return detail::ordered<Order::w_first>(member);
}
template <class Member> auto w_last(Member member) noexcept {
    return detail::ordered<Order::w_last>(member);
}

// The column of positions or scales, for a struct or a function of posewire.h.
template <class T> auto vectors(View<T> values) noexcept {
    return detail::column(values, detail::vector_flags<T>());
}

// Likewise of rotations.
template <class T, Order W> auto rotations(View<T, W> values) noexcept {
    using Parts = Components<detail::Plain<T>>;
    constexpr Order order = W == Order::none ? Parts::order : W;
    static_assert(detail::is_real<Parts> && Parts::count == 4,
                  "a rotation is four floats or doubles");
    static_assert(order != Order::none || Parts::count != 4,
                  "give an array's order with w_first or w_last");
    static_assert(Parts::order == Order::none || Parts::order == order,
                  "the rotation has the other order");
    return detail::column(values, detail::precision<Parts> |
                                      (order == Order::w_first ? POSEWIRE_W_FIRST : 0));
}

// Likewise of ids, parent indices or teleport counters.
template <class T> auto integers(View<T> values) noexcept {
    static_assert((std::is_integral_v<T> || std::is_enum_v<T>)&&sizeof(T) == sizeof(std::uint32_t),
                  "an id, a parent or a teleport counter is a 32-bit integer");
    return detail::column(values, 0);
}

// The transforms of an engine's structs, to be captured or encoded.
template <class T> class Transforms {
public:
    template <class Range, class Position, class Rotation>
    Transforms(Range &&range, Position position, Rotation rotation) noexcept
        : structs_(view(static_cast<Range &&>(range))) {
        source_.count = structs_.size();
        source_.positions = detail::readable(vectors(structs_.of(position)));
        source_.rotations = detail::readable(rotations(structs_.of(rotation)));
    }

    template <class Member> [[nodiscard]] Transforms with_teleports(Member counter) const noexcept {
        Transforms more = *this;
        more.source_.teleports = detail::readable(integers(structs_.of(counter)));
        return more;
    }

    const posewire_source *get() const noexcept { return &source_; }

private:
    View<T> structs_;
    posewire_source source_{};
};

template <class Range, class Position, class Rotation>
Transforms(Range &&, Position, Rotation) -> Transforms<detail::ValueOf<Range>>;

} // namespace posewire
