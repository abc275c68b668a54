//! The ground grid, which keeps to round numbers of the model's units and fades out around the camera's target.

use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use super::geometry::{Line, Overlay, Point};
use crate::scene::shapes::BoneShapes;

const X_AXIS: [u8; 3] = [225, 95, 95];
const Z_AXIS: [u8; 3] = [95, 150, 240];
const ON_DARK: [u8; 3] = [190, 196, 208];
const ON_LIGHT: [u8; 3] = [60, 66, 80];

/// `shapes` sets its height and usual size. It reaches further if the actors are spread over more than that.
pub fn draw(shapes: &BoneShapes, spread: f32, around: Vec3, on_light: bool, overlay: &mut Overlay) {
    let plain = if on_light { ON_LIGHT } else { ON_DARK };
    let radius = (1.25 * shapes.size).max(0.8 * spread);
    let decade = 10f32.powf((radius / 14.0).log10().floor());
    let cell = [1.0, 2.0, 5.0].into_iter().map(|step| step * decade).find(|cell| radius / cell <= 14.0);
    let cell = cell.unwrap_or(10.0 * decade);
    let (cells, middle) = ((radius / cell).ceil() as i32 + 1, (around.xz() / cell).round());

    for (along, axis_color) in [(Vec2::X, X_AXIS), (Vec2::Y, Z_AXIS)] {
        let across = along.yx();
        for row in -cells..=cells {
            let number = middle.dot(across) + row as f32;
            let (color, strength) = if number == 0.0 { (axis_color, 190.0) } else { (plain, 75.0) };
            let point = |column: i32| {
                let ground = (middle + across * row as f32 + along * column as f32) * cell;
                let fade = (1.0 - ground.distance_squared(around.xz()) / (radius * radius)).max(0.0);
                let [r, g, b] = color;
                Point {
                    position: Vec3::new(ground.x, shapes.ground_y, ground.y),
                    color: [r, g, b, (strength * fade * fade) as u8],
                }
            };
            // Three cells to a line follow the fade closely enough.
            let lines = (-cells..cells)
                .step_by(3)
                .map(|column| Line { ends: [point(column), point(column + 3)], width_pt: 1.0 });
            overlay.ground.extend(lines.filter(|line| line.ends.iter().any(|end| end.color[3] > 0)));
        }
    }
}
