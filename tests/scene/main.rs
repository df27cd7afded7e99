//! World matrices, frames and rigs.

mod animator;
mod body;
mod clips;
#[path = "../common/mod.rs"]
mod common;
mod conversions;
mod figure;
mod frames;
mod matrices;
mod precision;
mod rigs;
mod support;
