//! A physics body: where it is, and how it moves.

use bytemuck::{Pod, Zeroable};

use super::batch::{dequantize_with, quantize_with};
use super::layout::Summary;
use super::typed::typed_layout;
use super::{Dequantize, Field, FieldKind, Quantize};
use crate::quantize::{Range, Rotation, Tally};
use crate::{Quat, Transform, Vec3, checked};

crate::record! {
    /// All that a physics engine needs to carry a body on.
    ///
    /// Its own [`LAYOUT`](Self::LAYOUT) sends every bit, as a client that predicts the body needs.
    /// A [`RigidBodyLayout`] rounds it, for those who only watch.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[cfg_attr(feature = "defmt", derive(defmt::Format))]
    #[repr(C)]
    pub struct RigidBody as "exact_rigid_body" {
        /// In the parent's space, or the world's for a root.
        pub position: Vec3 = exact(),
        /// In the same space.
        pub rotation: Quat = exact(),
        /// Units a second.
        pub velocity: Vec3 = exact(),
        /// The axis that it turns about, times radians a second.
        pub angular_velocity: Vec3 = exact(),
    }
}

const WORDS: usize = size_of::<RigidBody>() / size_of::<u32>();

impl RigidBody {
    /// Its position and rotation.
    pub const fn transform(&self) -> Transform {
        Transform::new(self.position, self.rotation)
    }
}

/// How a [`RigidBody`] crosses the wire when it may be rounded. Rest comes back as exactly rest,
/// if the ranges of the velocities are centered on zero.
///
/// ```
/// use posewire::record::{Dequantize, RigidBody, RigidBodyLayout};
/// use posewire::Vec3;
///
/// let mut ball = [RigidBody { velocity: Vec3::new(3.0, 0.0, 0.0), ..RigidBody::default() }];
/// RigidBodyLayout::DEFAULT.round(&mut ball);
/// assert!((ball[0].velocity.x - 3.0).abs() < 0.008 && ball[0].angular_velocity == Vec3::ZERO);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct RigidBodyLayout<'a> {
    summary: Summary<'a>,
    fields: [Field<'static>; 4],
    has_transform: bool,
}

impl<'a> RigidBodyLayout<'a> {
    /// A default [transform](super::TransformLayout::DEFAULT)'s position and rotation, ±128 m/s in 14 bits
    /// an axis and ±64 rad/s in 12: 158 bits.
    pub const DEFAULT: Self = Self::new(
        [Range::POSITION; 3],
        Rotation::DEFAULT,
        checked!(Range::new(-128.0, 128.0, 14)),
        checked!(Range::new(-64.0, 64.0, 12)),
    );

    /// A layout under the name `rigid_body`. Each velocity has one range for all of its axes.
    pub const fn new(
        [x, y, z]: [Range; 3],
        rotation: Rotation,
        velocity: Range,
        angular_velocity: Range,
    ) -> Self {
        let fields = [
            Field::new("position", FieldKind::Vector([Some(x), Some(y), Some(z)])),
            Field::new("rotation", FieldKind::Rotation(rotation)),
            Field::new("velocity", FieldKind::Vector([Some(velocity); 3])),
            Field::new("angular_velocity", FieldKind::Vector([Some(angular_velocity); 3])),
        ];
        Self { summary: Summary::of("rigid_body", &fields), fields, has_transform: true }
    }

    /// Leaves out the position and the rotation, for an entity that has them in a transform.
    #[must_use]
    pub const fn velocities_only(mut self) -> Self {
        self.has_transform = false;
        self.summary = self.summary.revise(self.summary.name, self.fields());
        self
    }

    const fn fields(&self) -> &[Field<'static>] {
        let [_, _, velocities @ ..] = &self.fields;
        if self.has_transform { &self.fields } else { velocities }
    }

    /// How many of a body's words come before those that are sent.
    const fn unsent_words(&self) -> usize {
        WORDS.saturating_sub(self.level_count())
    }
}

typed_layout!(RigidBodyLayout);

#[diagnostic::do_not_recommend]
impl<S: AsRef<[RigidBody]> + ?Sized> Quantize<S> for RigidBodyLayout<'_> {
    fn count(&self, bodies: &S) -> usize {
        bodies.as_ref().len()
    }

    fn quantize(&self, bodies: &S, first: usize, levels: &mut [u32]) -> Tally {
        let bodies = bodies.as_ref().get(first..).unwrap_or_default();
        let write = |body: &RigidBody, words: &mut [u32]| {
            let sent = words_of(body).iter().skip(self.unsent_words());
            words.iter_mut().zip(sent).for_each(|(to, from)| *to = *from);
        };
        quantize_with(self.layout(), bodies.len(), levels, (|index| bodies.get(index), write))
            .starting_at(first)
    }

    fn unquantized(&self, bodies: &S, record: usize, lane: usize) -> Option<f64> {
        let word = words_of(bodies.as_ref().get(record)?).get(self.unsent_words()..)?.get(lane)?;
        Some(f32::from_bits(*word).into())
    }
}

#[diagnostic::do_not_recommend]
impl<S: AsRef<[RigidBody]> + AsMut<[RigidBody]> + ?Sized> Dequantize<S> for RigidBodyLayout<'_> {
    fn capacity(&self, bodies: &S) -> usize {
        bodies.as_ref().len()
    }

    fn dequantize(&self, levels: &[u32], first: usize, bodies: &mut S) {
        let bodies = bodies.as_mut().get_mut(first..).unwrap_or_default();
        dequantize_with(self.layout(), bodies.len(), levels, |index, words| {
            let body = bodies.get_mut(index).map(bytemuck::cast_mut::<_, [u32; WORDS]>);
            let sent = body.into_iter().flatten().skip(self.unsent_words());
            sent.zip(words).for_each(|(to, from)| *to = *from);
        });
    }
}

fn words_of(body: &RigidBody) -> &[u32; WORDS] {
    bytemuck::cast_ref(body)
}
