//! Aims each channel at a transform or a morph weight, and gathers the channels into clips.

use std::collections::BTreeMap;

use super::bake::{Baker, Drive};
use super::curve::Curve;
use super::parse::animation;
use super::parse::{Asset, File, Xml};
use super::parts::Morphed;
use super::stack::Kind;
use super::tree::{By, Tree, first_in};
use crate::import::budget::Cost;
use crate::import::{Builder, Error, Progress, frame_rate};
use crate::model::{Channel, Clip, Finding, Interpolation, MorphId, NodeId, Severity, Track, counted};

/// What a channel sets.
enum Aim {
    /// A transform's numbers, from `first` on.
    Step {
        node: usize,
        step: usize,
        first: usize,
    },
    /// One number of a matrix, as in `(0)(3)`.
    Cell {
        node: usize,
        step: usize,
        pair: [usize; 2],
    },
    Weight(MorphId),
}

pub fn convert<'a>(
    file: &File<'a>,
    asset: &Asset,
    tree: &Tree<'a>,
    morphed: &Morphed<'a>,
    progress: &Progress,
    builder: &mut Builder,
) -> Result<(), Error> {
    progress.report("Reading animations", 0.7)?;
    let channels = animation::channels(file)?;
    let budget = Cost::BAKED_KEY.of(file.budget);
    let mut aims: Vec<Vec<Aim>> = Vec::new();
    for channel in &channels {
        let mut found = aim_at_nodes(tree, channel.target);
        found.extend(aim_at_weights(file, morphed, channel.target, builder).unwrap_or_default());
        budget.spend(found.len()).map_err(|error| channel.element.locate(error))?;
        aims.push(found);
    }
    report(&channels, &aims, builder);
    let column_first = is_column_first(tree, &channels, &aims);

    let (clips, mut rhythms) = (animation::clips(file, &channels)?, Vec::new());
    for (index, clip) in clips.iter().enumerate() {
        let mut nodes: BTreeMap<usize, Vec<Drive<'_>>> = BTreeMap::new();
        let (mut weights, mut curves) = (BTreeMap::new(), Vec::new());
        for listed in clip.channels.iter().cloned().flatten() {
            let (curve, element) = (&*channels[listed].curve, channels[listed].element);
            budget.spend(aims[listed].len()).map_err(|error| element.locate(error))?;
            curves.push(curve);
            for aim in &aims[listed] {
                match *aim {
                    Aim::Step { node, step, first } => {
                        nodes.entry(node).or_default().push(Drive { curve, step, first })
                    }
                    Aim::Cell { node, step, pair } => {
                        nodes.entry(node).or_default().push(Drive { curve, step, first: cell(pair, column_first) });
                    }
                    Aim::Weight(morph) => _ = weights.insert(morph, (curve, element)),
                }
            }
        }
        let last_s = curves.iter().filter_map(|curve| curve.keys.last()).map(|key| key.time_s).fold(0.0, f64::max);
        let baker = Baker { start_s: clip.start_s, end_s: clip.end_s.unwrap_or(last_s).max(clip.start_s), budget };
        let mut baked = Vec::new();
        for (node, drives) in nodes {
            progress.report("Reading animations", 0.75 + 0.15 * index as f32 / clips.len() as f32)?;
            let placed = &tree.nodes[node];
            let channels = baker.node((NodeId(node), placed), &drives, asset, builder);
            baked.extend(channels.map_err(|error| placed.node.element.locate(error))?);
        }
        for (morph, (curve, element)) in weights {
            baked.push(Channel::Morph(morph, baker.weight(curve).map_err(|error| element.locate(error))?));
        }
        let duration_s = (baker.end_s - baker.start_s) as f32;
        builder.clips.push(Clip { duration_s, ..Clip::new(clip.name, baked) });
        rhythms.push(rhythm(&curves, &baker));
    }
    frame_rate::infer(&mut rhythms);
    builder.clips.iter_mut().zip(rhythms).for_each(|(clip, rhythm)| clip.frame_rate = rhythm.frame_rate);
    Ok(())
}

/// A clip of the file's own first key times. They tell the frame rate, which the keys that baking adds would hide.
fn rhythm(curves: &[&Curve], baker: &Baker<'_>) -> Clip {
    let times = curves.iter().flat_map(|curve| {
        let first = curve.keys.partition_point(|key| key.time_s < baker.start_s);
        curve.keys[first..].iter().take(64).take_while(|key| key.time_s <= baker.end_s)
    });
    let keys = times.take(1 << 14).map(|key| ((key.time_s - baker.start_s) as f32, glam::Vec3::ZERO));
    Clip::new("", vec![Channel::Translation(NodeId(0), Track::new(Interpolation::Step, keys))])
}

