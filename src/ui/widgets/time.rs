//! Times as the ruler counts them: in frames, or in seconds.

use egui::DragValue;

/// A day, which no field needs to pass.
pub const MOST_S: f64 = 86_400.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeUnit {
    /// `None` counts in seconds.
    pub frame_rate: Option<f64>,
}

impl TimeUnit {
    /// For the times of a clip that has a rate of its own.
    pub fn at_rate(self, frame_rate: f32) -> Self {
        Self { frame_rate: self.frame_rate.map(|_| frame_rate.into()) }
    }

    /// Such as "12 fr", "7.5 fr" or "0.40 s".
    pub fn text(self, time_s: f64) -> String {
        match self.frame_rate {
            Some(rate) => format!("{} fr", format!("{:.1}", time_s * rate).trim_end_matches(".0")),
            None => format!("{time_s:.2} s"),
        }
    }

    /// To drag or type. Its range bounds edits only, so that showing a value never changes it.
    pub fn field(self, time_s: &mut f64, most_s: f64) -> DragValue<'_> {
        let per_second = self.frame_rate.unwrap_or(1.0);
        let field = DragValue::from_get_set(move |typed: Option<f64>| {
            *time_s = typed.map_or(*time_s, |count| count / per_second);
            *time_s * per_second
        });
        let field = field.range(0.0..=most_s * per_second).clamp_existing_to_range(false);
        match self.frame_rate {
            Some(_) => field
                .speed(0.25)
                .custom_formatter(|count, _| format!("{count:.1}").trim_end_matches(".0").to_owned())
                .suffix(" fr"),
            None => field.speed(0.01).min_decimals(2).max_decimals(3).suffix(" s"),
        }
    }
}
