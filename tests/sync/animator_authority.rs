//! Who may drive an animator, and how its triggers travel.

use posewire::scene::Parameter::Int;
use posewire::sync::*;

use crate::support::*;

const NOWHERE: ContainerRef = ContainerRef::None;

/// A worker, a gateway, the owning client and another.
struct Stage {
    worker: Puppet,
    owner: Puppet,
    other: Puppet,
    authority: Authority<Vec<u32>>,
    relay: Relay,
}

impl Stage {
    fn new(mode: AnimatorAuthority, policy: Policy) -> Self {
        let copy = |role| puppet(role, |o| (o.authority, o.policy) = (mode, policy));
        let [worker, owner, other] = [SERVER, AnimatorRole::Owner, AnimatorRole::Remote].map(copy);
        Self { worker, owner, other, authority: authority(), relay: Relay::new(spawn(&[]), &[1]) }
    }

    fn tick(&mut self, tick: u32) {
        let mut buffer = [0; 2048];
        let update = self.owner.owner_update(tick, TickRate::DEFAULT, NOWHERE, &mut buffer);
        if let Some(update) = update.unwrap() {
            assert_eq!(self.worker.relay(&update, |_| false), Ok(true));
        }
        for bytes in
            publish(&mut self.authority, tick, &mut [&mut self.worker], Destination::Gateway)
        {
            self.relay.receive(WORKER, &bytes).unwrap();
            for client in [&mut self.owner, &mut self.other] {
                let got = replica().receive(&StateMessage::parse(&bytes).unwrap(), &mut [client]);
                assert_eq!(got.unwrap().first_failure, None);
            }
        }
    }

    fn firings(&self) -> [usize; 3] {
        [&self.worker, &self.owner, &self.other].map(|copy| copy.animator().firings())
    }

    /// A new client's animator, after the gateway's cache has been applied as `content`.
    fn late_joiner(&mut self, content: Content) -> Puppet {
        let mut joiner = puppet(AnimatorRole::Remote, |_| ());
        joiner.read(content, &mut ByteReader::new(&self.relay.observe(9)[0].2)).unwrap();
        joiner
    }
}

fn owned(role: AnimatorRole) -> Puppet {
    puppet(role, |options| options.authority = AnimatorAuthority::Owner)
}

#[test]
fn a_trigger_echoed_to_its_sender_fires_once_on_each_peer() {
    let mut stage = Stage::new(AnimatorAuthority::Owner, Policy::RELIABLE);
    for tick in 1..70 {
        let firings = [5, 30, 30].iter().filter(|&&at| at == tick);
        firings.for_each(|_| assert_eq!(stage.owner.set_trigger(ATTACK), Ok(Triggered::Fired)));
        stage.tick(tick);
        let expected = [5, 30, 30].iter().filter(|&&at| at <= tick).count();
        assert_eq!(stage.firings(), [expected; 3], "at tick {tick}");
    }
}

#[test]
fn a_trigger_consumed_between_two_sends_still_arrives() {
    let mut stage = Stage::new(AnimatorAuthority::Server, Policy::RELIABLE);
    stage.tick(1);
    stage.worker.set_trigger(ATTACK).unwrap();
    stage.worker.animator_mut().reset_trigger(ATTACK);
    (2..70).for_each(|tick| stage.tick(tick));
    assert_eq!(stage.firings(), [1; 3]);
}

#[test]
fn a_late_joiner_gets_the_state_a_fresh_playhead_and_no_old_trigger() {
    for policy in [Policy::RELIABLE, Policy::RELIABLE.with_rating(Rating::WholeState)] {
        let mut stage = Stage::new(AnimatorAuthority::Server, policy);
        for tick in 1..=200 {
            if tick >= 10 {
                // The playhead counts ticks, so that it shows how stale a copy is.
                let layer = &mut stage.worker.animator_mut().layers[0];
                (layer.state, layer.time) = (3, tick as f32);
            }
            if tick == 10 || tick == 180 {
                stage.worker.set_trigger(ATTACK).unwrap();
            }
            stage.tick(tick);
            // As a keyframe, which would fire them: the cache itself holds no trigger.
            let joiner = stage.late_joiner(Content::Keyframe);
            let (layer, firings) = (joiner.animator().layers[0], joiner.animator().firings());
            assert_eq!(firings, 0, "at tick {tick}");
            assert!(
                tick < 30 || (layer.state == 3 && tick as f32 - layer.time < 30.0),
                "at {tick}"
            );
        }
        assert_eq!(stage.firings(), [2; 3]);
    }
}

