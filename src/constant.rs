//! What `core` cannot yet do in a `const fn`.

use core::cmp::Ordering;

/// `items.get(index)`.
#[inline]
pub(crate) const fn nth<T>(items: &[T], index: usize) -> Option<&T> {
    if let Some((_, rest)) = items.split_at_checked(index) { rest.first() } else { None }
}

/// `items.get_mut(index)`.
#[inline]
pub(crate) const fn nth_mut<T>(items: &mut [T], index: usize) -> Option<&mut T> {
    if let Some((_, rest)) = items.split_at_mut_checked(index) { rest.first_mut() } else { None }
}

/// The first `count` of `items`, or all if there are fewer.
#[inline]
pub(crate) const fn first<T>(items: &[T], count: usize) -> &[T] {
    if let Some((front, _)) = items.split_at_checked(count) { front } else { items }
}

/// `a.cmp(b)`.
pub(crate) const fn compare(a: &str, b: &str) -> Ordering {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    loop {
        match (a, b) {
            ([x, a_rest @ ..], [y, b_rest @ ..]) if *x == *y => (a, b) = (a_rest, b_rest),
            ([], []) => return Ordering::Equal,
            ([x, ..], [y, ..]) if *x < *y => return Ordering::Less,
            ([], _) => return Ordering::Less,
            _ => return Ordering::Greater,
        }
    }
}
