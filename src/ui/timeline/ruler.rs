//! The mapping between time and the screen, and the ruler that shows it.

use egui::{Align2, Painter, PointerButton, Rangef, Rect, Response, pos2};

use crate::ui::theme;

/// The least room for a number on the ruler, in points.
const LABEL_GAP: f64 = 56.0;

/// A stretch of time laid across a stretch of the screen.
#[derive(Clone, Copy)]
pub struct Scale {
    pub x: Rangef,
    pub from_s: f64,
    pub to_s: f64,
}

impl Scale {
    pub fn points_per_second(&self) -> f64 {
        f64::from(self.x.span().max(1.0)) / (self.to_s - self.from_s)
    }

    /// Held to not far off the screen, where shapes still tessellate well.
    pub fn x_of(&self, time_s: f64) -> f32 {
        (self.x.min + ((time_s - self.from_s) * self.points_per_second()) as f32).clamp(-1e5, 1e5)
    }

    pub fn time_of(&self, x: f32) -> f64 {
        self.from_s + f64::from(x - self.x.min) / self.points_per_second()
    }

    /// While `grip` is dragged, where that has brought a time that it started at. `value_s` is read only at the start.
    pub fn drag(&self, grip: &Response, value_s: f64) -> Option<f64> {
        if grip.drag_started() {
            grip.ctx.data_mut(|data| data.insert_temp(grip.id, value_s));
        }
        let moved =
            grip.total_drag_delta().filter(|moved| moved.x != 0.0 && grip.dragged_by(PointerButton::Primary))?;
        Some(grip.ctx.data(|data| data.get_temp::<f64>(grip.id))? + f64::from(moved.x) / self.points_per_second())
    }

    /// The nearest time that is not negative and is about as round as the pointer is precise.
    pub fn tidy(&self, time_s: f64) -> f64 {
        let steps = (1.0 / round_step(4.0 / self.points_per_second())).round().max(1.0);
        ((time_s * steps).round() / steps).max(0.0)
    }
}

/// The first of 1, 2, 5, 10, 20... that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let decade = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|step| step * decade).find(|&step| step >= least).unwrap_or(10.0 * decade)
}

/// Ticks and numbers, in frames if a rate is given and else in seconds.
pub fn paint(painter: &Painter, rect: Rect, scale: &Scale, frame_rate: Option<f64>) {
    let (per_second, finest) = frame_rate.map_or((1.0, 1e-4), |rate| (rate, 1.0));
    let unit_points = scale.points_per_second() / per_second;
    let major = round_step((LABEL_GAP / unit_points).max(finest));
    let divides = |step: &f64| (major / step - (major / step).round()).abs() < 1e-6;
    let minor = Some(round_step((7.0 / unit_points).max(finest))).filter(divides).unwrap_or(major / 5.0);
    let (decimals, every) = ((-major.log10().floor()).max(0.0) as usize, (major / minor).round().max(1.0) as i64);

    let [first, last] = [rect.left(), rect.right()].map(|x| (scale.time_of(x) * per_second / minor) as i64);
    for tick in (first.max(0)..=last).take(2000) {
        let (value, is_major) = (tick as f64 * minor, tick % every == 0);
        let x = scale.x_of(value / per_second);
        let (height, color) = if is_major { (14.0, theme::weak()) } else { (4.0, theme::line()) };
        painter.vline(x, rect.bottom() - height..=rect.bottom(), (1.0, color));
        if is_major {
            let text = format!("{value:.decimals$}{}", if frame_rate.is_some() { "" } else { " s" });
            let label = painter.layout_no_wrap(text, theme::small(), theme::weak());
            let place = Align2::LEFT_BOTTOM.anchor_size(pos2(x + 4.0, rect.bottom() - 4.0), label.size());
            if place.right() < rect.right() {
                painter.galley(place.min, label, theme::weak());
            }
        }
    }
    painter.hline(rect.x_range(), rect.bottom(), (1.0, theme::line()));
}

/// A tick for each key, or a diamond where there is room. `times_s` must be in order.
pub fn paint_keys(painter: &Painter, rect: Rect, scale: &Scale, times_s: &[f64], color: egui::Color32) {
    let visible = &times_s[times_s.partition_point(|&time_s| time_s < scale.time_of(rect.left()))..];
    let visible = &visible[..visible.partition_point(|&time_s| time_s <= scale.time_of(rect.right()))];
    let roomy = (visible.len() as f32) < rect.width() / 12.0;
    let (middle, mut rest) = (rect.center().y, visible);
    while let Some((&time_s, later)) = rest.split_first() {
        let x = scale.x_of(time_s);
        rest = &later[later.partition_point(|&time_s| scale.x_of(time_s) - x < 2.0)..];
        if roomy {
            let corners =
                vec![pos2(x, middle - 4.0), pos2(x + 4.0, middle), pos2(x, middle + 4.0), pos2(x - 4.0, middle)];
            painter.add(egui::Shape::convex_polygon(corners, color, egui::Stroke::NONE));
        } else {
            painter.vline(x, middle - 4.0..=middle + 4.0, (1.0, color));
        }
    }
}
