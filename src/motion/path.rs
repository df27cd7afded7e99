//! The path that each node is drawn along: its samples, and what must be remembered between frames.
//!
//! Samples give a place for any instant, but past the newest that place is a guess. So a node
//! notes what it showed whenever it was guessing. When the samples change, the difference between
//! that and what they now say of the same instant becomes a [`Glide`]. What is drawn is therefore
//! continuous, except at a teleport or a jump.

use bytemuck::{Pod, Zeroable};

use super::blend::{Blend, Outcome, Timeline, neighbours};
use super::boarding::landing;
use super::change::Change;
use super::creep::{Creep, Stride, Trail};
use super::glide::{Glide, Haste};
use super::jump::Move;
use super::key::{Key, Smallest, Steps, has_teleported};
use super::reel::{Reel, ReelParts, ReelPartsMut};
use super::spin::Spin;
use super::tracks::{RingSize, Rings, RingsMut, Stamp, Track, TrackMut};
use super::{MotionSettings, Time};
use crate::Vec3;
use crate::scene::{Node, NodeCapacityError, Nodes, Place};
use crate::storage::parts;

/// One frame's worth of the clock.
#[derive(Clone, Copy)]
pub(super) struct FrameTime {
    pub(super) time: Time,
    /// The ticks since the last frame; negative if the clock has taken time back.
    pub(super) elapsed: f32,
}

impl FrameTime {
    /// Moves `drawn` on to `time`.
    pub(super) fn next(drawn: &mut Option<Time>, time: Time) -> Self {
        Self { time, elapsed: drawn.replace(time).map_or(0.0, |drawn| time.since(drawn)) }
    }
}

/// What a node's last frame rested on.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
struct Footing(u32);

impl Footing {
    /// Its samples, or it has not been drawn. Only its parent was noted.
    const FIRM: Self = Self(0);
    /// Its samples, and a glide.
    const GLIDING: Self = Self(1);
    /// It stood at a sample, for want of a better guess.
    const WAITING: Self = Self(2);
    /// It had run on from its newest sample.
    const RUNNING_ON: Self = Self(3);
    /// The game moved it.
    const HANDED_OVER: Self = Self(4);
    /// It had run on towards a new parent.
    const BOARDING: Self = Self(5);
}

/// What a node showed on its last frame.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Shown {
    footing: Footing,
    /// Of its samples.
    revision: u32,
    parent_id: u32,
    transform: Place,
    /// How fast it moved and turned, and for how many ticks it had been guessing.
    speeds: [f32; 2],
    guessed_for: f32,
    glide: Glide,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Follower {
    /// 1 if there is a teleport that has not cut the delay, and its tick.
    has_teleport: u32,
    teleport_at: u32,
    shown: Shown,
    /// Of the position and of the rotation.
    creeps: [Creep; 2],
    spin: Spin,
}

/// Whether a key's levels are known, so that what lies between them can be made out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeyLevels {
    Known,
    Unknown,
}

parts! {
    /// The rings come first, so that they can be taken alone.
    pub(super) struct PathParts / PathPartsMut(size: RingSize) {
        pub rings: (Rings / RingsMut<Key>; size),
        reel: (ReelParts / ReelPartsMut; size),
        followers: [Follower; size.nodes],
    }
}

pub(super) struct Paths<'a> {
    pub(super) rings: RingsMut<'a, Key>,
    pub(super) reel: Reel<'a>,
    followers: &'a mut [Follower],
    settings: &'a MotionSettings,
}

impl<'a> Paths<'a> {
    #[inline]
    pub(super) fn new(parts: PathPartsMut<'a>, settings: &'a MotionSettings) -> Self {
        Self {
            rings: parts.rings,
            reel: Reel::new(parts.reel),
            followers: parts.followers,
            settings,
        }
    }

