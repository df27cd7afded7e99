// Histories, senders and receivers: interest, owners, dead bands, restarts and one-way links.

#include "support.h"

static const posewire_layout *transform, *ammo;
static posewire_capacity capacity;
static uint32_t ammo_index;
static const uint32_t ids[] = {7, 9};

// One direction of a connection, with its last packet and acknowledgement.
typedef struct stream {
    posewire_history *history;
    posewire_sender *sender;
    posewire_receiver *receiver;
    uint32_t tick;
    uint8_t packet[1200], ack[POSEWIRE_MAX_ACK_BYTES];
    size_t length, ack_length;
} stream;

static stream open_stream_of(const posewire_capacity *room) {
    stream made = {0};
    MAKE(posewire_history, made.history, room);
    MAKE(posewire_sender, made.sender, room);
    MAKE(posewire_receiver, made.receiver, room);
    OK(posewire_sender_set_interest_ids(made.sender, ids, COUNT(ids), &error));
    OK(posewire_history_begin_tick(made.history, 0, &error));
    return made;
}

static stream open_stream(void) { return open_stream_of(&capacity); }

static void put(stream *link, const posewire_layout *layout, uint32_t id, const void *value) {
    const posewire_source source = {.count = 1, .records = {value, 0}};
    OK(posewire_history_capture(link->history, layout, &id, &source, NULL, &error));
}

static void move(stream *link, uint32_t id, float x) {
    const posewire_transform value = at(x, 0, 0);
    put(link, transform, id, &value);
}

// Ends the tick, writes its one packet if it has one, and begins the next.
static size_t write_tick(stream *link) {
    size_t more;
    uint8_t spare[64];
    OK(posewire_history_end_tick(link->history, &error));
    OK(posewire_sender_write(link->sender, link->history, link->packet, sizeof link->packet,
                             &link->length, &error));
    OK(posewire_sender_write(link->sender, link->history, spare, sizeof spare, &more, &error));
    CHECK(more == 0);
    OK(posewire_history_begin_tick(link->history, ++link->tick, &error));
    return link->length;
}

static posewire_status deliver(stream *link) {
    return posewire_receiver_read(link->receiver, link->packet, link->length, NULL, &error);
}

static void acknowledge(stream *link) {
    OK(posewire_receiver_write_ack(link->receiver, link->ack, sizeof link->ack, &link->ack_length,
                                   &error));
    OK(posewire_sender_acknowledge(link->sender, link->ack, link->ack_length, &error));
}

static size_t exchange(stream *link) {
    if (write_tick(link) != 0) {
        OK(deliver(link));
        acknowledge(link);
    }
    return link->length;
}

static bool get(const stream *link, const posewire_layout *layout, uint32_t id, void *value) {
    const posewire_target target = {.count = 1, .records = {value, 0}};
    size_t written;
    OK(posewire_receiver_dequantize(link->receiver, layout, &id, &target, &written, &error));
    return written == 1;
}

static bool sees(const stream *link, uint32_t id, float x) {
    posewire_transform value = at(0, 0, 0);
    return get(link, transform, id, &value) && value.position.x - x < 0.016F &&
           x - value.position.x < 0.016F;
}

static posewire_entity entity_of(const stream *link, uint32_t id) {
    posewire_entity entity;
    OK(posewire_receiver_entity(link->receiver, id, &entity, &error));
    return entity;
}

static bool next_event_is(stream *link, posewire_event_kind kind, uint32_t id) {
    posewire_event event;
    size_t count;
    OK(posewire_receiver_take_events(link->receiver, &event, 1, &count, &error));
    const bool stays = kind == POSEWIRE_EVENT_SPAWNED || kind == POSEWIRE_EVENT_CHANGED;
    return count == 1 && event.kind == kind && event.id == id && (event.is_removal == 0) == stays;
}

