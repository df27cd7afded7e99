//! Functions and values that the optimiser can assume nothing about.

use core::hash::Hasher;
use core::hint::black_box;

/// The storage of every owner: any words, and any number of them.
pub type Storage = &'static mut [u32];

/// Has each function compiled for any arguments, by letting a pointer to a call of it escape.
macro_rules! reach {
    ($($function:expr),* $(,)?) => {{
        $($crate::opaque::Function::escape($function);)*
    }};
}

/// Reaches each function as [`reach!`] does, and runs the iterator that it returns to its end.
macro_rules! reach_and_drain {
    ($($function:expr),* $(,)?) => {{
        $(reach![$crate::opaque::draining($function)];)*
    }};
}

pub trait Function<Arguments> {
    fn escape(self);
}

macro_rules! functions {
    ($(($($argument:ident: $type:ident),*))*) => {$(
        impl<F: Fn($($type),*) -> R, R, $($type),*> Function<($($type,)*)> for F {
            fn escape(self) {
                let call: fn(F, $($type),*) -> R = |function, $($argument),*| function($($argument),*);
                black_box(call);
            }
        }
    )*};
}

functions! {
    ()
    (a: A)
    (a: A, b: B)
    (a: A, b: B, c: C)
    (a: A, b: B, c: C, d: D)
    (a: A, b: B, c: C, d: D, e: E)
    (a: A, b: B, c: C, d: D, e: E, g: G)
}

pub fn draining<A, I: Iterator>(function: impl Fn(A) -> I) -> impl Fn(A) {
    move |argument| drain(function(argument))
}

pub fn drain(items: impl Iterator) {
    for item in items {
        black_box(item);
    }
}

/// A hasher that uses all that it is given.
pub struct Sink;

impl Hasher for Sink {
    fn write(&mut self, bytes: &[u8]) {
        black_box(bytes);
    }

    fn finish(&self) -> u64 {
        0
    }
}
