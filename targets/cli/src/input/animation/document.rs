//! The parts of a glTF file's JSON that bear on motion.
//!
//! Meshes, materials and images are never parsed, so nothing that is amiss with them matters.

use gltf::json;
use serde::Deserialize;

use crate::input::{Problem, quoted};

/// Extensions that change how a model looks, and not how it moves, by the start of their names.
const LOOKS: [&str; 8] = [
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_lights_",
    "EXT_mesh_gpu_instancing",
    "EXT_texture_",
];

/// How many animations a message names.
const LISTED_ANIMATIONS: usize = 15;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub(super) accessors: Vec<json::Accessor>,
    pub(super) animations: Vec<Take>,
    pub(super) buffers: Vec<json::Buffer>,
    pub(super) buffer_views: Vec<json::buffer::View>,
    pub(super) nodes: Vec<json::Node>,
    pub(super) skins: Vec<json::Skin>,
}

/// What says whether the rest can be read at all.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preamble {
    asset: Option<Asset>,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
struct Asset {
    version: String,
}

/// One of a file's animations. The crate's own type refuses a channel without a node, which the
/// format allows and which is how materials are animated.
#[derive(Deserialize)]
pub(super) struct Take {
    name: Option<String>,
    pub(super) channels: Vec<Channel>,
    pub(super) samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub(super) sampler: usize,
    pub(super) target: Target,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub(super) node: Option<usize>,
    pub(super) path: String,
}

impl Document {
    pub(super) fn parse(text: &str) -> Result<Self, Problem> {
        let Preamble { asset, extensions_required } = from_json(text)?;
        let not_gltf = || Problem::of_file("this is JSON, but not glTF: it has no \"asset\"");
        let version = asset.ok_or_else(not_gltf)?.version;
        if version.split('.').next() != Some("2") {
            let cause = format!("this is glTF {}; export it as glTF 2.0", quoted(&version));
            return Err(Problem::of_file(cause));
        }
        let is_readable = |name: &&String| LOOKS.iter().any(|looks| name.starts_with(looks));
        if let Some(name) = extensions_required.iter().find(|name| !is_readable(name)) {
            return Err(Problem::of_file(format!(
                "the file needs the extension {}, which posewire cannot read; export it without",
                quoted(name)
            )));
        }
        from_json(text)
    }

    /// The number of the animation that has `wanted` for its name, or else for its number.
    pub(super) fn choose(
        &self,
        wanted: Option<&str>,
        warnings: &mut Vec<Problem>,
    ) -> Result<usize, Problem> {
        let count = self.animations.len();
        if count == 0 {
            return Err(Problem::of_file("the file has no animation; export it with one"));
        }
        let Some(wanted) = wanted else {
            if count > 1 {
                let cause =
                    format!("the first animation is read; --animation picks {}", self.menu());
                warnings.push(Problem::of_file(cause));
            }
            return Ok(0);
        };
        let named = self.animations.iter().position(|take| take.name.as_deref() == Some(wanted));
        named.or_else(|| wanted.parse().ok().filter(|&number| number < count)).ok_or_else(|| {
            let (wanted, menu) = (quoted(wanted), self.menu());
            Problem::of_file(format!("there is no animation {wanted}; --animation picks {menu}"))
        })
    }

    fn menu(&self) -> String {
        let entry = |(number, take): (usize, &Take)| match &take.name {
            Some(name) => format!("{number} {}", quoted(name)),
            None => number.to_string(),
        };
        let listed = self.animations.iter().enumerate().take(LISTED_ANIMATIONS).map(entry);
        let mut menu = listed.collect::<Vec<_>>().join(", ");
        if self.animations.len() > LISTED_ANIMATIONS {
            menu += &format!(" and so on up to {}", self.animations.len() - 1);
        }
        format!("by name or number from {menu}")
    }
}

/// The item that an index in the file refers to.
pub(super) fn referred<'a, T>(items: &'a [T], index: usize, kind: &str) -> Result<&'a T, Problem> {
    items
        .get(index)
        .ok_or_else(|| Problem::of_file(format!("{kind} {index} is used and is missing")))
}

fn from_json<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Problem> {
    /// A message may quote a value of any length.
    const LONGEST_CAUSE: usize = 200;
    serde_json::from_str(text).map_err(|error| {
        let (line, column, message) = (error.line(), error.column(), error.to_string());
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = &cause[..cause.floor_char_boundary(LONGEST_CAUSE)];
        Problem::at(line.max(1), format!("the glTF is malformed at column {column}: {cause}"))
    })
}
