//! What each object has counted.

use core::ffi::c_void;

use crate::animator::posewire_animators;
use crate::client::posewire_client;
use crate::error::{Name, Result};
use crate::history::posewire_history;
use crate::object::open;
use crate::placer::posewire_placer;
use crate::playout::posewire_playout;
use crate::presenter::posewire_presenter;
use crate::publisher::posewire_publisher;
use crate::receiver::posewire_receiver;
use crate::rewinder::posewire_rewinder;
use crate::rigs::posewire_rigs;
use crate::sender::posewire_sender;
use crate::server::posewire_server;
use crate::smoother::posewire_smoother;
use crate::states::posewire_states;
use crate::sync::animator::posewire_network_animator;
use crate::sync::authority::posewire_authority;
use crate::sync::gateway::posewire_gateway;

/// Something that an object counts: a `POSEWIRE_COUNTER_*`, whose next word is the object's type.
pub type posewire_counter = u32;

/// Captured values that lay outside their range.
pub const POSEWIRE_COUNTER_HISTORY_CLAMPED: posewire_counter = 100;
/// Captured values that were not finite.
pub const POSEWIRE_COUNTER_HISTORY_NON_FINITE: posewire_counter = 101;
/// Captured rotations too short to have a direction.
pub const POSEWIRE_COUNTER_HISTORY_ZERO_ROTATIONS: posewire_counter = 102;
/// Clients' writes that were not adopted.
pub const POSEWIRE_COUNTER_HISTORY_WRITES_REFUSED: posewire_counter = 103;
/// Not a count: in the last capture that had a value that was clamped, not finite or too short, the
/// id of the first entity with one; 0 if there has been none.
pub const POSEWIRE_COUNTER_HISTORY_FIRST_REPLACED: posewire_counter = 104;

/// Packets written. Each piece of an entity counts as one.
pub const POSEWIRE_COUNTER_SENDER_PACKETS: posewire_counter = 200;
/// Their bytes.
pub const POSEWIRE_COUNTER_SENDER_BYTES: posewire_counter = 201;
/// The spawns, changes and removals in them.
pub const POSEWIRE_COUNTER_SENDER_UPDATES: posewire_counter = 202;
/// Packets known to have been accepted.
pub const POSEWIRE_COUNTER_SENDER_PACKETS_ARRIVED: posewire_counter = 203;
/// Packets that were lost, refused, unreported, or later than the receiver had come to expect.
pub const POSEWIRE_COUNTER_SENDER_PACKETS_LOST: posewire_counter = 204;
/// Each tick that an entity was due and found no room.
pub const POSEWIRE_COUNTER_SENDER_HELD_BACK: posewire_counter = 205;
/// Each tick that an entity waited for its interval.
pub const POSEWIRE_COUNTER_SENDER_DEFERRED: posewire_counter = 206;
/// Ticks cut short because too many packets awaited their acknowledgement.
pub const POSEWIRE_COUNTER_SENDER_STALLS: posewire_counter = 207;
/// Acknowledgements refused.
pub const POSEWIRE_COUNTER_SENDER_ACKS_REFUSED: posewire_counter = 208;
/// Times that the stream began again because one end had restarted.
pub const POSEWIRE_COUNTER_SENDER_RECEIVER_RESTARTS: posewire_counter = 209;
/// Those of the lost packets that no acknowledgement had room to tell of.
pub const POSEWIRE_COUNTER_SENDER_PACKETS_UNREPORTED: posewire_counter = 210;
/// Updates that went whole because the round trip was longer than the ticks that are kept.
pub const POSEWIRE_COUNTER_SENDER_BEYOND_BASELINES: posewire_counter = 211;

