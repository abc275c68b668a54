//! Finds the root joint, and tells each clip's travel over the ground from the sway that stays in its pose.

use glam::{Affine3A, DVec2, Quat, Vec3, Vec3Swizzles};

use crate::model::{Channel, Clip, ClipId, Model, NodeId, Palette, Pose, Track, skeleton_size, subtree_sizes};

/// A root travels if it ends this share of the rig's size from where it began.
const LEAST_TRAVEL: f32 = 0.02;
/// It turns if it ends this far round, and no more than [`MOST_TILT_RAD`] from its first lean. A fall is no turn.
const LEAST_TURN_RAD: f64 = 0.09;
const MOST_TILT_RAD: f32 = 0.35;

/// A rigid motion on the ground: a turn about the Y axis, then a shift in X and Z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stride {
    pub shift: DVec2,
    pub turn_rad: f64,
}

impl Stride {
    fn turned(self, point: DVec2) -> DVec2 {
        DVec2::from_angle(-self.turn_rad).rotate(point)
    }

    /// `next`, taken from where `self` ends.
    pub fn then(self, next: Self) -> Self {
        Self { shift: self.shift + self.turned(next.shift), turn_rad: self.turn_rad + next.turn_rad }
    }

    pub fn inverse(self) -> Self {
        let back = Self { shift: DVec2::ZERO, turn_rad: -self.turn_rad };
        Self { shift: -back.turned(self.shift), ..back }
    }

    /// `self` taken `count` times in a row, or undone if `count` is negative.
    pub fn repeated(self, count: i64) -> Self {
        let (mut total, mut power) = (Self::default(), if count < 0 { self.inverse() } else { self });
        let mut left = count.unsigned_abs();
        while left > 0 {
            if left & 1 == 1 {
                total = total.then(power);
            }
            (power, left) = (power.then(power), left >> 1);
        }
        total
    }

    /// `self + other * weight`, which mixes strides well while they are short.
    pub fn plus(self, other: Self, weight: f32) -> Self {
        let weight = f64::from(weight);
        Self { shift: self.shift + other.shift * weight, turn_rad: self.turn_rad + other.turn_rad * weight }
    }

    pub fn to_affine(self) -> Affine3A {
        let shift = Vec3::new(self.shift.x as f32, 0.0, self.shift.y as f32);
        Affine3A::from_rotation_translation(
            Quat::from_rotation_y((self.turn_rad % std::f64::consts::TAU) as f32),
            shift,
        )
    }
}

/// The joint that carries the character: of those that hold most of the rig, the highest that travels in some clip, or
/// else that moves at all. With no such clip, the highest skinned joint.
pub(crate) fn root_node(model: &Model) -> Option<NodeId> {
    // The carrier goes along in every clip, whichever joint has the keys.
    model.handover.map(|it| it.carrier).or_else(|| find_root(model, &model.clips).map(|(node, _)| node))
}

/// The same, only if it travels in some clip.
#[cfg(feature = "app")]
pub(crate) fn travelling_root(model: &Model) -> Option<NodeId> {
    find_root(model, &model.clips).filter(|(_, travels)| *travels).map(|(node, _)| node)
}

/// The root that these clips move, and whether it travels.
pub(crate) fn find_root(model: &Model, clips: &[Clip]) -> Option<(NodeId, bool)> {
    let rest = Palette::new(model, &Pose::rest(model));
    let least = LEAST_TRAVEL * skeleton_size(&rest.model_from_node);
    let family = subtree_sizes(&model.nodes);
    let mut movers: Vec<(NodeId, bool)> = Vec::new();
    for channel in clips.iter().flat_map(|clip| &clip.channels) {
        if let Channel::Translation(node, track) = channel
            && channel.moves()
        {
            let net = track.sample(f32::INFINITY) - track.sample(0.0);
            movers.push((*node, above(model, &rest, *node).transform_vector3(net).xz().length() > least));
        }
    }
    let top_joint = model.skins.iter().flat_map(|skin| &skin.joints).copied().max_by_key(|joint| family[joint.0]);
    let most = movers.iter().map(|(node, _)| *node).chain(top_joint).map(|node| family[node.0]).max().unwrap_or(0);
    let carriers = movers.into_iter().filter(|(node, _)| 2 * family[node.0] > most);
    let carrier = carriers.max_by_key(|&(node, travels)| (travels, family[node.0]));
    carrier.or(top_joint.or((!model.nodes.is_empty()).then_some(NodeId(0))).map(|node| (node, false)))
}

fn above(model: &Model, rest: &Palette, node: NodeId) -> Affine3A {
    model.nodes[node.0].parent.map_or(Affine3A::IDENTITY, |parent| rest.model_from_node[parent.0])
}

/// The root's keys in one clip that travels or turns.
#[derive(Clone, Debug)]
struct Course {
    translation: Option<Track<Vec3>>,
    /// Only if the clip turns.
    rotation: Option<Track<Quat>>,
    /// If the clip does not turn, only movement along this line is travel, and the rest is sway.
    heading: DVec2,
}

