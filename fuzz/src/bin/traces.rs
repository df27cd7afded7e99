//! CSV traces. One that is accepted is in order, and reads the same when written out again.
#![no_main]

use std::fmt::Write;
use std::sync::LazyLock;

use posewire::Transform;
use posewire_cli::input::{DecimalMark, Recording, Row, Trace};
use posewire_fuzz::{Script, Share, plant, text};

static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(seeds);
static FILES: Share = Share::of("files as traces");

libfuzzer_sys::fuzz_target!(init: plant("traces", &*SEEDS), |input: &[u8]| {
    let mut script = Script(input);
    let decimal = script.pick(&[None, Some(DecimalMark::Point), Some(DecimalMark::Comma)]);
    let recording = text::parse(script.0, decimal);
    FILES.note(matches!(recording, Some(Recording::Trace(_))));
    if let Some(Recording::Trace(trace)) = recording {
        check(trace);
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    text::mutate(data, size, most, seed, &SEEDS)
});

fn check(mut trace: Trace) {
    assert!(!trace.rows.is_empty() && trace.rows.iter().all(|row| row.entity != 0));
    assert!(trace.rows.is_sorted_by(|a, b| (a.tick, a.entity) < (b.tick, b.entity)));
    // A counter that is written out may look like a flag, so the column is left out.
    for row in &mut trace.rows {
        let teleports = std::mem::take(&mut row.transform.teleports);
        assert!(teleports == 0 || trace.teleports.is_some());
    }
    trace.teleports = None;
    assert_eq!(text::parse_written(&write(&trace)), Recording::Trace(trace));
}

fn write(trace: &Trace) -> String {
    let mut text = String::from("tick,entity,parent,x,y,z,qx,qy,qz,qw");
    for Row { tick, entity, parent, transform, .. } in &trace.rows {
        let Transform { position: p, rotation: q, .. } = transform;
        write!(text, "\n{tick},{entity},{parent}").unwrap();
        for number in [p.x, p.y, p.z, q.x, q.y, q.z, q.w] {
            write!(text, ",{:e}", f64::from(number)).unwrap();
        }
    }
    text
}

const TRACE: &str = "\
tick,entity,parent,x,y,z,qx,qy,qz,qw,teleport
0,1,0,1.5,-2.25,3,0,0,0.6,0.8,0
0,4000000000,1,0.125,0,1234.5,0,0,0,1,1
1,1,-1,1e3,NaN,3,0,0,0.8,0.6,true
";

fn seeds() -> Vec<Vec<u8>> {
    let texts = [
        TRACE.into(),
        TRACE.replace(',', ";").replace('.', ",").replace("1234", "1.234"),
        TRACE.replace(',', "\t").replace("\t3\t", "\t3\t\t"),
        format!("# {}", TRACE.replace(',', "  ")),
        TRACE.replace(',', " | ").replacen('\n', "\n---+---\n", 1),
        TRACE.lines().map(|line| format!("\"{line}\"\r\n")).collect(),
        format!("Root motion\nx y z of each entity by tick\n,,\n{TRACE}// end\n{TRACE}"),
        "Frame,ID,Pos X (cm),y_mm,z,Parent Node\n-,-,m,ft,km\n0,1,2,3, \"4\",\"a\nb\"".into(),
        "tick entity x y z\n\"1\" 0 1 −1 1’234.5 2\n\"2\" 2 1 0 0 0\n\"3\" 4 1 0 0 0".into(),
        "tick;id;x;y;z;teleport\n0;1;0;0;0;1\n1;1;0;0;0;1\n9007199254740;1;1,250;0;0;2".into(),
    ];
    let encoded = [text::as_windows_saves(TRACE), [b"Caf\xE9\n", TRACE.as_bytes()].concat()];
    let files = texts.into_iter().map(String::into_bytes).chain(encoded);
    files.map(|file| [&[0], &file[..]].concat()).collect()
}
