//! A geometry and its controllers to a mesh, in metres.

use glam::{Vec2, Vec3, Vec4};

use super::materials::Binding;
use super::parse::controller::{Morph, Skin};
use super::parse::geometry::{Attribute, Geometry, Primitive, Ring};
use crate::import::Error;
use crate::import::polygons::{Corner, Polygons};
use crate::model::{Influence, Mesh, MorphDelta, MorphTarget, linear_from_srgba};

/// Cutting holes can take the square of a polygon's corners, so a larger one is left whole.
const MOST_PIERCED: usize = 20_000;

/// `bindings` has one entry for each primitive. A weight on the bind shape goes to the joint after the skin's last.
pub fn convert(
    name: &str,
    geometry: &Geometry<'_>,
    (skin, morph): (Option<&Skin<'_>>, Option<&Morph<'_>>),
    bindings: &[Binding],
    metres: f32,
) -> Result<Mesh, Error> {
    let point = |row: usize| Vec3::from(geometry.points.padded(row, [0.0; 3]));
    let count = geometry.points.len();
    let mut polygons = Polygons::new(name, (0..count).map(|row| point(row) * metres).collect());
    for (primitive, binding) in geometry.primitives.iter().zip(bindings) {
        add_primitive(&mut polygons, primitive, *binding);
    }
    if let Some(skin) = skin {
        let mut weights = skin.weights.iter().map(|&(joint, weight)| {
            // A joint beyond the list stays beyond it, for the builder to report.
            let joint = joint.map_or(skin.joints.len(), |joint| joint + usize::from(joint >= skin.joints.len()));
            Influence { joint: u16::try_from(joint).unwrap_or(u16::MAX), weight }
        });
        skin.counts.iter().for_each(|&count| polygons.influences.push(weights.by_ref().take(count)));
    }
    if let Some(morph) = morph {
        for (name, target) in &morph.targets {
            let deltas = (0..count).filter_map(|row| {
                let base = if morph.relative { Vec3::ZERO } else { point(row) };
                let shift = (Vec3::from(target.padded(row, [0.0; 3])) - base) * metres;
                (shift != Vec3::ZERO).then(|| MorphDelta::new(row as u32, shift, Vec3::ZERO))
            });
            polygons.morphs.push(MorphTarget::new(*name, deltas.collect()));
        }
    }
    polygons.into_mesh()
}

fn add_primitive(polygons: &mut Polygons, primitive: &Primitive<'_>, binding: Binding) {
    fn pick<const N: usize>(attribute: Option<&Attribute>, indices: &[i32], default: [f32; N]) -> Option<[f32; N]> {
        let attribute = attribute?;
        Some(attribute.source.padded(usize::try_from(indices[attribute.offset]).ok()?, default))
    }
    let bound = primitive.uv_sets.iter().find(|uvs| binding.uv_set.is_some() && uvs.set == binding.uv_set);
    let uvs = bound.or(primitive.uv_sets.first());
    let mut corners = primitive.indices.chunks_exact(primitive.stride).map(|indices| Corner {
        normal: pick(primitive.normals.as_ref(), indices, [0.0; 3]).map_or(Vec3::ZERO, Vec3::from),
        uv: pick(uvs, indices, [0.0; 2]).map_or(Vec2::ZERO, |[u, v]| Vec2::new(u, 1.0 - v)),
        color: pick(primitive.colors.as_ref(), indices, [1.0; 4])
            .map_or(Vec4::ONE, |color| linear_from_srgba(color.into())),
        ..Corner::at(indices[primitive.point_offset] as u32)
    });
    for rings in primitive.rings.chunk_by(|_, next| next.hole) {
        if let [outline] = rings {
            polygons.push(corners.by_ref().take(outline.corners), binding.material);
            continue;
        }
        let all: Vec<Corner> = corners.by_ref().take(rings.iter().map(|ring| ring.corners).sum()).collect();
        match pierce(&all, rings, &polygons.points) {
            Some(triangles) => {
                triangles.into_iter().for_each(|it| polygons.push(it.map(|at| all[at]), binding.material))
            }
            None => polygons.push(all[..rings[0].corners].iter().copied(), binding.material),
        }
    }
}

/// Triangles that cover an outline except for its holes, facing as the outline does.
fn pierce(corners: &[Corner], rings: &[Ring], points: &[Vec3]) -> Option<Vec<[usize; 3]>> {
    let position = |corner: usize| points[corners[corner].point as usize].as_dvec3();
    let sound = rings.iter().all(|ring| ring.corners >= 3) && (0..corners.len()).all(|at| position(at).is_finite());
    if !sound || corners.len() > MOST_PIERCED {
        return None;
    }
    let area = |[a, b, c]: [usize; 3]| (position(b) - position(a)).cross(position(c) - position(a));
    let normal = (2..rings[0].corners).map(|at| area([0, at - 1, at])).sum::<glam::DVec3>().try_normalize()?;
    let (across, up) = normal.any_orthonormal_pair();
    let ends = rings.iter().scan(0, |end, ring| {
        *end += ring.corners;
        Some(*end)
    });
    let (hole_starts, mut indices) = (ends.take(rings.len() - 1).collect::<Vec<usize>>(), Vec::new());
    let flat = (0..corners.len()).map(|at| [position(at).dot(across), position(at).dot(up)]);
    earcut::Earcut::new().earcut(flat, &hole_starts, &mut indices);
    let wind = |&[a, b, c]: &[usize; 3]| if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] };
    Some(indices.as_chunks().0.iter().map(wind).collect())
}
