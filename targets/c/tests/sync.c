// The sync channel, from a worker through a gateway to clients. The bytes in the first five tests
// are the vectors of Nebula (https://github.com/1by3/nebula).

#include "puppet.h"

enum { WORKER = 1, HERO = 9, ALICE = 11, BOB = 42, CAROL = 43 };

static uint8_t buffer[4096];
static size_t length;

// It lasts for the next three calls.
static posewire_bytes hex(const char *text) {
    static uint8_t pool[4][128];
    static size_t turn;
    uint8_t *bytes = pool[turn++ % COUNT(pool)];
    size_t count = 0;
    for (int used; sscanf(text, " %2hhx%n", &bytes[count], &used) == 1; text += used) {
        CHECK(++count < sizeof pool[0]);
    }
    return (posewire_bytes){bytes, count};
}

static posewire_bytes utf8(const char *text) {
    return (posewire_bytes){(const uint8_t *)text, strlen(text)};
}

static posewire_bytes written(void) { return (posewire_bytes){buffer, length}; }

static bool same(posewire_bytes one, posewire_bytes other) {
    return one.length == other.length && memcmp(one.first, other.first, one.length) == 0;
}

static posewire_state_message read_message(posewire_bytes bytes) {
    posewire_state_message message;
    OK(posewire_state_message_read(bytes.first, bytes.length, &message, &error));
    return message;
}

static posewire_chunk first_chunk(posewire_bytes envelope) {
    posewire_chunk chunks[2];
    size_t count;
    OK(posewire_envelope_read(envelope.first, envelope.length, chunks, 2, &count, &error));
    CHECK(count > 0);
    return chunks[0];
}

// One copy of the entity, and what it was last sent.
typedef struct copy {
    uint64_t id;
    posewire_replica *replica;
    posewire_behaviour behaviours[2];
    counter number;
    puppet engine;
    uint8_t envelope[128];
    size_t envelope_length;
} copy;

static struct {
    posewire_authority *authority;
    posewire_gateway *gateway;
    copy worker, clients[3];
    uint32_t tick;
    // The last message that the worker sent.
    posewire_bytes sent;
} world;

static void deliver(void *context, const posewire_to_client *what) {
    copy *to = context;
    while (to->id != what->client) {
        ++to;
    }
    if (what->is_snapshot) {
        CHECK(what->net_id == HERO);
        OK(posewire_replica_spawn(to->replica, what->bytes.first, what->bytes.length,
                                  to->behaviours, 2, NULL, &error));
        return;
    }
    const posewire_state_message message = read_message(what->bytes);
    CHECK(message.net_id == HERO && message.delivery == what->delivery);
    CHECK(message.envelope.length <= sizeof to->envelope);
    memcpy(to->envelope, message.envelope.first, message.envelope.length);
    to->envelope_length = message.envelope.length;
    OK(posewire_replica_receive(to->replica, &message, to->behaviours, 2, NULL, &error));
}

static posewire_bytes heard_by(const copy *client) {
    return (posewire_bytes){client->envelope, client->envelope_length};
}

static void spawn_at_gateway(uint64_t worker) {
    posewire_spawn spawn;
    OK(posewire_authority_spawn(world.authority, POSEWIRE_DESTINATION_GATEWAY,
                                world.worker.behaviours, 2, buffer, sizeof buffer, &spawn, &error));
    OK(posewire_gateway_spawn(world.gateway, worker, &spawn, deliver, world.clients, &error));
}

static void observe(copy *client) {
    posewire_to_client what = {.client = client->id, .net_id = HERO, .is_snapshot = 1};
    OK(posewire_gateway_observe(world.gateway, HERO, client->id, &what.bytes, &error));
    deliver(world.clients, &what);
}

