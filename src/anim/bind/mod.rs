//! Binds the clips of another file to a model.

mod controls;
mod matching;
pub(super) mod names;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use glam::Vec3;
pub(crate) use matching::match_nodes;

use crate::model::{Channel, Clip, Fit, Interpolation, Model, MorphId, MorphTarget, Node, NodeId, Track};

/// A clip from another model, and how it came to suit this one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BoundClip {
    /// The channels that found a target, with the model's ids, units and axes. Its name and length are the source's.
    pub clip: Clip,
    /// Each animated node's name in the source, and the joint that it now drives.
    pub bound: Vec<(String, NodeId)>,
    /// The animated nodes, morph targets and controls that found nothing. Their channels are left out.
    pub unbound: Vec<String>,
    /// The factor between the files' units of bone length, which the joints' translations were multiplied by.
    pub scale: f32,
    /// Whether any channel had to be turned to other axes.
    pub turned: bool,
    /// Those of `unbound` that are not joints.
    pub(crate) unbound_values: Vec<String>,
}

impl BoundClip {
    fn lose_value(&mut self, name: String) {
        if !self.unbound_values.contains(&name) {
            self.unbound_values.push(name.clone());
            self.unbound.push(name);
        }
    }
}

/// Restates each of `source`'s clips for `model`. Add the results to it through [`crate::import::Builder::clips`].
///
/// Nodes bind by name: exactly first, then ignoring case, separators, namespaces (`rig:`, `Armature|`) and a prefix that
/// most of a rig shares. Left never binds to right, the hierarchy decides between nodes of one name, and no joint gets
/// two sources. Morphs bind by their target's name: in the part of the same name, or else in every part that has one.
/// Materials and expressions bind by name too, and the nodes of a VRM animation that stand for expressions become those.
///
/// Units and axes are reconciled, but bodies are not: a skeleton up to three times as large or small counts as being in
/// the same unit. A clip on an identical skeleton keeps its keys bit for bit.
///
/// Helper nodes may differ. If a clip scales a joint unevenly through a helper that the model lacks, the joints below
/// still go where they should, but that joint's own vertices are not stretched, and the helper is listed as unbound.
pub fn bind_clips(model: &Model, source: &Model) -> Vec<BoundClip> {
    let matches = match_nodes(model, source);
    let fit = Fit::new(&model.nodes, &model.skins, source, &matches);
    let spare = spare_helpers(model, &matches);
    let bind = |clip: &Clip| {
        let empty = clip.with_channels(Vec::new());
        let mut out = BoundClip {
            clip: empty,
            bound: Vec::new(),
            unbound: Vec::new(),
            scale: fit.scale,
            turned: false,
            unbound_values: Vec::new(),
        };
        let keyed = clip.channels.iter().filter_map(|it| if let Channel::Morph(id, _) = it { Some(*id) } else { None });
        let morphs: HashMap<_, _> = keyed.map(|from| (from, match_morph(model, source, from))).collect();
        // A channel from the part of the same name outranks those that only share the target's name.
        let claimed: HashSet<&MorphId> = morphs.values().filter(|it| it.1).flat_map(|it| &it.0).collect();
        let mut seen = HashSet::new();
        for channel in &clip.channels {
            if let Some(bound) = controls::bind(model, source, &matches, channel) {
                match bound {
                    Ok(channels) => out.clip.channels.extend(channels),
                    Err(name) => out.lose_value(name),
                }
                continue;
            }
            if let Channel::Morph(from, track) = channel {
                let (targets, same_part) = &morphs[from];
                let name = &source.mesh_of(from.part).morphs[from.target].name;
                if targets.is_empty() {
                    out.lose_value(name.clone());
                }
                let kept = targets.iter().filter(|to| *same_part || !claimed.contains(to));
                out.clip.channels.extend(kept.map(|&to| Channel::Morph(to, track.clone())));
            }
            let Some(from) = channel.node() else { continue };
            if let Some(to) = matches[from.0] {
                out.clip.channels.push(fit.reframes[from.0].channel(channel, to));
                out.turned |= fit.reframes[from.0].turns();
            }
            let is_lost =
                || matches[from.0].is_none() && (channel.stretches() || !matches!(channel, Channel::Scale(..)));
            if (!source.nodes[from.0].helper || is_lost()) && seen.insert(from) {
                let name = &source.nodes[from.0].name;
                let name = if name.is_empty() { format!("Node {}", from.0) } else { name.clone() };
                match matches[from.0] {
                    Some(to) => out.bound.push((name, to)),
                    None => out.unbound.push(name),
                }
            }
        }
        unstretch(model, &spare, &mut out.clip);
        out
    };
    source.clips.iter().map(bind).collect()
}

