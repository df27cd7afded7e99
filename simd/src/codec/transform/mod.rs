//! Transforms: three axes, a rotation and a teleport counter.

mod columns;
mod entry;
mod plan;
mod records;
mod slices;

pub use plan::TransformPlan;
