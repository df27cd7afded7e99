// What the tests share. A check that fails says where, and ends the program.
#ifndef SUPPORT_H
#define SUPPORT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <posewire.h>

// Every call in the tests passes this one.
extern posewire_error error;

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define NEAR(a, b, within) CHECK((a) - (b) <= (within) && (b) - (a) <= (within))
#define OK(call) check_status(call, POSEWIRE_OK, #call, __FILE__, __LINE__)
#define FAILS(call, code) check_status(call, POSEWIRE_ERROR_##code, #call, __FILE__, __LINE__)

// Makes `object` in a block of exactly the size that it asks for.
#define MAKE(type, object, spec)                                                                   \
    do {                                                                                           \
        posewire_memory needed;                                                                    \
        OK(type##_memory(spec, &needed, &error));                                                  \
        OK(type##_init(allocate(needed), needed.size, spec, &(object), &error));                   \
    } while (0)

void check(bool holds, const char *text, const char *file, int line);
void check_status(posewire_status status, posewire_status expected, const char *text,
                  const char *file, int line);

// A block that is full of junk, and is freed at exit.
void *allocate(posewire_memory memory);

posewire_layout *usual_layout(posewire_record_kind kind);
// A custom record of one uint32_t.
posewire_layout *word_layout(const char *name, uint32_t bits);
posewire_capacity capacity_for(const posewire_layout *first, const posewire_layout *second,
                               size_t entities);
posewire_rigs *new_rigs(void);
posewire_animators *new_animators(void);
uint64_t counted(const void *object, posewire_counter counter);
posewire_transform at(float x, float y, float z);

// An engine's node, with its members in an order of its own.
typedef struct node {
    posewire_quat rotation;
    uint32_t id;
    posewire_vec3 scale;
    char canary;
    posewire_vec3 position;
    uint32_t parent;
    uint32_t teleports;
    posewire_affine world;
} node;

// Makes every node an unscaled root at the origin with no id, and describes them.
posewire_scene empty_scene(node *nodes, size_t count);

#endif
