//! An entity's passing between the picture and a game that owns it.
//!
//! An owner simulates its entity in the present, and the picture is a round trip and a delay behind
//! that. So the same body is in two places, and each handover glides from the one to the other.

use bytemuck::{Pod, Zeroable};

use crate::motion::change::Change;
use crate::motion::glide::{Glide, Haste};
use crate::motion::key::{Key, has_teleported};
use crate::motion::tracks::TrackMut;
use crate::motion::{MotionSettings, Time};
use crate::scene::Place;

/// The ticks over which an owned node's velocity is averaged. A game may move it only once a tick.
const VELOCITY_MEMORY: f32 = 3.0;

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
struct Holder(u32);

impl Holder {
    const PICTURE: Self = Self(0);
    /// The game has the grant, but transforms still come, and are drawn.
    const BOTH: Self = Self(1);
    /// The game writes the node itself.
    const GAME: Self = Self(2);
    /// The game moves it through the presenter.
    const DRIVER: Self = Self(3);
}

/// Who moves a node, and how the game has been moving it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Hand {
    holder: Holder,
    /// Where the node was on the last frame.
    seen: Place,
    pub(super) velocity: Change,
    glide: Glide,
}

impl Hand {
    #[inline]
    pub(super) fn is_owned(&self) -> bool {
        self.holder != Holder::PICTURE
    }

    /// Whether the picture is to leave the node alone.
    #[inline]
    pub(super) fn is_games(&self) -> bool {
        matches!(self.holder, Holder::GAME | Holder::DRIVER)
    }

    pub(super) fn is_driven(&self) -> bool {
        self.holder == Holder::DRIVER
    }

    /// Notes that the game has the grant for a node that stands `at`.
    pub(super) fn own(&mut self, is_still_sent: bool, at: Place) {
        if !self.is_owned() {
            *self = Self { holder: Holder::BOTH, seen: at, ..Self::zeroed() };
        }
        if self.holder == Holder::BOTH && !is_still_sent {
            self.holder = Holder::GAME;
        }
    }

    /// Notes where the node is after `ticks` more.
    pub(super) fn watch(&mut self, at: Place, ticks: f32) {
        let moved = Change::between(&self.seen, &at);
        self.velocity = match has_teleported(&self.seen, &at) || !moved.shift.is_finite() {
            true => Change::NONE,
            false => self
                .velocity
                .times(VELOCITY_MEMORY)
                .plus(moved)
                .times(1.0 / (VELOCITY_MEMORY + ticks)),
        };
        self.seen = at;
        self.glide.pass(ticks);
    }

    /// Where to draw an entity that the game has `at`. So far it is `drawn`, at `speeds`.
    pub(super) fn drive(
        &mut self,
        at: Place,
        drawn: Option<Place>,
        speeds: impl FnOnce() -> [f32; 2],
        settings: &MotionSettings,
    ) -> Place {
        match drawn.filter(|drawn| !has_teleported(drawn, &at)) {
            None => self.glide = Glide::NONE,
            Some(drawn) if self.holder == Holder::BOTH => {
                self.glide =
                    Glide::new(Change::between(&at, &drawn), speeds(), Haste::HANDOVER, settings);
            }
            Some(_) => {}
        }
        if self.is_owned() {
            self.holder = Holder::DRIVER;
        }
        self.glide.apply(at)
    }
}

/// Fills the blank samples from the current, `ahead` back, to the newest, with a run-up to that at
/// `velocity`. An owner is sent no transforms, so the picture would else have none to go on with.
pub(super) fn fill_run_up(
    track: &mut TrackMut<'_, Key>,
    ahead: u32,
    drawn: Time,
    velocity: Change,
) -> Option<()> {
    let own_time = track.shared().own_time(drawn);
    let (end, &target) = track.shared().sample(0).filter(|(_, key)| !key.is(Key::BLANK))?;
    let mut next = end.from;
    for back in 1..=ahead {
        let (stamp, key) = track.revise(back).filter(|(_, key)| key.is(Key::BLANK))?;
        if back == ahead && own_time.has_reached(stamp.from) {
            stamp.from =
                if own_time.has_reached(next) { next.wrapping_sub(1) } else { own_time.tick() };
        }
        (stamp.until, next) = (stamp.from, stamp.from);
        let ticks = end.from.wrapping_sub(stamp.from) as f32;
        *key = Key::new(
            target.parent_id,
            velocity.times(-ticks).apply(target.transform),
            target.steps,
        );
    }
    Some(())
}
