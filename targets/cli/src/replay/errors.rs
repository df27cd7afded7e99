//! How far what was received lies from what was sent.

use glam::{DQuat, DVec3};
use posewire::replicate::Receiver;
use posewire::{Quat, Vec3};

use crate::report::Histogram;
use crate::snapshot::Snapshot;

const BINS: usize = 64;

/// In metres and degrees.
#[derive(Debug, Default)]
pub(super) struct Errors {
    /// Of values that are up to date: what the layout costs.
    pub(super) position: Spread,
    pub(super) rotation: Spread,
    /// The worst of all values, however old: what the link costs too.
    pub(super) position_drift: f64,
    pub(super) rotation_drift: f64,
}

impl Errors {
    /// Compares the two ends at one tick. The server's levels have been as they are from `since` on.
    /// Returns whether the client has all of them.
    pub(super) fn add(
        &mut self,
        sent: &Snapshot,
        since: u32,
        (received, receiver): (&Snapshot, &Receiver<Vec<u32>>),
    ) -> bool {
        let is_current = |id| receiver.entity(id).is_some_and(|entity| entity.current_at >= since);
        let add = |spread: &mut Spread, drift: &mut f64, error: f64, is_current: bool| {
            // A value that was not finite has no error.
            if error.is_finite() {
                *drift = drift.max(error);
                if is_current {
                    spread.add(error);
                }
            }
        };
        for (id, parent, got) in received.placed() {
            let Some((_, truth)) = sent.place_of(id).filter(|(of, _)| *of == parent) else {
                continue;
            };
            let (moved, turned) =
                (distance(truth.position, got.position), angle(truth.rotation, got.rotation));
            let is_current = is_current(id);
            add(&mut self.position, &mut self.position_drift, moved, is_current);
            add(&mut self.rotation, &mut self.rotation_drift, turned, is_current);
        }
        for (&id, got) in received.posed.iter().zip(&received.poses) {
            let (truth, is_current) = (sent.pose_of(id), is_current(id));
            for (&truth, &got) in truth.iter().flat_map(|pose| pose.used()).zip(&got.rotations) {
                add(&mut self.rotation, &mut self.rotation_drift, angle(truth, got), is_current);
            }
        }
        sent.entities().iter().all(|&id| is_current(id))
    }

    pub(super) fn histograms(&self) -> Vec<Histogram<'_>> {
        let position = self.position.histogram("Position error", " cm", 100.0, self.position_drift);
        let rotation = self.rotation.histogram("Rotation error", "°", 1.0, self.rotation_drift);
        [position, rotation].into_iter().filter(|it| !it.counts.is_empty()).collect()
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

    pub(super) fn is_empty(&self) -> bool {
        self.counts().is_empty()
    }

    pub(super) fn mean(&self) -> f64 {
        self.sum / self.counts.iter().sum::<u64>().max(1) as f64
    }

    fn histogram(
        &self,
        title: &'static str,
        unit: &'static str,
        scale: f64,
        drift: f64,
    ) -> Histogram<'_> {
        let [max, mean, drift, bin_width] =
            [self.max, self.mean(), drift, self.bin_width].map(|it| it * scale);
        Histogram { title, unit, max, mean, drift, bin_width, counts: self.counts() }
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
