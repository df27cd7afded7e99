// A server and its clients, as a game in C uses them.

#include "arena.h"

static arena game;

static size_t index_of(const player *it) { return (size_t)(it - game.players); }

static bool find(const player *it, uint32_t id, posewire_transform *where) {
    bool found;
    OK(posewire_client_transform(it->client, id, where, &found, &error));
    return found;
}

static bool next_from_server(const player *it, posewire_game_event *event) {
    size_t count;
    OK(posewire_client_take_events(it->client, event, 1, &count, &error));
    return count == 1;
}

static bool next_from_clients(posewire_game_event *event) {
    size_t count;
    OK(posewire_server_take_events(game.server, event, 1, &count, &error));
    return count == 1;
}

// What the shooters have done. A shot has its serial, and the server answers with the same.
static struct {
    bool is_on;
    uint32_t fired[ARENA_PLAYERS], judged[ARENA_PLAYERS], answered[ARENA_PLAYERS];
    uint32_t hits, footsteps_sent, footsteps_heard;
    float aimed_at[ARENA_PLAYERS][256];
} match;

static void run_and_shoot(arena *self, player *it, uint32_t tick) {
    const stick keys = {.forward = !match.is_on ? 0 : tick % 100 < 70 ? 0.8f : -0.3f};
    OK(posewire_client_set_input(it->client, &keys, sizeof keys, &error));
    posewire_transform target;
    uint32_t *fired = &match.fired[index_of(it)];
    if (match.is_on && tick % 10 == 0 && find(it, TARGET, &target)) {
        match.aimed_at[index_of(it)][*fired] = target.position.x;
        OK(posewire_client_send(it->client, self->types.shot, fired, sizeof *fired, &error));
        ++*fired;
    }
}

static void judge_shots(arena *self) {
    posewire_game_event shot;
    while (next_from_clients(&shot)) {
        const size_t shooter = shot.from == self->players[1].number;
        const uint32_t serial = shot.value[0];
        CHECK(shot.layout == self->types.shot && serial == match.judged[shooter]++);
        posewire_transform then;
        OK(posewire_server_rewind(self->server, TARGET, shot.seen, &then, &error));
        const float miss = then.position.x - match.aimed_at[shooter][serial];
        match.hits += miss > -0.1f && miss < 0.1f;
        OK(posewire_server_send(self->server, POSEWIRE_TO_CLIENT, shot.from, self->types.shot,
                                &serial, sizeof serial, &error));
    }
    if (match.is_on) {
        OK(posewire_server_send(self->server, POSEWIRE_TO_SEEING, TARGET, self->types.footstep,
                                &self->tick, sizeof self->tick, &error));
        match.footsteps_sent += ARENA_PLAYERS;
    }
}

static void hear_answers(arena *self, player *it) {
    posewire_game_event event;
    while (next_from_server(it, &event)) {
        CHECK(event.from == 0 && describe(it->client).drawn_at >= event.seen);
        if (event.layout == self->types.shot) {
            CHECK(event.value[0] == match.answered[index_of(it)]++);
        } else {
            CHECK(event.layout == self->types.footstep && event.value[0] == event.tick);
            ++match.footsteps_heard;
        }
    }
}

