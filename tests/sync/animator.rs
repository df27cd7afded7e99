//! An animator's bytes, what makes it dirty, and how another copy follows it.

use posewire::scene::Parameter::{Bool, Float, Int};
use posewire::sync::*;

use crate::common::hex;
use crate::support::*;

const KEYFRAME: &str = "05 03 00 0000c03f 01 01 03 feffffff 01 00 79406955 0000803e 0000803f 00";
const FADING: &str = "04 01 00 79406955 0000003f 0000803f 01 5928a8ce 0000803e 0000003f";

fn body(puppet: &Puppet, content: Content) -> Result<Vec<u8>, SyncError> {
    let mut buffer = [0; 4096];
    let mut writer = ByteWriter::new(&mut buffer);
    puppet.write(content, &mut writer)?;
    Ok(writer.finish().to_vec())
}

/// The delta that follows `change`, if it made the animator dirty.
fn delta(puppet: &mut Puppet, change: impl FnOnce(&mut Engine)) -> Option<Vec<u8>> {
    change(puppet.animator_mut());
    let delta = puppet.poll_dirty().then(|| body(puppet, Content::Delta).unwrap());
    puppet.sent();
    delta
}

fn apply(puppet: &mut Puppet, content: Content, body: &[u8]) -> Result<Vec<Call>, SyncError> {
    let result = puppet.read(content, &mut ByteReader::new(body));
    let calls = std::mem::take(&mut puppet.animator_mut().calls);
    assert!(result.is_ok() || calls.is_empty(), "a body that was refused was half applied");
    result.map(|()| calls)
}

/// What a copy whose second layer is `local` does on hearing that it should be `remote`.
fn follow(
    local: LayerState,
    remote: LayerState,
    content: Content,
    options: AnimatorOptions,
) -> Vec<Call> {
    let with = |layer, role, options| {
        let mut engine = Engine::new(2);
        engine.layers[1] = layer;
        puppet_of(&[], engine, role, options)
    };
    let keyframe = body(&with(remote, SERVER, AnimatorOptions::DEFAULT), Content::Keyframe);
    apply(&mut with(local, AnimatorRole::Remote, options), content, &keyframe.unwrap()).unwrap()
}

fn playing(state: i32, time: f32) -> LayerState {
    LayerState { state, time, is_looping: true, weight: 0.5, transition: None }
}

fn options(change: impl FnOnce(&mut AnimatorOptions)) -> AnimatorOptions {
    let mut options = AnimatorOptions::DEFAULT;
    change(&mut options);
    options
}

#[test]
fn nebulas_vectors() {
    assert_eq!([ATTACK, IDLE, RUN], [1_080_829_965, 1_432_961_145, -827_840_423]);

    let mut server = puppet(SERVER, |_| ());
    server.set_trigger(ATTACK).unwrap();
    let sent = delta(&mut server, |engine| engine.values[0] = Float(1.5));
    assert_eq!(sent, Some(hex("03 01 00 0000c03f 01 0d286c40")));

    delta(&mut server, |e| {
        (e.values[1], e.values[3], e.layers[0].time) = (Bool(true), Int(-2), 0.25)
    });
    assert_eq!(body(&server, Content::Keyframe), Ok(hex(KEYFRAME)));

    let fading =
        |e: &mut Engine| (e.layers[0].time, e.layers[0].transition) = (0.5, fade(RUN, 0.25, 0.5));
    assert_eq!(delta(&mut server, fading), Some(hex(FADING)));

    let mut remote = puppet(AnimatorRole::Remote, |_| ());
    let values = vec![Call::Set(0, Float(1.5)), Call::Set(1, Bool(true)), Call::Set(3, Int(-2))];
    assert_eq!(apply(&mut remote, Content::Keyframe, &hex(KEYFRAME)), Ok(values));
    assert_eq!(
        apply(&mut remote, Content::Delta, &hex(FADING)),
        Ok(vec![Call::Fade(0, RUN, 0.25, 0.5)])
    );
    let in_order = vec![Call::Set(0, Float(1.5)), Call::Fire(ATTACK)];
    assert_eq!(apply(&mut remote, Content::Delta, &sent.unwrap()), Ok(in_order));
}

