//! Links from children to their parents.
//!
//! A link names an id, and an id may be used again. So a child whose parent has been replaced, and
//! for which the game has not named the new one, becomes its own parent: no client can resolve
//! that, and each leaves the child where it stands.

use super::world::WorldMut;

impl WorldMut<'_> {
    #[inline]
    pub(super) fn set_parent(&mut self, index: usize, parent: u32) -> Option<()> {
        let entity = self.directory.entities.get_mut(index)?;
        entity.parent_named_at = self.tick;
        if entity.parent != parent {
            (entity.parent, entity.parent_incarnation) = (parent, 0);
            (self.totals.has_parents, self.totals.links_changed) = (true, true);
            self.edit(index)?;
        }
        Some(())
    }

    /// Ties each child to its parent's incarnation, or cuts it loose from a stranger.
    pub(super) fn check_parents(&mut self) -> Option<()> {
        if !(core::mem::take(&mut self.totals.links_changed) && self.totals.has_parents) {
            return Some(());
        }
        for index in 0..self.totals.end as usize {
            let child = *self.directory.entities.get(index)?;
            let parent = if child.parent == 0 { None } else { self.shared().find(child.parent) };
            let Some(incarnation) = parent.map(|(_, parent)| parent.incarnation) else { continue };
            if child.parent_incarnation == 0 || child.parent_named_at == self.tick {
                self.directory.entities.get_mut(index)?.parent_incarnation = incarnation;
            } else if child.parent_incarnation != incarnation {
                let entity = self.edit(index)?;
                (entity.parent, entity.parent_incarnation) = (child.id, child.incarnation);
            }
        }
        Some(())
    }
}
