//! The orbit camera. Everything is relative to its distance, so it feels the same in any units.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::camera::rh::proj::directx;
use glam::{Mat4, Quat, Vec2, Vec3, Vec3Swizzles};

use crate::model::Bounds;

const FIELD_OF_VIEW_RAD: f32 = 0.56;
/// The share of the viewport that a framed model fills.
const FILL: f32 = 0.84;
/// Between these, the square of a distance is finite and above 0.
const LEAST_DISTANCE: f32 = 1e-15;
const MOST_DISTANCE: f32 = 1e15;

/// Which side of the character is seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Viewpoint {
    ThreeQuarter,
    Front,
    Back,
    #[value(alias = "side")]
    Left,
    Right,
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    pub target: Vec3,
    pub distance: f32,
    pub orthographic: bool,
    yaw_rad: f32,
    /// Positive looks down.
    pitch_rad: f32,
    /// The yaw from which the character's face is seen.
    front_rad: f32,
}

/// A camera's matrices for one viewport.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Projection {
    /// With reversed depth: 1 is near.
    pub clip_from_scene: Mat4,
    /// Scaled so that the camera's target is 1 away.
    pub view_from_scene: Mat4,
    pub orthographic: bool,
    size: Vec2,
}

impl Camera {
    pub fn new(front: Vec3) -> Self {
        let front_rad = front.x.atan2(front.z);
        let mut camera =
            Self { target: Vec3::ZERO, distance: 3.0, orthographic: false, yaw_rad: 0.0, pitch_rad: 0.0, front_rad };
        camera.look_from(Viewpoint::ThreeQuarter);
        camera
    }

    pub fn look_from(&mut self, viewpoint: Viewpoint) {
        let (yaw_rad, pitch_rad) = match viewpoint {
            Viewpoint::ThreeQuarter => (0.5, 0.2),
            Viewpoint::Front => (0.0, 0.0),
            Viewpoint::Back => (PI, 0.0),
            Viewpoint::Left => (FRAC_PI_2, 0.0),
            Viewpoint::Right => (-FRAC_PI_2, 0.0),
            Viewpoint::Top => (0.0, FRAC_PI_2),
            Viewpoint::Bottom => (0.0, -FRAC_PI_2),
        };
        (self.yaw_rad, self.pitch_rad) = (self.front_rad + yaw_rad, pitch_rad);
    }

    /// Stands on one of the scene's axes. From above or below, the character's front is at the bottom or the top.
    pub fn look_from_axis(&mut self, axis: Vec3) {
        self.yaw_rad = if axis.y == 0.0 { axis.x.atan2(axis.z) } else { self.front_rad };
        self.pitch_rad = axis.y.asin();
    }

    /// Sees this character from the same side as `other` sees its own.
    pub fn take_angles_from(&mut self, other: &Self) {
        self.set_angles(Some(other.yaw_rad - other.front_rad), Some(other.pitch_rad));
        self.orthographic = other.orthographic;
    }

    /// Sets those that are given. The yaw is from the character's front, and a positive pitch looks down.
    pub fn set_angles(&mut self, yaw_rad: Option<f32>, pitch_rad: Option<f32>) {
        self.yaw_rad = yaw_rad.map_or(self.yaw_rad, |yaw_rad| self.front_rad + yaw_rad);
        self.pitch_rad = pitch_rad.unwrap_or(self.pitch_rad);
    }

    /// Goes round the upright through the target.
    pub fn turn(&mut self, by_rad: f32) {
        self.yaw_rad += by_rad;
    }

    /// Rises, if need be, to where a crowd's rows do not hide each other.
    pub fn look_down(&mut self) {
        self.pitch_rad = self.pitch_rad.max(0.5);
    }

