//! What a recipe asks for and the model cannot give. It stays in the recipe, and works again once the model can.

use super::edits::Edit;
use super::keys::{ClipKey, Key, Keyed, Keys, MorphKey};
use super::markers::MOST_INHERITED;
use super::names::suggestion;
use crate::edit::Refusal;
use crate::model::PartId;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Problem {
    #[error("there is no {0}")]
    Missing(Missing),
    #[error("\"bones\" must be at most {above}, the joints above \"{tip}\"")]
    ChainTooLong { tip: Key, above: usize },
    /// The copies then inherit none.
    #[error("cuts and copies of clips inherit more markers than the limit of {MOST_INHERITED}")]
    TooManyMarkers,
    /// A layer that the mixer cannot play out. Its switches, or else all its cues, are left out. `switch` is the place of the one to blame among the layer's.
    #[error("{cause}")]
    Unplayable { layer: usize, switch: Option<usize>, cause: String },
    /// `at` is its place among the rig's edits, and `clip` the one of its clips that it fails on.
    #[error("{what} cannot be made: {refusal}")]
    BadEdit { at: usize, clip: Option<ClipKey>, what: String, refusal: Refusal },
}

/// A key that leads nowhere.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(crate) enum Missing {
    #[error("clip {0}")]
    Clip(ClipKey),
    #[error("joint \"{0}\"")]
    Joint(Key),
    #[error("part \"{0}\"")]
    Part(Key),
    /// Its part is there.
    #[error("morph target \"{}\"", .0.target)]
    Morph(MorphKey),
    #[error("expression \"{0}\"")]
    Expression(Key),
    /// One that a cue waits for.
    #[error("marker \"{0}\"")]
    Marker(String),
}

impl Problem {
    pub(super) fn bad_edit(at: usize, edit: &Edit, clip: Option<ClipKey>, refusal: Refusal) -> Self {
        let word = edit.rule.words().word;
        let what = match (edit.rule.made_name(), &clip) {
            (Some(name), _) => format!("the {word} \"{name}\""),
            (None, Some(clip)) => format!("the edit \"{word}\" of {clip}"),
            (None, None) => format!("the edit \"{word}\""),
        };
        Self::BadEdit { at, clip, what, refusal }
    }

    /// Also says what may have been meant, for a name that was typed. `markers` are the names of those that exist.
    pub(super) fn with_suggestion<'a>(&self, keys: &'a Keys, markers: impl Iterator<Item = &'a str>) -> String {
        let Self::Missing(missing) = self else { return self.to_string() };
        let model = keys.model();
        let hint = match missing {
            Missing::Clip(key) => suggestion(&key.name, model.clips.iter().map(|it| it.name.as_str())),
            Missing::Joint(key) => suggestion(key.as_str(), model.nodes.iter().map(|it| it.name.as_str())),
            Missing::Part(key) => suggestion(key.as_str(), model.parts.iter().map(|it| it.name.as_str())),
            Missing::Morph(key) => {
                let morphs = PartId::find(&key.part, keys).into_iter().flat_map(|part| &model.mesh_of(part).morphs);
                suggestion(key.target.as_str(), morphs.map(|it| it.name.as_str()))
            }
            Missing::Expression(key) => {
                let names: Vec<String> = model.avatar.sliders().map(|it| model.control_name(it)).collect();
                suggestion(key.as_str(), names.iter().map(String::as_str))
            }
            Missing::Marker(name) => suggestion(name, markers),
        };
        format!("{self}; {hint}")
    }
}
