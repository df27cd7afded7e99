//! How far what was received lies from what was sent.

use glam::{DQuat, DVec3};
use posewire::replicate::Receiver;
use posewire::{Quat, Vec3};
use serde::Serialize;

use super::tips::TipErrors;
use crate::snapshot::Snapshot;

const BINS: usize = 64;

/// In metres and degrees.
#[derive(Default)]
pub(super) struct Errors<'a> {
    pub(super) position: Measure,
    pub(super) rotation: Measure,
    pub(super) tips: Option<TipErrors<'a>>,
}

/// One kind of error.
#[derive(Default)]
pub(super) struct Measure {
    /// Of values that are up to date: what the layout costs.
    pub(super) layout: Spread,
    /// The first of the worst of all values, however old: what the link costs too.
    pub(super) worst: Option<Sighting>,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Sighting {
    pub(super) error: f64,
    pub(super) tick: u32,
    pub(super) entity: u32,
    /// For an error in a pose.
    joint: Option<usize>,
}

/// What the page's `Spread` type describes.
#[derive(Serialize)]
pub(super) struct Histogram<'a> {
    title: &'static str,
    unit: &'static str,
    max: f64,
    mean: f64,
    bin_width: f64,
    counts: &'a [u64],
    worst: Sighting,
}

impl Errors<'_> {
    /// Compares the two ends at `tick`. The server's levels have been as they are from `since` on.
    /// Returns whether the client has all of them.
    pub(super) fn add(
        &mut self,
        (sent, tick): (&Snapshot, u32),
        since: u32,
        (received, receiver): (&Snapshot, &Receiver<Vec<u32>>),
    ) -> bool {
        let is_current = |id| receiver.entity(id).is_some_and(|entity| entity.current_at >= since);
        for (entity, parent, got) in received.placed() {
            let Some((_, truth)) = sent.place_of(entity).filter(|(of, _)| *of == parent) else {
                continue;
            };
            let seen = |error| Sighting { error, tick, entity, joint: None };
            let is_current = is_current(entity);
            self.position.add(seen(distance(truth.position, got.position)), is_current);
            self.rotation.add(seen(angle(truth.rotation, got.rotation)), is_current);
        }
        for (&entity, got) in received.posed.iter().zip(&received.poses) {
            let (Some(truth), Some(tips)) = (sent.pose_of(entity), &mut self.tips) else {
                continue;
            };
            let is_current = is_current(entity);
            for ((&truth, &got), &joint) in truth.iter().zip(got).zip(&tips.character.rig.slots) {
                let error = angle(truth, got);
                self.rotation.add(Sighting { error, tick, entity, joint: Some(joint) }, is_current);
            }
            if is_current {
                tips.add(truth, got);
            }
        }
        sent.entities().iter().all(|&id| is_current(id))
    }

    pub(super) fn histograms(&self) -> Vec<Histogram<'_>> {
        let position = self.position.histogram("Position error", " cm", 100.0);
        position.into_iter().chain(self.rotation.histogram("Rotation error", "°", 1.0)).collect()
    }
}

impl Measure {
    fn add(&mut self, sighting: Sighting, is_current: bool) {
        // A value that was not finite has no error.
        if !sighting.error.is_finite() {
            return;
        }
        if self.worst.is_none_or(|worst| sighting.error > worst.error) {
            self.worst = Some(sighting);
        }
        if is_current {
            self.layout.add(sighting.error);
        }
    }

    pub(super) fn drift(&self) -> f64 {
        self.worst.map_or(0.0, |worst| worst.error)
    }

    fn histogram(
        &self,
        title: &'static str,
        unit: &'static str,
        scale: f64,
    ) -> Option<Histogram<'_>> {
        let layout = &self.layout;
        let [max, mean, error, bin_width] =
            [layout.max, layout.mean(), self.drift(), layout.bin_width].map(|it| it * scale);
        let worst = Sighting { error, ..self.worst? };
        Some(Histogram { title, unit, max, mean, bin_width, counts: layout.counts(), worst })
    }
}

/// The distribution of one kind of error, whose size is not known beforehand.
#[derive(Clone, Debug)]
pub(super) struct Spread {
    pub(super) max: f64,
    sum: f64,
    /// It doubles whenever an error falls beyond the last bin.
    bin_width: f64,
    counts: [u64; BINS],
}

impl Default for Spread {
    fn default() -> Self {
        Self { max: 0.0, sum: 0.0, bin_width: 1e-9, counts: [0; BINS] }
    }
}

impl Spread {
    fn add(&mut self, error: f64) {
        while error >= self.bin_width * BINS as f64 {
            let old = self.counts;
            self.counts = std::array::from_fn(|bin| old.iter().skip(2 * bin).take(2).sum());
            self.bin_width *= 2.0;
        }
        self.counts[((error / self.bin_width) as usize).min(BINS - 1)] += 1;
        self.max = self.max.max(error);
        self.sum += error;
    }

    pub(super) fn mean(&self) -> f64 {
        self.sum / self.counts.iter().sum::<u64>().max(1) as f64
    }

    /// Up to the last bin that has anything.
    fn counts(&self) -> &[u64] {
        &self.counts[..self.counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1)]
    }
}

/// In metres.
fn distance(sent: Vec3, received: Vec3) -> f64 {
    let wide = |v: Vec3| DVec3::new(v.x.into(), v.y.into(), v.z.into());
    wide(sent).distance(wide(received))
}

/// The turn from one rotation to the other, in degrees. Neither needs unit length.
fn angle(sent: Quat, received: Quat) -> f64 {
    let wide = |q: Quat| DQuat::from_xyzw(q.x.into(), q.y.into(), q.z.into(), q.w.into());
    let turn = wide(sent).conjugate() * wide(received);
    if !turn.is_finite() {
        return f64::NAN;
    }
    // An arc cosine would lose small angles.
    2.0 * turn.xyz().length().atan2(turn.w.abs()).to_degrees()
}
