//! Smoothing, the render clock, the gap delay and the state history.

mod clock;
mod gap;
mod history;
mod link;
mod smoothing;
#[path = "../scene/support.rs"]
mod support;
