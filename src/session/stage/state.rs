//! The stage's parts, and the actions that change what is shown.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::character::{Character, Figure, ShownPose};
use super::overlays::{CrowdSize, Overlays};
use super::selection::{Focus, Selection};
use super::transport::{Mode, PlayCommand, Transport};
use super::viewport::{CameraMove, Viewport};
use crate::anim;
use crate::document::{Document, Keyed};
use crate::model::{Bounds, ClipId, Model, NodeId, PartId, Place};
use crate::scene::{Actor, Extras, Look, Scene, ShadingMode};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StageAction {
    Play(PlayCommand),
    Camera(CameraMove),
    Toggle(Toggle),
    Focus(Focus),
    Select(Option<NodeId>),
    /// Selects a joint, and leaves the inspector on what it shows.
    Highlight(NodeId),
    /// A vertex of a part.
    Pick(PartId, usize),
    /// Pauses in the Clip view at a clip's own time.
    ShowMoment(ClipId, f32),
    ShowPose(ShownPose),
    KeepTrail(NodeId, bool),
    SetBackground(Option<[u8; 3]>),
    Shade(ShadingMode),
    /// In stops.
    Expose(f32),
    SizeCrowd(CrowdSize),
}

/// The switches of the toolbar and the View menu.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Toggle {
    Bones,
    Names,
    Axes,
    DeformingOnly,
    Wireframe,
    SeeThrough,
    Grid,
    Orthographic,
    FollowRoot,
    RootPath,
    Ghosts,
    Trails,
    Bounds,
    Gizmo,
    Crowd,
    SourceSkeleton,
}

impl StageAction {
    /// Whether it leaves alone all that is worked out along the whole ruler, such as its keys and trails.
    fn keeps_motion(&self) -> bool {
        matches!(
            self,
            Self::Camera(_)
                | Self::Shade(_)
                | Self::Expose(_)
                | Self::SetBackground(_)
                | Self::Play(PlayCommand::Seek(_))
                | Self::Toggle(Toggle::Names | Toggle::Axes | Toggle::Grid | Toggle::Wireframe | Toggle::SeeThrough)
        )
    }
}

#[derive(Clone)]
pub(crate) struct Stage {
    pub character: Character,
    pub selection: Selection,
    pub overlays: Overlays,
    pub viewport: Viewport,
    /// Its parts, selected joint and marks follow the document and the selection.
    pub look: Look,
}

impl Stage {
    pub fn new(document: Arc<Document>, figure: Figure) -> Result<Self, anim::Error> {
        let (viewport, look) = (Viewport::new(document.model()), Look::new(document.model()));
        let character = Character::new(document, figure)?;
        let mut stage =
            Self { character, selection: Selection::default(), overlays: Overlays::default(), viewport, look };
        stage.refresh(true);
        Ok(stage)
    }

    pub fn document(&self) -> &Document {
        &self.character.document
    }

    pub fn model(&self) -> &Model {
        self.character.model()
    }

    pub fn transport(&self) -> &Transport {
        &self.character.transport
    }

    /// Carries over the choices that are about the user and not about the model.
    pub fn take_display_settings_from(&mut self, other: &Self) {
        let (own, theirs) = (&mut self.look.bones, &other.look.bones);
        own.visible |= theirs.visible && !other.character.model().parts.is_empty();
        (own.names, own.axes, own.deforming_only) = (theirs.names, theirs.axes, theirs.deforming_only);
        self.look.shading = other.look.shading;
        self.viewport.view = crate::scene::View { camera: self.viewport.view.camera, ..other.viewport.view.clone() };
        self.overlays.crowd = other.overlays.crowd.switched_off();
        self.character.transport.fade_s = other.character.transport.fade_s;
    }

    /// Goes on with another document, keeping the user's place. `figure` is that of its model, if that is a new one.
    pub fn show(&mut self, document: &Arc<Document>, figure: Option<Figure>) -> Result<(), anim::Error> {
        let old = self.character.document.clone();
        if Arc::ptr_eq(&old, document) {
            return Ok(());
        }
        self.character.show(document, figure)?;
        if !Arc::ptr_eq(&old.built.model, &document.built.model) {
            self.selection.carry(&old, document);
            let trails = &mut self.overlays.motion.kept_trails;
            *trails = trails.iter().filter_map(|joint| joint.carried(old.keys(), document.keys())).collect();
            self.look.bones.visible |= document.model().parts.is_empty();
            if old.model().choices.model.chosen != document.model().choices.model.chosen {
                // Another character altogether, which is framed as a newly opened one is.
                (self.selection.joint, self.selection.picked, self.viewport.size) = (None, None, Vec2::ZERO);
            }
        }
        self.refresh(true);
        Ok(())
    }

