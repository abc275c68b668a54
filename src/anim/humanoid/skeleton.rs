//! The evidence about a skeleton: its tree, names, shape, skin and motion.

use std::ops::Range;

use glam::{Affine3A, Vec3};

use super::flesh::Flesh;
use super::geometry::{least_by, place};
use super::recording::Sampler;
use super::vocabulary::{ARM_NAMES, LEG_NAMES, Meaning};
use crate::model::{Channel, ClipId, Model, NodeId, Pose, accumulate, subtree_sizes};

/// About how many frames stand for a file's motion, and from how many of its clips.
const FRAMES: usize = 120;
const MOST_CLIPS: usize = 12;
/// Frames times nodes.
const MOST_PLACED: usize = 1_000_000;
/// Of a crowd, only this many are compared.
const MOST_BODIES: usize = 16;

pub(crate) struct Skeleton<'a> {
    pub model: &'a Model,
    /// The best that the file gives for a pose to measure from: its bind pose, or else its rest pose.
    pub base: Pose,
    pub placed: Vec<Affine3A>,
    /// A spread of the poses in its clips.
    pub(super) frames: Vec<Vec<Affine3A>>,
    /// Where the nodes are in a pose that has the body's shape, which the base pose may lack.
    pub(super) places: Vec<Vec3>,
    pub(super) meanings: Vec<Meaning>,
    /// Without helpers, and without nodes that only hold a mesh.
    pub(super) children: Vec<Vec<NodeId>>,
    pub(super) is_joint: Vec<bool>,
    pub(super) is_keyed: Vec<bool>,
    /// Whether it moves vertices itself. With no mesh, whether it is keyed.
    pub(super) acts: Vec<bool>,
    /// Whether it or any node below it acts.
    pub(super) leads: Vec<bool>,
    pub(super) flesh: Flesh,
    /// Whether the file has further bodies, whose joints do not count as any.
    pub(super) has_other_bodies: bool,
    /// The places of each node and of all below it in a depth-first walk.
    families: Vec<Range<usize>>,
}

