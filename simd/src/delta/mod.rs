//! Predicting rows of levels from earlier rows, and coding what the prediction misses.
//!
//! A record is cut into [`Block`]s of up to eight lanes, which lie packed in up to four words of a
//! row. A kernel takes the same block of up to [`CHUNK`] rows, wherever they lie, and transposes
//! them, so that each lane of a vector works on another entity:
//!
//! ```text
//!    rows in memory               vectors              one entity's code
//!   x y z q  entity 0           x x x x x x x x
//!   x y z q  entity 1    ──►    y y y y y y y y  ──►   prefixes │ suffixes
//!   ...                         ...
//! ```
//!
//! All of it is wrapping integer arithmetic, so both ends of a link agree whatever they run on.
//! `docs/packet.md` states the formulas.

mod block;
mod chunk;
mod decode;
mod encode;
mod forecast;
mod pack;
mod quads;
mod rebase;

pub use block::{Block, Lane, Predictor, Weights};
pub use chunk::{CHUNK, Column, Scratch, Words, is_nonzero, look_up, put_vector, vector, vectors};
pub use decode::{CodeOrders, Decode, Malformed};
pub use encode::{Codes, Encode};
pub use forecast::{Flags, Items};
pub use pack::{Changes, Pack, Places, Unpack};
