//! "Pieces".

use std::collections::BTreeMap;

use super::bits::Reader;
use super::terms::{Refusal, Terms};

const UNIT: usize = 4;

#[derive(Clone, Debug, Default)]
struct Assembly {
    number: u32,
    units: BTreeMap<usize, Vec<u8>>,
    /// In units, once the last piece is here.
    length: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pieces([Assembly; 4]);

pub(super) fn is_piece(body: &[u8]) -> bool {
    body.first().is_some_and(|byte| byte & 0b111 == 0b101)
}

impl Pieces {
    /// Takes a piece without its check, and returns the packet that it completes.
    pub(super) fn add(&mut self, body: &[u8], terms: &Terms) -> Result<Option<Vec<u8>>, Refusal> {
        let blocks = terms.types.iter().flatten();
        let bits: u32 =
            blocks.map(|block| 4 + block.iter().map(|lane| lane.width).sum::<u32>()).sum();
        let longest = (22 + (400 + bits as usize).div_ceil(8)).next_multiple_of(UNIT);
        let offset_bytes = if longest > 1024 { 2 } else { 1 };

        let mut bits = Reader::new(body);
        let (_mark, is_last, number) = (bits.u(3)?, bits.bit()?, bits.u(4)?);
        let offset = bits.u(8 * offset_bytes)? as usize;
        let bytes = &body[1 + offset_bytes as usize..];
        if bytes.is_empty()
            || !is_last && !bytes.len().is_multiple_of(UNIT)
            || UNIT * offset + bytes.len() > longest
        {
            return Err(Refusal::Piece);
        }

        if is_last && offset == 0 {
            return Err(Refusal::Unspecified);
        }

        let assembly = &mut self.0[number as usize % 4];
        let units = Vec::from_iter((offset..).zip(bytes.chunks(UNIT).map(<[u8]>::to_vec)));
        let is_same_packet = assembly.number == number;
        if is_same_packet && units.iter().all(|(at, unit)| assembly.units.get(at) == Some(unit)) {
            return Err(Refusal::Piece);
        }
        if !is_same_packet || units.iter().any(|(at, _)| assembly.units.contains_key(at)) {
            *assembly = Assembly { number, ..Assembly::default() };
        }
        if is_last {
            assembly.length = Some(offset + units.len());
        }
        assembly.units.extend(units);
        let packet = assembly.length.and_then(|length| {
            (0..length).map(|at| assembly.units.get(&at).cloned()).collect::<Option<Vec<_>>>()
        });
        if packet.is_some() {
            *assembly = Assembly::default();
        }
        Ok(packet.map(|units| units.concat()))
    }
}
