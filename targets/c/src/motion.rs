//! Instants, the settings of motion, and the render clock.

use core::ffi::c_void;

use posewire::motion::{MotionSettings, RenderClock, Time};

use crate::error::{Failure, Result};
use crate::object::{Object, memory_for};
use crate::values::posewire_memory;

/// An instant on the server's clock: the tick in the high 32 bits, and a fraction of the next in
/// the low. A client sends one with a shot.
pub type posewire_time = u64;

/// What a smoother or a rewinder keeps: a `POSEWIRE_TRACK_*`.
pub type posewire_track_kind = u32;
/// `posewire_placement`s.
pub const POSEWIRE_TRACK_PLACEMENTS: posewire_track_kind = 1;
/// `posewire_pose`s.
pub const POSEWIRE_TRACK_POSES: posewire_track_kind = 2;

/// How motion is drawn. Give the same to the clock, the smoothers and the server's rewinders.
#[repr(C)]
pub struct posewire_motion_settings {
    /// The server's ticks in a second.
    pub tick_rate: u32,
    /// How far behind the newest packet the world is drawn on a steady link.
    pub delay_ticks: f32,
    /// The most that jitter adds to that.
    pub max_jitter_ticks: f32,
    /// The most that is added for an entity that is seldom updated.
    pub max_gap_delay_ticks: f32,
    /// For how long an entity runs on past its newest sample.
    pub extrapolation_ticks: f32,
    /// For how long it then stays there before it glides back to that sample.
    pub hold_ticks: f32,
    /// Two samples further apart than this are never blended. It is usually infinite, which leaves
    /// it to each entity's own motion to say what is a jump.
    pub snap_distance: f32,
    /// Zero.
    pub reserved: [u32; 9],
}

impl posewire_motion_settings {
    pub(crate) fn check(&self) -> Result<MotionSettings> {
        let motion = self;
        check_reserved!(motion);
        let mut settings = MotionSettings::new(motion.tick_rate);
        settings.delay_ticks = motion.delay_ticks;
        settings.max_jitter_ticks = motion.max_jitter_ticks;
        settings.max_gap_delay_ticks = motion.max_gap_delay_ticks;
        settings.extrapolation_ticks = motion.extrapolation_ticks;
        settings.hold_ticks = motion.hold_ticks;
        settings.snap_distance = motion.snap_distance;
        Ok(settings)
    }
}

/// The description of a smoother or a rewinder.
#[repr(C)]
pub struct posewire_track_spec {
    /// Node indices are below this.
    pub nodes: usize,
    /// For a smoother, the samples of each node, or 0 for enough to span the longest delay that
    /// `motion` allows. For a rewinder, the ticks that it goes back: at least 1.
    pub depth: usize,
    /// What is kept of each node.
    pub kind: posewire_track_kind,
    /// How it is blended.
    pub motion: posewire_motion_settings,
    /// For a rewinder of poses, the most parts that a character has; 0 means 1.
    pub parts: u32,
    /// Zero.
    pub reserved: [u32; 2],
}

/// Something for either kind of track.
pub(crate) enum ByKind<Placements, Poses> {
    Placements(Placements),
    Poses(Poses),
}

/// Evaluates `$body` for whichever kind there is.
macro_rules! either_kind {
    ($tracks:expr, |$name:ident| $body:expr) => {
        match $tracks {
            $crate::motion::ByKind::Placements($name) => $body,
            $crate::motion::ByKind::Poses($name) => $body,
        }
    };
}
pub(crate) use either_kind;

/// The tracks of one kind in a smoother or a rewinder, or else an error that names it.
macro_rules! of_kind {
    ($kind:ident, $tracks:expr, $name:expr) => {
        match $tracks {
            $crate::motion::ByKind::$kind(tracks) => tracks,
            _ => return Err($crate::error::Fault::Other("keeps another kind of track").of($name)),
        }
    };
}
pub(crate) use of_kind;

