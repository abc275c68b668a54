//! Mends what can be mended in a model whose indices are sound, and says so in findings.

use std::collections::{HashMap, HashSet};

use glam::{Affine2, Affine3A, Vec2, Vec3, Vec4};

use super::{Builder, tangents};
use crate::model::{
    AlphaMode, Channel, Clip, ClipId, Finding, Influence, Influences, Material, Mesh, MorphTarget, NodeId, PartId,
    Place, Severity, Surface, Transform, counted, unit_or_identity,
};

/// Weights stored as bytes can be off by this much through rounding alone.
const WEIGHT_SUM_TOLERANCE: f32 = 0.01;
/// An engine that does not rescale pulls a vertex towards the origin by the share that its weights lack.
const VISIBLE_SUM_ERROR: f32 = 0.03;

pub(super) fn all(builder: &mut Builder) {
    let Builder { nodes, skins, meshes, parts, materials, clips, findings, has_relative_weights, .. } = builder;

    let mut broken = 0;
    let place = Place { node: nodes.iter().position(|node| !node.rest.is_finite()).map(NodeId), ..Place::default() };
    for node in nodes {
        broken += replace_unsound([&mut node.rest], Transform::is_finite, Transform::IDENTITY);
        node.rest.rotation = unit_or_identity(node.rest.rotation);
    }
    for skin in skins.iter_mut() {
        broken += replace_unsound(&mut skin.joint_from_mesh, Affine3A::is_finite, Affine3A::IDENTITY);
    }
    broken += materials.iter_mut().map(repair_material).sum::<usize>();
    // A mesh that several parts share must suit the smallest of their skins.
    let mut joint_counts: Vec<Option<usize>> = vec![None; meshes.len()];
    let mut users: Vec<Option<PartId>> = vec![None; meshes.len()];
    for (index, part) in parts.iter_mut().enumerate() {
        users[part.mesh.0].get_or_insert(PartId(index));
        part.morph_weights.resize(meshes[part.mesh.0].morphs.len(), 0.0);
        broken += replace_unsound(&mut part.morph_weights, |weight| weight.is_finite(), 0.0);
        if let Some(count) = part.skin.map(|skin| skins[skin.0].joints.len()) {
            let least = &mut joint_counts[part.mesh.0];
            *least = Some(least.map_or(count, |other| other.min(count)));
        }
    }
    if broken > 0 {
        let what = counted(broken, "transform, weight or colour value");
        let message = format!("{what} held NaN or infinity; now reset.");
        findings.push(Finding::new("non-finite", Severity::Error, message).at(place).times(broken));
    }

    for ((mesh, joint_count), part) in meshes.iter_mut().zip(joint_counts).zip(users) {
        if mesh.surfaces.is_empty() {
            mesh.surfaces.push(Surface::new(0..mesh.indices.len(), None));
        }
        drop_unused_vertices(mesh);
        repair_vertices(mesh, part, findings);
        match joint_count {
            Some(joint_count) => repair_weights(mesh, part, joint_count, *has_relative_weights, findings),
            None => mesh.influences = Influences::default(),
        }
        tangents::generate(mesh, materials);
    }
    name_clips(clips, findings);
    clips.iter_mut().enumerate().for_each(|(index, clip)| repair_keys(ClipId(index), clip, findings));
}

/// Returns how many values were not finite.
fn repair_material(material: &mut Material) -> usize {
    let plain = Material::default();
    let mut broken = replace_unsound([&mut material.base_color], |color| color.is_finite(), Vec4::ONE)
        + replace_unsound([&mut material.emissive], |color| color.is_finite(), plain.emissive)
        + replace_unsound([&mut material.normal_scale], |scale| scale.is_finite(), plain.normal_scale);
    material.emissive = material.emissive.clamp(Vec3::ZERO, Vec3::splat(Material::BRIGHTEST_EMISSION));
    for (share, neutral) in [
        (&mut material.metallic, plain.metallic),
        (&mut material.roughness, plain.roughness),
        (&mut material.occlusion_strength, plain.occlusion_strength),
    ] {
        broken += replace_unsound([&mut *share], |share| share.is_finite(), neutral);
        *share = share.clamp(0.0, 1.0);
    }
    if let AlphaMode::Mask(cutoff) = &mut material.alpha {
        broken += replace_unsound([cutoff], |cutoff| cutoff.is_finite(), 0.5);
    }
    let layouts = material.textures_mut().map(|texture| &mut texture.image_from_uv);
    broken + replace_unsound(layouts, Affine2::is_finite, Affine2::IDENTITY)
}

fn vertex_place(part: Option<PartId>, vertex: Option<usize>) -> Place {
    Place { part, vertex: part.and(vertex), ..Place::default() }
}

/// Returns how many were replaced.
fn replace_unsound<'a, T: Copy + 'a>(
    values: impl IntoIterator<Item = &'a mut T>,
    sound: impl Fn(&T) -> bool,
    neutral: T,
) -> usize {
    values.into_iter().filter(|value| !sound(value)).map(|value| *value = neutral).count()
}

