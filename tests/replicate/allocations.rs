//! Replication never reaches the allocator.

use posewire::quantize::DeadBand;
use posewire::record::Pose;
use posewire::replicate::{History, Receiver, Sender};
use posewire::{Quat, Transform};

use crate::allocator::assert_no_allocation;
use crate::rig::{CAPACITY, at};
use crate::schema::{POSE, TRANSFORM};

#[test]
fn a_lossy_session_does_not_allocate() {
    assert_no_allocation(|| {
        let mut history = History::new(&CAPACITY, [0; History::storage_words(&CAPACITY)]).unwrap();
        let mut sender = Sender::new(&CAPACITY, [0; Sender::storage_words(&CAPACITY)]).unwrap();
        let mut receiver =
            Receiver::new(&CAPACITY, [0; Receiver::storage_words(&CAPACITY)]).unwrap();
        let (mut buffer, mut seen) = ([0; 150], [Transform::IDENTITY; 2]);
        for tick in 0..40 {
            let (ids, x) = ([1, 2 + tick / 10], tick as f32);
            history.begin_tick(tick).unwrap();
            history.capture_steady(&TRANSFORM, &ids, &[at(x); 2], DeadBand::DEFAULT).unwrap();
            history.capture(&POSE, &ids, &[Pose::new(&[Quat::new(x, 0.0, 0.0, 9.0)]); 2]).unwrap();
            history.end_tick();
            sender.set_interest(ids).unwrap();
            while let Some(packet) = sender.write(&history, &mut buffer).unwrap() {
                if tick % 4 != 1 {
                    receiver.explain(packet, |_| (), |_| ()).unwrap();
                    receiver.read(packet).unwrap();
                }
            }
            sender.acknowledge(receiver.ack().as_bytes()).unwrap();
            while receiver.next_event().is_some() {}
            receiver.dequantize(&TRANSFORM, &ids, &mut seen);
        }
        assert!((seen[1].position.x - 39.0).abs() < 0.02);
    });
}
