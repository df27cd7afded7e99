//! Changing to a parent that is drawn at another instant.
//!
//! A child is carried at its parent's instant, which a gap delay may put well before its own. So
//! where a rider's way ends, the vehicle has not been drawn yet. The rider lands that far ahead of
//! its seat, and glides to it in the time that its own delay takes to become the vehicle's. It is
//! thus always where it truly was at its own time.
//!
//! ```text
//!   vehicle ────────□───────────────□──►
//!   rider   ───────────●╌╌╌╌╌╌╌╌╌╌╌╌●──►
//!                    lands        seated
//! ```

use super::Time;
use super::blend::{Crossing, Timeline};
use super::change::Change;
use super::gap::MOST_SLOWING;
use super::key::Key;
use super::tracks::Track;
use crate::scene::Nodes;

/// Where a node lands from its place under a new parent, and the ticks in which to make that good.
///
/// `None` unless it has changed parent in the `elapsed` ticks before the clock showed `time`, with
/// no jump, among nodes whose delays differ.
#[cold]
pub(super) fn landing<N: Nodes + ?Sized>(
    timeline: &Timeline<'_, Key, N>,
    node: u32,
    time: Time,
    elapsed: f32,
) -> Option<(Change, f32)> {
    let track = timeline.rings.get(node)?;
    let now = track.own_time(time);
    let mut passed = track.count_after(now.tick())..track.count_after(now.plus(-elapsed).tick());
    let (back, (left, from), (reached, to)) = passed.find_map(|later| {
        let back = later.checked_add(1)?;
        let (from, to) = (track.sample(back)?, track.sample(later)?);
        (from.1.parent_id != to.1.parent_id).then_some((back, from, to))
    })?;

    let (ids, own) = ([from.parent_id, to.parent_id], track.gap().delay_ticks());
    let delays = timeline.carriers(ids).map(|carrier| carrier.gap().delay_ticks());
    let (least, most) =
        delays.fold((own, own), |(least, most), delay| (least.min(delay), most.max(delay)));
    if least == most || from.is(Key::BLANK) || to.is(Key::BLANK | Key::FIRST) {
        return None;
    }
    // What is held back for its last frame has a delay that no earlier frame had.
    if timeline.carriers(ids).any(|carrier| is_ending(&carrier, time)) {
        return None;
    }
    let end = timeline.cross(Crossing { node, back, elapsed: left.ticks_to(reached) })?;
    let landed = timeline.reparent(end.transform, ids, Time::new(reached.from, own))?;
    let seat = to.steps.fill(to.transform, &landed);
    Some((Change::between(&seat, &landed), (most - least) / MOST_SLOWING))
}

/// Whether the clock, which shows `time`, has passed the end of a node that is still drawn.
fn is_ending(track: &Track<'_, Key>, time: Time) -> bool {
    let is_blank = |time: Time| track.span(time).is_some_and(|span| span.value.is(Key::BLANK));
    is_blank(time) && !is_blank(track.own_time(time))
}
