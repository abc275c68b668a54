//! The one way to make a [`Model`]: it checks every index and puts parents before children.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;

use super::error::{Error, item, place};
use super::limits::{self, AIM_STEPS, CORNERS, DEPTH, JOINTS, KEYS, NODES, PARTS, SLOTS};
use super::{frame_rate, repair};
use crate::model::{
    Avatar, Channel, Choices, Clip, ConstraintKind, Control, Finding, Image, KeptFile, Material, Mesh, MeshId, Model,
    Node, NodeId, Part, PartId, Place, PlacingOrder, Pose, Skin, SkinId, Skinning, Transform, bind_pose,
};

/// A model under construction, by an importer or by hand. Ids are indices into its lists.
///
/// Nothing is checked until [`Self::build`]. To edit a model, start from `Builder::from(model)`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Builder {
    /// In any order. If parents already precede their children, the built model keeps these ids.
    pub nodes: Vec<Node>,
    /// See [`Model::skins`].
    pub skins: Vec<Skin>,
    /// See [`Model::meshes`].
    pub meshes: Vec<Mesh>,
    /// See [`Model::parts`].
    pub parts: Vec<Part>,
    /// See [`Model::materials`].
    pub materials: Vec<Material>,
    /// See [`Model::images`].
    pub images: Vec<Image>,
    /// See [`Model::clips`].
    pub clips: Vec<Clip>,
    /// See [`Model::skinning`].
    pub skinning: Skinning,
    pub(crate) findings: Vec<Finding>,
    pub(crate) choices: Choices,
    pub(crate) kept: KeptFile,
    pub(crate) avatar: Avatar,
    pub(crate) former_names: HashMap<String, String>,
    /// The way the character faces, if not +Z.
    pub(crate) front: Option<Vec3>,
    /// Whether the format takes a vertex's weights as shares of their sum, so that they need not add up to 1.
    pub(crate) has_relative_weights: bool,
}

impl From<Model> for Builder {
    fn from(model: Model) -> Self {
        Self { images: model.images().to_vec(), ..Self::of(model) }
    }
}

impl Builder {
    /// As [`Self::from`], but the images stay undecoded.
    pub(crate) fn of(model: Model) -> Self {
        Self {
            nodes: model.nodes,
            skins: model.skins,
            meshes: Arc::unwrap_or_clone(model.meshes),
            parts: model.parts,
            materials: model.materials,
            images: model.images,
            clips: model.clips,
            findings: model.findings,
            skinning: model.skinning,
            choices: model.choices,
            kept: model.kept,
            former_names: model.former_names,
            avatar: Arc::unwrap_or_clone(model.avatar),
            front: Some(model.front),
            has_relative_weights: false,
        }
    }

    /// Adds a joint or other node.
    pub fn add_node(&mut self, name: impl Into<String>, parent: Option<NodeId>, rest: Transform) -> NodeId {
        self.nodes.push(Node::new(name, parent, rest));
        NodeId(self.nodes.len() - 1)
    }

    /// Adds a mesh, and a part of the same name that places it at `node`.
    pub fn add_part(&mut self, mesh: Mesh, node: NodeId, skin: Option<Skin>) {
        let skin = skin.map(|skin| {
            self.skins.push(skin);
            SkinId(self.skins.len() - 1)
        });
        self.parts.push(Part::new(mesh.name.clone(), node, MeshId(self.meshes.len()), skin));
        self.meshes.push(mesh);
    }

    /// The triangle corners of the parts whose mesh an earlier part has too.
    pub(super) fn copied_corners(&self) -> usize {
        let mut placed = std::collections::HashSet::new();
        let copies = self.parts.iter().filter(|part| !placed.insert(part.mesh));
        copies.filter_map(|part| self.meshes.get(part.mesh.0)).map(|mesh| mesh.indices.len()).sum()
    }

    /// Points the findings from index `first` on at the part that is added next, unless they already have a place.
    pub(super) fn blame_next_part(&mut self, first: usize) {
        let unplaced = self.findings[first..].iter_mut().filter(|it| it.place == Place::default());
        unplaced.for_each(|it| it.place = Place::of_part(PartId(self.parts.len())));
    }

