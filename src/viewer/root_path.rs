//! The line that the root draws on the ground.

use glam::{Affine3A, Vec3};

use super::{Mode, ShownPose, Viewer};
use crate::anim::{self, RootMotion};
use crate::model::{NodeId, Pose};
use crate::view::{Line, Overlay};

const POINTS: usize = 120;
/// How far the path reaches before and after now in the Clip view, which has no end.
const REACH_S: f64 = 3.0;
const COLOR: [u8; 4] = [255, 214, 90, 235];

#[derive(Clone, Debug, Default)]
pub(crate) struct RootPath {
    /// In units a second.
    pub speed: f32,
    points: Vec<Vec3>,
}

impl RootPath {
    pub(super) fn draw(&self, overlay: &mut Overlay) {
        let steps = self.points.array_windows().filter(|[from, to]| from != to);
        overlay.ground.extend(steps.map(|&[from, to]| Line::new(from, to, COLOR, 2.5)));
    }
}

impl Viewer {
    /// `moved` if more than the time has changed since the last call.
    pub(super) fn update_root_path(&mut self, moved: bool) {
        let (mode, root) = (self.setup().root_motion, self.root());
        let (model, ground_y) = (self.document.model.clone(), self.rig.ground_y + 1e-3 * self.rig.size);
        let (mixing, duration_s) = (self.transport.mode == Mode::Mix, self.transport.duration_s());
        let animated = self.shown_pose == ShownPose::Animated;
        let (mixer, now_s) = self.transport.timeline_mut();
        let travel = if mode == RootMotion::Authored { Affine3A::IDENTITY } else { mixer.travel(&model, now_s) };
        self.carried = if mode == RootMotion::Accumulate && animated { travel } else { Affine3A::IDENTITY };
        let Some(root) = root.filter(|_| animated && (self.shows_root_path || mode != RootMotion::Authored)) else {
            self.root_path = None;
            return;
        };

        let speed = mixer.speed(&model, now_s);
        let mut points = if mode != RootMotion::Authored {
            // The travel is laid so that it passes under the character, wherever that is shown.
            let [from_s, to_s] = if mixing { [0.0, duration_s] } else { [now_s - REACH_S, now_s + REACH_S] };
            let start = Pose::rest(&model).model_from_node(&model, root).translation.into();
            let placement = self.carried * travel.inverse();
            shares()
                .map(|share| {
                    (placement * mixer.travel(&model, from_s + share * (to_s - from_s))).transform_point3(start)
                })
                .collect()
        } else {
            self.root_path.take().filter(|_| !moved).map_or_else(|| self.authored_path(root), |path| path.points)
        };
        points.iter_mut().for_each(|point: &mut Vec3| point.y = ground_y);
        self.root_path = Some(RootPath { speed, points });
    }

    /// Where the root is at each time on the ruler.
    fn authored_path(&mut self, root: NodeId) -> Vec<Vec3> {
        let (model, transport) = (&*self.document.model, &mut self.transport);
        let (mut pose, duration_s) = (Pose::rest(model), transport.duration_s());
        let position = |share: f64| {
            match transport.main_clip().filter(|_| transport.mode == Mode::Clip) {
                Some(clip) => anim::sample(model, clip, share as f32 * model.clips[clip.0].duration_s, &mut pose),
                None => transport.mixer.pose(model, share * duration_s, &mut pose),
            }
            pose.model_from_node(model, root).translation.into()
        };
        shares().map(position).collect()
    }
}

fn shares() -> impl Iterator<Item = f64> {
    (0..=POINTS).map(|step| step as f64 / POINTS as f64)
}
