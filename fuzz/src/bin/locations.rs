//! Stored locations, and the text that they are shown as. That text has no parser, so it is held
//! against a second rendering, from which each float must come back.
#![no_main]

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use posewire::sync::{ByteReader, ContainerKind, Location, SyncError};
use posewire::{Quat, Vec3};
use posewire_fuzz::bounds::without_heap;
use posewire_fuzz::{Share, encode, plant};

static LOCATIONS: Share = Share::of("locations");

libfuzzer_sys::fuzz_target!(init: plant("locations", seeds()), |bytes: &[u8]| {
    let mut reader = ByteReader::new(bytes);
    let outcome = without_heap(|| reader.read::<Location>());
    LOCATIONS.note(outcome.is_ok());
    match outcome {
        Ok(location) => {
            check_bytes(location, &bytes[..reader.position()]);
            check_text(location);
        }
        Err(error) => {
            assert_eq!(reader.remaining(), bytes.len());
            let is_newer = matches!(bytes, [0, 0, 0xFF, 0xFF, _, ..]);
            assert_eq!(matches!(error, SyncError::NewerFormat { .. }), is_newer, "{error}");
        }
    }
});

fn check_bytes(location: Location<'_>, stored: &[u8]) {
    let [scope, id] = names(location);
    assert_eq!(stored.len(), 32 + scope.len() + id.len());
    assert!(ByteReader::new(&stored[..stored.len() - 1]).read::<Location>().is_err());

    let [scope_text, id_text] = [scope, id].map(String::from_utf8_lossy);
    let Ok(written) = encode(location, 32 + scope_text.len() + id_text.len()) else {
        // Each invalid byte may become three.
        return assert!(scope_text.len().max(id_text.len()) > 65_534);
    };
    let again: Location = ByteReader::new(&written).read().unwrap();
    assert_eq!(names(again), [scope_text.as_bytes(), id_text.as_bytes()]);
    assert_eq!(written.last_chunk::<28>(), stored.last_chunk());
    assert_eq!(again == location, !floats(location).iter().any(|float| float.is_nan()));
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    assert_eq!(
        (hasher.hash_one(again), again.kind()),
        (hasher.hash_one(location), location.kind())
    );
}

fn check_text(location: Location<'_>) {
    let [scope, id] = names(location).map(String::from_utf8_lossy);
    let digits = id.strip_prefix("rt_").filter(|rest| rest.bytes().all(|it| it.is_ascii_digit()));
    let runtime_id = digits.and_then(|digits| digits.parse().ok());
    let kind = match &*id {
        "" => ContainerKind::None,
        id if id.contains('#') => ContainerKind::Dynamic,
        _ if runtime_id.is_some() => ContainerKind::Runtime,
        _ => ContainerKind::Static,
    };
    assert_eq!((location.kind(), location.runtime_id()), (kind, runtime_id));

    let scope = if scope.is_empty() { "public" } else { &scope };
    let head = format!("{scope}:{}@(", if id.is_empty() { "none" } else { &id });
    let text = location.to_string();
    let numbers = text.strip_prefix(&head).and_then(|rest| rest.strip_suffix(')')).unwrap();
    let shown = numbers.split(")/(").flat_map(|group| group.split(", "));
    let exact = |float: f32| (!float.is_nan()).then_some(float.to_bits());
    assert!(shown.map(|it| exact(it.parse().unwrap())).eq(floats(location).map(exact)), "{text}");
    assert!(!numbers.contains(['e', 'E']), "{text}");
}

fn names(location: Location<'_>) -> [&[u8]; 2] {
    [location.scope.as_bytes(), location.container.as_bytes()]
}

fn floats(Location { position: p, rotation: q, .. }: Location<'_>) -> [f32; 7] {
    [p.x, p.y, p.z, q.x, q.y, q.z, q.w]
}

fn seeds() -> Vec<Vec<u8>> {
    let names = [("", ""), ("w2", "ship#42"), ("", "rt_18446744073709551615"), ("世界", "plaza")];
    let seed = |(scope, id): (&str, &str)| {
        let location = Location::new(scope, id, Vec3::new(1.5, -0.0, 0.1), Quat::IDENTITY);
        encode(location, 32 + scope.len() + id.len()).unwrap()
    };
    names.into_iter().map(seed).chain([vec![0, 0, 0xFF, 0xFF, 2]]).collect()
}
