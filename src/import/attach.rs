//! Puts another model's parts on a skeleton.

use super::Builder;
use crate::model::{Fit, Model, NodeId, Transform};

impl Builder {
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
            placed[index] = Some(self.add_node(&node.name, parent, fit.reframes[index].transform(node.rest)));
            self.nodes.last_mut().into_iter().for_each(|added| added.kept = node.kept.alone());
        }
        let place = |node: NodeId| placed[node.0].expect("every node that a part needs was placed");

        for mut part in source.parts.iter().cloned() {
            let frame = fit.frames[part.node.0];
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
                *joint_from_mesh = fit.frames[joint.0].to_affine() * *joint_from_mesh;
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
        self.images.extend_from_slice(&source.images);
        self.kept.dropped.extend(source.kept.dropped.iter().cloned());
        let has_cameras = source.kept.root.json.contains_key("cameras");
        self.kept.dropped.extend(has_cameras.then(|| "the cameras of an attached file".to_owned()));
        let extensions = source.kept.root.json.get("extensions").and_then(|it| it.as_object()).into_iter().flatten();
        self.kept.dropped.extend(extensions.map(|(name, _)| format!("the extension {name} of an attached file")));
        for mut finding in source.findings.iter().cloned() {
            let place = &mut finding.place;
            place.part.iter_mut().for_each(|part| part.0 += self.parts.len() - source.parts.len());
            (place.node, place.clip, place.time_s) = (place.node.and_then(|node| placed[node.0]), None, None);
            self.findings.push(finding);
        }
        if self.skinning == Default::default() {
            self.skinning = source.skinning;
        }
        placed
    }
}
