//! Moving the camera, and framing the model in it.

use glam::{Vec2, Vec3};

use super::{CameraMove, Viewer};
use crate::anim::{self, RootMotion};
use crate::model::{Bounds, Palette, Pose};

impl Viewer {
    pub(super) fn move_camera(&mut self, movement: CameraMove) {
        let camera = &mut self.view.camera;
        match movement {
            CameraMove::Orbit(drag) => camera.orbit(drag),
            CameraMove::Pan(drag) => camera.pan(drag),
            CameraMove::Zoom(factor) => camera.zoom(factor),
            CameraMove::LookFrom(viewpoint) => {
                camera.look_from(viewpoint);
                self.move_camera(CameraMove::FrameAll);
            }
            CameraMove::FrameAll => {
                let alone = || self.view.points(self.model(), &self.rig, &self.palette);
                self.frame(&self.crowd_corners().unwrap_or_else(alone));
            }
            CameraMove::Resize(size) => {
                if std::mem::replace(&mut self.viewport, size) == Vec2::ZERO {
                    let (points, travels) = self.opening_points();
                    self.frame(&points);
                    let travels = travels || self.setup().root_motion == RootMotion::Accumulate;
                    self.followed = travels.then_some(self.view.camera.target.with_y(0.0));
                }
            }
        }
    }

    pub(super) fn frame(&mut self, points: &[Vec3]) {
        self.view.camera.frame(points, self.viewport.x / self.viewport.y.max(1.0));
    }

    /// The pose now and through the opening clip. If that would make the model small, the pose now alone, and true: the
    /// camera has to follow it.
    fn opening_points(&self) -> (Vec<Vec3>, bool) {
        const MOST_POINTS: usize = 20_000;
        let model = self.model();
        let points_of = |pose: &Pose| {
            let points = self.view.points(model, &self.rig, &Palette::new(model, pose));
            points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1)).copied().collect::<Vec<Vec3>>()
        };
        let now = points_of(&self.pose);
        let mut all = now.clone();
        let light = model.part_ids().map(|part| model.mesh_of(part).positions.len()).sum::<usize>() < 10 * MOST_POINTS;
        if let Some(clip) = self.transport.main_clip().filter(|_| light) {
            let mut pose = Pose::rest(model);
            for step in 1..=6 {
                anim::sample(model, clip, model.clips[clip.0].duration_s * step as f32 / 6.0, &mut pose);
                all.extend(points_of(&pose));
            }
        }
        let size = |points: &[Vec3]| points.iter().copied().collect::<Bounds>().diagonal();
        if size(&all) <= 2.5 * size(&now) || size(&now) < 0.05 * self.rig.size { (all, false) } else { (now, true) }
    }
}