    #[inline(always)]
    pub(super) fn get(&mut self, node: u32) -> Result<Path<'_, 'a>, NodeCapacityError> {
        let error = NodeCapacityError { node, capacity: self.followers.len() };
        let follower = self.followers.get_mut(node as usize).ok_or(error)?;
        let (track, reel) = (self.rings.get_mut(node)?, &mut self.reel);
        Ok(Path { node, track, follower, reel, settings: self.settings })
    }

    /// Moves a node's gap delay on. A child is carried along at its parent's instant, so it takes
    /// on that delay; `parent` is an index.
    #[inline(always)]
    pub(super) fn keep_time(&mut self, node: u32, parent: u32, moment: FrameTime) -> Option<()> {
        let inherited = self.rings.gap(parent).map_or(0.0, |gap| gap.delay_ticks());
        let gap = self.rings.gap(node)?;
        if inherited == 0.0 && gap.is_nil(self.settings) {
            return None;
        }
        gap.advance(moment.elapsed, inherited, self.settings);
        // All that teleport in one tick do so in one frame, whatever their delays.
        let follower = self.followers.get_mut(node as usize)?;
        if follower.has_teleport != 0 && moment.time.has_reached(follower.teleport_at) {
            follower.has_teleport = 0;
            gap.cut_to(gap.delay_ticks().min(moment.time.since(Time::at(follower.teleport_at))));
        }
        Some(())
    }

    /// Has a node that the game has moved at `velocity` glide from where it stands to its path.
    pub(super) fn hand_over(&mut self, node: u32, parent_id: u32, at: Place, velocity: Change) {
        self.reel.take_off(node);
        if let Some(follower) = self.followers.get_mut(node as usize) {
            let (footing, speeds) = (Footing::HANDED_OVER, velocity.sizes());
            follower.shown = Shown { footing, parent_id, transform: at, speeds, ..Shown::zeroed() };
        }
    }

    /// Forgets what a node showed, so that its next frame does not glide from there.
    pub(super) fn cut(&mut self, node: u32) {
        self.reel.take_off(node);
        if let Some(follower) = self.followers.get_mut(node as usize) {
            follower.shown = Shown::zeroed();
        }
    }

    /// Notes that a node will stand `at` a place, without being drawn, until its next sample.
    pub(super) fn doze(&mut self, node: u32, at: &Blend) {
        self.reel.take_off(node);
        if let Some(follower) = self.followers.get_mut(node as usize) {
            let (footing, Blend { parent_id, transform, .. }) = (Footing::WAITING, *at);
            follower.shown = Shown { footing, parent_id, transform, ..Shown::zeroed() };
        }
    }

    pub(super) fn is_gliding(&self, node: u32) -> bool {
        self.followers.get(node as usize).is_some_and(|follower| !follower.shown.glide.is_over())
    }

    /// How fast a node moved and turned on the way to its newest sample that shows it.
    pub(super) fn speeds(&self, node: u32) -> [f32; 2] {
        let (rings, settings) = (self.rings.shared(), self.settings);
        let nodes: &[Node] = &[];
        let timeline = Timeline { rings, nodes, settings, steps: Steps::DEFAULT };
        let velocity = timeline.rings.get(node).and_then(|track| {
            let mut backs = (0..u32::MAX).take_while(|&back| track.position(back).is_some());
            backs.find_map(|back| timeline.velocity(&track, back))
        });
        velocity.unwrap_or(Change::NONE).sizes()
    }

    /// What a node shows on this frame; `None` if it has no transform now.
    #[inline(always)]
    pub(super) fn draw(
        &mut self,
        node: u32,
        moment: FrameTime,
        nodes: &(impl Nodes + ?Sized),
    ) -> Option<Blend> {
        let (rings, settings) = (self.rings.shared(), self.settings);
        let timeline = Timeline { rings, nodes, settings, steps: Steps::DEFAULT };
        let shown = &mut self.followers.get_mut(node as usize)?.shown;
        let blend = timeline.blend(node, moment.time)?;
        if blend.is_known && shown.footing == Footing::FIRM && shown.parent_id == blend.parent_id {
            if blend.parent_id == 0 && timeline.rings.get(node)?.gap().is_nil(settings) {
                self.reel.put_on(node);
            }
            return Some(blend);
        }
        shown.go_on(&timeline, node, moment, blend.finish())
    }
}

