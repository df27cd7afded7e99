//! What runs have been through.

use std::ops::AddAssign;

macro_rules! totals {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, Default)]
        pub(super) struct Totals {
            $($(#[$doc])* pub(super) $name: u64,)*
        }

        impl AddAssign for Totals {
            fn add_assign(&mut self, other: Self) {
                $(self.$name += other.$name;)*
            }
        }
    };
}

totals! {
    scenarios,
    one_way_scenarios,
    blackout_scenarios,
    /// One is a live entity in one client's interest for one tick, while the world moves. Ticks
    /// that the game leaves out, the time to settle and what clients write back do not count.
    entity_ticks,
    /// Those in worlds of more than 40 ids.
    crowd_entity_ticks,
    thorough_entity_ticks,
    /// Spawns and changes that reached a receiver, in either direction.
    updates_checked,
    packets,
    /// By the network, a packet that it doubled counting as two.
    packets_lost,
    packets_doubled,
    /// Packets and acknowledgements with a flipped bit.
    damaged,
    packets_accepted,
    /// Of those, the ones that a later tick had overtaken.
    packets_late,
    /// Packets from long ago or from another connection that passed the check, and were withheld.
    collisions,
    /// For coming twice, late or from before a restart.
    packets_refused,
    acks_lost,
    spawns,
    despawns,
    handovers,
    writes_adopted,
    /// Of a Sender or a Receiver, also those that a reboot brings.
    restarts,
    /// Those of them that nobody announced.
    unannounced_restarts,
    /// Of the server, which loses its world.
    reboots,
}