impl posewire_track_spec {
    pub(crate) fn check(&self) -> Result<(ByKind<(), ()>, MotionSettings)> {
        let spec = self;
        check_reserved!(spec);
        let kind = match spec.kind {
            POSEWIRE_TRACK_PLACEMENTS => ByKind::Placements(()),
            POSEWIRE_TRACK_POSES => ByKind::Poses(()),
            _ => return Err(bad_enum!(spec.kind)),
        };
        Ok((kind, spec.motion.check()?))
    }
}

/// Follows the server's ticks a little behind, through jitter, pauses and changes of speed. After a
/// pause it takes back the time that it ran on for, but never a tick that had arrived.
/// After the server restarts, make it anew.
pub struct posewire_render_clock(RenderClock);

impl Object for posewire_render_clock {
    const TAG: [u8; 4] = *b"cloc";
}

/// The usual settings for a server that ticks `tick_rate` times a second.
#[unsafe(no_mangle)]
pub extern "C" fn posewire_motion_defaults(tick_rate: u32) -> posewire_motion_settings {
    let settings = MotionSettings::new(tick_rate);
    posewire_motion_settings {
        tick_rate,
        delay_ticks: settings.delay_ticks,
        max_jitter_ticks: settings.max_jitter_ticks,
        max_gap_delay_ticks: settings.max_gap_delay_ticks,
        extrapolation_ticks: settings.extrapolation_ticks,
        hold_ticks: settings.hold_ticks,
        snap_distance: settings.snap_distance,
        reserved: [0; 9],
    }
}

/// The instant `fraction` of a tick after `tick`.
#[unsafe(no_mangle)]
pub extern "C" fn posewire_time_at(tick: u32, fraction: f32) -> posewire_time {
    Time::new(tick, fraction).to_bits()
}

exports!(
    /// Gives the block that a clock needs.
    fn posewire_render_clock_memory(
        motion: *const posewire_motion_settings,
        memory: *mut posewire_memory,
    ) {
        input!(motion).check()?;
        output!(memory).write(memory_for::<posewire_render_clock>(0)?);
    }

    /// Makes a clock, which starts with the first tick that it observes.
    fn posewire_render_clock_init(
        block: *mut c_void,
        size: usize,
        motion: *const posewire_motion_settings,
        clock: *mut *mut posewire_render_clock,
    ) {
        let made = posewire_render_clock(RenderClock::new(input!(motion).check()?));
        output!(clock).write(block!(block, size, 0).finish(made));
    }

    /// Notes that a packet of `tick` has just arrived.
    fn posewire_render_clock_observe(clock: *mut posewire_render_clock, tick: u32) {
        object_mut!(clock).0.observe(tick);
    }

    /// Lets `seconds` pass, and gives the instant to draw. Call it once a frame, after reading that
    /// frame's packets. Until a tick has been observed it is `POSEWIRE_ERROR_NOT_READY`.
    fn posewire_render_clock_advance(
        clock: *mut posewire_render_clock,
        seconds: f32,
        time: *mut posewire_time,
    ) {
        let (clock, time) = (&mut object_mut!(clock).0, output!(time));
        time.write(clock.advance(seconds).ok_or(Failure::not_ready("no tick has come"))?.to_bits());
    }

    /// Says that the server now runs at `scale` times its tick rate, or with 0 that it is paused.
    /// The clock would find that out by itself, but only after some uneven frames.
    fn posewire_render_clock_set_time_scale(clock: *mut posewire_render_clock, scale: f32) {
        object_mut!(clock).0.set_time_scale(scale);
    }

    /// Gives how many ticks behind the arriving ones the clock aims to run, jitter included.
    fn posewire_render_clock_delay_ticks(clock: *const posewire_render_clock, ticks: *mut f32) {
        output!(ticks).write(object!(clock).0.delay_ticks());
    }
);
