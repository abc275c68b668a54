//! The application's state, and the [`Action`]s that change it. It needs no window and no GPU.

mod action;
mod history;
#[cfg(test)]
mod tests;
mod transport;

pub(crate) use action::{Action, CameraMove, Focus, Request, ShownPose, Toggle};
use glam::{Vec2, Vec3};
pub(crate) use history::History;
pub(crate) use transport::{Mode, Playback, Transport};

use crate::anim::{self, Layer, LayerMode, Setup};
use crate::document::Document;
use crate::model::{Bounds, ClipId, Model, NodeId, Palette, Pose};
use crate::view::{Overlay, Rig, Scene, View};

pub(crate) struct Viewer {
    pub document: Document,
    pub rig: Rig,
    pub view: View,
    pub transport: Transport,
    pub history: History,
    pub focus: Focus,
    pub shown_pose: ShownPose,
    pub pose: Pose,
    pub palette: Palette,
    /// Where the keys are on the ruler: all of them, and the selected joint's.
    pub keys: [Vec<f64>; 2],
    /// While the camera follows the root, where on the ground the root was last.
    pub followed: Option<Vec3>,
    /// The joint that carries the character, unless the setup names another.
    root: Option<NodeId>,
    /// The viewport's size in points; zero until it has been laid out.
    viewport: Vec2,
    /// The layer that the Mix view was last given by itself. While the user leaves it alone, it may be replaced.
    offered: Option<Layer>,
}

impl Viewer {
    /// Plays the setup's timeline if it has one, else the first clip that moves.
    pub fn new(document: Document) -> Self {
        let model = &*document.model;
        let mut viewer = Self {
            rig: Rig::new(model),
            view: View::new(model),
            transport: Transport::new(&document),
            history: History::new(&document.setup),
            focus: Focus::Joint,
            shown_pose: ShownPose::Animated,
            pose: Pose::rest(model),
            palette: Palette::default(),
            keys: Default::default(),
            followed: None,
            root: anim::root_node(model),
            viewport: Vec2::ZERO,
            offered: None,
            document,
        };
        viewer.find_keys();
        viewer.update_pose();
        viewer
    }

    /// Carries over the choices that are about the user and not about the model.
    pub fn take_habits_from(&mut self, other: &Self) {
        let (own, theirs) = (&mut self.view.bones, &other.view.bones);
        own.visible |= theirs.visible && !other.model().parts.is_empty();
        (own.names, own.axes, own.deforming_only) = (theirs.names, theirs.axes, theirs.deforming_only);
        (self.view.grid, self.transport.fade_s) = (other.view.grid, other.transport.fade_s);
    }

    pub fn model(&self) -> &Model {
        &self.document.model
    }

    pub fn setup(&self) -> &Setup {
        &self.document.setup
    }

    /// Lets time pass, if playing.
    pub fn tick(&mut self, step_s: f64) {
        if self.transport.playing {
            self.transport.tick(step_s);
            self.update_pose();
        }
    }

    /// Carries out an action, or hands it back if it is for the window.
    pub fn apply(&mut self, action: Action) -> Option<Request> {
        let moves_keys = !matches!(action, Action::Camera(_) | Action::Playback(Playback::Seek(_)));
        match action {
            Action::Request(request) => return Some(request),
            Action::Playback(command) => {
                if command == Playback::SetMode(Mode::Mix) {
                    self.offer_mix();
                }
                if command.shows_animation() {
                    self.shown_pose = ShownPose::Animated;
                }
                let keys = &self.keys[usize::from(!self.keys[1].is_empty())];
                self.transport.apply(command, keys);
            }
            Action::LayOutCrossfade => {
                self.lay_out_crossfade();
                self.apply(Playback::SetMode(Mode::Mix).into());
                self.apply(Playback::Seek(0.0).into());
                self.apply(Playback::TogglePlay.into());
            }
            Action::Edit(setup) => self.edit(*setup),
            Action::EndGesture => self.history.end_gesture(),
            Action::Undo | Action::Redo => {
                if let Some(setup) = self.history.step(matches!(action, Action::Undo), &self.document.setup) {
                    self.set_setup(setup);
                }
            }
            Action::Focus(focus) => self.focus = focus,
            Action::Select(node) => (self.view.selected, self.focus) = (node, Focus::Joint),
            Action::ShowPose(pose) => {
                self.shown_pose = pose;
                self.transport.playing &= pose == ShownPose::Animated;
            }
            Action::ShowPart(part, shown) => self.view.shown[part.0] = shown,
            Action::SoloPart(part) => {
                let alone = part.filter(|&part| !self.view.shown_parts().eq([part]));
                self.view
                    .shown
                    .iter_mut()
                    .enumerate()
                    .for_each(|(at, shown)| *shown = alone.is_none_or(|it| it.0 == at));
            }
            Action::Toggle(toggle) => self.toggle(toggle),
            Action::Camera(movement) => self.move_camera(movement),
        }
        if moves_keys {
            self.find_keys();
        }
        self.update_pose();
        None
    }

    pub fn is_on(&self, toggle: Toggle) -> bool {
        match toggle {
            Toggle::Bones => self.view.bones.visible,
            Toggle::Names => self.view.bones.names,
            Toggle::Axes => self.view.bones.axes,
            Toggle::DeformingOnly => self.view.bones.deforming_only,
            Toggle::Grid => self.view.grid,
            Toggle::Orthographic => self.view.camera.orthographic,
            Toggle::FollowRoot => self.followed.is_some(),
        }
    }

