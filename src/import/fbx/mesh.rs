//! Meshes, their skins, and the parts that place them.

use std::collections::HashMap;

use glam::{Vec2, Vec4};

use super::material::{Look, Materials};
use super::names::Names;
use super::nodes::PlacedNode;
use super::shapes::{self, Shape};
use super::space::{Space, vector};
use crate::import::budget::Cost;
use crate::import::error::place;
use crate::import::polygons::{Corner, Polygons};
use crate::import::{Builder, Context, Error};
use crate::model::{
    Finding, Influence, Influences, MeshId, MorphId, Part, PartId, Severity, Skin, SkinId, Skinning, counted,
    linear_from_srgb,
};

/// Adds a part for each instance of each mesh. Returns the shape behind each morph of each part.
pub(super) fn convert(
    scene: &ufbx::Scene,
    space: Space,
    names: &Names,
    places: &[Option<PlacedNode>],
    materials: &mut Materials<'_>,
    builder: &mut Builder,
    context: &Context<'_>,
) -> Result<Vec<(MorphId, Shape)>, Error> {
    let mut morphs = Vec::new();
    for (index, source) in scene.meshes.iter().enumerate().filter(|(_, mesh)| mesh.num_triangles > 0) {
        context.progress.report("Reading meshes", 0.5 + 0.15 * index as f32 / scene.meshes.len() as f32)?;
        let shapes = shapes::of(source);
        let mut skin = None;
        // Materials belong to the node, so instances share a mesh only if they share those too.
        let mut variants: HashMap<Vec<u32>, MeshId> = HashMap::new();
        for node in &source.element.instances {
            let Some(carrier) = places[super::rig::index(node)] else { continue };
            let name = names.of(if node.element.name.is_empty() { &source.element } else { &node.element });
            let first_finding = builder.findings.len();
            let skin = *skin.get_or_insert_with(|| add_skin(source, name, space, places, builder));
            let used = if node.materials.is_empty() { &source.materials } else { &node.materials };
            let fresh = MeshId(builder.meshes.len());
            let mesh = *variants.entry(used.iter().map(|it| it.element.typed_id).collect()).or_insert(fresh);
            Cost::CORNER.of(&context.budget).spend(shapes.len())?;
            if mesh == fresh {
                Cost::CORNER.of(&context.budget).spend(source.num_indices + source.vertices.len())?;
                let looks: Vec<Look> = used.iter().map(|material| materials.look(material, source)).collect();
                let mut polygons = polygons(source, name, &looks, space);
                for shape in &shapes {
                    let target = shape.target(scene, names, source.vertices.len(), space);
                    Cost::CORNER.of(&context.budget).spend(target.deltas.len())?;
                    polygons.morphs.push(target);
                }
                builder.meshes.push(polygons.into_mesh().map_err(|error| error.at(place("mesh", index, name)))?);
            }
            builder.blame_next_part(first_finding);
            let part = PartId(builder.parts.len());
            morphs.extend(shapes.iter().enumerate().map(|(target, &shape)| (MorphId { part, target }, shape)));
            let at_rest = |shape: &Shape| shape.weight(scene, scene.blend_channels[shape.channel].weight);
            let morph_weights = shapes.iter().map(at_rest).collect();
            builder.parts.push(Part { morph_weights, ..Part::new(name, carrier.geometry, mesh, skin) });
        }
    }
    Ok(morphs)
}

fn polygons(source: &ufbx::Mesh, name: &str, looks: &[Look], space: Space) -> Polygons {
    let mut polygons = Polygons::new(name, source.vertices.iter().map(|&point| space.point(point)).collect());
    polygons.influences = skins(source).next().map(influences).unwrap_or_default();
    let (normals, colors) = (&source.vertex_normal, linear_colors(&source.vertex_color));
    for (index, face) in
        source.faces.iter().enumerate().filter(|(index, _)| source.face_hole.get(*index) != Some(&true))
    {
        let look = looks.get(source.face_material.get(index).map_or(0, |&material| material as usize));
        let uv_set = look.and_then(|look| source.uv_sets.get(look.uv_set));
        let uvs = uv_set.map_or(&source.vertex_uv, |set| &set.vertex_uv);
        let points = source.vertex_indices.iter().enumerate().skip(face.index_begin as usize);
        let corners = points.take(face.num_indices as usize).map(|(corner, &point)| {
            let (plain, from_top) = (Corner::at(point), |uv: ufbx::Vec2| Vec2::new(uv.x as f32, 1.0 - uv.y as f32));
            Corner {
                normal: at(&normals.values, &normals.indices, corner).map_or(plain.normal, vector),
                uv: at(&uvs.values, &uvs.indices, corner).map_or(plain.uv, from_top),
                color: at(&colors, &source.vertex_color.indices, corner).unwrap_or(plain.color),
                ..plain
            }
        });
        polygons.push(corners, look.map(|look| look.material));
    }
    polygons
}

