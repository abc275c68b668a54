//! What the panels call clips, blends and layers. All of it is plain text.

use crate::anim::LayerMode;
use crate::document::{ClipKey, CueSpec, Key, Keyed, Keys, SourceSpec};
use crate::model::{ClipId, Model, NodeId, escape_controls};

pub fn clip_label(model: &Model, clip: ClipId) -> String {
    escape_controls(&model.clips[clip.0].name)
}

fn missing(name: &str) -> String {
    format!("{} (missing)", escape_controls(name))
}

/// As the clip list has it, or else as the key does.
pub fn clip_key_label(keys: &Keys, key: &ClipKey) -> String {
    ClipId::find(key, keys).map_or_else(|| missing(&key.name), |clip| keys.labels.clips[clip.0].short.clone())
}

pub fn joint_key_label(keys: &Keys, key: &Key) -> String {
    NodeId::find(key, keys).map_or_else(|| missing(key.as_str()), |joint| keys.labels.joints[joint.0].short.clone())
}

/// Such as "walk", or "walk + run".
pub fn source_label(keys: &Keys, source: &SourceSpec) -> String {
    let children = || source.children().into_iter().map(|child| source_label(keys, child)).collect::<Vec<String>>();
    match source.as_clip() {
        Some(clip) => clip_key_label(keys, clip),
        None if source.is_nothing() => "nothing".to_owned(),
        None => children().join(" + "),
    }
}

/// A state's name, or else what the cue plays.
pub fn cue_label(keys: &Keys, cue: &CueSpec) -> String {
    cue.state.as_ref().map_or_else(|| source_label(keys, &cue.source), |state| escape_controls(&state.name))
}

pub fn layer_label(index: usize, name: &str) -> String {
    if name.is_empty() { format!("Layer {}", index + 1) } else { escape_controls(name) }
}

pub fn mode_label(mode: LayerMode) -> &'static str {
    match mode {
        LayerMode::Blend => "blend",
        LayerMode::Override => "override",
        LayerMode::Additive => "additive",
    }
}
