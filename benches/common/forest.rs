//! Forests to resolve, and `glam`'s loops over them.

use std::ops::Mul;

use glam::{Affine3A, Mat4};
use posewire::scene::{Hierarchy, NO_PARENT, Node};
use posewire::{Affine, Vec3};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use super::Motion;

/// The parents of the 31 joints in the clips of the CMU motion capture database.
const CMU_SKELETON: [u32; 31] = [
    NO_PARENT, 0, 1, 2, 3, 4, 0, 6, 7, 8, 9, 0, 11, 12, 13, 14, 15, 13, 17, 18, 19, 20, 21, 20, 13,
    24, 25, 26, 27, 28, 27,
];

/// One forest, as each library would hold it, with its order worked out.
pub(crate) struct Forest {
    pub(crate) nodes: Vec<Node>,
    pub(crate) hierarchy: Hierarchy<Vec<u32>>,
    locals: Vec<Local>,
    /// The nodes in one copy of the forest. Parents are counted from that copy's first.
    size: usize,
    /// Indices with parents first, unless they are stored that way.
    order: Option<Vec<u32>>,
}

struct Local {
    rotation: glam::Quat,
    translation: glam::Vec3,
    scale: glam::Vec3,
    parent: u32,
}

impl Forest {
    /// Four levels of equal size, each node under a random one of the level above. They are stored
    /// level by level, or else shuffled.
    pub(crate) fn of_depth_4(motion: &Motion, count: usize, shuffled: bool) -> Self {
        let mut rng = SmallRng::seed_from_u64(4);
        let mut order: Vec<u32> = (0..count as u32).collect();
        if shuffled {
            order.shuffle(&mut rng);
        }
        let levels: Vec<_> = order.chunks(count.div_ceil(4)).collect();
        let mut parents = vec![NO_PARENT; count];
        for pair in levels.windows(2) {
            for &node in pair[1] {
                parents[node as usize] = pair[0][rng.random_range(0..pair[0].len())];
            }
        }
        Self::new(motion, &parents, 1, shuffled.then_some(order))
    }

    pub(crate) fn skeleton(motion: &Motion) -> Self {
        Self::crowd(motion, 1)
    }

    /// That many skeletons, each in a pose of its own.
    pub(crate) fn crowd(motion: &Motion, characters: usize) -> Self {
        Self::new(motion, &CMU_SKELETON, characters, None)
    }

    fn new(motion: &Motion, parents: &[u32], copies: usize, order: Option<Vec<u32>>) -> Self {
        let mut rng = SmallRng::seed_from_u64(5);
        let mut nodes = Vec::new();
        let transforms = motion.transforms(copies * parents.len(), 0);
        for (mut transform, &parent) in transforms.into_iter().zip(parents.iter().cycle()) {
            transform.rotation = transform.rotation.normalize();
            let scale = Vec3::from([(); 3].map(|()| rng.random_range(0.8..1.25)));
            nodes.push(Node { transform, scale, parent, id: 0 });
        }
        let local = |node: &Node| Local {
            rotation: glam::Quat::from_array(node.transform.rotation.into()),
            translation: glam::Vec3::from_array(node.transform.position.into()),
            scale: glam::Vec3::from_array(node.scale.into()),
            parent: node.parent,
        };
        let storage = vec![0; Hierarchy::storage_words(parents.len())];
        let mut hierarchy = Hierarchy::new(parents.len(), storage).expect("enough storage");
        hierarchy.set_parents(parents).expect("a forest");
        hierarchy.set_backend(super::backend());
        let (locals, size) = (nodes.iter().map(local).collect(), parents.len());
        Self { locals, size, nodes, hierarchy, order }
    }

    pub(crate) fn glam_affine(&self, out: &mut [Affine3A]) {
        self.glam(out, Affine3A::from_scale_rotation_translation);
    }

    pub(crate) fn glam_mat4(&self, out: &mut [Mat4]) {
        self.glam(out, Mat4::from_scale_rotation_translation);
    }

    #[inline(always)]
    fn glam<M: Copy + Mul<Output = M>>(
        &self,
        out: &mut [M],
        compose: impl Fn(glam::Vec3, glam::Quat, glam::Vec3) -> M,
    ) {
        for (locals, out) in self.locals.chunks(self.size).zip(out.chunks_mut(self.size)) {
            let out = &mut out[..locals.len()];
            macro_rules! resolve {
                ($indices:expr) => {
                    for index in $indices {
                        let local = &locals[index];
                        let matrix = compose(local.scale, local.rotation, local.translation);
                        out[index] = match out.get(local.parent as usize) {
                            Some(&parent) => parent * matrix,
                            None => matrix,
                        };
                    }
                };
            }
            match &self.order {
                Some(order) => resolve!(order.iter().map(|&index| index as usize)),
                None => resolve!(0..locals.len()),
            }
        }
    }
}

/// Checks our matrices against those of both `glam` loops.
pub(crate) fn check(ours: &[Affine], affine: &[Affine3A], square: &[Mat4]) {
    for ((&ours, &affine), &square) in ours.iter().zip(affine).zip(square) {
        let ours = Affine3A::from_cols_array(&ours.into());
        let slack = 1e-4 * (1.0 + affine.translation.length());
        assert!(ours.matrix3.abs_diff_eq(affine.matrix3, 1e-4) && ours.abs_diff_eq(affine, slack));
        assert!(Mat4::from(ours).abs_diff_eq(square, slack));
    }
}
