// What an engine has before it meets posewire.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

namespace engine {

constexpr std::uint32_t kRoot = UINT32_MAX;

struct Status {
    std::int32_t health = 100;
    std::uint32_t burning = 0;
};

struct Transform {
    const char *name = "";
    std::array<float, 3> scale{1, 1, 1};
    std::uint32_t parent = kRoot;
    std::array<float, 4> rotation{0, 0, 0, 1};
    std::array<float, 3> position{};
    std::uint32_t netId = 0;
    bool visible = false;
    Status status;
    std::array<float, 16> world{};
};

constexpr std::size_t kNodes = 8;
using Scene = std::array<Transform, kNodes>;

// Hands out one buffer from front to back, and frees nothing.
class Arena {
public:
    Arena(void *buffer, std::size_t size) : next_(buffer), left_(size) {}

    void *allocate(std::size_t size, std::size_t alignment) {
        void *block = std::align(alignment, size, next_, left_);
        if (block == nullptr) {
            throw std::bad_alloc();
        }
        next_ = static_cast<std::byte *>(block) + size;
        left_ -= size;
        return block;
    }

    std::size_t left() const { return left_; }

private:
    void *next_;
    std::size_t left_;
};

} // namespace engine
