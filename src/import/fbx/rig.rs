//! Restates FBX's three ways of inheriting scale with plain parenting.
//!
//! A child is *shielded* if its parent's scale moves it but does not act on its axes: it ignores that scale (Maya's
//! segment scale compensation) or takes it on along its own axes. The parent of such a child keeps only the **even**
//! part of its scale, which the child divides out again. The rest, the **stretch**, goes on a helper below the parent,
//! which carries the parent's vertices and its other children. Most rigs never stretch, and get no helper. The file's
//! nodes have the same transforms with a helper as without, which is what lets clips from other files bind.

use glam::Vec3;

use super::space::{Space, vector};
use crate::model::Transform;

pub(super) const SCALING: &str = "Lcl Scaling";
/// Stands in for a scale of zero, which could not be divided out.
const LEAST_SCALE: f32 = 1e-6;

/// Lists are by ufbx's index of the node.
pub(super) struct ScalePlan {
    pub space: Space,
    shields: Vec<bool>,
    stretches: Vec<bool>,
}

impl ScalePlan {
    pub fn new(scene: &ufbx::Scene, space: Space) -> Self {
        let mut uneven: Vec<bool> =
            scene.nodes.iter().map(|node| is_uneven(vector(node.local_transform.scale))).collect();
        let props = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props);
        for prop in props.filter(|prop| prop.element.type_ == ufbx::ElementType::Node && prop.prop_name == SCALING) {
            let node = prop.element.typed_id as usize;
            uneven[node] = uneven[node] || is_ever_uneven(&prop.anim_value);
        }
        let shields: Vec<bool> =
            scene.nodes.iter().map(|node| node.children.iter().any(|child| shielded_from(child).is_some())).collect();
        let stretches = |node: &ufbx::Node| shields[index(node)] && scale_sources(node).any(|it| uneven[index(it)]);
        Self { space, stretches: scene.nodes.iter().map(|node| stretches(node)).collect(), shields }
    }

    /// Whether the node needs a helper for its stretch, at rest or in any take.
    pub fn stretches(&self, node: &ufbx::Node) -> bool {
        self.stretches[index(node)]
    }

    /// A node's translation, from the file's. `whole` gives the product of a node's [`scale_sources`].
    pub fn translation(&self, node: &ufbx::Node, given: ufbx::Vec3, whole: impl Fn(&ufbx::Node) -> Vec3) -> Vec3 {
        let stretched = shielded_from(node).filter(|parent| self.stretches(parent));
        let translation = self.space.point(given) * stretched.map_or(Vec3::ONE, |parent| stretch(whole(parent)));
        self.placed(node, Transform::from_translation(translation)).translation
    }

    pub fn rotation(&self, node: &ufbx::Node, given: &ufbx::Transform) -> glam::Quat {
        self.placed(node, self.space.transform(given)).rotation
    }

    /// A node's scale. `whole` is as for [`Self::translation`].
    pub fn scale(&self, node: &ufbx::Node, whole: impl Fn(&ufbx::Node) -> Vec3) -> Vec3 {
        let own = if self.shields[index(node)] { Vec3::splat(even(whole(node))) } else { whole(node) };
        let scale = own / shielded_from(node).map_or(1.0, |parent| even(whole(parent)));
        self.placed(node, Transform { scale, ..Transform::IDENTITY }).scale
    }

    pub fn rest(&self, node: &ufbx::Node) -> Transform {
        Transform {
            translation: self.translation(node, node.local_transform.translation, whole_at_rest),
            rotation: self.rotation(node, &node.local_transform),
            scale: self.scale(node, whole_at_rest),
        }
    }

    fn placed(&self, node: &ufbx::Node, local: Transform) -> Transform {
        if parent(node).is_none() { self.space.on_top(local) } else { local }
    }
}

pub(super) fn index(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

/// The parent in the file. ufbx's root is not one.
pub(super) fn parent(node: &ufbx::Node) -> Option<&ufbx::Node> {
    node.parent.as_deref().filter(|parent| !parent.is_root)
}

/// The parent, if the node is shielded from its scale.
pub(super) fn shielded_from(node: &ufbx::Node) -> Option<&ufbx::Node> {
    parent(node).filter(|_| node.inherit_mode != ufbx::InheritMode::Normal)
}

/// The node, and those whose scales it takes on along its own axes.
pub(super) fn scale_sources(node: &ufbx::Node) -> impl Iterator<Item = &ufbx::Node> {
    std::iter::successors(Some(node), |node| node.inherit_scale_node.as_deref().filter(|above| !above.is_root))
}

pub(super) fn whole_at_rest(node: &ufbx::Node) -> Vec3 {
    scale_sources(node).map(|source| vector(source.local_transform.scale)).product()
}

pub(super) fn stretch(scale: Vec3) -> Vec3 {
    scale / even(scale)
}

/// The middle one of the three sizes, so that a bone that only lengthens has an even scale of 1.
pub(super) fn even(scale: Vec3) -> f32 {
    let Vec3 { x, y, z } = scale.abs();
    x.min(y).max(x.max(y).min(z)).max(LEAST_SCALE)
}

fn is_uneven(scale: Vec3) -> bool {
    scale.min_element() < 0.0 || scale.max_element() - scale.min_element() > 1e-4 * scale.max_element()
}

fn is_ever_uneven(scale: &ufbx::AnimValue) -> bool {
    let uneven_at = |time_s: f64| is_uneven(vector(ufbx::evaluate_anim_value_vec3(scale, time_s)));
    let mut curves = scale.curves.iter().flatten().filter(|curve| !super::curves::is_constant(curve));
    uneven_at(0.0) || curves.any(|curve| curve.keyframes.iter().any(|key| uneven_at(key.time)))
}
