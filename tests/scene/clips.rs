//! Selections and precision on the motion-capture clips in the folder that `POSEWIRE_DATA` names.

use std::collections::VecDeque;
use std::fs;

use posewire::quantize::Grid;
use posewire::record::{Manifest, PrecisionTable};
use posewire::replicate::{Capacity, History, Receiver, Sender};
use posewire::scene::{Compensation, NO_PARENT, Selection, Skeleton};
use posewire::{Pose, Quat, Vec3};

use crate::common::data_path;
use crate::figure::{Figure, capture};

const TICK_RATE: f64 = 30.0;
const LAG_TICKS: usize = 4;

struct Clip {
    title: String,
    /// The joints, and then the end sites.
    rig: Figure,
    joints: usize,
    ticks: Vec<Vec<Quat>>,
}

impl Clip {
    /// For well-formed files whose names have no spaces. The command has the forgiving reader.
    fn read(title: String, text: &str) -> Self {
        let words = &mut text.split_whitespace();
        let (mut rig, mut ends) = (Figure::default(), Vec::new());
        let (mut open, mut channels, mut name) = (vec![NO_PARENT], Vec::new(), None);
        while let Some(word) = words.next().filter(|&word| word != "MOTION") {
            let parent = *open.last().unwrap();
            match word {
                "ROOT" | "JOINT" => name = words.next(),
                "OFFSET" => {
                    let [x, y, z] = [(); 3].map(|()| words.next().unwrap().parse().unwrap());
                    let offset = Vec3::new(x, y, z);
                    open.push(name.map_or(NO_PARENT, |name| rig.push(name, parent, offset)));
                    ends.extend(name.take().is_none().then_some((parent, offset)));
                }
                "CHANNELS" => {
                    let count = words.next().unwrap().parse().unwrap();
                    channels.extend(words.take(count).map(|channel| (parent as usize, channel)));
                }
                "}" => _ = open.pop(),
                _ => {}
            }
        }
        let joints = rig.names.len();
        ends.into_iter().for_each(|(parent, offset)| _ = rig.push("end", parent, offset));

        let numbers: Vec<f64> = words.skip(4).map(|word| word.parse().unwrap()).collect();
        let frames: Vec<_> = numbers[1..].chunks_exact(channels.len()).collect();
        let nearest = |tick| (f64::from(tick) / TICK_RATE / numbers[0]).round() as usize;
        let pose = |frame: &&[f64]| {
            let mut pose = vec![Quat::IDENTITY; rig.names.len()];
            for (&(joint, channel), degrees) in channels.iter().zip(*frame) {
                if let Some(axis) = channel.strip_suffix("rotation") {
                    let [x, y, z] = ["X", "Y", "Z"].map(|it| f32::from(it == axis));
                    let turn =
                        Quat::from_axis_angle(Vec3::new(x, y, z), degrees.to_radians() as f32);
                    pose[joint] = pose[joint] * turn;
                }
            }
            pose
        };
        let ticks = (0..).map_while(|tick| frames.get(nearest(tick))).map(pose).collect();
        Self { title, rig, joints, ticks }
    }

    fn all() -> Vec<Self> {
        let paths = fs::read_dir(data_path("bvh")).unwrap().map(|entry| entry.unwrap().path());
        let clips = paths.filter(|path| path.is_file()).map(|path| {
            Self::read(
                path.file_name().unwrap().display().to_string(),
                &fs::read_to_string(&path).unwrap(),
            )
        });
        let clips: Vec<_> = clips.collect();
        assert!(!clips.is_empty());
        clips
    }

    fn select(&self, slots: usize) -> Selection {
        Selection::body(&self.rig.parents[..self.joints], slots).unwrap()
    }

    /// The bytes of all packets, and the largest error in what the Receiver then holds.
    fn send(
        &self,
        selection: &Selection,
        table: &PrecisionTable,
        compensation: Option<&Compensation>,
    ) -> (f64, f64) {
        let parts: Vec<_> = (0..).map_while(|part| table.part(part)).collect();
        let layouts: Vec<_> = parts.iter().map(|part| part.layout()).collect();
        let manifest = Manifest::new(&layouts).unwrap();
        let room = &Capacity::new(&manifest, 1);
        let mut history = History::new(room, vec![0; History::storage_words(room)]).unwrap();
        let mut sender = Sender::new(room, vec![0; Sender::storage_words(room)]).unwrap();
        let mut receiver = Receiver::new(room, vec![0; Receiver::storage_words(room)]).unwrap();
        sender.set_interest([1]).unwrap();

        let (mut acks, mut bytes, mut worst) = (VecDeque::<Vec<u8>>::new(), 0, 0.0f64);
        for (tick, truth) in (0..).zip(&self.ticks) {
            history.begin_tick(tick).unwrap();
            for (part, pose) in parts.iter().zip(capture(selection, compensation, truth)) {
                history.capture(part, &[1], &[pose]).unwrap();
            }
            history.end_tick();
            if acks.len() == LAG_TICKS {
                sender.acknowledge(&acks.pop_front().unwrap()).unwrap();
            }
            while let Some(packet) = sender.write(&history, &mut [0; 1200]).unwrap() {
                bytes += packet.len();
                receiver.read(packet).unwrap();
            }
            acks.push_back(receiver.ack().as_bytes().to_vec());
            let held: Vec<Pose> = parts.iter().map(|part| receiver.get(part, 1).unwrap()).collect();
            worst = worst.max(self.rig.error(selection, truth, &held));
        }
        (bytes as f64, worst)
    }
}

#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn each_clip_cut_to_24_keeps_its_head_hands_and_feet() {
    for clip in Clip::all() {
        let name = |&joint: &u32| clip.rig.names[joint as usize].to_lowercase();
        let kept: Vec<_> = clip.select(24).joints().iter().map(name).collect();
        let count = |ends: [&str; 2]| {
            kept.iter().filter(|it| ends.iter().any(|end| it.ends_with(end))).count()
        };
        let counts = [["head"; 2], ["hand", "wrist"], ["foot", "ankle"]].map(count);
        assert_eq!(counts, [1, 2, 2], "{}: {kept:?}", clip.title);
    }
}

#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn a_fitted_table_takes_fewer_bytes_than_ten_bits_at_the_same_error() {
    for slots in [24, 256] {
        let gain = |clip: &Clip| {
            let (rig, selection) = (&clip.rig, clip.select(slots));
            let uniform = PrecisionTable::new(&vec![10; selection.joints().len()]).unwrap();
            let (before, bound) = clip.send(&selection, &uniform, None);

            let skeleton = Skeleton::new(&rig.parents, &rig.offsets, &selection).unwrap();
            let table =
                skeleton.precision(bound as f32, &clip.ticks.concat(), Grid::Centered).unwrap();
            let compensation = Compensation::new(&selection, &rig.parents, &table).unwrap();
            let (after, error) = clip.send(&selection, &table, Some(&compensation));
            println!(
                "{:28} {before:6} {after:6} {:.3} {:?} {}",
                clip.title,
                before / after,
                table.bits(),
                table.still().count()
            );
            assert!(error <= bound, "{}: {error} is over {bound}", clip.title);
            (before / after).ln()
        };
        let gains: Vec<_> = Clip::all().iter().map(gain).collect();
        let mean = (gains.iter().sum::<f64>() / gains.len() as f64).exp();
        println!("up to {slots} slots: a geometric mean of {mean:.3}");
        assert!(mean >= 1.12);
    }
}
