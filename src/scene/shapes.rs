//! What showing a model needs to know about it, worked out once: its joints and bones, their size, and what each moves.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::anim;
use crate::model::{Bounds, Channel, ClipId, Model, NodeId, Palette, PartId, Pose};

#[derive(Clone, Debug)]
pub(crate) struct BoneShapes {
    /// Whether each node is part of the skeleton, rather than a mesh's holder, a camera or a group.
    pub is_joint: Vec<bool>,
    /// Whether each node has vertices weighted to it, or is the joint that carries a rigid part.
    pub deforms: Vec<bool>,
    /// The nearest joint above each node.
    pub joint_above: Vec<Option<NodeId>>,
    /// The diagonal of the model at rest; above 0.
    pub size: f32,
    pub ground_y: f32,
    /// The length of a typical bone.
    pub bone_length: f32,
    /// The node behind each palette slot.
    pub slot_nodes: Vec<NodeId>,
    pub bind: Palette,
    /// For each part, the palette slots that move it, and the box in mesh space of the vertices that each moves.
    reach: Vec<Vec<(usize, Bounds)>>,
}

impl BoneShapes {
    pub fn new(model: &Model) -> Self {
        let is_joint = find_joints(model);
        let mut joint_above: Vec<Option<NodeId>> = Vec::with_capacity(model.nodes.len());
        for node in &model.nodes {
            joint_above.push(node.parent.and_then(|it| if is_joint[it.0] { Some(it) } else { joint_above[it.0] }));
        }
        let reach: Vec<Vec<(usize, Bounds)>> = model.part_ids().map(|part| reach(model, part)).collect();
        let skin_joints: Vec<NodeId> = model.skins.iter().flat_map(|skin| &skin.joints).copied().collect();
        let mut deforms = vec![false; model.nodes.len()];
        for (part, slots) in model.parts.iter().zip(&reach) {
            let nearest_joint = |node: NodeId| if is_joint[node.0] { Some(node) } else { joint_above[node.0] };
            let carrier = nearest_joint(part.node);
            let joints = slots
                .iter()
                .filter_map(|&(slot, _)| skin_joints.get(slot).map_or(carrier, |&joint| nearest_joint(joint)));
            joints.for_each(|joint| deforms[joint.0] = true);
        }
        if !deforms.contains(&true) {
            deforms.clone_from(&is_joint);
        }

        let slot_nodes = skin_joints.into_iter().chain(model.parts.iter().map(|part| part.node)).collect();
        let bind = Palette::new(model, &Pose::bind(model));
        let mut shapes = Self {
            is_joint,
            deforms,
            joint_above,
            size: 1.0,
            ground_y: 0.0,
            bone_length: 0.1,
            slot_nodes,
            bind,
            reach,
        };
        let rest = Palette::new(model, &Pose::rest(model));
        let mut bounds: Bounds = model.part_ids().flat_map(|part| anim::deform(model, &rest, part).positions).collect();
        if bounds.diagonal() == 0.0 {
            // Motion capture rests with its hips at the origin, and only stands on its ground once it plays.
            let mut pose = Pose::rest(model);
            if !model.clips.is_empty() {
                anim::sample(model, ClipId(0), 0.0, &mut pose);
            }
            bounds = shapes.joint_positions(&Palette::new(model, &pose)).collect();
        }
        if bounds.diagonal().is_normal() {
            shapes.size = bounds.diagonal();
        }
        // The ground is at 0 for anything that stands, hovers or is slightly sunk there.
        if !bounds.is_empty() && !(-0.08 * shapes.size..shapes.size).contains(&bounds.min.y) {
            shapes.ground_y = bounds.min.y;
        }
        let lengths = shapes.bones().map(|(head, tail)| position(&rest, head).distance(position(&rest, tail)));
        let mut lengths: Vec<f32> = lengths.filter(|length| *length > 1e-4 * shapes.size).collect();
        lengths.sort_by(f32::total_cmp);
        shapes.bone_length =
            lengths.get(lengths.len() / 2).map_or(0.1 * shapes.size, |median| median.min(0.2 * shapes.size));
        shapes
    }

    pub fn joints(&self) -> impl Iterator<Item = NodeId> {
        (0..self.is_joint.len()).filter(|&node| self.is_joint[node]).map(NodeId)
    }

