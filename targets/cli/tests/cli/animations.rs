//! Animations in glTF and GLB.

use std::f32::consts::FRAC_1_SQRT_2 as HALF_ROOT;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DQuat, DVec3};
use posewire_cli::input::{self, Animation, Options, Problem, Recording};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, table, warns};

/// The numbers behind the accessors of [`arm`].
fn keys() -> Vec<u8> {
    let floats: [&[f32]; 4] = [
        &[0.4, 2.4],
        &[0.0, 0.0, 0.0, 4.0, 0.0, 8.0],
        // No turn, and a quarter about z with its signs the other way.
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -HALF_ROOT, -HALF_ROOT],
        &[9., 9., 9., 1., 0., 0., 0., 4., 0., 0., 0., 4., 3., 0., 0., 9., 9., 9.],
    ];
    let shorts = [0, 0, 0, i16::MAX, i16::MAX, 0, 0, 0].map(i16::to_le_bytes).concat();
    floats.concat().into_iter().flat_map(f32::to_le_bytes).chain(shorts).collect()
}

/// A hand on an arm on a base that doubles their size. Children come before their parents.
fn arm() -> Value {
    let accessor = |offset: usize, count: usize, shape: &str, component: u32| {
        json!({"bufferView": 0, "byteOffset": offset, "count": count, "type": shape,
            "componentType": component})
    };
    let animation = |name: &str, path: &str, output: usize, interpolation: &str| {
        json!({"name": name,
            "channels": [{"sampler": 0, "target": {"node": 1, "path": path}}],
            "samplers": [{"input": 0, "output": output, "interpolation": interpolation}]})
    };
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(keys()));
    json!({
        "asset": {"version": "2.0"},
        "nodes": [
            {"name": "hand", "translation": [1, 0, 0], "rotation": [1, 0, 0, 0]},
            {"name": "arm", "children": [0]},
            {"children": [1], "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 5, 1]},
        ],
        "buffers": [{"uri": uri, "byteLength": 152}],
        "bufferViews": [{"buffer": 0, "byteLength": 152}],
        "accessors": [
            accessor(0, 2, "SCALAR", 5126),
            accessor(8, 2, "VEC3", 5126),
            accessor(32, 2, "VEC4", 5126),
            accessor(64, 6, "VEC3", 5126),
            accessor(136, 2, "VEC4", 5122),
        ],
        "animations": [
            animation("wave", "rotation", 2, "LINEAR"),
            animation("slide", "translation", 1, "LINEAR"),
            animation("jump", "translation", 1, "STEP"),
            animation("swing", "translation", 3, "CUBICSPLINE"),
            animation("0", "rotation", 4, "LINEAR"),
            animation("grow", "scale", 1, "LINEAR"),
        ],
    })
}

/// Sets the value at a JSON pointer, whose last step may be a new key.
fn with(mut file: Value, pointer: &str, value: Value) -> Value {
    match (file.pointer_mut(pointer), pointer.rsplit_once('/').unwrap()) {
        (Some(place), _) => *place = value,
        (None, (parent, key)) => file.pointer_mut(parent).unwrap()[key] = value,
    }
    file
}

fn binary(file: Value) -> Vec<u8> {
    let json = with(file, "/buffers/0", json!({"byteLength": 152})).to_string().into_bytes();
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: json.into(), bin: Some(keys().into()) }.to_vec().unwrap()
}

fn try_read(bytes: impl Into<Vec<u8>>, animation: &str) -> Result<Animation, Problem> {
    let options = Options { animation: Some(animation), ..Options::default() };
    match input::parse(&bytes.into(), &options, &mut Vec::new())? {
        Recording::Animation(animation) => Ok(animation),
        other => panic!("taken for {other:?}"),
    }
}

#[test]
fn step_linear_and_cubic_keys_give_the_specified_values() {
    let at = |name, seconds| try_read(arm().to_string(), name).unwrap().nodes[1].local(seconds);
    for (name, seconds, expected) in [
        ("slide", 0.0, [0.0, 0.0, 0.0]),
        ("slide", 0.9, [1.0, 0.0, 2.0]),
        ("slide", 9.0, [4.0, 0.0, 8.0]),
        ("jump", 2.39, [0.0, 0.0, 0.0]),
        ("jump", 2.4, [4.0, 0.0, 8.0]),
        // A quarter of the way, the Hermite weights are 27/32, 9/64, 5/32 and -3/64.
        ("swing", 0.9, [1.3125, 1.125, -0.375]),
        ("swing", 2.4, [3.0, 0.0, 0.0]),
    ] {
        let found = at(name, seconds).translation;
        assert!(found.abs_diff_eq(expected.into(), 1e-6), "{name} at {seconds}: {found}");
    }
    for (name, axis, degrees) in [("wave", DVec3::Z, 22.5_f64), ("0", DVec3::X, 45.0)] {
        let expected = DQuat::from_axis_angle(axis, degrees.to_radians());
        assert!(at(name, 0.9).rotation.angle_between(expected) < 1e-6, "{name}");
    }
}