static void a_match_is_played_over_a_bad_link(uint64_t round_trip) {
    const posewire_game_spec spec = describe_arena(&game);
    open_arena(&game, &spec, 2);
    game.jitter = 16000;
    game.delay = (round_trip - game.jitter) / 2;
    game.loss_percent = 5;
    game.on_client_tick = run_and_shoot;
    game.on_server_tick = judge_shots;
    game.on_frame = hear_answers;
    memset(&match, 0, sizeof match);
    play(&game, 3);
    const uint64_t repeated_before = counted(game.server, POSEWIRE_COUNTER_SERVER_INPUTS_REPEATED);
    match.is_on = true;
    play(&game, 20);
    match.is_on = false;
    play(&game, 4);

    const uint64_t in_time = counted(game.server, POSEWIRE_COUNTER_SERVER_INPUTS_IN_TIME);
    const uint64_t repeated =
        counted(game.server, POSEWIRE_COUNTER_SERVER_INPUTS_REPEATED) - repeated_before;
    const uint32_t shots = match.fired[0] + match.fired[1];
    printf("%d ms: %d inputs in time and %d repeated, %u of %u shots hit\n",
           (int)(round_trip / 1000), (int)in_time, (int)repeated, match.hits, shots);
    CHECK(in_time > 2500 && repeated * 100 < in_time);
    CHECK(shots > 230 && match.hits * 100 >= shots * 95);
    CHECK(match.footsteps_heard < match.footsteps_sent);
    CHECK(match.footsteps_heard * 10 > match.footsteps_sent * 9);
    for (size_t i = 0; i < ARENA_PLAYERS; ++i) {
        const player *it = &game.players[i], *other = &game.players[1 - i];
        const posewire_client_info info = describe(it->client);
        CHECK(info.state == POSEWIRE_CLIENT_CONNECTED && info.reason[0] == '\0');
        CHECK(info.number == it->number && info.player == it->number);
        NEAR((double)info.link.round_trip, (double)round_trip, 15000);
        CHECK(match.answered[i] == match.fired[i]);
        CHECK(counted(it->client, POSEWIRE_COUNTER_CLIENT_CONFIRMATIONS) > 1000);
        CHECK(counted(it->client, POSEWIRE_COUNTER_CLIENT_CORRECTIONS) <= repeated);
        CHECK(it->body.x > 40 && it->predicted.x == it->body.x);

        posewire_transform where;
        CHECK(find(it, other->number, &where));
        NEAR(where.position.x, other->body.x, 0.005f);
        posewire_guest_info guest;
        OK(posewire_server_describe_client(game.server, it->number, &guest, &error));
        CHECK(guest.address.words[0] == i && guest.state_bytes > 0);
        NEAR(guest.link.loss_to_server, 0.05f, 0.045f);
    }
}

static void a_push_on_the_server_is_corrected_with_a_glide(void) {
    const posewire_game_spec spec = describe_arena(&game);
    open_arena(&game, &spec, 1);
    game.delay = 30000;
    play(&game, 2);
    player *it = &game.players[0];
    it->body.x = 3;
    while (it->predicted.x != 3) {
        CHECK(game.now < 2200000);
        play(&game, 0.001);
    }
    posewire_transform drawn;
    CHECK(find(it, it->number, &drawn) && drawn.position.x < 0.5f);
    play(&game, 1);
    CHECK(find(it, it->number, &drawn) && drawn.position.x > 2.99f);
    CHECK(counted(it->client, POSEWIRE_COUNTER_CLIENT_CORRECTIONS) == 1);
}

enum { CRATE = 50, LID = 51 };
static float crate_x;

static void capture_crate(arena *self) {
    const posewire_transform crate = at(crate_x, 0, 0), lid = at(0, 1, 0);
    const uint32_t score = 12, child = LID, parent = CRATE;
    posewire_history *world;
    capture(self, self->types.world, CRATE, &crate);
    capture(self, self->types.world, LID, &lid);
    capture(self, self->types.score, CRATE, &score);
    OK(posewire_server_world(self->server, &world, &error));
    OK(posewire_history_set_parents(world, &child, &parent, 1, &error));
}

static posewire_event_kind last_change_of(const player *it, uint32_t id) {
    posewire_event changes[2 * ARENA_ENTITIES];
    posewire_event_kind kind = 0;
    size_t count;
    OK(posewire_client_take_changes(it->client, changes, COUNT(changes), &count, &error));
    for (size_t i = 0; i < count; ++i) {
        kind = changes[i].id == id ? changes[i].kind : kind;
    }
    return kind;
}

