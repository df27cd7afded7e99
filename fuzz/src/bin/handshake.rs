//! Handshakes, against the fixed manifests and against ones that the input describes. One is
//! accepted only if it is this end's own, and a refusal names a true cause.
#![no_main]

use posewire::record::{Field, FieldKind, HandshakeError, Layout, Manifest};
use posewire_fuzz::bounds::without_heap;
use posewire_fuzz::schema::MANIFESTS;
use posewire_fuzz::{Script, Share, plant};

static HANDSHAKES: Share = Share::of("foreign handshakes as well formed");

libfuzzer_sys::fuzz_target!(init: plant("handshake", seeds()), |input: &[u8]| {
    let script = &mut Script(input);
    match script.byte() % 3 {
        0 => check(&script.pick(&MANIFESTS), script.0),
        1 => with_manifest(script, |ours, script| check(&ours, &script.damage(&write(&ours)))),
        _ => with_manifest(script, |ours, script| {
            with_manifest(script, |theirs, _| compare(&ours, &theirs));
        }),
    }
});

fn check(ours: &Manifest<'_>, handshake: &[u8]) {
    let outcome = without_heap(|| ours.check_handshake(handshake));
    assert_eq!(outcome.is_ok(), handshake == write(ours), "{outcome:?}");
    HANDSHAKES.note(!matches!(
        outcome,
        Err(HandshakeError::Malformed { .. } | HandshakeError::Format { .. })
    ));
    let is_ours = |name| ours.layouts().any(|layout| layout.name() == name);
    match outcome {
        Err(HandshakeError::Malformed { position, .. }) => assert!(position <= handshake.len()),
        Err(
            HandshakeError::MissingType { name, .. } | HandshakeError::OtherLayout { name, .. },
        ) => assert!(is_ours(name)),
        Err(error @ HandshakeError::UnknownType { .. }) => {
            assert!(!error.to_string().contains(char::is_control));
        }
        _ => {}
    }
}

/// Two honest ends agree exactly if their manifests do, whichever of them checks.
fn compare(a: &Manifest<'_>, b: &Manifest<'_>) {
    for (ours, theirs) in [(a, b), (b, a)] {
        let handshake = write(theirs);
        let outcome = ours.check_handshake(&handshake);
        assert_eq!(outcome.is_ok(), ours.hash() == theirs.hash());
        let both =
            |name| [ours, theirs].map(|it| it.layouts().find(|layout| layout.name() == name));
        let is_true = match outcome {
            Ok(()) => true,
            Err(HandshakeError::MissingType { name, .. }) => matches!(both(name), [Some(_), None]),
            Err(HandshakeError::UnknownType { name, .. }) => matches!(both(name), [None, Some(_)]),
            Err(HandshakeError::OtherLayout { name, .. }) => {
                matches!(both(name), [Some(one), Some(other)] if one != other)
            }
            Err(HandshakeError::Baselines { .. }) => ours.baselines() != theirs.baselines(),
            Err(HandshakeError::Content { .. }) => ours.content() != theirs.content(),
            Err(_) => false,
        };
        assert!(is_true, "{outcome:?}");
    }
}

fn write(manifest: &Manifest<'_>) -> Vec<u8> {
    let mut buffer = vec![0; manifest.handshake_bytes()];
    assert_eq!(manifest.write_handshake(&mut buffer).unwrap().len(), manifest.handshake_bytes());
    buffer
}

fn with_manifest<'a>(script: &mut Script<'a>, then: impl FnOnce(Manifest<'_>, &mut Script<'a>)) {
    const FIELDS: [&[Field]; 2] =
        [&[Field::new("a", FieldKind::Bool)], &[Field::new("a", FieldKind::Float)]];
    let layouts: Vec<_> = (0..script.byte() % 34)
        .filter_map(|_| {
            Layout::new(str::from_utf8(script.bytes()).ok()?, script.pick(&FIELDS)).ok()
        })
        .collect();
    if let Ok(manifest) = Manifest::new(&layouts) {
        then(manifest.with_content(script.byte().into()).with_baselines(script.byte()), script);
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let manifest = b"\x02\x04pose\x00\x04gear\x01\x07\x08".as_slice();
    let own = (0..).zip(&MANIFESTS).map(|(index, it)| [vec![0, index], write(it)].concat());
    own.chain([[&[1], manifest].concat(), [&[2], manifest, manifest].concat()]).collect()
}