    fn toggle(&mut self, toggle: Toggle) {
        let (on, bones) = (!self.is_on(toggle), &mut self.view.bones);
        match toggle {
            Toggle::Bones => bones.visible = on,
            Toggle::Names => (bones.names, bones.visible) = (on, bones.visible || on),
            Toggle::Axes => (bones.axes, bones.visible) = (on, bones.visible || on),
            Toggle::DeformingOnly => (bones.deforming_only, bones.visible) = (on, bones.visible || on),
            Toggle::Grid => self.view.grid = on,
            Toggle::Orthographic => self.view.camera.orthographic = on,
            // As if the root had been under the camera's target, which brings the camera to it.
            Toggle::FollowRoot => self.followed = on.then_some(self.view.camera.target.with_y(0.0)),
        }
    }

    fn move_camera(&mut self, movement: CameraMove) {
        let camera = &mut self.view.camera;
        match movement {
            CameraMove::Orbit(drag) => camera.orbit(drag),
            CameraMove::Pan(drag) => camera.pan(drag),
            CameraMove::Zoom(factor) => camera.zoom(factor),
            CameraMove::LookFrom(viewpoint) => {
                camera.look_from(viewpoint);
                self.move_camera(CameraMove::FrameAll);
            }
            CameraMove::FrameAll => self.frame(&self.view.points(self.model(), &self.rig, &self.palette)),
            CameraMove::Resize(size) => {
                if std::mem::replace(&mut self.viewport, size) == Vec2::ZERO {
                    self.frame(&self.opening_points());
                }
            }
        }
    }

    fn frame(&mut self, points: &[Vec3]) {
        self.view.camera.frame(points, self.viewport.x / self.viewport.y.max(1.0));
    }

    /// The pose now and at rest, and through the opening clip unless that would make the model small.
    fn opening_points(&self) -> Vec<Vec3> {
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
            all.extend(points_of(&pose));
            for step in 1..=6 {
                anim::sample(model, clip, model.clips[clip.0].duration_s * step as f32 / 6.0, &mut pose);
                all.extend(points_of(&pose));
            }
        }
        let size = |points: &[Vec3]| points.iter().copied().collect::<Bounds>().diagonal();
        if size(&all) <= 2.5 * size(&now) || size(&now) < 0.05 * self.rig.size { all } else { now }
    }

    pub fn viewport(&self) -> Vec2 {
        self.viewport
    }

    /// What to draw now.
    pub fn scene(&self) -> Scene {
        self.view.scene(&self.rig, &self.palette, self.viewport, Overlay::default())
    }

    pub fn root(&self) -> Option<NodeId> {
        self.setup().root.or(self.root)
    }

    fn edit(&mut self, setup: Setup) {
        let before = self.document.setup.clone();
        if setup != before && self.set_setup(setup) {
            self.history.record(before);
        }
    }

    /// Returns whether the setup suits the model; if not, nothing changes.
    fn set_setup(&mut self, setup: Setup) -> bool {
        let accepted =
            self.transport.set_setup(&setup).inspect_err(|error| log::warn!("edit refused: {error}")).is_ok();
        if accepted {
            self.document.setup = setup;
        }
        accepted
    }

    /// Fills a Mix view that the user has not built anything in. That is no edit of theirs, so there is nothing to undo
    /// and nothing to save.
    fn offer_mix(&mut self) {
        let layers = &self.setup().layers;
        if layers.iter().all(|layer| layer.cues.is_empty()) || layers.first() == self.offered.as_ref() {
            let was_saved = !self.history.is_dirty(self.setup());
            self.set_setup(self.with_crossfade());
            self.offered = self.setup().layers.first().cloned();
            if was_saved {
                self.history.mark_saved(&self.document.setup);
            }
        }
    }

    fn lay_out_crossfade(&mut self) {
        self.offer_mix();
        self.edit(self.with_crossfade());
        self.history.end_gesture();
    }

    /// The setup with the last crossfade, or else the current clip, as its first layer's cues.
    fn with_crossfade(&self) -> Setup {
        let mut setup = self.setup().clone();
        if setup.layers.first().is_none_or(|first| !first.morphs.is_empty()) {
            setup.layers.insert(0, Layer::new(LayerMode::Blend, []));
        }
        setup.layers[0].cues = self.transport.last_crossfade();
        setup
    }

    fn find_keys(&mut self) {
        let own = self.view.selected.map(|node| self.transport.keys(Some(node))).unwrap_or_default();
        self.keys = [self.transport.keys(None), own];
    }

    fn update_pose(&mut self) {
        let model = &*self.document.model;
        match self.shown_pose {
            ShownPose::Animated => self.transport.pose(&mut self.pose),
            ShownPose::Rest => self.pose.reset(model),
            ShownPose::Bind => self.pose = Pose::bind(model),
        }
        self.palette.update(model, &self.pose);
        if let (Some(before), Some(root)) = (self.followed, self.root()) {
            let now = Vec3::from(self.palette.model_from_node[root.0].translation).with_y(0.0);
            if now.is_finite() {
                self.view.camera.target += now - before;
                self.followed = Some(now);
            }
        }
    }

    /// How much of the pose each clip makes now; only those that play.
    pub fn clip_weights(&self) -> Vec<(ClipId, f32)> {
        let animated = self.shown_pose == ShownPose::Animated;
        self.transport.plan().into_iter().filter(|_| animated).map(|playing| (playing.clip, playing.weight)).collect()
    }
}
