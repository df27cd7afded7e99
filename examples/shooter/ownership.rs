//! A grenade whose flight is simulated by whoever threw it last.
//!
//! One player throws it, and another catches it in the air and throws it back. The thrower also
//! lies about where it is, and a third player writes to its own ammunition. Neither gets through.

use std::ops::Range;

use posewire::record::RecordSet;
use posewire::replicate::{CaptureError, Grant, History, Receiver};
use posewire::{Quat, Storage, Transform, Vec3};

use crate::Result;
use crate::records::{Ammo, GRENADE, MANIFEST, PRIVATE, TRANSFORM};
use crate::world::{TICK_SECONDS, UP, World};

pub(crate) const THROWER: u32 = 2;
pub(crate) const CATCHER: u32 = 5;
pub(crate) const FORGER: u32 = 4;

const THROWN_AT: u32 = 40;
const CAUGHT_AT: u32 = 90;
/// The ticks of the flight in which the thrower claims that the grenade is a kilometre away.
const LIE: Range<u32> = 15..21;
/// How far from its owner the server believes a grenade to be, in metres.
pub(crate) const REACH: f32 = 100.0;
const FLIGHT: RecordSet = posewire::checked!(MANIFEST.records(&[TRANSFORM.layout()]));

/// The server's side.
#[derive(Default)]
pub(crate) struct Steward {
    /// Writes that did not pass inspection.
    pub implausible: u32,
    /// The client behind each write that the History refused.
    pub refused: Vec<u32>,
}

impl Steward {
    /// Spawns the grenade for its thrower, and later hands it over.
    pub(crate) fn assign(
        tick: u32,
        world: &World,
        history: &mut History<impl Storage>,
    ) -> Result<(), CaptureError> {
        match tick {
            THROWN_AT => {
                let in_hand = Transform::new(world.position(THROWER) + UP, Quat::IDENTITY);
                history.capture(&TRANSFORM, &[GRENADE], &[in_hand])?;
                history.grant(GRENADE, THROWER, FLIGHT)
            }
            CAUGHT_AT => history.grant(GRENADE, CATCHER, FLIGHT),
            _ => Ok(()),
        }
    }

    /// Puts what a client has written into the History, if it is believable and granted.
    pub(crate) fn take_writes(
        &mut self,
        player: u32,
        receiver: &mut Receiver<impl Storage>,
        world: &World,
        history: &mut History<impl Storage>,
    ) -> Result<(), CaptureError> {
        while let Some(event) = receiver.next_event() {
            if event.kind.is_removal() {
                continue;
            }
            let mut claimed = [Transform::IDENTITY];
            if receiver.dequantize(&TRANSFORM, &[event.id], &mut claimed) == 1
                && (claimed[0].position - world.position(player)).length() > REACH
            {
                self.implausible += 1;
                continue;
            }
            match history.adopt(event.id, player, receiver) {
                Err(CaptureError::NotGranted { .. } | CaptureError::OtherParent { .. }) => {
                    self.refused.push(player);
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }
}

/// A client's side.
#[derive(Default)]
pub(crate) struct Hand {
    pub flight: Option<Flight>,
}

pub(crate) struct Flight {
    grant: Grant,
    pub transform: Transform,
    velocity: Vec3,
    age: u32,
}

impl Hand {
    pub(crate) fn tick(
        &mut self,
        player: u32,
        receiver: &Receiver<impl Storage>,
        owned: &mut History<impl Storage>,
    ) -> Result<(), CaptureError> {
        let grant = receiver.entity(GRENADE).and_then(|grenade| grenade.grant);
        if self.flight.take_if(|flight| Some(flight.grant) != grant).is_some() {
            owned.despawn(GRENADE)?;
        }
        if let (Some(grant), None) = (grant, &self.flight) {
            // A grant comes with the values to go on from.
            let mut start = [Transform::IDENTITY];
            receiver.dequantize(&TRANSFORM, &[GRENADE], &mut start);
            let velocity = Vec3::new(if player == THROWER { 10.0 } else { -10.0 }, 10.0, 0.0);
            self.flight = Some(Flight { grant, transform: start[0], velocity, age: 0 });
            owned.claim(GRENADE, grant)?;
        }

        let Some(flight) = &mut self.flight else { return Ok(()) };
        flight.step();
        let mut told = flight.transform;
        if player == THROWER && LIE.contains(&flight.age) {
            told.position.z += 1000.0;
        }
        owned.capture(&TRANSFORM, &[GRENADE], &[told]).map(drop)
    }
}

impl Flight {
    fn step(&mut self) {
        self.age += 1;
        if self.transform.position.y > 0.0 {
            self.velocity.y -= 9.81 * TICK_SECONDS;
            self.transform.position += self.velocity * TICK_SECONDS;
            self.transform.rotation = Quat::from_axis_angle(UP, self.age as f32 * 0.3);
        }
    }
}

/// Fills the forger's magazine, under a grant that it made up.
pub(crate) fn forge_ammo(owned: &mut History<impl Storage>) -> Result {
    owned.claim(FORGER, Grant::from_parts(1, PRIVATE).ok_or("a grant's number is not 0")?)?;
    owned.capture(&Ammo::LAYOUT, &[FORGER], &[Ammo { magazine: 30, reserve: 300 }])?;
    Ok(())
}
