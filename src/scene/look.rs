//! The user's choices about how one actor is shown.

use glam::Vec3;

use super::shading::Shading;
use super::shapes::BoneShapes;
use crate::anim;
use crate::model::{Model, NodeId, Palette, PartId};

#[derive(Clone, Debug)]
pub(crate) struct Look {
    pub bones: BoneStyle,
    pub shading: Shading,
    /// Whether each part is drawn.
    pub shown: Vec<bool>,
    pub selected: Option<NodeId>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BoneStyle {
    pub visible: bool,
    pub names: bool,
    pub axes: bool,
    pub deforming_only: bool,
    /// For each node, whether it is in the mask or chain being edited, which shows even with bones off; or empty.
    pub marked: Vec<bool>,
}

impl Look {
    /// Shows every part that the file does, or the bones if there is none.
    pub fn new(model: &Model) -> Self {
        Self {
            bones: BoneStyle { visible: !model.has_surface(), ..BoneStyle::default() },
            shading: Shading::default(),
            shown: model.parts_on_show(),
            selected: None,
        }
    }

    pub fn shown_parts(&self) -> impl Iterator<Item = PartId> {
        (0..self.shown.len()).filter(|&part| self.shown[part]).map(PartId)
    }

    /// Those that the pose's keys do not hide either.
    pub fn visible_parts(&self, model: &Model, palette: &Palette) -> impl Iterator<Item = PartId> {
        self.shown_parts().filter(move |&part| palette.is_visible(model, part))
    }

    /// The points that a picture of this pose has to hold: the visible vertices, or with none the joints.
    pub fn points(&self, model: &Model, shapes: &BoneShapes, palette: &Palette) -> Vec<Vec3> {
        let parts = self.visible_parts(model, palette).take(if model.has_surface() { usize::MAX } else { 0 });
        let mut points: Vec<Vec3> = parts.flat_map(|part| anim::deform(model, palette, part).positions).collect();
        if points.is_empty() {
            points.extend(shapes.joint_positions(palette));
        }
        points
    }

    /// Whether the overlay includes a node. The selected one always shows.
    pub fn draws_joint(&self, shapes: &BoneShapes, node: NodeId) -> bool {
        let wanted = shapes.is_joint[node.0] && (shapes.deforms[node.0] || !self.bones.deforming_only);
        let marked = self.bones.marked.get(node.0) == Some(&true);
        self.selected == Some(node) || (wanted && (self.bones.visible || marked))
    }

    pub fn drawn_joints(&self, shapes: &BoneShapes) -> impl Iterator<Item = NodeId> {
        (0..shapes.is_joint.len()).map(NodeId).filter(|&node| self.draws_joint(shapes, node))
    }

    pub(super) fn drawn_bones(&self, shapes: &BoneShapes) -> impl Iterator<Item = (NodeId, NodeId)> {
        let both = |head: NodeId, tail: NodeId| self.draws_joint(shapes, head) && self.draws_joint(shapes, tail);
        shapes.bones().filter(move |&(head, tail)| self.selected == Some(head) || both(head, tail))
    }
}
