//! Gives a skeleton what another model brings or needs: its parts, and the helpers for its clips.

use std::collections::HashMap;

use super::builder::{Builder, is_joint};
use crate::model::{Finding, Fit, MeshId, Model, Node, NodeId, Part, Severity, Transform};

impl Builder {
    /// The nodes and parts so far, with no geometry, skins or clips: enough to find joints in, and quick to make. Its
    /// nodes must have parents first.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only documents attach several models"))]
    pub(crate) fn skeleton(&self) -> Result<Model, super::Error> {
        let empty = |part: &Part| Part::new(&part.name, part.node, MeshId(0), None);
        let nodes =
            self.nodes.iter().map(|node| Node { kept: Default::default(), stands_for: None, ..node.clone() }).collect();
        let (parts, former_names) = (self.parts.iter().map(empty).collect(), self.former_names.clone());
        Self { nodes, parts, meshes: vec![Default::default()], former_names, ..Self::default() }.build()
    }

    /// Adds `source`'s parts, with all that they use, so that they follow this skeleton whatever their units and axes.
    /// Returns where each source node now is. Everything is appended, so ids stay valid. Clips are not taken.
    ///
    /// `matches` has this builder's node, if any, for each of the source's. Unmatched nodes that a part needs are added
    /// under their matched ancestors. The builder's nodes must have parents first, as those of a built model do.
    pub(crate) fn attach(&mut self, source: &Model, matches: &[Option<NodeId>]) -> Vec<Option<NodeId>> {
        let fit = Fit::new(&self.nodes, &self.skins, source, matches);
        let mut needed = vec![false; source.nodes.len()];
        let joints = source.skins.iter().flat_map(|skin| &skin.joints);
        joints.chain(source.parts.iter().map(|part| &part.node)).for_each(|node| needed[node.0] = true);
        for (index, node) in source.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent.filter(|_| needed[index] && matches[index].is_none()) {
                needed[parent.0] = true;
            }
        }
        let mut placed = matches.to_vec();
        for (index, node) in source.nodes.iter().enumerate().filter(|it| needed[it.0] && matches[it.0].is_none()) {
            let parent = node.parent.and_then(|parent| placed[parent.0]);
            let added = self.add_node(&node.name, parent, fit.reframes[index].transform(node.rest));
            self.nodes[added.0].kept = node.kept.alone();
            self.nodes[added.0].is_hidden = node.is_hidden;
            placed[index] = Some(added);
        }
        self.take_parts(source, &placed, &fit.frames);
        placed
    }

    /// Adds all of `source` but its clips below one new node, `name (prop)`. A node whose own name is taken gets `(name)`
    /// after it, so that no clip or key mistakes it for another.
    #[cfg(feature = "app")]
    pub(crate) fn hang(&mut self, source: &Model, name: &str, parent: Option<NodeId>, local: Transform) {
        let taken: std::collections::HashSet<String> = self.nodes.iter().map(|node| node.name.clone()).collect();
        let top = self.add_node(format!("{name} (prop)"), parent, local);
        let place = |node: NodeId| NodeId(top.0 + 1 + node.0);
        for node in &source.nodes {
            let own = if taken.contains(&node.name) { format!("{} ({name})", node.name) } else { node.name.clone() };
            let plain = Node::new(own, Some(node.parent.map_or(top, place)), node.rest);
            self.nodes.push(Node { kept: node.kept.alone(), is_hidden: node.is_hidden, helper: node.helper, ..plain });
        }
        let placed: Vec<Option<NodeId>> = (0..source.nodes.len()).map(|node| Some(place(NodeId(node)))).collect();
        self.take_parts(source, &placed, &vec![Transform::IDENTITY; placed.len()]);
    }

    /// `placed` has where each node that the parts need now is, and `frames` what makes up for its other units and axes.
    fn take_parts(&mut self, source: &Model, placed: &[Option<NodeId>], frames: &[Transform]) {
        let place = |node: NodeId| placed[node.0].expect("every node that a part needs was placed");
        for mut part in source.parts.iter().cloned() {
            let frame = frames[part.node.0];
            part.node = place(part.node);
            if frame != Transform::IDENTITY {
                // The vertices stay in the source's units and axes, which a node of their own makes up for.
                part.node = self.add_node(format!("{} (attached)", part.name), Some(part.node), frame);
            }
            part.mesh.0 += self.meshes.len();
            part.skin.iter_mut().for_each(|skin| skin.0 += self.skins.len());
            self.parts.push(part);
        }
        for mut skin in source.skins.iter().cloned() {
            for (joint, joint_from_mesh) in skin.joints.iter_mut().zip(&mut skin.joint_from_mesh) {
                *joint_from_mesh = frames[joint.0].to_affine() * *joint_from_mesh;
                *joint = place(*joint);
            }
            self.skins.push(skin);
        }
        for mut mesh in source.meshes.iter().cloned() {
            let used = mesh.surfaces.iter_mut().filter_map(|surface| surface.material.as_mut());
            used.for_each(|material| material.0 += self.materials.len());
            mesh.surfaces.iter_mut().for_each(|surface| surface.kept = surface.kept.alone());
            self.meshes.push(mesh);
        }
        for mut material in source.materials.iter().cloned() {
            material.textures_mut().for_each(|texture| texture.image.0 += self.images.len());
            self.materials.push(material);
        }
        self.former_names.extend(source.former_names.clone());
        self.images.extend_from_slice(&source.images);
        self.kept.dropped.extend(source.kept.dropped.iter().cloned());
        let has_cameras = source.kept.root.json.contains_key("cameras");
        self.kept.dropped.extend(has_cameras.then(|| "the cameras of an attached file".to_owned()));
        let extensions = source.kept.root.json.get("extensions").and_then(|it| it.as_object()).into_iter().flatten();
        self.kept.dropped.extend(extensions.map(|(name, _)| format!("the extension {name} of an attached file")));
        if !(source.avatar.expressions.is_empty() && source.avatar.springs.is_empty()) {
            let message = "The expressions, constraints and springs of an attached avatar do not come with its meshes.";
            self.findings.push(Finding::new("not-read", Severity::Note, message));
        }
        for mut finding in source.findings.iter().cloned() {
            let place = &mut finding.place;
            place.part.iter_mut().for_each(|part| part.0 += self.parts.len() - source.parts.len());
            (place.node, place.clip, place.time_s) = (place.node.and_then(|node| placed[node.0]), None, None);
            self.findings.push(finding);
        }
        if self.skinning == Default::default() {
            self.skinning = source.skinning;
        }
    }

    /// Gives joints the stretch helpers that `source`'s clips need, and hangs from each what hangs from the source's.
    /// `matches` is as for [`Self::attach`]. Building then puts the nodes in order again.
    pub(crate) fn add_stretch_helpers(&mut self, source: &Model, matches: &[Option<NodeId>]) {
        let sources: HashMap<NodeId, usize> =
            matches.iter().enumerate().filter_map(|(from, to)| Some(((*to)?, from))).collect();
        for from in source.stretched_helpers().into_iter().filter(|from| matches[from.0].is_none()) {
            let Some(joint) = source.nodes[from.0].parent.and_then(|parent| matches[parent.0]) else { continue };
            let name = format!("{}{}", self.nodes[joint.0].name, Node::STRETCH_SUFFIX);
            let helper = NodeId(self.nodes.len());
            for (child, id) in self.nodes.iter_mut().zip((0..).map(NodeId)).filter(|it| it.0.parent == Some(joint)) {
                // Of what the source lacks, a joint keeps clear of the stretch as its siblings do, and a prop takes it.
                let takes_stretch = match sources.get(&id) {
                    Some(&own) => source.nodes[own].parent == Some(from),
                    None => !is_joint(&self.skins, id),
                };
                child.parent = Some(if takes_stretch { helper } else { joint });
            }
            self.nodes.push(Node { helper: true, ..Node::new(name, Some(joint), Transform::IDENTITY) });
            let skinned = self.skins.iter_mut().flat_map(|skin| &mut skin.joints);
            let users = skinned.chain(self.parts.iter_mut().map(|part| &mut part.node));
            users.filter(|node| **node == joint).for_each(|node| *node = helper);
        }
    }
}
