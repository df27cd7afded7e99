//! The wire page's "Bits", and the packet page's `g(k)` and `subset(n)`, a bit at a time.

use super::terms::{Form, Refusal};

pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
    /// The parts of the page that these bits have used.
    pub(super) met: Vec<Form>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0, met: Vec::new() }
    }

    pub(super) fn bit(&mut self) -> Result<bool, Refusal> {
        let byte = self.bytes.get(self.position / 8).ok_or(Refusal::CutShort)?;
        let bit = byte >> (self.position % 8) & 1;
        self.position += 1;
        Ok(bit == 1)
    }

    pub(super) fn u(&mut self, width: u32) -> Result<u32, Refusal> {
        (0..width).try_fold(0, |value, place| Ok(value | u32::from(self.bit()?) << place))
    }

    pub(super) fn varint(&mut self) -> Result<u32, Refusal> {
        let mut value = 0;
        for group in 0..5 {
            value |= u64::from(self.u(7)?) << (7 * group);
            if !self.bit()? {
                return u32::try_from(value).map_err(|_| Refusal::Code);
            }
        }
        Err(Refusal::Code)
    }

    /// The `z` of a code of order `k`.
    pub(super) fn prefix(&mut self, k: u32) -> Result<u32, Refusal> {
        for z in 0..=32 - k {
            if self.bit()? {
                return Ok(z);
            }
        }
        Err(Refusal::Code)
    }

    pub(super) fn suffix(&mut self, z: u32, k: u32) -> Result<u32, Refusal> {
        let value = (1 << (z + k)) + u64::from(self.u(z + k)?) - (1 << k);
        u32::try_from(value).map_err(|_| Refusal::Code)
    }

    pub(super) fn g(&mut self, k: u32) -> Result<u32, Refusal> {
        self.prefix(k).and_then(|z| self.suffix(z, k))
    }

    /// Whether each of `n` things is named.
    pub(super) fn subset(&mut self, n: usize) -> Result<Vec<bool>, Refusal> {
        let any = self.bit()?;
        if !any || n == 1 {
            return Ok(vec![any; n]);
        }
        if !self.bit()? {
            self.met.push(Form::Mask);
            return (0..n).map(|_| self.bit()).collect();
        }
        let others = self.bit()?;
        self.met.push(if others { Form::AllBut } else { Form::List });
        let (mut named, mut least) = (vec![others; n], 0);
        while self.bit()? {
            let listed = self.u(n.next_power_of_two().ilog2())? as usize;
            if !(least..n).contains(&listed) {
                return Err(Refusal::List);
            }
            (named[listed], least) = (!others, listed + 1);
        }
        Ok(named)
    }

    /// Checks that only padding is left.
    pub(super) fn finish(&mut self) -> Result<(), Refusal> {
        let end = self.position;
        match self.bytes.len() * 8 - end {
            left @ 0..8 if self.u(left as u32)? == 0 => Ok(()),
            _ => Err(Refusal::GoesOn { end }),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Writer(pub(crate) Vec<bool>);

impl Writer {
    /// Bits as the page spells them, such as `1 0 0`.
    pub(crate) fn bits(mut self, text: &str) -> Self {
        self.0.extend(text.chars().filter(|&digit| digit != ' ').map(|digit| digit == '1'));
        self
    }

    /// The low bits of `value`.
    pub(crate) fn u(mut self, width: u32, value: u32) -> Self {
        self.0.extend((0..width).map(|place| value >> place & 1 == 1));
        self
    }

    pub(crate) fn varint(self, value: u32) -> Self {
        match value >> 7 {
            0 => self.u(8, value),
            rest => self.u(7, value).bits("1").varint(rest),
        }
    }

    pub(crate) fn g(self, k: u32, value: u32) -> Self {
        let shifted = u64::from(value) + (1 << k);
        self.u(shifted.ilog2() - k, 0).bits("1").u(shifted.ilog2(), shifted as u32)
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        let byte = |bits: &[bool]| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
        self.0.chunks(8).map(byte).collect()
    }
}
