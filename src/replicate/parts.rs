//! Cutting the caller's storage into typed slices.

/// Declares the slices that the caller's storage is cut into, once, and derives from that their
/// total size, a shared view and an exclusive one.
macro_rules! parts {
    (
        $(#[$doc:meta])*
        struct $shared:ident / $exclusive:ident($sizes:ident: $sizes_type:ty) {
            $($(#[$field_doc:meta])* $field:ident: [$type:ty; $count:expr],)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[allow(dead_code, reason = "some slices are only used through the exclusive view")]
        pub(in crate::replicate) struct $shared<'a> {
            pub(in crate::replicate) size: &'a $sizes_type,
            $($(#[$field_doc])* pub(in crate::replicate) $field: &'a [$type],)*
        }

        $(#[$doc])*
        pub(in crate::replicate) struct $exclusive<'a> {
            pub(in crate::replicate) size: &'a $sizes_type,
            $($(#[$field_doc])* pub(in crate::replicate) $field: &'a mut [$type],)*
        }

        #[allow(dead_code, reason = "not every user needs both views")]
        impl<'a> $shared<'a> {
            pub(in crate::replicate) const fn words($sizes: &$sizes_type) -> usize {
                0usize $(.saturating_add($crate::storage::words_for::<$type>($count)))*
            }

            /// Splits the slices off the front of `words`.
            #[inline]
            pub(in crate::replicate) fn take(words: &mut &'a [u32], $sizes: &'a $sizes_type) -> Self {
                let mut rest = *words;
                let mut take = || Some(Self { size: $sizes, $($field: $crate::replicate::parts::cut(&mut rest, $count)?,)* });
                let taken = take();
                *words = rest;
                posewire_simd::invariant!(taken).unwrap_or_else(|| Self { size: $sizes, $($field: &[],)* })
            }
        }

        #[allow(dead_code, reason = "not every user needs both views")]
        impl<'a> $exclusive<'a> {
            /// Splits the slices off the front of `words`.
            #[inline]
            pub(in crate::replicate) fn take(
                words: &mut &'a mut [u32],
                $sizes: &'a $sizes_type,
            ) -> Self {
                let mut rest = core::mem::take(words);
                let mut take = || Some(Self { size: $sizes, $($field: $crate::replicate::parts::cut_mut(&mut rest, $count)?,)* });
                let taken = take();
                *words = rest;
                posewire_simd::invariant!(taken).unwrap_or_else(|| Self { size: $sizes, $($field: &mut [],)* })
            }

            #[inline(always)]
            pub(in crate::replicate) fn reborrow(&mut self) -> $exclusive<'_> {
                $exclusive { size: self.size, $($field: self.$field,)* }
            }

            #[inline(always)]
            pub(in crate::replicate) fn shared(&self) -> $shared<'_> {
                $shared { size: self.size, $($field: self.$field,)* }
            }
        }
    };
}
pub(super) use parts;

/// Splits `count` values off the front of `words`. Sizes were checked when the storage was claimed,
/// so that nothing here overflows.
#[inline(always)]
pub(super) fn cut<'a, T: bytemuck::Pod>(words: &mut &'a [u32], count: usize) -> Option<&'a [T]> {
    bytemuck::try_cast_slice(words.split_off(..words_of::<T>(count))?).ok()
}

#[inline(always)]
pub(super) fn cut_mut<'a, T: bytemuck::Pod>(
    words: &mut &'a mut [u32],
    count: usize,
) -> Option<&'a mut [T]> {
    bytemuck::try_cast_slice_mut(words.split_off_mut(..words_of::<T>(count))?).ok()
}

/// A count fits a word, which lets the compiler see that the product is whole values.
#[inline(always)]
const fn words_of<T>(count: usize) -> usize {
    (count as u32 as usize).wrapping_mul(size_of::<T>() / 4)
}

/// A `u64` at the alignment of the storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Long([u32; 2]);

impl Long {
    #[inline(always)]
    pub(super) const fn new(value: u64) -> Self {
        Self([value as u32, (value >> 32) as u32])
    }

    #[inline(always)]
    pub(super) const fn get(self) -> u64 {
        self.0[0] as u64 | (self.0[1] as u64) << 32
    }

    #[inline(always)]
    pub(super) const fn add(&mut self, amount: u64) {
        *self = Self::new(self.get().wrapping_add(amount));
    }
}

#[cfg(test)]
mod tests {
    use super::Long;

    #[test]
    fn a_sum_carries_into_the_second_word() {
        let mut sum = Long::new(u32::MAX.into());
        sum.add(3 << 32 | 2);
        assert_eq!(sum.get(), 4 << 32 | 1);
    }
}
