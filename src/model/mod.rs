//! Plain, validated data: what a file holds once it is imported.
//!
//! Coordinates are right-handed with Y up, vectors are columns, and times are seconds. A transform named `a_from_b`
//! takes points in space `b` to space `a`. There are three spaces: **local** (to the parent node), **model**, and
//! **bind** (relative to the bind pose).
//!
//! A [`Model`] comes from [`crate::import`] and never changes, so any number of instances can share one. Each
//! instance is a [`Pose`] and a [`Palette`].

mod avatar;
mod bind;
mod bounds;
mod budget;
mod choices;
mod clip;
mod control;
mod dual;
mod expression;
mod finding;
mod fit;
mod image;
mod kept;
mod material;
mod material_number;
mod mesh;
mod node_set;
mod once;
mod packed;
mod palette;
mod point_index;
mod pose;
mod reframe;
mod rotation;
mod srgb;
mod toon;
mod track;
mod transform;
pub(crate) mod wide;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

pub(crate) use avatar::{Avatar, Collider, Constraint, ConstraintKind, Shape, SpringJoint, StandIn};
pub(crate) use bind::bind_pose;
pub(crate) use bounds::{Bounds, skeleton_size};
pub(crate) use budget::{Budget, OverBudget};
pub use choices::{Choice, Choices};
pub use clip::{Channel, Clip};
pub use control::Control;
pub(crate) use dual::DualTransform;
pub(crate) use expression::{Expression, Gaze, GazeRange, Override};
#[cfg(feature = "app")]
pub(crate) use finding::steers_terminal;
pub use finding::{Finding, Place, Severity};
pub(crate) use finding::{counted, escape_controls};
pub(crate) use fit::Fit;
#[cfg(feature = "app")]
pub(crate) use image::Blocks;
pub use image::Image;
pub(crate) use image::{ImageSource, TakeRows, Undecoded, unreadable_texture};
pub(crate) use kept::{Encoded, Kept, KeptFile, Link, StatedTexture};
pub use material::{AlphaMode, Material, Texture, Wrap};
pub use material_number::MaterialNumber;
pub(crate) use material_number::{Layout, Map, MaterialProperty};
pub use mesh::{Influence, Influences, Mesh, MorphDelta, MorphTarget, Surface};
pub(crate) use node_set::NodeSet;
pub(crate) use once::made_once;
pub use packed::Packing;
#[cfg(feature = "app")]
pub(crate) use packed::PackingCost;
pub use palette::{Palette, Skinning};
pub(crate) use palette::{PlacingOrder, accumulate, depths, subtree_sizes};
pub(crate) use point_index::PointIndex;
pub use pose::Pose;
pub(crate) use reframe::Reframe;
pub(crate) use rotation::{arc, chord};
pub(crate) use srgb::{linear_from_srgb, linear_from_srgba};
pub(crate) use toon::Toon;
pub use track::{Interpolation, Track, Value};
pub(crate) use track::{subdivided, unit_or_identity};
pub use transform::Transform;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);
    )*};
}

ids! {
    /// An index into [`Model::nodes`].
    NodeId;
    /// An index into [`Model::skins`].
    SkinId;
    /// An index into [`Model::meshes`].
    MeshId;
    /// An index into [`Model::parts`].
    PartId;
    /// An index into [`Model::materials`].
    MaterialId;
    /// An index into [`Model::images`].
    ImageId;
    /// An index into [`Model::clips`].
    ClipId;
}

/// One morph target of one part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MorphId {
    /// The part that it reshapes.
    pub part: PartId,
    /// An index into [`Mesh::morphs`] of that part's mesh.
    pub target: usize,
}

/// A joint, or any other named transform in the hierarchy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// As in the file; may be empty or shared with other nodes.
    pub name: String,
    /// In a [`Model`], always an earlier node.
    pub parent: Option<NodeId>,
    /// The local transform when no clip keys the node.
    pub rest: Transform,
    /// Whether import made it up, for a transform that the file has but a node cannot. Lists for people leave it out.
    pub helper: bool,
    /// Whether it and all below it are left undrawn, where no clip says otherwise.
    pub(crate) is_hidden: bool,
    pub(crate) stands_for: Option<StandIn>,
    /// Whether its file only names it, and says nothing of its parent or its rest. Its keys then suit its namesake as they are.
    pub(crate) is_only_named: bool,
    /// What a VRM's own map calls it, such as `leftUpperArm`.
    pub(crate) human_bone: Option<Arc<str>>,
    /// Its local transform in a bind pose that the file gives apart from any skin.
    pub(crate) stated_bind: Option<Box<Transform>>,
    pub(crate) kept: Kept,
}

