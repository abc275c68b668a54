//! How far the model is from its old version, along the clip.

use egui::{Align2, Painter, Pos2, Rect, Shape, pos2, vec2};

use super::ruler::Scale;
use crate::check::words::number;
use crate::ui::theme;

/// The room that it takes under the ruler.
pub const HEIGHT: f32 = 48.0;
/// The plot is at least this high, as a share of the model's size, so that rounding stays flat.
const LEAST_TOP: f32 = 0.005;
const ROUNDING: f32 = 0.001;

/// `points` are times and distances, as shares of the model's size.
pub fn paint(painter: &Painter, rect: Rect, scale: &Scale, points: &[(f32, f32)]) {
    let most = points.iter().map(|it| it.1).fold(0.0, f32::max);
    let (base, height) = (rect.bottom() - 3.0, rect.height() - 20.0);
    let place = |&(time_s, distance): &(f32, f32)| {
        pos2(scale.x_of(time_s.into()), base - height * distance / most.max(LEAST_TOP))
    };
    let line: Vec<Pos2> = points.iter().map(place).collect();
    let mut area = egui::Mesh::default();
    for (index, point) in (0..).zip(&line) {
        [*point, pos2(point.x, base)]
            .into_iter()
            .for_each(|at| area.colored_vertex(at, theme::warning().gamma_multiply(0.25)));
        (2 * index..2 * index + 2).filter(|_| index > 0).for_each(|last| area.add_triangle(last - 2, last - 1, last));
    }
    painter.add(area);
    painter.add(Shape::line(line, (1.5, theme::warning())));
    let text = match most {
        _ if points.is_empty() => "The old version has no such clip".to_owned(),
        ..ROUNDING => "No distance from the old version".to_owned(),
        _ => format!("Distance from the old version: up to {}% of the size", number(100.0 * most)),
    };
    let label = painter.layout_no_wrap(text, theme::small(), theme::text());
    let at = Align2::LEFT_TOP.anchor_size(pos2(scale.x.min + 6.0, rect.top() + 2.0), label.size());
    painter.rect_filled(at.expand2(vec2(3.0, 0.0)), 3.0, theme::well().gamma_multiply(0.7));
    painter.galley(at.min, label, theme::text());
}
