// Making objects in the caller's memory.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// An `arena` is anything with `void *allocate(size_t size, size_t alignment)` that gives null when
// it is full: an engine's own allocator, or the one here. Nothing is ever given back to it.
#pragma once

#include <cstdint>
#include <memory>

#include "result.hpp"

namespace posewire {

// Hands out its own bytes from front to back.
template <std::size_t Bytes> class Arena {
public:
    Arena() = default;
    Arena(const Arena &) = delete;
    Arena &operator=(const Arena &) = delete;

    void *allocate(std::size_t size, std::size_t alignment) noexcept {
        void *block = bytes_ + used_;
        std::size_t left = Bytes - used_;
        if (std::align(alignment, size, block, left) == nullptr) {
            return nullptr;
        }
        used_ = Bytes - left + size;
        return block;
    }

    std::size_t used() const noexcept { return used_; }

private:
    std::size_t used_ = 0;
    unsigned char bytes_[Bytes]{};
};

namespace detail {

// Has `init` make an object in a block of the `needed` size.
template <class Object, class Allocator, class Init, class... Arguments>
Result<Object *> build(Allocator &arena, posewire_memory needed, Init init,
                       Arguments... arguments) {
    void *block = arena.allocate(needed.size, needed.alignment);
    if (block == nullptr) {
        posewire_error full = failure(POSEWIRE_ERROR_BLOCK_TOO_SMALL, "the arena is full");
        full.needed = needed.size;
        return full;
    }
    Object *object = nullptr;
    const Result<> made = call(init, block, needed.size, arguments..., &object);
    return made ? Result<Object *>(object) : made.error();
}

// The handle of what was made.
template <class Handle, class Object> Result<Handle> wrap(const Result<Object *> &made) noexcept {
    return made ? Result<Handle>(Handle(*made.or_abort())) : made.error();
}

} // namespace detail

// Makes any object of posewire.h from its two functions and its description:
// `make<posewire_history>(arena, posewire_history_memory, posewire_history_init, &capacity)`.
template <class Object, class Allocator, class Memory, class Init, class Spec, class... More>
Result<Object *> make(Allocator &arena, Memory memory, Init init, Spec spec, More... more) {
    posewire_memory needed{};
    const Result<> sized = call(memory, spec, &needed);
    return sized ? detail::build<Object>(arena, needed, init, spec, more...) : sized.error();
}

// A secret for a server or a client, from a source of randomness such as a `std::random_device`.
template <class Random> posewire_secret secret(Random &&random) {
    posewire_secret made{};
    for (std::uint8_t &byte : made.bytes) {
        byte = static_cast<std::uint8_t>(random());
    }
    return made;
}

} // namespace posewire
