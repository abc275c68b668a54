//! Swaps a clip's left and right.
//!
//! Each joint takes its twin's change from a symmetric pose, seen in the mirror. So the joints' own axes do not matter, and
//! keys keep their times and their splines.

use std::collections::HashMap;

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3};

use super::sides::other_side;
use super::subject::model_from_parent;
use super::{Refusal, Subject};
use crate::anim::humanoid::{Mirror, Role, Sampler, frame_times, orientation, place, quantile, record, snapped};
use crate::check::rig::degrees;
use crate::model::{Channel, Clip, Interpolation, Model, MorphId, NodeId, Track, Transform, Value, accumulate};

/// How far most twins may be from each other's images in a symmetric pose, as a share of the model's size.
const LOPSIDED: f32 = 0.01;
/// A plane this near to one of the file's own is that one.
const SQUARE_RAD: f32 = 0.05;

/// A pose that is its own mirror image.
struct Symmetry<'a> {
    model: &'a Model,
    twins: Vec<NodeId>,
    locals: Vec<Transform>,
    placed: Vec<Affine3A>,
    reflection: Mat3A,
}

pub(super) fn mirror(subject: &Subject<'_>, clip: &Clip) -> Result<Clip, Refusal> {
    let (model, symmetry) = (subject.model, Symmetry::of(subject)?);
    let at_rest = model.node_ids().flat_map(|node| symmetry.uneven_rest(node));
    let mirrored = clip.with_channels(at_rest.collect());
    let mirrored = mirrored.overlaid(model, clip.channels.iter().map(|it| symmetry.channel(it)).collect());
    Ok(mirrored.overlaid(model, symmetry.misplaced_channels(clip, &mirrored)))
}

impl<'a> Symmetry<'a> {
    /// The bind pose, or else a humanoid's T pose.
    fn of(subject: &Subject<'a>) -> Result<Self, Refusal> {
        let (model, (skeleton, found)) = (subject.model, subject.mapped());
        let (mut locals, mut placed) = (skeleton.base.locals.clone(), skeleton.placed.clone());
        let mut plane = Mirror::of(model, &found.joints, &placed);
        let mut twins = plane.twins(model, &placed);
        for (role, &joint) in found.joints.iter().filter(|(role, _)| matches!(role, Role::Limb(..))) {
            if let Some(&twin) =
                found.joints.get(&role.mirrored()).filter(|it| twins[it.0] == **it && twins[joint.0] == joint)
            {
                (twins[joint.0], twins[twin.0]) = (twin, joint);
            }
        }
        let pairs = || (0..twins.len()).map(NodeId).filter(|&it| it < twins[it.0]).map(|it| [it, twins[it.0]]);
        pairs().next().ok_or(Refusal::NoPairs)?;
        let mismatch = |plane: Mirror| {
            let gaps = pairs().map(|[one, other]| plane.image(place(&placed, one)).distance(place(&placed, other)));
            quantile(gaps, 0.8).unwrap_or(0.0)
        };
        // A creature need not face along the file's front, so its widest pair proposes a plane too.
        let places = pairs().map(|pair| pair.map(|it| place(&placed, it)));
        let widest = places.max_by(|a, b| a[0].distance(a[1]).total_cmp(&b[0].distance(b[1])));
        let across = widest.and_then(|[a, b]| Some(Mirror { point: a.midpoint(b), normal: (a - b).try_normalize()? }));
        plane = across.filter(|&other| mismatch(other) < 0.5 * mismatch(plane)).unwrap_or(plane);

        let is_lopsided = mismatch(plane) > LOPSIDED * subject.rig().size;
        match subject.biped().filter(|_| is_lopsided) {
            Some(body) => {
                let upright = body.ground.model_from_upright;
                let turn = |node: NodeId| match node != body.hips && skeleton.is_within(body.hips, node) {
                    true => Quat::IDENTITY,
                    false => upright * body.segment(node, &skeleton.placed).inverse(),
                };
                for (index, (local, node)) in locals.iter_mut().zip(&model.nodes).enumerate() {
                    let axes = node.parent.map_or(Quat::IDENTITY, |it| orientation(&skeleton.placed[it.0]));
                    let above = node.parent.map_or(Quat::IDENTITY, turn) * axes;
                    local.rotation = (above.inverse() * turn(NodeId(index)) * axes * local.rotation).normalize();
                }
                accumulate(&model.nodes, &locals, &mut placed);
                plane.normal = upright * Vec3::X;
            }
            None if mismatch(plane) > 5.0 * LOPSIDED * subject.rig().size => return Err(Refusal::Lopsided),
            None => {}
        }
        let normal = snapped(plane.normal, Quat::IDENTITY, SQUARE_RAD);
        let [x, y, z] = Vec3::AXES.map(|axis| axis.reflect(normal));
        let mut symmetry = Self { model, twins, locals, placed, reflection: Mat3::from_cols(x, y, z).into() };
        symmetry.centre(normal, &subject.rig().rest.model_from_node);
        Ok(symmetry)
    }

