//! The bones, as shapes that roll with their joints.

use glam::{Quat, Vec3};

use super::geometry::{Line, Overlay, Point};
use crate::model::{NodeId, Palette};
use crate::scene::look::Look;
use crate::scene::shapes::{BoneShapes, position};

const DEFORMING: Vec3 = Vec3::new(110.0, 200.0, 255.0);
const HELPER: Vec3 = Vec3::new(160.0, 165.0, 178.0);
const SELECTED: Vec3 = Vec3::new(255.0, 170.0, 40.0);
const MARKED: Vec3 = Vec3::new(130.0, 240.0, 120.0);
const AXES: [[u8; 4]; 3] = [[255, 85, 85, 255], [110, 230, 100, 255], [90, 150, 255, 255]];

/// `model_from_view` is the camera's rotation, which the shapes are lit from.
pub fn draw(shapes: &BoneShapes, palette: &Palette, look: &Look, model_from_view: Quat, overlay: &mut Overlay) {
    let light = model_from_view * Vec3::new(-0.45, 0.6, 0.66);
    let color = |joint: NodeId| {
        let plain = if shapes.deforms[joint.0] { DEFORMING } else { HELPER };
        let unselected = if look.bones.marked.get(joint.0) == Some(&true) { MARKED } else { plain };
        if look.selected == Some(joint) { SELECTED } else { unselected }
    };
    // Joints shrink with the bones that meet at them, so that fingers stay apart.
    let ball = (0.09 * shapes.bone_length).clamp(0.004 * shapes.size, 0.009 * shapes.size);
    let mut radii = vec![ball; shapes.is_joint.len()];

    for (head, tail) in look.drawn_bones(shapes) {
        let (from, to) = (position(palette, head), position(palette, tail));
        let Some(along) = (to - from).try_normalize() else { continue };
        let length = from.distance(to);
        for joint in [head, tail] {
            radii[joint.0] = radii[joint.0].min((0.16 * length).max(0.35 * ball));
        }
        // A control joint's link to its parent is no limb, and a full shape for each would bury the ones that are.
        if !shapes.deforms[head.0] && !shapes.deforms[tail.0] && look.selected != Some(head) {
            overlay.lines.push(Line::new(from, to, rgba(color(head), 130), 1.0));
            continue;
        }
        // The shape rolls with the joint, so that twist shows.
        let axes = palette.model_from_node[head.0].matrix3;
        let flat =
            [axes.x_axis, axes.z_axis].map(|axis| Vec3::from(axis).normalize_or_zero().reject_from_normalized(along));
        let side =
            flat.into_iter().find(|side| side.length() > 0.5).map_or(along.any_orthonormal_vector(), Vec3::normalize);
        let width = (0.11 * length).min(0.016 * shapes.size);
        let waist = from + along * (0.2 * length).min(3.0 * width);
        octahedron([from, waist, to], side * width, color(head), light, overlay);
    }
    for joint in look.drawn_joints(shapes) {
        let selected = look.selected == Some(joint);
        let (centre, radius) = (position(palette, joint), radii[joint.0] * if selected { 1.6 } else { 1.0 });
        let spine = [centre - Vec3::Y * radius, centre, centre + Vec3::Y * radius];
        octahedron(spine, Vec3::X * radius, color(joint).lerp(Vec3::splat(255.0), 0.35), light, overlay);
        if look.bones.axes || selected {
            let axes = palette.model_from_node[joint.0].matrix3;
            let length = if selected { 0.06 * shapes.size } else { 5.0 * radius };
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
