//! Nodes, skins and the parts on them.
//!
//! The model's nodes keep their indices. Where a rule of glTF needs one more, it follows them, changes nothing and is
//! marked as added, so that import can take it out again.

use std::collections::{HashMap, HashSet};

use glam::{Affine3A, Mat4, Vec3};
use serde_json::{Value, json};

use super::buffer::{Buffer, Data, Usage};
use super::controls::Keyed;
use super::json::{numbers, numbers_unless, object, own_extras};
use super::kept::{with_kept, with_plain};
use super::material::Looks;
use super::mesh::{self, Carried};
use super::{Contents, Error, Only};
use crate::model::{
    Budget, Channel, Kept, Link, Mesh, Model, MorphTarget, Node, NodeId, PartId, Skin, Surface, Transform,
    escape_controls,
};

/// A part on a node.
struct Placed {
    part: PartId,
    mesh: usize,
    skin: Option<usize>,
}

pub(super) struct Scene<'a> {
    model: &'a Model,
    contents: &'a Contents,
    keyed: &'a Keyed,
    nodes: Vec<Node>,
    skins: Vec<Skin>,
    meshes: Vec<Value>,
    placed: HashMap<NodeId, Placed>,
    /// The node of each part that is written.
    pub carriers: Vec<Option<NodeId>>,
}

impl<'a> Scene<'a> {
    pub fn new(model: &'a Model, contents: &'a Contents, keyed: &'a Keyed) -> Self {
        let (nodes, skins, carriers) = (model.nodes.clone(), model.skins.clone(), vec![None; model.parts.len()]);
        Self { model, contents, keyed, nodes, skins, meshes: Vec::new(), placed: HashMap::new(), carriers }
    }

    /// Of a node or a mesh, if it is written.
    pub fn index_of(&self, link: &Link) -> Option<usize> {
        match link {
            Link::Node(node) => Some(node.0),
            Link::Carrier(node) => self.placed.contains_key(node).then_some(node.0),
            Link::Mesh(mesh) => {
                self.placed.values().filter(|it| self.model.parts[it.part.0].mesh == *mesh).map(|it| it.mesh).min()
            }
            Link::Material(_) | Link::Texture(..) | Link::Image(_) => None,
        }
    }

    /// Cameras and extensions go only with the mesh.
    pub fn with_kept(&self, own: Value, kept: &Kept) -> Value {
        if self.contents.has(Only::Mesh) {
            with_kept(own, kept, |link| self.index_of(link))
        } else {
            with_plain(own, kept)
        }
    }

    fn add_node(&mut self, name: String, parent: Option<NodeId>) -> NodeId {
        self.nodes.push(Node::new(name, parent, Transform::IDENTITY));
        NodeId(self.nodes.len() - 1)
    }

    /// A node that an empty clip can hold still, since glTF allows none without a channel, and where it rests.
    pub fn any_node(&mut self) -> (NodeId, Vec3) {
        if self.nodes.is_empty() {
            self.add_node("Root".to_owned(), None);
        }
        (NodeId(0), self.nodes[0].rest.translation)
    }

    /// A node carries one mesh, so any further part gets a child.
    fn place(&mut self, placed: Placed) {
        let part = &self.model.parts[placed.part.0];
        let taken = self.placed.contains_key(&part.node);
        let node = if taken { self.add_node(part.name.clone(), Some(part.node)) } else { part.node };
        self.carriers[placed.part.0] = Some(node);
        self.placed.insert(node, placed);
    }

    pub fn place_parts(&mut self, looks: &Looks, buffer: &mut Buffer, budget: &Budget) -> Result<(), Error> {
        let (model, contents, mut written) = (self.model, self.contents, HashMap::new());
        for id in contents.part_ids().filter(|&id| mesh::has_faces(model.mesh_of(id))) {
            let (part, mesh) = (&model.parts[id.0], model.mesh_of(id));
            let (mut skin, mut carried) = (None, Carried::Rigidly);
            let weighted = |vertex: usize| !mesh.influences.of(vertex).is_empty();
            if let Some(own) = part.skin.filter(|_| (0..mesh.positions.len()).any(weighted)) {
                (skin, carried) = (Some(own.0), Carried::BySkin(None));
                if !(0..mesh.positions.len()).all(weighted) {
                    // glTF has no unweighted vertex, so those follow one more joint, at the part's own node.
                    budget.spend("parts times joints", model.skins[own.0].joints.len(), 256)?;
                    let mut wider = model.skins[own.0].clone();
                    let full = |_| Error(escape_controls(&format!("\"{}\" needs more than 65536 joints", part.name)));
                    carried = Carried::BySkin(Some(u16::try_from(wider.joints.len()).map_err(full)?));
                    wider.joints.push(self.add_node(format!("{} (unweighted)", part.name), Some(part.node)));
                    wider.joint_from_mesh.push(Affine3A::IDENTITY);
                    if model.parts.iter().filter(|other| other.skin == part.skin).count() == 1 {
                        self.skins[own.0] = wider;
                    } else {
                        skin = Some(self.skins.len());
                        self.skins.push(wider);
                    }
                }
            }
            if !written.contains_key(&(part.mesh, carried)) {
                // glTF lists every morph again for each surface.
                let targets = mesh.surfaces.len().saturating_mul(mesh.morphs.len());
                budget.spend("surfaces times morphs", targets, 1600)?;
                // And it gives every vertex as many weights as any has.
                budget.spend(
                    "vertices times weights",
                    mesh.positions.len(),
                    16 * mesh.influences.most().saturating_sub(4),
                )?;
            }
            let mesh = *written.entry((part.mesh, carried)).or_insert_with(|| {
                self.meshes.push(mesh::write(mesh, &model.materials, looks, carried, contents.options.compact, buffer));
                self.meshes.len() - 1
            });
            self.place(Placed { part: id, mesh, skin });
        }
        Ok(())
    }