    /// Moves a body that was bound beside the origin onto it, if that is nearer to where it rests.
    fn centre(&mut self, normal: Vec3, rest: &[Affine3A]) {
        let ids = || (0..self.twins.len()).map(NodeId);
        let beside =
            |pose: &[Affine3A], node: NodeId| place(pose, node).midpoint(place(pose, self.twins[node.0])).dot(normal);
        let middle = |pose: &[Affine3A]| {
            quantile(ids().filter(|it| self.twins[it.0] != *it).map(|it| beside(pose, it)), 0.5).unwrap_or(0.0)
        };
        let bound = middle(&self.placed);
        let is_as_bound = |distance: f32| (distance - bound).abs() <= distance.abs();
        if is_as_bound(middle(rest)) {
            return;
        }
        let mut is_moved = vec![false; self.twins.len()];
        for node in ids() {
            let parent = self.parent(node);
            is_moved[node.0] = parent.is_some_and(|it| is_moved[it.0]);
            if !is_moved[node.0] && is_as_bound(beside(&self.placed, node)) {
                let above = model_from_parent(self.model, &self.placed, node);
                let shift = above.inverse().transform_vector3(-bound * normal);
                self.locals[node.0].translation += if shift.is_finite() { shift } else { Vec3::ZERO };
                is_moved[node.0] = true;
            }
        }
        accumulate(&self.model.nodes, &self.locals, &mut self.placed);
    }

    fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.model.nodes[node.0].parent
    }

    /// Whether its twin hangs from its parent's twin.
    fn is_regular(&self, node: NodeId) -> bool {
        self.parent(self.twins[node.0]) == self.parent(node).map(|parent| self.twins[parent.0])
    }

    /// Takes a direction in the space of `from` to its image in the space of `to`. `None` is model space.
    fn across(&self, from: Option<NodeId>, to: Option<NodeId>) -> Mat3A {
        let axes = |node: Option<NodeId>| node.map_or(Mat3A::IDENTITY, |node| self.placed[node.0].matrix3);
        Some(axes(to).inverse() * self.reflection * axes(from)).filter(Mat3A::is_finite).unwrap_or_default()
    }

    /// The channel as its twin gets it.
    fn channel(&self, channel: &Channel) -> Channel {
        let mut mirrored = channel.clone();
        if let Channel::Morph(morph, _) = &mut mirrored {
            *morph = twin_morph(self.model, *morph);
        }
        // A joint that only one side has, such as a sword's, stays as it is.
        let Some(from) = channel.node().filter(|&it| self.twins[it.0] != it || self.is_regular(it)) else {
            return mirrored;
        };
        let to = self.twins[from.0];
        let (given, own) = (self.locals[from.0], self.locals[to.0]);
        let across = self.across(self.parent(from), self.parent(to));
        mirrored.node_mut().into_iter().for_each(|node| *node = to);
        match &mut mirrored {
            Channel::Translation(_, track) => {
                track.map_affine(|it| across * it, own.translation - across * given.translation)
            }
            Channel::Rotation(_, track) => {
                let turn = orientation(&Affine3A::from_mat3(across.into()));
                let after = given.rotation.inverse() * turn.inverse() * own.rotation;
                track.map_affine(|it| turn * it * after, Quat::from_array([0.0; 4]));
            }
            Channel::Scale(_, track) => {
                // Which of the twin's axes each axis lies along.
                let axes = Mat3::from_quat(orientation(&Affine3A::from_mat3(self.across(Some(from), Some(to)).into())));
                let shares = Mat3::from_cols_array(&axes.to_cols_array().map(|it| it * it));
                if given.scale.recip().is_finite() {
                    track.map_affine(|it| own.scale * (shares * (it / given.scale)), Vec3::ZERO);
                }
            }
            Channel::Morph(..) | Channel::Control(..) => {}
        }
        mirrored
    }

    /// What its twin needs where the clip leaves a node at rest, and the rest pose is not symmetric.
    fn uneven_rest(&self, node: NodeId) -> impl Iterator<Item = Channel> {
        fn held<T: Value>(value: T) -> Track<T> {
            Track::new(Interpolation::Linear, [(0.0, value)])
        }
        let rest = |node: NodeId| self.model.nodes[node.0].rest;
        let Transform { translation, rotation, scale } = rest(node);
        let still = [
            Channel::Translation(node, held(translation)),
            Channel::Rotation(node, held(rotation)),
            Channel::Scale(node, held(scale)),
        ];
        let differs = |a: Vec3, b: Vec3| a.distance(b) > 1e-3 * a.length().max(b.length()).max(1e-3);
        still.into_iter().map(|it| self.channel(&it)).filter(move |channel| match channel {
            Channel::Translation(node, track) => differs(track.sample(0.0), rest(*node).translation),
            Channel::Rotation(node, track) => degrees(track.sample(0.0), rest(*node).rotation) > 0.05,
            Channel::Scale(node, track) => differs(track.sample(0.0), rest(*node).scale),
            Channel::Morph(..) | Channel::Control(..) => false,
        })
    }

    /// Twins that hang from unlike parents cannot swap their keys, so they are placed frame by frame.
    fn misplaced_channels(&self, clip: &Clip, mirrored: &Clip) -> Vec<Channel> {
        let is_misplaced = |node: &NodeId| self.twins[node.0] != *node && !self.is_regular(*node);
        let nodes: Vec<(NodeId, bool)> =
            (0..self.twins.len()).map(NodeId).filter(is_misplaced).map(|it| (it, true)).collect();
        if nodes.is_empty() {
            return Vec::new();
        }
        let [one, other] = [nodes[0].0, self.twins[nodes[0].0.0]].map(|it| place(&self.placed, it));
        let image = Affine3A { matrix3: self.reflection, translation: (other - self.reflection * one).into() };
        let twin_from_node = |node: NodeId| (image * self.placed[self.twins[node.0].0]).inverse() * self.placed[node.0];
        let offsets: HashMap<NodeId, Affine3A> = nodes.iter().map(|&(node, _)| (node, twin_from_node(node))).collect();
        let times = frame_times(clip, self.twins.len());
        let pose = |[given, own]: &mut [Sampler<'_>; 2], frame: usize| {
            given.sample_clip(clip, times[frame]);
            own.sample_clip(mirrored, times[frame]);
            for (index, local) in own.pose.locals.iter_mut().enumerate() {
                let above = model_from_parent(self.model, &own.placed, NodeId(index));
                if let Some(&offset) = offsets.get(&NodeId(index)) {
                    let wanted = above.inverse() * image * given.placed[self.twins[index].0] * offset;
                    let unscaled = Transform::from_affine(wanted * Affine3A::from_scale(local.scale.recip()));
                    *local = Some(Transform { scale: local.scale, ..unscaled })
                        .filter(Transform::is_finite)
                        .unwrap_or(*local);
                }
                own.placed[index] = above * local.to_affine();
            }
        };
        let samplers = || [Sampler::new(self.model), Sampler::new(self.model)];
        record(&times, &nodes, samplers, pose, |[_, own], node| own.pose.locals[node.0])
    }
}

/// The morph that is named for the other side, in the same part or in the part that is; else the same one.
fn twin_morph(model: &Model, morph: MorphId) -> MorphId {
    let (part_name, name) = (&model.parts[morph.part.0].name, &model.mesh_of(morph.part).morphs[morph.target].name);
    let (other_part, other) = (other_side(part_name), other_side(name));
    let part = model.part_ids().find(|it| other_part != *part_name && model.parts[it.0].name == other_part);
    let part = part.unwrap_or(morph.part);
    if part == morph.part && other == *name {
        return morph;
    }
    model.mesh_of(part).morphs.iter().position(|it| it.name == other).map_or(morph, |target| MorphId { part, target })
}
