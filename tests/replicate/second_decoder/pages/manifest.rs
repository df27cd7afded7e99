//! The packet page's "Manifest and handshake".

use super::Refusal;
use super::bits::Bits;
use super::layout::{Lane, Layout, fnv1a};

#[derive(Clone, Debug)]
pub(crate) struct Manifest {
    /// `K`.
    pub(crate) baselines: usize,
    /// Each type's lanes, by index.
    pub(crate) types: Vec<Vec<Lane>>,
    pub(crate) hash: u64,
}

impl Manifest {
    /// Reads a handshake that names exactly `layouts`, which may be in any order.
    pub(crate) fn from_handshake(handshake: &[u8], layouts: &[Layout]) -> Result<Self, Refusal> {
        let mut layouts = layouts.to_vec();
        layouts.sort_by(|a, b| a.name.cmp(&b.name));

        let mut bits = Bits::new(handshake);
        let (format, coding, baselines) = (bits.u(8)?, bits.u(8)?, bits.u(8)?);
        let content = bits.u64()?;
        if (format, coding) != (1, 1) || bits.u(8)? as usize != layouts.len() {
            return Err(Refusal::OtherManifest);
        }
        let mut hashed = vec![1, 1, baselines as u8];
        hashed.extend(content.to_le_bytes());
        for layout in &layouts {
            let length = bits.varint()?;
            let name = (0..length).map(|_| Ok(bits.u(8)? as u8)).collect::<Result<Vec<_>, _>>()?;
            if name != layout.name.as_bytes() || bits.u64()? != layout.fingerprint() {
                return Err(Refusal::OtherManifest);
            }
            hashed.extend(layout.fingerprint().to_le_bytes());
        }
        bits.finish()?;
        let types = layouts.iter().map(Layout::lanes).collect();
        Ok(Self { baselines: baselines as usize, types, hash: fnv1a(&hashed) })
    }

    /// The lanes of each type that has a bit in `types`, by index.
    pub(crate) fn lanes_of(&self, types: u32) -> impl Iterator<Item = &[Lane]> {
        let has = move |&index: &usize| types >> index & 1 == 1;
        (0..self.types.len()).filter(has).map(|index| &self.types[index][..])
    }

    /// The hash as a long header holds it.
    pub(crate) fn check_bits(&self) -> u32 {
        (self.hash ^ self.hash >> 16 ^ self.hash >> 32 ^ self.hash >> 48) as u32 & 0xFFFF
    }
}
