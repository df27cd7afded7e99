//! "Pieces".

use std::collections::BTreeMap;

use super::bits::Reader;
use super::terms::{Refusal, Terms};

#[derive(Clone, Debug, Default)]
struct Assembly {
    /// Its number, and whether its pieces are long.
    name: (u32, bool),
    bytes: BTreeMap<usize, u8>,
    /// Once the last piece is here.
    length: Option<usize>,
}

/// By place.
#[derive(Clone, Debug, Default)]
pub(super) struct Pieces(BTreeMap<u32, Assembly>);

pub(super) fn is_piece(body: &[u8]) -> bool {
    body.first().is_some_and(|byte| byte & 0b111 == 0b101)
}

impl Pieces {
    /// Takes a piece without its check, and returns the packet that it completes.
    pub(super) fn add(&mut self, body: &[u8], terms: &Terms) -> Result<Option<Vec<u8>>, Refusal> {
        let blocks = terms.types.iter().flatten();
        let bits: u32 =
            blocks.map(|block| 4 + block.iter().map(|lane| lane.width).sum::<u32>()).sum();
        let longest = (22 + (400 + bits as usize).div_ceil(8)).next_multiple_of(4);
        let places = terms.slots * 8.min(terms.baselines as usize / 2);
        let places = places.next_power_of_two().clamp(4, 512) as u32;

        let mut bits = Reader::new(body);
        let (_mark, is_last, is_long) = (bits.u(3)?, bits.bit()?, bits.bit()?);
        let (offset, number, places, bytes) = match is_long {
            true => (bits.u(15)? as usize, bits.u(12)?, places, &body[4..]),
            false => (4 * bits.u(6)? as usize, bits.u(5)?, places.min(8), &body[2..]),
        };
        if bytes.is_empty() || offset + bytes.len() > longest {
            return Err(Refusal::Piece);
        }
        if is_last && offset == 0 {
            return Err(Refusal::Unspecified);
        }

        let (assembly, name) = (self.0.entry(number % places).or_default(), (number, is_long));
        let bytes = Vec::from_iter((offset..).zip(bytes.iter().copied()));
        let is_same_packet = assembly.name == name;
        if is_same_packet && bytes.iter().all(|(at, byte)| assembly.bytes.get(at) == Some(byte)) {
            return Err(Refusal::Piece);
        }
        if !is_same_packet || bytes.iter().any(|(at, _)| assembly.bytes.contains_key(at)) {
            *assembly = Assembly { name, ..Assembly::default() };
        }
        if is_last {
            assembly.length = Some(offset + bytes.len());
        }
        assembly.bytes.extend(bytes);
        let packet = assembly.length.and_then(|length| {
            (0..length).map(|at| assembly.bytes.get(&at).copied()).collect::<Option<Vec<_>>>()
        });
        if packet.is_some() {
            *assembly = Assembly::default();
        }
        Ok(packet)
    }
}
