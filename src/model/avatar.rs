//! What a VRM adds to a rig: expressions, a gaze, constraints, springs and a licence.

use std::sync::Arc;

use glam::Vec3;

use super::{Control, Expression, Gaze, NodeId};

/// Empty for any other model. Every number is finite.
#[derive(Clone, Debug, Default)]
pub(crate) struct Avatar {
    pub expressions: Vec<Expression>,
    pub gaze: Option<Gaze>,
    /// Each after those that it depends on.
    pub constraints: Vec<Constraint>,
    pub springs: Vec<SpringJoint>,
    pub colliders: Vec<Collider>,
    /// Who made it and what they allow, as titles and texts.
    #[cfg_attr(not(feature = "app"), allow(dead_code, reason = "only the program shows it"))]
    pub licence: Vec<(&'static str, String)>,
}

/// Turns a node by another, from its rest rotation, whatever keys it has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Constraint {
    pub node: NodeId,
    pub source: NodeId,
    pub kind: ConstraintKind,
    /// From 0 to 1.
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ConstraintKind {
    /// Takes the part of the source's turn that is about this axis of the node.
    Roll(Vec3),
    /// Points this axis of the node at the source.
    Aim(Vec3),
    /// Takes the source's turn about its own axes.
    Rotation,
}

/// A joint that swings after its tail, which has inertia.
#[derive(Clone, Debug)]
pub(crate) struct SpringJoint {
    pub node: NodeId,
    /// In the node's own space.
    pub tail: Vec3,
    /// How fast the tail is pulled back into line, in model units a second.
    pub stiffness: f32,
    /// The share of its speed that the tail loses in a step, from 0 to 1.
    pub drag: f32,
    /// In model space and the same unit as the stiffness.
    pub gravity: Vec3,
    /// Of the tail, against colliders.
    pub radius: f32,
    /// The node whose own motion does not swing it.
    pub center: Option<NodeId>,
    /// Indices into the colliders.
    pub colliders: Arc<[usize]>,
    /// Whether it swings about its keyed rotation. A VRM's swing about their rest.
    pub follows_keys: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Collider {
    pub node: NodeId,
    /// Its points are in the node's space, and its radius in model units.
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    /// A sphere if both ends are the same. One that `contains` keeps tails in, and not out.
    Capsule {
        ends: [Vec3; 2],
        radius: f32,
        contains: bool,
    },
    Plane {
        point: Vec3,
        normal: Vec3,
    },
}

/// What a node of a VRM animation stands for, on whichever avatar plays it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StandIn {
    /// Its X is the weight of the expression of this name.
    Expression(Arc<str>),
    /// Its rotation is where the eyes look.
    Gaze,
}

impl Avatar {
    /// Those that a slider can hold.
    pub fn sliders(&self) -> impl Iterator<Item = Control> + use<> {
        let gaze = self.gaze.is_some().then_some([Control::GazeYaw, Control::GazePitch]);
        (0..self.expressions.len()).map(Control::Expression).chain(gaze.into_iter().flatten())
    }

    /// The sliders, and what they drive in materials.
    pub(super) fn controls(&self) -> impl Iterator<Item = Control> {
        let driven = self.expressions.iter().flat_map(|expression| &expression.material_targets);
        self.sliders().chain(driven.map(|&(material, number, _)| Control::Material(material, number)))
    }

    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let eyes = self.gaze.iter_mut().flat_map(|gaze| gaze.eyes.iter_mut().flatten());
        let constrained = self.constraints.iter_mut().flat_map(|it| [&mut it.node, &mut it.source]);
        let swung = self.springs.iter_mut().flat_map(|it| [&mut it.node].into_iter().chain(&mut it.center));
        eyes.chain(constrained).chain(swung).chain(self.colliders.iter_mut().map(|it| &mut it.node))
    }

    /// Drops whatever depends on a node that `keep` refuses.
    pub fn retain_nodes(&mut self, keep: impl Fn(NodeId) -> bool) {
        self.gaze.iter_mut().flat_map(|gaze| &mut gaze.eyes).for_each(|eye| *eye = eye.filter(|&it| keep(it)));
        self.constraints.retain(|it| keep(it.node) && keep(it.source));
        self.springs.retain(|it| keep(it.node));
        self.springs.iter_mut().for_each(|it| it.center = it.center.filter(|&it| keep(it)));
        let kept: Vec<usize> = (0..self.colliders.len()).filter(|&at| keep(self.colliders[at].node)).collect();
        if kept.len() < self.colliders.len() {
            self.colliders.retain(|it| keep(it.node));
            for spring in &mut self.springs {
                spring.colliders = spring.colliders.iter().filter_map(|old| kept.binary_search(old).ok()).collect();
            }
        }
    }
}