    /// Validates and repairs. An index out of range or a cycle is an error. What can be mended is, and becomes a
    /// [`Finding`]: weights are sorted and normalised, and numbers that are not finite are dropped. Unused vertices are
    /// removed, normal maps get the tangents that they lack, and clips get names of their own.
    pub fn build(mut self) -> Result<Model, Error> {
        self.check_references()?;
        self.forget_lost_places();
        self.sort_nodes()?;
        let morph_starts = starts(self.parts.iter().map(|part| self.meshes[part.mesh.0].morphs.len()));
        let skin_starts = starts(self.skins.iter().map(|skin| skin.joints.len()));
        let slots = morph_starts[self.parts.len()] + skin_starts[self.skins.len()];
        limits::check(slots, SLOTS, "joints and morph weights over all its parts")?;
        self.check_size()?;
        repair::all(&mut self);
        frame_rate::infer(&mut self.clips);
        tidy_findings(&mut self.findings);

        let mut model = Model {
            bind: bind_pose(&self.nodes, &self.skins, &self.parts),
            rest: Pose::of_nodes(&self.nodes, &self.parts),
            placing_order: PlacingOrder::new(&self.nodes, &self.skins),
            packed: self.clips.iter().map(|_| Arc::default()).collect(),
            controls: Default::default(),
            packing: Default::default(),
            leverage: Default::default(),
            decoded_images: Default::default(),
            handover: None,
            nodes: self.nodes,
            skins: self.skins,
            meshes: Arc::new(self.meshes),
            parts: self.parts,
            materials: self.materials,
            images: self.images,
            clips: self.clips,
            findings: self.findings,
            front: self.front.unwrap_or(Vec3::Z),
            skinning: self.skinning,
            choices: self.choices,
            kept: self.kept,
            former_names: self.former_names,
            avatar: Arc::new(self.avatar),
            morph_starts,
            skin_starts,
        };
        model.adopt_controls();
        Ok(model)
    }

    pub(super) fn check_references(&self) -> Result<(), Error> {
        let node = |id: NodeId| item(&self.nodes, id.0, "node").map(drop);
        each(&self.nodes, "node", |it| &it.name, |it| it.parent.map_or(Ok(()), node))?;
        each(
            &self.skins,
            "skin",
            |_| "",
            |skin| {
                let (joints, matrices) = (skin.joints.len(), skin.joint_from_mesh.len());
                limits::check(joints, JOINTS, "joints")?;
                ensure(joints == matrices, || format!("it has {joints} joints but {matrices} inverse bind matrices"))?;
                skin.joints.iter().copied().try_for_each(node)
            },
        )?;
        each(&self.meshes, "mesh", |it| &it.name, |mesh| self.check_mesh(mesh))?;
        each(
            &self.parts,
            "part",
            |it| &it.name,
            |part| {
                node(part.node)?;
                item(&self.meshes, part.mesh.0, "mesh")?;
                part.skin.map_or(Ok(()), |skin| item(&self.skins, skin.0, "skin").map(drop))
            },
        )?;
        each(
            &self.materials,
            "material",
            |it| &it.name,
            |material| {
                material.textures().try_for_each(|texture| item(&self.images, texture.image.0, "image").map(drop))
            },
        )?;
        each(
            &self.images,
            "image",
            |_| "",
            |image @ Image { width, height, rgba, .. }| {
                let fits = !rgba.is_empty() && 4 * u128::from(*width) * u128::from(*height) == rgba.len() as u128;
                ensure(fits || image.pending().is_some(), || {
                    format!("{} bytes are not {width} by {height} RGBA pixels", rgba.len())
                })
            },
        )?;
        check_channels(&self.clips, &self.nodes, &self.parts, &self.meshes, &self.materials, &self.avatar)
    }