impl Node {
    /// A node that rests at `rest` under `parent`.
    pub fn new(name: impl Into<String>, parent: Option<NodeId>, rest: Transform) -> Self {
        Self {
            name: name.into(),
            parent,
            rest,
            helper: false,
            is_hidden: false,
            stands_for: None,
            is_only_named: false,
            human_bone: None,
            stated_bind: None,
            kept: Kept::default(),
        }
    }
}

/// The joints that a mesh's [`Influence`]s count through.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Skin {
    /// At most 65,536.
    pub joints: Vec<NodeId>,
    /// The inverse bind matrix of each joint.
    pub joint_from_mesh: Vec<Affine3A>,
    pub(crate) kept: Kept,
}

impl Skin {
    /// A skin from joints and their inverse bind matrices.
    pub fn new(joints: impl IntoIterator<Item = (NodeId, Affine3A)>) -> Self {
        let (joints, joint_from_mesh) = joints.into_iter().unzip();
        Self { joints, joint_from_mesh, kept: Kept::default() }
    }
}

/// A mesh placed in the model: the unit that is shown or hidden. Several parts can share a mesh.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// For display; may be shared with other parts.
    pub name: String,
    /// Carries the whole mesh if there is no skin, else only its unweighted vertices.
    pub node: NodeId,
    /// The geometry.
    pub mesh: MeshId,
    /// The joints that deform it, if any.
    pub skin: Option<SkinId>,
    /// The weight of each of the mesh's morph targets when no clip keys it. Missing ones are 0.
    pub morph_weights: Vec<f32>,
}

impl Part {
    /// A part with all its morph weights at 0.
    pub fn new(name: impl Into<String>, node: NodeId, mesh: MeshId, skin: Option<SkinId>) -> Self {
        Self { name: name.into(), node, mesh, skin, morph_weights: Vec::new() }
    }
}

/// An edit has moved the travel of some clips up to a root on the ground, and the others still have it on the carrier.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Handover {
    pub root: NodeId,
    pub carrier: NodeId,
}

/// Nodes, meshes and clips in which every index is in range, every number is finite and parents precede children.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) nodes: Vec<Node>,
    pub(crate) skins: Vec<Skin>,
    /// Shared only between models that differ in nothing but their clips and findings, so its address tells whether
    /// what was uploaded for one model draws another.
    pub(crate) meshes: Arc<Vec<Mesh>>,
    pub(crate) parts: Vec<Part>,
    pub(crate) materials: Vec<Material>,
    /// Those from files are not decoded.
    pub(crate) images: Vec<Image>,
    /// Only for callers of [`Self::images`].
    pub(crate) decoded_images: OnceLock<Vec<Image>>,
    pub(crate) clips: Vec<Clip>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) front: Vec3,
    pub(crate) skinning: Skinning,
    pub(crate) choices: Choices,
    pub(crate) kept: KeptFile,
    /// How the first release misspelt the names that were not Unicode. Setups that it stored still use these.
    pub(crate) former_names: HashMap<String, String>,
    pub(crate) avatar: Arc<Avatar>,
    pub(crate) controls: control::Controls,
    pub(crate) handover: Option<Handover>,
    /// Each node's local transform in the bind pose.
    pub(crate) bind: Vec<Transform>,
    /// Where each part's morph weights start in a pose, and then their total.
    pub(crate) morph_starts: Vec<usize>,
    /// Where each skin's matrices start in a palette, and then their total.
    pub(crate) skin_starts: Vec<usize>,
    pub(crate) rest: Pose,
    pub(crate) placing_order: PlacingOrder,
    /// Each clip's run-time form, made on first use. Models that share the clip share that too.
    pub(crate) packed: Vec<Arc<OnceLock<packed::PackedClip>>>,
    pub(crate) packing: Packing,
    pub(crate) leverage: OnceLock<packed::Leverage>,
}

