//! A mesh as primitives that share one set of vertices, in the mesh's own order.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};
use serde_json::{Map, Value, json};

use super::buffer::{Buffer, Data, Usage};
use super::json::object;
use super::kept::{with_kept, with_plain};
use super::material::Looks;
use crate::model::{Influence, Link, Material, Mesh, MorphDelta, MorphTarget};

/// How a part carries its mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Carried {
    Rigidly,
    /// With the joint that takes the unweighted vertices, if there are any.
    BySkin(Option<u16>),
}

/// Whether it has a triangle to draw, without which glTF allows no mesh.
pub(super) fn has_faces(mesh: &Mesh) -> bool {
    mesh.surfaces.iter().any(|surface| !surface.indices.is_empty())
}

pub(super) fn write(
    mesh: &Mesh,
    materials: &[Material],
    looks: &Looks,
    carried: Carried,
    compact: bool,
    buffer: &mut Buffer,
) -> Value {
    let attributes = attributes(mesh, materials, carried, compact, buffer);
    let lit = attributes.contains_key("NORMAL");
    let targets: Vec<_> = mesh.morphs.iter().map(|morph| target(morph, mesh.positions.len(), lit, buffer)).collect();
    let primitives = mesh.surfaces.iter().filter(|surface| !surface.indices.is_empty()).map(|surface| {
        let corners = &mesh.indices[surface.indices.clone()];
        let (mut attributes, mut targets) = (attributes.clone(), targets.clone());
        // Where a whole surface has none, readers make their own.
        let lacks = |direction: &dyn Fn(usize) -> Vec3| corners.iter().all(|&at| direction(at as usize) == Vec3::ZERO);
        let flat = lacks(&|vertex| mesh.normals.get(vertex).copied().unwrap_or_default());
        if flat {
            targets.iter_mut().chain([&mut attributes]).for_each(|it| _ = it.remove("NORMAL"));
        }
        if flat || lacks(&|vertex| mesh.tangents.get(vertex).copied().unwrap_or_default().truncate()) {
            attributes.remove("TANGENT");
        }
        // An index may not be the greatest of its type, and many GPUs have none of one byte.
        let indices = buffer.accessor(Usage::Indices, Data::integers(1, corners, mesh.positions.len().max(0x100)));
        let own = object([
            ("attributes", attributes.into()),
            ("indices", json!(indices)),
            ("material", json!(surface.material.and_then(|id| looks.material_index(id)))),
            ("targets", targets.into()),
        ]);
        with_kept(
            own,
            &surface.kept,
            |link| if let Link::Material(id) = link { looks.material_index(*id) } else { None },
        )
    });
    let names = mesh.morphs.iter().map(|morph| morph.name.as_str()).collect();
    let own = object([
        ("name", json!(mesh.name)),
        ("primitives", primitives.collect()),
        ("extras", object([("targetNames", names)])),
    ]);
    with_plain(own, &mesh.kept)
}

fn attributes(
    mesh: &Mesh,
    materials: &[Material],
    carried: Carried,
    compact: bool,
    buffer: &mut Buffer,
) -> Map<String, Value> {
    let mut attributes = Map::new();
    let mut add =
        |name: &str, data: Data| _ = attributes.insert(name.into(), buffer.accessor(Usage::Vertices, data).into());
    let smallest = |lanes: usize, values: &[f32]| {
        let fits = compact && values.iter().all(|value| (0.0..=1.0).contains(value));
        if fits { Data::shares(lanes, values) } else { Data::floats(lanes, values) }
    };
    add("POSITION", Data::bounded(3, &flat(&mesh.positions, Vec3::to_array)));
    if mesh.normals.iter().any(|&normal| normal != Vec3::ZERO) {
        add("NORMAL", Data::floats(3, &flat(&whole_normals(mesh), Vec3::to_array)));
        if !mesh.tangents.is_empty() {
            let unit =
                |it: &Vec4| it.truncate().normalize_or(Vec3::X).extend(if it.w < 0.0 { -1.0 } else { 1.0 }).into();
            add("TANGENT", Data::floats(4, &flat(&mesh.tangents, unit)));
        }
    }
    // A primitive must have each set that its material asks for, and the first if it has the second.
    let used = mesh.surfaces.iter().filter_map(|surface| surface.material);
    let asked = used.map(|id| uv_sets(&materials[id.0])).max().unwrap_or(0);
    let given = if mesh.second_uvs.is_empty() { usize::from(!mesh.uvs.is_empty()) } else { 2 };
    for (set, uvs) in [&mesh.uvs, &mesh.second_uvs].into_iter().enumerate().take(asked.max(given)) {
        let sound = |uv: &Vec2| if uv.is_finite() { uv.to_array() } else { [0.0; 2] };
        let mut values = flat(if uvs.is_empty() { &mesh.uvs } else { uvs }, sound);
        values.resize(2 * mesh.positions.len(), 0.0);
        add(&format!("TEXCOORD_{set}"), smallest(2, &values));
    }
    if !mesh.colors.is_empty() {
        add("COLOR_0", smallest(4, &flat(&mesh.colors, |color| color.clamp(Vec4::ZERO, Vec4::ONE).to_array())));
    }
    if let Carried::BySkin(spare) = carried {
        for (set, (joints, weights)) in influence_sets(mesh, spare, compact).into_iter().enumerate() {
            let most = joints.iter().copied().max().unwrap_or(0) as usize;
            add(&format!("JOINTS_{set}"), Data::integers(4, &joints, most));
            add(&format!("WEIGHTS_{set}"), smallest(4, &weights));
        }
    }
    attributes
}

