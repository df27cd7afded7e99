//! The HIERARCHY section of a BVH file.

use glam::DVec3;

use super::scanner::Scanner;
use super::{Channel, Joint};
use crate::input::Problem;
use crate::limits;

/// Position, rotation and scale on three axes.
const MOST_CHANNELS: f64 = 9.0;
/// Of one joint. The format means there to be one.
const MOST_END_SITES: usize = 16;

/// Reads up to and including the word MOTION. Gives the joints and the number of channels.
pub(super) fn read(scanner: &mut Scanner<'_>) -> Result<(Vec<Joint>, usize), Problem> {
    let mut joints: Vec<Joint> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut width = 0;
    loop {
        let word = scanner.word();
        match (word.map(str::to_ascii_uppercase).as_deref(), open.last().copied()) {
            (Some("HIERARCHY"), None) => {}
            (Some("ROOT" | "JOINT"), parent) => {
                check_limit(scanner, joints.len() + 1, limits::JOINTS, "joints")?;
                check_limit(scanner, open.len() + 1, limits::NESTING, "levels of nesting")?;
                let name = name(scanner, joints.len())?;
                open.push(joints.len());
                let (end_sites, channels) = (Vec::new(), Vec::new());
                joints.push(Joint { name, parent, offset: DVec3::ZERO, end_sites, channels });
            }
            (Some("OFFSET"), Some(joint)) => joints[joint].offset = offset(scanner)?,
            (Some("CHANNELS"), Some(joint)) if joints[joint].channels.is_empty() => {
                joints[joint].channels = (width..).zip(channels(scanner)?).collect();
                width += joints[joint].channels.len();
            }
            (Some("END" | "ENDSITE" | "END_SITE"), Some(joint)) => {
                check_limit(
                    scanner,
                    joints[joint].end_sites.len() + 1,
                    MOST_END_SITES,
                    "end sites",
                )?;
                joints[joint].end_sites.push(end_site(scanner)?);
            }
            (Some("}"), Some(_)) => drop(open.pop()),
            (Some("MOTION"), None) if width > 0 => return Ok((joints, width)),
            (Some("MOTION"), None) => return Err(scanner.problem("no joint has any channels")),
            (_, Some(_)) => return Err(scanner.unexpected(word, "JOINT, End Site or }")),
            (_, None) => return Err(scanner.unexpected(word, "ROOT or MOTION")),
        }
    }
}

fn check_limit(
    scanner: &Scanner<'_>,
    count: usize,
    limit: usize,
    what: &str,
) -> Result<(), Problem> {
    if count > limit {
        return Err(scanner.problem(format!("more {what} than the limit of {limit}")));
    }
    Ok(())
}

/// Reads a joint's name and the brace after it.
fn name(scanner: &mut Scanner<'_>, index: usize) -> Result<String, Problem> {
    let name = scanner.name();
    check_limit(scanner, name.len(), limits::NAME_BYTES, "bytes in a name")?;
    scanner.expect("{")?;
    Ok(if name.is_empty() { format!("joint {index}") } else { name.into() })
}

fn offset(scanner: &mut Scanner<'_>) -> Result<DVec3, Problem> {
    let mut component = || scanner.number("a number of the OFFSET");
    Ok(DVec3::new(component()?, component()?, component()?))
}

fn channels(scanner: &mut Scanner<'_>) -> Result<Vec<Channel>, Problem> {
    let count = scanner.number("the number of channels")?;
    if !(0.0..=MOST_CHANNELS).contains(&count) || count.fract() != 0.0 {
        return Err(scanner.problem(format!("{count} channels; a joint has 0 to {MOST_CHANNELS}")));
    }
    let read = |_| {
        let word = scanner.word();
        word.and_then(channel).ok_or_else(|| scanner.unexpected(word, "a channel like Xrotation"))
    };
    (0..count as usize).map(read).collect()
}

fn channel(word: &str) -> Option<Channel> {
    let word = word.to_ascii_lowercase();
    let (axis, kind) = word.split_at_checked(1)?;
    let axis = "xyz".find(axis)?;
    match kind {
        "position" => Some(Channel::Position(axis)),
        "rotation" => Some(Channel::Rotation(axis)),
        "scale" => Some(Channel::Scale),
        _ => None,
    }
}

/// Gives its offset.
fn end_site(scanner: &mut Scanner<'_>) -> Result<DVec3, Problem> {
    scanner.name();
    scanner.expect("{")?;
    let offset = if scanner.accept("OFFSET") { offset(scanner)? } else { DVec3::ZERO };
    if scanner.accept("CHANNELS") {
        scanner.expect("0")?;
    }
    scanner.expect("}").map(|()| offset)
}
