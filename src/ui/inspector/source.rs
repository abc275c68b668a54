//! The editor for a source: a clip, a blend, a space or a plane, nested to any depth.

use egui::Ui;
use glam::Vec2;

use super::pad;
use crate::anim::{Cue, Input, Mixer, Parameter, Setup};
use crate::document::{Keyed, Keys, MemberSpec, SourceSpec, StopSpec};
use crate::model::ClipId;
use crate::session::{Action, DriveAction};
use crate::ui::widgets::form;
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::{Cx, widgets};

/// Deeper trees still play and save; the panel just has no room to make them.
const MOST_NESTING: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Clip,
    Blend,
    Space,
    Plane,
    /// Fades the layer out.
    Nothing,
}

/// What the source is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Cue,
    /// It has no layer to fade out, so it cannot play nothing, and no timeline for parameters.
    ClipView,
}

pub fn ui(ui: &mut Ui, source: &mut SourceSpec, used_for: Use, cx: &mut Cx<'_>) {
    node_ui(ui, source, used_for, 0, false, cx);
}

/// Returns whether the user asked to remove it from its parent.
fn node_ui(
    ui: &mut Ui,
    source: &mut SourceSpec,
    used_for: Use,
    depth: usize,
    removable: bool,
    cx: &mut Cx<'_>,
) -> bool {
    let keys = cx.keys();
    let header = ui.horizontal(|ui| {
        let was = kind_of(source);
        let kind = kind_ui(ui, was, used_for, depth);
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
            SourceSpec::Space { .. } | SourceSpec::Plane { .. } => {}
        }
        removable && icons::quiet_button(ui, Icon::Cross, "Remove this member").clicked()
    });

    let spare = spare_clip(keys, source);
    match source {
        _ if source.is_nothing() => {}
        SourceSpec::Clip(_) => {}
        SourceSpec::Blend { members, .. } => {
            children_ui(ui, members, spare.map(|it| MemberSpec::new(it, 0.0)), |ui, member, removable| {
                let removed = node_ui(ui, &mut member.source, used_for, depth + 1, removable, cx);
                ui.horizontal(|ui| form::slider(ui, "Member's weight", &mut member.weight, 0.0..=1.0));
                removed
            });
        }
        SourceSpec::Space { stops, value } => {
            let (positions, mut place) = (|| stops.iter().map(|stop| stop.position), value_now(value, cx));
            let (least, most) = (positions().fold(place, f32::min), positions().fold(place, f32::max));
            ui.horizontal(|ui| form::slider(ui, "Place in the space", &mut place, least..=most));
            set_input(value, place, cx);
            input_row(ui, "Follows", value, used_for, cx);
            place_button(
                ui,
                "Place by speed",
                "Put each member at its root's speed",
                stops,
                |(velocity, _)| hundredths(velocity.length()),
                cx,
            );
            children_ui(
                ui,
                stops,
                spare.map(|source| StopSpec { source, position: most.floor() + 1.0 }),
                |ui, stop, removable| {
                    let removed = node_ui(ui, &mut stop.source, used_for, depth + 1, removable, cx);
                    let field =
                        |ui: &mut Ui| ui.add(widgets::number(&mut stop.position, -1e6..=1e6, 0.02).min_decimals(2));
                    form::row(ui, "Position", "Where on the slider it plays alone", field);
                    removed
                },
            );
        }
        SourceSpec::Plane { spots, point } => {
            if let Some(moved) = pad::ui(ui, keys, spots, point.each_ref().map(|it| value_now(it, cx)).into()) {
                point.iter_mut().zip(moved.to_array()).for_each(|(input, value)| set_input(input, value, cx));
            }
            point.iter_mut().zip(["Across", "Up"]).for_each(|(input, name)| input_row(ui, name, input, used_for, cx));
            ui.horizontal_wrapped(|ui| {
                let meaning = "Put each member at its root's speed to the right and ahead";
                place_button(ui, "Place by velocity", meaning, spots, |(velocity, _)| velocity.map(hundredths), cx);
                let meaning =
                    "Put each member at its root's turn to the right, in radians a second, and its speed ahead";
                place_button(
                    ui,
                    "By turn",
                    meaning,
                    spots,
                    |(velocity, turn)| velocity.with_x(turn).map(hundredths),
                    cx,
                );
            });
            let new = spare.map(|source| StopSpec { source, position: spare_spot(spots.len()) });
            children_ui(ui, spots, new, |ui, spot, removable| {
                let removed = node_ui(ui, &mut spot.source, used_for, depth + 1, removable, cx);
                form::row(ui, "Position", "Where on the pad it plays alone", |ui| {
                    let [x, _] = [0, 1].map(|axis| {
                        ui.add(widgets::number(&mut spot.position[axis], -1e6..=1e6, 0.02).min_decimals(2))
                    });
                    x
                });
                removed
            });
        }
    }
    header.inner
}