    /// `scene_from_view`'s rotation. The camera looks along its own -Z.
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw_rad) * Quat::from_rotation_x(-self.pitch_rad)
    }

    /// `drag` is in viewport heights, with Y down.
    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw_rad -= 4.0 * drag.x;
        self.pitch_rad = (self.pitch_rad + 4.0 * drag.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Slides the model with the pointer.
    pub fn pan(&mut self, drag: Vec2) {
        self.target -= self.drag_at(self.target, drag);
    }

    /// The distance along the line of sight, which sets a point's scale on the screen. With no perspective, all have the target's.
    fn depth_of(&self, point: Vec3) -> f32 {
        self.distance - if self.orthographic { 0.0 } else { (point - self.target).dot(self.rotation() * Vec3::Z) }
    }

    /// How far a point moves, parallel to the screen, to follow a drag in viewport heights.
    pub fn drag_at(&self, point: Vec3, drag: Vec2) -> Vec3 {
        self.rotation() * Vec3::new(drag.x, -drag.y, 0.0) * (2.0 * self.depth_of(point) * half_tangent())
    }

    /// Above 1 comes closer.
    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance / factor).clamp(LEAST_DISTANCE, MOST_DISTANCE);
    }

    /// Keeps what is at `offset` from the viewport's middle where it is. That is in viewport heights, with Y down.
    pub fn zoom_at(&mut self, factor: f32, offset: Vec2) {
        let before = self.drag_at(self.target, offset);
        self.zoom(factor);
        self.target += before - self.drag_at(self.target, offset);
    }

    /// Centres a point to orbit round, which keeps its size on the screen.
    pub fn pivot_on(&mut self, point: Vec3) {
        (self.target, self.distance) = (point, self.depth_of(point).clamp(LEAST_DISTANCE, MOST_DISTANCE));
    }

    /// Keeps the direction of view, and comes as close as holds all the points.
    pub fn frame(&mut self, points: &[Vec3], aspect: f32) {
        let view_from_scene = self.rotation().inverse();
        let bounds: Bounds = points.iter().copied().collect();
        let slopes = Vec2::new(aspect.max(0.05), 1.0) * half_tangent() * FILL;
        let needed = points.iter().filter(|point| point.is_finite()).map(|&point| {
            let seen = view_from_scene * (point - bounds.center());
            (seen.xy().abs() / slopes).max_element() + if self.orthographic { 0.0 } else { seen.z }
        });
        let distance = needed.fold(0.6 * bounds.diagonal(), f32::max);
        self.target = bounds.center();
        self.distance = if distance > 0.0 { distance.clamp(LEAST_DISTANCE, MOST_DISTANCE) } else { 3.0 };
    }

    /// The near and far planes enclose `bounds`.
    pub fn projection(&self, size: Vec2, bounds: Bounds) -> Projection {
        let size = size.max(Vec2::ONE);
        let view_from_scene = Mat4::from_translation(Vec3::NEG_Z)
            * Mat4::from_scale(Vec3::splat(1.0 / self.distance))
            * Mat4::from_quat(self.rotation().inverse())
            * Mat4::from_translation(-self.target);
        let depths = bounds.corners().map(|corner| -view_from_scene.transform_point3(corner).z);
        let (near, far) = depths
            .filter(|depth| depth.is_finite())
            .fold((1.0f32, 1.0f32), |(near, far), depth| (near.min(depth), far.max(depth)));
        let (near, far) = (near - 0.05 * near.abs() - 0.01, 1.05 * far);
        let (aspect, half) = (size.x / size.y, half_tangent());
        // Swapping the planes reverses depth, which spreads a float's precision evenly over the distance.
        let clip_from_view = if self.orthographic {
            directx::orthographic(-half * aspect, half * aspect, -half, half, far, near)
        } else {
            directx::perspective(FIELD_OF_VIEW_RAD, aspect, far, near.max(0.005))
        };
        Projection {
            clip_from_scene: clip_from_view * view_from_scene,
            view_from_scene,
            orthographic: self.orthographic,
            size,
        }
    }
}

fn half_tangent() -> f32 {
    (0.5 * FIELD_OF_VIEW_RAD).tan()
}

impl Projection {
    /// Where a point is from the viewport's top left, in the unit of its size; `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.clip_from_scene * point.extend(1.0);
        let screen = (Vec2::new(clip.x, -clip.y) / clip.w * 0.5 + 0.5) * self.size;
        (clip.w > 0.0 && screen.is_finite()).then_some(screen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn framing_fills_the_viewport_and_the_planes_hold_the_model_in_any_units() {
        let size = Vec2::new(400.0, 700.0);
        for (unit, orthographic) in [(1e-6, false), (1.0, false), (1e6, false), (1.0, true)] {
            let bounds = Bounds { min: Vec3::new(4.0, 0.0, -1.0) * unit, max: Vec3::new(7.0, 2.0, 1.0) * unit };
            let corners: Vec<Vec3> = bounds.corners().collect();
            let mut camera = Camera { orthographic, ..Camera::new(Vec3::Z) };
            camera.frame(&corners, size.x / size.y);
            let projection = camera.projection(size, bounds);
            let off_centre =
                |&corner: &Vec3| (projection.project(corner).unwrap() / size * 2.0 - 1.0).abs().max_element();
            assert!((corners.iter().map(off_centre).fold(0.0, f32::max) - FILL).abs() < 1e-3, "{unit}");
            for corner in corners {
                assert!((0.0..1.0).contains(&projection.clip_from_scene.project_point3(corner).z), "{unit}");
            }
        }
    }

    #[test]
    fn zooming_keeps_what_is_under_the_pointer() {
        let (mut camera, size, offset) = (Camera::new(Vec3::Z), Vec2::new(800.0, 600.0), Vec2::new(0.3, -0.2));
        let point = camera.drag_at(Vec3::ZERO, offset);
        camera.zoom_at(2.5, offset);
        let shown = camera.projection(size, Bounds::EMPTY).project(point).unwrap();
        assert!(shown.distance(Vec2::new(580.0, 180.0)) < 0.01 && camera.distance == 1.2);
    }

    #[test]
    fn a_dragged_point_stays_under_the_pointer() {
        let (camera, size) = (Camera::new(Vec3::Z), Vec2::new(800.0, 600.0));
        let projection = camera.projection(size, Bounds::EMPTY);
        let (point, drag) = (Vec3::new(0.2, 0.3, 0.9), Vec2::new(40.0, -25.0));
        let moved = projection.project(point + camera.drag_at(point, drag / size.y)).unwrap();
        assert!(moved.distance(projection.project(point).unwrap() + drag) < 0.01);
    }
}
