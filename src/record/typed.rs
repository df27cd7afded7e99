//! What layouts have in common. These are macros because a trait's methods cannot be `const`.

/// The methods of every layout, given the fields that lead to its `Summary`.
macro_rules! layout_methods {
    ($($summary:ident).+) => {
        /// Runs this layout's batches on `backend`, and not on the fastest.
        #[must_use]
        pub const fn with_backend(mut self, backend: $crate::Backend) -> Self {
            self.$($summary).+.backend = Some(backend);
            self
        }

        /// The same type, but private: an entity's record of it reaches only that entity's owner,
        /// and clients that are expressly shown it. The sending end's manifest decides, since
        /// privacy is no part of the fingerprint or the wire.
        #[must_use]
        pub const fn private(mut self) -> Self {
            self.$($summary).+.is_private = true;
            self
        }

        /// The levels of a record: 1 to [`MAX_LEVELS`](crate::record::Layout::MAX_LEVELS).
        pub const fn level_count(&self) -> usize {
            self.$($summary).+.level_count()
        }

        /// The bits of a record.
        pub const fn bits(&self) -> u32 {
            self.$($summary).+.bits as u32
        }

        /// The bytes of a record in an encoded batch, where each starts on a byte.
        pub const fn bytes(&self) -> usize {
            self.$($summary).+.bytes()
        }
    };
}
pub(super) use layout_methods;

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

            $crate::record::typed::layout_methods!(summary);

            /// The name and the fields.
            #[inline]
            pub const fn layout(&self) -> $crate::record::Layout<'_> {
                self.summary.layout(self.fields())
            }

            /// Takes the name, backend and privacy of `layout`, if it has the same fields.
            #[allow(dead_code, reason = "not every type is looked for among layouts")]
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
