//! The second decoder and a Receiver agree on every packet, and every part of the page is met.
//!
//! `POSEWIRE_SEEDS` multiplies the number of runs, and `--nocapture` shows what they met.

mod catalogue;
mod forge;
mod pair;
mod stream;
mod world;

use self::pair::Met;
use super::pages::header::Admission;
use super::pages::layout::{Field, Grid, Layout, Range, Role};
use super::pages::trace::{Form, Refusal};

fn over_seeds(count: u64, run: impl Fn(u64, &mut Met)) -> Met {
    let times = std::env::var("POSEWIRE_SEEDS").map_or(1, |times| times.parse().unwrap());
    let mut met = Met::default();
    for seed in 0..count * times {
        println!("seed {seed}");
        run(seed, &mut met);
    }
    println!("{met:?}");
    met
}

fn assert_every_form(met: &Met) {
    use {Admission::*, Form::*, Role::*};

    let mut forms =
        vec![Whole, Despawn, Leave, Rewind, Rest, Parent, Grant, MoveAfterRest, EqualRecord];
    forms.extend([First, NewConnection, Later, SameNumber].map(Admitted));
    forms.extend([1, 2, 3].map(Baselines));
    forms.extend([LeadingAxis, Joint, Quantized, Number, Raw].map(Moving));
    for flag in [false, true] {
        forms.extend([
            Header { long: flag, one_way: false },
            Header { long: true, one_way: flag },
            Delta { gap: flag },
            End { complete: flag },
            Sparse { keep: flag },
            Block { turned: false, woken: flag },
            Block { turned: true, woken: flag },
            Rebased { across_blocks: flag },
        ]);
    }
    forms.retain(|form| !met.forms.contains_key(form));
    assert_eq!(forms, [], "never met");
}

fn assert_refusals(met: &Met, refusals: &[Refusal]) {
    for refusal in refusals {
        assert!(met.refusals.contains_key(refusal), "never met {refusal:?}");
    }
}

#[test]
fn a_senders_packets_are_read_alike() {
    let met = over_seeds(30, |seed, met| stream::run(seed, 200, false, met));
    assert_every_form(&met);
    assert!(!met.refusals.contains_key(&Refusal::Unspecified));
}

#[test]
fn damaged_packets_are_read_or_refused_alike() {
    use Refusal::*;

    let met = over_seeds(15, |seed, met| stream::run(seed, 100, true, met));
    assert_refusals(&met, &[CutShort, Golomb, Padding, OtherManifest, NoTickFits]);
}

#[test]
fn forged_packets_are_read_or_refused_alike() {
    use Refusal::*;

    let met = over_seeds(30, |seed, met| forge::run(seed, 200, met));
    assert_every_form(&met);
    assert!(met.forms.contains_key(&Form::MovedId));
    assert_refusals(&met, &[Varint, NothingToLeanOn, NotAdmitted, NotBare, NoSuchSlot, SlotTwice]);
    assert_refusals(&met, &[ZeroId, NoRoomForRecord, TooFewBaselines, BaselineTooOld]);
}

#[test]
fn the_librarys_record_types_have_the_fields_that_the_page_gives() {
    let range = |min, max, bits| Range { min, max, bits, grid: Grid::Centered };
    let axis = Some(range(-1000.0, 1000.0, 16));
    let rotation = Field::Rotation { bits: 10, grid: Grid::Centered };
    let joints = [10, 7, 4].map(|bits| Field::Rotation { bits, grid: Grid::Vixen });
    let (time, speed) = (Field::Range(range(0.0, 1.0, 8)), Field::Range(range(-8.0, 8.0, 10)));
    let byte = Field::Bits(8);
    let counted = |items: &[Field]| [&[byte], items].concat();
    let described = [
        ("transform", vec![Field::Vector([axis; 3]), rotation, byte]),
        ("door", vec![rotation, byte]),
        ("lift", vec![Field::Vector([None, axis, None]), byte]),
        ("rotation", vec![rotation]),
        ("pose", counted(&[rotation; 24])),
        ("arm", counted(&joints)),
        ("animator_state", vec![Field::Integer { min: 0, max: 65_535 }, time, speed]),
        ("animator_parameters", counted(&[Field::Float; 16])),
    ];
    for ((name, fields), theirs) in described.into_iter().zip(catalogue::BUILT_IN) {
        assert_eq!(
            Layout { name: name.into(), fields }.fingerprint(),
            theirs.fingerprint(),
            "{name}"
        );
    }
}
