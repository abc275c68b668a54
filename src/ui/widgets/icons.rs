//! Icons, drawn as shapes so that they never depend on a font.

use egui::{Color32, Painter, Pos2, Rect, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, vec2};

use crate::ui::layout::Side;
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
    Back,
    Eye,
    EyeShut,
    Cross,
    Bone,
    Name,
    Ghost,
    More,
    RestPose,
    BindPose,
    Frame,
    Cube,
    Loop,
    Reverse,
    Sliders,
    Tiles,
    /// A window with one side marked, which is filled if that panel is open.
    Panel(Side, bool),
}

pub fn paint(painter: &Painter, icon: Icon, centre: Pos2, color: Color32) {
    let flip = if matches!(icon, Icon::FrameBack | Icon::KeyBack | Icon::Back) { -1.0 } else { 1.0 };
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
        Icon::Folded | Icon::Back => _ = line(&[[-1.5, -3.5], [2.0, 0.0], [-1.5, 3.5]]),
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
        Icon::Bone => {
            line(&[[-5.0, 5.0], [-4.6, -0.6], [6.0, -6.0], [0.6, 4.6], [-5.0, 5.0]]);
            painter.circle_filled(at([-5.0, 5.0]), 2.2, color);
        }
        Icon::Name => {
            line(&[[-7.0, 0.0], [-3.0, -4.5], [6.5, -4.5], [6.5, 4.5], [-3.0, 4.5], [-7.0, 0.0]]);
            line(&[[-1.0, 0.0], [4.0, 0.0]]);
        }
        Icon::Ghost => {
            let head = [[-5.0, 6.0], [-5.0, -2.0], [-3.5, -5.0], [0.0, -6.5], [3.5, -5.0], [5.0, -2.0], [5.0, 6.0]];
            line(&[&head[..], &[[2.5, 3.5], [0.0, 6.0], [-2.5, 3.5], [-5.0, 6.0]]].concat());
            _ = [-1.8, 1.8].map(|x| painter.circle_filled(at([x, -1.5]), 1.0, color));
        }
        Icon::More => _ = [-4.5, 0.0, 4.5].map(|x| painter.circle_filled(at([x, 0.0]), 1.4, color)),
        Icon::RestPose | Icon::BindPose => {
            let hands = if icon == Icon::BindPose { [6.5, -2.0] } else { [4.5, 2.0] };
            painter.circle_filled(at([0.0, -5.5]), 1.9, color);
            line(&[[-hands[0], hands[1]], [0.0, -2.0], hands]);
            _ = [line(&[[0.0, -3.0], [0.0, 2.0]]), line(&[[-2.5, 7.0], [0.0, 2.0], [2.5, 7.0]])];
        }
        Icon::Frame => {
            for [x, y] in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]] {
                line(&[[6.0 * x, 2.5 * y], [6.0 * x, 6.0 * y], [2.5 * x, 6.0 * y]]);
            }
            painter.circle_filled(centre, 1.6, color);
        }
        Icon::Cube => {
            line(&[[0.0, -6.5], [5.8, -3.2], [5.8, 3.2], [0.0, 6.5], [-5.8, 3.2], [-5.8, -3.2], [0.0, -6.5]]);
            _ = [line(&[[-5.8, -3.2], [0.0, 0.0], [5.8, -3.2]]), line(&[[0.0, 0.0], [0.0, 6.5]])];
        }
        Icon::Loop => {
            for side in [-1.0, 1.0] {
                line(
                    &[[-6.0, 1.0], [-6.0, -2.0], [-4.5, -3.5], [3.0, -3.5]]
                        .map(|point: [f32; 2]| point.map(|it| it * side)),
                );
                fill(&[[2.5, -6.5], [7.0, -3.5], [2.5, -0.5]].map(|point: [f32; 2]| point.map(|it| it * side)));
            }
        }
        Icon::Reverse => _ = [line(&[[6.0, 0.0], [-3.0, 0.0]]), fill(&[[-7.0, 0.0], [-1.5, -4.0], [-1.5, 4.0]])],
        Icon::Sliders => {
            for (y, knob) in [(-4.5, 2.5), (0.0, -2.5), (4.5, 1.0)] {
                line(&[[-6.0, y], [6.0, y]]);
                painter.circle_filled(at([knob, y]), 2.0, color);
            }
        }
        Icon::Tiles => {
            _ = [[-6.0, -6.0], [1.0, -6.0], [-6.0, 1.0], [1.0, 1.0]].map(|[x, y]| block([x, y], [x + 5.0, y + 5.0]))
        }
        Icon::Panel(side, open) => {
            line(&[[-7.0, -5.5], [7.0, -5.5], [7.0, 5.5], [-7.0, 5.5], [-7.0, -5.5]]);
            let [inner, other_inner, outer] = match side {
                Side::Left => [[-2.5, -5.5], [-2.5, 5.5], [-7.0, 5.5]],
                Side::Bottom => [[-7.0, 1.5], [7.0, 1.5], [7.0, 5.5]],
                Side::Right => [[2.5, -5.5], [2.5, 5.5], [7.0, 5.5]],
            };
            _ = if open { block(inner, outer) } else { line(&[inner, other_inner]) };
        }
    }
}

/// A framed button. `name` is its tooltip and its accessible name.
pub fn button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(28.0, theme::ROW_HEIGHT), Sense::click());
    let visuals = ui.style().interact(&response);
    ui.painter().rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill);
    finish(ui, response, icon, name, visuals.fg_stroke.color)
}

/// A framed button that is lit while it is `on`, with its name after the icon if it `shows_name`.
pub fn tool(ui: &mut Ui, icon: Icon, name: &str, shows_name: bool, on: bool) -> Response {
    let text = shows_name.then(|| ui.painter().layout_no_wrap(name.to_owned(), theme::body(), Color32::PLACEHOLDER));
    let width = text.as_ref().map_or(26.0, |text| text.size().x + 31.0);
    let (rect, response) = ui.allocate_exact_size(vec2(width, theme::ROW_HEIGHT), Sense::click());
    let visuals = ui.style().interact_selectable(&response, on);
    ui.painter().rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill);
    paint(ui.painter(), icon, rect.left_center() + vec2(13.0, 0.0), visuals.text_color());
    if let Some(text) = text {
        ui.painter().galley(rect.left_center() + vec2(25.0, -0.5 * text.size().y), text, visuals.text_color());
    }
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), on, name));
    response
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
