// An engine's nodes: what is published of them, and their world matrices.
// SPDX-License-Identifier: MIT OR Apache-2.0
#pragma once

#include "objects.hpp"
#include "views.hpp"

namespace posewire {

// A `posewire_scene` whose nodes are an engine's structs.
template <class T> class Scene {
    static_assert(!std::is_const_v<T>, "a scene's nodes may be written to");

public:
    // A parent is an index, with all bits set for a root.
    template <class Range, class Position, class Rotation, class Parent>
    Scene(Range &&range, Position position, Rotation rotation, Parent parent) noexcept
        : nodes_(view(static_cast<Range &&>(range))) {
        scene_.count = nodes_.size();
        scene_.positions = vectors(nodes_.of(position));
        scene_.rotations = rotations(nodes_.of(rotation));
        scene_.parents = integers(nodes_.of(parent));
    }

    template <class Member> [[nodiscard]] Scene with_scales(Member scale) const noexcept {
        return with(&posewire_scene::scales, vectors(nodes_.of(scale)));
    }

    template <class Member> [[nodiscard]] Scene with_ids(Member id) const noexcept {
        return with(&posewire_scene::ids, integers(nodes_.of(id)));
    }

    template <class Member> [[nodiscard]] Scene with_teleports(Member counter) const noexcept {
        return with(&posewire_scene::teleports, integers(nodes_.of(counter)));
    }

    View<T> nodes() const noexcept { return nodes_; }
    const posewire_scene *get() const noexcept { return &scene_; }

private:
    Scene with(posewire_column_mut posewire_scene::*member,
               posewire_column_mut column) const noexcept {
        Scene more = *this;
        more.scene_.*member = column;
        return more;
    }

    View<T> nodes_;
    posewire_scene scene_{};
};

template <class Range, class Position, class Rotation, class Parent>
Scene(Range &&, Position, Rotation, Parent) -> Scene<detail::ValueOf<Range>>;

// Works out what to send for each node of a scene that has an id.
class Publisher {
public:
    explicit Publisher(posewire_publisher &publisher) noexcept : publisher_(&publisher) {}

    template <class Allocator> static Result<Publisher> make(Allocator &arena, std::size_t nodes) {
        return detail::wrap<Publisher>(posewire::make<posewire_publisher>(
            arena, posewire_publisher_memory, posewire_publisher_init, nodes));
    }

    // What it gives lasts until the next capture.
    template <class T> Result<posewire_published> capture(const Scene<T> &scene) noexcept {
        posewire_published published{};
        const Result<> done = call(posewire_publisher_capture, publisher_, scene.get(), &published);
        return done ? Result<posewire_published>(published) : done.error();
    }

    posewire_publisher *get() const noexcept { return publisher_; }

private:
    posewire_publisher *publisher_;
};

// Writes world matrices to a member of a scene's nodes: 12 or 16 floats, column by column.
class Hierarchy {
public:
    explicit Hierarchy(posewire_hierarchy &hierarchy) noexcept : hierarchy_(&hierarchy) {}

    template <class Allocator> static Result<Hierarchy> make(Allocator &arena, std::size_t nodes) {
        return detail::wrap<Hierarchy>(posewire::make<posewire_hierarchy>(
            arena, posewire_hierarchy_memory, posewire_hierarchy_init, nodes));
    }

    template <class T, class Member>
    Result<> update(const Scene<T> &scene, Member matrix) noexcept {
        const auto out = scene.nodes().of(matrix);
        return call(posewire_hierarchy_update, hierarchy_, scene.get(), form(out), out.first(),
                    out.stride());
    }

    // In a space whose origin is at the position `origin`, such as the camera's.
    template <class T, class Member, class Position>
    Result<> update(const Scene<T> &scene, Member matrix, const Position &origin) noexcept {
        const auto out = scene.nodes().of(matrix);
        return call(posewire_hierarchy_update_relative, hierarchy_, scene.get(),
                    detail::point(origin), form(out), out.first(), out.stride());
    }

    posewire_hierarchy *get() const noexcept { return hierarchy_; }

private:
    template <class Matrix> static posewire_matrix_form form(View<Matrix>) noexcept {
        using Parts = Components<Matrix>;
        static_assert(std::is_same_v<typename Parts::Scalar, float> &&
                          (Parts::count == 12 || Parts::count == 16),
                      "a matrix is 12 or 16 floats, in four columns");
        return Parts::count == 12 ? POSEWIRE_MATRIX_AFFINE : POSEWIRE_MATRIX_4X4;
    }

    posewire_hierarchy *hierarchy_;
};

} // namespace posewire
