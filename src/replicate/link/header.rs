//! What stands before a packet's groups.

use super::check::key_of;
use crate::bits::{BitError, BitErrorKind, BitReader, BitWriter};
use crate::record::Manifest;

/// The bits of the epoch and of the tick in a short header.
pub(super) const SHORT_EPOCH_BITS: u32 = 2;
pub(super) const SHORT_TICK_BITS: u32 = 8;
/// How far a short header's tick may lie before the receiver's newest, and how far after.
pub(super) const SHORT_TICKS_BEHIND: u32 = 64;
pub(super) const SHORT_TICKS_AHEAD: u32 = (1 << SHORT_TICK_BITS) - 1 - SHORT_TICKS_BEHIND;
/// The bits of the tick that every one-way header has.
const ONE_WAY_TICK_BITS: u32 = 14;
/// Frames of up to this many bytes have no more than those, so that what fits at first always will.
const RADIO_FRAME: usize = 64;
/// Where those bits wrap, a tick may lie this far after the receiver's newest.
const ONE_WAY_TICKS_AHEAD: u32 = 2048;
/// The first two bits of a long header, which a 0 follows, and those of a one-way header.
const LONG_MARK: u32 = 0b01;
const ONE_WAY_MARK: u32 = 0b11;
/// The bits of the manifest's hash in a long header.
const TAG_BITS: u32 = 16;
/// The first bits of a frame that is a piece of a packet.
pub(super) const PIECE_MARK: (u32, u32) = (0b101, 3);
const AGE_ORDER: u32 = 2;
const FOLLOWING_NUMBER_BITS: u32 = 4;
/// In place of a long header's age, which on a lossless link is always 0.
const LOSSLESS_MARK: u32 = PacketHeader::OLDEST + 1;

/// What both ends have from their manifest.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct ManifestTerms {
    /// The manifest's hash.
    pub manifest: u64,
    /// The age of the oldest baseline that a receiver keeps.
    pub reach: u32,
}

impl ManifestTerms {
    pub(in crate::replicate) const fn of(manifest: &Manifest<'_>) -> Self {
        Self { manifest: manifest.hash(), reach: manifest.baselines() as u32 }
    }

    /// The four quarters of the manifest's hash, in one.
    pub(super) const fn tag(&self) -> u32 {
        let halves = (self.manifest ^ self.manifest >> 32) as u32;
        (halves ^ halves >> TAG_BITS) % (1 << TAG_BITS)
    }
}

/// What a connection relies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::replicate) enum Link {
    /// Acknowledgements tell which packets have arrived.
    TwoWay,
    /// Nothing does, so each packet stands alone.
    OneWay,
    /// All arrive, in order.
    Lossless,
}

/// How much a header spells out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::replicate) enum Form {
    /// The low bits of the epoch, the tick and the number.
    Narrow,
    /// The same with more of the number, for when many packets are in flight.
    Wide,
    /// All of them, so it can begin a connection.
    Long,
    /// No acknowledgements are expected.
    OneWay,
    /// A long header that begins a lossless connection.
    Opening,
    /// Goes on with one, so many ticks after its last packet. That one's check keys its own, so that it
    /// follows no other stream's.
    Following { step: u32, last_check: u16 },
}

impl Form {
    pub(in crate::replicate) const fn link(self) -> Link {
        match self {
            Self::Narrow | Self::Wide | Self::Long => Link::TwoWay,
            Self::OneWay => Link::OneWay,
            Self::Opening | Self::Following { .. } => Link::Lossless,
        }
    }

