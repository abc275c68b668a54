//! Works out how the units and axes of one file's skeleton relate to another's.
//!
//! Joints are compared by their offsets from their parents, which do not depend on the pose that a file was saved in.
//! The nodes that only hold the skeleton, such as an armature, are compared by where they rest.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3};

use super::reframe::{Reframe, settled};
use super::{Model, Node, NodeId, Skin, Transform};

/// Two bodies may differ in size by this factor and still be in one unit.
const MOST_PROPORTION: f32 = 3.0;
const METRES_PER_INCH: f32 = 0.0254;

/// How a source model's nodes sit on a skeleton.
pub(crate) struct Fit {
    /// The skeleton's unit of bone length for one of the source's.
    pub scale: f32,
    /// For each source node, the way from its own space to that of its match, or of the copy that would stand for it.
    pub frames: Vec<Transform>,
    /// For each source node, the way to restate its local transforms there.
    pub reframes: Vec<Reframe>,
}

impl Node {
    /// Ends the name of a helper that holds the uneven part of its parent's scale. Only a file that stretches the parent
    /// has one, and the other nodes' transforms are the same either way.
    pub(crate) const STRETCH_SUFFIX: &str = " (stretch)";

    pub(crate) fn is_stretch(&self) -> bool {
        self.helper && self.name.ends_with(Self::STRETCH_SUFFIX)
    }
}

impl Model {
    /// The stretch helpers that some clip really stretches.
    #[cfg(any(test, feature = "app"))]
    pub(crate) fn stretched_helpers(&self) -> std::collections::BTreeSet<NodeId> {
        let channels = self.clips.iter().flat_map(|clip| &clip.channels);
        channels
            .filter(|it| it.stretches())
            .filter_map(|it| it.node())
            .filter(|it| self.nodes[it.0].is_stretch())
            .collect()
    }
}

/// Nodes and where they rest in their model, unstretched.
struct RestingNodes<'a> {
    nodes: &'a [Node],
    model_from_node: Vec<Affine3A>,
    skinned: Vec<bool>,
}

impl<'a> RestingNodes<'a> {
    fn new(nodes: &'a [Node], skins: &[Skin]) -> Self {
        let locals: Vec<Transform> =
            nodes.iter().map(|node| if node.is_stretch() { Transform::IDENTITY } else { node.rest }).collect();
        let mut rig = Self { nodes, model_from_node: Vec::new(), skinned: vec![false; nodes.len()] };
        super::palette::accumulate(nodes, &locals, &mut rig.model_from_node);
        for joint in skins.iter().flat_map(|skin| &skin.joints) {
            let stretched = nodes[joint.0].parent.filter(|_| nodes[joint.0].is_stretch());
            rig.skinned[stretched.unwrap_or(*joint).0] = true;
        }
        rig
    }

    fn at(&self, node: Option<NodeId>) -> Affine3A {
        node.map_or(Affine3A::IDENTITY, |node| self.model_from_node[node.0])
    }

    fn ancestors(&self, node: usize) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.nodes[node].parent, |above| self.nodes[above.0].parent)
    }
}

