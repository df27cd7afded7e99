//! The three worlds that are sent, each as the library and as the peer take it.

use bitcode::{Decode, Encode};
use posewire::quantize::{Range, Rotation};
use posewire::record::{Dequantize, PoseLayout, TransformLayout};
use posewire::replicate::{Capacity, History, Receiver};
use posewire::{Pose, Quat, Storage, Transform, Vec3, checked, manifest};

use super::peer::{Differences, Row, add, subtract};
use crate::ENTITIES;
use crate::common::scalar::{self, Scalar, Slot, dequantize_rotation, quantize_rotation};
use crate::common::{Motion, Soldier};

pub(crate) const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
const WIDE: TransformLayout =
    TransformLayout::new([checked!(Range::new(-4096.0, 4096.0, 20)); 3], Rotation::DEFAULT);
pub(crate) const POSE: PoseLayout = PoseLayout::DEFAULT;
/// One entity in this many has a pose.
pub(crate) const POSED: usize = 20;
pub(crate) const TICK_RATE: f32 = 30.0;

/// All values of one tick.
pub(crate) trait Frame: Clone + PartialEq + Differences {
    const CAPACITY: Capacity<'static>;

    fn capture(&self, history: &mut History<impl Storage>, ids: &[u32]);
    fn dequantize(&mut self, receiver: &Receiver<impl Storage>, ids: &[u32]);
    /// What is to arrive of it.
    fn rounded(&self) -> Self;
}

/// For each tick, entities that move on at least nine ticks in ten.
pub(crate) fn moving(motion: &Motion, ticks: usize) -> Vec<Vec<Transform>> {
    let all: Vec<_> = (0..ticks).map(|tick| motion.transforms(2 * ENTITIES, tick)).collect();
    let moves = |&entity: &usize| {
        let steps =
            all.windows(2).filter(|two| Body::of(&two[0][entity]) != Body::of(&two[1][entity]));
        10 * steps.count() >= 9 * ticks
    };
    let movers: Vec<usize> = (0..2 * ENTITIES).filter(moves).collect();
    assert!(!movers.is_empty(), "nothing in the traces keeps moving");
    all.iter()
        .map(|frame| movers.iter().cycle().take(ENTITIES).map(|&at| frame[at]).collect())
        .collect()
}

/// Declares the peer's levels of one value, from their fields and the two conversions.
macro_rules! row {
    ($row:ident { $($field:ident: $type:ty),* } of $value:ty, |$from:pat_param| $of:expr, |$to:pat_param| $back:expr) => {
        #[derive(Clone, Copy, Default, PartialEq, Encode, Decode)]
        pub(crate) struct $row {
            $($field: $type),*
        }

        impl Row for $row {
            type Value = $value;

            #[inline(always)]
            fn of($from: &$value) -> Self {
                $of
            }

            #[inline(always)]
            fn value(self) -> $value {
                let $to = self;
                $back
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                Self { $($field: self.$field.wrapping_sub(other.$field)),* }
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                Self { $($field: self.$field.wrapping_add(other.$field)),* }
            }
        }
    };
}

row!(Turn { a: i16, b: i16, c: i16, dropped: i8 } of Quat,
    |&rotation| {
        let packed = quantize_rotation(rotation, &Slot::FULL);
        let [a, b, c] = [2, 12, 22].map(|shift| (packed >> shift & 0x3FF) as i16);
        Turn { a, b, c, dropped: (packed & 3) as i8 }
    },
    |Turn { a, b, c, dropped }| {
        dequantize_rotation(dropped as u32 | (a as u32) << 2 | (b as u32) << 12 | (c as u32) << 22, &Slot::FULL)
    }
);