static void entities_come_change_and_go(void) {
    stream link = open_stream();
    uint32_t tick, listed;
    size_t count;
    FAILS(posewire_receiver_tick(link.receiver, &tick, &error), NOT_READY);
    move(&link, 7, 1);
    move(&link, 9, 2);
    FAILS(posewire_history_ids(link.history, &listed, 1, &count, &error), BUFFER_TOO_SMALL);
    CHECK(count == 2 && error.needed == 2 && listed == 7);
    exchange(&link);
    CHECK(next_event_is(&link, POSEWIRE_EVENT_SPAWNED, 7) && sees(&link, 7, 1));
    CHECK(next_event_is(&link, POSEWIRE_EVENT_SPAWNED, 9) && sees(&link, 9, 2));

    OK(posewire_history_set_parents(link.history, &ids[0], &ids[1], 1, &error));
    write_tick(&link); // Lost.
    exchange(&link);
    exchange(&link);
    CHECK(next_event_is(&link, POSEWIRE_EVENT_CHANGED, 7) && entity_of(&link, 7).parent_id == 9);
    CHECK(counted(link.sender, POSEWIRE_COUNTER_SENDER_PACKETS_LOST) == 1);

    OK(posewire_history_despawn(link.history, 7, &error));
    OK(posewire_sender_set_interest_ids(link.sender, ids, 1, &error));
    exchange(&link);
    CHECK(next_event_is(&link, POSEWIRE_EVENT_DESPAWNED, 7));
    CHECK(next_event_is(&link, POSEWIRE_EVENT_LEFT, 9) && !sees(&link, 9, 2));
}

static void misuse_and_bad_packets_are_named(void) {
    stream link = open_stream();
    const posewire_transform values[3] = {at(0, 0, 0), at(0, 0, 0), at(0, 0, 0)};
    const posewire_source source = {.count = 3, .records = {values, 0}};
    const uint32_t three[] = {7, 9, 11};
    FAILS(posewire_history_capture(link.history, transform, three, &source, NULL, &error),
          ENTITIES_FULL);
    CHECK(error.place == 11);
    FAILS(posewire_history_capture(link.history, word_layout("x", 1), three, &source, NULL, &error),
          UNKNOWN_TYPE);
    FAILS(
        posewire_history_capture_steady(link.history, transform, three, &source, -1, NULL, &error),
        DEAD_BAND);
    put(&link, ammo, 7, &ids[0]);
    const posewire_source one = {.count = 1, .records = {ids, 0}};
    FAILS(posewire_history_capture(link.history, ammo, &ids[1], &one, NULL, &error), RECORDS_FULL);
    FAILS(posewire_history_despawn(link.history, 5, &error), UNKNOWN_ENTITY);
    FAILS(posewire_history_begin_tick(link.history, 0, &error), TICK_ORDER);
    FAILS(posewire_sender_write(link.sender, link.history, link.packet, 99, &link.length, &error),
          OPEN_TICK);
    const posewire_interest odd = {.id = 7, .flags = 2};
    FAILS(posewire_sender_set_interest(link.sender, &odd, 1, &error), BAD_ENUM);
    FAILS(posewire_sender_acknowledge(link.sender, link.ack, 2, &error), MALFORMED);

    const size_t whole = write_tick(&link);
    link.length = whole - 4;
    FAILS(deliver(&link), DAMAGED);
    link.length = 5;
    FAILS(deliver(&link), TRUNCATED);
    CHECK(error.place > 0 && error.place <= 8 * link.length && !sees(&link, 7, 0));
    link.length = whole;
    OK(deliver(&link));
    FAILS(deliver(&link), STALE);
    CHECK(sees(&link, 7, 0) && sees(&link, 9, 0));

    move(&link, 9, 500);
    OK(posewire_sender_set_budget(link.sender, 2, &error));
    OK(posewire_history_end_tick(link.history, &error));
    FAILS(posewire_history_despawn(link.history, 7, &error), NO_OPEN_TICK);
    FAILS(posewire_sender_write(link.sender, link.history, link.packet, 99, &link.length, &error),
          BUDGET_TOO_SMALL);
    CHECK(link.length == 0 && error.needed > 2);
}

