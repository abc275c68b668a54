//! The bone overlay: its shapes, and which joint is under the pointer.

use glam::{Vec2, Vec3};

use super::rig::position;
use super::{Line, Overlay, Point, Projection, Rig, View};
use crate::model::{NodeId, Palette};

const DEFORMING: Vec3 = Vec3::new(110.0, 200.0, 255.0);
const HELPER: Vec3 = Vec3::new(160.0, 165.0, 178.0);
const SELECTED: Vec3 = Vec3::new(255.0, 170.0, 40.0);
const MARKED: Vec3 = Vec3::new(130.0, 240.0, 120.0);
const AXES: [[u8; 4]; 3] = [[255, 85, 85, 255], [110, 230, 100, 255], [90, 150, 255, 255]];
const PICK_RADIUS_PT: f32 = 9.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct BoneStyle {
    pub visible: bool,
    pub names: bool,
    pub axes: bool,
    pub deforming_only: bool,
    /// For each node, whether it is in the mask or chain being edited, which shows even with bones off; or empty.
    pub marked: Vec<bool>,
}

impl View {
    /// Whether the overlay includes a node. The selected one always shows.
    pub fn draws_joint(&self, rig: &Rig, node: NodeId) -> bool {
        let wanted = rig.is_joint[node.0] && (rig.deforms[node.0] || !self.bones.deforming_only);
        let marked = self.bones.marked.get(node.0) == Some(&true);
        self.selected == Some(node) || (wanted && (self.bones.visible || marked))
    }

    pub fn drawn_joints(&self, rig: &Rig) -> impl Iterator<Item = NodeId> {
        (0..rig.is_joint.len()).map(NodeId).filter(|&node| self.draws_joint(rig, node))
    }

    fn drawn_bones(&self, rig: &Rig) -> impl Iterator<Item = (NodeId, NodeId)> {
        let both = |head: NodeId, tail: NodeId| self.draws_joint(rig, head) && self.draws_joint(rig, tail);
        rig.bones().filter(move |&(head, tail)| self.selected == Some(head) || both(head, tail))
    }
}

pub(super) fn draw(rig: &Rig, palette: &Palette, view: &View, overlay: &mut Overlay) {
    let light = view.camera.rotation() * Vec3::new(-0.45, 0.6, 0.66);
    let color = |joint: NodeId| {
        let plain = if rig.deforms[joint.0] { DEFORMING } else { HELPER };
        let unselected = if view.bones.marked.get(joint.0) == Some(&true) { MARKED } else { plain };
        if view.selected == Some(joint) { SELECTED } else { unselected }
    };
    // Joints shrink with the bones that meet at them, so that fingers stay apart.
    let ball = (0.09 * rig.bone_length).clamp(0.004 * rig.size, 0.009 * rig.size);
    let mut radii = vec![ball; rig.is_joint.len()];

    for (head, tail) in view.drawn_bones(rig) {
        let (from, to) = (position(palette, head), position(palette, tail));
        let Some(along) = (to - from).try_normalize() else { continue };
        let length = from.distance(to);
        for joint in [head, tail] {
            radii[joint.0] = radii[joint.0].min((0.16 * length).max(0.35 * ball));
        }
        // A control joint's link to its parent is no limb, and a full shape for each would bury the ones that are.
        if !rig.deforms[head.0] && !rig.deforms[tail.0] && view.selected != Some(head) {
            overlay.lines.push(Line::new(from, to, rgba(color(head), 130), 1.0));
            continue;
        }
        // The shape rolls with the joint, so that twist shows.
        let axes = palette.model_from_node[head.0].matrix3;
        let flat =
            [axes.x_axis, axes.z_axis].map(|axis| Vec3::from(axis).normalize_or_zero().reject_from_normalized(along));
        let side =
            flat.into_iter().find(|side| side.length() > 0.5).map_or(along.any_orthonormal_vector(), Vec3::normalize);
        let width = (0.11 * length).min(0.016 * rig.size);
        let waist = from + along * (0.2 * length).min(3.0 * width);
        octahedron([from, waist, to], side * width, color(head), light, overlay);
    }
    for joint in view.drawn_joints(rig) {
        let selected = view.selected == Some(joint);
        let (centre, radius) = (position(palette, joint), radii[joint.0] * if selected { 1.6 } else { 1.0 });
        let spine = [centre - Vec3::Y * radius, centre, centre + Vec3::Y * radius];
        octahedron(spine, Vec3::X * radius, color(joint).lerp(Vec3::splat(255.0), 0.35), light, overlay);
        if view.bones.axes || selected {
            let axes = palette.model_from_node[joint.0].matrix3;
            let length = if selected { 0.06 * rig.size } else { 5.0 * radius };
            for (axis, color) in [axes.x_axis, axes.y_axis, axes.z_axis].into_iter().zip(AXES) {
                overlay.lines.push(Line::new(
                    centre,
                    centre + Vec3::from(axis).normalize_or_zero() * length,
                    color,
                    1.6,
                ));
            }
        }
    }
}

fn rgba(color: Vec3, alpha: u8) -> [u8; 4] {
    [color.x as u8, color.y as u8, color.z as u8, alpha]
}

/// Two four-sided pyramids from a waist to its two tips, with each face shaded flat.
fn octahedron([head, waist, tail]: [Vec3; 3], side: Vec3, color: Vec3, light: Vec3, overlay: &mut Overlay) {
    let other = (tail - head).normalize_or_zero().cross(side);
    let ring = [side, other, -side, -other].map(|offset| waist + offset);
    for corner in 0..4 {
        let (a, b) = (ring[corner], ring[(corner + 1) % 4]);
        for face in [[a, b, tail], [b, a, head]] {
            let edges = [face[1] - face[0], face[2] - face[0]].map(Vec3::normalize_or_zero);
            let shade = 0.68 + 0.32 * edges[0].cross(edges[1]).normalize_or_zero().dot(light);
            overlay.triangles.extend(face.map(|position| Point { position, color: rgba(color * shade, 255) }));
        }
    }
}

/// The drawn joint at a point of the viewport, or else the one whose bone is there. Where several joints coincide, the
/// one after the selected one, so that clicking again reaches each.
pub(crate) fn pick_joint(
    rig: &Rig,
    palette: &Palette,
    view: &View,
    projection: &Projection,
    at: Vec2,
) -> Option<NodeId> {
    let screen = |joint: NodeId| projection.project(position(palette, joint));
    let nearest = |hits: &[(NodeId, f32)]| {
        let least = hits.iter().map(|hit| hit.1).fold(PICK_RADIUS_PT, f32::min);
        let tied: Vec<NodeId> = hits.iter().filter(|hit| hit.1 <= least + 0.5).map(|hit| hit.0).collect();
        let after = tied.iter().rposition(|&joint| view.selected == Some(joint)).map_or(0, |index| index + 1);
        tied.get(after).or(tied.first()).copied()
    };
    let joints = view.drawn_joints(rig).filter_map(|joint| Some((joint, screen(joint)?.distance(at))));
    let bones = view.drawn_bones(rig).filter_map(|(head, tail)| {
        let (from, to) = (screen(head)?, screen(tail)?);
        let along = ((at - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0);
        Some((head, from.lerp(to, along).distance(at)))
    });
    nearest(&joints.collect::<Vec<_>>()).or_else(|| nearest(&bones.collect::<Vec<_>>()))
}
