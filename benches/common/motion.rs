//! Motion to measure on: recorded traces if they are at hand, and generated paths if not.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use posewire::record::Pose;
use posewire::{Quat, Transform, Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// One entity's transform at each tick.
type Track = Vec<Transform>;

/// Tracks shorter than a second are left out.
const MIN_TICKS: usize = 30;

pub(crate) struct Motion {
    /// The tracks of each trace.
    scenes: Vec<Vec<Track>>,
}

impl Motion {
    /// Reads `traces/*.csv` in the folder that `POSEWIRE_DATA` names, and says what it found.
    pub(crate) fn load() -> Self {
        let Some(data) = env::var_os("POSEWIRE_DATA").map(PathBuf::from) else {
            println!("motion: generated (set POSEWIRE_DATA for real traces)");
            return Self { scenes: vec![generated()] };
        };
        let folder = data.join("traces");
        let entries = fs::read_dir(&folder).unwrap_or_else(|e| panic!("{}: {e}", folder.display()));
        let mut paths: Vec<_> =
            entries.map(|entry| entry.expect("a readable folder").path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "csv"));
        paths.sort();
        let scenes: Vec<_> = paths.iter().map(|p| read(p)).filter(|t| !t.is_empty()).collect();
        assert!(!scenes.is_empty(), "{} has no traces", folder.display());
        println!("motion: {} traces", scenes.len());
        Self { scenes }
    }

    /// `count` entities at one tick. They are drawn from the traces in turn; each plays a track
    /// to and fro, from a start of its own.
    pub(crate) fn transforms(&self, count: usize, tick: usize) -> Vec<Transform> {
        let at = |entity: usize| {
            let (scene, nth) = (entity % self.scenes.len(), entity / self.scenes.len());
            let track = &self.scenes[scene][nth % self.scenes[scene].len()];
            let period = 2 * (track.len() - 1);
            let phase = (tick + 97 * nth) % period;
            track[phase.min(period - phase)]
        };
        (0..count).map(at).collect()
    }

    pub(crate) fn rotations(&self, count: usize) -> Vec<Quat> {
        self.transforms(count, 0).iter().map(|transform| transform.rotation).collect()
    }

    /// Full poses, whose slots hold the traces' rotations.
    pub(crate) fn poses(&self, count: usize) -> Vec<Pose> {
        self.rotations(count * Pose::SLOTS).chunks(Pose::SLOTS).map(Pose::new).collect()
    }
}

/// Rows are `tick,entity,parent,x,y,z,qx,qy,qz,qw`, in the order of their ticks.
fn read(path: &Path) -> Vec<Track> {
    let text = fs::read_to_string(path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    let mut tracks = BTreeMap::<u32, Track>::new();
    for line in text.lines().skip(1) {
        let cells: Vec<f32> = line.split(',').map_while(|cell| cell.parse().ok()).collect();
        let [_, entity, _, x, y, z, qx, qy, qz, qw, ..] = cells[..] else {
            panic!("{}: not a row of a trace: {line}", path.display());
        };
        let transform = Transform::new(Vec3::new(x, y, z), Quat::new(qx, qy, qz, qw));
        tracks.entry(entity as u32).or_default().push(transform);
    }
    tracks.into_values().filter(|track| track.len() >= MIN_TICKS).collect()
}

/// Bodies that circle and tumble, each at its own pace.
fn generated() -> Vec<Track> {
    let mut rng = SmallRng::seed_from_u64(1);
    let track = |_| {
        let [x, z, pace, spin, tilt, heading]: [f32; 6] = rng.random();
        let at = |tick| {
            let (sin, cos) = (tick as f32 * 0.02 * (pace + 0.1)).sin_cos();
            let position = Vec3::new(400.0 * x + 20.0 * cos, 2.0 + sin, 400.0 * z + 20.0 * sin);
            let turn = glam::Quat::from_rotation_y(6.3 * heading + tick as f32 * 0.1 * spin)
                * glam::Quat::from_rotation_x(3.1 * tilt * sin);
            Transform::new(position, Quat::new(turn.x, turn.y, turn.z, turn.w))
        };
        (0..300).map(at).collect()
    };
    (0..256).map(track).collect()
}