fn at<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

/// Tools store sRGB. A set that is all black was never painted, and would only hide the material.
fn linear_colors(colors: &ufbx::VertexVec4) -> Vec<Vec4> {
    if colors.values.iter().all(|color| [color.x, color.y, color.z] == [0.0; 3]) {
        return Vec::new();
    }
    // Some OBJ scanners count to 255.
    let brightest = colors.values.iter().map(|color| color.x.max(color.y).max(color.z)).fold(0.0, f64::max);
    let white = if brightest > 16.0 { 255.0 } else { 1.0 };
    let linear = |value: f64| linear_from_srgb((value / white).clamp(0.0, 1.0) as f32);
    colors.values.iter().map(|it| Vec4::new(linear(it.x), linear(it.y), linear(it.z), it.w as f32)).collect()
}

fn skins(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::SkinDeformer> {
    mesh.skin_deformers.iter().map(|skin| &**skin).filter(|skin| !skin.weights.is_empty())
}

fn influences(skin: &ufbx::SkinDeformer) -> Influences {
    let mut influences = Influences::default();
    for vertex in &skin.vertices {
        let weights = skin.weights.iter().skip(vertex.weight_begin as usize).take(vertex.num_weights as usize);
        // The builder refuses a skin with more joints than this cast can tell apart.
        influences.push(weights.map(|it| Influence { joint: it.cluster_index as u16, weight: it.weight as f32 }));
    }
    influences
}

fn add_skin(
    mesh: &ufbx::Mesh,
    name: &str,
    space: Space,
    places: &[Option<PlacedNode>],
    builder: &mut Builder,
) -> Option<SkinId> {
    builder.findings.extend(lost_joints(mesh, name));
    let source = skins(mesh).next()?;
    if skins(mesh).count() > 1 {
        let message = format!("\"{name}\" has {}. Only the first is applied.", counted(skins(mesh).count(), "skin"));
        builder.findings.push(Finding::new("not-read", Severity::Warning, message));
    }
    let dual = match source.skinning_method {
        ufbx::SkinningMethod::DualQuaternion => true,
        // The method is the model's and not each vertex's, so a blend of the two gets the one that it mostly uses.
        ufbx::SkinningMethod::BlendedDqLinear => {
            2.0 * source.vertices.iter().map(|vertex| vertex.dq_weight).sum::<f64>() > source.vertices.len() as f64
        }
        _ => false,
    };
    if dual {
        builder.skinning = Skinning::DualQuaternion;
    }
    let joints = source.clusters.iter().map(|cluster| {
        let joint = places[super::rig::index(cluster.bone_node.as_ref()?)]?;
        Some((joint.scaled, space.matrix(&cluster.geometry_to_bone)))
    });
    let Some(joints) = joints.collect::<Option<Vec<_>>>() else {
        let message = format!("The skin of \"{name}\" has a joint that is not in the scene, and is not applied.");
        builder.findings.push(Finding::new("damaged-data", Severity::Error, message));
        return None;
    };
    builder.skins.push(Skin::new(joints));
    Some(SkinId(builder.skins.len() - 1))
}

/// Names the clusters whose bones were not exported, which ufbx leaves out of their skins.
fn lost_joints(mesh: &ufbx::Mesh, name: &str) -> Option<Finding> {
    let links = mesh.skin_deformers.iter().flat_map(|skin| &skin.element.connections_dst);
    let clusters = links.filter_map(|link| ufbx::as_skin_cluster(&link.src));
    let lost: Vec<&ufbx::SkinCluster> = clusters.filter(|it| it.bone_node.is_none() && it.num_weights > 0).collect();
    let (count, cluster) = (counted(lost.len(), "joint"), &lost.first()?.element.name);
    let message = format!(
        "\"{name}\" is bound to {count} that the scene lacks, as by the cluster \"{cluster}\". Any other joints of a vertex take that weight."
    );
    Some(Finding::new("missing-joint", Severity::Warning, message))
}