fn uv_sets(material: &Material) -> usize {
    let kept = material.kept.links.iter().map(|(_, link)| if let Link::Texture(.., sets) = link { *sets } else { 0 });
    material.textures().map(|texture| 1 + usize::from(texture.uses_second_uvs)).chain(kept).max().unwrap_or(0)
}

fn flat<T, const N: usize>(values: &[T], lanes: impl Fn(&T) -> [f32; N]) -> Vec<f32> {
    values.iter().flat_map(lanes).collect()
}

/// glTF allows no zero normal, so such a vertex gets that of the triangles around it.
fn whole_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut normals = mesh.normals.clone();
    for corners in mesh.indices.as_chunks::<3>().0 {
        for &vertex in corners.iter().filter(|&&vertex| mesh.normals[vertex as usize] == Vec3::ZERO) {
            let [a, b, c] = corners.map(|corner| mesh.positions[corner as usize]);
            normals[vertex as usize] += (b - a).cross(c - a).normalize_or_zero();
        }
    }
    normals.into_iter().map(|normal| normal.normalize_or(Vec3::Y)).collect()
}

/// Joints and weights, four a vertex in each set. If `rounded`, a vertex's weights are 16-bit steps that add up exactly.
fn influence_sets(mesh: &Mesh, spare: Option<u16>, rounded: bool) -> Vec<(Vec<u32>, Vec<f32>)> {
    let slots = 4 * mesh.positions.len();
    let mut sets = vec![(vec![0; slots], vec![0.0; slots]); mesh.influences.most().max(1).div_ceil(4)];
    let left_behind = spare.map(|joint| Influence { joint, weight: 1.0 });
    for vertex in 0..mesh.positions.len() {
        let own = Some(mesh.influences.of(vertex)).filter(|own| !own.is_empty()).unwrap_or(left_behind.as_slice());
        let total: f64 = own.iter().map(|influence| f64::from(influence.weight)).sum();
        let mut sum = 0.0;
        for (rank, influence) in own.iter().enumerate() {
            let step = |sum: f64| (sum / total * 65_535.0).round() as f32;
            let before = step(sum);
            sum += f64::from(influence.weight);
            let weight = if rounded { (step(sum) - before) / 65_535.0 } else { influence.weight };
            if weight > 0.0 {
                let ((joints, weights), slot) = (&mut sets[rank / 4], 4 * vertex + rank % 4);
                (joints[slot], weights[slot]) = (influence.joint.into(), weight);
            }
        }
    }
    sets
}

fn target(morph: &MorphTarget, vertices: usize, lit: bool, buffer: &mut Buffer) -> Map<String, Value> {
    let mut column = |name: &str, pick: fn(&MorphDelta) -> Vec3| {
        let mut deltas: BTreeMap<u32, Vec3> = BTreeMap::new();
        morph.deltas.iter().for_each(|delta| *deltas.entry(delta.vertex).or_default() += pick(delta));
        deltas.retain(|_, delta| *delta != Vec3::ZERO);
        (name.to_owned(), json!(buffer.deltas(vertices, &deltas)))
    };
    let positions = column("POSITION", |delta| delta.position);
    let turns = lit && morph.deltas.iter().any(|delta| delta.normal != Vec3::ZERO);
    [positions].into_iter().chain(turns.then(|| column("NORMAL", |delta| delta.normal))).collect()
}