/// Returns the kind that the user wants now.
fn kind_ui(ui: &mut Ui, was: Kind, used_for: Use, depth: usize) -> Kind {
    const MEANING: &str = "One clip, a blend by weights, a space of clips along one slider, \
        a plane of clips in two dimensions, or nothing to fade the layer out";
    let kinds = [
        (Kind::Clip, "Clip"),
        (Kind::Blend, "Blend"),
        (Kind::Space, "Space"),
        (Kind::Plane, "Plane"),
        (Kind::Nothing, "Nothing"),
    ];
    let is_offered = |kind: Kind| match kind {
        Kind::Clip => true,
        Kind::Blend | Kind::Space | Kind::Plane => depth < MOST_NESTING,
        Kind::Nothing => used_for == Use::Cue,
    };
    let (mut kind, offered) = (was, kinds.into_iter().filter(|&(kind, _)| kind == was || is_offered(kind)));
    form::choice(ui, "Kind of source", 80.0, &mut kind, offered).on_hover_text(MEANING);
    kind
}

fn value_now(input: &Input, cx: &Cx<'_>) -> f32 {
    input.value_at(cx.stage.character.setup(), cx.stage.transport().position_s())
}

/// One that follows a parameter moves that parameter's slider.
fn set_input(input: &mut Input, value: f32, cx: &mut Cx<'_>) {
    match input.parameter().and_then(|name| cx.playback().parameter_id(name)) {
        _ if value == value_now(input, cx) => {}
        Some(id) => cx.act(DriveAction::Slide(id, value)),
        None => *input = Input::Fixed(value),
    }
}

fn input_row(ui: &mut Ui, name: &str, input: &mut Input, used_for: Use, cx: &Cx<'_>) {
    if used_for == Use::Cue && !cx.playback().parameters.is_empty() {
        let mut parameter = input.parameter().map(str::to_owned);
        form::choice_row(
            ui,
            name,
            "The parameter that moves the point",
            &mut parameter,
            form::parameters(cx, "no parameter"),
        );
        *input = parameter.map_or_else(|| Input::Fixed(value_now(input, cx)), Input::Parameter);
    }
}

/// `position` takes what [`Mixer::mean_velocity`] gives. Members that all stand still are left where they are.
fn place_button<P: PartialEq>(
    ui: &mut Ui,
    name: &str,
    meaning: &str,
    members: &mut [StopSpec<P>],
    position: fn((Vec2, f32)) -> P,
    cx: &mut Cx<'_>,
) {
    if !ui.button(name).on_hover_text(meaning).clicked() {
        return;
    }
    let (model, setup) = (cx.stage.model(), cx.stage.transport().mixer.setup());
    let measure = |member: &StopSpec<P>| {
        let alone = Setup::from_cues([Cue::new(member.source.resolve_in(cx.keys())?, 0.0, 0.0)]);
        let parameters = setup.parameters.iter().map(Parameter::as_it_starts).collect();
        Some(position(Mixer::new(model, Setup { root: setup.root, parameters, ..alone }).ok()?.mean_velocity(model)))
    };
    let measured: Vec<Option<P>> = members.iter().map(measure).collect();
    if measured.iter().flatten().all(|it| *it == position(Default::default())) {
        return cx.act(Action::Refuse("these clips stay in place; give them root motion with an edit first"));
    }
    for (member, position) in members.iter_mut().zip(measured).filter_map(|(member, it)| Some((member, it?))) {
        member.position = position;
    }
}

/// Adding zero turns -0 into 0.
fn hundredths(value: f32) -> f32 {
    (value * 100.0).round() / 100.0 + 0.0
}

/// The middle, and then ahead, right, left and back, ever further out.
fn spare_spot(index: usize) -> Vec2 {
    [Vec2::NEG_Y, Vec2::Y, Vec2::X, Vec2::NEG_X][index % 4] * index.div_ceil(4) as f32 + 0.0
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
        SourceSpec::Plane { .. } => Kind::Plane,
    }
}

/// The clip after the last member's, as the likeliest next one. `None` if the model has no clips.
fn spare_clip(keys: &Keys, source: &SourceSpec) -> Option<SourceSpec> {
    let last = source.children().last().unwrap_or(&source).first_clip().and_then(|key| ClipId::find(key, keys));
    let next = last.map_or(0, |last| last.0 + 1).checked_rem(keys.model().clips.len())?;
    Some(SourceSpec::Clip(ClipId(next).key(keys)))
}

/// The first member keeps playing alone. `None` if there is no clip to make it of.
fn convert(keys: &Keys, source: &SourceSpec, kind: Kind) -> Option<SourceSpec> {
    let first = || source.first_clip().cloned().map(SourceSpec::Clip).or_else(|| spare_clip(keys, source));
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
            SourceSpec::Space { stops: stops.collect(), value: Input::Fixed(0.0) }
        }
        Kind::Plane => {
            let spots = numbered.map(|(at, source)| StopSpec { source, position: spare_spot(at) });
            SourceSpec::Plane { spots: spots.collect(), point: [Input::Fixed(0.0), Input::Fixed(0.0)] }
        }
    })
}