    /// Shows what a file that was added has brought.
    pub fn show_added(&mut self, clips: Range<usize>) -> Result<(), anim::Error> {
        if !clips.is_empty() && self.character.transport.mode == Mode::Clip {
            self.apply(StageAction::Play(PlayCommand::Crossfade(ClipId(clips.start))))?;
        }
        self.apply(StageAction::Focus(Focus::Setup))
    }

    /// Lets time pass, if playing.
    pub fn tick(&mut self, step_s: f64) {
        if self.character.transport.playing {
            self.character.transport.tick(step_s);
            self.refresh(false);
        }
    }

    /// Pauses at a time on the ruler.
    pub fn seek(&mut self, time_s: f64) {
        self.character.transport.pause_at(time_s);
        self.refresh(false);
    }

    pub fn apply(&mut self, action: StageAction) -> Result<(), anim::Error> {
        let (moved, character, selection) = (!action.keeps_motion(), &mut self.character, &mut self.selection);
        match action {
            StageAction::Play(command) => {
                if command.shows_animation() {
                    character.shown_pose = ShownPose::Animated;
                }
                character.transport.apply(command, character.ruler_keys.steps())?;
            }
            StageAction::Camera(movement) => self.move_camera(movement),
            StageAction::Toggle(toggle) => self.toggle(toggle),
            StageAction::Focus(focus) => selection.focus = focus,
            StageAction::Select(None) => *selection = Selection::default(),
            StageAction::Select(joint) => (selection.joint, selection.focus) = (joint, Focus::Joint),
            StageAction::Highlight(joint) => selection.joint = Some(joint),
            StageAction::Pick(part, vertex) => {
                selection.pick(character.model(), part, vertex);
                selection.focus = Focus::Vertex;
            }
            StageAction::ShowMoment(clip, time_s) => self.show_moment(clip, time_s)?,
            StageAction::ShowPose(pose) => {
                character.shown_pose = pose;
                character.transport.playing &= pose == ShownPose::Animated;
            }
            StageAction::KeepTrail(joint, keep) => {
                let trails = &mut self.overlays.motion.kept_trails;
                trails.remove(&joint);
                trails.extend(keep.then_some(joint));
            }
            StageAction::SetBackground(background) => self.viewport.view.background = background,
            StageAction::Shade(mode) => self.look.shading.mode = mode,
            StageAction::Expose(stops) => self.viewport.view.exposure_stops = stops,
            StageAction::SizeCrowd(size) => self.set_crowd(self.overlays.crowd.is_on(), size),
        }
        self.refresh(moved);
        Ok(())
    }

    fn show_moment(&mut self, clip: ClipId, time_s: f32) -> Result<(), anim::Error> {
        self.character.shown_pose = ShownPose::Animated;
        self.character.transport.cut_to(clip, f64::from(time_s))
    }

    /// Selects what a finding blames, pauses on its worst frame, and frames it.
    pub fn go_to_finding(&mut self, index: usize, place: Place) -> Result<(), anim::Error> {
        self.selection = Selection {
            focus: Focus::Findings,
            joint: place.node,
            picked: None,
            finding: Some(index),
            revealed: place.part,
        };
        if let Some((part, vertex)) = place.part.zip(place.vertex) {
            self.selection.pick(self.character.model(), part, vertex);
        }
        let stretches = self.selection.picked.iter().flat_map(|picked| picked.stretches.iter().flatten());
        let worst = stretches.max_by(|a, b| a.ratio.total_cmp(&b.ratio)).map(|worst| (worst.clip, worst.time_s));
        if let Some((clip, time_s)) = place.clip.map(|clip| (clip, place.time_s.unwrap_or(0.0))).or(worst) {
            self.show_moment(clip, time_s)?;
        }
        self.refresh(true);

        let (model, palette) = (self.character.model(), &self.character.palette);
        let mut points: Vec<Vec3> = Vec::from_iter(place.node.map(|node| self.character.position(node)));
        match (&self.selection.picked, place.part) {
            (Some(picked), _) => points.extend(picked.vertex.positions(model, palette)),
            (None, Some(part)) => points.extend(anim::deform(model, palette, part).positions),
            (None, None) => {}
        }
        // Enough of the surroundings to tell where on the character this is.
        let (bounds, margin) = (Bounds::from_iter(points.iter().copied()), 0.16 * self.character.shapes().size);
        if !bounds.is_empty() {
            points.extend([bounds.center() - margin, bounds.center() + margin]);
            self.viewport.frame(&points);
        }
        Ok(())
    }

    fn move_camera(&mut self, movement: CameraMove) {
        let (camera, character) = (&mut self.viewport.view.camera, &self.character);
        match movement {
            CameraMove::Orbit(drag) => camera.orbit(drag),
            CameraMove::Pan(drag) => camera.pan(drag),
            CameraMove::Zoom(factor) => camera.zoom(factor),
            CameraMove::LookFrom(viewpoint) => {
                camera.look_from(viewpoint);
                self.move_camera(CameraMove::FrameAll);
            }
            CameraMove::FrameAll => {
                let alone = || self.look.points(character.model(), character.shapes(), &character.palette);
                self.viewport.frame(&self.overlays.crowd.corners(character).unwrap_or_else(alone));
            }
            CameraMove::Resize(size) => self.viewport.resize(size, character, &self.look),
        }
    }

