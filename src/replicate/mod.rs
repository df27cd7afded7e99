//! Keeping clients up to date over a lossy link, paying only for what changed.
//!
//! The game captures its world into one [`History`] each tick. A [`Sender`] for each client turns
//! that into packets, and the client's [`Receiver`] holds exactly the levels that were captured.
//! Packets may be lost, repeated or reordered: what a lost one carried goes again in its present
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

mod batch;
mod capacity;
mod error;
mod history;
mod interest;
mod model;
mod parts;
mod pool;
mod receiver;
mod sender;
mod timeline;
mod wire;

pub use capacity::Capacity;
pub use error::{AckError, CaptureError, ReadError, ReadErrorKind, SendError};
pub use history::{Grant, History, HistoryCounters};
pub use interest::Interest;
pub use receiver::{Entity, Event, EventKind, Part, Receiver, ReceiverCounters, Span, Update};
pub use sender::{Sender, SenderCounters};
pub use wire::ack::Ack;

/// Whether to have the second, faster copies of some loops, which give the same bytes. A
/// microcontroller has few entities and little flash, so it goes without them and inlines less.
const FAST_PATHS: bool = !cfg!(target_os = "none");