static void a_hidden_record_changes_no_byte(void) {
    const posewire_interest interest = {.id = 7, .hidden = 1U << ammo_index};
    stream links[2] = {open_stream(), open_stream()};
    uint32_t rounds;
    for (uint32_t secret = 0; secret < 2; ++secret) {
        OK(posewire_sender_set_interest(links[secret].sender, &interest, 1, &error));
        move(&links[secret], 7, 1);
        put(&links[secret], ammo, 7, &secret);
        CHECK(exchange(&links[secret]) != 0 && !get(&links[secret], ammo, 7, &rounds));
    }
    CHECK(links[0].length == links[1].length);
    CHECK(memcmp(links[0].packet, links[1].packet, links[0].length) == 0);

    uint64_t bits;
    OK(posewire_sender_set_interest_ids(links[1].sender, ids, 1, &error));
    exchange(&links[1]);
    OK(posewire_sender_record_bits(links[1].sender, ammo_index, &bits, &error));
    CHECK(get(&links[1], ammo, 7, &rounds) && rounds == 1 && bits >= 8);
}

static void a_private_record_goes_only_where_it_is_shown(void) {
    const posewire_field field = {.name = "word", .kind = POSEWIRE_FIELD_BITS, .bits = 8};
    const posewire_layout_spec spec = {.kind = POSEWIRE_RECORD_CUSTOM,
                                       .name = "hand",
                                       .fields = &field,
                                       .field_count = 1,
                                       .is_private = 1};
    posewire_layout *hand;
    MAKE(posewire_layout, hand, &spec);
    const posewire_capacity room = capacity_for(transform, hand, 2);
    uint32_t index, cards = 5;
    OK(posewire_manifest_index(room.manifest, hand, &index, &error));

    stream link = open_stream_of(&room);
    put(&link, hand, 7, &cards);
    put(&link, hand, 9, &cards);
    exchange(&link);
    CHECK(!get(&link, hand, 7, &cards) && !get(&link, hand, 9, &cards));
    const posewire_interest interests[] = {{.id = 7, .shown = 1U << index}, {.id = 9}};
    OK(posewire_sender_set_interest(link.sender, interests, 2, &error));
    exchange(&link);
    cards = 0;
    CHECK(get(&link, hand, 7, &cards) && cards == 5 && !get(&link, hand, 9, &cards));
}

static void a_late_packet_is_used(void) {
    stream link = open_stream();
    move(&link, 7, 1);
    write_tick(&link);
    stream overtaken = link;
    move(&link, 9, 2);
    exchange(&link);
    CHECK(!sees(&link, 7, 1));
    OK(deliver(&overtaken));
    CHECK(sees(&link, 7, 1) && sees(&link, 9, 2));
    CHECK(counted(link.receiver, POSEWIRE_COUNTER_RECEIVER_PACKETS_LATE) == 1);
}

static void an_entity_that_is_longer_than_a_frame_goes_in_pieces(void) {
    stream link = open_stream();
    move(&link, 7, 1);
    OK(posewire_history_end_tick(link.history, &error));
    FAILS(posewire_sender_write(link.sender, link.history, link.packet, 4, &link.length, &error),
          BUFFER_TOO_SMALL);
    const size_t frame = (size_t)error.needed;
    OK(posewire_history_begin_tick(link.history, 1, &error));
    OK(posewire_history_end_tick(link.history, &error));
    while (!sees(&link, 7, 1)) {
        OK(posewire_sender_write(link.sender, link.history, link.packet, frame, &link.length,
                                 &error));
        OK(deliver(&link));
    }
    CHECK(counted(link.receiver, POSEWIRE_COUNTER_RECEIVER_PACKETS) > 1);
}

static void counters_name_a_bad_value_and_a_round_trip_that_is_too_long(void) {
    posewire_capacity shallow = capacity;
    shallow.depth = 2;
    stream link = open_stream_of(&shallow);
    move(&link, 9, 1e9F);
    CHECK(counted(link.history, POSEWIRE_COUNTER_HISTORY_FIRST_REPLACED) == 9);
    for (uint32_t tick = 0; tick < 4; ++tick) {
        move(&link, 7, (float)tick);
        write_tick(&link);
    }
    CHECK(counted(link.sender, POSEWIRE_COUNTER_SENDER_BEYOND_BASELINES) > 0);
}