// Every copy has a counter at `index`, and nothing beside it until a test puts it there.
static void open_world(size_t index, posewire_policy policy) {
    memset(&world, 0, sizeof world);
    const posewire_authority_spec authority = {.net_id = HERO, .behaviours = 2, .members = 4};
    const posewire_gateway_spec gateway = {.entities = 2, .observers = 3};
    const uint64_t ids[] = {ALICE, BOB, CAROL};
    MAKE(posewire_authority, world.authority, &authority);
    MAKE(posewire_gateway, world.gateway, &gateway);
    world.worker.behaviours[index] = counter_behaviour(&world.worker.number, policy);
    for (size_t i = 0; i < COUNT(ids); ++i) {
        copy *client = &world.clients[i];
        client->id = ids[i];
        client->behaviours[index] = counter_behaviour(&client->number, policy);
        MAKE(posewire_replica, client->replica, 2);
    }
}

// Returns how many messages the worker sent.
static size_t tick_as(uint64_t worker) {
    posewire_outgoing outgoing;
    OK(posewire_authority_tick(world.authority, ++world.tick, world.worker.behaviours, 2, buffer,
                               sizeof buffer, &outgoing, NULL, &error));
    for (size_t i = 0; i < outgoing.count; ++i) {
        world.sent = outgoing.messages[i].bytes;
        OK(posewire_gateway_receive(world.gateway, worker, world.sent.first, world.sent.length,
                                    deliver, world.clients, &error));
    }
    return outgoing.count;
}

static size_t tick(void) { return tick_as(WORKER); }

static void set_number(int32_t value) {
    world.worker.number.value = value;
    world.worker.number.is_dirty = true;
}

static void nebulas_envelopes_sets_and_messages(void) {
    const uint32_t settle = POSEWIRE_CHUNK_FULL | POSEWIRE_CHUNK_RATED | POSEWIRE_CHUNK_SETTLED;
    const posewire_chunk chunk = {1, settle, hex("2a000000")};
    OK(posewire_envelope_write(&chunk, 1, buffer, sizeof buffer, &length, &error));
    CHECK(same(written(), hex("01 01 31 0400 2a000000")));
    const posewire_chunk gone = first_chunk(hex("01 00 0a 0000"));
    CHECK(gone.flags == (POSEWIRE_CHUNK_CLEARED | POSEWIRE_AUDIENCE_OWNER) && !gone.body.length);

    uint64_t members[300] = {42, 11};
    posewire_member_set set = {.members = members, .member_count = 2, .behaviour = 3};
    size_t cut, count;
    OK(posewire_member_sets_write(&set, 1, buffer, sizeof buffer, &length, &cut, &error));
    CHECK(same(written(), hex("01 03 0200 0b00000000000000 2a00000000000000")) && cut == 0);
    for (set.member_count = 0; set.member_count < COUNT(members); ++set.member_count) {
        members[set.member_count] = 1000 - set.member_count;
    }
    OK(posewire_member_sets_write(&set, 1, buffer, sizeof buffer, &length, &cut, &error));
    OK(posewire_member_sets_read(buffer, length, 3, members, COUNT(members), &count, &error));
    CHECK(count == 256 && members[0] == 701 && members[255] == 956 && cut == 44);

    const posewire_state_message message = {.net_id = 9, .epoch = 2, .tick = 5, .generation = 6};
    OK(posewire_state_message_write(&message, buffer, sizeof buffer, &length, &error));
    CHECK(same(written(), hex("11 0900000000000000 02000000 05000000 ffff 01 0100 00 06000000")));
    const posewire_state_message read = read_message(written());
    CHECK(read.net_id == 9 && read.epoch == 2 && read.tick == 5 && read.generation == 6);
    CHECK(read.container.kind == POSEWIRE_CONTAINER_NONE && same(read.envelope, hex("00")));
}

static posewire_container_kind kind_of(const char *id) {
    const posewire_location location = {.container = utf8(id)};
    posewire_container_kind kind;
    OK(posewire_location_kind(&location, &kind, NULL, &error));
    return kind;
}

