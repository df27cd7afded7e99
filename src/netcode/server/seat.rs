//! The list in which a server keeps its connections.

use core::fmt;
use core::hash::Hash;
use core::ops::DerefMut;

use super::connection::Connection;
use crate::Storage;
use crate::netcode::wire::handshake::seat_of;

/// A place for one client, at an address of type `A`, whose storage is of type `S`.
pub struct Seat<A, S>(pub(super) Option<Connection<A, S>>);

impl<A, S> Seat<A, S> {
    /// A seat for [`Server::with_seats`](super::Server::with_seats) to furnish.
    pub const EMPTY: Self = Self(None);

    #[inline]
    pub(super) const fn connection(&self) -> Option<&Connection<A, S>> {
        self.0.as_ref()
    }

    #[inline]
    pub(super) const fn connection_mut(&mut self) -> Option<&mut Connection<A, S>> {
        self.0.as_mut()
    }
}

impl<A, S> fmt::Debug for Seat<A, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Seat")
            .field("phase", &self.0.as_ref().map(|it| it.phase))
            .finish_non_exhaustive()
    }
}

/// A `Vec`, a box or a borrowed slice of [`Seat`]s.
pub trait Seats:
    DerefMut<Target = [Seat<<Self as Seats>::Address, <Self as Seats>::Storage>]>
{
    /// Whatever the transport tells peers apart by: a `SocketAddr`, or a connection's number.
    type Address: Copy + Eq + Hash;
    /// The type of each piece of storage.
    type Storage: Storage;
}

impl<A: Copy + Eq + Hash, S: Storage, C: DerefMut<Target = [Seat<A, S>]>> Seats for C {
    type Address = A;
    type Storage = S;
}

#[inline]
pub(super) fn connections<A, S>(
    seats: &mut [Seat<A, S>],
) -> impl Iterator<Item = &mut Connection<A, S>> {
    seats.iter_mut().filter_map(Seat::connection_mut)
}

/// The number of the client who follows `previous` in a seat. Its low half is the seat plus one.
pub(super) const fn client_number(seat: usize, previous: u32) -> u32 {
    if previous == 0 { seat as u32 + 1 } else { previous.wrapping_add(1 << u16::BITS) }
}

/// The numbers of the clients that have had a seat, from `latest` back.
pub(super) fn numbers_back_from(latest: u32) -> impl Iterator<Item = u32> {
    core::iter::successors(Some(latest), |client| client.checked_sub(1 << u16::BITS))
}

/// The connection of a client that the game knows.
#[inline]
pub(super) fn find<A: Copy, S: Storage>(
    seats: &[Seat<A, S>],
    client: u32,
) -> Option<&Connection<A, S>> {
    seats
        .get(usize::from(seat_of(client)))?
        .connection()
        .filter(|it| it.is_known() && it.client() == client)
}

#[inline]
pub(super) fn find_mut<A: Copy, S: Storage>(
    seats: &mut [Seat<A, S>],
    client: u32,
) -> Option<&mut Connection<A, S>> {
    find(seats, client)?;
    seats.get_mut(usize::from(seat_of(client)))?.connection_mut()
}
