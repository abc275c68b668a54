//! Finds the knuckle of each finger.

use super::geometry::{agreement, least_by};
use super::roles::FINGERS;
use super::skeleton::Skeleton;
use crate::anim::bind::names;
use crate::model::NodeId;

/// A finger from this joint on: at most three joints, and its tip.
pub(crate) fn finger_joints(skeleton: &Skeleton<'_>, first: NodeId) -> Vec<NodeId> {
    skeleton.strand(first).take(4).collect()
}

impl Skeleton<'_> {
    /// A joint and those after it, taking at each fork the child that most looks like more of a finger.
    fn strand(&self, first: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(first), |joint| {
            let children = self.children[joint.0].iter().copied();
            children.rev().max_by_key(|child| (self.leads[child.0], !self.children[child.0].is_empty()))
        })
    }

    /// Which finger a joint's name speaks of.
    fn finger_named(&self, joint: NodeId) -> Option<usize> {
        let finger = |word: &String| match word.trim_end_matches("finger") {
            "pinky" | "pinkie" => Some(4),
            "mid" => Some(2),
            "pointer" | "fore" => Some(1),
            word => FINGERS.iter().position(|&name| name == word),
        };
        // A 3ds Max biped counts them from Finger0.
        let name = names::loose(&self.model.nodes[joint.0].name);
        let numbered = || name.strip_prefix("bip")?.rsplit_once("finger")?.1.chars().next()?.to_digit(5);
        self.meanings[joint.0].words.iter().rev().find_map(finger).or_else(|| Some(numbered()? as usize))
    }

    /// From the thumb to the little finger. `palm` is the hand, or the forearm where there is none.
    pub(super) fn find_fingers(&self, palm: NodeId) -> [Option<NodeId>; 5] {
        let is_finger = |it: &NodeId| {
            *it != palm && self.is_within(*it, palm) && self.leads[it.0] && !self.meanings[it.0].is_control()
        };
        let mut starts: [Option<NodeId>; 5] = [None; 5];
        for joint in self.joints().filter(is_finger) {
            if let Some(finger) = self.finger_named(joint) {
                // Parents come first. A later one with more after it replaces a stub that only marks the place.
                let length = |first: NodeId| self.strand(first).take(4).count();
                let is_better =
                    starts[finger].is_none_or(|old| !self.is_within(joint, old) && length(joint) > length(old));
                starts[finger] = if is_better { Some(joint) } else { starts[finger] };
            }
        }
        if starts == [None; 5] {
            starts = self.unnamed_fingers(palm).unwrap_or_default();
        }
        std::array::from_fn(|finger| starts[finger].map(|start| self.knuckle(start, palm, finger == 0)))
    }

    /// The thumb points most apart from the rest, which follow in their distance from it.
    fn unnamed_fingers(&self, palm: NodeId) -> Option<[Option<NodeId>; 5]> {
        let is_jointed = |it: &NodeId| self.leads[it.0] && !self.children[it.0].is_empty();
        let mut fingers: Vec<NodeId> = self.children[palm.0].iter().copied().filter(is_jointed).collect();
        let tip = |first: NodeId| self.at(self.strand(first).take(4).last().unwrap_or(first)) - self.at(palm);
        let together = fingers.iter().map(|&it| tip(it)).sum();
        let thumb = least_by(fingers.iter().copied(), |&it| agreement(tip(it), together))
            .filter(|_| (3..=5).contains(&fingers.len()))?;
        let across = tip(thumb).reject_from(together);
        fingers
            .sort_by(|&a, &b| (b == thumb).cmp(&(a == thumb)).then(tip(b).dot(across).total_cmp(&tip(a).dot(across))));
        Some(std::array::from_fn(|finger| fingers.get(finger).copied()))
    }

    /// Passes over a spacer, and over the bone within the palm. The thumb's own is its first joint.
    fn knuckle(&self, start: NodeId, palm: NodeId, is_thumb: bool) -> NodeId {
        let joints: Vec<NodeId> = self.strand(start).take(5).collect();
        let [first, second, third, ..] = joints[..] else { return start };
        let name = |joint: NodeId| names::loose(&self.model.nodes[joint.0].name);
        let length = |a: NodeId, b: NodeId| self.at(a).distance(self.at(b));
        let is_spacer = (!name(first).is_empty() && name(first) == name(second))
            || length(first, second) < 0.1 * length(second, third);
        let is_in_palm = self.meanings[first.0].has(&["metacarpal", "carpal", "meta", "palm", "in"])
            || (joints.len() >= 4 && length(first, second) > 1.1 * length(palm, first));
        if is_spacer || (is_in_palm && !is_thumb) { second } else { first }
    }
}
