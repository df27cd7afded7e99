//! The MOTION section of a BVH file.

use super::scanner::{self, Scanner};
use crate::input::{Problem, quoted, text};
use crate::terminal::Progress;

/// A longer frame time is a rate, or in milliseconds.
const LONGEST_FRAME_TIME: f64 = 5.0;

/// Gives the frame time and the values of all whole frames.
pub(super) fn read(
    scanner: &mut Scanner<'_>,
    width: usize,
    warnings: &mut Vec<Problem>,
) -> Result<(f64, Vec<f64>), Problem> {
    scanner.accept(":");
    let mut declared = frame_count(scanner)?;
    let frame_time = frame_time(scanner)?;
    if declared.is_none() {
        declared = frame_count(scanner)?;
    }

    let declared_values = declared.as_ref().map(|(count, _)| count * width as f64);
    let values = match wrapped_rows(scanner.clone(), width, declared_values) {
        Some(values) => values,
        None => rows(scanner, width, warnings)?,
    };
    let frames = values.len() / width;
    if frames == 0 {
        return Err(scanner.problem("the clip has no whole frame"));
    }
    if let Some((count, place)) = declared.filter(|(count, _)| *count != frames as f64) {
        warnings.push(place.problem(format!(
            "the header says {count} frames and the file has {frames}, which are read"
        )));
    }
    Ok((frame_time, values))
}

/// The declared count and where it stands, if it comes next.
fn frame_count<'a>(scanner: &mut Scanner<'a>) -> Result<Option<(f64, Scanner<'a>)>, Problem> {
    if !scanner.accept("Frames") {
        return Ok(None);
    }
    scanner.accept(":");
    Ok(Some((scanner.number("the number of frames")?, scanner.clone())))
}

fn frame_time(scanner: &mut Scanner<'_>) -> Result<f64, Problem> {
    if !scanner.accept("FrameTime") && !scanner.accept("Frame_Time") {
        scanner.expect("Frame")?;
        scanner.expect("Time")?;
    }
    scanner.accept(":");
    let seconds = scanner.number("the frame time")?;
    if seconds <= 0.0 || seconds > LONGEST_FRAME_TIME {
        return Err(scanner.problem(format!(
            "the frame time is {seconds}; it is in seconds, above 0 and up to the limit of \
             {LONGEST_FRAME_TIME} (0.033333 for 30 frames a second)"
        )));
    }
    Ok(seconds)
}

/// A frame to a line. The last may have been cut short.
fn rows(
    scanner: &mut Scanner<'_>,
    width: usize,
    warnings: &mut Vec<Problem>,
) -> Result<Vec<f64>, Problem> {
    let mut values = Vec::new();
    let total = scanner.bytes_left();
    let mut progress = Progress::new(total, "bytes read");
    while let Some(line) = scanner.line() {
        progress.set(total - scanner.bytes_left());
        let found = words(line).count();
        if found == width {
            push_values(line, &mut values).map_err(|cause| scanner.problem(cause))?;
            continue;
        }
        let cause = format!("the frame has {found} values and the hierarchy {width} channels");
        if found > width || values.is_empty() || scanner.clone().line().is_some() {
            return Err(scanner.problem(cause));
        }
        warnings.push(scanner.problem(format!("{cause}, so it is left out")));
    }
    Ok(values)
}

/// Frames that pay no heed to lines. Only the declared count tells these from frames that do not
/// match the hierarchy, and the first line tells them from one value that slipped a line.
fn wrapped_rows(mut scanner: Scanner<'_>, width: usize, declared: Option<f64>) -> Option<Vec<f64>> {
    if words(scanner.clone().line()?).count() == width {
        return None;
    }
    let mut values = Vec::new();
    while let Some(line) = scanner.line() {
        push_values(line, &mut values).ok()?;
    }
    (Some(values.len() as f64) == declared && values.len() % width == 0).then_some(values)
}

/// Commas part values only beside decimal points, or before a space.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let has_points = line.contains('.');
    line.split(move |c: char| c.is_whitespace() || c == ';' || c == ',' && has_points)
        .map(|word| word.trim_end_matches(','))
        .filter(|word| !word.is_empty())
        .take_while(|word| !word.starts_with(['#', '/']) || !text::is_comment(word))
}

fn push_values(line: &str, values: &mut Vec<f64>) -> Result<(), String> {
    for (index, word) in words(line).enumerate() {
        let not_a_number =
            || format!("value {} is {}, not a finite number", index + 1, quoted(word));
        values.push(scanner::number(word).ok_or_else(not_a_number)?);
    }
    Ok(())
}
