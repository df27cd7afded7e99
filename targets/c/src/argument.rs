//! From the pointers that C passes to references.
//!
//! Each macro checks one argument, and on failure returns an error that names it. They are sound
//! only on what an exported function was given, directly or inside a struct, since the caller has
//! vouched for that. The `'static` in what they give stands for that promise, and ends with the
//! call unless the header says more.

use core::ffi::{CStr, c_char};
use core::mem::MaybeUninit;

use bytemuck::Pod;

use crate::error::{Fault, Name, Result};

/// An output that the caller may not want.
pub(crate) struct Optional<T: 'static>(pub(crate) Option<&'static mut MaybeUninit<T>>);

impl<T> Optional<T> {
    pub(crate) fn write(self, value: T) {
        if let Some(place) = self.0 {
            place.write(value);
        }
    }
}

macro_rules! name {
    ($argument:expr) => {
        const {
            let name = concat!(stringify!($argument), "\0");
            match core::ffi::CStr::from_bytes_until_nul(name.as_bytes()) {
                Ok(name) => name,
                Err(_) => c"",
            }
        }
    };
}

/// Exports functions that can fail. Each gains a last argument, `error`, and returns a status:
/// that of a `?` or `return` in its body, or else `POSEWIRE_OK`.
///
/// `header/src/main.rs` declares them likewise. Call it with parentheses, so that rustfmt looks in.
macro_rules! exports {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),* $(,)?) $body:block)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            $($argument: $type,)*
            error: *mut $crate::error::posewire_error,
        ) -> $crate::status::posewire_status {
            let body = || {
                let () = $body;
                Ok(())
            };
            // SAFETY: the caller in C has vouched that `error` is null or writable.
            unsafe { $crate::error::run(error, body) }
        }
    )*};
}

/// Calls an unsafe function that checks `$pointer`, with the pointer's name added.
macro_rules! checked {
    ($check:path, $pointer:expr $(, $more:expr)*) => {
        // SAFETY: the caller in C keeps to the rules in the header, which are what `$check` needs.
        unsafe { $check($pointer, $($more,)* name!($pointer)) }?
    };
}

macro_rules! object {
    ($pointer:expr) => {
        checked!($crate::object::open, $pointer)
    };
}

macro_rules! optional_object {
    ($pointer:expr) => {
        if $pointer.is_null() { None } else { Some(object!($pointer)) }
    };
}

macro_rules! object_mut {
    ($pointer:expr) => {
        checked!($crate::object::open_mut, $pointer)
    };
}

/// A block for an object with `$tail` bytes after it.
macro_rules! block {
    ($pointer:expr, $size:expr, $tail:expr) => {
        checked!($crate::object::Block::new, $pointer, $size, $tail)
    };
}

/// Makes an owner of `$words` words of storage in a block, and points `$out` at it.
macro_rules! make {
    ($pointer:expr, $size:expr, $words:expr, $out:expr, $new:expr) => {{
        let out = output!($out);
        let mut block = block!($pointer, $size, $crate::object::bytes_of_words($words));
        let made = block.furnish($new)?;
        out.write(block.finish(made));
    }};
}

macro_rules! input {
    ($pointer:expr) => {
        checked!($crate::argument::input, $pointer)
    };
}

macro_rules! optional_input {
    ($pointer:expr) => {
        if $pointer.is_null() { None } else { Some(input!($pointer)) }
    };
}

macro_rules! in_out {
    ($pointer:expr) => {
        checked!($crate::argument::in_out, $pointer)
    };
}

macro_rules! output {
    ($pointer:expr) => {
        checked!($crate::argument::output, $pointer)
    };
}

/// As `output!`, but what is written to a null pointer goes nowhere.
macro_rules! optional_output {
    ($pointer:expr) => {
        $crate::argument::Optional(if $pointer.is_null() { None } else { Some(output!($pointer)) })
    };
}

macro_rules! slice {
    ($pointer:expr, $count:expr) => {
        checked!($crate::argument::slice, $pointer, $count)
    };
}

/// Room for `$count` results, which the caller need not have initialised.
macro_rules! outputs {
    ($pointer:expr, $count:expr) => {
        checked!($crate::argument::outputs, $pointer, $count)
    };
}

/// Values that the caller has set, and that may be changed. For results, see `outputs!`.
macro_rules! in_outs {
    ($pointer:expr, $count:expr) => {
        checked!($crate::argument::in_outs, $pointer, $count)
    };
}

macro_rules! text {
    ($pointer:expr) => {
        checked!($crate::argument::text, $pointer)
    };
}

macro_rules! strided {
    ($pointer:expr, $stride:expr, $count:expr) => {
        checked!($crate::column::strided, $pointer, $stride, $count)
    };
}

macro_rules! strided_mut {
    ($pointer:expr, $stride:expr, $count:expr) => {
        checked!($crate::column::strided_mut, $pointer, $stride, $count)
    };
}

/// A column's values; `None` if it is null.
macro_rules! optional_column {
    ($column:expr, $count:expr) => {
        checked!($crate::column::optional, $column, $count)
    };
}

