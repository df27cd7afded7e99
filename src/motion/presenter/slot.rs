//! What a presenter knows of one slot.
//!
//! A slot's ring holds the samples of one entity after another, in the order of their ticks, with a
//! blank sample where each went. Packets add at one end, and the picture moves along behind them.
//!
//! ```text
//!   A   A   A  gone  B   B
//!       ▲ current        ▲ newest       ahead = 4
//! ```

use bytemuck::{Pod, Zeroable};

use super::hand::Hand;
use super::notice::{Departure, SlotNotice};
use crate::motion::key::Steps;
use crate::scene::{Node, Nodes, NodesMut};
use crate::{DVec3, Transform, Vec3, id_table};

/// What a sample says of its entity, beside where it is.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Facts {
    /// 0 if the entity has gone.
    pub(super) id: u32,
    /// Counts the slot's entities, since the next may have the same id.
    pub(super) life: u16,
    /// Why the last one to go went.
    pub(super) departure: Departure,
    /// The record types that it has, those that are kept in rows, and those of the game's that have
    /// changed since the sample before.
    pub(super) records: u32,
    pub(super) kept: u32,
    pub(super) changed: u32,
    /// The number of its grant, or 0.
    pub(super) grant: u32,
    /// If it has that record.
    pub(super) scale: Vec3,
}

impl Facts {
    /// Whether this is a sample of the same entity as `other`.
    #[inline]
    pub(super) fn is_of(&self, other: &Self) -> bool {
        (self.id, self.life) == (other.id, other.life)
    }
}

/// Whether an entity has the slot's node.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Presence(u16);

impl Presence {
    pub(super) const VACANT: Self = Self(0);
    /// It stands at its first place, but the picture has not reached its first tick.
    pub(super) const COMING: Self = Self(1);
    pub(super) const SHOWN: Self = Self(2);
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PresenterSlot {
    /// How many samples the picture has not reached. The current one is that far back.
    pub(super) ahead: u32,
    /// How many of the newest samples say nothing new but the entity's place, pose and records' values.
    pub(super) quiet: u32,
    /// How many of the newest samples each came a tick after the one before.
    pub(super) streak: u32,
    /// That of the entity that the receiver has.
    pub(super) changed_at: u32,
    pub(super) presence: Presence,
    /// 1 if the current sample is not the one that `occupant` was copied from.
    pub(super) is_outdated: u16,
    pub(super) notice: SlotNotice,
    /// The entity that has the node, as of the picture, and its parent and layout then.
    pub(super) occupant: Facts,
    pub(super) parent_id: u32,
    pub(super) steps: Steps,
    /// The entity that the receiver has.
    pub(super) newest: Facts,
    /// Its parent. If that is itself, the id of its real one is now another's.
    pub(super) newest_parent_id: u32,
    /// The record types for which it has rows.
    pub(super) rows: u32,
    pub(super) hand: Hand,
}

impl PresenterSlot {
    /// How many samples are after `tick`, if some are and that can be told without their stamps.
    #[inline(always)]
    pub(super) fn count_after(&self, tick: u32) -> Option<u32> {
        Some(self.changed_at.wrapping_sub(tick)).filter(|count| (1..=self.streak).contains(count))
    }

    /// Whether the picture can move on until `ahead` samples are left, with the same occupant.
    #[inline(always)]
    pub(super) fn is_quiet_until(&self, ahead: u32) -> bool {
        ahead <= self.ahead && self.ahead <= self.quiet && self.is_outdated == 0
    }
}

/// The game's nodes, under the ids of the entities that have them.
pub(super) struct Named<'a, N: ?Sized> {
    pub(super) slots: &'a [PresenterSlot],
    pub(super) slot_of: &'a [[u32; 2]],
    pub(super) nodes: &'a mut N,
}

impl<N: Nodes + ?Sized> Nodes for Named<'_, N> {
    fn count(&self) -> u32 {
        self.nodes.count()
    }

    #[inline]
    fn node(&self, index: u32) -> Option<Node> {
        let id = self.slots.get(index as usize).map_or(0, |slot| slot.occupant.id);
        Some(Node { id, ..self.nodes.node(index)? })
    }

    fn find(&self, id: u32) -> Option<u32> {
        id_table::find(self.slot_of, id)
    }

    #[inline]
    fn position_f64(&self, index: u32) -> Option<DVec3> {
        self.nodes.position_f64(index)
    }
}

impl<N: NodesMut + ?Sized> NodesMut for Named<'_, N> {
    #[inline]
    fn place(&mut self, index: u32, parent: u32, transform: Transform) {
        self.nodes.place(index, parent, transform);
    }

    #[inline]
    fn set_position_f64(&mut self, index: u32, position: DVec3) {
        self.nodes.set_position_f64(index, position);
    }
}
