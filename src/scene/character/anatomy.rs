//! Tells a rig's body from its trimmings, by the shape of its tree alone.
//!
//! Limbs come in pairs: two sibling branches of much the same shape. The two greatest pairs are
//! the arms and the legs, and the spine is what joins them to the root. The neck is what else
//! leaves the spine beside the upper pair.
//!
//! ```text
//! root ─┬─ pelvis ─┬─ spine ─ chest ─┬─ neck ─ head            Spine    root to chest
//!       │          ├─ leg ─┬─ foot   ├─ arm ─ hand ─ fingers   Limb     legs, arms, neck
//!       │          │       └─ twist  └─ arm ─ hand ─ fingers   Branch   tail
//!       │          ├─ leg ...                                  Fringe   fingers, twist
//!       │          └─ tail                                     Outside  IK targets
//!       └─ IK targets
//! ```
//!
//! Lengths would mislead, since an IK target lies further from its parent than any real joint.
//! Without them, characters of any build on one rig also get the same order.
//!
//! A joint never ranks before its parent, so every prefix of the order is a connected figure.

use core::cmp::Reverse;

use posewire_simd::{NO_PARENT, invariant};

use crate::record::PrecisionTable;

/// The joints that are ranked, breadth first from the roots.
const MAX_JOINTS: usize = 1024;
/// The fewest joints in a limb: a thigh, a shin and a foot.
const LIMB_JOINTS: u16 = 3;
/// The joints that a limb or a neck usually has in a row. Plaits and capes have more, and gain
/// nothing by them.
const USUAL_CHAIN: u16 = 4;
/// So many siblings of one shape are no limbs, but fingers, hair or a skirt.
const CROWD: u16 = 3;
/// How many steps what lies past a fork in the neck is set back, so that a face follows the hands.
const FACE_STEPS: u16 = 2;

/// What a joint is to the figure, the most needed first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum JointRole {
    Spine,
    Limb,
    Branch,
    Fringe,
    Outside,
}

/// A joint and all below it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Subtree {
    /// The joints of its longest chain.
    height: u16,
    size: u16,
}

/// Joints refer to each other by their *place* in breadth-first order. Place 0 stands above the
/// roots.
#[derive(Clone, Copy)]
struct Joint {
    index: u32,
    parent: u16,
    first_child: u16,
    children: u16,
    depth: u16,
    shape: Subtree,
    /// Siblings of the same shape, with itself.
    alike: u16,
    role: JointRole,
    /// Joints from where its role began.
    steps: u16,
    is_neck: bool,
}

impl Joint {
    const TOP: Self = Self {
        index: NO_PARENT,
        parent: 0,
        first_child: 0,
        children: 0,
        depth: 0,
        shape: Subtree { height: 1, size: 1 },
        alike: 1,
        role: JointRole::Outside,
        steps: 0,
        is_neck: false,
    };

    fn children(&self) -> core::ops::Range<u16> {
        self.first_child..self.first_child + self.children
    }

    /// Of equal steps, a hand goes before a toe, as it is deeper.
    fn rank(&self) -> impl Ord + Copy + use<> {
        (self.role, self.steps, Reverse(self.depth), Reverse(self.shape), self.index)
    }
}

/// Two limbs, and the joint that they hang from.
#[derive(Clone, Copy)]
struct Pair {
    hub: u16,
    limbs: [u16; 2],
}

/// A rig with a role for each joint.
pub(super) struct Anatomy {
    joints: [Joint; 1 + MAX_JOINTS],
    len: u16,
}

impl Anatomy {
    /// Joints that no root leads to are left out.
    pub(super) fn of(parents: &[u32]) -> Self {
        let mut rig = Self { joints: [Joint::TOP; _], len: 1 };
        rig.grow(parents);
        rig.measure();
        let first = rig.greatest_pair(|_| true);
        let second = first.and_then(|first| {
            let holds = |pair: &Pair, hub| pair.limbs.iter().any(|&limb| rig.is_within(hub, limb));
            rig.greatest_pair(|it| {
                it.hub != first.hub && !holds(&first, it.hub) && !holds(it, first.hub)
            })
        });
        rig.assign_roles([first, second]);
        rig
    }

    /// The joints' indices, the most needed first.
    pub(super) fn ranked(&self) -> impl Iterator<Item = u32> {
        let after = |last| {
            let joints = (1..self.len).map(|place| self.at(place));
            joints.filter(|joint| Some(joint.rank()) > last).min_by_key(Joint::rank)
        };
        core::iter::successors(after(None), move |last| after(Some(last.rank())))
            .map(|joint| joint.index)
    }

    fn grow(&mut self, parents: &[u32]) {
        let mut place = 0;
        while place < self.len {
            let (parent, first_child) = (self.at(place), self.len);
            let children = (0..NO_PARENT).zip(parents).filter(|&(_, &of)| of == parent.index);
            // More could never be selected, and would take the room of the joints below.
            for (index, _) in children.take(PrecisionTable::MAX_SLOTS) {
                let Some(child) = self.joints.get_mut(usize::from(self.len)) else { break };
                *child = Joint { index, parent: place, depth: parent.depth + 1, ..Joint::TOP };
                self.len += 1;
            }
            self.set(place, Joint { first_child, children: self.len - first_child, ..parent });
            place += 1;
        }
    }

    fn measure(&mut self) {
        for place in (0..self.len).rev() {
            let mut joint = self.at(place);
            for place in joint.children() {
                let child = self.at(place);
                let alike = joint.children().filter(|&other| self.at(other).shape == child.shape);
                self.set(place, Joint { alike: alike.count() as u16, ..child });
                joint.shape.height = joint.shape.height.max(child.shape.height + 1);
                joint.shape.size += child.shape.size;
            }
            self.set(place, joint);
        }
    }

