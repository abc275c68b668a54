//! What rigscope's own exports keep in `extras`. Other programs may have edited it, so whatever does not fit is ignored.

use std::collections::HashSet;

use glam::Vec3;
use serde_json::Value;

use super::schema::{self, Root};
use crate::import::Builder;
use crate::model::{Channel, Clip, NodeId, Skinning, Transform};

/// The latest time that a setup can give a marker.
const LATEST_S: f64 = 1e9;

fn own<'a>(extras: &'a Value, key: &str) -> &'a Value {
    &extras["rigscope"][key]
}

pub(super) fn part_name(node: &schema::Node) -> Option<&str> {
    own(&node.extras, "partName").as_str()
}

/// The file's nodes and their indices, in the order of their parts.
pub(super) fn in_part_order(json: &Root) -> Vec<(usize, &schema::Node)> {
    let mut nodes: Vec<_> = json.nodes.iter().enumerate().collect();
    nodes.sort_by_key(|(_, node)| own(&node.extras, "partOrder").as_u64());
    nodes
}

/// Needs all of the file to be in `builder`, with nodes and clips at their own indices.
pub(super) fn apply(json: &Root, builder: &mut Builder) {
    if own(&json.extras, "skinning") == "dq" {
        builder.skinning = Skinning::DualQuaternion;
    }
    let front = serde_json::from_value::<[f32; 3]>(own(&json.extras, "front").clone()).ok();
    builder.front = front.and_then(|front| Vec3::from(front).try_normalize()).or(builder.front);
    for (source, node) in json.nodes.iter().zip(&mut builder.nodes) {
        node.helper = own(&source.extras, "helper") == true;
        node.is_only_named = own(&source.extras, "onlyNamed") == true;
    }
    json.animations.iter().zip(&mut builder.clips).for_each(|(source, clip)| describe(clip, &source.extras));
    remove_added_nodes(json, builder);
}

fn describe(clip: &mut Clip, extras: &Value) {
    let marker = |it: &Value| Some((it["name"].as_str()?.to_owned(), it["time"].as_f64()?.clamp(0.0, LATEST_S)));
    clip.markers = own(extras, "markers").as_array().into_iter().flatten().filter_map(marker).collect();
    clip.meaning = own(extras, "meaning").as_str().unwrap_or_default().to_owned();
    clip.stop_s = own(extras, "stop").as_f64().map(|stop_s| stop_s as f32);
    clip.frame_rate =
        own(extras, "frameRate").as_f64().filter(|rate| (1e-3..=1e9).contains(rate)).unwrap_or(0.0) as f32;
    clip.keeps_name = own(extras, "keepsName") == true;
    // Channels that only hold the rest pose, so that separate files agree, come last.
    let padding = own(extras, "padding").as_u64().and_then(|count| clip.channels.len().checked_sub(count as usize));
    if let Some(first) = padding.filter(|&first| !clip.channels[first..].iter().any(Channel::moves)) {
        clip.channels.truncate(first);
    }
    if own(extras, "empty") == true && matches!(&clip.channels[..], [held] if !held.moves()) {
        clip.channels.clear();
    }
}

/// They come last and change nothing, so their parents can stand for them.
fn remove_added_nodes(json: &Root, builder: &mut Builder) {
    let is_added = |node: &&schema::Node| own(&node.extras, "added") == true;
    let first = json.nodes.len() - json.nodes.iter().rev().take_while(is_added).count();
    if first == json.nodes.len() || builder.check_references().is_err() {
        return;
    }
    let channels = builder.clips.iter().flat_map(|clip| &clip.channels);
    let keyed: HashSet<NodeId> = channels.filter_map(Channel::node).collect();
    let joints = builder.skins.iter().flat_map(|skin| &skin.joints);
    let used: HashSet<NodeId> = joints.chain(builder.parts.iter().map(|part| &part.node)).copied().collect();
    let heirs: Vec<Option<NodeId>> =
        builder.nodes[first..].iter().map(|it| it.parent.filter(|it| it.0 < first)).collect();
    let spare = |(index, heir): (usize, &Option<NodeId>)| {
        let (id, node) = (NodeId(first + index), &builder.nodes[first + index]);
        let is_bare_root = node.parent.is_none() && !used.contains(&id);
        node.rest == Transform::IDENTITY && !keyed.contains(&id) && (heir.is_some() || is_bare_root)
    };
    if heirs.iter().enumerate().all(spare) {
        let heir = |node: NodeId| node.0.checked_sub(first).map_or(Some(node), |index| heirs[index]);
        builder.nodes.truncate(first);
        builder.nodes.iter_mut().for_each(|node| node.parent = node.parent.and_then(heir));
        builder.node_references().for_each(|node| *node = heir(*node).unwrap_or(*node));
    }
}
