//! Weighs all the evidence into a map of which joint is which.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};

use super::geometry::{agreement, place};
use super::limbs::{Chain, Pair};
use super::roles::{ARM, Bone, FINGERS, LEG, Role, SIDES};
use super::skeleton::Skeleton;
use crate::anim::bind::names::Side;
use crate::model::NodeId;

pub(crate) type Joints = BTreeMap<Role, NodeId>;

/// Why a joint has its role, from the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Confidence {
    /// Other joints would do nearly as well, or the limb is unlike its twin.
    Doubtful,
    Shaped,
    Named,
    /// By the file's own map, or by the user.
    Stated,
}

/// Which joint of one skeleton has each role, and how sure that is.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Found {
    pub joints: Joints,
    pub confidence: BTreeMap<Role, Confidence>,
    /// Whether the joints that are named left are on the body's right.
    pub has_swapped_names: bool,
    /// Whether the file has more bodies than this one.
    pub has_other_bodies: bool,
}

impl Found {
    pub fn set(&mut self, role: Role, joint: Option<NodeId>, confidence: Confidence) {
        self.confidence.insert(role, confidence);
        match joint {
            Some(joint) => self.joints.insert(role, joint),
            None => self.joints.remove(&role),
        };
    }

    fn add(&mut self, role: Role, joint: Option<NodeId>, confidence: Confidence) {
        joint.into_iter().for_each(|joint| self.set(role, Some(joint), confidence));
    }
}

/// A skeleton that is no humanoid has no joint with a role.
pub(crate) fn find(skeleton: &Skeleton<'_>) -> Found {
    let mut found = stated(skeleton);
    if found.joints.contains_key(&Role::Hips)
        && Role::all().all(|it| it.aim().is_none() || found.joints.contains_key(&it))
    {
        return found;
    }
    found = Found { has_other_bodies: skeleton.has_other_bodies, ..Found::default() };
    let [mut legs, mut arms] = skeleton.find_limbs();
    // With a mesh, the base pose is how it was modelled, and not a moment of some crawl.
    if legs.zip(arms).is_some_and(|body| skeleton.model.has_surface() && skeleton.uprightness(&body.into()) < 0.45) {
        return found;
    }
    found.has_swapped_names = put_left_first(skeleton, &mut legs, &mut arms);
    let trunk = skeleton.find_trunk(legs.as_ref(), arms.as_ref());
    let surest = legs.iter().chain(&arms).map(|pair| pair.confidence).max().unwrap_or(Confidence::Shaped);
    found.add(Role::Hips, trunk.hips, surest.max(Confidence::Shaped));
    found.add(Role::Chest, trunk.chest, surest.max(Confidence::Shaped));
    let is_head_named = trunk.head.is_some_and(|it| skeleton.meanings[it.0].has(&["head"]));
    found.add(Role::Head, trunk.head, if is_head_named { Confidence::Named } else { Confidence::Shaped });
    for (pair, bones) in [(legs, LEG), (arms, ARM)].into_iter().filter_map(|(pair, bones)| Some((pair?, bones))) {
        let confidence = if is_lopsided(skeleton, &pair) { Confidence::Doubtful } else { pair.confidence };
        for (at, (side, chain)) in SIDES.into_iter().zip(pair.chains).enumerate() {
            let mut add = |bone: Bone, joint: Option<NodeId>| found.add(Role::Limb(side, bone), joint, confidence);
            bones
                .into_iter()
                .zip([Some(chain.upper), Some(chain.lower), chain.end])
                .for_each(|(bone, joint)| add(bone, joint));
            if bones == LEG {
                add(Bone::Toes, chain.end.and_then(|foot| skeleton.find_toes(foot)));
                continue;
            }
            add(Bone::Shoulder, skeleton.find_shoulder(chain, pair.chains[1 - at], &trunk));
            let fingers = skeleton.find_fingers(chain.end.unwrap_or(chain.lower));
            fingers.into_iter().enumerate().for_each(|(finger, joint)| add(Bone::Finger(finger), joint));
        }
    }
    found
}

/// A VRM's own map.
fn stated(skeleton: &Skeleton<'_>) -> Found {
    let nodes = skeleton.model.nodes.iter().enumerate();
    let by_name: BTreeMap<String, NodeId> =
        nodes.filter_map(|(at, node)| Some((node.human_bone.as_ref()?.to_lowercase(), NodeId(at)))).collect();
    let mut found = Found::default();
    for role in Role::all() {
        let names = match role {
            Role::Chest => ["upperchest", "chest", "spine"].map(str::to_owned).into(),
            // VRM 1 renamed the thumb's first joint.
            Role::Limb(side, Bone::Finger(finger)) => {
                ["metacarpal", "proximal"].map(|joint| format!("{}{}{joint}", side.word(), FINGERS[finger])).into()
            }
            _ => vec![role.name().replace('-', "")],
        };
        found.add(role, names.iter().find_map(|name| by_name.get(name)).copied(), Confidence::Stated);
    }
    found
}