impl Fit {
    /// `nodes` must have parents first. `matches` has the skeleton's node, if any, for each of the source's.
    pub fn new(nodes: &[Node], skins: &[Skin], source: &Model, matches: &[Option<NodeId>]) -> Self {
        let (own, other) = (RestingNodes::new(nodes, skins), RestingNodes::new(&source.nodes, &source.skins));
        let holders = holders(&own, &other, source, matches);
        let joint = |from: usize| {
            matches[from].filter(|_| !holders[from] && !source.nodes[from].is_only_named).map(|to| (to.0, from))
        };
        let joints: Vec<(usize, usize)> = (0..matches.len()).filter_map(joint).collect();
        let bones: Vec<[Transform; 2]> = (joints.iter())
            .filter(|&&(to, from)| {
                let above = source.nodes[from].parent.and_then(|parent| joint(parent.0));
                above.is_some_and(|(above, _)| nodes[to].parent == Some(NodeId(above)))
            })
            .map(|&(to, from)| [nodes[to].rest, source.nodes[from].rest])
            .filter(|pair| pair.iter().all(|rest| rest.translation.length() > 1e-9))
            .collect();

        let mut family = vec![0usize; matches.len()];
        for (from, node) in source.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                family[parent.0] += family[from] + usize::from(matches[from].is_some());
            }
        }
        let top = joints.iter().rev().copied().max_by_key(|&(_, from)| family[from]);
        let declared = top.map(|(to, from)| size(other.model_from_node[from]) / size(own.model_from_node[to]));
        let scale = unit(&bones, declared.filter(|ratio| ratio.is_normal()).unwrap_or(1.0));
        let joint_frame = Transform { rotation: axes(&bones), scale: Vec3::splat(scale), ..Transform::IDENTITY };
        let reach = bones.iter().map(|[rest, _]| rest.translation.length()).fold(0.0, f32::max);
        let model_from_source = top.map_or(Affine3A::IDENTITY, |top| placement(&own, &other, top, joint_frame, reach));

        let mut fit = Self { scale, frames: Vec::new(), reframes: Vec::new() };
        for (from, node) in source.nodes.iter().enumerate() {
            let mut frame = joint_frame;
            let inherited = node.parent.map(|parent| fit.frames[parent.0]);
            let mut parent = inherited.unwrap_or_else(|| settled(model_from_source, reach));
            if node.is_only_named {
                (parent, frame) = (Transform::IDENTITY, Transform::IDENTITY);
            } else if let Some(to) = matches[from] {
                let new_parent = nodes[to.0].parent;
                let across = |model_from_source: Affine3A| {
                    settled(own.at(new_parent).inverse() * model_from_source * other.at(node.parent), reach)
                };
                match other.ancestors(from).find_map(|above| Some((above, matches[above.0]?))) {
                    None => parent = across(model_from_source),
                    Some((above, its)) if Some(above) == node.parent && Some(its) == new_parent => {}
                    Some((above, its)) => {
                        let link = fit.frames[above.0].to_affine();
                        parent = across(own.at(Some(its)) * link * other.at(Some(above)).inverse());
                    }
                }
                if holders[from] {
                    // Its own frame takes up the difference, so that rest maps to rest.
                    let (rest, moved) = (nodes[to.0].rest, parent.to_affine() * node.rest.to_affine());
                    frame = settled(rest.to_affine().inverse() * moved, reach);
                    frame.translation = Vec3::ZERO;
                    parent.translation += rest.translation - Vec3::from(moved.translation);
                }
            }
            fit.frames.push(frame);
            fit.reframes.push(Reframe::new(parent, frame, node.rest));
        }
        fit
    }
}

/// For each source node, whether it is matched and only holds what is below it. Such nodes carry a file's conventions.
fn holders(own: &RestingNodes<'_>, other: &RestingNodes<'_>, source: &Model, matches: &[Option<NodeId>]) -> Vec<bool> {
    let (mut keyed, mut moves) = (vec![false; matches.len()], vec![false; matches.len()]);
    let channels = source.clips.iter().flat_map(|clip| &clip.channels);
    channels.clone().filter_map(|it| it.node()).for_each(|node| keyed[node.0] = true);
    channels.filter(|it| it.moves()).filter_map(|it| it.node()).for_each(|node| moves[node.0] = true);
    let mut children = vec![0usize; matches.len()];
    source
        .nodes
        .iter()
        .filter(|node| !node.helper)
        .filter_map(|node| node.parent)
        .for_each(|parent| children[parent.0] += 1);
    let any_skin = own.skinned.contains(&true) || other.skinned.contains(&true);

    let (mut holders, mut on_top) = (vec![false; matches.len()], vec![false; matches.len()]);
    for (from, node) in source.nodes.iter().enumerate() {
        on_top[from] = node.parent.is_none_or(|it| on_top[it.0] && (holders[it.0] || matches[it.0].is_none()));
        let Some(to) = matches[from].filter(|_| on_top[from]) else { continue };
        let rest = own.nodes[to.0].rest;
        let aloft = [rest, node.rest].map(|rest| rest.translation != Vec3::ZERO);
        let at_origin = !moves[from] && aloft == [false; 2];
        // Hips need not have weights of their own, as in a 3ds Max biped, and a clip's file rests in any pose.
        let is_hips = keyed[from] && aloft == [true; 2];
        let skinned = own.skinned[to.0] || other.skinned[from];
        holders[from] = is_unit_change(rest.scale.length() / node.rest.scale.length())
            || if skinned { at_origin && children[from] == 1 } else { (any_skin && !is_hips) || at_origin };
    }
    holders
}