#[test]
fn a_keyframe_has_each_enabled_section_even_if_empty() {
    let keyframe =
        |options| body(&puppet_of(&[], Engine::new(0), SERVER, options), Content::Keyframe);
    assert_eq!(keyframe(AnimatorOptions::DEFAULT), Ok(hex("05 00 00")));
    assert_eq!(
        keyframe(options(|o| (o.parameters, o.layer_states) = (false, false))),
        Ok(hex("04 00"))
    );
    let no_layers =
        options(|o| (o.layer_states, o.layer_weights, o.transitions) = Default::default());
    assert_eq!(keyframe(no_layers), Ok(hex("01 00")));

    let mut server = puppet(SERVER, |o| (o.parameters, o.transitions) = (false, false));
    let unsent =
        |e: &mut Engine| (e.values[3], e.layers[0].transition) = (Int(1), fade(RUN, 1.0, 0.0));
    assert_eq!(delta(&mut server, unsent), None);
    assert_eq!(body(&server, Content::Keyframe), Ok(hex("04 01 00 79406955 00000000 0000803f 00")));
}

#[test]
fn curve_driven_parameters_and_those_past_255_keep_their_place_unsent() {
    let mut parameters = vec![ControllerParameter::int(0); 300];
    (parameters[0], parameters[299]) =
        (ControllerParameter::int(0).curve_driven(), ControllerParameter::trigger(ATTACK));
    let engine = Engine { values: vec![Int(0); 300], ..Engine::new(0) };
    let mut server = puppet_of(&parameters, engine, SERVER, AnimatorOptions::DEFAULT);
    assert_eq!(delta(&mut server, |e| (e.values[0], e.values[255]) = (Int(1), Int(1))), None);
    assert_eq!(delta(&mut server, |e| e.values[254] = Int(1)), Some(hex("01 01 fe 01000000")));
    assert_eq!(body(&server, Content::Keyframe).unwrap()[..3], [5, 254, 1]);
    assert_eq!(server.set_trigger(ATTACK), Ok(Triggered::Fired));
}

#[test]
fn small_steps_accumulate_and_the_playhead_marks_nothing() {
    let mut server = puppet(SERVER, |options| options.float_threshold = 0.5);
    let mut is_sent = |change: &dyn Fn(&mut Engine)| delta(&mut server, change).is_some();
    let floats = [0.25, 0.5, 0.75, 1.0].map(|to| is_sent(&|e| e.values[0] = Float(to)));
    assert_eq!(floats, [false, true, false, true]);
    let weights = [0.9994, 0.9988].map(|to| is_sent(&|e| e.layers[0].weight = to));
    assert_eq!(weights, [false, true]);
    assert!(!is_sent(&|e| e.layers[0].time = 7.0));
    assert!(is_sent(&|e| e.layers[0].state = RUN));
    let fades = [fade(IDLE, 1.0, 0.0), fade(IDLE, 1.0, 0.5), None, fade(IDLE, 1.0, 0.0)];
    assert_eq!(
        fades.map(|to| is_sent(&|e| e.layers[0].transition = to)),
        [true, false, false, true]
    );
}

#[test]
fn a_nan_baseline_does_not_block_a_float() {
    let mut engine = Engine::new(1);
    engine.values[0] = Float(f32::NAN);
    let mut server = puppet_of(&PARAMETERS, engine, SERVER, AnimatorOptions::DEFAULT);
    let steps = [f32::NAN, 1.0, f32::NAN, f32::NAN, f32::INFINITY, f32::INFINITY, 1.0];
    let sent = steps.map(|to| delta(&mut server, |e| e.values[0] = Float(to)).is_some());
    assert_eq!(sent, [false, true, true, false, true, false, true]);
}

