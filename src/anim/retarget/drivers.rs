//! Which of the source's joints turns each of the model's.

use glam::{Affine3A, Quat, Vec3};

use crate::anim::humanoid::{Body, Bone, Role, finger_joints, place};
use crate::anim::match_nodes;
use crate::model::{NodeId, Value, arc};

#[derive(Clone, Copy, Debug)]
pub(super) struct Driver {
    pub node: NodeId,
    /// The turn is this share of the way from the first source joint's to the second's.
    sources: ([NodeId; 2], f32),
    /// The inverse of the node's segment in the base pose.
    unturn: Quat,
    /// Its bone in the base pose, and the source's bone that it is pointed like.
    aim: Option<(Vec3, SourceBone)>,
}

#[derive(Clone, Copy, Debug)]
enum SourceBone {
    /// By the limb's index, and 0 for its upper bone or 1 for its lower.
    OfLimb(usize, usize),
    Between(NodeId, NodeId),
}

impl Driver {
    /// How the node turns from its base pose, in model space. `facing` turns the source to face as the model does.
    pub fn turn(&self, theirs: &Body<'_>, facing: Quat, placed: &[Affine3A]) -> Quat {
        let ([first, second], share) = self.sources;
        let segment = theirs.segment(first, placed);
        let segment = if share > 0.0 { segment.mix(theirs.segment(second, placed), share) } else { segment };
        let turn = facing * segment * self.unturn;
        // Position keys and joints in between can point a bone where its own rotation does not.
        let Some((own, bone)) = self.aim else { return turn.normalize() };
        let wanted = match bone {
            SourceBone::OfLimb(limb, bone) => {
                theirs.limbs[limb].map(|it| it.points(placed)).map_or(Vec3::ZERO, |it| it[bone + 1] - it[bone])
            }
            SourceBone::Between(from, to) => place(placed, to) - place(placed, from),
        };
        (arc(turn * own, facing * wanted) * turn).normalize()
    }
}

/// Nodes that have none ride along with their carriers.
pub(super) fn drivers(own: &Body<'_>, theirs: &Body<'_>) -> Vec<Driver> {
    let base = &own.skeleton.placed;
    let copying = |node: NodeId, source: NodeId| Driver {
        node,
        sources: ([source; 2], 0.0),
        unturn: own.segment(node, base).inverse(),
        aim: None,
    };
    let mut drivers: Vec<Option<Driver>> = vec![None; base.len()];
    let mut add = |driver: Driver| drivers[driver.node.0] = Some(driver);

    for (node, sources) in spread_trunk(own, theirs) {
        add(Driver { sources, ..copying(node, sources.0[0]) });
    }
    for role in Role::all().filter(|role| matches!(role, Role::Limb(..))) {
        let Some((&node, &source)) = own.joints.get(&role).zip(theirs.joints.get(&role)) else { continue };
        add(copying(node, source));
        if let Role::Limb(_, Bone::Finger(_)) = role {
            let joints = Vec::from_iter(
                finger_joints(own.skeleton, node).into_iter().zip(finger_joints(theirs.skeleton, source)),
            );
            for (at, &(node, source)) in joints.iter().enumerate().take(3) {
                let bones = |&(next, source_next): &(NodeId, NodeId)| {
                    (place(base, next) - place(base, node), SourceBone::Between(source, source_next))
                };
                add(Driver { aim: joints.get(at + 1).map(bones), ..copying(node, source) });
            }
        }
    }
    for (index, (limb, source)) in own.limbs.iter().zip(&theirs.limbs).enumerate() {
        let Some((limb, source)) = limb.zip(*source) else { continue };
        // Where twist joints carry the upper bone's roll, only the last of them has all of it.
        let rolled = theirs.skeleton.between(source.upper, source.lower).last().copied().unwrap_or(source.upper);
        let points = limb.points(base);
        for (bone, (node, source)) in [(limb.upper, rolled), (limb.lower, source.lower)].into_iter().enumerate() {
            add(Driver {
                aim: Some((points[bone + 1] - points[bone], SourceBone::OfLimb(index, bone))),
                ..copying(node, source)
            });
        }
    }
    for (node, source) in namesakes(own, theirs, &drivers) {
        drivers[node.0] = Some(copying(node, source));
    }
    drivers.into_iter().flatten().collect()
}

