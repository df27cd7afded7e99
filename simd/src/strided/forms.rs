//! What the runs that come in several forms have in common.

/// The methods that do the same in every form, of an enum of [`Strided`](super::Strided) views and
/// of its twin that is written to.
macro_rules! in_every_form {
    ($read:ident, $write:ident: $($form:ident),+) => {
        impl $read<'_> {
            /// How many there are.
            #[inline]
            pub const fn len(&self) -> usize {
                match self {
                    $(Self::$form(values) => values.len(),)+
                }
            }

            /// Whether there are none.
            pub const fn is_empty(&self) -> bool {
                self.len() == 0
            }

            in_every_form!(@window $($form),+);
        }

        impl<'a> $write<'a> {
            /// The same values, for reading.
            #[inline(always)]
            pub const fn as_read(&self) -> $read<'a> {
                match self {
                    $(Self::$form(values) => $read::$form(values.as_read()),)+
                }
            }

            in_every_form!(@window $($form),+);
        }
    };
    (@window $($form:ident),+) => {
        /// At most `len` of them from `first` on.
        #[inline(always)]
        #[must_use]
        #[doc(hidden)]
        pub fn window(&self, first: usize, len: usize) -> Self {
            match self {
                $(Self::$form(values) => Self::$form(values.window(first, len)),)+
            }
        }
    };
}
pub(super) use in_every_form;
