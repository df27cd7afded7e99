//! What one client sees: its player, and a list of interests.

use core::iter;

use super::grid::SightGrid;
use super::scene::Scene;
use crate::netcode::game::{Game, Sight};
use crate::netcode::memory::{IdMap, Supply, id_map_words, total};
use crate::netcode::wire::header::Assignment;
use crate::record::RecordSet;
use crate::replicate::{History, Interest, SendError, Sender};
use crate::scene::Nodes;
use crate::{Storage, StorageError, Vec3};

/// What a view is worked out from.
pub(super) struct Surroundings<S> {
    pub world: History<S>,
    pub scene: Scene<S>,
    pub grid: SightGrid<S>,
}

#[repr(C)]
pub(super) struct ClientView<S> {
    pub outlook: Outlook,
    pub sender: Sender<S>,
    /// The ids in the Sender's interest.
    ids: IdMap<S>,
    room: usize,
}

/// The part of a view that starts afresh with each client.
#[derive(Default)]
pub(super) struct Outlook {
    pub viewpoint: Option<Vec3>,
    pub player: Assignment,
    /// Of the player; `None` until an entity has its id.
    incarnation: Option<u32>,
    list: InterestList,
    /// Of that list, in ticks.
    pub longest_interval: u8,
    is_crowded: bool,
    /// What the game's own list says of the player's id, which holds again once that is not the player.
    displaced: Option<Interest>,
}

/// The list that the Sender has.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum InterestList {
    #[default]
    Stale,
    /// It follows from the game's `Sight`, and has this digest.
    Sighted(u64),
    Given,
}

pub(super) const fn view_words(game: &Game) -> usize {
    let capacity = game.client_capacity();
    total(&[Sender::storage_words(&capacity), id_map_words(capacity.entities())])
}

/// Tells lists apart, whatever their order.
pub(super) fn digest(interests: impl Iterator<Item = Interest>) -> u64 {
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    interests.fold(0, |sum: u64, it| {
        let product = (u64::from(it.id()) << 16 | u64::from(it.weight())).wrapping_mul(GOLDEN);
        sum.wrapping_add((product ^ product >> 32).wrapping_mul(GOLDEN))
    })
}

/// The player goes every tick and before all else, since prediction is checked against it.
const fn own(player: u32) -> Interest {
    Interest::new(player).showing(RecordSet::ALL).with_weight(Interest::ALWAYS).confirmed()
}

impl<S: Storage> ClientView<S> {
    pub(super) fn new(game: &Game, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let capacity = game.client_capacity();
        let new = if game.is_lossless { Sender::lossless } else { Sender::new };
        let sender = new(&capacity, supply(Sender::storage_words(&capacity)))?;
        let room = capacity.entities();
        Ok(Self { sender, ids: IdMap::new(room, supply)?, room, outlook: Outlook::default() })
    }

    pub(super) fn reset(&mut self, game: &Game, client: u32) {
        self.outlook = Outlook::default();
        self.ids.clear();
        self.sender.reset();
        self.sender.set_client(client);
        // The client's clocks and the timing of round trips go by packets.
        self.sender.set_heartbeat(game.tick_rate.div_ceil(4));
    }

    pub(super) fn set_player(&mut self, id: u32, world: &History<S>) {
        let (outlook, incarnation) = (&mut self.outlook, world.incarnation(id));
        let Assignment { serial, id: former } = outlook.player;
        let was = core::mem::replace(&mut outlook.incarnation, incarnation);
        if id == former && (was.is_none() || was == incarnation) {
            return;
        }
        outlook.player = Assignment { serial: serial.wrapping_add(1), id };
        if outlook.list != InterestList::Given {
            outlook.list = InterestList::Stale;
            return;
        }
        // The game's list is not kept, so it is amended. Without room, the game's next one says so.
        if former != 0 {
            self.sender.take_interest(former);
            match outlook.displaced.take() {
                Some(listed) => _ = self.sender.add_interest(listed),
                None => self.ids.remove(former),
            }
        }
        if id != 0 {
            outlook.displaced = self.sender.take_interest(id);
            let _ = self.sender.add_interest(own(id));
        }
    }

