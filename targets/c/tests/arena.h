// A small game: each client runs along x, and a target goes to and fro. The server and its clients
// are joined by a link on which each datagram has its own delay and fate.
#ifndef ARENA_H
#define ARENA_H

#include "support.h"

enum { ARENA_ENTITIES = 16, ARENA_PLAYERS = 2, ARENA_RATE = 60, TARGET = 1000 };

typedef struct stick {
    float forward;
    uint32_t fire;
} stick;

typedef struct runner {
    float x, speed;
} runner;

typedef struct parcel {
    uint64_t due;
    size_t player, length;
    bool is_for_server;
    uint8_t bytes[1150];
} parcel;

typedef struct player {
    posewire_client *client;
    // These two are the server's. The number is 0 until it has connected.
    uint32_t number;
    runner body;
    runner predicted;
} player;

typedef struct arena arena;
struct arena {
    struct {
        // A shot is reliable and a footstep is not. Each is one uint32_t, as is a score.
        const posewire_layout *world, *runner, *score, *stick, *shot, *footstep;
    } types;
    posewire_server *server;
    player players[ARENA_PLAYERS];
    size_t player_count;
    // In microseconds. A datagram takes the delay, and up to the jitter more.
    uint64_t now, delay, jitter;
    uint32_t loss_percent, random, tick;
    parcel parcels[512];
    size_t parcel_count;
    // The last notice of each kind.
    posewire_notice notices[POSEWIRE_NOTICE_UNSENT + 1];
    // A test's own part in each tick of the server, and in each tick and frame of a client.
    void (*on_server_tick)(arena *);
    void (*on_client_tick)(arena *, player *, uint32_t tick);
    void (*on_frame)(arena *, player *);
};

void step(void *context, void *state, const void *input, uint32_t tick);
void place(void *context, const void *state, posewire_transform *transform);
float target_x(uint32_t tick);

posewire_manifest *manifest_of(const posewire_layout *const *layouts, size_t count);
posewire_client *new_client(const posewire_game_spec *spec, uint8_t seed);
posewire_client_info describe(const posewire_client *client);
void capture(arena *game, const posewire_layout *layout, uint32_t id, const void *record);

// Starts `game` afresh with its types.
posewire_game_spec describe_arena(arena *game);
// Makes the server and the clients, which begin to connect with their index as their ticket.
void open_arena(arena *game, const posewire_game_spec *spec, size_t players);
void play(arena *game, double seconds);

#endif
