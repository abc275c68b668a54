//! Springs as lines with a ball at each tail, and the outlines of their colliders.

use glam::{Quat, Vec3};

use super::{Line, Overlay};
use crate::anim::SpringRig;
use crate::model::{Palette, Shape};

const SPRING: [u8; 4] = [255, 214, 90, 235];
const COLLIDER: [u8; 4] = [240, 110, 220, 170];
const RING_SEGMENTS: usize = 20;

pub(crate) fn draw(rig: &SpringRig, palette: &Palette, overlay: &mut Overlay) {
    let lines = &mut overlay.lines;
    for joint in &rig.joints {
        let model_from_joint = palette.model_from_node[joint.node.0];
        let tail = model_from_joint.transform_point3(joint.tail);
        lines.push(Line::new(model_from_joint.translation.into(), tail, SPRING, 2.0));
        ball(tail, Quat::IDENTITY, joint.radius, SPRING, lines);
    }
    for collider in &rig.colliders {
        match collider.shape.placed(&palette.model_from_node[collider.node.0]) {
            Shape::Capsule { ends: [start, end], radius, .. } => {
                let along = (end - start).try_normalize();
                let turn = along.map_or(Quat::IDENTITY, |along| Quat::from_rotation_arc(Vec3::Y, along));
                ball(start, turn, radius, COLLIDER, lines);
                if along.is_some() {
                    ball(end, turn, radius, COLLIDER, lines);
                    let sides = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|side| turn * side * radius);
                    lines.extend(sides.map(|side| Line::new(start + side, end + side, COLLIDER, 1.0)));
                }
            }
            Shape::Plane { point, normal } => {
                let (across, onward) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
                lines.extend(Line::ring(
                    point,
                    [across, onward].map(|axis| axis * 0.1 * rig.size),
                    RING_SEGMENTS,
                    COLLIDER,
                ));
                lines.push(Line::new(point, point + normal * 0.05 * rig.size, COLLIDER, 1.0));
            }
        }
    }
}

fn ball(centre: Vec3, turn: Quat, radius: f32, color: [u8; 4], lines: &mut Vec<Line>) {
    for axes in [[Vec3::X, Vec3::Y], [Vec3::Y, Vec3::Z], [Vec3::Z, Vec3::X]].into_iter().filter(|_| radius > 0.0) {
        lines.extend(Line::ring(centre, axes.map(|axis| turn * axis * radius), RING_SEGMENTS, color));
    }
}
