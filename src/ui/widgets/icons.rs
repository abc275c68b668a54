//! Icons, drawn as shapes so that they never depend on a font.

use egui::{Color32, Painter, Pos2, Rect, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, vec2};

use crate::ui::theme;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Play,
    Pause,
    Stop,
    FrameBack,
    FrameOn,
    KeyBack,
    KeyOn,
    Open,
    Folded,
    Eye,
    EyeShut,
    Cross,
}

pub fn paint(painter: &Painter, icon: Icon, centre: Pos2, color: Color32) {
    let flip = if matches!(icon, Icon::FrameBack | Icon::KeyBack) { -1.0 } else { 1.0 };
    let at = |[x, y]: [f32; 2]| centre + vec2(flip * x, y);
    let fill = |points: &[[f32; 2]]| {
        painter.add(Shape::convex_polygon(points.iter().copied().map(at).collect(), color, Stroke::NONE))
    };
    let line = |points: &[[f32; 2]]| painter.line(points.iter().copied().map(at).collect(), Stroke::new(1.4, color));
    let block = |from: [f32; 2], to: [f32; 2]| painter.rect_filled(Rect::from_two_pos(at(from), at(to)), 1.0, color);
    match icon {
        Icon::Play => _ = fill(&[[-4.0, -6.0], [6.0, 0.0], [-4.0, 6.0]]),
        Icon::Pause => _ = [block([-5.0, -5.0], [-1.0, 5.0]), block([1.0, -5.0], [5.0, 5.0])],
        Icon::Stop => _ = block([-4.5, -4.5], [4.5, 4.5]),
        Icon::FrameBack | Icon::FrameOn => {
            _ = [block([-5.0, -5.0], [-3.0, 5.0]), fill(&[[-1.0, -5.0], [6.0, 0.0], [-1.0, 5.0]])]
        }
        Icon::KeyBack | Icon::KeyOn => {
            fill(&[[-7.0, -4.0], [-1.0, 0.0], [-7.0, 4.0]]);
            fill(&[[0.0, 0.0], [4.0, -4.0], [8.0, 0.0], [4.0, 4.0]]);
        }
        Icon::Open => _ = line(&[[-3.5, -1.5], [0.0, 2.0], [3.5, -1.5]]),
        Icon::Folded => _ = line(&[[-1.5, -3.5], [2.0, 0.0], [-1.5, 3.5]]),
        Icon::Eye | Icon::EyeShut => {
            let lid = |side: f32| {
                std::array::from_fn::<_, 9, _>(|step| step as f32 / 4.0 - 1.0)
                    .map(|x| [6.5 * x, side * 4.0 * (1.0 - x * x)])
            };
            line(&lid(1.0));
            if icon == Icon::Eye {
                line(&lid(-1.0));
                painter.circle_filled(centre, 2.0, color);
            }
        }
        Icon::Cross => _ = [line(&[[-3.5, -3.5], [3.5, 3.5]]), line(&[[-3.5, 3.5], [3.5, -3.5]])],
    }
}

/// A framed button. `name` is its tooltip and its accessible name.
pub fn button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(28.0, theme::ROW_HEIGHT), Sense::click());
    let visuals = ui.style().interact(&response);
    ui.painter().rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill);
    finish(ui, response, icon, name, visuals.fg_stroke.color)
}

/// A button with no frame, for rows.
pub fn quiet_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    let (_, response) = ui.allocate_exact_size(vec2(18.0, theme::ROW_HEIGHT), Sense::click());
    let color = if response.hovered() { theme::strong() } else { theme::weak() };
    finish(ui, response, icon, name, color)
}

fn finish(ui: &Ui, response: Response, icon: Icon, name: &str, color: Color32) -> Response {
    paint(ui.painter(), icon, response.rect.center(), color);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    response.on_hover_text(name)
}
