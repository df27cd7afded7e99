//! The packet page's "Baselines", "Delta" and "Re-basing".

use super::bits::Bits;
use super::header::Header;
use super::layout::{Lane, Role};
use super::{Form, Refusal, Trace, Value};

/// `b0`, `b1` and `b2`, and the scales `s1` and `s2`.
pub(crate) struct Baselines<'a> {
    values: [&'a Value; 3],
    scales: [u32; 2],
}

impl<'a> Baselines<'a> {
    /// Picks `n` of an entity's `kept` values, which are newest first. A receiver need only have the
    /// first `promised` of them.
    pub(crate) fn choose(
        kept: &'a [Value],
        n: usize,
        promised: usize,
        header: &Header,
        trace: &mut Trace,
    ) -> Result<Self, Refusal> {
        let since = |value: &Value| header.tick.wrapping_sub(value.tick);
        if kept.windows(2).any(|pair| pair[0].tick == pair[1].tick) {
            return Err(Refusal::Unspecified);
        }
        let first = kept.iter().position(|value| since(value) > header.age);
        let (after, older) = kept.split_at(first.unwrap_or(kept.len()));
        let chosen = older.get(..n).ok_or(Refusal::TooFewBaselines)?;
        let values = [0, 1, 2].map(|i| &chosen[i.min(n - 1)]);
        let [t0, t1, t2] = values.map(since);
        if t2 >= 64 {
            if n > 1 || t0 >= 1 << 29 || after.iter().any(|value| since(value) >= 64) {
                return Err(Refusal::BaselineTooOld);
            }
            trace.met(Form::MoveAfterRest);
        }
        if after.len() + n > promised {
            return Err(Refusal::Unspecified);
        }
        let scale = |t: u32| t0.wrapping_mul(16).checked_div(t.wrapping_sub(t0)).unwrap_or(0);
        Ok(Self { values, scales: [scale(t1), scale(t2)] })
    }

    /// Reads the record at `place` among the entity's records.
    pub(crate) fn read_record(
        &self,
        place: usize,
        lanes: &[Lane],
        bits: &mut Bits,
        trace: &mut Trace,
    ) -> Result<Vec<u32>, Refusal> {
        let mut b = self.values.map(|value| value.records[place].clone());
        let mut levels = b[0].clone();
        if self.values[0].records.len() > 1 && !bits.bit()? {
            trace.met(Form::EqualRecord);
            return Ok(levels);
        }
        for start in (0..lanes.len()).step_by(8) {
            let (indices, others): (Vec<_>, Vec<_>) = (start..lanes.len().min(start + 8))
                .partition(|&i| lanes[i].role == Role::DroppedIndex);

            let flagged = bits.bit()?;
            let turned = flagged && bits.bit()?;
            for i in indices {
                let residual = if turned { bits.u(2)? } else { 0 };
                levels[i] = level(levels[i], residual, 2);
                for baseline in b.iter_mut().filter(|baseline| baseline[i] != levels[i]) {
                    trace.met(Form::Rebased { across_blocks: i + 3 >= start + 8 });
                    rebase(&mut baseline[i..i + 4], levels[i], lanes[i + 1].width);
                }
            }
            let woken = if turned { bits.bit()? } else { flagged };
            trace.met(Form::Block { turned, woken });

            for i in others {
                let [b0, b1, b2] = [b[0][i], b[1][i], b[2][i]];
                let still = b0 == b1 && b0 == b2;
                let (prediction, k) = self.predict([b0, b1, b2], lanes[i].role);
                let residual = if woken || !still { bits.g(k)? } else { 0 };
                levels[i] = level(prediction, residual, lanes[i].width);
                if !still {
                    trace.met(Form::Moving(lanes[i].role));
                }
            }
        }
        Ok(levels)
    }

    /// A lane's prediction, and the order of its residual's code.
    fn predict(&self, [b0, b1, b2]: [u32; 3], role: Role) -> (u32, u32) {
        let [w_near, w_far, w_speed, w_swerve] = match role {
            Role::LeadingAxis => [0, 16, 1, 15],
            Role::Joint => [5, 2, 16, 14],
            Role::Quantized => [10, 3, 9, 30],
            Role::Number => [0, 0, 8, 8],
            Role::Raw | Role::DroppedIndex => [0, 0, 0, 0],
        };
        let weigh =
            |a: u32, w_a, b: u32, w_b| a.wrapping_mul(w_a).wrapping_add(b.wrapping_mul(w_b));
        let size = |x: u32| (x as i32).unsigned_abs();

        let near = b0.wrapping_sub(b1).wrapping_mul(self.scales[0]);
        let far = b0.wrapping_sub(b2).wrapping_mul(self.scales[1]);
        let step = weigh(near, w_near, far, w_far).wrapping_add(128) as i32 >> 8;
        let spread = weigh(size(far), w_speed, size(near.wrapping_sub(far)), w_swerve);
        (b0.wrapping_add_signed(step), (spread.wrapping_add(384) >> 8 | 1).ilog2())
    }
}

fn level(prediction: u32, residual: u32, width: u32) -> u32 {
    prediction.wrapping_add(residual >> 1 ^ (residual & 1).wrapping_neg())
        & u32::MAX >> (32 - width)
}

/// Makes a rotation's four lanes drop the component `index`.
fn rebase(rotation: &mut [u32], index: u32, width: u32) {
    let c = (1 << (width - 1)) - 1;
    let mut components: Vec<_> = rotation[1..].iter().map(|&level| i64::from(level) - c).collect();
    let squares: i64 = components.iter().map(|component| component * component).sum();
    components.insert(rotation[0] as usize, (2 * c * c - squares).max(0).isqrt());
    let sign = if components.remove(index as usize) < 0 { -1 } else { 1 };
    rotation[0] = index;
    for (lane, component) in rotation[1..].iter_mut().zip(components) {
        *lane = (sign * component + c) as u32;
    }
}
