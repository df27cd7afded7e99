//! An engine with `w` first and doubles in centimetres, 1,000 km from its origin.

mod codec;
mod engine;
#[path = "../../examples/shooter/link.rs"]
mod link;
mod netcode;
mod presenter;
mod scene;
