//! The manifest, and the handshake that compares two.

use posewire::manifest;
use posewire::record::{
    Field, FieldKind, HandshakeError, Layout, Manifest, ManifestError, PoseLayout, RotationLayout,
};

use crate::schema::{Gear, MANIFEST, POSE, Secret, TRANSFORM};

fn handshake(manifest: &Manifest<'_>) -> Vec<u8> {
    let mut buffer = vec![0; manifest.handshake_bytes()];
    assert!(manifest.write_handshake(&mut buffer[1..]).is_err());
    assert_eq!(manifest.write_handshake(&mut buffer).unwrap().len(), manifest.handshake_bytes());
    buffer
}

#[test]
fn the_order_of_registration_does_not_matter() {
    let other = manifest![Secret::LAYOUT, Gear::LAYOUT, POSE, TRANSFORM];
    assert_eq!((other.hash(), handshake(&other)), (MANIFEST.hash(), handshake(&MANIFEST)));
    assert_eq!(MANIFEST.check_handshake(&handshake(&other)), Ok(()));
    let names: Vec<_> = other.layouts().map(|layout| layout.name()).collect();
    assert_eq!(names, ["gear", "pose", "secret", "transform"]);
}

#[test]
fn a_refusal_names_the_first_difference() {
    use HandshakeError::*;
    const ARM: RotationLayout = RotationLayout::DEFAULT.named("arm");
    const WING: RotationLayout = RotationLayout::DEFAULT.named("wing");
    for (theirs, error) in [
        (manifest![], MissingType { name: "gear" }),
        (manifest![Gear::LAYOUT, TRANSFORM], MissingType { name: "pose" }),
        (manifest![Gear::LAYOUT, POSE, Secret::LAYOUT], MissingType { name: "transform" }),
        (manifest![ARM, TRANSFORM], UnknownType { name: "arm" }),
        (
            manifest![Gear::LAYOUT, POSE, Secret::LAYOUT, TRANSFORM, WING],
            UnknownType { name: "wing" },
        ),
        (manifest![Gear::LAYOUT, PoseLayout::DEFAULT], OtherLayout { name: "pose" }),
        (MANIFEST.with_baselines(9), Baselines { ours: 80, theirs: 9 }),
        (MANIFEST.with_content(7), Content { ours: 0, theirs: 7 }),
    ] {
        assert_eq!(MANIFEST.check_handshake(&handshake(&theirs)), Err(error));
        assert_ne!(theirs.hash(), MANIFEST.hash());
    }
}

#[test]
fn a_peer_of_format_1_is_refused_in_words() {
    // Its format, its coding, its baselines, its content hash and no types.
    let refusal = MANIFEST.check_handshake(&[1, 1, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0]).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "the peer speaks format 1, not 2: the peer's posewire is older"
    );
}

#[test]
fn no_damaged_handshake_passes() {
    let bytes = handshake(&MANIFEST);
    let longer = [&bytes[..], &[0]].concat();
    for length in (0..=longer.len()).filter(|&length| length != bytes.len()) {
        let error = MANIFEST.check_handshake(&longer[..length]);
        assert!(matches!(error, Err(HandshakeError::Malformed { .. })), "{length}: {error:?}");
    }
    for bit in 0..8 * bytes.len() {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(MANIFEST.check_handshake(&damaged).is_err(), "{bit}");
    }
}

#[test]
fn a_manifest_takes_32_types_of_different_names() {
    let fields = [Field::new("on", FieldKind::Bool)];
    let names: Vec<_> = (0..33).map(|number| "n".repeat(1 + 7 * number)).collect();
    let layouts: Vec<_> = names.iter().map(|name| Layout::new(name, &fields).unwrap()).collect();
    let full = Manifest::new(&layouts[..32]).unwrap();
    assert_eq!(full.check_handshake(&handshake(&full)), Ok(()));
    assert_eq!(full.records(&layouts[..32]).unwrap().bits(), u32::MAX);
    assert_eq!(Manifest::new(&layouts).unwrap_err(), ManifestError::TooManyTypes);
    let twice = Manifest::new(&[layouts[0], layouts[1], layouts[0]]).unwrap_err();
    assert_eq!(twice, ManifestError::DuplicateName { position: 2 });
}

/// Passed over, it would be missing from a list of private records.
#[test]
fn a_set_of_records_refuses_a_type_that_is_not_registered() {
    let namesake = RotationLayout::DEFAULT.named(TRANSFORM.layout().name());
    let refusal = MANIFEST.records(&[POSE.layout(), namesake.layout()]).unwrap_err();
    assert_eq!(refusal, ManifestError::UnknownType { position: 1 });
    assert_eq!(refusal.to_string(), "a record type is not in the manifest (type 1)");
}
