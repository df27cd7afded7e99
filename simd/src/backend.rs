//! The choice of instruction set.

use core::fmt;

#[cfg(wide_backend)]
use crate::lanes::Wide;
use crate::lanes::{Kernel, Lanes, Scalar};
#[cfg(avx2_backend)]
use crate::lanes::{avx2, avx512};

/// An instruction set that this processor can run the batch kernels on.
///
/// All give the same bits. The fastest is used unless another is asked for, which is only of use
/// in tests and measurements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Backend(Kind);

/// `Avx2` and `Avx512` are only ever made once the processor is known to have them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
enum Kind {
    Scalar,
    #[cfg(wide_backend)]
    Wide,
    #[cfg(avx2_backend)]
    Avx2,
    #[cfg(avx2_backend)]
    Avx512,
}

impl Backend {
    /// One lane, which runs anywhere.
    pub const SCALAR: Self = Self(Kind::Scalar);

    /// The fastest that this processor has.
    #[inline]
    pub fn detect() -> Self {
        Self::available().last().unwrap_or(Self::SCALAR)
    }

    /// All that this processor has, slowest first.
    #[inline]
    pub fn available() -> impl Iterator<Item = Self> + Clone {
        let kinds = [
            Some(Kind::Scalar),
            #[cfg(wide_backend)]
            Some(Kind::Wide),
            #[cfg(avx2_backend)]
            avx2::is_available().then_some(Kind::Avx2),
            #[cfg(avx2_backend)]
            avx512::is_available().then_some(Kind::Avx512),
        ];
        kinds.into_iter().flatten().map(Self)
    }

    /// The backend of that [`name`](Self::name), if this processor has it.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::available().find(|backend| backend.name() == name)
    }

    /// `scalar`, `wide` (four lanes of SSE2, NEON or wasm SIMD), `avx2`, or `avx512`, which leaves to
    /// AVX2 the jobs that it does no faster.
    pub const fn name(self) -> &'static str {
        match self.0 {
            Kind::Scalar => "scalar",
            #[cfg(wide_backend)]
            Kind::Wide => "wide",
            #[cfg(avx2_backend)]
            Kind::Avx2 => "avx2",
            #[cfg(avx2_backend)]
            Kind::Avx512 => "avx512",
        }
    }

    /// This backend, or the widest below it whose lanes `count` values fill.
    #[inline]
    #[cfg_attr(not(wide_backend), expect(unused_variables))]
    pub(crate) fn fitting(self, count: usize) -> Self {
        match self.0 {
            #[cfg(wide_backend)]
            _ if count < 4 => Self::SCALAR,
            #[cfg(avx2_backend)]
            Kind::Avx2 | Kind::Avx512 if count < 8 => Self(Kind::Wide),
            #[cfg(avx2_backend)]
            Kind::Avx512 if count < 16 => Self(Kind::Avx2),
            _ => self,
        }
    }

    /// Runs `kernel` on this backend's lanes.
    #[inline]
    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Kind::Scalar => run_on::<Scalar, K>(kernel),
            #[cfg(wide_backend)]
            Kind::Wide => run_on::<Wide, K>(kernel),
            // SAFETY: this kind is only made where `avx512::is_available()`.
            #[cfg(avx2_backend)]
            Kind::Avx512 if K::TAKES_SIXTEEN => unsafe { avx512::run(kernel) },
            // SAFETY: these kinds are only made where `avx2::is_available()`.
            #[cfg(avx2_backend)]
            Kind::Avx2 | Kind::Avx512 => unsafe { avx2::run(kernel) },
        }
    }
}

/// Runs `kernel` on the lanes of `backend`. It is no method, since `posewire` exports the type.
#[inline]
pub fn run_kernel<K: Kernel>(backend: Backend, kernel: K) -> K::Output {
    backend.run(kernel)
}

/// Gives each backend's copy of a kernel its own stack frame, and its own line in a profile.
#[inline(never)]
fn run_on<L: Lanes, K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<L>()
}

impl Default for Backend {
    fn default() -> Self {
        Self::detect()
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
