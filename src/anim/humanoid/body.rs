//! A skeleton measured as a humanoid.

use glam::{Affine3A, Quat, Vec3};

use super::flesh::Outline;
use super::geometry::{along, least_by, orientation, place};
use super::ground::{Ground, UpAxis};
use super::mapping::Joints;
use super::roles::{ARM, Bone, LEG, Role, SIDES};
use super::skeleton::Skeleton;
use crate::anim::bind::names::Side;
use crate::model::{Model, NodeId};

/// From a person's ankle to the tips of the toes, in legs.
const USUAL_FOOT: f32 = 0.25;

pub(crate) struct Body<'a> {
    pub skeleton: &'a Skeleton<'a>,
    pub joints: &'a Joints,
    pub hips: NodeId,
    /// The left and right leg, then the left and right arm.
    pub limbs: [Option<Limb>; 4],
    /// The joints from the hips to the head.
    pub trunk: Vec<NodeId>,
    /// The joint on the floor that the whole body hangs from, if there is one.
    pub root: Option<NodeId>,
    /// What each node moves with in a body, whatever it hangs from in the file.
    pub carriers: Vec<Option<NodeId>>,
    /// Each node after its carrier.
    pub(super) order: Vec<NodeId>,
    /// A **segment** is a node with axes that are those of upright space when the body stands in a T pose, with its palms
    /// down. So segments of different skeletons can be compared, whatever the nodes' own axes.
    pub(super) node_from_segment: Vec<Quat>,
    pub ground: Ground,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limb {
    pub side: Side,
    pub is_arm: bool,
    pub upper: NodeId,
    pub lower: NodeId,
    /// The hand or foot.
    pub end: Option<NodeId>,
    /// The toes, or the middle finger.
    pub digit: Option<NodeId>,
    /// Where the lower bone ends, in its own space.
    tip: Vec3,
    /// Whether the file hangs `end` from the lower bone, so that it is always where that ends.
    is_joined: bool,
}

impl Limb {
    /// The shoulder, elbow and wrist, or the hip, knee and ankle.
    pub fn points(&self, placed: &[Affine3A]) -> [Vec3; 3] {
        let end = self.end.filter(|_| self.is_joined).map(|end| place(placed, end));
        [
            place(placed, self.upper),
            place(placed, self.lower),
            end.unwrap_or_else(|| placed[self.lower.0].transform_point3(self.tip)),
        ]
    }

    /// The hand or foot, or with none the lower bone.
    pub fn last(&self) -> NodeId {
        self.end.unwrap_or(self.lower)
    }

    /// Of its upper bone for 0, its lower bone for 1, and its hand or foot for 2.
    pub fn role(&self, bone: usize) -> Role {
        Role::Limb(self.side, if self.is_arm { ARM[bone] } else { LEG[bone] })
    }

    /// The way that it points in a T pose, and the way that its lower bone bends.
    pub fn t_pose(&self) -> (Vec3, Vec3) {
        if self.is_arm { (Vec3::X * self.side.sign(), Vec3::Z) } else { (Vec3::NEG_Y, Vec3::NEG_Z) }
    }
}

impl<'a> Body<'a> {
    /// `None` unless the map has hips and a limb. `up` overrules what the file seems to take for up.
    pub fn new(skeleton: &'a Skeleton<'a>, joints: &'a Joints, up: Option<UpAxis>) -> Option<Self> {
        let hips = *joints.get(&Role::Hips)?;
        let limbs = std::array::from_fn(|at| limb(skeleton, joints, SIDES[at % 2], at >= 2));
        let (trunk, root, carriers, order, node_from_segment, ground) = Default::default();
        let mut body = Self { skeleton, joints, hips, limbs, trunk, root, carriers, order, node_from_segment, ground };
        body.all_limbs().next()?;
        body.trunk = body.find_trunk();
        body.find_carriers();
        let reference = body.measure_segments();
        body.ground = Ground::upright(&body, reference, up);
        if reference.is_none() {
            body.measure_feet();
        }
        body.ground = body.ground.with_floor(&body);
        body.root = body.find_root();
        Some(body)
    }

