//! The page's "Baselines", "Delta" and "Re-basing".

use std::collections::VecDeque;
use std::rc::Rc;

use posewire::replicate::Part;

use super::bits::Bits;
use super::header::Header;
use super::state::{Lane, Motion, Schema, Shape, Value};
use crate::decoder::Refusal;

const BLOCK_LANES: usize = 8;
/// Baselines are younger than this, in ticks, but for the one before a rest.
const RECENT: u32 = 64;
const LONGEST_REST: u32 = 1 << 29;

/// The page's `b0`, `b1` and `b2`, with the scales `s1` and `s2`.
pub(super) struct Baselines<'a> {
    values: [&'a Value; Baselines::MOST],
    scales: [u32; 2],
}

impl<'a> Baselines<'a> {
    pub(super) const MOST: usize = 3;

    /// The newest `count` of the `kept` values that are older than the header's age.
    pub(super) fn choose(
        kept: &'a VecDeque<Rc<Value>>,
        count: usize,
        header: &Header,
    ) -> Option<Self> {
        let age = |value: &Value| header.tick.wrapping_sub(value.tick);
        let first = kept.iter().position(|value| age(value) > header.age)?;
        let nth = |place: usize| kept.get(first + place.min(count - 1)).map(Rc::as_ref);
        let values = [nth(0)?, nth(1)?, nth(2)?];
        let [t0, t1, t2] = values.map(age);
        let follows_a_rest = count == 1
            && t0 < LONGEST_REST
            && kept.iter().take(first).all(|value| age(value) < RECENT);
        let scale = |t: u32| t0.wrapping_mul(16).checked_div(t.wrapping_sub(t0)).unwrap_or(0);
        (t2 < RECENT || follows_a_rest).then(|| Self { values, scales: [scale(t1), scale(t2)] })
    }

    pub(super) fn read_records(
        &self,
        shape: Shape,
        schema: &Schema,
        bits: &mut Bits<'_>,
    ) -> Result<Vec<Rc<[u32]>>, Refusal> {
        let mut records = self.values[0].records.clone();
        let is_alone = records.len() == 1;
        for (place, record) in shape.indices().enumerate() {
            if is_alone || bits.bit()? {
                let lanes = &schema.types[usize::from(record)].lanes;
                records[place] = self.read_record(place, lanes, (shape.id, record), bits)?.into();
            } else {
                bits.mark(shape.id, Part::Flags { record });
            }
        }
        Ok(records)
    }

    /// Reads the record at `place` among the entity's own.
    fn read_record(
        &self,
        place: usize,
        lanes: &[Lane],
        (id, record): (u32, u8),
        bits: &mut Bits<'_>,
    ) -> Result<Vec<u32>, Refusal> {
        let mut baselines = self.values.map(|value| value.records[place].to_vec());
        let mut levels = baselines[0].clone();
        for start in (0..lanes.len()).step_by(BLOCK_LANES) {
            let block = start..lanes.len().min(start + BLOCK_LANES);
            let is_index = |&lane: &usize| lanes[lane].motion == Motion::DroppedIndex;

            let is_flagged = bits.bit()?;
            let is_turned = is_flagged && bits.bit()?;
            for lane in block.clone().filter(is_index) {
                if is_turned {
                    bits.mark(id, Part::Flags { record });
                    let width = lanes[lane].width;
                    levels[lane] = level(levels[lane], bits.field(width)?, width);
                    bits.mark(id, Part::Lane { record, lane });
                }
                for baseline in &mut baselines {
                    rebase(&mut baseline[lane..lane + 4], levels[lane], lanes[lane + 1].width);
                }
            }
            let is_woken = if is_turned { bits.bit()? } else { is_flagged };
            bits.mark(id, Part::Flags { record });

            for lane in block.filter(|lane| !is_index(lane)) {
                let earlier @ [b0, b1, b2] = baselines.each_ref().map(|levels| levels[lane]);
                let (prediction, order) = self.predict(earlier, lanes[lane].motion);
                let is_still = b0 == b1 && b0 == b2;
                let residual = if is_woken || !is_still { bits.golomb(order)? } else { 0 };
                levels[lane] = level(prediction, residual, lanes[lane].width);
                bits.mark(id, Part::Lane { record, lane });
            }
        }
        Ok(levels)
    }

    /// A lane's prediction, and the order of its residual's code.
    fn predict(&self, [b0, b1, b2]: [u32; 3], motion: Motion) -> (u32, u32) {
        let [w_near, w_far, w_speed, w_swerve] = match motion {
            Motion::LeadingAxis => [0, 16, 1, 15],
            Motion::Joint => [5, 2, 16, 14],
            Motion::Quantized => [10, 3, 9, 30],
            Motion::Number => [0, 0, 8, 8],
            Motion::Raw | Motion::DroppedIndex => [0; 4],
        };
        let weigh =
            |a: u32, w_a, b: u32, w_b| a.wrapping_mul(w_a).wrapping_add(b.wrapping_mul(w_b));
        let size = |x: u32| x.cast_signed().unsigned_abs();

        let near = b0.wrapping_sub(b1).wrapping_mul(self.scales[0]);
        let far = b0.wrapping_sub(b2).wrapping_mul(self.scales[1]);
        let step = weigh(near, w_near, far, w_far).wrapping_add(128).cast_signed() >> 8;
        let spread = weigh(size(far), w_speed, size(near.wrapping_sub(far)), w_swerve);
        (b0.wrapping_add_signed(step), (spread.wrapping_add(384) >> 8 | 1).ilog2())
    }
}

fn level(prediction: u32, residual: u32, width: u32) -> u32 {
    let miss = residual >> 1 ^ (residual & 1).wrapping_neg();
    prediction.wrapping_add(miss) & u32::MAX >> (u32::BITS - width)
}

/// Makes a rotation's four lanes drop the component `index`.
fn rebase(rotation: &mut [u32], index: u32, width: u32) {
    if rotation[0] == index {
        return;
    }
    let zero = (1 << (width - 1)) - 1;
    let mut components: Vec<_> = rotation[1..].iter().map(|&it| i64::from(it) - zero).collect();
    let squares: i64 = components.iter().map(|component| component * component).sum();
    components.insert(rotation[0] as usize, (2 * zero * zero - squares).max(0).isqrt());
    let sign = if components.remove(index as usize) < 0 { -1 } else { 1 };
    rotation[0] = index;
    for (lane, component) in rotation[1..].iter_mut().zip(components) {
        *lane = (sign * component + zero) as u32;
    }
}
