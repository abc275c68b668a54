//! Changes which joints a layer's mask covers, and spells that as few branches in and out as will do.

use super::keys::{Key, Keyed, Keys};
use super::playback::LayerSettings;
use crate::model::NodeId;

impl LayerSettings {
    pub fn is_masked(&self) -> bool {
        self.mask.is_some() || !self.except.is_empty()
    }

    /// The same with a joint taken in or left out, and unless it is to change `alone`, all below it. `covered` says which
    /// nodes are in now, and is empty if there is no mask. Keys that lead nowhere stay.
    pub fn with_joint_flipped(&self, covered: &[bool], joint: NodeId, alone: bool, keys: &Keys) -> Self {
        let model = keys.model();
        let was_in = |node: NodeId| covered.get(node.0) == Some(&true);
        let is_flipped = |node: NodeId| node == joint || !alone && model.ancestors(node).any(|above| above == joint);
        let is_in = |node: NodeId| if is_flipped(node) { !was_in(joint) } else { was_in(node) };
        let tops = |state: bool, before: &[Key]| -> Vec<Key> {
            let nodes = model.nodes.iter().zip((0..).map(NodeId));
            let tops = nodes.filter(|(node, id)| is_in(*id) == state && node.parent.is_some_and(is_in) != state);
            let lost = before.iter().filter(|key| NodeId::find(key, keys).is_none()).cloned();
            lost.chain(tops.map(|(_, id)| id.key(keys))).collect()
        };
        let mask = Some(tops(true, self.mask.as_deref().unwrap_or_default())).filter(|mask| !mask.is_empty());
        let except = if mask.is_some() { tops(false, &self.except) } else { Vec::new() };
        Self { mask, except, ..self.clone() }
    }
}
