//! The camera: moving it, framing the model in it, and following the root.

use glam::{Vec2, Vec3};

use super::character::Character;
use crate::anim::{self, RootMotion};
use crate::model::{Bounds, Model, Palette, Pose};
use crate::scene::{Look, Projection, View, Viewpoint};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CameraMove {
    /// In viewport heights, with Y down.
    Orbit(Vec2),
    Pan(Vec2),
    /// Above 1 comes closer.
    Zoom(f32),
    FrameAll,
    LookFrom(Viewpoint),
    /// The viewport has this size in points. The first one frames the model.
    Resize(Vec2),
}

#[derive(Clone)]
pub(crate) struct Viewport {
    pub view: View,
    /// In points; zero until it has been laid out.
    pub size: Vec2,
    /// While the camera follows the root, where on the ground the root was last.
    followed: Option<Vec3>,
}

impl Viewport {
    pub(super) fn new(model: &Model) -> Self {
        Self { view: View::new(model), size: Vec2::ZERO, followed: None }
    }

    /// For turning points of the model into points of the viewport, and back.
    pub fn projection(&self) -> Projection {
        self.view.camera.projection(self.size, Bounds::EMPTY)
    }

    pub(super) fn frame(&mut self, points: &[Vec3]) {
        self.view.camera.frame(points, self.size.x / self.size.y.max(1.0));
    }

    pub(super) fn resize(&mut self, size: Vec2, character: &Character, look: &Look) {
        if std::mem::replace(&mut self.size, size) == Vec2::ZERO {
            let (points, travels) = opening_points(character, look);
            self.frame(&points);
            self.set_following(travels || character.setup().root_motion == RootMotion::Accumulate);
        }
    }

    pub(super) fn is_following(&self) -> bool {
        self.followed.is_some()
    }

    /// It starts as if the root had been under the camera's target, which brings the camera to it.
    pub(super) fn set_following(&mut self, on: bool) {
        self.followed = on.then_some(self.view.camera.target.with_y(0.0));
    }

    pub(super) fn follow(&mut self, character: &Character) {
        let now = character.root().map(|root| character.position(root).with_y(0.0)).filter(|now| now.is_finite());
        if let Some((before, now)) = self.followed.zip(now) {
            self.view.camera.target += now - before;
            self.followed = Some(now);
        }
    }
}

/// The pose now and through the opening clip. If that would make the model small, the pose now alone, and true: the
/// camera has to follow it.
fn opening_points(character: &Character, look: &Look) -> (Vec<Vec3>, bool) {
    const MOST_POINTS: usize = 20_000;
    let (model, shapes) = (character.model(), character.shapes());
    let points_of = |pose: &Pose| {
        let points = look.points(model, shapes, &Palette::new(model, pose));
        points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1)).copied().collect::<Vec<Vec3>>()
    };
    let now = points_of(&character.pose);
    let mut all = now.clone();
    let light = model.part_ids().map(|part| model.mesh_of(part).positions.len()).sum::<usize>() < 10 * MOST_POINTS;
    if let Some(clip) = character.transport.main_clip().filter(|_| light) {
        let mut pose = Pose::rest(model);
        for step in 1..=6 {
            anim::sample(model, clip, model.clips[clip.0].duration_s * step as f32 / 6.0, &mut pose);
            all.extend(points_of(&pose));
        }
    }
    let size = |points: &[Vec3]| points.iter().copied().collect::<Bounds>().diagonal();
    if size(&all) <= 2.5 * size(&now) || size(&now) < 0.05 * shapes.size { (all, false) } else { (now, true) }
}
