//! What the layouts of the library's own record types have in common.

/// Gives a type with a `summary` and a `const fn fields` the methods that all typed layouts share.
macro_rules! typed_layout {
    ($type:ident) => {
        impl<'a> $type<'a> {
            /// The same layout as a record type of another name.
            #[must_use]
            pub const fn named(mut self, name: &'a str) -> Self {
                self.summary = self.summary.revise(name, self.fields());
                self
            }

            /// Runs this layout's batches on `backend`, and not on the fastest.
            #[must_use]
            pub const fn with_backend(mut self, backend: $crate::Backend) -> Self {
                self.summary.backend = Some(backend);
                self
            }

            /// The same type, but [private](crate::record::Layout::private).
            #[must_use]
            pub const fn private(mut self) -> Self {
                self.summary.is_private = true;
                self
            }

            /// The name and the fields.
            #[inline]
            pub const fn layout(&self) -> $crate::record::Layout<'_> {
                self.summary.layout(self.fields())
            }

            /// The levels of a record.
            pub const fn level_count(&self) -> usize {
                self.layout().level_count()
            }

            /// The bits of a record.
            pub const fn bits(&self) -> u32 {
                self.layout().bits()
            }

            /// The bytes of a record in an encoded batch, where each starts on a byte.
            pub const fn bytes(&self) -> usize {
                self.layout().bytes()
            }

            /// Takes the name, backend and privacy of `layout`, if it has the same fields.
            fn standing_for(mut self, layout: $crate::record::Layout<'a>) -> Option<Self> {
                self.summary = *layout.summary();
                (self.fields() == layout.fields()).then_some(self)
            }
        }

        impl Default for $type<'_> {
            fn default() -> Self {
                Self::DEFAULT
            }
        }

        impl PartialEq for $type<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.layout() == other.layout()
            }
        }

        impl Eq for $type<'_> {}

        impl $crate::record::Codec for $type<'_> {
            #[inline]
            fn layout(&self) -> $crate::record::Layout<'_> {
                self.layout()
            }
        }
    };
}
pub(super) use typed_layout;
