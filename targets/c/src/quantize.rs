//! Ranges and rotation widths.

use posewire::quantize::{Grid, Range, Rotation};

use crate::error::Result;

/// How a range is cut into levels: a `POSEWIRE_GRID_*`.
pub type posewire_grid = u32;
/// Both ends and the middle are levels, so zero and the identity come back exactly.
pub const POSEWIRE_GRID_CENTERED: posewire_grid = 0;
/// Bit for bit as in the Vixen engine.
pub const POSEWIRE_GRID_VIXEN: posewire_grid = 1;

/// The numbers from `min` to `max`, cut into levels.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_range {
    /// The value of the lowest level.
    pub min: f32,
    /// The value of the highest.
    pub max: f32,
    /// 2 to 32, or 1 to 32 on Vixen's grid. For an axis, 0 means that it is not sent.
    pub bits: u32,
    /// How it is cut.
    pub grid: posewire_grid,
}

/// How finely a rotation is sent: as 2 bits and its three smallest components.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_rotation {
    /// For each component: 4 to 16, or 4 to 10 on Vixen's grid. In a transform, 0 means that the
    /// rotation is not sent.
    pub bits: u32,
    /// How each component's range is cut.
    pub grid: posewire_grid,
}

pub(crate) fn check_grid(grid: posewire_grid) -> Result<Grid> {
    match grid {
        POSEWIRE_GRID_CENTERED => Ok(Grid::Centered),
        POSEWIRE_GRID_VIXEN => Ok(Grid::Vixen),
        _ => Err(bad_enum!(grid)),
    }
}

impl posewire_range {
    pub(crate) fn check(&self) -> Result<Range> {
        Ok(Range::on_grid(self.min, self.max, self.bits, check_grid(self.grid)?)?)
    }

    /// `None` for an axis that is not sent.
    pub(crate) fn check_axis(&self) -> Result<Option<Range>> {
        (self.bits != 0).then(|| self.check()).transpose()
    }
}

impl posewire_rotation {
    pub(crate) fn check(&self) -> Result<Rotation> {
        Ok(Rotation::on_grid(self.bits, check_grid(self.grid)?)?)
    }
}

exports!(
    /// Gives how far a float inside `range` can be from what it decodes to.
    fn posewire_range_max_error(range: *const posewire_range, distance: *mut f32) {
        output!(distance).write(input!(range).check()?.max_error());
    }

    /// Gives the largest angle between a rotation and what it decodes to.
    fn posewire_rotation_max_error(rotation: *const posewire_rotation, degrees: *mut f32) {
        output!(degrees).write(input!(rotation).check()?.max_error_degrees());
    }
);