    /// Parents must come first.
    fn check_size(&self) -> Result<(), Error> {
        limits::check(self.nodes.len(), NODES, "nodes")?;
        limits::check(self.parts.len(), PARTS, "parts")?;
        let mut depths: Vec<usize> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            depths.push(node.parent.map_or(0, |parent| depths[parent.0]) + usize::from(!node.helper));
        }
        let aims = self.avatar.constraints.iter().filter(|it| matches!(it.kind, ConstraintKind::Aim(_)));
        let aim_steps = aims.map(|it| depths[it.node.0] + depths[it.source.0]).sum();
        limits::check(aim_steps, AIM_STEPS, "levels above the nodes of its aim constraints")?;
        limits::check(depths.into_iter().max().unwrap_or(0), DEPTH, "levels of nested nodes")?;
        let corners = self.parts.iter().map(|part| self.meshes[part.mesh.0].indices.len()).sum();
        limits::check(corners, CORNERS, "triangle corners, counting every instance")?;
        check_key_count(&self.clips)
    }

    fn check_mesh(&self, mesh: &Mesh) -> Result<(), Error> {
        let count = mesh.positions.len();
        let attributes = [
            ("normals", mesh.normals.len()),
            ("texture coordinates", mesh.uvs.len()),
            ("second texture coordinates", mesh.second_uvs.len()),
            ("tangents", mesh.tangents.len()),
            ("colours", mesh.colors.len()),
            ("sets of weights", mesh.influences.vertex_count()),
        ];
        for (what, found) in attributes {
            ensure(found == 0 || found == count, || format!("it has {count} vertices but {found} {what}"))?;
        }
        let indices = mesh.indices.len();
        ensure(indices.is_multiple_of(3), || format!("{indices} indices do not make whole triangles"))?;
        let morphed = mesh.morphs.iter().flat_map(|morph| &morph.deltas).map(|delta| &delta.vertex);
        for &vertex in mesh.indices.iter().chain(morphed) {
            item(&mesh.positions, vertex as usize, "vertex")?;
        }
        each(
            &mesh.surfaces,
            "surface",
            |_| "",
            |surface| {
                let run = &surface.indices;
                let whole = run.start.is_multiple_of(3) && run.end.is_multiple_of(3);
                ensure(whole && mesh.indices.get(run.clone()).is_some(), || {
                    format!("{run:?} is not a run of whole triangles within {indices} indices")
                })?;
                surface.material.map_or(Ok(()), |material| item(&self.materials, material.0, "material").map(drop))
            },
        )
    }

    /// An edit since an earlier build may have taken away what a finding, an extension or the avatar points at.
    fn forget_lost_places(&mut self) {
        for place in self.findings.iter_mut().map(|finding| &mut finding.place) {
            place.node.take_if(|node| node.0 >= self.nodes.len());
            place.part.take_if(|part| part.0 >= self.parts.len());
            place.clip.take_if(|clip| clip.0 >= self.clips.len());
            let vertices = place.part.map_or(0, |part| self.meshes[self.parts[part.0].mesh.0].positions.len());
            place.vertex.take_if(|vertex| *vertex >= vertices);
            place.time_s = place.clip.and(place.time_s);
        }
        let count = self.nodes.len();
        self.avatar.retain_nodes(|node| node.0 < count);
        for expression in &mut self.avatar.expressions {
            let morph_count = |part: PartId| self.parts.get(part.0).map_or(0, |it| self.meshes[it.mesh.0].morphs.len());
            expression.morphs.retain(|(morph, _)| morph.target < morph_count(morph.part));
            expression.material_targets.retain(|(material, ..)| material.0 < self.materials.len());
        }
        for kept in self.nodes.iter_mut().map(|node| &mut node.kept).chain([&mut self.kept.root]) {
            if kept.nodes_mut().any(|node| node.0 >= count) {
                *kept = kept.alone();
            }
        }
    }

    /// Moves each node's ancestors in front of it, and otherwise keeps the order.
    fn sort_nodes(&mut self) -> Result<(), Error> {
        let mut new_ids: Vec<Option<NodeId>> = vec![None; self.nodes.len()];
        let mut sorted = Vec::with_capacity(self.nodes.len());
        let mut unplaced = Vec::new();
        for index in 0..self.nodes.len() {
            let mut next = Some(index);
            while let Some(node) = next.filter(|&node| new_ids[node].is_none()) {
                if unplaced.len() > self.nodes.len() {
                    return Err(Error::new("it is its own ancestor").at(place("node", node, &self.nodes[node].name)));
                }
                unplaced.push(node);
                next = self.nodes[node].parent.map(|parent| parent.0);
            }
            for node in unplaced.drain(..).rev() {
                new_ids[node] = Some(NodeId(sorted.len()));
                sorted.push(self.nodes[node].clone());
            }
        }
        self.nodes = sorted;
        let new_ids: Vec<NodeId> = new_ids.into_iter().flatten().collect();
        self.node_references().for_each(|node| *node = new_ids[node.0]);
        Ok(())
    }

    pub(super) fn node_references(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let of_nodes = self.nodes.iter_mut().flat_map(|node| node.parent.iter_mut().chain(node.kept.nodes_mut()));
        let joints = self.skins.iter_mut().flat_map(|skin| &mut skin.joints);
        let carriers = self.parts.iter_mut().map(|part| &mut part.node);
        let keyed = self.clips.iter_mut().flat_map(|clip| &mut clip.channels).filter_map(Channel::node_mut);
        let blamed = self.findings.iter_mut().filter_map(|finding| finding.place.node.as_mut());
        let of_file = self.kept.root.nodes_mut().chain(self.avatar.nodes_mut());
        of_nodes.chain(joints).chain(carriers).chain(keyed).chain(blamed).chain(of_file)
    }
}

