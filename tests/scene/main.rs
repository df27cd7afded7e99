//! World matrices, frames and rigs.

mod animator;
mod body;
mod clips;
#[path = "../common/mod.rs"]
mod common;
mod conversions;
mod figure;
mod frames;
#[path = "../common/guard.rs"]
mod guard;
mod matrices;
mod precision;
mod rigs;
mod support;

#[global_allocator]
static ALLOCATOR: guard::Guarded = guard::Guarded;
