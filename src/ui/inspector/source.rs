//! The editor for a source: a clip, a blend or a blend space, nested to any depth.

use egui::Ui;

use super::form;
use crate::anim::{Member, Source, Stop};
use crate::model::{ClipId, Model};
use crate::ui::icons::{self, Icon};
use crate::ui::widgets;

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

pub fn ui(ui: &mut Ui, model: &Model, source: &mut Source) {
    node_ui(ui, model, source, 0, false);
}

/// Returns whether the user asked to remove it from its parent.
fn node_ui(ui: &mut Ui, model: &Model, source: &mut Source, depth: usize, removable: bool) -> bool {
    let header = ui.horizontal(|ui| {
        let was = kind_of(source);
        let (mut kind, kinds) =
            (was, [(Kind::Clip, "Clip"), (Kind::Blend, "Blend"), (Kind::Space, "Space"), (Kind::Nothing, "Nothing")]);
        let kinds = kinds.into_iter().filter(|(kind, _)| depth < MOST_NESTING || *kind == was || *kind == Kind::Clip);
        let meaning =
            "One clip, a blend by weights,  a blend space of clips along one slider, or nothing to fade the layer out";
        form::choice(ui, "Kind of source", 80.0, &mut kind, kinds).on_hover_text(meaning);
        if kind != was {
            *source = convert(model, source, kind);
        }
        let width = (ui.available_width() - if removable { 24.0 } else { 0.0 }).max(40.0);
        match source {
            _ if kind == Kind::Nothing => {}
            Source::Clip(clip) => _ = form::choice(ui, "Source clip", width, clip, form::clips(model)),
            Source::Blend { synced, .. } => {
                _ = ui.checkbox(synced, "In sync").on_hover_text("Keep the members in phase")
            }
            Source::Space { .. } => {}
        }
        removable && icons::quiet_button(ui, Icon::Cross, "Remove this member").clicked()
    });

    let spare = spare_clip(model, source);
    match source {
        _ if source.is_nothing() => {}
        Source::Clip(_) => {}
        Source::Blend { members, .. } => {
            children_ui(ui, members, Member::new(spare, 0.0), |ui, member, removable| {
                let removed = node_ui(ui, model, &mut member.source, depth + 1, removable);
                ui.horizontal(|ui| form::slider(ui, "Member's weight", &mut member.weight, 0.0..=1.0));
                removed
            });
        }
        Source::Space { stops, value } => {
            let positions = || stops.iter().map(|stop| stop.position);
            let (least, most) = (positions().fold(*value, f32::min), positions().fold(*value, f32::max));
            ui.horizontal(|ui| form::slider(ui, "Place in the space", value, least..=most));
            children_ui(ui, stops, Stop::new(spare, most.floor() + 1.0), |ui, stop, removable| {
                let removed = node_ui(ui, model, &mut stop.source, depth + 1, removable);
                let field = |ui: &mut Ui| ui.add(widgets::number(&mut stop.position, -1e6..=1e6, 0.02).min_decimals(2));
                form::row(ui, "Position", "Where on the slider it plays alone", field);
                removed
            });
        }
    }
    header.inner
}

fn children_ui<T>(ui: &mut Ui, children: &mut Vec<T>, new: T, mut child_ui: impl FnMut(&mut Ui, &mut T, bool) -> bool) {
    ui.spacing_mut().indent = 10.0;
    ui.indent("children", |ui| {
        let (removable, mut index) = (children.len() > 1, 0);
        children.retain_mut(|child| {
            index += 1;
            !ui.push_id(index, |ui| child_ui(ui, child, removable)).inner
        });
        if ui.button("Add a member").clicked() {
            children.push(new);
        }
    });
}

fn kind_of(source: &Source) -> Kind {
    match source {
        _ if source.is_nothing() => Kind::Nothing,
        Source::Clip(_) => Kind::Clip,
        Source::Blend { .. } => Kind::Blend,
        Source::Space { .. } => Kind::Space,
    }
}

fn first_clip(source: &Source) -> ClipId {
    source.as_clip().or_else(|| source.children().first().map(|child| first_clip(child))).unwrap_or(ClipId(0))
}

/// The clip after the last member's, as the likeliest next one.
fn spare_clip(model: &Model, source: &Source) -> ClipId {
    let last = source.children().last().map_or(first_clip(source), |child| first_clip(child));
    ClipId((last.0 + 1) % model.clips.len().max(1))
}

/// The first member keeps playing alone.
fn convert(model: &Model, source: &Source, kind: Kind) -> Source {
    let mut children: Vec<Source> = source.children().into_iter().cloned().collect();
    if children.is_empty() {
        children = vec![first_clip(source).into(), spare_clip(model, source).into()];
    }
    let numbered = children.into_iter().enumerate();
    match kind {
        Kind::Clip => first_clip(source).into(),
        Kind::Nothing => Source::Blend { members: Vec::new(), synced: true },
        Kind::Blend => Source::Blend {
            members: numbered.map(|(at, it)| Member::new(it, f32::from(at == 0))).collect(),
            synced: true,
        },
        Kind::Space => Source::Space { stops: numbered.map(|(at, it)| Stop::new(it, at as f32)).collect(), value: 0.0 },
    }
}
