#include "arena.h"

enum { FRAME = 7000 };

void step(void *context, void *state, const void *input, uint32_t tick) {
    (void)context, (void)tick;
    runner *body = state;
    const stick *keys = input;
    body->speed += (keys->forward * 6 - body->speed) / 8;
    body->x += body->speed / ARENA_RATE;
}

void place(void *context, const void *state, posewire_transform *transform) {
    (void)context;
    transform->position.x = ((const runner *)state)->x;
}

float target_x(uint32_t tick) {
    const uint32_t phase = tick % 600;
    return (float)(phase < 300 ? phase : 600 - phase) / 10;
}

posewire_manifest *manifest_of(const posewire_layout *const *layouts, size_t count) {
    const posewire_manifest_spec spec = {.layouts = layouts, .layout_count = count};
    posewire_manifest *manifest;
    MAKE(posewire_manifest, manifest, &spec);
    return manifest;
}

static posewire_layout *pair_layout(const char *name, posewire_field first, posewire_field second,
                                    bool is_private) {
    const posewire_field fields[] = {first, second};
    const posewire_layout_spec spec = {.kind = POSEWIRE_RECORD_CUSTOM,
                                       .name = name,
                                       .fields = fields,
                                       .field_count = COUNT(fields),
                                       .is_private = is_private};
    posewire_layout *layout;
    MAKE(posewire_layout, layout, &spec);
    return layout;
}

posewire_game_spec describe_arena(arena *game) {
    memset(game, 0, sizeof *game);
    posewire_layout_spec extent;
    posewire_layout *world;
    OK(posewire_extent_layout(500, 0.005f, &extent, &error));
    MAKE(posewire_layout, world, &extent);
    const posewire_field x = {.name = "x", .kind = POSEWIRE_FIELD_FLOAT};
    const posewire_field speed = {.name = "speed", .kind = POSEWIRE_FIELD_FLOAT};
    const posewire_field fire = {.name = "fire", .kind = POSEWIRE_FIELD_BOOL};
    const posewire_field forward = {.name = "forward",
                                    .kind = POSEWIRE_FIELD_RANGE,
                                    .ranges = {{-1, 1, 6, POSEWIRE_GRID_CENTERED}}};
    game->types.world = world;
    game->types.runner = pair_layout("runner", x, speed, true);
    game->types.stick = pair_layout("stick", forward, fire, false);
    game->types.score = word_layout("score", 16);
    game->types.shot = word_layout("shot", 32);
    game->types.footstep = word_layout("footstep", 32);
    const posewire_layout *records[] = {world, game->types.runner, game->types.score};
    return (posewire_game_spec){.tick_rate = ARENA_RATE,
                                .records = manifest_of(records, COUNT(records)),
                                .input = game->types.stick,
                                .predicted = game->types.runner,
                                .reliable_events = manifest_of(&game->types.shot, 1),
                                .unreliable_events = manifest_of(&game->types.footstep, 1),
                                .clients = ARENA_PLAYERS,
                                .entities = ARENA_ENTITIES,
                                .lag_compensation = 500000};
}

posewire_client *new_client(const posewire_game_spec *spec, uint8_t seed) {
    const posewire_secret secret = {{1, seed}};
    posewire_memory memory;
    posewire_client *client;
    OK(posewire_client_memory(spec, &memory, &error));
    OK(posewire_client_init(allocate(memory), memory.size, spec, &secret, &client, &error));
    return client;
}

void open_arena(arena *game, const posewire_game_spec *spec, size_t players) {
    const posewire_secret secret = {{2}};
    posewire_memory memory;
    OK(posewire_server_memory(spec, &memory, &error));
    OK(posewire_server_init(allocate(memory), memory.size, spec, &secret, &game->server, &error));
    game->player_count = players;
    for (size_t i = 0; i < players; ++i) {
        game->players[i].client = new_client(spec, (uint8_t)i);
        OK(posewire_client_connect(game->players[i].client, i, &error));
    }
}

posewire_client_info describe(const posewire_client *client) {
    posewire_client_info info;
    OK(posewire_client_describe(client, &info, &error));
    return info;
}

void capture(arena *game, const posewire_layout *layout, uint32_t id, const void *record) {
    const posewire_source source = {.count = 1, .records = {record, 0}};
    OK(posewire_server_capture(game->server, layout, &id, &source, &error));
}

static uint32_t roll(arena *game, uint64_t below) {
    game->random = game->random * 1664525u + 1013904223u;
    return (uint32_t)((game->random >> 8) * below >> 24);
}

