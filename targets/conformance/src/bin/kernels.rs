//! Runs one batch kernel, for an emulator to count its instructions.
//!
//! `kernels BACKEND RECORD DIRECTION ROUNDS` takes 1,000 transforms or 100 poses through the kernel in each
//! round. The difference between two runs leaves out start-up.

use std::env;
use std::error::Error;
use std::hint::black_box;

use posewire::record::{CodecError, Dequantize, Pose, PoseLayout, Quantize, TransformLayout};
use posewire::{Backend, Quat, Transform, Vec3};

const USAGE: &str = "usage: kernels scalar|wide|avx2|avx512 transform|pose encode|decode ROUNDS";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [backend, record, direction, rounds] = &arguments[..] else { return Err(USAGE.into()) };
    let backend = Backend::from_name(backend).ok_or(USAGE)?;
    let rounds = match direction.as_str() {
        "encode" => (rounds.parse()?, 0),
        "decode" => (0, rounds.parse()?),
        _ => return Err(USAGE.into()),
    };

    let mut random = oorandom::Rand32::new(1);
    let mut any = || random.rand_float() * 2.0 - 1.0;
    let turns: [Quat; Pose::SLOTS] = std::array::from_fn(|_| Quat::new(any(), any(), any(), any()));
    match record.as_str() {
        "transform" => {
            let at = |&turn: &Quat| Transform::new(Vec3::new(turn.x, turn.y, turn.z) * 900.0, turn);
            let mut batch: Vec<_> = turns.iter().cycle().take(1000).map(at).collect();
            repeat(&TransformLayout::DEFAULT.with_backend(backend), &mut batch, rounds)?;
        }
        "pose" => {
            let mut batch = vec![Pose::new(&turns); 100];
            repeat(&PoseLayout::DEFAULT.with_backend(backend), &mut batch, rounds)?;
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

fn repeat<T>(
    layout: &(impl Quantize<[T]> + Dequantize<[T]>),
    batch: &mut [T],
    (encodes, decodes): (u32, u32),
) -> Result<(), CodecError> {
    let mut wire = vec![0; batch.len() * layout.layout().bytes()];
    // One more, so that there is something to decode.
    for _ in 0..=encodes {
        layout.encode(black_box(&*batch), black_box(&mut wire))?;
    }
    for _ in 0..decodes {
        layout.decode(black_box(&wire), black_box(&mut *batch))?;
    }
    Ok(())
}