static void a_client_draws_what_is_in_its_sight(void) {
    posewire_game_spec spec = describe_arena(&game);
    spec.sight = POSEWIRE_SIGHT_WITHIN;
    spec.sight_radius = 100;
    open_arena(&game, &spec, 2);
    game.on_server_tick = capture_crate;
    crate_x = 200;
    const player *it = &game.players[0];
    posewire_transform where;
    play(&game, 1);
    CHECK(!find(it, CRATE, &where) && last_change_of(it, CRATE) == 0);

    const posewire_vec3 camera = {150, 0, 0};
    OK(posewire_server_set_viewpoint(game.server, it->number, &camera, &error));
    play(&game, 1);
    CHECK(last_change_of(it, CRATE) == POSEWIRE_EVENT_SPAWNED);
    CHECK(!find(&game.players[1], CRATE, &where));

    const posewire_presenter *presenter;
    uint32_t crate, lid, score = 0;
    bool found;
    OK(posewire_client_presenter(it->client, &presenter, &error));
    OK(posewire_presenter_node(presenter, CRATE, &crate, &error));
    OK(posewire_presenter_node(presenter, LID, &lid, &error));
    OK(posewire_presenter_record(presenter, game.types.score, crate, &score, sizeof score, &found,
                                 &error));
    CHECK(found && score == 12);

    node nodes[2 * ARENA_ENTITIES];
    posewire_scene scene = empty_scene(nodes, COUNT(nodes));
    posewire_hierarchy *hierarchy;
    MAKE(posewire_hierarchy, hierarchy, COUNT(nodes));
    CHECK(describe(it->client).nodes == COUNT(nodes));
    OK(posewire_client_draw(it->client, &scene, &error));
    OK(posewire_hierarchy_update(hierarchy, &scene, POSEWIRE_MATRIX_AFFINE, &nodes->world,
                                 sizeof(node), &error));
    CHECK(nodes[lid].id == LID && nodes[lid].parent == crate && nodes[lid].canary == 'c');
    NEAR(nodes[lid].world.translation.x, 200, 0.01f);
    NEAR(nodes[lid].world.translation.y, 1, 0.01f);
    scene.count -= 1;
    FAILS(posewire_client_draw(it->client, &scene, &error), BUFFER_TOO_SMALL);
    CHECK(error.needed == COUNT(nodes));
    scene.count += 1;

    // A list of the game's own takes the place of the radius, and shows no private record.
    const posewire_interest rival = {.id = game.players[1].number};
    OK(posewire_server_set_interest(game.server, it->number, &rival, 1, &error));
    play(&game, 1);
    CHECK(last_change_of(it, CRATE) == POSEWIRE_EVENT_LEFT && find(it, rival.id, &where));
    OK(posewire_client_draw(it->client, &scene, &error));
    CHECK(nodes[lid].id != LID);
    const posewire_receiver *receiver;
    runner bodies[2];
    const uint32_t ids[] = {it->number, rival.id};
    const posewire_target target = {.count = 2, .records = {bodies, 0}};
    size_t written;
    OK(posewire_client_receiver(it->client, &receiver, &error));
    OK(posewire_receiver_dequantize(receiver, game.types.runner, ids, &target, &written, &error));
    CHECK(written == 1);

    // What is lent for reading stays the client's to change.
    FAILS(posewire_receiver_restart((posewire_receiver *)receiver, 1, &error), BAD_ARGUMENT);
    FAILS(posewire_presenter_set_time_scale((posewire_presenter *)presenter, 0, &error),
          BAD_ARGUMENT);

    crate_x = 600;
    play(&game, 0.1);
    CHECK(game.notices[POSEWIRE_NOTICE_OUT_OF_RANGE].id == CRATE);
}

static bool is_near(void *context, uint32_t client, uint32_t id, const posewire_receiver *writes) {
    posewire_transform written;
    const posewire_target target = {.count = 1, .records = {&written, 0}};
    CHECK(context == &game && client == game.players[0].number && id == CRATE);
    OK(posewire_receiver_dequantize(writes, game.types.world, &id, &target, NULL, &error));
    return written.position.x < 100;
}

static void lend_crate(arena *self) {
    const posewire_transform crate = at(0, 0, 0);
    posewire_history *world;
    uint32_t owner;
    OK(posewire_server_world(self->server, &world, &error));
    OK(posewire_history_owner(world, CRATE, &owner, &error));
    if (owner == 0) {
        capture(self, self->types.world, CRATE, &crate);
        OK(posewire_server_grant(self->server, CRATE, self->players[0].number, POSEWIRE_ALL_RECORDS,
                                 &error));
    }
    OK(posewire_server_adopt(self->server, is_near, self, &error));
}

