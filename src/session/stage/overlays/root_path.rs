//! The line that the root draws on the ground.

use glam::Vec3;

use crate::anim::{self, RootMotion};
use crate::model::{NodeId, Pose};
use crate::scene::{Line, Overlay};
use crate::session::stage::character::Character;
use crate::session::stage::play_command::Mode;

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
    /// `known` is the last one, if only the time has changed since.
    pub(super) fn new(character: &mut Character, root: NodeId, known: Option<Self>) -> Self {
        let (document, shapes, carried) = (character.document.clone(), character.shapes(), character.carried);
        let (model, ground_y) = (document.model(), shapes.ground_y + 1e-3 * shapes.size);
        let (mixing, duration_s) = (character.transport.mode == Mode::Mix, character.transport.duration_s());
        let root_motion = character.root_motion();
        let (mixer, now_s) = character.transport.timeline_mut();
        let speed = mixer.speed(model, now_s);
        let mut points: Vec<Vec3> = if root_motion == RootMotion::Authored {
            known.map_or_else(|| authored_path(character, root), |path| path.points)
        } else {
            // The travel is laid so that it passes under the character, wherever that is shown.
            let [from_s, to_s] = if mixing { [0.0, duration_s] } else { [now_s - REACH_S, now_s + REACH_S] };
            let start = Pose::rest(model).model_from_node(model, root).translation.into();
            let placement = carried * mixer.travel(model, now_s).inverse();
            let travelled = shares().map(|share| mixer.travel(model, from_s + share * (to_s - from_s)));
            travelled.map(|travel| (placement * travel).transform_point3(start)).collect()
        };
        points.iter_mut().for_each(|point| point.y = ground_y);
        Self { speed, points }
    }

    pub(super) fn draw(&self, overlay: &mut Overlay) {
        let steps = self.points.array_windows().filter(|[from, to]| from != to);
        overlay.ground.extend(steps.map(|&[from, to]| Line::new(from, to, COLOR, 2.5)));
    }
}

/// Where the root is at each time on the ruler.
fn authored_path(character: &mut Character, root: NodeId) -> Vec<Vec3> {
    let (model, transport) = (character.document.model(), &mut character.transport);
    let (mut pose, duration_s) = (Pose::rest(model), transport.duration_s());
    let position = |share: f64| {
        match transport.clip_view_clip() {
            Some(clip) => anim::sample(model, clip, share as f32 * model.clips[clip.0].duration_s, &mut pose),
            None => transport.mixer.pose(model, share * duration_s, &mut pose),
        }
        pose.model_from_node(model, root).translation.into()
    };
    shares().map(position).collect()
}

fn shares() -> impl Iterator<Item = f64> {
    (0..=POINTS).map(|step| step as f64 / POINTS as f64)
}