fn is_lopsided(skeleton: &Skeleton<'_>, pair: &Pair) -> bool {
    let [[a, b], [c, d]] = pair.chains.map(|chain| skeleton.bone_lengths(chain));
    let ratio = |a: f32, b: f32| a.max(b) / a.min(b);
    let is_loose = |chain: &Chain| {
        !skeleton.is_within(chain.lower, chain.upper)
            && skeleton.model.listed_parent(chain.lower) != skeleton.model.listed_parent(chain.upper)
    };
    ratio(a, c).max(ratio(b, d)) > 1.3 || ratio(a, b) > 3.5 || pair.chains.iter().any(is_loose)
}

/// Names are only one vote on which side is the left: toes point ahead, knees bend ahead, and elbows back. Returns
/// whether the names lost.
fn put_left_first(skeleton: &Skeleton<'_>, legs: &mut Option<Pair>, arms: &mut Option<Pair>) -> bool {
    let across = |pair: &Pair| {
        pair.chains
            .iter()
            .zip([1.0, -1.0])
            .map(|(it, sign)| sign * (skeleton.at(it.upper) + 0.1 * skeleton.at(it.lower)))
            .sum::<Vec3>()
    };
    if let Some(arms) = arms.as_mut().filter(|arms| legs.is_some_and(|legs| across(&legs).dot(across(arms)) < 0.0)) {
        arms.chains.reverse();
    }
    let Some(main) = legs.or(*arms) else { return false };
    let by_name = match main.chains.map(|chain| skeleton.meanings[chain.upper.0].side) {
        [Some(Side::Left), Some(Side::Right)] => 1.0,
        [Some(Side::Right), Some(Side::Left)] => -1.0,
        _ => 0.0,
    };
    let mut votes = 2.0 * by_name;
    if let Some(legs) = legs {
        let down: Vec3 = legs.chains.iter().map(|&leg| skeleton.end_of(leg) - skeleton.at(leg.upper)).sum();
        let up = arms.as_ref().map_or(-down, |arms| skeleton.girdle(arms) - skeleton.girdle(legs));
        let ahead = across(legs).cross(up).normalize_or_zero();
        votes += 0.5 * ahead.dot(skeleton.model.front)
            + 3.0 * feet_vote(skeleton, legs, ahead)
            + 3.0 * knees_vote(skeleton, legs);
        let length = skeleton.bone_lengths(legs.chains[0])[0];
        let bulge = |it: &Chain| {
            (skeleton.at(it.lower) - skeleton.at(it.upper).midpoint(skeleton.end_of(*it))).dot(ahead) / length
        };
        let bulges =
            legs.chains.iter().map(bulge).sum::<f32>() - arms.iter().flat_map(|it| &it.chains).map(bulge).sum::<f32>();
        votes += (10.0 * bulges).clamp(-1.0, 1.0);
    }
    if votes < 0.0 {
        legs.iter_mut().chain(arms).for_each(|pair| pair.chains.reverse());
    }
    votes * by_name < 0.0
}

/// From -1 to 1: whether the feet, as joints or else as vertices, reach out ahead.
fn feet_vote(skeleton: &Skeleton<'_>, legs: &Pair, ahead: Vec3) -> f32 {
    let reach = |leg: &Chain| {
        let foot = leg.end?;
        let toes =
            skeleton.find_toes(foot).or(skeleton.children[foot.0].first().copied()).map(|toes| skeleton.at(toes));
        let tip = toes.or_else(|| skeleton.flesh.tip(foot, skeleton.at(foot)))?;
        Some(agreement(tip - skeleton.at(foot), ahead))
    };
    legs.chains.iter().filter_map(reach).sum::<f32>().clamp(-1.0, 1.0)
}

/// From -1 to 1: whether the knees bend ahead in the clips.
fn knees_vote(skeleton: &Skeleton<'_>, legs: &Pair) -> f32 {
    let mut sum = 0.0;
    for leg in legs.chains {
        let tip = skeleton.tip_of(leg.lower, leg.upper);
        let bend = |frame: &Vec<Affine3A>| {
            let (hip, knee) = (place(frame, leg.upper), place(frame, leg.lower));
            let ankle = leg.end.map_or(frame[leg.lower.0].transform_point3(tip), |end| place(frame, end));
            let left = place(frame, legs.chains[0].upper) - place(frame, legs.chains[1].upper);
            (knee - hip).normalize_or_zero().cross((ankle - knee).normalize_or_zero()).dot(left.normalize_or_zero())
        };
        sum += skeleton.frames.iter().map(bend).sum::<f32>() / skeleton.frames.len().max(1) as f32;
    }
    (2.5 * sum).clamp(-1.0, 1.0)
}