    pub(super) fn list(
        &mut self,
        interests: impl Iterator<Item = Interest>,
    ) -> Result<(), SendError> {
        self.outlook.list = InterestList::Given;
        self.give(interests)
    }

    /// Brings the Sender's interest up to date, given the digest of `everything`. Returns whether
    /// there has just ceased to be room for all that is in sight.
    #[inline]
    pub(super) fn refresh(
        &mut self,
        game: &Game,
        around: &mut Surroundings<S>,
        everything: u64,
    ) -> bool {
        let Surroundings { world, scene, grid } = around;
        if self.outlook.player.id != 0 {
            self.follow_player(world);
        }
        let fits = match game.sight {
            _ if self.outlook.list == InterestList::Given => return false,
            Sight::Everything => self.renew(everything, || world.ids().map(Interest::new)),
            Sight::Listed => self.renew(0, iter::empty),
            Sight::Within(_) => {
                let (player, ids) = (self.outlook.player.id, &self.ids);
                let viewpoint =
                    self.outlook.viewpoint.or_else(|| scene.position(scene.find(player)?));
                let is_seen = |id| ids.get(id).is_some() && !scene.is_new(id);
                let fits = grid.search(scene, viewpoint, player, game.view(), is_seen);
                let found = grid.found(scene, viewpoint);
                self.renew(digest(found.clone()), || found) && fits
            }
        };
        !core::mem::replace(&mut self.outlook.is_crowded, !fits) && !fits
    }

    /// A client's player ends with the entity, so that one which takes the id later shows it
    /// nothing private.
    fn follow_player(&mut self, world: &History<S>) {
        let present = world.incarnation(self.outlook.player.id);
        match self.outlook.incarnation {
            None => self.outlook.incarnation = present,
            bound if bound != present => self.set_player(0, world),
            _ => {}
        }
    }

    /// Whether the client sees `id`, or will at the end of this tick.
    pub(super) fn sees(&self, id: u32, game: &Game, around: &Surroundings<S>) -> bool {
        let (Surroundings { world, scene, grid }, outlook) = (around, &self.outlook);
        let player = outlook.player.id;
        // An entity that has taken the player's id in this tick has none of its rights.
        let is_usurped = || {
            outlook.incarnation.zip(world.incarnation(player)).is_some_and(|(was, is)| was != is)
        };
        let is_listed = || id != player && self.ids.get(id).is_some();
        match game.sight {
            _ if id == player && !is_usurped() => id != 0,
            _ if outlook.list == InterestList::Given => {
                is_listed() || outlook.displaced.is_some_and(|listed| listed.id() == id)
            }
            Sight::Everything => true,
            Sight::Listed => false,
            Sight::Within(_) if is_listed() && !scene.is_replaced(world, id) => true,
            Sight::Within(_) => {
                let own = || scene.position_in(world, player).filter(|_| !is_usurped());
                let ends = scene.position_in(world, id).zip(outlook.viewpoint.or_else(own));
                ends.is_some_and(|(position, from)| grid.reaches(from, position))
            }
        }
    }

    #[inline]
    fn renew<I: Iterator<Item = Interest>>(
        &mut self,
        digest: u64,
        list: impl FnOnce() -> I,
    ) -> bool {
        if self.outlook.list != InterestList::Sighted(digest) {
            self.outlook.list =
                self.give(list()).map_or(InterestList::Stale, |()| InterestList::Sighted(digest));
        }
        self.outlook.list != InterestList::Stale
    }

    fn give(&mut self, interests: impl Iterator<Item = Interest>) -> Result<(), SendError> {
        let (player, ids, mut room) = (self.outlook.player.id, &mut self.ids, self.room);
        let Outlook { longest_interval: longest, displaced, .. } = &mut self.outlook;
        (*longest, *displaced) = (0, None);
        let others = interests.filter(|interest| {
            let is_player = player != 0 && interest.id() == player;
            if is_player {
                *displaced = Some(interest.showing(RecordSet::EMPTY));
            }
            !is_player
        });
        ids.clear();
        self.sender.set_interest(
            (player != 0).then_some(own(player)).into_iter().chain(others).inspect(|it| {
                *longest = it.interval().max(*longest);
                if let Some(left) = room.checked_sub(1) {
                    ids.insert(it.id(), 0);
                    room = left;
                }
            }),
        )
    }
}
