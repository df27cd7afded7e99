//! The game's side: an entity with a private inventory and an animated character.

use posewire::sync::{
    AnimatorOptions, Audience, Behaviour, ByteReader, ByteWriter, Content, LayerState,
    NetworkAnimator, Policy, Replica, SyncError, name_hash,
};

use crate::character::{CONTROLLER, Character};

pub(crate) const IDLE: i32 = name_hash("Base Layer.Idle");
pub(crate) const RUN: i32 = name_hash("Base Layer.Run");
/// The ticks that either state takes to loop.
pub(crate) const LOOP_TICKS: f32 = 120.0;

pub(crate) const BEHAVIOURS: usize = 2;

/// Every worker and client has a copy.
pub(crate) struct Hero {
    pub(crate) inventory: Inventory,
    pub(crate) character: NetworkAnimator<Character, Vec<u32>>,
}

impl Hero {
    pub(crate) fn new() -> Result<Self, SyncError> {
        let layer =
            LayerState { state: IDLE, is_looping: true, weight: 1.0, ..LayerState::default() };
        let character = Character { speed: 0.0, layer, attacks: 0 };
        let storage = vec![0; NetworkAnimator::storage_words(&CONTROLLER)];
        let character =
            NetworkAnimator::new(&CONTROLLER, AnimatorOptions::DEFAULT, character, storage)?;
        Ok(Self { inventory: Inventory::default(), character })
    }

    pub(crate) fn animate(&mut self) {
        self.character.animator_mut().layer.time += 1.0 / LOOP_TICKS;
    }

    pub(crate) fn behaviours(&mut self) -> [&mut dyn Behaviour; BEHAVIOURS] {
        [&mut self.inventory, &mut self.character]
    }
}

pub(crate) type HeroReplica = Replica<[u32; Replica::storage_words(BEHAVIOURS)]>;

posewire::record! {
    /// 17 bits on the wire.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(crate) struct Items as "items" {
        pub(crate) gold: u16 = integer(0, 9999),
        pub(crate) potions: u8 = integer(0, 7),
    }
}

/// What only the hero's owner may see. On other clients it stays `None`.
#[derive(Default)]
pub(crate) struct Inventory {
    pub(crate) items: Option<Items>,
    sent: Option<Items>,
}

impl Behaviour for Inventory {
    fn policy(&self) -> Option<Policy> {
        Some(Policy::RELIABLE.with_audience(Audience::Owner).with_keyframes_only())
    }

    fn poll_dirty(&mut self) -> bool {
        self.items != self.sent
    }

    fn write(&self, _: Content, body: &mut ByteWriter) -> Result<(), SyncError> {
        body.write_records(&Items::LAYOUT, &[self.items.unwrap_or_default()]).map(drop)
    }

    fn read(&mut self, _: Content, body: &mut ByteReader) -> Result<(), SyncError> {
        let mut items = [Items::default()];
        body.read_records(&Items::LAYOUT, &mut items)?;
        self.items = Some(items[0]);
        Ok(())
    }

    fn sent(&mut self) {
        self.sent = self.items;
    }

    fn cleared(&mut self) {
        self.items = None;
    }
}