/// Packets accepted. Each piece of an entity counts as one.
pub const POSEWIRE_COUNTER_RECEIVER_PACKETS: posewire_counter = 300;
/// Their bytes.
pub const POSEWIRE_COUNTER_RECEIVER_BYTES: posewire_counter = 301;
/// Packets that had not come when a later one did.
pub const POSEWIRE_COUNTER_RECEIVER_PACKETS_MISSED: posewire_counter = 302;
/// Packets refused for coming twice, or more than 8 ticks late.
pub const POSEWIRE_COUNTER_RECEIVER_PACKETS_STALE: posewire_counter = 303;
/// Packets refused for any other reason.
pub const POSEWIRE_COUNTER_RECEIVER_PACKETS_REFUSED: posewire_counter = 304;
/// Connections begun, the first included.
pub const POSEWIRE_COUNTER_RECEIVER_CONNECTIONS: posewire_counter = 305;
/// Packets accepted although one of a later tick had come.
pub const POSEWIRE_COUNTER_RECEIVER_PACKETS_LATE: posewire_counter = 306;

/// Children published in world space because their parent has no network id.
pub const POSEWIRE_COUNTER_PUBLISHER_UNNAMEABLE_FRAMES: posewire_counter = 400;
/// Nodes left out because their parents lead to no root.
pub const POSEWIRE_COUNTER_PUBLISHER_BROKEN_CHAINS: posewire_counter = 401;

/// Each apply that held a node because its parent was missing.
pub const POSEWIRE_COUNTER_PLACER_UNRESOLVED_FRAMES: posewire_counter = 500;
/// The same because the parent would close a cycle or lead to no root.
pub const POSEWIRE_COUNTER_PLACER_BROKEN_CHAINS: posewire_counter = 501;
/// The same because of a zero scale.
pub const POSEWIRE_COUNTER_PLACER_SINGULAR_FRAMES: posewire_counter = 502;
/// Nodes left standing when their parent was removed.
pub const POSEWIRE_COUNTER_PLACER_ORPHANS: posewire_counter = 503;
/// Placements dropped because there is no such node.
pub const POSEWIRE_COUNTER_PLACER_UNKNOWN_NODES: posewire_counter = 504;

/// Selections put off because the rig had not loaded.
pub const POSEWIRE_COUNTER_RIGS_WAITING: posewire_counter = 600;
/// Wanted names that a rig lacked.
pub const POSEWIRE_COUNTER_RIGS_MISSING_NAMES: posewire_counter = 601;
/// Selected joints beyond the end of those given.
pub const POSEWIRE_COUNTER_RIGS_MISSING_JOINTS: posewire_counter = 602;
/// Poses whose count differed from the selection's.
pub const POSEWIRE_COUNTER_RIGS_COUNT_MISMATCHES: posewire_counter = 603;

/// Times that an animator was in another state than the one received.
pub const POSEWIRE_COUNTER_ANIMATORS_CROSS_FADES: posewire_counter = 700;
/// Captures that left out parameters after the sixteenth.
pub const POSEWIRE_COUNTER_ANIMATORS_TRUNCATED_PARAMETERS: posewire_counter = 701;
/// Received parameter lists of another length than the animator's.
pub const POSEWIRE_COUNTER_ANIMATORS_COUNT_MISMATCHES: posewire_counter = 702;

/// Samples dropped because they were no newer than the newest.
pub const POSEWIRE_COUNTER_SMOOTHER_STALE: posewire_counter = 800;
/// Values drawn between two samples.
pub const POSEWIRE_COUNTER_SMOOTHER_INTERPOLATED: posewire_counter = 801;
/// Values drawn past the newest sample.
pub const POSEWIRE_COUNTER_SMOOTHER_EXTRAPOLATED: posewire_counter = 802;
/// Values held because the next sample is a jump away.
pub const POSEWIRE_COUNTER_SMOOTHER_SNAPPED: posewire_counter = 803;
/// Values held for want of a sample. Many mean that the delay or the depth is too small.
pub const POSEWIRE_COUNTER_SMOOTHER_STARVED: posewire_counter = 804;

/// States dropped because they were no newer than the newest.
pub const POSEWIRE_COUNTER_REWINDER_STALE: posewire_counter = 900;

