//! What is written over the model: names, weights and notes.

use egui::{Align2, Color32, Painter, Rect, Ui, vec2};
use glam::Vec2;

use super::screen::on_screen;
use super::{gizmo, handles, status_line};
use crate::model::{NodeId, counted, escape_controls};
use crate::scene::{Ink, Legend, Mark, Writing};
use crate::session::{ClipGrid, Session, Stage, Toggle};
use crate::ui::{theme, widgets};

/// Call it once the frame's actions are applied, so that nothing trails the model.
pub fn labels_ui(ui: &Ui, viewport: Rect, session: &Session) {
    if !viewport.is_positive() {
        return;
    }
    let (painter, stage) = (&ui.painter().with_clip_rect(viewport), &session.stage);
    let measure =
        &mut |text: &str| painter.layout_no_wrap(text.to_owned(), theme::small(), Color32::PLACEHOLDER).size().x;
    let mut writing = Writing::new(Vec2::new(viewport.width(), viewport.height()), measure);
    match &stage.overlays.clip_grid.lineup {
        Some(lineup) => writing.lineup(lineup, &stage.viewport.view.camera, &stage.viewport.projection()),
        None => {
            gizmo::paint(painter, viewport, stage);
            handles::paint(painter, viewport, stage);
            paint_picked(painter, viewport, stage);
            write_names(&mut writing, stage);
            let tops = stage.overlays.comparison.as_ref().and_then(|view| view.tops(&stage.character));
            for (top, name) in tops.into_iter().flatten().zip(["Old", "New"]) {
                writing.caption(&stage.viewport.projection(), top, name);
            }
        }
    }
    if let Some(legend) = legend(stage) {
        writing.legend(&legend);
    }
    writing.marks.iter().for_each(|mark| paint_mark(painter, viewport, mark));
    paint_notes(painter, viewport, stage);
}

pub fn legend(stage: &Stage) -> Option<Legend> {
    let joint = stage.selection.joint.map(|joint| stage.document().keys().labels.joints[joint.0].short.as_str());
    Legend::new(stage.shading_mode(), joint).filter(|_| !stage.model().parts.is_empty())
}

pub fn legend_place(viewport: Rect, stage: &Stage) -> Option<Rect> {
    let (min, size) = legend(stage)?.place(Vec2::new(viewport.width(), viewport.height()));
    Some(Rect::from_min_size(viewport.min + vec2(min.x, min.y), vec2(size.x, size.y)))
}

fn paint_mark(painter: &Painter, viewport: Rect, mark: &Mark) {
    let color = |ink: Ink| match ink {
        Ink::Text => theme::text(),
        Ink::Weak => theme::weak(),
        Ink::Selected => theme::joint(),
        Ink::Backing => theme::well().gamma_multiply(0.75),
        Ink::Panel => theme::panel(),
        Ink::Srgb([r, g, b]) => Color32::from_rgb(r, g, b),
    };
    let rect = |min: Vec2, size: Vec2| Rect::from_min_size(viewport.min + vec2(min.x, min.y), vec2(size.x, size.y));
    match *mark {
        Mark::Fill { min, size, ink } => {
            _ = painter.rect_filled(rect(min, size), if let Ink::Srgb(_) = ink { 0.0 } else { 3.0 }, color(ink))
        }
        Mark::Text { at, room, ref text, ink } => {
            let text = widgets::fitted(painter, &text.as_str().into(), &theme::small(), room);
            painter.text(rect(at, Vec2::ZERO).min, Align2::LEFT_CENTER, text, theme::small(), color(ink));
        }
    }
}

