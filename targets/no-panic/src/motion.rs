use posewire::motion::{self, *};
use posewire::record::{Layout, Pose, RecordLayout};
use posewire::replicate::{Entity, History, Receiver};
use posewire::scene::{Nodes, NodesMut, Placement, Scale};

use crate::opaque::Storage;

type Character = [Pose; 2];
type Presenter<S = Storage> = motion::Presenter<S>;
type Playout<S = Storage> = motion::Playout<S>;
type Smoother<T, S = Storage> = motion::Smoother<T, S>;
type Rewinder<T, S = Storage> = motion::Rewinder<T, S>;

pub fn reach() {
    reach![MotionSettings::new, MotionSettings::smoother_depth, MotionSettings::rewinder_window];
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
    reach![
        RenderClock::new,
        RenderClock::observe,
        RenderClock::advance,
        RenderClock::delay_ticks,
        RenderClock::set_time_scale
    ];
    reach![
        Smoother::<Placement, ()>::storage_words,
        Smoother::<Placement>::new,
        Smoother::<Placement>::rest_until,
        Smoother::<Placement>::remove,
        Smoother::<Placement>::drawn_at,
        Smoother::<Placement>::counters,
        Smoother::<Placement>::set_layout,
        Smoother::<Placement>::add,
        |smoother, time, nodes: &dyn Nodes, out| Smoother::<Placement>::sample(
            smoother, time, nodes, out
        ),
    ];
    reach![
        Smoother::<Pose>::new,
        Smoother::<Pose>::rest_until,
        Smoother::<Pose>::remove,
        Smoother::<Pose>::add,
        |smoother, time, out: &mut [Pose]| Smoother::<Pose>::sample(smoother, time, out),
    ];
    reach![
        Presenter::storage_words,
        Presenter::storage_words_for,
        Presenter::<Storage>::new,
        Presenter::<Storage>::for_capacity,
        Presenter::<Storage>::next_event,
        Presenter::<Storage>::set_time_scale,
        Presenter::<Storage>::id,
        Presenter::<Storage>::node,
        Presenter::<Storage>::pose_part,
        |presenter, layout: &RecordLayout<Scale>, node| Presenter::<Storage>::get::<Scale>(
            presenter, layout, node
        ),
        |presenter, layout: &RecordLayout<Scale>, out| Presenter::<Storage>::get_all::<Scale>(
            presenter, layout, out
        ),
        |presenter, layout: &Layout<'_>, node, out| Presenter::<Storage>::words(
            presenter, layout, node, out
        ),
        |presenter, layout: &Layout<'_>, nodes, visit: fn(u32, &[u32])| {
            Presenter::<Storage>::for_each_words(presenter, layout, nodes, visit)
        },
        |presenter, node, transform: posewire::DTransform, nodes: &mut dyn NodesMut| {
            Presenter::<Storage>::drive(presenter, node, transform, nodes)
        },
        Presenter::<Storage>::is_placed,
        Presenter::<Storage>::pose,
        Presenter::<Storage>::drawn_at,
        Presenter::<Storage>::counters,
        |presenter, receiver: &Receiver<Storage>, transforms, poses, nodes: &mut dyn NodesMut| {
            Presenter::<Storage>::receive(presenter, receiver, transforms, poses, nodes)
        },
        |presenter, seconds, nodes: &mut dyn NodesMut| {
            Presenter::<Storage>::advance(presenter, seconds, nodes)
        },
    ];
    reach![
        Rewinder::<Placement, ()>::storage_words,
        Rewinder::<Placement>::new,
        Rewinder::<Placement>::add,
        Rewinder::<Placement>::remove,
        Rewinder::<Placement>::counters,
        Rewinder::<Placement>::ticks,
        Rewinder::<Placement>::state_at,
        |history, node, time, nodes: &dyn Nodes| Rewinder::<Placement>::rewind(
            history, node, time, nodes
        ),
        Rewinder::<Pose>::add,
        Rewinder::<Pose>::rewind_pose,
        Rewinder::<Character>::rewind_poses::<2>,
        Rewinder::<Placement>::set_layout,
    ];
    reach![
        Playout::storage_words,
        Playout::<Storage>::new,
        Playout::<Storage>::counters,
        |playout, history: &mut History<Storage>, id, client, records| {
            Playout::<Storage>::grant(playout, history, id, client, records)
        },
        |playout,
         (history, receiver): (&History<Storage>, &Receiver<Storage>),
         client,
         transforms,
         is_believable: &mut dyn FnMut(&Entity) -> bool| {
            Playout::<Storage>::receive(
                playout,
                history,
                client,
                receiver,
                transforms,
                is_believable,
            )
        },
        |playout, history: &mut History<Storage>, transforms| Playout::<Storage>::play(
            playout, history, transforms
        ),
    ];
}