    /// The first of the greatest pairs that `admits` lets in.
    fn greatest_pair(&self, admits: impl Fn(&Pair) -> bool) -> Option<Pair> {
        let mut greatest = None;
        for left in 1..self.len {
            let hub = self.at(left).parent;
            for right in left + 1..self.at(hub).children().end {
                let weight = pair_weight(self.at(left), self.at(right));
                let pair = Pair { hub, limbs: [left, right] };
                if weight > greatest.map(|(weight, _)| weight) && admits(&pair) {
                    greatest = weight.map(|weight| (weight, pair));
                }
            }
        }
        greatest.map(|(_, pair)| pair)
    }

    fn assign_roles(&mut self, pairs: [Option<Pair>; 2]) {
        let pairs = pairs.iter().flatten();
        let chest = pairs.clone().max_by_key(|pair| pair.hub);
        for place in 1..self.len {
            let joint = self.at(place);
            let parent = self.at(joint.parent);
            let is_above_hips = |pair: &Pair| self.is_within(pair.hub, joint.parent);
            let mut is_neck = false;
            let (role, steps) = if pairs.clone().any(|pair| self.is_within(pair.hub, place)) {
                (JointRole::Spine, joint.depth)
            } else if pairs.clone().any(|pair| self.starts_limb(pair, place)) {
                (JointRole::Limb, 1)
            } else if chest.is_some_and(|chest| self.starts_neck(chest, place)) {
                is_neck = true;
                (JointRole::Limb, 1)
            } else if parent.role == JointRole::Limb {
                is_neck = parent.is_neck;
                self.role_on_limb(place)
            } else if parent.role != JointRole::Spine && joint.parent != 0 {
                (parent.role, parent.steps + 1)
            } else if pairs.clone().all(|pair| is_above_hips(pair) && pair.hub != joint.parent) {
                (JointRole::Outside, 1)
            } else {
                (if joint.alike < CROWD { JointRole::Branch } else { JointRole::Fringe }, 1)
            };
            self.set(place, Joint { role, steps, is_neck, ..joint });
        }
    }

    /// A neck or a tail can have just the shape of the limbs beside it. Then all three are kept.
    fn starts_limb(&self, pair: &Pair, place: u16) -> bool {
        let joint = self.at(place);
        let is_third = |&limb: &u16| joint.alike == CROWD && joint.shape == self.at(limb).shape;
        pair.limbs.contains(&place) || (joint.parent == pair.hub && pair.limbs.iter().any(is_third))
    }

    /// A neck has no twin. A long bare chain is one only for want of another, as it may be a cape.
    fn starts_neck(&self, chest: &Pair, place: u16) -> bool {
        let is_candidate = |place| {
            let joint = self.at(place);
            let is_lone_chain = joint.alike == 1 && joint.shape.height > 1;
            joint.parent == chest.hub && is_lone_chain && !chest.limbs.contains(&place)
        };
        let is_strand = |place| {
            let Subtree { height, size } = self.at(place).shape;
            size == height && height > USUAL_CHAIN
        };
        let mut rivals = self.at(chest.hub).children().filter(|&other| is_candidate(other));
        is_candidate(place) && (!is_strand(place) || rivals.all(is_strand))
    }

    /// A limb goes on along its longest chain, until it fans out.
    fn role_on_limb(&self, place: u16) -> (JointRole, u16) {
        let joint = self.at(place);
        let parent = self.at(joint.parent);
        let shape_of = |place| self.at(place).shape;
        let is_longest = parent.children().all(|other| shape_of(other) <= joint.shape);
        let is_face = parent.is_neck && parent.steps > 1 && parent.children > 1;
        let is_leaf = joint.shape.height == 1;
        match (is_longest, joint.alike < CROWD) {
            // A hand without fingers looks like the twist bone beside it, so both are kept.
            (true, true) => (JointRole::Limb, parent.steps + 1 + FACE_STEPS * u16::from(is_face)),
            (true, false) if is_leaf => (JointRole::Branch, 1),
            _ => (JointRole::Fringe, 1),
        }
    }

    /// Whether `place` is `top` or lies below it.
    fn is_within(&self, mut place: u16, top: u16) -> bool {
        while place > top {
            place = self.at(place).parent;
        }
        place == top
    }

    fn at(&self, place: u16) -> Joint {
        *invariant!(self.joints.get(usize::from(place))).unwrap_or(&Joint::TOP)
    }

    fn set(&mut self, place: u16, joint: Joint) {
        if let Some(held) = invariant!(self.joints.get_mut(usize::from(place))) {
            *held = joint;
        }
    }
}

/// How good a pair of limbs two siblings make, if any: the more joints the better, less what they
/// differ by, as when one hand holds a prop. Two out of a crowd are a pair only for want of another.
fn pair_weight(left: Joint, right: Joint) -> Option<(bool, i32, Reverse<u16>)> {
    let (a, b) = (left.shape, right.shape);
    let (a_side, b_side) = (a.size - a.height, b.size - b.height);
    let (height, unevenness) = (a.height.min(b.height), a.height.abs_diff(b.height));
    // Side branches count twice, which tells a long tail from the spine beside it.
    let difference = unevenness + 2 * a_side.abs_diff(b_side);
    let weight = i32::from(height.min(USUAL_CHAIN) + a_side.min(b_side)) - i32::from(difference);
    let alike = left.alike.max(right.alike);
    let is_pair = height >= LIMB_JOINTS && unevenness <= LIMB_JOINTS;
    is_pair.then_some((alike <= CROWD && weight > 0, weight, Reverse(alike)))
}