/// Poses dropped because more entities had one than there is room for.
pub const POSEWIRE_COUNTER_PRESENTER_POSES_WITHOUT_ROOM: posewire_counter = 1000;
/// The game's own records that had to wait for room.
pub const POSEWIRE_COUNTER_PRESENTER_RECORDS_WITHOUT_ROOM: posewire_counter = 1001;
/// `POSEWIRE_COUNTER_SMOOTHER_STALE` of its transforms.
pub const POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_STALE: posewire_counter = 1020;
/// `POSEWIRE_COUNTER_SMOOTHER_INTERPOLATED` of its transforms.
pub const POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_INTERPOLATED: posewire_counter = 1021;
/// `POSEWIRE_COUNTER_SMOOTHER_EXTRAPOLATED` of its transforms.
pub const POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_EXTRAPOLATED: posewire_counter = 1022;
/// `POSEWIRE_COUNTER_SMOOTHER_SNAPPED` of its transforms.
pub const POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_SNAPPED: posewire_counter = 1023;
/// `POSEWIRE_COUNTER_SMOOTHER_STARVED` of its transforms.
pub const POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_STARVED: posewire_counter = 1024;
/// `POSEWIRE_COUNTER_SMOOTHER_INTERPOLATED` of its poses.
pub const POSEWIRE_COUNTER_PRESENTER_POSES_INTERPOLATED: posewire_counter = 1041;
/// `POSEWIRE_COUNTER_SMOOTHER_STARVED` of its poses.
pub const POSEWIRE_COUNTER_PRESENTER_POSES_STARVED: posewire_counter = 1044;
/// As `POSEWIRE_COUNTER_PLACER_UNRESOLVED_FRAMES`.
pub const POSEWIRE_COUNTER_PRESENTER_UNRESOLVED_FRAMES: posewire_counter = 1060;
/// As `POSEWIRE_COUNTER_PLACER_BROKEN_CHAINS`.
pub const POSEWIRE_COUNTER_PRESENTER_BROKEN_CHAINS: posewire_counter = 1061;
/// As `POSEWIRE_COUNTER_PLACER_SINGULAR_FRAMES`.
pub const POSEWIRE_COUNTER_PRESENTER_SINGULAR_FRAMES: posewire_counter = 1062;
/// As `POSEWIRE_COUNTER_PLACER_ORPHANS`.
pub const POSEWIRE_COUNTER_PRESENTER_ORPHANS: posewire_counter = 1063;

/// Clients' writes that were outside their grant, or under another parent.
pub const POSEWIRE_COUNTER_PLAYOUT_WRITES_REFUSED: posewire_counter = 1500;

/// Datagrams written, those of handshakes included.
pub const POSEWIRE_COUNTER_SERVER_DATAGRAMS_SENT: posewire_counter = 1600;
/// Their bytes.
pub const POSEWIRE_COUNTER_SERVER_BYTES_SENT: posewire_counter = 1601;
/// Datagrams that were damaged, malformed, or of no present connection.
pub const POSEWIRE_COUNTER_SERVER_DATAGRAMS_REFUSED: posewire_counter = 1602;
/// Inputs that were there when their tick began.
pub const POSEWIRE_COUNTER_SERVER_INPUTS_IN_TIME: posewire_counter = 1603;
/// Ticks for which a client's last input was repeated.
pub const POSEWIRE_COUNTER_SERVER_INPUTS_REPEATED: posewire_counter = 1604;
/// Clients' writes to what they are not granted. A few follow each handover.
pub const POSEWIRE_COUNTER_SERVER_WRITES_REFUSED: posewire_counter = 1605;

/// Datagrams written, those of handshakes included.
pub const POSEWIRE_COUNTER_CLIENT_DATAGRAMS_SENT: posewire_counter = 1700;
/// Their bytes.
pub const POSEWIRE_COUNTER_CLIENT_BYTES_SENT: posewire_counter = 1701;
/// Datagrams that were damaged, malformed, or of no present connection.
pub const POSEWIRE_COUNTER_CLIENT_DATAGRAMS_REFUSED: posewire_counter = 1702;
/// Predicted states that the server's then matched bit for bit.
pub const POSEWIRE_COUNTER_CLIENT_CONFIRMATIONS: posewire_counter = 1703;
/// Those that it did not, after which the inputs were replayed.
pub const POSEWIRE_COUNTER_CLIENT_CORRECTIONS: posewire_counter = 1704;

