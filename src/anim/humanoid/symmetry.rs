//! Which joint is the mirror image of which.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use super::geometry::{least_by, place};
use super::mapping::Joints;
use super::roles::{Bone, Role, SIDES};
use super::vocabulary::Meaning;
use crate::anim::bind::names;
use crate::model::{Model, NodeId, depths, skeleton_size};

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
        let reach = 0.02 * skeleton_size(placed);
        let mut twins = self.twins_by_name(model, placed, reach);
        let mut children: HashMap<Option<NodeId>, Vec<NodeId>> = HashMap::new();
        model.node_ids().for_each(|node| children.entry(model.nodes[node.0].parent).or_default().push(node));
        for node in model.node_ids() {
            let (parent, image) = (model.nodes[node.0].parent, self.image(place(placed, node)));
            let opposite = parent.map(|it| twins[it.0]);
            let is_off_centre = opposite != parent || image.distance(place(placed, node)) > 0.1 * reach;
            let others = children
                .get(&opposite)
                .filter(|it| it.len() <= MOST_SIBLINGS && twins[node.0] == node && is_off_centre);
            let free = others.into_iter().flatten().copied().filter(|&it| it != node && twins[it.0] == it);
            let distance = |other: &NodeId| place(placed, *other).distance(image);
            // A sibling at the node's own place, as a jaw may be at the head's, is no nearer to the image than the node is.
            let within = if opposite == parent { reach.min(0.5 * distance(&node)) } else { reach };
            if let Some(twin) = least_by(free, distance).filter(|it| distance(it) < within) {
                (twins[node.0], twins[twin.0]) = (twin, node);
            }
        }
        twins
    }

    /// A pair must also be equally deep in the tree, or within `reach` of each other's images.
    fn twins_by_name(&self, model: &Model, placed: &[Affine3A], reach: f32) -> Vec<NodeId> {
        let (mut twins, depths): (Vec<NodeId>, Vec<u32>) = (model.node_ids().collect(), depths(&model.nodes));
        for spelling in [std::convert::identity, without_serial] {
            let mut sides: HashMap<String, [Vec<NodeId>; 2]> = HashMap::new();
            for node in model.node_ids().filter(|it| twins[it.0] == *it) {
                if let Some((side, rest)) = without_side(spelling(&model.nodes[node.0].name)) {
                    sides.entry(rest).or_default()[side as usize].push(node);
                }
            }
            let groups = sides.into_values().filter(|[lefts, rights]| lefts.len() == rights.len());
            for (left, right) in groups.flat_map(|[lefts, rights]| lefts.into_iter().zip(rights)) {
                // Two chains may be numbered from opposite ends.
                let are_images = self.image(place(placed, left)).distance(place(placed, right)) < reach;
                if are_images || depths[left.0] == depths[right.0] {
                    (twins[left.0], twins[right.0]) = (right, left);
                }
            }
        }
        twins
    }
}

/// Without the running number that some exporters put on every name, as in `foot.L_023`.
pub(crate) fn without_serial(name: &str) -> &str {
    let is_serial = |tail: &str| tail.len() > 1 && tail.bytes().all(|it| it.is_ascii_digit());
    name.rsplit_once('_').filter(|(_, tail)| is_serial(tail)).map_or(name, |(head, _)| head)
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
