//! Clips as exporters and people save them.

use glam::DVec3;
use posewire_cli::input::{self, Clip, Options, Problem, Recording};

pub(crate) const CLEAN: &str = "\
HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Chest
  {
    OFFSET 0 1.0 0
    CHANNELS 3 Xrotation Yrotation Zrotation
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
1 2 3 45.5 0 -10 -1.5 0 0
";

fn try_read(bytes: impl Into<Vec<u8>>) -> Result<(Clip, Vec<Problem>), Problem> {
    let mut warnings = Vec::new();
    match input::parse(&bytes.into(), &Options::default(), &mut warnings)? {
        Recording::Clip(clip) => Ok((clip, warnings)),
        other => panic!("taken for {other:?}"),
    }
}

pub(crate) fn read(bytes: impl Into<Vec<u8>>) -> Clip {
    try_read(bytes).unwrap().0
}

#[test]
fn rotation_order_is_honoured() {
    let xyz = CLEAN.replacen("Zrotation Xrotation Yrotation", "Xrotation Yrotation Zrotation", 1);
    for (text, expected) in [(CLEAN, DVec3::Z), (&xyz.replace("90 90 0", "90 0 90"), -DVec3::X)] {
        let clip = read(text);
        assert!((clip.local(0, 0).1 * clip.local(0, 1).0).abs_diff_eq(expected, 1e-12));
    }
}

#[test]
fn names_stay_whole() {
    let names =
        ["Left Arm", "rig:Hip.L", "左腕", "Бедро", "MOTION", "End Site", "a{0}", "#1", "=1+1"];
    for name in names {
        assert_eq!(read(CLEAN.replace("Chest", name)).joints[1].name, name);
        assert_eq!(read(CLEAN.replace("Chest\n ", name)).joints[1].name, name);
    }
}

#[test]
fn a_comment_is_no_part_of_a_name() {
    for (written, name) in [
        ("Chest # upper body", "Chest"),
        ("Chest\t#upper {", "Chest"),
        ("Chest // upper body", "Chest"),
        ("Chest// upper body", "Chest"),
        ("\"Chest\" # the \"upper\" body", "Chest"),
        ("# on the next line\nChest # here", "Chest"),
        ("Bone #2 # upper body", "Bone #2"),
        ("C#", "C#"),
        ("\"a # b // c { OFFSET\"", "a # b // c { OFFSET"),
        ("// nameless", "joint 1"),
    ] {
        assert_eq!(read(CLEAN.replace("Chest", written)).joints[1].name, name, "{written}");
    }
    assert_eq!(read(CLEAN.replace("Chest\n  {", "Chest { # upper body")), read(CLEAN));
}

#[test]
fn names_in_a_legacy_encoding_give_a_warning_and_the_same_motion() {
    let text = CLEAN.replace("Chest", "Oberkörper");
    let (clip, warnings) = try_read(encoding_rs::WINDOWS_1252.encode(&text).0).unwrap();
    assert_eq!(clip, read(text.replace('ö', "\u{FFFD}")));
    assert!(warnings[0].cause.contains("not UTF-8"));
}

#[test]
fn a_wrong_frame_count_gives_the_whole_rows_and_a_warning() {
    let one_row = &CLEAN[..CLEAN.find("1 2 3").unwrap()];
    for (text, frames) in [
        (format!("{CLEAN}\n0 0 0 0 0 0 0 0 0\n\n"), 3),
        (format!("{one_row}\n \n"), 1),
        (format!("{one_row}1 2 3 4"), 1),
        (CLEAN.replace("Frames: 2", "Frames: 99999999999999"), 2),
    ] {
        let (clip, warnings) = try_read(text).unwrap();
        assert_eq!(clip.frames(), frames);
        assert!(warnings.iter().any(|it| it.line == Some(17) && it.cause.contains("header says")));
    }
}

#[test]
fn every_way_of_saving_gives_the_same_clip() {
    let (head, frames) = CLEAN.split_at(CLEAN.find("0 0 0 90").unwrap());
    let names_kept = |text: String| text.replace("HIPS", "Hips").replace("CHEST", "Chest");
    for (name, text) in [
        ("runs of white space", CLEAN.replace(' ', " \t  ").replace('\n', " \t\n")),
        ("blank lines", CLEAN.replace('\n', "\n\n")),
        ("CRLF", CLEAN.replace('\n', "\r\n")),
        ("CR", CLEAN.replace('\n', "\r")),
        ("byte-order mark", format!("\u{FEFF}{CLEAN}")),
        ("upper case", names_kept(CLEAN.to_uppercase())),
        ("lower case", CLEAN.to_lowercase().replace("hips", "Hips").replace("chest", "Chest")),
        ("decimal commas", CLEAN.replace('.', ",")),
        ("commas between values", format!("{head}{}", frames.replace(' ', ", "))),
        ("exponents", CLEAN.replace("10.5", "1.05e+001")),
        ("no-break spaces", CLEAN.replace(' ', "\u{A0}")),
        ("one line", CLEAN.replace('\n', " ")),
        ("wrapped frames", format!("{head}{}", frames.replace(" 0 ", " 0\n"))),
        ("colons", CLEAN.replace("Frames: ", "Frames :").replace("Frame Time: ", "FrameTime:")),
        ("no frame count", CLEAN.replace("Frames: 2\n", "")),
        ("quoted names", CLEAN.replace("Chest", "\"Chest\"")),
        ("names on the next line", CLEAN.replace("JOINT ", "JOINT\n").replace(" Site", "\nSite")),
        ("colon after MOTION", CLEAN.replace("MOTION", "MOTION:")),
        ("comment after a frame", CLEAN.replace("20 30", "20 30 # rest pose")),
        ("title like a root", format!("Root motion\n{CLEAN}")),
        ("long licence", "# All rights reserved.\n".repeat(200) + CLEAN),
        ("named end site", CLEAN.replace("End Site", "End Site Head")),
        (
            "comments",
            format!("Take 3\n# exported\n{}// end", CLEAN.replace("MOTION", "# x\nMOTION")),
        ),
    ] {
        assert_eq!(try_read(text), Ok((read(CLEAN), Vec::new())), "{name}");
    }
}

#[test]
fn a_bad_file_gives_its_line_and_cause() {
    let joints = |joint: &str, count| format!("HIERARCHY\nROOT a\n{{\n{}", joint.repeat(count));
    for (text, line, cause) in [
        (CLEAN.replace("0 1.0 0", "0 1.0"), 9, "a number of the OFFSET"),
        (CLEAN.replace("3 Xrotation", "3 Wrotation"), 9, "found \"Wrotation\""),
        (CLEAN.replace("CHANNELS 3", "CHANNELS 3000000000"), 9, "a joint has 0 to 9"),
        (CLEAN.replace("}\nMOTION", "MOTION"), 15, "expected JOINT, End Site or }"),
        (CLEAN[..CLEAN.find("MOTION").unwrap()].into(), 15, "the file ends"),
        (CLEAN.replace("0.033333", "0"), 18, "it is in seconds"),
        (CLEAN.replace("0.033333", "33.3"), 18, "it is in seconds"),
        (CLEAN.replace(" 20 30", " 20"), 19, "8 values and the hierarchy 9"),
        (CLEAN.replace("-1.5 0 0", "-1.5 0 0 0"), 20, "10 values and the hierarchy 9"),
        (CLEAN.replace("45.5", "nan"), 20, "value 4 is \"nan\""),
        (CLEAN.replace("Chest", &"é".repeat(501)), 6, "a name than the limit"),
        (joints("JOINT b\n{\n", 100_000), 2002, "nesting than the limit"),
        (joints("JOINT b\n{}\n", 100_000), 20_002, "joints than the limit"),
    ] {
        let problem = try_read(text).unwrap_err();
        assert!(problem.line == Some(line) && problem.cause.contains(cause), "{problem}: {cause}");
    }
}

#[test]
fn a_clip_cut_anywhere_is_refused_or_read_in_part() {
    for end in 0..CLEAN.len() {
        if let Ok((clip, warnings)) = try_read(&CLEAN[..end]) {
            assert!(clip.frames() == 2 || !warnings.is_empty());
        }
    }
}
