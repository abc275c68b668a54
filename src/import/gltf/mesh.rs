//! Joins a glTF mesh's primitives into one [`Mesh`].

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};

use super::accessor::Reader;
use super::schema::{self, Attributes, Int, Primitive};
use crate::import::Builder;
use crate::import::error::Error;
use crate::model::{Finding, Influence, MaterialId, Mesh, MorphDelta, MorphTarget, Severity, Surface, counted};

pub(super) const TRIANGLES: usize = 4;
const STRIP: usize = 5;
pub(super) const FAN: usize = 6;

pub(super) fn convert(
    reader: &Reader<'_>,
    source: &schema::Mesh,
    index: usize,
    builder: &mut Builder,
) -> Result<Mesh, Error> {
    let name = if source.name.is_empty() { format!("Mesh {index}") } else { source.name.clone() };
    let mut mesh = Mesh { name, morphs: named_morphs(source, &reader.file.json.accessors), ..Mesh::default() };
    // Primitives often share one set of vertices and differ only in their indices and material.
    let mut read: HashMap<(&Attributes, &[Attributes], UvSets), Range<usize>> = HashMap::new();
    let mut faceless = 0;
    // Primitives can only share vertices if they agree on what to read.
    let materials = || source.primitives.iter().filter_map(|primitive| material(reader, primitive));
    let any_second = materials().find_map(|material| material.uv_sets().1);
    let with_tangents = materials().any(|it| it.normal_texture.is_some() || !it.extensions.others.is_empty());
    for (number, primitive) in source.primitives.iter().enumerate() {
        let mode = primitive.mode.map_or(TRIANGLES, |mode| mode.0);
        let Some(&positions) = primitive.attributes.get("POSITION").filter(|_| mode >= TRIANGLES) else {
            faceless += 1;
            continue;
        };
        let mut append = || {
            let (first, second) = material(reader, primitive).map_or((0, None), schema::Material::uv_sets);
            let uv_sets = (first, second.or(any_second));
            let key = (&primitive.attributes, &primitive.targets[..], uv_sets);
            let vertices = match read.get(&key) {
                Some(vertices) => vertices.clone(),
                None => append_vertices(reader, primitive, positions, uv_sets, with_tangents, &mut mesh)?,
            };
            read.insert(key, vertices.clone());
            builder.kept.dropped.extend(unread_attributes(primitive, uv_sets, with_tangents));
            append_triangles(reader, primitive, mode, vertices, &mut mesh)
        };
        append().map_err(|error| error.at(format!("primitive {number}")))?;
    }
    if faceless > 0 {
        let what = counted(faceless, "primitive");
        let message = format!("\"{}\" has {what} without triangles. Points and lines are not drawn.", mesh.name);
        builder.findings.push(Finding::new("not-shown", Severity::Note, message));
    }

    let count = mesh.positions.len();
    pad(&mut mesh.normals, count, Vec3::ZERO);
    pad(&mut mesh.uvs, count, Vec2::ZERO);
    pad(&mut mesh.second_uvs, count, Vec2::ZERO);
    pad(&mut mesh.tangents, count, Vec4::ZERO);
    pad(&mut mesh.colors, count, Vec4::ONE);
    if mesh.influences.vertex_count() > 0 {
        (mesh.influences.vertex_count()..count).for_each(|_| mesh.influences.push([]));
    }
    Ok(mesh)
}

fn unread_attributes(
    primitive: &Primitive,
    (first, second): UvSets,
    with_tangents: bool,
) -> impl Iterator<Item = String> {
    let uvs = [first, second.unwrap_or(schema::Material::spare_uv_set(first))].map(|set| format!("TEXCOORD_{set}"));
    let is_read = move |name: &String| {
        let is_weight = name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
        is_weight
            || uvs.contains(name)
            || ["POSITION", "NORMAL", "COLOR_0"].contains(&&**name)
            || (with_tangents && name == "TANGENT")
    };
    let own = primitive.attributes.keys().filter(move |name| !is_read(name));
    let morphed = primitive
        .targets
        .iter()
        .flat_map(Attributes::keys)
        .filter(|name| !["POSITION", "NORMAL"].contains(&name.as_str()));
    own.map(|name| format!("the vertex attribute {name}"))
        .chain(morphed.map(|name| format!("the {name} of morph targets")))
}

/// Fills in an attribute that only some primitives have.
fn pad<T: Clone>(values: &mut Vec<T>, count: usize, neutral: T) {
    if !values.is_empty() {
        values.resize(count, neutral);
    }
}