macro_rules! column {
    ($column:expr, $count:expr) => {
        checked!($crate::column::View::of, $column, $count)
    };
}

/// Refuses a struct that uses members from a later version.
macro_rules! check_reserved {
    ($value:expr) => {
        if $value.reserved.iter().any(|&word| word != 0) {
            return Err($crate::error::Fault::Reserved.of(name!($value)));
        }
    };
}

/// The failure for an enumeration that has none of its values.
macro_rules! bad_enum {
    ($value:expr) => {
        $crate::error::Fault::Enum($value.into()).of(name!($value))
    };
}

#[inline]
pub(crate) fn check_address<T>(pointer: *const T, name: Name) -> Result {
    if pointer.is_null() {
        Err(Fault::Null.of(name))
    } else if !pointer.is_aligned() {
        Err(Fault::Misaligned(align_of::<T>()).of(name))
    } else {
        Ok(())
    }
}

/// Refuses a count that no array can have, such as a negative one.
#[inline]
pub(crate) fn check_span(count: usize, stride: usize, name: Name) -> Result {
    match count.checked_mul(stride).map(isize::try_from) {
        Some(Ok(_)) => Ok(()),
        _ => Err(Fault::TooLarge.of(name)),
    }
}

/// `pointer` must be null, misaligned or readable.
#[inline]
pub(crate) unsafe fn input<T>(pointer: *const T, name: Name) -> Result<&'static T> {
    check_address(pointer, name)?;
    // SAFETY: it is neither null nor misaligned.
    Ok(unsafe { &*pointer })
}

/// `pointer` must be null, misaligned or the only way to a `T`.
#[inline]
pub(crate) unsafe fn in_out<T>(pointer: *mut T, name: Name) -> Result<&'static mut T> {
    check_address(pointer, name)?;
    // SAFETY: it is neither null nor misaligned.
    Ok(unsafe { &mut *pointer })
}

/// As [`in_out`], for memory that may hold anything.
#[inline]
pub(crate) unsafe fn output<T>(pointer: *mut T, name: Name) -> Result<&'static mut MaybeUninit<T>> {
    // SAFETY: the same promise, and any bytes are a `MaybeUninit`.
    unsafe { in_out(pointer.cast(), name) }
}

/// As [`input`], for `count` values.
#[inline]
pub(crate) unsafe fn slice<T>(first: *const T, count: usize, name: Name) -> Result<&'static [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_address(first, name)?;
    check_span(count, size_of::<T>(), name)?;
    // SAFETY: the address and the length are checked.
    Ok(unsafe { core::slice::from_raw_parts(first, count) })
}

/// As [`in_out`], for `count` values. They must be initialised.
#[inline]
pub(crate) unsafe fn in_outs<T>(
    first: *mut T,
    count: usize,
    name: Name,
) -> Result<&'static mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_address(first, name)?;
    check_span(count, size_of::<T>(), name)?;
    // SAFETY: the address and the length are checked.
    Ok(unsafe { core::slice::from_raw_parts_mut(first, count) })
}

/// As [`output`], for `count` values.
#[inline]
pub(crate) unsafe fn outputs<T>(
    first: *mut T,
    count: usize,
    name: Name,
) -> Result<&'static mut [MaybeUninit<T>]> {
    // SAFETY: the same promise, and any bytes are a `MaybeUninit`.
    unsafe { in_outs(first.cast(), count, name) }
}

/// At most the first `needed` of `room`, zeroed, for code that writes through a plain slice.
#[inline]
pub(crate) fn zeroed<T: Pod>(room: &mut [MaybeUninit<T>], needed: usize) -> &mut [T] {
    let len = needed.min(room.len());
    let front = room.split_at_mut(len).0;
    front.fill(MaybeUninit::zeroed());
    // SAFETY: all of it has just been written, and zeros are a valid `Pod`.
    unsafe { front.assume_init_mut() }
}

/// `pointer` must be null or a C string.
pub(crate) unsafe fn text(pointer: *const c_char, name: Name) -> Result<&'static str> {
    check_address(pointer, name)?;
    // SAFETY: it is not null.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Fault::Text.of(name))
}

/// Takes items from a queue until `out` is full, and sets `count` to how many that was.
pub(crate) fn drain<T>(
    out: &mut [MaybeUninit<T>],
    count: &mut MaybeUninit<usize>,
    mut next: impl FnMut() -> Option<Result<T>>,
) -> Result {
    let count = count.write(0);
    for place in out {
        let Some(item) = next() else { break };
        place.write(item?);
        *count += 1;
    }
    Ok(())
}

/// Copies `items` into `out`, and sets `count` to how many there are even if they do not fit.
pub(crate) fn fill<T>(
    out: &mut [MaybeUninit<T>],
    count: &mut MaybeUninit<usize>,
    mut items: impl Iterator<Item = T>,
    name: Name,
) -> Result {
    let written = out.iter_mut().zip(&mut items).map(|(to, item)| _ = to.write(item)).count();
    let needed = *count.write(written.saturating_add(items.count()));
    if needed > written { Err(Fault::ShortBuffer(needed).of(name)) } else { Ok(()) }
}
