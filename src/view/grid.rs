//! The ground grid, which keeps to round numbers of the model's units and fades out around the camera's target.

use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use super::{Line, Overlay, Point, Rig};

const X_AXIS: [u8; 3] = [225, 95, 95];
const Z_AXIS: [u8; 3] = [95, 150, 240];
const ON_DARK: [u8; 3] = [190, 196, 208];
const ON_LIGHT: [u8; 3] = [60, 66, 80];

pub(super) fn draw(rig: &Rig, around: Vec3, on_light: bool, overlay: &mut Overlay) {
    let plain = if on_light { ON_LIGHT } else { ON_DARK };
    let radius = (1.25 * rig.size).max(overlay.crowd.as_ref().map_or(0.0, |crowd| 0.8 * crowd.bounds.diagonal()));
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
                    position: Vec3::new(ground.x, rig.ground_y, ground.y),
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
