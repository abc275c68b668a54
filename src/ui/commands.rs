//! What each key, menu item and tool button does, and when it can.

use super::dialogs::{self, Dialog};
use super::layout::Side;
use super::{Cx, Layout, browser, clip_edits, lists, timeline, viewport};
use crate::document::Change;
use crate::model::ClipId;
use crate::scene::Viewpoint;
use crate::session::{
    Action, BrowseAction, CameraMove, DriveAction, FileAction, Mode, PlayCommand, Purpose, Session, ShownPose,
    StageAction, Toggle, Travel,
};

/// The drag that turns the camera by 15 degrees.
const ORBIT_STEP: f32 = std::f32::consts::PI / 48.0;

/// Something that a key or a menu item does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Open,
    OpenFolder,
    OpenPath,
    /// Shows the folder's grid in place of the model, or the model again.
    Browse,
    /// Through the folder's files, or in its grid by pages.
    StepFile(isize),
    AddClips,
    Compare,
    CompareWithPrevious,
    Reload,
    Save,
    SaveAs,
    SavePicture,
    Export,
    Delete,
    /// A clip that was clicked, or else the selection.
    Rename(Option<ClipId>),
    AddMarker,
    LoopEnd(End),
    Quit,
    Undo,
    Redo,
    PlayPause,
    Stop,
    GoToEnd,
    StepFrames(i32),
    StepKey {
        forwards: bool,
    },
    StepClip(isize),
    FindClip,
    Loop,
    Reverse,
    SwitchView,
    Drive,
    Curves,
    SideBySide,
    FrameSelection,
    FrameAll,
    /// As steps of a drag to the right and down.
    Orbit(i8, i8),
    NextTravel,
    Fold(Side),
    HidePanels,
    Palette,
    Look(Viewpoint),
    StepShading(isize),
    Toggle(Toggle),
    Pose(ShownPose),
    Deselect,
    ResetTurns,
    Statistics,
    Help,
    /// This one and the next have no keys.
    About,
    LightTheme,
}

/// Of the loop range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    First,
    Last,
}

/// The regions whose own state a command may change.
pub struct Regions<'a> {
    pub layout: &'a mut Layout,
    pub browser: &'a mut browser::State,
    pub dialogs: &'a mut dialogs::State,
    pub viewport: &'a mut viewport::State,
    pub lists: &'a mut lists::State,
    pub timeline: &'a mut timeline::State,
}

