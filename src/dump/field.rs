//! The stored form of a field's kind.

use super::chunk::{Payload, PayloadReader};
use crate::quantize::{Grid, Range, Rotation};
use crate::record::FieldKind;

const BOOL: u8 = 0;
const INTEGER: u8 = 1;
const BITS: u8 = 2;
const FLOAT: u8 = 3;
const RANGE: u8 = 4;
const VECTOR: u8 = 5;
const ROTATION: u8 = 6;

pub(super) fn put_kind(kind: FieldKind, payload: &mut Payload<'_>) {
    match kind {
        FieldKind::Bool => payload.put([BOOL]),
        FieldKind::Integer { min, max } => {
            payload.put([INTEGER]);
            payload.put([min.to_le_bytes(), max.to_le_bytes()].as_flattened());
        }
        FieldKind::Bits(width) => payload.put([BITS, width as u8]),
        FieldKind::Float => payload.put([FLOAT]),
        FieldKind::Range(range) => {
            payload.put([RANGE]);
            put_range(Some(range), payload);
        }
        FieldKind::Vector(axes) => {
            payload.put([VECTOR]);
            axes.into_iter().for_each(|axis| put_range(axis, payload));
        }
        FieldKind::Rotation(rotation) => {
            payload.put([ROTATION, rotation.component_bits() as u8, grid_code(rotation.grid())]);
        }
    }
}

pub(super) fn take_kind(it: &mut PayloadReader<'_>) -> Option<FieldKind> {
    Some(match it.byte()? {
        BOOL => FieldKind::Bool,
        INTEGER => FieldKind::Integer { min: it.word()? as i32, max: it.word()? as i32 },
        BITS => FieldKind::Bits(it.byte()?.into()),
        FLOAT => FieldKind::Float,
        RANGE => FieldKind::Range(take_range(it)??),
        VECTOR => FieldKind::Vector([take_range(it)?, take_range(it)?, take_range(it)?]),
        ROTATION => FieldKind::Rotation(Rotation::on_grid(it.byte()?.into(), take_grid(it)?).ok()?),
        _ => return None,
    })
}

/// An axis that is not sent is a width of 0.
fn put_range(range: Option<Range>, payload: &mut Payload<'_>) {
    let Some(range) = range else { return payload.put([0]) };
    payload.put([range.bits() as u8, grid_code(range.grid())]);
    payload.put([range.min().to_le_bytes(), range.max().to_le_bytes()].as_flattened());
}

fn take_range(it: &mut PayloadReader<'_>) -> Option<Option<Range>> {
    let bits @ 1.. = it.byte()? else { return Some(None) };
    let (grid, min, max) = (take_grid(it)?, it.word()?, it.word()?);
    Range::on_grid(f32::from_bits(min), f32::from_bits(max), bits.into(), grid).ok().map(Some)
}

fn grid_code(grid: Grid) -> u8 {
    u8::from(grid == Grid::Vixen)
}

fn take_grid(it: &mut PayloadReader<'_>) -> Option<Grid> {
    [Grid::Centered, Grid::Vixen].get(usize::from(it.byte()?)).copied()
}