#[test]
fn a_normalised_duration_goes_as_seconds() {
    let duration = TransitionDuration::Normalized { lengths: 0.125, state_seconds: 2.0 };
    let transition = Some(Transition { next: RUN, duration, progress: 0.5 });
    let change = |e: &mut Engine| (e.layers[0].time, e.layers[0].transition) = (0.5, transition);
    assert_eq!(delta(&mut puppet(SERVER, |_| ()), change), Some(hex(FADING)));
}

#[test]
fn only_a_keyframe_corrects_drift_and_only_past_the_threshold() {
    let quiet = options(|o| o.layer_weights = false);
    let calls = |local, time| follow(local, playing(IDLE, time), Content::Keyframe, quiet);
    assert_eq!(calls(playing(IDLE, 0.95), 3.05), []);
    assert_eq!(calls(playing(IDLE, 0.0), 0.25), []);
    assert_eq!(calls(playing(IDLE, 0.1), 0.6), [Call::Play(1, IDLE, 0.6)]);
    assert_eq!(calls(playing(IDLE, 0.1), 2.6), [Call::Play(1, IDLE, 2.6)]);
    let once = LayerState { is_looping: false, ..playing(IDLE, 0.95) };
    assert_eq!(calls(once, 3.05), [Call::Play(1, IDLE, 3.05)]);
    let leaving = LayerState { transition: fade(RUN, 1.0, 0.0), ..playing(IDLE, 0.1) };
    assert_eq!(calls(leaving, 0.6), []);
    assert_eq!(follow(playing(IDLE, 0.1), playing(IDLE, 0.6), Content::Delta, quiet), []);
}

#[test]
fn a_copy_jumps_or_fades_unless_it_is_there_or_on_its_way() {
    let calls =
        |local, remote| follow(local, remote, Content::Delta, options(|o| o.layer_weights = false));
    let heading = |next, seconds, progress| LayerState {
        transition: fade(next, seconds, progress),
        ..playing(IDLE, 0.5)
    };
    assert_eq!(calls(playing(IDLE, 0.0), playing(RUN, 0.5)), [Call::Play(1, RUN, 0.5)]);
    assert_eq!(calls(heading(RUN, 1.0, 0.0), playing(RUN, 0.5)), []);
    assert_eq!(calls(heading(RUN, 1.0, 0.0), heading(RUN, 1.0, 0.5)), []);
    assert_eq!(calls(playing(IDLE, 0.0), heading(0, 1.0, 0.5)), []);
    assert_eq!(calls(playing(IDLE, 0.0), heading(IDLE, 1.0, 0.5)), []);
    assert_eq!(calls(playing(IDLE, 0.0), heading(RUN, -1.0, 7.0)), [Call::Fade(1, RUN, 0.0, 1.0)]);
    assert_eq!(
        calls(playing(IDLE, 0.0), heading(RUN, f32::NAN, f32::NAN)),
        [Call::Fade(1, RUN, 0.0, 0.0)]
    );
    let back_and_over = [Call::Play(1, IDLE, 0.5), Call::Fade(1, RUN, 1.0, 0.5)];
    assert_eq!(calls(playing(RUN, 0.0), heading(RUN, 1.0, 0.5)), back_and_over);
}

#[test]
fn options_limit_what_is_applied() {
    let remote = LayerState { transition: fade(IDLE, 1.0, 0.5), ..playing(RUN, 0.5) };
    let calls = |options| follow(playing(9, 0.0), remote, Content::Delta, options);
    let all = [Call::Weight(1, 0.5), Call::Play(1, RUN, 0.5), Call::Fade(1, IDLE, 1.0, 0.5)];
    assert_eq!(calls(AnimatorOptions::DEFAULT), all);
    assert_eq!(calls(options(|o| o.layer_states = false)), all[..1]);
    assert_eq!(calls(options(|o| o.transitions = false)), all[..2]);
}