/// Each joint of the spine and neck turns as the source's does at the same share of the length.
fn spread_trunk(own: &Body<'_>, theirs: &Body<'_>) -> Vec<(NodeId, ([NodeId; 2], f32))> {
    let place_in_trunk =
        |body: &Body<'_>, role: Role| body.trunk.iter().position(|it| Some(it) == body.joints.get(&role));
    let anchors =
        [Role::Hips, Role::Chest, Role::Head].map(|role| place_in_trunk(own, role).zip(place_in_trunk(theirs, role)));
    let anchors: Vec<(usize, usize)> = anchors.into_iter().flatten().collect();
    let mut spread = vec![(own.hips, ([theirs.hips; 2], 0.0))];
    for &[(from, source_from), (to, source_to)] in anchors.array_windows().filter(|[a, b]| a.0 < b.0 && a.1 < b.1) {
        let (joints, sources) = (shares(own, from..=to), shares(theirs, source_from..=source_to));
        for (at, &(node, share)) in joints.iter().enumerate().skip(1) {
            let share = if joints.len() == sources.len() { sources[at].1 } else { share };
            let around = sources.array_windows().find(|[_, next]| next.1 >= share).filter(|_| at + 1 < joints.len());
            spread.push((
                node,
                match around {
                    Some(&[(first, low), (second, high)]) if high > low => {
                        ([first, second], (share - low) / (high - low))
                    }
                    Some(&[_, (second, _)]) => ([second; 2], 0.0),
                    None => ([theirs.trunk[source_to]; 2], 0.0),
                },
            ));
        }
    }
    spread
}

/// A stretch of the trunk, each joint with its share of the way along it.
fn shares(body: &Body<'_>, stretch: std::ops::RangeInclusive<usize>) -> Vec<(NodeId, f32)> {
    let (joints, placed, mut far) = (&body.trunk[stretch], &body.skeleton.placed, vec![0.0]);
    for &[above, joint] in joints.array_windows() {
        far.push(far[far.len() - 1] + place(placed, above).distance(place(placed, joint)));
    }
    let whole = far[far.len() - 1].max(f32::MIN_POSITIVE);
    joints.iter().zip(far).map(|(&joint, far)| (joint, far / whole)).collect()
}

/// Tails, ears and the like follow the joint of the same name. Those on the way to a driven joint stay still, since they
/// would bend the bone that they are part of. So do those of limbs, since the names of two sides may be swapped.
fn namesakes(own: &Body<'_>, theirs: &Body<'_>, drivers: &[Option<Driver>]) -> Vec<(NodeId, NodeId)> {
    let nodes = &own.model().nodes;
    let mut leads_on: Vec<bool> = drivers.iter().map(Option::is_some).collect();
    for (index, node) in nodes.iter().enumerate().rev() {
        node.parent.into_iter().for_each(|parent| leads_on[parent.0] |= leads_on[index]);
    }
    let hangs_from_trunk = |body: &Body<'_>, node: NodeId| {
        let mut above = std::iter::successors(Some(node), |it| body.carriers[it.0]);
        let has_role = |it: &NodeId| body.trunk.contains(it) || body.joints.values().any(|joint| joint == it);
        above.find(has_role).is_some_and(|it| it != node && body.trunk.contains(&it))
    };
    let matches = match_nodes(own.model(), theirs.model()).into_iter().enumerate();
    let pairs = matches.filter_map(|(source, node)| Some((node?, NodeId(source))));
    pairs
        .filter(|&(node, source)| {
            !leads_on[node.0]
                && !nodes[node.0].helper
                && hangs_from_trunk(own, node)
                && hangs_from_trunk(theirs, source)
        })
        .collect()
}
