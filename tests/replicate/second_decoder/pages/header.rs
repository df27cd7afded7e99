//! The packet page's "Header", and which packets are admitted.

use super::Refusal;
use super::bits::Bits;
use super::manifest::Manifest;

/// The two epochs, in the order in which they are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Connection {
    pub(crate) s: u32,
    pub(crate) r: u32,
}

impl Connection {
    pub(crate) fn key(self) -> u32 {
        self.s.wrapping_mul(0x9E37_79B9).wrapping_add(self.r.wrapping_mul(0x6A09_E667))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Header {
    pub(crate) long: bool,
    pub(crate) one_way: bool,
    pub(crate) connection: Connection,
    pub(crate) number: u32,
    pub(crate) tick: u32,
    pub(crate) age: u32,
    pub(crate) sparse: bool,
}

/// How an admitted packet stands to the newest before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Admission {
    First,
    NewConnection,
    Later,
    SameNumber,
}

impl Header {
    pub(crate) fn read(
        bits: &mut Bits,
        manifest: &Manifest,
        newest: Option<Self>,
    ) -> Result<Self, Refusal> {
        let form =
            if bits.bit()? { Self::long(bits, manifest) } else { Self::short(bits, newest) }?;
        Ok(Self { age: bits.g(2)?, sparse: bits.bit()?, ..form })
    }

    fn long(bits: &mut Bits, manifest: &Manifest) -> Result<Self, Refusal> {
        let one_way = bits.bit()?;
        if bits.u(16)? != manifest.check_bits() {
            return Err(Refusal::OtherManifest);
        }
        let connection = Connection { s: bits.varint()?, r: bits.varint()? };
        let (number, tick) = (bits.varint()?, bits.u(32)?);
        Ok(Self { long: true, one_way, connection, number, tick, ..Self::default() })
    }

    fn short(bits: &mut Bits, newest: Option<Self>) -> Result<Self, Refusal> {
        let (tick_field, number_field) = (bits.u(22)?, bits.u(7)?);
        let newest = newest.filter(|newest| !newest.one_way).ok_or(Refusal::NothingToLeanOn)?;
        let key = newest.connection.key();
        let tick = (0..=255)
            .map(|step| newest.tick.wrapping_add(step))
            .find(|tick| tick.wrapping_add(key >> 10) % (1 << 22) == tick_field)
            .ok_or(Refusal::NoTickFits)?;
        let number = (-63..=64)
            .map(|step| newest.number.wrapping_add_signed(step))
            .find(|number| number.wrapping_add(key) % (1 << 7) == number_field)
            .expect("128 numbers in a row have every value of 7 bits");
        Ok(Self { long: false, number, tick, ..newest })
    }

    pub(crate) fn admit(&self, newest: Option<Self>, epoch: u32) -> Result<Admission, Refusal> {
        let opens = self.one_way || self.number < 64;
        let admission = match newest {
            None => {
                (self.one_way || opens && self.connection.r == epoch).then_some(Admission::First)
            }
            Some(newest) if newest.connection < self.connection => {
                opens.then_some(Admission::NewConnection)
            }
            Some(newest)
                if (newest.connection, newest.one_way) == (self.connection, self.one_way) =>
            {
                self.follows(newest)
            }
            Some(_) => None,
        };
        admission.ok_or(Refusal::NotAdmitted)
    }

    fn follows(&self, newest: Self) -> Option<Admission> {
        let ticks = self.tick.wrapping_sub(newest.tick) as i32;
        match self.number.wrapping_sub(newest.number) as i32 {
            0 if ticks > 0 => Some(Admission::SameNumber),
            step @ 1.. if ticks >= 0 && (self.one_way || step <= 64) => Some(Admission::Later),
            _ => None,
        }
    }
}