    /// The node itself if it is a joint, else the joint that carries it.
    pub fn nearest_joint(&self, node: NodeId) -> Option<NodeId> {
        if self.is_joint[node.0] { Some(node) } else { self.joint_above[node.0] }
    }

    /// Each joint that has one above it, after that one. The bone between them belongs to the upper.
    pub fn bones(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.joints().filter_map(|tail| Some((self.joint_above[tail.0]?, tail)))
    }

    pub fn joint_positions(&self, palette: &Palette) -> impl Iterator<Item = Vec3> {
        self.joints().map(|joint| position(palette, joint))
    }

    /// A box around a posed part, at the cost of its joints rather than its vertices. A skinned vertex lies between the
    /// places where its joints would each put it, so the box holds it, though not tightly.
    pub fn posed_bounds(&self, palette: &Palette, part: PartId) -> Bounds {
        let moved = |&(slot, bounds): &(usize, Bounds)| {
            bounds.corners().map(move |corner| palette.matrices[slot].transform_point3(corner))
        };
        self.reach[part.0].iter().flat_map(moved).collect()
    }

    /// Whether a pose mirrors a part; `None` if its joints disagree.
    pub fn mirrored(&self, palette: &Palette, part: PartId) -> Option<bool> {
        let mut signs =
            self.reach[part.0].iter().map(|&(slot, _)| palette.matrices[slot].matrix3.as_dmat3().determinant() < 0.0);
        let first = signs.next()?;
        signs.all(|sign| sign == first).then_some(first)
    }
}

pub(super) fn position(palette: &Palette, node: NodeId) -> Vec3 {
    palette.model_from_node[node.0].translation.into()
}

/// Skinned joints, animated nodes that hold no mesh, and the bare nodes below either. With no skin, every node.
/// Never a helper.
fn find_joints(model: &Model) -> Vec<bool> {
    let mut linked = vec![false; model.nodes.len()];
    for (index, parent) in (0..linked.len()).filter_map(|index| Some((index, model.listed_parent(NodeId(index))?))) {
        (linked[index], linked[parent.0]) = (true, true);
    }
    let has_tree = linked.contains(&true);
    let mut is_joint = vec![model.skins.is_empty(); model.nodes.len()];
    let mut bare = vec![true; model.nodes.len()];
    for part in &model.parts {
        let holder = model.nodes[part.node.0].helper.then(|| model.listed_parent(part.node)).flatten();
        bare[holder.unwrap_or(part.node).0] = false;
    }
    model.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| is_joint[joint.0] = true);
    for node in model.clips.iter().flat_map(|clip| &clip.channels).filter_map(Channel::node) {
        is_joint[node.0] |= bare[node.0];
    }
    for (index, node) in model.nodes.iter().enumerate() {
        is_joint[index] |= bare[index] && node.parent.is_some_and(|parent| is_joint[parent.0]);
    }
    if !model.has_surface() && has_tree {
        // Cameras and lights stand alone, often far from the skeleton of a clip file.
        is_joint.iter_mut().zip(linked).for_each(|(is_joint, linked)| *is_joint &= linked);
    }
    is_joint.iter().zip(&model.nodes).map(|(&is_joint, node)| is_joint && !node.helper).collect()
}

fn reach(model: &Model, part: PartId) -> Vec<(usize, Bounds)> {
    let mesh = model.mesh_of(part);
    // How far all morphs at once, each at weight 1 or -1, could move each vertex.
    let mut play = vec![Vec3::ZERO; mesh.positions.len()];
    mesh.morphs.iter().flat_map(|morph| &morph.deltas).for_each(|it| play[it.vertex as usize] += it.position.abs());

    let first_joint = model.parts[part.0].skin.map(|skin| model.skin_starts[skin.0]);
    let mut boxes: BTreeMap<usize, Bounds> = BTreeMap::new();
    for (vertex, (&position, &play)) in mesh.positions.iter().zip(&play).enumerate() {
        let mut add = |slot: usize| {
            let bounds = boxes.entry(slot).or_insert(Bounds::EMPTY);
            bounds.add(position - play);
            bounds.add(position + play);
        };
        match (first_joint, mesh.influences.of(vertex)) {
            (None, _) | (_, []) => add(model.part_slot(part)),
            (Some(first), influences) => influences.iter().for_each(|it| add(first + usize::from(it.joint))),
        }
    }
    boxes.into_iter().collect()
}
