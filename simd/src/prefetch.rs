//! Asking for memory before it is needed.

/// Starts to bring `value` into the cache, and does not wait for it. It does nothing but on x86-64.
#[inline(always)]
#[cfg_attr(not(avx2_backend), expect(unused_variables))]
pub fn prefetch<T: ?Sized>(value: &T) {
    #[cfg(avx2_backend)]
    {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        const LINE: usize = 64;

        let (start, last) =
            (core::ptr::from_ref(value).cast::<i8>(), size_of_val(value).saturating_sub(1));
        // SAFETY: a prefetch accesses nothing, whatever its address, and all of x86-64 has it.
        let fetch = |at: usize| unsafe { _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(at)) };
        let mut at = 0;
        while at < last {
            fetch(at);
            at += LINE;
        }
        fetch(last);
    }
}