static void push_crate(arena *self, player *it, uint32_t tick) {
    (void)tick;
    const posewire_transform crate = at(crate_x, 0, 0);
    posewire_source source = {.records = {&crate, 0}};
    posewire_history *owned;
    uint32_t id;
    OK(posewire_client_owned(it->client, &owned, &error));
    OK(posewire_history_ids(owned, &id, 1, &source.count, &error));
    OK(posewire_history_capture(owned, self->types.world, &id, &source, NULL, &error));
}

static void drive_crate(arena *self, player *it) {
    const posewire_transform crate = at(crate_x, 0, 0);
    if (it == self->players) {
        OK(posewire_client_drive(it->client, CRATE, &crate, &error));
    }
}

static void an_owner_moves_its_entity_as_far_as_it_is_believed(void) {
    posewire_game_spec spec = describe_arena(&game);
    spec.owned_entities = 1;
    open_arena(&game, &spec, 2);
    game.delay = 20000;
    game.on_server_tick = lend_crate;
    game.on_client_tick = push_crate;
    game.on_frame = drive_crate;
    posewire_transform seen;
    const float pushes[] = {7, 300};
    for (size_t i = 0; i < COUNT(pushes); ++i) {
        crate_x = pushes[i];
        play(&game, 4); // a handover's glide takes up to 3 s
        CHECK(find(&game.players[1], CRATE, &seen));
        NEAR(seen.position.x, 7, 0.01f);
        CHECK(find(&game.players[0], CRATE, &seen));
        NEAR(seen.position.x, crate_x, 0.01f);
    }
}

static void check_ending(const player *it, posewire_cause cause, const char *words) {
    const posewire_client_info info = describe(it->client);
    CHECK(info.state == POSEWIRE_CLIENT_DISCONNECTED && info.cause == cause);
    CHECK(strstr(info.reason, words) != NULL && info.number == 0);
}

static void connections_end_in_words(void) {
    posewire_game_spec spec = describe_arena(&game);
    spec.clients = 1;
    spec.timeout = 1000000;
    open_arena(&game, &spec, 2);
    player *first = &game.players[0], *second = &game.players[1];
    const posewire_notice *gone = &game.notices[POSEWIRE_NOTICE_DISCONNECTED];
    CHECK(describe(first->client).state == POSEWIRE_CLIENT_CONNECTING);
    play(&game, 1);
    check_ending(second, POSEWIRE_CAUSE_FULL, "full");

    const uint32_t number = first->number;
    OK(posewire_server_disconnect(game.server, number, "time for bed", &error));
    play(&game, 2);
    check_ending(first, POSEWIRE_CAUSE_DISMISSED, "time for bed");
    CHECK(gone->client == number && gone->cause == POSEWIRE_CAUSE_DISMISSED);

    OK(posewire_client_connect(first->client, 0, &error));
    play(&game, 1);
    CHECK(first->number != 0 && first->number != number);
    OK(posewire_client_disconnect(first->client, &error));
    CHECK(describe(first->client).state == POSEWIRE_CLIENT_LEAVING);
    play(&game, 2);
    CHECK(gone->cause == POSEWIRE_CAUSE_LEFT);

    spec.reliable_events = manifest_of(&game.types.score, 1);
    second->client = new_client(&spec, 9);
    OK(posewire_client_connect(second->client, 1, &error));
    OK(posewire_client_connect(first->client, 0, &error));
    play(&game, 1);
    check_ending(second, POSEWIRE_CAUSE_MISMATCH, "events");

    game.loss_percent = 100;
    play(&game, 2);
    check_ending(first, POSEWIRE_CAUSE_TIMED_OUT, "does not answer");
    CHECK(gone->cause == POSEWIRE_CAUSE_TIMED_OUT);
}

