//! Which nodes are hidden, and what goes with them.
//!
//! In a model, a hidden node hides all below it. In FBX that depends on who wrote the file, so a mesh whose node must not
//! pass its visibility on is hung from a helper, which takes that visibility instead.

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

pub(super) fn is_hidden(node: &ufbx::Node) -> bool {
    !node.visible && level_of_detail(node) != Some(0)
}

/// Whether it is ever hidden, at rest or by a key.
pub(super) fn can_hide(node: &ufbx::Node, scene: &ufbx::Scene) -> bool {
    let keyed = scene.anim_layers.iter().filter_map(|layer| ufbx::find_anim_prop(layer, &node.element, VISIBILITY));
    let mut keys = keyed.flat_map(|prop| prop.anim_value.curves.iter().flatten()).flat_map(|curve| &curve.keyframes);
    is_hidden(node) || keys.any(|key| key.value == 0.0)
}

/// Its place in a LOD group, or else the number that ends its name as engines expect, such as `Body_LOD1` beside `Body_LOD0`.
pub(super) fn level_of_detail(node: &ufbx::Node) -> Option<usize> {
    let parent = node.parent.as_ref()?;
    if parent.attrib_type == ufbx::ElementType::LodGroup {
        return parent.children.iter().position(|child| rig::index(child) == rig::index(node));
    }
    let (stem, level) = node.element.name.rsplit_once("_LOD")?;
    let level = level.parse().ok()?;
    parent.children.iter().any(|sibling| sibling.element.name.strip_prefix(stem) == Some("_LOD0")).then_some(level)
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