/// `targetNames` is a convention, not part of glTF: most exporters put it on the mesh, some VRM ones on a primitive.
/// Older FBX2glTF names the accessors instead.
fn named_morphs(source: &schema::Mesh, accessors: &[schema::Accessor]) -> Vec<MorphTarget> {
    let mut extras = std::iter::once(&source.extras).chain(source.primitives.iter().map(|primitive| &primitive.extras));
    let names = extras.find_map(|extras| extras.get("targetNames"));
    let count = source.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
    let mut first_positions: Vec<Option<&Int>> = vec![None; count];
    for primitive in &source.primitives {
        first_positions
            .iter_mut()
            .zip(&primitive.targets)
            .for_each(|(first, it)| *first = first.or(it.get("POSITION")));
    }
    let of_accessors = first_positions.into_iter().filter_map(|it| Some(accessors.get(it?.0)?.name.as_str()));
    // Other exporters call every such accessor "positions" or the like.
    let own: Vec<&str> = of_accessors.filter(|it| !is_stock_name(it)).collect();
    let are_names = own.len() == count && HashSet::<&&str>::from_iter(&own).len() == count;
    let name = |index: usize| match names {
        Some(names) => names[index].as_str().unwrap_or_default(),
        None if are_names => own[index],
        None => "",
    };
    (0..count).map(|index| MorphTarget::new(name(index), Vec::new())).collect()
}

fn is_stock_name(name: &str) -> bool {
    name.is_empty() || ["position", "accessor"].iter().any(|word| name.to_lowercase().contains(word))
}

/// The `TEXCOORD_n` for a mesh's first and second coordinates.
type UvSets = (usize, Option<usize>);

fn material<'a>(reader: &'a Reader<'_>, primitive: &Primitive) -> Option<&'a schema::Material> {
    reader.file.json.materials.get(primitive.material?.0)
}

/// Reads attributes that must have one element for each of `count` vertices.
struct Columns<'a> {
    reader: &'a Reader<'a>,
    attributes: &'a Attributes,
    count: usize,
}

impl Columns<'_> {
    fn read<T>(&self, name: &str, read: impl Fn(Int) -> Result<Vec<T>, Error>) -> Result<Option<Vec<T>>, Error> {
        let Some(&accessor) = self.attributes.get(name) else { return Ok(None) };
        let values = read(accessor).map_err(|error| error.at(name))?;
        self.check_count(values.len()).map_err(|error| error.at(name))?;
        Ok(Some(values))
    }

    /// The vectors that are not zero, each after its vertex, in order.
    fn changes(&self, name: &str) -> Result<Vec<(usize, Vec3)>, Error> {
        let Some(&accessor) = self.attributes.get(name) else { return Ok(Vec::new()) };
        let read =
            || self.check_count(self.reader.accessor(accessor)?.count.0).and_then(|()| self.reader.changes(accessor));
        read().map_err(|error| error.at(name))
    }

    fn check_count(&self, found: usize) -> Result<(), Error> {
        let wrong = || Error::new(format!("it has {found} elements for {} vertices", self.count));
        if found == self.count { Ok(()) } else { Err(wrong()) }
    }

    fn floats<const N: usize>(&self, name: &str) -> Result<Option<Vec<[f32; N]>>, Error> {
        self.read(name, |accessor| self.reader.floats(accessor))
    }
}

