//! BVH clips. One that is accepted is a sound skeleton, and reads the same when written out again.
#![no_main]

use std::fmt::Write;
use std::sync::LazyLock;

use posewire_cli::input::{Clip, Recording};
use posewire_fuzz::{Share, plant, text};

static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(seeds);
static FILES: Share = Share::of("files as clips");

libfuzzer_sys::fuzz_target!(init: plant("bvh", &*SEEDS), |file: &[u8]| {
    let recording = text::parse(file, None);
    FILES.note(matches!(recording, Some(Recording::Clip(_))));
    if let Some(Recording::Clip(clip)) = recording {
        check(&clip);
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    text::mutate(data, size, most, seed, &SEEDS)
});

fn check(clip: &Clip) {
    assert!(clip.frames() > 0 && clip.frame_time > 0.0 && clip.frame_time.is_finite());
    let Recording::Clip(again) = text::parse_written(&write(clip)) else { panic!("not a clip") };
    assert_eq!((again.joints.len(), again.frame_time), (clip.joints.len(), clip.frame_time));
    let last = clip.frames() - 1;
    for (index, (joint, other)) in clip.joints.iter().zip(&again.joints).enumerate() {
        assert!(joint.parent < Some(index) && !joint.name.is_empty() && !joint.name.contains('\n'));
        assert_eq!((joint.parent, joint.offset), (other.parent, other.offset));
        assert_eq!(writable(&joint.name), other.name);
        let (translation, rotation) = clip.local(last, index);
        assert!(translation.as_vec3().is_finite() && rotation.is_normalized());
        assert_eq!(again.local(0, index).0, translation);
    }
}

/// The skeleton, and the translations of the last frame.
fn write(clip: &Clip) -> String {
    let (mut text, mut frame, mut open) = (String::from("HIERARCHY\n"), String::new(), Vec::new());
    for (index, joint) in clip.joints.iter().enumerate() {
        while open.pop_if(|top| Some(*top) != joint.parent).is_some() {
            text += "}\n";
        }
        open.push(index);
        let (name, [x, y, z]) = (writable(&joint.name), joint.offset.to_array());
        writeln!(text, "JOINT \"{name}\" {{ OFFSET {x:e} {y:e} {z:e}").unwrap();
        text += "CHANNELS 3 Xposition Yposition Zposition\n";
        let [x, y, z] = clip.local(clip.frames() - 1, index).0.to_array();
        write!(frame, "{x:e} {y:e} {z:e} ").unwrap();
    }
    format!("{text}{}MOTION\nFrame Time: {:e}\n{frame}", "}".repeat(open.len()), clip.frame_time)
}

/// BVH has no escapes.
fn writable(name: &str) -> String {
    name.replace('"', "_")
}

const CLIP: &str = "\
HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left Arm # a comment
  {
    OFFSET 0 1.5 0
    CHANNELS 3 Xrotation Yrotation Zscale
    End Site
    {
      OFFSET 0 0.5 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.033333
0 0 0 90 90 0 10.5 20 30
1 2 3 45.5 0 -10 -1.5e1 0 0
";

fn seeds() -> Vec<Vec<u8>> {
    let texts = [
        CLIP.into(),
        CLIP.replace(" # a comment", "").replace('\n', " "),
        CLIP.replace('.', ",").replace('\n', "\r\n").to_lowercase(),
        CLIP.replace("Left Arm", "\"左腕 #2\" // a{0}").replace("End Site", "End_Site tip"),
        CLIP.replace("90 0 ", "90, 0;\n").replace("Frame Time", "FrameTime"),
        CLIP.replace("Frames: 2\n", "").replace("0.5 0", "0.5 0 CHANNELS 0") + "1 2",
        "Take 3\nROOT{CHANNELS 1 Xrotation}MOTION:Frame_Time 1 Frames 1 −1".into(),
    ];
    let (head, tail) = CLIP.split_once("Hips").unwrap();
    let encoded =
        [text::as_windows_saves(CLIP), [head.as_bytes(), b"H\xFCfte", tail.as_bytes()].concat()];
    texts.into_iter().map(String::into_bytes).chain(encoded).collect()
}
