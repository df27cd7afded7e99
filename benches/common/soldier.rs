//! The record of a game's own that the benchmarks send: nine lanes.

use posewire::{Quat, Vec3};

posewire::record! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct Soldier as "soldier" {
        pub(crate) alive: bool,
        pub(crate) health: u8 = integer(0, 100),
        pub(crate) velocity: Vec3 = vector(-200.0, 200.0, 12),
        pub(crate) aim: Quat,
    }
}
