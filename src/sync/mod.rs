//! Behaviours' state, sent from workers through gateways that relay it without reading it.
//!
//! The bytes are those of [Nebula](https://github.com/1by3/nebula)'s sync channel. An entity's
//! replicated parts implement [`Behaviour`]. On its worker an [`Authority`] has them write chunks,
//! a [`Gateway`] gives each client the chunks that it may see, and there a [`Replica`] has the
//! same behaviours read them. [`NetworkAnimator`] is a ready-made behaviour.
//!
//! ```
//! use posewire::sync::*;
//!
//! #[derive(Default)]
//! struct Purse {
//!     gold: u32,
//!     dirty: bool,
//! }
//!
//! impl Behaviour for Purse {
//!     fn policy(&self) -> Option<Policy> {
//!         Some(Policy::RELIABLE.with_audience(Audience::Owner))
//!     }
//!     fn poll_dirty(&mut self) -> bool {
//!         std::mem::take(&mut self.dirty)
//!     }
//!     fn write(&self, _: Content, body: &mut ByteWriter) -> Result<(), SyncError> {
//!         body.write(self.gold)
//!     }
//!     fn read(&mut self, _: Content, body: &mut ByteReader) -> Result<(), SyncError> {
//!         body.read().map(|gold| self.gold = gold)
//!     }
//! }
//!
//! let (worker, hero, alice, bob) = (1, 7, 100, 200);
//! let (mut purse, mut buffer) = (Purse::default(), [0; 256]);
//! let storage = [0; Authority::storage_words(1, 0)];
//! let mut authority = Authority::new(hero, 1, 0, TickRate::DEFAULT, storage)?;
//! authority.set_owner(alice);
//!
//! const CAPACITY: GatewayCapacity = GatewayCapacity::new(16, 2);
//! let storage = vec![0; Gateway::storage_words(CAPACITY)];
//! let mut gateway = Gateway::new(CAPACITY, TickRate::DEFAULT, storage)?;
//! let spawn = authority.spawn(Destination::Gateway, &[&mut purse], &mut buffer)?;
//! gateway.spawn(worker, &spawn, |_, _| {})?;
//! assert_eq!(gateway.observe(hero, alice)?.len(), 1);
//! assert_eq!(gateway.observe(hero, bob)?.len(), 0);
//!
//! purse = Purse { gold: 50, dirty: true };
//! let mut inbox = Vec::new();
//! let outgoing = authority.tick(1, &mut [&mut purse], &mut buffer)?;
//! for (_, message) in outgoing.to(Destination::Gateway) {
//!     gateway.receive(worker, message, |client, what| {
//!         assert_eq!(client, alice);
//!         if let ToClient::Message { bytes, .. } = what {
//!             inbox = bytes.to_vec();
//!         }
//!     })?;
//! }
//!
//! let mut alices_purse = Purse::default();
//! let mut replica = Replica::new(1, [0; Replica::storage_words(1)])?;
//! replica.receive(&StateMessage::parse(&inbox)?, &mut [&mut alices_purse])?;
//! assert_eq!(alices_purse.gold, 50);
//! # Ok::<(), SyncError>(())
//! ```

mod animator;
mod authority;
mod behaviour;
mod bytes;
mod cadence;
mod envelope;
mod error;
mod flags;
mod gateway;
mod index_set;
mod location;
mod message;
mod primitives;
mod replica;
mod sets;
mod text;
mod time;

pub use animator::{
    AnimatorAuthority, AnimatorOptions, AnimatorRole, Controller, ControllerParameter, LayerState,
    LayeredAnimator, NetworkAnimator, NetworkAnimatorCounters, OwnerUpdate, Transition,
    TransitionDuration, Triggered, name_hash,
};
pub use authority::{Authority, Outgoing};
pub use behaviour::{Behaviour, Content, Policy, Rating};
pub use bytes::{ByteReader, ByteWriter, Decode, Encode};
pub use envelope::{Chunk, Envelope, EnvelopeWriter};
pub use error::{Limit, SyncError};
pub use flags::{Audience, Flags};
pub use gateway::{Gateway, GatewayCapacity, GatewayCounters, Tiers, ToClient, Viewer};
pub use location::{Container, ContainerKind, Location};
pub use message::{AudienceMessage, Delivery, Destination, Spawn, StateMessage};
pub use primitives::ContainerRef;
pub use replica::{Received, Replica};
pub use sets::MemberSets;
pub use text::Text;
pub use time::TickRate;
