//! A pose in the form that skinning reads.

use glam::Affine3A;

use super::{DualTransform, Model, Node, PartId, Pose, SkinId, Transform};

/// How the joints that share a vertex are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Skinning {
    /// The weighted sum of their matrices, as most engines do. Twists lose volume.
    #[default]
    Linear,
    /// Their stretch is summed and applied first; their rigid motions are then blended as dual quaternions.
    DualQuaternion,
}

/// A pose in model space: a matrix for each node, and the skinning matrices that go to the GPU.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    /// Takes effect at the next [`Self::update`].
    pub skinning: Skinning,
    /// Follow only this many of each vertex's heaviest joints, as an engine with that limit would.
    pub max_influences: Option<std::num::NonZeroUsize>,
    pub(crate) model_from_node: Vec<Affine3A>,
    /// `model_from_mesh` for each joint of each skin, and then for each part's own node.
    pub(crate) matrices: Vec<Affine3A>,
    /// The same, split for dual-quaternion skinning; empty in linear mode.
    pub(crate) duals: Vec<DualTransform>,
    pub(crate) morph_weights: Vec<f32>,
}

impl Palette {
    /// The palette of a pose, for the model's own skinning method with all influences.
    pub fn new(model: &Model, pose: &Pose) -> Self {
        let mut palette = Self { skinning: model.skinning, ..Self::default() };
        palette.update(model, pose);
        palette
    }

    /// Follows a new pose of `model`, reusing the buffers.
    pub fn update(&mut self, model: &Model, pose: &Pose) {
        accumulate(&model.nodes, &pose.locals, &mut self.model_from_node);
        self.matrices.clear();
        for skin in &model.skins {
            for (joint, joint_from_mesh) in skin.joints.iter().zip(&skin.joint_from_mesh) {
                self.matrices.push(self.model_from_node[joint.0] * *joint_from_mesh);
            }
        }
        self.matrices.extend(model.parts.iter().map(|part| self.model_from_node[part.node.0]));
        self.morph_weights.clone_from(&pose.morph_weights);

        self.duals.clear();
        if self.skinning == Skinning::DualQuaternion {
            let inverse_binds = model.skins.iter().flat_map(|skin| &skin.joint_from_mesh);
            let inverse_binds = inverse_binds.chain(std::iter::repeat(&Affine3A::IDENTITY));
            let pairs = self.matrices.iter().zip(inverse_binds);
            self.duals.extend(pairs.map(|(matrix, joint_from_mesh)| DualTransform::new(matrix, joint_from_mesh)));
        }
    }

    /// Each node's model transform.
    pub fn model_from_nodes(&self) -> &[Affine3A] {
        &self.model_from_node
    }

    /// `model_from_joint * joint_from_mesh` for each joint of a skin: what a skinning shader needs.
    pub fn skin_matrices(&self, model: &Model, skin: SkinId) -> &[Affine3A] {
        &self.matrices[model.skin_starts[skin.0]..model.skin_starts[skin.0 + 1]]
    }

    /// The weight of each morph target of a part.
    pub fn morph_weights(&self, model: &Model, part: PartId) -> &[f32] {
        &self.morph_weights[model.morph_starts[part.0]..model.morph_starts[part.0 + 1]]
    }
}

/// Local transforms to model space, in one pass since parents come first.
pub(super) fn accumulate(nodes: &[Node], locals: &[Transform], model_from_node: &mut Vec<Affine3A>) {
    model_from_node.clear();
    for (node, local) in nodes.iter().zip(locals) {
        let parent_from_node = local.to_affine();
        let model_from_parent = node.parent.map(|parent| model_from_node[parent.0]);
        model_from_node.push(model_from_parent.map_or(parent_from_node, |above| above * parent_from_node));
    }
}