fn drop_unused_vertices(mesh: &mut Mesh) {
    let mut used = vec![false; mesh.positions.len()];
    mesh.indices.iter().for_each(|&vertex| used[vertex as usize] = true);
    if !used.contains(&false) {
        return;
    }
    let kept: Vec<usize> = (0..used.len()).filter(|&vertex| used[vertex]).collect();
    let mut new_indices = vec![0; used.len()];
    kept.iter().zip(0..).for_each(|(&old, new)| new_indices[old] = new);

    fn gather<T: Copy>(values: &mut Vec<T>, kept: &[usize]) {
        *values = kept.iter().filter_map(|&vertex| values.get(vertex).copied()).collect();
    }
    gather(&mut mesh.positions, &kept);
    gather(&mut mesh.normals, &kept);
    gather(&mut mesh.uvs, &kept);
    gather(&mut mesh.second_uvs, &kept);
    gather(&mut mesh.tangents, &kept);
    gather(&mut mesh.colors, &kept);
    let old = std::mem::take(&mut mesh.influences);
    kept.iter().for_each(|&vertex| mesh.influences.push(old.of(vertex).iter().copied()));
    mesh.indices.iter_mut().for_each(|vertex| *vertex = new_indices[*vertex as usize]);
    for morph in &mut mesh.morphs {
        morph.deltas.retain(|delta| used[delta.vertex as usize]);
        morph.deltas.iter_mut().for_each(|delta| delta.vertex = new_indices[delta.vertex as usize]);
    }
}

fn repair_vertices(mesh: &mut Mesh, part: Option<PartId>, findings: &mut Vec<Finding>) {
    let place = vertex_place(part, mesh.positions.iter().position(|position| !position.is_finite()));
    let mut broken = replace_unsound(&mut mesh.positions, |position| position.is_finite(), Vec3::ZERO)
        + replace_unsound(&mut mesh.normals, |normal| normal.is_finite(), Vec3::ZERO)
        + replace_unsound(&mut mesh.uvs, |uv| uv.is_finite(), Vec2::ZERO)
        + replace_unsound(&mut mesh.second_uvs, |uv| uv.is_finite(), Vec2::ZERO)
        + replace_unsound(&mut mesh.tangents, |tangent| tangent.is_finite(), Vec4::ZERO)
        + replace_unsound(&mut mesh.colors, |color| color.is_finite(), Vec4::ONE);
    mesh.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    mesh.tangents.iter_mut().for_each(|tangent| *tangent = tangents::unit(*tangent).unwrap_or_default());
    for (index, morph) in mesh.morphs.iter_mut().enumerate() {
        let before = morph.deltas.len();
        morph.deltas.retain(|delta| delta.position.is_finite() && delta.normal.is_finite());
        broken += before - morph.deltas.len();
        if morph.name.is_empty() {
            morph.name = MorphTarget::default_name(index);
        }
    }
    if broken > 0 {
        let message =
            format!("In \"{}\", {} held NaN or infinity; now reset.", mesh.name, counted(broken, "vertex value"));
        findings.push(Finding::new("non-finite", Severity::Error, message).at(place).times(broken));
    }
}

