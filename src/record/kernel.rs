//! The record types that have batch kernels of their own.

use crate::Quat;

/// Component `index` of x, y, z and w.
#[inline]
pub(super) fn component(rotation: Quat, index: usize) -> Option<f64> {
    [rotation.x, rotation.y, rotation.z, rotation.w].get(index).map(|&part| part.into())
}

/// Implements both traits for runs of `$value`, through the kernels in the layout's `plan`.
/// The layout's `lane_of` answers for `unquantized`. Further methods of `Quantize<S>` may follow.
macro_rules! kernel_codec {
    ($layout:ident, $value:ty $(, $($quantize:tt)+)?) => {
        #[diagnostic::do_not_recommend]
        impl<S: $crate::record::AsStrided<$value> + ?Sized> $crate::record::Quantize<S>
            for $layout<'_>
        {
            #[inline]
            fn count(&self, values: &S) -> usize {
                values.as_strided().len()
            }

            #[inline(always)]
            fn quantize(&self, values: &S, first: usize, levels: &mut [u32]) -> Tally {
                let values =
                    values.as_strided().window(first, self.summary.records_in(levels.len()));
                self.plan.encode(self.summary.backend(), values, levels).starting_at(first)
            }

            #[inline]
            fn unquantized(&self, values: &S, record: usize, lane: usize) -> Option<f64> {
                self.lane_of(values.as_strided(), record, lane)
            }

            $($($quantize)+)?

            #[inline(always)]
            fn encode(
                &self,
                values: &S,
                out: &mut [u8],
            ) -> Result<$crate::record::Encoded, $crate::record::CodecError> {
                let values = values.as_strided();
                $crate::record::codec::encode_with(
                    &self.summary,
                    values.len(),
                    out,
                    #[inline(always)]
                    |out| self.plan.encode(self.summary.backend(), values, out),
                )
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: $crate::record::AsStridedMut<$value> + ?Sized> $crate::record::Dequantize<T>
            for $layout<'_>
        {
            #[inline]
            fn capacity(&self, target: &T) -> usize {
                target.as_strided().len()
            }

            #[inline(always)]
            fn dequantize(&self, levels: &[u32], first: usize, target: &mut T) {
                let records = self.summary.records_in(levels.len());
                let target = target.as_strided_mut().window(first, records);
                self.plan.decode(self.summary.backend(), levels, target);
            }

            #[inline(always)]
            fn decode(
                &self,
                input: &[u8],
                target: &mut T,
            ) -> Result<usize, $crate::record::CodecError> {
                let target = target.as_strided_mut();
                $crate::record::codec::decode_with(
                    &self.summary,
                    target.len(),
                    input,
                    #[inline(always)]
                    |input| self.plan.decode(self.summary.backend(), input, target),
                )
            }
        }
    };
}
pub(super) use kernel_codec;