static void counters_name_losses_that_no_acknowledgement_has_room_for(void) {
    stream link = open_stream();
    for (uint32_t tick = 0; tick < 200; ++tick) {
        move(&link, 7, (float)tick);
        if (write_tick(&link) != 0 && tick % 2 == 0) {
            OK(deliver(&link));
        }
    }
    acknowledge(&link);
    CHECK(counted(link.sender, POSEWIRE_COUNTER_SENDER_PACKETS_UNREPORTED) > 0);
}

static void a_far_entity_waits_and_a_confirmed_one_keeps_up(void) {
    stream link = open_stream();
    posewire_interest interests[] = {{.id = 7, .flags = POSEWIRE_INTEREST_CONFIRMED}, {.id = 9}};
    OK(posewire_interest_at_distance(&interests[1], 40, 10, 8, &error));
    CHECK(interests[1].weight == POSEWIRE_WEIGHT_NORMAL / 4 && interests[1].interval == 4);
    OK(posewire_sender_set_interest(link.sender, interests, 2, &error));
    move(&link, 7, 0);
    for (uint32_t tick = 0; tick < 20; ++tick) {
        move(&link, 9, (float)tick);
        exchange(&link);
        CHECK(entity_of(&link, 7).current_at == tick && entity_of(&link, 7).changed_at == 0);
    }
    CHECK(counted(link.sender, POSEWIRE_COUNTER_SENDER_DEFERRED) >= 12);
}

static void an_owner_writes_until_its_grant_ends(void) {
    stream down = open_stream(), up = open_stream();
    uint32_t owner;
    OK(posewire_sender_set_client(down.sender, 3, &error));
    move(&down, 7, 1);
    move(&down, 9, 1);
    OK(posewire_history_grant(down.history, 7, 3, ~(1U << ammo_index), &error));
    OK(posewire_history_owner(down.history, 7, &owner, &error));
    exchange(&down);

    const posewire_grant grant = entity_of(&down, 7).grant, none = entity_of(&down, 9).grant;
    CHECK(owner == 3 && grant.number != 0 && none.number == 0);
    FAILS(posewire_history_claim(up.history, 9, &none, &error), BAD_ARGUMENT);
    OK(posewire_history_claim(up.history, 7, &grant, &error));
    move(&up, 7, 50);
    move(&up, 9, 50);
    exchange(&up);
    OK(posewire_history_adopt(down.history, 7, 3, up.receiver, &error));
    FAILS(posewire_history_adopt(down.history, 9, 3, up.receiver, &error), NOT_GRANTED);
    CHECK(error.place == 9);

    OK(posewire_history_grant(down.history, 7, 0, 0, &error));
    FAILS(posewire_history_adopt(down.history, 7, 3, up.receiver, &error), NOT_GRANTED);
    exchange(&down);
    CHECK(sees(&down, 7, 50) && sees(&down, 9, 1) && entity_of(&down, 7).grant.number == 0);
    CHECK(counted(down.history, POSEWIRE_COUNTER_HISTORY_WRITES_REFUSED) == 2);
}

// The bytes of 20 ticks, after 10, of a value that trembles across the edge between two levels.
static size_t cost_of_trembling(float margin) {
    const float step = 2000.0F / 65534;
    stream link = open_stream();
    size_t bytes = 0;
    for (uint32_t tick = 0; tick < 30; ++tick) {
        const posewire_vec3 position = {step * (tick % 2 ? 0.3F : 0.7F), 0, 0};
        const posewire_source source = {.count = 1, .positions = {&position, 0}};
        OK(posewire_history_capture_steady(link.history, transform, ids, &source, margin, NULL,
                                           &error));
        const size_t sent = exchange(&link);
        bytes += tick < 10 ? 0 : sent;
    }
    bool settled;
    OK(posewire_sender_is_settled(link.sender, &settled, &error));
    CHECK(settled == (bytes == 0));
    return bytes;
}