#[test]
fn triggers_join_a_keyframe_but_do_not_fire_from_a_snapshot() {
    let mut stage = Stage::new(AnimatorAuthority::Server, Policy::SEQUENCED);
    stage.worker.set_trigger(ATTACK).unwrap();
    let sent = publish(&mut stage.authority, 30, &mut [&mut stage.worker], Destination::Gateway);
    let message = StateMessage::parse(&sent[0]).unwrap();
    let keyframes = chunks(message.envelope);
    assert_eq!(message.delivery, Delivery::Reliable);
    assert!(keyframes.iter().map(|chunk| (chunk.1, chunk.2[0])).eq([(1, 7), (1, 5)]));

    // Nebula's workers send only the first, so that is what a gateway caches.
    stage.relay.send(reliable(30, &keyframes[..1]));
    assert_eq!(stage.late_joiner(Content::Snapshot).animator().firings(), 0);
}

#[test]
fn who_may_set_a_trigger() {
    use Triggered::{AskWorker, Fired, Ignored};
    let roles = [
        SERVER,
        AnimatorRole::Authority { has_owner: false },
        AnimatorRole::Owner,
        AnimatorRole::Remote,
    ];
    let served = |role| puppet(role, |_| ());
    let outcome = |mut copy: Puppet, call: fn(&mut Puppet, i32) -> Result<Triggered, SyncError>| {
        let outcome = call(&mut copy, ATTACK).unwrap();
        assert_eq!(
            (copy.animator().firings() == 1, copy.poll_dirty()),
            (outcome == Fired, outcome == Fired)
        );
        assert_eq!(copy.counters().ignored_triggers, u64::from(outcome == Ignored));
        outcome
    };
    let set = |copy| outcome(copy, Puppet::set_trigger);
    assert_eq!(roles.map(served).map(set), [Fired, Fired, AskWorker, Ignored]);
    assert_eq!(roles.map(owned).map(set), [Ignored, Fired, Fired, Ignored]);
    let request = |copy| outcome(copy, Puppet::request_trigger);
    assert_eq!(roles.map(served).map(request), [Fired, Fired, Ignored, Ignored]);
    assert_eq!(request(owned(SERVER)), Ignored);
}

#[test]
fn a_clients_trigger_hashes_are_checked() {
    assert_error!(puppet(SERVER, |_| ()).request_trigger(10), UnknownTrigger { hash: 10 });

    let mut worker =
        puppet(SERVER, |o| (o.authority, o.strict) = (AnimatorAuthority::Owner, false));
    let body = encode((2_u8, 2_u8, ATTACK, 10_i32));
    let update = OwnerUpdate { container: NOWHERE, full: false, body: &body };
    assert_error!(worker.relay(&update, |_| true), UnknownTrigger { hash: 10 });
    assert!(worker.animator().calls.is_empty() && !worker.poll_dirty());
}

#[test]
fn a_256th_trigger_is_an_error_and_the_others_arrive() {
    let mut stage = Stage::new(AnimatorAuthority::Owner, Policy::RELIABLE);
    (0..255).for_each(|_| assert!(stage.owner.set_trigger(ATTACK).is_ok()));
    assert_error!(stage.owner.set_trigger(ATTACK), TooManyTriggers { hash: ATTACK });

    let mut buffer = [0; 2048];
    let update =
        stage.owner.owner_update(1, TickRate::DEFAULT, NOWHERE, &mut buffer).unwrap().unwrap();
    assert_eq!(stage.worker.relay(&update, |_| true), Ok(true));
    assert_error!(stage.worker.relay(&update, |_| true), TooManyTriggers { hash: ATTACK });
    stage.tick(1);
    assert_eq!(stage.firings(), [255; 3]);
}

