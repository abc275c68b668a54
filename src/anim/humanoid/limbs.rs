//! Finds the two arms and the two legs: by their names where those tell, and else as twin branches of the right shape.

use glam::Vec3;

use super::geometry::{agreement, along, least_by, place};
use super::mapping::Confidence;
use super::roles::SIDES;
use super::skeleton::Skeleton;
use super::vocabulary::{APPENDAGES, ARM_NAMES, LEG_NAMES};
use crate::anim::bind::names::Side;
use crate::model::NodeId;

/// More joints with one meaning than this are not weighed, nor more branches at one joint, nor more pairs of twins.
const MOST_CANDIDATES: usize = 12;
/// A limb is looked for among the first joints of a branch.
const LONGEST_BRANCH: usize = 14;
/// A cost of 1 in shape counts as much as this in the doubts of names.
const SHAPE_WEIGHT: f32 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Chain {
    pub upper: NodeId,
    pub lower: NodeId,
    /// The hand or foot.
    pub end: Option<NodeId>,
}

/// Two like limbs. Which is the left one is decided later.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub chains: [Chain; 2],
    pub confidence: Confidence,
}

type Names = [&'static [&'static str]; 3];

impl Skeleton<'_> {
    /// The legs and the arms.
    pub(super) fn find_limbs(&self) -> [Option<Pair>; 2] {
        let named = [LEG_NAMES, ARM_NAMES].map(|names| {
            let [left, right] = SIDES.map(|side| self.named_chain(side, names));
            Some(Pair { chains: [left?, right?], confidence: Confidence::Named })
        });
        if named.iter().all(Option::is_some) {
            return named;
        }
        let twins = self.twins();
        let [legs, arms] = named.map(|named| named.map_or_else(|| twins.clone(), |pair| vec![pair]));
        let bodies = legs.iter().flat_map(|legs| arms.iter().map(move |arms| [*legs, *arms]));
        let mut bodies: Vec<(f32, [Pair; 2])> = bodies.filter_map(|body| Some((self.likeness(&body)?, body))).collect();
        bodies.sort_by(|a, b| b.0.total_cmp(&a.0));
        let Some(&(best, mut body)) = bodies.first() else { return named };
        for (_, rival) in bodies.iter().filter(|(likeness, _)| best - likeness < 0.25) {
            for (own, other) in body.iter_mut().zip(rival).filter(|(own, other)| own.chains != other.chains) {
                own.confidence = other.confidence.min(Confidence::Doubtful);
            }
        }
        body.map(Some)
    }

    /// The joints of a side that have one of these names, with how much speaks against each, least first.
    pub(super) fn named(&self, side: Option<Side>, known: &[&str]) -> Vec<(f32, NodeId)> {
        let doubt =
            |node: NodeId| Some(self.meanings[node.0].doubt(known)? + if self.acts[node.0] { 0.0 } else { 20.0 });
        let on_side = self.joints().filter(|node| self.meanings[node.0].side == side);
        let mut found: Vec<(f32, NodeId)> = on_side.filter_map(|node| Some((doubt(node)?, node))).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.truncate(MOST_CANDIDATES);
        found
    }

    fn named_chain(&self, side: Side, names: Names) -> Option<Chain> {
        let [uppers, lowers, ends] = names.map(|names| self.named(Some(side), names));
        // Several of one name side by side are the bones of a palm.
        let are_alike = |a: NodeId, b: NodeId| {
            self.model.listed_parent(a) == self.model.listed_parent(b)
                && self.meanings[a.0].words == self.meanings[b.0].words
        };
        let is_alone = |end: &(f32, NodeId)| ends.iter().filter(|other| are_alike(end.1, other.1)).count() == 1;
        let ends: Vec<(f32, NodeId)> = ends.iter().copied().filter(is_alone).collect();
        let mut candidates: Vec<(f32, Chain)> = Vec::new();
        for (&(a, upper), &(b, lower)) in uppers.iter().flat_map(|upper| lowers.iter().map(move |lower| (upper, lower)))
        {
            let is_joined =
                self.is_within(lower, upper) || self.model.listed_parent(lower) == self.model.listed_parent(upper);
            if self.meanings[upper.0].words == self.meanings[lower.0].words || !is_joined {
                continue;
            }
            let named_ends =
                ends.iter().filter(|end| !self.is_within(lower, end.1)).map(|&(doubt, end)| (doubt, Some(end)));
            for (c, end) in named_ends.chain([(30.0, self.continuation(lower))]) {
                let chain = Chain { upper, lower, end };
                // Rigs that are driven by controls often hang a foot elsewhere, and seldom a whole bone.
                let loose = 25 * u8::from(!self.is_within(lower, upper))
                    + 12 * u8::from(end.is_some_and(|end| !self.is_within(end, lower)));
                // Of a wrist and a hand beyond it, or an ankle and a foot, the first is where the limb ends.
                let is_passed = |other: NodeId| {
                    end.is_some_and(|end| end != other && self.is_within(end, other))
                        && along(self.at(other), self.at(lower), self.end_of(chain)).0 > 0.7
                };
                let overshoot = 10 * u8::from(ends.iter().any(|other| is_passed(other.1)));
                candidates
                    .push((a + b + c + f32::from(loose + overshoot) + SHAPE_WEIGHT * self.shape_cost(chain), chain));
            }
        }
        least_by(candidates, |it| it.0).filter(|it| it.0.is_finite()).map(|it| it.1)
    }

    /// The one joint that carries on from a bone, past any twist joints. Fingers that hang from a forearm are no hand.
    fn continuation(&self, bone: NodeId) -> Option<NodeId> {
        let mut joint = bone;
        loop {
            let is_twig = |it: &NodeId| self.children[it.0].is_empty() && self.meanings[it.0].is_twist();
            let mut onward = self.children[joint.0].iter().copied().filter(|it| self.leads[it.0] && !is_twig(it));
            joint = onward.next().filter(|_| onward.next().is_none())?;
            if !self.meanings[joint.0].is_twist() {
                return Some(joint).filter(|it| !self.meanings[it.0].is_tip());
            }
        }
    }

    /// The wrist or ankle, whether or not a joint is there.
    pub(super) fn end_of(&self, Chain { upper, lower, end }: Chain) -> Vec3 {
        let is_base = self.at(lower) == place(&self.placed, lower) && self.at(upper) == place(&self.placed, upper);
        let shaped = self.frames.first().filter(|_| !is_base).unwrap_or(&self.placed);
        end.map_or_else(|| shaped[lower.0].transform_point3(self.tip_of(lower, upper)), |end| self.at(end))
    }

    pub(super) fn bone_lengths(&self, chain: Chain) -> [f32; 2] {
        [self.at(chain.upper).distance(self.at(chain.lower)), self.at(chain.lower).distance(self.end_of(chain))]
    }

    /// Less for two long, stiff bones of like length. Only differences between costs mean anything.
    fn shape_cost(&self, chain: Chain) -> f32 {
        let [upper, lower] = self.bone_lengths(chain);
        if !(upper.is_normal() && lower.is_normal()) {
            return f32::INFINITY;
        }
        let within =
            self.bone_cost(chain.upper, chain.lower) + chain.end.map_or(0.0, |end| self.bone_cost(chain.lower, end));
        0.8 * (upper / lower).ln().abs() - 1.5 * (upper + lower).ln() + within
    }

    /// What speaks against all the joints between these two being twist joints or spacers.
    fn bone_cost(&self, from: NodeId, to: NodeId) -> f32 {
        let (passed, length) = (self.between(from, to), self.at(from).distance(self.at(to)));
        let cost = |joint: &NodeId| {
            let (share, aside) = along(self.at(*joint), self.at(from), self.at(to));
            let divides_evenly = [0.0, 1.0 / 3.0, 0.5, 2.0 / 3.0, 1.0].iter().any(|even| (share - even).abs() < 0.02);
            3.0 * aside / length + if divides_evenly || self.meanings[joint.0].is_twist() { 0.03 } else { 0.35 }
        };
        let stretch =
            |frame: &Vec<glam::Affine3A>| (place(frame, from).distance(place(frame, to)) / length - 1.0).abs();
        let bends = self.frames.iter().filter(|_| !passed.is_empty()).map(stretch).fold(0.0, f32::max);
        passed.iter().map(cost).sum::<f32>() + (10.0 * bends).min(2.0)
    }

    /// Sibling branches that are built alike, longest first.
    fn twins(&self) -> Vec<Pair> {
        // For each joint, its longest way on: the length and the next joint.
        let mut onward: Vec<(f32, Option<NodeId>)> = vec![(0.0, None); self.places.len()];
        for joint in (0..onward.len()).rev().map(NodeId).filter(|it| self.leads[it.0]) {
            let length = |child: NodeId| self.at(joint).distance(self.at(child)) + onward[child.0].0;
            let next = least_by(self.children[joint.0].iter().copied(), |&child| {
                -length(child) * if self.leads[child.0] { 1.0 } else { 1e-3 }
            });
            let own = || self.flesh.tip(joint, self.at(joint)).map_or(0.0, |tip| tip.distance(self.at(joint)));
            onward[joint.0] = (next.map_or_else(own, length), next);
        }
        let next = |joint: &NodeId| onward[joint.0].1.filter(|next| !self.meanings[next.0].is_tip());
        let branch = |top: NodeId| Vec::from_iter(std::iter::successors(Some(top), next).take(LONGEST_BRANCH));
        let are_alike = |a: NodeId, b: NodeId| {
            let (reach, branches) = (onward[a.0].0, [a, b].map(branch));
            let [own, other] =
                branches.each_ref().map(|it| it.array_windows().map(|&[a, b]| self.at(a).distance(self.at(b))));
            branches.iter().all(|it| it.len() >= 2)
                // One hand may hold something long.
                && (onward[b.0].0 > 0.7 * reach || branches.iter().all(|it| it.len() >= 3))
                && own.zip(other).take(2).all(|(own, other)| (own - other).abs() <= 0.1 * own + 0.01 * reach)
        };
        let mut tops: Vec<[NodeId; 2]> = Vec::new();
        let roots: Vec<NodeId> = self.joints().filter(|&it| self.model.listed_parent(it).is_none()).collect();
        for siblings in self.children.iter().chain([&roots]).filter(|siblings| siblings.len() >= 2) {
            let mut siblings = siblings.clone();
            siblings.sort_by(|a, b| onward[b.0].0.total_cmp(&onward[a.0].0));
            siblings.truncate(MOST_CANDIDATES);
            for (at, &a) in siblings.iter().enumerate() {
                tops.extend(siblings[at + 1..].iter().filter(|&&b| are_alike(a, b)).map(|&b| [a, b]));
            }
        }
        tops.sort_by(|a, b| onward[b[0].0].0.total_cmp(&onward[a[0].0].0));
        let pair = |tops: &[NodeId; 2]| {
            let [a, b] = tops.map(|top| self.best_chain(&branch(top)));
            let ((a, own), (b, other)) = (a?, b?);
            Some(Pair { chains: [a, b], confidence: own.min(other) })
        };
        tops.iter().take(MOST_CANDIDATES).filter_map(pair).collect()
    }

    fn best_chain(&self, branch: &[NodeId]) -> Option<(Chain, Confidence)> {
        let has_fingers =
            |joint: NodeId| self.children[joint.0].iter().filter(|it| !self.children[it.0].is_empty()).count() >= 3;
        let mut candidates: Vec<(f32, Chain)> = Vec::new();
        for (first, &upper) in branch.iter().enumerate() {
            for (second, &lower) in branch.iter().enumerate().skip(first + 1) {
                let open_end = (second + 1 == branch.len() && self.acts[lower.0]).then_some(None);
                for end in branch[second + 1..].iter().map(|&end| Some(end)).chain(open_end) {
                    let chain = Chain { upper, lower, end };
                    let priors = [
                        (end.is_none() && self.seen_tip(lower, upper).is_none(), 2.0),
                        // A body is more likely to lack collar bones than hands.
                        (end.is_none() && branch.len() > 2, 0.6),
                        (end.is_some_and(has_fingers), -1.0),
                    ];
                    let prior: f32 = priors.into_iter().filter(|it| it.0).map(|it| it.1).sum();
                    candidates.push((self.shape_cost(chain) + prior, chain));
                }
            }
        }
        let (cost, best) = least_by(candidates.iter().copied(), |it| it.0).filter(|it| it.0.is_finite())?;
        let reach = 0.1 * self.bone_lengths(best)[0];
        let bends_elsewhere = |other: &Chain| self.at(other.lower).distance(self.at(best.lower)) > reach;
        let margin = if best.end.is_some() { 0.1 } else { 0.8 };
        let has_rival =
            candidates.iter().any(|(other_cost, other)| other_cost - cost < margin && bends_elsewhere(other));
        Some((best, if has_rival { Confidence::Doubtful } else { Confidence::Shaped }))
    }

    /// The middle between the tops of two limbs.
    pub(super) fn girdle(&self, pair: &Pair) -> Vec3 {
        self.at(pair.chains[0].upper).midpoint(self.at(pair.chains[1].upper))
    }

    /// How well the legs point away from the shoulders: 1 when standing, and 0 on all fours.
    pub(super) fn uprightness(&self, [legs, arms]: &[Pair; 2]) -> f32 {
        let down = self.girdle(legs) - self.girdle(arms);
        legs.chains.iter().map(|&leg| 0.5 * agreement(self.end_of(leg) - self.at(leg.upper), down)).sum()
    }

    /// How much like a person's legs and arms these are; `None` if they cannot be.
    fn likeness(&self, body @ [legs, arms]: &[Pair; 2]) -> Option<f32> {
        let are_nested = |a: &Chain, b: &Chain| self.is_within(a.upper, b.upper) || self.is_within(b.upper, a.upper);
        if legs.chains.iter().any(|leg| arms.chains.iter().any(|arm| are_nested(leg, arm))) {
            return None;
        }
        let across = |pair: &Pair| self.at(pair.chains[0].lower) - self.at(pair.chains[1].lower);
        let (parallel, upright) = (agreement(across(legs), across(arms)).abs(), self.uprightness(body));
        let merit = |pair: &Pair, own: Names, other: Names| {
            let Chain { upper, lower, .. } = pair.chains[0];
            let says =
                |names: &[&str]| f32::from(u8::from([upper, lower].iter().any(|it| self.meanings[it.0].has(names))));
            let is_control = f32::from(u8::from(self.meanings[upper.0].is_control() || !self.acts[lower.0]));
            let length: f32 = self.bone_lengths(pair.chains[0]).iter().sum();
            length.ln() + says(&own.concat()) - says(&other.concat()) - says(APPENDAGES) - is_control
        };
        let merits = merit(legs, LEG_NAMES, ARM_NAMES) + merit(arms, ARM_NAMES, LEG_NAMES);
        (upright > 0.55 && parallel > 0.3).then_some(2.0 * upright + parallel + merits)
    }
}
