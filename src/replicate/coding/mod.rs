//! Rows and baselines to bits, and back. It does not know who is talking.
//!
//! A packet's body is a series of *groups* of up to 32 entities, in the order of their slots:
//!
//! ```text
//! │ which slots │ exceptions: wholes, removals │ for each type and block: flags │ codes │
//! ```
//!
//! Baselines are not named. Both ends keep, for each recent tick, the set of slots whose update
//! arrived, and pick the same three by one rule. `docs/packet.md` has the format.

mod baselines;
mod exception;
mod explain;
mod group;
mod raw;
mod read;
mod records;
mod subset;
mod write;

pub(super) use baselines::ArrivalSets;
pub(super) use exception::{EntityShape, Exception, Introduction, MemberKind};
pub(super) use explain::{Listener, Tracer};
pub use explain::{Part, Span, Update};
pub(super) use group::{Group, Share};
pub(super) use raw::{read_record, write_record};
pub(super) use read::Reading;
pub(super) use records::{Deltas, Workspace};
pub(super) use subset::{read_subset, write_subset};
pub(super) use write::Writing;
