use posewire::scene::Parameter::{self, Bool, Float, Int};
use posewire::scene::{Animator, Animators, Playback};

#[derive(Default)]
struct Fake {
    playback: Playback,
    parameters: Vec<Parameter>,
    fades: Vec<(u32, f32, f32)>,
}

impl Animator for Fake {
    fn playback(&self) -> Playback {
        self.playback
    }

    fn parameter(&self, index: usize) -> Option<Parameter> {
        self.parameters.get(index).copied()
    }

    fn set_parameter(&mut self, index: usize, value: Parameter) {
        self.parameters[index] = value;
    }

    fn set_speed(&mut self, speed: f32) {
        self.playback.speed = speed;
    }

    fn cross_fade(&mut self, state: u32, time: f32, seconds: f32) {
        self.playback.state = state;
        self.fades.push((state, time, seconds));
    }
}

fn playing(time: f32, is_looping: bool) -> Fake {
    Fake { playback: Playback { state: 3, time, speed: time, is_looping }, ..Fake::default() }
}

fn with(parameters: &[Parameter]) -> Fake {
    Fake { parameters: parameters.to_vec(), ..Fake::default() }
}

#[test]
fn a_looping_time_wraps_and_another_stops() {
    let time = |time, looping| Animators::default().capture_state(&playing(time, looping)).time;
    assert_eq!([time(2.25, true), time(-0.25, true), time(2.25, false)], [0.25, 0.75, 1.0]);
}

#[test]
fn only_another_state_is_faded_into() {
    let (mut animators, mut remote) = (Animators::default(), Fake::default());
    for time in [0.5, 0.75] {
        let record = animators.capture_state(&playing(time, true));
        animators.apply_state(&record, &mut remote);
    }
    assert_eq!((remote.fades, remote.playback.speed), (vec![(3, 0.5, 0.1)], 0.75));
    assert_eq!(animators.counters().cross_fades, 1);
}

#[test]
fn parameters_keep_their_types() {
    let (mut animators, sent) = (Animators::default(), [Float(0.3), Int(-7), Bool(true)]);
    let record = animators.capture_parameters(&with(&sent));
    assert_eq!((record.count, &record.values[..3]), (3, &[0.3, -7.0, 1.0][..]));
    let mut remote = with(&[Float(0.0), Int(0), Bool(false)]);
    animators.apply_parameters(&record, &mut remote);
    assert_eq!((&remote.parameters[..], animators.counters()), (&sent[..], Default::default()));
}

#[test]
fn lists_of_other_lengths_are_counted() {
    let mut animators = Animators::default();
    let record = animators.capture_parameters(&with(&[Int(1); 17]));
    let (mut same, mut shorter) = (with(&[Int(0); 17]), with(&[Int(0); 2]));
    animators.apply_parameters(&record, &mut same);
    animators.apply_parameters(&record, &mut shorter);
    assert_eq!(
        (&same.parameters[15..], shorter.parameters),
        (&[Int(1), Int(0)][..], vec![Int(1); 2])
    );
    let counters = animators.counters();
    assert_eq!((counters.truncated_parameters, counters.count_mismatches), (1, 1));
}
