//! The sizes that the manual gives.

use posewire::scene::Parameter;
use posewire::sync::*;

use crate::support::*;

#[test]
fn messages_take_the_stated_bytes() {
    let empty = reliable(1, &[]);
    assert_eq!(encode(empty).len(), 23);
    assert_eq!(encode(reliable(1, &[raw(0, 0, &[])])).len(), 23 + 4);
    assert_eq!(encode(StateMessage { generation: 1, ..empty }).len(), 23 + 4);
    for container in [ContainerRef::Dynamic(1), ContainerRef::Runtime(1)] {
        assert_eq!(encode(StateMessage { container, ..empty }).len(), 23 + 8);
    }
}

#[test]
fn an_animator_takes_the_stated_bytes() {
    let (mut authority, mut server) = (authority(), puppet(SERVER, |_| ()));
    let mut bytes = |tick, change: fn(&mut Puppet)| {
        change(&mut server);
        publish(&mut authority, tick, &mut [&mut server], Destination::Gateway).concat().len()
    };
    assert_eq!(bytes(1, |_| ()), 56);
    assert_eq!(bytes(2, |server| _ = server.set_trigger(ATTACK)), 33);
    assert_eq!(bytes(3, |server| server.animator_mut().values[0] = Parameter::Float(1.0)), 34);
    assert_eq!(bytes(4, |server| server.animator_mut().layers[0].state = RUN), 43);
    assert_eq!((5..65).map(|tick| bytes(tick, |_| ())).sum::<usize>(), 112);
}

#[test]
fn storage_takes_the_stated_bytes() {
    let words = |bytes: usize| bytes.div_ceil(4);
    for (n, members) in [(0, 0), (1, 5), (4, 0), (8, 8), (255, 300)] {
        assert_eq!(Authority::storage_words(n, members), words(9 + 11 * n + 8 * members));
        assert_eq!(Replica::storage_words(n), words(8 * n));

        let parameters = vec![ControllerParameter::float(0); members];
        let animator = NetworkAnimator::storage_words(&Controller::new(&parameters, n as u8));
        assert_eq!(animator, words(1020 + 12 * members + 12 * n));

        let entity = per_entity(|entities| {
            let capacity = GatewayCapacity::new(entities, 7).with_cache_bytes(100);
            capacity.with_behaviours(n).with_members(members)
        });
        assert_eq!(entity, words(121 + 47 * n + 20 * 7 + 8 * members + 100));
    }
    assert_eq!(4 * per_entity(|entities| GatewayCapacity::new(entities, 32)), 1460);
}

/// Always has events and 32 bytes to write, so that a keyframe is two chunks.
struct Loud(Policy);

impl Behaviour for Loud {
    fn policy(&self) -> Option<Policy> {
        Some(self.0.with_audience(Audience::Custom))
    }

    fn poll_dirty(&mut self) -> bool {
        true
    }

    fn write(&self, _: Content, body: &mut ByteWriter) -> Result<(), SyncError> {
        body.write_raw(&[0; 32])
    }

    fn read(&mut self, _: Content, _: &mut ByteReader) -> Result<(), SyncError> {
        Ok(())
    }

    fn has_events(&self) -> bool {
        true
    }

    fn members(&self) -> &[u64] {
        &[1, 2, 3]
    }
}

#[test]
fn the_largest_tick_just_fills_its_buffer() {
    let fits = |len| {
        let mut authority = authority();
        authority.set_container(ContainerRef::Dynamic(1));
        let (mut reliable, mut sequenced) = (Loud(Policy::RELIABLE), Loud(Policy::SEQUENCED));
        authority.tick(0, &mut [&mut reliable, &mut sequenced], &mut vec![0; len]).is_ok()
    };
    let bound = Authority::buffer_bytes(2, 6, 64);
    assert!(fits(bound) && !fits(bound - 1));
    assert_eq!(Authority::buffer_bytes(usize::MAX, usize::MAX, usize::MAX), usize::MAX);
}

#[test]
fn a_gateways_limits_stop_at_the_wires() {
    let capacity = |behaviours, members, bytes| {
        let capacity = GatewayCapacity::new(1, 1).with_behaviours(behaviours).with_members(members);
        capacity.with_cache_bytes(bytes).with_envelope_bytes(bytes)
    };
    assert_eq!(capacity(usize::MAX, usize::MAX, usize::MAX), capacity(255, 8191, 65_535));
    assert_ne!(capacity(255, 8191, 65_535), capacity(255, 8190, 65_535));
}

/// The words that one more entity adds to a gateway.
fn per_entity(capacity: impl Fn(usize) -> GatewayCapacity) -> usize {
    Gateway::storage_words(capacity(2)) - Gateway::storage_words(capacity(1))
}