/// One node's path.
pub(super) struct Path<'a, 'p> {
    node: u32,
    pub(super) track: TrackMut<'a, Key>,
    follower: &'a mut Follower,
    reel: &'a mut Reel<'p>,
    settings: &'a MotionSettings,
}

/// How a key is reached from the one before.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    /// It continues that, whose tick is the one before its own.
    Next,
    Other,
}

impl Path<'_, '_> {
    /// Adds a key that is no older than the newest. The clock last showed `drawn`.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        tick: u32,
        (mut key, levels): (Key, KeyLevels),
        drawn: Option<Time>,
    ) -> Step {
        let Self { node, track, follower, reel, settings } = self;
        let waited = drawn.filter(|_| follower.shown.footing == Footing::WAITING);
        if let Some(drawn) = waited {
            track.move_off(tick, track.shared().own_time(drawn), settings);
        }
        let Some((stamp, earlier)) = track.shared().sample(0) else {
            **follower = Follower { creeps: [Creep::since(tick); 2], ..Follower::zeroed() };
            track.gap().rest_until(tick);
            reel.wipe(*node);
            track.push(tick, &key);
            return Step::Other;
        };

        let continues = key.continues(earlier) && tick != stamp.until;
        // What ends a rest, or comes out of turn, says nothing of how often the entity is updated.
        let is_in_turn = stamp.rest() == 0 && (continues || earlier.is(Key::BLANK));
        if continues {
            follower.follow((stamp, earlier), (tick, &mut key), levels, settings);
            if is_plain(&track.shared(), (stamp, earlier), (tick, &key), settings) {
                if stamp.rest() > 0 || !earlier.is(Key::REELED) {
                    reel.set_off(*node, stamp.until, &earlier.after(stamp.rest() as f32));
                }
                reel.reach(*node, tick, &key.after(0.0));
                key.mark(Key::REELED);
            }
            if follower.spin.is_new() {
                follower.rewind_last(track, tick.wrapping_sub(stamp.until) as f32);
            }
        } else {
            follower.set_off(tick, earlier, &key, drawn);
        }
        if key.is(Key::FIRST) {
            track.gap().forget_gaps();
        } else if is_in_turn {
            track.gap().observe(tick, settings);
        }
        track.gap().rest_until(tick);
        if let Some(drawn) = waited {
            track.gap().count_wait(drawn.since(Time::at(stamp.until)), settings);
        }
        if !track.gap().is_nil(settings) {
            reel.take_off(*node);
        }
        track.push(tick, &key);
        if continues && tick.wrapping_sub(stamp.from) == 1 { Step::Next } else { Step::Other }
    }
}

/// Whether a root goes straight from its newest sample to `key`, which continues that, in one tick.
/// No later sample makes a jump of a move that the one before bears out.
#[inline(always)]
fn is_plain(
    track: &Track<'_, Key>,
    (stamp, earlier): (Stamp, &Key),
    (tick, key): (u32, &Key),
    settings: &MotionSettings,
) -> bool {
    let way = key.transform.position - earlier.transform.position;
    let before = || {
        let [before, _] = neighbours(track, 0, &Steps::DEFAULT);
        [before.or(Some(Vec3::ZERO)), None]
    };
    tick.wrapping_sub(stamp.until) == 1
        && key.parent_id == 0
        && !key.is(Key::WOUND)
        && !Move::new(way, 1.0, key, settings).is_jump(settings, before)
}