impl<'a> Skeleton<'a> {
    pub fn new(model: &'a Model) -> Self {
        let count = model.nodes.len();
        let mut is_keyed = vec![false; count];
        let channels = || model.clips.iter().flat_map(|clip| &clip.channels);
        channels().filter_map(Channel::node).for_each(|node| is_keyed[node.0] = true);
        let is_joint = joints(model, &is_keyed);
        let mut base = if model.skins.is_empty() { unskinned_base(model) } else { skinned_base(model) };
        let flesh = Flesh::new(model, &base, &is_joint);
        let is_posed = is_keyed.contains(&true);
        let acts: Vec<bool> = match model.has_surface() {
            true => flesh.is_moved_by.clone(),
            false => (0..count).map(|node| is_joint[node] && (is_keyed[node] || !is_posed)).collect(),
        };
        let (mut leads, mut children, sizes) = (acts.clone(), vec![Vec::new(); count], subtree_sizes(&model.nodes));
        for (index, node) in model.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                leads[parent.0] |= leads[index];
            }
        }
        let (mut families, mut next_free) = (Vec::with_capacity(count), vec![0; count + 1]);
        for (index, node) in model.nodes.iter().enumerate() {
            let slot = node.parent.map_or(count, |parent| parent.0);
            let start = next_free[slot];
            (next_free[slot], next_free[index]) = (start + sizes[index], start + 1);
            families.push(start..start + sizes[index]);
            if let Some(parent) = model.listed_parent(NodeId(index)).filter(|_| is_joint[index]) {
                children[parent.0].push(NodeId(index));
            }
        }

        // Exporters write anything for the inverse bind matrix of a joint that moves no vertex.
        for node in (0..count).filter(|&node| !leads[node] && !model.skins.is_empty()) {
            base.locals[node] = model.nodes[node].rest;
        }
        let (frames, mut placed) = (frames(model), Vec::new());
        accumulate(&model.nodes, &base.locals, &mut placed);
        let shaped =
            frames.first().filter(|_| !model.has_surface() && is_strung_out(model, &placed)).unwrap_or(&placed);
        let places = shaped.iter().map(|it| it.translation.into()).collect();
        let meanings = model.nodes.iter().map(|node| Meaning::of(&node.name)).collect();
        let mut skeleton = Self {
            model,
            has_other_bodies: false,
            base,
            placed,
            frames,
            places,
            meanings,
            children,
            is_joint,
            is_keyed,
            acts,
            leads,
            flesh,
            families,
        };
        skeleton.keep_one_body();
        skeleton
    }

    /// Of several whole bodies, only the one that moves most is looked at, or else the first.
    fn keep_one_body(&mut self) {
        const WHOLE: u8 = 0b1111;
        // For each node, a bit for each limb that is named at or below it.
        let mut limbs = vec![0u8; self.is_joint.len()];
        for joint in (0..limbs.len()).rev() {
            let meaning = &self.meanings[joint];
            if let Some(side) = meaning.side.filter(|_| self.acts[joint] && !meaning.is_control()) {
                let [is_leg, is_arm] = [LEG_NAMES, ARM_NAMES].map(|names| u8::from(meaning.has(names[2])));
                limbs[joint] |= (is_leg | is_arm << 2) << side as u8;
            }
            if let Some(parent) = self.model.nodes[joint].parent {
                limbs[parent.0] |= limbs[joint];
            }
        }
        let is_whole = |joint: &NodeId| limbs[joint.0] == WHOLE;
        let bodies: Vec<NodeId> =
            self.joints().filter(|it| is_whole(it) && !self.children[it.0].iter().any(is_whole)).collect();
        let moving = self.model.clips.iter().flat_map(|clip| &clip.channels).filter(|it| it.moves());
        let stillness = |&top: &NodeId| {
            -(moving.clone().filter_map(Channel::node).filter(|&it| self.is_within(it, top)).count() as f32)
        };
        let Some(kept) = least_by(bodies.iter().copied().take(MOST_BODIES).filter(|_| bodies.len() > 1), stillness)
        else {
            return;
        };
        let mut is_other = vec![false; limbs.len()];
        for (index, node) in self.model.nodes.iter().enumerate() {
            is_other[index] = node.parent.is_some_and(|parent| is_other[parent.0])
                || (limbs[index] == WHOLE && !self.is_within(kept, NodeId(index)));
            if is_other[index] {
                (self.is_joint[index], self.acts[index], self.leads[index]) = (false, false, false);
                self.children[index].clear();
            }
        }
        self.children.iter_mut().for_each(|children| children.retain(|child| !is_other[child.0]));
        self.has_other_bodies = true;
    }

    pub(super) fn joints(&self) -> impl Iterator<Item = NodeId> + Clone {
        (0..self.is_joint.len()).filter(|&node| self.is_joint[node]).map(NodeId)
    }

    pub(super) fn at(&self, node: NodeId) -> Vec3 {
        self.places[node.0]
    }

    /// Whether `node` is `top` or below it.
    pub fn is_within(&self, node: NodeId, top: NodeId) -> bool {
        self.families[top.0].contains(&self.families[node.0].start)
    }

    /// A node and the joints above it.
    pub(super) fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.model.listed_parent(node))
    }

    /// The nearest joint that both are within.
    pub(super) fn fork(&self, a: NodeId, b: NodeId) -> Option<NodeId> {
        self.lineage(a).find(|&above| self.is_within(b, above))
    }

    /// The joints on the way from `top` down to `end`, without those two; none unless the one is under the other.
    pub fn between(&self, top: NodeId, end: NodeId) -> Vec<NodeId> {
        let mut joints: Vec<NodeId> =
            self.lineage(end).skip(1).take_while(|&it| it != top && self.is_within(it, top)).collect();
        joints.reverse();
        joints
    }

    /// Where a bone is seen to end if no joint with a role says so: at its furthest child, or at the end of its vertices.
    pub(super) fn seen_tip(&self, joint: NodeId, above: NodeId) -> Option<Vec3> {
        let (start, before) = (place(&self.placed, joint), place(&self.placed, above));
        let children = self.children[joint.0].iter().map(|&it| place(&self.placed, it));
        let is_long = |tip: &Vec3| tip.distance(start) > 0.3 * start.distance(before);
        least_by(children, |it| -it.distance(start))
            .filter(is_long)
            .or_else(|| self.flesh.tip(joint, start).filter(is_long))
    }

    /// The same in the joint's own space. Where nothing shows it, the bone is like the one from `above`.
    pub(super) fn tip_of(&self, joint: NodeId, above: NodeId) -> Vec3 {
        let like_above = self.placed[above.0].inverse().transform_point3(place(&self.placed, joint));
        let Some(tip) = self.seen_tip(joint, above) else { return like_above };
        let tip = self.placed[joint.0].inverse().transform_point3(tip);
        // Vertices give the length well and the direction roughly. Most tools lay every bone along the same own axis.
        let usual = like_above.normalize_or_zero() * tip.length();
        if self.children[joint.0].is_empty() && usual.angle_between(tip) < 0.35 { usual } else { tip }
    }
}

