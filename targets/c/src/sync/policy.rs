//! The sync channel: how a behaviour's state travels.

use posewire::sync::{Audience, Delivery, Destination, Policy, Rating, TickRate};

use crate::error::{Fault, Name, Result};

/// How the game's transport must carry a message: a `POSEWIRE_DELIVERY_*`.
pub type posewire_delivery = u32;
/// Every message arrives, in order.
pub const POSEWIRE_DELIVERY_RELIABLE: posewire_delivery = 0;
/// A message may be lost, and one that a later one overtook is dropped.
pub const POSEWIRE_DELIVERY_SEQUENCED: posewire_delivery = 1;

/// Whom a worker writes for: a `POSEWIRE_DESTINATION_*`.
pub type posewire_destination = u32;
/// Gateways, and through them clients.
pub const POSEWIRE_DESTINATION_GATEWAY: posewire_destination = 0;
/// Other workers, which see every behaviour.
pub const POSEWIRE_DESTINATION_WORKER: posewire_destination = 1;

/// The clients that may see a behaviour: a `POSEWIRE_AUDIENCE_*`. It is also the bits of a chunk's
/// flags under `POSEWIRE_CHUNK_AUDIENCE`.
pub type posewire_audience = u32;
/// All that hold the entity.
pub const POSEWIRE_AUDIENCE_EVERYONE: posewire_audience = 0;
/// The entity's owner, if it has one.
pub const POSEWIRE_AUDIENCE_OWNER: posewire_audience = 2;
/// None.
pub const POSEWIRE_AUDIENCE_WORKERS_ONLY: posewire_audience = 4;
/// The behaviour's `members`.
pub const POSEWIRE_AUDIENCE_CUSTOM: posewire_audience = 6;

/// Whether a gateway may thin a behaviour's chunks for distant clients: a `POSEWIRE_RATING_*`.
pub type posewire_rating = u32;
/// Every client in the audience gets every chunk.
pub const POSEWIRE_RATING_OFF: posewire_rating = 0;
/// Near clients get deltas; others get some of the keyframes.
pub const POSEWIRE_RATING_KEYFRAMES: posewire_rating = 1;
/// Every chunk is a keyframe, so distant clients can be given any of them.
pub const POSEWIRE_RATING_WHOLE_STATE: posewire_rating = 2;

/// How a behaviour's chunks travel. With all zero, reliably to everyone when it changes.
#[repr(C)]
pub struct posewire_policy {
    /// A sequenced behaviour also sends a keyframe twice a second.
    pub delivery: posewire_delivery,
    /// Who sees it.
    pub audience: posewire_audience,
    /// Whether it is thinned.
    pub rating: posewire_rating,
    /// If it is not 0, there is never a delta.
    pub keyframes_only: u32,
    /// For a reliable state that runs on by itself: the most half seconds, up to 255, that pass
    /// without a keyframe. 0 turns that off.
    pub refresh: u32,
    /// Zero.
    pub reserved: [u32; 3],
}

impl posewire_policy {
    pub(crate) fn check(&self) -> Result<Policy> {
        let policy = self;
        check_reserved!(policy);
        let audience = match policy.audience {
            POSEWIRE_AUDIENCE_EVERYONE => Audience::Everyone,
            POSEWIRE_AUDIENCE_OWNER => Audience::Owner,
            POSEWIRE_AUDIENCE_WORKERS_ONLY => Audience::WorkersOnly,
            POSEWIRE_AUDIENCE_CUSTOM => Audience::Custom,
            _ => return Err(bad_enum!(policy.audience)),
        };
        let rating = match policy.rating {
            POSEWIRE_RATING_OFF => Rating::Off,
            POSEWIRE_RATING_KEYFRAMES => Rating::Keyframes,
            POSEWIRE_RATING_WHOLE_STATE => Rating::WholeState,
            _ => return Err(bad_enum!(policy.rating)),
        };
        let made = match check_delivery(policy.delivery)? {
            Delivery::Reliable => Policy::RELIABLE,
            Delivery::Sequenced => Policy::SEQUENCED,
        };
        let refresh = check_byte(policy.refresh, name!(policy.refresh))?;
        let made = made.with_audience(audience).with_rating(rating).with_refresh(refresh);
        Ok(if policy.keyframes_only == 0 { made } else { made.with_keyframes_only() })
    }
}

pub(crate) fn check_byte(value: u32, name: Name) -> Result<u8> {
    value.try_into().map_err(|_| Fault::Other("is over 255").of(name))
}

/// 0 stands for the usual rate.
pub(crate) fn check_rate(tick_rate: u32) -> Result<TickRate> {
    let rate = if tick_rate == 0 { Some(TickRate::DEFAULT) } else { TickRate::new(tick_rate) };
    rate.ok_or(Fault::Other("is not 10 to 240").of(name!(tick_rate)))
}

pub(crate) fn check_delivery(delivery: posewire_delivery) -> Result<Delivery> {
    match delivery {
        POSEWIRE_DELIVERY_RELIABLE => Ok(Delivery::Reliable),
        POSEWIRE_DELIVERY_SEQUENCED => Ok(Delivery::Sequenced),
        _ => Err(bad_enum!(delivery)),
    }
}

pub(crate) const fn delivery_of(delivery: Delivery) -> posewire_delivery {
    match delivery {
        Delivery::Reliable => POSEWIRE_DELIVERY_RELIABLE,
        Delivery::Sequenced => POSEWIRE_DELIVERY_SEQUENCED,
    }
}

pub(crate) fn check_destination(destination: posewire_destination) -> Result<Destination> {
    match destination {
        POSEWIRE_DESTINATION_GATEWAY => Ok(Destination::Gateway),
        POSEWIRE_DESTINATION_WORKER => Ok(Destination::Worker),
        _ => Err(bad_enum!(destination)),
    }
}

pub(crate) const fn destination_of(destination: Destination) -> posewire_destination {
    match destination {
        Destination::Worker => POSEWIRE_DESTINATION_WORKER,
        _ => POSEWIRE_DESTINATION_GATEWAY,
    }
}
