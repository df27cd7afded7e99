// What an engine has before it meets posewire: doubles, centimetres, and w first.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace engine {

struct Vector {
    double x = 0, y = 0, z = 0;
};

struct Quaternion {
    double w = 1, x = 0, y = 0, z = 0;
};

inline Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline double distance(Vector a, Vector b) { return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z); }

inline Quaternion aboutX(double radians) {
    return {std::cos(radians / 2), std::sin(radians / 2), 0, 0};
}

inline double degreesBetween(Quaternion a, Quaternion b) {
    const double cosine = std::fabs(a.w * b.w + a.x * b.x + a.y * b.y + a.z * b.z);
    return std::acos(std::fmin(cosine, 1)) * 360 / std::acos(-1);
}

constexpr std::uint32_t kRoot = UINT32_MAX;
constexpr std::uint32_t kJoints = 70;

struct Joint {
    Vector offset;
    Quaternion rotation;
};

// Each joint's parent: a spine of ten, with twelve chains of five along it.
constexpr std::array<std::uint32_t, kJoints> kRig = [] {
    std::array<std::uint32_t, kJoints> parents{};
    for (std::uint32_t joint = 0; joint < kJoints; ++joint) {
        const bool startsChain = joint >= 10 && joint % 5 == 0;
        parents[joint] = joint == 0 ? kRoot : startsChain ? joint / 7 : joint - 1;
    }
    return parents;
}();

struct Status {
    std::int32_t health = 100;
    std::uint32_t burning = 0;
};

struct Actor {
    Quaternion rotation;
    Vector position;
    Vector scale{1, 1, 1};
    std::uint32_t parent = kRoot;
    // 0 for one that is not networked, or is not to be drawn.
    std::uint32_t netId = 0;
    Status status;
    bool isRigged = false;
    std::array<Joint, kJoints> joints{};
    // From the camera's position, as the renderer wants it.
    std::array<float, 16> matrix{};
};

using Level = std::array<Actor, 32>;

} // namespace engine
