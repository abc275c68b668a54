//! The editor for a source: a clip, a blend or a blend space, nested to any depth.

use egui::Ui;

use crate::document::{ClipKey, Keyed, Keys, MemberSpec, SourceSpec, StopSpec};
use crate::model::ClipId;
use crate::ui::widgets;
use crate::ui::widgets::form;
use crate::ui::widgets::icons::{self, Icon};

/// Deeper trees still play and save; the panel just has no room to make them.
const MOST_NESTING: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Clip,
    Blend,
    Space,
    /// Fades the layer out.
    Nothing,
}

/// What the source is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Cue,
    /// It has no layer to fade out, so it cannot play nothing.
    ClipView,
}

pub fn ui(ui: &mut Ui, keys: &Keys, source: &mut SourceSpec, used_for: Use) {
    node_ui(ui, keys, source, used_for, 0, false);
}

/// Returns whether the user asked to remove it from its parent.
fn node_ui(ui: &mut Ui, keys: &Keys, source: &mut SourceSpec, used_for: Use, depth: usize, removable: bool) -> bool {
    let header = ui.horizontal(|ui| {
        let was = kind_of(source);
        let (mut kind, kinds) =
            (was, [(Kind::Clip, "Clip"), (Kind::Blend, "Blend"), (Kind::Space, "Space"), (Kind::Nothing, "Nothing")]);
        let is_offered = |kind: Kind| match kind {
            Kind::Clip => true,
            Kind::Blend | Kind::Space => depth < MOST_NESTING,
            Kind::Nothing => used_for == Use::Cue,
        };
        let kinds = kinds.into_iter().filter(|&(kind, _)| kind == was || is_offered(kind));
        let meaning =
            "One clip, a blend by weights, a blend space of clips along one slider, or nothing to fade the layer out";
        form::choice(ui, "Kind of source", 80.0, &mut kind, kinds).on_hover_text(meaning);
        if let Some(converted) = (kind != was).then(|| convert(keys, source, kind)).flatten() {
            *source = converted;
        }
        let width = (ui.available_width() - if removable { 24.0 } else { 0.0 }).max(40.0);
        match source {
            _ if kind == Kind::Nothing => {}
            SourceSpec::Clip(clip) => {
                let choices = form::clips(keys, Some(clip));
                form::choice(ui, "Source clip", width, clip, choices);
            }
            SourceSpec::Blend { synced, .. } => {
                _ = ui.checkbox(synced, "In sync").on_hover_text("Keep the members in phase")
            }
            SourceSpec::Space { .. } => {}
        }
        removable && icons::quiet_button(ui, Icon::Cross, "Remove this member").clicked()
    });

    let spare = spare_clip(keys, source);
    match source {
        _ if source.is_nothing() => {}
        SourceSpec::Clip(_) => {}
        SourceSpec::Blend { members, .. } => {
            children_ui(ui, members, spare.map(|it| MemberSpec::new(it, 0.0)), |ui, member, removable| {
                let removed = node_ui(ui, keys, &mut member.source, used_for, depth + 1, removable);
                ui.horizontal(|ui| form::slider(ui, "Member's weight", &mut member.weight, 0.0..=1.0));
                removed
            });
        }
        SourceSpec::Space { stops, value } => {
            let positions = || stops.iter().map(|stop| stop.position);
            let (least, most) = (positions().fold(*value, f32::min), positions().fold(*value, f32::max));
            ui.horizontal(|ui| form::slider(ui, "Place in the space", value, least..=most));
            children_ui(
                ui,
                stops,
                spare.map(|source| StopSpec { source, position: most.floor() + 1.0 }),
                |ui, stop, removable| {
                    let removed = node_ui(ui, keys, &mut stop.source, used_for, depth + 1, removable);
                    let field =
                        |ui: &mut Ui| ui.add(widgets::number(&mut stop.position, -1e6..=1e6, 0.02).min_decimals(2));
                    form::row(ui, "Position", "Where on the slider it plays alone", field);
                    removed
                },
            );
        }
    }
    header.inner
}

fn children_ui<T>(
    ui: &mut Ui,
    children: &mut Vec<T>,
    new: Option<T>,
    mut child_ui: impl FnMut(&mut Ui, &mut T, bool) -> bool,
) {
    ui.spacing_mut().indent = 10.0;
    ui.indent("children", |ui| {
        let (removable, mut index) = (children.len() > 1, 0);
        children.retain_mut(|child| {
            index += 1;
            !ui.push_id(index, |ui| child_ui(ui, child, removable)).inner
        });
        if ui.add_enabled(new.is_some(), egui::Button::new("Add a member")).clicked() {
            children.extend(new);
        }
    });
}

fn kind_of(source: &SourceSpec) -> Kind {
    match source {
        _ if source.is_nothing() => Kind::Nothing,
        SourceSpec::Clip(_) => Kind::Clip,
        SourceSpec::Blend { .. } => Kind::Blend,
        SourceSpec::Space { .. } => Kind::Space,
    }
}

fn first_clip(source: &SourceSpec) -> Option<&ClipKey> {
    source.as_clip().or_else(|| source.children().into_iter().find_map(first_clip))
}

/// The clip after the last member's, as the likeliest next one. `None` if the model has no clips.
fn spare_clip(keys: &Keys, source: &SourceSpec) -> Option<SourceSpec> {
    let last = first_clip(source.children().last().unwrap_or(&source)).and_then(|key| ClipId::find(key, keys));
    let next = last.map_or(0, |last| last.0 + 1).checked_rem(keys.model().clips.len())?;
    Some(SourceSpec::Clip(ClipId(next).key(keys)))
}

/// The first member keeps playing alone. `None` if there is no clip to make it of.
fn convert(keys: &Keys, source: &SourceSpec, kind: Kind) -> Option<SourceSpec> {
    let first = || first_clip(source).cloned().map(SourceSpec::Clip).or_else(|| spare_clip(keys, source));
    let mut children: Vec<SourceSpec> = source.children().into_iter().cloned().collect();
    if children.is_empty() {
        children
            .extend(first().into_iter().flat_map(|first| [Some(first.clone()), spare_clip(keys, &first)]).flatten());
    }
    let numbered = children.into_iter().enumerate();
    Some(match kind {
        Kind::Clip => first()?,
        Kind::Nothing => SourceSpec::NOTHING,
        Kind::Blend => {
            let members = numbered.map(|(at, source)| MemberSpec::new(source, f32::from(at == 0)));
            SourceSpec::Blend { members: members.collect(), synced: true }
        }
        Kind::Space => {
            let stops = numbered.map(|(at, source)| StopSpec { source, position: at as f32 });
            SourceSpec::Space { stops: stops.collect(), value: 0.0 }
        }
    })
}
