//! What is drawn between packets, and what a server remembers of it.
//!
//! A [`Presenter`] is all that most clients need: it moves their nodes to where a receiver's entities
//! are, as `examples/engine_loop.rs` shows. Its parts are useful alone. A [`RenderClock`] says which
//! instant to draw, and a [`Smoother`] blends each node's samples there. A server's [`Rewinder`]
//! goes back to that instant with the same blend.
//!
//! ```
//! use posewire::motion::{MotionSettings, Smoother, Time};
//! use posewire::scene::{Node, Placement};
//! use posewire::{Quat, Transform, Vec3};
//!
//! const WORDS: usize = Smoother::<Placement, _>::storage_words(1, 8);
//! let mut smoother = Smoother::<Placement, _>::new(1, 8, MotionSettings::new(30), [0; WORDS])?;
//! for (tick, x) in [(10, 1.0), (11, 2.0)] {
//!     let transform = Transform::new(Vec3::new(x, 0.0, 0.0), Quat::IDENTITY);
//!     smoother.add(tick, &Placement { node: 0, parent_id: 0, transform })?;
//! }
//!
//! let mut drawn = [Placement::default()];
//! smoother.sample(Time::new(10, 0.25), &[Node::EMPTY], &mut drawn)?;
//! assert_eq!(drawn[0].transform.position.x, 1.25);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blend;
mod clock;
mod gap;
mod presenter;
mod rewinder;
mod settings;
mod smoother;
mod time;
mod tracks;

pub use clock::RenderClock;
pub use presenter::{Presenter, PresenterCounters};
pub use rewinder::{EntityState, Rewinder, RewinderCounters};
pub use settings::MotionSettings;
pub use smoother::{Smoother, SmootherCounters};
pub use time::Time;

#[cfg(doctest)]
#[doc = include_str!("../../docs/motion.md")]
struct Manual;
