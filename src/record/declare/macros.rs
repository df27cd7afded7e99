//! The macro that declares a game's own records.

/// Declares a struct as a record type, with a constant `LAYOUT` that encodes, decodes and
/// replicates it. The name after `as` is the type's name in the manifest.
///
/// ```
/// use posewire::heapless::String;
/// use posewire::record::{Blank, Dequantize, Quantize};
/// use posewire::{Quat, Vec3};
///
/// posewire::record! {
///     #[derive(Debug, PartialEq)]
///     pub enum Order { Hold, Follow { leader: u32 }, March { heading: f32 = angle(8) } }
///
///     #[derive(Debug, PartialEq)]
///     pub struct Soldier as "soldier" {
///         pub name: String<12>,
///         pub health: u8 = integer(0, 100),
///         pub rounds: [u8; 3] = integer(0, 30),
///         pub shield: Option<f32> = range(0.0, 1.0, 6),
///         pub velocity: Vec3 = vector(-20.0, 20.0, 10),
///         pub aim: Quat = rotation(8),
///         pub order: Order,
///     }
/// }
///
/// let order = Order::Follow { leader: 7 };
/// let sent = [Soldier { health: 75, shield: Some(1.0), order, ..Soldier::blank() }];
/// let (mut wire, mut received) = ([0; Soldier::LAYOUT.bytes()], [Soldier::blank()]);
/// Soldier::LAYOUT.encode(&sent, &mut wire)?;
/// Soldier::LAYOUT.decode(&wire, &mut received)?;
/// assert_eq!((Soldier::LAYOUT.bits(), received), (227, sent));
/// # Ok::<(), posewire::record::CodecError>(())
/// ```
///
/// | Type | Kinds | Without one |
/// |---|---|---|
/// | `bool` | | 1 bit |
/// | `u8`, `u16`, `u32`, `u64` | `integer(min, max)`, `bits(width)` | every bit |
/// | `i8`, `i16`, `i32`, `i64` | `integer(min, max)` | every bit |
/// | `f32` | `range(min, max, bits)`, `angle(bits)`, `wrapping(min, max, bits)` | every bit |
/// | [`Vec3`](crate::Vec3) | `vector(min, max, bits)`, `angle(bits)`, `wrapping(min, max, bits)` | every bit |
/// | `f64`, [`DVec3`](crate::DVec3) | | every bit |
/// | [`Quat`](crate::Quat) | `rotation(component_bits)`, `exact()` | 10 bits a component |
/// | `Option<T>`, `[T; N]`, `heapless::Vec<T, N>` | those of `T` | as `T` |
/// | `heapless::String<N>` | | a length and `N` bytes |
/// | A struct or an enum from `record!` | | as it is declared |
///
/// - `wrapping` moves a value into its range by whole turns, where `range` would clamp it. `angle`
///   is that for radians, which come back from −π to π.
/// - An enum's variants have no fields, or named ones. A variant goes as its place in the list.
/// - `of(kind)` takes any constant [`FieldKind`](crate::record::FieldKind).
/// - With their features, the vectors and quaternions of `glam` and `mint` serve as ours do.
///
/// `as private "name"` declares a [private](crate::record::Layout::private) type:
///
/// ```
/// posewire::record! {
///     struct Wallet as private "wallet" { coins: u64 }
/// }
/// assert!(Wallet::LAYOUT.layout().is_private());
/// ```
///
/// An impossible kind does not compile, nor does one that the field's type cannot hold, nor a type
/// that is not in the table:
///
/// ```compile_fail,E0080
/// posewire::record! {
///     struct Magazine as "magazine" { rounds: u8 = integer(0, 300) }
/// }
/// ```
///
/// ```compile_fail,E0277
/// posewire::record! {
///     struct Sign as "sign" { text: std::string::String }
/// }
/// ```
#[macro_export]
macro_rules! record {
    () => {};
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $record:ident as $($private:ident)? $name:literal {$(
            $(#[$field_attribute:meta])*
            $field_visibility:vis $field:ident: $type:ty $(= $kind:ident($($argument:expr),*))?
        ),+ $(,)?}
        $($more:tt)*
    ) => {
        $(#[$attribute])*
        $visibility struct $record {
            $($(#[$field_attribute])* $field_visibility $field: $type,)+
        }

        impl $record {
            /// How this record crosses the wire.
            $visibility const LAYOUT: $crate::record::RecordLayout<Self> = {
                use $crate::record::__private::{FieldValue, Flat, record_layout};

                const FLAT: &Flat = &Flat::new(&<$record as FieldValue>::SHAPE);
                const NAMES: &[u8; FLAT.name_bytes()] = &FLAT.names();
                const FIELDS: &[$crate::record::Field<'static>; FLAT.field_count()] =
                    &FLAT.fields(NAMES);
                $crate::checked!(record_layout::<Self>($name, FIELDS)) $(.$private())?
            };
        }

        // An associated constant is checked only once it is used.
        const _: $crate::record::RecordLayout<$record> = $record::LAYOUT;

        impl $crate::record::Record for $record {
            const LAYOUT: $crate::record::RecordLayout<Self> = $record::LAYOUT;
        }

        #[diagnostic::do_not_recommend]
        impl $crate::record::__private::FieldValue for $record {
            const SHAPE: $crate::record::__private::Shape =
                $crate::__field!(@struct $($field: $type [$($kind($($argument),*))?])+);

            #[inline]
            fn placeholder(_: &$crate::record::__private::Declared) -> Self {
                Self {$($field: $crate::__field!($type [$($kind($($argument),*))?] placeholder()),)+}
            }

            #[inline(always)]
            fn write_words(
                &self,
                _: &$crate::record::__private::Declared,
                words: &mut $crate::record::__private::WordWriter<'_>,
            ) {$(
                $crate::__field!($type [$($kind($($argument),*))?] write_words(words) of &self.$field);
            )+}

            #[inline(always)]
            fn read_words(
                &mut self,
                _: &$crate::record::__private::Declared,
                words: &mut $crate::record::__private::WordReader<'_>,
            ) {$(
                $crate::__field!($type [$($kind($($argument),*))?] read_words(words) of &mut self.$field);
            )+}
        }

        $crate::record! { $($more)* }
    };
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $enum:ident {$(
            $(#[$variant_attribute:meta])*
            $variant:ident $({$(
                $(#[$field_attribute:meta])*
                $field:ident: $type:ty $(= $kind:ident($($argument:expr),*))?
            ),* $(,)?})? $(= $discriminant:expr)?
        ),+ $(,)?}
        $($more:tt)*
    ) => {
        $(#[$attribute])*
        $visibility enum $enum {$(
            $(#[$variant_attribute])*
            $variant $({$($(#[$field_attribute])* $field: $type,)*})? $(= $discriminant)?,
        )+}

        $crate::__variants! {
            $enum $($variant {$($($field: $type [$($kind($($argument),*))?])*)?})+
        }
        $crate::record! { $($more)* }
    };
}

/// Makes an enum a field. Its lanes are its variant's place, and then the fields of every variant.
#[doc(hidden)]
#[macro_export]
macro_rules! __variants {
    ($enum:ident $($variant:ident {$($field:ident: $type:ty [$($declared:tt)*])*})+) => {
        #[diagnostic::do_not_recommend]
        impl $crate::record::__private::FieldValue for $enum {
            const SHAPE: $crate::record::__private::Shape = $crate::record::__private::Shape::Enum {
                variants: &[$($crate::record::__private::Part {
                    name: ::core::stringify!($variant),
                    shape: $crate::__field!(@struct $($field: $type [$($declared)*])*),
                    declared: $crate::record::__private::Declared::Nothing,
                }),+],
            };

            #[inline]
            fn placeholder(_: &$crate::record::__private::Declared) -> Self {
                $crate::__variants!(@first $(Self::$variant {
                    $($field: $crate::__field!($type [$($declared)*] placeholder()),)*
                }),+)
            }

            #[inline]
            #[allow(irrefutable_let_patterns)]
            fn write_words(
                &self,
                _: &$crate::record::__private::Declared,
                words: &mut $crate::record::__private::WordWriter<'_>,
            ) {
                let is_each = [$(::core::matches!(self, Self::$variant { .. })),+];
                words.put($crate::record::__private::variant_index(&is_each));
                $(if let Self::$variant { $($field),* } = self {
                    $($crate::__field!($type [$($declared)*] write_words(words) of $field);)*
                } else {
                    $($crate::__field!($type [$($declared)*] write_absent(words));)*
                })+
            }

            #[inline]
            fn read_words(
                &mut self,
                _: &$crate::record::__private::Declared,
                words: &mut $crate::record::__private::WordReader<'_>,
            ) {
                let (chosen, mut places) = (words.take(), 0..u32::MAX);
                $(
                    let variant = Self::$variant {
                        $($field: $crate::__field!($type [$($declared)*] from_words(words)),)*
                    };
                    if ::core::iter::Iterator::next(&mut places) == ::core::option::Option::Some(chosen) {
                        *self = variant;
                    }
                )+
            }
        }
    };
    (@first $first:expr $(, $later:expr)*) => { $first };
}

/// Calls a function of a field's type. Each mention of the trait has the same form, so that for a
/// type that lacks it the compiler merges the errors into one.
#[doc(hidden)]
#[macro_export]
macro_rules! __field {
    (@declared) => { $crate::record::__private::Declared::Nothing };
    (@declared $($call:tt)+) => { $crate::record::__private::Declared::$($call)+ };
    (@struct $($field:ident: $type:ty [$($declared:tt)*])*) => {
        $crate::record::__private::Shape::Struct {
            fields: &[$($crate::record::__private::Part {
                name: ::core::stringify!($field),
                shape: <$type as $crate::record::__private::FieldValue>::SHAPE,
                declared: $crate::__field!(@declared $($declared)*),
            }),*],
        }
    };
    ($type:ty [$($declared:tt)*] $function:ident($($words:ident)?) $(of $value:expr)?) => {{
        let function = <$type as $crate::record::__private::FieldValue>::$function;
        function($($value,)? &const { $crate::__field!(@declared $($declared)*) } $(, $words)?)
    }};
}