    pub fn model(&self) -> &'a Model {
        self.skeleton.model
    }

    pub fn all_limbs(&self) -> impl Iterator<Item = &Limb> + Clone {
        self.limbs.iter().flatten()
    }

    pub fn legs(&self) -> impl Iterator<Item = &Limb> + Clone {
        self.limbs[..2].iter().flatten()
    }

    /// The mean of one of the three points of both legs or both arms.
    pub(super) fn middle(&self, arms: bool, point: usize, placed: &[Affine3A]) -> Option<Vec3> {
        let [left, right] = self.pair(arms, point, placed)?;
        Some(left.midpoint(right))
    }

    /// One of the [`Limb::points`] of both legs or both arms, left first.
    pub(super) fn pair(&self, arms: bool, point: usize, placed: &[Affine3A]) -> Option<[Vec3; 2]> {
        let [left, right] =
            [0, 1].map(|side| self.limbs[2 * usize::from(arms) + side].map(|it| it.points(placed)[point]));
        Some([left?, right?])
    }

    /// Between the tops of the legs. The hips' own pivot may be anywhere, even on the floor.
    pub fn seat(&self, placed: &[Affine3A]) -> Vec3 {
        self.middle(false, 0, placed).unwrap_or(place(placed, self.hips))
    }

    pub fn length_of(&self, limb: &Limb) -> f32 {
        let [top, middle, end] = limb.points(&self.skeleton.placed);
        top.distance(middle) + middle.distance(end)
    }

    /// The measure of all lengths. With no legs, it is judged from an arm.
    pub fn leg_length(&self) -> f32 {
        self.all_limbs().next().map_or(1.0, |limb| self.length_of(limb) * if limb.is_arm { 1.5 } else { 1.0 })
    }

    /// From the floor to the top of the head, when it stands straight.
    pub fn stature(&self) -> f32 {
        let (skeleton, top) = (self.skeleton, self.trunk[self.trunk.len() - 1]);
        let (from, up) = (place(&skeleton.placed, top), self.segment(top, &skeleton.placed) * Vec3::Y);
        let in_head = skeleton.joints().filter(|&it| self.trunk.len() > 1 && skeleton.is_within(it, top));
        let points = in_head.flat_map(|it| {
            skeleton.flesh.vertices[it.0].iter().map(|it| it.position).chain([place(&skeleton.placed, it)])
        });
        let head = points.map(|point| (point - from).dot(up)).fold(0.2 * self.leg_length(), f32::max);
        self.ground.ankle_height + self.leg_length() + self.seat(&skeleton.placed).distance(from) + head
    }

    /// When the foot is flat; 0 with no toes.
    pub fn toes_below_ankle(&self) -> f32 {
        let placed = &self.skeleton.placed;
        let of_leg = |leg: &Limb| {
            Some((leg.points(placed)[2] - place(placed, leg.digit?)).dot(self.segment(leg.last(), placed) * Vec3::Y))
        };
        self.legs().find_map(of_leg).unwrap_or(0.0)
    }

    /// A segment's rotation in model space.
    pub fn segment(&self, node: NodeId, placed: &[Affine3A]) -> Quat {
        orientation(&placed[node.0]) * self.node_from_segment[node.0]
    }

    /// A pelvis may be the spine's sibling, rather than its parent.
    fn find_trunk(&self) -> Vec<NodeId> {
        let mut trunk = vec![self.hips];
        for next in [Role::Chest, Role::Head].iter().filter_map(|role| self.joints.get(role)) {
            let last = trunk[trunk.len() - 1];
            let fork = self.skeleton.fork(last, *next).filter(|&fork| fork == last || last == self.hips);
            trunk.extend(fork.into_iter().flat_map(|fork| self.skeleton.between(fork, *next)).chain([*next]));
        }
        let mut seen = std::collections::HashSet::new();
        trunk.retain(|&joint| seen.insert(joint));
        trunk
    }

    fn find_carriers(&mut self) {
        let (skeleton, nodes) = (self.skeleton, &self.model().nodes);
        let mut carriers: Vec<Option<NodeId>> = nodes.iter().map(|node| node.parent).collect();
        let mut is_placed = vec![false; nodes.len()];
        let mut carry = |node: NodeId, carrier: Option<NodeId>| {
            if !std::mem::replace(&mut is_placed[node.0], true) {
                carriers[node.0] = carrier;
            }
        };
        carry(self.hips, None);
        self.trunk.array_windows().for_each(|&[above, joint]| carry(joint, Some(above)));
        for (role, &joint) in self.joints {
            carry(
                joint,
                std::iter::successors(role.parent(), |it| it.parent()).find_map(|it| self.joints.get(&it)).copied(),
            );
        }
        // What is above the pelvis and still in the body, as Daz's hip is, goes with it.
        let seat = self.seat(&skeleton.placed);
        let is_at_seat = |joint: &NodeId| place(&skeleton.placed, *joint).distance(seat) < 0.4 * self.leg_length();
        let is_of_body = |joint: &NodeId| {
            let holds_spine = self.trunk.get(1).is_some_and(|&it| skeleton.fork(self.hips, it) == Some(*joint));
            holds_spine || skeleton.acts[joint.0] || self.model().is_in_a_skin(*joint) || skeleton.is_keyed[joint.0]
        };
        let above = skeleton.lineage(self.hips).skip(1).take_while(is_at_seat);
        above.filter(is_of_body).for_each(|it| carry(it, Some(self.hips)));

        // A joint that has vertices but hangs from a control or the root goes with the nearest bone.
        let mut is_in_body = is_placed;
        for (index, node) in nodes.iter().enumerate() {
            let (joint, inherits) = (NodeId(index), node.parent.is_some_and(|parent| is_in_body[parent.0]));
            let is_stray =
                !inherits && !is_in_body[index] && skeleton.is_joint[index] && skeleton.flesh.is_moved_by[index];
            let nearest =
                (is_stray && !skeleton.is_within(self.hips, joint)).then(|| self.nearest_bone(joint)).flatten();
            carriers[index] = nearest.or(carriers[index]);
            is_in_body[index] |= inherits || nearest.is_some();
        }
        (self.order, self.carriers) = in_order(carriers);
    }

    fn nearest_bone(&self, stray: NodeId) -> Option<NodeId> {
        let at = |joint: NodeId| place(&self.skeleton.placed, joint);
        let of_limbs = self.all_limbs().flat_map(|limb| [[limb.upper, limb.lower], [limb.lower, limb.last()]]);
        let bones = self.trunk.array_windows().copied().chain(of_limbs).map(|[from, to]| {
            let (share, distance) = along(at(stray), at(from), at(to));
            (distance, if share > 0.9 { to } else { from })
        });
        least_by(bones, |it| it.0).filter(|it| it.0 < 0.4 * self.leg_length()).map(|it| it.1)
    }

    /// A node that holds the meshes or the whole scene is no root, unless a skin or a name says that it is.
    fn find_root(&self) -> Option<NodeId> {
        let skeleton = self.skeleton;
        let is_low = |joint: &NodeId| self.ground.height(place(&skeleton.placed, *joint)) < 0.3 * self.leg_length();
        let is_apart = |joint: &NodeId| {
            self.carriers[joint.0] == self.model().nodes[joint.0].parent && !self.joints.values().any(|it| it == joint)
        };
        let above: Vec<NodeId> = skeleton.lineage(self.hips).skip(1).filter(is_low).filter(is_apart).collect();
        let is_named = |joint: &&NodeId| matches!(&skeleton.meanings[joint.0].words[..], [.., last] if ["root", "reference"].contains(&&**last));
        above.iter().rfind(|&&it| self.model().is_in_a_skin(it)).or(above.iter().find(is_named)).copied()
    }

    /// The joints that lie along a bone, each with its share of the way: those on the way to the `next` joint, and those
    /// beside them that are named as twist joints.
    pub fn twist_joints(&self, bone: NodeId, next: NodeId, [from, to]: [Vec3; 2]) -> Vec<(NodeId, f32)> {
        let skeleton = self.skeleton;
        let is_aside = |it: &NodeId| skeleton.is_within(*it, bone) && !skeleton.is_within(*it, next) && *it != bone;
        let is_twist = |it: &NodeId| skeleton.is_within(next, *it) || skeleton.meanings[it.0].is_twist();
        let with_share = |joint: NodeId| {
            let (share, aside) = along(place(&skeleton.placed, joint), from, to);
            (aside < 0.15 * from.distance(to)).then_some((joint, share.clamp(0.0, 1.0)))
        };
        skeleton.joints().filter(is_aside).filter(is_twist).filter_map(with_share).collect()
    }

    /// The joints whose vertices make up a hand or a foot.
    pub(super) fn extremity(&self, limb: &Limb) -> impl Iterator<Item = NodeId> {
        let last = limb.last();
        let below = self.skeleton.joints().filter(move |&it| self.skeleton.is_within(it, last));
        below.chain([limb.lower].into_iter().filter(move |&it| it != last))
    }

    /// What of a hand or foot can touch the floor.
    pub fn outline_of(&self, limb: &Limb) -> Outline {
        let (skeleton, [_, middle, end]) = (self.skeleton, limb.points(&self.skeleton.placed));
        // That leaves out the top of the lower bone, and whatever a hand holds.
        let is_near = |point: Vec3| {
            along(point, middle, end).0 > 0.6 && (!limb.is_arm || point.distance(end) < 0.6 * self.length_of(limb))
        };
        let mut outline =
            Outline::of(self.model(), &skeleton.flesh, self.extremity(limb), if limb.is_arm { 1 } else { 3 }, is_near);
        if outline.0.is_empty() {
            let up = self.segment(limb.last(), &skeleton.placed) * Vec3::Y;
            let sole = end - up * if limb.is_arm { 0.03 * self.leg_length() } else { self.ground.ankle_height };
            let under = |joint: NodeId| (place(&skeleton.placed, joint) - sole).reject_from(up) + sole;
            outline.0.push((sole, vec![(limb.last(), 1.0)]));
            outline.0.extend(limb.digit.map(|digit| (under(digit), vec![(digit, 1.0)])));
        }
        outline
    }

    /// How far the sole reaches from the ankle, in legs. Without a mesh, it is judged from the toes.
    pub fn foot_size(&self) -> Option<f32> {
        let leg = self.legs().find(|leg| leg.end.is_some())?;
        let (ankle, beyond_toes) =
            (leg.points(&self.skeleton.placed)[2], if self.model().has_surface() { 1.0 } else { 1.5 });
        let reach = self.outline_of(leg).0.iter().map(|(point, _)| point.distance(ankle)).reduce(f32::max)?;
        Some((reach * beyond_toes / self.leg_length()).max(USUAL_FOOT))
    }

    /// What of the trunk, head and knees can touch the floor. A skirt's hem or a long cape does not hold a body up.
    pub fn bulk(&self) -> Outline {
        let placed = &self.skeleton.placed;
        let (seat, up) = (self.seat(placed), self.segment(self.hips, placed) * Vec3::Y);
        let outline = |joints: &mut dyn Iterator<Item = NodeId>, lowest: f32| {
            Outline::of(self.model(), &self.skeleton.flesh, joints, 1, |point| {
                (point - seat).dot(up) > lowest * self.leg_length()
            })
        };
        let mut bulk = outline(&mut self.trunk.iter().copied(), -0.3);
        bulk.0.append(&mut outline(&mut self.legs().map(|leg| leg.upper), -0.7).0);
        bulk
    }
}