impl Follower {
    /// Works out the way to `key`, which continues the newest.
    #[inline(always)]
    fn follow(
        &mut self,
        (stamp, earlier): (Stamp, &Key),
        (tick, key): (u32, &mut Key),
        levels: KeyLevels,
        settings: &MotionSettings,
    ) {
        let (from, to) = (earlier.transform, key.transform);
        let ticks = tick.wrapping_sub(stamp.until) as f32;
        if stamp.rest() > 0 {
            self.spin = Spin::zeroed();
        }
        if let Some(rate) = self.spin.follow(from.rotation, to.rotation, ticks) {
            key.wind(rate);
        }
        if levels == KeyLevels::Unknown || key.steps != earlier.steps {
            return;
        }

        let stride = Stride { tick, rest: stamp.rest() as f32, ticks, second: settings.second() };
        let in_steps = |way: f32, step: f32| if step != 0.0 { way / step } else { 0.0 };
        let (way, Steps { position: steps, rotation: step, .. }) =
            (to.position - from.position, key.steps);
        let moved = [in_steps(way.x, steps.x), in_steps(way.y, steps.y), in_steps(way.z, steps.z)];
        key.trails[0] = self.creeps[0].follow(moved, &earlier.trails[0], stride);
        if from.rotation != to.rotation || !earlier.trails[1].is_empty() {
            key.trails[1] = match [Smallest::split(from.rotation), Smallest::split(to.rotation)] {
                [(old, [was, a, b, c]), (new, [is, p, q, r])] if old == new && was * is > 0.0 => {
                    let turned =
                        [in_steps(p - a, step), in_steps(q - b, step), in_steps(r - c, step)];
                    self.creeps[1].follow(turned, &earlier.trails[1], stride)
                }
                _ => {
                    self.creeps[1] = Creep::since(tick);
                    Trail::zeroed()
                }
            };
        }
        if !key.trails.iter().all(|trail| trail.is_empty()) {
            key.mark(Key::TRAILS);
        }
    }

    /// A rate that has just been learnt over `ticks` also tells of a longer gap just before.
    fn rewind_last(&self, track: &mut TrackMut<'_, Key>, ticks: f32) -> Option<()> {
        let samples = track.shared();
        let ((left, from), (reached, to)) = (samples.sample(1)?, samples.sample(0)?);
        let gap = Some(left.ticks_to(reached)).filter(|&gap| gap > ticks && to.continues(from))?;
        let rate = self.spin.wind(from.transform.rotation, to.transform.rotation, gap)?;
        track.revise(0).map(|(_, key)| key.wind(rate))
    }

    /// Starts afresh at `key`, which does not continue the `earlier` one.
    fn set_off(&mut self, tick: u32, earlier: &Key, key: &Key, drawn: Option<Time>) {
        (self.creeps, self.spin) = ([Creep::since(tick); 2], Spin::zeroed());
        let has_both = !key.is(Key::BLANK | Key::FIRST) && !earlier.is(Key::BLANK);
        let is_pending =
            self.has_teleport != 0 && !drawn.is_some_and(|at| at.has_reached(self.teleport_at));
        if has_both && has_teleported(&earlier.transform, &key.transform) && !is_pending {
            (self.has_teleport, self.teleport_at) = (1, tick);
        }
    }
}

