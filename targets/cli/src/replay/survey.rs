//! What has to be known of the motion before it is sent.

use std::collections::{BTreeMap, HashSet, VecDeque};

use crate::connection::FirstPlace;
use crate::snapshot::Snapshot;
use crate::source::Source;

/// Beyond the lag, what losses add to the wait for an acknowledgement.
const SLACK_TICKS: u32 = 8;

#[derive(Debug, Default)]
pub(super) struct Survey {
    /// Different ids.
    pub(super) entities: usize,
    /// The most entities at one tick, and the most poses.
    pub(super) peak: usize,
    pub(super) peak_posed: usize,
    /// The most entities that leave while a removal awaits its acknowledgement.
    peak_leaving: usize,
    /// Sums over all ticks.
    pub(super) transforms: u64,
    pub(super) poses: u64,
    /// The largest finite size of a coordinate.
    pub(super) reach: f32,
    pub(super) first_places: Vec<FirstPlace>,
}

impl Survey {
    pub(super) fn of(source: &dyn Source, lag: u32, wants_first_places: bool) -> Self {
        let (mut survey, mut ids, mut places) = (Self::default(), HashSet::new(), BTreeMap::new());
        let (mut world, mut before) = (Snapshot::default(), Vec::new());
        let (mut tick, mut leaving) = (0, Leaving::default());
        while tick < source.ticks() {
            world.clear();
            source.fill(tick, &mut world);
            if world.entities() != before {
                let gone = before.iter().filter(|id| world.entities().binary_search(id).is_err());
                let at_once = leaving.add(tick, gone.count(), lag + SLACK_TICKS);
                survey.peak_leaving = survey.peak_leaving.max(at_once);
                before = world.entities().into();
                ids.extend(before.iter().copied());
            }
            survey.peak = survey.peak.max(before.len());
            survey.peak_posed = survey.peak_posed.max(world.posed.len());
            survey.transforms += world.ids.len() as u64;
            survey.poses += world.posed.len() as u64;
            for (id, parent, transform) in world.placed() {
                let at = transform.position;
                let sizes = [at.x, at.y, at.z].map(f32::abs).into_iter();
                survey.reach = sizes.filter(|size| size.is_finite()).fold(survey.reach, f32::max);
                if wants_first_places {
                    places.entry((id, parent)).or_insert(FirstPlace::new(id, parent, transform));
                }
            }
            tick = source.next_populated(tick + 1);
        }
        Self { entities: ids.len(), first_places: places.into_values().collect(), ..survey }
    }

    /// A sender also holds the entities whose removal is on its way.
    pub(super) fn slots(&self) -> usize {
        self.entities.min(2 * self.peak + self.peak_leaving + 4096)
    }
}

/// Entities that have left lately.
#[derive(Default)]
struct Leaving {
    by_tick: VecDeque<(u32, usize)>,
    total: usize,
}

impl Leaving {
    /// Gives how many left in the `window` ticks up to `tick`.
    fn add(&mut self, tick: u32, count: usize, window: u32) -> usize {
        self.by_tick.push_back((tick, count));
        self.total += count;
        while let Some((_, old)) = self.by_tick.pop_front_if(|(at, _)| tick - *at > window) {
            self.total -= old;
        }
        self.total
    }
}
