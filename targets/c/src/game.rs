//! The description of a multiplayer game, from which its server and its clients are made.

use core::time::Duration;

use posewire::netcode::{Game, NetError, Sight, extent};
use posewire::record::{Codec, Layout};

use crate::capacity::posewire_limit;
use crate::error::Result;
use crate::layout::{posewire_layout, posewire_layout_spec, spec_of_transform};
use crate::manifest::posewire_manifest;
use crate::motion::posewire_motion_settings;

/// Which entities a client is sent, besides its player: a `POSEWIRE_SIGHT_*`.
pub type posewire_sight = u32;
/// All of them.
pub const POSEWIRE_SIGHT_EVERYTHING: posewire_sight = 0;
/// Those within `sight_radius` of its viewpoint, their parents, and those that have no position.
/// One that it sees stays until it is a tenth further away than that.
pub const POSEWIRE_SIGHT_WITHIN: posewire_sight = 1;
/// None, until `posewire_server_set_interest` lists them.
pub const POSEWIRE_SIGHT_LISTED: posewire_sight = 2;

/// A game's tick rate, types and capacities. Both ends must have the same.
///
/// Only `records` and `tick_rate` are needed: null or 0 gives each other member its default. The
/// manifests and the layouts must outlive what is made from it.
#[repr(C)]
pub struct posewire_game_spec {
    /// In microseconds, the longest round trip for which `posewire_server_rewind` keeps enough of
    /// the past. None by default.
    pub lag_compensation: u64,
    /// In microseconds, the silence that ends a connection: 5 seconds by default, and at least 1.
    pub timeout: u64,
    /// What entities have. Among them must be a transform, which states the world's extent.
    pub records: *const posewire_manifest,
    /// What a client sends for each tick.
    pub input: *const posewire_layout,
    /// The record of its player that a client predicts. It is among `records`, and has only bools,
    /// integers, bits and `POSEWIRE_FIELD_FLOAT`s, so that it is never rounded.
    pub predicted: *const posewire_layout,
    /// The types of event that arrive once and in order, in either direction.
    pub reliable_events: *const posewire_manifest,
    /// Those that arrive once or not at all.
    pub unreliable_events: *const posewire_manifest,
    /// For types that not every entity has. They save memory, above all for poses.
    pub limits: *const posewire_limit,
    /// How many of those there are.
    pub limit_count: usize,
    /// How clients draw motion. Its `tick_rate` is not read.
    pub motion: *const posewire_motion_settings,
    /// The ticks in a second: 1 to 250.
    pub tick_rate: u32,
    /// The most clients at once: 16 by default, and at most 65,535.
    pub clients: u32,
    /// The most entities at once: 1,024 by default.
    pub entities: u32,
    /// What a client is sent.
    pub sight: posewire_sight,
    /// For `POSEWIRE_SIGHT_WITHIN`.
    pub sight_radius: f32,
    /// The most entities that a client sees at once: all by default.
    pub sight_entities: u32,
    /// The most entities that one client may be granted and write to: none by default.
    pub owned_entities: u32,
    /// How many events of each kind may be under way to or from one client: 256 by default, and at
    /// most 8,192.
    pub event_queue: u32,
    /// The longest datagram: 1,150 bytes by default, or 256 to 4,096.
    pub datagram_bytes: u32,
    /// The most bytes of state that one client is sent in a second: 4 million by default.
    pub bandwidth: u32,
    /// Not 0 if the transport delivers every datagram once and in order, as a WebSocket does. State
    /// then takes fewer bytes and no acknowledgements, and a gap ends the connection.
    pub is_lossless: u32,
    /// Zero.
    pub reserved: [u32; 9],
}

/// The objects that a game's types were described by.
#[derive(Clone, Copy)]
pub(crate) struct Types {
    input: Option<&'static posewire_layout>,
    predicted: Option<&'static posewire_layout>,
    events: [Option<&'static posewire_manifest>; 2],
}

impl Types {
    pub(crate) fn input(&self) -> Result<&'static posewire_layout> {
        Ok(self.input.ok_or(NetError::UnknownType)?)
    }

    pub(crate) fn predicted(&self) -> Result<&'static posewire_layout> {
        Ok(self.predicted.ok_or(NetError::UnknownType)?)
    }

    /// The pointer that C holds a type of event by.
    pub(crate) fn event(&self, layout: Layout<'_>) -> Result<*const posewire_layout> {
        let handle = self.events.iter().flatten().find_map(|manifest| manifest.handle_of(layout));
        Ok(handle.ok_or(NetError::UnknownType)?)
    }
}

impl posewire_game_spec {
    pub(crate) fn check(&self) -> Result<(Game, Types)> {
        let game = self;
        check_reserved!(game);
        let records = object!(game.records);
        let (input, predicted) = (optional_object!(game.input), optional_object!(game.predicted));
        let events @ [reliable, unreliable] =
            [optional_object!(game.reliable_events), optional_object!(game.unreliable_events)];
        let motion = optional_input!(game.motion).map(posewire_motion_settings::check);
        let sight = match game.sight {
            POSEWIRE_SIGHT_EVERYTHING => Sight::Everything,
            POSEWIRE_SIGHT_WITHIN => Sight::Within(game.sight_radius),
            POSEWIRE_SIGHT_LISTED => Sight::Listed,
            _ => return Err(bad_enum!(game.sight)),
        };
        let count = |count: u32| (count != 0).then_some(count as usize);
        let timeout = (game.timeout != 0).then(|| Duration::from_micros(game.timeout));

        let mut made = Game::new(game.tick_rate, records.0)
            .with_sight(sight, count(game.sight_entities).unwrap_or(usize::MAX))
            .with_owned(game.owned_entities as usize)
            .with_lag_compensation(Duration::from_micros(game.lag_compensation));
        set(&mut made, Game::with_input, input.map(Codec::layout));
        set(&mut made, Game::with_predicted, predicted.map(Codec::layout));
        set(&mut made, Game::with_reliable_events, reliable.map(|manifest| manifest.0));
        set(&mut made, Game::with_unreliable_events, unreliable.map(|manifest| manifest.0));
        set(&mut made, Game::with_clients, count(game.clients));
        set(&mut made, Game::with_entities, count(game.entities));
        set(&mut made, Game::with_event_queue, count(game.event_queue));
        set(&mut made, Game::with_datagram_bytes, count(game.datagram_bytes));
        set(&mut made, Game::with_bandwidth, (game.bandwidth != 0).then_some(game.bandwidth));
        set(&mut made, Game::with_timeout, timeout);
        set(&mut made, Game::with_motion, motion.transpose()?);
        if game.is_lossless != 0 {
            made = made.with_lossless_transport();
        }
        for limit in slice!(game.limits, game.limit_count) {
            let layout = object!(limit.layout);
            records.index_of(layout)?;
            made = made.with_records(layout.layout(), limit.records);
        }
        made.check()?;
        Ok((made, Types { input, predicted, events }))
    }
}

/// Replaces a default, if there is a `value`.
fn set<T>(game: &mut Game, with: fn(Game, T) -> Game, value: Option<T>) {
    if let Some(value) = value {
        *game = with(*game, value);
    }
}

exports!(
    /// Gives the spec of a transform for a world that reaches `radius` from the origin along each
    /// axis, in which no coordinate is sent further than about `precision` from the truth.
    fn posewire_extent_layout(radius: f32, precision: f32, spec: *mut posewire_layout_spec) {
        output!(spec).write(spec_of_transform(&extent(radius, precision)?));
    }
);
