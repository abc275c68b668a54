//! Finds a skeleton's hips, limbs and fingers: by their names where those tell, and else by its shape.

use std::collections::BTreeMap;

use glam::Vec3;

use super::roles::{ARM, Bone, FINGERS, LEG, Role, SIDES};
use crate::anim::bind::names::{self, Side};
use crate::model::{Model, Node, NodeId, Palette, Pose};

pub(crate) type Joints = BTreeMap<Role, NodeId>;

/// What tools call the three joints of a limb, likeliest first, with no side, case or separators.
const ARM_NAMES: [&[&str]; 3] = [
    &["upperarm", "uparm", "armupper", "arm", "shldr", "bicep", "humerus", "shoulder"],
    &["forearm", "lowerarm", "lowarm", "armlower", "radius", "elbow"],
    &["hand", "wrist"],
];
const LEG_NAMES: [&[&str]; 3] = [
    &["thigh", "upperleg", "upleg", "legupper", "femur", "leg", "hip"],
    &["calf", "shin", "lowerleg", "lowleg", "leglower", "tibia", "knee", "leg"],
    &["foot", "ankle"],
];
/// Words that say nothing about which joint it is.
const FILLER: &[&str] = &[
    "l",
    "r",
    "c",
    "left",
    "right",
    "def",
    "j",
    "b",
    "bip",
    "bone",
    "joint",
    "jnt",
    "bn",
    "bind",
    "mixamorig",
    "bend",
];
/// Words for the controls and aids around a joint.
const AIDS: &[&str] = &["ik", "fk", "pole", "target", "ctrl", "control", "mch", "twist", "roll", "tweak", "end", "nub"];
/// More joints with one meaning than this are not weighed.
const MOST_CANDIDATES: usize = 6;

struct Skeleton<'a> {
    model: &'a Model,
    places: Vec<Vec3>,
    words: Vec<Vec<String>>,
    sides: Vec<Option<Side>>,
    /// With no skin, every node counts as skinned.
    skinned: Vec<bool>,
    children: Vec<Vec<NodeId>>,
}

pub(crate) fn find_joints(model: &Model) -> Joints {
    let skeleton = Skeleton::new(model);
    let mut joints = Joints::new();
    for (bones, known) in [(LEG, LEG_NAMES), (ARM, ARM_NAMES)] {
        let named = SIDES.map(|side| skeleton.named_limb(side, known));
        let limbs = if named == [None; 2] { skeleton.shaped_limbs(&joints, bones == ARM) } else { named };
        for (side, limb) in SIDES.into_iter().zip(limbs) {
            joints.extend(bones.map(|bone| Role::Limb(side, bone)).into_iter().zip(limb.into_iter().flatten()));
        }
    }
    skeleton.add_trunk(&mut joints);
    SIDES.into_iter().for_each(|side| skeleton.add_extremities(side, &mut joints));
    joints
}

/// The joints below a finger's first, each the only one or the longest branch under the last.
pub(super) fn finger(model: &Model, first: NodeId) -> Vec<NodeId> {
    let below = |&above: &NodeId| {
        let is_child = |node: &NodeId| !model.nodes[node.0].helper && model.listed_parent(*node) == Some(above);
        (above.0 + 1..model.nodes.len()).map(NodeId).find(is_child)
    };
    std::iter::successors(Some(first), below).take(4).collect()
}

/// The words of a name that tell which joint it is, and its side, which may be run into a word as in "lfemur".
fn meaning(name: &str) -> (Vec<String>, Option<Side>) {
    let (words, mut side) = (names::words(names::without_namespace(name)), names::side(name));
    let is_known = |word: &str| ARM_NAMES.iter().chain(&LEG_NAMES).any(|names| names.contains(&word));
    let mut bare = |word: &str| {
        let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let prefixes = [("left", Side::Left), ("right", Side::Right), ("l", Side::Left), ("r", Side::Right)];
        let mut splits = prefixes.into_iter().filter_map(|(prefix, side)| Some((word.strip_prefix(prefix)?, side)));
        let split = splits.find(|(rest, _)| is_known(rest));
        side = side.or(split.map(|it| it.1));
        split.map_or(word, |it| it.0).to_owned()
    };
    let words = words.iter().map(|word| bare(word)).filter(|word| !word.is_empty() && !FILLER.contains(&&**word));
    (words.collect(), side)
}