fn report(channels: &[animation::Channel<'_>], aims: &[Vec<Aim>], builder: &mut Builder) {
    let idle: Vec<&str> =
        channels.iter().zip(aims).filter(|(_, aims)| aims.is_empty()).map(|(it, _)| it.target).collect();
    if let Some(first) = idle.first() {
        let count = counted(idle.len(), "channel");
        let message =
            format!("Left out for moving no node or morph weight in the scene: {count}, such as \"{first}\".");
        builder.findings.push(Finding::new("unbound-channel", Severity::Note, message));
    }
    let unsorted = channels.iter().filter(|channel| !channel.curve.was_sorted).count();
    if unsorted > 0 {
        let message = format!("{} had keys out of order; now sorted.", counted(unsorted, "channel"));
        builder.findings.push(Finding::new("key-order", Severity::Warning, message));
    }
}

/// Splits `name(1)(2)` into the name and its subscripts.
fn subscripts(mut text: &str) -> (&str, Vec<usize>) {
    let mut found = Vec::new();
    while let Some((name, index)) = text.strip_suffix(')').and_then(|text| text.rsplit_once('(')) {
        let Ok(index) = index.trim().parse() else { break };
        found.push(index);
        text = name;
    }
    found.reverse();
    (text, found)
}

/// A target is a node's id, then sids that lead down to a transform, then perhaps a member or subscripts.
fn aim_at_nodes(tree: &Tree<'_>, target: &str) -> Vec<Aim> {
    let Some((path, last)) = target.rsplit_once('/') else { return Vec::new() };
    let named = |word| [By::Id, By::Sid, By::Name].map(|by| tree.named(by, word)).into_iter().find(|it| !it.is_empty());
    let nodes = named(path).map(<[usize]>::to_vec).unwrap_or_else(|| {
        let mut words = path.split('/');
        let tops = words.next().and_then(named).unwrap_or_default();
        let down = |node, sid| first_in(tree.named(By::Sid, sid), &tree.branch(node));
        tops.iter().filter_map(|&top| words.clone().try_fold(top, down)).collect()
    });
    let (stem, indices) = subscripts(last);
    let aim = |node: usize| {
        let scene_node = &tree.nodes[node].node;
        // Sids can hold dots themselves.
        let (sid, member) = if scene_node.sids.contains_key(stem) { (stem, "") } else { stem.rsplit_once('.')? };
        let step = *scene_node.sids.get(sid)?;
        let kind = scene_node.steps[step].kind;
        let first = match (member.to_ascii_uppercase().as_str(), &indices[..]) {
            ("", &[a @ 0..4, b @ 0..4]) if kind == Kind::Matrix => return Some(Aim::Cell { node, step, pair: [a, b] }),
            ("", &[index]) => index,
            ("" | "X", []) => 0,
            ("Y", []) => 1,
            ("Z", []) => 2,
            ("ANGLE", []) if kind == Kind::Skew => 0,
            ("ANGLE" | "W", []) => 3,
            _ => return None,
        };
        (first < kind.len()).then_some(Aim::Step { node, step, first })
    };
    nodes.into_iter().filter_map(aim).collect()
}

/// A target is the id of the weights' source or array, or a path from the controller, and then a subscript.
fn aim_at_weights<'a>(file: &File<'a>, morphed: &Morphed<'a>, target: &str, builder: &Builder) -> Option<Vec<Aim>> {
    let (path, indices) = subscripts(target);
    let id = path.split('/').next()?;
    let source = file.find("source", id).or_else(|| file.find("float_array", id)?.parent()).or_else(|| {
        let mut inputs = file.find("controller", id)?.at(&["morph", "targets"])?.all("input");
        file.find(
            "source",
            inputs.find(|input| input.attribute("semantic") == Some("MORPH_WEIGHT"))?.attribute("source")?,
        )
    })?;
    let target = indices.first().copied().unwrap_or(0);
    let parts =
        morphed.get(&source)?.iter().filter(|part| target < builder.meshes[builder.parts[part.0].mesh.0].morphs.len());
    Some(parts.map(|&part| Aim::Weight(MorphId { part, target })).collect())
}

fn cell([a, b]: [usize; 2], column_first: bool) -> usize {
    if column_first { 4 * b + a } else { 4 * a + b }
}

/// Exporters disagree on whether `(0)(3)` or `(3)(0)` is a matrix's X translation. The bottom row is always zero there,
/// so the reading that keys it is wrong. If neither does, the one that starts nearer the rest pose is taken.
fn is_column_first(tree: &Tree<'_>, channels: &[animation::Channel<'_>], aims: &[Vec<Aim>]) -> bool {
    let misfit = |column_first: bool| {
        let (mut in_bottom_row, mut distance) = (0, 0.0);
        for (animation::Channel { curve, .. }, aims) in channels.iter().zip(aims) {
            if let Some(&Aim::Cell { node, step, pair }) = aims.first() {
                let at = cell(pair, column_first);
                let nonzero = || curve.keys.iter().any(|key| curve.value(key)[0].abs() > 1e-6);
                in_bottom_row += usize::from((12..15).contains(&at) && nonzero());
                distance += (curve.value(&curve.keys[0])[0] - tree.nodes[node].node.steps[step].numbers[at]).abs();
            }
        }
        (in_bottom_row, distance)
    };
    misfit(true) < misfit(false)
}
