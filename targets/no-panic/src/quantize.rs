use posewire::quantize::*;

pub fn reach() {
    reach![
        Range::new,
        Range::on_grid,
        Range::min,
        Range::max,
        Range::bits,
        Range::grid,
        Range::steps,
        Range::step,
        Range::max_error,
        Range::max_error_f64,
        Range::quantize,
        Range::quantize_counted,
        Range::quantize_f64,
        Range::quantize_f64_counted,
        Range::dequantize,
        Range::dequantize_f64,
        Range::eq,
    ];
    reach![
        Rotation::new,
        Rotation::on_grid,
        Rotation::component_bits,
        Rotation::bits,
        Rotation::grid,
        Rotation::step,
        Rotation::max_error_degrees,
        Rotation::quantize,
        Rotation::quantize_counted,
        Rotation::dequantize,
        Rotation::default,
    ];
    reach![
        DeadBand::new,
        DeadBand::margin,
        DeadBand::max_error,
        DeadBand::max_error_degrees,
        DeadBand::default,
    ];
    reach![
        Tally::is_clean,
        Tally::starting_at,
        |a: Tally, b: Tally| a + b,
        |a: &mut Tally, b: Tally| *a += b
    ];
    reach![LayoutError::message];
}
