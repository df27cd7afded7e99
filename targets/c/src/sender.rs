//! The end of a link that writes packets.

use core::ffi::c_void;

use posewire::record::RecordSet;
use posewire::replicate::{Interest, Sender};

use crate::argument::zeroed;
use crate::capacity::posewire_capacity;
use crate::error::{Fault, Result};
use crate::history::posewire_history;
use crate::manifest::posewire_record_set;
use crate::object::{Object, Storage, memory_for_words};
use crate::values::posewire_memory;

/// The weight that an entity has unless another is given.
pub const POSEWIRE_WEIGHT_NORMAL: u16 = 100;
/// The weight of an entity that goes before all others.
pub const POSEWIRE_WEIGHT_ALWAYS: u16 = u16::MAX;
/// Sends an entity even while it rests, for a few bits a tick, so that its `current_at` keeps up
/// whatever is lost. A client needs that for the player that it predicts.
pub const POSEWIRE_INTEREST_CONFIRMED: u8 = 1;
/// A budget that limits nothing.
pub const POSEWIRE_NO_BUDGET: u32 = u32::MAX;

const _: () = assert!(POSEWIRE_WEIGHT_NORMAL == Interest::NORMAL);
const _: () = assert!(POSEWIRE_WEIGHT_ALWAYS == Interest::ALWAYS);

/// What a client is to see of an entity, and how urgently. With all but `id` zero, it is all but the
/// private records, at normal weight on every tick.
#[repr(C)]
pub struct posewire_interest {
    /// The entity, which need not exist yet.
    pub id: u32,
    /// Records that have no effect on any byte that the client gets. One that it holds is removed.
    pub hidden: posewire_record_set,
    /// Under a budget, entities go in the order of this times the ticks that they have waited.
    pub weight: u16,
    /// Changes go at most once in this many ticks.
    pub interval: u8,
    /// `POSEWIRE_INTEREST_*`, or-ed together.
    pub flags: u8,
    /// Private records that the client gets too, which grants no writes. It is about the entity
    /// that has the id now, or else the next to have it: one that takes the id later is not shown.
    pub shown: posewire_record_set,
}

impl posewire_interest {
    pub(crate) fn check(&self) -> Result {
        let interest = self;
        match interest.flags & !POSEWIRE_INTEREST_CONFIRMED {
            0 => Ok(()),
            _ => Err(bad_enum!(interest.flags)),
        }
    }
}

impl From<&posewire_interest> for Interest {
    fn from(given: &posewire_interest) -> Self {
        let interest = Self::new(given.id)
            .with_records(RecordSet::from_bits(!given.hidden))
            .showing(RecordSet::from_bits(given.shown))
            .with_weight(if given.weight == 0 { Self::NORMAL } else { given.weight })
            .with_interval(given.interval);
        if given.flags & POSEWIRE_INTEREST_CONFIRMED == 0 { interest } else { interest.confirmed() }
    }
}

/// Is told whether the packet with that number arrived.
pub type posewire_fate =
    Option<unsafe extern "C" fn(context: *mut c_void, number: u32, arrived: bool)>;

/// Keeps one client up to date with a history.
///
/// Each tick, after the history's end_tick: acknowledge what came back, set the interest if it has
/// changed, and write until there are no more packets.
pub struct posewire_sender(pub(crate) Sender<Storage>);

impl Object for posewire_sender {
    const TAG: [u8; 4] = *b"send";
}