    /// Frames what is then drawn, if that changes.
    fn set_crowd(&mut self, on: bool, size: CrowdSize) {
        let crowd = &mut self.overlays.crowd;
        let drawn_before = crowd.counts(&self.character).drawn;
        if on && !crowd.is_on() {
            self.viewport.view.camera.look_down();
        }
        crowd.set(on, size);
        if crowd.counts(&self.character).drawn != drawn_before {
            crowd.update(&self.character, true);
            self.move_camera(CameraMove::FrameAll);
        }
    }

    pub fn is_on(&self, toggle: Toggle) -> bool {
        let Self { look, overlays, viewport, .. } = self;
        match toggle {
            Toggle::Bones => look.bones.visible,
            Toggle::Names => look.bones.names,
            Toggle::Axes => look.bones.axes,
            Toggle::DeformingOnly => look.bones.deforming_only,
            Toggle::Wireframe => look.shading.wireframe,
            Toggle::SeeThrough => look.shading.see_through,
            Toggle::Grid => viewport.view.grid,
            Toggle::Orthographic => viewport.view.camera.orthographic,
            Toggle::FollowRoot => viewport.is_following(),
            Toggle::RootPath => overlays.shows_root_path,
            Toggle::Ghosts => overlays.motion.shows_ghosts,
            Toggle::Trails => overlays.motion.shows_trails,
            Toggle::Bounds => overlays.motion.shows_bounds,
            Toggle::Gizmo => overlays.shows_gizmo,
            Toggle::Crowd => overlays.crowd.is_on(),
            Toggle::SourceSkeleton => overlays.shows_source_skeleton,
        }
    }

    fn toggle(&mut self, toggle: Toggle) {
        let (on, unselected) = (!self.is_on(toggle), self.selection.joint.is_none());
        let (bones, overlays) = (&mut self.look.bones, &mut self.overlays);
        match toggle {
            Toggle::Bones => bones.visible = on,
            Toggle::Names => (bones.names, bones.visible) = (on, bones.visible || on),
            Toggle::Axes => (bones.axes, bones.visible) = (on, bones.visible || on),
            Toggle::DeformingOnly => (bones.deforming_only, bones.visible) = (on, bones.visible || on),
            Toggle::Wireframe => self.look.shading.wireframe = on,
            Toggle::SeeThrough => self.look.shading.see_through = on,
            Toggle::Grid => self.viewport.view.grid = on,
            Toggle::Orthographic => self.viewport.view.camera.orthographic = on,
            Toggle::FollowRoot => self.viewport.set_following(on),
            Toggle::RootPath => overlays.shows_root_path = on,
            Toggle::Ghosts => overlays.motion.shows_ghosts = on,
            Toggle::Bounds => overlays.motion.shows_bounds = on,
            Toggle::Crowd => self.set_crowd(on, self.overlays.crowd.size),
            Toggle::SourceSkeleton => overlays.shows_source_skeleton = on,
            // These two need a joint, so they show the bones to pick one from.
            Toggle::Trails => (overlays.motion.shows_trails, bones.visible) = (on, bones.visible || (on && unselected)),
            Toggle::Gizmo => (overlays.shows_gizmo, bones.visible) = (on, bones.visible || (on && unselected)),
        }
    }

    /// What to draw now.
    pub fn scene(&self) -> Scene<'_> {
        let character = &self.character;
        let actor = Actor::new(character.model(), character.shapes(), &character.palette, &self.look);
        self.viewport.view.scene(vec![Actor { extras: self.extras(), ..actor }], self.viewport.size)
    }

    pub fn extras(&self) -> Extras {
        let mut extras = self.overlays.draw(&self.character, &self.look);
        if let Some(picked) = &self.selection.picked {
            picked.vertex.draw(self.character.model(), &self.character.palette, &mut extras.overlay);
        }
        extras
    }

    /// Brings everything that is derived up to date. `moved` if more than the time or the look has changed.
    fn refresh(&mut self, moved: bool) {
        if moved {
            let document = &self.character.document;
            self.selection.check_focus(document);
            (self.look.selected, self.look.bones.marked) =
                (self.selection.joint, self.selection.marked_joints(document));
            self.look.shown.clone_from(&document.shown_parts);
            self.selection.revealed.iter().for_each(|part| self.look.shown[part.0] = true);
            self.character.update_ruler(self.selection.joint);
        }
        self.character.update_pose();
        self.viewport.follow(&self.character);
        self.overlays.update(&mut self.character, &self.look, moved);
    }
}