static void nebulas_locations(void) {
    const posewire_bytes wire = hex("0f00696e746572696f722f616c696365 060072745f3131"
                                    "0000803f0000004000004040 0000000000000000000000000000803f");
    const posewire_location cabin = {.scope = utf8("interior/alice"),
                                     .container = utf8("rt_11"),
                                     .position = {1, 2, 3},
                                     .rotation = {0, 0, 0, 1}};
    const posewire_location none = {.rotation = {0, 0, 0, 1}};
    posewire_location read;
    char text[64];
    OK(posewire_location_write(&cabin, buffer, sizeof buffer, &length, &error));
    CHECK(same(written(), wire));
    OK(posewire_location_read(buffer, sizeof buffer, &read, &length, &error));
    OK(posewire_location_to_text(&read, text, sizeof text, &error));
    CHECK(length == wire.length);
    CHECK(strcmp(text, "interior/alice:rt_11@(1, 2, 3)/(0, 0, 0, 1)") == 0);
    FAILS(posewire_location_to_text(&read, text, 43, &error), BUFFER_TOO_SMALL);
    CHECK(error.needed == 44 && text[0] == '\0');

    OK(posewire_location_write(&none, buffer, sizeof buffer, &length, &error));
    CHECK(same(written(), hex("01000100 000000000000000000000000 000000000000000000000000"
                              "0000803f")));
    OK(posewire_location_to_text(&none, text, sizeof text, &error));
    CHECK(strcmp(text, "public:none@(0, 0, 0)/(0, 0, 0, 1)") == 0);

    const char *runtime[] = {"rt_11", "rt_007", "rt_18446744073709551615"};
    const char *fixed[] = {"plaza", "rt_", "rt_x", "rt_+1", "rt_18446744073709551616"};
    for (size_t i = 0; i < COUNT(fixed); ++i) {
        CHECK(kind_of(runtime[i % COUNT(runtime)]) == POSEWIRE_CONTAINER_RUNTIME);
        CHECK(kind_of(fixed[i]) == POSEWIRE_CONTAINER_STATIC);
    }
    CHECK(kind_of("ship#42") == POSEWIRE_CONTAINER_DYNAMIC);
    CHECK(kind_of("rt_1#2") == POSEWIRE_CONTAINER_DYNAMIC && kind_of("") == 0);
}

static posewire_bytes animator_body(void) {
    return first_chunk(read_message(world.sent).envelope).body;
}

static void nebulas_animators(void) {
    int32_t hashes[3];
    OK(posewire_name_hash("Attack", &hashes[0], &error));
    OK(posewire_name_hash("Base Layer.Idle", &hashes[1], &error));
    OK(posewire_name_hash("Base Layer.Run", &hashes[2], &error));
    CHECK(hashes[0] == ATTACK && hashes[1] == IDLE && hashes[2] == RUN);

    open_world(0, (posewire_policy){0});
    puppet *server = &world.worker.engine, *early = &world.clients[0].engine,
           *late = &world.clients[1].engine;
    world.worker.behaviours[0] = new_puppet(server, POSEWIRE_ROLE_AUTHORITY, 0);
    world.clients[0].behaviours[0] = new_puppet(early, POSEWIRE_ROLE_REMOTE, 0);
    world.clients[1].behaviours[0] = new_puppet(late, POSEWIRE_ROLE_REMOTE, 0);
    CHECK(server->has_root_motion && !early->has_root_motion);
    spawn_at_gateway(WORKER);
    observe(&world.clients[0]);
    tick();

    posewire_triggered outcome;
    server->values[0].real = 1.5f;
    OK(posewire_network_animator_set_trigger(server->network, ATTACK, &outcome, &error));
    CHECK(outcome == POSEWIRE_TRIGGER_FIRED && tick() == 1);
    CHECK(same(animator_body(), hex("03 01 00 0000c03f 01 0d286c40")));
    CHECK(early->values[0].real == 1.5f && early->attacks == 1);

    server->values[1].integer = 1;
    server->values[3].integer = -2;
    server->layer.time = 0.25f;
    while (world.tick < 30) {
        tick();
    }
    CHECK(same(animator_body(),
               hex("05 03 00 0000c03f 01 01 03 feffffff 01 00 79406955 0000803e 0000803f 00")));
    observe(&world.clients[1]);
    CHECK(late->values[1].integer == 1 && late->values[3].integer == -2 && late->attacks == 0);

    server->layer = (posewire_layer_state){IDLE, 0.5f, 1, 1, 1, RUN, 0.25f, 0.5f, {0}};
    CHECK(tick() == 1);
    CHECK(same(animator_body(),
               hex("04 01 00 79406955 0000003f 0000803f 01 5928a8ce 0000803e 0000003f")));
    CHECK(late->layer.is_fading && late->layer.next == RUN && late->layer.fade_seconds == 0.25f);
    CHECK(early->layer.fade_progress == 0.5f && early->attacks == 1);
}

