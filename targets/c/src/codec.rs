//! Encoding and decoding batches of records.

use posewire::record::{Codec, Dequantize, Quantize};

use crate::argument::zeroed;
use crate::batch::{Source, Target, posewire_source, posewire_target};
use crate::bit_reader::{self, posewire_bit_reader};
use crate::bit_writer::{self, posewire_bit_writer};
use crate::layout::posewire_layout;
use crate::values::posewire_tally;

exports!(
    /// Quantizes and packs a batch into the front of `buffer`, each record in the layout's
    /// `encoded_bytes`. `tally` may be null.
    fn posewire_layout_encode(
        layout: *const posewire_layout,
        source: *const posewire_source,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
        tally: *mut posewire_tally,
    ) {
        let (layout, length, tally) = (object!(layout), output!(length), optional_output!(tally));
        let source = checked!(Source::new, source, layout);
        let needed = layout.count(&source).saturating_mul(layout.layout().bytes());
        let encoded = layout.encode(&source, zeroed(outputs!(buffer, size), needed))?;
        length.write(encoded.bytes);
        tally.write(encoded.tally.into());
    }

    /// Fills all of `target` from the front of `bytes`, and gives in `used`, which may be null, how
    /// many that took.
    fn posewire_layout_decode(
        layout: *const posewire_layout,
        bytes: *const u8,
        length: usize,
        target: *const posewire_target,
        used: *mut usize,
    ) {
        let (layout, used) = (object!(layout), optional_output!(used));
        used.write(
            layout.decode(slice!(bytes, length), &mut checked!(Target::new, target, layout))?,
        );
    }

    /// Packs a batch where `writer` stands, with no padding, all or none. It suits a few records
    /// among a message's other fields; `posewire_layout_encode` is faster. `tally` may be null.
    fn posewire_layout_write(
        layout: *const posewire_layout,
        source: *const posewire_source,
        writer: *mut posewire_bit_writer,
        tally: *mut posewire_tally,
    ) {
        let (layout, tally) = (object!(layout), optional_output!(tally));
        let source = checked!(Source::new, source, layout);
        tally.write(layout.write(&source, checked!(bit_writer::open, writer))?.into());
    }

    /// Fills all of `target`, or none of it, with what `posewire_layout_write` packed.
    fn posewire_layout_read(
        layout: *const posewire_layout,
        reader: *mut posewire_bit_reader,
        target: *const posewire_target,
    ) {
        let layout = object!(layout);
        let mut target = checked!(Target::new, target, layout);
        layout.read(checked!(bit_reader::open, reader), &mut target)?;
    }

    /// Replaces each value with exactly what the other end will decode from it, so that a
    /// predicting client and its server go on from the same numbers. `tally` may be null.
    ///
    /// Capture or encode first, and round afterwards: a rounded rotation can quantize to other
    /// levels.
    fn posewire_layout_round(
        layout: *const posewire_layout,
        target: *const posewire_target,
        tally: *mut posewire_tally,
    ) {
        let (layout, tally) = (object!(layout), optional_output!(tally));
        tally.write(layout.round(&mut checked!(Target::new, target, layout)).into());
    }
);