row!(Kit { x: i16, y: i16, z: i16, a: i16, b: i16, c: i16, dropped: i8, health: i8, alive: i8 } of Soldier,
    |&Soldier { alive, health, velocity: Vec3 { x, y, z }, aim }| {
        let ([x, y, z], Turn { a, b, c, dropped }) = ([x, y, z].map(|axis| Scalar::<200, 12>::quantize_axis(axis) as i16), Turn::of(&aim));
        Kit { x, y, z, a, b, c, dropped, health: health.min(100) as i8, alive: alive.into() }
    },
    |Kit { x, y, z, a, b, c, dropped, health, alive }| {
        let [x, y, z] = [x, y, z].map(|level| Scalar::<200, 12>::dequantize_axis(level as u32));
        Soldier { alive: alive != 0, health: health as u8, velocity: Vec3 { x, y, z }, aim: Turn { a, b, c, dropped }.value() }
    }
);

/// Declares a world of transforms alone, whose axes the peer holds as `$signed`.
macro_rules! bodies {
    ($frame:ident, $row:ident, $layout:ident, $scalar:ty, $signed:ty, $unsigned:ty) => {
        row!($row { x: $signed, y: $signed, z: $signed, a: i16, b: i16, c: i16, dropped: i8, teleports: i8 } of Transform,
            |&Transform { position: Vec3 { x, y, z }, rotation, teleports }| {
                let ([x, y, z], Turn { a, b, c, dropped }) = ([x, y, z].map(|axis| <$scalar>::quantize_axis(axis) as $signed), Turn::of(&rotation));
                $row { x, y, z, a, b, c, dropped, teleports: teleports as i8 }
            },
            |$row { x, y, z, a, b, c, dropped, teleports }| {
                let [x, y, z] = [x, y, z].map(|level| <$scalar>::dequantize_axis(level as $unsigned as u32));
                Transform { position: Vec3 { x, y, z }, rotation: Turn { a, b, c, dropped }.value(), teleports: (teleports as u8).into() }
            }
        );

        #[derive(Clone, PartialEq)]
        pub(crate) struct $frame(pub(crate) Vec<Transform>);

        impl Frame for $frame {
            const CAPACITY: Capacity<'static> = Capacity::new(&manifest![$layout], ENTITIES);

            fn capture(&self, history: &mut History<impl Storage>, ids: &[u32]) {
                history.capture(&$layout, ids, &self.0).expect("room");
            }

            fn dequantize(&mut self, receiver: &Receiver<impl Storage>, ids: &[u32]) {
                receiver.dequantize(&$layout, ids, &mut self.0);
            }

            fn rounded(&self) -> Self {
                let mut rounded = self.clone();
                $layout.round(&mut rounded.0);
                rounded
            }
        }

        impl Differences for $frame {
            type Levels = Vec<$row>;

            fn zeros(&self) -> Vec<$row> {
                vec![$row::default(); self.0.len()]
            }

            fn subtract(&self, baseline: &mut Vec<$row>, differences: &mut Vec<$row>) {
                subtract(&self.0, baseline, differences);
            }

            fn add(&mut self, baseline: &mut Vec<$row>, differences: Vec<$row>) {
                add(&mut self.0, baseline, &differences);
            }
        }
    };
}

bodies!(Bodies, Body, TRANSFORM, scalar::Default, i16, u16);
bodies!(WideBodies, WideBody, WIDE, Scalar<4096, 20>, i32, u32);

/// A transform and a record of nine lanes each, and a pose on one in twenty.
#[derive(Clone, PartialEq)]
pub(crate) struct Soldiers {
    pub(crate) bodies: Bodies,
    pub(crate) soldiers: Vec<Soldier>,
    pub(crate) poses: Vec<Pose>,
    /// The ids that have the poses.
    pub(crate) posed: Vec<u32>,
}

type Levels = (Vec<Body>, Vec<Kit>, Vec<Turn>);