// Alice stands beside the entity, and the others have no focus.
static void locate(void *context, uint64_t client, posewire_viewer *viewer) {
    viewer->foci = context;
    viewer->focus_count = client == ALICE;
}

static void nebulas_rated_changes_settle_once(void) {
    open_world(1, (posewire_policy){.rating = POSEWIRE_RATING_KEYFRAMES});
    copy *beside = &world.clients[0], *distant = &world.clients[1];
    posewire_vec3 here = {0, 0, 0};
    spawn_at_gateway(WORKER);
    observe(beside);
    observe(distant);
    OK(posewire_gateway_place(world.gateway, HERO, &here, NULL, locate, &here, &error));
    tick();
    tick();
    set_number(41);
    tick();
    set_number(42);
    tick();
    CHECK(beside->number.value == 42 && distant->number.value == 0);
    CHECK(counted(world.gateway, POSEWIRE_COUNTER_GATEWAY_WITHHELD) == 2);
    while (world.tick < 100) {
        const size_t messages = tick();
        CHECK(messages == (world.tick == 34 ? 1u : 0u));
    }
    CHECK(same(heard_by(distant), hex("01 01 31 0400 2a000000")) && distant->number.value == 42);
}

static posewire_received hear(copy *client, uint32_t at_tick, posewire_delivery delivery,
                              const char *envelope) {
    const posewire_state_message message = {
        .net_id = HERO, .tick = at_tick, .delivery = delivery, .envelope = hex(envelope)};
    posewire_received received;
    OK(posewire_replica_receive(client->replica, &message, client->behaviours, 2, &received,
                                &error));
    return received;
}

static void nebulas_cleared_chunk_ends_an_ownership(void) {
    open_world(0, (posewire_policy){.audience = POSEWIRE_AUDIENCE_OWNER});
    copy *alice = &world.clients[0], *bob = &world.clients[1];
    OK(posewire_authority_set_owner(world.authority, ALICE, &error));
    spawn_at_gateway(WORKER);
    observe(alice);
    observe(bob);
    set_number(50);
    tick();
    CHECK(alice->number.value == 50 && bob->number.reads == 0);
    OK(posewire_authority_set_owner(world.authority, BOB, &error));
    spawn_at_gateway(WORKER);
    CHECK(same(heard_by(alice), hex("01 00 0a 0000")) && alice->number.clears == 1);
    CHECK(bob->number.value == 50);

    const char *keyframe = "01 00 03 0400 07000000";
    CHECK(hear(alice, 12, POSEWIRE_DELIVERY_RELIABLE, "01 00 0a 0000").cleared == 1);
    CHECK(hear(alice, 11, POSEWIRE_DELIVERY_SEQUENCED, keyframe).stale == 1);
    CHECK(hear(alice, 12, POSEWIRE_DELIVERY_SEQUENCED, keyframe).stale == 1);
    CHECK(hear(alice, 12, POSEWIRE_DELIVERY_RELIABLE, keyframe).applied == 1);
    CHECK(alice->number.value == 7);
}

