//! The statistics overlay, in the viewport's upper left corner.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Align2, Area, Frame, Grid, Id, Rect, RichText, Sense, Shape, Ui, pos2, vec2};

use crate::scene::{GpuTime, Usage};
use crate::session::{CrowdCounts, Stage};
use crate::ui::theme;

const GRAPHED_FRAMES: usize = 120;
/// A lower viewport has room only for the figures.
const LEAST_GRAPHED_HEIGHT: f32 = 240.0;

/// What the window has measured of the frames before this one.
#[derive(Default)]
pub(crate) struct Statistics {
    /// Oldest first.
    frames_ms: VecDeque<f32>,
    gpu_time: GpuTime,
    usage: Usage,
}

impl Statistics {
    pub fn record(&mut self, frame_time: Duration, gpu_time: GpuTime, usage: Usage) {
        if self.frames_ms.len() == GRAPHED_FRAMES {
            self.frames_ms.pop_front();
        }
        self.frames_ms.push_back(1e3 * frame_time.as_secs_f32());
        (self.gpu_time, self.usage) = (gpu_time, usage);
    }
}

pub fn ui(ui: &Ui, viewport: Rect, statistics: &Statistics, stage: &Stage) {
    let area = Area::new(Id::unique("statistics")).order(egui::Order::Background).interactable(false).fade_in(false);
    area.fixed_pos(viewport.left_top() + vec2(8.0, 8.0)).show(ui.ctx(), |ui| {
        ui.shrink_clip_rect(viewport);
        Frame::popup(ui.style()).shadow(egui::Shadow::NONE).show(ui, |ui| {
            if viewport.height() >= LEAST_GRAPHED_HEIGHT {
                graph_ui(ui, &statistics.frames_ms);
            }
            Grid::new("statistics").num_columns(2).min_row_height(14.0).spacing(vec2(10.0, 2.0)).show(ui, |ui| {
                for (name, value) in rows(statistics, stage) {
                    ui.label(RichText::new(name).small().color(theme::weak()));
                    ui.label(RichText::new(value).small().color(theme::text()));
                    ui.end_row();
                }
            });
        });
    });
}

fn rows(Statistics { frames_ms, gpu_time, usage }: &Statistics, stage: &Stage) -> [(&'static str, String); 10] {
    let (model, CrowdCounts { posed, drawn }) = (stage.model(), stage.overlays.crowd.counts(&stage.character));
    let ms = |time: Duration| format!("{:.3} ms", 1e3 * time.as_secs_f64());
    let each = |count: usize, times: usize| if times > 1 { format!("{count} × {times}") } else { count.to_string() };
    let crowd_time = if stage.overlays.crowd.is_on() { stage.overlays.crowd.pose_time } else { Duration::ZERO };
    let vertices = stage.look.shown_parts().map(|part| model.mesh_of(part).positions.len()).sum();
    let gpu = match *gpu_time {
        GpuTime::Unavailable => "not available".to_owned(),
        GpuTime::Awaited => "measuring".to_owned(),
        GpuTime::Measured(time) => ms(time),
    };
    [
        ("Frame time", frames_ms.back().map_or("measuring".to_owned(), |last| format!("{last:.1} ms"))),
        ("Pose time", ms(stage.character.pose_time + crowd_time)),
        ("GPU time", gpu),
        ("Vertices drawn", each(vertices, drawn)),
        ("Joints posed", each(stage.character.shapes().joints().count(), posed)),
        ("Draws", usage.draws.to_string()),
        ("Buffers", bytes(usage.buffer_bytes)),
        ("Textures", bytes(usage.texture_bytes)),
        ("Packed clips", bytes(model.packed_bytes() as u64)),
        ("Upload a frame", bytes(usage.upload_bytes)),
    ]
}

fn bytes(count: u64) -> String {
    indicatif::DecimalBytes(count).to_string()
}

/// The newest frame is at the right. The top is 20 ms, doubled as often as it takes to hold the slowest.
fn graph_ui(ui: &mut Ui, frames_ms: &VecDeque<f32>) {
    let (rect, _) = ui.allocate_exact_size(vec2(180.0, 46.0), Sense::hover());
    let top_ms = 20.0 * (frames_ms.iter().copied().fold(20.0, f32::max) / 20.0).log2().ceil().exp2();
    let point = |(age, ms): (usize, &f32)| {
        let x = rect.right() - rect.width() * age as f32 / (GRAPHED_FRAMES - 1) as f32;
        pos2(x, rect.bottom() - rect.height() * ms / top_ms)
    };
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 3.0, theme::well());
    painter.add(Shape::line(frames_ms.iter().rev().enumerate().map(point).collect(), (1.2, theme::playhead())));
    painter.text(rect.min + vec2(3.0, 1.0), Align2::LEFT_TOP, format!("{top_ms} ms"), theme::small(), theme::weak());
}
