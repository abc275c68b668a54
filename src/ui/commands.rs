//! What each key, menu item and tool button does.

use super::dialogs::{self, Dialog};
use super::shortcuts::{Command, is_possible};
use super::{Cx, lists, timeline, viewport};
use crate::document::Change;
use crate::session::{Action, CameraMove, FileAction, Mode, PlayCommand, Purpose, ShownPose, StageAction};

/// The regions whose own state a command may change.
pub struct Regions<'a> {
    pub dialogs: &'a mut dialogs::State,
    pub viewport: &'a mut viewport::State,
    pub lists: &'a mut lists::State,
    pub timeline: &'a mut timeline::State,
}

pub fn run(command: Command, Regions { dialogs, viewport, lists, timeline }: &mut Regions<'_>, cx: &mut Cx<'_>) {
    let transport = cx.stage.transport();
    match command {
        _ if !is_possible(command, cx.session) => {}
        Command::Open => cx.act(FileAction::Choose(Purpose::Open)),
        Command::OpenPath => {
            dialogs.open = Some(Dialog::Path { purpose: Purpose::Open, text: String::new(), no_service: false })
        }
        Command::AddClips => cx.act(FileAction::Choose(Purpose::Add)),
        Command::Reload => cx.act(FileAction::Reload),
        Command::Save => cx.act(FileAction::Save),
        Command::SaveAs => cx.act(FileAction::Choose(Purpose::Save)),
        Command::SavePicture => dialogs.open_picture(cx.stage),
        Command::Export => dialogs.open_export(cx.stage),
        Command::Delete => cx.actions.extend(cx.stage.selection.focus.id().map(|id| Change::Remove(id).into())),
        Command::AddMarker => timeline::add_marker(transport.position_s(), cx),
        Command::LoopEnd(end) => timeline::move_loop_end(end, transport.position_s(), cx),
        Command::Quit => cx.act(FileAction::Quit),
        Command::Undo => cx.act(Action::Undo),
        Command::Redo => cx.act(Action::Redo),
        Command::PlayPause => cx.act(PlayCommand::TogglePlay),
        Command::Stop => cx.act(PlayCommand::Stop),
        Command::GoToEnd => cx.act(PlayCommand::Seek(transport.duration_s())),
        Command::Frame(count) => cx.act(PlayCommand::StepFrames(count)),
        Command::Key { forwards } => cx.act(PlayCommand::StepKey { forwards }),
        Command::Clip(by) => lists.clips.step(by, cx),
        Command::FindClip => lists.clips.wants_focus = true,
        Command::Loop => cx.act(PlayCommand::SetLooping(!transport.looping)),
        Command::Reverse => cx.act(PlayCommand::SetSpeed(-transport.speed)),
        Command::SwitchView => {
            cx.act(PlayCommand::SetMode(if transport.mode == Mode::Mix { Mode::Clip } else { Mode::Mix }))
        }
        Command::Curves if transport.mode == Mode::Mix => {
            timeline.curves.open = true;
            cx.act(PlayCommand::SetMode(Mode::Clip));
        }
        Command::Curves => timeline.curves.open ^= true,
        Command::FrameAll => cx.act(CameraMove::FrameAll),
        Command::Look(viewpoint) => cx.act(CameraMove::LookFrom(viewpoint)),
        Command::Shading(by) => cx.act(StageAction::Shade(cx.stage.look.shading.mode.step(by))),
        Command::Toggle(toggle) => cx.act(toggle),
        Command::Pose(pose) => cx.act(if cx.stage.character.shown_pose == pose { ShownPose::Animated } else { pose }),
        Command::Deselect if cx.session.messages.notice.is_some() => cx.act(Action::DismissNotice),
        Command::Deselect => cx.act(StageAction::Select(None)),
        Command::ResetTurns => cx.act(Change::ResetTurns),
        Command::Statistics => viewport.statistics = viewport.statistics.is_none().then(Default::default),
        Command::Help => dialogs.open = Some(Dialog::Shortcuts),
        Command::About => dialogs.open = Some(Dialog::About),
    }
}
