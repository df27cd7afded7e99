//! Smoothing, the render clock, the presenter and the rewinder.

mod batches;
mod clock;
#[path = "../common/mod.rs"]
mod common;
mod endings;
mod link;
mod owners;
mod players;
mod presenter;
mod rewinder;
mod riders;
mod session;
mod smoothing;
#[path = "../scene/support.rs"]
mod support;
mod timeline;
mod traces;
