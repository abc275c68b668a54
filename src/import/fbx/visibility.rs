//! Which nodes are hidden, and what goes with them.
//!
//! In a model, a hidden node hides all below it. In FBX that depends on who wrote the file, so a mesh whose node must not
//! pass its visibility on is hung from a helper, which takes that visibility instead.

use std::collections::HashSet;

use super::rig;
use crate::import::Builder;
use crate::model::{Finding, Severity};

pub(super) const VISIBILITY: &str = "Visibility";

/// Whether its visibility is also that of its children. Riggers hide bones to see the mesh, and Blender hides each object alone.
pub(super) fn is_passed_on(node: &ufbx::Node, scene: &ufbx::Scene) -> bool {
    let is_blender = matches!(scene.metadata.exporter, ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii);
    let inherits = |child: &ufbx::Node| {
        ufbx::find_prop(&child.element.props, "Visibility Inheritance").is_none_or(|it| it.value_int != 0)
    };
    node.bone.is_none()
        && (node.children.is_empty() || !is_blender && node.children.iter().all(|child| inherits(child)))
}

/// What the whole scene says of each node, by ufbx's index.
pub(super) struct Visibility {
    levels_of_detail: Vec<Option<usize>>,
    is_keyed_off: Vec<bool>,
}

impl Visibility {
    pub fn new(scene: &ufbx::Scene) -> Self {
        let (mut levels_of_detail, mut is_keyed_off) = (vec![None; scene.nodes.len()], vec![false; scene.nodes.len()]);
        for (child, level) in scene.nodes.iter().flat_map(|parent| levels_of_detail_under(parent)) {
            levels_of_detail[rig::index(child)] = level;
        }
        let props = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props);
        for prop in props.filter(|prop| prop.element.type_ == ufbx::ElementType::Node && prop.prop_name == VISIBILITY) {
            let mut keys = prop.anim_value.curves.iter().flatten().flat_map(|curve| &curve.keyframes);
            is_keyed_off[prop.element.typed_id as usize] |= keys.any(|key| key.value == 0.0);
        }
        Self { levels_of_detail, is_keyed_off }
    }

    pub fn is_hidden(&self, node: &ufbx::Node) -> bool {
        !node.visible && self.levels_of_detail[rig::index(node)] != Some(0)
    }

    /// Whether it is ever hidden, at rest or by a key.
    pub fn can_hide(&self, node: &ufbx::Node) -> bool {
        self.is_hidden(node) || self.is_keyed_off[rig::index(node)]
    }

    pub fn is_lower_level_of_detail(&self, node: &ufbx::Node) -> bool {
        self.levels_of_detail[rig::index(node)].is_some_and(|level| level > 0)
    }
}

/// Each child with its place in a LOD group, or else the number that ends its name as engines expect, such as `Body_LOD1`
/// beside `Body_LOD0`.
fn levels_of_detail_under(parent: &ufbx::Node) -> impl Iterator<Item = (&ufbx::Node, Option<usize>)> {
    let children = parent.children.iter().map(|child| &**child);
    let stems: HashSet<&str> = parent.children.iter().filter_map(|it| it.element.name.strip_suffix("_LOD0")).collect();
    let by_name = move |child: &ufbx::Node| {
        child.element.name.rsplit_once("_LOD").filter(|(stem, _)| stems.contains(stem))?.1.parse().ok()
    };
    let is_group = parent.attrib_type == ufbx::ElementType::LodGroup;
    children.enumerate().map(move |(place, child)| (child, if is_group { Some(place) } else { by_name(child) }))
}

/// A file whose every mesh is hidden was saved so by an oversight, and would show nothing. Parents must come first.
pub(super) fn show_if_all_hidden(builder: &mut Builder) {
    let mut is_hidden: Vec<bool> = Vec::with_capacity(builder.nodes.len());
    for node in &builder.nodes {
        is_hidden.push(node.is_hidden || node.parent.is_some_and(|it| is_hidden[it.0]));
    }
    if !builder.parts.is_empty() && builder.parts.iter().all(|part| is_hidden[part.node.0]) {
        builder.nodes.iter_mut().for_each(|node| node.is_hidden = false);
        let message = "The file hides all of its meshes. They are shown all the same.";
        builder.findings.push(Finding::new("hidden-part", Severity::Note, message));
    }
}
