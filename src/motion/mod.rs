//! What is drawn between packets, and what a server remembers of it.
//!
//! A [`Presenter`] is all that most clients need: it moves their nodes to where a receiver's entities
//! are, as `examples/engine_loop.rs` shows. Its parts are useful alone. A [`RenderClock`] says which
//! instant to draw, and a [`Smoother`] blends each node's samples there. A server's [`Rewinder`]
//! goes back to that instant with the same blend, and its [`Playout`] evens out what owners send.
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

mod arrivals;
mod blend;
mod boarding;
mod canvas;
mod change;
mod clock;
mod creep;
mod fields;
mod gap;
mod glide;
mod jump;
mod key;
mod path;
mod playout;
mod presenter;
mod reel;
mod rewinder;
mod rows;
mod settings;
mod smoother;
mod spin;
mod time;
mod tracks;

pub use canvas::SmootherCounters;
pub use clock::RenderClock;
pub use playout::{Playout, PlayoutCounters};
pub use presenter::{Presenter, PresenterCounters};
pub use rewinder::{Rewinder, RewinderCounters};
pub use settings::MotionSettings;
pub use smoother::{Smoothed, Smoother};
pub use time::Time;

#[cfg(doctest)]
#[doc = include_str!("../../docs/motion.md")]
struct Manual;
