//! A joint map as a figure seen from the front, coloured by how sure each joint is.

use egui::{Align2, Color32, Pos2, Rect, Sense, Ui, Vec2, WidgetInfo, vec2};

use crate::anim::humanoid::{Bone, Confidence, Found, Role};
use crate::ui::theme;

const HEIGHT: f32 = 176.0;
const RADIUS: f32 = 5.5;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Sure,
    Guessed,
    Doubtful,
    Unmapped,
}

impl State {
    const ALL: [(Self, &str); 4] =
        [(Self::Sure, "sure"), (Self::Guessed, "by shape"), (Self::Doubtful, "doubtful"), (Self::Unmapped, "none")];

    /// That of the less sure side.
    fn of(role: Role, sides: [&Found; 2], doubted: &[String]) -> Self {
        let confidence = sides.map(|found| found.joints.get(&role).and(found.confidence.get(&role)));
        match confidence.into_iter().min().flatten() {
            _ if role.aim().is_some() && doubted.contains(&role.region()) => Self::Doubtful,
            None => Self::Unmapped,
            Some(Confidence::Doubtful) => Self::Doubtful,
            Some(Confidence::Shaped) => Self::Guessed,
            Some(Confidence::Named | Confidence::Stated) => Self::Sure,
        }
    }

    fn color(self) -> Color32 {
        match self {
            Self::Sure => theme::marker(0.0),
            Self::Guessed => theme::playhead(),
            Self::Doubtful => theme::error(),
            Self::Unmapped => theme::lit(),
        }
    }
}

/// In points from the top of the figure's middle.
fn offset(role: Role) -> Vec2 {
    let Role::Limb(side, bone) = role else {
        return vec2(
            0.0,
            if role == Role::Head {
                12.0
            } else if role == Role::Chest {
                48.0
            } else {
                82.0
            },
        );
    };
    let (x, y) = match bone {
        Bone::Shoulder => (14.0, 34.0),
        Bone::UpperArm => (32.0, 37.0),
        Bone::LowerArm => (54.0, 51.0),
        Bone::Hand => (74.0, 67.0),
        Bone::Finger(finger) => {
            let fan = Vec2::angled(2.35 - 0.62 * finger as f32) * 23.0;
            (74.0 + fan.x, 67.0 + fan.y)
        }
        Bone::UpperLeg => (15.0, 94.0),
        Bone::LowerLeg => (18.0, 126.0),
        Bone::Foot => (20.0, 157.0),
        Bone::Toes => (36.0, 165.0),
    };
    vec2(side.sign() * x, y)
}

/// Returns the role that was clicked. `doubted` are the regions that have a finding.
pub fn ui(ui: &mut Ui, sides: [&Found; 2], doubted: &[String], selected: Role) -> Option<Role> {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let (painter, squeeze) = (ui.painter().clone(), vec2((rect.width() / 212.0).min(1.0), 1.0));
    let at = |role: Role| -> Pos2 { rect.center_top() + offset(role) * squeeze };
    painter.rect_filled(rect, 4.0, theme::well());
    for (text, align, corner) in
        [("right", Align2::LEFT_TOP, vec2(6.0, 4.0)), ("left", Align2::RIGHT_TOP, vec2(-6.0, 4.0))]
    {
        painter.text(align.pos_in_rect(&rect) + corner, align, text, theme::small(), theme::weak());
    }
    for (role, parent) in Role::all().filter_map(|role| Some((role, role.parent()?))) {
        painter.line_segment([at(parent), at(role)], (2.0, theme::line()));
    }
    let mut clicked = None;
    for role in Role::all() {
        let (name, place) =
            (role.name().replace('-', " "), Rect::from_center_size(at(role), Vec2::splat(2.5 * RADIUS)));
        let dot = ui.interact(place, ui.scope_id().with(role), Sense::click());
        dot.widget_info(|| WidgetInfo::selected(egui::Role::Button, true, role == selected, format!("Map the {name}")));
        painter.circle_filled(at(role), RADIUS, State::of(role, sides, doubted).color());
        if role == selected || dot.hovered() {
            painter.circle_stroke(
                at(role),
                RADIUS + 2.5,
                (2.0, if role == selected { theme::joint() } else { theme::weak() }),
            );
        }
        clicked = clicked.or(dot.on_hover_text(name).clicked().then_some(role));
    }
    ui.horizontal_wrapped(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().interact_size.y) = (3.0, 12.0);
        for (state, word) in State::ALL {
            let (dot, _) = ui.allocate_exact_size(vec2(12.0, 12.0), Sense::hover());
            ui.painter().circle_filled(dot.center() + vec2(2.0, 0.0), 3.5, state.color());
            ui.label(egui::RichText::new(word).small().weak());
        }
    });
    clicked
}
