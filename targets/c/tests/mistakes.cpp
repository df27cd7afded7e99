// What must not compile. `.ci/c` builds this as it is, and then with each `MISTAKE` in turn, for
// which the compiler must say the words in the comment.

#include <posewire.hpp>

using namespace posewire;

struct Quat {
    float w, x, y, z;
};
struct Mixed {
    double x, y;
    float z;
};
struct Shuffled {
    float z, y, x;
};
struct Health {
    std::int32_t points;
    std::uint32_t burning;
};

struct Actor {
    double position[3], array[4], wide_matrix[16];
    float matrix[16], rows[3][4];
    int cell[3];
    Quat rotation;
    Mixed mixed;
    Shuffled shuffled;
    Health health;
    std::uint32_t id;
    std::uint16_t small_id;
};

void play(Arena<64> &arena, Server server, Hierarchy hierarchy, Layout<Health> health,
          Actor (&actors)[2]) {
    const auto all = view(actors);
    const Scene scene(actors, &Actor::position, &Actor::rotation, &Actor::id);
    server.capture(health, all.of(&Actor::id), all.of(&Actor::health)).or_abort();
    hierarchy.update(scene, &Actor::matrix).or_abort();
    const posewire_column column = POSEWIRE_COLUMN_AS(actors, position, POSEWIRE_DOUBLES);
    static_cast<void>(column), static_cast<void>(arena);

#if MISTAKE == 1 // a position or scale is three floats or doubles
    Transforms(actors, &Actor::rotation, &Actor::rotation);
#elif MISTAKE == 2  // a position or scale is three floats or doubles
    Transforms(actors, &Actor::cell, &Actor::rotation);
#elif MISTAKE == 3  // a position or scale is three floats or doubles
    Transforms(actors, &Actor::mixed, &Actor::rotation);
#elif MISTAKE == 4  // a position or scale is three floats or doubles
    Transforms(actors, &Actor::shuffled, &Actor::rotation);
#elif MISTAKE == 5  // a rotation is four floats or doubles
    Transforms(actors, &Actor::position, &Actor::position);
#elif MISTAKE == 6  // order with w_first or w_last
    Transforms(actors, &Actor::position, &Actor::array);
#elif MISTAKE == 7  // the rotation has the other order
    Transforms(actors, &Actor::position, w_last(&Actor::rotation));
#elif MISTAKE == 8  // is a 32-bit integer
    Scene(actors, &Actor::position, &Actor::rotation, &Actor::small_id);
#elif MISTAKE == 9  // a matrix is 12 or 16 floats
    hierarchy.update(scene, &Actor::wide_matrix).or_abort();
#elif MISTAKE == 10 // the records are not of the layout
    server.capture(health, all.of(&Actor::id), all.of(&Actor::rotation)).or_abort();
#elif MISTAKE == 11 // a field for each member
    record_layout(arena, "health", Audience::owner, flag("burning", &Health::burning)).or_abort();
#elif MISTAKE == 12 // no matching function
    flag("points", &Health::points);
#elif MISTAKE == 13 // nodiscard
    hierarchy.update(scene, &Actor::matrix);
#elif MISTAKE == 14 // nodiscard
    Hierarchy::make(arena, 2);
#elif MISTAKE == 15 // negative
    posewire_column{POSEWIRE_COLUMN_AS(actors, position, POSEWIRE_W_FIRST)};
#elif MISTAKE == 16 // negative
    posewire_column{POSEWIRE_COLUMN_AS(actors, rotation, POSEWIRE_DOUBLES)};
#elif MISTAKE == 17 // in four columns
    hierarchy.update(scene, &Actor::rows).or_abort();
#elif MISTAKE == 18 // give at_most
    game(arena, 60, Character::make(arena, std::array{0U}).or_abort()).or_abort();
#endif
}