static uint64_t state_bytes_of_a_run(bool is_lossless) {
    posewire_game_spec spec = describe_arena(&game);
    spec.is_lossless = is_lossless;
    open_arena(&game, &spec, 1);
    game.delay = 50000;
    play(&game, 5);
    posewire_transform target;
    posewire_guest_info guest;
    CHECK(find(&game.players[0], TARGET, &target) && target.position.x > 25);
    OK(posewire_server_describe_client(game.server, game.players[0].number, &guest, &error));
    return guest.state_bytes;
}

static void a_lossless_transport_takes_fewer_bytes_and_allows_no_gap(void) {
    const uint64_t usual = state_bytes_of_a_run(false);
    CHECK(state_bytes_of_a_run(true) < usual);
    game.loss_percent = 100;
    play(&game, 0.1);
    game.loss_percent = 0;
    play(&game, 2);
    check_ending(&game.players[0], POSEWIRE_CAUSE_GAP, "lossless");
}

static void an_event_of_any_kind_can_be_taken_ahead_of_the_picture(void) {
    posewire_game_spec spec = describe_arena(&game);
    posewire_layout_spec unturned = posewire_layout_defaults(POSEWIRE_RECORD_TRANSFORM);
    unturned.rotation.bits = 0;
    posewire_layout *blast;
    MAKE(posewire_layout, blast, &unturned);
    const posewire_layout *types[] = {game.types.shot, blast};
    spec.reliable_events = manifest_of(types, COUNT(types));
    open_arena(&game, &spec, 1);
    play(&game, 1);

    posewire_transform where = at(3, 0, 0);
    posewire_game_event event;
    size_t count;
    OK(posewire_server_send(game.server, POSEWIRE_TO_ALL, 0, blast, &where, sizeof where, &error));
    do {
        CHECK(game.now < 1100000 && !next_from_server(&game.players[0], &event));
        play(&game, 0.001);
        OK(posewire_client_take_events_early(game.players[0].client, &event, 1, &count, &error));
    } while (count == 0);
    memcpy(&where, event.value, sizeof where);
    CHECK(event.layout == blast && describe(game.players[0].client).drawn_at < event.seen);
    CHECK(where.rotation.w == 1);
    NEAR(where.position.x, 3, 0.02f);
}

static void mistakes_in_play_have_names(void) {
    posewire_game_spec spec = describe_arena(&game);
    spec.event_queue = 2;
    open_arena(&game, &spec, 1);
    posewire_server *server = game.server;
    posewire_client *client = game.players[0].client;
    const posewire_layout *shot = game.types.shot, *score = game.types.score;
    stick keys = {0};
    uint32_t word = 0;
    FAILS(posewire_client_send(client, shot, &word, sizeof word, &error), NOT_CONNECTED);
    FAILS(posewire_client_set_input(client, &keys, sizeof keys, &error), NOT_CONNECTED);
    play(&game, 1);

    const uint32_t number = game.players[0].number, stranger = 77;
    const posewire_source source = {.count = 1, .records = {&word, 0}};
    const posewire_vec3 nowhere = {strtof("nan", NULL), 0, 0};
    posewire_history *owned, *world;
    posewire_guest_info guest;
    posewire_transform where;
    FAILS(posewire_client_set_input(client, &keys, sizeof keys, &error), NO_OPEN_TICK);
    FAILS(posewire_client_set_input(client, &word, sizeof word, &error), RECORD_SIZE);
    CHECK(error.needed == sizeof keys);
    FAILS(posewire_client_send(client, score, &word, sizeof word, &error), UNKNOWN_TYPE);
    FAILS(posewire_client_owned(client, &owned, &error), BAD_ARGUMENT);
    OK(posewire_server_world(server, &world, &error));
    FAILS(posewire_history_begin_tick(world, 9999, &error), BAD_ARGUMENT);
    FAILS(posewire_history_end_tick(world, &error), BAD_ARGUMENT);
    FAILS(posewire_server_capture(server, score, &number, &source, &error), NO_OPEN_TICK);
    FAILS(posewire_server_input(server, stranger, &keys, sizeof keys, NULL, &error), NOT_CONNECTED);
    FAILS(posewire_server_set_player(server, stranger, 1, &error), NOT_CONNECTED);
    FAILS(posewire_server_set_interest(server, stranger, NULL, 0, &error), NOT_CONNECTED);
    FAILS(posewire_server_grant(server, TARGET, stranger, 1, &error), NOT_CONNECTED);
    FAILS(posewire_server_disconnect(server, stranger, "", &error), NOT_CONNECTED);
    FAILS(posewire_server_describe_client(server, stranger, &guest, &error), NOT_CONNECTED);
    FAILS(posewire_server_set_viewpoint(server, number, &nowhere, &error), BAD_ARGUMENT);
    FAILS(posewire_server_rewind(server, stranger, 0, &where, &error), NOT_RECORDED);

    OK(posewire_server_send(server, POSEWIRE_TO_ALL, 0, shot, &word, sizeof word, &error));
    OK(posewire_server_send(server, POSEWIRE_TO_ALL, 0, shot, &word, sizeof word, &error));
    FAILS(posewire_server_send(server, POSEWIRE_TO_ALL, 0, shot, &word, sizeof word, &error),
          QUEUE_FULL);
    CHECK(error.place == number);
    size_t count;
    OK(posewire_server_left_out(server, &word, 1, &count, &error));
    CHECK(count == 1 && word == number);
}

