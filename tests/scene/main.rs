//! World matrices, frames and rigs.

mod animator;
mod conversions;
mod frames;
mod matrices;
mod rigs;
mod support;
