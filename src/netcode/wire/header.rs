//! The fields that open the body of a connection's datagrams.

use crate::bits::{BitError, BitReader, BitWriter};
use crate::netcode::link::Measures;
use crate::netcode::time::{LOW_BITS, Micros};
use crate::replicate::Ack;

/// Times go in quarters of a millisecond.
const TIME_STEP: Micros = 250;
const STEPS_PER_SECOND: f32 = 4000.0;
/// A share of losses goes in a byte.
const LOSS_STEPS: f32 = 256.0;
const HELD_ORDER: u32 = 6;
pub(in crate::netcode) const NUMBER_BITS: u32 = 12;

pub(in crate::netcode) fn write_option<T>(
    writer: &mut BitWriter<'_>,
    value: Option<T>,
    write: impl FnOnce(T, &mut BitWriter<'_>) -> Result<(), BitError>,
) -> Result<(), BitError> {
    writer.write_bool(value.is_some())?;
    value.map_or(Ok(()), |value| write(value, writer))
}

#[inline]
pub(in crate::netcode) fn read_option<'a, T>(
    reader: &mut BitReader<'a>,
    read: impl FnOnce(&mut BitReader<'a>) -> Result<T, BitError>,
) -> Result<Option<T>, BitError> {
    if reader.read_bool()? { read(reader).map(Some) } else { Ok(None) }
}

/// What a client says in each datagram, after the 16 bits of its seat.
#[derive(Clone, Copy, Debug)]
pub(in crate::netcode) struct ClientHeader<'a> {
    /// Counts its datagrams, so that the server can tell how many are lost.
    pub number: u32,
    pub echo: Option<Echo>,
    /// The serial of an [`Assignment`] that has just come.
    pub assignment: Option<u8>,
    pub ack: Option<&'a [u8]>,
}

/// The newest tick that a client has heard of, from which the server times the round trip.
#[derive(Clone, Copy, Debug)]
pub(in crate::netcode) struct Echo {
    /// Only the low 16 bits are sent.
    pub tick: u32,
    /// How long ago that was.
    pub held: Micros,
}

impl<'a> ClientHeader<'a> {
    pub(in crate::netcode) fn write(&self, writer: &mut BitWriter<'_>) -> Result<(), BitError> {
        writer.write_bits(self.number, NUMBER_BITS)?;
        write_option(writer, self.echo, |echo, writer| {
            writer.write_bits(echo.tick, LOW_BITS)?;
            writer.write_golomb((echo.held / TIME_STEP) as u32, HELD_ORDER)
        })?;
        write_option(writer, self.assignment, |serial, writer| {
            writer.write_bits(serial.into(), 8)
        })?;
        write_option(writer, self.ack, write_ack)
    }

    #[inline]
    pub(in crate::netcode) fn read(reader: &mut BitReader<'a>) -> Result<Self, BitError> {
        let number = reader.read_bits(NUMBER_BITS)?;
        let echo = read_option(reader, |reader| {
            let (tick, held) = (reader.read_bits(LOW_BITS)?, reader.read_golomb(HELD_ORDER)?);
            Ok(Echo { tick, held: Micros::from(held) * TIME_STEP })
        })?;
        let assignment = read_option(reader, |reader| Ok(reader.read_bits(8)? as u8))?;
        Ok(Self { number, echo, assignment, ack: read_option(reader, read_ack)? })
    }
}

/// What a server says, when it has more to send than a packet.
#[derive(Clone, Copy, Debug)]
pub(in crate::netcode) struct ServerHeader<'a> {
    pub report: Option<Report>,
    pub assignment: Option<Assignment>,
    pub ack: Option<&'a [u8]>,
}

/// What the server has measured of a link.
#[derive(Clone, Copy, Debug)]
pub(in crate::netcode) struct Report {
    pub measures: Measures,
    /// Whether an input has been missing since the last report.
    pub missed: bool,
}

/// Which entity is a client's player; 0 for none. It is repeated until its serial comes back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::netcode) struct Assignment {
    pub serial: u8,
    pub id: u32,
}

impl<'a> ServerHeader<'a> {
    pub(in crate::netcode) fn write(&self, writer: &mut BitWriter<'_>) -> Result<(), BitError> {
        write_option(writer, self.report, |Report { mut measures, missed }, writer| {
            for (value, scale, width) in report_fields(&mut measures) {
                writer.write_bits(((*value * scale + 0.5) as u32).min((1 << width) - 1), width)?;
            }
            writer.write_bool(missed)
        })?;
        write_option(writer, self.assignment, |Assignment { serial, id }, writer| {
            writer.write_bits(serial.into(), 8)?;
            writer.write_bits(id, 32)
        })?;
        write_option(writer, self.ack, write_ack)
    }

    pub(in crate::netcode) fn read(reader: &mut BitReader<'a>) -> Result<Self, BitError> {
        let report = read_option(reader, |reader| {
            let mut measures = Measures::new(0);
            for (value, scale, width) in report_fields(&mut measures) {
                *value = reader.read_bits(width)? as f32 / scale;
            }
            Ok(Report { measures, missed: reader.read_bool()? })
        })?;
        let assignment = read_option(reader, |reader| {
            Ok(Assignment { serial: reader.read_bits(8)? as u8, id: reader.read_bits(32)? })
        })?;
        Ok(Self { report, assignment, ack: read_option(reader, read_ack)? })
    }
}

/// Each measure in wire order, with its steps to a unit and its bits.
fn report_fields(measures: &mut Measures) -> [(&mut f32, f32, u32); 4] {
    let Measures { round_trip, jitter, loss_down, loss_up } = measures;
    let time = STEPS_PER_SECOND;
    [
        (round_trip, time, 14),
        (jitter, time, 10),
        (loss_down, LOSS_STEPS, 8),
        (loss_up, LOSS_STEPS, 8),
    ]
}

const ACK_LENGTH_BITS: u32 = 6;
const _: () = assert!(Ack::MAX_BYTES < 1 << ACK_LENGTH_BITS);

fn write_ack(ack: &[u8], writer: &mut BitWriter<'_>) -> Result<(), BitError> {
    writer.write_bits(ack.len() as u32, ACK_LENGTH_BITS)?;
    writer.align();
    writer.write_bytes(ack)
}

#[inline]
fn read_ack<'a>(reader: &mut BitReader<'a>) -> Result<&'a [u8], BitError> {
    let length = reader.read_bits(ACK_LENGTH_BITS)?;
    reader.read_aligned(length as usize)
}