static void members_and_authority_move(void) {
    open_world(0, (posewire_policy){.audience = POSEWIRE_AUDIENCE_CUSTOM});
    uint64_t party[] = {BOB, ALICE};
    world.worker.behaviours[0].members = party;
    world.worker.behaviours[0].member_count = COUNT(party);
    spawn_at_gateway(WORKER);
    for (size_t i = 0; i < COUNT(world.clients); ++i) {
        observe(&world.clients[i]);
    }
    set_number(5);
    tick();
    CHECK(world.clients[1].number.value == 5 && world.clients[2].number.reads == 0);
    party[0] = CAROL;
    OK(posewire_authority_refresh_members(world.authority, &error));
    CHECK(tick() == 2);
    CHECK(world.clients[1].number.clears == 1 && world.clients[2].number.value == 5);

    posewire_spawn last;
    posewire_memory memory;
    posewire_authority *former = world.authority;
    OK(posewire_authority_spawn(former, POSEWIRE_DESTINATION_WORKER, world.worker.behaviours, 2,
                                buffer, sizeof buffer, &last, &error));
    posewire_authority_spec heir = {.from = &last, .behaviours = 2};
    FAILS(posewire_authority_memory(&heir, &memory, &error), OVER_CAPACITY);
    heir.members = 2;
    MAKE(posewire_authority, world.authority, &heir);
    spawn_at_gateway(WORKER + 1);
    set_number(6);
    tick_as(WORKER + 1);
    CHECK(read_message(world.sent).epoch == 1 && world.clients[0].number.value == 6);

    world.authority = former;
    set_number(7);
    tick();
    CHECK(world.clients[0].number.value == 6);
    CHECK(counted(world.gateway, POSEWIRE_COUNTER_GATEWAY_OLD_EPOCH) == 1);
}

static void an_owners_animator_is_relayed(void) {
    open_world(0, (posewire_policy){0});
    puppet *server = &world.worker.engine, *owner = &world.clients[0].engine,
           *other = &world.clients[1].engine;
    const posewire_animator_options options = POSEWIRE_ANIMATOR_OWNER_PRODUCES;
    world.worker.behaviours[0] = new_puppet(server, POSEWIRE_ROLE_AUTHORITY_WITH_OWNER, options);
    world.clients[0].behaviours[0] = new_puppet(owner, POSEWIRE_ROLE_OWNER, options);
    world.clients[1].behaviours[0] = new_puppet(other, POSEWIRE_ROLE_REMOTE, options);
    spawn_at_gateway(WORKER);
    observe(&world.clients[0]);
    observe(&world.clients[1]);

    const posewire_container_ref ship = {.id = 5, .kind = POSEWIRE_CONTAINER_DYNAMIC};
    posewire_owner_update update;
    posewire_triggered outcome;
    uint8_t body[128];
    bool relayed;
    OK(posewire_network_animator_set_trigger(other->network, ATTACK, &outcome, &error));
    CHECK(outcome == POSEWIRE_TRIGGER_IGNORED);
    OK(posewire_network_animator_set_trigger(owner->network, ATTACK, &outcome, &error));
    OK(posewire_network_animator_owner_update(owner->network, 1, &ship, body, sizeof body, &update,
                                              &error));
    OK(posewire_network_animator_relay(server->network, &update, false, &relayed, &error));
    CHECK(!relayed &&
          counted(server->network, POSEWIRE_COUNTER_NETWORK_ANIMATOR_DISCARDED_UPDATES));
    OK(posewire_network_animator_relay(server->network, &update, true, &relayed, &error));
    tick();
    CHECK(relayed && owner->attacks == 1 && server->attacks == 1 && other->attacks == 1);
    OK(posewire_network_animator_owner_update(owner->network, 2, &ship, body, sizeof body, &update,
                                              &error));
    CHECK(update.body.length == 0);

    update.body = hex("01 01 02 00");
    FAILS(posewire_network_animator_relay(server->network, &update, true, NULL, &error),
          OTHER_CONTROLLER);
    FAILS(posewire_network_animator_set_trigger(owner->network, RUN, &outcome, &error),
          UNKNOWN_TRIGGER);
    owner->is_missing = true;
    FAILS(posewire_network_animator_set_trigger(owner->network, ATTACK, &outcome, &error),
          NOT_READY);
}

