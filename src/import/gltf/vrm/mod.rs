//! What VRM avatars and their animations add to glTF, in both versions.
//!
//! None of it is needed to show the mesh, so an entry that leads nowhere is left out and counted, and is never an error.

mod constraints;
pub(super) mod early;
mod expressions;
mod licence;
mod springs;
pub(super) mod toon;

use std::cell::Cell;

use glam::Vec3;
use serde_json::Value;

use super::accessor::Reader;
use super::scene::NodeParts;
use super::schema::Root;
use crate::import::{Builder, Error};
use crate::model::{Avatar, Finding, NodeId, Severity, StandIn, counted};

/// Far beyond any real value, and small enough that no product overflows.
const MOST: f64 = 1e6;

/// The file, with a count of the references in it that lead nowhere.
struct Vrm<'a> {
    reader: &'a Reader<'a>,
    json: &'a Root,
    /// The extensions `VRM` and `VRMC_vrm`. At most one is not null.
    old: &'a Value,
    new: &'a Value,
    broken: Cell<usize>,
}

/// Needs the nodes and materials to be at their own indices.
pub(super) fn convert(reader: &Reader<'_>, parts: &NodeParts, builder: &mut Builder) -> Result<(), Error> {
    let json = &reader.file.json;
    let new = json.extension("VRMC_vrm");
    let old = if new.is_null() { json.extension("VRM") } else { &Value::Null };
    let vrm = Vrm { reader, json, old, new, broken: Cell::new(0) };
    vrm.name_nodes(builder);
    let (springs, colliders) = vrm.springs(builder)?;
    builder.avatar = Avatar {
        expressions: vrm.expressions(parts, builder)?,
        gaze: vrm.gaze(builder),
        constraints: vrm.constraints(builder),
        licence: vrm.licence(),
        springs,
        colliders,
    };
    if let count @ 1.. = vrm.broken.get() {
        let what = counted(count, "reference");
        let message =
            format!("Its VRM data has {what} to a node, morph or material that is not there. Each is left out.");
        builder.findings.push(Finding::new("damaged-data", Severity::Warning, message).times(count));
    }
    Ok(())
}

impl Vrm<'_> {
    /// Passes `found` on, and counts a `None` as a reference that leads nowhere.
    fn count_if_broken<T>(&self, found: Option<T>) -> Option<T> {
        self.broken.update(|count| count + usize::from(found.is_none()));
        found
    }

    /// An index into `count` things. VRM 0 says "none" with -1.
    fn index(&self, value: &Value, count: usize) -> Option<usize> {
        let index = value.as_f64().filter(|index| *index >= 0.0)? as usize;
        self.count_if_broken((index < count).then_some(index))
    }

    fn node(&self, value: &Value) -> Option<NodeId> {
        self.index(value, self.json.nodes.len()).map(NodeId)
    }

    /// A joint that the map lacks is found as in any other file.
    fn name_nodes(&self, builder: &mut Builder) {
        let animation = self.json.extension("VRMC_vrm_animation");
        for bones in [self.old, self.new, animation].map(|extension| &extension["humanoid"]["humanBones"]) {
            // VRM 0 has a list, and later versions a table.
            let listed = items(bones).filter_map(|bone| Some((bone["bone"].as_str()?, bone)));
            for (name, bone) in listed.chain(entries(bones)) {
                if let Some(node) = self.node(&bone["node"]) {
                    builder.nodes[node.0].human_bone = Some(name.into());
                }
            }
        }
        let expressions = ["preset", "custom"].into_iter().flat_map(|kind| entries(&animation["expressions"][kind]));
        let stand_ins = expressions.map(|(name, it)| (it, StandIn::Expression(name.into())));
        for (entry, stand_in) in stand_ins.chain([(&animation["lookAt"], StandIn::Gaze)]) {
            if let Some(node) = self.node(&entry["node"]) {
                builder.nodes[node.0].stands_for = Some(stand_in);
            }
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn entries(table: &Value) -> impl Iterator<Item = (&str, &Value)> {
    table.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
}

fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number.clamp(-MOST, MOST) as f32)
}

fn numbers<const N: usize>(list: &Value, default: [f32; N]) -> [f32; N] {
    std::array::from_fn(|at| number(&list[at], default[at]))
}

/// A list in VRM 1. VRM 0 names the components, and leaves them in Unity's left-handed axes.
fn vector(value: &Value, default: Vec3) -> Vec3 {
    match value {
        Value::Object(_) => {
            Vec3::from(["x", "y", "z"].map(|axis| number(&value[axis], 0.0))) * Vec3::new(1.0, 1.0, -1.0)
        }
        _ => numbers(value, default.into()).into(),
    }
}
