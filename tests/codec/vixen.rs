//! Vixen's own wire vectors, on its grid and every backend.

use posewire::quantize::{Grid, Range, Rotation};
use posewire::record::{Dequantize, PoseLayout, RotationLayout, TransformLayout};
use posewire::{Backend, Quat};

use crate::common::{data_rows, hex};
use crate::{at, bytes_of, cube, levels_of, words};

fn range(row: &[String]) -> Range {
    let [min, max] = [&row[0], &row[1]].map(|cell| cell.parse().unwrap());
    Range::on_grid(min, max, row[2].parse().unwrap(), Grid::Vixen).unwrap()
}

fn bits(cell: &str) -> u32 {
    u32::from_str_radix(cell, 16).unwrap()
}

fn on_every_backend(range: Range) -> impl Iterator<Item = TransformLayout<'static>> {
    let layout = TransformLayout::new([range; 3], Rotation::DEFAULT);
    Backend::available().map(move |backend| layout.with_backend(backend))
}

#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn numbers_quantize_as_in_vixen() {
    for row in data_rows("vixen/quantize.csv") {
        let (value, level) = (f32::from_bits(bits(&row[3])), row[4].parse::<u32>().unwrap());
        assert_eq!(range(&row).quantize(value), level, "{row:?}");
        for layout in on_every_backend(range(&row)) {
            let levels = levels_of(&layout, &[at(value, value, value); 8]);
            assert!(levels.chunks(8).all(|levels| levels[..3] == [level; 3]), "{row:?}");
        }
    }
}

#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn numbers_dequantize_as_in_vixen() {
    for row in data_rows("vixen/dequantize.csv") {
        let level = row[3].parse().unwrap();
        assert_eq!(range(&row).dequantize(level).to_bits(), bits(&row[4]), "{row:?}");
        for layout in on_every_backend(range(&row)) {
            let mut received = [at(9.0, 9.0, 9.0); 8];
            layout.dequantize(&[level; 64], 0, &mut received);
            assert!(received.iter().all(|t| t.position.z.to_bits() == bits(&row[4])), "{row:?}");
        }
    }
}

#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn rotations_cross_as_in_vixen() {
    let rows = data_rows("vixen/rotation.csv");
    let floats = rows.iter().flat_map(|row| &row[..4]).map(|cell| cell.parse().unwrap());
    let sent: Vec<Quat> = bytemuck::cast_slice(&floats.collect::<Vec<f32>>()).to_vec();
    let wire: Vec<_> = rows.iter().flat_map(|row| hex(&row[4])).collect();
    let decoded: Vec<_> = rows.iter().flat_map(|row| &row[5..]).map(|cell| bits(cell)).collect();
    for backend in Backend::available() {
        let layout = RotationLayout::new(Rotation::on_grid(10, Grid::Vixen).unwrap());
        let (layout, mut received) = (layout.with_backend(backend), sent.clone());
        assert_eq!(bytes_of(&layout, &sent), wire);
        layout.decode(&wire, &mut received).unwrap();
        assert_eq!(words(&received), decoded);
    }
}

#[test]
fn the_middle_of_a_range_is_no_level() {
    let mut values = [at(0.0, 0.0, 0.0)];
    cube(1000.0, 16, Grid::Vixen).round(&mut values);
    assert!((values[0].position.x - 0.015).abs() < 0.001);
    assert!(values[0].rotation.x > 0.0);
}

#[test]
fn a_narrow_slot_is_the_top_of_the_full_level() {
    let pose = [posewire::record::Pose::new(&[Quat::new(0.1, 0.2, 0.3, 0.9); 2])];
    let levels = levels_of(&PoseLayout::on_grid(2, &[10, 6], Grid::Vixen).unwrap(), &pose);
    assert_eq!(levels, [2, 3, 586, 660, 734, 3, 586 >> 4, 660 >> 4, 734 >> 4]);
}