    pub(super) const fn number_bits(self) -> u32 {
        match self {
            Self::Narrow | Self::OneWay => 6,
            Self::Wide => 16,
            Self::Long | Self::Opening => u32::BITS,
            Self::Following { .. } => FOLLOWING_NUMBER_BITS,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct PacketHeader {
    pub form: Form,
    /// Names the connection. A higher one replaces a lower.
    pub epoch: u32,
    /// Counts a connection's packets from 0.
    pub number: u32,
    pub tick: u32,
    /// No earlier packet is of this tick.
    pub is_first: bool,
    /// A one-way header that leaves out the epoch and the tick's high bits.
    pub is_brief: bool,
    /// The ticks since the oldest update whose fate the sender does not know; 0 if there is none.
    /// Baselines are older.
    pub age: u32,
    /// The age of the oldest baseline that may be used.
    pub reach: u32,
}

impl PacketHeader {
    /// An age stops here, which is beyond any reach.
    pub(in crate::replicate) const OLDEST: u32 = u8::MAX as u32;
    /// The most bytes of a header, an end mark and a check.
    pub(in crate::replicate) const MAX_BYTES: usize = 22;

    /// Whether a one-way header is to be brief in a frame of that many bytes.
    pub(in crate::replicate) const fn may_be_brief(tick: u32, epoch: u32, frame: usize) -> bool {
        frame <= RADIO_FRAME || tick >> ONE_WAY_TICK_BITS | epoch == 0
    }

    /// The whole tick of a brief header that follows one of the tick `newest`.
    pub(super) const fn tick_near(&self, newest: u32) -> u32 {
        let (span, low) = (1 << ONE_WAY_TICK_BITS, newest % (1 << ONE_WAY_TICK_BITS));
        let unwrapped = (newest - low) | self.tick;
        if self.tick + span <= low + ONE_WAY_TICKS_AHEAD {
            unwrapped.wrapping_add(span)
        } else if low + span <= self.tick + SHORT_TICKS_BEHIND {
            unwrapped.wrapping_sub(span)
        } else {
            unwrapped
        }
    }

    /// One as long as that of the same tick's next packet.
    pub(in crate::replicate) fn next(self) -> Self {
        let is_lossless = self.form.link() == Link::Lossless;
        let form = if is_lossless { Form::Following { step: 0, last_check: 0 } } else { self.form };
        Self { form, number: self.number.wrapping_add(1), ..self }
    }

    /// What the packet's check covers beside its bytes: all that the header leaves unsaid.
    pub(in crate::replicate) fn key(&self, terms: &ManifestTerms) -> u32 {
        match self.form {
            Form::Following { last_check, .. } => {
                key_of(&[last_check.into(), self.number, self.tick])
            }
            Form::Narrow | Form::Wide => key_of(&[self.epoch, self.number, self.tick]),
            Form::Long | Form::Opening => 0,
            Form::OneWay => key_of(&[terms.tag()]),
        }
    }

    pub(in crate::replicate) fn write(
        &self,
        terms: &ManifestTerms,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        match self.form {
            Form::Narrow | Form::Wide => {
                let mark = u32::from(self.form == Form::Wide) << 1;
                let tick = (self.tick % (1 << SHORT_TICK_BITS)) | self.number << SHORT_TICK_BITS;
                let epoch = (self.epoch % (1 << SHORT_EPOCH_BITS)) | tick << SHORT_EPOCH_BITS;
                writer.write_bits(
                    mark | epoch << 2,
                    2 + SHORT_EPOCH_BITS + SHORT_TICK_BITS + self.form.number_bits(),
                )?;
            }
            Form::Following { step, .. } => {
                writer.write_bits(self.number << 1, 1 + self.form.number_bits())?;
                writer.write_bool(step != 1)?;
                if step != 1 {
                    writer.write_golomb(step, 0)?;
                }
                return self.write_reach(terms, writer);
            }
            Form::Long | Form::Opening => {
                writer.write_bits(LONG_MARK | terms.tag() << 3, 3 + TAG_BITS)?;
                writer.write_varint(self.epoch)?;
                writer.write_varint(self.number)?;
                writer.write_bits(self.tick, u32::BITS)?;
            }
            Form::OneWay => {
                writer.write_bits(ONE_WAY_MARK | self.number << 2, 2 + self.form.number_bits())?;
                writer.write_bits(self.tick, ONE_WAY_TICK_BITS)?;
                let rest = [self.tick >> ONE_WAY_TICK_BITS, self.epoch];
                writer.write_bool(!self.is_brief)?;
                return rest
                    .iter()
                    .filter(|_| !self.is_brief)
                    .try_for_each(|&part| writer.write_golomb(part, 0));
            }
        }
        writer.write_bool(self.is_first)?;
        writer.write_golomb(
            if self.form == Form::Opening { LOSSLESS_MARK } else { self.age },
            AGE_ORDER,
        )?;
        self.write_reach(terms, writer)
    }

    fn write_reach(
        &self,
        terms: &ManifestTerms,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        let is_cut = self.reach != terms.reach;
        writer
            .write_bits(u32::from(is_cut) | self.reach << 1, if is_cut { 1 + u8::BITS } else { 1 })
    }

    /// Gives a short header's fields as they are on the wire, and whether the manifest is ours.
    /// `link` is that of the connection, which says what a short header holds.
    pub(super) fn read(
        terms: &ManifestTerms,
        link: Option<Link>,
        reader: &mut BitReader<'_>,
    ) -> Result<(Self, bool), BitError> {
        let mut header = Self {
            form: Form::Long,
            epoch: 0,
            number: 0,
            tick: 0,
            is_first: false,
            is_brief: false,
            age: 0,
            reach: 0,
        };
        let mut tag = terms.tag();
        let is_following = link == Some(Link::Lossless) && reader.peek() & 1 == 0;
        match reader.read_bits(if is_following { 1 } else { 2 })? {
            _ if is_following => {
                header.number = reader.read_bits(FOLLOWING_NUMBER_BITS)?;
                let step = if reader.read_bool()? { reader.read_golomb(0)? } else { 1 };
                header.form = Form::Following { step, last_check: 0 };
            }
            LONG_MARK => {
                tag = reader.read_bits(1 + TAG_BITS)? >> 1;
                (header.epoch, header.number) = (reader.read_varint()?, reader.read_varint()?);
                header.tick = reader.read_bits(u32::BITS)?;
            }
            ONE_WAY_MARK => {
                header.form = Form::OneWay;
                header.number = reader.read_bits(header.form.number_bits())?;
                header.tick = reader.read_bits(ONE_WAY_TICK_BITS)?;
                header.is_brief = !reader.read_bool()?;
                if !header.is_brief {
                    header.tick |= reader.read_golomb(0)? << ONE_WAY_TICK_BITS;
                    header.epoch = reader.read_golomb(0)?;
                }
                return Ok((header, true));
            }
            short => {
                header.form = if short == 0 { Form::Narrow } else { Form::Wide };
                header.epoch = reader.read_bits(SHORT_EPOCH_BITS)?;
                header.tick = reader.read_bits(SHORT_TICK_BITS)?;
                header.number = reader.read_bits(header.form.number_bits())?;
            }
        }
        if !is_following {
            (header.is_first, header.age) = (reader.read_bool()?, reader.read_golomb(AGE_ORDER)?);
        }
        if (header.form, header.age) == (Form::Long, LOSSLESS_MARK) {
            (header.form, header.age) = (Form::Opening, 0);
        }
        header.reach = if reader.read_bool()? { reader.read_bits(u8::BITS)? } else { terms.reach };
        if header.age > Self::OLDEST || header.reach > terms.reach && tag == terms.tag() {
            return Err(reader.error(BitErrorKind::OutOfRange));
        }
        Ok((header, tag == terms.tag()))
    }
}
