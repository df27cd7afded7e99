//! Stating what cannot happen, in code that must not panic.

/// States that a `bool` is true, an `Option` is `Some` or a `Result` is `Ok`, and hands it back.
///
/// Where debug assertions are on, as in tests and fuzzing, a broken invariant panics at this line.
/// Elsewhere it is no code at all, so what follows must still go on safely. It is never for input.
#[doc(hidden)]
#[macro_export]
macro_rules! invariant {
    ($claim:expr) => {{
        let claim = $claim;
        debug_assert!($crate::Claim::holds(&claim), "broken invariant: {}", stringify!($claim));
        claim
    }};
}

/// What an [`invariant!`] can state.
#[doc(hidden)]
pub trait Claim {
    /// Whether it is as stated.
    fn holds(&self) -> bool;
}

impl Claim for bool {
    fn holds(&self) -> bool {
        *self
    }
}

impl<T> Claim for Option<T> {
    fn holds(&self) -> bool {
        self.is_some()
    }
}

impl<T, E> Claim for Result<T, E> {
    fn holds(&self) -> bool {
        self.is_ok()
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    #[test]
    #[should_panic(expected = "broken invariant: [1].get(1)")]
    fn a_broken_invariant_fails_a_test() {
        assert_eq!(invariant!([1].first()), Some(&1));
        let _ = invariant!([1].get(1));
    }
}