pub fn run(
    command: Command,
    Regions { layout, browser, dialogs, viewport, lists, timeline }: &mut Regions<'_>,
    cx: &mut Cx<'_>,
) {
    let is_browsing = cx.session.shown_browser().is_some();
    let transport = cx.stage.transport();
    match command {
        _ if !is_possible(command, cx.session) => {}
        Command::Drive | Command::Deselect if transport.driving.is_some() => cx.act(DriveAction::Stop),
        Command::Drive => cx.act(DriveAction::Start),
        Command::Open => cx.act(FileAction::Choose(Purpose::Open)),
        Command::OpenPath => {
            dialogs.open = Some(Dialog::Path { purpose: Purpose::Open, text: String::new(), no_service: false })
        }
        Command::OpenFolder => cx.act(FileAction::Choose(Purpose::OpenFolder)),
        Command::Browse => cx.act(BrowseAction::Show(!is_browsing)),
        Command::StepFile(by) if is_browsing => browser.pages_to_scroll += by as f32,
        Command::StepFile(by) => cx.act(BrowseAction::Step(by)),
        Command::AddClips => cx.act(FileAction::Choose(Purpose::Add)),
        Command::Compare => cx.act(FileAction::Choose(Purpose::Compare)),
        Command::CompareWithPrevious => cx.act(FileAction::CompareWithPrevious),
        Command::Reload => cx.act(FileAction::Reload),
        Command::Save => cx.act(FileAction::Save),
        Command::SaveAs => cx.act(FileAction::Choose(Purpose::Save)),
        Command::SavePicture => dialogs.open_picture(cx.stage),
        Command::Export => dialogs.open_export(cx.stage),
        Command::Delete => match cx.stage.selection.focus.id() {
            Some(id) => cx.act(Change::Remove(id)),
            None => clip_edits::remove(&clip_edits::targets(cx.stage, None), cx),
        },
        Command::Rename(clicked) => dialogs.open_rename(&clip_edits::targets(cx.stage, clicked), cx.stage),
        Command::AddMarker => timeline::add_marker(transport.position_s(), cx),
        Command::LoopEnd(end) => timeline::move_loop_end(end, transport.position_s(), cx),
        Command::Quit => cx.act(FileAction::Quit),
        Command::Undo => cx.act(Action::Undo),
        Command::Redo => cx.act(Action::Redo),
        Command::PlayPause if transport.driving.is_some() => cx.act(DriveAction::Stop),
        Command::PlayPause => cx.act(PlayCommand::TogglePlay),
        Command::Stop => cx.act(PlayCommand::Stop),
        Command::GoToEnd => cx.act(PlayCommand::Seek(transport.duration_s())),
        Command::StepFrames(count) => cx.act(PlayCommand::StepFrames(count)),
        Command::StepKey { forwards } => cx.act(PlayCommand::StepKey { forwards }),
        Command::StepClip(by) => lists.clips.step(by, cx),
        Command::FindClip if is_browsing => browser.wants_focus = true,
        Command::FindClip => {
            layout.set_open(Side::Left, true);
            lists.clips.wants_focus = true;
        }
        Command::SideBySide => lists.clips.toggle_side_by_side(cx),
        Command::Loop => cx.act(PlayCommand::SetLooping(!transport.looping)),
        Command::Reverse => cx.act(PlayCommand::SetSpeed(-transport.speed)),
        Command::SwitchView => {
            cx.act(PlayCommand::SetMode(if transport.mode == Mode::Mix { Mode::Clip } else { Mode::Mix }))
        }
        Command::Curves if transport.mode == Mode::Mix => {
            timeline.curves.open = true;
            cx.act(PlayCommand::SetMode(Mode::Clip));
        }
        Command::Curves => {
            timeline.curves.open = !(timeline.curves.open && layout.is_open(Side::Bottom));
            layout.set_open(Side::Bottom, true);
        }
        Command::FrameSelection => cx.act(CameraMove::FrameSelection),
        Command::Orbit(x, y) => cx.act(CameraMove::Orbit(glam::Vec2::new(x.into(), y.into()) * ORBIT_STEP)),
        Command::NextTravel => cx.act(StageAction::Travel(match cx.stage.viewport.travel {
            Travel::InPlace => Travel::Follow,
            Travel::Follow => Travel::AsAuthored,
            Travel::AsAuthored => Travel::InPlace,
        })),
        Command::Fold(side) => layout.set_open(side, !layout.is_open(side)),
        Command::HidePanels => layout.is_bare ^= true,
        Command::LightTheme => layout.light_theme ^= true,
        Command::Palette => dialogs.open = Some(Dialog::Palette(Default::default())),
        Command::FrameAll => cx.act(CameraMove::FrameAll),
        Command::Look(viewpoint) => cx.act(CameraMove::LookFrom(viewpoint)),
        Command::StepShading(by) => cx.act(StageAction::Shade(cx.stage.look.shading.mode.step(by))),
        Command::Toggle(toggle) => cx.act(toggle),
        Command::Pose(pose) => cx.act(if cx.stage.character.shown_pose == pose { ShownPose::Animated } else { pose }),
        Command::Deselect if cx.session.messages.notice.is_some() => cx.act(Action::DismissNotice),
        Command::Deselect if is_browsing => cx.act(BrowseAction::Show(cx.stage.document().built.files.is_empty())),
        Command::Deselect if layout.is_bare => layout.is_bare = false,
        Command::Deselect => cx.act(StageAction::Select(None)),
        Command::ResetTurns => cx.act(Change::ResetTurns),
        Command::Statistics => viewport.statistics = viewport.statistics.is_none().then(Default::default),
        Command::Help => dialogs.open = Some(Dialog::Shortcuts),
        Command::About => dialogs.open = Some(Dialog::About),
    }
}

/// A command that is not possible does nothing, and its menu item and button are disabled.
pub fn is_possible(command: Command, session: &Session) -> bool {
    let (stage, history) = (&session.stage, session.editor.history());
    let (document, transport) = (stage.document(), stage.transport());
    match command {
        Command::Open | Command::OpenFolder | Command::OpenPath | Command::Quit | Command::Palette => true,
        Command::Help | Command::About | Command::LightTheme | Command::Deselect | Command::FindClip => true,
        Command::Reload | Command::StepFile(_) if session.shown_browser().is_some() => true,
        _ if session.shown_browser().is_some() && command != Command::Browse => false,
        Command::AddClips
        | Command::Compare
        | Command::Save
        | Command::SaveAs
        | Command::SavePicture
        | Command::Export => !document.built.files.is_empty(),
        Command::CompareWithPrevious => session.comparing.previous.is_some(),
        Command::Undo => history.next_undo().is_some(),
        Command::Redo => history.next_redo().is_some(),
        Command::Delete => stage.selection.focus.id().is_some() || !clip_edits::targets(stage, None).is_empty(),
        Command::Rename(clicked) => !clip_edits::targets(stage, clicked).is_empty(),
        Command::ResetTurns => !document.recipe.playback.turns.is_empty(),
        Command::AddMarker => transport.clip_view_clip().is_some(),
        Command::LoopEnd(_) => transport.duration_s() > 0.0,
        Command::Browse => session.browser.is_some() && !document.built.files.is_empty(),
        Command::StepFile(_) => session.browser.is_some(),
        Command::SideBySide => stage.model().clips.len() > 1,
        Command::Reload => document.main_path().is_some() || document.recipe.rig.files.len() > 1,
        Command::SwitchView => !stage.model().clips.is_empty() || transport.mode == Mode::Mix,
        Command::Drive => !document.setup.parameters.is_empty() && session.editor.recipe().playback.has_cues(),
        Command::Curves => !stage.model().clips.is_empty(),
        _ => true,
    }
}
