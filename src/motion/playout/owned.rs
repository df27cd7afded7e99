//! The entities that a playout keeps: taking in their owners' writes, and playing them.

use bytemuck::{Pod, Zeroable};
use posewire_simd::invariant;

use crate::motion::change::Change;
use crate::motion::clock::Playhead;
use crate::motion::glide::{Glide, Haste};
use crate::motion::key::{Key, Source, has_teleported};
use crate::motion::path::{FrameTime, KeyLevels, Paths};
use crate::motion::rows::{RecordRingsMut, bit, ones};
use crate::motion::{MotionSettings, Time};
use crate::record::{Layout, TransformLayout};
use crate::replicate::{CaptureError, Entity, History, Receiver};
use crate::scene::{NO_PARENT, Node, Place, Worklist};
use crate::{Storage, id_table};

/// For how many seconds an entity goes on by itself while its new owner is not heard from.
const LONGEST_COAST: f32 = 0.75;
/// The share of its usual pace at which an owner's gap delay changes. An owner writes once a frame,
/// so its gaps waver, and each client's own changes of pace come on top.
const GAP_PACE: f32 = 0.125;
/// The weight of one tick's move in the velocity, which rounding would else make uneven.
const VELOCITY_GAIN: f32 = 0.25;

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
struct Stage(u32);

impl Stage {
    /// The owner's writes have not begun, and the server's captures still count. On a tick without
    /// one, it coasts.
    const WATCHING: Self = Self(0);
    /// They have not begun, and it goes on as its last owner left it.
    const COASTING: Self = Self(1);
    const PLAYING: Self = Self(2);
}

/// One owned entity.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OwnedEntity {
    id: u32,
    /// What the samples were written under.
    client: u32,
    grant: u32,
    parent_id: u32,
    /// At the last look: the entity's `changed_at`, and the receiver's count of packets.
    changed_at: u32,
    packets: u32,
    stage: Stage,
    /// The ticks since the stage began.
    age: u32,
    playhead: Playhead,
    /// The owner's instant that was last played.
    played: Time,
    /// What the world had on the last tick, and how that moved.
    transform: Place,
    velocity: Change,
    glide: Glide,
}

/// A playout's storage, carved up.
pub(super) struct PlayoutParts<'a> {
    pub(super) settings: &'a MotionSettings,
    pub(super) paths: Paths<'a>,
    pub(super) rows: RecordRingsMut<'a>,
    /// Beside the paths' rings: the record types that each sample has in rows.
    pub(super) kept: &'a mut [u32],
    pub(super) owned: &'a mut [OwnedEntity],
    pub(super) index_of: &'a mut [[u32; 2]],
    pub(super) free: Worklist<'a>,
}

