//! Animations in glTF 2.0, as JSON or as a binary GLB.

mod accessors;
mod buffers;
mod document;
mod nodes;
mod track;

use std::path::PathBuf;

use glam::{DMat3, DQuat, DVec3};
use gltf::json::validation::Checked::Valid;

use super::{Options, Problem, quoted};
use accessors::Accessors;
use buffers::Buffers;
use document::{Channel, Document, Take, referred};
pub use nodes::{Local, Node};
use track::Track;

/// One animation of a glTF file, with all of the file's nodes.
#[derive(Debug, PartialEq)]
pub struct Animation {
    /// At least one. Each parent comes before its children.
    pub nodes: Vec<Node>,
    /// The nodes that make the skeleton that it turns, in order; none if it turns no skin's joints.
    pub skeleton: Vec<usize>,
    /// The time of its last key.
    pub seconds: f32,
    /// Those that held its keys, beside the glTF file itself.
    pub files: Vec<PathBuf>,
}

impl Animation {
    /// Each node's offset and rotation in its parent's space. Nothing that is sent has a scale, so
    /// the offsets take in their ancestors': every node stands where the file puts it.
    pub fn rigid(&self, seconds: f32) -> Vec<(DVec3, DQuat)> {
        // What all the scales so far do to a vector in each node's own axes.
        let mut stretches: Vec<DMat3> = Vec::with_capacity(self.nodes.len());
        let place = |node: &Node| {
            let Local { translation, rotation, scale } = node.local(seconds);
            let above = node.parent.map_or(DMat3::IDENTITY, |parent| stretches[parent]);
            let turn = DMat3::from_quat(rotation);
            stretches.push(turn.transpose() * above * turn * DMat3::from_diagonal(scale));
            (above * translation, rotation)
        };
        self.nodes.iter().map(place).collect()
    }

    /// Moving nodes that are not in the skeleton, if there is one.
    pub(crate) fn bystanders(&self) -> impl Iterator<Item = &Node> {
        let is_outside =
            |at| !self.skeleton.is_empty() && self.skeleton.binary_search(&at).is_err();
        let outside = self.nodes.iter().enumerate().filter(move |(at, _)| is_outside(*at));
        outside.map(|(_, node)| node).filter(|node| node.tracks().any(Track::varies))
    }
}

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF")
}

/// Whether `text` starts as a JSON object does.
pub(super) fn is_json(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix('{');
    inside.is_some_and(|inside| inside.trim_start().starts_with(['"', '}']))
}

pub(super) fn parse_binary(
    bytes: &[u8],
    options: &Options<'_>,
    warnings: &mut Vec<Problem>,
) -> Result<Animation, Problem> {
    /// The magic, the version and the file's length, of four bytes each.
    const HEADER_BYTES: u32 = 12;
    let fail = |cause: &dyn std::fmt::Display| Problem::of_file(format!("the GLB {cause}"));
    // The crate takes the header's size from the length, unchecked.
    let length = bytes.as_chunks().0.get(2).map(|&word| u32::from_le_bytes(word));
    if length.is_none_or(|length| length < HEADER_BYTES || length as usize > bytes.len()) {
        return Err(fail(&"is cut short"));
    }
    let glb = gltf::Glb::from_slice(bytes).map_err(|it| fail(&format!("cannot be read: {it}")))?;
    // The format pads with spaces, and some exporters with zeros.
    let json = String::from_utf8_lossy(&glb.json);
    parse(json.trim_end_matches('\0'), glb.bin.as_deref(), options, warnings)
}

/// `chunk` is a GLB's own buffer.
pub(super) fn parse(
    json: &str,
    chunk: Option<&[u8]>,
    options: &Options<'_>,
    warnings: &mut Vec<Problem>,
) -> Result<Animation, Problem> {
    let mut document = Document::parse(json)?;
    let chosen = document.choose(options.animation, warnings)?;
    let mut accessors = Accessors::new(&mut document, Buffers::new(chunk, options.folder));

    let mut nodes = nodes::in_order(&document.nodes)?;
    let mut places = vec![0; nodes.len()];
    nodes.iter().enumerate().for_each(|(place, node)| places[node.number] = place);
    let place_of = |number: usize| referred(&places, number, "node").copied();

    let take = &document.animations[chosen];
    for channel in &take.channels {
        if let Some(number) = channel.target.node {
            add_track(&mut nodes[place_of(number)?], take, channel, &mut accessors)?;
        }
    }
    let ends = nodes.iter().flat_map(Node::tracks).map(Track::end);
    let seconds = ends.reduce(f32::max).ok_or_else(|| {
        Problem::of_file(format!("animation {chosen} moves no node, only morph targets or looks"))
    })?;
    if let Some(node) = nodes.iter().find(|node| node.scale.as_ref().is_some_and(Track::varies)) {
        let name = quoted(&node.name);
        warnings.push(Problem::of_file(format!("the scale of {name} changes, and is not sent")));
    }

    let joints =
        |skin: &gltf::json::Skin| skin.joints.iter().map(|it| place_of(it.value())).collect();
    let skins: Vec<_> = document.skins.iter().map(joints).collect::<Result<_, _>>()?;
    let skeleton = nodes::skeleton(&nodes, &skins);
    Ok(Animation { nodes, skeleton, seconds: seconds.max(0.0), files: accessors.buffers.files })
}

fn add_track<'a>(
    node: &mut Node,
    take: &Take,
    channel: &Channel,
    accessors: &mut Accessors<'a>,
) -> Result<(), Problem> {
    type Read<'a> = fn(&mut Accessors<'a>, usize) -> Result<Vec<[f32; 4]>, Problem>;
    let path = &*channel.target.path;
    let fail = |cause: &str| {
        Problem::of_file(format!("the track {} of {} {cause}", quoted(path), quoted(&node.name)))
    };
    let (track, read): (_, Read<'a>) = match path {
        "translation" => (&mut node.translation, Accessors::vectors),
        "rotation" => (&mut node.rotation, Accessors::rotations),
        "scale" => (&mut node.scale, Accessors::vectors),
        "weights" | "pointer" => return Ok(()),
        _ => return Err(fail("is none of translation, rotation, scale and weights")),
    };
    let sampler = referred(&take.samplers, channel.sampler, "sampler")?;
    let Valid(interpolation) = sampler.interpolation else {
        return Err(fail("has an interpolation that is none of STEP, LINEAR and CUBICSPLINE"));
    };
    if track.is_some() {
        return Err(fail("is given twice"));
    }
    let times = accessors.times(sampler.input.value())?;
    let values = read(accessors, sampler.output.value())?;
    *track = Some(Track::new(interpolation, times, values).map_err(|cause| fail(&cause))?);
    Ok(())
}
