//! Clips: a skeleton and its motion in Biovision's BVH format.

mod hierarchy;
mod motion;
mod scanner;

use glam::{DQuat, DVec3};

use super::{Problem, text};
use scanner::Scanner;

/// One value of a frame, with its axis.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Channel {
    Position(usize),
    Rotation(usize),
    /// Some exporters write it. A pose has none.
    Scale,
}

/// A joint of a clip. End sites are not joints.
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    /// Whole, with any spaces inside it.
    pub name: String,
    /// An earlier joint.
    pub parent: Option<usize>,
    /// From the parent at rest, in the file's units.
    pub offset: DVec3,
    /// The offsets of the end sites that hang from it.
    pub end_sites: Vec<DVec3>,
    /// Each channel, after its place in a frame.
    channels: Vec<(usize, Channel)>,
}

/// A skeleton's motion.
#[derive(Debug, PartialEq)]
pub struct Clip {
    /// At least one, in the file's order.
    pub joints: Vec<Joint>,
    /// Seconds from one frame to the next.
    pub frame_time: f64,
    /// Values to a frame; at least one.
    width: usize,
    values: Vec<f64>,
}

impl Clip {
    /// At least 1.
    pub fn frames(&self) -> usize {
        self.values.len() / self.width
    }

    /// A joint's translation and rotation in its parent's space.
    pub fn local(&self, frame: usize, joint: usize) -> (DVec3, DQuat) {
        let (values, joint) = (&self.values[frame * self.width..], &self.joints[joint]);
        let (mut translation, mut rotation) = (joint.offset, DQuat::IDENTITY);
        for &(place, channel) in &joint.channels {
            match channel {
                // Exporters repeat the offset in the channel, so adding them would double it.
                Channel::Position(axis) => translation[axis] = values[place],
                Channel::Rotation(axis) => {
                    let angle = values[place].to_radians();
                    rotation *= DQuat::from_axis_angle(DVec3::AXES[axis], angle);
                }
                Channel::Scale => {}
            }
        }
        (translation, rotation)
    }
}

/// Where the hierarchy starts, below any comments or title. A title may begin with the same words,
/// so what follows them has to fit too.
fn start(text: &str) -> Option<usize> {
    let opens_hierarchy = |&start: &usize| {
        let mut scanner = Scanner::new(text, start);
        if scanner.accept("HIERARCHY") {
            return scanner.accept("ROOT") || scanner.accept("JOINT");
        }
        scanner.accept("ROOT") && {
            scanner.name();
            scanner.accept("{") && (scanner.accept("OFFSET") || scanner.accept("CHANNELS"))
        }
    };
    let lines = text::lines(text, 0).take(text::PREAMBLE_LINES);
    let said = lines.filter(|(_, line)| !line.trim().is_empty() && !text::is_comment(line));
    said.map(|(start, _)| start).find(opens_hierarchy)
}

pub(super) fn is_clip(text: &str) -> bool {
    start(text).is_some()
}

pub(super) fn parse(text: &str, warnings: &mut Vec<Problem>) -> Result<Clip, Problem> {
    let mut scanner = Scanner::new(text, start(text).unwrap_or(0));
    let (joints, width) = hierarchy::read(&mut scanner)?;
    let (frame_time, values) = motion::read(&mut scanner, width, warnings)?;
    Ok(Clip { joints, frame_time, width, values })
}