#define REFUSED(member, value, code)                                                               \
    do {                                                                                           \
        posewire_game_spec spoilt = spec;                                                          \
        spoilt.member = value;                                                                     \
        FAILS(posewire_client_memory(&spoilt, &asked, &error), code);                              \
        FAILS(posewire_server_init(block, memory.size, &spoilt, &secret, &server, &error), code);  \
    } while (0)

static void an_impossible_game_is_refused_and_spoils_no_server(void) {
    const posewire_game_spec spec = describe_arena(&game);
    const posewire_secret secret = {{1}}, zeros = {{0}};
    posewire_memory memory, asked;
    posewire_server *server;
    OK(posewire_server_memory(&spec, &memory, &error));
    void *block = allocate(memory), *before = allocate(memory);
    OK(posewire_server_init(block, memory.size, &spec, &secret, &server, &error));
    memcpy(before, block, memory.size);

    REFUSED(tick_rate, 0, GAME_LIMIT);
    REFUSED(clients, 70000, GAME_LIMIT);
    REFUSED(datagram_bytes, 100, GAME_LIMIT);
    REFUSED(sight, POSEWIRE_SIGHT_WITHIN, GAME_LIMIT);
    REFUSED(sight, 9, BAD_ENUM);
    REFUSED(records, NULL, NULL_POINTER);
    REFUSED(records, spec.reliable_events, NO_EXTENT);
    REFUSED(predicted, game.types.shot, UNKNOWN_TYPE);
    REFUSED(predicted, game.types.world, ROUNDED);
    REFUSED(unreliable_events, spec.reliable_events, DUPLICATE_NAME);
    REFUSED(reserved[0], 1, RESERVED);
    FAILS(posewire_server_init(block, memory.size, &spec, &zeros, &server, &error), BAD_ARGUMENT);
    CHECK(memcmp(before, block, memory.size) == 0);

    posewire_game_spec cramped = spec;
    cramped.datagram_bytes = 256;
    cramped.input = usual_layout(POSEWIRE_RECORD_POSE);
    FAILS(posewire_server_memory(&cramped, &asked, &error), OVER_DATAGRAM);
}

int main(void) {
    a_match_is_played_over_a_bad_link(30000);
    a_match_is_played_over_a_bad_link(100000);
    a_match_is_played_over_a_bad_link(250000);
    a_push_on_the_server_is_corrected_with_a_glide();
    a_client_draws_what_is_in_its_sight();
    an_owner_moves_its_entity_as_far_as_it_is_believed();
    connections_end_in_words();
    a_lossless_transport_takes_fewer_bytes_and_allows_no_gap();
    an_event_of_any_kind_can_be_taken_ahead_of_the_picture();
    mistakes_in_play_have_names();
    an_impossible_game_is_refused_and_spoils_no_server();
    return EXIT_SUCCESS;
}