static void a_location_goes_through_its_container(void) {
    node nodes[1];
    const posewire_scene scene = empty_scene(nodes, COUNT(nodes));
    nodes[0].position.x = 10;
    nodes[0].scale = (posewire_vec3){2, 2, 2};
    posewire_container ship = {.scope = "w2", .id = "ship#42", .scene = &scene};
    posewire_transform where = at(14, 2, 0);
    posewire_location location;
    OK(posewire_location_from_world(&ship, &where, &location, &error));
    CHECK(location.position.x == 2 && same(location.container, utf8("ship#42")));
    nodes[0].position.x = 20;
    OK(posewire_location_to_world(&location, &ship, &where, &error));
    CHECK(where.position.x == 24 && where.position.y == 2);

    FAILS(posewire_location_to_world(&location, NULL, &where, &error), NO_CONTAINER);
    ship.scope = "w3";
    FAILS(posewire_location_to_world(&location, &ship, &where, &error), NO_CONTAINER);
    nodes[0].scale.x = 0;
    FAILS(posewire_location_from_world(&ship, &where, &location, &error), SINGULAR);
    const posewire_bytes later = hex("0000ffff 02");
    FAILS(posewire_location_read(later.first, later.length, &location, NULL, &error), NEWER_FORMAT);
    CHECK(error.place == 2);

    location = (posewire_location){.scope = hex("ff")};
    OK(posewire_location_write(&location, buffer, sizeof buffer, &length, &error));
    length = 5;
    CHECK(same(written(), hex("0400 efbfbd")));
}

static void mistakes_have_names_and_lose_nothing(void) {
    open_world(0, (posewire_policy){0});
    copy *alice = &world.clients[0];
    posewire_bytes snapshot;
    posewire_outgoing outgoing;
    FAILS(posewire_gateway_observe(world.gateway, HERO, ALICE, &snapshot, &error), UNKNOWN_ENTITY);
    spawn_at_gateway(WORKER);
    observe(alice);

    // The header fits, and the body does not.
    set_number(8);
    FAILS(posewire_authority_tick(world.authority, 1, world.worker.behaviours, 2, buffer, 29,
                                  &outgoing, NULL, &error),
          BUFFER_TOO_SMALL);
    const posewire_behaviour three[3] = {{0}};
    FAILS(posewire_authority_tick(world.authority, 1, three, 3, buffer, sizeof buffer, &outgoing,
                                  NULL, &error),
          OVER_CAPACITY);
    CHECK(error.needed == 3 && tick() == 1 && alice->number.value == 8);
    for (length = 1; length < world.sent.length; ++length) {
        FAILS(posewire_gateway_receive(world.gateway, WORKER, world.sent.first, length, deliver,
                                       world.clients, &error),
              TRUNCATED);
    }
    FAILS(posewire_gateway_receive(world.gateway, WORKER, (const uint8_t *)"x", 1, deliver,
                                   world.clients, &error),
          WRONG_MESSAGE);

    posewire_received received;
    posewire_state_message message = {.envelope =
                                          hex("02 00 01 0400 ffffffff 00 01 0400 09000000")};
    FAILS(
        posewire_replica_receive(alice->replica, &message, alice->behaviours, 2, &received, &error),
        CHUNK_REFUSED);
    CHECK(error.place == 0 && received.failed == 1 && alice->number.value == 9);
    message.container = (posewire_container_ref){.id = 0xFFFD, .kind = POSEWIRE_CONTAINER_STATIC};
    FAILS(posewire_state_message_write(&message, buffer, sizeof buffer, &length, &error),
          BAD_ARGUMENT);

    static posewire_chunk chunks[256];
    static uint8_t longest[65536];
    FAILS(posewire_envelope_write(chunks, 256, buffer, sizeof buffer, &length, &error),
          TOO_MANY_ENTRIES);
    chunks[0].body = (posewire_bytes){longest, sizeof longest};
    FAILS(posewire_envelope_write(chunks, 1, buffer, sizeof buffer, &length, &error), TOO_LONG);
}

int main(void) {
    nebulas_envelopes_sets_and_messages();
    nebulas_locations();
    nebulas_animators();
    nebulas_rated_changes_settle_once();
    nebulas_cleared_chunk_ends_an_ownership();
    members_and_authority_move();
    an_owners_animator_is_relayed();
    a_location_goes_through_its_container();
    mistakes_have_names_and_lose_nothing();
    return EXIT_SUCCESS;
}
