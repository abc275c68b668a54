//! Renames one clip, or replaces a piece of the names of several.

use egui::{Label, TextEdit, Ui, vec2};

use super::answers::{self, Outcome};
use crate::document::{Change, ClipKey, Edit, Keyed, Rule};
use crate::model::{ClipId, counted, escape_controls};
use crate::session::Stage;
use crate::ui::{Cx, theme, widgets};

/// How many new names are shown beforehand.
const MOST_SHOWN: usize = 6;

pub(crate) struct Renaming {
    clips: Vec<ClipKey>,
    /// For several clips: the piece to replace.
    find: String,
    /// What replaces that, or the one clip's whole name.
    text: String,
}

impl Renaming {
    /// For several clips, it starts with the words that all their names begin with.
    pub(super) fn new(clips: &[ClipId], stage: &Stage) -> Self {
        let names: Vec<&str> = clips.iter().map(|clip| stage.model().clips[clip.0].name.as_str()).collect();
        let first = names.first().copied().unwrap_or_default();
        let starts = first.match_indices(['_', '|', ':', '.', '-', ' ']).map(|(at, _)| &first[..=at]);
        let shared =
            starts.take_while(|start| names.iter().all(|name| name.starts_with(start))).last().unwrap_or_default();
        let (find, text) = if clips.len() > 1 { (shared, shared) } else { ("", first) };
        Self {
            clips: clips.iter().map(|clip| clip.key(stage.document().keys())).collect(),
            find: find.into(),
            text: text.into(),
        }
    }

    fn new_name(&self, old: &str) -> String {
        match self.clips.len() {
            1 => self.text.trim().to_owned(),
            _ => old.replacen(&self.find, &self.text, 1).trim().to_owned(),
        }
    }
}

pub fn ui(ui: &mut Ui, renaming: &mut Renaming, cx: &mut Cx<'_>) -> Outcome {
    let (document, is_several) = (cx.stage.document(), renaming.clips.len() > 1);
    ui.set_width(380.0);
    ui.heading(if is_several {
        format!("Rename {}", counted(renaming.clips.len(), "clip"))
    } else {
        "Rename the clip".to_owned()
    });
    let field = |ui: &mut Ui, name: &str, text: &mut String| {
        ui.weak(name);
        ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY).margin(vec2(6.0, 4.0))).accessible_name(name)
    };
    if is_several {
        field(ui, "Replace", &mut renaming.find).on_hover_text("Leave it empty to put something in front of each name");
    }
    let field = field(ui, if is_several { "With" } else { "New name" }, &mut renaming.text);

    let old_name =
        |key: &ClipKey| ClipId::find(key, document.keys()).map(|clip| document.model().clips[clip.0].name.as_str());
    let named = renaming.clips.iter().filter_map(|key| old_name(key).map(|old| (key, old, renaming.new_name(old))));
    let changed: Vec<(&ClipKey, &str, String)> = named.filter(|(_, old, new)| old != new).collect();
    for (_, old, new) in changed.iter().take(if is_several { MOST_SHOWN } else { 0 }) {
        ui.add(Label::new(escape_controls(&format!("{old} becomes {new}"))).truncate());
    }
    if changed.len() > MOST_SHOWN {
        ui.weak(format!("and {} more", changed.len() - MOST_SHOWN));
    }
    let change =
        Change::add_edits(changed.iter().map(|&(key, _, ref new)| Edit::new([key.clone()], Rule::Rename(new.clone()))));
    let fault = change.clone().apply(&mut document.recipe.clone(), &document.built).err();
    if let Some(fault) = &fault {
        ui.colored_label(theme::warning(), escape_controls(&format!("That will not do: {fault}.")));
    }
    let outcome = answers::ui(ui, fault.is_none().then_some(("Rename", change)), cx);
    if matches!(outcome, Outcome::Open) && ui.memory(|memory| memory.focused().is_none()) {
        widgets::focus_and_select(ui, &field, &renaming.text);
    }
    outcome
}
