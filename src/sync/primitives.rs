//! The wire forms of numbers, vectors, blobs and container references.

use super::bytes::length;
use super::{ByteReader, ByteWriter, Decode, Encode, SyncError};
use crate::{Quat, Vec3};

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Encode for $number {
            #[inline]
            fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
                writer.write_raw(&self.to_le_bytes())
            }
        }

        impl Decode<'_> for $number {
            #[inline]
            fn decode(reader: &mut ByteReader<'_>) -> Result<Self, SyncError> {
                reader.read_array().map(Self::from_le_bytes)
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 i8 i16 i32 i64 f32 f64);

macro_rules! tuples {
    ($(($($part:ident $index:tt)*))*) => {$(
        /// Its parts in order. Two `f32` are a `vector2`.
        impl<$($part: Encode),*> Encode for ($($part,)*) {
            #[inline]
            fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
                $(self.$index.encode(writer)?;)*
                Ok(())
            }
        }

        impl<'a, $($part: Decode<'a>),*> Decode<'a> for ($($part,)*) {
            #[inline]
            fn decode(reader: &mut ByteReader<'a>) -> Result<Self, SyncError> {
                Ok(($($part::decode(reader)?,)*))
            }
        }
    )*};
}

tuples!((A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3));

impl<T: Encode + ?Sized> Encode for &T {
    #[inline]
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        T::encode(self, writer)
    }
}

impl Encode for bool {
    #[inline]
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        writer.write(u8::from(*self))
    }
}

/// Any byte but zero is true.
impl Decode<'_> for bool {
    #[inline]
    fn decode(reader: &mut ByteReader<'_>) -> Result<Self, SyncError> {
        Ok(reader.read::<u8>()? != 0)
    }
}

/// A blob: a 16-bit length, then the bytes.
impl Encode for [u8] {
    #[inline]
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        writer.write(length(self.len(), writer.position())?)?;
        writer.write_raw(self)
    }
}

impl<'a> Decode<'a> for &'a [u8] {
    #[inline]
    fn decode(reader: &mut ByteReader<'a>) -> Result<Self, SyncError> {
        let len: u16 = reader.read()?;
        reader.read_raw(len.into())
    }
}

impl Encode for Vec3 {
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        writer.write((self.x, self.y, self.z))
    }
}

impl Decode<'_> for Vec3 {
    fn decode(reader: &mut ByteReader<'_>) -> Result<Self, SyncError> {
        reader.read().map(|(x, y, z)| Self::new(x, y, z))
    }
}

/// Four raw floats, not normalised.
impl Encode for Quat {
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        writer.write((self.x, self.y, self.z, self.w))
    }
}

impl Decode<'_> for Quat {
    fn decode(reader: &mut ByteReader<'_>) -> Result<Self, SyncError> {
        reader.read().map(|(x, y, z, w)| Self::new(x, y, z, w))
    }
}

/// The container that an entity is in, as messages name it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum ContainerRef {
    /// No container.
    #[default]
    None,
    /// One that the level defines, by an index of at most `0xFFFC`.
    Static(u16),
    /// One that an entity carries, by its id.
    Dynamic(u64),
    /// One that was made at run time, by its id.
    Runtime(u64),
}

impl ContainerRef {
    /// The most bytes that a reference takes.
    pub(super) const MAX_BYTES: usize = 10;

    const NONE: u16 = 0xFFFF;
    const DYNAMIC: u16 = 0xFFFE;
    const RUNTIME: u16 = 0xFFFD;
}

impl Encode for ContainerRef {
    #[inline]
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        match *self {
            Self::None => writer.write(Self::NONE),
            Self::Static(index @ ..Self::RUNTIME) => writer.write(index),
            Self::Static(index) => Err(SyncError::ReservedContainer { index }),
            Self::Dynamic(id) => writer.write((Self::DYNAMIC, id)),
            Self::Runtime(id) => writer.write((Self::RUNTIME, id)),
        }
    }
}

impl Decode<'_> for ContainerRef {
    #[inline]
    fn decode(reader: &mut ByteReader<'_>) -> Result<Self, SyncError> {
        Ok(match reader.read()? {
            Self::NONE => Self::None,
            Self::DYNAMIC => Self::Dynamic(reader.read()?),
            Self::RUNTIME => Self::Runtime(reader.read()?),
            index => Self::Static(index),
        })
    }
}