impl Soldiers {
    /// Each has its body's velocity and a neighbour's heading, and is hit now and then. A pose holds
    /// the rotations of 24 bodies.
    pub(crate) fn following(frames: &[Vec<Transform>]) -> Vec<Self> {
        let at = |(tick, frame): (usize, &Vec<Transform>)| {
            let soldier = |index: usize| {
                let health = 100 - ((tick + 7 * index) / 45 * 20 % 120) as u8;
                let step = frame[index].position - frames[tick.saturating_sub(1)][index].position;
                Soldier {
                    alive: health != 0,
                    health,
                    velocity: step * TICK_RATE,
                    aim: frame[(index + 1) % ENTITIES].rotation,
                }
            };
            let pose = |first: usize| {
                Pose::new(&std::array::from_fn::<_, { Pose::SLOTS }, _>(|slot| {
                    frame[(first + slot) % ENTITIES].rotation
                }))
            };
            Self {
                bodies: Bodies(frame.clone()),
                soldiers: (0..ENTITIES).map(soldier).collect(),
                poses: (0..ENTITIES).step_by(POSED).map(pose).collect(),
                posed: (1..=ENTITIES as u32).step_by(POSED).collect(),
            }
        };
        frames.iter().enumerate().map(at).collect()
    }

    /// [`Differences::subtract`], for all but the bodies.
    pub(crate) fn subtract_records(&self, baseline: &mut Levels, differences: &mut Levels) {
        subtract(&self.soldiers, &mut baseline.1, &mut differences.1);
        let joints = baseline
            .2
            .chunks_exact_mut(Pose::SLOTS)
            .zip(differences.2.chunks_exact_mut(Pose::SLOTS));
        self.poses
            .iter()
            .zip(joints)
            .for_each(|(pose, (old, differences))| subtract(&pose.rotations, old, differences));
    }
}

impl Frame for Soldiers {
    const CAPACITY: Capacity<'static> =
        Capacity::new(&manifest![TRANSFORM, Soldier::LAYOUT, POSE], ENTITIES)
            .with_records(POSE.layout(), ENTITIES / POSED);

    fn capture(&self, history: &mut History<impl Storage>, ids: &[u32]) {
        self.bodies.capture(history, ids);
        history.capture(&Soldier::LAYOUT, ids, &self.soldiers).expect("room");
        history.capture(&POSE, &self.posed, &self.poses).expect("room");
    }

    fn dequantize(&mut self, receiver: &Receiver<impl Storage>, ids: &[u32]) {
        self.bodies.dequantize(receiver, ids);
        receiver.dequantize(&Soldier::LAYOUT, ids, &mut self.soldiers);
        receiver.dequantize(&POSE, &self.posed, &mut self.poses);
    }

    fn rounded(&self) -> Self {
        let mut rounded = Self { bodies: self.bodies.rounded(), ..self.clone() };
        Soldier::LAYOUT.round(&mut rounded.soldiers);
        POSE.round(&mut rounded.poses);
        rounded
    }
}

impl Differences for Soldiers {
    type Levels = Levels;

    fn zeros(&self) -> Self::Levels {
        (
            self.bodies.zeros(),
            vec![Kit::default(); ENTITIES],
            vec![Turn::default(); self.poses.len() * Pose::SLOTS],
        )
    }

    fn subtract(&self, baseline: &mut Self::Levels, differences: &mut Self::Levels) {
        self.bodies.subtract(&mut baseline.0, &mut differences.0);
        self.subtract_records(baseline, differences);
    }

    fn add(&mut self, baseline: &mut Self::Levels, differences: Self::Levels) {
        self.bodies.add(&mut baseline.0, differences.0);
        add(&mut self.soldiers, &mut baseline.1, &differences.1);
        let joints =
            baseline.2.chunks_exact_mut(Pose::SLOTS).zip(differences.2.chunks_exact(Pose::SLOTS));
        self.poses
            .iter_mut()
            .zip(joints)
            .for_each(|(pose, (old, differences))| add(&mut pose.rotations, old, differences));
    }
}
