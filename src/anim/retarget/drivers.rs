//! Which of the source's joints turns each of the model's, and from what starting point.

use glam::{Affine3A, Quat};

use super::body::{Body, direction};
use super::humanoid::finger;
use super::roles::{Bone, Role};
use crate::anim::match_nodes;
use crate::model::{NodeId, Value};

/// Bodies that stand more differently than this are not just built differently: one was saved in mid-motion.
const MOST_POSTURE_RAD: f32 = 0.2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Driver {
    /// The turn is this share of the way from the first source joint's to the second's.
    sources: ([NodeId; 2], f32),
    /// Brings the model's joint from its own pose into the source's, such as from an A to a T.
    start: Quat,
    /// The joint that it points at, and the source's bone that gives the direction.
    aim: Option<(NodeId, [NodeId; 2])>,
    /// The joint that carries it in the body, if the file hangs it from another.
    pub carrier: Option<NodeId>,
}

impl Driver {
    fn copying(source: NodeId, start: Quat) -> Self {
        Self { sources: ([source; 2], 0.0), start, aim: None, carrier: None }
    }

    /// Also points the bone as the source's points when it stands still.
    fn aimed(self, [own, theirs]: [&Body<'_>; 2], facing: Quat, bone: [NodeId; 2], source: [NodeId; 2]) -> Self {
        let directions = direction(&own.placed, bone[0], bone[1]).zip(direction(&theirs.placed, source[0], source[1]));
        let Some((from, to)) = directions else { return self };
        let start = Quat::from_rotation_arc(self.start * from, facing * to) * self.start;
        Self { start, aim: Some((bone[1], source)), ..self }
    }

    /// How `node` turns in model space while the source is in some pose.
    pub fn turn(&self, node: NodeId, [own, theirs]: [&Body<'_>; 2], facing: Quat, placed: &[Affine3A]) -> Quat {
        let ([first, second], share) = self.sources;
        let turn = theirs.turn(first, placed);
        let turn = if share > 0.0 { turn.mix(theirs.turn(second, placed), share) } else { turn };
        let turn = (facing * turn * facing.inverse() * self.start).normalize();
        // Position keys and joints in between can point a bone where its own rotation does not.
        let aim = self.aim.and_then(|(end, [a, b])| direction(&own.placed, node, end).zip(direction(placed, a, b)));
        aim.map_or(turn, |(bone, wanted)| Quat::from_rotation_arc(turn * bone, facing * wanted) * turn)
    }
}

/// One for each of the model's nodes; `None` for those that just ride along.
pub(super) fn drivers(bodies: [&Body<'_>; 2], facing: Quat) -> Vec<Option<Driver>> {
    let [own, theirs] = bodies;
    let mut drivers: Vec<Option<Driver>> = vec![None; own.model.nodes.len()];
    let pair = |role: Role| Some((*own.joints.get(&role)?, *theirs.joints.get(&role)?));
    let lean = facing * theirs.posture * own.posture.inverse();
    let lean = if lean.angle_between(Quat::IDENTITY) > MOST_POSTURE_RAD { lean } else { Quat::IDENTITY };

    for (role, (node, source)) in Role::all().filter_map(|role| Some((role, pair(role)?))) {
        let above = std::iter::successors(role.parent(), |it| it.parent()).find_map(pair);
        let inherited = above.and_then(|(above, _)| drivers[above.0]).map_or(lean, |driver| driver.start);
        // Feet are flat on the ground in either pose, however the legs are spread.
        let mut driver =
            Driver::copying(source, if matches!(role, Role::Limb(_, Bone::Foot)) { Quat::IDENTITY } else { inherited });
        if let Some((end, source_end)) = role.aim().and_then(pair) {
            driver = driver.aimed(bodies, facing, [node, end], [source, source_end]);
        }
        if let (Role::Chest | Role::Head, Some((top, source_top))) = (role, above) {
            spread(&own.chain(top, node), &theirs.chain(source_top, source), lean, &mut drivers);
        }
        let carrier = above.map(|(above, _)| above).filter(|&it| !own.model.ancestors(node).any(|above| above == it));
        drivers[node.0] = Some(Driver { carrier, ..driver });

        if let Role::Limb(_, Bone::Finger(_)) = role {
            let joints: Vec<(NodeId, NodeId)> =
                finger(own.model, node).into_iter().zip(finger(theirs.model, source)).collect();
            for (at, &(node, source)) in joints.iter().enumerate() {
                driver = Driver::copying(source, driver.start);
                if let Some(&(end, source_end)) = joints.get(at + 1) {
                    driver = driver.aimed(bodies, facing, [node, end], [source, source_end]);
                }
                drivers[node.0] = Some(driver);
            }
        }
    }
    add_namesakes(bodies, &mut drivers);
    drivers
}

/// Each joint within a spine or neck turns as the source's does at the same share of its length.
fn spread(own: &[(NodeId, f32)], theirs: &[(NodeId, f32)], start: Quat, drivers: &mut [Option<Driver>]) {
    for (at, &(node, share)) in own.iter().enumerate().take(own.len().saturating_sub(1)).skip(1) {
        let share = if own.len() == theirs.len() { theirs[at].1 } else { share };
        let Some(&[(first, from), (second, to)]) = theirs.array_windows().find(|[_, next]| next.1 >= share) else {
            continue;
        };
        let sources = ([first, second], if to > from { (share - from) / (to - from) } else { 1.0 });
        drivers[node.0] = Some(Driver { sources, ..Driver::copying(first, start) });
    }
}

/// Tails, ears and the like follow the joint of the same name. Those on the way to a joint with a role stay still, since
/// they would bend the bone that they are part of.
fn add_namesakes([own, theirs]: [&Body<'_>; 2], drivers: &mut [Option<Driver>]) {
    let mut leads_on: Vec<bool> = drivers.iter().map(Option::is_some).collect();
    for (index, node) in own.model.nodes.iter().enumerate().rev() {
        node.parent.into_iter().for_each(|parent| leads_on[parent.0] |= leads_on[index]);
    }
    let matches = match_nodes(own.model, theirs.model).into_iter().enumerate();
    for (source, node) in matches.filter_map(|(source, node)| Some((NodeId(source), node?))) {
        let above = own.model.ancestors(node).find_map(|above| drivers[above.0]);
        if let Some(above) = above.filter(|_| !leads_on[node.0] && !own.model.nodes[node.0].helper) {
            drivers[node.0] = Some(Driver::copying(source, above.start));
        }
    }
}