impl PlayoutParts<'_> {
    pub(super) fn find_or_add(&mut self, id: u32, used: &mut Worklist<'_>) -> Option<u32> {
        id_table::find(self.index_of, id).or_else(|| {
            let index = self.free.pop()?;
            *invariant!(self.owned.get_mut(index as usize))? =
                OwnedEntity { id, ..OwnedEntity::zeroed() };
            id_table::insert(self.index_of, id, index);
            used.insert(index);
            Some(index)
        })
    }

    pub(super) fn release(&mut self, index: u32) -> Option<()> {
        id_table::remove(self.index_of, self.owned.get(index as usize)?.id);
        self.forget_samples(index);
        self.free.insert(index)
    }

    fn forget_samples(&mut self, index: u32) {
        self.paths.rings.clear(index);
        self.rows.give_back(index, 0);
    }

    /// Drops what was written under another grant or parent. `None` if the entity is not owned.
    pub(super) fn follow_grant(
        &mut self,
        index: u32,
        history: &History<impl Storage>,
    ) -> Option<()> {
        let owned = self.owned.get_mut(index as usize)?;
        let (client, parent_id) = (history.owner(owned.id), history.parent(owned.id));
        let grant = history.grant_of(owned.id).filter(|_| client != 0)?.number();
        if (grant, parent_id) == (owned.grant, owned.parent_id) {
            return Some(());
        }
        // A new grant to the same client is how a server puts an owner right.
        let is_passed_on = owned.stage != Stage::WATCHING
            && client != owned.client
            && parent_id == owned.parent_id;
        let stage = if is_passed_on { Stage::COASTING } else { Stage::WATCHING };
        *owned = OwnedEntity {
            client,
            grant,
            parent_id,
            stage,
            age: 0,
            playhead: Playhead::of_owner(),
            ..*owned
        };
        self.forget_samples(index);
        Some(())
    }

    /// Adds what the owner has written since the last look.
    pub(super) fn take(
        &mut self,
        index: u32,
        entity: &Entity,
        receiver: &Receiver<impl Storage>,
        transforms: &[TransformLayout<'_>],
        is_believable: &mut impl FnMut(&Entity) -> bool,
    ) -> Result<(), CaptureError> {
        let Some(owned) = self.owned.get_mut(index as usize) else { return Ok(()) };
        let Ok(mut track) = self.paths.rings.get_mut(index) else { return Ok(()) };
        let packets = receiver.counters().packets as u32;
        let saw_every_packet =
            packets.wrapping_sub(core::mem::replace(&mut owned.packets, packets)) <= 1;
        let is_first = track.shared().sample(0).is_none();
        if !is_first && entity.changed_at == owned.changed_at {
            track.rest_until(entity.current_at);
            owned.playhead.observe(entity.current_at);
            return Ok(());
        }
        if !is_believable(entity) {
            return Ok(());
        }
        if entity.held_until == entity.changed_at || !track.is_news(entity.changed_at) {
            // The owner has restarted, and counts its ticks anew.
            owned.playhead = Playhead::of_owner();
            if owned.stage == Stage::PLAYING {
                owned.stage = Stage::WATCHING;
            }
            self.paths.rings.clear(index);
        } else if saw_every_packet {
            track.rest_until(entity.held_until);
        }
        owned.changed_at = entity.changed_at;
        owned.playhead.observe(entity.changed_at);
        let played = Some(owned.played).filter(|_| owned.stage == Stage::PLAYING);

        let records = entity.records.bits();
        let source = self.source(transforms, |_, record| records & bit(record) != 0);
        let levels = |record| receiver.levels_at(entity.slot, record);
        let key = source.and_then(|source| Some(source.key(0, levels(source.record)?)));
        let key = (key.unwrap_or(Key::blank(0)), KeyLevels::Known);
        if let Ok(mut path) = invariant!(self.paths.get(index)) {
            path.add(entity.changed_at, key, played);
        }

        let track = self.paths.rings.shared().get(index);
        let newest = track.and_then(|track| track.index(0).zip(track.position(0)));
        let Some((kept, position)) =
            newest.and_then(|(at, position)| Some((self.kept.get_mut(at)?, position)))
        else {
            return Ok(());
        };
        *kept = 0;
        for record in ones(records & !source.map_or(0, |source| bit(source.record))) {
            let full = CaptureError::RecordsFull { id: entity.id, record: record as u8 };
            let row = self.rows.borrow(index, record, record).ok_or(full)?;
            self.rows.store(row, position, levels(record).unwrap_or(&[]));
            *kept |= bit(record);
        }
        Ok(())
    }

    /// The first of `transforms` for which `has` holds, given its index.
    fn source<'t>(
        &self,
        transforms: &'t [TransformLayout<'t>],
        has: impl Fn(&TransformLayout<'_>, usize) -> bool,
    ) -> Option<Source<'t>> {
        transforms.iter().find_map(|layout| {
            let record = self.rows.shared().index_of(layout.layout())?;
            has(layout, record).then(|| Source::new(layout, record))
        })
    }

    pub(super) fn play(
        &mut self,
        index: u32,
        history: &mut History<impl Storage>,
        transforms: &[TransformLayout<'_>],
    ) -> Option<()> {
        let id = self.owned.get(index as usize)?.id;
        let (drawn, granted) = (self.advance(index), history.grant_of(id)?.records().bits());
        if drawn.is_some() {
            self.play_records(index, history);
        }

        let is_granted = |record| granted & bit(record) != 0;
        let source = self
            .source(transforms, |layout, record| {
                is_granted(record) && history.levels(layout, id).is_some()
            })
            .or_else(|| self.source(transforms, |_, record| is_granted(record)))?;
        let captured = history.levels(source.layout, id).map(|levels| source.transform(levels));
        let owned = self.owned.get_mut(index as usize)?;
        let is_watched = owned.stage == Stage::WATCHING;
        let mut is_captured =
            is_watched && history.take_capture_mark(id, source.record) == Some(true);
        let is_new = is_watched && owned.age == 0;
        if is_new {
            (owned.velocity, is_captured) =
                run_up(history, id, &source).unwrap_or((Change::NONE, true));
            owned.transform = captured.filter(|_| !is_captured).unwrap_or(owned.transform);
        }
        let (last, is_coasting) =
            (owned.transform, (owned.age as f32) < LONGEST_COAST * self.settings.second());
        let without_owner = match owned.stage {
            Stage::WATCHING if is_captured || owned.velocity == Change::NONE => {
                captured.unwrap_or(last)
            }
            _ if is_coasting => owned.velocity.apply(last),
            _ => last,
        };
        let nodes: &[Node] = &[];
        let written = drawn.and_then(|moment| self.paths.draw(index, moment, nodes));
        owned.transform = match written.map(|blend| blend.finish().transform) {
            Some(written) if has_teleported(&last, &written) => {
                owned.glide = Glide::NONE;
                written
            }
            Some(written) if owned.stage != Stage::PLAYING => {
                // What stood still need not be where its owner begins.
                let offset = Change::between(&written, &without_owner);
                let glide =
                    Glide::new(offset, owned.velocity.sizes(), Haste::HANDOVER, self.settings);
                owned.glide = if owned.velocity == Change::NONE { Glide::NONE } else { glide };
                owned.glide.apply(written)
            }
            Some(written) => {
                owned.glide.pass(1.0);
                owned.glide.apply(written)
            }
            None => without_owner,
        };
        if !is_new {
            owned.velocity = follow(owned.velocity, &last, &owned.transform);
        }
        owned.age = owned.age.saturating_add(1);
        if written.is_some() {
            owned.stage = Stage::PLAYING;
        } else if owned.stage == Stage::PLAYING
            || is_watched && (is_captured || owned.velocity == Change::NONE)
        {
            return None;
        }

        let mut levels = [0; Layout::MAX_LEVELS];
        let levels = levels.get_mut(..source.layout.level_count())?;
        owned.transform.to_levels(source.layout, levels);
        history.overwrite(id, source.record, levels, written.is_some())
    }

    /// Lets a tick pass on an owner's clock. `None` until that has reached its first sample.
    fn advance(&mut self, index: u32) -> Option<FrameTime> {
        let owned = self.owned.get_mut(index as usize)?;
        let time = owned.playhead.advance(1.0, self.settings)?;
        let moment =
            FrameTime { time, elapsed: time.since(core::mem::replace(&mut owned.played, time)) };
        if owned.stage == Stage::PLAYING {
            self.paths.keep_time(
                index,
                NO_PARENT,
                FrameTime { time, elapsed: GAP_PACE * moment.elapsed },
            );
            return Some(moment);
        }
        let track = self.paths.rings.shared().get(index)?;
        track.position(track.count_after(time.tick())).map(|_| FrameTime { time, elapsed: 1.0 })
    }

    /// Writes the owner's records other than the transform, as they were sent.
    fn play_records(&self, index: u32, history: &mut History<impl Storage>) -> Option<()> {
        let (owned, track) =
            (self.owned.get(index as usize)?, self.paths.rings.shared().get(index)?);
        let back = track.span(track.own_time(owned.played))?.back;
        let (position, rows) = (track.position(back)?, self.rows.shared());
        for record in ones(*self.kept.get(track.index(back)?)?) {
            history.overwrite(
                owned.id,
                record,
                rows.cell(rows.row(index, record)?, position)?,
                true,
            );
        }
        Some(())
    }
}

