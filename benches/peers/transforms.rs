//! Transforms to bytes and back.

use std::hint::black_box;

use posewire::quantize::{Range, Rotation};
use posewire::record::{Dequantize, Quantize, TransformLayout};
use posewire::{Transform, checked};

use crate::common::backend;
use crate::common::scalar::{self, Scalar};
use crate::serializers::{Bitcode, Bitstream, Postcard};
use crate::{Bench, ENTITIES, staged};

const WIDE: TransformLayout =
    TransformLayout::new([checked!(Range::new(-4096.0, 4096.0, 20)); 3], Rotation::DEFAULT);

pub(crate) fn run(bench: &mut Bench) {
    let sent = bench.motion.transforms(ENTITIES, 0);
    let wire = default_layout(bench, &sent);
    let [default, wide] = [TransformLayout::DEFAULT, WIDE].map(|it| it.with_backend(backend()));

    let (mut ours, mut theirs) = (vec![0; wire.len()], vec![0; wire.len()]);
    bench.race(
        "encode_staged",
        &mut || encode(&default, &sent, &mut ours),
        &mut [("staged safe Rust", &mut || {
            staged::encode(black_box(&sent), black_box(&mut theirs))
        })],
    );
    assert!(ours == wire && theirs == wire);

    let mut copy = vec![Transform::IDENTITY; ENTITIES];
    bench.race(
        "encode_limit",
        &mut || encode(&default, &sent, &mut ours),
        &mut [("memcpy", &mut || black_box(&mut copy).copy_from_slice(black_box(&sent)))],
    );
    assert!(ours == wire && copy == sent);

    let [mut ours, mut theirs] = [0; 2].map(|_| vec![0; ENTITIES * WIDE.bytes()]);
    bench.race(
        "encode_wide",
        &mut || encode(&wide, &sent, &mut ours),
        &mut [("scalar", &mut || {
            Scalar::<4096, 20>::encode(black_box(&sent), black_box(&mut theirs))
        })],
    );
    assert!(ours == theirs);
}

/// Races both ways, and returns the bytes.
fn default_layout(bench: &mut Bench, sent: &[Transform]) -> Vec<u8> {
    let layout = TransformLayout::DEFAULT.with_backend(backend());
    let [mut wire, mut scalar_wire] = [0; 2].map(|_| vec![0; ENTITIES * layout.bytes()]);
    let (mut bitcode, mut postcard, mut bitstream) =
        (Bitcode::default(), Postcard::new(ENTITIES), Bitstream::default());
    bench.race(
        "encode",
        &mut || encode(&layout, sent, &mut wire),
        &mut [
            ("scalar", &mut || {
                scalar::Default::encode(black_box(sent), black_box(&mut scalar_wire))
            }),
            ("scalar + bitcode", &mut || _ = black_box(bitcode.encode(black_box(sent)))),
            ("scalar + postcard", &mut || _ = black_box(postcard.encode(black_box(sent)))),
            ("scalar + bitstream-io", &mut || _ = black_box(bitstream.encode(black_box(sent)))),
        ],
    );
    assert!(scalar_wire == wire && bitstream.encode(sent) == wire);
    let (bitcode_wire, postcard_wire) =
        (bitcode.encode(sent).to_vec(), postcard.encode(sent).to_vec());

    let mut received = [0; 5].map(|_| vec![Transform::IDENTITY; ENTITIES]);
    let [ours, a, b, c, d] = &mut received;
    bench.race(
        "decode",
        &mut || _ = layout.decode(black_box(&wire), black_box(&mut *ours)).expect("whole records"),
        &mut [
            ("scalar", &mut || scalar::Default::decode(black_box(&wire), black_box(a))),
            ("scalar + bitcode", &mut || bitcode.decode(black_box(&bitcode_wire), black_box(b))),
            ("scalar + postcard", &mut || {
                Postcard::decode(black_box(&postcard_wire), black_box(c))
            }),
            ("scalar + bitstream-io", &mut || Bitstream::decode(black_box(&wire), black_box(d))),
        ],
    );
    assert!(received.iter().all(|theirs| *theirs == received[0]));
    for (sent, received) in sent.iter().zip(&received[0]) {
        assert!((sent.position.x - received.position.x).abs() <= Range::POSITION.max_error());
    }
    wire
}

fn encode(layout: &TransformLayout<'_>, transforms: &[Transform], out: &mut [u8]) {
    black_box(layout.encode(black_box(transforms), black_box(out)).expect("room for the batch"));
}
