//! Smoothing, the render clock, the presenter and the rewinder.

mod clock;
mod link;
mod presenter;
mod rewinder;
mod smoothing;
#[path = "../scene/support.rs"]
mod support;
