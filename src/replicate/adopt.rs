//! Taking what an owner has sent into the server's world, which joins a Receiver to a History.

use posewire_simd::invariant;

use super::bit_set::ones;
use super::coding::EntityShape;
use super::error::CaptureError;
use super::history::History;
use super::receiver::Receiver;
use crate::storage::Storage;

impl<S: Storage> History<S> {
    /// On a server: takes the levels of an entity from `receiver`, which reads what `client` sends.
    ///
    /// Call it for each entity that the receiver tells has spawned or changed, after looking at
    /// the values there if they are not to be trusted. A write outside the client's present grant
    /// is refused whole, and counted. After [`CaptureError::OtherParent`], call it again once the
    /// parents agree: an owner at rest sends nothing more.
    pub fn adopt(
        &mut self,
        id: u32,
        client: u32,
        receiver: &Receiver<impl Storage>,
    ) -> Result<(), CaptureError> {
        if receiver.manifest() != self.manifest() {
            return Err(CaptureError::OtherManifest);
        }
        let entity = receiver.entity(id).ok_or(CaptureError::UnknownEntity { id })?;
        let grant = entity.grant.map_or(0, |grant| grant.number());
        self.admit(
            id,
            client,
            &EntityShape {
                parent: entity.parent_id,
                records: entity.records.bits(),
                grant,
                granted: 0,
            },
        )?;
        for record in ones(entity.records.bits()) {
            let levels = receiver.levels_at(entity.slot, record);
            invariant!(levels.and_then(|levels| self.overwrite(id, record, levels, true)));
        }
        Ok(())
    }
}