static void either_end_may_restart(void) {
    stream link = open_stream();
    move(&link, 7, 1);
    exchange(&link);
    CHECK(next_event_is(&link, POSEWIRE_EVENT_SPAWNED, 7));

    move(&link, 7, 2);
    write_tick(&link);
    OK(posewire_receiver_restart(link.receiver, 1, &error));
    CHECK(deliver(&link) != POSEWIRE_OK && next_event_is(&link, POSEWIRE_EVENT_DROPPED, 7));
    acknowledge(&link);
    exchange(&link);
    CHECK(sees(&link, 7, 2));
    CHECK(counted(link.sender, POSEWIRE_COUNTER_SENDER_RECEIVER_RESTARTS) == 1);

    link = open_stream();
    move(&link, 7, 1);
    exchange(&link);
    OK(posewire_sender_restart(link.sender, 1, &error));
    FAILS(posewire_sender_acknowledge(link.sender, link.ack, link.ack_length, &error),
          OTHER_CONNECTION);
    move(&link, 7, 3);
    exchange(&link);
    CHECK(sees(&link, 7, 3) && counted(link.receiver, POSEWIRE_COUNTER_RECEIVER_CONNECTIONS) == 2);
}

static void a_receiver_that_starts_again_unannounced_catches_up(void) {
    stream link = open_stream();
    move(&link, 7, 1);
    exchange(&link);
    MAKE(posewire_receiver, link.receiver, &capacity);
    acknowledge(&link);
    for (uint32_t tick = 0; tick < 3; ++tick) {
        exchange(&link);
    }
    CHECK(sees(&link, 7, 1));
    CHECK(counted(link.sender, POSEWIRE_COUNTER_SENDER_RECEIVER_RESTARTS) == 1);
}

static void a_receiver_tunes_in_to_a_one_way_sender(void) {
    stream link = open_stream();
    posewire_memory memory;
    OK(posewire_sender_memory(&capacity, &memory, &error));
    OK(posewire_sender_init_one_way(allocate(memory), memory.size, &capacity, 4, &link.sender,
                                    &error));
    OK(posewire_sender_set_interest_ids(link.sender, ids, COUNT(ids), &error));
    move(&link, 7, 1);
    move(&link, 9, 2);
    for (uint32_t tick = 0; tick < 14; ++tick) {
        if (write_tick(&link) != 0 && tick >= 10) {
            OK(deliver(&link));
        }
    }
    CHECK(sees(&link, 7, 1) && sees(&link, 9, 2));
}

static void a_lossless_link_names_a_gap(void) {
    stream link = open_stream();
    posewire_memory memory;
    OK(posewire_sender_memory(&capacity, &memory, &error));
    OK(posewire_sender_init_lossless(allocate(memory), memory.size, &capacity, &link.sender,
                                     &error));
    OK(posewire_sender_set_interest_ids(link.sender, ids, COUNT(ids), &error));
    move(&link, 7, 1);
    CHECK(write_tick(&link) != 0);
    OK(deliver(&link));
    for (int x = 2; x < 4; ++x) {
        move(&link, 7, (float)x);
        CHECK(write_tick(&link) != 0);
    }
    FAILS(deliver(&link), OUT_OF_SEQUENCE);
    CHECK(sees(&link, 7, 1));
}

// Appends a digit for each packet, and an exclamation mark if it was lost.
static void note_fate(void *text, uint32_t number, bool arrived) {
    sprintf((char *)text + strlen(text), arrived ? "%u" : "%u!", (unsigned)number);
}

static void each_packets_fate_is_told_once(void) {
    stream link = open_stream();
    char fates[16] = "";
    for (uint32_t packet = 0; packet < 3; ++packet) {
        move(&link, 7, (float)packet);
        write_tick(&link);
        if (packet != 1) {
            OK(deliver(&link));
        }
        OK(posewire_receiver_write_ack(link.receiver, link.ack, sizeof link.ack, &link.ack_length,
                                       &error));
        OK(posewire_sender_acknowledge_with(link.sender, link.ack, link.ack_length, note_fate,
                                            fates, &error));
    }
    CHECK(strcmp(fates, "01!2") == 0);
}

