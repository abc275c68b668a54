//! What every panel works with.

use super::commands::Command;
use super::widgets::time::TimeUnit;
use crate::document::{Change, ClipKey, FileKey, FileReport, Id, Keyed, Keys, Playback};
use crate::import::Options;
use crate::model::{ClipId, NodeId};
use crate::session::{Action, Mode, PlayCommand, Session, Stage};

/// The session to read, and what has been asked for so far in this frame.
pub(super) struct Cx<'a> {
    pub session: &'a Session,
    pub stage: &'a Stage,
    pub unit: TimeUnit,
    pub actions: Vec<Action>,
    pub commands: Vec<Command>,
}

impl<'a> Cx<'a> {
    pub fn new(session: &'a Session, in_seconds: bool) -> Self {
        let unit = TimeUnit { frame_rate: (!in_seconds).then(|| session.stage.transport().frame_rate()) };
        Self { session, stage: &session.stage, unit, actions: Vec::new(), commands: Vec::new() }
    }

    pub fn act(&mut self, action: impl Into<Action>) {
        self.actions.push(action.into());
    }

    /// Does what the command's key would, once the panels are laid out.
    pub fn run(&mut self, command: Command) {
        self.commands.push(command);
    }

    /// The recipe's half that the timeline and the inspector edit.
    pub fn playback(&self) -> &'a Playback {
        &self.stage.document().recipe.playback
    }

    pub fn keys(&self) -> &'a Keys {
        self.stage.document().keys()
    }

    /// The clip that a new cue, state or transition starts with.
    pub fn main_clip_key(&self) -> Option<ClipKey> {
        let first = (!self.stage.model().clips.is_empty()).then_some(ClipId(0));
        self.stage.transport().main_clip().or(first).map(|clip| clip.key(self.keys()))
    }

    /// Takes a joint into a layer's mask or out of it, with all below it unless `alone`. That layer must have the focus.
    pub fn flip_mask(&mut self, layer: Id, joint: NodeId, alone: bool) {
        if let Some(spec) = self.playback().layers.get(layer) {
            self.act(Change::Layer(
                layer,
                spec.settings.with_joint_flipped(&self.stage.look.bones.marked, joint, alone, self.keys()),
            ));
        }
    }

    /// How the recipe has a file read, which may not be built yet.
    pub fn options(&self, file: &FileKey) -> Option<&'a Options> {
        self.stage.document().recipe.rig.file(file).map(|file| &file.options)
    }

    /// Reads a file again with other options.
    pub fn reimport(&mut self, file: &FileKey, edit: impl FnOnce(&mut Options)) {
        if let Some(mut options) = self.options(file).cloned() {
            edit(&mut options);
            self.act(Change::Import(file.clone(), Box::new(options)));
        }
    }

    /// Goes to an added file's first clip, unless one of its clips or the mix is on show.
    pub fn show_clip_of(&mut self, report: &FileReport) {
        let transport = self.stage.transport();
        let shown = transport.main_clip().is_some_and(|clip| report.clips.contains(&clip.0));
        if transport.mode == Mode::Clip && !shown && !report.clips.is_empty() {
            self.act(PlayCommand::Crossfade(ClipId(report.clips.start)));
        }
    }
}