/// What `velocity` becomes with a tick's move. A start or a stop counts at once.
fn follow(velocity: Change, from: &Place, to: &Place) -> Change {
    let moved = if has_teleported(from, to) { Change::NONE } else { Change::between(from, to) };
    if moved == Change::NONE || velocity == Change::NONE {
        return moved;
    }
    velocity.times(1.0 - VELOCITY_GAIN).plus(moved.times(VELOCITY_GAIN))
}

/// The velocity with which an entity came to its grant, and whether it has moved in this tick.
/// `None` unless its last two moves agree, which a jump or a new entity's do not.
#[cold]
fn run_up(history: &History<impl Storage>, id: u32, source: &Source<'_>) -> Option<(Change, bool)> {
    /// They may differ by this share of their mean, and by this many steps of rounding.
    const SLACK: (f32, f32) = (0.5, 4.0);
    let recall = |age| {
        let mut levels = [0; TransformLayout::DEFAULT.level_count()];
        history.recall(id, source.record, age, &mut levels)?;
        Some(source.transform(levels.get(..source.layout.level_count())?))
    };
    let move_to = |age: u32| {
        let (from, to) = (recall(age + 1)?, recall(age)?);
        (!has_teleported(&from, &to)).then(|| Change::between(&from, &to))
    };
    let has_moved = bytemuck::bytes_of(&recall(0)?) != bytemuck::bytes_of(&recall(1)?);
    let (later, earlier) = (move_to((!has_moved).into())?, move_to(1 + u32::from(!has_moved))?);
    let (mean, difference) = (later.plus(earlier).times(0.5), later.plus(earlier.times(-1.0)));
    let steps = [source.steps.longest(), source.steps.rotation];
    let mut parts = difference.sizes().into_iter().zip(mean.sizes()).zip(steps);
    let agree =
        parts.all(|((difference, mean), step)| difference <= SLACK.0 * mean + SLACK.1 * step);
    agree.then_some((mean, has_moved))
}