static void a_presenter_draws_transforms_and_poses(void) {
    const posewire_layout *layouts[] = {usual_layout(POSEWIRE_RECORD_POSE), transform, ammo};
    posewire_presenter_spec spec = {.nodes = 2,
                                    .poses = 1,
                                    .layouts = layouts,
                                    .layout_count = 3,
                                    .motion = posewire_motion_defaults(30)};
    posewire_memory memory;
    FAILS(posewire_presenter_memory(&spec, &memory, &error), BAD_ARGUMENT);
    spec.layout_count = 2;
    spec.motion.delay_ticks = 2.5F;
    posewire_presenter *presenter;
    MAKE(posewire_presenter, presenter, &spec);

    node nodes[2];
    posewire_scene scene = empty_scene(nodes, COUNT(nodes));
    scene.ids.first = NULL;
    FAILS(posewire_presenter_advance(presenter, 0, &scene, NULL, &error), NOT_READY);

    const posewire_capacity with_poses = capacity_for(transform, layouts[0], 2);
    stream link = open_stream_of(&with_poses);
    const posewire_pose sent = {1, {{0, 0.6F, 0, 0.8F}}};
    for (uint32_t tick = 0; tick < 20; ++tick) {
        move(&link, 7, (float)tick);
        move(&link, 9, 2);
        put(&link, layouts[0], 9, &sent);
        OK(posewire_history_set_parents(link.history, &ids[1], &ids[0], 1, &error));
        exchange(&link);
        OK(posewire_presenter_receive(presenter, link.receiver, &scene, &error));
        OK(posewire_presenter_advance(presenter, 1.0F / 30, &scene, NULL, &error));
    }

    const uint32_t boat = entity_of(&link, 7).slot, rider = entity_of(&link, 9).slot;
    posewire_pose pose;
    NEAR(nodes[boat].position.x, 16.5F, 0.1F);
    CHECK(nodes[rider].parent == boat && nodes[rider].canary == 'c');
    OK(posewire_presenter_pose(presenter, rider, &pose, &error));
    NEAR(pose.rotations[0].y, 0.6F, 0.002F);
    OK(posewire_presenter_pose(presenter, boat, &pose, &error));
    CHECK(pose.count == 0);
    CHECK(counted(presenter, POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_INTERPOLATED) > 0);
}

// Entity 7 lives from tick 5 to tick 15, and grows. The picture is two and a half ticks behind.
static void a_presenter_tells_and_reads_at_the_drawn_instant(void) {
    const posewire_layout *scale = usual_layout(POSEWIRE_RECORD_SCALE);
    const posewire_capacity room = capacity_for(transform, scale, 2);
    posewire_presenter_spec spec = {.layouts = &transform,
                                    .layout_count = 1,
                                    .capacity = &room,
                                    .motion = posewire_motion_defaults(30)};
    spec.motion.delay_ticks = 2.5F;
    posewire_presenter *presenter;
    MAKE(posewire_presenter, presenter, &spec);
    node nodes[2];
    const posewire_scene scene = empty_scene(nodes, COUNT(nodes));

    stream link = open_stream_of(&room);
    for (uint32_t tick = 0; tick < 20; ++tick) {
        const posewire_vec3 sent = {(float)tick, 1, 1};
        move(&link, 9, (float)tick);
        if (tick >= 5 && tick < 15) {
            move(&link, 7, 0);
            put(&link, scale, 7, &sent);
        } else if (tick == 15) {
            OK(posewire_history_despawn(link.history, 7, &error));
        }
        exchange(&link);
        OK(posewire_presenter_receive(presenter, link.receiver, &scene, &error));
        OK(posewire_presenter_advance(presenter, 1.0F / 30, &scene, NULL, &error));

        posewire_event event;
        size_t count;
        uint32_t index, id;
        OK(posewire_presenter_take_events(presenter, &event, 1, &count, &error));
        CHECK((count == 1 && event.id == 7 && event.kind == POSEWIRE_EVENT_SPAWNED) == (tick == 8));
        CHECK((count == 1 && event.kind == POSEWIRE_EVENT_DESPAWNED) == (tick == 18));
        OK(posewire_presenter_node(presenter, 7, &index, &error));
        CHECK((index != POSEWIRE_NO_PARENT) == (tick >= 8 && tick < 18));
        if (tick >= 8 && tick < 17) {
            posewire_vec3 drawn;
            bool found;
            FAILS(posewire_presenter_record(presenter, scale, index, &drawn, 8, &found, &error),
                  BUFFER_TOO_SMALL);
            OK(posewire_presenter_record(presenter, scale, index, &drawn, sizeof drawn, &found,
                                         &error));
            OK(posewire_presenter_id(presenter, index, &id, &error));
            NEAR(drawn.x, (float)tick - 2.5F, 0.01F);
            CHECK(found && id == 7 && nodes[index].scale.x == drawn.x);

            node copies[COUNT(nodes)];
            memset(copies, 0, sizeof copies);
            FAILS(posewire_presenter_records(presenter, scale, copies, 8, 1, NULL, &error),
                  BAD_STRIDE);
            OK(posewire_presenter_records(presenter, scale, &copies[0].scale, sizeof *copies,
                                          COUNT(copies), &count, &error));
            CHECK(count == 1 && memcmp(&copies[index].scale, &drawn, sizeof drawn) == 0);
            CHECK(copies[(index + 1) % COUNT(copies)].scale.x == 0);
        }
    }
}