/// Whether any of the skins has `node` as a joint.
pub(super) fn is_joint(skins: &[Skin], node: NodeId) -> bool {
    skins.iter().any(|skin| skin.joints.contains(&node))
}

pub(super) fn check_channels(
    clips: &[Clip],
    nodes: &[Node],
    parts: &[Part],
    meshes: &[Mesh],
    materials: &[Material],
    avatar: &Avatar,
) -> Result<(), Error> {
    let check = |channel: &Channel| match channel {
        Channel::Morph(morph, _) => {
            let part = item(parts, morph.part.0, "part")?;
            item(&meshes[part.mesh.0].morphs, morph.target, "morph target").map(drop)
        }
        Channel::Control(control, _) => match *control {
            Control::Visibility(node) => item(nodes, node.0, "node").map(drop),
            Control::Material(material, _) => item(materials, material.0, "material").map(drop),
            Control::Expression(index) => item(&avatar.expressions, index, "expression").map(drop),
            Control::GazeYaw | Control::GazePitch => ensure(avatar.gaze.is_some(), || "the model has no gaze".into()),
        },
        _ => channel.node().map_or(Ok(()), |node| item(nodes, node.0, "node").map(drop)),
    };
    each(clips, "clip", |it| &it.name, |clip| clip.channels.iter().try_for_each(check))
}

pub(super) fn check_key_count(clips: &[Clip]) -> Result<(), Error> {
    limits::check(clips.iter().flat_map(|clip| &clip.channels).map(|it| it.times().len()).sum(), KEYS, "keys")
}

/// Puts the worst first. A model that is built again is repaired again, and would say the same things twice.
/// Parts of one name each keep their own.
pub(super) fn tidy_findings(findings: &mut Vec<Finding>) {
    let mut said = std::collections::HashSet::new();
    findings.retain(|finding| said.insert((finding.message.clone(), finding.place.part)));
    findings.sort_by_key(|finding| Reverse(finding.severity));
}

/// Running totals from 0, one more than there are counts.
fn starts(counts: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut total = 0;
    let ends = counts.map(|count| {
        total += count;
        total
    });
    std::iter::once(0).chain(ends).collect()
}

fn ensure(sound: bool, cause: impl FnOnce() -> String) -> Result<(), Error> {
    if sound { Ok(()) } else { Err(Error::new(cause())) }
}

/// Checks every item, and names the first that fails in its error.
fn each<T>(
    items: &[T],
    noun: &str,
    name: fn(&T) -> &str,
    check: impl Fn(&T) -> Result<(), Error>,
) -> Result<(), Error> {
    items.iter().enumerate().try_for_each(|(index, it)| check(it).map_err(|e| e.at(place(noun, index, name(it)))))
}