/// The helpers that stretch the model at rest, and that the source has no match for.
fn spare_helpers(model: &Model, matches: &[Option<NodeId>]) -> Vec<NodeId> {
    let stretched = |node: &Node| node.is_stretch() && !node.rest.scale.abs_diff_eq(Vec3::ONE, 1e-4);
    (0..model.nodes.len())
        .map(NodeId)
        .filter(|&id| stretched(&model.nodes[id.0]) && !matches.contains(&Some(id)))
        .collect()
}

/// A source with no helper for a joint scales it evenly, so where its clip keys that scale, the stretch of the model's
/// rest pose is undone: on the helper, and in the offsets of the joint's other children.
fn unstretch(model: &Model, spare: &[NodeId], clip: &mut Clip) {
    let constant = |value: Vec3| Track::new(Interpolation::Step, [(0.0, value)]);
    for &helper in spare {
        let Node { parent: joint, rest: stretch, .. } = model.nodes[helper.0];
        if !clip.channels.iter().any(|it| matches!(it, Channel::Scale(node, _) if Some(*node) == joint)) {
            continue;
        }
        clip.channels.push(Channel::Scale(helper, constant(Vec3::ONE)));
        for (child, id) in model.nodes.iter().zip((0..).map(NodeId)).filter(|it| it.0.parent == joint && !it.0.helper) {
            let offset = child.rest.translation / stretch.scale;
            let keyed = clip.channels.iter().any(|it| matches!(it, Channel::Translation(node, _) if *node == id));
            clip.channels.extend((!keyed && offset.is_finite()).then(|| Channel::Translation(id, constant(offset))));
        }
    }
}

/// The morphs that a source's drives, and whether they are in a part of the same name.
pub(crate) fn match_morph(model: &Model, source: &Model, from: MorphId) -> (Vec<MorphId>, bool) {
    let (part_name, name) = (&source.parts[from.part.0].name, &source.mesh_of(from.part).morphs[from.target].name);
    let (loose, bare) = (names::loose(name), names::loose(without_deformer(name, &source.mesh_of(from.part).morphs)));
    let in_part = |part| {
        let morphs = &model.mesh_of(part).morphs;
        // Trying the same index first keeps repeated names apart.
        let exact = std::iter::once(from.target).chain(0..morphs.len());
        let mut exact = exact.filter(|&target| morphs.get(target).is_some_and(|it| it.name == *name));
        let find = |is_alike: &dyn Fn(&str) -> bool| {
            morphs.iter().position(|it| is_alike(&it.name) && !names::opposed(&it.name, name))
        };
        let alike = || find(&|own| names::loose(own) == loose);
        let alike_when_bare = || find(&|own| names::loose(without_deformer(own, morphs)) == bare);
        exact.next().or_else(alike).or_else(alike_when_bare).map(|target| MorphId { part, target })
    };
    let all: Vec<MorphId> = model.part_ids().filter_map(in_part).collect();
    let owner = |morph: &MorphId| &model.parts[morph.part.0].name;
    let namesakes = all.iter().filter(|it| names::loose(owner(it)) == names::loose(part_name));
    match namesakes.min_by_key(|it| (owner(it) != part_name, it.part != from.part)) {
        Some(&best) => (vec![best], true),
        None => (all, false),
    }
}

/// Maya puts the deformer's name in front of a shape's, as in `blendShape1.smile`. One that was renamed shows by starting
/// both the first and the last of a mesh's several morphs.
fn without_deformer<'a>(name: &'a str, morphs: &[MorphTarget]) -> &'a str {
    let Some((deformer, shape)) = name.split_once('.') else { return name };
    let has_it = |morph: &MorphTarget| morph.name.split_once('.').is_some_and(|(own, _)| own == deformer);
    let is_deformer =
        deformer.to_lowercase().contains("blendshape") || matches!(morphs, [a, .., z] if has_it(a) && has_it(z));
    // Blender's `Key.001` and `brow.L` have no such prefix.
    let is_name =
        shape.chars().any(char::is_alphabetic) && (names::words(shape).len() > 1 || names::side(shape).is_none());
    if is_deformer && is_name { shape } else { name }
}
