//! Options whose values have a syntax of their own.

use std::convert::Infallible;
use std::ops::RangeInclusive;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use posewire::Backend;
use posewire::record::PrecisionTable;

use crate::limits;

const MAX_SLOTS: usize = PrecisionTable::MAX_SLOTS;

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

pub(super) fn milliseconds(text: &str) -> Result<f64, String> {
    const LONGEST: f64 = 10_000.0;
    let time = number(text.trim_end_matches("ms")).ok().filter(|it| (0.0..=LONGEST).contains(it));
    time.ok_or(format!("a time is 0 to {LONGEST} milliseconds"))
}

pub(super) fn distance(text: &str) -> Result<f32, String> {
    let distance = number(text).ok().filter(|it: &f32| *it >= 0.0 && it.is_finite());
    distance.ok_or("a distance is a number from 0 up, in the file's own units".into())
}

pub(super) fn slots(text: &str) -> Result<usize, String> {
    let count = if text.eq_ignore_ascii_case("all") { Some(MAX_SLOTS) } else { number(text).ok() };
    let count = count.filter(|count| (1..=MAX_SLOTS).contains(count));
    count.ok_or(format!("a pose has 1 to {MAX_SLOTS} slots; \"all\" gives one to each joint"))
}

pub(super) fn tick_rate(text: &str) -> Result<f32, String> {
    let (least, most) = limits::TICK_RATES.into_inner();
    let rate = number(text).ok().filter(|rate| limits::TICK_RATES.contains(rate));
    rate.ok_or(format!("a rate is {least} to {most} ticks a second"))
}

/// The names are the same on every machine, so that help and completions are too.
pub(super) fn backend() -> impl TypedValueParser<Value = Backend> {
    PossibleValuesParser::new(["scalar", "wide", "avx2", "avx512"])
        .try_map(|name| Backend::from_name(&name).ok_or("this processor lacks it"))
}

fn per_axis<T: Copy>(text: &str, one: fn(&str) -> Result<T, String>) -> Result<PerAxis<T>, String> {
    match text.split(',').map(one).collect::<Result<Vec<T>, _>>()?[..] {
        [all] => Ok([all; 3]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err("give one value, or three for x,y,z".into()),
    }
}

fn within(text: &str, bits: RangeInclusive<u8>, of: &str) -> Result<u8, String> {
    let found = number(text).ok().filter(|found| bits.contains(found));
    found.ok_or(format!("{of} has {} to {} bits", bits.start(), bits.end()))
}

pub(super) fn widths(text: &str) -> Result<PerAxis<u8>, String> {
    per_axis(text, |bits| within(bits, 1..=32, "a coordinate"))
}

pub(super) fn ranges(text: &str) -> Result<PerAxis<(f32, f32)>, String> {
    per_axis(text, |range| {
        let (min, max): (f32, f32) = match range.split_once(':') {
            Some((min, max)) => (number(min)?, number(max)?),
            None => number(range.trim().trim_start_matches('±')).map(|it: f32| (-it, it))?,
        };
        let is_sound = min < max && min.is_finite() && max.is_finite();
        is_sound.then_some((min, max)).ok_or("a range is finite, and ends above its start".into())
    })
}

pub(super) fn precision(text: &str) -> Result<Precision, String> {
    let mut table = Vec::new();
    for run in text.split(',') {
        let (count, bits) = run.split_once(['x', '×']).unwrap_or(("1", run));
        let bits = within(bits, 4..=10, "a slot's component")?;
        table.extend(std::iter::repeat_n(bits, number::<u16>(count)?.into()));
    }
    let is_sound = table.len() <= MAX_SLOTS;
    is_sound.then_some(Precision(table)).ok_or(format!("a pose has at most {MAX_SLOTS} slots"))
}