/// Messages for an entity that it does not hold.
pub const POSEWIRE_COUNTER_GATEWAY_UNKNOWN_ENTITY: posewire_counter = 1800;
/// Messages and spawns of an epoch that has passed.
pub const POSEWIRE_COUNTER_GATEWAY_OLD_EPOCH: posewire_counter = 1801;
/// Those from a worker that does not have authority.
pub const POSEWIRE_COUNTER_GATEWAY_WRONG_WORKER: posewire_counter = 1802;
/// Member sets older than those held.
pub const POSEWIRE_COUNTER_GATEWAY_OLD_SETS: posewire_counter = 1803;
/// Keyframes that were relayed but not cached, as a newer one was.
pub const POSEWIRE_COUNTER_GATEWAY_DELAYED_KEYFRAMES: posewire_counter = 1804;
/// Chunks kept from a member because they came ahead of their member sets.
pub const POSEWIRE_COUNTER_GATEWAY_AHEAD_OF_SETS: posewire_counter = 1805;
/// Chunks kept from a client by its distance.
pub const POSEWIRE_COUNTER_GATEWAY_WITHHELD: posewire_counter = 1806;

/// Triggers that were set or requested where they may not be.
pub const POSEWIRE_COUNTER_NETWORK_ANIMATOR_IGNORED_TRIGGERS: posewire_counter = 1850;
/// Owner updates for an unknown container, or on a copy that does not relay.
pub const POSEWIRE_COUNTER_NETWORK_ANIMATOR_DISCARDED_UPDATES: posewire_counter = 1851;
/// Unknown layers, and if it is lenient, entries that the parameter list does not explain.
pub const POSEWIRE_COUNTER_NETWORK_ANIMATOR_SKIPPED_ENTRIES: posewire_counter = 1852;

/// Not a count since it was made: the clients left out of sets of over 256, when members were last
/// read.
pub const POSEWIRE_COUNTER_AUTHORITY_MEMBERS_CUT: posewire_counter = 1900;

/// States dropped because they were no newer than the newest.
pub const POSEWIRE_COUNTER_STATES_STALE: posewire_counter = 1950;

/// Defines `read` from a table of each type's counters.
macro_rules! counters {
    ($(
        $type:ty, |$owner:ident| $counters:expr => { $($counter:ident $(: $($field:ident).+)?,)* }
    )*) => {
        /// `object` must be an argument of an exported function.
        unsafe fn read(object: *const c_void, counter: u32, name: Name) -> Result<u64> {
            // SAFETY: the same promise. `open` refuses an object of another type.
            Ok(unsafe {
                match counter {
                    $($($counter => {
                        let $owner = open::<$type>(object.cast(), name)?;
                        u64::from($counters$($(.$field)+)?)
                    })*)*
                    _ => return Err(bad_enum!(counter)),
                }
            })
        }
    };
}