fn size(matrix: Affine3A) -> f32 {
    matrix.matrix3.as_dmat3().determinant().abs().cbrt() as f32
}

fn is_unit_change(ratio: f32) -> bool {
    ratio.ln().abs() > MOST_PROPORTION.ln()
}

/// The factor between units: the one that the files' scales declare if the bones bear it out, else a customary one.
fn unit(bones: &[[Transform; 2]], declared: f32) -> f32 {
    let ratios = bones.iter().map(|[own, other]| own.translation.length() / other.translation.length());
    let mut ratios: Vec<f32> = ratios.filter(|ratio| ratio.is_normal()).collect();
    ratios.sort_by(f32::total_cmp);
    let measured = ratios.get(ratios.len() / 2).copied().unwrap_or(declared);
    if !is_unit_change(measured) {
        return 1.0;
    }
    let near = |a: f32, b: f32, share: f32| (a / b).ln().abs() < share;
    let decimal = 10f64.powi(measured.log10().round() as i32) as f32;
    if near(measured, declared, MOST_PROPORTION.ln()) && !near(declared, decimal, 1e-4) {
        return declared;
    }
    let inches = [METRES_PER_INCH, 1.0 / METRES_PER_INCH].into_iter().find(|&it| near(measured, it, 0.15));
    inches.filter(|_| !near(declared, decimal, 1e-4)).unwrap_or(decimal)
}

/// The swap of axes, if any, that clearly lines the source's bones up with the skeleton's.
fn axes(bones: &[[Transform; 2]]) -> Quat {
    let mean = |of: &dyn Fn(&[Transform; 2]) -> f32| bones.iter().map(of).sum::<f32>() / bones.len().max(1) as f32;
    let misfit = |turn: Quat| mean(&|[own, other]| own.translation.angle_between(turn * other.translation));
    // Bones that all run one way leave a roll open, which the rest rotations settle, or else the least turn.
    let cost = |turn: Quat| {
        let posture = mean(&|[own, other]| own.rotation.angle_between(turn * other.rotation * turn.inverse()));
        misfit(turn) + 0.05 * posture + 0.005 * turn.angle_between(Quat::IDENTITY)
    };
    let quarters = |axis: Vec3| (0..4).map(move |count| Quat::from_axis_angle(axis, count as f32 * FRAC_PI_2));
    let ups = quarters(Vec3::X).chain(quarters(Vec3::Z).skip(1).step_by(2));
    let turns = ups.flat_map(|up| quarters(Vec3::Y).map(move |roll| up * roll));
    let best = turns.map(|turn| (cost(turn), turn)).min_by(|a, b| a.0.total_cmp(&b.0));
    let plain = misfit(Quat::IDENTITY);
    best.map(|(_, turn)| turn).filter(|&turn| plain > 0.15 && misfit(turn) < 0.5 * plain).unwrap_or(Quat::IDENTITY)
}

/// The way from the source's model space to the skeleton's: of the likely ones, that which best lands the top joint on
/// its match. The first keeps its keys as they are, so it wins unless another is clearly better.
fn placement(
    own: &RestingNodes<'_>,
    other: &RestingNodes<'_>,
    (to, from): (usize, usize),
    frame: Transform,
    reach: f32,
) -> Affine3A {
    let (wanted, given) = (own.model_from_node[to] * frame.to_affine(), other.model_from_node[from]);
    let as_keyed = own.at(own.nodes[to].parent) * frame.to_affine() * other.at(other.nodes[from].parent).inverse();
    let scale = Vec3::splat(size(wanted) / size(given));
    let upright = [0.0, -FRAC_PI_2, FRAC_PI_2]
        .map(|tilt| Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_x(tilt), Vec3::ZERO));
    let span = wanted.translation.length().max(reach * size(own.model_from_node[to])).max(1e-20);
    let cost = |candidate: Affine3A| {
        let [wanted, landed] = [wanted, candidate * given].map(Transform::from_affine);
        wanted.rotation.angle_between(landed.rotation) + 2.0 * wanted.translation.distance(landed.translation) / span
    };
    let costs = std::iter::once(as_keyed).chain(upright).map(|it| (cost(it), it)).filter(|it| it.0.is_finite());
    costs.reduce(|best, next| if next.0 < best.0 - 0.3 { next } else { best }).map_or(Affine3A::IDENTITY, |it| it.1)
}
