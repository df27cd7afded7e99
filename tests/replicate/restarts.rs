//! An end that loses its state, whether or not it says so.

use std::collections::VecDeque;

use posewire::replicate::{Ack, AckError, Capacity, EventKind, ReadErrorKind};

use crate::connection::settled;
use crate::rig::{Rig, TRANSFORMS, all_at, at, new_receiver};

const TWENTY: Capacity = Capacity::new(TRANSFORMS.manifest(), 20);

/// A link on which packets and acknowledgements each take `delay` ticks.
struct Line {
    rig: Rig,
    delay: usize,
    tick: u32,
    packets: VecDeque<Vec<Vec<u8>>>,
    acks: VecDeque<Ack>,
}

impl Line {
    fn new(delay: usize) -> Self {
        Self {
            rig: Rig::new(&TWENTY),
            delay,
            tick: 0,
            packets: VecDeque::new(),
            acks: VecDeque::new(),
        }
    }

    /// Runs for `ticks`, with 20 entities where `x` says at each tick.
    fn run(&mut self, ticks: usize, x: impl Fn(u32) -> u32) {
        for _ in 0..ticks {
            if self.acks.len() >= self.delay {
                _ = self.rig.sender.acknowledge(self.acks.pop_front().unwrap().as_bytes());
            }
            self.packets.push_back(self.rig.send(self.tick, &all_at(1..=20, x(self.tick))));
            if self.packets.len() > self.delay {
                self.packets
                    .pop_front()
                    .unwrap()
                    .iter()
                    .for_each(|packet| _ = self.rig.receiver.read(packet));
            }
            self.acks.push_back(self.rig.receiver.ack());
            self.tick += 1;
        }
    }

    #[track_caller]
    fn assert_mends_within_three_round_trips(&mut self, x: u32) {
        self.run(6 * self.delay, |_| x);
        (1..=20).for_each(|id| self.rig.assert_holds(id, at(x as f32)));
        self.run(6 * self.delay + 10, |_| x);
        assert!(self.rig.sender.is_settled());
    }
}

/// Case 39.
#[test]
fn a_restart_that_nobody_announces_is_mended_within_three_round_trips() {
    for (delay, uptime) in
        [1, 2, 6].into_iter().flat_map(|delay| [1, 3, 20, 300].map(|uptime| (delay, uptime)))
    {
        for was_moving in [false, true] {
            let connected = || {
                let mut line = Line::new(delay);
                line.run(delay + uptime, |tick| if was_moving { tick } else { 5 });
                line
            };
            for first_tick in [0, 5000] {
                let mut line = connected();
                line.rig = Rig { receiver: line.rig.receiver, ..Rig::new(&TWENTY) };
                line.tick = first_tick;
                line.assert_mends_within_three_round_trips(700);
            }
            let mut line = connected();
            line.rig.receiver = new_receiver(&TWENTY);
            line.assert_mends_within_three_round_trips(5);
        }
    }
}

#[test]
fn a_server_that_restarts_just_as_it_first_began_is_found_out_once_it_differs() {
    let mut line = Line::new(2);
    line.run(9, |tick| tick);
    line.rig = Rig { receiver: line.rig.receiver, ..Rig::new(&TWENTY) };
    line.tick = 0;
    // Its acknowledgements are lost until it has sent more packets than before.
    for tick in 0..12 {
        line.rig.send(tick, &all_at(1..=if tick < 2 { 20 } else { 19 }, tick));
    }
    line.tick = 12;
    line.assert_mends_within_three_round_trips(700);
}

#[test]
fn a_receivers_restart_counts_once_and_refuses_what_is_in_flight() {
    let mut rig = settled();
    rig.events();
    let in_flight = rig.packet(200, &all_at([1], 1));
    let hellos = [0, 5].map(|epoch| {
        rig.receiver.restart(epoch);
        rig.receiver.ack()
    });
    assert_eq!((rig.events(), rig.receiver.tick()), (vec![(EventKind::Dropped, 1)], None));
    assert_eq!(rig.refusal(&in_flight), ReadErrorKind::OtherConnection);
    [1, 1, 0].iter().for_each(|&at| rig.sender.acknowledge(hellos[at].as_bytes()).unwrap());
    rig.step(201, &[]);
    assert_eq!(rig.events(), [(EventKind::Spawned, 1)]);
    assert_eq!(
        (rig.sender.counters().receiver_restarts, rig.receiver.counters().connections),
        (1, 2)
    );
}

#[test]
fn a_late_hello_is_not_taken_for_a_receiver_that_forgot() {
    let (mut rig, hello) = (settled(), new_receiver(&TRANSFORMS).ack());
    for tick in [3, 1000, 2000] {
        rig.sender.acknowledge(hello.as_bytes()).unwrap();
        rig.step(tick, &all_at([1], tick / 10));
        rig.assert_holds(1, at((tick / 10) as f32));
    }
    assert_eq!(rig.receiver.counters().connections, 1);
}

#[test]
fn a_sender_says_so_if_no_epoch_is_left() {
    let mut rig = Rig::new(&TRANSFORMS);
    rig.sender.restart(u32::MAX);
    rig.step(0, &all_at([1], 0));
    assert_eq!(
        Rig::new(&TRANSFORMS).sender.acknowledge(rig.receiver.ack().as_bytes()),
        Err(AckError::Forgotten)
    );
}

#[test]
fn a_server_that_restarts_is_heard_by_a_client_that_had_seen_nothing() {
    let mut before = Rig::new(&TRANSFORMS);
    (50_000..50_010).for_each(|tick| _ = before.step(tick, &[]));
    let mut rig = Rig { receiver: before.receiver, ..Rig::new(&TRANSFORMS) };
    for tick in 0..30 {
        let packets = rig.send(tick, &all_at((tick >= 20).then_some(1), 5));
        packets.iter().for_each(|packet| _ = rig.receiver.read(packet));
        _ = rig.sender.acknowledge(rig.receiver.ack().as_bytes());
    }
    rig.assert_holds(1, at(5.0));
}

#[test]
fn a_silence_of_half_of_all_ticks_begins_the_stream_anew() {
    for mut rig in [Rig::new(&TRANSFORMS), Rig::lossless(&TRANSFORMS)] {
        (0..300).for_each(|tick| _ = rig.step(tick, &all_at([1], 1)));
        rig.step(299 + i32::MAX as u32, &all_at([1], 2));
        rig.assert_holds(1, at(2.0));
    }
}
