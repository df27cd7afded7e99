//! Options whose values have a syntax of their own.

use std::convert::Infallible;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use posewire::Backend;

use crate::limits;

pub(crate) type PerAxis<T> = [T; 3];

/// Bits a component, by slot.
#[derive(Clone, Debug)]
pub(crate) struct Precision(pub(crate) Vec<u8>);

fn number<T: FromStr>(text: &str) -> Result<T, String> {
    text.trim().parse().map_err(|_| format!("\"{text}\" is not a number that fits here"))
}

/// A clip's names have no blanks at their ends, so `Hips, Spine` can only mean two of them.
pub(super) fn name(text: &str) -> Result<String, Infallible> {
    Ok(text.trim().into())
}

pub(super) fn chance(text: &str) -> Result<f64, String> {
    let chance = number(text).ok().filter(|chance| (0.0..=1.0).contains(chance));
    chance.ok_or("a chance is 0 to 1, such as 0.1 for 10%".into())
}

pub(super) fn tick_rate(text: &str) -> Result<f32, String> {
    let (least, most) = limits::TICK_RATES.into_inner();
    let rate = number(text).ok().filter(|rate| limits::TICK_RATES.contains(rate));
    rate.ok_or(format!("a rate is {least} to {most} ticks a second"))
}

/// The names are the same on every machine, so that help and completions are too.
pub(super) fn backend() -> impl TypedValueParser<Value = Backend> {
    PossibleValuesParser::new(["scalar", "wide", "avx2"])
        .try_map(|name| Backend::from_name(&name).ok_or("this processor lacks it"))
}

fn per_axis<T: Copy>(text: &str, one: fn(&str) -> Result<T, String>) -> Result<PerAxis<T>, String> {
    match text.split(',').map(one).collect::<Result<Vec<T>, _>>()?[..] {
        [all] => Ok([all; 3]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err("give one value, or three for x,y,z".into()),
    }
}

pub(super) fn widths(text: &str) -> Result<PerAxis<u32>, String> {
    per_axis(text, number)
}

pub(super) fn ranges(text: &str) -> Result<PerAxis<(f32, f32)>, String> {
    per_axis(text, |range| match range.split_once(':') {
        Some((min, max)) => Ok((number(min)?, number(max)?)),
        None => number(range.trim_start_matches('±')).map(|reach: f32| (-reach, reach)),
    })
}

pub(super) fn precision(text: &str) -> Result<Precision, String> {
    let mut table = Vec::new();
    for run in text.split(',') {
        let (count, bits) = run.split_once(['x', '×']).unwrap_or(("1", run));
        table.extend(std::iter::repeat_n(number::<u8>(bits)?, number::<u8>(count)?.into()));
    }
    Ok(Precision(table))
}
