use core::net::SocketAddr;
use core::ops::{Deref, DerefMut};

use posewire::netcode::{self, *};
use posewire::record::TransformLayout;
use posewire::replicate::{Interest, Receiver};
use posewire::{Transform, Vec3};

use crate::opaque::Storage;

type Place = Seat<SocketAddr, Storage>;
type Server = netcode::Server<List>;
type Client = netcode::Client<Storage>;
type Supply = fn(usize) -> Storage;

posewire::record! {
    struct Stick as "stick" { x: f32 = range(-1.0, 1.0, 8), jump: bool }
    struct Body as "body" { position: Vec3 }
}

/// Any seats, and any number of them.
struct List(&'static mut [Place]);

impl Deref for List {
    type Target = [Place];

    fn deref(&self) -> &[Place] {
        self.0
    }
}

impl DerefMut for List {
    fn deref_mut(&mut self) -> &mut [Place] {
        self.0
    }
}

impl FromIterator<Place> for List {
    fn from_iter<I: IntoIterator<Item = Place>>(seats: I) -> Self {
        crate::opaque::drain(seats.into_iter());
        Self(core::hint::black_box(&mut []))
    }
}

pub fn reach() {
    reach![
        extent,
        Game::new,
        Game::with_input,
        Game::with_predicted,
        Game::with_reliable_events,
        Game::with_unreliable_events,
        Game::with_clients,
        Game::with_entities,
        Game::with_records,
        Game::with_sight,
        Game::with_owned,
        Game::with_event_queue,
        Game::with_lag_compensation,
        Game::with_timeout,
        Game::with_datagram_bytes,
        Game::with_bandwidth,
        Game::with_lossless_transport,
        Game::with_motion,
        Game::check,
        Game::clients,
        Game::tick_seconds,
        Game::rewinder_window,
        Game::client_capacity,
        Game::server_words,
        Game::client_words,
    ];
    reach![Event::get::<Stick>, Event::layout, Event::levels];
    reach![
        |game, secret, storage: Supply| Server::new(game, secret, storage),
        |game, secret, seats, storage: Supply| Server::with_seats(game, secret, seats, storage),
        Server::counters,
        Server::receive,
        Server::transmit,
        Server::next_tick_at,
        Server::begin_tick,
        |server, layout: &TransformLayout, ids, values: &[Transform]| {
            Server::capture(server, layout, ids, values)
        },
        Server::world,
        Server::world_mut,
        |server, inspect: fn(u32, u32, &Receiver<Storage>) -> bool| Server::adopt(server, inspect),
        Server::grant,
        Server::end_tick,
        Server::rewind,
        Server::rewind_f64,
        Server::next_notice,
        Server::address,
        Server::link,
        Server::sent,
        Server::disconnect,
        Server::set_player,
        Server::set_viewpoint,
        |server, client, interests: &[Interest]| Server::set_interest(server, client, interests),
        Server::input::<Stick>,
        Server::input_levels,
        Server::next_event,
        Server::send::<Stick>,
        Server::send_levels,
    ];
    reach_and_drain![Server::clients, Server::left_out];
    reach![
        |game, secret, storage: Supply| Client::new(game, secret, storage),
        Client::connect,
        Client::disconnect,
        Client::advance,
        Client::status,
        Client::link,
        Client::counters,
        Client::receive,
        Client::transmit,
        Client::begin_tick,
        Client::set_input::<Stick>,
        Client::set_input_levels,
        Client::aim_at,
        Client::owned,
        Client::send::<Stick>,
        Client::send_levels,
        Client::next_event,
        Client::next_event_early,
        Client::player,
        |client, step: fn(&mut Body, &Stick, u32), place: fn(&Body) -> Transform| {
            Client::predict(client, step, place)
        },
        |client, step: fn(&mut [u32], &[u32], u32), place: fn(&[u32]) -> Transform| {
            Client::predict_levels(client, step, place)
        },
        Client::transform,
        Client::get::<Body>,
        Client::get_all::<Body>,
        Client::transform_f64,
        |client, id, transform: Transform| Client::drive(client, id, transform),
        |client, scene: &mut dyn posewire::scene::NodesMut| Client::draw(client, scene),
        Client::next_change,
        Client::drawn_at,
        Client::nodes,
        Client::presenter,
        Client::receiver,
    ];
}