impl<'a> Skeleton<'a> {
    fn new(model: &'a Model) -> Self {
        let placed = Palette::new(model, &Pose::bind(model)).model_from_node;
        let mut skinned = vec![model.skins.is_empty(); model.nodes.len()];
        model.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| skinned[joint.0] = true);
        let mut children = vec![Vec::new(); model.nodes.len()];
        for node in (0..model.nodes.len()).map(NodeId).rev().filter(|node| !model.nodes[node.0].helper) {
            if let Some(parent) = model.listed_parent(node).filter(|_| skinned[node.0] || !children[node.0].is_empty())
            {
                children[parent.0].insert(0, node);
            }
        }
        let named = |node: &Node| if node.helper { (Vec::new(), None) } else { meaning(&node.name) };
        let (words, sides) = model.nodes.iter().map(named).unzip();
        Self { places: placed.iter().map(|it| it.translation.into()).collect(), words, sides, skinned, children, model }
    }

    fn is_under(&self, node: NodeId, above: NodeId) -> bool {
        self.model.ancestors(node).any(|it| it == above)
    }

    /// The nearest node that is above both.
    fn fork(&self, a: NodeId, b: NodeId) -> Option<NodeId> {
        self.model.ancestors(a).find(|&above| !self.model.nodes[above.0].helper && self.is_under(b, above))
    }

    /// The nodes that have one of these names, with how much speaks against each, least first.
    fn named(&self, side: Option<Side>, known: &[&str]) -> Vec<(usize, NodeId)> {
        let doubt = |node: usize| {
            let words = &self.words[node];
            let runs = (0..words.len()).flat_map(|from| (from + 1..=words.len().min(from + 2)).map(move |to| from..to));
            let found = runs.filter_map(|run| {
                let rank = known.iter().position(|&name| name == words[run.clone()].concat())?;
                // A word in front is mostly the rig's name, and one behind makes it another joint.
                Some(rank + 3 * run.start + 12 * (words.len() - run.end))
            });
            let is_aid = words.iter().any(|word| AIDS.contains(&word.as_str()));
            Some(found.min()? + 40 * usize::from(is_aid) + 20 * usize::from(!self.skinned[node]))
        };
        let on_side = (0..self.words.len()).filter(|&node| self.sides[node] == side);
        let mut found: Vec<(usize, NodeId)> = on_side.filter_map(|node| Some((doubt(node)?, NodeId(node)))).collect();
        found.sort_unstable();
        found.truncate(MOST_CANDIDATES);
        found
    }

    fn named_limb(&self, side: Side, known: [&[&str]; 3]) -> Option<[NodeId; 3]> {
        let [uppers, lowers, ends] = known.map(|names| self.named(Some(side), names));
        let mut best: Option<(usize, [NodeId; 3])> = None;
        for (&(a, upper), &(b, lower)) in uppers.iter().flat_map(|upper| lowers.iter().map(move |lower| (upper, lower)))
        {
            for &(c, end) in ends.iter().filter(|end| upper != lower && end.1 != lower && !self.is_under(upper, lower))
            {
                // Rigs that are driven by controls often hang a foot or a whole bone elsewhere.
                let loose = usize::from(!self.is_under(lower, upper)) + usize::from(!self.is_under(end, lower));
                let found = (a + b + c + 15 * loose, [upper, lower, end]);
                best = Some(best.map_or(found, |best| best.min(found)));
            }
        }
        best.map(|(_, limb)| limb)
    }

    /// Legs end lowest, and arms end furthest out of what is left. A limb is the longest two bones on the way there.
    fn shaped_limbs(&self, legs: &Joints, arms: bool) -> [Option<[NodeId; 3]>; 2] {
        let tops = SIDES.map(|side| legs.get(&Role::Limb(side, Bone::UpperLeg)).copied());
        let is_leaf = |node: &NodeId| self.children[node.0].is_empty() && self.skinned[node.0];
        let leaves = (0..self.places.len()).map(NodeId).filter(is_leaf);
        let leaves: Vec<NodeId> =
            leaves.filter(|&it| !tops.iter().flatten().any(|&top| self.is_under(it, top))).collect();
        let left = match tops {
            [Some(left), Some(right)] => self.places[left.0] - self.places[right.0],
            _ => Vec3::Y.cross(self.model.front),
        };
        let middle = leaves.iter().map(|it| self.places[it.0]).sum::<Vec3>() / leaves.len() as f32;
        let tips = SIDES.map(|side| {
            let out =
                |node: NodeId| (self.places[node.0] - middle).dot(left) * if side == Side::Left { 1.0 } else { -1.0 };
            let own =
                leaves.iter().copied().filter(|&it| self.sides[it.0].map_or(out(it) > 0.0, |named| named == side));
            let reach = |node: NodeId| if arms { out(node) } else { -self.places[node.0].y };
            own.filter(|&it| self.model.ancestors(it).nth(2).is_some()).max_by(|&a, &b| reach(a).total_cmp(&reach(b)))
        });
        let [Some(left_tip), Some(right_tip)] = tips else { return [None; 2] };
        let fork = self.fork(left_tip, right_tip);
        [left_tip, right_tip].map(|tip| {
            let chain = std::iter::successors(Some(tip), |&node| self.model.listed_parent(node));
            let chain: Vec<NodeId> = chain.take_while(|&node| Some(node) != fork).collect();
            let length = |a: NodeId, b: NodeId| self.places[a.0].distance(self.places[b.0]);
            let span = |&[end, lower, upper]: &[NodeId; 3]| length(upper, lower) * length(lower, end);
            let longest = chain.array_windows().max_by(|a, b| span(a).total_cmp(&span(b)));
            longest.map(|&[end, lower, upper]| [upper, lower, end])
        })
    }

    fn add_trunk(&self, joints: &mut Joints) {
        let fork = |bone: Bone| {
            let [left, right] = SIDES.map(|side| joints.get(&Role::Limb(side, bone)));
            self.fork(*left?, *right?)
        };
        let is_called =
            |node: NodeId, names: &[&str]| self.words[node.0].last().is_some_and(|it| names.contains(&&**it));
        // A 3ds Max biped hangs its arms from the neck, and its legs from the spine.
        let up_from = |node: NodeId| std::iter::successors(Some(node), |&it| self.model.listed_parent(it));
        let chest = fork(Bone::UpperArm).and_then(|it| up_from(it).find(|&it| !is_called(it, &["neck"])));
        let seat = fork(Bone::UpperLeg).and_then(|seat| match chest {
            Some(chest) if chest != seat && !self.is_under(chest, seat) => self.fork(seat, chest),
            _ => Some(seat),
        });
        let named_hips = seat.and_then(|it| up_from(it).take(2).find(|&it| is_called(it, &["hips", "hip", "pelvis"])));
        let hips = named_hips.or(seat);

        let is_limb = |node: NodeId| joints.values().any(|&limb| limb == node || self.is_under(limb, node));
        let neck = chest.and_then(|chest| {
            let free = self.children[chest.0].iter().copied().filter(|&child| !is_limb(child));
            free.max_by(|a, b| self.places[a.0].y.total_cmp(&self.places[b.0].y))
        });
        let above_neck = |neck: NodeId| if let [only] = self.children[neck.0][..] { only } else { neck };
        let head = self.named(None, &["head"]).first().map(|it| it.1).or(neck.map(above_neck));
        let found = [(Role::Hips, hips), (Role::Chest, chest.filter(|_| chest != hips)), (Role::Head, head)];
        joints.extend(found.into_iter().filter_map(|(role, node)| Some((role, node?))));
    }

    fn add_extremities(&self, side: Side, joints: &mut Joints) {
        let joint = |bone: Bone| joints.get(&Role::Limb(side, bone)).copied();
        let other_arm =
            SIDES.iter().find(|&&it| it != side).and_then(|&it| joints.get(&Role::Limb(it, Bone::UpperArm)));
        let shoulder = joint(Bone::UpperArm).and_then(|arm| self.model.listed_parent(arm));
        let shoulder = shoulder.filter(|&it| other_arm.is_some_and(|&other| !self.is_under(other, it)));
        let toes = joint(Bone::Foot).and_then(|foot| {
            let named = self.named(Some(side), &["toebase", "toes", "toe", "ball"]);
            named
                .into_iter()
                .map(|it| it.1)
                .find(|&it| self.is_under(it, foot))
                .or(self.children[foot.0].first().copied())
        });
        let mut found = vec![(Bone::Shoulder, shoulder), (Bone::Toes, toes)];

        // Parents come first, so the first of a name under the hand is the finger's first joint.
        let hand = joint(Bone::Hand);
        let mut in_hand: Vec<NodeId> = hand.map(|hand| self.children[hand.0].clone()).unwrap_or_default();
        in_hand.extend(in_hand.clone().iter().flat_map(|it| &self.children[it.0]));
        for (index, name) in FINGERS.into_iter().enumerate() {
            let is_finger = |node: &&NodeId| {
                let last = self.words[node.0].last().map_or("", |word| word.as_str());
                let numbered = names::loose(&self.model.nodes[node.0].name).ends_with(&format!("finger{index}"));
                last == name || [("pinky", 4), ("mid", 2)].contains(&(last, index)) || numbered
            };
            found.push((Bone::Finger(index), in_hand.iter().find(is_finger).copied()));
        }
        joints.extend(found.into_iter().filter_map(|(bone, node)| Some((Role::Limb(side, bone), node?))));
    }
}