// The owner's packets are read two at a time, at every second tick.
static void a_playout_evens_out_an_owner(void) {
    const posewire_playout_spec spec = {.capacity = &capacity,
                                        .layouts = &transform,
                                        .layout_count = 1,
                                        .motion = posewire_motion_defaults(30)};
    posewire_playout *playout;
    MAKE(posewire_playout, playout, &spec);
    stream down = open_stream(), up = open_stream(), bystander = open_stream();
    bystander.history = down.history;
    OK(posewire_sender_set_client(down.sender, 3, &error));
    move(&down, 7, 0);
    OK(posewire_playout_grant(playout, down.history, 7, 3, ~(1U << ammo_index), &error));
    exchange(&down);
    const posewire_grant grant = entity_of(&down, 7).grant;
    OK(posewire_history_claim(up.history, 7, &grant, &error));

    bystander.tick = down.tick;
    float last = 0;
    for (uint32_t tick = 0; tick < 60; ++tick) {
        for (uint32_t write = 0; write < tick % 2 * 2; ++write) {
            move(&up, 7, (float)up.tick);
            exchange(&up);
            OK(posewire_playout_receive(playout, down.history, 3, up.receiver, NULL, 0, &error));
        }
        OK(posewire_playout_play(playout, down.history, &error));
        exchange(&bystander);
        posewire_transform seen = at(0, 0, 0);
        CHECK(get(&bystander, transform, 7, &seen));
        NEAR(tick < 10 ? 1 : seen.position.x - last, 1, 0.1F);
        last = seen.position.x;
    }
    CHECK(counted(playout, POSEWIRE_COUNTER_PLAYOUT_WRITES_REFUSED) == 0);
}

int main(void) {
    transform = usual_layout(POSEWIRE_RECORD_TRANSFORM);
    ammo = word_layout("ammo", 8);
    static posewire_limit limit = {NULL, 1};
    limit.layout = ammo;
    capacity = capacity_for(transform, ammo, 2);
    capacity.limits = &limit;
    capacity.limit_count = 1;
    OK(posewire_manifest_index(capacity.manifest, ammo, &ammo_index, &error));

    entities_come_change_and_go();
    misuse_and_bad_packets_are_named();
    a_hidden_record_changes_no_byte();
    a_private_record_goes_only_where_it_is_shown();
    a_late_packet_is_used();
    an_entity_that_is_longer_than_a_frame_goes_in_pieces();
    counters_name_a_bad_value_and_a_round_trip_that_is_too_long();
    counters_name_losses_that_no_acknowledgement_has_room_for();
    a_far_entity_waits_and_a_confirmed_one_keeps_up();
    an_owner_writes_until_its_grant_ends();
    CHECK(cost_of_trembling(0) > 0 && cost_of_trembling(POSEWIRE_DEFAULT_DEAD_BAND) == 0);
    each_packets_fate_is_told_once();
    a_presenter_draws_transforms_and_poses();
    a_presenter_tells_and_reads_at_the_drawn_instant();
    a_playout_evens_out_an_owner();
    either_end_may_restart();
    a_receiver_that_starts_again_unannounced_catches_up();
    a_receiver_tunes_in_to_a_one_way_sender();
    a_lossless_link_names_a_gap();
    return EXIT_SUCCESS;
}