counters! {
    posewire_history, |history| history.0.counters() => {
        POSEWIRE_COUNTER_HISTORY_CLAMPED: clamped,
        POSEWIRE_COUNTER_HISTORY_NON_FINITE: non_finite,
        POSEWIRE_COUNTER_HISTORY_ZERO_ROTATIONS: zero_rotations,
        POSEWIRE_COUNTER_HISTORY_WRITES_REFUSED: writes_refused,
        POSEWIRE_COUNTER_HISTORY_FIRST_REPLACED: first_replaced,
    }
    posewire_sender, |sender| sender.0.counters() => {
        POSEWIRE_COUNTER_SENDER_PACKETS: packets,
        POSEWIRE_COUNTER_SENDER_BYTES: bytes,
        POSEWIRE_COUNTER_SENDER_UPDATES: updates,
        POSEWIRE_COUNTER_SENDER_PACKETS_ARRIVED: packets_arrived,
        POSEWIRE_COUNTER_SENDER_PACKETS_LOST: packets_lost,
        POSEWIRE_COUNTER_SENDER_HELD_BACK: held_back,
        POSEWIRE_COUNTER_SENDER_DEFERRED: deferred,
        POSEWIRE_COUNTER_SENDER_STALLS: stalls,
        POSEWIRE_COUNTER_SENDER_ACKS_REFUSED: acks_refused,
        POSEWIRE_COUNTER_SENDER_RECEIVER_RESTARTS: receiver_restarts,
        POSEWIRE_COUNTER_SENDER_PACKETS_UNREPORTED: packets_unreported,
        POSEWIRE_COUNTER_SENDER_BEYOND_BASELINES: beyond_baselines,
    }
    posewire_receiver, |receiver| receiver.0.counters() => {
        POSEWIRE_COUNTER_RECEIVER_PACKETS: packets,
        POSEWIRE_COUNTER_RECEIVER_BYTES: bytes,
        POSEWIRE_COUNTER_RECEIVER_PACKETS_MISSED: packets_missed,
        POSEWIRE_COUNTER_RECEIVER_PACKETS_STALE: packets_stale,
        POSEWIRE_COUNTER_RECEIVER_PACKETS_REFUSED: packets_refused,
        POSEWIRE_COUNTER_RECEIVER_CONNECTIONS: connections,
        POSEWIRE_COUNTER_RECEIVER_PACKETS_LATE: packets_late,
    }
    posewire_publisher, |publisher| publisher.0.counters() => {
        POSEWIRE_COUNTER_PUBLISHER_UNNAMEABLE_FRAMES: unnameable_frames,
        POSEWIRE_COUNTER_PUBLISHER_BROKEN_CHAINS: broken_chains,
    }
    posewire_placer, |placer| placer.0.counters() => {
        POSEWIRE_COUNTER_PLACER_UNRESOLVED_FRAMES: unresolved_frames,
        POSEWIRE_COUNTER_PLACER_BROKEN_CHAINS: broken_chains,
        POSEWIRE_COUNTER_PLACER_SINGULAR_FRAMES: singular_frames,
        POSEWIRE_COUNTER_PLACER_ORPHANS: orphans,
        POSEWIRE_COUNTER_PLACER_UNKNOWN_NODES: unknown_nodes,
    }
    posewire_rigs, |rigs| rigs.0.counters() => {
        POSEWIRE_COUNTER_RIGS_WAITING: waiting,
        POSEWIRE_COUNTER_RIGS_MISSING_NAMES: missing_names,
        POSEWIRE_COUNTER_RIGS_MISSING_JOINTS: missing_joints,
        POSEWIRE_COUNTER_RIGS_COUNT_MISMATCHES: count_mismatches,
    }
    posewire_animators, |animators| animators.0.counters() => {
        POSEWIRE_COUNTER_ANIMATORS_CROSS_FADES: cross_fades,
        POSEWIRE_COUNTER_ANIMATORS_TRUNCATED_PARAMETERS: truncated_parameters,
        POSEWIRE_COUNTER_ANIMATORS_COUNT_MISMATCHES: count_mismatches,
    }
    posewire_smoother, |smoother| smoother.counters() => {
        POSEWIRE_COUNTER_SMOOTHER_STALE: stale,
        POSEWIRE_COUNTER_SMOOTHER_INTERPOLATED: interpolated,
        POSEWIRE_COUNTER_SMOOTHER_EXTRAPOLATED: extrapolated,
        POSEWIRE_COUNTER_SMOOTHER_SNAPPED: snapped,
        POSEWIRE_COUNTER_SMOOTHER_STARVED: starved,
    }
    posewire_rewinder, |rewinder| rewinder.counters() => {
        POSEWIRE_COUNTER_REWINDER_STALE: stale,
    }
    posewire_server, |server| server.server.counters() => {
        POSEWIRE_COUNTER_SERVER_DATAGRAMS_SENT: datagrams_sent,
        POSEWIRE_COUNTER_SERVER_BYTES_SENT: bytes_sent,
        POSEWIRE_COUNTER_SERVER_DATAGRAMS_REFUSED: datagrams_refused,
        POSEWIRE_COUNTER_SERVER_INPUTS_IN_TIME: inputs_in_time,
        POSEWIRE_COUNTER_SERVER_INPUTS_REPEATED: inputs_repeated,
        POSEWIRE_COUNTER_SERVER_WRITES_REFUSED: writes_refused,
    }
    posewire_client, |client| client.client.counters() => {
        POSEWIRE_COUNTER_CLIENT_DATAGRAMS_SENT: datagrams_sent,
        POSEWIRE_COUNTER_CLIENT_BYTES_SENT: bytes_sent,
        POSEWIRE_COUNTER_CLIENT_DATAGRAMS_REFUSED: datagrams_refused,
        POSEWIRE_COUNTER_CLIENT_CONFIRMATIONS: confirmations,
        POSEWIRE_COUNTER_CLIENT_CORRECTIONS: corrections,
    }
    posewire_gateway, |gateway| gateway.0.counters() => {
        POSEWIRE_COUNTER_GATEWAY_UNKNOWN_ENTITY: unknown_entity,
        POSEWIRE_COUNTER_GATEWAY_OLD_EPOCH: old_epoch,
        POSEWIRE_COUNTER_GATEWAY_WRONG_WORKER: wrong_worker,
        POSEWIRE_COUNTER_GATEWAY_OLD_SETS: old_sets,
        POSEWIRE_COUNTER_GATEWAY_DELAYED_KEYFRAMES: delayed_keyframes,
        POSEWIRE_COUNTER_GATEWAY_AHEAD_OF_SETS: ahead_of_sets,
        POSEWIRE_COUNTER_GATEWAY_WITHHELD: withheld,
    }
    posewire_network_animator, |it| it.animator.counters() => {
        POSEWIRE_COUNTER_NETWORK_ANIMATOR_IGNORED_TRIGGERS: ignored_triggers,
        POSEWIRE_COUNTER_NETWORK_ANIMATOR_DISCARDED_UPDATES: discarded_updates,
        POSEWIRE_COUNTER_NETWORK_ANIMATOR_SKIPPED_ENTRIES: skipped_entries,
    }
    posewire_authority, |authority| authority.0.members_cut() as u32 => {
        POSEWIRE_COUNTER_AUTHORITY_MEMBERS_CUT,
    }
    posewire_states, |states| states.index.counters() => {
        POSEWIRE_COUNTER_STATES_STALE: stale,
    }
    posewire_playout, |playout| playout.playout.counters() => {
        POSEWIRE_COUNTER_PLAYOUT_WRITES_REFUSED: writes_refused,
    }
    posewire_presenter, |presenter| presenter.presenter.counters() => {
        POSEWIRE_COUNTER_PRESENTER_POSES_WITHOUT_ROOM: poses_without_room,
        POSEWIRE_COUNTER_PRESENTER_RECORDS_WITHOUT_ROOM: records_without_room,
        POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_STALE: placements.stale,
        POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_INTERPOLATED: placements.interpolated,
        POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_EXTRAPOLATED: placements.extrapolated,
        POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_SNAPPED: placements.snapped,
        POSEWIRE_COUNTER_PRESENTER_PLACEMENTS_STARVED: placements.starved,
        POSEWIRE_COUNTER_PRESENTER_POSES_INTERPOLATED: poses.interpolated,
        POSEWIRE_COUNTER_PRESENTER_POSES_STARVED: poses.starved,
        POSEWIRE_COUNTER_PRESENTER_UNRESOLVED_FRAMES: placer.unresolved_frames,
        POSEWIRE_COUNTER_PRESENTER_BROKEN_CHAINS: placer.broken_chains,
        POSEWIRE_COUNTER_PRESENTER_SINGULAR_FRAMES: placer.singular_frames,
        POSEWIRE_COUNTER_PRESENTER_ORPHANS: placer.orphans,
    }
}

exports!(
    /// Gives one of an object's counts since it was made. The object must be of the counter's type.
    fn posewire_counter_value(object: *const c_void, counter: posewire_counter, value: *mut u64) {
        output!(value).write(checked!(read, object, counter));
    }
);
