//! Changes to a part's shape, and to what its vertices say of its look.

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::change::{Change, Kind};
use super::materials::materials_of_vertices;
use super::parts::PairedPart;
use super::versions::Versions;
use crate::check::words::number;
use crate::model::{MaterialId, Mesh, Model, Place, counted};

/// Smaller differences are rounding: of a normal in degrees, of a texture's width, and of a colour.
const NORMAL_DEG: f32 = 10.0;
const UV: f32 = 0.004;
const COLOR: f32 = 0.02;
/// Faces point opposite ways beyond this negated cosine, and their area may differ by this share.
const OPPOSED: f32 = 0.9;
const AREA: f64 = 0.01;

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

/// One thing that differs, in words that follow "In the part,".
struct Remark {
    text: String,
    vertex: Option<usize>,
    /// How far it moves anything.
    amount: f32,
}

/// `is_posed_alike` if no change to the skeleton or the weights could account for the part resting elsewhere.
pub(super) fn change(versions: &Versions<'_>, part: &PairedPart, is_posed_alike: bool) -> Option<Change> {
    let (new, reshaped) = (&versions.new, shape(versions, part));
    let [old_count, new_count] = part.meshes(versions).map(triangle_count);
    let recounted = (old_count != new_count).then(|| Remark {
        text: format!("there are {} in place of {old_count}", counted(new_count, "triangle")),
        vertex: None,
        amount: 0.0,
    });
    let mut remarks: Vec<Remark> = reshaped.into_iter().chain(recounted).collect();
    // Faces and normals change with the shape, which is then the cause.
    let is_same_shape = remarks.is_empty();
    remarks.extend(is_same_shape.then(|| faces(versions, part)).flatten());
    remarks.extend((is_same_shape && is_posed_alike).then(|| placement(versions, part)).flatten());
    remarks.extend(attributes(versions, part, is_same_shape));

    let (first, texts) = (remarks.first()?, Vec::from_iter(remarks.iter().map(|it| it.text.as_str())));
    let message = format!("In {}, {}.", new.part(part.new), texts.join(", and "));
    Some(
        Change::new(Kind::Geometry, Place { vertex: first.vertex, ..Place::of_part(part.new) }, message)
            .by(first.amount / new.size),
    )
}

fn shape(versions: &Versions<'_>, part: &PairedPart) -> Option<Remark> {
    let meshes @ [before, after] = part.meshes(versions);
    let arrived = (0..after.positions.len())
        .filter_map(|new| Some((part.partners_of_new.best(new, |old| part.gap(meshes, old, new))?.0, new)));
    let left =
        (0..before.positions.len()).filter_map(|old| part.partners_of_old.best(old, |new| part.gap(meshes, old, new)));
    let both = Worst::of(left, versions.tolerance()).into_iter().chain(Worst::of(arrived, versions.tolerance()));
    let Worst { count, amount, vertex } = both.max_by(|a, b| a.amount.total_cmp(&b.amount))?;
    let text = format!("the shape differs at {}, by up to {}", counted(count, "vertex"), versions.new.length(amount));
    Some(Remark { text, vertex: Some(vertex), amount })
}

/// Formats cut polygons into other triangles, so those are compared by their area, and by which way they face at each vertex.
fn faces(versions: &Versions<'_>, part: &PairedPart) -> Option<Remark> {
    let [before, after] = part.meshes(versions);
    let measure = |mesh: &Mesh, placed: Affine3A| {
        let (mut area, mut facings, handedness) =
            (0.0, vec![Vec3::ZERO; mesh.positions.len()], placed.matrix3.determinant().signum());
        for corners in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|it| placed.transform_point3(mesh.positions[it as usize]));
            let across = (b - a).cross(c - a) * handedness;
            area += f64::from(across.length());
            corners.iter().for_each(|&it| facings[it as usize] += across);
        }
        (area, facings)
    };
    let ((old_area, old_facings), (new_area, new_facings)) =
        (measure(before, part.new_from_old), measure(after, Affine3A::IDENTITY));
    if (new_area / old_area - 1.0).abs() > AREA {
        let text = format!("the faces join other vertices, and have {:.2} times the area", new_area / old_area);
        return Some(Remark { text, vertex: None, amount: 0.0 });
    }
    let opposition = |new: usize| {
        part.partners_of_new
            .best(new, |old| -old_facings[old].normalize_or_zero().dot(new_facings[new].normalize_or_zero()))
    };
    let Worst { count, vertex, .. } =
        Worst::of((0..new_facings.len()).filter_map(|new| Some((opposition(new)?.0, new))), OPPOSED)?;
    Some(Remark {
        text: format!("the faces at {} are turned inside out", counted(count, "vertex")),
        vertex: Some(vertex),
        amount: 0.0,
    })
}

fn placement(versions: &Versions<'_>, part: &PairedPart) -> Option<Remark> {
    let (amount, vertex) = Some(part.shift_at_rest(versions)).filter(|it| it.0 > 2.0 * versions.tolerance())?;
    let text = format!("the mesh rests up to {} from where it did", versions.new.length(amount));
    Some(Remark { text, vertex: Some(vertex), amount })
}

/// Exporters differ in whether they keep those that have no area.
fn triangle_count(mesh: &Mesh) -> usize {
    let corners = mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|it| mesh.positions[it as usize]));
    corners.filter(|[a, b, c]| a != b && b != c && c != a).count()
}

/// What differs of normals, texture coordinates and colours, at the vertices that both have.
fn attributes(versions: &Versions<'_>, part: &PairedPart, with_normals: bool) -> Vec<Remark> {
    let [before, after] = part.meshes(versions);
    let worst = |limit: f32, difference: &dyn Fn(usize, usize) -> Option<f32>| {
        let least = |new: usize| part.partners_of_new.best(new, |old| difference(old, new).unwrap_or(0.0));
        Worst::of(part.shared_vertices(versions).filter_map(|[_, new]| Some((least(new)?.0, new))), limit)
    };
    let turn = part.new_from_old.matrix3.inverse().transpose();
    let normal_deg = |old: usize, new: usize| {
        let (old, new) =
            ((turn * *before.normals.get(old)?).try_normalize()?, after.normals.get(new)?.try_normalize()?);
        Some(2.0 * (0.5 * old.distance(new)).min(1.0).asin().to_degrees())
    };
    let [old_uvs, new_uvs] = [laid_uvs(versions.old.model, before), laid_uvs(versions.new.model, after)];
    let uvs = worst(UV, &|old, new| Some(old_uvs.get(old)?.distance(*new_uvs.get(new)?)));
    let color = |mesh: &Mesh, vertex: usize| mesh.colors.get(vertex).copied().unwrap_or(Vec4::ONE);
    let colors = worst(COLOR, &|old, new| Some((color(before, old) - color(after, new)).abs().max_element()));

    let told = |worst: Option<Worst>, what: &str, unit: &str| {
        let Worst { count, amount, vertex } = worst?;
        let text = format!("the {what} of {} differ by up to {}{unit}", counted(count, "vertex"), number(amount));
        Some(Remark { text, vertex: Some(vertex), amount: 0.0 })
    };
    let has_lost_uvs = after.uvs.is_empty() && before.uvs.iter().any(|&it| it != before.uvs[0]);
    let lost_uvs =
        has_lost_uvs.then(|| Remark { text: "the texture coordinates are gone".to_owned(), vertex: None, amount: 0.0 });
    let normals = told(with_normals.then(|| worst(NORMAL_DEG, &normal_deg)).flatten(), "normals", "°");
    [normals, told(uvs, "texture coordinates", ""), lost_uvs, told(colors, "colours", "")]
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
