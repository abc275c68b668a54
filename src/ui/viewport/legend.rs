//! The legend of a shading mode's colours.

use egui::{Align2, Color32, Mesh, Painter, Rect, pos2, vec2};

use crate::document::node_label;
use crate::scene::{Ramp, ShadingMode, Stop};
use crate::session::Stage;
use crate::ui::{theme, widgets};

const LEGEND_WIDTH: f32 = 250.0;
const LEGEND_MARGIN: egui::Vec2 = vec2(8.0, 5.0);
const LINE_HEIGHT: f32 = 15.0;
const BAR_HEIGHT: f32 = 10.0;

/// The legend's heading, and its colours if they mean anything yet.
pub fn legend(stage: &Stage) -> Option<(String, Option<&'static Ramp>)> {
    let (mode, model) = (stage.look.shading.mode, stage.model());
    let ramp = mode.ramp().filter(|_| !model.parts.is_empty())?;
    Some(match (mode, stage.selection.joint) {
        (ShadingMode::Weights, None) => ("Select a joint to see its weights".to_owned(), None),
        (ShadingMode::Weights, Some(joint)) => (format!("Weights of {}", node_label(model, joint)), Some(ramp)),
        _ => (mode.words()[2].to_owned(), Some(ramp)),
    })
}

/// In the lower right corner.
pub fn place(viewport: Rect, stage: &Stage) -> Option<Rect> {
    let height = LINE_HEIGHT + legend(stage)?.1.map_or(0.0, |_| 4.0 + BAR_HEIGHT + LINE_HEIGHT);
    let size = vec2(LEGEND_WIDTH, height) + 2.0 * LEGEND_MARGIN;
    Some(Align2::RIGHT_BOTTOM.anchor_size(viewport.right_bottom() - vec2(8.0, 8.0), size))
}

pub fn paint(painter: &Painter, viewport: Rect, stage: &Stage) {
    let Some(((heading, ramp), place)) = legend(stage).zip(place(viewport, stage)) else { return };
    let inner = place.shrink2(LEGEND_MARGIN);
    painter.rect_filled(place, 4.0, theme::panel());
    let first_line = inner.with_max_y(inner.top() + LINE_HEIGHT);
    widgets::fitted_text(painter, first_line, &heading, theme::small(), theme::text());
    if let Some(ramp) = ramp {
        paint_ramp(
            painter,
            Rect::from_min_size(first_line.left_bottom() + vec2(0.0, 4.0), vec2(LEGEND_WIDTH, BAR_HEIGHT)),
            ramp,
        );
    }
}

/// Each stop gets an equal cell, with its own colour in the middle and its label below.
fn paint_ramp(painter: &Painter, bar: Rect, ramp: &Ramp) {
    let zero = ramp.zero.map(|color| Stop(0.0, color, "0"));
    let stops: Vec<&Stop> = zero.iter().chain(ramp.stops).collect();
    let width = bar.width() / stops.len() as f32;
    let mut mesh = Mesh::default();
    for (index, &&Stop(_, [r, g, b], label)) in stops.iter().enumerate() {
        let middle = bar.left() + (index as f32 + 0.5) * width;
        let is_apart = |index: usize| ramp.stepped || (zero.is_some() && index == 0);
        let mut edge = |x: f32, joined: bool| {
            let at = mesh.vertices.len() as u32;
            [bar.top(), bar.bottom()]
                .into_iter()
                .for_each(|y| mesh.colored_vertex(pos2(x, y), Color32::from_rgb(r, g, b)));
            if joined {
                mesh.add_triangle(at - 2, at - 1, at);
                mesh.add_triangle(at - 1, at, at + 1);
            }
        };
        if index == 0 || is_apart(index - 1) {
            edge(middle - 0.5 * width + 1.0, false);
        }
        edge(middle, true);
        if index + 1 == stops.len() || is_apart(index) {
            edge(middle + 0.5 * width - 1.0, true);
        }
        painter.text(pos2(middle, bar.bottom() + 2.0), Align2::CENTER_TOP, label, theme::small(), theme::weak());
    }
    painter.add(mesh);
}
