//! glTF animations. One that is accepted is a forest of nodes that can be sampled at any time.
#![no_main]

use std::sync::LazyLock;

use posewire_cli::input::{self, Options, Recording};
use posewire_fuzz::{Share, bounds, plant, text};

static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(seeds);
static FILES: Share = Share::of("files as animations");

libfuzzer_sys::fuzz_target!(init: plant("gltf", &*SEEDS), |file: &[u8]| {
    // Three bytes make a node. With no folder in the options, no file is opened.
    let parse = || input::parse(file, &Options::default(), &mut Vec::new());
    let recording = bounds::within((64 << 10) + 4096 * file.len(), parse);
    FILES.note(matches!(recording, Ok(Recording::Animation(_))));
    let Ok(Recording::Animation(animation)) = recording else { return };
    assert!(animation.nodes.iter().enumerate().all(|(index, node)| node.parent < Some(index)));
    assert!(animation.skeleton.is_sorted() && animation.seconds >= 0.0);
    for share in [0.0, 0.3, 1.0] {
        let placed = animation.rigid(share * animation.seconds);
        assert!(placed.iter().all(|(_, rotation)| rotation.is_normalized()));
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    text::mutate(data, size, most, seed, &SEEDS)
});

/// Its buffer holds the floats 0, 1, 0, 0, 0 and 1.
const ARM: &str = r#"{ "asset": { "version": "2.0" },
"nodes": [ { "children": [ 1 ], "scale": [ 1, 2, 1 ] }, { "translation": [ 0, 1, 0 ] } ],
"skins": [ { "joints": [ 0, 1 ] } ],
"buffers": [ { "byteLength": 24, "uri": "data:;base64,AAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/" } ],
"bufferViews": [ { "buffer": 0, "byteOffset": 0, "byteLength": 24 } ],
"accessors": [ { "bufferView": 0, "count": 2, "type": "SCALAR", "componentType": 5126 },
{ "bufferView": 0, "byteOffset": 0, "count": 2, "type": "VEC3", "componentType": 5126 },
{ "bufferView": 0, "count": 6, "type": "VEC4", "componentType": 5120, "sparse": { "count": 1,
"indices": { "bufferView": 0, "componentType": 5121 }, "values": { "bufferView": 0 } } } ],
"animations": [ { "samplers": [ { "input": 0, "output": 1, "interpolation": "LINEAR" },
{ "input": 0, "output": 2, "interpolation": "CUBICSPLINE" } ],
"channels": [ { "sampler": 0, "target": { "node": 0, "path": "translation" } },
{ "sampler": 1, "target": { "node": 1, "path": "rotation" } } ] } ] }
"#;

fn seeds() -> Vec<Vec<u8>> {
    let length = ARM.len() as u32;
    let header = [*b"glTF", 2_u32.to_le_bytes(), (length + 20).to_le_bytes()];
    let binary = [header.as_flattened(), &length.to_le_bytes(), b"JSON", ARM.as_bytes()].concat();
    vec![ARM.into(), ARM.replace("LINEAR", "STEP").into(), binary]
}
