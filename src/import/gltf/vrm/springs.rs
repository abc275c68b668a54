//! Spring bones and their colliders.

use std::sync::Arc;

use glam::Vec3;
use serde_json::Value;

use super::{Vrm, items, number, vector};
use crate::import::limits::{self, DEPTH, SPRING_CONTACTS};
use crate::import::{Builder, Error};
use crate::model::{Collider, NodeId, Shape, SpringJoint};

/// How far VRM 0 takes a chain beyond its last joint, in metres.
const END_LENGTH: f32 = 0.07;

impl Vrm<'_> {
    pub(super) fn springs(&self, builder: &Builder) -> Result<(Vec<SpringJoint>, Vec<Collider>), Error> {
        let (joints, colliders) = match self.json.extension("VRMC_springBone") {
            Value::Null => self.old_springs(&self.old["secondaryAnimation"], builder),
            new => self.new_springs(new, builder),
        }?;
        let contacts = joints.iter().map(|joint| joint.colliders.len()).sum();
        limits::check(contacts, SPRING_CONTACTS, "pairs of a spring's joint and a collider")?;
        Ok((joints, colliders))
    }

    /// A chain lists its joints, and its last only marks the end.
    fn new_springs(&self, all: &Value, builder: &Builder) -> Result<(Vec<SpringJoint>, Vec<Collider>), Error> {
        let mut colliders = Vec::new();
        let add = |stated: &Value| {
            let extended = &stated["extensions"]["VRMC_springBone_extended_collider"]["shape"];
            let shape = self.count_if_broken(shape(extended).or_else(|| shape(&stated["shape"])))?;
            colliders.push(Collider { node: self.node(&stated["node"])?, shape });
            Some(colliders.len() - 1)
        };
        let places: Vec<Option<usize>> = items(&all["colliders"]).map(add).collect();
        let members = |group: &Value| -> Vec<usize> {
            items(&group["colliders"]).filter_map(|it| places[self.index(it, places.len())?]).collect()
        };
        let groups: Vec<Vec<usize>> = items(&all["colliderGroups"]).map(members).collect();

        let mut joints = Vec::new();
        for chain in items(&all["springs"]) {
            let (center, touched) = (self.node(&chain["center"]), self.colliders_of(chain, &groups)?);
            let listed = Vec::from_iter(items(&chain["joints"]).filter_map(|it| Some((self.node(&it["node"])?, it))));
            for &[(node, stated), (next, _)] in listed.array_windows() {
                let tail = self.count_if_broken(offset_below(builder, node, next));
                joints.extend(tail.map(|tail| joint(stated, "stiffness", 0.5, node, tail, center, touched.clone())));
            }
        }
        Ok((joints, colliders))
    }

    /// A group names the tops of trees, in which every node swings after its first child.
    fn old_springs(&self, all: &Value, builder: &Builder) -> Result<(Vec<SpringJoint>, Vec<Collider>), Error> {
        let (mut colliders, mut groups) = (Vec::new(), Vec::new());
        for group in items(&all["colliderGroups"]) {
            let (first, node) = (colliders.len(), self.node(&group["node"]));
            let spheres = items(&group["colliders"]).map(|sphere| capsule(sphere, &sphere["offset"]));
            colliders.extend(spheres.filter_map(|shape| Some(Collider { node: node?, shape })));
            groups.push(Vec::from_iter(first..colliders.len()));
        }

        let (mut joints, mut is_taken) = (Vec::new(), vec![false; self.json.nodes.len()]);
        for group in items(&all["boneGroups"]) {
            let (center, touched) = (self.node(&group["center"]), self.colliders_of(group, &groups)?);
            let mut pending: Vec<NodeId> = items(&group["bones"]).filter_map(|it| self.node(it)).collect();
            while let Some(node) = pending.pop() {
                if std::mem::replace(&mut is_taken[node.0], true) {
                    continue;
                }
                let (children, rest) = (&self.json.nodes[node.0].children, builder.nodes[node.0].rest);
                let onward = rest.rotation.inverse() * rest.translation.normalize_or_zero() * END_LENGTH;
                let tail = children.first().map_or(onward, |child| builder.nodes[child.0].rest.translation);
                // The misspelling is the format's.
                joints.push(joint(group, "stiffiness", 0.4, node, tail, center, touched.clone()));
                pending.extend(children.iter().map(|child| NodeId(child.0)));
            }
        }
        Ok((joints, colliders))
    }

    fn colliders_of(&self, chain: &Value, groups: &[Vec<usize>]) -> Result<Arc<[usize]>, Error> {
        let chosen = Vec::from_iter(items(&chain["colliderGroups"]).filter_map(|it| self.index(it, groups.len())));
        self.reader.spend(chosen.iter().map(|&group| groups[group].len()).sum())?;
        Ok(chosen.into_iter().flat_map(|group| groups[group].iter().copied()).collect())
    }
}

fn joint(
    stated: &Value,
    stiffness_key: &str,
    usual_drag: f32,
    node: NodeId,
    tail: Vec3,
    center: Option<NodeId>,
    colliders: Arc<[usize]>,
) -> SpringJoint {
    SpringJoint {
        node,
        tail: if tail.is_finite() { tail } else { Vec3::ZERO },
        stiffness: number(&stated[stiffness_key], 1.0),
        drag: number(&stated["dragForce"], usual_drag).clamp(0.0, 1.0),
        gravity: vector(&stated["gravityDir"], Vec3::NEG_Y) * number(&stated["gravityPower"], 0.0),
        radius: number(&stated["hitRadius"], 0.0),
        center,
        colliders,
        follows_keys: false,
    }
}

/// Where `below` rests in the space of `node`; `None` unless it is a descendant.
fn offset_below(builder: &Builder, node: NodeId, mut below: NodeId) -> Option<Vec3> {
    let mut offset = Vec3::ZERO;
    for _ in 0..DEPTH {
        offset = builder.nodes[below.0].rest.to_affine().transform_point3(offset);
        below = builder.nodes[below.0].parent?;
        if below == node {
            return Some(offset);
        }
    }
    None
}

fn shape(stated: &Value) -> Option<Shape> {
    let plane =
        |it: &Value| Shape::Plane { point: vector(&it["offset"], Vec3::ZERO), normal: vector(&it["normal"], Vec3::Z) };
    let sphere = stated.get("sphere").map(|it| capsule(it, &it["offset"]));
    sphere.or(stated.get("capsule").map(|it| capsule(it, &it["tail"]))).or(stated.get("plane").map(plane))
}

fn capsule(stated: &Value, far_end: &Value) -> Shape {
    let ends = [&stated["offset"], far_end].map(|end| vector(end, Vec3::ZERO));
    Shape::Capsule { ends, radius: number(&stated["radius"], 0.0), contains: stated["inside"] == true }
}
