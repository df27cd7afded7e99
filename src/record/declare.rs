//! The macro that declares a game's own records.

/// Declares a struct as a record type, with a constant `LAYOUT` that encodes, decodes and
/// replicates it. The name after `as` is the type's name in the manifest.
///
/// ```
/// use posewire::record::{Dequantize, Quantize};
/// use posewire::{Quat, Vec3};
///
/// posewire::record! {
///     #[derive(Clone, Copy, Debug, Default, PartialEq)]
///     pub struct Soldier as "soldier" {
///         pub alive: bool,
///         pub health: u8 = integer(0, 100),
///         pub stamina: f32 = range(0.0, 1.0, 6),
///         pub velocity: Vec3 = vector(-20.0, 20.0, 10),
///         pub aim: Quat = rotation(8),
///     }
/// }
///
/// let sent = [Soldier { alive: true, health: 75, stamina: 1.0, ..Soldier::default() }];
/// let (mut wire, mut received) = ([0; Soldier::LAYOUT.bytes()], [Soldier::default()]);
/// Soldier::LAYOUT.encode(&sent, &mut wire)?;
/// Soldier::LAYOUT.decode(&wire, &mut received)?;
/// assert_eq!((Soldier::LAYOUT.bits(), received), (70, sent));
/// # Ok::<(), posewire::record::CodecError>(())
/// ```
///
/// | Type | Kinds | Without one |
/// |---|---|---|
/// | `bool` | | 1 bit |
/// | `u8`, `u16`, `u32` | `integer(min, max)`, `bits(width)` | every bit |
/// | `i8`, `i16`, `i32` | `integer(min, max)` | every bit |
/// | `f32` | `range(min, max, bits)` | every bit |
/// | [`Vec3`](crate::Vec3) | `vector(min, max, bits)` | does not compile |
/// | [`Quat`](crate::Quat) | `rotation(component_bits)` | 10 bits a component |
///
/// With their features, the vectors and quaternions of `glam` and `mint` serve as ours do.
///
/// `as private "name"` declares a [private](crate::record::Layout::private) type:
///
/// ```
/// posewire::record! {
///     struct Wallet as private "wallet" { coins: u32 }
/// }
/// assert!(Wallet::LAYOUT.layout().is_private());
/// ```
///
/// `of(kind)` takes any constant [`FieldKind`](crate::record::FieldKind). An impossible kind does
/// not compile, nor does one that the field's type cannot hold:
///
/// ```compile_fail,E0080
/// posewire::record! {
///     struct Magazine as "magazine" { rounds: u8 = integer(0, 300) }
/// }
/// ```
#[macro_export]
macro_rules! record {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $record:ident as $($private:ident)? $name:literal {$(
            $(#[$field_attribute:meta])*
            $field_visibility:vis $field:ident: $type:ty $(= $kind:ident($($argument:expr),*))?
        ),+ $(,)?}
    ) => {
        $(#[$attribute])*
        $visibility struct $record {
            $($(#[$field_attribute])* $field_visibility $field: $type,)+
        }

        impl $record {
            /// How this record crosses the wire.
            $visibility const LAYOUT: $crate::record::RecordLayout<Self> = {
                const FIELDS: &[$crate::record::Field<'static>] = &[$($crate::record::Field::new(
                    ::core::stringify!($field),
                    $crate::record!(@kind $type $(, $kind($($argument),*))?),
                )),+];
                $crate::checked!($crate::record::__private::record_layout::<Self>($name, FIELDS))
                    $(.$private())?
            };
        }

        // An associated constant is checked only once it is used.
        const _: $crate::record::RecordLayout<$record> = $record::LAYOUT;

        impl $crate::record::__private::Record for $record {
            #[inline]
            fn write_words(&self, put: &mut impl FnMut(u32)) {$(
                let kind = &$crate::record!(@kind $type $(, $kind($($argument),*))?);
                $crate::record::__private::FieldValue::write_words(&self.$field, kind, put);
            )+}

            #[inline]
            fn read_words(&mut self, next: &mut impl FnMut() -> u32) {$(
                let kind = &$crate::record!(@kind $type $(, $kind($($argument),*))?);
                $crate::record::__private::FieldValue::read_words(&mut self.$field, kind, next);
            )+}
        }
    };
    (@kind $type:ty $(, $kind:ident($($argument:expr),*))?) => {
        const {
            $crate::record::__private::checked_kind::<$type>(&[
                $($crate::checked!($crate::record::FieldKind::$kind($($argument),*)))?
            ])
        }
    };
}
