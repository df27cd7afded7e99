//! From the layout options to record types.

use anyhow::{Context, Result, ensure};
use posewire::Backend;
use posewire::quantize::{Grid, Range, Rotation};
use posewire::record::{Axes, Layout, PoseLayout, PrecisionTable, TransformLayout};
use posewire::scene::Compensation;

use super::character::Character;
use super::motion::Motion;
use crate::args::{self, Axis};

/// Of a rotation's component, unless an option says otherwise.
const DEFAULT_BITS: u8 = 10;

/// The record types that a source needs.
pub(super) struct Layouts {
    pub(super) transform: Option<TransformLayout<'static>>,
    /// A character's, if there is one.
    pub(super) table: Option<PrecisionTable>,
    pub(super) parts: Vec<PoseLayout<'static>>,
    /// What a table that was fitted to `--tip-error` counts on.
    pub(super) compensation: Option<Compensation>,
}

impl Layouts {
    pub(super) fn new(
        options: &args::Layout,
        Motion { source, has_transforms, .. }: &Motion,
        character: Option<&Character>,
        backend: Backend,
    ) -> Result<Self> {
        // Impossible options are refused also where the file has no use for them.
        let transform = has_transforms.then_some(options.transform()?.with_backend(backend));
        let (table, compensation) = match (character, options.tip_error) {
            (None, _) => (None, None),
            (Some(it), None) => (Some(options.table(it.rig.slots.len(), !has_transforms)?), None),
            (Some(it), Some(bound)) => {
                let is_free = *has_transforms || options.rotation_bits.is_none();
                ensure!(is_free, "--tip-error chooses a clip's bits, so leave out --rotation-bits");
                Some(it.fit(&**source, bound, options.grid())?).unzip()
            }
        };
        let parts =
            (0..).map_while(|part| Some(table?.part(part)?.with_backend(backend))).collect();
        Ok(Self { transform, table, parts, compensation })
    }

    pub(super) fn all(&self) -> Vec<Layout<'_>> {
        let transform = self.transform.iter().map(TransformLayout::layout);
        transform.chain(self.parts.iter().map(PoseLayout::layout)).collect()
    }

    pub(super) fn leaves_out_axes(&self) -> bool {
        self.transform.is_some_and(|layout| layout.axes() != Axes::ALL)
    }
}

impl args::Layout {
    pub(super) fn grid(&self) -> Grid {
        match self.grid {
            args::Grid::Centered => Grid::Centered,
            args::Grid::Vixen => Grid::Vixen,
        }
    }

    fn transform(&self) -> Result<TransformLayout<'static>> {
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let ((min, max), bits) = (self.range[axis], self.position_bits[axis]);
            Range::on_grid(min, max, bits.into(), self.grid())
                .context("--range and --position-bits")
        });
        let rotation =
            Rotation::on_grid(self.rotation_bits.unwrap_or(DEFAULT_BITS).into(), self.grid());
        let axes = self.axes.iter().fold(Axes::NONE, |axes, axis| match axis {
            Axis::X => axes | Axes::X,
            Axis::Y => axes | Axes::Y,
            Axis::Z => axes | Axes::Z,
            Axis::Rotation => axes | Axes::ROTATION,
        });
        let layout = TransformLayout::new([x?, y?, z?], rotation.context("--rotation-bits")?);
        layout.with_axes(axes).context("--axes")
    }

    /// A clip has no transform, so there `--rotation-bits` stands for a table of one width.
    fn table(&self, slots: usize, is_clip: bool) -> Result<PrecisionTable> {
        let (mut bits, option) = match (&self.precision, self.rotation_bits) {
            (Some(table), _) => (table.0.clone(), "--precision"),
            (None, Some(bits)) if is_clip => (vec![bits; slots], "--rotation-bits"),
            (None, _) => (Vec::new(), "--slots"),
        };
        // One table can then serve a folder of rigs, of which some have fewer joints.
        bits.resize(slots, DEFAULT_BITS);
        PrecisionTable::on_grid(&bits, self.grid()).context(option)
    }
}