// A player's address is its index.
static bool post(arena *game, const posewire_datagram *datagram, size_t index, bool is_for_server) {
    if (datagram->length != 0 && roll(game, 100) >= game->loss_percent) {
        CHECK(game->parcel_count < COUNT(game->parcels));
        parcel *sent = &game->parcels[game->parcel_count++];
        CHECK(datagram->length <= sizeof sent->bytes);
        sent->due = game->now + game->delay + roll(game, game->jitter);
        sent->player = index;
        sent->length = datagram->length;
        sent->is_for_server = is_for_server;
        memcpy(sent->bytes, datagram->bytes, datagram->length);
    }
    return datagram->length != 0;
}

static void deliver(arena *game) {
    for (size_t i = 0; i < game->parcel_count;) {
        if (game->parcels[i].due > game->now) {
            ++i;
            continue;
        }
        const parcel come = game->parcels[i];
        memmove(&game->parcels[i], &game->parcels[i + 1], (--game->parcel_count - i) * sizeof come);
        posewire_datagram datagram = {{{come.player}}, come.bytes, come.length};
        if (come.is_for_server) {
            OK(posewire_server_receive(game->server, game->now, &datagram, &datagram, &error));
            post(game, &datagram, (size_t)datagram.address.words[0], false);
        } else {
            OK(posewire_client_receive(game->players[come.player].client, &datagram, NULL, &error));
        }
    }
}

static void hear_notices(arena *game) {
    posewire_notice notice;
    size_t count;
    for (;;) {
        OK(posewire_server_take_notices(game->server, &notice, 1, &count, &error));
        if (count == 0) {
            return;
        }
        game->notices[notice.kind] = notice;
        if (notice.kind == POSEWIRE_NOTICE_CONNECTED) {
            // Its number is its entity's id too.
            game->players[notice.ticket].number = notice.client;
            OK(posewire_server_set_player(game->server, notice.client, notice.client, &error));
        }
        for (size_t i = 0; i < game->player_count; ++i) {
            if (notice.kind == POSEWIRE_NOTICE_DISCONNECTED &&
                notice.client == game->players[i].number) {
                posewire_history *world;
                OK(posewire_server_world(game->server, &world, &error));
                OK(posewire_history_despawn(world, notice.client, &error));
                game->players[i].number = 0;
            }
        }
    }
}

static void tick_server(arena *game) {
    OK(posewire_server_begin_tick(game->server, game->now, &game->tick, &error));
    hear_notices(game);
    for (player *it = game->players; it < game->players + game->player_count; ++it) {
        if (it->number != 0) {
            stick keys;
            OK(posewire_server_input(game->server, it->number, &keys, sizeof keys, NULL, &error));
            step(NULL, &it->body, &keys, game->tick);
            const posewire_transform where = at(it->body.x, 0, 0);
            capture(game, game->types.runner, it->number, &it->body);
            capture(game, game->types.world, it->number, &where);
        }
    }
    const posewire_transform target = at(target_x(game->tick), 5, 0);
    capture(game, game->types.world, TARGET, &target);
    if (game->on_server_tick) {
        game->on_server_tick(game);
    }
    OK(posewire_server_end_tick(game->server, &error));
}

static void serve(arena *game) {
    for (;;) {
        uint64_t due;
        OK(posewire_server_next_tick_at(game->server, &due, &error));
        if (game->now < due) {
            break;
        }
        tick_server(game);
    }
    posewire_datagram datagram;
    do {
        OK(posewire_server_transmit(game->server, game->now, &datagram, &error));
    } while (post(game, &datagram, (size_t)datagram.address.words[0], false));
}

static void run_frame(arena *game, size_t index) {
    player *it = &game->players[index];
    OK(posewire_client_advance(it->client, game->now, &error));
    for (;;) {
        uint32_t tick;
        bool begun;
        OK(posewire_client_begin_tick(it->client, &tick, &begun, &error));
        if (!begun) {
            break;
        }
        if (game->on_client_tick) {
            game->on_client_tick(game, it, tick);
        }
    }
    posewire_datagram datagram;
    do {
        OK(posewire_client_transmit(it->client, &datagram, &error));
    } while (post(game, &datagram, index, true));
    OK(posewire_client_predict(it->client, step, place, NULL, &it->predicted, sizeof(runner), NULL,
                               &error));
    if (game->on_frame) {
        game->on_frame(game, it);
    }
}

void play(arena *game, double seconds) {
    const uint64_t end = game->now + (uint64_t)(seconds * 1e6);
    for (; game->now < end; game->now += 1000) {
        deliver(game);
        serve(game);
        for (size_t i = 0; i < game->player_count && game->now % FRAME == 0; ++i) {
            run_frame(game, i);
        }
    }
}
