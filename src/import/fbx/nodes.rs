//! The hierarchy, with the helpers that it needs.

use super::names::Names;
use super::rig::{self, ScalePlan};
use super::visibility::{Visibility, is_passed_on};
use crate::import::Builder;
use crate::model::{Node, NodeId, Transform};

/// What became of one of the file's nodes.
#[derive(Clone, Copy)]
pub(super) struct PlacedNode {
    pub node: NodeId,
    /// Where its whole scale applies: the helper with its stretch, or else `node`.
    pub scaled: NodeId,
    /// What carries its meshes: the helper with its geometric transform or its visibility, or else `scaled`.
    pub geometry: NodeId,
    /// What takes its visibility, if that ever changes anything.
    pub switch: Option<NodeId>,
}

/// Adds the nodes depth first. The places are by ufbx's index; its root, which is in no file, has none.
pub(super) fn convert(
    scene: &ufbx::Scene,
    rig: &ScalePlan,
    names: &Names,
    builder: &mut Builder,
) -> Vec<Option<PlacedNode>> {
    let mut places: Vec<Option<PlacedNode>> = vec![None; scene.nodes.len()];
    let visibility = Visibility::new(scene);
    let mut waiting: Vec<&ufbx::Node> = scene.root_node.children.iter().rev().map(|node| &**node).collect();
    while let Some(source) = waiting.pop() {
        if places[rig::index(source)].is_some() || is_editor_camera(source) {
            continue;
        }
        let name = names.of(&source.element);
        let above = rig::parent(source).and_then(|parent| places[rig::index(parent)]);
        let parent = above.map(|above| if rig::shielded_from(source).is_some() { above.node } else { above.scaled });
        let node = builder.add_node(name, parent, rig.rest(source));
        builder.nodes[node.0].stated_bind = stated_bind(source, rig).map(Box::new);
        let mut add_helper = |suffix: &str, parent: NodeId, rest: Transform| {
            let helper = builder.add_node(format!("{name}{suffix}"), Some(parent), rest);
            builder.nodes[helper.0].helper = true;
            helper
        };
        let mut place = PlacedNode { node, scaled: node, geometry: node, switch: None };
        if rig.stretches(source) {
            let scale = rig::stretch(rig::whole_at_rest(source));
            place.scaled = add_helper(Node::STRETCH_SUFFIX, node, Transform { scale, ..Transform::IDENTITY });
        }
        let (can_hide, passes_on) = (visibility.can_hide(source), is_passed_on(source, scene));
        place.geometry = match source.mesh.is_some() && (source.has_geometry_transform || can_hide && !passes_on) {
            true => add_helper(" (geometry)", place.scaled, rig.space.transform(&source.geometry_transform)),
            false => place.scaled,
        };
        if visibility.is_lower_level_of_detail(source) {
            builder.nodes[node.0].is_hidden = true;
        } else if can_hide {
            place.switch = if passes_on { Some(node) } else { source.mesh.as_ref().map(|_| place.geometry) };
            if let Some(switch) = place.switch {
                builder.nodes[switch.0].is_hidden = visibility.is_hidden(source);
            }
        }
        places[rig::index(source)] = Some(place);
        waiting.extend(source.children.iter().rev().map(|node| &**node));
    }
    places
}

/// A file of clips has no skin to give its bind pose, but may still list one.
fn stated_bind(node: &ufbx::Node, rig: &ScalePlan) -> Option<Transform> {
    let bone = ufbx::get_bone_pose(node.bind_pose.as_ref()?, node)?;
    let rotation = rig.rotation(node, &ufbx::matrix_to_transform(&bone.bone_to_parent));
    Some(Transform { rotation, ..rig.rest(node) }).filter(|bind| bind.is_finite() && rotation.is_normalized())
}

/// MotionBuilder and the FBX SDK save their own viewports as nodes, far from the scene.
fn is_editor_camera(node: &ufbx::Node) -> bool {
    let is_viewport = node.camera.is_some() && node.element.name.starts_with("Producer ");
    (is_viewport || node.attrib_type == ufbx::ElementType::CameraSwitcher) && node.children.is_empty()
}
