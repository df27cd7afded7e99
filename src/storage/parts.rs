//! Cutting the caller's storage into typed slices.

use bytemuck::Pod;

/// Declares the parts that some storage is cut into, once, and derives from that their total size,
/// a shared view and an exclusive one. Both views keep a reference to the sizes, as `size`.
///
/// | A part | Is |
/// |---|---|
/// | `name: [T; count]` | A slice |
/// | `name: (Shared / Exclusive; &sizes)` | All the parts of another declaration |
macro_rules! parts {
    (
        $(#[$doc:meta])*
        $vis:vis struct $shared:ident / $exclusive:ident $(<$item:ident>)? ($sizes:ident: $sizes_type:ty) {
            $($(#[$field_doc:meta])* $field_vis:vis $field:ident: $part:tt,)*
        }
    ) => {
        $(#[$doc])*
        #[allow(dead_code, reason = "some parts are only used through the exclusive view")]
        $vis struct $shared<'a $(, $item)?> {
            pub size: &'a $sizes_type,
            $($(#[$field_doc])* $field_vis $field: $crate::storage::part!(shared 'a, $part),)*
        }

        impl<$($item)?> Copy for $shared<'_ $(, $item)?> {}

        impl<$($item)?> Clone for $shared<'_ $(, $item)?> {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        $(#[$doc])*
        #[allow(dead_code, reason = "some parts are only used through the shared view")]
        $vis struct $exclusive<'a $(, $item)?> {
            pub size: &'a $sizes_type,
            $($(#[$field_doc])* $field_vis $field: $crate::storage::part!(exclusive 'a, $part),)*
        }

        #[allow(dead_code, reason = "not every user needs both views")]
        impl<'a $(, $item: bytemuck::Pod)?> $shared<'a $(, $item)?> {
            /// The words of all parts. It saturates.
            $vis const fn words($sizes: &$sizes_type) -> usize {
                0usize $(.saturating_add($crate::storage::part!(words, $part)))*
            }

            /// Splits the parts off the front of `words`, which were claimed for them.
            #[inline]
            $vis fn take(words: &mut &'a [u32], $sizes: &'a $sizes_type) -> Self {
                let mut rest = *words;
                let taken = Self::cut(&mut rest, $sizes);
                *words = rest;
                posewire_simd::invariant!(taken).unwrap_or_else(|| Self::empty($sizes))
            }

            #[inline(always)]
            $vis fn cut(words: &mut &'a [u32], $sizes: &'a $sizes_type) -> Option<Self> {
                Some(Self { size: $sizes, $($field: $crate::storage::part!(cut words, $part)?,)* })
            }

            #[inline(always)]
            $vis fn empty($sizes: &'a $sizes_type) -> Self {
                Self { size: $sizes, $($field: $crate::storage::part!(empty, $part),)* }
            }
        }

        #[allow(dead_code, reason = "not every user needs both views")]
        impl<'a $(, $item: bytemuck::Pod)?> $exclusive<'a $(, $item)?> {
            /// Splits the parts off the front of `words`, which were claimed for them.
            #[inline]
            $vis fn take(words: &mut &'a mut [u32], $sizes: &'a $sizes_type) -> Self {
                let mut rest = core::mem::take(words);
                let taken = Self::cut(&mut rest, $sizes);
                *words = rest;
                posewire_simd::invariant!(taken).unwrap_or_else(|| Self::empty($sizes))
            }

            #[inline(always)]
            $vis fn cut(words: &mut &'a mut [u32], $sizes: &'a $sizes_type) -> Option<Self> {
                Some(Self { size: $sizes, $($field: $crate::storage::part!(cut_mut words, $part)?,)* })
            }

            #[inline(always)]
            $vis fn empty($sizes: &'a $sizes_type) -> Self {
                Self { size: $sizes, $($field: $crate::storage::part!(empty_mut, $part),)* }
            }

            #[inline(always)]
            $vis fn reborrow(&mut self) -> $exclusive<'_ $(, $item)?> {
                $exclusive { size: self.size, $($field: $crate::storage::part!(reborrow self.$field, $part),)* }
            }

            #[inline(always)]
            $vis fn shared(&self) -> $shared<'_ $(, $item)?> {
                $shared { size: self.size, $($field: $crate::storage::part!(share self.$field, $part),)* }
            }
        }
    };
}
pub(crate) use parts;

/// What [`parts!`] needs of one part: each rule for a slice, and then for a nested declaration.
macro_rules! part {
    (shared $a:lifetime, [$type:ty; $count:expr]) => { &$a [$type] };
    (exclusive $a:lifetime, [$type:ty; $count:expr]) => { &$a mut [$type] };
    (words, [$type:ty; $count:expr]) => { $crate::storage::words_for::<$type>($count) };
    (cut $words:ident, [$type:ty; $count:expr]) => { $crate::storage::cut($words, $count) };
    (cut_mut $words:ident, [$type:ty; $count:expr]) => { $crate::storage::cut_mut($words, $count) };
    (empty, [$($slice:tt)*]) => { &[] };
    (empty_mut, [$($slice:tt)*]) => { &mut [] };
    (reborrow $part:expr, [$($slice:tt)*]) => { $part };
    (share $part:expr, [$($slice:tt)*]) => { $part };

    (shared $a:lifetime, ($view:ident / $_:ident $(<$item:ty>)?; $sizes:expr)) => { $view<$a $(, $item)?> };
    (exclusive $a:lifetime, ($_:ident / $view:ident $(<$item:ty>)?; $sizes:expr)) => { $view<$a $(, $item)?> };
    (words, ($view:ident / $_:ident $(<$item:ty>)?; $sizes:expr)) => { $view $(::<$item>)? ::words($sizes) };
    (cut $words:ident, ($view:ident / $_:ident $(<$item:ty>)?; $sizes:expr)) => { $view::cut($words, $sizes) };
    (cut_mut $words:ident, ($_:ident / $view:ident $(<$item:ty>)?; $sizes:expr)) => { $view::cut($words, $sizes) };
    (empty, ($view:ident / $_:ident $(<$item:ty>)?; $sizes:expr)) => { $view::empty($sizes) };
    (empty_mut, ($_:ident / $view:ident $(<$item:ty>)?; $sizes:expr)) => { $view::empty($sizes) };
    (reborrow $part:expr, ($($nested:tt)*)) => { $part.reborrow() };
    (share $part:expr, ($($nested:tt)*)) => { $part.shared() };
}
pub(crate) use part;

/// The words that `count` values of `T` take. It saturates, so that no storage is ever enough
/// for absurd capacities, or for more values than [`cut`] can count.
pub(crate) const fn words_for<T: Pod>(count: usize) -> usize {
    const { assert!(size_of::<T>().is_multiple_of(4) && align_of::<T>() <= 4) };
    if countable::<T>(count) == count {
        count.saturating_mul(size_of::<T>() / 4)
    } else {
        usize::MAX
    }
}

/// A count whose bytes cannot overflow lets the compiler see that its words are whole values.
#[inline(always)]
const fn countable<T>(count: usize) -> usize {
    let most = const { usize::MAX / size_of::<T>().next_power_of_two() };
    if size_of::<T>() == 4 { count } else { count as u32 as usize & most }
}

/// Splits `count` values off the front of `words`. Sizes were checked when the storage was claimed,
/// so that nothing here overflows.
#[inline(always)]
pub(crate) fn cut<'a, T: Pod>(words: &mut &'a [u32], count: usize) -> Option<&'a [T]> {
    let len = countable::<T>(count).wrapping_mul(size_of::<T>() / 4);
    bytemuck::try_cast_slice(words.split_off(..len)?).ok()
}

/// As [`cut`], for writing.
#[inline(always)]
pub(crate) fn cut_mut<'a, T: Pod>(words: &mut &'a mut [u32], count: usize) -> Option<&'a mut [T]> {
    let len = countable::<T>(count).wrapping_mul(size_of::<T>() / 4);
    bytemuck::try_cast_slice_mut(words.split_off_mut(..len)?).ok()
}