#[test]
fn sparse_keys_are_read() {
    // The first byte of the translations is 0, and the last three cubic values are 9.
    let sparse = json!({"count": 1, "values": {"bufferView": 0, "byteOffset": 124},
        "indices": {"bufferView": 0, "byteOffset": 8, "componentType": 5121}});
    let file = with(arm(), "/accessors/1/sparse", sparse);
    let arm = &try_read(file.to_string(), "slide").unwrap().nodes[1];
    assert_eq!(arm.local(0.0).translation, DVec3::splat(9.0));
}

#[test]
fn every_way_of_saving_gives_the_same_animation() {
    let (text, pretty) = (arm().to_string(), format!("{:#}", arm()));
    let looks = [
        ("/images", json!([{"uri": "missing.png"}])),
        ("/meshes", json!([{"primitives": [{"attributes": {"POSITION": 99}}]}])),
        ("/extensionsUsed", json!(["ACME_anything"])),
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression", "KHR_texture_basisu"])),
    ];
    let pointer = json!({"sampler": 0, "target": {"path": "pointer"}});
    let channels = json!([pointer, arm()["animations"][0]["channels"][0]]);
    for bytes in [
        binary(arm()),
        format!("\u{FEFF}\n{}", pretty.replace('\n', "\r\n")).into(),
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        looks.into_iter().fold(arm(), |file, (at, value)| with(file, at, value)).to_string().into(),
        with(arm(), "/animations/0/channels", channels).to_string().into(),
    ] {
        assert_eq!(try_read(bytes, "wave"), try_read(text.clone(), "wave"));
    }
}

#[test]
fn a_bad_file_gives_its_cause() {
    let twice =
        json!([arm()["animations"][0]["channels"][0], arm()["animations"][0]["channels"][0]]);
    for (pointer, value, cause) in [
        ("/animations", json!([]), "has no animation"),
        ("/asset", json!(null), "not glTF"),
        ("/asset/version", json!("1.0"), "export it as glTF 2.0"),
        ("/extensionsRequired", json!(["EXT_meshopt_compression"]), "\"EXT_meshopt_compression\""),
        ("/buffers", json!([]), "buffer 0 is used and is missing"),
        ("/buffers/0/uri", json!(null), "no BIN chunk"),
        ("/buffers/0/uri", json!("data:;base64,AAAA"), "has 3 bytes, and the keys need 152"),
        ("/buffers/0/uri", json!("data:;base64,?"), "damaged base64"),
        ("/bufferViews/0/byteStride", json!(4), "accessor 2 does not fit"),
        ("/accessors/0/count", json!(u64::MAX), "the limit of"),
        ("/accessors/0/count", json!(1), "2 values for 1 times"),
        ("/accessors/0/byteOffset", json!(4), "out of order"),
        ("/accessors/2/type", json!("VEC3"), "is not a Vec4"),
        ("/nodes/0/children", json!([1]), "node 1 has two parents"),
        ("/nodes/0/children", json!([2]), "their own ancestors"),
        ("/nodes/0/scale", json!("big"), "line 1: the glTF is malformed"),
        ("/animations/0/channels", twice, "given twice"),
        ("/animations/0/channels/0/target/path", json!("weights"), "moves no node"),
        ("/animations/0/channels/0/target/path", json!("Rotation"), "is none of translation"),
        ("/animations/0/samplers/0/interpolation", json!("BEZIER"), "none of STEP"),
    ] {
        let problem = try_read(with(arm(), pointer, value).to_string(), "wave").unwrap_err();
        assert!(problem.to_string().contains(cause), "{pointer}: {problem}");
    }
}

