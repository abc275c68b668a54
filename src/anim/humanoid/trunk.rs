//! Finds the hips, chest and head that go with a body's limbs, and its shoulders and toes.

use glam::Vec3;

use super::geometry::{along, least_by};
use super::limbs::{Chain, Pair};
use super::roles::SIDES;
use super::skeleton::Skeleton;
use super::vocabulary::{APPENDAGES, SHOULDER_NAMES, TOE_NAMES};
use crate::model::NodeId;

pub(super) struct Trunk {
    pub hips: Option<NodeId>,
    pub chest: Option<NodeId>,
    pub head: Option<NodeId>,
}

/// The line from between the legs to between the arms.
#[derive(Clone, Copy)]
struct Axis {
    seat: Vec3,
    shoulders: Vec3,
}

impl Axis {
    /// 0 at the seat, and 1 at the shoulders.
    fn height(self, point: Vec3) -> f32 {
        along(point, self.seat, self.shoulders).0
    }

    /// In lengths of the line.
    fn distance(self, a: Vec3, b: Vec3) -> f32 {
        a.distance(b) / self.seat.distance(self.shoulders)
    }

    fn aside(self, point: Vec3) -> f32 {
        self.distance(point, self.seat.lerp(self.shoulders, self.height(point)))
    }
}

