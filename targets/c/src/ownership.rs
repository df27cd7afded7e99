//! Entities that a client owns.

use posewire::record::RecordSet;
use posewire::replicate::Grant;

use crate::error::Fault;
use crate::history::posewire_history;
use crate::manifest::posewire_record_set;
use crate::receiver::{posewire_grant, posewire_receiver};

exports!(
    /// On a server: makes `client` the one owner of those `records` of an entity, in place of any
    /// earlier owner. With a `client` of 0, the server owns it again.
    fn posewire_history_grant(
        history: *mut posewire_history,
        id: u32,
        client: u32,
        records: posewire_record_set,
    ) {
        object_mut!(history).0.grant(id, client, RecordSet::from_bits(records))?;
    }

    /// Gives the client that owns an entity; 0 if none does.
    fn posewire_history_owner(history: *const posewire_history, id: u32, client: *mut u32) {
        output!(client).write(object!(history).0.owner(id));
    }

    /// On a client: has what is captured of an entity go to the server, under the grant that its
    /// `posewire_entity` has. When the grant ends, despawn the entity here.
    fn posewire_history_claim(
        history: *mut posewire_history,
        id: u32,
        grant: *const posewire_grant,
    ) {
        let posewire_grant { number, records } = *input!(grant);
        let none = Fault::Other("is no grant: the client does not own the entity").of(name!(grant));
        let grant = Grant::from_parts(number, RecordSet::from_bits(records)).ok_or(none)?;
        object_mut!(history).0.claim(id, grant)?;
    }

    /// On a server: takes an entity's values from `receiver`, which reads what `client` sends.
    ///
    /// Call it for each entity that has spawned or changed there, after looking at the values if
    /// they are not to be trusted. A write outside the client's present grant is refused whole.
    fn posewire_history_adopt(
        history: *mut posewire_history,
        id: u32,
        client: u32,
        receiver: *const posewire_receiver,
    ) {
        object_mut!(history).0.adopt(id, client, &object!(receiver).0)?;
    }
);