fn repair_weights(
    mesh: &mut Mesh,
    part: Option<PartId>,
    joint_count: usize,
    are_relative: bool,
    findings: &mut Vec<Finding>,
) {
    let source = std::mem::take(&mut mesh.influences);
    let (mut wild, mut unweighted, mut rescaled, mut worst_sum) = (Vec::new(), Vec::new(), Vec::new(), 1.0f32);
    let (mut kept, mut has_lost_weight): (Vec<Influence>, bool) = (Vec::new(), false);
    for vertex in 0..mesh.positions.len() {
        let given = source.of(vertex);
        let usable = |influence: &&Influence| influence.weight > 0.0 && influence.weight.is_finite();
        let in_range = |influence: &&Influence| usize::from(influence.joint) < joint_count;
        wild.extend((!given.iter().filter(usable).all(|influence| in_range(&influence))).then_some(vertex));
        kept.clear();
        kept.extend(given.iter().filter(usable).filter(in_range));
        kept.sort_unstable_by_key(|influence| influence.joint);
        kept.dedup_by(|repeat, first| {
            let same = repeat.joint == first.joint;
            if same {
                first.weight = (first.weight + repeat.weight).min(f32::MAX);
            }
            same
        });
        kept.sort_by(|a, b| b.weight.total_cmp(&a.weight));

        let sum: f64 = kept.iter().map(|influence| f64::from(influence.weight)).sum();
        let given_sum: f32 = given.iter().map(|influence| influence.weight).sum();
        let negative = given.iter().any(|influence| influence.weight < 0.0);
        if kept.is_empty() {
            unweighted.push(vertex);
        } else if negative || given_sum.is_nan() || (given_sum - 1.0).abs() > WEIGHT_SUM_TOLERANCE {
            rescaled.push(vertex);
            has_lost_weight |= given_sum.is_nan() || given.iter().any(|it| it.weight < -WEIGHT_SUM_TOLERANCE);
            if (given_sum - 1.0).abs() > (worst_sum - 1.0).abs() {
                worst_sum = given_sum;
                let last = rescaled.len() - 1;
                rescaled.swap(0, last);
            }
        }
        mesh.influences.push(kept.iter().map(|it| Influence { weight: (f64::from(it.weight) / sum) as f32, ..*it }));
    }

    let mut report = |vertices: Vec<usize>, code: &'static str, severity: Severity, what: &str| {
        if let Some(&worst) = vertices.first() {
            let message = format!("\"{}\" has {} {what}", mesh.name, counted(vertices.len(), "vertex"));
            let place = vertex_place(part, Some(worst));
            findings.push(Finding::new(code, severity, message).at(place).times(vertices.len()));
        }
    };
    let what = format!("weighted to a joint beyond the {joint_count} of its skin. Those weights were dropped.");
    report(wild, "joint-out-of-range", Severity::Error, &what);
    report(unweighted, "unweighted-vertex", Severity::Error, "with no weights, which the skeleton leaves behind.");
    let what =
        format!("with weights that are negative or do not add up to 1 (worst sum {worst_sum:.3}); now rescaled.");
    let shows = has_lost_weight || (!are_relative && (worst_sum - 1.0).abs() > VISIBLE_SUM_ERROR);
    report(rescaled, "weight-sum", if shows { Severity::Warning } else { Severity::Note }, &what);
}

/// The first clip of a name keeps it, and no made-up name takes one that the file uses.
fn name_clips(clips: &mut [Clip], findings: &mut Vec<Finding>) {
    let mut taken: HashSet<String> = clips.iter().map(|clip| clip.name.clone()).collect();
    let mut last_numbers: HashMap<(String, bool), usize> = HashMap::new();
    for (index, clip) in clips.iter_mut().enumerate() {
        let unnamed = clip.name.trim().is_empty();
        let stem = if unnamed { format!("Clip {index}") } else { clip.name.clone() };
        let number = last_numbers.entry((stem.clone(), unnamed)).or_insert(0);
        *number += 1;
        if *number == 1 && !unnamed {
            continue;
        }
        let mut name = stem.clone();
        while !taken.insert(name.clone()) {
            *number = (*number).max(2);
            name = format!("{stem} ({number})");
            *number += usize::from(taken.contains(&name));
        }
        if !unnamed {
            let message = format!("More than one clip is named \"{stem}\". This one is listed as \"{name}\".");
            let place = Place::of_clip(ClipId(index));
            findings.push(Finding::new("duplicate-name", Severity::Warning, message).at(place));
        }
        clip.name = name;
    }
}

pub(super) fn repair_keys(id: ClipId, clip: &mut Clip, findings: &mut Vec<Finding>) {
    let (mut dropped, mut sorted) = (0, 0);
    let [mut first_dropped, mut first_sorted] = [Place::default(); 2];
    for channel in &mut clip.channels {
        let early_s = channel.times().windows(2).find(|pair| pair[1] < pair[0]).map(|pair| pair[1]);
        let repairs = match channel {
            Channel::Translation(_, track) | Channel::Scale(_, track) => track.repair(),
            Channel::Rotation(_, track) => track.repair(),
            Channel::Morph(_, track) | Channel::Control(_, track) => track.repair(),
        };
        let place = Place { node: channel.node(), clip: Some(id), ..Place::default() };
        let within = |time_s: Option<f32>| time_s.filter(|time_s| (0.0..=clip.duration_s).contains(time_s));
        if dropped == 0 {
            first_dropped = Place { time_s: within(repairs.first_dropped_s), ..place };
        }
        if sorted == 0 {
            first_sorted = Place { time_s: within(early_s), ..place };
        }
        dropped += repairs.dropped;
        sorted += usize::from(repairs.sorted);
    }
    clip.channels.retain(|channel| !channel.times().is_empty());
    replace_unsound([&mut clip.duration_s], |duration| duration.is_finite() && *duration >= 0.0, 0.0);
    clip.stop_s.take_if(|stop_s| !(0.0..=clip.duration_s).contains(stop_s));
    if dropped > 0 {
        let message = format!("In \"{}\", {} held NaN or infinity; now dropped.", clip.name, counted(dropped, "key"));
        findings.push(Finding::new("non-finite", Severity::Error, message).at(first_dropped).times(dropped));
    }
    if sorted > 0 {
        let message =
            format!("In \"{}\", {} had keys out of order; now sorted.", clip.name, counted(sorted, "channel"));
        findings.push(Finding::new("key-order", Severity::Warning, message).at(first_sorted).times(sorted));
    }
}
