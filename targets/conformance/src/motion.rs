//! What a client draws between jittery, lossy samples, and what a server rewinds to.

use core::array;

use posewire::motion::{MotionSettings, RenderClock, Rewinder, Smoother, Time};
use posewire::record::{Pose, TransformLayout};
use posewire::scene::{Node, Placement};

use crate::{Outcome, Run, ensure};

const SETTINGS: MotionSettings = MotionSettings::new(30);
const NODES: usize = 5;
const DEPTH: usize = 8;

pub fn run(run: &mut Run) -> Outcome {
    placements(run)?;
    poses(run)
}

#[inline(never)]
fn placements(Run { inputs, digest, .. }: &mut Run) -> Outcome {
    let storage = &mut [0; Smoother::<Placement, _>::storage_words(NODES, DEPTH)];
    let mut smoother = Smoother::<Placement, _>::new(NODES, DEPTH, SETTINGS, storage)?;
    let storage = &mut [0; Rewinder::<Placement, _>::storage_words(NODES, DEPTH)];
    let mut past = Rewinder::<Placement, _>::new(NODES, DEPTH, SETTINGS, storage)?;
    smoother.set_layout(1, &TransformLayout::DEFAULT)?;
    let mut clock = RenderClock::new(SETTINGS);
    let mut nodes: [Node; NODES] =
        array::from_fn(|index| Node::new(index as u32 + 1, inputs.transform(2.0)));

    for tick in (u32::MAX - 59..=u32::MAX).chain(0..60) {
        let arrives = !inputs.one_in(4);
        for (index, node) in (0..).zip(&mut nodes) {
            inputs.nudge(&mut node.transform);
            node.transform.teleports += u32::from(inputs.one_in(40));
            // The last node boards the first and leaves it, every 16 ticks.
            let parent_id = u32::from(index == NODES as u32 - 1 && tick & 16 != 0);
            let placement = Placement { node: index, parent_id, transform: node.transform };
            past.add(index, tick, &placement)?;
            if arrives {
                smoother.add(tick, &placement)?;
                clock.observe(tick);
            }
        }
        for _ in 0..2 {
            let Some(time) = clock.advance(1.0 / 60.0 + inputs.within(0.004)) else { continue };
            digest.longs(&[time.to_bits()]);
            for drawn in smoother.sample(time, &nodes, &mut [Placement::default(); NODES])? {
                digest.transform(&drawn.transform);
                digest.transform(&past.rewind(drawn.node, time, &nodes).unwrap_or_default());
            }
        }
    }
    let counters = smoother.counters();
    digest.longs(&[counters.interpolated, counters.extrapolated, counters.snapped]);
    ensure(counters.interpolated > 0)
}

#[inline(never)]
fn poses(Run { inputs, digest, .. }: &mut Run) -> Outcome {
    let storage = &mut [0; Smoother::<Pose, _>::storage_words(1, 4)];
    let mut smoother = Smoother::<Pose, _>::new(1, 4, SETTINGS, storage)?;
    let mut drawn = [Pose::EMPTY];
    for tick in 1..20 {
        let rotations = array::from_fn(|_| inputs.quaternion());
        smoother.add(0, tick, &Pose { count: Pose::SLOTS as u32, rotations })?;
        smoother.sample(Time::new(tick - 1, 0.5 + inputs.within(0.5)), &mut drawn)?;
        digest.floats(drawn[0].used());
    }
    Ok(())
}
