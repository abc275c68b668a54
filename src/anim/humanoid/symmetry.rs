//! Which joint is the mirror image of which.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use super::geometry::{least_by, place};
use super::mapping::Joints;
use super::roles::{Bone, Role, SIDES};
use super::vocabulary::Meaning;
use crate::anim::bind::names;
use crate::model::{Bounds, Model, NodeId};

/// Siblings are compared each with each, so a node with more children than this has them matched by name alone.
const MOST_SIBLINGS: usize = 200;

/// The plane between a body's left and right.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mirror {
    pub point: Vec3,
    /// Of unit length.
    pub normal: Vec3,
}

impl Mirror {
    /// Between the legs or the arms; with neither, through the origin and along the way that the model faces.
    pub fn of(model: &Model, joints: &Joints, placed: &[Affine3A]) -> Self {
        let between = |bone: Bone| {
            let [left, right] = SIDES.map(|side| joints.get(&Role::Limb(side, bone)).map(|&it| place(placed, it)));
            Some(Self { point: left?.midpoint(right?), normal: (left? - right?).try_normalize()? })
        };
        let usual = Self { point: Vec3::ZERO, normal: Vec3::Y.cross(model.front).normalize_or(Vec3::X) };
        between(Bone::UpperLeg).or(between(Bone::UpperArm)).unwrap_or(usual)
    }

    pub fn image(&self, point: Vec3) -> Vec3 {
        self.point + (point - self.point).reflect(self.normal)
    }

    /// For each node, the one whose name differs only in its side, or else the one at the mirrored place under its parent's
    /// twin. A node with neither is its own twin.
    pub fn twins(&self, model: &Model, placed: &[Affine3A]) -> Vec<NodeId> {
        let ids = || (0..model.nodes.len()).map(NodeId);
        let mut twins: Vec<NodeId> = ids().collect();
        let mut sides: HashMap<String, [Vec<NodeId>; 2]> = HashMap::new();
        for node in ids() {
            if let Some((side, rest)) = without_side(&model.nodes[node.0].name) {
                sides.entry(rest).or_default()[side as usize].push(node);
            }
        }
        for [lefts, rights] in sides.into_values().filter(|[lefts, rights]| lefts.len() == rights.len()) {
            lefts.into_iter().zip(rights).for_each(|(left, right)| (twins[left.0], twins[right.0]) = (right, left));
        }

        let mut children: HashMap<Option<NodeId>, Vec<NodeId>> = HashMap::new();
        ids().for_each(|node| children.entry(model.nodes[node.0].parent).or_default().push(node));
        let reach = 0.02 * ids().map(|node| place(placed, node)).collect::<Bounds>().diagonal();
        for node in ids() {
            let (parent, image) = (model.nodes[node.0].parent, self.image(place(placed, node)));
            let opposite = parent.map(|it| twins[it.0]);
            let is_off_centre = opposite != parent || image.distance(place(placed, node)) > 0.1 * reach;
            let others = children
                .get(&opposite)
                .filter(|it| it.len() <= MOST_SIBLINGS && twins[node.0] == node && is_off_centre);
            let free = others.into_iter().flatten().copied().filter(|&it| it != node && twins[it.0] == it);
            let distance = |other: &NodeId| place(placed, *other).distance(image);
            if let Some(twin) = least_by(free, distance).filter(|it| distance(it) < reach) {
                (twins[node.0], twins[twin.0]) = (twin, node);
            }
        }
        twins
    }
}

fn without_side(name: &str) -> Option<(names::Side, String)> {
    let side = Meaning::of(name).side?;
    let mut words = names::words(name);
    let marks = [side.word(), &side.word()[..1]];
    let whole = words.iter().rposition(|word| marks.contains(&word.as_str()));
    let at = whole.or_else(|| words.iter().position(|word| word.starts_with(marks[1])))?;
    words[at] = marks.iter().find_map(|mark| words[at].strip_prefix(mark))?.to_owned();
    Some((side, words.concat()))
}