#[test]
fn a_reset_takes_back_the_first_queued_firing() {
    let parameters = [ControllerParameter::trigger(1), ControllerParameter::trigger(2)];
    let mut server = puppet_of(&parameters, Engine::new(0), SERVER, AnimatorOptions::DEFAULT);
    for hash in [1, 2, 1] {
        server.set_trigger(hash).unwrap();
    }
    server.reset_trigger(1).unwrap();
    assert_eq!(server.animator().calls.last(), Some(&Call::Reset(1)));
    let mut buffer = [0; 10];
    server.write(Content::Delta, &mut ByteWriter::new(&mut buffer)).unwrap();
    assert_eq!(buffer[..], encode((2_u8, 2_u8, 2_i32, 1_i32)));

    server.reset_trigger(1).and(server.reset_trigger(2)).unwrap();
    assert!(!server.poll_dirty());
}

#[test]
fn an_owner_sends_once_a_tick_and_in_full_on_a_move_or_every_thirtieth_time() {
    let mut owner = owned(AnimatorRole::Owner);
    let mut full = |tick, value, container| {
        owner.animator_mut().values[3] = Int(value);
        let mut buffer = [0; 64];
        owner.owner_update(tick, TickRate::DEFAULT, container, &mut buffer).unwrap().map(|u| u.full)
    };
    assert_eq!(full(0, 0, NOWHERE), None);
    let in_full = (1..=62).filter(|&send| full(2 * send, send as i32, NOWHERE).unwrap());
    assert!(in_full.eq([1, 31, 61]));
    assert_eq!(
        [full(124, 0, NOWHERE), full(125, 0, NOWHERE), full(126, 0, NOWHERE)],
        [None, Some(false), None]
    );
    assert_eq!([127, 128].map(|tick| full(tick, 0, ContainerRef::Static(1))), [Some(true), None]);
}

#[test]
fn the_relaying_worker_re_encodes_from_its_own_animator() {
    let mut stage = Stage::new(AnimatorAuthority::Owner, Policy::RELIABLE);
    stage.tick(1);
    let body = encode((1_u8, 1_u8, 3_u8, 5_i32));
    let update = OwnerUpdate { container: ContainerRef::Static(1), full: false, body: &body };
    assert_eq!(stage.worker.relay(&update, |_| false), Ok(false));
    assert_eq!(stage.other.relay(&update, |_| true), Ok(false));
    assert_eq!(stage.worker.counters().discarded_updates, 1);
    assert!(stage.worker.animator().calls.is_empty());

    assert_eq!(stage.worker.relay(&update, |_| true), Ok(true));
    stage.worker.animator_mut().values[3] = Int(6);
    stage.other.animator_mut().calls.clear();
    stage.tick(2);
    assert_eq!(stage.other.animator().calls, [Call::Set(3, Int(6))]);
    assert_eq!(stage.owner.animator().values[3], Int(0));

    // With the owner gone the worker produces, and measures from what it last received.
    stage.worker.set_role(AnimatorRole::Authority { has_owner: false }).unwrap();
    stage.worker.animator_mut().values[3] = Int(5);
    assert!(!stage.worker.poll_dirty());
}

#[test]
fn baselines_are_captured_on_gaining_authority() {
    let mut ghost = puppet(AnimatorRole::Remote, |_| ());
    ghost.animator_mut().values[3] = Int(4);
    assert!(!ghost.poll_dirty());
    ghost.set_role(SERVER).unwrap();
    assert!(!ghost.poll_dirty());
}

#[test]
fn only_the_producer_and_its_relay_keep_root_motion() {
    let roles = [SERVER, AnimatorRole::Owner, AnimatorRole::Remote];
    let moves = |copy: Puppet| copy.animator().root_motion;
    assert_eq!(roles.map(|role| moves(puppet(role, |_| ()))), [true, false, false]);
    assert_eq!(roles.map(owned).map(moves), [true, true, false]);
    assert!(moves(
        puppet(AnimatorRole::Remote, |options| options.disable_remote_root_motion = false)
    ));
    let still = Engine { root_motion: false, ..Engine::new(0) };
    assert!(!moves(puppet_of(&[], still, SERVER, AnimatorOptions::DEFAULT)));
}