exports!(
    /// Sets an interest's weight and interval. Within `full_distance` they are normal; at three
    /// times that, a third of the weight and every third tick. The interval stops at `slowest`.
    fn posewire_interest_at_distance(
        interest: *mut posewire_interest,
        distance: f32,
        full_distance: f32,
        slowest: u8,
    ) {
        let interest = in_out!(interest);
        let rate = Interest::new(interest.id).at_distance(distance, full_distance, slowest);
        (interest.weight, interest.interval) = (rate.weight(), rate.interval());
    }

    /// Gives the block that a sender of any kind needs.
    fn posewire_sender_memory(capacity: *const posewire_capacity, memory: *mut posewire_memory) {
        let words = Sender::storage_words(&input!(capacity).check()?);
        output!(memory).write(memory_for_words::<posewire_sender>(words)?);
    }

    /// Makes a sender whose client sees nothing yet.
    fn posewire_sender_init(
        block: *mut c_void,
        size: usize,
        capacity: *const posewire_capacity,
        sender: *mut *mut posewire_sender,
    ) {
        let capacity = input!(capacity).check()?;
        make!(block, size, Sender::storage_words(&capacity), sender, |storage| {
            Sender::new(&capacity, storage).map(posewire_sender)
        });
    }

    /// Makes a sender for a link with no way back. Every packet stands alone, and each entity is
    /// repeated once in `period` ticks, so a receiver may tune in at any time.
    fn posewire_sender_init_one_way(
        block: *mut c_void,
        size: usize,
        capacity: *const posewire_capacity,
        period: u32,
        sender: *mut *mut posewire_sender,
    ) {
        let capacity = input!(capacity).check()?;
        make!(block, size, Sender::storage_words(&capacity), sender, |storage| {
            Sender::one_way(&capacity, period, storage).map(posewire_sender)
        });
    }

    /// Makes a sender for a link that delivers every packet, once and in order: a WebSocket, a QUIC
    /// stream or a file. It needs no acknowledgements, and takes about two thirds of the bytes.
    fn posewire_sender_init_lossless(
        block: *mut c_void,
        size: usize,
        capacity: *const posewire_capacity,
        sender: *mut *mut posewire_sender,
    ) {
        let capacity = input!(capacity).check()?;
        make!(block, size, Sender::storage_words(&capacity), sender, |storage| {
            Sender::lossless(&capacity, storage).map(posewire_sender)
        });
    }

    /// Limits the bytes of all packets of a tick together. It starts as `POSEWIRE_NO_BUDGET`.
    fn posewire_sender_set_budget(sender: *mut posewire_sender, bytes: u32) {
        object_mut!(sender).0.set_budget((bytes != POSEWIRE_NO_BUDGET).then_some(bytes as usize));
    }

    /// Sends a bare header after that many ticks without a packet; never if 0, as it starts.
    fn posewire_sender_set_heartbeat(sender: *mut posewire_sender, ticks: u32) {
        object_mut!(sender).0.set_heartbeat(ticks);
    }

    /// Says which client this is, for `posewire_history_grant`. It starts as 0, which owns nothing.
    fn posewire_sender_set_client(sender: *mut posewire_sender, client: u32) {
        object_mut!(sender).0.set_client(client);
    }

    /// Replaces what the client is to see. If an id is 0 or does not fit, the others are still
    /// taken.
    fn posewire_sender_set_interest(
        sender: *mut posewire_sender,
        interests: *const posewire_interest,
        count: usize,
    ) {
        let interests = slice!(interests, count);
        interests.iter().try_for_each(posewire_interest::check)?;
        object_mut!(sender).0.set_interest(interests)?;
    }

    /// As `posewire_sender_set_interest`, from bare ids.
    fn posewire_sender_set_interest_ids(
        sender: *mut posewire_sender,
        ids: *const u32,
        count: usize,
    ) {
        object_mut!(sender).0.set_interest(slice!(ids, count))?;
    }

    /// Writes the next packet of the history's tick. `size` is the most that a packet may have, and
    /// a `length` of 0, which a failure gives too, means that this tick has no more. Each call may
    /// overwrite all of `buffer`.
    ///
    /// An entity that is longer than `size` goes in pieces. One that is over the budget does not
    /// stop the others: its error comes after the last.
    fn posewire_sender_write(
        sender: *mut posewire_sender,
        history: *const posewire_history,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let length = output!(length).write(0);
        let (sender, history) = (&mut object_mut!(sender).0, &object!(history).0);
        let packet = sender.write(history, zeroed(outputs!(buffer, size), size))?;
        *length = packet.map_or(0, <[u8]>::len);
    }

    /// Takes in an acknowledgement. One that comes late or twice does no harm.
    fn posewire_sender_acknowledge(sender: *mut posewire_sender, ack: *const u8, length: usize) {
        object_mut!(sender).0.acknowledge(slice!(ack, length))?;
    }

    /// As `posewire_sender_acknowledge`, and tells `fate` of each packet that this settles, oldest
    /// first: for a dump, or to time the round trip. It must not throw, or use the sender.
    ///
    /// A packet's number is how many the sender wrote before it, and wraps. No fate is told twice,
    /// and none for what a restart cuts off. A packet that came after the receiver had given it up
    /// counts as lost, and so do all pieces of one that lacks any.
    fn posewire_sender_acknowledge_with(
        sender: *mut posewire_sender,
        ack: *const u8,
        length: usize,
        fate: posewire_fate,
        context: *mut c_void,
    ) {
        let fate = fate.ok_or(Fault::Null.of(name!(fate)))?;
        // SAFETY: the caller in C gave this function for this context.
        let tell = |number, arrived| unsafe { fate(context, number, arrived) };
        object_mut!(sender).0.acknowledge_with(slice!(ack, length), tell)?;
    }

    /// Begins the stream anew. Any `epoch` will do. After a reboot, one that is higher than at any
    /// earlier start, such as a boot count, saves a round trip.
    fn posewire_sender_restart(sender: *mut posewire_sender, epoch: u32) {
        object_mut!(sender).0.restart(epoch);
    }

    /// Tells whether the tick last written had nothing to send, with all before it acknowledged.
    fn posewire_sender_is_settled(sender: *const posewire_sender, settled: *mut bool) {
        output!(settled).write(object!(sender).0.is_settled());
    }

    /// Gives the bits sent so far for records of the type with that `posewire_manifest_index`.
    fn posewire_sender_record_bits(sender: *const posewire_sender, index: u32, bits: *mut u64) {
        output!(bits).write(object!(sender).0.record_bits(index as usize));
    }
);
