//! The crowd view's controls, in the viewport's lower left corner.

use egui::{Grid, Rect, RichText, Slider, Ui};

use super::status_line;
use crate::scene::Crowd;
use crate::session::{CrowdCounts, CrowdSize, StageAction};
use crate::ui::{Cx, theme};

/// The value of each slider while it is held.
#[derive(Default)]
pub struct Held {
    posed: Option<usize>,
    most_drawn: Option<usize>,
}

pub fn ui(ui: &Ui, viewport: Rect, held: &mut Held, cx: &mut Cx<'_>) {
    let stage = cx.stage;
    if !stage.overlays.crowd.is_on() {
        return;
    }
    let crowd = &stage.overlays.crowd;
    let (size, room, CrowdCounts { posed, drawn }) =
        (crowd.size, crowd.room(&stage.character), crowd.counts(&stage.character));
    status_line::corner_card(ui, viewport, "crowd", |ui| {
        ui.spacing_mut().slider_width = 130.0;
        Grid::new("crowd").num_columns(2).show(ui, |ui| {
            if let Some(posed) = count_ui(ui, "Instances", posed, room, &mut held.posed) {
                cx.act(StageAction::SizeCrowd(CrowdSize { posed, ..size }));
            }
            if let Some(most_drawn) = count_ui(ui, "Draw at most", size.most_drawn, Crowd::MOST, &mut held.most_drawn) {
                cx.act(StageAction::SizeCrowd(CrowdSize { most_drawn, ..size }));
            }
        });
        let pose_ms = 1e3 * stage.overlays.crowd.pose_time.as_secs_f64();
        ui.label(RichText::new(format!("{posed} posed in {pose_ms:.2} ms, {drawn} drawn")).small().weak());
        if room < Crowd::MOST {
            let text = format!("The graphics buffer has room for {room} of this model");
            ui.label(RichText::new(text).small().color(theme::warning()));
        }
    });
}

/// Gives a new count only once the slider is let go, since one on the way may take seconds to draw.
fn count_ui(ui: &mut Ui, name: &str, count: usize, most: usize, held: &mut Option<usize>) -> Option<usize> {
    let mut value = held.unwrap_or(count);
    let label = ui.weak(name);
    let slider = Slider::new(&mut value, 1..=most).logarithmic(true).update_while_editing(false);
    let response = ui.add(slider).labelled_by(label.id);
    ui.end_row();
    *held = (response.is_pointer_button_down_on() || response.dragged()).then_some(value);
    (held.is_none() && value != count).then_some(value)
}
