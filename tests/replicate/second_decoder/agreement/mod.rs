//! The second decoder and a Receiver on each backend agree on every frame, real or forged.
//!
//! `POSEWIRE_SEEDS` says how many runs there are, and `POSEWIRE_SEED` says where they start.

mod catalogue;
mod run;
mod world;

use std::collections::BTreeSet;
use std::env;

use posewire::quantize::Range;
use posewire::record::{Field, FieldKind, Layout, Manifest};

use self::catalogue::any_manifest;
use super::pages::layout::Row;
use super::pages::terms::{Form, Refusal};

/// What the packets that were accepted held, and why the others were refused.
fn over_seeds(count: u64, forgeries: usize) -> (BTreeSet<Form>, BTreeSet<Refusal>) {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse().expect(name));
    let (mut forms, mut refusals) = (BTreeSet::new(), BTreeSet::new());
    for seed in (setting("POSEWIRE_SEED", 0)..).take(setting("POSEWIRE_SEEDS", count) as usize) {
        println!("seed {seed}");
        let mut ends = run::run(any_manifest(seed), seed, forgeries);
        forms.append(&mut ends.shadow.decoder.met);
        refusals.append(&mut ends.refusals);
    }
    (forms, refusals)
}

#[test]
fn a_senders_frames_are_read_alike() {
    use Form::*;

    let (forms, refusals) = over_seeds(12, 0);
    let mut wanted =
        BTreeSet::from([Mask, List, AllBut, Rest, NewestAlone, Removal, Grant, Superseded]);
    wanted.extend([BeyondReach, Series, Woken, Turned, Raw, Rebased, GivenUp, Assembled]);
    wanted.extend([1, 2, 3].map(Baselines));
    wanted.extend(
        [Row::LeadingAxis, Row::Joint, Row::Quantized, Row::Number, Row::Raw].map(Residual),
    );
    assert_eq!(forms, wanted);
    assert!(!refusals.contains(&Refusal::Unspecified));
}

#[test]
fn forged_frames_are_read_or_refused_alike() {
    use Refusal::*;

    let (_, refusals) = over_seeds(8, 4);
    let mut wanted = vec![Header, OtherConnection, Number, NoSuchSlot, SlotTwice, Piece];
    wanted.retain(|refusal| !refusals.contains(refusal));
    assert_eq!(wanted, [], "never met");
}

/// A vector of three lanes of over 16 bits is a block by itself, so a record has at most 42.
#[test]
fn a_series_ends_after_32_blocks() {
    for count in [34, 42] {
        let vector = FieldKind::Vector([Range::new(-1.0, 1.0, 20).ok(); 3]);
        let vectors = (0..count).map(|place| Field::new(place.to_string().leak(), vector));
        let layout = Layout::new("rope", Vec::from_iter(vectors).leak()).unwrap();
        let ends = run::run(Manifest::new(vec![layout].leak()).unwrap(), 2, 0);
        assert!(ends.shadow.decoder.met.contains(&Form::Series));
    }
}
