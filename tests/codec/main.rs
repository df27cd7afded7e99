//! Quantizing, records and their kernels.

mod allocations;
#[path = "../common/allocator.rs"]
mod allocator;
mod any_fields;
mod backends;
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod dead_band;
mod errors;
mod fixed_point;
mod game_data;
mod inputs;
mod layouts;
mod own_records;
mod precision;
mod reference;
mod tallies;
mod views;
mod vixen;

use posewire::quantize::{Grid, Range, Rotation};
use posewire::record::{Quantize, Tally, TransformLayout};
use posewire::{Quat, Transform, Vec3};

const GRIDS: [Grid; 2] = [Grid::Centered, Grid::Vixen];

/// Every rotation width on both grids.
fn all_rotations() -> impl Iterator<Item = Rotation> {
    GRIDS.into_iter().flat_map(|grid| (4..=16).filter_map(move |b| Rotation::on_grid(b, grid).ok()))
}

fn cube(reach: f32, bits: u32, grid: Grid) -> TransformLayout<'static> {
    let range = Range::on_grid(-reach, reach, bits, grid).unwrap();
    TransformLayout::new([range; 3], Rotation::on_grid(10, grid).unwrap())
}

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::new(Vec3::new(x, y, z), Quat::IDENTITY)
}

/// The batch's bytes, in an allocation of exactly their length.
fn bytes_of<S: ?Sized>(codec: &impl Quantize<S>, values: &S) -> Vec<u8> {
    let mut bytes = vec![0xA5; codec.count(values) * codec.layout().bytes()];
    assert_eq!(codec.encode(values, &mut bytes).unwrap().bytes, bytes.len());
    bytes
}

fn levels_of<S: ?Sized>(codec: &impl Quantize<S>, values: &S) -> Vec<u32> {
    let mut levels = vec![u32::MAX; codec.count(values) * codec.layout().level_count()];
    codec.quantize(values, 0, &mut levels);
    levels
}

/// For comparing floats bit for bit.
fn words<T: bytemuck::Pod>(values: &[T]) -> &[u32] {
    bytemuck::cast_slice(values)
}

fn degrees_between(a: Quat, b: Quat) -> f64 {
    let unit =
        |q: Quat| glam::DVec4::new(q.x.into(), q.y.into(), q.z.into(), q.w.into()).normalize();
    let chord = (unit(a) - unit(b)).length().min((unit(a) + unit(b)).length());
    (4.0 * (chord / 2.0).asin()).to_degrees()
}

/// The tally of some of a batch's records, from what each of them counts alone.
fn tally_of(each: &[Tally], mut records: std::ops::Range<usize>) -> Tally {
    let mut tally = each[records.clone()].iter().fold(Tally::CLEAN, |sum, &one| sum + one);
    tally.first_record = records.find(|&record| !each[record].is_clean());
    tally
}
