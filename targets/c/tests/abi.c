// What programs that are already compiled rely on.

#include "support.h"

#define SIZE(type, bytes) CHECK(sizeof(void *) != 8 || sizeof(type) == (bytes))

// A new member takes the place of a reserved one.
static void structs_keep_their_sizes(void) {
    SIZE(posewire_address, 32);
    SIZE(posewire_affine, 48);
    SIZE(posewire_animator, 48);
    SIZE(posewire_animator_parameters, 68);
    SIZE(posewire_animator_state, 12);
    SIZE(posewire_audience_message, 48);
    SIZE(posewire_authority_spec, 64);
    SIZE(posewire_behaviour, 128);
    SIZE(posewire_bit_reader, 64);
    SIZE(posewire_bit_writer, 64);
    SIZE(posewire_bytes, 16);
    SIZE(posewire_capacity, 64);
    SIZE(posewire_character_info, 1056);
    SIZE(posewire_character_spec, 80);
    SIZE(posewire_chunk, 24);
    SIZE(posewire_client_info, 352);
    SIZE(posewire_column, 16);
    SIZE(posewire_column_mut, 16);
    SIZE(posewire_container, 40);
    SIZE(posewire_container_ref, 16);
    SIZE(posewire_controller_parameter, 12);
    SIZE(posewire_datagram, 48);
    SIZE(posewire_dvec3, 24);
    SIZE(posewire_entity, 64);
    SIZE(posewire_error, 232);
    SIZE(posewire_event, 32);
    SIZE(posewire_field, 96);
    SIZE(posewire_game_event, 560);
    SIZE(posewire_game_spec, 160);
    SIZE(posewire_gateway_spec, 64);
    SIZE(posewire_grant, 8);
    SIZE(posewire_guest_info, 128);
    SIZE(posewire_input_info, 32);
    SIZE(posewire_interest, 16);
    SIZE(posewire_layer_state, 48);
    SIZE(posewire_layered_animator, 128);
    SIZE(posewire_layout_info, 40);
    SIZE(posewire_layout_spec, 152);
    SIZE(posewire_limit, 16);
    SIZE(posewire_link, 24);
    SIZE(posewire_locals, 72);
    SIZE(posewire_location, 64);
    SIZE(posewire_manifest_spec, 56);
    SIZE(posewire_mat4, 64);
    SIZE(posewire_member_set, 24);
    SIZE(posewire_memory, 16);
    SIZE(posewire_moment, 16);
    SIZE(posewire_motion_settings, 64);
    SIZE(posewire_network_animator_spec, 224);
    SIZE(posewire_notice, 48);
    SIZE(posewire_outgoing, 80);
    SIZE(posewire_owner_update, 48);
    SIZE(posewire_parameter, 12);
    SIZE(posewire_placement, 40);
    SIZE(posewire_playout_spec, 128);
    SIZE(posewire_policy, 32);
    SIZE(posewire_pose, 388);
    SIZE(posewire_precision, 536);
    SIZE(posewire_presenter_spec, 128);
    SIZE(posewire_published, 64);
    SIZE(posewire_quat, 16);
    SIZE(posewire_range, 16);
    SIZE(posewire_received, 32);
    SIZE(posewire_rotation, 8);
    SIZE(posewire_scene, 152);
    SIZE(posewire_secret, 16);
    SIZE(posewire_selection, 100);
    SIZE(posewire_source, 120);
    SIZE(posewire_spawn, 96);
    SIZE(posewire_state_message, 80);
    SIZE(posewire_states_spec, 48);
    SIZE(posewire_sync_message, 24);
    SIZE(posewire_tally, 32);
    SIZE(posewire_target, 120);
    SIZE(posewire_tiers, 32);
    SIZE(posewire_to_client, 48);
    SIZE(posewire_track_spec, 96);
    SIZE(posewire_transform, 32);
    SIZE(posewire_vec3, 12);
    SIZE(posewire_viewer, 24);
}

static void codes_keep_their_numbers_and_names(void) {
    CHECK(posewire_abi_version() == POSEWIRE_ABI_VERSION);
    unsigned part;
    CHECK(sscanf(posewire_version(), "%u.%u.%u", &part, &part, &part) == 3);
    CHECK(strcmp(posewire_status_name(0), "POSEWIRE_OK") == 0);
    CHECK(strcmp(posewire_status_name(4), "POSEWIRE_ERROR_BAD_ENUM") == 0);
    CHECK(strcmp(posewire_status_name(310), "POSEWIRE_ERROR_STALE") == 0);
    CHECK(strcmp(posewire_status_name(314), "POSEWIRE_ERROR_DAMAGED") == 0);
    CHECK(strcmp(posewire_status_name(-1), "POSEWIRE_UNKNOWN_STATUS") == 0);
    CHECK(posewire_history_end_tick(NULL, NULL) == POSEWIRE_ERROR_NULL_POINTER);
}

int main(void) {
    structs_keep_their_sizes();
    codes_keep_their_numbers_and_names();
    return EXIT_SUCCESS;
}