#[test]
fn a_truncated_body_applies_nothing() {
    let whole = hex("07 01 00 0000c03f 01 0d286c40 01 00 5928a8ce 0000003f 0000803f 00");
    let mut remote = puppet(AnimatorRole::Remote, |_| ());
    for len in 0..whole.len() {
        let result = apply(&mut remote, Content::Delta, &whole[..len]);
        assert!(matches!(result, Err(SyncError::Truncated { .. })));
    }
    assert_eq!(apply(&mut remote, Content::Delta, &whole).unwrap().len(), 3);
}

#[test]
fn parameter_lists_that_disagree_are_an_error() {
    let mut remote = puppet(AnimatorRole::Remote, |_| ());
    let disagreements = [
        ("an index that we lack", Content::Delta, "01 02 00 0000c03f 09 01000000", 7),
        ("a value for our trigger", Content::Delta, "01 02 02 00 0000c03f", 2),
        ("an integer for our bool", Content::Delta, "01 01 01 01000000", 4),
        ("a keyframe that lacks one of ours", Content::Keyframe, "01 01 00 0000c03f", 1),
    ];
    for (what, content, body, offset) in disagreements {
        let result = apply(&mut remote, content, &hex(body));
        assert!(
            matches!(result, Err(SyncError::ParameterMismatch { offset: at, .. }) if at == offset),
            "{what}: {result:?}"
        );
    }
    let unknown = apply(&mut remote, Content::Delta, &hex("02 01 05000000"));
    assert_error!(unknown, UnknownTrigger { hash: 5 });

    let ours = Controller::new(&PARAMETERS, 1);
    let swapped = [
        ControllerParameter::int(10),
        PARAMETERS[1],
        PARAMETERS[2],
        ControllerParameter::float(13),
    ];
    let theirs = Controller::new(&swapped, 1).fingerprint();
    assert_error!(
        ours.check(theirs),
        ControllerMismatch { ours: ours.fingerprint(), theirs: theirs }
    );
    assert_eq!(ours.check(ours.fingerprint()), Ok(()));

    let mut server = puppet(SERVER, |_| ());
    server.animator_mut().values[1] = Int(1);
    assert_error!(body(&server, Content::Keyframe), WrongParameterKind { index: 1 });
}

#[test]
fn a_lenient_reader_skips_what_it_does_not_know_and_counts_it() {
    let mut remote = puppet(AnimatorRole::Remote, |options| options.strict = false);
    let body = hex("03 03 09 ffffffff 02 03 07000000 02 05000000 0d286c40");
    assert_eq!(
        apply(&mut remote, Content::Delta, &body),
        Ok(vec![Call::Set(3, Int(7)), Call::Fire(ATTACK)])
    );
    assert_eq!(remote.counters().skipped_entries, 3);
}

#[test]
fn unknown_layers_and_mask_bits_are_skipped() {
    let mut remote = puppet(AnimatorRole::Remote, |_| ());
    let body =
        hex("0c 02 05 79406955 00000000 00000000 00  00 5928a8ce 00000000 0000803f 00  aabb");
    assert_eq!(apply(&mut remote, Content::Delta, &body), Ok(vec![Call::Play(0, RUN, 0.0)]));
    assert_eq!(remote.counters().skipped_entries, 1);
}

#[test]
fn a_missing_animator_is_an_error_and_loses_nothing() {
    let missing = Some(SyncError::MissingAnimator);
    let absent = Engine { present: false, ..Engine::new(0) };
    let new =
        NetworkAnimator::new(&Controller::new(&[], 0), AnimatorOptions::DEFAULT, absent, [0; 255]);
    assert_eq!(new.err(), missing);

    let mut server = puppet(SERVER, |_| ());
    server.set_trigger(ATTACK).unwrap();
    server.animator_mut().present = false;
    assert_eq!(server.set_trigger(ATTACK).err(), missing);
    assert_eq!(server.set_role(AnimatorRole::Remote).err(), missing);
    assert_eq!(server.read(Content::Delta, &mut ByteReader::new(&[0])).err(), missing);
    assert_eq!(authority().tick(0, &mut [&mut server], &mut [0; 256]).err(), missing);
    assert_eq!(delta(&mut server, |engine| engine.present = true), Some(hex("02 01 0d286c40")));
}
