//! Numbers, checks, epochs, acknowledgements and pieces. It knows no entities.
//!
//! The one promise of a link is that **both ends agree on each packet's fate**, since baselines
//! are chosen from the packets that arrived and are never named. So the receiver alone decides,
//! and never takes a verdict back: a packet is *kept*, or it is given up, and one that comes after
//! that is still shown to the game but is no baseline.
//!
//! ```text
//!  number    40  41  42  43  44  45  46  47  48
//!  Inbox     ■   ·   ■   ■ │ ·   ■   ■ │               ■ kept   · missing
//!                  settled ┘       end ┘
//!  Outbox    ■ │ ?   ?   ?   ?   ?   ?   ?   ? │       ? in flight
//!      settled ┘                          next ┘
//! ```

mod ack;
mod assembly;
mod check;
mod header;
mod inbound;
mod inbox;
mod log;
mod outbox;
mod pieces;

pub use ack::Ack;
pub(super) use ack::Reply;
pub(super) use assembly::{Assemblies, AssembliesMut};
pub(super) use check::{CHECK_BYTES, seal};
pub(super) use header::{Form, Link, ManifestTerms, PacketHeader};
pub(super) use inbound::Admission;
pub(super) use inbox::{Inbox, Opened, REBOOT_TICKS};
pub(super) use log::{LATE_TICKS, Log, LogMut, LogSize};
pub(super) use outbox::{FrameFate, Heard, Outbox, Sent};
pub(super) use pieces::{Piece, PieceForm, PieceSize};
