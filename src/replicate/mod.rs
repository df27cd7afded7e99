//! Keeping clients up to date over a lossy link, paying only for what changed.
//!
//! The game captures its world into one [`History`] each tick. A [`Sender`] for each client turns
//! that into packets, and the client's [`Receiver`] holds exactly the levels that were captured.
//! Packets may be lost, repeated, reordered or damaged: what a lost one carried goes again in its present
//! form, so no reliable channel is needed. The transport is the game's.
//!
//! ```
//! use posewire::record::{Manifest, TransformLayout};
//! use posewire::replicate::{Capacity, EventKind, History, Receiver, Sender};
//! use posewire::{Quat, Transform, Vec3, manifest};
//!
//! const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
//! const MANIFEST: Manifest = manifest![TRANSFORM];
//! const CAPACITY: Capacity = Capacity::new(&MANIFEST, 16);
//!
//! let mut history = History::new(&CAPACITY, [0; History::storage_words(&CAPACITY)])?;
//! let mut sender = Sender::new(&CAPACITY, [0; Sender::storage_words(&CAPACITY)])?;
//! let mut receiver = Receiver::new(&CAPACITY, [0; Receiver::storage_words(&CAPACITY)])?;
//! sender.set_interest([7])?;
//!
//! let mut buffer = [0; 1200];
//! for tick in 0..30 {
//!     let ball = Transform::new(Vec3::new(tick as f32, 0.0, 0.0), Quat::IDENTITY);
//!     history.begin_tick(tick)?;
//!     history.capture(&TRANSFORM, &[7], &[ball])?;
//!     history.end_tick();
//!     while let Some(packet) = sender.write(&history, &mut buffer)? {
//!         receiver.read(packet)?;
//!     }
//!     sender.acknowledge(receiver.ack().as_bytes())?;
//! }
//!
//! assert_eq!(receiver.next_event().map(|event| event.kind), Some(EventKind::Spawned));
//! let ball = receiver.get(&TRANSFORM, 7).expect("it has arrived");
//! assert!((ball.position.x - 29.0).abs() < 0.016);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

// From the bottom up. Each imports only from those above it in this list:
// `bit_set`, `error`, `grant`, `interest`; `rows`; `coding`, `link`; `capacity`;
// `history`, `receiver`; `sender`, `adopt`.
mod adopt;
mod bit_set;
mod capacity;
mod coding;
mod error;
mod grant;
mod history;
mod interest;
mod link;
mod receiver;
mod rows;
mod sender;

pub use capacity::Capacity;
pub use coding::{Part, Span, Update};
pub use error::{AckError, CaptureError, ReadError, ReadErrorKind, SendError};
pub use grant::Grant;
pub use history::{History, HistoryCounters};
pub use interest::Interest;
pub use link::Ack;
pub use receiver::{Entity, Event, EventKind, Receiver, ReceiverCounters};
pub use sender::{Sender, SenderCounters};