impl Skeleton<'_> {
    /// The tree says where limbs branch off, unless they hang from controls or from the root, apart from the spine that
    /// the skin follows. So the spine is the way down from the head, and the forks count only if they suit it.
    pub(super) fn find_trunk(&self, legs: Option<&Pair>, arms: Option<&Pair>) -> Trunk {
        let fork = |pair: Option<&Pair>| pair.and_then(|it| self.fork(it.chains[0].upper, it.chains[1].upper));
        let (leg_fork, arm_fork) = (fork(legs), fork(arms));
        let Some((legs, arms)) = legs.zip(arms) else {
            let hips = leg_fork.or_else(|| self.named(None, &["hips", "pelvis"]).first().map(|it| it.1));
            return Trunk { hips, chest: arm_fork, head: self.named(None, &["head"]).first().map(|it| it.1) };
        };
        let axis = Axis { seat: self.girdle(legs), shoulders: self.girdle(arms) };
        let is_free =
            |joint: NodeId| legs.chains.iter().chain(&arms.chains).all(|limb| !self.is_within(joint, limb.upper));
        let head = self.find_head(axis, arm_fork, &is_free);
        let spine: Vec<NodeId> = head.or(arm_fork).into_iter().flat_map(|top| self.lineage(top)).collect();
        let height = |joint: &NodeId| axis.height(self.at(*joint));

        // A 3ds Max biped hangs its arms from the neck, and its legs from the spine.
        let is_chest = |joint: &NodeId| Some(*joint) != head && !self.meanings[joint.0].has(&["neck"]);
        let below_arms =
            arm_fork.filter(|fork| spine.contains(fork) && height(fork) > 0.35).map(|fork| self.lineage(fork));
        let chest = match below_arms {
            Some(mut joints) => joints.find(is_chest),
            None => spine.iter().copied().filter(is_chest).find(|joint| height(joint) < 1.0),
        };

        let from_seat = |joint: NodeId| axis.distance(self.at(joint), axis.seat);
        let joins_spine =
            |fork: NodeId| self.lineage(fork).find(|it| spine.contains(it)).is_some_and(|it| from_seat(it) < 0.6);
        let is_pelvis = |joint: &NodeId| {
            self.meanings[joint.0].words.last().is_some_and(|it| ["hips", "hip", "pelvis"].contains(&&**it))
        };
        let hips = match leg_fork.filter(|&fork| joins_spine(fork) || (self.acts[fork.0] && is_pelvis(&fork))) {
            Some(fork) => self.lineage(fork).take(2).find(|it| is_pelvis(it) && from_seat(*it) < 0.6).or(Some(fork)),
            None => {
                least_by(spine.iter().copied(), |&joint| from_seat(joint) + if self.acts[joint.0] { 0.0 } else { 0.3 })
            }
        };
        Trunk { hips, chest: chest.filter(|&chest| hips.is_none_or(|hips| !self.is_within(hips, chest))), head }
    }

    fn find_head(&self, axis: Axis, arm_fork: Option<NodeId>, is_free: &dyn Fn(NodeId) -> bool) -> Option<NodeId> {
        let is_above =
            |joint: NodeId| is_free(joint) && axis.height(self.at(joint)) > 0.85 && axis.aside(self.at(joint)) < 0.6;
        let named = self.named(None, &["head"]).into_iter().find(|&(doubt, joint)| doubt < 20.0 && is_above(joint));
        if let Some((_, head)) = named {
            return Some(head);
        }
        let is_central = |joint: &NodeId| {
            let meaning = &self.meanings[joint.0];
            self.leads[joint.0]
                && is_above(*joint)
                && meaning.side.is_none()
                && !meaning.has(APPENDAGES)
                && !meaning.is_tip()
        };
        let is_neck = |joint: &NodeId| is_central(joint) && Some(*joint) != arm_fork && self.acts[joint.0];
        let off_axis = |joint: &NodeId| axis.aside(self.at(*joint));
        let starts =
            self.joints().filter(is_neck).filter(|&it| !self.model.listed_parent(it).as_ref().is_some_and(is_neck));
        // Of the chains that rise from there, the neck goes highest and keeps to the middle. It ends where it branches.
        let chain = |start: NodeId| {
            let only_child = |joint: &NodeId| {
                let mut onward =
                    self.children[joint.0].iter().filter(|it| self.leads[it.0] && !self.meanings[it.0].is_tip());
                onward.next().copied().filter(|it| onward.next().is_none() && is_central(it))
            };
            Vec::from_iter(std::iter::successors(Some(start), only_child).take(5))
        };
        let merit = |joint: &NodeId| {
            axis.height(self.at(*joint)) - 2.0 * off_axis(joint)
                + 0.1 * (1.0 + self.flesh.vertices[joint.0].len() as f32).ln()
        };
        let neck = least_by(starts.map(chain), |chain| -chain.iter().map(merit).fold(f32::MIN, f32::max))?;
        let fleshiest = neck.iter().copied().rev().max_by_key(|it| self.flesh.vertices[it.0].len());
        fleshiest.filter(|it| self.flesh.vertices[it.0].len() > 20).or(neck.last().copied())
    }

    /// The joint between the trunk and an arm, which may hang beside the arm rather than above it.
    pub(super) fn find_shoulder(&self, arm: Chain, other: Chain, trunk: &Trunk) -> Option<NodeId> {
        let is_own = |joint: &NodeId| {
            let others = [Some(other.upper), trunk.head, trunk.chest].into_iter().flatten();
            !self.is_within(*joint, arm.upper) && others.into_iter().all(|other| !self.is_within(other, *joint))
        };
        let above: Vec<NodeId> = self.lineage(arm.upper).skip(1).take_while(is_own).collect();
        let side = self.meanings[arm.upper.0].side;
        let beside = self
            .named(side, SHOULDER_NAMES)
            .into_iter()
            .map(|it| it.1)
            .filter(|it| side.is_some() && self.acts[it.0] && is_own(it));
        let length = self.at(arm.upper).distance(self.at(arm.lower));
        least_by(above.into_iter().chain(beside), |joint| {
            let is_spacer = self.at(*joint).distance(self.at(arm.upper)) < 0.05 * length;
            let against =
                [(is_spacer, 3.0), (!self.acts[joint.0], 2.0), (!self.meanings[joint.0].has(SHOULDER_NAMES), 1.0)];
            against.into_iter().filter(|it| it.0).map(|it| it.1).sum()
        })
    }

    pub(super) fn find_toes(&self, foot: NodeId) -> Option<NodeId> {
        let named = SIDES.into_iter().flat_map(|side| self.named(Some(side), TOE_NAMES));
        let named =
            least_by(named.filter(|&(doubt, it)| doubt < 40.0 && it != foot && self.is_within(it, foot)), |it| it.0);
        let is_onward = |it: &NodeId| {
            !self.meanings[it.0].has(&["heel"]) && !self.meanings[it.0].is_control() && !self.meanings[it.0].is_tip()
        };
        let furthest = || {
            least_by(self.children[foot.0].iter().copied().filter(is_onward), |&it| {
                -self.at(it).distance(self.at(foot))
            })
        };
        named.map(|it| it.1).or_else(furthest)
    }
}
