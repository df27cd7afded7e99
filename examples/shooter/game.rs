//! What both ends are built with: the types, the description and the rules of movement.

use std::time::Duration;

use posewire::heapless::String;
use posewire::netcode::{Game, Sight, extent};
use posewire::record::TransformLayout;
use posewire::{Quat, Transform, Vec3, checked, manifest};

pub(crate) type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

posewire::record! {
    /// Angles are about the y axis, and 0 is along z.
    pub(crate) struct Controls as "controls" {
        pub heading: f32 = angle(10),
        pub aim: f32 = angle(16),
        /// Whom the player is shooting at, if anyone.
        pub target: Option<u32>,
    }

    /// What a player predicts. Nobody else is sent it.
    #[derive(Clone, Copy, Debug, Default)]
    pub(crate) struct Body as private "body" {
        pub position: Vec3,
        pub velocity: Vec3,
        pub heading: f32,
    }

    pub(crate) struct Ammo as private "ammo" { pub rounds: u16 = integer(0, 500) }

    pub(crate) struct Score as "score" { pub hits: u16 }

    #[derive(Clone, Debug, PartialEq)]
    pub(crate) enum News {
        Hit { shooter: u32, target: u32 },
        Chat { from: u32, text: String<24> },
    }

    pub(crate) struct Bulletin as "bulletin" { pub news: News }

    pub(crate) struct Bang as "bang" { pub aim: f32 = angle(8) }
}

/// 8 km across, to 4 mm.
pub(crate) const WORLD: TransformLayout = checked!(extent(4000.0, 0.004));
/// A player is an upright cylinder.
pub(crate) const RADIUS: f32 = 0.4;
const SPEED: f32 = 6.0;
const SECONDS_TO_TURN: f32 = 0.2;

pub(crate) const fn game(tick_rate: u32) -> Game {
    Game::new(tick_rate, manifest![WORLD, Body::LAYOUT, Ammo::LAYOUT, Score::LAYOUT])
        .with_input(Controls::LAYOUT.layout())
        .with_predicted(Body::LAYOUT.layout())
        .with_reliable_events(manifest![Bulletin::LAYOUT])
        .with_unreliable_events(manifest![Bang::LAYOUT])
        .with_clients(8)
        .with_entities(8)
        .with_sight(Sight::Within(250.0), 8)
        .with_lag_compensation(Duration::from_millis(300))
}

impl Body {
    pub(crate) fn step(&mut self, controls: &Controls, seconds: f32) {
        let wish = facing(controls.heading) * Vec3::Z * SPEED;
        self.velocity += (wish - self.velocity) * (seconds / SECONDS_TO_TURN);
        self.position += self.velocity * seconds;
        self.heading = controls.heading;
    }

    pub(crate) fn transform(&self) -> Transform {
        Transform::new(self.position, facing(self.heading))
    }
}

pub(crate) fn facing(angle: f32) -> Quat {
    Quat::from_axis_angle(Vec3::Y, angle)
}