/// A leaf that holds a mesh is no joint, unless it is keyed or in a skin. Such nodes are often named after their joints.
fn joints(model: &Model, is_keyed: &[bool]) -> Vec<bool> {
    let mut is_joint = vec![true; model.nodes.len()];
    let holders = model.parts.iter().map(|part| part.node);
    let unnamed = |node: NodeId| model.nodes[node.0].helper || model.nodes[node.0].name.is_empty();
    for holder in holders.flat_map(|it| [Some(it), model.nodes[it.0].parent.filter(|_| unnamed(it))]).flatten() {
        is_joint[holder.0] = is_keyed[holder.0];
    }
    model.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| is_joint[joint.0] = true);
    for (index, node) in model.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent.filter(|_| is_joint[index]) {
            is_joint[parent.0] = true;
        }
        is_joint[index] &= !node.helper;
    }
    is_joint
}

/// The bind pose. A body that was mirrored after it was bound plays mirrored, and so is measured that way.
fn skinned_base(model: &Model) -> Pose {
    let mut pose = Pose::bind(model);
    for (local, node) in pose.locals.iter_mut().zip(&model.nodes) {
        if local.scale.element_product() * node.rest.scale.element_product() < 0.0 {
            *local = node.rest;
        }
    }
    pose
}

fn unskinned_base(model: &Model) -> Pose {
    let mut pose = Pose::rest(model);
    for (local, node) in pose.locals.iter_mut().zip(&model.nodes) {
        *local = node.stated_bind.as_deref().copied().unwrap_or(node.rest);
    }
    // Some files have no offsets at rest, and key the lengths of their bones instead.
    let mut filled = 0;
    for channel in model.clips.iter().take(1).flat_map(|clip| &clip.channels) {
        if let Channel::Translation(node, track) = channel
            && model.nodes[node.0].parent.is_some()
            && pose.locals[node.0].translation == Vec3::ZERO
            && !track.varies(|a, b| a.distance(b) > 0.2 * b.length())
        {
            pose.locals[node.0].translation = track.sample(0.0);
            filled += usize::from(track.sample(0.0) != Vec3::ZERO);
        }
    }
    if filled > 4 && model.has_surface() {
        crate::anim::plain::sample(model, ClipId(0), 0.0, &mut pose);
    }
    pose
}

fn frames(model: &Model) -> Vec<Vec<Affine3A>> {
    let keyed = (0..model.clips.len()).filter(|&clip| !model.clips[clip].channels.is_empty());
    let (moving, still): (Vec<usize>, Vec<usize>) = keyed.partition(|&clip| model.clips[clip].moves());
    let clips = if moving.is_empty() { still } else { moving };
    let clips: Vec<usize> = clips.iter().copied().step_by(clips.len().div_ceil(MOST_CLIPS).max(1)).collect();
    let each = FRAMES.min(MOST_PLACED / model.nodes.len().max(1)).div_ceil(clips.len().max(1));
    let mut sampler = Sampler::new(model);
    let mut frame = |clip: usize, step: usize| {
        sampler.sample(ClipId(clip), model.clips[clip].duration_s * step as f32 / each as f32).to_vec()
    };
    clips
        .iter()
        .flat_map(|&clip| (0..=each).map(move |step| (clip, step)))
        .map(|(clip, step)| frame(clip, step))
        .collect()
}

/// Whether nearly all bones lie along one axis, as when each offset is along its bone's own.
fn is_strung_out(model: &Model, placed: &[Affine3A]) -> bool {
    let bones = model
        .nodes
        .iter()
        .zip(placed)
        .filter_map(|(node, own)| Some(own.translation - placed[node.parent?.0].translation));
    let lengths: glam::Vec3A = bones.map(|bone| bone.abs()).sum();
    lengths.max_element() >= 0.75 * lengths.element_sum()
}