impl Shown {
    /// Goes on from the last frame to `blend`, which is finished.
    #[inline(never)]
    fn go_on<N: Nodes + ?Sized>(
        &mut self,
        timeline: &Timeline<'_, Key, N>,
        node: u32,
        moment: FrameTime,
        mut blend: Blend,
    ) -> Option<Blend> {
        let track = timeline.rings.get(node)?;
        let is_revised = match self.footing {
            Footing::FIRM => false,
            Footing::GLIDING => self.parent_id != blend.parent_id,
            Footing::BOARDING => {
                blend.outcome != Outcome::Boarding || self.parent_id != blend.parent_id
            }
            Footing::HANDED_OVER => true,
            _ => self.revision != track.revision() || moment.elapsed < 0.0,
        };
        if self.footing != Footing::HANDED_OVER && has_teleported(&self.transform, &blend.transform)
        {
            self.glide = Glide::NONE;
        } else if is_revised {
            self.glide =
                self.correction(timeline, &track, node, moment, &blend).unwrap_or(Glide::NONE);
        }
        self.glide.pass(moment.elapsed);
        if self.parent_id != blend.parent_id {
            // A correction has made good all before this frame. Without one, look further back, as
            // a node whose delay shrinks goes faster than the clock.
            let elapsed = moment.elapsed.max(0.0) * if is_revised { 1.0 } else { 2.0 };
            if let Some((offset, ticks)) = landing(timeline, node, moment.time, elapsed) {
                self.glide.add(offset, ticks);
            }
        }
        blend.transform = self.glide.apply(blend.transform);

        let (newest, _) = track.sample(0)?;
        let late = track.own_time(moment.time).since(Time::at(newest.until));
        let is_guess = late > 0.0 || blend.outcome == Outcome::Snapped;
        let velocity = match blend.outcome {
            Outcome::Extrapolated | Outcome::Starved if is_guess => timeline.velocity(&track, 0),
            _ => None,
        };
        self.footing = match velocity {
            Some(_) => Footing::RUNNING_ON,
            None if blend.outcome == Outcome::Boarding => Footing::BOARDING,
            None if is_guess => Footing::WAITING,
            None if self.glide.is_over() => Footing::FIRM,
            None => Footing::GLIDING,
        };
        if let Some(velocity) = velocity {
            self.speeds = velocity.sizes();
        } else if self.glide.is_over() {
            self.speeds = [0.0; 2];
        }
        (self.revision, self.guessed_for) = (track.revision(), late.max(0.0));
        (self.parent_id, self.transform) = (blend.parent_id, blend.transform);
        Some(blend)
    }

    /// The glide from what was shown to what the samples now say of then; `None` if that is a jump.
    fn correction<N: Nodes + ?Sized>(
        &mut self,
        timeline: &Timeline<'_, Key, N>,
        track: &Track<'_, Key>,
        node: u32,
        moment: FrameTime,
        now: &Blend,
    ) -> Option<Glide> {
        let then = moment.time.plus(-moment.elapsed.max(0.0));
        let truth = timeline.blend(node, then)?.finish();
        let in_place = |transform, parent_id| match parent_id == now.parent_id {
            true => Some(transform),
            false => timeline.reparent(transform, [parent_id, now.parent_id], then),
        };
        let truth = in_place(truth.transform, truth.parent_id)?;
        let back = track.count_after(track.own_time(moment.time).tick());
        let (_, key) = track.sample(back).or_else(|| track.sample(0))?;
        let shown = key.steps.fill(in_place(self.transform, self.parent_id)?, &truth);
        let offset = Change::between(&truth, &shown);

        let ([speed, spin], settings) = (self.speeds, timeline.settings);
        let ahead = timeline.velocity(track, back.saturating_sub(1)).unwrap_or(Change::NONE);
        let [new_speed, new_spin] = ahead.sizes();
        self.speeds = [speed.max(new_speed), spin.max(new_spin)];
        let (haste, ticks) = match self.footing {
            Footing::HANDED_OVER => (Haste::HANDOVER, settings.second()),
            _ => (Haste::CORRECTION, self.guessed_for.max(1.0)),
        };
        // It may have gone either way at its speed for as long as it was guessed at.
        let along = offset.shift * (self.speeds[0] / offset.shift.length());
        let leeway = || [Some(if along.is_finite() { along } else { Vec3::ZERO }), None];
        let is_jump = Move::new(offset.shift, ticks, key, settings).is_jump(settings, leeway);
        (!is_jump).then(|| Glide::new(offset, self.speeds, haste, settings))
    }
}