#[test]
fn no_wrong_number_or_cut_causes_a_panic() {
    fn numbers(value: &Value, at: String) -> Vec<String> {
        let below = |(key, value): (String, &Value)| numbers(value, format!("{at}/{key}"));
        match value {
            Value::Number(_) => vec![at],
            Value::Array(items) => {
                (0..).map(|it: u32| it.to_string()).zip(items).flat_map(below).collect()
            }
            Value::Object(map) => map.keys().cloned().zip(map.values()).flat_map(below).collect(),
            _ => Vec::new(),
        }
    }
    let sparse = json!({"count": 1, "values": {"bufferView": 0, "byteOffset": 32},
        "indices": {"bufferView": 0, "byteOffset": 8, "componentType": 5121}});
    let file =
        with(with(arm(), "/accessors/2/sparse", sparse), "/skins", json!([{"joints": [0, 1]}]));
    for pointer in numbers(&file, String::new()) {
        for number in [0, 3, 151, 5125, 1 << 31, u64::MAX] {
            if let Ok(it) =
                try_read(with(file.clone(), &pointer, json!(number)).to_string(), "wave")
            {
                assert!(it.rigid(1.0).iter().all(|(_, turn)| turn.is_normalized()), "{pointer}");
            }
        }
    }
    let mut whole = binary(arm());
    assert!((0..whole.len()).all(|end| try_read(&whole[..end], "wave").is_err()));
    whole[8..12].fill(0);
    assert!(try_read(whole, "wave").is_err());
}

#[test]
fn plain_nodes_are_entities_that_stand_where_the_file_puts_them() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.glb", binary(arm()));
    let summary = sandbox.json("replay arm.glb --range 20 --world --out out.csv --dump out.pwr");
    assert!(summary["ticks"] == 73 && warns(&summary, "1 \\\"slide\\\""), "{summary}");
    let hand = table(&sandbox.text("out.csv"))[&(72, 1)].position;
    assert!(hand.abs_diff_eq(DVec3::new(0.0, 2.0, 5.0), 0.005), "{hand}");
    assert!(sandbox.run("inspect out.pwr").contains("2 arm"));

    let jump = table(&sandbox.run("replay arm.glb --animation 2 --out -"));
    assert_eq!([71, 72].map(|tick| jump[&(tick, 2)].position.x.round()), [0.0, 8.0]);
    assert!(warns(&sandbox.json("replay arm.glb --animation grow"), "the scale of"));
    sandbox.fails("replay arm.glb --animation 6", "there is no animation \"6\"");
}

#[test]
fn a_skin_is_one_pose() {
    let sandbox = Sandbox::new();
    let joints = |file: Value, options: &str| -> Vec<String> {
        sandbox.write("arm.gltf", file.to_string());
        let out = sandbox.run(&format!("replay arm.gltf --out - {options}"));
        let rows = out.lines().filter(|line| line.starts_with("0,"));
        rows.map(|line| line.split(',').nth(2).unwrap().into()).collect()
    };
    let skinned = |skins: Value| with(arm(), "/skins", skins);
    assert_eq!(joints(skinned(json!([{"joints": [0, 1]}])), ""), ["arm", "hand"]);
    assert_eq!(joints(skinned(json!([{"joints": [2]}, {"joints": [1]}])), ""), ["arm"]);
    assert_eq!(joints(skinned(json!([{"joints": [1]}, {"joints": [1, 0]}])), ""), ["arm", "hand"]);
    assert_eq!(joints(arm(), "--slots 3"), ["node 2", "arm", "hand"]);
}

#[test]
fn buffers_are_read_only_from_the_files_own_folder() {
    let sandbox = Sandbox::new();
    std::fs::create_dir_all(sandbox.path("model/keys")).unwrap();
    sandbox.write("model/keys/my arm.bin", keys());
    sandbox.write("outside.bin", keys());
    let name = |uri: &str| {
        sandbox.write("model/arm.gltf", with(arm(), "/buffers/0/uri", json!(uri)).to_string());
    };
    for uri in ["keys/my%20arm.bin", "./keys/../keys/my arm.bin", "keys\\my arm.bin"] {
        name(uri);
        assert_eq!(sandbox.json("replay model/arm.gltf")["entities"], 3);
    }
    let outside = sandbox.path("outside.bin").display().to_string();
    for uri in ["../outside.bin", "%2E%2E%2Foutside.bin", &outside, &format!("file://{outside}")] {
        name(uri);
        sandbox.fails("replay model/arm.gltf", "not in or under the glTF file's folder");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(outside, sandbox.path("model/link.bin")).unwrap();
        name("link.bin");
        sandbox.fails("replay model/arm.gltf", "not in or under the glTF file's folder");
    }
    name("arm.bin");
    sandbox
        .fails("replay model/arm.gltf", "buffer 0 is the file \"arm.bin\", which cannot be read");
    sandbox.write("model/arm.bin", keys());
    sandbox.fails("replay model/arm.gltf --out model/arm.bin", "it is part of the input");
}
