//! From the model's space to the window's.

use egui::{Pos2, Rect, vec2};
use glam::Vec3;

use crate::session::Stage;

/// Where a point of the model is in the window; `None` behind the camera.
pub fn on_screen(stage: &Stage, viewport: Rect, point: Vec3) -> Option<Pos2> {
    stage.viewport.projection().project(point).map(|at| viewport.min + vec2(at.x, at.y))
}
