//! Thinning rated behaviours by distance.

use posewire::Vec3;
use posewire::sync::*;

use crate::support::*;

const DELTA: u8 = 0x10;
const KEYFRAME: u8 = 0x11;
const SETTLED: u8 = 0x31;

/// Puts each client as many metres away as its id.
fn place(relay: &mut Relay, tiers: Tiers) {
    let viewer = |client| {
        let foci = vec![Vec3::new(900.0, 0.0, 0.0), Vec3::new(1.0, client as f32, 0.0)].leak();
        Viewer::new(foci).with_pawn(ENTITY + 1)
    };
    relay.0.place(ENTITY, Vec3::new(1.0, 0.0, 0.0), tiers, viewer).unwrap();
}

fn placed(tiers: Tiers, hertz: u32, clients: &[u64]) -> Relay {
    let rate = TickRate::new(hertz).unwrap();
    let mut relay = Relay::with(GatewayCapacity::new(1, 8), rate, spawn(&[]), clients);
    place(&mut relay, tiers);
    relay
}

fn chunk(tick: u32, flags: u8) -> StateMessage<'static> {
    sequenced(tick, &[raw(0, flags, &[])])
}

/// The ticks between keyframes for clients at 30, 31, 80 and 81 m; 0 for one that gets none.
fn divisors(tiers: Tiers, hertz: u32) -> [u32; 4] {
    let clients = [30, 31, 80, 81];
    let mut relay = placed(tiers, hertz, &clients);
    let reached: Vec<_> = (0..80).map(|tick| relay.reach(chunk(tick, KEYFRAME))).collect();
    clients.map(|client| {
        let mut ticks = (0..80).filter(|&tick| reached[tick as usize].contains(&client)).skip(1);
        ticks.next().zip(ticks.next()).map_or(0, |(one, next)| next - one)
    })
}

#[test]
fn priorities_and_bands_give_the_divisor() {
    assert_eq!(divisors(Tiers::NORMAL, 60), [1, 4, 4, 12]);
    assert_eq!(divisors(Tiers::HIGH, 60), [1, 1, 1, 4]);
    assert_eq!(divisors(Tiers::LOW, 60), [4, 12, 12, 12]);
    assert_eq!(divisors(Tiers::BACKGROUND, 60), [4, 0, 0, 0]);
    assert_eq!(
        divisors(Tiers::LOW.with_radii(31.0, 79.0).with_divisors(2, 3, 5), 60),
        [2, 2, 5, 5]
    );
}

#[test]
fn divisors_follow_the_tick_rate_and_the_speed() {
    assert_eq!(divisors(Tiers::NORMAL, 120), [2, 8, 8, 24]);
    assert_eq!(divisors(Tiers::HIGH.with_divisors(1, 5, 7), 30), [1, 2, 2, 4]);
    assert_eq!(divisors(Tiers::BACKGROUND, 10), [1, 0, 0, 0]);
    assert_eq!(divisors(Tiers::NORMAL.with_speed(0.8), 60), [1, 4, 4, 5]);
    assert_eq!(divisors(Tiers::BACKGROUND.with_speed(9.0), 60), [1, 0, 0, 0]);
}

#[test]
fn no_focus_is_far_and_a_clients_own_pawn_is_never_thinned() {
    let mut relay = Relay::new(spawn(&[]), &[1, 2]);
    let viewer = |client| Viewer::new(&[]).with_pawn(if client == 2 { ENTITY } else { 0 });
    relay.0.place(ENTITY, Vec3::ZERO, Tiers::BACKGROUND.with_divisors(1, 1, 0), viewer).unwrap();
    assert_eq!(relay.reach(chunk(1, KEYFRAME)), [2]);
    assert_eq!(relay.reach(chunk(2, DELTA)), [2]);
    assert_eq!(relay.reach(chunk(3, SETTLED)), [1, 2]);
    assert_eq!(relay.reach(chunk(4, 0)), [1, 2]);
    assert_eq!(relay.reach(sequenced(5, &[raw(63, DELTA, &[])])), [2]);
    assert_eq!(relay.reach(sequenced(5, &[raw(64, DELTA, &[])])), [1, 2]);
    assert_eq!(relay.0.counters().withheld, 3);
}

fn openings(ticks: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut relay = placed(Tiers::NORMAL, 60, &[100]);
    ticks.filter(|&tick| !relay.reach(chunk(tick, KEYFRAME)).is_empty()).collect()
}

#[test]
fn windows_are_offset_by_the_entitys_id() {
    assert_eq!(openings(1200..1235), [1200, 1205, 1217, 1229]);
    assert_eq!(openings([1206, 1207, 1207, 1206, 1208].into_iter()), [1206, 1207, 1206]);
}

#[test]
fn the_wrap_does_not_open_a_window_by_itself() {
    // The window that starts at `u32::MAX - 10` holds twelve ticks, the last of which is 0.
    assert_eq!(openings((u32::MAX - 12..=u32::MAX).chain([0])), [u32::MAX - 12, u32::MAX - 10]);
}

#[test]
fn one_behaviour_cannot_use_up_anothers_turn() {
    let mut relay = placed(Tiers::NORMAL, 60, &[100]);
    let mut turns = [0, 0];
    for tick in 5..125 {
        // The first behaviour sends on every tick, the other only in the middle of a window.
        let sent = [raw(0, KEYFRAME, &[]), raw(1, KEYFRAME, &[])];
        for (_, got) in relay.send(sequenced(tick, &sent[..if tick % 12 == 0 { 2 } else { 1 }])) {
            let Got::Message(_, _, chunks) = got else { unreachable!() };
            chunks.iter().for_each(|chunk| turns[usize::from(chunk.0)] += 1);
        }
    }
    assert_eq!(turns, [10, 10]);
}

#[test]
fn settle_keyframes_and_the_other_class_leave_a_window_alone() {
    let mut relay = placed(Tiers::NORMAL, 60, &[100]);
    relay.send(chunk(4, KEYFRAME));
    relay.send(chunk(5, SETTLED));
    assert_eq!(relay.reach(reliable(6, &[raw(0, KEYFRAME, &[])])), [100]);
    assert_eq!(relay.reach(chunk(7, KEYFRAME)), [100]);
    assert_eq!(relay.reach(chunk(8, KEYFRAME)), []);
}

#[test]
fn a_client_that_missed_a_chunk_gets_no_delta_until_a_keyframe_or_a_spawn() {
    let mut relay = placed(Tiers::NORMAL, 60, &[10, 50]);
    for respawn in [false, true] {
        place(&mut relay, Tiers::NORMAL);
        assert_eq!(relay.reach(chunk(1, DELTA)), [10]);
        place(&mut relay, Tiers::HIGH);
        assert_eq!(relay.reach(chunk(2, DELTA)), [10]);
        assert_eq!(relay.reach(sequenced(2, &[raw(1, DELTA, &[])])), [10, 50]);
        if respawn {
            relay.spawn(WORKER, spawn(&[])).unwrap();
        } else {
            relay.send(chunk(3, KEYFRAME));
        }
        assert_eq!(relay.reach(chunk(4, DELTA)), [10, 50]);
    }
}

#[test]
fn a_late_joiner_starts_behind_if_the_cache_is_older_than_the_entity() {
    let mut relay = placed(Tiers::NORMAL, 60, &[]);
    relay.send(chunk(1, KEYFRAME));
    relay.observe(10);
    relay.send(reliable(2, &[raw(1, 0, &[])]));
    relay.observe(20);
    place(&mut relay, Tiers::NORMAL);
    assert_eq!(relay.reach(chunk(3, DELTA)), [10]);
}
