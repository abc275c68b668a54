//! Which joint or vertex is under the pointer.

use glam::{Vec2, Vec3};

use super::camera::Projection;
use super::look::Look;
use super::shapes::{BoneShapes, position};
use crate::anim;
use crate::model::{Model, NodeId, Palette, PartId};

const JOINT_RADIUS_PT: f32 = 9.0;
/// A click this near a vertex counts, since a spike is too thin to hit.
const VERTEX_RADIUS_PT: f32 = 7.0;

/// The drawn joint at a point of the viewport, or else the one whose bone is there. Where several joints coincide, the
/// one after the selected one, so that clicking again reaches each.
pub(crate) fn pick_joint(
    shapes: &BoneShapes,
    palette: &Palette,
    look: &Look,
    projection: &Projection,
    at: Vec2,
) -> Option<NodeId> {
    let screen = |joint: NodeId| projection.project(position(palette, joint));
    let nearest = |hits: &[(NodeId, f32)]| {
        let least = hits.iter().map(|hit| hit.1).fold(JOINT_RADIUS_PT, f32::min);
        let tied: Vec<NodeId> = hits.iter().filter(|hit| hit.1 <= least + 0.5).map(|hit| hit.0).collect();
        let after = tied.iter().rposition(|&joint| look.selected == Some(joint)).map_or(0, |index| index + 1);
        tied.get(after).or(tied.first()).copied()
    };
    let joints = look.drawn_joints(shapes).filter_map(|joint| Some((joint, screen(joint)?.distance(at))));
    let bones = look.drawn_bones(shapes).filter_map(|(head, tail)| {
        let (from, to) = (screen(head)?, screen(tail)?);
        let along = ((at - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0);
        Some((head, from.lerp(to, along).distance(at)))
    });
    nearest(&joints.collect::<Vec<_>>()).or_else(|| nearest(&bones.collect::<Vec<_>>()))
}

/// The nearest corner of the frontmost triangle under a point of the viewport; with none, a vertex close to that point.
pub(crate) fn pick_vertex(
    model: &Model,
    palette: &Palette,
    look: &Look,
    projection: &Projection,
    at: Vec2,
) -> Option<(PartId, usize)> {
    // Misses come after hits. Hits are in order of depth, and misses of distance.
    let mut best: Option<((bool, f32), (PartId, usize))> = None;
    let mut consider = |rank: (bool, f32), vertex: (PartId, usize)| {
        if best.is_none_or(|(least, _)| rank < least) {
            best = Some((rank, vertex));
        }
    };
    for part in look.visible_parts(model, palette) {
        let positions = anim::deform(model, palette, part).positions;
        let screen: Vec<Vec2> = positions.iter().map(|&it| projection.project(it).unwrap_or(Vec2::NAN) - at).collect();
        for triangle in model.mesh_of(part).indices.as_chunks::<3>().0 {
            let corners = triangle.map(|corner| corner as usize);
            let [a, b, c] = corners.map(|corner| screen[corner]);
            let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let shares = areas / areas.element_sum();
            let nearest =
                corners.into_iter().min_by(|&a, &b| screen[a].length_squared().total_cmp(&screen[b].length_squared()));
            let nearest = nearest.unwrap_or_default();
            if shares.is_finite() && shares.min_element() >= 0.0 {
                let nearness = corners.map(|corner| projection.clip_from_scene.project_point3(positions[corner]).z);
                consider((false, -shares.dot(nearness.into())), (part, nearest));
            } else if screen[nearest].length() < VERTEX_RADIUS_PT {
                consider((true, screen[nearest].length()), (part, nearest));
            }
        }
    }
    best.map(|(_, vertex)| vertex)
}