    /// Gives the clips' morph channels something to aim at.
    pub fn place_stand_ins(&mut self, looks: &Looks, buffer: &mut Buffer) {
        let model = self.model;
        let channels = model.clips.iter().flat_map(|clip| &clip.channels);
        let keyed: HashSet<PartId> =
            channels.filter_map(|it| if let Channel::Morph(morph, _) = it { Some(morph.part) } else { None }).collect();
        // Parts of one name are told apart by their places in the list, so then all are needed.
        let namesakes = model.parts.iter().map(|part| &part.name).collect::<HashSet<_>>().len() < model.parts.len();
        let contents = self.contents;
        for part in contents.part_ids().filter(|part| keyed.contains(part) || (namesakes && !keyed.is_empty())) {
            let real = model.mesh_of(part);
            let stand_in = Mesh {
                surfaces: vec![Surface::new(0..3, None)],
                morphs: real.morphs.iter().map(|morph| MorphTarget::new(&morph.name, Vec::new())).collect(),
                ..Mesh::new(&real.name, vec![Vec3::ZERO; 3], vec![0, 1, 2])
            };
            self.meshes.push(mesh::write(&stand_in, &[], looks, Carried::Rigidly, false, buffer));
            self.place(Placed { part, mesh: self.meshes.len() - 1, skin: None });
        }
    }

    /// A skin may list a node only once, and its joints must have one root.
    fn mend_skins(&mut self) {
        let mut skins = std::mem::take(&mut self.skins);
        for skin in &mut skins {
            let mut seen = HashSet::new();
            for joint in skin.joints.iter_mut().filter(|joint| !seen.insert(**joint)) {
                *joint = self.add_node(format!("{} (again)", self.nodes[joint.0].name), Some(*joint));
            }
        }
        let mut roots: Vec<usize> = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            roots.push(node.parent.map_or(index, |parent| roots[parent.0]));
        }
        if skins.iter().any(|skin| skin.joints.iter().any(|joint| roots[joint.0] != roots[skin.joints[0].0])) {
            let root = self.add_node("Root".to_owned(), None);
            self.nodes[..root.0].iter_mut().for_each(|node| _ = node.parent.get_or_insert(root));
        }
        self.skins = skins;
    }

    pub fn finish(mut self, buffer: &mut Buffer) -> [(&'static str, Value); 5] {
        self.mend_skins();
        let (mut skins, mut skin_indices) = (Vec::new(), Vec::new());
        for Skin { joints, joint_from_mesh, kept } in &self.skins {
            skin_indices.push(skins.len());
            if !joints.is_empty() {
                let matrices: Vec<f32> =
                    joint_from_mesh.iter().flat_map(|&it| Mat4::from(it).to_cols_array()).collect();
                let matrices = buffer.accessor(Usage::InverseBinds, Data::floats(16, &matrices));
                let joints: Vec<usize> = joints.iter().map(|joint| joint.0).collect();
                skins.push(with_plain(json!({"joints": joints, "inverseBindMatrices": matrices}), kept));
            }
        }
        let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); self.nodes.len()]);
        for (index, node) in self.nodes.iter().enumerate() {
            node.parent.map_or(&mut roots, |parent| &mut children[parent.0]).push(index);
        }
        let in_order = self.carriers.iter().flatten().is_sorted();
        let nodes = self.nodes.iter().zip(children).enumerate().map(|(index, (node, children))| {
            let placed = self.placed.get(&NodeId(index));
            let part = placed.map(|placed| &self.model.parts[placed.part.0]);
            let weights = part.map(|part| &part.morph_weights).filter(|all| all.iter().any(|&weight| weight != 0.0));
            let extras = own_extras([
                ("helper", json!(node.helper)),
                ("onlyNamed", json!(node.is_only_named)),
                ("added", json!(index >= self.model.nodes.len())),
                ("partName", json!(part.map(|part| &part.name).filter(|&name| *name != node.name))),
                ("partOrder", json!(placed.filter(|_| !in_order).map(|placed| placed.part.0))),
            ]);
            let is_switched = node.is_hidden || self.keyed.nodes.contains(&NodeId(index));
            let visibility = is_switched.then(|| json!({"KHR_node_visibility": {"visible": !node.is_hidden}}));
            let own = object([
                ("extensions", json!(visibility)),
                ("name", json!(node.name)),
                ("children", children.into()),
                ("translation", numbers_unless(node.rest.translation.into(), [0.0; 3])),
                (
                    "rotation",
                    numbers_unless(node.rest.rotation.to_array().map(|it| it.clamp(-1.0, 1.0)), [0.0, 0.0, 0.0, 1.0]),
                ),
                ("scale", numbers_unless(node.rest.scale.into(), [1.0; 3])),
                ("mesh", json!(placed.map(|placed| placed.mesh))),
                ("skin", json!(placed.and_then(|placed| placed.skin).map(|skin| skin_indices[skin]))),
                ("weights", json!(weights.map(|weights| numbers(weights)))),
                ("extras", extras),
            ]);
            self.with_kept(own, &node.kept)
        });
        [
            ("nodes", nodes.collect()),
            ("scene", json!(0)),
            ("scenes", json!([self.with_kept(object([("nodes", roots.into())]), &self.model.kept.scene)])),
            ("skins", skins.into()),
            ("meshes", self.meshes.into()),
        ]
    }
}