/// The root joint and its travel in each clip. The nodes above it are taken to be at rest.
#[derive(Clone, Debug)]
pub(crate) struct Root {
    pub node: NodeId,
    model_from_parent: Affine3A,
    rest_translation: Vec3,
    /// The axis, in the parent's space, of a turn about the model's Y.
    up: Vec3,
    courses: Vec<Option<Course>>,
    /// Whether each clip keys the root's translation or turns it.
    keyed: Vec<bool>,
    /// After a handover, it stands in for the root in the clips where that does not travel.
    carrier: Option<Box<Root>>,
}

impl Root {
    /// `None` if the root's parent is collapsed, so that nothing can move it.
    pub fn new(model: &Model, node: NodeId) -> Option<Self> {
        let of = |node: NodeId| Self::in_clips(model, node, &model.clips);
        match model.handover.filter(|it| node == it.root || node == it.carrier) {
            Some(handover) => Some(Self { carrier: of(handover.carrier).map(Box::new), ..of(handover.root)? }),
            None => of(node),
        }
    }

    /// The same for clips that suit the model, but need not be its own. A [`ClipId`] then counts through those.
    pub fn in_clips(model: &Model, node: NodeId, clips: &[Clip]) -> Option<Self> {
        let rest = Palette::new(model, &Pose::rest(model));
        let model_from_parent = above(model, &rest, node);
        let handedness = model_from_parent.matrix3.determinant().signum();
        let up = model_from_parent.inverse().transform_vector3(Vec3::Y).try_normalize()? * handedness;
        let rest_translation = model.nodes[node.0].rest.translation;
        let mut root = Self {
            node,
            model_from_parent,
            rest_translation,
            up,
            courses: Vec::new(),
            keyed: Vec::new(),
            carrier: None,
        };
        let least = f64::from(LEAST_TRAVEL * skeleton_size(&rest.model_from_node));
        for clip in clips {
            let mut course = Course { translation: None, rotation: None, heading: DVec2::ZERO };
            for channel in &clip.channels {
                match channel {
                    Channel::Translation(keyed, track) if *keyed == node => course.translation = Some(track.clone()),
                    Channel::Rotation(keyed, track) if *keyed == node => course.rotation = Some(track.clone()),
                    _ => {}
                }
            }
            course.rotation.take_if(|track| {
                let change = track.sample(clip.duration_s) * track.sample(0.0).inverse();
                root.turn_rad(change).abs() < LEAST_TURN_RAD || (change * up).angle_between(up) > MOST_TILT_RAD
            });
            let net = root.ground(&course, clip.duration_s) - root.ground(&course, 0.0);
            course.heading = net.normalize_or_zero();
            root.keyed.push(course.translation.is_some() || course.rotation.is_some());
            root.courses.push((course.rotation.is_some() || net.length() > least).then_some(course));
        }
        Some(root)
    }

    fn ground(&self, course: &Course, time_s: f32) -> DVec2 {
        let local = course.translation.as_ref().map_or(self.rest_translation, |track| track.sample(time_s));
        self.model_from_parent.transform_point3(local).xz().as_dvec2()
    }

    /// The part of a rotation that is about the vertical, from -π to π.
    fn turn_rad(&self, change: Quat) -> f64 {
        let change = if change.w < 0.0 { -change } else { change };
        2.0 * f64::from(change.xyz().dot(self.up)).atan2(f64::from(change.w))
    }

    /// The one whose keys hold a clip's travel.
    fn holder(&self, clip: ClipId) -> &Self {
        self.carrier.as_deref().filter(|_| self.courses[clip.0].is_none()).unwrap_or(self)
    }

    /// The joint that a layer's mask must have, for the layer to carry the character.
    pub fn carrier_node(&self) -> NodeId {
        self.carrier.as_deref().unwrap_or(self).node
    }

    pub fn is_keyed_in(&self, clip: ClipId) -> bool {
        self.holder(clip).keyed[clip.0]
    }

    /// How far a clip has carried the character since its first frame.
    pub fn travel(&self, clip: ClipId, time_s: f32) -> Stride {
        let holder = self.holder(clip);
        let Some(course) = &holder.courses[clip.0] else { return Stride::default() };
        let (start, now) = (holder.ground(course, 0.0), holder.ground(course, time_s));
        let Some(rotation) = &course.rotation else {
            return Stride { shift: course.heading * (now - start).dot(course.heading), turn_rad: 0.0 };
        };
        let turn = Stride {
            shift: DVec2::ZERO,
            turn_rad: holder.turn_rad(rotation.sample(time_s) * rotation.sample(0.0).inverse()),
        };
        Stride { shift: now - turn.turned(start), ..turn }
    }

    /// Puts a pose that was sampled from this clip back where the clip began. Returns the joint that this may move.
    pub fn take_out_travel(&self, clip: ClipId, time_s: f32, pose: &mut Pose) -> NodeId {
        let holder = self.holder(clip);
        if holder.courses[clip.0].is_some() {
            holder.carry(holder.travel(clip, time_s).inverse(), pose);
        }
        holder.node
    }

    /// Moves the root, and so the character, over the ground.
    pub fn carry(&self, stride: Stride, pose: &mut Pose) {
        let local = &mut pose.locals[self.node.0];
        let moved = stride.to_affine().transform_point3(self.model_from_parent.transform_point3(local.translation));
        local.translation = self.model_from_parent.inverse().transform_point3(moved);
        let turn = Quat::from_axis_angle(self.up, (stride.turn_rad % std::f64::consts::TAU) as f32);
        local.rotation = (turn * local.rotation).normalize();
    }
}
