use posewire::motion::{GapDelay, Settings};

const SETTINGS: Settings = Settings::new(60);

fn after(gaps: &[u32]) -> GapDelay {
    let (mut delay, mut tick) = (GapDelay::default(), u32::MAX - 7);
    delay.observe(tick, &SETTINGS);
    for &gap in gaps {
        tick = tick.wrapping_add(gap);
        delay.observe(tick, &SETTINGS);
    }
    delay
}

#[test]
fn targets_match_nebulas_vectors() {
    let targets = [3, 6, 20, 50].map(|gap| after(&[gap, gap]).target(&SETTINGS));
    assert_eq!(targets, [0.0, 4.0, 18.0, 30.0]);
    assert_eq!(after(&[6, 6, 600]).gap(), 6);
}

#[test]
fn the_larger_of_the_last_two_gaps_counts() {
    assert_eq!([after(&[]), after(&[20, 2]), after(&[20, 2, 1])].map(|d| d.gap()), [0, 20, 2]);
    assert_eq!(after(&[6, 6, 600, 9]).gap(), 9, "a pause still advances the last tick");
    assert_eq!(after(&[6, 0, 0, u32::MAX]).gap(), 6, "repeated and older ticks are ignored");
}

#[test]
fn a_delay_of_18_is_reached_in_36_frames() {
    let mut delay = after(&[20, 20]);
    let delays: Vec<f32> = (0..40).map(|_| delay.advance(1.0, &SETTINGS)).collect();
    assert_eq!((delays[34], delays[35], delays[39]), (17.5, 18.0, 18.0));
    assert_eq!([-1.0, f32::NAN].map(|ticks| delay.advance(ticks, &SETTINGS)), [18.0; 2]);

    let mut off = SETTINGS;
    off.max_gap_delay_ticks = 0.0;
    assert_eq!(delay.advance(0.0, &off), 0.0);
    delay.reset();
    assert_eq!(delay, GapDelay::default());
}
