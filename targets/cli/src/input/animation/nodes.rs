//! A glTF file's nodes, and which of them make a skeleton.

use glam::{DQuat, DVec3, Mat4, Vec3, Vec4};
use gltf::json;

use super::document::referred;
use super::track::{Track, unit};
use crate::input::Problem;
use crate::limits;

/// A node of a glTF file.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Its index in the file.
    pub number: usize,
    /// The file's, or else `node` and its number.
    pub name: String,
    /// An earlier node.
    pub parent: Option<usize>,
    /// Where it has no track.
    pub rest: Local,
    pub(super) translation: Option<Track>,
    pub(super) rotation: Option<Track>,
    pub(super) scale: Option<Track>,
}

/// A node's transform in its parent's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Local {
    /// In metres.
    pub translation: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
    /// Along its own axes.
    pub scale: DVec3,
}

impl Node {
    /// Its transform at a time of the animation.
    pub fn local(&self, seconds: f32) -> Local {
        let vector = |track: &Option<Track>| track.as_ref().map(|track| track.vector(seconds));
        Local {
            translation: vector(&self.translation).unwrap_or(self.rest.translation),
            rotation: self.rotation.as_ref().map_or(self.rest.rotation, |it| it.rotation(seconds)),
            scale: vector(&self.scale).unwrap_or(self.rest.scale),
        }
    }

    pub(super) fn tracks(&self) -> impl Iterator<Item = &Track> {
        [&self.translation, &self.rotation, &self.scale].into_iter().flatten()
    }

    fn new(number: usize, parent: Option<usize>, json: &json::Node) -> Result<Self, Problem> {
        let name = json.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let name = name.map_or_else(|| format!("node {number}"), String::from);
        if name.len() > limits::NAME_BYTES {
            let limit = limits::NAME_BYTES;
            return Err(of_node(number, &format!("has a name past the limit of {limit} bytes")));
        }
        let (scale, rotation, translation) = match &json.matrix {
            Some(matrix) => {
                Mat4::from_cols_array(matrix).as_dmat4().to_scale_rotation_translation()
            }
            None => (
                json.scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
                DQuat::from_vec4(Vec4::from(json.rotation.unwrap_or_default().0).as_dvec4()),
                json.translation.map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
            ),
        };
        if !translation.is_finite() || !scale.is_finite() {
            return Err(of_node(number, "has a number that is not finite"));
        }
        let rest = Local { translation, rotation: unit(rotation.into()), scale };
        Ok(Self { number, name, parent, rest, translation: None, rotation: None, scale: None })
    }
}

fn of_node(number: usize, cause: &str) -> Problem {
    Problem::of_file(format!("node {number} {cause}"))
}

/// Depth first, so that each parent comes before its children.
pub(super) fn in_order(nodes: &[json::Node]) -> Result<Vec<Node>, Problem> {
    if nodes.len() > limits::ENTITIES {
        return Err(Problem::of_file(format!("more nodes than the limit of {}", limits::ENTITIES)));
    }
    let children = |number: usize| nodes[number].children.iter().flatten().map(|it| it.value());
    let mut has_parent = vec![false; nodes.len()];
    for child in (0..nodes.len()).flat_map(children) {
        referred(nodes, child, "node")?;
        if std::mem::replace(&mut has_parent[child], true) {
            return Err(of_node(child, "has two parents"));
        }
    }
    let roots = (0..nodes.len()).filter(|&number| !has_parent[number]);
    let mut waiting: Vec<_> = roots.rev().map(|number| (number, None, 1)).collect();
    let mut ordered = Vec::new();
    while let Some((number, parent, depth)) = waiting.pop() {
        if depth > limits::NESTING {
            let limit = limits::NESTING;
            return Err(of_node(number, &format!("is nested past the limit of {limit} levels")));
        }
        waiting.extend(children(number).rev().map(|it| (it, Some(ordered.len()), depth + 1)));
        ordered.push(Node::new(number, parent, &nodes[number])?);
    }
    if ordered.len() < nodes.len() {
        return Err(Problem::of_file("some nodes are their own ancestors"));
    }
    Ok(ordered)
}

/// The joints of the skin in which most of them turn, or none if no joint does. With them come
/// those of the skins that share any, as clothes do, and the plain nodes between joints.
pub(super) fn skeleton(nodes: &[Node], skins: &[Vec<usize>]) -> Vec<usize> {
    let turning =
        |skin: &&Vec<usize>| skin.iter().filter(|&&it| nodes[it].rotation.is_some()).count();
    // Of equals, the first.
    let Some(body) = skins.iter().rev().max_by_key(turning).filter(|skin| turning(skin) > 0) else {
        return Vec::new();
    };
    let mut is_joint = vec![false; nodes.len()];
    for skin in [body].into_iter().chain(skins) {
        if std::ptr::eq(skin, body) || skin.iter().any(|&node| is_joint[node]) {
            skin.iter().for_each(|&node| is_joint[node] = true);
        }
    }
    let (mut is_below, mut is_above) = (is_joint.clone(), is_joint);
    let links = nodes.iter().enumerate().filter_map(|(child, node)| Some((child, node.parent?)));
    links.clone().for_each(|(child, parent)| is_below[child] |= is_below[parent]);
    links.rev().for_each(|(child, parent)| is_above[parent] |= is_above[child]);
    (0..nodes.len()).filter(|&node| is_below[node] && is_above[node]).collect()
}