fn limb(skeleton: &Skeleton<'_>, joints: &Joints, side: Side, is_arm: bool) -> Option<Limb> {
    let joint = |bone: Bone| joints.get(&Role::Limb(side, bone)).copied();
    let [upper, lower, end] = if is_arm { ARM } else { LEG }.map(joint);
    let (upper, lower, placed) = (upper?, lower?, &skeleton.placed);
    let at_end = |end: NodeId| placed[lower.0].inverse().transform_point3(place(placed, end));
    let tip = end.map_or_else(|| skeleton.tip_of(lower, upper), at_end);
    let is_joined = end.is_some_and(|end| skeleton.is_within(end, lower));
    let digit = joint(if is_arm { Bone::Finger(2) } else { Bone::Toes });
    let limb = Limb { side, is_arm, upper, lower, end, digit, tip, is_joined };
    let [top, middle, end] = limb.points(placed);
    (top.distance(middle).is_normal() && middle.distance(end).is_normal()).then_some(limb)
}

/// A wrong map can make a ring of carriers, which is then opened.
fn in_order(mut carriers: Vec<Option<NodeId>>) -> (Vec<NodeId>, Vec<Option<NodeId>>) {
    let (mut order, mut first_walk) = (Vec::with_capacity(carriers.len()), vec![None; carriers.len()]);
    for start in 0..carriers.len() {
        let (mut walked, mut next): (Vec<NodeId>, _) = (Vec::new(), Some(NodeId(start)));
        while let Some(node) = next.filter(|it| first_walk[it.0].is_none()) {
            first_walk[node.0] = Some(start);
            walked.push(node);
            next = carriers[node.0];
        }
        if let Some(last) = walked.last().filter(|_| next.is_some_and(|it| first_walk[it.0] == Some(start))) {
            carriers[last.0] = None;
        }
        order.extend(walked.into_iter().rev());
    }
    (order, carriers)
}
