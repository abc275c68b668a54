//! The state of one instance of a model, in local space.

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::{Model, MorphId, Node, NodeId, Part, Transform};

/// A local transform for each node of a model, a weight for each of its morphs, and a value for each [`super::Control`].
///
/// The methods that take a model, node or morph panic if it is not of the model that the pose was made for.
#[derive(Debug, Default, PartialEq)]
pub struct Pose {
    pub(crate) locals: Vec<Transform>,
    /// The morph weights, and then the controls.
    pub(crate) scalars: Vec<f32>,
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        Self { locals: self.locals.clone(), scalars: self.scalars.clone() }
    }

    /// Keeps the buffers, unlike the derived form.
    fn clone_from(&mut self, source: &Self) {
        self.locals.clone_from(&source.locals);
        self.scalars.clone_from(&source.scalars);
    }
}

impl Pose {
    /// The nodes' own transforms.
    pub fn rest(model: &Model) -> Self {
        let mut pose = Self::default();
        pose.reset(model);
        pose
    }

    /// The pose that the inverse bind matrices imply, in which no skinned mesh is deformed.
    pub fn bind(model: &Model) -> Self {
        let mut scalars = model.rest.scalars.clone();
        scalars[..model.morph_starts[model.parts.len()]].fill(0.0);
        Self { locals: model.bind.clone(), scalars }
    }

    /// Goes back to the rest pose.
    pub fn reset(&mut self, model: &Model) {
        self.clone_from(&model.rest);
    }

    pub(crate) fn of_nodes(nodes: &[Node], parts: &[Part]) -> Self {
        let scalars = parts.iter().flat_map(|part| &part.morph_weights).copied().collect();
        Self { locals: nodes.iter().map(|node| node.rest).collect(), scalars }
    }

    /// By its place as [`Model::property`] gives it, from as many components as it has.
    #[inline]
    pub(super) fn set_property(&mut self, property: usize, value: Vec4) {
        match (self.locals.get_mut(property / 3), property % 3) {
            (Some(local), 0) => local.translation = value.truncate(),
            (Some(local), 1) => local.rotation = Quat::from_vec4(value),
            (Some(local), _) => local.scale = value.truncate(),
            (None, _) => self.scalars[property - 3 * self.locals.len()] = value.x,
        }
    }

    /// A node's transform relative to its parent.
    pub fn local(&self, node: NodeId) -> Transform {
        self.locals[node.0]
    }

    /// Sets a node's transform relative to its parent.
    pub fn set_local(&mut self, node: NodeId, local: Transform) {
        self.locals[node.0] = local;
    }

    /// How a node differs from its bind pose, along its own axes there: the identity when it is in that pose.
    pub fn bind_relative(&self, model: &Model, node: NodeId) -> Transform {
        let (bind, local) = (model.bind[node.0], self.locals[node.0]);
        let unturn = bind.rotation.inverse();
        Transform {
            translation: unturn * (local.translation - bind.translation),
            rotation: unturn * local.rotation,
            scale: local.scale / nonzero(bind.scale),
        }
    }

    /// The reverse of [`Self::bind_relative`].
    pub fn set_bind_relative(&mut self, model: &Model, node: NodeId, relative: Transform) {
        let bind = model.bind[node.0];
        self.locals[node.0] = Transform {
            translation: bind.translation + bind.rotation * relative.translation,
            rotation: bind.rotation * relative.rotation,
            scale: nonzero(bind.scale) * relative.scale,
        };
    }

    /// The weight of a morph target.
    pub fn morph_weight(&self, model: &Model, morph: MorphId) -> f32 {
        self.scalars[model.morph_slot(morph)]
    }

    /// Sets the weight of a morph target.
    pub fn set_morph_weight(&mut self, model: &Model, morph: MorphId, weight: f32) {
        self.scalars[model.morph_slot(morph)] = weight;
    }

    /// One node's model transform. [`super::Palette`] has them all for less.
    pub fn model_from_node(&self, model: &Model, node: NodeId) -> Affine3A {
        let own = self.locals[node.0].to_affine();
        model.ancestors(node).fold(own, |below, above| self.locals[above.0].to_affine() * below)
    }
}

fn nonzero(scale: Vec3) -> Vec3 {
    Vec3::select(scale.cmpeq(Vec3::ZERO), Vec3::ONE, scale)
}
