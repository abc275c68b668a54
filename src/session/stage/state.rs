//! The stage's parts, and the actions that change what is shown.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;

use super::character::{Character, Figure, ShownPose};
use super::overlays::{CrowdSize, Overlays};
use super::play_command::{Mode, PlayCommand};
use super::selection::{Focus, Selection};
use super::transport::Transport;
use super::viewport::{CameraMove, Travel, Viewport};
use crate::anim;
use crate::document::{Document, Keyed};
use crate::model::{ClipId, Model, NodeId, PartId};
use crate::scene::{Actor, Extras, Look, Scene, ShadingMode, View};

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
    /// One of those in the comparison.
    GoToChange(usize),
    /// Plays these side by side, or with fewer than two ends that.
    SelectClips(BTreeSet<ClipId>),
    /// Shows a clip as a ghost over the one that plays.
    GhostClip(Option<ClipId>),
    Travel(Travel),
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
    RootPath,
    Ghosts,
    Trails,
    Bounds,
    Springs,
    Gizmo,
    Crowd,
    Source,
    MirrorMap,
    /// Clicks on joints change the mask of the layer that has the focus.
    PaintMask,
    /// The ghost of the clip before its edits, while one of those is selected.
    Unedited,
    /// The old version of a comparison as a ghost over the new one, and the distance between them as a colour.
    OverlayOld,
    HeatMap,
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

    /// Carries over the choices that are about the user and not about the model. With `whole_view`, also the overlays, the
    /// side that is seen, and the clip of the same name.
    pub fn take_view_from(&mut self, other: &Self, whole_view: bool) -> Result<(), anim::Error> {
        let (own, theirs) = (&mut self.look.bones, &other.look.bones);
        own.visible |= theirs.visible && other.model().has_surface();
        (own.names, own.axes, own.deforming_only) = (theirs.names, theirs.axes, theirs.deforming_only);
        self.look.shading = other.look.shading;
        self.viewport.view = View { camera: self.viewport.view.camera, ..other.viewport.view.clone() };
        self.overlays.crowd = other.overlays.crowd.switched_off();
        self.character.transport.fade_s = other.transport().fade_s;
        if whole_view && !other.document().built.files.is_empty() {
            self.overlays.take_switches_from(&other.overlays);
            self.viewport.view.camera.take_angles_from(&other.viewport.set_aside.unwrap_or(other.viewport.view.camera));
            self.character.transport.take_playback_from(other.transport())?;
            self.character.shown_pose = other.character.shown_pose;
            self.selection.joint =
                other.selection.joint.and_then(|it| it.carried(other.document().keys(), self.document().keys()));
        }
        self.apply(StageAction::Travel(other.viewport.travel))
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
            self.overlays.comparison = None;
            let trails = &mut self.overlays.motion.kept_trails;
            *trails = trails.iter().filter_map(|joint| joint.carried(old.keys(), document.keys())).collect();
            let ghost = &mut self.overlays.motion.ghost_clip;
            *ghost = ghost.and_then(|clip| clip.carried(old.keys(), document.keys()));
            self.look.bones.visible |= !document.model().has_surface();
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
            let heading_rad = self.heading_rad();
            self.character.transport.tick(step_s);
            self.refresh(false);
            if self.transport().driving.is_some() {
                let turn_rad = self.heading_rad() - heading_rad;
                self.viewport.view.camera.turn(turn_rad);
            }
        }
    }

    /// Pauses at a time on the ruler.
    pub fn seek(&mut self, time_s: f64) {
        self.character.transport.pause_at(time_s);
        self.refresh(false);
    }

    pub fn apply(&mut self, action: StageAction) -> Result<(), anim::Error> {
        let changes_path = matches!(
            action,
            StageAction::Play(PlayCommand::Crossfade(_) | PlayCommand::CrossfadeToBlend(_) | PlayCommand::SetMode(_))
        );
        // A second model that comes to stand beside the character, or goes, calls for framing again.
        let has_company = |stage: &Self| {
            stage.overlays.source.is_some() || (stage.overlays.comparison.is_some() && !stage.overlays.overlays_old)
        };
        let had_company = matches!(action, StageAction::Toggle(_) | StageAction::Focus(_)).then(|| has_company(self));
        let (moved, character, selection) = (!action.keeps_motion(), &mut self.character, &mut self.selection);
        match action {
            StageAction::Play(command) => {
                if command.shows_animation() {
                    character.shown_pose = ShownPose::Animated;
                }
                if matches!(command, PlayCommand::Crossfade(_)) {
                    selection.clips.clear();
                    if let Some(view) = &mut self.overlays.comparison {
                        view.chosen = None;
                    }
                    // Delete would otherwise take the edit, and not the clip that was just clicked.
                    if let Focus::Edit(_) = selection.focus {
                        selection.focus = Focus::Edits;
                    }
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
            StageAction::GoToChange(index) => self.go_to_change(index)?,
            StageAction::SelectClips(clips) => self.select_clips(clips)?,
            StageAction::GhostClip(clip) => self.overlays.motion.ghost_clip = clip,
            StageAction::Travel(travel) => {
                character.transport.set_in_place(travel == Travel::InPlace)?;
                self.viewport.travel = travel;
                self.refresh(true);
                self.frame_all();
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
        if (changes_path && self.viewport.loses_sight(&self.character)) || had_company == Some(!has_company(self)) {
            self.frame_all();
        }
        Ok(())
    }

    pub(super) fn show_moment(&mut self, clip: ClipId, time_s: f32) -> Result<(), anim::Error> {
        self.character.shown_pose = ShownPose::Animated;
        self.character.transport.cut_to(clip, f64::from(time_s))
    }

    /// The longest gives the ruler. One clip alone is simply played, and with none the earlier clip comes back.
    fn select_clips(&mut self, clips: BTreeSet<ClipId>) -> Result<(), anim::Error> {
        if self.selection.clips.is_empty() {
            self.selection.clip_before = self.transport().main_clip();
        }
        let duration_s = |clip: &ClipId| self.model().clips[clip.0].duration_s;
        let longest = clips.iter().copied().max_by(|a, b| duration_s(a).total_cmp(&duration_s(b)));
        if let Some(longest) = longest {
            self.show_moment(longest, 0.0)?;
            self.character.transport.playing = true;
        } else if let Some(before) = self.selection.clip_before.filter(|&it| Some(it) != self.transport().main_clip()) {
            let was_playing = self.transport().playing;
            self.show_moment(before, 0.0)?;
            self.character.transport.playing = was_playing;
        }
        self.selection.clips = clips;
        Ok(())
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
            Toggle::RootPath => overlays.shows_root_path,
            Toggle::Ghosts => overlays.motion.shows_ghosts,
            Toggle::Trails => overlays.motion.shows_trails,
            Toggle::Bounds => overlays.motion.shows_bounds,
            Toggle::Springs => overlays.shows_springs,
            Toggle::Gizmo => overlays.shows_gizmo,
            Toggle::Crowd => overlays.crowd.is_on(),
            Toggle::Source => overlays.shows_source,
            Toggle::Unedited => overlays.shows_unedited,
            Toggle::OverlayOld => overlays.overlays_old,
            Toggle::HeatMap => !overlays.hides_heat_map,
            Toggle::PaintMask => self.selection.paints_mask,
            Toggle::MirrorMap => !overlays.maps_sides_apart,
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
            Toggle::RootPath => overlays.shows_root_path = on,
            Toggle::Ghosts => overlays.motion.shows_ghosts = on,
            Toggle::Bounds => overlays.motion.shows_bounds = on,
            Toggle::Springs => overlays.shows_springs = on,
            Toggle::Crowd => self.set_crowd(on, self.overlays.crowd.size),
            Toggle::Source => overlays.shows_source = on,
            Toggle::Unedited => overlays.shows_unedited = on,
            Toggle::OverlayOld => overlays.overlays_old = on,
            Toggle::HeatMap => overlays.hides_heat_map = !on,
            Toggle::MirrorMap => overlays.maps_sides_apart = !on,
            Toggle::PaintMask => (self.selection.paints_mask, bones.visible) = (on, bones.visible || on),
            // These two need a joint, so they show the bones to pick one from.
            Toggle::Trails => (overlays.motion.shows_trails, bones.visible) = (on, bones.visible || (on && unselected)),
            Toggle::Gizmo => (overlays.shows_gizmo, bones.visible) = (on, bones.visible || (on && unselected)),
        }
    }

    /// What to draw now.
    pub fn scene(&self) -> Scene<'_> {
        let (model, shapes, view) = (self.model(), self.character.shapes(), &self.viewport.view);
        let actors = match &self.overlays.clip_grid.lineup {
            Some(lineup) => lineup.actors(model, shapes, &self.look, view.camera.rotation()),
            None => {
                let own =
                    Actor { extras: self.extras(), ..Actor::new(model, shapes, &self.character.palette, &self.look) };
                let source = self.overlays.source.as_ref().map(|source| source.actor());
                [own]
                    .into_iter()
                    .chain(source)
                    .chain(self.overlays.comparison.as_ref().and_then(|view| view.actor()))
                    .collect()
            }
        };
        view.scene(actors, self.viewport.size)
    }

    /// What the surface's colour shows now.
    pub fn shading_mode(&self) -> ShadingMode {
        let shows_heat = self.overlays.comparison.as_ref().is_some_and(|view| view.shows_heat());
        if shows_heat && self.overlays.clip_grid.lineup.is_none() {
            ShadingMode::Distance
        } else {
            self.look.shading.mode
        }
    }

    pub fn extras(&self) -> Extras {
        let mut extras = self.overlays.draw(&self.character, &self.look);
        if let Some(picked) = &self.selection.picked {
            picked.vertex.draw(self.character.model(), &self.character.palette, &mut extras.overlay);
        }
        extras
    }

    /// Brings everything that is derived up to date. `moved` if more than the time or the look has changed.
    pub(super) fn refresh(&mut self, moved: bool) {
        if moved {
            let document = &self.character.document;
            self.selection.check_focus(document);
            (self.look.selected, self.look.bones.marked) =
                (self.selection.joint, self.selection.marked_joints(document));
            self.look.shown.clone_from(&document.shown_parts);
            if let Some(part) = self.selection.revealed {
                self.look.shown[part.0] = true;
            }
            self.character.update_ruler(self.selection.joint);
        }
        self.character.update_pose();
        self.viewport.follow(&self.character);
        self.overlays.motion.ghosts_unedited =
            self.overlays.shows_unedited && matches!(self.selection.focus, Focus::Edit(_));
        self.overlays.update(&mut self.character, &self.look, moved);
        self.update_source();
        self.update_clip_grid(moved);
    }

    /// With a joint map open, both bodies show their bones, with the joints of the role that is being chosen lit.
    fn update_source(&mut self) {
        let mapping = if let Focus::JointMap { file, role } = self.selection.focus { Some((file, role)) } else { None };
        self.overlays.update_source(&self.character, mapping.map(|(file, _)| file));
        let Some((file, role)) = mapping else { return };
        if let Some(retargeting) = &self.character.document.built.files[file].fit.retargeting {
            let [own, theirs] =
                [&retargeting.map.model, &retargeting.map.source].map(|it| it.joints.get(&role).copied());
            (self.look.selected, self.look.bones.marked) = (own, vec![true; self.character.model().nodes.len()]);
            if let Some(source) = &mut self.overlays.source {
                source.show_bones(theirs);
            }
        }
    }
}
