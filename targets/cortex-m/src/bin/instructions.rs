//! Counts the instructions of the codec and of a tracker's tick.
//!
//! The host program has QEMU advance its clock by a nanosecond for each instruction, so SysTick
//! counts them. That says nothing of cycles on a real chip.

#![no_std]
#![no_main]

use core::array;
use core::hint::black_box;

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use defmt::unwrap;
use posewire::motion::{MotionSettings, Smoother, Time};
use posewire::record::{Dequantize, FixedLayout, FixedPose, FixedTransform, Pose, Quantize};
use posewire::replicate::{History, Receiver, Sender};
use posewire::{Transform, checked};
use posewire_firmware::{CORE_HZ, finish, with_loopback};
use tracker_link::sensors::{Reading, floats};
use tracker_link::{BODY, POSE, TRANSFORM, frame};

const SYSTICK_MASK: u32 = 0x00ff_ffff;

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut timer = unwrap!(cortex_m::Peripherals::take()).SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(SYSTICK_MASK);
    timer.clear_current();
    timer.enable_counter();

    // SAFETY: the loop touches only its counter and the flags.
    let known = count(|| unsafe {
        core::arch::asm!("2: subs {0}, #1", "bne 2b", inout(reg) 100_000 => _, options(nomem, nostack));
    });
    defmt::assert!((199_800..200_200).contains(&known), "SysTick does not count instructions");
    codec();
    fixed_point();
    blend();
    with_loopback(replication);
    finish(true)
}

/// The instructions that `work` takes, to within one count of SysTick: 40 or 63.
#[inline(never)]
fn count<T>(work: impl FnOnce() -> T) -> u32 {
    let start = SYST::get_current();
    black_box(black_box(work)());
    let counts = start.wrapping_sub(SYST::get_current()) & SYSTICK_MASK;
    counts * 1000 / (CORE_HZ / 1_000_000)
}

fn report(what: &str, instructions: u32, times: usize) {
    defmt::info!("{=str}: {=u32} instructions", what, instructions.div_ceil(times as u32));
}

#[inline(never)]
fn codec() {
    let mut wire = [0; 100 * TRANSFORM.bytes()];
    let transforms =
        &mut array::from_fn::<Transform, 100, _>(|at| floats::transform(BODY, at as u32))[..];
    report("encode a transform", count(|| unwrap!(TRANSFORM.encode(transforms, &mut wire))), 100);
    report("decode a transform", count(|| unwrap!(TRANSFORM.decode(&wire, transforms))), 100);

    let poses = &mut array::from_fn::<Pose, 5, _>(|at| floats::pose(at as u32))[..];
    report("encode a pose", count(|| unwrap!(POSE.encode(poses, &mut wire))), 5);
    report("decode a pose", count(|| unwrap!(POSE.decode(&wire, poses))), 5);
}

#[inline(never)]
fn fixed_point() {
    const TRANSFORM_Q14: FixedLayout<FixedTransform<i16>> = checked!(TRANSFORM.fixed(1000));
    const POSE_Q14: FixedLayout<FixedPose<i16>> = POSE.fixed();
    const POSE_Q30: FixedLayout<FixedPose<i32>> = POSE.fixed();

    // The same motion as above, by way of the wire.
    let mut wire = [0; 5 * POSE.bytes()];
    let sensed: [Transform; 40] = array::from_fn(|at| floats::transform(BODY, at as u32));
    let transforms = &mut [FixedTransform::default(); 40];
    unwrap!(TRANSFORM.encode(&sensed, &mut wire));
    let decoding = count(|| unwrap!(TRANSFORM_Q14.decode(&wire, transforms)));
    let encoding = count(|| unwrap!(TRANSFORM_Q14.encode(transforms, &mut wire)));
    report("encode a transform from integers", encoding, 40);
    report("decode a transform to integers", decoding, 40);

    unwrap!(POSE.encode(&array::from_fn::<Pose, 5, _>(|at| floats::pose(at as u32)), &mut wire));
    let (narrow, wide) = (&mut [FixedPose::default(); 5], &mut [FixedPose::default(); 5]);
    let decoding = count(|| unwrap!(POSE_Q14.decode(&wire, narrow)));
    unwrap!(POSE_Q30.decode(&wire, wide));
    report("encode a pose from Q14", count(|| unwrap!(POSE_Q14.encode(narrow, &mut wire))), 5);
    report("encode a pose from Q30", count(|| unwrap!(POSE_Q30.encode(wide, &mut wire))), 5);
    report("decode a pose to Q14", decoding, 5);
}

#[inline(never)]
fn blend() {
    let storage = [0; Smoother::<Pose, _>::storage_words(1, 2)];
    let mut smoother = unwrap!(Smoother::<Pose, _>::new(1, 2, MotionSettings::new(30), storage));
    (10..=11).for_each(|tick| unwrap!(smoother.add(0, tick, &floats::pose(tick))));
    let mut drawn = [Pose::EMPTY];
    report("blend a pose", count(|| unwrap!(smoother.sample(Time::new(10, 0.3), &mut drawn))), 1);
}

fn replication(
    history: &mut History<&mut [u32]>,
    sender: &mut Sender<&mut [u32]>,
    receiver: &mut Receiver<&mut [u32]>,
) {
    const TICKS: usize = 50;
    let (mut capturing, mut writing, mut reading) = (0, 0, 0);
    let mut buffer = [0; frame::MAX_BYTES];
    for tick in 0..TICKS as u32 {
        let sensed = Reading::at(tick);
        capturing += count(|| unwrap!(sensed.capture(history)));
        loop {
            let mut len = None;
            writing += count(|| len = unwrap!(sender.write(history, &mut buffer)).map(<[u8]>::len));
            let Some(len) = len else { break };
            reading += count(|| unwrap!(receiver.read(&buffer[..len])));
        }
        writing += count(|| unwrap!(sender.acknowledge(receiver.ack().as_bytes())));
    }
    report("capture the tracker's tick", capturing, TICKS);
    report("send the tracker's tick", writing, TICKS);
    report("the tracker's whole tick", capturing + writing, TICKS);
    report("receive the tracker's tick", reading, TICKS);
}
