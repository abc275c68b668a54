//! Changes to materials, and to which faces have which.

use std::collections::{BTreeMap, BTreeSet};

use super::change::{Change, Kind};
use super::parts::PairedPart;
use super::versions::Versions;
use crate::check::words::number;
use crate::model::{Image, Material, MaterialId, Mesh, Model, Place, Texture, counted};

/// Smaller differences are rounding: of a factor, and of a pixel's channel.
const FACTOR: f32 = 0.005;
const LEVELS: u8 = 3;

/// For each vertex, the materials of the first and the last surface that use it.
pub(super) fn materials_of_vertices(mesh: &Mesh) -> Vec<[Option<MaterialId>; 2]> {
    let mut found: Vec<Option<[Option<MaterialId>; 2]>> = vec![None; mesh.positions.len()];
    for surface in &mesh.surfaces {
        for &vertex in &mesh.indices[surface.indices.clone()] {
            found[vertex as usize].get_or_insert([surface.material; 2])[1] = surface.material;
        }
    }
    found.into_iter().map(Option::unwrap_or_default).collect()
}

/// Each material is told of once, however many parts have it.
pub(super) fn changes(versions: &Versions<'_>, parts: &[PairedPart]) -> Vec<Change> {
    let (Versions { old, new, .. }, plain) = (versions, Material::default());
    let (mut changes, mut compared) = (Vec::new(), BTreeSet::new());
    let new_names: BTreeSet<&str> = new.model.materials.iter().map(|it| it.name.as_str()).collect();
    for part in parts {
        let [before, after] = part.meshes(versions);
        let old_materials = materials_of_vertices(before);
        let shared: BTreeSet<usize> = part.shared_vertices(versions).map(|[_, new]| new).collect();
        for surface in after.surfaces.iter().filter(|it| !it.indices.is_empty()) {
            let now = surface.material.map_or(&plain, |id| &new.model.materials[id.0]);
            let former = |id: Option<MaterialId>| id.map_or(&plain, |id| &old.model.materials[id.0]);
            let vertices: BTreeSet<usize> =
                after.indices[surface.indices.clone()].iter().map(|&it| it as usize).collect();
            let had =
                |vertex: usize| BTreeSet::from_iter(part.partners_of_new.of(vertex).flat_map(|old| old_materials[old]));
            // It was the material of the same name, or else of those that are gone the one that most of its vertices had.
            let mut votes: BTreeMap<Option<MaterialId>, usize> = BTreeMap::new();
            vertices.iter().flat_map(|&vertex| had(vertex)).for_each(|id| *votes.entry(id).or_default() += 1);
            let is_free = |name: &str| name == now.name || !new_names.contains(name);
            let candidates = before.surfaces.iter().map(|it| it.material).filter(|&id| is_free(&former(id).name));
            let likeness = |id: &Option<MaterialId>| {
                (former(*id).name == now.name, votes.get(id).copied().unwrap_or(0), *id == surface.material)
            };
            let was = candidates.max_by_key(likeness);

            let place = Place::of_part(part.new);
            let untold = was.filter(|&was| compared.insert((was, surface.material)));
            let words = untold.map_or(Vec::new(), |was| differences([old.model, new.model], [former(was), now]));
            if !words.is_empty() {
                changes.push(Change::new(
                    Kind::Material,
                    place,
                    format!("The material \"{}\" {}.", now.name, words.join(", and ")),
                ));
            }
            let is_taken = |&&vertex: &&usize| {
                shared.contains(&vertex) && had(vertex).iter().all(|&id| Some(id) != was && former(id).name != now.name)
            };
            let taken: Vec<&usize> = vertices.iter().filter(is_taken).collect();
            if let Some(&&vertex) = taken.first() {
                let (name, count) = (&now.name, counted(taken.len(), "vertex"));
                let message =
                    format!("In {}, the material \"{name}\" now covers {count} that had another.", new.part(part.new));
                changes.push(Change::new(Kind::Material, Place { vertex: Some(vertex), ..place }, message));
            }
        }
    }
    changes
}

fn differences(models: [&Model; 2], [old, new]: [&Material; 2]) -> Vec<String> {
    let mut words = Vec::new();
    let mut factor = |name: &str, of: fn(&Material) -> Vec<f32>| {
        let text = |material: &Material| Vec::from_iter(of(material).into_iter().map(number)).join(" ");
        if of(old).iter().zip(of(new)).any(|(old, new)| (old - new).abs() > FACTOR) {
            words.push(format!("has {name} {} in place of {}", text(new), text(old)));
        }
    };
    factor("the colour", |it| it.base_color.to_array().to_vec());
    factor("the metalness", |it| vec![it.metallic]);
    factor("the roughness", |it| vec![it.roughness]);
    factor("the emission", |it| it.emissive.to_array().to_vec());
    factor("the normal map's strength", |it| vec![it.normal_scale]);
    factor("the occlusion's strength", |it| vec![it.occlusion_strength]);
    let switches = [
        (old.alpha != new.alpha, "has another kind of transparency"),
        (old.double_sided != new.double_sided, if new.double_sided { "is now two-sided" } else { "is now one-sided" }),
        (old.unlit != new.unlit, if new.unlit { "is now unlit" } else { "is now lit" }),
    ];
    words.extend(switches.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()));
    let maps = [
        ("colour", &old.base_texture, &new.base_texture),
        ("metal and roughness", &old.metallic_roughness_texture, &new.metallic_roughness_texture),
        ("normal", &old.normal_texture, &new.normal_texture),
        ("occlusion", &old.occlusion_texture, &new.occlusion_texture),
        ("emission", &old.emissive_texture, &new.emissive_texture),
    ];
    words.extend(
        maps.into_iter().filter_map(|(name, old, new)| map_difference(models, name, [old.as_ref(), new.as_ref()])),
    );
    words.extend((old.name != new.name && !old.name.is_empty()).then(|| format!("was called \"{}\"", old.name)));
    words
}

fn map_difference([old_model, new_model]: [&Model; 2], name: &str, textures: [Option<&Texture>; 2]) -> Option<String> {
    let (old, new) = match textures {
        [None, None] => return None,
        [None, Some(_)] => return Some(format!("has a new {name} map")),
        [Some(_), None] => return Some(format!("has lost its {name} map")),
        [Some(old), Some(new)] => (old, new),
    };
    let [before, after]: [&Image; 2] = [&old_model.images[old.image.0], &new_model.images[new.image.0]];
    if (before.width, before.height) != (after.width, after.height) {
        let size = |image: &Image| format!("{} by {}", image.width, image.height);
        return Some(format!("has a {name} map of {} in place of {}", size(after), size(before)));
    }
    if !before.is_same_as(after) {
        let (before, after) = rayon::join(|| before.decoded(), || after.decoded());
        let pixels = before.rgba.as_chunks::<4>().0.iter().zip(after.rgba.as_chunks::<4>().0);
        let changed = pixels.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > LEVELS)).count();
        if changed > 0 {
            let percent = number(400.0 * changed as f32 / after.rgba.len() as f32);
            return Some(format!("has a {name} map in which {percent}% of the pixels differ"));
        }
    }
    let laying = |it: &Texture| (it.wrap, it.pixelated, it.uses_second_uvs);
    (laying(old) != laying(new)).then(|| format!("wraps or filters its {name} map otherwise"))
}
