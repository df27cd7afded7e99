//! The `posewire` command.
#![doc(hidden)]
#![allow(dead_code)]

pub mod input;
mod limits;
mod link;
mod output;
mod rig;
mod snapshot;
mod source;
mod terminal;
