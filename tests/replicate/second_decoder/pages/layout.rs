//! The wire page's "Records", and the packet page's "Manifest and handshake" and "Blocks".

use posewire::quantize::{Grid, Range};
use posewire::record::{FieldKind, Layout, Manifest};

/// The rows of the table of weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Row {
    LeadingAxis,
    Joint,
    Quantized,
    Number,
    Raw,
    DroppedIndex,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lane {
    pub(super) width: u32,
    pub(super) row: Row,
}

/// A record type's lanes, block by block.
pub(super) type Blocks = Vec<Vec<Lane>>;

pub(super) fn blocks(layout: Layout<'_>) -> Blocks {
    let is_rotation = |kind| matches!(kind, FieldKind::Rotation(_));
    let is_skeleton = layout.fields().iter().filter(|field| is_rotation(field.kind)).count() >= 3;
    let mut blocks = Blocks::new();
    for (place, field) in layout.fields().iter().enumerate() {
        let lanes = lanes(field.kind, place == 0, is_skeleton);
        let may_share = |block: &[Lane]| {
            !is_skeleton || (block[0].row == Row::DroppedIndex) == is_rotation(field.kind)
        };
        match blocks.last_mut() {
            Some(block) if may_share(block) && fits(&[&block[..], &lanes].concat()) => {
                block.extend(lanes)
            }
            _ => blocks.push(lanes),
        }
    }
    blocks
}

fn lanes(kind: FieldKind, is_first: bool, is_skeleton: bool) -> Vec<Lane> {
    let lane = |width, row| Lane { width, row };
    match kind {
        FieldKind::Bool => vec![lane(1, Row::Raw)],
        FieldKind::Integer { min, max } => vec![lane(max.abs_diff(min).ilog2() + 1, Row::Number)],
        FieldKind::Bits(width) => vec![lane(width, Row::Raw)],
        FieldKind::Float => vec![lane(32, Row::Number)],
        FieldKind::Range(range) => vec![lane(range.bits(), Row::Quantized)],
        FieldKind::Vector(axes) => {
            let row = if is_first { Row::LeadingAxis } else { Row::Quantized };
            axes.iter().flatten().map(|axis| lane(axis.bits(), row)).collect()
        }
        FieldKind::Rotation(rotation) => {
            let row = if is_skeleton { Row::Joint } else { Row::Quantized };
            let component = lane(rotation.component_bits(), row);
            vec![lane(2, Row::DroppedIndex), component, component, component]
        }
        kind => panic!("the wire page has no {kind:?}"),
    }
}

fn fits(block: &[Lane]) -> bool {
    let (words, _) = block.iter().fold((1, 0), |(words, used), lane| {
        if used + lane.width <= 32 { (words, used + lane.width) } else { (words + 1, lane.width) }
    });
    block.len() <= 8 && words <= 4
}

pub(super) fn hash(manifest: &Manifest<'_>) -> u64 {
    let mut layouts = Vec::from_iter(manifest.layouts());
    layouts.sort_by_key(|layout| layout.name());
    let words = [manifest.content()].into_iter().chain(layouts.into_iter().map(fingerprint));
    fnv1a([2, manifest.baselines()].into_iter().chain(words.flat_map(u64::to_le_bytes)))
}

fn fingerprint(layout: Layout<'_>) -> u64 {
    let grid = |grid| u32::from(grid == Grid::Vixen);
    let range = |r: Range| vec![r.bits(), grid(r.grid()), r.min().to_bits(), r.max().to_bits()];
    let words = layout.fields().iter().flat_map(|field| match field.kind {
        FieldKind::Bool => vec![0],
        FieldKind::Integer { min, max } => vec![1, min as u32, max as u32],
        FieldKind::Bits(width) => vec![2, width],
        FieldKind::Float => vec![3],
        FieldKind::Range(r) => [vec![4], range(r)].concat(),
        FieldKind::Vector(axes) => {
            [vec![5], axes.map(|a| a.map_or(vec![0], range)).concat()].concat()
        }
        FieldKind::Rotation(rotation) => vec![6, rotation.component_bits(), grid(rotation.grid())],
        kind => panic!("the wire page has no {kind:?}"),
    });
    let name = (layout.name().len() as u32).to_le_bytes().into_iter().chain(layout.name().bytes());
    fnv1a(name.chain(words.flat_map(u32::to_le_bytes)))
}

fn fnv1a(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
    })
}
