//! Manifests of the library's own record types and of invented ones.

use posewire::quantize::{Grid, Range, Rotation};
use posewire::record::{
    AnimatorParametersLayout, Field, FieldKind, Layout, Manifest, PoseLayout, TransformLayout,
};
use rand::prelude::*;

use crate::schema::POSE;

const EVEN_POSE: PoseLayout = PoseLayout::DEFAULT.named("even");

/// Mostly of a few types, and now and then of as many as there may be.
pub(super) fn any_manifest(seed: u64) -> Manifest<'static> {
    let rng = &mut SmallRng::seed_from_u64(!seed);
    let mut types = vec![
        TransformLayout::DEFAULT.layout(),
        EVEN_POSE.layout(),
        POSE.layout(),
        AnimatorParametersLayout::DEFAULT.layout(),
    ];
    types.extend(["é", "a", "ab", "Z", "b", "c", "d", "e"].map(|name| any_layout(name, rng)));
    types.shuffle(rng);
    types.truncate(rng.random_range(1..4));
    if seed % 11 == 6 {
        types.extend((types.len()..32).map(|i| any_layout(i.to_string().leak(), rng)));
    }
    let baselines = *[2, 3, 8, 8, 20, 80, 240].choose(rng).unwrap();
    Manifest::new(types.leak()).unwrap().with_content(rng.random()).with_baselines(baselines)
}

/// A field that is repeated makes a skeleton or a series.
fn any_layout(name: &'static str, rng: &mut SmallRng) -> Layout<'static> {
    let (mut fields, mut lanes) = (Vec::new(), 0);
    for _ in 0..rng.random_range(1..8) {
        let kind = any_kind(rng);
        for _ in 0..*[1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 9, 128].choose(rng).unwrap() {
            let field = Field::new(fields.len().to_string().leak(), kind);
            lanes += field.level_count();
            fields.extend((lanes <= Layout::MAX_LEVELS).then_some(field));
        }
    }
    Layout::new(name, fields.leak()).unwrap()
}

fn any_kind(rng: &mut SmallRng) -> FieldKind {
    let (grid, narrowest, finest) =
        if rng.random_ratio(3, 4) { (Grid::Centered, 2, 16) } else { (Grid::Vixen, 1, 10) };
    let range = |rng: &mut SmallRng| {
        let bits = *[rng.random_range(narrowest..=32), 16, 20, 32].choose(rng).unwrap();
        Range::on_grid(-50.0, 90.0, bits, grid).unwrap()
    };
    match rng.random_range(0..9) {
        0 => FieldKind::Bool,
        1 => FieldKind::Integer {
            min: i32::MIN >> rng.random_range(0..32),
            max: i32::MAX >> rng.random_range(0..32),
        },
        2 => FieldKind::Bits(rng.random_range(1..=32)),
        3 => FieldKind::Float,
        4 => FieldKind::Range(range(rng)),
        5 | 6 => {
            let sent = rng.random_range(1..12).min(7);
            FieldKind::Vector([1, 2, 4].map(|axis| (sent & axis != 0).then(|| range(rng))))
        }
        _ => FieldKind::Rotation(Rotation::on_grid(rng.random_range(4..=finest), grid).unwrap()),
    }
}
