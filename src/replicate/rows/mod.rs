//! The levels of all records, as a History and a Receiver both keep them. It knows no packets.
//!
//! Each record type has *rows*, which entities take and give back. A row is held twice over: its
//! present value with a word for each level, as games read it, and packed in each *plane*. A plane
//! is all rows at one tick, so a tick's rows lie together and a baseline's place follows from its
//! age alone.
//!
//! ```text
//!             transforms             poses
//! plane 0   │ r0 r1 r2 r3 ... │ r0 ..... r1 ..... │    tick 80, 161, ...
//! plane 1   │ r0 r1 r2 r3 ... │ r0 ..... r1 ..... │    tick 81, 162, ...
//! ```

mod chunk;
mod ring;
mod segment;
mod table;
mod weights;

pub(super) use chunk::{BlockChunk, chunks};
pub(super) use ring::TickRing;
pub(super) use segment::{RowSize, Segment};
pub(super) use table::{RecordType, Rows, RowsMut, RowsSize, SPARE_WORDS};
pub(super) use weights::predictor_for;
