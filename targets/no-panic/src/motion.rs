use posewire::motion::{self, *};
use posewire::record::Pose;
use posewire::scene::{Nodes, Placement};

use crate::opaque::Storage;

type Smoother<T, S = Storage> = motion::Smoother<T, S>;
type StateHistory<T, S = Storage> = motion::StateHistory<T, S>;

pub fn reach() {
    reach![Settings::new, window_ticks];
    reach![
        Time::new,
        Time::at,
        Time::tick,
        Time::fraction,
        Time::plus,
        Time::since,
        Time::to_bits,
        Time::from_bits,
    ];
    reach![RenderClock::new, RenderClock::observe, RenderClock::advance, RenderClock::delay_ticks,];
    reach![
        GapDelay::observe,
        GapDelay::rest_until,
        GapDelay::gap,
        GapDelay::target,
        GapDelay::advance,
        GapDelay::delay_ticks,
        GapDelay::reset,
    ];
    reach![
        Smoother::<Placement, ()>::storage_words,
        Smoother::<Placement>::new,
        Smoother::<Placement>::hold,
        Smoother::<Placement>::remove,
        Smoother::<Placement>::drawn_at,
        Smoother::<Placement>::counters,
        Smoother::<Placement>::push,
        |smoother, time, nodes: &dyn Nodes, out| Smoother::<Placement>::sample(
            smoother, time, nodes, out
        ),
    ];
    reach![
        Smoother::<Pose>::new,
        Smoother::<Pose>::hold,
        Smoother::<Pose>::remove,
        Smoother::<Pose>::push,
        Smoother::<Pose>::sample,
    ];
    reach![
        StateHistory::<EntityState, ()>::storage_words,
        StateHistory::<EntityState>::new,
        StateHistory::<EntityState>::record,
        StateHistory::<EntityState>::remove,
        StateHistory::<EntityState>::stale,
        StateHistory::<EntityState>::ticks,
        StateHistory::<EntityState>::state_at,
        |history, node, time, nodes: &dyn Nodes| StateHistory::<EntityState>::rewind(
            history, node, time, nodes
        ),
        StateHistory::<Pose>::record,
        StateHistory::<Pose>::rewind_pose,
    ];
}