/// In the lower left corner.
fn paint_notes(painter: &Painter, viewport: Rect, stage: &Stage) {
    let needs_joint = (stage.is_on(Toggle::Gizmo) || stage.is_on(Toggle::Trails)) && stage.selection.joint.is_none();
    let labels = &stage.document().keys().labels;
    let comparison = stage.overlays.comparison.as_ref();
    let states = [
        comparison.filter(|view| !view.is_shown()).map(|_| "The old version plays in the Clip view".to_owned()),
        comparison
            .and_then(|view| view.lost_clip())
            .map(|name| format!("The old version plays {}", escape_controls(name))),
        stage.overlays.motion.ghost_clip.map(|clip| format!("The green ghost plays {}", labels.clips[clip.0].short)),
        (stage.selection.clips.len() > ClipGrid::MOST_CLIPS)
            .then(|| format!("The first {} are shown; search to narrow them", ClipGrid::MOST_CLIPS)),
        stage.overlays.root_path.as_ref().map(|path| format!("Root speed {:.2} units/s", path.speed)),
        stage.overlays.motion.bounds.filter(|[_, all]| !all.is_empty()).map(|[_, all]| {
            let [x, y, z] = (all.max - all.min).to_array();
            format!("The whole motion spans {x:.2} × {y:.2} × {z:.2}")
        }),
        (!stage.character.setup().turns.is_empty()).then(|| {
            format!("{} turned by hand (Shift+E resets)", counted(stage.character.setup().turns.len(), "joint"))
        }),
        needs_joint.then(|| {
            format!("Select a joint to {}", if stage.is_on(Toggle::Gizmo) { "turn it" } else { "see its trail" })
        }),
    ];
    let passed =
        stage.character.setup().markers.iter().enumerate().filter(|&(index, _)| stage.transport().flash(index) > 0.0);
    let passed = passed.map(|(index, marker)| {
        (
            escape_controls(&marker.name),
            theme::marker(stage.transport().flash(index)).gamma_multiply(stage.transport().flash(index).sqrt()),
        )
    });
    let (corner, margin) = (viewport.left_bottom() + vec2(8.0, -8.0), vec2(5.0, 1.0));
    for (text, color) in states.into_iter().flatten().map(|text| (text, theme::warning())).chain(passed) {
        let galley = painter.layout_no_wrap(text, theme::body(), color);
        let place =
            status_line::claim(painter.ctx(), Align2::LEFT_BOTTOM.anchor_size(corner, galley.size() + 2.0 * margin));
        painter.rect_filled(place, 3.0, theme::panel().gamma_multiply_u8(color.a()));
        painter.galley(place.min + margin, galley, color);
    }
}

fn paint_picked(painter: &Painter, viewport: Rect, stage: &Stage) {
    let position = stage
        .selection
        .picked
        .as_ref()
        .map(|picked| picked.vertex.positions(stage.model(), &stage.character.palette)[0]);
    if let Some(at) = position.and_then(|position| on_screen(stage, viewport, position)) {
        painter.circle(at, 4.5, Color32::WHITE, (1.5, Color32::BLACK));
    }
}

/// The selected joint and the picked vertex's joints have first claim on the space.
fn write_names(writing: &mut Writing<'_>, stage: &Stage) {
    let (look, labels) = (&stage.look, &stage.document().keys().labels.joints);
    let weighted = stage.selection.picked.as_ref().map_or(&[][..], |picked| &picked.vertex.joints);
    let weight_of = |joint: NodeId| weighted.iter().find(|it| it.0 == joint).map(|it| it.1);
    let named =
        look.drawn_joints(stage.character.shapes()).filter(|&joint| look.bones.names && weight_of(joint).is_none());
    let others = weighted.iter().map(|it| it.0).chain(named).filter(|&joint| look.selected != Some(joint));
    let name = |joint: NodeId| {
        let text = labels[joint.0].short.clone() + &weight_of(joint).map(|it| format!("  {it:.2}")).unwrap_or_default();
        (stage.character.position(joint), text, if look.selected == Some(joint) { Ink::Selected } else { Ink::Text })
    };
    writing.names(&stage.viewport.projection(), look.selected.into_iter().chain(others).map(name));
}