impl Model {
    /// Every node, parents first.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Every skin.
    pub fn skins(&self) -> &[Skin] {
        &self.skins
    }

    /// Every mesh.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// Every placed mesh.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Every material.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// Every image that a material uses. The first call decodes them. One that then turns out to be damaged is a grey
    /// pixel, and [`crate::check::findings`] names it.
    pub fn images(&self) -> &[Image] {
        made_once(&self.decoded_images, || self.images.par_iter().map(Image::decoded).collect()).as_slice()
    }

    /// Every clip, in the file's order, each with a name of its own.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// What import had to repair or leave out, worst first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The method that the file asks for; linear if it does not say.
    pub fn skinning(&self) -> Skinning {
        self.skinning
    }

    /// What else could have been read from the file.
    pub fn choices(&self) -> &Choices {
        &self.choices
    }

    /// The first node of this exact name.
    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        self.nodes.iter().position(|node| node.name == name).map(NodeId)
    }

    /// The clip of this exact name.
    pub fn find_clip(&self, name: &str) -> Option<ClipId> {
        self.clips.iter().position(|clip| clip.name == name).map(ClipId)
    }

    /// Whether any skin has it among its joints.
    pub(crate) fn is_in_a_skin(&self, node: NodeId) -> bool {
        self.skins.iter().any(|skin| skin.joints.contains(&node))
    }

    /// Gives meshes other weights, which must be sound. What import found of unweighted vertices goes once there are none.
    #[cfg(feature = "app")]
    pub(crate) fn set_influences(&mut self, meshes: Vec<(MeshId, Influences)>) {
        for (id, influences) in meshes {
            if (0..influences.vertex_count()).all(|vertex| !influences.of(vertex).is_empty()) {
                let is_in_mesh = |place: Place| place.part.is_some_and(|part| self.parts[part.0].mesh == id);
                self.findings.retain(|it| !(it.code == "unweighted-vertex" && is_in_mesh(it.place)));
            }
            Arc::make_mut(&mut self.meshes)[id.0].influences = influences;
        }
        self.packed.fill_with(Arc::default);
        self.leverage.take();
    }

    /// The parent of `node`, its parent, and so on up.
    pub(crate) fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.nodes[node.0].parent, |above| self.nodes[above.0].parent)
    }

    /// The nearest node above that is not a helper.
    pub(crate) fn listed_parent(&self, node: NodeId) -> Option<NodeId> {
        self.ancestors(node).find(|above| !self.nodes[above.0].helper)
    }

    /// Whether it has parts, other than those of no size that stand in for morphs in a file of clips.
    pub(crate) fn has_surface(&self) -> bool {
        self.part_ids().any(|part| self.mesh_of(part).positions.iter().any(|&position| position != Vec3::ZERO))
    }

    /// Where a morph's weight is among a pose's scalars.
    pub(crate) fn morph_slot(&self, morph: MorphId) -> usize {
        self.morph_starts[morph.part.0] + morph.target
    }

    /// Where the matrix of the part's own node is in a palette.
    pub(crate) fn part_slot(&self, part: PartId) -> usize {
        self.skin_starts[self.skins.len()] + part.0
    }

    pub(crate) fn mesh_of(&self, part: PartId) -> &Mesh {
        &self.meshes[self.parts[part.0].mesh.0]
    }

    pub(crate) fn node_ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone + use<> {
        (0..self.nodes.len()).map(NodeId)
    }

    /// The nodes that the user is shown: all but the helpers.
    #[cfg(feature = "app")]
    pub(crate) fn listed_nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.node_ids().filter(|node| !self.nodes[node.0].helper)
    }

    /// The clip that plays unless another is chosen: the first that moves, or else the first.
    #[cfg(feature = "app")]
    pub(crate) fn opening_clip(&self) -> Option<ClipId> {
        self.clips.iter().position(Clip::moves).or((!self.clips.is_empty()).then_some(0)).map(ClipId)
    }

    pub(crate) fn part_ids(&self) -> impl Iterator<Item = PartId> + use<> {
        (0..self.parts.len()).map(PartId)
    }
}
