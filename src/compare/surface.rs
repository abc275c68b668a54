//! Changes to a part's shape, and to what its vertices say of its look.

use glam::{Vec2, Vec4};

use super::change::{Change, Kind};
use super::materials::materials_of_vertices;
use super::parts::PairedPart;
use super::versions::Versions;
use crate::check::rig::number;
use crate::model::{MaterialId, Mesh, Model, Place, counted};

/// Smaller differences are rounding: of a normal in degrees, of a texture's width, and of a colour.
const NORMAL_DEG: f32 = 10.0;
const UV: f32 = 0.004;
const COLOR: f32 = 0.02;

/// How many vertices differ by more than some limit, and the one that differs most.
pub(super) struct Worst {
    pub count: usize,
    pub amount: f32,
    pub vertex: usize,
}

impl Worst {
    pub fn of(differences: impl Iterator<Item = (f32, usize)>, limit: f32) -> Option<Self> {
        let over: Vec<(f32, usize)> = differences.filter(|it| it.0 > limit).collect();
        let &(amount, vertex) = over.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Self { count: over.len(), amount, vertex })
    }
}

/// `is_posed_alike` if no change to the skeleton could account for the part resting elsewhere.
pub(super) fn change(versions: &Versions<'_>, part: &PairedPart, is_posed_alike: bool) -> Option<Change> {
    let (new, meshes @ [before, after]) = (&versions.new, part.meshes(versions));
    let change = |vertex: Option<usize>, what: String| {
        Change::new(
            Kind::Geometry,
            Place { vertex, ..Place::of_part(part.new) },
            format!("In {}, {what}.", new.part(part.new)),
        )
    };
    let [old_triangles, new_triangles] = meshes.map(triangle_count);
    let counts = if old_triangles == new_triangles {
        String::new()
    } else {
        format!("there are {} in place of {old_triangles}", counted(new_triangles, "triangle"))
    };

    let arrived = (0..after.positions.len())
        .filter_map(|new| Some((part.partners_of_new.best(new, |old| part.gap(meshes, old, new))?.0, new)));
    let left =
        (0..before.positions.len()).filter_map(|old| part.partners_of_old.best(old, |new| part.gap(meshes, old, new)));
    let [arrived, left] = [Worst::of(arrived, versions.tolerance()), Worst::of(left, versions.tolerance())];
    if let Some(Worst { count, amount, vertex }) =
        left.into_iter().chain(arrived).max_by(|a, b| a.amount.total_cmp(&b.amount))
    {
        let counts = if counts.is_empty() { counts } else { format!(", and {counts}") };
        let what =
            format!("the shape differs at {}, by up to {}{counts}", counted(count, "vertex"), new.length(amount));
        return Some(change(Some(vertex), what).by(amount / new.size));
    }
    if !counts.is_empty() {
        return Some(change(None, counts));
    }
    let is_weighted_alike = || super::weights::change(versions, part).is_none();
    let shifted = is_posed_alike.then(|| part.shift_at_rest(versions)).filter(|it| it.0 > 2.0 * versions.tolerance());
    if let Some((shift, vertex)) = shifted.filter(|_| is_weighted_alike()) {
        return Some(
            change(Some(vertex), format!("the mesh rests up to {} from where it did", new.length(shift)))
                .by(shift / new.size),
        );
    }
    let attributes = attributes(versions, part);
    let words: Vec<&str> = attributes.iter().map(|it| it.0.as_str()).collect();
    Some(change(Some(attributes.first()?.1), words.join(", and ")))
}

/// Exporters differ in whether they keep those that have no area.
fn triangle_count(mesh: &Mesh) -> usize {
    let corners = mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|it| mesh.positions[it as usize]));
    corners.filter(|[a, b, c]| a != b && b != c && c != a).count()
}

/// What differs of normals, texture coordinates and colours, each with its worst vertex.
fn attributes(versions: &Versions<'_>, part: &PairedPart) -> Vec<(String, usize)> {
    let [before, after] = part.meshes(versions);
    let worst = |limit: f32, difference: &dyn Fn(usize, usize) -> Option<f32>| {
        let least = |new: usize| part.partners_of_new.best(new, |old| difference(old, new).unwrap_or(0.0));
        Worst::of((0..after.positions.len()).filter_map(|new| Some((least(new)?.0, new))), limit)
    };
    let turn = part.new_from_old.matrix3.inverse().transpose();
    let normals = worst(NORMAL_DEG, &|old, new| {
        let (old, new) =
            ((turn * *before.normals.get(old)?).try_normalize()?, after.normals.get(new)?.try_normalize()?);
        Some(2.0 * (0.5 * old.distance(new)).min(1.0).asin().to_degrees())
    });
    let [old_uvs, new_uvs] = [laid_uvs(versions.old.model, before), laid_uvs(versions.new.model, after)];
    let uvs = worst(UV, &|old, new| Some(old_uvs.get(old)?.distance(*new_uvs.get(new)?)));
    let color = |mesh: &Mesh, vertex: usize| mesh.colors.get(vertex).copied().unwrap_or(Vec4::ONE);
    let colors = worst(COLOR, &|old, new| Some((color(before, old) - color(after, new)).abs().max_element()));

    let told = |worst: Option<Worst>, what: &str, unit: &str| {
        worst.map(|it| {
            (
                format!("the {what} of {} differ by up to {}{unit}", counted(it.count, "vertex"), number(it.amount)),
                it.vertex,
            )
        })
    };
    let lost_uvs = (after.uvs.is_empty() && before.uvs.iter().any(|&it| it != before.uvs[0]))
        .then(|| ("the texture coordinates are gone".to_owned(), 0));
    [told(normals, "normals", "°"), told(uvs, "texture coordinates", ""), lost_uvs, told(colors, "colours", "")]
        .into_iter()
        .flatten()
        .collect()
}

/// As the first texture of each vertex's material takes them, since a file may move them into that texture's transform.
fn laid_uvs(model: &Model, mesh: &Mesh) -> Vec<Vec2> {
    let lay = |(&uv, [material, _]): (&Vec2, [Option<MaterialId>; 2])| {
        let texture = material.and_then(|id| model.materials[id.0].textures().next());
        texture.map_or(uv, |texture| texture.image_from_uv.transform_point2(uv))
    };
    mesh.uvs.iter().zip(materials_of_vertices(mesh)).map(lay).collect()
}
