//! Single numbers and rotations, at every width on both grids.

use posewire::quantize::{Grid, Range, Rotation, Tally};

use crate::{Outcome, Run};

const BOUNDS: [(f32, f32); 4] = [(-1000.0, 1000.0), (0.0, 1.0), (-0.3, 77.7), (1000.0, 40_000.0)];

pub fn run(run: &mut Run) -> Outcome {
    for (grid, widest_rotation) in [(Grid::Centered, 16), (Grid::Vixen, 10)] {
        for bits in 2..=32 {
            for (min, max) in BOUNDS {
                numbers(run, Range::on_grid(min, max, bits, grid)?);
            }
        }
        for bits in 4..=widest_rotation {
            rotations(run, Rotation::on_grid(bits, grid)?);
        }
    }
    Ok(())
}

fn numbers(Run { inputs, digest, .. }: &mut Run, range: Range) {
    let mut tally = Tally::CLEAN;
    for _ in 0..16 {
        let level = range.quantize_counted(inputs.hard_number(range), &mut tally);
        digest.word(level);
        digest.float(range.dequantize(level));

        let [here, next] = [level, level.saturating_add(1)].map(|at| range.dequantize_f64(at));
        digest.longs(&[here.to_bits()]);
        digest.word(range.quantize_f64_counted((here + next) * 0.5, &mut tally));
    }
    digest.tally(tally);
}

fn rotations(Run { inputs, digest, .. }: &mut Run, rotation: Rotation) {
    let mut tally = Tally::CLEAN;
    for _ in 0..64 {
        let levels = rotation.quantize_counted(inputs.hard_rotation(rotation), &mut tally);
        digest.words(&levels);
        let never_sent = levels.map(|_| inputs.word() >> (32 - rotation.component_bits()));
        digest.floats(&[rotation.dequantize(levels), rotation.dequantize(never_sent)]);
    }
    digest.tally(tally);
}
