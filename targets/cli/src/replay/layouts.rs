//! From the layout options to record types.

use anyhow::{Context, Result};
use posewire::Backend;
use posewire::quantize::{Grid, Range, Rotation};
use posewire::record::{Axes, Layout, Pose, PoseLayout, TransformLayout};

use crate::args::{self, Axis};

/// The record types that a source needs.
pub(super) struct Layouts {
    pub(super) transform: Option<TransformLayout<'static>>,
    pub(super) pose: Option<PoseLayout<'static>>,
}

impl Layouts {
    /// `slots` is that of the rig, if there is one.
    pub(super) fn new(
        options: &args::Layout,
        has_transforms: bool,
        slots: Option<usize>,
        backend: Backend,
    ) -> Result<Self> {
        // Impossible options are refused also where the file has no use for them.
        let transform = options.transform()?.with_backend(backend);
        let pose =
            options.pose(slots.unwrap_or(Pose::SLOTS), !has_transforms)?.with_backend(backend);
        Ok(Self { transform: has_transforms.then_some(transform), pose: slots.map(|_| pose) })
    }

    pub(super) fn all(&self) -> Vec<Layout<'_>> {
        let transform = self.transform.iter().map(TransformLayout::layout);
        transform.chain(self.pose.iter().map(PoseLayout::layout)).collect()
    }

    pub(super) fn leaves_out_axes(&self) -> bool {
        self.transform.is_some_and(|layout| layout.axes() != Axes::ALL)
    }
}

impl args::Layout {
    fn grid(&self) -> Grid {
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
        let rotation = Rotation::on_grid(self.rotation_bits.unwrap_or(10).into(), self.grid());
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
    fn pose(&self, slots: usize, is_clip: bool) -> Result<PoseLayout<'static>> {
        let (mut table, option) = match (&self.precision, self.rotation_bits) {
            (Some(table), _) => (table.0.clone(), "--precision"),
            (None, Some(bits)) if is_clip => (vec![bits; slots], "--rotation-bits"),
            (None, _) => (Vec::new(), "--slots"),
        };
        // One table can then serve a folder of rigs, of which some have fewer joints.
        table.truncate(slots);
        PoseLayout::on_grid(slots, &table, self.grid()).context(option)
    }
}