fn append_vertices(
    reader: &Reader<'_>,
    primitive: &Primitive,
    positions: Int,
    (uv_set, second_set): UvSets,
    with_tangents: bool,
    mesh: &mut Mesh,
) -> Result<Range<usize>, Error> {
    fn append<T: Clone + From<U>, U>(values: &mut Vec<T>, start: usize, neutral: T, more: Option<Vec<U>>) {
        if let Some(more) = more {
            values.resize(start, neutral);
            values.extend(more.into_iter().map(T::from));
        }
    }
    let (start, Int(count)) = (mesh.positions.len(), reader.accessor(positions)?.count);
    let columns = Columns { reader, attributes: &primitive.attributes, count };
    append(&mut mesh.positions, start, Vec3::ZERO, columns.floats::<3>("POSITION")?);
    append(&mut mesh.normals, start, Vec3::ZERO, columns.floats::<3>("NORMAL")?);
    append(&mut mesh.uvs, start, Vec2::ZERO, columns.floats::<2>(&format!("TEXCOORD_{uv_set}"))?);
    let second_uvs = match second_set {
        Some(set) => columns.floats::<2>(&format!("TEXCOORD_{set}"))?,
        // Nothing that is drawn needs these, so a fault in them does not keep the model from opening.
        None => {
            columns.floats::<2>(&format!("TEXCOORD_{}", schema::Material::spare_uv_set(uv_set))).unwrap_or_default()
        }
    };
    append(&mut mesh.second_uvs, start, Vec2::ZERO, second_uvs);
    if with_tangents && primitive.attributes.contains_key("NORMAL") {
        append(&mut mesh.tangents, start, Vec4::ZERO, columns.floats::<4>("TANGENT")?);
    }
    let colors = columns.read("COLOR_0", |accessor| match reader.accessor(accessor)?.shape.as_str() {
        "VEC3" => Ok(reader.floats(accessor)?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect()),
        _ => reader.floats(accessor),
    })?;
    append(&mut mesh.colors, start, Vec4::ONE, colors);

    let mut sets = Vec::new();
    for set in primitive.attributes.keys().filter_map(|name| name.strip_prefix("JOINTS_")) {
        let joints = columns.read(&format!("JOINTS_{set}"), |accessor| reader.integers::<4>(accessor))?;
        let lone = || Error::new(format!("it has JOINTS_{set} but no WEIGHTS_{set}"));
        sets.push(joints.zip(columns.floats::<4>(&format!("WEIGHTS_{set}"))?).ok_or_else(lone)?);
    }
    if !sets.is_empty() {
        (mesh.influences.vertex_count()..start).for_each(|_| mesh.influences.push([]));
        for vertex in 0..count {
            let pairs = sets.iter().flat_map(|(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]));
            let influence = |(joint, weight)| Influence { joint: u16::try_from(joint).unwrap_or(u16::MAX), weight };
            mesh.influences.push(pairs.filter(|(_, weight)| *weight != 0.0).map(influence));
        }
    }

    let has_normals = primitive.attributes.contains_key("NORMAL");
    for (index, (attributes, morph)) in primitive.targets.iter().zip(&mut mesh.morphs).enumerate() {
        let target = Columns { attributes, ..columns };
        let read = |name: &str| target.changes(name).map_err(|error| error.at(format!("morph target {index}")));
        let delta =
            |vertex: usize, position: Vec3, normal: Vec3| MorphDelta::new((start + vertex) as u32, position, normal);
        let mut deltas: Vec<MorphDelta> =
            read("POSITION")?.into_iter().map(|(at, by)| delta(at, by, Vec3::ZERO)).collect();
        if has_normals {
            deltas.extend(read("NORMAL")?.into_iter().map(|(at, by)| delta(at, Vec3::ZERO, by)));
            deltas.sort_by_key(|delta| delta.vertex);
            deltas.dedup_by(|turned, moved| {
                let is_same = turned.vertex == moved.vertex;
                moved.normal = if is_same { turned.normal } else { moved.normal };
                is_same
            });
        }
        morph.deltas.extend(deltas);
    }
    Ok(start..start + count)
}

fn append_triangles(
    reader: &Reader<'_>,
    primitive: &Primitive,
    mode: usize,
    vertices: Range<usize>,
    mesh: &mut Mesh,
) -> Result<(), Error> {
    let corners: Vec<u32> = match primitive.indices {
        Some(accessor) => reader.integers::<1>(accessor).map_err(|error| error.at("indices"))?.into_flattened(),
        None => reader.spend(vertices.len()).map(|()| (0..vertices.len() as u32).collect())?,
    };
    if let Some(wild) = corners.iter().find(|&&corner| corner as usize >= vertices.len()) {
        return Err(Error::new(format!("an index refers to vertex {wild}, but there are only {}", vertices.len())));
    }
    let first = mesh.indices.len();
    let mut push = |triangle: [u32; 3]| mesh.indices.extend(triangle.map(|corner| corner + vertices.start as u32));
    match mode {
        TRIANGLES => corners.as_chunks().0.iter().copied().for_each(push),
        STRIP => {
            for (index, run) in corners.windows(3).enumerate() {
                push(if index % 2 == 0 { [run[0], run[1], run[2]] } else { [run[0], run[2], run[1]] });
            }
        }
        FAN => corners.windows(2).skip(1).for_each(|run| push([run[0], run[1], corners[0]])),
        _ => return Err(Error::new(format!("{mode} is not a primitive mode"))),
    }
    let mut surface = Surface::new(first..mesh.indices.len(), primitive.material.map(|index| MaterialId(index.0)));
    surface.kept = super::keep::of_primitive(primitive);
    mesh.surfaces.push(surface);
    Ok(())
}
