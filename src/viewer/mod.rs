//! The application's state, and the [`Action`]s that change it. It needs no window and no GPU.

mod action;
mod camera;
mod crowd;
mod culprit;
mod editing;
mod history;
mod keys;
mod motion;
mod picture;
mod reload;
mod root_path;
mod source_skeleton;
mod task;
#[cfg(test)]
mod tests;
mod toggles;
mod transport;

use std::time::{Duration, Instant};

pub(crate) use action::{Action, CameraMove, Focus, Purpose, Request, ShownPose, Toggle};
pub(crate) use crowd::{CrowdSize, CrowdView};
pub(crate) use culprit::Picked;
pub(crate) use editing::Edit;
use glam::{Affine3A, Quat, Vec2, Vec3};
pub(crate) use history::History;
use motion::Motion;
pub(crate) use picture::Picture;
use root_path::RootPath;
pub(crate) use task::Task;
pub(crate) use transport::{Mode, Playback, Transport};

use crate::anim::{self, Crossing, Layer, Setup};
use crate::document::Document;
use crate::model::{ClipId, Finding, Model, NodeId, Palette, Pose};
use crate::view::{Overlay, Rig, Scene, View};

#[derive(Clone)]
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
    /// How long those two last took to make.
    pub pose_time: Duration,
    pub crowd: CrowdView,
    /// Where the keys are on the ruler: all of them, and the selected joint's.
    pub keys: [Vec<f64>; 2],
    /// Where markers are passed on the Mix view's timeline.
    pub crossings: Vec<Crossing>,
    pub root_path: Option<RootPath>,
    pub motion: Motion,
    pub picked: Option<Picked>,
    /// The finding that was last gone to.
    pub shown_finding: Option<usize>,
    /// Rotations made by hand, about each joint's own axes, on top of whatever pose is shown.
    pub turns: std::collections::BTreeMap<NodeId, Quat>,
    shows_gizmo: bool,
    shows_source_skeleton: bool,
    checked: Option<Vec<Finding>>,
    /// How far accumulated root motion has carried the character, and its IK targets with it.
    pub carried: Affine3A,
    /// Whether the root's path is drawn with root motion as authored too.
    shows_root_path: bool,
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
            history: History::new(&document),
            focus: Focus::Joint,
            shown_pose: ShownPose::Animated,
            pose: Pose::rest(model),
            palette: Palette::default(),
            pose_time: Duration::ZERO,
            crowd: CrowdView::default(),
            keys: Default::default(),
            crossings: Vec::new(),
            root_path: None,
            motion: Motion::default(),
            picked: None,
            shown_finding: None,
            turns: Default::default(),
            shows_gizmo: false,
            shows_source_skeleton: false,
            checked: None,
            carried: Affine3A::IDENTITY,
            shows_root_path: false,
            followed: None,
            root: anim::root_node(model),
            viewport: Vec2::ZERO,
            offered: None,
            document,
        };
        viewer.refresh(true);
        viewer
    }

    /// Carries over the choices that are about the user and not about the model.
    pub fn take_habits_from(&mut self, other: &Self) {
        let (own, theirs) = (&mut self.view.bones, &other.view.bones);
        own.visible |= theirs.visible && !other.model().parts.is_empty();
        (own.names, own.axes, own.deforming_only) = (theirs.names, theirs.axes, theirs.deforming_only);
        (self.view.shading, self.view.exposure_stops) = (other.view.shading, other.view.exposure_stops);
        self.crowd = other.crowd.habits();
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
            self.refresh(false);
        }
    }

    /// Carries out one frame's actions in order, and returns what the window has to do about them. They were all chosen
    /// from one state, so after one that changes the model, the ids in the rest mean nothing and they are dropped.
    pub fn apply_all(&mut self, actions: Vec<Action>) -> Vec<Request> {
        let (model, mut requests) = (self.document.model.clone(), Vec::new());
        for action in actions {
            log::debug!("{action:?}");
            if std::sync::Arc::ptr_eq(&model, &self.document.model) || matches!(action, Action::Request(_)) {
                requests.extend(self.apply(action));
            }
        }
        requests
    }

    /// Carries out an action, or returns what the window has to do about it.
    pub fn apply(&mut self, action: Action) -> Option<Request> {
        if let Action::Request(request) = action {
            return Some(request);
        }
        let only_looks = matches!(
            action,
            Action::Camera(_)
                | Action::Shade(_)
                | Action::Expose(_)
                | Action::SetBackground(_)
                | Action::Toggle(Toggle::Names | Toggle::Axes | Toggle::Grid | Toggle::Wireframe | Toggle::SeeThrough)
        );
        let moved = !only_looks && !matches!(action, Action::Playback(Playback::Seek(_)) | Action::Turn(..));
        let result = self.change(action);
        self.refresh(moved);
        result.err().map(Request::Notify)
    }

    fn change(&mut self, action: Action) -> Result<(), String> {
        match action {
            Action::Request(_) => {}
            Action::Playback(command) => {
                if command == Playback::SetMode(Mode::Mix) {
                    self.offer_mix()?;
                }
                if command.shows_animation() {
                    self.shown_pose = ShownPose::Animated;
                }
                let keys = &self.keys[usize::from(!self.keys[1].is_empty())];
                self.transport.apply(command, keys);
            }
            Action::LayOutCrossfade => {
                for command in [Playback::SetMode(Mode::Mix), Playback::Stop, Playback::TogglePlay] {
                    self.change(command.into())?;
                }
                self.change(self.with_crossfade().into())?;
            }
            Action::Edit(edit) => self.edit(edit)?,
            Action::EndGesture => self.history.end_gesture(),
            Action::Undo | Action::Redo => {
                if let Some(document) = self.history.step(action == Action::Undo, &self.document) {
                    self.set_document(document)?;
                }
            }
            Action::Focus(focus) => self.focus = focus,
            Action::Select(node) => {
                (self.view.selected, self.focus) = (node, Focus::Joint);
                self.picked.take_if(|_| node.is_none());
            }
            Action::Pick(part, vertex) => {
                self.pick(part, vertex);
                self.focus = Focus::Vertex;
            }
            Action::SetBackground(background) => self.view.background = background,
            Action::Highlight(node) => self.view.selected = Some(node),
            Action::ShowFinding(index) => self.show_finding(index),
            Action::ShowMoment(clip, time_s) => self.show_moment(clip, time_s),
            Action::Turn(node, turn) => _ = self.turns.insert(node, turn.normalize()),
            Action::ResetTurn(only) => self.turns.retain(|&node, _| only.is_some_and(|only| only != node)),
            Action::KeepTrail(node, true) => _ = self.motion.kept_trails.insert(node),
            Action::KeepTrail(node, false) => _ = self.motion.kept_trails.remove(&node),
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
            Action::Expose(stops) => self.view.exposure_stops = stops,
            Action::Shade(mode) => self.view.shading.mode = mode,
            Action::SizeCrowd(size) => self.set_crowd(self.crowd.is_on(), size),
            Action::Toggle(toggle) => self.toggle(toggle),
            Action::Camera(movement) => self.move_camera(movement),
        }
        Ok(())
    }

    pub fn viewport(&self) -> Vec2 {
        self.viewport
    }

    /// What to draw now.
    pub fn scene(&self) -> Scene {
        self.view.scene(&self.rig, &self.palette, self.viewport, self.extras())
    }

    /// The overlays that the view does not know of.
    fn extras(&self) -> Overlay {
        let mut extras = Overlay::default();
        self.root_path.iter().for_each(|path| path.draw(&mut extras));
        self.picked.iter().for_each(|picked| picked.vertex.draw(self.model(), &self.palette, &mut extras));
        self.draw_motion(&mut extras);
        self.draw_crowd(&mut extras);
        if self.shows_source_skeleton {
            self.draw_source_skeleton(&mut extras);
        }
        extras
    }

    pub fn root(&self) -> Option<NodeId> {
        self.setup().root.or(self.root)
    }

    /// Brings everything that is derived up to date. `moved` if more than the time or the look has changed.
    fn refresh(&mut self, moved: bool) {
        if moved {
            let own = self.view.selected.map(|node| self.transport.keys(Some(node))).unwrap_or_default();
            self.keys = [self.transport.keys(None), own];
            self.crossings = self.transport.mixer.markers_crossed(0.0, self.transport.duration_s());
            self.check_focus();
        }
        self.update_pose();
        self.update_root_path(moved);
        self.update_motion(moved);
        self.update_crowd(moved);
    }

    /// Lets go of a focus that an edit took away, and marks the joints that the focus is about.
    fn check_focus(&mut self) {
        let (model, setup) = (&*self.document.model, &self.document.setup);
        let exists = match self.focus {
            Focus::Joint | Focus::Setup | Focus::Findings => true,
            Focus::Vertex => self.picked.is_some(),
            Focus::Part(part) => part.0 < model.parts.len(),
            Focus::Cue { layer, cue } => setup.layers.get(layer).is_some_and(|layer| cue < layer.cues.len()),
            Focus::Layer(layer) => layer < setup.layers.len(),
            Focus::Marker(marker) => marker < setup.markers.len(),
            Focus::Ik(chain) => chain < setup.ik.len(),
        };
        if !exists {
            self.focus = Focus::Joint;
        }
        self.view.bones.marked = match self.focus {
            Focus::Layer(layer) if setup.layers[layer].mask.is_some() => setup.layers[layer].covered_nodes(model),
            Focus::Ik(chain) => {
                let (chain, mut marked) = (&setup.ik[chain], vec![false; model.nodes.len()]);
                model
                    .ancestors(chain.tip)
                    .take(chain.bones)
                    .chain([chain.tip])
                    .for_each(|joint| marked[joint.0] = true);
                marked
            }
            _ => Vec::new(),
        };
    }

    fn update_pose(&mut self) {
        let (model, started) = (&*self.document.model, Instant::now());
        match self.shown_pose {
            ShownPose::Animated => self.transport.pose(&mut self.pose),
            ShownPose::Rest => self.pose.reset(model),
            ShownPose::Bind => self.pose = Pose::bind(model),
        }
        for (node, &turn) in &self.turns {
            self.pose.locals[node.0].rotation *= turn;
        }
        self.document.settings.configure(model, &mut self.palette);
        self.palette.update(model, &self.pose);
        self.pose_time = started.elapsed();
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
